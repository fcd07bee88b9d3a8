//! The map painter, which edits the tile layers of a Tiled JSON map and leaves the rest of it as it was.

use super::easel::{Easel, Grid};
use super::editor::{Desk, Editor, LARGEST_FILE};
use crate::cartridge::{read_png, texture};
use egui::{Color32, Mesh, Painter, Rect, Sense, TextureHandle, Ui, Vec2, vec2};
use sandpit_raster::map::{FLIP_DIAGONAL, FLIP_X, FLIP_Y, TILE_NUMBER};
use sandpit_window::look::{self, Button, colour, icon};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;

const TILE_BOX: f32 = 100.0;
const MOST_TILES_OFFERED: u32 = 4096;
const MOST_CELLS: usize = 512 * 512;
const NEEDS_TILED: &str = "it needs a finite map with its tilesets inside it and its layers as CSV; Tiled can edit it";

pub struct MapPainter {
    /// The whole file.
    map: Value,
    tile: Vec2,
    layers: Vec<Layer>,
    /// At first the top one.
    chosen: usize,
    tilesets: Vec<Tileset>,
    easel: Easel,
}

struct Layer {
    /// Among all the file's layers.
    index: usize,
    name: String,
    grid: Grid,
}

#[derive(Deserialize)]
struct Tileset {
    firstgid: u32,
    image: String,
    tilewidth: u16,
    tileheight: u16,
    #[serde(default)]
    margin: u16,
    #[serde(default)]
    spacing: u16,
    /// Looked for once.
    #[serde(skip)]
    texture: Option<Option<TextureHandle>>,
}

impl Default for MapPainter {
    fn default() -> Self {
        let (map, tile, layers, tilesets) = Default::default();
        Self { map, tile, layers, chosen: usize::MAX, tilesets, easel: Easel::with_ink(1) }
    }
}

pub fn tile_layer(name: &str, [width, height]: [u32; 2], cells: &[u32]) -> Value {
    json!({"type": "tilelayer", "name": name, "x": 0, "y": 0, "width": width, "height": height, "opacity": 1, "visible": true, "data": cells})
}

