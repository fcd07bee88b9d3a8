//! An open file: its editor, its undo history, and the writing that keeps its work through anything.

use super::code::CodeEditor;
use super::editor::{Desk, Editor, Encoder, LARGEST_FILE, editor_for};
use super::history::History;
use egui::{Context, Ui};
use sandpit_report::Diagnostic;
use sandpit_session::files;
use sandpit_window::{Job, Notices};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Typing with no longer a pause than this is undone as one.
const BURST_SECONDS: f64 = 0.7;

pub struct Document {
    pub editor: Box<dyn Editor>,
    /// Whether it is open as text though another editor suits it.
    pub is_raw: bool,
    is_text: bool,
    places: Places,
    /// The file as it was last read or written, and when that was changed.
    saved: Vec<u8>,
    modified: Option<SystemTime>,
    /// It misses the edits of an editor that has a history of its own.
    history: History,
    is_unsaved: bool,
    last_typed: Option<f64>,
    /// Whether there is an edit that no writing has begun to keep.
    is_stale: bool,
    writing: Option<Job<Written>>,
    /// Whether the author has been told that writing fails.
    is_failing: bool,
}

/// A draft holds what the file does not yet, and exists only while they differ.
#[derive(Clone)]
struct Places {
    file: PathBuf,
    draft: PathBuf,
}

struct Written {
    contents: Vec<u8>,
    /// When the file was changed, if it was.
    modified: Option<SystemTime>,
    outcome: Result<(), Diagnostic>,
}

#[derive(Clone, Copy, PartialEq)]
enum Destination {
    File,
    Draft,
    /// The file already has these contents.
    Nowhere,
}

