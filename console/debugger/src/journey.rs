//! Goes backwards, by playing the past again.
//!
//! A journey is made of legs. Each plays a stretch from its start and notes the last line there that is wanted. If
//! there is none, the next leg plays the stretch before. The last leg plays as far as that line, and stops.

use crate::Debugger;
use crate::control::{Activity, Motion, PATIENCE, Present, Reason, Stop};
use crate::expression::Scope;
use crate::inspection::not_stopped;
use crate::prompt::WATCH;
use sandpit_machine::{Fault, Machine, Reviewed, State};
use sandpit_report::Diagnostic;
use sandpit_syntax::Kind;
use sandpit_vm::Cx;
use sandpit_vm::debugging::{Census, Holder, Member, Origin, Route, Sought, When};

const NO_MORE_PAST: &str = "the past goes back no further than this";

pub(crate) enum Quest {
    /// The line at which the leg ends.
    Reach(Stop),
    LastLine {
        at_any_depth: bool,
        stop: Stop,
    },
    Breakpoint,
    Failure(Fault),
    Write(Box<Write>),
}

pub(crate) struct Write {
    expression: String,
    call: usize,
    sought: Sought,
    /// The way to its holder at the end of this leg. In the first, the expression names that.
    route: Option<Route>,
    census: Option<Census>,
    /// Whether a later breakpoint ends the search.
    heeds_breakpoints: bool,
}

pub(crate) struct Journey {
    quest: Quest,
    /// The leg plays from the start of this moment.
    from: u64,
    until: When,
    has_begun: bool,
    /// The last breakpoint that the leg has passed.
    passed: Option<(When, Stop)>,
    /// Where the journey began, and how that was shown.
    origin: (When, Stop),
}

/// What an expression names, as something that can be written.
enum Target {
    Variable(String),
    /// The source of its holder, and of its key.
    Member(String, String),
}

impl Target {
    fn of(source: &str) -> Result<Target, Diagnostic> {
        let tree = sandpit_syntax::parse("", source);
        let expression = match tree[tree.root] {
            [only]
                if tree.errors.is_empty()
                    && let Kind::Expression(expression) = tree[only].kind =>
            {
                Some(expression)
            }
            _ => None,
        };
        let text = |node: sandpit_syntax::NodeId| tree.source(tree[node].span).to_owned();
        match expression.map(|node| tree[tree.bare(node)].kind) {
            Some(Kind::Name(name)) => Ok(Target::Variable(tree[name].into())),
            Some(Kind::Member { object, name }) => Ok(Target::Member(text(object), format!("\"{}\"", &tree[name]))),
            Some(Kind::Index { object, key }) => Ok(Target::Member(text(object), text(key))),
            Some(Kind::Call { callee, arguments })
                if let (Kind::Member { object, name }, &[key]) = (tree[callee].kind, &tree[arguments])
                    && &tree[name] == "get" =>
            {
                Ok(Target::Member(text(object), text(key)))
            }
            _ => Err(Diagnostic::error("only a variable, a field or an element is written by a line")),
        }
    }
}

impl Debugger {
    /// Finds what an expression names in a call, and does some work on that.
    fn with_target<T>(
        &mut self,
        machine: &mut Machine,
        call: usize,
        source: &str,
        work: impl for<'v> FnOnce(&mut Cx<'v>, Sought, Holder<'v>) -> T,
    ) -> Result<T, Diagnostic> {
        let scope = machine.vm().paused_calls().get(call).map(Scope::of_call);
        let scope = match scope {
            Some(scope) => self.prompt.widen(machine, scope, source),
            None => self.prompt.scope_for(machine, None, source)?,
        };
        let vm = machine.vm();
        let expressions = &mut self.prompt.expressions;
        match Target::of(source)? {
            Target::Variable(name) => {
                let world = vm.world().clone();
                let variable =
                    scope.find(&world, &name).ok_or_else(|| Diagnostic::error(format!("there is no `{name}` here")))?;
                vm.enter(|cx| {
                    let found = cx.seek_variable(scope.unit, scope.call.as_ref(), variable);
                    let fixed = || Diagnostic::error(format!("`{name}` has not changed since this function was made"));
                    found.map(|(sought, holder)| work(cx, sought, holder)).ok_or_else(fixed)
                })
            }
            Target::Member(whole, key) => {
                let (holder, _) = expressions.evaluate(vm, &scope, &whole, WATCH)?;
                let (key, _) = expressions.evaluate(vm, &scope, &key, WATCH)?;
                vm.enter(|cx| {
                    let holder = Holder::of_members(cx.kept(holder));
                    let holder =
                        holder.ok_or_else(|| Diagnostic::error(format!("`{whole}` is no record, array or map")))?;
                    let member = Member::of(cx.kept(key))
                        .ok_or_else(|| Diagnostic::error("its key must be a text or a number"))?;
                    Ok(work(cx, Sought::Member(member), holder))
                })
            }
        }
    }

