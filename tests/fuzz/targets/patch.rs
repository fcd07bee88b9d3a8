//! Any patch by a mod, as JSON and as TOML: it is refused, or the game can read the result.
#![no_main]

use sandpit_fuzz::{MOD, Scratch, assert_harmless, play, setup};
use sandpit_machine::{Beginning, Start};

libfuzzer_sys::fuzz_target!(|patch: &[u8]| {
    let is_json = matches!(patch.trim_ascii_start(), [b'{', ..] | [b'[', b'{' | b'\n' | b' ', ..]);
    let scratch = Scratch::with_game("print($assets.data(\"foes\"))")
        .with("game/assets/foes.json", r#"{"bat": {"hp": 3, "drops": [1, {"a/b": null}]}, "list": []}"#)
        .with("change/pit.toml", MOD)
        .with(if is_json { "change/patch/foes.json" } else { "change/patch/foes.toml" }, patch);
    match scratch.lineup_with_mod() {
        Ok(lineup) => drop(play(lineup, Beginning::Fresh(Start::default()), setup())),
        Err(failure) => assert_harmless(&failure.diagnostics),
    }
});
