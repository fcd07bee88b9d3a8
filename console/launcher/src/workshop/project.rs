//! The game or mod on the bench: its folder, the files that are open, and which of them is in view.

use super::Panels;
use super::code::CodeEditor;
use super::document::Document;
use super::editor::Desk;
use super::folder::{self, Folder};
use super::sources::Sources;
use crate::Launcher;
use egui::{Context, Rect, Ui};
use sandpit_report::{Diagnostic, Place};
use sandpit_session::{ModState, State, files};
use sandpit_window::Stage;
use sandpit_window::look;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How often the folder is read again.
const ROUND_SECONDS: f64 = 0.5;
const MOST_STEPS_BACK: usize = 100;
pub const PROGRAM: &str = "main.ce";
pub const MANIFEST: &str = "pit.toml";

#[derive(Clone, PartialEq)]
pub enum View {
    /// What the game offers to mods.
    Game,
    Cover,
    File(String),
}

pub struct Project {
    pub folder: PathBuf,
    pub view: View,
    /// Of the package.
    pub name: String,
    pub is_mod: bool,
    pub panels: Panels,
    pub sources: Sources,
    /// Why a game that was opened to be worked on has not started.
    pub unstarted: Vec<Diagnostic>,
    pub(super) listing: Folder,
    pub(super) documents: BTreeMap<String, Document>,
    pub(super) drafts: PathBuf,
    /// Where deleted files go.
    pub(super) trash: PathBuf,
    pub(super) deleted: Vec<folder::Deleted>,
    /// The views that were left, each with its cursor, the latest last.
    trail: Vec<(View, usize)>,
    /// The last edit of several files, which is undone as one.
    sweep: Vec<Rewrite>,
    /// Why the game has unloaded this mod.
    failure: Option<Diagnostic>,
    next_round: f64,
}

pub struct Rewrite {
    pub path: String,
    pub before: Arc<String>,
    pub after: String,
}

impl Project {
    /// `path` is a package's folder, or a program. Work that was left unsaved is open again, as it was left.
    pub fn new(launcher: &Launcher, path: &Path, is_mod: bool) -> Self {
        let (folder, program) = folder::split(path);
        let [drafts, trash] = folder::drafts_and_trash(launcher.shop.home(), &folder);
        let of_folder = |_| folder.file_name().unwrap_or_default().to_string_lossy().into();
        let mut project = Self {
            name: launcher.shop.packages().about(path).map_or_else(of_folder, |about| about.name),
            view: if is_mod { View::Game } else { View::Cover },
            is_mod,
            panels: Panels::default(),
            sources: Sources::new(launcher.games.modules(), &folder),
            unstarted: Vec::new(),
            listing: Folder::read(&folder),
            documents: BTreeMap::new(),
            deleted: Vec::new(),
            trail: Vec::new(),
            sweep: Vec::new(),
            failure: None,
            next_round: 0.0,
            folder,
            drafts,
            trash,
        };
        for path in [program].into_iter().chain(Folder::read(&project.drafts).files) {
            // One that cannot be opened says why when it is chosen.
            _ = project.open(&path);
        }
        project.trail.clear();
        project
    }

    pub fn title(&self) -> String {
        match &self.view {
            View::Game | View::Cover => self.name.clone(),
            View::File(path) => format!("{}/{path}{}", self.name, if self.is_unsaved(path) { "*" } else { "" }),
        }
    }

    pub fn files(&self) -> &[String] {
        &self.listing.files
    }

    /// Of the file in view.
    pub fn path(&self) -> Option<&str> {
        if let View::File(path) = &self.view { Some(path) } else { None }
    }

    pub fn is_unsaved(&self, path: &str) -> bool {
        self.documents.get(path).is_some_and(Document::is_unsaved)
    }

    pub fn has_unsaved(&self) -> bool {
        self.documents.values().any(Document::is_unsaved)
    }

    /// The one in view.
    pub fn document(&mut self) -> Option<&mut Document> {
        let View::File(path) = &self.view else { return None };
        self.documents.get_mut(path)
    }

    /// The text in view.
    pub fn text(&mut self) -> Option<&mut CodeEditor> {
        self.document()?.editor.as_text()
    }

    /// Every text that is open.
    pub fn texts(&mut self) -> impl Iterator<Item = (&String, &mut CodeEditor)> {
        self.documents.iter_mut().filter_map(|(path, document)| Some((path, document.editor.as_text()?)))
    }

