//! What each key does in a text, and the menu that offers the same.

use super::buffer::INDENT;
use super::sheet::Reveal;
use super::{CodeEditor, LARGEST_TEXT, Wish, plain_text};
use crate::workshop::editor::{Desk, extension};
use egui::{Event, ImeEvent, Key, Modifiers, Ui};
use sandpit_window::look::Row;

const IS_MAC: bool = cfg!(target_os = "macos");

impl CodeEditor {
    pub(super) fn hear_keys(&mut self, ui: &Ui, desk: &mut Desk) {
        for event in ui.input(|input| input.events.clone()) {
            let before = (self.buffer.revision, self.buffer.cursor);
            let goal = self.goal;
            match &event {
                Event::Text(typed) | Event::Ime(ImeEvent::Commit(typed)) => {
                    self.composing.clear();
                    if !typed.is_empty() {
                        self.buffer.type_text(typed);
                        self.assist.hear_typing(&self.path, &self.buffer);
                    }
                }
                Event::Ime(ImeEvent::Preedit { text, .. }) => self.composing.clone_from(text),
                Event::Copy | Event::Cut => self.copy(ui, event == Event::Cut),
                Event::Paste(pasted) if self.text().len() + pasted.len() > LARGEST_TEXT => {
                    desk.stage.notices.say(format!("A text is at most {} MiB", LARGEST_TEXT >> 20));
                }
                Event::Paste(pasted) => {
                    self.buffer.insert(&plain_text(pasted).replace('\0', ""));
                    self.assist.dismiss();
                }
                &Event::Key { key, pressed: true, modifiers, .. } if self.composing.is_empty() => {
                    let is_taken = modifiers.is_none() && self.assist.hear_key(key, &mut self.buffer);
                    if is_taken && key == Key::Escape {
                        ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
                    } else if !is_taken && (self.command(key, modifiers, ui, desk) || self.travel(key, modifiers)) {
                        self.assist.dismiss();
                    }
                }
                _ => {}
            }
            if before != (self.buffer.revision, self.buffer.cursor) {
                self.view.reveal = Reveal::Nearest;
                let is_vertical = matches!(
                    event,
                    Event::Key { key: Key::ArrowUp | Key::ArrowDown | Key::PageUp | Key::PageDown, .. }
                );
                self.goal = goal.or(self.goal).filter(|_| is_vertical);
            }
        }
    }

    /// With nothing selected, it takes the line.
    fn copy(&mut self, ui: &Ui, cuts: bool) {
        let span = Some(self.selection()).filter(|it| !it.is_empty()).unwrap_or_else(|| self.buffer.whole_lines());
        ui.ctx().copy_text(self.text()[span.clone()].into());
        if cuts {
            self.buffer.replace(span, "");
        }
    }

    /// False for a key that is no command.
    fn command(&mut self, key: Key, modifiers: Modifiers, ui: &Ui, desk: &mut Desk) -> bool {
        let Modifiers { command, shift, alt, .. } = modifiers;
        let line = self.cursor_line();
        let buffer = &mut self.buffer;
        match key {
            Key::Enter if !command => buffer.break_line(),
            Key::Tab if shift => buffer.outdent(),
            Key::Tab if buffer.selected_lines().len() > 1 => buffer.indent(),
            Key::Tab => buffer.insert(INDENT),
            Key::Backspace | Key::Delete => self.delete(key == Key::Delete, by_words(modifiers)),
            Key::ArrowUp | Key::ArrowDown if alt => buffer.move_lines(key == Key::ArrowDown),
            Key::F1 => self.wish = Some(Wish::Manual),
            Key::F12 => self.wish = Some(if shift { Wish::References } else { Wish::Definition }),
            _ if !command || alt => return false,
            Key::A => buffer.select(0..buffer.text().len()),
            Key::D => buffer.duplicate_lines(),
            Key::K if shift => buffer.replace(buffer.whole_lines(), ""),
            Key::K if self.is_pit => self.marks.toggle(line),
            Key::Slash => self.toggle_comment(),
            Key::R if shift => self.wish = Some(Wish::Rename),
            Key::I if self.is_pit => self.format(desk),
            Key::Plus | Key::Equals | Key::Minus => {
                super::sheet::zoom(ui.ctx(), if key == Key::Minus { -1.0 } else { 1.0 })
            }
            Key::Space => {
                self.assist.suggest(&self.path, &self.buffer);
                return false;
            }
            _ => return false,
        }
        true
    }

