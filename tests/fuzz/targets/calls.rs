//! Every declared built-in and device call that a cart may make, and every operator, on arbitrary values.
//!
//! The input is read as a list of calls. Each one's result joins the values that later ones can be given. Some inputs
//! are run as a mod, which keeps those results in the game's array and makes each call inside a hook.
#![no_main]

use sandpit_format::declarations::{self, Declaration, Form};
use sandpit_fuzz::{MOD, Scratch, play, setup};
use sandpit_machine::{Beginning, Setup, Start};
use std::fmt::Write;
use std::sync::LazyLock;

/// What a cart is not granted.
const WITHHELD: &[&str] = &[
    "engine", "$fs", "$net", "$exec", "$env", "$device", "$game", "$inside", "$inspect", "$trace", "$profile", "$pause",
];

/// Values by the declared type that takes them; `*` is for the rest.
const VALUES: &[(&str, &[&str])] = &[
    (
        "Number|Whole",
        &[
            "0",
            "1",
            "2",
            "-1",
            "3",
            "7",
            "40",
            "255",
            "0.5",
            "-2.5",
            "65536",
            "2147483647",
            "-2147483648",
            "4294967296",
            "9007199254740993",
            "-1e19",
            "1e308",
            "5e-324",
            "infinity",
            "-infinity",
            "infinity - infinity",
        ],
    ),
    (
        "Text",
        &[
            "''",
            "'a'",
            "'é😀\\u{0}\\n'",
            "'#ff8000'",
            "'hero'",
            "'up'",
            "'add'",
            "'-1e5'",
            "'{\"a\":[1]}'",
            "long",
            "'main'",
            "'update'",
        ],
    ),
    (
        "Array",
        &[
            "[]",
            "[3, 1, 2]",
            "['a', 'b']",
            "[[1, 2], [3, 4]]",
            "[1, 'a', null]",
            "[0, 0, 1e9, 1e9]",
            "cycle",
            "stone([1])",
            "view([1, 2])",
            "[fn, fn]",
        ],
    ),
    ("Matrix", &["array(16, 1)", "array(16, i => i % 5 == 0 ? 1 : 0)", "array(16, i => 1e300 * (i % 3 - 1))"]),
    (
        "Mesh",
        &["$screen.mesh({points: [0, 0, 0, 9, 0, 1, 0, 1e30, -1], uvs: [0, 0, 1e9, 0, 0, -1], colors: [1, 2, 3]})"],
    ),
    ("Ends", &["[0, 0, 9, 3]", "[2, -1e9, 3, 1e19]", "array(4, infinity)"]),
    (
        "Record|Options",
        &["({})", "meme({a: 1}, {b: 2})", "stone({a: []})", "view({a: [1]})", "dead", "({update: fn, draw: fn})"],
    ),
    (
        "Function",
        &["fn", "length", "(a, b) => a(b)", "() => { disrupt 1 }", "() => { cycle[] }", "view(fn)", "coroutine.yield"],
    ),
    (
        "*",
        &[
            "null",
            "true",
            "/a*/",
            "/(é)|(b)/i",
            "$self",
            "$clock",
            "image",
            "canvas",
            "blob",
            "map",
            "generator",
            "co",
            "voice",
            "sound",
            "tilemap",
        ],
    ),
];

const OPTIONS: &[&str] = &[
    "frame",
    "from",
    "flip_x",
    "scale",
    "angle",
    "anchor",
    "tint",
    "alpha",
    "silhouette",
    "font",
    "align",
    "wrap",
    "shadow",
    "outline",
    "layer",
    "volume",
    "pitch",
    "pan",
    "loop",
    "fade",
    "wave",
    "frequency",
    "seconds",
    "envelope",
    "slide",
    "attack",
    "only",
    "scope",
];

const OPERATORS: &[&str] = &[
    "X + Y",
    "X % Y",
    "X ** Y",
    "X < Y",
    "X == Y",
    "X >>> Y",
    "X in Y",
    "X[Y]",
    "X[Y] = X",
    "X[] = Y",
    "delete X[Y]",
    "X(Y)",
    "`${X}${Y}`",
];

const PRELUDE: &str = r#"
def coroutine = use("coroutine"), view = value => caretaker(value).view, fn = value => value, results = array(8, null)
def cycle = [1], long = text(array(300, "aé "), ""), ended = caretaker({}), dead = ended.view
cycle[] = {cycle}
ended.revoke()
def image = $assets.image("hero"), canvas = $screen.canvas(9, 9), blob = use("blob").make(16), map = use("map").make()
def generator = use("random").make(1), co = coroutine.make(() => coroutine.yield(1)), sound = $assets.sound("beep")
def voice = $audio.play(sound), tilemap = $assets.map("level")
"#;

const HOST: &str = r#"
def results = [{a: [1], f: it => it}, [1, [2]], use("map").make(), use("blob").make(4), $mods.read_only({b: []})]
def pass = $mods.hook("pass", (it, other) => other ?? it), tell = $mods.event("tell")
while (length(results) < 8) results[] = it => pass(it, results[0])
$mods.expose({results, pass})
$frame({update() {
  for (def it, at of results) try { tell(it); results[at] = pass(it); if (is_function(it)) it(results) } disruption {}
}})"#;

