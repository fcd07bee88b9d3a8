//! Follows a plan: adds its units to the world, and mints the handles that it grants.

use crate::Extension;
use crate::lineup::plan_of;
use parking_lot::Mutex;
use sandpit_actors::Limits;
use sandpit_cart::{self as cart, Cart, OpenedFiles, Plan, Role};
use sandpit_kernel::{Allowance, Clearance, Handle, Holder, Kind, Rights, Scope, Terms, Trust};
use sandpit_report::Diagnostic;
use sandpit_vm::{Import, Spender, UnitId, UnitSource, World};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Weak};

/// A realization whose code is in the world.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub cart: Cart,
    pub units: Range<u32>,
    /// The number by which handles name its first package instance.
    pub first_instance: u32,
    /// All that was granted to its instances.
    pub handles: Arc<[Handle]>,
    instances: Arc<[Arc<Instance>]>,
    pub spender: Spender,
}

impl Loaded {
    pub fn plan(&self) -> &Plan {
        plan_of(&self.cart)
    }

    pub fn unit(&self, unit: cart::UnitId) -> UnitId {
        UnitId(self.units.start + unit.0)
    }

    /// The program that starts, if there is one.
    pub fn entry(&self) -> Option<UnitId> {
        self.plan().entry.map(|entry| self.unit(entry))
    }

    /// Gives the handle that an instance has for each endowment.
    pub fn handles_of(&self, instance: cart::InstanceId) -> Arc<dyn Fn(Kind) -> Handle + Send + Sync> {
        let instance = self.instances[instance.0 as usize].clone();
        Arc::new(move |kind| instance.handle(kind))
    }

    pub fn end_instance(&self) -> u32 {
        self.first_instance + self.plan().instances.len() as u32
    }
}

/// How the user has overridden the steps that plans allow.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepLimit {
    pub chosen: Option<u64>,
    /// What a replay was recorded under. A replay grants nothing, so this can only lower a limit.
    pub recorded: Option<u64>,
}

impl StepLimit {
    pub fn apply(self, limits: cart::Limits) -> Limits {
        let max_steps = self.chosen.or(limits.max_steps.into_iter().chain(self.recorded).min());
        Limits { max_steps, max_memory: limits.max_memory }
    }
}

fn cannot_boot(cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot boot: {cause}")).help("build it again with `sandpit build --rebuild`")
}

/// Adds the engine image, and gives its first actor. The rest of it implements built-ins.
pub(crate) fn load_image(world: &World, game: &Cart, is_native: bool) -> Result<UnitId, Diagnostic> {
    let image = game.image().map_err(cannot_boot)?;
    let plan = image.plan().map_err(cannot_boot)?;
    let mut first_actor = None;
    for (id, unit) in (0..).map(cart::UnitId).zip(&plan.units) {
        let source = UnitSource {
            path: unit.path.clone(),
            package: "engine".into(),
            pool: Arc::new(image.pool(unit).map_err(cannot_boot)?),
            text: Arc::new([]),
            imports: Vec::new(),
            handles: Arc::new(|_| Handle::DEAD),
            native: is_native,
            spender: Spender::GAME,
        };
        if plan.entry == Some(id) {
            first_actor = world.add_units(vec![source]).map_err(cannot_boot)?.pop();
        } else {
            world.add_library(source).map_err(cannot_boot)?;
        }
    }
    first_actor.ok_or_else(|| cannot_boot("the engine image has no first actor"))
}

pub(crate) struct Loader {
    pub world: Arc<World>,
    pub extensions: Vec<Arc<dyn Extension>>,
    pub interprets: bool,
    pub next_instance: u32,
}

