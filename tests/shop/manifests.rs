//! `pit.toml` as people write it, rightly and wrongly.

use crate::{Packages, Shows};
use sandpit_devices::input::Actions;
use sandpit_test_support::console;

#[test]
fn a_mistake_names_its_line_and_its_cause() {
    let console = console!();
    for (rest, line, said) in [
        ("[dependancies]", 3, "did you mean `dependencies`"),
        ("[screen]\nwidth = 1281", 4, "from 1 to 1280"),
        ("[screen]\nwidth = \"64\"", 4, "expected a whole number"),
        ("title =\u{a0}\"Arena\"", 3, "a no-break space"),
        ("title = “Arena”", 3, "a curly quote"),
        ("[screen]\nheigth = 10", 4, "did you mean `height`"),
        ("[screen]\npalette = [\"red\"]", 4, "#rrggbb"),
        ("[mod]\ngame = \"arena\"\nrequire = {}", 5, "did you mean `requires`"),
        ("[mod]\napi = \"^1\"", 3, "missing key `game`"),
        ("[settings.speed]\ntype = \"integer\"\ndefault = 9\nmax = 5", 5, "a whole number of at most 5"),
        ("[settings.mode]\ntype = \"choice\"", 3, "`choices`"),
        ("[settings.mode]\ntype = \"choice\"\nchoices = [true]", 5, "a text or a number"),
        ("[mods]\napi = \"1\"", 4, "three numbers"),
        ("[input]\ndash = true", 4, "a text or a list of texts"),
        ("[input]\ndash = { key = \"Q\" }", 4, "did you mean `keys`"),
        ("[input]\ndash = \"NoSuchKey\"", 4, "NoSuchKey"),
        ("[dependencies]\nwrap = { path = \"a\", git = \"b\" }", 4, "unclear where `wrap` comes from"),
        ("[dependencies]\nwrap = { path = \"a\", grants = [] }", 4, "did you mean `grant`"),
        ("[dependencies]\nwrap = \"../nowhere\"", 4, "../nowhere has no pit.toml"),
    ] {
        console.game("arena", rest, "").run("check arena").exits(3).says(&[&format!("arena/pit.toml:{line}:"), said]);
    }
    let room = Actions::LIMIT - Actions::BUILT_IN.len();
    for (count, status) in [(room, 0), (room + 1, 3)] {
        let actions: String = (0..count).map(|n| format!("act{n} = []\n")).collect();
        console.game("arena", &format!("[input]\n{actions}"), "").run("check arena").exits(status);
    }
    console.write("arena/pit.toml", "package = \"My Game\"").run("check arena").exits(3).says(&["try \"my-game\""]);
    console.versioned("arena", "1.0", "").run("check arena").exits(3).says(&["three numbers"]);
    console
        .write("arena/pit.toml", b"package = \"a\"\ntitle = \"\xe9\"")
        .run("check arena")
        .exits(3)
        .says(&["pit.toml:2", "UTF-8"]);
}

#[test]
fn a_manifest_from_windows_and_a_key_of_somebody_elses_are_fine() {
    let console = console!();
    console.library("wrap", "", "return 1").write("arena/main.ce", "print(use(\"wrap\"), $screen.width)");
    console.write("arena/pit.toml", "\u{feff}package = \"arena\"\r\n[screen]\r\nwidth = 64\r\n[dependencies]\r\nwrap = '..\\wrap'\r\n[my-editor]\r\n");
    console.ok("run arena").prints("1 64\n");
    console.ok("check arena").says(&["unknown key `my-editor`"]);
}

#[test]
fn a_packages_text_cannot_steer_the_terminal() {
    let console = console!();
    console
        .game("arena", "title = \"A\\u001b[2J\\u009b\\nB\"\ndescription = \"\\u001b]0;x\\u0007\"", "")
        .ok("pack arena -o arena.cart");
    for command in ["install arena.cart", "inspect arena.cart", "inspect arena.cart --json", "list", "list --json"] {
        let outcome = console.ok(command).shows(&["arena"]);
        assert!(
            !(outcome.stdout + &outcome.stderr).contains(|letter: char| letter.is_control() && letter != '\n'),
            "{command}"
        );
    }
}

#[test]
fn what_is_not_a_game_says_what_it_is() {
    let console = console!();
    console
        .library("wrap", "", "return 1")
        .modification("hud", "")
        .write("notes.txt", "hello")
        .write("empty/notes.txt", "");
    console.run("run wrap").exits(3).says(&["no program to start"]);
    console.run("install wrap").exits(3).says(&["is a library"]);
    console.run("run hud").exits(3).says(&["sandpit play arena --mod hud"]);
    console.run("run notes.txt").exits(3).says(&["not a .ce program"]);
    console.run("run empty").exits(3).says(&["no pit.toml"]);
    console.run("run missing.ce").exits(3).says(&["missing.ce"]);
    console.run("play mooth").exits(3).says(&["did you mean `moth`"]);
}
