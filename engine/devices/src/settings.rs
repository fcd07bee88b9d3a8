//! `$settings`: the values that the player has chosen, or the game for the player.

use sandpit_cart::SettingValue;
use sandpit_report::did_you_mean;
use sandpit_vm::{Cx, ErrorKind, Handle, IntoValue, Result, Text, Unpacked, Value};

use crate::Devices;
use crate::packages::{Caller, LoadedPackage, Packages};

/// Of a text that code sets.
const LONGEST_TEXT: usize = 1024;

impl LoadedPackage {
    pub fn setting(&self, name: &str) -> Option<&SettingValue> {
        self.settings.iter().find(|(setting, _)| setting.name == name).map(|(_, value)| value)
    }

    pub fn set_setting(&mut self, name: &str, value: SettingValue) -> std::result::Result<(), String> {
        let package = &self.name;
        let Some((setting, live)) = self.settings.iter_mut().find(|(setting, _)| setting.name == name) else {
            let advice = did_you_mean(name, self.settings.iter().map(|(setting, _)| setting.name.as_str()));
            let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
            return Err(format!("{package} has no setting named `{name}`{advice}"));
        };
        setting.check(&value).map_err(|wanted| format!("{package}.{name} must be {wanted}"))?;
        *live = value;
        Ok(())
    }
}

pub fn get<'v>(cx: &mut Cx<'v>, this: Handle, name: Text<'v>) -> Result<Value<'v>> {
    let caller = Caller::of(cx, this)?;
    let directory = Packages::of(cx)?.directory.read();
    let entry = &directory.entries[caller.entry];
    let value = entry.setting(name.as_str()).cloned();
    let searched = entry.settings.len();
    drop(directory);
    cx.charge(searched)?;
    match value {
        Some(SettingValue::Number(number)) => Ok(number.into()),
        Some(SettingValue::Logical(logical)) => Ok(logical.into()),
        Some(SettingValue::Text(text)) => cx.charge(text.len() / 4).and_then(|()| text.into_value(cx)),
        None => Ok(Value::NULL),
    }
}

pub fn set<'v>(cx: &mut Cx<'v>, this: Handle, name: Text<'v>, value: Value<'v>) -> Result<()> {
    let caller = Caller::of(cx, this)?;
    // A game that shows a mod its `$settings` has only ever let it read them.
    if cx.try_host::<Devices>().is_none() || cx.realm() != caller.realm {
        return Err(cx.raise(ErrorKind::Capability, "only a game's or mod's own actor can change its settings"));
    }
    let wanted = match value.unpack() {
        Unpacked::Number(number) => SettingValue::Number(number),
        Unpacked::Logical(logical) => SettingValue::Logical(logical),
        Unpacked::Text(text) if text.as_str().len() <= LONGEST_TEXT => SettingValue::Text(text.as_str().into()),
        Unpacked::Text(_) => {
            return Err(cx.raise(ErrorKind::Range, format!("a setting's text is at most {LONGEST_TEXT} bytes")));
        }
        _ => return Err(cx.wrong_argument("$settings.set", 1, "a number, a text or a logical", value)),
    };
    let name = &name.as_str()[..name.as_str().floor_char_boundary(LONGEST_TEXT)];
    let shared = Packages::of(cx)?.directory.clone();
    let mut directory = shared.write();
    let entry = &mut directory.entries[caller.entry];
    let is_news = entry.setting(name) != Some(&wanted);
    let outcome = entry.set_setting(name, wanted);
    let package = entry.name.clone();
    let searched = entry.settings.len();
    drop(directory);
    // Finding the nearest name compares it with every other.
    cx.charge(searched * if outcome.is_ok() { 2 } else { 500 })?;
    outcome.map_err(|cause| cx.raise(ErrorKind::Range, cause))?;
    if is_news {
        cx.host::<Devices>()?.written_settings.insert((package, name.to_owned()));
    }
    Ok(())
}
