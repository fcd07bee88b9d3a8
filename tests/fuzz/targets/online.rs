//! A host and two guests, some of whose packets are damaged: none of them panics.
#![no_main]

use sandpit_devices::input::{Action, Input, InputLatch};
use sandpit_fuzz::{Scratch, assert_harmless, damaged, setup};
use sandpit_machine::together::{Console, Outset, Party};
use sandpit_machine::{Beginning, InStep, Lineup, Machine, Setup, Start};
use sandpit_mixer::SoundFrame;
use sandpit_netplay::{Arrival, Event, Guest, Host, HostKey, Hosting, Lane, Link, Peer, Wish};
use sandpit_report::Diagnostic;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

const GAME: &str = r#"
var sum = 0
$frame({update() { if ($input.held("a", 1)) sum += $random.whole(9) + length($input.typed()) }})"#;
const TICKS: usize = 150;
const PEERS: u8 = 3;

static LINEUP: LazyLock<Lineup> = LazyLock::new(|| Scratch::with_game(GAME).lineup().unwrap());

#[derive(Default)]
struct Wires {
    inboxes: [Vec<Event>; PEERS as usize],
    /// Five bytes each: how many packets pass first, and then an edit.
    harm: Vec<[u8; 5]>,
}

struct End(u8, Arc<Mutex<Wires>>);

impl Link for End {
    fn own(&self) -> Peer {
        Peer([self.0; 16])
    }

    fn send(&mut self, to: Peer, lane: Lane, mut packet: Vec<u8>) {
        let mut wires = self.1.lock().unwrap();
        while let Some([_, edit @ ..]) = wires.harm.pop_if(|harm| harm[0] == 0) {
            packet = damaged(&packet, &edit);
        }
        wires.harm.last_mut().into_iter().for_each(|harm| harm[0] -= 1);
        if let Some(inbox) = wires.inboxes.get_mut(usize::from(to.0[0])) {
            inbox.push(Event::Packet(self.own(), lane, packet));
        }
    }

    fn receive(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.1.lock().unwrap().inboxes[usize::from(self.0)])
    }
}

struct Bare(Machine);

impl Console for Bare {
    fn machine(&mut self) -> &mut Machine {
        &mut self.0
    }
    fn begin_at(&mut self, outset: &Outset) -> Result<(), Diagnostic> {
        outset.boot(LINEUP.clone(), setup()).map(|machine| self.0 = machine)
    }
    fn scripted(&mut self, frame: u64) -> Option<Input> {
        let mut latch = InputLatch::default();
        latch.set(0, Action::A, frame % 7 < 3);
        latch.type_text("é");
        Some(latch.take())
    }
    fn last_frame(&self) -> Option<u64> {
        None
    }
    fn record_sound(&mut self, _: &SoundFrame) {}
    fn tell(&mut self, report: Diagnostic) {
        assert_harmless([&report]);
    }
    fn keep_replay(&mut self, _: &str, _: &[u8]) -> Result<String, Diagnostic> {
        Ok("nowhere".into())
    }
    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

enum Stage {
    Looking(Arrival, Wish),
    Waiting(Arrival),
    Playing(Box<(Guest, Bare)>),
}

/// `None` once it has given up.
fn go_on(stage: Stage) -> Option<Stage> {
    Some(match stage {
        Stage::Looking(mut arrival, wish) => match arrival.welcome().ok()? {
            Some(_) => {
                arrival.ask_for_outset(wish);
                Stage::Waiting(arrival)
            }
            None => Stage::Looking(arrival, wish),
        },
        Stage::Waiting(mut arrival) => match arrival.outset().ok()? {
            Some(outset) => {
                let machine = outset.boot(LINEUP.clone(), setup()).ok()?;
                Stage::Playing(Box::new((Guest::new(arrival, &machine), Bare(machine))))
            }
            None => Stage::Waiting(arrival),
        },
        Stage::Playing(mut playing) => {
            playing.0.tick(&mut playing.1, &Input::default());
            Stage::Playing(playing)
        }
    })
}

libfuzzer_sys::fuzz_target!(|harm: &[u8]| {
    let wires = Arc::new(Mutex::new(Wires { harm: harm.as_chunks().0.into(), ..Wires::default() }));
    let in_step = Some(InStep { leads: true, first_date: 0.0 });
    let machine = Machine::new(LINEUP.clone(), Beginning::Fresh(Start::default()), Setup { in_step, ..setup() });
    let mut console = Bare(machine.unwrap());
    console.0.start();
    let key = HostKey::new([1; 32]);
    let (invitation, bill, carts) = Default::default();
    let hosting = Hosting { players: 3, wait_for: 2, delay: Some(1), invitation, key, bill, carts };
    let mut host = Host::new(Box::new(End(0, wires.clone())), hosting, &console.0);

    let mut guests = Vec::new();
    for tick in 0..TICKS {
        // The second comes late, and so begins from a state.
        if let Some(number) = [0, TICKS / 3].iter().position(|&due| due == tick) {
            let end = End(number as u8 + 1, wires.clone());
            wires.lock().unwrap().inboxes[0].push(Event::Met(end.own()));
            guests.push(Stage::Looking(Arrival::new(Box::new(end), None), Wish::Play(None)));
        }
        host.tick(&mut console, &Input::default());
        guests = guests.into_iter().filter_map(go_on).collect();
    }
    assert!(harm.len() >= 5 || host.standing().seats.iter().all(Option::is_some) && console.0.frames() > 60);
});
