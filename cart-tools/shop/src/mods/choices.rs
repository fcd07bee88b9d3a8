//! The player's choices among a game's mods: which are on, their order, and named profiles of both.

use super::order::{Wanted, Web};
use crate::change::Change;
use crate::failure::{Failure, Result, fail};
use crate::jobs::Mods;
use crate::library::{About, Library, Profile};
use sandpit_report::{Diagnostic, did_you_mean};
use std::collections::{BTreeMap, HashSet};

impl Mods<'_> {
    /// Turns on a mod and the installed mods that it requires, and returns those of them that were off.
    /// That says nothing of whether it can load; [`Self::faults`] does.
    pub fn enable(&self, name: &str) -> Result<Vec<String>> {
        let mut also = Vec::new();
        self.shop.edit_library(|library| {
            let about = self.mod_named(library, name)?;
            library.enabled.insert(about.name.clone());
            let mut seen = HashSet::from([about.name]);
            let mut required = about.requires;
            while let Some(name) = required.pop() {
                let found = self.shop.find(library, &name).filter(|found| found.about.game == about.game);
                if let Some(found) = found.filter(|_| seen.insert(name.clone())) {
                    also.extend(library.enabled.insert(name.clone()).then_some(name));
                    required.extend(found.about.requires);
                }
            }
            Ok(())
        })?;
        Ok(also)
    }

    pub fn disable(&self, name: &str) -> Result<()> {
        self.shop.edit_library(|library| self.mod_named(library, name).map(|_| _ = library.enabled.remove(name)))
    }

    fn mod_named(&self, library: &Library, name: &str) -> Result<About> {
        let about = self.shop.require(library, name)?.about;
        if about.game.is_none() {
            fail!("{name} is a game, not a mod");
        }
        Ok(about)
    }

    /// The enabled mods that require this one.
    pub fn dependents(&self, name: &str) -> Result<Vec<String>> {
        let library = self.shop.library()?;
        let enabled =
            library.enabled.iter().filter_map(|other| self.shop.find(&library, other)).map(|found| found.about);
        Ok(enabled
            .filter(|about| about.requires.iter().any(|required| required == name))
            .map(|about| about.name)
            .collect())
    }

    /// All of a game's mods, on or off, as they would load if the player preferred this order.
    pub(crate) fn sorted(&self, library: &Library, game: &str, preferred: &[String]) -> Vec<String> {
        let mods = self.shop.shelved(library).into_iter().filter(|found| found.about.game.as_deref() == Some(game));
        let mods: Vec<_> = mods.map(|found| (self.shop.manifest_of(&found), found.about.name)).collect();
        let wanted = mods.iter().map(|(manifest, name)| Wanted {
            name,
            manifest: manifest.as_ref().and_then(|manifest| Some((&manifest.version, manifest.modifies.as_ref()?))),
        });
        let (placed, stuck) = Web::new(&wanted.collect::<Vec<_>>()).sort(preferred);
        placed.into_iter().chain(stuck).map(|at| mods[at].1.clone()).collect()
    }

    /// All of a game's mods, on or off, in load order.
    pub fn order(&self, game: &str) -> Result<Vec<String>> {
        let library = self.shop.library_or_empty();
        Ok(self.sorted(&library, game, library.order_of(game)))
    }

    /// Puts the named mods in this order, in the places that they have between them. None goes back to order by name.
    pub fn reorder(&self, game: &str, order: &[String]) -> Result<()> {
        self.shop.edit_library(|library| {
            let mut wanted =
                if order.is_empty() { Vec::new() } else { self.sorted(library, game, library.order_of(game)) };
            let (known, mut named): (HashSet<&String>, _) = (wanted.iter().collect(), HashSet::new());
            for name in order {
                if !known.contains(name) {
                    return Err(Diagnostic::error(format!("{game} has no mod called {name}"))
                        .maybe_help(did_you_mean(name, &wanted))
                        .into());
                } else if !named.insert(name) {
                    return Err(Failure::usage(Diagnostic::error(format!("{name} is named twice"))));
                }
            }
            wanted
                .iter_mut()
                .filter(|name| named.contains(&**name))
                .zip(order)
                .for_each(|(place, name)| place.clone_from(name));
            // Each mod that was not named goes as early as it can, so that only a dependency can stand in the way.
            let strictly: Vec<String> =
                wanted.iter().filter(|name| !named.contains(name)).chain(order).cloned().collect();
            let possible = self.sorted(library, game, &strictly);
            if let Some((first, late)) =
                possible.iter().filter(|name| named.contains(name)).zip(order).find(|(got, asked)| got != asked)
            {
                fail!("{late} cannot load before {first}: a mod comes after the mods that it depends on");
            }
            let keeps_order = self.sorted(library, game, &wanted).iter().filter(|name| named.contains(name)).eq(order);
            library.order.insert(game.to_owned(), if keeps_order { wanted } else { possible });
            Ok(())
        })
    }

    pub fn profiles(&self, game: &str) -> Result<Vec<String>> {
        Ok(self.shop.library()?.profiles.remove(game).unwrap_or_default().into_keys().collect())
    }

    /// Remembers which of a game's mods are on, and their order.
    pub fn save_profile(&self, game: &str, name: &str) -> Result<()> {
        if name.trim().is_empty() {
            return Err(Failure::usage(Diagnostic::error("a profile needs a name")));
        }
        self.shop.edit_library(|library| {
            let profile = self.present_profile(library, game);
            library.profiles.entry(game.to_owned()).or_default().insert(name.to_owned(), profile);
            Ok(())
        })
    }

    /// Returns the profile's mods that are no longer installed.
    pub fn use_profile(&self, game: &str, name: &str) -> Result<Vec<String>> {
        let mut change = Change::begin(self.shop)?;
        let library = &mut change.library;
        let Profile { mut enabled, order, settings } = profile(library, game, name)?.clone();
        for found in self.mods_among(library, game, &library.enabled) {
            library.enabled.remove(&found.about.name);
        }
        for found in self.mods_among(library, game, &enabled) {
            library.enabled.extend(enabled.take(&found.about.name));
        }
        library.order.insert(game.to_owned(), order);
        for (name, values) in settings {
            change.settings.extend(self.shop.find(library, &name).map(|found| (found.about.identity(), values)));
        }
        change.commit().map(|()| enabled.into_iter().collect())
    }

    pub(crate) fn present_profile(&self, library: &Library, game: &str) -> Profile {
        let enabled = self.mods_among(library, game, &library.enabled).into_iter().map(|found| found.about.name);
        Profile { enabled: enabled.collect(), order: library.order_of(game).to_vec(), settings: BTreeMap::new() }
    }

    pub fn remove_profile(&self, game: &str, name: &str) -> Result<()> {
        self.shop.edit_library(|library| {
            profile(library, game, name)?;
            library.profiles.entry(game.to_owned()).or_default().remove(name);
            Ok(())
        })
    }
}

pub(crate) fn profile<'a>(library: &'a Library, game: &str, name: &str) -> Result<&'a Profile> {
    let profiles = library.profiles.get(game);
    profiles.and_then(|profiles| profiles.get(name)).ok_or_else(|| {
        let nearest = did_you_mean(name, profiles.into_iter().flat_map(|profiles| profiles.keys()));
        let error = Diagnostic::error(format!("{game} has no profile called {name}"));
        let game = crate::shell_word(game);
        let name = crate::shell_word(name);
        error
            .help(format!("to make it of the mods that are on now: sandpit mod profile save {game} {name}"))
            .maybe_help(nearest)
            .into()
    })
}
