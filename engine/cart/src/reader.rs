//! Reads a cart in place. Opening one looks only at its header, and finding an entry is a binary search.

use crate::layout::{Row, Span};
use crate::{
    AssetKind, Bytes, FORMAT_VERSION, Hash, Hasher, Header, Key, MAGIC, PackageId, Plan, Profile, Section, Unit,
};
use std::path::Path;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug, thiserror::Error)]
pub enum CartError {
    #[error("this is not a cart")]
    NotACart,
    #[error("this cart has format version {0}, and this console reads version {FORMAT_VERSION}")]
    Version(u32),
    #[error("this cart is truncated: it has {actual} of its {expected} bytes")]
    Truncated { actual: u64, expected: u64 },
    #[error("this cart is damaged: {0}")]
    Damaged(String),
}

fn damaged(what: impl Into<String>) -> CartError {
    CartError::Damaged(what.into())
}

/// An open cart. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Cart {
    bytes: Bytes,
    opened: Arc<Opened>,
    /// The store keeps a realization's assets in a cart of their own, so that an edit to the code rewrites none.
    assets: Option<Arc<Cart>>,
}

#[derive(Debug)]
struct Opened {
    header: Header,
    profile: Profile,
    plan: OnceLock<Result<Plan, CartError>>,
}

#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub key: Key<'a>,
    pub bytes: Bytes,
    /// What the cart says that the bytes hash to. Only [`Cart::verify`] checks it.
    pub hash: Hash,
    /// From the start of the cart.
    pub offset: u64,
}

impl Cart {
    /// Checks the magic, the format version and that the sections are in bounds. Profile and stamp are the floor's to judge.
    pub fn open(bytes: Bytes) -> Result<Self, CartError> {
        if bytes.is_empty() || !bytes.starts_with(&MAGIC[..MAGIC.len().min(bytes.len())]) {
            return Err(CartError::NotACart);
        }
        let actual = bytes.len() as u64;
        let too_short = CartError::Truncated { actual, expected: size_of::<Header>() as u64 };
        let header: Header = bytemuck::pod_read_unaligned(bytes.get(..size_of::<Header>()).ok_or(too_short)?);
        if header.format_version != FORMAT_VERSION {
            return Err(CartError::Version(header.format_version));
        }
        if actual < header.length {
            return Err(CartError::Truncated { actual, expected: header.length });
        }
        if actual > header.length {
            return Err(damaged(format!("{} bytes follow its end", actual - header.length)));
        }
        let in_bounds = |span: &Span| span.range().is_some_and(|range| range.end <= bytes.len());
        if !header.sections.iter().all(in_bounds) || !in_bounds(&header.names) {
            return Err(damaged("a section lies outside the file"));
        }
        let mut profiles = [Profile::Package, Profile::Console, Profile::Sealed].into_iter();
        let profile = profiles.find(|&profile| profile as u32 == header.profile);
        let profile = profile.ok_or_else(|| damaged(format!("its profile, {}, is unknown", header.profile)))?;
        Ok(Self { bytes, opened: Arc::new(Opened { header, profile, plan: OnceLock::new() }), assets: None })
    }

    /// Joins a realization to the cart that its plan's `detached_assets` names.
    pub fn with_assets(self, assets: Cart) -> Self {
        Self { assets: Some(Arc::new(assets)), ..self }
    }

    /// The same cart, with each relative scope in its plan starting at `folder`.
    pub fn with_scopes_from(self, folder: &Path) -> Result<Self, CartError> {
        let mut plan = self.plan()?.clone();
        for path in plan.scopes_mut().flat_map(|scope| &mut scope.0) {
            *path = folder.join(&*path).to_string_lossy().into_owned();
        }
        let opened = Opened { header: *self.header(), profile: self.profile(), plan: OnceLock::from(Ok(plan)) };
        Ok(Self { opened: Arc::new(opened), ..self })
    }

    pub fn header(&self) -> &Header {
        &self.opened.header
    }

