//! Goes anywhere by typing: to a file by some of its letters, to a declaration by `@name`, or to a line by `:12`.

use super::field::{Field, shortcut};
use super::project::Project;
use super::{dropdown, editor};
use egui::{Key, Modifiers, Rect, Ui};
use sandpit_lsp::Outline;
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::{Job, Stage};

const MOST_SHOWN: usize = 10;

pub struct Jump {
    typed: String,
    selected: usize,
    outline: Vec<Outline>,
    outlining: Option<Job<Vec<Outline>>>,
}

enum Target {
    File(String),
    Declaration(String, usize),
    Line(usize),
}

/// How far apart the typed letters lie in a name, if it has them all in order. Less is better.
fn spread(typed: &str, name: &str) -> Option<usize> {
    let typed = typed.trim().to_lowercase();
    let name = name.to_lowercase();
    let base = name.rsplit('/').next().unwrap_or_default();
    if let Some(at) = base.find(&typed) {
        return Some(at);
    }
    let mut letters = name.chars();
    let gaps: Option<usize> = typed.chars().map(|wanted| letters.position(|letter| letter == wanted)).sum();
    gaps.map(|gaps| base.len() + gaps)
}

impl Jump {
    pub fn new(project: &mut Project, typed: &str) -> Self {
        let sources = project.sources.clone();
        let path = project.path().unwrap_or_default().to_owned();
        let text = project.text().filter(|_| super::code::is_pit(&path));
        let outlining = text.map(|text| sources.ask(&path, text.text(), |document| document.outline()));
        Self { typed: typed.into(), selected: 0, outline: Vec::new(), outlining }
    }

    fn targets(&self, project: &Project) -> Vec<Target> {
        let mut ranked: Vec<_> = if let Some(line) = self.typed.strip_prefix(':') {
            line.trim().parse().into_iter().map(|line| (0, Target::Line(line))).collect()
        } else if let Some(typed) = self.typed.strip_prefix('@') {
            let rank =
                |it: &Outline| Some((spread(typed, &it.name)?, Target::Declaration(it.name.clone(), it.span.start)));
            self.outline.iter().filter_map(rank).collect()
        } else {
            let rank = |path: &String| Some((spread(&self.typed, path)?, Target::File(path.clone())));
            project.files().iter().filter_map(rank).collect()
        };
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, target)| target).collect()
    }

    /// False once it is done with.
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project, desk: Rect) -> bool {
        let id = ui.make_persistent_id("jump");
        let (chosen, stays) = dropdown(ui, desk, |ui| {
            if !ui.memory(|memory| memory.has_focus(id)) {
                Field::focus(ui, id, &self.typed, false);
            }
            let pressed = |key| isize::from(shortcut(ui, Modifiers::NONE, key));
            let steps = pressed(Key::ArrowDown) - pressed(Key::ArrowUp);
            let typed = Field::new(id, &mut self.typed, "A file, or @name, or :line").show(ui);
            let outlined =
                self.outlining.as_mut().and_then(|job| if typed.entered { job.wait() } else { job.poll(ui.ctx()) });
            self.outline.extend(outlined.into_iter().flatten());
            let mut targets = self.targets(project);
            let selected = if typed.response.changed() { 0 } else { self.selected.saturating_add_signed(steps) };
            self.selected = selected.min(targets.len().saturating_sub(1));
            let index = self.list(ui, &targets).or(typed.entered.then_some(self.selected));
            index.filter(|&index| index < targets.len()).map(|index| targets.swap_remove(index))
        });
        let Some(target) = chosen else { return stays };
        if !matches!(target, Target::File(_)) {
            project.look_at(project.view.clone());
        }
        match target {
            Target::File(path) => _ = stage.checked(project.open(&path)),
            Target::Declaration(_, offset) => project.text().into_iter().for_each(|text| text.select(offset..offset)),
            Target::Line(line) => project.text().into_iter().for_each(|text| text.go_to(line, 1)),
        }
        false
    }

    /// Gives the one that was clicked.
    fn list(&self, ui: &mut Ui, targets: &[Target]) -> Option<usize> {
        ui.spacing_mut().item_spacing.y = 0.0;
        if targets.is_empty() {
            look::paragraph(
                ui,
                if self.typed.starts_with(':') { "Type a line's number" } else { "Nothing has those letters" },
                colour::HAZE,
            );
        }
        let is_clicked = |&(index, target): &(usize, &Target)| {
            let row = match target {
                Target::File(path) => Row::new(path).icon(editor::icon_of(path)),
                Target::Declaration(name, _) => Row::new(name).icon(icon::CODE),
                Target::Line(line) => Row::new(format!("Line {line}")),
            };
            row.id(ui.make_persistent_id(index)).on(index == self.selected).chosen(ui)
        };
        let first = (self.selected + 1).saturating_sub(MOST_SHOWN);
        targets.iter().enumerate().skip(first).take(MOST_SHOWN).filter(is_clicked).last().map(|(index, _)| index)
    }
}
