//! What the shop needs to know of a file in order to link it and to put it before the gate.

use crate::builtins;
use foldhash::HashSet;
use sandpit_report::{Diagnostic, Severity, SourceFile, did_you_mean, habit_of_name};
use sandpit_syntax::MAX_ERRORS;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Spans are ranges of bytes in the source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// The pool's import table: each name given to `use`, once, bar those of [`crate::bound_modules`].
    pub imports: Vec<Import>,
    /// Every mention of a `$name`, in the order of the source.
    pub endowments: Vec<Endowment>,
    /// The programs named in direct calls of `$start` with a literal.
    pub starts: Vec<Mention>,
    /// Every other mention of `$start`.
    pub computed_starts: Vec<Range<u32>>,
    /// Whether it mentions `test.start`, which needs the game's `main.ce`.
    pub starts_game: bool,
    /// The keys of the record literal that a module returns, if it surely returns just those.
    pub exports: Option<Vec<Mention>>,
    pub reaches: Vec<Reach>,
}

/// Something in its game that a mod names with `$inside`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// As `use` names it.
    pub file: String,
    /// A function or a top-level name; empty for the view itself.
    pub name: String,
    pub wish: Wish,
    pub span: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wish {
    Wrap,
    /// To hook with a wrapper that never calls `next`.
    Replace,
    View,
    /// This and the next are done through a view.
    Read,
    Assign,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub name: String,
    pub span: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub name: String,
    /// The text literal of its first `use`.
    pub span: Range<u32>,
    pub fields: Vec<FieldMention>,
}

/// A field that is read from a module or an endowment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldMention {
    pub name: String,
    pub span: Range<u32>,
    pub called: bool,
    /// Whether a handler or a test surrounds it, so that the program may well expect the field to be missing.
    pub guarded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endowment {
    /// With its `$`.
    pub name: String,
    /// `read` for `$fs.read`; none where the handle itself is mentioned.
    pub member: Option<String>,
    pub span: Range<u32>,
}

impl Import {
    /// Reports the fields that `file` reads from this import, and that its `exports` lack.
    pub fn misspelt_fields(&self, file: &SourceFile, exports: &[Mention]) -> Vec<Diagnostic> {
        let names = || exports.iter().map(|export| export.name.as_str());
        let exported: HashSet<_> = names().collect();
        let missing = self.fields.iter().filter(|field| !exported.contains(field.name.as_str()));
        let report = |field: &FieldMention| {
            field.missing_from(&self.name, names()).at(file.place(field.span.start as usize..field.span.end as usize))
        };
        missing.take(MAX_ERRORS).map(report).collect()
    }
}

impl FieldMention {
    /// Reading a missing field gives null, so this is an error only where it can hardly be meant.
    pub(crate) fn missing_from<'a>(&self, owner: &str, fields: impl Iterator<Item = &'a str>) -> Diagnostic {
        let name = self.name.as_str();
        let elsewhere = || match name {
            _ if owner.split('/').next() != Some("math") => None,
            "random" => habit_of_name("rand").map(str::to_owned),
            "PI" => Some("`pi` is built in: write it without `math.`".to_owned()),
            "ceil" => Some("`ceiling` is built in: write it without `math.`".to_owned()),
            _ => builtins::global(name).map(|_| format!("`{name}` is built in: write it without `math.`")),
        };
        let spelt_out = match name {
            "rectfill" => "rect",
            "circfill" => "circle",
            "print" => "text",
            "cls" => "clear",
            "asin" => "arc_sine",
            "acos" => "arc_cosine",
            "atan" | "atan2" => "arc_tangent",
            "stringify" => "encode",
            "parse" => "decode",
            "exp" => "e",
            _ => "",
        };
        let fields: Vec<_> = fields.collect();
        let translated = fields.contains(&spelt_out).then(|| format!("did you mean `{spelt_out}`?"));
        let help = translated.or_else(elsewhere).or_else(|| did_you_mean(name, fields));
        let severity =
            if !self.guarded && (self.called || help.is_some()) { Severity::Error } else { Severity::Warning };
        Diagnostic::new(severity, format!("`{owner}` has no `{name}`")).maybe_help(help)
    }
}
