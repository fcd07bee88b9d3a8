//! The text editor. For pit it colours, indents, completes names and shows errors as they are typed.

use super::colours;
use super::editor::{Desk, Editor};
use egui::text::{CCursor, CCursorRange};
use egui::text_edit::{TextEditOutput, TextEditState};
use egui::{
    Align2, Area, Event, EventFilter, Galley, Id, Key, Modifiers, Order, Pos2, Rect, ScrollArea, TextBuffer, TextEdit,
    Ui, pos2, vec2,
};
use sandpit_lsp::Completion;
use sandpit_report::Diagnostic;
use sandpit_window::look::{self, Row, colour};
use std::sync::Arc;

const LARGEST_TEXT: usize = 1 << 20;
const INDENT: &str = "  ";
const BYTE_ORDER_MARK: &str = "\u{feff}";
const MOST_SUGGESTIONS: usize = 7;
/// A word that is half typed is not yet an error.
const CHECK_AFTER_SECONDS: f64 = 0.4;

#[derive(Default)]
pub struct CodeEditor {
    path: String,
    is_pit: bool,
    /// With plain line ends, whatever the file has.
    text: String,
    has_mark: bool,
    has_crlf: bool,
    /// In bytes.
    cursor: usize,
    /// The cursor has been moved from outside the widget.
    jumped: bool,
    problems: Vec<Diagnostic>,
    check_at: Option<f64>,
    galley: Option<Arc<Galley>>,
    suggestions: Vec<Completion>,
    selected: usize,
}

impl CodeEditor {
    pub fn new(path: &str) -> Self {
        let is_pit = [".ce", ".cm"].iter().any(|extension| path.to_lowercase().ends_with(extension));
        Self { path: path.into(), is_pit, ..Self::default() }
    }

    pub fn append(&mut self, text: &str) {
        let body = self.text.trim_end();
        self.text = if body.is_empty() { text.into() } else { format!("{body}\n\n{text}") };
        self.jump(self.text.len());
    }

    fn jump(&mut self, offset: usize) {
        (self.cursor, self.jumped, self.check_at) = (self.text.floor_char_boundary(offset), true, Some(0.0));
        self.suggestions.clear();
    }

    fn before_cursor(&self) -> &str {
        self.text.get(..self.cursor).unwrap_or_default()
    }

    fn check(&mut self, ui: &Ui) {
        let now = ui.ctx().time();
        if self.check_at.take_if(|due| *due <= now).is_some() && self.is_pit {
            let options =
                sandpit_compiler::Options { optimize: false, ..sandpit_compiler::Options::for_file(&self.path) };
            self.problems = sandpit_compiler::compile(&self.path, &self.text, &options).diagnostics;
            self.galley = None;
            ui.ctx().request_repaint();
        }
        self.check_at.iter().for_each(|due| ui.ctx().request_repaint_after_secs((due - now) as f32));
    }

    fn suggest(&mut self) {
        let in_word = self.before_cursor().ends_with(|letter: char| letter.is_alphabetic() || "_$.".contains(letter));
        let mut found =
            if self.is_pit && in_word { sandpit_lsp::complete(&self.text, self.cursor) } else { Vec::new() };
        // With the word already whole, Enter should start a new line.
        if found.iter().any(|it| self.text.get(it.replaces.clone()) == Some(&it.label)) {
            found.clear();
        }
        (self.suggestions, self.selected) = (found, 0);
    }

    fn accept(&mut self, index: usize) {
        let Completion { label, replaces, .. } = self.suggestions.swap_remove(index);
        self.text.replace_range(replaces.clone(), &label);
        self.jump(replaces.start + label.len());
    }

    /// Takes the keys that the suggestions use. True if one was accepted.
    fn steer_suggestions(&mut self, ui: &Ui) -> bool {
        let count = self.suggestions.len();
        let pressed = |key| count > 0 && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if pressed(Key::ArrowDown) {
            self.selected = (self.selected + 1) % count;
        } else if pressed(Key::ArrowUp) {
            self.selected = (self.selected + count - 1) % count;
        } else if pressed(Key::Escape) {
            self.suggestions.clear();
        } else if pressed(Key::Enter) || pressed(Key::Tab) {
            self.accept(self.selected);
            return true;
        }
        false
    }

