//! Images as values: imported ones, canvases, and the grids and recoloured copies that are made from either.

use crate::device::{Asset, Assets, found, open};
use crate::options::{self, unknown};
use crate::surface::{Canvas, Sources};
use crate::{Color, Screen, Surface, color, pixels};
use bytemuck::{Pod, Zeroable};
use sandpit_cart::Bytes;
use sandpit_kernel::{Kind, Rights};
use sandpit_library::json::parse_stone;
use sandpit_raster::image::{self, Direction, STILL_MILLISECONDS, Tag};
use sandpit_raster::{MAX_SIDE, Pen, Picture, Rect, whole};
use sandpit_vm::portable::Custody;
use sandpit_vm::{Blob, Class, Cx, ErrorKind, FromValue, Opaque, Record, Result, Text, Value};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub static IMAGE: Class = Class::new("image", "an image");
pub static CANVAS: Class = Class::writable("canvas", "a canvas");

const STEPS_PER_SHEET_BYTE: usize = 16;

/// How an image's pixels are cut into frames. It fills the two words of an opaque value.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sheet {
    /// The imported image that this comes from, if any.
    asset: u32,
    frames: u32,
    /// The size of a frame.
    width: u16,
    height: u16,
    /// The width of the whole sheet.
    stride: u16,
    /// Whether every pixel is opaque or clear, for good.
    is_cutout: u8,
    /// Whether the frames are the imported ones, and so have their durations and tags.
    is_as_imported: u8,
}

impl Sheet {
    pub fn blank(width: u16, height: u16) -> Sheet {
        Sheet { asset: u32::MAX, frames: 1, width, height, stride: width, is_cutout: 0, is_as_imported: 0 }
    }

    #[inline(always)]
    pub fn of(image: Opaque) -> Sheet {
        bytemuck::cast(image.words())
    }

    #[inline(always)]
    pub fn size(self) -> [u32; 2] {
        [self.width.into(), self.height.into()]
    }
}

#[derive(Clone, Copy)]
pub struct Image<'v> {
    sheet: Sheet,
    /// The pixels, unless they are the asset's, in the cart.
    blob: Option<Blob<'v>>,
}

impl<'v> FromValue<'v> for Image<'v> {
    const WANTED: &'static str = "an image";

    #[inline(always)]
    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(Image::of(value))
    }
}

/// Whatever has pixels to draw from: an image, a canvas, or the screen itself.
#[derive(Clone, Copy)]
pub enum Drawn<'v> {
    Image(Image<'v>),
    Screen,
}

impl<'v> FromValue<'v> for Drawn<'v> {
    const WANTED: &'static str = Image::WANTED;

    #[inline(always)]
    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        if let Some(image) = Image::of(value) {
            return Ok(Some(Drawn::Image(image)));
        }
        let Some(handle) = value.as_handle().filter(|handle| handle.kind() == Kind::Screen) else { return Ok(None) };
        cx.invoke(handle, Kind::Screen, Rights::USE)?;
        Ok(Some(Drawn::Screen))
    }
}

impl<'v> Drawn<'v> {
    /// An image that can be read while `surface` is drawn on. Where that takes a copy, only the part `from` is
    /// copied, and `from` is used up.
    #[inline(always)]
    pub fn apart_from(self, cx: &mut Cx<'v>, surface: Surface<'v>, from: &mut Option<Rect>) -> Result<Image<'v>> {
        match self {
            Drawn::Image(image) if !image.is_drawn_on(surface) => Ok(image),
            Drawn::Image(image) if image.sheet.frames > 1 => image.apart_from(cx, surface),
            _ => {
                let (blob, [width, height]) = pixels::copied(cx, self, from.take().unwrap_or(Rect::EVERYWHERE))?;
                let is_cutout = matches!(self, Drawn::Screen).into();
                Ok(Image { sheet: Sheet { is_cutout, ..Sheet::blank(width, height) }, blob: Some(blob) })
            }
        }
    }
}

