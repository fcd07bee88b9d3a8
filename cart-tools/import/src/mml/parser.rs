//! Reads MML into tracks of commands.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use sandpit_mixer::{Tone, Wave};
use serde::Deserialize;

use super::Fault;

/// How deep repeats and phrases may lie within each other.
pub const DEEPEST: usize = 32;

pub const MOST_INSTRUMENTS: usize = 256;

pub struct Song {
    pub instruments: Vec<Tone>,
    /// Where each instrument but the plain waves is defined, from its `@` to its last brace.
    pub definitions: Vec<Range<usize>>,
    pub tracks: Vec<Vec<Step>>,
}

pub struct Step {
    pub command: Command,
    pub span: Range<usize>,
}

pub enum Command {
    /// Semitones above the octave's C. With none it is a rest, and with several a chord.
    Play {
        keys: Vec<i32>,
        glide_to: Option<i32>,
        length: Length,
    },
    Extend(Length),
    Tie,
    Octave(i32),
    ShiftOctave(i32),
    Transpose(i32),
    UsualLength(Length),
    Tempo(i32),
    Volume(i32),
    Gate(i32),
    Instrument(usize),
    LoopPoint,
    Repeat {
        body: Vec<Step>,
        times: i32,
    },
    /// The last pass of a repeat stops here.
    Break,
    Phrase(Rc<[Step]>),
}

#[derive(Clone, Copy)]
pub struct Length {
    /// 4 for a quarter note.
    pub divisor: Option<i32>,
    pub dots: i32,
}

pub fn parse(text: &str) -> Result<Song, Fault> {
    let mut parser = Parser {
        text,
        at: 0,
        instruments: Wave::ALL.map(|wave| Tone { wave, ..Tone::default() }).into(),
        instrument_names: Wave::ALL.iter().map(|wave| wave.name()).zip(0..).collect(),
        definitions: Vec::new(),
        phrases: HashMap::new(),
    };
    let mut tracks = vec![parser.steps(0)?];
    while parser.eat(';') || parser.eat(',') {
        tracks.push(parser.steps(0)?);
    }
    match parser.peek() {
        Some(closer) => Err(Fault(parser.at..parser.at + 1, format!("this `{closer}` closes nothing"))),
        None => Ok(Song { instruments: parser.instruments, definitions: parser.definitions, tracks }),
    }
}

/// Reads the table that opens at `open` in the definition that begins at `start`, and gives where it ends.
pub fn tone_at(text: &str, start: usize, open: usize) -> Result<(Tone, usize), Fault> {
    let mut depth = 0;
    let closes = |letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    };
    let unclosed = || Fault(open..open + 1, "this is not closed by `}`".into());
    let end = open + text[open..].find(closes).ok_or_else(unclosed)? + 1;
    let table = toml::de::ValueDeserializer::parse(&text[open..end]);
    let tone = table.and_then(Tone::deserialize).map_err(|error| {
        let span = error.span().unwrap_or_default();
        Fault(open + span.start..open + span.end, error.message().into())
    })?;
    tone.check().map_err(|cause| Fault(start..end, cause))?;
    Ok((tone, end))
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    instruments: Vec<Tone>,
    instrument_names: HashMap<&'a str, usize>,
    definitions: Vec<Range<usize>>,
    phrases: HashMap<&'a str, Rc<[Step]>>,
}

impl<'a> Parser<'a> {
    /// Reads up to the end of a track, a repeat or a phrase.
    fn steps(&mut self, depth: usize) -> Result<Vec<Step>, Fault> {
        if depth > DEEPEST {
            return Err(self.fault(self.at - 1, format!("repeats and phrases may be nested {DEEPEST} deep")));
        }
        let mut steps = Vec::new();
        loop {
            self.skip_blanks();
            let start = self.at;
            let Some(letter) = self.peek().filter(|letter| !";,]}".contains(*letter)) else { return Ok(steps) };
            self.at += letter.len_utf8();
            if let Some(command) = self.command(letter, start, depth)? {
                steps.push(Step { command, span: start..self.at });
            }
        }
    }

