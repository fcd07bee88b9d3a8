//! The requestors of `$fs`, `$net` and `$exec`. Each is checked when it is made, and again each time that it runs.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use sandpit_actors::{Datum, Request, service};
use sandpit_kernel::{Kind, Mark, Rights};
use sandpit_vm::{Array, Cx, ErrorKind, Function, Handle, Result, Text, Value};

use crate::Outside;
use crate::exec::Run;
use crate::failure::{Failure, Outcome, or_disrupt};
use crate::files::FileJob;
use crate::glob::Glob;
use crate::net::Fetch;
use crate::options::{Given, Options};
use crate::paths::absolute;
use crate::place::Admitted;

const DEFAULT_MAX_BYTES: f64 = (16 << 20) as f64;
const MOST_MAX_BYTES: f64 = (512 << 20) as f64;
const DEFAULT_FETCH_TIMEOUT: Duration = Duration::from_secs(30);
/// For all the arguments of a command, or all the headers of a request.
const MAX_TEXTS_BYTES: usize = 2 << 20;

enum Job {
    File(FileJob),
    Fetch(Fetch),
    Run(Run),
}

/// A call as the engine image passes it on.
struct Asked<'v> {
    handle: Handle,
    call: &'v str,
    args: Array<'v>,
    /// The value that the requestor is run with, or `None` when it is only being made.
    input: Option<Value<'v>>,
}

pub(crate) fn check<'v>(cx: &mut Cx<'v>, handle: Handle, call: Text<'v>, args: Array<'v>) -> Result<()> {
    Asked { handle, call: call.as_str(), args, input: None }.job(cx).map(drop)
}

/// The arguments were checked when the requestor was made. A refusal now is its failure, and goes to its callback.
pub(crate) fn start<'v>(
    cx: &mut Cx<'v>,
    handle: Handle,
    call: Text<'v>,
    args: Array<'v>,
    callback: Option<Function<'v>>,
    input: Value<'v>,
) -> Result<Value<'v>> {
    let job = match (Asked { handle, call: call.as_str(), args, input: Some(input) }).job(cx) {
        Ok(job) => job,
        Err(raised) => {
            let Some(callback) = callback else { return Err(raised) };
            let reason = cx.catch(raised)?;
            return Request::fail(cx, callback, reason).map(Value::from);
        }
    };
    let outside = service::<Outside>(cx)?;
    let is_lasting = !matches!(job, Job::Fetch(_));
    let (ticket, request) = Request::begin(cx, callback, job.bytes(), is_lasting)?;
    let started = request.map_or(Ok(()), |request| job.start(outside, request));
    or_disrupt(cx, started.map_err(|error| Failure::io(format!("cannot start a thread: {error}"))))?;
    Ok(ticket.into())
}

pub(crate) fn folder<'v>(cx: &mut Cx<'v>, this: Handle, right: Text<'v>) -> Result<String> {
    let named = Kind::Fs.named_rights().iter().find(|(name, _)| *name == right.as_str());
    let (_, right) = named.ok_or_else(|| cx.raise(ErrorKind::Range, "$fs.folder needs \"read\" or \"write\""))?;
    let terms = cx.world().kernel.invoke(this, Kind::Fs, *right, cx.mark()).and_then(|permit| permit.terms());
    let terms = terms.map_err(|refusal| cx.refuse(&refusal))?;
    let first = terms.allowances.iter().find(|allowance| allowance.rights.contains(*right));
    Ok(first.and_then(|it| it.scope.as_ref()).map_or(".".to_owned(), |scope| scope.path().display().to_string()))
}

impl<'v> Asked<'v> {
    fn arg(&self, index: usize, name: &'v str) -> Given<'v, 'v> {
        Given { call: self.call, name, value: self.args.get(index).unwrap_or(Value::NULL) }
    }

    fn admit(&self, cx: &Cx, right: Rights, path: PathBuf) -> Outcome<Admitted> {
        let capability = if right == Rights::READ { "$fs:read" } else { "$fs:write" };
        Admitted::new(cx.world().kernel.invoke(self.handle, Kind::Fs, right, cx.mark())?, capability, path)
    }

    fn path(&self, cx: &mut Cx<'v>, index: usize, name: &'v str, right: Rights) -> Result<Admitted> {
        let admitted = absolute(self.arg(index, name).text(cx)?).and_then(|path| self.admit(cx, right, path));
        or_disrupt(cx, admitted)
    }

    fn job(&self, cx: &mut Cx<'v>) -> Result<Job> {
        let (read, write) = (Rights::READ, Rights::WRITE);
        Ok(Job::File(match self.call {
            "$net.fetch" => return self.fetch(cx).map(Job::Fetch),
            "$exec.run" => return self.run(cx).map(Job::Run),
            "$fs.read" | "$fs.read_blob" => {
                FileJob::Read { file: self.path(cx, 0, "path", read)?, as_blob: self.call == "$fs.read_blob" }
            }
            "$fs.write" | "$fs.append" => {
                let file = self.path(cx, 0, "path", write)?;
                let data = self.arg(1, "data");
                let bytes = match self.input {
                    Some(value) if data.value.is_null() => Given { value, ..data }.bytes(cx)?,
                    _ => data.or_none(cx, Given::bytes)?.unwrap_or_default(),
                };
                FileJob::Write { file, bytes, append: self.call == "$fs.append" }
            }
            "$fs.list" => FileJob::List(self.path(cx, 0, "path", read)?),
            "$fs.glob" => {
                let glob = Glob::new(self.arg(0, "pattern").text(cx)?, |root| self.admit(cx, read, root));
                // Compiling a pattern takes about this long.
                cx.charge(200_000)?;
                FileJob::Glob(Box::new(or_disrupt(cx, glob)?))
            }
            "$fs.copy" => FileJob::Copy { from: self.path(cx, 0, "from", read)?, to: self.path(cx, 1, "to", write)? },
            "$fs.rename" => {
                FileJob::Rename { from: self.path(cx, 0, "from", write)?, to: self.path(cx, 1, "to", write)? }
            }
            "$fs.remove" => FileJob::Remove(self.path(cx, 0, "path", write)?),
            temporary => {
                let within = absolute(&std::env::temp_dir().to_string_lossy()).and_then(|it| self.admit(cx, write, it));
                FileJob::Temporary { within: or_disrupt(cx, within)?, is_folder: temporary == "$fs.temp_dir" }
            }
        }))
    }

