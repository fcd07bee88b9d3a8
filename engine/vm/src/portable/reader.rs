//! Builds a heap from bytes that may be anything.

use super::frames::Frame;
use super::{Custody, Damaged, Function, Passport, Piece, Ref, Species, require};
use crate::interpreter::CONTINUATION_WORDS;
use crate::word::Word;
use crate::world::{Routine, Unit};
use crate::{Array, Blob, BuiltinId, Coroutine, Cx, Handle, Key, Map, Opaque, Record, Shape, Text, Unpacked, Value};
use crate::{View, Vm};
use sandpit_format::declarations::Form;
use sandpit_format::layout::{self, CAPTURES, FRAME_LINK, Kind, flag};
use sandpit_format::pool::{Constant, MAX_FIELDS, MAX_LIST};
use sandpit_kernel::Mark;
use serde::Deserialize;
use std::collections::HashSet;

const TOO_LARGE: Damaged = Damaged("it needs more memory than the game may have");

pub(super) struct Reader<'a, 'c, 'v> {
    pub cx: &'c mut Cx<'v>,
    passport: &'a Passport,
    unread: &'a [u8],
    objects: Vec<Made<'v>>,
    layouts: Vec<Layout<'v>>,
    pub frames: Vec<Frame>,
    /// Every text that the code spells out, once one has been asked for that no code has used yet.
    spelled_out: Option<HashSet<&'static str>>,
    running: Vec<Coroutine<'v>>,
}

struct Made<'v> {
    value: Value<'v>,
    mentions: u32,
    layout: Option<u32>,
    is_filled: bool,
}

struct Layout<'v> {
    /// How many fields a record has room for in itself.
    room: usize,
    keys: Vec<Text<'v>>,
    /// Records that cannot have one work as well, if more slowly.
    shape: Option<Shape>,
}

fn is_cell(word: Word) -> bool {
    word.other(Kind::Cell).is_some()
}

/// Nothing that is built here can fail, but for want of memory.
fn built<T>(outcome: crate::Result<T>) -> Result<T, Damaged> {
    outcome.map_err(|_| TOO_LARGE)
}

