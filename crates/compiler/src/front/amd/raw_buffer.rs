//! What a raw buffer descriptor means: a base address, and a size past which nothing is read or written.
//!
//! The hardware tests each word of a load or a store by itself, and an atomic as a whole. The offset that it tests is
//! the sum of the lane's, the instruction's and the wave's, and does not wrap. What fails the test reads as zero.

use super::target::RawBuffer;
use crate::ir::{Builder, Value};

impl RawBuffer {
    /// `kind` is the descriptor's last word.
    pub fn is_raw(self, builder: &Builder, kind: Value) -> Value {
        let field = |mask| builder.and(kind, Value::i32(mask));
        builder
            .and(builder.eq(field(self.kind_mask), Value::i32(self.kind)), builder.is_not_zero(field(self.format_mask)))
    }

    /// `high` is the descriptor's second word.
    pub fn is_swizzled(self, builder: &Builder, high: Value) -> Value {
        builder.is_not_zero(builder.and(high, Value::i32(self.swizzle_mask)))
    }

    /// The high half of the base address.
    pub fn base_high(builder: &Builder, high: Value) -> Value {
        builder.and(high, Value::i32(0xffff))
    }

    /// Tests these bytes past the lane's and the wave's offsets. Only the last step differs between lanes.
    pub fn is_inside(
        self,
        builder: &Builder,
        size: Value,
        [lane, wave]: [Value; 2],
        bytes: std::ops::Range<u32>,
    ) -> Value {
        let minus = |left, right| builder.apply("llvm.usub.sat", &[left, right]);
        let tested = if self.tests_last_byte { bytes.end - 1 } else { bytes.start };
        builder.ult(lane, minus(minus(size, wave), Value::i32(tested)))
    }
}
