//! What a game and its mods do to the game's data. The same text is plain access in one, and crosses views in the other.
//!
//! A deed can use `api`, which `world.ce` defines, a `foe` and a number `n`. It has holes for random expressions:
//! `#number`, `#text`, `#any`, `#test`, `#index`, which is a whole number below 64, and `#late`, which is a frame.

use super::{Generator, Meaning, Type};

const READS: &[&str] = &[
    "see(foe.a + foe.home.b * #number)",
    "if (foe.name == \"bat\") see(foe.b)",
    "if (foe.name < #text) see(length(foe.name))",
    "see(foe[#text])",
    "see(#text in foe)",
    "see(foe.extra.deeper ?? foe.armor)",
    "see(foe == api.foes[#index])",
    "see(foe.home == api.sealed[#index].home)",
    "see(isa(foe, api.Knight))",
    "see(proto(foe) == api.Foe)",
    "see(is_stone(foe.home) || is_array(foe.bag) && is_object(foe))",
    "def {a, home} = foe, [first_item, second] = foe.bag\nsee(a + home.c + first_item - second)",
    "for (def value, key of object(foe.home)) see(key == \"b\" ? value : key)",
    "for (def item, i of foe.bag) see(item * i)",
    "see(foe.bag[n & 3])",
    "see(api.numbers[#index] + api.numbers[length(api.numbers) - 1])",
    "see(api.numbers[#number])",
    "see(api.rules.b + api.rules.bag[n & 1] + api.rules.home.a)",
    "see(api.sealed[#index].home.a)",
    "see(api.lent.a + api.lent.bag[1])",
    "see(api.table.get(#index).a)",
    "see(api.table.has(`key ${#index}`) ? length(api.table) : 0)",
    "see(text(foe.name, n & 1, #index))",
    "see(text(foe.name + #text, -(n & 3)))",
    "see(array(foe.bag, 1)[0])",
    "see(array(foe.bag)[n & 3])",
    "see(floor(foe.b * 1e12 ** (n & 1)) % 1000)",
    "see(object(foe, {a: #number}).a)",
    "see(meme(foe.home, {a: #number}).b)",
];

const WRITES: &[&str] = &[
    "foe.a = #number",
    "foe.a = (foe.a + n) % 100",
    "foe.b += 0.25",
    "foe.c++",
    "foe.home.b = foe.home.b * 0.5 + foe.a",
    "foe.name = clip(#text)",
    "foe.home = {a: n, b: #number, c: 1}",
    "def own = {a: n, b: 2, c: 3}, stored = (foe.home = own)\nstored.a += 1\nsee(own.a + foe.home.a)",
    "foe.home = api.foes[#index].home",
    "foe.extra = #any",
    "if (#test) delete foe.extra",
    "foe[n & 1 ? \"a\" : \"b\"] = #number",
    "[foe.a, foe.b] = [foe.b, foe.a]",
    "if (length(foe.bag) < 5) foe.bag[] = #number else see(foe.bag[])",
    "foe.bag[n & 1] = #number",
    "foe.bag = array(2 + (n & 3), #number)",
    "def row = array(n & 7, #any)\nrow[] = foe.a\nsee(row[n & 3])",
    "api.numbers[#index] = #number",
    "api.numbers[#index] += 1",
    "api.foes[#index] = api.make_foe(n & 63)",
    "api.table.set(#index, foe)",
    "api.table.set(#index, {a: n, b: 1, c: 2, name: \"own\", home: {a: 1, b: 2, c: 3}, bag: [1, 2]})",
    "see(api.table.remove(#index))",
    "api.visits.set(foe.home, (api.visits.get(foe.home) ?? 0) + 1)\nif (#test) see(api.visits.remove(api.foes[#index].home))",
    "def own = map.make()\nown.set(foe, n)\nsee(own.get(api.foes[#index]))\nsee(own.has(foe))",
    "api.bytes.write_u8(#index, #number)\nsee(api.bytes.read_i8(#index))",
    "api.bytes.write_f32(#index, #number)\nsee(api.bytes.read_f32(#index))",
    "api.bytes.write_i32(#index, #number, #test)\nsee(api.bytes.read_u16(n, true))",
    "def own = use(\"blob\").make(8)\nown.write_f64(0, #number)\nsee(own.read_u32(n & 7))",
    "if (frame >= #late && n == 70) api.rules.bag[0] = #number",
    "if (frame >= #late && n == 71) api.sealed[#index].home.a = 1",
    "if (frame >= #late && n == 72) api.bytes.write_u32(length(api.bytes) - 2, 1)",
    "api.lent.b = #number",
];

