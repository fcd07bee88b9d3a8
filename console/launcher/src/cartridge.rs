//! Draws a game as a cartridge, with its `cover.png` for a label.

use egui::{Align2, Color32, ColorImage, Context, Rect, TextureHandle, TextureOptions, Ui, Vec2, pos2, vec2};
use image::RgbaImage;
pub use sandpit_session::decode_png as read_png;
use sandpit_shop::Shop;
use sandpit_window::look::{self, colour, icon};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

pub const SIZE: Vec2 = vec2(124.0, 101.0);
const LABEL: Vec2 = vec2(112.0, 63.0);

const LARGEST_COVER: usize = 16 << 20;

/// Pairs of palette colours for a game that has no cover.
const PLAIN_LABELS: [[usize; 2]; 6] = [[24, 25], [16, 17], [21, 22], [28, 13], [30, 18], [20, 26]];

#[derive(Clone)]
pub struct Cover {
    name: String,
    title: String,
    /// Of a game that is being made.
    folder: Option<PathBuf>,
    /// Read when it is first seen.
    texture: OnceCell<Option<TextureHandle>>,
}

impl Cover {
    pub fn new(name: &str, title: &str) -> Self {
        Self { name: name.into(), title: title.into(), folder: None, texture: OnceCell::new() }
    }

    pub fn of_folder(folder: &Path, title: &str) -> Self {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        Self { folder: Some(folder.into()), ..Self::new(&name, title) }
    }

    pub fn paint_cartridge(&self, ui: &Ui, shop: &Shop, rect: Rect, lit: bool) {
        let painter = ui.painter();
        let (shell, shade, ink) = match lit {
            true => (colour::SAND, colour::FLAME, colour::NIGHT),
            false => (colour::STONE, colour::SLATE, colour::PAPER),
        };
        let rect = rect.translate(vec2(0.0, if lit { -2.0 } else { 0.0 }));
        let body = rect.with_max_y(rect.bottom() - 5.0);
        let connector = Rect::from_x_y_ranges(rect.x_range().shrink(14.0), body.bottom() - 1.0..=rect.bottom());
        look::plate(painter, connector, colour::NIGHT);
        for pin in 0..15u8 {
            let corner = connector.min + vec2(5.0 + f32::from(pin) * 6.0, 1.0);
            painter.rect_filled(Rect::from_min_size(corner, vec2(3.0, 4.0)), 0, colour::DUNE);
        }
        look::plate(painter, body, shade);
        look::plate(painter, body.with_max_y(body.bottom() - 3.0), shell);
        for groove in [3.0, 6.0] {
            painter.rect_filled(Rect::from_min_size(body.min + vec2(32.0, groove), vec2(60.0, 1.0)), 0, shade);
        }
        let label = Rect::from_min_size(body.min + vec2(6.0, 11.0), LABEL);
        look::plate(painter, label.expand(1.0), colour::NIGHT);
        self.paint(ui, shop, label);
        look::fitted(
            painter,
            label.center_bottom() + vec2(0.0, 10.0),
            Align2::CENTER_CENTER,
            &self.title,
            1,
            ink,
            LABEL.x,
        );
    }

    pub fn paint(&self, ui: &Ui, shop: &Shop, rect: Rect) {
        let load = || {
            let image = match &self.folder {
                Some(folder) => read_png(&sandpit_session::files::read(&folder.join("cover.png"), LARGEST_COVER).ok()?),
                None => read_png(&shop.packages().cover(&self.name)?),
            };
            Some(texture(ui.ctx(), &image.ok()?, rect.size() * ui.pixels_per_point()))
        };
        paint_cover(ui, self.texture.get_or_init(load).as_ref(), &self.name, &self.title, rect);
    }
}

/// Fills the rectangle, cropping a cover of another shape. With none, it makes a plain label.
pub fn paint_cover(ui: &Ui, texture: Option<&TextureHandle>, name: &str, title: &str, rect: Rect) {
    let Some(texture) = texture else { return paint_plain(ui, name, title, rect) };
    let scales = rect.size() / texture.resolution_vec2();
    let seen = Rect::from_center_size(pos2(0.5, 0.5), scales / scales.max_elem());
    ui.painter().image(texture.id(), rect, seen, Color32::WHITE);
}

fn paint_plain(ui: &Ui, name: &str, title: &str, rect: Rect) {
    let choice = name.bytes().map(usize::from).sum::<usize>() % PLAIN_LABELS.len();
    let [ground, stripe] = PLAIN_LABELS[choice].map(colour::of_palette);
    let painter = ui.painter();
    painter.rect_filled(rect, 0, ground);
    let (stripes, scale): (&[_], u8) = match rect.height() < LABEL.y / 2.0 {
        true => (&[(3.0, 3.0), (6.0, 1.0)], 1),
        false => (&[(8.0, 8.0), (14.0, 4.0), (19.0, 2.0), (24.0, 1.0)], 3),
    };
    for (above_bottom, height) in stripes {
        let top = rect.bottom() - above_bottom;
        painter.rect_filled(Rect::from_x_y_ranges(rect.x_range(), top..=top + height), 0, stripe);
    }
    let initials: String = title.split([' ', '-']).filter_map(|word| word.chars().next()).take(3).collect();
    let middle = rect.center() - vec2(0.0, 2.0 * f32::from(scale));
    look::fitted(painter, middle, Align2::CENTER_CENTER, &initials.to_uppercase(), scale, colour::PAPER, rect.width());
}

/// A sticker across the foot of a cartridge's label.
pub fn paint_warning(ui: &Ui, cartridge: Rect, text: &str) {
    let sticker = Rect::from_min_size(cartridge.min + vec2(6.0, 59.0), vec2(LABEL.x, 13.0));
    look::plate(ui.painter(), sticker, colour::WINE);
    let text = format!("{} {text}", icon::WARNING);
    look::fitted(ui.painter(), sticker.center(), Align2::CENTER_CENTER, &text, 1, colour::PAPER, sticker.width());
}

/// A tag in the corner of a label, on a game that is being made.
pub fn paint_own_tag(ui: &Ui, cartridge: Rect) {
    let tag = Rect::from_min_size(cartridge.min + vec2(3.0, 8.0), vec2(46.0, 13.0));
    look::plate(ui.painter(), tag, colour::SEA);
    let text = format!("{} Yours", icon::HAMMER);
    look::fitted(ui.painter(), tag.center(), Align2::CENTER_CENTER, &text, 1, colour::NIGHT, tag.width());
}

/// A texture with square pixels. An image far larger than it will be `shown` is shrunk first.
pub fn texture(context: &Context, image: &RgbaImage, shown: Vec2) -> TextureHandle {
    let (width, height) = image.dimensions();
    let shrink = (vec2(width as f32, height as f32) / shown).min_elem().max(1.0) as u32;
    let shrunk = (shrink > 2).then(|| image::imageops::thumbnail(image, width / shrink, height / shrink));
    let image = shrunk.as_ref().unwrap_or(image);
    let pixels = ColorImage::from_rgba_unmultiplied([image.width() as usize, image.height() as usize], image);
    let options = TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
    context.load_texture("image", pixels, options)
}
