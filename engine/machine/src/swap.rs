//! Changes the lineup of a running game, where that is safe.

use crate::lineup::{name_of, plan_of};
use crate::replay::Change;
use crate::{Lineup, Machine, ModState, Settings, State};
use sandpit_cart::{AssetKind, Cart, Hash, LoadedMod, PackageId, Plan, Section};
use sandpit_devices::Devices;

fn hashes(cart: &Cart, section: Section) -> impl Iterator<Item = (sandpit_cart::Key<'_>, Hash)> {
    cart.entries(section).map(|entry| (entry.key, entry.hash))
}

/// Whether two realizations differ in nothing but their assets.
fn has_same_code(old: &Cart, new: &Cart) -> bool {
    old.header().root == new.header().root
        || hashes(old, Section::Pools).eq(hashes(new, Section::Pools)) && has_same_plan(old, new)
}

/// Whether they have the same files, imports and grants, whatever is in those files.
pub(crate) fn has_same_plan(old: &Cart, new: &Cart) -> bool {
    let bare = |cart| {
        let mut plan = Plan { detached_assets: None, ..plan_of(cart).clone() };
        plan.packages.iter_mut().for_each(|package| package.contents = Hash::default());
        plan
    };
    bare(old) == bare(new)
}

/// A game finds such a mod's assets as it starts, if at all, so the mod cannot come or go later.
fn is_content(loaded: &LoadedMod) -> bool {
    let has_code = plan_of(&loaded.cart).entry.is_some();
    loaded.cart.assets(PackageId::ROOT).any(|(_, kind)| !has_code || kind == AssetKind::Data)
}

impl Machine {
    /// Brings in the assets, mods and edited functions of `lineup`, with `settings` for the mods that are new. It says no
    /// if only a restart can. `revives` loads again the mods that were switched off, even if they have not changed.
    pub fn swap(&mut self, lineup: &Lineup, settings: Settings, revives: bool) -> bool {
        self.come_to_rest();
        if !self.recording.is_live() || !self.can_swap(lineup) {
            return false;
        }
        let is_edited = !has_same_code(&self.programs.lineup.game, &lineup.game);
        let grafts_for_game = |machine: &Self| match is_edited {
            true => machine.grafts_for(&machine.programs.game, &lineup.game, &lineup.mods.opened),
            false => Some(Vec::new()),
        };
        let mut input_of_crash = None;
        if matches!(self.now.course.state, State::Crashed(_)) && is_edited && grafts_for_game(self).is_some() {
            input_of_crash = Some(self.now.devices().last_input().clone());
            self.go_back(1);
        }
        let Some(mut grafts) = self.now.is_running().then(|| grafts_for_game(self)).flatten() else { return false };
        if !self.swap_assets(lineup) {
            return false;
        }
        let mut is_due = Vec::new();
        for loaded in &lineup.mods.mods {
            let member = self.now.roster.members.get(&loaded.name);
            let own = member.and_then(|member| self.grafts_for(&member.loaded, &loaded.cart, &Default::default()));
            let has_changed = member.zip(own.as_ref()).is_none_or(|(member, own)| {
                let is_off = matches!(member.state, ModState::Off);
                is_off && (revives || self.programs.lineup.position_of(&loaded.name).is_none())
                    || !member.is_loaded() && !own.is_empty()
            });
            let is_reloaded = has_changed || loaded.requires.iter().chain(&loaded.optional).any(|&at| is_due[at]);
            grafts.extend(own.filter(|_| !is_reloaded).into_iter().flatten());
            is_due.push(is_reloaded);
        }
        if !self.graft(grafts) {
            return false;
        }
        let leaves = |name: &&String| lineup.position_of(name).is_none_or(|position| is_due[position]);
        let loaded = self.now.roster.members.iter().filter(|(_, member)| member.is_loaded()).map(|(name, _)| name);
        for name in loaded.filter(leaves).cloned().collect::<Vec<_>>() {
            self.change(Change::Unload(name));
        }

        let old = std::mem::replace(&mut self.programs.lineup, lineup.clone());
        if !is_edited {
            // The game's code stays as it was loaded.
            self.programs.lineup.mods.opened = old.mods.opened.clone();
        }
        let remarks = |lineup: &Lineup| (lineup.mods.left_out.len(), lineup.mods.clashes.len());
        if remarks(&old) != remarks(lineup) {
            self.tell_of_mod_set();
        }
        self.outlet.saves.line_up(lineup);
        for (package, values) in settings {
            self.recording.replay.start.settings.entry(package).or_insert(values);
        }
        for (rank, loaded) in (1..).zip(&lineup.mods.mods) {
            self.now.roster.members.get(&loaded.name).inspect(|member| self.now.vm.set_rank(member.realm, rank));
        }
        for (loaded, _) in lineup.mods.mods.iter().zip(is_due).filter(|(_, is_due)| *is_due) {
            self.change(Change::Load(loaded.name.clone()));
        }
        // The frame that crashed is played again, by the new code.
        input_of_crash.inspect(|input| self.frame(input, true));
        true
    }

    fn can_swap(&self, new: &Lineup) -> bool {
        let old = &self.programs.lineup;
        let only_in = |one: &Lineup, other: &Lineup| {
            one.mods.mods.iter().any(|loaded| other.position_of(&loaded.name).is_none() && is_content(loaded))
        };
        // The game began without what such a mod does to its assets.
        let has_changed = |name: &String| {
            let root = |lineup: &Lineup| Some(lineup.mods.mods[lineup.position_of(name)?].cart.header().root);
            root(new).is_some() && root(new) != root(old)
        };
        has_same_plan(&old.game, &new.game)
            && new.mods.fits(&old.mods.opened)
            && old.actions() == new.actions()
            && old.mods.mods.iter().filter_map(|loaded| new.position_of(&loaded.name)).is_sorted()
            && !only_in(old, new)
            && !only_in(new, old)
            && !self.now.roster.left_out.iter().any(has_changed)
    }

    fn swap_assets(&mut self, new: &Lineup) -> bool {
        let old = &self.programs.lineup;
        let kept =
            old.mods.mods.iter().filter_map(|it| Some((&it.cart, &new.mods.mods[new.position_of(&it.name)?].cart)));
        let is_same = |(old, new)| hashes(old, Section::Assets).eq(hashes(new, Section::Assets));
        if kept.chain([(&old.game, &new.game)]).all(is_same) && old.changed_assets().eq(new.changed_assets()) {
            return true;
        }
        self.programs.asset_swaps += 1;
        self.refresh_assets(new)
    }

    /// Says whether all that the game has loaded is up to date afterwards.
    pub(crate) fn refresh_assets(&mut self, lineup: &Lineup) -> bool {
        let present = lineup.carts().filter(|cart| self.now.devices().knows(name_of(cart))).collect::<Vec<_>>();
        Devices::replace_assets(&mut self.now.vm, present, lineup.changed_without(&self.now.roster.left_out))
    }
}
