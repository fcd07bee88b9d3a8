//! What a game reads of the buttons that `--input` presses.

use crate::{MANIFEST, game, run};

/// The frames, of the first 30, in which a condition holds.
fn frames_where(condition: &str, script: &str) -> String {
    let console = game(&format!(
        "var frame = 0\ndef found = []
         $frame({{update() {{ frame += 1; if ({condition}) found[] = frame; if (frame == 30) print(found) }}}})"
    ));
    console.write("game/pit.toml", format!("{MANIFEST}[input]\ndash = ['ShiftLeft', 'pad:east']"));
    console.write("keys", script);
    run(&console, "--frames 30 --input keys").exits(0).stdout.trim().into()
}

#[test]
fn held_pressed_and_released() {
    let script = "3 press a\n6 release a\n9 press a\n9 release a";
    assert_eq!(frames_where("$input.held('a')", script), "[3,4,5,9]");
    assert_eq!(frames_where("$input.pressed('a')", script), "[3,9]");
    assert_eq!(frames_where("$input.released('a')", script), "[6,9]");
}

#[test]
fn a_held_action_repeats() {
    assert_eq!(frames_where("$input.repeated('down')", "2 press down\n27 release down"), "[2,17,21,25]");
}

#[test]
fn each_player_has_a_seat_and_the_manifest_adds_actions() {
    let script = "2 press dash 3\n4 press dash\n5 release dash 3";
    assert_eq!(frames_where("$input.held('dash', 3) && !$input.held('dash')", script), "[2,3]");
}

#[test]
fn directions_stand_in_for_the_stick_and_buttons_reach_the_mouse() {
    assert_eq!(frames_where("$input.axis('x') == -1", "2 press left\n4 press right\n30 release right"), "[2,3,30]");
    assert_eq!(frames_where("$input.mouse().right", "7 press mouse_right\n8 release mouse_right"), "[7]");
}

#[test]
fn mistakes_say_what_there_is() {
    run(&game("$input.held('lefft')"), "").exits(1).says(&["lefft", "`left`"]);
    run(&game("$input.axis('z-axis')"), "").exits(1).says(&["right_x"]);
    run(&game("$input.held('a', 4)"), "").exits(1).says(&["0 to 3"]);
    let console = game("");
    console.write("game/pit.toml", format!("{MANIFEST}[input]\ndash = ['ShiftLft']"));
    run(&console, "").exits(3).says(&["pit.toml", "ShiftLeft"]);
}

