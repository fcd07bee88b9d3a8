//! Exported games run with nothing installed, and the player carries nothing that it should not.

use crate::{FRAMES, Packages};
use sandpit_cart::{Cart, Section};
use sandpit_test_support::{Console, Outcome, console, repository};
use std::path::Path;
use std::process::Command;

/// Runs an export on a machine that has nothing of ours.
pub fn launch(console: &Console, executable: &str, line: &str) -> Outcome {
    let mut command = Command::new(console.path(executable));
    command
        .env_clear()
        .env("SANDPIT_HOME", console.path("elsewhere"))
        .args(["--headless", "--frames", "1"])
        .args(line.split_whitespace());
    // Another test's thread may have forked while a file here was open for writing, which keeps it busy for a moment.
    while command.output().is_err_and(|error| error.kind() == std::io::ErrorKind::ExecutableFileBusy) {}
    Outcome::of(&mut command)
}

fn cargo(line: &str) -> Outcome {
    let mut cargo = Command::new(env!("CARGO"));
    if line.starts_with("tree") {
        // With this set to `workspace`, the tree of one package lists them all.
        cargo.env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION");
    }
    Outcome::of(cargo.current_dir(repository("")).args(line.split(' '))).exits(0)
}

/// Testing the whole workspace builds the player, but testing this package alone does not.
fn build_player() {
    let console = Path::new(env!("CARGO_BIN_EXE_sandpit"));
    let release = if console.parent().unwrap().ends_with("release") { " --release" } else { "" };
    if !console.with_file_name(format!("sandpit-player{}", std::env::consts::EXE_SUFFIX)).exists() {
        cargo(&format!("build -p sandpit-player{release}"));
    }
}

fn arena(console: &Console) {
    console.library("wrap", "", "return 1").write("arena/assets/foes.json", "{\"bat\": 2}");
    console.game(
        "arena",
        "[dependencies]\nwrap = \"../wrap\"",
        &format!("print(use(\"wrap\"), $assets.data(\"foes\").bat, $env.get(\"NONE\"), $args){FRAMES}"),
    );
}

#[test]
fn a_sealed_export_runs_on_the_player_under_its_authors_decision() {
    let console = console!();
    build_player();
    arena(&console);
    console.modification("hud", "").ok("pack hud -o out/mods/hud.cart");
    console.ok("export arena -o out/game --sealed");
    console.write("elsewhere/policy.toml", "");
    launch(&console, "out/game", "-- a").exits(0).prints("1 2 null [\"a\"]\n");
    assert!(!console.path("elsewhere/store").exists());
    console.run("export arena -o refused --sealed --as cart").exits(3);
    console
        .write("arena/main.ce", "print($inspect)")
        .run("export arena -o refused --sealed")
        .exits(4)
        .says(&["sealed"]);

    // The player is asked to boot an unsealed realization, and then one for another engine.
    console.write("arena/main.ce", "print(1)").ok("export arena -o wrong --runtime out/game");
    launch(&console, "wrong", "").exits(3).prints("").says(&["console profile"]);
    let mut stale = console.read("out/game");
    let offset = u64::from_le_bytes(stale[stale.len() - 16..][..8].try_into().unwrap());
    stale[offset as usize + 16] ^= 1;
    console.write("wrong", stale);
    launch(&console, "wrong", "").exits(3).prints("").says(&["another version of the console"]);
}

#[test]
fn a_sealed_export_carries_a_native_image_of_its_own_or_one_that_the_policy_accepts() {
    let console = console!();
    build_player();
    let image_in = |file| {
        let cart = Cart::open(sandpit_floor::appended(&console.read(file).into()).unwrap()).unwrap();
        cart.only(Section::Native).ok().map(|image| image.to_vec())
    };
    let source = "function sum(n) { var total = 0; for (var i = 0; i < n; i++) total += i % 7; return total }";
    console.game("arena", "", &format!("{source}\n$frame({{update() {{ print(sum(2000)) }}}})"));
    let exported = console.ok("export arena -o own --sealed --save-image image").stdout;
    let image = console.read("image");
    assert!(image.len() > 200 && !exported.contains("5995"), "it compiles the loop, and rehearses in silence");
    assert_eq!(image_in("own"), Some(image));
    launch(&console, "own", "").exits(0).prints("5995\n");
    console.ok("export arena -o plain --sealed --no-image");
    assert_eq!(image_in("plain"), None);
    console.run("export arena -o open --image image").exits(2);

    let refused = console.run("export arena -o ready --sealed --image image").exits(4).stderr;
    let accepting = &refused[refused.find("accept_images = ").unwrap()..];
    console
        .write("home/policy.toml", format!("[developer]\ngrant = [\"*\"]\n{accepting}"))
        .ok("export arena -o ready --sealed --image image");
    assert_eq!(console.read("ready"), console.read("own"));
    console
        .write("home/policy.toml", "[developer]\ngrant = [\"*\"]\nform = \"mach\"")
        .ok("export arena -o mach --sealed");
    assert_eq!(image_in("mach"), None);
}

