//! The text in which a tracker's song is kept.

use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use super::tune::*;
use super::{Fault, parser};

const VERSION: usize = 1;

/// No track of MML can start with this word, as `t` needs a number.
pub fn is_tune(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.next().is_some_and(|line| line.starts_with("tracker"))
}

pub fn read(text: &str) -> Result<Tune, Fault> {
    let tune = Tune { tempo: 120, beat: 4, bar: 4, ..Tune::default() };
    let mut reader = Reader { text, tune, comment: String::new(), order: Vec::new(), next_row: 0 };
    let mut at = 0;
    while at < text.len() {
        at = reader.line(at)?;
    }
    reader.finish()
}

struct Reader<'a> {
    text: &'a str,
    tune: Tune,
    /// Lines that wait for the thing that they are about.
    comment: String,
    order: Vec<&'a str>,
    next_row: usize,
}

impl<'a> Reader<'a> {
    /// Gives where the next line starts.
    fn line(&mut self, start: usize) -> Result<usize, Fault> {
        let whole = self.text[start..].split_inclusive('\n').next().unwrap_or_default();
        let (line, comment) = whole.split_at(whole.find("//").unwrap_or(whole.len()));
        let line = line.trim();
        if line.starts_with('@') {
            return self.instrument(line);
        }
        if !comment.is_empty() {
            self.comment += comment.trim_end();
            self.comment.push('\n');
        }
        let (first, rest) =
            line.split_at(line.find(|letter: char| letter.is_whitespace() || letter == '|').unwrap_or(line.len()));
        let rest = rest.trim_start();
        match first {
            "" if line.is_empty() => return Ok(start + whole.len()),
            "tracker" if rest.parse() == Ok(VERSION) => {}
            "tracker" if rest.contains('\r') => {
                return Err(self.fault(first, "save this song with LF or CRLF line endings".into()));
            }
            "tracker" => return Err(self.fault(line, format!("this console reads `tracker {VERSION}`; update it"))),
            "tempo" => self.tune.tempo = self.number(rest, "a tempo", TEMPOS)?,
            "beat" => self.tune.beat = self.number(rest, "the number of rows to a beat", BEATS)?,
            "bar" => self.tune.bar = self.number(rest, "the number of beats to a bar", BARS)?,
            "swing" => self.tune.swing = self.number(rest, "swing", SWINGS)?,
            "channels" if self.tune.patterns.is_empty() => self.channels(line, rest)?,
            "channels" => return Err(self.fault(line, "`channels` comes before the patterns".into())),
            "order" => self.order.extend(rest.split_whitespace()),
            "pattern" => self.pattern(line, rest)?,
            _ if rest.starts_with('|') => self.row(first, &rest[1..])?,
            _ => return Err(self.fault(first, format!("`{first:.20}` starts no line of a tracker's song"))),
        }
        let owner = self.tune.patterns.last_mut().map_or(&mut self.tune.opening, |pattern| &mut pattern.comment);
        *owner += &std::mem::take(&mut self.comment);
        Ok(start + whole.len())
    }

    fn channels(&mut self, line: &str, names: &str) -> Result<(), Fault> {
        self.tune.channels = names.split_whitespace().take(MOST_CHANNELS + 1).map(String::from).collect();
        if self.tune.channels.len() > MOST_CHANNELS {
            return Err(self.fault(line, format!("a song may have up to {MOST_CHANNELS} channels")));
        }
        Ok(())
    }

    fn instrument(&mut self, line: &str) -> Result<usize, Fault> {
        let parts = line[1..].split_once('=').map(|(name, table)| (name.trim(), table.trim_start()));
        let Some((name, table)) = parts.filter(|(_, table)| table.starts_with('{')) else {
            return Err(self.fault(line, "an instrument is written `@name = {…}`".into()));
        };
        let is_taken = |name: &str| self.tune.instruments.iter().any(|other| other.name == name);
        if name != free_name(name, is_taken) || self.tune.instruments.len() == MOST_INSTRUMENTS {
            let cause =
                format!("a song may have up to {MOST_INSTRUMENTS} instruments, each with a short name of its own");
            return Err(self.fault(name, cause));
        }
        let open = self.span(table).start;
        let (tone, end) = parser::tone_at(self.text, self.span(line).start, open)?;
        let comment = std::mem::take(&mut self.comment);
        self.tune.instruments.push(Instrument { name: name.into(), table: self.text[open..end].into(), tone, comment });
        Ok(end)
    }

