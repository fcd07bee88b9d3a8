//! Random games with random mods must play the same in both execution forms, to the step.
//!
//! `SANDPIT_TEST_SEEDS=1000..5000` runs other seeds, for a longer search. A scene that fails is left in
//! `target/tmp/scenes`. `SANDPIT_TEST_SCENES=FOLDER` writes them there instead, and keeps them all.

use crate::differential::seeds;
use crate::generator::{self, FRAMES, Scene};
use crate::playthrough;
use sandpit_test_support::{Outcome, console};
use sandpit_vm::Pace;
use std::path::PathBuf;

/// Compiling every function is slow, so each seed has one of these besides `Waiting` with no stress.
const HARDER_WAYS: [(Pace, bool); 5] =
    [(Pace::Eager, false), (Pace::Failing, true), (Pace::Waiting, true), (Pace::Failing, false), (Pace::Eager, true)];

#[test]
fn random_mods_play_the_same_in_both_forms_through_rewinds_and_rescues() {
    let kept = std::env::var_os("SANDPIT_TEST_SCENES").map(PathBuf::from);
    let scenes = kept.clone().unwrap_or_else(|| PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("scenes"));
    for seed in seeds(0..5) {
        let (scene, folder) = (generator::scene(seed, &[]), scenes.join(format!("scene-{seed}")));
        println!("{}", folder.display());
        playthrough::write(&scene, &folder);
        let lineup = playthrough::build(&scene, &folder);
        let calm = playthrough::interpret(&lineup, false);
        let last_quiet_frame = format!("game {} ", FRAMES / 2 - 1);
        assert!(calm.iter().any(|line| line.starts_with(&last_quiet_frame)), "it ends before it is hot: {calm:#?}");
        playthrough::assert_alike(&calm, &lineup, Pace::Waiting, false);

        let (pace, gc_stress) = HARDER_WAYS[seed as usize % HARDER_WAYS.len()];
        let expected = if gc_stress { playthrough::interpret(&lineup, true) } else { calm };
        playthrough::assert_alike(&expected, &lineup, pace, gc_stress);
        if kept.is_none() {
            std::fs::remove_dir_all(folder).unwrap();
        }
    }
}

/// What the real binary gives, but for the lines that depend on the clock.
fn run(scene: &Scene, form: &str) -> (Option<i32>, String, Vec<String>) {
    let console = console!();
    playthrough::write(scene, &console.path(""));
    let mut command = console.command();
    command.args(["run", "game", "--headless", "--seed", "1", "--frames", &FRAMES.to_string(), "--form", form]);
    let outcome = Outcome::of(command.args(scene.mods.iter().flat_map(|name| ["--mod", name])));
    let said = outcome.stderr.lines().filter(|line| !line.contains(".replay") && !line.contains("is slowing the game"));
    (outcome.status, outcome.stdout, said.map(str::to_owned).collect())
}

#[test]
fn random_mods_play_the_same_while_another_thread_compiles_them() {
    for seed in seeds(5..7) {
        let scene = generator::scene(seed, &[]);
        assert_eq!(run(&scene, "mach"), run(&scene, "native"), "seed {seed}");
    }
}

#[test]
fn a_fuzzers_bytes_give_scenes_that_build() {
    for script in [[0; 3000], [255; 3000], std::array::from_fn(|at| (at * at / 7) as u8)] {
        let (scene, console) = (generator::scene(0, &script), console!());
        playthrough::write(&scene, &console.path(""));
        playthrough::build(&scene, &console.path(""));
    }
}
