//! Runs every example in the manual and the reference, in a copy of the game in `example-game/`.
//!
//! An example is a block fenced as `pit`. Its `// →` comments are lines that it must print, in order. One whose first
//! line is a comment that names a file is saved as that file, for those after it. One that mentions `$game` or
//! `$inside` runs as a mod. One fenced as `pit no_run` needs something that a test cannot count on, and is only built.

use sandpit_test_support::{Console, console, repository};
use std::path::Path;

const MOD_MANIFEST: &str = "package = 'example'
version = '1.0.0'
[mod]
game = 'example-game'
optional = { hud = '*' }
";

fn copy_folder(console: &Console, from: &Path, to: &str) {
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let to = format!("{to}/{}", entry.file_name().to_str().unwrap());
        if entry.path().is_dir() {
            copy_folder(console, &entry.path(), &to);
        } else {
            console.write(&to, std::fs::read(entry.path()).unwrap());
        }
    }
}

fn run(console: &Console, note: &str, source: &str) -> Result<(), String> {
    let file = source.lines().next().and_then(|line| line.strip_prefix("// "));
    if let Some(file) = file.filter(|file| file.ends_with(".ce") || file.ends_with(".cm")) {
        console.write(&format!("host/{file}"), source);
        return Ok(());
    }
    let (main, command) = match (source.contains("$game") || source.contains("$inside"), note) {
        (_, "no_run") => ("host/main.ce", "build host"),
        (true, _) => ("mod/main.ce", "run game --mod mod --headless --frames 2"),
        (false, _) => ("host/main.ce", "run host --headless --frames 2"),
    };
    let outcome = console.write(main, source).run(command);
    let mut printed = outcome.stdout.lines();
    let mut expected = source.lines().filter_map(|line| Some(line.split_once("// → ")?.1));
    let has_printed = note == "no_run" || expected.all(|wanted| printed.any(|line| line == wanted));
    // A mod that disrupts is unloaded with a notice, and the game ends well.
    let is_sound = outcome.status == Some(0) && !outcome.stderr.contains("unloaded");
    if is_sound && has_printed {
        Ok(())
    } else {
        Err(format!("{source}printed:\n{}{}", outcome.stdout, outcome.stderr))
    }
}

fn run_page(page: &str) {
    let console = console!();
    for copy in ["game", "host"] {
        copy_folder(&console, &repository("tests/language/example-game"), copy);
        copy_folder(&console, &repository("tests/drawing/assets"), &format!("{copy}/assets"));
    }
    console.write("mod/pit.toml", MOD_MANIFEST).run("policy grant mod $inside").exits(0);
    let page = std::fs::read_to_string(repository(page)).unwrap();
    let examples = page.split("```pit").skip(1).map(|rest| rest.split_once("```").unwrap().0.split_once('\n').unwrap());
    let verdicts: Vec<_> = examples.map(|(note, source)| run(&console, note.trim(), source)).collect();
    assert!(verdicts.len() > 10);
    let failures: Vec<_> = verdicts.into_iter().filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{} failed:\n\n{}", failures.len(), failures.join("\n\n"));
}

#[test]
fn of_the_manual() {
    run_page("docs/language.md");
}

#[test]
fn of_the_reference() {
    run_page("docs/reference.md");
}
