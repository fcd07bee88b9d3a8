//! Flattens the layers of each frame, as Aseprite does when it exports.

use super::blend::{Mode, Rgba, product};
use super::document::{Cel, Content, Document, Frame, Layer, TileBits};
use crate::Result;
use crate::images::MAX_PIXELS;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

/// The most pixels that may be unpacked or blended for one file.
const MAX_WORK: u64 = 2 * MAX_PIXELS;

/// Every frame, one below the other.
pub fn frames(document: &Document) -> Result<Vec<Rgba>> {
    let mut painter = Painter::new(document);
    let [width, height] = document.header.size;
    let [across, down] = document.header.pixel_size;
    let mut frames = Vec::new();
    for frame in &document.frames {
        let mut canvas = vec![[0; 4]; width * height];
        painter.members(&mut canvas, frame, None)?;
        for row in canvas.chunks(width).flat_map(|row| std::iter::repeat_n(row, down)) {
            match across {
                1 => frames.extend_from_slice(row),
                _ => frames.extend(row.iter().flat_map(|&pixel| std::iter::repeat_n(pixel, across))),
            }
        }
    }
    Ok(frames)
}

/// A cel by itself, which may reach beyond the canvas.
pub struct Patch {
    pub corner: [i64; 2],
    pub size: [usize; 2],
    pub pixels: Vec<Rgba>,
}

/// The cels of every frame, by layer, whether they are visible or not.
pub fn patches(document: &Document) -> Result<Vec<BTreeMap<usize, Patch>>> {
    let mut painter = Painter::new(document);
    let mut patches_of = |frame: &Frame| {
        let patch = |(&layer, cel): (&usize, &Cel)| Ok((layer, painter.patch(frame, &document.layers[layer], cel)?));
        frame.cels.iter().map(patch).collect::<Result<_>>()
    };
    document.frames.iter().map(&mut patches_of).collect()
}

struct Painter<'d> {
    document: &'d Document<'d>,
    /// The visible layers that are drawn together: those of each group, or all of them if groups are only folders.
    members: BTreeMap<Option<usize>, Vec<usize>>,
    /// For each layer, whether it or anything in it is blended other than normally.
    is_blended: Vec<bool>,
    tiles: BTreeMap<u32, Vec<u8>>,
    work: u64,
}

impl<'d> Painter<'d> {
    fn new(document: &'d Document) -> Painter<'d> {
        let layers = &document.layers;
        let mut members: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, layer) in layers.iter().enumerate().filter(|(_, layer)| layer.is_visible) {
            members.entry(layer.parent.filter(|_| document.header.composes_groups)).or_default().push(index);
        }
        let mut is_blended: Vec<bool> = layers.iter().map(|layer| layer.mode != Mode::Normal).collect();
        for (index, layer) in layers.iter().enumerate().rev() {
            if let Some(parent) = layer.parent {
                is_blended[parent] |= is_blended[index];
            }
        }
        Painter { document, members, is_blended, tiles: BTreeMap::new(), work: 0 }
    }

    fn spend(&mut self, pixels: usize) -> Result<()> {
        self.work = self.work.saturating_add(pixels as u64);
        if self.work > MAX_WORK { Err(format!("its layers hold more than {MAX_WORK} pixels")) } else { Ok(()) }
    }

    fn members(&mut self, canvas: &mut [Rgba], frame: &Frame, group: Option<usize>) -> Result<()> {
        let mut order = self.members.get(&group).cloned().unwrap_or_default();
        // A cel's z-index moves it that many layers, and past the one that it lands on.
        order.sort_by_cached_key(|&index| {
            let z_index = frame.cels.get(&index).map_or(0, |cel| cel.z_index);
            (index as i64 + i64::from(z_index), z_index)
        });
        for index in order {
            let layer = &self.document.layers[index];
            if layer.is_group && self.document.header.composes_groups {
                self.group(canvas, frame, index)?;
            } else if let Some(cel) = frame.cels.get(&index) {
                self.cel(canvas, frame, layer, cel)?;
            }
        }
        Ok(())
    }

    fn group(&mut self, canvas: &mut [Rgba], frame: &Frame, index: usize) -> Result<()> {
        let Layer { mode, opacity, .. } = self.document.layers[index];
        if opacity == u8::MAX && !self.is_blended[index] {
            return self.members(canvas, frame, Some(index));
        }
        self.spend(canvas.len())?;
        let mut apart = vec![[0; 4]; canvas.len()];
        self.members(&mut apart, frame, Some(index))?;
        canvas.iter_mut().zip(apart).for_each(|(under, over)| *under = mode.blend(*under, over, opacity));
        Ok(())
    }

