//! Which keys and buttons press an action until the player chooses others, and what to call them on the screen.
//!
//! A control is named as in a manifest: a key by its position (`KeyW`), or a pad's button (`pad:south`).

use super::{Make, SEATS};

const USUAL: [(&str, &[&str]); 10] = [
    ("up", &["ArrowUp", "KeyW", "pad:up", "pad:stick_up"]),
    ("down", &["ArrowDown", "KeyS", "pad:down", "pad:stick_down"]),
    ("left", &["ArrowLeft", "KeyA", "pad:left", "pad:stick_left"]),
    ("right", &["ArrowRight", "KeyD", "pad:right", "pad:stick_right"]),
    ("a", &["KeyZ", "Space", "KeyJ", "pad:south"]),
    ("b", &["KeyX", "KeyK", "pad:east"]),
    ("x", &["KeyC", "KeyL", "pad:west"]),
    ("y", &["KeyV", "KeyI", "pad:north"]),
    ("start", &["Enter", "pad:start"]),
    ("select", &["Tab", "pad:select"]),
];

/// What is printed on a button, by [`Make`].
const PRINTED: [(&str, [&str; 3]); 12] = [
    ("south", ["A", "Cross", "B"]),
    ("east", ["B", "Circle", "A"]),
    ("west", ["X", "Square", "Y"]),
    ("north", ["Y", "Triangle", "X"]),
    ("left_bumper", ["LB", "L1", "L"]),
    ("right_bumper", ["RB", "R1", "R"]),
    ("left_trigger", ["LT", "L2", "ZL"]),
    ("right_trigger", ["RT", "R2", "ZR"]),
    ("left_stick", ["LS", "L3", "Left stick"]),
    ("right_stick", ["RS", "R3", "Right stick"]),
    ("start", ["Start", "Options", "+"]),
    ("select", ["Select", "Share", "-"]),
];

pub fn is_pad(control: &str) -> bool {
    control.starts_with("pad:")
}

/// Each seat's controls for an action. `declared` holds the manifests' lines in load order.
pub(super) fn default_controls(name: &str, declared: &[&sandpit_cart::Action]) -> [Vec<String>; SEATS] {
    // What a manifest has picked for one action must not go on pressing another, perhaps for another player.
    let picked = || declared.iter().flat_map(|line| line.keys.iter().flatten().chain(&line.buttons)).flatten();
    let usual = USUAL.iter().filter(|(action, _)| *action == name).flat_map(|(_, controls)| *controls);
    let usual = usual.filter(|&usual| picked().all(|picked| picked != usual)).map(|&control| control.to_owned());
    let (mut buttons, first_keys): (Vec<_>, Vec<_>) = usual.partition(|control| is_pad(control));
    let mut keys = vec![first_keys];
    for line in declared.iter().filter(|line| line.name == name) {
        keys = line.keys.clone().unwrap_or(keys);
        keys.resize(SEATS, Vec::new());
        buttons = line.buttons.clone().unwrap_or(buttons);
        for added in &line.added {
            if is_pad(added) { &mut buttons } else { &mut keys[0] }.push(added.clone());
        }
    }
    std::array::from_fn(|seat| keys.get(seat).into_iter().flatten().chain(&buttons).cloned().collect())
}

/// What to show a player for a control, such as "Z", "Left shift" or "Cross".
pub fn prompt(control: &str, make: Make) -> String {
    let button = control.strip_prefix("pad:");
    let printed = PRINTED.iter().find(|(name, _)| Some(*name) == button);
    if let Some(&word) = printed.and_then(|(_, by_make)| by_make.get(make as usize)) {
        return word.to_owned();
    }
    let name = ["pad:", "Key", "Digit", "Arrow"].iter().find_map(|prefix| control.strip_prefix(prefix));
    let name = name.unwrap_or(control);
    let sided = ["Left", "Right"].iter().find_map(|side| Some(format!("{side}{}", name.strip_suffix(side)?)));
    let mut words = String::new();
    for letter in sided.as_deref().unwrap_or(name).chars() {
        match letter {
            _ if words.is_empty() => words.push(letter.to_ascii_uppercase()),
            '_' => words.push(' '),
            'A'..='Z' | '0'..='9' => words.extend([' ', letter.to_ascii_lowercase()]),
            _ => words.push(letter),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_shown_as_players_know_them() {
        let keys = ["KeyZ", "Digit1", "ArrowLeft", "ShiftLeft", "Numpad0", "PageUp", "pad:stick_up", "pad:south"];
        let shown = ["Z", "1", "Left", "Left shift", "Numpad 0", "Page up", "Stick up", "A"];
        assert_eq!(keys.map(|control| prompt(control, Make::Xbox)), shown);
        let makes = ["Sony DualSense Wireless Controller", "Nintendo Switch Pro Controller", "Gamepad F310"];
        assert_eq!(makes.map(|name| prompt("pad:south", Make::of(name))), ["Cross", "B", "A"]);
    }
}
