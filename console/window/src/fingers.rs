//! Fingers on the picture. The first is the mouse, the second its right button, and the third pauses.

use crate::console::Console;
use egui::{Pos2, TouchPhase};
use sandpit_devices::input::Action;

const BUTTONS: [Action; 2] = [Action::MOUSE_LEFT, Action::MOUSE_RIGHT];

#[derive(Default)]
pub(crate) struct Fingers {
    /// The finger that holds each button. It keeps that button until it lifts, whatever the other does.
    holders: [Option<u64>; 2],
}

#[derive(Debug, PartialEq)]
enum Role {
    Button(usize),
    Pause,
    Ignored,
}

impl Console {
    /// `place` is in the window's pixels.
    pub fn touch(&mut self, finger: u64, phase: TouchPhase, place: Pos2) {
        match self.fingers.role(finger, phase) {
            Role::Button(button) => {
                if button == 0 {
                    self.point(place);
                }
                self.click(BUTTONS[button], self.fingers.holders[button].is_some());
            }
            Role::Pause if self.screens.is_empty() => self.ask_for_pause(),
            Role::Pause | Role::Ignored => {}
        }
    }
}

impl Fingers {
    fn role(&mut self, finger: u64, phase: TouchPhase) -> Role {
        let wanted = if phase == TouchPhase::Start { None } else { Some(finger) };
        let Some(button) = self.holders.iter().position(|holder| *holder == wanted) else {
            return if phase == TouchPhase::Start { Role::Pause } else { Role::Ignored };
        };
        let is_down = matches!(phase, TouchPhase::Start | TouchPhase::Move);
        self.holders[button] = is_down.then_some(finger);
        Role::Button(button)
    }
}

#[cfg(test)]
mod tests {
    use super::{Fingers, Role};
    use egui::TouchPhase::{End, Move, Start};

    #[test]
    fn each_finger_keeps_its_role_until_it_lifts() {
        let mut fingers = Fingers::default();
        let touches = [(7, Start), (8, Start), (9, Start), (9, Move), (7, End), (8, Move), (5, Start)];
        let (left, right) = (|| Role::Button(0), || Role::Button(1));
        assert_eq!(
            touches.map(|(finger, phase)| fingers.role(finger, phase)),
            [left(), right(), Role::Pause, Role::Ignored, left(), right(), left()]
        );
        assert_eq!(fingers.holders, [Some(5), Some(8)]);
    }
}
