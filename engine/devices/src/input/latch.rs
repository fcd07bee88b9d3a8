//! Gathers events as they arrive, at any rate, into one [`Input`] for each frame.

use super::{Action, ActionSet, Axis, Input, Make, Remap, SEATS};

/// Typing is kept up to this many bytes a frame, which only a paste can reach.
const TYPED_LIMIT: usize = 4096;

/// Remembers every press and release until a frame takes them, so that no tap is lost. Seats past the last are ignored.
#[derive(Clone, Debug, Default)]
pub struct InputLatch {
    input: Input,
    /// Touch pads scroll by fractions of a notch.
    wheel: f32,
    /// Whether the first player has last used a finger.
    is_touching: bool,
}

impl InputLatch {
    /// Says whether an action is down now. Saying the same again, as a repeating key does, changes nothing.
    pub fn set(&mut self, seat: usize, action: Action, down: bool) {
        let Some(seat) = self.input.seats.get_mut(seat) else { return };
        if seat.held.contains(action) != down {
            seat.held.set(action, down);
            if down { &mut seat.pressed } else { &mut seat.released }.set(action, true);
        }
    }

    /// Tilts a stick (-1 to 1) or pulls a trigger (0 to 1).
    pub fn set_axis(&mut self, seat: usize, axis: Axis, value: f32) {
        if let Some(seat) = self.input.seats.get_mut(seat) {
            seat.axes[axis as usize] = (value.clamp(-1.0, 1.0) * f32::from(i16::MAX)) as i16;
        }
    }

    /// A pad that has just been plugged in is the device in use.
    pub fn set_has_pad(&mut self, seat: usize, has_pad: bool) {
        if seat < SEATS && std::mem::replace(&mut self.input.seats[seat].has_pad, has_pad) != has_pad {
            self.input.rig.prefers_keys[seat] = false;
        }
    }

    pub fn name_pad(&mut self, seat: usize, name: &str) {
        if let Some(make) = self.input.rig.makes.get_mut(seat) {
            *make = Make::of(name);
        }
    }

    /// Says which device a player has just pressed something on.
    pub fn note_device(&mut self, seat: usize, is_pad: bool) {
        self.is_touching &= !(seat == 0 && is_pad);
        if seat < SEATS && self.input.seats[seat].has_pad {
            self.input.rig.prefers_keys[seat] = !is_pad;
        }
    }

    /// Says whether the buttons on the screen are the first player's device. Pressing a pad's button also ends that.
    pub fn note_touch(&mut self, is_touching: bool) {
        self.is_touching = is_touching;
    }

    pub fn set_remaps(&mut self, remaps: Vec<Remap>) {
        self.input.rig.remaps = remaps.into();
    }

    /// Chooses an entry of the pause menu, by its id.
    pub fn choose(&mut self, entry: &str) {
        self.input.chosen = Some(entry.to_owned());
    }

    pub fn move_mouse(&mut self, x: i32, y: i32) {
        (self.input.mouse.x, self.input.mouse.y) = (x, y);
    }

    pub fn turn_wheel(&mut self, notches: f32) {
        self.wheel += notches;
    }

    /// Takes text as the keyboard's layout made it. Of the control characters, only Enter and Backspace are kept.
    pub fn type_text(&mut self, text: &str) {
        for character in text.chars().map(|character| if character == '\r' { '\n' } else { character }) {
            let wanted = !character.is_control() || matches!(character, '\n' | '\u{8}');
            if wanted && self.input.typed.len() < TYPED_LIMIT {
                self.input.typed.push(character);
            }
        }
    }

    /// Takes the text that an input method is putting together, which is empty once it has been typed or given up.
    pub fn compose(&mut self, text: &str) {
        self.input.composing = text[..text.floor_char_boundary(TYPED_LIMIT)].replace(char::is_control, "");
    }

    /// Lets go of everything, for when the window loses the keyboard and would never hear of the releases.
    pub fn release_all(&mut self) {
        self.input.composing.clear();
        for seat in 0..SEATS {
            for action in self.input.seats[seat].held.iter() {
                self.set(seat, action, false);
            }
            self.input.seats[seat].axes = Default::default();
        }
    }

    /// The next frame's input.
    pub fn take(&mut self) -> Input {
        let mut frame = self.input.clone();
        if self.is_touching {
            frame.rig.makes[0] = Make::Touch;
        }
        frame.mouse.wheel = self.wheel as i32;
        self.wheel = self.wheel.fract();
        self.input.typed.clear();
        self.input.chosen = None;
        for seat in &mut self.input.seats {
            seat.pressed = ActionSet::default();
            seat.released = ActionSet::default();
        }
        frame
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_frames_is_seen_once() {
        let mut latch = InputLatch::default();
        latch.set(2, Action::A, true);
        latch.set(2, Action::A, false);
        let seat = latch.take().seats[2];
        assert!(seat.pressed.contains(Action::A) && seat.released.contains(Action::A));
        assert_eq!(latch.take(), Input::default());
    }

    #[test]
    fn a_repeating_key_is_one_press() {
        let mut latch = InputLatch::default();
        latch.set(0, Action::UP, true);
        latch.take();
        latch.set(0, Action::UP, true);
        let seat = latch.take().seats[0];
        assert!(seat.held.contains(Action::UP) && !seat.pressed.contains(Action::UP));
    }

    #[test]
    fn fractions_of_a_notch_add_up() {
        let mut latch = InputLatch::default();
        let notches = [0.5; 4].map(|turn| {
            latch.turn_wheel(turn);
            latch.take().mouse.wheel
        });
        assert_eq!(notches, [0, 1, 0, 1]);
    }

    #[test]
    fn typing_keeps_letters_enter_and_backspace() {
        let mut latch = InputLatch::default();
        latch.type_text("é\u{1b}ß\r\u{8}\t");
        assert_eq!(latch.take().typed, "éß\n\u{8}");
    }
}
