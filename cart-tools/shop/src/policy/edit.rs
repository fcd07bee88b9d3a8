//! Changes to the policy, made in its text so that the player's comments and layout survive.

use crate::Shop;
use crate::failure::{Context, Failure, Result, fail};
use crate::grants::{Grants, Written};
use crate::jobs::Permissions;
use crate::manifest::is_package_name;
use sandpit_cart::{Form, Identity, Role};
use sandpit_kernel::Kind;
use sandpit_report::Diagnostic;
use std::fmt::Write;
use std::path::Path;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

/// A role, or one package in that role.
#[derive(Clone, Debug)]
pub struct Grantee {
    pub role: Role,
    pub name: Option<String>,
    /// Without one, a named entry is for any package of that name.
    pub origin: Option<String>,
}

impl Grantee {
    pub(crate) fn package(role: Role, identity: &Identity) -> Self {
        Self { role, name: Some(identity.name.clone()), origin: Some(identity.origin.clone()) }
    }

    fn identity(&self) -> Identity {
        Identity { name: self.name.clone().unwrap_or_default(), origin: self.origin.clone().unwrap_or_default() }
    }
}

pub(crate) fn parse_grants(grants: &[String]) -> Result<Vec<Written>> {
    grants.iter().map(|grant| grant.parse().map_err(|why: String| Failure::usage(Diagnostic::error(why)))).collect()
}

/// The policy's text, being edited. Nothing is written until it is saved.
pub(crate) struct Draft<'a> {
    shop: &'a Shop,
    original: String,
    document: DocumentMut,
}

fn table_in<'t>(parent: &'t mut dyn TableLike, key: &str) -> &'t mut dyn TableLike {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).expect("the policy was checked before it was edited")
}

fn written(item: &Value) -> Option<Written> {
    item.as_str()?.parse().ok()
}

fn add_to(entry: &mut dyn TableLike, key: &str, grant: &Written) {
    let Some(list) = entry.entry(key).or_insert(toml_edit::value(Array::new())).as_array_mut() else { return };
    if !list.iter().any(|item| written(item).as_ref() == Some(grant)) {
        list.push(grant.to_string());
    }
}

/// Removes the items that `grant` covers, and says whether there were any.
fn take_from(entry: &mut dyn TableLike, key: &str, grant: &Written) -> bool {
    let Some(list) = entry.get_mut(key).and_then(Item::as_array_mut) else { return false };
    let before = list.len();
    for at in (0..before).rev() {
        if !list.get(at).and_then(written).is_some_and(|item| grant.covers(&item)) {
            continue;
        }
        // Comments and line breaks lie in the space before an item, which is handed to whatever follows it.
        let space_before = |item: &Value| item.decor().prefix().and_then(|raw| raw.as_str()).unwrap_or("").to_owned();
        let removed = list.remove(at);
        let after = removed.decor().suffix().and_then(|raw| raw.as_str()).unwrap_or("");
        let kept = space_before(&removed) + after;
        let joined = |own: &str| {
            if own.contains('\n') {
                kept.trim_end_matches(' ').to_owned()
                    + own.strip_prefix('\n').filter(|_| kept.contains('\n')).unwrap_or(own)
            } else {
                kept.clone()
            }
        };
        match list.get_mut(at) {
            Some(next) => {
                let space = joined(&space_before(next));
                next.decor_mut().set_prefix(space);
            }
            None if kept.contains('#') => list.set_trailing(joined(list.trailing().as_str().unwrap_or(""))),
            None => {}
        }
    }
    list.len() < before
}

fn set(entry: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    match entry.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(entry.insert(key, Item::Value(value))),
    }
}

impl<'a> Draft<'a> {
    pub fn open(shop: &'a Shop) -> Result<Self> {
        let original = shop.policy_text()?;
        shop.parse_policy(&original)?;
        Ok(Self { shop, document: original.parse().cannot("edit", shop.policy_path())?, original })
    }

    pub fn policy(&self) -> Result<super::Policy> {
        self.shop.parse_policy(&self.document.to_string())
    }

    /// The origin of a named entry, if there is such an entry.
    fn origin_of(&self, role: Role, name: &str) -> Option<Option<String>> {
        let entry = self.document.get(role.name())?.get("named")?.get(name)?;
        Some(entry.get("origin").and_then(Item::as_str).map(str::to_owned))
    }

