//! Draws tile layers. Near by, each tile is a quad; from afar, each chunk of tiles is one small texture.

use super::geometry::Geometry;
use super::shelf::{Sheet, Shelf};
use crate::workshop::easel::grid::{Chunk, Grid};
use crate::workshop::easel::region::{Area, Cell, difference, sum};
use crate::workshop::easel::textures::Textures;
use crate::workshop::easel::viewport::Sight;
use egui::epaint::Vertex;
use egui::{Color32, ColorImage, Mesh, Pos2, Rect, TextureId, Vec2, pos2, vec2};
use sandpit_raster::map::{FLIP_DIAGONAL, FLIP_X, FLIP_Y, Grid as Lattice, TILE_NUMBER};

/// The most cells of a layer that are drawn one by one, and the most that are drawn as miniatures.
const MOST_QUADS: i64 = 12_000;
const MOST_MINIATURES: i64 = 160_000;
/// The side of a tile's miniature.
const FINE: usize = 4;
/// Tiles with higher numbers are not seen from afar.
const MOST_TILES: usize = 1 << 18;

const CORNERS: [Vec2; 4] = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(1.0, 1.0), vec2(0.0, 1.0)];

#[derive(Clone, Copy, Default)]
struct Miniature {
    pixels: [Color32; FINE * FINE],
    average: Color32,
}

#[derive(Default)]
pub struct Scenery {
    pub textures: Textures,
    /// By tile.
    miniatures: Vec<Option<Miniature>>,
}

/// The place in a tile's own picture that shows at a place in its cell. Both run from 0 to 1.
fn flipped(cell: u32, Vec2 { x, y }: Vec2) -> Vec2 {
    let flip = |share: f32, flag: u32| if cell & flag != 0 { 1.0 - share } else { share };
    let (x, y) = (flip(x, FLIP_X), flip(y, FLIP_Y));
    if cell & FLIP_DIAGONAL != 0 { vec2(y, x) } else { vec2(x, y) }
}

fn add_quad(mesh: &mut Mesh, points: [Pos2; 4], uv: [Pos2; 4], color: Color32) {
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend([0, 1, 2, 3].map(|index| Vertex { pos: points[index], uv: uv[index], color }));
    mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|index| first + index));
}

pub fn corners_of(rect: Rect) -> [Pos2; 4] {
    CORNERS.map(|corner| rect.lerp_inside(corner))
}

/// Tiles that are drawn together.
#[derive(Default)]
pub struct Batch {
    meshes: Vec<Mesh>,
    /// Tiles that overlap must be drawn in turn. Others can be sorted by their pictures.
    keeps_order: bool,
}

impl Batch {
    pub fn in_order() -> Batch {
        Batch { keeps_order: true, ..Batch::default() }
    }

    fn mesh(&mut self, texture: TextureId) -> &mut Mesh {
        let found = self.meshes.iter().rposition(|mesh| mesh.texture_id == texture);
        let index = found.filter(|index| !self.keeps_order || index + 1 == self.meshes.len()).unwrap_or_else(|| {
            self.meshes.push(Mesh::with_texture(texture));
            self.meshes.len() - 1
        });
        &mut self.meshes[index]
    }

    pub fn add(&mut self, sheet: &Sheet, cell: u32, points: [Pos2; 4], tint: Color32) {
        // A hair inside, so that no pixel of the next tile shows.
        let source = sheet.source(cell & TILE_NUMBER).shrink(0.02);
        let size = sheet.picture.image.source_size();
        let uv = CORNERS.map(|corner| (source.lerp_inside(flipped(cell, corner)).to_vec2() / size).to_pos2());
        add_quad(self.mesh(sheet.picture.texture.id()), points, uv, tint);
    }

    pub fn paint(self, painter: &egui::Painter) {
        painter.extend(self.meshes.into_iter().map(egui::Shape::mesh));
    }
}

fn average(pixels: impl Iterator<Item = Color32>) -> Color32 {
    let mut sums = [0_u64; 4];
    let mut count = 0;
    for pixel in pixels {
        sums.iter_mut().zip(pixel.to_array()).for_each(|(sum, channel)| *sum += u64::from(channel));
        count += 1;
    }
    let [red, green, blue, alpha] = sums.map(|sum| (sum / count.max(1)) as u8);
    Color32::from_rgba_premultiplied(red, green, blue, alpha)
}

