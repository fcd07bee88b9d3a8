//! The build: resolve, compile, gather the closure, pass the gate, and write a realization to the store.
//!
//! A [`Draft`] is all of that which policy has no say in. Its key, which leaves policy out, finds an earlier
//! realization; only when there is none is the policy read and the draft linked.

mod assets;
mod borrowing;
mod ceiling;
mod closure;
mod draft;
mod gate;
mod holders;
mod importing;
mod layout;
mod link;
mod lock;
mod memo;
mod missing;
mod names;
mod pixels;
mod resolve;
mod source;
mod text;
mod visiting;

pub(crate) use assets::{
    EDIT_FOLDERS, EDIT_PATHS, EDIT_TEXTS, EDITS, MAX_FILE_BYTES, asset_folders, importable_paths, warnings_in,
};
pub(crate) use ceiling::Ceiling;
pub(crate) use closure::{Closure, FileId, MAIN, MAX_SOURCE_BYTES};
pub(crate) use draft::Draft;
pub(crate) use gate::advise_grants;
pub use gate::{Refusal, shell_word};
pub(crate) use importing::Importer;
pub use link::{Summary, UnitSummary};
pub use memo::Work;
pub(crate) use names::Meaning;
pub(crate) use resolve::{MAX_PACKAGES, Package, Resolved};
pub(crate) use source::{BUNDLED, Loose, Reach, Roots, Source, is_source, tests_in};

use crate::failure::{Context, Failure, Result};
use crate::inside::Visit;
use crate::jobs::Builds;
use crate::policy::{Policy, Verdicts};
use crate::store::{Note, Row};
use crate::{Shop, manifest};
use sandpit_cart::{Cart, Hash, Hasher, Identity, Key, Profile, Role, Section};
use sandpit_report::Diagnostic;
use std::cell::OnceCell;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Realization {
    pub hash: Hash,
    /// With its assets joined.
    pub cart: Cart,
    /// About its manifest and its layout.
    pub warnings: Vec<Diagnostic>,
    /// Warnings of code and assets that are almost surely wrong, which only its author should be shown.
    pub(crate) doubts: Vec<Diagnostic>,
    /// What messages put before the path of one of its files, if it was built from a folder.
    pub(crate) label: Option<String>,
    /// The folders that it was built from.
    pub folders: Vec<PathBuf>,
    pub work: Work,
    /// Why it is in memory alone, where the store could not take it.
    pub unkept: Option<Failure>,
}

/// Which earlier realization will do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reuse {
    /// Old builds keep their verdict.
    Any,
    SamePolicy,
    Never,
}

/// Gives each place in a diagnostic another name for its file.
pub(crate) fn relabelled(mut diagnostic: Diagnostic, label: impl Fn(&str) -> String) -> Diagnostic {
    let places = diagnostic
        .place
        .as_deref_mut()
        .into_iter()
        .chain(diagnostic.related.iter_mut().map(|related| &mut related.place));
    places.for_each(|place| place.file = label(&place.file));
    diagnostic
}

/// Runs builds that share one reading of the policy.
pub(crate) struct Realizer<'a> {
    pub shop: &'a Shop,
    policy: OnceCell<Result<Policy>>,
}

impl<'a> Realizer<'a> {
    pub fn new(shop: &'a Shop) -> Self {
        Self { shop, policy: OnceCell::new() }
    }

    /// Builds under a policy that is not yet on disk.
    pub fn under(shop: &'a Shop, policy: Policy) -> Self {
        Self { shop, policy: OnceCell::from(Ok(policy)) }
    }

    pub fn verdicts(&self, role: Role, identity: &Identity) -> Result<Verdicts> {
        Ok(self.policy.get_or_init(|| self.shop.policy()).as_ref().map_err(Clone::clone)?.verdicts(role, identity))
    }

    pub fn build(&self, source: &Source, role: Role, reuse: Reuse, ceiling: Option<&Ceiling>) -> Result<Realization> {
        let built = self.realize(source, role, reuse, ceiling)?;
        // An earlier build may have met another version of its game.
        if let Some(game) = ceiling {
            Visit::of_realization(&built.cart).verdict(&built.cart.plan()?.root().identity, &built.label()?, game)?;
        }
        Ok(built)
    }

    fn realize(&self, source: &Source, role: Role, reuse: Reuse, ceiling: Option<&Ceiling>) -> Result<Realization> {
        // What cannot have changed is known by its hash, so playing it again reads none of its files.
        let (identity, contents) = match source {
            Source::Held { identity, cart } => (identity.clone(), *cart),
            Source::Bundled(name) => {
                (Identity { name: name.clone(), origin: BUNDLED.to_owned() }, self.shop.stock.root())
            }
            Source::Loose(_) => return self.build_draft(Draft::new(self.shop, source)?, role, reuse, ceiling),
        };
        let key = self.key(role, &identity, contents, ceiling);
        if let Some(earlier) = self.earlier(key, role, &identity, reuse)? {
            return Ok(earlier);
        }
        if let Source::Held { cart, .. } = source {
            self.shop.installer().mend(*cart);
        }
        self.finish(&mut Draft::new(self.shop, source)?, key, role, ceiling)
    }

