//! The pane under the editor, with a tab for each of the things that it can show.

mod hits;
pub mod output;
mod search;

use super::debug::Debugging;
use super::field::{CTRL, CTRL_SHIFT, shortcut};
use super::project::Project;
use egui::{Align2, CursorIcon, Key, Rect, Sense, Ui, vec2};
use output::Output;
use sandpit_report::Place;
use sandpit_window::Stage;
use sandpit_window::look::{self, Button, colour, icon};
use search::Search;

const TABS_HEIGHT: f32 = 16.0;
const USUAL_HEIGHT: f32 = 96.0;
const LEAST_HEIGHT: f32 = 50.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Output,
    Debug,
    Search,
    Uses,
}

pub struct Pane {
    /// With none, only the line of tabs shows.
    pub tab: Option<Tab>,
    pub output: Output,
    pub debugging: Debugging,
    search: Search,
    /// What the list is of, and its places.
    uses: Option<(String, Vec<Place>)>,
    height: f32,
    was_under_text: bool,
    /// The tab that has made way for an editor that is not of text.
    put_aside: Option<Tab>,
}

impl Default for Pane {
    fn default() -> Self {
        Self {
            tab: None,
            output: Output::default(),
            debugging: Debugging::default(),
            search: Search::default(),
            uses: None,
            height: USUAL_HEIGHT,
            was_under_text: false,
            put_aside: None,
        }
    }
}

/// Takes a field's wish for the keyboard, but not during the click that made it, which would take the keyboard away again.
fn gets_keyboard(ui: &Ui, wants_keyboard: &mut bool) -> bool {
    !ui.input(|input| input.pointer.any_click()) && std::mem::take(wants_keyboard)
}

impl Pane {
    pub fn list(&mut self, caption: String, places: Vec<Place>) {
        self.uses = Some((caption, places));
        self.tab = Some(Tab::Uses);
    }

    pub fn find(&mut self, project: &mut Project, in_every_file: bool) {
        self.search.begin(project, in_every_file);
        self.tab = Some(Tab::Search);
    }

    /// A search is done with when Escape is pressed. The output may be meant to stay.
    pub fn escape(&mut self) {
        self.tab.take_if(|tab| matches!(tab, Tab::Search | Tab::Uses));
    }

    fn hear_keys(&mut self, ui: &Ui, project: &mut Project) {
        for (modifiers, key, in_every_file) in [(CTRL, Key::F, false), (CTRL_SHIFT, Key::F, true)] {
            if shortcut(ui, modifiers, key) {
                self.find(project, in_every_file);
            }
        }
        if shortcut(ui, CTRL, Key::J) {
            self.tab = Some(Tab::Output).filter(|_| self.tab != Some(Tab::Output));
            self.output.wants_keyboard = self.tab.is_some();
        }
    }

    /// Takes the bottom of the desk, and gives the room above.
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project, desk: Rect) -> Rect {
        self.debugging.follow(ui, stage, project, self.tab == Some(Tab::Debug));
        let is_under_text = project.text().is_some();
        match (std::mem::replace(&mut self.was_under_text, is_under_text), is_under_text) {
            (true, false) => self.put_aside = self.tab.take(),
            (false, true) => self.tab = self.tab.or(self.put_aside.take()),
            _ => {}
        }
        let has_stopped = std::mem::take(&mut self.debugging.wants_to_be_seen);
        if has_stopped || project.text().is_some_and(|text| text.marks.wants_condition) {
            self.tab = Some(Tab::Debug);
        }
        self.hear_keys(ui, project);
        self.output.listen(ui.ctx(), stage, project);
        self.search.mark_text(project, self.tab == Some(Tab::Search));
        let height = match self.tab {
            None if !is_under_text => return desk,
            None => 0.0,
            Some(Tab::Search) if !self.search.in_every_file => search::FIELDS_HEIGHT,
            Some(_) => self.height.min(desk.height() - LEAST_HEIGHT).max(LEAST_HEIGHT).round(),
        };
        let body = desk.with_min_y(desk.bottom() - height);
        let tabs = Rect::from_min_size(body.min - vec2(0.0, TABS_HEIGHT), vec2(desk.width(), TABS_HEIGHT - 1.0));
        self.tabs(ui, stage, project, tabs, desk.bottom());
        match self.tab.filter(|_| height > 0.0) {
            Some(Tab::Output) => {
                look::within(ui, "output", body, |ui| self.output.show(ui, stage, project, &mut self.debugging))
            }
            Some(Tab::Debug) => look::within(ui, "debug", body, |ui| self.debugging.show(ui, stage, project)),
            Some(Tab::Search) => look::within(ui, "search", body, |ui| self.search.show(ui, stage, project)),
            Some(Tab::Uses) => {
                self.uses
                    .iter()
                    .for_each(|(_, places)| look::within(ui, "uses", body, |ui| hits::show(ui, project, places)));
            }
            None => {}
        }
        desk.with_max_y(tabs.top() - 2.0)
    }

    fn tabs(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project, line: Rect, bottom: f32) {
        if self.tab.is_some() {
            let grip =
                ui.interact(line, ui.make_persistent_id("grip"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeRow);
            grip.interact_pointer_pos().into_iter().for_each(|at| self.height = bottom - at.y - TABS_HEIGHT / 2.0);
        }
        let mut tabs = vec![
            (Tab::Output, "Output", "What the game prints, and a prompt to ask it things (Ctrl+J)"),
            (Tab::Search, "Find", "Find and replace (Ctrl+F; with Shift, in every file)"),
        ];
        tabs.push((Tab::Debug, "Debug", "Stop the game, step through it either way, and watch its variables (Ctrl+G)"));
        tabs.extend(self.uses.as_ref().map(|_| (Tab::Uses, "Uses", "Where a name is used (Shift+F12)")));
        let shown = look::within(ui, "tabs", line, |ui| {
            ui.horizontal(|ui| {
                for (tab, label, help) in tabs {
                    if Button::new(label).help(help).on(self.tab == Some(tab)).show(ui).clicked() {
                        self.tab = Some(tab).filter(|_| self.tab != Some(tab));
                        self.output.wants_keyboard = self.tab == Some(Tab::Output);
                        if self.tab == Some(Tab::Search) {
                            self.search.begin(project, self.search.in_every_file);
                        }
                    }
                }
            })
        });
        let close = Rect::from_min_size(line.right_top() - vec2(15.0, 0.0), vec2(15.0, line.height()));
        let (status, tone) = self.debugging.status(stage);
        let shows_status = !status.is_empty() && !matches!(self.tab, Some(Tab::Search | Tab::Uses));
        let remark = match self.tab {
            _ if shows_status => &status,
            None => self.output.last_line(),
            Some(Tab::Output | Tab::Debug) => "",
            Some(Tab::Search) => &self.search.summary,
            Some(Tab::Uses) => self.uses.as_ref().map_or("", |(caption, _)| caption),
        };
        let at = shown.response.rect.right_center() + vec2(6.0, 0.0);
        let tone = if shows_status { tone } else { colour::HAZE };
        look::fitted(ui.painter(), at, Align2::LEFT_CENTER, remark, 1, tone, close.left() - at.x - 4.0);
        let button = Button::new(icon::CROSS).help("Close the pane");
        if self.tab.is_some() && button.show_at(ui, close, ui.make_persistent_id("close")).clicked() {
            self.tab = None;
        }
    }
}
