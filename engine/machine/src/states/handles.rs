//! Handles, which a state never grants. It says whose each was, and how it was narrowed, and today's kernel decides.

use crate::compiling::Started;
use crate::loading::Loaded;
use sandpit_kernel::{Descent, Handle, Narrowing, Rights};
use sandpit_vm::portable::{Damaged, Passport};
use sandpit_vm::{UnitId, World};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
pub(super) struct Lineage {
    handle: u64,
    origin: Origin,
}

#[derive(Serialize, Deserialize)]
enum Origin {
    /// It is what the code of this unit gets for its endowment.
    Granted { unit: u32 },
    Derived {
        parent: u64,
        only: Option<u8>,
        scope: Option<String>,
        deadline: Option<f64>,
        is_revocable: bool,
        payer: u32,
    },
}

/// Those of the game and mods that are `loaded`. Any other has ended.
pub(super) fn describe<'l>(
    world: &World,
    loaded: impl Iterator<Item = &'l Loaded>,
    compiled: &[Started],
    passport: &Passport,
) -> Vec<Lineage> {
    let mut units = BTreeMap::new();
    for loaded in loaded {
        for (unit, id) in loaded.plan().units.iter().zip(loaded.units.clone()) {
            units.entry(loaded.first_instance + unit.instance.0).or_insert(UnitId(id));
        }
    }
    for program in compiled {
        units.entry(program.guest).or_insert(UnitId(program.units.start));
    }
    let describe = |(handle, descent): (Handle, Descent)| {
        let origin = match descent {
            Descent::Minted { instance } => Origin::Granted { unit: passport.number_of(*units.get(&instance)?).ok()? },
            Descent::Derived { parent, narrowing, deadline } => Origin::Derived {
                parent: parent.bits(),
                only: narrowing.only.map(Rights::bits),
                scope: narrowing.scope.map(|path| path.to_string_lossy().into_owned()),
                deadline,
                is_revocable: narrowing.revocable,
                payer: narrowing.payer,
            },
        };
        Some(Lineage { handle: handle.bits(), origin })
    };
    world.kernel.family_tree().into_iter().filter_map(describe).collect()
}

/// One that can no longer be narrowed as it was has ended.
pub(super) fn ask_again(
    world: &World,
    lineages: &[Lineage],
    realms: u32,
    passport: &mut Passport,
) -> Result<(), Damaged> {
    for Lineage { handle, origin } in lineages {
        let then = Handle::from_bits(*handle);
        let today = match *origin {
            Origin::Granted { unit } => world.source(passport.unit(unit)?).map(|source| (source.handles)(then.kind())),
            Origin::Derived { parent, only, ref scope, deadline, is_revocable, payer } => {
                let narrowing = Narrowing {
                    only: only.map(Rights::from_bits),
                    scope: scope.as_ref().map(Into::into),
                    seconds: None,
                    revocable: is_revocable,
                    payer: payer.min(realms),
                };
                world.kernel.attenuate_until(passport.handle(Handle::from_bits(parent)), &narrowing, deadline).ok()
            }
        };
        today.into_iter().for_each(|today| passport.add_handle(then, today));
    }
    Ok(())
}
