//! A mod's memory: what only it reaches, plus what it has put into the game or had the game make, and the game still holds.
//!
//! Nothing is counted as it is allocated. The heap is walked after a whole collection, and only if it is large enough
//! for some mod to be over its limit, or when the host asks.

use super::copying::storage;
use super::realm::Life;
use super::{TARGET, original};
use crate::heap::Object;
use crate::word::Word;
use crate::world::Routine;
use crate::{BuiltinId, Cx, Halt, Map, UnitId, Value, View, Vm};
use rustc_hash::FxHashMap;
use sandpit_format::layout::{self, BUILTIN_BIT, Kind, flag};

/// Why the heap watches an object, and for which realm or line.
#[derive(Clone, Copy)]
pub(super) enum Note {
    /// A copy of a mod's data, whose members have notes of their own.
    Copied(u32),
    /// A text or an opaque value that a mod made.
    Shared(u32),
    /// A map or buffer of the game's that a mod's write has doubled.
    Grown(u32),
    HandedOver(u32),
    /// Something that an earlier realm made at this mod's call.
    MadeFor(u32),
    /// A view of one of this mod's functions.
    Function(u32),
}

impl Note {
    pub fn tag(self) -> u64 {
        let (kind, number) = match self {
            Note::Copied(realm) => (0, realm),
            Note::Shared(realm) => (1, realm),
            Note::Grown(realm) => (2, realm),
            Note::HandedOver(site) => (3, site),
            Note::MadeFor(realm) => (4, realm),
            Note::Function(realm) => (5, realm),
        };
        kind << 32 | u64::from(number)
    }

    pub fn of(tag: u64) -> Note {
        let kinds = [Note::Copied, Note::Shared, Note::Grown, Note::HandedOver, Note::MadeFor, Note::Function];
        kinds[(tag >> 32) as usize](tag as u32)
    }
}

impl<'v> Cx<'v> {
    pub(super) fn note_copied(&mut self, realm: u32, copy: Value<'v>) {
        self.vm().heap.watched.push((copy.word(), Note::Copied(realm).tag()));
    }

    /// Texts and opaque values cross as they are, so each belongs to the realm that it first came from.
    #[inline]
    pub(super) fn note_shared(&mut self, realm: u32, value: Value<'v>) {
        let Some(object) = value.word().as_object() else { return };
        if object.is(flag::HAS_CROSSED | flag::STATIC) {
            return;
        }
        object.set_flag(flag::HAS_CROSSED);
        if realm != 0 {
            self.vm().heap.watched.push((value.word(), Note::Shared(realm).tag()));
        }
    }

    /// For a new view of a function, which must let go of it when its mod goes.
    pub(super) fn note_function(&mut self, view: View<'v>) {
        if view.owner() != 0 {
            self.vm().heap.watched.push((view.0.word(), Note::Function(view.owner()).tag()));
        }
    }

    /// For a map that the running mod is about to make grow.
    pub(super) fn note_growing(&mut self, map: Map<'v>) {
        let note = (map.0.word(), Note::Grown(self.realm()).tag());
        if !self.heap.watched.iter().rev().take(16).any(|known| *known == note) {
            self.vm().heap.watched.push(note);
        }
    }

    pub(super) fn note_grown(&mut self, container: Value<'v>) {
        let note = Note::Grown(self.realm()).tag();
        let grown = storage(container.object()).filter(|storage| !storage.is(flag::STATIC));
        self.vm().heap.watched.extend(grown.map(|storage| (storage.word_with(layout::OTHER), note)));
    }
}

/// A walk over the heap that gives each object to the first realm to reach it.
struct Census<'m> {
    vm: &'m Vm,
    words: Vec<u64>,
    /// What each realm is known to hold, and has not been walked yet.
    found: Vec<Vec<Word>>,
    /// By address, the mod at whose call an object was made.
    made_for: FxHashMap<usize, u32>,
}

