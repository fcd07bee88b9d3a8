//! Writes a random game with random mods. Their code gets hot, is surprised, and sometimes fails or runs out of steps.

use super::Generator;

/// How long a scene is played. Code is hot by half way, and whatever is late comes after that.
pub const FRAMES: usize = 14;
const MODS: [&str; 3] = ["first", "second", "third"];

const HEARD: &str = "function heard(e) { caught(e); if (is_object(e)) see(e.message) }\n";

/// The game's hooks, which are called with `(n, foe)` but for `sweep`.
const HOOKS: &str = r#"
def strike = $mods.hook("strike", (n, foe) => n - foe.c)
def choose = $mods.hook("choose", (n, foe) => n & 1 ? foe : {a: n, home: foe.home})
def boss = {a: 5, act: $mods.hook("act", function(n, foe) {
#deeds
return this.a + n
})}
def sweep = $mods.hook("sweep", foes => {
#walk
})
"#;

/// What the game may do in each frame.
const CHORES: &[&str] = &[
    "for (def foe, n of api.foes) see(strike(n, foe))",
    "for (def foe, n of api.foes) see(choose(n, foe).a)",
    "for (def foe, n of api.foes) see(boss.act(n, foe))",
    "for (def foe, n of api.foes) tick(n, foe)",
    "for (def think of api.thinkers) for (def foe, n of api.foes) see(think(n, foe))",
    "see(sweep(api.foes))",
    "def foes = api.foes\n#walk",
];

/// The bodies of wrappers, which call `next` never, once or twice.
const WRAPPERS: &[&str] = &[
    "#deeds\nreturn #number",
    "#deeds\nreturn next()",
    "#deeds\nnext()",
    "#deeds\nreturn next(n + 1, foe)",
    "return next(n * 2)",
    "def result = next(n, foe)\n#deeds\nreturn result",
    "def result = next(n, api.foes[#index])\n#deeds\nreturn is_number(result) ? result + #number : result",
    "see(next())\n#deeds\nreturn next(n + 2)",
    "if (#test) return next()\n#deeds",
    "if (frame >= #late) see(next(0.5))\nreturn next()",
    "see(this.a)\nreturn next(n, {a: n, b: 1, c: #number, name: \"own\", home: foe.home, bag: [1, 2]})",
    "see(next())\nreturn {a: #number, home: foe.home}",
    "try { return next(n, n == 60 ? {} : foe) } disruption (e) { heard(e) }\nreturn 0",
    "if (kept && n == 9) see(kept(n + 1, foe))\nkept = next\nreturn next()",
    "return coroutine.make(() => next(n, foe)).resume()",
];

/// How a mod comes to an end, in the middle of hot code.
const ENDS: &[&str] = &[
    "disrupt `gave up at ${n}`",
    "see(foe.name * 2)",
    "api.rules.a = n",
    "api.refuse(15)",
    "$stop()",
    "while (true) {\nfoe.c = (n + 1) % 7\nn = (n + api.numbers[3 & n]) & 63\nsee(api.damage(n, api.rules))\n}",
    "while (true) {\narrfor(api.sealed, other => {\nsee(other == foe)\nn++\n})\n}",
    "def down = depth => 1 + down(depth + foe.c)\ndown(0)",
    "api.vital.power = null",
    "api.vital.rate = \"fast\"",
];

/// Its steps grow until they pass the limit, so the place where it stops shows whether each was counted.
const GREED: &str = r#"$game.hook("update", next => {
for (var round = 0; round < (frame - 5) ** 4; round++) {
for (def foe of api.sealed) {
if (foe == null) continue
see(foe.name == "bat" ? 1 : 2)
see(api.damage(round, api.rules))
}
}
})"#;

const TOLLS: &[&str] = &["next(n) + 1", "frame == #late && n == 79 ? \"free\" : next(n)", "frame == #late ? {n} : n"];

pub struct Scene {
    /// By path: the packages `game` and those in `mods`, and `home/policy.toml`.
    pub files: Vec<(String, String)>,
    /// In load order.
    pub mods: &'static [&'static str],
}

/// The choices come from `script` for as long as it lasts, and then from the seed.
pub fn scene(seed: u64, script: &[u8]) -> Scene {
    let mut generator = Generator::new(seed, script);
    let mods = &MODS[..1 + generator.below(MODS.len())];
    let mut files = vec![("home/policy.toml".to_owned(), generator.policy())];
    let mut add = |name: &str, manifest: String, program: String| {
        files.push((format!("{name}/pit.toml"), format!("package = \"{name}\"\nversion = \"1.0.0\"\n{manifest}")));
        files.push((format!("{name}/main.ce"), program));
    };
    for &name in mods {
        let need = generator.pick(&["requires", "optional"]);
        let need = if name == MODS[0] { String::new() } else { format!("{need} = {{ {} = \"*\" }}\n", MODS[0]) };
        add(name, format!("[mod]\ngame = \"game\"\n{need}"), generator.scope(|generator| generator.a_mod(name)));
    }
    add("game", "[screen]\nwidth = 96\nheight = 16\n".to_owned(), generator.game());
    Scene { files, mods }
}

fn guarded(code: &str) -> String {
    format!("try {{\n{code}\n}} disruption (e) {{ heard(e) }}")
}