impl<'v> Image<'v> {
    #[inline(always)]
    pub fn of(value: Value<'v>) -> Option<Image<'v>> {
        let opaque = value.as_opaque()?;
        let blob = if opaque.is(&IMAGE) { opaque.inner().as_blob() } else { Some(Canvas::of(value)?.pixels()) };
        Some(Image { sheet: Sheet::of(opaque), blob })
    }

    pub fn value(self, cx: &mut Cx<'v>) -> Value<'v> {
        Opaque::new(cx, &IMAGE, bytemuck::cast(self.sheet), self.blob).into()
    }

    #[inline(always)]
    fn pixels<'s>(self, sources: &Sources<'s, 'v>) -> Option<&'s [u32]> {
        let bytes = match self.blob {
            Some(blob) => (sources.blob)(blob)?,
            None => {
                let asset = sources.assets.images.get(self.sheet.asset)?;
                if sources.is_kept {
                    asset.has_offshoots.store(true, Relaxed);
                }
                &asset.bulk
            }
        };
        Some(bytemuck::cast_slice(bytes))
    }

    /// One frame. The count wraps round.
    #[inline(always)]
    pub fn picture<'s>(self, sources: &Sources<'s, 'v>, frame: i64) -> Option<Picture<'s>> {
        let Sheet { frames, stride, is_cutout, .. } = self.sheet;
        let frame = if (0..frames.into()).contains(&frame) { frame } else { frame.rem_euclid(frames.into()) };
        Some(Picture::frame(self.pixels(sources)?, stride.into(), self.sheet.size(), frame as u32, is_cutout != 0))
    }

    #[inline(always)]
    fn is_drawn_on(self, surface: Surface<'v>) -> bool {
        matches!((surface, self.blob), (Surface::Canvas(canvas), Some(blob)) if blob.value().equals(canvas.pixels().value()))
    }

    /// This image, or a copy if its pixels are those about to be drawn on.
    pub fn apart_from(self, cx: &mut Cx<'v>, surface: Surface<'v>) -> Result<Image<'v>> {
        let Some(blob) = self.blob.filter(|_| self.is_drawn_on(surface)) else { return Ok(self) };
        cx.charge(blob.len() / 16)?;
        Ok(Image { blob: Some(blob.copy(cx)?), ..self })
    }

    /// The first frame, for making something that the program will keep.
    pub fn kept_picture<'s>(
        self,
        assets: &'s Assets,
        blob: &'s dyn Fn(Blob<'v>) -> Option<&'s [u8]>,
    ) -> Option<Picture<'s>> {
        self.picture(&Sources { assets, blob, is_kept: true }, 0)
    }

    pub fn frame_size(self) -> [u32; 2] {
        self.sheet.size()
    }

    pub fn frames(self) -> u32 {
        self.sheet.frames
    }

    /// How many frames lie side by side.
    pub fn columns(self) -> u32 {
        (self.sheet.stride / self.sheet.width).into()
    }

    /// All the frames as one picture.
    pub fn whole_sheet<'s>(self, sources: &Sources<'s, 'v>) -> Option<Picture<'s>> {
        let pixels = self.pixels(sources)?;
        let width = u32::from(self.sheet.stride);
        Some(Picture::new(pixels, width, pixels.len() as u32 / width, self.sheet.is_cutout != 0))
    }

    /// A copy in which each pixel that is a key of `changes` has become its value.
    pub fn recolored(self, cx: &mut Cx<'v>, changes: &BTreeMap<u32, u32>) -> Result<Image<'v>> {
        let blob = match self.blob {
            Some(blob) => blob.copy(cx)?,
            None => {
                let asset = self.asset(cx)?;
                asset.has_offshoots.store(true, Relaxed);
                Blob::new(cx, &asset.bulk)?
            }
        };
        cx.charge(blob.len())?;
        let mut blobs = cx.blobs();
        let pixels: &mut [u32] = bytemuck::cast_slice_mut(blobs.get_mut(blob));
        for run in pixels.chunk_by_mut(|a, b| a == b) {
            if let Some(&changed) = changes.get(&run[0]) {
                run.fill(changed);
            }
        }
        Ok(Image { sheet: Sheet { is_cutout: image::is_cutout(pixels).into(), ..self.sheet }, blob: Some(blob) })
    }

    fn asset(self, cx: &mut Cx<'v>) -> Result<Arc<Asset<image::Image>>> {
        let asset = cx.host::<Screen>()?.assets.images.get(self.sheet.asset).cloned();
        found(cx, asset)
    }

    fn animation(self, cx: &mut Cx<'v>) -> Result<Option<Arc<Asset<image::Image>>>> {
        (self.sheet.is_as_imported != 0).then(|| self.asset(cx)).transpose()
    }
}

