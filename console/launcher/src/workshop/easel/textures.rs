//! Textures that are made from chunks, and kept for as long as those chunks are drawn.

use super::grid::Chunk;
use super::region::Cell;
use egui::{Color32, ColorImage, Context, TextureFilter, TextureHandle, TextureId, TextureOptions};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// How many pixels of textures that are out of sight are kept, in case they come back.
const MOST_IDLE_PIXELS: usize = 4 << 20;
/// What a texture counts for beside its pixels.
const OVERHEAD: usize = 4096;
/// How many pixels of textures one pass makes anew. A change to more, such as a fill, is shown over a few frames.
const MOST_PIXELS_A_PASS: usize = 1 << 19;

#[derive(Default)]
pub struct Textures {
    /// By the address of each chunk, and a number for how it is drawn.
    made: HashMap<Vec<(usize, u32)>, Made>,
    /// By its first cell, what this pass and the last have shown for each chunk, in the order of showing.
    shown: HashMap<Cell, Vec<TextureHandle>>,
    shown_before: HashMap<Cell, Vec<TextureHandle>>,
    pixels_made: usize,
}

struct Made {
    texture: TextureHandle,
    is_in_use: bool,
    /// While these are held, a write makes a new chunk, and no other chunk can have their addresses.
    _chunks: Vec<Chunk>,
}

pub fn upload(context: &Context, image: ColorImage) -> TextureHandle {
    context.load_texture(
        "art",
        image,
        TextureOptions { minification: TextureFilter::Linear, ..TextureOptions::NEAREST },
    )
}

/// Of a cell that holds red, green, blue and straight alpha, in that order in memory.
pub fn colour_of(pixel: u32) -> Color32 {
    let [red, green, blue, alpha] = pixel.to_le_bytes();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

impl Textures {
    /// `corner` is the chunks' first cell.
    pub fn of(
        &mut self,
        context: &Context,
        corner: Cell,
        chunks: &[(&Chunk, u32)],
        draw: impl FnOnce() -> ColorImage,
    ) -> TextureId {
        let key = chunks.iter().map(|&(chunk, manner)| (Arc::as_ptr(chunk).addr(), manner)).collect();
        let shown = self.shown.entry(corner).or_default();
        let outdated = self.shown_before.get(&corner).and_then(|before| before.get(shown.len()));
        let texture = match (self.made.entry(key), outdated) {
            (Entry::Vacant(_), Some(outdated)) if self.pixels_made >= MOST_PIXELS_A_PASS => {
                context.request_repaint();
                outdated
            }
            (entry, _) => {
                let made = entry.or_insert_with(|| {
                    let texture = upload(context, draw());
                    self.pixels_made += texture.byte_size() / 4;
                    Made { texture, is_in_use: true, _chunks: chunks.iter().map(|&(chunk, _)| chunk.clone()).collect() }
                });
                made.is_in_use = true;
                &made.texture
            }
        };
        shown.push(texture.clone());
        texture.id()
    }

    /// Call it after each pass.
    pub fn sweep(&mut self) {
        self.shown_before = std::mem::take(&mut self.shown);
        self.pixels_made = 0;
        let idle = self.made.values().filter(|made| !made.is_in_use);
        if idle.map(|made| made.texture.byte_size() / 4 + OVERHEAD).sum::<usize>() > MOST_IDLE_PIXELS {
            self.made.retain(|_, made| made.is_in_use);
        }
        self.made.values_mut().for_each(|made| made.is_in_use = false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_very_many_chunks_is_shown_over_a_few_passes() {
        let context = Context::default();
        let mut textures = Textures::default();
        let mut pass = |chunks: &[Chunk]| {
            let draw = || ColorImage::filled([256; 2], Color32::WHITE);
            let shown: Vec<_> =
                (0..).zip(chunks).map(|(x, it)| textures.of(&context, [x, 0], &[(it, 0)], draw)).collect();
            textures.sweep();
            shown
        };
        let [old, new]: [[Chunk; 20]; 2] = Default::default();
        let before = pass(&old);
        let outdated = |shown: Vec<TextureId>| shown.iter().zip(&before).filter(|(now, then)| now == then).count();
        assert_eq!([(); 3].map(|()| outdated(pass(&new))), [12, 4, 0]);
    }
}