#[test]
fn a_script_moves_the_mouse_tilts_sticks_and_types() {
    let pointing = "$input.mouse().x == 160 && $input.mouse().y == -3";
    assert_eq!(frames_where(pointing, "4 mouse 160 -3 # over the edge\r\n6\tmouse 0 0"), "[4,5]");
    assert_eq!(frames_where("$input.mouse().wheel == -2", "9 wheel -2"), "[9]");
    let stick = "3 stick -0.25 1 2\n5 stick 0 0 2";
    assert_eq!(frames_where("round($input.axis('x', 2), 2) == -0.25 && $input.axis('y', 2) == 1", stick), "[3,4]");
    assert_eq!(frames_where("$input.held('down', 2) && !$input.held('left', 2)", stick), "[3,4]");
    assert_eq!(frames_where("$input.axis('right_trigger') == 1", "29 axis right_trigger 1"), "[29,30]");
    assert_eq!(frames_where("$input.typed() == 'Zoë  #1'", "7 type Zoë  #1 "), "[7]");
    assert_eq!(frames_where(r"$input.typed() == ' a\u{8}\n'", r#"8 type " a\b\n" # and Enter"#), "[8]");
}

#[test]
fn a_bad_line_of_a_script_is_pointed_at() {
    let console = game("$frame({})");
    for (line, said) in [
        ("1 mouse 3", "mouse X Y"),
        ("1 mouse 3 1.5", "keys:1:11"),
        ("1 stick 2 0", "from -1 to 1"),
        ("1 stick nan 0", "from -1 to 1"),
        ("1 axis rightx 1", "`right_x`"),
        ("1 type \"open", "in quotes"),
        ("1 tpye a", "`type`"),
        ("1 jump", "press, release, mouse"),
        ("1 plug 4", "0 to 3"),
    ] {
        run(console.write("keys", line), "--frames 1 --input keys").exits(3).says(&["keys:1", said]);
    }
}

#[test]
fn a_prompt_follows_the_manifest_and_the_device() {
    let console = game(
        "def ask = player => array(['a', 'b', 'up', 'y', 'dash', 'mouse_left'], action => $input.prompt(action, player))
         $frame({update() { print($input.device(1), ask(0), ask(1)) }})",
    );
    let input = "[input]\na = {players = ['f', 'x']}\nup = {keys = 'i', pad = 'north'}\ny = {keys = [], pad = []}\ndash = 'ShiftLeft'";
    console.write("game/pit.toml", format!("{MANIFEST}{input}")).write("keys", "2 plug 1");
    let first = r#"["F","K","I",null,"Left shift","Left click"]"#;
    let printed = format!(
        "keyboard {first} [\"X\",\"B\",\"Y\",null,null,\"Left click\"]\npad {first} [\"A\",\"B\",\"Y\",null,null,\"Left click\"]\n"
    );
    run(&console, "--frames 2 --input keys --record run.replay").exits(0).prints(&printed);
    run(&console, "--replay run.replay").exits(0).prints(&printed);

    for (input, said) in [
        ("a = {keys = 'pad:south'}", "under `pad`"),
        ("a = {keys = 'q', players = ['w']}", "not both"),
        ("a = {players = ['1', '2', '3', '4', '5']}", "at most 4"),
        ("a = {tilte = 'Jump'}", "title"),
        ("a = {pad = 'suoth'}", "pad:south"),
    ] {
        run(console.write("game/pit.toml", format!("{MANIFEST}[input]\n{input}")), "")
            .exits(3)
            .says(&["pit.toml:4", said]);
    }
}

#[test]
fn on_a_touch_screen_a_prompt_is_the_label_of_the_button() {
    let console = game(
        "def ask = () => array(['a', 'start', 'big_dash', 'mouse_left'], action => $input.prompt(action))
         $frame({update() { print($input.device(), $input.device(1), text(ask(), ',')) }})",
    );
    console.write("game/pit.toml", format!("{MANIFEST}[input]\nbig_dash = 'q'"));
    console.write("keys", "1 touch on\n2 touch off");
    let printed = "touch keyboard A,Start,Big dash,Tap\nkeyboard keyboard Z,Enter,Q,Left click\n";
    run(&console, "--frames 2 --input keys --record run.replay").exits(0).prints(printed);
    run(&console, "--replay run.replay").exits(0).prints(printed);
}

#[test]
fn the_game_and_each_mod_hear_only_of_their_own_menu_entries() {
    let listen = |who| format!("if ($input.chosen()) print('{who}', $input.chosen())");
    let console =
        game(&format!("$input.menu({{retry: 'Again', hidden: null}})\n$frame({{update() {{ {} }}}})", listen("game")));
    let program =
        format!("$input.menu({{retry: 'Cheat'}})\n$game.hook('update', next => {{ {}; next() }})", listen("mod"));
    crate::add_mod(&console, "extra", &program);
    console.write("keys", "2 choose retry\n3 choose retry\n5 choose extra:retry\n6 choose hidden");
    let heard = "game retry\ngame retry\nmod retry\n";
    run(&console, "--frames 9 --mod extra --input keys --record run.replay").exits(0).prints(heard);
    run(&console, "--mod extra --replay run.replay").exits(0).prints(heard);

    crate::add_mod(&console, "extra", "$input.pause()");
    run(&console, "--frames 1 --mod extra").says(&["only the game can open"]);
    run(&game("$input.menu(object(array(9, text), 'entry'))"), "").exits(1).says(&["at most 8"]);
    run(&game("$input.menu({retry() {}})"), "").exits(1).says(&["a text as each label"]);
}
