//! A pad's buttons and axes, whatever reads them, and what changes in them.

use sandpit_devices::input::{Axis, SEATS, stick};

/// A pad's buttons, named by position. The left stick's four directions count as buttons too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PadButton {
    South,
    East,
    West,
    North,
    Up,
    Down,
    Left,
    Right,
    StickUp,
    StickDown,
    StickLeft,
    StickRight,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    LeftStick,
    RightStick,
    Start,
    Select,
    Home,
}

/// In the order of [`PadButton`], with each one's name in manifests and settings.
const BUTTONS: [(PadButton, &str); 21] = [
    (PadButton::South, "south"),
    (PadButton::East, "east"),
    (PadButton::West, "west"),
    (PadButton::North, "north"),
    (PadButton::Up, "up"),
    (PadButton::Down, "down"),
    (PadButton::Left, "left"),
    (PadButton::Right, "right"),
    (PadButton::StickUp, "stick_up"),
    (PadButton::StickDown, "stick_down"),
    (PadButton::StickLeft, "stick_left"),
    (PadButton::StickRight, "stick_right"),
    (PadButton::LeftBumper, "left_bumper"),
    (PadButton::RightBumper, "right_bumper"),
    (PadButton::LeftTrigger, "left_trigger"),
    (PadButton::RightTrigger, "right_trigger"),
    (PadButton::LeftStick, "left_stick"),
    (PadButton::RightStick, "right_stick"),
    (PadButton::Start, "start"),
    (PadButton::Select, "select"),
    (PadButton::Home, "home"),
];

impl PadButton {
    pub fn all() -> impl Iterator<Item = PadButton> {
        BUTTONS.iter().map(|&(button, ..)| button)
    }

    pub fn name(self) -> &'static str {
        BUTTONS[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<PadButton> {
        PadButton::all().find(|button| button.name() == name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum PadEvent {
    Connected {
        seat: usize,
        name: String,
    },
    /// Follows the release of everything that the pad held.
    Disconnected {
        seat: usize,
    },
    Button {
        seat: usize,
        button: PadButton,
        down: bool,
    },
    /// The dead zone is already taken out. Right and down are positive.
    Axis {
        seat: usize,
        axis: Axis,
        value: f32,
    },
}

/// Keeps each seat's state, so as to report changes only.
#[derive(Default)]
pub(crate) struct Reporter {
    down: [[bool; BUTTONS.len()]; SEATS],
    /// The left and right sticks' raw tilt.
    sticks: [[[f32; 2]; 2]; SEATS],
    pub events: Vec<PadEvent>,
}

impl Reporter {
    pub fn button(&mut self, seat: usize, button: PadButton, down: bool) {
        if std::mem::replace(&mut self.down[seat][button as usize], down) != down {
            self.events.push(PadEvent::Button { seat, button, down });
        }
    }

    pub fn axis(&mut self, seat: usize, axis: Axis, value: f32) {
        self.events.push(PadEvent::Axis { seat, axis, value });
    }

    pub fn tilt(&mut self, seat: usize, axis: Axis, value: f32) {
        let stick = axis as usize / 2;
        self.sticks[seat][stick][axis as usize % 2] = value;
        let [x, y] = stick::without_dead_zone(self.sticks[seat][stick]);
        self.axis(seat, Axis::ALL[stick * 2], x);
        self.axis(seat, Axis::ALL[stick * 2 + 1], y);
        if stick == 0 {
            use PadButton::{StickDown, StickLeft, StickRight, StickUp};
            for (button, tilt) in [(StickLeft, -x), (StickRight, x), (StickUp, -y), (StickDown, y)] {
                self.button(seat, button, stick::presses(tilt, self.down[seat][button as usize]));
            }
        }
    }

    pub fn disconnect(&mut self, seat: usize) {
        self.sticks[seat] = Default::default();
        PadButton::all().for_each(|button| self.button(seat, button, false));
        Axis::ALL.into_iter().for_each(|axis| self.axis(seat, axis, 0.0));
        self.events.push(PadEvent::Disconnected { seat });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_of_buttons_is_in_order() {
        assert!(PadButton::all().all(|button| PadButton::from_name(button.name()) == Some(button)));
    }

    #[test]
    fn a_stick_presses_a_direction_and_unplugging_releases_it() {
        let mut reporter = Reporter::default();
        reporter.tilt(1, Axis::X, -0.9);
        reporter.tilt(1, Axis::X, -1.0);
        reporter.disconnect(1);
        reporter.events.retain(|event| !matches!(event, PadEvent::Axis { .. }));
        let left = |down| PadEvent::Button { seat: 1, button: PadButton::StickLeft, down };
        assert_eq!(reporter.events, [left(true), left(false), PadEvent::Disconnected { seat: 1 }]);
    }
}
