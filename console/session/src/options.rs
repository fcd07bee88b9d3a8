//! The options shared by `run`, `play`, `start` and exported games.

use sandpit_report::Diagnostic;
use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct RunOptions {
    /// Open no window or sound device, and draw every frame as fast as it goes
    #[arg(long)]
    pub headless: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Write the last frame as a PNG, at the screen's own size
    #[arg(long, value_name = "F.png")]
    pub screenshot: Option<PathBuf>,
    /// Write the picture as an animated GIF
    #[arg(long, value_name = "F.gif")]
    pub gif: Option<PathBuf>,
    /// Write the sound as a 16-bit WAV
    #[arg(long, value_name = "F.wav")]
    pub wav: Option<PathBuf>,
    /// Seed $random, so that two runs are alike; a replay keeps its own seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Start with empty saves and default settings, and keep neither
    #[arg(long)]
    pub fresh: bool,
    /// Play from a file of lines such as `30 press left`, `40 mouse 160 90` and `50 type Ada`; the first frame is 1
    #[arg(long, value_name = "F", conflicts_with = "replay")]
    pub input: Option<PathBuf>,
    /// Play in this language, such as ja or pt-BR; with no window it is otherwise English
    #[arg(long, value_name = "TAG")]
    pub language: Option<sandpit_phrases::Language>,
    /// Write a replay, also when the game crashes
    #[arg(long, value_name = "F")]
    pub record: Option<PathBuf>,
    /// Play a replay back; it touches no real save and nothing outside
    #[arg(long, value_name = "F")]
    pub replay: Option<PathBuf>,
    /// Write a save state when the run ends
    #[arg(long, value_name = "F")]
    pub save_state: Option<PathBuf>,
    /// Go on from a save state; --frames counts from there
    #[arg(long, value_name = "F", conflicts_with = "replay")]
    pub load_state: Option<PathBuf>,
    /// Interpret the game (mach) or compile its hot code (native); policy chooses otherwise
    #[arg(long, value_enum)]
    pub form: Option<Form>,
    /// Write frame times, memory and the cost of each mod as JSON
    #[arg(long, value_name = "F.json")]
    pub stats: Option<PathBuf>,
    /// What the program reads as $args
    #[arg(last = true, value_name = "ARGS")]
    pub args: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    Mach,
    Native,
}

/// One `--set PACKAGE.SETTING=VALUE`.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub package: String,
    pub setting: String,
    pub value: String,
}

impl std::str::FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').and_then(|(name, value)| Some((name.split_once('.')?, value)));
        let ((package, setting), value) = parts.ok_or("write it as PACKAGE.SETTING=VALUE, such as moth.speed=2")?;
        Ok(Self { package: package.into(), setting: setting.into(), value: value.into() })
    }
}

/// `SANDPIT_MAX_STEPS`, which overrides the steps that policy allows a turn.
pub(crate) fn max_steps() -> Result<Option<u64>, Diagnostic> {
    let Some(text) = std::env::var_os("SANDPIT_MAX_STEPS").filter(|text| !text.is_empty()) else { return Ok(None) };
    let text = text.to_string_lossy();
    let wrong = |_| Diagnostic::error(format!("SANDPIT_MAX_STEPS must be a whole number, not `{text}`"));
    text.parse().map(Some).map_err(wrong)
}

/// `SANDPIT_GC_STRESS=1` collects at every chance and verifies the heap each time.
pub(crate) fn gc_stress() -> bool {
    std::env::var_os("SANDPIT_GC_STRESS").is_some_and(|value| value == "1")
}
