//! Puts a state into a machine that has just been made.

use super::{Body, SaveState, StateError, Tenure, handles};
use crate::moments::Mode;
use crate::{Machine, ModState};
use sandpit_devices::Devices;
use sandpit_devices::save::Changes;
use sandpit_vm::portable::{Damaged, require};
use std::sync::atomic::Ordering;

/// Each takes the time and memory of loading a mod.
const MOST_TENURES: usize = 4096;

impl Machine {
    /// The game and the mods whose saves would be other than they are now if this state were loaded.
    pub fn saves_taken_back_by(&mut self, state: &SaveState) -> Vec<String> {
        let is_here = |owner: &String| self.recording.replay.saves.0.contains_key(owner);
        let mut owners: Vec<_> = state.saves.0.keys().filter(|owner| is_here(owner)).cloned().collect();
        owners.retain(|owner| {
            let stored = self.outlet.saves.load(owner);
            !stored.entries.is_empty() && stored.changes_to(&state.saves.0[owner]) != Changes::default()
        });
        owners
    }

    /// In place of admitting the first mods. It touches no stored save.
    pub(crate) fn take_up_state(&mut self, state: &SaveState) -> Result<(), StateError> {
        let differences = state.builds.differences(&self.programs.lineup);
        if !differences.is_empty() {
            return Err(StateError::OtherBuilds(differences));
        }
        let body: Body = postcard::from_bytes(&state.body).map_err(|_| StateError::Garbled)?;
        self.admit_as_then(&body)?;
        self.now.set_frames(state.frames);
        self.history.furthest_frame = state.frames;
        let surroundings = &self.outlet.surroundings;
        surroundings.clock.go_on_from(body.clock)?;
        surroundings.workers.store(body.workers.min(1 << 62), Ordering::Relaxed);
        for (instance, source) in &body.compiled {
            let built = surroundings.load_compiled(*instance, source);
            require(built.is_ok(), "it has a program from $compile that cannot be built")?;
        }

        let mut passport = self.passport();
        let now = &mut self.now;
        handles::ask_again(now.vm.world(), &body.handles, now.roster.last_realm, &mut passport)?;
        Devices::take_up(&mut now.vm, &body.devices, &state.saves, &state.pixels)?;
        now.vm.set_memory_limit(self.programs.game.plan().terms.limits.max_memory);
        now.vm.read_portable(&body.heap, &passport)?;
        require(!now.vm.is_paused(), "the game is in the middle of a turn")?;
        now.actors.take_up(&mut now.vm, &body.actors, &passport)?;

        let stage = now.stage();
        require(stage.seats.keys().eq(body.exposed.iter().map(|(realm, _)| realm)), "its mods have no seats")?;
        stage.seats.values_mut().zip(body.exposed).for_each(|(seat, (_, exposed))| seat.exposed = exposed);
        stage.record = body.stage;
        stage.has_frames = true;
        now.roster.is_untidy = body.is_untidy;
        Ok(())
    }

    /// Gives each realm to the mod that had it, and sees off those that had gone.
    fn admit_as_then(&mut self, body: &Body) -> Result<(), Damaged> {
        require(body.tenures.len() <= MOST_TENURES, "it has loaded mods too often")?;
        self.tell_of_mod_set();
        let told = self.outlet.notices.len();
        let unfit = Damaged("its mods cannot be loaded in that order");
        for (realm, Tenure::Loaded { name, .. } | Tenure::Over { name, .. }) in (1..).zip(&body.tenures) {
            self.dismiss(name);
            let position = self.programs.lineup.position_of(name).ok_or(unfit)?;
            let recorded_realm = (realm as usize <= self.recording.replay.realms.len()).then_some(realm);
            self.admit(position, recorded_realm).map_err(|_| unfit)?;
            require(self.now.vm.rank(realm).is_some(), unfit.0)?;
        }
        for (realm, tenure) in (1..).zip(&body.tenures).collect::<Vec<_>>().into_iter().rev() {
            match tenure {
                Tenure::Loaded { rank, .. } => self.now.vm.set_rank(realm, (*rank).max(1)),
                Tenure::Over { name, failure } => {
                    self.now.vm.dismiss_realm(realm);
                    self.see_off_mods();
                    let member = self.now.roster.members.get_mut(name).filter(|member| member.realm == realm);
                    if let Some(member) = member {
                        member.state = failure.clone().map_or(ModState::Off, ModState::Failed);
                    }
                }
            }
        }
        self.outlet.notices.truncate(told);
        let is_as_then = |(realm, tenure): (u32, &Tenure)| {
            self.now.vm.rank(realm).is_some() == matches!(tenure, Tenure::Loaded { .. })
        };
        require((1..).zip(&body.tenures).all(is_as_then), unfit.0)?;
        self.now.roster.left_out.clone_from(&body.left_out);
        let changed = self.programs.lineup.changed_without(&body.left_out);
        self.now.devices().set_changed_assets(changed);
        Ok(())
    }

    /// What the start of a game that has come from a state does in place of its first turns.
    pub(crate) fn resume_from_state(&mut self) {
        // What the player has chosen since then stands.
        for (package, values) in self.recording.replay.start.settings.clone() {
            values.into_iter().for_each(|(name, value)| _ = self.now.devices().set_setting(&package, &name, value));
        }
        if self.recording.is_live() {
            self.write_whole_saves();
        }
        if matches!(self.recording.mode, Mode::Replay | Mode::Trial) {
            // The tape has all that they sent, and they must not reach outside.
            self.now.actors.forget_children();
        }
        self.now.actors.carry_on(&mut self.now.vm, []);
    }
}
