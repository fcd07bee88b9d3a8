//! The two screens that a frontend cannot supply: the entries that a game puts in the pause menu, and why it stopped.

use crate::pads::Pads;
use sandpit_phrases::Phrasebook;
use sandpit_raster::{Font, PALETTE, Pen, Rect, Target, TextStyle};
use sandpit_report::Diagnostic;
use sandpit_session::{Crash, Session};

const VEIL: usize = 0;
const LIT_ROW: usize = 2;
const REMARK: usize = 5;
const LABEL: usize = 7;
const HEADING: usize = 10;
/// A screen is given text of one more size for each time that it is this high.
const HEIGHT_FOR_A_SIZE: u32 = 180;

#[derive(Clone)]
pub enum Deed {
    Resume,
    /// One of the game's entries, by its id.
    Choose(String),
    Restart {
        with_mods: bool,
    },
}

pub struct Menu {
    heading: String,
    remark: String,
    rows: Vec<(String, Deed)>,
    lit: usize,
}

impl Menu {
    pub fn paused(session: &Session, phrases: &Phrasebook, remark: String) -> Self {
        let entries = session.menu().iter().map(|entry| {
            let label = entry.owner.as_ref().map_or(entry.label.clone(), |owner| format!("{} ({owner})", entry.label));
            (label, Deed::Choose(entry.id()))
        });
        let rows = [(phrases.translate("Resume").into(), Deed::Resume)].into_iter().chain(entries).collect();
        Self { heading: phrases.translate("Paused").into(), remark, rows, lit: 0 }
    }

    pub fn crashed(crash: &Crash, phrases: &Phrasebook) -> Self {
        let row = |label, with_mods| (phrases.translate(label).into_owned(), Deed::Restart { with_mods });
        let mut rows = vec![row("Restart", true)];
        if !crash.mods.is_empty() {
            rows.push(row("Restart without mods", false));
        }
        Self { heading: phrases.translate("The game has stopped").into(), remark: summary(&crash.report), rows, lit: 0 }
    }

    pub fn steer(&mut self, pads: &Pads) -> Option<Deed> {
        if pads.has_pressed(&["pad:down", "pad:stick_down"]) {
            self.lit = (self.lit + 1) % self.rows.len();
        } else if pads.has_pressed(&["pad:up", "pad:stick_up"]) {
            self.lit = (self.lit + self.rows.len() - 1) % self.rows.len();
        }
        let (_, first) = &self.rows[0];
        if pads.has_pressed(&["pad:south"]) {
            Some(self.rows[self.lit].1.clone())
        } else if pads.has_pressed(&["pad:east", "pad:start"]) && matches!(first, Deed::Resume) {
            Some(Deed::Resume)
        } else {
            None
        }
    }

    pub fn draw(&self, pixels: &mut [u32], (width, height): (u32, u32)) {
        let pen = Pen::default();
        let mut target = Target::screen(pixels, width, height, &pen);
        target.fade(PALETTE[VEIL], 0.85);
        let scale = (height / HEIGHT_FOR_A_SIZE).min(width / HEIGHT_FOR_A_SIZE).max(1) as u16;
        let plain = TextStyle { scale, ..TextStyle::new(Font::console()) };
        let gap = 2 * i64::from(scale);
        let margin = i64::from(width / 16);
        let wrapped = TextStyle { wrap: Some((i64::from(width) - 2 * margin) as f64), ..plain };
        let line = plain.measure("A").1 + 2 * gap;

        let remark_height = if self.remark.is_empty() { 0 } else { wrapped.measure(&self.remark).1 + 2 * gap };
        let rows_that_fit = (i64::from(height) / line - 2).max(1) as usize;
        let rows_height = self.rows.len().min(rows_that_fit) as i64 * line;
        let top = ((i64::from(height) - line - remark_height - rows_height) / 2).max(0);
        target.text(&self.heading, margin as f64, top as f64, PALETTE[HEADING], &plain);
        target.text(&self.remark, margin as f64, (top + line) as f64, PALETTE[REMARK], &wrapped);

        // The rows cover the end of a remark that is too long for the screen.
        let mut y = (top + line + remark_height).min(i64::from(height) - rows_height);
        let first = (self.lit + 1).saturating_sub(rows_that_fit);
        for (at, (label, _)) in self.rows.iter().enumerate().skip(first).take(rows_that_fit) {
            let (ground, ink) = if at == self.lit { (LIT_ROW, HEADING) } else { (VEIL, LABEL) };
            target
                .rect(Rect::sized(margin - 2 * gap, y, i64::from(width) - 2 * margin + 4 * gap, line), PALETTE[ground]);
            target.text(label, margin as f64, (y + gap) as f64, PALETTE[ink], &plain);
            y += line;
        }
    }
}

/// A report's place and cause, on one line.
pub fn summary(report: &Diagnostic) -> String {
    const LONGEST: usize = 400;
    let place = report.place.as_ref().map(|place| {
        let file = std::path::Path::new(&place.file).file_name().unwrap_or_default();
        format!("{}:{}: ", file.display(), place.line)
    });
    place.unwrap_or_default().chars().chain(report.message.chars()).take(LONGEST).collect()
}
