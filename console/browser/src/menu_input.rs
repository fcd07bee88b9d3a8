//! Gathers the page's events as egui takes them.

use egui::{
    Event, HoveredFile, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect,
    TouchDeviceId, TouchId, TouchPhase, Vec2, ViewportId, vec2,
};
use sandpit_window::Console;
use std::time::Instant;

pub(crate) struct MenuInput {
    /// In the display's pixels, as are the places in `events` until they are taken.
    pub size: Vec2,
    pub density: f32,
    pub largest_texture: Option<usize>,
    pub has_files_over_it: bool,
    events: Vec<Event>,
    modifiers: Modifiers,
    pointer: Pos2,
    /// The finger that stands in for the mouse.
    finger: Option<u64>,
    has_focus: bool,
    began: Instant,
}

impl Default for MenuInput {
    fn default() -> Self {
        Self {
            size: vec2(640.0, 360.0),
            density: 1.0,
            largest_texture: None,
            has_files_over_it: false,
            events: Vec::new(),
            modifiers: Modifiers::NONE,
            pointer: Pos2::ZERO,
            finger: None,
            has_focus: true,
            began: Instant::now(),
        }
    }
}

impl MenuInput {
    pub fn push(&mut self, event: Event) {
        self.events.push(event);
    }

    pub fn set_modifiers(&mut self, modifiers: Modifiers) {
        self.modifiers = modifiers;
        self.push(Event::ModifiersChanged(modifiers));
    }

    pub fn set_focus(&mut self, has_focus: bool) {
        self.has_focus = has_focus;
        self.push(Event::WindowFocused(has_focus));
    }

    pub fn key(&mut self, code: &str, meaning: &str, pressed: bool, text: Option<String>) {
        let physical_key = Key::from_name(code.strip_prefix("Key").unwrap_or(code));
        // A layout without Latin letters still has its shortcuts, by position.
        if let Some(key) = Key::from_name(meaning).or(physical_key) {
            self.push(Event::Key { key, physical_key, pressed, repeat: false, modifiers: self.modifiers });
        }
        self.events.extend(text.filter(|text| pressed && !text.contains(char::is_control)).map(Event::Text));
    }

    pub fn point(&mut self, place: Pos2) {
        self.pointer = place;
        self.push(Event::PointerMoved(place));
    }

    pub fn click(&mut self, button: PointerButton, pressed: bool) {
        self.push(Event::PointerButton { pos: self.pointer, button, pressed, modifiers: self.modifiers });
    }

    pub fn turn_wheel(&mut self, notches: Vec2) {
        self.push(Event::MouseWheel {
            unit: MouseWheelUnit::Line,
            delta: notches,
            phase: TouchPhase::Move,
            source: MouseWheelSource::Unknown,
            modifiers: self.modifiers,
        });
    }

    pub fn touch(&mut self, finger: u64, phase: TouchPhase, pos: Pos2) {
        self.push(Event::Touch { device_id: TouchDeviceId(0), id: TouchId(finger), phase, pos, force: None });
        match phase {
            TouchPhase::Start if self.finger.is_none() => {
                self.finger = Some(finger);
                self.point(pos);
                self.click(PointerButton::Primary, true);
            }
            _ if self.finger != Some(finger) => {}
            TouchPhase::Start | TouchPhase::Move => self.point(pos),
            TouchPhase::End | TouchPhase::Cancel => {
                self.finger = None;
                self.click(PointerButton::Primary, false);
                self.push(Event::PointerGone);
            }
        }
    }

    pub fn take(&mut self, console: &Console) -> RawInput {
        let pixels_per_point = console.fit_interface(self.size, self.density);
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, self.size / pixels_per_point)),
            max_texture_side: self.largest_texture,
            time: Some(self.began.elapsed().as_secs_f64()),
            events: std::mem::take(&mut self.events),
            hovered_files: Vec::from_iter(self.has_files_over_it.then(HoveredFile::default)),
            focused: self.has_focus,
            ..RawInput::default()
        };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(self.density);
        for event in &mut input.events {
            if let Event::PointerMoved(pos) | Event::PointerButton { pos, .. } | Event::Touch { pos, .. } = event {
                *pos = *pos / pixels_per_point;
            }
        }
        input
    }
}
