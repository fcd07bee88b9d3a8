//! The player's settings for a game and its mods: kept in the home by identity, and overridden by `--set`.

use crate::{Assignment, Failure, Session, files};
use sandpit_cart::{Plan, Setting, SettingKind, SettingValue};
use sandpit_machine::{Lineup, Settings};
use sandpit_report::{Diagnostic, did_you_mean};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const FILE_LIMIT: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct SettingStatus {
    pub package: String,
    pub declaration: Setting,
    pub value: SettingValue,
}

/// One package's file. It holds only what the player has changed, so that a new default reaches everyone else.
#[derive(Serialize, Deserialize)]
pub(crate) struct Kept {
    version: u32,
    pub values: BTreeMap<String, Plain>,
}

/// A value as a person would write it in JSON.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Plain {
    Number(f64),
    Logical(bool),
    Text(String),
}

impl From<Plain> for SettingValue {
    fn from(plain: Plain) -> Self {
        match plain {
            Plain::Number(number) => Self::Number(number),
            Plain::Logical(logical) => Self::Logical(logical),
            Plain::Text(text) => Self::Text(text),
        }
    }
}

impl From<SettingValue> for Plain {
    fn from(value: SettingValue) -> Self {
        match value {
            SettingValue::Number(number) => Self::Number(number),
            SettingValue::Logical(logical) => Self::Logical(logical),
            SettingValue::Text(text) => Self::Text(text),
        }
    }
}

fn path(home: &Path, plan: &Plan) -> PathBuf {
    home.join("settings").join(plan.root().identity.slug() + ".json")
}

pub(crate) fn read(path: &Path) -> Result<Kept, Diagnostic> {
    if !path.exists() {
        return Ok(Kept { version: VERSION, values: BTreeMap::new() });
    }
    let bytes = files::read(path, FILE_LIMIT)?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    match serde_json::from_slice::<Kept>(json).map_err(files::cannot_read(path))? {
        kept if kept.version == VERSION => Ok(kept),
        _ => Err(files::cannot_read(path)("another version of the console wrote it")),
    }
}

pub(crate) fn write(path: &Path, kept: &Kept) -> Result<(), Diagnostic> {
    let bytes = serde_json::to_vec_pretty(kept).map_err(files::cannot_write(path))?;
    if bytes.len() > FILE_LIMIT {
        return Err(files::cannot_write(path)(format!("settings take at most {} MiB", FILE_LIMIT >> 20)));
    }
    files::keep(path, &bytes)
}

/// What the player has kept in `home`, then what `--set` says. A file that cannot be read is a warning, and defaults stand.
pub(crate) fn chosen(home: Option<&Path>, lineup: &Lineup, assignments: &[Assignment]) -> Result<Settings, Failure> {
    let mut settings = Settings::default();
    for (home, plan) in lineup.plans().filter(|plan| !plan.settings.is_empty()).filter_map(|plan| Some((home?, plan))) {
        match read(&path(home, plan)) {
            Ok(kept) => {
                let values = kept.values.into_iter().map(|(name, value)| (name, value.into()));
                settings.insert(plan.root().identity.name.clone(), values.collect());
            }
            Err(error) => {
                sandpit_report::eprint([&Diagnostic::warning(error.message).note("its settings have their defaults")]);
            }
        }
    }
    for Assignment { package, setting, value } in assignments {
        let (_, declaration) = declared(lineup, package, setting).map_err(Failure::usage)?;
        let value = parse(declaration, value);
        check(package, declaration, &value).map_err(Failure::usage)?;
        settings.entry(package.clone()).or_default().insert(setting.clone(), value);
    }
    Ok(settings)
}

