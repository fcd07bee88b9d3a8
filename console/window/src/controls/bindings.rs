//! Which keys and buttons press which actions: the defaults, a manifest's, and the player's changes.

use sandpit_devices::input::{Action, Actions, Make, Remap, SEATS, is_pad, prompt};
use sandpit_peripherals::PadButton;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A key by its position (`KeyW`) or a pad's button (`pad:south`), as manifests write them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Control(String);

impl Control {
    pub fn key(code: &str) -> Self {
        Self(code.into())
    }

    pub fn pad(button: PadButton) -> Self {
        Self(format!("pad:{}", button.name()))
    }

    pub fn is_pad(&self) -> bool {
        is_pad(&self.0)
    }

    /// What the menu calls it. A button goes by its place, which is the same on every pad.
    pub fn label(&self) -> String {
        self.0.strip_prefix("pad:").map_or_else(|| prompt(&self.0, Make::default()), crate::look::sentence_case)
    }
}

/// The player's changes for one game: by `player1` to `player4`, then by action.
pub(crate) type Remaps = BTreeMap<String, BTreeMap<String, Vec<Control>>>;

pub(crate) struct Binding {
    pub seat: usize,
    pub action: Action,
    pub name: String,
    /// What the menu calls the action.
    pub title: String,
    pub controls: Vec<Control>,
}

fn player_name(seat: usize) -> String {
    format!("player{}", seat + 1)
}

/// Every seat's binding of every action.
pub(crate) fn bindings(actions: &Actions, remaps: &Remaps) -> Vec<Binding> {
    let binding = |seat: usize, action, name: &str| {
        let controls = match remaps.get(&player_name(seat)).and_then(|remapped| remapped.get(name)) {
            Some(chosen) => chosen.clone(),
            None => actions.controls(action, seat).iter().cloned().map(Control).collect(),
        };
        let title = actions.title(action).map_or_else(|| crate::look::sentence_case(name), str::to_owned);
        Binding { seat, action, name: name.into(), title, controls }
    };
    let remappable = || actions.iter().filter(|(action, _)| !action.is_mouse_button());
    (0..SEATS).flat_map(|seat| remappable().map(move |(action, name)| binding(seat, action, name))).collect()
}

/// The bindings that are not the defaults, for the game's prompts to follow.
pub(crate) fn changed(actions: &Actions, bindings: &[Binding]) -> Vec<Remap> {
    let changed = bindings.iter().filter_map(|Binding { seat, action, name, controls, .. }| {
        let controls: Vec<String> = controls.iter().map(|control| control.0.clone()).collect();
        (controls != actions.controls(*action, *seat)).then(|| Remap { seat: *seat, action: name.clone(), controls })
    });
    changed.collect()
}

/// Makes `control` the action's only key, or only button, and takes it from whatever else it pressed.
pub(crate) fn remap(bindings: &[Binding], remaps: &mut Remaps, seat: usize, action: Action, control: &Control) {
    for binding in bindings.iter().filter(|binding| binding.seat == seat || !control.is_pad()) {
        let mut controls = binding.controls.clone();
        if (binding.seat, binding.action) == (seat, action) {
            controls.retain(|old| old.is_pad() != control.is_pad());
            controls.push(control.clone());
        } else {
            controls.retain(|old| old != control);
        }
        if controls != binding.controls {
            remaps.entry(player_name(binding.seat)).or_default().insert(binding.name.clone(), controls);
        }
    }
}
