//! `$assets`, `$audio`, `$input`, `$save`, `$settings` and `$random`.
//!
//! A call acts for the game or mod that its handle was minted for, whoever makes it. So a game that hands its `$save`
//! to a mod shares its own save, and nothing else lets one reach another's.

mod assets;
mod audio;
mod chance;
pub mod input;
mod language;
mod options;
mod packages;
mod portable;
pub mod save;
mod settings;

use std::collections::{BTreeMap, BTreeSet};

pub use chance::{position_of_dice, shake_dice};
use input::controls::{self, Controls};
use input::{Actions, Input, MenuEntry, Rumble, menu};
pub use packages::Packages;
pub use portable::{PortableDevices, PortablePackages, SPECIES};
use sandpit_cart::{AssetName, Bytes, Cart, SettingValue};
use sandpit_mixer::{Mixer, Owner, SoundFrame};
use sandpit_vm::{Binding, Function, Handle, Number, Root, Text, Value, Vm, Whole, bind};
use save::saving::{self, OpenSave};
use save::{Changes, MemorySaves, Save};

pub const BINDINGS: &[Binding] = {
    use audio::{Sound, Voice};
    use chance::Generator;
    use input::typing;
    sandpit_format::device_calls!(bind)
};

/// The game, or one of its mods.
pub struct Member {
    /// 0 for the game.
    pub realm: u32,
    pub cart: Cart,
    /// The number in the handles of its plan's first instance. The other instances follow in order.
    pub first_instance: u32,
    pub save: Save,
}

/// The host slot of the game's own actor.
#[derive(Clone)]
pub struct Devices {
    packages: Packages,
    mixer: Mixer,
    controls: Controls,
    saves: BTreeMap<u32, OpenSave>,
    /// The handle that last asked `$random` for something, and its generator.
    last_generator: Option<(Handle, Root)>,
    /// The settings that code has changed, by package and name, until the console takes note.
    written_settings: BTreeSet<(String, String)>,
}

/// The devices as they once were, with the assets and settings that all actors share.
pub struct Saved {
    devices: Devices,
    directory: packages::Directory,
}

impl Devices {
    pub fn save(&self) -> Saved {
        Saved { devices: self.clone(), directory: self.packages.directory.read().clone() }
    }

    pub fn restore(&mut self, saved: &Saved) {
        *self = saved.devices.clone();
        *self.packages.directory.write() = saved.directory.clone();
    }

    pub fn new(seed: u64, actions: Actions) -> Devices {
        let packages = Packages::new(seed);
        let controls = Controls::new(actions);
        Devices {
            packages,
            mixer: Mixer::default(),
            controls,
            saves: BTreeMap::new(),
            last_generator: None,
            written_settings: BTreeSet::new(),
        }
    }

    /// Adds the game or a mod, in load order. All should be added before the game's first turn, in which it may list
    /// their assets. One that takes the place of another of its name keeps the player's settings.
    pub fn add(&mut self, member: Member) {
        if let Some(name) = self.packages.add(&member) {
            self.saves.insert(member.realm, OpenSave::new(name, member.save));
        }
    }

    /// Ends a mod's voices and lets go of what it loaded. Its changes to its save in this turn are still committed,
    /// unless they are aborted. Its assets are no longer listed, but the game can load those that it knows of.
    pub fn remove(vm: &mut Vm, realm: u32) {
        let Some(devices) = vm.try_host::<Devices>() else { return };
        devices.silence(realm);
        devices.last_generator = None;
        devices.controls.menu.retain(|entry| entry.realm != realm);
        for root in devices.packages.remove(realm) {
            vm.release(root);
        }
    }

    /// What the mods replaced, overlaid and patched.
    pub fn set_changed_assets(&mut self, changed: BTreeMap<AssetName, Bytes>) {
        self.packages.directory.write().changed = changed;
    }

    /// Takes the assets of rebuilt carts, matched by package name, and refreshes those already loaded. It says no
    /// when the game has been given something that cannot be refreshed, and the game should then start again.
    pub fn replace_assets<'a>(
        vm: &mut Vm,
        carts: impl IntoIterator<Item = &'a Cart>,
        changed: BTreeMap<AssetName, Bytes>,
    ) -> bool {
        vm.enter(|cx| assets::replace(cx, carts, changed).unwrap_or(false))
    }

    /// Whether a game or mod of this name has ever been added.
    pub fn knows(&self, name: &str) -> bool {
        self.packages.directory.read().named(name).is_some()
    }

    /// What other actors can share: see [`Packages::for_worker`].
    pub fn packages(&self) -> &Packages {
        &self.packages
    }

    pub fn actions(&self) -> &Actions {
        self.controls.actions()
    }

    pub fn last_input(&self) -> &Input {
        self.controls.input()
    }

    pub fn begin_tick(&mut self, input: &Input) {
        self.controls.begin_tick(input);
    }

    pub fn take_rumbles(&mut self) -> Vec<Rumble> {
        self.controls.take_rumbles()
    }

    pub fn menu(&self) -> &[MenuEntry] {
        &self.controls.menu
    }

    pub fn wants_pause(&self) -> bool {
        self.controls.wants_pause
    }

    /// Each setting that code has changed since this was last called: its package, its name and its present value.
    pub fn take_written_settings(&mut self) -> Vec<(String, String, SettingValue)> {
        let written = std::mem::take(&mut self.written_settings).into_iter();
        written
            .filter_map(|(package, name)| self.setting(&package, &name).map(|value| (package, name, value)))
            .collect()
    }

    pub fn mixer(&self) -> &Mixer {
        &self.mixer
    }

    /// The sound of the tick that has just run.
    pub fn mix(&mut self) -> SoundFrame {
        self.mixer.mix()
    }

    /// Stops everything that the game or a mod is playing.
    pub fn silence(&mut self, realm: u32) {
        self.mixer.silence(Owner(realm));
    }

    /// Ends a turn well, and gives what a [`save::SaveStore`] should keep for each owner.
    pub fn commit_turn(&mut self) -> Vec<(String, Changes)> {
        self.saves.values_mut().filter_map(OpenSave::commit).collect()
    }

    /// Forgets this turn's changes to one realm's save, or with `None` to all.
    pub fn abort_turn(&mut self, realm: Option<u32>) {
        let aborted = self.saves.iter_mut().filter(|(own, _)| realm.is_none_or(|realm| realm == **own));
        aborted.for_each(|(_, save)| save.abort());
    }

    /// The saves as last committed.
    pub fn saves(&self) -> MemorySaves {
        // A mod that has been loaded again has a later realm, whose save is the one that stands.
        let mut saves = MemorySaves::default();
        saves.0.extend(self.saves.values().map(OpenSave::committed));
        saves
    }

    pub fn setting(&self, package: &str, name: &str) -> Option<SettingValue> {
        let directory = self.packages.directory.read();
        Some(directory.named(package)?.setting(name)?.clone())
    }

    /// Says why not, if the package has no such setting or the setting cannot take the value.
    pub fn set_setting(&mut self, package: &str, name: &str, value: SettingValue) -> Result<(), String> {
        let mut directory = self.packages.directory.write();
        let entry = directory.entries.iter_mut().rfind(|entry| entry.name == package);
        entry.ok_or_else(|| format!("no game or mod named `{package}` is running"))?.set_setting(name, value)
    }
}
