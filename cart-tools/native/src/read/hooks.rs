//! Hooks: the original where no mod wraps one, and otherwise the wrappers, inlined with their `next`.
//!
//! While an inlined wrapper runs, the VM is not told. Only the mod's steps are settled, each time that it hands back,
//! and an exit does the rest of entering its realm. So nothing under such a wrapper may call out, and the mod's own code
//! may not loop. Where it would, the hook is read again as a plain call.

use super::calls::Invocation;
use super::subject::Subject;
use super::views::Fallback;
use super::{Frame, Reader};
use crate::ir::{Access, Class, Comparison, Ended, Flow, Op, Tag, Value, Width, at};
use sandpit_format::boundary::{self, account, crossed, wrapper_call};
use sandpit_format::layout::{self, CONTINUATION_WORDS, FRAME_LINK, Kind, NULL, view};
use sandpit_format::native::{FUEL_MARGIN, FunctionId, Hot, Through};
use sandpit_format::profile::seen;
use std::mem::offset_of;
use std::rc::Rc;

/// What a value is guessed to be where there is no profile of it.
const IMMEDIATE: u8 = crossed::INT | crossed::FLOAT | crossed::SPECIAL;
const CALL_WORD: Access = Access::word(Class::Element, 0);

/// One call of one wrapper.
pub struct Wrapping {
    call: Chain,
    next: Value,
    /// The buffer that `next` keeps this call in.
    kept: Value,
    /// The address of the mod's account.
    account: Value,
    owner: Value,
    /// The receiver and arguments as the mod got them.
    lent: Vec<Value>,
    /// The word of the stack that has the fuel at which the mod last took over.
    clock_slot: usize,
}

/// How an inlined function has been reached, if it was not simply called.
#[derive(Clone, Default)]
pub struct Route {
    /// The wrapper whose `next` has led here.
    onward_from: Option<Rc<Wrapping>>,
    /// The call that this function is the wrapper of.
    wrapping: Option<Rc<Wrapping>>,
}

impl Route {
    pub fn through(&self) -> Through {
        Through { next: self.onward_from.is_some(), wrapper: self.wrapping.is_some() }
    }
}

/// A hook, with the proof that it is one.
struct Hook {
    view: Value,
    /// Empty, or else the links and the outermost of them.
    chain: Value,
    proof: Value,
}

