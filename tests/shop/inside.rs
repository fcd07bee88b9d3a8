//! The gate's rules for `$inside`, each with a case that it allows and one that it refuses; and sealed games.

use crate::{FRAMES, Packages, Shows, installed};
use sandpit_test_support::{Console, console};

const FOES: &str = "def ARMOR = 1\nvar mercy = 0\nfunction strike(amount) { return amount - ARMOR - mercy }
def Foe = {hurt() {}}\nreturn {strike, Foe, hit: strike}";
const ARENA: &str = "def foes = use(\"rules/foes\")\n$frame({update() { print(foes.strike(5)) }})";
const DOUBLE: &str = "$inside.hook(\"rules/foes:strike\", next => next() * 2)";
const MOD: &str = "[mod]\ngame = \"arena\"";

/// The game `arena` with more of a manifest and a program, and its mod `pry`.
fn arena(manifest: &str, source: &str) -> Console {
    let console = console!();
    console.game("arena", manifest, &format!("{ARENA}\n{source}")).write("arena/rules/foes.cm", FOES);
    console.game("pry", MOD, DOUBLE);
    console
}

fn granted(manifest: &str, source: &str) -> Console {
    let console = arena(manifest, source);
    console.ok("policy grant mod $inside");
    console
}

#[test]
fn it_is_not_in_the_default_policy_and_the_prompt_says_what_it_means() {
    let console = arena("", "");
    console.ok("pack arena -o arena.cart");
    console.ok("pack pry -o pry.cart");
    console.ok("install arena.cart");
    let words = "change anything in this game, its saves included, and nothing else";
    console.play("arena --mod pry").exits(4).says(&["pry asks for $inside", words, "--name pry '$inside'"]);
    console.run("install pry.cart").exits(4).says(&[words]);
    console.ok("install pry.cart --grant $inside");
    console.play("arena").exits(0).prints("8\n").is_quiet();
    console.ok("policy revoke mod --name pry $inside");
    console.play("arena").exits(0).prints("4\n").says(&["pry is left out"]);
}

#[test]
fn a_game_can_refuse_it() {
    for manifest in ["[mods]\ninside = true", "[mods]\nallow = [\"$inside\"]"] {
        granted(manifest, "").play("./arena --mod pry").exits(0).prints("8\n");
    }
    for (manifest, why) in [
        ("[mods]\ninside = false", "in `inside` under [mods]"),
        ("[mods]\ninside = false\nallow = [\"$inside\"]", "in `inside` under [mods]"),
        ("[mods]\nallow = [\"$game\"]", "in `allow` under [mods]"),
        ("sealed = true", "arena is sealed"),
    ] {
        let console = granted(manifest, "");
        console.play("./arena --mod pry").exits(4).says(&["pry asks for $inside", why]);
        console.run("check pry --game arena").exits(4).says(&[why]);
        console.ok("install arena");
        console.run("install pry --grant $inside").exits(4).says(&[why]);
    }
}

#[test]
fn an_unknown_name_is_a_build_error_with_a_suggestion() {
    let console = granted("", "$start(null, \"worker\")");
    console.ok("check pry").says(&["arena is not installed, so the names that $inside is given are not checked"]);
    console.write("arena/worker.ce", "function think() {}\nthink()").ok("install arena");
    let view = "def foes = $inside.view(\"rules/foes\")\n";
    for (source, message, help) in [
        ("$inside.hook(\"rules/foes:strik\", print)", "no function `strik` in `rules/foes`", "`rules/foes:strike`?"),
        ("$inside.hook(\"rules/foes:hurt\", print)", "no function `hurt`", "`rules/foes:Foe.hurt`?"),
        ("$inside.hook(\"rules/foes:hit\", print)", "no function `hit`", "`rules/foes:strike`?"),
        ("$inside.hook(\"main:strike\", print)", "no function `strike` in `main`", "`rules/foes:strike`?"),
        ("$inside.hook(\"foes:strike\", print)", "arena has no file `foes`", "`rules/foes`?"),
        ("$inside.view(\"main.ce\")", "no file `main.ce`", "`main`?"),
        ("$inside.view(\"nowhere\")", "no file `nowhere`", "sandpit doc arena"),
        ("$inside.hook(\"worker:think\", print)", "only in another actor", "pry/main.ce:1:14"),
        ("$inside.hook(\"strike\", print)", "a file, a colon and a function", "$game.hook"),
        ("def name = \"main\"\n$inside.view(name)", "with a text literal", "pry/main.ce:2:1"),
        ("[$inside][0].view(\"main\")", "called directly", "pry/main.ce:1:2"),
        (&format!("{view}print(foes.mercyy)"), "no `mercyy` at the top of `rules/foes`", "`mercy`?"),
        (&format!("{view}def {{armor}} = foes"), "no `armor`", "`ARMOR`?"),
        (&format!("{view}foes.ARMOR = 0"), "not a `var`", "pry/main.ce:2:6"),
        (&format!("{view}foes.strike = print"), "not a `var`", "$inside.hook(\"rules/foes:strike\""),
    ] {
        console.write("pry/main.ce", source);
        for command in ["build pry", "check pry", "install pry", "play arena --headless --frames 1 --mod pry"] {
            console.run(command).exits(3).says(&[message]).says(&[help.trim_start_matches("pry/")]);
        }
    }
    console.write("pry/main.ce", format!("{view}if (foes.newer) print(1)\nfoes.mercy = 4"));
    console.play("arena --mod pry").exits(0).prints("0\n");
}