/// What does not read as the setting's kind stays a text, for the check to refuse.
fn parse(declaration: &Setting, text: &str) -> SettingValue {
    let parsed = match declaration.kind {
        SettingKind::Number | SettingKind::Integer => text.parse().ok().map(SettingValue::Number),
        SettingKind::Logical => text.parse().ok().map(SettingValue::Logical),
        SettingKind::Choice if declaration.choices.contains(&SettingValue::Text(text.into())) => None,
        SettingKind::Choice => text.parse().ok().map(SettingValue::Number),
        SettingKind::Text => None,
    };
    parsed.unwrap_or_else(|| SettingValue::Text(text.into()))
}

fn check(package: &str, declaration: &Setting, value: &SettingValue) -> Result<(), Diagnostic> {
    declaration
        .check(value)
        .map_err(|takes| Diagnostic::error(format!("{package}.{} must be {takes}", declaration.name)))
}

fn declared<'l>(lineup: &'l Lineup, package: &str, name: &str) -> Result<(&'l Plan, &'l Setting), Diagnostic> {
    let unknown = |message: String, wanted: &str, known: Vec<&str>| {
        let list = if known.is_empty() { "it has none".into() } else { format!("there are: {}", known.join(", ")) };
        Diagnostic::error(message).maybe_help(did_you_mean(wanted, &known)).note(list)
    };
    let plan = lineup.plans().find(|plan| plan.root().identity.name == package).ok_or_else(|| {
        let known = lineup.plans().map(|plan| plan.root().identity.name.as_str()).collect();
        unknown(format!("`{package}` is neither the game nor one of its mods"), package, known)
    })?;
    let setting = plan.settings.iter().find(|setting| setting.name == name).ok_or_else(|| {
        let known = plan.settings.iter().map(|setting| setting.name.as_str()).collect();
        unknown(format!("{package} has no setting `{name}`"), name, known)
    })?;
    Ok((plan, setting))
}

impl Session {
    /// The game's settings, then each mod's.
    pub fn settings(&self) -> Vec<SettingStatus> {
        let of_plan = |plan: &Plan| {
            let package = &plan.root().identity.name;
            let status = |declaration: &Setting| SettingStatus {
                package: package.clone(),
                declaration: declaration.clone(),
                value: self.machine.setting(package, declaration),
            };
            plan.settings.iter().map(status).collect::<Vec<_>>()
        };
        self.machine.lineup().plans().flat_map(of_plan).collect()
    }

    /// Changes a setting now, and keeps it for later runs.
    pub fn set_setting(&mut self, package: &str, name: &str, value: SettingValue) -> Result<(), Diagnostic> {
        check(package, declared(self.machine.lineup(), package, name)?.1, &value)?;
        self.change_for_all()?;
        self.machine.set_setting(package, name, value.clone());
        self.keep_settings(package, vec![(name.to_owned(), value)])
    }

    /// Keeps what the game and its mods have set for themselves.
    pub(crate) fn keep_written_settings(&mut self) {
        let written = self.machine.take_written_settings();
        for group in written.chunk_by(|one, next| one.0 == next.0).filter(|_| !self.launch.is_trial).collect::<Vec<_>>()
        {
            let values = group.iter().map(|(_, name, value)| (name.clone(), value.clone())).collect();
            if let Err(error) = self.keep_settings(&group[0].0, values) {
                sandpit_report::eprint([&Diagnostic::warning(error.message).note("the setting holds for this run")]);
            }
        }
    }

    fn keep_settings(&mut self, package: &str, values: Vec<(String, SettingValue)>) -> Result<(), Diagnostic> {
        self.launch
            .assignments
            .retain(|set| set.package != package || values.iter().all(|(name, _)| set.setting != *name));
        let plan = self.machine.lineup().plans().find(|plan| plan.root().identity.name == package);
        let Some(plan) = plan.filter(|_| self.launch.keeping_home().is_some()) else { return Ok(()) };
        let path = path(self.home(), plan);
        let mut kept = read(&path)?;
        kept.values.extend(values.into_iter().map(|(name, value)| (name, value.into())));
        write(&path, &kept)
    }
}
