//! A game's mods: on and off, in order, with their clashes. While the game is running, changes reach it at once.

mod faults;
mod page;
mod profiles;

pub use faults::Faults;

use crate::browse::Browse;
use crate::permissions::{self, Permissions};
use crate::updates::Updates;
use crate::{checked, install, installed};
use egui::{Color32, Rect, Ui, vec2};
use sandpit_session::{Applied, ModState, ModStatus};
use sandpit_shop::{Fault, Installed, Shop};
use sandpit_window::look::{self, Button, Row, colour, icon};
use sandpit_window::menus::mod_summary;
use sandpit_window::{Screen, Stage};
use std::collections::BTreeMap;

/// Room at the right of each mod for its buttons.
const GUTTER: f32 = 92.0;

pub struct ModList {
    shop: Shop,
    game: String,
    title: String,
    mods: Vec<Mod>,
    clashes: Vec<String>,
    faults: Faults,
}

/// A mod that is installed, running, or both.
struct Mod {
    name: String,
    installed: Option<Installed>,
    status: Option<ModStatus>,
}

enum Change {
    Flip,
    Earlier,
    Later,
    Mended,
}

/// Brings the running game, if there is one, in line with the shop.
pub fn apply(stage: &mut Stage) {
    if let Some(applied) = stage.session().map(|session| session.sync_mods()) {
        settle(stage, applied);
    }
}

pub fn settle(stage: &mut Stage, applied: Result<Applied, Vec<sandpit_report::Diagnostic>>) {
    match applied {
        Ok(applied) => stage.game.iter_mut().for_each(|game| game.needs_restart = applied == Applied::NeedsRestart),
        Err(reports) => stage.notices.fail_all(reports),
    }
    stage.rebind();
}

/// The game's mods in load order, and after them any that run without being installed.
fn mods_of(shop: &Shop, game: &str, stage: &mut Stage) -> Vec<Mod> {
    let mut packages: BTreeMap<_, _> =
        installed(shop, stage).into_iter().map(|it| (it.about.name.clone(), it)).collect();
    let statuses = stage.session().map(|session| session.mods()).unwrap_or_default();
    let mut statuses: BTreeMap<_, _> = statuses.into_iter().map(|status| (status.name.clone(), status)).collect();
    let known = |name: String| Mod { installed: packages.remove(&name), status: statuses.remove(&name), name };
    let mut mods: Vec<_> = checked(stage, shop.mods().order(game)).into_iter().flatten().map(known).collect();
    mods.extend(statuses.into_iter().map(|(name, status)| Mod { name, installed: None, status: Some(status) }));
    mods
}

impl Mod {
    fn title(&self) -> &str {
        self.installed.as_ref().map_or(&self.name, |installed| &installed.about.title)
    }

    fn is_on(&self) -> bool {
        let is_loaded = || self.status.as_ref().is_some_and(|status| matches!(status.state, ModState::Loaded));
        self.installed.as_ref().map_or_else(is_loaded, |installed| installed.enabled)
    }

    /// What is running beside a game from a folder has no fault, whatever the installed game would make of it.
    fn fault<'a>(&self, faults: &'a Faults, game: &str) -> Option<&'a Fault> {
        let is_loaded = self.status.as_ref().is_some_and(|status| matches!(status.state, ModState::Loaded));
        faults.of_mod(game, &self.name).filter(|_| self.is_on() && !is_loaded)
    }

    fn summary(&self) -> (String, Color32) {
        match (&self.status, &self.installed) {
            (_, Some(installed)) if installed.enabled && !installed.withheld.is_empty() => {
                ("It lacks a permission, and does not run".into(), colour::FLAME)
            }
            (Some(status), _) if self.is_on() || self.installed.is_none() => mod_summary(status),
            (_, Some(installed)) if !installed.about.description.is_empty() => {
                (installed.about.description.clone(), colour::MIST)
            }
            (_, installed) => {
                (format!("Version {}", installed.as_ref().map_or("", |it| &it.about.version)), colour::MIST)
            }
        }
    }
}

impl ModList {
    pub fn new(shop: &Shop, game: &str, title: &str) -> Self {
        Self {
            shop: shop.clone(),
            game: game.into(),
            title: title.into(),
            mods: Vec::new(),
            clashes: Vec::new(),
            faults: Faults::default(),
        }
    }

    fn line(&self, ui: &mut Ui, stage: &mut Stage, entry: &Mod) -> Option<Change> {
        let (_, line) = ui.allocate_space(vec2(ui.available_width(), Row::HEIGHT + 11.0));
        let fault = entry.fault(&self.faults, &self.game);
        let (summary, tone) = match fault {
            Some(fault) => (format!("{} {}", icon::WARNING, crate::capitalized(&fault.cause)), colour::FLAME),
            None => entry.summary(),
        };
        let pin = entry.installed.as_ref().and_then(|it| it.pin.as_ref()).map(|pin| format!("Pinned at {pin}"));
        let state = fault.map(|_| "Cannot load".to_owned()).or(pin).unwrap_or_default();
        let row = Row::new(entry.title()).value(state).note(summary, tone);
        let flipped =
            look::within(ui, &entry.name, line.with_max_x(line.right() - GUTTER), |ui| row.switch(ui, entry.is_on()));
        let button = |label: &str, meaning: &str, left: f32, width: f32, enabled: bool| {
            let rect = Rect::from_min_size(line.right_top() + vec2(left - GUTTER, 0.0), vec2(width, line.height()));
            let id = ui.make_persistent_id((&entry.name, label));
            let response = Button::new(label).enabled(enabled).show_at(ui, rect, id);
            look::speech::name(&response, &format!("{meaning}\n{}", entry.name));
            response.clicked()
        };
        if button("Details", "Details", 2.0, 48.0, true) {
            stage.open(page::ModPage::new(&self.shop, &self.game, &entry.name));
        }
        let movable = entry.installed.is_some();
        let earlier = button("▲", "Load earlier", 52.0, 19.0, movable);
        let later = button("▼", "Load later", 73.0, 19.0, movable);
        let mended = fault.is_some_and(|fault| {
            let (_, line) = ui.allocate_space(vec2(ui.available_width(), Row::HEIGHT));
            let place = line.with_min_x(line.left() + 12.0).with_max_x(line.right() - GUTTER);
            look::within(ui, &format!("mend {}", entry.name), place, |ui| {
                faults::mend_row(ui, stage, &self.shop, fault)
            })
        });
        [(flipped, Change::Flip), (earlier, Change::Earlier), (later, Change::Later), (mended, Change::Mended)]
            .into_iter()
            .find(|it| it.0)
            .map(|it| it.1)
    }

