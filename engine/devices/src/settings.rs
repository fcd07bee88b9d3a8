//! `$settings`: the values that the player has chosen.

use sandpit_cart::SettingValue;
use sandpit_report::did_you_mean;
use sandpit_vm::{Cx, Handle, IntoValue, Result, Text, Value};

use crate::packages::{Caller, Entry, Packages};

impl Entry {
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
    let (value, searched) = (entry.setting(name.as_str()).cloned(), entry.settings.len());
    drop(directory);
    cx.charge(searched)?;
    match value {
        Some(SettingValue::Number(number)) => Ok(number.into()),
        Some(SettingValue::Logical(logical)) => Ok(logical.into()),
        Some(SettingValue::Text(text)) => cx.charge(text.len() / 4).and_then(|()| text.into_value(cx)),
        None => Ok(Value::NULL),
    }
}
