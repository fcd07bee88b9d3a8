//! The chunks of an Aseprite file, as its specification lays them out. Pixels stay packed until they are drawn.

use super::chunks::*;
use super::{blend, user_data};
use crate::fields::Fields;
use crate::{Job, Result};
use sandpit_raster::image::{Direction, Tag};
use sandpit_raster::sheet::slice_of;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::rc::Rc;

const MAX_LAYERS: usize = 1024;
/// Each cel's user data repeats its layer's name, of which this much is enough to tell it by.
const LONGEST_LAYER_NAME: usize = 256;

pub type Palette = [[u8; 4]; 256];

pub struct Header {
    pub frames: u16,
    pub size: [usize; 2],
    /// 1 for indexed colour, 2 for grey and 4 for RGBA.
    pub pixel_bytes: usize,
    pub has_layer_opacity: bool,
    /// Whether a group is drawn by itself first, and then laid down with its own opacity and blend mode.
    pub composes_groups: bool,
    default_milliseconds: u16,
    pub transparent_index: u8,
    pub pixel_size: [usize; 2],
}

pub struct Layer {
    name: String,
    pub is_visible: bool,
    pub is_background: bool,
    pub is_group: bool,
    pub parent: Option<usize>,
    depth: u16,
    pub mode: blend::Mode,
    pub opacity: u8,
    pub tileset: Option<u32>,
}

pub struct Frame<'a> {
    pub milliseconds: u32,
    pub palette: Rc<Palette>,
    /// By layer.
    pub cels: BTreeMap<usize, Cel<'a>>,
}

#[derive(Clone, Copy)]
pub struct Cel<'a> {
    pub corner: [i64; 2],
    pub opacity: u8,
    pub z_index: i16,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub struct Content<'a> {
    /// In pixels, or in a tile map in tiles.
    pub size: [usize; 2],
    pub bytes: &'a [u8],
    pub is_packed: bool,
    pub tile_bits: Option<TileBits>,
}

/// How a tile map's cells are laid out.
#[derive(Clone, Copy)]
pub struct TileBits {
    pub bytes: usize,
    pub number: u32,
    pub flip_x: u32,
    pub flip_y: u32,
    pub flip_diagonal: u32,
}

pub struct Tileset<'a> {
    pub count: usize,
    pub tile_size: [usize; 2],
    /// The tiles, one below the other. `None` if they are in another file.
    pub packed: Option<&'a [u8]>,
}

/// What the next chunk of user data belongs to.
enum Owner {
    Sprite,
    Layer(usize),
    Cel(usize),
    Tag(usize),
    Slice(String),
    Tileset,
}

pub struct Document<'a> {
    pub header: Header,
    pub layers: Vec<Layer>,
    pub frames: Vec<Frame<'a>>,
    pub tilesets: BTreeMap<u32, Tileset<'a>>,
    pub tags: Vec<Tag>,
    slices: Map<String, Value>,
    user_data: Value,
    owner: Owner,
    palette: Rc<Palette>,
    has_new_palette: bool,
}

impl Header {
    pub fn read(bytes: &[u8]) -> Result<Header> {
        const HAS_LAYER_OPACITY: u32 = 1;
        const COMPOSES_GROUPS: u32 = 2;
        let mut fields = Fields(bytes.get(4..).unwrap_or_default());
        if fields.word() != Ok(FILE_MARK) {
            return Err("it is not an Aseprite file".into());
        }
        let frames = fields.word()?;
        let size = [fields.word()?, fields.word()?].map(usize::from);
        let pixel_bytes = match fields.word()? {
            depth @ (8 | 16 | 32) => usize::from(depth / 8),
            depth => return Err(format!("it has {depth} bits to a pixel, which Aseprite never saves")),
        };
        let flags = fields.dword()?;
        let default_milliseconds = fields.word()?;
        fields.skip(8)?;
        let transparent_index = fields.byte()?;
        fields.skip(5)?;
        let pixel_size = match fields.array()? {
            [width, height] if width == height || width.min(height) == 0 => [1, 1],
            ratio => ratio.map(usize::from),
        };
        Ok(Header {
            frames,
            size,
            pixel_bytes,
            has_layer_opacity: flags & HAS_LAYER_OPACITY != 0,
            composes_groups: flags & COMPOSES_GROUPS != 0,
            default_milliseconds,
            transparent_index,
            pixel_size,
        })
    }
}

