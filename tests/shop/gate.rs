//! Policy runs at build time. Each rule is shown letting one thing through and refusing another.

use crate::{FRAMES, Packages, Shows};
use sandpit_cart::Hash;
use sandpit_test_support::console;
use serde_json::json;

const COMPUTED: &str = "def name = $args[0]\n$start(e => print(e.type, e.reason ?? \"\"), name)";

#[test]
fn a_refusal_names_each_endowment_its_place_its_chain_and_a_command_that_works() {
    let console = console!();
    console.game(
        "arena",
        "[dependencies]\nlogger = { path = \"logger\", grant = [\"fs\"] }",
        "use(\"score\")\nprint($env.get(\"NONE\"))",
    );
    console.write("arena/score.cm", "return use(\"logger\")");
    console
        .write("arena/logger/pit.toml", "package = \"logger\"")
        .write("arena/logger/main.cm", "\n\nreturn {f: () => $fs.write(\"a\", \"\")}");
    let refused = console.run("play arena").exits(4).prints("");
    let refused =
        refused.says(&["arena asks for $env", "arena/main.ce:2:7", "logger asks for $fs", "logger/main.cm:3:"]);
    let refused = refused.says(&["main.ce -> score.cm -> logger/main.cm", "--name arena '$fs:write'"]);
    for command in refused.stderr.lines().filter_map(|line| line.split("to allow it: sandpit ").nth(1)) {
        console.ok(&command.replace('\'', ""));
    }
    console.ok("play arena").prints("null\n");
}

#[test]
fn the_default_roles_hold_what_the_manual_says() {
    let console = console!();
    for (mention, roles) in [
        ("$clock", "developer cart mod guest"),
        ("$screen", "developer cart mod"),
        ("$args", "developer cart"),
        ("$frame", "developer cart"),
        ("$net", "developer"),
        ("$inspect", "developer"),
    ] {
        console.write("one.ce", format!("print({mention})"));
        for role in ["developer", "cart", "mod", "guest"] {
            console.run(&format!("check one.ce --as {role}")).exits(if roles.contains(role) { 0 } else { 4 });
        }
    }
}

#[test]
fn an_empty_or_missing_table_permits_nothing() {
    let console = console!();
    console.write("pure.ce", "print(1)").write("timed.ce", "print($cores > 0)");
    for policy in ["", "[developer]\n", "[cart]\ngrant = [\"*\"]"] {
        console.write("home/policy.toml", policy);
        console.ok("build pure.ce --rebuild");
        console.run("run timed.ce").exits(4).says(&["$cores", "sandpit policy grant developer '$cores'"]);
    }
}

#[test]
fn a_mistake_in_the_policy_builds_nothing() {
    let console = console!();
    console.write("pure.ce", "print(1)");
    for (policy, said) in [
        ("[developer\n", "policy.toml:1"),
        ("[developer]\ngrnat = []", "did you mean `grant`"),
        ("[develop]\n", "did you mean `developer`"),
        ("[mod]\ngrant = [\"$scren\"]", "did you mean `$screen`"),
        ("[mod.named.a]\nliteral_start = true", "did you mean `literal_starts`"),
        ("[cart]\nonly_through = { \"$nte\" = \"x\" }", "no endowment `$nte`"),
        ("[cart]\nonly_through = { \"$net\" = \"x\" }", "64 hexadecimal digits"),
        ("[cart]\ngrant = [\"$net:example.org\"]", "takes no scope"),
        ("[cart]\ngrant = [\"$fs:delete\"]", "`read` or `write`"),
        ("[cart]\nform = \"fast\"", "`mach`"),
        ("[cart]\nmax_memory = \"lots\"", "256 MiB"),
        ("[cart]\norigin = \"bundled\"", "only a named entry"),
    ] {
        console.write("home/policy.toml", policy).run("run pure.ce").exits(3).prints("").says(&[said]);
    }
}

#[test]
fn a_named_entry_is_for_one_package_from_one_origin() {
    let console = console!();
    console.game("arena", "", "print($env.get(\"NONE\"))").game("other", "", "print($env.get(\"NONE\"))");
    console.add_policy("[cart.named.arena]\ngrant = [\"$env\"]");
    console.ok("play arena");
    console.run("play other").exits(4);
    console.add_policy("origin = \"key:00\"").run("play arena").exits(4);
}

