//! Finds what an author has written about a line.

use crate::{Token, TokenKind, Tree};

/// Longer comments are cut, so that one which many names share cannot make a manual vast.
const LONGEST_COMMENT: usize = 2000;

impl Tree<'_> {
    /// The comment just above the line that holds `offset`, or else the one at that line's end, without its marks. The
    /// tree must have its tokens.
    pub fn comment_at(&self, offset: usize) -> String {
        let line_of = |at: u32| self.file.line_of(at as usize);
        let line = self.file.line_of(offset);
        let span = self.file.line_span(line);
        let first = self.tokens.partition_point(|token| (token.span.start as usize) < span.start);
        let mut above = first;
        let mut next_line = line;
        while let Some(token) = above.checked_sub(1).map(|at| &self.tokens[at])
            && token.kind == TokenKind::Comment
            && line_of(token.span.end) + 1 == next_line
            && above.checked_sub(2).is_none_or(|at| line_of(self.tokens[at].span.end) < line_of(token.span.start))
            && span.start - (token.span.end as usize).min(span.start) < LONGEST_COMMENT
        {
            above -= 1;
            next_line = line_of(token.span.start);
        }
        let end = self.tokens.partition_point(|token| (token.span.start as usize) < span.end);
        let trailing = self.tokens[first..end].last().filter(|token| token.kind == TokenKind::Comment);
        self.words_of(trailing.filter(|_| above == first).map_or(&self.tokens[above..first], std::slice::from_ref))
    }

    /// The comment that the file opens with.
    pub fn opening_comment(&self) -> String {
        let line_of = |at: u32| self.file.line_of(at as usize);
        let mut next_line = 0;
        let opening = self.tokens.iter().take_while(|token| {
            let follows = line_of(token.span.start) == std::mem::replace(&mut next_line, line_of(token.span.end) + 1);
            token.kind == TokenKind::Comment && follows
        });
        self.words_of(&self.tokens[..opening.count()])
    }

    fn words_of(&self, comments: &[Token]) -> String {
        let mut lines = Vec::new();
        for comment in comments {
            let written = self.source(comment.span);
            let written = &written[..written.floor_char_boundary(LONGEST_COMMENT)];
            match written.strip_prefix("/*") {
                Some(block) => {
                    lines.extend(block.trim_end_matches("*/").lines().map(|it| it.trim().trim_start_matches('*')))
                }
                None => lines.push(written.trim_start_matches('/')),
            }
        }
        let lines = lines.into_iter().map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end());
        let words = Vec::from_iter(lines).join("\n");
        words[..words.floor_char_boundary(LONGEST_COMMENT)].trim().to_owned()
    }
}
