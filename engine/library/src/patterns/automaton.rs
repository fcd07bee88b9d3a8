//! Compiles a pattern with the `regex` crate's engine, and works out what searching with it costs.

use regex_automata::Input;
use regex_automata::hybrid::dfa::{self, DFA};
use regex_automata::meta::{self, Regex};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::iter::Searcher;
use regex_syntax::hir::{Hir, HirKind};
use sandpit_vm::{Cx, ErrorKind, Result};
use std::ops::Range;

/// The sizes of automaton that are tried in turn, so that a small pattern is charged little for being compiled. The
/// last is the `regex` crate's own limit: each repeat of a Unicode class such as `\w` takes about 50 KB.
const SIZES: [usize; 4] = [1 << 14, 1 << 17, 1 << 20, 10 << 20];
/// The most that a cache of states may grow to.
const MAX_CACHE_SIZE: usize = 4 << 20;
const STEPS_PER_COMPILED_BYTE: usize = 8;

pub struct Automaton {
    regex: Regex,
    cache: meta::Cache,
    /// A search may have to follow every position of the pattern at once, for each byte.
    pub steps_per_byte: usize,
    /// Only a pattern that may read far past a match has one.
    scout: Option<Scout>,
}

/// Repeats a search to learn how far it read, which the engine does not tell.
struct Scout {
    states: DFA,
    cache: dfa::Cache,
}

impl Automaton {
    pub fn new(cx: &mut Cx, tree: &Hir) -> Result<Automaton> {
        for size in SIZES {
            cx.charge(size * STEPS_PER_COMPILED_BYTE)?;
            cx.reserve(size)?;
            if let Some(automaton) = Automaton::within(size, tree) {
                return Ok(automaton);
            }
        }
        let raised = cx.raise(ErrorKind::Range, "this pattern is too large");
        Err(cx.with_help(raised, "repeat less, or repeat a small class such as `[a-z]` in place of `\\w`"))
    }

    fn within(size: usize, tree: &Hir) -> Option<Automaton> {
        let cache_size = (4 * size).min(MAX_CACHE_SIZE);
        let limits = Regex::config().nfa_size_limit(Some(size)).hybrid_cache_capacity(cache_size);
        let regex = Regex::builder().configure(limits).build_from_hir(tree).ok()?;
        let scout = if may_overshoot(tree, false, false) { Some(Scout::new(tree, cache_size)?) } else { None };
        Some(Automaton { cache: regex.create_cache(), regex, steps_per_byte: 1 + positions(tree), scout })
    }

    pub fn size(&self) -> usize {
        let scout = self.scout.as_ref().map_or(0, |it| it.states.get_nfa().memory_usage() + it.cache.memory_usage());
        self.regex.memory_usage() + self.cache.memory_usage() + scout
    }

    #[inline]
    pub fn each_match(
        &mut self,
        subject: &str,
        mut from: usize,
        mut visit: impl FnMut(Range<usize>, usize) -> Result<bool>,
    ) -> Result<()> {
        let mut searcher = Searcher::new(Input::new(subject).range(from..));
        while let Some(found) = searcher.advance(|rest| Ok(self.regex.search_with(&mut self.cache, rest))) {
            let read_to = self.scout.as_mut().map_or(0, |scout| scout.reach(subject, from, found.range()));
            from = found.end();
            if !visit(found.range(), read_to.saturating_sub(from).saturating_mul(self.steps_per_byte))? {
                break;
            }
        }
        Ok(())
    }

    pub fn groups(&mut self, cx: &mut Cx, subject: &str) -> Result<Option<Vec<Option<Range<usize>>>>> {
        // Each position that is followed carries its own copy of every group.
        let count = self.regex.captures_len();
        cx.charge(subject.len().saturating_mul(self.steps_per_byte).saturating_mul(count - 1))?;
        cx.reserve(self.regex.memory_usage().saturating_mul(count))?;
        let (mut found, before) = (self.regex.create_captures(), self.cache.memory_usage());
        self.regex.search_captures_with(&mut self.cache, &Input::new(subject), &mut found);
        cx.charge(count + self.cache.memory_usage().saturating_sub(before) / 4)?;
        Ok(found.is_match().then(|| found.iter().map(|group| group.map(|span| span.range())).collect()))
    }
}

impl Scout {
    fn new(tree: &Hir, cache_size: usize) -> Option<Scout> {
        let no_groups = thompson::Config::new().which_captures(WhichCaptures::None);
        let graph = thompson::Compiler::new().configure(no_groups).build_from_hir(tree).ok()?;
        let limits =
            DFA::config().cache_capacity(cache_size).skip_cache_capacity_check(true).unicode_word_boundary(true);
        let states = DFA::builder().configure(limits).build_from_nfa(graph).ok()?;
        Some(Scout { cache: states.create_cache(), states })
    }

    /// Where the search that began at `from` and gave `found` stopped reading; the end, if that cannot be told.
    fn reach(&mut self, subject: &str, from: usize, found: Range<usize>) -> usize {
        // An empty match at the place where the last one ended is passed over, and the search goes on from after it.
        let starts = [Some(from), (found.start > from).then(|| subject.ceil_char_boundary(from + 1))];
        let mut reach = from;
        for start in starts.into_iter().flatten() {
            let (read, clearings) = (self.cache.search_total_len(), self.cache.clear_count());
            match self.states.try_search_fwd(&mut self.cache, &Input::new(subject).range(start..)) {
                Ok(end) if self.cache.clear_count() == clearings => {
                    reach = reach.max(start + self.cache.search_total_len() - read);
                    if end.is_some_and(|end| end.offset() == found.end) {
                        break;
                    }
                }
                _ => return subject.len(),
            }
        }
        reach
    }
}

/// How many places in a pattern a match can have reached at once. The parser limits the tree's depth.
fn positions(tree: &Hir) -> usize {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.len().div_ceil(4),
        HirKind::Repetition(repeated) => {
            (repeated.max.unwrap_or(repeated.min).max(1) as usize).saturating_mul(positions(&repeated.sub))
        }
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(_) => 1,
        composite => composite.subs().iter().map(positions).fold(0, usize::saturating_add),
    }
}

/// Whether the pattern has a run of any length that can come to nothing while a shorter match stands, as `.*;|\w` has
/// in a text with no `;`. `is_optional` says that there is such a match, and `is_followed` that more must match after.
fn may_overshoot(tree: &Hir, is_optional: bool, is_followed: bool) -> bool {
    let is_required =
        |part: &Hir| part.properties().minimum_len() != Some(0) || !part.properties().look_set().is_empty();
    match tree.kind() {
        HirKind::Repetition(repeated) if repeated.max.is_none() && is_optional && is_followed => true,
        HirKind::Repetition(repeated) => may_overshoot(&repeated.sub, true, is_followed),
        HirKind::Concat(parts) => {
            let last_required = parts.iter().rposition(is_required).unwrap_or(0);
            parts
                .iter()
                .enumerate()
                .any(|(at, part)| may_overshoot(part, is_optional, is_followed || at < last_required))
        }
        HirKind::Alternation(choices) => choices.iter().any(|choice| may_overshoot(choice, true, is_followed)),
        other => other.subs().iter().any(|part| may_overshoot(part, is_optional, is_followed)),
    }
}
