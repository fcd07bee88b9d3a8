//! Chooses the releases to install. It solves, fetches and tries out what was chosen, and solves again with whatever
//! that taught it, until nothing more is learned.

mod aside;
mod held_back;
mod picks;

use super::Offer;
use super::assess::{Assessed, Assessor, Blamed};
use super::supply::{Release, Supply, Whence};
use crate::failure::{Failure, Result, fail};
use crate::solve::{Choice, solve};
use crate::store::Hold;
use crate::ties::Ties;
use sandpit_cart::Hash;
use sandpit_report::Diagnostic;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

/// By name, with the position among its choices.
type Solution = BTreeMap<String, (usize, Choice<Whence>)>;
type Chosen = BTreeMap<String, Rc<Release>>;

pub(super) struct Planner<'a> {
    supply: Supply<'a>,
    /// By name, the positions of what was asked for.
    asked: HashMap<String, usize>,
    updating: BTreeSet<String>,
    /// The packages that must be chosen, the most important first.
    goals: Vec<String>,
    /// The mods that are on and cannot load. They may stay so.
    broken: BTreeSet<String>,
    /// The packages that are chosen each by itself, since they are off or were asked for alone.
    aside: Vec<String>,
    alone: bool,
    may_ask: bool,
    /// The packages whose every release has been looked for.
    widened: BTreeSet<String>,
    /// By cart, what an index did not say.
    learned: HashMap<Hash, Ties>,
    /// By cart, why it has turned out not to do.
    barred: HashMap<Hash, String>,
    /// By package, what an update could not do. It goes on with the rest.
    troubles: RefCell<BTreeMap<String, Failure>>,
    /// Reading a manifest again for each round would be most of the work.
    present: RefCell<HashMap<String, Option<Release>>>,
}

impl<'a> Planner<'a> {
    fn new(supply: Supply<'a>) -> Self {
        Self {
            asked: supply.asked.iter().map(|asked| asked.releases[0].name.clone()).zip(0..).collect(),
            supply,
            updating: BTreeSet::new(),
            goals: Vec::new(),
            broken: BTreeSet::new(),
            aside: Vec::new(),
            alone: false,
            may_ask: true,
            widened: BTreeSet::new(),
            learned: HashMap::new(),
            barred: HashMap::new(),
            troubles: RefCell::default(),
            present: RefCell::default(),
        }
    }

    pub fn to_install(supply: Supply<'a>, alone: bool) -> Self {
        let mut planner = Self { alone, ..Self::new(supply) };
        let library = planner.supply.library;
        let mut games = BTreeSet::new();
        for asked in &planner.supply.asked {
            let release = &asked.releases[0];
            let installed = library.packages.get(&release.name).map(|entry| &entry.about);
            let is_same_mod = installed.is_some_and(|it| it.game.is_some() && release.origin() == Some(&it.origin));
            if alone || is_same_mod && !asked.must_load && !library.enabled.contains(&release.name) {
                planner.aside.push(release.name.clone());
            } else {
                planner.goals.push(release.name.clone());
                games.insert(release.game.clone().unwrap_or_else(|| release.name.clone()));
            }
        }
        planner.keep_loading(&games);
        planner
    }

    pub fn to_update(supply: Supply<'a>, names: BTreeSet<String>, may_ask: bool) -> Self {
        let mut planner = Self { may_ask, ..Self::new(supply) };
        let library = planner.supply.library;
        let mut games = BTreeSet::new();
        for (name, entry) in library.packages.iter().filter(|(name, _)| names.contains(*name)) {
            planner
                .troubles
                .get_mut()
                .extend(planner.supply.at_source(entry).err().map(|failure| (name.clone(), failure)));
            if planner.supply.updates_of(entry).is_empty() {
                continue;
            }
            planner.updating.insert(name.clone());
            games.insert(entry.about.game.clone().unwrap_or_else(|| name.clone()));
            match entry.about.game {
                None => planner.goals.insert(0, name.clone()),
                Some(_) if library.enabled.contains(name) => planner.goals.push(name.clone()),
                Some(_) => planner.aside.push(name.clone()),
            }
        }
        let loading = planner.keep_loading(&games);
        planner.broken = planner.updating.intersection(&library.enabled).cloned().collect();
        planner.broken.retain(|name| !loading.contains(name));
        planner.goals.sort_by_key(|name| planner.broken.contains(name));
        planner
    }