    fn fetch(&self, cx: &mut Cx<'v>) -> Result<Fetch> {
        cx.invoke(self.handle, Kind::Net, Rights::USE)?;
        let url = self.arg(0, "url").text(cx)?;
        let options =
            self.arg(1, "options").options(cx, &["method", "headers", "body", "timeout", "max_bytes", "blob"])?;
        let headers = options.get("headers").or_none(cx, Given::fields)?.unwrap_or_default();
        let body = options.get("body").or_none(cx, Given::bytes)?;
        let method =
            options.get("method").or_none(cx, Given::text)?.unwrap_or(if body.is_some() { "POST" } else { "GET" });
        self.limit_texts(cx, headers.iter().flat_map(|&(name, value)| [name, value]).chain([url, method]))?;
        Ok(Fetch {
            url: url.to_owned(),
            method: method.to_ascii_uppercase(),
            headers: headers.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            body,
            timeout: options.get("timeout").or_none(cx, Given::seconds)?.unwrap_or(DEFAULT_FETCH_TIMEOUT),
            max_bytes: max_bytes(cx, &options)?,
            as_blob: options.get("blob").value.is_truthy(),
        })
    }

    fn run(&self, cx: &mut Cx<'v>) -> Result<Run> {
        cx.invoke(self.handle, Kind::Exec, Rights::USE)?;
        let program = self.arg(0, "command").text(cx)?;
        let args = self.arg(1, "args").or_none(cx, Given::texts)?.unwrap_or_default();
        let options = self.arg(2, "options").options(cx, &["input", "folder", "timeout", "max_bytes", "blob"])?;
        self.limit_texts(cx, args.iter().copied().chain([program]))?;
        let mut command = Command::new(program);
        command.args(args);
        if let Some(folder) = options.get("folder").or_none(cx, Given::text)? {
            command.current_dir(folder);
        }
        service::<Outside>(cx)?.environment.apply(&mut command);
        Ok(Run {
            command,
            input: options.get("input").or_none(cx, Given::bytes)?,
            timeout: options.get("timeout").or_none(cx, Given::seconds)?,
            max_bytes: max_bytes(cx, &options)?,
            as_blob: options.get("blob").value.is_truthy(),
        })
    }

    fn limit_texts<'t>(&self, cx: &mut Cx<'v>, texts: impl Iterator<Item = &'t str>) -> Result<()> {
        if texts.fold(0, |total: usize, text| total.saturating_add(text.len() + 1)) > MAX_TEXTS_BYTES {
            let message = format!("the texts given to {} may take at most {MAX_TEXTS_BYTES} bytes", self.call);
            return Err(cx.raise(ErrorKind::Range, message));
        }
        Ok(())
    }
}

fn max_bytes<'v>(cx: &mut Cx<'v>, options: &Options<'_, 'v>) -> Result<u64> {
    Ok(options.get("max_bytes").or_none(cx, Given::positive)?.unwrap_or(DEFAULT_MAX_BYTES).min(MOST_MAX_BYTES) as u64)
}

impl Job {
    /// The data that it holds while it waits.
    fn bytes(&self) -> u64 {
        let bytes = match self {
            Job::File(FileJob::Write { file, bytes, .. }) => file.path.as_os_str().len() + bytes.len(),
            // This much covers two paths, or a compiled glob.
            Job::File(_) => 8192,
            Job::Fetch(Fetch { url, headers, body, .. }) => {
                let headers: usize = headers.iter().map(|(name, value)| name.len() + value.len()).sum();
                url.len() + headers + body.as_ref().map_or(0, Vec::len)
            }
            Job::Run(Run { command, input, .. }) => {
                command.get_args().map(|arg| arg.len()).sum::<usize>() + input.as_ref().map_or(0, Vec::len)
            }
        };
        bytes as u64
    }

    fn start(self, outside: Arc<Outside>, request: Request) -> std::io::Result<()> {
        let lane = if matches!(self, Job::File(_)) { outside.file_lane.clone() } else { outside.wide_lane.clone() };
        lane.run(move || {
            let (outcome, mark) = match self {
                // A write is made even if its actor has stopped since, so that its last words are kept.
                Job::File(job) if !request.is_cancelled() && (request.is_awaited() || !job.reveals()) => {
                    let mark = if job.reveals() { Mark::of(Kind::Fs) } else { Mark::CLEAN };
                    (job.run(&outside.home, request.room()), mark)
                }
                Job::Fetch(fetch) if request.is_awaited() => (fetch.run(request.room()), Mark::CLEAN),
                Job::Run(run) if request.is_awaited() => {
                    (run.run(request.room(), || request.is_awaited()), Mark::CLEAN)
                }
                _ => return,
            };
            request.answer(outcome.map_err(Datum::from), mark);
        })
    }
}
