//! The crash screen's search for the guilty mods, and its verdict.

use crate::{Launcher, checked, installed};
use egui::{Ui, vec2};
use sandpit_report::Diagnostic;
use sandpit_session::Verdict;
use sandpit_shop::Shop;
use sandpit_window::look::{self, colour};
use sandpit_window::menus::Message;
use sandpit_window::{Job, Screen, Stage};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};

pub struct Bisect {
    shop: Shop,
    search: Job<Result<Verdict, Vec<Diagnostic>>>,
    reports: Receiver<f32>,
    progress: f32,
    verdict: Option<Verdict>,
    /// Whether every guilty mod is installed, and so can be switched off.
    can_switch_off: bool,
}

impl Bisect {
    pub fn new(launcher: &Launcher, replay: &Path) -> Self {
        let games = launcher.games.clone();
        let replay = replay.to_owned();
        let (report, reports) = mpsc::channel();
        // The search ends once this screen has gone, and nobody takes its reports.
        let report = move |progress| report.send(progress).map_or(ControlFlow::Break(()), ControlFlow::Continue);
        let search = Job::start(move || games.bisect(&replay, &report));
        Self { shop: launcher.shop.clone(), search, reports, progress: 0.0, verdict: None, can_switch_off: false }
    }

    fn show_progress(&mut self, ui: &mut Ui, stage: &mut Stage) {
        self.progress = self.reports.try_iter().last().unwrap_or(self.progress);
        let answer = look::dialog(ui, &self.title(), colour::SAND, &["Stop looking"], |ui| {
            look::paragraph(ui, "The console is replaying the crash with fewer and fewer mods.", colour::PAPER);
            let (_, bar) = ui.allocate_space(vec2(ui.available_width(), 13.0));
            look::meter(ui.painter(), bar.shrink2(vec2(0.0, 3.0)), self.progress, colour::SAND, colour::NIGHT);
        });
        match self.search.poll(ui.ctx()) {
            _ if answer.is_some() => stage.back(),
            Some(Ok(verdict)) => {
                let packages = installed(&self.shop, stage);
                let is_installed = |name: &String| packages.iter().any(|package| package.about.name == *name);
                self.can_switch_off = !verdict.mods.is_empty() && verdict.mods.iter().all(is_installed);
                self.verdict = Some(verdict);
            }
            Some(Err(reports)) => {
                stage.back();
                stage.open(Message { title: "The search failed".into(), reports });
            }
            None => {}
        }
    }
}

impl Screen for Bisect {
    fn title(&self) -> String {
        match self.verdict.as_ref().map(|verdict| verdict.mods.as_slice()) {
            None => "Looking for the guilty mod".into(),
            Some([]) => "No mod is to blame".into(),
            Some([one]) => format!("It was {one}"),
            Some([others @ .., last]) => format!("It was {} and {last}", others.join(", ")),
        }
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let Some(verdict) = &self.verdict else { return self.show_progress(ui, stage) };
        let (explanation, switch_off) = match verdict.mods.len() {
            0 if !verdict.earlier_mods.is_empty() => {
                ("It comes from the save, which a mod may have spoilt. Try an earlier one.", "")
            }
            0 if !verdict.bystanders.is_empty() => ("The fault is the game's own. A mod only led the play to it.", ""),
            0 => ("The game stops in the same way with no mods at all.", ""),
            1 => ("With this mod alone, the game stops in the same way.", "Switch it off and restart"),
            _ => ("Together they stop the game. Without any one of them, it plays on.", "Switch them off and restart"),
        };
        let answers = ["Back", switch_off];
        let answer =
            look::dialog(ui, &self.title(), colour::FOAM, &answers[..1 + usize::from(self.can_switch_off)], |ui| {
                look::paragraph(ui, explanation, colour::PAPER);
                verdict.evidence.iter().for_each(|evidence| look::report(ui, evidence));
                look::caption(ui, "The fault");
                look::report(ui, &verdict.report);
            });
        if answer == Some(1) {
            checked(stage, verdict.mods.iter().try_for_each(|name| self.shop.mods().disable(name)));
            stage.restart(true);
        }
        if answer.is_some() {
            stage.back();
        }
    }
}
