//! Walks a heap, and writes what it finds.

use super::liveness::Use;
use super::{Function, Passport, Piece, Ref, Unportable};
use crate::heap::Object;
use crate::interpreter::Stage;
use crate::word::Word;
use crate::world::Routine;
use crate::{Coroutine, Cx, Opaque, Record, Root, Run, Unpacked, Value, View, Vm};
use rustc_hash::FxHashMap;
use sandpit_format::layout::{self, BUILTIN_BIT, CAPTURES, Kind, flag};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap, VecDeque};

/// What stands for a function of a mod that has gone.
const STAND_IN: Piece = Piece::Builtin { id: 0, receiver: Ref::Unset, member: Ref::Unset };

pub(super) struct Writer<'a, 'v> {
    pub vm: &'a Cx<'v>,
    pub passport: &'a Passport,
    /// Leaves out all that two consoles that are in step may differ in. The result cannot be read back.
    is_for_comparing: bool,
    bytes: Vec<u8>,
    made: u32,
    numbers: FxHashMap<Word, u32>,
    /// By piece, the objects that no program can tell from their equals.
    equals: HashMap<Vec<u8>, u32>,
    /// By shape.
    layouts: FxHashMap<u32, u32>,
    unfilled: VecDeque<Word>,
    /// By function, instruction, and whether that is waiting for its call.
    pub liveness: FxHashMap<(u32, u32, bool), BTreeMap<u32, Use>>,
}

fn encode(item: &impl Serialize, bytes: &mut Vec<u8>) {
    *bytes = postcard::to_extend(item, std::mem::take(bytes)).expect("a vector takes any number of bytes");
}

/// The values that an object is made from, and that it keeps for good.
fn lasting_parts(word: Word) -> Vec<Word> {
    let object = word.object();
    match Value::of(word).unpack() {
        Unpacked::Record(record) => record.parent().map(Value::word).into_iter().collect(),
        Unpacked::Function(_) if object.kind() == Kind::Closure => match Routine::of(object).successor() {
            Some(successor) => successor.captures_of(object).collect(),
            None => object.words(CAPTURES..CAPTURES + object.extra()).to_vec(),
        },
        Unpacked::Function(_) => vec![object.get(1), object.get(2)],
        Unpacked::Opaque(opaque) if Coroutine::of(opaque.into()).is_none() => vec![opaque.inner().word()],
        Unpacked::View(view) => {
            let parts = view.parts();
            [view.target(), parts.detail].iter().chain(parts.incoming).map(|value| value.word()).collect()
        }
        _ => Vec::new(),
    }
}

impl<'a, 'v> Writer<'a, 'v> {
    fn new(vm: &'a Cx<'v>, passport: &'a Passport, is_for_comparing: bool) -> Self {
        Writer {
            vm,
            passport,
            is_for_comparing,
            bytes: Vec::new(),
            made: 0,
            numbers: FxHashMap::default(),
            equals: HashMap::new(),
            layouts: FxHashMap::default(),
            unfilled: VecDeque::new(),
            liveness: FxHashMap::default(),
        }
    }

    pub fn put(&mut self, piece: &Piece) {
        encode(piece, &mut self.bytes);
    }

    fn put_with(&mut self, piece: &Piece, values: &[Ref]) {
        self.put(piece);
        values.iter().for_each(|value| encode(value, &mut self.bytes));
    }

    /// `None` for an object that has not been made yet.
    fn known(&self, word: Word) -> Option<Ref> {
        if word.as_object().is_some() {
            return self.numbers.get(&word).copied().map(Ref::Object);
        }
        Some(match (word, word.as_number()) {
            (_, Some(number)) => match Word::number(number) {
                canonical if let Some(whole) = canonical.as_int() => Ref::Whole(whole),
                canonical => Ref::Number(f64::from_bits(canonical.0)),
            },
            (Word::TRUE, _) => Ref::True,
            (Word::FALSE, _) => Ref::False,
            (Word::HOLE, _) => Ref::Unset,
            _ => Ref::Null,
        })
    }

    /// Makes a value's object if need be, after those that it is made from. A line of these can be of any length.
    pub fn name(&mut self, word: Word) -> Result<Ref, Unportable> {
        let mut pending = Vec::new();
        loop {
            if let Some(name) = self.known(word) {
                return Ok(name);
            }
            let next = pending.pop().unwrap_or(word);
            if self.known(next).is_some() {
                continue;
            }
            let parts = if self.is_of_a_gone_mod(next.object()) { Vec::new() } else { lasting_parts(next) };
            match parts.iter().map(|&part| self.known(part)).collect::<Option<Vec<_>>>() {
                Some(parts) => {
                    let number = self.make(next, &parts)?;
                    self.numbers.insert(next, number);
                }
                None => pending.extend(std::iter::once(next).chain(parts)),
            }
        }
    }

    fn name_all(&mut self, words: impl IntoIterator<Item = Word>) -> Result<Vec<Ref>, Unportable> {
        words.into_iter().map(|word| self.name(word)).collect()
    }

