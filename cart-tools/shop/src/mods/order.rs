//! Which of a game's mods can load together, and in what order. It reads manifests and nothing else.

use crate::manifest::ModTable;
use crate::ties::{api_misfit, fits};
use sandpit_cart::LeftOut;
use semver::{Version, VersionReq};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

/// A mod that is meant to load.
pub struct Wanted<'a> {
    pub name: &'a str,
    /// `None` if its manifest could not be read.
    pub manifest: Option<(&'a Version, &'a ModTable)>,
}

/// The mods, with their dependencies as positions among them.
pub struct Web<'a> {
    mods: &'a [Wanted<'a>],
    positions: HashMap<&'a str, usize>,
    pub requires: Vec<Vec<usize>>,
    /// Only those whose version fits.
    pub optional: Vec<Vec<usize>>,
}

pub struct Verdict {
    /// Those that load, in order.
    pub order: Vec<usize>,
    pub left_out: Vec<LeftOut>,
    pub remarks: Vec<String>,
}

impl<'a> Web<'a> {
    pub fn new(mods: &'a [Wanted<'a>]) -> Self {
        let positions: HashMap<_, _> = mods.iter().map(|wanted| wanted.name).zip(0..).collect();
        let mut web = Self { mods, positions, requires: Vec::new(), optional: Vec::new() };
        for (own, wanted) in mods.iter().enumerate() {
            let table = wanted.manifest.map(|(_, table)| table);
            let requires = table.iter().flat_map(|table| table.requires.keys()).filter_map(|name| web.position(name));
            web.requires.push(requires.collect());
            let optional = table
                .iter()
                .flat_map(|table| &table.optional)
                .filter(|(name, range)| web.misfit(name, range).is_none());
            web.optional
                .push(optional.filter_map(|(name, _)| web.position(name)).filter(|&other| other != own).collect());
        }
        web
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// The version of a mod that is here, if it is outside `range`.
    fn misfit(&self, name: &str, range: &VersionReq) -> Option<&'a Version> {
        let (version, _) = self.mods[self.position(name)?].manifest?;
        (!fits(range, version)).then_some(version)
    }

    /// Dependencies first, then as `preferred` has them, then by name. An optional dependency gives way where it would
    /// close a circle. The second list is the mods in or behind a circle of requirements, which have no place.
    pub fn sort(&self, preferred: &[String]) -> (Vec<usize>, Vec<usize>) {
        let ranks: HashMap<&str, usize> = preferred.iter().map(String::as_str).zip(0..).collect();
        let priority =
            |at: usize| Reverse((ranks.get(self.mods[at].name).copied().unwrap_or(usize::MAX), self.mods[at].name, at));
        let mut waiting: Vec<[usize; 2]> =
            self.requires.iter().zip(&self.optional).map(|(hard, soft)| [hard.len(), soft.len()]).collect();
        let mut followers = vec![Vec::new(); self.mods.len()];
        for (kind, edges) in [&self.requires, &self.optional].into_iter().enumerate() {
            for (follower, leaders) in edges.iter().enumerate() {
                leaders.iter().for_each(|&leader| followers[leader].push((follower, kind)));
            }
        }
        let with = |wanted: fn(&[usize; 2]) -> bool| {
            (0..).zip(&waiting).filter(|(_, counts)| wanted(counts)).map(|(at, _)| priority(at)).collect()
        };
        let mut ready: BinaryHeap<_> = with(|counts| *counts == [0, 0]);
        let mut nearly_ready: BinaryHeap<_> = with(|counts| counts[0] == 0);
        let mut order = Vec::new();
        let mut placed = vec![false; self.mods.len()];
        while let Some(Reverse((_, _, next))) = ready.pop().or_else(|| nearly_ready.pop()) {
            if std::mem::replace(&mut placed[next], true) {
                continue;
            }
            order.push(next);
            for &(follower, kind) in &followers[next] {
                waiting[follower][kind] -= 1;
                match waiting[follower] {
                    [0, 0] => ready.push(priority(follower)),
                    [0, _] => nearly_ready.push(priority(follower)),
                    _ => {}
                }
            }
        }
        (order, (0..self.mods.len()).filter(|&at| !placed[at]).collect())
    }

    /// Why a mod cannot load whatever the others do.
    fn own_fault(&self, table: &ModTable, game: &str, api: Option<&Version>) -> Option<String> {
        if table.game != game {
            return Some(format!("it is a mod of {}, not of {game}", table.game));
        }
        if let Some(misfit) = api_misfit(table.api.as_ref(), game, api) {
            return Some(format!("it {misfit}"));
        }
        table.requires.iter().find_map(|(name, range)| {
            Some(format!("it requires {name} {range}, but {name} is {}", self.misfit(name, range)?))
        })
    }

    /// `faults` are known already, such as failed builds. `absence` says why a mod of that name is not among these.
    pub fn judge(
        &self,
        (game, api): (&str, Option<&Version>),
        preferred: &[String],
        faults: &BTreeMap<usize, String>,
        absence: impl Fn(&str) -> &'static str,
    ) -> Verdict {
        let (mut order, stuck) = self.sort(preferred);
        let mut dependents = vec![Vec::new(); self.mods.len()];
        for (at, leaders) in self.requires.iter().enumerate() {
            leaders.iter().for_each(|&leader| dependents[leader].push(at));
        }
        let mut fall = Fall { mods: self.mods, dependents, gone: vec![false; self.mods.len()], left_out: Vec::new() };
        let tables = || order.iter().chain(&stuck).filter_map(|&at| Some((at, self.mods[at].manifest?.1)));
        for &at in order.iter().chain(&stuck) {
            let own = || self.own_fault(self.mods[at].manifest?.1, game, api);
            if let Some(reason) = faults.get(&at).cloned().or_else(own) {
                fall.topple(at, reason);
            }
        }
        let mut missing: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (at, table) in tables() {
            table
                .requires
                .keys()
                .filter(|name| self.position(name).is_none())
                .for_each(|name| missing.entry(name).or_default().push(at));
        }
        for (name, needers) in missing {
            let is_or_are = if needers.len() == 1 { "requires" } else { "require" };
            let names = needers.iter().map(|&at| self.mods[at].name).collect::<Vec<_>>().join(", ");
            let reason = format!("{names} {is_or_are} it, but it is {}", absence(name));
            let dependents = fall.spread(needers);
            fall.left_out.push(LeftOut { name: name.to_owned(), reason, dependents });
        }
        for &at in &stuck {
            if !fall.gone[at] {
                let circle = self.circle_behind(at, &stuck);
                let names: Vec<_> = circle.iter().chain(&circle[..1]).map(|&member| self.mods[member].name).collect();
                fall.topple(circle[0], format!("its requirements go round in a circle: {}", names.join(" -> ")));
            }
        }
        // The mod that names a conflict is the one that gives way, so no mod can turn another off.
        for (at, table) in tables().collect::<Vec<_>>().into_iter().rev() {
            let is_there = |name: &&String| self.position(name).is_some_and(|other| other != at && !fall.gone[other]);
            if let Some(rival) = table.conflicts.iter().find(is_there) {
                fall.topple(at, format!("it conflicts with {rival}"));
            }
        }
        let mut remarks = Vec::new();
        for (at, table) in tables().filter(|&(at, _)| !fall.gone[at]) {
            for (name, range) in &table.optional {
                let own = self.mods[at].name;
                remarks.extend(self.misfit(name, range).map(|version| {
                    format!("{own} can use {name} {range}, but not {name} {version}, so it does without")
                }));
            }
        }
        order.retain(|&at| !fall.gone[at]);
        Verdict { order, left_out: fall.left_out, remarks }
    }

    /// Every stuck mod requires another, so following those from any of them comes round to a circle.
    fn circle_behind(&self, start: usize, stuck: &[usize]) -> Vec<usize> {
        let mut path = Vec::new();
        let mut seen = HashMap::new();
        let mut at = start;
        while *seen.entry(at).or_insert(path.len()) == path.len() {
            path.push(at);
            at = self.requires[at].iter().copied().find(|leader| stuck.binary_search(leader).is_ok()).unwrap_or(at);
        }
        path.split_off(seen[&at])
    }
}

/// Mods falling with those that they require, each charged to the first cause that reached it.
struct Fall<'a> {
    mods: &'a [Wanted<'a>],
    dependents: Vec<Vec<usize>>,
    gone: Vec<bool>,
    left_out: Vec<LeftOut>,
}

impl Fall<'_> {
    fn topple(&mut self, at: usize, reason: String) {
        if !std::mem::replace(&mut self.gone[at], true) {
            let dependents = self.spread(self.dependents[at].clone());
            self.left_out.push(LeftOut { name: self.mods[at].name.to_owned(), reason, dependents });
        }
    }

    /// Leaves these out with all that require them, and names those that were not out already.
    fn spread(&mut self, mut falling: Vec<usize>) -> Vec<String> {
        let mut names = Vec::new();
        while let Some(at) = falling.pop() {
            if !std::mem::replace(&mut self.gone[at], true) {
                names.push(self.mods[at].name.to_owned());
                falling.extend(&self.dependents[at]);
            }
        }
        names.sort();
        names
    }
}
