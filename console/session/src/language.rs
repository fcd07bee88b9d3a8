//! The player's language: what they have chosen for the console, and telling it to the game.

use crate::settings::{Plain, read, write};
use crate::{Launch, Session};
use sandpit_cart::PackageId;
use sandpit_phrases::Language;
use sandpit_report::Diagnostic;
use std::path::{Path, PathBuf};

const SETTING: &str = "language";
/// Where `kit/translate` looks.
const ASSET_FOLDER: &str = "languages/";

/// A package's file has a hash in its name, so none is this one.
fn path(home: &Path) -> PathBuf {
    home.join("settings/console.json")
}

/// What the player has chosen in place of the system's language.
pub fn chosen(home: &Path) -> Result<Option<Language>, Diagnostic> {
    Ok(match read(&path(home))?.values.get(SETTING) {
        Some(Plain::Text(tag)) => tag.parse().ok(),
        _ => None,
    })
}

pub fn choose(home: &Path, language: Option<&Language>) -> Result<(), Diagnostic> {
    let mut kept = read(&path(home))?;
    match language {
        Some(language) => kept.values.insert(SETTING.into(), Plain::Text(language.to_string())),
        None => kept.values.remove(SETTING),
    };
    write(&path(home), &kept)
}

impl Launch {
    /// A run with no window is in English unless told, so that it is the same on every machine.
    pub(crate) fn language(&self) -> Language {
        match &self.options.language {
            Some(language) => language.clone(),
            None if self.options.headless || self.is_trial => Language::default(),
            // The window tells the player of a file that cannot be read.
            None => chosen(&self.home).ok().flatten().unwrap_or_else(Language::of_system),
        }
    }
}

impl Session {
    /// What `--language` said, or the player has picked since.
    pub fn asked_language(&self) -> Option<&Language> {
        self.launch.options.language.as_ref()
    }

    pub fn set_language(&mut self, language: Language) {
        // A guest's game is in the host's language.
        if self.change_for_all().is_ok() {
            self.machine.set_language(language.as_str());
        }
        self.launch.options.language = Some(language);
    }

    /// Those that the game and its mods are translated into.
    pub fn languages(&self) -> Vec<Language> {
        let assets = self.machine.lineup().carts().flat_map(|cart| cart.assets(PackageId::ROOT));
        assets.filter_map(|(name, _)| name.strip_prefix(ASSET_FOLDER)?.parse().ok()).collect()
    }
}
