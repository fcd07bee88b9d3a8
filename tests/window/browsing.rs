//! Browsing, updating, mending and sharing mods: by pad, and then in a real window.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{PAINTER, installed, probe};
use crate::host::Host;
use crate::pads::Player;
use sandpit_test_support::{Console, Outcome};
use std::net::TcpListener;

const LILAC: u32 = 0xc080ff;
/// From the shelf, where it comes after a row of bundled games.
const OPEN_PROBE: &str = "down south";

/// Publishes "NAME VERSION", a mod of the probe with a cover, in `site`.
fn release(console: &Console, release: &str, table: &str, program: &str) {
    let (name, version) = release.split_once(' ').unwrap();
    let manifest =
        format!("package = \"{name}\"\nversion = \"{version}\"\nauthors = [\"Ada\"]\n[mod]\ngame = \"probe\"\n{table}");
    console
        .write("work/pit.toml", manifest)
        .write("work/main.ce", program)
        .write("work/CHANGELOG.md", format!("New in {version}"));
    image::RgbImage::from_pixel(16, 9, [0xc0, 0x80, 0xff].into()).save(console.path("work/cover.png")).unwrap();
    for line in [&format!("pack work -o site/{name}-{version}.cart"), "publish site"] {
        Outcome::of(console.command().env("SANDPIT_HOME", console.path("author")).args(line.split(' '))).exits(0);
    }
}

