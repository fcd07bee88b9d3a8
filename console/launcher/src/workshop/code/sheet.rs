//! Draws the lines that are in view, on a grid of columns, and follows the mouse over them.

use super::buffer::{cells, is_accent};
use super::{CodeEditor, Wish, colour_of};
use egui::{
    Align2, Color32, Context, CursorIcon, FontId, Id, Painter, Pos2, Rect, Response, ScrollArea, Sense, Ui, Vec2, pos2,
    vec2,
};
use sandpit_window::look::{self, colour};
use std::ops::Range;
use unicode_width::UnicodeWidthChar;

/// Room for a breakpoint, before the line's number.
const MARK_ROOM: f32 = 8.0;
const SELECTED: Color32 = colour::of_palette(24);
const FOUND: Color32 = colour::CLAY;
const HALTED: Color32 = colour::of_palette(21);

#[derive(Default)]
pub struct View {
    pub reveal: Reveal,
    pub lines_seen: usize,
    scroll: Vec2,
    /// Whether the cursor was in view when the text was last drawn.
    showed_cursor: bool,
    /// In columns, of the lines that have been in view.
    widest: usize,
}

/// How the cursor is to be brought into view.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reveal {
    #[default]
    Not,
    Nearest,
    /// If it is out of view, as after a jump.
    Middle,
}

pub struct Shown {
    pub response: Response,
    pub caret: Rect,
    /// The character under the pointer, and where it is.
    pub pointed: Option<(usize, Rect)>,
}

struct Grid {
    font: FontId,
    cell: Vec2,
    origin: Pos2,
}

/// What is in view of a line: each character's offset in the text and its column, and then those of the end.
struct Cells(Vec<(usize, usize)>);

fn zoom_id() -> Id {
    Id::unique("code zoom")
}

/// Makes code larger or smaller, in every file.
pub fn zoom(context: &Context, points: f32) {
    context.data_mut(|data| {
        let zoom = data.get_temp_mut_or_default::<f32>(zoom_id());
        *zoom = (*zoom + points).clamp(-2.0, 12.0);
    });
}

impl Grid {
    fn new(ui: &Ui) -> Self {
        const SAMPLE: usize = 64;
        let zoom = ui.data(|data| data.get_temp::<f32>(zoom_id())).unwrap_or_default();
        let font = FontId::monospace(look::code_font(ui.ctx()).size + zoom);
        let width = ui.painter().layout_no_wrap("0".repeat(SAMPLE), font.clone(), colour::PAPER).size().x;
        let height = (font.size * 1.25 * ui.pixels_per_point()).round() / ui.pixels_per_point();
        Self { font, cell: vec2(width / SAMPLE as f32, height), origin: Pos2::ZERO }
    }

    fn rect(&self, line: usize, columns: Range<usize>) -> Rect {
        let corner = self.origin + vec2(columns.start as f32, line as f32) * self.cell;
        Rect::from_min_size(corner, vec2(columns.len() as f32, 1.0) * self.cell)
    }

    /// In columns and lines.
    fn place_of(&self, position: Pos2) -> Vec2 {
        ((position - self.origin) / self.cell).max(Vec2::ZERO)
    }

    fn write(&self, painter: &Painter, place: Rect, text: &str, ink: Color32) {
        painter.text(place.left_center(), Align2::LEFT_CENTER, text, self.font.clone(), ink);
    }
}

impl Cells {
    fn span(&self) -> Range<usize> {
        self.0[0].0..self.0[self.0.len() - 1].0
    }

    fn column_of(&self, offset: usize) -> usize {
        self.0[self.0.partition_point(|cell| cell.0 < offset).min(self.0.len() - 1)].1
    }

    /// A span that goes on to the next line takes a column more.
    fn columns_of(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let own = self.span();
        let columns = self.column_of(span.start)..self.column_of(span.end) + usize::from(span.end > own.end);
        (span.start <= own.end && span.end >= own.start).then_some(columns)
    }
}

