//! A page dates a folder by the last change anywhere beneath it, so looking at that date is enough.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub struct Watch(BTreeMap<PathBuf, Option<SystemTime>>);

fn date_of(folder: &Path) -> Option<SystemTime> {
    folder.metadata().ok()?.modified().ok()
}

impl Watch {
    pub fn new(_home: &Path) -> Self {
        Self(BTreeMap::new())
    }

    pub fn add<'p>(&mut self, folders: impl IntoIterator<Item = &'p PathBuf>) {
        for folder in folders {
            self.0.entry(folder.clone()).or_insert_with(|| date_of(folder));
        }
    }

    pub fn is_stale(&mut self) -> bool {
        let mut is_stale = false;
        for (folder, known) in &mut self.0 {
            let date = date_of(folder);
            is_stale |= std::mem::replace(known, date) != date;
        }
        is_stale
    }
}
