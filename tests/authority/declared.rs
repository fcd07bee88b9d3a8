//! Walks the tables: every declared call of an endowment fails without it, and the manual explains every grant.

use sandpit_format::declarations::{self, Declaration, Form};
use sandpit_kernel::Kind;
use sandpit_shop::{PLAIN_WORDS, plain_words};
use sandpit_test_support::{console, repository};

use crate::Scenes;

/// A use of the declaration through `receiver`. No arguments are needed: the kernel is asked before they are read.
fn use_of(declaration: &Declaration, receiver: &str) -> String {
    let member = match declaration.member() {
        "" => String::new(),
        "*" => ".anything".to_owned(),
        name => format!(".{name}"),
    };
    // The compiler insists on this one's literal.
    let call = if receiver == "$inside" { "(\"main:f\")" } else { "()" };
    format!("{receiver}{member}{}", if declaration.form == Form::Method { call } else { "" })
}

#[test]
fn every_call_of_an_endowment_fails_without_it() {
    let (mut uses, mut expected, mut covered) = (String::new(), String::new(), Vec::new());
    for (_, declaration) in declarations::all() {
        let Some(endowment) = declaration.endowment() else { continue };
        covered.push(endowment);
        let mut ways = vec![use_of(declaration, endowment)];
        if endowment != "$inside" && (declaration.form == Form::Method || !declaration.member().is_empty()) {
            ways.push(use_of(declaration, &format!("[{endowment}][0]")));
        }
        for way in ways {
            uses += &format!("refused({way:?}, () => {way})\n");
            expected += &format!("{way} capability {endowment} pure\n");
        }
    }
    let refused = "function refused(way, f) { try { f(); print(way, \"ran\") } disruption (e) {
        print(way, e.kind, array(e.capability ?? \"\", \":\")[0], e.package)
    } }\n";
    let console = console!();
    console.library("pure", "", &format!("{refused}{uses}return {{}}"));
    console
        .game("[dependencies]\npure = \"../pure\"", "use(\"pure\")")
        .run("run game --headless")
        .exits(0)
        .prints(&expected);
    assert!(Kind::ALL.iter().all(|kind| covered.contains(&kind.name())));
}

#[test]
fn programs_cannot_import_the_engines_own_calls() {
    console!().develop("use(\"engine\").cancel(0)").exits(3).says(&["engine"]);
}

#[test]
fn the_players_page_has_the_plain_words_of_every_grant() {
    let page = std::fs::read_to_string(repository("docs/permissions.md")).unwrap();
    for (grant, words) in PLAIN_WORDS {
        assert!(page.contains(&format!("| `{grant}` | {words}")), "{grant}");
    }
}

#[test]
fn every_grant_has_plain_words() {
    assert!(Kind::ALL.iter().all(|kind| plain_words(kind.name()).is_some()));
    assert_eq!(plain_words("fs:read:./maps").unwrap(), "read your files, but only in ./maps");
    assert_eq!(plain_words("$fsx"), None);
}