impl CodeEditor {
    pub(super) fn show_sheet(&mut self, ui: &mut Ui, id: Id, has_focus: bool) -> Shown {
        let room = ui.max_rect();
        let mut grid = Grid::new(ui);
        look::plate(ui.painter(), room, colour::NIGHT);
        let digits = self.buffer.line_count().max(10).ilog10() + 1;
        let gutter = room.shrink(2.0).with_max_x(room.left() + (digits as f32 * grid.cell.x).round() + MARK_ROOM + 6.0);
        let sheet = room.shrink(2.0).with_min_x(gutter.right());
        let lines_seen = ((sheet.height() / grid.cell.y) as usize).max(2) - 1;
        // A problem or a pane that comes up must not cover the line being typed.
        let has_shrunk = std::mem::replace(&mut self.view.lines_seen, lines_seen) > lines_seen;
        if has_shrunk && self.view.showed_cursor && self.view.reveal == Reveal::Not {
            self.view.reveal = Reveal::Nearest;
        }
        self.reveal_cursor(&grid, sheet.size());

        let area = ScrollArea::both().auto_shrink(false).scroll_offset(self.view.scroll);
        let scrolled = look::within(ui, "sheet", sheet, |ui| {
            area.show_viewport(ui, |ui, viewport| {
                grid.origin = ui.max_rect().min + vec2(1.0, 0.0);
                let seen = viewport.translate(ui.max_rect().min.to_vec2());
                let response = ui.interact(seen, id, Sense::click_and_drag()).on_hover_cursor(CursorIcon::Text);
                self.follow_mouse(ui, &response, &grid);
                let lines = self.paint_lines(ui.painter(), &grid, seen);
                // The last line can be scrolled up from the bottom edge.
                let size = vec2(self.view.widest as f32 + 2.0, (self.buffer.line_count() + 3) as f32) * grid.cell;
                ui.allocate_space(size);
                (response, lines)
            })
        });
        self.view.scroll = scrolled.state.clamped_offset();
        let (response, lines) = scrolled.inner;
        self.show_gutter(ui, gutter, &grid, lines);

        let line = self.buffer.line_of(self.buffer.cursor);
        let column = self.buffer.column_of(self.buffer.cursor);
        let caret = grid.rect(line, column..column).expand2(vec2(0.5, 0.0));
        self.view.showed_cursor = sheet.intersects(caret);
        look::speech::name(&response, &format!("{}: {}", line + 1, self.spoken_line(line)));
        if has_focus {
            self.paint_caret(ui, sheet, caret, &grid);
        }
        let pointed = response.hover_pos().and_then(|position| self.character_at(&grid, position));
        Shown { response, caret, pointed }
    }

    fn spoken_line(&self, line: usize) -> &str {
        let text = &self.text()[self.buffer.line(line)];
        &text[..text.floor_char_boundary(400)]
    }

    fn reveal_cursor(&mut self, grid: &Grid, room: Vec2) {
        let reveal = std::mem::take(&mut self.view.reveal);
        if reveal == Reveal::Not {
            return;
        }
        let column = self.buffer.column_of(self.buffer.cursor);
        self.view.widest = self.view.widest.max(column);
        let caret = grid.rect(self.buffer.line_of(self.buffer.cursor), column..column);
        let wanted = caret.expand2(vec2(3.0, 1.5) * grid.cell);
        let scroll = &mut self.view.scroll;
        if reveal == Reveal::Middle && !(scroll.y..scroll.y + room.y - grid.cell.y).contains(&caret.top()) {
            scroll.y = caret.center().y - room.y / 2.0;
        }
        if wanted.right() < room.x && reveal == Reveal::Middle {
            scroll.x = 0.0;
        }
        *scroll = scroll.max(wanted.max.to_vec2() - room).min(wanted.min.to_vec2()).max(Vec2::ZERO).round();
    }

    fn character_at(&self, grid: &Grid, position: Pos2) -> Option<(usize, Rect)> {
        let place = grid.place_of(position);
        let (line, column) = (place.y as usize, place.x as usize);
        let offset = self.buffer.offset_at(line, column);
        (line < self.buffer.line_count() && offset < self.buffer.line(line).end)
            .then(|| (offset, grid.rect(line, column..column + 1)))
    }

