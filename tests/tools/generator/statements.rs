//! Random statements.

use super::expressions::FIELDS;
use super::{Generator, Meaning, TYPES, Type};

/// Enough passes for a loop to count as hot.
const HOT_PASSES: u64 = 3000;

impl Generator {
    pub fn top_level_part(&mut self) -> String {
        match self.below(10) {
            0 | 1 => self.function(2),
            9 => self.hot_coroutines(),
            6 => self.recursion(),
            2 => {
                let kind = self.pick(TYPES);
                let value = self.literal(kind);
                format!("def {} = {value}", self.declare(Meaning::Constant(kind)))
            }
            3 | 4 => self.hot_loop(),
            5 => self.early_read(),
            _ => format!("try {} disruption (e) {{ caught(e) }}", self.block(3)),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        self.scope(|generator| format!("{{\n{}\n}}", generator.statements(depth)))
    }

    /// Statements, and then a look at a variable that they may have changed.
    fn statements(&mut self, depth: u32) -> String {
        let mut statements: Vec<_> = (0..1 + self.below(4)).map(|_| self.statement(depth)).collect();
        let variable = self.find(|meaning| matches!(meaning, Meaning::Variable(_)));
        statements.extend(variable.map(|(name, _)| format!("see({name})")));
        statements.join("\n")
    }

    pub fn statement(&mut self, depth: u32) -> String {
        let kind = self.pick(TYPES);
        match self.below(if depth == 0 || !self.can_afford(100) { 12 } else { 25 }) {
            0..=2 => {
                let (value, is_def) = (self.expression(kind, 3), self.one_in(2));
                let name = self.declare(if is_def { Meaning::Constant(kind) } else { Meaning::Variable(kind) });
                format!("{} {name} = {value}", if is_def { "def" } else { "var" })
            }
            3..=6 if let Some(assignment) = self.assignment(kind, 2) => assignment,
            7 => self.change_container(),
            8 => format!("if ({}) {}", self.test(1), self.departure()),
            9..=11 if self.in_coroutine => self.pause(),
            12..=14 => format!("if ({}) {} else {}", self.test(2), self.block(depth - 1), self.block(depth - 1)),
            15..=17 => self.counted_loop(depth - 1),
            18 => self.each(depth - 1),
            19 => format!("try {} disruption (e) {{ caught(e) }}", self.block(depth - 1)),
            20 => self.function(depth - 1),
            21 => self.closures_of_a_loop(),
            22 => self.coroutine(depth - 1),
            23 => self.methods(),
            24 => self.recursion(),
            _ => format!("see({})", self.expression(kind, 3)),
        }
    }

    fn departure(&mut self) -> String {
        match self.below(8) {
            0..=4 if self.in_loop => self.pick(&["break", "continue"]).to_owned(),
            0..=6 if self.in_function => format!("return {}", self.expression(Type::Number, 2)),
            7 => format!("disrupt {}", self.expression(Type::Text, 1)),
            _ => "see(1)".to_owned(),
        }
    }

    fn change_container(&mut self) -> String {
        let array = self.atom(Type::Array);
        match self.below(4) {
            0 => format!("if (length({array}) < 6) {array}[] = {}", self.atom(Type::Number)),
            1 => format!("if (length({array}) > 2) see({array}[])"),
            2 => format!("delete {}.{}", self.atom(Type::Record), self.pick(FIELDS)),
            _ => {
                let record = self.atom(Type::Record);
                let [first, second] = [(); 2].map(|()| self.declare(Meaning::Variable(Type::Any)));
                format!("var [{first}] = {array}, {{b: {second}}} = {record}")
            }
        }
    }

    fn loop_body(&mut self, depth: u32) -> String {
        let outer = std::mem::replace(&mut self.in_loop, true);
        let body = self.block(depth);
        self.in_loop = outer;
        body
    }

    fn counted_loop(&mut self, depth: u32) -> String {
        let passes = self.below(5);
        self.repeated(passes as u64 + 1, |generator| {
            let count = generator.declare(Meaning::Constant(Type::Number));
            let body = generator.loop_body(depth);
            match generator.below(5) {
                0 => format!("var {count} = 0\nwhile ({count}++ < {passes} && {}) {body}", generator.test(1)),
                1 => format!("var {count} = 0\ndo {body} while (++{count} < {passes})"),
                2 => format!("for (var {count} = 2147483645; {count} < 2147483645 + {passes}; {count}++) {body}"),
                _ => format!("for (var {count} = 0; {count} < {passes}; {count}++) {body}"),
            }
        })
    }

    fn each(&mut self, depth: u32) -> String {
        let choices = [
            (Type::Array, Type::Number, Type::Number),
            (Type::Record, Type::Number, Type::Text),
            (Type::Text, Type::Text, Type::Number),
        ];
        let (subject, value, key) = self.pick(&choices);
        // A record is copied, because a body that deletes and adds a key might otherwise never finish.
        let subject =
            format!("{}({})", if subject == Type::Record { "object" } else { "" }, self.expression(subject, 1));
        self.repeated(8, |generator| {
            let [value, key] = [value, key].map(|kind| generator.declare(Meaning::Variable(kind)));
            format!("for (var {value}, {key} of {subject}) {}", generator.loop_body(depth))
        })
    }

    pub fn function(&mut self, depth: u32) -> String {
        let (parameters, outer) = (self.below(4), (self.passes, self.cost));
        (self.passes, self.cost) = (1, 0);
        let (list, body) = self.inside_function(|generator| {
            let list: Vec<_> = (0..parameters)
                .map(|_| {
                    let default = if generator.one_in(4) {
                        format!(" = {}", generator.expression(Type::Number, 1))
                    } else {
                        String::new()
                    };
                    generator.declare(Meaning::Variable(Type::Number)) + &default
                })
                .collect();
            let statements = match generator.below(4) {
                0 | 1 => String::new(),
                2 => generator.statement(0),
                _ => generator.statements(depth),
            };
            let handler = if generator.one_in(8) { " disruption (e) { caught(e); return 0 }" } else { "" };
            (
                list.join(", "),
                format!("{{\n{statements}\nreturn {}\n}}{handler}", generator.expression(Type::Number, 2)),
            )
        });
        let name = self.declare(Meaning::Function { parameters, cost: self.cost });
        (self.passes, self.cost) = outer;
        if self.one_in(2) {
            format!("function {name}({list}) {body}")
        } else {
            format!("def {name} = ({list}) => {body}")
        }
    }

    /// Two functions that call themselves or each other a few levels deep, hoisted from after their first use.
    fn recursion(&mut self) -> String {
        let names = [self.fresh_name(), self.fresh_name()];
        let [first, second] = names.clone().map(|name| {
            self.repeated(4, |generator| {
                let [left, carried] =
                    [Meaning::Constant, Meaning::Variable].map(|it| generator.declare(it(Type::Number)));
                let [onward, after] = [(); 2].map(|()| generator.expression(Type::Number, 1));
                let callee = generator.pick(&names);
                format!(
                    "function {name}({left}, {carried}) {{\nif ({left} < 1) return {carried}\n\
                     return {callee}({left} - 1, {onward}) + {after}\n}}"
                )
            })
        });
        format!("try {{ see({}(3, 2)) }} disruption (e) {{ caught(e) }}\n{first}\n{second}", names[0])
    }

    /// A function that reads a name declared later, called before and after that.
    fn early_read(&mut self) -> String {
        let (reader, value) = (self.fresh_name(), self.literal(Type::Number));
        let late = self.declare(Meaning::Constant(Type::Number));
        let early = if self.one_in(2) {
            format!("try {{ see({reader}()) }} disruption (e) {{ caught(e) }}")
        } else {
            String::new()
        };
        let part = format!("{early}\ndef {late} = {value}\nsee({reader}())\nfunction {reader}() {{ return {late} }}");
        if self.one_in(2) {
            return part;
        }
        self.names.pop();
        format!("{{\n{part}\n}}")
    }

    fn closures_of_a_loop(&mut self) -> String {
        let made = self.fresh_name();
        self.repeated(6, |generator| {
            let count = generator.declare(Meaning::Constant(Type::Number));
            let own = generator.declare(Meaning::Variable(Type::Number));
            let (result, bump) = (generator.expression(Type::Number, 2), generator.pick(&["", "++"]));
            format!(
                "def {made} = []\nfor (var {count} = 0, {own} = 1; {count} < 3; {count}++) {made}[] = () => {result} + {own}{bump}\n\
                 for (def closure of {made}) see(closure() - closure())"
            )
        })
    }

    fn coroutine(&mut self, depth: u32) -> String {
        let name = self.fresh_name();
        let body = self.inside_function(|generator| {
            generator.in_coroutine = true;
            format!("coroutine.yield({})\n{}", generator.expression(Type::Number, 1), generator.statements(depth))
        });
        format!(
            "def {name} = coroutine.make(() => {{\n{body}\n}})\nfor (var turn = 0; turn < 4 && !{name}.done(); turn++) see({name}.resume(turn))"
        )
    }

    /// A `yield`: here, in an errand, or in a callback.
    fn pause(&mut self) -> String {
        let value = self.expression(Type::Number, 1);
        match (self.below(4), self.find(|meaning| matches!(meaning, Meaning::Errand { .. }))) {
            (0 | 1, Some((errand, Meaning::Errand { cost }))) if self.can_afford(cost) => {
                self.cost += self.passes * cost;
                format!("see({errand}({value}))")
            }
            (2, _) => format!("arrfor([1, 2], item => see(coroutine.yield(item + {value})))"),
            _ => format!("see(coroutine.yield({value}))"),
        }
    }

    fn errand(&mut self) -> String {
        let outer = (std::mem::replace(&mut self.passes, 1), std::mem::take(&mut self.cost));
        let (parameter, body) = self.inside_function(|generator| {
            generator.in_coroutine = true;
            let parameter = generator.declare(Meaning::Variable(Type::Number));
            let parts = [generator.statement(1), generator.pause(), generator.statement(2)];
            (parameter, format!("{}\nreturn {}", parts.join("\n"), generator.expression(Type::Number, 1)))
        });
        let name = self.declare(Meaning::Errand { cost: self.cost });
        (self.passes, self.cost) = outer;
        format!("function {name}({parameter}) {{\n{body}\n}}")
    }

    /// Coroutines that are resumed often enough to be compiled, and made anew as they end.
    fn hot_coroutines(&mut self) -> String {
        let errands: Vec<_> = (0..self.below(4)).map(|_| self.errand()).collect();
        let body = self.repeated(HOT_PASSES / 8, |generator| {
            generator.inside_function(|generator| {
                generator.in_coroutine = true;
                let [kept, round] = [Meaning::Variable, Meaning::Constant].map(|it| generator.declare(it(Type::Number)));
                let (pause, rest) = (generator.pause(), generator.loop_body(2));
                format!("{kept} => {{\nfor (var {round} = 0; {round} < 9; {round}++) {{\n{pause}\n{rest}\n}}\nreturn {kept}\n}}")
            })
        });
        let [make, all] = [(); 2].map(|()| self.fresh_name());
        format!(
            "{}\ndef {make} = () => coroutine.make({body}), {all} = array(3, {make})\n\
             for (var turn = 0; turn < {HOT_PASSES}; turn++) {{\nif ({all}[turn % 3].done()) {all}[turn % 3] = {make}()\n\
             try {{ see({all}[turn % 3].resume(turn < {HOT_PASSES} - 50 ? turn : 0.5)) }} disruption (e) {{ caught(e) }}\n}}",
            errands.join("\n")
        )
    }

    fn methods(&mut self) -> String {
        let (parent, table) = (self.fresh_name(), self.fresh_name());
        let (amount, key) = (self.repeated(2, |it| it.expression(Type::Number, 2)), self.expression(Type::Any, 1));
        format!(
            "def {parent} = {{a: 1, grow(by) {{ return (() => this.a += by + {amount})() }}}}, {table} = map.make()\n\
             {table}.set({key}, meme({parent}, {{b: 2}}))\n\
             for (def child of {table}) see(child.grow(1) + child[\"grow\"](0.5) + {parent}.a)"
        )
    }

    /// A loop that runs long enough to be compiled, after which a variable changes its type.
    fn hot_loop(&mut self) -> String {
        let (kind, late_kind) = (self.pick(TYPES), self.pick(TYPES));
        let (first, late) = (self.literal(kind), self.literal(late_kind));
        let (in_function, guards_each_pass) = (self.one_in(2), self.one_in(2));
        let part = self.repeated(HOT_PASSES, |generator| {
            let changing = generator.declare(Meaning::Variable(kind));
            let pass = generator.declare(Meaning::Constant(Type::Number));
            let (sum, total) =
                (generator.expression(Type::Number, 2), generator.declare(Meaning::Variable(Type::Number)));
            let work = format!("{}\n{total} += {sum}", generator.loop_body(1));
            let work =
                if guards_each_pass { format!("try {{\n{work}\n}} disruption (e) {{ caught(e) }}") } else { work };
            format!(
                "var {changing} = {first}, {total} = 0\nfor (var {pass} = 0; {pass} < {HOT_PASSES}; {pass}++) {{\n\
                 if ({pass} == {}) {changing} = {late}\n{work}\n}}\nsee({changing})\nsee({total})",
                HOT_PASSES - 50
            )
        });
        let part = if in_function { format!("(function() {{\n{part}\n}})()") } else { part };
        format!("try {{\n{part}\n}} disruption (e) {{ caught(e) }}")
    }
}
