//! A text with its lines and its selection, and the edits that keys make. Offsets are in bytes.

use std::ops::Range;
use std::sync::Arc;
use unicode_width::UnicodeWidthChar;

pub const INDENT: &str = "  ";
const TAB_STOP: usize = 4;
/// A bracket's partner is looked for no farther away than this.
const FARTHEST_BRACKET: usize = 20_000;

pub struct Buffer {
    /// With plain line ends. Other threads read it while it is being edited.
    text: Arc<String>,
    line_starts: Vec<usize>,
    pub cursor: usize,
    /// The other end of the selection.
    pub anchor: usize,
    /// Counts the edits.
    pub revision: u64,
    /// The edits that what is shown beside the text has yet to follow.
    pub changes: Vec<Change>,
}

pub struct Change {
    removed: Range<usize>,
    inserted: usize,
    /// The lines, from 0, that began within what was removed, and how many begin within what was inserted.
    pub lines_removed: Range<usize>,
    pub lines_inserted: usize,
    pub is_at_line_start: bool,
}

impl Change {
    /// Where an offset is afterwards. One at an insertion goes after it.
    pub fn moved(&self, offset: usize) -> usize {
        match offset {
            _ if offset < self.removed.start => offset,
            _ => offset.max(self.removed.end) - self.removed.len() + self.inserted,
        }
    }
}

