//! Mods come and go: each is admitted as a realm, runs its first turn, and in the end is seen off.

use crate::calls::Seat;
use crate::lineup::name_of;
use crate::loading::Loaded;
use crate::replay::{Change, MAX_REALMS};
use crate::rescue::{Overrun, Trouble};
use crate::turns::perform;
use crate::{Fault, Machine, ModState, Notice, Stamp};
use sandpit_devices::Devices;
use sandpit_devices::save::Save;
use sandpit_kernel::Kind;
use sandpit_report::{Diagnostic, Severity};
use sandpit_vm::membrane::{Departure, RealmTerms, WhyGone};
use sandpit_vm::{Cx, Halt, Spender, UnitId, Value};
use std::sync::Arc;

/// One loading of one mod. When the game goes back to before it, playing the tape brings the very same again.
pub(crate) struct Admission {
    pub stamp: Stamp,
    pub realm: u32,
    pub loaded: Loaded,
    /// The moment that it came before.
    pub moment: u64,
    pub requires: Vec<String>,
    /// Those, and the mods that it can use.
    pub dependencies: Vec<String>,
    is_in_development: bool,
    /// Its place in the load order, and that of each mod whose place its coming changed.
    ranks: Vec<(u32, u32)>,
}

#[derive(Clone)]
pub(crate) struct Member {
    admission: Arc<Admission>,
    pub state: ModState,
    /// The endowments that the player has taken away.
    pub revoked: Vec<Kind>,
    /// Its steps at the two marks that costs are measured from.
    pub marks: [u64; 2],
    /// It was over its memory at the last count, and has had its chance to halt by itself.
    pub is_overdue: bool,
}

impl std::ops::Deref for Member {
    type Target = Admission;

    fn deref(&self) -> &Admission {
        &self.admission
    }
}

impl Member {
    pub fn is_loaded(&self) -> bool {
        matches!(self.state, ModState::Loaded)
    }
}

/// Begins a mod's first turn.
pub(crate) fn load<'v>(cx: &mut Cx<'v>, realm: u32, entry: UnitId) -> sandpit_vm::Result<Value<'v>> {
    cx.top_level(entry).and_then(|program| perform(cx, "load", &[realm.into(), program]))
}

impl Machine {
    pub(crate) fn admit_first_mods(&mut self) -> Result<(), Diagnostic> {
        self.tell_of_mod_set();
        let mut free_realms = self.recording.replay.realms_by_name();
        for position in 0..self.programs.lineup.mods.mods.len() {
            let name = &self.programs.lineup.mods.mods[position].name;
            if !self.recording.replay.late.contains(name) {
                self.admit(position, free_realms.remove(name))?;
            }
        }
        Ok(())
    }

    pub(crate) fn tell_of_mod_set(&mut self) {
        let warning = |about, message: String| Notice::new(about, Diagnostic::warning(message));
        let set = &self.programs.lineup.mods;
        self.outlet.notices.extend(set.left_out.iter().map(|it| warning(Some(it.name.clone()), it.to_string())));
        self.outlet.notices.extend(set.clashes.iter().map(|clash| warning(None, clash.clone())));
    }

    /// Makes the mod at this place in the lineup a realm: the one that a replay had for it, or else a new one.
    pub(crate) fn admit(&mut self, position: usize, recorded_realm: Option<u32>) -> Result<(), Diagnostic> {
        let mods = &self.programs.lineup.mods.mods;
        let entry = mods[position].clone();
        let names = |positions: &[usize]| positions.iter().map(|&at| mods[at].name.clone()).collect::<Vec<_>>();
        let (requires, optional) = (names(&entry.requires), names(&entry.optional));
        // A replay may have switched off what it requires.
        if !requires.iter().all(|name| self.now.roster.is_loaded(name)) {
            return Ok(());
        }
        let realms = &mut self.recording.replay.realms;
        if recorded_realm.is_none() && realms.len() == MAX_REALMS {
            return Err(Diagnostic::error(format!("mods can be loaded only {MAX_REALMS} times in one run")));
        }
        let loaded = self.programs.loader.load(&entry.cart, &Default::default())?;
        let realm = recorded_realm.unwrap_or_else(|| {
            realms.push(entry.name.clone());
            realms.len() as u32
        });
        let moment = self.now.course.moments;
        let mut ranks = vec![(realm, position as u32 + 1)];
        if moment > 0 {
            let rank_of = |member: &Member| {
                Some((member.realm, self.programs.lineup.position_of(&member.stamp.name)? as u32 + 1))
            };
            ranks.extend(self.now.roster.loaded().filter_map(rank_of));
        }
        self.programs.has_reached_out |= loaded.plan().reaches_out() || !loaded.plan().providers.is_empty();
        let admission = Arc::new(Admission {
            stamp: Stamp::of(loaded.plan(), entry.hash),
            realm,
            loaded,
            moment,
            dependencies: [requires.clone(), optional].concat(),
            requires,
            is_in_development: entry.in_development,
            ranks,
        });
        self.outlet.surroundings.loaded.write().push(admission.loaded.clone());
        self.programs.admissions.insert(realm, admission.clone());
        self.open_realm(admission);
        Ok(())
    }

