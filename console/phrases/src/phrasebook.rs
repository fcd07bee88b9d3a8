//! One language's translations, and matching a text against them.

use sandpit_report::{Diagnostic, Place};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The entry that holds a language's name for itself.
const NAME: &str = "language";
/// A gap whose name ends so may hold several words, which are then translated too. Any other holds one, such as a
/// number or a package's name, so that a stranger's sentence is seldom taken for the console's.
const SEVERAL_WORDS: char = '…';
/// How many phrases may lie one inside another.
const MAX_DEPTH: usize = 3;
/// The console says nothing longer.
const LONGEST_TEXT: usize = 1000;

#[derive(Clone, Default)]
pub struct Phrasebook {
    pub name: Option<String>,
    whole: BTreeMap<String, String>,
    /// Those with the most words of their own come first.
    patterns: Vec<Pattern>,
}

/// A phrase with gaps, such as `Remove {name}?`.
#[derive(Clone)]
struct Pattern {
    opening: String,
    /// Each gap's name, and the words that follow it.
    gaps: Vec<(String, String)>,
    translation: String,
}

/// The words before the first `{gap}`, and each gap with those after it.
fn cut_at_gaps(phrase: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let mut pieces = phrase.split('{');
    (pieces.next().unwrap_or_default(), pieces.map(|piece| piece.split_once('}').unwrap_or((piece, ""))))
}

impl Pattern {
    /// What is in each gap, if the text is this phrase.
    fn fillings<'t>(&self, text: &'t str) -> Option<Vec<&'t str>> {
        let mut rest = text.strip_prefix(&self.opening)?;
        let mut fillings = Vec::new();
        for (at, (name, following)) in self.gaps.iter().enumerate() {
            let is_last = at + 1 == self.gaps.len();
            let filling;
            (filling, rest) = if is_last { (rest.strip_suffix(following)?, "") } else { rest.split_once(following)? };
            if filling.is_empty() || filling.contains(' ') && !name.ends_with(SEVERAL_WORDS) {
                return None;
            }
            fillings.push(filling);
        }
        Some(fillings)
    }

    fn gap_named(&self, name: &str) -> Option<usize> {
        self.gaps.iter().position(|gap| gap.0.trim_end_matches(SEVERAL_WORDS) == name.trim_end_matches(SEVERAL_WORDS))
    }

    fn own_length(&self) -> usize {
        self.opening.len() + self.gaps.iter().map(|gap| gap.1.len()).sum::<usize>()
    }
}

impl Phrasebook {
    /// Adds the phrases of a TOML file, in place of any that it has already.
    pub fn read(&mut self, file: &str, text: &str) -> Result<(), Diagnostic> {
        let wrong = |cause: &str, span| {
            Diagnostic::warning(format!("this translation cannot be read: {cause}")).at(Place::new(file, text, span))
        };
        let entries: BTreeMap<String, toml::Spanned<String>> =
            toml::from_str(text).map_err(|error| wrong(error.message(), error.span().unwrap_or(0..0)))?;
        for (english, translation) in entries.into_iter().filter(|entry| !entry.1.get_ref().is_empty()) {
            let span = translation.span();
            let translation = translation.into_inner();
            if english == NAME {
                self.name = Some(translation);
            } else if english.contains('{') {
                let (opening, gaps) = cut_at_gaps(&english);
                let gaps = gaps.map(|(name, following)| (name.into(), following.into())).collect();
                let pattern = Pattern { opening: opening.into(), gaps, translation };
                if let Some((name, _)) =
                    cut_at_gaps(&pattern.translation).1.find(|gap| pattern.gap_named(gap.0).is_none())
                {
                    return Err(wrong(&format!("the English has no gap {{{name}}}"), span));
                }
                self.patterns.push(pattern);
            } else {
                self.whole.insert(english, translation);
            }
        }
        self.patterns.reverse();
        self.patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.own_length()));
        Ok(())
    }

    /// A text in this language, line by line, or as it is where the book does not have it.
    pub fn translate<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.whole.is_empty() && self.patterns.is_empty() || text.len() > LONGEST_TEXT {
            return text.into();
        }
        Vec::from_iter(text.split('\n').map(|line| self.line(line, MAX_DEPTH))).join("\n").into()
    }

    /// An icon, a bullet or an indent before the words is kept.
    fn line<'t>(&self, line: &'t str, depth: usize) -> Cow<'t, str> {
        let words = line.trim_start_matches(|it: char| it == ' ' || !it.is_ascii() && !it.is_alphanumeric());
        match self.phrase(words, depth) {
            Some(translation) => format!("{}{translation}", &line[..line.len() - words.len()]).into(),
            None => line.into(),
        }
    }

    fn phrase(&self, text: &str, depth: usize) -> Option<String> {
        if let Some(translation) = self.whole.get(text).or_else(|| self.whole.get(&uncapitalized(text)?)) {
            return Some(translation.clone());
        }
        let depth = depth.checked_sub(1)?;
        let (pattern, fillings) = self.patterns.iter().find_map(|pattern| Some((pattern, pattern.fillings(text)?)))?;
        let (opening, gaps) = cut_at_gaps(&pattern.translation);
        let mut translation = opening.to_owned();
        for (name, following) in gaps {
            let at = pattern.gap_named(name)?;
            match pattern.gaps[at].0.ends_with(SEVERAL_WORDS) {
                true => translation += &self.line(fillings[at], depth),
                false => translation += fillings[at],
            }
            translation += following;
        }
        Some(translation)
    }
}

/// A phrase of several words as it would be in the middle of a sentence.
fn uncapitalized(text: &str) -> Option<String> {
    let (first, rest) = text.split_at_checked(1).filter(|_| text.contains(' '))?;
    Some(first.to_ascii_lowercase() + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    const GERMAN: &str = r#"
        "Back" = "Zurück"
        "Quit" = ""
        "read your files" = "deine Dateien lesen"
        "It was {name}" = "Es war {name}"
        "{count} of {total} on" = "Von {total} sind {count} an"
        "{what…}, but only in {scope…}" = "nur in {scope}: {what}"
    "#;

    #[test]
    fn phrases_are_found_whole_with_gaps_and_inside_others() {
        let mut book = Phrasebook::default();
        book.read("de.toml", GERMAN).unwrap();
        for (english, german) in [
            ("Back", "Zurück"),
            ("\u{e000} Back\n  Back", "\u{e000} Zurück\n  Zurück"),
            ("2 of 9 on", "Von 9 sind 2 an"),
            ("It was Back", "Es war Back"),
            ("Read your files, but only in /my {what}", "nur in /my {what}: deine Dateien lesen"),
        ] {
            assert_eq!(book.translate(english), german);
        }
        for untouched in ["Quit", "back", "It was a dark night", "é", ""] {
            assert_eq!(book.translate(untouched), untouched);
        }
    }

    #[test]
    fn a_gap_that_the_english_lacks_is_named() {
        let report =
            Phrasebook::default().read("de.toml", "\n'It was {name}' = 'Es war {nme}'").unwrap_err().to_string();
        assert!(report.contains("no gap {nme}") && report.contains("de.toml:2"), "{report}");
    }
}
