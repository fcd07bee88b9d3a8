//! `$fs.glob`: a pattern split at its fixed leading folders, and the walk beneath them.

use std::io;
use std::path::{Path, PathBuf, is_separator};

use cap_std::fs::{DirEntry, FileType};
use globset::{GlobBuilder, GlobMatcher};
use sandpit_actors::Datum;

use crate::failure::{Failure, Outcome};
use crate::guard::Extent;
use crate::paths::{absolute, real_path};
use crate::place::{Admitted, Purpose};

/// How many names one `list` or `glob` may give.
pub(crate) const MAX_NAMES: usize = 250_000;
/// How many names one `glob` may look at.
const MAX_VISITS: usize = 5_000_000;
const MAX_PATTERN_BYTES: usize = 1024;
const MAX_GROUPS: usize = 16;

pub(crate) struct Glob {
    /// The fixed folders as the program wrote them, with their last separator. Every result starts with this.
    prefix: String,
    root: Admitted,
    matcher: GlobMatcher,
    depth: usize,
}

impl Glob {
    pub fn new(pattern: &str, admit: impl FnOnce(PathBuf) -> Outcome<Admitted>) -> Outcome<Glob> {
        let fixed = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
        let (prefix, rest) = pattern.split_at(pattern[..fixed].rfind(is_separator).map_or(0, |at| at + 1));
        let root = admit(absolute(if prefix.is_empty() { "." } else { prefix })?)?;
        let invalid = |cause: &dyn std::fmt::Display| Failure::new("range", format!("in the glob {pattern}: {cause}"));
        if rest.split(is_separator).any(|part| part == "..") {
            return Err(invalid(&"`..` may only come before the first wildcard"));
        }
        if rest.len() > MAX_PATTERN_BYTES || rest.matches('{').count() > MAX_GROUPS {
            return Err(invalid(&format!(
                "it may have at most {MAX_PATTERN_BYTES} bytes and {MAX_GROUPS} groups after its fixed folders"
            )));
        }
        let glob = GlobBuilder::new(rest).literal_separator(true).build().map_err(|error| invalid(error.kind()))?;
        let depth = if rest.contains("**") { usize::MAX } else { rest.matches('/').count() };
        Ok(Glob { prefix: prefix.to_owned(), root, matcher: glob.compile_matcher(), depth })
    }

    pub fn run(&self, home: &Path) -> Outcome {
        let found = match self.root.path.try_exists() {
            Ok(false) => Ok(Vec::new()),
            _ => {
                let place = self.root.open(Purpose::Read, home)?;
                place.folder.open_dir(&place.rest).and_then(|root| self.walk(&root, home))
            }
        };
        found.and_then(sorted_names).map_err(|error| self.root.failed(error))
    }

    /// Links are listed but not entered, so the walk ends. A folder that cannot be read has no matches.
    fn walk(&self, root: &cap_std::fs::Dir, home: &Path) -> io::Result<Vec<String>> {
        let real_root = real_path(&self.root.path)?;
        let guard = self.root.guard(home);
        let mut found = Vec::new();
        let mut visits = 0;
        let mut folders = vec![(String::new(), 0)];
        while let Some((folder, depth)) = folders.pop() {
            let Ok(entries) = root.read_dir(format!("./{folder}")) else { continue };
            for entry in entries {
                let entry = entry?;
                let path = format!("{folder}{}", entry.file_name().to_string_lossy());
                visits += 1;
                if visits > MAX_VISITS {
                    return Err(io::Error::other(format!("a glob may look at no more than {MAX_VISITS} names")));
                }
                if self.matcher.is_match(&path) && found.len() <= MAX_NAMES {
                    found.push(format!("{}{path}", self.prefix));
                }
                let enters = depth < self.depth && is_folder(&entry)?;
                if enters && !guard.as_ref().is_some_and(|guard| guard.bars(&real_root.join(&path), Extent::Target)) {
                    folders.push((path + "/", depth + 1));
                }
            }
        }
        Ok(found)
    }
}

/// Some file systems list names without their types, and cap-std, unlike the standard library, then looks no further.
fn is_folder(entry: &DirEntry) -> io::Result<bool> {
    let listed = entry.file_type()?;
    Ok(if listed == FileType::unknown() { entry.metadata()?.is_dir() } else { listed.is_dir() })
}

pub(crate) fn sorted_names(mut names: Vec<String>) -> io::Result<Datum> {
    if names.len() > MAX_NAMES {
        return Err(io::Error::other(format!("there are more than {MAX_NAMES} names")));
    }
    names.sort_unstable();
    Ok(Datum::Array(names.into_iter().map(Datum::Text).collect()))
}
