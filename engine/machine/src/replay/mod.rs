//! Replays: how a run began and all that entered the game's heap since, which is enough to run it again exactly.

mod recording;
mod tape;

pub(crate) use recording::Recording;
pub(crate) use tape::{Change, Moment, MomentKind, Player, Recorder, Spot};

use crate::{Fault, Lineup, SaveState, Settings};
use sandpit_cart::{Hash, Plan};
use sandpit_devices::save::MemorySaves;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

const MAGIC: &[u8; 8] = b"\x89SPPLAY\n";
/// Version 1 has no [`Additions`], none of the changes from [`Change::Fail`] on, and no rig or choice in its input.
/// Version 3 is version 2 with a state at its end, and is written only for a run that began with one.
const VERSION: u32 = 3;

/// The most that a replay file holds: its tape, and the saves that it starts from.
pub const REPLAY_LIMIT: usize = 256 << 20;

/// How many times mods can be loaded in one run, reloads included.
pub(crate) const MAX_REALMS: usize = 65_535;

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error("this is not a replay")]
    NotAReplay,
    #[error("this replay has format version {0}, and this console reads up to version {VERSION}")]
    Version(u32),
    #[error("this replay is truncated or damaged")]
    Damaged,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replay {
    pub start: Start,
    pub game: Stamp,
    /// Every mod that took part, in load order.
    pub mods: Vec<Stamp>,
    /// Those of them that were switched on after the start.
    pub(crate) late: Vec<String>,
    /// The mod of each realm from 1 on. Events and readings name realms, so a replay must number them alike.
    pub(crate) realms: Vec<String>,
    /// What `SANDPIT_MAX_STEPS` said.
    pub(crate) max_steps: Option<u64>,
    pub saves: MemorySaves,
    /// What stopped the game, or else what first unloaded a mod.
    pub fault: Option<Fault>,
    /// An endowment through which private data came in, or may have. The tape then holds that data.
    pub private: Option<String>,
    /// Whether any message or answer came in, from another actor or from outside.
    pub has_events: bool,
    /// Whether the tape ran out before the run did.
    pub is_cut_short: bool,
    pub(crate) tape: Vec<u8>,
    /// These follow the rest in a file.
    #[serde(skip)]
    pub(crate) additions: Additions,
    /// What the run began with, in place of the game's first turn.
    #[serde(skip)]
    pub state: Option<Arc<SaveState>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Additions {
    /// Whether every unloading of a mod for its memory is on the tape.
    pub settles_memory: bool,
    /// The mods that the game's save had been played with, and that the run began without.
    pub missing_mods: Vec<String>,
    pub taken_back: Option<TakenBack>,
}

/// The play that led to a fault from which the game was rescued.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TakenBack {
    pub fault: Fault,
    pub realms: Vec<String>,
    pub tape: Vec<u8>,
}

/// What the user chose for a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Start {
    pub seed: u64,
    pub args: Vec<String>,
    pub settings: Settings,
}

/// Says which package was played, and holds nothing of where it lay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub name: String,
    pub version: String,
    /// Of its files, then of those of each package that it uses.
    pub contents: Vec<Hash>,
    /// Its name in the store of the console that recorded.
    pub realization: Hash,
}

impl Stamp {
    pub(crate) fn of(plan: &Plan, realization: Hash) -> Self {
        Self {
            name: plan.root().identity.name.clone(),
            version: plan.root().version.clone(),
            contents: plan.packages.iter().map(|package| package.contents).collect(),
            realization,
        }
    }

    pub(crate) fn change_to(&self, now: &Stamp) -> Option<String> {
        let name = &now.name;
        let then = &self.version;
        let version = &now.version;
        (self.contents != now.contents).then(|| match then == version {
            true => format!("{name} has changed, though it is still version {version}"),
            false => format!("{name} has changed from version {then} to {version}"),
        })
    }
}

