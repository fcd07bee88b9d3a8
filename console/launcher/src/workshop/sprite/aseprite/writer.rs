//! Writes an Aseprite file, as its specification lays one out.

use super::super::model::{Cel, Layer, LayerKind, Sprite, Tag};
use super::{Chunk, Kept, KeptCel, at, cel_kind, layer_flag};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, difference};
use flate2::{Compression, bufread::ZlibEncoder};
use sandpit_import_art::Fields;
use sandpit_import_art::aseprite::chunks::*;
use std::collections::HashMap;
use std::io::Read;

const HAS_LAYER_OPACITY: u8 = 1;
const LAYERS_HAVE_UUIDS: u8 = 4;

/// Little-endian fields, one after another.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn raw(mut self, bytes: &[u8]) -> Bytes {
        self.0.extend(bytes);
        self
    }

    fn word(self, word: u16) -> Bytes {
        self.raw(&word.to_le_bytes())
    }

    fn pair(self, [x, y]: [i32; 2]) -> Bytes {
        self.word(x as u16).word(y as u16)
    }

    fn dword(self, dword: usize) -> Bytes {
        self.raw(&(dword as u32).to_le_bytes())
    }

    fn text(self, text: &str) -> Bytes {
        let text = &text[..text.floor_char_boundary(u16::MAX.into())];
        self.word(text.len() as u16).raw(text.as_bytes())
    }

    /// Something that starts with its whole length.
    fn sized(self, contents: Bytes) -> Bytes {
        self.dword(contents.0.len() + size_of::<u32>()).raw(&contents.0)
    }
}

pub fn write(sprite: &Sprite, kept: &Kept) -> Vec<u8> {
    let mut file = Bytes(kept.header.clone());
    let mut links = HashMap::new();
    for (number, frame) in sprite.frames.iter().enumerate() {
        let mut chunks = if number == 0 { first_chunks(sprite, kept) } else { Vec::new() };
        chunks.extend(frame.origin.and_then(|origin| kept.later.get(&origin)).into_iter().flatten().cloned());
        for (index, cel) in frame.cels.iter().enumerate() {
            let Some(cel) = cel else { continue };
            let first = cel.link.map_or(number, |link| *links.entry((index, link)).or_insert(number));
            chunks.extend(cel_chunks(sprite, kept, index, cel, (first != number).then_some(first)));
        }
        let head = Bytes::default().word(FRAME_MARK).word(chunks.len().min(0xffff) as u16).word(frame.milliseconds);
        let add = |frame: Bytes, (kind, contents): &Chunk| frame.sized(Bytes::default().word(*kind).raw(contents));
        file = file.sized(chunks.iter().fold(head.word(0).dword(chunks.len()), add));
    }
    let length = file.0.len();
    let mut file = file.0;
    let mut put = |at: usize, field: Bytes| file[at..][..field.0.len()].copy_from_slice(&field.0);
    put(0, Bytes::default().dword(length));
    put(at::FRAMES, Bytes::default().word(sprite.frames.len() as u16));
    put(at::SIZE, Bytes::default().pair(sprite.size));
    if sprite.palette != kept.palette {
        put(at::COLOURS, Bytes::default().word(sprite.palette.len() as u16));
    }
    file[at::FLAGS] |= HAS_LAYER_OPACITY;
    file
}

fn first_chunks(sprite: &Sprite, kept: &Kept) -> Vec<Chunk> {
    let mut chunks = kept.leading.clone();
    if sprite.palette != kept.palette && !sprite.palette.is_empty() {
        let is_palette = |chunk: &Chunk| matches!(chunk.0, PALETTE | OLD_PALETTE | OLDER_PALETTE);
        let place = chunks.iter().position(is_palette).unwrap_or(0);
        chunks.retain(|chunk| !is_palette(chunk));
        let count = sprite.palette.len();
        let head = Bytes::default().dword(count).dword(0).dword(count - 1).raw(&[0; 8]);
        chunks.insert(
            place,
            (PALETTE, sprite.palette.iter().fold(head, |it, colour| it.word(0).raw(&colour.to_le_bytes())).0),
        );
    }
    if !sprite.tags.is_empty() {
        let add = |list: Bytes, Tag { tag, kept }: &Tag| {
            let list = list.word(tag.from as u16).word(tag.to as u16).raw(&[tag.direction as u8]).word(tag.repeat);
            list.raw(&[0; 6]).raw(&kept.colour).raw(&[0]).text(&tag.name)
        };
        chunks
            .push((TAGS, sprite.tags.iter().fold(Bytes::default().word(sprite.tags.len() as u16).raw(&[0; 8]), add).0));
        chunks.extend(sprite.tags.iter().map(|tag| (USER_DATA, tag.kept.user_data.clone().unwrap_or(vec![0; 4]))));
    }
    for layer in &sprite.layers {
        chunks.push(layer_chunk(layer, kept));
        chunks.extend(layer.kept.user_data.iter().cloned());
    }
    for (kind, contents) in &kept.slices {
        let following = if *kind == SLICE { following_frames(sprite, contents).ok() } else { None };
        chunks.push((*kind, following.unwrap_or_else(|| contents.clone())));
    }
    chunks
}