    fn open_realm(&mut self, admission: Arc<Admission>) {
        let Admission { realm, ref loaded, ref stamp, .. } = *admission;
        let now = &mut self.now;
        let required = |name: &String| now.roster.members.get(name).filter(|it| it.is_loaded()).map(|it| it.realm);
        let Some(requires) = admission.requires.iter().map(required).collect() else { return };
        let limits = self.outlet.surroundings.steps.apply(loaded.plan().terms.limits);
        let spender = Spender::of_mod(&stamp.name);
        let terms = RealmTerms {
            units: loaded.units.clone(),
            max_steps: limits.max_steps,
            max_memory: limits.max_memory,
            requires,
            is_in_development: admission.is_in_development,
            spender,
        };
        now.vm.open_realm(realm, 0, terms);
        admission.ranks.iter().for_each(|&(realm, rank)| now.vm.set_rank(realm, rank));
        now.actors.add_realm(&mut now.vm, realm, limits, spender);
        now.stage().realms.insert(stamp.name.clone(), realm);
        now.roster.last_realm = now.roster.last_realm.max(realm);
        self.seat(realm, loaded, admission.dependencies.clone());
        let name = stamp.name.clone();
        let member =
            Member { admission, state: ModState::Loaded, revoked: Vec::new(), marks: [0; 2], is_overdue: false };
        self.now.roster.members.insert(name, member);
    }

    /// Gives the game or a mod its place on the stage, and its devices, save and settings.
    pub(crate) fn seat(&mut self, realm: u32, loaded: &Loaded, dependencies: Vec<String>) {
        let name = name_of(&loaded.cart).to_owned();
        let exposed = self.now.vm.enter(|cx| cx.root(Value::NULL));
        let seat = Seat { name: name.clone(), exposed, dependencies, warnings: Default::default() };
        self.now.stage().seats.insert(realm, seat);

        let has_save = loaded.plan().claims(Kind::Save.name());
        let save = if has_save { self.load_save(&name) } else { Save::default() };
        self.now.roster.has_saves |= has_save;
        let (cart, first_instance) = (loaded.cart.clone(), loaded.first_instance);
        self.now.devices().add(sandpit_devices::Member { realm, cart, first_instance, save });
        if !self.now.roster.members.contains_key(&name) {
            for (setting, value) in self.recording.replay.start.settings.get(&name).cloned().unwrap_or_default() {
                // A value that its setting no longer takes gives way to the default.
                _ = self.now.devices().set_setting(&name, &setting, value);
            }
        }
    }

    /// A replay holds each save as it was when first loaded, and plays from that.
    fn load_save(&mut self, owner: &str) -> Save {
        let kept = self.outlet.saves.load(owner);
        let first_loaded = &mut self.recording.replay.saves.0;
        let is_reloaded = self.now.roster.members.contains_key(owner) && first_loaded.contains_key(owner);
        let in_use = is_reloaded.then(|| self.now.devices().saves().0.remove(owner)).flatten();
        in_use.unwrap_or_else(|| first_loaded.entry(owner.into()).or_insert(kept).clone())
    }

    /// Admits a mod between two moments, unless it is loaded, and says whether it has.
    fn admit_late(&mut self, name: &str) -> bool {
        let earlier = self.now.roster.members.get(name);
        if earlier.is_some_and(Member::is_loaded) {
            return false;
        }
        let (replay, position) = (&mut self.recording.replay, self.programs.lineup.position_of(name));
        if earlier.is_none() && position.is_some() && !replay.late.iter().any(|late| late == name) {
            replay.late.push(name.into());
        }
        let mut later_realms = (1..).zip(&replay.realms).skip(earlier.map_or(0, |member| member.realm as usize));
        let recorded_realm = later_realms.find_map(|(realm, owner)| (owner == name).then_some(realm));
        match (recorded_realm.and_then(|realm| self.programs.admissions.get(&realm)), position) {
            (Some(admission), _) => self.open_realm(admission.clone()),
            (None, Some(position)) => {
                let refusal = self.admit(position, recorded_realm).err();
                self.outlet.notices.extend(refusal.map(|report| Notice::new(Some(name.into()), report)));
            }
            (None, None) => {}
        }
        self.now.roster.is_loaded(name)
    }

