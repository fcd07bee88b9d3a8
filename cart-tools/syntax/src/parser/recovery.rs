//! Words syntax errors, and finds the way back to code that can be read.

use super::Parser;
use crate::lexer::LONGEST_QUOTED;
use crate::{MAX_ERRORS, Span, Token, TokenKind};
use sandpit_report::habit_of_name;

/// Words that stand before an operand in other languages, and read as names here.
const FOREIGN_PREFIXES: &[&str] = &["new", "class", "throw", "typeof", "await", "async", "import", "export", "not"];
/// How far back the start of a line is looked for, so that one huge line with many errors stays cheap.
const LONGEST_LINE: usize = 1000;

impl Parser<'_> {
    /// Reports a fault that does not disturb reading.
    #[cold]
    pub(super) fn complain(&mut self, span: Span, message: impl Into<String>, help: Option<&str>) {
        if !self.lost {
            self.lexer.fault(span, message, help);
        }
    }

    /// Reports a fault after which the rest of the statement cannot be read.
    #[cold]
    pub(super) fn fail(&mut self, span: Span, message: impl Into<String>, help: Option<&str>) {
        self.complain(span, message, help);
        self.lost = true;
    }

    #[cold]
    pub(super) fn give_up(&mut self, message: String) {
        self.fail(self.token.span, message, Some("give a part of it a name, a function or a module of its own"));
        self.stop();
    }

    fn stop(&mut self) {
        self.gave_up = true;
        self.lost = true;
        self.lexer.give_up();
        self.advance();
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) {
        self.lost |= self.follows_open_literal();
        let word = self.tree.source(self.previous.span);
        if FOREIGN_PREFIXES.contains(&word) && !self.token.starts_line {
            self.fail(self.previous.span, format!("there is no `{word}`"), habit_of_name(word));
        }
        let span = if self.at(TokenKind::End) { self.previous.span } else { self.token.span };
        self.fail(span, format!("expected {what}, found {}", self.found()), self.advice());
    }

    /// A text that was never closed has swallowed whatever is missing after it.
    fn follows_open_literal(&self) -> bool {
        use TokenKind::{Pattern, Template, TemplateTail, Text};
        matches!(self.previous.kind, Text | Template | TemplateTail | Pattern)
            && self.lexer.faults.last().is_some_and(|fault| fault.span.start == self.previous.span.start)
    }

    fn found(&self) -> String {
        let written = self.tree.source(self.token.span);
        match self.token.kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::Text => "a text".into(),
            TokenKind::Template | TokenKind::TemplateHead => "a template".into(),
            TokenKind::TemplateMiddle | TokenKind::TemplateTail => "`}`".into(),
            TokenKind::Unknown if written.contains(|c: char| !c.is_ascii_graphic()) => {
                written.chars().map(|character| format!("the character U+{:04X}", character as u32)).collect()
            }
            _ if written.len() > LONGEST_QUOTED => "something else".into(),
            _ => format!("`{written}`"),
        }
    }

    fn advice(&self) -> Option<&'static str> {
        let statement = &self.tree.file.text[self.statement_start as usize..];
        let first_word = statement.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let by_token = match self.token.kind {
            TokenKind::Binary(_) if self.line_ended() => Some("to go on with a line, end it with the operator"),
            TokenKind::Colon if self.lines_matter => Some(
                "a `{` opens a block at the start of a statement and after `=>`: put a record there in parentheses. \
                 Methods are called with `.`",
            ),
            TokenKind::Else => Some("an `else` follows one statement or one block of an `if`"),
            TokenKind::Disruption => Some("a handler follows a `try` block or a function's body"),
            TokenKind::Disrupt => Some("`disrupt` is a statement: write `{ disrupt value }`"),
            _ => None,
        };
        let first_word = if statement.starts_with("--") { "--" } else { first_word };
        let previous = if self.token.starts_line { "" } else { self.tree.source(self.previous.span) };
        let words = [first_word, previous, self.tree.source(self.token.span)];
        words.into_iter().find_map(habit_of_name).or(by_token)
    }

    /// How far the line that holds `offset` is indented.
    fn indentation(&self, offset: u32) -> usize {
        let before = &self.tree.file.text.as_bytes()[..offset as usize];
        let before = &before[before.len().saturating_sub(LONGEST_LINE)..];
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        line.iter().take_while(|byte| byte.is_ascii_whitespace()).count()
    }

    /// Whether the token starts a line that, by its indentation, is no part of the statement being read.
    fn outdented(&self) -> bool {
        self.token.starts_line && self.indentation(self.token.span.start) <= self.indentation(self.statement_start)
    }

    /// Called when neither a comma nor the closer follows a member of a list. Tells whether to read on.
    #[cold]
    pub(super) fn assume_comma(&mut self) -> bool {
        let goes_on = !self.lost && self.token.starts_line && !self.outdented() && !self.token.kind.closes();
        if goes_on {
            self.complain(self.previous.span, "expected `,` after this", None);
        }
        goes_on
    }

    /// Reports a bracket that does not close where it should, and looks for its end on this line.
    #[cold]
    pub(super) fn find_closer(&mut self, opener: Token, closer: TokenKind) {
        let (open, close) = match closer {
            TokenKind::CloseParen => ('(', ')'),
            TokenKind::CloseBracket => ('[', ']'),
            _ => ('{', '}'),
        };
        if !self.follows_open_literal() && (self.at(TokenKind::End) || self.outdented()) {
            self.fail(opener.span, format!("this `{open}` is never closed"), Some(&format!("add a `{close}`")));
        }
        self.expected(&format!("`{close}`"));
        let mut depth = 0u32;
        let mut braces = 0u32;
        while !self.at(TokenKind::End) {
            if depth == 0 && self.at(closer) {
                self.lost = self.gave_up;
                return self.advance();
            }
            if self.token.starts_line || (depth == 0 && self.token.kind.closes()) {
                break;
            }
            depth = depth + self.token.kind.opens() as u32 - self.token.kind.closes() as u32;
            braces =
                (braces + self.at(TokenKind::OpenBrace) as u32).saturating_sub(self.at(TokenKind::CloseBrace) as u32);
            self.advance();
        }
        self.open_records += braces + (closer == TokenKind::CloseBrace) as u32;
    }

    /// Passes over the rest of a statement that could not be read. Indentation says where it ends, since its
    /// brackets may not.
    #[cold]
    pub(super) fn skip_statement(&mut self) {
        if self.gave_up || self.lexer.faults.len() > MAX_ERRORS {
            return self.stop();
        }
        let mut records = std::mem::take(&mut self.open_records);
        let mut blocks = 0u32;
        loop {
            let moved = self.token.span.start > self.statement_start;
            match self.token.kind {
                TokenKind::End => break,
                TokenKind::OpenBrace => blocks += 1,
                TokenKind::CloseBrace if blocks > 0 => blocks -= 1,
                TokenKind::CloseBrace if records > 0 => records -= 1,
                TokenKind::CloseBrace if moved => break,
                TokenKind::Else | TokenKind::Disruption | TokenKind::CloseParen | TokenKind::CloseBracket => {}
                _ if moved && blocks == 0 && self.outdented() => break,
                _ => {}
            }
            self.advance();
        }
        self.lost = false;
    }
}
