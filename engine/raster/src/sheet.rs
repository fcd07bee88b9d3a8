//! Sprite sheets, as the JSON of Aseprite and TexturePacker describes them.
//!
//! A sheet is cut when a game loads it, and not when it is built, so that mods can paint over its image or patch its data.

use crate::image::{Direction, Image, STILL_MILLISECONDS, Tag, is_cutout};
use crate::{MAX_SIDE, Picture};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The most pixels that an image may have, over all its frames.
pub const MAX_PIXELS: u64 = 1 << 26;

#[derive(Deserialize)]
struct Document {
    frames: Value,
    meta: Meta,
    /// PixiJS's form: the names of each animation's frames.
    #[serde(default)]
    animations: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    #[serde(default)]
    frame_tags: Vec<FrameTag>,
    #[serde(default)]
    slices: Vec<Value>,
}

#[derive(Deserialize)]
struct FrameTag {
    name: String,
    from: f64,
    to: f64,
    #[serde(default)]
    direction: String,
    /// Aseprite writes this number as a text.
    #[serde(default)]
    repeat: Value,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    #[serde(default)]
    filename: String,
    /// Its size is the one before any turning.
    frame: Area,
    /// Whether it lies on the sheet turned a quarter clockwise.
    #[serde(default)]
    rotated: bool,
    /// Where it goes in the whole frame, if clear edges were trimmed off.
    #[serde(default)]
    sprite_source_size: Area,
    source_size: Option<Area>,
    duration: Option<f64>,
    #[serde(alias = "anchor")]
    pivot: Option<Value>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(from = "WrittenArea")]
struct Area {
    x: u16,
    y: u16,
    w: u16,
    h: u16,
}

/// Some packers write whole numbers with a point.
#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenArea {
    x: f64,
    y: f64,
    w: f64,
    h: f64,
}

impl From<WrittenArea> for Area {
    fn from(WrittenArea { x, y, w, h }: WrittenArea) -> Area {
        Area { x: x as u16, y: y as u16, w: w as u16, h: h as u16 }
    }
}

impl Frame {
    fn whole(&self) -> Area {
        self.source_size.unwrap_or(self.frame)
    }
}

pub struct Sheet {
    /// The path of its image, as written.
    pub image: Option<String>,
    frames: Vec<Frame>,
    tags: Vec<Tag>,
    details: Value,
    /// Of the largest frame. Smaller ones lie at its top left.
    size: [u32; 2],
}

impl Sheet {
    /// Whether data was meant as a sheet.
    pub fn is_meant(data: &Value) -> bool {
        data.get("frames").is_some() && ["image", "app"].iter().any(|key| data["meta"].get(key).is_some())
    }

