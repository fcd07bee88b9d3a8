//! Save states: all that a running game is, as bytes that any process, form or platform can go on from.
//!
//! A state is untrusted. It names code, assets and handles only by their places in a build, and each is looked up in
//! today's. So it can be loaded only into the very builds that it was made with.

mod handles;
mod loading;
mod writing;

use crate::lineup::plan_of;
use crate::{Lineup, Stamp};
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use handles::Lineage;
use sandpit_actors::PortableActors;
use sandpit_cart::{Cart, Hash, Hasher, Section};
use sandpit_devices::PortableDevices;
use sandpit_devices::save::MemorySaves;
use sandpit_report::Diagnostic;
use sandpit_vm::Root;
use sandpit_vm::portable::Damaged;
use serde::{Deserialize, Serialize};
use std::io::Read;

const MAGIC: &[u8; 8] = b"\x89SPSTAT\n";
const VERSION: u32 = 1;
/// The most that a state holds before it is compressed.
pub const STATE_LIMIT: usize = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error("this is not a state")]
    NotAState,
    #[error("this state has format version {0}, and this console reads version {VERSION}")]
    Version(u32),
    #[error("this state is truncated or damaged")]
    Garbled,
    #[error("this state is damaged: {0}")]
    Damaged(&'static str),
    /// With a sentence for each difference.
    #[error("this state was made with other builds of the game or its mods")]
    OtherBuilds(Vec<String>),
    /// As in "the game has stopped".
    #[error("{0}")]
    CannotSave(String),
    #[error("one of the game's actors is in the middle of something that cannot be saved")]
    NotNow,
}

impl From<Damaged> for StateError {
    fn from(Damaged(what): Damaged) -> Self {
        StateError::Damaged(what)
    }
}

impl From<StateError> for Diagnostic {
    fn from(error: StateError) -> Self {
        let report = Diagnostic::error(error.to_string());
        let StateError::OtherBuilds(differences) = error else { return report };
        differences.into_iter().fold(report, Diagnostic::note).note("the game's ordinary save is still there")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaveState {
    /// Its mods are in load order, and then come those that have been taken out of that since they ran.
    pub builds: Builds,
    pub frames: u64,
    /// What a child that starts later takes its random numbers from.
    pub(crate) seed: u64,
    /// An endowment through which private data came in. The state then holds that data.
    pub private: Option<String>,
    size: (u32, u32),
    #[serde(with = "serde_bytes")]
    pixels: Vec<u8>,
    saves: MemorySaves,
    /// A [`Body`], which means something only to the same builds.
    #[serde(with = "serde_bytes")]
    body: Vec<u8>,
}

/// What a game or mod was built from, and what came of that. Policy has no part in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub stamp: Stamp,
    code: Hash,
}

#[derive(Serialize, Deserialize)]
struct Body {
    /// By realm, from 1 on.
    tenures: Vec<Tenure>,
    /// The mods whose changes to assets are not in force.
    left_out: Vec<String>,
    is_untidy: bool,
    /// The sources that `$compile` has built and `$start` has started, each with its starter's instance.
    compiled: Vec<(u32, String)>,
    handles: Vec<Lineage>,
    stage: Option<Root>,
    /// What the game and each loaded mod expose, by realm.
    exposed: Vec<(u32, Root)>,
    clock: crate::clock::Reading,
    workers: u64,
    devices: PortableDevices,
    actors: PortableActors,
    #[serde(with = "serde_bytes")]
    heap: Vec<u8>,
}

/// One loading of one mod.
#[derive(Serialize, Deserialize)]
enum Tenure {
    Loaded { name: String, rank: u32 },
    Over { name: String, failure: Option<Box<Diagnostic>> },
}

fn hash_of_code(cart: &Cart) -> Hash {
    let paths = plan_of(cart).units.iter().fold(Hasher::default(), |hasher, unit| hasher.part(&unit.path));
    cart.entries(Section::Pools).fold(paths, |hasher, entry| hasher.part(entry.hash.0)).finish()
}

fn hash_of_engine(game: &Cart) -> Hash {
    let hasher = Hasher::default().part(sandpit_format::ABI_STAMP.to_le_bytes());
    let Ok(image) = game.image() else { return hasher.finish() };
    image.entries(Section::Pools).fold(hasher, |hasher, entry| hasher.part(entry.hash.0)).finish()
}

impl Build {
    fn of(cart: &Cart) -> Build {
        Build { stamp: Stamp::of(plan_of(cart), Hash::default()), code: hash_of_code(cart) }
    }