impl<'a> Document<'a> {
    pub fn read(job: &mut Job, bytes: &'a [u8]) -> Result<Document<'a>> {
        let mut document = Document {
            header: Header::read(bytes)?,
            layers: Vec::new(),
            frames: Vec::new(),
            tilesets: BTreeMap::new(),
            tags: Vec::new(),
            slices: Map::new(),
            user_data: json!({}),
            owner: Owner::Sprite,
            palette: Rc::new([[0; 4]; 256]),
            has_new_palette: false,
        };
        for frame in frames_in(bytes, document.header.frames)? {
            document.frame(job, frame)?;
        }
        Ok(document)
    }

    pub fn details(&self) -> String {
        if self.slices.is_empty() && self.user_data == json!({}) {
            return String::new();
        }
        json!({"slices": self.slices, "user_data": self.user_data}).to_string()
    }

    fn frame(&mut self, job: &mut Job, frame: FrameChunks<'a>) -> Result<()> {
        let milliseconds = if frame.milliseconds > 0 { frame.milliseconds } else { self.header.default_milliseconds };
        let mut cels = BTreeMap::new();
        for (kind, chunk) in frame.chunks {
            match kind {
                LAYER => self.layer(job, chunk)?,
                CEL => cels.extend(self.cel(chunk)?),
                TILESET => self.tileset(chunk)?,
                TAGS => self.tags(chunk)?,
                SLICE => self.slice(chunk)?,
                USER_DATA => self.attach(job, user_data::read(chunk)),
                PALETTE => self.palette(chunk)?,
                OLD_PALETTE => self.old_palette(chunk, |level| level)?,
                OLDER_PALETTE => self.old_palette(chunk, |level| level << 2 | level >> 4)?,
                COLOR_PROFILE => color_profile(job, chunk)?,
                // Precise bounds are those of reference layers, which are not drawn. Masks and paths are never saved.
                CEL_EXTRA | EXTERNAL_FILES | MASK | PATH => {}
                other => job.warn(format!("a chunk of the unknown type {other:#06x} is passed over")),
            }
        }
        self.frames.push(Frame { milliseconds: milliseconds.into(), palette: self.palette.clone(), cels });
        Ok(())
    }

    fn layer(&mut self, job: &mut Job, mut fields: Fields) -> Result<()> {
        const VISIBLE: u16 = 1;
        const BACKGROUND: u16 = 8;
        const REFERENCE: u16 = 64;
        const GROUP: u16 = 1;
        const TILE_MAP: u16 = 2;
        if self.layers.len() == MAX_LAYERS {
            return Err(format!("it has more than {MAX_LAYERS} layers"));
        }
        let [flags, kind, depth, _, _, mode] =
            [fields.word()?, fields.word()?, fields.word()?, fields.word()?, fields.word()?, fields.word()?];
        let [opacity, ..] = fields.array::<4>()?;
        let name: String = fields.text()?.chars().take(LONGEST_LAYER_NAME).collect();
        let mode = blend::Mode::numbered(mode).unwrap_or_else(|| {
            job.warn(format!("the layer \"{name}\" has an unknown blend mode, and is drawn normally"));
            blend::Mode::Normal
        });
        let parent = self.layers.iter().rposition(|layer| layer.depth < depth);
        self.owner = Owner::Layer(self.layers.len());
        self.layers.push(Layer {
            // Aseprite shows a reference layer to the artist, but leaves it out of what it exports.
            is_visible: flags & VISIBLE != 0
                && flags & REFERENCE == 0
                && parent.is_none_or(|parent| self.layers[parent].is_visible),
            is_background: flags & BACKGROUND != 0,
            is_group: kind == GROUP,
            opacity: if self.header.has_layer_opacity { opacity } else { u8::MAX },
            tileset: if kind == TILE_MAP { Some(fields.dword()?) } else { None },
            name,
            parent,
            depth,
            mode,
        });
        Ok(())
    }

    fn cel(&mut self, mut fields: Fields<'a>) -> Result<Option<(usize, Cel<'a>)>> {
        const RAW: u16 = 0;
        const LINKED: u16 = 1;
        const PACKED: u16 = 2;
        const TILE_MAP: u16 = 3;
        let layer = usize::from(fields.word()?);
        if layer >= self.layers.len() {
            return Err("a cel's layer is missing".into());
        }
        self.owner = Owner::Cel(layer);
        let corner = [fields.short()?, fields.short()?].map(i64::from);
        let opacity = fields.byte()?;
        let kind = fields.word()?;
        let z_index = fields.short()?;
        fields.skip(5)?;
        let content = match kind {
            LINKED => {
                let frame = self.frames.get(usize::from(fields.word()?)).ok_or("a cel links to no frame")?;
                let Some(linked) = frame.cels.get(&layer) else { return Ok(None) };
                linked.content
            }
            RAW | PACKED | TILE_MAP => {
                let size = [fields.word()?, fields.word()?].map(usize::from);
                let tile_bits = if kind == TILE_MAP { Some(TileBits::read(&mut fields)?) } else { None };
                Content { size, bytes: fields.0, is_packed: kind != RAW, tile_bits }
            }
            other => return Err(format!("a cel is of the unknown type {other}")),
        };
        Ok(Some((layer, Cel { corner, opacity, z_index, content })))
    }

    fn tileset(&mut self, mut fields: Fields<'a>) -> Result<()> {
        const NAMES_A_FILE: u32 = 1;
        const HAS_TILES: u32 = 2;
        let [id, flags, count] = [fields.dword()?, fields.dword()?, fields.dword()?];
        let tile_size = [fields.word()?, fields.word()?].map(usize::from);
        fields.skip(16)?;
        fields.text()?;
        fields.skip(if flags & NAMES_A_FILE != 0 { 8 } else { 0 })?;
        if tile_size.contains(&0) {
            return Err("a tileset's tiles are empty".into());
        }
        let packed = if flags & HAS_TILES != 0 { Some(fields.dword().map(|_| fields.0)?) } else { None };
        self.tilesets.insert(id, Tileset { count: count as usize, tile_size, packed });
        self.owner = Owner::Tileset;
        Ok(())
    }

    fn tags(&mut self, mut fields: Fields) -> Result<()> {
        self.owner = Owner::Tag(self.tags.len());
        let count = fields.word()?;
        fields.skip(8)?;
        for _ in 0..count {
            let from = fields.word()?;
            let to = fields.word()?.min(self.header.frames - 1);
            let direction = match fields.byte()? {
                1 => Direction::Reverse,
                2 => Direction::PingPong,
                3 => Direction::PingPongReverse,
                _ => Direction::Forward,
            };
            let repeat = fields.word()?;
            fields.skip(10)?;
            self.tags.push(Tag { name: fields.text()?, from: from.min(to).into(), to: to.into(), direction, repeat });
        }
        Ok(())
    }

    fn slice(&mut self, mut fields: Fields) -> Result<()> {
        const HAS_CENTER: u32 = 1;
        const HAS_PIVOT: u32 = 2;
        let [count, flags, _] = [fields.dword()?, fields.dword()?, fields.dword()?];
        let name = fields.text()?;
        let mut keys = Vec::new();
        for _ in 0..count {
            let frame = fields.dword()?;
            let mut key = user_data::rectangle(&mut fields)?;
            key["frame"] = frame.into();
            if flags & HAS_CENTER != 0 {
                key["center"] = user_data::rectangle(&mut fields)?;
            }
            if flags & HAS_PIVOT != 0 {
                key["pivot"] = user_data::point(&mut fields)?;
            }
            keys.push(key);
        }
        self.slices.insert(name.clone(), slice_of(keys));
        self.owner = Owner::Slice(name);
        Ok(())
    }

    fn attach(&mut self, job: &mut Job, data: Result<Map<String, Value>>) {
        let mut data = data.unwrap_or_else(|cause| {
            job.warn(format!("some of its user data is left out: {cause}"));
            Map::new()
        });
        let all = &mut self.user_data;
        match &mut self.owner {
            Owner::Tag(next) => {
                if let Some(tag) = self.tags.get(*next).filter(|_| !data.is_empty()) {
                    all["tags"][&tag.name] = data.into();
                }
                *next += 1;
            }
            _ if data.is_empty() => {}
            Owner::Sprite => all["sprite"] = data.into(),
            Owner::Layer(layer) => all["layers"][&self.layers[*layer].name] = data.into(),
            Owner::Slice(name) => self.slices[name.as_str()]["user_data"] = data.into(),
            Owner::Cel(layer) => {
                data.insert("layer".into(), self.layers[*layer].name.clone().into());
                data.insert("frame".into(), self.frames.len().into());
                match &mut all["cels"] {
                    Value::Array(cels) => cels.push(data.into()),
                    none => *none = json!([data]),
                }
            }
            Owner::Tileset => job.mention("the user data of its tiles is left out, since its tile maps are flattened"),
        }
    }

    fn palette(&mut self, mut fields: Fields) -> Result<()> {
        const HAS_NAME: u16 = 1;
        let [size, first, last] = [fields.dword()?, fields.dword()?, fields.dword()?].map(|number| number as usize);
        fields.skip(8)?;
        let palette = Rc::make_mut(&mut self.palette);
        // Pixels may still name the colours that a palette has lost. They are clear.
        palette.iter_mut().skip(size).for_each(|color| *color = [0; 4]);
        for color in palette.iter_mut().take(last.saturating_add(1)).skip(first) {
            let flags = fields.word()?;
            *color = fields.array()?;
            if flags & HAS_NAME != 0 {
                fields.text()?;
            }
        }
        self.has_new_palette = true;
        Ok(())
    }

    /// Aseprite still writes this form for a small palette of opaque colours, and beside the new one for old readers.
    fn old_palette(&mut self, mut fields: Fields, widened: fn(u8) -> u8) -> Result<()> {
        if self.has_new_palette {
            return Ok(());
        }
        let mut next = 0;
        for _ in 0..fields.word()? {
            let [skipped, count] = fields.array()?.map(usize::from);
            next += skipped;
            for _ in 0..if count == 0 { 256 } else { count } {
                let [red, green, blue] = fields.array()?.map(widened);
                if let Some(color) = Rc::make_mut(&mut self.palette).get_mut(next) {
                    *color = [red, green, blue, u8::MAX];
                }
                next += 1;
            }
        }
        Ok(())
    }
}

impl TileBits {
    fn read(fields: &mut Fields) -> Result<TileBits> {
        let bytes = match fields.word()? {
            bits @ (8 | 16 | 32) => usize::from(bits / 8),
            bits => return Err(format!("a tile map has {bits} bits to a tile")),
        };
        let [number, flip_x, flip_y, flip_diagonal] =
            [fields.dword()?, fields.dword()?, fields.dword()?, fields.dword()?];
        fields.skip(10)?;
        Ok(TileBits { bytes, number, flip_x, flip_y, flip_diagonal })
    }
}

fn color_profile(job: &mut Job, mut fields: Fields) -> Result<()> {
    const EMBEDDED: u16 = 2;
    const HAS_GAMMA: u16 = 1;
    let [kind, flags] = [fields.word()?, fields.word()?];
    if kind == EMBEDDED || flags & HAS_GAMMA != 0 {
        job.mention("its colour profile is not applied: its colours are taken as sRGB");
    }
    Ok(())
}
