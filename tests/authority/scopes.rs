//! No path leaves its scope, and no stranger reaches the console's own files.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use proptest::prelude::*;
use sandpit_test_support::{Console, console};

use crate::{Scenes, few_cases, lines};

/// `data` is the scope. It has links that stay inside and links that lead to `secret`.
fn scene() -> Console {
    let console = console!();
    console.write("data/file", "public").write("data/sub/file", "public");
    console.write("secret/file", "hidden").write("data-old/file", "hidden");
    for (link, target) in
        [("inside", "sub"), ("out", "../secret"), ("leak", "../secret/file"), ("dangling", "../secret/new")]
    {
        symlink(target, console.path("data").join(link)).unwrap();
    }
    symlink(console.path("secret"), console.path("data/absolute")).unwrap();
    console
}

fn assert_untouched(console: &Console) {
    assert_eq!(console.path("secret").read_dir().unwrap().count(), 1);
    assert_eq!(console.read("secret/file"), b"hidden");
}

#[test]
fn dots_lookalikes_and_links_do_not_leave_a_scope() {
    let source = r#"in_turn(array(["file", "sub/../file", "inside/file", "../secret/file", "../data-old/file", "out/file", "leak", "absolute/file"],
      path => () => $fs.read("data/" + path)))"#;
    scene().play(&["$fs:read:../data"], source).exits(0).prints(&("public\n".repeat(3) + &"capability\n".repeat(5)));
}

#[test]
fn a_refusal_names_the_path_and_the_scope() {
    let source = r#"try { $fs.write("secret/file", "x") } disruption (e) {
      print(e.kind, e.capability, e.package, ends_with(e.path, "/secret/file"), ends_with(e.message, $fs.folder("write")))
    }"#;
    scene().play(&["$fs:write:../data"], source).exits(0).prints("capability $fs:write game true true\n");
}

#[test]
fn glob_copy_and_rename_are_checked_at_each_end() {
    let console = scene();
    let source = r#"in_turn([
      () => $fs.glob("data/**/file"), () => $fs.glob("*/file"), () => $fs.glob("data/out/*"),
      () => $fs.copy("data/file", "new/copy"), () => $fs.copy("new/copy", "new/again"), () => $fs.copy("data/file", "data/copy"),
      () => $fs.rename("new/copy", "new/moved"), () => $fs.rename("data/file", "new/file"), () => $fs.rename("new/moved", "secret/x"),
    ])"#;
    let (found, no) = (r#"["data/file","data/sub/file"]"#, "capability");
    console
        .play(&["$fs:read:../data", "$fs:write:../new"], source)
        .prints(&lines(&[found, no, no, "true", no, no, "true", no, no]));
    assert_untouched(&console);
}

#[test]
fn narrowing_to_a_link_does_not_follow_it_out() {
    let source = r#"in_turn(array(["inside", "out"], link => () => narrow($fs, {scope: "data/" + link}).read(`data/${link}/file`)))
      attempt(() => is_function(narrow($fs, {scope: "data/file"}).read("data/file")))"#;
    scene().play(&["$fs:read:../data"], source).exits(0).prints("true\npublic\ncapability\n");
}

#[test]
fn a_link_swapped_in_during_the_call_does_not_either() {
    let (console, is_over) = (scene(), AtomicBool::new(false));
    let source = r#"def seen = {}
      function again(left) { $fs.read("data/swap/file")(text => { seen[text ?? "refused"] = true; if (left > 0) again(left - 1); else print(seen.hidden) }) }
      again(2000)"#;
    let outcome = std::thread::scope(|threads| {
        threads.spawn(|| {
            for name in ["sub", "out"].iter().cycle().take_while(|_| !is_over.load(Ordering::Relaxed)) {
                std::fs::rename(console.path("data").join(name), console.path("data/swap")).unwrap();
                std::thread::yield_now();
                std::fs::rename(console.path("data/swap"), console.path("data").join(name)).unwrap();
            }
        });
        let outcome = console.play(&["$fs:read:../data"], source);
        is_over.store(true, Ordering::Relaxed);
        outcome
    });
    outcome.exits(0).prints("null\n");
}

