//! A project's files on disk: listing, renaming, copying and deleting them. What is deleted can be brought back.

use super::code::{is_pit, plain_text};
use super::editor::{LARGEST_FILE, extension};
use super::project::{MANIFEST, PROGRAM, Project, Rewrite, View};
use sandpit_import_art::file_name;
use sandpit_report::Diagnostic;
use sandpit_session::files;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MOST_FILES: usize = 2000;
/// Windows has no file of these names, so nor does a game that is to be made there too.
const RESERVED_NAMES: [&str; 4] = ["con", "prn", "aux", "nul"];

pub struct Folder {
    /// From the folder, with `/`. Those at the top come first.
    pub files: Vec<String>,
    /// It changes when any of them does.
    pub stamp: u64,
}

pub struct Deleted {
    pub path: String,
    kept: PathBuf,
}

impl Folder {
    /// Links are not followed into folders, so the walk ends.
    pub fn read(folder: &Path) -> Self {
        let mut files = Vec::new();
        let mut waiting = vec![String::new()];
        let mut stamp = DefaultHasher::new();
        let mut seen = 0;
        while let Some(prefix) = waiting.pop() {
            for entry in folder.join(&prefix).read_dir().into_iter().flatten().flatten().take(MOST_FILES - seen) {
                seen += 1;
                match format!("{prefix}{}", entry.file_name().to_string_lossy()) {
                    path if entry.file_name().as_encoded_bytes().starts_with(b".") || path.ends_with('~') => {}
                    path if entry.file_type().is_ok_and(|kind| kind.is_dir()) => waiting.push(path + "/"),
                    path => {
                        (&path, entry.metadata().and_then(|it| it.modified()).ok()).hash(&mut stamp);
                        files.push(path);
                    }
                }
            }
        }
        files.sort_by_cached_key(|path| {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            (folder.split('/').map(str::to_owned).collect::<Vec<_>>(), name != PROGRAM, name.to_owned())
        });
        Self { files, stamp: stamp.finish() }
    }
}

/// The folder of what is run, and the program in it.
pub fn split(path: &Path) -> (PathBuf, String) {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let Some(own) = path.parent().filter(|_| path.is_file()) else { return (path, PROGRAM.into()) };
    let folder = own.ancestors().find(|folder| folder.join(MANIFEST).is_file()).unwrap_or(own);
    let program = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
    (folder.into(), if program == MANIFEST { PROGRAM.into() } else { program })
}

pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(stem, _)| stem)
}

/// Moves a file to or from the console's home, which may be on another disk.
fn carry_file(from: &Path, to: &Path) -> Result<(), Diagnostic> {
    files::keep(to, &std::fs::read(from).map_err(files::cannot_read(from))?)?;
    std::fs::remove_file(from).map_err(files::cannot_write(from))
}

/// How code names a file: the starts of the calls that take its name, and that name.
fn named_in_code(path: &str) -> Option<(Vec<String>, &str)> {
    let kinds: &[&str] = match &*extension(path) {
        "cm" => return Some((vec!["use(".into()], without_extension(path))),
        "png" | "ase" | "aseprite" | "gif" | "bmp" | "jpg" | "jpeg" => &["image", "sheet"],
        "tmj" | "tmx" | "ldtk" => &["map"],
        _ => &["sound", "music", "data", "font"],
    };
    let name = without_extension(path.strip_prefix("assets/")?);
    Some((kinds.iter().map(|kind| format!("$assets.{kind}(")).collect(), name))
}

/// The way to a file from the folder of another. Both are paths in the project.
fn relative(from: &str, to: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (from.split('/').collect(), to.split('/').collect());
    let shared = from[..from.len() - 1].iter().zip(&to[..to.len() - 1]).take_while(|(one, other)| one == other).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
}

