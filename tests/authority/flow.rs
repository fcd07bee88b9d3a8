//! Private data marks a heap, and a marked heap cannot reach out without clearance.

use sandpit_test_support::console;

use crate::Scenes;
use crate::server::Server;

const GRANTS: &[&str] = &["$fs", "$env", "$net", "$exec", "$save"];

/// Defines `reach()`, which prints how a fetch ends.
fn reach(server: &Server) -> String {
    let fetch = format!("$net.fetch(\"{}\")(r => print(r.body))", server.url);
    format!("function reach() {{ try {{ {fetch} }} disruption (e) {{ print(e.kind, e.source) }} }}\n")
}

#[test]
fn reading_marks_the_heap_and_writing_does_not() {
    let (console, server) = (console!(), Server::start());
    let play = |source: &str| console.play(GRANTS, &(reach(&server) + source)).exits(0);
    play("$env.get(\"HOME\"); reach(); attempt(() => $exec.run(\"./none\"))").prints("flow $env\nflow\n");
    play("$fs.read(\"game/pit.toml\")(reach)").prints("flow $fs\n");
    play("$fs.list(\"missing\")(reach)").prints("flow $fs\n");
    assert_eq!(server.connections(), 0);
    play("$env.set(\"A\", \"b\"); $fs.write(\"out\", \"x\")(reach)").prints("hello\n");
}

#[test]
fn a_requestor_made_while_clean_is_checked_again_when_it_runs() {
    let server = Server::start();
    let source = format!(
        "def options = {{}}, fetch = $net.fetch(\"{}\", options)
        options.body = $env.get(\"SANDPIT_HOME\")
        fetch((result, reason) => print(reason.kind, search(reason.message, \"$env\") != null))",
        server.url
    );
    console!().play(GRANTS, &source).exits(0).prints("flow true\n");
    assert_eq!(server.connections(), 0);
}

#[test]
fn clearance_lets_a_marked_heap_reach_out() {
    let (console, source) = (console!(), reach(&Server::start()) + "$env.get(\"HOME\"); reach()");
    console.develop(&source).exits(0).prints("hello\n");
    console.cart_policy(GRANTS, "clearance = \"private\"").run("play ./game").exits(0).prints("hello\n");
}

#[test]
fn the_mark_follows_messages_and_reasons_but_not_mere_kinship() {
    let (console, server) = (console!(), Server::start());
    let parent = reach(&server) + "$receiver(reach)\n$start(e => { if (!e.actor) reach() }, \"child\")";
    for (child, expected) in [
        ("send($overling, {home: $env.get(\"HOME\")})", "flow $env\n"),
        ("disrupt $env.get(\"HOME\")", "flow $env\n"),
        ("$env.get(\"HOME\"); $stop()", "hello\n"),
    ] {
        console.write("game/child.ce", child).play(GRANTS, &parent).exits(0).prints(expected);
    }
}

#[test]
fn the_mark_follows_saves() {
    let (console, server) = (console!(), Server::start());
    let source =
        reach(&server) + "if ($save.get(\"home\")) reach(); else $save.set(\"home\", $env.get(\"SANDPIT_HOME\"))";
    console.play(GRANTS, &source).exits(0).prints("");
    console.play(GRANTS, &source).exits(0).prints("flow $env\n");
}

#[test]
fn a_child_does_not_take_over_the_mark_of_one_that_has_stopped() {
    let (console, server) = (console!(), Server::start());
    console.write("game/marked.ce", "$env.get(\"HOME\"); $stop()").write("game/clean.ce", reach(&server) + "reach()");
    console
        .play(GRANTS, "$start(e => { if (!e.actor) $start(null, \"clean\") }, \"marked\")")
        .exits(0)
        .prints("hello\n");
}
