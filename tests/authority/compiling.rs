//! `$compile`: what it builds, for whom, and what the result may do.

use sandpit_test_support::{Console, console};

use crate::{Scenes, lines};

/// `run(source)` prints why a source is refused, or else starts it and prints why it disrupts, if it does.
const RUN: &str = "function run(source, then = () => null) { $compile(source)((program, reason) => { \
    if (!program) { print(reason.kind, reason.line, reason.column, reason.message); return then() }; \
    $start(event => { if (event.reason) print(event.reason.message ?? event.reason); if (event.type != 'greet') then() }, program) \
  }) }; ";

const GUEST: &str = "[guest]\ngrant = ['$stop', '$receiver', '$start', '$compile']\n";

fn play(console: &Console, grants: &[&str], policy: &str, source: &str) -> sandpit_test_support::Outcome {
    console.cart_policy(grants, policy).game("", &format!("{RUN}{source}")).run("play ./game --headless")
}

#[test]
fn a_program_is_started_as_often_as_wanted_and_can_use_the_standard_modules() {
    let source = r#"def robot = "def vector = use('kit/vector'), math = use('math')\n" +
          "$receiver(m => { send(m, {far: vector.length(m) + math.sqrt(4)}); $stop() })"
        def ask = (program, x, then) => $start(e => { if (e.actor) send(e.actor, {x, y: 0}, r => then(print(r.far))) }, program)
        sequence([$compile()])(program => ask(program, 3, () => ask(program, 5, () => print(program.kind))), robot)
        print("later")"#;
    console!().develop(source).exits(0).prints(&lines(&["later", "5", "7", "program"]));
}

#[test]
fn errors_and_refusals_come_back_as_the_reason_with_their_place() {
    let source = r#"def all = ["\n  print(nope)", "use('main')", "$stop(); \n$fs.read('x')", "$start(null, 'main')", "null + 1"]
        def next = at => { if (at < length(all)) run(all[at], () => next(at + 1)) }
        next(0)"#;
    play(&console!(), &["$compile", "$fs"], GUEST, source).exits(0).says(&["compiled.ce:1:1"]).prints(&lines(&[
        "syntax 2 9 unknown name `nope`",
        "syntax 1 5 there is no module `main`",
        "capability 2 1 it asks for $fs, which the policy does not grant to this guest",
        "capability 1 1 it asks for $start, which a program from $compile cannot have",
        "`+` needs two numbers or two texts, not null and a number",
    ]));
}

#[test]
fn it_holds_only_what_both_the_guest_role_and_its_starter_do() {
    let source = "run('print($cores > 0); $stop()')";
    let guest = GUEST.replace("'$stop'", "'$stop', '$cores'");
    play(&console!(), &["$compile", "$cores"], &guest, source).exits(0).prints("true\n");
    let refusal = "capability 1 7 it asks for $cores, which the policy does not grant to this guest\n";
    play(&console!(), &["$compile"], &guest, source).exits(0).prints(refusal);
    play(&console!(), &["$compile", "$cores"], GUEST, source).exits(0).prints(refusal);
}

#[test]
fn it_runs_under_the_guests_limits_and_its_source_is_bounded() {
    let policy = format!("{GUEST}max_steps = 100000");
    let spin = |passes| format!("run('for (var i = 0; i < {passes}; i++) {{}}; print(1); $stop()')");
    play(&console!(), &["$compile"], &policy, &spin(100)).exits(0).prints("1\n");
    assert!(play(&console!(), &["$compile"], &policy, &spin(1_000_000)).exits(0).stdout.contains("steps"));

    let padded = |bytes| format!("run(pad_end('print(1); $stop()', {bytes}))");
    play(&console!(), &["$compile"], GUEST, &padded(1 << 20)).exits(0).prints("1\n");
    let refusal = "range null null a source for $compile is at most 1 MiB\n";
    play(&console!(), &["$compile"], GUEST, &padded((1 << 20) + 1)).exits(0).prints(refusal);
    let thrifty = format!("max_steps = 10000000\n{GUEST}");
    play(&console!(), &["$compile"], &thrifty, &padded(200_000)).exits(1).says(&["steps"]);
}