    fn change_to(&self, now: &Build) -> Option<String> {
        let recompiled = || format!("{} has been compiled differently", now.stamp.name);
        self.stamp.change_to(&now.stamp).or_else(|| (self.code != now.code).then(recompiled))
    }
}

/// The builds of a game and its mods, as two consoles must share them to run the same frames alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Builds {
    /// The console's built-ins and its own pit code.
    engine: Hash,
    /// The files of the game that were built again for `$inside`.
    opened: Hash,
    pub game: Build,
    pub mods: Vec<Build>,
}

impl Builds {
    pub fn of(lineup: &Lineup) -> Builds {
        let mods = lineup.mods.mods.iter().map(|loaded| Build::of(&loaded.cart)).collect();
        let opened =
            lineup.mods.opened.values().fold(Hasher::default(), |hasher, file| hasher.part(&file.pool[..])).finish();
        Builds { engine: hash_of_engine(&lineup.game), opened, game: Build::of(&lineup.game), mods }
    }

    /// How those of `lineup` differ from these, as a sentence for each.
    pub fn differences(&self, lineup: &Lineup) -> Vec<String> {
        let now = Builds::of(lineup);
        if self.game.stamp.name != now.game.stamp.name {
            return vec![format!("it is of {}, not {}", self.game.stamp.name, now.game.stamp.name)];
        } else if self.engine != now.engine {
            return vec!["another version of the console made it".into()];
        }
        let find = |builds: &[Build], name: &str| builds.iter().position(|build| build.stamp.name == name);
        let mut differences = Vec::from_iter(self.game.change_to(&now.game));
        for then in &self.mods {
            differences.extend(match find(&now.mods, &then.stamp.name) {
                Some(at) => then.change_to(&now.mods[at]),
                None => Some(format!("it has the mod {}, which is not loaded now", then.stamp.name)),
            });
        }
        let added = now.mods.iter().filter(|now| find(&self.mods, &now.stamp.name).is_none());
        differences.extend(added.map(|now| format!("it does not have the mod {}", now.stamp.name)));
        if differences.is_empty() && self.opened != now.opened {
            differences.push("mods have reached inside other parts of the game".into());
        }
        differences
    }

    pub fn names_of_mods(&self) -> Vec<String> {
        self.mods.iter().map(|build| build.stamp.name.clone()).collect()
    }
}

impl SaveState {
    pub fn size(&self) -> (u32, u32) {
        self.size
    }

    /// What was on the screen, as RGBA.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        Self::wrap(&self.contents())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<SaveState, StateError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(StateError::NotAState)?;
        let (version, rest) = rest.split_first_chunk().ok_or(StateError::Garbled)?;
        if u32::from_le_bytes(*version) != VERSION {
            return Err(StateError::Version(u32::from_le_bytes(*version)));
        }
        let (packed, hash) = rest.split_last_chunk().ok_or(StateError::Garbled)?;
        if Hash::of(&bytes[..bytes.len() - hash.len()]) != Hash(*hash) {
            return Err(StateError::Garbled);
        }
        let mut contents = Vec::new();
        let unpacked = DeflateDecoder::new(packed).take(STATE_LIMIT as u64).read_to_end(&mut contents);
        unpacked.map_err(|_| StateError::Garbled)?;
        Self::from_contents(&contents)
    }

    /// What a file holds under its compression and its hash. A fuzzer gets nowhere unless it works on this.
    pub fn contents(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a state is plain data")
    }

    pub fn from_contents(contents: &[u8]) -> Result<SaveState, StateError> {
        let state: SaveState = postcard::from_bytes(contents).map_err(|_| StateError::Garbled)?;
        let (width, height) = state.size;
        let has_picture = u128::from(width) * u128::from(height) * 4 == state.pixels.len() as u128;
        if has_picture && !state.pixels.is_empty() && state.frames < 1 << 48 {
            Ok(state)
        } else {
            Err(StateError::Garbled)
        }
    }

    /// The file for some contents.
    pub fn wrap(contents: &[u8]) -> Vec<u8> {
        let mut bytes = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
        DeflateEncoder::new(contents, Compression::new(2)).read_to_end(&mut bytes).expect("memory can be read");
        bytes.extend(Hash::of(&bytes).0);
        bytes
    }
}
