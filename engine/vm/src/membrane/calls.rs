//! Calls through views. The receiver and arguments are in `outgoing`, and are converted where they lie.
//!
//! A call between realms leaves a continuation on the stack. It is pushed before the realm changes, so whatever goes
//! wrong from then on comes back through it.

use super::caretaker::revoked;
use super::deeds::{Act, Crossing};
use super::oddity::{is_awkward, quoted};
use super::realm::{Life, WhyGone};
use super::{Role, hooks, original};
use crate::failure::Pending;
use crate::interpreter::Ip;
use crate::word::Word;
use crate::world::Routine;
use crate::{BuiltinId, Continuation, Cx, Failure, Halt, MAX_STACK_WORDS, Raised, Result, UnitId, Value, View};
use sandpit_format::layout::{self, BUILTIN_BIT, Kind};

/// A mod may call the game from no deeper than this, so that the game is never left short of stack.
pub(super) const MAX_CALLER_WORDS: usize = MAX_STACK_WORDS / 2;
const MOST_ARGUMENTS_QUOTED: usize = 5;

/// It acts as a built-in would, so it usually ends by asking for a call.
#[inline]
pub(crate) fn call<'v>(cx: &mut Cx<'v>, view: View<'v>) -> Result<Value<'v>> {
    // A file's functions are not its methods, and as `this` its names could reach a mod that has no `$inside`.
    if cx.outgoing.first().is_some_and(|&this| super::variables::are_variables(Value::of(this))) {
        cx.vm().outgoing[0] = Word::NULL;
    }
    match view.role() {
        Role::Hook => hooks::call_hook(cx, view),
        Role::Next => hooks::call_next(cx, view),
        Role::Event => hooks::call_event(cx, view),
        Role::Guard => hooks::call_guard(cx, view),
        Role::Foreign | Role::Exposed => call_foreign(cx, view),
        Role::ReadOnly | Role::Lent | Role::Inner | Role::Outer | Role::Variables => call_within_realm(cx, view),
    }
}

