//! The workshop: the files of a game or a mod, edited beside the running game, which takes each one in as it is saved.

mod browse;
mod code;
mod cover;
mod debug;
mod document;
mod easel;
mod editor;
mod field;
mod file_list;
pub mod folder;
mod forms;
mod game_assets;
mod history;
mod jump;
mod manual;
mod map;
mod markdown;
mod music;
mod names;
mod new_file;
mod openings;
mod pane;
mod preview;
mod problems;
mod project;
mod ship;
mod sound;
mod sources;
mod sprite;
mod toolbar;
mod welcome;

use crate::Launcher;
use egui::{Area, FocusDirection, Key, Modifiers, Order, Rect, Ui, vec2};
use field::{CTRL, CTRL_SHIFT, shortcut};
use jump::Jump;
use preview::Preview;
pub use project::Project;
use project::View;
use sandpit_window::look::{self, colour};
use sandpit_window::menus::Confirm;
use sandpit_window::{Screen, Stage};
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

const BAR: f32 = 21.0;
const MARGIN: f32 = 4.0;
/// On macOS, Alt and an arrow go by words.
const BACK: Modifiers = if cfg!(target_os = "macos") { Modifiers::ALT.plus(CTRL) } else { Modifiers::ALT };

/// What is being worked on. It outlives the screen, so that a look at the whole game loses no place and no undo.
pub type Bench = Rc<RefCell<Option<Project>>>;

/// What stands around the editor.
#[derive(Default)]
pub struct Panels {
    side: Side,
    files: file_list::FileList,
    manual: manual::Manual,
    browser: browse::Browser,
    cover: cover::CoverPage,
    pane: pane::Pane,
    names: names::Names,
    jump: Option<Jump>,
}

/// What the column with the game's picture has under that.
#[derive(Clone, Copy, Default, PartialEq)]
enum Side {
    #[default]
    Files,
    Manual,
    /// The editor has the whole width.
    Hidden,
}

pub struct Workshop {
    launcher: Launcher,
    welcome: welcome::Welcome,
    preview: Preview,
    /// That of the last project, whose reader may be following a guide into the next.
    manual: Option<manual::Manual>,
}

impl Workshop {
    pub fn new(launcher: &Launcher) -> Self {
        Self { launcher: launcher.clone(), welcome: Default::default(), preview: Preview::default(), manual: None }
    }

    /// Starts a game of the author's, with the workshop open on it. One that does not build opens all the same.
    pub fn open_game(launcher: &Launcher, stage: &mut Stage, folder: &Path) {
        let mut project = Project::new(launcher, folder, false);
        if !Self::start(launcher, stage, &mut project) {
            stage.open(Self::new(launcher));
        }
        launcher.bench.replace(Some(project));
    }

    /// A game that starts closes every screen, so the workshop is opened anew.
    fn start(launcher: &Launcher, stage: &mut Stage, project: &mut Project) -> bool {
        let started = launcher.games.start_own(&project.folder);
        project.unstarted = started.as_ref().err().cloned().unwrap_or_default();
        let Ok(session) = started else { return false };
        stage.play(session);
        stage.open(Self::new(launcher));
        true
    }

    /// Offers to copy a file that was dropped on the window into the project, if it is an asset.
    pub fn offer_import(launcher: &Launcher, file: &Path) -> Option<Confirm> {
        let name = file.file_name()?.to_string_lossy();
        let project = launcher.bench.borrow().as_ref().filter(|_| sandpit_import::is_importable(&name))?.name.clone();
        let bench = launcher.bench.clone();
        let file = file.to_owned();
        let question = format!("Add {name} to {project}?");
        Some(Confirm::new(question, "A copy goes in its assets.", "Add", move |stage| {
            let imported = bench.borrow_mut().as_mut().map(|project| project.import(&file));
            imported.into_iter().for_each(|imported| _ = stage.checked(imported));
        }))
    }

    fn hear_keys(&mut self, ui: &Ui, stage: &mut Stage, project: &mut Project, panels: &mut Panels) {
        for (modifiers, key, typed) in [(CTRL, Key::O, ""), (CTRL_SHIFT, Key::O, "@"), (CTRL, Key::L, ":")] {
            if shortcut(ui, modifiers, key) {
                panels.jump = Some(Jump::new(project, typed));
            }
        }
        if shortcut(ui, BACK, Key::ArrowLeft) {
            project.go_back();
        } else if shortcut(ui, Modifiers::CTRL, Key::Tab) {
            project.switch();
        } else if project.text().is_none() && shortcut(ui, Modifiers::NONE, Key::F1) {
            panels.side = Side::Manual;
        }
        let restarts = shortcut(ui, CTRL, Key::R);
        if (restarts || shortcut(ui, CTRL, Key::Enter)) && stage.checked(project.save()).is_some() {
            panels.pane.debugging.let_go(stage);
            let is_running = if restarts { stage.restart(true) } else { stage.game.is_some() };
            stage.game.iter_mut().for_each(|game| game.frozen = false);
            self.preview.has_keyboard = is_running;
            if is_running && panels.side == Side::Hidden {
                panels.side = Side::Files;
            }
        }
    }

