//! Makes something of the project that other people can play: a cart, a program or a web page.

use super::project::Project;
use crate::install::Install;
use crate::{ExportForm, Launcher, Shipped};
use egui::Ui;
use sandpit_cart::Role;
use sandpit_page::{DOWNLOADS, IN_BROWSER};
use sandpit_report::Diagnostic;
use sandpit_shop::Request;
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::{Message, TextPrompt};
use sandpit_window::{Job, Screen, Stage};
use std::env::consts::{EXE_SUFFIX, OS};
use std::path::PathBuf;

const LARGER: &str = "Larger, as it has the workshop in it";

pub struct Ship {
    launcher: Launcher,
    folder: PathBuf,
    name: String,
    is_mod: bool,
    /// An export carries the verdict of the role that the game is being made in.
    role: Role,
    usual_destination: PathBuf,
}

/// The wait for one, and then how it went.
pub struct Shipping {
    output: PathBuf,
    /// `None` for a cart.
    form: Option<ExportForm>,
    job: Job<Result<Shipped, Vec<Diagnostic>>>,
    shipped: Option<Shipped>,
}

impl Ship {
    pub fn new(launcher: &Launcher, stage: &mut Stage, project: &Project) -> Self {
        // Nobody should have to look for their game in a hidden folder.
        let documents = directories::UserDirs::new().and_then(|user| Some(user.document_dir()?.join("Sandpit")));
        let documents = documents.filter(|_| project.folder.starts_with(stage.home()));
        let beside = || project.folder.parent().unwrap_or(&project.folder).into();
        let usual_destination = if IN_BROWSER { DOWNLOADS.into() } else { documents.unwrap_or_else(beside) };
        let role = stage.session().map_or(Role::Cart, |session| session.plan().role);
        let folder = project.folder.clone();
        let name = project.name.clone();
        Self { launcher: launcher.clone(), folder, name, is_mod: project.is_mod, role, usual_destination }
    }

    fn destination(&self) -> PathBuf {
        self.launcher.destination.borrow().clone().unwrap_or_else(|| self.usual_destination.clone())
    }

    pub fn packing(&self) -> Shipping {
        self.start(None)
    }

    fn file_name(&self, form: Option<ExportForm>) -> String {
        let name = &self.name;
        let suffix = if cfg!(target_os = "macos") { ".app" } else { EXE_SUFFIX };
        match form {
            None => format!("{name}.cart"),
            Some(ExportForm::Page) => format!("{name}.html"),
            Some(ExportForm::ModdablePage) => format!("{name}-moddable.html"),
            Some(ExportForm::Zip) => format!("{name}.zip"),
            Some(ExportForm::Link) => String::new(),
            Some(ExportForm::Program) => format!("{name}-{OS}{suffix}"),
            Some(ExportForm::ModdableProgram) => format!("{name}-moddable-{OS}{suffix}"),
        }
    }

    fn start(&self, form: Option<ExportForm>) -> Shipping {
        let destination = self.destination();
        let output = destination.join(self.file_name(form));
        let shop = self.launcher.shop.clone();
        let games = self.launcher.games.clone();
        let folder = self.folder.clone();
        let file = output.clone();
        let role = self.role;
        let job = Job::start_downloading(move || {
            std::fs::create_dir_all(&destination)
                .map_err(|cause| vec![sandpit_session::files::cannot_write(&file)(cause)])?;
            let Some(form) = form else {
                let packed = shop.publishing().pack(&folder, &file, false).map_err(|failure| failure.diagnostics)?;
                return Ok(Shipped { warnings: packed.warnings, new_key: packed.new_key, link: None });
            };
            games.export(&folder, &file, form, role)
        });
        Shipping { output, form, job, shipped: None }
    }

    fn choose_destination(&self, stage: &mut Stage) {
        let destination = self.launcher.destination.clone();
        stage.open(TextPrompt::new("Save in", &self.destination().to_string_lossy(), move |typed, _| {
            let folder = std::path::absolute(typed.trim()).ok().filter(|folder| !folder.is_file());
            folder.map(|folder| _ = destination.replace(Some(folder))).ok_or("Type the path of a folder.".into())
        }));
    }
}