/// How the file `user` would name `old`, each with what is to stand in its place.
fn respellings(user: &str, old: &str, new: &str) -> Vec<(String, String)> {
    if ["tmj", "tmx", "tsj", "tsx", "ldtk"].contains(&&*extension(user)) {
        return vec![(format!("\"{}\"", relative(user, old)), format!("\"{}\"", relative(user, new)))];
    }
    let Some(((calls, old), (_, new))) = named_in_code(old).zip(named_in_code(new)).filter(|_| is_pit(user)) else {
        return Vec::new();
    };
    let spellings = calls.iter().flat_map(|call| ['"', '\''].map(|quote| (call, quote)));
    spellings
        .map(|(call, quote)| (format!("{call}{quote}{old}{quote}"), format!("{call}{quote}{new}{quote}")))
        .collect()
}

/// Where a project's drafts and its deleted files are kept in the console's home.
pub fn drafts_and_trash(home: &Path, folder: &Path) -> [PathBuf; 2] {
    let key = sandpit_cart::Hasher::default().part(folder.as_os_str().as_encoded_bytes()).finish().hex();
    ["drafts", "trash"].map(|place| home.join(place).join(&key[..16]))
}

/// The first of the numbered places where there is nothing yet.
pub fn unused(place: impl Fn(u32) -> PathBuf) -> PathBuf {
    (1..).map(place).find(|place| !place.exists()).unwrap_or_default()
}

/// Moves a file or a folder, making the folder that it goes in.
pub fn move_file(from: &Path, to: &Path) -> Result<(), Diagnostic> {
    std::fs::create_dir_all(to.parent().unwrap_or(to)).map_err(files::cannot_write(to))?;
    std::fs::rename(from, to).map_err(files::cannot_write(to))
}

impl Project {
    /// A path as it is typed, if a file can have it on every system and none does. With no extension, it gets `like`'s.
    pub fn free_path(&self, typed: &str, like: &str) -> Result<String, Diagnostic> {
        let mut path = typed.trim().replace('\\', "/");
        let is_odd = |name: &str| {
            let stem = name.split('.').next().unwrap_or_default().to_lowercase();
            stem.is_empty() || RESERVED_NAMES.contains(&&*stem) || name.ends_with(['.', ' ', '~'])
        };
        if path.split('/').any(is_odd) || path.contains(|it: char| it.is_control() || "<>:\"|?*".contains(it)) {
            return Err(Diagnostic::error("Give a path inside the project, such as assets/hero.png."));
        }
        if extension(&path).is_empty() {
            path += &like[without_extension(like).len()..];
        }
        let is_taken = |other: &String| other != like && other.to_lowercase() == path.to_lowercase();
        let is_only_recased = path != like && path.to_lowercase() == like.to_lowercase();
        if self.files().iter().any(is_taken) || self.folder.join(&path).exists() && !is_only_recased {
            return Err(Diagnostic::error(format!("There is already a {path}.")));
        }
        Ok(path)
    }

    /// The text of a file as it is in its editor, or else on disk.
    pub fn text_of(&mut self, path: &str) -> Option<Arc<String>> {
        let open = self.documents.get_mut(path).and_then(|it| Some(it.editor.as_text()?.text().clone()));
        open.or_else(|| read_text(&self.folder.join(path)))
    }

    /// The code and the maps that name the file follow it. Gives how many other files that changed.
    pub fn rename(&mut self, old: &str, typed: &str) -> Result<usize, Diagnostic> {
        if typed.trim() == old {
            return Ok(0);
        }
        let new = self.free_path(typed, old)?;
        let was_in_view = self.path() == Some(old);
        self.close(old)?;
        let moved = move_file(&self.folder.join(old), &self.folder.join(&new));
        self.tidy_up(old);
        if was_in_view {
            self.open(if moved.is_ok() { &new } else { old })?;
        }
        moved?;
        self.move_description(old, &new)?;
        let mut rewrites = Vec::new();
        for path in self.files().to_vec() {
            let respellings = respellings(&path, old, &new);
            let Some(before) = (!respellings.is_empty()).then(|| self.text_of(&path)).flatten() else { continue };
            let after = respellings.iter().fold(before.to_string(), |text, (old, new)| text.replace(old, new));
            rewrites.extend((after != *before).then_some(Rewrite { path, before, after }));
        }
        // Left unsaved, they would name a file that is gone.
        let changed = rewrites.len();
        self.rewrite(rewrites)?;
        if changed > 0 {
            self.save()?;
            // A map is rewritten as text, and goes back to its own editor.
            self.path().map(str::to_owned).map_or(Ok(()), |path| self.open(&path).map(drop))?;
        }
        Ok(changed)
    }