    pub(crate) fn load_late(&mut self, name: &str) {
        let member = self.admit_late(name).then(|| &self.now.roster.members[name]);
        let Some((realm, entry)) = member.and_then(|member| Some((member.realm, member.loaded.entry()?))) else {
            return;
        };
        let known = self.troubles.len();
        self.turn(|cx| load(cx, realm, entry));
        // There is no frame to undo, and a replay may not find it over its memory by itself.
        if self.troubles.drain(known..).any(|trouble| matches!(trouble, Trouble::Limit(_))) {
            self.recording.changes.push(Change::Evict(name.into()));
        }
    }

    /// After going back: the realms of the play that has been left are free again.
    pub(crate) fn forget_later_admissions(&mut self) {
        let last_realm = self.now.roster.last_realm;
        self.recording.replay.realms.truncate(last_realm as usize);
        self.programs.admissions.split_off(&(last_realm + 1));
    }

    pub(crate) fn dismiss(&mut self, name: &str) {
        if let Some(member) = self.now.roster.members.get(name) {
            self.now.vm.dismiss_realm(member.realm);
            self.see_off_mods();
        }
    }

    /// Unloads a mod that is over its memory, and whose code has not run since to be told so.
    pub(crate) fn evict(&mut self, name: &str) {
        if self.now.roster.is_loaded(name) {
            self.fail(name, Diagnostic::error(Halt::Memory.to_string()), true);
        }
    }

    /// Unloads a mod for what it was about to do. One that was about to be loaded takes its realm, and never runs.
    pub(crate) fn fail(&mut self, name: &str, cause: Diagnostic, is_limit: bool) {
        if !self.now.roster.is_loaded(name) && !self.admit_late(name) {
            return;
        }
        self.now.vm.dismiss_realm(self.now.roster.members[name].realm);
        let dependents = self.see_off_mods();
        self.blame(name, cause, is_limit, &dependents);
        if self.now.course.moments == 0 {
            self.now.roster.left_out.extend(dependents.into_iter().chain([name.to_owned()]));
            let changed = self.programs.lineup.changed_without(&self.now.roster.left_out);
            self.now.devices().set_changed_assets(changed);
        }
    }

    pub(crate) fn end_handles(&mut self, package: &str, grant: &str) {
        let Some(kind) = grant.split(':').next().and_then(Kind::from_name) else { return };
        let game = &self.programs.game;
        let (realm, handles) = match self.now.roster.members.get_mut(package) {
            Some(member) => {
                member.revoked.push(kind);
                (member.realm, &member.loaded.handles)
            }
            None if game.plan().root().identity.name == package => (0, &game.handles),
            None => return,
        };
        let kernel = &self.now.vm.world().kernel;
        handles.iter().filter(|handle| handle.kind() == kind).for_each(|&handle| kernel.revoke(handle));
        if kind == Kind::Audio {
            self.now.devices().silence(realm);
        }
    }

    /// Takes in what the turn that has just ended has to say about mods.
    pub(crate) fn hear_from_mods(&mut self) {
        for (realm, warning) in self.now.vm.take_warnings() {
            self.now.stage().warn(realm, warning);
        }
        self.outlet.notices.append(&mut self.now.stage().notices);
        if self.now.vm.has_departures() {
            self.see_off_mods();
        }
    }

    /// A mod also stops when an actor that it is coupled to does.
    pub(crate) fn see_off_if_stopped(&mut self, realm: u32) {
        let now = &mut self.now;
        if realm != 0 && now.vm.rank(realm).is_some() && now.actors.is_stopped(&mut now.vm, realm) {
            now.vm.dismiss_realm(realm);
            self.see_off_mods();
        }
    }

