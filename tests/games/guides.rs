//! The manual's pages on these subjects, followed as they are written.

use sandpit_test_support::{console, repository};

struct Block {
    /// The prose since the block before.
    lead_in: String,
    language: String,
    code: String,
}

fn blocks(page: &str) -> Vec<Block> {
    let text = std::fs::read_to_string(repository("docs").join(page)).unwrap();
    let parts: Vec<&str> = text.split("\n```").collect();
    let blocks = parts.as_chunks().0.iter().map(|[prose, fenced]| {
        let (language, code) = fenced.split_once('\n').unwrap();
        Block { lead_in: prose.trim().into(), language: language.into(), code: format!("{code}\n") }
    });
    blocks.collect()
}

#[test]
fn your_first_game() {
    let (console, mut plays) = (console!(), Vec::new());
    console.write("walk", "1 press right\n40 release right");
    let mut steps = blocks("first-game.md");
    let commands = steps.pop().unwrap().code;
    for line in commands.lines().map(|line| line.strip_prefix("sandpit ").unwrap()) {
        let is_play = line.starts_with("run") || line.starts_with("play");
        let unattended = "--headless --seed 1 --input walk --frames 90 --screenshot s.png";
        console.run(&format!("{line} {}", if is_play { unattended } else { "" })).exits(0);
        plays.extend(is_play.then(|| crate::picture(&console, "s.png")));
        // The game's edits follow its first play, and the mod's its making.
        let (folder, edits) = match line {
            "run stars" => ("stars", &steps[..steps.len() - 1]),
            "new frenzy --mod stars" => ("frenzy", &steps[steps.len() - 1..]),
            _ => continue,
        };
        for Block { lead_in, code, .. } in edits {
            let quoted: Vec<&str> = lead_in.rsplit('`').skip(1).step_by(2).collect();
            if lead_in.ends_with("add:") {
                let (anchor, path) = (format!("{}\n", quoted[0]), format!("{folder}/{}", quoted[1]));
                let source = String::from_utf8(console.read(&path)).unwrap();
                assert_eq!(source.matches(&anchor).count(), 1, "{anchor}");
                console.write(&path, source.replace(&anchor, &format!("{anchor}{code}")));
            } else {
                console.write(&format!("{folder}/{}", quoted[0]), code);
            }
        }
    }
    let bats = plays.iter().map(|play| play.enumerate_pixels().find(|(.., pixel)| pixel.0 == [0x55, 0x30, 0x8c, 0xff]));
    let bats: Vec<_> = bats.map(|bat| bat.map(|(x, y, _)| (x, y))).collect();
    assert!(matches!(bats[..], [None, Some(slow), Some(fast)] if slow != fast), "{bats:?}");
}

/// A comment that starts with an arrow is a line that the example prints.
#[test]
fn every_example_runs() {
    let pages = ["kit.md", "sound.md", "input.md", "saves.md", "assets.md", "from-pico-8-and-lua.md"];
    let sound = blocks("sound.md");
    let sample = |language| &sound.iter().find(|block| block.language == language).unwrap().code;
    for Block { code, .. } in pages.into_iter().flat_map(blocks).filter(|block| block.language.is_empty()) {
        let console = console!();
        console.write("game/pit.toml", "package = 'game'\nversion = '1.0.0'").write("game/main.ce", &code);
        console.write("game/assets/jump.toml", sample("toml")).write("game/assets/theme.mml", sample("mml"));
        console.write("taps", "1 press a\n2 press b");
        let printed: String =
            code.lines().filter_map(|line| Some(format!("{}\n", line.split_once("// → ")?.1))).collect();
        let outcome = console.run("run game --headless --frames 3 --input taps").exits(0);
        assert!(outcome.stdout.starts_with(&printed), "{code}\n{}", outcome.stdout);
    }
}
