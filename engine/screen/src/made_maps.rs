//! Tile maps that a program makes. They have no file, so all that describes one is in its value.

use crate::device::found;
use crate::maps::TILEMAP;
use crate::surface::PIXELS_PER_STEP;
use crate::{Image, Surface};
use bytemuck::{Pod, Zeroable};
use sandpit_library::json::parse_stone;
use sandpit_raster::map::{Layer, Level, MapFile, Tileset};
use sandpit_raster::{Color, Objects, TileLayer};
use sandpit_vm::{Array, Blob, Cx, ErrorKind, Handle, Map, Opaque, Result, Value};

const MAX_CELLS: i64 = 1 << 24;
const LAYER_NAME: &str = "tiles";

/// It fills the two words of an opaque value.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    /// An imported map has the index of its file here.
    mark: u32,
    columns: u32,
    rows: u32,
    tile_width: u16,
    tile_height: u16,
}

impl Shape {
    const MARK: u32 = u32::MAX;

    #[inline]
    pub fn of(map: Opaque) -> Option<Shape> {
        Some(bytemuck::cast::<_, Shape>(map.words())).filter(|shape| shape.mark == Shape::MARK)
    }

    /// Whether it could have been made with these tiles, and so many bytes of cells.
    pub fn fits(self, bytes: usize, tiles: Image) -> bool {
        let cells = u64::from(self.columns) * u64::from(self.rows);
        (1..=MAX_CELLS as u64).contains(&cells)
            && cells as usize * size_of::<u32>() == bytes
            && tiles.frame_size() == [self.tile_width, self.tile_height].map(u32::from)
    }

    /// The one layer, without its name.
    #[inline]
    pub fn layer(self) -> Layer {
        Layer {
            columns: self.columns,
            rows: self.rows,
            cell_width: self.tile_width.into(),
            cell_height: self.tile_height.into(),
            parallax: [1.0; 2],
            tint: Color::WHITE.0,
            is_visible: true,
            ..Layer::default()
        }
    }

    pub fn level(self) -> Level {
        Level {
            width: self.columns,
            height: self.rows,
            tile_width: self.tile_width.into(),
            tile_height: self.tile_height.into(),
            layers: vec![Layer { name: LAYER_NAME.into(), ..self.layer() }],
            ..Level::default()
        }
    }

    pub fn draw<'v>(
        self,
        cx: &mut Cx<'v>,
        surface: Surface<'v>,
        cells: Blob<'v>,
        image: Option<Value<'v>>,
        [x, y]: [f64; 2],
        tint: Color,
    ) -> Result<()> {
        let image = found(cx, image.and_then(Image::of))?.apart_from(cx, surface)?;
        let tileset = Tileset {
            first_tile: 1,
            count: image.frames(),
            columns: image.columns(),
            tile_width: self.tile_width.into(),
            tile_height: self.tile_height.into(),
            ..Tileset::default()
        };
        let file = &MapFile { tilesets: vec![tileset], ..MapFile::default() };
        surface.draw_from(cx, |target, sources| {
            let level_cells = bytemuck::cast_slice((sources.blob)(cells)?);
            let pictures = &[image.whole_sheet(sources)?];
            let layer = &self.layer();
            let tiles = TileLayer {
                file,
                layer,
                level_cells,
                first_cell: 0,
                pictures,
                milliseconds: 0,
                objects: Objects::None,
            };
            target.tiles(&tiles, x, y, tint);
            Some(())
        })
    }
}

pub fn tilemap<'v>(cx: &mut Cx<'v>, _: Handle, tiles: Image<'v>, width: i64, height: i64) -> Result<Opaque<'v>> {
    if width < 1 || height < 1 || width.saturating_mul(height) > MAX_CELLS {
        let message = format!("a tile map has from 1 to {MAX_CELLS} cells, and one of {width}x{height} does not");
        return Err(cx.raise(ErrorKind::Range, message));
    }
    let area = (width * height) as usize;
    cx.charge(area / PIXELS_PER_STEP)?;
    let cells = Blob::zeroed(cx, area * size_of::<u32>())?;
    let image = tiles.value(cx);
    let images = Array::from_slice(cx, &[image])?;
    let layer = format!(r#"{{"name": "{LAYER_NAME}", "type": "tiles", "visible": true, "properties": {{}}}}"#);
    let rest = r#""objects": [], "properties": {}, "info": {"orientation": "orthogonal"}"#;
    let details = parse_stone(cx, &format!(r#"{{"layers": [{layer}], {rest}}}"#))?;
    let tile_properties = Map::new(cx);
    let parts = Array::from_slice(cx, &[cells.into(), images.into(), details, tile_properties.into()])?;
    let [tile_width, tile_height] = tiles.frame_size().map(|side| side as u16);
    let shape = Shape { mark: Shape::MARK, columns: width as u32, rows: height as u32, tile_width, tile_height };
    Ok(Opaque::new(cx, &TILEMAP, bytemuck::cast(shape), parts))
}
