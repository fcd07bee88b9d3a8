//! Hands the page what to draw: the game's pixels for one canvas, and the menus' triangles for another over it.
//!
//! Each write starts with a header of 32-bit numbers. `menus.js` and `main.js` read them.

use bytemuck::cast_slice;
use egui::epaint::{ClippedShape, ImageData, Primitive};
use egui::{Context, TextureFilter, TextureId, TextureWrapMode, TexturesDelta, Vec2};
use sandpit_window::Picture;

#[derive(Default)]
pub(crate) struct Painter {
    /// As they were last sent. Menus at rest beside a running game are not drawn again.
    menus: Option<Vec<u8>>,
    freed: Vec<u32>,
}

fn number_of(texture: TextureId) -> u32 {
    let (TextureId::Managed(number) | TextureId::User(number)) = texture;
    number as u32
}

impl Painter {
    pub fn note(&mut self, mut changes: TexturesDelta) {
        // What egui frees in one pass, that pass may still draw.
        let freed = std::mem::replace(&mut self.freed, changes.free.drain().map(number_of).collect());
        if !freed.is_empty() {
            sandpit_page::send("freed", cast_slice(&freed));
        }
        for (id, deltas) in changes.set.drain() {
            for delta in deltas {
                let ImageData::Color(image) = &delta.image;
                let ([x, y], [width, height]) = (delta.pos.unwrap_or_default(), image.resolution());
                let header = [
                    number_of(id),
                    delta.is_whole().into(),
                    x as u32,
                    y as u32,
                    width as u32,
                    height as u32,
                    (delta.options.magnification == TextureFilter::Linear).into(),
                    (delta.options.minification == TextureFilter::Linear).into(),
                    (delta.options.wrap_mode != TextureWrapMode::ClampToEdge).into(),
                ];
                sandpit_page::send("texture", [cast_slice(&header), image.as_raw()].concat());
                self.menus = None;
            }
        }
    }

    pub fn paint_menus(&mut self, context: &Context, shapes: Vec<ClippedShape>, size: Vec2) {
        let pixels_per_point = context.pixels_per_point();
        let mut bytes = cast_slice::<f32, u8>(&[size.x, size.y, pixels_per_point]).to_vec();
        for clipped in context.tessellate(shapes, pixels_per_point) {
            let Primitive::Mesh(mesh) = clipped.primitive else { continue };
            let clip = clipped.clip_rect * pixels_per_point;
            let corners = [clip.min, clip.max].map(|it| it.to_vec2().clamp(Vec2::ZERO, size).round());
            let header = [
                number_of(mesh.texture_id),
                corners[0].x as u32,
                corners[0].y as u32,
                corners[1].x as u32,
                corners[1].y as u32,
                mesh.vertices.len() as u32,
                mesh.indices.len() as u32,
            ];
            for part in [cast_slice(&header), cast_slice(&mesh.vertices), cast_slice(&mesh.indices)] {
                bytes.extend_from_slice(part);
            }
        }
        if self.menus.as_ref() != Some(&bytes) {
            sandpit_page::send("menus", self.menus.insert(bytes));
        }
    }

    pub fn paint_picture(&self, picture: Option<Picture>) {
        let Some(Picture { size: (width, height), pixels, place, .. }) = picture.filter(|it| it.place.is_positive())
        else {
            return sandpit_page::send("picture", [0; 24]);
        };
        let header = [width as f32, height as f32, place.left(), place.top(), place.width(), place.height()];
        sandpit_page::send("picture", [cast_slice(&header), pixels].concat());
    }
}
