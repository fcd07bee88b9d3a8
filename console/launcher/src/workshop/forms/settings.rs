//! The settings that players find in the pause menu.

use super::{LABEL_WIDTH, ManifestForm, items, label, number, set, spelt, text};
use egui::{Align, Layout, Ui};
use sandpit_window::look::{self, Button, colour, icon};
use toml_edit::{DocumentMut, Value};

/// As the form calls each, and as the manifest does.
const KINDS: [(&str, &str); 5] =
    [("Switch", "logical"), ("Whole number", "integer"), ("Number", "number"), ("Choice", "choice"), ("Text", "text")];

/// What suited the old kind is dropped.
fn set_kind(manifest: &mut DocumentMut, name: &str, kind: &str) {
    set(manifest, &["settings", name, "type"], Some(kind.into()));
    ["default", "min", "max", "choices"].iter().for_each(|key| set(manifest, &["settings", name, key], None));
    if kind == "choice" {
        set(manifest, &["settings", name, "choices"], Some(Value::from_iter(["easy", "hard"])));
    }
}

impl ManifestForm {
    pub(super) fn settings(&mut self, ui: &mut Ui) {
        look::paragraph(ui, "Players change these in the pause menu, and the console remembers them.", colour::MIST);
        let names = self.names_in("settings");
        if let Some(name) = self.adder(ui, "A new setting's name", &[&names[..], &["set".into()]].concat()) {
            self.change(|manifest| set_kind(manifest, &name, "logical"));
        }
        for name in &names {
            ui.push_id(name, |ui| look::card(ui, colour::SLATE, |ui| self.setting(ui, name)));
        }
    }

    fn setting(&mut self, ui: &mut Ui, name: &str) {
        let keys = |key| ["settings", name, key];
        ui.horizontal(|ui| {
            look::brief(ui, &format!("$settings.{name}"), colour::SAND, 1);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if Button::new(icon::CROSS).help("Remove this setting").show(ui).clicked() {
                    self.change(|manifest| set(manifest, &["settings", name], None));
                }
            });
        });
        self.row(ui, "Title", &keys("title"), &name.replace('_', " "), text);
        let kind = self.spelt(&keys("type"));
        ui.horizontal(|ui| {
            label(ui, "Kind", LABEL_WIDTH);
            for (shown, other) in KINDS {
                if Button::new(shown).on(kind == other).show(ui).clicked() && kind != other {
                    self.change(|manifest| set_kind(manifest, name, other));
                }
            }
        });
        match &*kind {
            "logical" => self.pick_default(ui, name, vec![false.into(), true.into()]),
            "choice" => self.choices(ui, name),
            "text" => self.row(ui, "At first", &keys("default"), "", text),
            _ => {
                ui.horizontal(|ui| {
                    for (shown, key, width) in
                        [("At first", "default", LABEL_WIDTH), (" From", "min", 32.0), (" To", "max", 20.0)]
                    {
                        label(ui, shown, width);
                        if let Some(typed) = self.field(ui, &keys(key), self.spelt(&keys(key)), "", 50.0) {
                            self.change(|manifest| set(manifest, &keys(key), number(&typed)));
                        }
                    }
                });
            }
        }
    }

    fn choices(&mut self, ui: &mut Ui, name: &str) {
        let [keys, default] = ["choices", "default"].map(|key| ["settings", name, key]);
        ui.horizontal(|ui| {
            label(ui, "Choices", LABEL_WIDTH);
            if let Some(typed) = self.field(ui, &keys, self.spelt(&keys), "With commas between", f32::INFINITY) {
                let keeps_default = items(&typed).any(|choice| choice == self.spelt(&default));
                self.change(|manifest| {
                    set(manifest, &keys, Some(items(&typed).filter_map(number).collect()));
                    if !keeps_default {
                        set(manifest, &default, None);
                    }
                });
            }
        });
        let choices = self.get(&keys).and_then(|it| it.as_array()).into_iter().flatten();
        self.pick_default(ui, name, choices.map(|choice| choice.clone().decorated(" ", "")).collect());
    }

    /// The first is the default of a setting that names none.
    fn pick_default(&mut self, ui: &mut Ui, name: &str, values: Vec<Value>) {
        let keys = ["settings", name, "default"];
        let chosen = values.iter().position(|value| spelt(value) == self.spelt(&keys)).unwrap_or_default();
        ui.horizontal_wrapped(|ui| {
            label(ui, "At first", LABEL_WIDTH);
            for (index, value) in values.into_iter().enumerate() {
                let shown =
                    value.as_bool().map_or_else(|| spelt(&value), |is_on| if is_on { "On" } else { "Off" }.into());
                if Button::new(shown).at_least(30.0).on(index == chosen).show(ui).clicked() {
                    self.change(|manifest| set(manifest, &keys, Some(value)));
                }
            }
        });
    }
}
