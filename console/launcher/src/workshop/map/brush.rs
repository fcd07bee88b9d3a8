//! What the map editor paints with: a stamp of tiles, those tiles at random, or a terrain.

use super::terrain::{Terrain, chance_at};
use crate::workshop::easel::clip::Turn;
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Cell, Region};
use crate::workshop::easel::tools::Ink;
use sandpit_raster::map::{FLIP_DIAGONAL, FLIP_X, FLIP_Y};

pub struct Brush {
    pub stamp: Grid,
    pub is_random: bool,
    /// Painted in place of the stamp.
    pub terrain: Option<Terrain>,
}

impl Default for Brush {
    fn default() -> Brush {
        Brush { stamp: Grid::of_cells([1, 1], &[1]), is_random: false, terrain: None }
    }
}

/// A tile, with the flags that show it turned.
pub fn turned(tile: u32, turn: Turn) -> u32 {
    let moved = |from: u32, to: u32| if tile & from != 0 { to } else { 0 };
    match turn {
        Turn::FlipX => tile ^ FLIP_X,
        Turn::FlipY => tile ^ FLIP_Y,
        // A quarter turn is a diagonal flip and then one across. The diagonal one swaps the flips that are there.
        Turn::Clockwise => {
            (tile & !(FLIP_X | FLIP_Y) | moved(FLIP_X, FLIP_Y) | moved(FLIP_Y, FLIP_X)) ^ FLIP_DIAGONAL ^ FLIP_X
        }
    }
}

impl Brush {
    pub fn is_stamping(&self) -> bool {
        !self.is_random && self.terrain.is_none()
    }
}

impl Ink for Brush {
    fn nib(&self, path: Region, origin: Cell) -> Region {
        if self.is_stamping() { path.in_blocks(origin, self.stamp.size()) } else { path }
    }

    fn paint(&self, grid: &mut Grid, region: &Region, origin: Cell) {
        if let Some(terrain) = &self.terrain {
            return terrain.paint(grid, region);
        }
        let choices: Vec<u32> = if self.is_random { self.stamp.values().collect() } else { Vec::new() };
        if self.stamp.size() == [1, 1] {
            return grid.fill(region, self.stamp.get([0, 0]));
        }
        for run in region.runs() {
            grid.write(run, |first, cells| {
                for (cell, x) in cells.iter_mut().zip(first..) {
                    let chosen = choices.get((chance_at([x, run.y]) * choices.len() as f32) as usize).copied();
                    let tile = chosen.unwrap_or_else(|| self.stamp.repeated([x, run.y], origin));
                    *cell = if tile == 0 { *cell } else { tile };
                }
            });
        }
    }

    fn erase(&self, grid: &mut Grid, region: &Region) {
        match &self.terrain {
            Some(terrain) => terrain.erase(grid, region),
            None => grid.fill(region, 0),
        }
    }

    /// A fill takes all of a terrain's tiles for one.
    fn are_alike(&self, one: u32, other: u32) -> bool {
        one == other || one != 0 && other != 0 && self.terrain.as_ref().is_some_and(|it| it.is_one_ground(one, other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workshop::easel::tools::{Tools, Touch};

    #[test]
    fn a_dragged_stamp_is_laid_side_by_side_and_a_random_one_uses_all_its_tiles() {
        let mut brush = Brush { stamp: Grid::drawn("12 30"), ..Brush::default() };
        let mut grid = Grid::drawn("999999 999999");
        let mut tools = Tools::default();
        [[1, 0], [3, 1]].into_iter().for_each(|at| tools.touch(&mut grid, &brush, Touch { at, ..Touch::default() }));
        assert_eq!(grid.drawing(), "912129 939399");

        brush.is_random = true;
        let mut grid = Grid::new([30, 30]);
        brush.paint(&mut grid, &Grid::new([30, 30]).area().into(), [0, 0]);
        (1..=3).for_each(|tile| assert!((250..350).contains(&grid.values().filter(|&it| it == tile).count())));
    }

    #[test]
    fn two_quarter_turns_are_both_flips() {
        let half = turned(turned(5 | FLIP_X, Turn::Clockwise), Turn::Clockwise);
        assert_eq!((turned(5, Turn::Clockwise), half), (5 | FLIP_DIAGONAL | FLIP_X, 5 | FLIP_Y));
    }
}