impl Census<'_> {
    fn count(&mut self, realm: u32, object: Object) -> bool {
        let is_new = !object.is(flag::REACHED);
        if is_new {
            object.set_flag(flag::REACHED);
            *self.account_for(realm, object) += object.size() as u64;
        }
        is_new
    }

    /// The words of the realm that holds an object, or else of the later one at whose call it was made.
    fn account_for(&mut self, holder: u32, object: Object) -> &mut u64 {
        let caller = self.made_for.get(&object.address()).copied().filter(|&caller| self.vm.precedes(holder, caller));
        &mut self.words[caller.unwrap_or(holder) as usize]
    }

    /// The realm that an object belongs to whoever holds it, if it says.
    fn owner(&self, object: Object) -> Option<u32> {
        match object.kind() {
            Kind::View => {
                Some(View(Value::of(object.word_with(layout::OTHER)))).filter(|it| it.is_foreign()).map(View::owner)
            }
            Kind::Closure => self.realm_running(Routine::of(object)),
            _ => None,
        }
    }

    /// The engine's own functions run for whoever calls them.
    fn realm_running(&self, routine: &Routine) -> Option<u32> {
        (!routine.unit.is_engine()).then(|| self.vm.realm_of(routine.unit.id).unwrap_or(0))
    }

    fn walk(&mut self, realm: u32) {
        while let Some(word) = self.found[realm as usize].pop() {
            let Some(object) = word.as_object().filter(|object| !object.is(flag::REACHED)) else { continue };
            // Whoever keeps a view or a function pays for it, and its owner for what lies behind.
            let owner = self.owner(object).unwrap_or(realm);
            self.count(realm, object);
            self.found[owner as usize].extend(object.references().filter(|word| word.0 >= layout::TEXT));
        }
    }

    /// Counts what a mod has put into the game. What that holds is the game's, unless it has a note too.
    fn count_noted(&mut self, word: Word, note: Note) {
        let (object, mut held) = (word.object(), Vec::new());
        match note {
            Note::Copied(realm) => {
                held.extend([Some(object), storage(object)].into_iter().flatten().filter(|it| self.count(realm, *it)));
            }
            Note::Grown(realm) => {
                let grown = if object.kind() == Kind::Map { storage(object) } else { Some(object) };
                if let Some(grown) = grown.filter(|grown| self.count(realm, *grown)) {
                    // Half of it was the game's before it doubled.
                    *self.account_for(realm, grown) -= grown.size() as u64 / 2;
                    held.push(grown);
                }
            }
            Note::Shared(realm) => {
                let waiting = std::mem::replace(&mut self.found[realm as usize], vec![word]);
                self.walk(realm);
                self.found[realm as usize] = waiting;
            }
            Note::HandedOver(_) | Note::MadeFor(_) | Note::Function(_) => {}
        }
        self.found[0].extend(held.into_iter().flat_map(Object::references).filter(|word| word.0 >= layout::TEXT));
    }
}

impl Vm {
    /// Collects, and finds how much memory each mod has.
    pub fn measure_realms(&mut self) {
        if self.membranes.realms.is_some() {
            self.collect_and_count();
            self.take_census();
        }
    }

    /// A mod's memory when it was last measured.
    pub fn realm_memory(&self, realm: u32) -> u64 {
        self.find_realm(realm).map_or(0, |realm| realm.memory)
    }

    /// The most that the running realm could ever hold.
    pub(crate) fn realm_memory_limit(&self) -> u64 {
        self.find_realm(self.realm()).filter(|_| self.realm() != 0).map_or(u64::MAX, |realm| realm.terms.max_memory)
    }

    /// The smallest heap in which the game or some mod could be over its limit.
    pub(crate) fn least_memory_limit(&self) -> u64 {
        self.membranes.realms.as_ref().map_or(u64::MAX, |realms| realms.least_memory).min(self.heap.limit_bytes)
    }

    /// How much the heap can grow before some mod's memory is worth looking at again.
    pub(crate) fn bytes_between_censuses(&self) -> u64 {
        let least = self.membranes.realms.as_ref().map(|realms| realms.least_memory);
        least.filter(|&least| least != u64::MAX).map_or(u64::MAX, |least| least / 4)
    }

