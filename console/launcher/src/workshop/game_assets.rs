//! The running game's assets, turned back into files that a mod can start from.

use egui::{Color32, Painter, Rect, TextureHandle, pos2};
use image::{ImageFormat, RgbaImage};
use sandpit_cart::{AssetKind, Cart, PackageId};
use sandpit_raster::image::Image;
use sandpit_raster::map::{FLIP_X, FLIP_Y, Grid, Layer, LayerKind, MapFile, Tileset};
use serde_json::{Value, json};

pub fn png(image: &RgbaImage) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).map(|()| file.into_inner()).unwrap_or_default()
}

pub fn paint(painter: &Painter, texture: &TextureHandle, place: Rect) {
    painter.image(texture.id(), place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
}

/// An image's first frame, and how many it has. One too large to paint is not given.
pub fn image(cart: &Cart, name: &str) -> Option<(RgbaImage, u32)> {
    let bytes = cart.asset(PackageId::ROOT, name, AssetKind::Image)?;
    let (image, pixels) =
        Image::read(&bytes).ok().filter(|it| it.0.width.max(it.0.height) <= sandpit_session::LONGEST_SIDE)?;
    let first = pixels.get(..(image.width * image.height) as usize)?;
    Some((RgbaImage::from_raw(image.width, image.height, bytemuck::cast_slice(first).into())?, image.frames()))
}

/// A data asset as JSON to read.
pub fn data(cart: &Cart, name: &str) -> Option<String> {
    let bytes = cart.asset(PackageId::ROOT, name, AssetKind::Data)?;
    serde_json::to_string_pretty(&serde_json::from_slice::<Value>(&bytes).ok()?).ok()
}

/// A map as Tiled JSON, and the names of its images. Only one level of plain layers can be kept whole.
pub fn map(cart: &Cart, name: &str) -> Option<(Vec<u8>, Vec<String>)> {
    let bytes = cart.asset(PackageId::ROOT, name, AssetKind::Map)?;
    let (file, cells) = MapFile::read(&bytes).ok()?;
    let [level] = &file.levels[..] else { return None };
    let is_plain_set = |tileset: &Tileset| !tileset.fills_cell && tileset.corner[0] == tileset.corner[1];
    if level.grid != Grid::Square || !file.tilesets.iter().all(is_plain_set) {
        return None;
    }
    let size = [level.width, level.height];
    let details = serde_json::from_str::<Value>(&level.details).ok()?;
    let is_plain = |layer: &&Layer| {
        layer.kind == LayerKind::Tiles
            && layer.stamps.is_empty()
            && [layer.columns, layer.rows] == size
            && layer.cell_width == level.tile_width
    };

    let layer = |described: &Value| {
        let name = described["name"].as_str()?;
        let mut written = if described["type"] == "objects" {
            let objects = details["objects"].as_array()?.iter().filter(|object| object["layer"] == name).map(object);
            json!({"type": "objectgroup", "name": name, "x": 0, "y": 0, "opacity": 1, "objects": objects.collect::<Vec<_>>()})
        } else {
            let layer = level.layers.iter().find(|layer| layer.name == name).filter(is_plain)?;
            let mut written =
                tile_layer(name, size, cells.get(layer.first_cell as usize..)?.get(..layer.cell_count())?);
            let [red, green, blue, alpha] = sandpit_raster::Color(layer.tint).channels();
            (written["offsetx"], written["offsety"]) = (layer.offset[0].into(), layer.offset[1].into());
            (written["parallaxx"], written["parallaxy"]) = (layer.parallax[0].into(), layer.parallax[1].into());
            written["tintcolor"] = format!("#{alpha:02x}{red:02x}{green:02x}{blue:02x}").into();
            written
        };
        (written["visible"], written["properties"]) =
            (described["visible"].clone(), properties(&described["properties"]));
        Some(written)
    };
    let layers = details["layers"].as_array()?.iter().map(layer).collect::<Option<_>>()?;
    let to_top = "../".repeat(name.matches('/').count());
    let tilesets = file.tilesets.iter().map(|it| tileset(it, &to_top)).collect();
    let mut map = map_file(size, [level.tile_width, level.tile_height], tilesets, layers);
    map["properties"] = properties(&details["properties"]);
    Some((format!("{map}\n").into(), file.tilesets.iter().map(|tileset| tileset.image.clone()).collect()))
}

fn tile_layer(name: &str, [width, height]: [u32; 2], cells: &[u32]) -> Value {
    json!({"type": "tilelayer", "name": name, "x": 0, "y": 0, "width": width, "height": height, "opacity": 1, "visible": true, "data": cells})
}

fn map_file(
    [width, height]: [u32; 2],
    [tilewidth, tileheight]: [u32; 2],
    tilesets: Vec<Value>,
    layers: Vec<Value>,
) -> Value {
    json!({
        "type": "map", "version": "1.10", "orientation": "orthogonal", "renderorder": "right-down", "infinite": false,
        "width": width, "height": height, "tilewidth": tilewidth, "tileheight": tileheight, "tilesets": tilesets, "layers": layers,
    })
}

fn tileset(tileset: &Tileset, to_top: &str) -> Value {
    let own = |number: u32| number.saturating_sub(tileset.first_tile);
    let described = tileset.properties.iter().map(|(number, text)| {
        json!({"id": own(*number), "properties": properties(&serde_json::from_str(text).unwrap_or_default())})
    });
    let animated = tileset.animations.iter().map(|(number, frames)| {
        let frames: Vec<_> =
            frames.iter().map(|&(tile, duration)| json!({"tileid": own(tile), "duration": duration})).collect();
        json!({"id": own(*number), "animation": frames})
    });
    json!({
        "name": tileset.image, "firstgid": tileset.first_tile, "image": format!("{to_top}{}.png", tileset.image),
        "tilewidth": tileset.tile_width, "tileheight": tileset.tile_height, "margin": tileset.corner[0], "spacing": tileset.spacing,
        "columns": tileset.columns, "tilecount": tileset.count, "tiles": described.chain(animated).collect::<Vec<_>>(),
        "tileoffset": {"x": tileset.offset[0], "y": tileset.offset[1]},
    })
}

fn object(object: &Value) -> Value {
    let mut written: Value = ["id", "name", "type", "x", "y", "width", "height", "visible"]
        .iter()
        .map(|&key| (key, object[key].clone()))
        .collect();
    let number = |key: &str| object[key].as_f64().unwrap_or_default();
    (written["rotation"], written["properties"]) =
        (number("angle").to_degrees().into(), properties(&object["properties"]));
    match object["shape"].as_str().unwrap_or_default() {
        shape @ ("point" | "ellipse" | "capsule") => written[shape] = true.into(),
        shape @ ("polygon" | "polyline") => written[shape] = object["points"].clone(),
        "text" => written["text"] = json!({"text": object["text"]}),
        "tile" => {
            let flag = |key: &str, flag: u32| if object[key] == true { flag } else { 0 };
            written["gid"] = (number("tile") as u32 | flag("flip_x", FLIP_X) | flag("flip_y", FLIP_Y)).into();
            // Tiled places a tile by its bottom left corner.
            let (sine, cosine) = number("angle").sin_cos();
            written["x"] = (number("x") - number("height") * sine).into();
            written["y"] = (number("y") + number("height") * cosine).into();
        }
        _ => {}
    }
    written
}

fn properties(record: &Value) -> Value {
    let property = |(name, value): (&String, &Value)| {
        let kind = match value {
            Value::Bool(_) => "bool",
            Value::Number(_) => "float",
            Value::String(_) => "string",
            _ => "class",
        };
        json!({"name": name, "type": kind, "value": value})
    };
    record.as_object().into_iter().flatten().map(property).collect()
}
