//! What the game offers to mods: hooks, events, exposed names and assets, each with a button that starts on it.

use super::openings::GameCode;
use super::project::{PROGRAM, Project};
use super::{game_assets, sound};
use crate::cartridge::texture;
use egui::{Align, Align2, Layout, Rect, TextureHandle, Ui, Vec2, vec2};
use image::RgbaImage;
use sandpit_cart::{AssetKind, Cart, PackageId};
use sandpit_report::Diagnostic;
use sandpit_shop::Shop;
use sandpit_window::Stage;
use sandpit_window::look::{self, Button, colour, icon};
use std::collections::HashMap;

const THUMBNAIL: f32 = 24.0;

/// Each tab and the kinds of asset that it lists.
const TABS: [(&str, &[AssetKind]); 5] = [
    ("Code", &[]),
    ("Images", &[AssetKind::Image]),
    ("Maps", &[AssetKind::Map]),
    ("Sounds", &[AssetKind::Sound, AssetKind::Music]),
    ("Data", &[AssetKind::Data, AssetKind::Font]),
];

#[derive(Default)]
pub struct Browser {
    kinds: &'static [AssetKind],
    /// Each is made when it is first seen.
    thumbnails: HashMap<String, Option<Thumbnail>>,
    /// Whether the last tab is shown, which lists no assets either.
    is_inside: bool,
    code: GameCode,
}

struct Thumbnail {
    texture: TextureHandle,
    size: (u32, u32),
    frames: u32,
}

type Done = Result<(), Diagnostic>;

impl Browser {
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project, shop: &Shop) {
        let Some(cart) = stage.session().map(|session| session.cart().clone()) else { return };
        ui.horizontal(|ui| {
            for (name, kinds) in TABS {
                if Button::new(name).at_least(50.0).on(self.kinds == kinds && !self.is_inside).show(ui).clicked() {
                    self.kinds = kinds;
                    self.is_inside = false;
                }
            }
            if Button::new("Inside").at_least(50.0).on(self.is_inside).show(ui).clicked() {
                self.kinds = &[];
                self.is_inside = true;
            }
        });
        let tab = format!("{:?} {}", self.kinds, self.is_inside);
        look::scrolled(ui, &tab, ui.available_rect_before_wrap(), |ui| match self.kinds {
            [] => self.code(ui, stage, project, shop),
            _ => self.assets(ui, stage, project, &cart),
        });
    }

    fn code(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project, shop: &Shop) {
        let Some(session) = stage.session() else { return };
        self.code.keep_up(shop, session.cart());
        let openings = session.openings();
        let code = if self.is_inside {
            stage.checked(self.code.offer_grant(ui, shop, &project.folder));
            self.code.inside(ui, &openings)
        } else {
            self.code.opened(ui, &openings)
        };
        if let Some(code) = code {
            stage.checked(project.open_or_create(PROGRAM, b"").map(|program| program.append(&code)));
        }
    }

    fn assets(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project, cart: &Cart) {
        let kinds = self.kinds;
        let mut assets = cart.assets(PackageId::ROOT).filter(|(_, kind)| kinds.contains(kind)).peekable();
        if assets.peek().is_none() {
            look::paragraph(ui, "The game has none of these.", colour::MIST);
        }
        for (name, kind) in assets {
            let is_patch = || cart.asset(PackageId::ROOT, name, AssetKind::Sound).is_some();
            let done = match kind {
                AssetKind::Image => self.image(ui, project, cart, name),
                AssetKind::Map => map(ui, project, cart, name),
                AssetKind::Data if is_patch() => Ok(()),
                AssetKind::Data => data(ui, project, cart, name),
                AssetKind::Sound | AssetKind::Music => sound(ui, stage, project, cart, name, kind),
                AssetKind::Font => Ok(_ = line(ui, icon::FILE, name, "font", &[])),
            };
            stage.checked(done);
        }
    }

    fn image(&mut self, ui: &mut Ui, project: &mut Project, cart: &Cart, name: &str) -> Done {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), THUMBNAIL + 2.0));
        if !ui.is_rect_visible(rect) {
            return Ok(());
        }
        let thumbnail = self.thumbnails.entry(name.into()).or_insert_with(|| {
            let (image, frames) = game_assets::image(cart, name)?;
            Some(Thumbnail {
                texture: texture(ui.ctx(), &image, Vec2::splat(THUMBNAIL * 4.0)),
                size: image.dimensions(),
                frames,
            })
        });
        let Some(Thumbnail { texture, size: (width, height), frames }) = thumbnail else {
            return Ok(_ = line_at(ui, rect, 16.0, name, "too large to paint here", &[]));
        };
        // A PNG has one frame, so it cannot stand in for an animation.
        let (note, buttons): (_, &[_]) = match frames {
            1 => (format!("{width} × {height}"), &["Paint over", "Replace"]),
            _ => (format!("{width} × {height}, {frames} frames"), &["Paint over"]),
        };
        let chosen = line_at(ui, rect, THUMBNAIL + 10.0, name, &note, buttons);
        let size = texture.resolution_vec2() * (THUMBNAIL / texture.resolution_vec2().max_elem()).min(2.0);
        game_assets::paint(
            ui.painter(),
            texture,
            Rect::from_center_size(rect.left_center() + vec2(THUMBNAIL / 2.0 + 4.0, 0.0), size),
        );
        let (folder, start) = match chosen {
            None => return Ok(()),
            Some(0) => ("overlay", RgbaImage::new(*width, *height)),
            Some(_) => ("replace", game_assets::image(cart, name).unwrap_or_default().0),
        };
        project.open_or_create(&format!("{folder}/{name}.png"), &game_assets::png(&start)).map(drop)
    }
}

