//! A package's tests, built once. Each gets a console of its own, so that none depends on what another left behind.

use super::Test;
use super::screens::Screens;
use crate::Backstage;
use sandpit_cart::{ModSet, Role};
use sandpit_devices::input::InputLatch;
use sandpit_powers::{failure, lineup};
use sandpit_report::Diagnostic;
use sandpit_session::{Failure, Launch, Lineup, ModState, RunOptions, Session, State, Stop};
use sandpit_shop::{About, Installed, ModChoice, Realization, Target};
use std::time::Duration;

const PREFIX: &str = "test_";
/// How long a test's timers, requests and actors get to finish, once its function has returned.
const GRACE: Duration = Duration::from_secs(5);
/// An hour of play, so that a test which waits in a loop for what never comes does end.
const MOST_FRAMES: u64 = 60 * 60 * 60;

type Verdict<T> = Result<T, Box<Diagnostic>>;

pub struct Suite {
    pub package: String,
    pub files: Vec<String>,
    backstage: Backstage,
    lineup: Lineup,
    options: RunOptions,
    screens: Screens,
    /// How many frames a game goes on for after a test.
    frames_after: u64,
}

/// One test's console, and the player that the test stands in for.
struct Play {
    session: Session,
    latch: InputLatch,
    has_started: bool,
    frames: u64,
}

impl Suite {
    pub fn build(test: &Test, backstage: &Backstage) -> Result<Self, Failure> {
        let shop = &backstage.shop;
        let about = shop.packages().about(&test.path).map_err(failure)?;
        if about.game.is_none() && test.game.is_some() {
            return Err(Failure::usage(Diagnostic::error(format!(
                "--game is for a mod, and {} is not one",
                about.name
            ))));
        }
        let (built, files) = shop.builds().build_tests(&test.path, test.role).map_err(failure)?;
        sandpit_report::eprint(&built.warnings);
        let lineup = match &about.game {
            None => lineup(&built, ModSet::default())?,
            Some(game) => beside_its_game(backstage, test, &about, game, built)?,
        };
        let options =
            RunOptions { headless: true, fresh: true, seed: Some(test.seed), form: test.form, ..RunOptions::default() };
        let screens = Screens { package: test.path.clone(), updates: test.update };
        Ok(Self {
            package: about.name,
            files,
            backstage: backstage.clone(),
            lineup,
            options,
            screens,
            frames_after: test.frames,
        })
    }

    /// The tests in a file, in the order in which it gives them.
    pub fn names(&self, file: &str) -> Verdict<Vec<String>> {
        let mut names = self.boot()?.exports(&self.package, file)?;
        names.retain(|name| name.starts_with(PREFIX));
        Ok(names)
    }

    pub fn run(&self, file: &str, name: &str) -> Verdict<()> {
        let session = self.boot()?;
        let has_started = session.plan().entry.is_some();
        let mut play = Play { session, latch: InputLatch::default(), has_started, frames: 0 };
        let errand = play.session.errand(&self.package, file, name)?;
        let mut answer = None;
        let complaint = loop {
            match play.session.resume(&errand, answer)? {
                Stop::Returned(complaint) => break complaint,
                Stop::Yielded(request) => answer = self.serve(&mut play, &request.unwrap_or_default())?.err(),
            }
        };
        if let Some(complaint) = complaint {
            return Err(Diagnostic::error(format!("{name} failed: {complaint}")).in_file(file).into());
        }
        play.session.wait_at_most(GRACE);
        play.step(self.frames_after);
        self.soundness(&mut play.session)
    }

