//! Turns PubGrub's proof that there is no solution into one sentence, of the facts that the proof starts from.

use super::{Node, Problem, Release};
use crate::ties::requirement;
use pubgrub::{DerivationTree, External, Ranges};
use std::collections::BTreeMap;
use std::sync::Arc;

const MOST_FACTS: usize = 4;
const MOST_VERSIONS: usize = 3;

type Proof = DerivationTree<Node, Ranges<usize>, String>;
type Premise = External<Node, Ranges<usize>, String>;

/// A proof shares its parts, and may be too deep to recurse into. Each part is opened by the last to let go of it.
fn premises(proof: Proof) -> Vec<Premise> {
    let mut parts = vec![Arc::new(proof)];
    let mut premises = Vec::new();
    while let Some(part) = parts.pop() {
        match Arc::into_inner(part) {
            Some(DerivationTree::External(premise)) => premises.push(premise),
            Some(DerivationTree::Derived(derived)) => parts.extend([derived.cause1, derived.cause2]),
            None => {}
        }
    }
    premises
}

impl<W> Problem<'_, W> {
    pub(super) fn explain(&self, proof: Proof) -> String {
        // Of all the releases of one package that have a quarrel with another, the most wanted speaks for the rest.
        let mut facts: BTreeMap<(String, String), (usize, String)> = BTreeMap::new();
        for premise in premises(proof) {
            let (External::FromDependencyOf(Node::Package(name), releases, ..)
            | External::Custom(Node::Package(name), releases, _)) = &premise
            else {
                continue;
            };
            self.pinched.borrow_mut().insert(name.to_string());
            let choices = self.known(name);
            let Some((at, Some(release))) = choices.iter().enumerate().find(|(at, _)| releases.contains(at)) else {
                continue;
            };
            let Some((other, fact)) = self.fact(release, &premise) else { continue };
            let best = facts.entry((name.to_string(), other)).or_insert((usize::MAX, String::new()));
            if at < best.0 {
                *best = (at, fact);
            }
        }
        // A package is met after the one that needs it, so in this order the facts follow the requirements.
        let mut facts: Vec<_> = facts.into_iter().collect();
        facts.sort_by_key(|((name, _), _)| self.choices.borrow().get(name).map(|met| met.turn));
        let mut clauses: Vec<String> = facts.into_iter().map(|(_, (_, fact))| fact).collect();
        if clauses.len() > MOST_FACTS + 1 {
            // The last is where the chain of requirements breaks.
            let skipped = clauses.drain(MOST_FACTS - 1..clauses.len() - 1).count();
            clauses.insert(MOST_FACTS - 1, format!("and so on through {skipped} more"));
        }
        match clauses.split_last() {
            None => "there is no release of it to be had".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, others)) if others.iter().any(|clause| clause.contains(',')) => {
                format!("{}; and {last}", others.join("; "))
            }
            Some((last, others)) => format!("{}, and {last}", others.join(", ")),
        }
    }

    /// The other package that a premise is about, and what it says.
    fn fact(&self, release: &Release<W>, premise: &Premise) -> Option<(String, String)> {
        match premise {
            External::Custom(_, _, why) => Some((String::new(), why.clone())),
            External::FromDependencyOf(_, _, Node::Slot(rival), _) if **rival != release.name => {
                Some((rival.to_string(), format!("{release} conflicts with {rival}")))
            }
            External::FromDependencyOf(_, _, Node::Package(other), allowed) => {
                self.pinched.borrow_mut().insert(other.to_string());
                Some((other.to_string(), self.dependency(release, other, allowed)?))
            }
            _ => None,
        }
    }

    fn dependency(&self, release: &Release<W>, name: &str, allowed: &Ranges<usize>) -> Option<String> {
        let ties = release.ties.as_ref()?;
        let choices = self.known(name);
        let mut offered = choices.iter().flatten();
        let Some(range) = ties.requires.get(name) else { return offered.find_map(|game| release.misfit_with(game)) };
        let versions = offered.clone().take(MOST_VERSIONS).map(|other| other.version.to_string()).collect::<Vec<_>>();
        let lack = match offered.next() {
            _ if !allowed.is_empty() => String::new(),
            None => ", which no index offers".to_owned(),
            Some(other) if other.game != release.game => format!(", which is not a mod of {}", release.game.as_ref()?),
            Some(_) => format!(", not {}", versions.join(" or ")),
        };
        Some(format!("{release} requires {}{lack}", requirement(name, range)))
    }
}
