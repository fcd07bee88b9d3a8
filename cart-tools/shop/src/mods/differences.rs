//! What one patch or replacement did to a data asset, entry by entry, and which of that the game will not expect.

use sandpit_cart::EditedEntry;
use sandpit_report::Place;
use serde_json::Value;
use std::collections::HashSet;

/// Only so many entries of one file are described, the odd ones first.
const MOST_ENTRIES: usize = 200;
const MOST_WORDS: usize = 32;

/// The file that made the difference.
pub struct Author<'a> {
    pub asset: &'a str,
    pub file: &'a str,
    pub text: &'a str,
}

struct Difference<'v> {
    /// The keys that lead to it in the file.
    keys: Vec<&'v str>,
    account: String,
    is_odd: bool,
    words: Vec<&'v str>,
}

struct Comparison<'v> {
    asset: &'v str,
    /// Every key and text that the asset had before.
    known: HashSet<&'v str>,
    path: Vec<&'v str>,
    found: Vec<Difference<'v>>,
}

pub fn differences(before: &Value, after: &Value, Author { asset, file, text }: Author) -> Vec<EditedEntry> {
    let mut comparison = Comparison { asset, known: HashSet::new(), path: Vec::new(), found: Vec::new() };
    each_word(before, None, &mut |word, _| _ = comparison.known.insert(word));
    comparison.compare(before, after);
    comparison.found.sort_by_key(|difference| !difference.is_odd);
    let entry = |Difference { keys, account, is_odd, words }| {
        let Place { line, excerpt, .. } = Place::of_keys(file, text, &keys);
        let words = words.into_iter().map(String::from).collect();
        EditedEntry { file: file.into(), line: (line > 0).then_some((line, excerpt)), account, is_odd, words }
    };
    comparison.found.into_iter().take(MOST_ENTRIES).map(entry).collect()
}

/// Visits each key and text in a value. A text comes with the key that it is under.
fn each_word<'v>(value: &'v Value, key: Option<&'v str>, visit: &mut impl FnMut(&'v str, Option<&'v str>)) {
    match value {
        Value::String(text) => visit(text, key),
        Value::Array(items) => items.iter().for_each(|item| each_word(item, key, visit)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| {
            visit(key, None);
            each_word(field, Some(key), visit);
        }),
        _ => {}
    }
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a logical",
        Value::Number(_) => "a number",
        Value::String(_) => "a text",
        Value::Array(items) if items.is_empty() => "an empty array",
        Value::Array(_) => "an array",
        Value::Object(_) => "a record",
    }
}

/// How `value` differs in form from all of its fellows, as in "with no `radius`", and the field that shows it.
fn misfit<'v>(value: &'v Value, fellows: &[&'v Value]) -> Option<(String, Option<&'v str>)> {
    let usual = kind(fellows.first()?);
    if fellows.iter().any(|fellow| kind(fellow) != usual) {
        return None;
    } else if kind(value) != usual {
        return Some((format!("as {}, where every other is {usual}", kind(value)), None));
    }
    if let Value::Array(items) = value {
        let others: Vec<_> = fellows.iter().filter_map(|fellow| fellow.as_array()).flatten().collect();
        let (how, field) = items.iter().find_map(|item| misfit(item, &others))?;
        return Some((format!("with an item {how}"), field));
    }
    let own = value.as_object()?;
    let first = fellows[0].as_object()?;
    let is_common = |field: &&String| fellows.iter().all(|fellow| fellow.get(field).is_some());
    if let Some(field) = first.keys().filter(is_common).find(|&field| !own.contains_key(field)) {
        return Some((format!("with no `{field}`, which every other has"), Some(field)));
    }
    own.iter().find_map(|(field, inner)| {
        let (how, _) = misfit(inner, &fellows.iter().filter_map(|fellow| fellow.get(field)).collect::<Vec<_>>())?;
        Some((format!("with `{field}` {how}"), Some(field.as_str())))
    })
}

