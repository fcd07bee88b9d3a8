//! The screen of a game that has stopped: what the player can do, and why it stopped.

use super::backups::BackupsPage;
use crate::look::{self, Row, colour, icon};
use crate::stage::{Screen, Stage};
use egui::{Key, Ui, vec2};
use sandpit_report::Diagnostic;
use sandpit_session::{Crash, Session, State, play_time};

/// How far back a player is offered to go, to try something else.
const FRAMES_BACK: u64 = 300;

#[derive(Default)]
pub(crate) struct CrashScreen {
    has_backups: bool,
    shows_details: bool,
}

impl Screen for CrashScreen {
    fn title(&self) -> String {
        "Crashed".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.has_backups = stage.session().is_some_and(|session| session.backups().len() > 1);
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let Some(session) = stage.session() else { return };
        // Saving a mended file starts the game again.
        let State::Crashed(crash) = session.state().clone() else { return stage.back() };
        let body = look::last_page(ui, &format!("{} has stopped", session.title()));
        let (left, right) = look::columns(body, 140.0);
        look::scrolled(ui, "cause", right, |ui| {
            // Up and down move among the choices.
            let presses = |key| ui.input(|input| input.num_presses(key)) as f32;
            ui.scroll_with_delta(vec2(0.0, (presses(Key::ArrowLeft) - presses(Key::ArrowRight)) * 48.0));
            look::card(ui, colour::EMBER, |ui| self.cause(ui, session, &crash));
        });
        look::scrolled(ui, "choices", left, |ui| self.choices(ui, stage, &crash));
    }

    /// There is nothing behind it to go back to.
    fn escape(&mut self, _: &mut Stage) {}
}

impl CrashScreen {
    fn choices(&mut self, ui: &mut Ui, stage: &mut Stage, crash: &Crash) {
        if stage.session().is_some_and(|session| session.is_guest()) {
            return stage.way_out_row(ui);
        }
        let is_modded = !crash.mods.is_empty();
        let can_bisect = is_modded && !crash.can_go_on && stage.mod_host().is_some();
        if Row::new("Restart").icon(icon::RESTART).chosen(ui) {
            stage.restart(true);
        }
        if is_modded && Row::new("Restart without mods").icon(icon::MOD).chosen(ui) {
            stage.restart(false);
        }
        let replay = stage.session().and_then(|session| Some(session.crash_replay()?.to_owned()));
        if let Some(replay) = replay.filter(|_| can_bisect)
            && Row::new("Find the guilty mod").icon(icon::SEARCH).chosen(ui)
        {
            stage.open_hosted(|host, _| host.bisect(&replay));
        }
        let Some(session) = stage.session() else { return };
        if crash.can_go_on && Row::new("Let it go on").icon(icon::PLAY).chosen(ui) {
            session.carry_on();
        }
        let frames = session.frames_to_rewind().min(FRAMES_BACK);
        if frames > 1 && Row::new(format!("Go back {}", play_time(frames))).icon(icon::REWIND).chosen(ui) {
            session.go_back(frames);
        }
        if self.has_backups && Row::new("Earlier saves").icon(icon::FOLDER).chosen(ui) {
            stage.open(BackupsPage::default());
        }
        ui.add_space(6.0);
        let details = if self.shows_details { "Hide the details" } else { "Show the details" };
        self.shows_details ^= Row::new(details).id(ui.make_persistent_id("details")).icon(icon::CODE).chosen(ui);
        let is_own = stage.workshop_host().is_some_and(|(_, session)| session.own_game().is_some());
        if is_own && Row::new("Workshop").icon(icon::HAMMER).chosen(ui) {
            stage.open_workshop();
        }
        stage.way_out_row(ui);
    }

    fn cause(&self, ui: &mut Ui, session: &Session, crash: &Crash) {
        if let Some(error) = session.build_errors().iter().find(|report| report.is_error()) {
            look::caption(ui, "The saved file does not build");
            look::report(ui, error);
            look::caption(ui, "Before that");
        }
        if !crash.missing_mods.is_empty() {
            let names = crash.missing_mods.join(", ");
            let advice = format!("Its save was played with {names}. Switch that on again, or use an earlier save.");
            look::paragraph(ui, &advice, colour::FOAM);
        }
        if !self.shows_details {
            look::caption(ui, "What happened");
            return look::report(ui, &Diagnostic { notes: Vec::new(), ..crash.report.clone() });
        }
        look::report(ui, &crash.report);
        if let Some(replay) = session.crash_replay() {
            look::caption(ui, "A replay of it is kept");
            look::paragraph(ui, &replay.display().to_string(), colour::MIST);
        }
    }
}
