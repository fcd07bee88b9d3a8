//! Fields of records.

use super::Reader;
use super::paths::{Others, Path};
use super::tables::{ANY_FIELD, Use};
use super::views::Fallback;
use crate::ir::{Access, Class, Ended, Flow, NameId, Op, Tag, Value};
use sandpit_format::layout::{self, Kind, NULL, RECORD_SLOTS, has_parent};
use sandpit_format::profile::{self, MAX_PATH, MAX_WAYS, Place, buffer_grows_at, grown_buffer, seen};

/// The VM grows a record's buffer that holds more.
const MOST_FIELDS_COPIED: u16 = 8;
/// Testing for more shapes than this takes as long as a look in the VM's cache.
const MOST_TELLING_WAYS: usize = 4;

/// The search for one field, along all the paths that the profile has.
struct Search<'p> {
    name: &'p str,
    paths: Vec<profile::Path>,
    /// The arms that have found it.
    found: Vec<Path>,
}

/// Shapes for which the same code will do.
struct Group<T> {
    outcome: T,
    shapes: Vec<i64>,
}

fn grouped<T: PartialEq>(shapes: impl Iterator<Item = (T, u32)>) -> Vec<Group<T>> {
    let mut groups: Vec<Group<T>> = Vec::new();
    for (outcome, shape) in shapes {
        match groups.iter_mut().find(|group| group.outcome == outcome) {
            Some(group) if group.shapes.contains(&shape.into()) => {}
            Some(group) => group.shapes.push(shape.into()),
            None => groups.push(Group { outcome, shapes: vec![shape.into()] }),
        }
    }
    groups
}

/// One word of a record or of its buffer.
#[derive(Clone, Copy)]
struct Spot {
    access: Access,
    holder: Value,
    index: Value,
    proof: Value,
}

