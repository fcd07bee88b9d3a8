//! `$net`, against servers that the tests start.

use sandpit_test_support::console;

use crate::server::Server;
use crate::{Scenes, lines};

/// Runs a program in which `get(path, options)` makes a requestor for "status body".
fn fetching(source: &str) -> sandpit_test_support::Outcome {
    let url = Server::start().url;
    let get = format!(
        "def url = \"{url}\"
        def get = (path, options) => () => sequence([$net.fetch(url + path, options), (done, r) => done(`${{r.status}} ${{r.body}}`)])"
    );
    console!().develop(&format!("{get}\n{source}")).exits(0)
}

#[test]
fn any_status_is_an_answer() {
    fetching(
        r#"in_turn([get("/"), get("/missing"), get("/moved"), get("/hang-up"),
          get("/echo", {body: "score=9", headers: {"X-Note": "hi"}}), get("/echo", {method: "put", body: "é"})])"#,
    )
    .prints(&lines(&["200 hello", "404 gone", "200 hello", "io", "200 POST hi score=9", "200 PUT  é"]));
}

#[test]
fn an_answer_has_headers_and_can_be_a_blob() {
    fetching("$net.fetch(url, {blob: true})(r => print(r.headers[\"x-game\"], is_blob(r.body), length(r.body)))")
        .prints("moth true 5\n");
}

#[test]
fn size_and_time_limits_hold() {
    fetching(r#"in_turn([get("/", {max_bytes: 5}), get("/", {max_bytes: 4}), get("/silent", {timeout: 0.05})])"#)
        .prints(&lines(&["200 hello", "io", "timeout"]));
}

#[test]
fn a_slow_fetch_blocks_no_turn_and_can_be_cancelled() {
    fetching(
        r#"def cancel = $net.fetch(url + "/silent", {timeout: 600})(() => print("answered"))
        $net.fetch(url)(r => { print(r.body); cancel() })"#,
    )
    .prints("hello\n");
}

#[test]
fn bad_requests_are_refused() {
    fetching(r#"in_turn([get("/", {timout: 1}), get("/", {timeout: 0}), get("/", {headers: {a: "b\r\nc: d"}}), get("/a b")])"#)
        .prints(&lines(&["type", "range", "io", "io"]));
}

#[cfg(unix)]
#[test]
fn https_fetches_and_mounts_work_only_with_a_certificate_that_is_trusted() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use sandpit_test_support::Outcome;

    let console = console!();
    let openssl = |line: &str| {
        let mut command = Command::new("openssl");
        command.args(line.split(' ')).current_dir(console.path(""));
        command
    };
    let certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem \
        -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    Outcome::of(&mut openssl(certify)).exits(0);
    let mut serve = openssl("s_server -accept 127.0.0.1:0 -cert cert.pem -key key.pem -WWW");
    let mut server = serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut said = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
    let address = said.find_map(|line| Some(line.strip_prefix("ACCEPT ")?.to_owned())).unwrap();

    console.write("note.txt", "private");
    console.game("", &format!("$net.fetch(\"https://{address}/note.txt\")((r, why) => print(r.body ?? why.message))"));
    let run = |line: &str, certificates: &str| {
        Outcome::of(console.command().args(line.split(' ')).env("SSL_CERT_FILE", certificates))
    };
    let (untrusted, trusted) = (run("run game", ""), run("run game", "cert.pem"));
    let mount = format!("mount add secure https://{address}/site --allow locators");
    let prepared = ["new fresh", "pack fresh -o site/fresh.cart", "publish site", &mount].map(|line| run(line, ""));
    let (refused, installed) = (run("install fresh@0", ""), run("install fresh@0", "cert.pem"));
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(untrusted.stdout.contains("certificate"), "{untrusted:?}");
    trusted.exits(0).prints("private\n");
    prepared.into_iter().for_each(|outcome| _ = outcome.exits(0));
    refused.exits(3).says(&["the mount secure", "certificate"]);
    installed.exits(0);
}
