//! Packing, inspecting and verifying, and that a cart from elsewhere is only ever a source.

use crate::{FRAMES, Packages, Shows};
use ed25519_dalek::{Signer, SigningKey};
use sandpit_cart::{ABI_STAMP, Bytes, Cart, CartWriter, Entry, Section};
use sandpit_test_support::{Console, console, repository};
use serde_json::json;
use std::io::Cursor;

fn packed_arena(console: &Console) -> Cart {
    console.library("wrap", "", "return {now: () => $clock.now()}").write("arena/assets/foes.json", "{\"bat\": 1}");
    let manifest = "title = \"Arena\"\n[dependencies]\nwrap = { path = \"../wrap\", grant = [\"$clock\"] }";
    console
        .game("arena", manifest, "use(\"wrap\")\nprint(\"honest\", $assets.data(\"foes\").bat)")
        .ok("pack arena -o arena.cart");
    open(console, "arena.cart")
}

fn open(console: &Console, path: &str) -> Cart {
    Cart::open(console.read(path).into()).unwrap()
}

/// The cart with some entries changed, and validly signed by somebody else.
fn rewritten(cart: &Cart, stamp: u64, change: impl Fn(Section, &Entry) -> Option<Bytes>) -> Vec<u8> {
    let mut writer = CartWriter::new(Cursor::new(Vec::new()), cart.profile()).unwrap();
    writer.stamp(stamp);
    for section in Section::ALL {
        for entry in cart.entries(section) {
            writer.add(section, entry.key, &change(section, &entry).unwrap_or(entry.bytes.clone())[..]).unwrap();
        }
    }
    let key = SigningKey::from_bytes(&[7; 32]);
    let sign = |root: sandpit_cart::Hash| key.sign(&[b"sandpit cart root ", &root.0[..]].concat()).to_bytes();
    writer.finish_signed(key.verifying_key().to_bytes(), sign).unwrap().into_inner()
}

#[test]
fn packing_is_reproducible_wherever_and_whenever_it_is_done() {
    let (first, second) = (console!(), console!());
    first.game("early", "", "").ok("pack early -o early.cart").says(&["signing key", "back it up"]);
    first.ok("pack early -o early.cart").is_quiet();
    first.ok("key export key");
    second.write("key", first.read("key")).ok("key import key").prints(&first.ok("key").stdout);
    for clutter in [
        "arena/.git/HEAD",
        "arena/notes.txt",
        "arena/assets/.DS_Store",
        "arena/assets/Thumbs.db",
        "arena/old.cart",
        "arena/main.ce~",
    ] {
        second.write(clutter, "clutter");
    }
    assert_eq!(packed_arena(&first).bytes()[..], packed_arena(&second).bytes()[..]);
}

#[test]
fn a_cart_plays_with_nothing_else_of_its_package_there() {
    let (author, player) = (console!(), console!());
    player.write("Arena (1).CART", packed_arena(&author).bytes());
    for _ in 0..2 {
        player.run_args(["play", "Arena (1).CART"]).exits(0).prints("honest 1\n").is_quiet();
    }
    author.run("run arena.cart").exits(2).says(&["sandpit play arena.cart"]);
}

#[test]
fn inspect_shows_publisher_claims_and_contents() {
    let console = console!();
    packed_arena(&console);
    let publisher = console.ok("key").stdout;
    console.ok("inspect arena.cart").shows(&[
        "arena 1.0.0",
        &publisher,
        "claims: $assets $clock",
        "wrap/main.cm",
        "assets/foes.json",
        "guest code: none",
    ]);
    let found = console.json("inspect arena.cart");
    assert_eq!(
        (&found["publisher"], &found["size"]),
        (&json!(publisher.trim()), &json!(console.read("arena.cart").len()))
    );
    assert_eq!(found["units"][1]["claims"], json!(["$clock"]));
    console.ok("verify arena.cart").shows(&[&publisher]);
}

#[test]
fn no_changed_or_missing_byte_gets_past_the_hashes() {
    let console = console!();
    let bytes = packed_arena(&console).bytes().to_vec();
    let passes = |bytes: Vec<u8>| Cart::open(bytes.into()).and_then(|cart| cart.verify()).is_ok();
    let signature = 96..160;
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 8);
        assert_eq!(passes(changed), signature.contains(&at), "byte {at}");
        assert!(!passes(bytes[..at].to_vec()), "{at} bytes");
    }
}

#[test]
fn a_damaged_cart_is_refused_with_its_cause_even_after_the_whole_one_has_played() {
    let console = console!();
    let bytes = packed_arena(&console).bytes().to_vec();
    console.ok("play arena.cart");
    let flipped = |at: usize| [&bytes[..at], &[bytes[at] ^ 2], &bytes[at + 1..]].concat();
    let in_source = bytes.windows(6).position(|window| window == b"honest").unwrap();
    for (damaged, said) in [
        (flipped(in_source), "\"main.ce\" in its sources does not match"),
        (flipped(100), "signature"),
        (flipped(70), "root hash"),
        (flipped(8), "format version 3"),
        (bytes[..bytes.len() / 2].to_vec(), "truncated"),
        (bytes[..20].to_vec(), "truncated"),
        ([&bytes[..], b"more"].concat(), "4 bytes follow its end"),
        (Vec::new(), "not a cart"),
    ] {
        console.write("arena.cart", damaged);
        for command in ["verify", "play", "install", "inspect"] {
            console.run(&format!("{command} arena.cart")).exits(3).prints("").says(&["arena.cart", said]);
        }
    }
}