    /// Has the next write of what is guarded halt the actor that is stopped. Where nothing names it, it stays as it was.
    pub(crate) fn set_guard(&mut self, machine: &mut Machine) {
        let Some(source) = self.guarded.clone() else {
            machine.vm().close_ledger();
            return machine.world().seek_writes(None);
        };
        if self.guarded_part.is_none() || !machine.vm().is_guarding(&source) {
            let calls = 0..machine.vm().paused_calls().len().max(1);
            let mut guard = |call| {
                let guard = self.with_target(machine, call, &source, |cx, sought, holder| {
                    cx.guard(&source, holder);
                    sought
                });
                guard.ok()
            };
            let sought = calls.into_iter().find_map(&mut guard);
            self.guarded_part = sought.or(self.guarded_part.take());
        }
        machine.world().seek_writes(self.guarded_part.clone());
    }

    /// Where the program is stopped, if the past can be visited from there.
    fn check_way_back(&self, machine: &mut Machine) -> Result<Stop, Diagnostic> {
        let stop = self.stop().ok_or_else(not_stopped)?;
        if machine.is_in_a_moment() && !machine.vm().tracer().is_counted {
            let moment = if stop.is_in_a_child { "turn" } else { "frame" };
            return Err(Diagnostic::error(format!(
                "this {moment} began before the debugger did; go on to the next first"
            )));
        }
        Ok(Stop { remark: None, ..stop.clone() })
    }

    /// Goes backwards from a stop.
    pub fn go_back(&mut self, machine: &mut Machine, motion: Motion) -> Result<(), Diagnostic> {
        let origin = self.check_way_back(machine)?;
        if let (Motion::Run, Some(guarded)) = (motion, self.guarded.clone()) {
            return self.seek_write(machine, 0, &guarded, true);
        }
        let vm = machine.vm();
        let stop = Stop::new(Reason::Step);
        let depth = vm.paused_calls().first().map(|call| call.depth);
        let tracer = vm.tracer();
        let known = depth.and_then(|depth| match motion {
            Motion::Run => None,
            Motion::Over => tracer.previous,
            Motion::Into => Some(When { line: tracer.now.line - 1, ..tracer.now }).filter(|when| when.line > 0),
            Motion::Out => tracer.line_of_call(depth - 1).or(tracer.previous),
        });
        match (known.filter(|when| machine.start_of_stretch(when.moment).is_some()), motion) {
            (Some(when), _) => {
                let origin = (self.leave_present(machine), origin);
                self.reach(machine, when, stop, origin);
            }
            (None, Motion::Run) => self.set_out(machine, Quest::Breakpoint, origin),
            (None, _) => self.set_out(machine, Quest::LastLine { at_any_depth: motion == Motion::Into, stop }, origin),
        }
        Ok(())
    }

    /// Goes back to the line that last wrote a variable, a field or an element, as it is named in a call.
    pub fn go_to_last_write(&mut self, machine: &mut Machine, call: usize, source: &str) -> Result<(), Diagnostic> {
        self.seek_write(machine, call, source.trim(), false)
    }

    fn seek_write(
        &mut self,
        machine: &mut Machine,
        call: usize,
        source: &str,
        heeds_breakpoints: bool,
    ) -> Result<(), Diagnostic> {
        let origin = self.check_way_back(machine)?;
        let sought = self.with_target(machine, call, source, |_, sought, _| sought)?;
        let write = Write { expression: source.into(), call, sought, route: None, census: None, heeds_breakpoints };
        self.set_out(machine, Quest::Write(Box::new(write)), origin);
        Ok(())
    }

