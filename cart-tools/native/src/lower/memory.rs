//! Loads, stores with their barrier, and allocation.

use super::Lowering;
use super::emit::{TRUSTED, UNALIGNED, hot};
use crate::ir::{Access, Op, Sort, Type, Value, Width, at};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use sandpit_format::layout::flag;
use sandpit_format::native::{Helper, Symbol};

/// How many objects are taken from the nursery together. They must not come to a large one's size.
pub const MOST_AT_ONCE: usize = 16;

impl Lowering<'_> {
    fn locate(&mut self, access: Access, object: Value, index: Value) -> (clif::Value, i32) {
        let (address, stride) = (self.address(object), i64::from(access.stride));
        let with_offset =
            |constant: i64| i32::try_from(constant.checked_mul(stride)?.checked_add(access.offset.into())?).ok();
        let is_near = |offset: &i32| offset.abs() < 1 << 30;
        if let Some(offset) = self.graph.as_whole(index).and_then(with_offset).filter(is_near) {
            return (address, offset);
        }
        let (base, constant) = self.graph.as_offset(index);
        let (index, offset) =
            with_offset(constant).filter(is_near).map_or((index, access.offset), |offset| (base, offset));
        let index = self.plain(index);
        let bytes = if stride == 1 { index } else { self.ins().ishl_imm_u(index, i64::from(stride.trailing_zeros())) };
        (self.ins().iadd(address, bytes), offset)
    }

    pub(super) fn header_bits(&mut self, node: Value, object: Value, shift: u8, mask: u32) -> clif::Value {
        let (address, offset) = (self.address(object), i32::from(shift / 8));
        let (loaded, all) = match mask {
            0..=0xff => (self.ins().uload8(I32, TRUSTED, address, offset), 0xff),
            0x100..=0xffff => (self.ins().uload16(I32, UNALIGNED, address, offset), 0xffff),
            _ => (self.load(I32, address, offset), u32::MAX),
        };
        let bits = if mask == all { loaded } else { self.ins().band_imm_u(loaded, i64::from(mask)) };
        self.widen(node, bits)
    }

    fn widen(&mut self, node: Value, half: clif::Value) -> clif::Value {
        self.values.halves.insert(node, half);
        self.ins().uextend(I64, half)
    }

    pub(super) fn load_node(&mut self, node: Value, access: Access, object: Value, index: Value) -> clif::Value {
        let (address, offset) = self.locate(access, object, index);
        match access.width {
            Width::Word => {
                self.values.origins.insert(node, (address, offset, self.values.era));
                self.load(I64, address, offset)
            }
            Width::Raw | Width::I64 => self.load(I64, address, offset),
            Width::Object => {
                let word = self.load(I64, address, offset);
                self.untag(word)
            }
            Width::Flag(bit) => {
                let flags = self.load(I8, address, offset);
                let masked = self.ins().band_imm_u(flags, i64::from(bit));
                self.ins().icmp_imm_u(IntCC::NotEqual, masked, 0)
            }
            Width::U32 if access == Access::SHAPE => {
                let shape = self.load(I32, address, offset);
                self.widen(node, shape)
            }
            Width::U8 => self.ins().uload8(I64, UNALIGNED, address, offset),
            Width::I8 => self.ins().sload8(I64, UNALIGNED, address, offset),
            Width::U16 => self.ins().uload16(I64, UNALIGNED, address, offset),
            Width::I16 => self.ins().sload16(I64, UNALIGNED, address, offset),
            Width::U32 | Width::Count => self.ins().uload32(UNALIGNED, address, offset),
            Width::I32 => self.ins().sload32(UNALIGNED, address, offset),
            Width::F32 => {
                let single = self.ins().load(F32, UNALIGNED, address, offset);
                let float = self.ins().fpromote(F64, single);
                self.canonical(float)
            }
            Width::F64 => {
                let float = self.ins().load(F64, UNALIGNED, address, offset);
                self.canonical(float)
            }
        }
    }

    /// A NaN from a blob could have the bits of any value, and neither those bits nor minus zero may show in one.
    fn canonical(&mut self, float: clif::Value) -> clif::Value {
        let is_number = self.ins().fcmp(FloatCC::Ordered, float, float);
        let plus_zero = |it: &mut Self| {
            let zero = it.ins().f64const(0.0);
            it.ins().fadd(float, zero)
        };
        self.either(is_number, plus_zero, |it| it.ins().f64const(f64::NAN))
    }

    pub(super) fn store_node(&mut self, access: Access, object: Value, index: Value, value: Value) {
        let (address, offset) = self.locate(access, object, index);
        match access.width {
            Width::Word | Width::Object | Width::Raw => {
                let stored = self.storable(value);
                if self.needs_barrier(object, value) {
                    self.barrier(object, (address, offset), value);
                }
                self.store(stored, address, offset);
            }
            Width::Flag(bit) => return self.set_flag(address, offset, bit),
            Width::F32 | Width::F64 => {
                let float = self.as_type(value, Type::Float);
                let float = self.canonical(float);
                let stored = if access.width == Width::F32 { self.ins().fdemote(F32, float) } else { float };
                self.ins().store(UNALIGNED, stored, address, offset);
            }
            whole_width => {
                let whole = self.plain(value);
                match whole_width {
                    Width::U8 | Width::I8 => self.ins().istore8(UNALIGNED, whole, address, offset),
                    Width::U16 | Width::I16 => self.ins().istore16(UNALIGNED, whole, address, offset),
                    _ => self.ins().istore32(UNALIGNED, whole, address, offset),
                };
            }
        }
        self.new_era();
    }

    /// A static object, which threads share, has every flag that is ever set here. So it is never written.
    fn set_flag(&mut self, address: clif::Value, offset: i32, bit: u8) {
        let (flags, done) = (self.load(I8, address, offset), self.new_block());
        let setting = self.aside(true, |it| {
            let changed = it.ins().bor_imm_u(flags, i64::from(bit));
            it.store(changed, address, offset);
            it.jump(done, &[]);
        });
        let is_set = self.ins().band_imm_u(flags, i64::from(bit));
        self.branch(is_set, done, setting);
        self.enter(done);
    }

    /// The collector never runs under native code, so what the region has made is still young.
    fn is_young(&self, object: Value) -> bool {
        matches!(self.graph[object].op, Op::New(_))
    }

    fn needs_barrier(&self, holder: Value, value: Value) -> bool {
        let node = &self.graph[value];
        let may_be_young = matches!(node.kind, Type::Word | Type::Object(_)) && self.constant_word(value).is_none();
        let is_static = matches!(node.op, Op::Symbol(_) | Op::Character);
        may_be_young && !is_static && self.graph[holder].kind != Type::Raw && !self.is_young(holder)
    }

    /// Whether running a node over and over would call for a collection.
    pub(super) fn burdens_collector(&self, node: Value) -> bool {
        match (self.graph[node].op, &self.graph[node].arguments[..]) {
            (Op::Store(_), &[holder, _, value]) => self.needs_barrier(holder, value),
            (op, _) => matches!(op, Op::New(_)),
        }
    }

    fn barrier(&mut self, holder: Value, (base, offset): (clif::Value, i32), value: Value) {
        let (done, vm) = (self.new_block(), self.vm);
        if self.graph[value].kind == Type::Word {
            let is_immediate = self.is_of_sort(value, Sort::Immediate);
            self.leave_if(is_immediate, done);
        }
        let holder = self.address(holder);
        let holder_is_old = self.flag(holder, flag::OLD);
        self.leave_unless(holder_is_old, done);
        if !self.is_young(value) {
            let value = self.address(value);
            let is_reached = self.flag(value, flag::REACHED);
            self.leave_if(is_reached, done);
        }
        let (next, slot) = (self.load(I64, vm, hot!(remembered)), self.ins().iadd_imm_s(base, i64::from(offset)));
        self.store(slot, next, 0);
        let (next, end) = (self.ins().iadd_imm_s(next, 8), self.load(I64, vm, hot!(remembered_end)));
        self.store(next, vm, hot!(remembered));
        let emptying = self.aside(true, |it| {
            let helper = it.address_of(Symbol::Helper(Helper::Remember));
            it.call_by_gate(helper, &[]);
            it.jump(done, &[]);
        });
        let is_full = self.ins().icmp(IntCC::Equal, next, end);
        self.branch(is_full, emptying, done);
        self.enter(done);
    }

    /// Makes objects in one bump of the nursery.
    pub(super) fn allocate(&mut self, objects: &[Value]) {
        let (graph, vm) = (self.graph, self.vm);
        let words: usize = objects.iter().map(|object| 1 + graph[*object].arguments.len()).sum();
        let top = self.load(I64, vm, hot!(top));
        let (end, limit) = (self.ins().iadd_imm_s(top, i64::from(at(words))), self.load(I64, vm, hot!(end)));
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        let bump = |it: &mut Self| {
            it.store(end, vm, hot!(top));
            top
        };
        let start = self.either(fits, bump, |it| {
            let (helper, words) = (it.address_of(Symbol::Helper(Helper::Allocate)), it.bits(words as u64));
            it.call_by_gate(helper, &[words])
        });
        let mut next = 0;
        for &object in objects {
            let Op::New(header) = graph[object].op else { continue };
            let (address, header) = (self.ins().iadd_imm_s(start, i64::from(at(next))), self.bits(header));
            self.store(header, start, at(next));
            for word in &graph[object].arguments {
                next += 1;
                let stored = self.storable(*word);
                self.store(stored, start, at(next));
            }
            next += 1;
            self.values.plain.insert(object, address);
        }
    }
}
