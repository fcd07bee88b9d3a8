//! The settings that a player has changed, which a running console keeps in the home by identity.

use crate::Shop;
use crate::failure::{Context, Result, fail};
use crate::library::{Shelved, Values};
use crate::storage::Access;
use sandpit_cart::{Identity, SettingValue};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct SettingsFile {
    version: u32,
    values: Values,
}

impl Shop {
    fn settings_path(&self, identity: &Identity) -> PathBuf {
        self.home.join("settings").join(identity.slug() + ".json")
    }

    pub(crate) fn settings_of(&self, identity: &Identity) -> Result<Values> {
        let path = self.settings_path(identity);
        let Some(bytes) = self.read_if_present(&path)? else { return Ok(Values::new()) };
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let file: SettingsFile = serde_json::from_slice(json).cannot("read", &path)?;
        if file.version != VERSION {
            fail!("cannot read {}: another version of the console wrote it", path.display());
        }
        Ok(file.values)
    }

    pub(crate) fn write_settings(&self, identity: &Identity, values: Values) -> Result<()> {
        let path = self.settings_path(identity);
        let bytes = serde_json::to_vec_pretty(&SettingsFile { version: VERSION, values }).cannot("write", &path)?;
        self.storage.replace(&path, &bytes, Access::Usual).cannot("write", path)
    }

    /// Only the values that a package's own menu could have given it.
    pub(crate) fn allowed_settings(&self, package: &Shelved, mut values: Values) -> Values {
        let declared = self.manifest_of(package).map(|manifest| manifest.settings).unwrap_or_default();
        values.retain(|name, value| {
            let value = match value {
                Value::Number(number) => number.as_f64().map(SettingValue::Number),
                Value::Bool(logical) => Some(SettingValue::Logical(*logical)),
                Value::String(text) => Some(SettingValue::Text(text.clone())),
                _ => None,
            };
            let setting = declared.iter().find(|setting| setting.name == *name);
            setting.zip(value).is_some_and(|(setting, value)| setting.check(&value).is_ok())
        });
        values
    }
}
