//! Short messages in a corner, which go away by themselves.

use crate::look::{self, Button, colour};
use egui::{Align2, Area, Color32, Context, Id, Order, vec2};
use sandpit_report::Diagnostic;
use std::collections::VecDeque;

const MOST_SHOWN: usize = 3;
const WIDTH: f32 = 240.0;

#[derive(Default)]
pub struct Notices {
    shown: VecDeque<Notice>,
    /// The mod that was last found to keep the game under its frame rate, until it is switched off.
    pub(crate) slow_mod: Option<String>,
}

struct Notice {
    text: String,
    detail: Option<String>,
    edge: Color32,
    seconds: f64,
    /// The slow mod that it offers to switch off.
    offer: Option<String>,
    /// Its time starts when it is first seen.
    shown_at: Option<f64>,
}

impl Notices {
    pub fn say(&mut self, text: impl Into<String>) {
        self.add(Notice {
            text: text.into(),
            detail: None,
            edge: colour::SEA,
            seconds: 3.0,
            offer: None,
            shown_at: None,
        });
    }

    /// Shows a report, and writes it to standard error.
    pub fn fail(&mut self, report: Diagnostic) {
        self.fail_all(vec![report]);
    }

    /// Writes every report to standard error, and shows the first error.
    pub fn fail_all(&mut self, reports: Vec<Diagnostic>) {
        sandpit_report::eprint(&reports);
        if let Some(report) = reports.iter().find(|report| report.is_error()).or(reports.first()) {
            self.warn(report);
        }
    }

    /// Shows a report that has been written to standard error already.
    pub(crate) fn warn(&mut self, report: &Diagnostic) {
        let edge = if report.is_error() { colour::EMBER } else { colour::SAND };
        let detail = report.place.as_ref().map(|place| place.to_string());
        self.add(Notice { text: report.message.to_string(), detail, edge, seconds: 8.0, offer: None, shown_at: None });
    }

    pub(crate) fn name_slow_mod(&mut self, name: Option<String>, report: &Diagnostic) {
        self.slow_mod.clone_from(&name);
        let text = report.message.to_string();
        self.add(Notice { text, detail: None, edge: colour::SAND, seconds: 15.0, offer: name, shown_at: None });
    }

    pub(crate) fn withdraw(&mut self, text: &str) {
        self.shown.retain(|old| old.text != text);
    }

    fn add(&mut self, notice: Notice) {
        self.withdraw(&notice.text);
        self.shown.push_back(notice);
        self.shown.drain(..self.shown.len().saturating_sub(MOST_SHOWN));
    }

    pub(crate) fn has_unseen(&self) -> bool {
        self.shown.iter().any(|notice| notice.shown_at.is_none())
    }

    /// True if the button that switches the slow mod off has been clicked.
    pub(crate) fn show(&mut self, context: &Context) -> bool {
        let now = context.time();
        self.shown.retain_mut(|notice| {
            let left = *notice.shown_at.get_or_insert(now) + notice.seconds - now;
            context.request_repaint_after_secs(left.max(0.0) as f32);
            left > 0.0 && (notice.offer.is_none() || notice.offer == self.slow_mod)
        });
        if self.shown.is_empty() {
            return false;
        }
        let has_button = self.shown.iter().any(|notice| notice.offer.is_some());
        let mut is_clicked = false;
        let area = Area::new(Id::unique("notices")).anchor(Align2::RIGHT_BOTTOM, vec2(-6.0, -22.0));
        area.order(Order::Tooltip).interactable(has_button).fade_in(false).show(context, |ui| {
            ui.set_width(WIDTH);
            for notice in &self.shown {
                look::card(ui, notice.edge, |ui| {
                    look::speech::announce(ui, &notice.text);
                    look::brief(ui, &notice.text, colour::PAPER, 4);
                    if let Some(detail) = &notice.detail {
                        look::brief(ui, detail, colour::MIST, 2);
                    }
                    is_clicked |=
                        notice.offer.is_some() && Button::new("F4  Switch it off").show_to_mouse(ui).clicked();
                });
            }
        });
        is_clicked
    }
}
