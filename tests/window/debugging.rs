//! The workshop's debugger and prompt, and an edit that is swapped in, through the real window.

use crate::desktop::{Desktop, ROOMY};
use crate::fixtures::{BLUE, GREEN};
use sandpit_test_support::{Console, console};

const GAME: &str = "\
var frame = 0, sky = \"#0000ff\"
def foe = {hp: 1}
function update() {
  frame++
  if ($input.pressed(\"a\")) { foe.hp = null; print(\"spoilt\") }
  if ($input.pressed(\"b\")) print(foe.hp + frame)
}
$frame({update, draw() { $screen.clear(sky) }})
";

/// A pixel of the game's picture in the workshop.
const PICTURE: (usize, usize) = (150, 100);

fn editing(console: &Console) -> Desktop<'_> {
    editing_this(console, GAME)
}

fn editing_this<'a>(console: &'a Console, game: &str) -> Desktop<'a> {
    console.write("game/pit.toml", "package = 'game'").write("game/main.ce", game);
    let desktop = Desktop::open(console, ROOMY, "run game");
    desktop.shows(600, 300, BLUE).keys("F2").sees("game/main.ce");
    desktop
}

impl Desktop<'_> {
    /// The row of the screen at which the line that is stopped at is marked.
    fn halted_row(&self) -> Option<usize> {
        let mark = u32::from_be_bytes(sandpit_raster::PALETTE[21].channels()) >> 8;
        self.pixels().iter().position(|row| row[620] == mark)
    }

    #[track_caller]
    fn halts(&self, is_right: impl Fn(usize) -> bool) -> usize {
        self.until("a line is marked", || self.halted_row().filter(|&row| is_right(row)))
    }

    /// Enters something at the prompt, from a pane that is not the output.
    fn ask(&self, source: &str) -> &Self {
        self.keys("ctrl+j").write(&format!("{source}\n")).keys("ctrl+j")
    }
}

#[test]
fn the_prompt_assigns_and_an_edit_keeps_what_it_did() {
    let console = console!();
    let desktop = editing(&console);
    desktop.ask("sky = '#00ff00'; foe.hp = 77").shows(PICTURE.0, PICTURE.1, GREEN);
    console.write("game/main.ce", GAME.replace("frame++", "if (foe.hp != 0) print(foe.hp, sky); foe.hp = 0"));
    desktop.hears("77 #00ff00");
}

#[test]
fn a_breakpoint_stops_the_game_which_steps_both_ways() {
    let console = console!();
    let desktop = editing(&console);
    let first = desktop.keys("Down Down Down ctrl+k").halts(|_| true);
    desktop.ask("print('at', frame = 1000)").hears("at 1000");
    let second = desktop.keys("F10").halts(|row| row > first);
    desktop.ask("print('on', frame)").hears("on 1001");
    desktop.keys("shift+F10").halts(|row| row == first);
    desktop.keys("F10").halts(|row| row == second);
    desktop.keys("Up ctrl+k ctrl+g").wait("it goes on", || desktop.halted_row().is_none());
    desktop.keys("x").wait("it has the keyboard", || desktop.text("stdout").lines().count() == 3);
}

#[test]
fn a_crash_leads_to_its_line_and_to_the_write_and_a_mended_game_goes_on() {
    let console = console!();
    let desktop = editing(&console);
    desktop.keys("ctrl+Return").keys("z").hears("spoilt").keys("x").finds("stderr", "main.ce:6");
    let playing_edge = u32::from_be_bytes(sandpit_raster::PALETTE[10].channels()) >> 8;
    desktop.wait("the editor has the keyboard", || !desktop.pixels()[PICTURE.1][..PICTURE.0].contains(&playing_edge));
    let failed = desktop.keys("ctrl+g").halts(|_| true);
    desktop.click(280, 347).write("foe.hp\n").act("mousemove 600 282").click(590, 282).halts(|row| row < failed);
    console.write("game/main.ce", GAME.replace("print(foe.hp + frame)", "sky = '#00ff00'"));
    desktop.shows(PICTURE.0, PICTURE.1, GREEN);
}

#[test]
fn a_key_that_is_held_through_a_stop_is_not_typed() {
    let console = console!();
    let game = GAME.replace("{ foe.hp = null;", "{\nfoe.hp = null\n");
    let desktop = editing_this(&console, &game);
    desktop.keys("Down Down Down Down Down ctrl+k ctrl+Return").act("keydown z").halts(|_| true);
    desktop.act("sleep 2 keyup z").keys("ctrl+s").ask("print('saved')").hears("saved");
    assert_eq!(console.read("game/main.ce"), game.as_bytes());
}
