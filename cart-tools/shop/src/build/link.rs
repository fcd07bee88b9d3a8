//! Puts a closure through the gate, and links what passes into a plan.

use super::closure::{FileId, Link};
use super::gate::{Gate, Refusal};
use super::holders::{Holder, HolderId, Holders, Node, Walk};
use super::{Ceiling, Draft};
use crate::failure::{Failure, Result, one_line};
use crate::grants::{Grants, Written, capabilities_of};
use crate::inside::Visit;
use crate::policy::{Rules, Verdicts};
use sandpit_cart::{
    Compiling, Guest, Hash, Identity, Import, Instance, InstanceId, Package, PackageId, Plan, Provider, ProviderId,
    Terms, Unit, UnitId,
};
use sandpit_kernel::Kind;
use sandpit_report::Diagnostic;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A cart's manifest: what its code asks for, unit by unit and in total.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub package: String,
    pub version: String,
    pub title: String,
    /// The game that it is a mod of.
    pub game: Option<String>,
    pub sealed: bool,
    pub claims: Vec<String>,
    /// What its author says that it needs.
    pub capabilities: Option<Vec<String>>,
    pub native_providers: Vec<String>,
    pub admits_guest_code: bool,
    pub units: Vec<UnitSummary>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UnitSummary {
    pub package: String,
    pub path: String,
    /// Of its source, as `only_through` names it.
    pub hash: Hash,
    pub claims: BTreeSet<String>,
    pub native_providers: BTreeSet<String>,
}

pub struct Linked {
    pub plan: Plan,
    pub summary: Summary,
    pub refusals: Vec<Refusal>,
    /// Scopes that a manifest names and its package lacks, and names that its game lacks.
    pub errors: Vec<Diagnostic>,
    pub visit: Visit,
}

impl Linked {
    /// The grants that would overcome its refusals.
    pub fn missing(&self) -> Vec<String> {
        let grants: BTreeSet<&String> = self.refusals.iter().flat_map(|refusal| &refusal.grants).collect();
        grants.into_iter().cloned().collect()
    }

    /// A refusal comes first, since granting what it asks for often supplies a lacking scope as well.
    pub fn verdict(&self) -> Result<()> {
        Failure::unless_clean(
            Failure::REFUSED,
            self.refusals.iter().map(|refusal| refusal.diagnostic.clone()).collect(),
        )?;
        Failure::unless_clean(Failure::BAD_INPUT, self.errors.clone()).map(drop)
    }
}

struct Linker<'a> {
    draft: &'a Draft,
    gate: Gate<'a>,
    holders: Holders<'a>,
    verdicts: &'a Verdicts,
    /// In the order of the plan's units.
    nodes: Vec<Node>,
    units: HashMap<Node, UnitId>,
    guests: HashMap<HolderId, BTreeMap<String, Result<Guest, String>>>,
}

impl Draft {
    /// Links whatever the verdict, so that a refused package's claims can still be shown.
    pub fn link(&self, verdicts: &Verdicts, ceiling: Option<&Ceiling>) -> Result<Linked> {
        let mut linker = Linker {
            draft: self,
            gate: Gate { resolved: &self.resolved, closure: &self.closure, ceiling },
            holders: Holders::new(&self.resolved, &self.closure),
            verdicts,
            nodes: Vec::new(),
            units: HashMap::new(),
            guests: HashMap::new(),
        };
        let held =
            ceiling.map_or_else(|| verdicts.own.grants.clone(), |ceiling| verdicts.own.grants.cut_to(&ceiling.grants));
        let root = linker.holders.intern(Holder {
            package: 0,
            passed_down: Grants::everything(),
            native: true,
            held,
            guest: false,
        })?;
        let walk = linker.holders.walk(root, &self.closure.roots)?;
        let mut refusals = linker.gate.judge(&linker.holders, &walk, &verdicts.own);
        let mut errors = linker.holders.lacking_scopes(&walk);
        let visit = linker.gate.visit(&linker.holders, &walk, &verdicts.own)?;
        // The gate has refused `$inside` already, if the game does.
        if let Some(game) = ceiling.filter(|game| game.grants.holds(Kind::Inside)) {
            let label = self.resolved.root().files.label("");
            refusals.extend(visit.refusals(&self.resolved.identity, &label, game));
            errors.extend(visit.errors(&label, game));
        }
        linker.admit(&walk);
        let mut next = 0;
        while let Some(&node) = linker.nodes.get(next) {
            if linker.gate.computes_starts(&linker.holders, node) && !linker.guests.contains_key(&node.holder) {
                let guests = linker.gate_guests(node.holder)?;
                linker.guests.insert(node.holder, guests);
            }
            next += 1;
        }
        let summary = linker.summary();
        Ok(Linked { plan: linker.plan(root, summary.claims.clone())?, summary, refusals, errors, visit })
    }
}

