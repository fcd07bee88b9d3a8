//! The tracker's keys: two rows of the computer's as a piano, the piano on the screen, and those that move and edit.

use super::model::{Block, Column, Cursor};
use super::{Tab, Tracker};
use crate::workshop::easel::controls::Keys;
use egui::{Align2, Event, Key, Modifiers, Rect, Sense, Ui, vec2};
use sandpit_import::tune::{Instrument, KEYS, Strike};
use sandpit_window::look::{self, colour};

/// By where they lie on the keyboard, whatever is printed on them. The upper row starts an octave above the lower.
#[rustfmt::skip]
const LOWER: [Key; 17] = [
    Key::Z, Key::S, Key::X, Key::D, Key::C, Key::V, Key::G, Key::B, Key::H, Key::N, Key::J, Key::M,
    Key::Comma, Key::L, Key::Period, Key::Semicolon, Key::Slash,
];
#[rustfmt::skip]
const UPPER: [Key; 17] = [
    Key::Q, Key::Num2, Key::W, Key::Num3, Key::E, Key::R, Key::Num5, Key::T, Key::Num6, Key::Y, Key::Num7, Key::U,
    Key::I, Key::Num9, Key::O, Key::Num0, Key::P,
];
const OCTAVE: usize = 12;
const WHITE_KEYS: [usize; 7] = [0, 2, 4, 5, 7, 9, 11];
const WHITE_WIDTH: f32 = 11.0;

#[derive(Default)]
pub struct Keyboard {
    /// What holds each note that is sounding: a key, or else the pointer.
    held: Vec<(Option<Key>, u8)>,
}

fn semitones_of(key: Key) -> Option<usize> {
    LOWER.iter().position(|&it| it == key).or_else(|| Some(OCTAVE + UPPER.iter().position(|&it| it == key)?))
}

impl Tracker {
    pub(super) fn chosen_instrument(&self) -> Instrument {
        let plain = || Instrument {
            name: String::new(),
            table: String::new(),
            tone: Default::default(),
            comment: String::new(),
        };
        self.sheet.tune().instruments.get(self.sheet.instrument).cloned().unwrap_or_else(plain)
    }

    /// The note of the lower row's first key.
    pub(super) fn lowest_key(&self) -> usize {
        OCTAVE * (self.octave + 1)
    }

    fn is_recording(&self) -> bool {
        self.follows && self.cue.is_some()
    }

    fn write(&mut self, note: Strike) {
        if !self.writes || self.tab != Tab::Pattern {
            return;
        }
        match self.playhead().filter(|_| self.is_recording()) {
            Some((_, row)) => {
                // A note that comes early belongs to the row that is about to start.
                self.sheet.go_down(isize::from(row.fract() > 0.5));
                if note != Strike::Off || self.sheet.cell().note.is_none() {
                    self.sheet.write_note(note);
                }
            }
            None => {
                self.sheet.write_note(note);
                self.sheet.go_down(self.sheet.step as isize);
            }
        }
    }

    fn hold(&mut self, by: Option<Key>, note: usize) {
        let Some(note) = u8::try_from(note).ok().filter(|note| KEYS.contains(note)) else { return };
        self.keyboard.held.push((by, note));
        self.player.borrow_mut().press(&self.chosen_instrument(), note);
        self.write(Strike::Key(note));
    }

    fn let_go(&mut self, is_let_go: impl Fn(Option<Key>) -> bool) {
        let notes: Vec<_> = self.keyboard.held.extract_if(.., |held| is_let_go(held.0)).collect();
        notes.iter().for_each(|&(_, note)| self.player.borrow_mut().release(note));
        if !notes.is_empty() && self.keyboard.held.is_empty() && self.is_recording() {
            self.write(Strike::Off);
        }
    }

