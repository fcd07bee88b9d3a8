//! What each operator means, for any operands. The interpreter's fast paths and native code are shortcuts to these.

use crate::failure::Culprit;
use crate::value::Cursor;
use crate::word::Word;
use crate::{BuiltinId, Cx, ErrorKind, Key, Map, Raised, Record, Result, Shape, Text, Unpacked, Value, membrane};
use sandpit_format::layout::{self, Kind, flag, to_bits32};
use sandpit_format::opcode::Op;
use sandpit_format::profile::MAX_PATH;
use std::cmp::Ordering;

/// Well within the whole numbers that a double holds exactly.
const EXACT: f64 = (1u64 << 51) as f64;

/// `left % right`, for a divisor that is not zero.
#[inline(always)]
pub(crate) fn remainder(left: f64, right: f64) -> Word {
    whole_remainder(left, right).unwrap_or_else(|| {
        // With a whole divisor the product is exact, and so is the difference, unless the quotient was rounded up.
        let rest = left - (left / right) as i64 as f64 * right;
        let is_exact = left.abs() < EXACT && right as i32 as f64 == right && rest * left >= 0.0;
        Word::number(if is_exact { rest } else { libm::fmod(left, right) })
    })
}

/// The remainder of whole numbers, which integer division finds many times sooner than `fmod`.
#[inline(always)]
pub(crate) fn whole_remainder(left: f64, right: f64) -> Option<Word> {
    let (dividend, divisor) = (left as i64, right as i64);
    let exact =
        dividend as f64 == left && divisor as f64 == right && dividend != i64::MAX && (1..i64::MAX).contains(&divisor);
    exact.then(|| Value::from(dividend % divisor).word())
}

fn symbol(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Subtract | Op::Negate => "-",
        Op::Multiply => "*",
        Op::Divide => "/",
        Op::Remainder => "%",
        Op::Power => "**",
        Op::BitAnd => "&",
        Op::BitOr => "|",
        Op::BitXor => "^",
        Op::BitNot => "~",
        Op::ShiftLeft => "<<",
        Op::ShiftRight => ">>",
        Op::ShiftRightUnsigned => ">>>",
        Op::Less | Op::JumpIfLess => "<",
        Op::LessEqual | Op::JumpIfLessEqual => "<=",
        Op::Greater | Op::JumpIfGreater => ">",
        _ => ">=",
    }
}

