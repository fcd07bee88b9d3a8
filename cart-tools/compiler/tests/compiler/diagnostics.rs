//! The wording of errors and warnings.

use crate::compile;

fn rendered(file: &str, sources: &[&str]) -> String {
    let render = |source: &&str| {
        let diagnostics: Vec<_> = compile(file, source).diagnostics.iter().map(ToString::to_string).collect();
        assert!(!diagnostics.is_empty(), "nothing is said of {source}");
        diagnostics.join("\n")
    };
    sources.iter().map(render).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn errors() {
    let programs = [
        "var score = 0\nprint(score, scroe, lenght([]))",
        "print(undefined, nil, Math, json, input)",
        "print(lives)\ndef lives = 3",
        "def a = 1\ndef a = a",
        "def lives = 3\nprint(lives--)",
        "print = 1",
        "break",
        "$scren.clear(0)",
        "$clock.nwo()",
        "def math = use(\"math\")\nprint(math.sin(1), math.atan2(1, 2), math.floor(1), math.PI)",
        "def name = \"math\"\nuse(name)",
        "print(/(a/)",
        "print(/[\\p{Greek}\\p{Nope}]/)",
        "lives = 3",
        "def list = {1, 2}",
        "$screen.rectfill(0, 0, 8, 8, 1)",
    ];
    let errors = rendered("main.ce", &programs) + "\n\n" + &rendered("ship.cm", &["print(1)"]);
    insta::assert_snapshot!(errors);
}

#[test]
fn warnings() {
    let programs = [
        "def spare = 1, _meant = 2\nvar count = 0\ncount++\nfunction again() { again() }",
        "if (find([1], 1) || !search(\"a\", \"a\")) print(1)",
        "def n = 3\nprint(\"score \" + n)",
        "def items = [1]\nitems.push(items.length)",
        "var a = [1]\nsort(a)\na == 2",
        "def math = use(\"math\")\nif (math.sinh) print(1)",
        "$fs.write(\"score.txt\", \"12\")",
        "print(sort([2, 1], (a, b) => a - b))",
        "function _update() {}",
    ];
    for program in programs {
        assert!(compile("main.ce", program).pool.is_some(), "{program} is legal");
    }
    let warnings = rendered("main.ce", &programs);
    insta::assert_snapshot!(warnings);
}

#[test]
fn sound_code_draws_no_remark() {
    let source = "
def text = text(12), find = a => a
for (def value, key of {a: 1}) print(key, text)
function greet(unused) { return later }
def later = 1
$fs.write(\"a\", text)()
print(sort([2, 1], (element, index) => -index), /\\p{Greek}/)
if (find(greet) && search(text, \"1\") != null) print(\"a\" + text)";
    assert_eq!(compile("main.ce", source).diagnostics, []);
}

#[test]
fn a_syntax_error_hides_what_may_only_follow_from_it() {
    let diagnostics = compile("main.ce", "def = 1\nprint(unknown)").diagnostics;
    assert_eq!(diagnostics.iter().map(|it| &*it.message).collect::<Vec<_>>(), ["expected a name, found `=`"]);
}
