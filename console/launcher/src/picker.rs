//! A file picker that a pad can drive.

use egui::Ui;
use sandpit_page::{Choice, DOWNLOADS, IN_BROWSER};
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::TextPrompt;
use sandpit_window::{Screen, Stage};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A longer list is no way to find anything, and a path can still be typed.
const MOST_ENTRIES: usize = 2000;

type Chosen = Rc<dyn Fn(&str, &mut Stage)>;

pub struct Picker {
    title: &'static str,
    /// Whether carts, zips and sets of mods can be picked, besides the folders of packages.
    takes_files: bool,
    chosen: Chosen,
    folder: PathBuf,
    entries: Result<Vec<Listed>, String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Listed {
    /// What can be picked is listed before the folders that only lead on.
    leads_on: bool,
    lower_case: String,
    path: PathBuf,
}

impl Picker {
    pub fn of_packages(chosen: impl Fn(&str, &mut Stage) + 'static) -> Self {
        Self { title: "Install", takes_files: true, ..Self::of_folders("", chosen) }
    }

    pub fn of_folders(title: &'static str, chosen: impl Fn(&str, &mut Stage) + 'static) -> Self {
        Self { title, takes_files: false, chosen: Rc::new(chosen), folder: usual_folder(), entries: Ok(Vec::new()) }
    }

    fn enter(&mut self, folder: PathBuf) {
        let entry = |path: PathBuf| {
            let lower_case = name_of(&path).to_lowercase();
            let packed = self.takes_files && ([".cart", ".zip", ".modset"].iter().any(|it| lower_case.ends_with(it)));
            let is_folder = path.is_dir();
            let leads_on = is_folder && !path.join("pit.toml").is_file();
            ((is_folder || packed) && !lower_case.starts_with('.')).then_some(Listed { leads_on, lower_case, path })
        };
        let listing = folder.read_dir().map_err(|error| format!("This folder cannot be read: {error}"));
        self.entries =
            listing.map(|listing| listing.flatten().filter_map(|it| entry(it.path())).take(MOST_ENTRIES).collect());
        self.entries.iter_mut().for_each(|entries| entries.sort());
        self.folder = folder;
    }

    /// Gives the folder to go to next.
    fn rows(&self, ui: &mut Ui, stage: &mut Stage) -> Option<PathBuf> {
        let mut next =
            self.folder.parent().filter(|_| Row::new("Up a folder").icon('↑').chosen(ui)).map(Path::to_owned);
        for Listed { leads_on, path, .. } in self.entries.iter().flatten() {
            let row = Row::new(name_of(path)).id(ui.make_persistent_id(path));
            let row = if *leads_on { row.icon(icon::FOLDER) } else { row.icon(icon::CART).value("Choose") };
            if !row.chosen(ui) {
                continue;
            }
            if *leads_on {
                next = Some(path.clone());
            } else {
                stage.back();
                (self.chosen)(&path.to_string_lossy(), stage);
            }
        }
        if let Err(cause) = &self.entries {
            look::paragraph(ui, cause, colour::EMBER);
        }
        ui.add_space(6.0);
        self.typing_row(ui, stage);
        next
    }

    /// A page cannot list the player's files, so the browser's own picker does.
    fn browser_rows(&self, ui: &mut Ui, stage: &mut Stage) {
        if self.takes_files && Row::new("A cart, a zip or a set of mods").icon(icon::CART).chosen(ui) {
            sandpit_page::ask_for(Choice::File);
        }
        if Row::new("A folder").icon(icon::FOLDER).value("It is copied into this browser").chosen(ui) {
            sandpit_page::ask_for(if self.takes_files { Choice::Folder } else { Choice::Project });
        }
        if self.takes_files {
            self.typing_row(ui, stage);
        }
        if let Some(path) = sandpit_page::chosen() {
            stage.back();
            (self.chosen)(&path.to_string_lossy(), stage);
        }
    }

    fn typing_row(&self, ui: &mut Ui, stage: &mut Stage) {
        let label = match self.takes_files {
            true if IN_BROWSER => "Type an address",
            true => "Type a path or an address",
            false => "Type a path",
        };
        if Row::new(label).icon(icon::PENCIL).chosen(ui) {
            let chosen = self.chosen.clone();
            stage.back();
            stage.open(TextPrompt::new(label, "", move |text, stage| {
                chosen(text.trim(), stage);
                Ok(())
            }));
        }
    }
}

impl Screen for Picker {
    fn title(&self) -> String {
        self.title.into()
    }

    fn refresh(&mut self, _: &mut Stage) {
        self.enter(self.folder.clone());
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        if IN_BROWSER {
            return look::page(ui, self.title, "", |ui| self.browser_rows(ui, stage));
        }
        let place = end_of(&self.folder);
        let page = |ui: &mut Ui| look::page(ui, self.title, &place, |ui| self.rows(ui, stage));
        if let Some(folder) = ui.push_id(&self.folder, page).inner {
            self.enter(folder);
            ui.memory_mut(|memory| memory.stop_text_input());
        }
    }
}

/// Started from a desktop, the console is in the root or the user's home, and downloads are the likelier place.
pub fn usual_folder() -> PathBuf {
    if IN_BROWSER {
        return DOWNLOADS.into();
    }
    let user = directories::UserDirs::new();
    let from_desktop =
        |here: &PathBuf| here.parent().is_none() || user.as_ref().is_some_and(|it| it.home_dir() == here);
    let here = std::env::current_dir().unwrap_or_default();
    let usual = user.as_ref().map(|user| user.download_dir().unwrap_or(user.home_dir()).to_owned());
    usual.filter(|_| from_desktop(&here)).unwrap_or(here)
}

/// The end of a long path says the most.
pub fn end_of(path: &Path) -> String {
    let path: Vec<char> = path.to_string_lossy().chars().collect();
    let cut = path.len().saturating_sub(40);
    (cut > 0).then_some(&'…').into_iter().chain(&path[cut..]).collect()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
