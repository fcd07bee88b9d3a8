//! Says why a game crashed, and leaves the report and its replay in the home.

use crate::files;
use sandpit_machine::{Crash, Replay};
use sandpit_report::{Diagnostic, render};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// How many crashes the home keeps.
const KEPT: usize = 20;

/// Prints the crash. Given a replay, it also keeps both, and gives the replay's path.
pub(crate) fn report(home: &Path, crash: &Crash, replay: Option<&Replay>) -> Option<PathBuf> {
    let mut report = crash.report.clone();
    let kept = replay.map(|replay| keep(home, &report, replay).map(|path| (replay, path)));
    match &kept {
        Some(Ok((replay, path))) => {
            report = report.note(format!("a replay of this crash is in {}", path.display()));
            report.notes.extend(privacy(replay));
            if !crash.mods.is_empty() && !crash.can_go_on {
                let path = path.display();
                report = report.note(format!("to find the mod to blame, run `sandpit mod bisect \"{path}\"`"));
                report = report.note("to play without mods, add --no-mods");
            }
        }
        Some(Err(error)) => report = report.note(format!("its replay was not kept: {}", error.message)),
        None => {}
    }
    sandpit_report::eprint([&report]);
    Some(kept?.ok()?.1)
}

/// What someone should know before sharing a replay.
pub(crate) fn privacy(replay: &Replay) -> Option<String> {
    let source = replay.private.as_ref()?;
    Some(format!("the replay may hold private data that came in through {source}: take care in sharing it"))
}

fn keep(home: &Path, report: &Diagnostic, replay: &Replay) -> Result<PathBuf, Diagnostic> {
    let path = keep_replay(home, &replay.game.name, &replay.to_bytes())?;
    files::keep_private(&path.with_extension("txt"), (render(report, false) + "\n").as_bytes()).map(|()| path)
}

pub(crate) fn keep_replay(home: &Path, name: &str, replay: &[u8]) -> Result<PathBuf, Diagnostic> {
    let folder = home.join("crashes");
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    // The time comes first, so that the oldest sort first.
    let path = folder.join(format!("{now:013}-{name}.replay"));
    files::keep_private(&path, replay)?;
    let mut replays: Vec<_> = (folder.read_dir().into_iter().flatten().flatten())
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "replay"))
        .collect();
    replays.sort();
    for old in replays.iter().rev().skip(KEPT).filter(|&old| *old != path) {
        // One that cannot be removed now is tried again after the next crash.
        _ = std::fs::remove_file(old).and_then(|()| std::fs::remove_file(old.with_extension("txt")));
    }
    Ok(path)
}
