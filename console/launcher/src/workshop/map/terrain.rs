//! Automatic tiling, by Tiled's own terrain sets, so that its terrain brush and this one share them.
//!
//! Each tile says which terrain is at its four sides and four corners. A set of one terrain is ground against nothing:
//! a cell has it or not, and gets the tile that fits its neighbours. In a set of several, the painted cells are wholly of
//! one terrain, and those around them get the tiles that lead over to what is beyond.

use super::node::Node;
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, Cell, Region, sum};
use sandpit_raster::map::TILE_NUMBER;
use serde_json::json;
use std::collections::HashMap;

/// The terrain at each of [`AROUND`], counting from 1.
pub type Marks = [u8; 8];

/// Clockwise from the top, as Tiled lists them. The even ones are sides.
pub const AROUND: [Cell; 8] = [[0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1]];

#[derive(Clone, Default)]
pub struct Terrain {
    /// By their numbers in the map, in order, each with its share of the chances among those that fit as well.
    tiles: Vec<(u32, Marks, f32)>,
    marks: HashMap<u32, Marks>,
    /// Which of [`AROUND`] count.
    counted: [bool; 8],
    /// The one that is painted.
    colour: u8,
    has_others: bool,
}

pub fn marks_of(wangtile: &Node) -> Marks {
    let list = wangtile.list("wangid");
    std::array::from_fn(|index| list.get(index).map_or(0, |&colour| colour as u8))
}

pub fn counted_in(set: &Node) -> [bool; 8] {
    std::array::from_fn(|index| set.word("type") != if index % 2 == 0 { "corner" } else { "edge" })
}

/// The same for a cell each time, so that painting next to it does not change its variant.
pub fn chance_at([x, y]: Cell) -> f32 {
    let mixed = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca6b);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
    f32::from(((mixed ^ mixed >> 12).wrapping_mul(0x297a_2d39) >> 16) as u16) / 65536.0
}

/// The cells that touch a side or a corner of the one at the origin.
fn sharers(index: usize) -> impl Iterator<Item = Cell> {
    Area::between([0, 0], AROUND[index]).cells().filter(|&cell| cell != [0, 0])
}

impl Terrain {
    pub fn new(tileset: &Node, first: u32, set: &Node, colour: u8) -> Terrain {
        let mut marks: HashMap<u32, Marks> = set.all("wangtile").map(|it| (it.whole("tileid"), marks_of(it))).collect();
        let has_others = set.all("wangcolor").count() > 1;
        // Tiled keeps no tile that has no marks, so the set's own picture stands for a cell that is alone.
        if let Some(alone) = set.maybe_number("tile").filter(|&id| id >= 0.0 && !has_others) {
            marks.entry(alone as u32).or_default();
        }
        let chances: HashMap<u32, f64> =
            tileset.all("tile").filter_map(|it| Some((it.whole("id"), it.maybe_number("probability")?))).collect();
        let tile = |(id, marks): (&u32, &Marks)| {
            (first.saturating_add(*id), *marks, chances.get(id).map_or(1.0, |&it| it as f32))
        };
        let mut tiles: Vec<_> = marks.iter().map(tile).collect();
        tiles.sort_by_key(|tile| tile.0);
        Terrain {
            marks: tiles.iter().map(|tile| (tile.0, tile.1)).collect(),
            tiles,
            counted: counted_in(set),
            colour,
            has_others,
        }
    }

    /// Whether two tiles are the same ground, whatever their edges.
    pub fn is_one_ground(&self, one: u32, other: u32) -> bool {
        let [one, other] = [one, other].map(|tile| self.marks.get(&(tile & TILE_NUMBER)));
        one.is_some() && other.is_some() && (!self.has_others || one == other)
    }

    fn has(&self, cell: u32) -> bool {
        self.marks.contains_key(&(cell & TILE_NUMBER))
    }

