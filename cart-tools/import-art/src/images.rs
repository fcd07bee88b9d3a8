//! PNG, JPEG, GIF and BMP files, the limits that all images share, and painting one image over another.

use crate::{Job, Result, extension};
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use sandpit_raster::image::{Image, STILL_MILLISECONDS, Tag, is_cutout};
pub use sandpit_raster::sheet::MAX_PIXELS;
use sandpit_raster::{Color, Finish, MAX_SIDE, Pen, Picture, Placement, Target};
use std::io::Cursor;

pub const MAX_FRAMES: u32 = 4096;
pub const UNREAD: &str = "only PNG, Aseprite, JPEG, GIF and BMP images are read";

/// Browsers show a GIF's frame for a tenth of a second if it asks for less than this, and GIFs are made to suit them.
const SHORTEST_GIF_MILLISECONDS: u32 = 20;

pub fn check_size(width: u32, height: u32, frames: u32) -> Result<()> {
    if width.min(height).min(frames) == 0 {
        Err("the image is empty".into())
    } else if frames > MAX_FRAMES {
        Err(format!("it has {frames} frames, and the most is {MAX_FRAMES}"))
    } else if width.max(height) > MAX_SIDE {
        Err(format!("the image is {width}x{height} pixels, and the most is {MAX_SIDE} a side"))
    } else if u64::from(width * height) * u64::from(frames) > MAX_PIXELS {
        Err(format!("{frames} frames of {width}x{height} are more than the {MAX_PIXELS} pixels that an image may have"))
    } else {
        Ok(())
    }
}

/// What an image has besides its size and its pixels.
#[derive(Default)]
pub struct Animation {
    pub milliseconds: Vec<u32>,
    pub tags: Vec<Tag>,
    pub details: String,
}

/// Stores frames that lie one after another in `rgba`.
pub fn write([width, height]: [u32; 2], Animation { milliseconds, tags, details }: Animation, rgba: &[u8]) -> Vec<u8> {
    let pixels: Vec<u32> = rgba.as_chunks().0.iter().map(|&bytes| Color(u32::from_le_bytes(bytes)).pixel()).collect();
    Image { width, height, milliseconds, tags, details, is_cutout: is_cutout(&pixels) }.write(&pixels)
}

pub fn import(job: &mut Job, bytes: &[u8]) -> Result<Vec<u8>> {
    let file = File::new(job.path, bytes)?;
    if file.format == ImageFormat::Gif {
        return file.animation();
    }
    if file.format == ImageFormat::Png
        && PngDecoder::new(Cursor::new(bytes)).and_then(|it| it.is_apng()).unwrap_or(false)
    {
        job.warn("only the first frame of an animated PNG is read; save it as a GIF or a sprite sheet");
    }
    let still = file.still()?;
    let animation = Animation { milliseconds: vec![STILL_MILLISECONDS], ..Animation::default() };
    Ok(write(still.dimensions().into(), animation, &still))
}

/// The first frame of an image file.
pub fn still(path: &str, bytes: &[u8]) -> Result<RgbaImage> {
    File::new(path, bytes)?.still()
}

fn is_aseprite(path: &str) -> bool {
    matches!(extension(path).as_str(), "ase" | "aseprite")
}

/// The width and height of an image file, without decoding it.
pub fn size(path: &str, bytes: &[u8]) -> Result<[u32; 2]> {
    if is_aseprite(path) {
        crate::aseprite::measure(bytes).map(|(size, _)| size)
    } else {
        File::new(path, bytes)?.size()
    }
}

/// How many pixels decoding an image file would give, going by its headers. `None` if it is no image.
pub fn pixels_in(path: &str, bytes: &[u8]) -> Option<u64> {
    let ([width, height], frames) = if is_aseprite(path) {
        crate::aseprite::measure(bytes).ok()?
    } else {
        let file = File::new(path, bytes).ok()?;
        (file.size().ok()?, if file.format == ImageFormat::Gif { file.gif_frames() } else { 1 })
    };
    Some((u64::from(width) * u64::from(height)).saturating_mul(frames.into()))
}

struct File<'a> {
    bytes: &'a [u8],
    format: ImageFormat,
}

impl<'a> File<'a> {
    /// What is inside counts for more than the extension, which downloads often get wrong.
    fn new(path: &str, bytes: &'a [u8]) -> Result<File<'a>> {
        let format = image::guess_format(bytes).ok().or(ImageFormat::from_extension(extension(path)));
        match format {
            Some(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Gif | ImageFormat::Bmp)) => {
                Ok(File { bytes, format })
            }
            Some(other) => Err(format!("it is a {other:?} image, and {UNREAD}")),
            None => Err(UNREAD.into()),
        }
    }

