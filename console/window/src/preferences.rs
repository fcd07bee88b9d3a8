//! What the player has chosen for the window, kept as `window.toml` in the console's home.

use crate::controls::Remaps;
use crate::scaling::Scaling;
use sandpit_report::{Diagnostic, Place};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

const FILE: &str = "window.toml";
const VERSION: u32 = 1;

pub(crate) const FULL_VOLUME: u8 = 100;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    version: u32,
    pub scaling: Scaling,
    pub full_screen: bool,
    pub crt: bool,
    pub volume: u8,
    /// By game.
    pub controls: BTreeMap<String, Remaps>,
    /// The home, and these choices as they were last read or written. `None` when the file could not be read, so that
    /// it is never written over.
    #[serde(skip)]
    kept: Option<(PathBuf, Table)>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            scaling: Scaling::default(),
            full_screen: false,
            crt: false,
            volume: FULL_VOLUME,
            controls: BTreeMap::new(),
            kept: None,
        }
    }
}

impl Preferences {
    pub fn load(home: &Path) -> Result<Self, Diagnostic> {
        let file = home.join(FILE);
        let name = file.display().to_string();
        let unreadable = |cause: &str, place| {
            Diagnostic::warning(format!("the window's settings cannot be read: {cause}"))
                .at(place)
                .help("mend or delete the file; until then the defaults apply, and changes are not kept")
        };
        let text = match std::fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| unreadable(&error.to_string(), Place::file(&name)))?,
        };
        let preferences: Self = toml::from_str(&text)
            .map_err(|error| unreadable(error.message(), Place::new(&name, &text, error.span().unwrap_or(0..0))))?;
        if preferences.version > VERSION {
            return Err(unreadable("a newer Sandpit wrote them", Place::file(&name)));
        }
        Ok(Self { kept: Some((home.into(), preferences.table()?)), ..preferences })
    }

    /// Writes only what has changed here, since another console may have changed the rest.
    pub fn save(&mut self) -> Result<(), Diagnostic> {
        let now = self.table()?;
        let Some((home, before)) = &mut self.kept else { return Ok(()) };
        let mut merged = Self::load(home)?.table()?;
        carry_over(before, &now, &mut merged);
        sandpit_session::files::keep(&home.join(FILE), merged.to_string().as_bytes())?;
        *before = now;
        Ok(())
    }

    fn table(&self) -> Result<Table, Diagnostic> {
        Table::try_from(self).map_err(|error| Diagnostic::error(error.to_string()))
    }
}

/// Makes in `onto` the changes that lead from `before` to `now`.
fn carry_over(before: &Table, now: &Table, onto: &mut Table) {
    onto.retain(|key, _| now.contains_key(key) || !before.contains_key(key));
    for (key, value) in now.iter().filter(|&(key, value)| before.get(key) != Some(value)) {
        match (before.get(key), value, onto.get_mut(key)) {
            (Some(Value::Table(before)), Value::Table(now), Some(Value::Table(onto))) => carry_over(before, now, onto),
            _ => _ = onto.insert(key.clone(), value.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_come_back() {
        let home = tempfile::tempdir().unwrap();
        let mut preferences = Preferences::load(home.path()).unwrap();
        preferences.scaling = Scaling::Fit;
        preferences.crt = true;
        preferences.volume = 30;
        preferences.save().unwrap();
        assert_eq!(Preferences::load(home.path()).unwrap(), preferences);
    }

    #[test]
    fn two_consoles_keep_each_others_choices() {
        let home = tempfile::tempdir().unwrap();
        let [mut first, mut second] = [(); 2].map(|()| Preferences::load(home.path()).unwrap());
        first.volume = 30;
        first.controls.insert("moth".into(), Remaps::default());
        second.crt = true;
        second.controls.insert("pond".into(), Remaps::default());
        first.save().and_then(|()| second.save()).unwrap();
        first.controls.clear();
        first.save().unwrap();
        let both = Preferences::load(home.path()).unwrap();
        assert_eq!((both.volume, both.crt, Vec::from_iter(both.controls.into_keys())), (30, true, vec!["pond".into()]));
    }

    #[test]
    fn a_file_saved_by_notepad_is_read() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("window.toml"), "\u{feff}version = 1\r\ncrt = true\r\n").unwrap();
        assert!(Preferences::load(home.path()).unwrap().crt);
    }

    #[test]
    fn a_damaged_or_newer_file_is_refused_by_name() {
        let home = tempfile::tempdir().unwrap();
        for (text, said) in [("version = 1\ncrt = 7", "window.toml:2"), ("version = 2", "newer")] {
            std::fs::write(home.path().join("window.toml"), text).unwrap();
            let report = Preferences::load(home.path()).unwrap_err().to_string();
            assert!(report.contains(said), "{report}");
        }
    }
}
