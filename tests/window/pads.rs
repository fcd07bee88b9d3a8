//! The menus by pad alone. No display can be given a pad, so these work the console that lies behind the window.

use crate::fixtures::{PAINTER, installed, write_mod};
use sandpit_cart::Role;
use sandpit_launcher::{ExportForm, Games, Launcher, Shipped, Tested, Tools};
use sandpit_peripherals::{PadButton, PadEvent};
use sandpit_report::Diagnostic;
use sandpit_session::{Launch, Lineup, Progress, RunOptions, Session, Verdict};
use sandpit_shop::{ModChoice, Shop, Stock, Target};
use sandpit_window::Console;
use sandpit_window::look::colour;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

struct Shelf(Shop);

impl Games for Shelf {
    fn start(&self, name: &str) -> Result<Session, Vec<Diagnostic>> {
        let built = self
            .0
            .builds()
            .prepare(&Target::Play(name.into()), &ModChoice { installed: true, ..Default::default() })
            .unwrap();
        let options = RunOptions { record: Some(self.0.home().join("run.replay")), ..RunOptions::default() };
        let launch = Launch::new(Lineup::new(built.game.cart, built.mods).unwrap(), options);
        Ok(Session::start(Launch { home: self.0.home().into(), is_trial: true, ..launch }).unwrap())
    }

    fn resume(&self, _: &str, _: &Path) -> Result<Session, Vec<Diagnostic>> {
        Err(Vec::new())
    }

    fn takes_save_back(&self, _: &str, _: &Path) -> bool {
        false
    }

    fn bisect(&self, _: &Path, _: Progress) -> Result<Verdict, Vec<Diagnostic>> {
        Err(Vec::new())
    }
}

/// The workshop is tried through a real window.
impl Tools for Shelf {
    fn start_own(&self, folder: &Path) -> Result<Session, Vec<Diagnostic>> {
        self.start(&folder.to_string_lossy())
    }

    fn test(&self, _: &Path, _: Option<&Path>, _: &mut dyn FnMut(Tested)) -> Result<(), Vec<Diagnostic>> {
        Err(Vec::new())
    }

    fn export(&self, _: &Path, _: &Path, _: ExportForm, _: Role) -> Result<Shipped, Vec<Diagnostic>> {
        Err(Vec::new())
    }

    fn modules(&self) -> std::sync::Arc<dyn sandpit_lsp::Modules + Send + Sync> {
        std::sync::Arc::new(sandpit_lsp::Alone)
    }
}

pub struct Player {
    pub console: Console,
    /// Each text of the last frame, and whether it is lit.
    texts: Vec<(String, bool)>,
    start: Instant,
    now: Instant,
}

impl Player {
    /// In the library, or in the named game.
    pub fn at(home: &Path, game: Option<&str>) -> Self {
        let stock = std::fs::read(concat!(env!("OUT_DIR"), "/stock.cart")).unwrap().into();
        let shop = Shop::new(home, Stock::new(stock).unwrap()).unwrap();
        let session = game.map(|name| Shelf(shop.clone()).start(name).unwrap());
        let console = Console::new(home.into(), session, Some(Rc::new(Launcher::new(shop.clone(), Shelf(shop)))));
        Self { console, texts: Vec::new(), start: Instant::now(), now: Instant::now() }
    }

    pub fn frame(&mut self) {
        self.frame_with(Vec::new());
    }

