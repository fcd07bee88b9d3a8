//! The console whose game it is. It says which input stands, who has a seat, and what becomes of a mod that fails.

mod guests;

pub use guests::MOST_GUESTS;

use crate::grip::{Changes, Hands, Row};
use crate::message::{MOST_FRAMES, Message, Remark, Terms, Verdict};
use crate::post::{Link, Peer, Post};
use crate::round::Round;
use crate::secret::HostKey;
use crate::timeline::{Confirmed, Timeline};
use guests::Member;
use sandpit_cart::{Bytes, Hash};
use sandpit_devices::input::Input;
use sandpit_machine::together::{Console, Order, Party, Standing, Tick};
use sandpit_machine::{Machine, State};
use sandpit_report::{Diagnostic, Severity};
use std::collections::BTreeMap;

const TICKS_BETWEEN_CONFIRMATIONS: u64 = 4;
/// How long the game waits for a player: five seconds, or twenty when a round begins and they may be loading a state.
const MOST_STALLED_TICKS: u32 = 300;
const MOST_STALLED_TICKS_AT_FIRST: u32 = 1200;
/// How long a host that leaves waits for its last words to arrive.
const TICKS_TO_LINGER: u32 = 300;
/// A player who moves a slider changes the game many times over, and the guests need only the last.
const TICKS_TO_FINISH_CHANGING: u32 = 30;
/// The delay that is chosen leaves this many frames of the way to be guessed, and is itself within these bounds.
const FRAMES_WORTH_GUESSING: u8 = 2;
const USUAL_DELAYS: (u8, u8) = (1, 4);

pub struct Hosting {
    pub players: usize,
    /// The game begins once this many have a seat.
    pub wait_for: usize,
    /// With none, it follows from the round trips.
    pub delay: Option<u8>,
    pub invitation: String,
    pub key: HostKey,
    /// The packages, in the shop's words, and the carts that a guest may fetch.
    pub bill: Vec<u8>,
    pub carts: BTreeMap<Hash, Bytes>,
}

pub struct Host {
    hosting: Hosting,
    post: Post,
    members: BTreeMap<Peer, Member>,
    timeline: Timeline,
    first_frame: u64,
    round: Option<Round>,
    rounds: u32,
    is_round_due: bool,
    /// Present while the machine is not what the confirmed frames have made of it, and the guests have yet to get it.
    ticks_until_shared: Option<u32>,
    to_dismiss: Option<usize>,
    hands: Hands,
    /// Confirmed, and not yet sent.
    unsent: Vec<Confirmed>,
    ticks: u64,
    stalled_ticks: u32,
    /// Present once it has said farewell.
    ticks_to_linger: Option<u32>,
    standing: Standing,
}

impl Host {
    /// `machine` leads, and has asked for frames.
    pub fn new(link: Box<dyn Link>, hosting: Hosting, machine: &Machine) -> Host {
        let invitation = hosting.invitation.clone();
        Host {
            hosting,
            post: Post::new(link),
            members: BTreeMap::new(),
            timeline: Timeline::new(machine),
            first_frame: machine.frames(),
            round: None,
            rounds: 0,
            is_round_due: true,
            ticks_until_shared: None,
            to_dismiss: None,
            hands: Hands::default(),
            unsent: Vec::new(),
            ticks: 0,
            stalled_ticks: 0,
            ticks_to_linger: None,
            standing: Standing { is_host: true, invitation, seat: Some(0), ..Standing::default() },
        }
    }

    fn tell_followers(&mut self, message: &Message) {
        for (&peer, _) in self.members.iter().filter(|(_, member)| member.is_following) {
            self.post.send(peer, message);
        }
    }

    fn announce(&mut self, console: &mut dyn Console, report: Diagnostic) {
        self.tell_followers(&Message::Remark(Remark::of(&report)));
        console.tell(report);
    }

    fn send_confirmed(&mut self) {
        for frames in std::mem::take(&mut self.unsent).chunks(MOST_FRAMES) {
            let mut before = Row::default();
            let verdicts = frames.iter().map(|frame| Verdict {
                changes: Changes::between(&std::mem::replace(&mut before, frame.row), &frame.row),
                // A guest cannot know of trouble that only the host judges.
                checksum: frame.checksum.filter(|_| !frame.is_held_up),
            });
            self.tell_followers(&Message::Confirmed(verdicts.collect()));
        }
    }

    fn share_change(&mut self) {
        self.send_confirmed();
        self.members.values_mut().for_each(|member| member.is_following = false);
        self.is_round_due = true;
    }

    fn begin_round(&mut self, console: &mut dyn Console) {
        self.send_confirmed();
        self.timeline.hold(console.machine());
        let player_at = |seat| self.peer_at(seat).filter(|peer| self.members[peer].is_following);
        let seats = std::array::from_fn(|seat| if seat == 0 { Some(self.post.own) } else { player_at(seat) });
        let round_trips = seats.iter().flatten().filter_map(|peer| Some(self.members.get(peer)?.round_trip()));
        let delay = round_trips.max().map_or(0, |longest| {
            let frames_one_way = (longest.as_secs_f64() * 30.0).round() as u8;
            let fitting = frames_one_way.saturating_sub(FRAMES_WORTH_GUESSING).clamp(USUAL_DELAYS.0, USUAL_DELAYS.1);
            self.hosting.delay.unwrap_or(fitting)
        });
        self.rounds += 1;
        let terms = Terms { number: self.rounds, after: self.timeline.confirmed(), delay, seats };
        self.tell_followers(&Message::Round(terms.clone()));
        self.round = Round::new(terms, self.post.own);
        self.is_round_due = false;
        self.stalled_ticks = 0;
        self.standing.delay = delay;
    }

