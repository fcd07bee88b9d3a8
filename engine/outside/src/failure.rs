//! How an outside call fails, and the record that says so.

use std::fmt::Display;
use std::io;
use std::path::Path;

use sandpit_actors::Datum;
use sandpit_kernel::Refusal;
use sandpit_vm::{Cx, IntoValue};

/// The fields of a record `{kind, message, …}`.
#[derive(Debug)]
pub(crate) struct Failure(Vec<(String, Datum)>);

pub(crate) type Outcome<T = Datum> = Result<T, Failure>;

impl Failure {
    pub fn new(kind: &str, message: impl Display) -> Failure {
        Failure(Vec::new()).with("kind", kind).with("message", message)
    }

    pub fn io(message: impl Display) -> Failure {
        Failure::new("io", message)
    }

    pub fn at(path: &Path, cause: impl Display) -> Failure {
        Failure::io(format!("{}: {cause}", path.display())).with("path", path.display())
    }

    /// A refusal by one of the rules that the providers add to the kernel's.
    pub fn capability(capability: &str, package: &str, message: impl Display) -> Failure {
        Failure::new("capability", message).with("capability", capability).with("package", package)
    }

    pub fn with(mut self, key: &str, value: impl Display) -> Failure {
        self.0.push((key.to_owned(), Datum::Text(value.to_string())));
        self
    }
}

impl From<Box<Refusal>> for Failure {
    fn from(refusal: Box<Refusal>) -> Failure {
        let extras = [
            ("package", refusal.package.clone()),
            ("path", refusal.path().map(|path| path.display().to_string())),
            ("source", refusal.source().map(str::to_owned)),
        ];
        let failure = Failure::new(refusal.kind(), &refusal).with("capability", refusal.capability());
        extras.into_iter().fold(failure, |failure, (key, value)| match value {
            Some(value) => failure.with(key, value),
            None => failure,
        })
    }
}

impl From<Failure> for Datum {
    fn from(failure: Failure) -> Datum {
        Datum::Record(failure.0)
    }
}

/// Reads to the end, or fails once there is more than `limit`.
pub(crate) fn read_at_most(source: impl io::Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut source.take(limit.saturating_add(1)), &mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

pub(crate) fn too_large(limit: u64) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than the limit of {limit} bytes"))
}

/// Bytes as a blob, or as a text in which whatever is not UTF-8 is replaced.
pub(crate) fn blob_or_text(bytes: Vec<u8>, as_blob: bool) -> Datum {
    if as_blob { Datum::Blob(bytes) } else { Datum::Text(String::from_utf8_lossy(&bytes).into_owned()) }
}

/// Turns a failure into a disruption.
pub(crate) fn or_disrupt<T>(cx: &mut Cx, outcome: Outcome<T>) -> sandpit_vm::Result<T> {
    outcome.map_err(|failure| match Datum::from(failure).into_value(cx) {
        Ok(record) => cx.disrupt(record),
        Err(raised) => raised,
    })
}
