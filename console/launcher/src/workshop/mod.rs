//! The workshop: a mod's files, edited beside the running game, which takes each one in as it is saved.

mod browse;
mod code;
mod colours;
mod document;
mod easel;
mod editor;
mod game_assets;
mod history;
mod new_file;
mod project;
mod sound;
mod sprite;
mod tile_map;
mod toolbar;
mod welcome;

use egui::{Align2, Rect, Sense, Ui, vec2};
use project::{Project, View};
use sandpit_report::Diagnostic;
use sandpit_session::State;
use sandpit_shop::Shop;
use sandpit_window::look::{self, Button, Row, colour, icon};
use sandpit_window::{Beside, Screen, Stage};
use std::cell::RefCell;
use std::rc::Rc;

const BAR: f32 = 21.0;
const MARGIN: f32 = 4.0;
const MOST_PROBLEMS_SHOWN: usize = 3;

/// The mod being worked on. It outlives the screen, so that a look at the whole game loses no place and no undo.
pub type Bench = Rc<RefCell<Option<Project>>>;

pub struct Workshop {
    shop: Shop,
    bench: Bench,
    welcome: welcome::Welcome,
    game_has_keyboard: bool,
}

impl Workshop {
    pub fn new(shop: &Shop, bench: &Bench) -> Self {
        Self { shop: shop.clone(), bench: bench.clone(), welcome: Default::default(), game_has_keyboard: false }
    }

    /// The game's picture and its buttons. Gives the room that is left under them.
    fn game(&mut self, ui: &mut Ui, stage: &mut Stage, column: Rect) -> Rect {
        let Some(game) = &mut stage.game else { return column };
        let height = (column.width() * game.size().y / game.size().x).min(column.height() / 2.0).round();
        let room = column.with_max_y(column.top() + height);
        paint_around(ui, room);
        let (pressed, pointer) = ui.input(|input| (input.pointer.any_pressed(), input.pointer.interact_pos()));
        if pressed {
            self.game_has_keyboard = pointer.is_some_and(|pointer| room.contains(pointer));
        }
        let edge = if self.game_has_keyboard { colour::SAND } else { colour::SLATE };
        ui.painter().rect_stroke(room, 0, (1.0, edge), egui::StrokeKind::Outside);

        let line = Rect::from_min_size(room.left_bottom() + vec2(0.0, MARGIN), vec2(column.width(), 15.0));
        let restart = look::within(ui, "transport", line, |ui| {
            ui.horizontal(|ui| {
                let freeze = Button::new(if game.frozen { icon::PLAY } else { icon::PAUSE }).on(game.frozen);
                game.frozen ^= freeze.help("Freeze or play (F5)").show(ui).clicked();
                if Button::new(icon::STEP).help("Step a frame (F6). Hold F7 to rewind").show(ui).clicked() {
                    game.step();
                }
                Button::new(icon::RESTART).help("Restart the game").show(ui).clicked()
            })
        });
        let (status, tone) = match game.session.state() {
            State::Crashed(_) => ("The game has stopped", colour::EMBER),
            State::Ended => ("The game is over", colour::SAND),
            _ if game.needs_restart => ("Restart to see the mod", colour::SAND),
            _ if self.game_has_keyboard => ("Playing. Esc to edit", colour::SAND),
            _ => ("Click the picture to play", colour::HAZE),
        };
        look::fitted(ui.painter(), line.right_center(), Align2::RIGHT_CENTER, status, 1, tone, line.width() - 56.0);
        if restart.inner {
            stage.restart(true);
        }
        stage.beside = Some(Beside { room, has_keyboard: self.game_has_keyboard });
        column.with_min_y(line.bottom() + MARGIN)
    }
}

impl Screen for Workshop {
    fn title(&self) -> String {
        self.bench.borrow().as_ref().map_or("Workshop".into(), |project| format!("{} - Workshop", project.title()))
    }

