//! Sorts an Aseprite file's chunks into what is edited and what is kept. The importer unpacks the pixels.

use super::super::model::{Cel, Form, Frame, Layer, LayerKind, MOST_COLOURS, Sprite, Tag};
use super::super::png_file::pixel_of;
use super::{Chunk, Kept, KeptCel, KeptLayer, KeptTag, at, cel_kind, layer_flag};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::Area;
use sandpit_import_art::Fields;
use sandpit_import_art::aseprite::chunks::{self, CEL, CEL_EXTRA, HEADER_BYTES, LAYER, SLICE, TAGS, USER_DATA};
use sandpit_import_art::aseprite::{Header, Patch, unpack};
use std::sync::Arc;

const MOST_CELS: usize = 1 << 16;
const MOST_CEL_BYTES: usize = 512 << 20;

pub fn read(bytes: &[u8]) -> Result<Sprite, String> {
    let header = Header::read(bytes)?;
    let mut unpacked = unpack(bytes)?;
    let size = header.size.map(|side| side as i32);
    let mut kept = Kept { header: bytes[..HEADER_BYTES].into(), ..Kept::default() };
    let colours = usize::from(Fields(&bytes[at::COLOURS..]).word()?);
    let colours = if colours == 0 { MOST_COLOURS } else { colours };
    let last = unpacked.palette.iter().rposition(|colour| *colour != [0; 4]).map_or(0, |last| last + 1);
    let count = if kept.is_indexed() { colours.max(last) } else { last };
    kept.palette = unpacked.palette.iter().take(count).map(|&colour| u32::from_le_bytes(colour)).collect();
    let mut tags: Vec<Tag> = unpacked.tags.drain(..).map(|tag| Tag { tag, kept: KeptTag::default() }).collect();
    let mut layers = Vec::new();
    let mut frames = Vec::<Frame>::new();
    let mut cel_bytes = 0;

    for (number, (frame, (milliseconds, patches))) in
        chunks::frames_in(bytes, header.frames)?.iter().zip(unpacked.frames).enumerate()
    {
        let mut cels = Vec::new();
        // What follows a chunk and is about it goes wherever that goes.
        for group in frame.chunks.chunk_by(|_, next| matches!(next.0, USER_DATA | CEL_EXTRA)) {
            let mut whole: Vec<Chunk> = group.iter().map(|(kind, fields)| (*kind, fields.0.into())).collect();
            let (kind, mut fields) = group[0];
            match kind {
                LAYER => layers.push(layer(fields, whole.split_off(1), header.has_layer_opacity)?),
                TAGS => describe_tags(&mut tags, fields, &whole[1..])?,
                SLICE => kept.slices.extend(whole),
                CEL => {
                    let layer = usize::from(fields.word()?);
                    let Some(patch) = patches.get(&layer) else { continue };
                    let cel = cel(fields, whole.split_off(1), patch, size, layer, &mut frames)?;
                    cel_bytes +=
                        cel.pixels.storage().map(|(_, bytes)| bytes).sum::<usize>() + size_of_val(&patch.pixels[..]);
                    cels.resize(cels.len().max(layer + 1), None);
                    cels[layer] = Some(cel);
                }
                chunks::PALETTE | chunks::OLD_PALETTE | chunks::OLDER_PALETTE if number > 0 && kept.is_indexed() => {
                    return Err("its palette changes from frame to frame; Aseprite can edit it".into());
                }
                _ if number == 0 => kept.leading.extend(whole),
                _ => kept.later.entry(number).or_default().extend(whole),
            }
            if cel_bytes > MOST_CEL_BYTES || layers.len() * usize::from(header.frames) > MOST_CELS {
                return Err("it has too many layers and frames; Aseprite can edit it".into());
            }
        }
        frames.push(Frame { milliseconds: milliseconds as u16, cels, origin: Some(number), described: None });
    }
    if layers.is_empty() {
        layers.push(Layer::named("Layer 1"));
    }
    frames.iter_mut().for_each(|frame| frame.cels.resize(layers.len(), None));
    let palette = kept.palette.clone();
    Ok(Sprite { size, layers, frames: Arc::new(frames), tags, palette, form: Form::Aseprite(Arc::new(kept)) })
}

fn layer(mut fields: Fields, user_data: Vec<Chunk>, has_opacity: bool) -> Result<Layer, String> {
    let [flags, kind, depth] = [fields.word()?, fields.word()?, fields.word()?];
    fields.skip(4)?;
    let mode = fields.word()?;
    let [opacity, ..] = fields.array::<4>()?;
    Ok(Layer {
        name: fields.text()?,
        is_visible: flags & layer_flag::VISIBLE != 0,
        is_locked: flags & layer_flag::EDITABLE == 0,
        is_background: flags & layer_flag::BACKGROUND != 0,
        opacity: if has_opacity { opacity } else { u8::MAX },
        kind: match kind {
            0 if flags & layer_flag::REFERENCE == 0 => LayerKind::Pixels,
            1 => LayerKind::Group,
            _ => LayerKind::Fixed,
        },
        depth,
        mode,
        kept: Arc::new(KeptLayer { flags, kind, after_name: fields.0.into(), user_data }),
    })
}

fn cel(
    mut fields: Fields,
    user_data: Vec<Chunk>,
    patch: &Patch,
    size: [i32; 2],
    layer: usize,
    earlier: &mut [Frame],
) -> Result<Cel, String> {
    fields.skip(4)?;
    let opacity = fields.byte()?;
    let kind = fields.word()?;
    let z_index = fields.short()?;
    fields.skip(5)?;
    if kind == cel_kind::LINKED {
        let frame = usize::from(fields.word()?);
        let first = earlier.get_mut(frame).and_then(|frame| frame.cels.get_mut(layer)?.as_mut());
        let first = first.ok_or("a cel links to none")?;
        first.link.get_or_insert(frame);
        return Ok(Cel { z_index, ..first.clone() });
    }
    let area = Area::sized(patch.corner.map(|at| at as i32), patch.size.map(|side| side as i32));
    let mut pixels = Grid::new(size);
    let cells = patch.pixels.iter().copied().map(pixel_of).collect::<Vec<_>>();
    pixels.put(area, &cells);
    let overhang = (area.within(pixels.area()) != area).then(|| Grid::of_cells(area.size(), &cells));
    let kept =
        KeptCel { corner: area.min, kind, content: fields.0.into(), pixels: pixels.clone(), overhang, user_data };
    Ok(Cel { pixels, opacity, z_index, link: None, kept: Some(Arc::new(kept)) })
}

/// Each tag's user data follows the list of them, in turn.
fn describe_tags(tags: &mut [Tag], mut fields: Fields, user_data: &[Chunk]) -> Result<(), String> {
    let count = usize::from(fields.word()?);
    fields.skip(8)?;
    for (index, tag) in tags.iter_mut().enumerate().take(count) {
        fields.skip(13)?;
        tag.kept.colour = fields.array()?;
        fields.skip(1)?;
        fields.text()?;
        tag.kept.user_data = user_data.get(index).map(|chunk| chunk.1.clone());
    }
    Ok(())
}