    pub fn look_at(&mut self, view: View) {
        let here = (self.view.clone(), self.text().map_or(0, |text| text.selection().start));
        if self.trail.last() != Some(&here) {
            self.trail.push(here);
        }
        self.trail.drain(..self.trail.len().saturating_sub(MOST_STEPS_BACK));
        self.view = view;
    }

    pub fn go_back(&mut self) {
        self.trail.retain(|(view, _)| !matches!(view, View::File(path) if !self.documents.contains_key(path)));
        if let Some((view, cursor)) = self.trail.pop() {
            self.view = view;
            self.text().into_iter().for_each(|text| text.select(cursor..cursor));
        }
    }

    /// Goes to the last view that was not this one.
    pub fn switch(&mut self) {
        let is_other = |view: &&View| match view {
            View::File(path) => **view != self.view && self.documents.contains_key(path),
            _ => **view != self.view,
        };
        if let Some(other) = self.trail.iter().map(|(view, _)| view).rfind(is_other).cloned() {
            self.look_at(other);
        }
    }

    /// Brings a file into view, in the editor that suits it.
    pub fn open(&mut self, path: &str) -> Result<&mut Document, Diagnostic> {
        if self.documents.get(path).is_some_and(|it| it.is_raw && !it.is_unsaved()) {
            self.close(path)?;
        }
        self.load(path, Document::open)?;
        self.look_at(View::File(path.into()));
        self.load(path, Document::open)
    }

    pub fn open_as_text(&mut self, path: &str) -> Result<&mut Document, Diagnostic> {
        self.load_as_text(path)?;
        self.look_at(View::File(path.into()));
        self.load_as_text(path)
    }

    fn load_as_text(&mut self, path: &str) -> Result<&mut Document, Diagnostic> {
        if let Some(document) = self.documents.get_mut(path).filter(|it| !it.is_text()) {
            document.save()?;
            let text = Document::open_as_text(path, &self.folder, &self.drafts)?;
            self.documents.insert(path.into(), text);
        }
        self.load(path, Document::open_as_text)
    }

    fn load(
        &mut self,
        path: &str,
        open: fn(&str, &Path, &Path) -> Result<Document, Diagnostic>,
    ) -> Result<&mut Document, Diagnostic> {
        let document = match self.documents.entry(path.into()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(open(path, &self.folder, &self.drafts)?),
        };
        document.editor.as_text().into_iter().for_each(|text| text.introduce(&self.sources));
        Ok(document)
    }

    /// Saves it first.
    pub(super) fn close(&mut self, path: &str) -> Result<(), Diagnostic> {
        self.documents.get_mut(path).map_or(Ok(()), Document::save)?;
        self.documents.remove(path);
        Ok(())
    }

    /// Opens a file, first writing it if it does not exist.
    pub fn open_or_create(&mut self, path: &str, bytes: &[u8]) -> Result<&mut Document, Diagnostic> {
        self.create(path, bytes)?;
        self.open(path)
    }

    pub fn create(&mut self, path: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        if !self.folder.join(path).exists() {
            files::keep(&self.folder.join(path), bytes)?;
            self.read_folder();
        }
        Ok(())
    }

    /// The file of this project that a report names, if it is one.
    pub fn own_path(&self, label: &str) -> Option<&str> {
        let is_named = |path: &&String| {
            let label = Path::new(label);
            let depth = path.split('/').count();
            let package = label.ancestors().nth(depth).and_then(Path::file_name);
            label.ends_with(path) && package.is_none_or(|it| Some(it) == self.folder.file_name() || *it == *self.name)
        };
        self.files().iter().filter(is_named).max_by_key(|path| path.len()).map(String::as_str)
    }

    /// False if the place is not in this project.
    pub fn go_to(&mut self, place: &Place) -> bool {
        let Some(path) = self.own_path(&place.file).map(str::to_owned) else { return false };
        let opened = if place.line == 0 { self.open(&path) } else { self.open_as_text(&path) };
        if let Some(text) = opened.ok().and_then(|it| it.editor.as_text()).filter(|_| place.line > 0) {
            text.go_to(place.line as usize, place.column as usize);
        }
        true
    }

    /// Changes several texts as one edit, or none if any is no longer as it was.
    pub fn rewrite(&mut self, rewrites: Vec<Rewrite>) -> Result<(), Diagnostic> {
        for Rewrite { path, before, .. } in &rewrites {
            if self.load_as_text(path)?.editor.as_text().is_none_or(|text| text.text() != before) {
                return Err(Diagnostic::error(format!("{path} has changed meanwhile, so nothing was done")));
            }
        }
        for Rewrite { path, after, .. } in &rewrites {
            self.load_as_text(path)?.edit(|text| text.rewrite(after));
        }
        self.sweep = rewrites;
        Ok(())
    }

