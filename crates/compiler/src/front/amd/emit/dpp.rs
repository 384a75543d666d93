//! Data-parallel primitives: the modifiers with which a vector instruction takes its first source from another lane.

use anyhow::{Context, Result};

use super::{operands::Operands, other_lanes};
use crate::{
    front::amd::{decode::Instruction, library},
    ir::{Type, Value},
};

pub const MODIFIERS: [&str; 19] = [
    "quad_perm",
    "row_shl",
    "row_shr",
    "row_ror",
    "row_mirror",
    "row_half_mirror",
    "row_share",
    "row_xmask",
    "row_bcast",
    "row_newbcast",
    "wave_shl",
    "wave_shr",
    "wave_rol",
    "wave_ror",
    "row_mask",
    "bank_mask",
    "bound_ctrl",
    "fi",
    "dpp8",
];

pub fn is_used(instruction: &Instruction) -> bool {
    instruction.has("row_mask") || instruction.has("dpp8")
}

/// An operand in the lane that the modifiers pick.
pub fn source(operands: Operands, index: usize) -> Result<Value> {
    other_lanes::read_or_zero(operands, index, source_lane(operands)?, operands.instruction.has("fi"))
}

/// Whether this lane writes its result, if the instruction can leave lanes out.
pub fn writes(operands: Operands) -> Result<Option<Value>> {
    let Operands { instruction, builder, registers, .. } = operands;
    if !instruction.has("row_mask") {
        return Ok(None);
    }
    let (rows, banks) = (instruction.number("row_mask")?, instruction.number("bank_mask")?);
    if rows & banks == 0xf && instruction.has("bound_ctrl") {
        return Ok(None);
    }
    let enabled = (0..registers.target.wave_size)
        .filter(|lane| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 1)
        .fold(0, |mask, lane| mask | 1 << lane);
    let has_source = if instruction.has("bound_ctrl") {
        Value::bool(true)
    } else {
        other_lanes::is_readable(registers, source_lane(operands)?, instruction.has("fi"))
    };
    Ok(Some(builder.and(registers.bit_of(registers.mask_type().const_int(enabled)), has_source)))
}

fn source_lane(Operands { instruction, builder, registers, .. }: Operands) -> Result<Value> {
    let (lane, control) = (registers.lane, instruction.words.last().context("it is empty")? >> 8);
    if !instruction.has("dpp8") {
        return Ok(library::call(builder, "dpp_source", Type::i32(), &[Value::i32(control & 0x1ff)]));
    }
    let choice = builder.lshr(Value::i32(control), builder.mul(builder.urem(lane, Value::i32(8)), Value::i32(3)));
    Ok(builder.or(builder.and(lane, Value::i32(registers.target.wave_size - 8)), builder.and(choice, Value::i32(7))))
}
