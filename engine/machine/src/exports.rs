//! Calls into a module of the game or of a mod from outside, which is how tests are run.

use crate::calls::Stage;
use crate::mods::fields;
use crate::turns::perform;
use crate::{Machine, State};
use sandpit_cart::{InstanceId, PackageId};
use sandpit_report::Diagnostic;
use sandpit_vm::{Coroutine, Cx, FromValue, IntoValue, Result, Root, UnitId, Value};

/// A function that runs as a coroutine, so that frames can pass in the middle of it.
pub struct Errand {
    realm: u32,
    coroutine: Root,
}

/// How far an errand has come. Of what it yields or returns, only a text is passed on.
pub enum Stop {
    Yielded(Option<String>),
    Returned(Option<String>),
}

impl Machine {
    /// The names of the functions in the record that a module returns.
    pub fn exports(&mut self, package: &str, path: &str) -> std::result::Result<Vec<String>, Diagnostic> {
        let (_, unit) = self.import(package, path)?;
        Ok(self.now.vm.enter(|cx| {
            let members = cx.import_unit(unit).into_iter().flat_map(fields);
            members.filter_map(|(name, member)| member.as_function().map(|_| name)).collect()
        }))
    }

    /// Readies one of those to be run.
    pub fn errand(&mut self, package: &str, path: &str, name: &str) -> std::result::Result<Errand, Diagnostic> {
        let (realm, unit) = self.import(package, path)?;
        let coroutine = self.now.vm.enter(|cx| {
            let function = cx.import_unit(unit).ok()?.as_record()?.get(name).as_function()?;
            let coroutine = Coroutine::new(cx, function).and_then(|coroutine| coroutine.into_value(cx)).ok()?;
            Some(cx.root(coroutine))
        });
        let coroutine = coroutine.ok_or_else(|| Diagnostic::error(format!("{path} has no function {name}")))?;
        Ok(Errand { realm, coroutine })
    }

    /// Runs an errand as a turn, until it stops. `answer` is the result of its last yield.
    pub fn resume(&mut self, errand: &Errand, answer: Option<String>) -> std::result::Result<Stop, Diagnostic> {
        self.attempt(|cx| {
            let resume = Stage::part(cx, "resume");
            let arguments = [cx.rooted(errand.coroutine), answer.into_value(cx)?];
            cx.call_in(errand.realm, resume, &arguments)
        })?;
        Ok(self.now.vm.enter(|cx| {
            let text = cx.result().as_text().map(|text| text.as_str().to_owned());
            match Coroutine::from_value(cx, cx.rooted(errand.coroutine)) {
                Ok(Some(coroutine)) if !coroutine.is_done() => Stop::Yielded(text),
                _ => Stop::Returned(text),
            }
        }))
    }

    /// Runs the `main.ce` of a game that was built with its tests, and so has no entry of its own.
    pub fn start_main(&mut self) -> std::result::Result<(), Diagnostic> {
        let is_main = |unit: &sandpit_cart::Unit| is_own(unit) && unit.path.eq_ignore_ascii_case("main.ce");
        let position = self.programs.game.plan().units.iter().position(is_main);
        let position = position.ok_or_else(|| Diagnostic::error("there is no main.ce to start"))?;
        let main = self.programs.game.unit(sandpit_cart::UnitId(position as u32));
        self.attempt(|cx| cx.top_level(main).and_then(|program| perform(cx, "start", &[program])))
    }

    /// Runs a module in its package's realm, unless it has run.
    fn import(&mut self, package: &str, path: &str) -> std::result::Result<(u32, UnitId), Diagnostic> {
        let (realm, loaded) = self
            .now
            .roster
            .members
            .get(package)
            .map_or((0, &self.programs.game), |member| (member.realm, &member.loaded));
        let is_wanted = |unit: &sandpit_cart::Unit| is_own(unit) && unit.path == path;
        let position = loaded.plan().units.iter().position(is_wanted);
        let position = position.ok_or_else(|| Diagnostic::error(format!("{package} has no module {path}")))?;
        let unit = loaded.unit(sandpit_cart::UnitId(position as u32));
        self.attempt(|cx| cx.import_in(realm, unit)).map(|()| (realm, unit))
    }

    /// Runs a turn, and fails if anything has failed by its end.
    fn attempt(
        &mut self,
        begin: impl for<'v> FnOnce(&mut Cx<'v>) -> Result<Value<'v>>,
    ) -> std::result::Result<(), Diagnostic> {
        let is_running = self.now.is_running();
        self.now.vm.refill_realms();
        self.turn(begin);
        match (self.now.course.faults.last(), &self.now.course.state) {
            (Some((_, report)), _) => Err(report.clone()),
            (None, State::Ended) if !is_running => Err(Diagnostic::error("the program has stopped")),
            (None, _) => Ok(()),
        }
    }
}

fn is_own(unit: &sandpit_cart::Unit) -> bool {
    (unit.package, unit.instance) == (PackageId::ROOT, InstanceId::ROOT)
}