    pub fn build_draft(
        &self,
        mut draft: Draft,
        role: Role,
        reuse: Reuse,
        ceiling: Option<&Ceiling>,
    ) -> Result<Realization> {
        let key = self.key(role, &draft.resolved.identity, draft.fingerprint(), ceiling);
        let realization = match self.earlier(key, role, &draft.resolved.identity, reuse)? {
            Some(earlier) => {
                draft.remember(self.shop);
                earlier
            }
            None => self.finish(&mut draft, key, role, ceiling)?,
        };
        let folders = draft.resolved.packages.iter().filter_map(|package| package.files.folder()).collect();
        let pack = realization.cart.plan()?.detached_assets.and_then(|pack| self.shop.store.cart(pack));
        let of_assets = pack.map(|pack| warnings_in(&pack, &draft.resolved.root().files)).unwrap_or_default();
        Ok(Realization {
            warnings: draft.resolved.root().manifest.warnings.clone(),
            doubts: draft.code_warnings.iter().chain(&of_assets).filter(|warning| !warning.is_minor).cloned().collect(),
            label: Some(draft.resolved.root().files.label("")),
            folders,
            work: draft.work(),
            ..realization
        })
    }

    fn key(&self, role: Role, identity: &Identity, contents: Hash, ceiling: Option<&Ceiling>) -> Hash {
        let tools = Hasher::default().part(self.shop.stock.toolchain().0).part(self.shop.compiler_key());
        let allow = ceiling.map(Ceiling::key).unwrap_or_default();
        tools.part(role.name()).part(&identity.name).part(&identity.origin).part(contents.0).part(allow).finish()
    }

    fn earlier(&self, key: Hash, role: Role, identity: &Identity, reuse: Reuse) -> Result<Option<Realization>> {
        let wanted = match reuse {
            Reuse::Any => None,
            Reuse::SamePolicy => Some(Note::Policy(self.verdicts(role, identity)?.digest())),
            Reuse::Never => return Ok(None),
        };
        let will_do = |row: &Row| wanted.is_none_or(|note| note == row.note);
        let open = |row: Row| self.shop.builds().realization(row.object).ok();
        if let Some(own) = self.shop.store.row(key).filter(will_do).and_then(open) {
            return Ok(Some(own));
        }
        let Some(row) = self.shop.mounts().borrow_derivation(key, will_do)? else { return Ok(None) };
        self.shop.store.set_row(key, row.object, row.note).map(|()| open(row))
    }

    fn finish(&self, draft: &mut Draft, key: Hash, role: Role, ceiling: Option<&Ceiling>) -> Result<Realization> {
        let shop = self.shop;
        let verdicts = self.verdicts(role, &draft.resolved.identity)?;
        let linked = draft.link(&verdicts, ceiling)?;
        if let Err(mut refusal) = linked.verdict() {
            refusal.diagnostics.extend(shop.store.drop_row(key).err().into_iter().flat_map(|it| it.diagnostics));
            return Err(refusal);
        }
        // A store that cannot be held cannot be written either.
        let hold = shop.store.hold();
        let built = draft.realize(shop, linked)?;
        let unkept =
            built.unkept.or_else(|| shop.store.set_row(key, built.hash, Note::Policy(verdicts.digest())).err());
        draft.remember(shop);
        drop(hold);
        shop.upkeep().collect_if_due();
        Ok(Realization { unkept, ..built })
    }
}

impl Builds<'_> {
    /// Opens a realization that is in the store. It reads no policy.
    pub fn realization(&self, hash: Hash) -> Result<Realization> {
        let missing = |object| {
            Diagnostic::error(format!("{object} is not in the store"))
                .help("`sandpit build` prints the hash of what it builds")
        };
        let mut cart = self.shop.store.cart(hash).ok_or_else(|| missing(hash))?;
        sandpit_floor::check(&cart, Profile::Console).cannot("start", hash.to_string())?;
        let plan = cart.plan()?;
        if let Some(provider) = plan.providers.iter().find(|provider| self.shop.store.get(provider.library).is_none()) {
            return Err(missing(provider.library).into());
        }
        if let Some(pack) = plan.detached_assets {
            cart = cart.with_assets(self.shop.store.cart(pack).ok_or_else(|| missing(pack))?);
        }
        Ok(Realization::new(hash, cart))
    }
}

impl Realization {
    pub(crate) fn new(hash: Hash, cart: Cart) -> Self {
        Self {
            hash,
            cart,
            warnings: Vec::new(),
            doubts: Vec::new(),
            label: None,
            folders: Vec::new(),
            work: Work::default(),
            unkept: None,
        }
    }

    /// What messages put before the path of one of its files.
    pub(crate) fn label(&self) -> Result<String> {
        Ok(self.label.clone().unwrap_or(format!("{}/", self.cart.plan()?.root().identity.name)))
    }

    pub(crate) fn manifest(&self) -> Result<manifest::Manifest> {
        let root = self.cart.plan()?.root();
        Ok(match self.cart.get(Section::Sources, Key::file(0, manifest::FILE)) {
            Some(entry) => manifest::Manifest::parse(manifest::FILE, &entry.bytes)?,
            None => manifest::Manifest::implied(&root.identity.name),
        })
    }
}
