//! What each tool does to a grid, whether it holds pixels or tiles.

use super::clip::{Clip, Turn};
use super::grid::Grid;
use super::region::{Area, Cell, Region, difference, line, sum};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Pencil,
    Eraser,
    Line,
    Box,
    Ellipse,
    Fill,
    Dropper,
    Select,
    Lasso,
    Wand,
    Move,
}

/// What the tools paint with. `origin` is where the stroke began.
pub trait Ink {
    /// The cells that it covers when it is drawn along these.
    fn nib(&self, path: Region, origin: Cell) -> Region;

    /// These cells, and any others that are painted with them.
    fn reflected(&self, region: Region) -> Region {
        region
    }

    fn paint(&self, grid: &mut Grid, region: &Region, origin: Cell);

    fn erase(&self, grid: &mut Grid, region: &Region) {
        grid.fill(region, 0);
    }

    /// Whether a fill passes from one cell to the other.
    fn are_alike(&self, one: u32, other: u32) -> bool {
        one == other
    }
}

/// The pointer, while a button is down.
#[derive(Clone, Copy, Default)]
pub struct Touch {
    pub at: Cell,
    /// Erases, or takes away from the selection.
    pub is_secondary: bool,
    /// Keeps a shape regular, fills everywhere, or adds to the selection.
    pub shift: bool,
    /// Picks, or moves a copy.
    pub command: bool,
}

#[derive(Default)]
pub struct Tools {
    pub tool: Tool,
    pub fills_shapes: bool,
    /// Whether the pencil leaves out the corner of each step, so that its line is one cell thick.
    pub thins_lines: bool,
    /// Painting stays inside it. With none, everything can be painted.
    selection: Option<Region>,
    floating: Option<Floating>,
    stroke: Option<Stroke>,
    /// Where the last stroke ended.
    last_end: Option<Cell>,
}

/// A selection that has been moved or pasted. The grid already shows it, so there is never anything to confirm.
struct Floating {
    clip: Clip,
    corner: Cell,
    under: Grid,
    /// Once the grid is anything else, the clip is part of it.
    shown: Grid,
}

struct Stroke {
    tool: Tool,
    first: Touch,
    path: Vec<Cell>,
    grid_before: Grid,
    selection_before: Option<Region>,
}

impl Tool {
    pub fn selects(self) -> bool {
        matches!(self, Tool::Select | Tool::Lasso | Tool::Wand)
    }
}

impl Stroke {
    fn last(&self) -> Cell {
        self.path.last().copied().unwrap_or(self.first.at)
    }
}

impl Tools {
    pub fn selection(&self) -> Option<&Region> {
        self.selection.as_ref()
    }

    pub fn select(&mut self, region: Option<Region>) {
        self.selection = region.filter(|region| !region.is_empty());
        self.floating = None;
    }

    /// The tool that is at work, and the area from where it began to where it is.
    pub fn reach(&self) -> Option<(Tool, Area)> {
        self.stroke.as_ref().map(|stroke| (stroke.tool, Area::between(stroke.first.at, stroke.last())))
    }

    /// For when the grid has been changed from outside, as by undo.
    pub fn let_go(&mut self) {
        self.stroke = None;
        if self.floating.is_some() {
            self.select(None);
        }
    }

    /// Begins a stroke, or carries it on.
    pub fn touch(&mut self, grid: &mut Grid, ink: &dyn Ink, touch: Touch) {
        let is_new = self.stroke.is_none();
        let mut stroke = self.stroke.take().unwrap_or_else(|| self.begin(grid, touch));
        if is_new || stroke.last() != touch.at {
            self.carry_on(&mut stroke, grid, ink, touch);
        }
        self.stroke = Some(stroke);
    }

    /// Ends the stroke. Gives the area that was picked, if it was the dropper's.
    pub fn release(&mut self) -> Option<Area> {
        let reach = self.reach();
        let stroke = self.stroke.take()?;
        self.last_end = Some(stroke.last());
        let is_plain_click = stroke.path.len() == 1 && !stroke.first.shift && !stroke.first.is_secondary;
        if is_plain_click && matches!(stroke.tool, Tool::Select | Tool::Lasso) {
            self.select(None);
        }
        reach.filter(|reach| reach.0 == Tool::Dropper).map(|reach| reach.1)
    }