fn miniature(sheet: &Sheet, number: u32) -> Miniature {
    let source = sheet.source(number);
    let image = &sheet.picture.image;
    let whole = Area::sized([0, 0], image.resolution().map(|side| side as i32));
    let pixels = std::array::from_fn(|index| {
        let corner = source.lerp_inside(vec2((index % FINE) as f32, (index / FINE) as f32) / FINE as f32);
        let size = (source.size() / FINE as f32).ceil();
        let part = Area::sized(
            [corner.x as i32, corner.y as i32].map(|at| at.min(1 << 20)),
            [size.x as i32, size.y as i32].map(|it| it.min(64)),
        );
        average(part.within(whole).cells().map(|[x, y]| image[(x as usize, y as usize)]))
    });
    Miniature { pixels, average: average(pixels.into_iter()) }
}

/// A grid whose first cell is at `corner`, as a stamp's is under the pointer.
pub fn paint_near(sight: &Sight, shelf: &Shelf, geometry: &Geometry, grid: &Grid, corner: Cell, tint: Color32) {
    let tile = geometry.tile();
    let reach =
        shelf.sheets.iter().map(|sheet| (sheet.tile.size() + sheet.offset.abs() - tile).max_elem()).fold(0.0, f32::max);
    let seen = geometry.cells_in(sight.seen().expand(reach.min(tile.min_elem() * 16.0))).expanded(1);
    let seen = Area::sized(difference(seen.min, corner), seen.size()).within(grid.area());
    let mut batch = Batch { keeps_order: reach > 0.0 || geometry.lattice != Lattice::Square, ..Batch::default() };
    for run in seen.runs().take((4 * MOST_QUADS / i64::from(seen.size()[0].max(1))) as usize) {
        for (cell, x) in grid.row(&run).into_iter().zip(run.xs).filter(|&(cell, _)| cell != 0) {
            let Some(sheet) = shelf.sheet_of(cell) else { continue };
            let size = if cell & FLIP_DIAGONAL != 0 { sheet.tile.size().yx() } else { sheet.tile.size() };
            // A tall tile stands on the bottom of its cell.
            let foot = geometry.middle(sum([x, run.y], corner)) + tile * vec2(-0.5, 0.5) + sheet.offset;
            batch.add(sheet, cell, corners_of(sight.rect(Rect::from_min_size(foot - vec2(0.0, size.y), size))), tint);
        }
    }
    batch.paint(&sight.painter);
}

impl Scenery {
    pub fn paint(&mut self, sight: &Sight, shelf: &Shelf, geometry: &Geometry, grid: &Grid, tint: Color32) {
        let seen = geometry.cells_in(sight.seen()).within(grid.area());
        let count = i64::from(seen.size()[0]) * i64::from(seen.size()[1]);
        if count <= MOST_QUADS {
            return paint_near(sight, shelf, geometry, grid, [0, 0], tint);
        }
        let fineness = if count <= MOST_MINIATURES { FINE } else { 1 };
        for area in grid.chunks_in(seen) {
            let Some(chunk) = grid.chunk(area.min) else { continue };
            let draw = || overview(&mut self.miniatures, shelf, chunk, area.size(), fineness);
            let texture = self.textures.of(sight.painter.ctx(), area.min, &[(chunk, fineness as u32)], draw);
            let mut mesh = Mesh::with_texture(texture);
            let uv = corners_of(Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)));
            add_quad(&mut mesh, geometry.corners(area).map(|place| sight.point(place)), uv, tint);
            sight.painter.add(mesh);
        }
    }
}

/// A chunk with so many pixels to a cell's side.
fn overview(
    known: &mut Vec<Option<Miniature>>,
    shelf: &Shelf,
    chunk: &Chunk,
    size: Cell,
    fineness: usize,
) -> ColorImage {
    let [width, height] = size.map(|side| side as usize);
    let mut image = ColorImage::filled([width * fineness, height * fineness], Color32::TRANSPARENT);
    let pixels = image.pixels_mut();
    for (index, &cell) in chunk.iter().enumerate() {
        let number = (cell & TILE_NUMBER) as usize;
        if number == 0 || number >= MOST_TILES {
            continue;
        }
        if number >= known.len() {
            known.resize(number + 1, None);
        }
        let own = || shelf.sheet_of(cell).map(|sheet| miniature(sheet, number as u32)).unwrap_or_default();
        let miniature = known[number].get_or_insert_with(own);
        if fineness == 1 {
            pixels[index] = miniature.average;
            continue;
        }
        let corner = index / width * FINE * width * FINE + index % width * FINE;
        for y in 0..FINE {
            let row = &mut pixels[corner + y * width * FINE..][..FINE];
            if cell as usize == number {
                row.copy_from_slice(&miniature.pixels[y * FINE..][..FINE]);
                continue;
            }
            for (x, pixel) in row.iter_mut().enumerate() {
                let source = flipped(cell, vec2(x as f32 + 0.5, y as f32 + 0.5) / FINE as f32) * FINE as f32;
                *pixel = miniature.pixels[source.y as usize * FINE + source.x as usize];
            }
        }
    }
    image
}