    fn entry(&mut self, grantee: &Grantee) -> Result<&mut dyn TableLike> {
        let Some(name) = &grantee.name else { return Ok(table_in(self.document.as_table_mut(), grantee.role.name())) };
        if !is_package_name(name) {
            return Err(Failure::usage(Diagnostic::error(format!("`{name}` is not a package's name"))));
        }
        let existing = self.origin_of(grantee.role, name);
        if let (Some(Some(old)), Some(new)) = (&existing, &grantee.origin)
            && old != new
        {
            let role = grantee.role;
            fail!(
                "the policy's entry for {name} belongs to the one from {old}";
                "drop it first: sandpit policy revoke {role} --name {name}"
            );
        }
        let entry = table_in(table_in(table_in(self.document.as_table_mut(), grantee.role.name()), "named"), name);
        if let Some(origin) = &grantee.origin {
            set(entry, "origin", origin);
        }
        Ok(entry)
    }

    pub fn grant(&mut self, grantee: &Grantee, grants: &[Written]) -> Result<()> {
        for grant in grants {
            let entry = self.entry(grantee)?;
            if *grant == Written::Native {
                set(entry, "deny_c", false);
                continue;
            }
            for capability in grant.capabilities() {
                capability.parse().map(|denied| take_from(entry, "deny", &denied)).unwrap_or_default();
            }
            add_to(entry, "grant", grant);
        }
        Ok(())
    }

    /// What the role or a wider grant would still give is denied by name, so that revoking always takes effect.
    pub fn revoke(&mut self, grantee: &Grantee, grants: &[Written]) -> Result<()> {
        for grant in grants {
            let entry = self.entry(grantee)?;
            if *grant == Written::Native {
                set(entry, "deny_c", true);
                continue;
            }
            let was_listed = take_from(entry, "grant", grant);
            if grant.scope().is_some() {
                if !was_listed {
                    fail!(
                        "the policy does not grant exactly `{grant}` there";
                        "`sandpit policy show` lists what it does"
                    );
                }
                continue;
            }
            let mut identity = grantee.identity();
            identity.origin = self.origin_of(grantee.role, &identity.name).flatten().unwrap_or_default();
            let still_held = self.policy()?.rules(grantee.role, &identity).grants.unscoped().spelled();
            for capability in
                grant.capabilities().into_iter().filter(|&name| still_held.iter().any(|held| held == name))
            {
                let entry = self.entry(grantee)?;
                capability.parse().map(|denied| add_to(entry, "deny", &denied)).unwrap_or_default();
            }
        }
        Ok(())
    }

    /// Drops a package's named entry, unless that belongs to another origin, and says whether it did.
    pub fn forget(&mut self, grantee: &Grantee) -> bool {
        let name = grantee.name.as_deref().unwrap_or_default();
        let Some(origin) = self.origin_of(grantee.role, name) else { return false };
        if origin.zip(grantee.origin.as_ref()).is_some_and(|(written, own)| written != *own) {
            return false;
        }
        let named = table_in(table_in(self.document.as_table_mut(), grantee.role.name()), "named");
        let removed = named.remove(name);
        // Comments above the entry may be about anything, so they move to the end of the file.
        let above = removed.as_ref().and_then(|entry| entry.as_table()?.decor().prefix()?.as_str());
        if let Some(comments) = above.filter(|above| above.contains('#')) {
            self.document.set_trailing(format!("{}{comments}", self.document.trailing().as_str().unwrap_or_default()));
        }
        true
    }

    /// Readies the entry under a name for the package that is being installed. One that names no origin is tied to it,
    /// and one for another origin makes way if there is something to grant.
    pub fn claim(&mut self, grantee: &Grantee, will_grant: bool) -> Result<()> {
        match self.origin_of(grantee.role, grantee.name.as_deref().unwrap_or_default()) {
            Some(None) => _ = self.entry(grantee)?,
            Some(origin) if will_grant && origin != grantee.origin => {
                self.forget(&Grantee { origin, ..grantee.clone() });
            }
            _ => {}
        }
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        self.policy()?;
        let text = self.document.to_string();
        if text == self.original {
            return Ok(());
        }
        self.write(&if self.original.contains("\r\n") {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text
        })
    }

    /// Puts back what was there when the draft was opened.
    pub fn restore(&self) -> Result<()> {
        self.write(&self.original)
    }

    fn write(&self, text: &str) -> Result<()> {
        let path = self.shop.policy_path();
        self.shop.storage.rewrite(&path, text.as_bytes()).cannot("write", path)
    }
}

