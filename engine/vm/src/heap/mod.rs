//! One actor's heap: allocation, the write barrier and roots.
//!
//! Objects are born in the nursery, and a minor collection copies the survivors to the old space. A major one copies
//! the old space too; where that would be a long pause, a [`cycle`] marks and sweeps it a little at a time instead. A
//! [`large`] object never moves. Allocating never collects: when the nursery is full it takes another chunk and asks for
//! the VM's attention, and [`pacing`] then decides what to do.

mod buffer;
mod closure;
mod collect;
mod cycle;
mod holes;
mod large;
mod object;
mod pacing;
mod reserved;
mod reuse;
mod slot;
mod snapshot;
mod space;
mod verify;

pub(crate) use buffer::Buffer;
pub(crate) use object::Object;
pub(crate) use slot::{Chunk, Slot};
pub use snapshot::{Snapshot, SnapshotRoom};

use crate::word::Word;
use crate::{Cx, Halt, Result, Value, Vm};
use large::LargeObjects;
use pacing::{SMALLEST_NURSERY, USUAL_NURSERY};
use sandpit_format::layout::{self, Kind, flag};
use space::Space;

/// From this many words on, an object is large. Only buffers, bytes and texts can be.
pub(crate) const LARGE_WORDS: usize = 8 * 1024;
/// Past this many remembered slots, a collection is cheaper than remembering more.
const MAX_REMEMBERED: usize = 32 * 1024;
/// What memory that has been freed is filled with, under stress.
const POISON: Word = Word(0xdb << 40);

#[derive(Debug)]
pub(crate) struct Heap {
    nursery: Chunk,
    /// Nursery chunks that filled up since the last collection.
    filled: Vec<Chunk>,
    filled_words: usize,
    old: Space,
    large: LargeObjects,
    remembered: Vec<Remembered>,
    /// Live roots, and for each free one the index of the next, as a small integer.
    roots: Vec<Word>,
    free_root: i32,
    /// Objects that are watched without being kept alive, each with a tag. Those from `old_watched` on may be young.
    pub watched: Vec<(Word, u64)>,
    old_watched: u32,
    /// The size of the old generation at which it is next collected.
    major_at_words: usize,
    cycle: Option<Box<cycle::Cycle>>,
    /// Words allocated before the present nursery chunk.
    allocated_words: u64,
    /// What that count was as the turn began, plus the turn's large objects, which take nothing from the nursery.
    allocated_before_turn: u64,
    /// The most that a turn has lately taken from the nursery.
    words_per_turn: u32,
    minor_collections: u32,
    major_collections: u32,
    collections_this_turn: u8,
    has_outgrown_copying: bool,
    pub wants_collection: bool,
    pub stress: bool,
    pub limit_bytes: u64,
}

/// A slot of an old object that was given a young value or, with the low bit set, the whole of such an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Remembered(usize);

impl Remembered {
    const WHOLE: usize = 1;

    fn of_slot(slot: Slot) -> Remembered {
        Remembered(slot.address())
    }

    fn of_object(object: Object) -> Remembered {
        Remembered(object.address() | Self::WHOLE)
    }

    fn whole_object(self) -> Option<Object> {
        (self.0 & Self::WHOLE != 0).then(|| Object::at(self.0 - Self::WHOLE))
    }

    fn slot(self) -> Slot {
        Slot(self.0)
    }
}

/// Keeps a value alive, and findable, from one call to the next. It belongs to one VM, and lasts until it is released.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Root(u32);

impl Heap {
    pub fn new() -> Heap {
        Heap {
            nursery: Chunk::EMPTY,
            filled: Vec::new(),
            filled_words: 0,
            old: Space::default(),
            large: LargeObjects::default(),
            remembered: Vec::new(),
            roots: Vec::new(),
            free_root: -1,
            watched: Vec::new(),
            old_watched: 0,
            major_at_words: 0,
            cycle: None,
            allocated_words: 0,
            allocated_before_turn: 0,
            words_per_turn: 0,
            minor_collections: 0,
            major_collections: 0,
            collections_this_turn: 0,
            has_outgrown_copying: false,
            wants_collection: false,
            stress: false,
            limit_bytes: u64::MAX,
        }
    }

    pub fn roots(&self) -> &[Word] {
        &self.roots
    }

    pub fn first_free_root(&self) -> i32 {
        self.free_root
    }

    pub fn replace_roots(&mut self, roots: Vec<Word>, first_free: i32) {
        (self.roots, self.free_root) = (roots, first_free);
    }

    #[inline]
    fn old_words(&self) -> usize {
        self.old.words() + self.large.words()
    }

