//! A project's source as the language's tools see it, unsaved texts included. They work on other threads.

use sandpit_lsp::{Document, Modules, Opened};
use sandpit_window::Job;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub struct Sources {
    modules: Arc<dyn Modules + Send + Sync>,
    folder: PathBuf,
    state: Rc<RefCell<State>>,
}

#[derive(Default)]
struct State {
    generation: u64,
    texts: Vec<(PathBuf, Arc<String>)>,
}

impl Sources {
    pub fn new(modules: Arc<dyn Modules + Send + Sync>, folder: &Path) -> Self {
        Self { modules, folder: folder.into(), state: Rc::default() }
    }

    /// It is another number whenever any file or open text has changed.
    pub fn generation(&self) -> u64 {
        self.state.borrow().generation
    }

    pub fn publish<'a>(&self, generation: u64, texts: impl Iterator<Item = (&'a String, Arc<String>)>) {
        let texts = texts.map(|(path, text)| (self.folder.join(path), text)).collect();
        self.state.replace(State { generation, texts });
    }

    pub fn ask<T: Send + 'static>(
        &self,
        path: &str,
        text: &Arc<String>,
        question: impl FnOnce(&Document) -> T + Send + 'static,
    ) -> Job<T> {
        let modules = self.modules.clone();
        let file = self.folder.join(path);
        let text = text.clone();
        let texts = self.state.borrow().texts.clone();
        Job::start(move || {
            let texts = texts.iter().map(|(path, text)| (path.as_path(), text.as_str())).collect();
            question(&Document::new(&file, &text, &Opened { saved: &*modules, texts }))
        })
    }
}
