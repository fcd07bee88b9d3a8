//! A session that is played with other consoles. A [`Party`] decides its frames, and this is the console that it sees.

use crate::{Failure, Launch, Session, crash, desktop};
use sandpit_devices::input::Input;
use sandpit_devices::save::MemorySaves;
use sandpit_machine::together::{Console, Order, Outset, Party, Standing, Tick};
use sandpit_machine::{Beginning, InStep, Lineup, Machine, Notice, Setup, State};
use sandpit_mixer::SoundFrame;
use sandpit_report::Diagnostic;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const TICK: Duration = Duration::from_nanos(16_666_667);
/// A headless console that is later than this does not try to make the time up.
const MOST_LATE: Duration = Duration::from_millis(100);
/// The exit status of a game that may not be played online, as of one that the gate refuses.
pub const REFUSED: u8 = 4;

/// Whom a launch's machines play with.
#[derive(Default)]
pub enum Company {
    #[default]
    Alone,
    Host {
        /// A save is private, so the game plays without it, and nothing that it saves is kept.
        hides_saves: bool,
    },
    Guest(Box<Outset>),
}

pub(crate) struct Gathering {
    pub party: Box<dyn Party>,
    pub last_tick: Tick,
    began: Instant,
    next_tick: Instant,
}

impl Launch {
    /// Whether what the game saves is the player's own, and kept.
    pub(crate) fn keeps_saves(&self) -> bool {
        let is_own = matches!(self.company, Company::Alone | Company::Host { hides_saves: false });
        is_own && !self.is_trial && !self.options.fresh
    }

    /// Makes a setup into a host's, if this is one.
    pub(crate) fn lead(&mut self, lineup: &Lineup, beginning: &Beginning, setup: &mut Setup) -> Result<(), Failure> {
        let Company::Host { hides_saves } = &mut self.company else { return Ok(()) };
        lineup.must_be_shareable().map_err(refused)?;
        if let Beginning::State(_, sandpit_machine::SaveState { private: Some(source), .. }) = beginning {
            let message = format!("it may hold private data that came in through {source}, so it cannot be shared");
            return Err(Diagnostic::error(message).into());
        }
        setup.saves.line_up(lineup);
        let owners = lineup.plans().filter(|plan| plan.claims("$save")).map(|plan| plan.root().identity.name.clone());
        let mut saves = MemorySaves(owners.map(|owner| (owner.clone(), setup.saves.load(&owner))).collect());
        let private: Vec<_> = saves.0.extract_if(.., |_, save| save.mark != 0).map(|(owner, _)| owner).collect();
        *hides_saves = !private.is_empty();
        if *hides_saves {
            let message = format!("the save of {} holds private data, so all start without it", private.join(", "));
            sandpit_report::eprint([&Diagnostic::warning(message).note("nothing that is saved in this game is kept")]);
            setup.saves = Box::new(saves);
        }
        let first_date = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        setup.in_step = Some(InStep { leads: true, first_date });
        Ok(())
    }

    pub(crate) fn follow(&self, lineup: Lineup, outset: &Outset) -> Result<Machine, Failure> {
        lineup.must_be_shareable().map_err(refused)?;
        Ok(outset.boot(lineup, desktop::setup(self)?)?)
    }
}

fn refused(diagnostic: Diagnostic) -> Failure {
    Failure { status: REFUSED, diagnostics: vec![diagnostic] }
}

impl Session {
    /// `None` while it is played alone.
    pub fn standing(&self) -> Option<&Standing> {
        Some(self.gathering.as_ref()?.party.standing())
    }

    pub fn is_guest(&self) -> bool {
        matches!(self.launch.company, Company::Guest(_))
    }

    pub(crate) fn is_gathered(&self) -> bool {
        self.standing().is_some_and(|standing| !standing.is_over)
    }

    pub fn lineup(&self) -> &Lineup {
        self.machine.lineup()
    }

