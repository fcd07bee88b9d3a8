//! `--screenshot`, `--gif` and `--wav`: a run's picture and sound, as files.

use crate::files::{cannot_read, cannot_write, create, read, write};
use hound::{SampleFormat, WavSpec, WavWriter};
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::png::{PngDecoder, PngEncoder};
use image::{Delay, DynamicImage, ExtendedColorType, Frame, ImageDecoder, ImageEncoder, RgbaImage};
use sandpit_mixer::{SAMPLE_RATE, SoundFrame};
use sandpit_report::Diagnostic;
use std::fs::File;
use std::io::{BufWriter, Cursor};
use std::path::{Path, PathBuf};

/// A GIF counts time in hundredths of a second, and viewers slow down anything under two. So it keeps every second
/// frame, and these delays make three of them last exactly a tenth of a second.
const GIF_DELAYS_MS: [u32; 3] = [30, 30, 40];
/// How coarsely the encoder samples a frame of more than 256 colours, from 1 to 30.
const GIF_SPEED: i32 = 20;
/// A WAV file states its length in 32 bits. This is six hours.
const WAV_FRAMES: u32 = 6 * 60 * 60 * 60;

pub fn write_png(path: &Path, (width, height): (u32, u32), pixels: &[u8]) -> Result<(), Diagnostic> {
    let mut file = Vec::new();
    let encoded = PngEncoder::new(&mut file).write_image(pixels, width, height, ExtendedColorType::Rgba8);
    encoded.map_err(cannot_write(path))?;
    write(path, &file)
}

/// The RGBA pixels of a picture that is meant to be of this size.
pub fn read_png(path: &Path, size: (u32, u32)) -> Result<Vec<u8>, Diagnostic> {
    const FILE_LIMIT: usize = 64 << 20;
    let decoder = PngDecoder::new(Cursor::new(read(path, FILE_LIMIT)?)).map_err(cannot_read(path))?;
    let (width, height) = decoder.dimensions();
    if (width, height) != size {
        let message = format!("{} is {width} by {height}, and the screen {} by {}", path.display(), size.0, size.1);
        return Err(Diagnostic::error(message));
    }
    Ok(DynamicImage::from_decoder(decoder).map_err(cannot_read(path))?.into_rgba8().into_raw())
}

pub struct Gif {
    path: PathBuf,
    encoder: GifEncoder<File>,
    size: (u32, u32),
    frames_seen: usize,
}

impl Gif {
    pub fn create(path: &Path, size: (u32, u32)) -> Result<Self, Diagnostic> {
        // The encoder never says whether its last write worked, so it gets no buffer to hide a full disk in.
        let mut encoder = GifEncoder::new_with_speed(create(path)?.into_parts().0, GIF_SPEED);
        encoder.set_repeat(Repeat::Infinite).map_err(cannot_write(path))?;
        Ok(Self { path: path.into(), encoder, size, frames_seen: 0 })
    }

    /// Leaves out a picture whose size is not that of the first, as after a reload.
    pub fn add(&mut self, size: (u32, u32), pixels: &[u8]) -> Result<(), Diagnostic> {
        let index = self.frames_seen / 2;
        let skipped = self.frames_seen % 2 == 1;
        self.frames_seen += 1;
        let picture = (!skipped && size == self.size).then(|| RgbaImage::from_raw(size.0, size.1, pixels.into()));
        let Some(picture) = picture.flatten() else { return Ok(()) };
        let delay = Delay::from_numer_denom_ms(GIF_DELAYS_MS[index % GIF_DELAYS_MS.len()], 1);
        self.encoder.encode_frame(Frame::from_parts(picture, 0, 0, delay)).map_err(cannot_write(&self.path))
    }
}

pub struct Wav {
    path: PathBuf,
    writer: WavWriter<BufWriter<File>>,
    frames: u32,
}

impl Wav {
    pub fn create(path: &Path) -> Result<Self, Diagnostic> {
        let spec =
            WavSpec { channels: 2, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let writer = WavWriter::new(create(path)?, spec).map_err(cannot_write(path))?;
        Ok(Self { path: path.into(), writer, frames: 0 })
    }

    pub fn add(&mut self, sound: &SoundFrame) -> Result<(), Diagnostic> {
        self.frames += 1;
        if self.frames > WAV_FRAMES {
            return Err(cannot_write(&self.path)("a WAV file holds six hours at most"));
        }
        let samples = sound.as_flattened();
        let mut writer = self.writer.get_i16_writer(samples.len() as u32);
        samples.iter().for_each(|&sample| writer.write_sample(sample));
        writer.flush().map_err(cannot_write(&self.path))
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        self.writer.finalize().map_err(cannot_write(&self.path))
    }
}
