//! From keys and buttons to the actions that a game reads.

mod bindings;
mod menu_pad;

pub(crate) use bindings::{Binding, Control, Remaps, bindings, changed, remap};
pub(crate) use menu_pad::MenuPad;
use sandpit_devices::input::InputLatch;

#[derive(Default)]
pub(crate) struct Controls {
    pub bindings: Vec<Binding>,
    pub latch: InputLatch,
    /// With the seat of the pad; the keyboard has none.
    held: Vec<(Control, Option<usize>)>,
}

impl Controls {
    /// An action stays down for as long as any of its controls is.
    pub fn set(&mut self, control: &Control, pad: Option<usize>, down: bool) {
        self.held.retain(|held| (&held.0, held.1) != (control, pad));
        if down {
            self.held.push((control.clone(), pad));
        }
        for binding in self.bindings.iter().filter(|binding| binding.controls.contains(control)) {
            let presses = |(control, pad): &(Control, Option<usize>)| {
                pad.is_none_or(|seat| seat == binding.seat) && binding.controls.contains(control)
            };
            self.latch.set(binding.seat, binding.action, self.held.iter().any(presses));
            if down && pad.is_none_or(|seat| seat == binding.seat) {
                self.latch.note_device(binding.seat, pad.is_some());
            }
        }
    }

    pub fn release_all(&mut self) {
        self.held.clear();
        self.latch.release_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sandpit_devices::input::{Action, Actions};
    use sandpit_peripherals::PadButton;

    fn controls(remaps: &Remaps) -> Controls {
        let added = vec!["ShiftLeft".into(), "pad:east".into()];
        let dash = sandpit_cart::Action { name: "dash".into(), added, ..Default::default() };
        Controls { bindings: bindings(&Actions::new([&dash]), remaps), ..Controls::default() }
    }

    /// The seats and actions that a tap of the control presses.
    fn pressed_by(controls: &mut Controls, control: Control, pad: Option<usize>) -> Vec<(usize, usize)> {
        controls.set(&control, pad, true);
        controls.set(&control, pad, false);
        let seats = controls.latch.take().seats.into_iter().enumerate();
        seats.flat_map(|(index, seat)| seat.pressed.iter().map(move |action| (index, action.index()))).collect()
    }

    #[test]
    fn an_action_is_held_until_its_last_key_is_let_go() {
        let mut controls = controls(&Remaps::new());
        let steps = [("KeyW", true), ("ArrowUp", true), ("KeyW", false), ("ArrowUp", false)];
        let held = steps.map(|(key, down)| {
            controls.set(&Control::key(key), None, down);
            controls.latch.take().seats[0].held.contains(Action::UP)
        });
        assert_eq!(held, [true, true, true, false]);
    }

    #[test]
    fn a_pad_presses_only_its_own_seat_and_a_manifest_adds_actions() {
        let mut controls = controls(&Remaps::new());
        let b = Action::B.index();
        let dash = Actions::BUILT_IN.len();
        assert_eq!(pressed_by(&mut controls, Control::pad(PadButton::East), Some(2)), [(2, b), (2, dash)]);
        assert_eq!(pressed_by(&mut controls, Control::key("ShiftLeft"), None), [(0, dash)]);
    }

    #[test]
    fn a_remapped_key_moves_and_leaves_the_pad_alone() {
        let mut remaps = Remaps::new();
        let w = Control::key("KeyW");
        remap(&controls(&remaps).bindings, &mut remaps, 1, Action::A, &w);
        let mut controls = controls(&remaps);
        assert_eq!(pressed_by(&mut controls, w, None), [(1, Action::A.index())]);
        assert_eq!(pressed_by(&mut controls, Control::key("ArrowUp"), None), [(0, Action::UP.index())]);
        assert_eq!(pressed_by(&mut controls, Control::pad(PadButton::South), Some(1)), [(1, Action::A.index())]);
    }
}
