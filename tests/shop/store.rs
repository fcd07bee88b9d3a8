//! The store redoes only what changed, and survives damage, being killed and being shared.

use crate::{Packages, Shows, installed};
use sandpit_test_support::{Console, Outcome, console};
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant, SystemTime};

fn arena(console: &Console) {
    console.game("arena", "", "print(use(\"a\"), use(\"b\"), $assets.data(\"one\"), $assets.data(\"two\"))");
    console
        .write("arena/a.cm", "return 1")
        .write("arena/b.cm", "return 2")
        .write("arena/assets/one.json", "3")
        .write("arena/assets/two.json", "4");
}

fn files(console: &Console, part: &str) -> Vec<PathBuf> {
    fs::read_dir(console.path(&format!("home/store/{part}"))).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_rebuild_redoes_only_what_changed_and_gives_what_a_fresh_build_does() {
    let console = console!();
    arena(&console);
    let first = console.ok("build arena -v").says(&["compiled 3 files, imported 2 assets; linked"]).stdout;
    console.ok("build ./arena/ -v").prints(&first).says(&["compiled 0 files, imported 0 assets; already"]);
    console.write("arena/b.cm", "return 5").ok("build arena -v").says(&["compiled 1 file, imported 0 assets"]);
    let last = console
        .write("arena/assets/two.json", "6")
        .ok("build arena -v")
        .says(&["compiled 0 files, imported 1 asset;"])
        .stdout;
    console.as_user("fresh", "build arena").exits(0).prints(&last);
    console.ok("run arena").prints("1 5 3 6\n");
    console.ok(&format!("start {first}")).prints("1 2 3 4\n");
}

#[test]
fn an_edit_that_keeps_a_files_size_and_date_is_still_seen() {
    let console = console!();
    arena(&console);
    let set_date = || {
        fs::File::options()
            .write(true)
            .open(console.path("arena/assets/one.json"))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
    };
    set_date().unwrap();
    std::thread::sleep(Duration::from_millis(30));
    console.ok("run arena").prints("1 2 3 4\n");
    console.write("arena/assets/one.json", "9");
    set_date().unwrap();
    console.ok("run arena").prints("1 2 9 4\n");
}

#[test]
fn the_optimizer_switch_is_in_the_key() {
    let console = console!();
    console.write("one.ce", "def twice = n => n * 2\nprint(twice(2 + 3))");
    let plain = Outcome::of(console.command().env("SANDPIT_OPTIMIZE", "0").args(["build", "one.ce"])).exits(0).stdout;
    assert_ne!(console.ok("build one.ce").stdout, plain);
    console.ok(&format!("start {plain}")).prints("10\n");
}

#[test]
fn whatever_is_damaged_the_next_start_works() {
    let console = console!();
    arena(&console);
    console.ok("run arena");
    for part in ["objects", "catalog", "memos"] {
        for cut in [false, true] {
            for file in files(&console, part) {
                let mut bytes = fs::read(&file).unwrap();
                let middle = bytes.len() / 2;
                if cut {
                    bytes.truncate(middle)
                } else {
                    bytes[middle] ^= 1
                }
                fs::write(file, bytes).unwrap();
            }
            console.ok("run arena").prints("1 2 3 4\n");
        }
    }
}

#[test]
fn verify_finds_damage_and_repair_fetches_an_installed_package_again() {
    let console = console!();
    arena(&console);
    console.ok("install arena");
    console.ok("store verify").shows(&["sound"]);
    let damage = || files(&console, "objects").iter().for_each(|file| fs::write(file, "damaged").unwrap());
    damage();
    console.run("store verify").exits(3).says(&["is damaged", "installed package arena"]);
    console.ok("store repair");
    console.ok("store verify");
    console.ok("play arena").prints("1 2 3 4\n");
    fs::remove_dir_all(console.path("arena")).unwrap();
    damage();
    console.run("play arena").exits(3).says(&["store repair"]);
    console.run("store repair").exits(3).says(&["sandpit install"]);
}

#[test]
fn collecting_evicts_only_what_nothing_refers_to() {
    let console = console!();
    arena(&console);
    console.game("other", "", "print(1)").ok("install other");
    console.ok("install arena");
    let hash = console.write("one.ce", "print(1)").ok("build one.ce").stdout;
    console.ok("store collect").shows(&["evicted 0 objects"]);
    console.ok("remove other");
    console.write("home/store/objects/.unfinished-left", "by a console that was killed");
    console.ok("store collect").shows(&["evicted 2 objects"]);
    console.ok(&format!("start {hash}"));
    console.ok("store collect --all").shows(&["holds 1 object "]);
    console.run(&format!("start {hash}")).exits(3);
    console.ok("play arena").prints("1 2 3 4\n");
}

#[test]
fn builds_that_have_gone_unused_are_evicted_without_being_asked() {
    let console = console!();
    let old = console.write("one.ce", "print(1)").ok("build one.ce").stdout;
    for file in
        [files(&console, "objects"), files(&console, "catalog"), vec![console.path("home/store/lock-v1")]].concat()
    {
        fs::File::options()
            .write(true)
            .open(file)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(40 * 86_400))
            .unwrap();
    }
    console.write("one.ce", "print(2)").ok("run one.ce").prints("2\n");
    console.run(&format!("start {old}")).exits(3);
}

#[test]
fn consoles_that_share_a_home_lose_nothing_of_each_others() {
    let console = console!();
    arena(&console);
    let names: Vec<String> = (0..6).map(|n| format!("mod-{n}")).collect();
    names.iter().for_each(|name| _ = console.modification(name, ""));
    std::thread::scope(|scope| {
        for name in &names {
            scope.spawn(|| console.ok(&format!("install {} --grant env", *name)));
            scope.spawn(|| console.ok("run arena --no-mods").prints("1 2 3 4\n"));
            scope.spawn(|| console.run("store collect --all"));
        }
    });
    assert_eq!(installed(&console).len(), names.len());
    assert_eq!(console.text("home/policy.toml").matches("grant = [\"$env\"]").count(), names.len());
    console.ok("store verify");
}

#[test]
fn being_killed_while_installing_leaves_the_old_version_or_the_new() {
    let console = console!();
    let version = |n: u32| {
        console.game("arena", "", &format!("print({n})")).write("arena/assets/bulk.bin", vec![n as u8; 400_000])
    };
    version(0);
    let started = Instant::now();
    console.ok("install arena");
    let (whole, mut playing) = (started.elapsed(), "0\n".to_owned());
    for n in 1..=16 {
        version(n);
        let mut installing = console.command().args(["install", "arena"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole * n / 14);
        installing.kill().unwrap();
        installing.wait().unwrap();
        let now = console.ok("play arena").stdout;
        assert!(now == playing || now == format!("{n}\n"), "{now}");
        playing = now;
    }
    console.ok("store verify");
}

#[test]
fn a_home_that_cannot_be_written_says_so() {
    let console = console!();
    console.write("one.ce", "print(1)").write("file", "");
    console.as_user("file/home", "run one.ce").exits(0).prints("1\n").says(&["cannot", "file/home"]);
    console.as_user("file/home", "build one.ce").exits(3).prints("").says(&["cannot", "file/home"]);
}
