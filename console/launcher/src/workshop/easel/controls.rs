//! The small controls that the editors of sprites, maps and music are made of.

use crate::workshop::editor::Desk;
use egui::{Align2, Color32, Event, Id, Key, Modifiers, Painter, Rect, Response, Sense, TextEdit, Ui, pos2, vec2};
use sandpit_window::look::{self, Button, colour};
use std::ops::RangeInclusive;

/// The height of a line of buttons, with the gap under it.
pub const LINE: f32 = 17.0;
const FIELD: f32 = 13.0;
const CLIPBOARD_NOTE: &str = "(copied in Sandpit's workshop)";

/// The keys that are meant for an editor, and not for the game or a field.
#[derive(Clone)]
pub struct Keys {
    context: egui::Context,
    pub are_ours: bool,
}

impl Keys {
    /// Make it before any field is shown, so that the key which closes one does nothing more.
    pub fn new(ui: &Ui, desk: &Desk) -> Keys {
        Keys { context: ui.ctx().clone(), are_ours: desk.has_keyboard && !ui.ctx().text_edit_focused() }
    }

    /// Takes the first event of which `read` makes something.
    pub fn take<T>(&self, mut read: impl FnMut(&Event) -> Option<T>) -> Option<T> {
        self.context.input_mut(|input| {
            let mut events = input.events.iter().enumerate().filter(|_| self.are_ours);
            let (index, found) = events.find_map(|(index, event)| Some((index, read(event)?)))?;
            input.events.remove(index);
            Some(found)
        })
    }

    fn happened(&self, is_wanted: impl Fn(&Event) -> bool) -> bool {
        self.take(|event| is_wanted(event).then_some(true)).is_some()
    }

    pub fn with(&self, held: Modifiers, wanted: Key) -> bool {
        self.happened(|event| {
            matches!(event, Event::Key { key, pressed: true, modifiers, .. } if *key == wanted && modifiers.matches_exact(held))
        })
    }

    pub fn plain(&self, key: Key) -> bool {
        self.with(Modifiers::NONE, key)
    }

    pub fn shift(&self, key: Key) -> bool {
        self.with(Modifiers::SHIFT, key)
    }

    pub fn command(&self, key: Key) -> bool {
        self.with(Modifiers::COMMAND, key)
    }

    pub fn delete(&self) -> bool {
        self.plain(Key::Delete) || self.plain(Key::Backspace)
    }

    /// The way that an arrow points.
    pub fn arrow(&self, held: Modifiers) -> Option<[i32; 2]> {
        let arrows =
            [(Key::ArrowLeft, [-1, 0]), (Key::ArrowRight, [1, 0]), (Key::ArrowUp, [0, -1]), (Key::ArrowDown, [0, 1])];
        arrows.into_iter().find(|arrow| self.with(held, arrow.0)).map(|arrow| arrow.1)
    }

    /// Serves Copy and Cut. True if what was copied is to be deleted.
    pub fn copy<T: Clone + Send + Sync + 'static>(&self, copy: impl FnOnce() -> T) -> bool {
        let cuts = self.happened(|event| *event == Event::Cut);
        if cuts || self.happened(|event| *event == Event::Copy) {
            let copy = copy();
            self.context.data_mut(|data| data.insert_temp(Id::NULL.with("clipboard"), copy));
            // The window reports Paste only while the system's clipboard holds something.
            self.context.copy_text(CLIPBOARD_NOTE.into());
        }
        cuts
    }

    pub fn paste<T: Clone + 'static>(&self) -> Option<T> {
        let copied = || self.context.data(|data| data.get_temp(Id::NULL.with("clipboard")));
        if self.happened(|event| matches!(event, Event::Paste(_))) { copied() } else { None }
    }
}

/// Whether a button that was pressed in this room is still down, so that an edit may be under way.
pub fn is_held(ui: &Ui) -> bool {
    ui.input(|input| {
        input.pointer.any_down() && input.pointer.press_origin().is_none_or(|at| ui.max_rect().contains(at))
    })
}

pub fn button(ui: &mut Ui, label: impl Into<String>, help: &str) -> bool {
    Button::new(label).help(help).show(ui).clicked()
}

pub fn button_if(ui: &mut Ui, is_enabled: bool, label: impl Into<String>, help: &str) -> bool {
    Button::new(label).enabled(is_enabled).help(help).show(ui).clicked()
}

