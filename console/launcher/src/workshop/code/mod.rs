//! The text editor. For pit it colours, indents, completes names, explains them and shows errors as they are typed.
//!
//! It draws only the lines in view, and whatever reads the whole text does so on another thread.

mod assist;
mod buffer;
mod colours;
mod keys;
mod sheet;

use super::editor::{Desk, Editor, extension};
use super::sources::Sources;
use assist::Assist;
use buffer::{Buffer, Change};
use colours::Colours;
pub use colours::colour_of;
use egui::text_edit::TextEditState;
use egui::{EventFilter, Ui};
use sandpit_report::Diagnostic;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub const LARGEST_TEXT: usize = 4 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Default)]
pub struct CodeEditor {
    pub marks: Marks,
    /// For the workshop to take and do.
    pub wish: Option<Wish>,
    /// What a search has found, in order.
    pub found: Vec<Range<usize>>,
    path: String,
    is_pit: bool,
    buffer: Buffer,
    has_mark: bool,
    has_crlf: bool,
    colours: Colours,
    assist: Assist,
    view: sheet::View,
    /// The column that going up and down keeps to.
    goal: Option<usize>,
    /// What an input method has not yet typed.
    composing: String,
}

/// What the debugger shows beside the text. Lines count from 1.
#[derive(Default)]
pub struct Marks {
    /// Each with its condition, which may be empty. They stay with their lines through edits.
    pub breakpoints: BTreeMap<u32, String>,
    pub halted_at: Option<u32>,
    /// For the debugger's pane to take: the author wants to give the cursor's breakpoint a condition.
    pub wants_condition: bool,
    /// As in `foe.hp = 3`.
    pub value_pointed_at: Option<String>,
}

/// What is asked about the name at the cursor, and takes more than this file to answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Wish {
    Definition,
    References,
    Rename,
    Manual,
}

impl Marks {
    fn toggle(&mut self, line: u32) {
        if self.breakpoints.remove(&line).is_none() {
            self.breakpoints.insert(line, String::new());
        }
    }

    fn follow(&mut self, change: &Change) {
        let Range { start, end } = change.lines_removed;
        // An edit at the start of a line pushes that line along, where any other leaves it.
        let first_moved = if change.is_at_line_start { end - 1 } else { end };
        let moved = |(line, condition): (u32, String)| match line as usize - 1 {
            index if index >= first_moved => {
                Some(((index + change.lines_inserted + start - end + 1) as u32, condition))
            }
            index => (index < start + change.lines_inserted).then_some((line, condition)),
        };
        self.breakpoints = std::mem::take(&mut self.breakpoints).into_iter().filter_map(moved).collect();
    }
}

/// A file's text as the editor holds it, with plain line ends and no byte order mark.
pub fn plain_text(text: &str) -> String {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).replace("\r\n", "\n")
}

pub fn is_pit(path: &str) -> bool {
    matches!(&*extension(path), "ce" | "cm")
}

impl CodeEditor {
    pub fn new(path: &str) -> Self {
        Self { path: path.into(), is_pit: is_pit(path), ..Self::default() }
    }

    /// Lets it know of the project's other files.
    pub fn introduce(&mut self, sources: &Sources) {
        self.assist.sources = self.is_pit.then(|| sources.clone());
    }

    pub fn text(&self) -> &Arc<String> {
        self.buffer.text()
    }

    /// It grows with each edit.
    pub fn revision(&self) -> u64 {
        self.buffer.revision
    }

    pub fn problems(&self) -> &[Diagnostic] {
        &self.assist.problems
    }

    pub fn selection(&self) -> Range<usize> {
        self.buffer.selection()
    }

    /// From 1.
    pub fn cursor_line(&self) -> u32 {
        self.buffer.line_of(self.buffer.cursor) as u32 + 1
    }

    /// The selection, or else the word at the cursor.
    pub fn selected_text(&self) -> &str {
        let selection = Some(self.selection()).filter(|it| !it.is_empty());
        &self.text()[selection.unwrap_or_else(|| self.buffer.word_at(self.buffer.cursor))]
    }

    /// The name that the pointer rests on, with the names and dots that lead to it.
    pub fn path_under_pointer(&self) -> Option<&str> {
        let Range { start, end } = self.assist.pointed;
        let lead = self.text().get(..start)?.trim_end_matches(|it| buffer::is_word(it) || it == '.');
        self.text().get(lead.len()..end).filter(|path| path.starts_with(|it: char| it.is_alphabetic() || it == '_'))
    }

    pub fn select(&mut self, span: Range<usize>) {
        self.buffer.select(span);
        self.view.reveal = sheet::Reveal::Middle;
        self.assist.dismiss();
    }

