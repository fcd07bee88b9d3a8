//! Whatever a mod does, the game plays on and the notice names the mod, file and line.

use crate::scene::{Scene, stats};
use sandpit_test_support::Outcome;

const GAME: &str = r#"
def world = {foes: [], runs: 0, hp: 1}
def damage = $mods.hook("damage", amount => { world.runs += 1; return amount + 1 })
$mods.expose({world, inner: {clock: $clock}, call: f => f(), fail() { disrupt "the game's own" }})
$frame({update() { world.hp += 1; print(damage(5), world.runs) }})"#;

const UNHARMED: &str = "6 1\n6 2\n6 3\n";

/// Runs `body` on the second line of a wrapper.
fn wrapping(body: &str) -> Scene {
    Scene::new(GAME).with("rogue", &format!("$game.hook(\"damage\", (next, amount) => {{\n{body}\n}})"))
}

#[track_caller]
fn contained(outcome: Outcome, expected: &str, cause: &str) {
    let outcome = outcome.exits(0).prints(expected).says(&["rogue", "unloaded", "main.ce:2", cause]);
    assert_eq!(outcome.stderr.matches("unloaded").count(), 1, "{}", outcome.stderr);
}

fn with_few_steps(scene: &Scene) -> Outcome {
    Outcome::of(scene.command("--frames 3").env("SANDPIT_MAX_STEPS", "200000"))
}

