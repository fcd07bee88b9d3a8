//! A damaged set of mods whose hash is right: it is refused, or it is offered and can be installed.
#![no_main]

use sandpit_cart::Hash;
use sandpit_fuzz::{MOD, Scratch, assert_harmless, damaged};
use std::sync::LazyLock;

/// Its line of JSON, and the carts after that.
static VALID: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let manifest = format!("{MOD}[settings.speed]\ntype = 'number'\ndefault = 1\nmin = 0\nmax = 2");
    let scratch = Scratch::with_game("").with("change/pit.toml", manifest).with("change/main.ce", "print(1)");
    ["game", "change"].into_iter().for_each(|name| scratch.install(&scratch.path(name).to_string_lossy()).unwrap());
    scratch.shop().mods().save_profile("game", "ours").unwrap();
    scratch.shop().sets().export("game", "ours", &scratch.path("set")).unwrap();
    let set = std::fs::read(scratch.path("set")).unwrap();
    set.splitn(2, |&byte| byte == b'\n').nth(1).unwrap().into()
});

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    // A cart that is damaged only fails its hash, and has a target of its own.
    let (line, carts) = VALID.split_at(VALID.iter().position(|&byte| byte == b'\n').unwrap());
    let line = [&damaged(line, edits), &b"\n"[..]].concat();
    let heading = format!("sandpit-mod-set 1 {}\n", Hash::of(&line));
    let scratch = Scratch::default().with("set", [heading.as_bytes(), &line, &carts[1..]].concat());
    match scratch.install(&scratch.path("set").to_string_lossy()) {
        Ok(()) => drop(scratch.shop().packages().list().unwrap()),
        Err(failure) if edits.len() < 4 => panic!("{}", failure.diagnostics[0]),
        Err(failure) => assert_harmless(&failure.diagnostics),
    }
});
