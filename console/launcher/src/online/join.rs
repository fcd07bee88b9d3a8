//! Joins another console's game: the invitation, what the host brings and what that asks for, and then the game.

use crate::Launcher;
use crate::install::origin;
use crate::permissions::in_plain_words;
use egui::{Ui, vec2};
use sandpit_online::{Admitted, Caller, Invitation, Patience, Wish};
use sandpit_session::Failure;
use sandpit_shop::{Consent, Entrant};
use sandpit_window::look::{self, colour, icon};
use sandpit_window::menus::{Message, TextPrompt};
use sandpit_window::{Job, Screen, Stage};
use std::sync::{Arc, Mutex, PoisonError};

struct Join {
    launcher: Launcher,
    invitation: Invitation,
    /// What is being waited for, and how far that has come. The job gives up once this screen has gone.
    progress: Arc<Mutex<(String, Option<f32>)>>,
    step: Step,
}

enum Step {
    Calling(Job<Result<Caller, Failure>>),
    Asking(Box<Caller>),
    Entering(Job<Result<Admitted, Failure>>),
    Done,
}

/// It offers the last invitation, for a player who is coming back.
pub fn ask_for_invitation(launcher: &Launcher) -> TextPrompt {
    let last = launcher.last_invitation.borrow().clone();
    let launcher = launcher.clone();
    TextPrompt::new("Join: type the invitation", &last, move |text, stage| {
        let invitation = text.parse().map_err(|why: String| look::sentence_case(&why))?;
        launcher.last_invitation.replace(text.into());
        stage.open(Join::new(&launcher, invitation));
        Ok(())
    })
}

impl Join {
    fn new(launcher: &Launcher, invitation: Invitation) -> Self {
        let shop = launcher.shop.clone();
        let called = invitation.clone();
        let mut join = Self { launcher: launcher.clone(), invitation, progress: Arc::default(), step: Step::Done };
        let mut patience = join.patience("Looking for the host…");
        join.step =
            Step::Calling(Job::start_waiting(async move { Caller::call(&shop, &called, &[], &mut patience).await }));
        join
    }

    fn patience(&self, errand: &str) -> Box<Patience<'static>> {
        let progress = Arc::downgrade(&self.progress);
        let patience = move |errand: &str, part| {
            let report = |it: Arc<Mutex<_>>| *it.lock().unwrap_or_else(PoisonError::into_inner) = (errand.into(), part);
            progress.upgrade().map(report).is_some()
        };
        patience(errand, None);
        Box::new(patience)
    }

    fn show_progress(&self, ui: &mut Ui, stage: &mut Stage) {
        let (errand, part) = self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let body = |ui: &mut Ui| {
            look::paragraph(ui, self.invitation.address(), colour::MIST);
            if let Some(part) = part {
                let (_, bar) = ui.allocate_space(vec2(ui.available_width(), 9.0));
                look::meter(ui.painter(), bar.shrink2(vec2(0.0, 2.0)), part, colour::SAND, colour::NIGHT);
            }
        };
        if look::dialog(ui, &errand, colour::HAZE, &["Give up"], body).is_some() {
            stage.back();
        }
    }

    fn ask(&self, ui: &mut Ui, stage: &mut Stage, caller: Box<Caller>) -> Step {
        let entrants = &caller.visit.entrants;
        let is_usual = entrants.iter().all(|entrant| entrant.missing.is_empty());
        let (edge, answers) = match is_usual {
            true => (colour::SAND, ["No", "Play", "Watch"]),
            false => (colour::FLAME, ["No", "Allow and play", "Allow and watch"]),
        };
        let wish = match look::dialog(ui, &question(entrants), edge, &answers, |ui| self.terms(ui, entrants, is_usual))
        {
            None => return Step::Asking(caller),
            Some(1) => Wish::Play(None),
            Some(2) => Wish::Watch,
            Some(_) => {
                stage.back();
                return Step::Done;
            }
        };
        let shop = self.launcher.shop.clone();
        let consent = Consent { all_missing: true, ..Consent::default() };
        let mut patience = self.patience("Starting…");
        Step::Entering(Job::start_waiting(async move { caller.enter(&shop, &consent, wish, &mut patience).await }))
    }

    /// What is asked for comes first, so that nothing can push it out of sight.
    fn terms(&self, ui: &mut Ui, entrants: &[Entrant], is_usual: bool) {
        if is_usual {
            look::paragraph(ui, "✓ It asks for nothing beyond what you already allow.", colour::FOAM);
        }
        for Entrant { about, missing, .. } in entrants.iter().filter(|entrant| !entrant.missing.is_empty()) {
            look::caption(ui, &format!("{} asks to be allowed to", about.name));
            for grant in missing {
                let meaning = in_plain_words(&self.launcher.shop, grant);
                look::paragraph(ui, &format!("{} {meaning} ({grant})", icon::WARNING), colour::FLAME);
            }
        }
        look::caption(ui, "The host plays");
        for Entrant { about, is_hosts, .. } in entrants {
            ui.columns(2, |columns| {
                look::brief(&mut columns[0], &format!("{} {}", about.name, about.version), colour::PAPER, 1);
                let whose = match is_hosts {
                    true if about.origin.starts_with("key:") => origin(&about.origin),
                    true => "Unsigned, from the host".into(),
                    false => "You have it".into(),
                };
                look::brief(&mut columns[1], &whose, colour::HAZE, 1);
            });
        }
        ui.add_space(2.0);
        look::paragraph(ui, "Nothing is installed, and your own saves are not touched.", colour::MIST);
    }

    fn take_step(&self, ui: &mut Ui, stage: &mut Stage, step: Step) -> Result<Step, Failure> {
        if matches!(step, Step::Calling(_) | Step::Entering(_)) {
            self.show_progress(ui, stage);
        }
        Ok(match step {
            Step::Calling(mut job) => match job.poll(ui.ctx()) {
                Some(caller) => Step::Asking(Box::new(caller?)),
                None => Step::Calling(job),
            },
            Step::Asking(caller) => self.ask(ui, stage, caller),
            Step::Entering(mut job) => match job.poll(ui.ctx()) {
                Some(admitted) => {
                    let session = admitted?.start(|lineup| self.launcher.games.launch(lineup))?;
                    stage.put_game_away();
                    stage.play(session);
                    Step::Done
                }
                None => Step::Entering(job),
            },
            Step::Done => Step::Done,
        })
    }
}

fn question(entrants: &[Entrant]) -> String {
    format!("Join {}?", entrants.first().map_or("", |game| &game.about.title))
}

impl Screen for Join {
    fn title(&self) -> String {
        match &self.step {
            Step::Asking(caller) => question(&caller.visit.entrants),
            _ => "Joining".into(),
        }
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let step = std::mem::replace(&mut self.step, Step::Done);
        match self.take_step(ui, stage, step) {
            Ok(next) => self.step = next,
            Err(failure) => {
                stage.back();
                stage.open(Message { title: "It cannot be joined".into(), reports: failure.diagnostics });
            }
        }
    }
}