    fn is_of_a_gone_mod(&self, object: Object) -> bool {
        object.kind() == Kind::Closure && self.passport.is_gone(Routine::of(object).unit.origin)
    }

    /// A state is loaded with the sources as they were last reloaded.
    pub fn is_up_to_date(&self, routine: &Routine) -> bool {
        self.vm.world().latest(routine.unit.origin) == routine.unit.id
    }

    fn add(&mut self, piece: &Piece, values: &[Ref]) -> u32 {
        self.put_with(piece, values);
        self.made += 1;
        self.made - 1
    }

    fn add_unless_equal(&mut self, piece: &Piece) -> u32 {
        let mut encoded = Vec::new();
        encode(piece, &mut encoded);
        *self.equals.entry(encoded).or_insert_with_key(|encoded| {
            self.bytes.extend_from_slice(encoded);
            self.made += 1;
            self.made - 1
        })
    }

    /// A console that has read a state has one function in place of all its stand-ins.
    fn add_builtin(&mut self, piece: &Piece) -> u32 {
        if self.is_for_comparing { self.add_unless_equal(piece) } else { self.add(piece, &[]) }
    }

    fn add_unfilled(&mut self, word: Word, piece: &Piece) -> u32 {
        self.unfilled.push_back(word);
        self.add(piece, &[])
    }

    fn make(&mut self, word: Word, parts: &[Ref]) -> Result<u32, Unportable> {
        let (value, object) = (Value::of(word), word.object());
        if object.is(flag::STATIC)
            && value.as_text().is_none()
            && let Some(module) = self.vm.world().name_of_module(word)
        {
            return Ok(self.add(&Piece::Module(&module), &[]));
        }
        Ok(match value.unpack() {
            Unpacked::Text(text) => self.add_unless_equal(&Piece::Text(text.as_str())),
            Unpacked::Blob(blob) => {
                self.add(&Piece::Blob { bytes: blob.bytes(self.vm), is_stone: value.is_stone() }, &[])
            }
            Unpacked::Array(array) => self.add_unfilled(word, &Piece::Array { length: array.len() as u32 }),
            Unpacked::Map(_) => self.add_unfilled(word, &Piece::Map),
            Unpacked::Record(record) => {
                let (layout, parent) = (self.layout_of(record)?, parts.first().copied().unwrap_or(Ref::Null));
                self.add_unfilled(word, &Piece::Record { layout, parent, has_envelope: record.envelope().is_some() })
            }
            Unpacked::Function(_) if self.is_of_a_gone_mod(object) => self.add_builtin(&STAND_IN),
            Unpacked::Function(_) if object.kind() == Kind::Closure => {
                let routine = Routine::of(object);
                let routine = routine.successor().map_or(routine, |successor| successor.routine);
                if !self.is_up_to_date(routine) {
                    return Err(Unportable::Holds("a function that is not in its source as that now is"));
                }
                let function = Function { unit: self.passport.number_of(routine.unit.origin)?, index: routine.index };
                match object.is(flag::STATIC) {
                    true => self.add(&Piece::Function(function), &[]),
                    false => self.add(&Piece::Closure { function, count: parts.len() as u32 }, parts),
                }
            }
            Unpacked::Function(_) => self.add_builtin(&Piece::Builtin {
                id: object.aux() & !BUILTIN_BIT,
                receiver: parts[0],
                member: parts[1],
            }),
            Unpacked::Opaque(_) if Coroutine::of(value).is_some() => self.add_unfilled(word, &Piece::Coroutine),
            Unpacked::Opaque(opaque) => self.make_opaque(opaque, parts[0])?,
            Unpacked::View(view) => self.make_view(view, parts),
            _ if object.kind() == Kind::Cell => self.add_unfilled(word, &Piece::Cell),
            _ => return Err(Unportable::Holds("something that no program can hold")),
        })
    }

    /// Whether a record has a shape depends on what else its process has run, so for comparing none has.
    fn layout_of(&mut self, record: Record<'v>) -> Result<Option<u32>, Unportable> {
        let Some(shape) = record.shape().filter(|_| !self.is_for_comparing) else { return Ok(None) };
        if let Some(&known) = self.layouts.get(&shape.id()) {
            return Ok(Some(known));
        }
        let keys = self.name_all(shape.keys().iter().map(|key| key.0))?;
        let (room, is_child) = (shape.capacity() as u16, layout::has_parent(shape.id()));
        self.put_with(&Piece::Layout { room, is_child, count: keys.len() as u32 }, &keys);
        let number = self.layouts.len() as u32;
        self.layouts.insert(shape.id(), number);
        Ok(Some(number))
    }

