//! One player's input for one frame, and how those of all the seats become the game's.

use sandpit_cart::Hash;
use sandpit_devices::input::{Action, ActionSet, Actions, Input, InputLatch, Make, Mouse, Remap, SEATS, Seat};
use sandpit_machine::Machine;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// More than this in one frame is typed in the next.
const TYPED_BYTES: usize = size_of::<u64>();

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grip {
    is_present: bool,
    seat: Seat,
    mouse: Mouse,
    make: Make,
    prefers_keys: bool,
    /// The bytes of UTF-8, from the lowest up. As a number, none takes little room.
    typed: u64,
    /// The [`tag`] of an entry of the pause menu, or 0.
    chosen: u32,
}

/// One frame's, by seat.
pub(crate) type Row = [Grip; SEATS];

/// The grips that are not the [guess](Grip::held_on) from the row before.
#[derive(Serialize, Deserialize)]
pub(crate) struct Changes([Option<Grip>; SEATS]);

impl Changes {
    pub fn between(before: &Row, row: &Row) -> Changes {
        Changes(std::array::from_fn(|seat| Some(row[seat]).filter(|&grip| grip != before[seat].held_on())))
    }

    pub fn after(&self, before: &Row) -> Row {
        std::array::from_fn(|seat| self.0[seat].unwrap_or(before[seat].held_on()))
    }
}

fn tag(entry: &str) -> u32 {
    u32::from_le_bytes(Hash::of(entry.as_bytes()).0.as_chunks().0[0]).max(1)
}

impl Grip {
    /// The next frame's, if the player does nothing more.
    pub fn held_on(self) -> Grip {
        let seat = Seat { pressed: ActionSet::default(), released: ActionSet::default(), ..self.seat };
        Grip { seat, mouse: Mouse { wheel: 0, ..self.mouse }, typed: 0, chosen: 0, ..self }
    }

    pub fn has_pressed_anything(&self) -> bool {
        self.seat.pressed != ActionSet::default()
    }
}

/// Gathers what the console's own player does, until a frame takes it.
#[derive(Default)]
pub(crate) struct Hands {
    grip: Grip,
    typed: String,
}

impl Hands {
    /// A console's first seat is its player's, whichever seat that is in the game.
    pub fn add(&mut self, input: &Input) {
        let earlier = self.grip;
        let mut seat = input.seats[0];
        earlier.seat.pressed.iter().for_each(|action| seat.pressed.set(action, true));
        earlier.seat.released.iter().for_each(|action| seat.released.set(action, true));
        self.grip = Grip {
            is_present: true,
            seat,
            mouse: Mouse { wheel: earlier.mouse.wheel.saturating_add(input.mouse.wheel), ..input.mouse },
            make: input.rig.makes[0],
            prefers_keys: input.rig.prefers_keys[0],
            typed: 0,
            chosen: input.chosen.as_deref().map_or(earlier.chosen, tag),
        };
        self.typed += &input.typed;
    }

    pub fn is_present(&self) -> bool {
        self.grip.is_present
    }

    pub fn take(&mut self, seat: usize) -> Grip {
        let mut grip = self.grip;
        self.grip = grip.held_on();
        let typed: String = self.typed.drain(..self.typed.floor_char_boundary(TYPED_BYTES)).collect();
        grip.typed = typed.bytes().rfold(0, |higher, byte| higher << u8::BITS | u64::from(byte));
        // The game would not see a guest's pointer, so moving it need not roll anybody back.
        if seat != 0 {
            grip.mouse = Mouse::default();
        }
        grip
    }
}

/// Makes a row into a machine's input.
pub(crate) struct Seating {
    /// Every player sits at the first seat's keys, so those are what a game's prompts should show.
    remaps: Arc<[Remap]>,
}

impl Seating {
    pub fn new(actions: &Actions) -> Seating {
        let remaps_of = |seat| {
            let differing =
                actions.iter().filter(move |&(it, _)| actions.controls(it, seat) != actions.controls(it, 0));
            differing.map(move |(it, name)| Remap {
                seat,
                action: name.into(),
                controls: actions.controls(it, 0).into(),
            })
        };
        Seating { remaps: (1..SEATS).flat_map(remaps_of).collect() }
    }

    pub fn input(&self, row: &Row, machine: &Machine) -> Input {
        let mut typing = InputLatch::default();
        row.iter().for_each(|grip| typing.type_text(&String::from_utf8_lossy(&grip.typed.to_le_bytes())));
        let mut input = Input { seats: row.map(|grip| grip.seat), mouse: row[0].mouse, ..typing.take() };
        input.rig.makes = row.map(|grip| grip.make);
        input.rig.prefers_keys = row.map(|grip| grip.prefers_keys);
        input.rig.remaps = self.remaps.clone();
        for (number, seat) in input.seats.iter_mut().enumerate().skip(1).filter(|&(number, _)| row[number].is_present) {
            // A pad is how a game knows that a seat has controls of its own.
            input.rig.prefers_keys[number] |= !seat.has_pad;
            seat.has_pad = true;
            for button in [Action::MOUSE_LEFT, Action::MOUSE_RIGHT, Action::MOUSE_MIDDLE] {
                [&mut seat.held, &mut seat.pressed, &mut seat.released]
                    .into_iter()
                    .for_each(|it| it.set(button, false));
            }
        }
        let chosen = row.iter().map(|grip| grip.chosen).find(|&chosen| chosen != 0);
        input.chosen = chosen.and_then(|chosen| machine.menu().iter().map(|it| it.id()).find(|id| tag(id) == chosen));
        input
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_done_while_the_game_waits_is_kept_for_the_next_frames() {
        let mut latch = InputLatch::default();
        let mut hands = Hands::default();
        for down in [true, false] {
            latch.set(0, Action::A, down);
            latch.type_text("héllo");
            hands.add(&latch.take());
        }
        let [first, second] = [(); 2].map(|()| hands.take(0));
        assert!(first.seat.pressed.contains(Action::A) && first.seat.released.contains(Action::A));
        assert!(!second.has_pressed_anything());
        assert_eq!([first.typed, second.typed].map(u64::to_le_bytes).concat(), "hélloh\0éllo\0\0\0".as_bytes());
    }
}
