//! Writes tracks of MML out as a tracker's patterns, which play the same notes.

use sandpit_mixer::Wave;

use super::Fault;
use super::parser::{self, Song};
use super::performer::{self, Performance, Stroke};
use super::tune::*;

/// Patterns have as many whole bars as come to about this.
const USUAL_ROWS: usize = 64;

fn refusal(cause: &str) -> Fault {
    Fault(0..0, format!("the tracker cannot hold this song: {cause}"))
}

pub fn transcribe(text: &str) -> Result<Tune, Fault> {
    let song = parser::parse(text)?;
    let mut performance = performer::follow(&song)?;
    performance.tempos.sort_by(|one, other| one.0.total_cmp(&other.0));
    let beat = rows_to_a_beat(&performance).ok_or_else(|| refusal("its notes fall on no grid of rows"))?;
    let row_at = |time: f64| libm::round(time * (4 * beat) as f64) as usize;
    let length = row_at(performance.length());
    if length > LONGEST_ORDER * USUAL_ROWS {
        return Err(refusal("it is too long"));
    }
    let mut tune = Tune { beat, bar: beats_to_a_bar(&performance), ..Tune::default() };
    let numbers = take_instruments(&mut tune, text, &song, &performance)?;
    keep_words(&mut tune, text, &song);

    let bar_rows = tune.bar * beat;
    let pattern_rows = [4, 2].map(|bars| bars * bar_rows).into_iter().find(|&rows| rows <= USUAL_ROWS);
    let pattern_rows = pattern_rows.unwrap_or(bar_rows);
    let mut columns: Vec<Vec<Cell>> = Vec::new();
    for track in performance.strokes.chunk_by(|one, other| one.track == other.track) {
        let chords: Vec<&[Stroke]> = track.chunk_by(|one, other| one.start == other.start).collect();
        for voice in 0..chords.iter().map(|chord| chord.len()).max().unwrap_or(0) {
            if columns.len() == MOST_CHANNELS {
                return Err(refusal(&format!("it needs more than {MOST_CHANNELS} channels")));
            }
            let strokes: Vec<&Stroke> = chords.iter().filter_map(|chord| chord.get(voice)).collect();
            let name = &tune.instruments[usize::from(numbers[strokes[0].instrument])].name;
            tune.channels.push(free_name(name, |name| tune.channels.iter().any(|taken| taken == name)));
            columns.push(column(&song, &strokes, &numbers, row_at, length, pattern_rows)?);
        }
    }
    if columns.is_empty() {
        tune.channels.push("lead".into());
        columns.push(vec![Cell::default(); length]);
    }
    let mut rows: Vec<Vec<Cell>> = (0..length).map(|row| columns.iter().map(|column| column[row]).collect()).collect();
    for same_time in performance.tempos.chunk_by(|one, other| row_at(one.0) == row_at(other.0)) {
        let (time, tempo) = same_time[same_time.len() - 1];
        match (row_at(time), u8::try_from(tempo)) {
            (0, _) => tune.tempo = tempo as usize,
            (row, _) if row == length => {}
            (row, Ok(amount)) => _ = rows[row][0].add_effect(Effect { kind: EffectKind::Tempo, amount }),
            _ => return Err(refusal("its tempo changes to more than 255")),
        }
    }
    divide(&mut tune, &rows, row_at(performance.loop_start), pattern_rows)?;
    Ok(tune)
}

/// The fewest rows that give everything one of its own, and leave room to write between the beats.
fn rows_to_a_beat(performance: &Performance) -> Option<usize> {
    let notes = performance.strokes.iter().flat_map(|stroke| [stroke.start, stroke.length]);
    let tempos = performance.tempos.iter().map(|tempo| tempo.0);
    let times = notes.chain(tempos).chain([performance.loop_start, performance.length()]);
    let fits = |beat: &usize| times.clone().all(|time| is_whole(time * (4 * beat) as f64));
    [4, 6].into_iter().chain(5..=*BEATS.end()).find(fits)
}

fn is_whole(number: f64) -> bool {
    (number - libm::round(number)).abs() < 1e-4
}

