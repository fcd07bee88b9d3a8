//! Checks a pattern's syntax and the names of its classes. Expanding it can take far longer, so the engine does that,
//! for a charge.

use super::Checker;
use foldhash::HashMap;
use regex_syntax::ast::{self, Ast, ClassSetItem, ClassUnicode};
use regex_syntax::hir::translate::Translator;
use sandpit_report::Diagnostic;
use sandpit_syntax::{Span, Symbol};

/// Looking up a class takes up to a fifth of a millisecond, so one file gets this many.
const MOST_CLASSES: usize = 64;

struct Classes<'a> {
    pattern: &'a str,
    known: &'a mut HashMap<String, bool>,
}

impl Classes<'_> {
    fn check(&mut self, class: &ClassUnicode) -> Result<(), String> {
        let spelt = &self.pattern[class.span.start.offset..class.span.end.offset];
        if !self.known.contains_key(spelt) && self.known.len() < MOST_CLASSES {
            let exists = Translator::new().translate(self.pattern, &Ast::class_unicode(class.clone())).is_ok();
            self.known.insert(spelt.to_owned(), exists);
        }
        if self.known.get(spelt) == Some(&false) { Err(format!("there is no class `{spelt}`")) } else { Ok(()) }
    }
}

impl ast::Visitor for Classes<'_> {
    type Output = ();
    type Err = String;

    fn finish(self) -> Result<(), String> {
        Ok(())
    }

    fn visit_pre(&mut self, part: &Ast) -> Result<(), String> {
        if let Ast::ClassUnicode(class) = part { self.check(class) } else { Ok(()) }
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), String> {
        if let ClassSetItem::Unicode(class) = item { self.check(class) } else { Ok(()) }
    }
}

impl Checker<'_, '_> {
    pub(super) fn pattern(&mut self, source: Symbol, flags: Symbol, span: Span) {
        let pattern = &self.tree[source];
        let mut parser = ast::parse::ParserBuilder::new();
        let parsed = parser.ignore_whitespace(self.tree[flags].contains('x')).build().parse(pattern);
        let classes = Classes { pattern, known: &mut self.classes };
        if let Err(cause) = parsed.map_err(|error| error.kind().to_string()).and_then(|ast| ast::visit(&ast, classes)) {
            self.problems.add(span, Diagnostic::error(format!("this pattern is not valid: {cause}")));
        }
    }
}
