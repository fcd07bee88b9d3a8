//! The packages of a game that is played online: what its host hands out, and what a guest makes of that.
//!
//! A guest installs nothing. What it lacks goes into its store as sources, and is built under its own policy. Whatever
//! its player grants holds for that one game.

use crate::build::{BUNDLED, Ceiling, Draft, Reach, Realization, Realizer, Reuse, Source};
use crate::failure::{Context, Failure, Result, fail};
use crate::install::Consent;
use crate::jobs::Gatherings;
use crate::library::{About, Shelved};
use crate::mods::Party;
use crate::policy::{self, parse_grants};
use crate::store::Hold;
use sandpit_cart::{Bytes, Cart, Hash, ModSet, Profile, Section};
use sandpit_format::pool::Pool;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Of all the carts of one game together.
const MOST_BYTES: u64 = 512 << 20;
const MOST_PACKAGES: usize = 1000;

/// One package of a bill, which lists the game and then its mods in load order.
#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    version: String,
    /// As its plan has them.
    contents: Vec<Hash>,
    /// A guest must build it the same way, or their states would not fit.
    is_editable: bool,
    supply: Supply,
}

#[derive(Serialize, Deserialize)]
enum Supply {
    Cart { hash: Hash, size: u64 },
    Bundled,
    Sealed,
}

/// What a host has for its guests.
#[derive(Default)]
pub struct Spread {
    pub bill: Vec<u8>,
    pub carts: BTreeMap<Hash, Bytes>,
}

/// A cart that a guest must fetch from its host.
pub struct Lacking {
    pub name: String,
    pub hash: Hash,
    pub size: u64,
}

/// A host's packages, all of which are here now, for the player to look at before any is built.
pub struct Visit {
    /// The game comes first.
    pub entrants: Vec<Entrant>,
    _hold: Hold,
}

pub struct Entrant {
    pub about: About,
    /// Whether it is the host's, and not one that the console has installed or bundled.
    pub is_hosts: bool,
    pub claims: Vec<String>,
    pub providers: Vec<String>,
    /// The grants that it needs and the policy does not give.
    pub missing: Vec<String>,
    is_editable: bool,
    source: Source,
}

impl Gatherings<'_> {
    /// `builds` are the game's and its mods'. `places` are the paths that any of them may have been built from.
    pub fn spread<'c>(&self, builds: impl Iterator<Item = &'c Cart>, places: &[PathBuf]) -> Result<Spread> {
        let mut items = Vec::new();
        let mut carts = BTreeMap::new();
        let _hold = self.shop.store.hold()?;
        for build in builds {
            let plan = build.plan()?;
            let root = plan.root();
            let contents = plan.packages.iter().map(|package| package.contents).collect();
            let name = root.identity.name.clone();
            let version = root.version.clone();
            let mut item = Item { name, version, contents, is_editable: is_editable(build), supply: Supply::Sealed };
            if root.identity.origin == BUNDLED {
                item.supply = Supply::Bundled;
            } else if build.profile() != Profile::Sealed {
                let Some(found) = self.find(&item, places) else {
                    fail!(
                        "{} cannot be handed to guests: its files have changed, or do not all lie in its folder", item.name;
                        "start the game again, or `sandpit pack` it and play the cart"
                    );
                };
                let snapshot = || self.shop.packages().snapshot_of(&found.source).map(|held| held.hash);
                let hash = found.source.cart().map_or_else(snapshot, Ok)?;
                let bytes =
                    self.shop.store.get(hash).ok_or("it is missing from the store").cannot("copy", &item.name)?;
                item.supply = Supply::Cart { hash, size: bytes.len() as u64 };
                carts.insert(hash, bytes);
            }
            items.push(item);
        }
        must_be_small(&items)?;
        Ok(Spread { bill: serde_json::to_vec(&items).cannot("write", "the list of packages")?, carts })
    }

    /// The console's own package of exactly these contents.
    fn find(&self, item: &Item, places: &[PathBuf]) -> Option<Shelved> {
        let shop = self.shop;
        let installed = shop.library_or_empty().packages.get(&item.name).map(|entry| entry.shelved().source);
        let bundled = shop.stock.bundled(&item.name).map(|_| Source::Bundled(item.name.clone()));
        let placed = places.iter().filter_map(|place| shop.source_at(place, Reach::Confined).ok());
        installed.into_iter().chain(bundled).chain(placed).find_map(|source| {
            let (package, origin) = shop.root_package(&source).ok().filter(|(it, _)| it.manifest.name == item.name)?;
            let draft = Draft::new(shop, &source).ok()?;
            let is_same = !item.contents.is_empty() && draft.contents.starts_with(&item.contents);
            is_same.then(|| Shelved { about: About::new(&package.manifest, origin), source })
        })
    }

    /// The carts of a host's bill that neither the console nor `places` has. Those that are fetched stay while the hold does.
    pub fn lacking(&self, bill: &[u8], places: &[PathBuf]) -> Result<(impl Send + use<>, Vec<Lacking>)> {
        let hold = self.shop.store.hold()?;
        let mut lacking = Vec::new();
        for item in read_bill(bill)?.into_iter().filter(|item| self.find(item, places).is_none()) {
            let (hash, size) = item.hosts_cart()?;
            if self.shop.packages().held(hash, None).is_err() {
                lacking.push(Lacking { name: item.name, hash, size });
            }
        }
        Ok((hold, lacking))
    }

    /// Its origin is its signer's key, or else its own hash. So nothing that the host says gets it another's grants.
    pub fn take_in(&self, cart: &Lacking, bytes: &[u8]) -> Result<()> {
        self.shop.packages().admit_bytes(bytes, &format!("the host's {}", cart.name), cart.hash).map(drop)
    }

    /// What a host's bill lists, once nothing is [lacking](Self::lacking).
    pub fn visit(&self, bill: &[u8], places: &[PathBuf]) -> Result<Visit> {
        let items = read_bill(bill)?;
        let hold = self.shop.store.hold()?;
        let policy = self.shop.policy()?;
        let mut entrants = Vec::new();
        let mut ceiling = None;
        for (position, item) in items.iter().enumerate() {
            let own = self.find(item, places);
            let is_hosts = own.is_none();
            let hosts = || self.shop.packages().held(item.hosts_cart()?.0, None).map(|held| held.shelved());
            let Shelved { about, source } = own.map_or_else(hosts, Ok)?;
            if about.name != item.name || about.game.as_ref() != (position > 0).then_some(&items[0].name) {
                fail!("the host is wrong about {}: its cart is another package, or is for another game", item.name);
            }
            let mut draft = Draft::new(self.shop, &source)?;
            let summary = draft.summary()?;
            let missing = draft.link(&policy.verdicts(about.role(), &about.identity()), ceiling.as_ref())?.missing();
            if position == 0 && items.len() > 1 {
                ceiling = Some(Ceiling::of(self.shop, &Party::of_draft(self.shop, &mut draft)?));
            }
            let claims = summary.claims;
            let providers = summary.native_providers;
            entrants.push(Entrant {
                about,
                is_hosts,
                claims,
                providers,
                missing,
                is_editable: item.is_editable,
                source,
            });
        }
        Ok(Visit { entrants, _hold: hold })
    }

    /// Builds the game and its mods under the policy, with those of their missing grants that the player consents to.
    pub fn build(&self, visit: &Visit, consent: &Consent) -> Result<(Realization, ModSet)> {
        let given = parse_grants(&consent.grants)?;
        let mut policy = policy::Draft::open(self.shop)?;
        for Entrant { about, missing, .. } in &visit.entrants {
            let mut grants = parse_grants(missing)?;
            grants.retain(|grant| consent.all_missing || given.contains(grant));
            if !grants.is_empty() {
                policy.claim(&about.grantee(), true)?;
                policy.grant(&about.grantee(), &grants)?;
            }
        }
        let build = |entrant: &Entrant, ceiling: Option<&Ceiling>| {
            let shop = self.shop.building_editable(entrant.is_editable);
            let builder = Realizer::under(&shop, policy.policy()?);
            let built = builder.build(&entrant.source, entrant.about.role(), Reuse::SamePolicy, ceiling);
            built.map_err(|failure| with_help(failure, entrant))
        };
        let Some((game, mods)) = visit.entrants.split_first() else { fail!("the host plays no game") };
        let shop = self.shop.building_editable(game.is_editable);
        let game = build(game, None)?;
        if game.cart.plan()?.entry.is_none() {
            fail!("the host's game has no program to start");
        } else if mods.is_empty() {
            return Ok((game, ModSet::default()));
        }
        let party = Party::of(self.shop, &game)?;
        party.must_take_mods()?;
        let ceiling = Ceiling::of(self.shop, &party);
        let mods = mods.iter().map(|entrant| build(entrant, Some(&ceiling))).collect::<Result<_>>()?;
        shop.builds().mod_set(&game, mods).map(|mods| (game, mods))
    }
}

