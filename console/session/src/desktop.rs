//! What a machine gets from a desktop or a browser: clocks, threads, a terminal, saves on disk and the outside.

use crate::printer::Printer;
use crate::{Company, Failure, Form, Launch, Listener, Said, Transcript, options};
use sandpit_devices::save::{Changes, Save, SaveStore};
use sandpit_machine::{Host, Lineup, MissingMods, Saves, Setup, Terminal};
use sandpit_report::Diagnostic;
use sandpit_saves::DiskSaves;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant, SystemTime};

/// How long a game may keep its window from being drawn, and from hearing Escape.
const PATIENCE: Duration = Duration::from_millis(100);
/// A few seconds' worth. No key can stop a test in a page, so one that never ends must fail soon.
const STEPS_OF_TRIAL_IN_PAGE: u64 = 300_000_000;

pub(crate) fn setup(launch: &Launch) -> Result<Setup, Failure> {
    let transcript = (!launch.is_unseen && !launch.options.headless).then(|| launch.transcript.clone());
    let printer = (!launch.is_unseen && launch.listener.is_none()).then(Printer::default);
    let mut setup = on_desktop(
        &launch.home,
        Desktop { printer, transcript, listener: launch.listener.clone(), ..Desktop::silent() },
    );
    setup.extensions.extend(launch.extensions.iter().cloned());
    if !launch.is_trial && launch.keeping_home().is_some() {
        setup.saves = Box::new(OnDisk(DiskSaves::new(launch.home.join("saves")), Vec::new()));
    }
    let is_holding_page = sandpit_page::IN_BROWSER && launch.is_trial;
    let is_overseen = launch.overseer.is_some();
    let is_alone = matches!(launch.company, Company::Alone);
    Ok(Setup {
        max_steps: options::max_steps().map_err(Failure::usage)?.or(is_holding_page.then_some(STEPS_OF_TRIAL_IN_PAGE)),
        gc_stress: options::gc_stress(),
        interprets: launch.options.form == Some(Form::Mach) || sandpit_page::IN_BROWSER,
        rewinds: !launch.options.headless,
        rescues: !launch.is_trial,
        patience: (is_alone && (!launch.options.headless && !launch.is_trial || is_overseen)).then_some(PATIENCE),
        records: launch.options.record.is_some() || is_overseen,
        grafts: launch.options.record.is_none(),
        ..setup
    })
}

/// For a run that nobody is watching.
pub(crate) fn silent(home: &Path) -> Setup {
    on_desktop(home, Desktop::silent())
}

fn on_desktop(home: &Path, desktop: Desktop) -> Setup {
    Setup { extensions: crate::outside::extensions(home), ..Setup::new(Arc::new(desktop)) }
}

struct Desktop {
    began: Instant,
    printer: Option<Printer>,
    transcript: Option<Transcript>,
    listener: Option<Listener>,
}

impl Desktop {
    fn silent() -> Self {
        Self { began: Instant::now(), printer: None, transcript: None, listener: None }
    }
}

impl Terminal for Desktop {
    fn print(&self, line: &str) {
        self.printer.iter().for_each(|printer| printer.print(line));
        self.transcript.iter().for_each(|transcript| transcript.add_text(Said::Printed, line));
        self.listener.iter().for_each(|listener| listener(Said::Printed(line.into())));
    }

    fn log(&self, line: &str) {
        self.printer.iter().for_each(|printer| printer.log(line));
        self.transcript.iter().for_each(|transcript| transcript.add_text(Said::Logged, line));
        self.listener.iter().for_each(|listener| listener(Said::Logged(line.into())));
    }
}

impl Host for Desktop {
    fn now(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    #[cfg(not(target_family = "wasm"))]
    fn processor_time(&self) -> f64 {
        cpu_time::ThreadTime::try_now().map_or_else(|_| self.now(), |time| time.as_duration().as_secs_f64())
    }

    fn date(&self) -> f64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
    }

    fn cores(&self) -> usize {
        // Finding out reads several files.
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        *CORES
    }

    fn spawn(&self, work: Box<dyn FnOnce() + Send>) -> bool {
        sandpit_vm::spawn_aside(std::thread::Builder::new(), work)
    }

    fn report(&self, disruption: Diagnostic) {
        self.flush();
        sandpit_report::eprint(self.printer.as_ref().map(|_| &disruption));
        self.listener.iter().for_each(|listener| listener(Said::Reported(disruption.clone())));
        if let Some(transcript) = &self.transcript {
            transcript.add(Said::Reported(disruption));
        }
    }

    fn flush(&self) {
        self.printer.iter().for_each(Printer::flush);
    }
}

/// With the names of the packages that are lined up.
struct OnDisk(DiskSaves, Vec<String>);

impl SaveStore for OnDisk {
    fn load(&mut self, owner: &str) -> Save {
        self.0.load(owner)
    }

    fn commit(&mut self, owner: &str, changes: &Changes) {
        self.0.commit(owner, changes);
    }

    fn take_notices(&mut self) -> Vec<String> {
        self.0.take_notices()
    }
}

impl Saves for OnDisk {
    fn line_up(&mut self, lineup: &Lineup) {
        self.0.set_packages(lineup.plans().map(|plan| (&plan.root().identity, plan.root().version.as_str())));
        self.1 = lineup.plans().map(|plan| plan.root().identity.name.clone()).collect();
    }

    fn missing_mods(&self, owner: &str) -> MissingMods {
        let (mut lately, mut ever) = self.0.played_with(owner);
        [&mut lately, &mut ever].into_iter().for_each(|mods| mods.retain(|name| !self.1.contains(name)));
        MissingMods { lately, ever }
    }

    fn flush(&mut self) {
        self.0.flush();
    }
}
