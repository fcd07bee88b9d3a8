//! The objects of a map: their shapes, what lies under the pointer, and how they are made and moved.

use super::node::{Node, tidy};
use serde_json::json;

/// In the map's own measure, which on a square grid is pixels.
pub type Spot = [f64; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Point,
    Box,
    Ellipse,
    Polygon,
    Polyline,
    Tile,
}

impl Shape {
    pub fn of(object: &Node) -> Shape {
        let marked = [Shape::Point, Shape::Ellipse, Shape::Polygon, Shape::Polyline]
            .into_iter()
            .find(|it| object.has(it.name()));
        match marked {
            Some(shape) => shape,
            None if object.whole("gid") > 0 => Shape::Tile,
            None if size_of(object) == [0.0; 2] => Shape::Point,
            None => Shape::Box,
        }
    }

    pub fn name(self) -> &'static str {
        ["point", "rectangle", "ellipse", "polygon", "polyline", "tile"][self as usize]
    }

    pub fn has_points(self) -> bool {
        matches!(self, Shape::Polygon | Shape::Polyline)
    }
}

pub fn spot_of(object: &Node) -> Spot {
    ["x", "y"].map(|key| object.number(key))
}

pub fn size_of(object: &Node) -> Spot {
    ["width", "height"].map(|key| object.number(key))
}

pub fn put(object: &mut Node, [x, y]: Spot) {
    object.set("x", tidy(x));
    object.set("y", tidy(y));
}

pub fn resize(object: &mut Node, [width, height]: Spot) {
    object.set("width", tidy(width));
    object.set("height", tidy(height));
}

/// It has no number yet.
pub fn new(layer: &Node, shape: Shape, class: &str, at: Spot) -> Node {
    let mut object = layer.kin("object", json!({"id": 0}));
    if !layer.is_xml || !class.is_empty() {
        object.set("type", class);
    }
    put(&mut object, at);
    if !layer.is_xml {
        resize(&mut object, [0.0; 2]);
        object.set("name", "");
        object.set("rotation", 0);
        object.set("visible", true);
    }
    match shape {
        Shape::Point | Shape::Ellipse => object.add_mark(shape.name()),
        Shape::Polygon | Shape::Polyline => object.set_points(shape.name(), &[[0.0; 2]]),
        Shape::Box | Shape::Tile => {}
    }
    object
}

fn turned([x, y]: Spot, degrees: f64) -> Spot {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    [x * cosine - y * sine, x * sine + y * cosine]
}

/// Where a spot in an object's own measure lies on the map.
pub fn outward(object: &Node, own: Spot) -> Spot {
    let ([x, y], [across, down]) = (spot_of(object), turned(own, object.number("rotation")));
    [x + across, y + down]
}

pub fn inward(object: &Node, [x, y]: Spot) -> Spot {
    let origin = spot_of(object);
    turned([x - origin[0], y - origin[1]], -object.number("rotation"))
}

/// Its corners, clockwise from the top left if it is a box. `anchor` is the share of a tile's size that its spot is at.
pub fn outline(object: &Node, anchor: Spot) -> Vec<Spot> {
    const ELLIPSE_SIDES: u32 = 24;
    let (shape, [width, height]) = (Shape::of(object), size_of(object));
    let anchor = if shape == Shape::Tile { anchor } else { [0.0; 2] };
    let scaled = |[x, y]: Spot| [(x - anchor[0]) * width, (y - anchor[1]) * height];
    let round = |step: u32| turned([0.5, 0.0], f64::from(step * 360 / ELLIPSE_SIDES)).map(|share| share + 0.5);
    let own = match shape {
        Shape::Point => vec![[0.0; 2]],
        Shape::Polygon | Shape::Polyline => object.points(shape.name()),
        Shape::Ellipse => (0..ELLIPSE_SIDES).map(round).map(scaled).collect(),
        Shape::Box | Shape::Tile => [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(scaled).into(),
    };
    own.into_iter().map(|spot| outward(object, spot)).collect()
}

/// What can be dragged to change its shape: each of its points, or the corner across from its own spot.
pub fn handles(object: &Node, anchor: Spot) -> Vec<Spot> {
    match Shape::of(object) {
        Shape::Point => Vec::new(),
        Shape::Polygon | Shape::Polyline => outline(object, anchor),
        _ => {
            let size = size_of(object);
            let reach = reach_of(object, anchor);
            vec![outward(object, [size[0] * reach[0], size[1] * reach[1]])]
        }
    }
}

/// The share of its size from its spot to its handle.
fn reach_of(object: &Node, anchor: Spot) -> Spot {
    if Shape::of(object) == Shape::Tile {
        anchor.map(|share| if share > 0.5 { -share } else { 1.0 - share })
    } else {
        [1.0; 2]
    }
}

pub fn drag_handle(object: &mut Node, anchor: Spot, handle: usize, to: Spot) {
    let shape = Shape::of(object);
    let own = inward(object, to);
    let reach = reach_of(object, anchor);
    if shape.has_points() {
        let mut points = object.points(shape.name());
        points.iter_mut().skip(handle).take(1).for_each(|point| *point = own);
        object.set_points(shape.name(), &points);
    } else {
        resize(object, [0, 1].map(|axis| (own[axis] / reach[axis]).max(1.0)));
    }
}

/// Whether a spot is in an outline, or within `slack` of it.
pub fn is_hit(outline: &[Spot], is_closed: bool, [x, y]: Spot, slack: f64) -> bool {
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let is_near = |(from, to): (&Spot, &Spot)| {
        let way = [to[0] - from[0], to[1] - from[1]];
        let offset = [x - from[0], y - from[1]];
        let along =
            ((offset[0] * way[0] + offset[1] * way[1]) / (way[0].powi(2) + way[1].powi(2)).max(1e-9)).clamp(0.0, 1.0);
        (offset[0] - way[0] * along).hypot(offset[1] - way[1] * along) <= slack
    };
    let is_crossed = |(from, to): &(&Spot, &Spot)| {
        (from[1] > y) != (to[1] > y) && x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0])
    };
    let drawn = if is_closed { outline.len() } else { outline.len().saturating_sub(1) };
    sides.clone().take(drawn).any(is_near) || is_closed && sides.filter(is_crossed).count() % 2 == 1
}

/// The share of a tile's size that an object's spot is at, by the tileset's `objectalignment`.
pub fn anchor_named(alignment: &str, is_isometric: bool) -> Spot {
    let share = |low: &str, high: &str| {
        if alignment.contains(low) {
            0.0
        } else if alignment.contains(high) {
            1.0
        } else {
            0.5
        }
    };
    match alignment {
        "" | "unspecified" => [if is_isometric { 0.5 } else { 0.0 }, 1.0],
        _ => [share("left", "right"), share("top", "bottom")],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turned_box_is_hit_and_resized_along_its_own_sides() {
        let mut object = new(&Node::default(), Shape::Box, "door", [10.0, 10.0]);
        resize(&mut object, [8.0, 2.0]);
        object.set("rotation", 90);
        let hits = |object: &Node, spot| is_hit(&outline(object, [0.0; 2]), true, spot, 0.1);
        assert!(hits(&object, [9.0, 17.0]) && !hits(&object, [17.0, 11.0]));
        drag_handle(&mut object, [0.0; 2], 0, [5.0, 30.0]);
        assert_eq!(size_of(&object), [20.0, 5.0]);
    }
}
