//! The screenshot and GIF keys, which write to `captures/` in the console's home, or in a browser to its downloads.

use crate::game::Game;
use crate::job::Job;
use crate::notices::Notices;
use sandpit_page::{DOWNLOADS, IN_BROWSER};
use sandpit_report::Diagnostic;
use sandpit_session::files::cannot_write;
use sandpit_session::{Gif, write_png};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

type Saved = Result<PathBuf, Diagnostic>;

#[derive(Default)]
pub(crate) struct Captures {
    gif: Option<Job<Saved>>,
}

impl Captures {
    pub fn screenshot(home: &Path, game: &Game, notices: &mut Notices) {
        let write = |path: &Path| write_png(path, game.session.size(), game.session.pixels());
        announce(capture(home, game.name(), "png", write), notices);
    }

    pub fn gif(&mut self, home: &Path, game: &Game, notices: &mut Notices) {
        notices.say("Making a GIF…");
        let home = home.to_owned();
        let name = game.name().to_owned();
        // One at a time: each holds a copy of the reel.
        self.gif.get_or_insert_with(|| {
            let reel = game.reel.clone();
            let size = game.reel.size();
            Job::start(move || {
                capture(&home, &name, "gif", |path| {
                    let mut gif = Gif::create(path, size)?;
                    reel.play(|pixels| gif.add(size, pixels))
                })
            })
        });
    }

    pub fn poll(&mut self, context: &egui::Context, notices: &mut Notices) {
        if let Some(saved) = self.gif.as_mut().and_then(|job| job.poll(context)) {
            announce(saved, notices);
        }
        self.gif.take_if(|job| job.is_over());
    }
}

/// Closing the window does not cut a GIF short.
impl Drop for Captures {
    fn drop(&mut self) {
        if let Some(Err(report)) = self.gif.as_mut().and_then(Job::wait) {
            sandpit_report::eprint([&report]);
        }
    }
}

fn announce(saved: Saved, notices: &mut Notices) {
    match saved {
        Ok(path) => notices.say(format!(
            "Saved {}",
            path.strip_prefix(DOWNLOADS).ok().filter(|_| IN_BROWSER).unwrap_or(&path).display()
        )),
        Err(report) => notices.fail(report),
    }
}

/// A capture that fails, as on a full disk, leaves no broken file.
fn capture(home: &Path, game: &str, extension: &str, write: impl FnOnce(&Path) -> Result<(), Diagnostic>) -> Saved {
    let path = claim(home, game, extension)?;
    write(&path).inspect_err(|_| _ = std::fs::remove_file(&path))?;
    Ok(path)
}

/// Creates the first file of the form `moth-1.png` that does not exist yet.
fn claim(home: &Path, game: &str, extension: &str) -> Saved {
    let folder = if IN_BROWSER { DOWNLOADS.into() } else { home.join("captures") };
    std::fs::create_dir_all(&folder).map_err(cannot_write(&folder))?;
    let mut number = 0;
    loop {
        number += 1;
        let path = folder.join(format!("{game}-{number}.{extension}"));
        match File::create_new(&path) {
            Ok(_) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(cannot_write(&path)(error)),
        }
    }
}
