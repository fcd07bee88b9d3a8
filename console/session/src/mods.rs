//! What the player sees of a running game's mods, and can do to them.

use crate::Session;
use sandpit_cart::Profile;
use sandpit_machine::{ModStatus, Openings};
use sandpit_report::Diagnostic;
use std::path::PathBuf;

impl Session {
    /// The mods that are loaded from their folders.
    pub fn own_mods(&self) -> &[PathBuf] {
        self.launch.builder.own_mods()
    }

    pub fn can_mod(&self) -> bool {
        self.cart().profile() != Profile::Sealed && self.must_be_alone().is_ok()
    }

    /// In load order, then those that were left out. This walks the heap, so it is not for every frame.
    pub fn mods(&mut self) -> Vec<ModStatus> {
        self.machine.mods()
    }

    pub fn clashes(&self) -> &[String] {
        &self.machine.lineup().mods.clashes
    }

    /// Unloads a mod and those that require it, for this run.
    pub fn unload_mod(&mut self, name: &str) {
        self.machine.unload_mod(name);
        self.tell();
    }

    /// Whether [`Session::switch_mod_off`] would last beyond this run.
    pub fn can_switch(&self, name: &str) -> bool {
        self.launch.builder.can_switch(name)
    }

    /// Unloads a mod, and keeps it off in later runs if it is an installed one.
    pub fn switch_mod_off(&mut self, name: &str) -> Result<(), Vec<Diagnostic>> {
        self.change_for_all().map_err(|error| vec![error])?;
        self.unload_mod(name);
        if self.can_switch(name) {
            self.launch.builder.switch(name, false).map_err(|failure| failure.diagnostics)?;
        }
        Ok(())
    }

    /// Takes one grant from the running game or mod. Policy is the shop's to change.
    pub fn revoke(&mut self, package: &str, grant: &str) {
        self.machine.revoke(package, grant);
    }

    pub fn openings(&mut self) -> Openings {
        self.machine.openings()
    }
}
