//! Carries an offer out, whole or not at all.

use super::{Consent, Move, Offer, Step};
use crate::build::{Realizer, Reuse};
use crate::change::Change;
use crate::failure::{Failure, Result, fail};
use crate::grants::Written;
use crate::jobs::Installer;
use crate::library::{Kept, Library, LibraryEntry};
use crate::policy::parse_grants;
use sandpit_report::Diagnostic;
use std::collections::BTreeSet;

/// How many earlier versions of a package stay in the store.
const MOST_KEPT: usize = 5;

impl Installer<'_> {
    /// Builds each package under the policy with these grants added. Unless all of them pass, nothing changes.
    pub fn install(&self, offer: &Offer, consent: &Consent) -> Result<()> {
        let grants = shares(offer, consent)?;
        let mut change = Change::begin(self.shop)?;
        offer.steps.iter().try_for_each(|step| make_way(&mut change, step, consent))?;
        for (step, grants) in offer.steps.iter().zip(&grants) {
            change.policy.claim(&step.about.grantee(), !grants.is_empty())?;
            change.policy.grant(&step.about.grantee(), grants)?;
        }
        let builder = Realizer::under(self.shop, change.policy.policy()?);
        let build =
            |step: &Step| builder.build(&step.package, step.about.role(), Reuse::SamePolicy, step.ceiling.as_ref());
        let failures = offer.steps.iter().filter_map(|step| build(step).err());
        if let Some(failure) = failures.reduce(Failure::joined) {
            return Err(with_install_help(failure, offer, consent));
        }

        offer.set.iter().try_for_each(|set| self.shop.sets().keep_what_was(&mut change, set))?;
        offer.steps.iter().for_each(|step| enter(&mut change.library, step, offer.set.is_some()));
        offer.set.iter().for_each(|set| self.shop.sets().arrange(&mut change, set));
        change.commit()?;
        for step in offer.steps.iter().filter(|_| consent.move_saves) {
            step.earlier_saves
                .iter()
                .try_for_each(|from| self.shop.saves().move_saves(from, &step.about.identity()))?;
        }
        Ok(())
    }
}

/// The grants of each step.
fn shares(offer: &Offer, consent: &Consent) -> Result<Vec<Vec<Written>>> {
    let missing = offer.steps.iter().map(|step| parse_grants(&step.missing)).collect::<Result<Vec<_>>>()?;
    let mut shares = if consent.all_missing { missing.clone() } else { vec![Vec::new(); missing.len()] };
    for grant in parse_grants(&consent.grants)? {
        let helps =
            |lack: &Written| *lack == grant || lack.capabilities().iter().any(|it| grant.capabilities().contains(it));
        let needy: Vec<usize> = (0..missing.len()).filter(|&at| missing[at].iter().any(helps)).collect();
        // A set's first mod is nobody's choice, so it gets nothing that it does not lack.
        let takers = if needy.is_empty() && offer.set.is_none() { (0..missing.len().min(1)).collect() } else { needy };
        takers.into_iter().for_each(|at| shares[at].push(grant.clone()));
    }
    Ok(shares)
}

/// Takes out whatever the step may inherit nothing from. Another console may have changed the library since the offer.
fn make_way(change: &mut Change, step: &Step, consent: &Consent) -> Result<()> {
    let about = &step.about;
    let old = change.library.packages.get(&about.name).cloned();
    let is_there =
        old.as_ref().is_some_and(|old| Some(old.cart) == step.package.cart() && old.about.origin == about.origin);
    if step.kind == Move::Keep && step.package.cart().is_some() && !is_there {
        fail!("another console has just changed {}", about.name; "try again");
    }
    let is_doubtful = step.is_unproven && !is_there;
    if let Some(old) = old.map(|old| old.about).filter(|old| old.origin != about.origin || is_doubtful) {
        if !consent.replace {
            let whose = if old.origin == about.origin { "and this one is not signed" } else { "from another origin" };
            let error = Diagnostic::error(format!("another {} is installed, {whose}", about.name));
            let error = error.note(format!("installed: {}\nthis one:  {}", old.origin, about.origin));
            let saves = if old.origin == about.origin { "no grants" } else { "neither saves nor grants" };
            return Err(error.help(format!("pass --replace to put this one in its place; it inherits {saves}")).into());
        }
        change.take_out(&old);
    }
    if is_doubtful {
        change.policy.forget(&about.grantee());
    }
    Ok(())
}

fn enter(library: &mut Library, step: &Step, is_of_set: bool) {
    let Step { about, claims, .. } = step;
    if about.game.is_none() {
        library.enabled.remove(&about.name);
    } else if step.is_enabled_by_this {
        library.enabled.insert(about.name.clone());
    }
    let Some(cart) = step.package.cart() else { return };
    let old = library.packages.remove(&about.name);
    let mut kept = Vec::new();
    // What only a set vouched for is not kept, or going back to it would give it the grants of the real one.
    if let Some(old) = old.as_ref().filter(|old| !old.is_unproven()) {
        kept.push(Kept { version: old.about.version.clone(), cart: old.cart });
        kept.extend(old.kept.iter().cloned());
        kept.retain(|kept| kept.version != about.version);
        kept.truncate(MOST_KEPT);
    }
    let from_set = match &old {
        Some(old) => old.from_set && (is_of_set || step.provenance == old.provenance()),
        None => is_of_set,
    };
    let source = step.provenance.written(&about.name, None);
    let mut entry =
        LibraryEntry { about: about.clone(), cart, source, claims: claims.clone(), kept, from_set, place_pin: None };
    entry.set_pin(step.pin.clone());
    library.packages.insert(about.name.clone(), entry);
}

/// While installing, the way to grant is `--grant`.
fn with_install_help(mut failure: Failure, offer: &Offer, consent: &Consent) -> Failure {
    let missing: BTreeSet<&String> = offer.steps.iter().flat_map(|step| &step.missing).collect();
    let wanting = missing.into_iter().filter(|grant| !consent.grants.contains(grant));
    let flags = wanting.map(|grant| format!("--grant {}", crate::shell_word(grant))).collect::<Vec<_>>().join(" ");
    if let Some(last) =
        failure.diagnostics.last_mut().filter(|_| failure.status == Failure::REFUSED && !flags.is_empty())
    {
        last.notes.push(format!("nothing was installed; to allow it and install in one step, add {flags}"));
    }
    failure
}
