//! What an editable build says of a file's source: where its lines begin, and where its variables are kept.
//!
//! Reload finds by these which function of an edited file follows which, and the debugger finds lines and names. In
//! such a build no call is inlined, every variable has a home of its own, and the top-level ones outlive the top level.

use super::Pool;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notes {
    /// What the file's outermost block declares.
    pub top_level: Vec<Variable>,
    /// What `use` was given, in step with the pool's import table.
    pub imports: Vec<String>,
    /// In step with the pool's.
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    /// The function that it is written in.
    pub parent: u32,
    /// Bytes of the source, as all spans and offsets here are.
    pub span: Range<u32>,
    /// In the order of their instructions.
    pub lines: Vec<Line>,
    /// Its captures in order, and then its own, outer ones first.
    pub variables: Vec<Variable>,
}

/// A place at which a debugger can stop: the first statement of a line, of a function, or of a pass of a loop.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Line {
    pub instruction: u32,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub home: Home,
    pub can_be_assigned: bool,
    /// It is in its home from this instruction on, for as long as the code in `scope` runs.
    pub from: u32,
    pub scope: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Home {
    Register(u16),
    /// In the cell that this register holds.
    Cell(u16),
    Capture(u32),
    CapturedCell(u32),
    /// It is the running function.
    Running,
    Global(u32),
    /// In a field of the record that this top-level variable holds, since mods view the file.
    Viewed(u32),
    /// It is this function of the pool.
    Function(u32),
}

impl Notes {
    pub fn append_to(&self, pool: Vec<u8>) -> Vec<u8> {
        postcard::to_extend(self, pool).expect("a vector takes any number of bytes")
    }
}

impl Function {
    pub fn line_at(&self, instruction: u32) -> Option<Line> {
        let found = self.lines.binary_search_by_key(&instruction, |line| line.instruction);
        found.ok().map(|at| self.lines[at])
    }

    pub fn captures(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().take_while(|it| matches!(it.home, Home::Capture(_) | Home::CapturedCell(_)))
    }
}

impl Pool<'_> {
    /// `None` unless it is of an editable build.
    pub fn notes(&self) -> Option<Notes> {
        let notes: Notes = postcard::from_bytes(self.notes).ok()?;
        (notes.functions.len() == self.functions.len()).then_some(notes)
    }
}
