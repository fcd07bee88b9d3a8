//! One game or mod in an index.

use super::covers::Covers;
use crate::install::{self, Install};
use crate::permissions::in_plain_words;
use egui::{Rect, Ui, vec2};
use sandpit_shop::{Listing, Request, Shop, Situation, Standing, Ware};
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::{Screen, Stage};
use semver::Version;
use std::cell::RefCell;
use std::rc::Rc;

const MOST_VERSIONS: usize = 100;
const MOST_PERMISSIONS: usize = 64;

pub struct WarePage {
    shop: Shop,
    ware: Ware,
    covers: Rc<RefCell<Covers>>,
    situation: Situation,
}

/// Words that may be too many for a page.
struct Text(&'static str, String);

impl WarePage {
    pub fn new(shop: &Shop, ware: &Ware, covers: &Rc<RefCell<Covers>>) -> Self {
        Self { shop: shop.clone(), ware: ware.clone(), covers: covers.clone(), situation: Situation::default() }
    }

    fn install(&self, stage: &mut Stage, version: Option<Version>) {
        let supplier = (*self.ware.supplier).clone();
        let name = self.ware.newest().package.clone();
        stage.open(Install::new(&self.shop, Request::Listed { supplier, name, version }));
    }

    fn choices(&self, ui: &mut Ui, stage: &mut Stage, standing: &Standing) {
        let listing = standing.listing;
        let (label, symbol) = match standing.installed {
            None => ("Install", icon::PLUS),
            Some(_) if standing.is_update() => ("Upgrade", icon::RESTART),
            Some(_) => ("Installed", '✓'),
        };
        if Row::new(label).id(ui.make_persistent_id("install")).icon(symbol).chosen(ui) {
            self.install(stage, None);
        }
        let texts = [
            ("Description", icon::FILE, listing.description.clone()),
            ("Permissions", icon::KEY, self.permissions(listing)),
            ("Changelog", icon::PENCIL, self.ware.newest().changelog.clone()),
        ];
        for (title, symbol, text) in texts {
            if !text.is_empty() && Row::new(title).icon(symbol).chosen(ui) {
                stage.open(Text(title, text));
            }
        }
        look::caption(ui, "Versions");
        for (at, listing) in self.ware.versions.iter().take(MOST_VERSIONS).enumerate() {
            let is_installed = standing.installed.is_some_and(|about| about.semver() == listing.version);
            let state = match self.situation.misfit(listing) {
                _ if is_installed => "Installed",
                Some(_) => "Unsuited",
                None => "",
            };
            if Row::new(listing.version.to_string()).id(ui.make_persistent_id(at)).value(state).chosen(ui) {
                self.install(stage, Some(listing.version.clone()));
            }
        }
    }

    fn permissions(&self, listing: &Listing) -> String {
        let Some(claims) = &listing.claims else {
            return "The index does not say. You are told before it is installed.".into();
        };
        let claims = claims.iter().map(|claim| format!("• {} ({claim})", in_plain_words(&self.shop, claim)));
        let providers = listing
            .native_providers
            .iter()
            .map(|name| format!("• Load the library {name}, which nothing can restrain"));
        let lines: Vec<_> = providers.chain(claims).take(MOST_PERMISSIONS).collect();
        if lines.is_empty() { "It asks for nothing.".into() } else { lines.join("\n") }
    }

    fn facts(&self, ui: &mut Ui, standing: &Standing) {
        let listing = standing.listing;
        let width = (ui.available_width() * 0.45).min(160.0).round();
        let (_, top) = ui.allocate_space(vec2(ui.available_width(), (width * 9.0 / 16.0).round() + 3.0));
        let cover = Rect::from_min_size(top.min + vec2(0.0, 1.0), vec2(width, top.height() - 3.0));
        self.covers.borrow_mut().paint(ui, &self.ware.supplier, listing, cover);
        look::within(ui, "beside", top.with_min_x(cover.right() + 6.0), |ui| {
            look::brief(ui, &format!("Version {}", listing.version), colour::PAPER, 1);
            if !listing.authors.is_empty() {
                look::brief(ui, &format!("By {}", listing.authors.join(", ")), colour::PAPER, 2);
            }
            let place = &self.ware.supplier.location;
            look::brief(
                ui,
                &format!("From {}", place.split_once("://").map_or(place.as_str(), |(_, rest)| rest)),
                colour::MIST,
                2,
            );
        });
        match (self.situation.misfit(listing), standing.suits) {
            (Some(why), _) => {
                look::brief(ui, &format!("{} {}", icon::WARNING, crate::capitalized(&why)), colour::FLAME, 2)
            }
            (None, Some(true)) => look::brief(ui, "✓ It suits your version of the game", colour::FOAM, 1),
            (None, _) => {}
        }
        if !listing.description.is_empty() {
            look::brief(ui, &listing.description, colour::PAPER, 3);
        }
        if let Some(ties) = &listing.ties {
            let requires: Vec<_> = ties.requirements().collect();
            for (lead, names) in [("Needs", &requires), ("Conflicts with", &ties.conflicts)] {
                if !names.is_empty() {
                    look::brief(ui, &format!("{lead} {}", names.join(", ")), colour::MIST, 2);
                }
            }
        }
        listing.origin().into_iter().for_each(|origin| look::brief(ui, &install::origin(origin), colour::HAZE, 1));
    }
}

impl Screen for WarePage {
    fn title(&self) -> String {
        self.ware.newest().title().into()
    }

    fn refresh(&mut self, _: &mut Stage) {
        self.situation = self.shop.catalog().situation();
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        self.covers.borrow_mut().poll(ui.ctx());
        let standing = self.situation.standing(&self.ware);
        let kind = standing.listing.game.as_ref().map_or("A game".into(), |game| format!("A mod for {game}"));
        let body = look::wide_page(ui, standing.listing.title(), &kind);
        let (left, right) = look::columns(body, 130.0);
        look::scrolled(ui, "choices", left, |ui| self.choices(ui, stage, &standing));
        look::scrolled(ui, "facts", right, |ui| look::card(ui, colour::SLATE, |ui| self.facts(ui, &standing)));
    }
}

impl Screen for Text {
    fn title(&self) -> String {
        self.0.into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let text = |ui: &mut Ui| look::paragraph(ui, &self.1, colour::PAPER);
        if look::dialog(ui, self.0, colour::SAND, &["Close"], text).is_some() {
            stage.back();
        }
    }
}