fn layer_chunk(layer: &Layer, kept: &Kept) -> Chunk {
    let flag = |on: bool, flag: u16| if on { flag } else { 0 };
    let others = layer.kept.flags & !(layer_flag::VISIBLE | layer_flag::EDITABLE);
    let flags = others | flag(layer.is_visible, layer_flag::VISIBLE) | flag(!layer.is_locked, layer_flag::EDITABLE);
    let needs_uuid = layer.kept.after_name.is_empty() && kept.header[at::FLAGS] & LAYERS_HAVE_UUIDS != 0;
    let head = Bytes::default().word(flags).word(layer.kept.kind).word(layer.depth).dword(0).word(layer.mode);
    let named = head.raw(&[layer.opacity, 0, 0, 0]).text(&layer.name);
    (LAYER, named.raw(if needs_uuid { &[0; 16] } else { &layer.kept.after_name }).0)
}

/// A slice whose keys stay with their frames, when others have been added or removed before them.
fn following_frames(sprite: &Sprite, slice: &[u8]) -> Result<Vec<u8>, String> {
    const HAS_CENTRE: u32 = 1;
    const HAS_PIVOT: u32 = 2;
    let mut fields = Fields(slice);
    let [count, flags, _] = [fields.dword()?, fields.dword()?, fields.dword()?];
    fields.text()?;
    let mut written = Bytes::default().raw(&slice[..slice.len() - fields.0.len()]);
    let key_bytes = 16 + if flags & HAS_CENTRE != 0 { 16 } else { 0 } + if flags & HAS_PIVOT != 0 { 8 } else { 0 };
    for _ in 0..count {
        let old = fields.dword()? as usize;
        let new = sprite.frames.iter().position(|frame| old == 0 || frame.origin >= Some(old));
        written = written.dword(new.unwrap_or(sprite.frames.len())).raw(fields.take(key_bytes)?);
    }
    Ok(written.raw(fields.0).0)
}

fn cel_chunks(sprite: &Sprite, kept: &Kept, layer: usize, cel: &Cel, linked_to: Option<usize>) -> Vec<Chunk> {
    let is_fixed = sprite.layers[layer].kind == LayerKind::Fixed;
    let (corner, kind, content) = match cel.kept.as_deref().filter(|old| is_fixed || old.pixels == cel.pixels) {
        Some(old) => (old.corner, old.kind, old.content.clone()),
        None => {
            let (area, pixels) = trimmed(cel);
            (
                area.min,
                cel_kind::PACKED,
                Bytes::default().pair(area.size()).raw(&packed(sprite, kept, layer, &pixels)).0,
            )
        }
    };
    let head = Bytes::default().word(layer as u16).pair(corner).raw(&[cel.opacity]);
    let head =
        head.word(if linked_to.is_some() { cel_kind::LINKED } else { kind }).word(cel.z_index as u16).raw(&[0; 5]);
    match linked_to {
        Some(frame) => vec![(CEL, head.word(frame as u16).0)],
        None => [(CEL, head.raw(&content).0)]
            .into_iter()
            .chain(cel.kept.iter().flat_map(|it| it.user_data.clone()))
            .collect(),
    }
}

/// The least area that holds what is drawn, on the canvas and beyond it, and its pixels.
fn trimmed(cel: &Cel) -> (Area, Vec<u32>) {
    let drawn = cel.pixels.cells_where(|pixel| pixel != 0).bounds();
    let mut area = if drawn.is_empty() { Area::sized([0, 0], [1, 1]) } else { drawn };
    let Some(KeptCel { corner, overhang: Some(before), .. }) = cel.kept.as_deref() else {
        return (area, cel.pixels.cells(area));
    };
    area = area.joined(Area::sized(*corner, before.size()));
    let mut whole = Grid::new(area.size());
    for (source, corner) in [(before, *corner), (&cel.pixels, [0, 0])] {
        let offset = difference(corner, area.min);
        whole.copy(&Area::sized(offset, source.size()).into(), source, offset);
    }
    (area, whole.cells(whole.area()))
}

fn packed(sprite: &Sprite, kept: &Kept, layer: usize, pixels: &[u32]) -> Vec<u8> {
    let mut indices = HashMap::new();
    let mut index_of =
        |pixel| *indices.entry(pixel).or_insert_with(|| kept.index_of(&sprite.palette, pixel, &sprite.layers[layer]));
    let bytes: Vec<u8> = match kept.pixel_bytes() {
        1 => pixels.iter().map(|&pixel| index_of(pixel)).collect(),
        2 => pixels.iter().map(|pixel| pixel.to_le_bytes()).flat_map(|[grey, .., alpha]| [grey, alpha]).collect(),
        _ => bytemuck::cast_slice(pixels).to_vec(),
    };
    let mut packed = Vec::new();
    // Reading from memory cannot fail.
    _ = ZlibEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut packed);
    packed
}
