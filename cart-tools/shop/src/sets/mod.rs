//! A profile as one file for a friend: the mods themselves, their order and their settings. It holds no grants, and
//! no address that the console would go to.

mod file;

pub(crate) use file::is_set;

use crate::build::BUNDLED;
use crate::change::Change;
use crate::disk::{Access, BUFFER_BYTES, Staged, Worth};
use crate::failure::{Context, Result, fail};
use crate::install::{Assessor, Offer, Pick, Provenance};
use crate::jobs::Sets;
use crate::library::Values;
use crate::library::{Library, Profile, Shelved};
use crate::mods::profile;
use crate::mounts::Download;
use crate::packages::Held;
use file::{Contents, Enclosed, Member};
use sandpit_cart::Identity;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

const MAX_MODS: usize = 10_000;
const MAX_NAME_CHARACTERS: usize = 200;
/// How the origin of a package with no signature begins.
const PLACES: [&str; 4] = ["path:", "git:", "web:", "blake2:"];

/// What a set decides, beyond which packages are installed.
#[derive(Clone)]
pub struct Arrangement {
    pub name: String,
    pub game: String,
    /// The mods that are on now, and will not be.
    pub switched_off: Vec<String>,
    /// In load order.
    mods: Vec<(Identity, Values)>,
}

impl Arrangement {
    fn apply(&self, library: &mut Library) {
        self.switched_off.iter().for_each(|name| _ = library.enabled.remove(name));
        library.enabled.extend(self.names());
        library.order.insert(self.game.clone(), self.names().collect());
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.mods.iter().map(|(identity, _)| identity.name.clone())
    }
}

