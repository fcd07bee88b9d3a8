//! The map editor as a whole: what is done in it, and what a game and Tiled itself then read.

use super::*;
use crate::workshop::easel::hands::{Hands, bundled};
use crate::workshop::game_assets::png;
use image::{Rgba, RgbaImage};
use sandpit_raster::map::{FLIP_X, MapFile};
use serde_json::{Value, json};
use std::process::Command;

/// Eight by six cells of eight pixels, and a tileset of four by four.
const MAP: [u8; 3] = [8, 6, 8];
const TILES: [u8; 3] = [4, 4, 8];

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        let tiles = png(&RgbaImage::from_fn(32, 32, |x, y| Rgba([x as u8 * 8, y as u8 * 8, 200, 255])));
        for (name, bytes) in [("tiles.png", &tiles[..])].iter().chain(files) {
            std::fs::write(folder.0.path().join(name), bytes).unwrap();
        }
        folder
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let mut command = Command::new(program);
        command.env("QT_QPA_PLATFORM", "offscreen").env("HOME", self.0.path()).env_remove("XDG_CONFIG_HOME");
        let output = command.current_dir(self.0.path()).args(arguments).output().expect("Tiled is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// The map as Tiled reads it and writes it again.
    fn through_tiled(&self, name: &str) -> Value {
        self.run("tiled", &["--embed-tilesets", "--export-map", "json", name, "tiled.json"]);
        serde_json::from_slice(&self.read("tiled.json")).unwrap()
    }

    /// What a game has of it: all but the cells, and the cells.
    fn imported(&self, name: &str) -> (MapFile, Vec<u32>) {
        let folder = sandpit_import::Folder::new(["tiles.png", "tiles.tsx", name]);
        let imported = sandpit_import::import(name, &self.read(name), &folder, &|path| Some(self.read(path))).unwrap();
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(&imported.assets[0].1);
        MapFile::read(bytemuck::cast_slice(&words)).map(|(file, cells)| (file, cells.into())).unwrap()
    }
}

const IN_XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" width="8" height="6" tilewidth="8" tileheight="8" nextobjectid="1" mystery="é &amp; &quot;">
 <!-- Mind the gap. -->
 <editorsettings>
  <export target="a.lua" format="lua"/>
 </editorsettings>
 <properties>
  <property name="story">two
lines</property>
 </properties>
 <tileset firstgid="1" source="tiles.tsx"/>
 <layer id="1" name="ground" width="8" height="6">
  <data encoding="csv">
0,0,0,0,0,0,0,0,
0,0,0,0,0,0,0,0,
0,0,0,0,0,0,0,0,
0,0,0,0,0,0,0,0,
0,0,0,0,0,0,0,0,
0,0,0,0,0,0,0,0
</data>
 </layer>
 <objectgroup id="2" name="things"/>
</map>
"#;
const TILESET: &str = r#"<tileset name="tiles" tilewidth="8" tileheight="8" tilecount="16" columns="4"><image source="tiles.png" width="32" height="32"/></tileset>"#;

