//! Builds the chosen packages as far as the gate, and tries them out with the mods that are there already.

use super::{Move, Provenance, Step};
use crate::Shop;
use crate::build::{BUNDLED, Ceiling, Draft, MAIN, Source, Summary};
use crate::failure::{Failure, Result, fail};
use crate::library::{About, Library, LibraryEntry, Shelved};
use crate::mods::{Combined, Party};
use crate::mounts::Listing;
use crate::packages::changelog_in;
use crate::policy;
use sandpit_cart::LeftOut;
use semver::VersionReq;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A package that is meant to be in the library, and is in the store or bundled.
pub(crate) struct Pick {
    pub found: Shelved,
    pub provenance: Provenance,
    /// What its index said of it.
    pub listing: Option<Arc<Listing>>,
    /// Its files before they were packed, if it did not come as a cart.
    pub original: Option<Source>,
    pub pin: Option<VersionReq>,
    /// Of a mod.
    pub is_on: bool,
    pub needed_by: Option<String>,
    /// Whether nothing but a set's word says where it came from.
    pub is_unproven: bool,
}

/// A failure of one package.
pub(crate) struct Blamed {
    pub name: String,
    pub failure: Failure,
}

#[derive(Default)]
pub(crate) struct Assessed {
    pub steps: Vec<Step>,
    pub remarks: Vec<String>,
    /// The mods that would not load, each with why.
    casualties: Vec<(String, String)>,
    /// The steps that no grant would get through the gate, each with why.
    refused: Vec<(String, String)>,
}

impl Assessed {
    pub fn why_a_step_cannot_load(&self) -> Option<&str> {
        let is_step = |name: &String| self.steps.iter().any(|step| step.about.name == *name);
        self.casualties.iter().find(|(name, _)| is_step(name)).map(|(_, why)| why.as_str())
    }

    /// Packages, each with what is wrong. One casualty may be the cause of the others, so only the first is given.
    pub fn objections_to_update(&self, may_ask: bool) -> Vec<(String, String)> {
        let asking = self.steps.iter().filter(|step| !may_ask && !step.missing.is_empty()).map(|step| {
            let About { name, version, .. } = &step.about;
            (name.clone(), format!("{name} {version} needs {} granted", step.missing.join(" ")))
        });
        asking.chain(self.refused.iter().chain(self.casualties.first()).cloned()).collect()
    }
}

struct Drafted {
    pick: Pick,
    draft: Draft,
    summary: Summary,
    party: Party,
}

pub(crate) struct Assessor<'a> {
    shop: &'a Shop,
    library: &'a Library,
    policy: policy::Draft<'a>,
    /// The names under which there are saves that no package uses.
    saved: BTreeSet<String>,
}

impl<'a> Assessor<'a> {
    pub fn new(shop: &'a Shop, library: &'a Library) -> Result<Self> {
        let mut policy = policy::Draft::open(shop)?;
        library.leaving.iter().for_each(|gone| _ = policy.forget(&gone.grantee()));
        let saved = shop
            .saves()
            .list()
            .into_iter()
            .flatten()
            .filter(|saved| !saved.in_use)
            .map(|saved| saved.package)
            .collect();
        Ok(Self { shop, library, policy, saved })
    }

    /// `arranged` is the library with a set's mods on and in order.
    pub fn assess(mut self, picks: Vec<Pick>, arranged: Option<Library>) -> Result<Assessed, Blamed> {
        let mut drafts = Vec::new();
        for pick in picks {
            let name = pick.found.about.name.clone();
            drafts.push(self.draft(pick).map_err(|failure| Blamed { name, failure })?);
        }
        let mut after = arranged.unwrap_or_else(|| self.library.clone());
        let mut by_game: BTreeMap<&str, Vec<&Drafted>> = BTreeMap::new();
        for drafted in &drafts {
            let about = &drafted.pick.found.about;
            by_game.entry(about.game.as_ref().unwrap_or(&about.name)).or_default().push(drafted);
            after.enabled.remove(&about.name);
            after.enabled.extend((drafted.pick.is_on && about.game.is_some()).then(|| about.name.clone()));
            if self.kind_of(&drafted.pick) == Move::Replace {
                self.policy.forget(&self.library.packages[&about.name].about.grantee());
            }
            if self.is_new_and_unproven(&drafted.pick) {
                self.policy.forget(&about.grantee());
            }
        }
        let blame_first = |failure| Blamed { name: by_game.keys().next().unwrap_or(&"").to_string(), failure };
        let policy = self.policy.policy().map_err(blame_first)?;

        let mut assessed = Assessed::default();
        let mut steps = BTreeMap::new();
        for (&name, members) in &by_game {
            let new_game = members.iter().find(|member| member.pick.found.about.game.is_none());
            let game =
                new_game.map(|game| game.party.clone()).or_else(|| self.shop.mods().game_named(self.library, name));
            for &member in members {
                let name = member.party.manifest.name.clone();
                let step = self.step(member, game.as_ref(), &policy, &mut assessed);
                steps.insert(name.clone(), step.map_err(|failure| Blamed { name, failure })?);
            }
            match game {
                Some(game) => self.try_out(&game, members, &after, &mut assessed)?,
                None => assessed.remarks.extend(self.remarks_without_game(name, members, &after)),
            }
        }
        assessed.steps = drafts.iter().filter_map(|drafted| steps.remove(&drafted.party.manifest.name)).collect();
        Ok(assessed)
    }