/// `is_typed` says whether its key was pressed.
pub fn toggle(ui: &mut Ui, on: &mut bool, label: impl Into<String>, help: &str, is_typed: bool) {
    *on ^= Button::new(label).on(*on).help(help).show(ui).clicked() | is_typed;
}

pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, tabs: &[(T, impl ToString, &str)]) {
    for (tab, label, help) in tabs {
        if Button::new(label.to_string()).on(chosen == tab).help(*help).show(ui).clicked() {
            *chosen = *tab;
        }
    }
}

/// Controls side by side, close together.
pub fn strip<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let line = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        contents(ui)
    };
    ui.horizontal(line).inner
}

pub fn gap(ui: &mut Ui) {
    ui.add_space(4.0);
}

/// A word beside a control. With a width of 0 it is as wide as it needs.
pub fn label(ui: &mut Ui, text: &str, width: f32) {
    let needed = ui.painter().layout_no_wrap(look::translated(ui.ctx(), text).into(), look::font(1), colour::MIST);
    let (_, rect) = ui.allocate_space(vec2(if width > 0.0 { width } else { needed.size().x.round() + 2.0 }, FIELD));
    write(ui.painter(), rect, text, colour::MIST);
}

/// One line, from the left of a rectangle.
pub fn write(painter: &Painter, rect: Rect, text: &str, ink: Color32) {
    look::fitted(painter, rect.left_center(), Align2::LEFT_CENTER, text, 1, ink, rect.width());
}

/// A line of text. What is typed is given once: at Enter, or when something else is pressed. Escape drops it.
pub fn field(ui: &mut Ui, name: &str, width: f32, value: &str) -> Option<String> {
    hinted_field(ui, name, width, value, "")
}

pub fn hinted_field(ui: &mut Ui, name: &str, width: f32, value: &str, hint: &str) -> Option<String> {
    let id = ui.make_persistent_id(name);
    let (_, rect) = ui.allocate_space(vec2(width.min(ui.available_width()).max(8.0), FIELD));
    let typed: Option<String> = ui.data_mut(|data| data.remove_temp(id.with("typed")));
    let was_typing = typed.is_some();
    let mut text = typed.unwrap_or_else(|| value.into());
    look::plate(ui.painter(), rect, if was_typing { colour::SAND } else { colour::STONE });
    ui.painter().rect_filled(rect.shrink(1.0), 0, colour::NIGHT);
    let inside = rect.shrink2(vec2(3.0, 0.0)).with_min_y(rect.top() + 1.0);
    if text.is_empty() {
        write(ui.painter(), inside, hint, colour::STONE);
    }
    let edit = TextEdit::singleline(&mut text).id(id).frame(egui::Frame::NONE).margin(0).text_color(colour::PAPER);
    let mut shown = look::within(ui, name, inside, |ui| edit.desired_width(inside.width()).show(ui));
    let response = Response::clone(&shown.response).accessible_name(name);
    if response.has_focus() && !was_typing {
        let end = egui::text::CCursor::new(text.chars().count());
        shown.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(egui::text::CCursor::new(0), end)));
        shown.state.store(ui.ctx(), id);
    }
    // It ends as the button goes down, before that can choose something else for the field to show.
    if response.has_focus() && ui.input(|input| input.pointer.any_pressed()) && !response.contains_pointer() {
        response.surrender_focus();
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id.with("typed"), text));
        return None;
    }
    (was_typing && text != value && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(text)
}

/// A field for a whole number, which up and down also change.
pub fn number(ui: &mut Ui, name: &str, value: usize, range: RangeInclusive<usize>) -> Option<usize> {
    let id = ui.make_persistent_id(name);
    let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize;
    let is_focused = ui.memory(|memory| memory.has_focus(id));
    let steps = if is_focused { presses(Key::ArrowUp) - presses(Key::ArrowDown) } else { 0 };
    let stepped = value.saturating_add_signed(steps).clamp(*range.start(), *range.end());
    if steps != 0 {
        ui.data_mut(|data| data.insert_temp(id.with("typed"), stepped.to_string()));
    }
    let typed = field(ui, name, 7.0 + 6.0 * range.end().to_string().len() as f32, &value.to_string());
    let typed = typed.and_then(|text| text.trim().parse::<usize>().ok());
    let wanted = typed.or((steps != 0).then_some(stepped))?;
    Some(wanted.clamp(*range.start(), *range.end())).filter(|&wanted| wanted != value)
}

