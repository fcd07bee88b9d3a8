//! The entries that a game and its mods put in the console's pause menu.

use crate::Devices;
use crate::packages::{Caller, Packages};
use sandpit_vm::{Cx, ErrorKind, Handle, IntoValue, Result, Value};

/// For each game or mod.
const MOST_ENTRIES: usize = 8;
const LONGEST_TEXT: usize = 120;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct MenuEntry {
    pub(crate) realm: u32,
    /// The mod that added it, unless the game did.
    pub owner: Option<String>,
    pub name: String,
    pub label: String,
}

impl MenuEntry {
    /// What [`super::Input::chosen`] calls it: `name`, or a mod's as `mod:name`.
    pub fn id(&self) -> String {
        self.owner.as_ref().map_or(self.name.clone(), |owner| format!("{owner}:{}", self.name))
    }
}

pub fn set<'v>(cx: &mut Cx<'v>, this: Handle, entries: Option<Value<'v>>) -> Result<()> {
    let Caller { realm, entry, .. } = Caller::of(cx, this)?;
    let owner = Some(Packages::of(cx)?.directory.read().entries[entry].name.clone()).filter(|_| realm != 0);
    let mut added = Vec::new();
    if let Some(entries) = entries {
        let record = cx.plain(entries)?.as_record();
        let record = record.ok_or_else(|| cx.wrong_argument("$input.menu", 0, "a record of labels", entries))?;
        if record.len() > MOST_ENTRIES {
            return Err(cx.raise(ErrorKind::Range, format!("a game or mod has at most {MOST_ENTRIES} menu entries")));
        }
        for (name, label) in record.iter().filter(|(_, label)| !label.is_null()) {
            let text = label.as_text();
            let label =
                text.ok_or_else(|| cx.wrong_argument("$input.menu", usize::MAX, "a text as each label", label))?;
            let name = name.as_str();
            let label = label.as_str();
            if name.len().max(label.len()) > LONGEST_TEXT {
                let message = format!("a menu entry's name and label are each at most {LONGEST_TEXT} bytes");
                return Err(cx.raise(ErrorKind::Range, message));
            }
            added.push(MenuEntry { realm, owner: owner.clone(), name: name.into(), label: label.into() });
        }
    }
    let menu = &mut cx.host::<Devices>()?.controls.menu;
    menu.retain(|entry| entry.realm != realm);
    let at = menu.partition_point(|entry| entry.realm < realm);
    menu.splice(at..at, added);
    let entries = menu.len();
    cx.charge(entries * 10)
}

pub fn chosen<'v>(cx: &mut Cx<'v>, this: Handle) -> Result<Value<'v>> {
    let realm = Caller::of(cx, this)?.realm;
    let controls = &cx.host::<Devices>()?.controls;
    let Some(id) = &controls.input.chosen else { return Ok(Value::NULL) };
    let entry = controls.menu.iter().find(|entry| entry.realm == realm && entry.id() == *id);
    entry.map(|entry| entry.name.clone()).into_value(cx)
}

pub fn pause(cx: &mut Cx, this: Handle) -> Result<()> {
    // A mod that could open the menu could keep the player from playing.
    if Caller::of(cx, this)?.realm != 0 || cx.realm() != 0 {
        return Err(cx.raise(ErrorKind::Capability, "only the game can open the pause menu"));
    }
    cx.host::<Devices>()?.controls.wants_pause = true;
    Ok(())
}
