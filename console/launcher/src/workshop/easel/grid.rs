//! A grid of pixels or tiles, in chunks that copies share until one of them is written to.
//!
//! So a copy costs nothing, undo keeps only what a stroke touched, and whatever is drawn from a chunk stays valid for as
//! long as that chunk is the same one.

use super::region::{Area, Cell, Region, Run, difference};
use std::ops::Range;
use std::sync::Arc;

pub const CHUNK: i32 = 128;

/// Rows of cells. Those at the grid's right and bottom are cut off with it.
pub type Chunk = Arc<Vec<u32>>;

/// 0 is an empty cell, as are all outside the grid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    size: Cell,
    chunks: Arc<Vec<Option<Chunk>>>,
}

fn chunks_along(side: i32) -> i32 {
    (side + CHUNK - 1) / CHUNK
}

/// A cell's chunk in a grid of this size, and its place in that.
fn locate(size: Cell, [x, y]: Cell) -> Option<(usize, usize)> {
    if x < 0 || y < 0 || x >= size[0] || y >= size[1] {
        return None;
    }
    let width = CHUNK.min(size[0] - x / CHUNK * CHUNK);
    Some(((y / CHUNK * chunks_along(size[0]) + x / CHUNK) as usize, (y % CHUNK * width + x % CHUNK) as usize))
}

/// How many cells from the first on are the same as that. Whole blocks are compared at once, while they are.
fn streak(cells: &[u32]) -> usize {
    const BLOCK: usize = 16;
    let blocks = cells.as_chunks::<BLOCK>().0.iter().take_while(|&&block| block == [cells[0]; BLOCK]).count();
    blocks * BLOCK + cells[blocks * BLOCK..].iter().take_while(|&&cell| cell == cells[0]).count()
}

impl Grid {
    pub fn new(size: Cell) -> Grid {
        Grid { size, chunks: Arc::new(vec![None; (chunks_along(size[0]) * chunks_along(size[1])) as usize]) }
    }

    pub fn of_cells(size: Cell, cells: &[u32]) -> Grid {
        let mut grid = Grid::new(size);
        grid.put(grid.area(), cells);
        grid
    }

    pub fn size(&self) -> Cell {
        self.size
    }

    pub fn area(&self) -> Area {
        Area::sized([0, 0], self.size)
    }

    /// The address and the bytes of each chunk that it has.
    pub fn storage(&self) -> impl Iterator<Item = (usize, usize)> {
        self.chunks.iter().flatten().map(|chunk| (Arc::as_ptr(chunk).addr(), size_of_val(&chunk[..])))
    }

    /// The area of each chunk that reaches into another.
    pub fn chunks_in(&self, area: Area) -> impl Iterator<Item = Area> + use<> {
        let area = area.within(self.area());
        let whole = self.area();
        let places = Area { min: area.min.map(|at| at / CHUNK), max: area.max.map(chunks_along) };
        let places = if area.is_empty() { Area::default() } else { places };
        places.cells().map(move |place| Area::sized(place.map(|at| at * CHUNK), [CHUNK; 2]).within(whole))
    }

    /// The one that a cell lies in, unless nothing was ever written there.
    pub fn chunk(&self, cell: Cell) -> Option<&Chunk> {
        self.chunks[locate(self.size, cell)?.0].as_ref()
    }

    pub fn get(&self, cell: Cell) -> u32 {
        locate(self.size, cell).and_then(|(chunk, place)| Some(self.chunks[chunk].as_ref()?[place])).unwrap_or(0)
    }

    /// What a cell holds when copies of this grid tile the plane from `origin`.
    pub fn repeated(&self, cell: Cell, origin: Cell) -> u32 {
        self.get([0, 1].map(|axis| (cell[axis] - origin[axis]).rem_euclid(self.size[axis].max(1))))
    }

    pub fn set(&mut self, cell: Cell, value: u32) {
        if self.get(cell) != value {
            self.write(&Run { y: cell[1], xs: cell[0]..cell[0] + 1 }, |_, cells| cells.fill(value));
        }
    }

