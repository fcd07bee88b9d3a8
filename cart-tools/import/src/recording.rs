//! Imports WAV and Ogg Vorbis. Each is read to its end here, so that none fails in the middle of a game.

use sandpit_cart::AssetKind;
use sandpit_mixer::{Decoder, Form};

/// An Ogg file up to this long is decoded now, so that it costs nothing to start. A longer one is streamed.
const LONGEST_DECODED_SECONDS: u64 = 10;

/// The most samples that a recording may have, counting each channel: 46 minutes of stereo at 48 kHz.
const SAMPLE_LIMIT: usize = 1 << 28;

const HIGHEST_RATE: u32 = 384_000;

pub fn import_wav(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let mut decoder = open(bytes, "WAV")?;
    let mut samples = Vec::new();
    read_all(&mut decoder, |packet| samples.extend_from_slice(packet))?;
    Ok(decoded(&decoder, &samples))
}

pub fn import_ogg(bytes: &[u8]) -> Result<(AssetKind, Vec<u8>), String> {
    let mut decoder = open(bytes, "Ogg Vorbis")?;
    let most_decoded = LONGEST_DECODED_SECONDS * u64::from(decoder.rate);
    let most_kept = most_decoded as usize * decoder.channels;
    let mut samples = Vec::new();
    let length = read_all(&mut decoder, |packet| samples.extend(packet.iter().take(most_kept - samples.len())))?;
    if decoder.length.is_none() {
        return Err("it is cut short: its last page is missing".into());
    }
    Ok(match length <= most_decoded {
        true => (AssetKind::Sound, decoded(&decoder, &samples)),
        false => (AssetKind::Music, Form::Ogg.asset(decoder.rate, length, bytes)),
    })
}

fn open(bytes: &[u8], format: &str) -> Result<Decoder, String> {
    if let Some(channels) = absurd_channels(bytes) {
        return Err(too_many(channels.into()));
    }
    let decoder = Decoder::open(bytes.to_vec()).map_err(|cause| format!("it is damaged, or not {format} ({cause})"))?;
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

/// The decoder multiplies a PCM format's channels by its bytes in 16 bits, before it looks at either. It finds its way
/// into a file past any rubbish and takes any number of formats, so all that look like one are checked.
fn absurd_channels(bytes: &[u8]) -> Option<u16> {
    memchr::memmem::find_iter(bytes, b"fmt ").find_map(|at| {
        let &[16 | 18 | 40, 0, 0, 0, 1, 0, low, high] = bytes[at + 4..].first_chunk()? else { return None };
        Some(u16::from_le_bytes([low, high])).filter(|channels| channels.checked_mul(4).is_none())
    })
}

/// Returns how many samples each channel had.
fn read_all(decoder: &mut Decoder, mut take: impl FnMut(&[i16])) -> Result<u64, String> {
    let mut count = 0;
    let outcome = loop {
        match decoder.next_packet() {
            Ok(Some(packet)) if count + packet.len() > SAMPLE_LIMIT => {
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
    // A WAV file that was written to a pipe gives the greatest length that it can, and simply ends.
    let promised = decoder.length.filter(|&promised| promised <= (SAMPLE_LIMIT / decoder.channels) as u64);
    match (outcome, promised) {
        (_, Some(promised)) if length < promised => {
            Err(format!("it is cut short or damaged: it has {length} of its {promised} samples"))
        }
        (Err(cause), Some(_)) => Err(format!("it is damaged ({cause})")),
        _ => Ok(length),
    }
}

fn decoded(decoder: &Decoder, samples: &[i16]) -> Vec<u8> {
    let payload: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    let form = if decoder.channels == 1 { Form::Mono } else { Form::Stereo };
    form.asset(decoder.rate, (samples.len() / decoder.channels) as u64, &payload)
}
