//! Numbers as digits, and digits as numbers.

use crate::arguments::Argument;
use crate::numbers::{ALL_WHOLE, Decimals};
use sandpit_vm::{Cx, Result, Text, Unpacked, Value, write_number};

const MAX_PLACES: u32 = 100;
/// What one digit costs to work out, or to read, in a radix other than ten.
const STEPS_PER_DIGIT: usize = 8;
/// A numeral with more significant digits than fit in a word may have to be settled by long arithmetic.
const DIGITS_IN_A_WORD: usize = 19;
const LONG_ARITHMETIC_STEPS: usize = 5000;

pub fn fixed<'v>(cx: &mut Cx<'v>, n: f64, places: Option<i64>) -> Result<Text<'v>> {
    let places = Argument("fixed", 1).within(cx, "places", 0..=MAX_PLACES, places.unwrap_or(0))? as usize;
    let step = Decimals::new(places as i64);
    let mut digits = String::with_capacity(24);
    if !n.is_finite() {
        write_number(&mut digits, n);
    } else if step.to_steps(n).abs() < ALL_WHOLE {
        let steps = step.nearest_steps(n) as i64;
        let mut buffer = itoa::Buffer::new();
        let size = buffer.format(steps.unsigned_abs());
        digits.extend((steps < 0).then_some('-'));
        digits.extend(std::iter::repeat_n('0', (places + 1).saturating_sub(size.len())));
        digits.push_str(size);
        if places > 0 {
            digits.insert(digits.len() - places, '.');
        }
    } else {
        digits = format!("{n:.places$}");
        cx.charge(digits.len() * 32)?;
    }
    Text::new(cx, &digits)
}

fn checked_radix(cx: &mut Cx, call: &'static str, radix: i64) -> Result<u32> {
    Argument(call, 1).within(cx, "a radix", 2..=36, radix)
}

pub fn in_radix<'v>(cx: &mut Cx<'v>, n: f64, radix: i64) -> Result<Text<'v>> {
    let (radix, mut digits) = (checked_radix(cx, "text", radix)?, String::new());
    if radix == 10 || !n.is_finite() {
        write_number(&mut digits, n);
    } else {
        digits.extend((n < 0.0).then_some('-'));
        write_whole(&mut digits, n.abs().trunc(), radix);
        write_fraction(&mut digits, n.abs(), radix);
    }
    cx.charge(digits.len() * STEPS_PER_DIGIT)?;
    Text::new(cx, &digits)
}

fn digit(value: u64, radix: u32) -> Option<char> {
    char::from_digit(value as u32, radix)
}

fn write_whole(out: &mut String, mut whole: f64, radix: u32) {
    // Digits beyond a double's precision are zeros.
    let mut zeros = 0;
    while whole >= u64::MAX as f64 {
        whole /= f64::from(radix);
        zeros += 1;
    }
    let (whole, base) = (whole as u64, u64::from(radix));
    let powers = (0..=whole.checked_ilog(base).unwrap_or(0)).rev();
    out.extend(powers.filter_map(|power| digit(whole / base.pow(power) % base, radix)));
    out.extend(std::iter::repeat_n('0', zeros));
}

/// Writes digits until the rest is too small to tell `n` from the double next to it.
fn write_fraction(out: &mut String, n: f64, radix: u32) {
    let (mut rest, mut blur) = (n.fract(), (n.next_up() - n) / 2.0);
    out.extend((rest > blur).then_some('.'));
    while rest > blur {
        (rest, blur) = (rest * f64::from(radix), (blur * f64::from(radix)).max(f64::from_bits(1)));
        out.extend(digit(rest as u64, radix));
        rest = rest.fract();
    }
}

pub fn number<'v>(cx: &mut Cx<'v>, source: Value<'v>, radix: Option<i64>) -> Result<Option<f64>> {
    let radix = checked_radix(cx, "number", radix.unwrap_or(10))?;
    Ok(match source.unpack() {
        Unpacked::Number(number) => Some(number),
        Unpacked::Logical(logical) => Some(logical.into()),
        Unpacked::Text(text) => {
            cx.charge(text.as_str().len() * 2 + if is_long(text.as_str()) { LONG_ARITHMETIC_STEPS } else { 0 })?;
            read(text.as_str().trim(), radix)
        }
        _ => None,
    })
}

fn is_long(numeral: &str) -> bool {
    let digits = numeral.bytes().take_while(|byte| !byte.is_ascii_alphabetic()).filter(u8::is_ascii_digit);
    numeral.len() > DIGITS_IN_A_WORD && digits.skip_while(|&digit| digit == b'0').nth(DIGITS_IN_A_WORD).is_some()
}

fn read(text: &str, radix: u32) -> Option<f64> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let size = match radix {
        10 if unsigned == "infinity" => f64::INFINITY,
        // `parse` alone would also take "inf", "nan" and a second sign.
        10 if unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') => unsigned.parse().ok()?,
        10 => return None,
        _ => read_in_radix(unsigned, radix)?,
    };
    Some(if text.starts_with('-') { -size } else { size })
}

fn read_in_radix(digits: &str, radix: u32) -> Option<f64> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (value, base) = (|digit: char| digit.to_digit(radix).map(f64::from), f64::from(radix));
    let before = whole.chars().try_fold(0.0, |sum, digit| Some(sum * base + value(digit)?))?;
    let after = fraction.chars().try_rfold(0.0, |sum, digit| Some((sum + value(digit)?) / base))?;
    (whole.len() + fraction.len() > 0).then_some(before + after)
}
