//! The sprite editor, for PNG pictures and sheets and for Aseprite's layered animations.
//!
//! `model`, `brush` and the three kinds of file know no egui.

mod aseprite;
mod brush;
mod canvas;
mod model;
mod palette;
mod panels;
mod picture;
mod png_file;
mod sheet_file;
#[cfg(test)]
mod tests;
mod timeline;

use super::easel::companion::Companion;
use super::easel::controls::{self, Cut, Keys, LINE, gap, toggle};
use super::easel::grid::Grid;
use super::easel::textures::Textures;
use super::easel::undo::Undo;
use super::easel::{Easel, clip::Turn};
use super::editor::{Desk, Editor, Encoder, OwnHistory};
use brush::{Brush, SOLID, WIDEST_NIB};
use egui::{Key, TextureHandle, Ui};
use model::Sprite;
use sandpit_raster::PALETTE;
use sandpit_window::look::{self, Button, colour, icon};
use serde_json::Value;
use std::path::Path;

const SIDE_PANEL: f32 = 102.0;

#[derive(Clone, Copy)]
pub enum Kind {
    Picture,
    Animation,
}

pub fn new_file(kind: Kind, size: [u32; 2]) -> Vec<u8> {
    let size = size.map(|side| side as i32);
    match kind {
        Kind::Picture => png_file::write(&Grid::new(size), None, &[], &Default::default()),
        Kind::Animation => aseprite::new(size, PALETTE.map(|colour| colour.0).into()).write(),
    }
}

pub struct SpriteEditor {
    undo: Undo<Sprite>,
    easel: Easel,
    brush: Brush,
    frame: usize,
    /// The other end of the frames that are chosen.
    anchor: usize,
    layer: usize,
    shows_onion_skin: bool,
    panel: panels::Panel,
    palette: palette::PalettePanel,
    timeline: timeline::Timeline,
    textures: Textures,
    description: Option<Description>,
    /// For an overlay, the game's image. It is looked for once.
    under: Option<Option<TextureHandle>>,
}

/// The JSON that lies beside a PNG, or would.
struct Description {
    file: Companion,
    /// What it holds, or null. None if it is about something else, and must be left alone.
    json: Option<Value>,
    /// The sprite that it was last read or written for.
    described: Sprite,
}

impl Default for SpriteEditor {
    fn default() -> Self {
        Self {
            undo: Undo::default(),
            easel: Easel::default(),
            brush: Brush::new(u32::from_le_bytes(colour::PAPER.to_array())),
            frame: 0,
            anchor: 0,
            layer: usize::MAX,
            shows_onion_skin: false,
            panel: Default::default(),
            palette: Default::default(),
            timeline: Default::default(),
            textures: Textures::default(),
            description: None,
            under: None,
        }
    }
}

impl SpriteEditor {
    fn chosen_frames(&self) -> [usize; 2] {
        [self.frame.min(self.anchor), self.frame.max(self.anchor)]
    }

    /// In a sheet that is zoomed in on, the view follows.
    fn go_to(&mut self, frame: usize) {
        let [from, to] = [self.frame, frame].map(|frame| picture::place_of(self.undo.work.area_of(frame).min));
        if self.timeline.is_close_up {
            self.easel.viewport.shift(to - from);
        }
        self.frame = frame;
        self.anchor = frame;
    }

    fn keep_choices_in_range(&mut self) {
        let Sprite { frames, layers, .. } = &self.undo.work;
        [self.frame, self.anchor] = [self.frame, self.anchor].map(|frame| frame.min(frames.len() - 1));
        self.layer = self.layer.min(layers.len() - 1);
    }

