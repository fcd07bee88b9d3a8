//! What a player sees of a game that is held up, and of its rescue from a mod.

use crate::look::{self, colour};
use crate::stage::{Screen, Stage};
use egui::{Align2, Area, Context, Id, Order, Ui, vec2};
use sandpit_report::Diagnostic;
use sandpit_session::{Busy, Notice, play_time};

/// Answers are not heard for this many seconds, or a player who is still pressing buttons would give one unread.
const MOMENT_TO_NOTICE: f64 = 0.6;

/// The game is paused under this.
pub(crate) struct Rescue {
    notices: Vec<Notice>,
    frames_back: u64,
    can_switch: bool,
    shown_at: Option<f64>,
}

impl Rescue {
    pub fn new(notices: Vec<Notice>, frames_back: u64) -> Self {
        Self { notices, frames_back, can_switch: false, shown_at: None }
    }

    fn names(&self) -> Vec<&str> {
        self.notices.iter().filter_map(|notice| notice.about.as_deref()).collect()
    }
}

impl Screen for Rescue {
    fn title(&self) -> String {
        format!("Rescued from {}", self.names().join(", "))
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.can_switch = stage.session().is_some_and(|it| self.names().iter().all(|name| it.can_switch(name)));
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let is_noticed = ui.time() > *self.shown_at.get_or_insert(ui.time()) + MOMENT_TO_NOTICE;
        let names = self.names();
        let (subject, keep_off) = if let [_] = names[..] {
            ("It is", "Keep it off for good")
        } else {
            ("They are", "Keep them off for good")
        };
        let answers = ["Play on", keep_off];
        let answer =
            look::dialog(ui, &self.title(), colour::FOAM, &answers[..1 + usize::from(self.can_switch)], |ui| {
                let lost = match self.frames_back {
                    0 | 1 => "No play was lost".into(),
                    frames => format!("The game went back by {}", play_time(frames)),
                };
                look::paragraph(ui, &format!("{subject} off until the game starts again. {lost}."), colour::PAPER);
                look::caption(ui, "What happened");
                for Notice { report, .. } in &self.notices {
                    look::report(ui, &Diagnostic { notes: Vec::new(), ..report.clone() });
                }
            });
        let Some(answer) = answer.filter(|_| is_noticed) else { return };
        if answer == 1 {
            names.iter().for_each(|name| stage.switch_mod_off(name));
        }
        stage.back();
    }
}

pub(crate) fn show_hold_up(context: &Context, busy: Busy) {
    over_everything(context, |ui| match busy {
        Busy::Turn(time) => {
            let lasted = format!("The game has been busy for {}.", play_time(time.as_secs().max(1) * 60));
            look::paragraph(ui, &lasted, colour::PAPER);
            look::paragraph(ui, "Escape stops it, and shows where.", colour::MIST);
        }
        Busy::Rescue(progress) => {
            look::paragraph(ui, "Something went wrong. Looking whether a mod is to blame.", colour::PAPER);
            show_progress(ui, progress);
            look::paragraph(ui, "Escape stops looking.", colour::MIST);
        }
    });
}

pub(crate) fn show_way_back(context: &Context, progress: f32) {
    over_everything(context, |ui| {
        look::paragraph(ui, "Replaying what you did, with the new code.", colour::PAPER);
        show_progress(ui, progress);
        look::paragraph(ui, "Escape skips the rest, and plays on from here.", colour::MIST);
    });
}

fn over_everything(context: &Context, contents: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::unique("hold-up")).anchor(Align2::CENTER_TOP, vec2(0.0, 12.0));
    area.order(Order::Tooltip).interactable(false).fade_in(false).show(context, |ui| {
        ui.set_width(220.0);
        look::card(ui, colour::SAND, contents);
    });
}

fn show_progress(ui: &mut Ui, progress: f32) {
    let (_, bar) = ui.allocate_space(vec2(ui.available_width(), 9.0));
    look::meter(ui.painter(), bar.shrink2(vec2(0.0, 2.0)), progress, colour::SAND, colour::NIGHT);
}
