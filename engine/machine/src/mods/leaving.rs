//! How a mod goes: it fails, stops or is switched off, and all that it held is taken from it.

use crate::rescue::{Overrun, Trouble};
use crate::turns::perform;
use crate::{Fault, Machine, ModState, Notice};
use sandpit_devices::Devices;
use sandpit_kernel::Kind;
use sandpit_report::{Diagnostic, Severity};
use sandpit_vm::Halt;
use sandpit_vm::membrane::{Departure, WhyGone};

impl Machine {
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