/// The image that an imported file holds. The same bytes give an equal value.
pub fn load_image<'v>(cx: &mut Cx<'v>, bytes: &Bytes) -> Result<Value<'v>> {
    let read = |bytes: &[u8]| image::Image::read(bytes).map(|(image, pixels)| (image, size_of_val(pixels)));
    let (asset, opened) = open(cx, |assets| &mut assets.images, bytes, read)?;
    let image = &opened.description;
    let blank = Sheet::blank(image.width as u16, image.height as u16);
    let sheet = Sheet { asset, frames: image.frames(), is_cutout: image.is_cutout.into(), is_as_imported: 1, ..blank };
    Ok(Image { sheet, blob: None }.value(cx))
}

/// The frames that the data asset `json` describes. `image_named` loads the image that it names.
pub fn load_sheet<'v>(
    cx: &mut Cx<'v>,
    name: &str,
    json: &Bytes,
    image_named: impl FnOnce(&mut Cx<'v>, Option<&str>) -> Result<Value<'v>>,
) -> Result<Value<'v>> {
    let refuse = |cx: &mut Cx<'v>, cause| cx.raise(ErrorKind::Io, format!("`{name}` is no sprite sheet: {cause}"));
    cx.charge(json.len().saturating_mul(STEPS_PER_SHEET_BYTE))?;
    let layout = sandpit_raster::sheet::Sheet::read(json).map_err(|cause| refuse(cx, cause))?;
    let whole = Image::of(image_named(cx, layout.image.as_deref())?);
    let whole = found(cx, whole)?;
    whole.asset(cx)?.has_offshoots.store(true, Relaxed);
    cx.charge(layout.pixels() as usize)?;
    cx.reserve(layout.pixels() as usize * size_of::<u32>())?;
    let cut = Surface::Screen.draw_from(cx, |_, sources| Some(layout.cut(&whole.picture(sources, 0)?)))?;
    let (image, pixels) = cut.map_err(|cause| refuse(cx, cause))?;
    let blank = Sheet::blank(image.width as u16, image.height as u16);
    let sheet = Sheet { frames: image.frames(), is_cutout: image.is_cutout.into(), is_as_imported: 1, ..blank };
    let (asset, _) = open(cx, |assets| &mut assets.images, json, |_| Ok((image, 0)))?;
    let blob = Some(Blob::new(cx, bytemuck::cast_slice(&pixels))?);
    Ok(Image { sheet: Sheet { asset, ..sheet }, blob }.value(cx))
}

/// Makes an image that is in use show the pixels of a newer file. False if that would leave something out of date:
/// they differ in more than their colours, or the old pixels have been copied or read.
pub fn refresh_image<'v>(cx: &mut Cx<'v>, old: Value<'v>, bytes: &Bytes) -> Result<bool> {
    let Some((old, new)) = Image::of(old).zip(Image::of(load_image(cx, bytes)?)) else { return Ok(false) };
    let old_asset = old.asset(cx)?;
    let new_asset = new.asset(cx)?;
    let (old, new) = (old.sheet, new.sheet);
    let is_alike = old_asset.description
        == image::Image { is_cutout: old_asset.description.is_cutout, ..new_asset.description.clone() };
    let fits = is_alike && old.is_cutout <= new.is_cutout && !old_asset.has_offshoots.load(Relaxed);
    if fits {
        cx.host::<Screen>()?.assets.images.redirect(old.asset, new.asset);
    }
    Ok(fits)
}

impl Sheet {
    /// Whether all its frames lie within so many bytes of whole rows.
    fn fits(self, bytes: usize) -> bool {
        let has_sides = self.size().iter().all(|side| (1..=MAX_SIDE).contains(side)) && self.width <= self.stride;
        let row = usize::from(self.stride) * size_of::<u32>();
        let rows = || u64::from(self.frames.div_ceil((self.stride / self.width).into())) * u64::from(self.height);
        has_sides && self.frames > 0 && bytes.is_multiple_of(row) && rows() <= (bytes / row) as u64
    }
}

