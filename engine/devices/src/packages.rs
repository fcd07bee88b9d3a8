//! Which game or mod a handle belongs to, and what each of them has that any actor may read.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use sandpit_cart::{AssetName, Bytes, Cart, PackageId, Setting, SettingValue};
use sandpit_mixer::Sound;
use sandpit_vm::kernel::Rights;
use sandpit_vm::{Cx, ErrorKind, Handle, Result, Root};

use crate::assets::{Address, Loaded, Request};
use crate::{Devices, Member};

/// Past this many, the handles already traced to their holders are forgotten.
const MOST_REMEMBERED_HANDLES: usize = 256;

/// One actor's way to `$assets`, `$settings` and `$random`.
#[derive(Clone)]
pub struct Packages {
    pub(crate) directory: Arc<RwLock<Directory>>,
    pub(crate) seed: u64,
    callers: FxHashMap<Handle, Caller>,
    /// Shared with clones until it changes, so that a snapshot costs little.
    pub(crate) loaded: Option<Arc<FxHashMap<Request, Loaded>>>,
    /// By realm.
    pub(crate) generators: Vec<(u32, Root)>,
    pub(crate) has_listed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Directory {
    /// In load order. One that has been removed stays, so that positions hold.
    pub entries: Vec<LoadedPackage>,
    pub changed: BTreeMap<AssetName, Bytes>,
    /// A sound value is a position here.
    pub sounds: Vec<Sound>,
    pub sound_positions: FxHashMap<Address, usize>,
    /// By realm, the memory taken by the sounds that it was the first to load.
    pub sound_bytes: FxHashMap<u32, usize>,
}

#[derive(Clone)]
pub(crate) struct LoadedPackage {
    pub name: String,
    pub realm: u32,
    pub cart: Cart,
    pub is_present: bool,
    first_instance: u32,
    /// The package of each instance.
    instances: Vec<PackageId>,
    pub settings: Vec<(Setting, SettingValue)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub realm: u32,
    /// Its game's or mod's place in the directory.
    pub entry: usize,
    pub package: PackageId,
}

impl Directory {
    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.name == name)
    }

    pub fn named(&self, name: &str) -> Option<&LoadedPackage> {
        self.entries.get(self.position_of(name)?)
    }
}

impl Packages {
    pub(crate) fn new(seed: u64) -> Packages {
        Packages::over(Arc::default(), seed)
    }

    fn over(directory: Arc<RwLock<Directory>>, seed: u64) -> Packages {
        let callers = FxHashMap::default();
        Packages { directory, seed, callers, loaded: None, generators: Vec::new(), has_listed: false }
    }

    /// The seed of the child that is this many to start.
    pub fn seed_for_worker(&self, count: u64) -> u64 {
        self.seed ^ count.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// The host slot for a child actor. It allocates nothing until it is used.
    pub fn for_worker(&self, seed: u64) -> Packages {
        Packages::over(self.directory.clone(), seed)
    }

    /// Readies a child's slot for another child.
    pub fn start_afresh(&mut self, seed: u64) {
        (self.callers, self.loaded, self.generators, self.has_listed) = Default::default();
        self.seed = seed;
    }

    /// Gives the member's name, unless its plan cannot be read.
    pub(crate) fn add(&mut self, member: &Member) -> Option<String> {
        let plan = member.cart.plan().ok()?;
        let mut entry = LoadedPackage {
            name: plan.root().identity.name.clone(),
            realm: member.realm,
            cart: member.cart.clone(),
            is_present: true,
            first_instance: member.first_instance,
            instances: plan.instances.iter().map(|instance| instance.package).collect(),
            settings: plan.settings.iter().map(|setting| (setting.clone(), setting.default.clone())).collect(),
        };
        let mut directory = self.directory.write();
        if let Some(earlier) = directory.entries.iter_mut().rfind(|earlier| earlier.name == entry.name) {
            earlier.is_present = false;
            for (setting, value) in &earlier.settings {
                // A value that the new version no longer takes gives way to its default.
                let _ = entry.set_setting(&setting.name, value.clone());
            }
        }
        let name = entry.name.clone();
        directory.entries.push(entry);
        Some(name)
    }

    /// Gives the roots that the realm no longer needs.
    pub(crate) fn remove(&mut self, realm: u32) -> Vec<Root> {
        for entry in &mut self.directory.write().entries {
            entry.is_present &= entry.realm != realm;
        }
        let generators = self.generators.extract_if(.., |(own, _)| *own == realm);
        let mut roots: Vec<Root> = generators.map(|(_, root)| root).collect();
        let loaded = Arc::make_mut(self.loaded.get_or_insert_default());
        roots.extend(loaded.extract_if(|request, _| request.realm == realm).filter_map(|(_, loaded)| loaded.root));
        roots
    }

    /// This actor's, whether it is the game's own or a worker.
    #[inline(always)]
    pub(crate) fn of<'c>(cx: &'c mut Cx) -> Result<&'c mut Packages> {
        match cx.try_host::<Devices>().is_some() {
            true => Ok(&mut cx.host::<Devices>()?.packages),
            false => cx.host(),
        }
    }
}

impl Caller {
    pub fn of(cx: &mut Cx, handle: Handle) -> Result<Caller> {
        if let Some(&caller) = Packages::of(cx)?.callers.get(&handle) {
            return Ok(caller);
        }
        let permit = cx.world().kernel.invoke(handle, handle.kind(), Rights::USE, cx.mark());
        let instance = permit.and_then(|permit| permit.holder()).map_err(|refusal| cx.refuse(&refusal))?.instance;
        let packages = Packages::of(cx)?;
        let found = packages.directory.read().entries.iter().enumerate().rev().find_map(|(position, entry)| {
            let package = *entry.instances.get(instance.checked_sub(entry.first_instance)? as usize)?;
            Some(Caller { realm: entry.realm, entry: position, package })
        });
        if packages.callers.len() == MOST_REMEMBERED_HANDLES {
            packages.callers.clear();
        }
        packages.callers.extend(found.map(|caller| (handle, caller)));
        found.ok_or_else(|| cx.raise(ErrorKind::Capability, "this handle belongs to no game or mod"))
    }
}
