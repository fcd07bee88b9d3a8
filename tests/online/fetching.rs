//! What a guest gets from its host, what it refuses, and what a host keeps to itself.

use crate::party::{Running, with_game, write_mod};
use sandpit_test_support::{console, in_own_network};

const GAME: &str = "function secret() { return 1 }
    var frame = 0
    $frame({update() { if (++frame == 5) print(secret(), length($assets.list())) }})";

#[test]
fn a_guest_builds_the_hosts_game_and_mods_under_its_own_policy_and_installs_nothing() {
    in_own_network(|| {
        let (host, guest) = (with_game(GAME), console!());
        // Several pieces, which do not compress.
        let noise = (0..400_000u32).map(|number| number.wrapping_mul(2_654_435_761).to_string()).collect::<Vec<_>>();
        host.write("game/assets/noise.json", format!("[{}]", noise.join(",")));
        write_mod(&host, "prying", "game", "$inside.hook('main:secret', next => next() + 41)");
        host.run("install prying --grant $inside --alone").exits(0);
        let (hosting, invitation) = Running::host(&host, "game --frames 10");
        let (installed, policy) = (guest.run("list").stdout, guest.run("policy show").stdout);

        let join = |more| Running::start(&guest, &format!("join {invitation} --frames 10 {more}"));
        join("").exits(4).says(&["prying", "$inside", "join with --grant '$inside'"]);
        join("--grant $inside").exits(0).says(&["the host's game 1.0.0", "the host's prying 1.0.0"]).prints("42 1\n");
        hosting.exits(0).prints("42 1\n");
        assert_eq!((guest.run("list").stdout, guest.run("policy show").stdout), (installed, policy));
    });
}

#[test]
fn a_sealed_game_is_not_handed_out() {
    in_own_network(|| {
        let (host, guest) = (with_game("$frame({update() { print('sealed') }})"), console!());
        host.run("pack game --sealed -o game.cart").exits(0);
        let (hosting, invitation) = Running::host(&host, "game.cart --frames 1");
        Running::start(&guest, &format!("join {invitation}")).exits(3).says(&["game 1.0.0, which is sealed", "--game"]);
        guest.write("own.cart", host.read("game.cart"));
        Running::start(&guest, &format!("join {invitation} --game own.cart")).exits(0).prints("sealed\n");
        hosting.exits(0);
    });
}

#[test]
fn what_reaches_outside_is_refused_by_name_and_a_private_save_stays_at_home() {
    in_own_network(|| {
        let reader = "$save.set('name', $env.get('SANDPIT_HOME')); $frame({update() {}})";
        let (host, guest) = (with_game(reader), console!());
        host.run("install game --grant $env").exits(0);
        host.run("play game --headless --frames 1").exits(0);
        let refused = Running::start(&host, "play game --host 127.0.0.1:0").exits(4);
        refused.says(&["game cannot be played online, because it claims $env"]);

        host.write("game/main.ce", "print($save.get('name') != null); $save.set('name', null); $frame({update() {}})");
        host.run("install game").exits(0);
        let (hosting, invitation) = Running::host(&host, "game --frames 5");
        Running::start(&guest, &format!("join {invitation}")).exits(0).prints("false\n");
        hosting.exits(0).says(&["the save of game holds private data"]).prints("false\n");
        host.run("play game --headless --frames 1").exits(0).prints("true\n");

        host.run("install stream-overlay --grant $fs:write:./overlay").exits(0);
        let refused = Running::start(&host, "play moth --host 127.0.0.1:0").exits(4);
        refused.says(&["stream-overlay cannot be played online, because it claims $fs", "play without the mod"]);
    });
}
