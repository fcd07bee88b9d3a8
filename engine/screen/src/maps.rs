//! Tile maps as values: loading one, reading and writing its cells, and drawing it.

use crate::device::{Asset, found, open};
use crate::made_maps::Shape;
use crate::options::unknown;
use crate::{Color, Image, Options, Screen, Surface};
use sandpit_cart::Bytes;
use sandpit_library::json::parse_stone;
use sandpit_raster::map::{FLIP_DIAGONAL, FLIP_X, FLIP_Y, HEXAGONAL_TURN, TILE_NUMBER};
use sandpit_raster::map::{Layer, LayerKind, Level, MapFile};
use sandpit_raster::{self as raster, Objects, Picture, TileLayer, whole};
use sandpit_vm::portable::Custody;
use sandpit_vm::{Array, Blob, Class, Cx, ErrorKind, FromValue, Map, Opaque, Raised, Record, Result, Text, Value};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub static TILEMAP: Class = Class::writable("tilemap", "a tile map");

const OPTIONS: [&str; 5] = ["layer", "objects", "time", "tint", "alpha"];

/// One level of an imported file, with a copy of its cells, or a map that the program has made.
#[derive(Clone, Copy)]
pub struct Tilemap<'v> {
    opaque: Opaque<'v>,
    /// Stands in for the file of a map that the program has made.
    made: Option<Shape>,
    asset: u32,
    level: usize,
    /// Where the level's cells start among those of the file.
    first_cell: u32,
    cells: Blob<'v>,
    /// The image of each tileset.
    images: Array<'v>,
    details: Record<'v>,
    tile_properties: Map<'v>,
}

impl<'v> FromValue<'v> for Tilemap<'v> {
    const WANTED: &'static str = "a tile map";

    #[inline]
    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(value.as_opaque().filter(|opaque| opaque.is(&TILEMAP)).and_then(|opaque| {
            let made = Shape::of(opaque);
            let [asset, level, first_cell, _]: [u32; 4] =
                if made.is_some() { [0; 4] } else { bytemuck::cast(opaque.words()) };
            let parts = opaque.inner().as_array()?;
            let cells = parts.get(0)?.as_blob()?;
            let images = parts.get(1)?.as_array()?;
            let details = parts.get(2)?.as_record()?;
            let tile_properties = parts.get(3)?.as_map()?;
            Some(Tilemap {
                opaque,
                made,
                asset,
                level: level as usize,
                first_cell,
                cells,
                images,
                details,
                tile_properties,
            })
        }))
    }
}

/// A fresh copy of a level of an imported file: the first, unless one is named. `image_named` loads an image asset.
pub fn load_map<'v>(
    cx: &mut Cx<'v>,
    bytes: &Bytes,
    level: Option<&str>,
    image_named: &mut dyn FnMut(&mut Cx<'v>, &str) -> Result<Value<'v>>,
) -> Result<Value<'v>> {
    let read = |bytes: &[u8]| MapFile::read(bytes).map(|(file, cells)| (file, size_of_val(cells)));
    let (asset, opened) = open(cx, |assets| &mut assets.maps, bytes, read)?;
    let MapFile { tilesets, levels } = &opened.description;
    cx.charge(levels.len().saturating_mul(steps_to_compare(level)))?;
    let Some(index) = level.map_or(Some(0), |name| levels.iter().position(|level| level.name == name)) else {
        let names: Vec<_> = levels.iter().map(|level| &level.name).collect();
        return Err(unknown(cx, "level", level.unwrap_or_default(), &names));
    };

    let layers = &levels[index].layers;
    let (first_cell, bytes) = cells_of(layers);
    let cells = &opened.bulk[bytes];
    cx.charge(cells.len() / 8 + layers.len())?;
    let cells = Blob::new(cx, cells)?;

    let images = Array::new(cx);
    let tile_properties = Map::new(cx);
    for tileset in tilesets {
        cx.charge(100)?;
        let image = Image::of(image_named(cx, &tileset.image)?);
        let mut image = found(cx, image)?;
        if let Some(key) = tileset.color_key {
            image = image.recolored(cx, &BTreeMap::from([(key, raster::Color::CLEAR.pixel())]))?;
        }
        let image = image.value(cx);
        images.push(cx, image)?;
        for (tile, properties) in &tileset.properties {
            let properties = parse_stone(cx, properties)?;
            tile_properties.set(cx, (*tile).into(), properties)?;
        }
    }
    let details = parse_stone(cx, &levels[index].details)?;
    let parts = Array::from_slice(cx, &[cells.into(), images.into(), details, tile_properties.into()])?;
    Ok(Opaque::new(cx, &TILEMAP, bytemuck::cast([asset, index as u32, first_cell, 0]), parts).into())
}

