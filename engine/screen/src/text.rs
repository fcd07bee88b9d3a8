//! Fonts as values, and the calls that draw and measure text.

use crate::device::{found, open};
use crate::options::named;
use crate::surface::Sources;
use crate::{Color, Options, Seen, Surface};
use sandpit_cart::Bytes;
use sandpit_raster::outlines::{MAX_SIZE, Outlines};
use sandpit_raster::{self as raster, Align, TextStyle, whole};
use sandpit_vm::portable::Custody;
use sandpit_vm::{Array, Blob, Class, Cx, ErrorKind, FromValue, Opaque, Record, Result, Text, Value};

pub static FONT: Class = Class::new("font", "a font");

const STEPS_PER_STROKE: usize = 20;
/// A glyph is run twice to weigh it, and once to draw it.
const STEPS_PER_PROGRAM_BYTE: usize = 16;
const BYTES_PER_STROKE: usize = 32;

const MAX_FALLBACKS: usize = 16;

const OPTIONS: [&str; 7] = ["font", "align", "wrap", "spacing", "scale", "shadow", "outline"];

/// An imported font, one that has been drawn at another size into a blob, or an array of those: a font and its fallbacks.
#[derive(Clone, Copy)]
pub struct Font<'v>(Opaque<'v>);

impl<'v> FromValue<'v> for Font<'v> {
    const WANTED: &'static str = "a font";

    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(value.as_opaque().filter(|opaque| opaque.is(&FONT)).map(Font))
    }
}

impl<'v> Font<'v> {
    /// The font itself and then its fallbacks, none of which has any of its own.
    fn faces(self) -> impl Iterator<Item = Font<'v>> {
        let chain = self.0.inner().as_array();
        let faces = chain.into_iter().flat_map(Array::iter).filter_map(Value::as_opaque).map(Font);
        faces.chain(chain.is_none().then_some(self))
    }

    fn open<'s>(self, sources: &Sources<'s, 'v>) -> Option<raster::Font<'s>> {
        let face = self.faces().next()?.0;
        let bytes = match face.inner().as_blob() {
            Some(blob) => (sources.blob)(blob)?,
            None => &sources.assets.fonts.get(face.words()[0] as u32)?.bulk,
        };
        raster::Font::read(bytes).ok()
    }
}

/// For a font that comes from a state file. Its bytes are checked whenever it is used.
pub fn check<'v>(_: &mut Cx<'v>, font: Opaque<'v>, custody: &mut Custody) -> Option<()> {
    match font.inner().as_array() {
        _ if font.inner().is_null() => Some(()),
        Some(faces) if faces.len() <= 1 + MAX_FALLBACKS => custody.claim(font, faces, "a font's faces"),
        _ => custody.claim(font, font.inner().as_blob()?, "a font"),
    }
}

/// The font that an imported file holds. With a `size`, in pixels to the em, a TrueType font is drawn anew.
pub fn load_font<'v>(cx: &mut Cx<'v>, bytes: &Bytes, size: Option<f64>) -> Result<Value<'v>> {
    let imported = found(cx, raster::Font::read(bytes).ok())?;
    let Some(size) = size else {
        let (index, _) = open(cx, |assets| &mut assets.fonts, bytes, |bytes| Ok(((), bytes.len())))?;
        return Ok(Opaque::new(cx, &FONT, [index.into(), 0], Value::NULL).into());
    };
    if imported.outlines.is_empty() {
        return Err(cx.raise(ErrorKind::Range, "a bitmap font has only one size; text's option `scale` enlarges it"));
    }
    if !(1.0..=MAX_SIZE).contains(&size) {
        return Err(cx.raise(ErrorKind::Range, format!("a font's size is from 1 to {MAX_SIZE}, not {size}")));
    }
    cx.charge(20 * imported.outlines.len() + imported.characters().count() * (size * size) as usize)?;
    let outlines = Outlines::open(imported.outlines, size).map_err(|cause| cx.raise(ErrorKind::Range, cause))?;
    cx.charge(outlines.strokes * STEPS_PER_STROKE + outlines.program_bytes * STEPS_PER_PROGRAM_BYTE)?;
    cx.reserve(outlines.strokes * BYTES_PER_STROKE)?;
    let drawn = outlines.draw(&[]).map_err(|cause| cx.raise(ErrorKind::Range, cause))?;
    let blob = Blob::new(cx, &drawn)?;
    Ok(Opaque::new(cx, &FONT, [0, 0], blob).into())
}

/// A text, or a number as `print` would write it.
pub struct Words<'v>(&'v str);

