//! What widgets stand in: plates, cards, pages and dialogs.

use super::focus::manner;
use super::{Button, backdrop, colour, fitted, heading, icon, key_event, speech};
use egui::{Align, Align2, Color32, Key, Layout, Painter, Rect, ScrollArea, Sense, Shape, Ui, UiBuilder, pos2, vec2};

const HEADER: f32 = 36.0;
const FOOTER: f32 = 19.0;
const PAGE_WIDTH: f32 = 400.0;
const WIDE_PAGE_WIDTH: f32 = 560.0;

/// A rectangle with a pixel off each corner.
fn plate_shape(rect: Rect, fill: Color32) -> Shape {
    Shape::Vec([vec2(1.0, 0.0), vec2(0.0, 1.0)].map(|cut| Shape::rect_filled(rect.shrink2(cut), 0, fill)).into())
}

pub fn plate(painter: &Painter, rect: Rect, fill: Color32) {
    painter.add(plate_shape(rect, fill));
}

/// A bar that is filled from the left.
pub fn meter(painter: &Painter, rect: Rect, fraction: f32, filled: Color32, empty: Color32) {
    painter.rect_filled(rect, 0, empty);
    let fraction = if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) };
    painter.rect_filled(rect.with_max_x(rect.left() + (rect.width() * fraction).round()), 0, filled);
}

/// An outlined plate, as wide as there is room for and as tall as its contents.
pub fn card<T>(ui: &mut Ui, edge: Color32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let behind = ui.painter().add(Shape::Noop);
    let shown = egui::Frame::NONE.inner_margin(egui::Margin::symmetric(7, 5)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    });
    let rect = shown.response.rect;
    ui.painter().set(behind, vec![plate_shape(rect, edge), plate_shape(rect.shrink(1.0), colour::DUSK)]);
    shown.inner
}

/// Lays contents out from the top of a rectangle, and clips them to it.
pub fn within<T>(ui: &mut Ui, name: &str, rect: Rect, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let rect = Rect::from_min_size(rect.min.round(), rect.size().round().max(egui::Vec2::ZERO));
    let mut child = ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect).layout(Layout::top_down(Align::Min)));
    child.shrink_clip_rect(rect);
    contents(&mut child)
}

/// Like [`within`], for contents that may be taller than the rectangle.
pub fn scrolled<T>(ui: &mut Ui, name: &str, rect: Rect, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
    within(ui, name, rect, |ui| area.show(ui, contents).inner)
}

/// Cuts a rectangle in two, the left one being this wide.
pub fn columns(rect: Rect, left: f32) -> (Rect, Rect) {
    (rect.with_max_x(rect.left() + left.round()), rect.with_min_x(rect.left() + left.round() + 12.0))
}

/// A screen that is one column of rows.
pub fn page<T>(ui: &mut Ui, title: &str, subtitle: &str, rows: impl FnOnce(&mut Ui) -> T) -> T {
    let body = framed(ui, title, subtitle, PAGE_WIDTH, Some("Back"));
    scrolled(ui, "page", body, rows)
}

/// Paints a screen's backdrop, title and footer, and gives the room between them.
pub fn wide_page(ui: &mut Ui, title: &str, subtitle: &str) -> Rect {
    framed(ui, title, subtitle, WIDE_PAGE_WIDTH, Some("Back"))
}

/// The same, for a screen that has nothing behind it.
pub fn last_page(ui: &mut Ui, title: &str) -> Rect {
    framed(ui, title, "", WIDE_PAGE_WIDTH, None)
}

fn framed(ui: &mut Ui, title: &str, subtitle: &str, width: f32, escape: Option<&str>) -> Rect {
    backdrop(ui);
    let screen = ui.max_rect();
    let room = screen.shrink2(vec2(((screen.width() - width) / 2.0).max(16.0).round(), 0.0));
    let painter = ui.painter();
    let baseline = room.top() + HEADER - 7.0;
    let title =
        fitted(painter, pos2(room.left(), baseline), Align2::LEFT_BOTTOM, title, 2, colour::PAPER, room.width());
    let rest = room.right() - title.right() - 8.0;
    fitted(painter, pos2(room.right(), baseline - 2.0), Align2::RIGHT_BOTTOM, subtitle, 1, colour::MIST, rest);
    painter.rect_filled(Rect::from_x_y_ranges(room.x_range(), baseline..=baseline + 1.0), 0, colour::DUNE);
    footer(ui, escape, "");
    room.with_min_y(room.top() + HEADER).with_max_y(room.bottom() - FOOTER - 6.0)
}

