//! A sprite as it is edited: frames of layered cels from an Aseprite file, or one picture that may be a sheet of frames.

use super::{aseprite, png_file};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, Cell, difference};
use crate::workshop::easel::undo::Work;
use sandpit_import_art::aseprite::blend::product;
use sandpit_import_art::{MAX_FRAMES, check_size};
use sandpit_raster::image::{self, Direction, STILL_MILLISECONDS};
use serde_json::Value;
use std::collections::HashSet;
use std::sync::Arc;

pub const MOST_COLOURS: usize = 256;

#[derive(Clone, Default, PartialEq)]
pub struct Sprite {
    pub size: Cell,
    /// From the bottom. A group comes before its members.
    pub layers: Vec<Layer>,
    pub frames: Arc<Vec<Frame>>,
    pub tags: Vec<Tag>,
    /// If it is empty, the game's is offered.
    pub palette: Vec<u32>,
    pub form: Form,
}

#[derive(Clone, PartialEq)]
pub enum Form {
    /// With a cell's size it is a sheet, whose frames are its cells in reading order.
    Png {
        pixels: Grid,
        cell: Option<Cell>,
        kept: Arc<png_file::Kept>,
    },
    Aseprite(Arc<aseprite::Kept>),
}

impl Default for Form {
    fn default() -> Form {
        Form::Png { pixels: Grid::default(), cell: None, kept: Arc::default() }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Layer {
    pub name: String,
    pub is_visible: bool,
    pub is_locked: bool,
    pub is_background: bool,
    pub opacity: u8,
    pub kind: LayerKind,
    /// How many groups it is in.
    pub depth: u16,
    /// As Aseprite numbers its blend modes.
    pub mode: u16,
    pub kept: Arc<aseprite::KeptLayer>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum LayerKind {
    #[default]
    Pixels,
    Group,
    /// A tile map or a reference, which is shown and kept but not painted.
    Fixed,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    pub milliseconds: u16,
    /// By layer. A sheet's frames have none.
    pub cels: Vec<Option<Cel>>,
    /// Its number in the file as that was read.
    pub origin: Option<usize>,
    /// What a sheet's JSON says of it.
    pub described: Option<Arc<Value>>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Cel {
    /// As large as the sprite.
    pub pixels: Grid,
    pub opacity: u8,
    pub z_index: i16,
    /// Cels of one layer that have the same number here are one picture.
    pub link: Option<usize>,
    pub kept: Option<Arc<aseprite::KeptCel>>,
}

#[derive(Clone, PartialEq)]
pub struct Tag {
    pub tag: image::Tag,
    pub kept: aseprite::KeptTag,
}

/// One layer of a frame, ready to be laid over those beneath.
pub struct Coat<'a> {
    pub pixels: &'a Grid,
    pub mode: u16,
    pub opacity: u8,
}

impl Work for Sprite {
    fn grids(&self) -> impl Iterator<Item = &Grid> {
        let (sheet, frames) = match &self.form {
            Form::Png { pixels, .. } => (Some(pixels), &[][..]),
            Form::Aseprite(_) => (None, &self.frames[..]),
        };
        sheet.into_iter().chain(frames.iter().flat_map(|frame| frame.cels.iter().flatten()).map(|cel| &cel.pixels))
    }
}

impl Layer {
    pub fn named(name: &str) -> Layer {
        Layer { name: name.into(), is_visible: true, opacity: u8::MAX, ..Layer::default() }
    }
}

impl Frame {
    pub fn blank(layers: usize) -> Frame {
        Frame { milliseconds: STILL_MILLISECONDS as u16, cels: vec![None; layers], origin: None, described: None }
    }
}

impl Sprite {
    pub fn read(bytes: &[u8]) -> Result<Sprite, String> {
        if png_file::is_png(bytes) { png_file::read(bytes) } else { aseprite::read(bytes) }
    }

    pub fn write(&self) -> Vec<u8> {
        match &self.form {
            Form::Png { pixels, cell, kept } => png_file::write(pixels, *cell, &self.palette, kept),
            Form::Aseprite(kept) => aseprite::write(self, kept),
        }
    }

    pub fn area(&self) -> Area {
        Area::sized([0, 0], self.size)
    }

    pub fn has_layers(&self) -> bool {
        matches!(self.form, Form::Aseprite(_))
    }

    /// The size of a sheet's frames.
    pub fn cell(&self) -> Option<Cell> {
        if let Form::Png { cell, .. } = self.form { cell } else { None }
    }

    /// Where a frame lies on the canvas.
    pub fn area_of(&self, frame: usize) -> Area {
        let Some(cell) = self.cell() else { return self.area() };
        let columns = self.size[0] / cell[0];
        Area::sized([frame as i32 % columns * cell[0], frame as i32 / columns * cell[1]], cell)
    }

    /// The frame of a sheet that a pixel lies in.
    pub fn frame_at(&self, [x, y]: Cell) -> Option<usize> {
        let [width, height] = self.cell()?;
        let frame = usize::try_from(y / height * (self.size[0] / width) + x / width).ok()?;
        Some(frame).filter(|&frame| frame < self.frames.len() && self.area_of(frame).contains([x, y]))
    }

    fn cels_mut(&mut self) -> impl Iterator<Item = &mut Cel> {
        let frames = if self.has_layers() { &mut Arc::make_mut(&mut self.frames)[..] } else { &mut [] };
        frames.iter_mut().flat_map(|frame| frame.cels.iter_mut().flatten())
    }

    /// What the tools work on.
    pub fn canvas(&self, frame: usize, layer: usize) -> Grid {
        match &self.form {
            Form::Png { pixels, .. } => pixels.clone(),
            _ => self.frames[frame].cels[layer].as_ref().map_or_else(|| Grid::new(self.size), |cel| cel.pixels.clone()),
        }
    }

    pub fn set_canvas(&mut self, frame: usize, layer: usize, canvas: Grid) {
        if let Form::Png { pixels, .. } = &mut self.form {
            *pixels = canvas;
        } else if canvas != self.canvas(frame, layer) {
            let frames = Arc::make_mut(&mut self.frames);
            let new = Cel { pixels: canvas.clone(), opacity: u8::MAX, z_index: 0, link: None, kept: None };
            let cel = frames[frame].cels[layer].get_or_insert(new);
            cel.pixels = canvas.clone();
            let link = cel.link;
            let others = frames.iter_mut().filter_map(|frame| frame.cels[layer].as_mut());
            others.filter(|other| link.is_some() && other.link == link).for_each(|other| other.pixels = canvas.clone());
        }
    }

    /// Why a layer cannot be painted.
    pub fn hindrance(&self, layer: usize) -> Option<&'static str> {
        match &self.layers[layer] {
            Layer { kind: LayerKind::Group, .. } => Some("This is a group. Choose a layer in it"),
            Layer { kind: LayerKind::Fixed, .. } => Some("Only Aseprite can paint this layer"),
            Layer { is_locked: true, .. } => Some("This layer is locked"),
            Layer { is_visible: false, .. } => Some("This layer is hidden"),
            _ => None,
        }
    }

    /// What a frame shows, from the bottom.
    pub fn coats(&self, frame: usize) -> Vec<Coat<'_>> {
        if let Form::Png { pixels, .. } = &self.form {
            return vec![Coat { pixels, mode: 0, opacity: u8::MAX }];
        }
        let mut coats = Vec::new();
        let mut hidden_at = None;
        for (index, (layer, cel)) in self.layers.iter().zip(&self.frames[frame].cels).enumerate() {
            hidden_at = hidden_at.filter(|&depth| depth < layer.depth).or((!layer.is_visible).then_some(layer.depth));
            if let (Some(cel), None) = (cel, hidden_at) {
                let coat = Coat { pixels: &cel.pixels, mode: layer.mode, opacity: product(layer.opacity, cel.opacity) };
                coats.push(((index as i64 + i64::from(cel.z_index), cel.z_index), coat));
            }
        }
        coats.sort_by_key(|coat| coat.0);
        coats.into_iter().map(|coat| coat.1).collect()
    }

    /// Cuts a picture into a sheet of frames, or with `None` makes it one picture again.
    pub fn set_cell(&mut self, size: Option<Cell>) {
        let Form::Png { cell, .. } = &mut self.form else { return };
        *cell = size.map(|size| [0, 1].map(|axis| size[axis].clamp(self.size[axis].min(4), self.size[axis])));
        self.set_frame_count(self.cells_in_sheet());
    }

    pub fn cells_in_sheet(&self) -> usize {
        self.cell().map_or(1, |[width, height]| (self.size[0] / width * (self.size[1] / height)) as usize)
    }

    pub fn set_frame_count(&mut self, count: usize) {
        Arc::make_mut(&mut self.frames).resize(count, Frame::blank(0));
        self.tags.retain(|it| (it.tag.from as usize) < count);
        self.tags.iter_mut().for_each(|it| it.tag.to = it.tag.to.min(count as u32 - 1));
    }

    pub fn resize(&mut self, size: Cell) -> Result<(), String> {
        check_size(size[0] as u32, size[1] as u32, if self.has_layers() { self.frames.len() as u32 } else { 1 })?;
        self.size = size;
        self.cels_mut().for_each(|cel| cel.pixels = aseprite::resized(cel, size));
        if let Form::Png { pixels, cell, .. } = &mut self.form {
            let cell = *cell;
            *pixels = pixels.resized(size);
            self.set_cell(cell);
        }
        Ok(())
    }

    /// Adds a frame after another: a copy of it, or a blank one. A tag that has the one gets the other too.
    pub fn add_frame(&mut self, after: usize, is_copy: bool) -> Result<(), String> {
        let mut order: Vec<_> = (0..self.frames.len()).map(Some).collect();
        order.insert(after + 1, is_copy.then_some(after));
        let last = self.frames.len() - 1;
        let is_tagged = self.tags.iter().any(|it| it.tag.to as usize == last);
        // A sheet of several rows uses up a blank cell at its end before it grows.
        if after < last && !is_tagged && self.area_of(last).min[1] > 0 && self.is_blank(last) {
            order.pop();
        }
        self.rearrange(&order)?;
        let added = &mut Arc::make_mut(&mut self.frames)[after + 1];
        added.origin = None;
        added.described = None;
        added.cels.iter_mut().flatten().for_each(|cel| cel.link = None);
        for Tag { tag, .. } in &mut self.tags {
            tag.from += u32::from(tag.from as usize > after);
            tag.to += u32::from(tag.to as usize >= after);
        }
        Ok(())
    }

    pub fn is_blank(&self, frame: usize) -> bool {
        self.coats(frame).iter().all(|coat| coat.pixels.cells(self.area_of(frame)).iter().all(|&pixel| pixel == 0))
    }

    pub fn remove_frames(&mut self, [first, last]: [usize; 2]) -> Result<(), String> {
        self.rearrange(&(0..first).chain(last + 1..self.frames.len()).map(Some).collect::<Vec<_>>())?;
        let gone_before = |frame: u32| (frame as usize).clamp(first, last + 1) as u32 - first as u32;
        self.tags.retain_mut(|Tag { tag, .. }| {
            let end = tag.to + 1 - gone_before(tag.to + 1);
            tag.from -= gone_before(tag.from);
            tag.to = end.saturating_sub(1);
            tag.from < end
        });
        Ok(())
    }

    /// Moves some frames one place later or earlier.
    pub fn move_frames(&mut self, [first, last]: [usize; 2], later: bool) -> Result<(), String> {
        let mut order: Vec<_> = (0..self.frames.len()).map(Some).collect();
        if later {
            order[first..=last + 1].rotate_right(1)
        } else {
            order[first - 1..=last].rotate_left(1)
        }
        self.rearrange(&order)
    }

    /// Each new frame is one of the old, or blank.
    fn rearrange(&mut self, order: &[Option<usize>]) -> Result<(), String> {
        let old = self.clone();
        let count = order.len() as i32;
        if count == 0 || order.len() > old.frames.len().max(MAX_FRAMES as usize) {
            return Err(format!("a sprite has from 1 to {MAX_FRAMES} frames"));
        }
        if let Form::Png { pixels, cell, .. } = &mut self.form {
            let [width, height] = old.area_of(0).size();
            if old.size[0] % width != 0 || old.size[1] % height != 0 {
                return Err("frames can be added and moved only in a sheet that is a whole number of them".into());
            }
            let columns = if old.size[1] == height { count } else { old.size[0] / width };
            let size = [columns * width, old.size[1].max((count + columns - 1) / columns * height)];
            check_size(size[0] as u32, size[1] as u32, 1)?;
            let before = std::mem::replace(pixels, pixels.resized(size));
            let place = |index: i32| Area::sized([index % columns * width, index / columns * height], [width, height]);
            for index in 0..order.len().max(old.frames.len()) {
                let area = place(index as i32);
                match order.get(index).copied().flatten() {
                    Some(from) if from == index => {}
                    Some(from) => pixels.copy(&area.into(), &before, difference(area.min, old.area_of(from).min)),
                    None => pixels.fill(&area.into(), 0),
                }
            }
            *cell = Some([width, height]);
            self.size = size;
        } else {
            check_size(old.size[0] as u32, old.size[1] as u32, count as u32)?;
        }
        let blank = Frame::blank(old.frames[0].cels.len());
        self.frames =
            Arc::new(order.iter().map(|from| from.map_or(&blank, |from| &old.frames[from]).clone()).collect());
        Ok(())
    }

    pub fn add_tag(&mut self, [first, last]: [usize; 2]) {
        let mut names =
            ["idle", "walk", "jump"].map(String::from).into_iter().chain((4..).map(|it| format!("tag{it}")));
        let name = names.find(|name| self.tags.iter().all(|it| it.tag.name != *name)).unwrap_or_default();
        let tag = image::Tag { name, from: first as u32, to: last as u32, direction: Direction::Forward, repeat: 0 };
        self.tags.push(Tag { tag, kept: Default::default() });
    }

    /// Puts a blank layer over another, or first in a group.
    pub fn add_layer(&mut self, over: usize) {
        let depth = self.layers[over].depth.saturating_add(u16::from(self.layers[over].kind == LayerKind::Group));
        self.layers.insert(over + 1, Layer { depth, ..Layer::named(&format!("Layer {}", self.layers.len() + 1)) });
        Arc::make_mut(&mut self.frames).iter_mut().for_each(|frame| frame.cels.insert(over + 1, None));
    }

    pub fn can_remove_layer(&self, layer: usize) -> bool {
        self.layers.len() > 1 && self.layers.get(layer + 1).is_none_or(|next| next.depth <= self.layers[layer].depth)
    }

    pub fn remove_layer(&mut self, layer: usize) {
        self.layers.remove(layer);
        Arc::make_mut(&mut self.frames).iter_mut().for_each(|frame| _ = frame.cels.remove(layer));
    }

    /// Whether a layer can change places with the one over it.
    pub fn can_raise(&self, layer: usize) -> bool {
        let is_free = |layer: &Layer| layer.kind != LayerKind::Group && !layer.is_background;
        matches!(self.layers.get(layer..), Some([one, other, ..]) if one.depth == other.depth && is_free(one) && is_free(other))
    }

    pub fn raise(&mut self, layer: usize) {
        self.layers.swap(layer, layer + 1);
        Arc::make_mut(&mut self.frames).iter_mut().for_each(|frame| frame.cels.swap(layer, layer + 1));
    }

    /// Changes a colour wherever it is painted.
    pub fn recolour(&mut self, old: u32, new: u32) {
        let change = |pixel| if pixel == old { new } else { pixel };
        self.cels_mut().for_each(|cel| cel.pixels.map(change));
        if let Form::Png { pixels, .. } = &mut self.form {
            pixels.map(change);
        }
    }

    /// The first of them, darkest first.
    pub fn colours_used(&self) -> Vec<u32> {
        let mut seen = HashSet::new();
        let mut last = 0;
        let changes = self.grids().flat_map(Grid::values).filter(|&pixel| std::mem::replace(&mut last, pixel) != pixel);
        let mut colours: Vec<u32> = changes.filter(|&pixel| seen.insert(pixel)).take(MOST_COLOURS).collect();
        colours.sort_by_key(|&colour| aseprite::brightness(colour));
        colours
    }

    /// Whether its pixels are kept as numbers in the palette, whose order must therefore stay.
    pub fn is_indexed(&self) -> bool {
        matches!(&self.form, Form::Aseprite(kept) if kept.is_indexed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet(rows: &str) -> Sprite {
        let pixels = Grid::drawn(rows);
        let size = pixels.size();
        let form = Form::Png { pixels, cell: Some([1, 1]), kept: Arc::default() };
        let mut sprite = Sprite { size, form, ..Sprite::default() };
        sprite.set_frame_count(sprite.cells_in_sheet());
        sprite
    }

    fn tags(sprite: &Sprite) -> Vec<[u32; 2]> {
        sprite.tags.iter().map(|it| [it.tag.from, it.tag.to]).collect()
    }

    #[test]
    fn a_strip_grows_and_shrinks_and_its_tags_keep_their_frames() {
        let mut sprite = sheet("1234");
        [[0, 1], [2, 2], [2, 3]].into_iter().for_each(|frames| sprite.add_tag(frames));
        sprite.add_frame(1, true).unwrap();
        assert_eq!((sprite.canvas(0, 0).drawing(), tags(&sprite)), ("12234".into(), vec![[0, 2], [3, 3], [3, 4]]));
        sprite.remove_frames([2, 3]).unwrap();
        assert_eq!((sprite.canvas(0, 0).drawing(), tags(&sprite)), ("124".into(), vec![[0, 1], [2, 2]]));
        sprite.move_frames([0, 1], true).unwrap();
        assert_eq!(sprite.canvas(0, 0).drawing(), "412");
        assert!(sprite.remove_frames([0, 2]).is_err());
    }

    #[test]
    fn a_sheet_keeps_its_columns() {
        let mut sprite = sheet("12 30");
        sprite.add_frame(0, false).unwrap();
        assert_eq!(sprite.canvas(0, 0).drawing(), "10 23");
        sprite.add_frame(3, true).unwrap();
        assert_eq!(sprite.canvas(0, 0).drawing(), "10 23 30");
    }
}
