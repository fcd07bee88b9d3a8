//! One commit of a git repository, fetched by the `git` program and read as an archive. Nothing is checked out, and no
//! hook, filter or submodule runs.

use super::archive::Archive;
use super::files::{MAX_FILES, MAX_PATH_BYTES};
use super::{Files, MAX_PACKAGE_BYTES};
use crate::failure::{Context, Result, fail};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// Longer than for a download, since a host may have to pack a large repository first, and ssh may ask for a passphrase.
const PATIENCE: Duration = Duration::from_secs(120);
const LOOK_AGAIN: Duration = Duration::from_millis(250);
/// A host can have git repeat whatever it likes.
const MAX_COMPLAINT_BYTES: u64 = 16 << 10;
/// Git reads this as an empty file on every system.
const NOTHING: &str = "/dev/null";
/// These outrank the repository's own attributes. A filter is a program of the player's, and so is the checker of
/// signatures that a placeholder can call for.
const ATTRIBUTES: &str = "* -filter -export-subst\n";
/// They describe the repository whose hook or alias may have started the console.
const INHERITED: [&str; 10] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The files of `revision`, or of the default branch, and the commit that that is. A relative address starts at `base`.
pub fn checkout(address: &str, revision: Option<&str>, base: &Path) -> Result<(Files, String)> {
    let scratch = tempfile::tempdir().cannot("make a folder in", std::env::temp_dir())?;
    let clone = scratch.path();
    let mut cloning = git(base);
    // Without `--no-local`, git would copy a stranger's folder as it lies, links and all.
    cloning.args(["clone", "--quiet", "--bare", "--no-local", "--template="]);
    cloning.args(revision.is_none().then_some("--single-branch")).arg("--").arg(address).arg(clone);
    let proxy = sandpit_http::socks_proxy();
    if let Some(proxy) = &proxy {
        // Git's own protocol and ssh would go round it. With `socks5h`, the proxy looks names up too.
        cloning.env("GIT_ALLOW_PROTOCOL", "file:http:https");
        let proxy = proxy.replacen("socks5:", "socks5h:", 1);
        cloning.envs(["http_proxy", "https_proxy"].map(|name| (name, &proxy)));
    }
    match attend(&mut cloning, clone, MAX_PACKAGE_BYTES, PATIENCE) {
        Err(why) if proxy.is_some() && !address.starts_with("http") => {
            fail!("cannot clone {address}: {why}"; "with a SOCKS proxy set, only an http or https address is fetched")
        }
        cloned => cloned.cannot("clone", address)?,
    }
    fs::create_dir_all(clone.join("info"))
        .and_then(|()| fs::write(clone.join("info/attributes"), ATTRIBUTES))
        .cannot("write in", clone)?;

    let revision = revision.unwrap_or("HEAD");
    let wanted = format!("{revision}^{{commit}}");
    let Ok(commit) = read(clone, &["rev-parse", "--verify", "--end-of-options", &wanted], io::read_to_string) else {
        fail!("{address} has no branch, tag or commit `{revision}`")
    };
    let commit = commit.trim();
    read(clone, &["ls-tree", "-r", "-t", "-l", "-z", commit], measure).cannot("read", address)?;
    let mut zip = tempfile::tempfile().cannot("write in", std::env::temp_dir())?;
    // Closing the pipe at the limit ends git, and so fails it.
    let copy = |pipe: ChildStdout| io::copy(&mut pipe.take(MAX_PACKAGE_BYTES), &mut zip);
    read(clone, &["archive", "--format=zip", "-0", commit], copy).cannot("read", address)?;
    Ok((Archive::open(zip, address)?, commit.to_owned()))
}

/// Git with the player's own settings, which say how hosts are reached.
fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(["-c", &format!("core.hooksPath={NOTHING}")]);
    git.args(["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=30"]);
    for name in INHERITED {
        git.env_remove(name);
    }
    git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh");
    git.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    git
}

/// Runs git in the clone with none of the player's settings, so that a commit gives the same bytes on every machine.
fn read<T>(clone: &Path, args: &[&str], take: impl FnOnce(ChildStdout) -> io::Result<T>) -> io::Result<T> {
    let mut git = git(clone);
    git.args(["-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", &format!("core.attributesFile={NOTHING}")]);
    git.arg("--git-dir=.").args(args);
    git.envs([("GIT_CONFIG_GLOBAL", NOTHING), ("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_ATTR_NOSYSTEM", "1")]);
    let mut git =
        git.env_remove("GIT_CONFIG_COUNT").env_remove("GIT_CONFIG_PARAMETERS").stdout(Stdio::piped()).spawn()?;
    let taken = git.stdout.take().ok_or(io::ErrorKind::BrokenPipe.into()).and_then(take);
    let status = git.wait()?;
    let taken = taken?;
    if status.success() { Ok(taken) } else { Err(io::Error::other(format!("git {} failed", args[0]))) }
}

