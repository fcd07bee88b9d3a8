//! One session of ggrs: the same players, from one confirmed frame on. All that comes of it is a row for each frame.
//!
//! ggrs's first frames, whose input the delay leaves blank, are no frames of the game. So a script's lines fall on the
//! frames that they name, and no button is let go because a round has begun.

#[cfg(test)]
mod simulation;

use crate::grip::{Grip, Hands, Row};
use crate::leveller::Leveller;
use crate::message::{Message, Play, Terms};
use crate::post::{Peer, Post};
use crate::vetting::Vetter;
use ggrs::{GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder};
use sandpit_devices::input::SEATS;
use sandpit_machine::together::Console;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

/// In frames.
pub const LONGEST_DELAY: u8 = 8;
/// A console that has guessed this many frames waits.
const MOST_GUESSES: usize = 12;
/// A player who has not been heard directly for this many ticks is also spoken to through the host.
const TICKS_TO_GO_ROUND: u32 = 30;
const MOST_PACKETS_A_TICK: usize = 256;
/// Only the host says when a player is gone.
const NEVER: Duration = Duration::from_secs(1 << 30);

pub(crate) struct Rules;

impl ggrs::Config for Rules {
    type Input = Grip;
    type InputPredictor = Rules;
    /// The [timeline](crate::timeline) keeps the machine's.
    type State = ();
    /// A seat.
    type Address = usize;
}

impl ggrs::InputPredictor<Grip> for Rules {
    fn predict(previous: Grip) -> Grip {
        previous.held_on()
    }
}

#[derive(Default)]
struct Trays {
    incoming: Vec<(usize, ggrs::Message)>,
    outgoing: Vec<(usize, ggrs::Message)>,
}

struct Socket(Rc<RefCell<Trays>>);

impl ggrs::NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &ggrs::Message, seat: &usize) {
        self.0.borrow_mut().outgoing.push((*seat, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, ggrs::Message)> {
        std::mem::take(&mut self.0.borrow_mut().incoming)
    }
}

/// What is known of another player.
#[derive(Default)]
struct Rival {
    vetter: Vetter,
    packets_this_tick: usize,
    /// `None` before the first time.
    ticks_since_heard_directly: Option<u32>,
    is_synchronized: bool,
    /// ggrs has given up on it, and cannot safely be asked for another frame.
    is_given_up: bool,
}

pub(crate) struct Round {
    pub terms: Terms,
    pub own_seat: usize,
    session: P2PSession<Rules>,
    trays: Rc<RefCell<Trays>>,
    /// The seats that are taken, in the order of ggrs's handles.
    taken: Vec<usize>,
    rivals: [Rival; SEATS],
    /// By the game's frame.
    rows: BTreeMap<u64, Row>,
    /// The last of the game's frames for which every player's input has come.
    complete: u64,
    /// The frame of ggrs's that has had this console's input, and that input.
    offered: Option<(i32, Grip)>,
    leveller: Leveller,
}

impl Round {
    /// `None` if this console has no seat in it.
    pub fn new(terms: Terms, own: Peer) -> Option<Round> {
        let own_seat = terms.seats.iter().position(|&peer| peer == Some(own))?;
        let taken: Vec<usize> = (0..SEATS).filter(|&seat| terms.seats[seat].is_some()).collect();
        let mut builder = SessionBuilder::<Rules>::new()
            .with_num_players(taken.len())
            .ok()?
            .with_input_delay(terms.delay.into())
            .with_max_prediction_window(MOST_GUESSES)
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER);
        for (handle, &seat) in taken.iter().enumerate() {
            let player = if seat == own_seat { PlayerType::Local } else { PlayerType::Remote(seat) };
            builder = builder.add_player(player, handle).ok()?;
        }
        let trays = Rc::<RefCell<Trays>>::default();
        Some(Round {
            session: builder.start_p2p_session(Socket(trays.clone())).ok()?,
            complete: terms.after,
            terms,
            own_seat,
            trays,
            taken,
            rivals: Default::default(),
            rows: BTreeMap::new(),
            offered: None,
            leveller: Leveller::default(),
        })
    }

    /// Takes a packet, or passes it on if this is the host and it is for another. It says no to nonsense.
    pub fn hear(&mut self, sender: Peer, play: Play, post: &mut Post) -> bool {
        if play.round != self.terms.number {
            return true;
        }
        let (from, to) = (usize::from(play.from), usize::from(play.to));
        let peer_at = |seat: usize| self.terms.seats.get(seat).copied().flatten();
        let (Some(author), Some(addressee)) = (peer_at(from), peer_at(to)) else { return false };
        if sender != author && Some(sender) != peer_at(0) || from == self.own_seat {
            return false;
        }
        let rival = &mut self.rivals[from];
        rival.packets_this_tick += 1;
        if rival.packets_this_tick > MOST_PACKETS_A_TICK {
            return true;
        } else if to != self.own_seat {
            if self.own_seat == 0 {
                post.send(addressee, &Message::Play(play));
            }
            return true;
        }
        if sender == author {
            rival.ticks_since_heard_directly = Some(0);
        }
        let vetted = rival.vetter.admit(&play.packet, self.session.current_frame());
        vetted.map(|message| self.trays.borrow_mut().incoming.extend(message.map(|it| (from, it)))).is_ok()
    }

