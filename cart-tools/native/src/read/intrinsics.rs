//! The built-ins that are done inline.

use super::Reader;
use super::comparing::TEXT_BYTES;
use super::elements::TEXT_LENGTH;
use super::paths::Others;
use crate::ir::{Access, Class, Comparison, Ended, Flow, Integer, Op, Real, Sort, Tag, Type, Value, Width};
use sandpit_format::declarations::BuiltinId;
use sandpit_format::intrinsic::{FRACTION_STEPS, Intrinsic};
use sandpit_format::layout::{BUILTIN_BIT, Kind, NULL};
use sandpit_format::profile::seen;

fn rounding_of(intrinsic: Intrinsic) -> Option<Real> {
    match intrinsic {
        Intrinsic::Floor => Some(Real::Floor),
        Intrinsic::Ceiling => Some(Real::Ceiling),
        Intrinsic::Round => Some(Real::Round),
        Intrinsic::Trunc | Intrinsic::Whole => Some(Real::Trunc),
        _ => None,
    }
}

impl Reader<'_, '_> {
    /// Ends the instruction where it can, and goes on where the binding has to be called.
    pub(super) fn intrinsic(&mut self, builtin: BuiltinId) -> Flow {
        let Some(intrinsic) = Intrinsic::of(builtin) else { return Ok(()) };
        let arguments = self.listed();
        let result = match (intrinsic, &arguments[..]) {
            (Intrinsic::Length, &[of]) => return self.length(of),
            (Intrinsic::IsArray, &[it]) => return self.is_tagged(it, Tag::ARRAY),
            (Intrinsic::IsObject, &[it]) => return self.is_tagged(it, Tag::RECORD),
            (Intrinsic::IsFunction, &[it]) => return self.is_tagged(it, Tag::FUNCTION),
            (Intrinsic::IsNull, &[it]) => self.is_special(it, NULL),
            (Intrinsic::IsNumber, &[it]) => self.add(Op::Is(Sort::Number), &[it]),
            (Intrinsic::IsText, &[it]) => self.has_tag(it, Tag::TEXT),
            (Intrinsic::IsBuiltIn, &[it]) if self.may_guess() || self.known_function(it).is_some() => {
                let function = self.object(it, Tag::FUNCTION)?;
                let number = self.aux(function);
                let is_closure = self.compare_to(Comparison::Less, number, BUILTIN_BIT.into());
                self.add(Op::Not, &[is_closure])
            }
            (Intrinsic::Codepoint, &[text]) if self.may_guess() => self.ascii_code(text)?,
            (_, &[n])
                if !self.may_guess()
                    && let Some(rounding) = rounding_of(intrinsic) =>
            {
                return self.round_any(rounding, n);
            }
            _ if !self.may_guess() || !arguments.iter().all(|argument| self.expects_number(*argument)) => return Ok(()),
            (Intrinsic::Modulo, &[n, divisor]) if !self.expects_whole(n) => return self.wrap_fraction(n, divisor),
            _ => match self.numeric(intrinsic, &arguments)? {
                Some(result) => result,
                None => return Ok(()),
            },
        };
        self.arm(|reader| reader.give(result));
        Err(Ended)
    }

