//! The libretro core: in RetroArch, and in a frontend of the tests' own, which can press buttons and read the screen.

mod frontend;
mod playing;
mod retroarch;

use sandpit_test_support::{Console, console};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;

/// Cargo builds it beside the tests.
fn core_file() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}sandpit_libretro{DLL_SUFFIX}"))
}

/// A scratch folder with this game packed as `carts/arena.cart`.
fn packed(manifest: &str, source: &str) -> Console {
    let console = console!();
    console.write("arena/pit.toml", format!("package = 'arena'\nversion = '1.0.0'\n{manifest}"));
    console.write("arena/main.ce", source).run("pack arena -o carts/arena.cart").exits(0);
    console
}

fn drop_mod(console: &Console, name: &str, game: &str, source: &str) {
    let manifest = format!("package = '{name}'\nversion = '1.0.0'\n[mod]\ngame = '{game}'");
    console
        .write(&format!("carts/mods/{name}/pit.toml"), manifest)
        .write(&format!("carts/mods/{name}/main.ce"), source);
}
