//! Tiled maps, as XML or JSON, with their external tilesets, their templates and their project's classes.
//!
//! The `tiled` crate reads neither JSON nor projects, and sets no limits.

mod document;
mod objects;
mod packing;
mod properties;
mod tilesets;
mod xml;

use crate::maps::{self, Details, MapBuilder, Properties};
use crate::{Job, Result, extension, file_name};
pub use packing::Packing;
use properties::Classes;
use sandpit_raster::map::{Grid, HEXAGONAL_TURN, Layer, Level, STAMPED, TILE_NUMBER};
use sandpit_raster::{Color, Rect};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use tilesets::Heritage;

const KNOWN_VERSION: [u32; 2] = [1, 12];
/// The blend modes of layers that the console has too.
const BLENDS: [&str; 3] = ["add", "multiply", "screen"];

pub fn is_project(path: &str) -> bool {
    extension(path) == "tiled-project"
}

pub fn is_list_of_types(path: &str) -> bool {
    file_name(path).eq_ignore_ascii_case("objecttypes.xml")
}

pub fn is_list_of_rules(path: &str) -> bool {
    file_name(path).eq_ignore_ascii_case("rules.txt")
}

/// `map`, `tileset` or `template` for JSON that Tiled wrote, and none for a game's own data.
pub fn json_type(bytes: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Signs {
        #[serde(rename = "type")]
        kind: Option<String>,
        tilewidth: Option<u32>,
        tilesets: Option<IgnoredAny>,
        tilecount: Option<u32>,
        object: Option<IgnoredAny>,
    }
    let signs: Signs = serde_json::from_slice(crate::without_byte_order_mark(bytes)).ok()?;
    match (signs.tilewidth, signs.tilesets, signs.tilecount) {
        (Some(_), Some(_), _) => Some("map".into()),
        (Some(_), None, Some(_)) => signs.kind,
        _ => signs.object.and(signs.kind).filter(|kind| kind == "template"),
    }
}

/// Gives nothing for a map of Automapping rules.
pub fn import(job: &mut Job, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut map: document::Map = parse(bytes)?;
    if holds_rules(job, &map) {
        return Ok(None);
    }
    maps::check_version(job, "Tiled", map.version.to_string().trim_matches('"'), KNOWN_VERSION);
    maps::check_tile_size(map.tilewidth, map.tileheight)?;
    let path = job.path;
    let level = Level {
        name: maps::stem(path).into(),
        width: map.width,
        height: map.height,
        tile_width: map.tilewidth,
        tile_height: map.tileheight,
        grid: grid_of(&map)?,
        layers: Vec::new(),
        details: String::new(),
    };
    let mut reader = Reader::new(MapBuilder::new(job), level);
    map.tilesets.sort_by_key(|tileset| tileset.firstgid);
    for tileset in std::mem::take(&mut map.tilesets) {
        let first_tile = tileset.firstgid;
        reader.tileset(path, tileset, first_tile)?;
    }
    reader.is_reading_tileset = false;
    let top = reader.top_layer(&map);
    reader.layers(map.layers, &top)?;

    let Reader { mut builder, level, mut details, classes, tilesets, groups, .. } = reader;
    details.properties = classes.properties(&mut builder, &map.class, &[&map.properties])?;
    details.info = json!({
        "orientation": map.orientation.as_deref().unwrap_or("orthogonal"),
        "background": map.backgroundcolor.as_deref().and_then(color).map(maps::color_text),
        "class": map.class,
        "tilesets": tilesets,
        "groups": groups,
    });
    let details = builder.json(&details)?;
    builder.file.levels.push(Level { details, ..level });
    Ok(Some(builder.finish()))
}

/// Rules use a tileset that is built into Tiled, or have layers of input and output and a list that names them.
fn holds_rules(job: &mut Job, map: &document::Map) -> bool {
    let has_layer = |start: &str| {
        map.layers.iter().any(|layer| layer.name.to_ascii_lowercase().starts_with(start) && layer.name.contains('_'))
    };
    let mut sources = map.tilesets.iter().filter_map(|tileset| tileset.source.as_deref());
    sources.any(|source| source.ends_with(":/automap-tiles.tsx"))
        || has_layer("input") && has_layer("output") && job.nearest(is_list_of_rules).is_some()
}

fn grid_of(map: &document::Map) -> Result<Grid> {
    let stagger = [&map.staggeraxis, &map.staggerindex].map(|word| word.as_deref().unwrap_or_default());
    let orientation = map.orientation.as_deref().unwrap_or("orthogonal");
    grid_named(orientation, map.height, stagger, map.hexsidelength, [map.skewx, map.skewy])
}

