//! Bounds the pixels that one build decodes. A blank image packs to almost nothing, so file sizes are no guide.

use super::has_extension;
use super::resolve::Resolved;
use crate::failure::{Result, fail};
use std::io::Read;

/// As powers of two. Each pixel takes four bytes once it is decoded.
const MAX_IN_A_GAME: u32 = 30;
const MAX_IN_A_MOD: u32 = 28;
const HEADER_BYTES: u64 = 24;

/// Reads only the headers of the images among `files`, which are by package and path.
pub fn check<'a>(resolved: &Resolved, files: impl Iterator<Item = &'a (u32, String)>) -> Result<()> {
    let (whose, most) =
        if resolved.root().manifest.modifies.is_some() { ("mod", MAX_IN_A_MOD) } else { ("game", MAX_IN_A_GAME) };
    let mut total = 0_u64;
    for (package, path) in files {
        let count = match path {
            _ if has_extension(path, "png") => in_png,
            _ if has_extension(path, "ase") || has_extension(path, "aseprite") => in_aseprite,
            _ => continue,
        };
        let (files, mut header) = (&resolved.packages[*package as usize].files, Vec::new());
        files.stream(path, |reader| reader.take(HEADER_BYTES).read_to_end(&mut header).map(drop))?;
        // What is no image at all is for the importer to explain.
        total = total.saturating_add(count(&header).unwrap_or(0));
        if total > 1 << most {
            fail!(
                "with {}, the images come to more than the {} pixels that a {whose} may have", files.label(path), 1_u64 << most;
                "make them smaller, or fewer"
            );
        }
    }
    Ok(())
}

fn in_png(header: &[u8]) -> Option<u64> {
    let ([width, height], _) = header.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR")?.as_chunks() else {
        return None;
    };
    Some(u64::from(u32::from_be_bytes(*width)) * u64::from(u32::from_be_bytes(*height)))
}

fn in_aseprite(header: &[u8]) -> Option<u64> {
    let ([_, _, [0xe0, 0xa5], frames, width, height, ..], _) = header.as_chunks() else { return None };
    Some([frames, width, height].into_iter().map(|&number| u64::from(u16::from_le_bytes(number))).product())
}
