//! Why the kernel said no, with all that the disruption record needs.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Kind, MAX_DERIVED, Rights};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    NotGranted,
    OutOfScope {
        path: PathBuf,
        scopes: Vec<PathBuf>,
    },
    /// Revoked or expired, itself or through a handle that it was derived from.
    Ended,
    Flow {
        source: Kind,
    },
    WrongKind {
        wanted: Kind,
    },
    TooMany,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub endowment: Kind,
    pub right: Rights,
    /// The package that the handle was minted for. An ended handle no longer knows.
    pub package: Option<String>,
    pub cause: Cause,
}

impl Refusal {
    /// The record's `kind`. Its `message` is this refusal's `Display`.
    pub fn kind(&self) -> &'static str {
        match self.cause {
            Cause::NotGranted | Cause::OutOfScope { .. } => "capability",
            Cause::Ended => "revoked",
            Cause::Flow { .. } => "flow",
            Cause::WrongKind { .. } => "type",
            Cause::TooMany => "range",
        }
    }

    /// The record's `capability`: the grant that the call needed, such as `$fs:write`.
    pub fn capability(&self) -> &'static str {
        match (self.endowment, self.right) {
            (Kind::Fs, Rights::READ) => "$fs:read",
            (Kind::Fs, Rights::WRITE) => "$fs:write",
            (endowment, _) => endowment.name(),
        }
    }

    /// The record's `path`, when a scope refused.
    pub fn path(&self) -> Option<&Path> {
        if let Cause::OutOfScope { path, .. } = &self.cause { Some(path) } else { None }
    }

    /// The record's `source`, when the flow check refused.
    pub fn source(&self) -> Option<&'static str> {
        if let Cause::Flow { source } = self.cause { Some(source.name()) } else { None }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let capability = self.capability();
        let package = self.package.as_deref().unwrap_or("this package");
        match &self.cause {
            Cause::NotGranted
                if self.endowment == Kind::Save
                    && let Some((method, _)) =
                        Kind::Save.named_rights().iter().find(|(_, right)| *right == self.right) =>
            {
                write!(f, "this handle to {package}'s $save was narrowed, and has no `{method}`")
            }
            Cause::NotGranted => write!(f, "{package} was not granted {capability}"),
            Cause::OutOfScope { path, scopes } => {
                let scopes: Vec<_> = scopes.iter().map(|scope| scope.display().to_string()).collect();
                let path = path.display();
                let scopes = scopes.join(", ");
                write!(f, "{path} is outside the scope of {package}'s {capability}, which is {scopes}")
            }
            Cause::Ended => write!(f, "this {} handle was revoked or has expired", self.endowment.name()),
            Cause::Flow { source } => write!(
                f,
                "{package} cannot use {capability} here: private data came in from {}, and policy did not give it \
                 clearance = \"private\"",
                source.name()
            ),
            Cause::WrongKind { wanted } => write!(f, "this call needs {}, not {capability}", wanted.name()),
            Cause::TooMany => write!(f, "too many handles are in use: the limit is {MAX_DERIVED} derived ones"),
        }
    }
}

impl std::error::Error for Refusal {}
