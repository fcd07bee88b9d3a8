//! Writes random pit programs that are valid, end soon, and print a digest of everything that they compute.
//!
//! Each variable has a type that it usually keeps, so that most operations succeed; the rest disrupt and are handled.
//! A function calls only those written before it, loops count, and texts and arrays are clipped, which bounds the work.

mod deeds;
mod expressions;
mod scenes;
mod statements;

pub use scenes::{FRAMES, Scene, scene};

/// The most work, in expressions evaluated, that one top-level statement is allowed.
const BUDGET: u64 = 200_000;

const PRELUDE: &str = r#"def math = use("math"), coroutine = use("coroutine"), map = use("map")
var digest = 0
function shown(v) {
  if (is_array(v)) return `array ${length(v)}`
  if (is_object(v)) return `record ${text(array(v), ",")}`
  return `${v}`
}
function see(v) {
  if (is_integer(v) && abs(v) < 1e9) digest = (digest * 31 + v) % 1000003
  else for (def letter of shown(v)) digest = (digest * 31 + codepoint(letter)) % 1000003
  return v
}
function clip(v) { return is_text(v) && length(v) > 12 ? text(v, 0, 12) : v }
function caught(e) { see(is_object(e) ? e.kind : e) }
"#;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Number,
    Text,
    Array,
    Record,
    Any,
}

const TYPES: &[Type] = &[Type::Number, Type::Number, Type::Number, Type::Text, Type::Array, Type::Record, Type::Any];

#[derive(Clone)]
enum Meaning {
    Constant(Type),
    Variable(Type),
    /// It takes numbers and gives one.
    Function {
        parameters: usize,
        cost: u64,
    },
    /// A function of one number that may yield, and so is called only in a coroutine.
    Errand {
        cost: u64,
    },
}

#[derive(Default)]
struct Generator {
    /// A fuzzer's bytes, which make the first choices. The seed makes the rest.
    script: std::vec::IntoIter<u8>,
    state: u64,
    names: Vec<(String, Meaning)>,
    names_made: u32,
    /// How many times what is being written may run.
    passes: u64,
    cost: u64,
    in_loop: bool,
    in_function: bool,
    in_coroutine: bool,
}

pub fn program(seed: u64) -> String {
    let mut generator = Generator::new(seed, &[]);
    let mut source = generator.opening();
    for part in 0..24 {
        generator.cost = 0;
        source += &generator.top_level_part();
        source += &format!("\nprint({part}, digest)\n");
    }
    source
}

impl Generator {
    fn new(seed: u64, script: &[u8]) -> Self {
        Self { script: Vec::from(script).into_iter(), state: seed, passes: 1, ..Self::default() }
    }

    /// What a program begins with: the prelude, and variables of every type.
    fn opening(&mut self) -> String {
        let mut source = PRELUDE.to_owned();
        for &kind in TYPES {
            let value = self.literal(kind);
            source += &format!("var {} = {value}\n", self.declare(Meaning::Variable(kind)));
        }
        source
    }

    /// SplitMix64, so that a seed means the same program everywhere and always.
    fn below(&mut self, limit: usize) -> usize {
        if let Some(byte) = self.script.next() {
            return usize::from(byte) % limit;
        }
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn fresh_name(&mut self) -> String {
        self.names_made += 1;
        format!("v{}", self.names_made)
    }

    fn declare(&mut self, meaning: Meaning) -> String {
        let name = self.fresh_name();
        self.names.push((name.clone(), meaning));
        name
    }

    /// A name in scope whose meaning passes a test. Recent ones are likelier.
    fn find(&mut self, wanted: impl Fn(&Meaning) -> bool) -> Option<(String, Meaning)> {
        let found: Vec<_> = self.names.iter().filter(|(_, meaning)| wanted(meaning)).cloned().collect();
        (!found.is_empty()).then(|| found[self.below(found.len()).max(self.below(found.len()))].clone())
    }

    fn scope<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names.len();
        let written = write(self);
        self.names.truncate(outer);
        written
    }

    /// Writes something that runs up to `passes` times.
    fn repeated<T>(&mut self, passes: u64, write: impl FnOnce(&mut Self) -> T) -> T {
        self.passes *= passes;
        let written = self.scope(write);
        self.passes /= passes;
        written
    }

    /// Writes the inside of a function.
    fn inside_function<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.in_loop, self.in_function, self.in_coroutine);
        (self.in_loop, self.in_function, self.in_coroutine) = (false, true, false);
        let written = self.scope(write);
        (self.in_loop, self.in_function, self.in_coroutine) = outer;
        written
    }

    fn can_afford(&self, cost: u64) -> bool {
        self.cost + self.passes * cost < BUDGET
    }
}
