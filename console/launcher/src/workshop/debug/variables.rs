//! The watches and the variables of a call, as a tree that is unfolded by clicking.

use super::controls::ROW;
use super::stopped;
use crate::workshop::field::Field;
use egui::{Align2, Color32, Context, Rect, ScrollArea, Sense, Ui, vec2};
use sandpit_debugger::{Debugger, File, Prompt, Shown};
use sandpit_report::{Diagnostic, harmless_line};
use sandpit_session::{Machine, Session};
use sandpit_window::look::{self, Button, colour, icon};
use std::collections::HashSet;

/// How often the watches of a running game are evaluated.
const WATCH_SECONDS: f64 = 0.2;
const MOST_PARTS: usize = 500;
const MOST_ROWS: usize = 5000;
const INDENT: f32 = 7.0;

#[derive(Default)]
pub(super) struct Variables {
    watches: Vec<String>,
    typed: String,
    /// The keys of the rows whose parts are shown.
    unfolded: HashSet<String>,
    rows: Vec<Row>,
    made_for: Option<Occasion>,
}

#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Stop {
        serial: u64,
        call: usize,
    },
    /// So many times [`WATCH_SECONDS`].
    Play(u64),
}

#[derive(Default)]
struct Row {
    key: String,
    depth: usize,
    name: String,
    value: String,
    tone: Color32,
    has_failed: bool,
    has_parts: bool,
    /// What to ask the last write of.
    expression: Option<String>,
    /// Its place among the watches.
    watch: Option<usize>,
}

impl Row {
    fn of(shown: &Shown, key: String, depth: usize, tone: Color32) -> Row {
        let name = harmless_line(&shown.name).into();
        let value = harmless_line(&shown.value).into();
        Row {
            key,
            depth,
            name,
            value,
            tone,
            has_parts: shown.parts > 0,
            expression: shown.expression.clone(),
            ..Row::default()
        }
    }

    fn of_failure(source: &str, error: Diagnostic) -> Row {
        Row { name: source.into(), value: error.message.into(), tone: colour::SAND, has_failed: true, ..Row::default() }
    }
}

impl Variables {
    pub fn refresh(&mut self, context: &Context, session: &mut Session, prompt: &mut Prompt, file: File, call: usize) {
        let occasion = match stopped(session).map(|(_, debugger)| debugger.serial()) {
            Some(serial) => Occasion::Stop { serial, call },
            // What was there stays while a step is taken, so that it does not flicker.
            None if session.is_held() || session.busy().is_some() => return,
            None => Occasion::Play((context.time() / WATCH_SECONDS) as u64),
        };
        if self.made_for.replace(occasion) == Some(occasion) {
            return;
        }
        self.rows.clear();
        if let Some((machine, debugger)) = stopped(session) {
            return self.list_stopped(machine, debugger, call);
        }
        for (at, source) in self.watches.iter().enumerate() {
            let row = match prompt.watch(session.overseen::<Debugger>().0, Some(&file), source) {
                Ok(shown) => Row { expression: None, ..Row::of(&shown, String::new(), 0, colour::SAND) },
                Err(error) => Row::of_failure(source, error),
            };
            self.rows.push(Row { watch: Some(at), ..row });
        }
    }

    fn list_stopped(&mut self, machine: &mut Machine, debugger: &mut Debugger, call: usize) {
        for (at, source) in self.watches.clone().iter().enumerate() {
            let first = self.rows.len();
            match debugger.watch(machine, call, source) {
                Ok(shown) => self.list(machine, debugger, &shown, "watch", 0, colour::SAND),
                Err(error) => self.rows.push(Row::of_failure(source, error)),
            }
            self.rows[first].watch = Some(at);
        }
        let scopes = debugger.scopes(machine, call);
        for (variables, group, tone) in
            [(scopes.locals, "local", colour::FOAM), (scopes.top_level, "file", colour::DUNE)]
        {
            variables.iter().for_each(|shown| self.list(machine, debugger, shown, group, 0, tone));
        }
    }

