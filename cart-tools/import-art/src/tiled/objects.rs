//! Objects: what they take from templates, tiles and classes, and where they lie on each kind of grid.

use super::{Reader, color, document, parse};
use crate::Result;
use crate::maps::{Object, Properties, color_text};
use sandpit_raster::map::{FLIP_X, FLIP_Y, Grid, Layer, LayerKind, Stamp, StampRole, TILE_NUMBER};
use serde_json::{Value, json};

/// The point by which a tile object is placed, as shares of its width and height.
pub fn anchor_named(alignment: &str) -> Option<[f64; 2]> {
    const NAMES: [&str; 9] =
        ["topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"];
    NAMES.iter().position(|name| *name == alignment).map(|at| [at % 3, at / 3].map(|halves| halves as f64 / 2.0))
}

fn point([x, y]: [f64; 2]) -> Value {
    json!({"x": x, "y": y})
}

/// Drops the dust that a sine leaves on a whole number.
fn tidy(coordinate: f64) -> f64 {
    libm::round(coordinate * 1e6) / 1e6 + 0.0
}

impl Reader<'_, '_> {
    pub(super) fn object_layer(&mut self, source: document::Layer, mut layer: Layer) -> Result<()> {
        let mut stamps = Vec::new();
        for own in source.objects {
            let (mut object, written) = self.object(self.builder.job.path, own, layer.grid)?;
            if let Some(cell) = written.gid.filter(|_| object.visible) {
                let is_scenery = object.name.is_empty() && object.kind.is_empty();
                let stamp = Stamp {
                    tile: cell & (TILE_NUMBER | FLIP_X | FLIP_Y),
                    corner: [object.x, object.y].map(|at| (at + 0.5).floor() as i32),
                    size: [object.width as f32, object.height as f32],
                    angle: object.angle,
                    opacity: written.opacity.unwrap_or(1.0) as f32,
                    role: if is_scenery { StampRole::Scenery } else { StampRole::Actor },
                };
                stamps.push((written.y, stamp));
            }
            object.x += f64::from(layer.offset[0]);
            object.y += f64::from(layer.offset[1]);
            self.builder.spend(layer.name.len())?;
            self.details.objects.push(Object { layer: layer.name.clone(), ..object });
        }
        if stamps.is_empty() {
            return Ok(());
        } else if source.draworder != "index" {
            stamps.sort_by(|one, other| one.0.total_cmp(&other.0));
        }
        layer.kind = LayerKind::Objects;
        self.builder.allot(&mut layer)?;
        stamps.into_iter().try_for_each(|(_, stamp)| self.builder.stamp(&mut layer, stamp))?;
        self.level.layers.push(layer);
        Ok(())
    }

    /// Objects that are measured from the top left corner of their tile.
    pub(super) fn collision_shapes(&mut self, path: &str, group: document::Layer) -> Result<Value> {
        let shape = |own| {
            let (object, _) = self.object(path, own, Grid::Square)?;
            let mut shape = json!(Object { x: object.x + group.offsetx, y: object.y + group.offsety, ..object });
            shape.as_object_mut().map(|fields| fields.shift_remove("layer"));
            Ok(shape)
        };
        group.objects.into_iter().map(shape).collect()
    }

    /// An object of the file at `path`: as a game sees it, and as it is written once its template is filled in.
    fn object(&mut self, path: &str, mut own: Properties, grid: Grid) -> Result<(Object, document::Object)> {
        let mut fields = match own.get("template").and_then(Value::as_str) {
            Some(reference) => self.template(path, reference)?,
            None => Properties::new(),
        };
        let lists = [&mut fields, &mut own].map(|fields| fields.remove("properties").unwrap_or_default());
        fields.extend(own);
        let source: document::Object = serde_json::from_value(fields.into()).map_err(|error| error.to_string())?;
        let heritage = source.gid.and_then(|cell| self.heritage.get(&(cell & TILE_NUMBER)));
        let classes = [&source.kind, &source.class].into_iter().chain(heritage.map(|tile| &tile.class));
        let class = classes.into_iter().find(|class| !class.is_empty()).cloned().unwrap_or_default();
        let inherited = heritage.map_or(&Value::Null, |tile| &tile.properties);
        self.builder.spend(class.len())?;
        let shapes = [
            (source.gid.is_some(), "tile"),
            (source.ellipse, "ellipse"),
            (source.capsule, "capsule"),
            (source.point, "point"),
            (source.polygon.is_some(), "polygon"),
            (source.polyline.is_some(), "polyline"),
            (source.text.is_object(), "text"),
        ];
        let mut object = Object {
            id: source.id.into(),
            name: source.name.clone(),
            properties: self.classes.properties(&mut self.builder, &class, &[inherited, &lists[0], &lists[1]])?,
            kind: class,
            width: source.width,
            height: source.height,
            angle: source.rotation.to_radians(),
            shape: shapes.iter().find(|shape| shape.0).map_or("rectangle", |shape| shape.1),
            visible: source.visible != Some(false),
            ..Object::default()
        };
        self.place(&mut object, &source, grid);
        if let Some(cell) = source.gid {
            self.dress(&mut object, cell)?;
        }
        if let Some(mut style) = source.text.as_object().cloned() {
            self.builder
                .job
                .mention("its text objects are not drawn: read them with `objects`, and draw them in a font");
            object.set("text", style.shift_remove("text").unwrap_or("".into()));
            if let Some(written) = style.get_mut("color") {
                *written = written.as_str().and_then(color).map(color_text).into();
            }
            object.set("style", style);
        }
        if let Some(opacity) = source.opacity.filter(|&opacity| opacity != 1.0) {
            object.set("opacity", opacity);
        }
        Ok((object, source))
    }

