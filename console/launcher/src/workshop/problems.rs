//! What is wrong, along the bottom of the editor. Clicking one goes to its place.

use super::project::Project;
use egui::{Align2, Rect, Sense, Ui, vec2};
use sandpit_report::{Diagnostic, Place};
use sandpit_window::Stage;
use sandpit_window::look::{self, colour};

const HEIGHT: f32 = 24.0;
const MOST_SHOWN: usize = 2;

/// A place in the project is named from its folder.
pub fn short(project: &Project, place: &Place) -> String {
    Place { file: project.own_path(&place.file).unwrap_or(&place.file).into(), ..place.clone() }.to_string()
}

/// Gives the room above them.
pub fn show(ui: &mut Ui, stage: &mut Stage, project: &mut Project, desk: Rect) -> Rect {
    let problems = project.problems(stage);
    let shown = problems.len().min(MOST_SHOWN);
    let above = desk.with_max_y(desk.bottom() - HEIGHT * shown as f32);
    for (index, problem) in problems.iter().enumerate().take(shown) {
        let top = above.bottom() + HEIGHT * index as f32;
        let line = Rect::from_x_y_ranges(desk.x_range(), top + 1.0..=top + HEIGHT);
        let response = ui.interact(line, ui.make_persistent_id(("problem", index)), Sense::CLICK);
        paint(ui, line, project, problem, if index + 1 == shown { problems.len() - shown } else { 0 });
        if response.secondary_clicked() {
            ui.ctx().copy_text(problem.to_string());
            stage.notices.say("Copied");
        }
        if response.on_hover_ui(|ui| look::report(ui, problem)).clicked() {
            problem.place.iter().for_each(|place| _ = project.go_to(place));
        }
    }
    above
}

fn paint(ui: &Ui, line: Rect, project: &Project, problem: &Diagnostic, unshown: usize) {
    look::plate(ui.painter(), line, if problem.is_error() { colour::WINE } else { colour::SOIL });
    let more = if unshown > 0 { format!("{unshown} more") } else { String::new() };
    let more = look::fitted(
        ui.painter(),
        line.right_center() - vec2(5.0, 0.0),
        Align2::RIGHT_CENTER,
        &more,
        1,
        colour::MIST,
        60.0,
    );
    let place = problem.place.as_ref().map(|place| format!("{}  ", short(project, place))).unwrap_or_default();
    let detail = format!("{place}{}", problem.help.as_deref().unwrap_or_default());
    for (y, text, tone) in [(1.0, &*problem.message, colour::PAPER), (11.0, &detail, colour::MIST)] {
        look::fitted(
            ui.painter(),
            line.min + vec2(5.0, y),
            Align2::LEFT_TOP,
            text,
            1,
            tone,
            more.left() - line.left() - 8.0,
        );
    }
}
