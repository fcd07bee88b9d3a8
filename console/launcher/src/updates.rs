//! The updates that there are, those that are held back, and a package's kept versions and its pin.

use crate::install::{self, Install};
use crate::{checked, count, installed};
use egui::Ui;
use sandpit_shop::{Installed, Offer, Request, Result, Shop, Step};
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::Message;
use sandpit_window::{Job, Screen, Stage};

pub struct Updates {
    shop: Shop,
    search: Option<Job<Result<Offer>>>,
    offer: Option<Offer>,
    pinned: Vec<Installed>,
}

impl Updates {
    pub fn new(shop: &Shop) -> Self {
        Self { shop: shop.clone(), search: None, offer: None, pinned: Vec::new() }
    }

    fn step(&self, ui: &mut Ui, stage: &mut Stage, step: &Step) {
        let (note, tone) = match &step.needed_by {
            _ if !step.missing.is_empty() => (format!("It now asks for {}", step.missing.join(" ")), colour::FLAME),
            Some(other) => (format!("{other} needs it"), colour::MIST),
            None => (step.about.description.clone(), colour::MIST),
        };
        let row = Row::new(&step.about.title).id(ui.make_persistent_id(&step.about.name));
        if row.value(install::versions(step)).note(note, tone).chosen(ui) {
            let is_installed = step.before.is_some();
            let name = step.needed_by.as_ref().filter(|_| !is_installed).unwrap_or(&step.about.name);
            stage.open(Install::update(&self.shop, name));
        }
    }

    fn rows(&self, ui: &mut Ui, stage: &mut Stage, offer: &Offer) {
        if offer.steps.is_empty() {
            let is_clear = offer.held_back.is_empty() && offer.troubles.is_empty();
            let verdict =
                if is_clear { "✓ Everything is up to date." } else { "There is nothing that can be updated." };
            look::paragraph(ui, verdict, if is_clear { colour::FOAM } else { colour::MIST });
        } else if Row::new("Update all").icon(icon::RESTART).value(count(offer.steps.len(), "change")).chosen(ui) {
            stage.open(Install::all_updates(&self.shop, offer.clone()));
        }
        offer.steps.iter().for_each(|step| self.step(ui, stage, step));
        if !offer.held_back.is_empty() {
            look::caption(ui, "Held back");
        }
        for held in &offer.held_back {
            let row = Row::new(&held.name).id(ui.make_persistent_id(("held", &held.name))).value(&held.version);
            if row.note(&held.why, colour::FLAME).chosen(ui) {
                stage.open(Versions::new(&self.shop, &held.name).because(held.to_string()));
            }
        }
        let pinned = self.pinned.iter().filter(|it| offer.held_back.iter().all(|held| held.name != it.about.name));
        for (at, Installed { about, pin, .. }) in pinned.enumerate() {
            if at == 0 {
                look::caption(ui, "Pinned");
            }
            let row = Row::new(&about.title).id(ui.make_persistent_id(("pinned", &about.name)));
            if row.value(pin.clone().unwrap_or_default()).chosen(ui) {
                stage.open(Versions::new(&self.shop, &about.name));
            }
        }
        if !offer.troubles.is_empty() {
            look::caption(ui, "Could not be updated");
        }
        for (at, (name, failure)) in offer.troubles.iter().enumerate() {
            if Row::new(name).id(ui.make_persistent_id(at)).note(failure.summary(), colour::FLAME).chosen(ui) {
                stage.open(Message { title: format!("{name} is as it was"), reports: failure.diagnostics.clone() });
            }
        }
    }
}

impl Screen for Updates {
    fn title(&self) -> String {
        if self.offer.is_some() { "Updates" } else { "Looking for updates" }.into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        let shop = self.shop.clone();
        self.search = Some(Job::start_downloading(move || shop.installer().updates(None, true)));
        self.offer = None;
        self.pinned = installed(&self.shop, stage).into_iter().filter(|it| it.pin.is_some()).collect();
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        if let Some(found) = self.search.as_mut().and_then(|search| search.poll(ui.ctx())) {
            self.offer = checked(stage, found);
            if self.offer.is_none() {
                stage.back();
            }
        }
        look::page(ui, "Updates", "", |ui| match &self.offer {
            Some(offer) => self.rows(ui, stage, offer),
            None => look::paragraph(ui, "Asking where each game and mod came from…", colour::MIST),
        });
    }
}

/// One installed package.
pub struct Versions {
    shop: Shop,
    name: String,
    package: Option<Installed>,
    /// Why its newest version is held back.
    remark: String,
}

impl Versions {
    pub fn new(shop: &Shop, name: &str) -> Self {
        Self { shop: shop.clone(), name: name.into(), package: None, remark: String::new() }
    }

    fn because(self, remark: String) -> Self {
        Self { remark, ..self }
    }

    /// The row that leads here.
    pub fn row(ui: &mut Ui, stage: &mut Stage, shop: &Shop, package: &Installed) {
        let value = if package.pin.is_some() { "Pinned" } else { &package.about.version };
        if !package.bundled && Row::new("Versions").icon(icon::UNDO).value(value).chosen(ui) {
            stage.open(Self::new(shop, &package.about.name));
        }
    }

    /// True when the pin is flipped.
    fn rows(&self, ui: &mut Ui, stage: &mut Stage, Installed { about, pin, kept, .. }: &Installed) -> bool {
        if !self.remark.is_empty() {
            look::paragraph(ui, &self.remark, colour::FLAME);
        }
        if Row::new("Look for an update").icon(icon::RESTART).chosen(ui) {
            stage.open(Install::update(&self.shop, &self.name));
        }
        let label = pin.as_ref().map_or(format!("Pin at {}", about.version), |pin| format!("Pinned at {pin}"));
        let row = Row::new(label).id(ui.make_persistent_id("pin")).icon(icon::KEY);
        let flipped = row.note("Updates do not go past a pin", colour::MIST).switch(ui, pin.is_some());
        look::caption(ui, "Kept versions");
        for version in kept {
            if Row::new(version).icon(icon::UNDO).value("Use").chosen(ui) {
                stage.open(Install::new(&self.shop, Request::Text(format!("index:{}@{version}", self.name))));
            }
        }
        if kept.is_empty() {
            look::paragraph(ui, "None yet. When it is updated, the version that you had is kept.", colour::MIST);
        }
        flipped
    }
}

impl Screen for Versions {
    fn title(&self) -> String {
        "Versions".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.package = installed(&self.shop, stage).into_iter().find(|it| it.about.name == self.name);
        if self.package.is_none() {
            stage.back();
        }
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let Some(package) = &self.package else { return };
        let subtitle = format!("{} {}", package.about.title, package.about.version);
        if look::page(ui, "Versions", &subtitle, |ui| self.rows(ui, stage, package)) {
            checked(stage, self.shop.installer().pin(&self.name, package.pin.is_none()));
            self.remark.clear();
            self.refresh(stage);
        }
    }
}