/// The grid of a map with this orientation, height, stagger axis and index, side of a hexagon, and skew.
pub fn grid_named(orientation: &str, rows: u32, [axis, index]: [&str; 2], side: f64, skew: [f64; 2]) -> Result<Grid> {
    let staggered = |side| Grid::Staggered { shifts_columns: axis == "x", shifts_even: index == "even", side };
    Ok(match orientation {
        "orthogonal" => Grid::Square,
        "isometric" => Grid::Isometric { rows },
        "oblique" => Grid::Oblique { skew: skew.map(|pixels| pixels as i16) },
        "staggered" => staggered(None),
        "hexagonal" => staggered(Some(side as u16)),
        other => return Err(format!("the map is {other:.20}, which is no orientation that Tiled has")),
    })
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = crate::without_byte_order_mark(bytes);
    let parsed = match bytes.trim_ascii_start().first() {
        Some(b'<') => serde_json::from_value(xml::to_json(bytes)?),
        _ => serde_json::from_slice(bytes),
    };
    parsed.map_err(|error| format!("it is not what Tiled saves: {error}"))
}

struct Reader<'j, 'a> {
    builder: MapBuilder<'j, 'a>,
    level: Level,
    details: Details,
    classes: Classes,
    /// What a game is told of each.
    tilesets: Vec<Value>,
    groups: Vec<Value>,
    /// The number that the map gives to the first tile of each external tileset, by path.
    first_tiles: BTreeMap<String, u32>,
    /// Where the objects of each tileset are placed by, by its first tile.
    anchors: BTreeMap<u32, [f64; 2]>,
    heritage: BTreeMap<u32, Heritage>,
    /// Each template's object, and the size of its file.
    templates: BTreeMap<String, (Properties, usize)>,
    /// Tilesets and templates can refer to each other, and only a map's own objects may bring in a tileset.
    is_reading_tileset: bool,
}

impl<'j, 'a> Reader<'j, 'a> {
    fn new(mut builder: MapBuilder<'j, 'a>, level: Level) -> Self {
        Reader {
            classes: Classes::of_project(&mut builder),
            builder,
            level,
            details: Details::default(),
            tilesets: Vec::new(),
            groups: Vec::new(),
            first_tiles: BTreeMap::new(),
            anchors: BTreeMap::new(),
            heritage: BTreeMap::new(),
            templates: BTreeMap::new(),
            is_reading_tileset: true,
        }
    }

    /// What the map passes on to its layers.
    fn top_layer(&self, map: &document::Map) -> Layer {
        let grid = self.level.grid;
        let cell = [map.tilewidth, map.tileheight];
        let mut overhang = maps::overhang(&self.builder.file.tilesets, cell);
        if grid.is_hexagonal() {
            // A turned tile reaches further, by less than half its side.
            overhang += (overhang + cell[0].max(cell[1])) / 2;
        }
        let order = map.renderorder.as_deref().filter(|_| matches!(grid, Grid::Square | Grid::Oblique { .. }));
        let origin = [map.parallaxoriginx, map.parallaxoriginy].map(|at| libm::round(at) as i32);
        Layer {
            cell_width: cell[0],
            cell_height: cell[1],
            grid,
            overhang,
            is_reversed: order.map_or([false; 2], |order| [order.starts_with("left"), order.ends_with("up")]),
            parallax_origin: Some(origin).filter(|&origin| origin != [0; 2]),
            ..maps::plain_layer()
        }
    }

    /// Adds the layers of a group.
    fn layers(&mut self, sources: Vec<document::Layer>, group: &Layer) -> Result<()> {
        for source in sources {
            let layer = self.layer_within(&source, group);
            let properties = self.classes.properties(&mut self.builder, &source.class, &[&source.properties])?;
            self.builder.spend(group.name.len())?;
            let kind = match source.kind.as_str() {
                "tilelayer" => "tiles",
                "imagelayer" => "image",
                "objectgroup" => "objects",
                _ => "group",
            };
            let described = match kind {
                "group" => self
                    .groups
                    .push_mut(json!({"name": layer.name, "visible": layer.is_visible, "properties": properties})),
                _ => self.details.add_layer(&layer.name, kind, layer.is_visible, properties),
            };
            for (key, text) in [("class", &source.class), ("group", &group.name)] {
                if !text.is_empty() {
                    described[key] = text.as_str().into();
                }
            }
            let name = layer.name.clone();
            let added = match kind {
                "tiles" => self.tile_layer(source, layer),
                "image" => self.image_layer(&source, layer),
                "objects" => self.object_layer(source, layer),
                _ => {
                    self.layers(source.layers, &layer)?;
                    continue;
                }
            };
            added.map_err(|cause| format!("in the layer \"{name}\": {cause}"))?;
        }
        Ok(())
    }

