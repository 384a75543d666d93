//! The scalar unit's arithmetic.

use anyhow::{Result, bail, ensure};

use super::{
    carry::with_carry,
    comparison,
    modifiers::{self, SourceModifiers},
    operands::Operands,
    registers::{LowHalf, Register},
    special_registers,
};
use crate::{
    front::amd::{
        library,
        table::{Arithmetic, Comparison, DataType, LibraryFunction, Logic, Scalar, Scc, U32},
    },
    ir::{Builder, Opcode, Type, Value},
    primitive::Primitive,
};

pub fn emit(operands: Operands, operation: Scalar) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    instruction.allow(&[])?;
    let immediate = Value::i32(i32::from(instruction.immediate()) as u32);
    let set_scc = |value| registers.set(Register::Scc, value);
    match operation {
        Scalar::Logic { logic, bits } => {
            let sources = [1, if logic.is_unary() { 1 } else { 2 }];
            let result = bitwise(operands, 0, sources, bits, |a, b| apply(logic, builder, a, b))?;
            if logic != Logic::Move {
                set_scc(builder.is_not_zero(result));
            }
        }
        Scalar::SaveExec { logic, bits } => {
            let old = operands.integer(2, DataType::Unsigned(bits))?;
            let old_bit = (bits == registers.target.wave_size).then(|| registers.active());
            set_scc(builder.is_not_zero(bitwise(operands, 2, [1, 2], bits, |a, b| apply(logic, builder, a, b))?));
            old_bit.map_or_else(|| operands.write(0, old), |bit| operands.write_mask(0, old, bit))?;
        }
        Scalar::WriteExec { logic, bits } => {
            set_scc(builder.is_not_zero(bitwise(operands, 2, [1, 2], bits, |a, b| apply(logic, builder, a, b))?));
            bitwise(operands, 0, [2, 2], bits, |exec, _| exec)?;
        }
        Scalar::Select { bits } => {
            let scc = registers.get(Register::Scc);
            bitwise(operands, 0, [1, 2], bits, |a, b| builder.select(scc, a, b))?;
        }
        Scalar::Compare(comparison) => {
            operands.expect_count(2)?;
            set_scc(comparison::of_sources(operands, 0, comparison)?);
        }
        Scalar::CompareImmediate(Comparison { test, ty }) => {
            let right = if ty.is_signed() { immediate } else { Value::i32((instruction.immediate() as u16).into()) };
            set_scc(comparison::of_values(builder, test, operands.word(0)?, right));
        }
        Scalar::TestBit { bits, is_set } => {
            let (value, place) = (operands.integer(0, DataType::Unsigned(bits))?, operands.word(1)?);
            let shifted = builder.lshr(value, builder.zext(builder.urem(place, Value::i32(bits)), value.ty()));
            set_scc(builder.eq(builder.trunc(shifted, Type::bool()), Value::bool(is_set)));
        }
        Scalar::MoveImmediate => operands.write(0, immediate)?,
        Scalar::ExtendShort => {
            operands.write(0, builder.sext(builder.trunc(operands.word(1)?, Type::int(16)), Type::i32()))?
        }
        Scalar::MultiplyImmediate => operands.write(0, builder.mul(operands.word(0)?, immediate))?,
        Scalar::Arithmetic { kind, signed } => {
            let sources = match kind {
                Arithmetic::AddImmediate => [operands.word(0)?, immediate],
                _ => [operands.word(1)?, operands.word(2)?],
            };
            let [result, scc] = arithmetic(operands, kind, signed, sources)?;
            set_scc(scc);
            operands.write(0, result)?;
        }
        Scalar::Library { function, scc } => {
            operands.expect_count(1 + function.sources.len())?;
            let arguments = (1..).zip(function.sources).map(|(index, &ty)| operands.integer(index, ty));
            let arguments = arguments.collect::<Result<Vec<_>>>()?;
            let result = library::call(builder, function.name, function.result.ty(), &arguments);
            if scc == Scc::IsNotZero {
                set_scc(builder.is_not_zero(result));
            }
            operands.write(0, result)?;
        }
        Scalar::Float { function, reads_high_half } => float(operands, function, reads_high_half)?,
        Scalar::GetPc | Scalar::GetRegister => bail!("it is supported only in a whole kernel of machine code"),
        Scalar::Cycles => operands.write(0, special_registers::cycles(builder))?,
        Scalar::RealTime => operands.write(0, Primitive::Clock.call(builder, &[]))?,
        Scalar::SendMessage { bits } => {
            ensure!(instruction.has_symbol("sendmsg(MSG_RTN_GET_REALTIME)"), "this message is not supported");
            operands.write(0, builder.trunc(Primitive::Clock.call(builder, &[]), Type::int(bits)))?;
        }
        Scalar::SetRegister => special_registers::set(operands)?,
        Scalar::DenormMode => special_registers::set_denorm_mode(operands)?,
        Scalar::IndexModeOn => special_registers::set_index(operands)?,
        Scalar::IndexModeOff => {}
    }
    Ok(())
}

