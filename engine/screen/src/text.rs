//! Fonts as values, and the calls that draw and measure text.

use crate::device::{found, open};
use crate::options::named;
use crate::surface::Sources;
use crate::{Color, Options, Seen, Surface};
use sandpit_cart::Bytes;
use sandpit_raster::outlines::{MAX_SIZE, Outlines};
use sandpit_raster::{self as raster, Align, TextStyle};
use sandpit_vm::{Blob, Class, Cx, ErrorKind, FromValue, Opaque, Record, Result, Text, Value};

static FONT: Class = Class::new("font", "a font");

const STEPS_PER_STROKE: usize = 20;
/// A glyph is run twice to weigh it, and once to draw it.
const STEPS_PER_PROGRAM_BYTE: usize = 16;
const BYTES_PER_STROKE: usize = 32;

const OPTIONS: [&str; 6] = ["font", "align", "wrap", "scale", "shadow", "outline"];

/// An imported font, or one that has been drawn at another size into a blob.
#[derive(Clone, Copy)]
pub struct Font<'v>(Opaque<'v>);

impl<'v> FromValue<'v> for Font<'v> {
    const WANTED: &'static str = "a font";

    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(value.as_opaque().filter(|opaque| opaque.is(&FONT)).map(Font))
    }
}

impl<'v> Font<'v> {
    fn open<'s>(self, sources: &Sources<'s, 'v>) -> Option<raster::Font<'s>> {
        let bytes = match self.0.inner().as_blob() {
            Some(blob) => (sources.blob)(blob)?,
            None => &sources.assets.fonts.get(self.0.words()[0] as u32)?.bulk,
        };
        raster::Font::read(bytes).ok()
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
    let (mut style, mut font) = (TextStyle::new(raster::Font::console()), None);
    for option in options.map(|options| options.given(cx)).transpose()?.into_iter().flatten() {
        match option.name {
            "font" => font = Some(option.get::<Font>(cx)?),
            "align" => {
                style.align = option.get(cx).and_then(|it: Text| named(cx, "alignment", &Align::NAMED, it.as_str()))?
            }
            "wrap" => style.wrap = Some(option.get(cx)?),
            "scale" => style.scale = (option.get::<f64>(cx)? as u16).max(1),
            "shadow" => style.shadow = Some(option.get::<Color>(cx)?.0),
            "outline" => style.outline = Some(option.get::<Color>(cx)?.0),
            _ => return Err(option.unknown(cx, "text", &OPTIONS)),
        }
    }
    surface.draw_from(cx, |target, sources| {
        let font = font.map_or(Some(*style.font), |font| font.open(sources))?;
        Some(work(target, &TextStyle { font: &font, ..style }))
    })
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
    Seen(this): Seen<'v>,
    text: Words<'v>,
    options: Option<Options<'v>>,
) -> Result<Record<'v>> {
    cx.charge(4 * text.0.len())?;
    let (width, height) = styled(cx, this, options, |_, style| style.measure(text.0))?;
    Record::of(cx, &[("width", width.into()), ("height", height.into())])
}

pub fn height<'v>(cx: &mut Cx<'v>, this: Font<'v>) -> Result<u32> {
    Surface::Screen.draw_from(cx, |_, sources| Some(this.open(sources)?.line_height.into()))
}
