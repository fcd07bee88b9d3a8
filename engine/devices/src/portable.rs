//! The devices as a state file holds them. Assets are named, and read again from today's carts.

use std::collections::BTreeMap;
use std::sync::Arc;

use sandpit_cart::{Bytes, SettingValue};
use sandpit_mixer::{Cost, Mixer, PortableMixer};
use sandpit_screen::{PortableScreen, Screen};
use sandpit_vm::portable::{Damaged, Species, require};
use sandpit_vm::{Root, Vm};
use serde::{Deserialize, Serialize};

use crate::assets::{Address, Loaded, Request, sound_of};
use crate::input::controls::PortableControls;
use crate::packages::{Directory, Packages};
use crate::save::MemorySaves;
use crate::save::saving::OpenSave;
use crate::{Devices, audio};

pub static SPECIES: [Species; 2] = [Species::plain(&audio::SOUND), Species::plain(&audio::VOICE)];

const NO_SUCH_ASSET: Damaged = Damaged("it uses an asset that the game has not");

/// All but the saves and the pixels, which a state keeps apart so that they can be looked at without loading it.
#[derive(Serialize, Deserialize)]
pub struct PortableDevices {
    packages: PortablePackages,
    /// By the game's or mod's place in the directory.
    settings: Vec<Vec<(String, SettingValue)>>,
    sounds: Vec<Address>,
    mixer: PortableMixer,
    controls: PortableControls,
    screen: PortableScreen<Origin>,
}

/// One actor's.
#[derive(Serialize, Deserialize)]
pub struct PortablePackages {
    seed: u64,
    loaded: Vec<(Request, Option<Root>)>,
    generators: Vec<(u32, Root)>,
    has_listed: bool,
}

#[derive(Serialize, Deserialize)]
enum Origin {
    Named(Address),
    /// What a mod that has gone had loaded, or a file that has been changed since.
    Copied(Vec<u8>),
}

impl Directory {
    fn checked_bytes(&self, address: &Address) -> Option<Bytes> {
        self.entries.get(address.entry).and_then(|_| self.bytes(address))
    }

    fn load_sounds(&mut self, addresses: &[Address]) -> Result<(), Damaged> {
        for (position, address) in addresses.iter().enumerate() {
            let bytes = self.checked_bytes(address).ok_or(NO_SUCH_ASSET)?;
            require(self.sound_positions.insert(address.clone(), position).is_none(), "a sound is loaded twice")?;
            self.sounds.push(sound_of(&bytes).map_err(|_| NO_SUCH_ASSET)?);
            let owner = self.entries[address.entry].realm;
            *self.sound_bytes.entry(owner).or_default() += Cost::of(&bytes).unwrap_or_default().bytes;
        }
        Ok(())
    }
}

impl Packages {
    pub fn to_portable(&self) -> PortablePackages {
        let loaded = self.loaded.iter().flat_map(|loaded| loaded.iter());
        let mut loaded: Vec<_> = loaded.map(|(request, loaded)| (request.clone(), loaded.root)).collect();
        loaded.sort_by(|one, other| one.0.cmp(&other.0));
        PortablePackages { seed: self.seed, loaded, generators: self.generators.clone(), has_listed: self.has_listed }
    }

    pub fn take_up(&mut self, portable: &PortablePackages) -> Result<(), Damaged> {
        self.start_afresh(portable.seed);
        let directory = self.directory.read();
        let load = |(request, root): &(Request, Option<Root>)| {
            let bytes = directory.checked_bytes(&request.address).ok_or(NO_SUCH_ASSET)?;
            Ok((request.clone(), Loaded { bytes, root: *root }))
        };
        self.loaded = Some(Arc::new(portable.loaded.iter().map(load).collect::<Result<_, _>>()?));
        self.generators = portable.generators.clone();
        self.has_listed = portable.has_listed;
        Ok(())
    }
}

impl Devices {
    pub fn to_portable(&self, screen: &Screen) -> PortableDevices {
        let directory = self.packages.directory.read();
        let mut sounds: Vec<_> = directory.sound_positions.iter().collect();
        sounds.sort_by_key(|(_, position)| **position);
        let loaded = self.packages.loaded.iter().flat_map(|loaded| loaded.iter());
        let addresses: BTreeMap<_, _> = loaded.map(|(request, it)| (it.bytes.as_ptr(), &request.address)).collect();
        let origin = |bytes: &Bytes| match addresses.get(&bytes.as_ptr()) {
            Some(&address) => Origin::Named(address.clone()),
            None => Origin::Copied(bytes.to_vec()),
        };
        let values = |entry: &crate::packages::LoadedPackage| {
            entry.settings.iter().map(|(setting, value)| (setting.name.clone(), value.clone())).collect()
        };
        PortableDevices {
            packages: self.packages.to_portable(),
            settings: directory.entries.iter().map(values).collect(),
            sounds: sounds.into_iter().map(|(address, _)| address.clone()).collect(),
            mixer: self.mixer.to_portable(&directory.sounds),
            controls: self.controls.to_portable(),
            screen: screen.to_portable(origin),
        }
    }

    /// For a VM whose game and mods have been added as they were then, and have run nothing.
    pub fn take_up(vm: &mut Vm, portable: &PortableDevices, saves: &MemorySaves, pixels: &[u8]) -> Result<(), Damaged> {
        let devices = vm.try_host::<Devices>().expect("a game's VM has devices");
        let shared = devices.packages.directory.clone();
        devices.packages.take_up(&portable.packages)?;
        devices.controls.take_up(&portable.controls);
        let mut directory = shared.write();
        for (entry, values) in directory.entries.iter_mut().zip(&portable.settings) {
            // A value that its setting does not take gives way to the default.
            values.iter().for_each(|(name, value)| _ = entry.set_setting(name, value.clone()));
            let save = saves.0.get(&entry.name).cloned().unwrap_or_default();
            devices.saves.insert(entry.realm, OpenSave::new(entry.name.clone(), save));
        }
        directory.load_sounds(&portable.sounds)?;
        let mixer = Mixer::from_portable(&portable.mixer, &directory.sounds);
        devices.mixer = mixer.ok_or(Damaged("its sound is malformed"))?;
        let screen = vm.try_host::<Screen>().expect("a game's VM has a screen");
        screen.take_up(&portable.screen, pixels, |origin| match origin {
            Origin::Named(address) => directory.checked_bytes(address),
            Origin::Copied(bytes) => Some(bytes.clone().into()),
        })
    }

    /// The generators behind `$random`, by realm.
    pub fn generators(&self) -> Vec<Root> {
        BTreeMap::from_iter(self.packages.generators.iter().copied()).into_values().collect()
    }
}
