//! Closures: a function of a unit, and what it has captured.

use super::Object;
use crate::word::Word;
use crate::world::Routine;
use sandpit_format::layout::{self, BUILTIN_BIT};

#[derive(Clone, Copy)]
pub(crate) struct Closure(Object);

impl Word {
    /// `None` for a built-in too.
    #[inline(always)]
    pub fn as_closure(self) -> Option<Closure> {
        self.tagged(layout::FUNCTION).filter(|function| function.aux() & BUILTIN_BIT == 0).map(Closure)
    }
}

impl Closure {
    #[inline(always)]
    pub fn routine(self) -> &'static Routine {
        Routine::of(self.0)
    }
}
