//! The project's files as a tree, and the questions that rename, copy and delete one.

use super::folder::Deleted;
use super::project::{MANIFEST, Project, View};
use super::{Bench, editor};
use crate::count;
use egui::{Rect, Ui, vec2};
use sandpit_report::Diagnostic;
use sandpit_window::Stage;
use sandpit_window::look::{Button, Row, icon};
use sandpit_window::menus::TextPrompt;
use std::collections::BTreeSet;

/// A project with more files than this opens with its folders closed.
const FEW_FILES: usize = 24;
const INDENT: f32 = 7.0;

#[derive(Default)]
pub struct FileList {
    /// The folders that are not as they were at first.
    toggled: BTreeSet<String>,
    starts_open: Option<bool>,
    /// The file that was last brought into sight.
    revealed: Option<String>,
}

#[derive(Clone, Copy)]
enum Action {
    Open,
    OpenAsText,
    Rename,
    Duplicate,
    Delete,
}

impl FileList {
    fn is_open(&self, folder: &str) -> bool {
        self.toggled.contains(folder) != self.starts_open.unwrap_or_default()
    }

    fn toggle(&mut self, folder: &str) {
        if !self.toggled.remove(folder) {
            self.toggled.insert(folder.into());
        }
    }

    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, bench: &Bench, project: &mut Project) {
        ui.spacing_mut().item_spacing.y = 0.0;
        self.starts_open.get_or_insert(project.files().len() <= FEW_FILES);
        let is_newly_shown = project.path() != self.revealed.as_deref();
        if is_newly_shown {
            self.revealed = project.path().map(Into::into);
            for folder in folders_of(project.path().unwrap_or_default()) {
                if !self.is_open(folder) {
                    self.toggle(folder);
                }
            }
        }
        pages(ui, stage, project);
        let mut chosen = None;
        let mut listed = Vec::new();
        for path in project.files().iter().filter(|path| *path != MANIFEST) {
            if self.list_folders(ui, path, &mut listed) {
                let action = indented(ui, path, |ui| file(ui, project, path, is_newly_shown));
                chosen = action.map(|action| (path.clone(), action)).or(chosen);
            }
        }
        if let Some(Deleted { path, .. }) = project.deleted.last()
            && Row::new(format!("Bring back {path}")).icon(icon::UNDO).chosen(ui)
        {
            stage.checked(project.undelete());
        }
        chosen.into_iter().for_each(|(path, action)| act(stage, bench, project, path, action));
    }

    /// Lists the folders above a file that have not been yet. False if one of them is closed.
    fn list_folders<'p>(&mut self, ui: &mut Ui, path: &'p str, listed: &mut Vec<&'p str>) -> bool {
        for folder in folders_of(path) {
            if !listed.contains(&folder) {
                listed.push(folder);
                let row = Row::new(name_of(folder)).id(ui.make_persistent_id(folder)).icon(icon::FOLDER);
                if indented(ui, folder, |ui| row.value(if self.is_open(folder) { "" } else { "…" }).chosen(ui)) {
                    self.toggle(folder);
                }
            }
            if !self.is_open(folder) {
                return false;
            }
        }
        true
    }
}

/// The outermost first.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn indented<T>(ui: &mut Ui, path: &str, row: impl FnOnce(&mut Ui) -> T) -> T {
    let (_, line) = ui.allocate_space(vec2(ui.available_width(), Row::SLIM_HEIGHT));
    let room = line.with_min_x(line.left() + INDENT * folders_of(path).count() as f32);
    row(&mut ui.new_child(egui::UiBuilder::new().id_salt(path).max_rect(room)))
}

