//! Edits that are swapped into a running game, and what the workshop's prompt does to one. A game shows its numbers as
//! a colour, so one that has been replayed shows what the new code would have made of all its frames.

use crate::live::{play, rewind, save, shown, start_editable};
use crate::{game, write_mod};
use sandpit_debugger::Prompt;
use sandpit_session::{Session, Slot, State, read_state};

const GAME: &str = r#"
def rules = use("rules")
var x = 0, y = 0, spare = 40
function title() { x += 1 }
var scene = title
def make = by => { var own = 0; return () => { own += by; y = own } }
def mover = make(1)
$frame({
  update() { if (scene == title) scene(); mover() },
  draw() { $screen.clear($screen.rgb(x % 256, y % 256, rules.blue())) },
})"#;

const RULES: &str = "return {blue: () => 1}";

fn console() -> sandpit_test_support::Console {
    let console = game(GAME);
    console.write("game/rules.cm", RULES);
    console
}

fn next(session: &mut Session) -> [u8; 3] {
    play(session, 1, false)[0]
}

fn ask(session: &mut Session, source: &str) -> String {
    let (machine, _) = session.overseen::<sandpit_debugger::Debugger>();
    Prompt::default().enter(machine, None, source).unwrap_or_else(|error| error.message.into())
}

#[test]
fn functions_closures_and_modules_take_their_new_bodies_and_keep_their_state() {
    let console = console();
    let mut session = start_editable(&console, &[]);
    // By now its functions are native code.
    assert_eq!(play(&mut session, 1034, false)[1033], [10, 10, 1]);
    let mut source = GAME.to_owned();
    for (old, new, expected) in [
        ("x += 1", "x += 5", [15, 11, 1]),
        ("own += by", "own += 10 * by", [20, 21, 1]),
        ("{ x += 5 }", "{ x += gain() }\nfunction gain() { return spare-- }", [60, 31, 1]),
        ("own += 10 * by; y = own", "y = by + own", [99, 32, 1]),
    ] {
        source = source.replace(old, new);
        save(&console, &mut session, "game/main.ce", &source);
        assert_eq!(next(&mut session), expected, "{new}");
    }
    save(&console, &mut session, "game/rules.cm", RULES.replace('1', "2"));
    assert_eq!(next(&mut session), [137, 32, 2]);

    session.save_to_slot(Slot::Numbered(1)).unwrap();
    let expected = play(&mut session, 500, false);
    session.load_state(&read_state(&session.slot_path(Slot::Numbered(1))).unwrap()).unwrap();
    assert_eq!(play(&mut session, 500, false), expected);
}

#[test]
fn what_new_bodies_cannot_bring_about_is_replayed() {
    for (old, new, expected) in [
        ("var x = 0", "var x = 100", [111, 11, 1]),
        ("make(1)", "make(2)", [11, 22, 1]),
        // The closure that is in use has not captured this.
        ("var own = 0; return () => { own += by", "var own = 0, more = 3; return () => { own += more", [11, 33, 1]),
    ] {
        let console = console();
        let mut session = start_editable(&console, &[]);
        play(&mut session, 10, false);
        save(&console, &mut session, "game/main.ce", GAME.replace(old, new));
        assert_eq!(next(&mut session), expected, "{new}");
    }
}

#[test]
fn a_coroutine_calls_new_code_and_is_replayed_only_if_its_own_has_changed() {
    let source = "var x = 0\nfunction by() { return 1 }
        def coroutine = use('coroutine')
        def walk = coroutine.make(() => { while (true) { x += by(); coroutine.yield() } })
        $frame({update() { walk.resume() }, draw() { $screen.clear($screen.rgb(x, 0, 0)) }})";
    let console = game(source);
    let mut session = start_editable(&console, &[]);
    play(&mut session, 10, false);
    let source = source.replace("return 1", "return 2");
    save(&console, &mut session, "game/main.ce", &source);
    assert_eq!(next(&mut session)[0], 12);
    save(&console, &mut session, "game/main.ce", source.replace("x += by()", "x += by() + 1"));
    assert_eq!(next(&mut session)[0], 36);
}

#[test]
fn a_mended_crash_goes_on_from_its_frame_and_rewind_keeps_the_new_code() {
    let console = console();
    let mut session = start_editable(&console, &[]);
    play(&mut session, 100, false);
    save(&console, &mut session, "game/main.ce", GAME.replace("x += 1", "x += null"));
    next(&mut session);
    assert!(matches!(session.state(), State::Crashed(crash) if crash.report.to_string().contains("new code")));
    save(&console, &mut session, "game/main.ce", GAME.replace("x += 1", "x += 2"));
    let [x, y, _] = play(&mut session, 10, false)[9];
    assert_eq!((x, y), (122, 111));
    rewind(&mut session, 5);
    assert_eq!(next(&mut session), [114, 107, 1]);
}

#[test]
fn a_mod_keeps_its_state_too() {
    let console = game(
        "var x = 0; def speed = $mods.hook('speed', () => 0)
        $frame({update() { x = speed() }, draw() { $screen.clear($screen.rgb(x, 0, 0)) }})",
    );
    let source = "var n = 0; $game.hook('speed', next => next() + ++n)";
    write_mod(&console, "m", "", source);
    let mut session = start_editable(&console, &["m"]);
    play(&mut session, 10, false);
    save(&console, &mut session, "m/main.ce", source.replace("++n", "2 * ++n"));
    assert_eq!(next(&mut session)[0], 22);
    save(&console, &mut session, "m/main.ce", source.replace("++n", "n.no.such()"));
    next(&mut session);
    assert!(matches!(session.state(), State::Running));
    save(&console, &mut session, "m/main.ce", source);
    assert_eq!(next(&mut session)[0], 1);
}

#[test]
fn the_way_back_has_progress_and_can_be_skipped() {
    let console = game("var x = 0\n$frame({update() { for (var i = 0; i < 500; i++) x = text(i) }})");
    let mut session = start_editable(&console, &[]);
    play(&mut session, 5000, false);
    console.write("game/main.ce", "var x = 1\n$frame({update() { for (var i = 0; i < 5000; i++) x = text(i) }})");
    console.write("saved", "");
    session.reload_if_saved();
    assert!(session.way_back().is_some_and(|share| share > 0.0 && share < 1.0));
    session.skip_way_back();
    while session.reload_if_saved() {}
    let frames = session.stats().frames;
    next(&mut session);
    assert!(frames < 5000 && session.stats().frames == frames + 1);
}

#[test]
fn the_prompt_reads_assigns_and_calls_and_rewind_keeps_what_it_did() {
    let console = console();
    let mut session = start_editable(&console, &[]);
    play(&mut session, 70, false);
    for (source, answer) in [
        ("[x, spare, rules.blue(), scene == title]", "[70, 40, 1, true]"),
        ("x = 100; title()", "null"),
        ("x", "101"),
        ("{title}", "{title: function title}"),
        ("rules = 1", "`rules` is a `def`, and cannot be assigned"),
        ("title = 1", "`title` cannot be assigned from here"),
        ("use('parts')", "main.ce does not use `parts`"),
    ] {
        assert_eq!(ask(&mut session, source), answer);
    }
    assert!(ask(&mut session, "$clock.now()").contains("$clock"));
    assert!(ask(&mut session, "(function f() { f() })()").contains("stack"));
    play(&mut session, 20, false);
    rewind(&mut session, 10);
    assert_eq!([shown(&session)[0], next(&mut session)[0]], [111, 112]);
}
