//! What a game lets its mods have, whatever the policy would.

use crate::Shop;
use crate::grants::{Grants, Written};
use crate::inside::Interior;
use crate::mods::Party;
use sandpit_kernel::Kind;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Ceiling {
    pub game: String,
    /// Its `allow`, or everything.
    pub grants: Grants,
    pub native: bool,
    pub interior: Arc<Interior>,
    is_sealed: bool,
    /// Whether it has `inside = false`.
    refuses_inside: bool,
}

impl Ceiling {
    pub fn of(shop: &Shop, game: &Party) -> Self {
        let table = &game.manifest.mods;
        let scoped = |allow| Grants::of_manifest(allow, &shop.scope_base(&game.identity));
        let mut ceiling = Self {
            game: game.manifest.name.clone(),
            grants: table.allow.as_ref().map_or_else(Grants::everything, scoped),
            native: table.allow.as_ref().is_none_or(|allow| allow.contains(&Written::Native)),
            interior: game.interior.clone(),
            is_sealed: game.is_sealed,
            refuses_inside: table.inside == Some(false),
        };
        if ceiling.is_sealed || ceiling.refuses_inside {
            ceiling.grants.remove(&[Kind::Inside.name()]);
        }
        ceiling
    }

    /// All of it that a mod's realization depends on. One that takes nothing away is as good as none.
    pub fn key(&self) -> String {
        let is_open = self.native && self.grants == Grants::everything();
        if is_open { String::new() } else { format!("{} {:?} {}", self.game, self.grants, self.native) }
    }

    /// Whether the policy could give a mod this grant. Its scope is left to the build.
    pub fn allows(&self, grant: &str) -> bool {
        match grant.parse() {
            Ok(Written::Endowment { kind, .. }) => self.grants.holds(kind),
            _ => self.native,
        }
    }

    /// The clause that follows "asks for `kind`,", and a help, for a kind that it does not allow.
    pub fn objection_to(&self, kind: Kind) -> (String, String) {
        let game = &self.game;
        let key = if kind == Kind::Inside && self.refuses_inside { "inside" } else { "allow" };
        let (why, place) = match kind {
            Kind::Inside if self.is_sealed => (format!("but {game} is sealed, and takes no mods"), String::new()),
            _ => (format!("which {game} does not allow its mods"), format!(", in `{key}` under [mods]")),
        };
        (why, format!("only the author of {game} can change that{place}"))
    }

    pub fn closed_to_inside(&self) -> Option<(String, String)> {
        (!self.grants.holds(Kind::Inside)).then(|| self.objection_to(Kind::Inside))
    }
}