const CALLS: &[&str] = &[
    "see(api.damage(#number, foe))",
    "see(api.damage(n, {a: #number}))",
    "if (foe.power) see(foe.power() + foe.hurt(#number))",
    "see(call(api.Foe.hurt, foe, #number))",
    "see(apply(api.Knight.hurt, [n], foe))",
    "see(call(function(by) { return this.a + by }, foe, #number))",
    "see(api.with_foe(n, (other, i) => other.a + foe.b + i))",
    "see(api.with_foe(n, other => ({a: other.a})).a)",
    "api.with_foe(n, (other, i) => { if (frame >= #late && i == 40) disrupt other.name })",
    "try { api.refuse(n) } disruption (e) { heard(e) }",
    "try { if (#test) disrupt foe } disruption (e) { see(e == foe) }",
    "see(api.ticker.resume().a)",
    "def walk = coroutine.make(step => { for (def item of foe.bag) step += coroutine.yield(item + step) })\n\
     see(walk.resume(n) + walk.resume(1))",
    "if (frame >= #late && n == 73) see(coroutine.make(() => api.with_foe(n, other => coroutine.yield(other.a))).resume())",
    "see(api.dice.whole(10))",
    "api.canvas.pixel(n & 15, 2, #index & 15)\nsee(api.canvas.read(#index & 15, 2))",
    "api.screen.pixel(n, 3, n & 15)\nsee(api.screen.read(#index, 3))",
    "see(reduce(foe.bag, (sum, item) => sum + item * foe.c, 0))",
];

/// Each is done once, when code that has assumed otherwise is already hot.
const SURPRISES: &[&str] = &[
    "foe.a = #any",
    "foe.a = 0.5",
    "foe.c = 2147483647",
    "foe.name = 7",
    "foe.home = null",
    "foe.home = {c: 1, b: 2, a: 3}",
    "foe.home.b = #text",
    "foe.bag[1] = #any",
    "foe.bag = {}",
    "foe.armor = 9",
    "foe.power = () => 5",
    "delete foe.b",
    "stone(foe)",
    "stone(foe.home)",
    "stone(foe.bag)",
    "for (var i = 0; i < 40; i++) foe[`field ${i}`] = i",
    "api.foes[#index] = meme(api.foes[70], {a: 1})",
    "api.foes[#index] = api.sealed[70]",
    "api.foes[#index] = #any",
    "api.foes[] = api.make_foe(3)",
    "api.numbers[#index] = #any",
    "api.numbers[#index] = 0.5",
    "resize(api.numbers, 20)",
    "stone(api.numbers)",
    "stone(api.bytes)",
    "api.Foe.armor = 2.5",
    "api.Foe.power = function() { return this.c }",
    "api.Foe.hurt = function(by) { return this.c += by }",
    "api.Knight.power = function() { return call(api.Foe.power, this) * 2 }",
    "api.Squire.extra = {deeper: 4}",
    "delete api.Knight.hurt",
    "delete api.Foe.armor",
    "stone(api.Foe)",
    "api.damage = (amount, other) => amount + other.b",
    "api.rules = {c: 1, b: 2, bag: [1, 2], home: {a: 0}}",
];

