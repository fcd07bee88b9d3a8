//! A synth patch as it is edited: a file of TOML, or a song's inline table. Its comments and layout are kept.

use sandpit_import::tune::Instrument;
use sandpit_mixer::Tone;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, TomlError, Value};

/// An inline table is edited as the value of this key.
const INLINE: &str = "instrument";

#[derive(Clone, Default)]
pub struct Patch {
    file: DocumentMut,
    pub tone: Tone,
    pub is_inline: bool,
}

impl Patch {
    pub fn of_file(bytes: &[u8]) -> Result<Patch, String> {
        let tone = sandpit_import::parse_patch("", bytes).map_err(|report| report.message.to_string())?;
        Ok(Patch { file: parse(&String::from_utf8_lossy(bytes))?, tone, is_inline: false })
    }

    pub fn of_table(table: &str) -> Result<Patch, String> {
        Ok(Patch {
            tone: Instrument::new("", table)?.tone,
            file: parse(&format!("{INLINE} = {table}"))?,
            is_inline: true,
        })
    }

    pub fn text(&self) -> String {
        if self.is_inline { self.file[INLINE].to_string().trim().into() } else { self.file.to_string() }
    }

    /// The same fields as an instrument's table.
    pub fn as_table(&self) -> String {
        self.file.as_table().clone().into_inline_table().to_string().trim().into()
    }

    /// The tone itself is part 0, and its layers follow.
    pub fn part(&self, part: usize) -> &Tone {
        self.tone.parts().nth(part).unwrap_or(&self.tone)
    }

    /// Nothing changes if the result would not be a patch.
    fn change(&mut self, part: usize, change: impl FnOnce(&mut Item)) {
        let mut changed = self.clone();
        let top = if self.is_inline { &mut changed.file[INLINE] } else { changed.file.as_item_mut() };
        change(if part == 0 { top } else { &mut top["layer"][part - 1] });
        let text = changed.text();
        if let Ok(patch) = if self.is_inline { Patch::of_table(&text) } else { Patch::of_file(text.as_bytes()) } {
            *self = patch;
        }
    }

    /// `field` may be dotted.
    pub fn set(&mut self, part: usize, field: &str, value: impl Into<Value>) {
        self.change(part, |table| {
            let mut value = value.into();
            let place = field.split('.').fold(table, |table, key| {
                // The space before the closing brace would come before the comma of a new field.
                if let Some(inline) = table.as_inline_table_mut().filter(|it| !it.contains_key(key)) {
                    inline.iter_mut().last().into_iter().for_each(|(_, last)| last.decor_mut().set_suffix(""));
                }
                &mut table[key]
            });
            place.as_value().into_iter().for_each(|old| value.decor_mut().clone_from(old.decor()));
            *place = Item::Value(value);
        });
    }

    pub fn unset(&mut self, part: usize, field: &str) {
        self.change(part, |table| table.as_table_like_mut().into_iter().for_each(|table| _ = table.remove(field)));
    }

    /// A quiet one, an octave up.
    pub fn add_layer(&mut self) {
        let mut layer = InlineTable::new();
        layer.insert("wave", "sine".into());
        layer.insert("frequency", f64::from(self.tone.frequency * 2.0).min(24_000.0).round().into());
        layer.insert("volume", 0.15.into());
        let is_inline = self.is_inline;
        self.change(0, |table| {
            let none = if is_inline { Item::Value(Array::new().into()) } else { ArrayOfTables::new().into() };
            match table["layer"].or_insert(none) {
                Item::ArrayOfTables(layers) => layers.push(layer.into_table()),
                layers => layers.as_array_mut().into_iter().for_each(|layers| layers.push(layer.clone())),
            }
        });
    }

    pub fn remove_layer(&mut self, part: usize) {
        self.change(0, |table| match &mut table["layer"] {
            Item::ArrayOfTables(layers) => _ = layers.remove(part - 1),
            layers => layers.as_array_mut().into_iter().for_each(|layers| _ = layers.remove(part - 1)),
        });
    }
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: TomlError| error.message().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_gain_and_lose_fields_and_layers_and_keep_their_comments() {
        let file = Patch::of_file("\u{feff}# Mine.\r\nwave = 'sine' # Soft.\r\n".as_bytes()).unwrap();
        for mut patch in [file, Patch::of_table("{ wave = 'sine' }").unwrap()] {
            patch.set(0, "wave", "saw");
            patch.set(0, "envelope.decay", 0.5);
            (0..2).for_each(|_| patch.add_layer());
            patch.set(2, "seconds", 1.5);
            patch.set(2, "volume", 99.0);
            patch.remove_layer(1);
            assert_eq!(
                (patch.tone.envelope.decay, patch.part(1).seconds, patch.part(1).volume),
                (0.5, Some(1.5), 0.15)
            );
            patch.unset(1, "seconds");
            assert_eq!((patch.tone.layer.len(), patch.part(1).seconds), (1, None));
            if patch.is_inline {
                assert!(patch.text().starts_with("{ wave = \"saw\", envelope = { decay = 0.5 }"), "{}", patch.text());
            } else {
                assert!(patch.text().contains("# Mine.") && patch.text().contains("\"saw\" # Soft."));
                assert_eq!(Patch::of_table(&patch.as_table()).unwrap().tone, patch.tone);
            }
        }
    }
}