const LEVEL: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="4" tileheight="4">
<tileset firstgid="1" tilewidth="4" tileheight="4" tilecount="4" columns="2"><image source="hero.png" width="8" height="8"/></tileset>
<layer name="a" width="2" height="1"><data encoding="csv">1,2</data></layer></map>"#;

static CALLS: LazyLock<Vec<(&str, &Declaration)>> = LazyLock::new(|| {
    let allowed =
        declarations::all().map(|(_, it)| it).filter(|it| !it.owners().any(|owner| WITHHELD.contains(&owner)));
    allowed
        .flat_map(|it| {
            it.owners().chain(it.owners().next().is_none().then_some("")).take(2).map(move |owner| (owner, it))
        })
        .collect()
});

struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    fn next(&mut self) -> usize {
        self.0.next().map_or(0, |&byte| byte.into())
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.next() % among.len()]
    }

    /// Mostly a value of the declared type, so that calls get past their checks.
    fn value(&mut self, kind: &str, depth: u32) -> String {
        let fitting = VALUES.iter().find(|(kinds, _)| kinds.split('|').any(|name| kind.contains(name)));
        match (self.next() % 8, fitting) {
            (0, _) => format!("results[{}]", self.next() % 8),
            (1, _) if depth > 0 => format!("([{}, {}])", self.value("", depth - 1), self.value("", depth - 1)),
            (2 | 3, _) if depth > 0 && !kind.contains("Number") => {
                let fields = [(); 3].map(|()| format!("{}: {}", self.pick(OPTIONS), self.value("Number", depth - 1)));
                format!("({{{}}})", fields.join(", "))
            }
            (0..=6, Some((_, values))) => format!("({})", self.pick(values)),
            _ => {
                let (_, values) = self.pick(VALUES);
                format!("({})", self.pick(values))
            }
        }
    }

    fn call(&mut self) -> String {
        let which = (self.next() << 8 | self.next()) % (CALLS.len() + OPERATORS.len());
        let Some(&(owner, call)) = CALLS.get(which) else {
            return OPERATORS[which - CALLS.len()].replace('X', &self.value("", 1)).replace('Y', &self.value("", 1));
        };
        let object = match (owner, call.form) {
            ("" | "log", _) => owner.to_owned(),
            (_, Form::Function | Form::Constant(_)) => format!("use(\"{owner}\")"),
            ("coroutine", _) => "co".to_owned(),
            _ if owner.starts_with('$') || PRELUDE.contains(&format!(" {owner} = ")) => owner.to_owned(),
            _ => self.value("*", 0),
        };
        let member = call.member().replace('*', "any");
        let callee =
            [object.as_str(), &member].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
        let count = call.arguments().len().saturating_sub(self.next() % 8 / 6);
        let arguments: Vec<_> =
            call.arguments()[..count].iter().map(|parameter| self.value(parameter.kind, 2)).collect();
        if matches!(call.form, Form::Function | Form::Method) {
            format!("{callee}({})", arguments.join(", "))
        } else {
            callee
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut choices = Choices(input.iter());
    let way = choices.next();
    let (gc_stress, is_mod) = (way % 16 == 1, way / 16 % 2 == 1);
    let mut program = PRELUDE.replace("array(8, null)", if is_mod { "$game.api.results" } else { "array(8, null)" });
    for slot in (0..8).cycle().take(40) {
        if choices.0.len() == 0 {
            break;
        }
        // The default policy refuses a mod these, or a start by a computed name, so it goes without.
        let call = Some(choices.call())
            .filter(|it| !is_mod || !["$frame", "$mods", "$args", "$start"].iter().any(|name| it.contains(name)));
        let statement = format!("try {{ results[{slot}] = {} }} disruption {{}}", call.as_deref().unwrap_or("null"));
        match choices.next() % 4 {
            0 if is_mod => writeln!(program, "$game.hook('pass', next => {{ {statement}; return next(results[0]) }})"),
            1 if is_mod => writeln!(program, "$game.on('tell', it => {{ {statement} }})"),
            _ => writeln!(program, "{statement}"),
        }
        .unwrap();
    }
    program += if is_mod { "print(results)\n" } else { "try { $frame({draw() { print(results) }}) } disruption {}\n" };
    if std::env::var_os("SHOW_PROGRAM").is_some() {
        eprintln!("{program}");
    }
    let (scratch, package) = match is_mod {
        true => (Scratch::with_game(HOST).with("change/pit.toml", MOD).with("change/main.ce", &program), "change"),
        false => (Scratch::with_game(&program), "game"),
    };
    let scratch = scratch
        .with(&format!("{package}/assets/hero.png"), include_bytes!("../../../assets/games/moth/assets/moth.png"))
        .with(&format!("{package}/assets/beep.toml"), "wave = \"square\"\nfrequency = 440\nseconds = 0.1\n")
        .with(&format!("{package}/assets/level.tmx"), LEVEL);
    let lineup = if is_mod { scratch.lineup_with_mod() } else { scratch.lineup() };
    let lineup = lineup.unwrap_or_else(|failure| panic!("{failure}"));
    let machine = play(lineup, Beginning::Fresh(Start::default()), Setup { gc_stress, ..setup() }).unwrap();
    assert!(input.len() > 1 || machine.faults().is_empty(), "the values cannot be made: {}", machine.faults()[0].1);
});
