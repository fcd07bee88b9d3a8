//! What a game can do beyond itself. A mod that is inside the game could make it do any of that, so must hold it all.

use crate::grants::capabilities_of;
use sandpit_cart::{Clearance, Grant, Plan, Scope};
use sandpit_kernel::Kind;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Authority {
    pub grants: Vec<Grant>,
    pub clearance: Clearance,
    /// Whether it has, or may have, native providers.
    pub native: bool,
}

impl Authority {
    /// All that any part of a game holds. A claim that policy has not met yet counts in full.
    pub fn of_game(plan: &Plan) -> Self {
        let mut grants: BTreeSet<Grant> = plan.instances.iter().flat_map(|instance| instance.grants.clone()).collect();
        for kind in plan.claims.iter().filter_map(|claim| Kind::from_name(claim)) {
            if grants.iter().all(|grant| grant.endowment() != kind.name()) {
                let whole = |capability: &str| Grant { capability: capability.to_owned(), scopes: None };
                grants.extend(capabilities_of(kind).into_iter().map(whole));
            }
        }
        let is_of = |test: fn(Kind) -> bool| move |grant: &Grant| Kind::from_name(grant.endowment()).is_some_and(test);
        grants.retain(is_of(Kind::looks_beyond_its_game));
        // Clearance is of no use but to send data out.
        let clearance =
            if grants.iter().any(is_of(Kind::lets_data_out)) { plan.terms.clearance } else { Clearance::Public };
        Self { grants: grants.into_iter().collect(), clearance, native: !plan.providers.is_empty() }
    }

    /// The grants of `game` that this lacks, as a policy would spell them.
    pub fn lacks(&self, game: &Self, home: &Path) -> BTreeSet<String> {
        let mut lacking = BTreeSet::new();
        for grant in &game.grants {
            let own = self.grants.iter().filter(|own| own.capability == grant.capability).flat_map(scopes_of);
            let own: Vec<Scope> = own.collect();
            let uncovered =
                scopes_of(grant).into_iter().filter(|scope| !own.iter().any(|own| covers(own, scope, home)));
            lacking.extend(uncovered.map(|scope| scope.spelled(&grant.capability)));
        }
        if game.native && !self.native {
            lacking.insert("native".to_owned());
        }
        lacking
    }
}

fn scopes_of(grant: &Grant) -> Vec<Scope> {
    grant.scopes.clone().unwrap_or_else(|| vec![Scope(vec![String::new()])])
}

/// Only a scope that the policy names in the console's home reaches into it.
fn covers(wider: &Scope, scope: &Scope, home: &Path) -> bool {
    let opens_home = |Scope(chain): &Scope| chain.first().is_some_and(|granted| Path::new(granted).starts_with(home));
    let is_inside = Path::new(scope.path()).starts_with(wider.path());
    is_inside && (opens_home(wider) || !opens_home(scope))
}
