//! The bundled platformer, board game and racer, the kit, the templates and the guides.

mod devices;
mod guides;
mod playing;
mod racing;
mod released;
mod starting;
mod wick_mods;

use sandpit_test_support::{Console, console, repository};

fn picture(console: &Console, path: &str) -> image::RgbaImage {
    image::load_from_memory(&console.read(path)).unwrap().into_rgba8()
}

#[test]
fn the_kit_passes_its_tests() {
    console!().run_args(["test".as_ref(), repository("tests/games/kit").as_os_str()]).exits(0);
}
