//! Loops.
//!
//! The head of a loop is made before its body is known, from a plan: what the body changes, which values it carries
//! round and in what form, and which objects cannot stay unallocated. The first plan is that it changes nothing. Each
//! walk corrects that where it proves wrong.
//!
//! The first pass of a small innermost loop is walked on its own. Whatever that pass loads or checks, and the body does
//! not change, is then known inside the loop: this is how guards and loads are hoisted.

use super::counting::{Check, Promise};
use super::{Builder, Flow, key};
use crate::state::{Effect, Fact, State};
use crate::value::{Form, ObjectId, Range, Tag, Val};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use sandpit_format::opcode::Op;

/// Longer loops gain too little from a second copy.
const MAX_PEELED: usize = 160;

#[derive(Default)]
pub struct LoopPlan {
    /// `None` until the body has been walked once.
    is_peeled: Option<bool>,
    /// The steps of one pass. They are taken at the head, which leaves the loop's edge nothing to do but jump.
    cost: i64,
    effects: FxHashSet<Effect>,
    /// By [`Carried::name`].
    forms: FxHashMap<u64, Form>,
    escaping: FxHashSet<u64>,
    /// The bounds checks that have to stay in the body.
    pub checked: FxHashSet<u64>,
    /// The forms that the body wants of values that it does not change.
    wanted: FxHashMap<u64, Form>,
    written: FxHashSet<u64>,
    /// The most that each counter is when it comes round, or `None` where that has proved wrong.
    ceilings: FxHashMap<u64, Option<i128>>,
}

#[derive(Default)]
pub struct OpenLoop {
    pub plan: u64,
    /// What is taken to hold at the head.
    assumed: Vec<Fact>,
    has_inner_loop: bool,
    /// The number of the first machine value that is made inside the loop, once its head has been.
    pub first_value: Option<u32>,
    /// The head's whole numbers, which are taken to be counters until that proves wrong.
    pub counters: Vec<Value>,
    pub promises: Vec<Promise>,
}

/// A loop's head, and the path into it. That is left open for the checks that the body will want made there.
struct Head {
    block: Block,
    carried: Vec<Carried>,
    entry: State,
    arguments: Vec<Value>,
}

#[derive(Clone, Copy)]
enum Home {
    Slot(usize),
    Word(ObjectId, usize),
}

/// One value at the head of a loop.
#[derive(Clone, Copy)]
struct Carried {
    /// Stands for the way to it from the registers, which is the same in every walk.
    name: u64,
    home: Home,
    val: Val,
    /// If it is an unallocated object, that one's header.
    header: u64,
    /// Its form, if it is a parameter of the head. Otherwise it is the same on every pass.
    form: Option<Form>,
}

impl Builder<'_, '_> {
    pub(super) fn plan(&mut self, plan: u64) -> &mut LoopPlan {
        self.plans.loops.entry(plan).or_default()
    }

    pub(super) fn note_in_loops(&mut self, effect: Effect) {
        for open in &self.open_loops {
            let is_new = self.plans.loops.entry(open.plan).or_default().effects.insert(effect);
            self.plans.changed |= is_new && open.assumed.iter().any(|fact| effect.spoils(*fact));
        }
    }

    pub(super) fn walk_loop(&mut self, head: u32, last: u32) {
        let plan = key((self.here().chain, head));
        self.open_loops.iter_mut().for_each(|outer| outer.has_inner_loop = true);
        self.open_loops.push(OpenLoop { plan, ..OpenLoop::default() });
        let (was_peeled, walked) = (self.plan(plan).is_peeled, self.walked);
        let repeats = was_peeled != Some(true) || self.walk_pass(head, last).is_ok();
        if repeats && let Ok(open) = self.open_head(plan) {
            self.test_fuel();
            let checks = self.walk_pass(head, last).and_then(|()| self.close_head(plan, open.block, &open.carried));
            _ = self.enter_head(open, &checks.unwrap_or_default());
        }
        self.is_alive = false;

        let is_innermost = self.open_loops.pop().is_some_and(|open| !open.has_inner_loop);
        let (size, plan) = (self.walked - walked, self.plan(plan));
        let peel =
            is_innermost && was_peeled.unwrap_or(size <= MAX_PEELED && !plan.effects.contains(&Effect::Everything));
        plan.is_peeled = Some(peel);
        if peel != was_peeled.unwrap_or(false) {
            (plan.forms, plan.escaping, plan.checked, plan.ceilings) = Default::default();
            self.plans.changed = true;
        }
    }

