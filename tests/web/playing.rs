//! Exported games, played in Chromium and Firefox.

use crate::browser::{Browser, ESCAPE, RIGHT_ARROW};
use crate::server::Server;
use crate::{EXPORT, KEEP_PRINTED, browser_for, game, pixels, wait_for_line};
use sandpit_test_support::{Outcome, console, repository};
use serde_json::json;

#[test]
fn keys_mouse_pads_and_fingers_all_reach_the_game() {
    let console = game(
        "[input]\ndash = ['KeyQ', 'pad:left_bumper']",
        "$frame({update() {
          for (def player of [0, 1]) for (def action of ['left', 'right', 'b', 'dash', 'mouse_left', 'mouse_right']) {
            if ($input.pressed(action, player)) print('pressed', action, player)
            if ($input.released(action, player)) print('released', action, player)
          }
          if ($input.pressed('mouse_left')) print('at', round($input.mouse().x, -1), round($input.mouse().y, -1))
          if ($input.typed()) print('typed', $input.typed())
          if ($input.pressed('b')) print($input.device(), $input.prompt('b'))
          if ($input.axis('right_y', 1) < -0.99) print('tilted')
        }})",
    );
    let browser = browser_for(&console);
    // No real pad can be had, so the browser's list of them is stood in for.
    browser.prepare("window.pads = []; navigator.getGamepads = () => pads");
    browser.open(&console.path("index.html"));
    let expect = |lines: &[&str]| {
        lines.iter().for_each(|line| wait_for_line(&browser, line));
        browser.value("printed.length = 0");
    };
    browser.tap(RIGHT_ARROW);
    browser.tap("q");
    expect(&["pressed right 0", "released right 0", "pressed dash 0", "typed q"]);
    browser.click("#screen");
    expect(&["at 160 90", "released mouse_left 0"]);

    browser.value("pads = [{index: 0, buttons: [], axes: [-1, -1]}, {index: 1, mapping: 'standard', buttons: [0, 0, 0, 0, {pressed: true}], axes: [1, 0, 0, -1]}]");
    wait_for_line(&browser, "tilted");
    assert_eq!(browser.value("printed.includes('pressed left 0')"), false, "an axis that rests at its end is no stick");
    expect(&["pressed dash 1", "pressed right 1"]);
    browser.value("pads[1] = null");
    expect(&["released dash 1", "released right 1"]);

    // A Mac sends no key-up while Command is down.
    browser.value("dispatchEvent(new KeyboardEvent('keydown', {code: 'ArrowRight', key: 'ArrowRight'}))");
    browser.value("dispatchEvent(new KeyboardEvent('keydown', {code: 'MetaLeft', key: 'Meta', metaKey: true}))");
    expect(&["pressed right 0", "released right 0"]);

    browser.devtools("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
    browser.press("touch", "#screen", 0);
    browser.press("touch", "#stick", 50);
    browser.press("touch", "[data-action=b]", 0);
    browser.press("touch", "[data-action=dash]", 0);
    expect(&["pressed right 0", "released right 0", "pressed b 0", "touch B", "released dash 0"]);

    let middles = browser.value(
        "[['stick', 40], ['screen', 0], ['screen', 30]].map(([name, right], id) => {
          const box = document.getElementById(name).getBoundingClientRect()
          return {id, x: box.x + box.width / 2 + right, y: box.y + box.height / 2}
        })",
    );
    for (fingers, line) in [(1, "pressed right 0"), (2, "pressed mouse_left 0"), (3, "pressed mouse_right 0")] {
        let points = &middles.as_array().unwrap()[..fingers];
        browser.devtools("Input.dispatchTouchEvent", json!({"type": "touchStart", "touchPoints": points}));
        expect(&[line]);
    }
}

