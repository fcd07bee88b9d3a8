//! Records. Most have a shape, which says where each key's value is. One that is used as a table (with keys that no
//! program spells out, too many keys, or a deleted one) becomes a dictionary, and keeps its fields in a map.

use super::{Cursor, text_hash, typed_value};
use crate::heap::Object;
use crate::word::Word;
use crate::{Cx, Key, Map, Result, Shape, Text, Value, Vm};
use sandpit_format::layout::{self, Kind, RECORD_SLOTS, flag};
use sandpit_format::pool::MAX_FIELDS;
use sandpit_format::profile::{MAX_PATH, Path, Place, buffer_grows_at, grown_buffer};

typed_value!(Record);

/// The word that holds the buffer of further slots, or a dictionary's map.
const SPILL: usize = 1;
/// Set in `extra` when the last inline slot is an envelope, which the shape knows nothing of.
const ENVELOPED: usize = 256;
/// A record that is given computed keys past this many is being used as a table.
const MAX_COMPUTED_FIELDS: usize = 16;

/// A way to name a field: a [`Key`], which is quickest, a [`Text`] or a `&str`.
pub trait Name<'v>: Copy {
    #[doc(hidden)]
    fn is(self, key: Text<'v>) -> bool;
    /// Where records of the shape with this number keep the field.
    #[doc(hidden)]
    fn place_in(self, shape: u32) -> Option<Place>;
    #[doc(hidden)]
    fn hashed(self) -> u32;
    /// The key that a record of this many fields could add to its shape.
    #[doc(hidden)]
    fn to_key(self, vm: &Vm, fields: usize) -> Option<Key>;
    #[doc(hidden)]
    fn to_text(self, cx: &mut Cx<'v>) -> Result<Text<'v>>;
}

impl<'v> Name<'v> for Text<'v> {
    #[inline(always)]
    fn is(self, key: Text<'v>) -> bool {
        let are_keys = || self.0.object().header() & key.0.object().header() & flag::STATIC != 0;
        self.0.word() == key.0.word() || (!are_keys() && self.is_spelt_as(key))
    }

    #[inline(always)]
    fn place_in(self, shape: u32) -> Option<Place> {
        Shape::place_of(shape, self)
    }

    #[inline(always)]
    fn hashed(self) -> u32 {
        self.hash()
    }

    fn to_key(self, _: &Vm, fields: usize) -> Option<Key> {
        let key = || if self.0.object().is(flag::STATIC) { Some(Key(self.0.word())) } else { Key::find(self.as_str()) };
        (fields < MAX_COMPUTED_FIELDS).then(key)?
    }

    fn to_text(self, _: &mut Cx<'v>) -> Result<Text<'v>> {
        Ok(self)
    }
}

impl<'v> Name<'v> for Key {
    #[inline(always)]
    fn is(self, key: Text<'v>) -> bool {
        self.text().is(key)
    }

    #[inline(always)]
    fn place_in(self, shape: u32) -> Option<Place> {
        Shape::place_of(shape, self.text())
    }

    #[inline(always)]
    fn hashed(self) -> u32 {
        self.text().hash()
    }

    fn to_key(self, _: &Vm, _: usize) -> Option<Key> {
        Some(self)
    }

    fn to_text(self, _: &mut Cx<'v>) -> Result<Text<'v>> {
        Ok(self.text())
    }
}

/// Suits the keys of data as well as names in Rust: those that look like field names become keys, up to a limit.
impl<'v> Name<'v> for &str {
    #[inline(always)]
    fn is(self, key: Text<'v>) -> bool {
        key.as_str() == self
    }

    #[inline(always)]
    fn place_in(self, shape: u32) -> Option<Place> {
        let shape = Shape::with_id(shape)?;
        shape.keys().iter().position(|key| key.as_str() == self).map(|field| shape.place(field))
    }

    fn hashed(self) -> u32 {
        text_hash(self)
    }

    fn to_key(self, vm: &Vm, _: usize) -> Option<Key> {
        Key::for_data(self, vm.share())
    }

    fn to_text(self, cx: &mut Cx<'v>) -> Result<Text<'v>> {
        Text::new(cx, self)
    }
}

impl<'v> Record<'v> {
    pub fn new(cx: &mut Cx<'v>) -> Self {
        Self::with_capacity(cx, 0)
    }

    /// An empty record with room in itself for this many fields. It has the shape that a literal of them would.
    pub fn with_capacity(cx: &mut Cx<'v>, fields: usize) -> Self {
        Self::blank(cx, Shape::root(fields, false))
    }

    /// An empty record that inherits from `parent`: a record, or a view of one.
    pub fn child(cx: &mut Cx<'v>, parent: Value<'v>, fields: usize) -> Self {
        let child = Self::blank(cx, Shape::root(fields, true));
        child.0.object().init(RECORD_SLOTS, parent.word());
        child
    }

    #[inline]
    fn blank(cx: &mut Cx<'v>, shape: Shape) -> Self {
        let record = cx.vm().allocate(shape.header(), RECORD_SLOTS + shape.capacity());
        record.fill(SPILL..RECORD_SLOTS + shape.capacity(), Word::NULL);
        Self(Value::of(record.word_with(layout::RECORD)))
    }

    /// A record with the shape's keys and these values; any that are missing are null. It has no parent.
    #[inline]
    pub fn with_shape(cx: &mut Cx<'v>, shape: Shape, values: &[Value<'v>]) -> Result<Self> {
        let (record, values) = (Self::blank(cx, shape), Value::words(values));
        if shape.spilled() > 0 {
            let buffer = cx.buffer(shape.spilled().next_power_of_two().max(4), &[])?;
            record.0.object().init(SPILL, buffer);
        }
        for field in 0..shape.keys().len() {
            let (holder, at) = record.locate(shape.place(field));
            holder.init(at, values.get(field).copied().unwrap_or(Word::NULL));
        }
        Ok(record)
    }

    /// A record of these fields.
    pub fn of(cx: &mut Cx<'v>, fields: &[(&str, Value<'v>)]) -> Result<Self> {
        let record = Self::with_capacity(cx, fields.len());
        fields.iter().try_for_each(|&(name, value)| record.set(cx, name, value))?;
        Ok(record)
    }

    /// A record with this one's fields and one hidden value besides, which no operator, copy or listing sees. It is how
    /// a message knows where its answer goes. This record must not be used again.
    #[inline]
    pub fn into_enveloped(self, cx: &mut Cx<'v>, envelope: Value<'v>) -> Self {
        let slots = self.slots();
        let object = self.duplicate(cx, (slots + 1) | ENVELOPED);
        object.init(RECORD_SLOTS + slots, envelope.word());
        object.set_flag(self.0.object().header() & flag::STONE);
        Self(Value::of(object.word_with(layout::RECORD)))
    }

    /// The shape and values of a record that has no parent and holds all its fields in itself.
    #[inline]
    pub fn flat<'c>(self, _cx: &'c Cx<'v>) -> Option<(Shape, &'c [Value<'v>])> {
        let shape = self.shape().filter(|shape| !layout::has_parent(shape.id()) && shape.spilled() == 0)?;
        Some((shape, Value::slice(self.0.object().words(RECORD_SLOTS..RECORD_SLOTS + shape.keys().len()))))
    }

    /// A stone copy of a [`Self::flat`] record, from values that are stone, in one allocation with its envelope.
    #[inline]
    pub fn stone_flat(cx: &mut Cx<'v>, shape: Shape, values: &[Value<'v>], envelope: Option<Value<'v>>) -> Self {
        assert!(shape.spilled() == 0 && !layout::has_parent(shape.id()));
        let (capacity, hidden) = (shape.capacity(), usize::from(envelope.is_some()));
        let header = layout::header(Kind::Record, shape.id(), (capacity + hidden * (ENVELOPED + 1)) as u16);
        let object = cx.vm().allocate(header | flag::STONE, RECORD_SLOTS + capacity + hidden);
        object.init(SPILL, Word::NULL);
        (0..capacity).for_each(|at| object.init(RECORD_SLOTS + at, values.get(at).map_or(Word::NULL, |it| it.word())));
        envelope.into_iter().for_each(|envelope| object.init(RECORD_SLOTS + capacity, envelope.word()));
        Self(Value::of(object.word_with(layout::RECORD)))
    }

    #[inline]
    pub fn envelope(self) -> Option<Value<'v>> {
        let object = self.0.object();
        (object.extra() & ENVELOPED != 0).then(|| Value::of(object.get(RECORD_SLOTS + self.slots())))
    }

    /// Replaces the envelope, if there is one, stone or not.
    #[inline]
    pub fn set_envelope(self, cx: &mut Cx<'v>, envelope: Value<'v>) {
        if self.envelope().is_some() {
            cx.vm().store(self.0.object(), RECORD_SLOTS + self.slots(), envelope.word());
        }
    }

    #[inline(always)]
    fn slots(self) -> usize {
        let extra = self.0.object().extra();
        extra % ENVELOPED - extra / ENVELOPED
    }

    #[inline(always)]
    fn duplicate(self, cx: &mut Cx<'v>, extra: usize) -> Object {
        let header = layout::header(Kind::Record, self.0.object().aux(), extra as u16);
        let object = cx.vm().allocate(header, RECORD_SLOTS + extra % ENVELOPED);
        object.init_from(SPILL, self.0.object().words(SPILL..RECORD_SLOTS + self.slots()));
        object
    }

    /// A writable copy, with the same parent.
    pub fn copy(self, cx: &mut Cx<'v>) -> Result<Self> {
        let (original, object) = (self.0.object(), self.duplicate(cx, self.slots()));
        if let Some(fields) = self.dictionary() {
            let copy = Map::new(cx);
            object.init(SPILL, copy.0.word());
            fields.iter().try_for_each(|(key, value)| copy.set(cx, key, value))?;
        } else if let Some(buffer) = original.get(SPILL).as_object() {
            object.init(SPILL, cx.buffer(buffer.aux() as usize, buffer.words(1..buffer.size()))?);
        }
        Ok(Self(Value::of(object.word_with(layout::RECORD))))
    }

    /// `None` for a dictionary. With [`Self::with_shape`], this copies a record without looking at its keys.
    #[inline(always)]
    pub fn shape(self) -> Option<Shape> {
        Shape::with_id(self.0.object().aux())
    }

    #[inline(always)]
    pub(crate) fn dictionary(self) -> Option<Map<'v>> {
        Shape::is_dictionary(self.0.object().aux()).then(|| Map(Value::of(self.0.object().get(SPILL))))
    }

    /// What this inherits from: a record, or a view of one.
    #[inline(always)]
    pub fn parent(self) -> Option<Value<'v>> {
        let object = self.0.object();
        layout::has_parent(object.aux()).then(|| Value::of(object.get(RECORD_SLOTS))).filter(|parent| !parent.is_null())
    }

    /// How many keys of its own this has.
    pub fn len(self) -> usize {
        self.shape().map_or_else(|| self.dictionary().map_or(0, Map::len), |shape| shape.keys().len())
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The object and word of a place that is inline or spilled.
    #[inline(always)]
    pub(crate) fn locate(self, place: Place) -> (Object, usize) {
        match place {
            Place::Spilled(element) => (self.0.object().get(SPILL).object(), 1 + usize::from(element)),
            Place::Inline(at) => (self.0.object(), at.into()),
            Place::Missing | Place::Member(_) => (self.0.object(), SPILL),
        }
    }

    #[inline(always)]
    fn read(self, place: Place) -> Value<'v> {
        let (holder, at) = self.locate(place);
        Value::of(holder.get(at))
    }

    #[inline(always)]
    pub fn get_own(self, name: impl Name<'v>) -> Option<Value<'v>> {
        match self.dictionary() {
            Some(fields) => fields.get_text(name.hashed(), |key| name.is(Text(Value::of(key)))),
            None => name.place_in(self.0.object().aux()).map(|place| self.read(place)),
        }
    }

    /// A field of this record or of a parent that is no view; null if there is none. [`Cx::get_field`] follows views
    /// too, and charges for a long line of parents, so this one gives up on them.
    #[inline]
    pub fn get(self, name: impl Name<'v>) -> Value<'v> {
        let line = std::iter::successors(Some(self), |record| record.parent()?.as_record());
        line.take(64).find_map(|record| record.get_own(name)).unwrap_or(Value::NULL)
    }

    /// `record[key]`, where that takes no more than one look and is charged nothing.
    #[inline(always)]
    pub(crate) fn find_quickly(self, key: Value<'v>) -> Option<Value<'v>> {
        let name = key.as_text().filter(|name| name.steps() == 0)?;
        self.get_own(name).or_else(|| (!layout::has_parent(self.0.object().aux())).then_some(Value::NULL))
    }

    /// How a read of `key` goes, if it can be cached.
    pub(crate) fn path_to(self, key: Key) -> Option<Path> {
        let (mut record, mut shapes) = (self, [0; MAX_PATH]);
        for depth in 0..MAX_PATH {
            let shape = record.shape()?;
            shapes[depth] = shape.id();
            match key.place_in(shape.id()).or((!layout::has_parent(shape.id())).then_some(Place::Missing)) {
                Some(place) => return Some(Path { shapes, depth: depth as u8, place, becomes: 0 }),
                None => record = record.parent()?.as_record()?,
            }
        }
        None
    }

    /// How a write of `name` goes, if the record can keep a shape.
    #[inline]
    pub(crate) fn path_to_write(self, vm: &Vm, name: impl Name<'v>) -> Option<Path> {
        let shape = self.shape()?;
        let mut path = Path { shapes: [0; MAX_PATH], depth: 0, place: Place::Missing, becomes: 0 };
        path.shapes[0] = shape.id();
        if let Some(place) = name.place_in(shape.id()) {
            return Some(Path { place, ..path });
        }
        let fields = Some(shape.keys().len()).filter(|fields| *fields < MAX_FIELDS)?;
        let becomes = shape.with(name.to_key(vm, fields)?, || vm.share())?;
        Some(Path { place: becomes.place(fields), becomes: becomes.id(), ..path })
    }

    /// Makes the write that `path` describes, on a record of its shape that is not stone.
    #[inline(always)]
    pub(crate) fn write(self, cx: &mut Cx<'v>, path: &Path, value: Word) -> Result<()> {
        if path.becomes != 0 {
            if let Place::Spilled(element) = path.place
                && buffer_grows_at(element)
            {
                self.grow(cx, element.into())?;
            }
            self.0.object().set_aux(path.becomes);
        }
        let (holder, at) = self.locate(path.place);
        cx.vm().store(holder, at, value);
        Ok(())
    }

    #[inline(never)]
    fn grow(self, cx: &mut Cx<'v>, spilled: usize) -> Result<()> {
        let kept = self.0.object().get(SPILL).as_object().map_or(&[][..], |buffer| buffer.words(1..1 + spilled));
        let buffer = cx.buffer(grown_buffer(spilled), kept)?;
        cx.vm().store(self.0.object(), SPILL, buffer);
        Ok(())
    }

    #[inline]
    pub fn set(self, cx: &mut Cx<'v>, name: impl Name<'v>, value: impl Into<Value<'v>>) -> Result<()> {
        cx.require_writable(self.0)?;
        if let Some(path) = self.dictionary().is_none().then(|| self.path_to_write(cx, name)).flatten() {
            return self.write(cx, &path, value.into().word());
        }
        let key = name.to_text(cx)?;
        self.as_dictionary(cx)?.set(cx, key.into(), value.into())
    }

    /// Says whether the record had that key of its own.
    pub fn delete(self, cx: &mut Cx<'v>, name: impl Name<'v>) -> Result<bool> {
        cx.require_writable(self.0)?;
        if self.get_own(name).is_none() {
            return Ok(false);
        }
        let key = name.to_text(cx)?;
        Ok(self.as_dictionary(cx)?.remove(cx, key.into())?.is_some())
    }

    #[inline(always)]
    fn as_dictionary(self, cx: &mut Cx<'v>) -> Result<Map<'v>> {
        self.dictionary().map_or_else(|| self.make_dictionary(cx), Ok)
    }

    #[cold]
    fn make_dictionary(self, cx: &mut Cx<'v>) -> Result<Map<'v>> {
        let (fields, object) = (Map::new(cx), self.0.object());
        self.iter().try_for_each(|(key, value)| fields.set(cx, key.into(), value))?;
        let parents = usize::from(layout::has_parent(object.aux()));
        object.fill(RECORD_SLOTS + parents..RECORD_SLOTS + self.slots(), Word::NULL);
        object.set_aux(layout::dictionary_shape(parents == 1));
        cx.vm().store(object, SPILL, fields.0.word());
        Ok(fields)
    }

    /// The next key and value. A field's number is also its serial number should the record become a dictionary.
    #[inline(always)]
    pub(crate) fn next(self, cursor: &mut Cursor) -> Option<(Text<'v>, Value<'v>)> {
        let Some(shape) = self.shape() else { return self.dictionary()?.next(cursor).map(|(key, it)| (Text(key), it)) };
        let field = cursor.entry as usize;
        let key = shape.keys().get(field)?;
        *cursor = Cursor { entry: cursor.entry + 1, serial: cursor.entry + 1 };
        Some((key.text(), self.read(shape.place(field))))
    }

    /// Its own keys and values in insertion order, each read when it is reached.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (Text<'v>, Value<'v>)> + Clone {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.next(&mut cursor))
    }
}
