//! A damaged state whose hash is right: it is refused, or it plays and can be saved again.
#![no_main]

use sandpit_fuzz::{Scratch, damaged, play, setup};
use sandpit_machine::{Beginning, Lineup, SaveState, Start};
use std::sync::LazyLock;

const MOD: &str = r#"
var kept = null
$game.hook("speed", (next, by) => { kept ??= next; return next(by) + 1 })
$game.on("tick", frame => { $game.api.world.mods = kept(frame) })"#;

static VALID: LazyLock<(Lineup, Vec<u8>)> = LazyLock::new(|| {
    let scratch = Scratch::with_game(include_str!("../../machine/everything.ce"))
        .with("game/worker.ce", include_str!("../../machine/worker.ce"))
        .with("game/assets/rules.json", r#"{"by": 3}"#)
        .with("change/pit.toml", "package = 'change'\nversion = '1.0.0'\n[mod]\ngame = 'game'")
        .with("change/main.ce", MOD);
    let lineup = scratch.lineup_with_mod().unwrap();
    let mut machine = play(lineup.clone(), Beginning::Fresh(Start::default()), setup()).unwrap();
    assert!(machine.faults().is_empty(), "{}", machine.faults()[0].1);
    (lineup, machine.save_state().unwrap().contents())
});

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    let (lineup, valid) = &*VALID;
    _ = SaveState::from_bytes(edits);
    if let Ok(state) = SaveState::from_contents(&damaged(valid, edits))
        && let Some(mut machine) = play(lineup.clone(), Beginning::State(Start::default(), &state), setup())
    {
        _ = machine.save_state();
    }
});
