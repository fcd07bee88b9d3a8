//! Takes each tile layer's cells out of the tree into a grid, and writes them back as they were encoded.

use super::node::{Node, Tiles};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, difference, sum};
use sandpit_import_art::Packing;
use serde_json::{Value, json};
use std::sync::Arc;

pub const LONGEST_SIDE: usize = 4096;
/// In all of a map's layers. Games load no more.
pub const MOST_CELLS: usize = 1 << 24;
/// The side of the pieces that an infinite map is saved in.
const PIECE: i32 = 16;
/// How far beyond what is painted an infinite map can be painted, each time that it is opened.
const MARGIN: i32 = 4 * PIECE;

/// A layer's `data` element, or in JSON the layer itself.
fn holder(layer: &Node) -> &Node {
    layer.all("data").next().unwrap_or(layer)
}

fn tile_layers(node: &Node) -> Vec<&Node> {
    node.all("layer").chain(node.all("group").flat_map(tile_layers)).collect()
}

fn area_of(node: &Node) -> Area {
    let pair = |keys: [&str; 2]| keys.map(|key| node.number(key).clamp(-1e8, 1e8) as i32);
    Area::sized(if node.tag == "chunk" { pair(["x", "y"]) } else { [0, 0] }, pair(["width", "height"]))
}

pub fn check_size(size: [i32; 2], layers: usize) -> Result<(), String> {
    if size.iter().any(|&side| !(1..=LONGEST_SIDE as i32).contains(&side)) {
        Err(format!("a map is from 1 to {LONGEST_SIDE} tiles a side"))
    } else if (size[0] * size[1]) as usize * layers > MOST_CELLS {
        Err(format!("a map's layers may have {MOST_CELLS} cells between them"))
    } else {
        Ok(())
    }
}

/// Gives the cells that can be painted.
pub fn unpack(map: &mut Node) -> Result<Area, String> {
    let layers = tile_layers(map);
    let mut area = area_of(map);
    let is_infinite = map.flag("infinite", false);
    if is_infinite {
        area = layers.iter().flat_map(|layer| holder(layer).all("chunk")).map(area_of).fold(area, Area::joined);
        let [min, max] = [area.min, area.max].map(|corner| corner.map(|at| at.div_euclid(PIECE) * PIECE));
        area = Area { min, max }.expanded(MARGIN);
    }
    check_size(area.size(), layers.len())?;
    unpack_layers(map, area, is_infinite).map(|()| area)
}

fn unpack_layers(parent: &mut Node, area: Area, is_infinite: bool) -> Result<(), String> {
    for layer in parent.children.iter_mut().map(Arc::make_mut) {
        match layer.tag.as_str() {
            "group" => unpack_layers(layer, area, is_infinite)?,
            "layer" => {
                let tiles = tiles_of(layer, area, is_infinite);
                layer.tiles = Some(tiles.map_err(|cause| format!("in the layer {:.40}, {cause}", layer.word("name")))?);
                layer.children.retain(|child| !matches!(child.tag.as_str(), "data" | "chunk"));
                layer.fields.shift_remove("data");
            }
            _ => {}
        }
    }
    Ok(())
}

fn tiles_of(layer: &Node, area: Area, is_infinite: bool) -> Result<Tiles, String> {
    let holder = holder(layer);
    let packing = Packing { encoding: holder.word("encoding"), compression: holder.word("compression") };
    if !is_infinite && area_of(layer) != area {
        return Err("the size is not the map's".into());
    }
    let pieces: Vec<_> =
        if is_infinite { holder.all("chunk").map(|it| (it, area_of(it))).collect() } else { vec![(holder, area)] };
    let mut grid = Grid::new(area.size());
    for (piece, place) in pieces {
        let in_xml: Value = match piece.all("tile").next() {
            Some(_) => piece.all("tile").map(|tile| tile.whole("gid")).collect(),
            None => piece.text.as_str().into(),
        };
        let cells =
            packing.read(piece.fields.get("data").unwrap_or(&in_xml), place.size().map(|side| side.max(0) as u32))?;
        grid.put(Area::sized(difference(place.min, area.min), place.size()), &cells);
    }
    let origin = is_infinite.then_some(area.min);
    Ok(Tiles { grid, origin, encoding: packing.encoding.into(), compression: packing.compression.into() })
}

impl Tiles {
    fn packing(&self) -> Packing<'_> {
        Packing { encoding: &self.encoding, compression: &self.compression }
    }

    fn written(&self, area: Area) -> String {
        self.packing().write(&self.grid.cells(area), area.size()[0] as usize)
    }

    /// Those of an infinite layer that have anything in them: each one's fields, and its cells.
    fn pieces(&self, origin: [i32; 2]) -> impl Iterator<Item = (Value, String)> {
        let places = Area::sized([0, 0], self.grid.size().map(|side| side / PIECE)).cells();
        let areas = places.map(|place| Area::sized(place.map(|at| at * PIECE), [PIECE; 2]));
        let painted = areas
            .filter(|&area| self.grid.chunk(area.min).is_some() && self.grid.cells(area).iter().any(|&it| it != 0));
        painted.map(move |area| {
            let [x, y] = sum(origin, area.min);
            (json!({"x": x, "y": y, "width": PIECE, "height": PIECE}), self.written(area))
        })
    }
}

pub fn as_element(layer: &Node, tiles: &Tiles) -> Node {
    let mut data = layer.kin("data", json!({"encoding": if tiles.packing().is_base64() { "base64" } else { "csv" }}));
    if !tiles.compression.is_empty() {
        data.set("compression", tiles.compression.as_str());
    }
    match tiles.origin {
        None => data.text = format!("\n{}\n", tiles.written(tiles.grid.area())),
        Some(origin) => {
            let chunk = |(fields, cells)| Arc::new(Node { text: format!("\n{cells}\n"), ..layer.kin("chunk", fields) });
            data.children = tiles.pieces(origin).map(chunk).collect();
        }
    }
    data
}

/// The layer's fields that say where its cells are and what they hold, as JSON.
pub fn as_json(tiles: &Tiles) -> Vec<(&'static str, String)> {
    let enclosed =
        |cells: String| if tiles.packing().is_base64() { format!("\"{cells}\"") } else { format!("[\n{cells}]") };
    let Some(origin) = tiles.origin else { return vec![("data", enclosed(tiles.written(tiles.grid.area())))] };
    let chunk =
        |(fields, cells): (Value, String)| format!("\n{{\"data\": {}, {}", enclosed(cells), &fields.to_string()[1..]);
    let chunks: Vec<String> = tiles.pieces(origin).map(chunk).collect();
    vec![("chunks", format!("[{}]", chunks.join(",")))]
}
