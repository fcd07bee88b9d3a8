//! The cover: the picture on a cartridge's label, taken from the game or painted.

use super::editor::LARGEST_FILE;
use super::game_assets::png;
use super::project::Project;
use crate::cartridge::{paint_cover, read_png, texture};
use egui::{TextureHandle, Ui, vec2};
use image::RgbaImage;
use sandpit_report::Diagnostic;
use sandpit_window::Stage;
use sandpit_window::look::{self, Button, colour, icon};

const FILE: &str = "cover.png";
const PAINTED_SIZE: [u32; 2] = [160, 90];

#[derive(Default)]
pub struct CoverPage {
    /// With the state of the folder that it was read in.
    picture: Option<(u64, Option<TextureHandle>)>,
}

impl CoverPage {
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project) {
        let path = project.files().iter().find(|path| path.eq_ignore_ascii_case(FILE)).cloned();
        self.picture.take_if(|(stamp, _)| *stamp != project.listing.stamp);
        let (_, picture) = self.picture.get_or_insert_with(|| {
            let read = || {
                read_png(&sandpit_session::files::read(&project.folder.join(path.as_ref()?), LARGEST_FILE).ok()?).ok()
            };
            (project.listing.stamp, read().map(|image| texture(ui.ctx(), &image, vec2(640.0, 360.0))))
        });
        look::heading(ui, "Cover", colour::PAPER);
        look::paragraph(
            ui,
            "It labels the cartridge in a player's library. Any size will do; this is how it is cropped.",
            colour::MIST,
        );
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            let take = Button::new(format!("{} Take it from the game", icon::SCREEN)).enabled(stage.game.is_some());
            if take.help("Freeze the game with F5 at a good moment first").show(ui).clicked() {
                let taken = take_from_game(stage, project, path.as_deref());
                stage.checked(taken);
            }
            if Button::new(format!("{} Paint it", icon::PENCIL)).show(ui).clicked() {
                let blank = RgbaImage::from_pixel(PAINTED_SIZE[0], PAINTED_SIZE[1], colour::SLATE.to_array().into());
                stage.checked(project.open_or_create(path.as_deref().unwrap_or(FILE), &png(&blank)));
            }
            if let Some(path) = &path
                && Button::new(format!("{} Remove it", icon::CROSS)).show(ui).clicked()
            {
                stage.checked(project.delete(path));
            }
        });
        ui.add_space(3.0);
        let width = ui.available_width().min((ui.available_height() - 2.0) * 16.0 / 9.0).clamp(32.0, 320.0).round();
        let (_, place) = ui.allocate_space(vec2(width, (width * 9.0 / 16.0).round()));
        look::plate(ui.painter(), place.expand(1.0), colour::STONE);
        paint_cover(ui, picture.as_ref(), &project.name, &project.name, place);
    }
}

/// The cover that it replaces goes to the trash.
fn take_from_game(stage: &mut Stage, project: &mut Project, old: Option<&str>) -> Result<(), Diagnostic> {
    let Some(session) = stage.session() else { return Ok(()) };
    let (width, height) = session.size();
    let mut picture = RgbaImage::from_raw(width, height, session.pixels().into()).unwrap_or_default();
    picture.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
    old.map_or(Ok(()), |old| project.delete(old))?;
    project.create(FILE, &png(&picture))
}