pub fn map_file(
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

impl Tileset {
    fn find_image(&mut self, ui: &Ui, desk: &Desk) {
        self.texture.get_or_insert_with(|| {
            let file = desk.folder.join(Path::new(desk.path).with_file_name(&self.image));
            let image = read_png(&sandpit_session::files::read(&file, LARGEST_FILE).ok()?).ok()?;
            Some(texture(ui.ctx(), &image, Vec2::INFINITY))
        });
    }

    fn tile_size(&self) -> Vec2 {
        vec2(self.tilewidth.into(), self.tileheight.into()).max(Vec2::splat(1.0))
    }

    /// The texture, and how many columns and rows of tiles it has.
    fn sheet(&self) -> Option<(&TextureHandle, [u32; 2])> {
        let (texture, spacing) = (self.texture.as_ref()?.as_ref()?, Vec2::splat(self.spacing.into()));
        let fitting =
            (texture.resolution_vec2() + spacing - Vec2::splat(self.margin.into())) / (self.tile_size() + spacing);
        Some((texture, [fitting.x as u32, fitting.y as u32]))
    }

    fn add_tile(&self, mesh: &mut Mesh, cell: u32, place: Rect, tint: Color32) {
        let (Some((texture, [columns, rows])), Some(number)) =
            (self.sheet(), (cell & TILE_NUMBER).checked_sub(self.firstgid))
        else {
            return;
        };
        if number >= columns * rows {
            return;
        }
        let pitch = self.tile_size() + Vec2::splat(self.spacing.into());
        let corner =
            Vec2::splat(self.margin.into()) + vec2((number % columns) as f32, (number / columns) as f32) * pitch;
        let first = mesh.vertices.len() as u32;
        for (x, y) in [(false, false), (true, false), (false, true), (true, true)] {
            let (u, v) = (x != (cell & FLIP_X != 0), y != (cell & FLIP_Y != 0));
            let (u, v) = if cell & FLIP_DIAGONAL != 0 { (v, u) } else { (u, v) };
            let uv = ((corner + vec2(u.into(), v.into()) * self.tile_size()) / texture.resolution_vec2()).to_pos2();
            mesh.vertices.push(egui::epaint::Vertex {
                pos: place.min + vec2(x.into(), y.into()) * place.size(),
                uv,
                color: tint,
            });
        }
        mesh.add_triangle(first, first + 1, first + 2);
        mesh.add_triangle(first + 2, first + 1, first + 3);
    }
}

impl MapPainter {
    fn paint_layer(&self, painter: &Painter, grid: &Grid, place: Rect, tint: Color32) {
        let size = place.size() / grid.size();
        let seen = |axis: usize, count: usize| {
            let cell = |at: f32| (((at - place.min[axis]) / size[axis]) as usize).min(count);
            cell(painter.clip_rect().min[axis])..cell(painter.clip_rect().max[axis] + size[axis])
        };
        for tileset in &self.tilesets {
            let Some((texture, _)) = tileset.sheet() else { continue };
            let mut mesh = Mesh::with_texture(texture.id());
            let drawn = tileset.tile_size() * size / self.tile;
            for (x, y) in seen(1, grid.height()).flat_map(|y| seen(0, grid.width).map(move |x| (x, y))) {
                // A tall tile stands on the bottom of its cell.
                let corner = place.min + vec2(x as f32, y as f32 + 1.0) * size - vec2(0.0, drawn.y);
                tileset.add_tile(&mut mesh, grid.cells[y * grid.width + x], Rect::from_min_size(corner, drawn), tint);
            }
            painter.add(mesh);
        }
    }

    fn tile_box(&mut self, ui: &mut Ui) {
        for tileset in &self.tilesets {
            let Some((texture, [columns, rows])) = tileset.sheet() else {
                look::paragraph(ui, &format!("{} is missing", tileset.image), colour::EMBER);
                continue;
            };
            let (count, side, across) = ((columns * rows).min(MOST_TILES_OFFERED), 18.0, 5);
            let (id, rect) = ui.allocate_space(vec2(across as f32, count.div_ceil(across) as f32) * side);
            let mut mesh = Mesh::with_texture(texture.id());
            for (index, number) in (0..count).zip(tileset.firstgid..=TILE_NUMBER) {
                let slot = Rect::from_min_size(
                    rect.min + vec2((index % across) as f32, (index / across) as f32) * side,
                    Vec2::splat(side),
                );
                if ui.is_rect_visible(slot) {
                    ui.painter().rect_filled(
                        slot,
                        0,
                        if self.easel.ink == number { colour::SAND } else { colour::DUSK },
                    );
                    ui.painter().rect_filled(slot.shrink(1.0), 0, colour::NIGHT);
                    tileset.add_tile(&mut mesh, number, slot.shrink(1.0), Color32::WHITE);
                    if ui.interact(slot, id.with(index), Sense::CLICK).clicked() {
                        self.easel.ink = number;
                    }
                }
            }
            ui.painter().add(mesh);
        }
    }

    /// True if a layer was added.
    fn layer_list(&mut self, ui: &mut Ui) -> bool {
        for (position, layer) in self.layers.iter().enumerate().rev() {
            if look::Row::new(&layer.name).id(ui.make_persistent_id(position)).on(position == self.chosen).chosen(ui) {
                self.chosen = position;
            }
        }
        let added = Button::new(format!("{} Layer", icon::PLUS)).show(ui).clicked();
        if let Some(all) = self.map["layers"].as_array_mut().filter(|_| added) {
            let grid = Grid { cells: vec![0; self.layers[0].grid.cells.len()], ..self.layers[0].grid };
            let name = format!("layer {}", self.layers.len() + 1);
            all.push(tile_layer(&name, [grid.width as u32, grid.height() as u32], &[]));
            self.chosen = self.layers.len();
            self.layers.push(Layer { index: all.len() - 1, name, grid });
        }
        added
    }
}

impl Editor for MapPainter {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        let map: Value = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
            .map_err(|error| error.to_string())?;
        let number = |value: &Value| value.as_u64().filter(|number| (1..=8192).contains(number)).ok_or(NEEDS_TILED);
        let (width, height) = (number(&map["width"])? as usize, number(&map["height"])? as usize);
        if width * height > MOST_CELLS {
            return Err(format!("it has more than {MOST_CELLS} cells to a layer; Tiled can edit it"));
        }
        let read_layer = |(index, layer): (usize, &Value)| {
            let cells = Vec::deserialize(&layer["data"]).ok().filter(|cells| cells.len() == width * height)?;
            Some(Layer { index, name: layer["name"].as_str()?.into(), grid: Grid { width, cells } })
        };
        let layers: Vec<_> =
            map["layers"].as_array().into_iter().flatten().enumerate().filter_map(read_layer).collect();
        let last = layers.len().checked_sub(1).ok_or(NEEDS_TILED)?;
        let tile = vec2(number(&map["tilewidth"])? as f32, number(&map["tileheight"])? as f32);
        self.tilesets = Vec::deserialize(&map["tilesets"]).map_err(|_| NEEDS_TILED)?;
        (self.map, self.tile, self.layers, self.chosen) = (map, tile, layers, self.chosen.min(last));
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        let mut map = self.map.clone();
        self.layers.iter().for_each(|layer| map["layers"][layer.index]["data"] = json!(layer.grid.cells));
        format!("{map}\n").into()
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        // The tiles may have been painted since this map was last in view.
        let pass = ui.ctx().cumulative_pass_nr();
        let last_pass = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(ui.scope_id(), 0), pass));
        self.tilesets.iter_mut().filter(|_| pass > last_pass + 1).for_each(|tileset| tileset.texture = None);
        self.tilesets.iter_mut().for_each(|tileset| tileset.find_image(ui, desk));

        ui.horizontal(|ui| self.easel.tool_buttons(ui));
        let rest = ui.available_rect_before_wrap();
        let room = rest.with_max_x(rest.right() - TILE_BOX - 4.0);
        let added = look::scrolled(ui, "tiles", rest.with_min_x(rest.right() - TILE_BOX), |ui| {
            let added = self.layer_list(ui);
            self.tile_box(ui);
            added
        });
        let painted = self.easel.work(ui, room, &mut self.layers[self.chosen].grid, self.tile);
        let painter = ui.painter().with_clip_rect(room);
        painter.rect_filled(painted.place, 0, colour::DUSK);
        for (position, layer) in self.layers.iter().enumerate() {
            let tint = Color32::WHITE.gamma_multiply(if position > self.chosen { 0.4 } else { 1.0 });
            self.paint_layer(&painter, &layer.grid, painted.place, tint);
        }
        self.easel.paint_guides(ui, room, painted.place, &self.layers[0].grid);
        painted.finished || added
    }
}