    /// Walks the body once, and goes on with the paths that come back to the head.
    fn walk_pass(&mut self, head: u32, last: u32) -> Flow {
        self.walk(head, last, true);
        if self.is_alive {
            self.here_mut().pc = last;
            self.go_to(last + 1);
        }
        self.here_mut().pc = head;
        let paths = self.here_mut().backward.remove(&head).unwrap_or_default();
        self.meet(paths)
    }

    fn at_home(&self, home: Home) -> Val {
        match home {
            Home::Slot(slot) => self.state.slots[slot],
            Home::Word(id, at) => self.state.objects.get(&id).map_or(Val::Dead, |object| object.words[at]),
        }
    }

    /// Every live value, each object before its words.
    fn survey(&self) -> Vec<Carried> {
        let carried = |name, home| {
            let val = self.at_home(home);
            Carried {
                name,
                home,
                val,
                header: self.state.object(val).map_or(0, |(_, object)| object.header),
                form: None,
            }
        };
        let mut all: Vec<Carried> =
            (0..self.state.slots.len()).map(|slot| carried(slot as u64, Home::Slot(slot))).collect();
        all.retain(|it| it.val != Val::Dead);
        let (mut next, mut seen) = (0, FxHashSet::default());
        while let Some(&Carried { name, val, .. }) = all.get(next) {
            if let Some((id, object)) = self.state.object(val).filter(|(id, _)| seen.insert(*id)) {
                all.extend((0..object.words.len()).map(|at| carried(key((name, at)), Home::Word(id, at))));
            }
            next += 1;
        }
        all
    }

    fn open_head(&mut self, plan: u64) -> Flow<Head> {
        let mut entry = self.suspend();
        self.forget_dead(&mut entry);
        self.resume(entry);
        let mut carried = loop {
            let (carried, plan) = (self.survey(), &self.plans.loops[&plan]);
            let is_real = |it: &&Carried| plan.escaping.contains(&it.name) || plan.forms.contains_key(&it.name);
            match carried.iter().filter(is_real).find_map(|it| self.state.object(it.val)) {
                Some((id, _)) => self.allocate(id)?,
                None => break carried,
            };
        };

        let mut arguments = Vec::new();
        for it in &mut carried {
            let Some(planned) = self.plans.loops[&plan].forms.get(&it.name).copied() else { continue };
            let is_guess = matches!(self.state.resolve(it.val), Val::Word(_)) && self.may_guess();
            let form = if is_guess { planned } else { planned.join(self.carried_form(it.val)) };
            self.plan(plan).forms.insert(it.name, form);
            it.form = Some(form);
            arguments.push(self.carry(it.val, form)?);
            if let (Form::Int, true, Some(&Some(ceiling))) =
                (form, is_guess, self.plans.loops[&plan].ceilings.get(&it.name))
            {
                self.guess_range(it, ceiling)?;
            }
        }
        self.handed_on += carried.len();
        self.hoist(plan, &carried)?;
        let cost = self.plan(plan).cost;
        arguments.push(self.fuel_owing(cost));
        let (block, entry, first_value) =
            (self.new_block(), self.state.clone(), self.cursor.func.dfg.num_values() as u32);
        self.enter(block);

        for it in &mut carried {
            it.val = match it.form {
                Some(Form::Int) => {
                    let (counter, first) = (self.parameter(block, I64), self.bounds(it.val).unwrap_or(Range::SMALL));
                    if let Some(&Some(ceiling)) = self.plans.loops[&plan].ceilings.get(&it.name) {
                        let range = Range::new(first.low, first.high.max(ceiling));
                        self.ranges.insert(counter, range.intersection(Range::SMALL));
                    }
                    Val::Int(counter)
                }
                Some(form) => form.holding(self.parameter(block, form.machine_type())),
                None if matches!(it.val, Val::Virtual(_)) => self.state.resolve(it.val),
                None => it.val,
            };
            match it.home {
                Home::Slot(slot) => self.state.slots[slot] = it.val,
                Home::Word(id, at) => self.set_word(id, at, it.val),
            }
        }
        (self.state.fuel, self.state.owed) = (self.parameter(block, I64), cost);
        self.commit();
        let effects = &self.plans.loops[&plan].effects;
        self.state.facts.retain(|(_, fact), _| !effects.iter().any(|effect| effect.spoils(*fact)));
        let (may_guess, counters) = (self.may_guess(), carried.iter().filter(|it| it.form.is_some()));
        if let Some(open) = self.open_loops.last_mut() {
            open.assumed = self.state.facts.keys().map(|(_, fact)| *fact).collect();
            open.counters =
                counters.filter_map(|it| if let Val::Int(value) = it.val { Some(value) } else { None }).collect();
            open.first_value = may_guess.then_some(first_value);
        }
        Ok(Head { block, carried, entry, arguments })
    }

