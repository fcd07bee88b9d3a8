//! The screen that adds a module, a sprite, a map or a sound to the project.

use super::project::Project;
use super::tile_map::{map_file, tile_layer};
use super::welcome::plain_name;
use super::{Bench, game_assets, sound};
use egui::Ui;
use image::RgbaImage;
use sandpit_cart::{AssetKind, PackageId};
use sandpit_report::Diagnostic;
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::TextPrompt;
use sandpit_window::{Screen, Stage};
use serde_json::json;

const SIDES: [u32; 9] = [8, 12, 16, 24, 32, 48, 64, 128, 256];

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
    Sound,
    Map,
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
            Kind::Sprite => {
                (format!("assets/{name}.png"), game_assets::png(&RgbaImage::new(self.sprite[0], self.sprite[1])))
            }
            Kind::Sound => (format!("assets/{name}.toml"), sound::FIRST_PATCH.into()),
            Kind::Map => (format!("assets/{name}.tmj"), self.empty_map()),
        };
        let stem = |path: &str| path.rsplit_once('.').map(|(stem, _)| stem.to_lowercase());
        if project.files().iter().any(|taken| stem(taken) == stem(&path)) {
            return Err(Diagnostic::error(format!("The name {name} is taken.")));
        }
        // A map's tiles must lie beside it, so the game's are copied.
        if let (Kind::Map, Some(sheet), Some(session)) = (kind, self.sheets.get(self.sheet), stage.session())
            && let Some((image, _)) = game_assets::image(session.cart(), sheet)
        {
            project.create(&format!("assets/{sheet}.png"), &game_assets::png(&image))?;
        }
        project.open_or_create(&path, &bytes).map(drop)
    }

    fn empty_map(&self) -> Vec<u8> {
        let sheet = &self.sheets[self.sheet];
        let tileset = json!({"name": sheet, "firstgid": 1, "image": format!("{sheet}.png"), "tilewidth": self.tile, "tileheight": self.tile});
        let ground = tile_layer("ground", self.map, &vec![0; (self.map[0] * self.map[1]) as usize]);
        format!("{}\n", map_file(self.map, [self.tile; 2], vec![tileset], vec![ground])).into()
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
            self.offer(ui, stage, Kind::Data, Row::new("Some data").icon(icon::FILE));
            self.offer(ui, stage, Kind::Test, Row::new("A test").icon('✓'));
            if Row::new("Any other text").icon(icon::PENCIL).chosen(ui) {
                ask_for_path(stage, self.bench.clone());
            }
            ui.add_space(6.0);
            self.offer(ui, stage, Kind::Sprite, Row::new("A sprite").icon(icon::IMAGE));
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
