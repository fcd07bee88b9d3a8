//! How an Aseprite file is divided: a header, and then frames, each a list of chunks.

use crate::Result;
use crate::fields::Fields;

pub const HEADER_BYTES: usize = 128;
pub const FILE_MARK: u16 = 0xa5e0;
pub const FRAME_MARK: u16 = 0xf1fa;

pub const OLD_PALETTE: u16 = 0x0004;
pub const OLDER_PALETTE: u16 = 0x0011;
pub const LAYER: u16 = 0x2004;
pub const CEL: u16 = 0x2005;
pub const CEL_EXTRA: u16 = 0x2006;
pub const COLOR_PROFILE: u16 = 0x2007;
pub const EXTERNAL_FILES: u16 = 0x2008;
pub const MASK: u16 = 0x2016;
pub const PATH: u16 = 0x2017;
pub const TAGS: u16 = 0x2018;
pub const PALETTE: u16 = 0x2019;
pub const USER_DATA: u16 = 0x2020;
pub const SLICE: u16 = 0x2022;
pub const TILESET: u16 = 0x2023;

pub struct FrameChunks<'a> {
    /// 0 in old files, whose header has one for all.
    pub milliseconds: u16,
    /// Each one's type, and what follows that.
    pub chunks: Vec<(u16, Fields<'a>)>,
}

/// The rest of a frame or a chunk, which starts with its whole length.
fn sized<'a>(fields: &mut Fields<'a>) -> Result<Fields<'a>> {
    let length = fields.dword()? as usize;
    fields.take(length.saturating_sub(size_of::<u32>())).map(Fields)
}

pub fn frames_in(bytes: &[u8], count: u16) -> Result<Vec<FrameChunks<'_>>> {
    let mut file = Fields(bytes);
    file.skip(HEADER_BYTES)?;
    let mut frames = Vec::new();
    for number in 1..=count {
        let mut fields = sized(&mut file)?;
        if fields.word()? != FRAME_MARK {
            return Err(format!("frame {number} is damaged"));
        }
        fields.skip(2)?;
        let mut frame = FrameChunks { milliseconds: fields.word()?, chunks: Vec::new() };
        fields.skip(6)?;
        while !fields.0.is_empty() {
            let mut chunk = sized(&mut fields)?;
            frame.chunks.push((chunk.word()?, chunk));
        }
        frames.push(frame);
    }
    Ok(frames)
}
