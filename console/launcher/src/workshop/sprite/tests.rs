//! The sprite editor as a whole: what is done in it, and what a game then loads.

use super::*;
use crate::workshop::easel::hands::{Hands, bundled};
use sandpit_import_art::aseprite::chunks::{self, CEL, LAYER, SLICE, USER_DATA};
use sandpit_raster::image::{Direction, Image};
use sandpit_raster::sheet::Sheet;

const PAPER: u32 = u32::from_le_bytes(colour::PAPER.to_array());

/// As a game has it.
fn imported(name: &str, bytes: &[u8]) -> (Image, Vec<u32>) {
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&sandpit_import::import_alone(name, bytes).unwrap().assets[0].1);
    let (image, pixels) = Image::read(bytemuck::cast_slice(&words)).unwrap();
    (image, pixels.into())
}

fn drawing((image, pixels): &(Image, Vec<u32>)) -> String {
    let mark = |&pixel: &u32| {
        if pixel == 0 {
            '.'
        } else if pixel == PAPER {
            '#'
        } else {
            'o'
        }
    };
    pixels.chunks(image.width as usize).map(|row| row.iter().map(mark).collect()).collect::<Vec<String>>().join(" ")
}

fn opened(name: &str, bytes: &[u8]) -> (tempfile::TempDir, Hands) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let hands = Hands::on(folder.path(), name);
    (folder, hands)
}

#[test]
fn an_animation_gets_frames_layers_and_a_tag() {
    let (_folder, mut hands) = opened("a.aseprite", &new_file(Kind::Animation, [4, 2]));
    hands.keys("shift+X").drag("Canvas", [4, 2, 1], &[[0, 0]]).keys("shift+X N Y");
    hands.fill_in("Milliseconds", "250").keys("T").fill_in("Tag's name", "hop").click("The way that it plays");
    hands.fill_in("Colour", "#123456").click("Layers").click("Add a layer").keys("L").drag(
        "Canvas",
        [4, 2, 1],
        &[[0, 1], [1, 1]],
    );
    let loaded = imported("a.aseprite", &hands.saved());
    assert_eq!(drawing(&loaded), "#..# .... .... oo.#");
    let tag = &loaded.0.tags[0];
    assert_eq!(
        (&loaded.0.milliseconds[..], &*tag.name, tag.from, tag.direction),
        (&[100, 250][..], "hop", 1, Direction::Reverse)
    );
    hands.click("Lower it");
    assert_eq!(drawing(&imported("a.aseprite", &hands.saved())), "#..# .... .... #o.#");
    hands.keys("undo undo");
    assert_eq!(drawing(&imported("a.aseprite", &hands.saved())), "#..# .... .... #..#");
}

#[test]
fn a_picture_becomes_a_sheet_that_has_its_tags_beside_it() {
    let (folder, mut hands) = opened("a.png", &new_file(Kind::Picture, [4, 4]));
    hands
        .drag("Canvas", [4, 4, 1], &[[0, 0], [1, 0]])
        .keys("copy")
        .click("Make this the first frame")
        .keys("shift+N paste Z Down");
    assert_eq!(drawing(&imported("a.png", &hands.saved())), "##..##...... ...........# ...........# ............");
    assert!(!folder.path().join("a.json").exists());

    hands.keys("T");
    let description = std::fs::read(folder.path().join("a.json")).unwrap();
    Sheet::read(&description).unwrap().fit([12, 4]).unwrap();
    let json: Value = serde_json::from_slice(&description).unwrap();
    assert_eq!((&json["meta"]["frameTags"][0]["from"], &json["meta"]["image"]), (&2.into(), &"a.png".into()));

    hands.saved();
    Hands::on(folder.path(), "a.png")
        .keys("Left")
        .fill_in("Tag's name", "spin")
        .keys("undo undo")
        .fill_in("Tag's name", "turn");
    assert!(std::fs::read_to_string(folder.path().join("a.json")).unwrap().contains("\"turn\""));
}

#[test]
fn a_swatch_that_is_changed_takes_its_pixels_along_and_is_remembered() {
    let (_folder, mut hands) = opened("a.png", &new_file(Kind::Picture, [2, 1]));
    hands.keys("G").drag("Canvas", [2, 1, 1], &[[0, 0]]).click("Let the mixer change").fill_in("Colour", "102030");
    let sprite = Sprite::read(&hands.saved()).unwrap();
    assert_eq!((sprite.palette[7], sprite.canvas(0, 0).get([1, 0])), (0xff30_2010, 0xff30_2010));
}