impl<'v> Cx<'v> {
    /// The binary operators that give a number or a text. Negation and `~` take their operand on both sides.
    pub(crate) fn arithmetic(&mut self, op: Op, left: Value<'v>, right: Value<'v>) -> Result<Value<'v>> {
        let (Some(a), Some(b)) = (left.as_number(), right.as_number()) else {
            return match (op, left.as_text(), right.as_text()) {
                (Op::Add, Some(left), Some(right)) => left.join(self, right).map(Value::from),
                _ => Err(self.mixed_operands(op, left, right)),
            };
        };
        // Small integers stay so where they can, and anything else stays a double, as on the fast paths.
        let small = left.as_small_integer().and(right.as_small_integer()).is_some();
        let number = |result: f64| Value::of(if small { Word::number(result) } else { Word::float(result) });
        let (x, y) = (to_bits32(a), to_bits32(b));
        Ok(match op {
            Op::Add => number(a + b),
            Op::Subtract => number(a - b),
            Op::Multiply => number(a * b),
            Op::Negate => number(-a),
            Op::Divide | Op::Remainder if b == 0.0 => Value::NULL,
            Op::Divide => Value::of(Word::float(a / b)),
            Op::Remainder => Value::of(remainder(a, b)),
            Op::Power => layout::power(a, b).map_or(Value::NULL, number),
            Op::BitAnd => (x & y).into(),
            Op::BitOr => (x | y).into(),
            Op::BitXor => (x ^ y).into(),
            Op::ShiftLeft => x.wrapping_shl(y as u32).into(),
            Op::ShiftRight => x.wrapping_shr(y as u32).into(),
            Op::ShiftRightUnsigned => (x as u32).wrapping_shr(y as u32).into(),
            _ => (!x).into(),
        })
    }

    /// The comparisons, and the jumps that make them.
    #[inline(never)]
    pub(crate) fn compare(&mut self, op: Op, left: Value<'v>, right: Value<'v>) -> Result<bool> {
        let texts = left.as_text().zip(right.as_text());
        let is_equality = matches!(op, Op::Equal | Op::NotEqual | Op::JumpIfEqual);
        if !is_equality || left.word().plainly_equals(right.word()).is_none() {
            self.charge(texts.map_or(0, |(left, right)| left.steps().min(right.steps())))?;
        }
        let order = match (op, texts, left.as_number().zip(right.as_number())) {
            (Op::Equal | Op::JumpIfEqual, ..) => return Ok(left.equals(right)),
            (Op::NotEqual, ..) => return Ok(!left.equals(right)),
            (_, Some((left, right)), _) => Some(left.as_str().cmp(right.as_str())),
            (_, _, Some((left, right))) => left.partial_cmp(&right),
            _ => return Err(self.mixed_operands(op, left, right)),
        };
        Ok(order.is_some_and(match op {
            Op::Less | Op::JumpIfLess => Ordering::is_lt,
            Op::LessEqual | Op::JumpIfLessEqual => Ordering::is_le,
            Op::Greater | Op::JumpIfGreater => Ordering::is_gt,
            _ => Ordering::is_ge,
        }))
    }

    #[cold]
    fn mixed_operands(&mut self, op: Op, left: Value<'v>, right: Value<'v>) -> Raised {
        let (symbol, operands) = (symbol(op), [left, right]);
        let takes_texts = matches!(symbol, "+" | "<" | "<=" | ">" | ">=");
        let is_text = |value: &Value| value.as_text().is_some();
        let suits = |value: &Value| value.as_number().is_some() || (takes_texts && is_text(value));
        // Between a text and a number, the number is the likelier mistake.
        let culprit = operands.iter().position(|it| !suits(it)).unwrap_or(usize::from(is_text(&left)));
        let (first, second) = (left.description(), right.description());
        let message = match op {
            Op::Negate | Op::BitNot => format!("`{symbol}` needs a number, not {first}"),
            _ if takes_texts => format!("`{symbol}` needs two numbers or two texts, not {first} and {second}"),
            _ => format!("`{symbol}` needs two numbers, not {first} and {second}"),
        };
        let raised = self.blame(ErrorKind::Type, message, Culprit::Operand(culprit, operands[culprit].description()));
        match op == Op::Add && operands.iter().any(is_text) {
            true => {
                self.with_help(raised, "only a template converts to text by itself: write `score ${n}`, in backquotes")
            }
            false => raised,
        }
    }

    /// `subject.name`
    #[inline(never)]
    pub fn get_field(&mut self, subject: Value<'v>, name: Text<'v>) -> Result<Value<'v>> {
        let (mut holder, mut depth) = (subject, 0);
        while let Some(record) = holder.as_record() {
            if let Some(value) = record.get_own(name) {
                return Ok(value);
            }
            (holder, depth) = (record.parent().unwrap_or(Value::NULL), depth + 1);
            self.charge(4 * usize::from(depth > MAX_PATH))?;
        }
        if let Some(view) = holder.as_view() {
            return membrane::get(self, view, name.into());
        }
        match holder.class().and_then(|class| self.world.member(class, name.as_str())) {
            Some(member) if member.is_property() => self.read_property(member, holder, name.into()),
            Some(member) => Ok(self.bind_member(member, holder, name.into()).into()),
            None if name.as_str() == "length" && (holder.as_array().is_some() || holder.as_text().is_some()) => {
                let raised = self.raise(ErrorKind::Type, format!("{} has no field `length`", holder.description()));
                Err(self.with_help(raised, "write `length(…)`"))
            }
            None => Ok(Value::NULL),
        }
    }

    /// `subject[key]`
    #[inline(never)]
    pub fn get(&mut self, subject: Value<'v>, key: Value<'v>) -> Result<Value<'v>> {
        if let Some(value) = subject.as_record().and_then(|record| record.find_quickly(key)) {
            return Ok(value);
        }
        match subject.unpack() {
            Unpacked::Array(array) => Ok(array.get(self.index(subject, key)?).into()),
            Unpacked::Text(text) => {
                let index = self.index(subject, key)?;
                Ok(text.get(self, index)?.into())
            }
            Unpacked::View(view) => membrane::get(self, view, key),
            Unpacked::Null => Ok(Value::NULL),
            Unpacked::Record(_) | Unpacked::Opaque(_) => {
                let name = self.key(key, 1)?;
                self.get_field(subject, name)
            }
            _ => Err(self.not_a_container("read from", subject)),
        }
    }

    /// `subject.name = value`
    #[inline(never)]
    pub fn set_field(&mut self, subject: Value<'v>, name: Key, value: Value<'v>) -> Result<()> {
        match subject.unpack() {
            Unpacked::Record(record) => record.set(self, name, value),
            Unpacked::View(view) => membrane::set(self, view, name.into(), value),
            other => {
                let kind = if matches!(other, Unpacked::Opaque(_) | Unpacked::Function(_)) {
                    ErrorKind::Stone
                } else {
                    ErrorKind::Type
                };
                let message = format!("cannot set `{}` on {}", name.as_str(), subject.description());
                Err(self.blame(kind, message, Culprit::Operand(0, subject.description())))
            }
        }
    }

    /// `subject[key] = value`
    #[inline(never)]
    pub fn set(&mut self, subject: Value<'v>, key: Value<'v>, value: Value<'v>) -> Result<()> {
        match subject.unpack() {
            Unpacked::Array(array) => {
                self.require_writable(subject)?;
                match self.index(subject, key)? {
                    index if index < array.len() => array.set(self, index, value),
                    _ => Err(array.out_of_range(self, key.as_number().unwrap_or_default())),
                }
            }
            Unpacked::Record(record) => {
                let name = self.key(key, 1)?;
                record.set(self, name, value)
            }
            Unpacked::View(view) => membrane::set(self, view, key, value),
            _ => Err(self.not_a_container("write to", subject)),
        }
    }

    /// `key in subject`
    #[inline(never)]
    pub fn has(&mut self, subject: Value<'v>, key: Value<'v>) -> Result<bool> {
        let (name, mut holder) = (self.key(key, 0)?, subject);
        if subject.as_record().is_none() && subject.as_view().is_none() {
            return Err(self.needs("`in`", "a record", 1, subject));
        }
        while let Some(record) = holder.as_record() {
            if record.get_own(name).is_some() {
                return Ok(true);
            }
            holder = record.parent().unwrap_or(Value::NULL);
            self.charge(4 * usize::from(!holder.is_null()))?;
        }
        holder.as_view().map_or(Ok(false), |view| membrane::has(self, view, key))
    }

    /// `delete subject[key]`
    #[inline(never)]
    pub fn delete(&mut self, subject: Value<'v>, key: Value<'v>) -> Result<()> {
        match subject.unpack() {
            Unpacked::Record(record) => {
                let name = self.key(key, 1)?;
                record.delete(self, name).map(drop)
            }
            Unpacked::View(view) => membrane::delete(self, view, key),
            _ => Err(self.needs("`delete`", "a record", 0, subject)),
        }
    }

    /// `subject[] = value`
    #[inline(never)]
    pub fn push(&mut self, subject: Value<'v>, value: Value<'v>) -> Result<()> {
        match (subject.as_array(), subject.as_view()) {
            (Some(array), _) => array.push(self, value),
            (_, Some(view)) => membrane::push(self, view, value),
            _ => Err(self.needs("pushing", "an array", 0, subject)),
        }
    }

    /// `subject[]`
    pub fn pop(&mut self, subject: Value<'v>) -> Result<Value<'v>> {
        match (subject.as_array(), subject.as_view()) {
            (Some(array), _) => array.pop(self).map(Value::from),
            (_, Some(view)) => membrane::pop(self, view),
            _ => Err(self.needs("popping", "an array", 0, subject)),
        }
    }

    /// The next key and value of a `for…of`.
    #[inline(always)]
    pub(crate) fn next(&mut self, subject: Value<'v>, cursor: &mut Cursor) -> Result<Option<(Value<'v>, Value<'v>)>> {
        let index = cursor.entry as usize;
        let element = match subject.unpack() {
            Unpacked::Array(array) => array.get(index),
            Unpacked::Text(text) => text.get(self, index)?.map(Value::from),
            Unpacked::Record(record) if let Some(fields) = record.dictionary() => {
                return self.next_entry(fields, cursor);
            }
            Unpacked::Record(record) => return Ok(record.next(cursor).map(|(key, value)| (key.into(), value))),
            Unpacked::Map(map) => return self.next_entry(map, cursor),
            Unpacked::View(view) => return membrane::next(self, view, cursor),
            _ => return Err(self.needs("`for…of`", "an array, text, record or map", 0, subject)),
        };
        cursor.entry += 1;
        Ok(element.map(|element| (index.into(), element)))
    }

    #[inline(always)]
    fn next_entry(&mut self, map: Map<'v>, cursor: &mut Cursor) -> Result<Option<(Value<'v>, Value<'v>)>> {
        let (entry, holes) = map.next_counting_holes(cursor);
        self.charge(holes).map(|()| entry)
    }

    /// `meme(parent)`, with room for this many fields.
    pub(crate) fn child(&mut self, parent: Value<'v>, fields: usize) -> Result<Record<'v>> {
        match membrane::original(parent).unpack() {
            Unpacked::Record(_) => Ok(Record::child(self, parent, fields)),
            Unpacked::Null => Ok(Record::with_capacity(self, fields)),
            _ => Err(self.needs("meme", "a record", 0, parent)),
        }
    }

    /// An index into an array or text. One that is negative comes out as far past the end.
    #[inline]
    fn index(&mut self, subject: Value<'v>, key: Value<'v>) -> Result<usize> {
        match (key.as_whole(), key.as_number()) {
            (Some(index), _) => Ok(usize::try_from(index).unwrap_or(usize::MAX)),
            (_, Some(number)) => {
                let message = format!("an index must be a whole number, not {number}");
                let raised = self.blame(ErrorKind::Range, message, Culprit::Operand(1, "not whole"));
                Err(self.with_help(raised, "round it down with `floor(…)`"))
            }
            _ => Err(self.needs(&format!("indexing {}", subject.description()), "a number", 1, key)),
        }
    }

    #[inline(always)]
    fn key(&mut self, key: Value<'v>, operand: usize) -> Result<Text<'v>> {
        let name = key.as_text().ok_or_else(|| self.not_a_key(key, operand))?;
        self.charge(name.steps())?;
        Ok(name)
    }

    #[cold]
    fn not_a_key(&mut self, key: Value<'v>, operand: usize) -> Raised {
        let message = format!("a record's key must be a text, not {}", key.description());
        let raised = self.blame(ErrorKind::Type, message, Culprit::Operand(operand, key.description()));
        self.with_help(raised, "for keys of any type, use a map: `use(\"map\").make()`")
    }

    #[cold]
    fn needs(&mut self, action: &str, wanted: &str, operand: usize, got: Value<'v>) -> Raised {
        self.wrong_argument(action, operand, wanted, got)
    }

    #[cold]
    fn not_a_container(&mut self, action: &str, subject: Value<'v>) -> Raised {
        let kind = if subject.as_text().is_some() { ErrorKind::Stone } else { ErrorKind::Type };
        let message = format!("cannot {action} {} with `[…]`", subject.description());
        let raised = self.blame(kind, message, Culprit::Operand(0, subject.description()));
        if subject.as_map().is_some() {
            self.with_help(raised, "a map has `get(key)` and `set(key, value)`")
        } else {
            raised
        }
    }

    /// Freezes a value and the records, arrays and blobs that it reaches.
    pub fn stone(&mut self, value: Value<'v>) -> Result<()> {
        let (mut next, mut pending, mut steps) = (Some(value.word()), Vec::new(), 0);
        // It never stops half way, so that stone always holds only stone.
        while let Some(word) = next.take().or_else(|| pending.pop()) {
            let Some(object) = word.as_object() else { continue };
            if membrane::is_watched(object) {
                object.clear_flag(membrane::WATCHED);
            }
            if object.is(flag::STONE | flag::STATIC) {
                continue;
            }
            let inner = |word: &Word| word.0 >= layout::ARRAY;
            match object.kind() {
                Kind::Record if Shape::is_dictionary(object.aux()) => {
                    let record = Record(Value::of(word));
                    pending.extend(
                        record.iter().map(|(_, field)| field).chain(record.parent()).map(Value::word).filter(inner),
                    );
                    steps += record.len();
                }
                Kind::Record | Kind::Array | Kind::Buffer => pending.extend(object.references().filter(inner)),
                Kind::Blob => {}
                _ => continue,
            }
            object.set_flag(flag::STONE);
            steps += object.layout().1;
        }
        self.charge(steps)
    }

    /// A value as a template shows it.
    pub fn show(&mut self, value: Value<'v>) -> Result<Text<'v>> {
        const TEXT: Option<BuiltinId> = BuiltinId::named("text");
        let Some(builtin) = TEXT.and_then(|id| self.world.builtin(id)) else {
            return Text::new(self, value.description());
        };
        let shown = self.call_binding(builtin, &[value.word()])?;
        shown.as_text().map_or_else(|| Text::new(self, value.description()), Ok)
    }

    /// Joins a template's parts. The first is appended to, so that `` t = `${t}…` `` takes linear time as `+=` does.
    pub(crate) fn template(&mut self, mut parts: impl Iterator<Item = Value<'v>>) -> Result<Text<'v>> {
        thread_local!(static SPARE: std::cell::Cell<String> = const { std::cell::Cell::new(String::new()) });
        let first = parts.next();
        let head = first.and_then(Value::as_text);
        let (mut tail, mut extra_bytes) = (SPARE.take(), 0);
        for part in first.filter(|_| head.is_none()).into_iter().chain(parts) {
            if let Some(number) = part.as_number() {
                self.charge(8)?;
                layout::write_number(&mut tail, number);
                continue;
            }
            let text = part.as_text().map_or_else(|| self.show(part), Ok)?;
            if text.steps() > 0 {
                self.charge(text.steps())?;
                self.reserve(tail.len() + text.as_str().len())?;
            }
            extra_bytes += text.as_str().len() - text.len();
            tail.push_str(text.as_str());
        }
        let joined = match head {
            Some(head) if !head.is_empty() => head.append(self, &tail, tail.len() - extra_bytes),
            _ => Text::new(self, &tail),
        };
        tail.clear();
        tail.shrink_to(1024);
        SPARE.set(tail);
        joined
    }

    /// Explains a call of something that is no function. `method` is the receiver and name that it was read from.
    #[cold]
    pub(crate) fn not_callable(&mut self, callee: Value<'v>, method: Option<(Value<'v>, Key)>) -> Raised {
        let message = format!("cannot call {}", callee.description());
        let Some((receiver, name)) = method.map(|(receiver, name)| (membrane::original(receiver), name.as_str()))
        else {
            return self.blame(ErrorKind::Type, message, Culprit::Operand(0, callee.description()));
        };
        if receiver.is_null() {
            return self.blame(ErrorKind::Type, format!("cannot call `{name}` on null"), Culprit::Operand(0, "null"));
        }
        let raised = self.blame(ErrorKind::Type, message, Culprit::Field(name.to_owned(), callee.description()));
        let line = std::iter::successors(receiver.as_record(), |record| record.parent()?.as_record());
        let fields = line.flat_map(Record::iter).map(|(key, _)| key.as_str()).take(256);
        let members = receiver.class().into_iter().flat_map(crate::World::member_names).map(|name| name as &str);
        let help = match receiver.unpack() {
            Unpacked::Array(_) | Unpacked::Text(_) => {
                let general = "arrays and texts have no methods: pass them to a built-in, as in `filter(items, keep)`";
                Some(sandpit_report::habit_of_field(name).unwrap_or(general).to_owned())
            }
            _ if callee.is_null() => sandpit_report::did_you_mean(name, fields.chain(members)),
            _ => None,
        };
        match help {
            Some(help) => self.with_help(raised, help),
            None => raised,
        }
    }
}