    fn list(
        &mut self,
        machine: &mut Machine,
        debugger: &Debugger,
        shown: &Shown,
        within: &str,
        depth: usize,
        tone: Color32,
    ) {
        let key = format!("{within}/{}", shown.name);
        self.rows.push(Row::of(shown, key.clone(), depth, tone));
        if self.unfolded.contains(&key) && self.rows.len() < MOST_ROWS {
            for part in debugger.parts(machine, shown, 0..MOST_PARTS) {
                self.list(machine, debugger, &part, &key, depth + 1, colour::MIST);
            }
            if shown.parts > MOST_PARTS {
                let name = format!("{} more", shown.parts - MOST_PARTS);
                self.rows.push(Row { depth: depth + 1, name, tone: colour::STONE, ..Row::default() });
            }
        }
    }

    pub fn show_field(&mut self, ui: &mut Ui) {
        let field = Field::new(ui.make_persistent_id("typed"), &mut self.typed, "Watch an expression").for_code();
        if field.show(ui).entered && !self.typed.trim().is_empty() {
            self.watches.push(std::mem::take(&mut self.typed).trim().into());
            self.made_for = None;
        }
    }

    /// Gives the expression whose last write is asked for.
    pub fn show(&mut self, ui: &mut Ui) -> Option<String> {
        look::plate(ui.painter(), ui.max_rect(), colour::NIGHT);
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        let mut asked = None;
        area.show_rows(ui, ROW, self.rows.len(), |ui, rows| {
            rows.for_each(|at| asked = self.show_row(ui, at).or(asked.take()));
        });
        asked
    }

    fn show_row(&mut self, ui: &mut Ui, at: usize) -> Option<String> {
        let row = &self.rows[at];
        let (line, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
        look::speech::name(&response, &format!("{}: {}", row.name, row.value));
        let is_pointed_at = ui.rect_contains_pointer(line);
        if is_pointed_at {
            ui.painter().rect_filled(line, 0, colour::DUSK);
        }
        let mut right = line.right() - 6.0;
        let mut button = |label: String, width: f32, help: &str| {
            let place = Rect::from_x_y_ranges(right - width..=right, line.y_range());
            right -= width + 1.0;
            Button::new(label.clone()).help(help).show_at(ui, place, response.id.with(label)).clicked()
        };
        let removed = row.watch.filter(|_| is_pointed_at && button(icon::CROSS.into(), 13.0, "Stop watching it"));
        let help = "Go back to the line that last wrote it";
        let asked =
            row.expression.clone().filter(|_| is_pointed_at && button(format!("{} Written", icon::REWIND), 50.0, help));
        self.paint_row(ui, row, line.with_max_x(right));
        if response.secondary_clicked() {
            ui.ctx().copy_text(row.value.clone());
        } else if response.clicked() && row.has_parts && !self.unfolded.remove(&row.key) {
            self.unfolded.insert(row.key.clone());
        }
        removed.into_iter().for_each(|watch| _ = self.watches.remove(watch));
        self.made_for.take_if(|_| response.clicked() || removed.is_some());
        asked
    }

    fn paint_row(&self, ui: &Ui, row: &Row, line: Rect) {
        let painter = ui.painter().with_clip_rect(line);
        let font = look::code_font(ui.ctx());
        let start = line.left_center() + vec2(3.0 + INDENT * row.depth as f32, 0.0);
        if row.has_parts {
            let sign = if self.unfolded.contains(&row.key) { "-" } else { "+" };
            painter.text(start, Align2::LEFT_CENTER, sign, font.clone(), colour::HAZE);
        }
        let name = painter.text(start + vec2(INDENT, 0.0), Align2::LEFT_CENTER, &row.name, font.clone(), row.tone);
        let sign = if row.value.is_empty() { "" } else { " = " };
        let sign = painter.text(name.right_center(), Align2::LEFT_CENTER, sign, font.clone(), colour::STONE);
        let tone = if row.has_failed { colour::STONE } else { colour::PAPER };
        painter.text(sign.right_center(), Align2::LEFT_CENTER, &row.value, font, tone);
    }
}
