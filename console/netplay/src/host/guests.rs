//! The host's guests: greeting them, serving them, and giving and taking their seats.

use super::Host;
use crate::guest::keep_replay;
use crate::message::{Greeting, LARGEST_REPLAY, Message, PIECE_BYTES, Remark, Roster, VERSION, Wish};
use crate::post::{News, Peer};
use sandpit_cart::Hash;
use sandpit_machine::together::Console;
use sandpit_machine::{Builds, StateError};
use sandpit_report::{Diagnostic, Severity};
use std::collections::VecDeque;
use std::time::Duration;

/// Players and spectators together.
pub const MOST_GUESTS: usize = 11;
const LARGEST_REQUEST: usize = 256;
const TICKS_BETWEEN_PINGS: u64 = 12;
/// Half a minute.
const MOST_SILENT_TICKS: u32 = 1800;
/// A guest that is no more than this many frames behind, beyond its round trip, can take a seat.
const NEARLY_CAUGHT_UP: u64 = 45;
const ROUND_TRIPS_KEPT: usize = 8;
/// Before a guest gets a seat, since the delay follows from them.
const ROUND_TRIPS_NEEDED: usize = 3;
const MOST_DESYNCS: u32 = 3;
/// A player who has held the game up sits out this many ticks, and twice as many the next time.
const FIRST_BENCHING: u64 = 60;

#[derive(Default)]
pub(super) struct Member {
    /// `None` until it has built the game.
    wish: Option<Wish>,
    /// Whether it is told of each frame. If not, and it has a wish, it needs an outset.
    pub is_following: bool,
    outsets: u32,
    /// The last frame that it has confirmed since its last outset.
    frame: Option<u64>,
    pub seat: Option<usize>,
    /// The latest, newest first.
    round_trips: VecDeque<Duration>,
    silent_ticks: u32,
    pieces_served: usize,
    desyncs: u32,
    benchings: u32,
    benched_until: u64,
}

impl Member {
    /// The shortest of late, since a guest that is busy answers late, which says nothing about the network.
    pub fn round_trip(&self) -> Duration {
        self.round_trips.iter().copied().min().unwrap_or_default()
    }
}

impl Host {
    pub(super) fn listen(&mut self, console: &mut dyn Console) {
        let members = &self.members;
        let allowance = |peer| match members.get(&peer) {
            Some(member) if member.outsets > 0 => LARGEST_REPLAY + LARGEST_REQUEST,
            _ => LARGEST_REQUEST,
        };
        for (peer, news) in self.post.receive(allowance) {
            let makes_sense = match news {
                News::Met => {
                    self.greet(console, peer);
                    true
                }
                _ if !self.members.contains_key(&peer) => true,
                News::Lost => {
                    self.see_off(console, peer, "has left");
                    true
                }
                News::Said(message) => self.hear(console, peer, *message),
                News::Nonsense => false,
            };
            if !makes_sense {
                self.dismiss(console, peer, "sent something that makes no sense");
            }
        }
    }

    fn greet(&mut self, console: &mut dyn Console, peer: Peer) {
        let greeting = Greeting {
            proof: self.hosting.key.prove(self.post.own, peer),
            builds: Builds::of(console.machine().lineup()),
            bill: self.hosting.bill.clone().into(),
        };
        let greeting = postcard::to_stdvec(&greeting).expect("a greeting is plain data").into();
        self.post.send(peer, &Message::Hello { version: VERSION, greeting });
        if self.members.len() < MOST_GUESTS && self.ticks_to_linger.is_none() {
            self.members.entry(peer).or_default();
        } else {
            self.bid_farewell(peer, &Diagnostic::error("the host has no room for another guest"));
        }
    }

