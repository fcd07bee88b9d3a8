//! Sets of mods: building a game's mods, deciding which of them load, and applying what they do to its assets.

mod choices;
mod differences;
mod edits;
mod faults;
mod order;
mod patch;

pub(crate) use choices::profile;
pub use edits::AssetChange;
pub use faults::{Fault, Remedy};
pub(crate) use patch::patch;

use crate::build::{Ceiling, Draft, Reach, Realization, Realizer, Reuse, Source};
use crate::failure::{Failure, Result, fail};
use crate::inside::{self, Interior, Reached, Visit};
use crate::jobs::Mods;
use crate::library::{Library, Shelved};
use crate::manifest::Manifest;
use crate::policy::Verdicts;
use crate::{Shop, Target};
use order::{Wanted, Web};
use sandpit_cart::{Cart, Identity, LeftOut, LoadedMod, ModSet, Profile, Role};
use sandpit_report::Diagnostic;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// A game or a mod, as far as combining them needs to know it.
#[derive(Clone)]
pub(crate) struct Party {
    pub manifest: Manifest,
    pub identity: Identity,
    pub assets: Option<Cart>,
    /// What messages put before the path of one of its files.
    pub label: String,
    pub is_sealed: bool,
    /// A game's.
    pub interior: Arc<Interior>,
    /// A mod's.
    pub visit: Visit,
}

impl Party {
    pub fn of(shop: &Shop, realization: &Realization) -> Result<Self> {
        let cart = &realization.cart;
        Ok(Self {
            manifest: realization.manifest()?,
            identity: cart.plan()?.root().identity.clone(),
            assets: Some(cart.clone()),
            label: realization.label()?,
            is_sealed: cart.profile() == Profile::Sealed,
            interior: Arc::new(Interior::of_realization(shop, cart)?),
            visit: Visit::of_realization(cart),
        })
    }

    /// For a package that has not been through the gate, and may never be. It is taken to hold whatever it needs.
    pub fn of_draft(shop: &Shop, draft: &mut Draft) -> Result<Self> {
        let _hold = shop.store.hold();
        let assets = draft.asset_pack(shop)?.map(|pack| pack.cart);
        draft.remember(shop);
        let root = draft.resolved.root();
        let verdicts = shop.policy().map(|policy| policy.verdicts(Role::Cart, &draft.resolved.identity));
        let linked = draft.link(&verdicts.unwrap_or_else(|_| Verdicts::permissive()), None)?;
        Ok(Self {
            manifest: root.manifest.clone(),
            identity: draft.resolved.identity.clone(),
            assets,
            label: root.files.label(""),
            is_sealed: draft.resolved.sealed,
            interior: Arc::new(Interior::of_draft(shop, draft, &linked.plan)),
            visit: Visit { claimants: Vec::new(), ..linked.visit },
        })
    }

    pub fn allows_inside(&self, shop: &Shop) -> bool {
        Ceiling::of(shop, self).closed_to_inside().is_none()
    }

    pub fn must_take_mods(&self) -> Result<()> {
        if self.is_sealed { Err(sealed(&self.manifest.name)) } else { Ok(()) }
    }
}

fn sealed(game: &str) -> Failure {
    Diagnostic::error(format!("{game} is sealed, and takes no mods")).into()
}

/// A mod that is meant to load.
pub(crate) struct Candidate {
    pub name: String,
    pub party: Result<Party>,
    /// `None` when it is only being tried out.
    pub realization: Option<Realization>,
    pub in_development: bool,
}

impl Candidate {
    pub fn built(shop: &Shop, name: String, built: Result<Realization>) -> Self {
        let party = built.as_ref().map_err(Clone::clone).and_then(|built| Party::of(shop, built));
        Self { name, party, realization: built.ok(), in_development: false }
    }

    pub fn on_trial(party: Party) -> Self {
        Self { name: party.manifest.name.clone(), party: Ok(party), realization: None, in_development: false }
    }
}