/// The strip that says which buttons do what. `escape` names what Escape does, and can be clicked to do it.
pub fn footer(ui: &mut Ui, escape: Option<&str>, remark: &str) {
    let strip = ui.max_rect().with_min_y(ui.max_rect().bottom() - FOOTER);
    let painter = ui.painter();
    painter.rect_filled(strip, 0, colour::NIGHT);
    let mut left = strip.left() + 16.0;
    let mut hint = |key: &str, button: char, meaning: &str| {
        let write = |x, text: &str, colour| {
            fitted(painter, pos2(x, strip.center().y), Align2::LEFT_CENTER, text, 1, colour, 99.0)
        };
        let cap = painter.add(Shape::Noop);
        let name =
            write(left + 3.0, &if manner(ui.ctx()).pad_in_use { button.into() } else { key.to_owned() }, colour::PAPER);
        painter.set(
            cap,
            plate_shape(Rect::from_x_y_ranges(left..=name.right() + 2.0, strip.y_range().shrink(4.0)), colour::STONE),
        );
        let whole =
            Rect::from_x_y_ranges(left..=write(name.right() + 6.0, meaning, colour::MIST).right(), strip.y_range());
        left = whole.right().round() + 12.0;
        whole
    };
    let names_keys = !manner(ui.ctx()).is_touched;
    if names_keys {
        hint("Enter", icon::SOUTH, "Choose");
    }
    if let Some(rect) = escape.filter(|_| names_keys).map(|meaning| hint("Esc", icon::EAST, meaning))
        && ui.interact(rect, ui.make_persistent_id("escape"), Sense::CLICK).clicked()
    {
        ui.input_mut(|input| input.events.push(key_event(Key::Escape, true)));
    }
    let end = pos2(strip.right() - 16.0, strip.center().y);
    fitted(painter, end, Align2::RIGHT_CENTER, remark, 1, colour::HAZE, end.x - left);
}

/// Something to read, over a line of answers. The first answer has the focus; up and down scroll the text.
pub fn dialog(ui: &mut Ui, title: &str, edge: Color32, answers: &[&str], body: impl FnOnce(&mut Ui)) -> Option<usize> {
    backdrop(ui);
    footer(ui, None, "");
    speech::announce(ui, title);
    let screen = ui.max_rect().with_max_y(ui.max_rect().bottom() - FOOTER).shrink(8.0);
    let room = screen.shrink2(vec2(((screen.width() - 420.0) / 2.0).max(8.0), 0.0));
    // It is centred by the height that it had in the last pass.
    let height_id = ui.make_persistent_id("height");
    let height = ui.data(|data| data.get_temp(height_id)).unwrap_or(room.height());
    let top = room.top() + ((room.height() - height) * 0.45).max(0.0);
    within(ui, "dialog", room.translate(vec2(0.0, top - room.top())), |ui| {
        let answer = card(ui, edge, |ui| {
            heading(ui, title, edge);
            let area = ScrollArea::vertical().max_height(room.height() - ui.min_rect().height() - 40.0);
            area.auto_shrink([false, true]).min_scrolled_height(0.0).show(ui, |ui| {
                let presses = |key| ui.input(|input| input.num_presses(key)) as f32;
                ui.scroll_with_delta(vec2(0.0, (presses(Key::ArrowUp) - presses(Key::ArrowDown)) * 24.0));
                body(ui);
            });
            ui.add_space(5.0);
            let buttons = |ui: &mut Ui| {
                let pressed: Vec<_> =
                    answers.iter().map(|&it| Button::new(it).at_least(60.0).show(ui).clicked()).collect();
                pressed.iter().position(|&pressed| pressed)
            };
            let answer = ui.horizontal(buttons).inner;
            ui.add_space(1.0);
            answer
        });
        let measured = ui.min_rect().height();
        if (measured - height).abs() > 1.0 {
            ui.data_mut(|data| data.insert_temp(height_id, measured));
            ui.ctx().request_discard("the dialog is not in the middle yet");
        }
        answer
    })
}