    /// Undoes (-1) or redoes (1) in the file in view, and in those that were changed along with it.
    pub fn travel(&mut self, steps: isize) {
        let Some(path) = self.path().map(str::to_owned) else { return };
        let is_at = |document: &mut Document, rewrite: &Rewrite, is_after: bool| {
            let wanted = if is_after { &rewrite.after } else { &*rewrite.before };
            document.editor.as_text().is_some_and(|text| **text.text() == *wanted)
        };
        let Some(document) = self.documents.get_mut(&path) else { return };
        let own = self.sweep.iter().find(|it| it.path == path && is_at(document, it, steps < 0));
        document.travel(steps);
        if own.is_some_and(|own| is_at(document, own, steps > 0)) {
            for rewrite in self.sweep.iter().filter(|it| it.path != path) {
                if let Some(other) = self.documents.get_mut(&rewrite.path)
                    && is_at(other, rewrite, steps < 0)
                {
                    other.travel(steps);
                }
            }
        }
    }

    pub fn save(&mut self) -> Result<(), Diagnostic> {
        self.next_round = 0.0;
        self.documents.values_mut().try_for_each(Document::save)
    }

    pub fn keep_drafts(&mut self) {
        sandpit_report::eprint(&self.documents.values_mut().filter_map(|it| it.keep_now().err()).collect::<Vec<_>>());
    }

    pub(super) fn read_folder(&mut self) {
        self.listing = Folder::read(&self.folder);
        let lost = self.documents.iter().filter(|(path, it)| it.is_unsaved() && !self.listing.files.contains(path));
        self.listing.files.extend(lost.map(|(path, _)| path.clone()).collect::<Vec<_>>());
    }

    /// Keeps each edit safe, and twice a second notices what other programs and the game have done. True if any file
    /// has changed.
    pub fn look_after(&mut self, context: &Context, stage: &mut Stage) -> bool {
        context.request_repaint_after_secs(ROUND_SECONDS as f32);
        self.documents.values_mut().for_each(|document| _ = stage.checked(document.keep_up(context)));
        let sources = self.sources.clone();
        let stamp = self.listing.stamp;
        let generation = self.texts().fold(stamp, |sum, (_, text)| sum.wrapping_add(text.revision()));
        if generation != sources.generation() {
            sources.publish(generation, self.texts().map(|(path, text)| (path, text.text().clone())));
        }
        if context.time() < self.next_round {
            return false;
        }
        self.next_round = context.time() + ROUND_SECONDS;
        self.documents.values_mut().for_each(|document| document.follow_file(&mut stage.notices));
        self.read_folder();
        match stage.session() {
            Some(session) if self.is_mod => {
                let state = session.mods().into_iter().find(|status| status.name == self.name).map(|it| it.state);
                self.failure = if let Some(ModState::Failed(report)) = state { Some(*report) } else { None };
            }
            Some(session) => crate::game_name(session).clone_into(&mut self.name),
            None => {}
        }
        self.listing.stamp != stamp
    }

    /// Those of the text in view if it has errors, as they are the newest; else the build's and the game's too.
    pub fn problems(&mut self, stage: &mut Stage) -> Vec<Diagnostic> {
        let own = self.text().into_iter().flat_map(|text| text.problems());
        let mut problems: Vec<_> = own.filter(|problem| !problem.is_minor).cloned().collect();
        if !problems.iter().any(Diagnostic::is_error) {
            let session = stage.session().map(|session| &*session);
            let crash =
                session.and_then(|it| if let State::Crashed(crash) = it.state() { Some(&crash.report) } else { None });
            let built = session.map_or(&self.unstarted[..], |session| session.build_errors());
            problems.extend(built.iter().filter(|report| report.is_error()).chain(crash).chain(&self.failure).cloned());
        }
        problems.sort_by_key(|problem| !problem.is_error());
        problems
    }

    /// Shows the file in view.
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, room: Rect, has_keyboard: bool) {
        let View::File(path) = &self.view else { return };
        if let Some(document) = self.documents.get_mut(path) {
            look::within(ui, path, room, |ui| {
                document.show(ui, &mut Desk { stage, folder: &self.folder, path, has_keyboard })
            });
            stage.checked(document.keep_up(ui.ctx()));
        }
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.keep_drafts();
    }
}
