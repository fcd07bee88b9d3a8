//! A console that is killed as it writes, or whose disk is full or read-only, loses nothing and can still play.

use crate::{FRAMES, Packages, installed};
use sandpit_test_support::{Console, Outcome, console};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

const COUNTER: &str = "$save.set('n', ($save.get('n') ?? 0) + 1)\nprint($save.get('n'), length($assets.data('bulk')))";

/// A write that would take a file past `blocks` of 512 bytes fails part of the way, as it does on a full disk.
fn with_room(console: &Console, blocks: u32, line: &str) -> Outcome {
    console.limited(&format!("trap '' XFSZ; ulimit -f {blocks}"), line)
}

/// The same write kills the console, which makes the moment of its death the same each time.
fn killed_at(console: &Console, blocks: u32, line: &str) -> Outcome {
    console.limited(&format!("ulimit -c 0; ulimit -f {blocks}"), line)
}

fn everything_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    [folder.to_owned()].into_iter().chain(entries.flat_map(|path| everything_in(&path))).collect()
}

/// The files outside the store that hold anything, unfinished ones among them.
fn contents(console: &Console) -> BTreeMap<PathBuf, Vec<u8>> {
    let files =
        everything_in(&console.path("")).into_iter().filter(|path| !path.starts_with(console.path("home/store")));
    files.filter_map(|path| Some((path.clone(), fs::read(path).ok().filter(|bytes| !bytes.is_empty())?))).collect()
}

fn is_unfinished(path: &Path) -> bool {
    path.file_name().unwrap().to_string_lossy().starts_with(".unfinished-")
}

fn arena(console: &Console, bulk: usize) -> &Console {
    console.game("arena", "", &format!("{COUNTER}{FRAMES}"));
    console.write("arena/assets/bulk.json", format!("\"{}\"", "a".repeat(bulk)))
}

#[test]
fn a_command_that_runs_out_of_room_or_is_killed_changes_nothing_and_then_works() {
    let console = console!();
    arena(&console, 3000).modification("hud", "").write("runtime", b"\x7fELF");
    console.as_user("other", "key export other.key").exits(0);
    for (bulk, line) in [
        (3000, "key show"),
        (3000, "key import other.key"),
        (3000, "key export backup.key"),
        (3000, "install arena"),
        (3000, "install hud --grant $env"),
        (3000, "pack arena -o out/arena.cart"),
        (3000, "export arena -o out/game --runtime runtime"),
        (4000, "update arena"),
        (4000, "pack arena -o out/arena.cart"),
        (4000, "export arena -o out/game --runtime runtime"),
        (4000, "publish out"),
        (4000, "policy grant cart $env"),
        (4000, "pin arena"),
        (4000, "unpin arena"),
        (4000, "doc hud -o out/hud.html"),
        (4000, "mod profile save arena mine"),
        (4000, "mod profile export arena mine -o out/mine.mods"),
        (4000, "mod disable hud"),
        (4000, "mod profile import out/mine.mods"),
        (4000, "mod disable hud"),
        (4000, "mount add out out"),
        (4000, "remove hud"),
    ] {
        arena(&console, bulk).ok("policy show");
        let before = contents(&console);
        // The smallest files fail at once, and the rest part of the way through.
        let blocks = u32::from(!["key", "mount"].iter().any(|command| line.starts_with(command)));
        for blocks in 0..=blocks {
            with_room(&console, blocks, line).exits(3).says(&["cannot", "too large"]);
            assert!(contents(&console) == before, "{line} with {blocks} blocks");
        }
        assert_eq!(killed_at(&console, blocks, line).status, None, "{line}");
        assert!(contents(&console).into_iter().filter(|(path, _)| !is_unfinished(path)).eq(before), "{line}");
        console.ok(line);
        assert!(!contents(&console).keys().any(|path| is_unfinished(path)), "{line} leaves half a file behind");
    }
    console.ok("store verify");
    console.play("arena").exits(0).prints("1 4000\n");
}

