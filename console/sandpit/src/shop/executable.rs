//! The part of `export` that makes a program for a desktop.

use super::native_image::ImageOptions;
use sandpit_cart::Profile;
use sandpit_desktop_export::{Game, Icon, Runtime};
use sandpit_report::Diagnostic;
use sandpit_shop::{Export, Result, Shop};
use std::path::Path;

pub fn write(
    shop: &Shop,
    export: &mut Export,
    runtime: &Runtime,
    native: &ImageOptions,
    package: &Path,
    output: &Path,
) -> Result<()> {
    let icon = Icon::of_package(package)?;
    export.icon = Some(icon.for_window());
    if export.cart.profile() == Profile::Sealed {
        let system = runtime.processor.map(|processor| (processor, runtime.os.name()));
        export.native_image = native.image(shop, &export.cart, package, system)?;
    }
    let game = Game { plan: export.cart.plan()?, icon: &icon, write_cart: &|file| export.write_cart(file).map(drop) };
    game.write(runtime, output)?;
    let has = |wanted: &&str| output.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
    if let Some(wanted) = runtime.os.extension().filter(|wanted| !has(wanted)) {
        let warning = format!("a double click will not start {} until its name ends in .{wanted}", output.display());
        sandpit_report::eprint([&Diagnostic::warning(warning)]);
    }
    Ok(())
}

/// The bytes in a file, or in all of an application bundle.
pub fn size_of(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            path.read_dir().into_iter().flatten().flatten().map(|it| size_of(&it.path())).sum()
        }
        found => found.map_or(0, |file| file.len()),
    }
}