    fn begin(&mut self, grid: &mut Grid, touch: Touch) -> Stroke {
        let is_on_selection = self.selection.as_ref().is_some_and(|selection| selection.contains(touch.at));
        let tool = match self.tool {
            tool if tool.selects() && is_on_selection && !touch.shift && !touch.is_secondary => Tool::Move,
            tool if touch.command && !tool.selects() && tool != Tool::Move => Tool::Dropper,
            tool => tool,
        };
        if tool == Tool::Move {
            self.floating.take_if(|_| touch.command);
            self.lift(grid, grid.area(), touch.command);
        }
        let joins_last = touch.shift && matches!(tool, Tool::Pencil | Tool::Eraser);
        let path = self.last_end.filter(|_| joins_last).into_iter().collect();
        Stroke { tool, first: touch, path, grid_before: grid.clone(), selection_before: self.selection.clone() }
    }

    fn carry_on(&mut self, stroke: &mut Stroke, grid: &mut Grid, ink: &dyn Ink, touch: Touch) {
        let start = stroke.first.at;
        let last = stroke.last();
        if matches!(stroke.tool, Tool::Pencil | Tool::Eraser) {
            return self.draw_freehand(stroke, grid, ink, touch.at);
        }
        stroke.path.push(touch.at);
        let end = if touch.shift { regular(stroke.tool, start, touch.at) } else { touch.at };
        let old = stroke.grid_before.get(start);
        let is_alike = |cell| ink.are_alike(old, cell);
        let is_first = stroke.path.len() == 1;
        match stroke.tool {
            Tool::Line | Tool::Box | Tool::Ellipse => {
                grid.clone_from(&stroke.grid_before);
                self.apply(stroke, grid, ink, self.shape(stroke.tool, ink, start, end));
            }
            Tool::Fill if is_first => {
                let bounds = self.selection.as_ref().map_or(grid.area(), Region::bounds);
                let region = if touch.shift { grid.cells_where(is_alike) } else { grid.flood(start, bounds, is_alike) };
                self.apply(stroke, grid, ink, region);
            }
            Tool::Select => self.choose(stroke, Area::between(start, touch.at).within(grid.area()).into()),
            Tool::Lasso => self.choose(stroke, Region::lasso(&stroke.path).clipped(grid.area())),
            Tool::Wand if is_first && touch.command => self.choose(stroke, grid.cells_where(is_alike)),
            Tool::Wand if is_first => self.choose(stroke, grid.flood(start, grid.area(), is_alike)),
            Tool::Move if !is_first => self.nudge(grid, difference(touch.at, last)),
            _ => {}
        }
    }

    fn draw_freehand(&self, stroke: &mut Stroke, grid: &mut Grid, ink: &dyn Ink, to: Cell) {
        let mut fresh = Vec::new();
        for cell in line(stroke.last(), to).skip(usize::from(!stroke.path.is_empty())) {
            if let [.., before, corner] = stroke.path[..]
                && self.thins_lines
                && difference(cell, before).map(i32::abs) == [1, 1]
            {
                let undone = ink.reflected(ink.nib(Region::from_iter([corner]), stroke.first.at));
                grid.copy(&undone, &stroke.grid_before, [0, 0]);
                fresh.retain(|&it| it != corner);
                fresh.push(before);
                stroke.path.pop();
            }
            stroke.path.push(cell);
            fresh.push(cell);
        }
        self.apply(stroke, grid, ink, ink.nib(fresh.into_iter().collect(), stroke.first.at));
    }

    fn shape(&self, tool: Tool, ink: &dyn Ink, start: Cell, end: Cell) -> Region {
        let area = Area::between(start, end);
        let solid = match tool {
            Tool::Line => return ink.nib(line(start, end).collect(), start),
            Tool::Ellipse => Region::ellipse(area),
            _ => area.into(),
        };
        if self.fills_shapes { solid } else { ink.nib(solid.rim(), start) }
    }

