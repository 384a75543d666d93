//! The lanes in which a condition holds, as a mask.
//!
//! Most branches compare a thread's index with a bound. Their masks take a few scalar instructions, and no vector:
//!
//! ```text
//! first + lane < n    =>    (1 << min(n - first, 32)) - 1
//! ```

use super::Widener;
use crate::ir::{IntPredicate::*, Opcode, Type, Value};

/// Lane `l` holds `first + l / repeats`.
struct Ramp {
    first: Value,
    repeats: u32,
    /// No lane's value wraps, whether signed or unsigned.
    is_aligned: bool,
}

impl Widener<'_> {
    /// The active lanes in which a condition holds.
    pub(super) fn ballot(&self, condition: Value) -> Value {
        let builder = &self.builder;
        let all = match self.compare_with_ramp(condition) {
            Some(mask) => builder.freeze(builder.trunc(mask, self.mask.ty())),
            None => builder.bitcast(builder.freeze(self.vector(condition)), self.mask.ty()),
        };
        builder.and(all, self.mask)
    }

    fn ramp(&self, value: Value) -> Option<Ramp> {
        let form = self.divergence.shape(value).form().filter(|it| !it.is_guarded() && it.span == self.width)?.clone();
        let start = form.offsets[0];
        let repeats = form.offsets.iter().position(|&offset| offset != start)? as u32;
        let is_ramp = (0..).zip(&*form.offsets).all(|(lane, &it)| it == start.wrapping_add((lane / repeats).into()));
        (is_ramp && repeats.is_power_of_two() && value.ty().is_int() && value.ty().bits() >= 16).then(|| Ramp {
            first: self.lane(value, 0),
            repeats,
            is_aligned: form.zeros.min(start.trailing_zeros()) >= (self.width / repeats).ilog2(),
        })
    }

    /// Gives 64 bits.
    fn compare_with_ramp(&self, test: Value) -> Option<Value> {
        let side =
            (0..2).find(|&side| test.is(Opcode::LLVMICmp) && self.divergence.is_uniform(test.operand(1 - side)))?;
        let (builder, ramp) = (&self.builder, self.ramp(test.operand(side))?);
        let (bound, predicate) = (self.uniform(test.operand(1 - side)), test.int_predicate());
        let (steps, count) = (builder.sub(bound, ramp.first), bound.ty().const_int((self.width / ramp.repeats).into()));
        let capped = builder.resize(builder.apply("llvm.umin", &[steps, count]), Type::i64(), false);
        let first_equal = builder.shl(Value::i64(1), builder.mul(capped, Value::i64(ramp.repeats.into())));
        let below = builder.sub(first_equal, Value::i64(1));
        let equal = if ramp.is_aligned {
            // With a constant bound, this folds to one comparison.
            let step = builder.and(bound, builder.sub(count, bound.ty().const_int(1)));
            let first_lane = builder.mul(builder.resize(step, Type::i64(), false), Value::i64(ramp.repeats.into()));
            let lanes = builder.shl(Value::i64((1 << ramp.repeats) - 1), first_lane);
            builder.select(builder.eq(builder.xor(bound, step), ramp.first), lanes, Value::i64(0))
        } else {
            builder.sub(builder.shl(first_equal, Value::i64(ramp.repeats.into())), first_equal)
        };
        let (is_less, has_equal) = match predicate {
            LLVMIntEQ => return Some(equal),
            LLVMIntNE => return Some(builder.not(equal)),
            _ if !ramp.is_aligned => return None,
            LLVMIntULT | LLVMIntSLT => (side == 0, false),
            LLVMIntULE | LLVMIntSLE => (side == 0, true),
            LLVMIntUGT | LLVMIntSGT => (side == 1, false),
            LLVMIntUGE | LLVMIntSGE => (side == 1, true),
        };
        let is_signed = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
        let are_all_above = builder.icmp(if is_signed { LLVMIntSLT } else { LLVMIntULT }, bound, ramp.first);
        // `a > b` is the complement of `a <= b`.
        let lower = if is_less == has_equal { builder.or(below, equal) } else { below };
        let lower = builder.select(are_all_above, Value::i64(0), lower);
        Some(if is_less { lower } else { builder.not(lower) })
    }
}
