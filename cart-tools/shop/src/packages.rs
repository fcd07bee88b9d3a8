//! Packages as carts: writing one from its sources, and taking one into the store from anywhere.
//!
//! Every package cart in the store has been verified, so that the hashes it gives for its files can be believed.

use crate::build::{
    Loose, MAIN, MAX_FILE_BYTES, MAX_PACKAGES, Package, Reach, Resolved, Source, asset_folders, is_source,
};
use crate::disk::Worth;
use crate::failure::{Context, Result, fail};
use crate::jobs::Packages;
use crate::keys;
use crate::library::{About, Shelved};
use crate::manifest::{self, Manifest};
use crate::mounts::{CartTree, Files, Folder, Listing, Location, checkout, open_archive, read_archive, revision_of};
use crate::store::{Note, Staged, buffered};
use crate::ties::Ties;
use sandpit_cart::{Bytes, Cart, CartWriter, Hash, Hasher, Identity, Key, MAGIC, Profile, Section};
use sandpit_report::Diagnostic;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read, Seek, Write};
use std::path::Path;

const COVER: &str = "cover.png";
const MAX_COVER_BYTES: u64 = 16 << 20;
pub const MAX_LISTED_COVER_BYTES: u64 = 4 << 20;
/// As much of a changelog as is shown, and listed in an index.
const CHANGELOG_BYTES: usize = 4000;
const GRAPH: Key = Key { package: 0, name: "packages", kind: 0 };
/// A cart file up to this size is hashed each time that it is played. A larger one is known again by its date.
const REHASHED_BYTES: u64 = 256 << 10;

/// Which of a cart's packages each alias stands for. The root comes first.
#[derive(Serialize, Deserialize)]
pub struct Graph {
    pub sealed: bool,
    pub packages: Vec<GraphPackage>,
}

#[derive(Serialize, Deserialize)]
pub struct GraphPackage {
    pub name: String,
    pub dependencies: BTreeMap<String, usize>,
}

impl Graph {
    pub fn of(cart: &Cart) -> Result<Self, Diagnostic> {
        let entry = cart.get(Section::Manifest, GRAPH).filter(|_| cart.profile() == Profile::Package);
        let Some(entry) = entry else {
            return Err(Diagnostic::error("this cart is a build, not a package")
                .help("ask its author for what `sandpit pack` writes"));
        };
        let is_whole = |graph: &Self| {
            let mut positions = graph.packages.iter().flat_map(|package| package.dependencies.values());
            (1..=MAX_PACKAGES).contains(&graph.packages.len())
                && positions.all(|&position| position < graph.packages.len())
        };
        let graph = serde_json::from_slice(&entry.bytes).ok().filter(is_whole);
        graph.ok_or_else(|| Diagnostic::error("this cart is damaged: its list of packages cannot be read"))
    }
}

/// A package's cart in the store.
#[derive(Clone)]
pub struct Held {
    pub hash: Hash,
    pub cart: Cart,
    pub manifest: Manifest,
    pub origin: String,
}

impl Held {
    /// Without a signature, a cart's origin is `unsigned`, or failing that its own hash.
    fn new(hash: Hash, cart: Cart, unsigned: Option<String>) -> Result<Self> {
        let name = &Graph::of(&cart)?.packages[0].name;
        let text = cart.get(Section::Sources, Key::file(0, manifest::FILE)).map(|entry| entry.bytes);
        let Some(text) = text.filter(|text| text.len() as u64 <= manifest::MAX_BYTES) else {
            fail!("this cart is damaged: its {} is missing or too large", manifest::FILE);
        };
        let manifest = Manifest::parse(&format!("{name}/{}", manifest::FILE), &text)?;
        let origin = keys::claimed_signer(cart.header()).or(unsigned).unwrap_or_else(|| hash.to_string());
        Ok(Self { hash, cart, manifest, origin })
    }

    pub fn identity(&self) -> Identity {
        Identity { name: self.manifest.name.clone(), origin: self.origin.clone() }
    }

    pub fn source(&self) -> Source {
        Source::Held { identity: self.identity(), cart: self.hash }
    }

    pub fn shelved(&self) -> Shelved {
        Shelved { about: About::new(&self.manifest, self.origin.clone()), source: self.source() }
    }

