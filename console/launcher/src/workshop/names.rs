//! What is asked about a name in the code: its definition, its uses, another name for it, and its page of the manual.

use super::code::{Wish, plain_text};
use super::field::Field;
use super::manual::Manual;
use super::pane::Pane;
use super::project::{Project, Rewrite};
use super::{dropdown, folder};
use crate::count;
use egui::{Rect, Ui};
use sandpit_disk::Resolve;
use sandpit_lsp::{Definition, Document, InFile, Reference, Renaming};
use sandpit_report::{Place, SourceFile};
use sandpit_window::look::{self, colour};
use sandpit_window::{Job, Stage};
use std::path::Path;
use std::sync::Arc;

#[derive(Default)]
pub struct Names {
    asking: Option<(Asked, Job<Answer>)>,
    renaming: Option<Prompt>,
}

/// The name that a question was about, in the text as it then was.
#[derive(Clone)]
struct Asked {
    path: String,
    text: Arc<String>,
    offset: usize,
    name: String,
}

enum Answer {
    Definition(Option<Definition>),
    Uses(Vec<InFile<Reference>>),
    /// How the manual calls it.
    Entry(String),
    Renamed(Result<Renaming, String>),
}

struct Prompt {
    asked: Asked,
    typed: String,
    objection: String,
}

impl Asked {
    /// The path in the project, if it is there, of a file that the tools name.
    fn own_path(&self, project: &Project, file: Option<&Path>) -> Option<String> {
        let Some(file) = file else { return Some(self.path.clone()) };
        let within = file.strip_prefix(project.folder.resolved().ok()?).ok()?;
        Some(within.to_string_lossy().replace('\\', "/"))
    }

    fn places(&self, project: &Project, files: &[InFile<Reference>]) -> Vec<Place> {
        let in_file = |InFile { path, text, items }: &InFile<Reference>| {
            let Some(path) = self.own_path(project, path.as_deref()) else { return Vec::new() };
            let file = SourceFile::new(&path, text);
            items.iter().map(|reference| file.place(reference.span.clone())).collect()
        };
        files.iter().flat_map(in_file).collect()
    }

    /// The asset that the text in quotes around the cursor names.
    fn asset(&self, project: &Project) -> Option<String> {
        let (before, after) = self.text.split_at(self.offset);
        let name = [before.rsplit(['"', '\'', '\n']).next()?, after.split(['"', '\'', '\n']).next()?].concat();
        let is_named = |path: &&String| path.strip_prefix("assets/").map(folder::without_extension) == Some(&name);
        project.files().iter().find(is_named).cloned()
    }
}

/// The name in the first line of a description, such as `$screen.rect`.
fn entry_name(document: &Document, offset: usize) -> Option<String> {
    let (_, description) = document.hover(offset)?;
    let signature = description.lines().nth(1)?;
    Some(signature.split('(').next()?.into()).filter(|name: &String| !name.contains(' '))
}

impl Names {
    pub fn is_prompting(&self) -> bool {
        self.renaming.is_some()
    }

    pub fn escape(&mut self) {
        *self = Self::default();
    }

    fn ask(&mut self, project: &Project, asked: Asked, question: impl FnOnce(&Document) -> Answer + Send + 'static) {
        let job = project.sources.ask(&asked.path, &asked.text, question);
        self.asking = Some((asked, job));
    }

    /// Takes up what the text in view wishes for.
    pub fn hear(&mut self, stage: &mut Stage, project: &mut Project) {
        let path = project.path().unwrap_or_default().to_owned();
        let Some((wish, editor)) = project.text().and_then(|editor| Some((editor.wish.take()?, editor))) else {
            return;
        };
        let offset = editor.selection().start;
        let name = editor.selected_text().to_owned();
        let asked = Asked { path, text: editor.text().clone(), offset, name: name.clone() };
        match wish {
            Wish::Definition if let Some(asset) = asked.asset(project) => _ = stage.checked(project.open(&asset)),
            Wish::Definition => self.ask(project, asked, move |it| Answer::Definition(it.definition(offset))),
            Wish::References => self.ask(project, asked, move |it| Answer::Uses(it.references(offset))),
            Wish::Manual => self.ask(project, asked, move |it| Answer::Entry(entry_name(it, offset).unwrap_or(name))),
            Wish::Rename => self.renaming = Some(Prompt { asked, typed: name, objection: String::new() }),
        }
    }

