//! Makes a state of a running game.

use super::{Body, Build, Builds, STATE_LIMIT, SaveState, StateError, Tenure, handles};
use crate::calls::Stage;
use crate::loading::Loaded;
use crate::{Machine, ModState};
use sandpit_devices::Devices;
use sandpit_vm::portable::{Passport, Unportable};
use std::sync::atomic::Ordering;

/// How often the children are let go on a little, when one is at a place that cannot be described.
const ATTEMPTS: usize = 200;
const SECONDS_BETWEEN_ATTEMPTS: f64 = 0.001;

fn cannot(why: impl Into<String>) -> StateError {
    StateError::CannotSave(why.into())
}

impl Machine {
    /// The game, and then each mod that is loaded, by realm.
    pub(crate) fn loaded_programs(&self) -> impl Iterator<Item = &Loaded> {
        let mods = self.programs.admissions.values().filter(|admission| self.now.vm.rank(admission.realm).is_some());
        std::iter::once(&self.programs.game).chain(mods.map(|admission| &admission.loaded))
    }

    pub(crate) fn passport(&self) -> Passport {
        let species = sandpit_library::SPECIES.iter().chain(&sandpit_actors::SPECIES);
        let mut passport = Passport::new(species.chain(&sandpit_screen::SPECIES).chain(&sandpit_devices::SPECIES));
        passport.add_units(0..self.programs.engine_units);
        self.loaded_programs().for_each(|loaded| passport.add_units(loaded.units.clone()));
        self.outlet.surroundings.compiled_programs().into_iter().for_each(|program| passport.add_units(program.units));
        let gone = self.programs.admissions.values().filter(|admission| self.now.vm.rank(admission.realm).is_none());
        gone.for_each(|admission| passport.add_gone_units(admission.loaded.units.clone()));
        passport
    }

    /// Whether the game's author lets players keep states.
    pub fn allows_states(&self) -> bool {
        !self.programs.lineup.plan().forbids_rewind
    }

    /// The game as it is after its last frame.
    pub fn save_state(&mut self) -> Result<SaveState, StateError> {
        self.come_to_rest();
        let has_had_company = self.recording.replay.has_events || self.now.actors.actors() > 1;
        if !self.now.is_running() {
            return Err(cannot("the game has stopped"));
        } else if !self.now.has_frames() {
            return Err(cannot("only a game has one, and this program has not called $frame"));
        } else if self.recording.mode.is_sealed_off() && has_had_company {
            return Err(cannot("a replay does not run the other actors that this game has"));
        } else if self.now.actors.is_interrupted() && self.now.actors.actors() > 1 {
            return Err(cannot("the game's other actors have been stopped"));
        }
        // Actors that are in step cannot be let go on between two frames.
        let attempts = if self.stepping.is_some() { 1 } else { ATTEMPTS };
        for _ in 0..attempts {
            self.hold();
            let body = self.body();
            self.now.actors.carry_on(&mut self.now.vm, []);
            match body {
                Ok(body) => return self.state_of(&body),
                Err(Unportable::Holds(what)) => return Err(cannot(format!("the game holds {what}"))),
                Err(Unportable::NotNow) => self.now.actors.settle(SECONDS_BETWEEN_ATTEMPTS),
            }
        }
        Err(StateError::NotNow)
    }

    fn state_of(&mut self, body: &Body) -> Result<SaveState, StateError> {
        let mut builds = Builds::of(&self.programs.lineup);
        let members = self.now.roster.members.values();
        let taken_out = members.filter(|member| self.programs.lineup.position_of(&member.stamp.name).is_none());
        builds.mods.extend(taken_out.map(|member| Build::of(&member.loaded.cart)));
        let mut saves = self.now.devices().saves();
        saves.0.retain(|owner, _| self.recording.replay.saves.0.contains_key(owner));
        let marks = saves.0.values().map(|save| sandpit_kernel::Mark::from_bits(save.mark));
        let state = SaveState {
            builds,
            frames: self.now.course.frames,
            seed: self.recording.replay.start.seed,
            private: marks.fold(self.now.vm.mark(), sandpit_kernel::Mark::join).source().map(|it| it.name().into()),
            size: self.size(),
            pixels: self.now.pixels().to_vec(),
            saves,
            body: postcard::to_stdvec(body).expect("a state is plain data"),
        };
        let saved =
            state.saves.0.values().flat_map(|save| &save.entries).map(|(key, value)| 10 + key.len() + value.len());
        if state.body.len() + state.pixels.len() + saved.sum::<usize>() > STATE_LIMIT - (1 << 20) {
            return Err(cannot(format!("it would be larger than the limit of {} MiB", STATE_LIMIT >> 20)));
        }
        Ok(state)
    }

    fn tenures(&self) -> Result<Vec<Tenure>, Unportable> {
        let tenure = |realm: u32| {
            let admission = self.programs.admissions.get(&realm).ok_or(Unportable::Holds("a gap among its mods"))?;
            let name = admission.stamp.name.clone();
            let member = self.now.roster.members.get(&name).filter(|member| member.realm == realm);
            Ok(match (self.now.vm.rank(realm), member.map(|member| &member.state)) {
                (Some(rank), _) => Tenure::Loaded { name, rank },
                (None, Some(ModState::Failed(cause))) => Tenure::Over { name, failure: Some(cause.clone()) },
                (None, _) => Tenure::Over { name, failure: None },
            })
        };
        (1..=self.now.roster.last_realm).map(tenure).collect()
    }

    fn body(&mut self) -> Result<Body, Unportable> {
        let passport = self.passport();
        let mut left_out = self.now.roster.left_out.clone();
        let names = self.now.roster.members.keys();
        left_out.extend(names.filter(|name| self.programs.lineup.position_of(name).is_none()).cloned());
        let stage = self.now.slot::<Stage>();
        let compiled = self.outlet.surroundings.compiled_programs();
        Ok(Body {
            tenures: self.tenures()?,
            left_out,
            is_untidy: self.now.roster.is_untidy,
            compiled: compiled.iter().map(|program| (program.instance, program.source.to_string())).collect(),
            handles: handles::describe(self.now.vm.world(), self.loaded_programs(), &compiled, &passport),
            stage: stage.record,
            exposed: stage.seats.iter().map(|(&realm, seat)| (realm, seat.exposed)).collect(),
            clock: self.outlet.surroundings.clock.reading(),
            workers: self.outlet.surroundings.workers.load(Ordering::Relaxed),
            devices: self.now.slot::<Devices>().to_portable(self.now.slot()),
            actors: self.now.actors.pack(&mut self.now.vm, &passport)?,
            heap: self.now.vm.write_portable(&passport)?,
        })
    }
}