    fn apply(&self, stroke: &Stroke, grid: &mut Grid, ink: &dyn Ink, region: Region) {
        let region = ink.reflected(region).clipped(grid.area());
        let region = self.selection.as_ref().map(|selection| region.within(selection)).unwrap_or(region);
        if stroke.first.is_secondary || stroke.tool == Tool::Eraser {
            ink.erase(grid, &region);
        } else {
            ink.paint(grid, &region, stroke.first.at);
        }
    }

    fn choose(&mut self, stroke: &Stroke, region: Region) {
        self.select(match &stroke.selection_before {
            Some(before) if stroke.first.is_secondary => Some(before.without(&region)),
            Some(before) if stroke.first.shift => Some(before.with(&region)),
            _ if stroke.first.is_secondary => None,
            _ => Some(region),
        });
    }

    /// Makes the selection float, or else `whole`.
    fn lift(&mut self, grid: &Grid, whole: Area, leaves_original: bool) -> &mut Floating {
        self.floating.take_if(|floating| floating.shown != *grid);
        let region = self.selection.get_or_insert_with(|| whole.into());
        self.floating.get_or_insert_with(|| {
            let mut under = grid.clone();
            if !leaves_original {
                under.fill(region, 0);
            }
            Floating { clip: Clip::of(grid, region), corner: region.bounds().min, under, shown: grid.clone() }
        })
    }

    fn show_floating(&mut self, grid: &mut Grid) {
        let Some(Floating { clip, corner, under, shown }) = &mut self.floating else { return };
        grid.clone_from(under);
        clip.lay_on(grid, *corner);
        shown.clone_from(grid);
        self.selection = Some(clip.shape.moved(*corner));
    }

    pub fn nudge(&mut self, grid: &mut Grid, by: Cell) {
        let floating = self.lift(grid, grid.area(), false);
        floating.corner = sum(floating.corner, by);
        self.show_floating(grid);
    }

    /// Turns the selection about its middle, or else `whole`. `turn_cell` turns what is in one cell.
    pub fn turn(&mut self, grid: &mut Grid, whole: Area, turn: Turn, turn_cell: impl FnMut(u32) -> u32) {
        let floating = self.lift(grid, whole, false);
        let size = floating.clip.cells.size();
        floating.clip = floating.clip.turned(turn);
        floating.clip.cells.map(turn_cell);
        floating.corner = sum(floating.corner, difference(size, floating.clip.cells.size()).map(|change| change / 2));
        self.show_floating(grid);
    }

    /// The selection, or else `whole`.
    pub fn copy(&self, grid: &Grid, whole: Area) -> Clip {
        match self.floating.as_ref().filter(|floating| floating.shown == *grid) {
            Some(floating) => floating.clip.clone(),
            None => Clip::of(grid, self.selection.as_ref().unwrap_or(&whole.into())),
        }
    }

    pub fn paste(&mut self, grid: &mut Grid, clip: Clip, corner: Cell) {
        self.floating = Some(Floating { clip, corner, under: grid.clone(), shown: grid.clone() });
        self.show_floating(grid);
        if !self.tool.selects() {
            self.tool = Tool::Select;
        }
    }

    pub fn delete(&mut self, grid: &mut Grid, ink: &dyn Ink) {
        match (self.floating.take().filter(|floating| floating.shown == *grid), &self.selection) {
            (Some(floating), _) => *grid = floating.under,
            (None, Some(selection)) => ink.erase(grid, &selection.clipped(grid.area())),
            (None, None) => {}
        }
    }
}

