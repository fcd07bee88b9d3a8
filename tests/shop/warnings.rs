//! Mistakes that stop nothing, and who is told of them.

use crate::{FRAMES, Packages, Shows};
use sandpit_test_support::console;

const DOUBTFUL: &str = "def unused = 1, list = [2, 1]\nsort(list)";

#[test]
fn an_author_sees_doubtful_code_at_every_run_and_a_player_never() {
    let console = console!();
    console.game("arena", "", &format!("{DOUBTFUL}{FRAMES}")).modification("hud", "").write("hud/main.ce", DOUBTFUL);
    for _ in 0..2 {
        let said = console.ok("run arena --headless --frames 1").says(&["makes a copy", "arena/main.ce:2"]).stderr;
        assert!(!said.contains("never used"), "{said}");
        let said = console.play("arena --mod hud").exits(0).says(&["hud/main.ce:2"]).stderr;
        assert!(!said.contains("arena/"), "{said}");
    }
    console.ok("check arena").says(&["makes a copy", "never used"]);
    console.ok("install hud");
    console.play("arena").exits(0).is_quiet();
}

#[test]
fn check_also_compiles_tests_and_what_nothing_imports() {
    let console = console!();
    console.game("arena", "", "use('rules')").write("arena/rules.cm", format!("{DOUBTFUL}\nreturn 1"));
    console.write("arena/tests/rules.cm", "use('rules')\nreturn {test_it() { $env.get('A') }}");
    console.write("arena/junk.cm", "def = =");
    let said = console.ok("check arena --as cart").says(&["arena/junk.cm:1", "nothing imports"]).stderr;
    assert!(!said.contains("error") && said.matches("makes a copy").count() == 1, "{said}");
    console.write("arena/tests/rules.cm", "return {test_it() { nonsense }}");
    console.run("check arena").exits(3).says(&["arena/tests/rules.cm:1", "nonsense"]).shows(&["broken"]);
    console.ok("check arena/main.ce");
}

#[test]
fn check_points_at_a_track_that_ends_early() {
    let console = console!();
    console.game("arena", "", "").write("arena/assets/song.mml", "$a = {c d} ; [c12]12 ; $a $a ;");
    console.ok("check arena").is_quiet();
    console.write("arena/assets/song.mml", "c d e f ;\nc d e");
    console.ok("check arena").says(&["lasts 3 quarter notes, and the longest 4", "arena/assets/song.mml:2:5"]);
}

#[test]
#[cfg(unix)]
fn a_file_that_is_shipped_through_a_link_is_named() {
    use std::os::unix::fs::symlink;
    let console = console!();
    console.game("arena", "", "use('far'); use('near')").write("arena/own.cm", "return 1");
    console.write("elsewhere.cm", "return 1").write("runtime", b"\x7fELF");
    symlink("../elsewhere.cm", console.path("arena/far.cm")).unwrap();
    symlink("own.cm", console.path("arena/near.cm")).unwrap();
    for line in ["pack arena -o arena.cart", "export arena -o game --runtime runtime --as developer"] {
        let said = console.ok(line).says(&["arena/far.cm leads out of the package", "elsewhere.cm"]).stderr;
        assert!(!said.contains("near.cm"), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_out_of_a_folder_that_a_mods_build_never_reads_does_no_harm() {
    let console = console!();
    console.game("arena", "", crate::FRAMES).modification("tidy", "").write("tidy/art/notes.txt", "");
    std::os::unix::fs::symlink(console.path("arena"), console.path("tidy/art/reference")).unwrap();
    console.ok("run arena --mod tidy --headless --frames 1").prints("tidy\n");
}

#[test]
fn advice_for_a_browser_keeps_all_but_its_commands() {
    let console = console!();
    console.game("hud", "[mod]\ngame = \"arena\"", "$env.get(\"A\")");
    console.modification("calm", "").write("calm/tests/all.cm", "return {test_nothing() {}}");
    console.game("far", "[dependencies]\nwrap = \"../wrap\"", "use(\"wrap\")").library("wrap", "", "return 1");
    for (line, kept) in [
        ("test calm", Some("install it")),
        ("play far --headless", Some("move it inside")),
        ("check hud", None),
        ("remove nothing", None),
    ] {
        let said = console.run(line).stderr;
        let help = said.lines().find_map(|line| Some(line.split_once("= help: ")?.1)).expect(&said);
        assert_eq!(sandpit_report::without_commands(help).as_deref(), kept, "{help}");
    }
    for plain in ["write `count - 1`, or `count--`; `--` starts no comment", "at sandpit (main.ce:1)\nat main.ce:2"] {
        assert_eq!(sandpit_report::without_commands(plain).as_deref(), Some(plain));
    }
}