    fn numeric(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Flow<Option<Value>> {
        let are_whole = arguments.iter().all(|argument| self.expects_whole(*argument));
        Ok(Some(match (intrinsic, arguments) {
            (_, &[n]) if let Some(rounding) = rounding_of(intrinsic) => {
                if are_whole {
                    self.whole(n)?
                } else {
                    self.rounded(rounding, n)?
                }
            }
            (Intrinsic::Abs, &[n]) if are_whole => {
                let whole = self.whole(n)?;
                let size = self.integer(Integer::Abs, whole, whole);
                self.mark_wide(size, self.is_wide(whole))
            }
            (Intrinsic::Abs, &[n]) => self.float(n).map(|float| self.real(Real::Abs, float, float))?,
            (Intrinsic::Sign, &[n]) => self.sign(n)?,
            (Intrinsic::Min | Intrinsic::Max, &[first, ref others @ ..]) if !others.is_empty() => {
                let is_least = intrinsic == Intrinsic::Min;
                let best =
                    others.iter().try_fold(first, |best, other| self.extreme(is_least, best, *other, are_whole))?;
                self.charge(others.len() as i64 - 1);
                best
            }
            (Intrinsic::Clamp, &[n, low, high]) => {
                let capped = self.extreme(true, n, high, are_whole)?;
                self.extreme(false, capped, low, are_whole)?
            }
            (Intrinsic::Modulo, &[n, divisor]) if are_whole => {
                let (n, divisor) = (self.whole(n)?, self.whole(divisor)?);
                let divisor = self.check(Op::AtLeast(1), divisor)?;
                let rest = self.integer(Integer::Modulo, n, divisor);
                self.mark_wide(rest, true)
            }
            (Intrinsic::Sqrt, &[n]) if !self.has_seen(seen::ABSENT) => {
                let (float, zero) = (self.expected_float(n)?, self.graph.float(0.0));
                let has_root = self.add(Op::CompareFloats(Comparison::LessOrEqual), &[zero, float]);
                self.guard(has_root)?;
                self.real(Real::Sqrt, float, float)
            }
            _ => return Ok(None),
        }))
    }

    /// `modulo` of a fraction that is less than one divisor outside its range, as a position is that has passed an edge.
    fn wrap_fraction(&mut self, n: Value, divisor: Value) -> Flow {
        let (n, divisor, zero) = (self.float(n)?, self.float(divisor)?, self.graph.float(0.0));
        self.shortcut(|reader, others| {
            let whole_part = reader.real(Real::Trunc, n, n);
            let is_whole = reader.add(Op::CompareFloats(Comparison::Equal), &[whole_part, n]);
            reader.only_where(is_whole, false, others)?;
            for shift in [None, Some(Real::Subtract), Some(Real::Add)] {
                let wrapped = shift.map_or(n, |real| reader.real(real, n, divisor));
                reader.shortcut(|reader, outside| {
                    for (comparison, pair) in
                        [(Comparison::LessOrEqual, [zero, wrapped]), (Comparison::Less, [wrapped, divisor])]
                    {
                        let holds = reader.add(Op::CompareFloats(comparison), &pair);
                        reader.only_if(holds, outside)?;
                    }
                    reader.charge(FRACTION_STEPS as i64);
                    reader.give(wrapped)
                })?;
            }
            others.push(reader.suspend());
            Err(Ended)
        })
    }

    /// Ends a call of `math.hypot` or `math.lerp` where the plain formula holds, and goes on where it does not.
    pub(super) fn formula(&mut self, member: &str, arguments: &[Value], cost: i64) -> Flow {
        let is_known = matches!((member, arguments.len()), ("hypot", 2) | ("lerp", 3));
        if !is_known || !self.may_guess() {
            return Ok(());
        }
        let numbers = arguments.iter().map(|argument| self.float(*argument)).collect::<Flow<Vec<_>>>()?;
        self.shortcut(|reader, others| {
            let result = match numbers[..] {
                [from, to, t] => reader.lerp(from, to, t, others)?,
                _ => reader.hypot(numbers[0], numbers[1], others)?,
            };
            reader.charge(cost);
            reader.give(result)
        })?;
        self.go_cold();
        Ok(())
    }

    fn hypot(&mut self, x: Value, y: Value, others: &mut Others) -> Flow<Value> {
        let [across, down] = [x, y].map(|side| self.real(Real::Multiply, side, side));
        let squared = self.real(Real::Add, across, down);
        let [least, most] = [f64::MIN_POSITIVE, f64::MAX].map(|bound| self.graph.float(bound));
        for pair in [[least, squared], [squared, most]] {
            let is_normal = self.add(Op::CompareFloats(Comparison::LessOrEqual), &pair);
            self.only_if(is_normal, others)?;
        }
        Ok(self.real(Real::Sqrt, squared, squared))
    }

    fn lerp(&mut self, from: Value, to: Value, t: Value, others: &mut Others) -> Flow<Value> {
        let one = self.graph.float(1.0);
        let is_end = self.add(Op::CompareFloats(Comparison::Equal), &[t, one]);
        self.only_where(is_end, false, others)?;
        let whole_way = self.real(Real::Subtract, to, from);
        let way = self.real(Real::Multiply, whole_way, t);
        let result = self.real(Real::Add, from, way);
        let is_number = self.add(Op::CompareFloats(Comparison::Equal), &[result, result]);
        self.only_if(is_number, others).map(|()| result)
    }

    fn length(&mut self, of: Value) -> Flow {
        self.through_view(of, Tag::ARRAY, |reader, array, _| {
            let length = reader.load(Access::LENGTH, array);
            reader.give(length)
        })?;
        let is_open = self.has_seen(seen::WIDE | seen::FAILED);
        let sorts = [(seen::OTHER, Tag::ARRAY, Access::LENGTH), (seen::TEXT, Tag::TEXT, TEXT_LENGTH)];
        let met = sorts.into_iter().filter(|(bit, tag, _)| self.kind(of) == Type::Object(*tag) || self.has_seen(*bit));
        let met: Vec<_> = met.collect();
        for (index, &(_, tag, access)) in met.iter().enumerate() {
            let is_last = !is_open && index + 1 == met.len();
            self.shortcut(|reader, others| {
                let object = reader.require_tag(of, tag, &mut (!is_last).then_some(others))?;
                let length = reader.load(access, object);
                reader.give(length)
            })?;
        }
        self.shortcut(|reader, others| {
            let object = reader.only_tagged(of, Tag::OTHER, others)?;
            let is_blob = reader.is_kind(object, &[Kind::Blob]);
            reader.when(is_blob, |reader| {
                let proof = reader.proof();
                let (_, length) = reader.blob_extent(object, proof);
                reader.give(length)
            })?;
            let is_map = reader.is_kind(object, &[Kind::Map]);
            reader.only_if(is_map, others)?;
            let length = reader.load(Access::new(Class::Untracked, Width::Count, 0), object);
            reader.give(length)
        })
    }

    /// A view is whatever its target is, so anything with its tag is left to the binding.
    fn is_tagged(&mut self, value: Value, tag: Tag) -> Flow {
        let may_be_view = self.has_tag(value, Tag::OTHER);
        let is_guessed = self.may_guess() && !self.has_seen(seen::WIDE) && self.is_unknown(value);
        self.shortcut(|reader, others| {
            let is_plain = reader.add(Op::Not, &[may_be_view]);
            reader.require(is_plain, &mut (!is_guessed).then_some(others))?;
            let matches = reader.has_tag(value, tag);
            reader.give(matches)
        })?;
        self.go_cold();
        Ok(())
    }

    fn ascii_code(&mut self, text: Value) -> Flow<Value> {
        if let Some(&[code]) = self.graph.arguments_of(text, Op::Character) {
            return Ok(code);
        }
        let (text, zero) = (self.object(text, Tag::TEXT)?, self.graph.whole(0));
        let bytes = self.load(TEXT_BYTES, text);
        let has_any = self.compare(Comparison::Below, zero, bytes);
        let proof = self.guard(has_any)?;
        let code = self.text_byte(text, zero, proof);
        let is_ascii = self.compare_to(Comparison::Less, code, 128);
        self.guard(is_ascii).map(|_| code)
    }

    /// Ends the instruction for any number, however large, and goes on for what is none.
    fn round_any(&mut self, real: Real, n: Value) -> Flow {
        let is_number = self.add(Op::Is(Sort::Number), &[n]);
        self.when(is_number, |reader| {
            let float = reader.add(Op::Assume(Type::Float), &[n]);
            let rounded = reader.real(real, float, float);
            reader.give(rounded)
        })?;
        self.go_cold();
        Ok(())
    }

    fn rounded(&mut self, real: Real, n: Value) -> Flow<Value> {
        let rounded = self.float(n).map(|float| self.real(real, float, float))?;
        if self.has_seen(seen::WIDE) { Ok(rounded) } else { self.check(Op::Rounded, rounded) }
    }

    fn sign(&mut self, n: Value) -> Flow<Value> {
        let (float, zero) = (self.expected_float(n)?, self.graph.float(0.0));
        let [is_above, is_below] =
            [[zero, float], [float, zero]].map(|pair| self.add(Op::CompareFloats(Comparison::Less), &pair));
        let [minus_one, none, one] = [-1, 0, 1].map(|sign| self.graph.whole(sign));
        let unless_above = self.add(Op::Select, &[is_below, minus_one, none]);
        Ok(self.add(Op::Select, &[is_above, one, unless_above]))
    }

    /// The second wins only if it is strictly beyond the first, which settles what a NaN does.
    fn extreme(&mut self, is_least: bool, first: Value, second: Value, are_whole: bool) -> Flow<Value> {
        if are_whole {
            let (a, b) = (self.whole(first)?, self.whole(second)?);
            let extreme = self.integer(if is_least { Integer::Min } else { Integer::Max }, a, b);
            return Ok(self.mark_wide(extreme, self.is_wide(a) || self.is_wide(b)));
        }
        let (a, b) = (self.float(first)?, self.float(second)?);
        let wins = self.add(Op::CompareFloats(Comparison::Less), &if is_least { [b, a] } else { [a, b] });
        Ok(self.add(Op::Select, &[wins, b, a]))
    }
}
