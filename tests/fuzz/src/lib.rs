//! What the fuzz targets share: a scratch console, and a way to damage a valid file.

use sandpit_cart::{AssetKind, Bytes, Role};
use sandpit_devices::input::Input;
use sandpit_machine::{Beginning, Host, Lineup, Machine, Setup, State, Terminal};
use sandpit_mixer::Sound;
use sandpit_report::Diagnostic;
use sandpit_shop::{Answer, Consent, Failure, ModChoice, Request, Shop, Stock, Target};
use std::path::PathBuf;
use std::sync::Arc;

pub const MANIFEST: &str = "package = \"game\"\nversion = \"1.0.0\"\n[screen]\nwidth = 64\nheight = 48\n";
pub const MOD: &str = "package = \"change\"\nversion = \"1.0.0\"\n[mod]\ngame = \"game\"\n";
/// Ample for what the targets mean to do, and soon spent by what they do not.
const STEPS: u64 = 20_000_000;
const FRAMES: usize = 4;
const SAMPLES: usize = 4000;

/// A folder with a home in it, removed when dropped.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

impl Scratch {
    /// A scratch folder with a package in `game/`.
    pub fn with_game(program: &str) -> Self {
        Self::default().with("game/pit.toml", MANIFEST).with("game/main.ce", program)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn with(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), contents).unwrap();
        self
    }

    pub fn shop(&self) -> Shop {
        static STOCK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stock.cart"));
        Shop::new(&self.path("home"), Stock::new(Bytes::new(STOCK)).unwrap()).unwrap()
    }

    /// As `sandpit install` would.
    pub fn install(&self, source: &str) -> Result<(), Failure> {
        let shop = self.shop();
        match shop.installer().offer(&[Request::Text(source.into())], false)? {
            Answer::Offer(offer) => shop.installer().install(&offer, &Consent::default()),
            Answer::NoSolution(report) => Err(report.into()),
            Answer::Index(..) => Ok(()),
        }
    }

    /// Builds `game/` as a stranger's cart.
    pub fn lineup(&self) -> Result<Lineup, Failure> {
        let game = self.shop().builds().build(&self.path("game"), Role::Cart, false)?;
        Ok(Lineup::new(game.cart, Default::default())?)
    }

    /// Builds `game/` with the mod in `change/`.
    pub fn lineup_with_mod(&self) -> Result<Lineup, Failure> {
        let choice = ModChoice { extra: vec![self.path("change")], ..ModChoice::default() };
        let built = self.shop().builds().prepare(&Target::Run(self.path("game")), &choice)?;
        Ok(Lineup::new(built.game.cart, built.mods)?)
    }
}

/// Has no threads, no passing time and no terminal. Nothing outside the engine is linked, so a program reaches nothing.
struct Silence;

impl Terminal for Silence {
    fn print(&self, _: &str) {}
    fn log(&self, _: &str) {}
}

impl Host for Silence {
    fn now(&self) -> f64 {
        0.0
    }
    fn date(&self) -> f64 {
        0.0
    }
    fn cores(&self) -> usize {
        1
    }
    fn spawn(&self, _: Box<dyn FnOnce() + Send>) -> bool {
        false
    }
    fn report(&self, disruption: Diagnostic) {
        assert_harmless([&disruption]);
    }
}

pub fn setup() -> Setup {
    Setup { max_steps: Some(STEPS), ..Setup::new(Arc::new(Silence)) }
}

/// Runs a few frames.
pub fn play(lineup: Lineup, beginning: Beginning, setup: Setup) -> Option<Machine> {
    let mut machine = Machine::new(lineup, beginning, setup).ok()?;
    machine.start();
    for _ in 0..FRAMES {
        if matches!(machine.state(), State::Running) && machine.has_frames() {
            machine.frame(&Input::default(), true);
        }
    }
    assert_harmless(machine.faults().iter().map(|(_, report)| report));
    Some(machine)
}

/// Imports a file as an asset. A sound that imports must also play.
pub fn import(extension: &str, contents: &[u8]) {
    // Maps, sheets and fonts get no further unless their image is there.
    const IMAGE: &[u8] = include_bytes!("../../drawing/assets/tiles.png");
    let folder = sandpit_import::Folder::new(["tiles.png"]);
    match sandpit_import::import(&format!("asset.{extension}"), contents, &folder, &|_| Some(IMAGE.to_vec())) {
        Ok(sandpit_import::Imported { assets, warnings, .. }) => {
            assert_harmless(&warnings);
            for (_, bytes) in assets.into_iter().filter(|(kind, _)| matches!(kind, AssetKind::Sound | AssetKind::Music))
            {
                Sound::load(Arc::new(bytes)).unwrap().render(SAMPLES);
            }
        }
        Err(error) => assert_harmless([&error]),
    }
}

/// Whatever went wrong must render, and put no control character on a terminal.
pub fn assert_harmless<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for rendered in diagnostics.into_iter().map(Diagnostic::to_string) {
        assert!(!rendered.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{rendered:?}");
    }
}

/// Reads `edits` as changes to a valid file, four bytes each. A binary format then needs no stored corpus.
pub fn damaged(valid: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = valid.to_vec();
    for &[low, high, how, byte] in edits.as_chunks().0 {
        let Some(at) = usize::from(u16::from_le_bytes([low, high])).checked_rem(bytes.len()) else { break };
        match how % 16 {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, byte),
            2 => drop(bytes.remove(at)),
            3 => bytes[at..].iter_mut().take(8).for_each(|old| *old = byte),
            _ => bytes[at] = byte,
        }
    }
    bytes
}
