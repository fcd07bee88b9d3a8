//! Reads numbers, texts, templates and patterns.

use super::{LONGEST_QUOTED, Lexer};
use crate::{Kind, Span, Token, TokenKind};
use std::borrow::Cow;

/// A whole number with no more digits than this is exact as a double, and needs no general conversion.
const EXACT_DIGITS: usize = 15;

impl<'a> Lexer<'a> {
    pub(super) fn number(&mut self, start: usize) -> TokenKind {
        self.at = start;
        let radix = match (self.peek(0), self.peek(1).to_ascii_lowercase()) {
            (b'0', b'x') => 16,
            (b'0', b'b') => 2,
            _ => 10,
        };
        self.skip_word_bytes();
        if radix == 10 {
            if self.peek(0) == b'.' && self.peek(1).is_ascii_digit() {
                self.at += 1;
                self.skip_word_bytes();
            }
            let after_e = self.source.as_bytes()[self.at - 1].eq_ignore_ascii_case(&b'e');
            if after_e && matches!(self.peek(0), b'+' | b'-') && self.peek(1).is_ascii_digit() {
                self.at += 1;
                self.skip_word_bytes();
            }
        }
        self.number = number_value(&self.source[start..self.at], radix).unwrap_or_else(|| {
            let help = "numbers look like 12, 1.5e3, 0xff, 0b101 or 1_000, and a name cannot start with a digit";
            self.fault_in_last(start, "is not a number", help);
            0.0
        });
        TokenKind::Number
    }

    /// Reports what has been read since `start`, quoting it unless it is long.
    fn fault_in_last(&mut self, start: usize, complaint: &str, help: &str) {
        let written = &self.source[start..self.at];
        let subject = if written.len() <= LONGEST_QUOTED { format!("`{written}`") } else { "this".to_owned() };
        self.fault(self.since(start), format!("{subject} {complaint}"), Some(help));
    }

    pub(super) fn text(&mut self, start: usize) -> TokenKind {
        let quote = self.source.as_bytes()[start];
        let content = self.content(|byte, _| byte == quote || byte == b'\n');
        self.symbol = self.symbols.intern(content);
        if !self.eat(quote) {
            let help = "close it on the same line; a template, in backticks, may span lines";
            self.fault(self.since(start), "this text is never closed", Some(help));
        }
        TokenKind::Text
    }

    /// Reads a piece of a template, which starts at a backtick or at the `}` of a hole.
    pub(super) fn template(&mut self, start: usize) -> TokenKind {
        let is_first = self.source.as_bytes()[start] == b'`';
        if !is_first {
            self.holes.pop();
        }
        let content = self.content(|byte, next| byte == b'`' || (byte, next) == (b'$', b'{'));
        self.symbol = self.symbols.intern(content);
        if self.eat(b'$') && self.eat(b'{') {
            self.holes.push(0);
            return if is_first { TokenKind::TemplateHead } else { TokenKind::TemplateMiddle };
        }
        if !self.eat(b'`') {
            self.fault(Span::new(start, start + 1), "this template is never closed", Some("end it with a backtick"));
        }
        if is_first { TokenKind::Template } else { TokenKind::TemplateTail }
    }

    /// Reads up to where `ends` holds for the next two bytes, replacing escapes and CRLF.
    #[inline]
    fn content(&mut self, ends: impl Fn(u8, u8) -> bool) -> Cow<'a, str> {
        let mut replaced = String::new();
        let start = self.at;
        let mut run = self.at;
        while self.at < self.source.len() && !ends(self.peek(0), self.peek(1)) {
            match (self.peek(0), self.peek(1)) {
                (b'\\', _) | (b'\r', b'\n') => {
                    replaced.push_str(&self.source[run..self.at]);
                    if !self.eat(b'\r') {
                        replaced.extend(self.escape());
                    }
                    run = self.at;
                }
                _ => self.at += 1,
            }
        }
        let last = &self.source[run..self.at];
        if run == start { Cow::Borrowed(last) } else { Cow::Owned(replaced + last) }
    }

    fn escape(&mut self) -> Option<char> {
        let start = self.at;
        self.at += 1;
        let letter = self.source[self.at..].chars().next().filter(|&letter| letter != '\n');
        self.at += letter.map_or(0, char::len_utf8);
        let meant = match letter {
            Some('n') => Some('\n'),
            Some('t') => Some('\t'),
            Some('r') => Some('\r'),
            Some('\\' | '"' | '\'' | '`' | '$') => letter,
            Some('u') if self.eat(b'{') => {
                let digits = self.at;
                self.skip_word_bytes();
                let code = u32::from_str_radix(&self.source[digits..self.at], 16).ok();
                let character = code.filter(|_| self.eat(b'}')).and_then(char::from_u32);
                if character.is_none() {
                    let help = r"write `\u{…}` with up to 10ffff in hexadecimal, outside d800 to dfff";
                    self.fault_in_last(start, "is not a code point", help);
                }
                return character;
            }
            _ => None,
        };
        if meant.is_none() {
            self.fault_in_last(start, "is not an escape", r#"the escapes are \n \t \r \\ \" \' and \u{…}"#);
        }
        meant
    }

    /// Reads the last token again as a pattern. Only the parser knows that an operand was due at its `/`.
    pub fn pattern(&mut self, slash: &mut Token) -> Kind {
        let start = slash.span.start as usize;
        self.at = start + 1;
        let mut in_class = false;
        while self.at < self.source.len() {
            match self.peek(0) {
                b'\n' => break,
                b'/' if !in_class => break,
                b'\\' if !matches!(self.peek(1), b'\n' | 0) => self.at += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                _ => {}
            }
            self.at += 1;
        }
        let source = self.symbols.intern(&self.source[start + 1..self.at]);
        if !self.eat(b'/') {
            let help = "end it with `/`; to divide across lines, put the `/` at the end of the first";
            self.fault(self.since(start), "this pattern is never closed", Some(help));
        }
        let flags_start = self.at;
        self.skip_word_bytes();
        let flags = &self.source[flags_start..self.at];
        if let Some(flag) = flags.chars().find(|&flag| !"imsx".contains(flag)) {
            let help =
                if flag == 'g' { "`replace` replaces every match without it" } else { "the flags are i, m, s and x" };
            self.fault(self.since(flags_start), format!("there is no pattern flag `{flag}`"), Some(help));
        }
        *slash = Token { kind: TokenKind::Pattern, span: self.since(start), ..*slash };
        if let Some(last) = self.kept.as_mut().and_then(|kept| kept.last_mut()) {
            *last = *slash;
        }
        Kind::Pattern { source, flags: self.symbols.intern(flags) }
    }
}

fn number_value(written: &str, radix: u32) -> Option<f64> {
    if written.len() <= EXACT_DIGITS && written.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(written.bytes().fold(0, |value, digit| value * 10 + u64::from(digit - b'0')) as f64);
    }
    let written = if radix == 10 { written } else { &written[2..] };
    let mut digits = Cow::Borrowed(written);
    if written.contains('_') {
        let is_digit = |character: char| character.is_digit(radix);
        let mut sides = written.match_indices('_').map(|(at, _)| (&written[..at], &written[at + 1..]));
        if !sides.all(|(before, after)| before.ends_with(is_digit) && after.starts_with(is_digit)) {
            return None;
        }
        digits = written.replace('_', "").into();
    }
    if radix == 10 { digits.parse().ok() } else { u128::from_str_radix(&digits, radix).ok().map(|whole| whole as f64) }
}
