//! `$inside` in play: what a hook and a view reach, and what they do not.

use crate::scene::{Scene, states, stats};
use sandpit_test_support::{Outcome, console, repository};

const FOES: &str = r#"
def ARMOR = 1, KINDS = {slug: {hp: 9}}
var strikes = 0, mercy = 0
def Foe = {hurt(amount) { this.hp -= amount }}
def blunted = amount => amount - ARMOR - mercy
function strike(foe, amount) { strikes++; foe.hurt(blunted(amount)) }
function make(name) {
  function describe() { return `${name} ${foe.hp}` }
  def foe = meme(Foe, {hp: KINDS[name].hp, describe, shout: () => upper(name)})
  return foe
}
return {make, strike}"#;

const MAIN: &str = r#"def foes = use("rules/foes")
var frames = 0
$frame({update() {
  def foe = foes.make("slug")
  foes.strike(foe, 3)
  print(++frames, foe.describe(), foe.shout())
}})"#;

/// The game `source`, with `rules/foes` beside it and a policy that gives every mod `$inside`.
fn open(source: &str) -> Scene {
    let scene = Scene::new(source);
    scene.console.write("game/rules/foes.cm", FOES).run("policy grant mod $inside").exits(0);
    scene
}

#[test]
fn any_named_function_can_be_wrapped() {
    open(MAIN).prints(1, "1 slug 7 SLUG\n");
    for (name, wrapper, printed) in [
        ("rules/foes:strike", "(next, foe) => next(foe, 6)", "1 slug 4 SLUG\n"),
        ("rules/foes:blunted", "next => next() * 4", "1 slug 1 SLUG\n"),
        ("rules/foes:Foe.hurt", "function (next) { this.hp = 20; next() }", "1 slug 18 SLUG\n"),
        ("rules/foes:make.describe", "next => `big ${next()}`", "1 big slug 7 SLUG\n"),
        ("rules/foes:make.foe.shout", "() => \"hush\"", "1 slug 7 hush\n"),
        ("main:update", "next => { next(); next() }", "1 slug 7 SLUG\n2 slug 7 SLUG\n"),
    ] {
        open(MAIN).with("m", &format!("$inside.hook({name:?}, {wrapper})")).prints(1, printed);
    }
}

#[test]
fn wrappers_stack_in_load_order_and_can_be_taken_off() {
    let once = r#"def unhook = $inside.hook("rules/foes:blunted", next => { unhook(); return next() + 1 })"#;
    let twice = r#"$inside.hook("rules/foes:blunted", next => next() * 2)"#;
    open(MAIN).with("a", once).with("b", twice).prints(2, "1 slug 3 SLUG\n2 slug 5 SLUG\n");
}

#[test]
fn a_wrapper_sees_recursion_and_closures_made_before_it_but_runs_once_for_a_namesake() {
    let game = "function outer() { function down(n) { return n == 0 ? 0 : down(n - 1) }; return down }
        function update() { print(early(2), early == early, is_function(early)) }
        def early = outer()
        $frame({update() { update() }})";
    let wrappers = r#"$inside.hook("main:outer.down", next => next() + 1)
        $inside.hook("main:update", next => { print("once"); next() })"#;
    open(game).with("m", wrappers).prints(1, "once\n3 true true\n");
}

#[test]
fn the_kit_and_dependencies_are_named_as_in_use() {
    let game = r#"def vector = use("kit/vector"), dice = use("dice")
        $frame({update() { print(vector.length({x: 3, y: 4}), dice.roll()) }})"#;
    let wrappers = r#"$inside.hook("kit/vector:size", next => -next()); $inside.hook("dice:roll", () => 6)
        print(use("kit/vector").length({x: 3, y: 4}))"#;
    let scene = open(game).with("m", wrappers);
    scene.console.write("game/pit.toml", "package = 'game'\nversion = '1.0.0'\n[dependencies]\ndice = '../lib'");
    scene
        .console
        .write("lib/pit.toml", "package = 'lib'\nversion = '1.0.0'")
        .write("lib/main.cm", "return {roll: () => 1}");
    scene.prints(1, "5\n-5 6\n");
}