fn listed(console: &Console) -> String {
    console.run("list").exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_suggested_index_is_agreed_to_and_a_mod_comes_with_its_requirement_in_one_prompt() {
    let console = probe();
    release(&console, "a-hud 1.0.0", "requires = { spy = \"^1\" }", "$net");
    release(&console, "spy 1.0.0", "", "$env");
    release(&console, "later 1.0.0", "api = \"^2\"", "");
    let host = Host::serving(console.path("site"));
    let manifest = String::from_utf8(console.read("probe/pit.toml")).unwrap();
    console
        .write("probe/pit.toml", format!("{manifest}[mods]\nindex = \"{}\"", host.address))
        .run("install probe")
        .exits(0);

    let mut player = Player::at(&console.path("home"), None);
    player.taps(OPEN_PROBE).chooses("Browse for mods").chooses("Probe suggests an index").sees("Add this index?");
    assert_eq!(host.requests(), 0);
    player
        .taps("right south")
        .sees("Browse: 3 found")
        .reads("Suits Probe")
        .reads("Not for your Probe")
        .reads("1.0.0 by Ada");
    player.chooses("a-hud").reads("Needs spy ^1").chooses("Changelog").reads("New in 1.0.0").taps("east");
    player
        .chooses("Install")
        .sees("Install a-hud?")
        .reads("($net)")
        .reads("($env)")
        .reads("Install spy 1.0.0, for a-hud");
    player.taps("right south").sees("a-hud").reads("Installed");
    assert!(listed(&console).contains("granted $env") && listed(&console).contains("granted $net"));

    player.taps("east").chooses("later").chooses("Install").sees("They do not go together").reads("needs api ^2");
    player.taps("south east").chooses("Search").chooses("q").taps("down down down right right right south");
    player.sees("Browse: 0 found").reads("Nothing was found").lights("q");
    player.taps("right right south").sees("Indexes").chooses("Remove").taps("right south east");
    player.sees("Browse: 0 found").reads("You have no index yet");
}

#[test]
fn the_library_shows_updates_and_a_kept_version_is_gone_back_to() {
    let console = installed(&[]);
    release(&console, "base 1.0.0", "", "");
    release(&console, "hud 1.0.0", "requires = { base = \"^1\" }", "");
    console.run("install site#hud").exits(0);
    release(&console, "base 2.0.0", "", "");
    release(&console, "hud 1.1.0", "requires = { base = \"^1\" }", "$env");

    let mut player = Player::at(&console.path("home"), None);
    player.reads("2 updates").taps("up south").sees("Updates").reads("hud 1.1.0 requires base ^1");
    player.chooses("hud").sees("Upgrade hud?").reads("IT NOW ASKS").reads("1.0.0 to 1.1.0").reads("New in 1.1.0");
    player.taps("right south").sees("Updates").reads("There is nothing that can be updated");
    assert!(listed(&console).contains("hud 1.1.0"));

    let mut player = Player::at(&console.path("home"), Some("probe"));
    player.taps("home").chooses("Mods").lights("hud").taps("right south").chooses("Versions").chooses("1.0.0");
    player.sees("Downgrade hud?").taps("right south").sees("Versions").chooses("Pinned at 1.0.0").reads("Pin at 1.0.0");
    assert!(listed(&console).contains("hud 1.0.0") && !listed(&console).contains("pinned"));
}

#[test]
fn a_mod_that_cannot_load_shows_before_play_and_a_button_mends_it() {
    let console = installed(&[]);
    release(&console, "base 1.0.0", "", "");
    release(&console, "hud 1.0.0", "requires = { base = \"^1\" }", "");
    console.run("install site#hud --alone").exits(0);

    let mut player = Player::at(&console.path("home"), None);
    player.reads("1 mod cannot load").taps(OPEN_PROBE).chooses("Mods").reads("It needs base, which is not installed");
    player.chooses("Get what hud needs").sees("Mend hud?").taps("right south").sees("Mods");
    player.chooses("base").reads("It needs base, which is switched off").chooses("Switch on base");
    assert!(!listed(&console).contains("cannot load") && !listed(&console).contains("probe, disabled"));
    console.run("mod disable base hud").exits(0);
    player.taps("east").chooses("Mods").chooses("hud").reads("Also switched on base");
}

#[test]
fn a_dropped_set_becomes_the_active_one_and_a_dropped_index_is_browsed() {
    let (sender, friend) = (installed(&[("painter", PAINTER)]), installed(&[("own", "")]));
    sender.run("mod profile save probe green").exits(0);
    sender.run("mod profile export probe green -o set").exits(0);
    let mut player = Player::at(&friend.path("home"), None);
    player.console.drop_file(&sender.path("set"));
    player
        .sees("Use the set green?")
        .reads("Install painter 1.0.0")
        .reads("Switch off own")
        .taps("right south")
        .sees("Library");
    assert!(listed(&friend).contains("own 1.0.0 mod of probe, disabled") && listed(&friend).contains("painter"));

    release(&sender, "one 1.0.0", "", "");
    release(&sender, "two 1.0.0", "", "");
    player.console.drop_file(&sender.path("site"));
    player.sees("Browse: 2 found").chooses("Add to your indexes").taps("right south").sees("Browse: 2 found");
    assert!(friend.run("search two").stdout.contains("two 1.0.0"));
}

#[test]
fn hosts_that_are_silent_or_broken_hold_up_nothing_and_only_covers_in_sight_are_fetched() {
    let console = installed(&[]);
    let listing = |at| {
        format!(
            r#"{{"package": "m{at:04}", "version": "1.0.0", "game": "probe", "cover": "junk.png", "hash": "blake2:{at:064}"}}"#
        )
    };
    let listings: Vec<_> = (0..2000).map(listing).collect();
    console
        .write("site/index.json", format!(r#"{{"format": 1, "packages": [{}]}}"#, listings.join(",")))
        .write("site/junk.png", "?");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let (broken, good) = (Host::answering("200 OK\r\n\r\n<html>"), Host::serving(console.path("site")));
    for (name, address) in [
        ("silent", format!("http://{}", silent.local_addr().unwrap())),
        ("broken", broken.address),
        ("good", good.address.clone()),
    ] {
        console.run(&format!("mount add {name} {address} --allow locators")).exits(0);
    }

    let mut player = Player::at(&console.path("home"), None);
    player
        .taps("up right right south")
        .sees("Browse: 2000 found")
        .reads("Waiting for silent")
        .reads("The mount broken");
    player.lights("m0009").taps("right").reads("m0010").taps("east").reads("m0000");
    assert!(good.requests() < 30, "{}", good.requests());
    player.taps("east").sees("Library");
}

#[test]
fn in_a_window_an_index_is_added_searched_and_installed_from_and_the_set_is_shared() {
    let console = installed(&[]);
    release(&console, "green-corner 1.0.0", "", PAINTER);
    release(&console, "other 1.0.0", "", "");
    let host = Host::serving(console.path("site"));
    let desktop = Desktop::open(&console, ROOMY, "");
    desktop
        .sees("Library")
        .keys("Up Right Right Return")
        .sees("Browse")
        .keys("Down Return")
        .sees("The index's address");
    desktop
        .write(&format!("{}\n", host.address))
        .sees("Browse: 2 found")
        .wait("a cover shows", || desktop.has_colour(LILAC));
    desktop.write("green corner").sees("Browse: 1 found").keys("Return").sees("green-corner");
    desktop.keys("Return").sees("Install green-corner?").keys("Right Return").sees("green-corner");
    drop(desktop);

    console.run("mod profile save probe mine").exits(0);
    let desktop = Desktop::open(&console, ROOMY, "play probe");
    desktop
        .shows(10, 10, crate::fixtures::GREEN)
        .keys("Escape Down Return")
        .sees("Mods")
        .keys("Down Down Return")
        .sees("Profiles");
    desktop.keys("Right Return").sees("Write the set to").keys("Return").sees("Profiles");
    console.run("install probe-mine.modset").exits(0);
}
