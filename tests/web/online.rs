//! Browsers that play online, with a desktop and with each other, in a network of the test's own.

use crate::browser::{Browser, ENTER, ESCAPE};
use crate::server::Server;
use crate::{KEEP_PRINTED, game, wait_for_line};
use matchbox_signaling::SignalingServer;
use sandpit_test_support::{Console, in_own_network};
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};

const DUEL: &str = "var frame = 0, luck = 0
$frame({update() {
  luck += $random.between(0, 1)
  if (++frame % 60 == 0) print('frame', frame)
  for (def player of [0, 1]) if ($input.pressed('a', player)) print('pressed', player)
}})";

fn visitor(console: &Console, name: &str, address: &str) -> Browser {
    std::fs::create_dir(console.path(name)).unwrap();
    // With only a loopback interface, Chromium otherwise offers no address.
    let flags = "--disable-gpu --disable-3d-apis --allow-loopback-in-peer-connection --use-fake-ui-for-media-stream";
    let browser = Browser::chromium(&console.path(name), flags);
    browser.prepare(KEEP_PRINTED);
    browser.load(address);
    browser
}

fn join(console: &Console, server: &Server, invitation: &str) -> Browser {
    let guest = visitor(console, "guest", &server.address(&format!("#join={invitation}")));
    guest.picks("Done").sees("Join game?").picks("Play");
    guest.wait_until("printed.some(line => line.startsWith('frame'))");
    guest.tap("z");
    wait_for_line(&guest, "pressed 1");
    guest
}

struct Desktop(Child);

impl Drop for Desktop {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_browser_fetches_a_desktops_game_and_stays_in_step() {
    in_own_network(|| {
        let console = game("", DUEL);
        let mut command = console.command();
        command.args("play game --headless --host 127.0.0.1:0 --frames 480".split(' '));
        let mut host = Desktop(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let mut said = BufReader::new(host.0.stderr.take().unwrap()).lines().map(Result::unwrap);
        let invitation = said.find_map(|line| Some(line.split_once("sandpit join ")?.1.trim_matches('\'').to_owned()));
        let guest = join(&console, &Server::start(&console.path("")), &invitation.unwrap());

        let mut printed = String::new();
        host.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        // A desync would make its status 1.
        assert!(host.0.wait().unwrap().success(), "{:?}", Vec::from_iter(said));
        assert!(printed.contains("pressed 1\n"), "{printed}");
        wait_for_line(&guest, "frame 420");
    });
}

#[test]
fn two_browsers_meet_through_a_matchbox_server() {
    in_own_network(|| {
        std::thread::spawn(|| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async { SignalingServer::full_mesh_builder(([127, 0, 0, 1], 3536)).build().serve().await })
        });
        let console = game("", DUEL);
        let server = Server::start(&console.path(""));
        let link = console.run(&format!("share game --site {}", server.address(""))).exits(0).stdout;
        let host = visitor(&console, "host", link.trim());
        host.picks("Install").is_in("playing").tap(ESCAPE).picks("Invite").picks("Matchbox server");
        host.sees("Capitals").types("ws://127.0.0.1:3536").tap(ENTER).picks("Invite").sees("Copy the invitation");
        let invitation = host.value("[...outline.children].map(it => it.textContent).find(it => it.startsWith('ws:'))");
        host.value("printed.length = 0");

        let guest = join(&console, &server, invitation.as_str().unwrap());
        wait_for_line(&host, "pressed 1");
        host.tap("z");
        wait_for_line(&guest, "pressed 0");
        assert_eq!(guest.value("printed.join().includes('desync')"), false);
    });
}