/// The first of a level's cells among those of its file, and the bytes that they all take there.
fn cells_of(layers: &[Layer]) -> (u32, Range<usize>) {
    let first_cell = layers.iter().map(|layer| layer.first_cell).min().unwrap_or(0);
    let end = layers.iter().map(|layer| bytes_of(layer, 0).end).max().unwrap_or(0);
    (first_cell, first_cell as usize * size_of::<u32>()..end)
}

/// For a map that comes from a state file.
pub fn check<'v>(cx: &mut Cx<'v>, opaque: Opaque<'v>, custody: &mut Custody) -> Option<()> {
    let map = Tilemap::from_value(cx, opaque.into()).ok()??;
    custody.claim(opaque, opaque.inner(), "a map's parts")?;
    custody.claim(opaque.inner(), map.cells, "cells")?;
    custody.claim(opaque.inner(), map.images, "a map's images")?;
    let is_whole = match map.made {
        Some(shape) => shape.fits(map.cells.len(), Image::of(map.images.get(0)?)?),
        None => {
            let file = &cx.try_host::<Screen>()?.assets.maps.get(map.asset)?.description;
            let (first_cell, bytes) = cells_of(&file.levels.get(map.level)?.layers);
            first_cell == map.first_cell && bytes.len() == map.cells.len() && file.tilesets.len() == map.images.len()
        }
    };
    if is_whole { Some(()) } else { None }
}

/// What it costs to see whether a name is this one.
#[inline]
fn steps_to_compare(name: Option<&str>) -> usize {
    1 + name.map_or(0, str::len) / 16
}

/// Where a layer's cells lie, in bytes from the cell `first_cell`.
#[inline]
fn bytes_of(layer: &Layer, first_cell: u32) -> Range<usize> {
    let start = (layer.first_cell - first_cell) as usize;
    start * size_of::<u32>()..(start + layer.cell_count()) * size_of::<u32>()
}

/// Whether a layer is the one that a program means by a name or an index.
#[inline]
fn is_meant(layer: &Layer, choice: Value) -> bool {
    choice.as_text().map_or_else(|| choice.as_whole() == Some(layer.index.into()), |name| name.as_str() == layer.name)
}

impl<'v> Tilemap<'v> {
    #[inline]
    fn with_level<T>(self, cx: &mut Cx<'v>, read: impl FnOnce(&Level) -> T) -> Result<T> {
        if let Some(shape) = self.made {
            cx.charge(30)?;
            return Ok(read(&shape.level()));
        }
        let asset = cx.host::<Screen>()?.assets.maps.get(self.asset);
        let answer = asset.and_then(|asset| asset.description.levels.get(self.level)).map(read);
        found(cx, answer)
    }

    fn file(self, cx: &mut Cx<'v>) -> Result<Arc<Asset<MapFile>>> {
        let asset = cx.host::<Screen>()?.assets.maps.get(self.asset).cloned();
        found(cx, asset)
    }

    /// Where a cell lies in the blob, counted in cells; none outside the layer.
    #[inline]
    fn cell(self, cx: &mut Cx<'v>, column: f64, row: f64, choice: Option<Value<'v>>) -> Result<Option<usize>> {
        if let (Some(shape), None) = (self.made, choice) {
            return Ok(shape.layer().cell_index(whole(column), whole(row)));
        }
        let (layers, cell) = self.with_level(cx, |level| {
            let layer =
                level.layers.iter().find(|layer| layer.has_cells() && choice.is_none_or(|it| is_meant(layer, it)));
            let cell = |layer: &Layer| {
                layer.cell_index(whole(column), whole(row)).map(|at| at + (layer.first_cell - self.first_cell) as usize)
            };
            (level.layers.len(), layer.map(cell))
        })?;
        cx.charge(layers.saturating_mul(steps_to_compare(choice.and_then(Value::as_text).map(Text::as_str))))?;
        cell.ok_or_else(|| self.no_such_layer(cx, "layer of tiles", choice, |kind| kind != "objects"))
    }

