//! The drawing state: camera, clip, dither, blend mode and colour swaps.

use crate::geometry::{Point, whole};
use crate::{Color, Rect};

/// How new pixels combine with those already there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    #[default]
    Normal,
    Add,
    Subtract,
    Multiply,
    Screen,
    Replace,
    Erase,
}

impl Blend {
    pub const NAMED: [(&str, Blend); 7] = [
        ("normal", Blend::Normal),
        ("add", Blend::Add),
        ("subtract", Blend::Subtract),
        ("multiply", Blend::Multiply),
        ("screen", Blend::Screen),
        ("replace", Blend::Replace),
        ("erase", Blend::Erase),
    ];
}

/// Everything that changes how the next call draws. It is plain data, so that a canvas can keep one beside its pixels.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Pen {
    camera: [i64; 2],
    clip: [i64; 4],
    /// The pixels that dithering leaves out: a bit for each of an 8 by 8 block, a byte to a row.
    holes: u64,
    blend: u32,
    swap_count: u32,
    swaps: [[u32; 2]; Pen::MAX_SWAPS],
}

impl Default for Pen {
    fn default() -> Pen {
        let mut pen: Pen = bytemuck::Zeroable::zeroed();
        pen.set_clip(Rect::EVERYWHERE);
        pen
    }
}

impl Pen {
    pub const MAX_SWAPS: usize = 32;

    /// Whether bytes from outside are a pen that these calls could have made.
    pub fn is_valid(&self) -> bool {
        let is_near = |coordinate: &i64| coordinate.unsigned_abs() <= 2 * (Rect::EVERYWHERE.right as u64 + 1);
        self.camera.iter().chain(&self.clip).all(is_near)
            && (self.blend as usize) < Blend::NAMED.len()
            && self.swap_count as usize <= Pen::MAX_SWAPS
    }

    pub fn set_camera(&mut self, x: f64, y: f64) {
        self.camera = [whole(x), whole(y)];
    }

    /// Confines drawing to a rectangle of the target, which the camera does not move.
    pub fn set_clip(&mut self, clip: Rect) {
        self.clip = [clip.left, clip.top, clip.right, clip.bottom];
    }

    /// Lets through `share` of the pixels, from 0 to 1, spread as evenly as can be.
    pub fn set_dither(&mut self, share: f64) {
        // Bayer's order ranks a pixel by interleaving the bits of `x ^ y` and `y`, lowest first.
        const HOLES: [u64; 65] = {
            let (mut holes, mut at) = ([0; 65], 0);
            while at < 64 {
                let (crossed, y) = ((at % 8) ^ (at / 8), at / 8);
                let high = (crossed & 1) << 5 | (y & 1) << 4 | (crossed & 2) << 2;
                let mut rank = 1 + (high | (y & 2) << 1 | (crossed & 4) >> 1 | y >> 2);
                while rank > 0 {
                    rank -= 1;
                    holes[rank] |= 1 << at;
                }
                at += 1;
            }
            holes
        };
        self.holes = HOLES[((share * 64.0 + 0.5) as usize).min(64)];
    }

    /// Lets through the pixels whose bit is set in a repeating 8 by 8 block. A row's highest bit is its left pixel.
    pub fn set_pattern(&mut self, rows: [u8; 8]) {
        self.holes = !u64::from_le_bytes(rows.map(u8::reverse_bits));
    }

    pub fn set_blend(&mut self, blend: Blend) {
        self.blend = blend as u32;
    }

    /// Draws `to` wherever a shape or a sprite has `from`. False if there is no room for another swap.
    #[must_use]
    pub fn swap(&mut self, from: Color, to: Color) -> bool {
        let at = self.swaps().iter().position(|swap| swap[0] == from.pixel()).unwrap_or(self.swaps().len());
        let Some(swap) = self.swaps.get_mut(at) else { return false };
        *swap = [from.pixel(), to.pixel()];
        self.swap_count = self.swap_count.max(at as u32 + 1);
        true
    }

    pub fn clear_swaps(&mut self) {
        self.swap_count = 0;
    }

    #[inline]
    pub(crate) fn camera(&self) -> Point {
        Point { x: self.camera[0], y: self.camera[1] }
    }

    #[inline]
    pub(crate) fn clip(&self) -> Rect {
        let [left, top, right, bottom] = self.clip;
        Rect { left, top, right, bottom }
    }

    #[inline]
    pub(crate) fn blend(&self) -> Blend {
        Blend::NAMED[self.blend as usize].1
    }

    #[inline]
    pub(crate) fn swaps(&self) -> &[[u32; 2]] {
        &self.swaps[..self.swap_count as usize]
    }

    /// A bit for each of eight pixels from `x` on, set where dithering leaves the pixel out.
    #[inline]
    pub(crate) fn holes_at(&self, x: u16, y: u16) -> u8 {
        ((self.holes >> (y % 8 * 8)) as u8).rotate_right(u32::from(x % 8))
    }

    #[inline]
    pub(crate) fn leaves_out(&self, x: u16, y: u16) -> bool {
        self.holes_at(x, y) & 1 != 0
    }

    /// Whether an opaque pixel is simply stored.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.holes == 0 && self.blend == Blend::Normal as u32 && self.swap_count == 0
    }
}
