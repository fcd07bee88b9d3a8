//! What players and modders made with the first release goes on working. That release's console wrote `released/`.

use crate::playing::{write_mod, write_taps};
use sandpit_test_support::{Console, console, repository};

fn with_released_saves() -> Console {
    let console = console!();
    for folder in std::fs::read_dir(repository("tests/games/released")).unwrap().map(Result::unwrap) {
        let save = std::fs::read(folder.path().join("1.save")).unwrap();
        console.write(&format!("home/saves/{}/1.save", folder.file_name().display()), save);
    }
    console
}

/// The best night in that save has 612 foes, and lasted until half past twelve.
#[test]
fn an_old_best_night_of_moth_earns_what_it_proves_and_is_added_to() {
    let console = with_released_saves();
    let watch = "print($game.api.deeds().foes)
        $game.on('night_began', night => {
          print(night.moth.name, night.garden_name)
          night.defeated = 8
          night.moth.hearts = 0
        })";
    write_mod(&console, "moth", watch);
    write_taps(&console, "down down a x right right a x right a");
    let play = |frames: u32| console.run(&format!("play moth --mod mod --headless --input taps --frames {frames}"));
    play(400).exits(0).prints("612\ntiger gardens/marsh\n");
    write_taps(&console, "a");
    play(40).exits(0).prints("620\ntiger gardens/marsh\n");
}

#[test]
fn wick_continues_from_an_old_save() {
    let console = with_released_saves();
    write_mod(&console, "wick", "$game.on('level', name => print(name))");
    write_taps(&console, "a");
    console.run("play wick --mod mod --headless --input taps --frames 40").exits(0).prints("levels/2-toadstools\n");
}

#[test]
fn pond_keeps_the_ponds_that_an_old_save_has_won() {
    let [old, new] = [with_released_saves(), console!()].map(|console| {
        write_taps(&console, "a");
        console.run("play pond --headless --input taps --frames 60 --screenshot s.png").exits(0);
        crate::picture(&console, "s.png")
    });
    let is_marked = |picture: &image::RgbaImage, row: u32| {
        let line = image::imageops::crop_imm(picture, 50, 56 + row * 16, 110, 11).to_image();
        line.pixels().any(|pixel| pixel.0 == [0xff, 0xd5, 0x4a, 0xff])
    };
    assert!(is_marked(&old, 1) && is_marked(&new, 0) && !is_marked(&new, 1));
}

/// It uses every hook, event and call of Moth's API 1.1, and says which of them it has seen work.
const MOD_OF_API_1_1: &str = "
def seen = {}, api = $game.api
def hooks = ['controls', 'stats', 'damage', 'wound', 'steer_foe', 'wave_rate', 'offer', 'draw_ground', 'draw_garden', 'draw_hud']
def events = ['night_began', 'night_ticked', 'night_ended', 'foe_defeated', 'moth_wounded', 'gift_given', 'lantern_lit']
for (def name of hooks) $game.hook(name, next => { seen[name] = true; return next() })
for (def name of events) $game.on(name, () => { seen[name] = true })
$game.hook('controls', next => next() && {x: 0, y: 0, step: 0, confirm: true, dash: false})
$game.hook('steer_foe', (next, foe, night, gait) => next(foe, object(night, {moth: night.lanterns[1]}), gait))
$game.on('night_began', night => {
  def {x, y} = night.moth
  arrfor(['firefly', 'sharp'], api.give)
  night.stats.power = 2
  def toad = api.spawn('toad', 0, 0)
  arrfor([toad], foe => api.strike(foe, 10))
  print(night.gifts.sharp, toad.full_hp - toad.hp)
  api.strike(api.spawn('gnat', 0, 0), 99)
  api.spawn('stag', x, y)
  api.drop('cocoon', x, y)
  api.announce('Hello')
  api.sparkle(x, y, {count: 3})
  night.lanterns[0].kindled = 2
  night.moth.shielded = 0
  $delay(() => { night.hour = 10; night.foes = []; night.is_dawning = true }, 4)
})
$game.on('night_ended', night => print(night.outcome, filter(array(hooks, events), name => !seen[name])))";

#[test]
fn a_mod_of_moths_earlier_api_works_for_one_moth_and_for_two() {
    for taps in ["a", "down a x a a:1 x a"] {
        let console = console!();
        write_mod(&console, "moth", MOD_OF_API_1_1);
        write_taps(&console, taps);
        let outcome = console.run("play moth --mod mod --headless --seed 1 --input taps --frames 480").exits(0);
        assert_eq!(outcome.prints("1 20\ndawn []\n").stderr, "");
    }
}

#[test]
fn a_mod_of_wicks_earlier_api_may_still_make_a_thing_by_hand() {
    let console = console!();
    let source = "$game.hook('intent', next => object(next(), {move: 1}))
        $game.on('level', (name, world) => {
          def {x, y} = world.hero
          world.things[] = {type: 'firefly', x: x + 30, y, width: 12, height: 12, pose: 'idle', age: 0, facing: 1}
          $delay(() => print(world.fireflies), 0.6)
        })";
    write_mod(&console, "wick", source);
    write_taps(&console, "a");
    console.run("play wick --mod mod --headless --input taps --frames 80").exits(0).prints("1\n");
}