    fn draft(&self, pick: Pick) -> Result<Drafted> {
        let about = &pick.found.about;
        let mut draft = Draft::new(self.shop, &pick.found.source)?;
        if about.game.is_none() && draft.closure.entry.is_none() {
            fail!(
                "{} is a library, not a game or a mod: it has no {MAIN}", about.name;
                "name it under [dependencies] instead"
            );
        } else if about.game.as_ref() == Some(&about.name) {
            fail!("the mod {} has the name of its own game", about.name; "give it a name of its own in its pit.toml");
        }
        let summary = draft.summary()?;
        pick.listing.iter().try_for_each(|listing| compare_claims(listing, &summary))?;
        Ok(Drafted { party: Party::of_draft(self.shop, &mut draft)?, pick, draft, summary })
    }

    /// Anyone can write any origin into a set, so such a package gets none of that origin's grants.
    fn is_new_and_unproven(&self, pick: &Pick) -> bool {
        pick.is_unproven && self.kind_of(pick) != Move::Keep
    }

    fn kind_of(&self, Pick { found, is_unproven, .. }: &Pick) -> Move {
        let Some(LibraryEntry { about: old, cart, .. }) = self.library.packages.get(&found.about.name) else {
            return if found.source.cart().is_some() { Move::Install } else { Move::Keep };
        };
        match found.about.semver().cmp(&old.semver()) {
            _ if old.origin != found.about.origin => Move::Replace,
            _ if found.source.cart() == Some(*cart) => Move::Keep,
            _ if *is_unproven => Move::Replace,
            Ordering::Greater => Move::Upgrade,
            Ordering::Less => Move::Downgrade,
            Ordering::Equal => Move::Reinstall,
        }
    }

    fn step(
        &self,
        drafted: &Drafted,
        game: Option<&Party>,
        policy: &policy::Policy,
        assessed: &mut Assessed,
    ) -> Result<Step> {
        let Drafted { pick, draft, summary, party } = drafted;
        let about = &pick.found.about;
        let kind = self.kind_of(pick);
        let name = &about.name;
        let ceiling = game.filter(|_| about.game.is_some()).map(|game| Ceiling::of(self.shop, game));
        let linked = draft.link(&policy.verdicts(about.role(), &about.identity()), ceiling.as_ref())?;
        if let Some(refusal) = linked.refusals.iter().find(|refusal| refusal.grants.is_empty()) {
            assessed.refused.push((name.clone(), refusal.diagnostic.message.to_string()));
        }
        let is_new_mod = about.game.is_some() && matches!(kind, Move::Install | Move::Replace);
        if let Some(game) = game.filter(|game| is_new_mod && game.is_sealed) {
            // `$inside` is the gate's to refuse.
            if !linked.visit.claimants.is_empty() {
                linked.verdict()?;
            }
            game.must_take_mods()?;
        }
        let installed = self.library.packages.get(name);
        if kind != Move::Keep || pick.needed_by.is_none() {
            assessed.remarks.extend(summary.discrepancies());
            assessed.remarks.extend(self.remarks_on(drafted, kind));
        }
        let same = installed.filter(|_| kind != Move::Replace);
        let is_new_claim = |claim: &&String| same.is_some_and(|entry| !entry.claims.contains(claim));
        let replaced = installed.filter(|_| kind == Move::Replace).map(|entry| entry.about.identity());
        let is_newcomer = matches!(kind, Move::Install | Move::Replace);
        Ok(Step {
            about: about.clone(),
            kind,
            before: installed.map(|entry| entry.about.clone()),
            needed_by: pick.needed_by.clone(),
            claims: summary.claims.clone(),
            new_claims: summary.claims.iter().filter(is_new_claim).cloned().collect(),
            missing: linked.missing(),
            providers: summary.native_providers.clone(),
            warnings: self.shop.authoring().warnings_of(pick.original.as_ref(), draft, party),
            changelog: changelog_in(&draft.resolved.root().files),
            earlier_saves: match pick.needed_by {
                None if kind == Move::Replace
                    || self.saved.contains(name)
                    || self.shop.stock.bundled(name).is_some() =>
                {
                    self.shop.saves().earlier_saves(&about.identity(), replaced)
                }
                _ => None,
            },
            is_enabled_by_this: about.game.is_some()
                && pick.is_on
                && (is_newcomer || !self.library.enabled.contains(name)),
            pin: pick.pin.clone(),
            package: pick.found.source.clone(),
            provenance: pick.provenance.clone(),
            ceiling,
            is_unproven: pick.is_unproven,
        })
    }

