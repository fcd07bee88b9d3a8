//! The console's home screen: a shelf of cartridges.

use crate::browse::Browse;
use crate::cartridge::{self, Cover};
use crate::detail::Detail;
use crate::mods::Faults;
use crate::projects::{self, NewGame, Own, ProjectPage};
use crate::updates::Updates;
use crate::{Launcher, count, install, installed};
use egui::{Align, Align2, Id, Layout, Rect, Response, Sense, Ui, vec2};
use sandpit_page::IN_BROWSER;
use sandpit_shop::Installed;
use sandpit_window::look::{self, Button, colour, icon};
use sandpit_window::menus::{Confirm, DisplayPage};
use sandpit_window::{Job, Screen, Stage};

const GAP: f32 = 10.0;
/// Of the console's name at twice the font's size. It shrinks and then gives way to the buttons in a narrow window.
const NAME_WIDTH: f32 = 76.0;

pub struct Library {
    launcher: Launcher,
    /// The author's own games, which stand before the others.
    projects: Vec<(Own, Cover)>,
    shelf: Vec<Game>,
    faults: Faults,
    /// What was installed when the indexes were last asked for updates.
    asked_about: Vec<(String, String, Option<String>)>,
    asking: Option<Job<usize>>,
    updates: usize,
}

struct Game {
    installed: Installed,
    cover: Cover,
    mods_on: usize,
}

impl Library {
    pub fn new(launcher: Launcher) -> Self {
        Self {
            launcher,
            projects: Vec::new(),
            shelf: Vec::new(),
            faults: Faults::default(),
            asked_about: Vec::new(),
            asking: None,
            updates: 0,
        }
    }

    /// Gives the game that has the focus.
    fn shelf(&self, ui: &mut Ui, stage: &mut Stage, columns: usize) -> Option<&Game> {
        let pitch = cartridge::SIZE + vec2(GAP, GAP);
        let rows = (self.projects.len() + self.shelf.len()).div_ceil(columns);
        let (_, room) = ui.allocate_space(vec2(ui.available_width(), rows as f32 * pitch.y - 2.0));
        let corner =
            |index: usize| room.min + vec2((index % columns) as f32, (index / columns) as f32) * pitch + vec2(0.0, 3.0);
        let mut places = (0..).map(|index| Rect::from_min_size(corner(index), cartridge::SIZE));
        for ((own, cover), rect) in self.projects.iter().zip(&mut places) {
            let response = self.cartridge(ui, rect, ui.make_persistent_id(&own.folder), &own.title, cover);
            cartridge::paint_own_tag(ui, rect);
            if response.clicked() {
                stage.open(ProjectPage::new(&self.launcher, own.clone()));
            }
        }
        let mut lit = None;
        for (game, rect) in self.shelf.iter().zip(places) {
            let about = &game.installed.about;
            let response = self.cartridge(ui, rect, ui.make_persistent_id(&about.name), &about.title, &game.cover);
            if let Some(faults) = self.faults.of_game(&about.name) {
                cartridge::paint_warning(ui, rect, &faults);
            }
            lit = lit.or(look::is_lit(&response).then_some(game));
            if response.clicked() {
                stage.open(Detail::new(self.launcher.clone(), game.installed.clone()));
            }
        }
        if self.shelf.is_empty() {
            look::paragraph(
                ui,
                look::invite_drop(
                    ui,
                    "The shelf is empty. Drop a game on this window, or choose Browse.",
                    "The shelf is empty. Choose Browse to find a game.",
                ),
                colour::MIST,
            );
        }
        lit
    }

    fn cartridge(&self, ui: &Ui, rect: Rect, id: Id, title: &str, cover: &Cover) -> Response {
        let response = look::focusable(ui, rect, id, Sense::click());
        look::speech::name(&response, title);
        if ui.is_rect_visible(rect) {
            cover.paint_cartridge(ui, &self.launcher.shop, rect, look::is_lit(&response));
        }
        response
    }

    fn buttons(&self, ui: &mut Ui, stage: &mut Stage) {
        if !IN_BROWSER && Button::new(format!("{} Quit", icon::POWER)).show(ui).clicked() {
            stage.quit();
        }
        if IN_BROWSER && Button::new(format!("{} Files", icon::FOLDER)).show(ui).clicked() {
            stage.open_storage_page();
        }
        if Button::new(format!("{} Settings", icon::SCREEN)).show(ui).clicked() {
            stage.open(DisplayPage);
        }
        if Button::new(format!("{} Install", icon::PLUS)).show(ui).clicked() {
            stage.open(install::picker(&self.launcher.shop));
        }
        if Button::new(format!("{} Browse", icon::SEARCH)).show(ui).clicked() {
            stage.open(Browse::new(&self.launcher.shop, None));
        }
        if Button::new(format!("{} New game", icon::HAMMER)).show(ui).clicked() {
            stage.open(NewGame::new(&self.launcher));
        }
        #[cfg(feature = "online")]
        if Button::new(format!("{} Join", icon::GLOBE)).show(ui).clicked() {
            stage.open(crate::online::ask_for_invitation(&self.launcher));
        }
        if self.updates > 0 && Button::new(count(self.updates, "update")).on(true).show(ui).clicked() {
            stage.open(Updates::new(&self.launcher.shop));
        }
    }