impl Sets<'_> {
    /// Writes a profile's mods as they are installed now, and returns their names in load order.
    pub fn export(&self, game: &str, name: &str, out: &Path) -> Result<Vec<String>> {
        let shop = self.shop;
        let library = self.shop.library()?;
        let Profile { enabled, order, settings } = profile(&library, game, name)?;
        let mut names = shop.mods().sorted(&library, game, order);
        names.retain(|name| enabled.contains(name));
        if let Some(gone) = enabled.difference(&names.iter().cloned().collect()).next() {
            fail!("the profile {name} has {gone}, which is no longer installed"; "install it, or save the profile again");
        }
        let mut mods = Vec::new();
        let mut carts = Vec::new();
        for Shelved { about, source } in shop.mods().mods_among(&library, game, &names) {
            let mut cart = None;
            if let Some(hash) = source.cart() {
                shop.installer().mend(hash);
                let bytes = shop
                    .store
                    .get(hash)
                    .ok_or("it is missing from the store, or damaged")
                    .cannot("copy", &about.name)?;
                cart = Some(Enclosed { hash, size: bytes.len() as u64 });
                carts.push(bytes);
            }
            let settings =
                settings.get(&about.name).cloned().map_or_else(|| shop.settings_of(&about.identity()), Ok)?;
            mods.push(Member { name: about.name, origin: about.origin, cart, settings });
        }
        let game_version = shop.find(&library, game).map(|found| found.about.version);
        let contents = Contents { name: name.to_owned(), game: game.to_owned(), game_version, mods };
        let staged = Staged::beside(out, Access::Usual).cannot("write", out)?;
        let write = || {
            let mut file = staged.writer();
            contents.write(&mut file)?;
            carts.iter().try_for_each(|cart| file.write_all(cart))?;
            file.flush()
        };
        write().cannot("write", out)?;
        staged.place(out, Worth::Precious).cannot("write", out).map(|()| names)
    }

    /// Takes a set's carts into the store, and works out what making it the active set would mean. It asks no host.
    pub fn offer(&self, path: &Path) -> Result<Offer> {
        let shop = self.shop;
        let label = path.display().to_string();
        let hold = Arc::new(shop.store.hold()?);
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, File::open(path).cannot("read", path)?);
        let Contents { name, game, game_version, mods } = Contents::read(&mut reader, &label)?;
        let names: BTreeSet<&String> = mods.iter().map(|member| &member.name).collect();
        if mods.len() > MAX_MODS {
            fail!("{label} has more than {MAX_MODS} mods");
        } else if names.len() < mods.len() || !crate::manifest::is_package_name(&game) || name.trim().is_empty() {
            fail!("{label} is damaged: it names a mod twice, or lacks its own name or its game's");
        }
        let library = shop.library()?;
        let on = shop.mods().mods_among(&library, &game, &library.enabled).into_iter().map(|found| found.about.name);
        let switched_off = on.filter(|name| !names.contains(name)).collect();
        let name = name.trim().chars().take(MAX_NAME_CHARACTERS).collect();
        let mut set = Arrangement { name, game: game.clone(), switched_off, mods: Vec::new() };

        let mut remarks = Vec::new();
        let here = shop.find(&library, &game).map(|found| found.about.version);
        if let Some((theirs, ours)) = game_version.zip(here).filter(|(theirs, ours)| theirs != ours) {
            remarks.push(format!("the set was made with {game} {theirs}, and you have {ours}"));
        }
        let mut picks = Vec::new();
        for member in mods {
            let found = match member.cart {
                Some(cart) => self.take_in(&mut reader, cart, &member, &label)?.shelved(),
                None => match shop.find(&library, &member.name) {
                    Some(found) => found,
                    None => fail!("{label} has {}, which comes with its maker's console but not this one", member.name),
                },
            };
            if found.about.game.as_ref() != Some(&game) {
                fail!("{label} is refused: {} is not a mod of {game}", member.name);
            } else if member.cart.is_none() && found.about.origin != BUNDLED {
                remarks.push(format!("the set has the bundled {}, and yours stands in for that", member.name));
            }
            set.mods.push((found.about.identity(), shop.allowed_settings(&found, member.settings)));
            picks.push(pick(&library, found));
        }
        let mut arranged = library.clone();
        set.apply(&mut arranged);
        let assessed = Assessor::new(shop, &library)?.assess(picks, Some(arranged)).map_err(|blamed| blamed.failure)?;
        remarks.extend(assessed.remarks);
        Ok(Offer {
            steps: assessed.steps,
            remarks,
            held_back: Vec::new(),
            troubles: Vec::new(),
            set: Some(set),
            _hold: hold,
        })
    }

    fn take_in(&self, reader: &mut impl Read, cart: Enclosed, member: &Member, set: &str) -> Result<Held> {
        let packages = self.shop.packages();
        let label = format!("{} in {set}", member.name);
        let download =
            Download { label: label.clone(), size: Some(cart.size), reader: Box::new(reader.take(cart.size)) };
        let staged = self.shop.mounts().receive(download)?;
        if staged.size().cannot("read", &label)? < cart.size {
            fail!("{set} is cut short, in the middle of {}", member.name; "get a fresh copy of it");
        }
        packages.admit(staged, &label, Some(cart.hash))?;
        let place = PLACES.iter().any(|place| member.origin.starts_with(place)).then(|| member.origin.clone());
        let held = packages.held(cart.hash, place)?;
        if held.manifest.name != member.name || held.origin != member.origin {
            fail!(
                "{set} is refused: it lists {} from {}, but that cart is {} from {}",
                member.name,
                member.origin,
                held.manifest.name,
                held.origin
            );
        }
        Ok(held)
    }

    /// Keeps what the set is about to change as a profile, so that the player can go back to it.
    pub(crate) fn keep_what_was(&self, change: &mut Change, set: &Arrangement) -> Result<()> {
        let mut before = self.shop.mods().present_profile(&change.library, &set.game);
        for (identity, values) in &set.mods {
            let own = self.shop.settings_of(identity)?;
            let is_installed = self.shop.find(&change.library, &identity.name).is_some();
            before.settings.extend((own != *values && is_installed).then(|| (identity.name.clone(), own)));
        }
        let is_same = before.enabled == set.names().collect() && before.order.iter().cloned().eq(set.names());
        if !before.settings.is_empty() || !is_same && !before.enabled.is_empty() {
            add_profile(&mut change.library, &set.game, &format!("before {}", set.name), before);
        }
        Ok(())
    }

    pub(crate) fn arrange(&self, change: &mut Change, set: &Arrangement) {
        set.apply(&mut change.library);
        change.settings.extend(set.mods.iter().cloned());
        let profile = self.shop.mods().present_profile(&change.library, &set.game);
        add_profile(&mut change.library, &set.game, &set.name, profile);
    }
}

fn pick(library: &Library, found: Shelved) -> Pick {
    let entry = library.packages.get(&found.about.name).filter(|entry| entry.about.origin == found.about.origin);
    let is_known = entry.is_some_and(|entry| {
        let mut carts = entry.kept.iter().map(|kept| kept.cart).chain([entry.cart]);
        !entry.is_unproven() && carts.any(|cart| Some(cart) == found.source.cart())
    });
    Pick {
        provenance: entry.map_or(Provenance::Mounts, |entry| entry.provenance()),
        listing: None,
        original: None,
        pin: entry.and_then(|entry| entry.pin()).filter(|pin| pin.matches(&found.about.semver())),
        is_on: true,
        needed_by: None,
        is_unproven: found.about.is_unsigned() && !is_known,
        found,
    }
}

/// Under another name if a different profile has this one.
fn add_profile(library: &mut Library, game: &str, name: &str, profile: Profile) {
    let profiles = library.profiles.entry(game.to_owned()).or_default();
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
    let free = names.find(|name| profiles.get(name).is_none_or(|other| *other == profile));
    profiles.extend(free.map(|name| (name, profile)));
}
