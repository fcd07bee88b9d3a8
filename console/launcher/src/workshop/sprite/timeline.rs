//! The frames along the bottom of the sprite editor, their tags, and what the preview plays.

use super::sheet_file::DIRECTIONS;
use super::{SpriteEditor, picture};
use crate::workshop::easel::controls::{self, Cut, Keys, LINE, button, button_if, gap, label, strip, toggle};
use egui::{Align2, Key, Rect, Sense, StrokeKind, Ui, vec2};
use sandpit_raster::image::{Direction, Tag};
use sandpit_window::look::{self, Button, colour, icon};
use std::sync::Arc;

const THUMBNAIL: f32 = 26.0;
const PITCH: f32 = THUMBNAIL + 1.0;
const TAG_BAR: f32 = 11.0;
/// A larger frame is shown by its number alone, since a row of them would take long to draw.
const MOST_THUMBNAIL_PIXELS: i32 = 256 * 256;
const DIRECTION_NAMES: [&str; 4] = ["Forward", "Reverse", "To and fro", "Fro and to"];

#[derive(Default)]
pub struct Timeline {
    is_paused: bool,
    /// Whether the view is of one frame of a sheet.
    pub is_close_up: bool,
    /// Among the tags that have the present frame, this one comes first.
    preferred_tag: usize,
    /// How many frames have been scrolled off the left.
    scrolled: f32,
    /// The frame that was last brought into view.
    revealed: usize,
}

impl SpriteEditor {
    fn is_still(&self) -> bool {
        !self.undo.work.has_layers() && self.undo.work.cell().is_none()
    }

    pub(super) fn timeline_height(&self) -> f32 {
        if self.is_still() { LINE - 2.0 } else { LINE + TAG_BAR + THUMBNAIL + 1.0 }
    }

    /// The tag that the present frame is in.
    pub(super) fn tag(&self) -> Option<usize> {
        let tags = &self.undo.work.tags;
        let has_frame =
            |&index: &usize| tags.get(index).is_some_and(|it| (it.tag.from..=it.tag.to).contains(&(self.frame as u32)));
        std::iter::once(self.timeline.preferred_tag).chain(0..tags.len()).find(has_frame)
    }

    /// The preview plays the frames that are chosen, or else the tag, or else all that are in one row.
    pub(super) fn previewed_frame(&self, ui: &Ui) -> usize {
        let (sprite, [first, last]) = (&self.undo.work, self.chosen_frames());
        let is_one_row = sprite.area_of(sprite.frames.len() - 1).min[1] == 0;
        let (first, last, direction) = match self.tag().map(|index| &sprite.tags[index].tag) {
            Some(tag) if first == last || [first, last] == [tag.from as usize, tag.to as usize] => {
                (tag.from as usize, tag.to as usize, tag.direction)
            }
            None if first == last && is_one_row => (0, sprite.frames.len() - 1, Direction::Forward),
            _ => (first, last, Direction::Forward),
        };
        if first == last || self.timeline.is_paused {
            return self.frame;
        }
        ui.ctx().request_repaint_after_secs(1.0 / 60.0);
        let lengths: Vec<u32> = sprite.frames[first..=last].iter().map(|frame| frame.milliseconds.into()).collect();
        let tag = Tag { name: String::new(), from: 0, to: (last - first) as u32, direction, repeat: 0 };
        first + tag.frame_at(&lengths, (ui.ctx().time() * 1000.0) as u64) as usize
    }

    pub(super) fn timeline(&mut self, ui: &mut Ui, keys: &Keys) -> Result<(), String> {
        if self.is_still() {
            return strip(ui, |ui| self.offer_frames(ui));
        }
        let mut room = ui.max_rect();
        let outcome = look::within(ui, "buttons", room.cut_top(LINE - 2.0), |ui| {
            strip(ui, |ui| {
                let outcome = self.frame_buttons(ui, keys);
                self.keep_choices_in_range();
                gap(ui);
                self.tag_controls(ui, keys);
                outcome
            })
        });
        self.frames(ui, room);
        outcome
    }

    fn offer_frames(&mut self, ui: &mut Ui) -> Result<(), String> {
        let sprite = &mut self.undo.work;
        if button(ui, format!("{} Animate", icon::PLAY), "Make this the first frame of a strip") {
            sprite.set_cell(Some(sprite.size));
            self.shows_onion_skin = true;
            return self.add_frame(true);
        }
        gap(ui);
        label(ui, "Cut into frames or tiles of", 0.0);
        for side in [8, 12, 16, 24, 32, 64] {
            if sprite.size.iter().all(|&own| own >= side)
                && button(ui, side.to_string(), "Any other size can then be typed under Size")
            {
                sprite.set_cell(Some([side; 2]));
            }
        }
        Ok(())
    }

