//! What crosses between a game and a mod, and how.

use crate::scene::Scene;

/// A game that runs `first`, and then `each` in every frame.
fn game(first: &str, each: &str) -> Scene {
    Scene::new(&format!("{first}\n$frame({{update() {{ {each} }}}})"))
}

#[test]
fn the_games_records_are_live_and_writable() {
    let source = r#"
        def player = $game.api.player
        $game.hook("update", next => { player.hp *= 2; player.bag[] = player.hp; delete player.curse; next() })"#;
    game("def player = {hp: 1, bag: [], curse: 1}; $mods.expose({player})", "print(player); player.hp += 1")
        .with("m", source)
        .prints(2, "{\"hp\":2,\"bag\":[2]}\n{\"hp\":6,\"bag\":[2,6]}\n");
}

#[test]
fn views_work_with_operators_and_built_ins() {
    let source = r#"
        def json = use("json")
        def {foes, boss} = $game.api
        print(length(foes), is_array(foes), is_object(boss), is_function(foes), "hp" in boss, foes[9], boss.none)
        print(array(foes, foe => foe.hp), filter(foes, foe => foe.hp > 1), find(foes, boss), sort(foes, "hp")[0])
        print(array(boss), object(boss, {hp: 0}), json.encode(foes), `${boss}`, reverse(foes)[0] == boss)
        for (def foe, at of foes) print(at, foe.hp)
        for (def value, key of boss) print(key, value)
        insert(foes, 0, {hp: 9})
        print(remove(foes, 1), foes[], apply(print, foes))"#;
    game("def boss = {hp: 1}, foes = [{hp: 3}, boss]; $mods.expose({foes, boss})", "print(foes)")
        .with("m", source)
        .prints(
            1,
            r#"2 true true false true null null
[3,1] [{"hp":3}] 1 {"hp":1}
["hp"] {"hp":0} [{"hp":3},{"hp":1}] {"hp":1} true
0 3
1 1
hp 1
{"hp":9}
{"hp":3} {"hp":1} null
[{"hp":9}]
"#,
        );
}

#[test]
fn a_view_keeps_its_identity_also_as_a_key() {
    let source = r#"
        def api = $game.api, seen = use("map").make()
        seen.set(api.foes[0], "boss")
        print(api.boss == api.boss, api.boss == api.foes[0], api.boss == api.foes, api.f == api.f, seen.get(api.boss))"#;
    game("def boss = {}; $mods.expose({boss, foes: [boss], f: () => 1})", "")
        .with("m", source)
        .prints(1, "true true false true boss\n");
}

#[test]
fn a_view_handed_back_is_the_original_at_any_depth() {
    game("def boss = {}; $mods.expose({boss, check: given => print(given.deep[0] == boss)})", "")
        .with("m", "$game.api.check({deep: [$game.api.boss]})")
        .prints(1, "true\n");
}

#[test]
fn a_mods_records_are_copied_with_cycles_sharing_and_prototypes() {
    let first = "def kept = []; $mods.expose({kept})";
    let each = "def foe = kept[0]; print(foe.hp, foe.me == foe, foe.a == foe.b, proto(foe).hp, array(foe), foe.hit())";
    let source = r#"
        def shared = [], foe = meme(stone({hp: 3, hit() { return this.hp - 1 }}))
        foe.me = foe; foe.a = shared; foe.b = shared
        $game.api.kept[] = foe"#;
    game(first, each).with("m", source).prints(1, "3 true true 3 [\"me\",\"a\",\"b\"] 2\n");
}

#[test]
fn a_child_of_a_view_inherits_from_the_original() {
    let source = "def child = meme($game.api.base, {own: 1}); print(child.hp, isa(child, $game.api.base)); $game.api.kept[] = child";
    game(
        "def base = {hp: 3}, kept = []; $mods.expose({base, kept})",
        "base.hp = 4; print(kept[0].hp, proto(kept[0]) == base)",
    )
    .with("m", source)
    .prints(1, "3 true\n4 true\n");
}

#[test]
fn an_assignment_yields_a_view_of_the_stored_copy() {
    let source = "def stored = ($game.api.state.extra = {n: 1}); stored.n = 2; def pushed = ($game.api.state.all[] = [1]); pushed[] = 2";
    game("def state = {all: []}; $mods.expose({state})", "print(state)")
        .with("m", source)
        .prints(1, "{\"all\":[[1,2]],\"extra\":{\"n\":2}}\n");
}

