//! Where a path really leads, written as people and other programs write it.

use std::io;
use std::path::{Path, PathBuf};

pub trait Resolve {
    /// [`Path::canonicalize`], without the `\\?\` that Windows puts first. Players do not know that form, git refuses it,
    /// and Rust puts it back for a path that is too long to do without.
    fn resolved(&self) -> io::Result<PathBuf>;
}

impl Resolve for Path {
    fn resolved(&self) -> io::Result<PathBuf> {
        let real = self.canonicalize()?;
        Ok(real.to_str().and_then(usual_form).map_or(real, PathBuf::from))
    }
}

fn usual_form(verbatim: &str) -> Option<String> {
    let rest = verbatim.strip_prefix(r"\\?\")?;
    // Windows trims these from a name in the usual form, which would then be another file's.
    if rest.split('\\').any(|name| name.ends_with(['.', ' '])) {
        return None;
    }
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => matches!(rest.as_bytes(), [_, b':', b'\\', ..]).then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::usual_form;

    #[test]
    fn a_path_loses_its_prefix_only_where_it_means_the_same_without() {
        assert_eq!(usual_form(r"\\?\C:\games\moth").as_deref(), Some(r"C:\games\moth"));
        assert_eq!(usual_form(r"\\?\UNC\attic\games").as_deref(), Some(r"\\attic\games"));
        for path in [r"\\?\C:\games\.. \moth", r"\\?\C:\moth.", r"\\?\Volume{1}\moth", "/games/moth"] {
            assert_eq!(usual_form(path), None);
        }
    }
}
