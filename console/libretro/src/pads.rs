//! Reads the frontend's four pads, its pointer and its keyboard, and shakes the pads.

use crate::abi::{BUTTONS, control, device};
use crate::frontend::Frontend;
use sandpit_devices::input::{Action, Actions, Axis, Input, InputLatch, Make, Rumble, SEATS, prompt, stick};

const STICK_DIRECTIONS: [&str; 4] = ["pad:stick_left", "pad:stick_right", "pad:stick_up", "pad:stick_down"];

#[derive(Default)]
pub struct Pads {
    latch: InputLatch,
    /// By seat, the controls that are down, and those that were at the last reading.
    down: [Vec<&'static str>; SEATS],
    before: [Vec<&'static str>; SEATS],
    /// Those that worked a menu. The game is not told of them until they have been let go.
    spent: [Vec<&'static str>; SEATS],
    is_unplugged: [bool; SEATS],
    rumble_frames: [u32; SEATS],
}

fn fraction(reading: i16) -> f32 {
    f32::from(reading) / f32::from(i16::MAX)
}

/// Tells the frontend what each button does, for its page of controls.
pub fn describe(frontend: Frontend, actions: &Actions) {
    let describe = |seat: usize, button: &str| {
        let pressed =
            actions.iter().filter(|&(action, _)| actions.controls(action, seat).iter().any(|it| it == button));
        let title = |(action, name)| actions.title(action).map_or_else(|| prompt(name, Make::Touch), str::to_owned);
        pressed.map(title).collect::<Vec<_>>().join(", ")
    };
    let of_seat = |seat: usize| (0..).zip(BUTTONS).map(move |(id, button)| (seat as u32, id, describe(seat, button)));
    frontend.describe_buttons((0..SEATS).flat_map(of_seat).filter(|(_, _, text)| !text.is_empty()));
}

impl Pads {
    pub fn plug(&mut self, seat: usize, is_plugged: bool) {
        if let Some(is_unplugged) = self.is_unplugged.get_mut(seat) {
            *is_unplugged = !is_plugged;
        }
    }

    pub fn read(&mut self, frontend: Frontend) {
        frontend.poll();
        std::mem::swap(&mut self.down, &mut self.before);
        for seat in 0..SEATS {
            self.down[seat].clear();
            if self.is_unplugged[seat] {
                self.latch.set_has_pad(seat, false);
                Axis::ALL.into_iter().for_each(|axis| self.latch.set_axis(seat, axis, 0.0));
                continue;
            }
            self.read_pad(frontend, seat);
            self.spent[seat].retain(|control| self.down[seat].contains(control));
            // A frontend says that every port has a pad. Only a press shows that somebody holds it.
            if seat == 0 || !self.down[seat].is_empty() {
                self.latch.set_has_pad(seat, true);
            }
        }
    }

    fn read_pad(&mut self, frontend: Frontend, seat: usize) {
        let is_down = |id: u32| frontend.read(seat, device::PAD, 0, id) != 0;
        self.down[seat].extend((0..).zip(BUTTONS).filter(|&(id, _)| is_down(id)).map(|(_, button)| button));
        let tilt = |which| {
            let raw = [control::X, control::Y].map(|id| fraction(frontend.read(seat, device::STICKS, which, id)));
            stick::without_dead_zone(raw)
        };
        let pull = |id| match frontend.read(seat, device::STICKS, control::BUTTON_TRAVEL, id) {
            0 => f32::from(is_down(id)),
            travel => fraction(travel),
        };
        let [[x, y], [right_x, right_y]] = [control::LEFT_STICK, control::RIGHT_STICK].map(tilt);
        let values = [x, y, right_x, right_y, pull(control::LEFT_TRIGGER), pull(control::RIGHT_TRIGGER)];
        Axis::ALL.into_iter().zip(values).for_each(|(axis, value)| self.latch.set_axis(seat, axis, value));
        for (direction, tilt) in STICK_DIRECTIONS.into_iter().zip([-x, x, -y, y]) {
            if stick::presses(tilt, self.before[seat].contains(&direction)) {
                self.down[seat].push(direction);
            }
        }
    }

    /// Whether any player has just pressed one of these.
    pub fn has_pressed(&self, controls: &[&str]) -> bool {
        let is_new = |seat: usize, control| self.down[seat].contains(control) && !self.before[seat].contains(control);
        (0..SEATS).any(|seat| controls.iter().any(|control| is_new(seat, control)))
    }

    /// Keeps what is down now, and what has been typed, from the game.
    pub fn spend(&mut self, frontend: Frontend) {
        self.spent = self.down.clone();
        frontend.take_typed();
    }

    pub fn choose(&mut self, entry: &str) {
        self.latch.choose(entry);
    }

    pub fn input(&mut self, frontend: Frontend, actions: &Actions, screen: (u32, u32)) -> Input {
        for seat in 0..SEATS {
            let presses = |control: &String| {
                self.down[seat].contains(&control.as_str()) && !self.spent[seat].contains(&control.as_str())
            };
            for (action, _) in actions.iter().filter(|(action, _)| !action.is_mouse_button()) {
                self.latch.set(seat, action, actions.controls(action, seat).iter().any(presses));
            }
        }
        self.read_pointer(frontend, screen);
        self.latch.type_text(&frontend.take_typed());
        self.latch.take()
    }

    fn read_pointer(&mut self, frontend: Frontend, (width, height): (u32, u32)) {
        let pointer = |id| frontend.read(0, device::POINTER, 0, id);
        let mouse = |id| frontend.read(0, device::MOUSE, 0, id) != 0;
        let across = |id, side: u32| ((fraction(pointer(id)) + 1.0) / 2.0 * side as f32).min(side as f32 - 1.0) as i32;
        // A frontend with no pointer gives the very middle, where it would hover over whatever is there.
        if pointer(control::X) != 0 || pointer(control::Y) != 0 {
            self.latch.move_mouse(across(control::X, width), across(control::Y, height));
        }
        self.latch.set(0, Action::MOUSE_LEFT, pointer(control::POINTER_PRESSED) != 0 || mouse(control::MOUSE_LEFT));
        self.latch.set(0, Action::MOUSE_RIGHT, mouse(control::MOUSE_RIGHT));
        self.latch.set(0, Action::MOUSE_MIDDLE, mouse(control::MOUSE_MIDDLE));
        self.latch.turn_wheel(f32::from(mouse(control::WHEEL_UP)) - f32::from(mouse(control::WHEEL_DOWN)));
    }

    /// For each frame: stops the rumbles that are over, and starts these.
    pub fn rumble(&mut self, frontend: Frontend, started: Vec<Rumble>) {
        for (seat, frames) in self.rumble_frames.iter_mut().enumerate() {
            if *frames == 1 {
                frontend.rumble(seat, 0.0);
            }
            *frames = frames.saturating_sub(1);
        }
        for Rumble { seat, strength, seconds } in started {
            frontend.rumble(seat, strength);
            self.rumble_frames[seat] = ((seconds * 60.0) as u32).max(1);
        }
    }
}
