//! Walks all that an actor can reach, for reload and for the debugger.

use crate::heap::Object;
use crate::interpreter::Stage;
use crate::word::Word;
use crate::world::{DEBUGGERS_GLOBAL, Routine};
use crate::{Coroutine, UnitId, Value, Vm};
use rustc_hash::FxHashSet;
use sandpit_format::layout::Kind;

/// What holds a value that the walk has come to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Link {
    Global(u32),
    Root(u32),
    /// This word of the object that has this place in the walk.
    Word {
        holder: u32,
        at: u32,
    },
}

impl Vm {
    /// Each object but the texts, the nearest first, with the way by which it was reached. No call may be in progress.
    pub(crate) fn reachable(&self) -> Vec<(Word, Link)> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut meet = |found: &mut Vec<_>, word: Word, link| {
            let is_leaf = |object: &Object| matches!(object.kind(), Kind::Text | Kind::GrownText | Kind::Bytes);
            if word.as_object().filter(|it| !is_leaf(it)).is_some_and(|it| seen.insert(it.address())) {
                found.push((word, link));
            }
        };
        for (at, &word) in (0..).zip(self.globals.all()).skip(DEBUGGERS_GLOBAL + 1) {
            meet(&mut found, word, Link::Global(at));
        }
        (0..).zip(self.heap.roots()).for_each(|(at, &word)| meet(&mut found, word, Link::Root(at)));
        let mut holder = 0;
        while let Some(object) = found.get(holder as usize).map(|(word, _)| word.object()) {
            for at in object.layout().0 {
                meet(&mut found, object.get(at), Link::Word { holder, at: at as u32 });
            }
            holder += 1;
        }
        found
    }

    /// Whether this actor can reach a function that `is_sought`, given its latest unit and index, and whether a
    /// coroutine is suspended in it. It is asked between turns.
    pub fn holds_function(&self, is_sought: impl Fn(UnitId, u32, bool) -> bool) -> bool {
        let asks = |routine: &'static Routine, is_suspended| {
            let latest = routine.successor().map_or(routine, |successor| successor.routine);
            is_sought(latest.unit.id, latest.index, is_suspended)
        };
        self.reachable().into_iter().any(|(word, _)| match Coroutine::of(Value::of(word)).map(Coroutine::stage) {
            Some(Stage::Suspended(frames)) => {
                frames.into_iter().filter_map(|(ip, frame)| ip.routine(frame)).any(|routine| asks(routine, true))
            }
            _ => word.object().kind() == Kind::Closure && asks(Routine::of(word.object()), false),
        })
    }
}