    pub fn profile(&self) -> Profile {
        self.opened.profile
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// Decoded on first use.
    pub fn plan(&self) -> Result<&Plan, CartError> {
        let decode =
            || postcard::from_bytes(&self.only(Section::Plan)?).map_err(|_| damaged("its plan cannot be read"));
        self.opened.plan.get_or_init(decode).as_ref().map_err(Clone::clone)
    }

    /// The engine image: a cart with its own plan, whose `entry` is the first actor and whose units are the
    /// files at the top of `engine/image/`, in order of name, then the standard modules that those import.
    pub fn image(&self) -> Result<Cart, CartError> {
        Self::open(self.only(Section::Image)?)
    }

    pub fn pool(&self, unit: &Unit) -> Result<Bytes, CartError> {
        let entry = self.get(Section::Pools, Key::file(unit.package.0, &unit.path));
        entry.map(|entry| entry.bytes).ok_or_else(|| damaged(format!("it has no pool for {:?}", unit.path)))
    }

    /// The UTF-8 text that the unit was compiled from.
    pub fn source(&self, unit: &Unit) -> Option<Bytes> {
        Some(self.get(Section::Sources, Key::file(unit.package.0, &unit.path))?.bytes)
    }

    /// An asset as this cart has it, before any mod's changes.
    pub fn asset(&self, package: PackageId, name: &str, kind: AssetKind) -> Option<Bytes> {
        Some(self.get(Section::Assets, Key { package: package.0, name, kind: kind as u32 })?.bytes)
    }

    /// A package's assets, in order of name.
    pub fn assets(&self, package: PackageId) -> impl Iterator<Item = (&str, AssetKind)> {
        let entries = self.entries_of(Section::Assets, package.0);
        entries.filter_map(|entry| Some((entry.key.name, *AssetKind::ALL.get(entry.key.kind as usize)?)))
    }

    /// The entry of a section that holds one.
    pub fn only(&self, section: Section) -> Result<Bytes, CartError> {
        let entry = self.get(section, Key::default());
        entry.map(|entry| entry.bytes).ok_or_else(|| damaged(format!("it has no {}", section.name())))
    }

    pub fn get(&self, section: Section, key: Key) -> Option<Entry<'_>> {
        self.entries_from(section, key).next().filter(|entry| entry.key == key)
    }

    pub fn entries(&self, section: Section) -> impl Iterator<Item = Entry<'_>> {
        self.entries_from(section, Key::default())
    }

    pub fn entries_of(&self, section: Section, package: u32) -> impl Iterator<Item = Entry<'_>> {
        self.entries_from(section, Key::file(package, "")).take_while(move |entry| entry.key.package == package)
    }

    fn entries_from<'a>(&'a self, section: Section, first: Key) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let cart = self.assets.as_deref().filter(|_| section == Section::Assets).unwrap_or(self);
        let rows = cart.rows(section);
        let start = rows.partition_point(|row| cart.key(&bytemuck::pod_read_unaligned(row)) < Some(first));
        rows[start..].iter().map_while(|row| cart.entry(row))
    }

    fn span(&self, span: Span) -> &[u8] {
        span.range().and_then(|range| self.bytes.get(range)).unwrap_or_default()
    }

    fn rows(&self, section: Section) -> &[[u8; size_of::<Row>()]] {
        self.span(self.header().sections[section as usize]).as_chunks().0
    }

    fn key(&self, row: &Row) -> Option<Key<'_>> {
        let name = self.span(self.header().names).get(row.name_offset as usize..)?.get(..row.name_length as usize)?;
        Some(Key { package: row.package, name: str::from_utf8(name).ok()?, kind: row.kind })
    }

    fn entry(&self, row: &[u8]) -> Option<Entry<'_>> {
        let row: Row = bytemuck::pod_read_unaligned(row);
        let bytes = self.bytes.slice(row.bytes.range()?)?;
        Some(Entry { key: self.key(&row)?, bytes, hash: row.hash, offset: row.bytes.offset })
    }

    /// Hashes every byte once, and checks each entry's hash and the root. The signature is the shop's to check.
    pub fn verify(&self) -> Result<(), CartError> {
        let mut entries = Vec::new();
        for section in Section::ALL {
            let mut previous = None;
            for row in self.rows(section) {
                let entry = self.entry(row).filter(|entry| previous < Some(entry.key));
                let entry = entry.ok_or_else(|| damaged(format!("its list of {} is broken", section.name())))?;
                previous = Some(entry.key);
                entries.push((section, entry));
            }
        }
        entries.sort_by_key(|(_, entry)| (entry.offset, entry.bytes.len()));
        let mut root = Hasher::default();
        let mut covered = size_of::<Header>();
        for (_, entry) in &entries {
            // Entries that shared their bytes would let a small cart stand for any amount of work.
            root.update(self.bytes.get(covered..entry.offset as usize).ok_or_else(|| damaged("its entries overlap"))?);
            covered = entry.offset as usize + entry.bytes.len();
        }
        root.update(&self.bytes[covered..]);
        root.update(bytemuck::bytes_of(&self.header().unsigned()));
        if root.finish() != self.header().root {
            return Err(damaged("its header and contents do not match its root hash"));
        }
        match entries.iter().find(|(_, entry)| Hash::of(&entry.bytes) != entry.hash) {
            Some((section, entry)) => {
                Err(damaged(format!("{:?} in its {} does not match its hash", entry.key.name, section.name())))
            }
            None => Ok(()),
        }
    }
}