    /// Exchanges input, and with `may_advance` guesses as many frames further as are due and allowed.
    pub fn tick(&mut self, console: &mut dyn Console, hands: &mut Hands, may_advance: bool, post: &mut Post) {
        self.session.poll_remote_clients();
        for event in self.session.events() {
            match event {
                GgrsEvent::Synchronized { addr } => self.rivals[addr].is_synchronized = true,
                GgrsEvent::Disconnected { addr } => self.rivals[addr].is_given_up = true,
                _ => {}
            }
        }
        let is_running = self.session.current_state() == ggrs::SessionState::Running;
        if is_running && !self.rivals.iter().any(|rival| rival.is_given_up) {
            let due = self.leveller.frames_due(console.now(), self.lead());
            (0..due).filter(|_| may_advance).for_each(|_| self.advance(console, hands));
        }
        self.send(post);
    }

    /// How many frames this console is ahead of the hindmost. ggrs's own advice comes late, and only ever says to wait.
    fn lead(&self) -> f32 {
        let frames_sent = self.session.current_frame() + i32::from(self.terms.delay);
        self.rivals.iter().filter_map(|rival| rival.vetter.lead_of(frames_sent)).reduce(f32::max).unwrap_or(0.0)
    }

    fn advance(&mut self, console: &mut dyn Console, hands: &mut Hands) {
        let before = self.session.current_frame();
        let mut at = before;
        let grip = self.offered.filter(|&(frame, _)| frame == at).map_or_else(
            || {
                if let Some(scripted) = console.scripted(self.terms.after + at as u64 + 1) {
                    hands.add(&scripted);
                }
                hands.take(self.own_seat)
            },
            |(_, grip)| grip,
        );
        self.offered = Some((at, grip));
        let handle = self.taken.partition_point(|&seat| seat < self.own_seat);
        let requests = self.session.add_local_input(handle, grip).and_then(|()| self.session.advance_frame());
        for request in requests.unwrap_or_default() {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, None, None),
                GgrsRequest::LoadGameState { frame, .. } => at = frame,
                GgrsRequest::AdvanceFrame { inputs } => {
                    let mut row = Row::default();
                    self.taken.iter().zip(inputs).for_each(|(&seat, (grip, _))| row[seat] = grip);
                    self.rows.insert(self.game_frame(at), row);
                    at += 1;
                }
            }
        }
        if self.session.current_frame() > before {
            self.leveller.count_frame();
        }
        self.complete = self.game_frame(self.session.confirmed_frame().min(at - 1));
    }

    /// The frames before the game's first all count as the last before the round.
    fn game_frame(&self, frame: i32) -> u64 {
        self.terms.after + u64::try_from(frame + 1 - i32::from(self.terms.delay)).unwrap_or(0)
    }

    fn send(&mut self, post: &mut Post) {
        let mut outgoing = std::mem::take(&mut self.trays.borrow_mut().outgoing);
        for (to, rival) in self.rivals.iter_mut().enumerate() {
            let is_direct = rival.ticks_since_heard_directly.is_some_and(|ticks| ticks < TICKS_TO_GO_ROUND);
            let through_host = self.terms.seats[0].filter(|_| !is_direct && to != 0 && self.own_seat != 0);
            let messages = outgoing.extract_if(.., |(seat, _)| *seat == to).map(|(_, message)| message);
            for packet in rival.vetter.outgoing(messages) {
                let round = self.terms.number;
                let from = self.own_seat as u8;
                let play = Message::Play(Play { round, from, to: to as u8, packet: packet.into() });
                self.terms.seats[to].into_iter().chain(through_host).for_each(|peer| post.send(peer, &play));
            }
            rival.packets_this_tick = 0;
            rival.ticks_since_heard_directly.iter_mut().for_each(|ticks| *ticks = ticks.saturating_add(1));
        }
    }

    /// The rows of the frames after this one, as far as they are known or guessed.
    pub fn rows_after(&mut self, confirmed: u64) -> Vec<Row> {
        self.rows = self.rows.split_off(&(confirmed + 1));
        self.rows.values().copied().collect()
    }

    pub fn complete(&self) -> u64 {
        self.complete
    }

    /// The seat that the others are waiting for.
    pub fn laggard(&self) -> Option<usize> {
        let progress = |&seat: &usize| {
            let rival = &self.rivals[seat];
            (!rival.is_given_up, rival.is_synchronized, rival.vetter.frames_received())
        };
        self.taken.iter().copied().filter(|&seat| seat != self.own_seat).min_by_key(progress)
    }
}
