//! What the game prints and logs, how its tests went, and a prompt that evaluates expressions in it.

use crate::workshop::debug::Debugging;
use crate::workshop::field::{Field, shortcut};
use crate::workshop::project::Project;
use crate::{Launcher, Tested};
use egui::{Color32, Context, Key, Label, Modifiers, RichText, ScrollArea, Sense, Ui};
use sandpit_report::{Diagnostic, Place, harmless_line};
use sandpit_session::Said;
use sandpit_window::look::{self, Button, colour};
use sandpit_window::{Job, Stage};
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, channel};

const MOST_LINES: usize = 2000;
const ROW: f32 = 9.0;

#[derive(Default)]
pub struct Output {
    pub wants_keyboard: bool,
    lines: VecDeque<Line>,
    typed: String,
    /// What has been entered, and how far back in it the arrows have gone.
    entered: Vec<String>,
    recalled: usize,
    scrolls_to_end: bool,
    testing: Option<Testing>,
}

struct Line {
    text: String,
    tone: Color32,
    /// Where a click on it goes.
    place: Option<Place>,
    /// A game that prints the same in every frame takes one line.
    times: usize,
}

struct Testing {
    job: Job<Result<(), Vec<Diagnostic>>>,
    results: Receiver<Tested>,
    passed: usize,
    failed: usize,
}

impl Output {
    pub fn last_line(&self) -> &str {
        self.lines.back().map_or("", |line| &line.text)
    }

    fn add(&mut self, text: &str, tone: Color32, place: Option<&Place>) {
        for text in text.split('\n').map(harmless_line) {
            match self.lines.back_mut() {
                Some(last) if last.text == text && last.tone == tone && !text.is_empty() => last.times += 1,
                _ => self.lines.push_back(Line { text: text.into(), tone, place: place.cloned(), times: 1 }),
            }
        }
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
    }

    fn report(&mut self, project: &Project, report: &Diagnostic) {
        let place = report.place.as_deref();
        let at =
            place.map(|place| format!("{}  ", crate::workshop::problems::short(project, place))).unwrap_or_default();
        self.add(&format!("{at}{}", report.message), colour::EMBER, place);
        report.help.iter().for_each(|help| self.add(help, colour::MIST, place));
    }

    /// Call it in every frame, whether it shows or not.
    pub fn listen(&mut self, context: &Context, stage: &mut Stage, project: &Project) {
        for said in stage.session().into_iter().flat_map(|session| session.transcript().take()) {
            match said {
                Said::Printed(text) => self.add(&text, colour::PAPER, None),
                Said::Logged(text) => self.add(&text, colour::SKY, None),
                Said::Reported(report) => self.report(project, &report),
            }
        }
        self.follow_tests(context, project);
    }

    pub fn is_testing(&self) -> bool {
        self.testing.is_some()
    }

    pub fn test(&mut self, launcher: &Launcher, stage: &mut Stage, project: &Project) {
        let game = stage.session().and_then(|it| it.own_game()).filter(|_| project.is_mod).map(|it| it.to_owned());
        let (games, folder, (sender, results)) = (launcher.games.clone(), project.folder.clone(), channel());
        let job = Job::start(move || games.test(&folder, game.as_deref(), &mut |tested| _ = sender.send(tested)));
        self.testing = Some(Testing { job, results, passed: 0, failed: 0 });
        self.add("Testing…", colour::HAZE, None);
        self.scrolls_to_end = true;
    }

