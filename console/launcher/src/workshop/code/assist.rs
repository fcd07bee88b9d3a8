//! What the language's tools say while one types: problems, suggestions, a call's parameters, and what a name means.

use super::buffer::{Buffer, Change, is_word};
use super::sheet::Shown;
use crate::workshop::markdown::{self, Block};
use crate::workshop::sources::Sources;
use egui::text::LayoutJob;
use egui::{Align2, Area, Context, Key, Order, Pos2, Rect, RichText, TextFormat, Ui, vec2};
use sandpit_lsp::{Completion, Document};
use sandpit_report::{Diagnostic, harmless_line};
use sandpit_window::Job;
use sandpit_window::look::{self, Row, colour};
use std::ops::Range;

const MOST_SUGGESTIONS: usize = 7;
const MOST_PROBLEMS: usize = 100;
/// A word that is half typed is not yet an error.
const CHECK_AFTER_SECONDS: f64 = 0.4;
const EXPLAIN_AFTER_SECONDS: f32 = 0.35;
const CARD_WIDTH: f32 = 230.0;

#[derive(Default)]
pub struct Assist {
    /// `None` in a text that is not pit.
    pub sources: Option<Sources>,
    pub problems: Vec<Diagnostic>,
    /// The revision and the state of the project that were last seen, and when they are to be checked.
    seen: (u64, u64),
    check_at: Option<f64>,
    checking: Option<(u64, Job<Vec<Diagnostic>>)>,
    /// What could be typed where the present word began.
    offered: Answer<Vec<Completion>>,
    selected: usize,
    /// With the number of the argument that is being typed.
    signature: Answer<Option<(String, usize)>>,
    /// The word that the pointer rests on.
    pub pointed: Range<usize>,
    meaning: Answer<Vec<Block>>,
}

#[derive(Default)]
enum Answer<T> {
    #[default]
    Unasked,
    Awaited(Job<T>),
    Given(T),
}

impl<T: Send + 'static> Answer<T> {
    fn poll(&mut self, context: &Context) -> Option<&T> {
        if let Self::Awaited(job) = self
            && let Some(answer) = job.poll(context)
        {
            *self = Self::Given(answer);
        }
        if let Self::Given(answer) = self { Some(answer) } else { None }
    }

    fn wait(&mut self) {
        if let Self::Awaited(job) = self {
            *self = job.wait().map_or(Self::Unasked, Self::Given);
        }
    }

    fn is_unasked(&self) -> bool {
        matches!(self, Self::Unasked)
    }
}