#[test]
fn a_disruption_before_next_runs_next_with_the_incoming_arguments() {
    contained(wrapping(r#"amount = 0; disrupt "oops""#).run("--frames 3"), UNHARMED, "oops");
}

#[test]
fn a_disruption_after_next_yields_its_result_and_does_not_run_it_again() {
    contained(wrapping("next(50); null + 1").run("--frames 3"), "51 1\n6 2\n6 3\n", "null");
}

#[test]
fn a_disruption_while_loading_undoes_the_hooks_made_so_far() {
    let scene = Scene::new(GAME).with("rogue", "$game.hook(\"damage\", next => 0)\ndisrupt {why: \"no\"}");
    contained(scene.run("--frames 3"), UNHARMED, "why");
}

#[test]
fn each_of_many_mods_loads_as_itself() {
    let scene =
        ["a", "b", "c"].into_iter().fold(Scene::new(GAME), |scene, name| scene.with(name, "$game.api.world.hp += 1"));
    contained(
        scene.with("rogue", "\ndisrupt").with("z", "$game.api.world.hp += 1").run("--frames 3"),
        UNHARMED,
        "disrupted",
    );
}

#[test]
fn an_endless_loop_is_stopped_by_the_default_limit_whatever_it_catches() {
    contained(wrapping("while (true) try { while (true) {} } disruption {}").run("--frames 3"), UNHARMED, "steps");
}

#[test]
fn steps_add_up_over_a_frames_calls_and_start_again_with_the_next() {
    let busy = "$game.hook(\"work\", next => {\nfor (var i = 0; i < 10000; i++) {}\n})";
    let game = |calls| {
        format!(
            r#"def work = $mods.hook("work", () => 0); $frame({{update() {{ for (var i = 0; i < {calls}; i++) work() }}}})"#
        )
    };
    let run = |calls| {
        Outcome::of(
            Scene::new(&game(calls)).with("rogue", busy).command("--frames 50").env("SANDPIT_MAX_STEPS", "200000"),
        )
    };
    assert_eq!(run(2).exits(0).stderr, "");
    contained(run(100), "", "steps");
}

#[test]
fn steps_inside_next_are_not_the_mods() {
    let game =
        r#"def work = $mods.hook("work", () => { for (var i = 0; i < 10000; i++) {} }); $frame({update() { work() }})"#;
    let scene = Scene::new(game).with("m", r#"$game.hook("work", next => next())"#);
    scene.run("--frames 10 --stats stats.json").exits(0);
    let stats: serde_json::Value = serde_json::from_slice(&scene.console.read("stats.json")).unwrap();
    assert!(
        stats["steps"].as_u64().unwrap() > 100_000 && stats["mods"][0]["steps"].as_u64().unwrap() < 5000,
        "{stats}"
    );
}

#[test]
fn a_loop_of_calls_into_the_game_is_the_mods_fault_and_cuts_off_no_game_code() {
    let game = r#"
        var begun = 0, ended = 0
        $mods.expose({work() { begun++; for (var i = 0; i < 1000; i++) {}; ended++ }})
        $frame({update() { print(begun == ended) }})"#;
    let scene = Scene::new(game).with("rogue", "$game.hook(\"update\", next => {\nwhile (true) $game.api.work()\n})");
    contained(with_few_steps(&scene), "true\ntrue\ntrue\n", "steps");
}

#[test]
fn endless_recursion_is_stopped_also_through_the_game() {
    contained(wrapping("function down() { return down() + 1 }; down()").run("--frames 3"), UNHARMED, "stack");
    let through = wrapping("function down() { return $game.api.call(down) }; down()");
    contained(through.run("--frames 3"), UNHARMED, "stack");
}

#[test]
fn hoarding_is_stopped_wherever_the_hoard_is_kept() {
    let hoards = [
        "def hoard = []; while (true) hoard[] = array(100000, 0)",
        "while (true) $game.api.world.foes[] = array(100000, 0)",
        "var t = \"x\"; while (true) { t += t; $game.api.world.foes[] = t }",
        "def hoard = []; while (true) hoard[] = $screen.canvas(1000, 1000)",
    ];
    for hoard in hoards {
        contained(wrapping(hoard).run("--frames 3"), UNHARMED, "memory");
    }
}

#[test]
fn filling_the_games_own_containers_counts_as_hoarding() {
    let game = r#"$mods.expose({all: [], named: {}, table: use("map").make()}); $frame({update() { print("on") }})"#;
    for fill in ["api.all[] = i", "api.named[`${i}`] = i", "api.table.set(i, i)"] {
        let scene = Scene::new(game).with("rogue", &format!("def api = $game.api\nfor (var i = 0; ; i++) {fill}"));
        scene.console.write(
            "home/policy.toml",
            "[developer]\ngrant = [\"*\"]\n[mod]\ngrant = [\"$game\"]\nmax_memory = 2000000",
        );
        contained(scene.run("--frames 1"), "on\n", "memory");
    }
}

#[test]
fn a_slow_hoard_is_stopped_and_its_memory_comes_back() {
    let source = "def hoard = []; $game.api.foes[] = () => hoard\n$game.hook(\"update\", next => { hoard[] = array(500000, 0); next() })";
    let scene = Scene::new("$mods.expose({foes: []}); $frame({})").with("rogue", source);
    contained(scene.run("--frames 100 --stats stats.json"), "", "memory");
    let stats: serde_json::Value = serde_json::from_slice(&scene.console.read("stats.json")).unwrap();
    assert!(stats["heap_bytes"].as_u64().unwrap() < 16 << 20, "{stats}");
}

#[test]
fn an_array_that_a_library_grows_for_its_client_counts_to_the_client() {
    let library = "$game.expose({fill() { for (var i = 0; i < 100000; i++) $game.api.list[] = i }})";
    let scene = Scene::new("$mods.expose({list: []}); $frame({})").with("library", library).with_manifest(
        "client",
        "requires = { library = \"*\" }",
        "$game.mod(\"library\").fill()",
    );
    scene.run("--frames 3 --stats stats").exits(0);
    let stats = stats(&scene.console);
    let kibibytes = [0, 1].map(|index| stats["mods"][index]["memory_bytes"].as_u64().unwrap() / 1024);
    assert_eq!(kibibytes, [0, 512]);
}

#[test]
fn a_large_honest_mod_stays_within_the_defaults() {
    let game = "def world = {big: array(20000000, 0), sparks: null}; $mods.expose({world}); $frame({})";
    let source = r#"
        def world = $game.api.world, _big = world.big, own = array(200000, i => ({x: i, y: i}))
        $game.hook("update", next => { world.sparks = array(250000, 0); for (var i = 0; i < 2000; i++) own[i].x += 1; next() })"#;
    assert_eq!(Scene::new(game).with("m", source).run("--frames 100").exits(0).stderr, "");
}

#[test]
fn floods_are_stopped() {
    let floods = [
        "while (true) $delay(() => 0, 100)",
        "while (true) send($self, {})",
        "while (true) $game.hook(\"damage\", next => next())",
    ];
    for flood in floods {
        contained(wrapping(flood).run("--frames 3"), UNHARMED, "");
    }
}

#[test]
fn timers_that_breed_do_not_hold_up_the_frames() {
    let scene = Scene::new(GAME)
        .with("rogue", "\nfunction breed() { for (var i = 0; i < 1000; i++) $delay(breed, 0) }; breed()");
    contained(scene.run("--frames 3"), UNHARMED, "");
}

#[test]
fn a_flood_of_logs_is_cut_short() {
    let outcome = wrapping(r#"while (true) log.spam("and on and on and on and on and on")"#).run("--frames 3");
    assert!(outcome.stderr.len() < 8 << 20, "{} bytes", outcome.stderr.len());
    contained(outcome, UNHARMED, "printed");
}

#[test]
fn freezing_what_it_was_given_freezes_nothing() {
    let scene = wrapping("stone($game.api); stone([$game.api.world]); $game.api.world.foes[] = stone({hp: 1})");
    assert_eq!(scene.run("--frames 3").exits(0).prints("null 0\nnull 0\nnull 0\n").stderr, "");
}

#[test]
fn reaching_for_the_games_handles_gets_nothing() {
    contained(wrapping("$game.api.inner.clock.now()").run("--frames 3"), UNHARMED, "$clock");
}

#[test]
fn an_unloaded_mods_functions_return_null_or_run_their_fallback() {
    let game = r#"
        def kept = []
        $mods.expose({keep(f) { kept[] = f; kept[] = $mods.guard(f, n => `fallback ${n}`) }})
        $frame({update() { print(kept[1](1), kept[0](2)) }})"#;
    let source = "var calls = 0\n$game.api.keep(n => { if (++calls > 2) disrupt \"tired\"; return n })";
    contained(
        Scene::new(game).with("rogue", source).run("--frames 3"),
        "1 2\nfallback 1 null\nfallback 1 null\n",
        "tired",
    );
}

#[test]
fn a_mod_unloaded_further_in_does_not_run_on() {
    let scene = wrapping(r#"$game.api.call(() => { disrupt "inner" }); print("ran on"); return 0"#);
    contained(scene.run("--frames 3"), UNHARMED, "inner");
}

#[test]
fn the_games_own_disruption_stays_the_games() {
    let game = r#"
        def mine = {kind: "mine"}, risky = $mods.hook("risky", () => { disrupt mine })
        var n = 0
        $frame({update() { if (++n < 3) try { risky() } disruption (e) { print(e == mine) } else risky() }})"#;
    let scene = Scene::new(game).with("m", r#"$game.hook("risky", next => { print("mod"); next() })"#);
    let outcome = scene.run("--frames 3").exits(1).prints("mod\ntrue\nmod\ntrue\nmod\n");
    let outcome = outcome.says(&["main.ce:2", "mods", "bisect", "--no-mods"]);
    assert!(!outcome.stderr.contains("unloaded"), "{}", outcome.stderr);
}

#[test]
fn a_mod_may_catch_what_next_throws() {
    let game =
        r#"def risky = $mods.hook("risky", () => { disrupt {kind: "mine"} }); $frame({update() { print(risky()) }})"#;
    let source = r#"$game.hook("risky", next => { try { next() } disruption (e) { return e.kind } })"#;
    Scene::new(game).with("m", source).prints(1, "mine\n");
}

#[test]
fn a_game_function_that_a_mod_calls_badly_is_the_mods_fault() {
    let outcome = wrapping("$game.api.fail()").run("--frames 3").exits(0).prints(UNHARMED);
    outcome.says(&["rogue", "unloaded", "main.ce:2", "the game's own"]);
}

#[test]
fn an_inner_mods_failure_leaves_the_outer_one_standing() {
    let scene = wrapping("disrupt").with("z-double", r#"$game.hook("damage", next => next() * 2)"#);
    contained(scene.run("--frames 3"), "12 1\n12 2\n12 3\n", "");
}

#[test]
fn unloading_ends_children_voices_and_handles() {
    let game = "def kept = []; $mods.expose({kept}); $frame({update() { try { kept[0].now() } disruption (e) { print(e.kind) } }})";
    let source = "$game.api.kept[] = $clock; $audio.tone({frequency: 440, seconds: 9}); $start(() => 0, \"child\")\n$delay(() => { disrupt }, 0)";
    let scene = Scene::new(game).with("rogue", source);
    scene.console.write("rogue/child.ce", "$receiver(() => 0)");
    contained(scene.run("--frames 30 --wav out.wav --stats stats.json"), &"revoked\n".repeat(30), "");
    let mut wav = hound::WavReader::open(scene.console.path("out.wav")).unwrap();
    assert!(wav.samples::<i16>().skip(16000).all(|sample| sample.unwrap() == 0));
    let stats: serde_json::Value = serde_json::from_slice(&scene.console.read("stats.json")).unwrap();
    assert_eq!((&stats["actors"], &stats["mods"][0]["state"]), (&1.into(), &"failed".into()));
}

#[test]
fn running_out_of_steps_anywhere_in_hooking_leaves_the_other_mods_links() {
    let game = r#"
def damage = $mods.hook("damage", amount => amount), poke = $mods.event("poke")
$frame({update() { for (var i = 0; i < 4; i++) { if (i == 3) poke(); print(damage(1)) } }})"#;
    let scene = Scene::new(game)
        .with("honest", r#"$game.hook("damage", (next, amount) => next(amount) * 2)"#)
        .with("rogue", r#"$game.on("poke", () => { while (true) $game.hook("damage", (next, n) => next(n))() })"#);
    for steps in 20_000..20_150 {
        let outcome = Outcome::of(scene.command("--frames 1").env("SANDPIT_MAX_STEPS", steps.to_string()));
        outcome.exits(0).prints("2\n2\n2\n2\n").says(&["rogue", "steps"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hoard_is_counted_without_being_copied() {
    use std::{io::Read, process::Stdio};
    let hoarder = "def hoard = []; $game.hook(\"update\", next => { while (true) hoard[] = array(200, 0) })";
    let scene = Scene::new("$frame({update() { print(\"on\") }})").with("rogue", hoarder);
    let mut game = scene.command("--frames 1000000000").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // The game is heard from only once the mod has gone.
    game.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", game.id())).unwrap();
    game.kill().and_then(|()| game.wait()).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
    assert!(peak.trim().parse::<u64>().unwrap() < 2 * (128 << 10), "{peak} KiB");
}

/// A window plays game after game in one process, so the consoles here share one too.
#[test]
fn a_mod_uses_up_only_its_own_ration_of_shapes_in_its_own_console() {
    use sandpit_vm::{Key, Record, Spender, Value, Vm, World, kernel::Kernel};
    use std::sync::Arc;
    const TRIED: usize = 3000;
    const RATION: usize = 2048;

    let count_shaped = |world: &Arc<World>, spender: Spender, prefix: &str| {
        let mut vm = Vm::new(world.clone());
        vm.set_spender(spender);
        vm.enter(|cx| {
            let keeps_a_shape = |number: &usize| {
                let record = Record::new(cx);
                let key = Key::new(&format!("{prefix} {number}"));
                record.set(cx, key, Value::NULL).is_ok() && record.shape().is_some()
            };
            (0..TRIED).filter(keeps_a_shape).count()
        })
    };
    let [first, second] = [(); 2].map(|()| World::new(Kernel::new(Arc::new(|| 0.0)), &[]));
    let greedy = Spender::of_mod("greedy");
    assert_eq!(count_shaped(&first, greedy, "one"), RATION);
    assert_eq!(count_shaped(&first, greedy, "two"), 0);
    assert_eq!(count_shaped(&first, Spender::GAME, "three"), TRIED);
    assert_eq!(count_shaped(&second, greedy, "four"), RATION);
}
