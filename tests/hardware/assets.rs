//! Finding assets by name, and reading data.

use crate::{add_mod, game, run};

#[test]
fn json_toml_and_csv_give_the_same_stone_value() {
    let console =
        game("for (def name of $assets.list()) print(name, $assets.data(name), is_stone($assets.data(name)))");
    console.write("game/assets/a.JSON", "\u{feff}[{\"name\": \"bât\",\r\n \"speed\": 1.5}]");
    console.write("game/assets/b/two words.csv", "\u{feff}name;speed\r\nbât;1,5\r\n;\r\n");
    console.write("game/assets/c.toml", "name = 'bât'\r\nspeed = 1.5\r\n");
    for stray in ["Thumbs.db", "b/.DS_Store", "a.JSON~", "._c.toml", "notes.txt"] {
        console.write(&format!("game/assets/{stray}"), b"\xff\0");
    }
    let bat = r#"{"name":"bât","speed":1.5}"#;
    run(&console, "").exits(0).prints(&format!("a [{bat}] true\nb/two words [{bat}] true\nc {bat} true\n"));
}

#[test]
fn the_game_and_its_mods_see_each_others_assets() {
    let console = game("print($assets.list('levels/'), $assets.data('more:levels/b')); $frame({})");
    add_mod(&console, "more", "print($assets.list(), $assets.data('game:levels/a'), $assets.data('levels/b'))");
    console.write("game/assets/levels/a.json", "1").write("more/assets/levels/b.json", "2");
    let printed = "[\"levels/a\",\"more:levels/b\"] 2\n[\"levels/b\",\"game:levels/a\"] 1 2\n";
    run(&console, "--frames 1 --mod more").prints(printed);
}

#[test]
fn a_missing_asset_says_what_was_probably_meant() {
    for (call, help) in [
        ("data('fos')", "`foes`"),
        ("data('assets/foes.json')", "`foes`"),
        ("image('foes')", "$assets.data"),
        ("sound('zap')", "unknown field `loudness`"),
    ] {
        let console = game(&format!("$assets.{call}"));
        console.write("game/assets/foes.json", "[]").write("game/assets/zap.toml", "wave = 'saw'\nloudness = 9");
        run(&console, "").exits(1).says(&["main.ce:1", help]);
    }
}

#[test]
fn two_files_of_one_name_are_both_named() {
    let console = game("");
    console.write("game/assets/foes.json", "[]").write("game/assets/foes.csv", "hp\n1");
    run(&console, "").exits(3).says(&["foes.json", "foes.csv"]);
}
