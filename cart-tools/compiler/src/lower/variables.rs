//! Gives each variable a home, and reads and writes it there.

use super::emit::UNUSED;
use super::{Home, Lowering, Operand};
use crate::mcode::{Constant, FIRST_PINNED, Register};
use crate::resolve::VariableId;
use sandpit_format::opcode::{Instruction, Op};
use sandpit_syntax::{Kind, NodeId, Role};

/// Once the top level's frame is this big, further root variables are globals.
const ROOT_REGISTERS: Register = 250;

impl Lowering<'_, '_> {
    /// The variable that a register holds.
    #[inline]
    pub(super) fn holder(&self, register: Register) -> Option<VariableId> {
        self.registers.get(usize::from(register)).copied().flatten()
    }

    pub(super) fn settle(&mut self, id: VariableId, home: Home) {
        self.homes[id.index()] = home;
        self.note_variable(id);
    }

    pub(super) fn claim(&mut self, register: Register, id: VariableId) -> Register {
        self.registers[usize::from(register)] = Some(id);
        register
    }

    /// Makes room for a variable that is captured before it is set.
    pub(super) fn reserve(&mut self, id: VariableId) {
        if self.homes[id.index()] == Home::Viewed {
            return;
        } else if self.resolution[id].is_root {
            return self.settle(id, Home::Global { copy: None });
        }
        let a = self.allocate();
        self.emit(Instruction { a, ..Instruction::new(Op::NewEmptyCell) });
        self.claim(a, id);
        self.settle(id, Home::Cell(a));
    }

    /// Gives a variable its first value. `slot` is the register set aside for it, which it claims if it needs one.
    pub(super) fn initialize(&mut self, id: VariableId, value: Operand, slot: Register) {
        self.show_in_view(id, value);
        let variable = &self.resolution[id];
        let is_fixed = self.optimize && !variable.assigned && !self.options.editable;
        let home = match value {
            _ if self.homes[id.index()] == Home::Viewed => return,
            _ if variable.early => return self.write(id, value),
            _ if variable.is_root && self.options.editable => {
                self.settle(id, Home::Global { copy: None });
                self.write(id, value);
                match value {
                    Operand::Known(_) if self.optimize && variable.role == Role::Def => Home::Value(value),
                    _ => return,
                }
            }
            Operand::Known(_) if is_fixed => Home::Value(value),
            _ if variable.is_root && (variable.captured || slot >= ROOT_REGISTERS) => {
                let copy = (is_fixed && slot < ROOT_REGISTERS).then_some(slot);
                if let Some(copy) = copy {
                    self.put(copy, value);
                    self.claim(copy, id);
                }
                self.settle(id, Home::Global { copy });
                return self.write(id, copy.map_or(value, Operand::Register));
            }
            _ if variable.needs_cell() || variable.captured && self.may_be_assigned(id) => {
                self.new_cell(slot, value);
                Home::Cell(self.claim(slot, id))
            }
            Operand::Register(other) if is_fixed && self.never_changes(other) => Home::Value(value),
            _ => {
                self.put(slot, value);
                Home::Value(self.claim(slot, id).into())
            }
        };
        self.settle(id, home);
    }

    /// Whether an edit or a debugger may assign it later, even if this source does not.
    fn may_be_assigned(&self, id: VariableId) -> bool {
        self.options.editable && self.resolution[id].role == Role::Var
    }

    fn never_changes(&self, register: Register) -> bool {
        register >= FIRST_PINNED || self.holder(register).is_some_and(|holder| !self.resolution[holder].assigned)
    }

    pub(super) fn new_cell(&mut self, cell: Register, value: Operand) {
        let mark = self.next_register();
        let instruction = self.instruction(Op::NewCell, cell, value, UNUSED);
        self.emit(instruction);
        self.release(mark);
    }

    /// Gives back the registers from `first` on that lie above every variable.
    pub(super) fn release_unclaimed(&mut self, first: Register) {
        while self.next_register() > first && self.registers.last() == Some(&None) {
            self.registers.pop();
        }
    }

