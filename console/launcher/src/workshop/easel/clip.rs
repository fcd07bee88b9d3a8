//! A piece that has been copied or lifted from a grid.

use super::grid::Grid;
use super::region::{Area, Cell, Region, difference};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// Empty outside the shape.
    pub cells: Grid,
    pub shape: Region,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    FlipX,
    FlipY,
    Clockwise,
}

impl From<Grid> for Clip {
    fn from(cells: Grid) -> Clip {
        Clip { shape: cells.area().into(), cells }
    }
}

impl Clip {
    pub fn of(grid: &Grid, region: &Region) -> Clip {
        let bounds = region.bounds();
        let back = difference([0, 0], bounds.min);
        let mut clip = Clip { cells: Grid::new(bounds.size()), shape: region.moved(back) };
        clip.cells.copy(&clip.shape, grid, back);
        clip
    }

    /// Its empty cells let the grid show through.
    pub fn lay_on(&self, grid: &mut Grid, corner: Cell) {
        let seen = self.shape.clipped(Area::sized(difference([0, 0], corner), grid.size()));
        for (source, target) in seen.runs().iter().zip(seen.moved(corner).runs()) {
            let row = self.cells.row(source);
            grid.write(target, |x, cells| {
                for (under, &over) in cells.iter_mut().zip(&row[(x - target.xs.start) as usize..]) {
                    *under = if over == 0 { *under } else { over };
                }
            });
        }
    }

    pub fn turned(&self, turn: Turn) -> Clip {
        let mut mask = Grid::new(self.cells.size());
        mask.fill(&self.shape, 1);
        Clip { cells: turned(&self.cells, turn), shape: turned(&mask, turn).cells_where(|cell| cell == 1) }
    }
}

fn turned(grid: &Grid, turn: Turn) -> Grid {
    let (old, [width, height]) = (grid.cells(grid.area()), grid.size());
    let size = if turn == Turn::Clockwise { [height, width] } else { [width, height] };
    let source = |[x, y]: Cell| match turn {
        Turn::FlipX => y * width + width - 1 - x,
        Turn::FlipY => (height - 1 - y) * width + x,
        Turn::Clockwise => (height - 1 - x) * width + y,
    };
    let mut new = Vec::with_capacity(old.len());
    Area::sized([0, 0], size).cells().for_each(|cell| new.push(old[source(cell) as usize]));
    Grid::of_cells(size, &new)
}