    pub fn read(json: &[u8]) -> Result<Sheet, String> {
        let Document { frames, meta, animations } = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        let named = |(filename, frame)| Frame::deserialize(frame).map(|frame| Frame { filename, ..frame });
        let frames = match frames {
            Value::Object(frames) => frames.into_iter().map(named).collect(),
            frames => Vec::deserialize(frames),
        };
        let mut frames: Vec<Frame> = frames.map_err(|error| format!("in a frame: {error}"))?;
        let side = |of: fn(Area) -> u16| frames.iter().map(|frame| u32::from(of(frame.whole()))).max().unwrap_or(0);
        let size = [side(|area| area.w), side(|area| area.h)];
        if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(format!("it needs frames, with sides of 1 to {MAX_SIDE} pixels"));
        }
        let last = frames.len() as u32 - 1;
        let mut tags: Vec<Tag> = meta.frame_tags.into_iter().map(|tag| tag.within(last)).collect();
        let names: Map<_, _> = frames.iter().zip(0..).map(|(frame, at)| (frame.filename.clone(), at.into())).collect();
        for (name, members) in animations {
            let index = |member: &Value| Some(names.get(member.as_str()?)?.as_u64()? as u32);
            let indices: Option<Vec<u32>> = members.as_array().and_then(|members| members.iter().map(index).collect());
            let indices = indices.filter(|indices| !indices.is_empty());
            let indices = indices.ok_or_else(|| format!("the animation {name} names a frame that is not there"))?;
            // A tag is a run of frames, so an animation that skips about gets copies at the end.
            let mut from = indices[0];
            if indices.windows(2).any(|pair| pair[1] != pair[0] + 1) {
                from = frames.len() as u32;
                for &index in &indices {
                    frames.push(Frame { filename: String::new(), pivot: None, ..frames[index as usize] });
                }
            }
            tags.push(Tag {
                name,
                from,
                to: from + indices.len() as u32 - 1,
                direction: Direction::Forward,
                repeat: 0,
            });
        }
        let details = json!({"slices": slices(&meta.slices, &frames[..=last as usize]), "names": names});
        let sheet = Sheet { image: meta.image, frames, tags, details, size };
        if sheet.pixels() > MAX_PIXELS {
            return Err(format!("its frames come to more than the {MAX_PIXELS} pixels that an image may have"));
        }
        Ok(sheet)
    }

    pub fn pixels(&self) -> u64 {
        u64::from(self.size[0] * self.size[1]) * self.frames.len() as u64
    }

    /// Fails unless every frame lies within an image of this size.
    pub fn fit(&self, [width, height]: [u32; 2]) -> Result<(), String> {
        let is_outside = |Frame { frame, rotated, .. }: &&Frame| {
            let [across, down] = if *rotated { [frame.h, frame.w] } else { [frame.w, frame.h] }.map(u32::from);
            u32::from(frame.x) + across > width || u32::from(frame.y) + down > height
        };
        match self.frames.iter().find(is_outside) {
            Some(frame) => Err(format!("the frame {:?} lies outside its image of {width}x{height}", frame.filename)),
            None => Ok(()),
        }
    }

    /// Its frames, one below the other.
    pub fn cut(&self, sheet: &Picture) -> Result<(Image, Vec<u32>), String> {
        self.fit([sheet.width, sheet.height])?;
        let [width, height] = self.size.map(|side| side as usize);
        let mut pixels = vec![0; self.pixels() as usize];
        for (frame, target) in self.frames.iter().zip(pixels.chunks_mut(width * height)) {
            let [left, top, across, down] =
                [frame.frame.x, frame.frame.y, frame.frame.w, frame.frame.h].map(usize::from);
            let Area { x: indent, y: first_row, .. } = frame.sprite_source_size;
            for (y, row) in target.chunks_mut(width).skip(first_row.into()).take(down).enumerate() {
                for (x, pixel) in row.iter_mut().skip(indent.into()).take(across).enumerate() {
                    let (x, y) = if frame.rotated { (down - 1 - y, x) } else { (x, y) };
                    *pixel = sheet.pixels[(top + y) * sheet.stride + left + x];
                }
            }
        }
        Ok((self.description(is_cutout(&pixels)), pixels))
    }

    /// All of the image that cutting gives, but its pixels.
    pub fn description(&self, is_cutout: bool) -> Image {
        let duration = |frame: &Frame| frame.duration.map_or(STILL_MILLISECONDS, |it| it as u32);
        Image {
            width: self.size[0],
            height: self.size[1],
            milliseconds: self.frames.iter().map(duration).collect(),
            tags: self.tags.clone(),
            details: self.details.to_string(),
            is_cutout,
        }
    }
}

impl FrameTag {
    fn within(self, last_frame: u32) -> Tag {
        let direction = match self.direction.as_str() {
            "reverse" => Direction::Reverse,
            "pingpong" => Direction::PingPong,
            "pingpong_reverse" => Direction::PingPongReverse,
            _ => Direction::Forward,
        };
        let repeat = self.repeat.to_string().trim_matches('"').parse().unwrap_or(0);
        let to = (self.to as u32).min(last_frame);
        Tag { name: self.name, from: (self.from as u32).min(to), to, direction, repeat }
    }
}

/// A slice as a game sees it: its first key, with all of them under `keys` if it changes from frame to frame.
pub fn slice_of(keys: Vec<Value>) -> Value {
    let mut slice = keys.first().cloned().unwrap_or_else(|| json!({}));
    if keys.len() > 1 {
        slice["keys"] = keys.into();
    }
    slice
}

/// Aseprite's slices, and one for each frame that has a pivot, as TexturePacker's have.
fn slices(listed: &[Value], frames: &[Frame]) -> Map<String, Value> {
    let area = |area: &Value| json!({"x": area["x"], "y": area["y"], "width": area["w"], "height": area["h"]});
    let key = |written: &Value| {
        let mut key = area(&written["bounds"]);
        key["frame"] = written["frame"].clone();
        if let Some(center) = written.get("center") {
            key["center"] = area(center);
        }
        if let Some(pivot) = written.get("pivot") {
            key["pivot"] = pivot.clone();
        }
        key
    };
    let drawn = listed.iter().filter_map(|slice| {
        Some((slice["name"].as_str()?.to_owned(), slice_of(slice["keys"].as_array()?.iter().map(key).collect())))
    });
    let pivoted = frames.iter().enumerate().filter_map(|(index, frame)| {
        let (shares, Area { w, h, .. }) = (frame.pivot.as_ref()?, frame.whole());
        let pivot = json!({"x": shares["x"].as_f64()? * f64::from(w), "y": shares["y"].as_f64()? * f64::from(h)});
        Some((frame.filename.clone(), json!({"x": 0, "y": 0, "width": w, "height": h, "frame": index, "pivot": pivot})))
    });
    drawn.chain(pivoted).collect()
}
