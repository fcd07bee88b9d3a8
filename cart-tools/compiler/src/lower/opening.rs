//! Opens a file to the mods that name it with `$inside`, out of ordinary instructions.
//!
//! A function that is named becomes a hook as it is made. A file that is viewed keeps a record of its top-level names:
//! its `var`s live there, and the rest are copied in as they are set, so they can still be folded and inlined.

use super::emit::UNUSED;
use super::{Home, Lowering, Operand};
use crate::mcode::{Constant, Register};
use crate::resolve::VariableId;
use sandpit_format::declarations::BuiltinId;
use sandpit_format::opcode::{Instruction, Op};
use sandpit_syntax::FunctionId;

const OPEN_FUNCTION: BuiltinId = BuiltinId::named("engine.open_function").expect("it is declared");
const OPEN_FILE: BuiltinId = BuiltinId::named("engine.open_file").expect("it is declared");

impl Lowering<'_, '_> {
    /// What stands for a function that has just been made: a hook if some mod names it, and otherwise itself.
    pub(super) fn hooked(&mut self, source: FunctionId, function: Operand, destination: Register) -> Operand {
        let Some(name) = self.resolution.hooks.get(&source) else { return function };
        let name = self.symbols.intern(name.clone());
        self.call_engine(OPEN_FUNCTION, [Constant::Text(name).into(), function], destination);
        destination.into()
    }

    /// Begins the top level of a file that is viewed.
    pub(super) fn open_file(&mut self) {
        let resolution = self.resolution;
        let Some(file) = &resolution.viewed_as else { return };
        let vars: Vec<VariableId> = resolution.viewed_vars().collect();
        let names = Vec::from_iter(vars.iter().map(|&id| &self.symbols[resolution[id].name])).join(" ");
        let arguments = [file.clone(), names].map(|text| Constant::Text(self.symbols.intern(text)).into());
        let record = self.allocate();
        self.call_engine(OPEN_FILE, arguments, record);
        self.emit(Instruction { b: record, k: self.record_global(), ..Instruction::new(Op::SetGlobal) });
        self.release(record);
        vars.into_iter().for_each(|id| self.settle(id, Home::Viewed));
    }

    fn call_engine(&mut self, id: BuiltinId, arguments: [Operand; 2], a: Register) {
        let mark = self.next_register();
        let d = self.register_list(&arguments);
        self.emit(Instruction { a, k: id.0, d, ..Instruction::new(Op::CallBuiltin) });
        self.release(mark);
    }

    /// The record is kept in a top-level variable that follows all the file's own.
    pub(super) fn record_global(&self) -> u32 {
        self.resolution.variables.len() as u32
    }

    fn load_record(&mut self) -> Register {
        let a = self.allocate();
        self.emit(Instruction { a, k: self.record_global(), ..Instruction::new(Op::GetGlobal) });
        a
    }

    pub(super) fn read_viewed(&mut self, id: VariableId, destination: Register) -> Operand {
        let record = self.load_record();
        let d = self.name(self.resolution[id].name);
        self.emit(Instruction { a: destination, b: record, d, ..Instruction::new(Op::GetField) });
        self.release(record);
        destination.into()
    }

    pub(super) fn write_viewed(&mut self, id: VariableId, value: Operand) {
        let record = self.load_record();
        let d = self.name(self.resolution[id].name);
        let set = self.instruction(Op::SetField, UNUSED, record, value);
        self.emit(Instruction { d, ..set });
        self.release(record);
    }

    /// Shows the first value of a top-level name, if the file is viewed.
    pub(super) fn show_in_view(&mut self, id: VariableId, value: Operand) {
        if self.resolution.viewed_as.is_some() && self.resolution[id].is_root {
            self.write_viewed(id, value);
        }
    }
}
