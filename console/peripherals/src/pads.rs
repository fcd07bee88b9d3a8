//! Reads the pads, and reports what changed by seat.

use gilrs::ev::filter::{Filter, Jitter, axis_dpad_to_button, deadzone};
use gilrs::{Button, Event, EventType, GamepadId, Gilrs, GilrsBuilder};
use sandpit_devices::input::{Axis, Rumble, SEATS, stick};

use crate::motors::Motors;
use crate::seats::Seats;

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

/// In the order of [`PadButton`], with each one's name in manifests and settings, and in gilrs.
const BUTTONS: [(PadButton, &str, Option<Button>); 21] = [
    (PadButton::South, "south", Some(Button::South)),
    (PadButton::East, "east", Some(Button::East)),
    (PadButton::West, "west", Some(Button::West)),
    (PadButton::North, "north", Some(Button::North)),
    (PadButton::Up, "up", Some(Button::DPadUp)),
    (PadButton::Down, "down", Some(Button::DPadDown)),
    (PadButton::Left, "left", Some(Button::DPadLeft)),
    (PadButton::Right, "right", Some(Button::DPadRight)),
    (PadButton::StickUp, "stick_up", None),
    (PadButton::StickDown, "stick_down", None),
    (PadButton::StickLeft, "stick_left", None),
    (PadButton::StickRight, "stick_right", None),
    (PadButton::LeftBumper, "left_bumper", Some(Button::LeftTrigger)),
    (PadButton::RightBumper, "right_bumper", Some(Button::RightTrigger)),
    (PadButton::LeftTrigger, "left_trigger", Some(Button::LeftTrigger2)),
    (PadButton::RightTrigger, "right_trigger", Some(Button::RightTrigger2)),
    (PadButton::LeftStick, "left_stick", Some(Button::LeftThumb)),
    (PadButton::RightStick, "right_stick", Some(Button::RightThumb)),
    (PadButton::Start, "start", Some(Button::Start)),
    (PadButton::Select, "select", Some(Button::Select)),
    (PadButton::Home, "home", Some(Button::Mode)),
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

/// All the pads. Where the system offers none, it reports nothing.
pub struct Pads {
    gilrs: Option<Gilrs>,
    seats: Seats<GamepadId>,
    reporter: Reporter,
    motors: [Option<Motors>; SEATS],
}

impl Pads {
    pub fn new() -> Pads {
        let mut pads = Pads {
            gilrs: GilrsBuilder::new().with_default_filters(false).set_update_state(false).build().ok(),
            seats: Seats::new(),
            reporter: Reporter::default(),
            motors: Default::default(),
        };
        pads.seat_waiting_pads();
        pads
    }

    /// What happened since the last call, in order.
    pub fn poll(&mut self) -> Vec<PadEvent> {
        while let Some(event) = self.gilrs.as_mut().and_then(next_event) {
            match event.event {
                EventType::Connected => self.seat_waiting_pads(),
                EventType::Disconnected => {
                    if let Some(seat) = self.seats.unplug(event.id) {
                        self.motors[seat] = None;
                        self.reporter.disconnect(seat);
                    }
                    self.seat_waiting_pads();
                }
                change => {
                    if let Some(seat) = self.seats.of(event.id) {
                        self.reporter.change(seat, change);
                    }
                }
            }
        }
        std::mem::take(&mut self.reporter.events)
    }

    /// Shakes the seat's pad, if it has one that can, in place of any shaking so far.
    pub fn rumble(&mut self, Rumble { seat, strength, seconds }: Rumble) {
        let (Some(gilrs), Some(pad)) = (&mut self.gilrs, self.seats.pad_in(seat)) else { return };
        self.motors[seat] = self.motors[seat].take().or_else(|| Motors::of(gilrs, pad));
        self.motors[seat].iter().for_each(|motors| motors.shake(strength, seconds));
    }

    fn seat_waiting_pads(&mut self) {
        for (id, pad) in self.gilrs.iter().flat_map(Gilrs::gamepads) {
            if self.seats.of(id).is_none()
                && let Some(seat) = self.seats.plug(id, pad.uuid())
            {
                self.reporter.events.push(PadEvent::Connected { seat, name: pad.name().into() });
            }
        }
    }
}

/// Filters as gilrs does by default, but leaves a stick's tilt raw: its dead zone would come on top of ours.
fn next_event(gilrs: &mut Gilrs) -> Option<Event> {
    let mut event = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs).filter_ev(&Jitter::new(), gilrs)?;
    if matches!(event.event, EventType::ButtonChanged(..)) {
        event = event.filter_ev(&deadzone, gilrs)?;
    }
    gilrs.update(&event);
    Some(event)
}

impl Default for Pads {
    fn default() -> Pads {
        Pads::new()
    }
}

/// Keeps each seat's state, so as to report changes only.
#[derive(Default)]
struct Reporter {
    down: [[bool; BUTTONS.len()]; SEATS],
    /// The left and right sticks' raw tilt.
    sticks: [[[f32; 2]; 2]; SEATS],
    events: Vec<PadEvent>,
}

impl Reporter {
    fn change(&mut self, seat: usize, change: EventType) {
        match change {
            EventType::ButtonPressed(source, _) | EventType::ButtonReleased(source, _) => {
                if let Some(&(button, ..)) = BUTTONS.iter().find(|known| known.2 == Some(source)) {
                    self.button(seat, button, matches!(change, EventType::ButtonPressed(..)));
                }
            }
            EventType::ButtonChanged(Button::LeftTrigger2, value, _) => self.axis(seat, Axis::LeftTrigger, value),
            EventType::ButtonChanged(Button::RightTrigger2, value, _) => self.axis(seat, Axis::RightTrigger, value),
            // In gilrs, up is positive.
            EventType::AxisChanged(gilrs::Axis::LeftStickX, value, _) => self.tilt(seat, Axis::X, value),
            EventType::AxisChanged(gilrs::Axis::LeftStickY, value, _) => self.tilt(seat, Axis::Y, -value),
            EventType::AxisChanged(gilrs::Axis::RightStickX, value, _) => self.tilt(seat, Axis::RightX, value),
            EventType::AxisChanged(gilrs::Axis::RightStickY, value, _) => self.tilt(seat, Axis::RightY, -value),
            _ => {}
        }
    }

    fn button(&mut self, seat: usize, button: PadButton, down: bool) {
        if std::mem::replace(&mut self.down[seat][button as usize], down) != down {
            self.events.push(PadEvent::Button { seat, button, down });
        }
    }

    fn axis(&mut self, seat: usize, axis: Axis, value: f32) {
        self.events.push(PadEvent::Axis { seat, axis, value });
    }

    fn tilt(&mut self, seat: usize, axis: Axis, value: f32) {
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

    fn disconnect(&mut self, seat: usize) {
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