impl Generator {
    pub fn late_frame(&mut self) -> usize {
        FRAMES - 1 - self.below(FRAMES / 2)
    }

    /// The limits differ by a few steps, so that they strike at different instructions.
    fn policy(&mut self) -> String {
        let role =
            |name: &str, steps: usize| format!("[{name}]\ngrant = [\"*\"]\nform = \"native\"\nmax_steps = {steps}\n");
        role("developer", 30_000_000 + self.below(200)) + &role("mod", 2_000_000 + self.below(200))
    }

    fn package_opening(&mut self) -> String {
        format!("{}{HEARD}{}\n", self.opening(), self.function(1))
    }

    fn game(&mut self) -> String {
        let mut source = format!("{}def KINDS = {}\n", self.package_opening(), self.below(5));
        source += include_str!("world.ce");
        source += &self.filled(HOOKS);
        source += "$frame({update() {\nframe++\nreport(frame)\n";
        for chore in CHORES {
            source += &format!("{}\n", guarded(&self.filled(chore)));
        }
        for _ in 0..self.below(5) {
            let surprise = format!("def n = {}, foe = api.foes[n]\nif (frame == #late) #surprise", self.below(64));
            source += &format!("{}\n", guarded(&self.filled(&surprise)));
        }
        if self.one_in(4) {
            source += &self.filled("if (frame == #late) ended.revoke()\n");
        }
        source += "collect()\narrfor(api.foes, survey)\narrfor(api.numbers, see)\nsee(text(api.bytes.bytes(), \"\"))\n";
        source += &format!("if (frame % {} == 0) arrfor(api.foes, mend)\n", 1 + self.below(3));
        source += "print(\"game\", frame, digest, takings, $mods.list())\n";
        if self.one_in(12) {
            let end = self.pick(&["strike(1, null)", "while (true) see(toll(1))"]);
            source += &format!("if (frame == {FRAMES}) {end}\n");
        }
        source + "}})\n"
    }

    fn a_mod(&mut self, name: &str) -> String {
        let mut source = self.package_opening();
        source += &format!(
            "def api = $game.api, own = {{a: 1, b: 2, bag: [1, 2]}}\nvar frame = 0, kept = null\n\
             $game.on(\"report\", now => {{ frame = now; print(\"{name}\", digest) }})\n"
        );
        if name == MODS[0] {
            source += "$game.expose({own, twice: (f, foe) => f(foe) + f(own)})\n";
        } else if self.one_in(2) {
            let deeds = guarded("library.own.a = n\nsee(library.twice(it => it.a + library.own.bag[1], foe))");
            source +=
                &format!("def library = $game.mod(\"{}\")\n$game.on(\"tick\", (n, foe) => {{\n{deeds}\n}})\n", MODS[0]);
        }
        let count = 2 + self.below(4);
        // Half of the mods are written to last.
        let ending = self.below(count * 2);
        for part in 0..count {
            let part = self.part_of_a_mod(part == ending);
            source += &format!("{{\n{}\n}}\n", self.filled(&part));
        }
        source
    }

    /// Its holes are still to be filled.
    fn part_of_a_mod(&mut self, ends_the_mod: bool) -> String {
        let end = if ends_the_mod {
            format!("if (frame == #late && n >= 33) {{\n{}\n}}", self.pick(ENDS))
        } else {
            String::new()
        };
        // Code with no handler around it is compiled in another way, so some is left bare, and may fail by chance.
        let (is_bare, ends_first) = (self.one_in(5), self.one_in(2));
        let body = |code: &str| {
            let code = if is_bare { code.to_owned() } else { guarded(code) };
            if ends_first { format!("{{\n{end}\n{code}\n}}") } else { format!("{{\n{code}\n{end}\n}}") }
        };
        match self.below(12) {
            0..=4 => {
                let hook = self.pick(&["strike", "strike", "choose", "act"]);
                let wrapper = format!("function(next, n, foe) {}", body(self.pick(WRAPPERS)));
                match self.below(6) {
                    0 => format!("for (var i = 0; i < 3; i++) $game.hook(\"{hook}\", {wrapper})"),
                    1 => format!(
                        "$game.on(\"report\", now => {{ if (now == #late) $game.hook(\"{hook}\", {wrapper}) }})"
                    ),
                    2 => format!(
                        "def unhook = $game.hook(\"{hook}\", {wrapper})\n\
                         $game.on(\"tick\", n => {{ if (frame == #late && n == 20) unhook() }})"
                    ),
                    _ => format!("$game.hook(\"{hook}\", {wrapper})"),
                }
            }
            5 => format!("$game.on(\"tick\", (n, foe) => {})", body("#deeds")),
            6 => format!("api.adopt((n, foe) => {})", body("#deeds\nreturn #number")),
            7 if ends_the_mod => GREED.to_owned(),
            7 => format!("$game.hook(\"toll\", (next, n) => {})", self.pick(TOLLS)),
            _ => {
                let walk = if is_bare { "#walk".to_owned() } else { guarded("#walk") };
                let onward = self.pick(&["", "next()", "next(filter(foes, foe => foe.name == \"bat\"))"]);
                format!(
                    "$game.hook(\"sweep\", (next, foes) => {{\n{{\n{walk}\n}}\n\
                     for (var foe, n of foes) {{\n{end}\n}}\n{onward}\n}})"
                )
            }
        }
    }
}