    pub fn frame_with(&mut self, events: Vec<egui::Event>) -> egui::PlatformOutput {
        self.now += Duration::from_millis(17);
        self.console.advance(self.now);
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(426.0, 240.0)));
        let time = Some((self.now - self.start).as_secs_f64());
        let mut output = self.console.compose(egui::RawInput { screen_rect, time, events, ..Default::default() });
        let texts = output.shapes.iter().filter_map(|clipped| match &clipped.shape {
            egui::Shape::Text(text) => Some((text.galley.text().to_owned(), text.fallback_color == colour::NIGHT)),
            _ => None,
        });
        self.texts = texts.collect();
        let for_the_system = std::mem::take(&mut output.platform_output);
        output.drop_without_applying_deltas();
        for_the_system
    }

    /// Taps buttons by name; those joined by `+` are held together.
    pub fn taps(&mut self, names: &str) -> &mut Self {
        for (chord, down) in names.split_whitespace().flat_map(|chord| [(chord, true), (chord, false)]) {
            for name in chord.split('+') {
                self.console
                    .pad(PadEvent::Button { seat: 0, button: PadButton::from_name(name).unwrap(), down }, self.now);
            }
            self.frame();
        }
        self
    }

    /// Taps these buttons, which may be none, until something is so.
    #[track_caller]
    fn until(&mut self, what: &str, buttons: &str, is_so: impl Fn(&Self) -> bool) -> &mut Self {
        let start = Instant::now();
        self.frame();
        while !is_so(self) {
            assert!(
                start.elapsed() < Duration::from_secs(60),
                "no {what} in {}: {:?}",
                self.console.title(),
                self.texts
            );
            self.taps(buttons).frame();
            std::thread::sleep(Duration::from_millis(5));
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, title: &str) -> &mut Self {
        self.until(title, "", |player| player.console.title().starts_with(title))
    }

    #[track_caller]
    pub fn reads(&mut self, words: &str) -> &mut Self {
        self.until(words, "", |player| player.texts.iter().any(|(text, _)| text.contains(words)))
    }

    /// Goes down until this has the focus.
    #[track_caller]
    pub fn lights(&mut self, label: &str) -> &mut Self {
        self.until(label, "down", |player| player.texts.contains(&(label.into(), true)))
    }

    #[track_caller]
    pub fn chooses(&mut self, label: &str) -> &mut Self {
        self.lights(label).taps("south")
    }
}

#[test]
fn a_pad_pauses_remaps_types_and_leaves_the_crash_screen() {
    let console = installed(&[]);
    let mut player = Player::at(&console.path("home"), Some("probe"));
    player.taps("select+start").sees("Paused").taps("down south stick_down south south").sees("Name the profile");
    player.taps("down down south right south up up up right right right south").sees("Profiles");
    assert!(String::from_utf8(console.read("home/library.json")).unwrap().contains("\"qw\""));

    player.taps("east east down down south down down down down down down right south").sees("Press a key");
    player.taps("right_bumper").sees("Controls").taps("east home").sees("Probe");
    player.taps("east");
    (0..60).for_each(|_| player.frame());
    assert_eq!(player.console.title(), "Probe - Sandpit");
    player.taps("right_bumper south south").sees("Crashed").taps("up south");
    assert!(player.console.is_closed());
}

#[test]
fn a_dropped_mod_is_installed_by_pad_and_the_library_starts_a_game() {
    let console = installed(&[]);
    write_mod(&console, "painter", PAINTER);
    let mut player = Player::at(&console.path("home"), None);
    player.console.drop_file(&console.path("painter"));
    player.sees("Install painter?").taps("right south").sees("Library");
    assert!(console.run("list").stdout.contains("painter"));
    player.taps("south south").frame();
    player.taps("home").sees("Paused");
}

#[test]
fn a_prompt_names_the_button_of_the_pad_in_use() {
    let console = installed(&[]);
    let program =
        "$frame({update() { if ($input.prompt('a') == 'Cross' && $input.device() == 'pad') $input.pause() }})";
    console.write("probe/main.ce", program).run("install probe").exits(0);
    let mut player = Player::at(&console.path("home"), Some("probe"));
    (0..5).for_each(|_| player.frame());
    assert_eq!(player.console.title(), "Probe - Sandpit");
    player.console.pad(PadEvent::Connected { seat: 0, name: "PS5 Controller".into() }, player.now);
    player.sees("Paused");
}
