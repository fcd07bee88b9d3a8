//! A view of a picture or a map, to zoom and pan.

use egui::accesskit::Role;
use egui::{Event, Key, Painter, PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2, WidgetInfo, vec2};
use sandpit_window::look::colour;

const CLOSEST_ZOOM: f32 = 48.0;

#[derive(Default)]
pub struct Viewport {
    /// Points to a pixel.
    zoom: f32,
    /// The pixel in the middle of the room.
    middle: Pos2,
    /// Until it is zoomed or panned, the view keeps fitting its subject to the room.
    is_moved: bool,
    /// If that is not the whole.
    subject: Option<Rect>,
}

/// The view in one pass. A "place" is measured in the work's pixels.
pub struct Sight {
    pub painter: Painter,
    pub response: Response,
    origin: Pos2,
    pub zoom: f32,
    /// The places that the pointer has passed through with a button down, if one is down.
    pub touches: Vec<Pos2>,
}

impl Viewport {
    pub fn fit(&mut self, places: Rect) {
        self.subject = Some(places);
        self.is_moved = false;
    }

    pub fn fit_all(&mut self) {
        self.subject = None;
        self.is_moved = false;
    }

    pub fn zoom_by(&mut self, factor: f32) {
        self.zoom *= factor;
        self.is_moved = self.zoom > 0.0;
    }

    /// Keeps the zoom.
    pub fn shift(&mut self, by: Vec2) {
        self.middle += by;
        self.subject = self.subject.map(|places| places.translate(by));
    }

    pub fn show(&mut self, ui: &Ui, name: &str, room: Rect, whole: Rect) -> Sight {
        let painter = ui.painter().with_clip_rect(room);
        painter.rect_filled(room, 0, colour::NIGHT);
        let response = ui.interact(room, ui.make_persistent_id(name), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::new(Role::Canvas));
        let response = response.accessible_name(name);
        let density = ui.pixels_per_point();
        let fitting = |places: Rect| {
            let pixels = ((room.size() - vec2(6.0, 6.0)) / places.size()).min_elem().max(0.001) * density;
            (if pixels >= 1.0 { pixels.floor() } else { pixels } / density).min(CLOSEST_ZOOM)
        };
        if !self.is_moved {
            let places = self.subject.unwrap_or(whole);
            self.zoom = fitting(places);
            self.middle = places.center();
        }
        // Every pixel is as wide as every other, once there is room for that to show.
        let even = |zoom: f32| if zoom * density >= 1.0 { (zoom * density).round() / density } else { zoom };
        let farthest = (fitting(whole) / 2.0).min(1.0);
        let mut zoom = self.zoom.clamp(farthest, CLOSEST_ZOOM);
        if let Some(pointer) = response.hover_pos() {
            let turned = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 160.0).exp());
            let closer = (zoom * turned).clamp(farthest, CLOSEST_ZOOM);
            // What is under the pointer stays there.
            self.middle += (pointer - room.center()) * (1.0 / even(zoom) - 1.0 / even(closer));
            self.is_moved |= closer != zoom;
            zoom = closer;
        }
        self.zoom = zoom;
        let zoom = even(zoom);
        let is_panning = ui.input(|input| input.pointer.middle_down() || input.key_down(Key::Space));
        if is_panning || response.dragged_by(PointerButton::Middle) {
            self.middle -= response.drag_delta() / zoom;
            self.is_moved |= response.dragged();
        }
        self.middle = whole.clamp(self.middle);
        let origin = ((room.center() - self.middle.to_vec2() * zoom) * density).round() / density;
        let mut sight = Sight { painter, response, origin, zoom, touches: Vec::new() };
        if let Some(now) = sight.response.interact_pointer_pos()
            && sight.response.is_pointer_button_down_on()
            && !is_panning
        {
            let moved = |event: &Event| if let Event::PointerMoved(to) = event { Some(*to) } else { None };
            let path: Vec<Pos2> = ui.input(|input| match input.pointer.press_origin() {
                Some(pressed) if input.pointer.any_pressed() => vec![pressed],
                _ => input.events.iter().filter_map(moved).collect(),
            });
            sight.touches = path.into_iter().chain([now]).map(|point| sight.place_at(point)).collect();
        }
        sight
    }
}

impl Sight {
    pub fn point(&self, place: Pos2) -> Pos2 {
        self.origin + place.to_vec2() * self.zoom
    }

    pub fn rect(&self, places: Rect) -> Rect {
        Rect::from_min_max(self.point(places.min), self.point(places.max))
    }

    fn place_at(&self, point: Pos2) -> Pos2 {
        ((point - self.origin) / self.zoom).to_pos2()
    }

    pub fn hovered(&self) -> Option<Pos2> {
        self.touches.last().copied().or(self.response.hover_pos().map(|point| self.place_at(point)))
    }

    /// The places that are in view.
    pub fn seen(&self) -> Rect {
        let room = self.painter.clip_rect();
        Rect::from_min_max(self.place_at(room.min), self.place_at(room.max))
    }

    /// The width of one of the display's pixels, in points.
    pub fn hair(&self) -> f32 {
        1.0 / self.painter.pixels_per_point()
    }
}