    fn pattern(&mut self, line: &str, rest: &str) -> Result<(), Fault> {
        let expected = self.tune.patterns.len();
        if self.tune.channels.is_empty() {
            return Err(self.fault(line, "`channels` and their names come before the patterns".into()));
        }
        let rows = match rest.split_whitespace().take(4).collect::<Vec<_>>()[..] {
            [number, "rows", rows] if number.parse() == Ok(expected) && expected < MOST_PATTERNS => rows,
            _ => {
                let cause =
                    format!("`pattern {expected} rows N` is needed here; a song may have up to {MOST_PATTERNS}");
                return Err(self.fault(line, cause));
            }
        };
        let rows = self.number(rows, "the number of rows", 1..=MOST_ROWS)?;
        self.tune.patterns.push(Pattern::empty(rows, self.tune.channels.len()));
        self.next_row = 0;
        Ok(())
    }

    fn row(&mut self, number: &str, cells: &str) -> Result<(), Fault> {
        let Some(pattern) = self.tune.patterns.len().checked_sub(1) else {
            return Err(self.fault(number, "a row comes after a `pattern` line".into()));
        };
        let last = self.tune.patterns[pattern].rows.len() - 1;
        if self.next_row > last {
            return Err(self.fault(number, format!("this pattern ends with row {last}")));
        }
        let row = self.number(number, "this row's number", self.next_row..=last)?;
        for (channel, words) in cells.split('|').enumerate().filter(|(_, words)| !words.trim().is_empty()) {
            if channel >= self.tune.channels.len() {
                return Err(self.fault(words, format!("this song has {} channels", self.tune.channels.len())));
            }
            self.tune.patterns[pattern].rows[row][channel] = self.cell(words)?;
        }
        self.next_row = row + 1;
        Ok(())
    }

    fn cell(&self, words: &str) -> Result<Cell, Fault> {
        let mut cell = Cell::default();
        let mut effects = 0;
        for word in words.split_whitespace() {
            let is_new = if let Some(name) = word.strip_prefix('@') {
                let index = self.tune.instruments.iter().position(|instrument| instrument.name == name);
                let missing = || self.fault(word, format!("no instrument named `{name}` is defined above"));
                cell.instrument.replace(index.ok_or_else(missing)? as u8).is_none()
            } else if let Some(note) = Strike::named(word) {
                cell.note.replace(note).is_none()
            } else if let Some(volume) = u8::from_str_radix(word, 16).ok().filter(|_| word.len() == 1) {
                cell.volume.replace(volume).is_none()
            } else if word == "..." || Effect::named(word).is_some() {
                effects += 1;
                cell.effects.get_mut(effects - 1).map(|slot| *slot = Effect::named(word)).is_some()
            } else {
                let cause = "is not a note (C#4), an instrument (@lead), a volume (0 to F) or an effect (A47)";
                return Err(self.fault(word, format!("`{word:.20}` {cause}")));
            };
            if !is_new {
                let cause = format!("a cell has one note, one instrument, one volume and up to {MOST_EFFECTS} effects");
                return Err(self.fault(word, cause));
            }
        }
        Ok(cell)
    }

    fn finish(mut self) -> Result<Tune, Fault> {
        let (Some(last), Some(&end)) = (self.tune.patterns.len().checked_sub(1), self.order.last()) else {
            return Err(Fault(0..0, "this song needs a pattern, and an `order` that plays it".into()));
        };
        for &word in &self.order {
            match word {
                "!" => self.tune.loop_to = self.tune.order.len(),
                _ => self.tune.order.push(self.number(word, "a pattern's number", 0..=last)?),
            }
        }
        if end == "!" || self.tune.order.len() > LONGEST_ORDER {
            return Err(self.fault(end, format!("an order ends with a pattern, and has up to {LONGEST_ORDER}")));
        }
        Ok(Tune { closing: self.comment, ..self.tune })
    }

    fn number(&self, word: &str, what: &str, range: RangeInclusive<usize>) -> Result<usize, Fault> {
        let wrong = || self.fault(word, format!("{what} is from {} to {}", range.start(), range.end()));
        word.parse().ok().filter(|number| range.contains(number)).ok_or_else(wrong)
    }

