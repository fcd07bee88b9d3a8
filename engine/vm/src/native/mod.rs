//! The runtime of the native form: choosing what to compile, loading it, entering it and coming back.
//!
//! Where a unit may be compiled, its calls and loop edges pass through a cell of their region's, which counts them
//! until there is code to enter. A thread of the host's makes that code from the profile. Nothing ever waits for it.

mod enter;
mod exit;
mod helpers;
mod link;
mod nested;
mod program;
mod region;
mod resumption;

pub(crate) use enter::not_native;
pub(crate) use exit::Left;
pub(crate) use nested::Nesting;
pub(crate) use region::Region;
pub(crate) use resumption::Resumption;

use crate::World;
use crate::world::Routine;
use link::Loaded;
use parking_lot::Mutex;
use program::Survey;
use resumption::Resumptions;
use rustc_hash::FxHashMap;
use sandpit_format::native::{Artifact, Generate, IMAGE_STAMP, Image, Options, RegionId, Target};
use std::sync::Arc;

/// The most machine code that one console makes. What is hot after that is interpreted.
const MAX_CODE_BYTES: usize = 64 << 20;
/// From this version of a region on, it assumes nothing where a guard has failed.
const WARY_VERSION: u32 = 6;
const LAST_VERSION: u32 = 12;

/// How eagerly to compile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// Compiles what is hot, through [`NativeForm::spawn`].
    #[default]
    Background,
    /// Compiles nothing, but finds out what is hot for [`World::compile_ahead`].
    Counting,
    /// Compiles what is hot, and waits for it. This and the rest are for tests.
    Waiting,
    /// Compiles everything, as soon as there is any profile.
    Eager,
    /// As `Eager`, with guards that fail for no reason.
    Failing,
}

/// Runs some work on another thread, and says whether there is one.
pub type Spawn = fn(Box<dyn FnOnce() + Send>) -> bool;

/// What a host gives a world so that it runs native code.
#[derive(Default)]
pub struct NativeForm {
    pub generator: Option<Box<dyn Generate>>,
    pub pace: Pace,
    /// The VM starts no thread itself. Without this, it waits while the generator works.
    pub spawn: Option<Spawn>,
    /// What [`World::native_image`] gave in an earlier run. **This is machine code, and it will be run**: it must come
    /// from this machine's own store or executable. Whatever in it does not fit this run is ignored.
    pub image: Option<Vec<u8>>,
}

pub(crate) struct Natives {
    generator: Option<Box<dyn Generate>>,
    pub pace: Pace,
    spawn: Option<Spawn>,
    work: Mutex<Work>,
    resumptions: Resumptions,
}

#[derive(Default)]
struct Work {
    /// The image's artifacts that have not been wanted yet.
    stored: FxHashMap<RegionId, Artifact>,
    wanted: Vec<&'static Region>,
    is_compiling: bool,
    /// All code is kept, since some thread may still be in it. Each is boxed, as its code knows its address.
    #[expect(clippy::vec_box)]
    loaded: Vec<Box<Loaded>>,
    generated_bytes: usize,
    /// How often code has been dropped. What was being made meanwhile may be out of date too.
    droppings: u64,
}

impl World {
    /// Lets the units that policy allows run as native code. Call it once, before anything runs.
    pub fn set_native_form(&self, form: NativeForm) {
        let image = form.image.filter(|image| native_image_target(image).is_some_and(Target::runs_here));
        let image = image.and_then(|image| postcard::from_bytes::<Image>(&image).ok());
        let artifacts = image.into_iter().flat_map(|image| image.artifacts);
        let work = Work { stored: artifacts.map(|artifact| (artifact.region, artifact)).collect(), ..Work::default() };
        if form.generator.is_some() || form.pace == Pace::Counting || !work.stored.is_empty() {
            let NativeForm { generator, pace, spawn, .. } = form;
            let resumptions = Resumptions::default();
            _ = self.natives.set(Natives { generator, pace, spawn, work: Mutex::new(work), resumptions });
        }
    }

    /// Stops entering the code that was made from any function which `is_outdated`.
    pub(crate) fn drop_native_code(&self, is_outdated: impl Fn(&Routine) -> bool) {
        let Some(natives) = self.natives.get() else { return };
        let mut work = natives.work.lock();
        work.droppings += 1;
        work.stored.clear();
        let outdated = work.loaded.iter().filter(|it| it.is_current() && it.routines.iter().any(|it| is_outdated(it)));
        outdated.for_each(|loaded| loaded.region.unload());
    }

    /// The newest code for every region, as an image for a later run. `None` if this run has made none.
    pub fn native_image(&self) -> Option<Vec<u8>> {
        let natives = self.natives.get()?;
        let work = Some(natives.work.lock()).filter(|work| work.generated_bytes > 0)?;
        let current = work.loaded.iter().filter(|loaded| loaded.is_current()).map(|loaded| &loaded.artifact);
        let artifacts = current.chain(work.stored.values()).cloned().collect();
        let target = natives.generator.as_ref()?.target().name.to_owned();
        postcard::to_stdvec(&Image { stamp: IMAGE_STAMP, target, artifacts }).ok()
    }

