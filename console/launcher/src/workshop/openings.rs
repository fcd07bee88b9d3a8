//! What the game opens to a mod's code, in its author's own words, each with a button that writes a start on it.

use super::browse::line;
use egui::Ui;
use sandpit_cart::{Cart, Hash};
use sandpit_report::Diagnostic;
use sandpit_session::Openings;
use sandpit_shop::{Manual, Shop, Topic};
use sandpit_window::look::{self, colour, icon};
use std::path::Path;

#[derive(Default)]
pub struct GameCode {
    /// The build of the game that the manual is of.
    game: Option<Hash>,
    manual: Manual,
    allows_inside: bool,
    /// The file whose names are listed.
    open_file: Option<String>,
    /// Whether the policy gives the mod `$inside`, once that has been asked.
    is_granted: Option<bool>,
}

impl GameCode {
    pub fn keep_up(&mut self, shop: &Shop, game: &Cart) {
        let build = Some(game.header().root);
        if std::mem::replace(&mut self.game, build) != build {
            (self.manual, self.allows_inside) = shop.authoring().manual(game).unwrap_or_default();
        }
    }

    /// Lists the hooks, events and exposed names. Gives the code to add, if a button was pressed.
    pub fn opened(&self, ui: &mut Ui, openings: &Openings) -> Option<String> {
        let manual = &self.manual;
        let mut code = None;
        look::caption(ui, "Hooks");
        for (name, wrappers) in &openings.hooks {
            let hook = topic_named(&manual.hooks, name, true);
            if self.entry(ui, &hook, &wrapped_by(wrappers), "Wrap it") {
                code = Some(wrapper("$game", name, &hook));
            }
        }
        if !openings.events.is_empty() {
            look::caption(ui, "Events");
        }
        for name in &openings.events {
            let event = topic_named(&manual.events, name, true);
            if self.entry(ui, &event, "", "Listen") {
                let parameters = event.parameter_list();
                code = Some(format!("$game.on({name:?}, ({parameters}) => {{\n  print({name:?})\n}})\n"));
            }
        }
        if !openings.exposed.is_empty() {
            look::caption(ui, "Exposed names");
        }
        for name in &openings.exposed {
            if self.entry(ui, &topic_named(&manual.exposed, name, false), "", "Use it") {
                code = Some(format!("def {name} = $game.api.{name}\n"));
            }
        }
        code
    }

    /// Offers to grant `$inside` to the mod in `folder`, which a mod's author has to do as any player would.
    pub fn offer_grant(&mut self, ui: &mut Ui, shop: &Shop, folder: &Path) -> Result<(), Diagnostic> {
        let permissions = shop.permissions();
        if !self.allows_inside || *self.is_granted.get_or_insert_with(|| permissions.is_inside_granted(folder)) {
            return Ok(());
        }
        if line(ui, icon::MOD, "These need $inside", "Your players will be asked too", &["Grant it"]).is_some() {
            self.is_granted = None;
            permissions.grant_inside(folder).map_err(|failure| Diagnostic::error(failure.summary()))?;
        }
        Ok(())
    }

    /// Lists the game's files, and the names in the one that is open. Gives the code to add, if a button was pressed.
    pub fn inside(&mut self, ui: &mut Ui, openings: &Openings) -> Option<String> {
        if !self.allows_inside {
            look::paragraph(ui, "This game does not let mods inside.", colour::MIST);
            return None;
        }
        let mut code = None;
        let mut toggled = None;
        for file in &self.manual.files {
            let is_open = self.open_file.as_ref() == Some(&file.name);
            let summary = &file.comment.lines().next().unwrap_or_default().replace('`', "");
            match line(ui, icon::FILE, &file.name, summary, &["View it", if is_open { "Close" } else { "Open" }]) {
                Some(0) => code = Some(view(&file.name)),
                Some(_) => toggled = Some((!is_open).then(|| file.name.clone())),
                None => {}
            }
            if !is_open {
                continue;
            }
            ui.indent(&file.name, |ui| {
                for function in &file.functions {
                    let name = format!("{}:{}", file.name, function.name);
                    let wrappers = openings.functions.iter().find(|(known, _)| *known == name);
                    if self.entry(ui, function, &wrappers.map(|(_, by)| wrapped_by(by)).unwrap_or_default(), "Wrap it")
                    {
                        code = Some(wrapper("$inside", &name, function));
                    }
                }
                for variable in &file.variables {
                    if self.entry(ui, variable, "", "Use it") {
                        code = Some(format!("print($inside.view({:?}).{})\n", file.name, variable.name));
                    }
                }
            });
        }
        self.open_file = toggled.unwrap_or_else(|| self.open_file.take());
        code
    }

    /// A name with its comment, and on request its parameters and their fields. Says whether its button was pressed.
    fn entry(&self, ui: &mut Ui, topic: &Topic, note: &str, button: &str) -> bool {
        let id = egui::Id::unique((&topic.name, &topic.place, button));
        let is_expanded = ui.data(|data| data.get_temp(id)).unwrap_or(false);
        let more = topic.parts().next().map(|_| if is_expanded { "Less" } else { "More" });
        let buttons = Vec::from_iter(more.into_iter().chain([button]));
        let pressed = line(ui, icon::CODE, &topic.signature(), note, &buttons).map(|at| buttons[at]);
        if pressed.is_some() && pressed == more {
            ui.data_mut(|data| data.insert_temp(id, !is_expanded));
        }
        let comment = (!topic.comment.is_empty()).then(|| (topic.comment.replace('\n', " "), colour::MIST));
        let parts = if is_expanded { self.manual.lines_on(topic) } else { Vec::new() };
        let lines = Vec::from_iter(comment.into_iter().chain(parts.into_iter().map(|part| (part, colour::SAND))));
        if !lines.is_empty() {
            ui.indent(id, |ui| {
                lines.iter().for_each(|(words, ink)| look::paragraph(ui, &words.replace('`', ""), *ink))
            });
        }
        pressed == Some(button)
    }
}

/// A name that the game makes as it runs may not be in its manual.
fn topic_named(topics: &[Topic], name: &str, is_called: bool) -> Topic {
    let bare = || Topic { name: name.to_owned(), parameters: is_called.then(Vec::new), ..Topic::default() };
    topics.iter().find(|topic| topic.name == name).cloned().unwrap_or_else(bare)
}

fn wrapped_by(mods: &[String]) -> String {
    if mods.is_empty() { String::new() } else { format!("wrapped by {}", mods.join(", ")) }
}

fn wrapper(endowment: &str, name: &str, function: &Topic) -> String {
    let parameters = function.parameter_list();
    let with_next = if parameters.is_empty() { "next".into() } else { format!("(next, {parameters})") };
    // A pattern written as a literal would pass on only the fields that it names.
    let passed = if parameters.contains(['{', '[']) { "" } else { &parameters };
    format!("{endowment}.hook({name:?}, {with_next} => {{\n  return next({passed})\n}})\n")
}

fn view(file: &str) -> String {
    let name = file.replace(|letter: char| !letter.is_alphanumeric(), "_");
    format!("def in_{name} = $inside.view({file:?})\n")
}