    /// The name and the type of each layer.
    fn layers(self) -> impl Iterator<Item = (&'v str, &'v str)> {
        let layers = self.details.get("layers").as_array().into_iter().flat_map(Array::iter);
        let field = |layer: Value<'v>, name| Some(layer.as_record()?.get(name).as_text()?.as_str());
        layers.filter_map(move |layer| field(layer, "name").zip(field(layer, "type")))
    }

    /// The name of the layer that a program means, whatever its type.
    fn layer_name(self, cx: &mut Cx<'v>, choice: Value<'v>) -> Result<&'v str> {
        let name = choice.as_text().map(Text::as_str);
        cx.charge(self.layers().count().saturating_mul(20 + steps_to_compare(name)))?;
        let layer =
            (0..).zip(self.layers()).find(|(index, layer)| choice.as_whole() == Some(*index) || name == Some(layer.0));
        layer.map(|(_, layer)| layer.0).ok_or_else(|| self.no_such_layer(cx, "layer", Some(choice), |_| true))
    }

    #[cold]
    fn no_such_layer(self, cx: &mut Cx<'v>, sort: &str, choice: Option<Value<'v>>, suits: fn(&str) -> bool) -> Raised {
        let name =
            choice.map_or("0".into(), |it| it.as_text().map_or_else(|| format!("{it:?}"), |it| it.as_str().into()));
        let names: Vec<&str> = self.layers().filter(|layer| suits(layer.1)).map(|layer| layer.0).collect();
        unknown(cx, sort, name.trim_end_matches(".0"), &names)
    }
}

pub fn tiles<'v>(
    cx: &mut Cx<'v>,
    this: Surface<'v>,
    map: Tilemap<'v>,
    x: f64,
    y: f64,
    options: Option<Options<'v>>,
) -> Result<()> {
    let mut milliseconds = cx.host::<Screen>()?.frames * 1000 / 60;
    let mut choice = None;
    let mut tint = raster::Color::WHITE;
    let mut alpha = 1.0;
    let mut objects = None;
    for option in options.map(|options| options.given(cx)).transpose()?.into_iter().flatten() {
        match option.name {
            "layer" => choice = map.layer_name(cx, option.value).map(|_| Some(option.value))?,
            "objects" => objects = Some(if option.value.is_truthy() { Objects::All } else { Objects::None }),
            "time" => milliseconds = (option.get::<f64>(cx)? * 1000.0) as u64,
            "tint" => tint = option.get::<Color>(cx)?.0,
            "alpha" => alpha = option.get(cx)?,
            _ => return Err(option.unknown(cx, "tiles", &OPTIONS)),
        }
    }
    let layers = map.with_level(cx, |level| level.layers.len())?;
    cx.charge(10 * map.images.len() + 30 * layers)?;
    if let Some(shape) = map.made {
        return shape.draw(cx, this, map.cells, map.images.get(0), [x, y], tint.faded(alpha));
    }
    this.draw_from(cx, |target, sources| {
        let file = &sources.assets.maps.get(map.asset)?.description;
        let picture = |image| Image::of(image)?.picture(sources, 0);
        let pictures: Vec<Picture> = map.images.iter().map(picture).collect::<Option<_>>()?;
        let cells = (sources.blob)(map.cells)?;
        let level_cells = if cells.is_empty() { &[] } else { bytemuck::cast_slice(cells) };
        for layer in &file.levels.get(map.level)?.layers {
            if layer.kind != LayerKind::Values && choice.map_or(layer.is_visible, |choice| is_meant(layer, choice)) {
                let tiles = TileLayer {
                    file,
                    layer,
                    level_cells,
                    first_cell: map.first_cell,
                    pictures: &pictures,
                    milliseconds,
                    objects: objects.unwrap_or(if choice.is_some() { Objects::All } else { Objects::Scenery }),
                };
                target.tiles(&tiles, x, y, tint.faded(alpha));
            }
        }
        Some(())
    })
}

#[inline]
pub fn get<'v>(
    cx: &mut Cx<'v>,
    this: Tilemap<'v>,
    column: f64,
    row: f64,
    layer: Option<Value<'v>>,
) -> Result<Option<u32>> {
    let cell = this.cell(cx, column, row, layer)?;
    Ok(cell.map(|at| bytemuck::cast_slice::<u8, u32>(this.cells.bytes(cx))[at] & TILE_NUMBER))
}