impl Places {
    fn write(&self, contents: Vec<u8>, destination: Destination) -> Written {
        let outcome = match destination {
            Destination::File => files::keep(&self.file, &contents),
            Destination::Draft => files::keep(&self.draft, &contents),
            Destination::Nowhere => Ok(()),
        };
        match destination {
            Destination::Draft => {}
            // The author is told of the file. If the draft fails too, there is no more to say.
            _ if outcome.is_err() => _ = files::keep(&self.draft, &contents),
            _ => _ = std::fs::remove_file(&self.draft),
        }
        let modified = modified(&self.file).filter(|_| destination == Destination::File && outcome.is_ok());
        Written { contents, modified, outcome }
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Document {
    /// In the editor that suits it. A text that this cannot read, such as a map with a slip in it, opens as text.
    pub fn open(path: &str, folder: &Path, drafts: &Path) -> Result<Self, Diagnostic> {
        Self::open_in(path, folder, drafts, false)
            .or_else(|refusal| Self::open_as_text(path, folder, drafts).map_err(|_| refusal))
    }

    pub fn open_as_text(path: &str, folder: &Path, drafts: &Path) -> Result<Self, Diagnostic> {
        Self::open_in(path, folder, drafts, true)
    }

    fn open_in(path: &str, folder: &Path, drafts: &Path, as_text: bool) -> Result<Self, Diagnostic> {
        let places = Places { file: folder.join(path), draft: drafts.join(path) };
        let left = files::read(&places.draft, LARGEST_FILE).ok();
        let modified = modified(&places.file);
        let is_lost = modified.is_none() && left.is_some();
        let saved = if is_lost { Vec::new() } else { files::read(&places.file, LARGEST_FILE)? };
        let mut history = History::starting_at(saved.clone());
        left.into_iter().for_each(|left| history.record(left, false));
        let suited = editor_for(path, history.present());
        let is_raw = as_text && suited.is_some();
        let mut editor = suited.filter(|_| !as_text).unwrap_or_else(|| Box::new(CodeEditor::new(path)));
        let refused = |cause| Diagnostic::error(format!("the workshop cannot edit this file: {cause}")).in_file(path);
        editor.load(history.present()).map_err(refused)?;
        Ok(Self {
            is_unsaved: history.present() != saved,
            is_raw,
            is_text: editor.as_text().is_some(),
            editor,
            places,
            saved,
            modified,
            history,
            last_typed: None,
            is_stale: false,
            writing: None,
            is_failing: false,
        })
    }

    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved
    }

    pub fn is_text(&self) -> bool {
        self.is_text
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        if self.editor.show(ui, desk) {
            let now = ui.ctx().time();
            self.record(self.last_typed.is_some_and(|last| now - last < BURST_SECONDS));
            self.last_typed = self.is_text.then_some(now);
        }
    }

    /// Changes a text, as one edit.
    pub fn edit(&mut self, change: impl FnOnce(&mut CodeEditor)) {
        if let Some(editor) = self.editor.as_text() {
            change(editor);
            editor.follow_changes();
            self.record(false);
        }
    }

    pub fn append(&mut self, text: &str) {
        self.edit(|editor| editor.append(text));
    }

    fn record(&mut self, joins_last: bool) {
        if self.editor.own_history().is_none() {
            self.history.record(self.editor.bytes(), joins_last);
        }
        self.note_change();
    }

    fn note_change(&mut self) {
        self.last_typed = None;
        self.is_stale = true;
        if self.is_text {
            self.is_unsaved = self.history.present() != self.saved;
        }
    }

    /// Whether there is an edit to undo (-1) or to redo (1).
    pub fn can_travel(&mut self, steps: isize) -> bool {
        self.editor.own_history().map_or(self.history.can_travel(steps), |own| own.can_travel(steps))
    }

    pub fn travel(&mut self, steps: isize) {
        if !self.can_travel(steps) {
            return;
        }
        if let Some(own) = self.editor.own_history() {
            own.travel(steps);
        } else {
            self.history.travel(steps);
            if self.editor.load(self.history.present()).is_err() {
                return self.history.travel(-steps);
            }
        }
        self.note_change();
    }

    /// Call it every frame. Each edit is written on another thread, as soon as the one before it has been. A failure is
    /// reported once, and the next edit or save tries again.
    pub fn keep_up(&mut self, context: &Context) -> Result<(), Diagnostic> {
        let written = self.writing.as_mut().and_then(|job| job.poll(context));
        self.writing.take_if(|job| job.is_over());
        let outcome = written.map_or(Ok(()), |written| self.take_in_quietly(written));
        if self.is_stale && self.writing.is_none() {
            self.writing = Some(Job::start(self.writer(false)));
            context.request_repaint();
        }
        outcome
    }

    /// The same, without another thread.
    pub fn keep_now(&mut self) -> Result<(), Diagnostic> {
        self.finish_writing();
        if !self.is_stale && !self.is_failing {
            return Ok(());
        }
        let written = self.writer(false)();
        self.take_in_quietly(written)
    }

    pub fn save(&mut self) -> Result<(), Diagnostic> {
        self.finish_writing();
        if !self.is_unsaved && !self.is_stale {
            return Ok(());
        }
        let written = self.writer(true)();
        self.take_in(written)
    }

    /// Whoever waits goes on to write again, and so meets any failure themselves.
    fn finish_writing(&mut self) {
        if let Some(written) = self.writing.take().and_then(|mut job| job.wait()) {
            self.is_stale |= self.take_in(written).is_err();
            self.is_failing = false;
        }
    }

    fn writer(&mut self, saves_text: bool) -> impl FnOnce() -> Written + Send + 'static {
        self.is_stale = false;
        let waits = self.is_text && !saves_text;
        let destination = match self.editor.own_history() {
            None if self.history.present() == self.saved => Destination::Nowhere,
            _ if waits => Destination::Draft,
            _ => Destination::File,
        };
        let encode: Encoder = match self.editor.own_history() {
            Some(own) => own.encoder(),
            None => {
                let contents = self.history.present().to_vec();
                Box::new(move || contents)
            }
        };
        let places = self.places.clone();
        move || places.write(encode(), destination)
    }

    fn take_in(&mut self, Written { contents, modified, outcome }: Written) -> Result<(), Diagnostic> {
        if modified.is_some() {
            self.saved = contents;
            self.modified = modified;
            self.last_typed = None;
        }
        self.is_unsaved = if self.is_text { self.history.present() != self.saved } else { outcome.is_err() };
        self.is_failing = outcome.is_err();
        outcome
    }

    fn take_in_quietly(&mut self, written: Written) -> Result<(), Diagnostic> {
        let was_failing = self.is_failing;
        self.take_in(written).or_else(|report| if was_failing { Ok(()) } else { Err(report) })
    }

