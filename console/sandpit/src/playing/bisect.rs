//! `mod bisect`: says which mods are to blame for a replay's fault.

use indicatif::{ProgressBar, ProgressStyle};
use sandpit_backstage::Suspects;
use sandpit_report::harmless_line;
use sandpit_session::{Failure, Verdict};
use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit mod bisect crash.replay
  sandpit mod bisect from-a-player.replay --game my-game --mod my-mod")]
pub struct Bisect {
    /// A replay in which the game crashes or a mod fails
    replay: PathBuf,
    #[command(flatten)]
    suspects: Suspects,
}

impl Bisect {
    pub fn run(self) -> ExitCode {
        let style = ProgressStyle::with_template("bisecting {wide_bar} {percent}%").expect("the template is sound");
        let bar = ProgressBar::new(1000).with_style(style);
        let show = |done: f32| {
            bar.set_position((done * 1000.0) as u64);
            ControlFlow::Continue(())
        };
        let verdict = super::backstage().and_then(|it| it.find_guilty(&self.replay, &self.suspects, &show));
        bar.finish_and_clear();
        verdict.map_or_else(Failure::report, |Verdict { mods, evidence, bystanders, earlier_mods, report }| {
            let needs = match &mods[..] {
                [] if !earlier_mods.is_empty() => format!(
                    "its save, which was played with {}. `sandpit saves backups` lists the earlier ones.",
                    earlier_mods.join(", ")
                ),
                [] if bystanders.is_empty() => "no mod: the game gives it alone.".to_owned(),
                [] => "no mod: it is the game's own.".to_owned(),
                [one] => format!("this one mod: {one}"),
                all => format!("these {} mods together: {}", all.len(), all.join(", ")),
            };
            let mut paragraphs = vec![format!("The fault needs {}", harmless_line(&needs))];
            if !bystanders.is_empty() {
                let names = bystanders.join(", ");
                let names = harmless_line(&names);
                paragraphs.push(format!("This replay only gets there with {names}, which changed the course of play."));
            }
            paragraphs.extend(evidence.iter().chain([&report]).map(ToString::to_string));
            // A reader that has gone, as `head` does, is no error.
            _ = writeln!(std::io::stdout(), "{}", paragraphs.join("\n\n"));
            ExitCode::SUCCESS
        })
    }
}