    /// An image of all that has been warm in a run at [`Pace::Counting`], for whichever target the generator has.
    pub fn compile_ahead(&self, generator: &dyn Generate) -> Option<Vec<u8>> {
        let codes = (1..).map_while(|function| self.routine(function)).filter_map(|routine| routine.code.get());
        let mut resumptions: Vec<&Region> = self.natives.get()?.resumptions.regions().collect();
        // They lie in the order of their addresses, and the same cart must give the same image.
        resumptions.sort_by_key(|region| region.id());
        let regions = codes.flat_map(|code| &code.regions).chain(resumptions);
        let warm = regions.filter(|region| region.is_worth_compiling_ahead());
        let artifacts = warm.filter_map(|region| self.generate(generator, region, Options::default()));
        let mut room = MAX_CODE_BYTES;
        let mut fits = |artifact: &Artifact| room.checked_sub(artifact.code.len()).map(|left| room = left).is_some();
        let artifacts = artifacts.map(|(artifact, _)| artifact).take_while(|artifact| fits(artifact)).collect();
        postcard::to_stdvec(&Image { stamp: IMAGE_STAMP, target: generator.target().name.to_owned(), artifacts }).ok()
    }

    /// A region's code, and a hash of the profile that it was made from.
    fn generate(&self, generator: &dyn Generate, region: &Region, options: Options) -> Option<(Artifact, u64)> {
        let survey = Survey::new(self);
        let mut artifact = generator.generate(&survey, region.id(), options)?;
        let profile = survey.complete(&mut artifact)?;
        Some((artifact, profile))
    }
}

/// The target of an image, if it is one that this engine can load at all.
pub fn native_image_target(image: &[u8]) -> Option<Target> {
    let (stamp, target): (u64, &str) = postcard::from_bytes(image).ok()?;
    Target::named(target).filter(|_| stamp == IMAGE_STAMP)
}

impl Natives {
    /// Loads what the image has for a function that is about to run for the first time.
    pub fn load_stored_function(&self, world: &World, routine: &Routine) {
        for region in routine.code.get().into_iter().flat_map(|code| &code.regions) {
            self.load_stored(world, region.id());
        }
    }

    fn load_stored(&self, world: &World, region: RegionId) {
        let mut work = self.work.lock();
        let (stored, droppings) = (work.stored.remove(&region), work.droppings);
        drop(work);
        stored.and_then(|artifact| self.install(world, artifact, 0, droppings));
    }

    /// `droppings` is their count from before the artifact was made.
    fn install(&self, world: &World, artifact: Artifact, profile: u64, droppings: u64) -> Option<()> {
        let loaded = Loaded::link(world, artifact, profile)?;
        let mut work = self.work.lock();
        if work.droppings != droppings || world.is_watched() {
            return Some(());
        }
        loaded.publish();
        // The other paces are there to run as much native code as they can.
        if matches!(self.pace, Pace::Background | Pace::Counting) {
            loaded.region.bypass_if_trivial();
        }
        work.loaded.push(loaded);
        Some(())
    }

    /// Has a region compiled, or compiled again.
    fn request(&self, world: &Arc<World>, region: &'static Region) {
        if world.is_watched() {
            return;
        }
        let Some(spawn) = self.spawn.filter(|_| self.pace == Pace::Background && self.generator.is_some()) else {
            return self.compile(world, region);
        };
        let mut work = self.work.lock();
        if !work.wanted.iter().any(|wanted| std::ptr::eq(*wanted, region)) {
            work.wanted.push(region);
        }
        if !work.is_compiling {
            let world = world.clone();
            work.is_compiling = spawn(Box::new(move || _ = world.natives.get().map(|it| it.work_through(&world))));
        }
    }

    fn work_through(&self, world: &World) {
        loop {
            // It may have to share the game's own core.
            std::thread::yield_now();
            let mut work = self.work.lock();
            let busiest = (0..work.wanted.len()).max_by_key(|&at| work.wanted[at].urgency());
            work.is_compiling = busiest.is_some();
            let Some(region) = busiest.map(|at| work.wanted.swap_remove(at)) else { return };
            drop(work);
            self.compile(world, region.widest());
            region.cool();
            // The new code may have taken in the others. Those that are still hot will ask again at once.
            self.work.lock().wanted.retain(|wanted| wanted.cool());
        }
    }

    fn compile(&self, world: &World, region: &'static Region) {
        let (version, droppings) = (region.next_version(), self.work.lock().droppings);
        let generate = || {
            let has_room = self.work.lock().generated_bytes < MAX_CODE_BYTES && version < LAST_VERSION;
            let generator = self.generator.as_ref().filter(|_| has_room)?;
            let has_no_profile = matches!(self.pace, Pace::Eager | Pace::Failing) && region.runs_once();
            let options =
                Options { wary: version >= WARY_VERSION || has_no_profile, failing: self.pace == Pace::Failing };
            let (artifact, profile) = world.generate(&**generator, region, options)?;
            let bytes =
                artifact.code.len() + artifact.exits.iter().map(|exit| size_of_val(&exit.slots[..])).sum::<usize>();
            self.install(world, artifact, profile, droppings)?;
            self.work.lock().generated_bytes += bytes;
            Some(())
        };
        if generate().is_none() {
            region.loaded().map_or_else(|| region.retire(), Loaded::make_final);
        }
    }
}
