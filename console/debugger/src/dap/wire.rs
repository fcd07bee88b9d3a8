//! The protocol's messages, as they come on standard input and go to standard output.

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::{BufRead, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

const LONGEST_MESSAGE: u64 = 16 << 20;
const LONGEST_HEADER: u64 = 1 << 10;

#[derive(Deserialize)]
pub(super) struct Request {
    pub seq: u64,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

/// What a request is answered with: the body of its response, or why it has failed.
pub(super) type Answer = Result<Value, String>;

/// Any thread may send. It counts the messages.
#[derive(Clone)]
pub(super) struct Outbox(Arc<Mutex<(u64, Box<dyn Write + Send>)>>);

/// The channel closes when the input ends, or stops making sense as a run of messages.
pub(super) fn listen() -> Receiver<Request> {
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        _ = requests_in(std::io::stdin().lock()).try_for_each(|request| sender.send(request));
    });
    requests
}

pub(super) fn requests_in(mut input: impl BufRead) -> impl Iterator<Item = Request> {
    // One that is no request has no number to be answered by.
    std::iter::from_fn(move || read_message(&mut input)).filter_map(|body| serde_json::from_slice(&body).ok())
}

fn read_message(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        input.take(LONGEST_HEADER).read_line(&mut line).ok().filter(|_| line.ends_with('\n'))?;
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            None if line.trim().is_empty() => break,
            _ => {}
        }
    }
    let mut body = vec![0; length.filter(|&length: &u64| length <= LONGEST_MESSAGE)? as usize];
    input.read_exact(&mut body).ok().map(|()| body)
}

impl Outbox {
    pub fn new(output: impl Write + Send + 'static) -> Outbox {
        Outbox(Arc::new(Mutex::new((0, Box::new(output)))))
    }

    fn send(&self, mut message: Value) {
        let (sent, output) = &mut *self.0.lock();
        *sent += 1;
        message["seq"] = (*sent).into();
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        // A client that has gone has closed the input too, which is what ends the session.
        _ = output.write_all(framed.as_bytes()).and_then(|()| output.flush());
    }

    pub fn respond(&self, request: &Request, answer: Answer) {
        let mut response = json!({"type": "response", "request_seq": request.seq, "command": request.command});
        response["success"] = answer.is_ok().into();
        match answer {
            Ok(body) => response["body"] = body,
            Err(message) => response["message"] = message.into(),
        }
        self.send(response);
    }

    pub fn event(&self, event: &str, body: Value) {
        self.send(json!({"type": "event", "event": event, "body": body}));
    }

    pub fn output(&self, category: &str, text: &str) {
        self.event("output", json!({"category": category, "output": text}));
    }
}
