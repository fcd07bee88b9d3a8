//! Installing, updating and removing. An offer is made first, so that the player can look before anything changes.

use crate::build::{Builder, Draft, MAIN, Reuse, Summary};
use crate::failure::{Failure, Result, fail};
use crate::library::{About, Entry, Library};
use crate::mods::{Combined, Party};
use crate::mounts::{INDEX_FILE, Listing, Location};
use crate::packages::Held;
use crate::policy::{self, Grantee, parse_grants};
use crate::store::Hold;
use crate::{Shop, manifest};
use sandpit_cart::Hash;
use sandpit_report::Diagnostic;
use semver::{Version, VersionReq};
use std::sync::Arc;

/// A package that is ready to be installed.
#[derive(Clone)]
pub struct Offer {
    pub about: About,
    pub claims: Vec<String>,
    /// The grants that it needs and the policy does not give.
    pub missing: Vec<String>,
    pub providers: Vec<String>,
    /// What it claims that the installed version does not.
    pub new_claims: Vec<String>,
    /// Missing requirements, conflicts, the mods that it would break, and where its advice is not the truth.
    pub remarks: Vec<String>,
    /// An installed package of the same name and another origin.
    pub replaces: Option<About>,
    /// The installed version of this same package.
    pub updates: Option<About>,
    /// Whether exactly this is installed already.
    pub is_installed: bool,
    /// The id of the saves of another package of this name, when this one has none.
    pub earlier_saves: Option<String>,
    held: Held,
    source: String,
    ceiling: Option<crate::build::Ceiling>,
    /// Keeps its cart from being collected while the player makes up their mind.
    _hold: Arc<Hold>,
}

#[derive(Clone, Debug, Default)]
pub struct Consent {
    pub grants: Vec<String>,
    pub replace: bool,
    /// Hands the offer's earlier saves to the package being installed.
    pub move_saves: bool,
}

/// Where a package was found.
struct Obtained {
    held: Held,
    /// As `update` can find it again.
    source: String,
    listing: Option<Listing>,
}

/// Splits `NAME` or `NAME@RANGE`.
fn locator(text: &str) -> Option<(&str, VersionReq)> {
    let (name, range) = text
        .split_once('@')
        .map_or(Some((text, VersionReq::STAR)), |(name, range)| Some((name, range.parse().ok()?)))?;
    manifest::is_package_name(name).then_some((name, range))
}

impl Shop {
    fn obtain(&self, text: &str) -> Result<Obtained> {
        let listed = |listing: Listing, source| {
            Ok(Obtained { held: self.held_as_listed(&listing)?, source, listing: Some(listing) })
        };
        let (address, wanted) = text.rsplit_once('#').map_or((text, None), |(address, wanted)| (address, Some(wanted)));
        let near =
            address.strip_suffix(INDEX_FILE).map_or(address, |folder| if folder.is_empty() { "." } else { folder });
        let index = match Location::of(near) {
            Ok(Some(Location::Folder(folder)))
                if folder.join(INDEX_FILE).is_file() && !folder.join(manifest::FILE).exists() =>
            {
                Some(Location::Folder(folder))
            }
            Ok(Some(web @ Location::Web(_))) if !web.is_download() && web.get(Some(INDEX_FILE))?.is_some() => Some(web),
            _ => None,
        };
        if let Some(index) = index {
            let mount = index.mount(self)?;
            let mut names: Vec<String> = mount.listings()?.into_iter().map(|listing| listing.package).collect();
            names.sort();
            names.dedup();
            let wanted = wanted.or(names.first().filter(|_| names.len() == 1).map(String::as_str));
            let found = wanted
                .and_then(locator)
                .map(|(name, range)| self.locate_in(&*mount, name, &range))
                .transpose()?
                .flatten();
            let (Some(listing), Some(wanted)) = (found, wanted) else {
                let lack = wanted.map_or("several packages".to_owned(), |wanted| format!("no {wanted}"));
                fail!(
                    "the index at {address} has {lack}";
                    "name one, as in {address}#NAME; it offers {}", names.join(", ")
                );
            };
            return listed(listing, format!("{}#{wanted}", index.lasting()?));
        }
        let by_name = text.strip_prefix("index:");
        let location = match by_name.map_or_else(|| Location::of(text), |_| Ok(None))? {
            // Code hosts give a repository the same address as its page.
            Some(web @ Location::Web(_)) if !web.is_download() => Location::Git(text.to_owned()),
            Some(location) => location,
            None => match locator(by_name.unwrap_or(text)) {
                Some((name, range)) => {
                    return listed(self.locate(name, &range)?, format!("index:{}", by_name.unwrap_or(text)));
                }
                None => fail!("cannot open {text}: there is no such file or folder"),
            },
        };
        Ok(Obtained { held: self.take_in(&location)?, source: location.lasting()?, listing: None })
    }

