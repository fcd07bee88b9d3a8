//! The debugger's keys and buttons, the condition of a breakpoint, and the list of calls.

use super::{Command, Debugging, attached};
use crate::workshop::field::{CTRL, CTRL_SHIFT, Field, shortcut};
use crate::workshop::project::Project;
use egui::{Align2, Color32, Key, Modifiers, ScrollArea, Sense, Ui, vec2};
use sandpit_debugger::{Motion, Reason};
use sandpit_session::Overseer;
use sandpit_window::Stage;
use sandpit_window::look::{self, Button, colour, icon};

pub(super) const ROW: f32 = 11.0;

const ADVICE: &str = "Click a line's number to stop there, or press Pause.";

/// Each with its label, its help and its key.
fn steps() -> [(Command, String, &'static str, Modifiers, Key); 5] {
    [
        (Command::Go(Motion::Over), "Over".into(), "Run this line (F10)", Modifiers::NONE, Key::F10),
        (Command::Go(Motion::Into), "Into".into(), "Go into this line's call (Ctrl+F10)", CTRL, Key::F10),
        (Command::Go(Motion::Out), "Out".into(), "Finish this call (Ctrl+Shift+F10)", CTRL_SHIFT, Key::F10),
        (Command::GoBack(Motion::Over), "Back".into(), "Go back a line (Shift+F10)", Modifiers::SHIFT, Key::F10),
        (
            Command::GoBack(Motion::Run),
            icon::REWIND.into(),
            "Run backwards to a breakpoint (Ctrl+Shift+G)",
            CTRL_SHIFT,
            Key::G,
        ),
    ]
}

pub(super) fn hear_keys(ui: &Ui, is_held: bool) -> Option<Command> {
    if shortcut(ui, CTRL, Key::G) {
        return Some(if is_held { Command::Go(Motion::Run) } else { Command::Pause });
    }
    let pressed = steps().into_iter().find(|&(.., modifiers, key)| shortcut(ui, modifiers, key));
    pressed.map(|(command, ..)| if is_held { command } else { Command::Pause })
}

impl Debugging {
    pub(super) fn show_controls(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project) -> Option<Command> {
        let is_stopped = stage.session().and_then(super::stopped).is_some();
        let line = ui.horizontal(|ui| {
            let (first, button) = match is_stopped {
                true => (Command::Go(Motion::Run), Button::new(format!("{} Go", icon::PLAY)).help("Go on (Ctrl+G)")),
                false => (
                    Command::Pause,
                    Button::new(format!("{} Pause", icon::PAUSE)).help("Stop at the next line (Ctrl+G)"),
                ),
            };
            let mut chosen = button.at_least(42.0).enabled(stage.game.is_some()).show(ui).clicked().then_some(first);
            for (command, label, help, ..) in steps() {
                if Button::new(label).help(help).enabled(is_stopped).show(ui).clicked() {
                    chosen = Some(command);
                }
            }
            show_condition(ui, project);
            chosen
        });
        line.inner
    }

    /// What has happened, for the line of tabs.
    pub fn status(&self, stage: &mut Stage) -> (String, Color32) {
        if let Some(refusal) = &self.refusal {
            return (crate::capitalized(refusal), colour::EMBER);
        }
        let Some((machine, debugger)) = stage.session().and_then(attached).filter(|(_, it)| it.is_holding()) else {
            return Default::default();
        };
        let place = match machine.child() {
            Some(_) => format!("Turn {} of another actor", machine.moment() + 1),
            None => format!("Frame {}", machine.frames()),
        };
        let frame = format!("{place}{}", if debugger.is_in_the_past() { ", in the past" } else { "" });
        match debugger.stop() {
            None => (format!("Looking through {}. Pause gives up", place.to_lowercase()), colour::SAND),
            Some(stop) => match &stop.remark {
                Some(remark) if stop.reason == Reason::Failure => (crate::capitalized(remark), colour::EMBER),
                Some(remark) => (format!("{frame}: {remark}"), colour::SAND),
                None => (frame, colour::SAND),
            },
        }
    }

    pub(super) fn show_calls(&mut self, ui: &mut Ui, project: &mut Project) {
        look::plate(ui.painter(), ui.max_rect(), colour::NIGHT);
        if self.calls.is_empty() {
            return look::within(ui, "advice", ui.max_rect().shrink(3.0), |ui| {
                look::paragraph(ui, ADVICE, colour::STONE)
            });
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut chosen = None;
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show_rows(
            ui,
            ROW,
            self.calls.len(),
            |ui, rows| {
                for (at, call) in self.calls.iter().enumerate().take(rows.end).skip(rows.start) {
                    let (line, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
                    let place = format!("{}:{}", call.place.file, call.place.line);
                    look::speech::name(&response, &format!("{} {place}", call.name));
                    if at == self.call || response.hovered() {
                        ui.painter().rect_filled(line, 0, colour::SLATE);
                    }
                    let line = line.shrink2(vec2(3.0, 0.0));
                    let name = look::fitted(
                        ui.painter(),
                        line.left_center(),
                        Align2::LEFT_CENTER,
                        &call.name,
                        1,
                        colour::PAPER,
                        line.width() / 2.0,
                    );
                    let room = line.right() - name.right() - 4.0;
                    look::fitted(
                        ui.painter(),
                        line.right_center(),
                        Align2::RIGHT_CENTER,
                        &place,
                        1,
                        colour::HAZE,
                        room,
                    );
                    if response.on_hover_text(format!("{place}\n{}", call.place.excerpt.trim())).clicked() {
                        chosen = Some(at);
                    }
                }
            },
        );
        chosen.into_iter().for_each(|call| self.choose_call(project, call));
    }
}

/// For the breakpoint on the cursor's line.
fn show_condition(ui: &mut Ui, project: &mut Project) {
    let Some(text) = project.text() else { return };
    let line = text.cursor_line();
    let id = ui.make_persistent_id(("condition", line));
    let wants_keyboard = std::mem::take(&mut text.marks.wants_condition);
    let Some(condition) = text.marks.breakpoints.get_mut(&line) else { return };
    // Half a condition would stop the game with its error, so it counts only once it is entered or left.
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let draft = ui.data(|data| data.get_temp::<String>(id));
    let mut typed = draft.clone().unwrap_or_else(|| condition.clone());
    if wants_keyboard {
        Field::focus(ui, id, &typed, true);
    }
    let entered = Field::new(id, &mut typed, &format!("Stop at line {line} only if…")).for_code().show(ui).entered;
    if entered {
        ui.memory_mut(|memory| memory.surrender_focus(id));
    }
    if has_focus && !entered {
        ui.data_mut(|data| data.insert_temp(id, typed));
    } else if draft.is_some() {
        *condition = typed.trim().into();
        ui.data_mut(|data| data.remove::<String>(id));
    }
}
