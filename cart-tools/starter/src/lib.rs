//! Writes a new game or mod that already runs, from the packages in `assets/templates/`.

use sandpit_disk::Resolve;
use std::path::Path;
use std::{fs, io};

use sandpit_cart::Identity;
use sandpit_report::Diagnostic;

macro_rules! template {
    ($folder:literal: $($path:literal),*) => {
        &[$(($path, include_bytes!(concat!("../../../assets/templates/", $folder, "/", $path)))),*]
    };
}

/// A small game to start from.
pub struct Template {
    pub name: &'static str,
    pub description: &'static str,
    /// A PNG of it being played.
    pub picture: &'static [u8],
    files: &'static [(&'static str, &'static [u8])],
}

macro_rules! game {
    ($name:literal, $description:literal: $($path:literal),*) => {
        Template {
            name: $name,
            description: $description,
            picture: include_bytes!(concat!("../../../assets/templates/", $name, ".png")),
            files: template!($name: "pit.toml", "main.ce" $(, $path)*),
        }
    };
}

/// The first is the usual one.
pub static TEMPLATES: [Template; 4] = [
    game!("stars", "Walk about and gather stars. The manual's first game starts here.":
        "rules.cm", "assets/hero.png", "assets/chime.toml", "tests/rules.cm"),
    game!("platformer", "Run and jump through a level that you paint as a map.":
        "hero.cm", "assets/hero.png", "assets/tiles.png", "assets/level.tmj", "assets/jump.toml", "assets/coin.toml",
        "tests/hero.cm"),
    game!("shooter", "Fly, shoot and dodge, with a title screen, sparks and music.":
        "battle.cm", "assets/ship.png", "assets/foe.png", "assets/shot.toml", "assets/blast.toml", "assets/theme.mml",
        "tests/battle.cm"),
    game!("empty", "A blank screen and a dozen lines.":),
];

#[derive(Clone, Copy)]
pub enum Start<'a> {
    Game(&'a Template),
    /// With the game's package name.
    ModOf(&'a str),
}

const MOD: &[(&str, &[u8])] = template!("mod": "pit.toml", "main.ce", "clock.cm", "tests/clock.cm");

const LONGEST_NAME: usize = 64;

/// Fills `folder`, which must be new or empty, with a game or a mod. The package is named after the folder, and that
/// name is returned. So is its title, unless one is given.
pub fn write(folder: &Path, start: Start, title: Option<&str>) -> Result<String, Diagnostic> {
    let (files, game, usual_name, usual_title) = match start {
        Start::Game(template) => (template.files, None, "my-game", "My Game"),
        Start::ModOf(game) => (MOD, Some(game), "my-mod", "My Mod"),
    };
    let refusal = |cause: &str| Diagnostic::error(format!("cannot start a package in {}: {cause}", folder.display()));
    let failed = |error: io::Error| refusal(&error.to_string());
    if let Some(game) = game.filter(|game| game.is_empty() || package_name(game) != *game) {
        let error = Diagnostic::error(format!("`{game}` is not a game's package name"));
        return Err(error.help("a package name has lower-case letters, digits and hyphens; `sandpit list` shows them"));
    }
    // Hidden files do not count, so that a new repository will do.
    let is_visible = |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    if fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_visible)) {
        return Err(refusal("it already has files in it").help("name a new or empty folder"));
    }
    fs::create_dir_all(folder).map_err(failed)?;
    let folder_name = folder.resolved().map_err(failed)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = match package_name(&folder_name) {
        name if name.is_empty() => usual_name.into(),
        name if Some(&*name) == game => usual_name.into(),
        name => name,
    };
    // It goes between the quotes of a TOML text.
    let escaped = |title: &str| title.replace(char::is_control, " ").replace('\\', r"\\").replace('"', r#"\""#);
    let title = title.map_or_else(|| title_from(&folder_name), escaped);
    let words = [(usual_name, &*name), (usual_title, &*title), ("the-game", game.unwrap_or_default())];
    let written = files.iter().try_for_each(|(path, contents)| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match str::from_utf8(contents) {
            Ok(text) => fs::write(path, text.split_inclusive('\n').map(|line| fill(line, &words)).collect::<String>()),
            Err(_) => fs::write(path, contents),
        }
    });
    // Half a package would stand in the way of the next try.
    written.inspect_err(|_| take_back(folder, files)).map(|()| name).map_err(failed)
}

fn take_back(folder: &Path, files: &[(&str, &[u8])]) {
    for (path, _) in files {
        _ = fs::remove_file(folder.join(path));
    }
    // A folder goes only if it is empty.
    for path in files.iter().filter_map(|(path, _)| Path::new(path).parent()).filter(|path| *path != "") {
        _ = fs::remove_dir(folder.join(path));
    }
}

/// A line has at most one stand-in, and what takes its place is never looked at again.
fn fill(line: &str, words: &[(&str, &str)]) -> String {
    let found = words.iter().find(|(stand_in, _)| line.contains(stand_in));
    found.map_or_else(|| line.into(), |(stand_in, word)| line.replace(stand_in, word))
}

fn package_name(text: &str) -> String {
    let name = Identity::name_for(text);
    name[..name.len().min(LONGEST_NAME)].trim_end_matches('-').into()
}

fn title_from(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let capitalized = words.map(|word| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    });
    Vec::from_iter(capitalized).join(" ")
}
