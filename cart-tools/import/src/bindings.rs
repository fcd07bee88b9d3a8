//! Checks the keys and buttons that a manifest's `[input]` names.

use sandpit_report::did_you_mean;

/// Keys are named by position, as the W3C's `KeyboardEvent.code` does. Letters and digits are added to these.
const KEYS: &str = "ArrowUp ArrowDown ArrowLeft ArrowRight Space Enter Tab Backspace CapsLock ShiftLeft ShiftRight \
    ControlLeft ControlRight AltLeft AltRight Backquote Minus Equal BracketLeft BracketRight Backslash IntlBackslash \
    Semicolon Quote Comma Period Slash Insert Delete Home End PageUp PageDown NumpadAdd NumpadSubtract NumpadMultiply \
    NumpadDivide NumpadDecimal NumpadEnter";

const PAD_BUTTONS: &str = "south east west north up down left right stick_up stick_down stick_left stick_right \
    left_bumper right_bumper left_trigger right_trigger left_stick right_stick start select";

/// The proper name of a key such as `KeyQ` or `ShiftLeft`, or of a pad's button such as `pad:east`. It may be written
/// in any case, and a letter or digit alone.
pub fn binding_named(written: &str) -> Result<String, String> {
    let letters = ('A'..='Z').map(|letter| format!("Key{letter}"));
    let digits = (0..10).flat_map(|digit| [format!("Digit{digit}"), format!("Numpad{digit}")]);
    let buttons = PAD_BUTTONS.split(' ').map(|button| format!("pad:{button}"));
    let known: Vec<String> = KEYS.split(' ').map(String::from).chain(letters).chain(digits).chain(buttons).collect();
    let is_meant = |name: &&String| {
        let bare = name.strip_prefix("Key").or(name.strip_prefix("Digit")).unwrap_or(name);
        name.eq_ignore_ascii_case(written) || bare.eq_ignore_ascii_case(written)
    };
    if let Some(name) = known.iter().find(is_meant) {
        return Ok(name.clone());
    }
    let is_function_key = written.strip_prefix(['F', 'f']).is_some_and(|number| number.parse::<u8>().is_ok());
    if is_function_key || written.eq_ignore_ascii_case("Escape") {
        return Err(format!("`{written}` is kept for the console's own menus"));
    }
    let advice = did_you_mean(written, known.iter().map(String::as_str))
        .unwrap_or_else(|| "write one like `Q`, `1`, `ShiftLeft` or `pad:east`".into());
    Err(format!("`{written}` is not a key or a pad's button; {advice}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_be_written_loosely() {
        let named = ["space", "q", "F", "7", "KEYQ", "Pad:East"].map(|written| binding_named(written).unwrap());
        assert_eq!(named, ["Space", "KeyQ", "KeyF", "Digit7", "KeyQ", "pad:east"]);
        assert!(["escape", "f5"].iter().all(|kept| binding_named(kept).unwrap_err().contains("menus")));
    }
}