    fn make(&mut self, stage: &mut Stage, index: usize, change: Change) {
        let entry = &self.mods[index];
        match change {
            Change::Flip if entry.installed.is_some() => {
                if entry.is_on() {
                    checked(stage, self.shop.mods().disable(&entry.name));
                } else if let Some(also) =
                    checked(stage, self.shop.mods().enable(&entry.name)).filter(|also| !also.is_empty())
                {
                    stage.notices.say(format!("Also switched on {}", also.join(", ")));
                }
                match self.shop.permissions().missing(&entry.name) {
                    Ok(missing) if !missing.is_empty() && !entry.is_on() => {
                        stage.open(permissions::plea(&self.shop, &entry.name, missing));
                    }
                    _ => apply(stage),
                }
            }
            Change::Flip if entry.is_on() => {
                stage.session().into_iter().for_each(|session| session.unload_mod(&entry.name))
            }
            Change::Flip => apply(stage),
            Change::Mended => {}
            Change::Earlier => self.swap(stage, index, index.wrapping_sub(1)),
            Change::Later => self.swap(stage, index, index + 1),
        }
        self.refresh(stage);
    }

    fn swap(&self, stage: &mut Stage, one: usize, other: usize) {
        let mut order: Vec<_> =
            self.mods.iter().filter(|it| it.installed.is_some()).map(|it| it.name.clone()).collect();
        if other >= order.len() {
            return;
        }
        order.swap(one, other);
        if checked(stage, self.shop.mods().reorder(&self.game, &order)).is_some() {
            if self.shop.mods().order(&self.game).is_ok_and(|kept| kept != order) {
                stage.notices.say("A mod always loads after those that it needs");
            }
            apply(stage);
        }
    }

    fn more(&self, ui: &mut Ui, stage: &mut Stage) {
        if stage.game.as_ref().is_some_and(|game| game.needs_restart) {
            let row = Row::new("Restart now")
                .icon(icon::RESTART)
                .note("The game must start again to take in your changes", colour::FLAME);
            if row.chosen(ui) && stage.restart(true) {
                stage.resume();
            }
        }
        if Row::new("Install a mod").icon(icon::PLUS).chosen(ui) {
            stage.open(install::picker(&self.shop));
        }
        if Row::new("Profiles").icon(icon::FOLDER).chosen(ui) {
            stage.open(profiles::Profiles::new(&self.shop, &self.game));
        }
        if Row::new("Browse for mods").icon(icon::SEARCH).chosen(ui) {
            stage.open(Browse::new(&self.shop, Some(&self.game)));
        }
        if Row::new("Updates").icon(icon::RESTART).chosen(ui) {
            stage.open(Updates::new(&self.shop));
        }
        let is_installed_game = stage.session().is_some_and(|session| session.plan().role == sandpit_cart::Role::Cart);
        if is_installed_game && Row::new("The game's own permissions").icon(icon::KEY).chosen(ui) {
            stage.open(Permissions::new(&self.shop, &self.game));
        }
    }
}

impl Screen for ModList {
    fn title(&self) -> String {
        "Mods".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.mods = mods_of(&self.shop, &self.game, stage);
        self.faults.look_at(&self.shop, vec![self.game.clone()]);
        self.clashes = stage.session().map(|session| session.clashes().to_vec()).unwrap_or_default();
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        self.faults.poll(ui.ctx());
        let needs_restart = stage.game.as_ref().is_some_and(|game| game.needs_restart);
        let subtitle = if needs_restart { "Waiting for a restart" } else { &self.title };
        let change = look::page(ui, "Mods", subtitle, |ui| {
            match self.mods.len() {
                0 => look::paragraph(
                    ui,
                    look::invite_drop(
                        ui,
                        "No mod is installed for this game. Browse for one, or drop one on this window.",
                        "No mod is installed for this game.",
                    ),
                    colour::MIST,
                ),
                1 => {}
                _ => look::paragraph(ui, "They load from the top. Where two clash, the lower one wins.", colour::MIST),
            }
            let lines = self.mods.iter().enumerate();
            let change =
                lines.filter_map(|(index, entry)| Some((index, self.line(ui, stage, entry)?))).reduce(|first, _| first);
            for clash in &self.clashes {
                look::paragraph(ui, &format!("{} {clash}", icon::WARNING), colour::FLAME);
            }
            ui.add_space(6.0);
            self.more(ui, stage);
            change
        });
        if let Some((index, change)) = change {
            self.make(stage, index, change);
        }
    }
}