    fn add_frame(&mut self, is_copy: bool) -> Result<(), String> {
        self.undo.work.add_frame(self.frame, is_copy)?;
        self.go_to(self.frame + 1);
        if !self.timeline.is_close_up && !self.undo.work.has_layers() {
            self.easel.viewport.fit_all();
        }
        Ok(())
    }

    fn frame_buttons(&mut self, ui: &mut Ui, keys: &Keys) -> Result<(), String> {
        let play = if self.timeline.is_paused { icon::PLAY } else { icon::PAUSE };
        self.timeline.is_paused ^= button(ui, play, "Play or pause the preview (Enter)") | keys.plain(Key::Enter);
        toggle(
            ui,
            &mut self.shows_onion_skin,
            icon::ONION,
            "Onion skin: the frames before and after (S)",
            keys.plain(Key::S),
        );
        let close_up = Button::new(icon::SCREEN).on(self.timeline.is_close_up).help("Fill the view with one frame (C)");
        if self.undo.work.cell().is_some() && close_up.show(ui).clicked() {
            self.toggle_close_up(None);
        }
        let count = self.undo.work.frames.len();
        let has_selection = self.easel.tools.selection().is_some();
        for (key, arrow, step) in [(Key::Comma, Key::ArrowLeft, count - 1), (Key::Period, Key::ArrowRight, 1)] {
            if keys.plain(key) || !has_selection && keys.plain(arrow) {
                self.go_to((self.frame + step) % count);
            }
        }
        gap(ui);
        let [first, last] = self.chosen_frames();
        let blank = button(ui, icon::PLUS, "Add a blank frame (Shift+N)") | keys.shift(Key::N);
        let copy = button(ui, icon::TWIN, "Add a copy of this frame (N)") | keys.plain(Key::N);
        let earlier = button_if(ui, first > 0, '◀', "Move the chosen frames earlier");
        let later = button_if(ui, last + 1 < count, '▶', "Move the chosen frames later");
        let remove = button_if(ui, last - first + 1 < count, icon::BIN, "Delete the chosen frames");
        if self.can_describe() {
            gap(ui);
            let present = self.undo.work.frames[self.frame].milliseconds.into();
            if let Some(length) = controls::number(ui, "Milliseconds", present, 1..=9999) {
                Arc::make_mut(&mut self.undo.work.frames)[first..=last]
                    .iter_mut()
                    .for_each(|it| it.milliseconds = length as u16);
            }
            label(ui, "ms", 0.0);
        }
        if blank || copy {
            self.add_frame(copy)?;
        } else if earlier || later {
            self.undo.work.move_frames([first, last], later)?;
            [self.frame, self.anchor] =
                [self.frame, self.anchor].map(|frame| if later { frame + 1 } else { frame - 1 });
        } else if remove {
            self.undo.work.remove_frames([first, last])?;
            self.frame = first;
            self.anchor = first;
        }
        Ok(())
    }

    fn tag_controls(&mut self, ui: &mut Ui, keys: &Keys) {
        if !self.can_describe() {
            return label(ui, "No tags: too many frames, or its JSON is another's", 0.0);
        }
        let frames = self.chosen_frames();
        if button(
            ui,
            format!("{}{}", icon::PLUS, icon::TAG),
            "Tag the chosen frames (T). Drag over frames to choose them",
        ) | keys.plain(Key::T)
        {
            self.timeline.preferred_tag = self.undo.work.tags.len();
            self.undo.work.add_tag(frames);
        }
        let Some(index) = self.tag() else { return };
        let tags = &mut self.undo.work.tags;
        let name = controls::field(ui, "Tag's name", 52.0, &tags[index].tag.name).map(|name| name.trim().to_owned());
        if let Some(name) = name.filter(|name| !name.is_empty() && tags.iter().all(|it| it.tag.name != *name)) {
            tags[index].tag.name = name;
        }
        let tag = &mut tags[index].tag;
        if button(ui, DIRECTION_NAMES[tag.direction as usize], "The way that it plays") {
            tag.direction = DIRECTIONS[(tag.direction as usize + 1) % DIRECTIONS.len()].0;
        }
        if Button::new(icon::LOOP).on(tag.repeat == 0).help("Loops, or else plays once").show(ui).clicked() {
            tag.repeat = u16::from(tag.repeat == 0);
        }
        if button(ui, icon::BIN, "Delete the tag, and keep its frames") {
            tags.remove(index);
        }
    }

