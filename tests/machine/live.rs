//! What a window does to a running game: rewind, reload, and switching mods, settings and grants. These drive the
//! session itself, and games show three numbers as the colour of their first pixel.

use crate::{game, write_mod};
use sandpit_cart::{Bytes, SettingValue};
use sandpit_devices::input::{Action, Input};
use sandpit_session::{Applied, Builder, Built, Failure, Launch, Lineup, ModState, RunOptions, Session, State, Wanted};
use sandpit_session::{Slot, read_state};
use sandpit_shop::{Editable, ModChoice, Shop, Stock, Target};
use sandpit_test_support::Console;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const COUNTER: &str = r#"
def state = {x: 0, timers: 0, trail: []}
def speed = $mods.hook("speed", () => 1)
$mods.expose({state})
function ring() { state.timers++; $delay(ring, 0.1) }
ring()
$frame({
  update() { if ($input.held("a")) state.x += speed(); state.trail[] = {at: $random.whole(256)} },
  draw() { $screen.clear($screen.rgb(state.x % 256, state.timers % 256, state.trail[length(state.trail) - 1].at)) },
})"#;

struct Folders {
    shop: Shop,
    game: PathBuf,
    choice: ModChoice,
}

impl Builder for Folders {
    fn build(&mut self, wanted: &Wanted) -> Result<Built, Failure> {
        let choice = if matches!(wanted, Wanted::None) { &ModChoice::default() } else { &self.choice };
        let built = self.shop.builds().prepare(&Target::Run(self.game.clone()), choice);
        let built = built.map_err(|failure| Failure { status: failure.status, diagnostics: failure.diagnostics })?;
        Ok(Built { lineup: Lineup::new(built.game.cart, built.mods)?, warnings: Vec::new() })
    }

    fn add_mod(&mut self, folder: &Path) {
        self.choice.extra.push(folder.into());
    }

    fn is_stale(&mut self) -> bool {
        std::fs::remove_file(self.game.with_file_name("saved")).is_ok()
    }
}

fn folders(console: &Console, mods: &[&str]) -> Folders {
    let stock = Bytes::from(include_bytes!(concat!(env!("OUT_DIR"), "/stock.cart")).to_vec());
    let shop = Shop::new(&console.path("home"), Stock::new(stock).unwrap()).unwrap();
    let choice = ModChoice {
        installed: true,
        extra: mods.iter().map(|name| console.path(name)).collect(),
        ..ModChoice::default()
    };
    Folders { shop, game: console.path("game"), choice }
}

pub fn lineup(console: &Console, mods: &[&str]) -> Lineup {
    folders(console, mods).build(&Wanted::Chosen).unwrap().lineup
}

/// As a window starts an author's own game.
pub fn start_editable(console: &Console, mods: &[&str]) -> Session {
    let mut folders = folders(console, mods);
    folders.choice.editable = Editable::Everything;
    let shop = folders.shop.clone();
    let launch = Launch::new(folders, RunOptions { seed: Some(1), ..RunOptions::default() });
    let native = Arc::new(sandpit_powers::Native { shop, program: None });
    Session::start(Launch { home: console.path("home"), extensions: vec![native], ..launch }).unwrap()
}

fn start(console: &Console, mods: &[&str]) -> Session {
    let options = RunOptions { seed: Some(1), record: Some(console.path("run.replay")), ..RunOptions::default() };
    let launch = Launch::new(folders(console, mods), options);
    Session::start(Launch { home: console.path("home"), ..launch }).unwrap()
}

pub fn shown(session: &Session) -> [u8; 3] {
    *session.pixels().first_chunk().unwrap()
}

/// Plays some frames, holding `a` or not, and gives what each showed.
pub fn play(session: &mut Session, frames: usize, holds: bool) -> Vec<[u8; 3]> {
    let mut input = Input::default();
    input.seats[0].held.set(Action::A, holds);
    let frame = |_| {
        session.frame(&input);
        while session.busy().is_some() {
            session.frame(&input);
        }
        session.rest();
        shown(session)
    };
    (0..frames).map(frame).collect()
}

pub fn rewind(session: &mut Session, frames: usize) -> Vec<[u8; 3]> {
    std::iter::from_fn(|| session.rewind().then(|| shown(session))).take(frames).collect()
}

pub fn save(console: &Console, session: &mut Session, path: &str, contents: impl AsRef<[u8]>) {
    console.write(path, contents).write("saved", "");
    while session.reload_if_saved() {}
}