#[test]
fn an_unsealed_export_takes_the_mods_beside_it_under_the_players_policy() {
    let console = console!();
    arena(&console);
    console.ok("export arena -o out/game");
    console.modification("hud", "").ok("pack hud -o out/mods/hud.cart");
    console
        .write("out/mods/buff/pit.toml", "package = \"buff\"\n[mod]\ngame = \"arena\"")
        .write("out/mods/buff/patch/foes.json", "{\"bat\": 3}");
    console
        .write("out/mods/spy/pit.toml", "package = \"spy\"\n[mod]\ngame = \"arena\"")
        .write("out/mods/spy/main.ce", "print($net)");
    launch(&console, "out/game", "").exits(0).prints("1 3 null []\nhud\n").says(&["spy is left out", "$net"]);
    launch(&console, "out/game", "--no-mods").exits(0).prints("1 2 null []\n");
    console
        .write("notes.txt", "hello")
        .run("export arena -o other --runtime notes.txt")
        .exits(3)
        .says(&["not an executable"]);
    console.run("export hud -o other").exits(3);
}

#[test]
#[cfg(unix)]
fn an_exports_relative_scopes_start_beside_it_and_tell_nothing_of_its_author() {
    let console = console!();
    build_player();
    let logger = "$fs.write(`${$fs.folder('write')}/log`, 'hi')()\nreturn $fs.folder('read')";
    let dependencies = "[dependencies]\nlogger = { path = '../logger', grant = ['fs:write:./logs', 'fs:read:/maps'] }";
    console.library("logger", "", logger).game("arena", dependencies, "print(use('logger'), $fs.folder('write'))");
    let author = console.path("").canonicalize().unwrap().display().to_string();
    let grants = format!("'$fs:read', '$fs:write:./scores', '$fs:write:{author}/arena'");
    console.write("home/policy.toml", format!("[developer]\ngrant = [{grants}]"));
    for (folder, flags) in [("open", ""), ("sealed", "--sealed --no-image")] {
        let game = format!("{folder}/deep/game");
        console.ok(&format!("export arena -o {game} {flags}"));
        let cart = sandpit_floor::appended(&console.read(&game).into()).unwrap();
        assert!(!cart.windows(author.len()).any(|bytes| bytes == author.as_bytes()));
        launch(&console, &game, "").exits(0).prints(&format!("/maps {author}/{folder}/deep/scores\n"));
        assert_eq!(console.text(&format!("{folder}/deep/logs/log")), "hi");
    }
}

#[test]
fn a_turn_that_never_ends_only_ends_the_rehearsal() {
    let console = console!();
    console.game("arena", "", &format!("def blob = use('blob')\nwhile (true) blob.make(1000000){FRAMES}"));
    console.write("runtime", &console.read(env!("CARGO_BIN_EXE_sandpit"))[..4096]);
    console.ok("export arena -o game --sealed --runtime runtime").says(&["rehearsal stopped early", "main.ce:2"]);
}

#[test]
fn the_player_links_no_compiler_shop_generator_loader_or_debugging_endowment() {
    let linked = |package: &str| cargo(&format!("tree --offline -p {package} -e normal --prefix none")).stdout;
    let (player, console) = (linked("sandpit-player"), linked("sandpit"));
    for power in [
        "sandpit-compiler",
        "sandpit-syntax",
        "sandpit-shop",
        "sandpit-native",
        "cranelift-codegen",
        "sandpit-providers",
        "sandpit-debugging",
    ] {
        assert!(console.contains(&format!("{power} v")), "the console lacks {power}, so this test is out of date");
        assert!(!player.contains(&format!("{power} v")), "the player links {power}");
    }
    // Building both binaries at once unifies the features of the crates that they share, so ours that it links have none.
    let metadata: serde_json::Value =
        serde_json::from_str(&cargo("metadata --offline --no-deps --format-version 1").stdout).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        let is_shared = player.contains(&format!("{} v", package["name"].as_str().unwrap()));
        assert!(!is_shared || package["features"].as_object().unwrap().is_empty(), "{} has features", package["name"]);
    }
}

#[test]
fn an_export_has_a_carts_limits() {
    let console = console!();
    console.write("home/policy.toml", "[developer]\ngrant = [\"$frame\"]\n[cart]\nmax_steps = 1000000");
    console.game("spin", "", "$frame({update() { for (var i = 0; i < 1e7; i++) {} }})");
    console.ok("run spin --headless --frames 1");
    console.ok("export spin -o out/game");
    launch(&console, "out/game", "").exits(1).says(&["steps", "main.ce:1"]);
}