    /// A region that is entered in the middle of a loop finds its counter on the stack, with no range.
    fn guess_range(&mut self, counter: &Carried, ceiling: i128) -> Flow {
        let Home::Slot(slot @ 1..) = counter.home else { return Ok(()) };
        let is_entry = self.frames.len() == 1 && self.here().pc == self.span.0 && ceiling < Range::SMALL.high;
        let initializer = self.subject().initializer(self.span.0, slot as u32 - 1).filter(|_| is_entry);
        let initializer = initializer.filter(|it| it.op() == Op::Move && it.constant != 0);
        let Some(first) = initializer.and_then(|it| self.constant(it.k).constant_whole()) else { return Ok(()) };
        if i128::from(first) < ceiling {
            let whole = self.whole(counter.val)?;
            let passes = self.ins().iadd_imm_s(whole.value, -first);
            let is_within = self.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, passes, ceiling as i64 - first);
            self.guard(is_within);
            self.state.bound(whole.value, whole.range.intersection(Range::new(first.into(), ceiling)));
        }
        Ok(())
    }

    fn enter_head(&mut self, head: Head, checks: &[Check]) -> Flow {
        // Promises are left over if the body never comes round, and then it has no counter.
        self.review_promises(|_| None);
        self.resume(head.entry);
        for check in checks {
            let parameters = self.cursor.func.dfg.block_params(head.block);
            let first = parameters.iter().zip(&head.arguments).find(|(parameter, _)| **parameter == check.counter);
            first.map(|(_, first)| *first).map_or(Ok(()), |first| self.make_check(check, first))?;
        }
        self.jump(head.block, &head.arguments);
        Ok(())
    }

    /// Unboxes before the loop what only some of its passes use, which a peeled pass cannot do for it.
    fn hoist(&mut self, plan: u64, carried: &[Carried]) -> Flow {
        for it in carried.iter().filter(|it| it.form.is_none()) {
            let Some(form) = self.plans.loops[&plan].wanted.get(&it.name).copied() else { continue };
            if matches!(self.state.resolve(it.val), Val::Word(_)) && self.may_guess() {
                self.in_form(it.val, form)?;
            }
            let is_steady = |plan: &LoopPlan| !plan.effects.iter().any(|effect| effect.spoils(Fact::Length));
            if let (Val::Ref(Tag::ARRAY, array), true) =
                (self.state.resolve(it.val), is_steady(&self.plans.loops[&plan]))
            {
                self.array_length(array);
                self.buffer(array)?;
                if self.plans.loops[&plan].written.contains(&it.name) && self.may_guess() {
                    self.require_writable(array);
                }
            }
        }
        Ok(())
    }

    /// The form in which a value can go round. Whole numbers must be small, or there would be no bound on them.
    fn carried_form(&mut self, val: Val) -> Form {
        let (form, val) = (self.form(val), self.state.resolve(val));
        let (range, is_wide) = match (val, val.constant_whole()) {
            (Val::Int(value), _) => (self.range(value), self.wide.contains(&value)),
            (_, Some(constant)) => (Range::new(constant.into(), constant.into()), true),
            _ => return form,
        };
        if range.is_within(Range::SMALL) || (!is_wide && self.may_guess()) { Form::Int } else { Form::Float }
    }

    fn carry(&mut self, val: Val, form: Form) -> Flow<Value> {
        if form == Form::Int { self.whole(val).map(|whole| self.narrow(whole).value) } else { self.in_form(val, form) }
    }

    /// What has come round to each of the head's values. An object may be a new one, if it takes the old one's place
    /// wherever that stood. Gives `None` for an object that has not.
    fn come_round(&self, carried: &[Carried]) -> Vec<Option<Val>> {
        let mut successors: FxHashMap<ObjectId, ObjectId> = FxHashMap::default();
        let find = |it: &Carried| {
            let val = self.at_home(match it.home {
                Home::Word(id, at) => Home::Word(*successors.get(&id)?, at),
                slot => slot,
            });
            let Val::Virtual(old) = it.val else { return Some(val) };
            let (new, object) = self.state.object(val)?;
            let is_taken = successors.iter().any(|(other, successor)| *successor == new && *other != old);
            let fits = !is_taken && object.header == it.header;
            (fits && *successors.entry(old).or_insert(new) == new).then_some(val)
        };
        carried.iter().map(find).collect()
    }

    fn close_head(&mut self, plan: u64, block: Block, carried: &[Carried]) -> Flow<Vec<Check>> {
        // Allocating one object can take others with it, so all that is done before any is counted on to stay unallocated.
        for (it, val) in carried.iter().zip(self.come_round(carried)) {
            if let Some((id, _)) = val.filter(|_| it.form.is_some()).and_then(|val| self.state.object(val)) {
                self.allocate(id)?;
            }
        }
        let cost = std::mem::replace(&mut self.plans.loops.entry(plan).or_default().cost, self.state.owed);
        let round = self.come_round(carried);
        let next =
            |counter| carried.iter().zip(&round).find(|(it, _)| it.val == Val::Int(counter)).and_then(|(_, val)| *val);
        let checks = self.review_promises(next);
        let (mut parameters, mut is_sound) = (Vec::new(), true);
        for (it, val) in carried.iter().zip(round) {
            let Some(val) = val else {
                self.plan(plan).escaping.extend(matches!(it.val, Val::Virtual(_)).then_some(it.name));
                is_sound = false;
                continue;
            };
            let is_same = matches!(it.val, Val::Virtual(_)) || self.state.resolve(val) == self.state.resolve(it.val);
            let form = match it.form {
                None if is_same => {
                    self.note_wish(plan, it);
                    continue;
                }
                None => self.first_form(it.val, val),
                Some(form) if is_same => form,
                Some(form) => form.join(self.form_beside(val, form)),
            };
            is_sound &= self.plan(plan).forms.insert(it.name, form) == Some(form) && it.form == Some(form);
            parameters.push((val, form));
            self.review_ceiling(plan, it, val);
        }
        if !is_sound {
            // This walk will be thrown away.
            self.plans.changed = true;
            return Ok(checks);
        }
        let mut arguments =
            parameters.into_iter().map(|(val, form)| self.carry(val, form)).collect::<Flow<Vec<_>>>()?;
        arguments.push(self.fuel_owing(cost));
        self.jump(block, &arguments);
        Ok(checks)
    }

    /// A counter that only goes up stays within its first value and its limit, which spares its sums their checks.
    fn review_ceiling(&mut self, plan: u64, carried: &Carried, next: Val) {
        const WORTH_A_WALK: i128 = 1 << 26;
        let (Val::Int(counter), Some(Form::Int)) = (carried.val, carried.form) else { return };
        let (assumed, reached) = (self.ranges.get(&counter).copied(), self.bounds(next));
        if let Some(assumed) = assumed {
            if !reached.is_some_and(|reached| reached.intersection(Range::SMALL).is_within(assumed)) {
                self.plan(plan).ceilings.insert(carried.name, None);
                self.plans.changed = true;
            }
        } else if let Some(reached) = reached.filter(|_| self.greatest(counter, next).is_some())
            && !self.plan(plan).ceilings.contains_key(&carried.name)
        {
            self.plan(plan).ceilings.insert(carried.name, Some(reached.high));
            self.plans.changed |= reached.high < WORTH_A_WALK;
        }
    }

    fn note_wish(&mut self, plan: u64, carried: &Carried) {
        let is_innermost = self.open_loops.last().is_some_and(|open| !open.has_inner_loop);
        if matches!(self.state.resolve(carried.val), Val::Ref(Tag::ARRAY, array) if self.written.contains(&array)) {
            self.plans.changed |= is_innermost && self.plan(plan).written.insert(carried.name);
        }
        let Val::Word(word) = carried.val else { return };
        if let (Some(form), true) = (self.wishes.get(&word).copied(), is_innermost) {
            self.plans.changed |= self.plan(plan).wanted.insert(carried.name, form).is_none();
        }
    }

    /// A word that has been used as a number is as good as a double, beside other doubles.
    fn form_beside(&mut self, val: Val, other: Form) -> Form {
        match self.state.resolve(val) {
            Val::Word(word) if other == Form::Float && self.state.holds(word, Fact::AsFloat) => Form::Float,
            _ => self.carried_form(val),
        }
    }

    /// The form to try for a value that the loop has turned out to change. If it comes in boxed, it is guessed to be
    /// what the loop first uses it as.
    fn first_form(&mut self, before: Val, after: Val) -> Form {
        match before {
            Val::Word(word) if self.may_guess() => self.wishes.get(&word).copied().unwrap_or(Form::Word),
            _ => {
                let form = self.carried_form(before);
                // What comes round was worked out from the value on entry, so its own form is still in doubt.
                if self.form(after) == Form::Word { form } else { form.join(self.carried_form(after)) }
            }
        }
    }
}
