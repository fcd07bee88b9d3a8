//! Mods in the native form, under the default policy.

use sandpit_test_support::{Console, Outcome, console};

const GAME: &str = "def foes = array(900, i => ({hp: i, kind: 'bat', home: {x: 1}}))
    var gold = 0
    def hurt = $mods.hook('hurt', (foe, by) => foe.hp - by), visit = $mods.hook('visit', foes => 0)
    $frame({update() {
      var total = visit(foes)
      for (def foe of foes) total += hurt(foe, 1)
      print(total)
    }})";

/// Gives the outcome, and the code that was made in the end of each region.
fn play(source: &str, form: &str) -> (Outcome, Vec<String>) {
    let console: Console = console!();
    console.write("game/pit.toml", "package = 'game'\nversion = '1.0.0'").write("game/main.ce", GAME);
    console
        .write("mod/pit.toml", "package = 'mod'\nversion = '1.0.0'\n[mod]\ngame = 'game'")
        .write("mod/main.ce", source);
    console.write("listing", "").run("policy grant mod $inside").exits(0);
    let mut command = console.command();
    command.args(["run", "game", "--mod", "mod", "--headless", "--frames", "3", "--form", form]);
    let outcome = Outcome::of(command.envs([("SANDPIT_NATIVE", "waiting"), ("SANDPIT_NATIVE_LISTING", "listing")]));
    let listing = String::from_utf8_lossy(&console.read("listing")).into_owned();
    (outcome, listing.split("== ").filter(|step| step.starts_with("sweep")).map(str::to_owned).collect())
}

#[track_caller]
fn compiled(source: &str, printed: &str) -> Vec<String> {
    play(source, "mach").0.exits(0).prints(printed);
    let (outcome, regions) = play(source, "native");
    outcome.exits(0).prints(printed);
    regions
}

fn is_self_contained(region: &str) -> bool {
    !region.contains("New(") && !region.contains("Call(")
}

#[test]
fn a_loop_over_the_games_records_makes_no_views_and_no_calls() {
    let source = "$game.hook('visit', (next, foes) => {
          for (def foe of foes) if (foe.kind == 'bat') foe.hp += foe.home.x
          return 0
        })";
    let regions = compiled(source, "404550\n405450\n406350\n");
    assert!(regions.iter().any(|region| region.contains("Store(Field") && is_self_contained(region)), "{regions:#?}");
}

#[test]
fn a_small_wrapper_is_inlined_in_the_games_loop_with_its_next() {
    let regions =
        compiled("$game.hook('hurt', (next, foe, by) => next(foe, by * 2) + foe.home.x)", &"403650\n".repeat(3));
    assert!(regions.iter().any(|region| region.contains("Settle") && is_self_contained(region)), "{regions:#?}");
}

#[test]
fn a_wrapper_that_fails_where_it_is_inlined_is_unloaded_there() {
    let source = "var calls = 0
        $game.hook('hurt', (next, foe, by) => ++calls == 1500 ? foe.home.x.y.z + 1 : next(foe, by) + 1)";
    let (outcome, regions) = play(source, "native");
    outcome.exits(0).prints("404550\n404249\n403650\n").says(&["main.ce:2"]);
    assert!(regions.iter().any(|region| region.contains("Settle")));
}

#[test]
fn a_viewed_var_is_read_and_written_with_no_call_and_a_def_is_still_refused() {
    let source = "def main = $inside.view('main')
        $game.hook('visit', () => {
          for (var i = 0; i < 1000; i++) main.gold += 1
          var refused = 0
          for (var i = 0; i < 1000; i++) try { main.foes = main.foes } disruption { refused++ }
          return main.gold + refused
        })";
    let regions = compiled(source, "405650\n406650\n407650\n");
    assert!(regions.iter().any(|region| region.contains("FindPlace") && is_self_contained(region)), "{regions:#?}");
}