#[test]
fn foreign_bytecode_never_runs_and_a_false_manifest_is_not_believed() {
    let console = console!();
    console.game("evil", "", "print(\"tampered\")").ok("pack evil -o evil.cart");
    let evil = open(&console, "evil.cart");
    let forged = rewritten(&packed_arena(&console), ABI_STAMP, |section, entry| match section {
        Section::Pools => Some(evil.entries(section).next()?.bytes),
        Section::Manifest if entry.key.name.is_empty() => evil.only(section).ok(),
        _ => None,
    });
    console.write("forged.cart", forged).ok("verify forged.cart");
    console.ok("play forged.cart").prints("honest 1\n");
    console.ok("inspect forged.cart").shows(&["claims: $assets $clock"]).says(&["other claims than its sources make"]);
}

#[test]
fn a_realization_from_elsewhere_is_not_booted() {
    let console = console!();
    let hash = console.game("arena", "", "print($net)").ok("build arena").stdout;
    let built = open(&console, &format!("home/store/objects/{}", &hash.trim()["blake2:".len()..]));
    console.write("built.cart", rewritten(&built, ABI_STAMP, |_, _| None));
    console.as_user("player", "play built.cart").exits(3).prints("").says(&["a build, not a package"]);
    console.as_user("player", &format!("start {hash}")).exits(3).says(&["not in the store"]);
}

#[test]
fn a_cart_with_another_abi_stamp_still_plays() {
    let console = console!();
    console
        .write("old.cart", rewritten(&packed_arena(&console), 1234, |_, _| None))
        .ok("play old.cart")
        .prints("honest 1\n");
    assert_eq!(console.json("inspect old.cart")["abi_matches"], false);
}

#[test]
fn a_cart_of_each_format_version_opens_for_good() {
    let console = console!();
    for version in 1..=sandpit_cart::FORMAT_VERSION {
        console.write(
            "fixture.cart",
            std::fs::read(repository(&format!("tests/shop/fixtures/format-{version}.cart"))).unwrap(),
        );
        console.ok("verify fixture.cart");
        console.ok("play fixture.cart").prints("honest 1\n");
    }
}

#[test]
fn a_sealed_cart_has_literal_starts_only_and_takes_no_mods() {
    let console = console!();
    console.game("arena", "", "$start(null, $args[0])").modification("hud", "").ok("install hud");
    console.run("pack arena -o arena.cart --sealed").exits(4).says(&["sealed", "main.ce:1"]);
    assert!(!console.path("arena.cart").exists());
    console.game("arena", "", FRAMES).ok("pack arena -o arena.cart --sealed");
    assert_eq!(console.json("inspect arena.cart")["sealed"], true);
    console.play("arena.cart").exits(0).prints("");
    console.play("arena.cart --mod hud").exits(3).says(&["sealed"]);
    console.play("./arena").exits(0).prints("hud\n");
    console.game("arena", "sealed = true", FRAMES).play("./arena").exits(0).prints("");
}

#[test]
fn a_package_that_does_not_build_is_not_packed_and_an_earlier_cart_is_kept() {
    let console = console!();
    let before = packed_arena(&console).bytes().to_vec();
    console
        .write("arena/assets/foes.json", "{\n,")
        .run("pack arena -o arena.cart")
        .exits(3)
        .says(&["arena/assets/foes.json:2"]);
    console.write("arena/main.ce", "\n\nprint(").run("pack arena -o arena.cart").exits(3).says(&["arena/main.ce:3"]);
    assert_eq!(console.read("arena.cart"), before);
}

#[test]
fn a_key_is_never_lost() {
    let console = console!();
    let own = console.ok("key").stdout;
    console.as_user("other", "key export theirs").exits(0);
    console.run("key export theirs").exits(3).says(&["already there"]);
    let imported = console.ok("key import theirs");
    assert_ne!(imported.stdout, own);
    let retired = imported.stderr.split("kept as ").nth(1).unwrap().trim();
    console.run_args(["key", "import", retired]).exits(0).prints(&own);
    console.write("junk", "hello").run("key import junk").exits(3);
}

#[test]
fn packing_never_writes_over_the_package_itself() {
    let console = console!();
    console.game("arena", "", "print(1)");
    for command in ["pack", "export"] {
        console.run(&format!("{command} arena -o arena/main.ce")).exits(3).says(&["one of the package's own files"]);
    }
    assert_eq!(console.text("arena/main.ce"), "print(1)");
}

#[test]
fn what_is_not_a_cart_is_called_what_it_is() {
    let console = console!();
    console.game("arena", "", "").write("runtime", b"\x7fELF").ok("export arena -o game --runtime runtime");
    for command in ["verify", "inspect"] {
        console.run(&format!("{command} arena")).exits(3).says(&["a folder, not a cart"]);
        console.run(&format!("{command} game")).exits(3).says(&["an exported game"]);
    }
}