    /// A group passes on its offset, parallax, tint, blend mode and visibility.
    fn layer_within(&mut self, source: &document::Layer, group: &Layer) -> Layer {
        let tint = source.tintcolor.as_deref().and_then(color).unwrap_or(Color::WHITE);
        let mut offset = [source.offsetx, source.offsety];
        if source.kind == "imagelayer" && offset == [0.0; 2] {
            offset = [source.x, source.y];
        }
        let parallax = [source.parallaxx, source.parallaxy];
        let mode = source.mode.as_deref().filter(|mode| *mode != "normal");
        if let Some(mode) = mode.filter(|mode| !BLENDS.contains(mode)) {
            self.builder
                .job
                .warn(format!("the blend mode `{mode:.20}` is drawn as normal; there are {}", BLENDS.join(", ")));
        }
        Layer {
            index: self.details.layers.len() as u32,
            name: source.name.clone(),
            offset: [0, 1].map(|axis| group.offset[axis].saturating_add((offset[axis] + 0.5).floor() as i32)),
            parallax: [0, 1].map(|axis| group.parallax[axis] * parallax[axis].unwrap_or(1.0)),
            blend: mode.filter(|mode| BLENDS.contains(mode)).map(String::from).or(group.blend.clone()),
            tint: tint.faded(source.opacity.unwrap_or(1.0)).tinted(Color(group.tint)).0,
            is_visible: group.is_visible && source.visible != Some(false),
            stamps: Vec::new(),
            ..*group
        }
    }

    fn tile_layer(&mut self, mut source: document::Layer, mut layer: Layer) -> Result<()> {
        let data = source.data.take();
        let is_blank = data.is_null() || data.as_str().is_some_and(|text| text.trim().is_empty());
        if source.chunks.is_empty() && !is_blank {
            let [x, y] = [source.x as i32, source.y as i32];
            source.chunks.push(document::Chunk { x, y, width: source.width, height: source.height, data });
        }
        let place = |it: &document::Chunk| Rect::sized(it.x.into(), it.y.into(), it.width.into(), it.height.into());
        let extent = source.chunks.iter().map(place).reduce(|a, b| Rect {
            left: a.left.min(b.left),
            top: a.top.min(b.top),
            right: a.right.max(b.right),
            bottom: a.bottom.max(b.bottom),
        });
        set_extent(&mut layer, extent.unwrap_or(Rect::sized(0, 0, source.width.into(), source.height.into())));
        let cells = self.builder.allot(&mut layer)?;
        let area = source.chunks.iter().map(|chunk| u64::from(chunk.width) * u64::from(chunk.height));
        if area.fold(0, u64::saturating_add) > cells.len() as u64 {
            return Err("its chunks overlap".into());
        }
        // Tiled says to clear this flag on any other grid.
        let meaningless = if layer.grid.is_hexagonal() { STAMPED } else { STAMPED | HEXAGONAL_TURN };
        let mut used = Vec::new();
        for chunk in &source.chunks {
            for (row, y) in source.cells(chunk)?.chunks(chunk.width.max(1) as usize).zip(i64::from(chunk.y)..) {
                let start = layer.cell_index(chunk.x.into(), y).unwrap_or_default();
                cells[start..].iter_mut().zip(row).for_each(|(cell, tile)| *cell = tile & !meaningless);
                used.extend(row.chunk_by(|one, other| one == other).map(|run| run[0] & TILE_NUMBER));
            }
        }
        if let Some(tile) = used.into_iter().find(|&tile| tile != 0 && self.builder.file.tileset_of(tile).is_none()) {
            self.builder
                .job
                .warn(format!("the layer \"{}\" has tile {tile}, which none of its tilesets has", layer.name));
        }
        self.level.layers.push(layer);
        Ok(())
    }
}

fn set_extent(layer: &mut Layer, extent: Rect) {
    (layer.first_column, layer.first_row) = (extent.left as i32, extent.top as i32);
    [layer.columns, layer.rows] = [extent.width(), extent.height()].map(|side| side.try_into().unwrap_or(u32::MAX));
}

/// Tiled writes alpha first, when it writes it at all.
fn color(text: &str) -> Option<Color> {
    let digits = text.trim_start_matches('#');
    let (alpha, rest) = digits.split_at_checked(digits.len().checked_sub(6)?)?;
    Color::parse(&format!("#{rest}{alpha}"))
}
