//! What a game or a mod may do, in plain words, each with a switch.

use crate::{checked, installed, mods};
use egui::Ui;
use sandpit_shop::{Installed, Shop};
use sandpit_window::look::{self, Row, colour};
use sandpit_window::menus::Confirm;
use sandpit_window::{Screen, Stage};
use std::collections::BTreeMap;

pub struct Permissions {
    shop: Shop,
    name: String,
    /// One that is only being tried out has no entry in the policy, so what is taken from it is taken for this run.
    is_installed: bool,
    /// Each grant, and whether it is held.
    permissions: BTreeMap<String, bool>,
}

/// A grant as a phrase that starts with a capital.
pub fn in_plain_words(shop: &Shop, grant: &str) -> String {
    let words =
        sandpit_shop::plain_words(&shop.permissions().in_effect(grant)).unwrap_or_else(|| format!("use {grant}"));
    crate::capitalized(&words)
}

/// A claim as it is granted: `$fs` may be only `$fs:write:./overlay`.
fn as_granted(package: &Installed, claim: &str) -> Vec<String> {
    let is_part = |grant: &&String| grant.trim_start_matches('$').split(':').next() == claim.strip_prefix('$');
    let parts: Vec<_> = package.grants.iter().filter(is_part).cloned().collect();
    if parts.is_empty() { vec![claim.into()] } else { parts }
}

/// Asks whether an installed package may have these grants.
pub fn plea(shop: &Shop, name: &str, grants: Vec<String>) -> Confirm {
    let lines: Vec<_> = grants.iter().map(|grant| format!("• {} ({grant})", in_plain_words(shop, grant))).collect();
    let explanation = format!("It runs only if it is allowed to:\n{}", lines.join("\n"));
    let shop = shop.clone();
    let name = name.to_owned();
    Confirm::new(format!("Allow {name}?"), &explanation, "Allow", move |stage| {
        checked(stage, shop.permissions().grant(&name, &grants));
        mods::apply(stage);
    })
}

impl Permissions {
    pub fn new(shop: &Shop, name: &str) -> Self {
        Self { shop: shop.clone(), name: name.into(), is_installed: false, permissions: BTreeMap::new() }
    }

    fn take_away(&mut self, grant: String, stage: &mut Stage) {
        if let Some(session) = stage.session() {
            session.revoke(&self.name, &grant);
        }
        if self.is_installed {
            checked(stage, self.shop.permissions().revoke(&self.name, &[grant]));
        }
        self.refresh(stage);
    }
}

impl Screen for Permissions {
    fn title(&self) -> String {
        "Permissions".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        let package = installed(&self.shop, stage).into_iter().find(|it| it.about.name == self.name);
        self.is_installed = package.is_some();
        self.permissions = match (package, stage.session()) {
            (Some(package), _) => {
                let claims = package.claims.iter().filter(|claim| !package.withheld.contains(claim));
                let held = claims.flat_map(|claim| as_granted(&package, claim)).map(|grant| (grant, true));
                let missing =
                    self.shop.permissions().missing(&self.name).into_iter().flatten().map(|grant| (grant, false));
                held.chain(missing).collect()
            }
            (None, Some(session)) => {
                let status = session.mods().into_iter().find(|status| status.name == self.name);
                status.into_iter().flat_map(|status| status.grants).map(|grant| (grant, true)).collect()
            }
            (None, None) => BTreeMap::new(),
        };
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let body = look::wide_page(ui, "Permissions", &self.name);
        let flipped = look::scrolled(ui, "permissions", body, |ui| {
            let explanation = match self.permissions.is_empty() {
                true => "It asks for nothing: all that it can do is change assets.",
                false => {
                    "It can do these things and no others. Without one, it stops working until you give that back."
                }
            };
            look::paragraph(ui, explanation, colour::MIST);
            let mut flipped = None;
            for (grant, held) in &self.permissions {
                if Row::new(in_plain_words(&self.shop, grant))
                    .id(ui.make_persistent_id(grant))
                    .value(grant.split(':').next().unwrap_or_default())
                    .switch(ui, *held)
                {
                    flipped = Some((grant.clone(), *held));
                }
            }
            flipped
        });
        match flipped {
            Some((grant, true)) => self.take_away(grant, stage),
            Some((grant, false)) => stage.open(plea(&self.shop, &self.name, vec![grant])),
            None => {}
        }
    }
}
