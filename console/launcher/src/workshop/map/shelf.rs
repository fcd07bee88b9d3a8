//! The files that a map draws on: tilesets that lie outside it, and the images of all its tiles.

use super::model::{Map, read_tree, write_tree};
use super::node::Node;
use super::objects::{Spot, anchor_named};
use crate::workshop::easel::companion::Companion;
use crate::workshop::easel::textures::upload;
use crate::workshop::easel::undo::Undo;
use crate::workshop::editor::Desk;
use egui::{Color32, ColorImage, Context, Rect, TextureHandle, Vec2, pos2, vec2};
use sandpit_raster::Color;
use sandpit_raster::image::Image;
use sandpit_raster::map::{Grid as Lattice, TILE_NUMBER};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

const LOOK_AGAIN_SECONDS: f64 = 0.3;

/// A file, and what it holds if that can be read.
type Watched<T> = (Companion, Option<T>);

pub struct Picture {
    pub image: ColorImage,
    pub texture: TextureHandle,
}

/// Tiles that are cut from one picture. A collection of images has one of these for each.
#[derive(Clone)]
pub struct Sheet {
    /// Which of the map's tilesets it is of.
    pub tileset: usize,
    pub first: u32,
    pub count: u32,
    pub columns: u32,
    /// Where the first tile lies in the picture.
    pub tile: Rect,
    pub pitch: Vec2,
    pub offset: Vec2,
    pub anchor: Spot,
    pub picture: Rc<Picture>,
}

#[derive(Default)]
pub struct Shelf {
    /// In the order of their numbers.
    pub sheets: Vec<Sheet>,
    /// What cannot be shown, and why.
    pub troubles: BTreeMap<PathBuf, String>,
    /// Each with the tree that its file holds.
    tilesets: BTreeMap<String, Watched<Arc<Node>>>,
    /// By file and clear colour.
    pictures: BTreeMap<(PathBuf, String), Watched<Rc<Picture>>>,
    /// The tilesets that the sheets were cut for.
    cut_for: Vec<Arc<Node>>,
    next_look: f64,
}

impl Sheet {
    /// Where a tile lies in the picture.
    pub fn source(&self, number: u32) -> Rect {
        let index = number - self.first;
        self.tile.translate(vec2((index % self.columns) as f32, (index / self.columns) as f32) * self.pitch)
    }

    fn looks(&self) -> impl PartialEq + use<> {
        (self.first, self.count, self.columns, self.tile, self.pitch, Rc::as_ptr(&self.picture))
    }
}

/// The first frame of an image file, as a game has it.
pub fn decode(file: &Path, bytes: &[u8]) -> Result<ColorImage, String> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let imported = sandpit_import::import_alone(&name, bytes).map_err(|report| report.message.to_string())?;
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&imported.assets.first().ok_or("it is not an image")?.1);
    let (image, pixels) = Image::read(bytemuck::cast_slice(&words)).map_err(|_| "it is not an image")?;
    let size = [image.width as usize, image.height as usize];
    Ok(ColorImage::from_rgba_premultiplied(size, bytemuck::cast_slice(&pixels[..size[0] * size[1]])))
}

fn picture(context: &Context, mut image: ColorImage, clear: &str) -> Picture {
    if let Some([red, green, blue, _]) =
        Color::parse(&format!("#{}", clear.trim_start_matches('#'))).map(Color::channels)
    {
        let keyed = image.pixels_mut().iter_mut().filter(|pixel| **pixel == Color32::from_rgb(red, green, blue));
        keyed.for_each(|pixel| *pixel = Color32::TRANSPARENT);
    }
    // One that the graphics card could not take is drawn from every second pixel, or fewer.
    let size = image.resolution();
    let most = context.input(|input| input.max_texture_side);
    let [across, down] = size.map(|side| side.div_ceil(most));
    let rows = image.pixels().chunks(size[0]).step_by(down);
    let shown = rows.flat_map(|row| row.iter().step_by(across)).copied().collect();
    Picture {
        texture: upload(context, ColorImage::new([size[0].div_ceil(across), size[1].div_ceil(down)], shown)),
        image,
    }
}

/// The file that another means by a path.
pub fn beside(file: &Path, reference: &str) -> PathBuf {
    file.parent().unwrap_or(file).join(reference.replace('\\', "/"))
}

impl Shelf {
    pub fn sheet_of(&self, cell: u32) -> Option<&Sheet> {
        let number = cell & TILE_NUMBER;
        let sheet = self.sheets[..self.sheets.partition_point(|sheet| sheet.first <= number)].last()?;
        (number - sheet.first < sheet.count).then_some(sheet)
    }

    pub fn anchor_of(&self, object: &Node) -> Spot {
        self.sheet_of(object.whole("gid")).map_or([0.0, 1.0], |sheet| sheet.anchor)
    }

