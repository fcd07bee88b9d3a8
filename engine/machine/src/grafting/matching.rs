//! Finds which function of an edited file is which of the file as it was.

use sandpit_format::opcode::{Instruction, Operand};
use sandpit_format::pool::Pool;
use sandpit_format::pool::notes::{Home, Notes, Variable};
use sandpit_vm::Succession;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(super) struct Version<'a> {
    pub pool: Pool<'a>,
    pub notes: Notes,
    pub text: &'a [u8],
}

/// Functions go by their indices in the old pool.
pub(super) struct Edit {
    pub successions: Vec<Succession>,
    /// Those that no new function can take the place of.
    pub orphans: BTreeSet<u32>,
    /// Those whose source is not what it was.
    pub changed: BTreeSet<u32>,
}

/// By name, the functions that are written directly in some one function, in the order of the source.
type Family<'a> = BTreeMap<&'a str, Vec<u32>>;

impl<'a> Version<'a> {
    fn text_of(&self, function: u32) -> &'a [u8] {
        let span = &self.notes.functions[function as usize].span;
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// By the function that they are written in.
    fn families(&self) -> HashMap<u32, Family<'a>> {
        let mut functions: Vec<_> = (0..).zip(&self.notes.functions).zip(self.pool.functions.iter()).skip(1).collect();
        functions.sort_by_key(|((_, notes), _)| notes.span.start);
        let mut families = HashMap::<u32, Family>::new();
        for ((index, notes), outline) in functions {
            families.entry(notes.parent).or_default().entry(self.pool.name(outline.name)).or_default().push(index);
        }
        families
    }

    fn stored_variables(&self) -> impl Iterator<Item = (&str, Home)> {
        let stored = self.notes.top_level.iter().filter(|variable| !matches!(variable.home, Home::Function(_)));
        stored.map(|variable| (&*variable.name, variable.home))
    }

    /// The functions whose source is like no other's among these, by that source.
    fn distinct(&self, functions: &[u32]) -> HashMap<&'a [u8], u32> {
        let mut by_text = HashMap::<_, Vec<u32>>::new();
        functions.iter().for_each(|&function| by_text.entry(self.text_of(function)).or_default().push(function));
        by_text.into_iter().filter(|(_, alike)| alike.len() == 1).map(|(text, alike)| (text, alike[0])).collect()
    }
}

/// `None` if the top level does not do what it did.
pub(super) fn compare(old: &Version, new: &Version) -> Option<Edit> {
    let old_families = old.families();
    let new_families = new.families();
    let mut pairs = BTreeMap::new();
    let mut pending = vec![(0, 0)];
    while let Some((before, after)) = pending.pop() {
        pairs.insert(before, after);
        for (name, earlier) in old_families.get(&before).into_iter().flatten() {
            let later = new_families.get(&after).and_then(|family| family.get(name));
            pending.extend(pair_namesakes(old, earlier, new, later.map_or(&[], Vec::as_slice)));
        }
    }
    if !old.stored_variables().eq(new.stored_variables()) || !has_same_top_level(old, new, &pairs) {
        return None;
    }
    let successions: Vec<_> =
        pairs.iter().filter_map(|(&before, &after)| succession(old, before, new, after)).collect();
    let mut orphans: BTreeSet<u32> = (0..old.pool.functions.len() as u32).collect();
    successions.iter().for_each(|succession| _ = orphans.remove(&succession.old));
    let changed = pairs.into_iter().filter(|&(before, after)| old.text_of(before) != new.text_of(after));
    Some(Edit { successions, orphans, changed: changed.map(|(before, _)| before).collect() })
}

/// They go by their order, unless some have come, gone or changed places. Then only those that are unchanged are known.
fn pair_namesakes(old: &Version, earlier: &[u32], new: &Version, later: &[u32]) -> Vec<(u32, u32)> {
    let (before, after) = (old.distinct(earlier), new.distinct(later));
    let unchanged: Vec<_> = before.iter().filter_map(|(text, &function)| Some((function, *after.get(text)?))).collect();
    let in_order: BTreeMap<u32, u32> = earlier.iter().copied().zip(later.iter().copied()).collect();
    let is_in_order = earlier.len() == later.len() && unchanged.iter().all(|(one, other)| in_order[one] == *other);
    if is_in_order { in_order.into_iter().collect() } else { unchanged }
}

/// An old closure must have all that the new function captures, and its callers pass what that takes.
fn succession(old: &Version, before: u32, new: &Version, after: u32) -> Option<Succession> {
    let is_cell = |variable: &Variable| matches!(variable.home, Home::CapturedCell(_));
    let place_in_old = |wanted: &Variable| {
        let mut had = old.notes.functions[before as usize].captures();
        had.position(|it| it.name == wanted.name && is_cell(it) == is_cell(wanted)).map(|at| at as u32)
    };
    let captures = new.notes.functions[after as usize].captures().map(place_in_old).collect::<Option<_>>()?;
    let has_same_parameters = old.pool.functions.get(before)?.parameters == new.pool.functions.get(after)?.parameters;
    has_same_parameters.then_some(Succession { old: before, new: after, captures })
}

fn has_same_top_level(old: &Version, new: &Version, pairs: &BTreeMap<u32, u32>) -> bool {
    let (Some(before), Some(after)) = (old.pool.functions.get(0), new.pool.functions.get(0)) else { return false };
    let is_same_operand = |(kind, one): (Operand, u32), (other_kind, other): (Operand, u32)| {
        let fields = |pool: Pool<'_>, list| -> Vec<(String, u32)> {
            pool.fields(list).iter().map(|[name, register]| (pool.name(name).into(), register)).collect()
        };
        kind == other_kind
            && match kind {
                Operand::Unused => true,
                Operand::Constant | Operand::Name => old.pool.constant(one) == new.pool.constant(other),
                Operand::Function => pairs.get(&one) == Some(&other),
                Operand::Registers => old.pool.list(one).iter().eq(new.pool.list(other).iter()),
                Operand::Fields => fields(old.pool, one) == fields(new.pool, other),
                _ => one == other,
            }
    };
    let is_same = |(one, other): (Instruction, Instruction)| {
        one.op() == other.op() && one.fields().into_iter().zip(other.fields()).all(|(a, b)| is_same_operand(a, b))
    };
    let handlers = |pool: Pool<'_>, function| -> Vec<_> {
        pool.handlers(function).iter().map(|handler| (handler.start, handler.end, handler.target)).collect()
    };
    before.instructions == after.instructions
        && old.pool.code(&before).iter().zip(new.pool.code(&after).iter()).all(is_same)
        && handlers(old.pool, &before) == handlers(new.pool, &after)
}
