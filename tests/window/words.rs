//! The menus in other languages and through a screen reader, and typing with an input method.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::probe;
use crate::pads::Player;
use egui::accesskit::{Action, ActionData, ActionRequest, Node, NodeId, Role, Toggled, TreeId};
use sandpit_test_support::{Console, console};

/// What a screen reader knows after a frame.
struct Heard {
    nodes: Vec<(NodeId, Node)>,
    focus: NodeId,
}

impl Heard {
    #[track_caller]
    fn control(&self, name: &str) -> &(NodeId, Node) {
        let found =
            self.nodes.iter().find(|(_, node)| node.label() == Some(name) && node.supports_action(Action::Click));
        found.unwrap_or_else(|| panic!("there is no {name} among {:?}", self.texts()))
    }

    fn texts(&self) -> Vec<&str> {
        self.nodes.iter().filter_map(|(_, node)| node.label().or(node.value())).collect()
    }
}

impl Player {
    fn listen(&mut self) -> Heard {
        self.console.set_screen_reader(true);
        self.frame();
        let update = self.frame_with(Vec::new()).accesskit_update.unwrap();
        Heard { nodes: update.nodes, focus: update.focus }
    }

    #[track_caller]
    fn asks(&mut self, name: &str, action: Action, data: Option<ActionData>) -> &mut Self {
        let target_node = self.listen().control(name).0;
        let request = ActionRequest { action, target_node, target_tree: TreeId::ROOT, data };
        self.frame_with(vec![egui::Event::AccessKitActionRequest(request)]);
        self
    }
}

const POLYGLOT: &str = r#"
def words = use("kit/translate").make($assets, $input)
var heard = `${words.get("hi")} `, last = null
$frame({update() {
  heard += $input.typed()
  def now = `${heard}[${$input.composing(40, 20)}] ${$input.language()}`
  if (now != last) print(last = now)
}})"#;

