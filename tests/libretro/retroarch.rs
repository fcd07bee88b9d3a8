//! The core in RetroArch itself, which runs with no display.
#![cfg(target_os = "linux")]

use crate::{core_file, drop_mod, packed};
use sandpit_test_support::{Console, Outcome};
use std::process::{Command, Stdio};

/// It counts to 20 and stays there, so its last picture is the same however many frames a busy machine has put off.
const GAME: &str = "
def label = $mods.hook('label', () => 'plain')
var count = 0
$save.set('visits', ($save.get('visits') ?? 0) + 1)
$frame({
  update() { count = min(count + 1, 20) },
  draw() {
    $screen.clear(1)
    $screen.circle(count * 8, 90, $settings.size, 9)
    $screen.text(`${label()} ${$save.get('visits')}`, 8, 8, 12)
  },
})";

fn retroarch(console: &Console, settings: &str) -> image::RgbImage {
    let here = console.path("").display().to_string();
    let drivers = ["video", "audio", "input", "input_joypad", "menu"].map(|it| format!("{it}_driver = \"null\"\n"));
    let places = [
        ("savefile_directory", ""),
        ("savestate_directory", ""),
        ("libretro_directory", "cores"),
        ("libretro_info_path", "cores"),
        ("core_options_path", "options.cfg"),
    ];
    let places = places.map(|(name, path)| format!("{name} = \"{here}{path}\"\n"));
    // With no thread for it, a state is read a little in each frame, and is there well before the last.
    let rest = "global_core_options = true\nvideo_gpu_screenshot = false\nthreaded_data_runloop_enable = false";
    console.write("retroarch.cfg", format!("{}{}{rest}\n{settings}\n", drivers.concat(), places.concat()));
    let mut command = Command::new("retroarch");
    command.current_dir(&here).env_clear().env("HOME", &here).stdin(Stdio::null());
    let line = "-c retroarch.cfg -L cores/sandpit_libretro.so carts/arena.cart";
    let ending = "--max-frames 400 --max-frames-ss --max-frames-ss-path shown.png";
    Outcome::of(command.args(line.split(' ')).args(ending.split(' '))).exits(0);
    image::load_from_memory(&console.read("shown.png")).unwrap().into_rgb8()
}

#[test]
fn retroarch_shows_the_consoles_pixels_with_mods_options_saves_and_states() {
    let console = packed("[settings.size]\ntype = 'integer'\ndefault = 4\nmin = 1\nmax = 30", GAME);
    drop_mod(&console, "louder", "arena", "$game.hook('label', next => upper(next()))");
    console.write("cores/sandpit_libretro.info", include_str!("../../ci/packaging/sandpit_libretro.info"));
    std::fs::copy(core_file(), console.path("cores/sandpit_libretro.so")).unwrap();
    console.write("options.cfg", "sandpit_arena.size = \"25\"\n");
    let on_the_console = || {
        let line = "play carts/arena.cart --mod carts/mods/louder --set arena.size=25 --headless --frames 60";
        console.run(&format!("{line} --screenshot expected.png")).exits(0);
        image::load_from_memory(&console.read("expected.png")).unwrap().into_rgb8()
    };
    let [first_visit, second_visit] = [(); 2].map(|()| on_the_console());
    assert!(first_visit != second_visit);
    assert!(
        retroarch(&console, "rewind_enable = true\nrewind_granularity = 50\nsavestate_auto_save = true") == first_visit
    );
    assert!(retroarch(&console, "") == second_visit, "the save lasts");
    assert!(retroarch(&console, "savestate_auto_load = \"true\"") == first_visit, "the state is loaded");
}
