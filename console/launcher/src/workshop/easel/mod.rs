//! What the editors of sprites and maps share: a grid, tools that paint and select in it, undo, and a view to zoom.
//!
//! This file puts the tools under the pointer and the keys. `grid`, `region`, `clip`, `tools` and `undo` know no egui.

pub mod clip;
pub mod companion;
pub mod controls;
pub mod grid;
#[cfg(test)]
pub mod hands;
pub mod region;
pub mod textures;
pub mod tools;
pub mod undo;
pub mod viewport;

use clip::Turn;
use controls::{Keys, button};
use egui::{Color32, Key, Modifiers, Pos2, Ui};
use grid::Grid;
use region::{Area, Cell, Region};
use sandpit_window::look::{Button, colour, icon};
use tools::{Ink, Tool, Tools, Touch};
use viewport::{Sight, Viewport};

/// Each with its icon, its key, its name, and what else it can do.
const TOOLS: [(Tool, char, Key, &str, &str); 11] = [
    (Tool::Pencil, icon::PENCIL, Key::B, "Pencil (B)", "Right erases, Ctrl picks, Shift joins a line"),
    (Tool::Eraser, icon::ERASER, Key::E, "Eraser (E)", "Shift joins a line"),
    (Tool::Line, icon::LINE, Key::L, "Line (L)", "Shift keeps to even slopes"),
    (Tool::Box, icon::BOX, Key::R, "Rectangle (R)", "Shift makes a square"),
    (Tool::Ellipse, icon::ELLIPSE, Key::O, "Ellipse (O)", "Shift makes a circle"),
    (Tool::Fill, icon::BUCKET, Key::G, "Fill (G)", "Shift fills all that is alike"),
    (Tool::Dropper, icon::DROPPER, Key::I, "Pick (I)", "Drag to pick up a stamp"),
    (Tool::Select, icon::MARQUEE, Key::M, "Select (M)", "Shift adds, right takes away. Drag it to move it"),
    (Tool::Lasso, icon::LASSO, Key::Q, "Lasso (Q)", "Shift adds, right takes away. Drag it to move it"),
    (Tool::Wand, icon::WAND, Key::W, "Wand (W)", "Shift adds, right takes away, Ctrl takes all alike"),
    (Tool::Move, icon::MOVE, Key::V, "Move (V)", "Ctrl moves a copy. Arrows nudge"),
];

/// Far enough off any grid, and near enough that a shape to there is soon made.
const FARTHEST_CELL: i32 = 20_000;

#[derive(Default)]
pub struct Easel {
    pub tools: Tools,
    pub viewport: Viewport,
    /// What the dropper gives way to when it has picked.
    tool_before: Tool,
}

impl Easel {
    pub fn tool_buttons(&mut self, ui: &mut Ui, keys: &Keys) {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (tool, icon, key, name, _) in TOOLS {
            if Button::new(icon).on(self.tools.tool == tool).help(name).show(ui).clicked() | keys.plain(key) {
                self.tools.tool = tool;
            }
        }
        if self.tools.tool != Tool::Dropper && !self.tools.tool.selects() {
            self.tool_before = self.tools.tool;
        }
    }

    /// For when something has been chosen to paint with.
    pub fn take_up_brush(&mut self) {
        if self.tools.tool.selects() || self.tools.tool == Tool::Dropper {
            self.tools.tool = self.tool_before;
        }
        if matches!(self.tools.tool, Tool::Eraser | Tool::Move) {
            self.tools.tool = Tool::Pencil;
        }
    }