#[test]
fn sound_starts_with_the_first_key_and_the_menu_pauses_sets_and_fills_the_screen() {
    let console = game(
        "[settings.hard]\ntype = 'logical'\ndefault = false",
        "var frames = 0
        $frame({update() {
          $audio.tone({frequency: 440, seconds: 0.02})
          print(++frames, $settings.hard)
        }})",
    );
    let (browser, page) = (browser_for(&console), console.path("index.html"));
    browser.prepare(
        "window.peak = 0
        const start = AudioBufferSourceNode.prototype.start
        AudioBufferSourceNode.prototype.start = function (when) {
          peak = Math.max(peak, ...this.buffer.getChannelData(1))
          start.call(this, when)
        }",
    );
    browser.open(&page);
    wait_for_line(&browser, "10 false");
    assert_eq!(browser.value("peak"), 0);
    browser.tap("z");
    browser.wait_until("peak > 0.02");

    browser.tap(ESCAPE).sees("Resume");
    let frames = browser.value("printed.length");
    browser.points_at("mouse", "Settings").points_at("mouse", "Hard");
    assert_eq!(browser.value("new Promise(done => setTimeout(() => done(printed.length), 100))"), frames);
    browser.tap(ESCAPE).points_at("mouse", "Resume");
    browser.wait_until("printed.at(-1).endsWith('true')");

    browser.click("#full-screen");
    browser.wait_until("document.fullscreenElement");
    browser.open(&page);
    wait_for_line(&browser, "1 true");
}

#[test]
fn a_games_texts_stay_text_and_its_actors_need_no_threads() {
    const MARKUP: &str =
        "</title></script><!--<script>window.ran = 1</script><img src=x onerror='ran = 1'>&amp; {cart}";
    let console = game(
        &format!("title = \"{MARKUP}\"\n[settings.mode]\ntype = 'choice'\nchoices = [\"{MARKUP}\"]\ndefault = \"{MARKUP}\""),
        "$start(event => send(event.actor, {n: 6}, first => {
          $frame({update() { $delay(() => send(event.actor, first, second => { disrupt `${second.n} ${$settings.mode}` }), 0.05) }})
        }), 'squarer')",
    );
    console.write("game/squarer.ce", "$receiver(message => $delay(() => send(message, {n: message.n ** 2}), 0.02))");
    let browser = browser_for(&console);
    browser.open(&console.path("index.html"));
    browser.sees(&format!("1296 {MARKUP}")).sees("main.ce:2:");
    assert_eq!(browser.value("[document.title, window.ran, document.images.length]"), json!([MARKUP, null, 0]));
}

#[test]
fn replays_of_the_flagship_end_on_the_same_pixels_in_both_directions() {
    let (console, moth) = (console!(), repository("assets/games/moth"));
    let on_desktop = |options: &str| {
        let mut command = console.command();
        command.arg("run").arg(&moth).args(["--headless", "--screenshot", "last.png"]).args(options.split(' '));
        Outcome::of(&mut command).exits(0);
        image::open(console.path("last.png")).unwrap().into_rgba8().into_raw()
    };
    console.write("demo.input", std::fs::read(moth.join("demo.input")).unwrap());
    let expected = on_desktop("--seed 1 --input demo.input --frames 420 --record desktop.replay");
    Outcome::of(console.command().args(["export", "--target", "web", "--sealed", "-o", "index.html"]).arg(&moth))
        .exits(0);

    let browser = Browser::start(&console.path(""));
    browser.prepare(KEEP_PRINTED);
    browser.open(&console.path("index.html"));
    browser.tap("z");
    browser.value("new Promise(done => setTimeout(done, 500))");
    browser.tap(ESCAPE).picks("Your files").picks("Save this run").wait_for_download(&console.path("moth.replay"));
    assert!(pixels(&browser) == on_desktop("--replay moth.replay"));

    browser.picks_file("Play one", &console.path("demo.input")).sees("not a replay").picks("Close");
    browser.picks_file("Play one", &console.path("desktop.replay")).sees("Playing a replay").is_in("ended");
    assert!(pixels(&browser) == expected);
}