    fn make_opaque(&mut self, opaque: Opaque<'v>, inner: Ref) -> Result<u32, Unportable> {
        if let Some(handle) = opaque.handle() {
            let bits = if self.is_for_comparing { handle.kind() as u64 } else { handle.bits() };
            return Ok(self.add_unless_equal(&Piece::Handle(bits)));
        }
        let class = opaque.class();
        if !self.passport.species.iter().any(|species| opaque.is(species.class)) {
            return Err(Unportable::Holds(class.description));
        }
        let (words, is_read_only) = (opaque.words(), opaque.is_read_only());
        Ok(self.add_unless_equal(&Piece::Opaque { class: class.name, words, inner, is_read_only }))
    }

    fn make_view(&mut self, view: View<'v>, parts: &[Ref]) -> u32 {
        let incoming = &parts[2..];
        let piece =
            Piece::View { view: view.parts().terms, target: parts[0], detail: parts[1], count: incoming.len() as u32 };
        if view.has_identity() { self.add(&piece, incoming) } else { self.add_unless_equal(&piece) }
    }

    fn fill(&mut self, word: Word) -> Result<(), Unportable> {
        let (value, object) = (Value::of(word), self.numbers[&word]);
        let contents: Vec<Value> = match value.unpack() {
            Unpacked::Array(array) => array.iter().collect(),
            Unpacked::Map(map) => map.iter().flat_map(|(key, value)| [key, value]).collect(),
            Unpacked::Record(record) if self.layout_of(record)?.is_some() => {
                record.iter().map(|(_, value)| value).chain(record.envelope()).collect()
            }
            Unpacked::Record(record) => {
                record.iter().flat_map(|(key, value)| [key.into(), value]).chain(record.envelope()).collect()
            }
            _ if let Some(coroutine) = Coroutine::of(value) => return self.fill_coroutine(coroutine, object),
            _ => vec![Value::of(word.object().get(1))],
        };
        let contents = self.name_all(contents.into_iter().map(Value::word))?;
        self.put_with(&Piece::Fill { object, is_stone: value.is_stone(), count: contents.len() as u32 }, &contents);
        Ok(())
    }

    fn fill_coroutine(&mut self, coroutine: Coroutine<'v>, number: u32) -> Result<(), Unportable> {
        match coroutine.stage() {
            Stage::Fresh(body) => {
                let body = self.name(body.word())?;
                self.put(&Piece::Fresh { coroutine: number, body });
            }
            Stage::Suspended(frames) => {
                if !frames.iter().any(|&(_, frame)| self.is_of_a_gone_mod(frame.callee().object())) {
                    self.frames(&frames, true)?;
                    self.put(&Piece::Suspended { coroutine: number });
                }
            }
            Stage::Other => {}
        }
        Ok(())
    }

    fn variables(&mut self) -> Result<(), Unportable> {
        let vm = self.vm;
        let all = vm.globals.all();
        for (number, unit) in (0..).zip(&self.passport.units) {
            let Some(unit) = vm.world().unit(*unit) else { continue };
            let own = &all[(unit.first_global as usize).min(all.len())..(unit.end_global as usize).min(all.len())];
            if let Some(last) = own.iter().rposition(|word| *word != Word::HOLE) {
                let values = self.name_all(own[..=last].iter().copied())?;
                self.put_with(&Piece::Variables { unit: number, count: values.len() as u32 }, &values);
            }
        }
        Ok(())
    }

    fn finish(mut self, roots: &[Word], first_free: i32) -> Result<Vec<u8>, Unportable> {
        self.variables()?;
        let roots = self.name_all(roots.iter().copied())?;
        self.put_with(&Piece::Roots { first_free, count: roots.len() as u32 }, &roots);
        while let Some(word) = self.unfilled.pop_front() {
            self.fill(word)?;
        }
        self.put(&Piece::End { mark: self.vm.mark().bits() });
        Ok(self.bytes)
    }
}

impl Vm {
    /// Everything that this actor's program can reach, and its turn if that is paused. Roots keep their numbers.
    pub fn write_portable(&mut self, passport: &Passport) -> Result<Vec<u8>, Unportable> {
        let vm = &*self.cx();
        let mut writer = Writer::new(vm, passport, false);
        if vm.state == Run::Paused {
            let frames: Vec<_> = vm.frames().filter(|&(_, frame)| frame != vm.first_frame()).collect();
            if frames.is_empty() || vm.has_mods() {
                return Err(Unportable::NotNow);
            }
            writer.frames(&frames, false)?;
            writer.put(&Piece::Paused);
        }
        for (realm, original, lent) in vm.lent_handles() {
            writer.put(&Piece::Lent { realm, original: original.bits(), lent: lent.bits() });
        }
        writer.finish(vm.heap.roots(), vm.heap.first_free_root())
    }

    /// Bytes that are the same on any two consoles whose variables and these roots lead to the same values.
    pub fn describe_for_comparing(&mut self, passport: &Passport, roots: &[Root]) -> Result<Vec<u8>, Unportable> {
        let vm = &*self.cx();
        let roots: Vec<Word> = roots.iter().map(|&root| vm.rooted(root).word()).collect();
        Writer::new(vm, passport, true).finish(&roots, 0)
    }
}
