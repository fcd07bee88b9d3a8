//! Writes files so that being killed, a full disk or a second console never leaves half of one.

mod resolving;

pub use resolving::Resolve;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;
use tempfile::NamedTempFile;

/// Files that begin with this are being written, or were when their writer was killed.
pub const UNFINISHED: &str = ".unfinished-";
pub const BUFFER_BYTES: usize = 256 << 10;
/// A writer locks its file before the first byte, so an empty one may be only a moment from its lock.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    /// Must survive a power cut, so it is synced before it is renamed, and its name after.
    Precious,
    /// Can be made again if it is damaged.
    Rebuildable,
}

/// Who may use a file, as a Unix mode before the umask.
#[derive(Clone, Copy)]
pub enum Access {
    Usual = 0o666,
    Secret = 0o600,
    Program = 0o777,
}

/// A file that nobody sees until it is placed. Dropping it removes it.
pub struct Staged(NamedTempFile);

impl Staged {
    /// In a folder, made if need be, whose keeper clears away what was never finished.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn within(folder: &Path, access: Access) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(access as u32));
        fs::create_dir_all(folder)?;
        // The error itself would name a file that the user has never heard of.
        builder.prefix(UNFINISHED).tempfile_in(folder).map(Self).map_err(|error| error.kind().into())
    }

    /// Ready to take the place of `path`. Whatever a killed writer left in that folder is removed first.
    pub fn beside(path: &Path, access: Access) -> io::Result<Self> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        sweep(folder_of(path));
        let staged = Self::within(folder_of(path), access)?;
        // Where files cannot be locked, none is swept either.
        _ = staged.file().try_lock();
        Ok(staged)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self) -> &File {
        self.0.as_file()
    }

    pub fn writer(&self) -> BufWriter<&File> {
        BufWriter::with_capacity(BUFFER_BYTES, self.file())
    }

    pub fn holding(self, bytes: &[u8]) -> io::Result<Self> {
        self.file().write_all(bytes).map(|()| self)
    }

    pub fn place(self, path: &Path, worth: Worth) -> io::Result<()> {
        self.name_as(path, worth, |file| file.persist(path))
    }

    /// Leaves a file that is already there alone, and says whether this precious one took the place.
    pub fn place_first(self, path: &Path) -> io::Result<bool> {
        match self.name_as(path, Worth::Precious, |file| file.persist_noclobber(path)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            placed => placed.map(|()| true),
        }
    }

    fn name_as(
        self,
        path: &Path,
        worth: Worth,
        rename: impl FnOnce(NamedTempFile) -> Result<File, tempfile::PersistError>,
    ) -> io::Result<()> {
        if worth == Worth::Precious {
            self.file().sync_all()?;
        }
        rename(self.0)?;
        if worth == Worth::Precious {
            // The file is in place by now, and some systems cannot sync a folder.
            _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

/// The system frees a lock when its holder ends, however it ends, so an unfinished file with no lock is nobody's.
fn sweep(folder: &Path) {
    let is_begun = |found: fs::Metadata| {
        let is_old = found.modified().is_ok_and(|date| date.elapsed().is_ok_and(|age| age > TIME_TO_LOCK));
        found.is_file() && (found.len() > 0 || is_old)
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes())
            && entry.metadata().is_ok_and(is_begun)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Puts a new file in the place of whatever has this name.
pub fn replace(path: &Path, bytes: &[u8], worth: Worth) -> io::Result<()> {
    Staged::beside(path, Access::Usual)?.holding(bytes)?.place(path, worth)
}

/// Replaces the contents of a file that a person looks after. A link stays a link, and the file keeps its permissions.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A page's files have no links or permissions.
    let target = if_present(path.canonicalize())?.filter(|_| !sandpit_page::IN_BROWSER);
    let Some(target) = target else { return replace(path, bytes, Worth::Precious) };
    let permissions = target.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let staged = Staged::beside(&target, Access::Secret)?.holding(bytes)?;
    staged.file().set_permissions(permissions)?;
    staged.place(&target, Worth::Precious)
}

/// Turns "no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

/// Opens a file that exists only to be locked, making its folder if need be.
pub fn lock_file(path: &Path) -> io::Result<File> {
    fs::create_dir_all(folder_of(path))?;
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}