impl<'v> Cx<'v> {
    /// Calls `callee` with what is in `outgoing`.
    #[inline(always)]
    pub(super) fn proceed(&mut self, callee: Value<'v>) -> Result<Value<'v>> {
        Err(self.divert(Pending::Call { callee: callee.word(), then: None }))
    }

    #[inline(always)]
    pub(super) fn convert_outgoing(
        &mut self,
        mut convert: impl FnMut(&mut Cx<'v>, Value<'v>) -> Result<Value<'v>>,
    ) -> Result<()> {
        for at in 0..self.outgoing.len() {
            let value = Value::of(self.outgoing[at]);
            if value.word().0 >= layout::TEXT {
                self.vm().outgoing[at] = convert(self, value)?.word();
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn await_return(&mut self, then: &'static Continuation, saved: [Value<'v>; 4]) -> Result<()> {
        self.vm().push_continuation(then, saved.map(Value::word))
    }

    /// Starts a call into `realm`. The continuation that has just been pushed must call [`Self::leave_for`].
    #[inline(always)]
    pub(super) fn enter(&mut self, realm: u32) {
        self.vm().descend(realm);
    }

    #[inline(always)]
    pub(super) fn leave_for(&mut self, realm: u32) {
        while self.vm().realms().has_undo()
            && let Some((_, undo)) = self.vm().realms().undo.pop()
        {
            undo(self.vm());
        }
        self.vm().ascend(realm);
    }

    /// The same, for a call that the running realm pays for if there is a `mark`. [`Self::repay`] ends that.
    #[inline(always)]
    pub(super) fn enter_on_loan(&mut self, realm: u32, mark: Value<'v>) {
        let caller = self.realm();
        self.enter(realm);
        if !mark.is_null() {
            self.vm().begin_loan(caller);
        }
    }

    /// Readies a call into an earlier realm, and gives the mark from which to charge its steps to the caller.
    #[inline]
    pub(super) fn prepare_to_borrow(&mut self, realm: u32) -> Result<Value<'v>> {
        if self.frame.words_from(self.stack.start) > MAX_CALLER_WORDS {
            return Err(self.halt(Halt::Stack));
        }
        Ok(Value::of(mark(self.vm().realm_mut(realm).steps_left)))
    }

    /// Charges the running realm for what `lender` has done since `mark`, if there is one. The lender's code was not
    /// cut short for it: the limit takes effect now.
    #[inline(always)]
    pub(super) fn repay(&mut self, lender: u32, mark: Value<'v>) {
        if !mark.is_null() {
            self.vm().end_loan();
            let (limit, lender) = (self.meter.limit, self.vm().realm_mut(lender));
            // What a doomed lender has left says nothing of what it has done.
            let steps = if lender.doom.is_some() { 0 } else { mark.word().0 as i64 - lender.steps_left };
            lender.steps_left += steps;
            self.vm().set_limit(limit - steps);
        }
    }

    /// Ends the running mod for the failure that is unwinding, unless that is a halt of the game's own, and says so.
    #[cold]
    pub(super) fn contain(&mut self, callee: Value<'v>) -> bool {
        let realm = self.realm();
        if self.halted.is_some() && (realm == 0 || self.vm().realms().is_fatal) {
            self.vm().realms().is_fatal = true;
            return false;
        }
        if let (Some(Halt::Steps), Some(doom)) = (&self.halted, self.doom_of(realm)) {
            self.vm().halted = Some(doom.clone());
        }
        self.vm().end_realm(realm, Life::Over, |vm| {
            // Showing what it disrupted with takes steps too, but not without end.
            let limit = vm.meter.limit;
            vm.set_steps_left(1_000_000);
            let mut trace = vm.trace();
            // The place to show is the mod's own, even if the failure began in something that it called.
            let own = trace.iter().position(|frame| vm.realm_of(frame.unit) == Some(realm));
            let own = own.map(|at| trace.swap_remove(at)).or_else(|| Some(routine_of(callee)?.opening()));
            let (halt, mut report) = (vm.halted.clone(), vm.cx().diagnose());
            if let Some((own, inner)) = own.and_then(|frame| vm.place(&frame)).map(|own| (own, report.place.take())) {
                let inner = inner.filter(|inner| **inner != own);
                report =
                    inner.into_iter().fold(report.at(own), |report, inner| report.related("it began here", *inner));
            }
            vm.set_limit(limit);
            WhyGone::Failed(Box::new(report), halt, vm.failed_at())
        });
        true
    }

    /// Gives a value to the realm that a call has come back to, unless that has gone meanwhile.
    #[inline(always)]
    pub(super) fn deliver(&mut self, value: Value<'v>) -> Result<Value<'v>> {
        if self.life(self.realm()) == Life::Over { Err(self.evacuate()) } else { Ok(value) }
    }

    /// What a callee returned, as its caller gets it. If that fails, the failure is put back inside the call.
    #[inline(always)]
    pub(super) fn cross_result(
        &mut self,
        to: u32,
        value: Value<'v>,
        then: &'static Continuation,
        saved: [Value<'v>; 4],
    ) -> Result<Value<'v>> {
        if value.word().0 < layout::TEXT {
            return Ok(value);
        }
        self.vm().realms().handovers.returning_from = routine_of(saved[1]);
        self.cross(self.realm(), to, value).or_else(|raised| self.await_return(then, saved).and(Err(raised)))
    }

    /// Lets the disruption that is unwinding go on as another value, with its call stack whole.
    pub(super) fn rethrow_as(&mut self, value: Value<'v>) -> Raised {
        (self.vm().result, self.vm().halted) = (value.word(), None);
        self.rethrow()
    }

    /// Begins a turn by calling a function of `realm`'s, with arguments that are its own already. If that is a mod, a
    /// failure unloads it and goes no further, and the result is null unless it is a text. This pushes a frame, so it is
    /// for [`crate::Vm::start`] and not for a built-in.
    #[inline(always)]
    pub fn call_in(&mut self, realm: u32, callee: Value<'v>, arguments: &[Value<'v>]) -> Result<Value<'v>> {
        if realm == self.realm() && self.vm().enter_first(callee.word(), Value::words(arguments)).is_some() {
            return Ok(Value::NULL);
        }
        self.visit(realm, callee, arguments)
    }

    fn visit(&mut self, realm: u32, callee: Value<'v>, arguments: &[Value<'v>]) -> Result<Value<'v>> {
        if realm != self.realm() && self.life(realm) != Life::Live {
            return Ok(Value::NULL);
        }
        let raised = self.tail_call(callee, Value::NULL, arguments);
        if realm != self.realm() {
            self.await_return(&VISIT, [self.realm().into(), callee, Value::NULL, Value::NULL])?;
            self.enter(realm);
        }
        Err(raised)
    }

    /// As [`Self::call_in`], for running one of `realm`'s modules.
    pub fn import_in(&mut self, realm: u32, unit: UnitId) -> Result<Value<'v>> {
        if realm != self.realm() && self.life(realm) == Life::Live {
            self.await_return(&VISIT, [self.realm().into(), Value::NULL, Value::NULL, Value::NULL])?;
            self.enter(realm);
            // The visit's frame needs a call to come back from, even if the module has run.
            let module = self.import_unit(unit)?;
            return Err(self.tail_call(self.builtin(IS_NULL), Value::NULL, &[module]));
        }
        if realm == self.realm() { self.import_unit(unit) } else { Ok(Value::NULL) }
    }
}