#[test]
fn a_library_that_cannot_be_written_takes_its_grants_back() {
    let console = console!();
    console.game("arena", &format!("description = \"{}\"", "\\u0001".repeat(100)), "").ok("install arena");
    let library = console.text("home/library.json").replace("\\u0001", &"a".repeat(1000));
    console.write("home/library.json", library).modification("hud", "");
    let before = contents(&console);
    with_room(&console, 100, "install hud --grant $env").exits(3).says(&["library.json"]);
    assert!(contents(&console) == before);
}

#[test]
fn a_full_disk_still_plays_and_says_what_it_cannot_keep() {
    let console = console!();
    arena(&console, 300_000).modification("hud", "").ok("install arena");
    console.ok("install hud");
    console.play("arena").prints("1 300000\nhud\n");
    console.ok("store collect --all");
    let play = "play arena --headless --frames 1";
    with_room(&console, 0, play).exits(0).prints("2 300000\nhud\n").says(&["built again", "could not be saved"]);
    with_room(&console, 400, play).exits(0).prints("2 300000\nhud\n").says(&["built again"]);
    with_room(&console, 0, "build arena").exits(3).prints("");
    console.play("arena").prints("3 300000\nhud\n");
    console.ok("store verify");
}

#[test]
fn a_replay_or_a_new_package_that_does_not_fit_leaves_things_as_they_were() {
    let console = console!();
    console
        .game("arena", "", FRAMES)
        .ok("run arena --headless --frames 1 --record run --screenshot shot --stats stats");
    let before = contents(&console);
    let line = "run arena --headless --frames 2 --record run --screenshot shot --stats stats";
    with_room(&console, 0, line).exits(3).says(&["cannot write run", "cannot write shot", "cannot write stats"]);
    with_room(&console, 1, "new fresh").exits(3);
    with_room(&console, 4, "new fresh --template platformer").exits(3);
    assert!(contents(&console) == before);
    console.ok("new fresh");
}

#[test]
fn a_state_that_does_not_fit_or_is_cut_off_leaves_the_last_one() {
    let console = console!();
    console.game("arena", "", "var n = 0; $frame({update() { print(++n) }})");
    let line = "run arena --headless --frames 1 --save-state state";
    console.ok(line);
    let line = &format!("{line} --load-state state");
    with_room(&console, 1, line).exits(3).says(&["cannot write state"]);
    assert_eq!(killed_at(&console, 1, line).status, None);
    console.ok(line).prints("2\n");
    assert!(!contents(&console).keys().any(|path| is_unfinished(path)));
}