    /// The JSON that holds a sheet's frames and tags follows its picture.
    fn move_description(&mut self, old: &str, new: &str) -> Result<(), Diagnostic> {
        let [from, to] = [old, new].map(|path| self.folder.join(path).with_extension("json"));
        let json = read_text(&from).and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
        let is_its_own = |json: &serde_json::Value| json["meta"]["image"] == file_name(old) && !to.exists();
        if let Some(mut json) = json.filter(is_its_own) {
            json["meta"]["image"] = file_name(new).into();
            files::keep(&to, format!("{json:#}\n").as_bytes())?;
            std::fs::remove_file(&from).map_err(files::cannot_write(&from))?;
            self.tidy_up(old);
        }
        Ok(())
    }

    pub fn duplicate(&mut self, path: &str, typed: &str) -> Result<(), Diagnostic> {
        let copy = self.free_path(typed, path)?;
        self.documents.get_mut(path).map_or(Ok(()), |document| document.save())?;
        self.open_or_create(&copy, &files::read(&self.folder.join(path), LARGEST_FILE)?).map(drop)
    }

    /// Copies a file from outside into `assets/`, and gives its path there.
    pub fn import(&mut self, file: &Path) -> Result<String, Diagnostic> {
        let path = self.free_path(&format!("assets/{}", file.file_name().unwrap_or_default().display()), "")?;
        self.create(&path, &std::fs::read(file).map_err(files::cannot_read(file))?)?;
        // Not every kind of asset has an editor.
        _ = self.open(&path);
        Ok(path)
    }

    /// Moves it to the trash in the console's home, unsaved edits and all.
    pub fn delete(&mut self, path: &str) -> Result<(), Diagnostic> {
        self.close(path)?;
        let kept = unused(|number| self.trash.join(number.to_string()).join(path));
        let moved = carry_file(&self.folder.join(path), &kept);
        self.tidy_up(path);
        if self.path() == Some(path) {
            self.view = if self.is_mod { View::Game } else { View::Cover };
            self.go_back();
        }
        moved.map(|()| self.deleted.push(Deleted { path: path.into(), kept }))
    }

    /// Brings back the last file that was deleted. One that has taken its place goes to the trash in turn.
    pub fn undelete(&mut self) -> Result<(), Diagnostic> {
        let Some(Deleted { path, kept }) = self.deleted.pop() else { return Ok(()) };
        if self.folder.join(&path).exists() {
            self.delete(&path)?;
        }
        carry_file(&kept, &self.folder.join(&path))?;
        self.read_folder();
        Ok(())
    }

    /// Removes the folders that a file has left empty.
    fn tidy_up(&mut self, gone: &str) {
        let parents = Path::new(gone).ancestors().skip(1).filter(|parent| *parent != "");
        _ = parents.into_iter().try_for_each(|parent| std::fs::remove_dir(self.folder.join(parent)));
        self.read_folder();
    }
}

/// As the text editor would hold it.
pub fn read_text(file: &Path) -> Option<Arc<String>> {
    let text = String::from_utf8(files::read(file, super::code::LARGEST_TEXT).ok()?).ok()?;
    (!text.contains('\0')).then(|| Arc::new(plain_text(&text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_maps_name_a_file_in_their_own_ways() {
        let first = |user| respellings(user, "assets/tiles.png", "assets/art/cave.png").into_iter().next();
        let pair = |old: &str, new: &str| Some((old.into(), new.into()));
        assert_eq!(first("main.ce"), pair("$assets.image(\"tiles\"", "$assets.image(\"art/cave\""));
        assert_eq!(first("assets/one.TMJ"), pair("\"tiles.png\"", "\"art/cave.png\""));
        assert_eq!(first("assets/art/one.tsx"), pair("\"../tiles.png\"", "\"cave.png\""));
        assert_eq!(first("notes.txt"), None);
    }
}
