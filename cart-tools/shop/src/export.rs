//! A game as one file that needs nothing installed: a runtime with a self-contained realization after it.

use crate::build::{MAIN, Realization, Realizer, Reuse};
use crate::disk::{self, Worth};
use crate::failure::{Context, Result, fail};
use crate::jobs::Publishing;
use crate::lineup::reach_of;
use crate::portable::Portable;
use crate::publish::shipped_from_outside;
use sandpit_cart::{Bytes, Cart, CartWriter, Hash, Key, Limits, Plan, Profile, Role, Section};
use sandpit_report::Diagnostic;
use std::collections::BTreeMap;
use std::io::{self, Cursor, Seek, Write};
use std::path::{Path, PathBuf};

/// A game that has passed the gate for export.
pub struct Export {
    pub cart: Cart,
    /// Machine code for the runtime's system, which goes in the cart's native section.
    pub native_image: Option<Vec<u8>>,
    /// A PNG for the window of an executable.
    pub icon: Option<Vec<u8>>,
    pub warnings: Vec<Diagnostic>,
    /// Where the signing key is, if it has just been made.
    pub new_key: Option<PathBuf>,
    /// The carts of the mods that it carries, by name.
    pub(crate) mods: BTreeMap<String, Bytes>,
    libraries: Vec<(Hash, Bytes)>,
    scopes: Portable,
    /// Its players get these as a cart's would, whatever its author allows their own work.
    limits: Limits,
    forbids_rewind: bool,
}

/// Among an export's sources, a provider's library goes by its hash.
fn library_key(hex: &str) -> Key<'_> {
    Key { package: u32::MAX, name: hex, kind: 0 }
}

impl Publishing<'_> {
    /// Builds a game under its author's policy, whose verdict the export carries. Its origin is the author's key, so
    /// its saves are those of the same game played from a cart.
    pub fn export(&self, folder: &Path, role: Role, sealed: bool) -> Result<Export> {
        let mut draft = self.draft_to_ship(folder, reach_of(role), sealed)?;
        if draft.closure.entry.is_none() || draft.resolved.root().manifest.modifies.is_some() {
            fail!(
                "only a game or a program can be exported: a package with a {MAIN} that is not a mod";
                "`sandpit pack` ships a mod or a library"
            );
        }
        let (origin, is_new) = self.shop.keys().publisher()?;
        draft.resolved.identity.origin = origin;
        let policy = self.shop.policy()?;
        let scopes = Portable::new(&draft.resolved, &policy, &self.shop.home);
        let limits = policy.verdicts(Role::Cart, &draft.resolved.identity).own.terms.limits;
        let forbids_rewind = !draft.resolved.root().manifest.rewinds;
        let mut linked = Vec::new();
        for (at, package) in draft.resolved.packages.iter().enumerate() {
            linked.extend(draft.paths_of(at).filter_map(|path| shipped_from_outside(package, path)));
        }
        let Realization { cart, mut warnings, .. } =
            Realizer::under(self.shop, policy).build_draft(draft, role, Reuse::SamePolicy, None)?;
        warnings.append(&mut linked);
        let libraries = cart
            .plan()?
            .providers
            .iter()
            .filter_map(|provider| Some((provider.library, self.shop.store.get(provider.library)?)));
        let libraries = libraries.collect::<BTreeMap<_, _>>().into_iter().collect();
        Ok(Export {
            cart,
            native_image: None,
            icon: None,
            warnings,
            new_key: is_new.then(|| self.shop.keys().path()),
            mods: BTreeMap::new(),
            libraries,
            scopes,
            limits,
            forbids_rewind,
        })
    }

    /// The game inside an unsealed export. Its providers' libraries are put in the store, to be loaded from there.
    pub(crate) fn open_exported(&self, bytes: Bytes) -> Result<Realization> {
        let cart =
            sandpit_floor::open_embedded(bytes, Profile::Console).cannot("start", "the game in this executable")?;
        for provider in cart.plan()?.providers.iter().filter(|provider| self.shop.store.get(provider.library).is_none())
        {
            if let Some(library) = cart.get(Section::Sources, library_key(&provider.library.hex())) {
                self.shop.store.put(&library.bytes, Worth::Rebuildable)?;
            }
        }
        Ok(Realization::new(cart.header().root, cart))
    }
}

impl Export {
    /// Writes the realization with its assets inside it.
    pub fn write_cart<W: Write + Seek>(&self, out: W) -> io::Result<W> {
        let mut writer = CartWriter::new(out, self.cart.profile())?;
        let mut plan = Plan { detached_assets: None, ..self.cart.plan().map_err(io::Error::other)?.clone() };
        self.scopes.apply(&mut plan);
        plan.terms.limits = plan.terms.limits.and(self.limits);
        plan.forbids_rewind = self.forbids_rewind;
        writer.add_plan(&plan)?;
        for section in [Section::Image, Section::Manifest, Section::Pools, Section::Sources, Section::Assets] {
            self.cart
                .entries(section)
                .try_for_each(|entry| writer.add_hashed(section, entry.key, &entry.bytes, entry.hash))?;
        }
        for (hash, library) in &self.libraries {
            writer.add_hashed(Section::Sources, library_key(&hash.hex()), library, *hash)?;
        }
        for (name, cart) in &self.mods {
            writer.add(Section::Sources, crate::carried::key_of(name), &cart[..])?;
        }
        if let Some(icon) = &self.icon {
            writer.add(Section::Sources, sandpit_floor::ICON, &icon[..])?;
        }
        if let Some(image) = &self.native_image {
            writer.add(Section::Native, Key::default(), &image[..])?;
        }
        writer.finish()
    }

    /// Writes the page that `wrap` makes of the realization with its assets inside it.
    pub fn write_page(&self, out: &Path, wrap: impl FnOnce(&Cart) -> Result<String, Diagnostic>) -> Result<()> {
        let bytes = self.write_cart(Cursor::new(Vec::new())).cannot("export", &self.cart.plan()?.title)?;
        disk::replace(out, wrap(&Cart::open(bytes.into_inner().into())?)?.as_bytes(), Worth::Rebuildable)
    }
}