    /// It says no to nonsense.
    fn hear(&mut self, console: &mut dyn Console, peer: Peer, message: Message) -> bool {
        let Some(member) = self.members.get_mut(&peer) else { return true };
        member.silent_ticks = 0;
        match message {
            Message::Fetch { cart, piece } if member.wish.is_none() => return self.serve(peer, cart, piece),
            Message::Ready(wish) if member.wish.is_none() => member.wish = Some(wish),
            Message::Pong { stamp, outsets, frame } => {
                let sample = Duration::from_millis((console.now().as_millis() as u32).wrapping_sub(stamp).into());
                member.round_trips.push_front(sample);
                member.round_trips.truncate(ROUND_TRIPS_KEPT);
                member.frame = Some(frame).filter(|_| outsets == member.outsets && member.is_following);
            }
            Message::Desync { frame, replay } if member.outsets > 0 => self.mend_desync(console, peer, frame, &replay),
            Message::Play(play) => return self.round.as_mut().is_none_or(|it| it.hear(peer, play, &mut self.post)),
            _ => return false,
        }
        true
    }

    fn serve(&mut self, peer: Peer, cart: Hash, piece: u32) -> bool {
        let all_pieces: usize = self.hosting.carts.values().map(|bytes| bytes.len().div_ceil(PIECE_BYTES)).sum();
        let member = self.members.get_mut(&peer).filter(|member| member.pieces_served < all_pieces);
        let piece = self.hosting.carts.get(&cart).and_then(|bytes| bytes.chunks(PIECE_BYTES).nth(piece as usize));
        let Some((member, piece)) = member.zip(piece) else { return false };
        member.pieces_served += 1;
        self.post.send(peer, &Message::Piece(piece.to_vec().into()));
        true
    }

    fn mend_desync(&mut self, console: &mut dyn Console, peer: Peer, frame: u64, replay: &[u8]) {
        let who = self.name_of(peer);
        console.tell(Diagnostic::warning(format!("desync: at frame {frame} the game of {who} is not the host's")));
        self.standing.tally.desyncs += 1;
        self.timeline.hold(console.machine());
        let own = console.machine().replay().to_bytes();
        keep_replay(console, "host", &own);
        keep_replay(console, "guest", replay);
        let own = if own.len() <= LARGEST_REPLAY { own } else { Vec::new() };
        self.post.send(peer, &Message::Replay(own.into()));
        let Some(member) = self.members.get_mut(&peer) else { return };
        member.desyncs += 1;
        member.is_following = false;
        member.frame = None;
        self.is_round_due |= member.seat.is_some();
        if member.desyncs == MOST_DESYNCS {
            self.dismiss(console, peer, "keeps desyncing");
        }
    }

    /// Gives the machine to each guest that needs it.
    pub(super) fn hand_out_outsets(&mut self, console: &mut dyn Console) {
        let needy = self.members.iter().filter(|(_, member)| member.wish.is_some() && !member.is_following);
        for (peer, is_first) in needy.map(|(&peer, member)| (peer, member.outsets == 0)).collect::<Vec<_>>() {
            self.send_confirmed();
            self.timeline.hold(console.machine());
            match console.machine().outset(self.first_frame, is_first) {
                Ok(outset) => {
                    let checksum = console.machine().checksum();
                    self.post.send(peer, &Message::Outset { outset: Box::new(outset), checksum });
                    let Some(member) = self.members.get_mut(&peer) else { continue };
                    member.is_following = true;
                    member.frame = None;
                    member.outsets += 1;
                    self.is_round_due |= member.seat.is_some();
                }
                // A worker is at a place that cannot be described, and will have moved on by the next frame.
                Err(StateError::NotNow) => return,
                Err(error) => {
                    self.bid_farewell(peer, &Diagnostic::error(format!("the host cannot hand over its game: {error}")));
                    self.see_off(console, peer, "cannot be given the game");
                }
            }
        }
    }

    pub(super) fn give_seats(&mut self, console: &mut dyn Console) {
        for peer in self.members.keys().copied().collect::<Vec<_>>() {
            let member = &self.members[&peer];
            let frames_under_way = (member.round_trip().as_secs_f64() * 60.0) as u64;
            let is_near = |frame: u64| self.timeline.confirmed().abs_diff(frame) <= NEARLY_CAUGHT_UP + frames_under_way;
            let is_fit = member.seat.is_none()
                && member.round_trips.len() >= ROUND_TRIPS_NEEDED
                && member.frame.is_some_and(is_near)
                && member.benched_until <= self.ticks;
            let Some(Wish::Play(wanted)) = member.wish.filter(|_| is_fit) else { continue };
            let is_free = |&seat: &usize| (1..self.hosting.players).contains(&seat) && self.peer_at(seat).is_none();
            let Some(seat) = wanted.map(usize::from).into_iter().chain(1..self.hosting.players).find(is_free) else {
                continue;
            };
            self.members.entry(peer).or_default().seat = Some(seat);
            self.is_round_due = true;
            self.announce(console, Diagnostic::new(Severity::Note, format!("player {} has joined", seat + 1)));
        }
    }

