//! The tracker, which edits a song as patterns and plays it meanwhile.
//!
//! The song itself is [`sandpit_import::tune`]. `model` and `player` know no egui.

mod grid;
mod instruments;
mod keyboard;
mod model;
mod order;
mod player;
#[cfg(test)]
mod tests;

use super::easel::controls::{self, Cut, Keys, LINE, button, button_if, gap, label, number, strip, toggle};
use super::editor::{Desk, Editor};
use super::sound::presets::INSTRUMENTS;
use egui::{Key, Ui};
use model::{Cursor, Sheet};
use player::Player;
use sandpit_import::tune::{self, Instrument, Pattern, Tune, free_name};
use sandpit_window::look::{self, Button, icon};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

const LISTS_WIDTH: f32 = 79.0;
const PIANO_HEIGHT: f32 = 24.0;
/// Playing stops when the tracker has been out of view for this many frames.
const PATIENCE: u32 = 45;

/// An empty song, with instruments to start from.
pub fn new_file() -> Vec<u8> {
    let channels = ["lead", "chords", "bass", "drums"].map(String::from).to_vec();
    let instruments =
        INSTRUMENTS.iter().filter_map(|(name, table)| Instrument::new(&name.to_lowercase(), table).ok()).collect();
    let patterns = vec![Pattern::empty(32, channels.len())];
    Tune { tempo: 120, beat: 4, bar: 4, channels, instruments, patterns, order: vec![0], ..Tune::default() }
        .write()
        .into()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Pattern,
    Instrument,
}

/// What the player was last given.
#[derive(Clone, PartialEq)]
struct Cue {
    version: u64,
    muted: BTreeSet<usize>,
    /// The place in the order that loops, unless it is the whole song.
    place: Option<usize>,
}

#[derive(Default)]
pub struct Tracker {
    sheet: Sheet,
    /// The version of the tune that was last loaded or handed over to be saved.
    kept_version: u64,
    player: Rc<RefCell<Player>>,
    cue: Option<Cue>,
    muted: BTreeSet<usize>,
    /// Whether the cursor goes with the playing, so that keys are recorded as they are played.
    follows: bool,
    /// Whether the keys write, as well as sound.
    writes: bool,
    octave: usize,
    tab: Tab,
    grid: grid::Grid,
    keyboard: keyboard::Keyboard,
    instruments: instruments::Instruments,
    /// The place and the instrument that the lists last brought into view.
    revealed: [usize; 2],
}

impl Tracker {
    pub fn new() -> Tracker {
        let mut tracker = Tracker { writes: true, octave: 4, ..Tracker::default() };
        tracker.sheet.step = 1;
        tracker
    }

    /// The place in the order and the row in its pattern that are being played.
    fn playhead(&self) -> Option<(usize, f64)> {
        let mut row = self.player.borrow().row()?;
        let tune = self.sheet.tune();
        for (place, &pattern) in tune.order.iter().enumerate() {
            let rows = tune.patterns[pattern].rows.len() as f64;
            if row < rows {
                return Some((place, row));
            }
            row -= rows;
        }
        None
    }

    fn play(&mut self, loops_pattern: bool, row: f64) -> Result<(), String> {
        let place = loops_pattern.then_some(self.sheet.cursor.place);
        self.cue = None;
        self.player.borrow_mut().play(self.sheet.tune(), |channel| !self.muted.contains(&channel), place, row)?;
        self.cue = Some(Cue { version: self.sheet.version, muted: self.muted.clone(), place });
        Ok(())
    }

    /// Lets the playing take in what has changed, and the cursor follow it.
    fn keep_playing(&mut self) -> Result<(), String> {
        let row = self.player.borrow().row();
        self.cue.take_if(|_| row.is_none());
        let (Some(cue), Some(row)) = (self.cue.clone(), row) else { return Ok(()) };
        let place = cue.place.map(|_| self.sheet.cursor.place);
        if cue != (Cue { version: self.sheet.version, muted: self.muted.clone(), place }) {
            self.play(place.is_some(), row)?;
        }
        if let Some((place, row)) = self.playhead().filter(|_| self.follows) {
            self.sheet.go(Cursor { place, row: row as usize, ..self.sheet.cursor });
        }
        Ok(())
    }

