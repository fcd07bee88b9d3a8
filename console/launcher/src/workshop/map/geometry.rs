//! Where a map's cells and objects lie, on any of Tiled's grids.

use super::model::Map;
use super::objects::Spot;
use crate::workshop::easel::region::{Area, Cell, difference, sum};
use egui::{Pos2, Rect, Vec2, pos2, vec2};
use sandpit_raster::map::Grid as Lattice;

/// Its cells are counted from the corner of what can be painted.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub lattice: Lattice,
    tile: [u32; 2],
    origin: Cell,
    /// The layer's.
    offset: Vec2,
}

impl Geometry {
    pub fn of(map: &Map, offset: [f32; 2]) -> Geometry {
        Geometry {
            lattice: map.lattice().unwrap_or_default(),
            tile: map.tile_size(),
            origin: map.area.min,
            offset: offset.into(),
        }
    }

    fn place(&self, [x, y]: [f64; 2]) -> Pos2 {
        pos2(x as f32, y as f32) + self.offset
    }

    pub fn tile(&self) -> Vec2 {
        vec2(self.tile[0] as f32, self.tile[1] as f32)
    }

    pub fn middle(&self, cell: Cell) -> Pos2 {
        self.place(self.lattice.middle(self.tile, sum(cell, self.origin)))
    }

    /// The first corner of a cell. Staggered cells are taken as rectangles in straight rows.
    pub fn corner(&self, cell: Cell) -> Pos2 {
        if let Lattice::Staggered { .. } = self.lattice {
            let pitch = (self.middle([2, 2]) - self.middle([0, 0])) / 2.0;
            return self.middle([0, 0]) + pitch * vec2(cell[0] as f32 - 0.5, cell[1] as f32 - 0.5);
        }
        self.place(self.lattice.project(self.tile, sum(cell, self.origin).map(f64::from)))
    }

    /// Clockwise.
    pub fn corners(&self, Area { min, max }: Area) -> [Pos2; 4] {
        [min, [max[0], min[1]], max, [min[0], max[1]]].map(|cell| self.corner(cell))
    }

    pub fn cell_at(&self, place: Pos2) -> Cell {
        let place = place - self.offset;
        let cell = self.lattice.cell_at(self.tile, [place.x, place.y].map(f64::from));
        difference(cell.map(|at| at.clamp(-1 << 28, 1 << 28)), self.origin)
    }

    pub fn cells_in(&self, places: Rect) -> Area {
        let across = Area::between(self.cell_at(places.left_top()), self.cell_at(places.right_bottom()));
        across.joined(Area::between(self.cell_at(places.right_top()), self.cell_at(places.left_bottom())))
    }

    /// What a cell measures to objects. On an isometric map both sides are as long as a tile is high.
    pub fn object_cell(&self) -> Spot {
        let [width, height] = self.tile.map(f64::from);
        if let Lattice::Isometric { .. } = self.lattice { [height; 2] } else { [width, height] }
    }

    pub fn place_of(&self, [x, y]: Spot) -> Pos2 {
        let [width, height] = self.object_cell();
        self.place(self.lattice.project(self.tile, [x / width, y / height]))
    }

    pub fn spot_at(&self, place: Pos2) -> Spot {
        let [width, height] = self.object_cell();
        let origin = self.place_of([0.0; 2]);
        let [across, down] = [[width, 0.0], [0.0, height]].map(|spot| self.place_of(spot) - origin);
        let cross =
            |one: Vec2, other: Vec2| f64::from(one.x) * f64::from(other.y) - f64::from(one.y) * f64::from(other.x);
        let spot = [cross(place - origin, down) * width, cross(across, place - origin) * height];
        spot.map(|area| area / cross(across, down)).map(|at| if at.is_finite() { at } else { 0.0 })
    }
}
