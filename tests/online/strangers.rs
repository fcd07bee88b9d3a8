//! Who gets in, and what becomes of those who talk nonsense.

use crate::party::{Relay, Running, until, with_game};
use async_tungstenite::tungstenite::{self, client::IntoClientRequest};
use sandpit_netplay::{Event, Lane, Link, Peer};
use sandpit_test_support::{console, in_own_network};
use serde_json::{Value, json};
use std::time::Instant;

const GAME: &str = "var frame = 0; $frame({update() { if (++frame % 30 == 0) print(frame) }})";

#[test]
fn beyond_loopback_a_guest_needs_the_secret() {
    in_own_network(|| {
        let (host, guest) = (with_game(GAME), console!());
        let hosting = Running::start(&host, "play game --host 0 --frames 30");
        let invitation = hosting.invitation();
        let (address, _) = invitation.split_once('/').unwrap();
        let join = |invitation: &str| Running::start(&guest, &format!("join {invitation}"));
        join(address).exits(3).says(&["refuses: it needs its secret"]);
        join(&format!("{address}/aaaaaaaaaaaa")).exits(3).says(&["refuses: that is not its secret"]);
        join(&invitation).exits(0).prints("30\n");
        hosting.exits(0);
    });
}

#[test]
fn a_matchbox_server_brings_them_together() {
    in_own_network(|| {
        let mut server = matchbox_signaling::SignalingServer::full_mesh_builder(([127, 0, 0, 1], 0)).build();
        let address = server.bind().unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::spawn(move || runtime.block_on(server.serve()));
        let (host, guest) = (with_game(GAME), console!());
        let hosting = Running::start(&host, &format!("play game --host ws://{address} --frames 30"));
        Running::start(&guest, &format!("join {}", hosting.invitation())).exits(0).prints("30\n");
        hosting.exits(0);
    });
}

#[test]
fn mistakes_are_named() {
    let console = with_game(GAME);
    console.run("play game --host 127.0.0.1:0 --players 5").exits(2).says(&["--players", "2..=4"]);
    console.run("play game --players 2").exits(2).says(&["--host"]);
    console.run("join 127.0.0.1:9/short").exits(2).says(&["12 letters and digits"]);
    console.run("join 127.0.0.1:9 --seed 1").exits(2).says(&["takes no --seed"]);
    console.write("home/online.toml", "ice = ['turn:127.0.0.1']");
    console.run("play game --host 127.0.0.1:0").exits(3).says(&["online.toml:1", "needs `username` and `credential`"]);
}

/// A peer that has got in, and says whatever it likes.
struct Stranger {
    link: Box<dyn Link>,
    host: Peer,
}

/// The places of some messages in the protocol's list.
const READY: u8 = 2;
const PONG: u8 = 3;
const PING: u8 = 6;
const ROUND: u8 = 9;
const FAREWELL: u8 = 12;
const PLAY: u8 = 13;

impl Stranger {
    fn meet(invitation: &str) -> Stranger {
        let mut link = sandpit_online::connect(&invitation.parse().unwrap(), &Default::default()).unwrap();
        let greeter = |event| if let Event::Packet(peer, Lane::Sure, _) = event { Some(peer) } else { None };
        let host = until("the host greets", String::new, || link.receive().into_iter().find_map(greeter));
        Stranger { link, host }
    }

    /// Answers pings as a guest at frame 0 would, until a sure message of this kind comes. Gives what follows its kind.
    fn hears(&mut self, kind: u8) -> Vec<u8> {
        until(&format!("the host sends message {kind}"), String::new, || {
            self.link.receive().into_iter().find_map(|event| match event {
                Event::Packet(_, Lane::Quick, packet) if packet[0] == PING => {
                    let (stamp, _) = postcard::take_from_bytes::<u32>(&packet[1..]).unwrap();
                    self.link.send(self.host, Lane::Quick, postcard::to_stdvec(&(PONG, stamp, 1u32, 0u64)).unwrap());
                    None
                }
                Event::Packet(_, Lane::Sure, packet) => packet.strip_prefix(&[0, kind]).map(Vec::from),
                _ => None,
            })
        })
    }
}

#[test]
fn a_peer_that_sends_nonsense_is_sent_away_and_the_game_goes_on() {
    in_own_network(|| {
        let (host, guest) = (with_game(GAME), console!());
        let (hosting, invitation) = Running::host(&host, "game");
        let noise =
            |seed: u32| (0..seed * 97).map(|at| ((at + seed).wrapping_mul(2_654_435_761) >> 13) as u8).collect();
        let unasked_for = [vec![0, FAREWELL, 0], [&[0, 1][..], &[7; 33]].concat(), vec![1; 16_000], vec![0; 60_000]];
        for (lane, packets) in [(Lane::Quick, (1..50).map(noise).collect()), (Lane::Sure, (1..50).map(noise).collect())]
            .into_iter()
            .chain(unasked_for.map(|packet| (Lane::Sure, vec![packet])))
        {
            let mut stranger = Stranger::meet(&invitation);
            Vec::into_iter(packets).for_each(|packet| stranger.link.send(stranger.host, lane, packet));
            stranger.hears(FAREWELL);
        }

        // With a seat, it can reach ggrs. This input would have that allocate a gigabyte.
        let mut stranger = Stranger::meet(&invitation);
        stranger.link.send(stranger.host, Lane::Sure, vec![0, READY, 0, 0]);
        let round = stranger.hears(ROUND)[0];
        let input =
            (7u16, 2u32, [(false, 0i32); 2].as_slice(), false, 0i32, 0i32, [0xfdu8, 0xff, 0xff, 0xff, 0x0f].as_slice());
        let play = (PLAY, round, 1u8, 0u8, postcard::to_stdvec(&input).unwrap());
        stranger.link.send(stranger.host, Lane::Quick, postcard::to_stdvec(&play).unwrap());
        hosting.says("player 2 is sent away: it sent something that makes no sense").prints("30\n");

        let playing = Running::start(&guest, &format!("join {invitation}"));
        hosting.says_times(2, "player 2 has joined");
        playing.prints("0\n");
        hosting.signal("INT");
        hosting.exits(130);
        playing.exits(0);
    });
}

