//! The vector unit's arithmetic.

use anyhow::{Result, bail};

use super::{
    carry::{bit_64, with_carry},
    comparison, division, dots, dpp, modifiers,
    operands::Operands,
    packed,
    registers::LowHalf,
};
use crate::{
    front::amd::table::{LibraryFunction, Operation, U32, Vector, Writes},
    ir::{Opcode, Value},
};

pub fn emit(operands: Operands, is_exact: bool) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    if let Some(vopd_second) = &instruction.vopd_second {
        // Both halves of a pair read before either writes.
        let both = || {
            single(operands, is_exact)
                .and_then(|()| single(Operands { instruction: vopd_second, ..operands }, is_exact))
        };
        registers.delay_writes(both)?.into_iter().for_each(|(register, value)| registers.set(register, value));
        return Ok(());
    }
    let Some(writes) = dpp::writes(operands)? else { return single(operands, is_exact) };
    // The lanes that DPP leaves out behave as inactive ones.
    for (register, value) in registers.delay_writes(|| single(operands, is_exact))? {
        registers.set(register, builder.select(writes, value, registers.get(register)));
    }
    Ok(())
}

fn single(operands: Operands, is_exact: bool) -> Result<()> {
    let instruction = operands.instruction;
    let Operation::Vector(operation) = instruction.operation else { bail!("it is not supported") };
    let allow = |own: &[&str]| {
        instruction.allow(&[&modifiers::SDWA[..], &dpp::MODIFIERS, &["op_sel", "byte_sel"], own].concat())
    };
    let of_result = ["clamp", "mul", "div"];
    match operation {
        Vector::Packed(function) => packed::each_half(operands, function),
        Vector::PackedMove => packed::move_pair(operands),
        Vector::Mix { half, is_fused } => packed::mixed_precision(operands, half, is_fused),
        Vector::Dot { fields, function } => dots::emit(operands, fields, function),
        Vector::Compare { comparison, writes } => {
            let (first, masks) = match writes {
                Writes::Destination => (1, &[0][..]),
                Writes::Exec => (0, &[2][..]),
                Writes::Both => (1, &[0, 3][..]),
            };
            allow(&[]).and(operands.expect_count(2 + masks.len()))?;
            let holds = comparison::of_sources(operands, first, comparison)?;
            let holds = only_where(operands, dpp::writes(operands)?, holds);
            masks.iter().try_for_each(|&mask| operands.write_ballot(mask, holds).map(drop))
        }
        Vector::Carry { subtracts, is_reversed } => allow(&[]).and_then(|()| carry(operands, subtracts, is_reversed)),
        Vector::Division { step, function } => {
            allow(&of_result).and_then(|()| division::emit(operands, step, function, is_exact))
        }
        Vector::Select(ty) => {
            allow(&[])?;
            let choices = modifiers::sources(operands, 1, &[ty, ty])?;
            modifiers::write_result(operands, 3, operands.builder.select(operands.bit(3)?, choices[1], choices[0]))
        }
        Vector::Library(function) | Vector::MultiplyAdd64(function) => {
            allow(&of_result).and_then(|()| by_library(operands, function))
        }
    }
}

/// A lane's bit of a mask result, which is zero if DPP leaves the lane out.
fn only_where(operands: Operands, writes: Option<Value>, bit: Value) -> Value {
    writes.map_or(bit, |writes| operands.builder.select(writes, bit, Value::bool(false)))
}

fn by_library(operands: Operands, function: LibraryFunction) -> Result<()> {
    let destinations = operands.instruction.operation.destinations();
    operands.expect_count(destinations + function.sources.len())?;
    let arguments = modifiers::sources(operands, destinations, function.sources)?;
    let value = modifiers::clamped(operands, modifiers::call(operands, function, &arguments)?)?;
    if destinations == 2 {
        operands.write_ballot(1, bit_64(operands.builder, value, arguments[2], function.result.is_signed()))?;
    }
    modifiers::write_result(operands, arguments.len(), value)
}

/// The operands are the result, the mask of carries, two sources, and perhaps a mask of incoming carries.
fn carry(operands: Operands, subtracts: bool, is_reversed: bool) -> Result<()> {
    let mut sources = [modifiers::source(operands, 2, 0, U32)?, modifiers::source(operands, 2, 1, U32)?];
    let opcode = if subtracts { Opcode::LLVMSub } else { Opcode::LLVMAdd };
    if is_reversed {
        sources.reverse();
    }
    let carry_in = (operands.count() > 4).then(|| operands.bit(4)).transpose()?;
    let places = [2, 3].map(|index| operands.registers_of(index).ok()?.pop().filter(|_| !subtracts));
    // A constant has to be the first source, even if its low half was the second.
    let is_crossed = |low: LowHalf| (0..2).any(|at| places[at].is_some() && places[at] == low.high_halves[1 - at]);
    if carry_in.and_then(|carry| operands.registers.source_of_carry(carry)).is_some_and(is_crossed) {
        sources.reverse();
    }
    let [result, carry] = with_carry(operands.registers, opcode, sources, carry_in);
    modifiers::write_result(operands, 2, result)?;
    let writes = dpp::writes(operands)?;
    let bit = operands.write_ballot(1, only_where(operands, writes, carry))?;
    // A lane that is left out has not added the low halves.
    if carry_in.is_none() && writes.is_none() {
        let register = operands.registers_of(0)?.pop();
        let high_halves = places.map(|place| place?.next());
        operands.registers.note_carry(bit, LowHalf { opcode, operands: sources, high_halves, register, result });
    }
    Ok(())
}