    /// Both count from 1, and the column counts characters.
    pub fn go_to(&mut self, line: usize, column: usize) {
        let line = self.buffer.line(line.saturating_sub(1));
        let within = self.text()[line.clone()].char_indices().nth(column.saturating_sub(1));
        let offset = within.map_or(line.end, |(at, _)| line.start + at);
        self.select(offset..offset);
    }

    pub fn append(&mut self, text: &str) {
        let body = self.text().trim_end().len();
        self.buffer.replace(body..self.text().len(), &format!("{}{text}", if body == 0 { "" } else { "\n\n" }));
        self.select(self.text().len()..self.text().len());
    }

    /// Puts whole lines below the cursor's, or in its place if it is blank, or in place of several that are selected.
    pub fn insert_lines(&mut self, lines: &str) {
        if self.text()[self.selection()].contains('\n') {
            return self.buffer.insert(lines);
        }
        let line = self.buffer.line(self.buffer.line_of(self.buffer.cursor));
        let is_blank = self.text()[line.clone()].trim().is_empty();
        self.select(if is_blank { line } else { line.end..line.end });
        self.buffer.insert(&format!("{}{}", if is_blank { "" } else { "\n" }, lines.trim_end()));
    }

    /// Changes the text, and keeps the cursor on its line.
    pub fn rewrite(&mut self, new: &str) {
        let (line, column) = (self.buffer.line_of(self.buffer.cursor), self.buffer.column_of(self.buffer.cursor));
        self.buffer.become_text(new);
        self.buffer.move_to(self.buffer.offset_at(line, column), false);
        self.assist.dismiss();
    }

    fn ask_for_condition(&mut self) {
        self.marks.breakpoints.entry(self.cursor_line()).or_default();
        self.marks.wants_condition = true;
    }

    fn format(&mut self, desk: &mut Desk) {
        match sandpit_syntax::format(&self.path, self.text()) {
            Ok(formatted) => self.rewrite(&formatted),
            Err(_) => desk.stage.notices.say("Mend the errors first"),
        }
    }

    /// Moves what is shown beside the text along with its edits.
    pub fn follow_changes(&mut self) {
        for change in std::mem::take(&mut self.buffer.changes) {
            self.colours.follow(&change);
            self.assist.follow(&change);
            self.marks.follow(&change);
            self.found.clear();
        }
    }
}

impl Editor for CodeEditor {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or("it is not UTF-8 text")?;
        if text.len() > LARGEST_TEXT {
            return Err(format!("it is larger than {} MiB", LARGEST_TEXT >> 20));
        }
        self.has_mark = text.starts_with(BYTE_ORDER_MARK);
        self.has_crlf = text.contains("\r\n");
        let is_first = self.buffer.revision == 0;
        // After an undo the cursor goes to the end of what changed.
        let end = self.buffer.become_text(&plain_text(text));
        self.select(if is_first { 0..0 } else { end..end });
        self.follow_changes();
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        let mark = if self.has_mark { BYTE_ORDER_MARK } else { "" };
        match self.has_crlf {
            true => [mark, &self.text().replace('\n', "\r\n")].concat().into(),
            false => [mark, self.text()].concat().into(),
        }
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let id = ui.make_persistent_id("text");
        let revision = self.buffer.revision;
        let has_focus = desk.has_keyboard;
        if has_focus {
            let every_key = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
            ui.memory_mut(|memory| {
                if !memory.has_focus(id) {
                    memory.request_focus(id);
                }
                memory.set_focus_lock_filter(id, every_key);
            });
            // This is how the window knows that a text is being typed.
            TextEditState::default().store(ui.ctx(), id);
            self.hear_keys(ui, desk);
        } else {
            self.assist.dismiss();
        }
        self.follow_changes();
        // JSON is written as pit's literals are.
        if self.is_pit || extension(&self.path) == "json" {
            self.colours.keep_up(ui.ctx(), &self.buffer);
        }
        let shown = self.show_sheet(ui, id, has_focus);
        shown.response.context_menu(|ui| self.menu(ui, desk));
        self.assist.show(ui, &self.path, &mut self.buffer, &shown, self.marks.value_pointed_at.as_deref());
        self.buffer.revision != revision
    }

    fn as_text(&mut self) -> Option<&mut CodeEditor> {
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_breakpoint_stays_with_its_line() {
        for (removed, inserted, line) in [
            (0..0, "x\n", Some(3)),
            (2..2, "x\n", Some(3)),
            (3..3, "\n", Some(2)),
            (0..2, "", Some(1)),
            (1..5, "", None),
        ] {
            let mut editor = CodeEditor::new("main.ce");
            editor.load(b"a\nb\nc\n").unwrap();
            editor.marks.breakpoints.insert(2, String::new());
            editor.buffer.replace(removed, inserted);
            editor.follow_changes();
            assert_eq!(editor.marks.breakpoints.keys().next().copied(), line);
        }
    }
}
