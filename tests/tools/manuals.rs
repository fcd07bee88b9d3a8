//! A game documents itself: in `sandpit doc`, in `mod explain` and in the language server.

use sandpit_test_support::{Console, Outcome, console};
use serde_json::{Value, json};

const MANIFEST: &str = "package = 'arena'\nversion = '1.2.0'\ntitle = 'The Arena'\n[mods]\napi = '1.0.0'\n";

const MAIN: &str = r#"// What a blow takes from a foe.
def damage = $mods.hook("damage", (amount, foe) => amount - foe.armor)
def fallen = $mods.event("fallen")   // (victim, weapon), once its `hp` is gone
def foes = use("rules/foes"), address = "http://example.org"

/* The one who is played. */
def player = {gold: 0}
$mods.expose({
  player,
  // Calls up a foe of that kind.
  summon: (kind = "slug") => foes.make(kind),
})
$frame({update() {
  def foe = foes.make("slug")
  if ((foe.hp -= damage(2, foe)) <= 0) fallen(foe, "boot")
}})"#;

const FOES: &str = r#"// Foes, from birth to death.

def KINDS = $assets.data("foes")
var made = 0   // How many there have been.

// Makes a foe of a kind in foes.json.
function make(kind) {
  made++
  return {
    // What is left of its life.
    hp: KINDS[kind].hp,
    armor: 1,
    hurt(amount) { this.hp -= amount },
  }
}
return {make}"#;

/// The game, saved as some editors on Windows would.
fn arena(more_manifest: &str) -> Console {
    let console = console!();
    console.write("arena/pit.toml", format!("{MANIFEST}{more_manifest}"));
    console.write("arena/main.ce", format!("\u{feff}{}", MAIN.replace('\n', "\r\n")));
    console.write("arena/rules/foes.cm", FOES).write("arena/assets/foes.toml", "[slug]\nhp = 9");
    console.write("arena/assets/jump.toml", "wave = 'square'\nfrequency = 440\nseconds = 0.1");
    console.write("pry/pit.toml", "package = 'pry'\nversion = '1.0.0'\n[mod]\ngame = 'arena'");
    console
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}

#[test]
fn doc_writes_comments_parameters_fields_claims_assets_and_data() {
    let console = arena("");
    console.run("doc arena -o MODDING.MD").exits(0);
    let manual = String::from_utf8(console.read("MODDING.MD")).unwrap();
    has(
        &manual,
        &[
            "# The Arena\n\n`arena` 1.2.0 is a game, with api 1.0.0.",
            "| `$mods` | take mods |",
            "### `damage(amount, foe)` main.ce:2\n\nWhat a blow takes from a foe.\n\n- `amount` is a number\n",
            "- `foe` is a record: [`foe`](#record-0)\n- It gives a number\n",
            "### `fallen(victim, weapon)` main.ce:3\n\n(victim, weapon), once its `hp` is gone\n",
            "- `weapon` is a text\n",
            "### `player` main.ce:7\n\nThe one who is played.\n",
            "### `summon(kind)` main.ce:11\n\nCalls up a foe of that kind.\n",
            "### `rules/foes`\n\nFoes, from birth to death.\n",
            "| `var made` | a number | How many there have been. |",
            "| `address` | a text |  |",
            "#### `rules/foes:make(kind)`\n\nMakes a foe of a kind in foes.json.\n",
            "#### `rules/foes:make.hurt(amount)`",
            "<a id=\"record-0\"></a>`foe`",
            "| `hp` | a number | What is left of its life. |\n| `armor` | a number |  |\n| `hurt(amount)` | a function |",
            "| sound | `jump` |",
            "### `foes`\n\n```json\n{\n  \"slug\": {\"hp\":9}\n}\n```",
        ],
    );

    console.run("pack arena -o arena.cart").exits(0);
    console.run("doc arena.cart").exits(0).prints(&manual);
    console.run("install arena.cart").exits(0);
    console.write("home/policy.toml", "").run("doc arena").exits(0).prints(&manual);
}