    /// Makes Enter keep the indentation and Tab add to it, and takes a step of it back before a closing bracket.
    fn indent(&self, ui: &Ui) {
        let line = self.before_cursor().rsplit('\n').next().unwrap_or_default();
        let indentation = &line[..line.len() - line.trim_start().len()];
        let deeper = if line.trim_end().ends_with(['{', '(', '[']) { INDENT } else { "" };
        ui.input_mut(|input| {
            for event in std::mem::take(&mut input.events) {
                match &event {
                    Event::Key { key: Key::Enter, pressed: true, .. } => {
                        input.events.push(Event::Paste(format!("\n{indentation}{deeper}")))
                    }
                    Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.is_none() => {
                        input.events.push(Event::Paste(INDENT.into()))
                    }
                    Event::Text(text)
                        if text.starts_with(['}', ')', ']']) && line == indentation && line.ends_with(INDENT) =>
                    {
                        input
                            .events
                            .extend(INDENT.chars().map(|_| look::key_event(Key::Backspace, true)).chain([event]));
                    }
                    _ => input.events.push(event),
                }
            }
        });
    }

    fn field(&mut self, ui: &mut Ui, id: Id, least_size: egui::Vec2) -> TextEditOutput {
        let Self { text, galley, problems, is_pit, .. } = self;
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _: f32| {
            let text = text.as_str();
            let job =
                match galley.take().filter(|old| old.text() == text && old.pixels_per_point == ui.pixels_per_point()) {
                    Some(old) => (*old.job).clone(),
                    None => {
                        let styles = if *is_pit { sandpit_lsp::highlight(text) } else { Vec::new() };
                        colours::coloured(text, &styles, problems, &look::code_font(ui.ctx()))
                    }
                };
            galley.insert(ui.painter().layout_job(job)).clone()
        };
        let every_key = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
        let field = TextEdit::multiline(text).id(id).font(look::code_font(ui.ctx())).frame(egui::Frame::NONE);
        field.event_filter(every_key).desired_width(least_size.x).min_size(least_size).layouter(&mut layouter).show(ui)
    }

    fn paint_line_numbers(&self, ui: &Ui, gutter: Rect, output: &TextEditOutput) {
        let (painter, font) = (ui.painter().with_clip_rect(gutter), look::code_font(ui.ctx()));
        for (row, line) in output.galley.rows.iter().zip(1..) {
            let at = pos2(gutter.right() - 4.0, output.galley_pos.y + row.pos.y);
            if gutter.y_range().expand(font.size * 2.0).contains(at.y) {
                let faulty = self
                    .problems
                    .iter()
                    .any(|it| it.is_error() && it.place.as_ref().is_some_and(|place| place.line == line));
                painter.text(
                    at,
                    Align2::RIGHT_TOP,
                    line,
                    font.clone(),
                    if faulty { colour::EMBER } else { colour::STONE },
                );
            }
        }
    }

    /// True if one was clicked.
    fn show_suggestions(&mut self, ui: &Ui, corner: Pos2) -> bool {
        let Some(selected) = self.suggestions.get(self.selected) else { return false };
        let area =
            Area::new(ui.make_persistent_id("suggestions")).order(Order::Foreground).fixed_pos(corner).fade_in(false);
        let list = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let shown = self.suggestions.iter().enumerate().skip((self.selected + 1).saturating_sub(MOST_SUGGESTIONS));
            let row = |ui: &mut Ui, index, it: &Completion| {
                Row::new(&it.label).id(ui.make_persistent_id(index)).on(index == self.selected).chosen(ui)
            };
            let clicked = shown
                .take(MOST_SUGGESTIONS)
                .filter(|&(index, it)| row(ui, index, it))
                .map(|it| it.0)
                .reduce(|first, _| first);
            if !selected.detail.is_empty() {
                ui.add_space(3.0);
                look::brief(ui, &selected.detail, colour::FOAM, 2);
            }
            if let Some(summary) = selected.documentation.split("```").next().filter(|it| !it.is_empty()) {
                look::brief(ui, &summary.replace('`', "").replace('\n', " "), colour::MIST, 3);
            }
            clicked
        };
        let clicked = area.show(ui.ctx(), |ui| {
            ui.set_width(200.0);
            look::card(ui, colour::HAZE, list)
        });
        clicked.inner.map(|index| self.accept(index)).is_some()
    }
}

