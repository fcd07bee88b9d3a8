//! The game's picture beside the editor, and the buttons that freeze, step and restart it.

use super::{MARGIN, Side};
use egui::{Align2, Rect, Ui, vec2};
use sandpit_session::State;
use sandpit_window::look::{self, Button, colour, icon};
use sandpit_window::{Beside, Stage};

/// Above the manual, the picture is this high and has its buttons beside it.
const SMALL_HEIGHT: f32 = 68.0;

#[derive(Default)]
pub struct Preview {
    pub has_keyboard: bool,
}

impl Preview {
    /// Paints the workshop's ground too. Gives the room that is left in the column.
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, column: Rect, side: Side) -> Rect {
        let size = stage.game.as_ref().map_or(vec2(16.0, 9.0), |game| game.size());
        let height = (column.width() * size.y / size.x).min(column.height() / 2.0).round();
        let (room, line) = match side {
            Side::Manual => {
                let width = (SMALL_HEIGHT * size.x / size.y).min(column.width() / 2.0).round();
                let room = Rect::from_min_size(column.min, vec2(width, SMALL_HEIGHT));
                (room, room.with_min_x(room.right() + MARGIN).with_max_x(column.right()))
            }
            _ => {
                let room = column.with_max_y(column.top() + height);
                (room, Rect::from_min_size(room.left_bottom() + vec2(0.0, MARGIN), vec2(column.width(), 15.0)))
            }
        };
        let is_seen = side != Side::Hidden && stage.game.is_some();
        paint_around(ui, if is_seen { room } else { Rect::ZERO });
        let (pressed, pointer) = ui.input(|input| (input.pointer.any_pressed(), input.pointer.interact_pos()));
        if pressed {
            self.has_keyboard = is_seen && pointer.is_some_and(|pointer| room.contains(pointer));
        }
        stage.beside = stage.game.as_ref().map(|_| Beside { room, has_keyboard: self.has_keyboard });
        if side != Side::Hidden {
            let edge = if self.has_keyboard { colour::SAND } else { colour::SLATE };
            ui.painter().rect_stroke(room, 0, (1.0, edge), egui::StrokeKind::Outside);
            self.show_controls(ui, stage, room, line);
        }
        column.with_min_y(line.bottom() + MARGIN)
    }

    fn show_controls(&self, ui: &mut Ui, stage: &mut Stage, room: Rect, line: Rect) {
        let Some(game) = &mut stage.game else {
            ui.painter().rect_filled(room, 0, colour::NIGHT);
            let why = "The game does not build. It will start when its errors are mended and saved.";
            return look::within(ui, "unstarted", room.shrink(8.0), |ui| look::paragraph(ui, why, colour::MIST));
        };
        let restart = look::within(ui, "transport", line, |ui| {
            ui.horizontal(|ui| {
                let freeze = Button::new(if game.frozen { icon::PLAY } else { icon::PAUSE }).on(game.frozen);
                game.frozen ^= freeze.help("Freeze or play (F5)").show(ui).clicked();
                if Button::new(icon::STEP).help("Step a frame (F6). Hold F7 to rewind").show(ui).clicked() {
                    game.step();
                }
                Button::new(icon::RESTART).help("Restart the game. Ctrl+R saves first").show(ui).clicked()
            })
        });
        let (status, tone) = match game.session.state() {
            _ if game.session.is_held() => ("Stopped. Ctrl+G goes on", colour::SAND),
            State::Crashed(_) if self.has_keyboard => ("Crashed. Esc to edit", colour::EMBER),
            State::Crashed(_) => ("Crashed. Ctrl+G debugs it", colour::EMBER),
            State::Ended => ("The game is over", colour::SAND),
            _ if game.needs_restart => ("Restart to see the mod", colour::SAND),
            _ if self.has_keyboard => ("Playing. Esc to edit", colour::SAND),
            _ => ("Click the picture to play", colour::HAZE),
        };
        let (at, align, width) = match line.top() > room.top() {
            true => (line.right_center(), Align2::RIGHT_CENTER, line.width() - 56.0),
            false => (line.left_top() + vec2(0.0, 20.0), Align2::LEFT_TOP, line.width()),
        };
        look::fitted(ui.painter(), at, align, status, 1, tone, width);
        if restart.inner {
            stage.restart(true);
        }
    }
}

/// The game is drawn first, so the workshop's ground leaves a hole for it.
fn paint_around(ui: &Ui, hole: Rect) {
    let all = ui.max_rect();
    for side in [
        all.with_max_y(hole.top()),
        all.with_min_y(hole.bottom()),
        all.with_max_x(hole.left()),
        all.with_min_x(hole.right()),
    ] {
        ui.painter().rect_filled(side, 0, colour::DUSK);
    }
}