    /// Takes in what has changed, in the map or on the disk. True if tiles now look different.
    pub fn refresh(&mut self, context: &Context, undo: &mut Undo<Map>, file: &Path) -> bool {
        let is_due = context.time() >= self.next_look;
        if is_due {
            self.next_look = context.time() + LOOK_AGAIN_SECONDS;
            self.read_tilesets(undo, file);
        }
        let map = &undo.work;
        let tilesets: Vec<_> =
            map.root.children.iter().filter(|it| it.tag == "tileset").chain(map.outside.values()).cloned().collect();
        if !is_due && tilesets == self.cut_for {
            return false;
        }
        self.cut_for = tilesets;
        let before = std::mem::take(&mut self.sheets);
        for (number, (entry, tileset)) in map.tilesets().enumerate() {
            let own_file =
                if entry.word("source").is_empty() { file.into() } else { beside(file, entry.word("source")) };
            let is_isometric = matches!(map.lattice(), Ok(Lattice::Isometric { .. }));
            tileset
                .into_iter()
                .for_each(|it| self.cut(context, &own_file, it, (number, entry.whole("firstgid")), is_isometric));
        }
        self.sheets.sort_by_key(|sheet| sheet.first);
        !before.iter().map(Sheet::looks).eq(self.sheets.iter().map(Sheet::looks))
    }

    /// A tileset that another program or another map has changed is not this map's to undo.
    fn read_tilesets(&mut self, undo: &mut Undo<Map>, file: &Path) {
        let sources: Vec<String> = undo.work.root.all("tileset").map(|entry| entry.word("source").into()).collect();
        for source in sources.into_iter().filter(|source| !source.is_empty()) {
            let new = || (Companion::new(beside(file, &source)), None);
            let (companion, held) = self.tilesets.entry(source.clone()).or_insert_with(new);
            let Some(news) = companion.news() else { continue };
            let read = news.map_err(|_| "it cannot be read".into()).and_then(|bytes| read_tree(&bytes, "tileset"));
            *held = noted(&mut self.troubles, &companion.file, read).map(Arc::new);
            undo.amend(|map| match held {
                Some(tileset) => _ = map.outside.insert(source.clone(), tileset.clone()),
                None => _ = map.outside.remove(&source),
            });
        }
    }

    pub fn write_tilesets(&mut self, map: &Map, desk: &mut Desk) {
        for (source, tileset) in &map.outside {
            if let Some((companion, held)) = self.tilesets.get_mut(source).filter(|it| it.1.as_ref() != Some(tileset)) {
                *held = Some(tileset.clone());
                desk.stage.checked(companion.write(&write_tree(tileset)));
            }
        }
    }

    /// The image of a tileset, a tile or a layer that is written in `file`.
    pub fn picture_of(&mut self, context: &Context, file: &Path, owner: &Node) -> Option<Rc<Picture>> {
        let (reference, clear) = owner.image()?;
        let file = beside(file, reference);
        let (companion, held) =
            self.pictures.entry((file.clone(), clear.into())).or_insert_with(|| (Companion::new(file), None));
        if let Some(news) = companion.news() {
            let read = news.map_err(|_| "it cannot be read".into()).and_then(|bytes| decode(&companion.file, &bytes));
            *held =
                noted(&mut self.troubles, &companion.file, read).map(|image| Rc::new(picture(context, image, clear)));
        }
        held.clone()
    }

    fn cut(
        &mut self,
        context: &Context,
        file: &Path,
        tileset: &Node,
        (number, first): (usize, u32),
        is_isometric: bool,
    ) {
        let pair = |node: &Node, keys: [&str; 2]| Vec2::from(keys.map(|key| node.whole(key) as f32));
        let whole = |picture: Rc<Picture>, first| Sheet {
            tileset: number,
            first,
            count: 1,
            columns: 1,
            tile: Rect::from_min_size(pos2(0.0, 0.0), picture.image.source_size()),
            pitch: Vec2::ZERO,
            offset: ["x", "y"].map(|key| tileset.number_in("tileoffset", key) as f32).into(),
            anchor: anchor_named(tileset.word("objectalignment"), is_isometric),
            picture,
        };
        if let Some(picture) = self.picture_of(context, file, tileset) {
            let size = pair(tileset, ["tilewidth", "tileheight"]).max(Vec2::splat(1.0));
            let margin = pair(tileset, ["margin"; 2]);
            let spacing = pair(tileset, ["spacing"; 2]);
            let fitting = (picture.image.source_size() + spacing - margin) / (size + spacing);
            let (columns, rows) = (fitting.x as u32, fitting.y as u32);
            let tile = Rect::from_min_size(margin.to_pos2(), size);
            let pitch = size + spacing;
            let count = (columns * rows).min(TILE_NUMBER.saturating_sub(first));
            self.sheets.push(Sheet { count, columns: columns.max(1), tile, pitch, ..whole(picture, first) });
        }
        for tile in tileset.all("tile") {
            let Some(picture) = self.picture_of(context, file, tile) else { continue };
            let mut sheet = whole(picture, first.saturating_add(tile.whole("id")).min(TILE_NUMBER));
            if tile.whole("width") > 0 {
                sheet.tile = Rect::from_min_size(pair(tile, ["x", "y"]).to_pos2(), pair(tile, ["width", "height"]));
            }
            self.sheets.push(sheet);
        }
    }
}

fn noted<T>(troubles: &mut BTreeMap<PathBuf, String>, file: &Path, outcome: Result<T, String>) -> Option<T> {
    troubles.remove(file);
    let name = file.file_name().unwrap_or_default().display();
    outcome.map_err(|cause| troubles.insert(file.into(), format!("{name}: {cause}"))).ok()
}
