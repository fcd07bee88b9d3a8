//! Finds the sound in a WAV file. Recorders that were stopped, and programs that write to a pipe, leave its sizes
//! wrong, and every player copes. The decoder does not, so it is given a plain copy.

use sandpit_import_art::Job;
use std::ops::Range;

const CHUNK_HEADER: usize = 8;
/// A size from this up, if the file has no room for it, stands for one that was not known yet.
const UNKNOWN_SIZE: usize = 1 << 28;

pub struct Wav {
    /// A file of nothing but the format and the samples.
    pub plain: Vec<u8>,
    pub own_loop: Option<Range<u64>>,
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// Whether these bytes are nothing, or start with a chunk that they have room for.
fn is_chunk_or_end(bytes: &[u8]) -> bool {
    let has_room = number(bytes, 4).is_some_and(|size| size <= bytes.len() - CHUNK_HEADER);
    bytes.is_empty()
        || has_room && bytes[..4].iter().all(|&letter| letter.is_ascii_alphanumeric() || b" _".contains(&letter))
}

/// `None` if it is no WAV file.
pub fn read(job: &mut Job, bytes: &[u8]) -> Result<Option<Wav>, String> {
    let mut rest = match bytes.split_at_checked(12).map(|(header, rest)| (&header[..4], &header[8..], rest)) {
        Some((b"RIFF" | b"RF64" | b"BW64", b"WAVE", rest)) => rest,
        Some((b"RIFX", b"WAVE", _)) => return Err("it is a big-endian WAV file; save it as an ordinary one".into()),
        _ => return Ok(None),
    };
    let mut format = None;
    let mut samples = None;
    let mut own_loop = None;
    let mut long_size = None;
    while let Some(mut size) = number(rest, 4) {
        let name = &rest[..4];
        let body = &rest[CHUNK_HEADER..];
        if name == b"data" && samples.is_none() {
            if size >= UNKNOWN_SIZE && size > body.len() || size == 0 && !is_chunk_or_end(body) {
                size = long_size.unwrap_or(body.len());
            }
            if size > body.len() {
                return Err(format!("it is cut short: it has {} of its {size} bytes of sound", body.len()));
            }
            samples = Some(&body[..size]);
        }
        let Some((chunk, after)) = body.split_at_checked(size) else { break };
        match name {
            b"fmt " => format = format.or(Some(chunk)),
            b"ds64" => long_size = number(chunk, 8).filter(|&size| size > 0),
            b"smpl" => own_loop = sampler_loop(job, chunk),
            _ => {}
        }
        // A chunk of odd size is padded, by all but some programs.
        rest = after
            .get(size % 2..)
            .filter(|_| size % 2 == 0 || after[0] == 0 || !is_chunk_or_end(after))
            .unwrap_or(after);
    }
    let (Some(format), Some(samples)) = (format, samples) else {
        return Err("it is cut short or damaged: it lacks its format or its sound".into());
    };
    let chunk = |name: &[u8], parts: &[&[u8]]| {
        let size: usize = parts.iter().map(|part| part.len()).sum();
        [&[name, &(size as u32).to_le_bytes()], parts, &[&[0][..size % 2]]].concat().concat()
    };
    Ok(Some(Wav {
        plain: chunk(
            b"RIFF",
            &[b"WAVE", &chunk(b"fmt ", &[&plain_format(format).unwrap_or(format.into())]), &chunk(b"data", &[samples])],
        ),
        own_loop,
    }))
}

/// The shortest form of a format of whole or floating samples. The decoder refuses many of the longer ones: those with
/// 12 or 20 bits, with bytes to spare, or with a layout of speakers that does not match their channels.
fn plain_format(format: &[u8]) -> Option<Vec<u8>> {
    const WHOLE: u16 = 1;
    const FLOATING: u16 = 3;
    const EXTENSIBLE: u16 = 0xfffe;
    let word = |at: usize| Some(u16::from_le_bytes(*format.get(at..)?.first_chunk()?));
    let encoding = if word(0)? == EXTENSIBLE { word(24)? } else { word(0)? };
    let [channels, block_bytes, bits] = [word(2)?, word(12)?, word(14)?];
    let sample_bytes = bits.div_ceil(8);
    if ![WHOLE, FLOATING].contains(&encoding)
        || sample_bytes > 8
        || channels.checked_mul(sample_bytes) != Some(block_bytes)
    {
        return None;
    }
    Some([&encoding.to_le_bytes(), &format[2..14], &(sample_bytes * 8).to_le_bytes()].concat())
}

/// The first loop that a sampler would play. Its last sample is included.
fn sampler_loop(job: &mut Job, chunk: &[u8]) -> Option<Range<u64>> {
    const FORWARD: usize = 0;
    let [count, direction, start, last] = [28, 40, 44, 48].map(|at| number(chunk, at));
    let own_loop = start? as u64..last? as u64 + 1;
    if count? > 1 || direction? != FORWARD {
        job.mention("when it loops, only its first loop is played, and only forwards");
    }
    Some(own_loop).filter(|own_loop| count != Some(0) && own_loop.end > own_loop.start + 1)
}

/// The decoder multiplies a PCM format's channels by its bytes in 16 bits, before it looks at either. It finds its way
/// into a file past any rubbish and takes any number of formats, so all that look like one are checked.
pub fn absurd_channels(bytes: &[u8]) -> Option<u16> {
    memchr::memmem::find_iter(bytes, b"fmt ").find_map(|at| {
        let &[16 | 18 | 40, 0, 0, 0, 1, 0, low, high] = bytes[at + 4..].first_chunk()? else { return None };
        Some(u16::from_le_bytes([low, high])).filter(|channels| channels.checked_mul(4).is_none())
    })
}
