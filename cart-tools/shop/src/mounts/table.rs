//! The player's mounts (`mounts.toml`), and the questions that the shop puts to them in order.

use super::{Download, Listing, Location, MAX_PACKAGE_BYTES, Mount, Supplier, index_folder};
use crate::disk::{self, Worth};
use crate::document::Document;
use crate::failure::{Context, Failure, Result, fail};
use crate::jobs::Mounts;
use crate::store::{Row, Staged, buffered, references};
use crate::{Shop, manifest};
use sandpit_cart::Hash;
use sandpit_report::{Diagnostic, did_you_mean};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{self, Read, Write};

/// A question whose answer cannot be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Question {
    /// Which cart a name and version stand for.
    Locators,
    /// Which realization a build gives.
    Derivations,
}

impl Question {
    pub fn name(self) -> &'static str {
        ["locators", "derivations"][self as usize]
    }
}

impl std::str::FromStr for Question {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut questions = [Self::Locators, Self::Derivations].into_iter();
        questions.find(|question| question.name() == text).ok_or("the questions are locators and derivations")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MountEntry {
    pub name: String,
    pub location: String,
    #[serde(default)]
    pub answers: BTreeSet<Question>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MountsFile {
    format: Option<u32>,
    #[serde(default)]
    mount: Vec<MountEntry>,
}

const FILE: &str = "mounts.toml";

impl MountEntry {
    fn open<'a>(&self, shop: &'a Shop) -> Result<Box<dyn Mount + 'a>> {
        match Location::of(&self.location)? {
            Some(location) => location.mount(shop),
            None => fail!("{} is not there", self.location),
        }
    }

    fn blame(&self, failure: &Failure) -> String {
        format!("the mount {}: {}", self.name, failure.summary())
    }
}