#[test]
fn an_update_of_the_game_leaves_the_mod_out_and_says_why() {
    let console = granted("", "");
    console.ok("install arena");
    console.ok("install pry");
    console.play("arena").exits(0).prints("8\n");
    let renamed = FOES
        .replace("function strike", "function strike_foe")
        .replace("{strike,", "{strike: strike_foe,")
        .replace("hit: strike", "");
    console.versioned("arena", "2.0.0", "").write("arena/rules/foes.cm", renamed);
    let why = "arena has no function `strike` in `rules/foes`; did you mean `rules/foes:strike_foe`?";
    let update = console.ok("install arena");
    assert!((update.stdout + &update.stderr).contains(why));
    console.play("arena").exits(0).prints("4\n").says(&["the mod pry is left out", "pry/main.ce:1:14", why]);
    console.ok("mod explain arena").shows(&[why]);
}

#[test]
fn the_mod_must_hold_every_outside_grant_and_scope_of_the_games() {
    for (held, mention, too_little, enough) in [
        ("$net", "$net", "$env", "$net"),
        ("$inspect", "$inspect", "$trace", "$inspect"),
        ("$fs:read:/levels/all", "$fs", "$fs:read:/levels/all/one", "$fs:read:/levels"),
        ("$fs:write:/levels", "$fs", "$fs:read:/levels", "$fs:write"),
        ("$fs:read", "$fs", "$fs:read:/levels", "$fs"),
        ("$fs:read:./levels", "$fs", "$fs", "$fs:read:./levels"),
    ] {
        let console = granted("", &format!("def held = {mention}"));
        console.ok(&format!("policy grant cart {held}"));
        console.ok(&format!("policy grant mod {too_little}"));
        let lacking = format!("it lacks {}", held.trim_end_matches("./levels"));
        console.play("./arena --mod pry").exits(4).says(&[
            "pry asks for $inside",
            &lacking,
            "sandpit policy grant mod",
        ]);
        console.run("check pry --game arena").exits(4).says(&[&lacking]);
        console.ok(&format!("policy grant mod {enough}"));
        console.play("./arena --mod pry").exits(0).prints("8\n");
    }
}

#[test]
fn only_what_the_closure_holds_counts_and_all_of_it_does() {
    let console = granted("[dependencies]\nscores = { path = \"scores\", grant = [\"$net\"] }", "use(\"scores\")");
    console.ok("policy grant cart $net $env");
    console.write("arena/scores/pit.toml", "package = \"scores\"\nversion = \"1.0.0\"");
    console.write("arena/scores/main.cm", "return {}").play("./arena --mod pry").exits(0);
    console
        .write("arena/scores/main.cm", "return {net: $net}")
        .play("./arena --mod pry")
        .exits(4)
        .says(&["it lacks $net\n"]);

    let console = granted("", "def compile = $compile");
    console.ok("policy grant cart $net");
    console.play("./arena --mod pry").exits(0);
    console.ok("policy grant guest $net");
    console.play("./arena --mod pry").exits(4).says(&["it lacks $net\n"]);
}

#[test]
fn an_installed_mod_is_asked_for_the_games_grants_and_left_out_when_the_game_gains_one() {
    let console = arena("", "def held = [$net]");
    console.ok("install arena --grant $net");
    console.run("install pry --grant $inside").exits(4).says(&["it lacks $net"]);
    console.ok("install pry --grant $inside --grant $net");
    console.play("arena").exits(0).prints("8\n");
    console.game("arena", "", &format!("{ARENA}\ndef held = [$net, $env]")).ok("install arena --grant $env");
    console.play("arena").exits(0).prints("4\n").says(&["pry is left out", "it lacks $env"]);
}

#[test]
fn it_must_hold_the_clearance_too() {
    let console = granted("", "def held = $net");
    console.add_policy(
        "[cart.named.arena]\ngrant = [\"$net\"]\nclearance = \"private\"\n[mod.named.pry]\ngrant = [\"$net\"]",
    );
    console.play("./arena --mod pry").exits(4).says(&["the clearance \"private\"", "[mod.named.pry]"]);
    console.add_policy("clearance = \"private\"").play("./arena --mod pry").exits(0).prints("8\n");
}

