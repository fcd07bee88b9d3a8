//! A console that follows the host, and that guesses ahead of it while it has a seat.

use crate::arrival::{Arrival, lost, nonsense};
use crate::grip::{Hands, Row};
use crate::message::{LARGEST_REPLAY, Message, Play, Remark, Roster, Terms};
use crate::post::Peer;
use crate::round::{LONGEST_DELAY, Round};
use crate::timeline::Timeline;
use sandpit_devices::input::{Input, SEATS};
use sandpit_machine::together::{Console, Party, Standing, Tick};
use sandpit_machine::{Machine, State};
use sandpit_report::Diagnostic;
use std::collections::VecDeque;
use std::time::Duration;

/// A player whom the host has confirmed nothing for this many frames waits.
const MOST_UNCONFIRMED: usize = 600;
/// A spectator keeps up to this many frames in hand, since they come in bursts.
const FRAMES_IN_HAND: usize = 12;
const MOST_FRAMES_A_TICK: usize = 12;
const MOST_EARLY_PACKETS: usize = 16;
/// A minute, since a host says nothing while it looks for a guilty mod.
const MOST_SILENT_TICKS: u32 = 3600;

pub struct Guest {
    line: Arrival,
    timeline: Timeline,
    round: Option<Round>,
    /// Packets that may have overtaken the news of their round.
    early: VecDeque<(Peer, Play)>,
    hands: Hands,
    /// The frames that the host has confirmed and this console has not yet, with the host's checksums.
    truth: VecDeque<(Row, Option<u64>)>,
    outsets: u32,
    /// What the machine's checksum should be before its next frame.
    expected: Option<u64>,
    /// It has desynced, and plays nothing until its next outset.
    is_astray: bool,
    awaits_replay: bool,
    farewell: Option<Option<Remark>>,
    silent_ticks: u32,
    standing: Standing,
}

impl Guest {
    /// `machine` has been booted from the arrival's outset.
    pub fn new(line: Arrival, machine: &Machine) -> Guest {
        Guest {
            expected: Some(line.checksum),
            line,
            timeline: Timeline::new(machine),
            round: None,
            early: VecDeque::new(),
            hands: Hands::default(),
            truth: VecDeque::new(),
            outsets: 1,
            is_astray: false,
            awaits_replay: false,
            farewell: None,
            silent_ticks: 0,
            standing: Standing::default(),
        }
    }

    fn try_tick(&mut self, console: &mut dyn Console, input: &Input) -> Result<Tick, Diagnostic> {
        self.listen()?;
        let is_in_a_hurry = self.read(console)?;
        if self.expected.take().is_some_and(|expected| expected != console.machine().checksum()) {
            self.go_astray(console);
        }
        match self.round.take() {
            Some(mut round) => {
                self.play(console, input, &mut round);
                self.round = Some(round).filter(|_| !self.is_astray);
            }
            None => self.watch(console, is_in_a_hurry),
        }
        let tick = self.timeline.end_tick(console, &mut self.standing);
        // The host answers a desync even after it has said farewell.
        if let Some(cause) = self.farewell.take_if(|_| !self.awaits_replay || self.line.has_lost_host) {
            self.take_farewell(console, cause);
        } else if self.timeline.frames_left(console) == 0 && !self.is_astray {
            self.end(console, None);
        } else if self.line.unread.is_empty() && self.truth.is_empty() {
            self.silent_ticks += 1;
            if self.line.has_lost_host || self.silent_ticks > MOST_SILENT_TICKS {
                return Err(lost());
            }
        }
        Ok(tick)
    }