/// For an image that comes from a state file.
pub fn check_image<'v>(cx: &mut Cx<'v>, image: Opaque<'v>, custody: &mut Custody) -> Option<()> {
    let sheet = Sheet::of(image);
    let asset = cx.try_host::<Screen>()?.assets.images.get(sheet.asset);
    let bytes = match image.inner().as_blob() {
        Some(pixels) => custody.claim(image, pixels, "pixels").map(|()| pixels.len())?,
        None => asset.filter(|_| image.inner().is_null())?.bulk.len(),
    };
    let has_its_durations = sheet.is_as_imported == 0 || asset?.description.frames() == sheet.frames;
    if sheet.fits(bytes) && has_its_durations { Some(()) } else { None }
}

pub fn check_canvas<'v>(cx: &mut Cx<'v>, canvas: Opaque<'v>, custody: &mut Custody) -> Option<()> {
    let parts = canvas.inner().as_array().filter(|parts| parts.len() == 3)?;
    custody.claim(canvas, parts, "a canvas's parts")?;
    let mut part = |at, purpose| {
        let blob = parts.get(at).filter(|part| !part.is_stone())?.as_blob()?;
        custody.claim(parts, blob, purpose).map(|()| blob)
    };
    let pixels = part(0, "pixels")?;
    let pens = part(1, "pens")?;
    let depths = part(2, "depths")?;
    let Sheet { width, height, .. } = Sheet::of(canvas);
    let blank = Sheet::blank(width, height);
    let area = usize::from(width) * usize::from(height);
    let pens: &[Pen] = bytemuck::try_cast_slice(pens.bytes(cx)).ok()?;
    let is_whole = canvas.words() == bytemuck::cast::<_, [u64; 2]>(blank)
        && blank.fits(pixels.len())
        && pixels.len() == area * size_of::<u32>()
        && (depths.is_empty() || depths.len() == pixels.len())
        && !pens.is_empty()
        && pens.iter().all(Pen::is_valid);
    // An empty blob of depths takes the size of the first canvas that needs it.
    if is_whole && custody.holders(depths) == 1 { Some(()) } else { None }
}

pub fn width(_: &mut Cx, this: Image) -> Result<u32> {
    Ok(this.sheet.width.into())
}

pub fn height(_: &mut Cx, this: Image) -> Result<u32> {
    Ok(this.sheet.height.into())
}

pub fn frames(_: &mut Cx, this: Image) -> Result<u32> {
    Ok(this.sheet.frames)
}

pub fn tags<'v>(cx: &mut Cx<'v>, this: Image<'v>) -> Result<Record<'v>> {
    let tags = Record::new(cx);
    for tag in this.animation(cx)?.iter().flat_map(|asset| &asset.description.tags) {
        cx.charge(200 + tag.name.len())?;
        let direction = match tag.direction {
            Direction::Forward => "forward",
            Direction::Reverse => "reverse",
            Direction::PingPong => "ping_pong",
            Direction::PingPongReverse => "ping_pong_reverse",
        };
        let direction = Text::new(cx, direction)?.into();
        let fields = Record::of(cx, &[("from", tag.from.into()), ("to", tag.to.into()), ("direction", direction)])?;
        if tag.repeat > 0 {
            fields.set(cx, "repeat", Value::from(u32::from(tag.repeat)))?;
        }
        tags.set(cx, tag.name.as_str(), fields)?;
    }
    Ok(tags)
}

pub fn frame_at<'v>(cx: &mut Cx<'v>, this: Image<'v>, seconds: f64, tag: Option<Text<'v>>) -> Result<u32> {
    // The nudge keeps a time such as 0.3, which a double holds as a little less, from showing the frame before.
    let milliseconds = whole(seconds * 1000.0 + 1e-6).max(0) as u64;
    let animation = this.animation(cx)?;
    let tags = animation.as_ref().map_or(&[][..], |asset| &asset.description.tags);
    cx.charge(tag.map_or(0, |name| tags.len().saturating_mul(1 + name.steps())))?;
    let all = Tag { name: String::new(), from: 0, to: this.sheet.frames - 1, direction: Direction::Forward, repeat: 0 };
    let tag = match tag.map(Text::as_str) {
        None => &all,
        Some(name) => match tags.iter().find(|tag| tag.name == name) {
            Some(tag) => tag,
            None if tags.is_empty() => {
                let raised = unknown(cx, "tag", name, &Vec::<&str>::new());
                return Err(cx.with_help(raised, "an image that comes with a JSON file is loaded by $assets.sheet"));
            }
            None => return Err(unknown(cx, "tag", name, &tags.iter().map(|tag| &tag.name).collect::<Vec<_>>())),
        },
    };
    let Some(asset) = &animation else {
        return Ok((milliseconds / u64::from(STILL_MILLISECONDS) % u64::from(this.sheet.frames)) as u32);
    };
    cx.charge(if tag.repeat > 0 { 6 } else { 2 } * (tag.to - tag.from) as usize)?;
    Ok(tag.frame_at(&asset.description.milliseconds, milliseconds))
}