#[test]
fn doc_leaves_out_what_a_game_has_closed() {
    let closed = arena("inside = false").run("doc arena").exits(0).stdout;
    assert!(
        closed.contains("does not allow its mods `$inside`")
            && closed.contains("damage(")
            && !closed.contains("foes:make")
    );
    let sealed = console!().run("doc pond").exits(0).stdout;
    assert!(
        sealed.contains("It is sealed, and takes no mods.") && sealed.contains("Assets") && !sealed.contains("Hooks")
    );
}

#[test]
fn doc_of_a_mod_or_a_library_tells_what_it_offers() {
    let console = arena("");
    console.write("pry/main.ce", "$game.expose({\n  // Adds a panel.\n  add(draw) {},\n})");
    has(
        &console.run("doc pry").exits(0).stdout,
        &["is a mod of `arena`", "### `add(draw)` main.ce:3\n\nAdds a panel."],
    );
    console.write("dice/pit.toml", "package = 'dice'\nversion = '1.0.0'");
    console.write(
        "dice/main.cm",
        "def hidden = () => 4\n// Rolls one.\nfunction roll(sides) { return hidden() }\nreturn {roll}",
    );
    let library = console.run("doc dice").exits(0).stdout;
    has(&library, &["is a library", "`roll(sides)` main.cm:3\n\nRolls one."]);
    assert!(!library.contains("hidden"));
}

#[test]
fn a_packages_words_stay_words() {
    let console = arena("");
    let hostile = "<script>alert(1)</script> [x](javascript:1) | \u{1b}[2J";
    console.write(
        "arena/main.ce",
        format!("// {hostile}\n$mods.hook(\"<b>`\", () => 1)\n// {hostile}\nvar cell = 1\n$frame({{}})"),
    );
    console.run("doc arena -o page.html").exits(0);
    let page = String::from_utf8(console.read("page.html")).unwrap();
    has(&page, &["<!DOCTYPE html>", "&lt;script&gt;alert(1)", "<code>&lt;b&gt;`()</code>"]);
    assert!(!page.contains("<script") && !page.contains('\u{1b}'));
    has(
        &console.run("doc arena").exits(0).stdout,
        &[r"\<script\>alert(1)\</script\> \[x\](javascript:1) \| ", "`<b>'()`"],
    );
    assert!(!console.run("mod explain ./arena --inside").exits(0).stdout.contains('\u{1b}'));
}

#[test]
fn doc_refuses_what_it_cannot_read_or_should_not_write() {
    let console = arena("");
    console.run("doc arena -o arena/main.ce").exits(2).says(&[".md or .html"]);
    console.run("doc moht").exits(3).says(&["moth"]);
    console.write("arena/main.ce", "print(").run("doc arena -o arena.md").exits(3).says(&["main.ce:1"]);
    assert!(!console.path("arena.md").exists());
}

#[test]
fn explain_describes_what_is_open_and_what_mods_name() {
    let console = arena("");
    console
        .write("pry/main.ce", "$inside.hook(\"rules/foes:make\", next => next())")
        .run("policy grant mod $inside")
        .exits(0);
    let explained = console.run("mod explain ./arena --mod pry").exits(0).stdout;
    has(
        &explained,
        &[
            "  damage(amount, foe)\n      What a blow takes from a foe.\n      amount: a number; foe: a record [foe]; gives: a number\n",
            "  fallen(victim, weapon)\n",
            "  summon(kind)\n      Calls up a foe of that kind.\n",
            "  rules/foes:make(kind)  wrapped by pry\n      Makes a foe of a kind in foes.json.\n",
            "  [foe]\n      hp, armor, hurt\n",
        ],
    );
    assert!(!explained.contains("made"));
    let one_file = console.run("mod explain ./arena --inside rules/foes").exits(0).stdout;
    has(&one_file, &["  rules/foes:made  a var\n      How many there have been.\n", "rules/foes:make.hurt(amount)"]);
    assert!(!one_file.contains("main:update"));
    console.run("mod explain ./arena --inside rules/foe").exits(3).says(&["did you mean `rules/foes`?"]);
}

