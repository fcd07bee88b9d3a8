//! The custom properties of a map, a layer, a tile or an object.

use super::node::{Node, tidy};
use serde_json::{Value, json};

/// The types that can be typed. A property of any other is shown and kept.
pub const TYPES: [&str; 7] = ["string", "int", "float", "bool", "color", "file", "object"];

pub fn type_of(property: &Node) -> &str {
    Some(property.word("type")).filter(|kind| !kind.is_empty()).unwrap_or("string")
}

pub fn text_of(property: &Node) -> String {
    match property.fields.get("value") {
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
        None => property.text.clone(),
    }
}

/// The type that a value looks like. `007` is a text, as in a table of data.
pub fn type_for(text: &str) -> &'static str {
    match serde_json::from_str(text) {
        Ok(Value::Bool(_)) => "bool",
        Ok(Value::Number(number)) if number.as_i64().is_some_and(|whole| i32::try_from(whole).is_ok()) => "int",
        Ok(Value::Number(_)) => "float",
        _ => "string",
    }
}

fn value_of(kind: &str, text: &str) -> Option<Value> {
    let trimmed = text.trim();
    let is_colour = |digits: &str| matches!(digits.len(), 6 | 8) && digits.chars().all(|it| it.is_ascii_hexdigit());
    match kind {
        "int" | "object" => trimmed.parse::<i32>().ok().map(Value::from),
        "float" => trimmed
            .parse::<f64>()
            .ok()
            .filter(|it| it.is_finite())
            .map(|it| if it.fract() == 0.0 { tidy(it) } else { it.into() }),
        "bool" => trimmed.parse::<bool>().ok().map(Value::from),
        "color" => (trimmed.is_empty() || trimmed.strip_prefix('#').is_some_and(is_colour)).then(|| trimmed.into()),
        _ => Some(text.into()),
    }
}

fn place(owner: &Node, name: &str) -> Option<usize> {
    owner.numbered("property").find(|(_, property)| property.word("name") == name).map(|(index, _)| index)
}

/// Adds a property or changes it. A text that does not fit the type wanted takes the type that it looks like.
pub fn set(owner: &mut Node, name: &str, wanted: &str, text: &str) {
    let kind = if value_of(wanted, text).is_some() { wanted } else { type_for(text) };
    let value = value_of(kind, text).unwrap_or_default();
    let index = place(owner, name).unwrap_or_else(|| owner.adopt(owner.kin("property", json!({"name": name}))));
    let property = owner.child_mut(index);
    if type_of(property) != kind {
        property.fields.shift_remove("propertytype");
    }
    property.text.clear();
    property.set("type", kind);
    property.set("value", if property.is_xml && !value.is_string() { value.to_string().into() } else { value });
}

/// The next type that a value fits.
pub fn next_type(kind: &str, text: &str) -> &'static str {
    let later = TYPES.iter().cycle().skip(TYPES.iter().position(|&known| known == kind).map_or(0, |at| at + 1));
    later.copied().find(|kind| value_of(kind, text).is_some()).unwrap_or("string")
}

pub fn rename(owner: &mut Node, name: &str, new: &str) {
    if let (Some(index), None) = (place(owner, name), place(owner, new)) {
        owner.child_mut(index).set("name", new);
    }
}

pub fn remove(owner: &mut Node, name: &str) {
    place(owner, name).into_iter().for_each(|index| _ = owner.children.remove(index));
}
