//! The types of data assets. The entries of a list or a table share one record, so that a set of them stays small.

use super::{Flow, Origin};
use crate::types::{Kinds, Type};
use foldhash::HashMap;
use serde_json::{Map, Value};

impl<'a> Flow<'a> {
    /// `name` may start with that of the game.
    pub(super) fn data(&mut self, asker: usize, name: &'a str) -> Type {
        let Some((package, name)) = self.program.owner_of_asset(asker, name) else { return Type::UNKNOWN };
        let Some(data) = self.program.packages[package].data.get(name) else { return Type::UNKNOWN };
        if let Some(&known) = self.data.get(&(package, name)) {
            return known;
        }
        let origin = Origin::Data(package as u32, self.intern(name));
        let found = self.type_of_values(&[&data.value], origin);
        self.data.insert((package, name), found);
        found
    }

    /// The readers of data limit how deep it goes.
    fn type_of_values(&mut self, values: &[&'a Value], origin: Origin) -> Type {
        let plain = |value: &&Value| match value {
            Value::Null => Kinds::NULL,
            Value::Bool(_) => Kinds::LOGICAL,
            Value::Number(_) => Kinds::NUMBER,
            Value::String(_) => Kinds::SPELT_TEXT,
            Value::Array(_) | Value::Object(_) => Kinds::NONE,
        };
        let mut all = Type::of(values.iter().map(plain).fold(Kinds::NONE, |all, kinds| all | kinds));
        if values.iter().any(|value| value.is_array()) {
            let elements: Vec<_> = values.iter().filter_map(|value| value.as_array()).flatten().collect();
            let array = self.new_array();
            let element = self.type_of_values(&elements, origin);
            self.push(array, element);
            all = self.sets.union(all, array);
        }
        let tables: Vec<_> = values.iter().filter_map(|value| value.as_object()).collect();
        if !tables.is_empty() {
            let record = self.type_of_tables(&tables, origin);
            all = self.sets.union(all, record);
        }
        all
    }

    fn type_of_tables(&mut self, tables: &[&'a Map<String, Value>], origin: Origin) -> Type {
        let record = self.new_record(origin);
        let fields = || tables.iter().copied().flatten();
        let holds_entries = fields().all(|(_, value)| value.is_object());
        let shared = holds_entries.then(|| {
            let entries: Vec<_> = fields().map(|(_, value)| value).collect();
            self.type_of_values(&entries, origin)
        });
        let mut by_key: HashMap<&str, Vec<&Value>> = HashMap::default();
        fields().for_each(|(key, value)| by_key.entry(key).or_default().push(value));
        for (key, _) in fields() {
            let Some(values) = by_key.remove(key.as_str()) else { continue };
            let value = shared.unwrap_or_else(|| self.type_of_values(&values, origin));
            let name = self.intern(key);
            self.set_field(record, name, value, Some(origin));
        }
        record
    }
}