pub fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// An accent takes no column of its own. What else has no width is shown as a mark, so that nothing hides in code.
pub fn is_accent(letter: char) -> bool {
    let is_invisible = matches!(letter, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{206f}' | '\u{feff}');
    !letter.is_ascii() && letter.width() == Some(0) && !is_invisible
}

/// The offset and column of each character of a line, and then of its end.
pub fn cells(line: &str) -> impl Iterator<Item = (usize, usize)> {
    let letters = line.char_indices().filter(|&(at, letter)| at == 0 || !is_accent(letter));
    letters.chain([(line.len(), '\n')]).scan(0, |next, (at, letter)| {
        let column = *next;
        *next += if letter == '\t' { TAB_STOP - column % TAB_STOP } else { letter.width().unwrap_or(1).max(1) };
        Some((at, column))
    })
}

impl Default for Buffer {
    fn default() -> Self {
        Self { text: Arc::default(), line_starts: vec![0], cursor: 0, anchor: 0, revision: 0, changes: Vec::new() }
    }
}

impl Buffer {
    pub fn text(&self) -> &Arc<String> {
        &self.text
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// Without its end. Past the last line, it is the last.
    pub fn line(&self, line: usize) -> Range<usize> {
        let line = line.min(self.line_count() - 1);
        self.line_starts[line]..self.line_starts.get(line + 1).map_or(self.text.len(), |next| next - 1)
    }

    pub fn column_of(&self, offset: usize) -> usize {
        cells(&self.text[self.line(self.line_of(offset)).start..offset]).last().map_or(0, |(_, column)| column)
    }

    pub fn offset_at(&self, line: usize, column: usize) -> usize {
        let line = self.line(line);
        cells(&self.text[line.clone()]).find(|cell| cell.1 >= column).map_or(line.end, |(at, _)| line.start + at)
    }

    pub fn selection(&self) -> Range<usize> {
        self.cursor.min(self.anchor)..self.cursor.max(self.anchor)
    }

    pub fn select(&mut self, span: Range<usize>) {
        (self.anchor, self.cursor) =
            (self.text.floor_char_boundary(span.start), self.text.floor_char_boundary(span.end));
    }

    pub fn move_to(&mut self, offset: usize, extends: bool) {
        self.select(if extends { self.anchor } else { offset }..offset);
    }

    pub fn replace(&mut self, removed: Range<usize>, new: &str) {
        if removed.is_empty() && new.is_empty() {
            return;
        }
        let first_line = self.line_of(removed.start);
        let lines_removed = first_line + 1..self.line_of(removed.end) + 1;
        let starts: Vec<_> = new.match_indices('\n').map(|(at, _)| removed.start + at + 1).collect();
        let change = Change {
            is_at_line_start: removed.start == self.line_starts[first_line],
            removed: removed.clone(),
            inserted: new.len(),
            lines_removed: lines_removed.clone(),
            lines_inserted: starts.len(),
        };
        self.line_starts[lines_removed.end..].iter_mut().for_each(|start| *start = change.moved(*start));
        self.line_starts.splice(lines_removed, starts);
        Arc::make_mut(&mut self.text).replace_range(removed, new);
        (self.cursor, self.anchor) = (change.moved(self.cursor), change.moved(self.anchor));
        self.revision += 1;
        self.changes.push(change);
    }

    /// Becomes another text by one edit, and gives where that ends.
    pub fn become_text(&mut self, new: &str) -> usize {
        let (head, tail) = crate::workshop::history::same_ends(self.text.as_bytes(), new.as_bytes());
        let head = new.floor_char_boundary(head);
        let end = new.ceil_char_boundary(new.len() - tail);
        self.replace(head..self.text.len() - (new.len() - end), &new[head..end]);
        end
    }

    pub fn insert(&mut self, new: &str) {
        self.replace(self.selection(), new);
    }

    /// The next place for the cursor, forwards or backwards.
    pub fn next_letter(&self, from: usize, forwards: bool) -> usize {
        let starts_cell = |&(_, letter): &(usize, char)| !is_accent(letter);
        if forwards {
            self.text[from..].char_indices().skip(1).find(starts_cell).map_or(self.text.len(), |(at, _)| from + at)
        } else {
            self.text[..from].char_indices().rfind(starts_cell).map_or(0, |(at, _)| at)
        }
    }

    /// Past any spaces, and then past a word, a run of signs or a line's end.
    pub fn next_word(&self, from: usize, forwards: bool) -> usize {
        fn length(letters: impl Iterator<Item = char>) -> usize {
            let mut length = 0;
            let mut run = None;
            for letter in letters {
                match (letter, run) {
                    (' ' | '\t', None) => {}
                    ('\n', None) if length == 0 => return 1,
                    (' ' | '\t' | '\n', _) => break,
                    _ if *run.get_or_insert(is_word(letter)) != is_word(letter) && !is_accent(letter) => break,
                    _ => {}
                }
                length += letter.len_utf8();
            }
            length
        }
        if forwards { from + length(self.text[from..].chars()) } else { from - length(self.text[..from].chars().rev()) }
    }

    /// It is empty where there is no word.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let start = self.text[..offset].trim_end_matches(is_word).len();
        start..self.text.len() - self.text[offset..].trim_start_matches(is_word).len()
    }

    /// From the start of the cursor's line to the start of the selection.
    pub fn before_cursor(&self) -> &str {
        let start = self.selection().start;
        &self.text[self.line(self.line_of(start)).start..start]
    }

    pub fn indentation(&self, line: usize) -> Range<usize> {
        let line = self.line(line);
        line.start..line.end - self.text[line].trim_start_matches([' ', '\t']).len()
    }

    /// The lines that the selection touches. One that it only reaches the start of is not among them.
    pub fn selected_lines(&self) -> Range<usize> {
        let selection = self.selection();
        let last = if selection.is_empty() { selection.end } else { selection.end - 1 };
        self.line_of(selection.start)..self.line_of(last) + 1
    }

    fn span_of(&self, lines: Range<usize>) -> Range<usize> {
        self.line(lines.start).start..self.line(lines.end - 1).end
    }

    /// The selected lines with the end of the last, if it has one.
    pub fn whole_lines(&self) -> Range<usize> {
        let span = self.span_of(self.selected_lines());
        span.start..(span.end + 1).min(self.text.len())
    }

    /// Keeps the indentation, goes deeper after an opening bracket, and puts a closing one on a line of its own.
    pub fn break_line(&mut self) {
        let before = self.before_cursor();
        let outer = format!("\n{}", &before[..before.len() - before.trim_start().len()]);
        let opens = before.trim_end().ends_with(['{', '(', '[']);
        let closes = self.text[self.selection().end..].starts_with(['}', ')', ']']);
        self.insert(&format!("{outer}{}", if opens { INDENT } else { "" }));
        if opens && closes {
            let inside = self.cursor;
            self.insert(&outer);
            self.move_to(inside, false);
        }
    }

    /// A closing bracket that starts a line takes a step of the indentation back.
    pub fn type_text(&mut self, typed: &str) {
        if typed.starts_with(['}', ')', ']']) && self.is_after_indent() {
            self.replace(self.cursor - INDENT.len()..self.cursor, "");
        }
        self.insert(typed);
    }

    pub fn is_after_indent(&self) -> bool {
        let before = self.before_cursor();
        self.cursor == self.anchor && before.ends_with(INDENT) && before.trim_start().is_empty()
    }

    /// Rewrites each selected line, as one edit.
    fn rewrite_lines(&mut self, rewrite: impl Fn(&str) -> String) {
        let span = self.span_of(self.selected_lines());
        let is_bare = self.cursor == self.anchor;
        let from_end = span.end.saturating_sub(self.cursor);
        let new = self.text[span.clone()].split('\n').map(rewrite).collect::<Vec<_>>().join("\n");
        self.replace(span.clone(), &new);
        match is_bare {
            true => self.move_to(span.start + new.len().saturating_sub(from_end), false),
            false => self.select(span.start..span.start + new.len()),
        }
    }

    pub fn indent(&mut self) {
        self.rewrite_lines(|line| if line.is_empty() { String::new() } else { format!("{INDENT}{line}") });
    }

    pub fn outdent(&mut self) {
        self.rewrite_lines(|line| {
            [INDENT, "\t", " "].iter().find_map(|it| line.strip_prefix(it)).unwrap_or(line).into()
        });
    }

    pub fn toggle_comment(&mut self, mark: &str) {
        let span = self.span_of(self.selected_lines());
        let written = || self.text[span.clone()].lines().filter(|line| !line.trim().is_empty());
        let are_comments = written().all(|line| line.trim_start().starts_with(mark));
        let depth = written().map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
        self.rewrite_lines(|line| match line.split_once(mark) {
            _ if line.trim().is_empty() => line.into(),
            Some((before, after)) if are_comments => [before, after.strip_prefix(' ').unwrap_or(after)].concat(),
            _ => format!("{}{mark} {}", &line[..depth], &line[depth..]),
        });
    }

    pub fn move_lines(&mut self, down: bool) {
        let lines = self.selected_lines();
        if if down { lines.end == self.line_count() } else { lines.start == 0 } {
            return;
        }
        let own = self.span_of(lines.clone());
        let other = self.line(if down { lines.end } else { lines.start - 1 });
        let own_text = &self.text[own.clone()];
        let other_text = &self.text[other.clone()];
        let shifted = |offset| if down { offset + other.len() + 1 } else { offset - other.len() - 1 };
        let selection = shifted(self.anchor)..shifted(self.cursor);
        match down {
            true => self.replace(own.start..other.end, &format!("{other_text}\n{own_text}")),
            false => self.replace(other.start..own.end, &format!("{own_text}\n{other_text}")),
        }
        self.select(selection);
    }

    pub fn duplicate_lines(&mut self) {
        let span = self.span_of(self.selected_lines());
        self.replace(span.start..span.start, &format!("{}\n", &self.text[span]));
    }

    /// The bracket beside the cursor and its partner. `is_code` tells which are not in a comment or a text.
    pub fn brackets(&self, is_code: impl Fn(usize) -> bool) -> Option<[usize; 2]> {
        const PAIRS: &[u8] = b"()[]{}";
        let bytes = self.text.as_bytes();
        let kind_at = |at: usize| PAIRS.iter().position(|it| Some(it) == bytes.get(at)).filter(|_| is_code(at));
        let (own, kind) =
            [self.cursor.wrapping_sub(1), self.cursor].into_iter().find_map(|at| Some((at, kind_at(at)?)))?;
        let opens = kind % 2 == 0;
        let mut depth = 0;
        let partner = PAIRS[if opens { kind + 1 } else { kind - 1 }];
        for distance in 0..FARTHEST_BRACKET {
            let at = if opens { own + distance } else { own.checked_sub(distance)? };
            match *bytes.get(at)? {
                byte if byte == PAIRS[kind] && is_code(at) => depth += 1,
                byte if byte == partner && is_code(at) => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                return Some([own, at]);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `‹` marks the anchor, if it is not at the cursor, `‸`.
    fn after(marked: &str, edit: impl Fn(&mut Buffer)) -> String {
        let mut buffer = Buffer::default();
        buffer.insert(&marked.replace(['‸', '‹'], ""));
        let cursor = marked.replace('‹', "").find('‸').unwrap();
        buffer.select(marked.replace('‸', "").find('‹').unwrap_or(cursor)..cursor);
        edit(&mut buffer);
        let starts: Vec<_> = [0].into_iter().chain(buffer.text.match_indices('\n').map(|it| it.0 + 1)).collect();
        assert_eq!(buffer.line_starts, starts);
        let mut text = buffer.text.to_string();
        text.insert(buffer.cursor, '‸');
        if buffer.anchor < buffer.cursor {
            text.insert(buffer.anchor, '‹');
        }
        text
    }

    #[test]
    fn lines_are_broken_indented_commented_moved_and_doubled() {
        assert_eq!(after("  f({‸})", Buffer::break_line), "  f({\n    ‸\n  })");
        assert_eq!(after("{\n  ‸", |it| it.type_text("}")), "{\n}‸");
        assert_eq!(after("a‹b\n\nc\n‸d", Buffer::indent), "‹  ab\n\n  c‸\nd");
        assert_eq!(after("\té‸x", Buffer::outdent), "é‸x");
        assert_eq!(after("‹  a\n    // b‸", |it| it.toggle_comment("//")), "‹  // a\n  //   // b‸");
        assert_eq!(after("  // a‸b", |it| it.toggle_comment("//")), "  a‸b");
        assert_eq!(after("é‸a\nb", |it| it.move_lines(true)), "b\né‸a");
        assert_eq!(after("é\nb‸", |it| it.move_lines(false)), "b‸\né");
        assert_eq!(after("a‸", |it| it.move_lines(true)), "a‸");
        assert_eq!(after("a‸b", Buffer::duplicate_lines), "ab\na‸b");
        assert_eq!(after("‸aé\nb", |it| _ = it.become_text("aè\n\nb")), "‸aè\n\nb");
    }

    #[test]
    fn the_cursor_knows_words_accents_tabs_and_wide_letters() {
        let word = |forwards| move |it: &mut Buffer| it.move_to(it.next_word(it.cursor, forwards), false);
        assert_eq!(after("a‸  $e\u{301}_2.b", word(true)), "a  $e\u{301}_2‸.b");
        assert_eq!(after("a\n  ‸b", word(false)), "a\n‸  b");
        assert_eq!(after("e\u{301}‸", |it| it.move_to(it.next_letter(it.cursor, false), false)), "‸e\u{301}");
        let down = |it: &mut Buffer| it.move_to(it.offset_at(1, it.column_of(it.cursor)), false);
        assert_eq!(after("a\t‸\n日本語", down), "a\t\n日本‸語");
        after("f(\")\", [1])‸", |it| assert_eq!(it.brackets(|at| at != 3), Some([10, 1])));
    }
}
