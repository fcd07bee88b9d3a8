//! What is drawn on: the screen or a canvas.

use crate::Screen;
use crate::device::{Assets, found};
use crate::images::{CANVAS, Sheet};
use sandpit_raster::{MAX_SIDE, Pen, Target, whole};
use sandpit_vm::{Array, Blob, Cx, ErrorKind, FromValue, Handle, Opaque, Result, Value};

/// A step is about a nanosecond, in which this many pixels are filled.
pub const PIXELS_PER_STEP: usize = 8;

#[derive(Clone, Copy)]
pub enum Surface<'v> {
    Screen,
    Canvas(Canvas<'v>),
}

/// An image whose value holds its pixels and its pens: those pushed, and last the one in use.
#[derive(Clone, Copy)]
pub struct Canvas<'v>(Opaque<'v>);

impl<'v> Canvas<'v> {
    #[inline]
    pub fn of(value: Value<'v>) -> Option<Canvas<'v>> {
        value.as_opaque().filter(|opaque| opaque.is(&CANVAS)).map(Canvas)
    }

    #[inline]
    pub fn pixels(self) -> Blob<'v> {
        self.part(0)
    }

    #[inline]
    pub fn pens(self) -> Blob<'v> {
        self.part(1)
    }

    #[inline]
    fn part(self, index: usize) -> Blob<'v> {
        self.0.inner().as_array().and_then(|parts| parts.get(index)?.as_blob()).expect("a canvas holds two blobs")
    }
}

/// A surface that is only looked at, so that it may be a read-only canvas.
#[derive(Clone, Copy)]
pub struct Seen<'v>(pub Surface<'v>);

impl<'v> FromValue<'v> for Seen<'v> {
    const WANTED: &'static str = "the screen or a canvas";

    /// The kernel has already made sure that a handle is the screen's.
    #[inline(always)]
    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(value.as_handle().map(|_| Surface::Screen).or_else(|| Canvas::of(value).map(Surface::Canvas)).map(Seen))
    }
}

impl<'v> FromValue<'v> for Surface<'v> {
    const WANTED: &'static str = Seen::WANTED;

    #[inline(always)]
    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        let surface = Seen::from_value(cx, value)?.map(|seen| seen.0);
        if let Some(Surface::Canvas(canvas)) = surface {
            canvas.0.require_writable(cx)?;
        }
        Ok(surface)
    }
}

/// What can be read while a surface is being written.
pub struct Sources<'s, 'v> {
    pub assets: &'s Assets,
    /// The contents of any blob but the surface's own pixels.
    pub blob: &'s dyn Fn(Blob<'v>) -> Option<&'s [u8]>,
}

impl<'v> Surface<'v> {
    /// Draws, and charges for the work.
    #[inline(always)]
    pub fn draw(self, cx: &mut Cx<'v>, paint: impl FnOnce(&mut Target)) -> Result<()> {
        self.draw_from(
            cx,
            #[inline(always)]
            |target, _| {
                paint(target);
                Some(())
            },
        )
    }

    /// The same for what has pixels of its own. `paint` gives nothing if they cannot be found.
    #[inline(always)]
    pub fn draw_from<T>(
        self,
        cx: &mut Cx<'v>,
        paint: impl FnOnce(&mut Target, &Sources<'_, 'v>) -> Option<T>,
    ) -> Result<T> {
        let most_work = cx.steps_left().saturating_add(1).saturating_mul(PIXELS_PER_STEP as u64);
        let (screen, mut blobs) = cx.host_and_blobs::<Screen>()?;
        let (beside_screen, beside_canvas);
        let (mut target, blob): (Target, &dyn Fn(Blob<'v>) -> _) = match self {
            Surface::Screen => {
                let blobs = &blobs;
                beside_screen = move |blob| Some(blobs.get(blob));
                (Target::screen(&mut screen.pixels, screen.width, screen.height, &screen.state.pen), &beside_screen)
            }
            Surface::Canvas(canvas) => {
                let pixels;
                (pixels, beside_canvas) = blobs.split(canvas.pixels());
                let pen = beside_canvas(canvas.pens()).and_then(|pens| bytemuck::cast_slice(pens).last());
                let ([width, height], pen) = (Sheet::of(canvas.0).size(), pen.expect("a canvas has a pen"));
                (Target::canvas(bytemuck::cast_slice_mut(pixels), width, height, pen), &beside_canvas)
            }
        };
        target.limit_work(most_work);
        let answer = paint(&mut target, &Sources { assets: &screen.assets, blob });
        let steps = target.work() / PIXELS_PER_STEP as u64;
        finish(cx, steps, answer)
    }
}

#[inline(always)]
fn finish<T>(cx: &mut Cx, steps: u64, answer: Option<T>) -> Result<T> {
    cx.charge(steps.try_into().unwrap_or(usize::MAX))?;
    found(cx, answer)
}

pub fn width(cx: &mut Cx, _: Handle) -> Result<u32> {
    Ok(cx.host::<Screen>()?.width)
}

pub fn height(cx: &mut Cx, _: Handle) -> Result<u32> {
    Ok(cx.host::<Screen>()?.height)
}

pub fn canvas<'v>(cx: &mut Cx<'v>, _: Handle, width: f64, height: f64) -> Result<Opaque<'v>> {
    let side = |side| u16::try_from(whole(side)).ok().filter(|&side| (1..=MAX_SIDE).contains(&side.into()));
    let Some((width, height)) = side(width).zip(side(height)) else {
        let message = format!("a canvas is from 1 to {MAX_SIDE} pixels a side, and {width}x{height} is not");
        return Err(cx.raise(ErrorKind::Range, message));
    };
    let area = usize::from(width) * usize::from(height);
    cx.charge(area / PIXELS_PER_STEP)?;
    let parts = [Blob::zeroed(cx, area * size_of::<u32>())?, Blob::new(cx, bytemuck::bytes_of(&Pen::default()))?];
    let parts = Array::from_slice(cx, &parts.map(Value::from))?;
    Ok(Opaque::new(cx, &CANVAS, bytemuck::cast(Sheet::blank(width, height)), parts))
}