impl Mounts<'_> {
    pub fn list(&self) -> Result<Vec<MountEntry>> {
        let path = self.shop.home.join(FILE);
        let bytes = self.shop.read_if_present(&path)?.unwrap_or_default();
        Ok(Document::new(&path.display().to_string(), &bytes)?.parse::<MountsFile>()?.mount)
    }

    fn edit_mounts(&self, edit: impl FnOnce(&mut Vec<MountEntry>) -> Result<()>) -> Result<()> {
        let _lock = self.shop.lock_home()?;
        let mut file = MountsFile { format: Some(1), mount: self.list()? };
        edit(&mut file.mount)?;
        let path = self.shop.home.join(FILE);
        self.shop
            .storage
            .rewrite(&path, toml::to_string(&file).cannot("write", &path)?.as_bytes())
            .cannot("write", path)
    }

    pub fn add(&self, name: &str, location: &str, answers: &[Question]) -> Result<()> {
        if !manifest::is_package_name(name) {
            return Err(Failure::usage(Diagnostic::error("a mount's name is lower-case letters, digits and hyphens")));
        }
        let Some(found) = Location::of(location)? else {
            fail!("{location} is not a folder, cart, zip, git address or web address")
        };
        let entry = MountEntry {
            name: name.to_owned(),
            location: found.lasting()?,
            answers: answers.iter().copied().collect(),
        };
        self.edit_mounts(|mounts| {
            if mounts.iter().any(|mount| mount.name == name) {
                fail!("there is already a mount called {name}"; "remove it first: sandpit mount remove {name}");
            }
            mounts.push(entry);
            Ok(())
        })
    }

    /// Adds an index that may answer names, under a name made from its address. It is not contacted.
    pub fn add_index(&self, address: &str) -> Result<()> {
        let address = index_folder(address);
        let mounts = self.list()?;
        if let Some(known) = mounts.iter().find(|mount| Supplier::at(&mount.location).is_at(address)) {
            return self.permit(&known.name, &[Question::Locators], true);
        }
        let stem = match address.split_once("://") {
            Some((_, rest)) => rest.split(['/', ':']).next(),
            None => address.rsplit(['/', '\\']).find(|part| !part.is_empty()),
        };
        let stem = manifest::Manifest::implied(&stem.unwrap_or_default().chars().take(40).collect::<String>()).name;
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let name = names.find(|name| mounts.iter().all(|mount| mount.name != *name)).unwrap_or_default();
        self.add(&name, address, &[Question::Locators])
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.edit_mounts(|mounts| position(mounts, name).map(|at| drop(mounts.remove(at))))
    }

    pub fn permit(&self, name: &str, questions: &[Question], permitted: bool) -> Result<()> {
        self.edit_mounts(|mounts| {
            let at = position(mounts, name)?;
            mounts[at].answers.retain(|question| !questions.contains(question));
            mounts[at].answers.extend(questions.iter().filter(|_| permitted));
            Ok(())
        })
    }

    /// Copies a download into a staged file, reporting progress.
    pub(crate) fn receive(&self, download: Download) -> Result<Staged> {
        let Download { label, size, mut reader } = download;
        let mut staged = self.shop.store.stage()?;
        let mut out = buffered(&mut staged);
        let mut received = 0;
        loop {
            if received.max(size.unwrap_or(0)) > MAX_PACKAGE_BYTES {
                fail!("{label} is larger than {} GiB", MAX_PACKAGE_BYTES >> 30);
            }
            let piece =
                io::copy(&mut reader.by_ref().take(disk::BUFFER_BYTES as u64), &mut out).cannot("copy", &label)?;
            received += piece;
            (self.shop.progress)(&crate::Progress { label: &label, received, size, finished: piece == 0 });
            if piece == 0 {
                break;
            }
        }
        out.flush().cannot("copy", &label)?;
        drop(out);
        Ok(staged)
    }

    /// Asks one mount for a package's cart, and takes it only if it has the hash that was asked for.
    pub(crate) fn fetch_from(&self, mount: &dyn Mount, hash: Hash) -> Result<bool> {
        let Some(download) = mount.content(hash)? else { return Ok(false) };
        let label = download.label.clone();
        self.shop.packages().admit(self.receive(download)?, &label, Some(hash)).map(|_| true)
    }

    /// Gets a package's cart into the store from whichever mount has it. If none does, says what went wrong with each.
    pub(crate) fn fetch(&self, hash: Hash) -> Result<Result<(), Vec<String>>> {
        if self.shop.store.cart(hash).is_some() {
            return Ok(Ok(()));
        }
        let mut troubles = Vec::new();
        for entry in self.list()? {
            match entry.open(self.shop).and_then(|mount| self.fetch_from(&*mount, hash)) {
                Ok(true) => return Ok(Ok(())),
                Ok(false) => {}
                Err(failure) => troubles.push(entry.blame(&failure)),
            }
        }
        Ok(Err(troubles))
    }

    pub(crate) fn fetch_listed(&self, mount: &dyn Mount, listing: &Listing) -> Result<()> {
        if self.shop.store.cart(listing.hash).is_none() && !self.fetch_from(mount, listing.hash)? {
            fail!("{} {} is listed, but its cart is missing", listing.package, listing.version);
        }
        Ok(())
    }

    /// Copies a finished build from a mount that may answer derivation keys. A mount in trouble is only a cache miss.
    pub(crate) fn borrow_derivation(&self, key: Hash, acceptable: impl Fn(&Row) -> bool) -> Result<Option<Row>> {
        let copy = |mount: &dyn Mount, object| {
            let staged = self.receive(mount.content(object).ok()??).ok()?;
            self.shop.store.staged_bytes(&staged).ok().filter(|bytes| Hash::of(bytes) == object)?;
            self.shop.store.place(staged, object, Worth::Rebuildable).ok()
        };
        let mut trusted = self.list()?.into_iter().filter(|entry| entry.answers.contains(&Question::Derivations));
        Ok(trusted.find_map(|entry| {
            let _hold = self.shop.store.hold().ok()?;
            let mount = entry.open(self.shop).ok()?;
            let row = mount.derivation(key).ok()?.filter(&acceptable)?;
            copy(&*mount, row.object)?;
            references(&self.shop.store.cart(row.object)?).into_iter().try_for_each(|object| copy(&*mount, object))?;
            Some(row)
        }))
    }
}

fn position(mounts: &[MountEntry], name: &str) -> Result<usize> {
    mounts.iter().position(|mount| mount.name == name).ok_or_else(|| {
        let nearest = did_you_mean(name, mounts.iter().map(|mount| &mount.name));
        Diagnostic::error(format!("there is no mount called {name}")).maybe_help(nearest).into()
    })
}