    fn follow_tests(&mut self, context: &Context, project: &Project) {
        let Some(mut testing) = self.testing.take() else { return };
        let ended = testing.job.poll(context);
        for Tested { title, verdict } in testing.results.try_iter() {
            let file = Place::file(title.split(':').next().unwrap_or_default());
            match verdict {
                Ok(()) => {
                    testing.passed += 1;
                    self.add(&format!("ok      {title}"), colour::MIST, Some(&file));
                }
                Err(report) => {
                    testing.failed += 1;
                    self.add(&format!("FAILED  {title}"), colour::EMBER, report.place.as_deref().or(Some(&file)));
                    self.report(project, &report);
                }
            }
        }
        let Testing { passed, failed, .. } = testing;
        match ended {
            Some(Err(reports)) => reports.iter().filter(|it| it.is_error()).for_each(|it| self.report(project, it)),
            Some(Ok(())) if passed + failed == 0 => {
                self.add("There are no tests. New (Ctrl+N) adds one.", colour::SAND, None)
            }
            Some(Ok(())) => {
                let tone = if failed == 0 { colour::LIME } else { colour::EMBER };
                self.add(&format!("{passed} passed, {failed} failed"), tone, None);
            }
            None => self.testing = Some(testing).filter(|it| !it.job.is_over()),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project, debugging: &mut Debugging) {
        let room = ui.max_rect();
        let (lines, prompt) = room.split_top_bottom_at_y(room.bottom() - 16.0);
        look::within(ui, "prompt", prompt.with_min_y(prompt.top() + 1.0), |ui| {
            ui.horizontal(|ui| self.prompt(ui, stage, project, debugging));
        });
        look::plate(ui.painter(), lines, colour::NIGHT);
        look::within(ui, "lines", lines.shrink(2.0), |ui| self.lines(ui, project));
    }

    fn lines(&mut self, ui: &mut Ui, project: &mut Project) {
        if self.lines.is_empty() {
            let advice = "What the game prints and logs shows here. To hear it from its first line, press Ctrl+R.";
            return look::paragraph(ui, advice, colour::STONE);
        }
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, 0.0);
        let font = look::code_font(ui.ctx());
        let row = ui.fonts_mut(|fonts| fonts.row_height(&font)).max(ROW).ceil();
        let mut area = ScrollArea::both().auto_shrink(false).min_scrolled_height(0.0).stick_to_bottom(true);
        if std::mem::take(&mut self.scrolls_to_end) {
            area = area.vertical_scroll_offset((row * self.lines.len() as f32 - ui.available_height()).max(0.0));
        }
        area.show_rows(ui, row, self.lines.len(), |ui, rows| {
            for Line { text, tone, place, times } in self.lines.range(rows) {
                let shown = if *times > 1 { format!("{text}  ×{times}") } else { text.clone() };
                let shown = RichText::new(shown).font(font.clone()).color(*tone).line_height(Some(row));
                let response = ui.add(Label::new(shown).extend().sense(Sense::CLICK));
                if response.secondary_clicked() {
                    ui.ctx().copy_text(text.clone());
                } else if let Some(place) = place
                    && response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
                {
                    project.go_to(place);
                }
            }
        });
    }

    fn prompt(&mut self, ui: &mut Ui, stage: &mut Stage, project: &Project, debugging: &mut Debugging) {
        let id = ui.make_persistent_id("typed");
        for (key, steps) in [(Key::ArrowUp, 1), (Key::ArrowDown, -1)] {
            if ui.memory(|memory| memory.has_focus(id)) && shortcut(ui, Modifiers::NONE, key) {
                self.recalled = self.recalled.saturating_add_signed(steps).min(self.entered.len());
                self.typed = self.entered.get(self.entered.len() - self.recalled).cloned().unwrap_or_default();
                self.wants_keyboard = true;
            }
        }
        if super::gets_keyboard(ui, &mut self.wants_keyboard) {
            Field::focus(ui, id, &self.typed, false);
        }
        let field = Field::new(id, &mut self.typed, "Ask the running game, as in score, or score = 10").for_code();
        if field.width(ui.available_width() - 39.0).show(ui).entered && !self.typed.trim().is_empty() {
            self.enter(ui.ctx(), stage, project, debugging);
        }
        if Button::new("Clear").at_least(36.0).show(ui).clicked() {
            self.lines.clear();
        }
    }

    fn enter(&mut self, context: &Context, stage: &mut Stage, project: &Project, debugging: &mut Debugging) {
        let source = std::mem::take(&mut self.typed);
        self.add(&format!("> {source}"), colour::HAZE, None);
        let not_running = || Err(Diagnostic::error("the game is not running"));
        let answer = stage.session().map_or_else(not_running, |session| debugging.evaluate(session, project, &source));
        self.listen(context, stage, project);
        match answer {
            Ok(value) => self.add(&value, colour::FOAM, None),
            Err(report) => self.report(project, &report),
        }
        self.entered.retain(|earlier| *earlier != source);
        self.entered.push(source);
        self.recalled = 0;
        self.scrolls_to_end = true;
    }
}