    /// Dooms the mods that hold too much, just after a whole collection. It says whether the game fits without them.
    pub(crate) fn judge_memory(&mut self, live: u64) -> bool {
        let limit = self.heap.limit_bytes;
        if self.bytes_between_censuses() == u64::MAX || live <= self.least_memory_limit() {
            return live <= limit;
        }
        self.take_census();
        let present = (1..self.realms().all.len() as u32).filter(|&at| self.life(at) != Life::Over);
        let mut mods: Vec<_> = present.map(|at| (self.realm_memory(at), at)).collect();
        let mut left = live;
        if live.saturating_sub(mods.iter().map(|(memory, _)| memory).sum()) > limit {
            return false;
        }
        // Mods that are each within their limits may still leave the game no room. Then the largest go.
        mods.sort_unstable();
        for (memory, at) in mods.into_iter().rev() {
            let times = 1 + self.realms().witness.scrutiny.spare_memory;
            if memory > self.realm_mut(at).terms.max_memory.saturating_mul(times) || left > limit {
                self.doom_realm(at, Halt::Memory);
                left = left.saturating_sub(memory);
            }
        }
        left <= limit
    }

    fn take_census(&mut self) {
        let Some(realms) = &self.membranes.realms else { return };
        let count = realms.all.len();
        let made_for = self.heap.watched.iter().filter_map(|&(word, tag)| match Note::of(tag) {
            Note::MadeFor(payer) if self.life(payer) != Life::Over => Some((word.object().address(), payer)),
            _ => None,
        });
        let mut census =
            Census { vm: self, words: vec![0; count], found: vec![Vec::new(); count], made_for: made_for.collect() };
        self.heap.set_all_reached(false);
        self.heap.watched.iter().for_each(|&(word, tag)| census.count_noted(word, Note::of(tag)));

        // Variables come first: a stack may still hold values left over from another realm's call.
        let globals = self.globals.all();
        let mut from = 0;
        for (units, realm) in &realms.units {
            let ends = self.world.unit(UnitId(units.start)).zip(self.world.unit(UnitId(units.end - 1)));
            let Some((first, last)) = ends else { continue };
            let [start, end] = [first.first_global, last.end_global].map(|at| (at as usize).min(globals.len()));
            census.found[0].extend(&globals[from..start]);
            census.found[*realm as usize].extend(&globals[start..end]);
            from = end;
        }
        census.found[0].extend(globals[from..].iter().chain(self.heap.roots()));
        (0..count as u32).for_each(|realm| census.walk(realm));

        let (mut running, mut frames) = (0, self.frames().collect::<Vec<_>>());
        while let Some((ip, frame)) = frames.pop() {
            running = ip.routine(frame).and_then(|routine| census.realm_running(routine)).unwrap_or(running);
            let registers = ip.routine(frame).map_or(0, |routine| routine.registers as usize);
            let words = frames.last().map_or(registers, |(_, inner)| inner.words_from(frame));
            census.found[running as usize].extend(frame.words(words));
        }
        while census.found.iter().any(|found| !found.is_empty()) {
            (0..count as u32).for_each(|realm| census.walk(realm));
        }

        let words = census.words;
        self.heap.set_all_reached(true);
        for (realm, words) in self.realms().all.iter_mut().zip(words) {
            realm.memory = if realm.life == Life::Over { 0 } else { words * size_of::<Word>() as u64 };
        }
    }

    /// Makes the functions of the mods that have gone let go of what they captured. They will never be called again,
    /// but the game may keep them for good. It collects only if those mods were known to have much of the heap.
    pub fn sever_realms(&mut self) {
        for &(word, tag) in &self.heap.watched {
            let Note::Function(realm) = Note::of(tag) else { continue };
            let function = original(Value::of(word)).word().tagged(layout::FUNCTION);
            let Some(function) = function.filter(|_| self.life(realm) == Life::Over) else { continue };
            let bare = match function.kind() {
                Kind::Closure => Some(Routine::of(function).closure()),
                _ => self.world.builtin(BuiltinId(function.aux() & !BUILTIN_BIT)).map(|builtin| builtin.value),
            };
            bare.inspect(|bare| word.object().init(TARGET, *bare));
        }
        let gone = self.realms().all.iter_mut().filter(|realm| realm.life == Life::Over);
        let freed: u64 = gone.map(|realm| std::mem::take(&mut realm.memory)).sum();
        if freed > self.heap_bytes() / 4 {
            self.collect_and_count();
        }
    }

    /// Says that a mod has about this much of the heap, as was found in play that has been taken back.
    pub fn estimate_realm_memory(&mut self, realm: u32, bytes: u64) {
        self.realm_mut(realm).memory = bytes;
    }
}