impl Linker<'_> {
    fn admit(&mut self, walk: &Walk) {
        for node in walk.nodes() {
            self.units.entry(node).or_insert_with(|| {
                self.nodes.push(node);
                UnitId(self.nodes.len() as u32 - 1)
            });
        }
    }

    /// A guest runs under the stricter of its own terms and its starter's.
    fn guest_terms(&self) -> Terms {
        let own = self.verdicts.own.terms;
        let guest = self.verdicts.guest.terms;
        Terms {
            limits: own.limits.and(guest.limits),
            form: if own.form == guest.form { own.form } else { sandpit_cart::Form::Mach },
            clearance: own.clearance.min(guest.clearance),
        }
    }

    /// What the guests of a holder may have.
    fn held_by_guests(&self, starter: HolderId) -> Grants {
        let mut held = self.verdicts.guest.grants.cut_to(&self.holders[starter].held);
        // The starter holds these only for its gatekeeper, which a guest would get around.
        self.verdicts.own.only_through.keys().for_each(|&kind| held.remove(&capabilities_of(kind)));
        held
    }

    /// The instance in which a holder's programs from `$compile` run. They have no others to start, and are no gatekeeper.
    fn instance_for_compiled(&self, holder: HolderId) -> Instance {
        let is_open = |kind: &Kind| {
            !matches!(kind, Kind::Start | Kind::Compile) && !self.verdicts.guest.only_through.contains_key(kind)
        };
        let grants = self.held_by_guests(holder).for_plan(Kind::ALL.iter().copied().filter(is_open));
        Instance { package: PackageId(self.holders[holder].package as u32), grants, ..Instance::default() }
    }

    fn gate_guests(&mut self, starter: HolderId) -> Result<BTreeMap<String, Result<Guest, String>>> {
        let closure = &self.draft.closure;
        let own = &self.verdicts.own;
        let rules = Rules { deny_c: own.deny_c || self.verdicts.guest.deny_c, ..self.verdicts.guest.clone() };
        let Holder { package, native, .. } = self.holders[starter];
        let held = self.held_by_guests(starter);
        let holder =
            self.holders.intern(Holder { package, passed_down: Grants::everything(), native, held, guest: true })?;
        let mut guests = BTreeMap::new();
        for &file in closure.guests.get(&package).into_iter().flatten() {
            let walk = self.holders.walk(holder, &[file])?;
            let fault =
                walk.nodes().flat_map(|node| &closure[node.file].diagnostics).find(|diagnostic| diagnostic.is_error());
            let refusals = self.gate.judge(&self.holders, &walk, &rules);
            let verdict = if let Some(error) = fault {
                Err(one_line(&Diagnostic { help: None, ..error.clone() }))
            } else if refusals.is_empty() {
                self.admit(&walk);
                Ok(Guest { unit: self.units[&Node { holder, file }], terms: self.guest_terms() })
            } else {
                let reasons = refusals
                    .iter()
                    .map(|refusal| format!("{}:{}: {}", refusal.file, refusal.line, refusal.diagnostic.message));
                Err(reasons.collect::<Vec<_>>().join("; "))
            };
            let path = &closure[file].path;
            guests.insert(path[..path.len() - ".ce".len()].to_owned(), verdict);
        }
        Ok(guests)
    }

    fn summary(&self) -> Summary {
        let Draft { resolved, closure, .. } = self.draft;
        let mut units: BTreeMap<usize, UnitSummary> = BTreeMap::new();
        for &node in &self.nodes {
            let (FileId(position), file, holder) = (node.file, &closure[node.file], &self.holders[node.holder]);
            let package = resolved.packages[file.package].manifest.name.clone();
            let unit = UnitSummary { package, path: file.path.clone(), hash: file.hash, ..UnitSummary::default() };
            let unit = units.entry(position).or_insert(unit);
            let claims: BTreeSet<Kind> = self.gate.claims(&self.holders, node).map(|(kind, _)| kind).collect();
            let claims = claims.into_iter().filter(|&kind| !holder.guest || holder.held.holds(kind));
            unit.claims.extend(claims.map(|kind| kind.name().to_owned()));
            let providers =
                file.imports.iter().filter_map(|link| if let Link::Provider(name) = link { Some(name) } else { None });
            unit.native_providers.extend(providers.cloned());
        }
        let total = |part: fn(&UnitSummary) -> &BTreeSet<String>| {
            units.values().flat_map(part).collect::<BTreeSet<_>>().into_iter().cloned().collect()
        };
        let (manifest, claims): (_, Vec<String>) = (&resolved.root().manifest, total(|unit| &unit.claims));
        Summary {
            package: manifest.name.clone(),
            version: manifest.version.to_string(),
            title: manifest.title.clone(),
            game: manifest.modifies.as_ref().map(|table| table.game.clone()),
            sealed: resolved.sealed,
            capabilities: manifest.capabilities.as_ref().map(|advice| advice.iter().map(Written::to_string).collect()),
            native_providers: total(|unit| &unit.native_providers),
            admits_guest_code: !self.guests.is_empty() || claims.iter().any(|claim| claim == Kind::Compile.name()),
            claims,
            units: units.into_values().collect(),
        }
    }

    fn plan(mut self, root: HolderId, mut claims: Vec<String>) -> Result<Plan> {
        let Draft { resolved, closure, libraries, contents, .. } = self.draft;
        let mut holders = vec![root];
        let mut instance_of = HashMap::from([(root, 0)]);
        let mut instances = vec![(Instance::default(), BTreeSet::new())];
        let mut units = Vec::new();
        let mut providers = Vec::<Provider>::new();
        for &node in &self.nodes {
            let file = &closure[node.file];
            let package = PackageId(file.package as u32);
            let position = *instance_of.entry(node.holder).or_insert(instances.len());
            if position == instances.len() {
                holders.push(node.holder);
                instances.push((Instance { package, ..Instance::default() }, BTreeSet::new()));
            }
            let (instance, mentioned) = &mut instances[position];
            mentioned.extend(self.gate.claims(&self.holders, node).map(|(kind, _)| kind));
            for (name, edge) in self.holders.starts(node) {
                instance.programs.insert(name.clone(), self.units[&self.holders.cross(node.holder, edge)?]);
            }
            let mut imports = Vec::new();
            for link in &file.imports {
                imports.push(match link {
                    Link::File(edge) => Import::Unit(self.units[&self.holders.cross(node.holder, edge)?]),
                    Link::Provider(name) => {
                        let provider =
                            Provider { name: name.clone(), package, library: libraries[&(file.package, name.clone())] };
                        let position = providers.iter().position(|known| *known == provider).unwrap_or(providers.len());
                        providers.extend((position == providers.len()).then_some(provider));
                        Import::Provider(ProviderId(position as u32))
                    }
                    Link::Broken => unreachable!("a file with a broken import has an error, and is never admitted"),
                });
            }
            let form =
                if self.holders[node.holder].guest { self.guest_terms().form } else { self.verdicts.own.terms.form };
            units.push(Unit { instance: InstanceId(position as u32), package, path: file.path.clone(), imports, form });
        }
        let instances = instances.into_iter().zip(&holders).map(|((instance, mut mentioned), &holder)| {
            // Which variables `$env.set` may change depends on whether its holder also has `$exec`.
            if mentioned.contains(&Kind::Env) {
                mentioned.insert(Kind::Exec);
            }
            let guests = self.guests.remove(&holder).unwrap_or_default();
            Instance { grants: self.holders[holder].held.for_plan(mentioned), guests, ..instance }
        });
        let mut instances: Vec<Instance> = instances.collect();
        for (position, holder) in holders.into_iter().enumerate() {
            if instances[position].grants.iter().any(|grant| grant.capability == Kind::Compile.name()) {
                let guest = InstanceId(instances.len() as u32);
                instances[position].compiling = Some(Compiling { guest, terms: self.guest_terms() });
                let instance = self.instance_for_compiled(holder);
                // Replays and rewinding must know of every way out, and no source shows these yet.
                let kinds = instance.grants.iter().filter_map(|grant| Kind::from_name(grant.endowment()));
                claims.extend(kinds.filter(|kind| kind.looks_beyond_its_game()).map(|kind| kind.name().to_owned()));
                instances.push(instance);
            }
        }
        claims.sort();
        claims.dedup();
        let uses_standard = units.iter().any(|unit| unit.package.0 as usize == resolved.standard());
        let packages = resolved.packages.iter().zip(contents).take(resolved.standard() + usize::from(uses_standard));
        let packages = packages.map(|(package, &contents)| Package {
            // A dependency's origin is the root's: otherwise a stranger could include a package to reach its saves.
            identity: Identity { name: package.manifest.name.clone(), origin: resolved.identity.origin.clone() },
            version: package.manifest.version.to_string(),
            contents,
        });
        let manifest = &resolved.root().manifest;
        Ok(Plan {
            role: self.verdicts.own.role,
            title: manifest.title.clone(),
            packages: packages.collect(),
            instances,
            units,
            entry: closure.entry.map(|file| self.units[&Node { holder: root, file }]),
            providers,
            claims,
            terms: self.verdicts.own.terms,
            screen: manifest.screen.clone(),
            actions: manifest.actions.clone(),
            settings: manifest.settings.clone(),
            forbids_rewind: !manifest.rewinds && self.verdicts.own.role != sandpit_cart::Role::Developer,
            detached_assets: None,
        })
    }
}
