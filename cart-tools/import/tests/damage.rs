//! However a file is damaged, importing it gives an asset that works or an error, and never a panic.
//!
//! This is a quick, seeded pass over the fuzzer's seeds. `PROPTEST_CASES` makes it longer.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sandpit_cart::AssetKind;
use sandpit_import::{Folder, Imported, import};
use sandpit_mixer::Sound;
use sandpit_raster::map::MapFile;
use sandpit_raster::{Color, Objects, Pen, Picture, Target, TileLayer};
use std::path::Path;
use std::sync::Arc;

/// What a number in a text may become.
const NUMBERS: [&str; 9] = ["0", "1", "-1", "3", "0.5", "8192", "2147483647", "4294967295", "1e300"];

fn damaged(valid: &[u8], edits: &[(prop::sample::Index, u8)]) -> Vec<u8> {
    let mut bytes = valid.to_vec();
    for (place, byte) in edits {
        let at = place.index(bytes.len());
        if !valid.is_ascii() {
            // Headers come first, and matter most.
            bytes[if byte % 2 == 0 { at % 256 } else { at }] = [*byte, 0, 255][at % 3];
        } else if let Some(start) = (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit()) {
            let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            bytes.splice(start..start + digits, NUMBERS[usize::from(*byte) % NUMBERS.len()].bytes());
        }
    }
    bytes
}

fn draw(map: &[u8]) {
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(map);
    let (file, level_cells) = &MapFile::read(bytemuck::cast_slice(&words)).unwrap();
    let image = [u32::MAX; 64 * 64];
    let mut screen = [0; 32 * 32];
    let pen = Pen::default();
    let pictures = &vec![Picture::new(&image, 64, 64, true); file.tilesets.len()];
    let mut target = Target::screen(&mut screen, 32, 32, &pen);
    target.limit_work(1 << 20);
    for level in &file.levels {
        level.grid.cell_at([level.tile_width, level.tile_height], [1e300, -5.0]);
        for (layer, x) in level.layers.iter().flat_map(|layer| [(layer, -3.0), (layer, 1e300)]) {
            let tiles =
                TileLayer { file, layer, level_cells, first_cell: 0, pictures, milliseconds: 0, objects: Objects::All };
            target.tiles(&tiles, x, 0.0, Color::WHITE);
        }
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let image = std::fs::read(tests.join("drawing/assets/tiles.png")).unwrap();
    let folder = Folder::new(["tiles.png"]);
    let mut failures = Vec::new();
    for seed in tests.join("fuzz/seeds").read_dir().unwrap().map(Result::unwrap) {
        let name = seed.file_name().into_string().unwrap();
        let attempt = |bytes: &[u8]| import(&name, bytes, &folder, &|_| Some(image.clone()));
        let valid = std::fs::read(seed.path()).unwrap();
        assert_eq!(attempt(&valid).unwrap().assets.len(), 1, "{name}");
        let config =
            Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
        let outcome =
            TestRunner::new(config).run(&prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..5), |edits| {
                let Imported { assets, .. } = attempt(&damaged(&valid, &edits)).unwrap_or_default();
                for (kind, bytes) in assets {
                    match kind {
                        AssetKind::Sound | AssetKind::Music => drop(Sound::load(Arc::new(bytes)).unwrap().render(2)),
                        AssetKind::Map => draw(&bytes),
                        _ => {}
                    }
                }
                Ok(())
            });
        failures.extend(outcome.err().map(|failure| format!("{name}: {failure}")));
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
