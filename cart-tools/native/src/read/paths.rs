//! Paths through the region: how they part, and how they meet again.

use super::Reader;
use super::exits::Checkpoint;
use crate::ir::{BlockId, End, Ended, Flow, Op, Tag, Type, Value};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Path {
    /// The open block that it has reached.
    pub block: BlockId,
    /// The VM's stack as it would be, from the word below the region's frame to the end of the innermost inlined one.
    /// A word that nothing will read has no value.
    pub slots: Vec<Option<Value>>,
    /// What the arms of one instruction have each come to.
    pub result: Option<Value>,
    pub checkpoint: Option<Checkpoint>,
}

/// The paths on which a shortcut has turned out not to apply.
pub type Others = Vec<Path>;

impl Path {
    pub fn new(block: BlockId) -> Path {
        Path { block, slots: Vec::new(), result: None, checkpoint: None }
    }
}

impl Reader<'_, '_> {
    /// Takes this path out of the reader's hands, to be resumed later.
    pub(super) fn suspend(&mut self) -> Path {
        self.is_alive = false;
        let blank = Path::new(self.path.block);
        std::mem::replace(&mut self.path, blank)
    }

    pub(super) fn resume(&mut self, path: Path) {
        self.path = path;
        self.is_alive = true;
    }

    pub(super) fn is_cold(&self) -> bool {
        self.graph[self.path.block].is_cold
    }

    /// Marks this path as seldom taken from here on.
    pub(super) fn go_cold(&mut self) {
        if self.graph[self.path.block].body.iter().all(|node| self.graph[*node].op == Op::Here) {
            self.graph[self.path.block].is_cold |= self.path.block != crate::ir::Graph::ENTRY;
        }
    }

    /// Goes on where `test` is `wanted`. The path where it is not is added to `others`.
    pub(super) fn only_where(&mut self, test: Value, wanted: bool, others: &mut Others) -> Flow {
        if let Op::Logical(holds) = self.graph[test].op {
            if holds != wanted {
                others.push(self.suspend());
                return Err(Ended);
            }
            return Ok(());
        }
        let [this, other] = [(); 2].map(|()| self.graph.new_block(self.is_cold()));
        self.graph[self.path.block].end = End::Branch(test, if wanted { [this, other] } else { [other, this] });
        self.path.block = this;
        others.push(Path { block: other, ..self.path.clone() });
        Ok(())
    }

    pub(super) fn only_if(&mut self, test: Value, others: &mut Others) -> Flow {
        self.only_where(test, true, others)
    }

    /// Goes on where a value has this tag, with the object.
    pub(super) fn only_tagged(&mut self, value: Value, tag: Tag, others: &mut Others) -> Flow<Value> {
        let matches = self.has_tag(value, tag);
        self.only_if(matches, others)?;
        Ok(self.add(Op::Assume(Type::Object(tag)), &[value]))
    }

    /// As [`Self::only_if`] where there is some other way to go on, and otherwise a guard. Gives the proof.
    pub(super) fn require(&mut self, test: Value, others: &mut Option<&mut Others>) -> Flow<Value> {
        match others {
            Some(others) => self.only_if(test, others).map(|()| self.proof()),
            None => self.guard(test),
        }
    }

    pub(super) fn require_tag(&mut self, value: Value, tag: Tag, others: &mut Option<&mut Others>) -> Flow<Value> {
        match others {
            Some(others) => self.only_tagged(value, tag, others),
            None => self.object(value, tag),
        }
    }

    /// Finishes the instruction on this path alone. The path waits at the next one for the instruction's other arms.
    pub(super) fn arm(&mut self, finish: impl FnOnce(&mut Self) -> Flow) {
        if finish(self).is_ok() && self.is_alive {
            self.go_to(self.here().pc + 1);
        }
        self.is_alive = false;
    }

    /// Runs a shortcut, which ends the instruction where it can, and goes on where it could not.
    pub(super) fn shortcut(&mut self, attempt: impl FnOnce(&mut Self, &mut Others) -> Flow) -> Flow {
        let mut others = Vec::new();
        self.arm(|reader| attempt(reader, &mut others));
        self.merge(others)
    }

    /// Ends the instruction with `finish` where `test` holds, and goes on where it does not.
    pub(super) fn when(&mut self, test: Value, finish: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.shortcut(|reader, others| reader.only_if(test, others).and_then(|()| finish(reader)))
    }

    /// Ends this path as one arm of an instruction that has more to do once its arms have met.
    pub(super) fn gather(&mut self, arms: &mut Vec<Path>, find: impl FnOnce(&mut Self) -> Flow<Value>) {
        if let Ok(result) = find(self) {
            self.path.result = Some(result);
            arms.push(self.suspend());
        }
        self.is_alive = false;
    }

    /// Merges gathered arms, and gives their result.
    pub(super) fn join(&mut self, arms: Vec<Path>) -> Flow<Value> {
        self.merge(arms)?;
        self.path.result.take().ok_or(Ended)
    }

    /// Goes on with all these paths as one.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) -> Flow {
        if paths.len() <= 1 {
            self.is_alive = false;
            self.resume(paths.pop().ok_or(Ended)?);
            return Ok(());
        }
        let is_cold = paths.iter().all(|path| self.graph[path.block].is_cold);
        let block = self.graph.new_block(is_cold);
        let mut arguments = vec![Vec::new(); paths.len()];
        let mut known: FxHashMap<Vec<Value>, Value> = FxHashMap::default();
        let mut unify = |pick: &dyn Fn(&Path) -> Option<Value>| {
            let first = pick(&paths[0])?;
            if paths.iter().all(|path| pick(path) == Some(first)) {
                return Some(first);
            }
            let column: Vec<Value> = paths.iter().map(pick).collect::<Option<_>>()?;
            Some(*known.entry(column).or_insert_with_key(|column| {
                arguments.iter_mut().zip(column).for_each(|(passed, value)| passed.push(*value));
                let parameter = self.graph.add_parameter_for(block, column);
                self.mark_wide(parameter, column.iter().any(|value| self.is_wide(*value)))
            }))
        };
        let slots = (0..paths[0].slots.len()).map(|slot| unify(&|path| path.slots[slot])).collect();
        let result = unify(&|path| path.result);
        let is_shared =
            |it: &Checkpoint| paths.iter().all(|path| path.checkpoint.is_some_and(|other| other.state == it.state));
        let checkpoint = paths[0].checkpoint.filter(is_shared);
        for (path, passed) in paths.iter().zip(arguments) {
            self.size.handed_on += passed.len();
            self.graph[path.block].end = End::Jump(block, passed);
        }
        self.resume(Path { block, slots, result, checkpoint });
        Ok(())
    }

    /// Merges the paths that have come to the instruction in hand.
    pub(super) fn meet(&mut self, mut paths: Vec<Path>) -> Flow {
        if paths.len() > 1 {
            paths.iter_mut().for_each(|path| self.forget_dead(path));
        }
        self.merge(paths)
    }

    pub(super) fn forget_dead(&self, path: &mut Path) {
        let frame = self.here();
        for (register, value) in path.slots[1 + frame.offset..].iter_mut().enumerate() {
            *value = value.filter(|_| frame.subject.is_live(frame.pc, register));
        }
        path.result = None;
    }
}
