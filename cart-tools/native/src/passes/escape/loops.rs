//! Objects that go round a loop unallocated. Each word of one becomes a parameter of the head, in the hope that an
//! object of the same layout comes round in its place. Where none does, the next try allocates it before the loop.

use super::{Analysis, Fate, Path};
use crate::ir::{BlockId, End, Range, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::{BuildHasher, Hash};

#[derive(Clone, Copy)]
enum Home {
    /// It is passed to this parameter.
    Argument(usize),
    /// It is an object that the loop knows by a name from before it.
    Named,
    Word(Value, usize),
}

/// One value at the head of a loop.
#[derive(Clone, Copy)]
pub struct Carried {
    /// Stands for the way to it, which is the same in every try.
    name: u64,
    home: Home,
    value: Value,
    /// If it is an unallocated object, that one's header. If not, it is a parameter.
    header: Option<u64>,
}

fn name_of(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

/// The roots, and then the words of each unallocated object that they lead to.
fn survey(path: &Path, roots: &[(u64, Home, Value)]) -> Vec<Carried> {
    let carried = |(name, home, value)| Carried { name, home, value, header: path.object(value).map(|it| it.header) };
    let mut all: Vec<Carried> = roots.iter().copied().map(carried).collect();
    all.retain(|it| it.header.is_some() || !matches!(it.home, Home::Named));
    let (mut next, mut seen) = (0, FxHashSet::default());
    while let Some(&Carried { name, value, .. }) = all.get(next) {
        if let Some(object) = path.object(value).filter(|_| seen.insert(value)) {
            let words = object.words.iter().enumerate();
            all.extend(words.map(|(at, word)| carried((name_of((name, at)), Home::Word(value, at), *word))));
        }
        next += 1;
    }
    all
}

/// What has come round to each of the head's values. An object may be a new one, if it takes the old one's place
/// wherever that stood. Gives `None` for an object that has not, and for its words.
fn come_round(path: &Path, carried: &[Carried], passed: &[Value]) -> Vec<Option<Value>> {
    let mut successors: FxHashMap<Value, Value> = FxHashMap::default();
    let find = |it: &Carried| {
        let value = match it.home {
            Home::Argument(at) => passed[at],
            Home::Named => it.value,
            Home::Word(object, at) => path.object(*successors.get(&object)?)?.words[at],
        };
        let Some(header) = it.header else { return Some(value) };
        let is_taken = successors.iter().any(|(other, successor)| *successor == value && *other != it.value);
        let fits = !is_taken && path.object(value)?.header == header;
        (fits && *successors.entry(it.value).or_insert(value) == value).then_some(value)
    };
    carried.iter().map(find).collect()
}

impl Analysis<'_> {
    pub(super) fn open_loop(&mut self, head: BlockId, landing: BlockId) -> Path {
        let mut path = self.paths[landing.index()].clone().unwrap_or_default();
        let parameters = std::mem::take(&mut self.graph[head].parameters);
        let named =
            self.live_objects(head, &path).into_iter().map(|(it, alias)| (name_of((head, alias)), Home::Named, it));
        let passed = self.graph[landing].end.values().iter().zip(&parameters).enumerate();
        let passed = passed.map(|(at, (value, parameter))| (name_of((head, *parameter)), Home::Argument(at), *value));
        let roots: Vec<_> = named.chain(passed).collect();
        let carried = loop {
            let carried = survey(&path, &roots);
            match carried.iter().find(|it| it.header.is_some() && self.escaping.contains(&it.name)) {
                Some(escaping) => self.allocated(landing, &mut path, escaping.value),
                None => break carried,
            };
        };
        let live = path.reachable(roots.iter().map(|(.., value)| *value));
        path.0.retain(|object, _| live.contains(object));

        let arguments = carried.iter().filter(|it| it.header.is_none()).map(|it| path.resolve(it.value)).collect();
        self.graph[landing].end = End::Jump(head, arguments);
        for it in &carried {
            match (it.home, it.header) {
                (Home::Argument(at), Some(_)) => self.replace(&path, parameters[at], it.value),
                (Home::Argument(at), None) => self.graph[head].parameters.push(parameters[at]),
                (Home::Word(object, at), None) => {
                    if let Some(Fate::Unallocated(object)) = path.0.get_mut(&object) {
                        object.words[at] =
                            self.graph.add_parameter(head, Self::type_of_word(object.header), Range::ANY);
                    }
                }
                (Home::Word(..) | Home::Named, _) => {}
            }
        }
        self.heads.insert(head, carried);
        path
    }

    pub(super) fn close_loop(&mut self, head: BlockId, latch: BlockId, path: &mut Path) {
        let carried = self.heads.remove(&head).unwrap_or_default();
        let passed = self.graph[latch].end.values().to_vec();
        // Allocating one object can take others with it, so all that is done before any is counted on to stay unallocated.
        for (it, value) in carried.iter().zip(come_round(path, &carried, &passed)) {
            if let (None, Some(value)) = (it.header, value) {
                self.allocated(latch, path, value);
            }
        }
        let mut arguments = Vec::new();
        for (it, value) in carried.iter().zip(come_round(path, &carried, &passed)) {
            match (it.header, value) {
                (Some(_), Some(_)) => {}
                (Some(_), None) => _ = self.escaping.insert(it.name),
                // If it has not come round, this try is thrown away.
                (None, value) => arguments.push(path.resolve(value.unwrap_or(it.value))),
            }
        }
        self.graph[latch].end = End::Jump(head, arguments);
    }
}
