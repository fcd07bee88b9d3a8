//! The screen as the host holds it: the frame buffer, the drawing state, and the assets that have been opened.

use sandpit_cart::Bytes;
use sandpit_raster::image::Image;
use sandpit_raster::map::MapFile;
use sandpit_raster::{Color, Damaged, PALETTE, Pen};
use sandpit_vm::{Cx, ErrorKind, Raised, Result};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

#[derive(Clone)]
pub struct Screen {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<u32>,
    /// How near each pixel is. It is empty in each frame until a mesh is drawn.
    pub(crate) depth: Arc<Vec<u32>>,
    pub(crate) state: State,
    pub(crate) pushed: Vec<State>,
    /// For each unfinished call of a mod that has changed the state: what it inherited, and how many pushes.
    pub(crate) inherited: Vec<(State, usize)>,
    pub(crate) assets: Assets,
    /// How many frames have begun, which is the time that animated tiles show.
    pub(crate) frames: u64,
}

#[derive(Clone)]
pub(crate) struct State {
    pub pen: Pen,
    pub palette: Arc<Vec<Color>>,
}

impl Screen {
    /// A black screen.
    pub fn new(plan: &sandpit_cart::Screen) -> Screen {
        let own = plan.palette.iter().map(|&channels| Color(u32::from_le_bytes(channels)));
        let palette = if plan.palette.is_empty() { PALETTE.to_vec() } else { own.collect() };
        Screen {
            width: plan.width,
            height: plan.height,
            pixels: vec![Color::BLACK.pixel(); plan.width as usize * plan.height as usize],
            depth: Arc::default(),
            state: State { pen: Pen::default(), palette: Arc::new(palette) },
            pushed: Vec::new(),
            inherited: Vec::new(),
            assets: Assets::default(),
            frames: 0,
        }
    }

    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    /// Rows of red, green, blue and alpha, which is always 255.
    pub fn pixels(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }

    /// Pops whatever was left pushed, as it is when a handler catches a disruption in the middle of drawing.
    pub fn begin_frame(&mut self) {
        self.frames += 1;
        if !self.depth.is_empty() {
            self.depth = Arc::default();
        }
        if let Some(outermost) = self.pushed.drain(..).next() {
            self.state = outermost;
        }
    }
}

/// The imported files in use. Values name them by index, and nothing is ever removed.
#[derive(Clone, Default)]
pub(crate) struct Assets {
    pub images: Shelf<Image>,
    pub maps: Shelf<MapFile>,
    pub fonts: Shelf<()>,
}

/// An asset's description, and the bytes that are used in place.
pub(crate) struct Asset<T> {
    pub description: T,
    pub bulk: Bytes,
    /// The whole file.
    source: Bytes,
    /// Whether the program may hold something made from it, which a newer file would not bring up to date.
    pub has_offshoots: AtomicBool,
}

pub(crate) struct Shelf<T> {
    assets: Vec<Arc<Asset<T>>>,
    /// Each asset's index, by where its bytes lie. Holding the bytes keeps any others from lying there.
    indices: HashMap<usize, u32>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Shelf { assets: Vec::new(), indices: HashMap::new() }
    }
}

impl<T> Clone for Shelf<T> {
    fn clone(&self) -> Self {
        Shelf { assets: self.assets.clone(), indices: self.indices.clone() }
    }
}

impl<T> Shelf<T> {
    /// Takes a file with its description and the length of the bulk data at its end.
    pub fn add(&mut self, bytes: &Bytes, (description, length): (T, usize)) -> Option<Arc<Asset<T>>> {
        let bulk = bytes.slice(bytes.len() - length..bytes.len())?;
        let asset = Arc::new(Asset { description, bulk, source: bytes.clone(), has_offshoots: AtomicBool::new(false) });
        self.indices.insert(bytes.as_ptr().addr(), self.assets.len() as u32);
        self.assets.push(asset.clone());
        Some(asset)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Bytes> {
        self.assets.iter().map(|asset| &asset.source)
    }

    pub fn assume_offshoots(&self) {
        self.assets.iter().for_each(|asset| asset.has_offshoots.store(true, std::sync::atomic::Ordering::Relaxed));
    }

    /// Makes the values that name the asset at `old` see the one at `new`.
    pub fn redirect(&mut self, old: u32, new: u32) {
        self.indices.retain(|_, index| *index != old || old == new);
        self.assets[old as usize] = self.assets[new as usize].clone();
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&Arc<Asset<T>>> {
        self.assets.get(index as usize)
    }
}

/// Opens an asset once, and gives its index. `read` gives its description, and the length of the bulk data at its end.
pub(crate) fn open<T>(
    cx: &mut Cx,
    shelf: fn(&mut Assets) -> &mut Shelf<T>,
    bytes: &Bytes,
    read: impl FnOnce(&[u8]) -> std::result::Result<(T, usize), Damaged>,
) -> Result<(u32, Arc<Asset<T>>)> {
    let shelf = shelf(&mut cx.host::<Screen>()?.assets);
    let address = bytes.as_ptr().addr();
    if let Some(&index) = shelf.indices.get(&address) {
        return Ok((index, shelf.assets[index as usize].clone()));
    }
    let index = shelf.assets.len() as u32;
    let asset = read(bytes).ok().and_then(|read| shelf.add(bytes, read));
    let asset = found(cx, asset)?;
    cx.charge(bytes.len() - asset.bulk.len())?;
    Ok((index, asset))
}

/// Takes the answer of a look-up among the assets.
#[inline]
pub(crate) fn found<T>(cx: &mut Cx, answer: Option<T>) -> Result<T> {
    #[cold]
    fn damaged(cx: &mut Cx) -> Raised {
        cx.raise(ErrorKind::Io, Damaged.to_string())
    }
    answer.ok_or_else(|| damaged(cx))
}