    /// Takes in what another program has saved. Neither version is lost: the one not shown is an undo away.
    pub fn follow_file(&mut self, notices: &mut Notices) {
        let now = modified(&self.places.file);
        if self.writing.is_some() || std::mem::replace(&mut self.modified, now) == now {
            return;
        }
        let theirs = files::read(&self.places.file, LARGEST_FILE).ok();
        let Some(theirs) = theirs.filter(|theirs| *theirs != self.saved) else { return };
        if self.is_unsaved && self.editor.own_history().is_none() {
            self.history.insert_before(theirs.clone());
            let name = self.places.file.file_name().unwrap_or_default().display();
            notices.say(format!("Another program has changed {name}. Undo shows its version."));
        } else if self.editor.load(&theirs).is_ok() {
            self.history.record(theirs.clone(), false);
        } else {
            return;
        }
        self.is_unsaved = self.history.present() != theirs;
        self.last_typed = None;
        self.saved = theirs;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Folders {
        mod_folder: tempfile::TempDir,
        drafts: tempfile::TempDir,
    }

    impl Folders {
        fn with(text: &str) -> Self {
            let folders = Self { mod_folder: tempfile::tempdir().unwrap(), drafts: tempfile::tempdir().unwrap() };
            std::fs::write(folders.file(), text).unwrap();
            folders
        }

        fn file(&self) -> PathBuf {
            self.mod_folder.path().join("main.ce")
        }

        fn open(&self) -> Document {
            Document::open("main.ce", self.mod_folder.path(), self.drafts.path()).unwrap()
        }
    }

    #[test]
    fn unsaved_work_comes_back_and_can_be_undone() {
        let folders = Folders::with("one\n");
        let mut document = folders.open();
        document.append("two\n");
        document.keep_now().unwrap();
        let mut document = folders.open();
        assert_eq!((document.editor.bytes(), document.is_unsaved()), ("one\n\ntwo\n".into(), true));
        document.travel(-1);
        document.keep_now().unwrap();
        assert!(!folders.open().is_unsaved());
    }

    #[test]
    fn a_draft_that_cannot_be_written_is_reported_once_and_written_when_it_can_be() {
        let folders = Folders::with("one\n");
        let mut document = folders.open();
        let obstacle = folders.drafts.path().join("main.ce");
        std::fs::create_dir(&obstacle).unwrap();
        document.append("two\n");
        assert!(document.keep_now().is_err() && document.keep_now().is_ok());
        std::fs::remove_dir(obstacle).unwrap();
        document.keep_now().unwrap();
        assert_eq!(folders.open().editor.bytes(), b"one\n\ntwo\n");
    }

    #[test]
    #[cfg(unix)]
    fn a_saved_file_keeps_its_permissions_and_a_link_stays_one() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folders = Folders::with("one\n");
        let target = folders.mod_folder.path().join("shared.ce");
        std::fs::rename(folders.file(), &target).unwrap();
        std::fs::set_permissions(&target, PermissionsExt::from_mode(0o664)).unwrap();
        symlink(&target, folders.file()).unwrap();
        let mut document = folders.open();
        document.append("two\n");
        document.save().unwrap();
        assert_eq!(std::fs::read(&target).unwrap(), b"one\n\ntwo\n");
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o664);
    }

    #[test]
    fn a_file_keeps_its_line_ends_and_its_byte_order_mark() {
        let folders = Folders::with("\u{feff}one\r\n");
        let mut document = folders.open();
        document.append("twö\n");
        document.save().unwrap();
        assert_eq!(std::fs::read_to_string(folders.file()).unwrap(), "\u{feff}one\r\n\r\ntwö\r\n");
    }

    #[test]
    fn another_programs_save_loses_neither_version() {
        let folders = Folders::with("one\n");
        let mut document = folders.open();
        document.append("mine\n");
        std::fs::write(folders.file(), "theirs\n").unwrap();
        document.modified = None;
        document.follow_file(&mut Notices::default());
        assert_eq!(document.editor.bytes(), b"one\n\nmine\n");
        document.travel(-1);
        assert_eq!((document.editor.bytes(), document.is_unsaved()), ("theirs\n".into(), false));
    }
}
