//! Imports MOD, XM, S3M and IT modules.

use std::sync::Arc;

use sandpit_import_art::Job;
use sandpit_mixer::{Form, SAMPLE_RATE, Sound};

const SIZE_LIMIT: usize = 64 << 20;

pub fn import(job: &mut Job, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let unrolled = sandpit_mixer::unrolled(bytes);
    let bytes = unrolled.as_deref().unwrap_or(bytes);
    let asset = asset_of(bytes)?;
    sandpit_mixer::differences_in(bytes).into_iter().for_each(|difference| job.warn(difference));
    Ok(asset)
}

fn asset_of(bytes: &[u8]) -> Result<Vec<u8>, String> {
    if bytes.len() > SIZE_LIMIT {
        return Err(format!("it is larger than {} MiB", SIZE_LIMIT >> 20));
    }
    let asset = Form::Tracker.asset(SAMPLE_RATE, 0, bytes);
    match Sound::load(Arc::new(asset.clone()))?.seconds() > 0.0 {
        true => Ok(asset),
        false => Err("it has no patterns to play".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPEAT_15_TIMES: [u8; 2] = [0xe, 0x6f];

    /// A MOD of one pattern, played 100 times, in which each of the first `loops` channels repeats those before it.
    fn nested_loops(loops: usize) -> Vec<u8> {
        let mut bytes = vec![0; 1084 + 1024];
        bytes[950] = 100;
        bytes[1080..1084].copy_from_slice(b"M.K.");
        for channel in 0..loops {
            bytes[1084 + 16 * (channel + 1) + 4 * channel + 2..][..2].copy_from_slice(&REPEAT_15_TIMES);
        }
        bytes
    }

    /// An XM of one pattern of 256 rows in 8 channels, played 128 times. Each channel takes these instruments in turn.
    fn long_song(instruments: [u8; 2]) -> Vec<u8> {
        let mut bytes = b"Extended Module: ".to_vec();
        bytes.resize(58, 0x1a);
        bytes.extend([0x104u16, 276, 0, 128, 0, 8, 1, 0, 1, 6, 125].map(u16::to_le_bytes).as_flattened());
        bytes.resize(336, 0);
        let cells: Vec<u8> = (0..256 * 8).flat_map(|cell| [0x83, 49, instruments[cell / 8 % 2]]).collect();
        [&bytes, &[9, 0, 0, 0, 0, 0, 1][..], &(cells.len() as u16).to_le_bytes(), &cells].concat()
    }

    #[test]
    fn a_few_kilobytes_that_would_take_many_seconds_to_unpack_are_refused() {
        let nanoseconds =
            |bytes: &[u8]| sandpit_mixer::Cost::of(&Form::Tracker.asset(SAMPLE_RATE, 0, bytes)).unwrap().nanoseconds;
        assert!(nanoseconds(&long_song([1, 1])) > 200 * 128 * 256 * 8, "a song that keeps its instruments is weighed");
        assert!(asset_of(&long_song([1, 2])).unwrap_err().contains("changes of instrument"));
    }

    #[test]
    fn loops_are_played_but_not_without_limit() {
        assert!(asset_of(&nested_loops(1)).is_ok());
        assert!(asset_of(&nested_loops(4)).unwrap_err().contains("repeats written out"));
    }
}