impl Replay {
    pub(crate) fn new(start: Start, game: Stamp) -> Self {
        Self { start, game, additions: Additions { settles_memory: true, ..Additions::default() }, ..Self::default() }
    }

    /// The mods that the game's save had been played with, and that the run began without.
    pub fn missing_mods(&self) -> &[String] {
        &self.additions.missing_mods
    }

    /// The replay that ends in its fault. That is itself, unless the fault was taken back and the game never crashed.
    pub fn as_it_failed(mut self) -> Replay {
        let has_crashed = self.fault.as_ref().is_some_and(|fault| fault.unloaded.is_none());
        if let Some(TakenBack { fault, realms, tape }) = self.additions.taken_back.take().filter(|_| !has_crashed) {
            self.fault = Some(fault);
            self.realms = realms;
            self.tape = tape;
        }
        // The fault has to come about by itself.
        self.additions.settles_memory &= self.fault.as_ref().is_none_or(|fault| !fault.is_limit);
        self
    }

    /// The first realm that each mod had.
    pub(crate) fn realms_by_name(&self) -> BTreeMap<String, u32> {
        self.realms.iter().enumerate().rev().map(|(at, name)| (name.clone(), at as u32 + 1)).collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let version = if self.state.is_some() { VERSION } else { 2 };
        let header = [MAGIC.as_slice(), &version.to_le_bytes()].concat();
        let mut bytes =
            postcard::to_extend(&(self, &self.additions), header).expect("a vector takes any number of bytes");
        bytes.extend(self.state.iter().flat_map(|state| state.to_bytes()));
        bytes.extend(Hash::of(&bytes).0);
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(ReplayError::NotAReplay)?;
        let (version, rest) = rest.split_first_chunk().ok_or(ReplayError::Damaged)?;
        let version = u32::from_le_bytes(*version);
        if !(1..=VERSION).contains(&version) {
            return Err(ReplayError::Version(version));
        }
        let (body, hash) = rest.split_last_chunk().ok_or(ReplayError::Damaged)?;
        let is_whole = Hash::of(&bytes[..bytes.len() - hash.len()]) == Hash(*hash);
        let read = || {
            let (mut replay, rest) = postcard::take_from_bytes::<Self>(body).ok()?;
            if version > 1 {
                let state;
                (replay.additions, state) = postcard::take_from_bytes(rest).ok()?;
                if version > 2 {
                    replay.state = Some(Arc::new(SaveState::from_bytes(state).ok()?));
                }
            }
            let taken_back = replay.additions.taken_back.as_ref().map_or(0, |it| it.realms.len());
            (replay.realms.len().max(taken_back) <= MAX_REALMS).then_some(replay)
        };
        is_whole.then(read).flatten().ok_or(ReplayError::Damaged)
    }

    /// How the packages of `lineup` differ from those that were recorded, as a sentence for each.
    pub fn differences(&self, lineup: &Lineup) -> Vec<String> {
        let game = lineup.game_stamp();
        let mods = lineup.mod_stamps();
        if game.name != self.game.name {
            return vec![format!("it was recorded with {}, not {}", self.game.name, game.name)];
        }
        let find = |stamps: &[Stamp], name: &str| stamps.iter().position(|stamp| stamp.name == name);
        let mut differences = Vec::from_iter(self.game.change_to(&game));
        for recorded in &self.mods {
            differences.extend(match find(&mods, &recorded.name) {
                Some(now) => recorded.change_to(&mods[now]),
                None => Some(format!("the mod {} was loaded then, and is not now", recorded.name)),
            });
        }
        let added = mods.iter().filter(|now| find(&self.mods, &now.name).is_none());
        differences.extend(added.map(|now| format!("the mod {} is loaded now, and was not then", now.name)));
        if !self.mods.iter().filter_map(|recorded| find(&mods, &recorded.name)).is_sorted() {
            differences.push("the mods are in another order".into());
        }
        differences
    }
}