impl<'v> FromValue<'v> for Words<'v> {
    const WANTED: &'static str = "a text or a number";

    #[inline]
    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        let Some(number) = value.as_number() else { return Ok(value.as_text().map(|text| Words(text.as_str()))) };
        let mut digits = String::new();
        sandpit_vm::write_number(&mut digits, number);
        Ok(Some(Words(Text::new(cx, &digits)?.as_str())))
    }
}

/// Reads the options, and calls `work` with the style that they describe.
#[inline]
fn styled<'v, T>(
    cx: &mut Cx<'v>,
    surface: Surface<'v>,
    options: Option<Options<'v>>,
    work: impl FnOnce(&mut raster::Target, &TextStyle) -> T,
) -> Result<T> {
    let mut style = TextStyle::new(raster::Font::console());
    let mut font = None;
    for option in options.map(|options| options.given(cx)).transpose()?.into_iter().flatten() {
        match option.name {
            "font" => font = Some(option.get::<Font>(cx)?),
            "align" => {
                style.align = option.get(cx).and_then(|it: Text| named(cx, "alignment", &Align::NAMED, it.as_str()))?
            }
            "wrap" => style.wrap = Some(option.get(cx)?),
            "spacing" => style.spacing = whole(option.get(cx)?).clamp(i16::MIN.into(), i16::MAX.into()) as i16,
            "scale" => style.scale = (option.get::<f64>(cx)? as u16).max(1),
            "shadow" => style.shadow = Some(option.get::<Color>(cx)?.0),
            "outline" => style.outline = Some(option.get::<Color>(cx)?.0),
            _ => return Err(option.unknown(cx, "text", &OPTIONS)),
        }
    }
    let Some(font) = font else { return surface.draw_from(cx, |target, _| Some(work(target, &style))) };
    cx.charge(20 * font.faces().count())?;
    surface.draw_from(cx, |target, sources| {
        let fallbacks: Vec<_> = font.faces().skip(1).map(|face| face.open(sources)).collect::<Option<_>>()?;
        Some(work(target, &TextStyle { font: &font.open(sources)?, fallbacks: &fallbacks, ..style }))
    })
}

/// The same for a call that only sets a text, which is charged for that first.
fn set<'v, T>(
    cx: &mut Cx<'v>,
    Seen(surface): Seen<'v>,
    text: &str,
    options: Option<Options<'v>>,
    work: impl FnOnce(&TextStyle) -> T,
) -> Result<T> {
    let answer = styled(cx, surface, options, |target, style| target.affords(style.work(text)).then(|| work(style)))?;
    found(cx, answer)
}

pub fn text<'v>(
    cx: &mut Cx<'v>,
    this: Surface<'v>,
    text: Words<'v>,
    x: f64,
    y: f64,
    color: Option<Color>,
    options: Option<Options<'v>>,
) -> Result<()> {
    let color = color.map_or(raster::Color::WHITE, |color| color.0);
    styled(cx, this, options, |target, style| target.text(text.0, x, y, color, style))
}

pub fn measure<'v>(
    cx: &mut Cx<'v>,
    this: Seen<'v>,
    text: Words<'v>,
    options: Option<Options<'v>>,
) -> Result<Record<'v>> {
    let (width, height) = set(cx, this, text.0, options, |style| style.measure(text.0))?;
    Record::of(cx, &[("width", width.into()), ("height", height.into())])
}

pub fn lines<'v>(cx: &mut Cx<'v>, this: Seen<'v>, text: Words<'v>, options: Option<Options<'v>>) -> Result<Array<'v>> {
    // There may be a line for each byte.
    cx.reserve(text.0.len().saturating_mul(size_of::<&str>()))?;
    let mut lines = Vec::new();
    set(cx, this, text.0, options, |style| {
        style.each_line(text.0, |line| {
            lines.push(line);
            true
        })
    })?;
    cx.charge(20 * lines.len())?;
    let texts = Array::new(cx);
    for line in lines {
        let line = Text::new(cx, line)?;
        texts.push(cx, line)?;
    }
    Ok(texts)
}

pub fn with_fallback<'v>(cx: &mut Cx<'v>, this: Font<'v>, fallback: Font<'v>) -> Result<Opaque<'v>> {
    let faces: Vec<Value> = this.faces().chain(fallback.faces()).map(|face| face.0.into()).collect();
    if faces.len() > 1 + MAX_FALLBACKS {
        return Err(cx.raise(ErrorKind::Range, format!("a font can have at most {MAX_FALLBACKS} fallbacks")));
    }
    let faces = Array::from_slice(cx, &faces)?;
    Ok(Opaque::new(cx, &FONT, [0, 0], faces))
}

pub fn height<'v>(cx: &mut Cx<'v>, this: Font<'v>) -> Result<u32> {
    Surface::Screen.draw_from(cx, |_, sources| Some(this.open(sources)?.line_height.into()))
}