#[test]
fn every_bundled_sprite_is_the_same_to_a_game_after_it_is_saved() {
    let files = bundled(&["png", "aseprite"]);
    assert!(files.len() > 50);
    for file in files {
        let name = file.file_name().unwrap().to_string_lossy();
        let bytes = std::fs::read(&file).unwrap();
        let mut sprite = Sprite::read(&bytes).unwrap();
        assert!(imported(&name, &sprite.write()) == imported(&name, &bytes), "{name}");
        // Now every cel has to be packed again.
        let size = sprite.size;
        sprite.resize(size.map(|side| side + 1)).unwrap();
        let mut sprite = Sprite::read(&sprite.write()).unwrap();
        sprite.resize(size).unwrap();
        assert!(imported(&name, &sprite.write()) == imported(&name, &bytes), "{name}");
    }
}

/// An indexed sprite of 2 by 1. Its one cel hangs over the left edge and is linked from the second frame.
fn from_aseprite() -> Vec<u8> {
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let sized = |parts: &[Vec<u8>]| [(parts.concat().len() as u32 + 4).to_le_bytes().into(), parts.concat()].concat();
    let chunk = |kind: u16, fields: &[u16], tail: &[u8]| sized(&[words(&[kind]), words(fields), tail.into()]);
    let frame =
        |chunks: &[Vec<u8>]| sized(&[words(&[chunks::FRAME_MARK, chunks.len() as u16, 70, 0, 0, 0]), chunks.concat()]);
    let mut header = words(&[0, 0, chunks::FILE_MARK, 2, 2, 1, 8, 1, 0, 100, 0, 0, 0, 0, 0, 0, 3]);
    header.resize(chunks::HEADER_BYTES, 0);
    let cel = |kind: u8, content: &[u8]| {
        chunk(CEL, &[0, u16::MAX, 0], &[&[255, kind, 0, 0, 0, 0, 0, 0, 0, 0], content].concat())
    };
    let first = frame(&[
        chunk(0x7777, &[], b"from the future"),
        chunk(chunks::OLD_PALETTE, &[1], &[0, 3, 0, 0, 0, 255, 0, 0, 250, 250, 250]),
        chunk(LAYER, &[3, 0, 0, 0, 0, 0, 255, 0, 4], b"skin"),
        chunk(USER_DATA, &[1, 0, 4], b"note"),
        chunk(SLICE, &[1, 0, 0, 0, 0, 0, 2], &[b"at", &words(&[1, 0, 0, 0, 0, 0, 1, 0, 1, 0])[..]].concat()),
        cel(0, &[2, 0, 1, 0, 1, 1]),
    ]);
    [header, first, frame(&[cel(1, &[0, 0])])].concat()
}

#[test]
fn what_only_aseprite_understands_is_kept() {
    let (_folder, mut hands) = opened("a.ase", &from_aseprite());
    hands.drag("Canvas", [2, 1, 1], &[[1, 0]]).keys("shift+N");
    let saved = hands.saved();
    let (image, pixels) = imported("a.ase", &saved);
    let red = 0xff00_00ff;
    let nearest = 0xfffa_fafa;
    assert_eq!(pixels, [red, nearest, 0, 0, red, nearest]);
    let details: Value = serde_json::from_str(&image.details).unwrap();
    assert_eq!(details["user_data"]["layers"]["skin"]["text"], "note");
    assert!(details["slices"]["at"].to_string().contains("\"frame\":2"), "{details}");
    assert!(saved.windows(15).any(|bytes| bytes == b"from the future"));
    let again = Sprite::read(&saved).unwrap();
    assert!(again.is_indexed() && again.frames[2].cels[0].as_ref().unwrap().link.is_some());
    let patch = &sandpit_import_art::aseprite::unpack(&saved).unwrap().frames[0].1[&0];
    assert_eq!((patch.corner, patch.pixels[0]), ([-1, 0], [255, 0, 0, 255]));
}

#[test]
fn no_damage_causes_a_panic() {
    let whole = from_aseprite();
    for (at, byte) in (0..whole.len()).flat_map(|at| [0, 2, 0x7f].map(|byte| (at, byte))) {
        let mut damaged = whole.clone();
        damaged[at] = byte;
        if let Ok(mut sprite) = Sprite::read(&damaged) {
            _ = sprite.add_frame(0, true).and(sprite.resize([3, 3]));
            Sprite::read(&sprite.write()).unwrap_or_else(|cause| panic!("{at} {byte}: {cause}"));
        }
    }
}
