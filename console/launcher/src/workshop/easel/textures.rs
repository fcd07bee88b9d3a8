//! Textures that are made from chunks, and kept for as long as those chunks are drawn.

use super::grid::Chunk;
use egui::{Color32, ColorImage, Context, TextureFilter, TextureHandle, TextureId, TextureOptions};
use std::collections::HashMap;
use std::sync::Arc;

/// How many pixels of textures that are out of sight are kept, in case they come back.
const MOST_IDLE_PIXELS: usize = 4 << 20;
/// What a texture counts for beside its pixels.
const OVERHEAD: usize = 4096;

#[derive(Default)]
pub struct Textures {
    /// By the address of each chunk, and a number for how it is drawn.
    made: HashMap<Vec<(usize, u32)>, Made>,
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
    pub fn of(&mut self, context: &Context, chunks: &[(&Chunk, u32)], draw: impl FnOnce() -> ColorImage) -> TextureId {
        let key = chunks.iter().map(|&(chunk, manner)| (Arc::as_ptr(chunk).addr(), manner)).collect();
        let made = self.made.entry(key).or_insert_with(|| Made {
            texture: upload(context, draw()),
            is_in_use: true,
            _chunks: chunks.iter().map(|&(chunk, _)| chunk.clone()).collect(),
        });
        made.is_in_use = true;
        made.texture.id()
    }

    /// Call it after each pass.
    pub fn sweep(&mut self) {
        let idle = self.made.values().filter(|made| !made.is_in_use);
        if idle.map(|made| made.texture.byte_size() / 4 + OVERHEAD).sum::<usize>() > MOST_IDLE_PIXELS {
            self.made.retain(|_, made| made.is_in_use);
        }
        self.made.values_mut().for_each(|made| made.is_in_use = false);
    }
}