    pub fn advice(&self) -> &'static str {
        TOOLS[self.tools.tool as usize].4
    }

    pub fn turn_buttons(ui: &mut Ui, keys: &Keys) -> Option<Turn> {
        let turns = [
            (Turn::FlipX, icon::FLIP_X, Key::X, "Flip across (X)"),
            (Turn::FlipY, icon::FLIP_Y, Key::Y, "Flip upside down (Y)"),
            (Turn::Clockwise, icon::TURN, Key::Z, "Turn a quarter (Z)"),
        ];
        let asked = turns.map(|(turn, icon, key, help)| (button(ui, icon, help) | keys.plain(key)).then_some(turn));
        asked.into_iter().flatten().next()
    }

    pub fn zoom_buttons(&mut self, ui: &mut Ui, keys: &Keys) {
        if button(ui, icon::SEARCH, "Fit (0). The wheel, + and - zoom; the middle button or Space pans")
            | keys.plain(Key::Num0)
        {
            self.viewport.fit_all();
        }
        if keys.plain(Key::Plus) || keys.shift(Key::Plus) || keys.plain(Key::Equals) {
            self.viewport.zoom_by(2.0);
        }
        if keys.plain(Key::Minus) {
            self.viewport.zoom_by(0.5);
        }
    }

    /// The keys that select, nudge, cut and delete. With no selection, they work on `whole`.
    pub fn selection_keys<T>(
        &mut self,
        keys: &Keys,
        grid: &mut Grid,
        ink: &dyn Ink,
        whole: Area,
        wrap: impl Fn(Copied) -> T,
    ) where
        T: Clone + Send + Sync + 'static,
    {
        let tools = &mut self.tools;
        if keys.command(Key::A) {
            tools.select(Some(whole.into()));
        }
        if keys.command(Key::I) {
            tools.select(tools.selection().map(|selection| Region::from(grid.area()).without(selection)));
        }
        if keys.command(Key::D) || tools.selection().is_some() && keys.plain(Key::Escape) {
            tools.select(None);
        }
        let corner = tools.selection().map_or(whole, Region::bounds).min;
        let cuts = keys.copy(|| wrap(Copied { clip: tools.copy(grid, whole), corner, from: whole }));
        if cuts && tools.selection().is_none() {
            tools.select(Some(whole.into()));
        }
        if cuts || keys.delete() {
            tools.delete(grid, ink);
        }
        for (held, stride) in [(Modifiers::NONE, 1), (Modifiers::SHIFT, 8)] {
            if tools.selection().is_some()
                && let Some(way) = keys.arrow(held)
            {
                tools.nudge(grid, way.map(|along| along * stride));
            }
        }
    }

    /// Pastes where the copy lay in its frame if that is in view, and else in the middle of the view.
    pub fn paste(&mut self, grid: &mut Grid, Copied { clip, corner, from }: Copied, whole: Area, seen: Area) {
        let size = clip.cells.size();
        let seen = seen.within(grid.area());
        let mut corner = region::sum(whole.min, region::difference(corner, from.min));
        if Area::sized(corner, size).within(seen).is_empty() {
            corner = [0, 1].map(|axis| ((seen.min[axis] + seen.max[axis] - size[axis]) / 2).max(0));
        }
        self.tools.paste(grid, clip, corner);
    }

    /// Lets the pointer work the tool. Gives the area that the dropper has picked.
    pub fn work(
        &mut self,
        sight: &Sight,
        grid: &mut Grid,
        ink: &dyn Ink,
        cell_at: impl Fn(Pos2) -> Cell,
    ) -> Option<Area> {
        let (held, is_secondary) = sight.painter.ctx().input(|input| (input.modifiers, input.pointer.secondary_down()));
        // Only the freehand tools care which way the pointer went.
        let follows_path = matches!(self.tools.reach(), None | Some((Tool::Pencil | Tool::Eraser | Tool::Lasso, _)));
        for &place in &sight.touches[if follows_path { 0 } else { sight.touches.len().saturating_sub(1) }..] {
            let at = cell_at(place).map(|at| at.clamp(-FARTHEST_CELL, FARTHEST_CELL));
            self.tools.touch(
                grid,
                ink,
                Touch { at, is_secondary, shift: held.shift, command: held.command || held.alt },
            );
        }
        let picked = if sight.touches.is_empty() { self.tools.release() } else { None };
        let picked = picked.map(|area| area.within(grid.area())).filter(|area| !area.is_empty())?;
        self.take_up_brush();
        Some(picked)
    }

    /// The selection, and what the tool would touch or is picking. `corner` gives the place of a cell's first corner.
    pub fn paint_guides(
        &self,
        sight: &Sight,
        seen: Area,
        ink: &dyn Ink,
        hovered: Option<Cell>,
        corner: impl Fn(Cell) -> Pos2,
    ) {
        let outline = |region: &Region, ink: Color32| {
            let region = region.clipped(seen.expanded(1));
            let lines: Vec<_> = region.outline().map(|ends| ends.map(|end| sight.point(corner(end)))).collect();
            for (width, ink) in [(3.0, Color32::from_black_alpha(140)), (1.0, ink)] {
                let mut mesh = egui::Mesh::default();
                lines.iter().for_each(|&ends| add_line(&mut mesh, ends, width * sight.hair(), ink));
                sight.painter.add(mesh);
            }
        };
        if let Some(selection) = self.tools.selection() {
            outline(selection, colour::SAND);
        }
        let draws = matches!(self.tools.tool, Tool::Pencil | Tool::Eraser | Tool::Line);
        match (self.tools.reach(), hovered) {
            (Some((Tool::Dropper, area)), _) => outline(&area.into(), colour::FOAM),
            (None, Some(cell)) if draws => {
                outline(&ink.reflected(ink.nib(Region::from_iter([cell]), cell)), colour::PAPER)
            }
            (None, Some(cell)) => outline(&Region::from_iter([cell]), colour::PAPER),
            _ => {}
        }
    }

    /// The cell under the pointer, and the size of what is being drawn or is selected.
    pub fn whereabouts(&self, hovered: Option<Cell>) -> String {
        let drawn = self.tools.reach().filter(|reach| !matches!(reach.0, Tool::Pencil | Tool::Eraser | Tool::Move));
        let size = drawn.map(|reach| reach.1).or(self.tools.selection().map(Region::bounds)).map(Area::size);
        let parts =
            [hovered.map(|[x, y]| format!("{x}, {y}")), size.map(|[across, down]| format!("{across} × {down}"))];
        parts.into_iter().flatten().collect::<Vec<_>>().join("   ")
    }
}

/// What the clipboard holds.
#[derive(Clone)]
pub struct Copied {
    pub clip: clip::Clip,
    pub corner: Cell,
    /// The frame, or the whole grid, that it was in.
    pub from: Area,
}

/// One mesh of these is far quicker than a shape for each.
pub fn add_line(mesh: &mut egui::Mesh, [from, to]: [Pos2; 2], width: f32, ink: Color32) {
    let side = (to - from).normalized().rot90() * width / 2.0;
    let first = mesh.vertices.len() as u32;
    // A line on the boundary between two of the display's pixels could fall on neither.
    let bias = egui::Vec2::splat(0.05);
    [from - side, from + side, to - side, to + side].into_iter().for_each(|it| mesh.colored_vertex(it + bias, ink));
    mesh.add_triangle(first, first + 1, first + 2);
    mesh.add_triangle(first + 2, first + 1, first + 3);
}
