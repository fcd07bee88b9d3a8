//! Reads and writes a PNG, with whatever other programs have noted in it.

use super::model::{Form, Layer, MOST_COLOURS, Sprite};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::Cell;
use sandpit_raster::Color;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::Arc;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// Starts the text chunk that holds [`Notes`].
const KEYWORD: &[u8] = b"Sandpit\0";
/// These describe the pixels as they were stored, and so are written anew or not at all.
const REWRITTEN: [&[u8; 4]; 8] = [b"IHDR", b"IDAT", b"IEND", b"PLTE", b"tRNS", b"bKGD", b"sBIT", b"hIST"];
/// A larger picture is packed quickly, so that the game soon has it.
const MOST_PIXELS_PACKED_WELL: usize = 512 * 512;

#[derive(Default, PartialEq, Eq)]
pub struct Kept {
    chunks: Vec<([u8; 4], Vec<u8>)>,
    is_indexed: bool,
}

/// What the workshop remembers of a picture. Games do not see it.
#[derive(Default, Deserialize, Serialize)]
struct Notes {
    version: u32,
    cell: Option<Cell>,
    palette: Vec<String>,
}

pub fn is_png(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

fn chunks(bytes: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    let mut rest = &bytes[SIGNATURE.len()..];
    std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (name, after) = after.split_first_chunk()?;
        let (data, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        rest = after.get(size_of::<u32>()..).filter(|_| name != b"IEND")?;
        Some((*name, data))
    })
}

/// A pixel that is clear has no colour.
pub fn pixel_of(channels: [u8; 4]) -> u32 {
    if channels[3] == 0 { 0 } else { u32::from_le_bytes(channels) }
}

pub fn hex_of(pixel: u32) -> String {
    let [red, green, blue, alpha] = pixel.to_le_bytes();
    let opaque = format!("#{red:02x}{green:02x}{blue:02x}");
    if alpha == u8::MAX { opaque } else { format!("{opaque}{alpha:02x}") }
}

pub fn read(bytes: &[u8]) -> Result<Sprite, String> {
    let image = sandpit_import_art::still("", bytes)?;
    let mut kept = Kept::default();
    let mut notes = Notes::default();
    let mut indexed: Vec<[u8; 4]> = Vec::new();
    for (name, data) in chunks(bytes) {
        match (&name, data) {
            (b"acTL", _) => return Err("it is an animated PNG, and would lose its frames".into()),
            (b"IHDR", [_, _, _, _, _, _, _, _, 16, ..]) => {
                return Err("it has 16 bits to a channel, and would lose half of them".into());
            }
            (b"IHDR", [_, _, _, _, _, _, _, _, _, kind, ..]) => {
                kept.is_indexed = *kind == png::ColorType::Indexed as u8
            }
            (b"PLTE", _) => {
                indexed = data.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect()
            }
            (b"tRNS", _) if kept.is_indexed => indexed.iter_mut().zip(data).for_each(|(it, &alpha)| it[3] = alpha),
            (b"tEXt", _) if data.starts_with(KEYWORD) => {
                notes = serde_json::from_slice(&data[KEYWORD.len()..]).unwrap_or_default();
            }
            _ if REWRITTEN.contains(&&name) => {}
            _ => kept.chunks.push((name, data.into())),
        }
    }
    let noted = notes.palette.iter().filter_map(|hex| Color::parse(hex)).map(Color::channels);
    let palette = if indexed.is_empty() { noted.collect() } else { indexed };
    let size = [image.width() as i32, image.height() as i32];
    let pixels = Grid::of_cells(size, &image.as_chunks().0.iter().copied().map(pixel_of).collect::<Vec<_>>());
    let mut sprite = Sprite {
        size,
        layers: vec![Layer::named("Picture")],
        palette: palette.into_iter().map(pixel_of).take(MOST_COLOURS).collect(),
        form: Form::Png { pixels, cell: None, kept: Arc::new(kept) },
        ..Sprite::default()
    };
    sprite.set_cell(notes.cell);
    Ok(sprite)
}

pub fn write(pixels: &Grid, cell: Option<Cell>, palette: &[u32], kept: &Kept) -> Vec<u8> {
    let mut file = Vec::new();
    encode(&mut file, pixels, cell, palette, kept).expect("a picture of a checked size can be written to memory");
    file
}

fn encode(
    file: &mut Vec<u8>,
    grid: &Grid,
    cell: Option<Cell>,
    palette: &[u32],
    kept: &Kept,
) -> Result<(), png::EncodingError> {
    let pixels = grid.cells(grid.area());
    let mut encoder = png::Encoder::new(file, grid.size()[0] as u32, grid.size()[1] as u32);
    if pixels.len() > MOST_PIXELS_PACKED_WELL {
        encoder.set_compression(png::Compression::Fast);
    }
    // It stays indexed for as long as every pixel is in its palette.
    let numbers: HashMap<u32, u8> = palette.iter().copied().zip(0..=u8::MAX).rev().collect();
    let indices = pixels.iter().map(|pixel| numbers.get(pixel).copied().filter(|_| kept.is_indexed));
    let data = if let Some(indices) = indices.collect::<Option<Vec<u8>>>() {
        let colours = palette.iter().map(|colour| colour.to_le_bytes());
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(colours.clone().flat_map(|[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>());
        encoder.set_trns(colours.map(|channels| channels[3]).collect::<Vec<_>>());
        indices
    } else {
        encoder.set_color(png::ColorType::Rgba);
        bytemuck::cast_slice(&pixels).to_vec()
    };
    let mut writer = encoder.write_header()?;
    kept.chunks.iter().try_for_each(|(name, data)| writer.write_chunk(png::chunk::ChunkType(*name), data))?;
    if cell.is_some() || !palette.is_empty() {
        let notes = Notes { version: 1, cell, palette: palette.iter().copied().map(hex_of).collect() };
        writer.write_chunk(png::chunk::tEXt, &[KEYWORD, &serde_json::to_vec(&notes).unwrap_or_default()].concat())?;
    }
    writer.write_image_data(&data)?;
    writer.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED: u32 = 0xff00_00ff;

    #[test]
    fn an_indexed_picture_keeps_its_palette_and_other_programs_notes() {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 8, 4);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(&[0, 0, 0, 255, 0, 0, 1, 2, 3][..]);
        encoder.set_trns(&[0][..]);
        encoder.add_text_chunk("Author".into(), "Someone".into()).unwrap();
        encoder.write_header().unwrap().write_image_data(&[1; 32]).unwrap();

        let mut sprite = Sprite::read(&file).unwrap();
        assert_eq!(sprite.palette, [0, RED, 0xff03_0201]);
        sprite.set_cell(Some([4, 4]));
        for (paint, is_indexed) in [(0, true), (0x80ff_ffff, false)] {
            let mut canvas = sprite.canvas(0, 0);
            canvas.set([7, 3], paint);
            sprite.set_canvas(0, 0, canvas.clone());
            let file = sprite.write();
            let again = Sprite::read(&sprite.write()).unwrap();
            assert_eq!((again.canvas(0, 0), again.frames.len(), &again.palette), (canvas, 2, &sprite.palette));
            assert!(chunks(&file).any(|(_, data)| data == b"Author\0Someone"));
            assert_eq!(chunks(&file).any(|(name, _)| name == *b"PLTE"), is_indexed);
        }
    }
}
