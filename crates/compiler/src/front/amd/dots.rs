//! Dot products of the fields of two words, whose modifiers pick those fields and their signs.

use anyhow::{Result, ensure};

use super::{lanes::DPP_MODIFIERS, operation::Factors, syntax::Instruction, wave::Wave};
use crate::ir::{Type, Value};

impl Wave<'_> {
    pub fn dot(&mut self, instruction: &Instruction, factors: Factors) -> Result<()> {
        let (name, is_mixed) = (instruction.name.as_str(), factors == Factors::NarrowOfEitherSign);
        let own: &[&str] = match factors {
            Factors::Halves => &["op_sel", "op_sel_hi", "neg_lo", "neg_hi"],
            Factors::Shorts => &["op_sel", "op_sel_hi"],
            Factors::NarrowOfEitherSign => &["neg_lo"],
            Factors::Narrow => &[],
        };
        instruction.allow(&[own, &DPP_MODIFIERS, &["clamp"]].concat())?;
        let is_plain = |&key: &&str| instruction.bit(key, 2).is_none_or(|is_set| is_set == (key == "op_sel_hi"));
        ensure!(own.iter().all(is_plain), "a modifier of the sum is not supported");

        let function = if is_mixed { self.semantics(name)? } else { self.maybe_clamped(instruction, name)? };
        let mut arguments = Vec::new();
        for index in 0..2 {
            arguments.push(match factors {
                // An inline constant such as 1.0 is a half, but has the bits of a `float` among integers.
                Factors::Halves => self.pair(instruction, index, Type::f16())?,
                Factors::Shorts => self.pair(instruction, index, Type::i32())?,
                _ => self.source(instruction, 1, index, Type::i32())?,
            });
        }
        arguments.push(self.source(instruction, 1, 2, function.value_type().result())?);
        if is_mixed {
            // Here `neg_lo` says which factors are signed.
            let is_signed = |index| instruction.bit("neg_lo", index) == Some(true);
            arguments.extend([is_signed(0), is_signed(1), instruction.has("clamp")].map(Value::bool));
        }
        // AMD's library always sets `clamp` for halves, and expects the plain sum.
        let sum = self.flushed(self.builder.call(function, &arguments));
        self.result(instruction, 3, sum)
    }

    /// The two halves that the modifiers make of source `index`.
    fn pair(&mut self, instruction: &Instruction, index: usize, constant: Type) -> Result<Value> {
        let operand = instruction.operand(1 + index)?;
        ensure!(!operand.negate && !operand.absolute, "a sign modifier of a whole pair is not supported");
        let word = match self.dpp_source(instruction, operand).filter(|_| index == 0) {
            Some(moved) => moved?,
            None => self.bits(operand, constant)?,
        };
        let builder = &self.builder;
        let [low, high] =
            [("op_sel", "neg_lo", false), ("op_sel_hi", "neg_hi", true)].map(|(select, negate, usual)| {
                let shift = if instruction.bit(select, index).unwrap_or(usual) { 16 } else { 0 };
                let sign = if instruction.bit(negate, index) == Some(true) { 0x8000 } else { 0 };
                builder.xor(builder.and(builder.lshr(word, Value::i32(shift)), Value::i32(0xffff)), Value::i32(sign))
            });
        Ok(builder.or(low, builder.shl(high, Value::i32(16))))
    }
}