#[test]
fn a_mending_that_runs_out_of_room_or_is_killed_changes_nothing_and_then_works() {
    let console = console!();
    arena(&console, 3).modification("base", "").modification("hud", "requires = { base = '1' }");
    for line in
        ["install arena", "pack base -o out/base.cart", "mount add out out --allow locators", "install hud --alone"]
    {
        console.ok(line);
    }
    let before = contents(&console);
    with_room(&console, 1, "mod mend hud").exits(3).says(&["cannot", "too large"]);
    assert_eq!(killed_at(&console, 1, "mod mend hud").status, None);
    assert!(contents(&console).into_iter().filter(|(path, _)| !is_unfinished(path)).eq(before));
    console.ok("mod mend hud");
    console.play("arena").prints("1 3\nbase\nhud\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_read_only_home_still_plays_and_says_that_nothing_is_saved() {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    let console = console!();
    arena(&console, 3).modification("hud", "").ok("install arena");
    console.ok("install hud");
    console.play("arena").prints("1 3\nhud\n");
    console.ok("store collect --all");
    let set_modes = |mode| {
        for path in everything_in(&console.path("")) {
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
        }
    };
    let run = |home: &str, line: &str| {
        // Root may write anywhere. Another user may not be able to reach the binary, so it is handed over open.
        let mut command = std::process::Command::new("/proc/self/fd/0");
        command.stdin(fs::File::open(env!("CARGO_BIN_EXE_sandpit")).unwrap());
        if console.path("").metadata().unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        Outcome::of(command.current_dir(console.path("")).env("SANDPIT_HOME", home).args(line.split(' ')))
    };
    set_modes(0o555);
    let played = run("home", "play arena --headless --frames 1");
    let homeless = run("nowhere", "play pond --headless --frames 1");
    let changes = ["remove hud", "policy grant cart $env", "key show", "install arena"].map(|line| run("home", line));
    set_modes(0o755);
    played.exits(0).prints("2 3\nhud\n").says(&["arena cannot be saved for now: cannot write in home/saves"]);
    homeless.exits(0).says(&["pond will be built again"]);
    changes.into_iter().for_each(|outcome| _ = outcome.exits(3).says(&["cannot write", "home/"]));
    assert_eq!(installed(&console).len(), 2);
    console.play("arena").prints("2 3\nhud\n");
}

#[test]
fn large_objects_that_were_written_over_are_built_or_fetched_again() {
    let console = console!();
    let filler = "a".repeat(300_000);
    let source = format!("print(search($assets.data('bulk'), 'b'), search('{filler}', 'b'))");
    arena(&console, filler.len()).write("arena/main.ce", source).ok("install arena");
    for object in everything_in(&console.path("home/store/objects")).iter().skip(1) {
        let damaged = fs::read(object).unwrap().chunks(64).fold(Vec::new(), |mut bytes, chunk| {
            bytes.extend(if *chunk == [b'a'; 64] { &[b'b'; 64] } else { chunk });
            bytes
        });
        fs::write(object, damaged).unwrap();
    }
    console.ok("play arena").prints("null null\n");
    console.ok("store verify");
}

#[test]
fn consoles_that_start_together_on_a_new_home_agree_on_one_key_and_one_cart() {
    let console = console!();
    arena(&console, 3);
    std::thread::scope(|scope| {
        for n in 0..4 {
            let console = &console;
            scope.spawn(move || console.ok(&format!("pack arena -o out/{n}.cart")));
            scope.spawn(move || console.ok("pack arena -o out/shared.cart"));
            scope.spawn(move || console.ok(&format!("policy grant mod --name mod-{n} $env")));
        }
    });
    assert!((0..4).all(|n| console.read(&format!("out/{n}.cart")) == console.read("out/shared.cart")));
    assert_eq!(console.text("home/policy.toml").matches("[mod.named.mod-").count(), 4);
}

#[test]
fn files_that_a_player_has_linked_stay_links_and_a_pipe_is_not_replaced() {
    let console = console!();
    arena(&console, 3).write("dotfiles/policy.toml", "").write("dotfiles/mounts.toml", "").write("home/.keep", "");
    for name in ["policy.toml", "mounts.toml"] {
        symlink(console.path("dotfiles").join(name), console.path("home").join(name)).unwrap();
    }
    console.ok("policy grant cart $env");
    console.ok("mount add own arena");
    assert!(
        console.text("dotfiles/policy.toml").contains("$env") && console.text("dotfiles/mounts.toml").contains("own")
    );
    Outcome::of(std::process::Command::new("mkfifo").arg(console.path("pipe"))).exits(0);
    console.run("pack arena -o pipe").exits(3).says(&["not an ordinary file"]);
}

#[test]
fn a_killed_removal_or_replacement_never_leaves_a_package_without_its_grants() {
    let filler = "a".repeat(60_000);
    for line in ["remove hud", "install other --replace"] {
        // The console dies at the first write of whichever file is the large one.
        for is_policy_large in [false, true] {
            let console = console!();
            console.game("arena", "description = \"filler\"", "").ok("install arena");
            console.modification("hud", "").write("other/pit.toml", console.read("hud/pit.toml"));
            console.write("hud/main.ce", "print($env.kind)").ok("install hud --grant $env");
            match is_policy_large {
                true => console.add_policy(&format!("# {filler}")),
                false => {
                    console.write("home/library.json", console.text("home/library.json").replace("filler", &filler))
                }
            };
            assert_eq!(killed_at(&console, 100, line).status, None);
            assert!(console.text("home/policy.toml").contains("[mod.named.hud]"), "{line}");
            assert_eq!(installed(&console).len(), if is_policy_large { 1 } else { 2 }, "{line}");
            if is_policy_large {
                console.run("install hud").exits(4).says(&["--grant '$env'"]);
            }
            console.ok(line);
            assert!(!console.text("home/policy.toml").contains("[mod.named.hud]"), "{line}");
        }
    }
}
