//! Making, choosing, moving and drawing the objects of a layer.

use super::geometry::Geometry;
use super::inspector::colour_of_class;
use super::node::{Node, tidy};
use super::objects::{self, Shape, Spot};
use super::scenery::Batch;
use super::shelf::Shelf;
use super::{MapEditor, Tab, brush};
use crate::workshop::easel::add_line;
use crate::workshop::easel::clip::Turn;
use crate::workshop::easel::controls::Keys;
use crate::workshop::easel::viewport::Sight;
use egui::{Align2, Color32, Key, Mesh, Modifiers, Pos2, Rect, StrokeKind, Ui, Vec2, vec2};
use sandpit_window::look::{self, Button, colour, icon};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Each with the shape that it makes, its icon, its key, its name and its advice.
const TOOLS: [(Option<Shape>, char, Key, &str, &str); 7] = [
    (None, icon::POINTER, Key::V, "Choose and move (V)", "Shift adds. Ctrl+D copies. Arrows nudge"),
    (Some(Shape::Point), icon::PIN, Key::P, "Point (P)", "Click to place a point"),
    (Some(Shape::Box), icon::BOX, Key::R, "Rectangle (R)", "Drag, or click for one cell"),
    (Some(Shape::Ellipse), icon::ELLIPSE, Key::O, "Ellipse (O)", "Drag, or click for one cell"),
    (
        Some(Shape::Polygon),
        icon::POLYGON,
        Key::G,
        "Polygon (G)",
        "Click each corner. Enter or the right button ends it",
    ),
    (Some(Shape::Polyline), icon::LINE, Key::L, "Path (L)", "Click each corner. Enter or the right button ends it"),
    (Some(Shape::Tile), icon::IMAGE, Key::T, "Tile (T)", "Click to place the chosen tile as an object"),
];

/// How near the pointer must come to a line or a handle, in points.
const SLACK: f32 = 4.0;
/// With more objects than this in view, they have no captions.
const MOST_CAPTIONS: usize = 200;

#[derive(Default)]
pub struct ObjectTools {
    /// What a click makes.
    making: Option<Shape>,
    pub is_free: bool,
    /// By their order among the layer's objects.
    chosen: BTreeSet<usize>,
    drag: Option<Drag>,
    /// Whether a click adds a corner to the chosen object.
    is_adding_corners: bool,
}

struct Drag {
    from: Spot,
    to: Spot,
    kind: DragKind,
    /// The layer as it was when the button went down.
    layer: Node,
}

#[derive(Clone, Copy, PartialEq)]
enum DragKind {
    Move,
    Handle(usize),
    Make,
    Band,
    Nothing,
}

/// Objects, as the clipboard holds them.
#[derive(Clone)]
struct Copies(Vec<Node>);

impl ObjectTools {
    pub fn tool_buttons(&mut self, ui: &mut Ui, keys: &Keys) {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (shape, icon, key, name, _) in TOOLS {
            if Button::new(icon).on(self.making == shape).help(name).show(ui).clicked() | keys.plain(key) {
                self.making = shape;
                self.is_adding_corners = false;
            }
        }
    }

