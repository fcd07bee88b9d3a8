//! Four players on a bad network, under a clock of the test's own. So it shows the protocol, and not the computer.

use super::*;
use crate::post::{Event, Lane, Link, News};
use sandpit_devices::input::Input;
use sandpit_machine::Machine;
use sandpit_machine::together::Outset;
use sandpit_mixer::SoundFrame;
use sandpit_report::Diagnostic;
use std::sync::{Arc, Mutex};

const TICKS: u64 = 60 * 60;
/// ggrs makes up for a loss in its handshake by the real clock, so the network is sound until this tick.
const HANDSHAKE: u64 = 100;

#[derive(Default)]
struct Network {
    tick: u64,
    /// Each with the tick at which it arrives, and its seat.
    packets: Vec<(u64, usize, Event)>,
}

struct End(usize, Arc<Mutex<Network>>);

impl Link for End {
    fn own(&self) -> Peer {
        Peer([self.0 as u8; 16])
    }

    /// It takes four or five ticks, which is 150 ms there and back, and one in twenty is lost.
    fn send(&mut self, to: Peer, lane: Lane, packet: Vec<u8>) {
        let mut network = self.1.lock().unwrap();
        let tick = network.tick;
        let to = usize::from(to.0[0]);
        let chance = sandpit_cart::Hash::of(format!("{tick} {} {to}", self.0).as_bytes()).0;
        if tick < HANDSHAKE || chance[0] >= 13 {
            network.packets.push((tick + 4 + u64::from(chance[1] % 2), to, Event::Packet(self.own(), lane, packet)));
        }
    }

    fn receive(&mut self) -> Vec<Event> {
        let Network { tick, packets } = &mut *self.1.lock().unwrap();
        packets.extract_if(.., |(due, to, _)| due <= tick && *to == self.0).map(|(.., event)| event).collect()
    }
}

struct Clock(Duration);

impl Console for Clock {
    fn now(&self) -> Duration {
        self.0
    }
    fn scripted(&mut self, _: u64) -> Option<Input> {
        None
    }
    fn last_frame(&self) -> Option<u64> {
        None
    }
    fn machine(&mut self) -> &mut Machine {
        unreachable!("a round only makes rows")
    }
    fn begin_at(&mut self, _: &Outset) -> Result<(), Diagnostic> {
        unreachable!()
    }
    fn keep_replay(&mut self, _: &str, _: &[u8]) -> Result<String, Diagnostic> {
        unreachable!()
    }
    fn record_sound(&mut self, _: &SoundFrame) {}
    fn tell(&mut self, _: Diagnostic) {}
}

#[derive(Debug, Default)]
struct Record {
    /// After the handshake: how many ticks have played no frame, one and two.
    ticks_playing: [u64; 3],
    deepest_guess_at_end: u64,
}

impl Record {
    fn frames(&self) -> u64 {
        self.ticks_playing[1] + 2 * self.ticks_playing[2]
    }
}

/// `ticks_due` says how many ticks a seat gets at each sixtieth of a second.
fn play(ticks_due: impl Fn(usize, u64) -> u64) -> [Record; SEATS] {
    let network = Arc::new(Mutex::new(Network::default()));
    let seats = std::array::from_fn(|seat| Some(End(seat, network.clone()).own()));
    let mut players: [_; SEATS] = std::array::from_fn(|seat| {
        let post = Post::new(Box::new(End(seat, network.clone())));
        (Round::new(Terms { number: 1, after: 0, delay: 3, seats }, post.own).unwrap(), post, Record::default())
    });
    for tick in 0..HANDSHAKE + TICKS {
        network.lock().unwrap().tick = tick;
        for (seat, (round, post, record)) in players.iter_mut().enumerate() {
            for _ in 0..tick.checked_sub(HANDSHAKE).map_or(1, |tick| ticks_due(seat, tick)) {
                for (peer, news) in post.receive(|_| 0) {
                    let News::Said(message) = news else { panic!("a packet is damaged") };
                    let Message::Play(play) = *message else { panic!("a round says nothing else") };
                    assert!(round.hear(peer, play, post));
                }
                let before = round.session.current_frame();
                round.tick(&mut Clock(Duration::from_secs(tick) / 60), &mut Hands::default(), true, post);
                record.ticks_playing[(round.session.current_frame() - before) as usize] += u64::from(tick >= HANDSHAKE);
                record.deepest_guess_at_end = round.rows_after(round.complete()).len() as u64;
            }
        }
    }
    players.map(|(.., record)| record)
}

#[test]
fn delay_and_loss_alone_cost_no_frame() {
    for record in play(|_, _| 1) {
        assert_eq!(record.ticks_playing, [0, TICKS, 0]);
    }
}

#[test]
fn ticks_that_come_in_bursts_do_not_hurry_the_game() {
    for record in play(|seat, tick| if seat == 1 { 3 * u64::from(tick % 3 == 2) } else { 1 }) {
        assert!(record.frames().abs_diff(TICKS) <= 2, "{record:?}");
    }
}

#[test]
fn the_time_that_a_console_loses_is_made_up_by_all() {
    // Each stands still once, for 90 frames in all.
    let stands_still = |seat: usize, tick| (0..6 << seat).contains(&(tick as i64 - 500 * (seat as i64 + 1)));
    for record in play(|seat, tick| u64::from(!stands_still(seat, tick))) {
        assert!(record.frames().abs_diff(TICKS) <= 4 && record.deepest_guess_at_end <= 5, "{record:?}");
    }
}

#[test]
fn the_others_keep_level_with_a_console_that_is_too_slow() {
    for record in play(|seat, tick| u64::from(seat != 2 || tick % 6 != 0)) {
        assert!(record.frames() > TICKS * 5 / 6 && record.deepest_guess_at_end <= 8, "{record:?}");
    }
}
