//! The one native image that a sealed export may carry: made here from a rehearsal of the game, or ready-made and
//! accepted by the policy.

use super::terminal::{say, size};
use sandpit_cart::{Cart, Form, Hash};
use sandpit_format::native::Target;
use sandpit_report::Diagnostic;
use sandpit_session::files;
use sandpit_shop::{Failure, Result, Shop};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Native code in a sealed export")]
pub struct ImageOptions {
    /// A replay or an --input file to rehearse with [default: the game's demo.input, else idle frames]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// The processor and system to compile for [default: the best for the runtime's]
    #[arg(long, value_name = "NAME", value_parser = target_named)]
    native_target: Option<Target>,
    /// Also write the image to a file
    #[arg(long, value_name = "FILE")]
    save_image: Option<PathBuf>,
    /// Carry this ready-made image, if the policy's `accept_images` lists it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["profile", "native_target"])]
    image: Option<PathBuf>,
    /// Carry no image, and do not rehearse: the game is interpreted
    #[arg(long, conflicts_with_all = ["profile", "native_target", "save_image", "image"])]
    no_image: bool,
}

fn target_named(name: &str) -> Result<Target, String> {
    let names = || Target::ALL.iter().map(|target| target.name).collect::<Vec<_>>().join(", ");
    Target::named(name).ok_or_else(|| format!("the targets are {}", names()))
}

impl ImageOptions {
    pub fn asks_for_one(&self) -> bool {
        self.profile.is_some() || self.native_target.is_some() || self.save_image.is_some() || self.image.is_some()
    }

    /// `system` is the runtime's processor and operating system, if they are known.
    pub fn image(
        &self,
        shop: &Shop,
        game: &Cart,
        folder: &Path,
        system: Option<(&str, &str)>,
    ) -> Result<Option<Vec<u8>>> {
        let suits = |target: &Target| {
            system.is_some_and(|(processor, os)| target.triple.starts_with(processor) && target.name.ends_with(os))
        };
        let is_native = game.plan()?.terms.form == Form::Native;
        if !is_native && self.asks_for_one() {
            let error = Diagnostic::error("the policy gives this game the form `mach`, so it carries no native image");
            return Err(Failure { status: Failure::REFUSED, diagnostics: vec![error] });
        }
        let image = match (&self.image, self.native_target.or_else(|| Target::ALL.iter().copied().find(suits))) {
            (Some(path), _) => Some(accepted(shop, game, path)?),
            (None, Some(target)) if is_native && !self.no_image => {
                let demo = Some(folder.join("demo.input")).filter(|demo| demo.is_file());
                generate(game, target, self.profile.as_deref().or(demo.as_deref()))?
            }
            _ => None,
        };
        let Some((image, target)) =
            image.and_then(|image| sandpit_vm::native_image_target(&image).map(|target| (image, target)))
        else {
            let error = Diagnostic::error("this console cannot make a native image for that runtime");
            return if self.asks_for_one() { Err(error.into()) } else { Ok(None) };
        };
        if !suits(&target) {
            return Err(
                Diagnostic::error(format!("the native image is for {}, and the runtime is not", target.name)).into()
            );
        }
        if let Some(path) = &self.save_image {
            files::write(path, &image)?;
        }
        say!("native image {} for {} ({})", Hash::of(&image), target.name, size(image.len() as u64));
        Ok(Some(image))
    }
}

/// Nothing can check machine code that was made elsewhere, so only the policy's word lets it in.
fn accepted(shop: &Shop, game: &Cart, path: &Path) -> Result<Vec<u8>> {
    let image = std::fs::read(path).map_err(files::cannot_read(path))?;
    let Some(target) = sandpit_vm::native_image_target(&image) else {
        return Err(Diagnostic::error(format!(
            "{} is not a native image for this version of the console",
            path.display()
        ))
        .into());
    };
    let plan = game.plan()?;
    let hash = Hash::of(&image);
    if !shop.permissions().accepts_image(plan.role, &plan.root().identity, hash, target.name)? {
        let help = format!(
            "if you trust it, write under [{}]: accept_images = [{{ hash = \"{hash}\", target = \"{}\" }}]",
            plan.role, target.name
        );
        let error =
            Diagnostic::error(format!("the policy does not accept the native image {}", path.display())).help(help);
        return Err(Failure { status: Failure::REFUSED, diagnostics: vec![error] });
    }
    Ok(image)
}

/// Plays the game unseen, and compiles what ran hot.
#[cfg(feature = "native")]
fn generate(game: &Cart, target: Target, guide: Option<&Path>) -> Result<Option<Vec<u8>>> {
    use sandpit_session::{Extension, Hosted, Lineup};
    use sandpit_vm::{NativeForm, Pace, Vm, World};
    use std::sync::{Arc, OnceLock};

    #[derive(Default)]
    struct Counter(OnceLock<Arc<World>>);

    impl Extension for Counter {
        fn boot(&self, vm: &mut Vm, _: &Hosted, _: &Lineup) {
            vm.world().set_native_form(NativeForm { pace: Pace::Counting, ..NativeForm::default() });
            self.0.get_or_init(|| vm.world().clone());
        }
    }

    let counter = Arc::new(Counter::default());
    let rehearsed = sandpit_session::rehearse(Lineup::new(game.clone(), Default::default())?, counter.clone(), guide);
    rehearsed.map_err(super::from_session)?;
    Ok(counter.0.get().and_then(|world| world.compile_ahead(&sandpit_native::Generator::new(target))))
}

#[cfg(not(feature = "native"))]
fn generate(_: &Cart, _: Target, _: Option<&Path>) -> Result<Option<Vec<u8>>> {
    Ok(None)
}
