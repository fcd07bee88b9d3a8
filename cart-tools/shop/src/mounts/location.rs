//! Works out what a path or address points at. This is the one place that knows which kinds of mount were built in.

use super::index::{INDEX_FILE, OtherShop};
use super::shelf::Shelf;
use super::{Download, Files, Folder, Mount, Seekable, index_folder};
use crate::failure::{Context, Result, fail};
use crate::{Shop, disk};
use sandpit_cart::MAGIC;
use sandpit_disk::Resolve;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A mount, or a refusal if its kind was left out of this console, which then does not contain it.
macro_rules! if_built {
    ($feature:literal, $what:expr, $mount:expr) => {
        if cfg!(feature = $feature) { $mount } else { return built_without($feature, $what) }
    };
}

#[derive(Clone, Debug)]
pub enum Location {
    Folder(PathBuf),
    Cart(PathBuf),
    Archive(PathBuf),
    /// An address, perhaps followed by `#` and a revision.
    Git(String),
    Web(String),
}

impl Location {
    /// `None` if it is no address and nothing on this machine has that path.
    pub fn of(text: &str) -> Result<Option<Self>> {
        let address = text.split('#').next().unwrap_or(text);
        let starts = |schemes: &[&str]| schemes.iter().any(|scheme| address.starts_with(scheme));
        let is_repository = |path: &Path| path.join("HEAD").is_file() && path.join("objects").is_dir();
        Ok(Some(if is_repository(Path::new(address)) || address != text && Path::new(address).join(".git").exists() {
            let folder = Path::new(address).resolved().cannot("open", address)?;
            Self::Git(format!("{}{}", folder.display(), &text[address.len()..]))
        } else if Path::new(text).exists() {
            Self::of_path(Path::new(text))?
        } else if starts(&["git+", "git@", "git://", "ssh://", "file://"])
            || address.trim_end_matches('/').ends_with(".git")
        {
            Self::Git(text.trim_start_matches("git+").to_owned())
        } else if starts(&["http://", "https://"]) {
            Self::Web(text.to_owned())
        } else {
            return Ok(None);
        }))
    }

    /// A file is told by its first bytes, since downloads get all sorts of names.
    pub fn of_path(path: &Path) -> Result<Self> {
        let metadata = path.metadata().cannot("open", path)?;
        if metadata.is_dir() {
            return Ok(Self::Folder(path.to_owned()));
        }
        let mut start = Vec::new();
        if metadata.is_file() {
            File::open(path).and_then(|file| file.take(8).read_to_end(&mut start)).cannot("read", path)?;
        }
        let is_named = |extension| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        if start.starts_with(b"PK") || start != MAGIC && is_named("zip") {
            Ok(Self::Archive(path.to_owned()))
        } else if start == MAGIC || metadata.is_file() && is_named("cart") {
            Ok(Self::Cart(path.to_owned()))
        } else {
            fail!("{} is not a .ce program, a package's folder, a cart or a zip", path.display())
        }
    }

    /// The same place, written so that it means the same from any folder.
    pub fn lasting(&self) -> Result<String> {
        Ok(match self {
            Self::Folder(path) | Self::Cart(path) | Self::Archive(path) => {
                path.resolved().cannot("open", path)?.display().to_string()
            }
            Self::Git(address) => format!("git+{address}"),
            Self::Web(address) => address.clone(),
        })
    }

    /// The origin of a package from here that has no signature.
    pub fn origin(&self) -> Result<String> {
        Ok(match self {
            Self::Git(address) => {
                format!("git:{}", address.split('#').next().unwrap_or_default().trim_end_matches('/'))
            }
            Self::Web(address) => format!("web:{address}"),
            _ => format!("path:{}", self.lasting()?),
        })
    }

    /// Whether this is the address of one cart or zip, rather than of a shop or a repository.
    pub fn is_download(&self) -> bool {
        let Self::Web(address) = self else { return false };
        let file = address.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase();
        file.ends_with(".cart") || file.ends_with(".zip")
    }

    pub fn mount<'a>(&self, shop: &'a Shop) -> Result<Box<dyn Mount + 'a>> {
        let shelf = |files| Box::new(Shelf::new(shop, files, self.clone()));
        let other = |location| Box::new(OtherShop::new(location));
        Ok(match self {
            Self::Folder(path) if path.join("store/objects").is_dir() => {
                if_built!("store", path, other(Self::Folder(path.join("store"))))
            }
            Self::Folder(path) if path.join(INDEX_FILE).is_file() => if_built!("shop", path, other(self.clone())),
            Self::Folder(path) if path.join("objects").is_dir() => if_built!("store", path, other(self.clone())),
            Self::Folder(path) => if_built!("folder", path, shelf(Some(Folder::open(path, true)?))),
            Self::Cart(path) => if_built!("cart", path, shelf(None)),
            Self::Archive(path) => {
                if_built!("archive", path, shelf(Some(open_archive(path, &path.display().to_string())?)))
            }
            Self::Git(address) => if_built!("git", address, shelf(Some(checkout(address, Path::new("."))?.0))),
            Self::Web(address) if self.is_download() => if_built!("web", address, shelf(None)),
            Self::Web(address) => {
                if_built!("web", address, other(Self::Web(index_folder(address).to_owned())))
            }
        })
    }

    /// The file here, or with `beneath` a file under this folder or address. `None` if there is no such file.
    pub fn get(&self, beneath: Option<&str>) -> Result<Option<Download<'static>>> {
        match self {
            Self::Folder(path) | Self::Cart(path) | Self::Archive(path) => {
                let path = beneath.map_or_else(|| path.clone(), |file| path.join(file));
                let metadata = disk::if_present(path.metadata()).cannot("read", &path)?;
                let Some(metadata) = metadata.filter(|metadata| metadata.is_file()) else { return Ok(None) };
                let reader = Box::new(File::open(&path).cannot("read", &path)?);
                Ok(Some(Download { label: path.display().to_string(), size: Some(metadata.len()), reader }))
            }
            #[cfg(feature = "web")]
            Self::Web(address) => {
                beneath.map_or_else(|| super::web::get(address), |file| super::web::get_beneath(address, file))
            }
            #[cfg(not(feature = "web"))]
            Self::Web(address) => built_without("web", address),
            Self::Git(_) => Ok(None),
        }
    }
}

fn built_without<T>(feature: &str, what: impl AsRef<Path>) -> Result<T> {
    let cause = match sandpit_page::IN_BROWSER {
        true => format!("a browser has no {feature}"),
        false => format!("this console was built without its `{feature}` feature"),
    };
    Err(cause).cannot("read", what)
}

pub fn open_archive(path: &Path, label: &str) -> Result<Files> {
    read_archive(File::open(path).cannot("read", label)?, label)
}

#[cfg(feature = "archive")]
pub fn read_archive(zip: impl Seekable, label: &str) -> Result<Files> {
    super::archive::Archive::open(zip, label)
}

#[cfg(not(feature = "archive"))]
pub fn read_archive(_: impl Seekable, label: &str) -> Result<Files> {
    built_without("archive", label)
}

/// The files at `ADDRESS` or `ADDRESS#REVISION`, and their commit. A relative address starts at `base`.
#[cfg(feature = "git")]
pub fn checkout(address: &str, base: &Path) -> Result<(Files, String)> {
    let (address, revision) =
        address.split_once('#').map_or((address, None), |(address, revision)| (address, Some(revision)));
    super::git::checkout(address, revision, base)
}

#[cfg(not(feature = "git"))]
pub fn checkout(address: &str, _: &Path) -> Result<(Files, String)> {
    built_without("git", address)
}