fn map(ui: &mut Ui, project: &mut Project, cart: &Cart, name: &str) -> Done {
    if line(ui, icon::GRID, name, "map", &["Replace"]).is_none() {
        return Ok(());
    }
    let too_rich = || {
        Diagnostic::error(format!("the map {name} has more in it than the workshop can keep; edit it in Tiled or LDtk"))
    };
    let (map, sheets) = game_assets::map(cart, name).ok_or_else(too_rich)?;
    // A map's tiles must lie beside it.
    for sheet in sheets {
        let (image, _) = game_assets::image(cart, &sheet).ok_or_else(too_rich)?;
        project.create(&format!("replace/{sheet}.png"), &game_assets::png(&image))?;
    }
    project.open_or_create(&format!("replace/{name}.tmj"), &map).map(drop)
}

fn data(ui: &mut Ui, project: &mut Project, cart: &Cart, name: &str) -> Done {
    let Some(chosen) = line(ui, icon::FILE, name, "data", &["Patch", "Replace"]) else { return Ok(()) };
    let whole = game_assets::data(cart, name).unwrap_or_default() + "\n";
    // A record merged with itself is unchanged, so all of it is a patch to cut down. A list is patched by operations.
    let (folder, start) = match chosen {
        0 if whole.starts_with('{') => ("patch", &*whole),
        0 => ("patch", "[]\n"),
        _ => ("replace", &*whole),
    };
    project.open_or_create(&format!("{folder}/{name}.json"), start.as_bytes()).map(drop)
}

fn sound(ui: &mut Ui, stage: &mut Stage, project: &mut Project, cart: &Cart, name: &str, kind: AssetKind) -> Done {
    let buttons = ["Listen", "Replace"];
    match line(ui, icon::NOTE, name, kind.name(), &buttons[..if kind == AssetKind::Sound { 2 } else { 1 }]) {
        None => {}
        Some(0) => {
            let asset = cart
                .asset(PackageId::ROOT, name, kind)
                .and_then(|bytes| sandpit_mixer::Sound::load(std::sync::Arc::new(bytes)).ok());
            asset.iter().for_each(|asset| sound::audition(stage, &sound::render(asset)));
        }
        Some(_) => {
            let patch = game_assets::data(cart, name).and_then(|json| sound::patch_of_json(&json));
            project.open_or_create(
                &format!("replace/{name}.toml"),
                patch.as_deref().unwrap_or(sound::FIRST_PATCH).as_bytes(),
            )?;
        }
    }
    Ok(())
}

/// A name, a note and some buttons. Gives the one that was pressed.
pub fn line(ui: &mut Ui, icon: char, name: &str, note: &str, buttons: &[&str]) -> Option<usize> {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 17.0));
    let chosen = ui.is_rect_visible(rect).then(|| line_at(ui, rect, 16.0, name, note, buttons))?;
    look::fitted(
        ui.painter(),
        rect.left_center() + vec2(4.0, 0.0),
        Align2::LEFT_CENTER,
        &icon.to_string(),
        1,
        colour::DUNE,
        12.0,
    );
    chosen
}

fn line_at(ui: &mut Ui, rect: Rect, indent: f32, name: &str, note: &str, buttons: &[&str]) -> Option<usize> {
    look::plate(ui.painter(), rect, colour::NIGHT);
    let right = rect.right() - 60.0 * buttons.len() as f32 - 4.0;
    let at = rect.left_center() + vec2(indent, 0.0);
    let written = look::fitted(ui.painter(), at, Align2::LEFT_CENTER, name, 1, colour::PAPER, right - at.x);
    look::fitted(
        ui.painter(),
        written.right_center() + vec2(6.0, 0.0),
        Align2::LEFT_CENTER,
        note,
        1,
        colour::HAZE,
        right - written.right() - 6.0,
    );
    let strip = Rect::from_center_size(rect.center(), vec2(rect.width() - 2.0, 15.0));
    let mut row = ui.new_child(egui::UiBuilder::new().max_rect(strip).layout(Layout::right_to_left(Align::Center)));
    let pressed = buttons
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, label)| Button::new(**label).at_least(56.0).show(&mut row).clicked());
    pressed.map(|(index, _)| index).reduce(|first, _| first)
}
