//! Hooks and events.

use crate::scene::Scene;

const DAMAGE: &str = r#"
def damage = $mods.hook("damage", (amount, foe) => amount - foe.armor)
$frame({update() { print(damage(5, {armor: 1})) }})"#;

#[test]
fn an_unwrapped_hook_is_its_original() {
    Scene::new(DAMAGE).prints(1, "4\n");
}

#[test]
fn the_last_mod_loaded_is_outermost() {
    Scene::new(DAMAGE)
        .with("b-add", r#"$game.hook("damage", (next, amount, foe) => next(amount + 1, foe))"#)
        .with("a-double", r#"$game.hook("damage", (next, amount, foe) => next(amount * 2, foe))"#)
        .prints(1, "11\n");
}

#[test]
fn a_mod_that_hooks_late_keeps_its_place() {
    Scene::new(DAMAGE)
        .with("a-double", r#"$delay(() => $game.hook("damage", (next, amount) => next(amount * 2)), 0)"#)
        .with("b-add", r#"$game.hook("damage", (next, amount) => next(amount + 1))"#)
        .prints(2, "11\n11\n");
}

#[test]
fn arguments_left_off_keep_their_values_and_null_is_an_argument() {
    let game = r#"def say = $mods.hook("say", (a, b, c) => print(a, b, c)); $frame({update() { say(1, 2, 3) }})"#;
    let source = r#"$game.hook("say", next => { next(); next("x"); next("x", null) })"#;
    Scene::new(game).with("m", source).prints(1, "1 2 3\nx 2 3\nx null 3\n");
}

#[test]
fn null_after_next_yields_its_result_and_null_without_it_stays() {
    Scene::new(DAMAGE).with("m", r#"$game.hook("damage", next => { next(10) })"#).prints(1, "9\n");
    Scene::new(DAMAGE).with("m", r#"$game.hook("damage", next => null)"#).prints(1, "null\n");
    Scene::new(DAMAGE).with("m", r#"$game.hook("damage", next => { next(); return false })"#).prints(1, "false\n");
}

#[test]
fn update_and_draw_need_nothing_from_the_game() {
    let source = r#"
        $game.hook("update", next => { print("before"); next() })
        $game.hook("draw", next => { next(); print("after") })"#;
    Scene::new(r#"$frame({n: 7, update() { print(this.n) }, draw() { print("draw") }})"#)
        .with("m", source)
        .prints(1, "before\n7\ndraw\nafter\n");
    Scene::new("$frame({})").with("m", source).prints(1, "before\nafter\n");
}

#[test]
fn a_new_scene_keeps_the_wrappers() {
    Scene::new(r#"$frame({update() { $frame({update() { print("second") }}) }})"#)
        .with("m", r#"$game.hook("update", next => { print("mod"); next() })"#)
        .prints(2, "mod\nmod\nsecond\n");
}

#[test]
fn a_wrapper_can_unhook_itself_while_it_runs() {
    let source =
        r#"def unhook = $game.hook("damage", (next, amount) => { unhook(); unhook(); return next(amount * 2) })"#;
    Scene::new(DAMAGE).with("m", source).prints(2, "9\n4\n");
}

#[test]
fn next_can_be_kept_and_called_later() {
    let source = r#"$game.hook("damage", next => { $delay(() => print("later", next(3, {armor: 2})), 0); return 0 })"#;
    Scene::new(DAMAGE).with("m", source).prints(2, "0\nlater 1\n0\n");
}

#[test]
fn a_hook_can_recurse_and_keeps_this() {
    let game = r#"
        def foe = {armor: 2, sum: $mods.hook("sum", function(n) { return n == 0 ? this.armor : n + this.sum(n - 1) })}
        $frame({update() { print(foe.sum(3)) }})"#;
    Scene::new(game).with("m", r#"$game.hook("sum", next => next() + 100)"#).prints(1, "408\n");
}

#[test]
fn hooks_of_one_name_share_their_wrappers() {
    let game = r#"
        def one = $mods.hook("speed", () => 1)
        $frame({update() { print(one(), $mods.hook("speed", () => 2)()) }})"#;
    Scene::new(game).with("m", r#"$game.hook("speed", next => next() * 10)"#).prints(1, "10 20\n");
}

#[test]
fn an_unknown_hook_lists_the_known_ones() {
    let outcome = Scene::new(DAMAGE).with("m", r#"$game.hook("damge", next => 0)"#).run("--frames 1");
    outcome.exits(0).prints("4\n").says(&["damge", "damage", "update", "draw", "main.ce:1"]);
}

#[test]
fn an_event_tells_every_listener_in_load_order() {
    let game = r#"def hit = $mods.event("hit"); $frame({update() { print(hit({hp: 3}, 2)) }})"#;
    Scene::new(game).prints(1, "null\n");
    Scene::new(game)
        .with("a", r#"def off = $game.on("hit", (foe, by) => { foe.hp -= by; print("a", foe.hp); off(); return 1 })"#)
        .with("b", r#"$game.on("hit", foe => print("b", foe.hp))"#)
        .prints(2, "a 1\nb 1\nnull\nb 3\nnull\n");
}

#[test]
fn an_unknown_event_is_pointed_out() {
    let scene = Scene::new(r#"$mods.event("wave"); $frame({})"#).with("m", r#"$game.on("wav", () => 0)"#);
    scene.run("--frames 1").exits(0).says(&["warning", "`wav`", "wave", "main.ce:1"]);
}

#[test]
fn mods_load_after_the_first_turn_and_before_the_first_frame() {
    Scene::new(r#"$frame({update() { print("frame", $mods.list()) }}); print("game", $mods.list())"#)
        .with("m", r#"print("mod")"#)
        .prints(1, "game [\"m\"]\nmod\nframe [\"m\"]\n");
}

#[test]
fn thousands_of_listeners_come_and_go_in_order_within_one_frames_steps() {
    let game = r#"def ping = $mods.event("ping"); $frame({update() { ping() }})"#;
    let many = r#"var heard = 0
        def undos = array(20000, i => $game.on("ping", () => { heard = (heard * 3 + i) % 1000003 }))
        $game.hook("update", next => {
          next()
          print(heard)
          heard = 0
          while (length(undos) > 3) undos[]()
          undos[1]()
        })"#;
    let all = (0..20000).fold(0, |heard, i| (heard * 3 + i) % 1_000_003);
    let scene = Scene::new(game).with("many", many).with("last", r#"$game.on("ping", () => print("last"))"#);
    scene
        .console
        .write("home/policy.toml", "[developer]\ngrant = ['*']\n[mod]\ngrant = ['$game']\nmax_steps = 10000000");
    scene.run("--frames 2").exits(0).prints(&format!("last\n{all}\nlast\n2\n"));
}

#[test]
fn a_long_chain_of_wrappers_that_is_edited_under_a_call_changes_for_the_next_one() {
    let source = r#"def undos = array(100, () => $game.hook("damage", next => next() + 1))
        $game.hook("damage", next => {
          for (var i = 0; i < 10; i++) undos[]()
          return next()
        })"#;
    Scene::new(DAMAGE).with("m", source).prints(3, "104\n94\n84\n");
}