    /// Fetches a folder, cart, zip, git address, `INDEX#NAME` or `NAME[@RANGE]`, and works out what installing
    /// it would mean.
    pub fn offer(&self, source: &str) -> Result<Offer> {
        let hold = Arc::new(self.store.hold()?);
        let Obtained { held, source, listing } = self.obtain(source)?;
        let about = About::new(&held.manifest, held.origin.clone());
        let mut draft = Draft::new(self, &held.source())?;
        if about.game.is_none() && draft.closure.entry.is_none() {
            fail!(
                "{} is a library, not a game or a mod: it has no {MAIN}", about.name;
                "name it under [dependencies] instead"
            );
        }
        let summary = draft.summary()?;
        listing.iter().try_for_each(|listing| compare_claims(listing, &summary))?;

        let library = self.library()?;
        let installed = library.packages.get(&about.name);
        let (updates, replaces) = match installed {
            Some(entry) if entry.about.origin == about.origin => (Some(entry), None),
            other => (None, other),
        };
        let own = Party::of_draft(self, &mut draft)?;
        let game = self.game_for(&library, &own.manifest);
        let ceiling = game.as_ref().and_then(|game| game.ceiling(self));
        let mut policy = policy::Draft::open(self)?;
        replaces.iter().for_each(|old| policy.forget(&Grantee::package(old.about.role(), &old.about.identity())));
        let missing =
            draft.link(&policy.policy()?.verdicts(about.role(), &about.identity()), ceiling.as_ref())?.missing();

        let mut remarks = summary.discrepancies();
        if summary.admits_guest_code {
            remarks.push(format!("{} starts programs by computed names, as guests", about.name));
        }
        if installed.is_none() && self.stock.bundled(&about.name).is_some() {
            remarks.push(format!(
                "it stands in for the bundled {} until it is removed, with saves and grants of its own",
                about.name
            ));
        }
        remarks.extend(self.consequences(&library, own, game)?);
        let is_new = |claim: &&String| updates.is_some_and(|entry| !entry.claims.contains(claim));
        Ok(Offer {
            new_claims: summary.claims.iter().filter(is_new).cloned().collect(),
            is_installed: updates.is_some_and(|entry| entry.cart == held.hash),
            earlier_saves: self.earlier_saves(&about.identity(), replaces.map(|entry| entry.about.identity())),
            updates: updates.map(|entry| entry.about.clone()),
            replaces: replaces.map(|entry| entry.about.clone()),
            claims: summary.claims,
            providers: summary.native_providers,
            about,
            missing,
            remarks,
            held,
            source,
            ceiling,
            _hold: hold,
        })
    }

    /// The least grants that would let an installed or bundled package through the gate.
    pub fn missing(&self, name: &str) -> Result<Vec<String>> {
        let found = self.installed(name)?;
        let verdicts = self.policy()?.verdicts(found.about.role(), &found.about.identity());
        Ok(Draft::new(self, &found.source)?.link(&verdicts, None)?.missing())
    }

