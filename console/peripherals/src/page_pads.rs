//! The pads as a browser lists them, whole in each frame.

use crate::buttons::PadButton::{self, *};
use crate::buttons::{PadEvent, Reporter};
use crate::seats::{Model, Seats};
use sandpit_devices::input::{Axis, SEATS, stick};

/// In the order of the browser's standard pad.
const BUTTONS: [PadButton; 17] = [
    South,
    East,
    West,
    North,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    Select,
    Start,
    LeftStick,
    RightStick,
    Up,
    Down,
    Left,
    Right,
    Home,
];
const STICKS: [Axis; 4] = [Axis::X, Axis::Y, Axis::RightX, Axis::RightY];

#[derive(serde::Deserialize)]
pub struct PagePad {
    index: u32,
    name: String,
    is_standard: bool,
    /// Whether each is pressed, and how far.
    buttons: Vec<(bool, f32)>,
    axes: Vec<f32>,
}

pub struct PagePads {
    seats: Seats<u32>,
    reporter: Reporter,
    /// For each seat, the axes that have been seen at rest.
    has_rested: [[bool; STICKS.len()]; SEATS],
}

impl Default for PagePads {
    fn default() -> Self {
        Self { seats: Seats::new(), reporter: Reporter::default(), has_rested: Default::default() }
    }
}

impl PagePads {
    /// What has changed since the last list.
    pub fn follow(&mut self, pads: &[PagePad]) -> Vec<PadEvent> {
        for seat in 0..SEATS {
            if let Some(gone) = self.seats.pad_in(seat).filter(|&index| pads.iter().all(|pad| pad.index != index)) {
                self.seats.unplug(gone);
                self.has_rested[seat] = Default::default();
                self.reporter.disconnect(seat);
            }
        }
        for pad in pads {
            if let Some(seat) = self.seats.of(pad.index).or_else(|| self.plug(pad)) {
                self.read(seat, pad);
            }
        }
        std::mem::take(&mut self.reporter.events)
    }

    /// The browser's number for a seat's pad.
    pub fn index_of(&self, seat: usize) -> Option<u32> {
        self.seats.pad_in(seat)
    }

    fn plug(&mut self, pad: &PagePad) -> Option<usize> {
        let mut model = Model::default();
        model.iter_mut().zip(pad.name.bytes()).for_each(|(place, byte)| *place = byte);
        let seat = self.seats.plug(pad.index, model)?;
        self.reporter.events.push(PadEvent::Connected { seat, name: pad.name.clone() });
        Some(seat)
    }

    fn read(&mut self, seat: usize, pad: &PagePad) {
        for (button, &(is_down, depth)) in BUTTONS.into_iter().zip(&pad.buttons) {
            self.reporter.button(seat, button, is_down);
            match button {
                LeftTrigger => self.reporter.axis(seat, Axis::LeftTrigger, depth),
                RightTrigger => self.reporter.axis(seat, Axis::RightTrigger, depth),
                _ => {}
            }
        }
        // Of a pad with a layout of its own, only the first two axes are likely a stick. Triggers and hats rest at an end.
        let sticks = if pad.is_standard { &STICKS[..] } else { &STICKS[..2] };
        for ((&axis, &tilt), has_rested) in sticks.iter().zip(&pad.axes).zip(&mut self.has_rested[seat]) {
            *has_rested |= pad.is_standard || stick::without_dead_zone([tilt, 0.0]) == [0.0; 2];
            if *has_rested {
                self.reporter.tilt(seat, axis, tilt);
            }
        }
    }
}
