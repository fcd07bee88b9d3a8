//! Gathers what a closure names with `$inside`, and what each package that does so holds.

use super::gate::Gate;
use super::holders::{Holders, Walk};
use crate::failure::{Result, fail};
use crate::inside::{Authority, Claimant, Named, Visit};
use crate::policy::Rules;
use sandpit_kernel::Kind;
use sandpit_report::SourceFile;
use std::collections::HashSet;

const MAX_NAMED: usize = 10_000;

impl Gate<'_> {
    pub fn visit(&self, holders: &Holders, walk: &Walk, rules: &Rules) -> Result<Visit> {
        let mut visit = Visit::default();
        let mut known_holders = HashSet::new();
        let mut known_names = HashSet::new();
        for (position, node) in walk.nodes().enumerate() {
            let Some((_, claim)) = self.claims(holders, node).find(|&(kind, _)| kind == Kind::Inside) else { continue };
            let file = &self.closure[node.file];
            let holder = &holders[node.holder];
            let name = self.closure.name(self.resolved, node.file);
            let source = SourceFile::new(&name, file.text());
            let is_own = file.package == 0;
            let place = |span: &std::ops::Range<u32>| source.place(span.start as usize..span.end as usize);
            if known_holders.insert(node.holder) {
                // What is held only through a gatekeeper is not the holder's to use as it likes.
                let kinds = Kind::ALL.iter().copied().filter(|kind| kind.looks_beyond_its_game());
                let grants = holder.held.for_plan(kinds.filter(|kind| !rules.only_through.contains_key(kind)));
                let native = holder.native && !rules.deny_c && self.ceiling.is_none_or(|ceiling| ceiling.native);
                visit.claimants.push(Claimant {
                    package: self.resolved.packages[file.package].manifest.name.clone(),
                    place: place(&claim.span),
                    is_own,
                    chain: walk.chain(position).into_iter().map(|it| self.closure.name(self.resolved, it)).collect(),
                    holds: Authority { grants, clearance: rules.terms.clearance, native },
                });
            }
            for reach in &file.compiled.facts.reaches {
                if !known_names.insert((&reach.file, &reach.name, reach.wish)) {
                    continue;
                } else if visit.named.len() == MAX_NAMED {
                    fail!("{} names more than {MAX_NAMED} things with $inside", self.resolved.identity.name);
                }
                let file = reach.file.clone();
                let name = reach.name.clone();
                visit.named.push(Named { file, name, wish: reach.wish, place: place(&reach.span), is_own });
            }
        }
        Ok(visit)
    }
}
