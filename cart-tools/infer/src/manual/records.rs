//! Puts types into words, and gives each record that they mention one entry in the manual.

use super::writer::Writer;
use super::{RecordManual, Sort};
use crate::flow::Object;
use crate::types::{Kinds, Type};

/// Past these, a value is only said to be a record. One with more fields is a table, and not a kind of thing.
const MOST_RECORDS: usize = 1000;
const MOST_FIELDS: usize = 200;

impl Writer<'_, '_> {
    /// `holder` names the record, if it is new.
    pub(super) fn sort_of(&mut self, holder: &str, of: Type) -> Sort {
        if of.kinds.without(Kinds::NULL | Kinds::UNKNOWN) == Kinds::NONE {
            return Sort::default();
        }
        let words = self.flow.describe_kind(of);
        let arrays =
            self.flow.objects_in(of).filter_map(|it| if let Object::Array(cell) = it { Some(cell) } else { None });
        let elements = arrays.map(|cell| self.flow.peek(cell).not_null());
        let element =
            elements.max_by_key(|&element| (self.flow.objects_in(element).count(), element.kinds != Kinds::NONE));
        match element.map(|element| (element, self.flow.describe_kind(element))) {
            Some((element, each)) if !each.is_empty() && !of.may_be(Kinds::RECORD) => Sort {
                words: words.replace("an array", &format!("an array (each {each})")),
                record: self.record_of(&format!("one of {holder}"), element),
            },
            _ => Sort { words, record: self.record_of(holder, of) },
        }
    }

    fn record_of(&mut self, holder: &str, of: Type) -> Option<usize> {
        if !of.may_be(Kinds::RECORD) || self.manual.records.len() == MOST_RECORDS {
            return None;
        }
        let mut fields: Vec<&str> = self.slots(of).into_iter().map(|(name, _)| name).collect();
        if !(1..=MOST_FIELDS).contains(&fields.len()) {
            return None;
        }
        fields.sort_unstable();
        let records = &mut self.manual.records;
        let place = *self.known_records.entry(fields).or_insert(records.len());
        if place == records.len() {
            let numbered = (2..).map(|number| format!("{holder} {number}"));
            let mut names = std::iter::once(holder.to_owned()).chain(numbered);
            let name = names.find(|name| records.iter().all(|record| record.name != *name)).unwrap_or_default();
            records.push(RecordManual { name, fields: Vec::new() });
            self.unwritten.push_back((place, of));
        }
        Some(place)
    }

    /// Their fields may hold more records, which are then written too.
    pub(super) fn write_records(&mut self) {
        while let Some((place, of)) = self.unwritten.pop_front() {
            self.manual.records[place].fields = self.members(of);
        }
    }
}