    /// A definition gives no command.
    fn command(&mut self, letter: char, start: usize, depth: usize) -> Result<Option<Command>, Fault> {
        Ok(Some(match letter.to_ascii_lowercase() {
            'a'..='g' => {
                self.at = start;
                self.note()?
            }
            'r' | 'p' => Command::Play { keys: Vec::new(), glide_to: None, length: self.length()? },
            '(' => self.chord(start)?,
            '^' => Command::Extend(self.length()?),
            '&' => Command::Tie,
            'o' => Command::Octave(self.number("an octave", 0..=8)?),
            '>' => Command::ShiftOctave(1),
            '<' => Command::ShiftOctave(-1),
            'k' => {
                let sign = if self.eat('-') { -1 } else { 1 };
                Command::Transpose(sign * self.number("a transposition", 0..=48)?)
            }
            'l' => {
                let divisor = Some(self.number("a length", 1..=192)?);
                Command::UsualLength(Length { divisor, ..self.length()? })
            }
            't' => Command::Tempo(self.number("a tempo", 10..=999)?),
            'v' => Command::Volume(self.number("a volume", 0..=15)?),
            'q' => Command::Gate(self.number("a gate", 1..=8)?),
            '!' => Command::LoopPoint,
            ':' => Command::Break,
            '[' => {
                let body = self.enclosed(start, ']', depth)?;
                Command::Repeat { body, times: self.maybe_number("a count", 1..=999)?.unwrap_or(2) }
            }
            '@' => return self.instrument(start),
            '$' => return self.phrase(start, depth),
            _ => return Err(self.fault(start, format!("`{letter}` is not an MML command"))),
        }))
    }

    fn note(&mut self) -> Result<Command, Fault> {
        let key = self.key()?;
        let glide_to = if self.eat('~') { Some(self.shifted_key(&mut 0)?) } else { None };
        Ok(Command::Play { keys: vec![key], glide_to, length: self.length()? })
    }

    fn chord(&mut self, start: usize) -> Result<Command, Fault> {
        let mut keys = Vec::new();
        let mut octaves = 0;
        while !self.eat(')') {
            if self.peek().is_none() || keys.len() == 8 {
                return Err(Fault(start..start + 1, "this chord is not closed within 8 notes".into()));
            }
            keys.push(self.shifted_key(&mut octaves)?);
            self.skip_blanks();
        }
        Ok(Command::Play { keys, glide_to: None, length: self.length()? })
    }

    /// A key after any `<` and `>`, which here move only `octaves`.
    fn shifted_key(&mut self, octaves: &mut i32) -> Result<i32, Fault> {
        let shifts = self.take_while(|letter| matches!(letter, '<' | '>' | ' '));
        *octaves += shifts.matches('>').count() as i32 - shifts.matches('<').count() as i32;
        Ok(self.key()? + 12 * *octaves)
    }

    fn key(&mut self) -> Result<i32, Fault> {
        let letter = self.peek().filter(char::is_ascii_alphabetic);
        let Some(natural) = letter.and_then(|letter| "c d ef g a b".find(letter.to_ascii_lowercase())) else {
            return Err(self.fault(self.at, "a note from `a` to `g` is needed here".into()));
        };
        self.at += 1;
        let signs = self.take_while(|sign| matches!(sign, '+' | '#' | '-'));
        Ok(natural as i32 + signs.len() as i32 - 2 * signs.matches('-').count() as i32)
    }

    fn length(&mut self) -> Result<Length, Fault> {
        let divisor = self.maybe_number("a length", 1..=192)?;
        Ok(Length { divisor, dots: self.take_while(|letter| letter == '.').len() as i32 })
    }