/// What is listed above the files.
fn pages(ui: &mut Ui, stage: &mut Stage, project: &mut Project) {
    if project.is_mod && Row::new("What the game offers").icon(icon::SEARCH).on(project.view == View::Game).chosen(ui) {
        project.look_at(View::Game);
    }
    if project.files().iter().any(|path| path == MANIFEST) {
        let row = Row::new("Details, settings and controls").icon(icon::SLIDERS).on(project.path() == Some(MANIFEST));
        let response = row.value(if project.is_unsaved(MANIFEST) { "●" } else { "" }).show(ui);
        let mut as_text = false;
        response.context_menu(|ui| {
            ui.set_width(130.0);
            as_text = Row::new("Open pit.toml as text").chosen(ui);
        });
        if response.clicked() || as_text {
            stage.checked(if as_text { project.open_as_text(MANIFEST) } else { project.open(MANIFEST) }.map(drop));
        }
    }
    if Row::new("Cover").icon(icon::CART).on(project.view == View::Cover).chosen(ui) {
        project.look_at(View::Cover);
    }
    ui.add_space(3.0);
}

fn file(ui: &mut Ui, project: &Project, path: &str, is_newly_shown: bool) -> Option<Action> {
    let line = ui.max_rect();
    let is_in_view = project.path() == Some(path);
    if is_in_view && is_newly_shown {
        ui.scroll_to_rect(line, None);
    }
    if !ui.is_rect_visible(line) {
        return None;
    }
    let row = Row::new(name_of(path)).icon(editor::icon_of(path)).on(is_in_view);
    let response = row.value(if project.is_unsaved(path) { "●" } else { "" }).show(ui);
    let mut action = response.clicked().then_some(Action::Open);
    response.context_menu(|ui| {
        ui.set_width(110.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        let actions = [
            ("Rename or move", Action::Rename),
            ("Duplicate", Action::Duplicate),
            ("Open as text", Action::OpenAsText),
            ("Delete", Action::Delete),
        ];
        action = actions.into_iter().filter(|(label, _)| Row::new(*label).chosen(ui)).last().map(|it| it.1);
    });
    if ui.rect_contains_pointer(line) {
        let buttons = [(icon::PENCIL, "Rename or move", Action::Rename), (icon::CROSS, "Delete", Action::Delete)];
        for ((icon, help, its_action), right) in buttons.into_iter().zip([30.0, 15.0]) {
            let place = Rect::from_min_size(line.right_top() - vec2(right, 0.0), vec2(14.0, line.height()));
            // Only the file in view has them, so that a click to open another cannot miss and delete it.
            if is_in_view && Button::new(icon).help(help).show_at(ui, place, response.id.with(help)).clicked() {
                action = Some(its_action);
            }
        }
    }
    action
}

fn act(stage: &mut Stage, bench: &Bench, project: &mut Project, path: String, action: Action) {
    let done = match action {
        Action::Open => project.open(&path).map(drop),
        Action::OpenAsText => project.open_as_text(&path).map(drop),
        Action::Delete => project.delete(&path).map(|()| stage.notices.say(format!("{path} is in the trash"))),
        Action::Duplicate => {
            return ask(stage, bench, "Name the copy", path, |project, path, typed, _| project.duplicate(path, typed));
        }
        Action::Rename => {
            return ask(stage, bench, "Rename or move", path, |project, path, typed, stage| {
                let changed = project.rename(path, typed)?;
                if changed > 0 {
                    stage.notices.say(format!("Its name has been changed in {}", count(changed, "file")));
                }
                Ok(())
            });
        }
    };
    stage.checked(done);
}

type Answered = fn(&mut Project, &str, &str, &mut Stage) -> Result<(), Diagnostic>;

fn ask(stage: &mut Stage, bench: &Bench, title: &str, path: String, answered: Answered) {
    let bench = bench.clone();
    let offered = path.clone();
    stage.open(TextPrompt::new(title, &offered, move |typed, stage| {
        let done = bench.borrow_mut().iter_mut().try_for_each(|project| answered(project, &path, typed, stage));
        done.map_err(|report| report.message.to_string())
    }));
}
