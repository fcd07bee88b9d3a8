//! `test.screen`: compares what a game shows with a picture that is kept beside its tests.

use sandpit_session::{Session, files, read_png, write_png};
use std::path::{Path, PathBuf};

const FOLDER: &str = "tests/screens";
const LONGEST_NAME: usize = 100;

pub struct Screens {
    /// The package's folder.
    pub package: PathBuf,
    /// Whether a picture that is missing or differs is written, where it would otherwise fail the test.
    pub updates: bool,
}

impl Screens {
    /// Gives the complaint, if the screen is not the picture of this name.
    pub fn compare(&self, name: &str, session: &Session) -> Result<(), String> {
        let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | ' ');
        if name.is_empty() || name.len() > LONGEST_NAME || !name.chars().all(is_plain) {
            return Err(format!("a screen's name is up to {LONGEST_NAME} letters, digits, spaces, `-` and `_`"));
        }
        let file = format!("{name}.png");
        let size = session.size();
        let pixels = session.pixels();
        let kept = self.package.join(FOLDER).join(&file);
        // A package may be a stranger's, and a link would lead the console out of it.
        if let Some(link) = kept.ancestors().take(3).find(|path| path.is_symlink()) {
            return Err(format!("{} is a link, and a screen is kept in the package itself", link.display()));
        }
        let complaint = match kept.exists().then(|| read_png(&kept, size)) {
            Some(Ok(expected)) if expected == pixels => return Ok(()),
            Some(Ok(expected)) => {
                format!("the screen is not {}: {}", kept.display(), difference(&expected, pixels, size.0))
            }
            Some(Err(error)) => error.message.into(),
            None => format!("there is no {}", kept.display()),
        };
        let write = |path: &Path| {
            let folder = path.parent().unwrap_or(path);
            let made = std::fs::create_dir_all(folder).map_err(files::cannot_write(folder));
            made.and_then(|()| write_png(path, size, pixels)).map_err(|error| String::from(error.message))
        };
        if self.updates {
            return write(&kept).map(|()| super::say(&format!("wrote  {}", kept.display())));
        }
        let found = session.home().join("screens").join(&session.plan().root().identity.name).join(file);
        write(&found)?;
        let way_to_keep = match sandpit_page::IN_BROWSER {
            true => "",
            false => "; if that is right, `sandpit test --update` keeps it",
        };
        Err(format!("{complaint}. See {}{way_to_keep}", found.display()))
    }
}

fn difference(expected: &[u8], found: &[u8], width: u32) -> String {
    let pairs = (0..).zip(expected.as_chunks::<4>().0.iter().zip(found.as_chunks::<4>().0));
    let mut differing = pairs.filter(|(_, (expected, found))| expected != found);
    let Some((at, (expected, found))): Option<(u32, _)> = differing.next() else { return String::new() };
    let colour = |[red, green, blue, _]: &[u8; 4]| format!("#{red:02x}{green:02x}{blue:02x}");
    let first = format!("{}, {} is {} and not {}", at % width, at / width, colour(found), colour(expected));
    match differing.count() {
        0 => format!("the pixel at {first}"),
        more => format!("{} pixels differ, and the first, at {first}", more + 1),
    }
}