    fn instrument(&mut self, start: usize) -> Result<Option<Command>, Fault> {
        if let Some(wave) = self.maybe_number("a wave", 0..=Wave::ALL.len() as i32 - 1)? {
            return Ok(Some(Command::Instrument(wave as usize)));
        }
        let name = self.name();
        if !self.starts_definition()? {
            let index = self.instrument_names.get(name);
            let missing = || self.fault(start, format!("no instrument named `{name}` is defined above"));
            return Ok(Some(Command::Instrument(*index.ok_or_else(missing)?)));
        }
        let (tone, end) = tone_at(self.text, start, self.at - 1)?;
        self.at = end;
        if self.instruments.len() == Wave::ALL.len() + MOST_INSTRUMENTS {
            return Err(self.fault(start, format!("a song may have up to {MOST_INSTRUMENTS} instruments")));
        }
        self.instrument_names.insert(name, self.instruments.len());
        self.instruments.push(tone);
        self.definitions.push(start..end);
        Ok(None)
    }

    fn phrase(&mut self, start: usize, depth: usize) -> Result<Option<Command>, Fault> {
        let name = self.name();
        if self.starts_definition()? {
            let steps = self.enclosed(self.at - 1, '}', depth)?;
            if self.phrases.len() == 1000 || self.phrases.insert(name, steps.into()).is_some() {
                return Err(self.fault(start, "a song may have up to 1000 phrases, each defined once".into()));
            }
            return Ok(None);
        }
        let missing = || self.fault(start, format!("no phrase named `{name}` is defined above"));
        Ok(Some(Command::Phrase(self.phrases.get(name).ok_or_else(missing)?.clone())))
    }

    /// Takes `= {`, if a `=` comes next.
    fn starts_definition(&mut self) -> Result<bool, Fault> {
        let before = self.at;
        self.skip_blanks();
        if !self.eat('=') {
            self.at = before;
            return Ok(false);
        }
        self.skip_blanks();
        if self.eat('{') { Ok(true) } else { Err(self.fault(self.at, "a definition starts with `{`".into())) }
    }

    fn enclosed(&mut self, open: usize, closer: char, depth: usize) -> Result<Vec<Step>, Fault> {
        let steps = self.steps(depth + 1)?;
        self.close(open, closer).map(|()| steps)
    }

    fn close(&mut self, open: usize, closer: char) -> Result<(), Fault> {
        if self.eat(closer) { Ok(()) } else { Err(Fault(open..open + 1, format!("this is not closed by `{closer}`"))) }
    }

    fn number(&mut self, what: &str, range: RangeInclusive<i32>) -> Result<i32, Fault> {
        self.maybe_number(what, range)?.ok_or_else(|| self.fault(self.at, format!("{what} is needed here")))
    }

    fn maybe_number(&mut self, what: &str, range: RangeInclusive<i32>) -> Result<Option<i32>, Fault> {
        let start = self.at;
        let digits = self.take_while(|letter| letter.is_ascii_digit());
        match digits.parse() {
            _ if digits.is_empty() => Ok(None),
            Ok(number) if range.contains(&number) => Ok(Some(number)),
            _ => Err(self.fault(start, format!("{what} is from {} to {}", range.start(), range.end()))),
        }
    }

    fn name(&mut self) -> &'a str {
        self.take_while(|letter| letter.is_alphanumeric() || letter == '_')
    }

    /// Bar lines mean nothing. `#` starts a comment wherever it is not a note's sharp.
    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|letter| letter.is_whitespace() || letter == '|');
            let rest = &self.text[self.at..];
            if rest.starts_with("//") || rest.starts_with('#') {
                self.take_while(|letter| letter != '\n' && letter != '\r');
            } else if let Some(length) = rest.strip_prefix("/*").and_then(|comment| comment.find("*/")) {
                self.at += length + 4;
            } else {
                return;
            }
        }
    }

    fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.find(|letter| !wanted(letter)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn peek(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    fn eat(&mut self, letter: char) -> bool {
        let found = self.peek() == Some(letter);
        self.at += usize::from(found);
        found
    }

    fn fault(&self, start: usize, message: String) -> Fault {
        Fault(start..self.at, message)
    }
}