/// One part of what the image's file says of it, or an empty record.
fn detail<'v>(cx: &mut Cx<'v>, this: Image<'v>, part: &str) -> Result<Value<'v>> {
    let asset = this.animation(cx)?.filter(|asset| !asset.description.details.is_empty());
    let details = parse_stone(cx, asset.as_ref().map_or("{}", |asset| &asset.description.details))?;
    let part = details.as_record().map(|details| details.get(part)).filter(|part| !part.is_null());
    part.map_or_else(|| parse_stone(cx, "{}"), Ok)
}

pub fn slices<'v>(cx: &mut Cx<'v>, this: Image<'v>) -> Result<Value<'v>> {
    detail(cx, this, "slices")
}

pub fn user_data<'v>(cx: &mut Cx<'v>, this: Image<'v>) -> Result<Value<'v>> {
    detail(cx, this, "user_data")
}

pub fn names<'v>(cx: &mut Cx<'v>, this: Image<'v>) -> Result<Value<'v>> {
    detail(cx, this, "names")
}

pub fn grid<'v>(cx: &mut Cx<'v>, this: Image<'v>, width: i64, height: i64) -> Result<Value<'v>> {
    let bytes = this.blob.map_or_else(|| this.asset(cx).map(|asset| asset.bulk.len()), |blob| Ok(blob.len()))?;
    let (across, down) =
        (i64::from(this.sheet.stride), (bytes / size_of::<u32>()) as i64 / i64::from(this.sheet.stride));
    if !(1..=across).contains(&width) || !(1..=down.min(MAX_SIDE.into())).contains(&height) {
        let message = format!("an image of {across}x{down} pixels cannot be cut into frames of {width}x{height}");
        return Err(cx.raise(ErrorKind::Range, message));
    }
    let frames = ((across / width) * (down / height)) as u32;
    let sheet = Sheet { frames, width: width as u16, height: height as u16, is_as_imported: 0, ..this.sheet };
    Ok(Image { sheet, ..this }.value(cx))
}

pub fn recolor<'v>(cx: &mut Cx<'v>, this: Image<'v>, changes: Value<'v>) -> Result<Value<'v>> {
    let mut pixels = BTreeMap::new();
    let mut add = |cx: &mut Cx<'v>, pair: Option<(Value<'v>, Value<'v>)>| {
        cx.charge(100)?;
        let (from, to) = pair.unwrap_or((Value::NULL, Value::NULL));
        let Some((from, to)) = Color::from_value(cx, from)?.zip(Color::from_value(cx, to)?) else {
            return Err(
                cx.raise(ErrorKind::Type, "recolor needs pairs of colours: [[from, to], …] or {\"#rrggbb\": to}")
            );
        };
        pixels.insert(from.0.pixel(), to.0.pixel());
        Ok(())
    };
    let changes = cx.plain(changes)?;
    match (changes.as_record(), changes.as_array()) {
        (Some(record), _) => record.iter().try_for_each(|(from, to)| add(cx, Some((from.into(), to))))?,
        (_, Some(pairs)) => pairs.iter().try_for_each(|pair| {
            let pair = options::array(cx, pair)?.and_then(|pair| pair.get(0).zip(pair.get(1)));
            add(cx, pair)
        })?,
        _ => add(cx, None)?,
    }
    Ok(this.recolored(cx, &pixels)?.value(cx))
}

pub fn read<'v>(cx: &mut Cx<'v>, this: Image<'v>, x: f64, y: f64) -> Result<Option<Value<'v>>> {
    Surface::Screen.draw_from(cx, |_, sources| {
        Some(this.kept_picture(sources.assets, sources.blob)?.read(x, y).map(color::to_value))
    })
}
