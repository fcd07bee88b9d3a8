//! The JSON beside a sheet, which gives `$assets.sheet` its frames, their lengths and its tags. The form is Aseprite's.

use super::aseprite::KeptTag;
use super::model::{Sprite, Tag};
use crate::workshop::easel::region::{Area, Cell};
use sandpit_raster::image::{self, Direction, STILL_MILLISECONDS};
use serde_json::{Map, Value, json};
use std::sync::Arc;

pub const DIRECTIONS: [(Direction, &str); 4] = [
    (Direction::Forward, "forward"),
    (Direction::Reverse, "reverse"),
    (Direction::PingPong, "pingpong"),
    (Direction::PingPongReverse, "pingpong_reverse"),
];

fn rectangle(area: Area) -> Value {
    json!({"x": area.min[0], "y": area.min[1], "w": area.size()[0], "h": area.size()[1]})
}

fn area_in(frame: &Value) -> Option<Area> {
    let pair = |keys: [&str; 2]| -> Option<Cell> {
        let [one, other] = keys.map(|key| frame["frame"][key].as_f64());
        Some([one?, other?].map(|number| number as i16).map(i32::from))
    };
    let is_plain = frame["rotated"] != true && frame["trimmed"] != true;
    Some(Area::sized(pair(["x", "y"])?, pair(["w", "h"])?)).filter(|_| is_plain)
}

/// The sprite as the JSON describes it. None if its frames are not the picture's cells in reading order.
pub fn read(picture: &Sprite, json: &Value) -> Option<Sprite> {
    let named = |(name, frame): (&String, &Value)| {
        let mut frame = frame.as_object()?.clone();
        frame.insert("filename".into(), name.clone().into());
        Some(frame.into())
    };
    let listed: Vec<Value> = match &json["frames"] {
        Value::Object(frames) => frames.iter().map(named).collect::<Option<_>>()?,
        frames => frames.as_array()?.clone(),
    };
    let mut sprite = picture.clone();
    sprite.set_cell(Some(area_in(listed.first()?)?.size()));
    let is_in_place = |(index, frame)| area_in(frame) == Some(sprite.area_of(index));
    if !json["meta"].is_object() || listed.len() > sprite.frames.len() || !listed.iter().enumerate().all(is_in_place) {
        return None;
    }
    let last_drawn = (listed.len()..sprite.frames.len()).rfind(|&frame| !sprite.is_blank(frame));
    sprite.set_frame_count(last_drawn.map_or(listed.len(), |last| last + 1));
    for (frame, described) in Arc::make_mut(&mut sprite.frames).iter_mut().zip(listed) {
        frame.milliseconds = described["duration"].as_f64().map_or(frame.milliseconds, |it| it as u16).max(1);
        frame.described = Some(Arc::new(described));
    }
    let last = sprite.frames.len() as u32 - 1;
    let tag = |described: &Value| {
        let to = (described["to"].as_f64()? as u32).min(last);
        let tag = image::Tag {
            name: described["name"].as_str()?.into(),
            from: (described["from"].as_f64()? as u32).min(to),
            to,
            direction: DIRECTIONS
                .iter()
                .find(|it| described["direction"] == it.1)
                .map_or(Direction::Forward, |it| it.0),
            repeat: described["repeat"].to_string().trim_matches('"').parse().unwrap_or(0),
        };
        Some(Tag { tag, kept: KeptTag { described: described.as_object()?.clone(), ..KeptTag::default() } })
    };
    sprite.tags = json["meta"]["frameTags"].as_array().into_iter().flatten().map(tag).collect::<Option<_>>()?;
    Some(sprite)
}

/// Whether there is anything to say that `image.grid` would not assume.
pub fn is_needed(sprite: &Sprite) -> bool {
    !sprite.tags.is_empty() || sprite.frames.iter().any(|frame| u32::from(frame.milliseconds) != STILL_MILLISECONDS)
}

/// `before` is what the file held, or null.
pub fn write(sprite: &Sprite, image_name: &str, before: &Value) -> Value {
    let mut json =
        if before.is_object() { before.clone() } else { json!({"frames": [], "meta": {"image": image_name}}) };
    let frames = sprite.frames.iter().enumerate().map(|(index, frame)| {
        let mut described = frame.described.as_deref().cloned().unwrap_or(json!({}));
        let area = sprite.area_of(index);
        described["frame"] = rectangle(area);
        described["duration"] = frame.milliseconds.into();
        if described.get("sourceSize").is_some() {
            described["spriteSourceSize"] = rectangle(Area::sized([0, 0], area.size()));
            described["sourceSize"] = json!({"w": area.size()[0], "h": area.size()[1]});
        }
        described
    });
    json["frames"] = if json["frames"].is_object() { by_name(frames).into() } else { frames.collect() };
    let tag = |Tag { tag, kept }: &Tag| {
        let mut described = kept.described.clone();
        described.shift_remove("repeat");
        let direction = DIRECTIONS[tag.direction as usize].1;
        let own = [
            ("name", json!(tag.name)),
            ("from", json!(tag.from)),
            ("to", json!(tag.to)),
            ("direction", json!(direction)),
        ];
        let repeat = (tag.repeat > 0).then(|| ("repeat", json!(tag.repeat.to_string())));
        described.extend(own.into_iter().chain(repeat).map(|(key, value)| (key.into(), value)));
        Value::from(described)
    };
    json["meta"]["size"] = json!({"w": sprite.size[0], "h": sprite.size[1]});
    json["meta"]["frameTags"] = sprite.tags.iter().map(tag).collect();
    json
}

fn by_name(frames: impl Iterator<Item = Value>) -> Map<String, Value> {
    let mut named = Map::new();
    for mut frame in frames {
        let own = frame.as_object_mut().and_then(|frame| frame.shift_remove("filename"));
        let mut name =
            own.as_ref().and_then(Value::as_str).map_or_else(|| format!("frame {}", named.len()), String::from);
        while named.contains_key(&name) {
            name.push('+');
        }
        named.insert(name, frame);
    }
    named
}

#[cfg(test)]
mod tests {
    use super::super::{Kind, new_file};
    use super::*;

    #[test]
    fn another_tools_sheet_keeps_its_names_and_notes_and_a_packed_one_is_left_alone() {
        let picture = Sprite::read(&new_file(Kind::Picture, [16, 8])).unwrap();
        let frame = |x| json!({"frame": {"x": x, "y": 0, "w": 8, "h": 8}, "duration": 40, "pivot": {"x": 0.5, "y": 1}});
        let tags =
            json!([{"name": "run", "from": 0, "to": 1, "direction": "pingpong", "color": "#f00", "repeat": "2"}]);
        let mut json = json!({"frames": {"a": frame(0), "b": frame(8)}, "meta": {"app": "other", "frameTags": tags}});
        let mut sprite = read(&picture, &json).unwrap();
        sprite.add_frame(0, true).unwrap();
        let written = write(&sprite, "s.png", &json);
        assert_eq!(written["frames"]["b"], frame(16));
        assert_eq!(written["frames"]["frame 1"]["duration"], 40);
        let expected =
            json!({"name": "run", "from": 0, "to": 2, "direction": "pingpong", "color": "#f00", "repeat": "2"});
        assert_eq!((&written["meta"]["app"], &written["meta"]["frameTags"][0]), (&json!("other"), &expected));

        json["frames"]["b"] = frame(7);
        assert!(read(&picture, &json).is_none());
    }
}