    /// Gives the room that is left for the desk.
    fn show_side(
        &mut self,
        ui: &mut Ui,
        stage: &mut Stage,
        project: &mut Project,
        panels: &mut Panels,
        body: Rect,
    ) -> Rect {
        let share = if panels.side == Side::Manual { 0.42 } else { 0.34 };
        let column = body.with_max_x(body.left() + (body.width() * share).round());
        let under = self.preview.show(ui, stage, column, panels.side);
        match panels.side {
            Side::Files => {
                look::scrolled(ui, "files", under, |ui| panels.files.show(ui, stage, &self.launcher.bench, project))
            }
            Side::Manual => look::within(ui, "manual", under, |ui| panels.manual.show(ui, stage, project)),
            Side::Hidden => return body,
        }
        body.with_min_x(column.right() + MARGIN + 1.0)
    }

    fn show_desk(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project, panels: &mut Panels, desk: Rect) {
        panels.names.show(ui, project, desk);
        panels.jump.take_if(|jump| !jump.show(ui, stage, project, desk));
        panels.pane.debugging.game_has_keyboard = self.preview.has_keyboard;
        let above_pane = panels.pane.show(ui, stage, project, desk);
        if let Some(has_keyboard) = panels.pane.debugging.hands_over_keyboard.take() {
            self.preview.has_keyboard = has_keyboard && panels.side != Side::Hidden;
            ui.ctx().request_repaint();
        }
        let room = problems::show(ui, stage, project, above_pane);
        let is_asking = panels.jump.is_some() || panels.names.is_prompting();
        let has_keyboard = !self.preview.has_keyboard && !is_asking && !is_typing_outside(ui, room);
        match project.view {
            View::Game => {
                look::within(ui, "browser", room, |ui| panels.browser.show(ui, stage, project, &self.launcher.shop))
            }
            View::Cover => look::within(ui, "cover", room, |ui| panels.cover.show(ui, stage, project)),
            View::File(_) => {
                if has_keyboard {
                    toolbar::hear_undo(ui, project);
                }
                project.show(ui, stage, room, has_keyboard);
            }
        }
        panels.names.hear(stage, project);
        if panels.names.follow(ui, stage, project, &mut panels.pane, &mut panels.manual) {
            panels.side = Side::Manual;
        }
    }
}

/// Whether a field that is not the editor's has the keyboard.
fn is_typing_outside(ui: &Ui, editor: Rect) -> bool {
    let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
    focused.is_some_and(|field| {
        field.layer_id == ui.layer_id() && !editor.contains(field.rect.left_top() + vec2(1.0, 1.0))
    })
}

/// A card that hangs from the top of the desk. Gives false too when something else has been clicked.
fn dropdown<T>(ui: &Ui, desk: Rect, contents: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    let width = (desk.width() - 20.0).min(260.0).round();
    let area = Area::new(ui.make_persistent_id("dropdown")).order(Order::Foreground).fade_in(false);
    let shown = area.fixed_pos((desk.center_top() - vec2(width / 2.0, 0.0)).round()).show(ui.ctx(), |ui| {
        ui.set_width(width);
        look::card(ui, colour::HAZE, contents)
    });
    (shown.inner, !shown.response.clicked_elsewhere())
}

impl Screen for Workshop {
    fn title(&self) -> String {
        let bench = self.launcher.bench.borrow();
        bench.as_ref().map_or("Workshop".into(), |project| format!("{} - Workshop", project.title()))
    }

    fn is_workshop(&self) -> bool {
        self.launcher.bench.borrow().is_some()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        if !self.is_workshop() {
            self.welcome = welcome::Welcome::read(&self.launcher.shop, stage);
        }
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let Some(mut project) = self.launcher.bench.take() else { return self.welcome.show(ui, stage, &self.launcher) };
        if project.look_after(ui.ctx(), stage) && stage.game.is_none() {
            Self::start(&self.launcher, stage, &mut project);
        }
        if self.preview.has_keyboard {
            ui.memory_mut(|memory| memory.stop_text_input());
        } else if !ui.ctx().text_edit_focused() {
            // Tab and the arrows are the editor's, and must not wander to a field.
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        let mut panels = std::mem::take(&mut project.panels);
        panels.manual = self.manual.take().unwrap_or(panels.manual);
        self.hear_keys(ui, stage, &mut project, &mut panels);

        let screen = ui.max_rect();
        let body = screen.with_min_y(screen.top() + BAR).shrink(MARGIN);
        let desk = self.show_side(ui, stage, &mut project, &mut panels, body);
        let bar = screen.with_max_y(screen.top() + BAR);
        ui.painter().rect_filled(bar, 0, colour::NIGHT);
        let toolbar = |ui: &mut Ui| toolbar::show(ui, stage, &self.launcher, &mut project, &mut panels);
        let stays_open = look::within(ui, "toolbar", bar.shrink2(vec2(MARGIN, 3.0)), toolbar);
        self.show_desk(ui, stage, &mut project, &mut panels, desk);

        project.panels = panels;
        if stays_open {
            self.launcher.bench.replace(Some(project));
        } else if stage.game.is_none() {
            stage.leave();
        } else {
            debug::detach(stage);
            stage.beside = None;
            self.manual = Some(std::mem::take(&mut project.panels.manual));
            self.refresh(stage);
        }
    }

    fn escape(&mut self, stage: &mut Stage) {
        // In an editor, Escape is pressed too readily for it to close the workshop.
        match &mut *self.launcher.bench.borrow_mut() {
            None => stage.back(),
            Some(_) if std::mem::take(&mut self.preview.has_keyboard) => {}
            Some(Project { panels, .. }) if panels.jump.is_some() || panels.names.is_prompting() => {
                panels.jump = None;
                panels.names.escape();
            }
            Some(project) => project.panels.pane.escape(),
        }
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        self.launcher.bench.borrow_mut().iter_mut().for_each(Project::keep_drafts);
    }
}