    fn play(&mut self, console: &mut dyn Console, input: &Input) {
        let Some(round) = &mut self.round else { return };
        self.hands.add(input);
        round.tick(console, &mut self.hands, true, &mut self.post);
        let confirmed = self.timeline.confirmed();
        let mut rows = round.rows_after(confirmed);
        rows.truncate(self.timeline.frames_left(console));
        let certain = rows.len().min(round.complete().saturating_sub(confirmed) as usize);

        self.stalled_ticks = if certain > 0 { 0 } else { self.stalled_ticks + 1 };
        let patience = if confirmed == round.terms.after { MOST_STALLED_TICKS_AT_FIRST } else { MOST_STALLED_TICKS };
        if let Some(seat) = round.laggard().filter(|_| self.stalled_ticks > patience) {
            self.bench(console, seat);
        }
        self.timeline.follow(console, &rows, certain, &mut self.standing.tally);
        for _ in 0..certain {
            self.unsent.extend(self.timeline.confirm_next(console));
            if self.unsent.last().is_some_and(|frame| frame.is_held_up) {
                self.settle(console);
                break;
            }
        }
    }

    /// The frame that has just been confirmed has stopped the game, or had trouble with a mod.
    fn settle(&mut self, console: &mut dyn Console) {
        self.send_confirmed();
        let machine = console.machine();
        let told = machine.notices().len();
        machine.settle();
        for notice in machine.notices().iter().skip(told) {
            self.tell_followers(&Message::Remark(Remark::of(&notice.report)));
        }
        self.timeline = Timeline::new(machine);
        self.round = None;
        self.ticks_until_shared = Some(0);
    }

    fn say_farewell(&mut self, console: &mut dyn Console) {
        self.send_confirmed();
        self.timeline.hold(console.machine());
        let is_running = matches!(console.machine().state(), State::Running);
        let cause = is_running.then(|| Remark { severity: Severity::Note, text: "the host has left".into() });
        for &peer in self.members.keys() {
            self.post.send(peer, &Message::Farewell(cause.clone()));
        }
        self.round = None;
        self.ticks_to_linger = Some(TICKS_TO_LINGER);
    }

    fn linger(&mut self, ticks: u32) {
        self.ticks_to_linger = Some(ticks.saturating_sub(1));
        if ticks == 0 || self.members.is_empty() {
            self.post.close();
            self.standing.is_over = true;
        }
    }
}

impl Party for Host {
    fn tick(&mut self, console: &mut dyn Console, input: &Input) -> Tick {
        self.ticks += 1;
        if self.ticks_until_shared.is_some() {
            self.timeline = Timeline::new(console.machine());
        }
        // With no round, the machine is on a confirmed frame.
        let has_stopped = self.round.is_none() && !matches!(console.machine().state(), State::Running);
        if has_stopped || self.timeline.frames_left(console) == 0 {
            self.leave(console);
        } else if self.ticks_until_shared.take_if(|ticks| *ticks == 0).is_some() {
            self.share_change();
        }
        self.listen(console);
        if let Some(ticks) = self.ticks_to_linger {
            self.linger(ticks);
            return Tick::default();
        } else if let Some(ticks) = &mut self.ticks_until_shared {
            *ticks = ticks.saturating_sub(1);
            return Tick::default();
        }

        if let Some(peer) = self.to_dismiss.take().and_then(|seat| self.peer_at(seat)) {
            self.dismiss(console, peer, "is not wanted by the host");
        }
        self.hand_out_outsets(console);
        self.give_seats(console);
        self.call_the_roll(console);
        self.standing.has_begun |= self.standing.seats.iter().flatten().count() >= self.hosting.wait_for;
        if self.standing.has_begun && self.is_round_due {
            self.begin_round(console);
        }
        self.play(console, input);
        if self.ticks.is_multiple_of(TICKS_BETWEEN_CONFIRMATIONS) {
            self.send_confirmed();
        }
        self.timeline.end_tick(console, &mut self.standing)
    }

    fn standing(&self) -> &Standing {
        &self.standing
    }

    fn hold(&mut self, machine: &mut Machine) {
        self.timeline.hold(machine);
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Begin => self.standing.has_begun = true,
            Order::Dismiss(seat) => self.to_dismiss = Some(seat),
            Order::ShareChange => (self.round, self.ticks_until_shared) = (None, Some(TICKS_TO_FINISH_CHANGING)),
        }
    }

    fn leave(&mut self, console: &mut dyn Console) {
        if self.ticks_to_linger.is_none() {
            self.say_farewell(console);
        }
    }
}
