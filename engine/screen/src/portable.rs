//! The screen and its values as a state file holds them, and the checks that they pass on the way back in.

use crate::device::{Assets, Screen, Shelf, State};
use crate::{images, maps, meshes, text};
use sandpit_cart::Bytes;
use sandpit_raster::image::Image;
use sandpit_raster::map::MapFile;
use sandpit_raster::{Color, Pen};
use sandpit_vm::portable::{Damaged, Species, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub static SPECIES: [Species; 5] = [
    Species { class: &images::IMAGE, check: images::check_image },
    Species { class: &images::CANVAS, check: images::check_canvas },
    Species { class: &maps::TILEMAP, check: maps::check },
    Species { class: &meshes::MESH, check: meshes::check },
    Species { class: &text::FONT, check: text::check },
];

/// All of a screen but its pixels. `A` says which asset some bytes are.
#[derive(Serialize, Deserialize)]
pub struct PortableScreen<A> {
    pen: Vec<u8>,
    palette: Vec<u32>,
    frames: u64,
    images: Vec<A>,
    maps: Vec<A>,
    fonts: Vec<A>,
}

fn fill<A, T>(
    names: &[A],
    bytes_of: &impl Fn(&A) -> Option<Bytes>,
    read: impl Fn(&[u8]) -> Option<(T, usize)>,
) -> Result<Shelf<T>, Damaged> {
    let mut shelf = Shelf::default();
    for name in names {
        let added = bytes_of(name).and_then(|bytes| shelf.add(&bytes, read(&bytes)?));
        added.ok_or(Damaged("it uses an asset that the game has not"))?;
    }
    Ok(shelf)
}

/// An imported image, or else the data of a sheet, whose pixels are in the heap.
fn read_image(bytes: &[u8]) -> Option<(Image, usize)> {
    let imported = Image::read(bytes).ok().map(|(image, pixels)| (image, size_of_val(pixels)));
    imported.or_else(|| Some((sandpit_raster::sheet::Sheet::read(bytes).ok()?.description(false), 0)))
}

impl Screen {
    /// For a screen between two frames.
    pub fn to_portable<A>(&self, name: impl Fn(&Bytes) -> A) -> PortableScreen<A> {
        // The next frame begins by popping whatever is still pushed.
        let state = self.pushed.first().unwrap_or(&self.state);
        PortableScreen {
            pen: bytemuck::bytes_of(&state.pen).to_vec(),
            palette: state.palette.iter().map(|color| color.0).collect(),
            frames: self.frames,
            images: self.assets.images.sources().map(&name).collect(),
            maps: self.assets.maps.sources().map(&name).collect(),
            fonts: self.assets.fonts.sources().map(&name).collect(),
        }
    }

    /// `pixels` are as [`Screen::pixels`] gave them.
    pub fn take_up<A>(
        &mut self,
        portable: &PortableScreen<A>,
        pixels: &[u8],
        bytes_of: impl Fn(&A) -> Option<Bytes>,
    ) -> Result<(), Damaged> {
        let pen = bytemuck::try_pod_read_unaligned(&portable.pen).ok().filter(Pen::is_valid);
        let pen = pen.ok_or(Damaged("its drawing state is malformed"))?;
        require(!portable.palette.is_empty() && portable.frames < 1 << 48, "its drawing state is malformed")?;
        require(pixels.len() == self.pixels().len(), "its picture is not the size of the screen")?;
        self.pixels = bytemuck::pod_collect_to_vec(pixels);
        self.pixels.iter_mut().for_each(|pixel| *pixel |= Color::BLACK.pixel());
        self.state = State { pen, palette: Arc::new(portable.palette.iter().map(|&color| Color(color)).collect()) };
        self.frames = portable.frames;
        let read_map = |bytes: &[u8]| MapFile::read(bytes).ok().map(|(file, cells)| (file, size_of_val(cells)));
        self.assets = Assets {
            images: fill(&portable.images, &bytes_of, read_image)?,
            maps: fill(&portable.maps, &bytes_of, read_map)?,
            fonts: fill(&portable.fonts, &bytes_of, |bytes| Some(((), bytes.len())))?,
        };
        // Nothing says any more what has been copied from which.
        self.assets.images.assume_offshoots();
        Ok(())
    }
}
