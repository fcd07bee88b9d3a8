//! Pattern literals. The value holds only its source; each thread keeps the ones that it has compiled.
//!
//! What is compiled lies outside every heap. Keeping it by thread, and not by actor, means that no number of actors can
//! multiply it.

mod automaton;
mod expanding;
mod runs;

use automaton::Automaton;
use runs::Runs;
use rustc_hash::FxHashMap;
use sandpit_vm::{Class, Cx, Opaque, Result, Text, Value};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

static PATTERN: Class = Class::new("pattern", "a pattern");
pub(crate) const SPECIES: sandpit_vm::portable::Species =
    sandpit_vm::portable::Species { class: &PATTERN, check: |_, pattern, _| pattern.inner().as_text().map(drop) };

/// A thread forgets its other patterns when they all come to more bytes than this.
const MAX_KEPT_SIZE: usize = 32 << 20;
/// What a pattern takes beside the tables that it can measure.
const OVERHEAD: usize = 4 << 10;
/// What it costs to start a search, however little it then reads.
const STEPS_PER_SEARCH: usize = 40;

thread_local!(static KEPT: RefCell<Kept> = RefCell::default());

#[derive(Default)]
struct Kept {
    by_source: FxHashMap<Box<str>, Rc<Pattern>>,
    size: usize,
}

pub struct Pattern {
    matcher: Matcher,
    /// The most bytes that it has taken so far. An automaton grows as it searches.
    size: Cell<usize>,
}

enum Matcher {
    Runs(Box<Runs>),
    Automaton(Box<RefCell<Automaton>>),
}

pub fn pattern<'v>(cx: &mut Cx<'v>, source: Text<'v>) -> Result<Opaque<'v>> {
    Ok(Opaque::new(cx, &PATTERN, [0, 0], source))
}

/// The source of a value that is a pattern.
pub fn source(value: Value<'_>) -> Option<Text<'_>> {
    value.as_opaque().filter(|opaque| opaque.is(&PATTERN))?.inner().as_text()
}

pub fn compiled<'v>(cx: &mut Cx<'v>, source: Text<'v>) -> Result<Rc<Pattern>> {
    cx.charge(source.steps())?;
    let source = source.as_str();
    if let Some(pattern) = KEPT.with_borrow(|kept| kept.by_source.get(source).cloned()) {
        return Ok(pattern);
    }
    let tree = expanding::expanded(cx, source)?;
    let matcher = match Runs::of(&tree) {
        Some(runs) => Matcher::Runs(Box::new(runs)),
        None => Matcher::Automaton(Box::new(RefCell::new(Automaton::new(cx, &tree)?))),
    };
    let pattern = Rc::new(Pattern { matcher, size: Cell::new(0) });
    KEPT.with_borrow_mut(|kept| {
        kept.by_source.insert(source.into(), pattern.clone());
        kept.size += source.len();
    });
    pattern.count_growth();
    Ok(pattern)
}

impl Pattern {
    pub fn steps_to_scan(&self, bytes: usize) -> usize {
        let steps_per_byte = match &self.matcher {
            Matcher::Runs(_) => 2,
            Matcher::Automaton(automaton) => automaton.borrow().steps_per_byte,
        };
        bytes.saturating_mul(steps_per_byte).saturating_add(STEPS_PER_SEARCH)
    }

    /// Visits the byte range of each match at or after `from`, from left to right, while `visit` gives true. It is also
    /// given the steps for whatever was read in vain past the match.
    #[inline]
    pub fn each_match(
        &self,
        subject: &str,
        from: usize,
        mut visit: impl FnMut(Range<usize>, usize) -> Result<bool>,
    ) -> Result<()> {
        match &self.matcher {
            Matcher::Runs(runs) => runs.each_match(subject, from, |found| visit(found, 0)),
            Matcher::Automaton(automaton) => {
                let outcome = automaton.borrow_mut().each_match(subject, from, visit);
                self.count_growth();
                outcome
            }
        }
    }

    /// The byte ranges of the first match's groups.
    pub fn groups(&self, cx: &mut Cx, subject: &str) -> Result<Option<Vec<Option<Range<usize>>>>> {
        cx.charge(self.steps_to_scan(subject.len()))?;
        match &self.matcher {
            Matcher::Runs(runs) => Ok(runs.find(subject, 0).map(|found| vec![Some(found)])),
            Matcher::Automaton(automaton) => {
                let groups = automaton.borrow_mut().groups(cx, subject);
                self.count_growth();
                groups
            }
        }
    }

    fn count_growth(&self) {
        let size = OVERHEAD
            + match &self.matcher {
                Matcher::Runs(runs) => runs.size(),
                Matcher::Automaton(automaton) => automaton.borrow().size(),
            };
        if size <= self.size.get() {
            return;
        }
        KEPT.with_borrow_mut(|kept| {
            kept.size += size - self.size.replace(size);
            if kept.size > MAX_KEPT_SIZE {
                kept.by_source.retain(|_, pattern| std::ptr::eq(&**pattern, self));
                kept.size = size;
            }
        });
    }
}