#[test]
fn one_run_can_start_only_so_much_new_code() {
    let source = "var count = 0\ndef next = () => { if (++count <= 64) run(pad_end(`$stop(); ${count}`, 1048576), next) }\nnext()";
    let outcome = play(&console!(), &["$compile"], GUEST, source).exits(0);
    outcome.prints("game has started all 64 MiB of new code that one run allows\n");
}

#[test]
fn a_forged_program_passes_the_same_gate() {
    let start = |source| {
        format!("$start(e => {{ if (e.reason) print(e.reason.message) }}, {{kind: 'program', source: '{source}'}})")
    };
    let console = console!();
    console.cart_policy(&["$compile", "$env"], GUEST);
    let run = |source: &str| console.game("", source).run("play ./game --headless").exits(0);
    run(&start("print(1)")).prints("only a package that holds $compile can start such a program\n");
    run(&format!("$compile; {}", start("print(1); $stop()"))).prints("1\n");
    run(&format!("$compile; {}", start("$env")))
        .prints("it asks for $env, which the policy does not grant to this guest\n");
    run("attempt(() => $start(null, {source: 'print(1)'})); attempt(() => $compile(5))").prints("type\ntype\n");
}

#[test]
fn a_new_policy_grants_it_to_carts_and_it_is_flagged_as_guest_code() {
    let console = console!();
    console
        .game("", "$compile('')(program => print(program != null))")
        .run("play ./game --headless")
        .exits(0)
        .prints("true\n");
    let flagged = |console: &Console| {
        let checked: serde_json::Value = serde_json::from_str(&console.run("check game --json").stdout).unwrap();
        checked.to_string().contains("\"admits_guest_code\":true")
    };
    assert!(flagged(&console));
    console.cart_policy(&[], "").run("play ./game --headless").exits(4).says(&["game asks for $compile"]);
    assert!(!flagged(console.game("", "")));
}

#[test]
fn it_is_refused_under_literal_starts_in_a_sealed_game_and_on_the_web() {
    let console = console!();
    console.game("", "$compile('')(print); $frame({})").cart_policy(&["$compile", "$frame"], "literal_starts = true");
    console.run("play ./game --headless").exits(4).says(&["$compile", "`literal_starts`"]);
    console.write("home/policy.toml", "[developer]\ngrant = ['*']");
    console.run("export game -o game.bin --sealed").exits(4).says(&["$compile, which a sealed cart cannot have"]);
    console.run("export game -o game.html --target web").exits(4).says(&["the web console has no compiler"]);
}

#[test]
fn a_replay_holds_what_was_built_and_what_it_answered() {
    let source = r#"var frame = 0, answer = null
        $frame({update() {
          if (++frame == 2) $compile(`$receiver(m => send(m, {n: ${$random.whole(1e9)} + $clock.now()}))`)(program => {
            print("built in", frame)
            $start(e => { if (e.actor) send(e.actor, {}, reply => { answer = reply.n }) }, program)
          })
          if (answer) { print(frame, answer); $stop() }
        }})"#;
    let console = console!();
    let played = console.game("", source).run("run game --headless --frames 100000000 --record run").exits(0).stdout;
    assert!(played.starts_with("built in 2\n") && played.lines().count() == 2, "{played}");
    console.run("run game --headless --replay run").exits(0).prints(&played);
}

#[test]
fn a_compiled_child_goes_back_in_time_with_its_game_and_a_mod_cannot_compile() {
    let source = r#"def state = {frame: 0, gold: 1}
        var counter = null, asked = 0, is_waiting = false
        $mods.expose({state})
        $compile("var n = 0; $receiver(m => send(m, {n: ++n}))")(program => $start(e => { counter ??= e.actor }, program))
        $frame({update() {
          if (++state.frame == 300) state.gold + 1
          if (counter && !is_waiting) { is_waiting = true; asked++; send(counter, {}, reply => { is_waiting = false
            if (reply.n != asked) print("out of step")
            if (state.frame > 300) { print("in step"); $stop() }
          }) }
        }})"#;
    let console = console!();
    console.game("", source).write("thief/pit.toml", "package = 'thief'\nversion = '1.0.0'\n[mod]\ngame = 'game'");
    let run = |source| console.write("thief/main.ce", source).run("run game --mod thief --headless --frames 100000000");
    run("$delay(() => { $game.api.state.gold = null }, 2)").exits(0).prints("in step\n").says(&["the mod thief"]);
    run("$compile('')").exits(4).says(&["thief asks for $compile"]);
}
