//! A tune with a cursor in it, and every edit that the tracker makes.

use sandpit_import::tune::*;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Column {
    #[default]
    Note,
    Instrument,
    Volume,
    /// Which of the cell's effects: its letter, and then its amount.
    Letter(usize),
    Amount(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cursor {
    /// In the order.
    pub place: usize,
    pub row: usize,
    pub channel: usize,
    pub column: Column,
}

/// Rows of cells, with the names of the instruments that they count by.
#[derive(Clone)]
pub struct Block {
    rows: Vec<Vec<Cell>>,
    instruments: Vec<Instrument>,
}

#[derive(Default)]
pub struct Sheet {
    tune: Tune,
    pub cursor: Cursor,
    /// The row and channel at the other corner of the selection.
    pub anchor: Option<[usize; 2]>,
    /// How many rows the cursor goes down after an entry.
    pub step: usize,
    /// The one that notes are written with.
    pub instrument: usize,
    /// Whether the first of a field's two digits has just been typed.
    has_first_digit: bool,
    /// Counts the changes to the tune.
    pub version: u64,
}

impl Sheet {
    pub fn tune(&self) -> &Tune {
        &self.tune
    }

    pub fn tune_mut(&mut self) -> &mut Tune {
        self.version += 1;
        &mut self.tune
    }

    pub fn replace(&mut self, tune: Tune) {
        *self.tune_mut() = tune;
        self.go(self.cursor);
        self.instrument = self.instrument.min(self.tune.instruments.len().saturating_sub(1));
    }

    pub fn pattern(&self) -> &Pattern {
        &self.tune.patterns[self.tune.order[self.cursor.place]]
    }

    fn rows_mut(&mut self) -> &mut Vec<Vec<Cell>> {
        let pattern = self.tune.order[self.cursor.place];
        &mut self.tune_mut().patterns[pattern].rows
    }

    pub fn cell(&self) -> Cell {
        self.pattern().rows[self.cursor.row][self.cursor.channel]
    }

    pub fn cell_mut(&mut self) -> &mut Cell {
        let Cursor { row, channel, .. } = self.cursor;
        &mut self.rows_mut()[row][channel]
    }

    /// Goes as near to there as the tune allows, and drops the selection.
    pub fn go(&mut self, to: Cursor) {
        self.cursor = Cursor { place: to.place.min(self.tune.order.len() - 1), ..to };
        self.cursor.row = to.row.min(self.pattern().rows.len() - 1);
        self.cursor.channel = to.channel.min(self.tune.channels.len() - 1);
        self.anchor = None;
        self.has_first_digit = false;
    }

    /// The same within the pattern, but the selection reaches to there.
    pub fn reach(&mut self, row: usize, channel: usize) {
        let anchor = self.anchor.unwrap_or([self.cursor.row, self.cursor.channel]);
        self.go(Cursor { row, channel, ..self.cursor });
        self.anchor = Some(anchor);
    }

    /// Round the pattern.
    pub fn go_down(&mut self, rows: isize) {
        let row = (self.cursor.row as isize + rows).rem_euclid(self.pattern().rows.len() as isize) as usize;
        self.go(Cursor { row, ..self.cursor });
    }

    /// A channel shows every effect that the pattern gives it, and a free one if the cursor's cell has none left.
    pub fn columns(&self, channel: usize) -> Vec<Column> {
        let used = |cell: &Cell| cell.effects.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let most = self.pattern().rows.iter().map(|row| used(&row[channel])).max().unwrap_or(0);
        let wanted = match self.cursor.column {
            Column::Letter(index) | Column::Amount(index) if channel == self.cursor.channel => {
                (index + 1).max(used(&self.cell()) + 1)
            }
            _ => 1,
        };
        let effects =
            (0..most.max(wanted).min(MOST_EFFECTS)).flat_map(|index| [Column::Letter(index), Column::Amount(index)]);
        [Column::Note, Column::Instrument, Column::Volume].into_iter().chain(effects).collect()
    }

    pub fn go_across(&mut self, is_right: bool) {
        let columns = self.columns(self.cursor.channel);
        let count = self.tune.channels.len();
        let index = columns.iter().position(|&column| column == self.cursor.column).unwrap_or(0);
        let channel = (self.cursor.channel + if is_right { 1 } else { count - 1 }) % count;
        self.go(match columns.get(if is_right { index + 1 } else { index.wrapping_sub(1) }) {
            Some(&column) => Cursor { column, ..self.cursor },
            None if is_right => Cursor { channel, column: Column::Note, ..self.cursor },
            None => Cursor { channel, column: self.columns(channel).pop().unwrap_or_default(), ..self.cursor },
        });
    }

    /// Its rows and its channels. With no selection, they are the cursor's.
    pub fn selection(&self) -> [RangeInclusive<usize>; 2] {
        let here = [self.cursor.row, self.cursor.channel];
        let anchor = self.anchor.unwrap_or(here);
        [0, 1].map(|axis| here[axis].min(anchor[axis])..=here[axis].max(anchor[axis]))
    }

    fn change_selected(&mut self, change: impl FnMut(&mut Cell)) {
        let [rows, channels] = self.selection();
        self.rows_mut()[rows].iter_mut().flat_map(|row| &mut row[channels.clone()]).for_each(change);
    }

    pub fn write_note(&mut self, note: Strike) {
        let has_instrument = note != Strike::Off && !self.tune.instruments.is_empty();
        let instrument = has_instrument.then_some(self.instrument as u8);
        *self.cell_mut() = Cell { note: Some(note), instrument, ..self.cell() };
    }

    /// A letter or a digit, in any column but the note's.
    pub fn type_letter(&mut self, letter: char) {
        let mut cell = self.cell();
        let digit = letter.to_digit(16).map(|digit| digit as u8);
        let is_second = self.has_first_digit;
        let pushed = |old: u8, digit: u8| if is_second { old % 16 * 16 + digit } else { digit };
        match (self.cursor.column, digit) {
            (Column::Instrument, Some(digit)) if !self.tune.instruments.is_empty() => {
                let index = usize::from(pushed(cell.instrument.unwrap_or(0), digit));
                self.instrument = index.min(self.tune.instruments.len() - 1);
                cell.instrument = Some(self.instrument as u8);
            }
            (Column::Volume, Some(digit)) => cell.volume = Some(digit),
            (Column::Letter(index), _) if Effect::lettered(letter).is_some() => {
                self.cell_mut().effects[index] = Effect::lettered(letter);
                return self.go(Cursor { column: Column::Amount(index), ..self.cursor });
            }
            (Column::Amount(index), Some(digit)) if cell.effects[index].is_some() => {
                cell.effects[index].iter_mut().for_each(|effect| effect.amount = pushed(effect.amount, digit));
            }
            _ => return,
        }
        *self.cell_mut() = cell;
        let column =
            if let Column::Amount(index) = self.cursor.column { Column::Letter(index) } else { self.cursor.column };
        let has_two_digits =
            column != Column::Volume && (column != Column::Instrument || self.tune.instruments.len() > 16);
        if has_two_digits && !is_second {
            self.has_first_digit = true;
        } else {
            self.cursor.column = column;
            self.go_down(self.step as isize);
        }
    }

    /// The selection, or else what the cursor is on. A note takes its instrument and volume with it.
    pub fn clear(&mut self) {
        if self.anchor.is_some() {
            return self.change_selected(|cell| *cell = Cell::default());
        }
        let column = self.cursor.column;
        let cell = self.cell_mut();
        match column {
            Column::Note => *cell = Cell { effects: cell.effects, ..Cell::default() },
            Column::Instrument => cell.instrument = None,
            Column::Volume => cell.volume = None,
            Column::Letter(index) | Column::Amount(index) => cell.effects[index] = None,
        }
        self.go_down(self.step as isize);
    }

    /// Pushes the selected channels down by a row from the cursor, or pulls them up over it.
    pub fn slide_rows(&mut self, is_down: bool) {
        let [rows, channels] = self.selection();
        let rows = &mut self.rows_mut()[*rows.start()..];
        for channel in channels {
            let mut cells: Vec<Cell> = rows.iter().map(|row| row[channel]).collect();
            if is_down {
                cells.insert(0, Cell::default())
            } else {
                _ = cells.remove(0)
            }
            rows.iter_mut()
                .enumerate()
                .for_each(|(index, row)| row[channel] = cells.get(index).copied().unwrap_or_default());
        }
    }

    /// Raises the selected notes by semitones, or in another column the selected values. Notes move all or not at all.
    pub fn raise(&mut self, by: i8) {
        let column = self.cursor.column;
        let last = self.tune.instruments.len().saturating_sub(1) as u8;
        let [rows, channels] = self.selection();
        let mut notes =
            self.pattern().rows[rows].iter().flat_map(|row| &row[channels.clone()]).filter_map(|cell| cell.note);
        let falls_off = |note| matches!(note, Strike::Key(key) if !KEYS.contains(&key.saturating_add_signed(by)));
        if column == Column::Note && notes.any(falls_off) {
            return;
        }
        let raise = |value: &mut u8, most: u8| *value = value.saturating_add_signed(by).min(most);
        self.change_selected(|cell| match (column, cell) {
            (Column::Note, Cell { note: Some(Strike::Key(key)), .. }) => raise(key, u8::MAX),
            (Column::Instrument, Cell { instrument: Some(index), .. }) => raise(index, last),
            (Column::Volume, Cell { volume: Some(volume), .. }) => raise(volume, LOUDEST),
            (Column::Letter(index) | Column::Amount(index), cell) => {
                cell.effects[index].iter_mut().for_each(|effect| raise(&mut effect.amount, u8::MAX));
            }
            _ => {}
        });
    }

    /// Fills the volumes between the first selected row's and the last's.
    pub fn ramp(&mut self) {
        let [rows, channels] = self.selection();
        let rows = &mut self.rows_mut()[rows];
        let last = rows.len() - 1;
        for channel in channels.filter(|_| last > 0) {
            let Some((from, to)) = rows[0][channel].volume.zip(rows[last][channel].volume) else { continue };
            for (index, row) in rows.iter_mut().enumerate() {
                let volume = f32::from(from) + (f32::from(to) - f32::from(from)) * index as f32 / last as f32;
                row[channel].volume = Some(volume.round() as u8);
            }
        }
    }

    pub fn copy(&self) -> Block {
        let [rows, channels] = self.selection();
        let rows = self.pattern().rows[rows].iter().map(|row| row[channels.clone()].to_vec()).collect();
        Block { rows, instruments: self.tune.instruments.clone() }
    }

    /// From the cursor down. A block from another song brings the instruments that this one lacks.
    pub fn paste(&mut self, Block { rows, instruments }: Block) {
        let [top, left] = self.selection().map(|range| *range.start());
        for (row, cells) in (top..self.pattern().rows.len()).zip(&rows) {
            for (channel, &cell) in (left..self.tune.channels.len()).zip(cells) {
                let instrument = cell.instrument.and_then(|index| {
                    let wanted = &instruments[usize::from(index)];
                    let known = self.tune.instruments.iter().position(|own| own.name == wanted.name);
                    known.or_else(|| self.add_instrument(wanted.clone())).map(|index| index as u8)
                });
                self.rows_mut()[row][channel] = Cell { instrument, ..cell };
            }
        }
        self.go(Cursor { row: top, channel: left, ..self.cursor });
        self.go_down(rows.len() as isize);
    }

    pub fn resize_pattern(&mut self, rows: usize) {
        let blank = vec![Cell::default(); self.tune.channels.len()];
        self.rows_mut().resize(rows, blank);
        self.go(self.cursor);
    }

    /// Plays a new pattern after this place, or with `None` this one again.
    pub fn add_place(&mut self, new: Option<Pattern>) {
        let place = self.cursor.place;
        let tune = self.tune_mut();
        if tune.order.len() == LONGEST_ORDER || new.is_some() && tune.patterns.len() == MOST_PATTERNS {
            return;
        }
        tune.order.insert(place + 1, if new.is_some() { tune.patterns.len() } else { tune.order[place] });
        tune.patterns.extend(new);
        tune.loop_to += usize::from(tune.loop_to > place);
        self.go(Cursor { place: place + 1, ..self.cursor });
    }

    /// Its pattern stays, for use elsewhere, unless that is empty and the last.
    pub fn remove_place(&mut self) {
        let place = self.cursor.place;
        let tune = self.tune_mut();
        if tune.order.len() > 1 {
            let pattern = tune.order.remove(place);
            tune.loop_to = (tune.loop_to - usize::from(tune.loop_to > place)).min(tune.order.len() - 1);
            let is_empty = tune.patterns[pattern].rows.iter().flatten().all(|cell| *cell == Cell::default());
            if is_empty && pattern + 1 == tune.patterns.len() && !tune.order.contains(&pattern) {
                tune.patterns.pop();
            }
        }
        self.go(self.cursor);
    }

    pub fn move_place(&mut self, to: usize) {
        let from = self.cursor.place;
        if to < self.tune.order.len() {
            self.tune_mut().order.swap(from, to);
            self.go(Cursor { place: to, ..self.cursor });
        }
    }

    pub fn choose_pattern(&mut self, pattern: usize) {
        let place = self.cursor.place;
        let last = self.tune.patterns.len() - 1;
        self.tune_mut().order[place] = pattern.min(last);
        self.go(self.cursor);
    }

    fn every_row(&mut self) -> impl Iterator<Item = &mut Vec<Cell>> {
        self.tune_mut().patterns.iter_mut().flat_map(|pattern| &mut pattern.rows)
    }

    /// After the cursor's.
    pub fn add_channel(&mut self) {
        let channel = self.cursor.channel + 1;
        let name = free_name("voice", |name| self.tune.channels.iter().any(|taken| taken == name));
        self.tune.channels.insert(channel, name);
        self.every_row().for_each(|row| row.insert(channel, Cell::default()));
        self.go(Cursor { channel, column: Column::Note, ..self.cursor });
    }

    pub fn remove_channel(&mut self) {
        let channel = self.cursor.channel;
        self.tune.channels.remove(channel);
        self.every_row().for_each(|row| _ = row.remove(channel));
        self.go(self.cursor);
    }

    /// Gives its number, unless the song has no room for it.
    pub fn add_instrument(&mut self, instrument: Instrument) -> Option<usize> {
        let count = self.tune.instruments.len();
        let name = free_name(&instrument.name, |name| self.tune.instruments.iter().any(|taken| taken.name == name));
        self.tune_mut().instruments.extend((count < MOST_INSTRUMENTS).then_some(Instrument { name, ..instrument }));
        (count < MOST_INSTRUMENTS).then_some(count)
    }

    pub fn rename_instrument(&mut self, name: &str) {
        let own = self.instrument;
        let others = || self.tune.instruments.iter().enumerate().filter(|other| other.0 != own);
        let name = free_name(name, |name| others().any(|other| other.1.name == name));
        self.tune_mut().instruments[own].name = name;
    }

    /// Its notes stay, and are played by whatever their channel played before.
    pub fn remove_instrument(&mut self) {
        let gone = self.instrument as u8;
        self.tune.instruments.remove(self.instrument);
        for cell in self.every_row().flatten() {
            cell.instrument =
                cell.instrument.filter(|&index| index != gone).map(|index| index - u8::from(index > gone));
        }
        self.instrument = self.instrument.saturating_sub(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet(rows: &str) -> Sheet {
        let text = format!(
            "tracker 1\nchannels a b\norder 0\n@x = {{}}\n@y = {{}}\npattern 0 rows 4\n{}",
            rows.replace(';', "\n")
        );
        let mut sheet = Sheet { step: 1, ..Sheet::default() };
        sheet.replace(Tune::read("", text.as_bytes()).unwrap());
        sheet
    }

    /// The rows of the first pattern, as they are saved.
    fn rows(sheet: &Sheet) -> String {
        let text = sheet.tune.write();
        let rows =
            text.lines().skip_while(|line| !line.starts_with("pattern")).skip(1).take_while(|line| !line.is_empty());
        rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn a_cell_is_typed_from_left_to_right() {
        let mut sheet = sheet("");
        sheet.step = 0;
        sheet.write_note(Strike::Key(61));
        for typed in ["1", "zc", "v3f"] {
            sheet.go_across(true);
            typed.chars().for_each(|letter| sheet.type_letter(letter));
        }
        (0..2).for_each(|_| sheet.go_across(true));
        sheet.type_letter('a');
        assert_eq!(rows(&sheet), "0 | C#4 @y C V3F A47");
        sheet.clear();
        sheet.cursor.column = Column::Note;
        sheet.clear();
        assert_eq!(rows(&sheet), "0 | V3F");
    }

    #[test]
    fn a_selection_is_raised_ramped_slid_and_pasted_into_another_song() {
        let mut first = sheet("0|C-4 @y F|G-9;3|off 0");
        first.reach(3, 1);
        first.raise(1);
        first.reach(3, 0);
        first.raise(12);
        first.ramp();
        first.slide_rows(false);
        assert_eq!(rows(&first), "0 | A | G-9; 1 | 5; 2 | off 0");

        let block = sheet("0|C-4 @y|D-4").copy();
        let mut second = sheet("1|E-4 @x;2|F-4 @y");
        second.instrument = 1;
        second.rename_instrument("x");
        second.instrument = 0;
        second.remove_instrument();
        second.paste(block);
        assert_eq!((rows(&second), second.cursor.row), ("0 | C-4 @y; 1 | E-4; 2 | F-4 @x2".into(), 1));
    }

    #[test]
    fn the_order_and_the_channels_change_and_the_song_still_reads() {
        let mut sheet = sheet("0|C-4|D-4");
        sheet.add_place(Some(Pattern::empty(8, 2)));
        sheet.tune.loop_to = 1;
        sheet.go(Cursor::default());
        sheet.add_place(None);
        sheet.add_channel();
        assert_eq!(
            (&sheet.tune.order[..], sheet.tune.loop_to, rows(&sheet)),
            (&[0, 0, 1][..], 2, "0 | C-4 | | D-4".into())
        );
        sheet.go(Cursor { place: 2, row: 7, ..Cursor::default() });
        sheet.remove_place();
        sheet.remove_channel();
        assert_eq!((sheet.tune.patterns.len(), sheet.tune.loop_to, sheet.cursor.row), (1, 1, 3));
        assert_eq!(Tune::read("", sheet.tune.write().as_bytes()).unwrap(), sheet.tune);
    }
}
