//! Reads a pattern and expands its classes. That can take far longer than the pattern is long, and cannot be
//! interrupted, so it is priced from the syntax and paid for first.

use regex_syntax::ast::{self, Ast, ClassSetBinaryOp, ClassSetItem, Flag, Visitor};
use regex_syntax::hir::{ClassUnicodeRange, Hir, translate::Translator};
use sandpit_vm::{Cx, ErrorKind, Raised, Result};
use std::convert::Infallible;
use std::fmt::Display;

const STEPS_PER_BYTE: usize = 512;
/// The two trees take about this much for each byte of the source.
const SIZE_PER_BYTE: usize = 256;
/// About the most ranges that a named class has.
const RANGES_IN_A_CLASS: usize = 1000;
/// Looking up `\w` and its kin, and `\p{…}`, which may be a union of many tables.
const PERL_CLASS_STEPS: usize = 10_000;
const UNICODE_CLASS_STEPS: usize = 200_000;
/// To ignore case, each character of a class is looked up in turn.
const STEPS_PER_FOLD: usize = 3;
const ALL_CHARACTERS: usize = char::MAX as usize;
const WORD_CHARACTERS: usize = 150_000;

pub fn expanded(cx: &mut Cx, source: &str) -> Result<Hir> {
    cx.charge(source.len().saturating_mul(STEPS_PER_BYTE))?;
    cx.reserve(source.len().saturating_mul(SIZE_PER_BYTE))?;
    let syntax = ast::parse::Parser::new().parse(source).map_err(|error| invalid(cx, error.kind()))?;
    let Ok(price) = ast::visit(&syntax, Price::default());
    cx.charge(price.steps)?;
    cx.reserve(price.ranges.saturating_mul(size_of::<ClassUnicodeRange>()))?;
    Translator::new().translate(source, &syntax).map_err(|error| invalid(cx, error.kind()))
}

fn invalid(cx: &mut Cx, cause: &dyn Display) -> Raised {
    cx.raise(ErrorKind::Range, format!("this pattern is not valid: {cause}"))
}

#[derive(Default)]
struct Price {
    steps: usize,
    ranges: usize,
    /// The ranges so far in the outermost bracket, which is put in order again for each item.
    ranges_in_bracket: usize,
    /// It stays set past the end of the flag's group, which errs on the dear side.
    ignores_case: bool,
}

impl Price {
    fn add(&mut self, steps: usize, ranges: usize, characters: usize) {
        self.ranges = self.ranges.saturating_add(ranges);
        self.ranges_in_bracket = self.ranges_in_bracket.saturating_add(ranges);
        let folding = if self.ignores_case { characters * STEPS_PER_FOLD } else { 0 };
        self.steps =
            self.steps.saturating_add(steps + folding).saturating_add(self.ranges_in_bracket.saturating_mul(2));
    }
}

impl Visitor for Price {
    type Output = Price;
    type Err = Infallible;

    fn finish(self) -> std::result::Result<Price, Infallible> {
        Ok(self)
    }

    fn visit_pre(&mut self, node: &Ast) -> std::result::Result<(), Infallible> {
        self.ranges_in_bracket = 0;
        let sets_the_flag = |flags: &ast::Flags| flags.flag_state(Flag::CaseInsensitive) == Some(true);
        match node {
            Ast::Flags(set) => self.ignores_case |= sets_the_flag(&set.flags),
            Ast::Group(group) => self.ignores_case |= group.flags().is_some_and(sets_the_flag),
            Ast::ClassPerl(_) => self.add(PERL_CLASS_STEPS, RANGES_IN_A_CLASS, 0),
            Ast::ClassUnicode(_) => self.add(UNICODE_CLASS_STEPS, RANGES_IN_A_CLASS, ALL_CHARACTERS),
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> std::result::Result<(), Infallible> {
        match item {
            ClassSetItem::Empty(_) | ClassSetItem::Union(_) => {}
            ClassSetItem::Literal(_) => self.add(0, 1, 1),
            ClassSetItem::Range(range) => self.add(0, 1, (range.start.c as usize).abs_diff(range.end.c as usize)),
            ClassSetItem::Ascii(class) => self.add(0, 4, if class.negated { ALL_CHARACTERS } else { 128 }),
            ClassSetItem::Perl(class) => self.add(
                PERL_CLASS_STEPS,
                RANGES_IN_A_CLASS,
                if class.negated { ALL_CHARACTERS } else { WORD_CHARACTERS },
            ),
            ClassSetItem::Unicode(_) => self.add(UNICODE_CLASS_STEPS, RANGES_IN_A_CLASS, ALL_CHARACTERS),
            ClassSetItem::Bracketed(_) => self.add(0, 1, ALL_CHARACTERS),
        }
        Ok(())
    }

    fn visit_class_set_binary_op_pre(&mut self, _: &ClassSetBinaryOp) -> std::result::Result<(), Infallible> {
        self.add(0, 1, ALL_CHARACTERS);
        Ok(())
    }
}
