//! Drives the real binary in a scratch folder with its own home.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Makes a [`Console`] for the `sandpit` binary that cargo built for the calling test.
#[macro_export]
macro_rules! console {
    () => {
        $crate::Console::new($crate::other_binary().unwrap_or(env!("CARGO_BIN_EXE_sandpit").into()))
    };
}

/// `SANDPIT_TEST_BINARY` has the tests drive another build: a packaged one, or a script that runs another system's.
pub fn other_binary() -> Option<PathBuf> {
    std::env::var_os("SANDPIT_TEST_BINARY").map(PathBuf::from)
}

/// A path under the repository's root.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate lies two folders down").join(path)
}

/// Runs the calling test again in a network of its own, which no packet can leave.
pub fn in_own_network(test: impl FnOnce()) {
    if std::env::var_os("SANDPIT_OWN_NETWORK").is_some() {
        return test();
    }
    let mut again = Command::new(repository("tests/online/own-network"));
    again.arg(std::env::current_exe().expect("a test has a file"));
    let outcome = Outcome::of(again.args(["--exact", std::thread::current().name().expect("a test has a name")]));
    assert!(outcome.stdout.contains("1 passed"), "{}{}", outcome.stdout, outcome.stderr);
}

/// A scratch folder to work in, with the console's home at `home/` inside it.
pub struct Console {
    binary: PathBuf,
    folder: tempfile::TempDir,
}

impl Console {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        Self { binary: binary.into(), folder: tempfile::tempdir().expect("a scratch folder") }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a writable scratch folder");
        std::fs::write(path, contents).expect("a writable scratch folder");
        self
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// The binary, ready for arguments. It sees no display unless the test names one.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(self.folder.path()).env("SANDPIT_HOME", self.path("home")).stdin(Stdio::null());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs a command line whose arguments hold no spaces.
    pub fn run(&self, line: &str) -> Outcome {
        self.run_args(line.split_whitespace())
    }

    pub fn run_args(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Outcome {
        Outcome::of(self.command().args(args))
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    /// `None` when a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts the whole of standard output.
    #[track_caller]
    pub fn prints(self, expected: &str) -> Self {
        assert_eq!(self.stdout, expected, "stderr:\n{}", self.stderr);
        self
    }

    /// Asserts that standard error holds each of these.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        for part in parts {
            assert!(self.stderr.contains(part), "expected {part:?} in:\n{}", self.stderr);
        }
        self
    }
}