#[test]
fn writing_after_handing_over_warns_with_both_lines() {
    let source =
        "def foe = {hp: 1}\n$game.api.foes[] = foe\nprint(is_stone(foe))\nfoe.hp = 2\nfoe.hp = 3\nprint(foe.hp)";
    let outcome = game("def foes = []; $mods.expose({foes})", "print(foes)").with("m", source).run("--frames 1");
    let outcome = outcome.exits(0).prints("false\n3\n[{\"hp\":1}]\n").says(&["warning", "main.ce:2", "main.ce:4"]);
    assert_eq!(outcome.stderr.matches("warning").count(), 1);
}

#[test]
fn records_that_were_handed_over_and_dropped_are_forgotten() {
    let source = r#"def kept = []; $game.hook("make", next => { kept[] = {n: 1}; return length(kept) > 3 ? remove(kept, 0) : kept[0] })"#;
    let each = "var sum = 0; for (var i = 0; i < 300; i++) sum += make().n; print(sum)";
    game(r#"def make = $mods.hook("make", () => null)"#, each).with("m", source).prints(3, "300\n300\n300\n");
}

#[test]
fn read_only_holds_at_any_depth_and_after_coming_back() {
    let first = r#"
        def state = {deep: {n: 1}, all: [1], bump() { this.deep.n += 1 }, get: () => state.deep, each: f => f(state.deep)}
        $mods.expose({state: $mods.read_only(state), echo: v => v, poke(v) { v.n = 9 }})"#;
    let source = r#"
        def {state, echo, poke} = $game.api
        def attempts = [
          () => { state.deep.n = 2 }, () => { state.all[] = 2 }, () => state.all[], () => { delete state.deep },
          () => insert(state.all, 0, 2), () => { echo(state).deep.n = 2 }, () => poke(state.deep), () => state.bump(),
          () => { state.get().n = 2 }, () => state.each(deep => { deep.n = 2 }), () => { object(state).deep.n = 2 },
        ]
        print(array(attempts, attempt => { try { attempt(); return "wrote" } disruption (e) { return e.kind } }))"#;
    let outcome = game(first, "print(state.deep, state.all)").with("m", source).run("--frames 1").exits(0);
    assert!(outcome.stdout.ends_with("{\"n\":1} [1]\n") && !outcome.stdout.contains("wrote"), "{outcome:?}");
}

#[test]
fn a_read_only_generator_tells_its_state_and_cannot_be_moved_on() {
    let first = r#"
        def dice = use("random").make(7), before = dice.state()
        $mods.expose({world: $mods.read_only({dice})})"#;
    let source = r#"
        def {dice} = $game.api.world, copy = use("random").make(0)
        def attempts = [
          () => dice.random(), () => dice.whole(6), () => dice.between(1, 2), () => dice.pick([1]),
          () => dice.shuffle([1, 2]), () => dice.restore(copy.state()),
        ]
        print(every(attempts, attempt => { try { attempt(); return false } disruption (e) { return e.kind == "stone" } }))
        copy.restore(dice.state())
        print(copy.random() == use("random").make(7).random())"#;
    game(first, "print(dice.state() == before)").with("m", source).prints(1, "true\ntrue\ntrue\n");
}

#[test]
fn a_read_only_canvas_or_tile_map_is_seen_live_and_cannot_be_changed() {
    let first = r##"
        def world = {canvas: $screen.canvas(2, 2), level: $assets.map("level")}
        $mods.expose({world: $mods.read_only(world), open: world, direct: $mods.read_only(world.canvas), echo: v => v})"##;
    let source = r##"
        def {world, open, direct, echo} = $game.api, {canvas, level} = world
        def attempts = [
          () => canvas.clear("#ff0000"), () => canvas.sprite(canvas, 1, 1), () => canvas.camera(1, 1), () => canvas.push(),
          () => direct.text("a", 0, 0), () => echo(canvas).pixel(0, 0, 1), () => level.set(0, 0, 7),
        ]
        print(every(attempts, attempt => { try { attempt(); return false } disruption (e) { return e.kind == "stone" } }))
        open.canvas.pixel(1, 1, "#00ff00"); open.level.set(0, 0, 5)
        $screen.sprite(canvas, 0, 0); $screen.tiles(level, 0, 0)
        print(canvas == open.canvas, canvas.read(1, 1) == $screen.rgb(0, 255, 0), canvas.measure("a").width > 0, level.get(0, 0))"##;
    let scene = game(first, "").with("m", source);
    let level = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
        <layer name="ground" width="1" height="1"><data encoding="csv">0</data></layer></map>"#;
    scene.console.write("game/assets/level.tmx", level);
    scene.prints(1, "true\ntrue true true 5\n");
}

#[test]
fn maps_and_blobs_do_not_leak_what_they_hold() {
    let first = r#"
        def foes = use("map").make(), boss = {hp: 1}, bytes = use("blob").make(1)
        foes.set("boss", boss)
        $mods.expose({foes, bytes, fixed: $mods.read_only(foes)})"#;
    let source = r#"
        def {foes, bytes, fixed} = $game.api
        stone(foes.get("boss")); stone(foes.values()); stone(bytes)
        for (def foe of foes) stone(foe)
        foes.set("new", {hp: 2}); bytes.write_u8(0, 7)
        try { fixed.remove("boss") } disruption (e) { print(e.kind, length(fixed), fixed.get("new").hp) }"#;
    game(first, "boss.hp = 5; print(is_stone(bytes), bytes.read_u8(0), foes.values())")
        .with("m", source)
        .prints(1, "stone 2 2\nfalse 7 [{\"hp\":5},{\"hp\":2}]\n");
}

#[test]
fn handles_cross_only_as_direct_members_of_expose() {
    let first =
        r#"def give = $mods.event("give"); $mods.expose({clock: $clock, inner: {clock: $clock}, get: () => $clock})"#;
    let source = r#"
        def api = $game.api
        print(is_number(api.clock.now()), api.clock == api.clock, api.get(), object(api.inner).clock)
        try { api.inner.clock } disruption (e) { print(e.kind) }
        $game.on("give", clock => print(clock))"#;
    game(first, "give($clock)").with("m", source).prints(1, "true true null null\ncapability\nnull\n");
}

#[test]
fn images_cross_as_they_are() {
    let source = "def mine = $screen.canvas(2, 2); $game.api.kept[] = mine; mine.clear(8); $screen.sprite($game.api.kept[0], 0, 0); print($game.api.kept[0] == mine)";
    game("def kept = []; $mods.expose({kept})", "print(kept[0].read(0, 0) == $screen.read(0, 0))")
        .with("m", source)
        .prints(1, "true\ntrue\n");
}

#[test]
fn a_mod_has_its_own_modules_and_random_numbers() {
    let scene = game(r#"def counter = use("counter"); counter.bump()"#, "print($random.whole(1000000))");
    scene.console.write("game/counter.cm", "var n = 0\nreturn {bump: () => ++n}");
    let alone = scene.run("--frames 2 --seed 1").exits(0).stdout;
    let scene = scene.with("m", r#"$game.hook("update", next => { $random.random(); next() })"#);
    scene.run("--frames 2 --seed 1").exits(0).prints(&alone);
}

#[test]
fn drawing_state_is_inherited_and_restored() {
    let game = r##"
        def paint = $mods.event("paint")
        $frame({draw() {
          $screen.clear("#000000"); $screen.camera(-10, 0); paint(); $screen.pixel(1, 0, "#ffffff"); $screen.camera(0, 0)
          print($screen.read(10, 0) == $screen.read(11, 0), $screen.read(10, 0) == $screen.read(0, 0))
        }})"##;
    let source = r##"$game.on("paint", () => { $screen.pixel(0, 0, "#ffffff"); $screen.push(); $screen.camera(50, 50); $screen.clip(0, 0, 1, 1) })"##;
    Scene::new(game).with("m", source).prints(1, "true false\n");
}

#[test]
fn a_coroutine_cannot_yield_across_the_boundary() {
    let first = r#"$mods.expose({call: f => f()})"#;
    let source = r#"
        def coroutine = use("coroutine")
        def inside = coroutine.make(() => { coroutine.yield($game.api.call(() => 1)); return 2 })
        print(inside.resume(), inside.resume())
        coroutine.make(() => $game.api.call(() => { try { coroutine.yield(1) } disruption { print("refused") } })).resume()"#;
    game(first, "").with("m", source).prints(1, "1 2\nrefused\n");
}

#[test]
fn a_million_nested_arrays_are_handed_over() {
    let source = "var nest = []; for (var i = 0; i < 1000000; i++) nest = [nest]; $game.api.kept[] = nest";
    let each = "var depth = 0; for (var nest = kept[0]; nest; nest = nest[0]) depth++; print(depth)";
    let scene = game("def kept = []; $mods.expose({kept})", each).with("m", source);
    scene.run("--frames 1").exits(0).prints("1000001\n");
}
