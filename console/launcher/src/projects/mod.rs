//! The author's own games and mods: where they are kept, and the library's screens that start and open one.

mod new_game;
mod page;
mod remix;

use crate::workshop::folder::{drafts_and_trash, move_file, unused};
pub use new_game::NewGame;
pub use page::ProjectPage;
pub use remix::Remix;
use sandpit_report::Diagnostic;
use sandpit_session::files;
use sandpit_shop::Shop;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

const MANIFEST: &str = "pit.toml";
const LARGEST_FILE: usize = 1 << 20;
const LONGEST_NAME: usize = 60;
const VERSION: u32 = 1;

#[derive(Clone)]
pub struct Own {
    pub folder: PathBuf,
    pub title: String,
    pub is_mod: bool,
    /// What a mod is for, unless its manifest cannot be read.
    pub game: Option<String>,
}

/// The games that have been opened from outside the console's home.
#[derive(Default, Serialize, Deserialize)]
struct Elsewhere {
    version: u32,
    folders: Vec<PathBuf>,
}

impl Elsewhere {
    fn file(shop: &Shop) -> PathBuf {
        shop.home().join("projects.json")
    }

    fn read(shop: &Shop) -> Result<Self, Diagnostic> {
        let file = Self::file(shop);
        if !file.exists() {
            return Ok(Self { version: VERSION, folders: Vec::new() });
        }
        let read: Self =
            serde_json::from_slice(&files::read(&file, LARGEST_FILE)?).map_err(files::cannot_read(&file))?;
        Some(read)
            .filter(|it| it.version == VERSION)
            .ok_or_else(|| files::cannot_read(&file)("it is from a later console"))
    }

    fn set(shop: &Shop, folder: &Path, is_listed: bool) -> Result<(), Diagnostic> {
        let mut elsewhere = Self::read(shop)?;
        let file = Self::file(shop);
        elsewhere.folders.retain(|known| known != folder);
        elsewhere.folders.extend(is_listed.then(|| folder.into()));
        files::keep(&file, &serde_json::to_vec_pretty(&elsewhere).map_err(files::cannot_write(&file))?)
    }
}

fn home_folder(shop: &Shop) -> PathBuf {
    shop.home().join("workshop")
}

impl Own {
    fn read(shop: &Shop, folder: PathBuf) -> Option<Self> {
        if let Ok(about) = shop.packages().about(&folder) {
            return Some(Self { folder, title: about.title, is_mod: about.game.is_some(), game: about.game });
        }
        let broken = files::read(&folder.join(MANIFEST), LARGEST_FILE).ok()?;
        let title = folder.file_name()?.to_string_lossy().into();
        Some(Self { folder, title, is_mod: String::from_utf8_lossy(&broken).contains("[mod]"), game: None })
    }

    fn is_at_home(&self, shop: &Shop) -> bool {
        self.folder.parent() == Some(&home_folder(shop))
    }
}

/// The one that was last saved in comes first.
pub fn list(shop: &Shop) -> Vec<Own> {
    let at_home = home_folder(shop).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let elsewhere = Elsewhere::read(shop).unwrap_or_default().folders;
    let mut folders: Vec<_> = at_home.chain(elsewhere).filter(|folder| folder.is_dir()).collect();
    folders.sort_by_cached_key(|folder| Reverse(folder.metadata().and_then(|it| it.modified()).ok()));
    folders.into_iter().filter_map(|folder| Own::read(shop, folder)).collect()
}

pub fn taken(name: &str) -> Diagnostic {
    Diagnostic::error(format!("The name {name} is taken."))
}

/// The package name and the folder of a new project. A title in another script gets a plain name with a number.
pub fn free_folder(shop: &Shop, title: &str) -> Result<(String, PathBuf), Diagnostic> {
    if !title.contains(char::is_alphanumeric) {
        return Err(Diagnostic::error("Use at least one letter or digit."));
    }
    let is_free = |name: &String| !home_folder(shop).join(name).exists();
    let name = sandpit_cart::Identity::name_for(title);
    let name = match name[..name.len().min(LONGEST_NAME)].trim_end_matches('-') {
        "" => (1..).map(|number: u32| format!("project-{number}")).find(is_free).unwrap_or_default(),
        name => Some(name.to_owned()).filter(is_free).ok_or_else(|| taken(name))?,
    };
    let folder = home_folder(shop).join(&name);
    // The unsaved text of an earlier project of this name must not open in the new one.
    let [drafts, trash] = drafts_and_trash(shop.home(), &folder);
    if drafts.exists() {
        move_file(&drafts, &unused(|number| trash.join(number.to_string())))?;
    }
    Ok((name, folder))
}
