//! Reads the TOML and source files that people write, with errors that point into them.

use crate::failure::Result;
use sandpit_report::{Diagnostic, Place, did_you_mean, misread};
use serde::de::DeserializeOwned;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub file: &'a str,
    pub text: &'a str,
}

impl<'a> Document<'a> {
    pub fn new(file: &'a str, bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        str::from_utf8(bytes).map(|text| Self { file, text }).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            let place = Place::without_excerpt(file, line as u32, 0);
            Diagnostic::error("this file is not UTF-8 text").at(place).help("save it again as UTF-8")
        })
    }

    pub fn place(self, span: Range<usize>) -> Place {
        Place::new(self.file, self.text, span)
    }

    pub fn error(self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.place(span))
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T, Diagnostic> {
        toml::from_str(self.text).map_err(|error| self.explain(&error))
    }

    pub fn explain(self, error: &toml::de::Error) -> Diagnostic {
        let message = error.message().replace("unknown field", "unknown key").replace("missing field", "missing key");
        // Serde quotes the name that it did not know, and then each one that it does.
        let mut names = message.split('`').skip(1).step_by(2);
        let help = names.next().filter(|_| message.starts_with("unknown")).and_then(|name| did_you_mean(name, names));
        misread(self.file, self.text, &message, Some(error.span().unwrap_or_default())).maybe_help(help)
    }
}
