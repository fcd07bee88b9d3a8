//! The player's indexes: adding one, agreeing to one that a game suggests, and removing one.

use crate::{checked, installed};
use egui::Ui;
use sandpit_shop::{Shop, Supplier};
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::{Confirm, TextPrompt};
use sandpit_window::{Screen, Stage};

/// An index that a game's manifest names, and that has not been contacted.
pub struct Suggestion {
    pub game: String,
    title: String,
    address: String,
}

impl Suggestion {
    pub fn all(shop: &Shop, stage: &mut Stage) -> Vec<Self> {
        let games = installed(shop, stage).into_iter().map(|it| it.about).filter(|about| about.index.is_some());
        let suggestions = games.filter_map(|about| {
            let address = shop.catalog().suggested_by(&about.name).ok()??;
            Some(Self { game: about.name, title: about.title, address })
        });
        suggestions.collect()
    }

    pub fn row(&self, ui: &mut Ui, stage: &mut Stage, shop: &Shop) {
        let row = Row::new(format!("{} suggests an index", self.title)).id(ui.make_persistent_id(&self.game));
        if row.icon(icon::PLUS).value(&self.address).chosen(ui) {
            stage.open(agreement(shop, &self.address));
        }
    }
}

pub fn agreement(shop: &Shop, address: &str) -> Confirm {
    let explanation = format!(
        "{address}\n\nThe console will contact it to list its games and mods, and to look for updates and requirements. \
         Nothing is installed unless you ask."
    );
    let shop = shop.clone();
    let address = address.to_owned();
    Confirm::new("Add this index?".into(), &explanation, "Add", move |stage| {
        checked(stage, shop.mounts().add_index(&address));
    })
}

pub fn add_row(ui: &mut Ui, stage: &mut Stage, shop: &Shop) {
    if Row::new("Add an index").icon(icon::PLUS).chosen(ui) {
        let shop = shop.clone();
        stage.open(TextPrompt::new("The index's address", "", move |text, _| {
            let text = text.trim();
            let is_bare_host = text.contains('.') && !text.contains("://") && !std::path::Path::new(text).exists();
            let address =
                if is_bare_host && !text.starts_with(['/', '.']) { format!("https://{text}") } else { text.into() };
            shop.mounts().add_index(&address).map_err(|failure| failure.summary())
        }));
    }
}

pub struct Indexes {
    shop: Shop,
    own: Vec<Supplier>,
    suggestions: Vec<Suggestion>,
}

impl Indexes {
    pub fn new(shop: &Shop) -> Self {
        Self { shop: shop.clone(), own: Vec::new(), suggestions: Vec::new() }
    }

    fn line(&self, ui: &mut Ui, stage: &mut Stage, index: &Supplier) {
        let name = index.label().to_owned();
        if Row::new(&name).icon(icon::FOLDER).value("Remove").note(&index.location, colour::MIST).chosen(ui) {
            let shop = self.shop.clone();
            let explanation = "What came from it stays installed, and gets no more updates from it.";
            stage.open(Confirm::new(format!("Remove {name}?"), explanation, "Remove", move |stage| {
                checked(stage, shop.mounts().remove(&name));
            }));
        }
    }
}

impl Screen for Indexes {
    fn title(&self) -> String {
        "Indexes".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.own = checked(stage, self.shop.mounts().suppliers()).unwrap_or_default();
        self.suggestions = Suggestion::all(&self.shop, stage);
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        look::page(ui, "Indexes", "", |ui| {
            look::paragraph(ui, "An index is a list of games and mods, on the web or in a folder.", colour::MIST);
            add_row(ui, stage, &self.shop);
            self.suggestions.iter().for_each(|suggestion| suggestion.row(ui, stage, &self.shop));
            if !self.own.is_empty() {
                look::caption(ui, "Yours, in the order that they are asked");
            }
            self.own.iter().for_each(|index| self.line(ui, stage, index));
        });
    }
}