    /// Notes the present, unless it has been left already. Gives the point that the program is at.
    fn leave_present(&mut self, machine: &mut Machine) -> When {
        let between = When { moment: machine.moment(), line: 0 };
        let at = if machine.is_in_a_moment() { machine.vm().tracer().now } else { between };
        machine.vm().forget_kept();
        machine.vm().close_ledger();
        self.present.get_or_insert_with(|| Present { at, tracer: machine.vm().tracer().clone() });
        self.serial += 1;
        at
    }

    /// The machine must be detained. `origin` is the stop to come back to, if nothing is found.
    pub(crate) fn set_out(&mut self, machine: &mut Machine, quest: Quest, origin: Stop) {
        let here = self.leave_present(machine);
        // A step that comes here has no line before it in its own moment.
        let until = if matches!(quest, Quest::LastLine { .. }) { When { line: 0, ..here } } else { here };
        // The first leg is short, since what is wanted is often near.
        let from = if until.line > 0 { Some(until.moment) } else { until.moment.checked_sub(1) };
        let journey = Journey { quest, from: 0, until, has_begun: false, passed: None, origin: (here, origin) };
        self.begin_leg(machine, Box::new(journey), from);
    }

    fn reach(&mut self, machine: &mut Machine, until: When, stop: Stop, origin: (When, Stop)) {
        if self.present.as_ref().is_none_or(|present| until >= present.at) {
            self.come_home(machine);
            machine.world().seek_writes(None);
            return self.stop_with(machine, stop);
        }
        let journey = Journey { quest: Quest::Reach(stop), from: 0, until, has_begun: false, passed: None, origin };
        self.begin_leg(machine, Box::new(journey), Some(until.moment));
    }

    fn begin_leg(&mut self, machine: &mut Machine, mut journey: Box<Journey>, from: Option<u64>) {
        let Some(from) = from.filter(|&from| machine.visit(from)) else { return self.meet_edge(machine, *journey) };
        machine.world().seek_writes(if let Quest::Write(write) = &journey.quest {
            Some(write.sought.clone())
        } else {
            None
        });
        machine.world().want_pause(false);
        machine.vm().trace_afresh();
        machine.vm().tracer().ignores_breakpoints = true;
        journey.from = from;
        journey.has_begun = false;
        self.activity = Activity::Travelling(journey);
    }

    /// Plays a little of the leg.
    pub(crate) fn travel(&mut self, machine: &mut Machine, mut journey: Box<Journey>) {
        if !machine.is_in_a_moment() {
            let now = When { moment: machine.moment(), line: 0 };
            if now >= journey.until {
                return self.end_leg(machine, journey, now);
            } else if now.moment == journey.from && !std::mem::replace(&mut journey.has_begun, true) {
                Self::begin_looking(machine, &mut journey);
            }
        }
        self.set_alarm(machine, Some(journey.until).filter(|until| until.line > 0));
        match machine.review(PATIENCE) {
            Reviewed::SoFar => {}
            Reviewed::ToTheEnd => return self.lose_way(machine),
            Reviewed::Halted => {
                self.meddle_again(machine);
                let now = machine.vm().tracer().now;
                let stopped = machine.vm().tracer().stopped;
                if now >= journey.until {
                    return self.end_leg(machine, journey, now);
                }
                let stop = stopped.and_then(|stopped| self.judge(machine.vm(), stopped));
                journey.passed = stop.map(|stop| (now, stop)).or(journey.passed.take());
            }
        }
        self.activity = Activity::Travelling(journey);
    }

    fn begin_looking(machine: &mut Machine, journey: &mut Journey) {
        let heeds_breakpoints = match &mut journey.quest {
            Quest::Write(write) => {
                write.census = Some(machine.vm().open_ledger(&write.sought, journey.from));
                write.heeds_breakpoints
            }
            quest => matches!(quest, Quest::Breakpoint),
        };
        machine.vm().tracer().ignores_breakpoints = !heeds_breakpoints;
    }