/// Three or four: whichever puts more of the long notes at the start of a bar.
fn beats_to_a_bar(performance: &Performance) -> usize {
    let stress = |bar: f64| {
        let on_the_bar = performance.strokes.iter().filter(|stroke| is_whole(stroke.start * 4.0 / bar));
        on_the_bar.map(|stroke| stroke.length).sum::<f64>() * bar
    };
    if is_whole(performance.length() * 4.0 / 3.0) && stress(3.0) > stress(4.0) { 3 } else { 4 }
}

/// Gives the tune's number for each of the song's instruments. Plain waves are taken only if they are played.
fn take_instruments(tune: &mut Tune, text: &str, song: &Song, performance: &Performance) -> Result<Vec<u8>, Fault> {
    let is_played = |index| performance.strokes.iter().any(|stroke| stroke.instrument == index);
    let defined = song.definitions.iter().zip(Wave::ALL.len()..).map(|(definition, index)| {
        let (name, table) = text[definition.clone()][1..].split_once('{').unwrap_or_default();
        let name = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default();
        (index, name, format!("{{{table}"))
    });
    let waves = Wave::ALL.iter().enumerate().filter(|&(index, _)| is_played(index));
    let waves = waves.map(|(index, wave)| (index, wave.name(), format!("{{ wave = \"{}\" }}", wave.name())));
    let mut numbers = vec![0; song.instruments.len()];
    for (index, name, table) in defined.chain(waves) {
        numbers[index] = u8::try_from(tune.instruments.len()).map_err(|_| refusal("it has too many instruments"))?;
        let name = free_name(name, |name| tune.instruments.iter().any(|taken| taken.name == name));
        tune.instruments.push(Instrument::new(&name, &table).map_err(|cause| refusal(&cause))?);
    }
    Ok(numbers)
}

/// The first comment stays first. Phrases, tracks and the comments among them are kept at the end, as a comment.
fn keep_words(tune: &mut Tune, text: &str, song: &Song) {
    let mut rest = text.to_owned();
    song.definitions.iter().rev().for_each(|definition| rest.replace_range(definition.clone(), ""));
    let mut lines = rest.lines().map(str::trim_end).peekable();
    while let Some(line) = lines.next_if(|line| line.starts_with("//")) {
        tune.opening += &format!("{line}\n");
    }
    tune.closing = "// As it was written before the tracker:\n".into();
    tune.closing.extend(lines.filter(|line| !line.is_empty()).map(|line| format!("// {line}\n")));
}

/// One channel's cells, from strokes that follow each other.
fn column(
    song: &Song,
    strokes: &[&Stroke],
    numbers: &[u8],
    row_at: impl Fn(f64) -> usize,
    length: usize,
    pattern_rows: usize,
) -> Result<Vec<Cell>, Fault> {
    let mut cells = vec![Cell::default(); length + 1];
    let mut gate = 8;
    let mut gate_pattern = 0;
    for stroke in strokes {
        let row = row_at(stroke.start);
        let key = u8::try_from(stroke.key).ok().filter(|key| KEYS.contains(key));
        cells[row] = Cell {
            note: Some(Strike::Key(key.ok_or_else(|| refusal("it has a note below C-0"))?)),
            instrument: Some(numbers[stroke.instrument]),
            volume: Some(stroke.style.volume as u8),
            ..Cell::default()
        };
        if stroke.glide != 0 {
            let kind = if stroke.glide > 0 { EffectKind::Up } else { EffectKind::Down };
            cells[row].add_effect(Effect { kind, amount: stroke.glide.unsigned_abs() as u8 });
        }
        // A drum lasts as long as it does, whatever is written.
        if song.instruments[stroke.instrument].parts().all(|part| part.seconds.is_some()) {
            continue;
        }
        // Each pattern states its gate, so that it sounds the same wherever it is moved to.
        if stroke.style.gate != gate || gate != 8 && gate_pattern != row / pattern_rows {
            gate = stroke.style.gate;
            gate_pattern = row / pattern_rows;
            cells[row].add_effect(Effect { kind: EffectKind::Gate, amount: gate as u8 });
        }
        cells[row_at(stroke.start + stroke.length).min(length)].note = Some(Strike::Off);
    }
    Ok(cells)
}

