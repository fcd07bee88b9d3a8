//! Sets of cells. Every shape, fill and selection is one, so each tool works with each ink.

use std::ops::Range;

pub type Cell = [i32; 2];

/// A rectangle of cells. `max` is just outside it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub min: Cell,
    pub max: Cell,
}

/// Cells that lie side by side.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub y: i32,
    pub xs: Range<i32>,
}

/// Its runs are in reading order, and do not touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region(Vec<Run>);

pub fn sum(one: Cell, other: Cell) -> Cell {
    [one[0] + other[0], one[1] + other[1]]
}

pub fn difference(one: Cell, other: Cell) -> Cell {
    [one[0] - other[0], one[1] - other[1]]
}

/// The cells from one to the other, both included, with no gaps.
pub fn line(from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    let way = difference(to, from);
    let steps = way[0].abs().max(way[1].abs());
    let along = move |step: i32| way.map(|way| (f64::from(way) * f64::from(step) / f64::from(steps.max(1))).round());
    (0..=steps).map(move |step| sum(from, along(step).map(|along| along as i32)))
}

impl Area {
    pub fn sized(min: Cell, size: Cell) -> Area {
        Area { min, max: sum(min, size) }
    }

    /// With these two in its corners.
    pub fn between(one: Cell, other: Cell) -> Area {
        Area::sized(one, [1, 1]).joined(Area::sized(other, [1, 1]))
    }

    pub fn size(self) -> Cell {
        difference(self.max, self.min)
    }

    pub fn is_empty(self) -> bool {
        self.size().iter().any(|&side| side <= 0)
    }

    pub fn contains(self, cell: Cell) -> bool {
        (0..2).all(|axis| (self.min[axis]..self.max[axis]).contains(&cell[axis]))
    }

    pub fn within(self, other: Area) -> Area {
        let min = [0, 1].map(|axis| self.min[axis].max(other.min[axis]));
        Area { min, max: [0, 1].map(|axis| self.max[axis].min(other.max[axis]).max(min[axis])) }
    }

    pub fn joined(self, other: Area) -> Area {
        let min = [0, 1].map(|axis| self.min[axis].min(other.min[axis]));
        Area { min, max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])) }
    }

    pub fn expanded(self, by: i32) -> Area {
        Area { min: self.min.map(|at| at - by), max: self.max.map(|at| at + by) }
    }

    /// In reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.min[1]..self.max[1]).flat_map(move |y| (self.min[0]..self.max[0]).map(move |x| [x, y]))
    }

    pub fn runs(self) -> impl Iterator<Item = Run> {
        (self.min[1]..self.max[1]).map(move |y| Run { y, xs: self.min[0]..self.max[0] })
    }
}

impl From<Area> for Region {
    fn from(area: Area) -> Region {
        area.runs().collect()
    }
}

impl FromIterator<Run> for Region {
    fn from_iter<T: IntoIterator<Item = Run>>(runs: T) -> Region {
        let mut runs: Vec<Run> = runs.into_iter().filter(|run| !run.xs.is_empty()).collect();
        runs.sort_by_key(|run| (run.y, run.xs.start));
        runs.dedup_by(|next, kept| {
            let touches = next.y == kept.y && next.xs.start <= kept.xs.end;
            if touches {
                kept.xs.end = kept.xs.end.max(next.xs.end);
            }
            touches
        });
        Region(runs)
    }
}

impl FromIterator<Cell> for Region {
    fn from_iter<T: IntoIterator<Item = Cell>>(cells: T) -> Region {
        cells.into_iter().map(|[x, y]| Run { y, xs: x..x + 1 }).collect()
    }
}

impl Region {
    pub fn ellipse(area: Area) -> Region {
        let [width, height] = area.size().map(f64::from);
        let run = |Run { y, xs }| {
            // Drawing it a little small gives a circle of three pixels its corners off.
            let down = (f64::from(y - area.min[1]) + 0.5 - height / 2.0) / (height / 2.0 - 0.1);
            let half = (width / 2.0 - 0.1) * (1.0 - down * down).max(0.0).sqrt();
            let inset = ((width / 2.0 - half).round() as i32).min((area.size()[0] - 1) / 2);
            Run { y, xs: xs.start + inset..xs.end - inset }
        };
        area.runs().map(run).collect()
    }

    /// A closed path and all that it encloses.
    pub fn lasso(path: &[Cell]) -> Region {
        let sides = path.iter().zip(path.iter().cycle().skip(1));
        let rim: Vec<Cell> = sides.flat_map(|(&from, &to)| line(from, to)).collect();
        // Each step between two rows crosses the upper one.
        let steps = rim.windows(2).filter(|step| step[0][1] != step[1][1]);
        let mut crossings: Vec<Cell> = steps.map(|step| step[usize::from(step[1][1] < step[0][1])]).collect();
        crossings.sort_by_key(|&[x, y]| (y, x));
        let inside = crossings.as_chunks().0.iter().map(|&[[left, y], [right, _]]| Run { y, xs: left..right });
        Region::from_iter(inside).with(&rim.into_iter().collect())
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.0.iter().flat_map(|run| run.xs.clone().map(|x| [x, run.y]))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, [x, y]: Cell) -> bool {
        let run = self.0.get(self.0.partition_point(|run| (run.y, run.xs.end) <= (y, x)));
        run.is_some_and(|run| run.y == y && run.xs.contains(&x))
    }