    /// The tiles that fit best. A side that is wrong shows more than a corner.
    fn fitting(&self, wanted: Marks) -> Vec<(u32, f32)> {
        let misfit = |marks: &Marks| {
            let wrong = (0..8).filter(|&index| self.counted[index] && marks[index] != wanted[index]);
            // Of two that are wrong, the one with too much terrain has no stray edge in the midst of it.
            wrong.map(|index| if index % 2 == 0 { 16 } else { 2 } + u32::from(marks[index] != self.colour)).sum::<u32>()
        };
        let least = self.tiles.iter().map(|tile| misfit(&tile.1)).min();
        self.tiles.iter().filter(|tile| Some(misfit(&tile.1)) == least).map(|tile| (tile.0, tile.2)).collect()
    }

    pub fn paint(&self, grid: &mut Grid, region: &Region) {
        let whole = self.fitting([self.colour; 8]);
        for run in region.runs() {
            grid.write(run, |first, cells| {
                cells.iter_mut().zip(first..).for_each(|(cell, x)| *cell = pick(&whole, [x, run.y]))
            });
        }
        self.mend_around(grid, region);
    }

    pub fn erase(&self, grid: &mut Grid, region: &Region) {
        grid.fill(region, 0);
        if !self.has_others {
            self.mend_around(grid, region);
        }
    }

    /// Chooses again the tiles on both sides of a region's border.
    fn mend_around(&self, grid: &mut Grid, region: &Region) {
        let square = Region::from(Area::between([-1, -1], [1, 1]));
        let outside = region.swept(&square).without(region);
        let border = outside.with(&outside.swept(&square).within(region)).clipped(grid.area());
        let mut fitting = HashMap::new();
        for cell in border.cells() {
            let Some(&old) = self.marks.get(&(grid.get(cell) & TILE_NUMBER)) else { continue };
            // Ground goes on past the map's edge.
            let is_ground =
                |other: Cell| self.has(grid.get([0, 1].map(|axis| other[axis].clamp(0, grid.size()[axis] - 1))));
            let wanted: Marks = std::array::from_fn(|index| {
                let mut others = sharers(index).map(|way| sum(cell, way));
                match self.has_others {
                    true if region.contains(cell) || others.any(|other| region.contains(other)) => self.colour,
                    true => old[index],
                    false => u8::from(others.all(is_ground)) * self.colour,
                }
            });
            if (0..8).any(|index| self.counted[index] && wanted[index] != old[index]) {
                grid.set(cell, pick(fitting.entry(wanted).or_insert_with(|| self.fitting(wanted)), cell));
            }
        }
    }
}

fn pick(tiles: &[(u32, f32)], cell: Cell) -> u32 {
    let mut left = chance_at(cell) * tiles.iter().map(|tile| tile.1).sum::<f32>();
    let is_reached = |tile: &&(u32, f32)| {
        left -= tile.1;
        left < 0.0
    };
    tiles.iter().find(is_reached).or(tiles.first()).map_or(0, |tile| tile.0)
}

/// Adds a terrain set for a block of tiles, whose numbers in the tileset are given in rows. Gives its place.
///
/// The block's first three columns and rows are a patch of ground. A fourth column is a pillar, and a fourth row a
/// ledge. In a block of five by three, the last two columns start with the four inner corners, round a hole.
pub fn add_set(tileset: &mut Node, block: &[Vec<u32>]) -> usize {
    let size = [block.first().map_or(0, Vec::len), block.len()];
    let name = format!("terrain {}", tileset.all("wangset").count() + 1);
    let kind = if size == [4, 4] { "edge" } else { "mixed" };
    let alone = if size == [4, 4] { i64::from(block[3][3]) } else { -1 };
    let mut set = tileset.kin("wangset", json!({"name": name, "type": kind, "tile": alone}));
    add_colour(&mut set, &name);
    let is_known = matches!(size, [3..=4, 3..=4] | [5, 3]);
    for [x, y] in Area::sized([0, 0], size.map(|side| if is_known { side as i32 } else { 0 })).cells() {
        let marks = if size == [5, 3] && x >= 3 {
            let towards_hole = [7 - 2 * x, 1 - 2 * y];
            AROUND.map(|way| u8::from(y < 2 && way != towards_hole))
        } else {
            let goes_on = |at: i32, step: i32| step == 0 || at < 3 && (0..3).contains(&(at + step));
            AROUND.map(|way| u8::from(goes_on(x, way[0]) && goes_on(y, way[1])))
        };
        set_marks(&mut set, block[y as usize][x as usize], marks);
    }
    tileset.adopt(set)
}