    fn toggle_comment(&mut self) {
        self.buffer.toggle_comment(if extension(&self.path) == "toml" { "#" } else { "//" });
    }

    fn delete(&mut self, forwards: bool, by_words: bool) {
        let buffer = &self.buffer;
        let cursor = self.buffer.cursor;
        let other = match by_words {
            _ if buffer.anchor != cursor => buffer.anchor,
            true => buffer.next_word(cursor, forwards),
            false if !forwards && buffer.is_after_indent() => cursor - INDENT.len(),
            false => buffer.next_letter(cursor, forwards),
        };
        self.buffer.replace(other.min(cursor)..other.max(cursor), "");
    }

    /// False for a key that does not move the cursor.
    fn travel(&mut self, key: Key, modifiers: Modifiers) -> bool {
        let key = match key {
            Key::ArrowLeft if modifiers.mac_cmd => Key::Home,
            Key::ArrowRight if modifiers.mac_cmd => Key::End,
            key => key,
        };
        let buffer = &self.buffer;
        let cursor = self.buffer.cursor;
        let line = buffer.line_of(cursor);
        let selection = buffer.selection();
        let forwards = matches!(key, Key::ArrowRight | Key::ArrowDown | Key::PageDown | Key::End);
        let far_end = if forwards { buffer.text().len() } else { 0 };
        let target = match key {
            Key::Home | Key::End if modifiers.ctrl => far_end,
            Key::ArrowUp | Key::ArrowDown if modifiers.mac_cmd => far_end,
            Key::Home if cursor == buffer.indentation(line).end => buffer.line(line).start,
            Key::Home => buffer.indentation(line).end,
            Key::End => buffer.line(line).end,
            Key::ArrowLeft | Key::ArrowRight if by_words(modifiers) => buffer.next_word(cursor, forwards),
            Key::ArrowLeft if !selection.is_empty() && !modifiers.shift => selection.start,
            Key::ArrowRight if !selection.is_empty() && !modifiers.shift => selection.end,
            Key::ArrowLeft | Key::ArrowRight => buffer.next_letter(cursor, forwards),
            Key::ArrowUp | Key::ArrowDown | Key::PageUp | Key::PageDown => {
                let lines = if matches!(key, Key::PageUp | Key::PageDown) { self.view.lines_seen } else { 1 };
                let goal = *self.goal.get_or_insert_with(|| buffer.column_of(cursor));
                let next = if forwards { Some(line + lines) } else { line.checked_sub(lines) };
                next.filter(|&next| next < buffer.line_count()).map_or(far_end, |next| buffer.offset_at(next, goal))
            }
            _ => return false,
        };
        self.buffer.move_to(target, modifiers.shift);
        true
    }

    pub(super) fn menu(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.set_width(170.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        let wishes = [
            ("Go to its definition", "F12", Wish::Definition),
            ("Find its uses", "Shift+F12", Wish::References),
            ("Rename it", "Ctrl+Shift+R", Wish::Rename),
            ("Look it up", "F1", Wish::Manual),
        ];
        for (label, keys, wish) in wishes.into_iter().filter(|_| self.is_pit) {
            if Row::new(label).value(keys).chosen(ui) {
                self.wish = Some(wish);
            }
        }
        if self.is_pit && Row::new("Stop here, or not").value("Ctrl+K").chosen(ui) {
            self.marks.toggle(self.cursor_line());
        }
        if self.is_pit && Row::new("Stop here only if…").chosen(ui) {
            self.ask_for_condition();
        }
        for (label, keys, cuts) in [("Cut", "Ctrl+X", true), ("Copy", "Ctrl+C", false)] {
            if Row::new(label).value(keys).chosen(ui) {
                self.copy(ui, cuts);
            }
        }
        if Row::new("Comment out, or back in").value("Ctrl+/").chosen(ui) {
            self.toggle_comment();
        }
        if self.is_pit && Row::new("Format the file").value("Ctrl+I").chosen(ui) {
            self.format(desk);
        }
    }
}

fn by_words(modifiers: Modifiers) -> bool {
    if IS_MAC { modifiers.alt } else { modifiers.ctrl }
}
