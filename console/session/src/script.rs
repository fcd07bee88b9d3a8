//! `--input`: a file of lines such as `30 press left` that stands in for the player.

use sandpit_devices::input::{Action, Actions, Axis, Input, InputLatch, SEATS};
use sandpit_report::{Diagnostic, Place, did_you_mean};
use std::ops::Range;

/// Each verb, with what follows it.
const VERBS: [(&str, &str); 11] = [
    ("press", "ACTION [PLAYER]"),
    ("release", "ACTION [PLAYER]"),
    ("mouse", "X Y"),
    ("wheel", "NOTCHES"),
    ("stick", "X Y [PLAYER]"),
    ("axis", "NAME VALUE [PLAYER]"),
    ("type", "TEXT"),
    ("choose", "ENTRY"),
    ("plug", "[PLAYER]"),
    ("unplug", "[PLAYER]"),
    ("touch", "on|off"),
];
/// A stick that is tilted further than this presses a direction, as a pad's does.
const STICK_PRESS: f32 = 0.5;

/// An error, with the part of the line that it is about.
type Fault<'t> = (&'t str, Box<Diagnostic>);

/// One thing that a player does.
#[derive(Clone)]
enum Deed {
    Button { seat: usize, action: Action, down: bool },
    Mouse(i32, i32),
    Wheel(i16),
    Stick { seat: usize, x: f32, y: f32 },
    Axis { seat: usize, axis: Axis, value: f32 },
    Type(String),
    Choose(String),
    Pad { seat: usize, is_plugged: bool },
    Touch(bool),
}

#[derive(Clone)]
pub struct Script {
    /// In order of frame.
    lines: Vec<(u64, Deed)>,
    played: usize,
    /// The frame that was last asked for.
    frame: u64,
    latch: InputLatch,
}

impl Script {
    pub fn parse(file: &str, text: &str, actions: &Actions) -> Result<Self, Diagnostic> {
        let span = |part: &str| -> Range<usize> {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            start..start + part.len()
        };
        let mut lines = Vec::new();
        for line in text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim) {
            if !line.is_empty() && !line.starts_with('#') {
                let placed = |(part, error): Fault| error.at(Place::new(file, text, span(part)));
                lines.push(timed(line, actions).map_err(placed)?);
            }
        }
        lines.sort_by_key(|(frame, _)| *frame);
        Ok(Self { lines, played: 0, frame: 0, latch: InputLatch::default() })
    }

    /// The input of the frame of this number, which may be an earlier one than last time.
    pub fn input(&mut self, frame: u64) -> Input {
        if frame <= std::mem::replace(&mut self.frame, frame) {
            (self.played, self.latch) = Default::default();
            self.play_until(frame - 1);
        }
        self.play_until(frame)
    }

    /// The same, with no press or release from any frame that has been skipped.
    pub fn input_alone(&mut self, frame: u64) -> Input {
        if frame > self.frame + 1 {
            self.input(frame - 1);
        }
        self.input(frame)
    }

    fn play_until(&mut self, frame: u64) -> Input {
        for (_, deed) in self.lines[self.played..].iter().take_while(|(due, _)| *due <= frame) {
            deed.perform(&mut self.latch);
            self.played += 1;
        }
        self.latch.take()
    }

    /// Whether the player may take over: every line has been played before `frame`.
    pub fn is_over(&self, frame: u64) -> bool {
        self.lines.last().is_none_or(|(due, _)| *due < frame)
    }
}

/// Does what a line without its frame says.
pub fn perform(line: &str, actions: &Actions, latch: &mut InputLatch) -> Result<(), Diagnostic> {
    Deed::parse(line.trim(), actions).map(|deed| deed.perform(latch)).map_err(|(_, error)| *error)
}

/// The first word, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn timed<'t>(line: &'t str, actions: &Actions) -> Result<(u64, Deed), Fault<'t>> {
    let (frame, deed) = first_word(line);
    let message = match frame.parse().ok().filter(|&frame| frame > 0) {
        Some(number) if !deed.is_empty() => return Ok((number, Deed::parse(deed, actions)?)),
        Some(_) => "this line says nothing but its frame".to_owned(),
        None => format!("`{frame}` is not a frame: the first frame is 1"),
    };
    Err((frame, Diagnostic::error(message).help("a line is a frame and what happens in it: `30 press left`").into()))
}

fn fault(part: &str, message: String) -> Fault<'_> {
    (part, Diagnostic::error(message).into())
}

fn seat<'t>(player: &[&'t str]) -> Result<usize, Fault<'t>> {
    let player = player.first().copied().unwrap_or("0");
    let seat = player.parse().ok().filter(|&seat| seat < SEATS);
    seat.ok_or_else(|| fault(player, format!("`{player}` is not a player: they are 0 to {}", SEATS - 1)))
}

