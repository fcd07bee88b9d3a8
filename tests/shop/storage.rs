//! A shop whose home is not on a disk.

use crate::{Packages, stock};
use sandpit_shop::storage::{MemoryStorage, Storage};
use sandpit_shop::{Answer, Consent, ModChoice, Request, Shop, Target};
use sandpit_test_support::console;
use std::sync::Arc;

#[test]
fn a_home_in_memory_installs_grants_builds_and_collects_and_writes_no_file() {
    let console = console!();
    console.game("arena", "", "").game("hud", "[mod]\ngame = \"arena\"", "$env.get(\"A\")");
    let storage = MemoryStorage::default();
    let open = || Shop::kept_in(Arc::new(storage.clone()), console.path("home"), stock());

    let shop = open();
    shop.publishing().pack(&console.path("hud"), &console.path("hud.cart"), false).unwrap();
    for source in ["arena", "hud.cart"] {
        let request = Request::Text(console.path(source).display().to_string());
        let Ok(Answer::Offer(offer)) = shop.installer().offer(&[request], false) else {
            panic!("{source} is not offered")
        };
        assert!(shop.upkeep().collect(true).is_err(), "an offer holds the store");
        shop.installer().install(&offer, &Consent { all_missing: true, ..Consent::default() }).unwrap();
    }

    let shop = open();
    assert!(shop.upkeep().collect(true).unwrap().objects > 0);
    assert_eq!(shop.upkeep().size().unwrap().objects, 2);
    let choice = ModChoice { installed: true, ..ModChoice::default() };
    let lineup = shop.builds().prepare(&Target::Play("arena".into()), &choice).unwrap();
    assert_eq!(lineup.mods.mods[0].name, "hud");
    assert!(!shop.keys().publisher().unwrap().1, "the key that signed the cart is kept");
    storage.rewrite(&console.path("home/saves/arena-0/1.save"), b"old").unwrap();
    shop.saves().move_saves("arena-0", &shop.saves().identity_of("arena").unwrap()).unwrap();
    shop.saves().restore_saves(&shop.saves().saved("arena", |_| true).unwrap(), 1).unwrap();
    let saves = shop.saves().list().unwrap();
    assert!(matches!(&saves[..], [only] if only.in_use && only.generations.len() == 2), "{saves:?}");
    assert!(!console.path("home").exists());
}
