//! What a manifest says of the keys, and what a game puts in the pause menu.

use crate::desktop::{Desktop, ROOMY};
use sandpit_test_support::{Console, console, repository};

const PROGRAM: &str = r##"
$input.menu({retry: "Try this level again"})
var prompt = null
$frame({
  update() {
    for (def player of [0, 1]) for (def action of ["up", "a", "b"]) if ($input.pressed(action, player)) print(action, player)
    if (prompt != $input.prompt("a")) print("prompt", prompt = $input.prompt("a"))
    if ($input.pressed("start")) $input.pause()
    if ($input.chosen()) print("chose", $input.chosen())
  },
  draw() { $screen.clear("#0000ff") },
})
"##;

/// With the keys of the manual's recipe for two players.
fn duo() -> Console {
    let page = std::fs::read_to_string(repository("docs/input.md")).unwrap();
    let input = page.split("```").filter_map(|block| block.strip_prefix("toml")).last().unwrap();
    let console = console!();
    console.write("duo/pit.toml", format!("package = 'duo'\ntitle = 'Duo'\n{input}b = {{ keys = 'Q' }}"));
    console.write("duo/main.ce", PROGRAM);
    console
}

#[test]
fn each_player_has_keys_and_the_old_ones_press_nothing() {
    let console = duo();
    let desktop = Desktop::open(&console, ROOMY, "run duo");
    desktop.hears("prompt F").shows(100, 100, 0x0000ff).keys("z x space Up").hears("up 1").keys("Shift_R").hears("a 1");
    desktop.keys("w").hears("up 0").keys("q").hears("b 0");
    assert_eq!(desktop.text("stdout"), "prompt F\nup 1\na 1\nup 0\nb 0\n");
}

#[test]
fn a_game_opens_the_menu_and_hears_of_its_entry_and_a_remapping_as_its_replay_does() {
    let console = duo();
    let desktop = Desktop::open(&console, ROOMY, "run duo --record run.replay");
    desktop.hears("prompt F").shows(100, 100, 0x0000ff).keys("Return").sees("Paused");
    desktop.keys("Down Return").hears("chose retry").sees("Duo");
    desktop.keys("Escape Down Down Down Return Down Down Down Down Down Return").sees("Press a key");
    desktop.keys("p").sees("Controls").keys("Escape Escape").hears("prompt P");
    let played = desktop.text("stdout");
    desktop.keys("Escape Up Return");
    desktop.exits(0);
    console.run("run duo --headless --replay run.replay").exits(0).prints(&played);
}

#[test]
fn in_pond_enter_makes_a_move_and_p_pauses() {
    const TOAD_BROWN: u32 = 0xc4562e;
    let console = console!();
    console.write("begin", "5 press a\n6 release a\n40 press a\n41 release a\n80 press b\n81 release b");
    let desktop = Desktop::open(&console, ROOMY, "play pond --input begin --seed 1");
    desktop.wait("P pauses the match", || desktop.keys("p").title().contains("Paused"));
    desktop.keys("Return").wait("the match goes on", || desktop.has_colour(TOAD_BROWN));
    let toads = || desktop.pixels().concat().into_iter().filter(|&colour| colour == TOAD_BROWN).count();
    let at_first = toads();
    desktop.keys("Right Return").wait("the rival answers", || toads() > at_first * 9 / 8);
    assert!(!desktop.title().contains("Paused"));
}

#[test]
fn two_play_moth_at_one_keyboard_and_give_up_in_the_pause_menu() {
    let console = console!();
    let watch = "var has_dashed = false
        $game.on('night_began', night => print(length(night.moths), 'moths'))
        $game.on('night_ticked', ({moths}) => {
          if (moths[1].dashing > 0 && !has_dashed) print('dashed', moths[0].dashing)
          has_dashed ||= moths[1].dashing > 0
        })
        $game.on('night_ended', night => print(night.outcome, night.moth.hearts > 0))";
    console.write("watch/pit.toml", "package = 'watch'\n[mod]\ngame = 'moth'").write("watch/main.ce", watch);
    let taps = [(5, "down"), (10, "a"), (40, "a"), (45, "a 1"), (70, "a")];
    console.write("begin", taps.map(|(frame, key)| format!("{frame} press {key}\n{frame} release {key}\n")).concat());
    let desktop = Desktop::open(&console, ROOMY, "play moth --mod watch --input begin");
    desktop.hears("2 moths").keys("p").hears("dashed 0");
    desktop.keys("Return").sees("Paused").keys("Down Down Return").hears("fallen true");
}