    /// Only when something has been installed or pinned since they were last asked.
    fn ask_for_updates(&mut self, packages: &[Installed]) {
        let own = packages.iter().filter(|it| !it.bundled);
        let state: Vec<_> = own.map(|it| (it.about.name.clone(), it.about.version.clone(), it.pin.clone())).collect();
        if state != self.asked_about {
            let shop = self.launcher.shop.clone();
            self.asking =
                Some(Job::start_downloading(move || shop.installer().outdated().map_or(0, |names| names.len())));
            self.asked_about = state;
            self.updates = 0;
        }
    }
}

impl Screen for Library {
    fn title(&self) -> String {
        "Library".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        let packages = installed(&self.launcher.shop, stage);
        self.ask_for_updates(&packages);
        let own_games = projects::list(&self.launcher.shop).into_iter().filter(|own| !own.is_mod);
        self.projects = own_games.map(|own| (own.clone(), Cover::of_folder(&own.folder, &own.title))).collect();
        let (games, mods): (Vec<_>, Vec<_>) = packages.into_iter().partition(|it| it.about.game.is_none());
        let shelved = |installed: Installed| {
            let about = &installed.about;
            let mods_on = mods.iter().filter(|it| it.enabled && it.about.game.as_ref() == Some(&about.name)).count();
            Game { cover: Cover::new(&about.name, &about.title), mods_on, installed }
        };
        self.shelf = games.into_iter().map(shelved).collect();
        let modded = self.shelf.iter().filter(|game| game.mods_on > 0);
        self.faults.look_at(&self.launcher.shop, modded.map(|game| game.installed.about.name.clone()).collect());
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        self.faults.poll(ui.ctx());
        self.updates = self.asking.as_mut().and_then(|job| job.poll(ui.ctx())).unwrap_or(self.updates);
        look::backdrop(ui);
        let screen = ui.max_rect();
        let pitch = cartridge::SIZE.x + GAP;
        let columns = ((screen.width() - 24.0 + GAP) / pitch).floor().max(1.0);
        let room = screen.shrink2(vec2(((screen.width() - columns * pitch + GAP) / 2.0).round(), 0.0));

        // Two columns are too narrow for the buttons.
        let heading = if columns > 2.0 { room } else { screen.shrink2(vec2(6.0, 0.0)) };
        // The shelf comes first, so that it is a game that has the focus.
        let shelf = Rect::from_min_max(room.min + vec2(0.0, 50.0), room.max + vec2(8.0, -19.0));
        let lit = look::scrolled(ui, "shelf", shelf, |ui| self.shelf(ui, stage, columns as usize));
        let buttons = look::within(ui, "buttons", heading.with_min_y(19.0).with_max_y(34.0), |ui| {
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| self.buttons(ui, stage)).response.rect
        });
        let name = heading.min + vec2(40.0, 26.0);
        if buttons.left() > name.x - 6.0 {
            look::logo(ui, heading.min + vec2(0.0, 10.0));
        }
        if let Some(scale) =
            [2, 1].into_iter().find(|&scale| buttons.left() > name.x + NAME_WIDTH / 2.0 * f32::from(scale))
        {
            look::fitted(ui.painter(), name, Align2::LEFT_CENTER, "Sandpit", scale, colour::SAND, 200.0);
        }

        let remark = match lit {
            _ if ui.input(|input| !input.raw.hovered_files.is_empty()) => "Let go to install it".into(),
            Some(Game { installed, mods_on: 0, .. }) => installed.about.description.clone(),
            Some(game) => format!("{} on. {}", count(game.mods_on, "mod"), game.installed.about.description),
            None => look::invite_drop(ui, "Drop a game or a mod on this window to install it", "").into(),
        };
        look::footer(ui, (!IN_BROWSER).then_some("Quit"), &remark);
    }

    fn escape(&mut self, stage: &mut Stage) {
        if !IN_BROWSER {
            stage.open(Confirm::new("Quit Sandpit?".into(), "Every game has been saved.", "Quit", Stage::quit));
        }
    }
}
