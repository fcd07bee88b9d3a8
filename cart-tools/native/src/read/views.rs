//! A mod's views of the game's records and arrays. A view is an object like any other, so one that does not escape is
//! never made, and a mod reads and writes the game's data for the price of a look at each value's tag.
//!
//! The rules are those of [`sandpit_format::boundary`]. Whatever they leave to the membrane goes to the VM.

use super::Reader;
use super::paths::Others;
use crate::ir::{Access, Class, Comparison, Ended, Flow, Op, Sort, Tag, Type, Value};
use sandpit_format::boundary::{self, crossed};
use sandpit_format::layout::{NULL, flag, places, view};
use sandpit_format::opcode;
use sandpit_format::profile::seen;

/// Where a path goes when a shortcut does not apply. With nowhere, that is a failed guard.
pub type Fallback<'o> = Option<&'o mut Others>;

impl Reader<'_, '_> {
    /// The sorts of value that have crossed at the instruction in hand.
    pub(super) fn crossings(&self) -> u8 {
        self.here().subject.profiled.crossings[self.here().pc as usize] as u8
    }

    /// The same for the receiver of a hook, and then for each of its arguments.
    pub(super) fn argument_crossings(&self, index: usize) -> u8 {
        let all = self.here().subject.profiled.crossings[self.here().pc as usize].to_le_bytes();
        // Only the first call is in the profile, so one number does not speak for the rest.
        all.get(1 + index)
            .map_or(u8::MAX, |sorts| if sorts & crossed::INT == 0 { *sorts } else { sorts | crossed::SPECIAL })
    }

    /// Whether the instruction in hand has met views of the game's data, and may well here. The engine's functions
    /// serve everyone, but the game is never given such a view.
    pub(super) fn expects_views(&self) -> bool {
        let mut callers = self.frames.iter().rev().map(|frame| &frame.subject.profiled);
        let works_for_game = callers.find(|it| !it.is_engine).is_some_and(|it| !it.is_mods);
        let is_shared = self.here().subject.profiled.is_engine;
        self.crossings() & !crossed::NOTHING != 0 && !(is_shared && works_for_game && self.may_guess())
    }

    /// Whether it may also be given what is no view. One caller of the engine's functions says nothing of the next.
    pub(super) fn expects_plain_subjects(&self) -> bool {
        self.crossings() & crossed::NOTHING != 0 || self.here().subject.profiled.is_engine
    }

    /// Whether it has met nothing but arrays, and views of the game's arrays that can be read inline.
    pub(super) fn meets_only_arrays(&self) -> bool {
        !self.has_seen(seen::UNLIKE_ARRAY | seen::TEXT | seen::FAILED) && self.crossings() & crossed::OTHER == 0
    }

    fn is_known_view(&self, value: Value) -> bool {
        self.graph.known_header(value) == Some(boundary::GAMES_VIEW)
    }

    /// Ends the instruction with `finish` where the subject is a view of one of the game's objects with this tag, and
    /// goes on where it is not. `finish` is given that object.
    pub(super) fn through_view(
        &mut self,
        subject: Value,
        tag: Tag,
        finish: impl FnOnce(&mut Self, Value, &mut Fallback) -> Flow,
    ) -> Flow {
        let sorts = self.crossings();
        if !self.expects_views() || !self.may_be(subject, Tag::OTHER) {
            return Ok(());
        }
        let attempt = |reader: &mut Self, fallback: &mut Fallback| {
            let target = reader.target_of(subject, fallback)?;
            let target = reader.under_variables(target, fallback)?;
            let target = reader.require_tag(target, tag, fallback)?;
            finish(reader, target, fallback)
        };
        let is_always_a_view = !self.expects_plain_subjects() || self.is_known_view(subject);
        if is_always_a_view && sorts & crossed::OTHER == 0 && self.may_guess() {
            self.arm(|reader| attempt(reader, &mut None));
            return Err(Ended);
        }
        self.shortcut(|reader, others| attempt(reader, &mut Some(others)))
    }