    pub fn advice(&self) -> &'static str {
        TOOLS.iter().find(|tool| tool.0 == self.making).map_or("", |tool| tool.4)
    }

    pub fn let_go(&mut self) {
        *self = ObjectTools { making: self.making, is_free: self.is_free, ..ObjectTools::default() };
    }

    /// Their places among the layer's children.
    pub fn chosen_in(&self, layer: &Node) -> Vec<usize> {
        let objects = layer.numbered("object").enumerate();
        objects.filter(|(order, _)| self.chosen.contains(order)).map(|(_, (index, _))| index).collect()
    }

    fn shift(&self, layer: &mut Node, by: Spot) {
        for index in self.chosen_in(layer).into_iter().filter(|_| by != [0.0; 2]) {
            let [x, y] = objects::spot_of(&layer.children[index]);
            objects::put(layer.child_mut(index), [x + by[0], y + by[1]]);
        }
    }

    /// They become the chosen ones.
    fn add(&mut self, layer: &mut Node, objects: Vec<Node>) {
        let count = layer.all("object").count();
        self.chosen = (count..count + objects.len()).collect();
        layer.children.extend(objects.into_iter().map(Arc::new));
    }

    /// What a press of the pointer takes hold of.
    fn grab(&mut self, layer: &Node, shelf: &Shelf, spot: Spot, slack: f64, adds: bool) -> DragKind {
        if let [index] = self.chosen_in(layer)[..] {
            let object = &layer.children[index];
            let is_near = |handle: &Spot| objects::is_hit(&[*handle], true, spot, slack);
            if let Some(handle) = objects::handles(object, shelf.anchor_of(object)).iter().position(is_near) {
                return DragKind::Handle(handle);
            }
        }
        let is_hit = |object: &Node| {
            objects::is_hit(
                &objects::outline(object, shelf.anchor_of(object)),
                Shape::of(object) != Shape::Polyline,
                spot,
                slack,
            )
        };
        // The smallest wins, so that a large zone hides nothing in it.
        let extent = |object: &Node| objects::size_of(object).iter().product::<f64>();
        let hits = layer.all("object").enumerate().filter(|(_, object)| is_hit(object));
        let hit = hits.max_by(|one, other| extent(other.1).total_cmp(&extent(one.1))).map(|(order, _)| order);
        if !adds && hit.is_none_or(|hit| !self.chosen.contains(&hit)) {
            self.chosen.clear();
        }
        match hit {
            Some(hit) if adds && self.chosen.remove(&hit) => DragKind::Nothing,
            Some(hit) => {
                self.chosen.insert(hit);
                DragKind::Move
            }
            None => DragKind::Band,
        }
    }

    pub fn paint(
        &self,
        sight: &Sight,
        shelf: &Shelf,
        geometry: &Geometry,
        layer: &Node,
        tint: Color32,
        is_chosen: bool,
    ) {
        let mut tiles = Batch::in_order();
        let mut lines = Mesh::default();
        let mut captions = Vec::new();
        let point = |spot: Spot| sight.point(geometry.place_of(spot));
        for (order, object) in layer.all("object").enumerate() {
            let shape = Shape::of(object);
            let anchor = shelf.anchor_of(object);
            let mut outline: Vec<Pos2> = objects::outline(object, anchor).into_iter().map(point).collect();
            let bounds = Rect::from_points(&outline).expand(3.0);
            if !bounds.intersects(sight.painter.clip_rect()) {
                continue;
            }
            if let (Some(sheet), &[one, two, three, four]) = (shelf.sheet_of(object.whole("gid")), &outline[..]) {
                tiles.add(sheet, object.whole("gid"), [one, two, three, four], tint);
            }
            if shape == Shape::Point {
                outline = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| bounds.center() + way * 3.0).into();
            }
            let class = object.word(object.class_key());
            let is_held = is_chosen && self.chosen.contains(&order);
            let ink = if is_held {
                colour::SAND
            } else {
                colour_of_class(class).gamma_multiply(if is_chosen { 1.0 } else { 0.5 })
            };
            let sides = outline.iter().zip(outline.iter().cycle().skip(1));
            for (&from, &to) in sides.take(outline.len() - usize::from(shape == Shape::Polyline && !outline.is_empty()))
            {
                add_line(
                    &mut lines,
                    [from, to].map(|end| end + Vec2::splat(sight.hair())),
                    sight.hair(),
                    Color32::from_black_alpha(ink.a()),
                );
                add_line(&mut lines, [from, to], if is_chosen { 1.0 } else { sight.hair() }, ink);
            }
            for handle in objects::handles(object, anchor).into_iter().filter(|_| is_held && self.chosen.len() == 1) {
                lines.add_colored_rect(Rect::from_center_size(point(handle), Vec2::splat(4.0)), colour::PAPER);
            }
            let caption = Some(object.word("name")).filter(|name| !name.is_empty()).unwrap_or(class);
            if is_chosen && !caption.is_empty() {
                captions.push((bounds.center_top() + vec2(0.0, 2.0), caption, ink));
            }
        }
        tiles.paint(&sight.painter);
        sight.painter.add(lines);
        for &(at, caption, ink) in captions.iter().filter(|_| captions.len() <= MOST_CAPTIONS) {
            let plate = sight.painter.add(egui::Shape::Noop);
            let rect = look::fitted(&sight.painter, at, Align2::CENTER_BOTTOM, caption, 1, ink, 70.0);
            sight
                .painter
                .set(plate, egui::Shape::rect_filled(rect.expand2(vec2(1.0, -1.0)), 0, Color32::from_black_alpha(150)));
        }
        if let Some(Drag { from, to, kind: DragKind::Band, .. }) = self.drag.as_ref().filter(|_| is_chosen) {
            let band = Rect::from_two_pos(point(*from), point(*to));
            sight.painter.rect_stroke(band, 0, (sight.hair(), colour::SAND), StrokeKind::Middle);
        }
    }
}

