//! Makes function values, and lowers function bodies.

use super::emit::UNUSED;
use super::{Home, Known, Lowering, NULL, Operand, Planned};
use crate::mcode::Register;
use crate::resolve::VariableId;
use sandpit_format::opcode::{Instruction, Op};
use sandpit_format::pool::MAX_LIST;
use sandpit_syntax::{FunctionId, Kind, NodeId, Span, Symbol};
use smallvec::SmallVec;

/// Whether anything could tell one evaluation of a function expression from the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    Visible,
    Hidden,
}

impl Lowering<'_, '_> {
    /// Gives a function its index in the pool.
    fn plan(&mut self, planned: Planned) -> u32 {
        *self.indices[planned.source.index()].get_or_insert_with(|| {
            self.planned.push(planned);
            self.planned.len() as u32
        })
    }

    pub(super) fn hoist(&mut self, id: VariableId) {
        let variable = &self.resolution[id];
        let Some(Kind::DeclareFunction(source)) = variable.value.map(|value| self.tree[value].kind) else { return };
        if variable.is_root {
            let name = Some(variable.name);
            let index = self.plan(Planned { source, name, top_level: true, parent: 0, captures: Vec::new() });
            return self.settle_root_function(id, source, Operand::Known(Known::Function(index)));
        }
        let slot = self.allocate();
        let function = self.function_for(id, source, slot);
        self.initialize(id, function, slot);
        self.release_unclaimed(slot);
    }

    fn settle_root_function(&mut self, id: VariableId, source: FunctionId, function: Operand) {
        if !self.resolution.hooks.contains_key(&source) {
            self.show_in_view(id, function);
            return self.settle(id, Home::Value(function));
        }
        let slot = self.allocate();
        let hook = self.hooked(source, function, slot);
        self.show_in_view(id, hook);
        self.settle(id, Home::Global { copy: None });
        self.write(id, hook);
        self.release(slot);
    }

    /// Makes the function that a variable starts with.
    pub(super) fn function_for(&mut self, id: VariableId, source: FunctionId, destination: Register) -> Operand {
        let variable = &self.resolution[id];
        let identity = if variable.escapes { Identity::Visible } else { Identity::Hidden };
        self.function_value(source, Some(variable.name), identity, destination)
    }

    /// `hint` names a function that has no name of its own.
    pub(super) fn function_value(
        &mut self,
        source: FunctionId,
        hint: Option<Symbol>,
        identity: Identity,
        destination: Register,
    ) -> Operand {
        let resolution = self.resolution;
        let mark = self.next_register();
        let facts = resolution.function(source);
        let mut captures = Vec::new();
        let mut values = SmallVec::<[Operand; 8]>::new();
        for &id in &facts.captures {
            if let Some((value, is_cell)) = self.capture(id) {
                captures.push((id, is_cell));
                values.push(value);
            }
        }
        let own_name = self.tree[source].name.and_then(|name| resolution.variable_of(name));
        let name = own_name.map(|id| resolution[id].name).or(hint);
        let k = self.plan(Planned { source, name, top_level: false, parent: self.index, captures });
        let is_made_once = self.is_top_level && self.loop_depth == 0;
        let is_hidden = identity == Identity::Hidden && facts.itself.is_none_or(|id| !resolution[id].escapes);
        if self.optimize && values.is_empty() && (is_made_once || is_hidden) {
            let function = Operand::Known(Known::Function(k));
            if let Some(id) = facts.itself.filter(|&id| !resolution[id].early) {
                self.settle(id, Home::Value(function));
            }
            return self.hooked(source, function, destination);
        }
        let d = self.register_list(&values);
        self.emit(Instruction { a: destination, k, d, ..Instruction::new(Op::Closure) });
        self.release(mark);
        self.hooked(source, destination.into(), destination)
    }

    /// Leaves the mcode of the pool's function `index` in `self.function`.
    pub(super) fn lower_function(&mut self, index: usize) {
        self.function = std::mem::take(&mut self.function).emptied();
        self.registers.clear();
        self.pins.clear();
        self.index = index as u32;
        self.is_top_level = index == 0;
        self.allocate();
        let name = index.checked_sub(1).and_then(|planned| self.planned[planned].name);
        let name = name.unwrap_or_else(|| self.symbols.intern(""));
        self.function.name = self.name(name);
        match index.checked_sub(1) {
            None => {
                self.open_file();
                self.statements(&self.tree[self.tree.root]);
            }
            Some(planned) => self.lower_planned(planned),
        }
        self.here = Span { start: self.here.end, ..self.here };
        self.finish_with(NULL);
    }

    fn lower_planned(&mut self, planned: usize) {
        let Planned { source, top_level, .. } = self.planned[planned];
        let captures = std::mem::take(&mut self.planned[planned].captures);
        let function = self.tree[source];
        let facts = self.resolution.function(source);
        for (index, &(id, is_cell)) in (0..).zip(&captures) {
            self.settle(id, if is_cell { Home::CapturedCell(index) } else { Home::Capture(index) });
        }
        let itself = Home::Value(Operand::Known(Known::Function(planned as u32 + 1)));
        if let Some(id) = facts.itself.filter(|id| self.homes[id.index()] != itself) {
            self.settle(id, Home::Running);
        }
        let parameters = &self.tree[function.parameters];
        self.function.top_level = top_level;
        self.function.captures = captures.len() as u32;
        self.function.parameters = parameters.len() as u32;
        self.here = function.span;
        if parameters.len() > MAX_LIST {
            return self
                .refuse(format!("a function may have at most {MAX_LIST} parameters"), "pass an array or a record");
        }
        if let Some(this) = facts.this {
            self.initialize(this, Operand::Register(0), 0);
        }
        let slots: SmallVec<[Register; 8]> = parameters.iter().map(|_| self.allocate()).collect();
        for (&parameter, slot) in parameters.iter().zip(slots) {
            self.parameter(parameter, slot.into(), slot);
        }
        match function.handler {
            Some(handler) => self.guarded(function.body, handler),
            None => self.function_body(function.body),
        }
    }

    pub(super) fn function_body(&mut self, body: NodeId) {
        match self.tree[body].kind {
            Kind::Block(_) => self.statement(body),
            _ => {
                self.here = self.tree[body].span;
                self.note_line(body);
                self.return_value(body);
            }
        }
    }

    /// Binds a parameter to its argument, or to its default if that is null.
    pub(super) fn parameter(&mut self, parameter: NodeId, argument: Operand, slot: Register) {
        let Kind::Declarator { target, value: default } = self.tree[parameter].kind else {
            return self.bind(parameter, argument, slot, parameter);
        };
        let value = match argument {
            NULL => self.value(default, slot),
            Operand::Known(_) => argument,
            Operand::Register(_) => {
                let given = self.label();
                self.put(slot, argument);
                let test = self.instruction(Op::JumpIfEqual, 0, slot, NULL);
                self.emit(Instruction { d: given.0, ..test });
                self.value_into(default, slot);
                self.place(given);
                slot.into()
            }
        };
        self.bind(target, value, slot, target);
    }

    /// Returns from the real function, whatever is being inlined.
    pub(super) fn finish_with(&mut self, value: Operand) {
        let instruction = self.instruction(Op::Return, UNUSED, value, UNUSED);
        self.emit(instruction);
    }
}