    fn remarks_on(&self, Drafted { pick, summary, .. }: &Drafted, kind: Move) -> Vec<String> {
        let About { name, origin, .. } = &pick.found.about;
        let mut remarks = Vec::new();
        if summary.admits_guest_code {
            remarks.push(format!("{name} runs guest code: programs that it picks by a computed name, or compiles"));
        }
        if kind == Move::Install && origin != BUNDLED && self.shop.stock.bundled(name).is_some() {
            remarks.push(format!(
                "it stands in for the bundled {name} until it is removed, with saves and grants of its own"
            ));
        }
        if self.is_new_and_unproven(pick) {
            remarks.push(format!("{name} is not signed, so only the set says where it came from"));
        }
        remarks
    }

    /// Notes what would not load or would clash beside the game, and does not now.
    fn try_out(
        &self,
        game: &Party,
        members: &[&Drafted],
        after: &Library,
        assessed: &mut Assessed,
    ) -> Result<(), Blamed> {
        let mods = self.shop.mods();
        let is_on = |member: &&&Drafted| after.enabled.contains(&member.party.manifest.name);
        let newcomers: Vec<Party> = members.iter().filter(is_on).map(|member| member.party.clone()).collect();
        let names: BTreeSet<String> = newcomers.iter().map(|party| party.manifest.name.clone()).collect();
        let combined = mods.try_out(game, after, newcomers);
        for name in &names {
            combined.check_edits(name).map_err(|failure| Blamed { name: name.clone(), failure })?;
        }
        let mut remarks = troubles(&combined);
        if remarks.is_empty() {
            return Ok(());
        }
        let before =
            mods.game_named(self.library, &game.manifest.name).map(|game| mods.try_out(&game, self.library, None));
        let known = before.as_ref().map(troubles).unwrap_or_default();
        remarks.retain(|remark| !known.contains(remark));
        assessed.remarks.append(&mut remarks);
        for out in &combined.set.left_out {
            let LeftOut { name, dependents, .. } = out;
            for name in [name].into_iter().chain(dependents).filter(|&name| after.enabled.contains(name)) {
                let loads_now = before.as_ref().is_some_and(|before| before.cause_for(name).is_none());
                if names.contains(name) || loads_now {
                    assessed.casualties.push((name.clone(), out.to_string()));
                }
            }
        }
        Ok(())
    }

    fn remarks_without_game(&self, game: &str, members: &[&Drafted], after: &Library) -> Vec<String> {
        let mut remarks = vec![format!("its game, {game}, is not installed")];
        for table in members.iter().filter_map(|member| member.party.manifest.modifies.as_ref()) {
            let is_missing = |name: &String| !after.enabled.contains(name) && self.shop.find(after, name).is_none();
            let missing = table.requires.iter().filter(|(name, _)| is_missing(name));
            remarks.extend(missing.map(|(name, range)| format!("it requires {name} {range}, which is not installed")));
            let rivals = table.conflicts.iter().filter(|&name| after.enabled.contains(name));
            remarks.extend(rivals.map(|name| format!("it conflicts with {name}")));
        }
        remarks
    }
}

fn troubles(combined: &Combined) -> Vec<String> {
    combined.set.left_out.iter().map(ToString::to_string).chain(combined.set.clashes.clone()).collect()
}

fn compare_claims(listing: &Listing, real: &Summary) -> Result<()> {
    let spell = |claims: &[String], providers: &[String]| {
        let mut words: Vec<String> =
            claims.iter().cloned().chain(providers.iter().map(|name| format!("native:{name}"))).collect();
        words.sort();
        if words.is_empty() { "nothing".to_owned() } else { words.join(" ") }
    };
    let Some(claims) = &listing.claims else { return Ok(()) };
    let listed = spell(claims, &listing.native_providers);
    let found = spell(&real.claims, &real.native_providers);
    if listed != found {
        fail!(
            "the index is wrong about {}: it lists the claims {listed}, but the cart claims {found}",
            listing.package
        );
    }
    Ok(())
}
