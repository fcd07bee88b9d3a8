//! The limits on assets and devices, each exactly at it and one past it.

use crate::files::{aseprite, bdf, png, tmx, ttf, wav, xm};
use crate::{draw, game};
use sandpit_test_support::{Outcome, console};

fn import(name: &str, contents: Vec<u8>) -> Outcome {
    game(1, 1).write("game/main.ce", "").write(&format!("game/assets/{name}"), contents).run("build game")
}

#[track_caller]
fn assert_file_limit(name: &str, most: usize, words: &str, make: impl Fn(usize) -> Vec<u8>) {
    import(name, make(most)).exits(0);
    import(name, make(most + 1)).exits(3).says(&[name, words]);
}

#[test]
fn images() {
    assert_file_limit("a.png", 8192, "8192 a side", |side| png(side as u32, 1));
    assert_file_limit("a.png", 8192, "8192 a side", |side| png(1, side as u32));
    assert_file_limit("a.aseprite", 4096, "the most is 4096", |frames| aseprite(1, frames as u16, 1));
    assert_file_limit("a.aseprite", 1024, "1024 layers", |layers| aseprite(1, 1, layers as u16));
    import("a.aseprite", aseprite(1024, 65, 1)).exits(3).says(&["67108864 pixels"]);
}

#[test]
fn maps() {
    let empty = |cells| tmx("", &format!(r#"<layer width="{cells}" height="1"/>"#));
    assert_file_limit("a.tmx", 1 << 24, "16777216 cells", empty);
    // The map itself is the first level.
    let nested = |depth: usize| tmx("", &("<group>".repeat(depth - 1) + &"</group>".repeat(depth - 1)));
    assert_file_limit("a.tmx", 64, "64 deep", nested);
    let name = "n".repeat(1 << 20);
    let objects = format!(r#"<objectgroup name="{name}">{}</objectgroup>"#, "<object/>".repeat(33));
    import("a.tmx", tmx("", &objects)).exits(3).says(&["32 MiB"]);
}

#[test]
fn fonts() {
    assert_file_limit("a.bdf", 255, "255 pixels", bdf);
    import("a.ttf", ttf(10, 65)).exits(0);
    for endless in [ttf(30, 65), ttf(0, u32::MAX)] {
        import("a.ttf", endless).exits(3).says(&["a.ttf", "16777216 strokes"]);
    }
}

#[test]
fn recordings_and_modules() {
    assert_file_limit("a.wav", 2, "3 channels", |channels| wav(channels as u16, 8000));
    assert_file_limit("a.wav", 384_000, "to 384000", |rate| wav(1, rate as u32));
    let holding = |rows: usize| xm(&[vec![250; rows / 250], vec![1; rows % 250]].concat(), 1);
    assert_file_limit("a.xm", 1_000_000 / 16, "1000000 cells", holding);
    assert_file_limit("a.xm", 64 << 20, "64 MiB", |size| {
        let module = xm(&[1], 1);
        [&module[..], &vec![0; size - module.len()]].concat()
    });
}

#[test]
fn songs() {
    // A note counts for two, and a repeat for one and its passes. That makes 999,003 before the last ties.
    let commands = |count: usize| format!("c [{}]999 {}", "&".repeat(999), "&".repeat(count - 999_003)).into();
    assert_file_limit("a.mml", 1_000_000, "1000000 notes and commands", commands);
    assert_file_limit("a.mml", 3600, "3600 seconds", |seconds| format!("t60 {}", "r".repeat(seconds)).into());
    assert_file_limit("a.mml", 32, "32 deep", |depth| ("[".repeat(depth) + "c" + &"]1".repeat(depth)).into());
    assert_file_limit("a.mml", 256, "256 instruments", |count| ("@a = {} ".repeat(count) + "c").into());
    let phrases = |count| ((0..count).map(|n| format!("$p{n} = {{}} ")).collect::<String>() + "c").into();
    assert_file_limit("a.mml", 1000, "1000 phrases", phrases);
}

#[test]
fn data() {
    import("a.json", vec![b'x'; (32 << 20) + 1]).exits(3).says(&["a.json", "32 MiB"]);
    assert_file_limit("a.json", 127, "recursion limit", |depth| ("[".repeat(depth) + &"]".repeat(depth)).into());
}

#[test]
fn patches() {
    let patched = |depth: usize| {
        let console = game(1, 1);
        let value = "[".repeat(depth - 1) + "0" + &"]".repeat(depth - 1);
        console.write("game/main.ce", "$frame({})").write("game/assets/a.json", "{}");
        console.write("mod/pit.toml", "package = 'deep'\nversion = '1.0.0'\n[mod]\ngame = 'game'");
        console.write("mod/patch/a.json", format!(r#"[{{"op": "add", "path": "/a", "value": {value}}}]"#));
        console.run("run game --mod mod --headless --frames 1")
    };
    patched(120).exits(0);
    patched(121).exits(3).says(&["120 deep"]);
}

#[test]
fn the_screen() {
    let check = |width, height| game(width, height).write("game/main.ce", "").run("check game");
    check(1280, 720).exits(0);
    check(1281, 720).exits(3).says(&["1280"]);
    check(1280, 721).exits(3).says(&["720"]);
}

#[test]
fn calls() {
    let console = game(1, 1);
    // An entry counts for 32 bytes and its key, and a blob this long has five before it.
    let blob_in_a_save = (16 << 20) - 32 - 1 - 5;
    for (most, source, words) in [
        (8192, "$screen.canvas(n, 1); $screen.canvas(1, n)", "8192"),
        (128, "$assets.font('block', n)", "from 1 to 128"),
        (256, "$screen.palette(n - 1, 0)", "from 0 to 255"),
        (32, "for (var i = 0; i < n; i++) $screen.swap($screen.rgb(i, 0, 0), 0)", "at most 32"),
        (256, "for (var i = 0; i < n; i++) $screen.push()", "256 times"),
        (256, "def canvas = $screen.canvas(1, 1); for (var i = 0; i < n; i++) canvas.push()", "256 times"),
        (8, "$audio.tone({layer: array(n - 1, {})})", "7 layers"),
        (600, "$audio.tone({seconds: n})", "from 0 to 600"),
        (32, "$audio.tone({arpeggio: array(n, 0)})", "32 steps"),
        (blob_in_a_save, "$save.set('a', use('blob').make(n))", "16 MiB"),
        (
            256,
            "var data = 0; for (var i = 0; i < n; i++) data = [data]; $save.set('a', data); $save.get('a')",
            "256 deep",
        ),
    ] {
        draw(&console, &format!("def n = {most}; {source}")).exits(0);
        draw(&console, &format!("def n = {most} + 1; {source}")).exits(1).says(&[words]);
    }
}

#[test]
fn voices() {
    let program = "def music = $audio.music($assets.sound('a')), voices = array(32, () => $audio.tone())
        def count = () => length(filter(voices, voice => voice.playing))
        print(count(), $audio.tone().playing, count(), voices[0].playing, music.playing)";
    let console = console!();
    console.write("main.ce", program).write("assets/a.wav", wav(1, 8000));
    console.run("run main.ce --headless").exits(0).prints("32 true 31 false true\n");
}
