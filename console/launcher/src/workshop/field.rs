//! The workshop's small inputs: a line of text, and a shortcut.

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{Event, EventFilter, Id, Key, Modifiers, Response, Shape, TextEdit, Ui};
use sandpit_window::look::{self, colour};

const LONGEST_TEXT: usize = 1000;

pub const CTRL: Modifiers = Modifiers::COMMAND;
pub const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Takes a key that is pressed with just these modifiers.
pub fn shortcut(ui: &Ui, wanted: Modifiers, key: Key) -> bool {
    let is_it = |event: &Event| {
        matches!(event, Event::Key { key: pressed, pressed: true, modifiers, .. }
            if *pressed == key && modifiers.matches_exact(wanted))
    };
    ui.input_mut(|input| input.events.extract_if(.., |event| is_it(event)).count() > 0)
}

#[must_use]
pub struct Field<'a> {
    id: Id,
    text: &'a mut String,
    hint: &'a str,
    width: f32,
    is_code: bool,
}

pub struct Typed {
    pub response: Response,
    /// Enter leaves the keyboard in the field.
    pub entered: bool,
}

impl<'a> Field<'a> {
    /// The hint shows while it is empty.
    pub fn new(id: Id, text: &'a mut String, hint: &'a str) -> Self {
        Self { id, text, hint, width: f32::INFINITY, is_code: false }
    }

    pub fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    pub fn for_code(self) -> Self {
        Self { is_code: true, ..self }
    }

    /// Gives a field the keyboard, with its text selected or with the cursor after it.
    pub fn focus(ui: &Ui, id: Id, text: &str, selects: bool) {
        let end = CCursor::end_of_str(text);
        let mut state = TextEditState::default();
        state.cursor.set_char_range(Some(CCursorRange::two(if selects { CCursor::default() } else { end }, end)));
        state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
    }

    pub fn show(self, ui: &mut Ui) -> Typed {
        ui.visuals_mut().weak_text_color = Some(colour::STONE);
        let has_focus = ui.memory(|memory| memory.has_focus(self.id));
        let entered = has_focus && shortcut(ui, Modifiers::NONE, Key::Enter);
        let edge = ui.painter().add(Shape::Noop);
        let ground = ui.painter().add(Shape::Noop);
        let font = if self.is_code { look::code_font(ui.ctx()) } else { look::font(1) };
        let hint = egui::RichText::new(look::translated(ui.ctx(), self.hint)).font(font.clone());
        let width = self.width.min(ui.available_width()).max(12.0);
        let field = TextEdit::singleline(self.text).id(self.id).font(font).hint_text(hint).char_limit(LONGEST_TEXT);
        let field = field.frame(egui::Frame::NONE).align(egui::Align2::LEFT_CENTER).return_key(None);
        let field =
            field.event_filter(EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() });
        let framed = egui::Frame::NONE.inner_margin(egui::Margin::symmetric(3, 1));
        let shown = framed.show(ui, |ui| ui.add_sized([width - 6.0, 13.0], field));
        let rect = shown.response.rect;
        ui.painter().set(edge, Shape::rect_filled(rect, 0, if has_focus { colour::SAND } else { colour::STONE }));
        ui.painter().set(ground, Shape::rect_filled(rect.shrink(1.0), 0, colour::NIGHT));
        Typed { response: shown.inner, entered }
    }
}
