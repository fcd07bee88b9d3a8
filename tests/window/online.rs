//! Invite and Join, between two windows.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{BLUE, RED};
use sandpit_test_support::{console, in_own_network};

#[test]
fn a_guest_joins_a_game_that_is_under_way_and_follows_its_host_through_the_menus() {
    in_own_network(|| {
        let (host, guest) = (console!(), console!());
        let program = r##"var colour = "#000000"
            $frame({
              update() {
                if ($input.pressed("a", 0)) colour = "#0000ff"
                if ($input.pressed("a", 1)) { colour = "#ff0000"; print("red") }
              },
              draw() { $screen.clear(colour) },
            })"##;
        host.write("duet/pit.toml", "package = 'duet'\nversion = '1.0.0'\ntitle = 'Duet'")
            .write("duet/main.ce", program);
        host.write("home/online.toml", "port = 7264");
        let hosts = Desktop::open(&host, ROOMY, "run duet");
        hosts.sees("Duet").keys("z").shows(100, 100, BLUE).keys("Escape Down Down Down Down Return").sees("Invite");
        hosts.keys("Down Down Left Up Up Return").sees("Online");

        let guests = Desktop::open(&guest, ROOMY, "");
        guests.sees("Library").wait("the shelf shows", || guests.has_colour(0xffd54a));
        guests
            .click(298, 26)
            .sees("Join: type")
            .act("mousemove 0 0")
            .write("127.0.0.1:7264\n")
            .sees("Join Duet?")
            .keys("Right Return");
        guests.sees("Duet").shows(100, 100, BLUE);
        hosts.sees("Duet").keys("Escape").sees("Paused");
        guests.wait("its key counts", || guests.keys("z").text("stdout").contains("red")).shows(100, 100, RED);
        hosts.hears("red").keys("Up Up Return").sees("Duet");
        guests.shows(100, 100, 0).wait("it plays on", || guests.keys("z").has_colour(RED));

        hosts.shows(100, 100, RED).keys("Escape Down Down Down Return").sees("Online");
        hosts.keys("Up Return").sees("Stop hosting?").keys("Right Return").sees("Duet");
        guests.sees("The game is over").keys("Return").sees("Library");
        hosts.shows(100, 100, RED).keys("z").shows(100, 100, BLUE);
    });
}
