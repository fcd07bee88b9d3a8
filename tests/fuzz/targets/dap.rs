//! Any requests to the debugger, about a game with a mod and a child that both fail: it does not panic or hang.
#![no_main]

use sandpit_devices::input::Input;
use sandpit_fuzz::{MOD, Scratch, damaged, setup};
use sandpit_machine::{Beginning, Lineup, Machine, Start, State};
use sandpit_shop::{Editable, ModChoice, Target};
use std::sync::LazyLock;

const GAME: &str = r#"def world = {n: 0, list: [1, 2]}
def speed = $mods.hook("speed", by => by)
var child = null
$start(event => { child = event.actor }, "worker")
$frame({update() {
  world.n += speed(1)
  if (child) send(child, {n: world.n}, reply => { world.list[] = reply.n })
}})"#;
const WORKER: &str = r#"def world = {n: 0, list: []}
$receiver(message => {
  for (var n = 0; n < 3; n++) world.n += $random.whole(9) + $clock.now()
  $delay(() => { world.list[] = narrow($clock, {seconds: 1}) }, 0)
  if (message.n > 12) world.gone.n = 1
  send(message, {n: world.n})
})"#;
const CHANGE: &str = r#"var n = 0
$game.hook("speed", (next, by) => {
  if (++n == 20) n.gone.n = 1
  return next(by)
})"#;

/// `#` stands for a small number, `@` for an expression and `%` for the game's folder.
const REQUESTS: [&str; 22] = [
    r#""continue""#,
    r#""next""#,
    r#""stepIn""#,
    r#""stepOut""#,
    r#""stepBack""#,
    r#""reverseContinue""#,
    r#""pause""#,
    r#""threads""#,
    r#""exceptionInfo""#,
    r#""initialize","arguments":{"linesStartAt1":false}"#,
    r#""stackTrace","arguments":{"threadId":#,"startFrame":0,"levels":#}"#,
    r#""scopes","arguments":{"frameId":#}"#,
    r#""source","arguments":{"sourceReference":#}"#,
    r#""variables","arguments":{"variablesReference":#,"start":0,"count":#}"#,
    r#""setVariable","arguments":{"variablesReference":#,"name":"n","value":"@"}"#,
    r#""evaluate","arguments":{"frameId":#,"expression":"@"}"#,
    r#""evaluate","arguments":{"frameId":#,"expression":"@ = 1"}"#,
    r#""lastWrite","arguments":{"frameId":#,"expression":"@"}"#,
    r#""setDataBreakpoints","arguments":{"breakpoints":[{"dataId":"@"}]}"#,
    r#""setBreakpoints","arguments":{"source":{"path":"%/main.ce"},"breakpoints":[{"line":#}]}"#,
    r#""setBreakpoints","arguments":{"source":{"path":"%/worker.ce"},"breakpoints":[{"line":#,"condition":"@"}]}"#,
    r#""setExceptionBreakpoints","arguments":{"filters":[]}"#,
];
const EXPRESSIONS: [&str; 8] =
    ["world", "world.n", "world.list[0]", "n", "message.n", "child", "$random.whole(2)", "$stop()"];
const MOST_REQUESTS: usize = 40;
const MOST_FRAMES: usize = 30;

static BUILT: LazyLock<(Scratch, Lineup)> = LazyLock::new(|| {
    let scratch = Scratch::with_game(GAME).with("game/worker.ce", WORKER);
    let scratch = scratch.with("change/pit.toml", MOD).with("change/main.ce", CHANGE);
    let choice =
        ModChoice { extra: vec![scratch.path("change")], editable: Editable::Everything, ..ModChoice::default() };
    let built = scratch.shop().builds().prepare(&Target::Run(scratch.path("game")), &choice).unwrap();
    let lineup = Lineup::new(built.game.cart, built.mods).unwrap();
    (scratch, lineup)
});

// Two bytes choose each request. Whatever follows a byte of 255 damages them.
libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let (scratch, lineup) = &*BUILT;
    let (choices, edits) = choices.split_at(choices.iter().position(|&byte| byte == u8::MAX).unwrap_or(choices.len()));
    let message = |&[kind, detail]: &[u8; 2]| {
        let request = REQUESTS[usize::from(kind) % REQUESTS.len()]
            .replace('#', &(detail % 8).to_string())
            .replace('@', EXPRESSIONS[usize::from(detail / 8) % EXPRESSIONS.len()])
            .replace('%', &scratch.path("game").to_string_lossy());
        let body = format!(r#"{{"seq":1,"command":{request}}}"#);
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    };
    let input: String = choices.as_chunks().0.iter().take(MOST_REQUESTS).map(message).collect();
    let mut machine = Machine::new(lineup.clone(), Beginning::Fresh(Start::default()), setup()).unwrap();
    let mut frames = 0..MOST_FRAMES;
    sandpit_debugger::dap::converse(&mut machine, &damaged(input.as_bytes(), edits), |machine| {
        let goes_on = matches!(machine.state(), State::Running) && frames.next().is_some();
        if goes_on {
            machine.frame(&Input::default(), true);
        }
        goes_on
    });
});
