//! Imports recordings. Each is read to its end here, so that none fails in the middle of a game.

mod ogg;
mod wav;

use sandpit_cart::AssetKind;
use sandpit_import_art::Job;
use sandpit_mixer::{Decoder, Form};
use std::ops::Range;

/// A packed file up to this long is decoded now, so that it costs nothing to start. A longer one is streamed.
const LONGEST_DECODED_SECONDS: u64 = 10;

/// The most samples that a recording may have, counting each channel: 46 minutes of stereo at 48 kHz.
const SAMPLE_LIMIT: usize = 1 << 28;

const HIGHEST_RATE: u32 = 384_000;
const WHOLE: Range<u64> = 0..u64::MAX;

/// What a file holds counts for more than its extension, which only says what it was `meant` to be.
pub fn import(job: &mut Job, meant: &str, bytes: &[u8]) -> Result<(AssetKind, Vec<u8>), String> {
    if let Some(wav) = wav::read(job, bytes)? {
        return unpacked([wav.plain], meant, wav.own_loop);
    }
    if bytes.starts_with(b"OggS") {
        let links = ogg::links(bytes)?;
        if links.len() > 1 {
            return unpacked(links.into_iter().map(Vec::from), meant, None);
        }
    } else if meant == "WAV" {
        return unpacked([bytes.to_vec()], meant, None);
    }
    let mut decoder = open(bytes.to_vec(), meant)?;
    let own_loop = loop_in_comments(&mut decoder).unwrap_or(WHOLE);
    let most_decoded = LONGEST_DECODED_SECONDS * u64::from(decoder.rate);
    let most_kept = most_decoded as usize * decoder.channels;
    let mut samples = Vec::new();
    let length = read_all(&mut decoder, 0, |packet| samples.extend(packet.iter().take(most_kept - samples.len())))?;
    if bytes.starts_with(b"OggS") && decoder.length.is_none() {
        return Err("it is cut short: its last page is missing".into());
    }
    Ok(match length <= most_decoded {
        true => (AssetKind::Sound, decoded([decoder.rate, decoder.channels as u32], own_loop, &samples)),
        false => (AssetKind::Music, Form::Packed.looping_asset(decoder.rate, length, own_loop, bytes)),
    })
}

/// Decodes files that are played one after another.
fn unpacked(
    files: impl IntoIterator<Item = Vec<u8>>,
    meant: &str,
    own_loop: Option<Range<u64>>,
) -> Result<(AssetKind, Vec<u8>), String> {
    let mut samples = Vec::new();
    let mut first = None;
    for file in files {
        let mut decoder = open(file, meant)?;
        let own = [decoder.rate, decoder.channels as u32];
        if *first.get_or_insert(own) != own {
            return Err("it is several recordings in a chain, whose rates or channels differ; save it as one".into());
        }
        read_all(&mut decoder, samples.len(), |packet| samples.extend_from_slice(packet))?;
    }
    Ok((AssetKind::Sound, decoded(first.ok_or("it holds no sound")?, own_loop.unwrap_or(WHOLE), &samples)))
}

/// As RPG Maker and many engines after it mark a loop, in samples.
fn loop_in_comments(decoder: &mut Decoder) -> Option<Range<u64>> {
    let start = decoder.number_in_comment("LOOPSTART")?;
    let end = decoder.number_in_comment("LOOPLENGTH").map(|length| start.saturating_add(length));
    Some(start..end.or(decoder.number_in_comment("LOOPEND")).filter(|&end| end > start).unwrap_or(u64::MAX))
}

fn open(bytes: Vec<u8>, meant: &str) -> Result<Decoder, String> {
    if let Some(channels) = wav::absurd_channels(&bytes) {
        return Err(too_many(channels.into()));
    }
    let decoder = Decoder::open(bytes).map_err(|cause| format!("it is damaged, or not {meant} ({cause})"))?;
    if decoder.channels > 2 {
        return Err(too_many(decoder.channels));
    }
    if !(1..=HIGHEST_RATE).contains(&decoder.rate) {
        return Err(format!("its rate is {} Hz, and must be from 1 to {HIGHEST_RATE}", decoder.rate));
    }
    Ok(decoder)
}

fn too_many(channels: usize) -> String {
    format!("it has {channels} channels; save it as mono or stereo")
}

/// Returns how many samples each channel had. `earlier` samples count towards the limit too.
fn read_all(decoder: &mut Decoder, earlier: usize, mut take: impl FnMut(&[i16])) -> Result<u64, String> {
    let mut count = 0;
    let outcome = loop {
        match decoder.next_packet() {
            Ok(Some(packet)) if earlier + count + packet.len() > SAMPLE_LIMIT => {
                return Err(format!("it has more than {SAMPLE_LIMIT} samples"));
            }
            Ok(Some(packet)) => {
                count += packet.len();
                take(packet);
            }
            Ok(None) => break Ok(()),
            Err(cause) => break Err(cause),
        }
    };
    let length = (count / decoder.channels) as u64;
    // A file that was written to a pipe gives the greatest length that it can, and simply ends.
    let promised = decoder.length.filter(|&promised| promised <= (SAMPLE_LIMIT / decoder.channels) as u64);
    match (outcome, promised) {
        (_, Some(promised)) if length < promised => {
            Err(format!("it is cut short or damaged: it has {length} of its {promised} samples"))
        }
        (Err(cause), _) if length == 0 => Err(format!("it is damaged ({cause})")),
        _ => Ok(length),
    }
}

fn decoded([rate, channels]: [u32; 2], own_loop: Range<u64>, samples: &[i16]) -> Vec<u8> {
    let payload: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    let form = if channels == 1 { Form::Mono } else { Form::Stereo };
    form.looping_asset(rate, samples.len() as u64 / u64::from(channels), own_loop, &payload)
}