impl<'a, 'v> Reader<'a, '_, 'v> {
    fn take<T: Deserialize<'a>>(&mut self) -> Result<T, Damaged> {
        let (item, rest) = postcard::take_from_bytes(self.unread).map_err(|_| Damaged("its heap cannot be read"))?;
        self.unread = rest;
        Ok(item)
    }

    fn word(&mut self, name: Ref) -> Result<Word, Damaged> {
        Ok(match name {
            Ref::Null => Word::NULL,
            Ref::False => Word::FALSE,
            Ref::True => Word::TRUE,
            Ref::Unset => Word::HOLE,
            Ref::Whole(whole) => Word::int(whole),
            Ref::Number(number) => Word::number(number),
            Ref::Object(number) => {
                let made = self.made(number)?;
                made.mentions = made.mentions.saturating_add(1);
                made.value.word()
            }
        })
    }

    fn made(&mut self, number: u32) -> Result<&mut Made<'v>, Damaged> {
        self.objects.get_mut(number as usize).ok_or(Damaged("it names an object that is not there"))
    }

    /// For a register or a capture.
    pub fn value_or_cell(&mut self, name: Ref) -> Result<Word, Damaged> {
        require(!matches!(name, Ref::Unset), "a value is missing")?;
        self.word(name)
    }

    pub fn value(&mut self, name: Ref) -> Result<Value<'v>, Damaged> {
        let word = self.value_or_cell(name)?;
        require(!is_cell(word), "a variable stands where a value should")?;
        Ok(Value::of(word))
    }

    fn value_if_set(&mut self, name: Ref) -> Result<Word, Damaged> {
        if matches!(name, Ref::Unset) { Ok(Word::HOLE) } else { self.value(name).map(Value::word) }
    }

    fn take_all<T>(&mut self, count: u32, read: fn(&mut Self, Ref) -> Result<T, Damaged>) -> Result<Vec<T>, Damaged> {
        built(self.cx.reserve(count as usize))?;
        (0..count).map(|_| self.take().and_then(|name| read(self, name))).collect()
    }

    fn unit(&self, number: u32) -> Result<&'static Unit, Damaged> {
        self.cx.world().unit(self.passport.unit(number)?).ok_or(Damaged("it names code that is not there"))
    }

    pub fn unit_with_variables(&self, number: u32) -> Result<&'static Unit, Damaged> {
        Some(self.unit(number)?).filter(|unit| !unit.library).ok_or(Damaged("a library has variables"))
    }

    fn routine(&self, Function { unit, index }: Function, captures: usize) -> Result<&'static Routine, Damaged> {
        let routine = self.unit(unit)?.routines().get(index as usize);
        let routine = routine.filter(|routine| routine.outline.captures as usize == captures && captures <= MAX_LIST);
        routine.ok_or(Damaged("it holds a function that the game has not"))
    }

    /// Keys are never freed, so only those that the code would come to make anyway are free of the ration for data.
    fn key(&mut self, text: &str) -> Option<Key> {
        if let Some(key) = Key::find(text) {
            return Some(key);
        }
        let (world, units) = (self.cx.shared(), &self.passport.units);
        let spelled_out = self.spelled_out.get_or_insert_with(|| {
            let pools = units.iter().filter_map(|&unit| Some(world.unit(unit)?.pool()));
            let constants = pools.flat_map(|pool| (0..).map_while(move |index| pool.constant(index)));
            constants.filter_map(|it| if let Constant::Text(text) = it { Some(text) } else { None }).collect()
        });
        if spelled_out.contains(text) { Some(Key::new(text)) } else { Key::for_data(text, self.cx.share()) }
    }

    fn text(&mut self, text: &str) -> Result<Value<'v>, Damaged> {
        let is_short = text.len() < layout::SHORT_TEXT;
        match is_short.then(|| self.key(text)).flatten() {
            Some(key) => Ok(key.into()),
            None => built(Text::new(self.cx, text)).map(Value::from),
        }
    }

    fn layout(&mut self, room: u16, is_child: bool, count: u32) -> Result<Layout<'v>, Damaged> {
        let fields = usize::from(room).saturating_sub(is_child.into());
        require((1..=MAX_FIELDS).contains(&fields) && count as usize <= MAX_FIELDS, "a record is too large")?;
        let keys: Option<Vec<Text>> = self.take_all(count, Self::value)?.into_iter().map(Value::as_text).collect();
        let keys = keys.ok_or(Damaged("a record has a key that is no text"))?;
        let distinct: HashSet<&str> = keys.iter().map(|key| key.as_str()).collect();
        require(distinct.len() == keys.len(), "a record has a key twice")?;
        let interned: Option<Vec<Key>> = keys.iter().map(|key| self.key(key.as_str())).collect();
        let shape = interned.and_then(|keys| Shape::of_parts(room, is_child, &keys, Some(self.cx.share())));
        Ok(Layout { room: fields, keys, shape })
    }

    fn record(&mut self, layout: Option<u32>, parent: Ref, has_envelope: bool) -> Result<Value<'v>, Damaged> {
        let parent = self.value(parent)?;
        require(parent.is_null() || crate::membrane::original(parent).as_record().is_some(), "a parent is no record")?;
        let layout = layout.map(|number| self.layouts.get(number as usize).ok_or(Damaged("a layout is missing")));
        let (room, shape) = layout.transpose()?.map_or((0, None), |layout| (layout.room, layout.shape));
        let record = match shape.filter(|shape| !layout::has_parent(shape.id())) {
            _ if !parent.is_null() => Record::child(self.cx, parent, room),
            Some(shape) => built(Record::with_shape(self.cx, shape, &[]))?,
            None => Record::with_capacity(self.cx, room),
        };
        Ok(if has_envelope { record.into_enveloped(self.cx, false.into()) } else { record }.into())
    }

    fn closure(&mut self, function: Function, count: u32) -> Result<Value<'v>, Damaged> {
        let routine = self.routine(function, count as usize)?;
        let captures = self.take_all(count, Self::value_or_cell)?;
        let header = layout::header(Kind::Closure, routine.id(), captures.len() as u16);
        let closure = self.cx.vm().allocate(header, CAPTURES + captures.len());
        closure.init(1, Word::raw(routine));
        captures.iter().enumerate().for_each(|(at, &word)| closure.init(CAPTURES + at, word));
        Ok(Value::of(closure.word_with(layout::FUNCTION)))
    }

    /// A member is bound as it would be by reading it from its receiver, and in no other way.
    fn builtin(&mut self, id: BuiltinId, receiver: Ref, member: Ref) -> Result<Value<'v>, Damaged> {
        let unknown = Damaged("it holds a built-in that there is not");
        if let (Ref::Unset, Ref::Unset) = (receiver, member) {
            return self.cx.builtin(id).map(Value::from).ok_or(unknown);
        }
        let builtin = self.cx.world().builtin(id).ok_or(unknown)?;
        let (receiver, member) = (self.value_if_set(receiver)?, self.value_if_set(member)?);
        let name = if builtin.wildcard { Value::of(member).as_text().ok_or(unknown)?.as_str() } else { "" };
        let is_its_own = match builtin.declaration.form {
            Form::Function => builtin.wildcard && receiver == Word::HOLE,
            _ => {
                let name = if builtin.wildcard { name } else { builtin.declaration.member() };
                let found = Value::of(receiver).class().and_then(|class| self.cx.world().member(class, name));
                found.is_some_and(|found| found.id == id && !found.is_property())
            }
        };
        require(is_its_own, "a built-in is bound to what it is no member of")?;
        Ok(self.cx.bind_member(builtin, Value::of(receiver), Value::of(member)).into())
    }

    fn module(&mut self, name: &str) -> Result<Value<'v>, Damaged> {
        let mut declarations = sandpit_format::declarations::all().map(|(_, declaration)| declaration);
        let is_declared = declarations.any(|it| it.form == Form::Function && it.owners().any(|owner| owner == name));
        require(is_declared || name == "log", "it holds a module that there is not")?;
        Ok(Value::of(self.cx.world().module(name)))
    }

    fn species(&self, is_it: impl Fn(&crate::Class) -> bool) -> Option<&'static Species> {
        self.passport.species.iter().copied().find(|species| is_it(species.class))
    }

    fn make(&mut self, piece: Piece<'a>) -> Result<Value<'v>, Damaged> {
        Ok(match piece {
            Piece::Text(text) => self.text(text)?,
            Piece::Blob { bytes, is_stone } => {
                let blob = built(Blob::new(self.cx, bytes))?.into();
                if is_stone {
                    built(self.cx.stone(blob))?;
                }
                blob
            }
            Piece::Array { length } => {
                require(length as usize <= self.unread.len(), "an array is longer than all that follows it")?;
                built(Array::with_capacity(self.cx, length as usize))?.into()
            }
            Piece::Map => Map::new(self.cx).into(),
            Piece::Record { layout, parent, has_envelope } => self.record(layout, parent, has_envelope)?,
            Piece::Cell => {
                let cell = self.cx.vm().allocate(layout::header(Kind::Cell, 0, 0), 2);
                cell.init(1, Word::HOLE);
                Value::of(cell.word_with(layout::OTHER))
            }
            Piece::Function(function) => Value::of(self.routine(function, 0)?.closure()),
            Piece::Closure { function, count } => self.closure(function, count)?,
            Piece::Builtin { id, receiver, member } => self.builtin(BuiltinId(id), receiver, member)?,
            Piece::Module(name) => self.module(name)?,
            Piece::Handle(bits) => Opaque::of_handle(self.cx, self.passport.handle(Handle::from_bits(bits))).into(),
            Piece::Opaque { class, words, inner, is_read_only } => {
                let species =
                    self.species(|it| it.name == class).ok_or(Damaged("it holds a value of no known class"))?;
                let inner = self.value(inner)?;
                let opaque = Opaque::new(self.cx, species.class, words, inner);
                if is_read_only { opaque.read_only(self.cx) } else { opaque }.into()
            }
            Piece::Coroutine => built(Coroutine::finished(self.cx))?.into(),
            Piece::View { view, target, detail, count } => {
                let (target, detail) = (self.value(target)?, self.value(detail)?);
                let incoming = self.take_all(count, Self::value)?;
                View::of_parts(self.cx, view, target, detail, &incoming).ok_or(Damaged("a view is malformed"))?.into()
            }
            _ => return Err(Damaged("a piece makes no object")),
        })
    }

    /// An object that is about to be filled, for the only time.
    fn unfilled(&mut self, number: u32) -> Result<(Value<'v>, Option<u32>), Damaged> {
        let made = self.made(number)?;
        let is_shared = made.value.word().as_object().is_none_or(|object| object.is(flag::STATIC));
        require(!is_shared && !std::mem::replace(&mut made.is_filled, true), "an object is filled twice")?;
        Ok((made.value, made.layout))
    }

    fn fill(&mut self, number: u32, is_stone: bool, count: u32) -> Result<(), Damaged> {
        let (object, layout) = self.unfilled(number)?;
        if is_cell(object.word()) {
            require(count == 1, "a variable has several values")?;
            let contents = self.take().and_then(|name| self.value_if_set(name))?;
            self.cx.vm().store(object.object(), 1, contents);
            return Ok(());
        }
        let contents = self.take_all(count, Self::value)?;
        match object.unpack() {
            Unpacked::Array(array) => built(contents.into_iter().try_for_each(|value| array.push(self.cx, value)))?,
            Unpacked::Map(map) => {
                let mut pairs = contents.as_chunks().0.iter();
                built(pairs.try_for_each(|&[key, value]| map.set(self.cx, key, value)))?;
            }
            Unpacked::Record(record) => self.fill_record(record, layout, contents)?,
            _ => return Err(Damaged("something is filled that cannot be")),
        }
        if is_stone {
            object.object().set_flag(flag::STONE);
        }
        Ok(())
    }

    fn fill_record(
        &mut self,
        record: Record<'v>,
        layout: Option<u32>,
        mut contents: Vec<Value<'v>>,
    ) -> Result<(), Damaged> {
        if record.envelope().is_some() {
            record.set_envelope(self.cx, contents.pop().ok_or(Damaged("a message has no envelope"))?);
        }
        match layout.map(|number| &self.layouts[number as usize]) {
            Some(Layout { keys, shape: Some(shape), .. }) => {
                require(keys.len() == contents.len(), "a record has the wrong number of fields")?;
                built(shape.keys().iter().zip(contents).try_for_each(|(&key, value)| record.set(self.cx, key, value)))
            }
            Some(Layout { keys, .. }) => {
                built(keys.iter().zip(contents).try_for_each(|(&key, value)| record.set(self.cx, key, value)))
            }
            None => contents.as_chunks().0.iter().try_for_each(|&[key, value]| {
                built(record.set(self.cx, key.as_text().ok_or(Damaged("a record has a key that is no text"))?, value))
            }),
        }
    }

    fn coroutine(&mut self, number: u32) -> Result<Coroutine<'v>, Damaged> {
        Coroutine::of(self.unfilled(number)?.0).ok_or(Damaged("something has frames that is no coroutine"))
    }

    fn pause(&mut self) -> Result<(), Damaged> {
        require(!self.cx.has_mods(), "a game is in the middle of a turn")?;
        let laid = self.lay_frames(false)?;
        // Under them all lies the frame that ends the run.
        let mut stack = vec![Word(0); FRAME_LINK + CONTINUATION_WORDS];
        let innermost = stack.len() + laid.innermost;
        stack.extend(laid.words);
        self.cx.vm().put_back_call(&stack, laid.ip, innermost);
        self.running = laid.running;
        Ok(())
    }

    /// Gives the heap's mark.
    fn read_pieces(&mut self) -> Result<Mark, Damaged> {
        loop {
            built(self.cx.reserve(self.frames.len() * size_of::<Frame>()))?;
            match self.take()? {
                Piece::Layout { room, is_child, count } => {
                    let layout = self.layout(room, is_child, count)?;
                    self.layouts.push(layout);
                }
                Piece::Fill { object, is_stone, count } => self.fill(object, is_stone, count)?,
                Piece::Fresh { coroutine, body } => {
                    let body = self.value(body)?.as_function().ok_or(Damaged("a coroutine has no function"))?;
                    self.coroutine(coroutine)?.make_fresh(self.cx, body);
                }
                Piece::Frame(frame) => self.frames.push(frame),
                Piece::Suspended { coroutine } => {
                    let laid = self.lay_frames(true)?;
                    require(!laid.has_continuations, "a coroutine has yielded across a boundary")?;
                    built(self.coroutine(coroutine)?.make_suspended(self.cx, &laid.words, laid.ip, laid.innermost))?;
                }
                Piece::Paused => self.pause()?,
                Piece::Variables { unit, count } => {
                    let unit = self.unit_with_variables(unit)?;
                    require(count <= unit.end_global - unit.first_global, "a file has too many variables")?;
                    for (at, word) in self.take_all(count, Self::value_if_set)?.into_iter().enumerate() {
                        self.cx.globals.slot(unit.first_global as usize + at).set(word);
                    }
                }
                Piece::Roots { first_free, count } => {
                    let roots = self.take_all(count, |reader, name| reader.value(name).map(Value::word))?;
                    self.cx.vm().heap.replace_roots(roots, first_free);
                }
                Piece::Lent { realm, original, lent } => {
                    let [original, lent] = [original, lent].map(|bits| self.passport.handle(Handle::from_bits(bits)));
                    self.cx.vm().note_lent_handle(realm, original, lent);
                }
                Piece::End { mark } => return Ok(Mark::from_bits(mark)),
                piece => {
                    let layout = if let Piece::Record { layout, .. } = piece { layout } else { None };
                    let value = self.make(piece)?;
                    self.objects.push(Made { value, mentions: 0, layout, is_filled: false });
                }
            }
        }
    }

    /// For what can be judged only when all has been filled in.
    fn check(&mut self) -> Result<(), Damaged> {
        let mut custody = Custody::default();
        for made in &self.objects {
            match made.value.unpack() {
                Unpacked::View(view) => require(view.is_whole(), "a hook's chain is malformed")?,
                Unpacked::Opaque(opaque) if let Some(species) = self.species(|class| opaque.is(class)) => {
                    (species.check)(self.cx, opaque, &mut custody).ok_or(Damaged(species.class.description))?;
                }
                _ => {}
            }
        }
        let is_private = self.objects.iter().all(|made| custody.is_kept(made.value, made.mentions));
        require(is_private, "the insides of an image, a map or the like are held by something else")?;
        for coroutine in &self.running {
            require(coroutine.is_done(), "a coroutine is in two places at once")?;
            coroutine.make_running();
        }
        Ok(())
    }
}

impl Vm {
    /// Takes in what [`Vm::write_portable`] wrote. This VM must have its realms and its host's state, and have run
    /// nothing. After an error it is fit only to be dropped.
    pub fn read_portable(&mut self, bytes: &[u8], passport: &Passport) -> Result<(), Damaged> {
        // Code uses variables unchecked, and a function can be called without its file having run.
        let ends = passport.units.iter().filter_map(|&unit| Some(self.world.unit(unit)?.end_global));
        self.ensure_globals(ends.max().unwrap_or(0) as usize);
        self.set_steps_left(u64::MAX);
        let mut reader = Reader {
            cx: self.cx(),
            passport,
            unread: bytes,
            objects: Vec::new(),
            layouts: Vec::new(),
            frames: Vec::new(),
            spelled_out: None,
            running: Vec::new(),
        };
        let mark = reader.read_pieces()?;
        reader.check()?;
        self.add_mark(mark);
        Ok(())
    }

    /// Whether a call is in progress.
    pub fn is_paused(&self) -> bool {
        self.state == crate::Run::Paused
    }
}