impl<'p> Reader<'_, 'p> {
    fn field_class(&mut self, name: &'p str) -> Class {
        let next = NameId(self.names.len() as u32);
        Class::Field(*self.names.entry(name).or_insert(next))
    }

    fn record_paths(&self) -> Vec<profile::Path> {
        self.site().paths.iter().filter(|path| !matches!(path.place, Place::Member(_))).copied().collect()
    }

    /// Whether the instruction in hand has met too many shapes to test for.
    fn is_crowded(&self) -> bool {
        self.record_paths().len() == MAX_WAYS
    }

    /// A method that many kinds of record share meets them all, where each place that calls it meets only a few.
    pub(super) fn note_receiver(&mut self, receiver: Value) {
        let paths = self.record_paths();
        let is_telling = (1..=MOST_TELLING_WAYS).contains(&paths.len()) && !self.has_seen(seen::OTHER | seen::FAILED);
        self.here_mut().receiver = is_telling.then_some((self.graph.origin(receiver), paths));
    }

    /// For a crowded instruction, how its subject was found to be when a method was called on it.
    fn paths_of_receiver(&self, subject: Value) -> Option<Vec<profile::Path>> {
        let mut receivers = self.frames.iter().rev().filter_map(|frame| frame.receiver.as_ref());
        let (_, paths) = receivers.find(|(receiver, _)| *receiver == self.graph.origin(subject))?;
        (self.is_crowded() && self.may_guess()).then(|| paths.clone())
    }

    /// Runs `arm` for each group, with the proof that the record has one of its shapes. Each arm ends its path.
    fn for_shapes<T: Copy>(
        &mut self,
        record: Value,
        groups: &[Group<T>],
        fallback: &mut Fallback,
        mut arm: impl FnMut(&mut Self, T, Value, &mut Fallback),
    ) {
        let shape = self.load(Access::SHAPE, record);
        for (index, group) in groups.iter().enumerate() {
            let matches = self.is_among(shape, &group.shapes);
            let mut rest = Vec::new();
            let is_last = index + 1 == groups.len() && fallback.is_none();
            if let Ok(proof) = self.require(matches, &mut (!is_last).then_some(&mut rest)) {
                arm(self, group.outcome, proof, fallback);
            }
            if self.merge(rest).is_err() {
                return;
            }
        }
        self.give_up(fallback);
    }

    /// Ends this path, on which a shortcut does not apply.
    pub(super) fn give_up(&mut self, fallback: &mut Fallback) {
        match fallback {
            Some(others) => others.push(self.suspend()),
            None => _ = self.fail::<()>(),
        }
    }

    fn spot(&mut self, record: Value, name: &'p str, place: Place, proof: Value) -> Spot {
        let (holder, word) = match place {
            Place::Spilled(element) => (self.load_proven(Access::SPILL, record, proof), 1 + element),
            Place::Inline(word) => (record, word),
            Place::Missing | Place::Member(_) => (record, 1),
        };
        Spot { access: Access::word(self.field_class(name), word.into()), holder, index: self.graph.whole(0), proof }
    }

    /// A field that each group keeps in the record itself. The word is chosen with no branch, which would seldom be foreseen.
    fn chosen_spot(
        &mut self,
        record: Value,
        name: &'p str,
        groups: &[(u16, &[i64])],
        fallback: &mut Fallback,
    ) -> Flow<Spot> {
        let shape = self.load(Access::SHAPE, record);
        let all: Vec<i64> = groups.iter().flat_map(|(_, shapes)| *shapes).copied().collect();
        let is_known = self.is_among(shape, &all);
        let proof = self.require(is_known, fallback)?;
        let mut index = self.graph.whole(groups[0].0.into());
        for (word, shapes) in &groups[1..] {
            let (matches, word) = (self.is_among(shape, shapes), self.graph.whole((*word).into()));
            index = self.add(Op::Select, &[matches, word, index]);
        }
        Ok(Spot { access: Access::word(self.field_class(name), 0), holder: record, index, proof })
    }

    fn load_spot(&mut self, spot: Spot) -> Value {
        self.add(Op::Load(spot.access), &[spot.holder, spot.index, spot.proof])
    }

    /// Ends this path: among the arms that have found the field, or by giving up.
    fn search(&mut self, search: &mut Search<'p>, holder: Value, depth: usize, fallback: &mut Fallback) {
        if depth == MAX_PATH {
            return self.give_up(fallback);
        }
        let Ok(record) = self.require_tag(holder, Tag::RECORD, fallback) else { return };
        let made_here = self.graph.known_header(record).map(|header| header as u32);
        let seen = search.paths.iter().filter(|path| usize::from(path.depth) >= depth).map(|path| path.shapes[depth]);
        let outcome = |shape| self.program.place(shape, search.name).or((!has_parent(shape)).then_some(Place::Missing));
        let groups = grouped(made_here.into_iter().chain(seen).map(|shape| (outcome(shape), shape)));
        let name = search.name;
        if let Some(inline) = all_inline(&groups, |place| place) {
            return self.gather(&mut search.found, |reader| {
                reader.chosen_spot(record, name, &inline, fallback).map(|spot| reader.load_spot(spot))
            });
        }
        self.for_shapes(record, &groups, fallback, |reader, place, proof, fallback| match place {
            Some(Place::Missing) => reader.gather(&mut search.found, |reader| Ok(reader.graph.null())),
            Some(place) => {
                let spot = reader.spot(record, name, place, proof);
                reader.gather(&mut search.found, |reader| Ok(reader.load_spot(spot)));
            }
            None => {
                let parent = reader.fixed_word(record, RECORD_SLOTS, proof);
                reader.search(search, parent, depth + 1, fallback);
            }
        });
    }

    /// The arms on which the profile finds a field.
    fn find_field(&mut self, subject: Value, name: u32, fallback: &mut Fallback) -> Vec<Path> {
        let mut search = Search { name: self.pool().name(name), paths: self.record_paths(), found: Vec::new() };
        let is_own = search.paths.iter().all(|it| it.depth == 0);
        match fallback {
            Some(_) if let Some(paths) = self.paths_of_receiver(subject) => {
                search.paths = paths;
                self.search(&mut search, subject, 0, fallback);
            }
            Some(others) if self.is_crowded() && self.graph.known_header(subject).is_none() => {
                let key = self.constant(name);
                self.gather(&mut search.found, |reader| {
                    let record = reader.only_tagged(subject, Tag::RECORD, others)?;
                    match is_own {
                        true => reader.cached_field(record, key, others),
                        false => reader.cached_inherited_field(record, key, others),
                    }
                });
            }
            _ => self.search(&mut search, subject, 0, fallback),
        }
        search.found
    }

    /// Reads the field of operand `b` that the constant names. `otherwise` serves what the profile cannot.
    pub(super) fn read_field(&mut self, name: u32, otherwise: fn(&mut Self) -> Flow<Value>) -> Flow<Value> {
        let is_open = self.has_seen(seen::OTHER | seen::ABSENT | seen::FAILED) || self.record_paths().is_empty();
        let (subject, mut missed) = (self.b(), Others::new());
        let mut found = self.find_field(subject, name, &mut is_open.then_some(&mut missed));
        if self.merge(missed).is_ok() {
            if self.is_crowded() {
                self.go_cold();
            }
            self.gather(&mut found, otherwise);
        }
        self.join(found)
    }

    pub(super) fn get_field(&mut self) -> Flow {
        let (subject, name) = (self.b(), self.instruction().d);
        self.through_view(subject, Tag::RECORD, |reader, record, fallback| {
            let found = reader.find_field(record, name, fallback);
            let value = reader.join(found)?;
            reader.lend(value, fallback).and_then(|lent| reader.give(lent))
        })?;
        let value = self.read_field(name, |reader| {
            let subject = reader.b();
            let is_null = reader.is_special(subject, NULL);
            if reader.has_seen(seen::ABSENT) && !reader.has_seen(seen::OTHER | seen::FAILED) {
                return reader.guard(is_null).map(|_| reader.graph.null());
            } else if reader.has_seen(seen::ABSENT) {
                reader.when(is_null, Self::give_null)?;
            }
            reader.operator_result()
        })?;
        self.give(value)
    }

    pub(super) fn set_field(&mut self) -> Flow {
        let (subject, value) = (self.b(), self.c());
        self.through_view(subject, Tag::RECORD, |reader, record, fallback| {
            let present = reader.record_paths().into_iter().filter(|path| path.becomes == 0).collect();
            reader.write_field(record, present, fallback, |reader, spot, fallback| {
                let usual = reader.load_spot(spot);
                reader.hand_to_game(usual, value, fallback)
            })
        })?;
        if self.options.wary && !self.may_guess() {
            return self.operate();
        }
        let (is_open, mut missed) = (self.has_seen(seen::OTHER | seen::FAILED), Others::new());
        let mut paths = self.record_paths();
        if paths.iter().all(|path| path.becomes != 0) {
            // Its subject is about to have a shape that no caller has seen.
            self.frames.iter_mut().for_each(|frame| frame.receiver = None);
        }
        if let Some(known) = self.paths_of_receiver(subject).filter(|_| is_open) {
            let name = self.pool().name(self.instruction().d);
            let own =
                |path: profile::Path| Some(profile::Path { place: self.program.place(path.shapes[0], name)?, ..path });
            paths = known.into_iter().filter_map(own).collect();
        } else if is_open && self.may_guess() && self.is_crowded() && paths.iter().any(|path| path.becomes == 0) {
            self.shortcut(|reader, others| {
                let record = reader.only_tagged(subject, Tag::RECORD, others)?;
                let key = reader.constant(reader.instruction().d);
                reader.require_writable(record)?;
                reader.use_shaped(record, key, Use::Set(value), others)
            })?;
            self.go_cold();
            return self.operate();
        }
        let fallback = &mut is_open.then_some(&mut missed);
        if let Ok(record) = self.require_tag(subject, Tag::RECORD, fallback) {
            _ = self.write_field(record, paths, fallback, |reader, _, _| reader.storable(value));
        }
        self.merge(missed)?;
        if self.is_crowded() {
            self.go_cold();
        }
        self.operate()
    }

    /// Ends the instruction on each of these paths, by storing what `prepare` gives.
    fn write_field(
        &mut self,
        record: Value,
        paths: Vec<profile::Path>,
        fallback: &mut Fallback,
        prepare: impl Fn(&mut Self, Spot, &mut Fallback) -> Flow<Value>,
    ) -> Flow {
        let name = self.pool().name(self.instruction().d);
        let is_stone = self.load(Access::STONE, record);
        let is_writable = self.add(Op::Not, &[is_stone]);
        self.require(is_writable, fallback)?;
        let groups = grouped(paths.iter().map(|path| ((path.place, path.becomes), path.shapes[0])));
        let write = |reader: &mut Self, spot: Spot, fallback: &mut Fallback| {
            prepare(reader, spot, fallback).map(|value| reader.store_at(spot.access, spot.holder, spot.index, value))
        };
        if let Some(inline) = all_inline(&groups, |(place, becomes)| (becomes == 0).then_some(place)) {
            self.arm(|reader| {
                reader.chosen_spot(record, name, &inline, fallback).and_then(|spot| write(reader, spot, fallback))
            });
            return Err(Ended);
        }
        self.for_shapes(record, &groups, fallback, |reader, (place, becomes), proof, fallback| {
            reader.arm(|reader| {
                if let Place::Spilled(element) = place
                    && becomes != 0
                    && buffer_grows_at(element)
                {
                    if element > MOST_FIELDS_COPIED {
                        return reader.operate();
                    }
                    reader.grow_buffer(record, element, proof);
                }
                let spot = reader.spot(record, name, place, proof);
                write(reader, spot, fallback)?;
                if becomes != 0 {
                    let shape = reader.graph.whole(becomes.into());
                    reader.store(Access::SHAPE, record, shape);
                }
                Ok(())
            });
        });
        Err(Ended)
    }

    /// Gives a record a larger buffer for its `spilled` fields. No harm is done if the interpreter then does so again.
    fn grow_buffer(&mut self, record: Value, spilled: u16, proof: Value) {
        let mut words = vec![self.raw(0u8); grown_buffer(spilled.into())];
        for (at, word) in (1..).zip(&mut words[..spilled.into()]) {
            let (full, index) = (self.load_proven(Access::SPILL, record, proof), self.graph.whole(at));
            *word = self.add(Op::Load(ANY_FIELD), &[full, index, proof]);
        }
        let buffer = self.add(Op::New(layout::header(Kind::Buffer, words.len() as u32, 0)), &words);
        self.store(Access::SPILL, record, buffer);
    }
}

/// The word and the shapes of each group, if there are several and all have the field in the record itself.
fn all_inline<T: Copy>(groups: &[Group<T>], place: fn(T) -> Option<Place>) -> Option<Vec<(u16, &[i64])>> {
    let inline = groups.iter().map(|group| match place(group.outcome) {
        Some(Place::Inline(word)) => Some((word, &group.shapes[..])),
        _ => None,
    });
    inline.collect::<Option<Vec<_>>>().filter(|groups| groups.len() > 1)
}
