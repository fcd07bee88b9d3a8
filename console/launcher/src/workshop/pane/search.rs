//! Finding and replacing, in the text in view or in every file.

use super::hits;
use crate::count;
use crate::workshop::code::LARGEST_TEXT;
use crate::workshop::editor::extension;
use crate::workshop::field::{CTRL, CTRL_SHIFT, Field, shortcut};
use crate::workshop::folder::read_text;
use crate::workshop::project::{Project, Rewrite};
use egui::{Key, Modifiers, Ui};
use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use sandpit_report::{Diagnostic, Place, SourceFile};
use sandpit_window::look::Button;
use sandpit_window::{Job, Stage};
use std::collections::HashMap;
use std::ops::Range;

pub const FIELDS_HEIGHT: f32 = 33.0;
const MOST_LISTED: usize = 2000;
const MOST_MARKED: usize = 20_000;
/// Pictures, sounds and maps are left alone, even where they are text.
const SEARCHED: [&str; 9] = ["ce", "cm", "toml", "json", "csv", "tsv", "md", "txt", "input"];

#[derive(Default)]
pub struct Search {
    pub in_every_file: bool,
    pub summary: String,
    query: Query,
    replacement: String,
    /// `None` while the query is empty or no pattern.
    finder: Option<Finder>,
    wants_keyboard: bool,
    /// The file and revision whose matches are marked, and the state of the project that is listed.
    marked: Option<(String, u64)>,
    listed: Option<u64>,
    listing: Option<Job<Vec<Place>>>,
    places: Vec<Place>,
}

#[derive(Clone, Default, PartialEq)]
struct Query {
    text: String,
    minds_case: bool,
    is_whole_word: bool,
    is_pattern: bool,
}

#[derive(Clone)]
struct Finder {
    regex: Regex,
    /// Whether `$1` in a replacement stands for a group.
    has_groups: bool,
}

impl Query {
    fn finder(&self) -> Option<Finder> {
        let literal = || self.text.chars().map(|letter| format!(r"\x{{{:x}}}", u32::from(letter))).collect();
        let pattern = if self.is_pattern { self.text.clone() } else { literal() };
        let pattern =
            if self.is_whole_word { format!(r"\b{{start-half}}(?:{pattern})\b{{end-half}}") } else { pattern };
        let config = syntax::Config::new().case_insensitive(!self.minds_case).multi_line(true);
        let regex = Regex::builder().syntax(config).build(&pattern).ok().filter(|_| !self.text.is_empty())?;
        Some(Finder { regex, has_groups: self.is_pattern })
    }
}

impl Finder {
    fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex.find_iter(text).map(|found| found.range()).filter(|span| !span.is_empty())
    }

    /// `None` if the text would be too long to edit.
    fn replaced(&self, text: &str, spans: impl Iterator<Item = Range<usize>>, replacement: &str) -> Option<String> {
        let mut new = String::new();
        let mut done = 0;
        let mut captures = self.regex.create_captures();
        for span in spans {
            new += &text[done..span.start];
            if self.has_groups {
                self.regex.search_captures(&Input::new(text).range(span.start..), &mut captures);
                captures.interpolate_string_into(text, replacement, &mut new);
            } else {
                new += replacement;
            }
            done = span.end;
            if new.len() + text.len() - done > LARGEST_TEXT {
                return None;
            }
        }
        Some(new + &text[done..])
    }
}

fn searched_files(project: &Project) -> Vec<String> {
    project.files().iter().filter(|path| SEARCHED.contains(&&*extension(path))).cloned().collect()
}

impl Search {
    /// Starts with what is selected, if that is part of a line.
    pub fn begin(&mut self, project: &mut Project, in_every_file: bool) {
        let selected = project.text().filter(|text| !text.selection().is_empty()).map(|text| text.selected_text());
        if let Some(selected) = selected.filter(|it| !it.contains('\n') && it.len() < 200 && !self.query.is_pattern) {
            self.query.text = selected.into();
        }
        self.in_every_file = in_every_file || project.text().is_none();
        self.wants_keyboard = true;
        self.restart();
    }

    fn restart(&mut self) {
        self.finder = self.query.finder();
        self.marked = None;
        self.listed = None;
    }

