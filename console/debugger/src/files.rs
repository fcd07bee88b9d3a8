//! Which file each unit was built from.

use sandpit_disk::Resolve;
use sandpit_machine::Machine;
use sandpit_vm::UnitId;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum File {
    OnDisk(PathBuf),
    /// One that came in a cart, by its name in messages.
    Packed(String),
}

impl File {
    pub fn at(path: &Path) -> File {
        File::OnDisk(path.resolved().unwrap_or_else(|_| path.into()))
    }
}

/// Each unit as it was first loaded, the game's first, with its file.
pub(crate) fn loaded(machine: &Machine) -> impl Iterator<Item = (UnitId, File)> {
    machine.loaded_plans().flat_map(move |(plan, units)| {
        plan.units.iter().zip(units.map(UnitId)).filter_map(move |(unit, id)| {
            let file = match plan[unit.package].identity.origin.strip_prefix("path:") {
                Some(folder) => File::at(&Path::new(folder).join(&unit.path)),
                None => File::Packed(machine.world().source(id)?.path.clone()),
            };
            Some((id, file))
        })
    })
}

/// The unit that a file was first loaded as, if this one is a version of any.
pub(crate) fn first_version(machine: &Machine, unit: UnitId) -> Option<UnitId> {
    let world = machine.world();
    let origin = machine.world().origin(unit);
    // What was typed at a prompt joins a file, and is no version of it.
    (world.source(origin)?.path == world.source(unit)?.path).then_some(origin)
}

pub(crate) fn text_of(machine: &Machine, unit: UnitId) -> &str {
    machine.world().source(unit).and_then(|source| str::from_utf8((*source.text).as_ref()).ok()).unwrap_or_default()
}
