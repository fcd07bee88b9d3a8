//! What the readers of Tiled and LDtk files share: finding neighbours, and gathering layers within the limits.

use crate::{Neighbours, Result, images};
use sandpit_raster::map::{Layer, MapFile, TILE_NUMBER, Tileset};
use sandpit_raster::{Color, MAX_SIDE};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// The most cells that a map file may have, over all its levels and layers.
const MAX_CELLS: usize = 1 << 24;

/// The most bytes of objects and properties that a map file may have, as JSON.
const MAX_DETAILS: usize = 32 << 20;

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub properties: Properties,
}

/// What a game can read of a level, besides its cells.
#[derive(Default, Serialize)]
pub struct Details {
    pub layers: Vec<Value>,
    pub objects: Vec<Object>,
    pub properties: Properties,
}

impl Details {
    pub fn add_layer(&mut self, name: &str, kind: &str, is_visible: bool, properties: Properties) {
        self.layers.push(json!({"name": name, "type": kind, "visible": is_visible, "properties": properties}));
    }
}

pub struct Builder<'a> {
    pub file: MapFile,
    cells: Vec<u32>,
    details: usize,
    neighbours: Neighbours<'a>,
}

impl<'a> Builder<'a> {
    pub fn new(neighbours: Neighbours<'a>) -> Builder<'a> {
        Builder { file: MapFile::default(), cells: Vec::new(), details: 0, neighbours }
    }

    /// The path and the bytes of the file that the one at `from` refers to.
    pub fn neighbour(&self, from: &str, reference: &str) -> Result<(String, Vec<u8>)> {
        let path = resolve(from, reference)?;
        let bytes = (self.neighbours)(&path).ok_or_else(|| format!("it uses {path}, which is missing"))?;
        Ok((path, bytes))
    }

    /// A tileset whose one tile is the whole of an image.
    pub fn whole_image(&self, from: &str, reference: &str) -> Result<Tileset> {
        let (path, bytes) = self.neighbour(from, reference)?;
        let (tile_width, tile_height) = images::size(&path, &bytes).map_err(|cause| format!("in {path}: {cause}"))?;
        let image = path.rsplit_once('.').map_or(&*path, |(name, _)| name).into();
        Ok(Tileset { image, count: 1, columns: 1, tile_width, tile_height, ..Tileset::default() })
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

    /// Counts bytes of objects and properties, which a small file can multiply by referring to one thing many times.
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.details += bytes;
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
    Layer { parallax: [1.0; 2], tint: Color::WHITE.0, is_visible: true, ..Layer::default() }
}

pub fn check_tile_size(width: u32, height: u32) -> Result<()> {
    match width.min(height) > 0 && width.max(height) <= MAX_SIDE {
        true => Ok(()),
        false => Err(format!("a tile is {width}x{height} pixels, but each side must be from 1 to {MAX_SIDE}")),
    }
}

/// How far one of the tiles can reach outside a cell whose shorter side is `cell`.
pub fn overhang<'t>(tilesets: impl IntoIterator<Item = &'t Tileset>, cell: u32) -> u32 {
    let reach = |tileset: &Tileset| {
        let excess = tileset.tile_width.max(tileset.tile_height).saturating_sub(cell);
        excess.saturating_add(tileset.offset[0].unsigned_abs().max(tileset.offset[1].unsigned_abs()))
    };
    tilesets.into_iter().map(reach).max().unwrap_or(0).min(MAX_SIDE)
}

/// The last part of a path, without its extension.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The path under `assets/` that `reference` means in the file at `from`.
pub fn resolve(from: &str, reference: &str) -> Result<String> {
    let outside =
        || format!("it uses {reference}, which is outside the assets folder; move it in and save the map again");
    if reference.starts_with(['/', '\\']) || reference.contains(':') {
        return Err(outside());
    }
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in reference.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(outside)?,
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}
