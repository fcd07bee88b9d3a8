//! The text, colour and properties that an artist can attach to the parts of a sprite.

use crate::Result;
use crate::fields::Fields;
use serde_json::{Map, Value, json};

const MAX_DEPTH: usize = 32;

pub fn read(mut fields: Fields) -> Result<Map<String, Value>> {
    const HAS_TEXT: u32 = 1;
    const HAS_COLOR: u32 = 2;
    const HAS_PROPERTIES: u32 = 4;
    /// Other maps of properties belong to Aseprite's extensions.
    const USERS_OWN: u32 = 0;
    let flags = fields.dword()?;
    let mut data = Map::new();
    if flags & HAS_TEXT != 0 {
        data.insert("text".into(), fields.text()?.into());
    }
    if flags & HAS_COLOR != 0 {
        data.insert("color".into(), format!("#{:08x}", u32::from_be_bytes(fields.array()?)).into());
    }
    if flags & HAS_PROPERTIES != 0 {
        fields.skip(4)?;
        for _ in 0..fields.dword()? {
            let owner = fields.dword()?;
            let key = if owner == USERS_OWN { "properties".into() } else { format!("extension {owner}") };
            data.insert(key, properties(&mut fields, 0)?);
        }
    }
    Ok(data)
}

pub fn point(fields: &mut Fields) -> Result<Value> {
    Ok(json!({"x": fields.long()?, "y": fields.long()?}))
}

pub fn rectangle(fields: &mut Fields) -> Result<Value> {
    Ok(json!({"x": fields.long()?, "y": fields.long()?, "width": fields.long()?, "height": fields.long()?}))
}

fn properties(fields: &mut Fields, depth: usize) -> Result<Value> {
    let count = fields.dword()?;
    let property = |_| {
        let name = fields.text()?;
        let kind = fields.word()?;
        Ok((name, value(fields, kind, depth + 1)?))
    };
    (0..count).map(property).collect::<Result<Map<_, _>>>().map(Value::Object)
}

fn value(fields: &mut Fields, kind: u16, depth: usize) -> Result<Value> {
    if depth > MAX_DEPTH {
        return Err(format!("properties are nested more than {MAX_DEPTH} deep"));
    }
    Ok(match kind {
        0x01 => (fields.byte()? != 0).into(),
        0x02 => i8::from_le_bytes(fields.array()?).into(),
        0x03 => fields.byte()?.into(),
        0x04 => fields.short()?.into(),
        0x05 => fields.word()?.into(),
        0x06 => fields.long()?.into(),
        0x07 => fields.dword()?.into(),
        0x08 => i64::from_le_bytes(fields.array()?).into(),
        0x09 => u64::from_le_bytes(fields.array()?).into(),
        0x0a => (f64::from(fields.long()?) / 65536.0).into(),
        0x0b => f32::from_le_bytes(fields.array()?).into(),
        0x0c => f64::from_le_bytes(fields.array()?).into(),
        0x0d => fields.text()?.into(),
        0x0e => point(fields)?,
        0x0f => json!({"width": fields.long()?, "height": fields.long()?}),
        0x10 => rectangle(fields)?,
        0x11 => {
            const MIXED: u16 = 0;
            let count = fields.dword()?;
            let common = fields.word()?;
            let element = |_| {
                let kind = if common == MIXED { fields.word()? } else { common };
                value(fields, kind, depth + 1)
            };
            (0..count).map(element).collect::<Result<_>>()?
        }
        0x12 => properties(fields, depth)?,
        0x13 => format!("{:032x}", u128::from_be_bytes(fields.array()?)).into(),
        other => return Err(format!("a property is of the unknown type {other}")),
    })
}