    /// The old generation, less the room that sweeping has made in it.
    fn used_words(&self) -> usize {
        self.old_words() - self.cycle.as_ref().map_or(0, |cycle| cycle.holes.words())
    }

    /// Begins or ends a walk of a heap that has just been collected whole, which counts objects by reaching them.
    pub fn set_all_reached(&self, is_reached: bool) {
        for object in self.old.objects().chain(self.large.objects()) {
            if is_reached { object.set_flag(flag::REACHED) } else { object.clear_flag(flag::REACHED) }
        }
    }

    /// A hash that stays with an object when it moves. The count of collections tells apart the objects that are
    /// given the same address in turn.
    #[inline]
    pub fn identity(&self, object: Object) -> u64 {
        if object.is(flag::STATIC | flag::LARGE) {
            return object.address() as u64;
        }
        if object.is(flag::HASH_KEPT) {
            return object.get(object.size() - 1).0;
        }
        object.set_flag(flag::HASHED);
        address_hash(object, self.minor_collections, self.major_collections)
    }
}

#[inline]
fn address_hash(object: Object, minor_collections: u32, major_collections: u32) -> u64 {
    let era = if object.is(flag::OLD) { major_collections } else { minor_collections };
    object.address() as u64 ^ u64::from(era) << 32
}

impl Vm {
    /// Takes `words`, fewer than [`LARGE_WORDS`], if the nursery has them.
    #[inline(always)]
    pub(crate) fn try_allocate(&mut self, header: u64, words: usize) -> Option<Object> {
        let object = Object::at(self.hot.top);
        let top = object.slot(words).0;
        if top > self.hot.end {
            return None;
        }
        self.hot.top = top;
        object.set_header(header);
        Some(object)
    }

