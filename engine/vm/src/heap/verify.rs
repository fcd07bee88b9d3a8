//! The heap verifier, which runs before each collection under stress. A failure here is a fault in the VM.

use super::cycle::Phase;
use super::{Object, Remembered};
use crate::Vm;
use crate::word::Word;
use rustc_hash::FxHashSet;
use sandpit_format::layout::{Kind, flag};

impl Vm {
    /// Checks that each reachable value points at a whole object of its own kind in this heap, that each address
    /// of a young object in an old one is remembered, and that marking has missed nothing.
    pub(super) fn verify_heap(&self) {
        let heap = &self.heap;
        let (old_large, young_large): (Vec<_>, Vec<_>) = heap.large.objects().partition(|object| object.is(flag::OLD));
        let old: FxHashSet<usize> = heap.old.objects().chain(old_large).map(Object::address).collect();
        let remembered: FxHashSet<Remembered> = heap.remembered.iter().copied().collect();
        let is_young = |object: Object| {
            (heap.nursery.start.0..self.hot.top).contains(&object.address())
                || heap.filled.iter().any(|chunk| (chunk.start..chunk.end()).contains(&object.slot(0)))
                || young_large.contains(&object)
        };

        let roots = [self.stack.all(), self.globals.all(), &heap.roots];
        let mut pending: Vec<Word> = roots.concat();
        let is_placed = |object: Object| old.contains(&object.address()) || is_young(object);
        assert!(heap.watched.iter().all(|(word, _)| is_placed(word.object())), "an object that has gone is watched");
        let mut visited = FxHashSet::default();
        while let Some(word) = pending.pop() {
            let Some(object) = word.as_object().filter(|object| visited.insert(object.address())) else { continue };
            assert!((object.header() >> 40) as u8 <= Kind::View as u8, "{word:x?} points at no object");
            assert!(word.has_tag(object.kind().tag()), "{word:x?} points at a {:?}", object.kind());
            if object.is(flag::STATIC) {
                continue;
            }
            let placed = if object.is(flag::OLD) { old.contains(&object.address()) } else { is_young(object) };
            assert!(placed, "{word:x?} is not where its header says");
            let is_marked = matches!(heap.phase(), Phase::Idle | Phase::Sweeping(_));
            assert!(!is_marked || object.is(flag::OLD) == object.is(flag::REACHED), "marking missed {word:x?}");
            for at in object.value_words() {
                let known = object.is(flag::REMEMBERED) || remembered.contains(&Remembered::of_slot(object.slot(at)));
                let is_young = object.get(at).as_object().is_some_and(|held| !held.is(flag::OLD));
                assert!(known || !(is_young && object.is(flag::OLD)), "a {:?} missed a barrier", object.kind());
            }
            pending.extend(object.references());
        }
    }
}