impl Loader {
    /// `opened` has the pools that take the place of the cart's own.
    pub fn load(&mut self, cart: &Cart, opened: &OpenedFiles) -> Result<Loaded, Diagnostic> {
        let plan = plan_of(cart);
        let first_instance = self.next_instance;
        let instances = (0..).map(|at| Arc::new(Instance::mint(&self.world, plan, at, first_instance)));
        let instances: Arc<[_]> = instances.take(plan.instances.len()).collect();
        let providers = plan.providers.iter().map(|provider| self.provide(provider)).collect::<Result<Vec<_>, _>>()?;
        let import = |import: &cart::Import| match import {
            cart::Import::Unit(unit) => Import::Unit(unit.0),
            cart::Import::Provider(provider) => providers[provider.0 as usize].clone(),
        };
        let spender = if first_instance == 0 { Spender::GAME } else { Spender::of_mod(&plan.root().identity.name) };
        let source = |unit: &cart::Unit| {
            let package = &plan[unit.package].identity.name;
            let instance = instances[unit.instance.0 as usize].clone();
            let is_the_games = unit.package == cart::PackageId::ROOT && first_instance == 0;
            let opened = opened.get(&(unit.package, unit.path.clone())).map(|file| file.pool.clone());
            Ok(UnitSource {
                path: if is_the_games { unit.path.clone() } else { format!("{package}/{}", unit.path) },
                package: package.clone(),
                pool: Arc::new(opened.map_or_else(|| cart.pool(unit), Ok).map_err(cannot_boot)?),
                text: Arc::new(cart.source(unit).unwrap_or_else(|| Vec::new().into())),
                imports: unit.imports.iter().map(import).collect(),
                handles: Arc::new(move |kind| instance.handle(kind)),
                native: unit.form == cart::Form::Native && !self.interprets,
                spender,
            })
        };
        let sources = plan.units.iter().map(source).collect::<Result<_, Diagnostic>>()?;
        let units = self.world.add_units(sources).map_err(cannot_boot)?;
        let first_unit = units.first().map_or(0, |unit| unit.0);
        let handles = instances.iter().flat_map(|instance| instance.granted.values().copied()).collect();
        let units = first_unit..first_unit + units.len() as u32;
        let loaded = Loaded { cart: cart.clone(), units, first_instance, handles, instances, spender };
        self.next_instance = loaded.end_instance();
        Ok(loaded)
    }

    fn provide(&self, provider: &cart::Provider) -> Result<Import, Diagnostic> {
        let provided = self.extensions.iter().find_map(|extension| extension.provide(provider));
        let provided = provided.unwrap_or_else(|| Err("this run loads no native code".into()));
        provided
            .map_err(|cause| Diagnostic::error(format!("cannot load the native provider {}: {cause}", provider.name)))
    }
}

/// The `$names` of one package instance.
struct Instance {
    /// The world owns the units that hold this.
    world: Weak<World>,
    holder: Arc<Holder>,
    granted: BTreeMap<Kind, Handle>,
    /// Minted when first mentioned, so that a refusal can name the package.
    withheld: Mutex<BTreeMap<Kind, Handle>>,
}

impl Instance {
    fn mint(world: &Arc<World>, plan: &Plan, at: u32, first_instance: u32) -> Self {
        let instance = &plan[cart::InstanceId(at)];
        let holder = Arc::new(Holder {
            package: plan[instance.package].identity.name.clone(),
            instance: first_instance + at,
            trust: match plan.role {
                Role::Developer if cart::InstanceId(at) == cart::InstanceId::ROOT => Trust::Developer,
                Role::Developer if instance.package != cart::PackageId::ROOT => Trust::Dependency,
                _ => Trust::Stranger,
            },
            holds_exec: instance.grants.iter().any(|grant| grant.capability == Kind::Exec.name()),
        });
        let mut allowances = BTreeMap::<Kind, Vec<Allowance>>::new();
        for grant in &instance.grants {
            if let Some(kind) = Kind::from_name(grant.endowment()) {
                allowances.entry(kind).or_default().extend(allowances_of(grant));
            }
        }
        let clearance = match plan.terms.clearance {
            cart::Clearance::Public => Clearance::Public,
            cart::Clearance::Private => Clearance::Private,
        };
        let mint = |(kind, allowances)| {
            let terms = Terms { kind, holder: holder.clone(), clearance, allowances };
            (kind, world.kernel.mint(terms).unwrap_or(Handle::DEAD))
        };
        let granted = allowances.into_iter().map(mint).collect();
        Self { world: Arc::downgrade(world), holder, granted, withheld: Mutex::default() }
    }

    fn handle(&self, kind: Kind) -> Handle {
        if let Some(&granted) = self.granted.get(&kind) {
            return granted;
        }
        let withhold = || self.world.upgrade()?.kernel.mint(Terms::withheld(kind, self.holder.clone())).ok();
        *self.withheld.lock().entry(kind).or_insert_with(|| withhold().unwrap_or(Handle::DEAD))
    }
}

fn allowances_of(grant: &cart::Grant) -> Vec<Allowance> {
    let rights = match grant.capability.as_str() {
        "$fs:read" => Rights::READ,
        "$fs:write" => Rights::WRITE,
        _ => Rights::ALL,
    };
    let Some(scopes) = &grant.scopes else { return vec![Allowance { rights, scope: None }] };
    let scope = |cart::Scope(chain): &cart::Scope| {
        let (widest, narrower) = chain.split_first()?;
        narrower.iter().try_fold(Scope::new(Path::new(widest)), |scope, path| scope.cut(Path::new(path)))
    };
    let allowance = |written: &cart::Scope| match written.is_everywhere() {
        true => Some(Allowance { rights, scope: None }),
        // A chain whose links do not lie one inside the other allows nothing.
        false => scope(written).map(|scope| Allowance { rights, scope: Some(scope) }),
    };
    scopes.iter().filter_map(allowance).collect()
}