    pub(super) fn play_keys(&mut self, ui: &Ui, keys: &Keys) {
        if !keys.are_ours || !ui.input(|input| input.focused) {
            self.let_go(|by| by.is_some());
        }
        let is_piano = self.tab == Tab::Instrument || self.sheet.cursor.column == Column::Note;
        let piano_key = |event: &Event| match *event {
            Event::Key { key, physical_key, pressed, repeat, modifiers }
                if !pressed || is_piano && modifiers.is_none() =>
            {
                let key = physical_key.unwrap_or(key);
                Some((key, semitones_of(key)?, pressed, repeat))
            }
            _ => None,
        };
        while let Some((key, semitones, is_pressed, is_repeat)) = keys.take(piano_key) {
            if !is_repeat {
                self.let_go(|by| by == Some(key));
            }
            if is_pressed && !is_repeat {
                self.hold(Some(key), self.lowest_key() + semitones);
            }
        }
        let is_off = |event: &Event| matches!(event, Event::Key { key, physical_key, pressed: true, .. } if physical_key.unwrap_or(*key) == Key::Num1);
        if is_piano && keys.take(|event| is_off(event).then_some(Strike::Off)).is_some() {
            self.write(Strike::Off);
        }
        let step = |down: Key, up: Key| isize::from(keys.plain(up)) - isize::from(keys.plain(down));
        self.octave = self.octave.saturating_add_signed(step(Key::OpenBracket, Key::CloseBracket)).min(8);
        let last = self.sheet.tune().instruments.len().saturating_sub(1);
        self.sheet.instrument = self.sheet.instrument.saturating_add_signed(step(Key::Minus, Key::Equals)).min(last);
    }

    pub(super) fn edit_keys(&mut self, keys: &Keys) {
        let before = self.sheet.cursor;
        self.movement_keys(keys);
        self.follows &= (before.place, before.row) == (self.sheet.cursor.place, self.sheet.cursor.row);
        if keys.command(Key::M) {
            self.mute(before.channel);
        }
        if keys.with(Modifiers::COMMAND | Modifiers::SHIFT, Key::M) {
            self.solo(before.channel);
        }
        let sheet = &mut self.sheet;
        let typed = |event: &Event| if let Event::Text(text) = event { text.chars().next() } else { None };
        while let Some(letter) = keys.take(typed) {
            sheet.type_letter(letter);
        }
        if keys.copy(|| sheet.copy()) {
            sheet.reach(sheet.cursor.row, sheet.cursor.channel);
            sheet.clear();
        }
        keys.paste::<Block>().into_iter().for_each(|block| sheet.paste(block));
        if keys.plain(Key::Delete) {
            sheet.clear();
        }
        for (key, is_down) in [(Key::Insert, true), (Key::Backspace, false)] {
            if keys.plain(key) {
                sheet.slide_rows(is_down);
            }
        }
        if keys.shift(Key::Backspace) {
            sheet.slide_rows(true);
        }
        if keys.command(Key::I) {
            sheet.ramp();
        }
        let far = if sheet.cursor.column == Column::Note { 12 } else { 16 };
        for (held, by) in [(Modifiers::COMMAND, 1), (Modifiers::COMMAND | Modifiers::SHIFT, far)] {
            match keys.arrow(held) {
                Some([0, down]) => sheet.raise(-by * down as i8),
                Some([across, _]) => sheet
                    .go(Cursor { place: sheet.cursor.place.saturating_add_signed(across as isize), ..sheet.cursor }),
                None => {}
            }
        }
        self.follows &= before.place == self.sheet.cursor.place;
    }

