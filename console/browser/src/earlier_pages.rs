//! Takes over what a page stored before pages had homes: one save, a backup of it, and settings.
//!
//! The page puts those in `/earlier` when it finds its home empty. It leaves the records themselves as they are.

use sandpit_cart::{Hash, Plan};
use sandpit_devices::save::Save;
use sandpit_report::Diagnostic;
use sandpit_saves::SaveFile;
use sandpit_session::files;
use serde_json::{Map, Value, json};
use std::path::Path;

const FOLDER: &str = "/earlier";
/// Then come the save, and a hash of both.
const HEADER: &[u8] = b"SPWEBSAVE\x01";
/// It was kept among the game's settings, from 0 to 1.
const VOLUME: &str = "console volume";

fn stored(name: &str) -> Option<Vec<u8>> {
    std::fs::read(Path::new(FOLDER).join(name)).ok()
}

fn intact_save(bytes: Vec<u8>) -> Option<Save> {
    let (body, _) = bytes.split_last_chunk().filter(|(body, hash)| Hash::of(body) == Hash(**hash))?;
    postcard::from_bytes(body.strip_prefix(HEADER)?).ok()
}

pub fn take_over_from_earlier_page(plan: &Plan) -> Result<(), Diagnostic> {
    let home = sandpit_session::home();
    let root = plan.root();
    if let Some(save) = ["save", "backup"].into_iter().filter_map(stored).find_map(intact_save) {
        let edition = format!("{} {}", root.identity.name, root.version);
        let file = SaveFile { identity: root.identity.clone(), edition, save, mods: Default::default() };
        files::keep(&home.join("saves").join(root.identity.slug()).join("1.save"), &file.bytes())?;
    }
    if let Some(mut values) =
        stored("settings").and_then(|json| serde_json::from_slice::<Map<String, Value>>(&json).ok())
    {
        if let Some(volume) = values.remove(VOLUME).as_ref().and_then(Value::as_f64) {
            let percent = (volume.clamp(0.0, 1.0).sqrt() * 100.0).round();
            files::keep(&home.join("window.toml"), format!("version = 1\nvolume = {percent}\n").as_bytes())?;
        }
        values.retain(|_, value| !value.is_null());
        let settings = json!({"version": 1, "values": values}).to_string();
        files::keep(&home.join("settings").join(root.identity.slug() + ".json"), settings.as_bytes())?;
    }
    _ = std::fs::remove_dir_all(FOLDER);
    Ok(())
}
