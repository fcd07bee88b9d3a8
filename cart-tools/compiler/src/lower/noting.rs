//! Takes the notes of an editable build: where each line's code begins, and where each variable is kept.

use super::{Home, Known, Lowering, Operand};
use crate::Facts;
use crate::mcode::Label;
use crate::resolve::VariableId;
use sandpit_format::pool::notes::{self, Line, Notes};
use sandpit_syntax::{Kind, NodeId, Role, Span};

pub struct Noting {
    /// The offset at which each line of the source ends.
    line_ends: Vec<u32>,
    /// The last line that was noted, unless the next statement is to be noted even if it is on the same.
    last_line: Option<usize>,
    /// These two are of the function being lowered.
    lines: Vec<(Label, u32)>,
    variables: Vec<(Label, notes::Variable)>,
    /// The top-level variables, in the order in which they are set.
    roots: Vec<VariableId>,
    notes: Notes,
}

impl Noting {
    pub fn new(source: &str) -> Self {
        Self {
            line_ends: source.match_indices('\n').map(|(at, _)| at as u32).collect(),
            last_line: None,
            lines: Vec::new(),
            variables: Vec::new(),
            roots: Vec::new(),
            notes: Notes::default(),
        }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn note_statement(&mut self, node: NodeId) {
        let only_holds_others =
            matches!(self.tree[node].kind, Kind::Block(_) | Kind::Try { .. } | Kind::DoWhile { .. });
        if !only_holds_others && !matches!(self.tree[node].kind, Kind::DeclareFunction(_)) {
            self.note_line(node);
        }
    }

    /// The code of this node comes next.
    pub(super) fn note_line(&mut self, node: NodeId) {
        let Some(noting) = &mut self.noting else { return };
        let offset = self.tree[node].span.start;
        let line = noting.line_ends.partition_point(|&end| end < offset);
        if noting.last_line.replace(line) != Some(line) {
            let label = self.label_here();
            self.noting.iter_mut().for_each(|noting| noting.lines.push((label, offset)));
        }
    }

    /// A loop that is written on one line can still be stopped in each of its passes.
    pub(super) fn note_new_pass(&mut self) {
        self.noting.iter_mut().for_each(|noting| noting.last_line = None);
    }

    /// The variable is in its home from here on.
    pub(super) fn note_variable(&mut self, id: VariableId) {
        let Some(noting) = &mut self.noting else { return };
        if self.resolution[id].is_root {
            return noting.roots.push(id);
        }
        let home = match self.homes[id.index()] {
            Home::Value(Operand::Register(register)) => notes::Home::Register(register),
            Home::Cell(register) => notes::Home::Cell(register),
            Home::Capture(index) => notes::Home::Capture(index),
            Home::CapturedCell(index) => notes::Home::CapturedCell(index),
            Home::Running => notes::Home::Running,
            _ => return,
        };
        let variable = self.noted(id, home);
        let label = self.label_here();
        self.noting.iter_mut().for_each(|noting| noting.variables.push((label, variable.clone())));
    }

    fn noted(&self, id: VariableId, home: notes::Home) -> notes::Variable {
        let variable = &self.resolution[id];
        let is_this = variable.binding.is_none();
        let is_a_copy = matches!(home, notes::Home::Capture(_));
        notes::Variable {
            name: if is_this { "this".into() } else { self.symbols[variable.name].into() },
            home,
            can_be_assigned: matches!(variable.role, Role::Var | Role::Parameter) && !is_this && !is_a_copy,
            from: 0,
            scope: if is_this { 0..u32::MAX } else { variable.scope.into() },
        }
    }

    /// For the function that has just been assembled.
    pub(super) fn finish_noting_function(&mut self) {
        let Some(noting) = &mut self.noting else { return };
        let planned = self.index.checked_sub(1).map(|planned| &self.planned[planned as usize]);
        let span = planned.map_or(Span::new(0, self.tree.file.text.len()), |it| self.tree[it.source].span);
        let mut lines: Vec<Line> = Vec::new();
        for (label, offset) in noting.lines.drain(..) {
            let instruction = self.assembler.instruction_at(label);
            // A statement that came to no code gives way to the next.
            lines.pop_if(|last| last.instruction == instruction);
            lines.push(Line { instruction, offset });
        }
        let placed = |(label, variable)| notes::Variable { from: self.assembler.instruction_at(label), ..variable };
        let variables = noting.variables.drain(..).map(placed).collect();
        let parent = planned.map_or(0, |planned| planned.parent);
        noting.notes.functions.push(notes::Function { parent, span: span.into(), lines, variables });
        noting.last_line = None;
    }

    pub(super) fn finish_noting(&mut self, facts: &Facts) -> Option<Notes> {
        let Noting { mut roots, notes, .. } = self.noting.take()?;
        roots.sort_unstable();
        roots.dedup();
        let home = |id: VariableId| match (self.homes[id.index()], self.assembler.global_of(id.index() as u32)) {
            (Home::Viewed, _) => self.assembler.global_of(self.record_global()).map(notes::Home::Viewed),
            (_, Some(global)) => Some(notes::Home::Global(global)),
            (Home::Value(Operand::Known(Known::Function(index))), _) => Some(notes::Home::Function(index)),
            _ => None,
        };
        let top_level = roots.into_iter().filter_map(|id| Some(self.noted(id, home(id)?))).collect();
        Some(Notes { top_level, imports: facts.imports.iter().map(|import| import.name.clone()).collect(), ..notes })
    }
}