    fn movement_keys(&mut self, keys: &Keys) {
        let sheet = &mut self.sheet;
        let cursor = sheet.cursor;
        let count = sheet.tune().channels.len();
        let bar = sheet.tune().beat * sheet.tune().bar;
        match keys.arrow(Modifiers::NONE) {
            Some([0, down]) => sheet.go_down(down as isize),
            Some([across, _]) => sheet.go_across(across > 0),
            None => {}
        }
        if let Some([across, down]) = keys.arrow(Modifiers::SHIFT) {
            sheet.reach(
                cursor.row.saturating_add_signed(down as isize),
                cursor.channel.saturating_add_signed(across as isize),
            );
        }
        for (held, step) in [(Modifiers::NONE, 1), (Modifiers::SHIFT, count - 1)] {
            if keys.with(held, Key::Tab) {
                sheet.go(Cursor { channel: (cursor.channel + step) % count, column: Column::Note, ..cursor });
            }
        }
        let jumps = [
            (Key::Home, 0),
            (Key::End, usize::MAX),
            (Key::PageUp, cursor.row.saturating_sub(bar)),
            (Key::PageDown, cursor.row + bar),
        ];
        for (key, row) in jumps {
            if keys.plain(key) {
                sheet.go(Cursor { row, ..cursor });
            } else if keys.shift(key) {
                sheet.reach(row, cursor.channel);
            }
        }
        if keys.command(Key::A) {
            // The channel first, and the whole pattern the second time.
            let has_channel = sheet.selection()[0] == (0..=sheet.pattern().rows.len() - 1);
            sheet.anchor = Some([sheet.pattern().rows.len() - 1, if has_channel { count - 1 } else { cursor.channel }]);
            sheet.reach(0, if has_channel { 0 } else { cursor.channel });
        }
        if sheet.anchor.is_some() && keys.plain(Key::Escape) {
            sheet.anchor = None;
        }
    }

    pub(super) fn piano(&mut self, ui: &Ui, room: Rect) {
        let whites = (room.width() / WHITE_WIDTH) as usize;
        let first = self.lowest_key().saturating_sub(OCTAVE).max(OCTAVE);
        let white = |index: usize| {
            let corner = room.min + vec2(index as f32 * WHITE_WIDTH, 0.0);
            (
                first + index / 7 * OCTAVE + WHITE_KEYS[index % 7],
                Rect::from_min_size(corner, vec2(WHITE_WIDTH - 1.0, room.height())),
            )
        };
        let black = |(note, rect): (usize, Rect)| {
            let place = Rect::from_min_size(rect.right_top() - vec2(4.0, 0.0), vec2(9.0, room.height() - 11.0));
            (!WHITE_KEYS.contains(&((note + 1) % OCTAVE))).then_some((note + 1, place))
        };
        let all = (0..whites).map(white).chain((0..whites.saturating_sub(1)).map(white).filter_map(black));
        let all: Vec<_> = all.filter(|key| key.0 <= usize::from(*KEYS.end())).collect();

        let response = ui.interact(room, ui.make_persistent_id("piano"), Sense::DRAG);
        let pointer = response.interact_pointer_pos().filter(|_| response.is_pointer_button_down_on());
        let pressed = pointer.and_then(|at| all.iter().rfind(|key| key.1.contains(at))).map(|key| key.0);
        if pressed != self.keyboard.held.iter().find(|held| held.0.is_none()).map(|held| held.1.into()) {
            self.let_go(|by| by.is_none());
            pressed.into_iter().for_each(|note| self.hold(None, note));
        }
        for (note, rect) in all {
            let (fill, ink) = match WHITE_KEYS.contains(&(note % OCTAVE)) {
                _ if self.player.borrow().is_held(note as u8) => (colour::SAND, colour::NIGHT),
                true => (if note % OCTAVE == 0 { colour::PAPER } else { colour::MIST }, colour::SLATE),
                false => (colour::NIGHT, colour::HAZE),
            };
            ui.painter().rect_filled(rect, 0, fill);
            let key =
                note.checked_sub(self.lowest_key()).and_then(|above| LOWER[..OCTAVE].iter().chain(&UPPER).nth(above));
            if let Some(key) = key {
                look::fitted(
                    ui.painter(),
                    rect.center_bottom() + vec2(0.5, 0.0),
                    Align2::CENTER_BOTTOM,
                    key.name(),
                    1,
                    ink,
                    WHITE_WIDTH,
                );
            }
        }
    }
}
