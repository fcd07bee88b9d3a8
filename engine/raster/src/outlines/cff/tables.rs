//! Finds the glyphs and subroutines in a CFF table, which `ttf-parser` keeps to itself.
//!
//! `None` means that the table is damaged, or is written so oddly that the parser might find others.

/// Keys of a dictionary. Those from 1200 are written as two bytes.
const CHARSET: u16 = 15;
const GLYPHS: u16 = 17;
const PRIVATE: u16 = 18;
const LOCALS: u16 = 19;
const REGISTRY: u16 = 1230;
const FONTS: u16 = 1236;
const FONT_OF_GLYPH: u16 = 1237;

/// The runs of codes that Adobe's standard encoding uses. It names them in order, from 1.
const STANDARD_CODES: [(i32, i32); 14] = [
    (32, 126),
    (161, 175),
    (177, 180),
    (182, 189),
    (191, 191),
    (193, 200),
    (202, 203),
    (205, 208),
    (225, 225),
    (227, 227),
    (232, 235),
    (241, 241),
    (245, 245),
    (248, 251),
];

pub struct Font<'a> {
    table: &'a [u8],
    pub glyphs: Index<'a>,
    pub globals: Index<'a>,
    charset: usize,
    locals: Locals<'a>,
}

enum Locals<'a> {
    Shared(Index<'a>),
    /// A font of many scripts is made of smaller fonts, each with subroutines of its own.
    ByFont {
        fonts: Index<'a>,
        font_of_glyph: &'a [u8],
    },
}

impl<'a> Font<'a> {
    pub fn read(table: &'a [u8]) -> Option<Self> {
        let names = Index::at(table, number(table, 2, 1)?.max(4))?;
        let tops = Index::at(table, names.end)?;
        let (top, strings) = (tops.get(0)?, Index::at(table, tops.end)?);
        let locals = match operands(top, REGISTRY) {
            None => Locals::Shared(locals_in(table, top, &mut 0)?),
            Some(_) => Locals::ByFont {
                fonts: Index::at(table, offset(top, FONTS)?)?,
                font_of_glyph: table.get(offset(top, FONT_OF_GLYPH)?..)?,
            },
        };
        let (glyphs, globals) = (Index::at(table, offset(top, GLYPHS)?)?, Index::at(table, strings.end)?);
        let charset = operands(top, CHARSET).map_or(Some(0), |_| offset(top, CHARSET))?;
        Some(Self { table, glyphs, globals, charset, locals })
    }

    /// The parser searches afresh for each glyph, so that counts as `work`.
    pub fn locals_of(&self, glyph: usize, work: &mut usize) -> Option<Index<'a>> {
        let (fonts, choices) = match self.locals {
            Locals::Shared(locals) => return Some(locals),
            Locals::ByFont { fonts, font_of_glyph } => (fonts, font_of_glyph),
        };
        let font = if number(choices, 0, 1)? == 0 {
            number(choices, 1 + glyph, 1)?
        } else {
            let first_of = |range: usize| number(choices, 3 + 3 * range, 2).unwrap_or_default();
            let range = (0..number(choices, 1, 2)?).find(|&at| (first_of(at)..first_of(at + 1)).contains(&glyph))?;
            *work += range / 4;
            number(choices, 5 + 3 * range, 1)?
        };
        locals_in(self.table, fonts.get(font)?, work)
    }

    /// The glyph of a code in the standard encoding.
    pub fn standard_glyph(&self, code: i32, work: &mut usize) -> Option<usize> {
        let position = STANDARD_CODES.iter().flat_map(|&(first, last)| first..=last).position(|known| known == code);
        let name = position.map_or(0, |position| position + 1);
        *work += 1 + self.glyphs.count / 4;
        // The first three charsets are built in, and the parser takes only one, in which a name is its glyph.
        if name == 0 || self.charset <= 2 {
            return Some(name);
        }
        // Each run is a name and, in as many bytes as the format's number, how many more follow it.
        let (format, mut glyph) = (number(self.table, self.charset, 1)?, 1);
        for at in (self.charset + 1..).step_by(2 + format).take(self.glyphs.count) {
            let (first, more) = (number(self.table, at, 2)?, number(self.table, at + 2, format)?);
            if (first..=first + more).contains(&name) {
                return Some(glyph + name - first);
            }
            glyph += more + 1;
        }
        None
    }
}