    /// Makes it a goal that the mods of these games which load go on loading, and returns them.
    fn keep_loading(&mut self, games: &BTreeSet<String>) -> BTreeSet<String> {
        let Supply { shop, library, .. } = &self.supply;
        let loading: BTreeSet<_> = games.iter().flat_map(|game| shop.mods().loading(library, game)).collect();
        let goals: BTreeSet<_> = self.goals.iter().cloned().collect();
        self.goals.extend(loading.difference(&goals).cloned());
        loading
    }

    fn is_update(&self) -> bool {
        self.asked.is_empty()
    }

    fn present(&self, name: &str) -> Option<Release> {
        let read = || self.supply.shop.find(self.supply.library, name).map(|found| self.supply.present(found));
        self.present.borrow_mut().entry(name.to_owned()).or_insert_with(read).clone()
    }

    /// A package's choices, the most wanted first.
    fn choices(&self, name: &str, asker: Option<&Release>) -> Result<Vec<Choice<Whence>>> {
        let some = |releases: Vec<Release>| releases.into_iter().map(|it| Some(self.as_known(it))).collect::<Vec<_>>();
        let is_wide = self.widened.contains(name);
        if let Some(&at) = self.asked.get(name) {
            return Ok(some(self.supply.asked[at].releases.clone()));
        }
        let Some(present) = self.present(name) else {
            return Ok(match asker.filter(|asker| asker.game.as_deref() == Some(name)) {
                Some(_) if self.is_update() || self.supply.shop.exported_as(name).is_some() => vec![None],
                Some(asker) => [some(self.supply.of_game(name, asker)?), vec![None]].concat(),
                None => match self.supply.of_requirement(name, asker, is_wide) {
                    Err(failure) if self.is_update() => {
                        self.troubles.borrow_mut().insert(asker.map_or(name, |asker| &asker.name).to_owned(), failure);
                        Vec::new()
                    }
                    releases => some(releases?),
                },
            });
        };
        let updates = || self.supply.updates_of(&self.supply.library.packages[name]);
        // A game is never changed for the sake of a mod.
        let may_move = is_wide && present.game.is_some() && self.supply.library.packages.contains_key(name);
        Ok(if self.broken.contains(name) {
            [some(updates()), vec![None], some(vec![present])].concat()
        } else if self.updating.contains(name) {
            some([updates(), vec![present]].concat())
        } else if may_move && self.is_update() {
            some([vec![present], updates()].concat())
        } else if may_move {
            let near = asker.or(self.supply.asked.first().map(|asked| &asked.releases[0]));
            some(self.supply.with_other_versions(present, near))
        } else {
            some(vec![present])
        })
    }

    fn as_known(&self, mut release: Release) -> Rc<Release> {
        if let Some(cart) = release.cart().filter(|_| !release.is_present()) {
            release.ties = release.ties.or_else(|| self.learned.get(&cart).cloned());
            release.barred = release.barred.or_else(|| self.barred.get(&cart).cloned());
        }
        Rc::new(release)
    }

    /// Solves, and again for as long as there is anywhere left to look for a package that was in the way.
    fn solve(&mut self, insisted: Option<&str>) -> Result<Result<Solution, String>> {
        loop {
            let attempt = solve(&self.goals, insisted, &|name, asker| self.choices(name, asker))?;
            let has_other_places = !self.supply.suppliers.mounts()?.is_empty();
            let mut narrow = attempt.pinched;
            narrow.retain(|name| !self.widened.contains(name) && !self.asked.contains_key(name));
            narrow.retain(|name| self.present(name).map_or(has_other_places, |present| present.game.is_some()));
            if narrow.is_empty() {
                return Ok(attempt.chosen);
            }
            self.widened.append(&mut narrow);
        }
    }