/// Ways to do `#deeds` to each of many foes.
const WALKS: &[&str] = &[
    "for (def foe, n of foes) {\n#deeds\n}",
    "for (def foe, n of foes) {\n#deeds\n}",
    "for (var n = 0; n < length(foes); n++) {\ndef foe = foes[n]\n#deeds\n}",
    "for (var n = length(foes) - 1; n >= 0; n -= 1) {\ndef foe = api.foes[n]\n#deeds\n}",
    "for (def foe, n of api.sealed) {\n#deeds\n}",
    "var n = 0\nfor (def foe of api.table) {\nif (++n > 80) break\n#deeds\n}",
    "arrfor(foes, (foe, n) => {\n#deeds\n})",
    "arrfor(filter(foes, foe => foe.name != \"bat\"), (foe, n) => {\n#deeds\n})",
    "see(array(foes, (foe, n) => {\n#deeds\nreturn foe.home\n})[5].b)",
    "see(reduce(foes, (n, foe) => {\n#deeds\nreturn n + 1\n}, 0))",
    "see(find(foes, (foe, n) => {\n#deeds\nreturn n == 75\n}))",
    "see(first(foes, (foe, n) => {\n#deeds\nreturn n > 60 && foe.name == \"moth\"\n}).a)",
    "see(every(foes, (foe, n) => {\n#deeds\nreturn n < 77\n}) == some(foes, foe => foe.a == 9))",
    "for (def foe, n of sort(foes, \"a\")) {\n#deeds\n}",
    "def walker = coroutine.make(() => {\nfor (def foe, n of foes) {\n#deeds\ncoroutine.yield(foe.a)\n}\n})\n\
     while (!walker.done()) see(walker.resume())",
    "def rest = frames => { for (var i = 0; i < frames; i++) see(coroutine.yield(i)) }\n\
     def walker = coroutine.make(() => arrfor(foes, (foe, n) => {\n#deeds\nrest(n & 3)\n#deeds\n}))\n\
     for (var turn = 0; !walker.done(); turn++) see(walker.resume(turn))",
];

/// The parts of `foe` that random expressions may use as they would a variable.
const PLACES: &[(&str, Meaning)] = &[
    ("api.rules", Meaning::Constant(Type::Record)),
    ("foe", Meaning::Constant(Type::Record)),
    ("foe.home", Meaning::Constant(Type::Record)),
    ("foe.bag", Meaning::Constant(Type::Array)),
    ("foe.name", Meaning::Variable(Type::Text)),
    ("foe.home.b", Meaning::Variable(Type::Number)),
    ("foe.a", Meaning::Variable(Type::Number)),
    ("n", Meaning::Constant(Type::Number)),
];

/// About how often a deed is done in a whole play.
const PASSES: u64 = 1000;

impl Generator {
    /// Fills the holes of a text in which `foe` and `n` are in scope.
    pub fn filled(&mut self, pattern: &str) -> String {
        self.cost = 0;
        self.repeated(PASSES, |generator| {
            generator.names.extend(PLACES.iter().map(|(name, meaning)| (name.to_string(), meaning.clone())));
            generator.fill(pattern)
        })
    }

    fn fill(&mut self, pattern: &str) -> String {
        let Some((before, hole)) = pattern.split_once('#') else { return pattern.to_owned() };
        let (name, after) = hole.split_at(hole.find(|letter: char| !letter.is_alphabetic()).unwrap_or(hole.len()));
        let filling = match name {
            "number" => self.expression(Type::Number, 1),
            "text" => self.expression(Type::Text, 1),
            "any" => self.literal(Type::Any),
            "test" => self.test(1),
            "index" if self.one_in(4) => format!("({} & 63)", self.expression(Type::Number, 1)),
            "index" => format!("(n + {} & 63)", self.below(9)),
            "late" => self.late_frame().to_string(),
            "deeds" => self.deeds(),
            "walk" => self.one_of(WALKS),
            "surprise" => self.one_of(SURPRISES),
            _ => panic!("there is no hole called #{name}"),
        };
        format!("{before}{filling}{}", self.fill(after))
    }

    fn one_of(&mut self, patterns: &[&str]) -> String {
        let pattern = self.pick(patterns);
        self.fill(pattern)
    }

    fn deeds(&mut self) -> String {
        let deeds: Vec<_> = (0..1 + self.below(4)).map(|_| format!("{{\n{}\n}}", self.deed())).collect();
        let deeds = deeds.join("\n");
        if self.one_in(3) { format!("try {{\n{deeds}\n}} disruption (e) {{ heard(e) }}") } else { deeds }
    }

    fn deed(&mut self) -> String {
        match self.below(12) {
            0..=3 => self.one_of(READS),
            4..=7 => self.one_of(WRITES),
            8 | 9 => self.one_of(CALLS),
            10 => self.fill("if (frame == #late && n == 50) #surprise"),
            _ => self.scope(|generator| generator.statement(1)),
        }
    }
}
