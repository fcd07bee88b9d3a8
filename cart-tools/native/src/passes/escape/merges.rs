//! Where paths meet. Unallocated objects of one layout merge word by word, so a function that returns a new record on
//! each of its paths still allocates nothing.

use super::{Analysis, Fate, Object, Path};
use crate::ir::{BlockId, End, Op, Value};
use rustc_hash::FxHashMap;

/// One value from each path.
type Column = Vec<Value>;

/// A merge that is under way.
struct Meeting {
    block: BlockId,
    paths: Vec<Path>,
    merged: Path,
    known: FxHashMap<Column, Value>,
    /// What each of the block's parameters is given.
    arguments: Vec<Column>,
}

fn resolved(paths: &[Path], column: &[Value]) -> Column {
    paths.iter().zip(column).map(|(path, value)| path.resolve(*value)).collect()
}

/// The header and the columns of words of a column's objects, if each is unallocated and all have one layout.
fn alike(paths: &[Path], column: &[Value]) -> Option<(u64, Vec<Column>)> {
    let objects: Vec<&Object> =
        paths.iter().zip(column).map(|(path, value)| path.object(*value)).collect::<Option<_>>()?;
    let Object { header, words } = objects[0];
    let word_column = |at: usize| objects.iter().map(|object| object.words[at]).collect();
    objects
        .iter()
        .all(|object| object.header == *header)
        .then(|| (*header, (0..words.len()).map(word_column).collect()))
}

/// Finds a column whose objects cannot stay unallocated: they differ, or one of them also merges with another.
fn find_conflict(paths: &[Path], mut pending: Vec<Column>) -> Option<Column> {
    let mut partners: FxHashMap<(usize, Value), Column> = FxHashMap::default();
    while let Some(column) = pending.pop() {
        let has_objects = paths.iter().zip(&column).any(|(path, value)| path.object(*value).is_some());
        if !has_objects || partners.get(&(0, column[0])) == Some(&column) {
            continue;
        }
        let is_free =
            column.iter().copied().enumerate().all(|member| partners.insert(member, column.clone()).is_none());
        match alike(paths, &column).filter(|_| is_free) {
            Some((_, words)) => pending.extend(words),
            None => return Some(column),
        }
    }
    None
}

impl Analysis<'_> {
    pub(super) fn merge(&mut self, block: BlockId, sources: &[BlockId]) -> Path {
        let mut paths: Vec<Path> = sources.iter().filter_map(|source| self.paths[source.index()].clone()).collect();
        let named: Vec<Value> = self.live_objects(block, &paths[0]).into_iter().map(|(object, _)| object).collect();
        let parameters = std::mem::take(&mut self.graph[block].parameters);
        let passed = |at: usize| sources.iter().map(|source| self.graph[*source].end.values()[at]).collect();
        let of_named: Vec<Column> = named.iter().map(|object| vec![*object; sources.len()]).collect();
        let of_parameters: Vec<Column> = (0..parameters.len()).map(passed).collect();

        while let Some(column) = find_conflict(&paths, [&of_named[..], &of_parameters].concat()) {
            for ((path, source), value) in paths.iter_mut().zip(sources).zip(column) {
                self.allocated(*source, path, value);
            }
        }

        let mut meeting =
            Meeting { block, paths, merged: Path::default(), known: FxHashMap::default(), arguments: Vec::new() };
        for (object, column) in named.into_iter().zip(of_named) {
            let merged = self.unify(&mut meeting, &column);
            if merged != object {
                meeting.merged.0.insert(object, Fate::Allocated(merged));
            }
        }
        for (parameter, column) in parameters.into_iter().zip(of_parameters) {
            let merged = self.unify(&mut meeting, &column);
            self.replace(&meeting.merged, parameter, merged);
        }
        for (at, source) in sources.iter().enumerate() {
            self.graph[*source].end = End::Jump(block, meeting.arguments.iter().map(|column| column[at]).collect());
        }
        meeting.merged
    }

    fn unify(&mut self, meeting: &mut Meeting, column: &[Value]) -> Value {
        let column = resolved(&meeting.paths, column);
        let is_uniform = column.iter().all(|value| *value == column[0]);
        if let Some(known) = meeting.known.get(&column) {
            return *known;
        }
        let Some((header, words)) = alike(&meeting.paths, &column) else {
            if is_uniform {
                return column[0];
            }
            let parameter = self.graph.add_parameter_for(meeting.block, &column);
            meeting.known.insert(column.clone(), parameter);
            meeting.arguments.push(column);
            return parameter;
        };
        let object = if is_uniform { column[0] } else { self.graph.make(Op::New(header), &[]) };
        meeting.known.insert(column, object);
        let words = words.iter().map(|column| self.unify(meeting, column)).collect();
        meeting.merged.0.insert(object, Fate::Unallocated(Object { header, words }));
        object
    }
}