    fn is_workshop(&self) -> bool {
        self.bench.borrow().is_some()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.welcome = welcome::Welcome::read(&self.shop, stage);
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let bench = self.bench.clone();
        let Some(mut project) = bench.take() else { return self.welcome.show(ui, stage, &self.shop, &bench) };
        project.look_after(ui.ctx(), stage);

        let screen = ui.max_rect();
        let body = screen.with_min_y(screen.top() + BAR).shrink(MARGIN);
        let split = body.left() + (body.width() * 0.34).round();
        let under_game = self.game(ui, stage, body.with_max_x(split));
        ui.painter().rect_filled(screen.with_max_y(screen.top() + BAR), 0, colour::NIGHT);
        let bar = screen.with_max_y(screen.top() + BAR).shrink2(vec2(MARGIN, 3.0));
        let stays_open =
            look::within(ui, "toolbar", bar, |ui| toolbar::show(ui, stage, &self.shop, &bench, &mut project));
        look::scrolled(ui, "files", under_game, |ui| files(ui, stage, &mut project));

        let desk = problems(ui, stage, &mut project, body.with_min_x(split + MARGIN + 1.0));
        if self.game_has_keyboard {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        project.show(ui, stage, desk, !self.game_has_keyboard);
        if stays_open {
            bench.replace(Some(project));
        } else {
            self.refresh(stage);
        }
    }

    fn escape(&mut self, stage: &mut Stage) {
        // In an editor, Escape is pressed too readily for it to close anything.
        self.game_has_keyboard = false;
        if !self.is_workshop() {
            stage.back();
        }
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        self.bench.borrow_mut().iter_mut().for_each(Project::keep_drafts);
    }
}

/// The game is drawn first, so the workshop's ground leaves a hole for it.
fn paint_around(ui: &Ui, hole: Rect) {
    let all = ui.max_rect();
    for side in [
        all.with_max_y(hole.top()),
        all.with_min_y(hole.bottom()),
        all.with_max_x(hole.left()),
        all.with_min_x(hole.right()),
    ] {
        ui.painter().rect_filled(side, 0, colour::DUSK);
    }
}

fn files(ui: &mut Ui, stage: &mut Stage, project: &mut Project) {
    ui.spacing_mut().item_spacing.y = 0.0;
    if Row::new("What the game offers").icon(icon::SEARCH).on(project.view == View::Game).chosen(ui) {
        project.view = View::Game;
    }
    let mut chosen = None;
    for path in project.files() {
        let row =
            Row::new(path).icon(editor::icon_of(path)).on(matches!(&project.view, View::File(open) if open == path));
        if row.value(if project.is_unsaved(path) { "●" } else { "" }).chosen(ui) {
            chosen = Some(path.clone());
        }
    }
    if let Some(path) = chosen {
        stage.checked(project.open(&path).map(drop));
    }
}

/// Lists what is wrong along the bottom of the desk, and gives the room above. Clicking one goes to its place.
fn problems(ui: &mut Ui, stage: &mut Stage, project: &mut Project, desk: Rect) -> Rect {
    let problems = project.problems(stage);
    let mut top = desk.bottom() - 24.0 * problems.len().min(MOST_PROBLEMS_SHOWN) as f32;
    let above = desk.with_max_y(top);
    for (index, problem) in problems.iter().enumerate().take(MOST_PROBLEMS_SHOWN) {
        let line = Rect::from_x_y_ranges(desk.x_range(), top + 1.0..=top + 24.0);
        let response = ui.interact(line, ui.make_persistent_id(("problem", index)), Sense::CLICK);
        paint_problem(ui, line, problem);
        if response.on_hover_ui(|ui| look::report(ui, problem)).clicked() {
            problem.place.iter().for_each(|place| project.go_to(place));
        }
        top += 24.0;
    }
    above
}

fn paint_problem(ui: &Ui, line: Rect, problem: &Diagnostic) {
    look::plate(ui.painter(), line, if problem.is_error() { colour::WINE } else { colour::SOIL });
    let place = problem.place.as_ref().map(|place| format!("{place}  ")).unwrap_or_default();
    let detail = format!("{place}{}", problem.help.as_deref().unwrap_or_default());
    for (y, text, tone) in [(1.0, &*problem.message, colour::PAPER), (11.0, &detail, colour::MIST)] {
        look::fitted(ui.painter(), line.min + vec2(5.0, y), Align2::LEFT_TOP, text, 1, tone, line.width() - 10.0);
    }
}
