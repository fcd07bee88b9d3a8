//! Fields of records.

use super::emit::at;
use super::{Builder, Ended, Flow};
use crate::state::{Effect, Fact, NameId, State};
use crate::value::{Tag, Val};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use sandpit_format::layout::{NULL, RECORD_SLOTS, has_parent};
use sandpit_format::profile::{MAX_PATH, MAX_WAYS, Path, Place, buffer_grows_at, seen};

/// The search for one field, along all the paths that the profile has.
struct Search<'p> {
    name: &'p str,
    /// The arms that have found it.
    found: Vec<State>,
    /// The arms that the profile did not foresee, if there is a way to go on with those.
    missed: Option<Vec<State>>,
}

/// The distinct outcomes, and the shapes that have each.
fn grouped<T: PartialEq>(shapes: impl Iterator<Item = (T, u32)>) -> (Vec<T>, Vec<Vec<u32>>) {
    let mut groups: Vec<(T, Vec<u32>)> = Vec::new();
    for (outcome, shape) in shapes {
        match groups.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, group)) if group.contains(&shape) => {}
            Some((_, group)) => group.push(shape),
            None => groups.push((outcome, vec![shape])),
        }
    }
    groups.into_iter().unzip()
}

impl<'p> Builder<'_, 'p> {
    fn name_id(&mut self, name: &'p str) -> NameId {
        let next = NameId(self.names.len() as u32);
        *self.names.entry(name).or_insert(next)
    }

    fn record_paths(&self) -> Vec<Path> {
        let paths = &self.here().subject.site(self.here().pc).paths;
        paths.iter().filter(|path| !matches!(path.place, Place::Member(_))).copied().collect()
    }

    fn known_shape(&self, record: Value) -> Option<u32> {
        if let Some(Val::Bits(shape)) = self.state.known(record, Fact::Shape) { Some(shape as u32) } else { None }
    }

    /// Runs `arm` for each group of shapes, on the path where the record has one of them. Goes on where it has none,
    /// unless `is_closed` makes that a failed guard.
    fn for_shapes(
        &mut self,
        record: Value,
        groups: &[Vec<u32>],
        is_closed: bool,
        mut arm: impl FnMut(&mut Self, usize),
    ) -> Flow {
        if let Some(shape) = self.known_shape(record) {
            let Some(group) = groups.iter().position(|group| group.contains(&shape)) else {
                return if is_closed { self.fail() } else { Ok(()) };
            };
            arm(self, group);
            return Err(Ended);
        }
        let shape = self.aux(record);
        for (index, group) in groups.iter().enumerate() {
            let other = self.split_among(shape, group, is_closed && index + 1 == groups.len());
            if let [only] = group[..] {
                self.state.learn(record, Fact::Shape, Val::Bits(only.into()));
            }
            arm(self, index);
            self.resume(other.ok_or(Ended)?);
        }
        if is_closed { self.fail() } else { Ok(()) }
    }

    /// Goes on where `number` is one of these. Gives the path where it is not, unless that is to be a failed guard.
    pub(super) fn split_among(&mut self, number: Value, wanted: &[u32], is_last: bool) -> Option<State> {
        let (no, yes) = (if is_last { self.failure() } else { self.new_block() }, self.new_block());
        for (index, wanted_number) in wanted.iter().enumerate() {
            let (matches, next) = (
                self.is(number, (*wanted_number).into()),
                if index + 1 == wanted.len() { no } else { self.new_block() },
            );
            self.branch(matches, yes, next);
            if next != no {
                self.enter(next);
            }
        }
        self.enter(yes);
        (!is_last).then(|| State { block: no, ..self.state.clone() })
    }

    /// The object that holds a place, and the offset in it.
    fn locate(&mut self, record: Value, place: Place) -> (Value, i32) {
        match place {
            Place::Spilled(element) => {
                let buffer = self.load(I64, record, at(1));
                (self.untag(buffer), at(1 + usize::from(element)))
            }
            Place::Inline(word) => (record, at(word.into())),
            Place::Missing | Place::Member(_) => (record, at(1)),
        }
    }

    /// Ends this path in one of the search's lists.
    fn search(&mut self, search: &mut Search<'p>, holder: Val, paths: &[Path], depth: usize) {
        if self.search_record(search, holder, paths, depth).is_ok() {
            match &mut search.missed {
                Some(missed) => missed.push(self.suspend()),
                None => _ = self.fail::<()>(),
            }
        }
        self.is_alive = false;
    }

    /// Goes on only where the profile does not say what to do.
    fn search_record(&mut self, search: &mut Search<'p>, holder: Val, paths: &[Path], depth: usize) -> Flow {
        let holder = self.state.resolve(holder);
        if depth == MAX_PATH {
            return Ok(());
        }
        if let Some((_, object)) = self.state.object(holder).filter(|(_, object)| object.tag == Tag::RECORD) {
            let (shape, words) = (object.header as u32, object.words.clone());
            match self.program.place(shape, search.name) {
                Some(Place::Inline(word)) => self.gather(&mut search.found, |_| Ok(words[usize::from(word) - 1])),
                _ if has_parent(shape) => self.search(search, words[RECORD_SLOTS - 1], paths, depth + 1),
                _ => self.gather(&mut search.found, |_| Ok(Val::NULL)),
            }
            return Err(Ended);
        }
        if search.missed.is_some() && self.known_tag(holder) != Some(Tag::RECORD) {
            return self
                .when_tagged(holder, Tag::RECORD, |builder, record| builder.search(search, record, paths, depth));
        }
        let (record, name) = (self.address(holder, Tag::RECORD)?, self.name_id(search.name));
        if let Some(known) = self.state.known(record, Fact::Field(name)) {
            self.gather(&mut search.found, |_| Ok(known));
            return Err(Ended);
        }

        // Shapes that have the field in the same place share their code.
        let seen = paths.iter().filter(|path| usize::from(path.depth) >= depth).map(|path| path.shapes[depth]);
        let shapes = self.known_shape(record).map_or_else(|| seen.collect(), |shape| vec![shape]);
        let outcome = |shape| self.program.place(shape, search.name).or((!has_parent(shape)).then_some(Place::Missing));
        let (outcomes, groups) = grouped(shapes.into_iter().map(|shape| (outcome(shape), shape)));
        self.for_shapes(record, &groups, search.missed.is_none(), |builder, group| match outcomes[group] {
            Some(Place::Missing) => builder.gather(&mut search.found, |_| Ok(Val::NULL)),
            Some(place) => builder.gather(&mut search.found, |builder| {
                let (holder, offset) = builder.locate(record, place);
                Ok(builder.load_value(holder, offset))
            }),
            None => {
                let parent = builder.fixed_word(record, RECORD_SLOTS);
                builder.search(search, parent, paths, depth + 1);
            }
        })
    }

    /// Reads the field of operand `b` that the constant names. `fallback` serves what the profile cannot.
    pub(super) fn read_field(&mut self, index: u32, fallback: fn(&mut Self) -> Flow<Val>) -> Flow<Val> {
        let (subject, name, paths) = (self.b(), self.pool().name(index), self.record_paths());
        let is_open = self.has_seen(seen::OTHER | seen::ABSENT | seen::FAILED) || paths.is_empty();
        let mut search = Search { name, found: Vec::new(), missed: is_open.then(Vec::new) };
        let is_crowded = paths.len() == MAX_WAYS && self.has_seen(seen::OTHER) && paths.iter().all(|it| it.depth == 0);
        match &mut search.missed {
            Some(missed) if is_crowded && matches!(subject, Val::Word(_) | Val::Ref(Tag::RECORD, _)) => {
                let key = self.constant(index);
                self.gather(&mut search.found, |builder| {
                    let record = builder.only_tagged(subject, Tag::RECORD, missed)?;
                    builder.cached_field(record, key, missed)
                });
            }
            _ => self.search(&mut search, subject, &paths, 0),
        }
        if self.merge(search.missed.unwrap_or_default()).is_ok() {
            self.gather(&mut search.found, fallback);
        }
        let value = self.join(search.found)?;
        if let (Val::Ref(Tag::RECORD, record), false) = (self.b(), is_open || matches!(value, Val::Virtual(_))) {
            let name = self.name_id(name);
            self.state.learn(record, Fact::Field(name), value);
        }
        Ok(value)
    }

    pub(super) fn get_field(&mut self) -> Flow {
        let value = self.read_field(self.instruction().d, |builder| {
            if builder.has_seen(seen::OTHER | seen::FAILED) || !builder.has_seen(seen::ABSENT) {
                return builder.operator_result();
            }
            let subject = builder.b();
            let word = builder.word(subject)?;
            let is_null = builder.is(word, NULL);
            builder.guard(is_null);
            Ok(Val::NULL)
        })?;
        self.give(value)
    }

    pub(super) fn set_field(&mut self) -> Flow {
        let (subject, value, paths) = (self.b(), self.c(), self.record_paths());
        let name = self.pool().name(self.instruction().d);
        if let Some((id, object)) = self.state.object(subject).filter(|(_, object)| object.tag == Tag::RECORD) {
            let (header, shape) = (object.header, object.header as u32);
            let added = paths.iter().find(|path| path.shapes[0] == shape && path.becomes != 0);
            let (place, shape) =
                added.map_or((self.program.place(shape, name), shape), |path| (Some(path.place), path.becomes));
            if let Some(Place::Inline(word)) = place {
                self.set_word(id, usize::from(word) - 1, value);
                self.state.objects.entry(id).and_modify(|object| object.header = header >> 32 << 32 | u64::from(shape));
                return Ok(());
            }
        }
        self.storable(value)?;
        let (name, is_open) = (self.name_id(name), self.has_seen(seen::OTHER | seen::FAILED));
        if self.options.wary && !self.may_guess() {
            return self.operate();
        } else if !is_open {
            let record = self.address(subject, Tag::RECORD)?;
            return self.set_by_shape(record, name, &paths, true);
        }
        self.when_tagged(subject, Tag::RECORD, |builder, record| {
            builder.arm(|builder| {
                let record = builder.address(record, Tag::RECORD)?;
                builder.set_by_shape(record, name, &paths, false).and_then(|()| builder.operate())
            });
        })?;
        self.operate()
    }

    /// Goes on only for a shape that the profile does not have.
    fn set_by_shape(&mut self, record: Value, name: NameId, paths: &[Path], is_closed: bool) -> Flow {
        self.require_writable(record);
        let (writes, groups) = grouped(paths.iter().map(|path| ((path.place, path.becomes), path.shapes[0])));
        self.for_shapes(record, &groups, is_closed, |builder, group| {
            builder.arm(|builder| {
                let ((place, becomes), value) = (writes[group], builder.c());
                if becomes != 0 && matches!(place, Place::Spilled(element) if buffer_grows_at(element)) {
                    return builder.operate();
                }
                let (holder, offset) = builder.locate(record, place);
                builder.write(holder, (holder, offset), value)?;
                if becomes != 0 {
                    let shape = builder.ins().iconst(I32, i64::from(becomes));
                    builder.store(shape, record, 0);
                    builder.note_write(record, Fact::Shape, Effect::Shapes, Val::Bits(becomes.into()));
                }
                builder.note_write(record, Fact::Field(name), Effect::Field(name), value);
                Ok(())
            });
        })
    }
}
