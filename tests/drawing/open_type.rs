//! OpenType fonts with CFF outlines, whose glyphs are programs that call each other.

use crate::game;

const CALL_LOCAL: u8 = 10;
const RETURN: u8 = 11;
const END: u8 = 14;
const CALL_GLOBAL: u8 = 29;

fn index(items: &[Vec<u8>]) -> Vec<u8> {
    let ends = (0..=items.len()).flat_map(|count| (1 + items[..count].concat().len() as u16).to_be_bytes());
    [vec![0, items.len() as u8, 2], ends.collect(), items.concat()].concat()
}

/// Nine subroutines that each call the next so many times, and a last one that does nothing.
fn nest(call: u8, times: usize) -> Vec<Vec<u8>> {
    (0..9).map(|depth| [33 + depth, call].repeat(times)).chain([vec![RETURN]]).collect()
}

fn font(glyphs: &[Vec<u8>], globals: &[Vec<u8>], locals: &[Vec<u8>]) -> Vec<u8> {
    let number = |n: usize| vec![28, (n >> 8) as u8, n as u8];
    let (private, glyph_index) = ([number(4), vec![19]].concat(), index(glyphs));
    let start = |at: usize| {
        let top = [number(at), vec![17], number(4), number(at + glyph_index.len()), vec![18]].concat();
        [vec![1, 0, 4, 2], index(&[b"f".into()]), index(&[top]), index(&[vec![]]), index(globals)].concat()
    };
    let cff = [start(start(0).len()), glyph_index, private, index(locals)].concat();
    let mut head = vec![0; 54];
    head[18] = 4;
    let tables = [
        (b"CFF ", cff),
        (b"head", head),
        (b"hhea", vec![0; 36]),
        (b"maxp", vec![0, 0, 0x50, 0, 0, glyphs.len() as u8]),
    ];
    let (mut file, mut at) = (b"OTTO\0\x04\0\0\0\0\0\0".to_vec(), 12 + 16 * 4);
    for (tag, table) in &tables {
        file.extend([**tag, [0; 4], u32::to_be_bytes(at), (table.len() as u32).to_be_bytes()].concat());
        at += table.len() as u32;
    }
    [file, tables.map(|(_, table)| table).concat()].concat()
}

#[test]
fn a_font_that_calls_without_end_is_refused() {
    let console = game(8, 2);
    let check = |font: Vec<u8>| console.write("game/main.ce", "").write("game/assets/a.otf", font).run("check game");
    let none = [vec![RETURN]];
    check(font(&[vec![32, CALL_GLOBAL, 32, CALL_LOCAL, END]], &nest(CALL_GLOBAL, 2), &nest(CALL_LOCAL, 2))).exits(0);
    for hostile in [
        font(&[vec![32, CALL_GLOBAL, END]], &nest(CALL_GLOBAL, 40), &none),
        font(&[vec![32, CALL_LOCAL, END]], &none, &nest(CALL_LOCAL, 40)),
        // A mask's byte would be a `return` to a reader that had not counted the stem.
        font(&[vec![139, 140, 19, RETURN, 32, CALL_GLOBAL, END]], &nest(CALL_GLOBAL, 40), &none),
        // Alone, the second glyph returns at once. As a part of the first, that byte is the mask of the first's stem.
        font(
            &[vec![139, 140, 1, 139, 139, 171, 171, END], vec![19, RETURN, 33, CALL_GLOBAL, END]],
            &nest(CALL_GLOBAL, 40),
            &none,
        ),
    ] {
        check(hostile).exits(3).says(&["a.otf", "with their subroutines written out"]);
    }
}