    /// Where a part of the text lies in it.
    fn span(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    fn fault(&self, part: &str, message: String) -> Fault {
        Fault(self.span(part), message)
    }
}

pub fn write(tune: &Tune) -> String {
    let Tune { tempo, beat, bar, swing, opening, closing, .. } = tune;
    let mut text = format!("{opening}tracker {VERSION}\ntempo {tempo}\nbeat {beat}\nbar {bar}\nswing {swing}\n");
    _ = write!(text, "channels {}\norder", tune.channels.join(" "));
    for (place, pattern) in tune.order.iter().enumerate() {
        _ = write!(text, "{} {pattern}", if place > 0 && place == tune.loop_to { " !" } else { "" });
    }
    text += "\n\n";
    for Instrument { name, table, comment, .. } in &tune.instruments {
        _ = writeln!(text, "{comment}@{name} = {table}");
    }
    for (number, pattern) in tune.patterns.iter().enumerate() {
        _ = writeln!(text, "\n{}pattern {number} rows {}", pattern.comment, pattern.rows.len());
        write_rows(&mut text, tune, pattern);
    }
    if !closing.is_empty() {
        _ = write!(text, "\n{closing}");
    }
    text
}

/// Empty rows are left out, and the others are lined up.
fn write_rows(text: &mut String, tune: &Tune, pattern: &Pattern) {
    let rows = pattern.rows.iter().enumerate().filter(|(_, row)| row.iter().any(|cell| *cell != Cell::default()));
    let rows: Vec<(usize, Vec<String>)> =
        rows.map(|(number, row)| (number, row.iter().map(|cell| words_of(tune, cell)).collect())).collect();
    let width = |channel: usize| rows.iter().map(|(_, cells)| cells[channel].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..tune.channels.len()).map(width).collect();
    for (number, cells) in &rows {
        _ = write!(text, "{number:3}");
        cells.iter().zip(&widths).for_each(|(cell, width)| _ = write!(text, " | {cell:width$}"));
        text.truncate(text.trim_end_matches([' ', '|']).len());
        text.push('\n');
    }
}

fn words_of(tune: &Tune, cell: &Cell) -> String {
    let instrument = cell.instrument.and_then(|index| tune.instruments.get(usize::from(index)));
    let used = cell.effects.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    let effects = cell.effects[..used].iter().map(|effect| effect.map_or("...".into(), Effect::name));
    let words = [
        cell.note.map(Strike::name),
        instrument.map(|instrument| format!("@{}", instrument.name)),
        cell.volume.map(|volume| format!("{volume:X}")),
    ];
    words.into_iter().flatten().chain(effects).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::super::compile;
    use super::*;

    const SONG: &str = "// Mine.\ntracker 1\ntempo 90\nbeat 3\nbar 2\nswing 10\nchannels lead bass\norder 0 ! 1 0\n\n\
        // Soft.\n@flute = { wave = \"sine\",\n  pan = 0.5 }\n\n\
        // The verse.\npattern 0 rows 6\n  0 | C#4 @flute A A47 | G-2\n  5 |                  | off ... V64\n\n\
        pattern 1 rows 2\n\n// The end.\n";

    #[test]
    fn a_song_is_written_as_it_was_read() {
        assert_eq!(Tune::read("s", SONG.as_bytes()).unwrap().write(), SONG);
        let from_windows = format!("\u{feff}{}", SONG.replace('\n', "\r\n"));
        assert_eq!(Tune::read("s", from_windows.as_bytes()).unwrap().write().replace('\r', ""), SONG);
    }

    #[test]
    fn mistakes_are_shown_where_they_are() {
        for (right, wrong, place, cause) in [
            ("tracker 1", "tracker 2", "2:1", "update"),
            ("tempo 90", "tempo 5", "3:7", "from 10 to 999"),
            ("! 1 0", "! 2 0", "8:11", "from 0 to 1"),
            ("! 1 0", "1 !", "8:11", "ends with a pattern"),
            ("@flute A", "@flue A", "16:11", "no instrument"),
            ("A47", "Z47", "16:20", "is not a note"),
            ("G-2", "G-2 é-2", "16:30", "is not a note"),
            ("G-2", "G-2 A-2", "16:30", "one note"),
            ("G-2", "G-2 | C-4", "16:31", "2 channels"),
            ("  5 |", "  6 |", "17:3", "from 1 to 5"),
            ("pattern 1", "pattern 3", "19:1", "`pattern 1 rows N`"),
        ] {
            let error = compile("s", &SONG.replace(right, wrong)).unwrap_err().to_string();
            assert!(error.contains(&format!("s:{place}")) && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn no_damage_causes_a_panic() {
        for (at, _) in SONG.char_indices() {
            for put in ["", "é", "|", "\n", "@", "{", "9", "//"] {
                _ = compile("s", &format!("{}{put}{}", &SONG[..at], &SONG[at + 1..]));
            }
            _ = compile("s", &SONG[..at]);
        }
    }
}
