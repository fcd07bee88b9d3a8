//! One cart in a page: starting it, running its frames, and passing on what comes of them.

use crate::boundary::{self, Inbox, give};
use crate::saves::PageSave;
use sandpit_cart::{Bytes, ModSet, Profile, SettingValue};
use sandpit_devices::input::{Actions, InputLatch, MenuEntry};
use sandpit_machine::{Beginning, Busy, Host, Lineup, Machine, Replay, Setup, Start, State, Terminal};
use sandpit_report::Diagnostic;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// How long a game may keep its page from being drawn, and from hearing Escape.
const PATIENCE: Duration = Duration::from_millis(100);

/// Where a run stands after a frame. The page knows these by number.
pub enum Progress {
    Crashed,
    Playing,
    Ended,
    Replayed,
    Paused,
}

struct Page;

impl Terminal for Page {
    fn print(&self, line: &str) {
        give(boundary::print, line);
    }

    fn log(&self, line: &str) {
        give(boundary::print, line);
    }
}

impl Host for Page {
    fn now(&self) -> f64 {
        boundary::now()
    }

    fn date(&self) -> f64 {
        boundary::date()
    }

    fn cores(&self) -> usize {
        1
    }

    fn spawn(&self, _: Box<dyn FnOnce() + Send>) -> bool {
        false
    }

    fn report(&self, disruption: Diagnostic) {
        give(boundary::print, disruption.to_string());
    }
}

pub struct Console {
    pub actions: Actions,
    pub input: InputLatch,
    pub save: PageSave,
    /// The tag that the next start is given.
    pub language: String,
    lineup: Lineup,
    settings: BTreeMap<String, SettingValue>,
    machine: Option<Machine>,
    is_replay: bool,
    /// The game's entries in the pause menu, as the page was last told of them.
    menu: Vec<MenuEntry>,
}

impl Console {
    pub fn new(cart: Inbox) -> Result<Self, Diagnostic> {
        let cart = sandpit_floor::open(Bytes::new(cart), Profile::Console);
        let lineup = Lineup::new(cart.map_err(|cause| Diagnostic::error(cause.to_string()))?, ModSet::default())?;
        let (input, save, settings) = Default::default();
        Ok(Self {
            actions: lineup.actions(),
            input,
            save,
            language: "en".into(),
            lineup,
            settings,
            machine: None,
            is_replay: false,
            menu: Vec::new(),
        })
    }

    fn name(&self) -> &str {
        &self.lineup.plan().root().identity.name
    }

    pub fn start(&mut self, seed: u64) {
        self.keep_settings();
        let settings = [(self.name().to_owned(), self.settings.clone())].into();
        self.boot(Beginning::Fresh(Start { seed, args: Vec::new(), settings }));
    }

    /// Says whether it has started. If not, the run that was going on is left as it was.
    pub fn start_replay(&mut self, bytes: &[u8]) -> bool {
        let replay = match Replay::from_bytes(bytes) {
            Ok(replay) if replay.game.name == self.name() => replay,
            refused => {
                let cause =
                    refused.map_or_else(|cause| cause.to_string(), |other| format!("it is of {}", other.game.name));
                give(boundary::notice, format!("That replay cannot be played: {cause}."));
                return false;
            }
        };
        for difference in replay.differences(&self.lineup) {
            give(boundary::notice, format!("The replay may play differently: {difference}."));
        }
        self.boot(Beginning::Replay(&replay));
        true
    }

    fn boot(&mut self, beginning: Beginning) {
        // The old machine's memory is given back before the new one needs any.
        (self.machine, self.is_replay) = (None, matches!(beginning, Beginning::Replay(_)));
        let saves = Box::new(self.save.clone());
        let setup = Setup { saves, interprets: true, patience: Some(PATIENCE), ..Setup::new(Arc::new(Page)) };
        match Machine::new(self.lineup.clone(), beginning, setup) {
            Ok(machine) => {
                let machine = self.machine.insert(machine);
                machine.set_language(&self.language);
                machine.start();
            }
            Err(report) => give(boundary::crash, report.to_string()),
        }
    }

    pub fn frame(&mut self, is_drawn: bool) -> Progress {
        let Some(machine) = &mut self.machine else { return Progress::Crashed };
        let is_over = |machine: &Machine| self.is_replay && !machine.is_replaying() && machine.busy().is_none();
        if machine.busy().is_some() {
            // The page asks for several frames at once to catch up, and must get back to its events.
            is_drawn.then(|| machine.work());
        } else if !machine.has_frames() {
            machine.poll();
        } else if !is_over(machine) {
            machine.frame(&self.input.take(), is_drawn);
            give(boundary::sound, bytemuck::cast_slice(machine.samples()));
        }
        let progress = match machine.state() {
            State::Running if is_over(machine) => Progress::Replayed,
            State::Running if machine.wants_pause() => Progress::Paused,
            State::Running => Progress::Playing,
            State::Ended => Progress::Ended,
            State::Crashed(crash) => {
                give(boundary::crash, crash.report.to_string());
                Progress::Crashed
            }
        };
        if is_drawn || !matches!(progress, Progress::Playing) {
            give(boundary::picture, machine.pixels());
        }
        if machine.menu() != self.menu {
            self.menu = machine.menu().to_vec();
            let entries: Vec<_> = self.menu.iter().map(|entry| [entry.id(), entry.label.clone()]).collect();
            give(boundary::menu, json!(entries).to_string());
        }
        for rumble in machine.take_rumbles() {
            boundary::rumble(rumble.seat, rumble.strength, rumble.seconds);
        }
        for notice in machine.take_notices() {
            give(boundary::notice, notice.report.to_string());
        }
        progress
    }

    /// Stops a turn that has run for too long, and says whether there was one. The next frame reports where.
    pub fn break_off(&mut self) -> bool {
        let is_stuck = |machine: &&mut Machine| matches!(machine.busy(), Some(Busy::Turn(time)) if time > 5 * PATIENCE);
        self.machine.as_mut().filter(is_stuck).map(Machine::break_off).is_some()
    }

    /// Says whether the game has such a setting, and the value fits it.
    pub fn set_setting(&mut self, name: String, value: SettingValue) -> bool {
        if !self.lineup.plan().settings.iter().any(|setting| setting.name == name && setting.check(&value).is_ok()) {
            return false;
        }
        let package = self.name().to_owned();
        if let Some(machine) = self.machine.as_mut().filter(|_| !self.is_replay) {
            machine.set_setting(&package, &name, value.clone());
        }
        self.settings.insert(name, value);
        true
    }

    pub fn caret(&self) -> Option<[i32; 2]> {
        self.machine.as_ref()?.caret()
    }

    /// Tells the page of the settings that the game has changed.
    pub fn keep_settings(&mut self) {
        for (_, name, value) in self.machine.iter_mut().flat_map(Machine::take_written_settings) {
            let plain = match &value {
                SettingValue::Number(number) => json!(number),
                SettingValue::Logical(logical) => json!(logical),
                SettingValue::Text(text) => json!(text),
            };
            give(boundary::keep_setting, json!([name, plain]).to_string());
            self.settings.insert(name, value);
        }
    }

    pub fn replay(&mut self) -> Option<Vec<u8>> {
        Some(self.machine.as_mut()?.replay().to_bytes())
    }
}
