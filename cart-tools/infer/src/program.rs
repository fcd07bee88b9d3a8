//! All that inference reads, gathered beforehand by whoever knows where the files are.

use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Default)]
pub struct Program {
    /// The first is the one whose slips are wanted.
    pub packages: Vec<Package>,
    pub sources: Vec<Source>,
    /// The sources that are run for their own sake, a game's before its mod's.
    pub roots: Vec<usize>,
    /// If the first package is a mod and its game is at hand, the game's package.
    pub game: Option<usize>,
    /// What the first package does to its game's data.
    pub patches: Vec<Patch>,
    /// Whether code that is not here works on the same values, as a library's users and a mod's fellows do.
    pub has_strangers: bool,
}

#[derive(Default)]
pub struct Package {
    pub name: String,
    /// The names of its assets. This and the next two are `None` where they cannot all be known.
    pub assets: Option<Vec<String>>,
    pub settings: Option<Vec<String>>,
    /// The actions that manifests add to the built-in ones.
    pub actions: Option<Vec<String>>,
    /// By name, the data assets that the sources ask for.
    pub data: BTreeMap<String, Data>,
}

pub struct Source {
    pub package: usize,
    /// As messages name it.
    pub label: String,
    /// As its game would `use` it. A mod's sources have none while its game is here.
    pub name: Option<String>,
    /// `None` for one that is no file of its own.
    pub path: Option<PathBuf>,
    pub text: String,
    /// The source that each name given to `use` leads to.
    pub imports: BTreeMap<String, usize>,
}

/// A data file as it is written, and what it holds.
pub struct Data {
    pub label: String,
    pub text: String,
    pub value: Value,
}

/// A mod's patch. What it leaves is among the game's [`Package::data`].
pub struct Patch {
    pub asset: String,
    pub label: String,
    pub text: String,
    pub before: Value,
}

impl Program {
    /// One text that belongs to no package.
    pub fn alone(label: &str, text: &str) -> Self {
        let source = Source {
            package: 0,
            label: label.into(),
            name: None,
            path: None,
            text: text.into(),
            imports: BTreeMap::new(),
        };
        let packages = vec![Package::default()];
        Self { packages, sources: vec![source], roots: vec![0], has_strangers: true, ..Self::default() }
    }

    /// The package that holds an asset which `asker` names, and its name there. `None` if that is not at hand.
    pub fn owner_of_asset<'n>(&self, asker: usize, name: &'n str) -> Option<(usize, &'n str)> {
        let Some((owner, within)) = name.split_once(':') else { return Some((asker, name)) };
        let owner = [0].into_iter().chain(self.game).find(|&package| self.packages[package].name == owner)?;
        Some((owner, within))
    }
}
