//! Says in plain words why a parser could not read a file that somebody has typed.

use crate::{Diagnostic, Place};
use std::ops::Range;

/// Rust's names for numbers, which serde puts at the end of its complaints.
const NUMBERS: [(&str, &str); 7] = [
    ("u8", "a whole number from 0 to 255"),
    ("u16", "a whole number from 0 to 65535"),
    ("u32", "a whole number, 0 or more"),
    ("u64", "a whole number, 0 or more"),
    ("i64", "a whole number"),
    ("f32", "a number"),
    ("f64", "a number"),
];

pub fn misread(file: &str, text: &str, complaint: &str, span: Option<Range<usize>>) -> Diagnostic {
    let in_words = |(name, words): &(&str, &str)| {
        let start = complaint.strip_suffix(name).filter(|start| start.ends_with("expected "))?;
        Some(format!("{start}{words}"))
    };
    let error = Diagnostic::error(NUMBERS.iter().find_map(in_words).unwrap_or_else(|| complaint.to_owned()));
    match span {
        Some(span) => error.maybe_help(lookalike_near(text, span.start)).at(Place::new(file, text, span)),
        None => error.in_file(file),
    }
}

/// Names a character on the line of a mistake that a web page or a word processor puts in place of a plain one.
fn lookalike_near(text: &str, offset: usize) -> Option<String> {
    let start =
        text.as_bytes()[..offset.min(text.len())].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    text[start..].lines().next()?.chars().find_map(|letter| {
        let (name, plain) = match letter {
            '\u{a0}' | '\u{202f}' => ("a no-break space", "a plain space"),
            '\u{2000}'..='\u{200a}' | '\u{3000}' => ("a special space", "a plain space"),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("an invisible character", "nothing"),
            '“' | '”' | '„' | '‘' | '’' => ("a curly quote", "`\"`"),
            '−' | '–' | '—' => ("a dash", "`-`"),
            _ => return None,
        };
        Some(format!("this line has {name}, U+{:04X}; type {plain} in its place", u32::from(letter)))
    })
}
