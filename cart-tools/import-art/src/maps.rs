//! What the readers of Tiled and LDtk files share: gathering tilesets, layers and objects within the limits.

use crate::job::UsedImage;
use crate::{Job, Result};
use sandpit_raster::map::{Layer, MapFile, Stamp, TILE_NUMBER, Tileset};
use sandpit_raster::{Color, MAX_SIDE};
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::collections::HashMap;

/// The most cells that a map file may have, over all its levels and layers.
const MAX_CELLS: usize = 1 << 24;

/// The most bytes of objects and properties that a map file may have, as JSON.
const MAX_DETAILS: usize = 32 << 20;

/// About what a stamp takes, beside those.
const STAMP_BYTES: usize = 24;

pub type Properties = Map<String, Value>;

/// A thing placed in a level. Its position is its top left corner, in pixels.
#[derive(Default, Serialize)]
pub struct Object {
    pub id: Value,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub layer: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub angle: f64,
    pub shape: &'static str,
    pub visible: bool,
    /// Whatever only some objects have.
    #[serde(flatten)]
    pub more: Properties,
    pub properties: Properties,
}

impl Object {
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.more.insert(key.into(), value.into());
    }

    /// Gives it what `$screen.sprite` needs to draw a tile.
    pub fn show(&mut self, tileset: &Tileset, tile: u32) {
        let source = tileset.source(tile);
        self.set("image", tileset.image.as_str());
        self.set("from", vec![source.left, source.top, source.width(), source.height()]);
    }
}

/// What a game can read of a level, besides its cells.
#[derive(Default, Serialize)]
pub struct Details {
    pub layers: Vec<Value>,
    pub objects: Vec<Object>,
    pub properties: Properties,
    pub info: Value,
}

impl Details {
    pub fn add_layer(&mut self, name: &str, kind: &str, is_visible: bool, properties: Properties) -> &mut Value {
        self.layers.push_mut(json!({"name": name, "type": kind, "visible": is_visible, "properties": properties}))
    }
}

pub struct MapBuilder<'j, 'a> {
    pub job: &'j mut Job<'a>,
    pub file: MapFile,
    cells: Vec<u32>,
    details: usize,
    /// By the file that refers to each, and how it does.
    images: HashMap<(String, String), Result<UsedImage>>,
}

impl<'j, 'a> MapBuilder<'j, 'a> {
    pub fn new(job: &'j mut Job<'a>) -> Self {
        MapBuilder { job, file: MapFile::default(), cells: Vec::new(), details: 0, images: HashMap::new() }
    }

    /// The path, the contents and the size of the file that the one at `from` refers to.
    pub fn neighbour<T>(
        &mut self,
        from: &str,
        reference: &str,
        parse: fn(&[u8]) -> Result<T>,
    ) -> Result<(&'a str, T, usize)> {
        let path = self.job.locate(from, reference)?;
        let bytes = self.job.read(path)?;
        Ok((path, parse(&bytes).map_err(|cause| format!("in {path}: {cause}"))?, bytes.len()))
    }

    /// A tileset whose one tile is the whole of an image.
    pub fn whole_image(&mut self, from: &str, reference: &str) -> Result<Tileset> {
        let known = self.images.entry((from.into(), reference.into()));
        let UsedImage { name, size: [tile_width, tile_height] } =
            known.or_insert_with(|| self.job.image(from, reference)).clone()?;
        Ok(Tileset { image: name, count: 1, columns: 1, tile_width, tile_height, ..Tileset::default() })
    }

    /// The first number that no tileset has yet.
    pub fn next_tile(&self) -> u32 {
        self.file.tilesets.last().map_or(1, |last| last.first_tile + last.count)
    }

