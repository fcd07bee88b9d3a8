//! What the sprite editor paints with: a colour or a stamp, a round nib, a dither, and mirrors.

use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, Cell, Region};
use crate::workshop::easel::tools::Ink;

pub const WIDEST_NIB: usize = 64;
/// The cells in a dither's pattern. At this density all are painted.
pub const SOLID: u8 = 16;

const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

#[derive(Clone)]
pub struct Brush {
    pub colour: u32,
    /// Painted in place of the colour.
    pub stamp: Option<Grid>,
    pub width: usize,
    /// How many pixels in every 16 it paints.
    pub density: u8,
    /// Across, and from top to bottom.
    pub mirrors: [bool; 2],
    /// The frame, about whose middle it is mirrored.
    pub frame: Area,
    /// Whether it paints only where something is painted already.
    pub keeps_outline: bool,
}

impl Brush {
    pub fn new(colour: u32) -> Brush {
        Brush {
            colour,
            stamp: None,
            width: 1,
            density: SOLID,
            mirrors: [false; 2],
            frame: Area::default(),
            keeps_outline: false,
        }
    }

    fn dab(&self, grid: &mut Grid, region: &Region, pixel_at: impl Fn(Cell) -> Option<u32>) {
        for run in region.runs() {
            let thresholds = BAYER[run.y.rem_euclid(4) as usize];
            grid.write(run, |first, pixels| {
                for (pixel, x) in pixels.iter_mut().zip(first..) {
                    if thresholds[x as usize % 4] < self.density && (*pixel != 0 || !self.keeps_outline) {
                        *pixel = pixel_at([x, run.y]).unwrap_or(*pixel);
                    }
                }
            });
        }
    }

    fn cover(&self, grid: &mut Grid, region: &Region, colour: u32) {
        if self.density == SOLID && !self.keeps_outline {
            grid.fill(region, colour)
        } else {
            self.dab(grid, region, |_| Some(colour))
        }
    }
}

impl Ink for Brush {
    fn nib(&self, path: Region, origin: Cell) -> Region {
        if let Some(stamp) = &self.stamp {
            return path.in_blocks(origin, stamp.size());
        }
        let width = self.width as i32;
        path.swept(&Region::ellipse(Area::sized([-(width - 1) / 2; 2], [width; 2])))
    }

    fn reflected(&self, region: Region) -> Region {
        let axes = (0..2).filter(|&axis| self.mirrors[axis]);
        axes.fold(region, |region, axis| region.with(&region.clipped(self.frame).mirrored(axis, self.frame)))
    }

    fn paint(&self, grid: &mut Grid, region: &Region, origin: Cell) {
        match &self.stamp {
            Some(stamp) => {
                self.dab(grid, region, |cell| Some(stamp.repeated(cell, origin)).filter(|&pixel| pixel != 0))
            }
            None => self.cover(grid, region, self.colour),
        }
    }

    fn erase(&self, grid: &mut Grid, region: &Region) {
        self.cover(grid, region, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workshop::easel::tools::{Tool, Tools, Touch};

    fn painted(brush: Brush, tool: Tool, before: &str, at: Cell) -> String {
        let mut tools = Tools::default();
        let mut grid = Grid::drawn(before);
        tools.tool = tool;
        tools.touch(&mut grid, &brush, Touch { at, ..Touch::default() });
        grid.drawing()
    }

    #[test]
    fn each_option_changes_what_is_painted() {
        let plain = || Brush::new(7);
        let blank = "000000 000000 000000";
        let mirrored = Brush { mirrors: [true; 2], frame: Area::sized([2, 0], [4, 3]), ..plain() };
        assert_eq!(painted(mirrored, Tool::Pencil, blank, [2, 0]), "007007 000000 007007");
        assert_eq!(painted(Brush { width: 3, ..plain() }, Tool::Pencil, blank, [1, 1]), "070000 777000 070000");
        assert_eq!(painted(Brush { density: 8, ..plain() }, Tool::Fill, blank, [1, 1]), "707070 070707 707070");
        assert_eq!(painted(Brush { width: 9, keeps_outline: true, ..plain() }, Tool::Pencil, "0120", [1, 0]), "0770");
        let stamp = Brush { stamp: Some(Grid::drawn("12 03")), ..plain() };
        assert_eq!(painted(stamp, Tool::Pencil, "999 999", [1, 0]), "912 993");
    }
}
