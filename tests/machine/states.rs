//! Save states: a run that is stopped, written, and taken up by another process is the same run.

use crate::{game, write_mod};
use sandpit_machine::SaveState;
use sandpit_test_support::{Console, console, repository};

/// Holds one of everything that a heap can, and prints what it makes of them in every frame.
pub const EVERYTHING: &str = include_str!("everything.ce");
const WORKER: &str = include_str!("worker.ce");

pub fn everything() -> Console {
    let console = game(EVERYTHING);
    console.write("game/worker.ce", WORKER).write("game/assets/rules.json", r#"{"by": 3, "names": ["a", "b"]}"#);
    write_mod(
        &console,
        "keeper",
        "",
        r#"var n = 0, kept = null
        def coroutine = use("coroutine"), steps = coroutine.make(() => { for (def at of [1, 2, 3, 4, 5, 6, 7]) coroutine.yield(at); while (true) coroutine.yield(0) })
        $game.hook("speed", (next, by) => { kept ??= next; return next(by) + n++ % 3 + steps.resume() })
        $game.on("tick", frame => { $game.api.world.mods = kept(frame) + $random.whole(9) })"#,
    );
    console
}

/// Runs `before + after` frames in one go and in two, and asserts that what is printed, shown and heard is the same.
#[track_caller]
fn goes_on_alike(console: &Console, command: &str, [before, after]: [u32; 2], forms: [&str; 2]) {
    let run = |options: String| console.run(&format!("{command} --headless --fresh {options}")).exits(0).stdout;
    let whole = run(format!("--seed 5 --frames {} --screenshot whole.png --wav whole.wav", before + after));
    let first = run(format!("--seed 5 --frames {before} --form {} --save-state it.state", forms[0]));
    let rest =
        run(format!("--frames {after} --form {} --load-state it.state --screenshot rest.png --wav rest.wav", forms[1]));
    assert_eq!(first + &rest, whole);
    assert!(console.read("whole.png") == console.read("rest.png"), "the pictures differ");
    let (whole, rest) = (console.read("whole.wav"), console.read("rest.wav"));
    assert!(whole.ends_with(&rest[rest.len() - after as usize * 3200..]), "the sounds differ");
}

#[test]
fn every_kind_of_value_goes_on_as_it_would_have_in_either_form() {
    let console = everything();
    goes_on_alike(&console, "run game --mod keeper", [4, 30], ["mach", "native"]);
    goes_on_alike(&console, "run game --mod keeper", [23, 30], ["native", "mach"]);
    goes_on_alike(&console, "run game", [0, 9], ["mach", "mach"]);
}

#[test]
fn a_state_is_the_same_whatever_the_collector_and_the_generator_did() {
    let console = everything();
    let state = |variable: &str, value: &str| {
        let line = "run game --mod keeper --headless --fresh --seed 5 --frames 20 --save-state it.state";
        assert!(console.command().args(line.split(' ')).env(variable, value).output().unwrap().status.success());
        let line = "run game --mod keeper --headless --fresh --frames 10 --load-state it.state";
        let output = console.command().args(line.split(' ')).env(variable, value).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    let plain = state("SANDPIT_NATIVE", "waiting");
    assert!(plain == state("SANDPIT_GC_STRESS", "1") && plain == state("SANDPIT_NATIVE", "eager"));
}

#[test]
fn moth_goes_on_with_its_mods_from_a_small_state() {
    let console = console!();
    console.write("demo", std::fs::read(repository("assets/games/moth/demo.input")).unwrap());
    console.run("mod enable glass-cannon").exits(0);
    goes_on_alike(&console, "play moth --input demo", [600, 120], ["native", "mach"]);
    assert!(console.read("it.state").len() < 200_000);
}

#[test]
fn wick_goes_on_in_the_middle_of_a_level() {
    let console = console!();
    console.write("demo", std::fs::read(repository("tests/games/recordings/wick.input")).unwrap());
    goes_on_alike(&console, "play wick --input demo", [400, 120], ["mach", "native"]);
}

#[test]
fn a_worker_goes_on_from_the_middle_of_its_turn_with_its_mail_and_timers() {
    let console = game(
        r#"$start(event => { if (event.actor) for (def n of [1, 2]) send(event.actor, {n}, reply => print(reply.sum)) }, "worker")
        $receiver(message => { print(message.said); $stop() })
        $frame({update() {}})"#,
    );
    console
        .write("game/slow.cm", "var sum = 0\nfor (var i = 0; i < 20000000; i++) sum = (sum + i) % 1009\nreturn {sum}");
    console.write(
        "game/worker.ce",
        r#"def coroutine = use("coroutine"), waiting = coroutine.make(() => { while (true) coroutine.yield(1) })
        waiting.resume()
        def slow = use("slow")
        $receiver(message => {
          send(message, {sum: slow.sum + message.n + waiting.resume()})
          if (message.n == 2) $delay(() => send($overling, {said: "done"}), 0.01)
        })"#,
    );
    let whole = console.run("run game --headless --form mach").exits(0).stdout;
    console.run("run game --headless --form mach --frames 2 --save-state it.state").exits(0).prints("");
    console.run("run game --headless --load-state it.state").exits(0).prints(&whole);
    assert_eq!(whole.lines().count(), 3);
}

const SAVER: &str = r#"var n = 0
    $frame({update() { $save.set("n", ++n); if ($args[0] == "tell") print(n) }})
    if ($args[0] == "peek") print($save.get("n"))"#;

#[test]
fn loading_says_first_that_it_takes_the_save_back() {
    let console = game(SAVER);
    console.run("run game --headless --frames 5 --save-state it.state").exits(0);
    assert_eq!(console.run("run game --headless --frames 0 --load-state it.state").exits(0).stderr, "");
    console.run("run game --headless --frames 9").exits(0);
    console
        .run("run game --headless --frames 0 --load-state it.state")
        .exits(0)
        .says(&["game's save has changed since"]);
    console.run("run game --headless --frames 0 -- peek").exits(0).prints("5\n");
}

#[test]
fn one_of_other_builds_says_so_and_leaves_the_save() {
    let console = game(SAVER);
    write_mod(&console, "m", "", "");
    console.run("run game --headless --frames 5 --save-state it.state").exits(0);
    console.run("run game --headless --frames 9").exits(0);
    let load = "run game --headless --frames 1 --load-state it.state";
    console.run(&format!("{load} --mod m")).exits(3).says(&["it.state", "other builds", "does not have the mod m"]);
    console.write("game/main.ce", format!("{SAVER}\n// changed"));
    console.run(load).exits(3).says(&["other builds", "game has changed", "ordinary save is still there"]);
    console.run("play moth --headless --load-state it.state").exits(3).says(&["it is of game, not moth"]);
    console.run("run game --headless --frames 0 -- peek").exits(0).prints("9\n");
}

#[test]
fn a_mod_that_had_failed_stays_gone() {
    let console = game(
        r#"def speed = $mods.hook("speed", () => 1), given = []
        $mods.expose({give: callback => { given[] = callback }})
        var x = 0
        $frame({update() { x += speed(); print(x, given[0]()) }})"#,
    );
    let source =
        r#"var n = 0; $game.api.give(() => n); $game.hook("speed", next => { if (++n == 3) disrupt; return 5 })"#;
    write_mod(&console, "m", "", source);
    goes_on_alike(&console, "run game --mod m", [6, 4], ["mach", "mach"]);
}

#[test]
fn handles_come_from_todays_plan() {
    let console = game(
        r#"def reader = narrow($fs, {only: ["read"]})
        var frame = 0
        $frame({update() { if (++frame == 4) reader.read($args[0])((text, reason) => print(text ?? reason.kind)) }})"#,
    );
    console.write("one/note", "first").write("two/note", "second");
    let grant = |folder: &str| {
        let folder = console.path(folder).display().to_string().replace('\\', "/");
        console.write("home/policy.toml", format!("[developer]\ngrant = ['$frame', '$args', '$fs:read:{folder}']\n"));
        console.run("build game --as developer --rebuild").exits(0);
    };
    grant("one");
    console.run("run game --headless --frames 2 --save-state it.state").exits(0);
    let read = |file: &str| console.run(&format!("run game --headless --frames 30 --load-state it.state -- {file}"));
    read("one/note").exits(0).prints("first\n");
    grant("two");
    read("one/note").exits(1).says(&["outside the scope"]);
    read("two/note").exits(0).prints("second\n");
}

#[test]
fn a_run_from_a_state_has_a_replay_and_a_state_of_its_own() {
    let console = everything();
    let run =
        |options: &str| console.run(&format!("run game --mod keeper --headless --fresh {options}")).exits(0).stdout;
    let whole = run("--seed 1 --frames 30");
    let first = run("--seed 1 --frames 10 --save-state 1.state");
    let second = run("--frames 10 --load-state 1.state --save-state 2.state --record it.replay");
    assert_eq!(run("--replay it.replay"), second);
    assert_eq!(first + &second + &run("--frames 10 --load-state 2.state"), whole);
}

#[test]
fn what_has_no_state_says_why() {
    let console = game("print(1)");
    console.run("run game --headless --save-state it.state").exits(3).says(&["it.state", "the game has stopped"]);
    console.run("run game --headless --save-state nowhere/it.state").exits(3).prints("").says(&["no folder"]);
    console.run("run game --headless --load-state game/main.ce").exits(3).says(&["this is not a state"]);
}

#[test]
fn a_damaged_file_is_refused() {
    let console = everything();
    console.run("run game --headless --frames 9 --save-state it.state").exits(0);
    let valid = console.read("it.state");
    let flipped = |at: usize| Vec::from_iter(valid.iter().enumerate().map(|(n, byte)| byte ^ u8::from(n == at)));
    let shorter = SaveState::wrap(&SaveState::from_bytes(&valid).unwrap().contents()[..200]);
    for bytes in [flipped(9), flipped(valid.len() / 2), valid[..valid.len() - 1].to_vec(), Vec::new(), shorter] {
        console
            .write("bad.state", bytes)
            .run("run game --headless --load-state bad.state")
            .exits(3)
            .says(&["bad.state"]);
    }
}

/// The fuzz target `state` does the same for as long as it is let.
#[test]
fn damage_under_a_right_hash_is_refused_or_plays() {
    let console = everything();
    console.run("run game --mod keeper --headless --seed 1 --frames 9 --save-state it.state").exits(0);
    let valid = SaveState::from_bytes(&console.read("it.state")).unwrap().contents();
    let lineup = crate::live::lineup(&console, &["keeper"]);
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let (mut luck, mut played) = (1_u64, 0);
    let mut below = |limit: usize| {
        luck = luck.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (luck >> 33) as usize % limit
    };
    for _ in 0..rounds {
        let mut contents = valid.clone();
        for _ in 0..=below(2) {
            // What comes first is the builds and the picture, of which any damage is the same.
            let at = 2500 + below(contents.len() - 2500);
            contents[at] =
                [contents[at] ^ 1, contents[at].wrapping_add(2), below(16) as u8, below(256) as u8][below(4)];
        }
        let Ok(state) = SaveState::from_contents(&contents) else { continue };
        let Ok(mut machine) = crate::unseen::from_state(&lineup, &state) else { continue };
        (0..6).for_each(|_| machine.frame(&Default::default(), true));
        _ = machine.save_state();
        played += 1;
    }
    assert!(played > rounds / 20 && played < rounds, "{played} of {rounds} played");
}

#[test]
fn a_mod_stays_inside_and_a_compiled_program_goes_on() {
    let console = game(
        r#"var frame = 0, child = null
        function step(by) { return frame += by }
        def source = "var n = 0; $receiver(message => send(message, {n: ++n}))"
        $compile(source)(program => $start(event => { child = event.actor ?? child }, program))
        $frame({update() {
          print(step(1))
          if (child != null) send(child, {}, reply => { if (reply.n == 12) { print("twelve"); $stop() } })
        }})"#,
    );
    let source =
        r#"def main = $inside.view("main"); $inside.hook("main:step", next => { main.frame *= 2; return next() })"#;
    write_mod(&console, "m", "", source);
    let policy = "[developer]\ngrant = ['*']\n[mod]\ngrant = ['$inside']\n[guest]\ngrant = ['$receiver']";
    console.write("home/policy.toml", policy);
    console.run("run game --mod m --headless --frames 5 --save-state it.state").exits(0).prints("1\n3\n7\n15\n31\n");
    let rest = console.run("run game --mod m --headless --load-state it.state").exits(0).stdout;
    assert!(rest.starts_with("63\n127\n") && rest.contains("twelve"), "{rest}");
}
