//! Gives a machine the native generator, and keeps what that makes in the store for the next start.

use sandpit_cart::{Hash, Hasher};
use sandpit_format::native::Target;
use sandpit_native::Generator;
use sandpit_session::{Extension, Hosted, Lineup};
use sandpit_shop::Shop;
use sandpit_vm::{NativeForm, Pace, Vm, World};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Native {
    pub shop: Shop,
    /// The executable or library that this code is in. Where that is not known, nothing is kept.
    pub program: Option<PathBuf>,
}

/// Lives as long as the game's VM, and stores its code when that goes.
struct Keeper {
    shop: Shop,
    key: Hash,
    world: Arc<World>,
    /// How many the world began with. More come with a mod that the key does not name.
    units: usize,
}

impl Drop for Keeper {
    fn drop(&mut self) {
        // It is only a cache: where it cannot be written, the next start compiles again.
        if let Some(image) = self.world.native_image().filter(|_| self.world.unit_count() == self.units) {
            _ = self.shop.upkeep().keep_derived(self.key, &[Hash::of(&image).hex().as_bytes(), &image].concat());
        }
    }
}

/// The image after its hash. The store maps a large object unchecked, which will not do for machine code.
fn undamaged(kept: &[u8]) -> Option<Vec<u8>> {
    let (hash, image) = kept.split_at_checked(64)?;
    (Hash::of(image).hex().as_bytes() == hash).then(|| image.to_vec())
}

/// `SANDPIT_NATIVE` chooses a pace for tests.
fn pace() -> Pace {
    match std::env::var("SANDPIT_NATIVE").as_deref() {
        Ok("waiting") => Pace::Waiting,
        Ok("eager") => Pace::Eager,
        Ok("failing") => Pace::Failing,
        _ => Pace::Background,
    }
}

/// `SANDPIT_NATIVE_LISTING` names a file to which the IR of each region is added, after each step.
fn generator(target: Target) -> Generator {
    let open = |path| std::fs::File::options().create(true).append(true).open(path).ok();
    let Some(file) = std::env::var_os("SANDPIT_NATIVE_LISTING").and_then(open) else { return Generator::new(target) };
    Generator::new(target).listing_to(Box::new(move |region, step, graph| {
        _ = (&file).write_all(format!("== {step} {region:?}\n{graph}").as_bytes());
    }))
}

fn spawn(work: Box<dyn FnOnce() + Send>) -> bool {
    sandpit_vm::spawn_aside(std::thread::Builder::new().name("native".into()).stack_size(16 << 20), work)
}

/// Names the code for this lineup from this very executable, whose helpers and layouts the code depends on.
fn image_key(program: &Path, lineup: &Lineup, target: Target) -> Option<Hash> {
    let executable = program.metadata().ok()?;
    let build = format!("{} {:?}", executable.len(), executable.modified().ok()?);
    let key = Hasher::default().part("native image").part(build).part(target.name).part(lineup.hash.hex());
    // Even a mod that is interpreted shapes the game's code, by the values that it has the game meet.
    Some(lineup.mods.mods.iter().fold(key, |key, loaded| key.part(loaded.hash.hex())).finish())
}

impl Extension for Native {
    fn boot(&self, vm: &mut Vm, _: &Hosted, lineup: &Lineup) {
        let Some(target) = Target::host() else { return };
        let pace = pace();
        let key =
            self.program.as_ref().filter(|_| pace == Pace::Background).and_then(|it| image_key(it, lineup, target));
        let image = key.and_then(|key| self.shop.upkeep().derived(key)).and_then(|kept| undamaged(&kept));
        let generator = Box::new(generator(target));
        vm.world().set_native_form(NativeForm { generator: Some(generator), pace, spawn: Some(spawn), image });
        if let Some(key) = key {
            vm.set_host(Keeper {
                shop: self.shop.clone(),
                key,
                world: vm.world().clone(),
                units: vm.world().unit_count(),
            });
        }
    }
}
