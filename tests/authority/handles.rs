//! `narrow`, expiry and revocation, as programs meet them.

use sandpit_test_support::console;

use crate::{Scenes, lines};

#[test]
fn a_handle_is_stone_shows_three_things_and_cannot_be_forged() {
    let source = r#"print($fs.kind, $fs.clearance, is_number($fs.id), is_stone($fs), narrow($fs, {seconds: 9}).id != $fs.id)
      attempt(() => narrow({id: $fs.id, kind: $fs.kind, clearance: $fs.clearance}, {}))
      attempt(() => { def copy = $fs; copy.id = 1 })"#;
    let outcome = console!().develop(source).exits(0);
    assert!(
        outcome.stdout.starts_with("$fs private true true true\ntype\n") && !outcome.stdout.ends_with("null\n"),
        "{outcome:?}"
    );
}

#[test]
fn narrowing_keeps_only_what_it_names() {
    let console = console!();
    console.write("maps/one", "map").write("other", "");
    let source = r#"def maps = narrow($fs, {only: ["read"], scope: "./maps", seconds: 60})
      in_turn([() => maps.read("maps/one"), () => maps.read("other"), () => maps.write("maps/two", ""), () => $fs.write("maps/two", ""),
        () => narrow(maps, {only: ["write"]}), () => narrow(maps, {scope: "."}), () => narrow($env, {only: ["get"]}).set("A", "b")])"#;
    let no = "capability";
    console.develop(source).exits(0).prints(&lines(&["map", no, no, "true", no, no, no]));
}

#[test]
fn an_option_that_does_not_apply_disrupts() {
    let source = r#"for (def options of [{scope: "."}, {only: ["read"]}, {second: 1}, {seconds: -1}, 5]) attempt(() => narrow($net, options))
      attempt(() => narrow($fs, {only: ["execute"]}))
      attempt(() => narrow($net, {seconds: 1}).kind)"#;
    console!().develop(source).exits(0).prints(&("type\n".repeat(6) + "$net\n"));
}

#[test]
fn expiry_ends_derived_handles_and_requestors_already_made() {
    let console = console!();
    let source = r#"def brief = narrow($fs, {seconds: 0.5}), derived = narrow(brief, {seconds: 600})
      def write = derived.write("late.txt", "x")
      $delay(() => in_turn([() => derived.list("."), () => write]), 0.5)"#;
    console.develop(source).exits(0).prints("revoked\nrevoked\n");
    assert!(!console.path("late.txt").exists());
}

#[test]
fn revocation_reaches_a_handle_that_was_narrowed_in_another_actor() {
    let console = console!();
    console.write(
        "game/child.ce",
        r#"var clock = null
        $receiver(m => {
          clock ??= narrow(m.clock, {seconds: 600})
          try { send(m, {said: is_number(clock.now())}) } disruption (e) { send(m, {said: e.kind}) }
        })"#,
    );
    let source = r#"def loan = caretaker({clock: $clock})
      $start(e => send(e.actor, {clock: loan.view.clock}, first => {
        loan.revoke()
        send(e.actor, {}, second => print(first.said, second.said, is_number($clock.now())))
      }), "child")"#;
    console.develop(source).exits(0).prints("true revoked true\n");
}

#[test]
fn narrowing_without_end_is_bounded() {
    let source = r#"for (var i = 0; i < 70_000; i++) narrow($fs, {only: ["read"]})
      var made = 1
      try { while (true) { narrow($clock, {seconds: 1000 + made}); made++ } } disruption (e) { print(made, e.kind) }"#;
    console!().develop(source).exits(0).prints("65536 range\n");
}

#[test]
fn a_save_can_be_narrowed_to_any_of_its_methods() {
    let source = r#"def calls = {get: s => s.get("a"), set: s => s.set("a", 1), keys: s => s.keys(), remove: s => s.remove("a"), migrate: s => s.migrate(1, () => null)}
      function allows(save, call) { call(save); return true } disruption (e) { return e.kind != "capability" }
      for (def name of array(calls)) print(filter(array(calls), other => allows(narrow($save, {only: [name]}), calls[other])))
      attempt(() => narrow(narrow($save, {only: ["get"]}), {only: ["remove"]}))
      attempt(() => is_function(narrow($net, {only: ["fetch"]}).fetch("http://localhost/")))
      attempt(() => narrow($net, {only: []}).fetch("http://localhost/"))
      narrow($save, {only: ["get", "keys"]}).set("a", 1)"#;
    let alone = ["get", "set", "keys", "remove", "migrate"].map(|name| format!("[\"{name}\"]\n")).concat();
    console!().develop(source).exits(1).prints(&(alone + "capability\ntrue\ncapability\n")).says(&["has no `set`"]);
}

#[test]
fn listing_or_encoding_a_handle_gives_what_it_shows() {
    let source = r#"def json = use("json"), shown = json.decode(json.encode([$fs]))[0]
      print(array($fs), array(shown), shown.id == $fs.id, shown.kind, shown.clearance, $fs)"#;
    let keys = r#"["id","kind","clearance"]"#;
    console!().develop(source).exits(0).prints(&format!("{keys} {keys} true $fs private <handle>\n"));
}