#[test]
fn a_pipe_is_never_opened() {
    let console = console!();
    assert!(Command::new("mkfifo").arg(console.path("pipe")).status().unwrap().success());
    console
        .develop("in_turn([() => $fs.read(\"pipe\"), () => $fs.write(\"pipe\", \"x\")])")
        .exits(0)
        .prints("io\nio\n");
}

#[test]
fn only_the_developer_reaches_the_consoles_own_files() {
    let console = console!();
    console.write("home/keys/mine", "key").write("home/saves/other/1.save", "save").write("home/later/mine", "");
    symlink("home/keys", console.path("shortcut")).unwrap();
    symlink("home/saves/planted", console.path("dangling")).unwrap();
    let source = r#"in_turn([
      () => $fs.write("home/files/score.txt", "9"), () => $fs.glob("home/{keys,saves,files,later}/**"),
      () => $fs.read("home/later/mine"), () => $fs.write("home/later.toml", ""),
      () => $fs.read("home/policy.toml"), () => $fs.append("home/policy.toml", ""), () => $fs.read("shortcut/mine"),
      () => $fs.list("home/store"), () => $fs.remove("home/saves/other/1.save"), () => $fs.write("dangling", ""),
      () => $fs.rename("home", "elsewhere"), () => $fs.copy("home/keys/mine", "stolen"),
    ])"#;
    let allowed = "true\n[\"home/files/score.txt\"]\n".to_owned();
    console.play(&["$fs"], source).exits(0).prints(&(allowed + &"capability\n".repeat(10)));
    std::fs::remove_file(console.path("home/policy.toml")).unwrap();
    console.develop("$fs.read(\"home/keys/mine\")(print)").exits(0).prints("key\n");
}

#[test]
fn only_a_scope_in_the_home_opens_it_and_none_opens_the_consoles_own_files() {
    let source = r#"in_turn(array(["overlay/score", "saves/score"], path => () => $fs.write("home/" + path, "9")))"#;
    for (scope, overlay) in [("./overlay", "true"), (".", "true"), ("..", "capability"), ("./saves", "capability")] {
        console!().play(&[&format!("$fs:write:{scope}")], source).exits(0).prints(&lines(&[overlay, "capability"]));
    }
}

