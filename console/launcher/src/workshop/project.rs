//! The mod on the bench: its folder, the files that are open, and which of them is in view.

use super::browse::Browser;
use super::document::Document;
use super::editor::Desk;
use egui::{Context, Rect, Ui};
use sandpit_report::{Diagnostic, Place};
use sandpit_session::{ModState, State, files};
use sandpit_window::Stage;
use sandpit_window::look;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// How often drafts are written and the folder is read again.
const ROUND_SECONDS: f64 = 0.5;
const MOST_FILES: usize = 2000;
pub const PROGRAM: &str = "main.ce";

#[derive(PartialEq)]
pub enum View {
    Game,
    File(String),
}

pub struct Project {
    pub folder: PathBuf,
    pub view: View,
    /// Of the package.
    name: String,
    drafts: PathBuf,
    /// From the folder, with `/`.
    files: Vec<String>,
    documents: BTreeMap<String, Document>,
    browser: Browser,
    /// Why the game has unloaded this mod.
    failure: Option<Diagnostic>,
    next_round: f64,
}

impl Project {
    /// Work that was left unsaved is open again, as it was left.
    pub fn new(folder: PathBuf, name: String, home: &Path) -> Self {
        let key = sandpit_cart::Hasher::default().part(folder.as_os_str().as_encoded_bytes()).finish().hex();
        let drafts = home.join("drafts").join(&key[..16]);
        let (files, documents, browser) = (files_under(&folder), BTreeMap::new(), Browser::default());
        let mut project =
            Self { view: View::Game, folder, name, drafts, files, documents, browser, failure: None, next_round: 0.0 };
        for path in [PROGRAM.into()].into_iter().chain(files_under(&project.drafts)) {
            // One that cannot be opened says why when it is chosen.
            _ = project.open(&path);
        }
        project
    }

    pub fn title(&self) -> String {
        match &self.view {
            View::Game => self.name.clone(),
            View::File(path) => format!("{}/{path}{}", self.name, if self.is_unsaved(path) { "*" } else { "" }),
        }
    }

    pub fn files(&self) -> &[String] {
        &self.files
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

    pub fn open(&mut self, path: &str) -> Result<&mut Document, Diagnostic> {
        use std::collections::btree_map::Entry;
        let document = match self.documents.entry(path.into()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Document::open(path, &self.folder, &self.drafts)?),
        };
        self.view = View::File(path.into());
        Ok(document)
    }

    /// Opens a file, first writing it if it does not exist.
    pub fn open_or_create(&mut self, path: &str, bytes: &[u8]) -> Result<&mut Document, Diagnostic> {
        self.create(path, bytes)?;
        self.open(path)
    }

    pub fn create(&mut self, path: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        if !self.folder.join(path).exists() {
            files::keep(&self.folder.join(path), bytes)?;
            self.next_round = 0.0;
        }
        Ok(())
    }

    pub fn go_to(&mut self, place: &Place) {
        let own = self.files.iter().filter(|path| Path::new(&place.file).ends_with(path)).max_by_key(|path| path.len());
        if let Some(Ok(document)) = own.cloned().map(|path| self.open(&path)) {
            document.editor.as_text().into_iter().for_each(|text| text.go_to(place.line as usize, place.column as usize));
        }
    }

    pub fn save(&mut self) -> Result<(), Diagnostic> {
        self.documents.values_mut().try_for_each(Document::save)
    }

    pub fn keep_drafts(&mut self) {
        sandpit_report::eprint(&self.documents.values_mut().filter_map(|it| it.keep_now().err()).collect::<Vec<_>>());
    }

    /// Twice a second: keeps unsaved work safe, and notices what other programs and the game have done.
    pub fn look_after(&mut self, context: &Context, stage: &mut Stage) {
        context.request_repaint_after_secs(ROUND_SECONDS as f32);
        self.documents.values_mut().for_each(|document| _ = stage.checked(document.keep_up(context)));
        if context.time() < self.next_round {
            return;
        }
        self.next_round = context.time() + ROUND_SECONDS;
        for document in self.documents.values_mut() {
            document.follow_file(&mut stage.notices);
        }
        self.files = files_under(&self.folder);
        let lost = self.documents.iter().filter(|(path, it)| it.is_unsaved() && !self.files.contains(path));
        self.files.extend(lost.map(|(path, _)| path.clone()).collect::<Vec<_>>());
        let status =
            stage.session().and_then(|session| session.mods().into_iter().find(|status| status.name == self.name));
        self.failure =
            status.and_then(|status| if let ModState::Failed(report) = status.state { Some(*report) } else { None });
    }

    /// Those of the text in view if it has any, as they are the newest; else the build's and the game's.
    pub fn problems(&mut self, stage: &mut Stage) -> Vec<Diagnostic> {
        let mut problems = self.document().and_then(|it| Some(it.editor.as_text()?.problems().to_vec())).unwrap_or_default();
        if let Some(session) = stage.session().filter(|_| !problems.iter().any(Diagnostic::is_error)) {
            let crash = if let State::Crashed(crash) = session.state() { Some(&crash.report) } else { None };
            let errors = session.build_errors().iter().filter(|report| report.is_error());
            problems.extend(errors.chain(crash).chain(&self.failure).cloned());
        }
        problems.sort_by_key(|problem| !problem.is_error());
        problems
    }

    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, room: Rect, has_keyboard: bool) {
        let View::File(path) = &self.view else {
            let mut browser = std::mem::take(&mut self.browser);
            look::within(ui, "browser", room, |ui| browser.show(ui, stage, self));
            self.browser = browser;
            return;
        };
        if let Some(document) = self.documents.get_mut(path) {
            look::within(ui, path, room, |ui| {
                document.show(ui, &mut Desk { stage, folder: &self.folder, path, has_keyboard })
            });
        }
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.keep_drafts();
    }
}

/// Those at the top first. Links are not followed into folders, so the walk ends.
fn files_under(folder: &Path) -> Vec<String> {
    let (mut files, mut waiting) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = waiting.pop().filter(|_| files.len() < MOST_FILES) {
        for entry in folder.join(&prefix).read_dir().into_iter().flatten().flatten() {
            match format!("{prefix}{}", entry.file_name().to_string_lossy()) {
                path if entry.file_name().as_encoded_bytes().starts_with(b".") || path.ends_with('~') => {}
                path if entry.file_type().is_ok_and(|kind| kind.is_dir()) => waiting.push(path + "/"),
                path => files.push(path),
            }
        }
    }
    files.sort_by_cached_key(|path| (path.contains('/'), path.clone()));
    files
}