    /// Does what the `test` module has yielded. The inner error is a complaint that the test gets to handle.
    fn serve(&self, play: &mut Play, request: &str) -> Verdict<Result<(), String>> {
        Ok(match request.split_once(' ').unwrap_or_default() {
            ("start", _) if play.has_started => Ok(()),
            ("start", _) => {
                play.has_started = true;
                play.session.start_main()?;
                play.session.wait_at_most(GRACE);
                Ok(())
            }
            ("input", line) => {
                sandpit_session::perform(line, play.session.actions(), &mut play.latch).map_err(|error| {
                    let advice = error.help.map(String::from).into_iter().chain(error.notes).next();
                    [error.message.into()].into_iter().chain(advice).collect::<Vec<_>>().join("; ")
                })
            }
            ("screen", name) => self.screens.compare(name, &play.session),
            ("step", _) if !play.session.has_frames() => {
                Err("there are no frames to step: call test.start() first".into())
            }
            ("step", frames) => {
                match frames.parse::<u64>().ok().filter(|&frames| frames <= MOST_FRAMES - play.frames) {
                    Some(frames) => {
                        play.step(frames);
                        self.soundness(&mut play.session).map(Ok)?
                    }
                    None => Err(format!("a test plays at most {MOST_FRAMES} frames")),
                }
            }
            _ => return Err(Diagnostic::error("cannot yield outside a coroutine").into()),
        })
    }

    fn boot(&self) -> Verdict<Session> {
        let launch = Launch { is_trial: true, ..self.backstage.launch(self.lineup.clone(), self.options.clone()) };
        let mut session = Session::start(launch).map_err(|mut failure| failure.diagnostics.swap_remove(0))?;
        self.soundness(&mut session)?;
        Ok(session)
    }

    /// What has stopped the game, or unloaded the mod that is being tested.
    fn soundness(&self, session: &mut Session) -> Verdict<()> {
        if let State::Crashed(crash) = session.state() {
            return Err(crash.report.clone().into());
        }
        match session.mods().into_iter().find(|status| status.name == self.package).map(|status| status.state) {
            Some(ModState::Failed(report)) => Err(report),
            _ => Ok(()),
        }
    }
}

impl Play {
    fn step(&mut self, frames: u64) {
        for _ in 0..frames {
            if !self.session.has_frames() || !matches!(self.session.state(), State::Running) {
                return;
            }
            self.session.frame_unhurried(&self.latch.take());
            self.frames += 1;
        }
    }
}

/// Lines a mod up with its game and the mods that it requires, and no others.
fn beside_its_game(
    backstage: &Backstage,
    test: &Test,
    about: &About,
    name: &str,
    built: Realization,
) -> Result<Lineup, Failure> {
    let shop = &backstage.shop;
    let installed = shop.packages().list().map_err(failure)?;
    let game = match &test.game {
        Some(path) => {
            shop.builds().build(path, test.role.filter(|role| *role == Role::Developer).unwrap_or(Role::Cart), false)
        }
        None if let Some(target) = shop.exported_as(name) => {
            shop.builds().prepare(&target, &ModChoice::default()).map(|lineup| lineup.game)
        }
        None if installed.iter().any(|package| package.about.name == name) => {
            shop.builds().prepare(&Target::Play(name.to_owned()), &ModChoice::default()).map(|lineup| lineup.game)
        }
        None => {
            let absent = Diagnostic::error(format!("{} is a mod of {name}, which is not installed", about.name));
            return Err(absent.help("install it, or say where it is with --game PATH").into());
        }
    };
    let game = game.map_err(failure)?;
    let required = requirements(about, &installed).into_iter().map(|name| shop.builds().installed_mod(&game, name));
    let mods = required.chain([Ok(built)]).collect::<Result<_, _>>().map_err(failure)?;
    let mods = shop.builds().mod_set(&game, mods).map_err(failure)?;
    match mods.left_out.first() {
        Some(left_out) => Err(Diagnostic::error(left_out.to_string()).into()),
        None => Ok(lineup(&game, mods)?),
    }
}

/// The installed mods that a mod requires, however indirectly.
fn requirements<'a>(about: &About, installed: &'a [Installed]) -> Vec<&'a str> {
    let mut found = Vec::new();
    let mut pending = vec![about];
    while let Some(needy) = pending.pop() {
        for Installed { about: other, .. } in installed {
            if needy.requires.contains(&other.name) && other.name != about.name && !found.contains(&&*other.name) {
                found.push(other.name.as_str());
                pending.push(other);
            }
        }
    }
    found
}
