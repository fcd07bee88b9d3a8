//! The pattern, as rows of cells under the channels' headings.

use super::Tracker;
use super::model::{Column, Cursor};
use crate::workshop::easel::controls::{self, Cut};
use egui::{Align2, Color32, Galley, Painter, Pos2, Rect, Sense, Ui, pos2, vec2};
use sandpit_import::tune::{Cell, Effect, Strike};
use sandpit_window::look::{self, colour};
use std::collections::HashMap;
use std::sync::Arc;

const ROW: f32 = 9.0;
/// The font's letters differ in width, so each is centred in this much.
const LETTER: f32 = 6.0;
const NUMBERS: f32 = 20.0;
const HEADING: f32 = 13.0;
const INKS: [Color32; 8] =
    [colour::SAND, colour::FOAM, colour::ROSE, colour::LIME, colour::FLAME, colour::SKY, colour::DUNE, colour::PAPER];

#[derive(Default)]
pub struct Grid {
    /// How far it is scrolled, in points.
    scrolled: egui::Vec2,
    /// The cursor that was last brought into view.
    revealed: Option<Cursor>,
}

/// Where a channel and its columns lie, from the first channel's left.
struct Lane {
    xs: egui::Rangef,
    columns: Vec<(Column, egui::Rangef)>,
}

/// Writes letters in even columns.
struct Typewriter<'a> {
    painter: &'a Painter,
    letters: HashMap<char, Arc<Galley>>,
}

pub fn ink_of_instrument(index: usize) -> Color32 {
    INKS[index % INKS.len()]
}

impl Typewriter<'_> {
    fn write(&mut self, corner: Pos2, text: &str, ink: Color32) {
        for (index, letter) in text.chars().enumerate() {
            let lay_out = || self.painter.layout_no_wrap(letter.into(), look::font(1), Color32::PLACEHOLDER);
            let galley = self.letters.entry(letter).or_insert_with(lay_out).clone();
            let offset = vec2(index as f32 * LETTER + (LETTER - galley.size().x) / 2.0, (ROW - galley.size().y) / 2.0);
            self.painter.galley((corner + offset).ceil(), galley, ink);
        }
    }
}

impl Tracker {
    /// What a cell shows in a column, and in what ink.
    fn text_of(&self, cell: &Cell, column: Column) -> Option<(String, Color32)> {
        let instrument_ink = cell.instrument.map_or(colour::PAPER, |index| ink_of_instrument(index.into()));
        Some(match column {
            Column::Note if cell.note == Some(Strike::Off) => ("off".into(), colour::HAZE),
            Column::Note => (cell.note?.name(), instrument_ink),
            Column::Instrument => {
                (format!("{:01$X}", cell.instrument?, self.letters_in(column)), instrument_ink.gamma_multiply(0.6))
            }
            Column::Volume => (format!("{:X}", cell.volume?), colour::SEA),
            Column::Letter(index) => (cell.effects[index]?.name()[..1].into(), colour::ROSE),
            Column::Amount(index) => (cell.effects[index]?.name()[1..].into(), colour::MIST),
        })
    }

    fn letters_in(&self, column: Column) -> usize {
        match column {
            Column::Note => 3,
            Column::Instrument if self.sheet.tune().instruments.len() > 16 => 2,
            Column::Amount(_) => 2,
            _ => 1,
        }
    }

    fn lanes(&self) -> Vec<Lane> {
        let mut x = 0.0;
        let lane = |channel: usize| {
            let left = x;
            let column = |column: Column| {
                let start = x + if matches!(column, Column::Amount(_)) { 0.0 } else { 3.0 };
                x = start + self.letters_in(column) as f32 * LETTER;
                (column, (start..=x).into())
            };
            let columns = self.sheet.columns(channel).into_iter().map(column).collect();
            x += 3.0;
            Lane { xs: (left..=x).into(), columns }
        };
        (0..self.sheet.tune().channels.len()).map(lane).collect()
    }