/// The nearest end that makes a square or a circle, or a line that is level, upright, diagonal or two to one.
fn regular(tool: Tool, start: Cell, end: Cell) -> Cell {
    let way = difference(end, start);
    let longest = way[0].abs().max(way[1].abs());
    let side = |along: i32| match (tool, (along.abs() * 4 + longest) / (2 * longest).max(1)) {
        (Tool::Line, halves) => longest * halves / 2,
        _ => longest,
    };
    sum(start, way.map(|along| if along < 0 { -side(along) } else { side(along) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Plain(u32);

    impl Ink for Plain {
        fn nib(&self, path: Region, _: Cell) -> Region {
            path
        }

        fn paint(&self, grid: &mut Grid, region: &Region, _: Cell) {
            grid.fill(region, self.0);
        }
    }

    fn stroke(tools: &mut Tools, grid: &mut Grid, tool: Tool, held: Touch, path: &[Cell]) {
        tools.tool = tool;
        path.iter().for_each(|&at| tools.touch(grid, &Plain(7), Touch { at, ..held }));
        tools.release();
    }

    const BARE: Touch = Touch { at: [0, 0], is_secondary: false, shift: false, command: false };
    const SHIFT: Touch = Touch { shift: true, ..BARE };

    #[test]
    fn shapes_keep_only_their_last_form() {
        for (tool, held, path, expected) in [
            (Tool::Box, BARE, &[[0, 0], [9, 9], [3, 2]][..], "77770 70070 77770"),
            (Tool::Box, SHIFT, &[[0, 0], [2, 1]], "77700 70700 77700"),
            (Tool::Ellipse, BARE, &[[0, 0], [4, 2]], "07770 70007 07770"),
            (Tool::Line, SHIFT, &[[0, 1], [9, 2]], "00000 77777 00000"),
            (Tool::Pencil, BARE, &[[-4, -4], [8, 8]], "70000 07000 00700"),
        ] {
            let mut grid = Grid::new([5, 3]);
            stroke(&mut Tools::default(), &mut grid, tool, held, path);
            assert_eq!(grid.drawing(), expected, "{tool:?}");
        }
    }

    #[test]
    fn a_thin_line_has_no_corners() {
        let mut tools = Tools { thins_lines: true, ..Tools::default() };
        let mut grid = Grid::drawn("010 000 000");
        stroke(&mut tools, &mut grid, Tool::Pencil, BARE, &[[0, 0], [1, 0], [1, 1], [2, 1], [2, 2]]);
        assert_eq!(grid.drawing(), "710 070 007");
    }

    #[test]
    fn painting_stays_in_a_selection_that_can_be_added_to_and_cut_from() {
        let mut tools = Tools::default();
        let mut grid = Grid::new([5, 2]);
        stroke(&mut tools, &mut grid, Tool::Select, BARE, &[[0, 0], [1, 1]]);
        stroke(&mut tools, &mut grid, Tool::Select, SHIFT, &[[3, 0], [9, 0]]);
        stroke(&mut tools, &mut grid, Tool::Select, Touch { is_secondary: true, ..BARE }, &[[1, 1]]);
        stroke(&mut tools, &mut grid, Tool::Fill, BARE, &[[0, 0]]);
        assert_eq!(grid.drawing(), "77077 70000");
        stroke(&mut tools, &mut grid, Tool::Select, BARE, &[[2, 1]]);
        assert!(tools.selection().is_none());
    }

    #[test]
    fn what_is_moved_harms_nothing_that_it_passes_over_and_survives_the_edge() {
        let mut tools = Tools::default();
        let mut grid = Grid::drawn("11020 10000");
        stroke(&mut tools, &mut grid, Tool::Wand, BARE, &[[0, 0]]);
        stroke(&mut tools, &mut grid, Tool::Wand, BARE, &[[0, 0], [3, 0]]);
        assert_eq!(grid.drawing(), "00011 00010");
        tools.nudge(&mut grid, [9, 0]);
        tools.nudge(&mut grid, [-11, 0]);
        assert_eq!(grid.drawing(), "01120 01000");
        stroke(&mut tools, &mut grid, Tool::Move, Touch { command: true, ..BARE }, &[[1, 0], [3, 1]]);
        assert_eq!(grid.drawing(), "01120 01011");
    }

    #[test]
    fn a_copy_is_pasted_turned_flipped_and_deleted() {
        let mut tools = Tools::default();
        let mut grid = Grid::drawn("12300 00009 00000");
        let whole = grid.area();
        let clip = tools.copy(&grid, Area::sized([0, 0], [3, 1]));
        tools.paste(&mut grid, clip, [2, 1]);
        assert_eq!(grid.drawing(), "12300 00123 00000");
        tools.turn(&mut grid, whole, Turn::Clockwise, |cell| cell);
        assert_eq!(grid.drawing(), "12310 00029 00030");
        tools.turn(&mut grid, whole, Turn::FlipY, |cell| cell);
        assert_eq!(grid.drawing(), "12330 00029 00010");
        tools.delete(&mut grid, &Plain(0));
        assert_eq!(grid.drawing(), "12300 00009 00000");
    }
}