/// What the language server says of a mod's `main.ce`, in which `|` is the cursor: its answer, and its diagnostics.
fn ask(console: &Console, method: &str, source: &str) -> (Value, String) {
    let (before, after) = source.split_once('|').unwrap();
    let uri = format!("file://{}", console.write("pry/main.ce", "").path("pry/main.ce").display());
    let position =
        json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len()});
    let document = json!({"uri": uri, "languageId": "pit", "version": 1, "text": format!("{before}{after}")});
    let messages = [
        json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}),
        json!({"method": "initialized", "params": {}}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
        json!({"id": 2, "method": format!("textDocument/{method}"), "params": {"textDocument": {"uri": uri}, "position": position}}),
    ];
    let framed =
        messages.map(|it| it.to_string()).map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.len())).concat();
    let input = std::fs::File::open(console.write("input", framed).path("input")).unwrap();
    let said = Outcome::of(console.command().arg("lsp").stdin(input)).exits(0).stdout;
    let replies =
        said.split("Content-Length").filter_map(|part| serde_json::from_str(part.split_once("\r\n\r\n")?.1).ok());
    let replies: Vec<Value> = replies.collect();
    let problems = replies.iter().filter_map(|reply| reply["params"]["diagnostics"].as_array()).flatten();
    let problems = problems.map(|problem| problem["message"].as_str().unwrap()).collect();
    (replies.iter().find(|reply| reply["id"] == 2).unwrap()["result"].clone(), problems)
}

#[test]
fn the_language_server_completes_and_describes_a_games_names() {
    let console = arena("");
    console.run("install arena").exits(0);
    for (source, labels, described) in [
        ("$game.api.|", &["player", "summon"][..], "Calls up a foe of that kind."),
        ("$game.hook(\"d|\")", &["damage", "draw"], "foe: a record {hp, armor, hurt}"),
        ("$game.on(\"|", &["fallen"], "fallen(victim, weapon)"),
        ("$inside.hook(\"rules/|\")", &["rules/foes:make", "rules/foes:make.hurt"], "Makes a foe of a kind"),
        ("$inside.view(\"|\")", &["main", "rules/foes"], "Foes, from birth to death."),
        ("def foes = $inside.view(\"rules/foes\")\nfoes.|", &["KINDS", "made", "make"], "How many there have been."),
        ("$inside.hook(\"rules/foes:make\", next => next().|)", &["hp", "armor", "hurt"], "What is left of its life."),
        ("$game.hook(\"damage\", (next, amount, foe) => foe.a|)", &["armor"], "a number"),
    ] {
        let (answer, _) = ask(&console, "completion", source);
        let items = answer.as_array().or(answer["items"].as_array()).unwrap();
        assert_eq!(Vec::from_iter(items.iter().map(|item| item["label"].as_str().unwrap())), labels, "{source}");
        has(&answer.to_string(), &[described]);
    }
    let (hover, problems) = ask(&console, "hover", "$inside.hook(\"rules/foes:ma|ke\", next => next())");
    has(&hover.to_string(), &["make(kind)", "Makes a foe of a kind in foes.json.", "kind: a text"]);
    assert_eq!(problems, "");
    let (_, problems) = ask(&console, "hover", "$inside.hook(\"rules/foes:mak|\", print)");
    has(&problems, &["arena has no function `mak` in `rules/foes`", "`rules/foes:make`?"]);
}

#[test]
fn check_finds_a_misspelt_field_in_a_wrapper_of_any_function() {
    let console = arena("");
    console.run("policy grant mod $inside").exits(0);
    let wrapper = |field| format!("$inside.hook(\"rules/foes:make\", next => {{ print(next().{field} + 1) }})");
    assert_eq!(console.write("pry/main.ce", wrapper("armor")).run("check pry --game arena").exits(0).stderr, "");
    console.write("pry/main.ce", wrapper("armour")).run("check pry --game arena").exits(0).says(&["`armor`"]);
}