#[test]
fn the_browsers_language_and_an_input_method_reach_the_game() {
    let console = game(
        "",
        "print('speaks', $input.language())
        $frame({update() {
          if ($input.composing(9, 9)) print('composing', $input.composing())
          if ($input.typed()) print('typed', $input.typed())
        }})",
    );
    let browser = browser_for(&console);
    browser.prepare("Object.defineProperty(navigator, 'languages', {value: ['ja-JP']})");
    browser.open(&console.path("index.html"));
    wait_for_line(&browser, "speaks ja-JP");
    browser.wait_until("document.activeElement.id == 'typing'");
    browser.devtools("Input.imeSetComposition", json!({"text": "にほん", "selectionStart": 3, "selectionEnd": 3}));
    wait_for_line(&browser, "composing にほん");
    browser.devtools("Input.insertText", json!({"text": "日本"}));
    wait_for_line(&browser, "typed 日本");
    browser.tap("q");
    wait_for_line(&browser, "typed q");
    assert_eq!(browser.value("printed.filter(line => line.startsWith('typed'))"), json!(["typed 日本", "typed q"]));
    browser.tap(ESCAPE);
    browser.wait_until("document.body.innerText.includes('一時停止中') && document.body.innerText.includes('再開')");
}

#[test]
fn meshes_floors_and_other_scripts_have_the_desktops_pixels() {
    let console = game(
        "",
        "def space = use('kit/3d'), math = use('math'), image = $screen.canvas(7, 5)
        for (var i = 0; i < 35; i++) image.pixel(i % 7, i / 7, i % 32)
        def camera = space.camera($screen, {x: 9.3, y: 1.7, z: 9.1, yaw: 0.7, pitch: -0.2, fog: {color: 4, to: 30}})
        $frame({draw() {
          $screen.clear(1)
          camera.ground(image, {y: -1, scale: 3.3})
          camera.draw(space.terrain($screen, 16, 16, (x, z) => math.sine(x * z)), null, {image})
          camera.draw(space.sphere($screen), {x: 10.5, y: 1.6, z: 7.5, roll: 1}, {image, alpha: 0.7})
          $screen.text('Ελλάδα Київ 日本語 한글', 4, 4)
        }})",
    );
    let browser = browser_for(&console);
    console.run("run game --headless --frames 1 --screenshot desktop.png").exits(0);
    browser.open(&console.path("index.html"));
    browser.wait_until("document.querySelector('canvas').getContext('2d').getImageData(0, 0, 1, 1).data[2] > 0");
    assert!(pixels(&browser) == image::open(console.path("desktop.png")).unwrap().into_rgba8().into_raw());
}

#[test]
fn a_second_player_has_keys_and_a_game_has_menu_entries_and_keeps_its_settings() {
    let program = "print('level', $settings.level)
    $input.menu({harder: 'Make it harder'})
    $frame({update() {
      if ($input.pressed('a', 1)) { print('second', $input.prompt('a', 1)); $input.pause() }
      if ($input.chosen() == 'harder') { $settings.set('level', 2); print('harder') }
    }})";
    let console = game("[input]\na = {players = ['f', 'z']}\n[settings.level]\ntype = 'integer'\ndefault = 1", program);
    let (browser, page) = (browser_for(&console), console.path("index.html"));
    browser.open(&page);
    wait_for_line(&browser, "level 1");
    browser.tap("z");
    wait_for_line(&browser, "second Z");
    browser.picks("Make it harder");
    wait_for_line(&browser, "harder");
    browser.tap(ESCAPE).picks("Settings").sees("Level: 2");
    browser.open(&page);
    wait_for_line(&browser, "level 2");
}

#[test]
fn firefox_plays_a_page_and_keeps_its_save_and_its_menus_work() {
    let program = "$frame({update() { if ($input.pressed('a')) $save.set('colour', 8) }, draw() { $screen.clear($save.get('colour') ?? 1) }})";
    let console = game("", program);
    console.run(EXPORT).exits(0);
    let (browser, server) = (Browser::firefox(&console.path("")), Server::start(&console.path("")));
    let is_red = "document.querySelector('canvas').getContext('2d').getImageData(0, 0, 1, 1).data[0] > 200";
    browser.load(&server.address("files/index.html"));
    assert_eq!(browser.is_in("playing").value(is_red), false);
    browser.tap("z").wait_until(is_red);
    browser.tap(ESCAPE).points_at("mouse", "Controls").sees("KEYBOARD");
    browser.load(&server.address("files/index.html"));
    browser.wait_until(is_red);
}