    fn files(&self) -> Files {
        Files::new(CartTree::new(self.cart.clone(), 0), "")
    }

    pub fn cover(&self) -> Option<Bytes> {
        cover_in(&self.files())
    }

    /// With no claims, since only a build can tell those.
    pub fn listing(&self) -> Listing {
        let publisher = keys::claimed_signer(self.cart.header());
        Listing {
            package: self.manifest.name.clone(),
            version: self.manifest.version.clone(),
            title: self.manifest.title.clone(),
            description: self.manifest.description.clone(),
            game: self.manifest.modifies.as_ref().map(|table| table.game.clone()),
            unsigned_origin: publisher.is_none().then(|| self.origin.clone()),
            publisher,
            hash: self.hash,
            authors: self.manifest.authors.clone(),
            library: self.manifest.modifies.is_none() && self.cart.get(Section::Sources, Key::file(0, MAIN)).is_none(),
            ties: Some(Ties::of(&self.manifest)),
            changelog: changelog_in(&self.files()),
            cover: None,
            file: None,
            claims: None,
            native_providers: Vec::new(),
        }
    }
}

pub fn cover_in(files: &Files) -> Option<Bytes> {
    let path = files.list_all("", 1).ok()?.into_iter().find(|path| path.eq_ignore_ascii_case(COVER))?;
    files.read(&path, MAX_COVER_BYTES).ok()
}

/// The start of a package's changelog, or nothing.
pub fn changelog_in(files: &Files) -> String {
    let mut paths = files.list_all("", 1).unwrap_or_default().into_iter();
    let mut start = Vec::new();
    if let Some(path) = paths.find(|path| path.to_ascii_uppercase().starts_with("CHANGELOG")) {
        _ = files.stream(&path, |reader| reader.take(CHANGELOG_BYTES as u64 + 1).read_to_end(&mut start).map(drop));
    }
    let text = String::from_utf8_lossy(&start).replace("\r\n", "\n");
    let text = text.trim_start_matches('\u{feff}').trim();
    if start.len() <= CHANGELOG_BYTES {
        return text.to_owned();
    }
    format!("{}\n…", text.rsplit_once('\n').map_or(text, |(whole_lines, _)| whole_lines))
}

/// Checks every byte of a package's cart, and its signature if it has one.
pub fn verified(bytes: Bytes, label: &str, must_be_signed: bool) -> Result<Cart> {
    let check = || {
        if sandpit_floor::appended(&bytes).is_some() && !bytes.starts_with(&MAGIC) {
            let error = Diagnostic::error("this is an exported game, not a cart");
            return Err(error.help("it runs by itself, with all of your authority; `sandpit pack` writes a cart"));
        }
        let cart = Cart::open(bytes).and_then(|cart| cart.verify().map(|()| cart));
        let cart = cart.map_err(|error| Diagnostic::error(error.to_string()).help("get a fresh copy of it"))?;
        Graph::of(&cart)?;
        match keys::signer(cart.header()).map_err(Diagnostic::error)? {
            None if must_be_signed => Err(Diagnostic::error("this cart is not signed")),
            _ => Ok(cart),
        }
    };
    Ok(check().map_err(|error: Diagnostic| error.in_file(label))?)
}

/// Only what a package is made of goes in, so that a note or a secret lying beside it is not published by accident.
fn is_packed(path: &str, mut asset_folders: impl Iterator<Item = &'static str>) -> bool {
    match path.split_once('/') {
        _ if is_source(path) => true,
        Some((folder, _)) => asset_folders.any(|own| own == folder),
        None => {
            let is_paperwork = ["README", "LICENSE", "LICENCE", "COPYING", "CREDITS", "CHANGELOG"]
                .iter()
                .any(|start| path.to_ascii_uppercase().starts_with(start));
            is_paperwork
                || sandpit_import::is_project(path)
                || path == manifest::FILE
                || path.eq_ignore_ascii_case(COVER)
        }
    }
}

