//! Vector instructions whose modifiers pick a half of each source.

use anyhow::{Result, ensure};

use super::{
    modifiers::{self, SourceModifiers},
    operands::Operands,
};
use crate::{
    front::amd::{
        decode::OperandKind,
        library,
        table::{F16, F32, LibraryFunction, U32},
    },
    ir::{Type, Value},
};

/// For the low and the high half of a result: the modifier that picks each source's half, the one that negates it, and
/// whether the high half is meant without the first.
pub const HALVES: [(&str, &str, bool); 2] = [("op_sel", "neg_lo", false), ("op_sel_hi", "neg_hi", true)];

pub fn each_half(operands: Operands, function: LibraryFunction) -> Result<()> {
    let instruction = operands.instruction;
    instruction.allow(&["op_sel", "op_sel_hi", "neg_lo", "neg_hi", "clamp"])?;
    operands.expect_count(1 + function.sources.len())?;
    let mut halves = Vec::new();
    for (select, negate, default) in HALVES {
        let mut arguments = Vec::new();
        for (number, &ty) in function.sources.iter().enumerate() {
            let is_high = instruction.bit(select, number).unwrap_or(default);
            let bits = match ty {
                F32 => word_of_pair(operands, 1 + number, is_high)?,
                // For integers, an inline constant such as 1.0 has the bits of a `float`.
                _ => {
                    let word = operands.bits(1 + number, if ty == F16 { ty } else { U32 })?;
                    modifiers::repeated_if_constant(operands, 1 + number, word)?
                }
            };
            let part = SourceModifiers {
                is_high: is_high && ty != F32,
                absolute: operands.get(1 + number)?.absolute,
                negate: instruction.is_set(negate, number),
            };
            arguments.push(modifiers::apply(operands, bits, ty, part));
        }
        halves.push(modifiers::clamped(operands, modifiers::call(operands, function, &arguments)?)?);
    }
    operands.write(0, operands.builder.compose(halves[0].ty().vector(2), &halves))
}

pub fn move_pair(operands: Operands) -> Result<()> {
    operands.instruction.allow(&["op_sel", "op_sel_hi"])?;
    let word = |number| word_of_pair(operands, 1 + number, operands.instruction.is_set("op_sel", number));
    operands.write_words(0, &[word(0)?, word(1)?])
}

/// A constant is the low word. Compilers count on its high one only for 0.
fn word_of_pair(operands: Operands, index: usize, is_high: bool) -> Result<Value> {
    if let OperandKind::Scalar(_, 2) | OperandKind::Vector(_, 2) = operands.get(index)?.kind {
        return Ok(operands.words(index)?[usize::from(is_high)]);
    }
    let word = operands.bits(index, F32)?;
    ensure!(!is_high || word.as_u64() == Some(0), "the high word of a constant is not supported");
    Ok(word)
}

/// The multiply-add in which `op_sel_hi` says which sources have 16 bits. A result of 16 starts at bit `half`.
pub fn mixed_precision(operands: Operands, half: Option<u32>, is_fused: bool) -> Result<()> {
    let Operands { instruction, builder, .. } = operands;
    // The text shows its sign modifiers on the operands.
    instruction.allow(&["op_sel", "op_sel_hi", "clamp"])?;
    let mut arguments = Vec::new();
    for number in 0..3 {
        let (operand, is_half) = (operands.get(1 + number)?, instruction.is_set("op_sel_hi", number));
        let (ty, is_high) = (if is_half { F16 } else { F32 }, is_half && instruction.is_set("op_sel", number));
        let part = SourceModifiers { is_high, absolute: operand.absolute, negate: operand.negate };
        let value = modifiers::apply(operands, operands.bits(1 + number, ty)?, ty, part);
        arguments.push(builder.float_cast(value, Type::f32()));
    }
    let sum = match is_fused {
        true => builder.apply("llvm.fma", &arguments),
        false => library::call(builder, "v_mad_f32", Type::f32(), &arguments),
    };
    let value = modifiers::clamped(operands, sum)?;
    let Some(shift) = half else { return operands.write(0, value) };
    operands.write_field(0, builder.bitcast(builder.float_cast(value, Type::f16()), Type::int(16)), shift)
}
