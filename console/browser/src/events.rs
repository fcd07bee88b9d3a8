//! What the page tells the console. Places and sizes are in the display's own pixels.

use crate::page::Page;
use egui::{ImeEvent, Modifiers, Pos2, TouchPhase, Vec2, pos2, vec2};
use sandpit_devices::input::Action;
use sandpit_peripherals::PagePad;
use sandpit_report::Diagnostic;
use sandpit_window::Keystroke;
use serde::Deserialize;
use std::path::PathBuf;
use std::time::Instant;

/// In the order of a browser's buttons.
const MOUSE_BUTTONS: [(Action, egui::PointerButton); 3] = [
    (Action::MOUSE_LEFT, egui::PointerButton::Primary),
    (Action::MOUSE_MIDDLE, egui::PointerButton::Middle),
    (Action::MOUSE_RIGHT, egui::PointerButton::Secondary),
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Size {
        width: f32,
        height: f32,
        density: f32,
        largest_texture: usize,
    },
    Modifiers {
        alt: bool,
        ctrl: bool,
        shift: bool,
        command: bool,
    },
    /// `key` is what the layout makes of the position `code`.
    Key {
        code: String,
        key: String,
        down: bool,
        repeat: bool,
        text: Option<String>,
    },
    Compose(String),
    Commit(String),
    Copy,
    Cut,
    Paste(String),
    Point(f32, f32),
    PointerGone,
    Button(usize, bool),
    /// In notches.
    Wheel(f32, f32),
    Finger {
        id: u64,
        phase: Phase,
        x: f32,
        y: f32,
    },
    Touched(bool),
    TouchButton(String, bool),
    TouchStick(f32, f32),
    Pads(Vec<PagePad>),
    /// A screen reader has pressed this part of the outline.
    Press(String),
    Focus(bool),
    FullScreen(bool),
    /// A screen that waits for the picker should look again.
    Picked,
    Hover(bool),
    Drop(PathBuf),
    Link(String),
    Warning(String),
    /// The page may be closed without another word.
    Hidden,
    Close,
    Open,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Start,
    Move,
    End,
}

impl Page {
    pub(crate) fn hear_events(&mut self, now: Instant) {
        let lines = sandpit_page::receive("events");
        // Text with half of a surrogate pair is the only thing that fails to be read, and is no loss.
        for event in lines.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
            let may_choose = matches!(event, Event::Key { .. } | Event::Button(..));
            self.hear(event, now);
            // This may close a menu, and so decide who gets the next key.
            if may_choose && self.console.as_ref().is_some_and(|console| console.has_screens()) {
                self.lay_out();
            }
            self.draw_at = Some(now);
        }
    }

    fn hear(&mut self, event: Event, now: Instant) {
        match event {
            Event::Size { width, height, density, largest_texture } => {
                self.input.size = vec2(width, height).max(Vec2::ONE);
                self.input.density = density;
                self.input.largest_texture = Some(largest_texture);
            }
            Event::Modifiers { alt, ctrl, shift, command } => {
                self.input.set_modifiers(Modifiers { alt, ctrl, shift, command, mac_cmd: command && !ctrl });
            }
            Event::Touched(is_touched) => {
                self.is_touched = is_touched;
                self.console.iter_mut().for_each(|console| console.set_touched(is_touched));
            }
            Event::Close => self.close(),
            Event::Open => self.open(),
            event => self.tell_console(event, now),
        }
    }

    fn tell_console(&mut self, event: Event, now: Instant) {
        let (Some(console), menus) = (&mut self.console, &mut self.input) else { return };
        match event {
            Event::Key { code, key, down, repeat, text } => {
                // Wherever the player's layout has put it.
                let code = if key == "Escape" { &key } else { &code };
                if console.key(Keystroke { code, down, repeat, text: text.as_deref() }) {
                    menus.key(code, &key, down, text);
                }
            }
            Event::Compose(text) => self.input_method(ImeEvent::Preedit { text, active_range_chars: None }),
            Event::Commit(text) => self.input_method(ImeEvent::Commit(text)),
            Event::Copy => menus.push(egui::Event::Copy),
            Event::Cut => menus.push(egui::Event::Cut),
            Event::Paste(text) => match console.latch() {
                Some(latch) => latch.type_text(&text),
                None => menus.push(egui::Event::Paste(text.replace("\r\n", "\n"))),
            },
            Event::Point(x, y) => {
                console.point(pos2(x, y));
                menus.point(pos2(x, y));
            }
            Event::PointerGone => menus.push(egui::Event::PointerGone),
            Event::Button(number, down) => {
                let Some(&(action, button)) = MOUSE_BUTTONS.get(number) else { return };
                console.click(action, down);
                menus.click(button, down);
            }
            Event::Wheel(x, y) => {
                console.latch().into_iter().for_each(|latch| latch.turn_wheel(y));
                menus.turn_wheel(vec2(x, y));
            }
            Event::Finger { id, phase, x, y } => self.touch(id, phase, pos2(x, y)),
            Event::TouchButton(name, down) => console.press_touch_button(&name, down),
            Event::TouchStick(x, y) => console.tilt_touch_stick(x, y),
            Event::Pads(pads) => self.pads.follow(&pads).into_iter().for_each(|event| console.pad(event, now)),
            Event::Press(id) => self.status.outline.press(&id).into_iter().for_each(|event| menus.push(event)),
            Event::Focus(has_focus) => {
                menus.set_focus(has_focus);
                if !has_focus {
                    console.lose_focus();
                    self.pause();
                }
            }
            Event::FullScreen(is_so) if is_so != console.is_full_screen() => console.toggle_full_screen(),
            Event::Hover(has_files) => menus.has_files_over_it = has_files,
            Event::Drop(path) => console.drop_file(&path),
            Event::Link(fragment) => self.contents.follow_link(&mut console.stage, &fragment),
            Event::Warning(text) => console.stage.notices.fail(Diagnostic::warning(text)),
            Event::Hidden => {
                let Some(session) = console.stage.session() else { return };
                session.keep_changes();
                if session.bereft().is_none() {
                    session.leave_a_way_to_continue();
                }
            }
            _ => {}
        }
    }

    fn input_method(&mut self, event: ImeEvent) {
        if self.console.as_mut().is_some_and(|console| console.hear_input_method(&event)) {
            self.input.push(egui::Event::Ime(event));
        }
    }

    fn touch(&mut self, finger: u64, phase: Phase, place: Pos2) {
        let phase = match phase {
            Phase::Start => TouchPhase::Start,
            Phase::Move => TouchPhase::Move,
            Phase::End => TouchPhase::End,
        };
        self.console.iter_mut().for_each(|console| console.touch(finger, phase, place));
        self.input.touch(finger, phase, place);
    }

    fn pause(&mut self) {
        if let Some(console) = self.console.as_mut().filter(|console| console.is_ticking() && !console.has_screens()) {
            console.ask_for_pause();
        }
    }
}