impl<'p> Reader<'_, 'p> {
    fn require_hook(&mut self, callee: Value, fallback: &mut Fallback) -> Flow<Hook> {
        let hook = self.require_tag(callee, Tag::OTHER, fallback)?;
        let sort = self.add(Op::Header { shift: boundary::SORT_SHIFT, mask: u16::MAX.into() }, &[hook]);
        let is_hook = self.is_among(sort, &[boundary::HOOK.into()]);
        let proof = self.require(is_hook, fallback)?;
        let chain = self.load_proven(Access::new(Class::Fixed, Width::Object, at(view::DETAIL)), hook, proof);
        Ok(Hook { view: hook, chain, proof })
    }

    /// Whether the instruction in hand has only ever called hooks.
    fn calls_only_hooks(&self) -> bool {
        self.crossings() & crossed::NOTHING == 0 && self.may_guess()
    }

    /// What to call in place of a hook, for as long as no mod wraps it.
    pub(super) fn unwrapped(&mut self, callee: Value) -> Flow<Value> {
        if !self.has_seen(seen::HOOK) || !self.may_be(callee, Tag::OTHER) {
            return Ok(callee);
        }
        let is_always_so = self.calls_only_hooks() && !self.has_seen(seen::WRAPPED | seen::MANY_CALLEES);
        let (mut arms, mut others) = (Vec::new(), Vec::new());
        self.gather(&mut arms, |reader| {
            let fallback = &mut (!is_always_so).then_some(&mut others);
            let hook = reader.require_hook(callee, fallback)?;
            let wrappers = reader.load(Access::LENGTH, hook.chain);
            let is_unwrapped = reader.compare_to(Comparison::Equal, wrappers, 0);
            reader.require(is_unwrapped, fallback)?;
            Ok(reader.fixed_word(hook.view, view::TARGET, hook.proof))
        });
        if self.merge(others).is_ok() {
            self.gather(&mut arms, |_| Ok(callee));
        }
        self.join(arms)
    }

    /// The first of these functions, if it can be inlined. All but the last are wrappers.
    fn foreseen(&mut self, functions: &[FunctionId]) -> Option<Rc<Subject<'p>>> {
        let callee = self.plans.subject(self.program, *functions.first()?)?;
        let is_wrapper = functions.len() > 1;
        // One function may wrap a hook several times, which is no recursion.
        let is_worthwhile =
            if is_wrapper { self.is_small_enough(&callee, false) } else { self.is_worth_inlining(&callee, &[]) };
        (is_worthwhile && callee.profiled.is_mods == is_wrapper).then_some(callee)
    }

    /// Ends the call where the callee is a hook whose wrappers can be inlined, or the `next` of one that has been.
    pub(super) fn call_through_membrane(&mut self, callee: Value, invocation: &Invocation) -> Flow {
        let innermost = self.frames.iter().rev().find(|frame| frame.route.through() != Through::default());
        if let Some(wrapping) = innermost.and_then(|frame| frame.route.wrapping.clone()) {
            return if self.graph.origin(callee) == wrapping.next {
                self.call_next(&wrapping, invocation)
            } else {
                Ok(())
            };
        }
        let site = self.here().name_with(0);
        if !self.has_seen(seen::WRAPPED)
            || self.options.wary
            || invocation.cost != 0
            || self.plans.called_out.contains(&site)
        {
            return Ok(());
        }
        let functions = self.site().chain.clone();
        let Some(wrapper) = self.foreseen(&functions).filter(|it| it.profiled.is_mods) else { return Ok(()) };
        let is_closed = self.calls_only_hooks();
        self.shortcut(|reader, others| {
            let fallback = &mut (!is_closed).then_some(others);
            let hook = reader.require_hook(callee, fallback)?;
            let (length, zero) = (reader.load(Access::LENGTH, hook.chain), reader.graph.whole(0));
            let is_wrapped = reader.compare(Comparison::Below, zero, length);
            let proof = reader.require(is_wrapped, fallback)?;
            let links = reader.element(hook.chain, zero, proof);
            // A check can leave a loop, as an assumption cannot.
            let links = reader.object(links, Tag::ARRAY)?;
            let count = reader.load(Access::LENGTH, links);
            let is_as_long = reader.is_among(count, &[functions.len() as i64 - 1]);
            let proof = reader.require(is_as_long, fallback)?;
            let original = reader.fixed_word(hook.view, view::TARGET, hook.proof);
            let incoming = reader.all_storable(&[&[invocation.this], &invocation.arguments[..]].concat())?;
            let call = Chain { site, original, links, proof, functions, incoming };
            reader.wrap(wrapper, call, None, fallback)
        })
    }

    /// Inlines the first of the functions that a call has still to go through.
    fn wrap(
        &mut self,
        wrapper: Rc<Subject<'p>>,
        call: Chain,
        outer: Option<&Rc<Wrapping>>,
        fallback: &mut Fallback,
    ) -> Flow {
        let place = self.graph.whole(call.functions.len() as i64 - 2);
        let Chain { site, original, links, proof, ref incoming, .. } = call;
        let link = self.element(links, place, proof);
        let link = self.object(link, Tag::OTHER)?;
        let (owner, closure) = (self.aux(link), self.fixed_word(link, view::TARGET, proof));
        let (closure, proof) = self.require_function(closure, wrapper.id, fallback)?;
        let account = self.open_account(owner)?;

        let mut lent = Vec::new();
        for (index, &value) in incoming.iter().enumerate() {
            let as_before =
                outer.and_then(|outer| outer.call.incoming.iter().position(|it| *it == value).map(|at| outer.lent[at]));
            let sorts = if outer.is_some() { IMMEDIATE } else { self.argument_crossings(index) };
            lent.push(as_before.map_or_else(|| self.lend_sorts(value, sorts, fallback), Ok)?);
        }
        let (null, not_called) = (self.graph.null(), self.graph.whole(wrapper_call::NOT_CALLED.into()));
        let words = [&[links, place, not_called, null], &incoming[..]].concat();
        let kept = self.new_object(layout::header(Kind::Buffer, words.len() as u32, 0), &words)?;
        let next = self.new_object(boundary::view_header(view::NEXT, 0), &[original, kept])?;

        self.leave_caller();
        let onward_from = outer.map(|outer| self.lay_next(outer));
        let clock = self.add(Op::Clock, &[]);
        let clock_slot = self.lay_continuation([next, closure, null, null, clock]);
        let frame = [&[closure, lent[0], next], &lent[1..]].concat();
        let wrapping = Wrapping { call, next, kept, account, owner, lent, clock_slot };
        self.enter_by(Route { onward_from, wrapping: Some(Rc::new(wrapping)) }, wrapper, proof, &frame, site)
    }

    fn require_function(&mut self, callee: Value, function: u32, fallback: &mut Fallback) -> Flow<(Value, Value)> {
        let closure = self.require_tag(callee, Tag::FUNCTION, fallback)?;
        let number = self.aux(closure);
        let matches = self.is_among(number, &[function.into()]);
        Ok((closure, self.require(matches, fallback)?))
    }

    /// Gives the address of a mod's account, having made sure that it is there to be called and far from its limit.
    fn open_account(&mut self, owner: Value) -> Flow<Value> {
        let vm = self.graph.constant(Op::Vm);
        let may_inline =
            self.load(Access::new(Class::Fixed, Width::Flag(1), offset_of!(Hot, may_inline_wrappers) as i32), vm);
        let may_not = self.add(Op::Not, &[may_inline]);
        let proof = self.leave_if(may_not)?;
        let accounts =
            self.load_proven(Access::new(Class::Fixed, Width::Raw, offset_of!(Hot, accounts) as i32), vm, proof);
        let account = self.add(Op::Account, &[accounts, owner]);
        let life = self.load(Access::new(Class::Life, Width::U8, account::LIFE), account);
        let is_live = self.compare_to(Comparison::Equal, life, account::LIVE.into());
        let is_gone = self.add(Op::Not, &[is_live]);
        self.leave_if(is_gone)?;
        let left = self.load(Access::new(Class::Untracked, Width::I64, account::STEPS_LEFT), account);
        let is_short = self.compare_to(Comparison::Less, left, 2 * FUEL_MARGIN);
        self.leave_if(is_short).map(|_| account)
    }

    /// Adds a continuation's frame to the stack, with its saved values and its last word. Gives the slot of that word.
    fn lay_continuation(&mut self, words: [Value; CONTINUATION_WORDS - 1]) -> usize {
        self.path.slots.extend([None; FRAME_LINK + 1]);
        self.path.slots.extend(words.map(Some));
        self.path.slots.len() - 1
    }

    /// The mod hands over to `next`.
    fn lay_next(&mut self, wrapping: &Rc<Wrapping>) -> Rc<Wrapping> {
        self.settle(wrapping);
        let null = self.graph.null();
        self.lay_continuation([wrapping.owner, wrapping.next, null, null, null]);
        wrapping.clone()
    }

    /// Charges a mod for what it has done since it last took over.
    fn settle(&mut self, wrapping: &Wrapping) {
        let clock = self.path.slots[wrapping.clock_slot].unwrap_or_else(|| self.graph.null());
        self.add(Op::Settle, &[wrapping.account, clock]);
        self.commit();
    }

    fn enter_by(&mut self, route: Route, callee: Rc<Subject<'p>>, proof: Value, frame: &[Value], site: u64) -> Flow {
        let (first_new, chain) = (self.graph.value_count(), self.here().name_with(callee.id));
        self.commit();
        self.charge(callee.profiled.outline.instructions);
        _ = self.inline(Frame { route, ..Frame::new(callee, 0, chain, proof) }, frame);
        let mut made = (first_new..self.graph.value_count()).map(|index| self.graph[Value(index as u32)].op);
        if made.any(|op| matches!(op, Op::Returned(_))) {
            self.call_out(site);
        }
        Err(Ended)
    }

    /// This reading is no use: the hook has to be called like anything else.
    fn call_out(&mut self, site: u64) {
        self.plans.called_out.insert(site);
        self.plans.is_spoiled = true;
    }

    /// For a loop, which must not be in a mod's own code under an inlined wrapper.
    pub(super) fn note_loop(&mut self) {
        let innermost = self.frames.iter().rev().find(|frame| frame.route.through() != Through::default());
        if let Some(site) = innermost.and_then(|frame| frame.route.wrapping.as_ref()).map(|wrapping| wrapping.call.site)
        {
            self.call_out(site);
        }
    }

    fn call_word(&mut self, wrapping: &Wrapping, word: usize) -> Value {
        let (index, proof) = (self.graph.whole(word as i64), self.graph.constant(Op::Anywhere));
        self.add(Op::Load(CALL_WORD), &[wrapping.kept, index, proof])
    }

    fn call_next(&mut self, wrapping: &Rc<Wrapping>, invocation: &Invocation) -> Flow {
        let is_plain = invocation.arguments.len() < wrapping.lent.len() && invocation.cost == 0 && self.may_guess();
        let Some(callee) = self.foreseen(&wrapping.call.functions[1..]).filter(|_| is_plain) else { return Ok(()) };
        let state = self.call_word(wrapping, wrapper_call::STATE);
        let state = self.whole(state)?;
        let is_first = self.compare_to(Comparison::Equal, state, wrapper_call::NOT_CALLED.into());
        self.guard(is_first)?;
        let mut incoming = wrapping.call.incoming.clone();
        for (index, &given) in (1..).zip(&invocation.arguments) {
            if self.graph.origin(given) != self.graph.origin(wrapping.lent[index]) {
                incoming[index] = self.answer_to_game(incoming[index], given)?;
            }
        }
        let Chain { site, original, .. } = wrapping.call;
        if callee.profiled.is_mods {
            let onward = Chain { functions: wrapping.call.functions[1..].to_vec(), incoming, ..wrapping.call };
            return self.wrap(callee, onward, Some(wrapping), &mut None);
        }
        let (closure, proof) = self.require_function(original, callee.id, &mut None)?;
        self.leave_caller();
        let route = Route { onward_from: Some(self.lay_next(wrapping)), wrapping: None };
        self.enter_by(route, callee, proof, &[&[closure], &incoming[..]].concat(), site)
    }

    /// What the caller of the function in hand gets for its result, once that has come back the way the call went.
    pub(super) fn come_back(&mut self, mut result: Value) -> Flow<Value> {
        let Route { onward_from, wrapping } = self.here().route.clone();
        if let Some(wrapping) = &wrapping {
            // A wrapper that gives null gives what `next` did, which is null if it was not called.
            let (outcome, is_null) = (self.call_word(wrapping, wrapper_call::OUTCOME), self.is_special(result, NULL));
            let (mut arms, mut others) = (Vec::new(), Vec::new());
            if self.may_guess() && self.is_unknown(result) {
                result = self.answer_to_game(outcome, result)?;
            } else {
                self.gather(&mut arms, |reader| reader.only_if(is_null, &mut others).map(|()| outcome));
                if self.merge(others).is_ok() {
                    self.gather(&mut arms, |reader| reader.answer_to_game(outcome, result));
                }
                result = self.join(arms)?;
            }
        }
        let stored = self.storable(result)?;
        let lent = if onward_from.is_some() { self.lend_sorts(stored, IMMEDIATE, &mut None)? } else { stored };
        wrapping.inspect(|wrapping| self.settle(wrapping));
        if let Some(outer) = onward_from {
            for (word, value) in [
                (wrapper_call::STATE, self.graph.whole(wrapper_call::RETURNED.into())),
                (wrapper_call::OUTCOME, stored),
            ] {
                let index = self.graph.whole(word as i64);
                self.store_at(CALL_WORD, outer.kept, index, value);
            }
            self.path.slots[outer.clock_slot] = Some(self.add(Op::Clock, &[]));
        }
        Ok(lent)
    }
}

/// A call that is on its way down a chain of wrappers.
struct Chain {
    /// Stands for the call of the hook.
    site: u64,
    original: Value,
    links: Value,
    /// That there are as many links as the profile has wrappers.
    proof: Value,
    /// By the profile, the wrappers that are still to come and then the original.
    functions: Vec<FunctionId>,
    /// The receiver and arguments as the game holds them.
    incoming: Vec<Value>,
}
