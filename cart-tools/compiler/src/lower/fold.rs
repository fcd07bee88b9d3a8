//! Works out operations on constants. Whatever would disrupt, give null or give NaN is left for the engine.

use super::{Known, Lowering, Operand};
use crate::mcode::Constant;
use sandpit_format::layout::{power, to_bits32};
use sandpit_format::opcode::Op;
use sandpit_syntax::{Symbol, Symbols};

/// The longest text that folding makes. Without a limit, a few lines of doubling would fill the memory.
const LONGEST_TEXT: usize = 1024;
/// The most bytes of text that it makes for one file.
const TEXT_BUDGET: usize = 4 << 20;

pub(super) fn text(value: Operand) -> Option<Symbol> {
    let Operand::Known(Known::Constant(Constant::Text(text))) = value else { return None };
    Some(text)
}

pub(super) fn is_true(value: Known, symbols: &Symbols) -> bool {
    match value {
        Known::Constant(Constant::Null) => false,
        Known::Constant(Constant::Logical(logical)) => logical,
        Known::Constant(Constant::Number(number)) => number != 0.0,
        Known::Constant(Constant::Text(text)) => !symbols[text].is_empty(),
        Known::Function(_) | Known::Builtin(_) | Known::Owner(_) => true,
    }
}

impl Lowering<'_, '_> {
    /// An operation of one operand ignores `c`.
    #[inline]
    pub(super) fn fold(&mut self, op: Op, b: Operand, c: Operand) -> Option<Constant> {
        match b {
            Operand::Known(b) if self.optimize => self.fold_known(op, b, c),
            _ => None,
        }
    }

    fn fold_known(&mut self, op: Op, b: Known, c: Operand) -> Option<Constant> {
        let (b, c) = match (op, b, c) {
            (Op::Not, _, _) => return Some(Constant::Logical(!is_true(b, &self.symbols))),
            (Op::Negate, Known::Constant(Constant::Number(b)), _) => return number(-b),
            (Op::BitNot, Known::Constant(Constant::Number(b)), _) => return number((!to_bits32(b)).into()),
            (_, Known::Constant(b), Operand::Known(Known::Constant(c))) => (b, c),
            _ => return None,
        };
        match (op, b, c) {
            (Op::Equal | Op::NotEqual, _, _) => Some(Constant::Logical((b == c) == (op == Op::Equal))),
            (_, Constant::Number(b), Constant::Number(c)) => arithmetic(op, b, c),
            (Op::Add | Op::Template, Constant::Text(b), Constant::Text(c)) => {
                let length = self.symbols[b].len() + self.symbols[c].len();
                (length <= LONGEST_TEXT && self.folded_bytes <= TEXT_BUDGET).then(|| {
                    self.folded_bytes += length;
                    Constant::Text(self.symbols.intern([&self.symbols[b], &self.symbols[c]].concat()))
                })
            }
            _ => None,
        }
    }
}

/// The result of the built-ins that constants are commonly made with, as in `floor(width / 2)`.
pub(super) fn builtin(name: &str, arguments: &[Operand]) -> Option<Constant> {
    let argument = |index: usize| match arguments[index] {
        Operand::Known(Known::Constant(Constant::Number(number))) => Some(number),
        _ => None,
    };
    number(match (name, arguments.len()) {
        ("floor", 1) => argument(0)?.floor(),
        ("ceiling", 1) => argument(0)?.ceil(),
        ("abs", 1) => argument(0)?.abs(),
        ("min", 2) => argument(0)?.min(argument(1)?),
        ("max", 2) => argument(0)?.max(argument(1)?),
        _ => return None,
    })
}

fn arithmetic(op: Op, b: f64, c: f64) -> Option<Constant> {
    let bits = to_bits32(b);
    let other = to_bits32(c);
    number(match op {
        Op::Add => b + c,
        Op::Subtract => b - c,
        Op::Multiply => b * c,
        Op::Divide if c != 0.0 => b / c,
        Op::Remainder => b % c,
        Op::Power => power(b, c)?,
        Op::BitAnd => (bits & other).into(),
        Op::BitOr => (bits | other).into(),
        Op::BitXor => (bits ^ other).into(),
        Op::ShiftLeft => bits.wrapping_shl(other as u32).into(),
        Op::ShiftRight => bits.wrapping_shr(other as u32).into(),
        Op::ShiftRightUnsigned => (bits as u32).wrapping_shr(other as u32).into(),
        Op::Less => return Some(Constant::Logical(b < c)),
        Op::LessEqual => return Some(Constant::Logical(b <= c)),
        Op::Greater => return Some(Constant::Logical(b > c)),
        Op::GreaterEqual => return Some(Constant::Logical(b >= c)),
        _ => return None,
    })
}

fn number(number: f64) -> Option<Constant> {
    // Adding zero turns a minus zero into zero.
    (!number.is_nan()).then_some(Constant::Number(number + 0.0))
}
