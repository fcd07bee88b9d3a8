//! `$assets`: finds an asset's bytes among the game's and the mods' carts, and loads each once for whoever asks.

use std::collections::BTreeMap;
use std::sync::Arc;

use sandpit_cart::{AssetKind, AssetName, Bytes, Cart, PackageId};
use sandpit_library::json::parse_stone;
use sandpit_mixer::{Cost, Sound};
use sandpit_report::did_you_mean;
use sandpit_vm::{Cx, ErrorKind, Handle, IntoValue, Opaque, Raised, Result, Root, Text, Value};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::audio::SOUND;
use crate::packages::{Caller, Directory, Packages};

/// No file has a longer path.
const LONGEST_NAME: usize = 4096;
/// What it costs to read data as a synth patch.
const STEPS_PER_PATCH_BYTE: usize = 8;

/// Where an asset is, once any `package:` in its name has been followed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    pub entry: usize,
    package: PackageId,
    name: String,
    kind: AssetKind,
}

/// Each realm gets values of its own, so that what a mod loads counts as its memory and goes when it does.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Request {
    pub realm: u32,
    pub address: Address,
    /// The bits of a font's size.
    size: Option<u64>,
    /// Whether data is to be read as a sprite sheet.
    is_sheet: bool,
}

#[derive(Clone)]
pub struct Loaded {
    pub bytes: Bytes,
    /// A map has none, since each call makes a new one.
    pub root: Option<Root>,
}

impl Directory {
    /// Any sound can be played as music, and any music as a sound. A patch is data, which mods may have edited.
    pub fn bytes(&self, address: &Address) -> Option<Bytes> {
        let entry = &self.entries[address.entry];
        let kinds: &[AssetKind] = match &address.kind {
            AssetKind::Sound => &[AssetKind::Sound, AssetKind::Music, AssetKind::Data],
            AssetKind::Music => &[AssetKind::Music, AssetKind::Sound],
            kind => std::slice::from_ref(kind),
        };
        let changed = |&kind| {
            let name = AssetName { owner: entry.name.clone(), name: address.name.clone(), kind };
            self.changed.get(&name).filter(|_| address.package == PackageId::ROOT).cloned()
        };
        let original = |&kind| entry.cart.asset(address.package, &address.name, kind);
        kinds.iter().find_map(changed).or_else(|| kinds.iter().find_map(original))
    }

    /// Every asset that a caller can name, its own first. A dependency sees only its own.
    fn names(&self, caller: Caller) -> Vec<(String, AssetKind)> {
        let own = self.entries[caller.entry].cart.assets(caller.package).map(|(name, kind)| (name.into(), kind));
        let others = self.entries.iter().enumerate().filter(|&(position, entry)| {
            entry.is_present && position != caller.entry && caller.package == PackageId::ROOT
        });
        let others = others.flat_map(|(_, entry)| {
            entry.cart.assets(PackageId::ROOT).map(move |(name, kind)| (format!("{}:{name}", entry.name), kind))
        });
        own.chain(others).collect()
    }
}

/// One call's asset, as found.
struct Found {
    request: Request,
    bytes: Bytes,
}

fn find(cx: &mut Cx, caller: Caller, name: &str, kind: AssetKind) -> Result<Found> {
    if name.len() > LONGEST_NAME {
        return Err(cx.raise(ErrorKind::Range, format!("an asset's name cannot be longer than {LONGEST_NAME} bytes")));
    }
    // Systems and keyboards differ in how they spell an accented letter. A cart has the composed form.
    let composed: String;
    let name = if name.is_ascii() {
        name
    } else {
        cx.charge(10 * name.len())?;
        composed = name.nfc().collect();
        &composed
    };
    let directory = Packages::of(cx)?.directory.clone();
    let directory = directory.read();
    let address = match name.split_once(':').and_then(|(owner, path)| Some((directory.position_of(owner)?, path))) {
        Some((entry, path)) => Address { entry, package: PackageId::ROOT, name: path.into(), kind },
        None => Address { entry: caller.entry, package: caller.package, name: name.into(), kind },
    };
    match directory.bytes(&address) {
        Some(bytes) => {
            Ok(Found { request: Request { realm: caller.realm, address, size: None, is_sheet: false }, bytes })
        }
        None => Err(missing(cx, &directory, caller, name, kind)),
    }
}