/// Ends the session, and asserts that its replay ends on the same picture.
#[track_caller]
fn replays_alike(console: &Console, session: Session, options: &str) {
    let last = shown(&session);
    session.finish();
    console.run(&format!("run game --headless --replay run.replay --screenshot shot.png {options}")).exits(0);
    assert_eq!(crate::picture(console, "shot.png").get_pixel(0, 0).0[..3], last);
}

#[test]
fn rewind_shows_the_last_ten_seconds_backwards() {
    let console = game(COUNTER);
    write_mod(&console, "m", "", r#"var n = 0; $game.hook("speed", next => next() + n++ % 3)"#);
    let mut session = start(&console, &["m"]);
    let mut played = [play(&mut session, 400, true), play(&mut session, 400, false)].concat();
    let back = rewind(&mut session, usize::MAX);
    played.pop();
    played.reverse();
    assert!((600..=660).contains(&back.len()), "{} frames", back.len());
    assert_eq!(back, played[..back.len()]);
}

#[test]
fn play_goes_on_from_where_rewinding_stopped() {
    let (console, other) = (game(COUNTER), game(COUNTER));
    let (mut session, mut straight) = (start(&console, &[]), start(&other, &[]));
    for frames in [1, 59, 60, 61, 130] {
        play(&mut session, 150 + frames, true);
        assert_eq!(rewind(&mut session, frames).len(), frames);
        play(&mut straight, 150, true);
        assert_eq!(play(&mut session, 20, false), play(&mut straight, 20, false));
    }
    replays_alike(&console, session, "");
}

#[test]
fn rewind_passes_what_the_game_revoked_but_not_what_the_player_chose() {
    let revoking = "def made = caretaker({}); $delay(made.revoke, 100 / 60)\n".to_owned() + COUNTER;
    let console = game(&revoking);
    write_mod(&console, "fast", "", r#"$game.hook("speed", next => next() * 2)"#);
    write_mod(&console, "painter", "", r#"$game.hook("draw", next => { next(); $screen.pixel(9, 9, 7) })"#);
    let mut session = start(&console, &["fast", "painter"]);
    play(&mut session, 120, true);
    session.unload_mod("fast");
    session.revoke("painter", "$screen");
    play(&mut session, 30, true);
    assert_eq!(rewind(&mut session, 100).len(), 100);
    assert_eq!(play(&mut session, 1, true)[0][0], 101);
    let mods = session.mods();
    assert!(matches!(mods[0].state, ModState::Off) && !mods[1].grants.contains(&"$screen".to_owned()));
    replays_alike(&console, session, "--mod fast --mod painter");
}

#[test]
fn a_child_and_its_mail_are_rewound_too() {
    let asking = "var child = null\n$start(event => { child = event.actor ?? child }, \"child\")
function ask() { if (child) send(child, {}, reply => { if (reply.n != ++asked) disrupt }); $delay(ask, 0.05) }\nask()";
    let console = game(&format!("{COUNTER}\nvar asked = 0\n{asking}"));
    console.write("game/child.ce", "var n = 0\n$receiver(message => send(message, {n: ++n}))");
    let mut session = start(&console, &[]);
    for _ in 0..3 {
        play(&mut session, 150, true);
        assert_eq!(rewind(&mut session, 70).len(), 70);
    }
    play(&mut session, 50, true);
    assert!(matches!(session.state(), State::Running));
    replays_alike(&console, session, "");
}

#[test]
fn a_slot_brings_back_the_game_and_its_mods_and_rewind_works_from_there() {
    let console = game(COUNTER);
    write_mod(&console, "m", "", r#"var n = 0; $game.hook("speed", next => next() + n++ % 3)"#);
    let mut session = start(&console, &["m"]);
    play(&mut session, 70, true);
    session.save_to_slot(Slot::Numbered(2)).unwrap();
    let expected = play(&mut session, 130, true);
    session.unload_mod("m");
    let state = read_state(&session.slot_path(Slot::Numbered(2))).unwrap();
    session.load_state(&state).unwrap();
    assert_eq!(play(&mut session, 130, true), expected);
    assert_eq!(rewind(&mut session, 100).last(), Some(&expected[29]));
    replays_alike(&console, session, "--mod m");

    console.write("game/main.ce", COUNTER.replace("() => 1", "() => 2"));
    let mut session = start(&console, &["m"]);
    let before = play(&mut session, 3, false)[2];
    assert!(session.load_state(&state).unwrap_err()[0].message.contains("other builds"));
    assert!(shown(&session) == before && matches!(session.state(), State::Running));
}

#[test]
fn changed_code_comes_back_to_the_same_moment() {
    let counting = format!(
        "$save.set(\"runs\", ($save.get(\"runs\") ?? 0) + 1); if ($args[0]) print($save.get(\"runs\"))\n{COUNTER}"
    );
    let console = game(&counting);
    let mut session = start(&console, &[]);
    play(&mut session, 30, true);
    let [_, timers, luck] = play(&mut session, 30, false)[29];
    save(&console, &mut session, "game/main.ce", counting.replace("() => 1", "() => 2"));
    assert_eq!((shown(&session), session.stats().frames), ([60, timers, luck], 60));
    assert_eq!(play(&mut session, 1, true)[0][0], 62);
    replays_alike(&console, session, "");
    console.run("run game --headless --frames 1 -- tell").exits(0).prints("2\n");
}

#[test]
fn a_build_error_or_a_crash_on_the_way_back_loses_nothing() {
    let console = game(COUNTER);
    let mut session = start(&console, &[]);
    play(&mut session, 30, true);
    save(&console, &mut session, "game/main.ce", "var = 1");
    assert_eq!(session.build_errors()[0].place.as_ref().unwrap().line, 1);
    assert_eq!(play(&mut session, 1, true)[0][0], 31);
    save(&console, &mut session, "game/main.ce", COUNTER.replace("() => 1", "() => state.x == 10 ? null : 1"));
    assert!(session.build_errors().is_empty() && matches!(session.state(), State::Crashed(_)));
    save(&console, &mut session, "game/main.ce", COUNTER);
    assert_eq!(play(&mut session, 1, true)[0][0], 32);
}

#[test]
fn a_changed_mod_swaps_in_place_with_those_that_require_it() {
    let console = game(COUNTER);
    write_mod(&console, "base", "", "$game.expose({by: 2})");
    write_mod(
        &console,
        "user",
        "requires = { base = \"*\" }",
        r#"def {by} = $game.mod("base"); $game.hook("speed", next => next() * by)"#,
    );
    let mut session = start(&console, &["base", "user"]);
    assert_eq!(play(&mut session, 10, true)[9][0], 20);
    save(&console, &mut session, "base/main.ce", "$game.expose({by: 5})");
    assert_eq!(play(&mut session, 1, true)[0][0], 25);
    save(&console, &mut session, "base/main.ce", "disrupt");
    assert_eq!(play(&mut session, 1, true)[0][0], 26);
    save(&console, &mut session, "base/main.ce", "$game.expose({by: 10})");
    assert_eq!(play(&mut session, 1, true)[0][0], 36);
}

fn png(red: u8) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(1, 1, [red, 0, 0, 255].into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn what_was_made_from_an_image_follows_its_file() {
    for making in [
        "shown = dot.recolor([[7, 8]])",
        "shown = dot.copy()",
        "shown.sprite(dot, 0, 0)",
        "shown.clear(dot.read(0, 0))",
        "shown.write_pixels(dot.read_pixels())",
        "def map = $screen.tilemap(dot, 1, 1); map.set(0, 0, 1); shown.tiles(map, 0, 0)",
    ] {
        let console = game(&format!(
            "def dot = $assets.image('dot'); var shown = $screen.canvas(1, 1); {making}
            $frame({{draw() {{ $screen.sprite(shown, 0, 0) }}}})"
        ));
        let mut session = start(console.write("game/assets/dot.png", png(1)), &[]);
        for red in [2, 3] {
            play(&mut session, 3, false);
            save(&console, &mut session, "game/assets/dot.png", png(red));
            assert_eq!(play(&mut session, 1, false), [[red, 0, 0]], "{making}");
        }
    }
}

#[test]
fn a_changed_image_swaps_in_place_and_changed_data_replays() {
    let console = game(
        r#"def dot = $assets.image("dot"), {by} = $assets.data("rules"); var x = 0
        $frame({update() { x += by }, draw() { $screen.clear($screen.rgb(0, x, 0)); if ($input.held("a")) $screen.sprite(dot, 0, 0) }})"#,
    );
    let mut session =
        start(console.write("game/assets/dot.png", png(1)).write("game/assets/rules.json", r#"{"by": 1}"#), &[]);
    assert_eq!(play(&mut session, 5, true)[4], [1, 0, 0]);
    save(&console, &mut session, "game/assets/dot.png", png(2));
    // Had it replayed its way here, the new image would be showing already.
    assert_eq!([shown(&session), play(&mut session, 1, true)[0]], [[1, 0, 0], [2, 0, 0]]);
    save(&console, &mut session, "game/assets/rules.json", r#"{"by": 10}"#);
    assert_eq!(play(&mut session, 1, false)[0], [0, 70, 0]);
}

#[test]
fn mods_settings_and_grants_change_live_and_replay() {
    let console = game(COUNTER);
    let source =
        r#"$game.hook("speed", next => { try { $clock.now(); return $settings.by } disruption { return 0 } })"#;
    write_mod(&console, "m", "[settings.by]\ntype = \"integer\"\ndefault = 2", source);
    let mut session = start(&console, &[]);
    let step = |session: &mut Session| (shown(session)[0], play(session, 1, true)[0][0]);
    assert_eq!(step(&mut session), (0, 1));
    assert_eq!(session.add_mod(&console.path("m")).unwrap(), Applied::Live);
    assert_eq!(step(&mut session), (1, 3));
    assert_eq!(session.openings().hooks[2], ("speed".into(), vec!["m".into()]));
    session.set_setting("m", "by", SettingValue::Number(10.0)).unwrap();
    assert!(session.set_setting("m", "by", SettingValue::Number(0.5)).is_err());
    assert_eq!(step(&mut session), (3, 13));
    session.unload_mod("m");
    assert_eq!(step(&mut session), (13, 14));
    assert_eq!(session.sync_mods().unwrap(), Applied::Live);
    assert_eq!(step(&mut session), (14, 24));
    session.revoke("m", "$clock");
    assert_eq!(step(&mut session), (24, 24));
    assert_eq!(session.mods()[0].grants, ["$game", "$settings"]);
    replays_alike(&console, session, "--mod m");
    assert_eq!(play(&mut start(&console, &["m"]), 1, true)[0][0], 10);
}

#[test]
fn a_mod_of_data_needs_a_restart_and_a_restart_can_leave_mods_out() {
    let console =
        game(r#"def count = length($assets.list()); $frame({draw() { $screen.clear($screen.rgb(count, 0, 0)) }})"#);
    write_mod(&console, "m", "", "");
    let mut session = start(console.write("m/assets/foes.json", "[]"), &[]);
    assert_eq!(session.add_mod(&console.path("m")).unwrap(), Applied::NeedsRestart);
    assert_eq!(play(&mut session, 1, false)[0][0], 0);
    for (with_mods, count) in [(true, 1), (false, 0)] {
        session.restart(with_mods).unwrap();
        assert_eq!(play(&mut session, 1, false)[0][0], count);
    }
}

#[test]
fn a_mod_inside_the_game_reloads_rewinds_and_needs_a_restart_only_for_new_names() {
    let console = game(
        "var x = 0, gain = 1\ndef speed = () => 1
        $frame({update() { x += speed() * gain }, draw() { $screen.clear($screen.rgb(x, 0, 0)) }})",
    );
    console.run("policy grant mod $inside").exits(0);
    let faster = |by| format!("$inside.hook(\"main:speed\", next => next() + {by})");
    write_mod(&console, "fast", "", &faster(1));
    write_mod(&console, "same", "", &faster(1));
    write_mod(&console, "other", "", "$inside.view(\"main\").gain = 2");
    let mut session = start(&console, &["fast"]);
    play(&mut session, 10, false);
    assert_eq!(rewind(&mut session, 5).pop(), Some([10, 0, 0]));

    // What is open already is swapped in place, so the first five frames stand.
    save(&console, &mut session, "fast/main.ce", faster(2));
    assert_eq!(play(&mut session, 1, false), [[13, 0, 0]]);
    session.unload_mod("fast");
    assert_eq!(play(&mut session, 1, false), [[14, 0, 0]]);
    assert_eq!(session.add_mod(&console.path("same")).unwrap(), Applied::Live);
    assert_eq!(play(&mut session, 1, false), [[18, 0, 0]]);
    assert_eq!(session.add_mod(&console.path("other")).unwrap(), Applied::NeedsRestart);

    // A save that names more starts the game again, and plays back to here.
    save(&console, &mut session, "fast/main.ce", faster(2) + "\n$inside.hook(\"main:draw\", next => next())");
    let before = shown(&session)[0];
    assert_eq!(play(&mut session, 1, false), [[before + 8, 0, 0]]);
}