    fn follow_mouse(&mut self, ui: &Ui, response: &Response, grid: &Grid) {
        let Some(position) = response.interact_pointer_pos() else { return };
        let place = grid.place_of(position);
        let offset = match place.y as usize {
            line if line < self.buffer.line_count() => self.buffer.offset_at(line, place.x.round() as usize),
            _ => self.text().len(),
        };
        let (pressed, modifiers) = ui.input(|input| (input.pointer.primary_pressed(), input.modifiers));
        if response.triple_clicked() {
            self.buffer.move_to(offset, false);
            self.buffer.select(self.buffer.whole_lines());
        } else if response.double_clicked() {
            self.buffer.select(self.buffer.word_at(offset));
        } else if response.clicked() && modifiers.command {
            self.buffer.move_to(offset, false);
            self.wish = Some(Wish::Definition);
        } else if pressed || response.secondary_clicked() && !self.selection().contains(&offset) {
            self.buffer.move_to(offset, modifiers.shift);
        } else if response.dragged_by(egui::PointerButton::Primary) {
            self.buffer.move_to(offset, true);
            if !response.rect.contains(position) {
                self.view.reveal = Reveal::Nearest;
                ui.ctx().request_repaint();
            }
        }
        self.goal = None;
        self.assist.dismiss();
    }

    /// Gives the lines that are in view.
    fn paint_lines(&mut self, painter: &Painter, grid: &Grid, seen: Rect) -> Range<usize> {
        let (first, last) = (grid.place_of(seen.min), grid.place_of(seen.max));
        let lines = first.y as usize..(last.y as usize + 1).min(self.buffer.line_count());
        let brackets = self.buffer.brackets(|at| self.colours.is_code(at));
        let selection = self.selection();
        let cursor_line = self.buffer.line_of(self.buffer.cursor);
        for line in lines.clone() {
            let span = self.buffer.line(line);
            let in_view = cells(&self.text()[span.clone()]).take_while(|cell| cell.1 <= last.x as usize + 4);
            let mut in_view: Vec<_> = in_view.map(|(at, column)| (span.start + at, column)).collect();
            in_view.drain(..in_view.partition_point(|cell| cell.1 <= first.x as usize).saturating_sub(1));
            let cells = Cells(in_view);
            let unseen = span.end - cells.span().end;
            self.view.widest = self.view.widest.max(cells.column_of(span.end) + unseen);

            let band = Rect::from_x_y_ranges(seen.x_range(), grid.rect(line, 0..0).y_range());
            if self.marks.halted_at == Some(line as u32 + 1) {
                painter.rect_filled(band, 0, HALTED);
            } else if line == cursor_line && selection.is_empty() {
                painter.rect_filled(band, 0, colour::DUSK);
            }
            let place_of = |span: &Range<usize>| cells.columns_of(span).map(|columns| grid.rect(line, columns));
            let found = &self.found[self.found.partition_point(|it| it.end < cells.span().start)..];
            let found = found.iter().take_while(|it| it.start <= cells.span().end).map(|it| (it.clone(), FOUND));
            let brackets = brackets.into_iter().flatten().map(|at| (at..at + 1, colour::STONE));
            for (span, fill) in brackets.chain(found).chain([(selection.clone(), SELECTED)]) {
                place_of(&span).into_iter().for_each(|place| _ = painter.rect_filled(place, 0, fill));
            }
            self.paint_letters(painter, grid, line, &cells);
            for (span, problem) in self.assist.underlines() {
                if let Some(place) = place_of(&span) {
                    let tone = if problem.is_error() { colour::EMBER } else { colour::SAND };
                    let place = place.with_max_x(place.right().max(place.left() + grid.cell.x));
                    painter.rect_filled(place.with_min_y(place.bottom() - 0.5), 0, tone);
                }
            }
        }
        lines
    }