#[cold]
fn missing(cx: &mut Cx, directory: &Directory, caller: Caller, name: &str, kind: AssetKind) -> Raised {
    let known = directory.names(caller);
    if let Err(halted) = cx.charge(known.len() * (200 + 10 * name.len())) {
        return halted;
    }
    let bare = name.trim_start_matches("assets/");
    let bare = bare.rsplit_once('.').map_or(bare, |(stem, _)| stem);
    let of_kind = || known.iter().filter(|(_, other)| *other == kind).map(|(name, _)| name.as_str());
    let absent = name.split_once(':').map(|(owner, _)| owner).filter(|owner| directory.named(owner).is_none());
    let help = if let Some(owner) = absent {
        Some(format!("the mod {owner} is off, or not installed; a mod that needs it names it under `requires`"))
    } else if let Some(meant) = of_kind().find(|known| known.rsplit(':').next() == Some(bare)) {
        Some(format!("did you mean `{meant}`?"))
    } else if let Some((_, other)) = known.iter().find(|(known, _)| known == name) {
        Some(format!("load it with $assets.{}", other.name()))
    } else {
        did_you_mean(name, of_kind())
    };
    let raised = cx.raise(ErrorKind::Io, format!("there is no {} named `{name}` among the assets", kind.name()));
    cx.with_help(raised, help.unwrap_or("an asset's name is its path under assets/, without the extension".into()))
}

impl Found {
    fn once<'v>(
        self,
        cx: &mut Cx<'v>,
        load: impl FnOnce(&mut Cx<'v>, &Found) -> Result<Value<'v>>,
    ) -> Result<Value<'v>> {
        if let Some(root) = Packages::of(cx)?.loaded.as_ref().and_then(|loaded| loaded.get(&self.request)?.root) {
            return Ok(cx.rooted(root));
        }
        let value = load(cx, &self)?;
        let root = cx.root(value);
        self.remember(cx, Some(root)).map(|()| value)
    }

    fn remember(self, cx: &mut Cx, root: Option<Root>) -> Result<()> {
        let loaded = Arc::make_mut(Packages::of(cx)?.loaded.get_or_insert_default());
        loaded.insert(self.request, Loaded { bytes: self.bytes, root });
        Ok(())
    }
}

fn find_for(cx: &mut Cx, this: Handle, name: Text, kind: AssetKind) -> Result<Found> {
    let caller = Caller::of(cx, this)?;
    find(cx, caller, name.as_str(), kind)
}

fn load_image<'v>(cx: &mut Cx<'v>, found: &Found) -> Result<Value<'v>> {
    sandpit_screen::load_image(cx, &found.bytes)
}

pub fn image<'v>(cx: &mut Cx<'v>, this: Handle, name: Text) -> Result<Value<'v>> {
    find_for(cx, this, name, AssetKind::Image)?.once(cx, load_image)
}

pub fn sheet<'v>(cx: &mut Cx<'v>, this: Handle, name: Text) -> Result<Value<'v>> {
    let mut found = find_for(cx, this, name, AssetKind::Data)?;
    found.request.is_sheet = true;
    found.once(cx, |cx, Found { request, bytes }| {
        let Address { entry, package, name, .. } = &request.address;
        sandpit_screen::load_sheet(cx, name, bytes, |cx, written| {
            let directory = Packages::of(cx)?.directory.read();
            let is_there = |name: &String| {
                directory.bytes(&Address { name: name.clone(), kind: AssetKind::Image, ..request.address }).is_some()
            };
            let image = image_names(name, written.unwrap_or(name)).into_iter().find(is_there);
            drop(directory);
            let owner = Caller { realm: request.realm, entry: *entry, package: *package };
            find(cx, owner, image.as_ref().unwrap_or(name), AssetKind::Image)?.once(cx, load_image)
        })
    })
}