#[test]
fn a_view_is_live_calls_functions_and_assigns_vars() {
    let viewer = r#"def foes = $inside.view("rules/foes"), main = $inside.view("main")
        print(sort(array(foes)), foes.ARMOR, foes.blunted(5))
        foes.mercy = 2
        foes.KINDS.slug.hp = 30
        main.frames += 10
        $game.hook("update", next => { next(); print("strikes", foes.strikes) })"#;
    let names = r#"["ARMOR","Foe","KINDS","blunted","make","mercy","strike","strikes"] 1 4"#;
    open(MAIN)
        .with("m", viewer)
        .prints(2, &format!("{names}\n11 slug 30 SLUG\nstrikes 1\n12 slug 30 SLUG\nstrikes 2\n"));
}

#[test]
fn a_view_assigns_nothing_but_vars() {
    let viewer = r#"def foes = $inside.view("rules/foes")
        for (def name of ["ARMOR", "strike", "fresh", "ARMOR", "mercy"]) {
          try { foes[name] = 1; print(name) } disruption (e) { print(e.kind) }
        }
        for (var i = 0; i < 3; i++) try { foes.ARMOR = 0 } disruption (e) { if (i == 2) print(e.message) }
        try { delete foes.mercy } disruption (e) { print(e.kind) }"#;
    let refusal = "cannot assign `ARMOR`: it is not a `var` at the top of that file";
    open(MAIN)
        .with("m", viewer)
        .prints(1, &format!("stone\nstone\nstone\nstone\nmercy\n{refusal}\nstone\n1 slug 8 SLUG\n"));
}

#[test]
fn a_file_that_the_game_uses_late_fills_its_view_then() {
    let game = r#"$frame({update() { use("rules/foes") }})"#;
    let viewer = r#"def foes = $inside.view("rules/foes")
        try { foes.mercy = 1 } disruption (e) { print(foes.ARMOR, e.message) }
        $game.hook("draw", () => print(foes.ARMOR))"#;
    open(game).with("m", viewer).prints(1, "null cannot assign `mercy`: the game has not run that file yet\n1\n");
}

