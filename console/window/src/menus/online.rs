//! What a player sees of the others in a game that is played online.

use super::Confirm;
use super::overlay::{badge, figure};
use crate::look::{self, Row, colour, icon};
use crate::stage::{Screen, Stage};
use egui::{Context, Ui};
use sandpit_report::Diagnostic;
use sandpit_session::{Order, Session, Standing};
use std::time::Duration;

/// A shorter wait is not worth a word.
const TICKS_TO_SAY_WAITING: u32 = 30;
const LOOK_AGAIN: Duration = Duration::from_millis(200);

/// The invitation, and who has come.
#[derive(Default)]
pub(crate) struct OnlinePage {
    /// It was opened before the game began, and closes when that does.
    is_lobby: bool,
}

fn count_players(standing: &Standing) -> String {
    format!("{} of {} players", standing.seats.iter().flatten().count(), standing.seats.len())
}

impl Screen for OnlinePage {
    fn title(&self) -> String {
        "Online".into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let standing = stage.session().and_then(|session| session.standing().cloned());
        let Some(standing) = standing.filter(|it| !it.is_over) else { return stage.resume() };
        if self.is_lobby && standing.has_begun {
            return stage.resume();
        }
        self.is_lobby = !standing.has_begun;
        ui.ctx().request_repaint_after(LOOK_AGAIN);
        let body = look::wide_page(ui, &self.title(), &count_players(&standing));
        let (left, right) = look::columns(body, 130.0);
        look::scrolled(ui, "choices", left, |ui| choices(ui, stage, &standing));
        look::scrolled(ui, "about", right, |ui| {
            if standing.is_host {
                look::card(ui, colour::SAND, |ui| {
                    look::caption(ui, "Friends choose Join, and type");
                    look::paragraph(ui, &standing.invitation, colour::SAND);
                });
                ui.add_space(4.0);
            }
            look::card(ui, colour::SLATE, |ui| figures(ui, &standing));
        });
    }
}

fn choices(ui: &mut Ui, stage: &mut Stage, standing: &Standing) {
    if !standing.is_host {
        if Row::new("Resume").icon(icon::PLAY).chosen(ui) {
            stage.resume();
        }
        return stage.way_out_row(ui);
    }
    if Row::new("Copy the invitation").icon(icon::KEY).chosen(ui) {
        ui.ctx().copy_text(standing.invitation.clone());
        stage.notices.say("The invitation is on the clipboard");
    }
    if !standing.has_begun && Row::new("Begin now").icon(icon::PLAY).chosen(ui) {
        stage.session().into_iter().for_each(|session| session.order(Order::Begin));
    }
    for seat in (1..standing.seats.len()).filter(|&seat| standing.seats[seat].is_some()) {
        if Row::new(format!("Send player {} away", seat + 1)).icon(icon::CROSS).chosen(ui) {
            stage.session().into_iter().for_each(|session| session.order(Order::Dismiss(seat)));
        }
    }
    if Row::new("Stop hosting").icon(icon::POWER).chosen(ui) {
        let stop = |stage: &mut Stage| stage.start_over(Session::stop_hosting);
        stage.open(Confirm::new("Stop hosting?".into(), "The others leave, and you play on alone.", "Stop", stop));
    }
}

pub(super) fn figures(ui: &mut Ui, standing: &Standing) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for (seat, round_trip) in standing.seats.iter().enumerate() {
        let you = if standing.seat == Some(seat) { " (you)" } else { "" };
        let state = match round_trip {
            Some(_) if seat == 0 => "Host".into(),
            Some(round_trip) => format!("{} ms", round_trip.as_millis()),
            None => "Free".into(),
        };
        figure(ui, &format!("Player {}{you}", seat + 1), &state);
    }
    if standing.spectators > 0 {
        figure(ui, "Spectators", &standing.spectators.to_string());
    }
    if standing.has_begun && standing.seat.is_some() {
        let tally = &standing.tally;
        figure(ui, "Delay", &sandpit_session::play_time(standing.delay.into()));
        figure(ui, "Rollbacks", &tally.rollbacks.to_string());
        let mean = tally.frames_rolled_back as f64 / tally.rollbacks.max(1) as f64;
        figure(ui, "Frames in each", &format!("{mean:.1}, worst {}", tally.deepest_rollback));
    }
}

/// Says why the game stands still, or that the player has no seat.
pub(super) fn show_wait(context: &Context, standing: &Standing) {
    let text = match standing {
        Standing { is_over: true, .. } => return,
        Standing { seats, .. } if seats.is_empty() && standing.is_host => return,
        Standing { seats, .. } if seats.is_empty() => "Waiting for the host…".into(),
        Standing { has_begun: false, .. } => format!("Waiting to begin: {}", count_players(standing)),
        Standing { ticks_waited: TICKS_TO_SAY_WAITING.., .. } => "Waiting for the others…".into(),
        Standing { seat: None, .. } => "Watching".into(),
        _ => return,
    };
    badge(context, &text);
}

/// The last screen of a guest whose game has been ended for them.
pub(crate) struct Parting(pub Diagnostic);

impl Screen for Parting {
    fn title(&self) -> String {
        "The game is over".into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let edge = if self.0.is_error() { colour::EMBER } else { colour::SAND };
        let cause = |ui: &mut Ui| look::paragraph(ui, &look::sentence_case(&self.0.message), colour::PAPER);
        if look::dialog(ui, &self.title(), edge, &["Close"], cause).is_some() {
            stage.leave();
        }
    }

    fn escape(&mut self, stage: &mut Stage) {
        stage.leave();
    }
}