    pub(super) fn grid(&mut self, ui: &Ui, mut room: Rect) {
        ui.painter().rect_filled(room, 0, colour::NIGHT);
        let headings = room.cut_top(HEADING).with_min_x(room.left() + NUMBERS);
        let cells = room.with_min_x(room.left() + NUMBERS);
        let lanes = self.lanes();
        let origin = (cells.min - self.scroll(ui, cells, &lanes)).round();
        self.point_in_grid(ui, cells, origin, &lanes);
        let playhead = self.playhead().filter(|it| it.0 == self.sheet.cursor.place).map(|it| it.1);
        self.headings(ui, headings, origin.x, &lanes, playhead);

        let cursor = self.sheet.cursor;
        let tune = self.sheet.tune();
        let rows = &self.sheet.pattern().rows;
        let line = |row: usize| egui::Rangef::new(origin.y + row as f32 * ROW, origin.y + (row + 1) as f32 * ROW);
        let shifted = |xs: egui::Rangef| egui::Rangef::new(origin.x + xs.min, origin.x + xs.max);
        let seen = ((cells.top() - origin.y) / ROW) as usize
            ..(((cells.bottom() - origin.y) / ROW) as usize + 1).min(rows.len());
        let painter = ui.painter().with_clip_rect(room);
        let mut numbers = Typewriter { painter: &painter, letters: HashMap::new() };
        for row in seen.clone() {
            let (fill, ink) = match (row % (tune.beat * tune.bar), row % tune.beat) {
                _ if playhead.is_some_and(|it| it as usize == row) => (colour::of_palette(25), colour::PAPER),
                _ if row == cursor.row => (if self.writes { colour::WINE } else { colour::STONE }, colour::PAPER),
                (0, _) => (colour::SLATE, colour::SAND),
                (_, 0) => (colour::DUSK, colour::MIST),
                _ => (Color32::TRANSPARENT, colour::STONE),
            };
            painter.rect_filled(Rect::from_x_y_ranges(room.x_range(), line(row)), 0, fill);
            numbers.write(pos2(room.left(), line(row).min), &format!("{row:3}"), ink);
        }
        let painter = ui.painter().with_clip_rect(cells);
        if self.sheet.anchor.is_some() {
            let [rows, channels] = self.sheet.selection();
            let corner = |row: &usize, channel: &usize| Rect::from_x_y_ranges(shifted(lanes[*channel].xs), line(*row));
            let block = corner(rows.start(), channels.start()).union(corner(rows.end(), channels.end()));
            painter.rect_filled(block, 0, colour::SKY.gamma_multiply(0.3));
        }
        let mut typewriter = Typewriter { painter: &painter, letters: HashMap::new() };
        for (channel, lane) in lanes.iter().enumerate().filter(|it| shifted(it.1.xs).intersects(cells.x_range())) {
            let edge = origin.x + lane.xs.min;
            painter.rect_filled(
                Rect::from_x_y_ranges(edge..=edge + 1.0, origin.y..=line(rows.len()).min),
                0,
                colour::SLATE,
            );
            let dimming = if self.muted.contains(&channel) { 0.3 } else { 1.0 };
            for (row, &(column, xs)) in
                seen.clone().flat_map(|row| lane.columns.iter().map(move |column| (row, column)))
            {
                let place = Rect::from_x_y_ranges(shifted(xs), line(row));
                let has_cursor = (row, channel, column) == (cursor.row, cursor.channel, cursor.column);
                if has_cursor {
                    painter.rect_filled(place.with_min_x(place.left() - 1.0), 0, colour::SAND);
                }
                match self.text_of(&rows[row][channel], column) {
                    Some((text, _)) if has_cursor => typewriter.write(place.min, &text, colour::NIGHT),
                    Some((text, ink)) => typewriter.write(place.min, &text, ink.gamma_multiply(dimming)),
                    None => {
                        let dash =
                            Rect::from_min_size(place.min + vec2(2.0, 4.0), vec2((place.width() - 5.0).max(1.0), 1.0));
                        painter.rect_filled(dash, 0, colour::STONE.gamma_multiply(0.7));
                    }
                }
            }
        }
        self.paint_overflow(&painter, cells, &lanes);
    }

    /// Thin bars say that there is more, below or to the side.
    fn paint_overflow(&self, painter: &Painter, cells: Rect, lanes: &[Lane]) {
        let extent = self.extent(lanes);
        for axis in (0..2).filter(|&axis| extent[axis] > cells.size()[axis]) {
            let mut bar = cells;
            bar.min[1 - axis] = cells.max[1 - axis] - 2.0;
            bar.min[axis] += self.grid.scrolled[axis] / extent[axis] * cells.size()[axis];
            bar.max[axis] = bar.min[axis] + cells.size()[axis].powi(2) / extent[axis];
            painter.rect_filled(bar, 0, colour::HAZE);
        }
    }

    fn extent(&self, lanes: &[Lane]) -> egui::Vec2 {
        vec2(lanes.last().map_or(0.0, |lane| lane.xs.max), self.sheet.pattern().rows.len() as f32 * ROW)
    }

    fn scroll(&mut self, ui: &Ui, cells: Rect, lanes: &[Lane]) -> egui::Vec2 {
        let cursor = self.sheet.cursor;
        let extent = self.extent(lanes);
        let mut scrolled = self.grid.scrolled;
        if ui.rect_contains_pointer(cells) {
            scrolled -= ui.input(|input| input.smooth_scroll_delta);
        }
        if self.grid.revealed.replace(cursor) != Some(cursor) {
            let rows_around = if ui.input(|input| input.pointer.any_down()) { 0.0 } else { 4.0 };
            let margin =
                if self.follows && self.cue.is_some() { (cells.height() - ROW) / 2.0 } else { rows_around * ROW };
            let wanted = Rect::from_x_y_ranges(
                lanes[cursor.channel].xs,
                cursor.row as f32 * ROW - margin..=(cursor.row + 1) as f32 * ROW + margin,
            );
            scrolled = scrolled.max(wanted.max.to_vec2() - cells.size()).min(wanted.min.to_vec2());
        }
        self.grid.scrolled = scrolled.min(extent - cells.size()).max(egui::Vec2::ZERO);
        self.grid.scrolled
    }