#[test]
fn a_child_runs_an_opened_file_as_it_was_written() {
    let game = format!("{MAIN}\n$start(event => {{ if (event.type == \"stop\") $stop() }}, \"worker\")");
    let game = game.replace("  print(++frames, foe.describe(), foe.shout())\n", "");
    let scene =
        open(&game).with("m", r#"$inside.hook("rules/foes:blunted", () => 0); $inside.view("rules/foes").mercy = 9"#);
    let worker =
        r#"def foes = use("rules/foes"), foe = foes.make("slug"); foes.strike(foe, 3); print(foe.hp); $stop()"#;
    scene.console.write("game/worker.ce", worker);
    scene.run("--frames 100000000").exits(0).prints("7\n");
}

#[test]
fn handles_stay_unreadable_though_the_games_functions_use_them() {
    let game = r#"def save = $save, box = {save}
        function keep(store, value) { store.set("best", value); return store }
        $frame({update() { print(keep(save, 1) == save, $save.get("best")) }})"#;
    let prying = r#"def main = $inside.view("main")
        try { main.save } disruption (e) { print(e.kind) }
        try { main.box.save } disruption (e) { print(e.kind) }
        for (def value, name of main) if (name == "save") print(value)
        $inside.hook("main:keep", (next, store) => { print(store, next()) })"#;
    open(game).with("m", prying).prints(1, "capability\ncapability\nnull\nnull null\ntrue 1\n");
}

#[test]
fn other_mods_stay_closed_and_gain_nothing() {
    let game = r#"var secret = 1, given = null
        def opened = $mods.hook("opened", () => null)
        function hidden() {}
        $mods.expose({give(callback) { given = callback }})
        $frame({})"#;
    let plain = r#"function own() {}
        $game.hook("opened", function () { print(this) })
        $game.api.give(function () { print(this) })
        $delay(() => { try { $game.hook("main:hidden", own) } disruption (e) { print(e.kind) } })"#;
    let prying = r#"def main = $inside.view("main"); $inside.hook("main:hidden", next => next())
        for (var i = 0; i < 2; i++) { main.opened(); main["opened"](); main.given(); main["given"]() }"#;
    open(game).with("a", plain).with("b", prying).prints(2, &format!("{}range\n", "null\n".repeat(8)));
    for name in ["main:own", "a:own", "a/main:own", "../a/main:own"] {
        let scene = open(game).with("a", plain).with("b", &format!("$inside.hook({name:?}, print)"));
        scene.run("--frames 1").exits(3).says(&["game has no", "b/main.ce:1:14"]);
    }
}

#[test]
fn a_wrapper_that_fails_or_loops_is_unloaded_and_the_function_goes_on() {
    for (body, cause) in [("null + 1", "`+` needs"), ("{ while (true) {} }", "steps"), ("foes.blunted(1)", "stack")] {
        let source =
            format!("def foes = $inside.view(\"rules/foes\")\n$inside.hook(\"rules/foes:blunted\", () => {body})");
        let scene = open(MAIN).with("m", &source);
        let outcome = Outcome::of(scene.command("--frames 2").env("SANDPIT_MAX_STEPS", "100000000"));
        outcome.exits(0).prints("1 slug 7 SLUG\n2 slug 7 SLUG\n").says(&[
            "the mod m was unloaded",
            cause,
            "m/main.ce:2",
        ]);
    }
}

#[test]
fn what_a_mod_puts_in_a_var_counts_as_its_memory() {
    let game = "var pile = null\n$frame({})";
    let hoarder = r#"def main = $inside.view("main")
        $game.hook("update", () => { main.pile = [main.pile, array(20000, 1)] })"#;
    let scene = open(game).with("m", hoarder);
    scene.console.write(
        "home/policy.toml",
        "[developer]\ngrant = ['*']\n[mod]\ngrant = ['$game', '$inside']\nmax_memory = '4 MiB'",
    );
    assert_eq!(scene.run("--frames 5").exits(0).stderr, "");
    scene.run("--frames 200").exits(0).says(&["the mod m was unloaded", "memory"]);
}

const VAULT: &str = r#"var frame = 0, gold = 10, total = 0
def interest = () => 1
def earned = []
$frame({update() {
  earned[] = interest()
  if (++frame == 600) print("gold", gold + 1, reduce(earned, (sum, one) => sum + one))
}})"#;

#[test]
fn harm_through_a_view_or_a_hook_is_rescued_replayed_and_bisected() {
    let innocent = r#"def main = $inside.view("main"); $inside.hook("main:update", next => { next(); main.total++ })"#;
    for (harm, account) in [
        ("$game.hook(\"draw\", () => { if (main.frame == 100) main.gold = null })", "`gold` to null"),
        ("$inside.hook(\"main:interest\", next => main.frame == 100 ? \"lots\" : next())", "\"lots\""),
    ] {
        for form in ["mach", "native"] {
            let scene =
                open(VAULT).with("fair", innocent).with("thief", &format!("def main = $inside.view(\"main\")\n{harm}"));
            let outcome = scene.run(&format!("--frames 610 --form {form} --record run --stats stats"));
            outcome.exits(0).prints("gold 11 600\n").says(&["the mod thief", "thief/main.ce:2", account]);
            assert_eq!(states(&stats(&scene.console)), [("fair", "loaded"), ("thief", "failed")]);
            scene.run("--replay run").exits(0).prints("gold 11 600\n");
            assert!(
                scene
                    .console
                    .run("mod bisect run")
                    .exits(0)
                    .stdout
                    .starts_with("The fault needs this one mod: thief\n")
            );
        }
    }
}

#[test]
fn a_function_that_yields_can_be_opened_but_a_wrapper_around_it_is_dropped() {
    let game = r#"def coroutine = use("coroutine")
        function wait() { coroutine.yield(1) }
        function script() { while (true) wait() }
        def running = coroutine.make(script)
        $frame({update() { print(running.resume()) }})"#;
    let naming = r#"$inside.hook("main:wait", print)(); $inside.hook("main:script", print)()"#;
    open(game).with("m", naming).prints(2, "1\n1\n");
    let scene = open(game).with("m", r#"$inside.hook("main:wait", next => next())"#);
    scene.run("--frames 2").exits(0).prints("1\n1\n").says(&["the mod m was unloaded", "yields", "m/main.ce:1"]);
}

#[test]
fn native_code_sees_a_wrapper_and_an_assignment_that_come_in_mid_loop() {
    let game = r#"var step = 1
        def one = () => 1, halfway = $mods.event("halfway")
        $frame({update() {
          var sum = 0
          for (var i = 0; i < 4000; i++) { if (i == 3000) halfway(); sum += one() * step }
          print(sum)
        }})"#;
    let late =
        r#"$game.on("halfway", () => { $inside.view("main").step++; $inside.hook("main:one", next => next() + 1) })"#;
    let scene = open(game).with("m", late);
    for pace in ["waiting", "eager", "failing"] {
        Outcome::of(scene.command("--frames 2").env("SANDPIT_NATIVE", pace)).exits(0).prints("7000\n21000\n");
    }
}

#[test]
fn only_what_is_named_costs_anything() {
    let game = "def busy = n => n + 1, idle = () => 0\n$frame({update() { for (var i = 0; i < 1000;) i = busy(i) }})";
    let steps = |source: &str| {
        let scene = open(game).with("m", source);
        let [one, two] = [1, 2].map(|frames| {
            scene.run(&format!("--frames {frames} --stats stats")).exits(0);
            stats(&scene.console)["steps"].as_u64().unwrap()
        });
        two - one
    };
    assert_eq!(steps(r#"$inside.hook("main:idle", print)"#), steps("def nothing = 0"));
    assert!(steps(r#"$inside.hook("main:busy", next => next())"#) > steps("def nothing = 0"));
}

/// A mod that views each of a game's files, and wraps each of its functions to no effect.
fn naming_everything(game: &str) -> String {
    let folder = repository("assets/games").join(game);
    let mut source = String::new();
    for path in sandpit_shop::source_files(&folder).unwrap() {
        let file = path.strip_prefix(&folder).unwrap().with_extension("").to_string_lossy().replace('\\', "/");
        let text = std::fs::read_to_string(&path).unwrap();
        if !file.starts_with("tests/") {
            source += &format!("$inside.view({file:?})\n");
            for function in sandpit_compiler::named_functions(&sandpit_syntax::parse(&file, &text)) {
                source += &format!("$inside.hook(\"{file}:{}\", next => {{ next() }})\n", function.name);
            }
        }
    }
    source
}

#[test]
fn moth_plays_the_same_with_all_of_it_opened() {
    let console = console!();
    let source = naming_everything("moth");
    assert!(source.lines().count() > 150);
    console
        .write("all/pit.toml", "package = 'all'\nversion = '1.0.0'\n[mod]\ngame = 'moth'")
        .write("all/main.ce", source);
    console
        .write("input", "5 press a\n6 release a\n40 press right\n200 release right")
        .run("policy grant mod $inside")
        .exits(0);
    let play = "play moth --headless --fresh --seed 1 --frames 400 --input input";
    console.run(&format!("{play} --screenshot plain.png")).exits(0);
    assert_eq!(console.run(&format!("{play} --screenshot opened.png --mod all")).exits(0).stderr, "");
    assert!(console.read("plain.png") == console.read("opened.png"));
}

#[test]
fn the_guides_mod_hides_the_moth_and_skips_the_title() {
    let (console, guide) = (console!(), std::fs::read_to_string(repository("docs/inside.md")).unwrap());
    let block = |opening: &str| guide.split_once(opening).unwrap().1.split_once("```").unwrap().0;
    for line in block("```sh\n").lines() {
        console.run(&line.trim_start_matches("sandpit ").replace('\'', "")).exits(0);
    }
    let play = |source: &str| {
        console.write("ghost/main.ce", format!("{source}$game.on(\"night_began\", () => print(\"night\"))"));
        let outcome =
            console.run("play moth --mod ghost --headless --fresh --seed 1 --frames 60 --screenshot shot.png");
        assert_eq!(outcome.exits(0).prints("night\n").stderr, "");
        console.read("shot.png")
    };
    let source = block("```js ghost/main.ce\n");
    assert!(play(source) != play(&source.replace("moth.dashing > 0", "true")));
}
