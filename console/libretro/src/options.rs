//! The settings of a game and its mods, as the frontend's core options. An option is a list of choices, so a number
//! has steps and a free text has no option.

use crate::frontend::Frontend;
use sandpit_cart::{Setting, SettingKind, SettingValue};
use sandpit_session::{Assignment, Lineup, Session};

/// Where a number has no end, it is offered this many steps that way from its default.
const STEPS_TO_NO_END: f64 = 20.0;
/// RetroArch keeps a longer list, but other frontends do not.
const MOST_CHOICES: usize = 127;

pub struct Options(Vec<Offered>);

struct Offered {
    key: String,
    package: String,
    setting: String,
    /// The default is first.
    choices: Vec<SettingValue>,
    /// What the frontend last had.
    chosen: SettingValue,
}

impl Offered {
    fn in_frontend(&self, frontend: Frontend) -> Option<SettingValue> {
        let text = frontend.option(&self.key)?;
        self.choices.iter().find(|choice| label(choice) == text).cloned()
    }
}

impl Options {
    pub fn declare(frontend: Frontend, lineup: &Lineup) -> Self {
        let (mut offered, mut declarations) = (Vec::new(), Vec::new());
        for plan in lineup.plans() {
            let package = &plan.root().identity.name;
            for setting in plan.settings.iter().filter(|setting| setting.kind != SettingKind::Text) {
                // It is written in a file of the frontend's, and no package's name has a dot.
                let name = setting.name.replace(|letter: char| !letter.is_alphanumeric(), "_");
                let key = format!("sandpit_{package}.{name}");
                let choices = choices(setting);
                let title = format!("{}: {}", plan.title, setting.title).replace(';', ",");
                let labels: Vec<_> = choices.iter().map(label).collect();
                declarations.push((key.clone(), format!("{title}; {}", labels.join("|"))));
                let chosen = setting.default.clone();
                offered.push(Offered { key, package: package.clone(), setting: setting.name.clone(), choices, chosen });
            }
        }
        frontend.declare_options(declarations.into_iter());
        for option in &mut offered {
            option.chosen = option.in_frontend(frontend).unwrap_or(option.chosen.clone());
        }
        Self(offered)
    }

    /// What the player has chosen before the game starts. The rest is as the game last left it.
    pub fn assignments(&self) -> Vec<Assignment> {
        let changed = self.0.iter().filter(|option| option.chosen != option.choices[0]);
        let assignment = |option: &Offered| Assignment {
            package: option.package.clone(),
            setting: option.setting.clone(),
            value: option.chosen.to_string(),
        };
        changed.map(assignment).collect()
    }

    /// Gives the game what the player has changed in the frontend.
    pub fn take_changes(&mut self, frontend: Frontend, session: &mut Session) {
        for option in &mut self.0 {
            let Some(value) = option.in_frontend(frontend).filter(|value| *value != option.chosen) else { continue };
            option.chosen = value.clone();
            if let Err(error) = session.set_setting(&option.package, &option.setting, value) {
                frontend.tell(&error.message);
            }
        }
    }

    /// Gives the frontend what the game has changed for itself. A value between two steps is shown as the default, so
    /// that the next start does not put an older choice in its place.
    pub fn give_changes(&mut self, frontend: Frontend, session: &Session) {
        for status in session.settings() {
            let is_its = |it: &&mut Offered| it.package == status.package && it.setting == status.declaration.name;
            let Some(option) = self.0.iter_mut().find(is_its) else { continue };
            let shown = if option.choices.contains(&status.value) { status.value } else { status.declaration.default };
            if shown != option.chosen {
                frontend.set_option(&option.key, &label(&shown));
                option.chosen = option.in_frontend(frontend).unwrap_or(shown);
            }
        }
    }
}

fn label(value: &SettingValue) -> String {
    match value {
        // A frontend shows these two as a switch.
        SettingValue::Logical(true) => "enabled".into(),
        SettingValue::Logical(false) => "disabled".into(),
        other => other.to_string().replace(|letter: char| letter.is_control() || matches!(letter, '|' | '"'), " "),
    }
}

/// From the default onwards, and then round from the start, since a frontend takes the first for the default.
fn choices(setting: &Setting) -> Vec<SettingValue> {
    let mut choices = match setting.default {
        _ if setting.kind == SettingKind::Choice => setting.choices.clone(),
        SettingValue::Number(default) => numbers(setting, default).into_iter().map(SettingValue::Number).collect(),
        _ => vec![SettingValue::Logical(false), SettingValue::Logical(true)],
    };
    let first = choices.iter().position(|choice| *choice == setting.default).unwrap_or(0);
    choices.rotate_left(first);
    choices.truncate(MOST_CHOICES);
    choices
}

fn numbers(setting: &Setting, default: f64) -> Vec<f64> {
    let least_step = if setting.kind == SettingKind::Integer { 1.0 } else { 0.0 };
    let step_for = |span: f64| 10_f64.powf((span / 10.0).log10().floor()).max(least_step);
    let reach = STEPS_TO_NO_END * step_for(default.abs().max(1.0));
    let low = setting.min.unwrap_or(default - reach);
    let high = setting.max.unwrap_or(default + reach);
    let step = step_for(high - low);
    let steps = (0..MOST_CHOICES).map(|count| ((low + step * count as f64) * 1e9).round() / 1e9);
    let mut numbers: Vec<_> = steps.take_while(|&number| number < high).chain([default, high]).collect();
    numbers.retain(|&number| setting.check(&SettingValue::Number(number)).is_ok() || number == default);
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    numbers
}