    /// The tracker has the speaker to itself for as long as it is in view.
    fn take_speaker(&self, desk: &mut Desk) {
        if !desk.has_keyboard && self.cue.is_none() {
            return;
        }
        let player = self.player.clone();
        let mut frames_left = PATIENCE;
        desk.stage.sound.perform(move || {
            frames_left -= 1;
            if frames_left == 0 {
                player.take();
                return None;
            }
            Some(player.borrow_mut().mix())
        });
    }

    fn transport(&mut self, ui: &mut Ui, keys: &Keys) -> Result<(), String> {
        let looping = self.cue.as_ref().map(|cue| cue.place.is_some());
        let play = Button::new(if looping.is_some() { icon::SOLID } else { icon::PLAY }).on(looping == Some(false));
        let play =
            play.help("Play the song from this pattern, or stop (Space). Shift+Space starts at the cursor").show(ui);
        let from_cursor = keys.shift(Key::Space);
        let plays = play.clicked() | keys.plain(Key::Space) | from_cursor;
        let repeat =
            Button::new(icon::LOOP).on(looping == Some(true)).help("Loop this pattern while you edit it (Enter)");
        let loops = repeat.show(ui).clicked() | keys.plain(Key::Enter);
        toggle(
            ui,
            &mut self.follows,
            icon::LOWER,
            "Follow the playing, and record keys in time (Ctrl+F)",
            keys.command(Key::F),
        );
        toggle(
            ui,
            &mut self.writes,
            icon::RECORD,
            "Keys write notes. When off, they only sound (Ctrl+K)",
            keys.command(Key::K),
        );
        if plays && looping.is_some() || loops && looping == Some(true) {
            self.player.borrow_mut().stop();
        } else if plays || loops {
            let Cursor { place, row, .. } = self.sheet.cursor;
            self.follows = plays;
            self.play(loops, (self.sheet.tune().rows_before(place) + if from_cursor { row } else { 0 }) as f64)?;
        }
        Ok(())
    }

    fn song_fields(&mut self, ui: &mut Ui) {
        type Field = fn(&mut Tune) -> &mut usize;
        let Tune { tempo, beat, bar, swing, .. } = *self.sheet.tune();
        let fields: [(&str, usize, _, Field); 4] = [
            ("Tempo", tempo, tune::TEMPOS, |tune| &mut tune.tempo),
            ("Beat", beat, tune::BEATS, |tune| &mut tune.beat),
            ("Bar", bar, tune::BARS, |tune| &mut tune.bar),
            ("Swing", swing, tune::SWINGS, |tune| &mut tune.swing),
        ];
        for (name, value, range, field) in fields {
            gap(ui);
            label(ui, name, 0.0);
            number(ui, name, value, range).into_iter().for_each(|new| *field(self.sheet.tune_mut()) = new);
        }
        gap(ui);
        let tabs =
            [(Tab::Pattern, "Notes", "The pattern"), (Tab::Instrument, "Instrument", "Design the chosen instrument")];
        controls::tabs(ui, &mut self.tab, &tabs);
    }