    /// The player watches until they have caught up, and then gets the seat back if it is still free.
    pub(super) fn bench(&mut self, console: &mut dyn Console, seat: usize) {
        let Some(member) = self.members.values_mut().find(|member| member.seat == Some(seat)) else { return };
        member.benched_until = self.ticks + (FIRST_BENCHING << member.benchings.min(8));
        member.benchings += 1;
        member.seat = None;
        member.frame = None;
        member.wish = Some(Wish::Play(Some(seat as u8)));
        self.is_round_due = true;
        self.announce(console, Diagnostic::new(Severity::Note, format!("player {} has dropped out", seat + 1)));
    }

    pub(super) fn dismiss(&mut self, console: &mut dyn Console, peer: Peer, why: &str) {
        self.bid_farewell(peer, &Diagnostic::error(format!("this console is sent away: it {why}")));
        if self.members.get(&peer).is_some_and(|member| member.seat.is_none()) {
            console.tell(Diagnostic::warning(format!("a guest is sent away: it {why}")));
        }
        self.see_off(console, peer, &format!("is sent away: it {why}"));
    }

    fn bid_farewell(&mut self, peer: Peer, cause: &Diagnostic) {
        self.post.send(peer, &Message::Farewell(Some(Remark::of(cause))));
    }

    fn see_off(&mut self, console: &mut dyn Console, peer: Peer, how: &str) {
        let seat = self.members.remove(&peer).and_then(|member| member.seat);
        if let Some(seat) = seat.filter(|_| self.ticks_to_linger.is_none()) {
            self.is_round_due = true;
            self.announce(console, Diagnostic::new(Severity::Note, format!("player {} {how}", seat + 1)));
        }
    }

    fn name_of(&self, peer: Peer) -> String {
        let seat = self.members.get(&peer).and_then(|member| member.seat);
        seat.map_or("a spectator".into(), |seat| format!("player {}", seat + 1))
    }

    pub(super) fn peer_at(&self, seat: usize) -> Option<Peer> {
        self.members.iter().find(|(_, member)| member.seat == Some(seat)).map(|(&peer, _)| peer)
    }

    /// Measures the round trips, says who is there, and gives up on those who have not answered for long.
    pub(super) fn call_the_roll(&mut self, console: &mut dyn Console) {
        let round_trip = |seat| match seat {
            0 => Some(Duration::ZERO),
            _ => self.peer_at(seat).map(|peer| self.members[&peer].round_trip()),
        };
        self.standing.seats = (0..self.hosting.players).map(round_trip).collect();
        self.standing.spectators = self.members.values().filter(|it| it.is_following && it.seat.is_none()).count();
        let milliseconds = |time: &Option<Duration>| time.map(|time| time.as_millis().try_into().unwrap_or(u16::MAX));
        let mut silent = Vec::new();
        for (&peer, member) in self.members.iter_mut().filter(|(_, member)| member.wish.is_some()) {
            member.silent_ticks += 1;
            silent.extend((member.silent_ticks > MOST_SILENT_TICKS).then_some(peer));
            if self.ticks.is_multiple_of(TICKS_BETWEEN_PINGS) {
                let roster = Roster {
                    seats: self.standing.seats.iter().map(milliseconds).collect(),
                    own_seat: member.seat.map(|seat| seat as u8),
                    spectators: self.standing.spectators as u8,
                    has_begun: self.standing.has_begun,
                };
                self.post.send(peer, &Message::Ping { stamp: console.now().as_millis() as u32, roster });
            }
        }
        silent.into_iter().for_each(|peer| self.dismiss(console, peer, "has not answered for half a minute"));
    }
}