impl MapEditor {
    pub(super) fn edit_objects(
        &mut self,
        keys: &Keys,
        sight: &Sight,
        geometry: &Geometry,
        path: &[usize],
        turn: Option<Turn>,
    ) {
        let Some(mut layer) = self.undo.work.root.at(path).cloned() else { return };
        self.object_keys(keys, sight, geometry, &mut layer, turn);
        match sight.touches.first().zip(sight.touches.last()) {
            Some((&first, &last)) => {
                if self.objects.drag.is_none() {
                    self.press(sight, geometry, &mut layer, geometry.spot_at(first));
                }
                self.drag(sight, geometry, &mut layer, geometry.spot_at(last));
            }
            None => self.release(geometry, &layer),
        }
        if self.undo.work.root.at(path) != Some(&layer) {
            *self.undo.work.root_mut().at_mut(path) = layer;
        }
    }

    fn object_keys(&mut self, keys: &Keys, sight: &Sight, geometry: &Geometry, layer: &mut Node, turn: Option<Turn>) {
        let tools = &mut self.objects;
        let cell = geometry.object_cell();
        let chosen = tools.chosen_in(layer);
        for (&index, turn) in chosen.iter().zip(turn.into_iter().cycle()) {
            let object = layer.child_mut(index);
            match turn {
                Turn::Clockwise => object.set("rotation", tidy((object.number("rotation") + 90.0) % 360.0)),
                flip if Shape::of(object) == Shape::Tile => object.set("gid", brush::turned(object.whole("gid"), flip)),
                _ => {}
            }
        }
        for (held, stride) in [(Modifiers::NONE, [1.0; 2]), (Modifiers::SHIFT, cell)] {
            keys.arrow(held)
                .into_iter()
                .for_each(|[x, y]| tools.shift(layer, [f64::from(x) * stride[0], f64::from(y) * stride[1]]));
        }
        if keys.command(Key::A) {
            tools.chosen = (0..layer.all("object").count()).collect();
        }
        tools.is_adding_corners &= !(keys.plain(Key::Enter) || keys.plain(Key::Escape)) && chosen.len() == 1;
        let copies = |layer: &Node| Copies(chosen.iter().map(|&index| (*layer.children[index]).clone()).collect());
        if keys.copy(|| copies(layer)) || keys.delete() {
            chosen.iter().rev().for_each(|&index| _ = layer.children.remove(index));
            return tools.let_go();
        }
        let is_doubling = keys.command(Key::D);
        let Some(Copies(mut copies)) = (if is_doubling { Some(copies(layer)) } else { keys.paste() }) else { return };
        copies.retain(|copy| copy.is_xml == layer.is_xml);
        let Some(first) = copies.first().map(objects::spot_of) else { return };
        let pointer = sight.hovered().filter(|_| !is_doubling).map(|place| geometry.spot_at(place));
        let cells = pointer.map_or([1.0, 0.0], |to| [0, 1].map(|axis| ((to[axis] - first[axis]) / cell[axis]).round()));
        self.undo.work.renumber(copies.iter_mut());
        tools.add(layer, copies);
        tools.shift(layer, [cells[0] * cell[0], cells[1] * cell[1]]);
    }

    /// What objects keep to: pixels, or a share of a cell. Ctrl gives the other.
    fn snap(&self, sight: &Sight, geometry: &Geometry, share: f64) -> Spot {
        let is_free = self.objects.is_free != sight.painter.ctx().input(|input| input.modifiers.command);
        if is_free { [1.0; 2] } else { geometry.object_cell().map(|side| side * share) }
    }

