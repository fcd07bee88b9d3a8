//! The bundled games: ggrs's sync test on each with its mods, and those for several players played online.

use crate::party::{Running, stat, write_mod};
use sandpit_test_support::{Console, console, in_own_network, repository};

/// Does each thing in turn, a third of a second apart.
fn taps(deeds: &str, first_frame: u32) -> String {
    let tap = |(deed, frame): (&str, u32)| format!("{frame} press {0}\n{frame} release {0}\n", deed.replace(':', " "));
    deeds.split(' ').zip((first_frame..).step_by(20)).filter(|(deed, _)| *deed != "-").map(tap).collect()
}

/// With every bundled mod of the game but the one that writes a file. The first frames are played once and undrawn,
/// to get past its menus in good time.
fn passes_the_sync_test(game: &str, recording: &str, first_frame: u32) {
    let console = console!();
    let listed: serde_json::Value = serde_json::from_str(&console.run("list --json").exits(0).stdout).unwrap();
    for name in listed.as_array().unwrap().iter().filter(|it| it["game"] == game).map(|it| it["name"].as_str().unwrap())
    {
        match name {
            "stream-overlay" => continue,
            "new-moon" => console.run("install new-moon --grant $inside").exits(0),
            _ => console.run(&format!("install {name}")).exits(0),
        };
    }
    console.write("input", std::fs::read(repository(recording)).unwrap());
    write_mod(
        &console,
        "hurry",
        game,
        &format!("var frame = 0; $game.hook('draw', next => ++frame > {first_frame} && next())"),
    );
    let play = format!("play {game} --headless --input input {}", if game == "pond" { "" } else { "--mod hurry" });
    console.run(&format!("{play} --seed 1 --frames {first_frame} --save-state begun")).exits(0);
    let tested = console.run(&format!("{play} --load-state begun --frames 24 --sync-test --stats stats.json")).exits(0);
    assert!(!tested.stderr.contains("unloaded") && !tested.stderr.contains("left out"), "{}", tested.stderr);
    assert_eq!(stat(&console, "frames_rolled_back"), (24 - 9) * 8);
}

#[test]
fn moth_passes_the_sync_test() {
    passes_the_sync_test("moth", "tests/drawing/recordings/together.input", 600);
}

#[test]
fn wick_passes_the_sync_test() {
    passes_the_sync_test("wick", "tests/games/recordings/wick.input", 400);
}

#[test]
fn pond_passes_the_sync_test() {
    passes_the_sync_test("pond", "tests/games/recordings/pond.input", 400);
}

#[test]
fn husk_passes_the_sync_test() {
    passes_the_sync_test("husk", "tests/games/recordings/husk.input", 900);
}

/// It stays this system's when `ci/cross` names another's console, so that the two systems play together.
fn local_console() -> Console {
    Console::new(env!("CARGO_BIN_EXE_sandpit"))
}

/// The first console hosts.
fn play_together(consoles: [Console; 2], game: &str, report: &str, scripts: [String; 2], frames: u32) -> String {
    write_mod(&consoles[0], "watch", game, report);
    consoles.iter().zip(scripts).for_each(|(console, script)| _ = console.write("input", script));
    let options = format!("--input input --frames {frames}");
    let (hosting, invitation) = Running::host(&consoles[0], &format!("{game} --mod watch --seed 1 {options}"));
    let printed = Running::start(&consoles[1], &format!("join {invitation} {options}")).exits(0).stdout;
    hosting.exits(0).prints(&printed);
    assert!(consoles[0].read("end.png") == consoles[1].read("end.png"));
    printed
}

#[test]
fn two_consoles_each_drive_their_own_kart() {
    in_own_network(|| {
        // Drawing is nearly all of Husk's work.
        let report = "$game.hook('draw', () => false)
            var race = null
            $game.on('race_began', it => { race = it })
            $delay(() => print(array(filter(race.karts, kart => kart.seat != null), kart => sign(round(kart.speed, 1)))), 11)";
        let host = taps("a - a - - - a - - a - - a - - a - - a", 20) + "600 press up\n";
        let guest = taps("- a - a", 20) + "600 press down\n";
        assert_eq!(play_together([local_console(), console!()], "husk", report, [host, guest], 670), "[1,-1]\n");
    });
}

#[test]
fn two_consoles_each_fly_their_own_moth() {
    in_own_network(|| {
        let report = "$delay(() => { def [one, other] = $game.api.night().moths; print(one.x < other.x - 60) }, 3)";
        let host = taps("down a - a - a", 10) + "130 press left\n";
        let guest = taps("a", 90) + "130 press right\n";
        assert_eq!(play_together([console!(), local_console()], "moth", report, [host, guest], 190), "true\n");
    });
}

#[test]
fn a_heap_that_is_copied_in_every_frame_is_still_collected() {
    let console = crate::party::with_game(
        "var kept = null
        for (var i = 0; i < 2000; i++) kept = array(500, i)
        $frame({update() { kept = array(8, at => array(500, at)) }})",
    );
    console.run("play game --headless --sync-test --frames 400 --stats stats.json").exits(0);
    let stats: serde_json::Value = serde_json::from_slice(&console.read("stats.json")).unwrap();
    assert!(stats["heap_bytes"].as_u64().unwrap() < 6_000_000, "{stats}");
}