    fn damaged(&self, error: impl std::fmt::Display) -> String {
        format!("it is not a whole {} image: {error}", format!("{:?}", self.format).to_uppercase())
    }

    /// With the way in which a camera says that its photograph is to be turned.
    fn decoder(&self) -> Result<(impl ImageDecoder + use<'a>, Orientation)> {
        let reader = ImageReader::with_format(Cursor::new(self.bytes), self.format);
        let mut decoder = reader.into_decoder().map_err(|error| self.damaged(error))?;
        let orientation = if self.format == ImageFormat::Jpeg { decoder.orientation().ok() } else { None };
        Ok((decoder, orientation.unwrap_or(Orientation::NoTransforms)))
    }

    fn size(&self) -> Result<[u32; 2]> {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let (decoder, orientation) = self.decoder()?;
        let (width, height) = decoder.dimensions();
        let is_on_its_side = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        Ok(if is_on_its_side { [height, width] } else { [width, height] })
    }

    fn still(&self) -> Result<RgbaImage> {
        let (decoder, orientation) = self.decoder()?;
        let (width, height) = decoder.dimensions();
        check_size(width, height, 1)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(|error| self.damaged(error))?;
        image.apply_orientation(orientation);
        Ok(image.into_rgba8())
    }

    /// As many frames as it would take to hold its pixels, since a frame may be larger than the picture.
    fn gif_frames(&self) -> u32 {
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        let Ok(mut decoder) = options.read_info(self.bytes) else { return 1 };
        let whole = (u32::from(decoder.width()) * u32::from(decoder.height())).max(1);
        let mut frames = 0_u32;
        while let Ok(Some(frame)) = decoder.next_frame_info() {
            frames = frames.saturating_add((u32::from(frame.width) * u32::from(frame.height)).div_ceil(whole).max(1));
        }
        frames.max(1)
    }

    fn animation(&self) -> Result<Vec<u8>> {
        let size = self.size()?;
        check_size(size[0], size[1], self.gif_frames())?;
        let mut decoder = GifDecoder::new(Cursor::new(self.bytes)).map_err(|error| self.damaged(error))?;
        decoder.set_limits(image::Limits::default()).map_err(|error| self.damaged(error))?;
        let mut animation = Animation::default();
        let mut rgba = Vec::new();
        for frame in decoder.into_frames() {
            let frame = frame.map_err(|error| self.damaged(error))?;
            let asked = std::time::Duration::from(frame.delay()).as_millis() as u32;
            animation.milliseconds.push(if asked < SHORTEST_GIF_MILLISECONDS { STILL_MILLISECONDS } else { asked });
            check_size(size[0], size[1], animation.milliseconds.len() as u32)?;
            rgba.extend_from_slice(frame.buffer());
        }
        check_size(size[0], size[1], animation.milliseconds.len() as u32)?;
        Ok(write(size, animation, &rgba))
    }
}

/// Paints one imported image over another, at its top left. A still one is painted over every frame.
pub fn overlay(base: &[u8], over: &[u8]) -> Result<Vec<u8>> {
    let [base_words, over_words] = [base, over].map(bytemuck::pod_collect_to_vec::<u8, u32>);
    let read = |words| Image::read(bytemuck::cast_slice::<u32, u8>(words)).map_err(|error| error.to_string());
    let ((mut base, pixels), (over, paint)) = (read(&base_words)?, read(&over_words)?);
    if over.width > base.width || over.height > base.height {
        let sizes = [&over, &base].map(|image| format!("{}x{}", image.width, image.height));
        return Err(format!("the overlay is {} pixels, but the image under it is only {}", sizes[0], sizes[1]));
    }
    if over.frames() != 1 && over.frames() != base.frames() {
        return Err(format!("the overlay has {} frames, but the image under it has {}", over.frames(), base.frames()));
    }
    let mut pixels = pixels.to_vec();
    let pen = Pen::default();
    let coats = paint.chunks((over.width * over.height) as usize).cycle();
    for (frame, coat) in pixels.chunks_mut((base.width * base.height) as usize).zip(coats) {
        let coat = Picture::new(coat, over.width, over.height, over.is_cutout);
        Target::canvas(frame, base.width, base.height, &pen).sprite(
            &coat,
            0.0,
            0.0,
            &Placement::UPRIGHT,
            &Finish::NONE,
        );
    }
    base.is_cutout = is_cutout(&pixels);
    Ok(base.write(&pixels))
}
