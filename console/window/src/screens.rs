//! The stack of screens, and the passes of egui that show the top one.

use crate::look;
use crate::stage::{Listening, Move, Screen, Stage};
use egui::{Context, Event, FullOutput, Id, Key, Modifiers, RawInput};
use std::collections::VecDeque;

pub(crate) struct Screens {
    pub context: Context,
    pub closed: bool,
    stack: Vec<Layer>,
    opened: u64,
    events: VecDeque<Event>,
}

struct Layer {
    screen: Box<dyn Screen>,
    /// Keeps its widgets apart from those of every other screen, and of its own last opening.
    serial: u64,
    /// Where the focus was when another screen covered this one.
    focus: Option<Id>,
}

impl Screens {
    pub fn new(has_other_fonts: bool) -> Self {
        let context = Context::default();
        look::install(&context, has_other_fonts);
        Self { context, closed: false, stack: Vec::new(), opened: 0, events: VecDeque::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.stack.is_empty()
    }

    pub fn title(&self) -> Option<String> {
        self.stack.last().map(|top| top.screen.title())
    }

    pub fn pause_the_game(&self) -> bool {
        self.stack.last().is_some_and(|top| !top.screen.is_workshop())
    }

    pub fn hold_workshop(&self) -> bool {
        self.stack.iter().any(|layer| layer.screen.is_workshop())
    }

    pub fn has_input(&self) -> bool {
        !self.events.is_empty()
    }

    /// Taps a key on a pad's behalf.
    pub fn press(&mut self, key: Key) {
        self.events.extend([true, false].map(|pressed| look::key_event(key, pressed)));
    }

    /// Makes the moves that screens have asked for. True if there were any.
    pub fn follow(&mut self, stage: &mut Stage) -> bool {
        let moved = !stage.moves.is_empty();
        while !stage.moves.is_empty() {
            if let Some(top) = self.stack.last_mut() {
                top.focus = self.context.memory(|memory| memory.focused());
            }
            for next in std::mem::take(&mut stage.moves) {
                self.make(next, stage);
            }
            stage.beside = None;
            stage.listening = Listening::No;
            stage.game.iter_mut().for_each(|game| game.controls.release_all());
            look::move_focus(&self.context, self.stack.last().and_then(|top| top.focus));
            self.stack.last_mut().into_iter().for_each(|top| top.screen.refresh(stage));
            self.context.request_repaint();
        }
        moved
    }

    fn make(&mut self, next: Move, stage: &mut Stage) {
        match next {
            Move::Open(screen) => {
                self.opened += 1;
                self.stack.push(Layer { screen, serial: self.opened, focus: None });
            }
            Move::Back => drop(self.stack.pop()),
            Move::Resume => self.stack.clear(),
            Move::Leave if stage.from_library => {
                self.stack.clear();
                stage.put_game_away();
                // At once, so that a screen which is opened next lies over it.
                if let Some(library) = stage.host.as_ref().map(|host| host.library()) {
                    self.make(Move::Open(library), stage);
                }
            }
            Move::Leave | Move::Quit => self.closed = true,
        }
    }

    /// Runs as many passes as the input needs, and gives the last one's picture. `decorate` draws over the top
    /// screen, and is told whether the game is bare of screens.
    pub fn compose(
        &mut self,
        mut input: RawInput,
        stage: &mut Stage,
        mut decorate: impl FnMut(&Context, &mut Stage, bool),
    ) -> FullOutput {
        self.events.extend(input.events.drain(..));
        let mut output = FullOutput::default();
        // egui moves the focus once a pass, and a screen must be laid out before it can be chosen from. So each
        // decisive event gets a pass to itself and one to settle, and none is lost however slowly frames come.
        let mut unsettled = false;
        loop {
            let decisive = self.events.iter().position(is_decisive).filter(|_| !unsettled);
            let count = if unsettled { 0 } else { decisive.map_or(self.events.len(), |index| index.max(1)) };
            let events = self.events.drain(..count).collect();
            let editing = self.context.text_edit_focused();
            look::set_phrasebook(&self.context, stage.speaking.phrasebook.clone());
            output.append(self.context.clone().run_ui(RawInput { events, ..input.clone() }, |ui| {
                self.show_top(ui, stage, editing);
                decorate(ui.ctx(), stage, self.stack.is_empty());
                look::speech::finish(ui.ctx(), self.title());
            }));
            unsettled = self.follow(stage) || decisive == Some(0);
            if !unsettled && self.events.is_empty() {
                return output;
            }
        }
    }

    fn show_top(&mut self, ui: &mut egui::Ui, stage: &mut Stage, editing: bool) {
        let Some(top) = self.stack.last_mut() else { return };
        if !editing {
            // A held key must not run through one question after another.
            let confirms_again =
                |event: &Event| matches!(event, Event::Key { key: Key::Enter | Key::Space, repeat: true, .. });
            ui.input_mut(|input| input.events.retain(|event| !confirms_again(event)));
        }
        // Escape takes the focus away, which would lose the place on a screen that stays.
        let escaping = ui.input(|input| input.key_pressed(Key::Escape));
        if escaping && !editing {
            look::move_focus(ui.ctx(), top.focus);
        }
        look::begin_screen(ui.ctx(), !top.screen.is_workshop(), stage.game.is_some());
        ui.push_id(top.serial, |ui| top.screen.show(ui, stage));
        look::end_screen(ui.ctx());
        top.focus = ui.memory(|memory| memory.focused());
        if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            top.screen.escape(stage);
        }
    }
}

fn is_decisive(event: &Event) -> bool {
    matches!(event, Event::Key { pressed: true, .. } | Event::PointerButton { .. } | Event::AccessKitActionRequest(_))
}