    /// The paths by which the game and its mods were named.
    pub fn places(&self) -> Vec<PathBuf> {
        self.launch.builder.places()
    }

    /// An exported game has no place, and so no sources to hand out.
    pub fn can_be_hosted(&self) -> bool {
        self.gathering.is_none() && !self.places().is_empty() && !self.is_held()
    }

    /// Hands a session whose launch has company to a party, which is made once the game has asked for frames.
    pub fn gather(&mut self, party: impl FnOnce(&Machine) -> Box<dyn Party>) {
        self.wait_for_frames();
        // There is no asking about a save's missing mods while others play. Its backup is kept.
        self.go_on_without_mods();
        let party = party(&self.machine);
        let now = Instant::now();
        self.gathering = Some(Gathering { party, last_tick: Tick::default(), began: now, next_tick: now });
    }

    pub fn must_be_shareable(&self) -> Result<(), Failure> {
        self.lineup().must_be_shareable().map_err(refused)
    }

    /// Readies a game to be [gathered](Session::gather) round, if it is being played alone.
    pub fn become_host(&mut self) -> Result<(), Failure> {
        self.must_be_shareable()?;
        match self.launch.company {
            Company::Alone => {
                // A breakpoint would stop the game for all.
                self.launch.overseer = None;
                self.change_company(Company::Host { hides_saves: false })
            }
            _ => Ok(()),
        }
    }

    /// Sends the guests away, and plays on.
    pub fn stop_hosting(&mut self) -> Result<(), Vec<Diagnostic>> {
        self.leave_party();
        self.gathering = None;
        self.change_company(Company::Alone).map_err(|failure| failure.diagnostics)
    }

    /// The game goes on from where it is if a state can carry it there, and otherwise starts again.
    fn change_company(&mut self, company: Company) -> Result<(), Failure> {
        // A state brings its saves with it, and these are not the player's own.
        let would_spoil_saves =
            matches!(self.launch.company, Company::Host { hides_saves: true }) || self.launch.options.replay.is_some();
        let state = self.machine.save_state().ok().filter(|state| state.private.is_none() && !would_spoil_saves);
        let lineup = self.lineup().clone();
        let start = self.launch.fresh_start(&lineup)?;
        self.launch.company = company;
        self.way_back = None;
        self.launch.options.replay = None;
        match state.filter(|state| state.builds.differences(&lineup).is_empty()) {
            Some(state) => self.reboot(lineup, Beginning::State(start, &state))?,
            None => self.reboot(lineup, Beginning::Fresh(start))?,
        }
        self.wait_for_frames();
        Ok(())
    }

    pub fn order(&mut self, order: Order) {
        self.gathering.iter_mut().for_each(|gathering| gathering.party.obey(order));
    }

    /// Takes back the frames that are not confirmed, so that the machine can be saved.
    pub(crate) fn hold_party(&mut self) {
        self.gathering.iter_mut().for_each(|gathering| gathering.party.hold(&mut self.machine));
    }

    /// Comes before anything is done to the machine other than playing it. Only the host may, and the guests then get it
    /// anew.
    pub(crate) fn change_for_all(&mut self) -> Result<(), Diagnostic> {
        if self.is_guest() {
            return Err(Diagnostic::error("only the host can change a game that is played online"));
        } else if self.standing().is_some_and(|standing| standing.is_over) {
            self.gathering = None;
            self.launch.company = Company::Alone;
        }
        self.hold_party();
        self.order(Order::ShareChange);
        Ok(())
    }

    /// The mods that a party has fetched are those that it keeps.
    pub(crate) fn must_be_alone(&self) -> Result<(), Diagnostic> {
        match self.is_gathered() || self.is_guest() {
            true => Err(Diagnostic::error("the mods cannot be changed while the game is played online")),
            false => Ok(()),
        }
    }

