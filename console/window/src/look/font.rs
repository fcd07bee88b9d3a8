//! Gives egui the console's pixel font, and the icons that go with it.

use egui::epaint::text::{FontPriority, GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest, RasterizedGlyph};
use egui::{Color32, ColorImage, Context, FontFamily, FontId, vec2};
use sandpit_raster::{Font, Letter};

/// The size at which a pixel of the font is one point.
const SIZE: f32 = 10.0;
/// Rows of the font above the baseline.
const ASCENT: i32 = 9;
/// Where egui puts the baseline when it has no font to ask.
const ASCENT_WITH_NO_FONT: i32 = 8;

/// The font for code has next to nothing from here on.
const FIRST_SYMBOL: char = '\u{2600}';

/// The pixel font, magnified.
pub fn font(scale: u8) -> FontId {
    FontId::proportional(SIZE * f32::from(scale))
}

/// For code, which needs columns. It is never too small for its outlines.
pub fn code_font(context: &Context) -> FontId {
    FontId::monospace((11.0 / context.pixels_per_point()).max(7.0))
}

macro_rules! icons {
    ($($name:ident $character:literal $drawing:literal)*) => {
        pub mod icon {
            //! Pictures that are written as characters.
            $(pub const $name: char = $character;)*
        }

        const ICONS: &[(char, &str, &str)] = &[$(($character, stringify!($name), $drawing)),*];
    };
}

icons! {
    PLAY     '\u{e000}' ".#..... .###... .#####. .###### .#####. .###... .#....."
    PAUSE    '\u{e001}' ".##.##. .##.##. .##.##. .##.##. .##.##. .##.##. .##.##."
    STEP     '\u{e002}' "#....## ##...## ###..## ####.## ###..## ##...## #....##"
    REWIND   '\u{e003}' "...#..# ..##.## .###### ####### .###### ..##.## ...#..#"
    RESTART  '\u{e004}' "..###.# .#...## #...### #...... #.....# .#...#. ..###.."
    POWER    '\u{e005}' "...#... .#.#.#. #..#..# #..#..# #.....# .#...#. ..###.."
    MOD      '\u{e006}' "..##... ..##... ######. ####### .###### ######. ##..##."
    SLIDERS  '\u{e007}' ".##.... ####### .##.... ....... ....##. ####### ....##."
    PAD      '\u{e008}' "....... .#####. ####### #.###.# ####### ###.### ##...##"
    SCREEN   '\u{e009}' "####### #.....# #.....# #.....# ####### ...#... .#####."
    HAMMER   '\u{e00a}' "######. ####### #####.# ..##... ..##... ..##... ..##..."
    CART     '\u{e00b}' "######. #....## #....## #....## ####### ####### .#.#.#."
    FOLDER   '\u{e00c}' "###.... ####### ....... ####### ####### ####### #######"
    FILE     '\u{e00d}' "####... #..##.. #..###. #....#. #....#. #....#. ######."
    CODE     '\u{e00e}' "....... ..#.#.. .#...#. #.....# .#...#. ..#.#.. ......."
    IMAGE    '\u{e00f}' "####### #.....# #...#.# #.#...# ####.## ####### #######"
    GRID     '\u{e010}' "###.### ###.### ###.### ....... ###.### ###.### ###.###"
    NOTE     '\u{e011}' "..##### ..##### ..#...# ..#...# ..#.### ###.### ###...."
    KEY      '\u{e012}' "..###.. .#...#. .#...#. ####### ###.### ###.### #######"
    WARNING  '\u{e013}' "...#... ..###.. ..#.#.. .##.##. .#####. ###.### #######"
    SEARCH   '\u{e014}' ".###... #...#.. #...#.. #...#.. .####.. ....### .....##"
    PLUS     '\u{e015}' "...#... ...#... ...#... ####### ...#... ...#... ...#..."
    CROSS    '\u{e016}' "....... .#...#. ..#.#.. ...#... ..#.#.. .#...#. ......."
    UNDO     '\u{e017}' "..#.... .##.... ######. .##...# ..#...# ......# ..####."
    REDO     '\u{e018}' "....#.. ....##. .###### #...##. #...#.. #...... .####.."
    PENCIL   '\u{e019}' ".....#. ....### ...#.#. ..###.. .###... #.#.... ##....."
    ERASER   '\u{e01a}' "...##.. ..####. .###### #.##### #..###. .#..#.. ..#####"
    BUCKET   '\u{e01b}' "..#.... .#.#... #...#.. ######. #####.# .###..# ..#...#"
    DROPPER  '\u{e01c}' ".....## ..#.### ...###. ..#.#.. .#.#.#. #.#.... ##....."
    LINE     '\u{e01d}' "......# .....#. ....#.. ...#... ..#.... .#..... #......"
    BOX      '\u{e01e}' "####### #.....# #.....# #.....# #.....# #.....# #######"
    ELLIPSE  '\u{e080}' "..###.. .#...#. #.....# #.....# #.....# .#...#. ..###.."
    SOLID    '\u{e081}' "####### ####### ####### ####### ####### ####### #######"
    MARQUEE  '\u{e082}' "##.#.## #.....# ....... #.....# ....... #.....# ##.#.##"
    LASSO    '\u{e083}' ".#####. #.....# #.....# .#...#. .####.. ..#.... .#....."
    WAND     '\u{e084}' "..#.#.# ....... ....#.# ...#... ..#...# .#..... #......"
    MOVE     '\u{e085}' "...#... ..###.. .#.#.#. ####### .#.#.#. ..###.. ...#..."
    POINTER  '\u{e086}' ".#..... .##.... .###... .####.. .#####. .###... .#..#.."
    FLIP_X   '\u{e087}' "....... ..#.#.. .##.##. ###.### .##.##. ..#.#.. ......."
    FLIP_Y   '\u{e088}' "...#... ..###.. .#####. ....... .#####. ..###.. ...#..."
    TURN     '\u{e089}' ".###... #...#.. #...#.. ..##### ...###. ....#.. ......."
    MIRROR_X '\u{e08a}' "...#... #.....# ##.#.## ##...## ##.#.## #.....# ...#..."
    MIRROR_Y '\u{e08b}' ".#####. ..###.. ....... #.#.#.# ....... ..###.. .#####."
    DITHER   '\u{e08c}' "#.#.#.# .#.#.#. #.#.#.# .#.#.#. #.#.#.# .#.#.#. #.#.#.#"
    ONION    '\u{e08d}' "#.#.#.. ....... #.##### ..##### #.##### ..##### ..#####"
    EYE      '\u{e08e}' "....... ..###.. .#...#. #..#..# .#...#. ..###.. ......."
    RAISE    '\u{e08f}' "...#... ..###.. .#####. ####### ..###.. ..###.. ..###.."
    LOWER    '\u{e090}' "..###.. ..###.. ..###.. ####### .#####. ..###.. ...#..."
    TWIN     '\u{e091}' "#####.. #...#.. #.##### #.#...# ###...# ..#...# ..#####"
    BIN      '\u{e092}' "..###.. ####### ....... .#####. .#.#.#. .#.#.#. .#####."
    LOOP     '\u{e093}' "....#.. .#####. #...#.. #.....# ..#...# .#####. ..#...."
    RECORD   '\u{e094}' "....... ..###.. .#####. .#####. .#####. ..###.. ......."
    DICE     '\u{e095}' "####### #.###.# ####### ###.### ####### #.###.# #######"
    PIN      '\u{e096}' "..###.. .#####. .##.##. .#####. ..###.. ..###.. ...#..."
    POLYGON  '\u{e097}' "..##... .#..##. #.....# #.....# .#...#. .#..#.. ..##..."
    TAG      '\u{e098}' "####... #.###.. ######. ####### .###### ..####. ...##.."
    LAYERS   '\u{e099}' "...#... .#####. ####### .#####. #..#..# .##.##. ...#..."
    GLOBE    '\u{e0c8}' "..###.. .#.#.#. #..#..# ####### #..#..# .#.#.#. ..###.."
    SOUTH    '\u{e01f}' "...#... ....... ....... #.....# ..###.. ..###.. ..###.."
    EAST     '\u{e020}' "...#... ....... ....### #...### ....### ....... ...#..."
}

