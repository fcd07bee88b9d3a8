//! Lets a pad drive the menus, by standing in for the keys that do.

use egui::Key;
use sandpit_peripherals::PadButton;
use std::time::{Duration, Instant};

const FIRST_REPEAT: Duration = Duration::from_millis(400);
const REPEAT: Duration = Duration::from_millis(80);

#[derive(Default)]
pub(crate) struct MenuPad {
    repeating: Option<(Key, Instant)>,
}

impl MenuPad {
    /// The key that this press stands for.
    pub fn button(&mut self, button: PadButton, down: bool, now: Instant) -> Option<Key> {
        let key = match button {
            PadButton::Up | PadButton::StickUp => Key::ArrowUp,
            PadButton::Down | PadButton::StickDown => Key::ArrowDown,
            PadButton::Left | PadButton::StickLeft => Key::ArrowLeft,
            PadButton::Right | PadButton::StickRight => Key::ArrowRight,
            PadButton::South | PadButton::Start => return down.then_some(Key::Enter),
            PadButton::East => return down.then_some(Key::Escape),
            _ => return None,
        };
        if down {
            self.repeating = Some((key, now + FIRST_REPEAT));
        } else {
            self.repeating.take_if(|(held, _)| *held == key);
        }
        down.then_some(key)
    }

    /// A direction that has been held long enough to count again.
    pub fn repeat(&mut self, now: Instant) -> Option<Key> {
        let (key, due) = self.repeating.as_mut().filter(|(_, due)| *due <= now)?;
        *due = now + REPEAT;
        Some(*key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_direction_repeats_until_it_is_let_go() {
        let mut pad = MenuPad::default();
        let start = Instant::now();
        assert_eq!(pad.button(PadButton::StickDown, true, start), Some(Key::ArrowDown));
        let repeats = (0..600).filter_map(|time| pad.repeat(start + Duration::from_millis(time)));
        assert_eq!(repeats.count(), 3);
        assert_eq!(pad.button(PadButton::StickDown, false, start), None);
        assert_eq!(pad.repeat(start + Duration::from_secs(9)), None);
    }
}
