//! What a player can do with the core.

use crate::frontend::{Frontend, shared};
use crate::{drop_mod, packed};
use sandpit_libretro::abi::{control, device};
use sandpit_test_support::Console;

/// A game that shows the numbers in the array `shown` as the blue of its first pixels.
fn showing(manifest: &str, start: &str, update: &str, shown: &str) -> Console {
    let draw = format!("$screen.clear(0); arrfor({shown}, (blue, x) => $screen.pixel(x, 0, $screen.rgb(0, 0, blue)))");
    packed(manifest, &format!("{start}\n$frame({{update() {{ {update} }}, draw() {{ {draw} }}}})"))
}

#[test]
fn four_pads_and_the_pointer_reach_the_game_and_a_pad_shakes() {
    let shown = "[$input.held('a', 0) ? 1 : 0, $input.held('dash', 3) ? 1 : 0, $input.held('left', 1) ? 1 : 0,
        $input.axis('x', 1) * 100 + 100, $input.has_pad(2) ? 1 : 0, $input.mouse().x, $input.mouse().left ? 1 : 0]";
    let update = "if ($input.pressed('dash', 3)) $input.rumble(1, 0.05, 3)";
    let console = showing("[input]\ndash = { pad = 'right_bumper' }", "", update, shown);
    let frontend = Frontend::playing(&console);
    assert_eq!(frontend.run(1).sees(), [0, 0, 0, 100, 0, 0, 0]);
    shared().inputs.extend([
        ([1, device::STICKS, control::LEFT_STICK, control::X], i16::MIN),
        ([0, device::POINTER, 0, control::X], -16_300),
        ([0, device::POINTER, 0, control::POINTER_PRESSED], 1),
    ]);
    frontend.hold(0, "south", true).hold(3, "right_bumper", true).hold(2, "north", true);
    assert_eq!(frontend.run(1).sees(), [1, 1, 1, 0, 1, 80, 1]);
    assert_eq!(shared().rumble, [0, 0, 0, u16::MAX]);
    frontend.run(3);
    assert_eq!(shared().rumble, [0; 4]);
}

#[test]
fn it_sounds_as_the_console_does() {
    let console = showing("", "$audio.tone({frequency: 440, seconds: 0.2})", "", "[]");
    console.run("play carts/arena.cart --headless --frames 20 --wav heard.wav").exits(0);
    let mut wav = hound::WavReader::open(console.path("heard.wav")).unwrap();
    let expected: Vec<i16> = wav.samples().map(Result::unwrap).collect();
    let frontend = Frontend::playing(&console);
    frontend.run(20);
    assert!(expected.iter().any(|&sample| sample != 0) && shared().samples == expected);
}

#[test]
fn saves_last_and_a_state_takes_them_back_with_the_game() {
    let start = "var frames = 0\n$save.set('visits', ($save.get('visits') ?? 0) + 1)";
    let console = showing("", start, "frames += 1", "[frames, $save.get('visits')]");
    let frontend = Frontend::playing(&console);
    let at_the_start = frontend.save_state().unwrap();
    let state = frontend.run(5).save_state().unwrap();
    assert_eq!(state.len(), at_the_start.len(), "rewind needs one size");
    assert_eq!(frontend.load_again().run(1).sees(), [1, 2]);
    assert!(frontend.load_state(&state));
    assert_eq!(frontend.run(1).sees(), [6, 1]);

    let mut damaged = state.clone();
    damaged[40] ^= 1;
    assert!(![&damaged[..], &state[..20], &[0xff; 9], &[]].iter().any(|block| frontend.load_state(block)));
    assert!(shared().messages[0].contains("damaged"));
    assert_eq!(frontend.run(1).sees(), [7, 1]);
    assert!(console.path("saves/sandpit/saves").is_dir());
}

#[test]
fn a_game_that_allows_no_rewind_has_no_states() {
    let console = showing("[console]\nrewind = false", "", "", "[]");
    assert!(Frontend::playing(&console).run(1).save_state().is_none());
}

#[test]
fn settings_are_core_options_both_ways() {
    let manifest = "[settings.lives]\ntype = 'integer'\ndefault = 3\nmin = 1\nmax = 5\ntitle = 'Lives; spare'
        [settings.hard]\ntype = 'logical'\ndefault = false\n[settings.name]\ntype = 'text'\ndefault = ''";
    let update = "if ($input.pressed('a')) $settings.set('lives', 1)";
    let console =
        showing(manifest, "def first = $settings.lives", update, "[first, $settings.lives, $settings.hard ? 1 : 0]");
    let frontend = Frontend::new(&console);
    assert_eq!(frontend.choose("sandpit_arena.lives", "5").load_again().run(1).sees(), [5, 5, 0]);
    assert_eq!(
        Vec::from_iter(shared().offered.values()),
        ["arena: hard; disabled|enabled", "arena: Lives, spare; 3|4|5|1|2"]
    );
    assert_eq!(frontend.choose("sandpit_arena.hard", "enabled").run(1).sees(), [5, 5, 1]);
    assert_eq!(frontend.tap("south").load_again().run(1).sees(), [1, 1, 1]);
}

#[test]
fn the_mods_beside_a_cart_load_under_the_default_policy() {
    let console = showing("", "def power = $mods.hook('power', () => 1)", "", "[power()]");
    drop_mod(&console, "double", "arena", "$game.hook('power', next => next() * 2)");
    drop_mod(&console, "spy", "arena", "$game.hook('power', next => 99)\nprint($net)");
    drop_mod(&console, "stranger", "another-game", "$game.hook('power', next => 99)");
    assert_eq!(Frontend::playing(&console).run(1).sees(), [2]);
    let told = shared().messages.clone();
    assert!(matches!(&told[..], [only] if only.contains("spy is left out")), "{told:?}");
}

#[test]
fn a_games_own_pause_menu_and_a_crash_are_worked_with_a_pad() {
    let start = "var frames = 0, presses = 0\n$input.menu({boom: 'Blow up', leave: 'Leave'})";
    let update = "frames += 1
        if ($input.pressed('a')) presses += 1
        if ($input.pressed('start')) $input.pause()
        if ($input.chosen() == 'boom') disrupt
        if ($input.chosen() == 'leave') $stop()";
    let console = showing("", start, update, "[frames, presses]");
    let frontend = Frontend::playing(&console);
    assert_eq!(frontend.tap("start").run(30).tap("south").sees(), [3, 0]);
    frontend.tap("start").tap("down").tap("south").run(30);
    assert_eq!(frontend.save_state(), None, "it has crashed");
    assert_eq!(frontend.tap("south").sees(), [2, 0]);
    frontend.tap("start").tap("up").tap("south");
    assert!(shared().is_closed);
}

#[test]
fn a_folder_is_played_by_its_manifest_and_what_cannot_be_played_says_why() {
    let console = showing("[screen]\nwidth = 64\nheight = 48", "", "", "[7]");
    console.write("carts/cut.cart", &console.read("carts/arena.cart")[..400]);
    let frontend = Frontend::new(&console);
    assert!(!frontend.load("carts/cut.cart"));
    assert!(shared().messages[0].contains("truncated"));
    assert_eq!(frontend.run(1).save_state(), None);
    assert!(frontend.load("arena/pit.toml"));
    assert_eq!(frontend.run(1).sees(), [7]);
    assert_eq!(shared().size, [64, 48]);
}