#[test]
fn nonsense_in_the_signalling_and_a_strange_page_do_no_harm() {
    in_own_network(|| {
        let (host, guest) = (with_game(GAME), console!());
        let (hosting, invitation) = Running::host(&host, "game --frames 30");
        let enter = |origin: &str| {
            let mut request = format!("ws://{invitation}/").into_client_request().unwrap();
            request.headers_mut().insert("origin", origin.parse().unwrap());
            tungstenite::client(request, std::net::TcpStream::connect(&invitation).unwrap()).ok()
        };
        assert!(enter("https://localhost.example.org").is_none());

        let (mut socket, _) = enter("http://localhost:8000").unwrap();
        let mut events =
            std::iter::repeat_with(|| serde_json::from_str::<Value>(socket.read().unwrap().to_text().unwrap()));
        let offer = events.find_map(|event| event.ok().filter(|it| it["Signal"]["data"]["Offer"].is_string())).unwrap();
        let (host_id, sdp) = (&offer["Signal"]["sender"], offer["Signal"]["data"]["Offer"].as_str().unwrap());
        let answer = sdp.replace("actpass", "active").replace("m=application 9", "m=video nine");
        let candidate = json!({"candidate": "candidate:1 1 udp x"}).to_string();
        let signals = [
            json!({"Answer": "nonsense"}),
            json!({"Offer": "v=0"}),
            json!({"Answer": sdp}),
            json!({"Answer": answer}),
            json!({"IceCandidate": "{"}),
            json!({"IceCandidate": candidate}),
        ];
        for data in signals {
            socket.send(json!({"Signal": {"receiver": host_id, "data": data}}).to_string().into()).unwrap();
        }
        socket.send("]".into()).unwrap();

        Running::start(&guest, &format!("join {invitation}")).exits(0).prints("30\n");
        assert!(!hosting.exits(0).stderr.contains("panicked"));
    });
}

#[test]
fn a_guest_that_gives_up_in_the_middle_of_its_handshake_does_no_harm() {
    in_own_network(|| {
        let (host, guest) = (with_game(GAME), console!());
        let (hosting, invitation) = Running::host(&host, "game --frames 30");
        let relay = Relay::before(&invitation, 100, 0.0);
        let began = Instant::now();
        drop(Stranger::meet(&relay.address));
        // matchbox panics if that is after the connection is made and before its channels are open, which is near the end.
        for moment in (8..20).map(|step| began.elapsed() * step / 20).collect::<Vec<_>>() {
            let link = sandpit_online::connect(&relay.address.parse().unwrap(), &Default::default());
            std::thread::sleep(moment);
            assert!(link.is_ok(), "{}", hosting.text("stderr"));
        }
        assert!(!hosting.text("stderr").contains("panicked"), "{}", hosting.text("stderr"));
        Running::start(&guest, &format!("join {invitation}")).exits(0).prints("30\n");
        hosting.exits(0);
    });
}

#[test]
fn a_guest_whose_host_goes_in_the_middle_of_the_handshake_says_so() {
    in_own_network(|| {
        let (host, guest) = (with_game(GAME), console!());
        let (hosting, invitation) = Running::host(&host, "game");
        let relay = Relay::before(&invitation, 0, 1.0);
        let joining = Running::start(&guest, &format!("join {}", relay.address));
        let has_called = || std::fs::read_to_string("/proc/net/udp").ok().filter(|sockets| sockets.lines().count() > 1);
        until("the guest has called", || joining.text("stderr"), has_called);
        drop(hosting);
        joining.exits(3).says(&["the connection to the host is lost"]);
    });
}

#[test]
fn a_host_that_runs_out_of_descriptors_plays_on_or_says_so() {
    in_own_network(|| {
        let (host, guest) = (with_game(GAME), console!());
        let (hosting, invitation) = Running::host(&host, "game");
        let pause = || std::thread::sleep(std::time::Duration::from_secs(1));
        pause();
        // The last one goes to the guest's call, and none is left for WebRTC.
        let limit = hosting.next_descriptor() + 1;
        hosting.limit_descriptors(limit);
        let turned_away = Running::start(&guest, &format!("join {invitation}"));
        until("the guest has called", || hosting.text("stderr"), || (hosting.next_descriptor() >= limit).then_some(()));
        pause();
        drop(turned_away);
        hosting.limit_descriptors(limit + 100);
        let playing = Running::start(&guest, &format!("join {invitation}"));
        playing.prints("0\n");
        hosting.signal("INT");
        let said = hosting.exits(130).stderr;
        assert!(!said.contains("panicked"), "{said}");

        let mut starved = std::process::Command::new("prlimit");
        starved.arg("--nofile=12").arg(host.command().get_program()).env("SANDPIT_HOME", host.path("home"));
        starved.current_dir(host.path("")).args(["play", "game", "--headless", "--host", "127.0.0.1:0"]);
        sandpit_test_support::Outcome::of(&mut starved).exits(3).says(&["cannot go online: Too many open files"]);
    });
}