    fn patch(&mut self, frame: &Frame, layer: &Layer, cel: &Cel) -> Result<Patch> {
        let header = &self.document.header;
        let (pixels, size) = match cel.content.tile_bits {
            Some(bits) => self.tile_map(layer, &cel.content, bits)?,
            None => (self.unpack(&cel.content, header.pixel_bytes)?, cel.content.size),
        };
        let color = |pixel: &[u8]| match *pixel {
            [index] if index == header.transparent_index && !layer.is_background => [0; 4],
            [index] => frame.palette[usize::from(index)],
            [grey, alpha] => [grey, grey, grey, alpha],
            _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
        };
        Ok(Patch { corner: cel.corner, size, pixels: pixels.chunks_exact(header.pixel_bytes).map(color).collect() })
    }

    fn cel(&mut self, canvas: &mut [Rgba], frame: &Frame, layer: &Layer, cel: &Cel) -> Result<()> {
        let Patch { size, pixels, .. } = self.patch(frame, layer, cel)?;
        let opacity = product(cel.opacity, layer.opacity);
        // How much of the cel is off the canvas, and how much of the canvas comes before the cel.
        let [cut_left, cut_top] = cel.corner.map(|at| (-at).max(0) as usize);
        let [left, top] = cel.corner.map(|at| at.max(0) as usize);
        let rows = pixels.chunks_exact(size[0].max(1)).skip(cut_top);
        for (row, target) in rows.zip(canvas.chunks_mut(self.document.header.size[0]).skip(top)) {
            for (&pixel, under) in row.iter().skip(cut_left).zip(target.iter_mut().skip(left)) {
                *under = layer.mode.blend(*under, pixel, opacity);
            }
        }
        Ok(())
    }

    fn unpack<'c>(&mut self, content: &Content<'c>, unit: usize) -> Result<Cow<'c, [u8]>> {
        let count = content.size[0].saturating_mul(content.size[1]);
        self.spend(count.max(content.bytes.len() / 4))?;
        let mut bytes = Cow::Borrowed(content.bytes.get(..count * unit).unwrap_or_default());
        if content.is_packed {
            let mut unpacked = Vec::new();
            // Whatever goes wrong leaves it short.
            _ = flate2::bufread::ZlibDecoder::new(content.bytes).take((count * unit) as u64).read_to_end(&mut unpacked);
            bytes = unpacked.into();
        }
        if bytes.len() == count * unit { Ok(bytes) } else { Err("some of its pixels cannot be unpacked".into()) }
    }

    /// The pixels that a tile map shows, and their width and height.
    fn tile_map(&mut self, layer: &Layer, map: &Content, bits: TileBits) -> Result<(Cow<'static, [u8]>, [usize; 2])> {
        let Document { header, tilesets, .. } = self.document;
        let (id, tileset) =
            layer.tileset.and_then(|id| tilesets.get_key_value(&id)).ok_or("a cel's tileset is missing")?;
        let ([across, down], unit) = (tileset.tile_size, header.pixel_bytes);
        if !self.tiles.contains_key(id) {
            let bytes = tileset.packed.ok_or("a tileset is kept in another file")?;
            let size = [across, down.saturating_mul(tileset.count)];
            let tiles = self.unpack(&Content { size, bytes, is_packed: true, tile_bits: None }, unit)?;
            self.tiles.insert(*id, tiles.into_owned());
        }
        let size = [map.size[0] * across, map.size[1] * down];
        self.spend(size[0].saturating_mul(size[1]))?;
        let cells = self.unpack(map, bits.bytes)?;
        let clear = if unit == 1 { header.transparent_index } else { 0 };
        let mut pixels = vec![clear; size[0] * size[1] * unit];
        for (at, cell) in cells.chunks_exact(bits.bytes).enumerate() {
            let cell = cell.iter().rev().fold(0, |cell, &byte| cell << 8 | u32::from(byte));
            let Some(tile) = self.tiles[id].chunks(across * down * unit).nth((cell & bits.number) as usize) else {
                continue;
            };
            let corner = at / map.size[0] * down * size[0] + at % map.size[0] * across;
            for (x, y) in (0..down).flat_map(|y| (0..across).map(move |x| (x, y))) {
                let column = if cell & bits.flip_x != 0 { across - 1 - x } else { x };
                let row = if cell & bits.flip_y != 0 { down - 1 - y } else { y };
                let (column, row) = if cell & bits.flip_diagonal != 0 { (row, column) } else { (column, row) };
                if column < across && row < down {
                    let source = &tile[(row * across + column) * unit..][..unit];
                    pixels[(corner + y * size[0] + x) * unit..][..unit].copy_from_slice(source);
                }
            }
        }
        Ok((pixels.into(), size))
    }
}