pub fn flips<'v>(
    cx: &mut Cx<'v>,
    this: Tilemap<'v>,
    column: f64,
    row: f64,
    layer: Option<Value<'v>>,
) -> Result<Option<Record<'v>>> {
    let Some(at) = this.cell(cx, column, row, layer)? else { return Ok(None) };
    let cell = bytemuck::cast_slice::<u8, u32>(this.cells.bytes(cx))[at];
    let flags = [("x", FLIP_X), ("y", FLIP_Y), ("diagonal", FLIP_DIAGONAL), ("third", HEXAGONAL_TURN)];
    Record::of(cx, &flags.map(|(name, flag)| (name, (cell & flag != 0).into()))).map(Some)
}

pub fn position<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>, column: f64, row: f64) -> Result<Record<'v>> {
    let place = [column, row].map(|at| whole(at) as f64 as i32);
    let [x, y] = this.with_level(cx, |level| level.grid.middle([level.tile_width, level.tile_height], place))?;
    Record::of(cx, &[("x", x.into()), ("y", y.into())])
}

pub fn cell_at<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>, x: f64, y: f64) -> Result<Record<'v>> {
    let place = this.with_level(cx, |level| level.grid.cell_at([level.tile_width, level.tile_height], [x, y]))?;
    let [column, row] = place.map(f64::from);
    Record::of(cx, &[("column", column.into()), ("row", row.into())])
}

pub fn set<'v>(
    cx: &mut Cx<'v>,
    this: Tilemap<'v>,
    column: f64,
    row: f64,
    tile: i64,
    layer: Option<Value<'v>>,
) -> Result<()> {
    this.opaque.require_writable(cx)?;
    if !(0..=TILE_NUMBER.into()).contains(&tile) {
        return Err(
            cx.raise(ErrorKind::Range, format!("a tile's number is from 0 to {TILE_NUMBER}, and {tile} is not"))
        );
    }
    if let Some(at) = this.cell(cx, column, row, layer)? {
        bytemuck::cast_slice_mut::<u8, u32>(cx.blobs().get_mut(this.cells))[at] = tile as u32;
    }
    Ok(())
}

pub fn objects<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>, layer: Option<Value<'v>>) -> Result<Vec<Value<'v>>> {
    let name = layer.map(|layer| this.layer_name(cx, layer)).transpose()?;
    let objects = found(cx, this.details.get("objects").as_array())?;
    cx.charge(objects.len().saturating_mul(10 + steps_to_compare(name)))?;
    let layer_of = |object: &Value<'v>| Some(object.as_record()?.get("layer").as_text()?.as_str());
    Ok(objects.iter().filter(|object| name.is_none() || layer_of(object) == name).collect())
}

pub fn tile_properties<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>, tile: Option<Value<'v>>) -> Result<Option<Value<'v>>> {
    Ok(this.tile_properties.get(cx, tile.into()))
}

pub fn layers<'v>(_: &mut Cx<'v>, this: Tilemap<'v>) -> Result<Value<'v>> {
    Ok(this.details.get("layers"))
}

pub fn properties<'v>(_: &mut Cx<'v>, this: Tilemap<'v>) -> Result<Value<'v>> {
    Ok(this.details.get("properties"))
}

pub fn info<'v>(_: &mut Cx<'v>, this: Tilemap<'v>) -> Result<Value<'v>> {
    Ok(this.details.get("info"))
}

pub fn levels<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>) -> Result<Vec<Value<'v>>> {
    if this.made.is_some() {
        return Ok(Vec::new());
    }
    let file = this.file(cx)?;
    file.description.levels.iter().map(|level| name_of(cx, level)).collect()
}

pub fn name<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>) -> Result<Value<'v>> {
    if this.made.is_some() {
        return Ok(Value::NULL);
    }
    let file = this.file(cx)?;
    let level = found(cx, file.description.levels.get(this.level))?;
    name_of(cx, level)
}

fn name_of<'v>(cx: &mut Cx<'v>, level: &Level) -> Result<Value<'v>> {
    cx.charge(20 + level.name.len() / 4)?;
    Text::new(cx, &level.name).map(Value::from)
}

pub fn width<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>) -> Result<u32> {
    this.with_level(cx, |level| level.width)
}

pub fn height<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>) -> Result<u32> {
    this.with_level(cx, |level| level.height)
}

pub fn tile_width<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>) -> Result<u32> {
    this.with_level(cx, |level| level.tile_width)
}

pub fn tile_height<'v>(cx: &mut Cx<'v>, this: Tilemap<'v>) -> Result<u32> {
    this.with_level(cx, |level| level.tile_height)
}
