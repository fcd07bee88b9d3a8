//! Aseprite files: visible layers flattened into frames, with their durations, tags, slices and user data.
//!
//! No library reads all of version 1.3. `asefile` lacks flipped tiles, z-indices and groups' opacity, and
//! `aseprite-loader` lacks tile maps and trusts a file's sizes.

pub mod blend;
pub mod chunks;
mod document;
mod render;
mod user_data;

use crate::images::{self, Animation};
use crate::{Folder, Job, Result};
use document::Document;
pub use document::Header;
pub use render::Patch;
use sandpit_raster::image::Tag;
use std::collections::BTreeMap;

pub fn import(job: &mut Job, bytes: &[u8]) -> Result<Vec<u8>> {
    let (size, frames) = measure(bytes)?;
    images::check_size(size[0], size[1], frames)?;
    let damaged = |cause| format!("it cannot be read as an Aseprite file: {cause}");
    let document = Document::read(job, bytes).map_err(damaged)?;
    let rgba = render::frames(&document).map_err(damaged)?;
    let animation = Animation {
        milliseconds: document.frames.iter().map(|frame| frame.milliseconds).collect(),
        details: document.details(),
        tags: document.tags,
    };
    Ok(images::write(size, animation, rgba.as_flattened()))
}

/// Its size, with pixels that are not square drawn as several that are, and how many frames it has.
pub fn measure(bytes: &[u8]) -> Result<([u32; 2], u32)> {
    let header = Header::read(bytes)?;
    Ok(([0, 1].map(|axis| (header.size[axis] * header.pixel_size[axis]) as u32), header.frames.into()))
}

/// What an editor needs of a file beside its chunks.
pub struct Unpacked {
    /// Each frame's milliseconds, and its cels by layer.
    pub frames: Vec<(u32, BTreeMap<usize, Patch>)>,
    /// The first frame's.
    pub palette: [blend::Rgba; 256],
    pub tags: Vec<Tag>,
}

pub fn unpack(bytes: &[u8]) -> Result<Unpacked> {
    let (size, frames) = measure(bytes)?;
    images::check_size(size[0], size[1], frames)?;
    let document = Document::read(&mut Job::new("", &Folder::default(), &|_| None), bytes)?;
    let frames = document.frames.iter().map(|frame| frame.milliseconds).zip(render::patches(&document)?).collect();
    Ok(Unpacked { frames, palette: *document.frames[0].palette, tags: document.tags })
}
