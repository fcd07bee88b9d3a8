//! How a mod comes: it is admitted as a realm, gets its seat, and runs its first turn.

mod leaving;
mod showing;

pub(crate) use showing::fields;

use crate::calls::Seat;
use crate::lineup::name_of;
use crate::loading::Loaded;
use crate::replay::{Change, MAX_REALMS};
use crate::rescue::Trouble;
use crate::turns::perform;
use crate::{Machine, ModState, Notice, Stamp};
use sandpit_devices::save::Save;
use sandpit_kernel::Kind;
use sandpit_report::Diagnostic;
use sandpit_vm::membrane::RealmTerms;
use sandpit_vm::{Cx, Spender, UnitId, Value};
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
        let requires = names(&entry.requires);
        let optional = names(&entry.optional);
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
        let cart = loaded.cart.clone();
        let first_instance = loaded.first_instance;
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
        if is_reloaded && let Some(in_use) = self.now.devices().saves().0.remove(owner) {
            return in_use;
        }
        first_loaded.entry(owner.into()).or_insert(kept).clone()
    }

    /// Admits a mod between two moments, unless it is loaded, and says whether it has.
    fn admit_late(&mut self, name: &str) -> bool {
        let earlier = self.now.roster.members.get(name);
        if earlier.is_some_and(Member::is_loaded) {
            return false;
        }
        let replay = &mut self.recording.replay;
        let position = self.programs.lineup.position_of(name);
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
        if !self.admit_late(name) {
            return;
        }
        let member = &self.now.roster.members[name];
        let realm = member.realm;
        let Some(entry) = member.loaded.entry() else { return };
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
}
