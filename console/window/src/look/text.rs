//! Words on the screen: headings, paragraphs, and reports with their excerpts.

use super::{code_font, colour, font, speech};
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, Context, Galley, Id, Label, Painter, Pos2, Rect, TextFormat, Ui};
use sandpit_phrases::Phrasebook;
use sandpit_report::{Diagnostic, Place, harmless};
use std::borrow::Cow;
use std::sync::Arc;

/// A stranger's text may be of any length; no screen has room for more characters than this.
const MOST_CHARACTERS: usize = 4000;

pub(crate) fn set_phrasebook(context: &Context, phrasebook: Arc<Phrasebook>) {
    context.data_mut(|data| data.insert_temp(Id::NULL, phrasebook));
}

/// A text in the player's language. The widgets here do this themselves, so it is only for egui's own.
pub fn translated<'t>(context: &Context, text: &'t str) -> Cow<'t, str> {
    let phrasebook = context.data(|data| data.get_temp::<Arc<Phrasebook>>(Id::NULL));
    phrasebook.map_or(text.into(), |phrasebook| phrasebook.translate(text))
}

fn laid_out(painter: &Painter, text: &str, scale: u8, colour: Color32, width: f32, rows: usize) -> Arc<Galley> {
    let text = translated(painter.ctx(), text);
    let end = text.char_indices().nth(MOST_CHARACTERS).map_or(text.len(), |(index, _)| index);
    let mut job = LayoutJob::simple(harmless(&text[..end]).into(), font(scale), colour, width);
    job.wrap = TextWrapping { max_width: width.max(8.0), max_rows: rows, break_anywhere: rows == 1, ..job.wrap };
    painter.layout_job(job)
}

/// Paints one line, cut short to fit the width, and gives where it went.
pub fn fitted(painter: &Painter, at: Pos2, align: Align2, text: &str, scale: u8, colour: Color32, width: f32) -> Rect {
    let galley = laid_out(painter, text, scale, colour, width, 1);
    let rect = align.anchor_size(at, galley.size());
    speech::note_text(painter.ctx(), painter.layer_id(), rect, galley.text());
    painter.galley(rect.min.round(), galley, colour);
    rect
}

/// Wrapped text of at most so many rows.
pub fn brief(ui: &mut Ui, text: &str, colour: Color32, rows: usize) {
    ui.add(Label::new(laid_out(ui.painter(), text, 1, colour, ui.available_width(), rows)));
}

pub fn paragraph(ui: &mut Ui, text: &str, colour: Color32) {
    brief(ui, text, colour, usize::MAX);
}

pub fn heading(ui: &mut Ui, text: &str, colour: Color32) {
    ui.add(Label::new(laid_out(ui.painter(), text, 2, colour, ui.available_width(), 2)));
}

/// The name of a group of rows.
pub fn caption(ui: &mut Ui, text: &str) {
    if ui.min_rect().height() > 0.0 {
        ui.add_space(6.0);
    }
    brief(ui, &translated(ui.ctx(), text).to_uppercase(), colour::DUNE, 1);
}

/// A report as the terminal shows it: cause, place, the line with its fault marked, help and notes.
pub fn report(ui: &mut Ui, report: &Diagnostic) {
    paragraph(ui, &report.message, colour::PAPER);
    if let Some(place) = &report.place {
        excerpt(ui, place);
    }
    for related in &report.related {
        paragraph(ui, &related.message, colour::MIST);
        excerpt(ui, &related.place);
    }
    if let Some(help) = &report.help {
        paragraph(ui, help, colour::FOAM);
    }
    report.notes.iter().for_each(|note| paragraph(ui, note, colour::MIST));
}

fn excerpt(ui: &mut Ui, place: &Place) {
    paragraph(ui, &place.to_string(), colour::SAND);
    let line = &place.excerpt;
    let start = place.marked.start as usize;
    let end = place.marked.end as usize;
    let Some(((before, marked), after)) = line.get(..start).zip(line.get(start..end)).zip(line.get(end..)) else {
        return;
    };
    if line.is_empty() {
        return;
    }
    let plain = TextFormat::simple(code_font(ui.ctx()), colour::MIST);
    let faulty = TextFormat { color: colour::PAPER, background: colour::of_palette(17), ..plain.clone() };
    let mut job = LayoutJob::default();
    for (text, format) in [(before.trim_start(), plain.clone()), (marked, faulty), (after, plain)] {
        job.append(&harmless(text), 0.0, format);
    }
    egui::Frame::NONE.fill(colour::NIGHT).inner_margin(4).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(job).wrap());
    });
}

/// `ShiftLeft` and `left_bumper` become `Shift left` and `Left bumper`.
pub fn sentence_case(name: &str) -> String {
    let mut words = String::new();
    for character in name.chars() {
        match character {
            _ if words.is_empty() => words.extend(character.to_uppercase()),
            '_' | '-' => words.push(' '),
            _ if character.is_uppercase() => words.extend([' '].into_iter().chain(character.to_lowercase())),
            _ => words.push(character),
        }
    }
    words
}

pub fn byte_count(bytes: usize) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1 << 10)),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}
