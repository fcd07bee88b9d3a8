//! How many shapes and keys a console may add. Each console has its own count, so a game is as quick as the tenth that
//! a process plays as it is as the first. Mods have shares of their own, so that none can use up the game's or another's.

use parking_lot::Mutex;
use std::collections::BTreeMap;

/// On whose behalf code runs. A mod is the same spender each time that it is loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spender(u16);

impl Spender {
    pub const GAME: Spender = Spender(0);

    pub fn of_mod(name: &str) -> Spender {
        Spender(((sandpit_format::fold(1, name.as_bytes()) >> 16) as u16).max(1))
    }
}

/// What one console has added.
#[derive(Default)]
pub(crate) struct Rations {
    pub(super) shapes: Spent,
    pub(super) data_keys: Spent,
}

/// One spender's part in those.
#[derive(Clone, Copy)]
pub(crate) struct Share<'w> {
    pub(super) rations: &'w Rations,
    pub(super) spender: Spender,
}

impl super::World {
    pub(crate) fn share_of(&self, spender: Spender) -> Share<'_> {
        Share { rations: &self.rations, spender }
    }
}

impl crate::Vm {
    /// That of whoever is running.
    pub(crate) fn share(&self) -> Share<'_> {
        self.world.share_of(self.spender())
    }
}

/// How many of something may be made.
#[derive(Clone, Copy)]
pub(super) struct Ration {
    pub game: usize,
    pub each_mod: usize,
    pub all_mods: usize,
}

/// How many have been.
#[derive(Default)]
pub(super) struct Spent(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    by_spender: BTreeMap<Spender, usize>,
    by_all_mods: usize,
}

impl Spent {
    pub const fn new() -> Spent {
        Spent(Mutex::new(Counts { by_spender: BTreeMap::new(), by_all_mods: 0 }))
    }

    /// Counts one more, or says that the ration is used up.
    pub fn take(&self, spender: Spender, ration: Ration) -> bool {
        let Counts { by_spender, by_all_mods } = &mut *self.0.lock();
        let own = by_spender.entry(spender).or_default();
        let has_room = match spender {
            Spender::GAME => *own < ration.game,
            _ => *own < ration.each_mod && *by_all_mods < ration.all_mods,
        };
        if has_room {
            *own += 1;
            *by_all_mods += usize::from(spender != Spender::GAME);
        }
        has_room
    }
}
