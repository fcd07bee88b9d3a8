//! How a value that a mod hands over differs from the one that the game had in its place.

use super::original;
use crate::{Record, Value};
use sandpit_format::layout;

/// How many of a record's fields are compared.
const MOST_FIELDS: usize = 64;
/// A number that has grown by this factor is no longer the same sort of quantity.
const ABSURD_GROWTH: f64 = 1e6;
const LONGEST_QUOTED_TEXT: usize = 40;

#[derive(Clone, Copy)]
pub(super) enum Oddity<'v> {
    /// It is of another type, or an absurd number.
    Unlike {
        usual: Value<'v>,
    },
    Empty,
    /// An array of other things than the game's was.
    Element {
        given: Value<'v>,
        usual: Value<'v>,
    },
    /// A record that lacks a field of the game's, or has another type there.
    Field {
        name: Value<'v>,
        given: Value<'v>,
        usual: Value<'v>,
    },
}

fn is_of_same_type<'v>(one: Value<'v>, other: Value<'v>) -> bool {
    one.description() == other.description() || one.as_logical().is_some() && other.as_logical().is_some()
}

/// Where the game had null it may expect anything.
fn is_unlike<'v>(usual: Value<'v>, given: Value<'v>) -> bool {
    match usual.as_number().zip(given.as_number()) {
        Some((usual, given)) => {
            usual.is_finite() && (given.is_nan() || given.abs() > ABSURD_GROWTH * usual.abs().max(1.0))
        }
        None => !usual.is_null() && !is_of_same_type(usual, given),
    }
}

/// A value that is not odd, and still is one that code often has no answer for.
pub(super) fn is_awkward(given: Value) -> bool {
    given.is_null() || given.as_number().is_some_and(|number| number <= 0.0 || !number.is_finite())
}

impl<'v> Oddity<'v> {
    pub fn of(usual: Value<'v>, given: Value<'v>) -> Option<Self> {
        let (usual, given) = (original(usual), original(given));
        if usual.word() == given.word() {
            None
        } else if is_unlike(usual, given) {
            Some(Self::Unlike { usual })
        } else if let Some((usual, given)) = usual.as_array().zip(given.as_array()) {
            let usual = usual.get(0)?;
            let odd_element = given.iter().take(MOST_FIELDS).find(|&given| is_unlike(usual, given));
            odd_element.map(|given| Self::Element { given, usual }).or(given.is_empty().then_some(Self::Empty))
        } else {
            Self::of_records(usual.as_record()?, given.as_record()?)
        }
    }

    fn of_records(usual: Record<'v>, given: Record<'v>) -> Option<Self> {
        usual.iter().take(MOST_FIELDS).find_map(|(name, usual)| {
            let given = given.get(name);
            is_unlike(usual, given).then_some(Self::Field { name: name.into(), given, usual })
        })
    }

    /// As in "a text ("1.5") where the game had a number".
    pub fn describe(self, given: Value<'v>, owner: &str) -> String {
        match self {
            Self::Unlike { usual } => format!("{} where {owner} had {}", quoted(given), quoted(usual)),
            Self::Empty => format!("an empty array where {owner}'s was not"),
            Self::Element { given, usual } => {
                format!("an array that holds {} where {owner}'s held {}", quoted(given), quoted(usual))
            }
            Self::Field { name, given, .. } if given.is_null() => format!("a record with no `{}`", clipped(name)),
            Self::Field { name, given, usual } => {
                format!("a record whose `{}` is {} where {owner}'s is {}", clipped(name), quoted(given), quoted(usual))
            }
        }
    }
}

/// The start of a text.
pub(super) fn clipped(text: Value<'_>) -> &str {
    let text = text.as_text().map_or("", |text| text.as_str());
    &text[..text.floor_char_boundary(LONGEST_QUOTED_TEXT)]
}

/// A number or a text as it is written, and anything else by its type.
pub(super) fn quoted(value: Value) -> String {
    let mut words = String::new();
    match value.as_number() {
        Some(number) if number.abs() >= 1e15 && number.is_finite() => words = format!("{number:e}"),
        Some(number) => layout::write_number(&mut words, (number * 1e4).round() / 1e4),
        None if value.as_text().is_some() => words = format!("the text {:?}", clipped(value)),
        None => words.push_str(value.description()),
    }
    words
}