/// The same empty map in each form.
fn blanks() -> [(&'static str, Folder); 2] {
    [
        ("a.tmj", Folder::with(&[("a.tmj", &new_file([8, 6], 8, "tiles.png", [32, 32]))])),
        ("a.tmx", Folder::with(&[("a.tmx", IN_XML.as_bytes()), ("tiles.tsx", TILESET.as_bytes())])),
    ]
}

#[test]
fn stamps_terrains_and_selections_are_what_tiled_and_a_game_read() {
    for (name, folder) in blanks() {
        let mut hands = Hands::on(folder.0.path(), name);
        hands.drag("Tileset", TILES, &[[0, 0], [1, 0]]).drag("Canvas", MAP, &[[0, 0], [2, 0]]);
        hands.keys("M").drag("Canvas", MAP, &[[0, 0], [1, 0]]).keys("copy paste Down X ctrl+D");
        hands
            .click("Add a layer of tiles")
            .click("Terrains, which")
            .drag("Tileset", TILES, &[[0, 0], [3, 3]])
            .click("Drag over 3×3");
        hands.keys("B").drag("Canvas", MAP, &[[2, 3], [4, 3]]).saved();

        let (tiled, (_, cells)) = (folder.through_tiled(name), folder.imported(name));
        assert_eq!(cells[..10], [1, 2, 1, 2, 0, 0, 0, 0, 2 | FLIP_X, 1 | FLIP_X], "{name}");
        assert_eq!(cells[48 + 25..][..5], [0, 13, 14, 15, 0], "{name}");
        assert_eq!(
            [&tiled["layers"][0]["data"], &tiled["layers"][1]["data"]],
            [&json!(cells[..48]), &json!(cells[48..])]
        );
        let set = &tiled["tilesets"][0]["wangsets"][0];
        assert_eq!((&set["type"], &set["wangtiles"][0]["wangid"]), (&json!("edge"), &json!([0, 0, 1, 0, 1, 0, 0, 0])));
        folder.run("tmxrasterizer", &[name, "drawn.png"]);
        assert_eq!(
            image::load_from_memory(&folder.read("drawn.png")).unwrap().to_rgba8()[(0, 8)].0,
            [120, 0, 200, 255]
        );

        hands.keys("undo undo").saved();
        assert!(folder.through_tiled(name)["tilesets"][0]["wangsets"].is_null(), "{name}");
    }
}

#[test]
fn tiles_and_objects_get_classes_and_properties() {
    for (name, folder) in blanks() {
        let mut hands = Hands::on(folder.0.path(), name);
        hands.drag("Tileset", TILES, &[[1, 0], [2, 0]]).fill_in("Class", "wall").fill_in("New property", "solid");
        hands.click("Make the first of these tiles play").keys("PageUp R").drag("Canvas", MAP, &[[1, 1], [2, 3]]);
        hands.fill_in("Name", "gate").fill_in("Class", "door").fill_in("New property", "speed = 1.5");
        hands.fill_in("New property", "to=<cave> & \"more\"").keys("V ctrl+D").drag("Canvas", MAP, &[[3, 2], [5, 3]]);
        hands
            .keys("G")
            .drag("Canvas", MAP, &[[0, 0]])
            .drag("Canvas", MAP, &[[2, 0]])
            .drag("Canvas", MAP, &[[2, 1]])
            .keys("Enter");
        hands.keys("T").drag("Canvas", MAP, &[[7, 0]]).saved();

        let tiled = folder.through_tiled(name);
        let tiles = &tiled["tilesets"][0]["tiles"];
        let solid = json!([{"name": "solid", "type": "bool", "value": true}]);
        assert_eq!(
            (&tiles[1]["id"], &tiles[1]["properties"], &tiles[0]["animation"][1]["tileid"]),
            (&json!(2), &solid, &json!(2))
        );
        let objects = &tiled["layers"][1]["objects"];
        let fields =
            |index: usize, keys: &str| Value::from_iter(keys.split(' ').map(|key| objects[index][key].clone()));
        assert_eq!(fields(0, "id name x y width height"), json!([1, "gate", 8, 8, 16, 24]), "{name}");
        assert_eq!(fields(1, "id x y"), json!([2, 32, 16]), "{name}");
        assert_eq!(fields(2, "polygon"), json!([[{"x": 0, "y": 0}, {"x": 16, "y": 0}, {"x": 16, "y": 8}]]), "{name}");
        assert_eq!(fields(3, "gid x y"), json!([2, 56, 8]), "{name}");
        assert_eq!(objects[1]["properties"][0], json!({"name": "speed", "type": "float", "value": 1.5}));

        let (file, _) = folder.imported(name);
        let door = &serde_json::from_str::<Value>(&file.levels[0].details).unwrap()["objects"][1];
        assert_eq!(
            (&door["type"], &door["properties"]),
            (&json!("door"), &json!({"speed": 1.5, "to": "<cave> & \"more\""}))
        );
        assert_eq!(
            serde_json::from_str::<Value>(&file.tilesets[0].properties[0].1).unwrap(),
            json!({"solid": true, "type": "wall"})
        );
    }
}

#[test]
fn what_is_not_understood_is_written_back() {
    let from_windows = format!("\u{feff}{}", IN_XML.replace('\n', "\r\n"));
    assert_eq!(String::from_utf8(write_tree(&Map::read(from_windows.as_bytes()).unwrap().root)).unwrap(), IN_XML);

    let mut json: Value = serde_json::from_slice(&new_file([2, 2], 8, "tiles.png", [32, 32])).unwrap();
    json["layers"][0]["plugin"] = json!({"layers": [1, {"deep": null}]});
    json["properties"] = json!([{"name": "body", "type": "class", "propertytype": "Body", "value": {"mass": 0.1}}]);
    let written = write_tree(&Map::read(json.to_string().as_bytes()).unwrap().root);
    assert_eq!(serde_json::from_slice::<Value>(&written).unwrap(), json);
}

#[test]
fn every_encoding_and_an_infinite_map_stay_as_they_are() {
    for packing in [r#"encoding="csv""#, r#"encoding="base64""#, "zlib", "gzip", "zstd"] {
        let (attributes, own) = match packing.starts_with("enc") {
            true => (
                packing.into(),
                sandpit_import_art::Packing { encoding: packing.split('"').nth(1).unwrap(), compression: "" },
            ),
            false => (
                format!(r#"encoding="base64" compression="{packing}""#),
                sandpit_import_art::Packing { encoding: "base64", compression: packing },
            ),
        };
        let chunk = format!(r#"<chunk x="-32" y="16" width="16" height="16">{}</chunk>"#, own.write(&[5; 256], 16));
        let map = format!(
            r#"<map orientation="isometric" width="4" height="4" tilewidth="8" tileheight="4" infinite="1"><tileset firstgid="1" source="tiles.tsx"/>
            <group name="g"><layer name="a" width="4" height="4"><data {attributes}>{chunk}</data></layer></group></map>"#
        );
        let folder = Folder::with(&[("a.tmx", map.as_bytes()), ("tiles.tsx", TILESET.as_bytes())]);
        std::fs::write(folder.0.path().join("a.tmj"), folder.through_tiled("a.tmx").to_string()).unwrap();
        for name in ["a.tmx", "a.tmj"] {
            let mut map = Map::read(&folder.read(name)).unwrap();
            let (path, mut tiles) =
                map.layers().iter().find_map(|it| Some((it.path.clone(), it.node.tiles.clone()?))).unwrap();
            tiles.grid.set(crate::workshop::easel::region::difference([3, -40], map.area.min), 7);
            map.set_grid(&path, tiles.grid.clone());
            std::fs::write(folder.0.path().join(name), write_tree(&map.root)).unwrap();
            let layer = &folder.through_tiled(name)["layers"][0]["layers"][0];
            let chunks = layer["chunks"].as_array().unwrap();
            assert_eq!(
                Value::from_iter(chunks.iter().map(|it| json!([it["x"], it["y"]]))),
                json!([[0, -48], [-32, 16]]),
                "{name}"
            );
            assert_eq!(layer["compression"].as_str().unwrap_or_default(), own.compression, "{name}");
            let cells = folder.imported(name).1;
            assert_eq!(
                [5, 7].map(|tile| cells.iter().filter(|&&cell| cell == tile).count()),
                [256, 1],
                "{name} {packing}"
            );
        }
        Hands::on(folder.0.path(), "a.tmx").click("Canvas");
    }
}

#[test]
fn a_tileset_that_another_program_saves_is_taken_in_and_not_undone() {
    let [_, (name, folder)] = blanks();
    let mut hands = Hands::on(folder.0.path(), name);
    hands.drag("Canvas", MAP, &[[0, 0]]).fill_in("Class", "mine");
    assert!(String::from_utf8(folder.read("tiles.tsx")).unwrap().contains(r#"<tile id="0" type="mine"/>"#));
    let theirs = TILESET.replace("name=\"tiles\"", "name=\"theirs\"");
    let file = std::fs::File::create(folder.0.path().join("tiles.tsx")).unwrap();
    std::io::Write::write_all(&mut &file, theirs.as_bytes()).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    hands.keys("B undo undo");
    assert_eq!((hands.saved(), folder.read("tiles.tsx")), (IN_XML.into(), theirs.into()));
}

#[test]
fn every_bundled_map_opens_and_keeps_its_tree() {
    let files = bundled(&["tmx", "tmj"]);
    assert!(files.len() >= 9);
    for file in files {
        let map = Map::read(&std::fs::read(&file).unwrap()).unwrap();
        assert!(Map::read(&write_tree(&map.root)).unwrap() == map, "{}", file.display());
    }
}

#[test]
fn a_map_past_the_limits_is_refused() {
    let sized = |side: &str| {
        Map::read(IN_XML.replace("width=\"8\" height=\"6\"", &format!("width=\"{side}\" height=\"6\"")).as_bytes())
    };
    assert!(sized("4097").err().unwrap().contains("4096") && sized("9").err().unwrap().contains("ground"));
    let mut map = Map::new([4096; 2], [8; 2]);
    assert!(map.add_layer(&[], "layer").unwrap_err().contains("16777216") && map.add_layer(&[], "objectgroup").is_ok());
}