impl Screen for Ship {
    fn title(&self) -> String {
        "Ship".into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let forms = [
            (icon::CART, "A cart", "One small file for anyone who has Sandpit", None),
            (icon::GLOBE, "A link", "All of it is in the address, so it must be small", Some(ExportForm::Link)),
            (icon::GRID, "A web page", "One file that plays in a browser, as on itch.io", Some(ExportForm::Page)),
            (icon::MOD, "A web page that takes mods", LARGER, Some(ExportForm::ModdablePage)),
            (icon::SCREEN, "A program", "It needs nothing installed, and takes no mods", Some(ExportForm::Program)),
            (icon::MOD, "A program that takes mods", LARGER, Some(ExportForm::ModdableProgram)),
            (icon::FOLDER, "A zip", "Your own files, to keep or to work on elsewhere", Some(ExportForm::Zip)),
        ];
        let is_site = IN_BROWSER && stage.has_library();
        let is_offered = |form| match form {
            None => true,
            Some(ExportForm::Link) => is_site,
            Some(ExportForm::Zip) => IN_BROWSER,
            Some(ExportForm::Page | ExportForm::ModdablePage) => !self.is_mod,
            Some(ExportForm::Program | ExportForm::ModdableProgram) => !self.is_mod && !IN_BROWSER,
        };
        look::page(ui, "Ship", &self.name, |ui| {
            for (icon, label, note, form) in forms.into_iter().filter(|it| is_offered(it.3)) {
                if Row::new(label).icon(icon).value(self.file_name(form)).note(note, colour::MIST).chosen(ui) {
                    stage.open(self.start(form));
                }
            }
            let purpose =
                if self.is_mod { "Keep it on whenever you play" } else { "Put it among your games, to make mods for" };
            if Row::new("Install it here").icon(icon::PLUS).value(purpose).chosen(ui) {
                stage.open(Install::new(&self.launcher.shop, Request::Text(self.folder.to_string_lossy().into())));
            }
            let destination = Row::new("Save in").icon(icon::FOLDER).value(crate::picker::end_of(&self.destination()));
            if !IN_BROWSER && destination.chosen(ui) {
                self.choose_destination(stage);
            }
        });
    }
}

impl Shipping {
    fn tell(&self, ui: &mut Ui, shipped: &Shipped) {
        match &shipped.link {
            Some(link) => look::brief(ui, link, colour::SAND, 3),
            None => {
                let size = self.output.metadata().map_or(0, |file| file.len() as usize);
                let file = self.output.strip_prefix(DOWNLOADS).ok().filter(|_| IN_BROWSER).unwrap_or(&self.output);
                look::paragraph(ui, &format!("{} ({})", file.display(), look::byte_count(size)), colour::SAND);
            }
        }
        let advice = match self.form {
            None => "Anyone can drop this file on their console to install it.",
            Some(ExportForm::Page | ExportForm::ModdablePage) => "Open it in a browser, or upload it as it is.",
            Some(ExportForm::Link) => "Whoever opens this link is asked whether to install it, and then plays.",
            Some(ExportForm::Zip) => "Unpack it, and `sandpit run` plays that folder.",
            Some(_) => "Anyone with this kind of computer can run it.",
        };
        look::paragraph(ui, advice, colour::PAPER);
        if let Some(key) = &shipped.new_key {
            ui.add_space(4.0);
            if IN_BROWSER {
                let advice =
                    "A new key signs what you make, and only it can sign updates. Files, in the library, backs it up.";
                look::paragraph(ui, advice, colour::PAPER);
            } else {
                look::paragraph(ui, &key.display().to_string(), colour::SAND);
                look::paragraph(
                    ui,
                    "This new key signs what you make. Back it up: only it can sign updates.",
                    colour::PAPER,
                );
            }
        }
        for warning in shipped.warnings.iter().filter(|warning| !warning.is_minor).take(20) {
            ui.add_space(4.0);
            look::report(ui, warning);
        }
    }
}

impl Screen for Shipping {
    fn title(&self) -> String {
        match (self.form, &self.shipped) {
            (None, None) => "Packing…",
            (None, Some(_)) => "Packed",
            (Some(_), None) => "Exporting…",
            (Some(_), Some(_)) => "Exported",
        }
        .into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        match self.job.poll(ui.ctx()) {
            Some(Ok(shipped)) => self.shipped = Some(shipped),
            Some(Err(reports)) => {
                let title = if self.form.is_some() { "It cannot be exported" } else { "It cannot be packed" };
                stage.back();
                stage.open(Message { title: title.into(), reports });
            }
            None => {}
        }
        let Some(shipped) = &self.shipped else {
            let waiting = |ui: &mut Ui| look::paragraph(ui, &self.output.display().to_string(), colour::MIST);
            look::dialog(ui, &self.title(), colour::SAND, &[], waiting);
            return;
        };
        let answers: &[&str] = match shipped.link {
            Some(_) => &["Close", "Copy the link"],
            None if IN_BROWSER => &["Close"],
            None => &["Close", "Copy the path"],
        };
        match look::dialog(ui, &self.title(), colour::SEA, answers, |ui| self.tell(ui, shipped)) {
            Some(0) => stage.back(),
            Some(_) => {
                ui.ctx().copy_text(shipped.link.clone().unwrap_or_else(|| self.output.to_string_lossy().into()));
                stage.notices.say("Copied");
            }
            None => {}
        }
    }

    /// A file that is being written is waited for.
    fn escape(&mut self, stage: &mut Stage) {
        if self.job.is_over() {
            stage.back();
        }
    }
}