    /// Cuts a run at the chunks' edges. Each piece has its first column, its chunk and its places there.
    fn pieces(&self, run: &Run) -> impl Iterator<Item = (i32, usize, Range<usize>)> + use<> {
        let size = self.size;
        let y = run.y;
        let mut x = run.xs.start.max(0);
        let end = run.xs.end.min(self.size[0]);
        std::iter::from_fn(move || {
            let (chunk, place) = locate(size, [x, y]).filter(|_| x < end)?;
            let length = (CHUNK - x % CHUNK).min(end - x);
            x += length;
            Some((x - length, chunk, place..place + length as usize))
        })
    }

    fn chunk_mut(&mut self, index: usize, [x, y]: Cell) -> &mut Vec<u32> {
        let area = Area::sized([x, y].map(|at| at / CHUNK * CHUNK), [CHUNK; 2]).within(self.area());
        let blank = || Arc::new(vec![0; (area.size()[0] * area.size()[1]) as usize]);
        Arc::make_mut(Arc::make_mut(&mut self.chunks)[index].get_or_insert_with(blank))
    }

    /// Hands over the cells of a run, a piece at a time, each with its first column.
    pub fn write(&mut self, run: &Run, mut change: impl FnMut(i32, &mut [u32])) {
        for (x, chunk, places) in self.pieces(run) {
            change(x, &mut self.chunk_mut(chunk, [x, run.y])[places]);
        }
    }

    /// Makes a run hold these cells. A chunk that already does stays shared.
    fn put_run(&mut self, run: &Run, cells: &[u32]) {
        for (x, chunk, places) in self.pieces(run) {
            let new = &cells[(x - run.xs.start) as usize..][..places.len()];
            if self.chunks[chunk].as_ref().map_or(&[0; CHUNK as usize][..new.len()], |old| &old[places.clone()]) != new
            {
                self.chunk_mut(chunk, [x, run.y])[places].copy_from_slice(new);
            }
        }
    }

    /// `cells` has the area's rows, one after another.
    pub fn put(&mut self, area: Area, cells: &[u32]) {
        area.runs()
            .zip(cells.chunks_exact(area.size()[0].max(1) as usize))
            .for_each(|(run, row)| self.put_run(&run, row));
    }

    pub fn fill(&mut self, region: &Region, value: u32) {
        let region = region.clipped(self.area());
        let row = vec![value; self.size[0] as usize];
        region.runs().iter().for_each(|run| self.put_run(run, &row));
    }

    pub fn row(&self, run: &Run) -> Vec<u32> {
        let mut row = vec![0; run.xs.len()];
        for (x, chunk, places) in self.pieces(run) {
            if let Some(chunk) = &self.chunks[chunk] {
                row[(x - run.xs.start) as usize..][..places.len()].copy_from_slice(&chunk[places]);
            }
        }
        row
    }

    pub fn cells(&self, area: Area) -> Vec<u32> {
        area.runs().map(|run| self.row(&run)).collect::<Vec<_>>().concat()
    }

    /// Gives a region of this grid the cells that another has, `offset` before it.
    pub fn copy(&mut self, region: &Region, from: &Grid, offset: Cell) {
        let region = region.clipped(self.area());
        for (run, source) in region.runs().iter().zip(region.moved(difference([0, 0], offset)).runs()) {
            self.put_run(run, &from.row(source));
        }
    }

    /// With its top left corner where it was.
    pub fn resized(&self, size: Cell) -> Grid {
        let mut grid = Grid::new(size);
        grid.copy(&self.area().into(), self, [0, 0]);
        grid
    }

    /// Changes every cell that is not empty.
    pub fn map(&mut self, change: impl FnMut(u32) -> u32) {
        self.map_since(&Grid::default(), change);
    }

    /// The same, but not in the chunks that it still shares with an earlier copy.
    pub fn map_since(&mut self, earlier: &Grid, mut change: impl FnMut(u32) -> u32) {
        for index in 0..self.chunks.len() {
            let then = earlier.chunks.get(index).and_then(Option::as_ref);
            let is_written = |chunk: &&Chunk| then.is_none_or(|then| !Arc::ptr_eq(chunk, then));
            let Some(old) = self.chunks[index].as_ref().filter(is_written) else { continue };
            let new: Vec<u32> = old.iter().map(|&cell| if cell == 0 { 0 } else { change(cell) }).collect();
            if new != **old {
                Arc::make_mut(&mut self.chunks)[index] = Some(Arc::new(new));
            }
        }
    }

    pub fn values(&self) -> impl Iterator<Item = u32> {
        self.chunks.iter().flatten().flat_map(|chunk| chunk.iter().copied()).filter(|&cell| cell != 0)
    }