    /// The inner error says why there is no solution.
    pub fn offer(mut self, hold: Arc<Hold>) -> Result<Result<Offer, Diagnostic>> {
        loop {
            let solution = match self.solve(None)? {
                Ok(solution) => solution,
                Err(why) => return Ok(Err(self.no_solution(&why))),
            };
            let mut chosen: Chosen =
                solution.iter().filter_map(|(name, (_, choice))| Some((name.clone(), choice.clone()?))).collect();
            let solved: BTreeSet<String> = chosen.keys().cloned().collect();
            let held_aside = self.choose_aside(&mut chosen)?;
            let known = self.learned.len();
            let picks = self.picks(&chosen, &solved);
            if self.learned.len() > known {
                continue;
            }
            let assessor = Assessor::new(self.supply.shop, self.supply.library)?;
            let assessed = match picks.and_then(|picks| assessor.assess(picks, None)) {
                Ok(assessed) => assessed,
                Err(Blamed { name, failure }) if self.is_update() => {
                    self.bar(&chosen, vec![(name.clone(), failure.summary())])?;
                    self.troubles.get_mut().insert(name, failure);
                    continue;
                }
                Err(blamed) => return Err(blamed.failure),
            };
            let objections = if self.is_update() { assessed.objections_to_update(self.may_ask) } else { Vec::new() };
            if !objections.is_empty() {
                self.bar(&chosen, objections)?;
            } else if let Some(why) = assessed.why_a_step_cannot_load().filter(|_| !self.alone) {
                return Ok(Err(self.no_solution(why)));
            } else {
                let held_back = [self.held_back(&solution)?, held_aside].concat();
                let Assessed { mut steps, remarks, .. } = assessed;
                steps.retain(|step| step.changes_something() || self.asked.contains_key(&step.about.name));
                let troubles = self.troubles.take().into_iter().collect();
                return Ok(Ok(Offer { steps, remarks, held_back, troubles, set: None, _hold: hold }));
            }
        }
    }

    /// Rules out the release that is to blame for each package's objection.
    fn bar(&mut self, chosen: &Chosen, objections: Vec<(String, String)>) -> Result<()> {
        let known = self.barred.len();
        for (name, why) in &objections {
            let culprit = culprit(chosen, name).and_then(Release::cart);
            self.barred.extend(culprit.map(|cart| (cart, why.clone())));
        }
        match objections.first() {
            Some((_, why)) if self.barred.len() == known => fail!("nothing can be updated: {why}"),
            _ => Ok(()),
        }
    }

    fn no_solution(&self, why: &str) -> Diagnostic {
        let asked = &self.supply.asked;
        Diagnostic::error(match &asked[..] {
            [] => format!("nothing can be updated: {why}"),
            [only] if only.releases[0].is_present() => {
                format!("{} cannot be made to load: {why}", only.releases[0].name)
            }
            [only] => format!("{} cannot be installed: {why}", only.releases[0].name),
            _ => format!("these cannot be installed together: {why}"),
        })
    }
}

/// The new release that is likeliest to have harmed a package: its own, its game's, one that it is tied to, or any.
fn culprit<'a>(chosen: &'a Chosen, name: &str) -> Option<&'a Release> {
    let requires = |one: &Release, other: &str| one.ties.as_ref().is_some_and(|ties| ties.requires.contains_key(other));
    let victim = chosen.get(name);
    let nearness = |release: &&Release| {
        let is_its_game = victim.is_some_and(|victim| victim.game.as_ref() == Some(&release.name));
        let is_tied = requires(release, name) || victim.is_some_and(|victim| requires(victim, &release.name));
        (release.name == name, is_its_game, is_tied, victim.is_some_and(|victim| victim.game == release.game))
    };
    chosen.values().map(Rc::as_ref).filter(|release| !release.is_present()).max_by_key(nearness)
}