    fn end_leg(&mut self, machine: &mut Machine, mut journey: Box<Journey>, now: When) {
        if now != journey.until {
            return self.lose_way(machine);
        }
        let found = match &mut journey.quest {
            Quest::Reach(stop) => {
                let tracer = machine.vm().tracer();
                tracer.ignores_breakpoints = false;
                tracer.alarm = None;
                return self.stop_here(machine, stop.clone());
            }
            Quest::LastLine { at_any_depth, stop } => {
                let tracer = machine.vm().tracer();
                let last = if *at_any_depth { tracer.last_line } else { tracer.last_outermost };
                last.map(|when| (when, stop.clone()))
            }
            Quest::Breakpoint => journey.passed.take(),
            Quest::Failure(fault) => {
                let fault = fault.clone();
                return self.end_search_for_failure(machine, &fault, journey.origin);
            }
            Quest::Write(write) => match self.origin_of(machine, write) {
                Some(Origin::Written(when)) => {
                    let stop = Stop::new(Reason::Write).saying(format!("this line last wrote `{}`", write.expression));
                    journey.passed.take().filter(|(passed, _)| *passed > when).or(Some((when, stop)))
                }
                Some(Origin::Earlier(route)) => {
                    write.route = Some(route);
                    journey.passed.take()
                }
                Some(Origin::Unknown) | None => {
                    let remark = format!("no line here wrote `{}`: it came in a message or a copy", write.expression);
                    return self.go_back_to_origin(machine, journey.origin, remark);
                }
            },
        };
        match found {
            Some((when, stop)) => self.reach(machine, when, stop, journey.origin),
            None => {
                journey.until = When { moment: journey.from, line: 0 };
                let from = journey.from.checked_sub(1).and_then(|before| machine.start_of_stretch(before));
                self.begin_leg(machine, journey, from);
            }
        }
    }

    fn origin_of(&mut self, machine: &mut Machine, write: &Write) -> Option<Origin> {
        let census = write.census.as_ref()?;
        match &write.route {
            Some(route) => machine.vm().enter(|cx| cx.follow(route).map(|holder| cx.origin_of(holder, census))),
            None => self.with_target(machine, write.call, &write.expression, |cx, _, it| cx.origin_of(it, census)).ok(),
        }
    }

    /// The moment may have had disruptions that were handled too.
    fn end_search_for_failure(&mut self, machine: &mut Machine, fault: &Fault, origin: (When, Stop)) {
        let failures = std::mem::take(&mut machine.vm().tracer().failures);
        let is_its_place = |frame| machine.vm().place(frame).is_some_and(|place| Some(&place) == fault.place.as_ref());
        let failure = failures.iter().map(|(_, frame)| frame).rposition(is_its_place).or(failures.len().checked_sub(1));
        let stop = Stop::new(Reason::Failure).saying(&fault.message);
        match failure.map(|at| failures[at].0) {
            Some(when) => {
                self.failure = Some((machine.child(), when, stop.clone()));
                self.reach(machine, when, stop, origin);
            }
            None => self.go_back_to_origin(machine, origin, fault.message.clone()),
        }
    }

    /// For a journey that has run out of past.
    fn meet_edge(&mut self, machine: &mut Machine, journey: Journey) {
        match journey.quest {
            Quest::Breakpoint if machine.start_of_stretch(journey.until.moment).is_some() => {
                let first = When { moment: journey.until.moment, line: 1 };
                self.reach(machine, first, Stop::new(Reason::Edge).saying(NO_MORE_PAST), journey.origin);
            }
            Quest::Reach(_) => self.lose_way(machine),
            Quest::Failure(fault) => self.go_back_to_origin(machine, journey.origin, fault.message),
            Quest::Write(write) => {
                let remark = format!("no line has written `{}` as far as the past goes back", write.expression);
                self.go_back_to_origin(machine, journey.origin, remark);
            }
            _ => self.go_back_to_origin(machine, journey.origin, NO_MORE_PAST.into()),
        }
    }

    fn go_back_to_origin(&mut self, machine: &mut Machine, (when, stop): (When, Stop), remark: String) {
        self.reach(machine, when, stop.clone().saying(remark), (when, stop));
    }

    pub(crate) fn cancel(&mut self, machine: &mut Machine, journey: Box<Journey>) {
        match journey.quest {
            Quest::Reach(_) => self.activity = Activity::Travelling(journey),
            _ => self.go_back_to_origin(machine, journey.origin, "the search was given up".into()),
        }
    }

    /// Something off the tape has changed the game, such as a watch that calls `$random`.
    fn lose_way(&mut self, machine: &mut Machine) {
        self.come_home(machine);
        machine.world().seek_writes(None);
        let reason = if matches!(machine.state(), State::Crashed(_)) { Reason::Failure } else { Reason::Edge };
        self.stop_with(machine, Stop::new(reason).saying("the past does not play as it did, so this is the present"));
    }
}