pub fn packed_paths(package: &Package) -> Result<BTreeSet<String>> {
    let own = package.files.list("")?.into_iter().filter(|path| is_packed(path, asset_folders(package)));
    // A package does without a licence or a cover that is a link to nowhere.
    let own = own.filter(|path| path.contains('/') || is_source(path) || package.files.require(path).is_ok());
    Ok(own.chain(package.manifest.providers.values().flat_map(BTreeMap::values).cloned()).collect())
}

/// Streams every package's files into a cart, and says how they depend on each other.
pub fn add_sources<W: Write + Seek>(writer: &mut CartWriter<W>, resolved: &Resolved) -> Result<()> {
    let packages = &resolved.packages[..resolved.standard()];
    resolved.root().files.require(manifest::FILE)?;
    for (position, package) in (0..).zip(packages) {
        for path in packed_paths(package)? {
            if sandpit_import::is_importable(&path) {
                package.files.require_within(&path, MAX_FILE_BYTES)?;
            }
            package
                .files
                .stream(&path, |reader| writer.add(Section::Sources, Key::file(position, &path), reader).map(drop))?;
        }
    }
    let packages = packages.iter().map(|package| GraphPackage {
        name: package.manifest.name.clone(),
        dependencies: package.dependencies.clone(),
    });
    let graph = serde_json::to_vec(&Graph { sealed: resolved.sealed, packages: packages.collect() });
    graph
        .map_err(Into::into)
        .and_then(|graph| writer.add(Section::Manifest, GRAPH, &graph[..]))
        .map(drop)
        .cannot("pack", &resolved.identity.name)
}

