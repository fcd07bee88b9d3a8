//! Packages as they really arrive, and a home that is not as the console left it.

use crate::archives::{bytes, zip_of};
use crate::{FRAMES, Packages, Shows};
use sandpit_test_support::{Outcome, console};
use std::process::Command;

#[test]
fn a_damaged_library_stops_only_what_was_installed_and_is_left_as_it_is() {
    let console = console!();
    console.game("arena", "", "print('here')").game("duel", "", "").ok("install duel");
    for damaged in ["", "{\"format\": 1, \"pack", "\0\0\0\0"] {
        console.write("home/library.json", damaged);
        console.play("pond").exits(0).says(&["warning", "library.json"]);
        console.play("./arena").exits(0).prints("here\n");
        console.ok("run arena --headless --frames 1").prints("here\n");
        console.ok("check arena");
        console.ok("list").says(&["library.json"]).shows(&["pond"]);
        console.play("elsewhere").exits(3).says(&["the library cannot be read"]);
        console.run("install arena").exits(3).says(&["library.json"]);
        assert_eq!(console.text("home/library.json"), damaged);
    }
}

#[test]
fn install_warns_of_what_check_warns_of() {
    let console = console!();
    console.game("arena", "", FRAMES).ok("install arena");
    console
        .versioned("loud", "1.0.0", "[mod]\ngame = 'arena'")
        .write("loud/Main.ce", "")
        .write("loud/Replace/n.json", "2");
    let warnings = ["name it main.ce", "name it replace"];
    console.ok("check loud").says(&warnings);
    console.ok("install loud").says(&warnings);
    console.commit("loud").ok("install loud#HEAD --replace").says(&warnings);
    console.modification("tidy", "").ok("install tidy").is_quiet();
}

#[test]
fn a_cart_inside_a_zip_installs() {
    let console = console!();
    console.game("arena", "", "print(7)").ok("pack arena -o a.cart");
    let cart = console.read("a.cart");
    console.write("sent.zip", bytes(zip_of(&[("Arena 1.0/arena.CART", &cart), ("Arena 1.0/read me.txt", b"")])));
    console.ok("install sent.zip");
    console.ok("play sent.zip").prints("7\n");
    console.write("two.zip", bytes(zip_of(&[("a.cart", &cart), ("b.cart", &cart)])));
    console.run("install two.zip").exits(3).says(&["several carts", "b.cart"]);
}

#[test]
fn a_zip_that_cannot_be_read_says_what_to_do() {
    const LOCKED: (usize, u8) = (8, 1);
    const BZIP2: (usize, u8) = (10, 12);
    for ((field, value), said) in [(LOCKED, "password"), (BZIP2, "Deflate")] {
        let mut zip = bytes(zip_of(&[("pit.toml", b"package = 'arena'")]));
        let entry = zip.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
        zip[entry + field] = value;
        console!().write("a.zip", zip).run("install a.zip").exits(3).says(&["a.zip", said, "unzip it"]);
    }
}

#[test]
#[cfg(unix)]
fn a_link_matters_only_if_the_package_uses_it_and_it_leads_out() {
    let console = console!();
    console.game("arena", "", "print($assets.data('hp'), $assets.data('more/mp'))");
    console.write("arena/data/hp.json", "3").write("arena/data/mp.json", "4").write("arena/assets/notes.txt", "");
    console.write("outside/secret.json", "5");
    let link = |target, link| std::os::unix::fs::symlink(target, console.path(link)).unwrap();
    link("../outside", "arena/reference");
    link("../outside/secret.json", "arena/LICENSE");
    link("../data/hp.json", "arena/assets/hp.json");
    link("../data", "arena/assets/more");
    link("round", "arena/round");
    console.commit("arena");
    for source in ["arena#HEAD", "./arena"] {
        console.ok(&format!("install {source} --replace"));
        console.ok("play arena").prints("3 4\n");
    }
    link("../../outside/secret.json", "arena/assets/secret.json");
    console.commit("arena");
    for source in ["arena#HEAD", "./arena"] {
        console.run(&format!("install {source} --replace")).exits(3).says(&["secret.json", "symbolic link"]);
    }
}

#[test]
fn an_export_that_was_signed_loads_the_newer_of_two_mods_and_says_so() {
    let console = console!();
    console.game("arena", "", FRAMES).ok("export arena -o out/arena.exe");
    for (folder, version) in [("hud-1.10", "1.10.0"), ("hud-1.9", "1.9.0"), ("unzipped/hud", "1.2.0")] {
        let manifest = format!("package = 'hud'\nversion = '{version}'\n[mod]\ngame = 'arena'");
        console.write(&format!("out/mods/{folder}/pit.toml"), manifest);
        console.write(&format!("out/mods/{folder}/main.ce"), format!("print('{version}')"));
    }
    // A shell appends, since a program that this process had open for writing might still be so in a child of it.
    let certificate = "yes SANDPIT1 | head -c 20000 >> out/arena.exe";
    Outcome::of(Command::new("sh").args(["-c", certificate]).current_dir(console.path(""))).exits(0);
    let mut game = Command::new(console.path("out/arena.exe"));
    let played = Outcome::of(game.env("SANDPIT_HOME", console.path("home")).args(["--headless", "--frames", "1"]));
    played.exits(0).prints("1.10.0\n").says(&["hud-1.10", "hud-1.9", "unzipped"]);
}

#[test]
fn a_mod_that_loads_anothers_asset_is_told_to_require_it() {
    let console = console!();
    console.game("arena", "", FRAMES).ok("install arena");
    let source = "print($assets.data('base:n'), $assets.list('x:'))";
    console.modification("user", "").write("user/main.ce", source);
    console.ok("check user").says(&["user/main.ce:1:7", "name base under `requires`"]);
    console.play("arena --mod user").says(&["the mod base is off"]);
    console.modification("user", "optional = { base = '*' }").write("user/main.ce", source);
    console.ok("check user").is_quiet();
}

#[test]
fn in_an_export_a_mod_is_tried_against_the_game_that_it_holds() {
    use sandpit_shop::{Answer, Request, Shop};

    let console = console!();
    console.game("arena", "[mods]\napi = \"1.0.0\"", "").modification("hud", "").modification("late", "api = \"^2\"");
    let open = |home| Shop::new(&console.path(home), crate::stock()).unwrap();
    let export = open("home").publishing().export(&console.path("arena"), sandpit_cart::Role::Cart, false).unwrap();
    let cart = export.write_cart(std::io::Cursor::new(Vec::new())).unwrap().into_inner();
    let remarks_on = |shop: &Shop, name: &str| match shop
        .installer()
        .offer(&[Request::Text(console.path(name).display().to_string())], false)
        .unwrap()
    {
        Answer::Offer(offer) => Ok(offer.remarks.clone()),
        Answer::NoSolution(why) => Err(why.to_string()),
        Answer::Index(..) => panic!("{name} is no index"),
    };
    assert_eq!(remarks_on(&open("player"), "hud").unwrap(), ["its game, arena, is not installed"]);
    let exported = open("player").with_exported(Some(cart.into()));
    assert_eq!(remarks_on(&exported, "hud"), Ok(Vec::new()));
    assert!(remarks_on(&exported, "late").unwrap_err().contains("^2"));
}
