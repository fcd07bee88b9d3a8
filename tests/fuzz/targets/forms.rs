//! The native generator, with mods, views, checkpoints and rescue. The input makes the choices from which a game and its
//! mods are written, and they must play just as they do when interpreted.
#![no_main]

#[expect(dead_code, reason = "only scenes are wanted here")]
#[path = "../../tools/generator/mod.rs"]
mod generator;
#[path = "../../tools/playthrough.rs"]
mod playthrough;

use sandpit_fuzz::Scratch;
use sandpit_vm::Pace;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&way, script)) = input.split_first() else { return };
    let pace = [Pace::Waiting, Pace::Waiting, Pace::Eager, Pace::Failing][usize::from(way % 4)];
    let gc_stress = way / 4 % 8 == 1;
    let scene = generator::scene(way.into(), script);
    let scratch = Scratch::default();
    let folder = std::env::var_os("KEEP_SCENE").map_or_else(|| scratch.path(""), Into::into);
    playthrough::write(&scene, &folder);
    let lineup = playthrough::build(&scene, &folder);
    playthrough::assert_alike(&playthrough::interpret(&lineup, gc_stress), &lineup, pace, gc_stress);
});