impl Editor for CodeEditor {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or("it is not UTF-8 text")?;
        if text.len() > LARGEST_TEXT {
            return Err(format!("it is larger than {} MiB", LARGEST_TEXT >> 20));
        }
        (self.has_mark, self.has_crlf) = (text.starts_with(BYTE_ORDER_MARK), text.contains("\r\n"));
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).replace("\r\n", "\n");
        // After an undo the cursor goes to the end of what changed.
        let same_start = text.bytes().zip(self.text.bytes()).take_while(|(new, old)| new == old).count();
        let grown = if self.text.is_empty() { 0 } else { text.len().saturating_sub(self.text.len()) };
        self.text = text;
        self.jump(same_start + grown);
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        let mark = if self.has_mark { BYTE_ORDER_MARK } else { "" };
        format!("{mark}{}", self.text.replace('\n', if self.has_crlf { "\r\n" } else { "\n" })).into()
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let (id, room) = (ui.make_persistent_id("text"), ui.max_rect());
        if desk.has_keyboard {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let mut edited = self.steer_suggestions(ui);
        self.indent(ui);
        let jumped = std::mem::take(&mut self.jumped);
        if jumped || TextEditState::load(ui.ctx(), id).is_none() {
            let mut state = TextEditState::default();
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::end_of_str(self.before_cursor()))));
            state.store(ui.ctx(), id);
        }

        look::plate(ui.painter(), room, colour::NIGHT);
        let digits = self.galley.as_ref().map_or(1, |galley| galley.rows.len()).max(10).ilog10() + 1;
        let gutter = room
            .shrink(2.0)
            .with_max_x(room.left() + (digits as f32 * look::code_font(ui.ctx()).size * 0.6).round() + 8.0);
        let sheet = room.shrink(2.0).with_min_x(gutter.right());
        let (output, caret) = look::within(ui, "sheet", sheet, |ui| {
            let scrolled = ScrollArea::both().auto_shrink(false).show(ui, |ui| {
                let output = self.field(ui, id, sheet.size() - vec2(6.0, 6.0));
                let caret = output
                    .cursor_range
                    .map(|it| output.galley.pos_from_cursor(it.primary).translate(output.galley_pos.to_vec2()));
                caret.filter(|_| jumped).into_iter().for_each(|caret| ui.scroll_to_rect(caret.expand(12.0), None));
                (output, caret)
            });
            scrolled.inner
        });
        self.paint_line_numbers(ui, gutter, &output);

        let cursor =
            output.cursor_range.map_or(self.cursor, |it| self.text.byte_index_from_char_index(it.primary.index).0);
        let moved = std::mem::replace(&mut self.cursor, cursor) != cursor;
        if output.response.response.changed() {
            (edited, self.check_at) = (true, Some(ui.ctx().time() + CHECK_AFTER_SECONDS));
            self.problems.iter_mut().filter_map(|problem| problem.place.as_mut()).for_each(|place| place.span = 0..0);
            self.suggest();
        } else if moved || !desk.has_keyboard {
            self.suggestions.clear();
        }
        edited |= caret.is_some_and(|caret| self.show_suggestions(ui, caret.left_bottom().round() + vec2(-12.0, 2.0)));
        self.check(ui);
        edited
    }

    fn as_text(&mut self) -> Option<&mut CodeEditor> {
        Some(self)
    }
}

impl CodeEditor {
    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    pub fn go_to(&mut self, line: usize, column: usize) {
        let place = sandpit_report::SourceFile::new(&self.path, &self.text).place_at(line.max(1), column.max(1));
        self.jump(place.span.start as usize);
    }
}