    fn point_in_grid(&mut self, ui: &Ui, cells: Rect, origin: Pos2, lanes: &[Lane]) {
        let response = ui.interact(cells, ui.make_persistent_id("cells"), Sense::CLICK | Sense::DRAG);
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.is_pointer_button_down_on()) else {
            return;
        };
        let at = pointer - origin;
        let row = (at.y / ROW) as usize;
        let channel = lanes.iter().rposition(|lane| lane.xs.min <= at.x).unwrap_or(0);
        let column =
            lanes[channel].columns.iter().rfind(|column| column.1.min - 2.0 <= at.x).map_or(Column::Note, |it| it.0);
        let cursor = self.sheet.cursor;
        self.follows = false;
        if ui.input(|input| input.pointer.any_pressed() && !input.modifiers.shift) {
            self.sheet.go(Cursor { row, channel, column, ..cursor });
        } else if (row, channel) != (cursor.row, cursor.channel)
            && (response.dragged() || ui.input(|input| input.modifiers.shift))
        {
            self.sheet.reach(row, channel);
        }
    }

    fn headings(&mut self, ui: &Ui, room: Rect, left: f32, lanes: &[Lane], playhead: Option<f64>) {
        let painter = ui.painter().with_clip_rect(room);
        for (channel, lane) in lanes.iter().enumerate() {
            let whole = Rect::from_x_y_ranges(left + lane.xs.min..=left + lane.xs.max - 1.0, room.y_range());
            let is_muted = self.muted.contains(&channel);
            let mut rest = whole.shrink2(vec2(2.0, 0.0));
            painter.rect_filled(
                whole,
                0,
                if channel == self.sheet.cursor.channel { colour::STONE } else { colour::SLATE },
            );
            let is_alone = !self.muted.is_empty() && self.muted == self.all_but(channel);
            for (letter, is_on, help) in [("S", is_alone, "Solo (Ctrl+Shift+M)"), ("M", is_muted, "Mute (Ctrl+M)")] {
                let place = rest.with_min_x(rest.right() - 8.0);
                rest.max.x = place.left();
                let response =
                    ui.interact(place.intersect(room), ui.make_persistent_id((letter, channel)), Sense::CLICK);
                let ink = if response.hovered() || is_on { colour::SAND } else { colour::HAZE };
                look::fitted(&painter, place.center(), Align2::CENTER_CENTER, letter, 1, ink, 8.0);
                if response.on_hover_text(help).clicked() {
                    if letter == "S" { self.solo(channel) } else { self.mute(channel) }
                }
            }
            controls::write(
                &painter,
                rest,
                &self.sheet.tune().channels[channel],
                if is_muted { colour::HAZE } else { colour::PAPER },
            );
            // The bar jumps at each note, and falls within a beat.
            let Some(row) = playhead.filter(|_| !is_muted) else { continue };
            let rows = &self.sheet.pattern().rows[..=row as usize];
            if let Some(struck) = rows.iter().rposition(|cells| matches!(cells[channel].note, Some(Strike::Key(_)))) {
                let level = 1.0 - (row - struck as f64) as f32 / self.sheet.tune().beat as f32;
                look::meter(
                    &painter,
                    whole.with_min_y(whole.bottom() - 2.0),
                    level,
                    colour::LIME,
                    Color32::TRANSPARENT,
                );
            }
        }
    }

    pub(super) fn advice(&self) -> String {
        let cell = self.sheet.cell();
        match self.sheet.cursor.column {
            _ if self.tab == super::Tab::Instrument => "The keys play it. [ and ] change the octave".into(),
            _ if self.sheet.anchor.is_some() => "Ctrl+Up and Ctrl+Down transpose. Ctrl+I ramps the volume".into(),
            Column::Note => "Z to M and Q to P are a piano. 1 ends a note. Enter loops".into(),
            Column::Instrument => "The instrument's number. - and = choose the one for new notes".into(),
            Column::Volume => "Volume, from 0 to F. It lasts until the next".into(),
            Column::Letter(index) | Column::Amount(index) => {
                cell.effects[index].map_or("Type an effect's letter, or choose one".into(), Effect::meaning)
            }
        }
    }

    pub(super) fn whereabouts(&self) -> String {
        let instrument =
            self.sheet.cell().instrument.map(|index| &self.sheet.tune().instruments[usize::from(index)].name);
        instrument.cloned().unwrap_or_default()
    }
}