#[test]
fn and_be_allowed_native_code_if_the_game_has_a_provider() {
    let console = granted("[native]\nfast = \"fast.so\"", "def later = () => use(\"native:fast\")");
    console.write("arena/fast.so", "never loaded");
    console.run("check pry --game arena").exits(4).says(&["it lacks native"]);
    console.ok("policy grant mod native");
    console.ok("check pry --game arena");
}

#[test]
fn a_grant_does_not_count_through_a_gatekeeper_above_the_games_allow_or_for_a_dependency() {
    let with_net = |manifest| {
        let console = granted(manifest, "def held = $net");
        console.ok("policy grant cart $net");
        console
    };
    let console = with_net("");
    console.add_policy(&format!("[mod.named.pry]\nonly_through = {{ \"$net\" = \"blake2:{}\" }}", "0".repeat(64)));
    console.play("./arena --mod pry").exits(4).says(&["it lacks $net"]);

    let console = with_net("[mods]\nallow = [\"$inside\"]");
    console.ok("policy grant mod $net");
    console.play("./arena --mod pry").exits(4).says(&["arena does not allow its mods $net"]);

    let console = with_net("");
    console.library("tool", "", &format!("{DOUBLE}\nreturn {{}}")).ok("policy grant mod $net");
    let using = |grant| format!("[dependencies]\ntool = {{ path = \"tool\", grant = {grant} }}\n{MOD}");
    std::fs::rename(console.path("tool"), console.path("pry/tool")).unwrap();
    console.game("pry", &using("[\"$inside\"]"), "use(\"tool\")");
    console.play("./arena --mod pry").exits(4).says(&[
        "tool asks for $inside",
        "main.ce -> tool/main.cm",
        "every step",
    ]);
    console
        .game("pry", &using("[\"$inside\", \"$net\"]"), "use(\"tool\")")
        .play("./arena --mod pry")
        .exits(0)
        .prints("8\n");
}

#[test]
fn a_mods_tests_run_inside_its_game_under_the_same_rules() {
    let console = granted("", "");
    let test =
        "def test = use(\"test\")\nreturn {test_doubles() { test.equal($inside.view(\"rules/foes\").strike(2), 2) }}";
    console.write("pry/tests/double.cm", test).ok("test pry --game arena");
    console.versioned("arena", "1.0.0", "[mods]\ninside = false");
    assert!(console.run("test pry --game arena").says(&["pry asks for $inside"]).status != Some(0));
}

#[test]
fn explain_shows_who_reaches_what_and_where_they_clash() {
    let console = granted("", "");
    let assigns = "\n$inside.view(\"rules/foes\").mercy = 1";
    console.game("pry", MOD, &format!("{DOUBLE}{assigns}")).game("stack", MOD, DOUBLE);
    console.game("usurp", MOD, &format!("$inside.hook(\"rules/foes:strike\", next => 0){assigns}"));
    console.play("./arena --mod pry --mod stack").exits(0).prints("12\n").is_quiet();
    let clashes = [
        "usurp replaces rules/foes:strike after pry, whose wrapper of it then never runs",
        "usurp assigns rules/foes:mercy after pry, which assigns it too",
    ];
    console.play("./arena --mod pry --mod usurp").exits(0).prints("0\n").says(&clashes);
    let explained = console.ok("mod explain ./arena --mod pry --mod usurp").shows(&clashes);
    explained.shows(&[
        "rules/foes:strike(amount)  wrapped by pry, then replaced by usurp",
        "viewed by pry, then viewed by usurp",
    ]);
}

#[test]
fn a_sealed_game_says_so_wherever_a_mod_for_it_turns_up() {
    let console = console!();
    let sealed = "pond is sealed, and takes no mods";
    console.game("lily", "[mod]\ngame = \"pond\"", "print(1)");
    for command in
        ["new fresh --mod pond", "check lily", "build lily", "test lily", "install lily", "play pond --mod lily"]
    {
        console.run(command).exits(3).says(&[sealed]);
    }
    assert!(installed(&console).is_empty() && !console.path("fresh").exists());
    console.ok("mod explain pond").shows(&[sealed]);
    console.ok("pack lily -o lily.cart").says(&[sealed]);
}

#[test]
fn a_game_that_comes_to_be_sealed_leaves_its_mods_out_aloud() {
    let console = console!();
    console.game("arena", "", FRAMES).modification("extra", "").ok("install arena");
    console.ok("install extra");
    console.play("arena").exits(0).prints("extra\n");
    console.ok("pack arena -o arena.cart --sealed");
    let sealed = "the mod extra is left out: arena is sealed, and takes no mods";
    let update = console.ok("install arena.cart --replace");
    assert!((update.stdout + &update.stderr).contains(sealed));
    console.play("arena").exits(0).prints("").says(&[sealed]);
}