pub fn add_colour(set: &mut Node, name: &str) {
    const COLOURS: [&str; 6] = ["#29adff", "#ff77a8", "#ffd54a", "#7bd84a", "#ff8a3c", "#b58cff"];
    let colour = COLOURS[set.all("wangcolor").count() % COLOURS.len()];
    let colour = set.kin("wangcolor", json!({"name": name, "color": colour, "tile": -1, "probability": 1}));
    let index = set.numbered("wangtile").next().map_or(set.children.len(), |(index, _)| index);
    set.children.insert(index, colour.into());
}

pub fn set_marks(set: &mut Node, id: u32, marks: Marks) {
    let counted = counted_in(set);
    let marks: Marks = std::array::from_fn(|index| if counted[index] { marks[index] } else { 0 });
    match set.find("wangtile", "tileid", id) {
        Some(index) if marks == [0; 8] => _ = set.children.remove(index),
        Some(index) => set.child_mut(index).set("wangid", &marks[..]),
        None if marks == [0; 8] => {}
        None => _ = set.adopt(set.kin("wangtile", json!({"tileid": id, "wangid": marks}))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terrain([width, height]: [u32; 2]) -> Terrain {
        let mut tileset = Node::default();
        let block: Vec<Vec<u32>> = (0..height).map(|y| (0..width).map(|x| y * width + x).collect()).collect();
        let index = add_set(&mut tileset, &block);
        Terrain::new(&tileset, 1, &tileset.children[index], 1)
    }

    fn painted(terrain: &Terrain, shape: &str) -> Grid {
        let shape = Grid::drawn(shape);
        let mut grid = Grid::new(shape.size());
        shape
            .cells_where(|cell| cell == 1)
            .cells()
            .for_each(|cell| terrain.paint(&mut grid, &Region::from_iter([cell])));
        grid
    }

    #[test]
    fn sixteen_tiles_make_patches_ledges_pillars_and_single_blocks() {
        // 1 2 3 4 / 5 6 7 8 / 9 a b c / d e f g
        let terrain = terrain([4, 4]);
        let mut grid = painted(&terrain, "0000000 0111010 0111010 0000000 0110100 0000000");
        assert_eq!(grid.drawing(), "0000000 0123040 09ab0c0 0000000 0df0g00 0000000");
        terrain.erase(&mut grid, &Area::between([2, 1], [2, 2]).into());
        assert_eq!(grid.drawing(), "0000000 0404040 0c0c0c0 0000000 0df0g00 0000000");
    }

    #[test]
    fn inner_corners_go_round_a_hole_and_ground_runs_off_the_map() {
        // 1 2 3 4 5 / 6 7 8 9 a / b c d
        let grid = painted(&terrain([5, 3]), "11111 11111 11011 11111 11111");
        assert_eq!(grid.drawing(), "77777 74c57 78067 792a7 77777");
    }

    #[test]
    fn one_terrain_leads_over_into_another() {
        let mut set = Node::default().kin("wangset", json!({"type": "corner"}));
        ["grass", "sand"].into_iter().for_each(|name| add_colour(&mut set, name));
        // A tile's number has a bit for each corner that is sand, clockwise from the top right.
        (0..16).for_each(|id| set_marks(&mut set, id, std::array::from_fn(|index| 1 + (id >> (index / 2) & 1) as u8)));
        let mut grid = Grid::drawn("1111 1111 1111");
        Terrain::new(&Node::default(), 1, &set, 2).paint(&mut grid, &Region::from_iter([[1, 1]]));
        assert_eq!(grid.drawing(), "3751 4gd1 2a91");
    }
}