    /// What would not load or would clash once `own` is installed, and does not now.
    fn consequences(&self, library: &Library, own: Party, game: Option<Party>) -> Result<Vec<String>> {
        let troubles = |combined: Combined| {
            combined
                .set
                .left_out
                .iter()
                .map(ToString::to_string)
                .chain(combined.set.clashes.clone())
                .collect::<Vec<_>>()
        };
        let name = own.manifest.name.clone();
        let (mut after, game_now) = match (own.manifest.modifies.clone(), game) {
            (Some(table), None) => {
                let missing = table.requires.iter().filter(|(name, _)| self.find(library, name).is_none());
                let missing =
                    missing.map(|(other, range)| format!("it requires {other} {range}, which is not installed"));
                let rivals = table
                    .conflicts
                    .iter()
                    .filter(|other| library.enabled.contains(*other))
                    .map(|other| format!("it conflicts with {other}"));
                return Ok([format!("its game, {}, is not installed", table.game)]
                    .into_iter()
                    .chain(missing)
                    .chain(rivals)
                    .collect());
            }
            (Some(_), Some(game)) => {
                let combined = self.try_out(&game, library, Some(own));
                combined.check_edits(&name)?;
                (troubles(combined), Some(game))
            }
            (None, _) => {
                let after = troubles(self.try_out(&own, library, None));
                let installed = self.find(library, &name).filter(|_| !after.is_empty());
                (
                    after,
                    installed.and_then(|found| Party::of_draft(self, &mut Draft::new(self, &found.source).ok()?).ok()),
                )
            }
        };
        if let Some(game) = game_now.filter(|_| !after.is_empty()) {
            let before = troubles(self.try_out(&game, library, None));
            after.retain(|trouble| !before.contains(trouble));
        }
        Ok(after)
    }

    /// Builds the package under the policy with these grants added. Unless that passes, nothing changes.
    pub fn install(&self, offer: &Offer, consent: &Consent) -> Result<()> {
        let (about, grants) = (&offer.about, parse_grants(&consent.grants)?);
        if about.game.as_ref() == Some(&about.name) {
            fail!("the mod {} has the name of its own game", about.name; "give it a name of its own in its pit.toml");
        }
        let _lock = self.lock_home()?;
        let (mut library, mut policy) = (self.library()?, policy::Draft::open(self)?);
        let grantee = Grantee::package(about.role(), &about.identity());
        let old = library.packages.get(&about.name).map(|entry| entry.about.clone());
        if let Some(old) = old.as_ref().filter(|old| old.origin != about.origin) {
            if !consent.replace {
                let error = Diagnostic::error(format!("another {} is installed, from another origin", about.name));
                let error = error.note(format!("installed: {}\nthis one:  {}", old.origin, about.origin));
                return Err(error
                    .help("pass --replace to put this one in its place; it inherits neither saves nor grants")
                    .into());
            }
            policy.forget(&Grantee::package(old.role(), &old.identity()));
        }
        policy.claim(&grantee, !grants.is_empty())?;
        policy.grant(&grantee, &grants)?;
        let built = Builder::under(self, policy.policy()?).build(
            &offer.held.source(),
            about.role(),
            Reuse::SamePolicy,
            offer.ceiling.as_ref(),
        );
        built.map_err(|failure| with_install_help(failure, offer, consent))?;

        let is_update = old.is_some_and(|old| old.origin == about.origin);
        if about.game.is_none() {
            library.enabled.remove(&about.name);
        } else if !is_update {
            library.enabled.insert(about.name.clone());
        }
        let entry = Entry {
            about: about.clone(),
            cart: offer.held.hash,
            source: offer.source.clone(),
            claims: offer.claims.clone(),
        };
        library.packages.insert(about.name.clone(), entry);
        policy.save()?;
        self.save_library(&library).inspect_err(|_| drop(policy.restore()))?;
        offer
            .earlier_saves
            .iter()
            .filter(|_| consent.move_saves)
            .try_for_each(|from| self.move_saves(from, &about.identity()))
    }