    /// On a slanted grid Tiled measures along the grid's own axes, and a game wants pixels.
    fn place(&self, object: &mut Object, source: &document::Object, grid: Grid) {
        let cell = [self.level.tile_width, self.level.tile_height];
        let unit = match grid {
            Grid::Isometric { .. } => Some([cell[1]; 2].map(f64::from)),
            Grid::Oblique { .. } => Some(cell.map(f64::from)),
            _ => None,
        };
        let pixel = |x: f64, y: f64| unit.map_or([x, y], |unit| grid.project(cell, [x / unit[0], y / unit[1]]));
        [object.x, object.y] = pixel(source.x, source.y);
        let [width, height] = [source.width, source.height];
        let points: Vec<[f64; 2]> = match source.polygon.as_ref().or(source.polyline.as_ref()) {
            Some(points) => points.iter().map(|point| [point.x, point.y]).collect(),
            None if unit.is_some() && matches!(object.shape, "rectangle" | "ellipse" | "capsule") => {
                vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]]
            }
            None => Vec::new(),
        };
        if !points.is_empty() {
            let origin = pixel(0.0, 0.0);
            let shown =
                points.into_iter().map(|[x, y]| pixel(x, y)).map(|[x, y]| point([x - origin[0], y - origin[1]]));
            object.set("points", shown.collect::<Value>());
        }
        if let Some(unit) = unit {
            object.set("column", source.x / unit[0]);
            object.set("row", source.y / unit[1]);
        }
    }

    /// Gives an object its tile, and moves it from the point that Tiled places to its top left corner.
    fn dress(&mut self, object: &mut Object, cell: u32) -> Result<()> {
        let tile = cell & TILE_NUMBER;
        object.set("tile", tile);
        object.set("flip_x", cell & FLIP_X != 0);
        object.set("flip_y", cell & FLIP_Y != 0);
        let file = &self.builder.file;
        if let Some(tileset) = file.tileset_of(tile).map(|index| &file.tilesets[index]) {
            object.show(tileset, tile);
            // Old files give no size.
            if object.width == 0.0 && object.height == 0.0 {
                [object.width, object.height] = [tileset.tile_width, tileset.tile_height].map(f64::from);
            }
            self.builder.spend(tileset.image.len())?;
        }
        let anchor = self.anchors.range(..=tile).next_back().map_or([0.0, 1.0], |(_, anchor)| *anchor);
        let [left, up] = [anchor[0] * object.width, anchor[1] * object.height];
        let (sine, cosine) = libm::sincos(object.angle);
        object.x -= tidy(left * cosine - up * sine);
        object.y -= tidy(left * sine + up * cosine);
        Ok(())
    }

    fn template(&mut self, from: &str, reference: &str) -> Result<Properties> {
        let path = self.builder.job.locate(from, reference)?;
        if !self.templates.contains_key(path) {
            let (_, document::Template { tileset, mut object }, size) =
                self.builder.neighbour(from, reference, parse)?;
            if let Some((tileset, cell)) = tileset.zip(object.get_mut("gid")) {
                *cell = self.renumbered(path, tileset, cell.as_u64().unwrap_or(0) as u32).into();
            }
            self.templates.insert(path.into(), (object, size));
        }
        let (object, size) = &self.templates[path];
        self.builder.spend(*size).map(|()| object.clone())
    }

    /// A template numbers its tileset's tiles in its own way, and the map need not have that tileset at all.
    fn renumbered(&mut self, template: &str, tileset: document::Tileset, cell: u32) -> u32 {
        let within = (cell & TILE_NUMBER).saturating_sub(tileset.firstgid);
        let path = self.builder.job.locate(template, tileset.source.as_deref().unwrap_or_default());
        let first_tile = path.and_then(|path| match self.first_tiles.get(path) {
            Some(&first_tile) => Ok(first_tile),
            None if self.is_reading_tileset => Err("a collision shape cannot be a tile".into()),
            None => {
                let first_tile = self.builder.next_tile();
                self.is_reading_tileset = true;
                let added = self.tileset(template, tileset, first_tile);
                self.is_reading_tileset = false;
                added.map(|()| first_tile)
            }
        });
        first_tile.map(|first| first.saturating_add(within) | cell & !TILE_NUMBER).unwrap_or_else(|cause| {
            self.builder.job.warn(format!("the template {template} is left without its tile: {cause}"));
            0
        })
    }
}
