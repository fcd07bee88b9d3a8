//! Breakpoints by file and line, and the instructions that they come to in the code that is loaded.

use crate::files::{self, File};
use sandpit_machine::Machine;
use sandpit_report::SourceFile;
use sandpit_vm::UnitId;
use sandpit_vm::debugging::Spot;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub struct Breakpoint {
    /// From 1.
    pub line: u32,
    /// Empty for one that always stops.
    pub condition: String,
}

/// A breakpoint as it lies in one unit.
pub(crate) struct Placed {
    pub condition: String,
    /// A line may hold several statements that can be stopped at. Each comes with its offset in the source.
    pub spots: Vec<(Spot, u32)>,
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    wanted: BTreeMap<File, Vec<Breakpoint>>,
    placed: HashMap<Spot, Rc<Placed>>,
    /// By file and wanted line, the line that has the code.
    lines: BTreeMap<(File, u32), u32>,
    /// How many units there were when they were placed, unless they have changed since.
    placed_among: Option<usize>,
}

impl Breakpoints {
    pub fn set(&mut self, file: File, breakpoints: Vec<Breakpoint>) {
        if self.wanted.get(&file).map_or(&[][..], Vec::as_slice) != breakpoints {
            self.wanted.insert(file, breakpoints);
            self.forget_places();
        }
    }

    pub fn forget_places(&mut self) {
        self.placed_among = None;
    }

    pub fn at(&self, spot: Spot) -> Option<Rc<Placed>> {
        self.placed.get(&spot).cloned()
    }

    pub fn line_of(&self, file: &File, wanted: u32) -> Option<u32> {
        self.lines.get(&(file.clone(), wanted)).copied()
    }

    /// Places them again if they or the code have changed, and says whether it has.
    pub fn follow(&mut self, machine: &Machine) -> bool {
        let units = machine.world().unit_count();
        if self.placed_among.replace(units) == Some(units) {
            return false;
        }
        self.placed.clear();
        self.lines.clear();
        let wanted = |(unit, file)| Some((unit, self.wanted.get_key_value(&file)?));
        let files: HashMap<UnitId, _> = files::loaded(machine).filter_map(wanted).collect();
        // A coroutine may still be in an earlier version of a file.
        for unit in (0..units as u32).map(UnitId) {
            let Some((file, breakpoints)) = files::first_version(machine, unit).and_then(|it| files.get(&it)) else {
                continue;
            };
            let lines = lines_of(machine, unit);
            for Breakpoint { line: wanted, condition } in *breakpoints {
                let Some((&line, spots)) = lines.range(wanted..).next() else { continue };
                let placed = Rc::new(Placed { condition: condition.trim().into(), spots: spots.clone() });
                self.placed.extend(spots.iter().map(|&(spot, _)| (spot, placed.clone())));
                self.lines.insert(((*file).clone(), *wanted), line);
            }
        }
        machine.world().set_breakpoints(self.placed.keys().copied());
        true
    }
}

fn lines_of(machine: &Machine, unit: UnitId) -> BTreeMap<u32, Vec<(Spot, u32)>> {
    let (source, mut lines) = (SourceFile::new("", files::text_of(machine, unit)), BTreeMap::<u32, Vec<_>>::new());
    for (function, notes) in (0..).zip(machine.world().notes(unit).into_iter().flat_map(|notes| &notes.functions)) {
        for line in &notes.lines {
            let spot = Spot { unit, function, instruction: line.instruction };
            lines.entry(source.line_of(line.offset as usize) as u32 + 1).or_default().push((spot, line.offset));
        }
    }
    lines
}