    /// An offer of what an installed package's source has now; `None` if that is nothing newer.
    pub fn offer_update(&self, name: &str) -> Result<Option<Offer>> {
        let library = self.library()?;
        self.require(&library, name)?;
        let Some(entry) = library.packages.get(name) else { return Ok(None) };
        let offer = self.offer(&entry.source)?;
        if offer.about.identity() != entry.about.identity() {
            let (source, About { name: found, origin, .. }) = (crate::shell_word(&entry.source), &offer.about);
            fail!(
                "{name} is not updated: its source now has {found} from {origin}, not {name} from {}", entry.about.origin;
                "if you trust that: sandpit install {source} --replace"
            );
        }
        // A host that serves an old version, perhaps one with a known fault, does not get to roll a player back.
        let is_older =
            entry.about.version.parse().is_ok_and(|installed: Version| offer.held.manifest.version < installed);
        Ok((!offer.is_installed && !is_older).then_some(offer))
    }

    /// Drops a package and its grants, and keeps its saves.
    pub fn remove(&self, name: &str) -> Result<()> {
        let _lock = self.lock_home()?;
        let mut library = self.library()?;
        let about = self.require(&library, name)?.about;
        if library.packages.remove(name).is_none() {
            fail!(
                "{name} is bundled with the console, and cannot be removed";
                "a bundled mod is turned off with `sandpit mod disable`"
            );
        }
        library.enabled.remove(name);
        let mut policy = policy::Draft::open(self)?;
        policy.forget(&Grantee::package(about.role(), &about.identity()));
        policy.save()?;
        self.save_library(&library).inspect_err(|_| drop(policy.restore()))
    }

    /// Tries to get an installed package's cart back into the store, from a mount or from where it was installed.
    pub(crate) fn fetch_again(&self, entry: &Entry) -> bool {
        let Ok(_hold) = self.store.hold() else { return false };
        matches!(self.fetch(entry.cart), Ok(Ok(())))
            || self.obtain(&entry.source).is_ok_and(|obtained| obtained.held.hash == entry.cart)
    }

    /// The same, if this cart is an installed package's, and has gone missing or been damaged.
    pub(crate) fn mend(&self, cart: Hash) {
        if self.store.cart(cart).is_none()
            && let Ok(library) = self.library()
            && let Some(entry) = library.packages.values().find(|entry| entry.cart == cart)
        {
            self.fetch_again(entry);
        }
    }
}

fn compare_claims(listing: &Listing, real: &Summary) -> Result<()> {
    let spell = |claims: &[String], providers: &[String]| {
        let mut words: Vec<String> =
            claims.iter().cloned().chain(providers.iter().map(|name| format!("native:{name}"))).collect();
        words.sort();
        if words.is_empty() { "nothing".to_owned() } else { words.join(" ") }
    };
    let Some(claims) = &listing.claims else { return Ok(()) };
    let (listed, found) = (spell(claims, &listing.native_providers), spell(&real.claims, &real.native_providers));
    if listed != found {
        fail!(
            "the index is wrong about {}: it lists the claims {listed}, but the cart claims {found}",
            listing.package
        );
    }
    Ok(())
}

/// While installing, the way to grant is `--grant`.
fn with_install_help(mut failure: Failure, offer: &Offer, consent: &Consent) -> Failure {
    let flags = offer
        .missing
        .iter()
        .filter(|grant| !consent.grants.contains(grant))
        .map(|grant| format!("--grant {}", crate::shell_word(grant)));
    let flags = flags.collect::<Vec<_>>().join(" ");
    if let Some(last) =
        failure.diagnostics.last_mut().filter(|_| failure.status == Failure::REFUSED && !flags.is_empty())
    {
        last.notes.push(format!("nothing was installed; to allow it and install in one step, add {flags}"));
    }
    failure
}