/// What a sheet's image may be called. It lies beside the JSON, and keeps its extension if its source lies there too.
fn image_names(sheet: &str, written: &str) -> Vec<String> {
    let folder = &sheet[..sheet.rfind('/').map_or(0, |slash| slash + 1)];
    let file: String = written.rsplit(['/', '\\']).next().unwrap_or(written).nfc().collect();
    let stem = file.rsplit_once('.').map_or(&*file, |(stem, _)| stem);
    vec![format!("{folder}{file}"), format!("{folder}{stem}"), format!("{sheet}.png")]
}

pub fn font<'v>(cx: &mut Cx<'v>, this: Handle, name: Text, size: Option<f64>) -> Result<Value<'v>> {
    let mut found = find_for(cx, this, name, AssetKind::Font)?;
    found.request.size = size.map(f64::to_bits);
    found.once(cx, |cx, found| sandpit_screen::load_font(cx, &found.bytes, size))
}

pub fn map<'v>(cx: &mut Cx<'v>, this: Handle, name: Text, level: Option<Text>) -> Result<Value<'v>> {
    let found = find_for(cx, this, name, AssetKind::Map)?;
    let Address { entry, package, .. } = found.request.address;
    let owner = Caller { realm: found.request.realm, entry, package };
    let map = sandpit_screen::load_map(cx, &found.bytes, level.map(Text::as_str), &mut |cx, tileset| {
        // A mod's map may be drawn with the game's tiles.
        let directory = Packages::of(cx)?.directory.read();
        let own = Address { entry, package, name: tileset.into(), kind: AssetKind::Image };
        let game =
            directory.entries.iter().rposition(|entry| entry.realm == 0).filter(|_| directory.bytes(&own).is_none());
        drop(directory);
        let holder = game.map_or(owner, |entry| Caller { entry, package: PackageId::ROOT, ..owner });
        find(cx, holder, tileset, AssetKind::Image)?.once(cx, load_image)
    })?;
    found.remember(cx, None).map(|()| map)
}

pub fn data<'v>(cx: &mut Cx<'v>, this: Handle, name: Text) -> Result<Value<'v>> {
    find_for(cx, this, name, AssetKind::Data)?
        .once(cx, |cx, found| parse_stone(cx, &String::from_utf8_lossy(&found.bytes)))
}

pub fn sound<'v>(cx: &mut Cx<'v>, this: Handle, name: Text) -> Result<Value<'v>> {
    find_for(cx, this, name, AssetKind::Sound)?.once(cx, load_sound)
}

pub fn music<'v>(cx: &mut Cx<'v>, this: Handle, name: Text) -> Result<Value<'v>> {
    find_for(cx, this, name, AssetKind::Music)?.once(cx, load_sound)
}

pub fn sound_of(bytes: &Bytes) -> std::result::Result<Sound, String> {
    match serde_json::from_slice(bytes) {
        Ok(patch) => Sound::of_tone(&serde_json::from_value(patch).map_err(|error| error.to_string())?),
        Err(_) => Sound::load(Arc::new(bytes.clone())),
    }
}

/// Everyone shares one copy of a sound, so that a mod that asks for the game's music does not restart it.
fn load_sound<'v>(cx: &mut Cx<'v>, Found { request, bytes }: &Found) -> Result<Value<'v>> {
    // It is charged even if it has been loaded before, so that the steps do not depend on what other actors have done.
    let cost = Cost::of(bytes).unwrap_or(Cost { nanoseconds: bytes.len() * STEPS_PER_PATCH_BYTE, bytes: 0 });
    cx.charge(cost.nanoseconds)?;
    let shared = Packages::of(cx)?.directory.clone();
    let directory = shared.read();
    let known = directory.sound_positions.get(&request.address).copied();
    let held = directory.sound_bytes.get(&request.realm).copied().unwrap_or_default();
    // Loading can take long, and other actors must not wait for it.
    drop(directory);
    let position = match known {
        Some(position) => position,
        None => {
            cx.reserve(held.saturating_add(cost.bytes))?;
            let sound = sound_of(bytes)
                .map_err(|cause| cx.raise(ErrorKind::Io, format!("`{}` is no sound: {cause}", request.address.name)))?;
            let Directory { sounds, sound_positions, sound_bytes, .. } = &mut *shared.write();
            *sound_positions.entry(request.address.clone()).or_insert_with(|| {
                *sound_bytes.entry(request.realm).or_default() += cost.bytes;
                sounds.push(sound);
                sounds.len() - 1
            })
        }
    };
    Ok(Opaque::new(cx, &SOUND, [position as u64, 0], Value::NULL).into())
}