    pub(crate) fn restart_together(&mut self) -> Result<(), Failure> {
        let lineup = self.lineup().clone();
        let start = self.launch.fresh_start(&lineup)?;
        self.script = None;
        self.reboot(lineup, Beginning::Fresh(start))
    }

    fn with_party(&mut self, act: impl FnOnce(&mut dyn Party, &mut dyn Console) -> Tick) {
        if let Some(mut gathering) = self.gathering.take() {
            gathering.last_tick = act(&mut *gathering.party, &mut Seated { session: self, began: gathering.began });
            self.gathering = Some(gathering);
        }
    }

    pub(crate) fn tick_party(&mut self, input: &Input) {
        self.with_party(|party, console| party.tick(console, input));
    }

    /// For a session with no window to keep its time.
    pub(crate) fn wait_for_tick(&mut self) {
        if let Some(gathering) = self.gathering.as_mut().filter(|gathering| gathering.party.keeps_time()) {
            let now = Instant::now();
            std::thread::sleep(gathering.next_tick.saturating_duration_since(now));
            let is_too_late = now > gathering.next_tick + MOST_LATE;
            gathering.next_tick = if is_too_late { now } else { gathering.next_tick } + TICK;
        }
    }

    pub(crate) fn leave_party(&mut self) {
        self.with_party(|party, console| {
            party.leave(console);
            Tick::default()
        });
        while self.is_gathered() {
            self.wait_for_tick();
            self.tick_party(&Input::default());
        }
    }

    /// A guess that the game has stopped may yet be taken back.
    pub(crate) fn state_together(&self) -> Option<&State> {
        Some(match (self.standing()?.is_over, self.machine.state()) {
            (false, _) if self.cut_off.is_none() => &State::Running,
            (true, crashed @ State::Crashed(_)) => crashed,
            _ => &State::Ended,
        })
    }

    pub(crate) fn status_together(&self) -> Option<u8> {
        match self.standing()? {
            Standing { tally, .. } if tally.desyncs > 0 => Some(1),
            Standing { parting: Some(parting), .. } if parting.is_error() => Some(3),
            _ => None,
        }
    }
}

struct Seated<'s> {
    session: &'s mut Session,
    began: Instant,
}

impl Console for Seated<'_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.session.machine
    }

    fn begin_at(&mut self, outset: &Outset) -> Result<(), Diagnostic> {
        let Session { launch, machine, .. } = self.session;
        let first = |mut failure: Failure| failure.diagnostics.swap_remove(0);
        *machine = launch.follow(machine.lineup().clone(), outset).map_err(first)?;
        crate::interrupt::aim_at(machine.interrupter());
        Ok(())
    }

    fn scripted(&mut self, frame: u64) -> Option<Input> {
        let is_headless = self.session.launch.options.headless;
        let script = self.session.script.as_mut().filter(|script| is_headless || !script.is_over(frame))?;
        Some(script.input_alone(frame))
    }

    fn last_frame(&self) -> Option<u64> {
        Some(self.session.first_frame.saturating_add(self.session.launch.options.frames?))
    }

    fn record_sound(&mut self, samples: &SoundFrame) {
        let written = self.session.wav.as_mut().map(|wav| wav.add(samples));
        self.session.stop_unless_written(written);
    }

    fn tell(&mut self, report: Diagnostic) {
        self.session.machine.flush();
        sandpit_report::eprint([&report]);
        let has_window = !self.session.launch.options.headless;
        self.session.notices.extend(has_window.then(|| Notice::new(None, report)));
    }

    fn keep_replay(&mut self, whose: &str, replay: &[u8]) -> Result<String, Diagnostic> {
        let name = format!("{}-desync-{whose}", self.session.plan().root().identity.name);
        let path = crash::keep_replay(self.session.home(), &name, replay)?;
        Ok(path.display().to_string())
    }

    fn now(&self) -> Duration {
        self.began.elapsed()
    }
}
