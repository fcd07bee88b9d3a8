//! What went wrong, where, and what to do about it.

use crate::{Place, advice};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// One error or warning. `Display` renders it without colour.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Marks a warning of something that does no harm, such as an unused name, and so need not show at every run.
    pub is_minor: bool,
    pub message: Box<str>,
    pub place: Option<Box<Place>>,
    pub help: Option<Box<str>>,
    /// Further facts, such as a call stack or an import chain. A note may have several lines.
    pub notes: Vec<String>,
    pub related: Vec<Related>,
}

/// A second place that explains the first, such as an earlier declaration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Related {
    pub message: String,
    pub place: Place,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        let message = message.into().into_boxed_str();
        Self { severity, is_minor: false, message, place: None, help: None, notes: Vec::new(), related: Vec::new() }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn minor(self) -> Self {
        Self { is_minor: true, ..self }
    }

    pub fn at(mut self, place: Place) -> Self {
        self.place = Some(Box::new(place));
        self
    }

    /// Points at a whole file, for faults that have no line.
    pub fn in_file(self, file: impl Into<String>) -> Self {
        self.at(Place::file(file))
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub fn maybe_help(mut self, help: Option<String>) -> Self {
        self.help = help.and_then(advice::fitting).map(String::into_boxed_str).or(self.help);
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.extend(advice::fitting(note.into()));
        self
    }

    pub fn related(mut self, message: impl Into<String>, place: Place) -> Self {
        self.related.push(Related { message: message.into(), place });
        self
    }

    /// Whether this points at the same place as another, and matters as much.
    pub fn covers(&self, other: &Self) -> bool {
        let start = |it: &Self| it.place.as_ref().map(|place| (place.file.clone(), place.span.start));
        !self.is_minor && self.place.is_some() && start(self) == start(other)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&crate::render(self, false))
    }
}

impl std::error::Error for Diagnostic {}
