//! Dot products of the fields of two words, whose modifiers pick those fields and their signs.

use anyhow::{Result, ensure};

use super::{dpp, modifiers, operands::Operands, packed::HALVES};
use crate::{
    front::amd::{
        library,
        table::{DataType, F16, Factors, LibraryFunction, U32},
    },
    ir::Value,
};

pub fn emit(operands: Operands, factors: Factors, function: LibraryFunction) -> Result<()> {
    let instruction = operands.instruction;
    let own: &[&str] = match factors {
        Factors::Halves => &["op_sel", "op_sel_hi", "neg_lo", "neg_hi"],
        Factors::Shorts => &["op_sel", "op_sel_hi"],
        Factors::NarrowOfEitherSign => &["neg_lo"],
        Factors::Narrow => &[],
    };
    instruction.allow(&[own, &dpp::MODIFIERS, &["clamp"]].concat())?;
    let is_plain = |&key: &&str| instruction.bit(key, 2).is_none_or(|is_set| is_set == (key == "op_sel_hi"));
    ensure!(own.iter().all(is_plain), "a modifier of the sum is not supported");

    let factor = |number| match factors {
        // An inline constant such as 1.0 is a half, but has the bits of a `float` among integers.
        Factors::Halves => pair(operands, number, F16),
        Factors::Shorts => pair(operands, number, U32),
        _ => modifiers::source(operands, 1, number, U32),
    };
    let mut arguments = vec![factor(0)?, factor(1)?, modifiers::source(operands, 1, 2, function.result)?];
    let sum = if factors == Factors::NarrowOfEitherSign {
        // Here `neg_lo` says which factors are signed.
        let is_signed = |number| instruction.is_set("neg_lo", number);
        arguments.extend([is_signed(0), is_signed(1), instruction.has("clamp")].map(Value::bool));
        library::call(operands.builder, function.name, function.result.ty(), &arguments)
    } else {
        modifiers::call(operands, function, &arguments)?
    };
    // AMD's library always sets `clamp` for halves, and expects the plain sum.
    modifiers::write_result(operands, 3, modifiers::flushed(operands, sum))
}

/// The two halves that the modifiers make of a source. `constant` tells how a constant is meant.
fn pair(operands: Operands, number: usize, constant: DataType) -> Result<Value> {
    let (Operands { instruction, builder, .. }, operand) = (operands, operands.get(1 + number)?);
    ensure!(!operand.negate && !operand.absolute, "a sign modifier of a whole pair is not supported");
    let word = modifiers::source_bits(operands, 1, number, constant)?;
    let [low, high] = HALVES.map(|(select, negate, default)| {
        let shift = if instruction.bit(select, number).unwrap_or(default) { 16 } else { 0 };
        let sign = if instruction.is_set(negate, number) { 0x8000 } else { 0 };
        builder.xor(builder.and(builder.lshr(word, Value::i32(shift)), Value::i32(0xffff)), Value::i32(sign))
    });
    Ok(builder.or(low, builder.shl(high, Value::i32(16))))
}