    /// Takes in the JSON beside a PNG, at first and whenever another program saves it.
    fn read_description(&mut self, desk: &Desk) {
        if self.undo.work.has_layers() {
            return;
        }
        let description = self.description.get_or_insert_with(|| Description {
            file: Companion::new(desk.folder.join(desk.path).with_extension("json")),
            json: None,
            described: Sprite::default(),
        });
        let Some(news) = description.file.news() else { return };
        let parse =
            |bytes: Vec<u8>| serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).ok();
        let json = news.ok().and_then(parse).filter(|json| sheet_file::read(&self.undo.work, json).is_some());
        if let Some(json) = &json {
            self.undo
                .amend(|sprite| sheet_file::read(sprite, json).into_iter().for_each(|described| *sprite = described));
        }
        description.json = if description.file.exists() { json } else { Some(Value::Null) };
        description.described = self.undo.work.clone();
    }

    fn write_description(&mut self, desk: &mut Desk) {
        let sprite = self.undo.settled();
        let Some(Description { file, json: Some(json), described }) = &mut self.description else { return };
        let layout = |sprite: &Sprite| (sprite.size, sprite.cell(), sprite.frames.clone(), sprite.tags.clone());
        if layout(described) == layout(sprite) {
            return;
        }
        *described = sprite.clone();
        if !json.is_null() || sheet_file::is_needed(sprite) {
            *json = sheet_file::write(
                sprite,
                &Path::new(desk.path).file_name().unwrap_or_default().to_string_lossy(),
                json,
            );
            desk.stage.checked(file.write(format!("{json:#}\n").as_bytes()));
        }
    }

    /// Whether tags and the frames' lengths have somewhere to be saved.
    fn can_describe(&self) -> bool {
        let has_room = self.undo.work.frames.len() <= sandpit_import_art::MAX_FRAMES as usize;
        has_room && self.description.as_ref().is_none_or(|description| description.json.is_some())
    }

    fn options(&mut self, ui: &mut Ui, keys: &Keys) -> Option<Turn> {
        let brush = &mut self.brush;
        let tools = &mut self.easel.tools;
        controls::label(ui, "Nib", 0.0);
        let typed = isize::from(keys.plain(Key::CloseBracket)) - isize::from(keys.plain(Key::OpenBracket));
        let width = controls::number(ui, "Nib", brush.width, 1..=WIDEST_NIB).unwrap_or(brush.width);
        brush.width = width.saturating_add_signed(typed).clamp(1, WIDEST_NIB);
        gap(ui);
        toggle(ui, &mut tools.fills_shapes, icon::SOLID, "Fill shapes (F)", keys.plain(Key::F));
        toggle(
            ui,
            &mut tools.thins_lines,
            icon::LINE,
            "Keep the pencil's line one pixel thick (P)",
            keys.plain(Key::P),
        );
        toggle(ui, &mut brush.keeps_outline, icon::KEY, "Paint only over paint (K)", keys.plain(Key::K));
        let share = if brush.density == SOLID { String::new() } else { format!(" {}/16", brush.density) };
        let dither = Button::new(format!("{}{share}", icon::DITHER)).on(brush.density != SOLID).help("Dither (D)");
        if dither.show(ui).clicked() | keys.plain(Key::D) {
            let densities = [SOLID, 8, 4, 2, 12, SOLID];
            brush.density = densities[densities.iter().position(|&it| it == brush.density).map_or(0, |at| at + 1)];
        }
        gap(ui);
        toggle(ui, &mut brush.mirrors[0], icon::MIRROR_X, "Mirror left and right (Shift+X)", keys.shift(Key::X));
        toggle(ui, &mut brush.mirrors[1], icon::MIRROR_Y, "Mirror top and bottom (Shift+Y)", keys.shift(Key::Y));
        gap(ui);
        let turn = Easel::turn_buttons(ui, keys);
        gap(ui);
        self.easel.zoom_buttons(ui, keys);
        turn
    }
}

impl Editor for SpriteEditor {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.undo.work = Sprite::read(bytes)?;
        self.undo.settle();
        self.description = None;
        self.easel.tools.let_go();
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        self.undo.settled().write()
    }

    fn own_history(&mut self) -> Option<&mut dyn OwnHistory> {
        Some(self)
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let keys = Keys::new(ui, desk);
        self.read_description(desk);
        self.keep_choices_in_range();
        let mut room = ui.available_rect_before_wrap();
        let status = room.cut_bottom(10.0);
        let frames = room.cut_bottom(self.timeline_height());
        let side = room.cut_right(SIDE_PANEL);
        let turn = look::within(ui, "options", room.cut_top(LINE - 2.0), |ui| {
            controls::strip(ui, |ui| self.options(ui, &keys))
        });
        look::within(ui, "tools", room.cut_left(15.0), |ui| self.easel.tool_buttons(ui, &keys));
        let timed = look::within(ui, "frames", frames, |ui| self.timeline(ui, &keys));
        self.keep_choices_in_range();
        let resized = look::within(ui, "side", side, |ui| self.side_panel(ui, desk));
        timed.and(resized).unwrap_or_else(|cause| desk.stage.notices.say(crate::capitalized(&cause)));
        self.keep_choices_in_range();
        self.canvas(ui, desk, &keys, [room, status], turn);
        self.textures.sweep();

        let is_edited = !controls::is_held(ui) && self.undo.settle();
        self.write_description(desk);
        is_edited
    }
}

impl OwnHistory for SpriteEditor {
    fn can_travel(&self, steps: isize) -> bool {
        self.undo.can_travel(steps)
    }

    /// It goes to the frame that has changed, so that no undo passes unseen.
    fn travel(&mut self, steps: isize) {
        let before = self.undo.work.frames.clone();
        self.undo.travel(steps);
        self.easel.tools.let_go();
        let differs = |frame: &usize| {
            before.get(*frame).map(|it| &it.cels) != self.undo.work.frames.get(*frame).map(|it| &it.cels)
        };
        if let Some(frame) = std::iter::once(self.frame).chain(0..=before.len()).find(differs) {
            self.frame = frame;
            self.anchor = frame;
        }
    }

    fn encoder(&self) -> Encoder {
        let sprite = self.undo.settled().clone();
        Box::new(move || sprite.write())
    }
}
