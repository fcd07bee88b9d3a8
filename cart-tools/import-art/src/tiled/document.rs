//! The parts of Tiled's JSON format that the console reads.

use super::Packing;
use crate::Result;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Map {
    /// A number before version 1.6.
    #[serde(default)]
    pub version: Value,
    pub orientation: Option<String>,
    pub renderorder: Option<String>,
    pub width: u32,
    pub height: u32,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub staggeraxis: Option<String>,
    pub staggerindex: Option<String>,
    #[serde(default)]
    pub hexsidelength: f64,
    #[serde(default)]
    pub skewx: f64,
    #[serde(default)]
    pub skewy: f64,
    #[serde(default)]
    pub parallaxoriginx: f64,
    #[serde(default)]
    pub parallaxoriginy: f64,
    pub backgroundcolor: Option<String>,
    #[serde(default)]
    pub class: String,
    #[serde(default)]
    pub tilesets: Vec<Tileset>,
    #[serde(default)]
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub properties: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tileset {
    pub firstgid: u32,
    pub source: Option<String>,
    pub name: String,
    pub class: String,
    pub image: Option<String>,
    pub has_embedded_image: bool,
    pub transparentcolor: Option<String>,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub margin: u32,
    pub spacing: u32,
    pub tileoffset: Point,
    pub objectalignment: String,
    pub tilerendersize: String,
    pub fillmode: String,
    pub properties: Value,
    /// A list, or before version 1.2 an object by id, with the tiles' properties apart.
    pub tiles: Value,
    pub tileproperties: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tile {
    pub id: u32,
    /// Version 1.9 alone calls this `class`.
    #[serde(rename = "type")]
    pub kind: String,
    pub class: String,
    pub image: Option<String>,
    pub has_embedded_image: bool,
    pub transparentcolor: Option<String>,
    /// The part of that image that is the tile.
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    pub animation: Vec<Frame>,
    /// Its collision shapes.
    pub objectgroup: Option<Layer>,
    pub properties: Value,
}

#[derive(Deserialize)]
pub struct Frame {
    pub tileid: u32,
    pub duration: u32,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Layer {
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub class: String,
    pub visible: Option<bool>,
    pub mode: Option<String>,
    pub draworder: String,
    /// Only old files have these: in pixels for an image, and otherwise in tiles.
    pub x: f64,
    pub y: f64,
    pub opacity: Option<f64>,
    pub tintcolor: Option<String>,
    pub offsetx: f64,
    pub offsety: f64,
    pub parallaxx: Option<f32>,
    pub parallaxy: Option<f32>,
    pub properties: Value,
    pub width: u32,
    pub height: u32,
    pub encoding: Option<String>,
    pub compression: String,
    pub data: Value,
    pub chunks: Vec<Chunk>,
    /// Left as JSON until each has been merged with its template.
    pub objects: Vec<serde_json::Map<String, Value>>,
    pub image: Option<String>,
    pub has_embedded_image: bool,
    pub transparentcolor: Option<String>,
    pub repeatx: bool,
    pub repeaty: bool,
    pub layers: Vec<Layer>,
}

#[derive(Deserialize)]
pub struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object {
    pub id: u32,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub class: String,
    pub visible: Option<bool>,
    pub opacity: Option<f64>,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub rotation: f64,
    pub gid: Option<u32>,
    pub ellipse: bool,
    pub capsule: bool,
    pub point: bool,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub text: Value,
}

#[derive(Deserialize)]
pub struct Template {
    pub tileset: Option<Tileset>,
    pub object: serde_json::Map<String, Value>,
}

impl Tileset {
    /// In the order of their numbers.
    pub fn take_tiles(&mut self) -> Result<Vec<Tile>> {
        let mut listed = self.tiles.take();
        if let Some(properties) = self.tileproperties.as_object().filter(|_| listed.is_object() || listed.is_null()) {
            for (id, properties) in properties {
                if let tile @ (Value::Null | Value::Object(_)) = &mut listed[id] {
                    tile["properties"] = properties.clone();
                }
            }
        }
        let numbered = |(id, tile): (String, Value)| {
            Tile::deserialize(tile).map(|tile| Tile { id: id.parse().unwrap_or(0), ..tile })
        };
        let tiles = match listed {
            Value::Null => Ok(Vec::new()),
            Value::Object(tiles) => tiles.into_iter().map(numbered).collect(),
            list => Vec::deserialize(list),
        };
        let mut tiles: Vec<Tile> = tiles.map_err(|error| format!("a tile is not what Tiled saves: {error}"))?;
        tiles.sort_by_key(|tile| tile.id);
        Ok(tiles)
    }
}

impl Layer {
    /// The cells of one of this layer's chunks. Its size has already been checked against the limit.
    pub fn cells(&self, chunk: &Chunk) -> Result<Vec<u32>> {
        let packing =
            Packing { encoding: self.encoding.as_deref().unwrap_or_default(), compression: &self.compression };
        packing.read(&chunk.data, [chunk.width, chunk.height])
    }
}
