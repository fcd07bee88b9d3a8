//! A replay gives the same run, and nothing more.

use crate::{game, write_mod};

const BUSY: &str = r#"
var x = $save.get("x") ?? 0, replies = 0
$start(event => { if (event.type == "greet") send(event.actor, {}, reply => { replies += reply.now; print(reply) }) }, "child")
$frame({
  update() {
    if ($input.held("right")) x += $random.whole(3)
    if ($input.pressed("a")) $audio.tone({wave: "noise", frequency: 200 + $random.whole(500), seconds: 0.1})
    $save.set("x", x)
    print(x, replies, $clock.now(), $clock.date(), $cores, $args)
  },
  draw() { $screen.pixel(x % 32, $random.whole(18), 7) },
})"#;

#[test]
fn a_replay_gives_the_same_words_pixels_and_samples_in_both_forms() {
    let console = game(BUSY);
    console.write("game/child.ce", "$receiver(message => send(message, {now: $clock.date()}))");
    console.write("input.txt", "3 press right\n5 press a\n20 release right\n");
    let outputs = "--headless --screenshot shot.png --wav run.wav";
    console.run("run game --headless --frames 30 --input input.txt").exits(0);
    let recorded =
        console.run(&format!("run game {outputs} --frames 40 --input input.txt --record run.replay -- a")).exits(0);
    assert!(recorded.stdout.contains("now"));
    let files = || (console.read("shot.png"), console.read("run.wav"));
    let first = files();
    for form in ["mach", "native"] {
        let replayed = console.run(&format!("run game {outputs} --replay run.replay --form {form}"));
        assert_eq!(replayed.exits(0).prints(&recorded.stdout).stderr, "");
        assert!(files() == first);
    }
}

#[test]
fn a_replay_touches_no_save_and_nothing_outside() {
    let source = r#"
        $save.set("runs", ($save.get("runs") ?? 0) + 1); print($save.get("runs"))
        $fs.read("secret.txt")(text => { print(text); $fs.write("out.txt", text)(() => $stop()) })
        $frame({})"#;
    let console = game(source);
    console.write("secret.txt", "hush");
    console.run("run game --headless --record run.replay").exits(0).prints("1\nhush\n").says(&["private", "$fs"]);
    console.run("run game --headless").exits(0).prints("2\nhush\n");
    ["secret.txt", "out.txt"].iter().for_each(|path| std::fs::remove_file(console.path(path)).unwrap());
    console.run("run game --headless --replay run.replay").exits(0).prints("1\nhush\n");
    assert!(!console.path("out.txt").exists());
    console.write("secret.txt", "hush").run("run game --headless").exits(0).prints("3\nhush\n");
}

#[test]
fn a_script_without_frames_replays_too() {
    let console = game("$delay(() => { print($clock.now()); $delay(() => print($random.random()), 0.01) }, 0.01)");
    let recorded = console.run("run game --record run.replay").exits(0).stdout;
    assert_eq!(recorded.lines().count(), 2);
    console.run("run game --replay run.replay").exits(0).prints(&recorded);
}

#[test]
fn a_replay_keeps_its_settings_and_its_mods() {
    let console = game("$frame({})");
    write_mod(&console, "loud", "[settings.n]\ntype = \"number\"\ndefault = 1", "print($settings.n)");
    console.run("install game").exits(0);
    console.run("install loud").exits(0);
    console.run("play game --headless --frames 2 --set loud.n=4 --record run.replay").exits(0).prints("4\n");
    console.run("mod disable loud").exits(0);
    console.run("play game --headless --replay run.replay").exits(0).prints("4\n").says(&["changed", "loud"]);
    console.run("play game --headless --replay run.replay --no-mods").exits(0).prints("").says(&["changed", "loud"]);
}

#[test]
fn a_crash_is_recorded_and_leaves_a_replay_beside_its_report() {
    let console = game("$frame({update() {\nif ($random.whole(50) == 0) disrupt $random.random() }})");
    let crashed = console.run("run game --headless --record run.replay").exits(1).says(&["crashes"]);
    let headline = crashed.stderr.lines().next().unwrap();
    let mut kept: Vec<_> =
        console.path("home/crashes").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    kept.sort();
    assert!(std::fs::read_to_string(&kept[1]).unwrap().starts_with(headline));
    for replay in [kept[0].to_str().unwrap(), "run.replay"] {
        console.run_args(["run", "game", "--headless", "--replay", replay]).exits(1).says(&[headline, "main.ce:2"]);
    }
}

#[cfg(unix)]
#[test]
fn a_crashs_files_are_private_and_so_stays_a_recording_that_was() {
    use std::os::unix::fs::PermissionsExt;
    let console = game("$frame({update() { disrupt }})");
    std::fs::set_permissions(console.write("run.replay", "").path("run.replay"), PermissionsExt::from_mode(0o600))
        .unwrap();
    console.run("run game --headless --record run.replay").exits(1);
    let kept = console.path("home/crashes").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let modes =
        kept.chain([console.path("run.replay")]).map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(Vec::from_iter(modes), [0o600; 3]);
}

#[test]
fn a_replay_against_changed_packages_says_so() {
    let console = game("$frame({})");
    console.run("run game --headless --frames 2 --record run.replay").exits(0);
    console.write("game/main.ce", "$frame({draw() {}})");
    console.run("run game --headless --replay run.replay").exits(0).says(&["game has changed"]);
}

#[test]
fn a_quiet_hour_takes_little_room() {
    let console = game("$frame({})");
    console.run("run game --headless --frames 216000 --record run.replay").exits(0);
    assert!(console.read("run.replay").len() < 1000);
}

#[test]
fn a_damaged_replay_is_refused() {
    let console = game("$frame({})");
    console.run("run game --headless --frames 2 --record run.replay").exits(0);
    let whole = console.read("run.replay");
    let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let cases = [
        (vec![], "not a replay"),
        (whole[..30].to_vec(), "truncated"),
        (with(20, !whole[20]), "damaged"),
        (with(8, 9), "version 9"),
    ];
    for (bytes, said) in cases {
        console
            .write("bad.replay", bytes)
            .run("run game --headless --replay bad.replay")
            .exits(3)
            .says(&["bad.replay", said]);
    }
}

#[test]
fn a_replay_keeps_its_seed_and_says_once_that_it_is_another_games() {
    let console = game("print($random.random()); $frame({})");
    write_mod(&console, "quiet", "", "");
    let recorded =
        console.run("run game --mod quiet --headless --frames 1 --seed 5 --record run.replay").exits(0).stdout;
    let replay = |seed| console.run(&format!("run game --mod quiet --headless --replay run.replay --seed {seed}"));
    replay(6).exits(0).prints(&recorded).says(&["its own seed, 5"]);
    assert_eq!(replay(5).stderr, "");
    console.run("play pond --headless --frames 1 --record pond.replay").exits(0);
    let said = console.run("run game --mod quiet --headless --replay pond.replay").says(&["another game's"]).stderr;
    assert_eq!(said.matches("warning").count(), 1, "{said}");
}