    pub fn bounds(&self) -> Area {
        let areas = self.0.iter().map(|run| Area { min: [run.xs.start, run.y], max: [run.xs.end, run.y + 1] });
        areas.reduce(Area::joined).unwrap_or_default()
    }

    pub fn moved(&self, [x, y]: Cell) -> Region {
        Region(self.0.iter().map(|run| Run { y: run.y + y, xs: run.xs.start + x..run.xs.end + x }).collect())
    }

    /// Flipped along an axis, about the middle of an area.
    pub fn mirrored(&self, axis: usize, about: Area) -> Region {
        let twice = about.min[axis] + about.max[axis];
        let mirror = |Run { y, xs }: &Run| match axis {
            0 => Run { y: *y, xs: twice - xs.end..twice - xs.start },
            _ => Run { y: twice - 1 - y, xs: xs.clone() },
        };
        self.0.iter().map(mirror).collect()
    }

    /// What a nib covers when its origin visits every cell.
    pub fn swept(&self, nib: &Region) -> Region {
        let sweep =
            |run: &Run, by: &Run| Run { y: run.y + by.y, xs: run.xs.start + by.xs.start..run.xs.end + by.xs.end - 1 };
        self.0.iter().flat_map(|run| nib.0.iter().map(move |by| sweep(run, by))).collect()
    }

    /// Every block that it reaches into, of those that tile the plane from `origin`.
    pub fn in_blocks(&self, origin: Cell, size: Cell) -> Region {
        let block = |cell: Cell| {
            Area::sized([0, 1].map(|axis| cell[axis] - (cell[axis] - origin[axis]).rem_euclid(size[axis])), size)
        };
        let mut blocks: Vec<Area> =
            self.0.iter().map(|run| block([run.xs.start, run.y]).joined(block([run.xs.end - 1, run.y]))).collect();
        blocks.sort_by_key(|area| (area.min, area.max));
        blocks.dedup();
        blocks.into_iter().flat_map(Area::runs).collect()
    }

    /// The cells that have a side on the outside.
    pub fn rim(&self) -> Region {
        let inside = [[1, 0], [-1, 0], [0, 1], [0, -1]].iter().fold(self.clone(), |it, &by| it.within(&self.moved(by)));
        self.without(&inside)
    }

    pub fn with(&self, other: &Region) -> Region {
        self.combined(other, |own, other| own || other)
    }

    pub fn within(&self, other: &Region) -> Region {
        self.combined(other, |own, other| own && other)
    }

    pub fn without(&self, other: &Region) -> Region {
        self.combined(other, |own, other| own && !other)
    }

    pub fn clipped(&self, area: Area) -> Region {
        let rows = self.0.iter().filter(|run| (area.min[1]..area.max[1]).contains(&run.y));
        rows.map(|run| Run { y: run.y, xs: run.xs.start.max(area.min[0])..run.xs.end.min(area.max[0]) }).collect()
    }

    /// The lines between it and the outside, from corner to corner of cells.
    pub fn outline(&self) -> impl Iterator<Item = [Cell; 2]> {
        let level = self.combined(&self.moved([0, 1]), |own, above| own != above).0.into_iter();
        let upright = self.0.iter().flat_map(|run| [run.xs.start, run.xs.end].map(|x| [[x, run.y], [x, run.y + 1]]));
        level.map(|run| [[run.xs.start, run.y], [run.xs.end, run.y]]).chain(upright)
    }

    fn combined(&self, other: &Region, keeps: fn(bool, bool) -> bool) -> Region {
        let mut ends = Vec::new();
        for (side, region) in [self, other].into_iter().enumerate() {
            ends.extend(region.0.iter().flat_map(|run| [run.xs.start, run.xs.end].map(|x| (run.y, x, side))));
        }
        ends.sort();
        let mut inside = [false; 2];
        let mut last = 0;
        let mut runs = Vec::new();
        for (y, x, side) in ends {
            if keeps(inside[0], inside[1]) {
                runs.push(Run { y, xs: last..x });
            }
            inside[side] = !inside[side];
            last = x;
        }
        runs.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture(region: &Region) -> String {
        let mark = |run: Run| run.xs.map(|x| if region.contains([x, run.y]) { '#' } else { '.' }).collect();
        region.bounds().runs().map(mark).collect::<Vec<String>>().join(" ")
    }

    #[test]
    fn small_circles_are_round() {
        let circle = |side| Region::ellipse(Area::sized([-2, 5], [side, side]));
        assert_eq!([1, 2, 3].map(|side| picture(&circle(side))), ["#", "## ##", ".#. ### .#."]);
        assert_eq!(picture(&circle(5).rim()), ".###. #...# #...# #...# .###.");
    }

    #[test]
    fn a_lasso_holds_what_it_goes_round() {
        let notched = Region::lasso(&[[0, 0], [2, 2], [4, 0], [4, 4], [0, 4]]);
        assert_eq!(picture(&notched), "#...# ##.## ##### ##### #####");
    }

    #[test]
    fn regions_are_joined_cut_and_mirrored() {
        let [one, other] = [[0, 0], [1, 1]].map(|min| Region::from(Area::sized(min, [2, 2])));
        assert_eq!(picture(&one.with(&other)), "##. ### .##");
        assert_eq!(picture(&one.without(&other)), "## #.");
        assert_eq!(one.within(&other).mirrored(0, Area::sized([0, 0], [8, 8])), Region::from_iter([[6, 1]]));
        assert_eq!(one.outline().count(), 6);
    }
}
