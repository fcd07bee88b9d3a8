//! What a session starts from.

use crate::{
    Assignment, Builder, Company, Failure, Listener, Overseer, RunOptions, Transcript, Wanted, desktop, interrupt,
    settings,
};
use sandpit_machine::{Beginning, Extension, Lineup, Machine, Replay, Start};
use sandpit_report::{Diagnostic, Severity};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Launch {
    pub home: PathBuf,
    pub builder: Box<dyn Builder>,
    pub options: RunOptions,
    pub assignments: Vec<Assignment>,
    /// The powers that this binary links beyond the engine's own.
    pub extensions: Vec<Arc<dyn Extension>>,
    /// A trial, such as a test, keeps its saves in memory, and leaves notices and crashes for the caller to tell.
    pub is_trial: bool,
    /// Drops whatever the program prints, and cuts it off from the outside as a replay is.
    pub is_unseen: bool,
    /// The process is another program's, which answers its signals.
    pub is_guest: bool,
    /// It is kept only where there may be a window.
    pub transcript: Transcript,
    /// Hears all that the program says, in place of the terminal.
    pub listener: Option<Listener>,
    pub overseer: Option<Box<dyn Overseer>>,
    pub company: Company,
}

impl Launch {
    pub fn new(builder: impl Builder + 'static, options: RunOptions) -> Self {
        let home = crate::home();
        let builder = Box::new(builder);
        Self {
            home,
            builder,
            options,
            assignments: Vec::new(),
            extensions: Vec::new(),
            is_trial: false,
            is_unseen: false,
            is_guest: false,
            transcript: Transcript::default(),
            listener: None,
            overseer: None,
            company: Company::Alone,
        }
    }

    /// A replay gets the mods that it was recorded with if they can be had, and says what else has changed.
    pub(crate) fn first_build(&mut self, replay: Option<&Replay>) -> Result<(Lineup, Wanted), Failure> {
        let mut built = self.builder.build(&Wanted::Chosen)?;
        let mut wanted = Wanted::Chosen;
        if let Some(replay) = replay {
            let recorded: Vec<_> = replay.mods.iter().map(|stamp| stamp.name.clone()).collect();
            let has_them = |lineup: &Lineup| lineup.mods.mods.iter().map(|loaded| &loaded.name).eq(&recorded);
            let is_of_this_game = replay.game.name == built.lineup.plan().root().identity.name;
            if is_of_this_game && !has_them(&built.lineup) {
                let then = Wanted::Recorded(recorded.clone());
                if let Some(other) = self.builder.build(&then).ok().filter(|other| has_them(&other.lineup)) {
                    let message =
                        "the mods have changed since this replay was recorded, so it plays with those that it had";
                    let changes = replay.differences(&built.lineup).into_iter();
                    built = other;
                    wanted = then;
                    built.warnings.push(changes.fold(Diagnostic::warning(message), Diagnostic::note));
                }
            }
            let differences = replay.differences(&built.lineup);
            if !differences.is_empty() {
                let message = match is_of_this_game {
                    true => "packages have changed since this replay was recorded, so it may play differently",
                    false => "this is another game's replay",
                };
                built.warnings.push(differences.into_iter().fold(Diagnostic::warning(message), Diagnostic::note));
            }
            if self.options.seed.is_some_and(|seed| seed != replay.start.seed) {
                let message = format!("the replay plays with its own seed, {}, in place of --seed", replay.start.seed);
                built.warnings.push(Diagnostic::new(Severity::Note, message));
            }
        }
        sandpit_report::eprint(&built.warnings);
        Ok((built.lineup, wanted))
    }

    /// Makes a machine, and runs its first turns.
    pub(crate) fn boot(&mut self, lineup: Lineup, beginning: Beginning) -> Result<Machine, Failure> {
        let RunOptions { record, stats, .. } = &self.options;
        let has_things_to_finish = ["$frame", "$save", "$exec", "$fs"].iter().any(|claim| lineup.plan().claims(claim));
        if !self.is_trial && !self.is_guest && (has_things_to_finish || record.is_some() || stats.is_some()) {
            interrupt::listen();
        }
        if let Company::Guest(outset) = &self.company {
            return self.follow(lineup, outset).inspect(|machine| interrupt::aim_at(machine.interrupter()));
        }
        let state = if let Beginning::State(_, state) = beginning { Some(state) } else { None };
        let mut setup = desktop::setup(self)?;
        self.lead(&lineup, &beginning, &mut setup)?;
        let mut machine = Machine::new(lineup, beginning, setup)?;
        let taken_back = state.map(|state| machine.saves_taken_back_by(state)).unwrap_or_default();
        if !taken_back.is_empty() {
            sandpit_report::eprint([&Diagnostic::warning(crate::states::taking_back(&taken_back))]);
        }
        interrupt::aim_at(machine.interrupter());
        machine.set_language(self.language().as_str());
        self.overseer.iter_mut().for_each(|overseer| overseer.meet(&mut machine));
        machine.start();
        Ok(machine)
    }

    /// Where settings are kept, unless this run keeps none.
    pub(crate) fn keeping_home(&self) -> Option<&Path> {
        (!self.options.fresh && !matches!(self.company, Company::Guest(_))).then_some(&self.home)
    }

    pub(crate) fn fresh_start(&self, lineup: &Lineup) -> Result<Start, Failure> {
        let random = || getrandom::u64().map_err(|cause| Diagnostic::error(format!("cannot choose a seed: {cause}")));
        Ok(Start {
            seed: self.options.seed.map_or_else(random, Ok)?,
            args: self.options.args.clone(),
            settings: settings::chosen(self.keeping_home(), lineup, &self.assignments)?,
        })
    }
}