    /// The record of a file's names in place of the view of them, if the instruction has met one. Anything else stays.
    fn under_variables(&mut self, target: Value, fallback: &mut Fallback) -> Flow<Value> {
        if self.here().subject.profiled.crossings[self.here().pc as usize] & crossed::VARIABLES == 0 {
            return Ok(target);
        }
        let (mut arms, mut others) = (Vec::new(), Vec::new());
        self.gather(&mut arms, |reader| {
            let variables = reader.only_tagged(target, Tag::OTHER, &mut others)?;
            let sort = reader.add(Op::Header { shift: boundary::SORT_SHIFT, mask: u16::MAX.into() }, &[variables]);
            let are_variables = reader.is_among(sort, &[boundary::VARIABLES.into()]);
            let proof = reader.require(are_variables, fallback)?;
            if reader.instruction().op() == opcode::Op::SetField {
                reader.require_var(variables, proof, fallback)?;
            }
            Ok(reader.fixed_word(variables, view::TARGET, proof))
        });
        if self.merge(others).is_ok() {
            self.gather(&mut arms, |_| Ok(target));
        }
        self.join(arms)
    }

    /// Goes on where the field that is being set is one of the file's `var`s.
    fn require_var(&mut self, variables: Value, proof: Value, fallback: &mut Fallback) -> Flow {
        let claims = self.fixed_word(variables, view::DETAIL, proof);
        let claims = self.require_tag(claims, Tag::ARRAY, fallback)?;
        let (first, count) = (self.graph.whole(0), self.load(Access::LENGTH, claims));
        let has_begun = self.compare(Comparison::Below, first, count);
        let proof = self.require(has_begun, fallback)?;
        let vars = self.element(claims, first, proof);
        let (vars, name) = (self.require_tag(vars, Tag::RECORD, fallback)?, self.constant(self.instruction().d));
        let place = self.add(Op::FindPlace, &[vars, name]);
        let missing = self.graph.whole(places::MISSING.into());
        let is_var = self.compare(Comparison::Less, missing, place);
        self.require(is_var, fallback).map(drop)
    }

    fn target_of(&mut self, subject: Value, fallback: &mut Fallback) -> Flow<Value> {
        let view = self.require_tag(subject, Tag::OTHER, fallback)?;
        let sort = self.add(Op::Header { shift: boundary::SORT_SHIFT, mask: boundary::FOREIGN_MASK.into() }, &[view]);
        let is_foreign = self.is_among(sort, &[boundary::FOREIGN.into()]);
        let proof = self.require(is_foreign, fallback)?;
        let owner = self.aux(view);
        let is_the_games = self.is_among(owner, &[0]);
        self.require(is_the_games, fallback)?;
        Ok(self.fixed_word(view, view::TARGET, proof))
    }

    /// A value of the game's as a mod gets it: see [`boundary::Loan`].
    pub(super) fn lend(&mut self, value: Value, fallback: &mut Fallback) -> Flow<Value> {
        self.lend_sorts(value, self.crossings(), fallback)
    }

    /// `expected` is what the value is likely to be, for as long as guesses hold.
    pub(super) fn lend_sorts(&mut self, value: Value, expected: u8, fallback: &mut Fallback) -> Flow<Value> {
        let sorts = !crossed::NOTHING & if self.may_guess() { expected } else { u8::MAX };
        match self.kind(value) {
            Type::Object(tag) if tag != Tag::OTHER => return self.lend_as(value, Some(tag), fallback),
            Type::Object(_) => {}
            _ if !self.is_unknown(value) => return Ok(value),
            _ => {}
        }
        match (sorts, &fallback) {
            (crossed::INT, None) => return self.whole(value),
            (_, None) if sorts & !(crossed::INT | crossed::FLOAT) == 0 => return self.float(value).map(|_| value),
            _ => {}
        }
        let immediate = crossed::INT | crossed::FLOAT | crossed::SPECIAL;
        let ways = [
            (immediate, None),
            (crossed::TEXT, Some(Tag::TEXT)),
            (crossed::RECORD, Some(Tag::RECORD)),
            (crossed::ARRAY, Some(Tag::ARRAY)),
        ];
        let tags: Vec<Option<Tag>> =
            ways.into_iter().filter(|(sort, _)| sorts & sort != 0).map(|(_, tag)| tag).collect();
        let mut arms = Vec::new();
        for (index, &tag) in tags.iter().enumerate() {
            let mut others = Vec::new();
            let is_last = index + 1 == tags.len() && fallback.is_none();
            self.gather(&mut arms, |reader| reader.lend_as(value, tag, &mut (!is_last).then_some(&mut others)));
            if self.merge(others).is_err() {
                break;
            }
        }
        if self.is_alive {
            self.give_up(fallback);
        }
        self.join(arms)
    }

