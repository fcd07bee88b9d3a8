//! A list of places in the source, each with its line. Clicking one goes there.

use crate::workshop::project::Project;
use egui::text::LayoutJob;
use egui::{Align2, ScrollArea, Sense, TextFormat, Ui, vec2};
use sandpit_report::{Place, harmless_line};
use sandpit_window::look::{self, colour};

const ROW: f32 = 11.0;

/// Selects what is there.
pub fn go_to(project: &mut Project, place: &Place) {
    if project.go_to(place)
        && let Some(text) = project.text()
    {
        let start = text.selection().start;
        text.select(start..start + place.span.len());
    }
}

pub fn show(ui: &mut Ui, project: &mut Project, places: &[Place]) {
    look::plate(ui.painter(), ui.available_rect_before_wrap(), colour::NIGHT);
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show_rows(ui, ROW, places.len(), |ui, rows| {
        for place in &places[rows] {
            let (line, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
            look::speech::name(&response, &format!("{place} {}", place.excerpt));
            let is_here =
                project.path() == Some(&place.file) && project.text().is_some_and(|it| it.cursor_line() == place.line);
            if response.hovered() || is_here {
                ui.painter().rect_filled(line, 0, colour::SLATE);
            }
            let at = line.left_center() + vec2(4.0, 0.0);
            let width = (line.width() * 0.3).round();
            let number = look::fitted(
                ui.painter(),
                at + vec2(width, 0.0),
                Align2::RIGHT_CENTER,
                &place.line.to_string(),
                1,
                colour::HAZE,
                width,
            );
            look::fitted(
                ui.painter(),
                at,
                Align2::LEFT_CENTER,
                &place.file,
                1,
                colour::DUNE,
                width - number.width() - 3.0,
            );
            let excerpt = ui.painter().layout_job(excerpt(ui, place));
            ui.painter().galley(at + vec2(width + 6.0, -excerpt.size().y / 2.0), excerpt, colour::MIST);
            if response.clicked() {
                go_to(project, place);
            }
        }
    });
}

/// It starts near enough to what is marked for that to show.
fn excerpt(ui: &Ui, place: &Place) -> LayoutJob {
    const LEAD: usize = 28;
    let (before, rest) = place.excerpt.split_at_checked(place.marked.start as usize).unwrap_or_default();
    let (marked, after) = rest.split_at_checked(place.marked.len()).unwrap_or_default();
    let before = before.trim_start();
    let lead = &before[before.ceil_char_boundary(before.len().saturating_sub(LEAD))..];
    let mut job = LayoutJob::default();
    for (text, tone) in [(lead, colour::MIST), (marked, colour::SAND), (after, colour::MIST)] {
        job.append(&harmless_line(text), 0.0, TextFormat::simple(look::code_font(ui.ctx()), tone));
    }
    job
}