impl Permissions<'_> {
    fn edit_policy(&self, edit: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
        let _lock = self.shop.lock_home()?;
        let mut draft = Draft::open(self.shop)?;
        edit(&mut draft)?;
        draft.save()
    }

    /// A name with no origin means the installed package of that name, if there is one.
    pub fn grantee(&self, role: Role, name: Option<String>, origin: Option<String>) -> Result<Grantee> {
        let installed = match &name {
            Some(name) if origin.is_none() => {
                self.shop.library()?.packages.remove(name).map(|entry| entry.about.origin)
            }
            _ => None,
        };
        Ok(Grantee { role, name, origin: origin.or(installed) })
    }

    /// Returns the grants as they take effect, with their scopes resolved.
    pub fn grant_to(&self, grantee: &Grantee, grants: &[String]) -> Result<Vec<String>> {
        let grants = parse_grants(grants)?;
        self.edit_policy(|draft| draft.grant(grantee, &grants))?;
        Ok(grants.iter().map(|grant| self.in_effect(&grant.to_string())).collect())
    }

    /// Whether the mod in a folder may have `$inside`.
    pub fn is_inside_granted(&self, folder: &Path) -> bool {
        let rules = |about: crate::About| Ok(self.shop.policy()?.verdicts(about.role(), &about.identity()).own);
        self.shop.packages().about(folder).and_then(rules).is_ok_and(|rules| rules.grants.holds(Kind::Inside))
    }

    pub fn grant_inside(&self, folder: &Path) -> Result<()> {
        self.grant_to(&self.shop.packages().about(folder)?.grantee(), &[Kind::Inside.name().to_owned()]).map(drop)
    }

    /// A grant as it would take effect in the policy, with its scope resolved.
    pub fn in_effect(&self, grant: &str) -> String {
        let scoped = grant.parse::<Written>().ok().filter(|written| written.scope().is_some());
        scoped.map_or_else(|| grant.to_owned(), |written| Grants::of([&written], &self.shop.home).spelled().concat())
    }

    /// With no grants, drops the whole of a named entry.
    pub fn revoke_from(&self, grantee: &Grantee, grants: &[String]) -> Result<()> {
        self.edit_policy(|draft| {
            if grants.is_empty() {
                draft.forget(&Grantee { origin: None, ..grantee.clone() });
            }
            draft.revoke(grantee, &parse_grants(grants)?)
        })
    }

    /// For an installed or bundled game or mod.
    pub fn grant(&self, name: &str, grants: &[String]) -> Result<()> {
        let about = self.shop.installed(name)?.about;
        self.grant_to(&about.grantee(), grants).map(drop)
    }

    pub fn revoke(&self, name: &str, grants: &[String]) -> Result<()> {
        let about = self.shop.installed(name)?.about;
        self.revoke_from(&about.grantee(), grants)
    }

    /// What a role or a package gets in effect, with every default filled in and every scope resolved.
    pub fn describe(&self, grantee: &Grantee) -> Result<String> {
        let policy = self.shop.policy()?;
        let table = policy.role(grantee.role);
        let mut identity = grantee.identity();
        if let Some(origin) = table.named.get(identity.name.as_str()).and_then(|entry| entry.origin.as_ref()) {
            identity.origin = grantee.origin.clone().unwrap_or_else(|| origin.get_ref().clone());
        }
        let rules = policy.rules(grantee.role, &identity);
        let everything = rules.grants == Grants::everything();
        let grants = if everything { vec!["*".to_owned()] } else { rules.grants.spelled() };
        let gatekeepers = rules.only_through.iter().map(|(kind, module)| format!("{} by {module}", kind.name()));
        let entries =
            table.named.iter().filter(|(name, _)| grantee.name.as_ref().is_none_or(|own| own == name.get_ref()));
        let named = entries.map(|(name, entry)| {
            let origin = entry.origin.as_ref().map_or("any origin", |origin| origin.get_ref());
            let own = policy
                .named_grants(grantee.role, &Identity { name: name.get_ref().clone(), origin: origin.to_owned() });
            let denied = entry.deny.iter().map(|item| format!("not {}", item.get_ref()));
            ("named", format!("{name} ({origin}): {}", own.into_iter().chain(denied).collect::<Vec<_>>().join(", ")))
        });
        let limits = rules.terms.limits;
        let lines = [
            ("grant", if grants.is_empty() { "nothing".to_owned() } else { grants.join(" ") }),
            ("deny_c", rules.deny_c.to_string()),
            ("literal_starts", rules.literal_starts.to_string()),
            ("form", if rules.terms.form == Form::Native { "native" } else { "mach" }.to_owned()),
            ("max_steps", limits.max_steps.map_or("unlimited".to_owned(), |steps| steps.to_string())),
            ("max_memory", limits.max_memory.to_string()),
            ("clearance", format!("{:?}", rules.terms.clearance).to_lowercase()),
        ];
        let mut text = format!("[{}]\n", grantee.role);
        for (key, value) in lines.into_iter().chain(gatekeepers.map(|line| ("only_through", line))).chain(named) {
            let _ = writeln!(text, "  {key:<16}{}", sandpit_report::harmless_line(&value));
        }
        Ok(text)
    }
}