/// Two of them, for a width and a height.
pub fn size(ui: &mut Ui, name: &str, size: [i32; 2], most: usize) -> Option<[i32; 2]> {
    let width = number(ui, &format!("{name} across"), size[0] as usize, 1..=most);
    label(ui, "×", 0.0);
    let height = number(ui, &format!("{name} down"), size[1] as usize, 1..=most);
    width.map(|width| [width as i32, size[1]]).or(height.map(|height| [size[0], height as i32]))
}

/// A line of a list, which can be chosen. Gives the room in it too.
pub fn list_row(ui: &mut Ui, is_chosen: bool) -> (Response, Rect) {
    let (id, rect) = ui.allocate_space(vec2(ui.available_width(), 12.0));
    let response = look::focusable(ui, rect, id, Sense::click());
    if is_chosen || response.hovered() {
        look::plate(ui.painter(), rect, if is_chosen { colour::STONE } else { colour::SLATE });
    }
    (response, rect.shrink2(vec2(2.0, 0.0)))
}

/// An icon at the left of a row that is lit or dim. It takes its place out of the room. True when it is clicked.
pub fn lamp(ui: &Ui, row: &Response, room: &mut Rect, icon: char, on: bool, help: &str) -> bool {
    let rect = room.with_max_x(room.left() + 10.0);
    room.min.x = rect.right();
    let response = look::focusable(ui, rect, row.id.with(icon), Sense::click());
    let ink = match (response.hovered(), on) {
        (true, _) => colour::SAND,
        (_, true) => colour::FOAM,
        _ => colour::HAZE.gamma_multiply(0.5),
    };
    write(ui.painter(), rect, &icon.to_string(), ink);
    response.on_hover_text(look::translated(ui.ctx(), help)).clicked()
}

/// What shows through where a picture is clear.
pub fn checkerboard(painter: &Painter, place: Rect) {
    const SQUARE: f32 = 6.0;
    let seen = place.intersect(painter.clip_rect());
    let id = Id::NULL.with("checkerboard");
    let texture = painter.ctx().data(|data| data.get_temp::<egui::TextureHandle>(id)).unwrap_or_else(|| {
        let squares = egui::ColorImage::new([2, 2], vec![colour::DUSK, colour::SLATE, colour::SLATE, colour::DUSK]);
        let texture = painter.ctx().load_texture("checkerboard", squares, egui::TextureOptions::NEAREST_REPEAT);
        painter.ctx().data_mut(|data| data.insert_temp(id, texture.clone()));
        texture
    });
    if seen.is_positive() {
        painter.image(
            texture.id(),
            seen,
            Rect::from_min_size(pos2(0.0, 0.0), seen.size() / SQUARE / 2.0),
            Color32::WHITE,
        );
    }
}

/// The line under an editor: what a tool or a cell is for, and where the pointer is.
pub fn status(ui: &Ui, line: Rect, advice: &str, whereabouts: &str) {
    let right = look::fitted(
        ui.painter(),
        line.right_center(),
        Align2::RIGHT_CENTER,
        whereabouts,
        1,
        colour::MIST,
        line.width(),
    );
    write(ui.painter(), line.with_max_x(right.left() - 8.0), advice, colour::HAZE);
}

/// Cuts a piece off one side of a room, with a gap after it.
pub trait Cut {
    fn cut_top(&mut self, height: f32) -> Rect;
    fn cut_bottom(&mut self, height: f32) -> Rect;
    fn cut_left(&mut self, width: f32) -> Rect;
    fn cut_right(&mut self, width: f32) -> Rect;
}

impl Cut for Rect {
    fn cut_top(&mut self, height: f32) -> Rect {
        let piece = self.with_max_y(self.top() + height);
        self.min.y = (piece.bottom() + 2.0).min(self.bottom());
        piece
    }

    fn cut_bottom(&mut self, height: f32) -> Rect {
        let piece = self.with_min_y(self.bottom() - height);
        self.max.y = (piece.top() - 2.0).max(self.top());
        piece
    }

    fn cut_left(&mut self, width: f32) -> Rect {
        let piece = self.with_max_x(self.left() + width);
        self.min.x = (piece.right() + 3.0).min(self.right());
        piece
    }

    fn cut_right(&mut self, width: f32) -> Rect {
        let piece = self.with_min_x(self.right() - width);
        self.max.x = (piece.left() - 3.0).max(self.left());
        piece
    }
}