    fn press(&mut self, sight: &Sight, geometry: &Geometry, layer: &mut Node, spot: Spot) {
        let (adds, is_secondary) =
            sight.painter.ctx().input(|input| (input.modifiers.shift, input.pointer.secondary_down()));
        let [half, whole] = [0.5, 1.0].map(|share| self.snap(sight, geometry, share));
        let near = snapped(spot, half, f64::round);
        let tools = &mut self.objects;
        let kind = match (tools.making, &tools.chosen_in(layer)[..]) {
            (Some(_), _) if is_secondary => {
                tools.making.take_if(|_| !std::mem::take(&mut tools.is_adding_corners));
                DragKind::Nothing
            }
            (Some(shape), &[index]) if tools.is_adding_corners => {
                let object = layer.child_mut(index);
                let points = [object.points(shape.name()), vec![objects::inward(object, near)]].concat();
                object.set_points(shape.name(), &points);
                DragKind::Handle(points.len() - 1)
            }
            (Some(shape), chosen) => {
                // It is of the class of the last one, as such things come in crowds.
                let like = chosen.first().map(|&index| &layer.children[index]).filter(|it| Shape::of(it) == shape);
                let mut object = objects::new(layer, shape, like.map_or("", |it| it.word(it.class_key())), near);
                let tile = self.brush.stamp.values().next().unwrap_or(0);
                if let Some(sheet) = self.shelf.sheet_of(tile).filter(|_| shape == Shape::Tile) {
                    let corner = snapped(spot, whole, f64::floor);
                    let size = [sheet.tile.width(), sheet.tile.height()].map(f64::from);
                    let top = corner[1] + geometry.object_cell()[1] - size[1];
                    object.set("gid", tile);
                    objects::resize(&mut object, size);
                    objects::put(&mut object, [corner[0] + sheet.anchor[0] * size[0], top + sheet.anchor[1] * size[1]]);
                }
                self.undo.work.renumber(std::iter::once(&mut object));
                tools.add(layer, vec![object]);
                tools.is_adding_corners = shape.has_points();
                if matches!(shape, Shape::Box | Shape::Ellipse) { DragKind::Make } else { DragKind::Move }
            }
            (None, _) => tools.grab(layer, &self.shelf, spot, f64::from(SLACK / sight.zoom), adds),
        };
        if !tools.chosen.is_empty() && tools.making != Some(Shape::Tile) {
            self.tab = Tab::Details;
        }
        tools.drag = Some(Drag { from: spot, to: spot, kind, layer: layer.clone() });
    }

    fn drag(&mut self, sight: &Sight, geometry: &Geometry, layer: &mut Node, to: Spot) {
        let [half, whole] = [0.5, 1.0].map(|share| self.snap(sight, geometry, share));
        let Some(drag) = &mut self.objects.drag else { return };
        drag.to = to;
        let from = drag.from;
        let kind = drag.kind;
        layer.clone_from(&drag.layer);
        match (kind, &self.objects.chosen_in(layer)[..]) {
            (DragKind::Move, _) => {
                self.objects.shift(layer, snapped([to[0] - from[0], to[1] - from[1]], half, f64::round))
            }
            (DragKind::Handle(handle), &[index]) if to != from => {
                let anchor = self.shelf.anchor_of(&layer.children[index]);
                objects::drag_handle(layer.child_mut(index), anchor, handle, snapped(to, half, f64::round));
            }
            (DragKind::Make, &[index]) => {
                let [from, to] = [from, to].map(|spot| snapped(spot, whole, f64::floor));
                objects::put(layer.child_mut(index), [0, 1].map(|axis| from[axis].min(to[axis])));
                objects::resize(layer.child_mut(index), [0, 1].map(|axis| (from[axis] - to[axis]).abs() + whole[axis]));
            }
            _ => {}
        }
    }

    fn release(&mut self, geometry: &Geometry, layer: &Node) {
        let Some(Drag { from, to, kind: DragKind::Band, .. }) = self.objects.drag.take() else { return };
        let band = Rect::from_two_pos(geometry.place_of(from), geometry.place_of(to));
        let is_in = |object: &Node| {
            objects::outline(object, self.shelf.anchor_of(object))
                .iter()
                .any(|&it| band.contains(geometry.place_of(it)))
        };
        self.objects
            .chosen
            .extend(layer.all("object").enumerate().filter(|(_, object)| is_in(object)).map(|(order, _)| order));
    }
}

fn snapped(spot: Spot, pitch: Spot, round: fn(f64) -> f64) -> Spot {
    [0, 1].map(|axis| round(spot[axis] / pitch[axis]) * pitch[axis])
}