#[test]
fn old_builds_keep_their_verdict_but_play_asks_again() {
    let console = console!();
    console.game("arena", "", "print($cores > 0)");
    let (hash, as_cart) = (console.ok("build arena").stdout, console.ok("build arena --as cart").stdout);
    assert_ne!(hash, as_cart);
    console.write("home/policy.toml", "");
    console.ok("build arena").prints(&hash);
    console.ok("run arena").prints("true\n");
    console.run("check arena").exits(4);
    console.ok("build arena --as cart").prints(&as_cart);

    console.run("play arena").exits(4);
    console.run("build arena --as cart").exits(4);
    console.run("build arena --rebuild").exits(4);
    console.run("run arena").exits(4);
    console.write("home/policy.toml", "not a policy at all");
    console.ok(&format!("start {hash}")).prints("true\n");
}

#[test]
fn an_edit_asks_again_and_undoing_it_finds_the_old_verdict() {
    let console = console!();
    console.write("one.ce", "print($cores > 0)").ok("run one.ce");
    console.write("home/policy.toml", "").write("one.ce", "print($cores > 1)").run("run one.ce").exits(4);
    console.write("one.ce", "print($cores > 0)").ok("run one.ce");
}

#[test]
fn a_started_program_is_in_the_closure_and_an_unused_file_is_not() {
    let console = console!();
    console
        .game("arena", "", "$start(null, \"worker\")")
        .write("arena/worker.ce", "")
        .write("arena/unused.ce", "print($net)");
    console.ok("check arena --as cart");
    console
        .write("arena/worker.ce", "print($net)")
        .run("check arena --as cart")
        .exits(4)
        .says(&["main.ce -> worker.ce"]);
}

#[test]
fn literal_starts_refuses_every_other_mention_of_start() {
    let console = console!();
    console.write("worker.ce", "").write("main.ce", "$start(null, \"worker\")").ok("check main.ce --as mod");
    assert_eq!(console.json("check main.ce")["admits_guest_code"], false);
    for source in ["def s = $start\ns(null, \"worker\")", "$start(null, \"work\" + text(\"er\"))", "apply($start, [])"]
    {
        console.write("main.ce", source).run("check main.ce --as mod").exits(4).says(&["literal_starts", "main.ce:1"]);
        assert_eq!(console.json("check main.ce --as cart")["admits_guest_code"], true);
    }
}

#[test]
fn a_computed_name_starts_a_guest_or_says_why_not() {
    let console = console!();
    console.game("arena", "", COMPUTED).write("arena/tame.ce", "print(\"tame\", $cores > 0)\n$stop()");
    console.write("arena/wild.ce", "\nprint($env.get(\"HOME\"))").write("arena/broken.ce", "def = 1");
    console.ok("run arena -- tame").shows(&["tame true", "greet", "stop"]);
    console.ok("run arena -- wild").shows(&["disrupt", "wild.ce:2", "$env", "guest role"]);
    console.ok("run arena -- broken").shows(&["disrupt", "broken.ce:1"]);
}

#[test]
fn a_guest_is_cut_down_to_what_its_starter_holds() {
    let console = console!();
    console.game("arena", "", COMPUTED);
    console.write("arena/guest.ce", "try { print($env.get(\"NONE\")) } disruption (e) { print(e.kind, e.capability) }");
    console.ok("policy grant guest env");
    console.ok("run arena -- guest").shows(&["null\n"]);
    console.ok("play arena -- guest").shows(&["capability $env\n"]);
}

#[test]
fn only_through_grants_an_endowment_to_one_module_by_its_hash() {
    let console = console!();
    let gatekeeper = "return {get: () => $env.get(\"NONE\")}";
    console.game("arena", "", "print(use(\"keeper\").get())").write("arena/keeper.cm", gatekeeper);
    console.run("play arena").exits(4);
    console.add_policy(&format!(
        "[cart.named.arena]\nonly_through = {{ \"$env\" = \"{}\" }}",
        Hash::of(gatekeeper.as_bytes())
    ));
    console.ok("play arena").prints("null\n");
    console
        .write("arena/main.ce", "use(\"keeper\")\n$env.get(\"A\")")
        .run("play arena")
        .exits(4)
        .says(&["only_through", "main.ce:2"]);
    console
        .write("arena/main.ce", "use(\"keeper\")")
        .write("arena/keeper.cm", format!("{gatekeeper} "))
        .run("play arena")
        .exits(4);
}