impl Packages<'_> {
    pub(crate) fn held(&self, hash: Hash, unsigned: Option<String>) -> Result<Held> {
        Held::new(
            hash,
            self.shop.store.cart(hash).ok_or("it is not in the store").cannot("open", hash.to_string())?,
            unsigned,
        )
    }

    /// The cart that a listing led to, if it is what the listing says.
    pub(crate) fn held_as_listed(&self, listed: &Listing) -> Result<Held> {
        let held = self.held(listed.hash, listed.unsigned_origin.clone())?;
        let describe = |listing: &Listing| {
            format!(
                "{} {} from {}",
                listing.package,
                listing.version,
                listing.publisher.as_deref().unwrap_or("no publisher")
            )
        };
        let real = held.listing();
        let said = describe(listed);
        let found = describe(&real);
        if said != found {
            fail!("the index lists {said}, but its cart is {found}");
        }
        if listed.ties.is_some() && (&listed.game, &listed.ties) != (&real.game, &real.ties) {
            fail!("the index is wrong about {said}: its cart has another game, api, requirement or conflict");
        }
        Ok(held)
    }

    pub(crate) fn admit_bytes(&self, cart: &[u8], label: &str, expected: Hash) -> Result<Held> {
        let download =
            crate::mounts::Download { label: label.into(), size: Some(cart.len() as u64), reader: Box::new(cart) };
        self.admit(self.shop.mounts().receive(download)?, label, Some(expected))
    }

    /// Verifies a staged cart and moves it into the store. Only one asked for by its hash may be unsigned.
    pub(crate) fn admit(&self, staged: Staged, label: &str, expected: Option<Hash>) -> Result<Held> {
        let bytes = self.shop.store.staged_bytes(&staged)?;
        let check = || verified(bytes.clone(), label, expected.is_none()).map(drop);
        let (hash, checked) = std::thread::scope(|scope| {
            let checking = std::thread::Builder::new().spawn_scoped(scope, check);
            let hash = Hash::of(&bytes);
            match checking {
                Ok(thread) => (hash, thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
                Err(_) => (hash, check()),
            }
        });
        drop(bytes);
        if let Some(expected) = expected.filter(|&expected| expected != hash) {
            fail!("{label} is not what was asked for: it hashes to {hash}, not {expected}");
        }
        checked?;
        self.shop.store.place(staged, hash, Worth::Precious)?;
        self.held(hash, None)
    }

    /// Copies a package and its dependencies into the store, as an unsigned cart whose hash depends on their
    /// files alone.
    pub(crate) fn snapshot_of(&self, source: &Source) -> Result<Held> {
        let resolved = self.shop.resolve(source)?;
        let _hold = self.shop.store.hold()?;
        let mut staged = self.shop.store.stage()?;
        let mut writer =
            CartWriter::new(buffered(&mut staged), Profile::Package).cannot("write in", &self.shop.home)?;
        writer.stamp(0);
        add_sources(&mut writer, &resolved)?;
        writer.finish().cannot("write in", &self.shop.home)?;
        self.held(self.shop.store.put_staged(staged, Worth::Precious)?, Some(resolved.identity.origin))
    }

    pub(crate) fn snapshot(&self, files: Files, origin: String) -> Result<Held> {
        self.snapshot_of(&Source::Loose(Loose::package(files, origin, Reach::Confined)))
    }

    /// Gets the one package at a location into the store.
    pub(crate) fn take_in(&self, location: &Location) -> Result<Held> {
        self.take_in_with_original(location).map(|(held, _)| held)
    }

    /// With the files as their author left them, unless it came as a cart. They have what packing leaves out.
    pub(crate) fn take_in_with_original(&self, location: &Location) -> Result<(Held, Option<Source>)> {
        let files = match location {
            Location::Cart(path) => return Ok((self.take_in_cart(path)?, None)),
            Location::Folder(path) => Folder::open(path, true)?,
            Location::Archive(path) => open_archive(path, &path.display().to_string())?,
            Location::Git(address) => checkout(address, Path::new("."))?.0,
            Location::Web(address) => {
                let staged = self
                    .shop
                    .mounts()
                    .receive(location.get(None)?.ok_or("the host has no such file").cannot("download", address)?)?;
                let bytes = self.shop.store.staged_bytes(&staged)?;
                if !bytes.starts_with(b"PK") {
                    drop(bytes);
                    return Ok((self.admit(staged, address, None)?, None));
                }
                read_archive(Cursor::new(bytes), address)?
            }
        };
        let files = match files.stat(manifest::FILE)? {
            Some(_) => files,
            None => match files.lone_cart()? {
                Some(cart) => return Ok((self.take_in_from(&files, &cart)?, None)),
                None => files.unwrapped()?,
            },
        };
        let original = Source::Loose(Loose::package(files, location.origin()?, Reach::Confined));
        Ok((self.snapshot_of(&original)?, Some(original)))
    }

    /// Gets a cart that lies among other files into the store.
    pub(crate) fn take_in_from(&self, files: &Files, cart: &str) -> Result<Held> {
        let _hold = self.shop.store.hold()?;
        let mut staged = self.shop.store.stage()?;
        files.stream(cart, |reader| std::io::copy(reader, &mut staged).map(drop))?;
        self.admit(staged, &files.label(cart), None)
    }

    /// Stages a copy of a cart file, which nobody can then change. The store must be held.
    pub(crate) fn copy_cart(&self, path: &Path) -> Result<Staged> {
        if path.is_dir() {
            fail!("{} is a folder, not a cart", path.display(); "`sandpit check` takes a folder, and `sandpit pack` makes it a cart");
        }
        self.shop
            .mounts()
            .receive(Location::Cart(path.to_owned()).get(None)?.ok_or("there is no such file").cannot("read", path)?)
    }

    fn take_in_cart(&self, path: &Path) -> Result<Held> {
        let metadata = path.metadata().cannot("read", path)?;
        let location = Location::Cart(path.to_owned());
        let key = match revision_of(&metadata).filter(|_| metadata.len() > REHASHED_BYTES) {
            Some(revision) => Some(
                Hasher::default().part("cart file").part(location.lasting()?).part(revision.to_le_bytes()).finish(),
            ),
            None => None,
        };
        let known = match key {
            Some(key) => self.shop.store.row(key).map(|row| row.object),
            None if metadata.is_file() && metadata.len() <= REHASHED_BYTES => {
                Some(Hash::of(&std::fs::read(path).cannot("read", path)?))
            }
            None => None,
        };
        if let Some(held) =
            known.and_then(|hash| self.held(hash, None).ok()).filter(|held| held.listing().publisher.is_some())
        {
            return Ok(held);
        }
        let _hold = self.shop.store.hold()?;
        let held = self.admit(self.copy_cart(path)?, &path.display().to_string(), None)?;
        key.map_or(Ok(()), |key| self.shop.store.set_row(key, held.hash, Note::None)).map(|()| held)
    }
}
