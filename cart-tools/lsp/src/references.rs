//! Where a name is used throughout a program, and the edits that give it another.

use crate::{Alone, Document};
use sandpit_infer::{Mention, Mentions, Program, Source, Spelling};
use sandpit_report::Diagnostic;
use sandpit_syntax::{KEYWORDS, NodeId};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Places in one file, in order.
pub struct InFile<T> {
    /// `None` for the document that was asked about.
    pub path: Option<PathBuf>,
    /// As it was read, which is what the places are offsets in.
    pub text: String,
    pub items: Vec<T>,
}

pub struct Reference {
    pub span: Range<usize>,
    pub declares: bool,
}

pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

pub struct Renaming {
    pub edits: Vec<InFile<Edit>>,
    /// Fields of the old name in values of which nothing is known. They are left as they are.
    pub doubtful: Vec<InFile<Reference>>,
}

/// A name's mentions, in the program that they were found in.
struct Found {
    mentions: Mentions,
    program: Program,
    own: usize,
}

impl Found {
    /// Those in a standard module or a cart are left out, as no editor could open them.
    fn by_file<T>(&self, mentions: &[Mention], convert: impl Fn(&Mention) -> T) -> Vec<InFile<T>> {
        let in_file = |mentions: &[Mention]| {
            let Source { path, text, .. } = &self.program.sources[mentions[0].source];
            let path = if mentions[0].source == self.own { None } else { Some(path.clone()?) };
            Some(InFile { path, text: text.clone(), items: mentions.iter().map(&convert).collect() })
        };
        mentions.chunk_by(|one, next| one.source == next.source).filter_map(in_file).collect()
    }

    fn references(&self, mentions: &[Mention]) -> Vec<InFile<Reference>> {
        self.by_file(mentions, |mention| Reference { span: mention.span.clone(), declares: mention.declares })
    }

    /// Why no other name would do.
    fn obstacle(&self) -> Option<String> {
        let name = &self.mentions.name;
        let mut sources = self.mentions.sure.iter().map(|mention| &self.program.sources[mention.source]);
        if let Some(foreign) = sources.find(|source| source.package != 0) {
            return Some(format!("`{name}` is also used in {}, which is not part of this package", foreign.label));
        }
        let outside = format!("the field `{name}` is set by a data file, or set or read by the console");
        self.mentions.is_used_outside_code.then_some(outside)
    }
}

impl Document<'_> {
    fn find_mentions(&self, offset: usize) -> Option<Found> {
        let ((mentions, own), program) = self.infer(|inference, source| (inference.mentions(source, offset), source));
        Some(Found { mentions: mentions?, program, own })
    }

    /// Every mention of the variable or field at `offset`, its declaration included.
    pub fn references(&self, offset: usize) -> Vec<InFile<Reference>> {
        self.find_mentions(offset).map(|found| found.references(&found.mentions.sure)).unwrap_or_default()
    }

    fn renameable(&self, offset: usize) -> Result<Found, String> {
        let found = self.find_mentions(offset).ok_or("only your own variables and fields can be renamed")?;
        found.obstacle().map_or(Ok(found), Err)
    }

    /// The name that a renaming at `offset` would change.
    pub fn name_to_rename(&self, offset: usize) -> Result<Range<usize>, String> {
        let Found { mentions, own, .. } = self.renameable(offset)?;
        let here = mentions.sure.into_iter().find(|it| it.source == own && it.span.end >= offset);
        Ok(here.map_or(offset..offset, |mention| mention.span))
    }

    /// Refuses a name that would change what the program means.
    pub fn rename(&self, offset: usize, new: &str) -> Result<Renaming, String> {
        let found = self.renameable(offset)?;
        let Mentions { name: old, sure, doubtful, fellow_fields, .. } = &found.mentions;
        let is_part = |letter: char| letter.is_alphanumeric() || letter == '_';
        if new.is_empty() || new.starts_with(char::is_numeric) || !new.chars().all(is_part) {
            return Err(format!("`{new}` is not a name: use letters, digits and `_`, and start with no digit"));
        } else if found.mentions.has_variable && KEYWORDS.contains(&new) {
            return Err(format!("`{new}` is a keyword"));
        } else if fellow_fields.iter().any(|field| field == new) {
            return Err(format!("a record with `{old}` already has a field `{new}`"));
        }
        let edits = found.by_file(sure, |mention| Edit {
            span: mention.span.clone(),
            text: match mention.spelling {
                Spelling::FieldOfShorthand if new != old => format!("{new}: {old}"),
                Spelling::VariableOfShorthand if new != old => format!("{old}: {new}"),
                _ => new.into(),
            },
        });
        for InFile { path, text, items } in &edits {
            let path = path.as_deref().unwrap_or(self.path);
            let file = path.file_name().unwrap_or_default().display();
            let (before, after) = (Meanings::of(path, text), Meanings::of(path, &apply(text, items)));
            if before.has_syntax_errors {
                return Err(format!("mend the errors in {file} first"));
            } else if after.bindings != before.bindings || after.errors > before.errors {
                return Err(format!("`{new}` would be confused with another name in {file}"));
            }
        }
        Ok(Renaming { edits, doubtful: found.references(doubtful) })
    }
}