impl Assist {
    fn ask<T: Send + 'static>(
        &self,
        path: &str,
        buffer: &Buffer,
        question: impl FnOnce(&Document) -> T + Send + 'static,
    ) -> Answer<T> {
        self.sources.as_ref().map_or(Answer::Unasked, |it| Answer::Awaited(it.ask(path, buffer.text(), question)))
    }

    pub fn dismiss(&mut self) {
        (self.offered, self.signature) = Default::default();
    }

    pub fn follow(&mut self, change: &Change) {
        for place in self.problems.iter_mut().filter_map(|problem| problem.place.as_mut()) {
            place.span = change.moved(place.span.start as usize) as u32..change.moved(place.span.end as usize) as u32;
        }
        (self.pointed, self.meaning) = Default::default();
    }

    pub fn underlines(&self) -> impl Iterator<Item = (Range<usize>, &Diagnostic)> {
        self.problems.iter().filter_map(|problem| {
            let span = &problem.place.as_ref()?.span;
            Some((span.start as usize..span.end as usize, problem))
        })
    }

    pub fn suggest(&mut self, path: &str, buffer: &Buffer) {
        let cursor = buffer.cursor;
        self.offered = self.ask(path, buffer, move |document| document.complete(cursor));
        self.selected = 0;
    }

    /// The tools are asked once for each word, and their answer is narrowed as it is typed.
    pub fn hear_typing(&mut self, path: &str, buffer: &Buffer) {
        let before = buffer.before_cursor();
        let cursor = buffer.cursor;
        self.selected = 0;
        if before.ends_with(is_word) {
            let lead = before.trim_end_matches(is_word).trim_end();
            let is_new_name = ["var", "def", "function"].contains(&&lead[lead.trim_end_matches(is_word).len()..]);
            if self.offered.is_unasked() && !is_new_name {
                self.suggest(path, buffer);
            }
        } else if before.ends_with('.') || before.ends_with("(\"") {
            self.suggest(path, buffer);
        } else if self.suggestions(buffer).is_empty() {
            self.offered = Answer::Unasked;
        }
        if before.ends_with(['(', ',', ')']) {
            let signature =
                move |document: &Document| document.signature(cursor).map(|(label, _, index)| (label, index));
            self.signature = self.ask(path, buffer, signature);
        } else if before.ends_with('{') {
            self.signature = Answer::Unasked;
        }
    }

    fn suggestions(&self, buffer: &Buffer) -> Vec<&Completion> {
        let Answer::Given(offered) = &self.offered else { return Vec::new() };
        let Some(typed) = offered.first().and_then(|it| buffer.text().get(it.replaces.start..buffer.cursor)) else {
            return Vec::new();
        };
        // With the word already whole, Enter should start a new line.
        if offered.iter().any(|it| it.label == typed) {
            return Vec::new();
        }
        offered.iter().filter(|it| it.label.starts_with(typed)).collect()
    }

    fn accept(&mut self, index: usize, buffer: &mut Buffer) {
        let chosen = self.suggestions(buffer).get(index).map(|it| (it.replaces.start, it.label.clone()));
        chosen.into_iter().for_each(|(start, label)| buffer.replace(start..buffer.cursor, &label));
        self.offered = Answer::Unasked;
    }

    /// True if the suggestions have used the key.
    pub fn hear_key(&mut self, key: Key, buffer: &mut Buffer) -> bool {
        // A quick typist's Tab means what it would have meant a moment later.
        if key == Key::Tab {
            self.offered.wait();
        }
        let count = self.suggestions(buffer).len();
        match key {
            Key::Escape if count > 0 || matches!(self.signature, Answer::Given(Some(_))) => self.dismiss(),
            _ if count == 0 => return false,
            Key::ArrowDown => self.selected = (self.selected + 1) % count,
            Key::ArrowUp => self.selected = (self.selected + count - 1) % count,
            Key::Enter | Key::Tab => self.accept(self.selected, buffer),
            _ => return false,
        }
        true
    }

    pub fn show(&mut self, ui: &Ui, path: &str, buffer: &mut Buffer, shown: &Shown, value: Option<&str>) {
        self.check(ui.ctx(), path, buffer);
        self.offered.poll(ui.ctx());
        if let Some(clicked) = self.show_suggestions(ui, buffer, shown.caret) {
            self.accept(clicked, buffer);
        } else if self.suggestions(buffer).is_empty()
            && let Some(Some((label, argument))) = self.signature.poll(ui.ctx())
        {
            show_signature(ui, shown.caret, label, *argument);
        }
        self.explain(ui, path, buffer, shown, value);
    }

    fn check(&mut self, context: &Context, path: &str, buffer: &Buffer) {
        let Some(sources) = &self.sources else { return };
        let now = context.time();
        let state = (buffer.revision, sources.generation());
        if std::mem::replace(&mut self.seen, state) != state {
            self.check_at = Some(now + CHECK_AFTER_SECONDS);
        }
        if let Some((revision, job)) = &mut self.checking
            && let Some(mut problems) = job.poll(context).filter(|_| *revision == buffer.revision)
        {
            problems.sort_by_key(|problem| !problem.is_error());
            problems.truncate(MOST_PROBLEMS);
            let related =
                |problem: &mut Diagnostic| problem.related.iter_mut().for_each(|it| it.place.file = path.into());
            problems.iter_mut().for_each(related);
            problems.iter_mut().filter_map(|problem| problem.place.as_mut()).for_each(|place| place.file = path.into());
            self.problems = problems;
        }
        self.checking.take_if(|(_, job)| job.is_over());
        if self.checking.is_none() && self.check_at.take_if(|due| *due <= now).is_some() {
            self.checking =
                Some((buffer.revision, sources.ask(path, buffer.text(), |document| document.diagnostics())));
            context.request_repaint();
        }
        self.check_at.iter().for_each(|due| context.request_repaint_after_secs((due - now).max(0.05) as f32));
    }

    /// Gives the one that was clicked.
    fn show_suggestions(&self, ui: &Ui, buffer: &Buffer, caret: Rect) -> Option<usize> {
        let suggestions = self.suggestions(buffer);
        let selected = suggestions.get(self.selected)?;
        card(ui, "suggestions", caret, true, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let first = (self.selected + 1).saturating_sub(MOST_SUGGESTIONS);
            let mut clicked = None;
            for (index, it) in suggestions.iter().enumerate().skip(first).take(MOST_SUGGESTIONS) {
                if Row::new(&it.label).id(ui.make_persistent_id(index)).on(index == self.selected).chosen(ui) {
                    clicked = Some(index);
                }
            }
            if !selected.detail.is_empty() {
                ui.add_space(3.0);
                look::brief(ui, &selected.detail, colour::FOAM, 2);
            }
            if let Some(summary) = selected.documentation.split("```").next().filter(|it| !it.is_empty()) {
                look::brief(ui, summary.replace('`', "").replace('\n', " ").trim(), colour::MIST, 3);
            }
            clicked
        })
    }

    /// Tells what is wrong with the word under a resting pointer, or else its value or what it means.
    fn explain(&mut self, ui: &Ui, path: &str, buffer: &Buffer, shown: &Shown, value: Option<&str>) {
        let (rested, is_typing) = ui.input(|input| {
            (input.pointer.time_since_last_movement(), !input.keys_down.is_empty() || input.pointer.any_down())
        });
        let moved = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
        let pointed = shown.pointed.filter(|_| !is_typing && !shown.response.context_menu_opened());
        let Some((offset, place)) = pointed.filter(|(offset, _)| buffer.text().is_char_boundary(*offset)) else {
            return (self.pointed, self.meaning) = Default::default();
        };
        // A pointer that was left lying on the text is not asking about what is typed or scrolled under it.
        if moved && !self.pointed.contains(&offset) {
            let word = buffer.word_at(offset);
            self.pointed = word.start..word.end.max(offset + 1);
            self.meaning = Answer::Unasked;
        }
        if !self.pointed.contains(&offset) {
            return;
        } else if self.meaning.is_unasked() && rested < EXPLAIN_AFTER_SECONDS {
            return ui.ctx().request_repaint_after_secs(EXPLAIN_AFTER_SECONDS - rested);
        } else if self.meaning.is_unasked() {
            let hover = move |document: &Document| document.hover(offset).map(|(_, text)| text).unwrap_or_default();
            self.meaning = self.ask(path, buffer, move |document| markdown::parse(&hover(document)));
        }
        if let Some((_, problem)) = self.underlines().find(|(span, _)| span.contains(&offset)) {
            card(ui, "meaning", place, false, |ui| look::report(ui, problem));
        } else if let Some(value) = value {
            let value = RichText::new(harmless_line(value)).font(look::code_font(ui.ctx())).color(colour::PAPER);
            let area = floating(ui, "value", Align2::LEFT_BOTTOM, place.left_top() - vec2(2.0, 1.0));
            area.interactable(false).show(ui.ctx(), |ui| {
                ui.set_max_width(CARD_WIDTH);
                egui::Frame::NONE.fill(colour::SLATE).inner_margin(2).show(ui, |ui| ui.label(value));
            });
        } else if let Some(blocks) = self.meaning.poll(ui.ctx()).filter(|blocks| !blocks.is_empty()) {
            card(ui, "meaning", place, false, |ui| blocks.iter().take(4).for_each(|block| _ = block.show(ui)));
        }
    }
}

