//! What an `$exec.run` does, on a thread of its own: one program, an argument list, and no shell.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use sandpit_actors::Datum;

use crate::failure::{Failure, Outcome, blob_or_text, read_at_most};

/// How soon a running program's deadline or cancellation is noticed.
const PATIENCE: Duration = Duration::from_millis(20);

pub(crate) struct Run {
    pub command: Command,
    pub input: Option<Vec<u8>>,
    pub timeout: Option<Duration>,
    pub max_bytes: u64,
    pub as_blob: bool,
}

impl Run {
    /// Runs the program to its end. It is killed if it fails a limit, or once its answer is no longer `wanted`.
    pub fn run(mut self, room: u64, wanted: impl Fn() -> bool) -> Outcome {
        let name = self.command.get_program().to_string_lossy().into_owned();
        let failed = |error: io::Error| {
            let kind = if error.kind() == io::ErrorKind::TimedOut { "timeout" } else { "io" };
            Failure::new(kind, format!("cannot run {name}: {error}")).with("command", &name)
        };
        self.max_bytes = self.max_bytes.min(room / 2);
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let mut child =
            self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
        self.attend(&mut child, wanted).map_err(|error| {
            // Either fails only if the program has already gone.
            _ = child.kill();
            _ = child.wait();
            failed(error)
        })
    }

    fn attend(mut self, child: &mut Child, wanted: impl Fn() -> bool) -> io::Result<Datum> {
        if let Some((mut stdin, input)) = child.stdin.take().zip(self.input.take()) {
            // A program need not read its input.
            thread::Builder::new().spawn(move || _ = stdin.write_all(&input))?;
        }
        let (finished, outputs) = mpsc::channel();
        let stdout = child.stdout.take().map(|pipe| Box::new(pipe) as Box<dyn Read + Send>);
        let stderr = child.stderr.take().map(|pipe| Box::new(pipe) as Box<dyn Read + Send>);
        for (index, pipe) in stdout.into_iter().chain(stderr).enumerate() {
            let finished = finished.clone();
            let limit = self.max_bytes;
            thread::Builder::new().spawn(move || _ = finished.send((index, read_at_most(pipe, limit))))?;
        }
        let began = Instant::now();
        let mut streams = [None, None];
        let mut pause = PATIENCE;
        loop {
            if let Ok((index, bytes)) = outputs.recv_timeout(pause) {
                streams[index] = Some(bytes?);
                // A program usually exits just after its output ends.
                pause = Duration::from_micros(25);
            }
            pause = PATIENCE.min(pause * 2);
            if let [Some(stdout), Some(stderr)] = &mut streams
                && let Some(status) = child.try_wait()?
            {
                return Ok(Datum::record([
                    ("status", status.code().map_or(Datum::Null, |code| Datum::Number(code.into()))),
                    ("stdout", blob_or_text(std::mem::take(stdout), self.as_blob)),
                    ("stderr", blob_or_text(std::mem::take(stderr), self.as_blob)),
                ]));
            }
            if !wanted() || self.timeout.is_some_and(|timeout| began.elapsed() >= timeout) {
                return Err(io::Error::new(io::ErrorKind::TimedOut, "it did not finish in time"));
            }
        }
    }
}