    /// Has the text in view show the matches, or none.
    pub fn mark_text(&mut self, project: &mut Project, is_shown: bool) {
        let path = project.path().unwrap_or_default().to_owned();
        let Some(text) = project.text() else { return };
        let state = Some((path, text.revision()));
        match self.finder.as_ref().filter(|_| is_shown) {
            Some(_) if self.marked == state => {}
            Some(finder) => {
                (text.found, self.marked) = (finder.matches(text.text()).take(MOST_MARKED).collect(), state)
            }
            None => (text.found, self.marked) = Default::default(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project) {
        let width = (ui.available_width() - 165.0).clamp(60.0, 300.0);
        ui.horizontal(|ui| self.query_line(ui, project, width));
        ui.horizontal(|ui| {
            let field = Field::new(ui.make_persistent_id("replacement"), &mut self.replacement, "Replace with");
            let typed = field.for_code().width(width).show(ui);
            let all_typed = typed.response.has_focus() && shortcut(ui, CTRL_SHIFT, Key::Enter);
            let button = |label: &str, help| Button::new(label).help(help).enabled(self.finder.is_some());
            let one = button("Replace", "Replace this one, and find the next (Enter)").show(ui).clicked();
            if button("Replace all", "Replace every one (Ctrl+Shift+Enter)").show(ui).clicked() || all_typed {
                let replaced = self.replace_all(project);
                stage.checked(replaced).into_iter().for_each(|told| stage.notices.say(told));
            } else if one || typed.entered {
                self.replace_one(project);
            }
        });
        if self.in_every_file {
            self.keep_listing(ui, project);
            hits::show(ui, project, &self.places);
        }
        self.summary = self.summary(project);
    }

    fn query_line(&mut self, ui: &mut Ui, project: &mut Project, width: f32) {
        let id = ui.make_persistent_id("query");
        let before = self.query.clone();
        if super::gets_keyboard(ui, &mut self.wants_keyboard) {
            Field::focus(ui, id, &self.query.text, true);
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let back = has_focus && shortcut(ui, Modifiers::SHIFT, Key::Enter) || shortcut(ui, CTRL_SHIFT, Key::G);
        let typed = Field::new(id, &mut self.query.text, "Find").for_code().width(width).show(ui);
        let back = Button::new('↑').help("The one before (Shift+Enter)").show(ui).clicked() || back;
        let next = Button::new('↓').help("The next (Enter, or Ctrl+G)").show(ui).clicked() || typed.entered;
        let Query { minds_case, is_whole_word, is_pattern, .. } = &mut self.query;
        for (label, help, is_on) in [
            ("Aa", "Capitals must match", minds_case),
            ("Word", "Whole words only", is_whole_word),
            (".*", "A regular expression; $1 in the replacement is its first group", is_pattern),
            ("All files", "Search every file (Ctrl+Shift+F)", &mut self.in_every_file),
        ] {
            *is_on ^= Button::new(label).help(help).on(*is_on).show(ui).clicked();
        }
        if self.query != before {
            self.restart();
            self.select_match(project, |text| text.start, true);
        }
        if back {
            self.step(project, false);
        } else if next || shortcut(ui, CTRL, Key::G) {
            self.step(project, true);
        }
    }

    /// Selects the first match in view from an end of the selection, going round. False if it had to.
    fn select_match(&mut self, project: &mut Project, from: fn(Range<usize>) -> usize, forwards: bool) -> bool {
        self.mark_text(project, true);
        let Some(text) = project.text().filter(|text| !text.found.is_empty()) else { return false };
        let after = text.found.partition_point(|it| it.start < from(text.selection()));
        let index = if forwards { Some(after) } else { after.checked_sub(1) }.filter(|&it| it < text.found.len());
        text.select(text.found[index.unwrap_or(if forwards { 0 } else { text.found.len() - 1 })].clone());
        index.is_some()
    }

    fn step(&mut self, project: &mut Project, forwards: bool) {
        let from = if forwards { |it: Range<usize>| it.end } else { |it: Range<usize>| it.start };
        if self.select_match(project, from, forwards) || !self.in_every_file {
            return;
        }
        self.places = self.listing.take().and_then(|mut job| job.wait()).unwrap_or(std::mem::take(&mut self.places));
        let is_here = |place: &Place| project.path() == Some(&place.file);
        let count = self.places.len();
        let index = match forwards {
            true => self.places.iter().rposition(is_here).map_or(0, |last| (last + 1) % count),
            false => (self.places.iter().position(is_here).unwrap_or(0) + count).saturating_sub(1) % count.max(1),
        };
        self.places.get(index).into_iter().for_each(|place| hits::go_to(project, place));
    }

    fn replace_one(&mut self, project: &mut Project) {
        if let Some((finder, document)) = self.finder.as_ref().zip(project.document()) {
            document.edit(|editor| {
                let span = editor.selection();
                let old = editor.text().clone();
                let chosen = editor.found.iter().find(|it| **it == span).cloned();
                if let Some(new) = chosen.and_then(|span| finder.replaced(&old, [span].into_iter(), &self.replacement))
                {
                    let end = new.len() - (old.len() - span.end);
                    editor.rewrite(&new);
                    editor.select(end..end);
                }
            });
        }
        self.step(project, true);
    }

    fn replace_all(&self, project: &mut Project) -> Result<String, Diagnostic> {
        let in_view = project.path().map(str::to_owned).filter(|_| project.text().is_some());
        let paths = if self.in_every_file { searched_files(project) } else { Vec::from_iter(in_view) };
        let mut rewrites = Vec::new();
        let mut matches = 0;
        for path in paths {
            let Some((finder, before)) = self.finder.as_ref().zip(project.text_of(&path)) else { continue };
            let spans = finder.matches(&before).inspect(|_| matches += 1);
            let too_long = || Diagnostic::error(format!("{path} would be over {} MiB", LARGEST_TEXT >> 20));
            let after = finder.replaced(&before, spans, &self.replacement).ok_or_else(too_long)?;
            rewrites.extend((after != *before).then_some(Rewrite { path, before, after }));
        }
        let files = count(rewrites.len(), "file");
        project.rewrite(rewrites).map(|()| format!("Replaced {matches} in {files}"))
    }

    fn keep_listing(&mut self, ui: &Ui, project: &mut Project) {
        if let Some(places) = self.listing.as_mut().and_then(|job| job.poll(ui.ctx())) {
            self.places = places;
        }
        self.listing.take_if(|job| job.is_over());
        let generation = Some(project.sources.generation());
        if self.listing.is_some() || std::mem::replace(&mut self.listed, generation) == generation {
            return;
        }
        let Some(finder) = self.finder.clone() else { return self.places.clear() };
        let folder = project.folder.clone();
        let paths = searched_files(project);
        let open: HashMap<_, _> = project.texts().map(|(path, text)| (path.clone(), text.text().clone())).collect();
        self.listing = Some(Job::start(move || {
            let mut places = Vec::new();
            for path in paths {
                let Some(text) = open.get(&path).cloned().or_else(|| read_text(&folder.join(&path))) else { continue };
                let file = SourceFile::new(&path, &text);
                let room = MOST_LISTED - places.len();
                places.extend(finder.matches(&text).take(room).map(|span| file.place(span)));
            }
            places
        }));
        ui.ctx().request_repaint();
    }

    fn summary(&self, project: &mut Project) -> String {
        let or_more = |found: usize, most| format!("{found}{}", if found == most { " or more" } else { "" });
        match project.text() {
            _ if self.query.text.is_empty() => String::new(),
            _ if self.finder.is_none() => "That is not a regular expression yet".into(),
            _ if self.in_every_file => {
                let files = self.places.chunk_by(|one, next| one.file == next.file).count();
                format!("{} in {}", or_more(self.places.len(), MOST_LISTED), count(files, "file"))
            }
            Some(text) => match text.found.iter().position(|it| *it == text.selection()) {
                Some(index) => format!("{} of {}", index + 1, or_more(text.found.len(), MOST_MARKED)),
                None => format!("{} found", or_more(text.found.len(), MOST_MARKED)),
            },
            None => String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(query: Query, text: &str, replacement: &str) -> Option<String> {
        let finder = query.finder()?;
        finder.replaced(text, finder.matches(text), replacement)
    }

    #[test]
    fn a_query_means_what_its_switches_say() {
        let query = |text: &str| Query { text: text.into(), ..Query::default() };
        assert_eq!(replaced(query("$É.<"), "$é.< $éx<", "$1").unwrap(), "$1 $éx<");
        assert_eq!(replaced(Query { minds_case: true, ..query("a") }, "aA", "b").unwrap(), "bA");
        assert_eq!(replaced(Query { is_whole_word: true, ..query("x") }, "x xé a.x", "y").unwrap(), "y xé a.y");
        let pattern = |text| Query { is_pattern: true, ..query(text) };
        assert_eq!(replaced(pattern(r"^(\w+)=(\w*)"), "a=1\nb=2", "$2=$1").unwrap(), "1=a\n2=b");
        assert_eq!(replaced(pattern("x*"), "axb", "-").unwrap(), "a-b");
        assert_eq!(replaced(pattern("("), "(", ""), None);
        assert_eq!(replaced(query("a"), &"a".repeat(5000), &"b".repeat(1000)), None);
    }
}