    /// Initializes a binding, or unpacks into a pattern of them. `source` is the node that errors name.
    pub(super) fn bind(&mut self, target: NodeId, value: Operand, slot: Register, source: NodeId) {
        let tree = self.tree;
        let (Kind::Array(parts) | Kind::Record(parts)) = tree[target].kind else {
            return self.resolution.variable_of(target).into_iter().for_each(|id| self.initialize(id, value, slot));
        };
        for (index, &part) in tree[parts].iter().enumerate() {
            let slot = self.allocate();
            if let Some((part, value)) = self.part_of(value, (part, index), slot, source) {
                self.bind(part, value, slot, part);
            }
            self.release_unclaimed(slot);
        }
    }

    /// Reads what one part of a pattern takes from a value. Gives that, after the node that is to get it.
    pub(super) fn part_of(
        &mut self,
        value: Operand,
        (part, index): (NodeId, usize),
        slot: Register,
        source: NodeId,
    ) -> Option<(NodeId, Operand)> {
        if let Kind::Field { key, value: inner } = self.tree[part].kind {
            let Kind::Text(name) = self.tree[key].kind else { return None };
            return Some((inner, self.member(value, name, slot, [part, source])));
        }
        let get = self.instruction(Op::GetIndex, slot, value, Constant::Number(index as f64));
        self.emit_at(get, part, [source]);
        Some((part, slot.into()))
    }

    #[inline]
    pub(super) fn read(&mut self, id: VariableId, destination: Register, node: NodeId) -> Operand {
        match self.homes[id.index()] {
            Home::Value(value) => value,
            _ => self.fetch(id, destination, node, self.holder(destination).is_none()),
        }
    }

    /// Pinning gains nothing for a value that would then have to be moved to `destination`.
    pub(super) fn fetch(&mut self, id: VariableId, destination: Register, node: NodeId, may_pin: bool) -> Operand {
        let variable = &self.resolution[id];
        let may_change = variable.assigned || self.may_be_assigned(id);
        let (op, b, k, is_invariant) = match self.homes[id.index()] {
            Home::Value(value) => return value,
            Home::Global { copy: Some(copy) } if self.is_top_level => return copy.into(),
            Home::Global { .. } => (Op::GetGlobal, UNUSED, id.index() as u32, !may_change && !variable.early),
            Home::Cell(cell) => (Op::GetCell, cell, 0, false),
            Home::Capture(index) => (Op::GetCapture, UNUSED, index, true),
            Home::CapturedCell(index) => (Op::GetCapturedCell, UNUSED, index, false),
            Home::Running => (Op::LoadSelf, UNUSED, 0, true),
            Home::Viewed => return self.read_viewed(id, destination),
        };
        let load = Instruction { b, k, ..Instruction::new(op) };
        if is_invariant
            && may_pin
            && let Some(pinned) = self.pin(load)
        {
            return pinned.into();
        }
        self.emit_at(Instruction { a: destination, ..load }, node, []);
        destination.into()
    }

    pub(super) fn write(&mut self, id: VariableId, value: Operand) {
        let mark = self.next_register();
        let instruction = match self.homes[id.index()] {
            Home::Value(Operand::Register(register)) => return self.put(register, value),
            Home::Global { .. } => {
                Instruction { k: id.index() as u32, ..self.instruction(Op::SetGlobal, UNUSED, value, UNUSED) }
            }
            Home::Viewed => return self.write_viewed(id, value),
            Home::Cell(cell) => self.instruction(Op::SetCell, UNUSED, cell, value),
            Home::CapturedCell(k) => Instruction { k, ..self.instruction(Op::SetCapturedCell, UNUSED, value, UNUSED) },
            Home::Value(Operand::Known(_)) | Home::Capture(_) | Home::Running => {
                unreachable!("a variable that is assigned has a home that can be written")
            }
        };
        self.emit(instruction);
        self.release(mark);
    }

    /// What a closure is given for a variable, and whether that is a cell; nothing if the value is known.
    pub(super) fn capture(&mut self, id: VariableId) -> Option<(Operand, bool)> {
        let (op, k, is_cell) = match self.homes[id.index()] {
            Home::Value(Operand::Known(_)) | Home::Global { .. } | Home::Viewed => return None,
            Home::Value(value) => return Some((value, false)),
            Home::Cell(cell) => return Some((cell.into(), true)),
            Home::Capture(index) => (Op::GetCapture, index, false),
            Home::CapturedCell(index) => (Op::GetCapture, index, true),
            Home::Running => (Op::LoadSelf, 0, false),
        };
        let a = self.allocate();
        self.emit(Instruction { a, k, ..Instruction::new(op) });
        Some((a.into(), is_cell))
    }
}
