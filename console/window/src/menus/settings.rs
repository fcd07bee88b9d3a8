//! The settings that a game and its mods declare, as rows that change them at once.

use super::TextPrompt;
use crate::look::{self, Row};
use crate::stage::{Screen, Stage};
use egui::Ui;
use sandpit_cart::{Setting, SettingKind, SettingValue};
use sandpit_session::SettingStatus;

pub(super) struct SettingsPage;

impl Screen for SettingsPage {
    fn title(&self) -> String {
        "Settings".into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let settings = stage.session().map(|session| session.settings()).unwrap_or_default();
        look::page(ui, &self.title(), "", |ui| {
            for group in settings.chunk_by(|one, next| one.package == next.package) {
                look::caption(ui, &group[0].package);
                setting_rows(ui, stage, group);
            }
        });
    }
}

pub fn setting_rows(ui: &mut Ui, stage: &mut Stage, settings: &[SettingStatus]) {
    for status in settings {
        let SettingStatus { package, declaration, value } = status;
        let Setting { name, title, .. } = declaration;
        let title = if title == name { look::sentence_case(name) } else { title.clone() };
        let row = Row::new(&title).id(ui.make_persistent_id((package, name)));
        let changed = match value {
            _ if declaration.kind == SettingKind::Choice => {
                let choices = &declaration.choices;
                let steps = row.value(value.to_string()).stepper(ui);
                let index = choices.iter().position(|choice| choice == value).filter(|_| steps != 0);
                let next = index.map(|index| (index as i32 + steps).rem_euclid(choices.len() as i32));
                next.map(|next| choices[next as usize].clone())
            }
            SettingValue::Logical(on) => row.switch(ui, *on).then_some(SettingValue::Logical(!on)),
            SettingValue::Number(number) => number_row(ui, row, declaration, *number).map(SettingValue::Number),
            SettingValue::Text(text) => {
                if row.value(text).chosen(ui) {
                    let status = status.clone();
                    stage.open(TextPrompt::new(&title, text, move |text, stage| {
                        set(stage, &status, SettingValue::Text(text.into()));
                        Ok(())
                    }));
                }
                None
            }
        };
        if let Some(value) = changed {
            set(stage, status, value);
        }
    }
}

fn set(stage: &mut Stage, status: &SettingStatus, value: SettingValue) {
    if let Some(session) = stage.session() {
        let result = session.set_setting(&status.package, &status.declaration.name, value);
        stage.checked(result);
    }
}

/// A slider between two ends, or else a number to step up and down.
fn number_row(ui: &mut Ui, row: Row, declaration: &Setting, number: f64) -> Option<f64> {
    let row = row.value(number.to_string());
    let least_step = if declaration.kind == SettingKind::Integer { 1.0 } else { 0.0 };
    if let Some((low, high)) = declaration.min.zip(declaration.max).filter(|(low, high)| low < high) {
        let step = 10_f64.powf(((high - low) / 10.0).log10().floor());
        return row.slider(ui, number, [low, high], step.max(least_step));
    }
    let stepped = match row.stepper(ui) {
        0 => return None,
        steps => ((number + f64::from(steps) * least_step.max(0.1)) * 1e9).round() / 1e9,
    };
    Some(stepped.max(declaration.min.unwrap_or(f64::MIN)).min(declaration.max.unwrap_or(f64::MAX)))
}