fn apply(logic: Logic, builder: &Builder, a: Value, b: Value) -> Value {
    match logic {
        Logic::Move => a,
        Logic::Not => builder.not(a),
        Logic::And => builder.and(a, b),
        Logic::Or => builder.or(a, b),
        Logic::Xor => builder.xor(a, b),
        Logic::Nand => builder.not(builder.and(a, b)),
        Logic::Nor => builder.not(builder.or(a, b)),
        Logic::Xnor => builder.not(builder.xor(a, b)),
        Logic::AndNot0 => builder.and(builder.not(a), b),
        Logic::OrNot0 => builder.or(builder.not(a), b),
        Logic::AndNot1 => builder.and(a, builder.not(b)),
        Logic::OrNot1 => builder.or(a, builder.not(b)),
    }
}

/// Applies an operation to two operands, and if they could be masks also to this lane's bits of them.
fn bitwise(
    operands: Operands,
    to: usize,
    [a, b]: [usize; 2],
    bits: u32,
    operation: impl Fn(Value, Value) -> Value,
) -> Result<Value> {
    let ty = DataType::Unsigned(bits);
    let result = operation(operands.integer(a, ty)?, operands.integer(b, ty)?);
    if bits == operands.registers.target.wave_size {
        operands.write_mask(to, result, operation(operands.bit(a)?, operands.bit(b)?))?;
    } else {
        operands.write(to, result)?;
    }
    Ok(result)
}

/// Gives the result and SCC.
fn arithmetic(operands: Operands, kind: Arithmetic, signed: bool, [a, b]: [Value; 2]) -> Result<[Value; 2]> {
    let Operands { builder, registers, .. } = operands;
    let subtracts = matches!(kind, Arithmetic::Subtract | Arithmetic::SubtractWithBorrow);
    let opcode = if subtracts { Opcode::LLVMSub } else { Opcode::LLVMAdd };
    Ok(match kind {
        Arithmetic::Choose(predicate) => {
            let is_first = builder.icmp(predicate, a, b);
            [builder.select(is_first, a, b), is_first]
        }
        Arithmetic::ShiftAndAdd(shift) => {
            let shifted = builder.shl(builder.zext(a, Type::i64()), Value::i64(shift.into()));
            let exact = builder.add(shifted, builder.zext(b, Type::i64()));
            [builder.trunc(exact, Type::i32()), builder.ugt(exact, Value::i64(u32::MAX.into()))]
        }
        _ if signed => {
            let (result, wide) = (builder.binary(opcode, a, b), |value| builder.sext(value, Type::i64()));
            [result, builder.ne(wide(result), builder.binary(opcode, wide(a), wide(b)))]
        }
        Arithmetic::AddWithCarry | Arithmetic::SubtractWithBorrow => {
            with_carry(registers, opcode, [a, b], Some(registers.get(Register::Scc)))
        }
        _ => {
            let [result, carry] = with_carry(registers, opcode, [a, b], None);
            let register = operands.registers_of(0)?.pop();
            let low = LowHalf { opcode, operands: [a, b], high_halves: [None; 2], register, result };
            registers.note_carry(carry, low);
            [result, carry]
        }
    })
}

/// A result of 16 bits clears the rest of its register.
fn float(operands: Operands, function: LibraryFunction, is_high: bool) -> Result<()> {
    operands.expect_count(1 + function.sources.len())?;
    let (builder, mut arguments) = (operands.builder, Vec::new());
    for (index, &ty) in (1..).zip(function.sources) {
        let (bits, operand) = (operands.bits(index, if is_high { U32 } else { ty })?, operands.get(index)?);
        let part = SourceModifiers { is_high, absolute: operand.absolute, negate: operand.negate };
        arguments.push(modifiers::apply(operands, bits, ty, part));
    }
    let result = modifiers::flushed(operands, modifiers::call(operands, function, &arguments)?);
    operands.write(0, builder.zext(builder.bitcast(result, Type::int(result.ty().bits())), Type::i32()))
}
