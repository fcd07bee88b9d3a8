//! The tape of a replay: one record for each run of like moments, with only the input that changed.

use sandpit_actors::{Event, Reading};
use sandpit_cart::SettingValue;
use sandpit_devices::input::{Input, Mouse, Rig, Seat};
use sandpit_report::Diagnostic;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A replay ends here, which takes a day of busy play. The machine goes on keeping the latest part, to go back by.
const TAPE_LIMIT: usize = 64 << 20;

/// All that entered the game's heap in one step of the machine: its boot, a frame, or a wait between two events.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moment {
    /// These take effect first.
    pub changes: Vec<Change>,
    pub input: Input,
    pub kind: MomentKind,
    pub events: Vec<Event>,
    pub readings: Vec<Reading>,
}

impl Moment {
    /// Whether anything came in from another actor.
    pub fn has_mail(&self) -> bool {
        self.events.iter().any(|event| !event.is_answer())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum MomentKind {
    /// The start, or an event that came before there were frames.
    #[default]
    Turn,
    /// A frame that was not drawn.
    Tick,
    Frame,
}

/// Something done to the game from outside it, between two frames. A package goes by its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Change {
    Setting {
        package: String,
        name: String,
        value: SettingValue,
    },
    Load(String),
    Unload(String),
    Revoke {
        package: String,
        grant: String,
    },
    /// A mod went past its memory. When that is noticed depends on the collector, so it has to be written down.
    Evict(String),
    /// A mod is unloaded for what it did in play that has been taken back. Before the first moment, what it does to
    /// assets goes with it.
    Fail {
        name: String,
        cause: Box<Diagnostic>,
        is_limit: bool,
    },
    /// The game took in private data in play that has been taken back. These are the bits of the heap's mark.
    Mark(u8),
    /// The tag of the player's language, which is English until a change says otherwise.
    Language(String),
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    entries: Vec<TapeItem>,
    kind: MomentKind,
    /// How many moments follow in which nothing changed or came in.
    repeats: u16,
}

#[derive(Serialize, Deserialize)]
enum TapeItem {
    Seat(u8, Seat),
    Mouse(Mouse),
    Typed(String),
    Change(Change),
    Event(Event),
    Reading(Reading),
    Composing(String),
    Rig(Rig),
    Chosen(Option<String>),
}

/// A place on a tape, between two records.
#[derive(Clone, Default)]
pub(crate) struct Spot {
    offset: usize,
    input: Input,
    /// How often the tape had been cut by then.
    cuts: usize,
}

#[derive(Default)]
pub(crate) struct Recorder {
    /// Players share it, and none is left by the time that it grows.
    tape: Arc<Vec<u8>>,
    /// How many bytes before those have been forgotten.
    forgotten: usize,
    /// The start of a tape that has been too long, which is what a replay then holds.
    start: Option<Arc<Vec<u8>>>,
    /// The last record, which stays open while moments repeat it.
    open: Option<Record>,
    input: Input,
    /// Where each cut was.
    cuts: Vec<usize>,
}

impl Recorder {
    pub fn record(&mut self, moment: Moment) {
        let Moment { changes, input, kind, events, readings } = moment;
        let seats = (0..).zip(input.seats).filter(|&(at, seat)| seat != self.input.seats[usize::from(at)]);
        let entries: Vec<_> = (seats.map(|(at, seat)| TapeItem::Seat(at, seat)))
            .chain((input.mouse != self.input.mouse).then_some(TapeItem::Mouse(input.mouse)))
            .chain((input.typed != self.input.typed).then(|| TapeItem::Typed(input.typed.clone())))
            .chain((input.composing != self.input.composing).then(|| TapeItem::Composing(input.composing.clone())))
            .chain((input.rig != self.input.rig).then(|| TapeItem::Rig(input.rig.clone())))
            .chain((input.chosen != self.input.chosen).then(|| TapeItem::Chosen(input.chosen.clone())))
            .chain(changes.into_iter().map(TapeItem::Change))
            .chain(events.into_iter().map(TapeItem::Event))
            .chain(readings.into_iter().map(TapeItem::Reading))
            .collect();
        self.input = input;
        match &mut self.open {
            Some(open) if entries.is_empty() && open.kind == kind && open.repeats < u16::MAX => open.repeats += 1,
            _ => {
                self.close();
                self.open = Some(Record { entries, kind, repeats: 0 });
            }
        }
    }