impl<'v> Comparison<'v> {
    fn compare(&mut self, before: &'v Value, after: &'v Value) {
        match (before, after) {
            _ if before == after || self.found.len() > 10 * MOST_ENTRIES => {}
            (Value::Object(old), Value::Object(new)) => {
                let fellows: Vec<_> = old.values().collect();
                for (key, value) in new {
                    self.path.push(key);
                    match old.get(key) {
                        Some(earlier) => self.compare(earlier, value),
                        None => self.added(&format!("`{}` to `{}`", self.path.join("."), self.asset), value, &fellows),
                    }
                    self.path.pop();
                }
                for key in old.keys().filter(|&key| !new.contains_key(key)) {
                    self.path.push(key);
                    self.note(format!("removed `{}` from `{}`", self.path.join("."), self.asset), true, &Value::Null);
                    self.path.pop();
                }
            }
            (Value::Array(old), Value::Array(new)) if !new.is_empty() => {
                let (fellows, kept): (Vec<_>, HashSet<_>) = (old.iter().collect(), old.iter().collect());
                let mut fresh = new.iter().filter(|item| !kept.contains(item)).take(MOST_ENTRIES).peekable();
                if fresh.peek().is_none() || new.len() < old.len() {
                    let account = format!("left {} with {} items, where it had {}", self.here(), new.len(), old.len());
                    self.note(account, false, &Value::Null);
                }
                fresh.for_each(|item| self.added(&format!("an item to {}", self.here()), item, &fellows));
            }
            _ if kind(before) != kind(after) => {
                self.note(format!("made {} {}, where it was {}", self.here(), kind(after), kind(before)), true, after);
            }
            _ => self.note(format!("set {} to {:.60}", self.here(), after.to_string()), false, after),
        }
    }

    fn here(&self) -> String {
        match &self.path[..] {
            [] => format!("`{}`", self.asset),
            path => format!("`{}` in `{}`", path.join("."), self.asset),
        }
    }

    fn added(&mut self, what: &str, value: &'v Value, fellows: &[&'v Value]) {
        let (how, field) = misfit(value, fellows).unzip();
        let account = how.as_ref().map_or_else(|| format!("added {what}"), |how| format!("added {what} {how}"));
        self.note(account, how.is_some(), value);
        if let Some((difference, field)) = self.found.last_mut().zip(field.flatten()) {
            difference.words.push(field);
            difference.keys.extend(value.get(field).map(|_| field));
        }
    }

    fn note(&mut self, account: String, is_odd: bool, value: &'v Value) {
        let mut keys = self.path.clone();
        let mut words = Vec::from_iter(self.path.last().copied());
        let mut novel = None;
        each_word(value, None, &mut |word, field| {
            if !self.known.contains(word) && words.len() < MOST_WORDS {
                words.extend([word].into_iter().chain(field));
                novel = novel.or(Some(word));
            }
        });
        // An item of an array has no key, so it is found by something new in it.
        keys.extend(novel.filter(|_| self.path.last().is_none_or(|key| self.known.contains(key))));
        self.found.push(Difference { keys, account, is_odd, words });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn told(before: Value, after: Value) -> Vec<(String, bool)> {
        let entries = differences(&before, &after, Author { asset: "foes", file: "foes.json", text: "" });
        entries.into_iter().map(|entry| (entry.account, entry.is_odd)).collect()
    }

    #[test]
    fn an_entry_is_odd_if_its_form_is_not_that_of_its_fellows() {
        let bat = json!({"hp": 3, "drops": ["dust"]});
        let fly = json!({"hp": 1, "drops": ["wing"], "shy": true});
        let with =
            |hornet: Value| told(json!({"bat": bat, "fly": fly}), json!({"bat": bat, "fly": fly, "hornet": hornet}));
        let added = |how: &str, is_odd| [(format!("added `hornet` to `foes`{how}"), is_odd)];
        assert_eq!(with(json!({"hp": 2, "drops": ["sting"]})), added("", false));
        assert_eq!(with(json!({"drops": ["sting"]})), added(" with no `hp`, which every other has", true));
        let wrong = " with `drops` with an item as a number, where every other is a text";
        assert_eq!(with(json!({"hp": 2, "drops": [7]})), added(wrong, true));
    }

    #[test]
    fn changes_and_removals_are_told_with_the_odd_ones_first() {
        let found = told(json!({"bat": {"hp": 3, "speed": 1, "size": 2}}), json!({"bat": {"hp": 4, "speed": "fast"}}));
        let expected = [
            ("made `bat.speed` in `foes` a text, where it was a number", true),
            ("removed `bat.size` from `foes`", true),
            ("set `bat.hp` in `foes` to 4", false),
        ];
        assert_eq!(found, expected.map(|(account, is_odd)| (account.to_owned(), is_odd)));
    }
}