/// `edits` are in order, and do not overlap.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits {
        edited.extend([&text[done..edit.span.start], &edit.text]);
        done = edit.span.end;
    }
    edited + &text[done..]
}

/// What a renaming must leave as it was.
struct Meanings {
    /// For each mention of a variable, in order, the node that declares it.
    bindings: Vec<(NodeId, Option<NodeId>)>,
    errors: usize,
    has_syntax_errors: bool,
}

impl Meanings {
    fn of(path: &Path, text: &str) -> Self {
        let Document { tree, analysis, .. } = Document::new(path, text, &Alone);
        let resolution = &analysis.resolution;
        let binding = |(node, _)| Some((node, resolution[resolution.variable_of(node)?].binding));
        Self {
            bindings: tree.nodes().filter_map(binding).collect(),
            errors: analysis.diagnostics.iter().filter(|it| Diagnostic::is_error(it)).count(),
            has_syntax_errors: !tree.errors.is_empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Renames what follows the `‸`.
    fn renamed(marked: &str, new: &str) -> Result<String, String> {
        let text = marked.replace('‸', "");
        let renaming = Document::new(Path::new("main.ce"), &text, &Alone).rename(marked.find('‸').unwrap(), new)?;
        Ok(apply(&text, &renaming.edits[0].items))
    }

    #[test]
    fn only_what_is_the_same_is_renamed() {
        for (before, after) in [
            ("var ‸a = 1\nfunction f(a) { return a }\nf(a)", "var z = 1\nfunction f(a) { return a }\nf(z)"),
            ("def ‸a = 1, r = {a}\nprint(r.a, `${a}`)", "def z = 1, r = {a: z}\nprint(r.a, `${z}`)"),
            ("def a = 1, r = {a}, s = {a}\nprint(r.‸a, s.a)", "def a = 1, r = {z: a}, s = {a}\nprint(r.z, s.a)"),
            (
                "def r = {‸a: 1}, {a} = r\nprint(a, r['a'], \"a\" in r)",
                "def r = {z: 1}, {z: a} = r\nprint(a, r['z'], \"z\" in r)",
            ),
            ("def f = r => r.‸a\nf({a: 1})\nf({a() {}})", "def f = r => r.z\nf({z: 1})\nf({z() {}})"),
            ("def p = {‸a: 1}, c = meme(p)\nc.a += 1", "def p = {z: 1}, c = meme(p)\nc.z += 1"),
            ("function ‸update() {}\n$frame({update})", "function z() {}\n$frame({update: z})"),
        ] {
            assert_eq!(renamed(before, "z").as_deref(), Ok(after));
        }
    }

    #[test]
    fn a_name_that_would_change_the_program_is_refused() {
        for (text, new, cause) in [
            ("var ‸a = 1\nfunction f(b) { return a + b }", "b", "confused"),
            ("var ‸a = 1, b = 2", "b", "confused"),
            ("var ‸a = 1\nprint(max(a, 2))", "max", "confused"),
            ("def r = {‸a: 1, b: 2}\nprint(r.a)", "b", "already has"),
            ("var ‸a = 1", "if", "keyword"),
            ("var ‸a = 1", "a b", "not a name"),
            ("var ‸a = 1\nprint(a", "b", "errors"),
            ("‸print(1)", "b", "your own"),
            ("$screen.‸clear(1)", "b", "your own"),
            ("$frame({‸update() {}})", "b", "console"),
            ("def look = {‸scale: 2}\n$screen.text(1, 2, 3, 4, look)\nprint(look.scale)", "b", "console"),
            ("print($input.mouse().‸x)", "b", "console"),
        ] {
            let refusal = renamed(text, new).unwrap_err();
            assert!(refusal.contains(cause), "{text}: {refusal}");
        }
    }
}