/// Refuses too large a tree from its listing. Folders may be shared, so a few objects can stand for any number of
/// files, and `git archive` would hold them all in memory.
fn measure(listing: ChildStdout) -> io::Result<()> {
    let mut listing = BufReader::new(listing);
    let mut entry = Vec::new();
    let mut bytes = 0_u64;
    let too_large = |what: String| Err(io::Error::other(format!("it holds {what}")));
    for _ in 0..=MAX_FILES {
        entry.clear();
        if listing.by_ref().take(8 * MAX_PATH_BYTES as u64).read_until(0, &mut entry)? == 0 {
            return Ok(());
        } else if entry.last() != Some(&0) {
            return too_large(format!("a path of over {MAX_PATH_BYTES} bytes"));
        }
        let size = String::from_utf8_lossy(&entry).split_whitespace().nth(3).and_then(|size| size.parse().ok());
        bytes = bytes.saturating_add(size.unwrap_or(0));
        if bytes > MAX_PACKAGE_BYTES {
            return too_large(format!("more than {} GiB", MAX_PACKAGE_BYTES >> 30));
        }
    }
    too_large(format!("more than {MAX_FILES} files"))
}

/// Runs a clone, and ends it if it outgrows `most` bytes or stops growing. Git has no such limits of its own.
fn attend(git: &mut Command, clone: &Path, most: u64, patience: Duration) -> Result<(), String> {
    let unrunnable = |error| format!("the `git` program cannot be run: {error}");
    let mut git = git.stderr(Stdio::piped()).spawn().map_err(unrunnable)?;
    let (pipe, (ended, complaints)) = (git.stderr.take(), mpsc::channel());
    thread::spawn(move || {
        let mut complaint = Vec::new();
        if let Some(mut pipe) = pipe {
            _ = pipe.by_ref().take(MAX_COMPLAINT_BYTES).read_to_end(&mut complaint);
            _ = io::copy(&mut pipe, &mut io::sink());
        }
        _ = ended.send(complaint);
    });
    let mut size = 0;
    let mut grown = Instant::now();
    let why = loop {
        let complaint = complaints.recv_timeout(LOOK_AGAIN);
        // An ssh connection that is kept for reuse holds the pipe open after git has gone.
        if complaint != Err(RecvTimeoutError::Timeout) || git.try_wait().map_err(unrunnable)?.is_some() {
            if git.wait().map_err(unrunnable)?.success() {
                return Ok(());
            }
            let complaint = complaint.or_else(|_| complaints.recv_timeout(LOOK_AGAIN)).unwrap_or_default();
            return Err(String::from_utf8_lossy(&complaint).trim().to_owned());
        }
        match size_of_objects(clone) {
            now if now > most => break format!("it is larger than {} MiB", most >> 20),
            now if now != size => (size, grown) = (now, Instant::now()),
            _ if grown.elapsed() > patience => break format!("nothing has come for {} s", patience.as_secs()),
            _ => {}
        }
    };
    // Either fails only if git has just ended by itself.
    _ = git.kill();
    _ = git.wait();
    Err(why)
}

/// Packs and loose objects both lie two levels down.
fn size_of_objects(clone: &Path) -> u64 {
    let entries = |folder| fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries(clone.join("objects")).flat_map(|folder| entries(folder.path()));
    files.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_is_ended_when_its_host_says_nothing_or_it_grows_too_large() {
        let host = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("git://{}/silent.git", host.local_addr().unwrap());
        let scratch = tempfile::tempdir().unwrap();
        let attempt = |name, most, patience| {
            attend(git(scratch.path()).args(["clone", "--bare", &address, name]), scratch.path(), most, patience)
        };
        assert_eq!(attempt("first", 1, Duration::ZERO), Err("nothing has come for 0 s".to_owned()));
        fs::create_dir_all(scratch.path().join("objects/pack")).unwrap();
        fs::write(scratch.path().join("objects/pack/arriving"), vec![0; (1 << 20) + 1]).unwrap();
        assert_eq!(attempt("second", 1 << 20, PATIENCE), Err("it is larger than 1 MiB".to_owned()));
    }
}