const IS_NULL: BuiltinId = BuiltinId::named("is_null").expect("it is declared");

/// A count of steps as a value that can be saved. It is below 2⁶², so the collector takes it for a double.
#[inline(always)]
pub(super) fn mark(steps_left: i64) -> Word {
    Word(steps_left.max(0) as u64)
}

fn routine_of(callee: Value) -> Option<&'static Routine> {
    original(callee).word().tagged(layout::FUNCTION).filter(|it| it.kind() == Kind::Closure).map(Routine::of)
}

/// The instruction with which a function has returned, going by what [`super::quick::note_return`] left. If that is
/// none of the function's own, it stands for the function's start.
pub(super) fn return_of(callee: Value, noted: Value) -> Option<(&'static Routine, Ip)> {
    let routine = routine_of(callee)?;
    let code = routine.code.get();
    Some((routine, code.map_or(routine.entry.get(), |code| code.ip(code.pc(Ip(noted.word().0 as usize))))))
}

#[inline(always)]
pub(super) fn saved_number(saved: Value) -> u32 {
    saved.word().0 as u32
}

/// Saves the caller's realm and the callee.
static VISIT: Continuation = Continuation {
    returned: |cx, [caller, ..], value| {
        cx.leave_for(saved_number(caller));
        Ok(value.as_text().into())
    },
    unwound: |cx, [caller, callee, ..], _| {
        let is_contained = cx.contain(callee);
        cx.leave_for(saved_number(caller));
        if is_contained { Ok(Value::NULL) } else { Err(cx.rethrow()) }
    },
    yieldable: false,
};

#[inline]
fn call_foreign<'v>(cx: &mut Cx<'v>, view: View<'v>) -> Result<Value<'v>> {
    let (caller, owner) = (cx.realm(), view.owner());
    if original(view.into()).as_function().is_none() {
        return Err(cx.not_callable(view.into(), None));
    } else if cx.life(owner) != Life::Live {
        cx.note_no_answer(owner, view.target(), "had gone, so a function that it left behind gave null");
        return Ok(Value::NULL);
    } else if cx.is_watching() && cx.precedes(owner, caller) && cx.is_call_undone(owner) {
        return Ok(Value::NULL);
    }
    let changed_map = receiver_changed_by(original(view.into())).and_then(Value::as_map);
    if let Some(map) = changed_map.filter(|map| map.is_full() && caller != 0) {
        cx.note_growing(map);
    }
    let mark = if cx.precedes(owner, caller) { cx.prepare_to_borrow(owner)? } else { Value::NULL };
    cx.convert_outgoing(|cx, value| cx.cross(caller, owner, value))?;
    cx.await_return(&FOREIGN, [caller.into(), view.target(), mark, Value::NULL])?;
    cx.enter_on_loan(owner, mark);
    cx.proceed(view.target())
}

impl<'v> Cx<'v> {
    fn call_as_act(&self, owner: u32, given: Value<'v>) -> Act<'v> {
        Act { crossing: Crossing::Call, doer: self.realm(), against: owner, given, usual: given, at: None }
    }

    /// For a watched call into an earlier realm. Nothing says what its arguments should be, so the likeliest is judged.
    #[cold]
    fn is_call_undone(&mut self, owner: u32) -> bool {
        let arguments = || self.outgoing.iter().skip(1).map(|word| Value::of(*word));
        let likeliest = (arguments().find(|it| it.is_null()))
            .or_else(|| arguments().find(|it| it.as_text().is_some()))
            .or_else(|| arguments().find(|it| is_awkward(*it)))
            .or_else(|| arguments().next());
        let whose = if owner == 0 { "the game" } else { "another mod" };
        let act = self.call_as_act(owner, likeliest.unwrap_or(true.into()));
        let first: Vec<_> = arguments().take(MOST_ARGUMENTS_QUOTED).collect();
        self.is_undone(act, |_| match &first.into_iter().map(quoted).collect::<Vec<_>>()[..] {
            [] => format!("called a function of {whose}"),
            [one] => format!("called a function of {whose} with {one}"),
            [others @ .., last] => format!("called a function of {whose} with {} and {last}", others.join(", ")),
        })
    }

    /// For a call of a later realm's function that gives its holder, the running realm, null for want of an answer.
    #[cold]
    fn note_no_answer(&mut self, doer: u32, callee: Value<'v>, account: &str) {
        if self.own_instruction().is_some() && self.precedes(self.realm(), doer) {
            let (against, at) = (self.realm(), return_of(callee, Value::NULL));
            let act = Act { crossing: Crossing::Answer, doer, against, given: Value::NULL, usual: Value::NULL, at };
            self.note_mishap(act, account);
        }
    }

    /// For a watched call of the running mod's function, as it returns `given` to its holder.
    #[cold]
    fn note_answer(&mut self, holder: u32, given: Value<'v>, at: Option<(&'static Routine, Ip)>) {
        if self.own_instruction().is_some() {
            let act = Act { crossing: Crossing::Answer, doer: self.realm(), against: holder, given, usual: given, at };
            self.is_undone(act, |value| format!("returned {value} from a function that it had handed over"));
        }
    }
}

