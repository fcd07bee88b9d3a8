//! What the workshop asks of an editor, and which editor opens which file.

use super::code::CodeEditor;
use super::forms::ManifestForm;
use super::map::MapEditor;
use super::music::Tracker;
use super::project::MANIFEST;
use super::sound::SoundDesigner;
use super::sprite::SpriteEditor;
use egui::Ui;
use sandpit_import_art::{Kind, kind_of};
use sandpit_window::Stage;
use sandpit_window::look::icon;
use std::path::Path;

pub const LARGEST_FILE: usize = 64 << 20;

/// What an editor has to hand.
pub struct Desk<'a> {
    pub stage: &'a mut Stage,
    pub folder: &'a Path,
    /// Of the file, from the folder, with `/`.
    pub path: &'a str,
    /// False while the game, a pane or a question has it.
    pub has_keyboard: bool,
}

/// Turns a copy of an editor's contents into its file, on another thread.
pub type Encoder = Box<dyn FnOnce() -> Vec<u8> + Send>;

pub trait Editor {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String>;

    fn bytes(&self) -> Vec<u8>;

    /// True when an edit is complete, as at the end of a stroke.
    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool;

    /// For an editor whose file is too slow to write and read at every edit. Any other is undone by `load`.
    fn own_history(&mut self) -> Option<&mut dyn OwnHistory> {
        None
    }

    /// A text is often half written, so it waits to be saved. Anything else is saved after each edit.
    fn as_text(&mut self) -> Option<&mut CodeEditor> {
        None
    }
}

/// An editor that undoes its own edits. What `load` brings in after the first time is one of them.
pub trait OwnHistory {
    /// Whether there is an edit to undo (-1) or to redo (1).
    fn can_travel(&self, steps: isize) -> bool;

    fn travel(&mut self, steps: isize);

    fn encoder(&self) -> Encoder;
}

pub fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn icon_of(path: &str) -> char {
    match &*extension(path) {
        "ce" | "cm" => icon::CODE,
        "png" | "ase" | "aseprite" | "gif" | "bmp" | "jpg" | "jpeg" => icon::IMAGE,
        "tmj" | "tmx" | "ldtk" => icon::GRID,
        "wav" | "ogg" | "mp3" | "flac" | "mml" | "xm" | "mod" | "s3m" | "it" => icon::NOTE,
        _ => icon::FILE,
    }
}

/// `None` for a file that is edited as text.
pub fn editor_for(path: &str, bytes: &[u8]) -> Option<Box<dyn Editor>> {
    let is_patch = || sandpit_import::import_alone(path, bytes).is_ok_and(|imported| imported.assets.len() > 1);
    Some(match &*extension(path) {
        _ if path == MANIFEST => Box::new(ManifestForm::default()),
        "png" | "ase" | "aseprite" => Box::new(SpriteEditor::default()),
        "tmj" | "tmx" => Box::new(MapEditor::default()),
        "json" if kind_of(path, bytes) == Some(Kind::Map) => Box::new(MapEditor::default()),
        "mml" => Box::new(Tracker::new()),
        "toml" if is_patch() => Box::new(SoundDesigner::default()),
        _ => return None,
    })
}