impl Item {
    /// The hash and the size of its cart, for a guest that does not have it.
    fn hosts_cart(&self) -> Result<(Hash, u64)> {
        let Item { name, version, .. } = self;
        match self.supply {
            Supply::Cart { hash, size } => Ok((hash, size)),
            Supply::Bundled => fail!(
                "the host plays {name} {version}, which comes with its console but not with this one";
                "both need the same version of Sandpit"
            ),
            Supply::Sealed => fail!(
                "the host plays {name} {version}, which is sealed, so each player needs a copy of their own";
                "install it, or name its cart or folder with --game"
            ),
        }
    }
}

fn read_bill(bill: &[u8]) -> Result<Vec<Item>> {
    let items: Vec<Item> = serde_json::from_slice(bill).cannot("read", "the host's list of packages")?;
    must_be_small(&items)?;
    let names: BTreeSet<&String> = items.iter().map(|item| &item.name).collect();
    if items.is_empty() || names.len() < items.len() || !names.iter().all(|it| crate::manifest::is_package_name(it)) {
        fail!("the host's list of packages is damaged");
    }
    Ok(items)
}

fn is_editable(build: &Cart) -> bool {
    build.entries(Section::Pools).any(|entry| Pool::open(&entry.bytes).is_ok_and(|pool| pool.notes().is_some()))
}

fn must_be_small(items: &[Item]) -> Result<()> {
    let size_of = |item: &Item| if let Supply::Cart { size, .. } = item.supply { size } else { 0 };
    if items.len() > MOST_PACKAGES {
        fail!("a game that is played online has at most {} mods", MOST_PACKAGES - 1);
    } else if items.iter().map(size_of).fold(0, u64::saturating_add) > MOST_BYTES {
        fail!("a game that is played online has at most {} MiB, with its mods", MOST_BYTES >> 20);
    }
    Ok(())
}

/// The gate's own advice is for a package that is installed.
fn with_help(mut failure: Failure, entrant: &Entrant) -> Failure {
    if failure.status == Failure::REFUSED && !entrant.missing.is_empty() {
        let flags: Vec<_> =
            entrant.missing.iter().map(|grant| format!("--grant {}", crate::shell_word(grant))).collect();
        let help = format!("to allow it for this one game, join with {}", flags.join(" "));
        failure.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.help = Some(help.as_str().into()));
    }
    failure
}
