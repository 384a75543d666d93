//! Instructions that move values between lanes, or between registers that a number picks.

use anyhow::Result;

use super::{modifiers, operands::Operands, other_lanes, registers::Register, words::pack};
use crate::{
    front::amd::{
        decode::{EXEC, M0},
        library,
        table::{CrossLane, U16},
    },
    ir::{Type, Value},
};

/// The most registers that an array with a run-time index takes.
const MAX_INDEXED_REGISTERS: u32 = 32;

pub fn emit(operands: Operands, operation: CrossLane) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    instruction.allow(match operation {
        CrossLane::PermuteRow { .. } => &["op_sel"],
        CrossLane::BackwardPermute { .. } | CrossLane::ForwardPermute | CrossLane::Swizzle => &["offset"],
        CrossLane::GridBarrier => &["gds"],
        _ => &[],
    })?;
    let value = match operation {
        CrossLane::ReadLane => other_lanes::read(operands, 1, operands.word(2)?)?,
        CrossLane::ReadFirstLane => {
            let first = builder.apply("llvm.cttz", &[registers.mask(EXEC), Value::bool(false)]);
            other_lanes::read(operands, 1, builder.trunc(first, Type::i32()))?
        }
        CrossLane::WriteLane => {
            let register = Register::Vector(operands.vector_number(0)?);
            let (value, lane, old) = (operands.word(1)?, operands.word(2)?, registers.get_in_all_lanes(register));
            let is_written = builder.eq(registers.lane, registers.wrap_lane(lane));
            registers.set_in_all_lanes(register, builder.select(is_written, value, old));
            return Ok(());
        }
        CrossLane::PermuteRow { from_other_row } => permute_row(operands, from_other_row)?,
        // In a wave of 32 it writes nothing.
        CrossLane::SwapHalves if registers.target.wave_size == 32 => return Ok(()),
        CrossLane::SwapHalves => other_lanes::read(operands, 1, builder.xor(registers.lane, Value::i32(32)))?,
        CrossLane::BackwardPermute { .. } | CrossLane::ForwardPermute => {
            let address = builder.add(operands.word(1)?, Value::i32(instruction.number("offset")? as u32));
            let within = Value::i32(registers.target.permute_lanes - 1);
            let group = builder.and(registers.lane, builder.not(within));
            let named = builder.or(group, builder.and(builder.lshr(address, Value::i32(2)), within));
            let lane = match operation {
                CrossLane::BackwardPermute { .. } => named,
                _ => {
                    let exec = builder.zext(registers.mask(EXEC), Type::i64());
                    library::call(builder, "permute_source", Type::i32(), &[named, exec])
                }
            };
            other_lanes::read_or_zero(
                operands,
                2,
                lane,
                operation == CrossLane::BackwardPermute { reads_inactive: true },
            )?
        }
        CrossLane::Swizzle => {
            let lane =
                library::call(builder, "swizzle_source", Type::i32(), &[Value::i32(instruction.words[0] & 0xffff)]);
            other_lanes::read_or_zero(operands, 1, lane, false)?
        }
        CrossLane::Swap32 => {
            let (first, second) = (operands.word(0)?, operands.word(1)?);
            operands.write(1, first)?;
            second
        }
        CrossLane::Swap16 => {
            let values = [modifiers::source(operands, 0, 1, U16)?, modifiers::source(operands, 0, 0, U16)?];
            for (index, value) in values.into_iter().enumerate() {
                operands.write_field(index, value, if operands.get(index)?.high { 16 } else { 0 })?;
            }
            return Ok(());
        }
        CrossLane::GridBarrier => {
            library::call(builder, "grid_barrier", Type::void(), &[operands.word(0)?, registers.active()]);
            return Ok(());
        }
        CrossLane::ReadIndexed => {
            indexed(operands, 1)?.into_iter().fold(Value::i32(0), |found, (register, is_picked)| {
                builder.select(is_picked, registers.get(register), found)
            })
        }
        CrossLane::WriteIndexed => {
            let value = operands.word(1)?;
            for (register, is_picked) in indexed(operands, 0)? {
                registers.set(register, builder.select(is_picked, value, registers.get(register)));
            }
            return Ok(());
        }
    };
    operands.write(0, value)
}

/// Each lane of a row of 16 has four bits for the column that it reads: in one vector operand, or in two scalar ones.
fn permute_row(operands: Operands, from_other_row: bool) -> Result<Value> {
    let Operands { instruction, builder, registers, .. } = operands;
    let (mut column, old) = (operands.word(2)?, operands.word(0)?);
    if operands.count() == 4 {
        let shift = builder.zext(builder.mul(builder.urem(registers.lane, Value::i32(16)), Value::i32(4)), Type::i64());
        column = builder.trunc(builder.lshr(pack(builder, column, operands.word(3)?), shift), Type::i32());
    }
    let column = builder.and(column, Value::i32(15));
    let row =
        builder.and(builder.xor(registers.lane, Value::i32(if from_other_row { 16 } else { 0 })), Value::i32(!15));
    // Here `op_sel` holds DPP's `fi` and `bound_ctrl`.
    let (lane, [even_inactive, gives_zero]) =
        (builder.or(row, column), [0, 1].map(|at| instruction.is_set("op_sel", at)));
    let is_readable = other_lanes::is_readable(registers, lane, even_inactive);
    Ok(builder.select(is_readable, other_lanes::read(operands, 1, lane)?, if gives_zero { Value::i32(0) } else { old }))
}

/// The registers from an operand's on, each with whether M0 picks it.
fn indexed(operands: Operands, index: usize) -> Result<Vec<(Register, Value)>> {
    let first = operands.vector_number(index)?;
    let picked = operands.builder.and(operands.registers.get(Register::Scalar(M0)), Value::i32(0xff));
    Ok((0..MAX_INDEXED_REGISTERS)
        .map(|step| (Register::Vector(first + step), operands.builder.eq(picked, Value::i32(step))))
        .collect())
}