    fn pattern_fields(&mut self, ui: &mut Ui) {
        label(ui, "Rows", 0.0);
        if let Some(rows) = number(ui, "Rows", self.sheet.pattern().rows.len(), 1..=tune::MOST_ROWS) {
            self.sheet.resize_pattern(rows);
        }
        for (name, value, most) in [("Octave", &mut self.octave, 8), ("Step", &mut self.sheet.step, 16)] {
            gap(ui);
            label(ui, name, 0.0);
            *value = number(ui, name, *value, 0..=most).unwrap_or(*value);
        }
        gap(ui);
        label(ui, "Channel", 0.0);
        let channel = self.sheet.cursor.channel;
        let count = self.sheet.tune().channels.len();
        if let Some(name) = controls::field(ui, "Channel's name", 52.0, &self.sheet.tune().channels[channel]) {
            self.sheet.tune_mut().channels[channel] = free_name(&name, |_| false);
        }
        if button_if(ui, count < tune::MOST_CHANNELS, icon::PLUS, "Add a channel after this one") {
            self.sheet.add_channel();
            self.muted.clear();
        }
        if button_if(ui, count > 1, icon::BIN, "Delete this channel from every pattern") {
            self.sheet.remove_channel();
            self.muted.clear();
        }
    }

    fn mute(&mut self, channel: usize) {
        if !self.muted.remove(&channel) {
            self.muted.insert(channel);
        }
    }

    fn all_but(&self, channel: usize) -> BTreeSet<usize> {
        (0..self.sheet.tune().channels.len()).filter(|&other| other != channel).collect()
    }

    /// If it is alone already, all are heard again.
    fn solo(&mut self, channel: usize) {
        self.muted = Some(self.all_but(channel)).filter(|others| *others != self.muted).unwrap_or_default();
    }

    fn effect_buttons(&mut self, ui: &mut Ui, index: usize) {
        label(ui, "Effect", 0.0);
        for effect in tune::EFFECTS.iter().filter_map(|effect| tune::Effect::lettered(effect.1)) {
            if button(ui, &effect.name()[..1], &effect.meaning()) {
                self.sheet.cell_mut().effects[index] = Some(effect);
            }
        }
    }
}

impl Editor for Tracker {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.sheet.replace(Tune::read("", bytes).map_err(|report| report.message.to_string())?);
        self.kept_version = self.sheet.version;
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        self.sheet.tune().write().into()
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> bool {
        let keys = Keys::new(ui, desk);
        let mut room = ui.available_rect_before_wrap();
        let status = room.cut_bottom(10.0);
        let played = look::within(ui, "song", room.cut_top(LINE - 2.0), |ui| {
            strip(ui, |ui| {
                let played = self.transport(ui, &keys);
                self.song_fields(ui);
                played
            })
        });
        let mut lists = room.cut_left(LISTS_WIDTH);
        look::within(ui, "order", lists.cut_top((lists.height() * 0.5).round()), |ui| self.order_list(ui));
        look::within(ui, "instruments", lists, |ui| self.instrument_list(ui, desk));
        let piano = room.cut_bottom(PIANO_HEIGHT);
        self.play_keys(ui, &keys);
        if self.tab == Tab::Pattern {
            look::within(ui, "pattern", room.cut_top(LINE - 2.0), |ui| strip(ui, |ui| self.pattern_fields(ui)));
            self.edit_keys(&keys);
        }
        if let Err(cause) = played.and(self.keep_playing()) {
            desk.stage.notices.say(crate::capitalized(&cause));
        }
        match self.tab {
            Tab::Pattern => self.grid(ui, room),
            Tab::Instrument => look::scrolled(ui, "designer", room, |ui| self.instrument_tab(ui)),
        }
        match self.sheet.cursor.column {
            model::Column::Letter(index) | model::Column::Amount(index) if self.tab == Tab::Pattern => {
                look::within(ui, "effects", piano.shrink2(egui::vec2(0.0, 4.0)), |ui| {
                    strip(ui, |ui| self.effect_buttons(ui, index))
                });
            }
            _ => self.piano(ui, piano),
        }
        controls::status(ui, status, &self.advice(), &self.whereabouts());
        self.take_speaker(desk);
        ui.ctx().request_repaint_after_secs(if self.cue.is_some() { 0.0 } else { 0.2 });

        let is_settled = !controls::is_held(ui);
        is_settled && std::mem::replace(&mut self.kept_version, self.sheet.version) != self.sheet.version
    }
}