    fn lend_as(&mut self, value: Value, tag: Option<Tag>, fallback: &mut Fallback) -> Flow<Value> {
        let Some(tag) = tag else {
            let is_immediate = self.add(Op::Is(Sort::Immediate), &[value]);
            return self.require(is_immediate, fallback).map(|_| value);
        };
        let object = self.require_tag(value, tag, fallback)?;
        if tag == Tag::TEXT {
            // Setting this twice is as good as once, so the checkpoint holds.
            let (index, yes) = (self.graph.whole(0), self.graph.logical(true));
            self.add(Op::Store(Access::flag(Class::Untracked, flag::HAS_CROSSED)), &[object, index, yes]);
            return Ok(object);
        }
        let null = self.graph.null();
        self.new_object(boundary::GAMES_VIEW, &[object, null])
    }

    /// A mod's value as the game gets it in place of `usual`, where that is no deed to be noted: see
    /// [`boundary::is_plainly_alike`].
    pub(super) fn hand_to_game(&mut self, usual: Value, given: Value, fallback: &mut Fallback) -> Flow<Value> {
        let (crossed, sort) = self.take_back(given, self.crossings() & !crossed::NOTHING, fallback)?;
        self.require_sort(usual, sort, fallback)?;
        self.storable(crossed)
    }

    /// The same for a wrapper's result or an argument for `next`. There is no profile of those, and `usual` may be null.
    pub(super) fn answer_to_game(&mut self, usual: Value, given: Value) -> Flow<Value> {
        let guesses: &[u8] = if self.may_guess() || !self.is_unknown(given) {
            &[crossed::INT]
        } else {
            &[crossed::INT, crossed::SPECIAL, crossed::RECORD]
        };
        let mut arms = Vec::new();
        for &sorts in guesses {
            let mut others = Vec::new();
            self.gather(&mut arms, |reader| {
                let (crossed, sort) =
                    reader.take_back(given, sorts, &mut (guesses.len() > 1).then_some(&mut others))?;
                let (is_null, is_alike) = (reader.is_special(usual, NULL), reader.add(Op::Is(sort), &[usual]));
                let yes = reader.graph.logical(true);
                let is_plain = reader.add(Op::Select, &[is_alike, yes, is_null]);
                reader.guard(is_plain)?;
                reader.storable(crossed)
            });
            if self.merge(others).is_err() {
                break;
            }
        }
        if self.is_alive {
            self.give_up(&mut None);
        }
        self.join(arms)
    }

    /// A mod's value as the game holds it, and its sort, if it is of the sorts that are expected.
    fn take_back(&mut self, given: Value, sorts: u8, fallback: &mut Fallback) -> Flow<(Value, Sort)> {
        Ok(match self.kind(given) {
            Type::Whole | Type::Float => (given, Sort::Number),
            Type::Logical => (given, Sort::Tagged(Tag::SPECIAL)),
            Type::Object(Tag::TEXT) if self.graph.as_text(given).is_some() => (given, Sort::Tagged(Tag::TEXT)),
            Type::Word if sorts & (crossed::INT | crossed::FLOAT) != 0 => {
                (self.require_sort(given, Sort::Number, fallback)?, Sort::Number)
            }
            Type::Word if sorts == crossed::SPECIAL => {
                let is_null = self.is_special(given, NULL);
                let is_kept = self.add(Op::Not, &[is_null]);
                self.require(is_kept, fallback)?;
                (self.require_sort(given, Sort::Tagged(Tag::SPECIAL), fallback)?, Sort::Tagged(Tag::SPECIAL))
            }
            _ => {
                let target = self.target_of(given, fallback)?;
                (self.require_tag(target, Tag::RECORD, fallback)?, Sort::Tagged(Tag::RECORD))
            }
        })
    }

    fn require_sort(&mut self, value: Value, sort: Sort, fallback: &mut Fallback) -> Flow<Value> {
        let matches = self.add(Op::Is(sort), &[value]);
        self.require(matches, fallback).map(|_| value)
    }

    /// Ends a test of equality where both operands are views of the game's records, and goes on where they are not.
    pub(super) fn are_same_views(&mut self, left: Value, right: Value, decide: fn(&mut Self, Value) -> Flow) -> Flow {
        if !self.here().subject.profiled.is_mods {
            return Ok(());
        }
        self.shortcut(|reader, others| {
            let fallback = &mut Some(others);
            let (left, right) = (reader.target_of(left, fallback)?, reader.target_of(right, fallback)?);
            let left = reader.require_tag(left, Tag::RECORD, fallback)?;
            let verdict = reader.add(Op::Same, &[left, right]);
            decide(reader, verdict)
        })
    }
}
