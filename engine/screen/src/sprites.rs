//! The calls that draw an image, and their options.

use crate::{Color, Corners, Image, Options, Surface};
use sandpit_raster::{Finish, Picture, Placement, Rect, Target, whole};
use sandpit_vm::{Cx, Result};

const OPTIONS: [&str; 10] =
    ["frame", "from", "flip_x", "flip_y", "scale", "angle", "anchor", "tint", "alpha", "silhouette"];

struct Look {
    frame: i64,
    from: Option<Rect>,
    placement: Placement,
    finish: Finish,
}

impl Look {
    const PLAIN: Look = Look { frame: 0, from: None, placement: Placement::UPRIGHT, finish: Finish::NONE };

    #[inline]
    fn read<'v>(&mut self, cx: &mut Cx<'v>, options: Options<'v>) -> Result<()> {
        let mut alpha = None;
        for option in options.given(cx)? {
            match option.name {
                "frame" => self.frame = whole(option.get(cx)?),
                "from" => {
                    let [x, y, width, height] = option.numbers(cx, "[x, y, width, height]")?;
                    self.from = Some(Rect::floored(x, y, width, height));
                }
                "flip_x" => self.placement.flip_x = option.value.is_truthy(),
                "flip_y" => self.placement.flip_y = option.value.is_truthy(),
                "scale" => {
                    self.placement.scale = match option.value.as_number() {
                        Some(scale) => [scale; 2],
                        None => option.numbers(cx, "a number or [x, y]")?,
                    }
                }
                "angle" => self.placement.angle = option.get(cx)?,
                "anchor" => self.placement.anchor = Some(option.numbers(cx, "[x, y], as shares of the size")?),
                "tint" => self.finish.tint = option.get::<Color>(cx)?.0,
                "alpha" => alpha = Some(option.get(cx)?),
                "silhouette" => self.finish.silhouette = Some(option.get::<Color>(cx)?.0),
                _ => return Err(option.unknown(cx, "sprite", &OPTIONS)),
            }
        }
        if let Some(alpha) = alpha {
            self.finish.tint = self.finish.tint.faded(alpha);
        }
        Ok(())
    }
}

/// Reads the options, and calls `paint` with the part of the image that they pick.
#[inline(always)]
fn draw<'v>(
    cx: &mut Cx<'v>,
    surface: Surface<'v>,
    image: Image<'v>,
    options: Option<Options<'v>>,
    paint: impl FnOnce(&mut Target, &Picture, &Look),
) -> Result<()> {
    let (image, mut look) = (image.apart_from(cx, surface)?, Look::PLAIN);
    if let Some(options) = options {
        look.read(cx, options)?;
    }
    surface.draw_from(cx, |target, sources| {
        let picture = image.picture(sources, look.frame)?;
        paint(target, &look.from.map_or(picture, |from| picture.part(from)), &look);
        Some(())
    })
}

#[inline(always)]
pub fn sprite<'v>(
    cx: &mut Cx<'v>,
    this: Surface<'v>,
    image: Image<'v>,
    x: f64,
    y: f64,
    options: Option<Options<'v>>,
) -> Result<()> {
    draw(cx, this, image, options, |target, picture, look| target.sprite(picture, x, y, &look.placement, &look.finish))
}

pub fn textured_triangle<'v>(
    cx: &mut Cx<'v>,
    this: Surface<'v>,
    image: Image<'v>,
    corners: Corners,
    texels: Corners,
    options: Option<Options<'v>>,
) -> Result<()> {
    draw(cx, this, image, options, |target, picture, look| {
        target.textured_triangle(picture, corners.0, texels.0, &look.finish)
    })
}