    /// Plain letters are written a run at a time. Any other gets its own place, as its font may have other widths.
    fn paint_letters(&self, painter: &Painter, grid: &Grid, line: usize, Cells(cells): &Cells) {
        let text = self.text();
        let is_plain = |index: usize| {
            cells[index + 1].0 == cells[index].0 + 1 && !text.as_bytes()[cells[index].0].is_ascii_control()
        };
        let mut index = 0;
        while index + 1 < cells.len() {
            let ((start, column), mut next) = (cells[index], index + 1);
            let (style, style_end) = self.colours.at(start);
            while is_plain(index) && next + 1 < cells.len() && is_plain(next) && cells[next].0 < style_end {
                next += 1;
            }
            let run = &text[start..cells[next].0];
            let place = grid.rect(line, column..cells[next].1);
            match run.chars().next().unwrap_or_default() {
                '\t' => {}
                hidden if hidden.width().is_none_or(|width| width == 0) && !is_accent(hidden) => {
                    _ = painter.rect_filled(place.shrink(1.0), 0, colour::EMBER);
                }
                _ if run.trim_start().is_empty() => {}
                _ => grid.write(painter, place, run, colour_of(style)),
            }
            if let Some(swatch) = swatch_of(run) {
                painter.rect_filled(place.with_min_y(place.bottom() - 1.0), 0, swatch);
            }
            index = next;
        }
    }

    fn paint_caret(&self, ui: &Ui, sheet: Rect, caret: Rect, grid: &Grid) {
        let painter = ui.painter().with_clip_rect(sheet);
        if !self.composing.is_empty() {
            let composed = painter.layout_no_wrap(self.composing.clone(), grid.font.clone(), colour::SAND);
            painter.rect_filled(Rect::from_min_size(caret.min, composed.size()), 0, colour::SLATE);
            painter.galley(caret.min, composed, colour::SAND);
        }
        painter.rect_filled(caret, 0, colour::SAND);
        let purpose = egui::IMEPurpose::Normal;
        let wanted =
            egui::output::IMEOutput { purpose, rect: caret, cursor_rect: caret, should_interrupt_composition: false };
        ui.output_mut(|output| output.ime = Some(wanted));
    }

    /// A click on it sets or clears a breakpoint, and a right click gives that a condition.
    fn show_gutter(&mut self, ui: &Ui, gutter: Rect, grid: &Grid, lines: Range<usize>) {
        let response = ui.interact(gutter, ui.make_persistent_id("gutter"), Sense::CLICK);
        let pointed = response.hover_pos().filter(|_| self.is_pit).map(|at| grid.place_of(at).y as usize);
        match pointed.filter(|line| lines.contains(line)) {
            Some(line) if response.clicked() => self.marks.toggle(line as u32 + 1),
            Some(line) if response.secondary_clicked() => {
                self.go_to(line + 1, 1);
                self.ask_for_condition();
            }
            _ => {}
        }
        let painter = ui.painter().with_clip_rect(gutter);
        let errors = self.assist.underlines().filter(|(_, problem)| problem.is_error());
        let faulty: Vec<_> = errors.map(|(span, _)| self.buffer.line_of(span.start)).collect();
        for line in lines {
            let middle = grid.rect(line, 0..0).center().y;
            let number = line as u32 + 1;
            let tone = match line {
                _ if faulty.contains(&line) => colour::EMBER,
                _ if number == self.cursor_line() => colour::MIST,
                _ => colour::STONE,
            };
            painter.text(pos2(gutter.right() - 3.0, middle), Align2::RIGHT_CENTER, number, grid.font.clone(), tone);
            let dot = Rect::from_center_size(pos2(gutter.left() + 3.5, middle), Vec2::splat(6.0));
            match self.marks.breakpoints.get(&number) {
                Some(condition) if condition.is_empty() => look::plate(&painter, dot, colour::EMBER),
                Some(_) => look::plate(&painter, dot, colour::FLAME),
                None if pointed == Some(line) => look::plate(&painter, dot, colour::WINE),
                None => {}
            }
        }
    }
}

/// A colour that is written out is underlined with itself.
fn swatch_of(run: &str) -> Option<Color32> {
    Color32::from_hex(run.strip_prefix('"')?.strip_suffix('"')?).ok()
}