pub(crate) struct Combined {
    pub set: ModSet,
    pub changes: Vec<AssetChange>,
    pub reached: Vec<Reached>,
    /// By mod, the edit of its own that could not be applied.
    pub failed_edits: HashMap<String, String>,
}

impl Combined {
    /// Why a mod does not load, if it does not.
    pub fn cause_for(&self, name: &str) -> Option<&LeftOut> {
        self.set
            .left_out
            .iter()
            .find(|out| out.name == name || out.dependents.iter().any(|dependent| dependent == name))
    }

    /// Fails if one of the mod's own edits could not be applied.
    pub fn check_edits(&self, name: &str) -> Result<()> {
        self.failed_edits.get(name).map_or(Ok(()), |why| fail!("the mod {name} cannot be built: {why}"))
    }

    /// Fails unless the mod loads.
    pub fn insist_on(&self, name: &str) -> Result<(), Failure> {
        self.check_edits(name)?;
        match self.cause_for(name) {
            Some(out) if out.name == name => fail!("the mod {name} cannot load: {}", out.reason),
            Some(out) => Err(Diagnostic::error(format!("the mod {name} cannot load without {}", out.name))
                .note(out.to_string())
                .into()),
            None => Ok(()),
        }
    }
}

impl Mods<'_> {
    /// A game's installed and bundled mods among `names`.
    pub(crate) fn mods_among<'a>(
        &self,
        library: &Library,
        game: &str,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Vec<Shelved> {
        names
            .into_iter()
            .filter_map(|name| self.shop.find(library, name))
            .filter(|found| found.about.game.as_deref() == Some(game))
            .collect()
    }

    /// Decides which of the candidates load beside a game, and applies their edits.
    pub(crate) fn combine(
        &self,
        game: &Party,
        candidates: &[Candidate],
        library: &Library,
        preferred: &[String],
    ) -> Combined {
        let parties: Vec<Option<&Party>> = candidates.iter().map(|candidate| candidate.party.as_ref().ok()).collect();
        let wanted = candidates.iter().zip(&parties).map(|(candidate, party)| Wanted {
            name: &candidate.name,
            manifest: party.and_then(|party| Some((&party.manifest.version, party.manifest.modifies.as_ref()?))),
        });
        let wanted: Vec<Wanted> = wanted.collect();
        let web = Web::new(&wanted);
        let ceiling = Ceiling::of(self.shop, game);
        let mut faults = BTreeMap::new();
        for (at, candidate) in candidates.iter().enumerate() {
            let fault = match &candidate.party {
                _ if let Err(sealed) = game.must_take_mods() => Some(sealed.summary()),
                Err(failure) => Some(failure.summary()),
                Ok(_) if wanted[at].manifest.is_none() => Some("it is not a mod".to_owned()),
                Ok(_) if candidate.name == game.manifest.name => Some("it has the same name as its game".to_owned()),
                Ok(party) => party.visit.verdict(&party.identity, &party.label, &ceiling).err().map(|it| it.summary()),
            };
            faults.extend(fault.map(|fault| (at, fault)));
        }
        let absence = |name: &str| match self.shop.find(library, name) {
            Some(_) if library.enabled.contains(name) => "not among the mods chosen for this game",
            Some(_) => "disabled",
            None => "not installed",
        };
        let mut failed_edits = HashMap::new();
        let (verdict, loading, edited, opened) = loop {
            let verdict =
                web.judge((&game.manifest.name, game.manifest.mods.api.as_ref()), preferred, &faults, absence);
            let loading: Vec<&Party> = verdict.order.iter().filter_map(|&at| parties[at]).collect();
            let open = || inside::open(self.shop, &game.interior, &loading);
            match edits::apply(game, &loading).and_then(|edited| Ok((edited, open()?))) {
                Ok((edited, opened)) => break (verdict, loading, edited, opened),
                Err(failed) => failed.into_iter().for_each(|(place, why)| {
                    failed_edits.insert(loading[place].manifest.name.clone(), why.clone());
                    faults.insert(verdict.order[place], why);
                }),
            }
        };
        let mut places = HashMap::new();
        let mut mods = Vec::new();
        for at in verdict.order {
            let Candidate { name, realization: Some(realization), in_development, .. } = &candidates[at] else {
                continue;
            };
            let earlier = |edges: &[usize]| edges.iter().filter_map(|other| places.get(other).copied()).collect();
            let requires = earlier(&web.requires[at]);
            let optional = earlier(&web.optional[at]);
            places.insert(at, mods.len());
            let cart = realization.cart.clone();
            let hash = realization.hash;
            mods.push(LoadedMod {
                name: name.clone(),
                cart,
                hash,
                requires,
                optional,
                in_development: *in_development,
            });
        }
        let clashes = [edited.clashes, inside::clashes(&loading), verdict.remarks].concat();
        Combined {
            set: ModSet {
                mods,
                changed: edited.changed,
                left_out: verdict.left_out,
                clashes,
                edits: edited.edits,
                opened,
            },
            reached: inside::reached(&loading),
            changes: edited.changes,
            failed_edits,
        }
    }

    /// What would load beside `game`, with the `newcomers` in the place of any enabled mods of their names.
    pub(crate) fn try_out(
        &self,
        game: &Party,
        library: &Library,
        newcomers: impl IntoIterator<Item = Party>,
    ) -> Combined {
        let builder = Realizer::new(self.shop);
        let ceiling = Ceiling::of(self.shop, game);
        let newcomers: Vec<Candidate> = newcomers.into_iter().map(Candidate::on_trial).collect();
        let replaced: HashSet<&String> = newcomers.iter().map(|newcomer| &newcomer.name).collect();
        let others = library.enabled.iter().filter(|name| !replaced.contains(name));
        let others = self.mods_among(library, &game.manifest.name, others).into_iter();
        let others = others.map(|found| {
            Candidate::built(self.shop, found.about.name, builder.build_mod(&found.source, Reuse::SamePolicy, &ceiling))
        });
        let mut candidates: Vec<Candidate> = others.collect();
        candidates.extend(newcomers);
        self.combine(game, &candidates, library, library.order_of(&game.manifest.name))
    }

    /// The installed or bundled game that a mod is for, if it is there and in order.
    pub(crate) fn game_for(&self, library: &Library, manifest: &Manifest) -> Option<Party> {
        self.game_named(library, &manifest.modifies.as_ref()?.game)
    }

    /// Fails if the game in this folder, or else the installed one of this name, is sealed.
    pub fn must_be_moddable(&self, game: &str) -> Result<()> {
        let in_folder = Path::new(game).join(crate::manifest::FILE).is_file();
        let source = match self.shop.find(&self.shop.library_or_empty(), game) {
            _ if in_folder => self.shop.source_at(Path::new(game), Reach::Offline)?,
            Some(found) => found.source,
            None => return Ok(()),
        };
        match self.shop.resolve(&source) {
            Ok(resolved) if resolved.sealed => Err(sealed(&resolved.identity.name)),
            _ => Ok(()),
        }
    }

    pub(crate) fn game_named(&self, library: &Library, name: &str) -> Option<Party> {
        if let Some(Target::Exported { cart, .. }) = self.shop.exported_as(name) {
            return Party::of(self.shop, &self.shop.publishing().open_exported(cart).ok()?).ok();
        }
        let game = self.shop.find(library, name).filter(|found| found.about.game.is_none())?;
        Party::of_draft(self.shop, &mut Draft::new(self.shop, &game.source).ok()?).ok()
    }
}

impl Realizer<'_> {
    pub fn build_mod(&self, source: &Source, reuse: Reuse, ceiling: &Ceiling) -> Result<Realization> {
        self.build(source, Role::Mod, reuse, Some(ceiling))
    }
}

impl Library {
    pub fn order_of(&self, game: &str) -> &[String] {
        self.order.get(game).map_or(&[], Vec::as_slice)
    }
}