fn whole<T: std::str::FromStr>(word: &str) -> Result<T, Fault<'_>> {
    word.parse().map_err(|_| fault(word, format!("`{word}` is not a whole number of a usual size")))
}

fn tilt(word: &str) -> Result<f32, Fault<'_>> {
    let tilt = word.parse().ok().filter(|tilt| (-1.0..=1.0).contains(tilt));
    tilt.ok_or_else(|| fault(word, format!("`{word}` is not a number from -1 to 1")))
}

fn unknown<'t>(sort: &str, word: &'t str, known: Vec<&str>) -> Fault<'t> {
    let error = Diagnostic::error(format!("there is no {sort} `{word}`")).maybe_help(did_you_mean(word, &known));
    (word, error.note(format!("there are {}", known.join(", "))).into())
}

/// The rest of the line as it stands, or else a text in quotes with JSON's escapes, which a comment may follow.
fn typed(written: &str) -> Result<String, Fault<'_>> {
    if !written.starts_with('"') {
        return Ok(written.to_owned());
    }
    let mut texts = serde_json::Deserializer::from_str(written).into_iter::<String>();
    let text = texts.next().and_then(Result::ok);
    let after = written[texts.byte_offset()..].trim_start();
    let text = text.filter(|_| after.is_empty() || after.starts_with('#'));
    text.ok_or_else(|| fault(written, r#"this is not one text in quotes, such as "Ada\n""#.to_owned()))
}

impl Deed {
    fn parse<'t>(line: &'t str, actions: &Actions) -> Result<Self, Fault<'t>> {
        let (verb, rest) = first_word(line);
        let words: Vec<&str> = rest.split('#').next().unwrap_or(rest).split_whitespace().take(4).collect();
        Ok(match (verb, &words[..]) {
            ("press" | "release", [name, player @ ..]) if player.len() <= 1 => {
                let known = || actions.iter().map(|(_, name)| name).collect();
                let action = actions.find(name).ok_or_else(|| unknown("action", name, known()))?;
                Self::Button { seat: seat(player)?, action, down: verb == "press" }
            }
            ("mouse", [x, y]) => Self::Mouse(whole(x)?, whole(y)?),
            ("wheel", [notches]) => Self::Wheel(whole(notches)?),
            ("stick", [x, y, player @ ..]) if player.len() <= 1 => {
                Self::Stick { x: tilt(x)?, y: tilt(y)?, seat: seat(player)? }
            }
            ("axis", [name, value, player @ ..]) if player.len() <= 1 => {
                let axis = Axis::ALL.into_iter().find(|axis| axis.name() == *name);
                let axis = axis.ok_or_else(|| unknown("axis", name, Axis::ALL.map(Axis::name).into()))?;
                Self::Axis { axis, value: tilt(value)?, seat: seat(player)? }
            }
            ("type", _) if !rest.is_empty() => Self::Type(typed(rest)?),
            ("choose", [entry]) => Self::Choose((*entry).to_owned()),
            ("plug" | "unplug", player) if player.len() <= 1 => {
                Self::Pad { seat: seat(player)?, is_plugged: verb == "plug" }
            }
            ("touch", [state @ ("on" | "off")]) => Self::Touch(*state == "on"),
            _ => {
                let Some((_, shape)) = VERBS.iter().find(|(known, _)| *known == verb) else {
                    return Err(unknown("kind of input", verb, VERBS.map(|(verb, _)| verb).into()));
                };
                let error = Diagnostic::error("this is not a line of input").help(format!("write `{verb} {shape}`"));
                return Err((line, error.into()));
            }
        })
    }

    fn perform(&self, latch: &mut InputLatch) {
        match *self {
            Self::Button { seat, action, down } => latch.set(seat, action, down),
            Self::Mouse(x, y) => latch.move_mouse(x, y),
            Self::Wheel(notches) => latch.turn_wheel(notches.into()),
            Self::Stick { seat, x, y } => {
                latch.set_axis(seat, Axis::X, x);
                latch.set_axis(seat, Axis::Y, y);
                for (action, tilt) in [(Action::LEFT, -x), (Action::RIGHT, x), (Action::UP, -y), (Action::DOWN, y)] {
                    latch.set(seat, action, tilt > STICK_PRESS);
                }
            }
            Self::Axis { seat, axis, value } => latch.set_axis(seat, axis, value),
            Self::Type(ref text) => latch.type_text(text),
            Self::Choose(ref entry) => latch.choose(entry),
            Self::Pad { seat, is_plugged } => latch.set_has_pad(seat, is_plugged),
            Self::Touch(is_touching) => latch.note_touch(is_touching),
        }
    }
}
