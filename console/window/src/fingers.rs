//! Fingers on the picture. The first is the mouse, the second its right button, and the third pauses.

use crate::console::Console;
use egui::pos2;
use sandpit_devices::input::Action;
use winit::event::{Touch, TouchPhase};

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

impl Fingers {
    pub fn hear(&mut self, touch: &Touch, console: &mut Console) {
        match self.role(touch.id, touch.phase) {
            Role::Button(button) => {
                if button == 0 {
                    console.point(pos2(touch.location.x as f32, touch.location.y as f32));
                }
                console.click(BUTTONS[button], self.holders[button].is_some());
            }
            Role::Pause if console.screens.is_empty() => console.ask_for_pause(),
            Role::Pause | Role::Ignored => {}
        }
    }

    fn role(&mut self, finger: u64, phase: TouchPhase) -> Role {
        let wanted = if phase == TouchPhase::Started { None } else { Some(finger) };
        let Some(button) = self.holders.iter().position(|holder| *holder == wanted) else {
            return if phase == TouchPhase::Started { Role::Pause } else { Role::Ignored };
        };
        let is_down = matches!(phase, TouchPhase::Started | TouchPhase::Moved);
        self.holders[button] = is_down.then_some(finger);
        Role::Button(button)
    }
}

#[cfg(test)]
mod tests {
    use super::{Fingers, Role};
    use winit::event::TouchPhase::{Ended, Moved, Started};

    #[test]
    fn each_finger_keeps_its_role_until_it_lifts() {
        let mut fingers = Fingers::default();
        let touches = [(7, Started), (8, Started), (9, Started), (9, Moved), (7, Ended), (8, Moved), (5, Started)];
        let (left, right) = (|| Role::Button(0), || Role::Button(1));
        assert_eq!(
            touches.map(|(finger, phase)| fingers.role(finger, phase)),
            [left(), right(), Role::Pause, Role::Ignored, left(), right(), left()]
        );
        assert_eq!(fingers.holders, [Some(5), Some(8)]);
    }
}
