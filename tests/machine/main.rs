//! Whole-console tests of running: commands and their options, replays, bisecting, rewind and reload.

mod bisect;
mod crossing;
mod first_playable;
mod grafting;
mod live;
mod options;
mod replays;
mod running;
mod states;
mod unseen;

use sandpit_test_support::{Console, console};

/// A console whose folder `game` is a 32 by 18 game with this `main.ce`.
fn game(source: &str) -> Console {
    let console = console!();
    console.write("game/pit.toml", "package = \"game\"\nversion = \"1.0.0\"\n[screen]\nwidth = 32\nheight = 18\n");
    console.write("game/main.ce", source);
    console
}

/// Writes a mod of that game into the folder `name`. `more` goes on from the manifest's `[mod]` table.
fn write_mod(console: &Console, name: &str, more: &str, source: &str) {
    let manifest = format!("package = \"{name}\"\nversion = \"1.0.0\"\n[mod]\ngame = \"game\"\n{more}\n");
    console.write(&format!("{name}/pit.toml"), manifest).write(&format!("{name}/main.ce"), source);
}

fn picture(console: &Console, path: &str) -> image::RgbaImage {
    image::load_from_memory(&console.read(path)).unwrap().into_rgba8()
}
