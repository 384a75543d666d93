//! Reads a vector register in another lane.

use anyhow::Result;

use super::{
    operands::Operands,
    registers::{Register, Registers},
    words::pack,
};
use crate::{
    front::amd::decode::{EXEC, OperandKind},
    ir::Value,
    primitive::Primitive,
};

/// The value of an operand of 32 or 64 bits in a lane, active or not.
pub fn read(operands: Operands, index: usize, lane: Value) -> Result<Value> {
    let Operands { builder, registers, .. } = operands;
    let word = |number| {
        let value = registers.get_in_all_lanes(Register::Vector(number));
        Primitive::Shuffle.call_in_all_lanes(builder, &[value, registers.wrap_lane(lane)])
    };
    match operands.get(index)?.kind {
        OperandKind::Vector(first, 2) => Ok(pack(builder, word(first), word(first + 1))),
        _ => operands.vector_number(index).map(word),
    }
}

/// The same, or 0 if that lane is not readable.
pub fn read_or_zero(operands: Operands, index: usize, lane: Value, even_inactive: bool) -> Result<Value> {
    let (is_readable, value) = (is_readable(operands.registers, lane, even_inactive), read(operands, index, lane)?);
    Ok(operands.builder.select(is_readable, value, value.ty().zero()))
}

/// Whether a lane exists, which -1 does not, and is active or need not be.
pub fn is_readable(registers: &Registers, lane: Value, even_inactive: bool) -> Value {
    let exec = if even_inactive { registers.mask_type().all_ones() } else { registers.mask(EXEC) };
    let (builder, bit) = (registers.builder, registers.bit_at(exec, registers.wrap_lane(lane)));
    builder.and(bit, builder.sge(lane, Value::i32(0)))
}
