//! The largest programs compile, on an ordinary stack, and larger ones are refused by name.

use crate::compile;
use sandpit_format::pool::{MAX_LIST, Pool};
use sandpit_syntax::{MAX_CHAIN, MAX_NESTING};

/// The error, if there is one; otherwise the pool must verify.
fn refusal(source: &str) -> Option<String> {
    let compiled = compile("main.ce", source);
    match &compiled.pool {
        Some(pool) => Pool::open(pool).and_then(|pool| pool.verify()).map(|()| None).unwrap(),
        None => Some(compiled.diagnostics[0].message.to_string()),
    }
}

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

#[test]
fn the_longest_chains_and_deepest_nests_compile() {
    for (first, link) in [("x", " + x"), ("x", " || x"), ("x", ".x"), ("x", "()"), ("if (x) x", " else if (x) x")] {
        assert_eq!(refusal(&format!("var x = $args\n{first}{}", link.repeat(MAX_CHAIN as usize))), None, "{link}");
    }
    for (open, close) in [("x(", ")"), ("x => ", ""), ("[{a: ", "}]"), ("while (x) ", ""), ("while (() => { ", "}) ;")]
    {
        for depth in [20, MAX_NESTING as usize / 2 - 2] {
            assert_eq!(
                refusal(&format!("var x = $args\n{}x{}", open.repeat(depth), close.repeat(depth))),
                None,
                "{open}"
            );
        }
    }
}

#[test]
fn literals_and_the_top_level_have_no_limit_of_their_own() {
    let count = 70_000;
    assert_eq!(refusal(&format!("print([{}])", "[],".repeat(count))), None);
    assert_eq!(refusal(&format!("print({{{}}})", repeated(count, |n| format!("k{n}: [],")))), None);
    assert_eq!(refusal(&format!("print(`{}`)", "${$cores}".repeat(count))), None);
    assert_eq!(refusal(&repeated(count, |n| format!("var {{v{n}}} = $args\n"))), None);
}

#[test]
fn folding_and_inlining_do_not_multiply() {
    let doubling = repeated(100, |n| format!("def t{} = t{n} + t{n}\n", n + 1));
    let branching = repeated(100, |n| format!("function f{}(x) {{ return f{n}(x) + f{n}(x) }}\n", n + 1));
    let source = format!("def t0 = \"a\", f0 = x => x\n{doubling}{branching}print(t100, f100)");
    assert!(compile("main.ce", &source).pool.unwrap().len() < 500_000);
}

#[test]
fn inlining_stops_when_positions_can_name_no_more_calls() {
    let source = format!("def f = x => x.a\nwhile ($cores) {{\n{}}}", "if (f(f(f($args)))) print(1)\n".repeat(25_000));
    let bytes = compile("main.ce", &source).pool.unwrap();
    assert_eq!(Pool::open(&bytes).unwrap().inlinings.len(), usize::from(u16::MAX));
}

#[test]
fn captures_have_a_limit() {
    let declared = repeated(4000, |n| format!("p{n},"));
    let mentioned = repeated(4000, |n| format!("p{n};"));
    let nest = format!("print({}{{ {mentioned} }})\n", "() => ".repeat(125));
    let source = format!("function f({declared}) {{\n{nest}{nest}");
    assert_eq!(refusal(&format!("{source}}}")), None);
    assert!(refusal(&format!("{source}() => p0 }}")).is_some_and(|message| message.contains("at most 1000000")));
}

#[test]
fn arguments_parameters_and_locals_have_limits() {
    let call = |count| format!("print({})", "1,".repeat(count));
    let function = |count| format!("function f({}) {{}}", repeated(count, |n| format!("p{n},")));
    for source in [call, function] {
        assert_eq!(refusal(&source(MAX_LIST)), None);
        assert!(refusal(&source(MAX_LIST + 1)).is_some_and(|message| message.contains("at most 4096")));
    }
    let locals = |count| format!("function f() {{\n{}}}", repeated(count, |n| format!("var v{n} = []\n")));
    assert_eq!(refusal(&locals(64_935)), None);
    assert_eq!(refusal(&locals(64_936)).as_deref(), Some("a function may hold at most 64936 values at once"));
}
