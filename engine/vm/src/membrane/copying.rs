//! Copies a mod's data for a realm that must not depend on it, keeping cycles, sharing and prototypes.

use super::original;
use crate::heap::Object;
use crate::word::Word;
use crate::{Cx, Map, Result, Unpacked, Value};
use rustc_hash::FxHashMap;
use sandpit_format::layout::{self, Kind, RECORD_SLOTS};

impl<'v> Cx<'v> {
    #[inline(never)]
    pub(super) fn copy_across(&mut self, from: u32, to: u32, value: Value<'v>) -> Result<Value<'v>> {
        let mut copier = Copier { from, to, copies: FxHashMap::default(), unfinished: Vec::new() };
        let copy = copier.copy(self, value)?;
        while let Some((source, copy)) = copier.unfinished.pop() {
            self.fill_in(source, copy, |cx, member| copier.copy(cx, member))?;
        }
        self.note_handed_over(from, copier.copies.into_keys().map(Value::of));
        Ok(copy)
    }

    /// The start of a copy of some data, which [`Self::fill_in`] finishes. `None` for anything else.
    pub(super) fn shell(&mut self, source: Value<'v>) -> Result<Option<Value<'v>>> {
        let (copy, steps): (Value, _) = match source.unpack() {
            Unpacked::Array(array) => (array.copy(self, 0..array.len())?.into(), 2 * array.len()),
            Unpacked::Record(record) => (record.copy(self)?.into(), 4 * record.len()),
            Unpacked::Blob(blob) => (blob.copy(self)?.into(), blob.len() / 16),
            Unpacked::Map(map) => (Map::new(self).into(), 20 * map.len()),
            _ => return Ok(None),
        };
        self.charge(10 + steps)?;
        Ok(Some(copy))
    }

    /// Gives a shell the members and the parent of its source, each as `convert` has it.
    pub(super) fn fill_in(
        &mut self,
        source: Value<'v>,
        shell: Value<'v>,
        mut convert: impl FnMut(&mut Cx<'v>, Value<'v>) -> Result<Value<'v>>,
    ) -> Result<()> {
        if let Some((source, shell)) = source.as_map().zip(shell.as_map()) {
            return source.iter().try_for_each(|(key, value)| {
                let (key, value) = (convert(self, key)?, convert(self, value)?);
                shell.set(self, key, value)
            });
        }
        // The shell holds its source's words, so they are converted where they lie. It is new, and needs no barrier.
        let mut convert_words = |cx: &mut Cx<'v>, holder: Object, first: usize| {
            let is_object = |at: &usize| holder.get(*at).0 >= layout::TEXT;
            (first..holder.value_words().end).filter(is_object).try_for_each(|at| {
                holder.init(at, convert(cx, Value::of(holder.get(at)))?.word());
                Ok(())
            })
        };
        if shell.as_record().is_some() {
            convert_words(self, shell.object(), RECORD_SLOTS)?;
        }
        match storage(shell.object()).filter(|storage| storage.kind() == Kind::Buffer) {
            Some(buffer) => convert_words(self, buffer, 1),
            None => Ok(()),
        }
    }
}

/// Where a record, array, map or blob keeps what does not fit in itself.
pub(super) fn storage(container: Object) -> Option<Object> {
    let held = container.get(1).as_object()?;
    if held.kind() == Kind::Map { held.get(1).as_object() } else { Some(held) }
}

struct Copier<'v> {
    from: u32,
    to: u32,
    copies: FxHashMap<Word, Value<'v>>,
    /// Sources, and their shells that are still to be filled in. This stands in for recursion.
    unfinished: Vec<(Value<'v>, Value<'v>)>,
}

impl<'v> Copier<'v> {
    fn copy(&mut self, cx: &mut Cx<'v>, value: Value<'v>) -> Result<Value<'v>> {
        if let Some(crossed) = cx.cross_without_copying(self.from, self.to, value) {
            return Ok(crossed);
        }
        let identity = original(value).word();
        if let Some(&copy) = self.copies.get(&identity) {
            return Ok(copy);
        }
        cx.charge(30)?;
        let source = cx.plain(value)?;
        let copy = cx.shell(source)?.unwrap_or(Value::NULL);
        cx.note_copied(self.from, copy);
        self.copies.insert(identity, copy);
        self.unfinished.push((source, copy));
        Ok(copy)
    }
}