    /// Takes everything from the mods whose realms have ended, and tells the player why. Gives those that went only
    /// because they require another.
    pub(crate) fn see_off_mods(&mut self) -> Vec<String> {
        let mut all_dependents = Vec::new();
        if self.now.vm.has_overrun() {
            crate::Terminal::doubt(&*self.outlet.surroundings.voice);
        }
        for Departure { realm, why, dependents } in self.now.vm.take_departures() {
            if matches!(why, WhyGone::Failed(..)) {
                self.now.devices().abort_turn(Some(realm));
            }
            let name = self.strip(realm, ModState::Off);
            let orphaned =
                || ModState::Failed(Box::new(Diagnostic::error(format!("it requires {name}, which is unloaded"))));
            let dependents: Vec<_> = dependents.into_iter().map(|realm| self.strip(realm, orphaned())).collect();
            match why {
                WhyGone::Failed(cause, halt, at) => {
                    let fault = self.blame(&name, (*cause).clone(), halt.is_some(), &dependents);
                    let memory = self.now.vm.realm_memory(realm);
                    self.troubles.push(match halt {
                        Some(_) => Trouble::Limit(Overrun { realm, cause: *cause, memory }),
                        None => Trouble::Failure { fault, at, victim: Some(realm) },
                    });
                }
                WhyGone::Stopped(place) => {
                    let message = format!("the mod {name} has stopped itself{}", with_it(&dependents));
                    let report = Diagnostic { place: place.map(Box::new), ..Diagnostic::new(Severity::Note, message) };
                    self.outlet.notices.push(Notice::new(Some(name), report));
                }
                WhyGone::Dismissed => {}
            }
            all_dependents.extend(dependents);
        }
        all_dependents
    }

    /// At the end of a moment: the mods that have passed a limit in it, and whose code has not run since.
    pub(crate) fn note_doomed_mods(&mut self) {
        if !self.can_rescue() {
            return;
        }
        let vm = &self.now.vm;
        for member in self.now.roster.loaded().filter(|member| !member.is_overdue) {
            let Some(doom) = vm.doom_of(member.realm) else { continue };
            let frame = vm.frame_in(member.realm).or_else(|| self.stopwatch.last_seen.get(&member.realm).cloned());
            let place = frame.and_then(|frame| vm.place(&frame));
            // One that is over its memory, and has not been seen at work, is left to say where when it next runs.
            if place.is_some() || *doom != Halt::Memory {
                let cause = Diagnostic { place: place.map(Box::new), ..Diagnostic::error(doom.to_string()) };
                let memory = vm.realm_memory(member.realm);
                self.troubles.push(Trouble::Limit(Overrun { realm: member.realm, cause, memory }));
            }
        }
    }

    /// Ends a realm's handles, timers, children and voices, and gives its mod's name.
    fn strip(&mut self, realm: u32, state: ModState) -> String {
        let name = self.recording.replay.realms[realm as usize - 1].clone();
        let now = &mut self.now;
        if let Some(member) = now.roster.members.get_mut(&name) {
            member.loaded.handles.iter().for_each(|&handle| now.vm.world().kernel.revoke(handle));
            member.state = state;
        }
        now.actors.drop_realm(&mut now.vm, realm);
        Devices::remove(&mut now.vm, realm);
        now.stage().realms.remove(&name);
        if let Some(seat) = now.stage().seats.remove(&realm) {
            now.vm.release(seat.exposed);
        }
        now.roster.is_untidy = true;
        name
    }

    fn blame(&mut self, name: &str, cause: Diagnostic, is_limit: bool, dependents: &[String]) -> Fault {
        let fault = Fault { unloaded: Some(name.into()), ..Fault::of(&cause, is_limit, self.now.course.frames) };
        let message = format!("the mod {name} was unloaded{}: {}", with_it(dependents), cause.message);
        let report = Diagnostic { severity: Severity::Warning, message: message.into(), ..cause.clone() };
        if let Some(member) = self.now.roster.members.get_mut(name) {
            member.state = ModState::Failed(Box::new(cause));
        }
        self.now.course.faults.push((fault.clone(), report.clone()));
        self.outlet.notices.push(Notice::new(Some(name.into()), report));
        fault
    }

    /// Clears away what mods that have gone have left in the heap. It is done once a moment at most.
    pub(crate) fn tidy(&mut self) {
        if std::mem::take(&mut self.now.roster.is_untidy) && self.now.is_running() {
            self.turn(|cx| perform(cx, "tidy", &[]));
            self.now.vm.sever_realms();
        }
    }
}

fn with_it(dependents: &[String]) -> String {
    if dependents.is_empty() { String::new() } else { format!(", and with it {}", dependents.join(", ")) }
}