    /// An object of fewer than [`LARGE_WORDS`]. The caller fills it in.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, header: u64, words: usize) -> Object {
        debug_assert!(words < LARGE_WORDS);
        self.try_allocate(header, words).unwrap_or_else(|| self.allocate_in_new_chunk(header, words))
    }

    #[cold]
    fn allocate_in_new_chunk(&mut self, header: u64, words: usize) -> Object {
        self.end_loan_span();
        let heap = &mut self.heap;
        let size = (heap.nursery.words + heap.filled_words).clamp(SMALLEST_NURSERY, USUAL_NURSERY).max(words);
        let used = self.nursery_words();
        let full = std::mem::replace(&mut self.heap.nursery, Chunk::new(size));
        if full.words > 0 {
            self.heap.allocated_words += used as u64;
            self.heap.filled_words += used;
            self.heap.filled.push(full);
            self.request_collection();
        }
        self.empty_nursery();
        self.allocate(header, words)
    }

    fn empty_nursery(&mut self) {
        (self.hot.top, self.hot.end) = (self.heap.nursery.start.0, self.heap.nursery.end().0);
        self.begin_loan_span();
    }

    #[inline]
    pub(crate) fn nursery_words(&self) -> usize {
        self.hot.top.saturating_sub(self.heap.nursery.start.0) / size_of::<Word>()
    }

    /// A buffer, bytes or text of any size. A large one comes zeroed.
    #[inline(always)]
    pub(crate) fn allocate_any(&mut self, kind: Kind, aux: usize, words: usize) -> Result<Object> {
        if words < LARGE_WORDS && self.heap.filled.is_empty() {
            return Ok(self.allocate(layout::header(kind, aux as u32, 0), words));
        }
        self.allocate_checked(kind, aux, words)
    }

    #[cold]
    fn allocate_checked(&mut self, kind: Kind, aux: usize, words: usize) -> Result<Object> {
        self.cx().reserve(words.saturating_mul(size_of::<Word>()))?;
        if aux > crate::MAX_BYTES {
            let most = if kind == Kind::Buffer { "elements in a container" } else { "bytes in a text or blob" };
            return Err(self.cx().raise(crate::ErrorKind::Range, format!("there cannot be so many {most}")));
        }
        let header = layout::header(kind, aux as u32, 0);
        if words < LARGE_WORDS {
            return Ok(self.allocate(header, words));
        }
        let object = self.heap.large.allocate(header, words);
        self.note_large_object(object.word_with(kind.tag()));
        self.heap.allocated_words += words as u64;
        self.heap.allocated_before_turn += words as u64;
        if self.heap.has_too_many_large_objects() {
            self.request_collection();
        }
        Ok(object)
    }

    pub(crate) fn request_collection(&mut self) {
        self.heap.wants_collection = true;
        self.request_attention();
    }

    /// Whether storing `word` in `holder` has to be remembered.
    #[inline(always)]
    pub(crate) fn needs_barrier(holder: Object, word: Word) -> bool {
        word.as_object().is_some_and(|value| holder.is(flag::OLD) && !value.is(flag::REACHED))
    }

    /// Writes a value into an object that may be old.
    #[inline(always)]
    pub(crate) fn store(&mut self, holder: Object, index: usize, word: Word) {
        holder.init(index, word);
        if Self::needs_barrier(holder, word) {
            self.remember(holder.slot(index));
        }
    }

    #[inline(never)]
    pub(crate) fn remember(&mut self, slot: Slot) {
        self.remember_each([Remembered::of_slot(slot)]);
    }

    /// For the slots that native code's barrier has noted, each as a word.
    pub(crate) fn remember_noted(&mut self, noted: &[Word]) {
        self.remember_each(noted.iter().map(|slot| Remembered(slot.0 as usize)));
    }

    /// The barrier for words that were moved or copied in bulk.
    #[inline]
    pub(crate) fn remember_all(&mut self, holder: Object) {
        if holder.header() & (flag::OLD | flag::REMEMBERED | flag::STATIC) == flag::OLD {
            holder.set_flag(flag::REMEMBERED);
            self.remember_each([Remembered::of_object(holder)]);
        }
    }

    #[inline(always)]
    fn remember_each(&mut self, entries: impl IntoIterator<Item = Remembered>) {
        let remembered = &mut self.heap.remembered;
        let mut last = remembered.last().copied();
        remembered.extend(entries.into_iter().filter(|entry| last.replace(*entry) != Some(*entry)));
        if remembered.len() > MAX_REMEMBERED {
            self.request_collection();
        }
    }

    /// The bytes that this actor's objects, stack and variables take now, garbage included.
    #[inline]
    pub fn heap_bytes(&self) -> u64 {
        let objects = self.heap.old_words() + self.heap.filled_words + self.nursery_words();
        (objects + self.stack.words + self.globals.words) as u64 * size_of::<Word>() as u64
    }

    /// All the bytes that this actor has ever allocated.
    #[inline]
    pub fn allocated_bytes(&self) -> u64 {
        (self.heap.allocated_words + self.nursery_words() as u64) * size_of::<Word>() as u64
    }

    /// Sets the most live bytes. The actor halts at the first collection that finds more.
    #[inline]
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.heap.limit_bytes = bytes;
    }

    #[inline]
    pub fn memory_limit(&self) -> u64 {
        self.heap.limit_bytes
    }

    /// Collects at every opportunity, and verifies the heap each time.
    pub fn set_stress(&mut self, stress: bool) {
        self.heap.stress = stress;
    }

    #[inline]
    pub fn release(&mut self, root: Root) {
        if let Some(word) = self.heap.roots.get_mut(root.0 as usize) {
            *word = Word::int(std::mem::replace(&mut self.heap.free_root, root.0 as i32));
        }
    }
}

impl<'v> Cx<'v> {
    /// Halts the actor unless it has room for this many more bytes. A built-in calls this before it builds something
    /// large outside the heap; the heap's own constructors do it themselves.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        // What is in use may be garbage, which cannot be collected just now, but never more than the limit and an eighth.
        let (limit, bytes) = (self.heap.limit_bytes, bytes as u64);
        let ceiling = (limit / 4).saturating_mul(9).saturating_add(1 << 20).min(isize::MAX as u64).min(1 << 40);
        if bytes > limit.min(self.realm_memory_limit()) || self.heap_bytes().saturating_add(bytes) > ceiling {
            return Err(self.halt(Halt::Memory));
        }
        Ok(())
    }

    #[inline]
    pub fn root(&mut self, value: impl Into<Value<'v>>) -> Root {
        let (heap, word) = (&mut self.vm().heap, value.into().word());
        let Some(free) = heap.roots.get_mut(heap.free_root as usize) else {
            heap.roots.push(word);
            return Root(heap.roots.len() as u32 - 1);
        };
        let next = std::mem::replace(free, word).as_int().unwrap_or(-1);
        Root(std::mem::replace(&mut heap.free_root, next) as u32)
    }

    #[inline]
    pub fn rooted(&self, root: Root) -> Value<'v> {
        self.heap.roots.get(root.0 as usize).map_or(Value::NULL, |word| Value::of(*word))
    }

    pub fn set_root(&mut self, root: Root, value: impl Into<Value<'v>>) {
        if let Some(word) = self.vm().heap.roots.get_mut(root.0 as usize) {
            *word = value.into().word();
        }
    }
}
