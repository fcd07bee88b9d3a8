//! Texts.

use super::Lowering;
use super::emit::TRUSTED;
use crate::ir::{Op, Value, at};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use sandpit_format::layout::{Kind, SHORT_TEXT, TINY_TEXT, flag};
use sandpit_format::native::Symbol;

/// Where a flat text's bytes start, and where one that has grown has their holder. Even the empty text has this word.
const CONTENTS: i32 = at(2);

impl Lowering<'_> {
    pub(super) fn character(&mut self, code: Value) -> clif::Value {
        let code = self.plain(code);
        let (offset, table) = (self.ins().imul_imm_u(code, i64::from(at(3))), self.address_of(Symbol::Ascii));
        self.ins().iadd(table, offset)
    }

    pub(super) fn spelling(&mut self, text: Value) -> clif::Value {
        if let Some(&[code]) = self.graph.arguments_of(text, Op::Character) {
            let code = self.plain(code);
            let shifted = self.ins().ishl_imm_u(code, 56);
            return self.ins().bor_imm_u(shifted, 1);
        }
        // A text that has been appended to is never so short.
        let text = self.address(text);
        let length = self.ins().uload32(TRUSTED, text, 0);
        let is_tiny = self.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, length, TINY_TEXT as i64);
        let bytes = self.load(I64, text, CONTENTS);
        let bytes = self.ins().bswap(bytes);
        let (spelling, none) = (self.ins().bor(bytes, length), self.bits(0));
        self.ins().select(is_tiny, spelling, none)
    }

    pub(super) fn text_holder(&mut self, text: Value) -> clif::Value {
        let text = self.address(text);
        let kind = self.load(I8, text, 5);
        let has_grown = self.is(kind, Kind::GrownText as u64);
        let shared = self.load(I64, text, CONTENTS);
        let shared = self.untag(shared);
        self.ins().select(has_grown, shared, text)
    }

    pub(super) fn same_text(&mut self, left: Value, right: Value) -> clif::Value {
        let (left, right, done) = (self.address(left), self.address(right), self.new_block());
        let [no, yes] = [0, 1].map(|answer| self.answering(done, I8, answer));
        let is_same = self.ins().icmp(IntCC::Equal, left, right);
        // No two static texts are equal. Their answer takes no branch, which would be as hard to foresee as the caller's.
        let [left_is_static, right_is_static] = [left, right].map(|text| self.flag(text, flag::STATIC));
        let are_static = self.ins().band(left_is_static, right_is_static);
        let by_address = self.aside(false, |it| it.jump(done, &[is_same]));
        self.leave_if(are_static, by_address);
        self.leave_if(is_same, yes);
        // The test that showed one to be short may have been left behind in a loop, and then the answer goes unused.
        let length = self.ins().uload32(TRUSTED, left, 0);
        let is_short = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, length, SHORT_TEXT as i64);
        self.leave_unless(is_short, no);
        self.compare_short_texts(left, right, yes, no);
        self.enter(done);
        self.parameter(done, I8)
    }

    /// One of the two is short, so if they are as long, both are flat. What follows the last byte of such a text is zeros.
    pub(super) fn compare_short_texts(
        &mut self,
        left: clif::Value,
        right: clif::Value,
        yes: clif::Block,
        no: clif::Block,
    ) {
        let [length, other_length] = [left, right].map(|text| self.ins().uload32(TRUSTED, text, 0));
        let is_as_long = self.ins().icmp(IntCC::Equal, length, other_length);
        self.leave_unless(is_as_long, no);
        let (start, again) = (self.bits(0), self.new_block());
        self.jump(again, &[start]);
        self.enter(again);
        let offset = self.parameter(again, I64);
        let has_more = self.ins().icmp(IntCC::UnsignedLessThan, offset, length);
        self.leave_unless(has_more, yes);
        let [word, other_word] = [left, right].map(|text| {
            let address = self.ins().iadd(text, offset);
            self.load(I64, address, CONTENTS)
        });
        let is_same = self.ins().icmp(IntCC::Equal, word, other_word);
        self.leave_unless(is_same, no);
        let next = self.ins().iadd_imm_s(offset, 8);
        self.jump(again, &[next]);
    }
}