pub(super) fn icon_name(character: char) -> Option<&'static str> {
    ICONS.iter().find(|icon| icon.0 == character).map(|icon| icon.1)
}

/// Characters that the pixel font lacks fall through to egui's own fonts. Without those, code is in the pixel font too.
pub(super) fn rasterizer(has_other_fonts: bool) -> GlyphRasterizer {
    GlyphRasterizer::new("console", move |request| rasterize(request, has_other_fonts))
        .with_priority(FontPriority::Highest)
}

fn rasterize(request: &GlyphRasterizerRequest, has_other_fonts: bool) -> Option<RasterizedGlyph> {
    let character: char = request.cluster.parse().ok()?;
    if has_other_fonts && *request.family != FontFamily::Proportional && character < FIRST_SYMBOL {
        return None;
    }
    let (advance, dots) = icon_dots(character).or_else(|| letter_dots(character))?;
    let scale = (request.font_size_px / SIZE).round().max(1.0) as usize;
    let (width, height) = (advance * scale, usize::from(Font::console().line_height) * scale);
    let inked = |index| dots.contains(&(index % width / scale, index / width / scale));
    let pixels = (0..width * height).map(|index| if inked(index) { Color32::WHITE } else { Color32::TRANSPARENT });
    let image = ColorImage::new([width, height], pixels.collect());
    let ascent = if has_other_fonts { ASCENT } else { ASCENT_WITH_NO_FONT };
    let offset_px = vec2(0.0, (-ascent * scale as i32) as f32);
    Some(RasterizedGlyph { bitmap: GlyphBitmap { image, offset_px, is_color: false }, advance_px: width as f32 })
}

/// A character's advance, and the places of its pixels in its line.
type Dots = (usize, Vec<(usize, usize)>);

fn icon_dots(character: char) -> Option<Dots> {
    let (.., drawing) = ICONS.iter().find(|icon| icon.0 == character)?;
    Some((8, drawing.match_indices('#').map(|(index, _)| (index % 8, 2 + index / 8)).collect()))
}

fn letter_dots(character: char) -> Option<Dots> {
    let Letter { glyph, dots, .. } = Letter::of_console(character).filter(|_| !character.is_control())?;
    let place = |start: i16, offset: u8| start.max(0) as usize + usize::from(offset);
    let dots = dots.iter().map(|dot| (place(glyph.left, dot.x), place(glyph.top, dot.y)));
    Some((glyph.advance.into(), dots.collect()))
}
