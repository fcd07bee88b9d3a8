//! Runs every script under `scripts/`, in every way that the console can run one.
//!
//! A folder called `parts` holds the modules and programs that the scripts beside it use.

use crate::script::Script;
use sandpit_test_support::{Console, Outcome, console, other_binary, repository};
use std::path::{Path, PathBuf};

struct Way {
    form: &'static str,
    settings: &'static [(&'static str, &'static str)],
}

const STRESS: (&str, &str) = ("SANDPIT_GC_STRESS", "1");
const EAGER: (&str, &str) = ("SANDPIT_NATIVE", "eager");

const WAYS: [Way; 7] = [
    Way { form: "mach", settings: &[] },
    Way { form: "mach", settings: &[STRESS] },
    Way { form: "mach", settings: &[("SANDPIT_OPTIMIZE", "0")] },
    Way { form: "native", settings: &[EAGER] },
    Way { form: "native", settings: &[EAGER, STRESS] },
    Way { form: "native", settings: &[("SANDPIT_NATIVE", "failing")] },
    Way { form: "native", settings: &[("SANDPIT_OPTIMIZE", "editable"), EAGER] },
];

/// A script that loops by mistake then fails, in place of hanging the suite.
const MAX_STEPS: &str = "1000000000";

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "ce" => vec![path],
        None if !path.ends_with("parts") => scripts_in(&path),
        _ => vec![],
    };
    entries(folder).into_iter().flat_map(within).collect()
}

/// Runs one script each way in turn, up to the first that fails.
fn run(console: &Console, path: &Path) -> Result<(), String> {
    let name = path.file_name().unwrap().to_str().unwrap();
    let script = Script::read(name, &std::fs::read_to_string(path).unwrap());
    for way in if script.builds() { &WAYS[..] } else { &WAYS[..1] } {
        // An emulator is too slow for more than the two forms.
        let is_spared = other_binary().is_some() && !matches!(way.settings, [] | [EAGER]);
        if is_spared || script.too_large_for_stress && way.settings.contains(&STRESS) {
            continue;
        }
        let mut command = console.command();
        command.current_dir(path.parent().unwrap()).args(["run", name, "--form", way.form, "--"]);
        command.args(&script.arguments).env("SANDPIT_MAX_STEPS", MAX_STEPS);
        command.envs(way.settings.iter().copied()).envs(script.environment.clone());
        script.judge(&Outcome::of(&mut command)).map_err(|difference| {
            let settings: String = way.settings.iter().map(|(name, value)| format!("{name}={value} ")).collect();
            format!("{settings}sandpit run {} --form {}\n{difference}", path.display(), way.form)
        })?;
    }
    Ok(())
}

fn run_topic(topic: &str) {
    let console = console!();
    let scripts = scripts_in(&repository("tests/language/scripts").join(topic));
    assert!(!scripts.is_empty());
    let failures: Vec<_> = scripts.iter().filter_map(|path| run(&console, path).err()).collect();
    assert!(failures.is_empty(), "{} of {} failed:\n\n{}", failures.len(), scripts.len(), failures.join("\n"));
}

macro_rules! topics {
    ($($topic:ident)*) => {
        $(#[test]
        fn $topic() {
            run_topic(stringify!($topic));
        })*

        #[test]
        fn every_folder_is_a_topic() {
            let root = repository("tests/language/scripts");
            assert_eq!(entries(&root), [$(root.join(stringify!($topic))),*]);
        }
    };
}

topics! {
    actors arrays assertions blob built_ins closures collector control coroutine disruption functions json limits
    literals map math modules numbers operators output random records requestors stone syntax texts variables
}
