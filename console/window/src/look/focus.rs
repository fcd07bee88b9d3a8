//! One highlight for every device: arrows and pads move it, and in a menu so does the mouse.

use super::speech::note_control;
use egui::{Context, Event, FocusDirection, Id, Key, Modifiers, Rect, Response, Sense, Ui};
use std::cmp::Ordering;

type Stops = Vec<(Id, Rect)>;

#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    /// In a menu something always has the focus. In the workshop only a text does.
    pub is_menu: bool,
    pub over_game: bool,
    pub pad_in_use: bool,
    /// The player has only fingers, so no key is worth naming.
    pub is_touched: bool,
    /// What was last scrolled into view.
    revealed: Option<Id>,
}

pub(super) fn manner(context: &Context) -> Manner {
    context.data(|data| data.get_temp(Id::NULL)).unwrap_or_default()
}

fn change_manner<T>(context: &Context, change: impl FnOnce(&mut Manner) -> T) -> T {
    context.data_mut(|data| change(data.get_temp_mut_or_default(Id::NULL)))
}

pub(crate) fn begin_screen(context: &Context, is_menu: bool, over_game: bool) {
    change_manner(context, |manner| (manner.is_menu, manner.over_game) = (is_menu, over_game));
}

/// Makes a widget one that the arrows can reach.
pub(crate) fn add_stop(context: &Context, id: Id, rect: Rect) {
    context.data_mut(|data| data.get_temp_mut_or_default::<Stops>(Id::NULL).push((id, rect)));
}

/// For widgets pinned under a list that scrolls: the arrows reach them after its last row, even one that is out of sight.
pub(crate) fn after_the_rest(ui: &mut Ui, widgets: impl FnOnce(&mut Ui)) {
    let mut stops: Stops = ui.data_mut(|data| data.remove_temp(Id::NULL)).unwrap_or_default();
    let top = ui.max_rect().top();
    let overflow = stops.iter().map(|(_, rect)| rect.bottom() - top).fold(0.0, f32::max);
    widgets(ui);
    ui.data_mut(|data| {
        let pinned: Stops = data.remove_temp(Id::NULL).unwrap_or_default();
        stops.extend(pinned.into_iter().map(|(id, rect)| (id, rect.translate(egui::vec2(0.0, overflow)))));
        data.insert_temp(Id::NULL, stops);
    });
}

/// Moves a menu's focus by the arrow that no widget has used. egui's own way leaves ties to chance, and never wraps.
pub(crate) fn end_screen(context: &Context) {
    let stops: Stops = context.data_mut(|data| data.remove_temp(Id::NULL)).unwrap_or_default();
    let focused = context.memory(|memory| memory.focused());
    let Some(&(_, from)) = stops.iter().find(|stop| Some(stop.0) == focused) else { return };
    let arrows =
        [(Key::ArrowUp, 1, -1.0), (Key::ArrowDown, 1, 1.0), (Key::ArrowLeft, 0, -1.0), (Key::ArrowRight, 0, 1.0)];
    let Some((_, axis, sign)) = arrows.into_iter().find(|arrow| context.input(|input| input.key_pressed(arrow.0)))
    else {
        return;
    };
    context.memory_mut(|memory| {
        memory.move_focus(FocusDirection::None);
        next_stop(&stops, from, axis, sign).into_iter().for_each(|id| memory.request_focus(id));
    });
}

fn next_stop(stops: &Stops, from: Rect, axis: usize, sign: f32) -> Option<Id> {
    /// Farther than any screen is long, so that going round from the last row to the first is a last resort.
    const ROUND: f32 = 1e6;
    let across = 1 - axis;
    let costed = stops.iter().filter_map(|&(id, to)| {
        let ahead = (to.center() - from.center())[axis] * sign;
        let aside = (to.min[across] - from.max[across]).max(from.min[across] - to.max[across]);
        let level = to.min[axis] < from.max[axis] && from.min[axis] < to.max[axis];
        let reachable = !level && (axis == 1 || ahead > 0.0 && aside < 0.0);
        let cost = if ahead > 0.0 { ahead } else { ahead + ROUND } + aside.max(0.0) / 4.0;
        reachable.then_some((id, (cost, (to.min[across] - from.min[across]).abs())))
    });
    costed.min_by(|one, other| one.1.partial_cmp(&other.1).unwrap_or(Ordering::Equal)).map(|(id, _)| id)
}

pub(crate) fn note_touched(context: &Context, is_touched: bool) {
    change_manner(context, |manner| manner.is_touched = is_touched);
}

pub(crate) fn note_pad_in_use(context: &Context, pad_in_use: bool) {
    change_manner(context, |manner| manner.pad_in_use = pad_in_use);
}

/// With no focus, the first widget of a menu takes it.
pub(crate) fn move_focus(context: &Context, to: Option<Id>) {
    context.memory_mut(|memory| match to {
        Some(id) => memory.request_focus(id),
        None => memory.stop_text_input(),
    });
}

pub fn key_event(key: Key, pressed: bool) -> Event {
    Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE }
}

/// Makes a rectangle something that can be chosen.
pub fn focusable(ui: &Ui, rect: Rect, id: Id, sense: Sense) -> Response {
    if !manner(ui.ctx()).is_menu {
        let response = ui.interact(rect, id, sense - Sense::FOCUSABLE);
        note_control(&response);
        return response;
    }
    let response = ui.interact(rect, id, sense);
    note_control(&response);
    add_stop(ui.ctx(), id, rect);
    let pointed = response.hovered()
        && !ui.ctx().text_edit_focused()
        && ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
    if pointed || response.clicked() || ui.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
    }
    if is_lit(&response) && change_manner(ui.ctx(), |manner| manner.revealed.replace(id)) != Some(id) && !pointed {
        ui.scroll_to_rect(rect.expand2(egui::vec2(0.0, 24.0)), None);
    }
    response
}

/// Whether a widget is drawn as the one about to be chosen.
pub fn is_lit(response: &Response) -> bool {
    if manner(&response.ctx).is_menu {
        response.ctx.memory(|memory| memory.has_focus(response.id))
    } else {
        response.hovered()
    }
}