#[test]
fn deny_c_names_the_importing_unit_and_a_dependency_needs_native_at_every_step() {
    let console = console!();
    let depend = |on: &str, grant: &str| format!("[dependencies]\n{on} = {{ path = \"../{on}\", grant = [{grant}] }}");
    console
        .library("leaf", "[native]\nfast = \"libfast.so\"", "\nreturn use(\"native:fast\")")
        .write("leaf/libfast.so", "not loaded");
    console.library("middle", &depend("leaf", "\"native\""), "return use(\"leaf\")");
    console.game("arena", &depend("middle", "\"*\""), "use(\"middle\")");
    console.run("check arena").exits(4).says(&["\"native\" in its grant at every step"]);
    console.game("arena", &depend("middle", "\"native\""), "use(\"middle\")").ok("pack arena -o arena.cart");
    let checked = console.json("check arena");
    assert_eq!((&checked["ok"], &checked["native_providers"]), (&json!(true), &json!(["fast"])));
    assert_eq!(checked["units"][2]["native_providers"], json!(["fast"]));
    console.run("check arena.cart").exits(4).says(&[
        "deny_c",
        "leaf/main.cm:2",
        "main.ce -> middle/main.cm -> leaf/main.cm",
    ]);
    console.ok("policy grant cart native");
    console.ok("check arena.cart");
}

#[test]
fn limits_form_and_clearance_come_from_the_role_and_then_the_named_entry() {
    let console = console!();
    console.game("arena", "", "var n = 0\nwhile (n < 100000) n++\nprint(n)").ok("play arena").prints("100000\n");
    console.ok("policy show cart").shows(&["native", "10000000000", "1073741824", "public"]);
    console.ok("policy show developer").shows(&["unlimited", "4294967296", "private", "deny_c          false"]);
    console.ok("policy show mod").shows(&["native", "250000000", "134217728", "deny_c          true"]);
    console.add_policy(
        "[cart.named.arena]\nmax_steps = 1000\nmax_memory = \"2 MiB\"\nform = \"mach\"\nclearance = \"private\"",
    );
    console.ok("policy show cart --name arena").shows(&["mach", "2097152", "private"]);
    console.run("play arena").exits(1).says(&["steps"]);
}

#[test]
fn a_games_allow_is_a_ceiling_on_top_of_the_policy() {
    let console = console!();
    console.game("arena", "[mods]\nallow = [\"$game\", \"$net\"]", FRAMES).modification("probe", "");
    console.play("arena --mod probe").exits(0).prints("probe\n");
    console
        .write("probe/main.ce", "print($clock)")
        .play("arena --mod probe")
        .exits(4)
        .says(&["arena does not allow", "$clock"]);
    console.run("check probe --game arena").exits(4);
    console.ok("check probe");
    console.write("probe/main.ce", "print($net)").play("arena --mod probe").exits(4).says(&["policy does not grant"]);
}

#[test]
fn check_gives_claims_by_unit_warnings_and_refusals_as_json_and_runs_nothing() {
    let console = console!();
    console.game("arena", "capabilities = [\"$clock\", \"$exec\"]", "def unused = 1\nprint(use(\"m\"), $clock)");
    console.write("arena/m.cm", "return {net: $net}");
    let checked = console.json("check arena --as cart");
    assert_eq!((&checked["verdict"], &checked["claims"]), (&json!("refused"), &json!(["$clock", "$net"])));
    assert_eq!((&checked["units"][1]["path"], &checked["units"][1]["claims"]), (&json!("m.cm"), &json!(["$net"])));
    assert_eq!((&checked["refusals"][0]["file"], &checked["refusals"][0]["line"]), (&json!("m.cm"), &json!(1)));
    let warnings = checked["warnings"].to_string();
    assert!(["never used", "claims $net", "lists $exec"].iter().all(|part| warnings.contains(part)), "{warnings}");
    let hash = console.ok("build arena").stdout;
    assert_eq!(console.json(&format!("inspect {hash}"))["claims"], checked["claims"]);
}

#[test]
fn a_refusal_names_each_place_once_however_many_instances_have_it() {
    let console = console!();
    let dependencies =
        "[dependencies]\na = { path = 'lib', grant = ['$env'] }\nb = { path = 'lib', grant = ['$env', '$net'] }";
    console.game("arena", dependencies, "use('a'); use('b')");
    console.write("arena/lib/pit.toml", "package = 'lib'").write("arena/lib/main.cm", "return $env");
    assert!(!console.run("check arena --as cart").exits(4).stderr.contains("also at"));
    console.game("arena", "[dependencies]\nwrap = '../wrap'", "").run("test arena").exits(3).says(&["--as developer"]);
}

#[test]
fn the_policy_takes_steps_in_powers_of_ten_and_shows_how_an_image_is_accepted() {
    let console = console!();
    assert!(
        console
            .write("home/policy.toml", "[cart]\nmax_steps = 1e9")
            .ok("policy show cart")
            .stdout
            .contains(" 1000000000")
    );
    console.write("home/policy.toml", "[cart]\nmax_steps = 1.5").run("policy show").exits(3).says(&["whole number"]);
    console.write("home/policy.toml", "[cart]\naccept_images = ['a']").run("policy show").exits(3).says(&["{ hash = "]);
}
