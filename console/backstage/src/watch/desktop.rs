//! The system tells of each change. That costs a thread, which starts only when a window first asks.

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use sandpit_disk::Resolve;
use sandpit_report::Diagnostic;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Editors save in several steps, so a reload waits until the files have been still for this long.
const STILLNESS: Duration = Duration::from_millis(15);

pub struct Watch {
    /// A build writes to the store, which is no source even when the home lies inside the package.
    home: PathBuf,
    known: BTreeSet<PathBuf>,
    unwatched: Vec<PathBuf>,
    watcher: Option<(RecommendedWatcher, Receiver<Instant>)>,
    last_save: Option<Instant>,
}

impl Watch {
    pub fn new(home: &Path) -> Self {
        Self { home: home.into(), known: BTreeSet::new(), unwatched: Vec::new(), watcher: None, last_save: None }
    }

    pub fn add<'p>(&mut self, folders: impl IntoIterator<Item = &'p PathBuf>) {
        self.unwatched.extend(folders.into_iter().filter(|&folder| self.known.insert(folder.clone())).cloned());
    }

    pub fn is_stale(&mut self) -> bool {
        for folder in std::mem::take(&mut self.unwatched) {
            if let Err(cause) = self.watch(&folder) {
                let message = format!("{} will not reload on save: {cause}", folder.display());
                sandpit_report::eprint([&Diagnostic::warning(message)]);
            }
        }
        let Some((_, saves)) = &self.watcher else { return false };
        self.last_save = saves.try_iter().last().or(self.last_save);
        self.last_save.take_if(|save| save.elapsed() >= STILLNESS).is_some()
    }

    fn watch(&mut self, folder: &Path) -> notify::Result<()> {
        let (watcher, _) = match &mut self.watcher {
            Some(started) => started,
            None => {
                let (sender, saves) = channel();
                let store = self.home.resolved().unwrap_or_else(|_| self.home.clone()).join("store");
                let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
                    if may_be_a_save(event, &store) {
                        _ = sender.send(Instant::now());
                    }
                })?;
                self.watcher.insert((watcher, saves))
            }
        };
        watcher.watch(&folder.resolved()?, RecursiveMode::Recursive)
    }
}

/// When the system's queue overflows, or the watcher fails, nobody knows what was missed.
fn may_be_a_save(event: notify::Result<Event>, store: &Path) -> bool {
    let Ok(event) = event else { return true };
    // Building reads the sources, which is an event too.
    event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(|path| !path.starts_with(store))
}

#[cfg(test)]
mod tests {
    use super::*;
    use notify::event::{AccessKind, EventKind, Flag};

    #[test]
    fn an_overflow_counts_as_a_save_and_a_read_does_not() {
        let store = Path::new("store");
        assert!(may_be_a_save(Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)), store));
        assert!(may_be_a_save(Err(notify::Error::generic("lost")), store));
        assert!(!may_be_a_save(Ok(Event::new(EventKind::Access(AccessKind::Any)).add_path("main.ce".into())), store));
        assert!(!may_be_a_save(Ok(Event::new(EventKind::Any).add_path("store/object".into())), store));
    }
}
