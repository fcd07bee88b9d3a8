//! The screen that adds a module, a sprite, a map, a sound or a song to the project.

use super::project::Project;
use super::welcome::plain_name;
use super::{Bench, game_assets, map, music, sound, sprite};
use egui::Ui;
use sandpit_cart::{AssetKind, PackageId};
use sandpit_report::Diagnostic;
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::TextPrompt;
use sandpit_window::{Screen, Stage};

const SIDES: [u32; 11] = [8, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024];

const FIRST_TEST: &str = "\
def test = use(\"test\")

return {
  test_something() {
    test.equal(1 + 1, 2)
  },
}
";

#[derive(Clone)]
pub struct NewFile {
    bench: Bench,
    sprite: [u32; 2],
    map: [u32; 2],
    tile: u32,
    /// The images that a map can take its tiles from: the mod's, then the game's.
    sheets: Vec<String>,
    sheet: usize,
}

#[derive(Clone, Copy)]
enum Kind {
    Module,
    Test,
    Data,
    Sprite,
    Animation,
    Sound,
    Song,
    Map,
}

impl Kind {
    /// The function of `$assets` that loads it, unless the new file says so itself.
    fn loader(self) -> Option<&'static str> {
        match self {
            Self::Module | Self::Test | Self::Data => None,
            Self::Sprite | Self::Animation => Some("image"),
            Self::Sound => Some("sound"),
            Self::Song => Some("music"),
            Self::Map => Some("map"),
        }
    }
}

impl NewFile {
    pub fn new(bench: &Bench) -> Self {
        Self { bench: bench.clone(), sprite: [16, 16], map: [32, 16], tile: 16, sheets: Vec::new(), sheet: 0 }
    }

    fn create(&self, project: &mut Project, stage: &mut Stage, kind: Kind, name: &str) -> Result<(), Diagnostic> {
        let (path, bytes) = match kind {
            Kind::Module => {
                (format!("{name}.cm"), format!("// Another file gets this with use(\"{name}\").\nreturn {{}}\n").into())
            }
            Kind::Test => (format!("tests/{name}.cm"), FIRST_TEST.into()),
            Kind::Data => {
                (format!("assets/{name}.toml"), format!("# Code reads this with $assets.data(\"{name}\").\n").into())
            }
            Kind::Sprite => (format!("assets/{name}.png"), sprite::new_file(sprite::Kind::Picture, self.sprite)),
            Kind::Animation => {
                (format!("assets/{name}.aseprite"), sprite::new_file(sprite::Kind::Animation, self.sprite))
            }
            Kind::Song => (format!("assets/{name}.mml"), music::new_file()),
            Kind::Sound => (format!("assets/{name}.toml"), sound::FIRST_PATCH.into()),
            Kind::Map => (format!("assets/{name}.tmj"), self.empty_map(project, stage)?),
        };
        let stem = |path: &str| path.rsplit_once('.').map(|(stem, _)| stem.to_lowercase());
        if project.files().iter().any(|taken| stem(taken) == stem(&path)) {
            return Err(Diagnostic::error(format!("The name {name} is taken.")));
        }
        project.open_or_create(&path, &bytes)?;
        if let Some(loader) = kind.loader() {
            stage.notices.say(format!("Code gets it with $assets.{loader}(\"{name}\")"));
        }
        Ok(())
    }

    fn empty_map(&self, project: &mut Project, stage: &mut Stage) -> Result<Vec<u8>, Diagnostic> {
        let sheet = &self.sheets[self.sheet];
        let path = format!("assets/{sheet}.png");
        // A map's tiles must lie beside it, so the game's are copied.
        if let Some((image, _)) = stage.session().and_then(|session| game_assets::image(session.cart(), sheet)) {
            project.create(&path, &game_assets::png(&image))?;
        }
        let file = project.folder.join(path);
        let size = image::image_dimensions(&file).map_err(sandpit_session::files::cannot_read(&file))?;
        Ok(map::new_file(self.map, self.tile, &format!("{sheet}.png"), size.into()))
    }

    fn offer(&self, ui: &mut Ui, stage: &mut Stage, kind: Kind, row: Row) {
        if row.chosen(ui) {
            let screen = self.clone();
            stage.open(TextPrompt::new("Name the file", "", move |name, stage| {
                let mut bench = screen.bench.borrow_mut();
                let created =
                    bench.iter_mut().try_for_each(|project| screen.create(project, stage, kind, &plain_name(name)?));
                created.map(|()| stage.back()).map_err(|report| report.message.to_string())
            }));
        }
    }
}

fn ask_for_path(stage: &mut Stage, bench: Bench) {
    stage.open(TextPrompt::new("Its path, such as README.md", "", move |typed, stage| {
        let create = |project: &mut Project| project.open_or_create(&project.free_path(typed, "")?, b"").map(drop);
        let created = bench.borrow_mut().iter_mut().try_for_each(create);
        created.map(|()| stage.back()).map_err(|report| report.message.to_string())
    }));
}

fn side(ui: &mut Ui, label: &str, side: &mut u32) {
    let steps = Row::new(label).value(side.to_string()).stepper(ui);
    let index = SIDES.iter().position(|known| known == side).unwrap_or_default().saturating_add_signed(steps as isize);
    *side = SIDES[index.min(SIDES.len() - 1)];
}

impl Screen for NewFile {
    fn title(&self) -> String {
        "New file".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        let bench = self.bench.borrow();
        let own =
            bench.iter().flat_map(Project::files).filter_map(|path| path.strip_prefix("assets/")?.strip_suffix(".png"));
        let games = stage.session().into_iter().flat_map(|session| session.cart().assets(PackageId::ROOT));
        self.sheets = own
            .chain(games.filter(|asset| asset.1 == AssetKind::Image).map(|asset| asset.0))
            .map(String::from)
            .collect();
        self.sheet = self.sheets.iter().position(|name| name.contains("tile")).unwrap_or_default();
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        look::page(ui, "New file", "", |ui| {
            self.offer(ui, stage, Kind::Module, Row::new("A module").icon(icon::CODE));
            self.offer(ui, stage, Kind::Sound, Row::new("A sound").icon(icon::NOTE));
            self.offer(ui, stage, Kind::Song, Row::new("A song").icon(icon::NOTE));
            self.offer(ui, stage, Kind::Data, Row::new("Some data").icon(icon::FILE));
            self.offer(ui, stage, Kind::Test, Row::new("A test").icon('✓'));
            if Row::new("Any other text").icon(icon::PENCIL).chosen(ui) {
                ask_for_path(stage, self.bench.clone());
            }
            ui.add_space(6.0);
            self.offer(ui, stage, Kind::Sprite, Row::new("A sprite").icon(icon::IMAGE));
            self.offer(ui, stage, Kind::Animation, Row::new("An animation, with layers").icon(icon::LAYERS));
            side(ui, "   Pixels across", &mut self.sprite[0]);
            side(ui, "   Pixels down", &mut self.sprite[1]);
            ui.add_space(6.0);
            if self.sheets.is_empty() {
                return look::paragraph(ui, "A map needs a sprite to take its tiles from.", colour::MIST);
            }
            self.offer(ui, stage, Kind::Map, Row::new("A tile map").icon(icon::GRID));
            let steps = Row::new("   Tiles from").value(&self.sheets[self.sheet]).stepper(ui);
            self.sheet = (self.sheet as i32 + steps).rem_euclid(self.sheets.len() as i32) as usize;
            side(ui, "   Pixels to a tile", &mut self.tile);
            side(ui, "   Tiles across", &mut self.map[0]);
            side(ui, "   Tiles down", &mut self.map[1]);
        });
    }
}