    fn listen(&mut self) -> Result<(), Diagnostic> {
        for (peer, message) in self.line.listen()? {
            match (message, &mut self.round) {
                // The host sees to a player who sends nonsense, once the game waits for them.
                (Message::Play(play), Some(round)) if play.round == round.terms.number => {
                    round.hear(peer, play, &mut self.line.post);
                }
                (Message::Play(play), _) => {
                    self.early.push_front((peer, play));
                    self.early.truncate(MOST_EARLY_PACKETS);
                }
                (Message::Ping { stamp, roster }, _) if self.line.host == Some(peer) => {
                    self.note_roster(roster);
                    let outsets = if self.is_astray { 0 } else { self.outsets };
                    self.line.tell_host(&Message::Pong { stamp, outsets, frame: self.timeline.confirmed() });
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn note_roster(&mut self, Roster { seats, own_seat, spectators, has_begun }: Roster) {
        let round_trip = |milliseconds: Option<u16>| milliseconds.map(|it| Duration::from_millis(it.into()));
        self.standing.seats = seats.into_iter().take(SEATS).map(round_trip).collect();
        self.standing.seat = own_seat.map(usize::from).filter(|&seat| seat < SEATS);
        self.standing.spectators = spectators.into();
        self.standing.has_begun = has_begun;
        self.silent_ticks = 0;
    }

    /// Acts on what the host has said, in order. True if something has to wait for frames that come before it.
    fn read(&mut self, console: &mut dyn Console) -> Result<bool, Diagnostic> {
        while let Some(message) = self.line.unread.pop_front() {
            match message {
                Message::Confirmed(_) | Message::Round(_) if self.is_astray => {}
                Message::Confirmed(verdicts) => {
                    let mut row = Row::default();
                    for verdict in verdicts {
                        row = verdict.changes.after(&row);
                        self.truth.push_back((row, verdict.checksum));
                    }
                    // The rest is smaller where it is.
                    if self.truth.len() > MOST_UNCONFIRMED {
                        return Ok(true);
                    }
                }
                Message::Remark(remark) => console.tell(remark.report()),
                Message::Replay(replay) if std::mem::take(&mut self.awaits_replay) => {
                    keep_replay(console, "host", &replay)
                }
                turning_point if !self.truth.is_empty() => {
                    self.line.unread.push_front(turning_point);
                    self.round = None;
                    return Ok(true);
                }
                Message::Round(terms) => self.begin_round(console, terms)?,
                Message::Outset { outset, checksum } => {
                    console.begin_at(&outset)?;
                    self.timeline = Timeline::new(console.machine());
                    self.round = None;
                    self.expected = Some(checksum);
                    self.is_astray = false;
                    self.outsets += 1;
                }
                Message::Farewell(cause) => self.farewell = Some(cause),
                _ => return Err(nonsense()),
            }
        }
        Ok(false)
    }

    fn begin_round(&mut self, console: &mut dyn Console, terms: Terms) -> Result<(), Diagnostic> {
        if terms.after != self.timeline.confirmed() || terms.delay > LONGEST_DELAY || terms.seats[0] != self.line.host {
            return Err(nonsense());
        }
        self.timeline.hold(console.machine());
        self.standing.delay = terms.delay;
        self.round = Round::new(terms, self.line.post.own);
        for (peer, play) in self.early.drain(..) {
            self.round.iter_mut().for_each(|round| _ = round.hear(peer, play.clone(), &mut self.line.post));
        }
        Ok(())
    }

    fn take_farewell(&mut self, console: &mut dyn Console, cause: Option<Remark>) {
        self.timeline.hold(console.machine());
        let has_stopped_too = !matches!(console.machine().state(), State::Running);
        let parting = match cause {
            None if has_stopped_too => None,
            None => Some(Diagnostic::error("the game has stopped on the host's console")),
            Some(_) if self.timeline.frames_left(console) == 0 => None,
            Some(cause) if console.last_frame().is_some() => {
                let frame = self.timeline.confirmed();
                Some(Diagnostic::error(cause.report().message).note(format!("that was after frame {frame}")))
            }
            Some(cause) => Some(cause.report()),
        };
        self.end(console, parting);
    }

    fn play(&mut self, console: &mut dyn Console, input: &Input, round: &mut Round) {
        self.hands.add(input);
        let confirmed = self.timeline.confirmed();
        let may_advance = round.rows_after(confirmed).len() < MOST_UNCONFIRMED;
        round.tick(console, &mut self.hands, may_advance, &mut self.line.post);
        let mut rows = round.rows_after(confirmed);
        rows.truncate(self.timeline.frames_left(console));
        rows.iter_mut().zip(&self.truth).for_each(|(row, (true_row, _))| *row = *true_row);
        self.follow(console, &rows);
    }

    fn watch(&mut self, console: &mut dyn Console, is_in_a_hurry: bool) {
        let behind = if is_in_a_hurry { usize::MAX } else { self.truth.len().saturating_sub(FRAMES_IN_HAND) };
        let frames = behind.div_ceil(MOST_FRAMES_A_TICK).saturating_add(1).min(MOST_FRAMES_A_TICK);
        let frames = frames.min(self.timeline.frames_left(console));
        let rows: Vec<Row> = self.truth.iter().take(frames).map(|&(row, _)| row).collect();
        self.follow(console, &rows);
    }

    fn follow(&mut self, console: &mut dyn Console, rows: &[Row]) {
        let certain = rows.len().min(self.truth.len());
        self.timeline.follow(console, rows, certain, &mut self.standing.tally);
        for _ in 0..certain {
            let hosts = self.truth.pop_front().and_then(|(_, checksum)| checksum);
            let own = self.timeline.confirm_next(console).and_then(|confirmed| confirmed.checksum);
            if hosts.is_some() && hosts != own {
                return self.go_astray(console);
            }
        }
    }

    fn go_astray(&mut self, console: &mut dyn Console) {
        let frame = self.timeline.confirmed();
        console.tell(Diagnostic::warning(format!("desync: at frame {frame} this console's game is not the host's")));
        let replay = console.machine().replay().to_bytes();
        keep_replay(console, "guest", &replay);
        let replay = if replay.len() <= LARGEST_REPLAY { replay } else { Vec::new() };
        self.line.tell_host(&Message::Desync { frame, replay: replay.into() });
        self.timeline = Timeline::new(console.machine());
        self.truth.clear();
        self.round = None;
        self.is_astray = true;
        self.awaits_replay = true;
        self.standing.tally.desyncs += 1;
    }

    fn end(&mut self, console: &mut dyn Console, parting: Option<Diagnostic>) {
        self.timeline.hold(console.machine());
        self.line.post.close();
        self.truth.clear();
        parting.iter().for_each(|parting| console.tell(parting.clone()));
        self.round = None;
        self.standing.is_over = true;
        self.standing.parting = parting;
    }
}

/// An empty replay is one that was too large to be sent.
pub(crate) fn keep_replay(console: &mut dyn Console, whose: &str, replay: &[u8]) {
    if !replay.is_empty() {
        let report = match console.keep_replay(whose, replay) {
            Ok(place) => Diagnostic::new(sandpit_report::Severity::Note, format!("the {whose}'s replay is in {place}")),
            Err(error) => Diagnostic::warning(format!("the {whose}'s replay was not kept: {}", error.message)),
        };
        console.tell(report);
    }
}

impl Party for Guest {
    fn tick(&mut self, console: &mut dyn Console, input: &Input) -> Tick {
        if self.standing.is_over {
            return Tick::default();
        }
        self.try_tick(console, input).unwrap_or_else(|error| {
            self.end(console, Some(error));
            Tick::default()
        })
    }

    fn standing(&self) -> &Standing {
        &self.standing
    }

    fn hold(&mut self, machine: &mut Machine) {
        self.timeline.hold(machine);
    }

    fn leave(&mut self, console: &mut dyn Console) {
        if !self.standing.is_over {
            self.end(console, None);
        }
    }
}
