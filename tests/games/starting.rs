//! `sandpit new`.

use sandpit_test_support::console;

use crate::picture;

#[test]
fn a_new_game_plays_saves_and_passes_its_tests() {
    let console = console!();
    console.run_args(["new", "Étoile Hunt"]).exits(0).says(&["sandpit run \"Étoile Hunt\""]);
    let manifest = String::from_utf8(console.read("Étoile Hunt/pit.toml")).unwrap();
    assert!(
        manifest.contains("package = \"toile-hunt\"") && manifest.contains("title = \"Étoile Hunt\""),
        "{manifest}"
    );
    console.run_args(["test", "Étoile Hunt"]).exits(0);

    console.write("walk", "1 press right");
    let look = |options: &str| {
        let options = format!("--headless --screenshot s.png {options}");
        console.run_args(["run", "Étoile Hunt"].into_iter().chain(options.split(' '))).exits(0);
        picture(&console, "s.png")
    };
    let at_first = look("--frames 1");
    look("--frames 40 --input walk");
    assert!(look("--frames 1") != at_first, "the best score is shown");
}

#[test]
fn a_new_mod_changes_its_game_whether_named_or_pointed_at() {
    let console = console!();
    console.run("new games/stars").exits(0);
    console.run("new clock --mod games/stars").exits(0).says(&["sandpit run games/stars --mod clock"]);
    console.run("test clock --game games/stars").exits(0);
    console.run("new timer --mod wick").exits(0).says(&["sandpit play wick --mod timer"]);
    console.run("test timer").exits(0);
    for (play, with) in [("run games/stars", "--mod clock"), ("play wick", "--mod timer")] {
        let [plain, modded] = ["", with].map(|with| {
            console.run(&format!("{play} {with} --headless --frames 2 --screenshot s.png")).exits(0);
            picture(&console, "s.png")
        });
        assert!(plain != modded);
    }
}

#[test]
fn nothing_is_overwritten() {
    let console = console!();
    console.write("mine/main.ce", "mine");
    console.run("new mine").exits(3).says(&["mine", "already has files"]);
    assert_eq!(console.read("mine/main.ce"), b"mine");
    console.run("new other --mod No/Such").exits(3).says(&["not a game's package name"]);
    assert!(!console.path("other").exists());
}

#[test]
fn every_template_is_clean_plays_and_passes_its_tests() {
    let console = console!();
    console.write("play", "1 press right\n1 press a");
    for template in &sandpit_starter::TEMPLATES {
        let name = template.name;
        console.run(&format!("new {name} --template {name}")).exits(0);
        assert_eq!(console.run(&format!("check {name}")).exits(0).stderr, "");
        console.run(&format!("fmt --check {name}")).exits(0);
        console.run(&format!("test {name}")).exits(0);
        let [first, later] = [2, 300].map(|frames| {
            console.run(&format!("play {name} --headless --input play --frames {frames} --screenshot s.png")).exits(0);
            picture(&console, "s.png")
        });
        assert!(first != later, "{name}");
    }
    console.run("new other --template golf").exits(2).says(&["platformer"]);
}

#[test]
fn a_remix_of_each_bundled_game_plays_as_the_original_does() {
    const SEALED: &str = "pond";
    let console = console!();
    let stock = std::fs::read(concat!(env!("OUT_DIR"), "/stock.cart")).unwrap().into();
    let shop = sandpit_shop::Shop::new(&console.path("home"), sandpit_shop::Stock::new(stock).unwrap()).unwrap();
    for game in shop.packages().list().unwrap().iter().filter(|it| it.about.game.is_none() && it.about.name != SEALED) {
        let (name, copy) = (&game.about.name, format!("my-{}", game.about.name));
        assert_eq!(shop.authoring().remix_terms(name).unwrap().licence.as_deref(), Some("MIT OR Apache-2.0"));
        shop.authoring().remix(name, &console.path(&copy), &copy, "Mine").unwrap();
        assert!(shop.authoring().remix(name, &console.path(&copy), &copy, "Again").is_err());
        let [original, remixed] = [name, &copy].map(|game| {
            console.run(&format!("play {game} --headless --fresh --seed 1 --frames 3 --screenshot s.png")).exits(0);
            picture(&console, "s.png")
        });
        assert!(original == remixed, "{name}");
    }
}
