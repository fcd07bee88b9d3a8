//! The page on which the player gives each action a key and a button.

use crate::controls::{self, Binding, Control};
use crate::look::{self, Button, Row, colour, icon};
use crate::stage::{Listening, Screen, Stage};
use egui::{Align2, Rect, Ui, vec2};
use sandpit_devices::input::{Action, SEATS};

/// A player with only a pad could not otherwise get out of being asked for a key.
const PATIENCE_SECONDS: f64 = 6.0;

#[derive(Default)]
pub(super) struct ControlsPage {
    seat: usize,
    asking: Option<Asking>,
}

#[derive(Clone, Copy)]
struct Asking {
    action: Action,
    for_pad: bool,
    since: f64,
}

impl Screen for ControlsPage {
    fn title(&self) -> String {
        if self.asking.is_some() { "Press a key or button" } else { "Controls" }.into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        self.listen(ui, stage);
        let Some(name) = stage.game.as_ref().map(|game| game.name().to_owned()) else { return };
        look::page(ui, "Controls", "For this game", |ui| {
            let steps = Row::new("Player").value((self.seat + 1).to_string()).stepper(ui);
            self.seat = (self.seat as i32 + steps).rem_euclid(SEATS as i32) as usize;
            ui.add_space(3.0);
            for (caption, cell) in ["KEYBOARD", "PAD"].into_iter().zip(&cells(ui, 11.0)[1..]) {
                look::fitted(
                    ui.painter(),
                    cell.center(),
                    Align2::CENTER_CENTER,
                    caption,
                    1,
                    colour::DUNE,
                    cell.width(),
                );
            }
            let seat = self.seat;
            for binding in stage.game.iter().flat_map(|game| &game.controls.bindings).filter(|it| it.seat == seat) {
                self.binding_row(ui, binding);
            }
            ui.add_space(3.0);
            if Row::new("Back to the defaults").icon(icon::RESTART).chosen(ui) {
                stage.prefer(|preferences| drop(preferences.controls.remove(&name)));
                stage.rebind();
            }
        });
        stage.listening = if self.asking.is_some() { Listening::Yes } else { Listening::No };
    }

    fn escape(&mut self, stage: &mut Stage) {
        stage.listening = Listening::No;
        if self.asking.take().is_none() {
            stage.back();
        }
    }
}

impl ControlsPage {
    fn listen(&mut self, ui: &Ui, stage: &mut Stage) {
        let Some(asking) = self.asking else { return };
        let patience = asking.since + PATIENCE_SECONDS - ui.ctx().time();
        ui.ctx().request_repaint_after_secs(patience.max(0.0) as f32);
        match std::mem::replace(&mut stage.listening, Listening::No) {
            Listening::Heard(control) if control.is_pad() == asking.for_pad => {
                self.remap(stage, asking.action, &control)
            }
            Listening::Yes if patience > 0.0 => return,
            _ => {}
        }
        self.asking = None;
    }

    fn remap(&self, stage: &mut Stage, action: Action, control: &Control) {
        let Some(game) = &mut stage.game else { return };
        let name = game.name().to_owned();
        let bindings = std::mem::take(&mut game.controls.bindings);
        stage.prefer(|preferences| {
            controls::remap(&bindings, preferences.controls.entry(name).or_default(), self.seat, action, control);
        });
        stage.rebind();
    }

    fn binding_row(&mut self, ui: &mut Ui, binding: &Binding) {
        let [name, keys, buttons] = cells(ui, 13.0);
        look::plate(ui.painter(), name, colour::DUSK);
        let action = &binding.title;
        let at = name.left_center() + vec2(6.0, 0.0);
        look::fitted(ui.painter(), at, Align2::LEFT_CENTER, action, 1, colour::PAPER, name.width() - 8.0);
        for (cell, for_pad, plea) in [(keys, false, "Press a key…"), (buttons, true, "Press a button…")] {
            let labels: Vec<_> =
                binding.controls.iter().filter(|it| it.is_pad() == for_pad).map(Control::label).collect();
            let label = match self.asking {
                Some(asking) if (asking.action, asking.for_pad) == (binding.action, for_pad) => plea.into(),
                _ if labels.is_empty() => "-".into(),
                _ => labels.join(", "),
            };
            let response = Button::new(&label).show_at(ui, cell, ui.make_persistent_id((&binding.name, for_pad)));
            look::speech::name(&response, &format!("{action}\n{}\n{label}", if for_pad { "PAD" } else { "KEYBOARD" }));
            if response.clicked() {
                self.asking = Some(Asking { action: binding.action, for_pad, since: ui.ctx().time() });
            }
        }
    }
}

/// A line of the table: the action, its keys and its buttons.
fn cells(ui: &mut Ui, height: f32) -> [Rect; 3] {
    let (_, line) = ui.allocate_space(vec2(ui.available_width(), height));
    let edge = |fraction: f32| (line.left() + line.width() * fraction).round();
    [edge(0.0)..=edge(0.26) - 2.0, edge(0.26)..=edge(0.63) - 2.0, edge(0.63)..=edge(1.0)]
        .map(|across| Rect::from_x_y_ranges(across, line.y_range()))
}