fn locals_in<'a>(table: &'a [u8], font: &[u8], work: &mut usize) -> Option<Index<'a>> {
    *work += font.len();
    let Some(range) = operands(font, PRIVATE) else { return Some(Index::default()) };
    let [Some(length), Some(start)] = range[..] else { return None };
    let private = table.get(start..)?.get(..length)?;
    *work += private.len();
    operands(private, LOCALS).map_or(Some(Index::default()), |_| Index::at(table, start + offset(private, LOCALS)?))
}

/// A list of byte strings.
#[derive(Clone, Copy, Default)]
pub struct Index<'a> {
    pub count: usize,
    width: usize,
    offsets: &'a [u8],
    items: &'a [u8],
    /// Where in the table it ends.
    end: usize,
}

impl<'a> Index<'a> {
    fn at(table: &'a [u8], start: usize) -> Option<Self> {
        let count = number(table, start, 2)?;
        if count == 0 {
            return Some(Self { end: start + 2, ..Self::default() });
        }
        let (width, offsets) = (number(table, start + 2, 1).filter(|width| (1..=4).contains(width))?, start + 3);
        let first = offsets + (count + 1) * width;
        let items = table.get(first..)?.get(..number(table, first - width, width)?.checked_sub(1)?)?;
        Some(Self { count, width, offsets: table.get(offsets..first)?, items, end: first + items.len() })
    }

    pub fn get(&self, index: usize) -> Option<&'a [u8]> {
        let offset = |index| number(self.offsets, index * self.width, self.width)?.checked_sub(1);
        self.items.get(offset(index)?..offset(index + 1)?)
    }
}

/// The operands of a dictionary's last entry under `key`, with `None` for each that could be no offset.
fn operands(dictionary: &[u8], key: u16) -> Option<Vec<Option<usize>>> {
    let (mut at, mut operands, mut found) = (0, Vec::new(), None);
    while let Some(&code) = dictionary.get(at) {
        at += 1;
        match code {
            28 | 29 | 32..=254 => operands.push(integer(dictionary, code, &mut at).and_then(|n| n.try_into().ok())),
            30 => {
                at += 1 + dictionary[at..].iter().take_while(|&byte| byte >> 4 != 0xf && byte & 0xf != 0xf).count();
                operands.push(None);
            }
            _ => {
                let own =
                    if code == 12 { dictionary.get(at).map(|&low| 1200 + u16::from(low)) } else { Some(code.into()) };
                at += usize::from(code == 12);
                found = Some(std::mem::take(&mut operands)).filter(|_| own == Some(key)).or(found);
            }
        }
    }
    found
}

fn offset(dictionary: &[u8], key: u16) -> Option<usize> {
    let [offset] = operands(dictionary, key)?[..] else { return None };
    offset
}

/// The whole number that starts with `code`. `at` moves past the rest of it.
pub fn integer(bytes: &[u8], code: u8, at: &mut usize) -> Option<i32> {
    let mut rest = |size| {
        *at += size;
        number(bytes, *at - size, size).map(|rest| rest as i32)
    };
    Some(match i32::from(code) {
        28 => (rest(2)? as i16).into(),
        29 => rest(4)?,
        code @ 247..=250 => (code - 247) * 256 + rest(1)? + 108,
        code @ 251..=254 => (251 - code) * 256 - rest(1)? - 108,
        code => code - 139,
    })
}

/// A big-endian number.
pub fn number(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(bytes.get(at..)?.get(..size)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}