/// A card below a place, or above it in the lower part of the window.
fn card<T>(ui: &Ui, name: &str, place: Rect, takes_mouse: bool, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let is_low = place.bottom() > ui.ctx().content_rect().bottom() - 150.0;
    let (pivot, corner) = match is_low {
        true => (Align2::LEFT_BOTTOM, place.left_top() - vec2(12.0, 1.0)),
        false => (Align2::LEFT_TOP, place.left_bottom() + vec2(-12.0, 1.0)),
    };
    let area = floating(ui, name, pivot, corner).interactable(takes_mouse);
    let shown = area.show(ui.ctx(), |ui| {
        ui.set_width(CARD_WIDTH);
        look::card(ui, colour::HAZE, contents)
    });
    shown.inner
}

fn floating(ui: &Ui, name: &str, pivot: Align2, corner: Pos2) -> Area {
    Area::new(ui.make_persistent_id(name))
        .order(Order::Foreground)
        .pivot(pivot)
        .fixed_pos(corner.round())
        .fade_in(false)
}

fn show_signature(ui: &Ui, caret: Rect, label: &str, argument: usize) {
    let Some((name, parameters)) = label.strip_suffix(')').and_then(|label| label.split_once('(')) else { return };
    let mut job = LayoutJob::default();
    let mut write = |text: &str, tone| job.append(text, 0.0, TextFormat::simple(look::code_font(ui.ctx()), tone));
    write(&format!("{name}("), colour::MIST);
    for (index, parameter) in parameters.split(", ").enumerate() {
        write(if index == 0 { "" } else { ", " }, colour::MIST);
        write(parameter, if index == argument { colour::SAND } else { colour::MIST });
    }
    write(")", colour::MIST);
    let area = floating(ui, "signature", Align2::CENTER_BOTTOM, caret.center_top() - vec2(0.0, 1.0));
    area.interactable(false).show(ui.ctx(), |ui| {
        egui::Frame::NONE.fill(colour::SLATE).inner_margin(2).show(ui, |ui| ui.add(egui::Label::new(job).extend()));
    });
}