    fn close(&mut self) {
        if let Some(record) = self.open.take() {
            let tape = Arc::make_mut(&mut self.tape);
            *tape = postcard::to_extend(&record, std::mem::take(tape)).expect("a vector takes any bytes");
        }
    }

    pub fn is_cut_short(&self) -> bool {
        self.start.is_some()
    }

    pub fn is_too_long(&self) -> bool {
        self.tape.len() >= TAPE_LIMIT
    }

    /// Whether a tape that is too long can keep what follows this spot.
    pub fn is_recent(&self, spot: &Spot) -> bool {
        self.forgotten + self.tape.len() - spot.offset < TAPE_LIMIT / 2
    }

    pub fn forget_before(&mut self, spot: &Spot) {
        self.start.get_or_insert_with(|| self.tape.clone());
        self.tape = Arc::new(self.tape[spot.offset - self.forgotten..].to_vec());
        self.forgotten = spot.offset;
    }

    pub fn spot(&mut self) -> Spot {
        self.close();
        Spot { offset: self.forgotten + self.tape.len(), input: self.input.clone(), cuts: self.cuts.len() }
    }

    /// Whether the tape as it now is passes this spot.
    pub fn leads_through(&self, spot: &Spot) -> bool {
        let cuts_since = self.cuts.get(spot.cuts..);
        spot.offset >= self.forgotten && cuts_since.is_some_and(|cuts| cuts.iter().all(|&cut| cut >= spot.offset))
    }

    pub fn tape(&mut self) -> Vec<u8> {
        self.close();
        self.start.as_ref().unwrap_or(&self.tape).to_vec()
    }

    pub fn play_from(&mut self, spot: &Spot) -> Player {
        self.close();
        Player {
            tape: self.tape.clone(),
            offset: spot.offset - self.forgotten,
            input: spot.input.clone(),
            ..Player::default()
        }
    }

    /// Cuts the tape at `spot`, and gives a player for the piece that came off.
    pub fn cut(&mut self, spot: &Spot) -> Player {
        self.close();
        self.input = spot.input.clone();
        self.cuts.push(spot.offset);
        self.start.iter_mut().for_each(|start| Arc::make_mut(start).truncate(spot.offset));
        let piece = Arc::make_mut(&mut self.tape).split_off(spot.offset - self.forgotten);
        Player { input: spot.input.clone(), ..Player::new(piece) }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Player {
    tape: Arc<Vec<u8>>,
    offset: usize,
    input: Input,
    kind: MomentKind,
    repeats: u16,
}

impl Player {
    pub fn new(tape: Vec<u8>) -> Self {
        Self { tape: Arc::new(tape), ..Self::default() }
    }

    pub fn is_over(&self) -> bool {
        self.repeats == 0 && self.offset == self.tape.len()
    }
}

impl Iterator for Player {
    type Item = Moment;

    fn next(&mut self) -> Option<Moment> {
        let mut moment = Moment::default();
        if self.repeats > 0 {
            self.repeats -= 1;
        } else {
            let read = postcard::take_from_bytes::<Record>(&self.tape[self.offset..]).ok();
            self.offset = self.tape.len() - read.as_ref().map_or(0, |(_, rest)| rest.len());
            let (record, _) = read?;
            self.kind = record.kind;
            self.repeats = record.repeats;
            for entry in record.entries {
                match entry {
                    TapeItem::Seat(at, seat) => *self.input.seats.get_mut(usize::from(at))? = seat,
                    TapeItem::Mouse(mouse) => self.input.mouse = mouse,
                    TapeItem::Typed(typed) => self.input.typed = typed,
                    TapeItem::Composing(composing) => self.input.composing = composing,
                    TapeItem::Rig(rig) => self.input.rig = rig,
                    TapeItem::Chosen(chosen) => self.input.chosen = chosen,
                    TapeItem::Change(change) => moment.changes.push(change),
                    TapeItem::Event(event) => moment.events.push(event),
                    TapeItem::Reading(reading) => moment.readings.push(reading),
                }
            }
        }
        Some(Moment { input: self.input.clone(), kind: self.kind, ..moment })
    }
}