#[test]
fn a_scope_of_the_whole_home_reaches_no_state_runtime_or_password() {
    let own =
        ["states/other/1.state", "runtimes/sandpit", "online.toml", "projects.json", "trash/a", "languages/de.toml"];
    let console = console!();
    for path in own {
        console.write(&format!("home/{path}"), "");
    }
    let source =
        format!(r#"in_turn(array(array({own:?}, ["screenshots/a"]), path => () => $fs.write("home/" + path, "9")))"#);
    console.play(&["$fs:write:."], &source).exits(0).prints(&("capability\n".repeat(own.len()) + "true\n"));
}

#[test]
fn a_scope_in_the_home_holds_beside_a_wider_grant_and_opens_no_more() {
    let source = r#"in_turn(array(["home/overlay/a", "home/other/a", "a"], path => () => $fs.write(path, "9")))"#;
    for wider in ["$fs:write", "$fs:write:.."] {
        let outcome = console!().play(&[wider, "$fs:write:./overlay"], source);
        outcome.exits(0).prints(&lines(&["true", "capability", "true"]));
    }
}

#[test]
fn a_scope_that_a_stranger_chose_does_not_open_the_home() {
    let console = console!();
    console.write("home/overlay/score", "9").write("home/files/score", "1");
    let source =
        r#"in_turn(array(["home", "home/overlay"], scope => () => narrow($fs, {scope}).read("home/overlay/score")))"#;
    console.play(&["$fs"], source).exits(0).prints("capability\ncapability\n");
    console.play(&["$fs:read:."], source).exits(0).prints("9\n9\n");
    console.play(&["$fs"], r#"narrow($fs, {scope: "home/files"}).read("home/files/score")(print)"#).prints("1\n");

    console
        .write("game/reader/pit.toml", "package = 'reader'")
        .write("game/reader/main.cm", "return path => $fs.read(path)");
    let manifest = "[dependencies]\nreader = { path = 'reader', grant = ['$fs:read:../home/overlay'] }";
    console.game(manifest, r#"in_turn([() => use("reader")("home/overlay/score")])"#);
    for (grant, printed) in [("$fs", "capability\n"), ("$fs:read:.", "9\n")] {
        console.cart_policy(&[grant], "").run("play ./game").exits(0).prints(printed);
    }
}

#[test]
fn the_consoles_files_are_guarded_where_a_player_has_linked_them() {
    let console = console!();
    console.write("dotfiles/policy", "").write("cloud/1.save", "save").write("home/saves/.keep", "");
    symlink("../dotfiles/policy", console.path("home/policy.toml")).unwrap();
    symlink("../../cloud", console.path("home/saves/other")).unwrap();
    let source = r#"in_turn([
      () => $fs.append("home/policy.toml", ""), () => $fs.append("dotfiles/policy", ""), () => $fs.rename("dotfiles", "moved"),
      () => $fs.read("home/saves/other/1.save"), () => $fs.write("dotfiles/notes", ""),
    ])"#;
    console.play(&["$fs"], source).exits(0).prints(&("capability\n".repeat(4) + "true\n"));
}

#[test]
fn the_consoles_files_are_guarded_under_any_name() {
    let console = console!();
    console.write("home/library-notes", "kept").write("data/file", "public");
    std::fs::hard_link(console.path("home/library-notes"), console.path("data/alias")).unwrap();
    let source =
        r#"in_turn([() => $fs.read("data/file"), () => $fs.read("data/alias"), () => $fs.write("data/alias", "x")])"#;
    console.play(&["$fs"], source).exits(0).prints(&lines(&["public", "capability", "capability"]));
    assert_eq!(console.read("home/library-notes"), b"kept");
}

#[test]
fn everything_that_the_console_keeps_in_its_home_is_out_of_reach() {
    let console = console!();
    for line in ["new fresh", "pack fresh -o fresh.cart", "install fresh.cart", "play fresh --headless --frames 2"] {
        console.run(line).exits(0);
    }
    let source =
        r#"$fs.list("home")(names => in_turn(array(names, name => () => $fs.rename("home/" + name, "taken"))))"#;
    let outcome = console.play(&["$fs"], source).exits(0);
    assert!(
        outcome.stdout.lines().count() >= 4 && outcome.stdout.lines().all(|line| line == "capability"),
        "{outcome:?}"
    );
}

fn path() -> impl Strategy<Value = String> {
    let parts = ["..", ".", "data", "secret", "sub", "inside", "out", "leak", "absolute", "dangling", "file", "new"];
    // Even a path that did escape would stay in the scratch folder.
    let climbs_once_at_most = |parts: &Vec<&str>| parts.iter().filter(|part| **part == "..").count() < 2;
    let parts =
        prop::collection::vec(prop::sample::select(parts.to_vec()), 1..4).prop_filter("too high", climbs_once_at_most);
    parts.prop_map(|parts| format!("data/{}", parts.join("/")))
}

fn request() -> impl Strategy<Value = String> {
    (0..8usize, path(), path()).prop_map(|(call, first, second)| match call {
        0..3 => format!("() => $fs.{}({first:?})", ["read", "read", "remove"][call]),
        3 => format!("() => $fs.write({first:?}, \"changed\")"),
        4 => format!("() => $fs.append({first:?}, \"changed\")"),
        5 => format!("() => $fs.copy({first:?}, {second:?})"),
        _ => format!("() => $fs.rename({first:?}, {second:?})"),
    })
}

proptest! {
    #![proptest_config(few_cases(12))]

    #[test]
    fn no_requests_reach_beyond_the_scope(requests in prop::collection::vec(request(), 150)) {
        let console = scene();
        let outcome = console.play(&["$fs:read:../data", "$fs:write:../data"], &format!("in_turn([{}])", requests.join(",")));
        prop_assert_eq!(outcome.stdout.lines().count(), requests.len(), "{:?}", outcome);
        prop_assert!(!outcome.stdout.contains("hidden"));
        prop_assert_eq!(console.path("").read_dir().unwrap().count(), 5);
        assert_untouched(&console);
    }
}