    /// Acts on an answer that has come. Gives true if the manual should show.
    pub fn follow(
        &mut self,
        ui: &Ui,
        stage: &mut Stage,
        project: &mut Project,
        pane: &mut Pane,
        manual: &mut Manual,
    ) -> bool {
        let Some((asked, job)) = &mut self.asking else { return false };
        let Some(answer) = job.poll(ui.ctx()) else { return false };
        let asked = asked.clone();
        self.asking = None;
        match answer {
            Answer::Definition(Some(Definition { elsewhere, span })) => {
                let (file, text) =
                    elsewhere.as_ref().map_or((None, &**asked.text), |(file, text)| (Some(&**file), text));
                match asked.own_path(project, file) {
                    Some(path) => _ = project.go_to(&Place::new(&path, text, span)),
                    None => stage.notices.say(format!("{} is defined outside this project", asked.name)),
                }
            }
            // What has no definition in the code may be a built-in.
            Answer::Definition(None) => project.text().into_iter().for_each(|text| text.wish = Some(Wish::Manual)),
            Answer::Uses(files) if files.is_empty() => stage.notices.say("Put the cursor on a variable or a field"),
            Answer::Uses(files) => {
                let places = asked.places(project, &files);
                pane.list(format!("{} of {}", count(places.len(), "mention"), asked.name), places);
            }
            Answer::Entry(name) => {
                if !name.is_empty() {
                    manual.look_up(&name);
                }
                return true;
            }
            Answer::Renamed(renaming) => match renaming.and_then(|it| rename(&asked, it, stage, project, pane)) {
                Ok(()) => self.renaming = None,
                Err(objection) => self.renaming.iter_mut().for_each(|prompt| prompt.objection.clone_from(&objection)),
            },
        }
        false
    }

    pub fn show(&mut self, ui: &mut Ui, project: &Project, desk: Rect) {
        let Some(Prompt { asked, typed, objection }) = &mut self.renaming else { return };
        let id = ui.make_persistent_id("new name");
        let (entered, stays) = dropdown(ui, desk, |ui| {
            look::brief(ui, &format!("Rename {} wherever it is used", asked.name), colour::MIST, 1);
            if !ui.memory(|memory| memory.has_focus(id)) {
                Field::focus(ui, id, typed, true);
            }
            let entered = Field::new(id, typed, "The new name").for_code().show(ui).entered;
            if !objection.is_empty() {
                look::paragraph(ui, objection, colour::EMBER);
            }
            entered
        });
        if entered {
            let asked = asked.clone();
            let new = typed.trim().to_owned();
            let offset = asked.offset;
            self.ask(project, asked, move |it| Answer::Renamed(it.rename(offset, &new)));
            ui.ctx().request_repaint();
        } else if !stays {
            self.escape();
        }
    }
}

fn rename(
    asked: &Asked,
    renaming: Renaming,
    stage: &mut Stage,
    project: &mut Project,
    pane: &mut Pane,
) -> Result<(), String> {
    let rewrite = |InFile { path, text, items }: &InFile<_>| {
        let path = asked.own_path(project, path.as_deref()).ok_or("it is also used outside this project")?;
        Ok(Rewrite { path, before: plain_text(text).into(), after: plain_text(&sandpit_lsp::apply(text, items)) })
    };
    let rewrites = renaming.edits.iter().map(rewrite).collect::<Result<Vec<_>, String>>()?;
    project.rewrite(rewrites).map_err(|report| report.message)?;
    let places = count(renaming.edits.iter().map(|file| file.items.len()).sum(), "place");
    stage.notices.say(format!("Renamed in {places} of {}", count(renaming.edits.len(), "file")));
    let doubtful = asked.places(project, &renaming.doubtful);
    if !doubtful.is_empty() {
        pane.list(format!("These may be the same {}, and were left as they are", asked.name), doubtful);
    }
    Ok(())
}
