//! Draws egui's meshes, and keeps its textures where they outlive a lost device.

use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, TextureId, TexturesDelta};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct InterfacePainter {
    /// Made when first needed, so that a game's first frame does not wait for its shaders.
    renderer: Option<Renderer>,
    textures: HashMap<TextureId, Texture>,
    freed: Vec<TextureId>,
}

#[derive(Default)]
struct Texture {
    /// A whole image, then patches to it.
    history: Vec<ImageDelta>,
    /// How much of the history the device has.
    uploaded: usize,
}

impl InterfacePainter {
    pub fn note(&mut self, mut changes: TexturesDelta) {
        // What egui frees in one pass, that pass may still draw.
        for id in std::mem::replace(&mut self.freed, changes.free.drain().collect()) {
            self.textures.remove(&id);
            self.renderer.iter_mut().for_each(|renderer| renderer.free_texture(&id));
        }
        for (id, deltas) in changes.set.drain() {
            let texture = self.textures.entry(id).or_default();
            for delta in deltas {
                if delta.is_whole() {
                    *texture = Texture::default();
                }
                texture.history.push(delta);
            }
        }
    }

    pub fn forget_device(&mut self) {
        self.renderer = None;
        self.textures.values_mut().for_each(|texture| texture.uploaded = 0);
    }

    /// Uploads what the meshes need, and gives the renderer that can then draw them, unless the device is lost.
    pub fn prepare(
        &mut self,
        link: &super::Link,
        encoder: &mut wgpu::CommandEncoder,
        meshes: &[ClippedPrimitive],
        screen: &ScreenDescriptor,
    ) -> Option<&Renderer> {
        let options = RendererOptions { dithering: false, ..Default::default() };
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(&link.device, link.config.format, options));
        for (&id, texture) in &mut self.textures {
            for delta in &texture.history[texture.uploaded..] {
                renderer.update_texture(&link.device, &link.queue, id, delta);
            }
            texture.uploaded = texture.history.len();
        }
        // This panics on a device that gives it no buffer, and making the shaders or textures may have lost this one.
        (!link.is_lost()).then(|| renderer.update_buffers(&link.device, &link.queue, encoder, meshes, screen))?;
        Some(renderer)
    }
}