    fn runs_where(&self, run: &Run, is_wanted: impl Fn(u32) -> bool) -> Vec<Range<i32>> {
        let row = self.row(run);
        let mut runs = Vec::<Range<i32>>::new();
        let mut at = 0;
        while at < row.len() {
            let start = run.xs.start + at as i32;
            let length = streak(&row[at..]);
            if is_wanted(row[at]) {
                let joined = runs.pop_if(|last| last.end == start).map_or(start, |last| last.start);
                runs.push(joined..start + length as i32);
            }
            at += length;
        }
        runs
    }

    pub fn cells_where(&self, is_wanted: impl Fn(u32) -> bool + Copy) -> Region {
        let in_row = |row: Run| self.runs_where(&row, is_wanted).into_iter().map(move |xs| Run { y: row.y, xs });
        self.area().runs().flat_map(in_row).collect()
    }

    /// The cells of an area that can be reached from one of them through cells that `is_alike` accepts.
    pub fn flood(&self, start: Cell, area: Area, is_alike: impl Fn(u32) -> bool + Copy) -> Region {
        let area = area.within(self.area());
        // Each row's runs are found when the flood first comes to it, and marked when they are reached.
        type Marked = (Range<i32>, bool);
        let mut rows: Vec<Option<Vec<Marked>>> = vec![None; self.size[1] as usize];
        let mut waiting = vec![Run { y: start[1], xs: start[0]..start[0] + 1 }];
        while let Some(Run { y, xs }) = waiting.pop() {
            if !area.contains([xs.start, y]) {
                continue;
            }
            let row = rows[y as usize].get_or_insert_with(|| {
                let runs = self.runs_where(&Run { y, xs: area.min[0]..area.max[0] }, is_alike);
                runs.into_iter().map(|run| (run, false)).collect()
            });
            let first = row.partition_point(|(run, _)| run.end <= xs.start);
            for (run, is_reached) in row[first..].iter_mut().take_while(|(run, _)| run.start < xs.end) {
                if !std::mem::replace(is_reached, true) {
                    waiting.extend([y - 1, y + 1].map(|y| Run { y, xs: run.clone() }));
                }
            }
        }
        // They are in reading order here, which spares the region a sort.
        let marked = (0..).zip(rows).flat_map(|(y, row)| row.into_iter().flatten().map(move |marked| (y, marked)));
        marked.filter(|(_, (_, is_reached))| *is_reached).map(|(y, (xs, _))| Run { y, xs }).collect()
    }
}

#[cfg(test)]
impl Grid {
    /// Rows of digits, between spaces.
    pub fn drawn(rows: &str) -> Grid {
        let cells: Vec<u32> = rows.chars().filter_map(|digit| digit.to_digit(36)).collect();
        let height = rows.split(' ').count();
        Grid::of_cells([(cells.len() / height) as i32, height as i32], &cells)
    }

    pub fn drawing(&self) -> String {
        let digits = |run| self.row(&run).iter().map(|&cell| char::from_digit(cell, 36).unwrap_or('?')).collect();
        self.area().runs().map(digits).collect::<Vec<String>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_keeps_its_cells_and_shares_every_chunk_that_was_not_written() {
        let cells: Vec<u32> = (1..=300 * 200).collect();
        let before = Grid::of_cells([300, 200], &cells);
        let mut after = before.clone();
        after.fill(&Area::between([127, 199], [128, 900]).into(), 7);
        assert_eq!(before.cells(before.area()), cells);
        assert_eq!(after.cells(Area::sized([126, 199], [4, 2])), [59827, 7, 7, 59830, 0, 0, 0, 0]);
        assert_eq!(after.storage().zip(before.storage()).filter(|(new, old)| new != old).count(), 2);
        after.map_since(&before, |_| 1);
        assert_eq!([[0, 0], [0, 199], [299, 199]].map(|cell| after.get(cell) == before.get(cell)), [true, false, true]);
    }

    #[test]
    fn a_flood_goes_round_corners_but_not_through_them() {
        let mut grid = Grid::drawn("01000 01010 00010 11101");
        grid.fill(&grid.flood([0, 0], grid.area(), |cell| cell == 0), 2);
        assert_eq!(grid.drawing(), "21222 21212 22212 11101");
        assert!(grid.flood([9, -9], grid.area(), |_| true).is_empty());
    }
}
