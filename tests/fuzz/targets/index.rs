//! A damaged index: it is refused, or it can be searched, and a mod's requirements can be solved from it.
#![no_main]

use sandpit_fuzz::{MOD, Scratch, assert_harmless, damaged};
use sandpit_shop::{Query, Supplier};
use std::sync::LazyLock;

const OTHER: &str = "package = 'other'\nversion = '2.1.0'\n[mod]\ngame = 'game'\nrequires = { change = '^1' }";

static VALID: LazyLock<(Scratch, Vec<u8>)> = LazyLock::new(|| {
    let scratch = Scratch::with_game("").with("change/pit.toml", MOD).with("change/main.ce", "print(1)");
    let scratch = scratch.with("other/pit.toml", OTHER).with("other/main.ce", "print(2)");
    for name in ["game", "change", "other"] {
        let cart = scratch.path(&format!("index/{name}.cart"));
        scratch.shop().publishing().pack(&scratch.path(name), &cart, false).unwrap();
    }
    scratch.shop().publishing().publish(&scratch.path("index"), None).unwrap();
    let index = std::fs::read(scratch.path("index/index.json")).unwrap();
    (scratch, index)
});

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    let ((publisher, valid), player) = (&*VALID, Scratch::default());
    std::fs::write(publisher.path("index/index.json"), damaged(valid, edits)).unwrap();
    let address = publisher.path("index").to_string_lossy().into_owned();
    let outcome = player.shop().catalog().read(&Supplier::at(&address)).and_then(|wares| {
        sandpit_shop::search(&wares, &Query { words: "o".into(), ..Query::default() }, &Default::default());
        player.install(&format!("{address}#other"))
    });
    match outcome {
        Ok(()) => {}
        Err(failure) if edits.len() < 4 => panic!("{}", failure.diagnostics[0]),
        Err(failure) => assert_harmless(&failure.diagnostics),
    }
});
