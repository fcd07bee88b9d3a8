//! Small things said in Cranelift's terms.

use super::Lowering;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, ExternalName, GlobalValueData, InsertBuilder, InstBuilder, MemFlagsData, Signature,
    Type, UserExternalName, Value,
};
use cranelift_codegen::isa::CallConv;
use sandpit_format::native::Symbol;

pub const TRUSTED: MemFlagsData = MemFlagsData::trusted();
pub const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();

/// The offset of a field of the VM's hot part.
macro_rules! hot {
    ($field:ident) => {
        std::mem::offset_of!(sandpit_format::native::Hot, $field) as i32
    };
}
pub(super) use hot;

pub fn signature(convention: CallConv, parameters: usize) -> Signature {
    let returns = if convention == CallConv::PreserveAll { Vec::new() } else { vec![AbiParam::new(I64)] };
    Signature { params: vec![AbiParam::new(I64); parameters], returns, call_conv: convention }
}

impl<'l> Lowering<'l> {
    pub(super) fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'l>> {
        self.cursor.ins()
    }

    pub(super) fn bits(&mut self, bits: u64) -> Value {
        self.ins().iconst(I64, bits as i64)
    }

    pub(super) fn load(&mut self, kind: Type, address: Value, offset: i32) -> Value {
        self.ins().load(kind, TRUSTED, address, offset)
    }

    pub(super) fn store(&mut self, value: Value, address: Value, offset: i32) {
        self.ins().store(TRUSTED, value, address, offset);
    }

    /// Nonzero if the object has this flag.
    pub(super) fn flag(&mut self, object: Value, flag: u64) -> Value {
        let flags = self.load(I8, object, 4);
        self.ins().band_imm_u(flags, (flag >> 32) as i64)
    }

    pub(super) fn is(&mut self, value: Value, constant: u64) -> Value {
        self.ins().icmp_imm_u(IntCC::Equal, value, constant as i64)
    }

    pub(super) fn current_block(&self) -> Block {
        self.cursor.current_block().expect("the cursor is always in a block")
    }

    pub(super) fn make_block(&mut self, is_cold: bool) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    /// A block that is as seldom reached as this one is.
    pub(super) fn new_block(&mut self) -> Block {
        self.make_block(self.cursor.func.layout.is_cold(self.current_block()))
    }

    pub(super) fn parameter(&mut self, block: Block, kind: Type) -> Value {
        self.cursor.func.dfg.append_block_param(block, kind)
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.cursor.goto_bottom(block);
    }

    pub(super) fn jump(&mut self, block: Block, arguments: &[Value]) {
        let arguments: Vec<BlockArg> = arguments.iter().copied().map(BlockArg::Value).collect();
        self.ins().jump(block, &arguments);
    }

    pub(super) fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.ins().brif(condition, yes, &[], no, &[]);
    }

    pub(super) fn leave_unless(&mut self, condition: Value, other: Block) {
        let next = self.new_block();
        self.branch(condition, next, other);
        self.enter(next);
    }

    pub(super) fn leave_if(&mut self, condition: Value, other: Block) {
        let next = self.new_block();
        self.branch(condition, other, next);
        self.enter(next);
    }

    /// Writes another block, and comes back to this one.
    pub(super) fn aside(&mut self, is_cold: bool, write: impl FnOnce(&mut Self)) -> Block {
        let (here, block) = (self.current_block(), self.make_block(is_cold));
        self.enter(block);
        write(self);
        self.enter(here);
        block
    }

    /// A block that passes a constant on to `target`.
    pub(super) fn answering(&mut self, target: Block, kind: Type, answer: i64) -> Block {
        self.aside(self.cursor.func.layout.is_cold(target), |it| {
            let answer = it.ins().iconst(kind, answer);
            it.jump(target, &[answer]);
        })
    }

    /// A choice between two ways to one value, of which the second is seldom taken.
    pub(super) fn either(
        &mut self,
        condition: Value,
        usual: impl FnOnce(&mut Self) -> Value,
        unusual: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (yes, no, joined) = (self.new_block(), self.make_block(true), self.new_block());
        self.branch(condition, yes, no);
        self.enter(yes);
        let value = usual(self);
        self.jump(joined, &[value]);
        self.enter(no);
        let other = unusual(self);
        self.jump(joined, &[other]);
        self.enter(joined);
        self.parameter(joined, self.cursor.func.dfg.value_type(value))
    }

    pub(super) fn symbol_value(&mut self, index: u32) -> Value {
        let name = ExternalName::User(self.cursor.func.declare_imported_user_function(UserExternalName::new(0, index)));
        let global = self.cursor.func.create_global_value(GlobalValueData::Symbol {
            name,
            offset: 0.into(),
            colocated: false,
            tls: false,
        });
        self.ins().symbol_value(I64, global)
    }

    pub(super) fn address_of(&mut self, symbol: Symbol) -> Value {
        let index = self.symbols.iter().position(|known| *known == symbol).unwrap_or_else(|| {
            self.symbols.push(symbol);
            self.symbols.len() - 1
        });
        self.symbol_value(index as u32)
    }
}