/// Cuts the rows into patterns, of which one starts at the loop point, and plays those that are alike from one.
fn divide(tune: &mut Tune, rows: &[Vec<Cell>], loop_row: usize, pattern_rows: usize) -> Result<(), Fault> {
    if loop_row >= rows.len() {
        return Err(refusal("its loop point is at its end"));
    }
    let (introduction, looped) = rows.split_at(loop_row);
    tune.loop_to = introduction.len().div_ceil(pattern_rows);
    for part in introduction.chunks(pattern_rows).chain(looped.chunks(pattern_rows)) {
        let known = tune.patterns.iter().position(|pattern| pattern.rows == part);
        tune.order.push(known.unwrap_or(tune.patterns.len()));
        if known.is_none() {
            tune.patterns.push(Pattern { rows: part.to_vec(), comment: String::new() });
        }
        if tune.patterns.len() > MOST_PATTERNS || tune.order.len() > LONGEST_ORDER {
            return Err(refusal("it is too long"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::compile;
    use super::*;
    use sandpit_mixer::{Note, Score};
    use std::path::Path;

    /// Times may differ by the rounding of one sample.
    #[track_caller]
    fn sounds_the_same(name: &str, text: &str) -> Tune {
        let tune = Tune::read(name, text.as_bytes()).unwrap();
        let [before, after] = [text, &tune.write()].map(|text| compile(name, text).unwrap());
        let sorted = |score: &Score| {
            let mut notes = score.notes.clone();
            let rank = |it: &Note| (it.frequency.to_bits(), format!("{:?}", score.tones[it.tone as usize]), it.start);
            notes.sort_by_cached_key(|note| (note.volume.to_bits(), rank(note), note.held));
            notes
        };
        assert_eq!(before.notes.len(), after.notes.len(), "{name}");
        assert!(before.length.abs_diff(after.length) <= 1 && before.loop_start.abs_diff(after.loop_start) <= 1);
        for (old, new) in sorted(&before).into_iter().zip(sorted(&after)) {
            assert!(old.start.abs_diff(new.start) <= 1 && old.held.abs_diff(new.held) <= 2, "{name}: {old:?} {new:?}");
            assert_eq!((old.frequency, old.volume, old.slide), (new.frequency, new.volume, new.slide), "{name}");
            assert_eq!(before.tones[old.tone as usize], after.tones[new.tone as usize], "{name}");
        }
        assert_eq!(Tune::read(name, tune.write().as_bytes()).unwrap(), tune);
        tune
    }

    #[test]
    fn every_part_of_the_language_is_transcribed() {
        let text = "// Title\n@a = { wave = 'saw' } @a c~g c&d t90 ! l12 q3 c d e (c e g)4 @a = { pan = 1 } @a c32. ; // Low\n@sine o2 v3 r c2";
        let tune = sounds_the_same("s", text);
        assert_eq!((tune.beat, tune.channels.join(" "), tune.loop_to), (48, "a a2 a3 sine".into(), 1));
        assert_eq!(tune.opening, "// Title\n");
        assert!(tune.closing.contains("c~g c&d") && tune.closing.contains("// Low"));
        assert_eq!(sounds_the_same("s", "[c2 e]32").bar, 3);
        assert_eq!(sounds_the_same("s", "[c2 e g]8").order, [0, 0]);
        assert!(Tune::read("s", b"c7 c11 c13").unwrap_err().message.contains("no grid"));
    }

    #[test]
    fn every_bundled_tune_is_transcribed() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let mut waiting = vec![root.join("assets"), root.join("mods")];
        let mut count = 0;
        while let Some(path) = waiting.pop() {
            waiting.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
            if path.extension().is_some_and(|extension| extension == "mml") {
                sounds_the_same(&path.display().to_string(), &std::fs::read_to_string(&path).unwrap());
                count += 1;
            }
        }
        assert!(count >= 19);
    }
}