pub fn list<'v>(cx: &mut Cx<'v>, this: Handle, prefix: Option<Text>, kind: Option<Text>) -> Result<Vec<Value<'v>>> {
    let wanted = kind.map(|name| AssetKind::ALL.into_iter().find(|kind| kind.name() == name.as_str()).ok_or(name));
    let wanted = wanted.transpose().map_err(|name| {
        let kinds = AssetKind::ALL.map(AssetKind::name).join(", ");
        cx.raise(ErrorKind::Range, format!("the kinds of asset are {kinds}, not `{}`", name.as_str()))
    })?;
    let caller = Caller::of(cx, this)?;
    let packages = Packages::of(cx)?;
    packages.has_listed = true;
    let mut names = packages.directory.read().names(caller);
    cx.charge(100 * names.len())?;
    let prefix = prefix.map_or("", Text::as_str);
    let prefix: &str = &prefix.chars().take(LONGEST_NAME).nfc().collect::<String>();
    names.retain(|(name, kind)| {
        let path = name.split_once(':').map_or("", |(_, path)| path);
        wanted.is_none_or(|wanted| wanted == *kind) && (name.starts_with(prefix) || path.starts_with(prefix))
    });
    names.dedup_by(|one, other| one.0 == other.0);
    names.into_iter().map(|(name, _)| name.into_value(cx)).collect()
}

impl crate::Devices {
    /// The assets of this mod's own that the game has loaded.
    pub fn loaded_by_game_from(&self, name: &str) -> Vec<(String, AssetKind)> {
        let entry = self.packages.directory.read().position_of(name);
        let requests = self.packages.loaded.iter().flat_map(|loaded| loaded.keys());
        let requests = requests.filter(|request| request.realm == 0 && Some(request.address.entry) == entry);
        let mut assets: Vec<_> = requests.map(|request| (request.address.name.clone(), request.address.kind)).collect();
        // Data and maps can be unfit for a game in more ways than a picture or a sound can.
        assets.sort_by_key(|(name, kind)| (!matches!(kind, AssetKind::Data | AssetKind::Map), name.clone()));
        assets
    }
}

/// Says whether all that the game has loaded is up to date afterwards.
pub fn replace<'a>(
    cx: &mut Cx,
    carts: impl IntoIterator<Item = &'a Cart>,
    changed: BTreeMap<AssetName, Bytes>,
) -> Result<bool> {
    let Packages { directory, loaded, has_listed, .. } = Packages::of(cx)?.clone();
    let mut directory = directory.write();
    let mut is_current = true;
    directory.changed = changed;
    for cart in carts {
        let position = cart.plan().ok().and_then(|plan| directory.position_of(&plan.root().identity.name));
        let Some(entry) = position.map(|position| &mut directory.entries[position]) else { return Ok(false) };
        is_current &= !has_listed || entry.cart.assets(PackageId::ROOT).eq(cart.assets(PackageId::ROOT));
        entry.cart = cart.clone();
    }
    for (request, old) in loaded.iter().flat_map(|loaded| loaded.iter()) {
        let Some(bytes) = directory.bytes(&request.address) else { return Ok(false) };
        if *bytes != *old.bytes {
            is_current &= match (request.address.kind, old.root) {
                (AssetKind::Sound | AssetKind::Music, _) => {
                    let Ok(fresh) = sound_of(&bytes) else { return Ok(false) };
                    if let Some(&position) = directory.sound_positions.get(&request.address) {
                        directory.sounds[position] = fresh;
                    }
                    // Music that is playing would go on as it was, and is heard anew only by starting again.
                    request.address.kind == AssetKind::Sound
                }
                (AssetKind::Image, Some(root)) => sandpit_screen::refresh_image(cx, cx.rooted(root), &bytes)?,
                _ => false,
            };
        }
        Found { request: request.clone(), bytes }.remember(cx, old.root)?;
    }
    Ok(is_current)
}