/// A console that has the game `polyglot` installed, and its folder.
fn polyglot() -> Console {
    let console = console!();
    console.write("polyglot/pit.toml", "package = 'polyglot'\nversion = '1.0.0'").write("polyglot/main.ce", POLYGLOT);
    console.write("polyglot/assets/languages/en.toml", "hi = 'hello'");
    console.write("polyglot/assets/languages/el.toml", "hi = 'γεια'");
    console.write("home/settings/console.json", r#"{"version": 1, "values": {"language": "en"}}"#);
    console.run("install polyglot").exits(0);
    console
}

#[test]
fn a_screen_reader_hears_and_works_the_menus() {
    let console = polyglot();
    let mut player = Player::at(&console.path("home"), None);
    player.asks("Settings", Action::Click, None).sees("Picture and sound");
    player.asks("CRT", Action::Click, None).asks(
        "Volume: 100%",
        Action::SetValue,
        Some(ActionData::NumericValue(41.0)),
    );
    let heard = player.asks("Volume: 40%", Action::Decrement, None).asks("Credits", Action::Focus, None).listen();
    let (crt, volume) = (&heard.control("CRT").1, &heard.control("Volume: 35%").1);
    assert_eq!((crt.role(), crt.toggled()), (Role::Switch, Some(Toggled::True)));
    assert_eq!(crt.description(), Some("Scan lines and glow, as on an old television"));
    assert_eq!((volume.role(), volume.numeric_value()), (Role::Slider, Some(35.0)));
    assert_eq!(heard.focus, heard.control("Credits").0);
    assert!(heard.texts().contains(&"For every game"));

    player.taps("east").asks("polyglot", Action::Click, None).listen().control("Play");
    let mut player = Player::at(&console.path("home"), Some("polyglot"));
    player.taps("home").asks("Controls", Action::Click, None).sees("Controls");
    let heard = player.listen();
    let nameless = heard.nodes.iter().filter(|(_, node)| node.role() == Role::Button && node.label() == Some(""));
    assert_eq!(nameless.count(), 0);
    assert!(heard.texts().iter().any(|text| text.starts_with("Up, KEYBOARD, ")), "{:?}", heard.texts());

    player.console.drop_file(&console.path("nothing here"));
    player.sees("It cannot be installed");
    assert!(player.listen().nodes.iter().any(|(_, node)| node.role() == Role::Alert));
}

#[test]
fn the_menus_speak_the_language_that_is_chosen_and_the_players_own() {
    let console = polyglot();
    console.write("home/languages/sv.toml", "language = 'Svenska'\n'Picture and sound' = 'Bild och ljud'");
    let mut player = Player::at(&console.path("home"), None);
    player.asks("Settings", Action::Click, None).asks("Language: English", Action::Increment, None).sees("画面と音");
    player.listen().control("拡大方法: 整数倍");
    player.asks("言語 (Language): 日本語", Action::Increment, None).sees("Bild och ljud");
    player.asks("Language: Svenska", Action::Decrement, None);
    Player::at(&console.path("home"), None).sees("ライブラリ").listen().control("インストール");
}

#[test]
fn every_japanese_phrase_can_be_drawn() {
    let book = sandpit_phrases::BUNDLED.iter().flat_map(|(_, text)| text.chars());
    let missing: String = book.filter(|&it| sandpit_raster::Letter::of_console(it).is_none()).collect();
    assert_eq!(missing, "");
}

#[test]
fn composed_text_and_a_change_of_language_reach_the_game_and_its_replay() {
    let console = polyglot();
    let mut player = Player::at(&console.path("home"), Some("polyglot"));
    (0..3).for_each(|_| player.frame());
    let composing = |text: &str| egui::ImeEvent::Preedit { text: text.into(), active_range_chars: None };
    for event in [composing("にほ"), composing(""), egui::ImeEvent::Commit("日本".into())] {
        assert!(!player.console.hear_input_method(&event));
        (0..3).for_each(|_| player.frame());
    }
    player.taps("home").asks("Picture and sound", Action::Click, None);
    assert!(player.console.hear_input_method(&egui::ImeEvent::Commit("for the menus".into())));
    player.asks("Language: English", Action::Decrement, None).listen().control("Language: el");
    player.taps("east east").sees("polyglot");
    (0..3).for_each(|_| player.frame());
    player.console.into_session().unwrap().finish();

    let replay = console.path("home/run.replay");
    let played = console.run(&format!("play polyglot --headless --language ja --replay {}", replay.display()));
    played.exits(0).prints("hello [] en\nhello [にほ] en\nhello [] en\nhello 日本[] en\nhello 日本[] el\n");
}

#[test]
fn the_systems_language_is_the_games_from_its_first_line_and_the_menus() {
    let console = polyglot();
    std::fs::remove_file(console.path("home/settings/console.json")).unwrap();
    let desktop = Desktop::open_with(&console, ROOMY, "run polyglot --record run.replay", &[("LANGUAGE", "el_GR")]);
    desktop.hears("γεια [] el-GR").write("ab").hears("γεια ab[] el-GR").keys("Escape Up Return");
    desktop.exits(0);
    let replayed = console.run("run polyglot --headless --replay run.replay").exits(0);
    assert!(replayed.stdout.ends_with("γεια ab[] el-GR\n"), "{}", replayed.stdout);

    Desktop::open_with(&console, ROOMY, "run polyglot", &[("LANGUAGE", "ja_JP")]).keys("Escape").sees("一時停止中");
}

#[test]
fn a_settings_title_is_drawn_in_its_own_letters() {
    // Boxes would be alike, whichever characters they stood for.
    let [one, other] = ["言語", "音量"].map(|title| {
        let console = probe();
        let manifest = format!("package = 'probe'\n[settings.level]\ntype = 'integer'\ndefault = 1\ntitle = '{title}'");
        console.write("probe/pit.toml", manifest).write("probe/main.ce", "$frame({draw() { $screen.clear(1) }})");
        let desktop = Desktop::open(&console, ROOMY, "run probe");
        desktop.keys("Escape Down Down Return").sees("Settings");
        let sand = u32::from_be_bytes(sandpit_raster::PALETTE[10].channels()) >> 8;
        let is_lit_row = |row: &Vec<u32>| row.iter().filter(|&&pixel| pixel == sand).count() > 300;
        desktop.until("the row shows", || {
            Some(Vec::from_iter(desktop.pixels().into_iter().filter(is_lit_row))).filter(|rows| !rows.is_empty())
        })
    });
    assert!(one != other);
}