    fn frames(&mut self, ui: &mut Ui, room: Rect) {
        let count = self.undo.work.frames.len();
        let fitting = room.width() / PITCH;
        let response = ui.interact(
            room.with_min_y(room.top() + TAG_BAR),
            ui.make_persistent_id("strip"),
            Sense::CLICK | Sense::DRAG,
        );
        let timeline = &mut self.timeline;
        if ui.rect_contains_pointer(room) {
            timeline.scrolled -= ui.input(|input| input.smooth_scroll_delta.x + input.smooth_scroll_delta.y) / PITCH;
        }
        if std::mem::replace(&mut timeline.revealed, self.frame) != self.frame {
            timeline.scrolled = timeline.scrolled.max(self.frame as f32 + 1.0 - fitting).min(self.frame as f32);
        }
        timeline.scrolled = timeline.scrolled.min(count as f32 - fitting).max(0.0);
        let left = (room.left() - timeline.scrolled * PITCH).round();
        let frame_at = |x: f32| (((x - left) / PITCH) as usize).min(count - 1);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.is_pointer_button_down_on()) {
            let anchor = self.anchor;
            self.go_to(frame_at(pointer.x));
            if ui.input(|input| input.modifiers.shift || !input.pointer.any_pressed()) {
                self.anchor = anchor;
            }
        }
        self.tag_bars(ui, room.with_max_y(room.top() + TAG_BAR - 1.0), left, frame_at);

        let (painter, sprite, [first, last]) =
            (ui.painter().with_clip_rect(room), &self.undo.work, self.chosen_frames());
        let [width, height] = sprite.area_of(0).size();
        for frame in frame_at(room.left())..=frame_at(room.right()) {
            let rect = Rect::from_min_size(
                egui::pos2(left + frame as f32 * PITCH, room.top() + TAG_BAR),
                vec2(THUMBNAIL, THUMBNAIL),
            );
            painter.rect_filled(rect, 0, if (first..=last).contains(&frame) { colour::STONE } else { colour::SLATE });
            if width * height <= MOST_THUMBNAIL_PIXELS {
                picture::paint_frame(&painter, &mut self.textures, sprite, frame, rect.shrink(1.0));
            } else {
                look::fitted(
                    &painter,
                    rect.center(),
                    Align2::CENTER_CENTER,
                    &frame.to_string(),
                    1,
                    colour::MIST,
                    THUMBNAIL,
                );
            }
            if (first..=last).contains(&frame) {
                painter.rect_stroke(
                    rect,
                    0,
                    (1.0, if frame == self.frame { colour::SAND } else { colour::CLAY }),
                    StrokeKind::Inside,
                );
            }
        }
    }

    /// Clicking a bar chooses its frames, and dragging it moves the nearer end.
    fn tag_bars(&mut self, ui: &Ui, lane: Rect, left: f32, frame_at: impl Fn(f32) -> usize) {
        let painter = ui.painter().with_clip_rect(lane);
        let present = self.tag();
        // Short tags lie over long ones, so that each can be reached.
        let mut order: Vec<usize> = (0..self.undo.work.tags.len()).collect();
        order.sort_by_key(|&index| {
            std::cmp::Reverse(self.undo.work.tags[index].tag.to - self.undo.work.tags[index].tag.from)
        });
        if order.is_empty() {
            controls::write(&painter, lane, "Drag over frames to choose them, and T tags them", colour::STONE);
        }
        for index in order {
            let tag = &mut self.undo.work.tags[index].tag;
            let bar = Rect::from_x_y_ranges(
                left + tag.from as f32 * PITCH..=left + tag.to as f32 * PITCH + THUMBNAIL,
                lane.y_range(),
            );
            let (fill, ink) =
                if present == Some(index) { (colour::SEA, colour::NIGHT) } else { (colour::SOIL, colour::PAPER) };
            look::plate(&painter, bar, fill);
            controls::write(&painter, bar.intersect(lane).shrink2(vec2(2.0, 0.0)), &tag.name, ink);
            let response =
                ui.interact(bar.intersect(lane), ui.make_persistent_id(("tag", index)), Sense::CLICK | Sense::DRAG);
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
                let frame = frame_at(pointer.x) as u32;
                *(if pointer.x < bar.center().x { &mut tag.from } else { &mut tag.to }) = frame;
                (tag.from, tag.to) = (tag.from.min(tag.to), tag.from.max(tag.to));
            }
            if response.clicked() || response.dragged() {
                let (from, to) = (tag.from as usize, tag.to as usize);
                self.go_to(from);
                self.anchor = to;
                self.timeline.preferred_tag = index;
            }
        }
    }
}