/// Saves the caller's realm, the callee, a mark if the callee's realm is the earlier one, and where the callee returned.
pub(super) static FOREIGN: Continuation = Continuation {
    returned: |cx, saved @ [caller, callee, mark, noted], value| {
        let (caller, owner) = (saved_number(caller), cx.realm());
        if cx.is_watching() && mark.is_null() {
            cx.note_answer(caller, value, return_of(callee, noted));
        }
        let value = cx.cross_result(caller, value, &FOREIGN, saved)?;
        cx.leave_for(caller);
        cx.repay(owner, mark);
        cx.deliver(value)
    },
    unwound: |cx, [caller, callee, mark, _], failure| {
        let (caller, owner) = (saved_number(caller), cx.realm());
        // A realm is not to blame for how a later one calls it, so its disruption is the caller's to handle.
        let passed_on =
            if let (Failure::Disrupt(value), false) = (failure, mark.is_null()) { Some(value) } else { None };
        // Nor for the steps or the stack that such a call takes, which are the caller's.
        let is_callers_halt = passed_on.is_none() && !mark.is_null() && owner != 0 && cx.doom_of(owner).is_none();
        let is_callers_halt = is_callers_halt && cx.life(owner) == Life::Live;
        let is_contained = passed_on.is_none() && !is_callers_halt && cx.contain(callee);
        cx.leave_for(caller);
        cx.repay(owner, mark);
        if is_contained {
            cx.note_no_answer(owner, callee, "failed in a function that it had handed over, which gave null");
        }
        match passed_on {
            Some(value) => {
                let act = cx.call_as_act(owner, Value::NULL);
                cx.note_mishap(act, "made a call that failed half way");
                cx.cross(owner, caller, value).and_then(|it| cx.deliver(it)).and_then(|it| Err(cx.rethrow_as(it)))
            }
            None if is_contained => cx.deliver(Value::NULL),
            None => Err(cx.rethrow()),
        }
    },
    yieldable: false,
};

fn call_within_realm<'v>(cx: &mut Cx<'v>, view: View<'v>) -> Result<Value<'v>> {
    if view.is_revoked() {
        return Err(revoked(cx));
    } else if view.role() == Role::ReadOnly
        && let Some(receiver) = receiver_changed_by(original(view.into()))
    {
        return Err(super::access::read_only(cx, receiver));
    }
    cx.convert_outgoing(|cx, value| view.inward(cx, value))?;
    cx.await_return(&WITHIN_REALM, [view.into(), Value::NULL, Value::NULL, Value::NULL])?;
    cx.proceed(view.target())
}

/// Saves the view.
pub(crate) static WITHIN_REALM: Continuation = Continuation {
    returned: |cx, [view, ..], value| View(view).outward(cx, value),
    unwound: |cx, [view, ..], failure| match failure {
        Failure::Disrupt(value) => View(view).outward(cx, value).and_then(|value| Err(cx.rethrow_as(value))),
        Failure::Halt(_) => Err(cx.rethrow()),
    },
    yieldable: false,
};

/// The map or blob that this is a method of, unless the method is known only to read.
fn receiver_changed_by(callee: Value) -> Option<Value> {
    const READERS: [&str; 7] = ["get", "has", "keys", "values", "slice", "text", "bytes"];
    let method = callee.word().tagged(layout::FUNCTION).filter(|function| function.kind() == Kind::Builtin)?;
    let receiver = Some(Value::of(method.get(1))).filter(|it| it.as_map().is_some() || it.as_blob().is_some())?;
    let name = BuiltinId(method.aux() & !BUILTIN_BIT).declaration()?.member();
    (!READERS.contains(&name) && !name.starts_with("read_")).then_some(receiver)
}
