//! Reads the pads, and reports what changed by seat.

use gilrs::ev::filter::{Filter, Jitter, axis_dpad_to_button, deadzone};
use gilrs::{Button, Event, EventType, GamepadId, Gilrs, GilrsBuilder};
use sandpit_devices::input::{Axis, Rumble, SEATS};

use crate::buttons::{PadButton, PadEvent, Reporter};
use crate::motors::Motors;
use crate::seats::Seats;

const BUTTONS: [(PadButton, Button); 17] = [
    (PadButton::South, Button::South),
    (PadButton::East, Button::East),
    (PadButton::West, Button::West),
    (PadButton::North, Button::North),
    (PadButton::Up, Button::DPadUp),
    (PadButton::Down, Button::DPadDown),
    (PadButton::Left, Button::DPadLeft),
    (PadButton::Right, Button::DPadRight),
    (PadButton::LeftBumper, Button::LeftTrigger),
    (PadButton::RightBumper, Button::RightTrigger),
    (PadButton::LeftTrigger, Button::LeftTrigger2),
    (PadButton::RightTrigger, Button::RightTrigger2),
    (PadButton::LeftStick, Button::LeftThumb),
    (PadButton::RightStick, Button::RightThumb),
    (PadButton::Start, Button::Start),
    (PadButton::Select, Button::Select),
    (PadButton::Home, Button::Mode),
];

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

impl Reporter {
    fn change(&mut self, seat: usize, change: EventType) {
        match change {
            EventType::ButtonPressed(source, _) | EventType::ButtonReleased(source, _) => {
                if let Some(&(button, _)) = BUTTONS.iter().find(|known| known.1 == source) {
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
}