    /// Adds a tileset, after all those whose tiles have lower numbers.
    pub fn add_tileset(&mut self, mut tileset: Tileset) -> Result<()> {
        let follows = self.file.tilesets.last().map_or(0, |last| last.first_tile) < tileset.first_tile;
        if !follows || tileset.first_tile.saturating_add(tileset.count) > TILE_NUMBER {
            return Err(format!("the tiles of {} are numbered out of order", tileset.image));
        }
        tileset.animations.sort_by_key(|animation| animation.0);
        tileset.properties.sort_by_key(|properties| properties.0);
        self.file.tilesets.push(tileset);
        Ok(())
    }

    /// Gives a layer its cells, all empty.
    pub fn allot(&mut self, layer: &mut Layer) -> Result<&mut [u32]> {
        check_tile_size(layer.cell_width, layer.cell_height)?;
        if u64::from(layer.columns) * u64::from(layer.rows) > (MAX_CELLS - self.cells.len()) as u64 {
            return Err(format!("its layers have more than {MAX_CELLS} cells between them"));
        }
        layer.first_cell = self.cells.len() as u32;
        self.cells.resize(self.cells.len() + layer.cell_count(), 0);
        Ok(self.cells_of(layer))
    }

    pub fn cells_of(&mut self, layer: &Layer) -> &mut [u32] {
        &mut self.cells[layer.first_cell as usize..][..layer.cell_count()]
    }

    pub fn stamp(&mut self, layer: &mut Layer, stamp: Stamp) -> Result<()> {
        layer.stamps.push(stamp);
        self.spend(STAMP_BYTES)
    }

    /// Counts bytes of objects and properties, which a small file can multiply by referring to one thing many times.
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.details = self.details.saturating_add(bytes);
        if self.details > MAX_DETAILS {
            return Err(format!("its objects and properties take more than {} MiB", MAX_DETAILS >> 20));
        }
        Ok(())
    }

    pub fn json(&mut self, value: &impl Serialize) -> Result<String> {
        let text = serde_json::to_string(value).map_err(|error| error.to_string())?;
        self.spend(text.len()).map(|()| text)
    }

    pub fn finish(self) -> Vec<u8> {
        self.file.write(&self.cells)
    }
}

/// An empty, visible layer that moves with the camera.
pub fn plain_layer() -> Layer {
    let tint = Color::WHITE.0;
    Layer { cell_width: 1, cell_height: 1, parallax: [1.0; 2], tint, is_visible: true, ..Layer::default() }
}

/// A colour as the console writes it.
pub fn color_text(color: Color) -> String {
    format!("#{:08x}", color.0.swap_bytes())
}

/// Tells of a file from an editor that may have features that are not known here. Versions are like `1.10.2`.
pub fn check_version(job: &mut Job, editor: &str, version: &str, known: [u32; 2]) {
    let numbers: Vec<u32> = version.split('.').take(2).map_while(|number| number.parse().ok()).collect();
    if numbers[..] > known[..] {
        job.mention(format!(
            "it is from {editor} {version:.20}, and whatever is new since {}.{} is passed over",
            known[0], known[1]
        ));
    }
}

pub fn check_tile_size(width: u32, height: u32) -> Result<()> {
    match width.min(height) > 0 && width.max(height) <= MAX_SIDE {
        true => Ok(()),
        false => Err(format!("a tile is {width}x{height} pixels, but each side must be from 1 to {MAX_SIDE}")),
    }
}

/// How far one of the tiles can reach outside a cell of this size.
pub fn overhang(tilesets: &[Tileset], cell: [u32; 2]) -> u32 {
    let shorter = cell[0].min(cell[1]);
    let longer = cell[0].max(cell[1]);
    let reach = |tileset: &Tileset| {
        let shift = tileset.offset[0].unsigned_abs().max(tileset.offset[1].unsigned_abs());
        if tileset.fills_cell {
            (longer - shorter).saturating_add(shift.saturating_mul(longer))
        } else {
            tileset.tile_width.max(tileset.tile_height).saturating_sub(shorter).saturating_add(shift)
        }
    };
    tilesets.iter().map(reach).max().unwrap_or(0).min(MAX_SIDE)
}

/// The last part of a path, without its extension.
pub fn stem(path: &str) -> &str {
    let name = crate::file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
