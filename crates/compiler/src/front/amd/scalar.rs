//! The scalar unit's arithmetic.

use anyhow::{Result, bail, ensure};

use super::{
    finish::Aperture,
    operation::{Arithmetic, Comparison, DataType, Logic, Scalar},
    syntax::{EXEC, Instruction, Operand, Place},
    wave::{LowHalf, Register, Wave},
};
use crate::{
    ir::{Builder, Opcode, Type, Value},
    primitive::Primitive,
};

/// The bits of the registers `HW_ID` and `HW_ID1` that the library's `place` and `place1` fill.
const PLACES: [(u32, u32, &str); 2] = [(4, 0x6f00, "place"), (23, 0x1d_3d00, "place1")];

/// The numbers of other hardware registers.
const SH_MEM_BASES: u32 = 15;
const FLAT_SCRATCH: [u32; 2] = [20, 21];
const SHADER_CYCLES: u32 = 29;

impl Logic {
    /// It works alike on a mask and on one lane's bit of it.
    fn apply(self, builder: &Builder, a: Value, b: Value) -> Value {
        match self {
            Self::Move => a,
            Self::Not => builder.not(a),
            Self::And => builder.and(a, b),
            Self::Or => builder.or(a, b),
            Self::Xor => builder.xor(a, b),
            Self::Nand => builder.not(builder.and(a, b)),
            Self::Nor => builder.not(builder.or(a, b)),
            Self::Xnor => builder.not(builder.xor(a, b)),
            Self::AndNot0 => builder.and(builder.not(a), b),
            Self::OrNot0 => builder.or(builder.not(a), b),
            Self::AndNot1 => builder.and(a, builder.not(b)),
            Self::OrNot1 => builder.or(a, builder.not(b)),
        }
    }
}

impl Wave<'_> {
    pub fn scalar(&mut self, instruction: &Instruction, operation: Scalar) -> Result<()> {
        instruction.allow(&[])?;
        let operand = |index| instruction.operand(index);
        let immediate = Value::i32(i32::from(instruction.immediate()) as u32);
        let result = match operation {
            Scalar::Logic { logic, bits } => {
                let sources = [operand(1)?, operand(2).or(operand(1))?];
                let result = self.bitwise(operand(0)?, sources, bits, &|builder, a, b| logic.apply(builder, a, b))?;
                if logic != Logic::Move {
                    self.put(Register::Scc, self.builder.is_not_zero(result));
                }
                return Ok(());
            }
            Scalar::SaveExec(logic) => {
                let exec = Operand::plain(Place::Scalar(EXEC, 1));
                let old = [Register::Scalar(EXEC), Register::Bit(EXEC)].map(|part| self.get(part));
                let result =
                    self.bitwise(&exec, [operand(1)?, &exec], 32, &|builder, a, b| logic.apply(builder, a, b))?;
                self.put(Register::Scc, self.builder.is_not_zero(result));
                return self.write_mask(operand(0)?, old[0], old[1]);
            }
            Scalar::Compare(comparison) => {
                let holds = self.comparison(instruction, 0, comparison)?;
                self.put(Register::Scc, holds);
                return Ok(());
            }
            Scalar::CompareImmediate(Comparison { test, ty }) => {
                let unsigned = Value::i32((instruction.immediate() as u16).into());
                let right = if ty == DataType::Signed(32) { immediate } else { unsigned };
                let left = self.integer(operand(0)?, 32)?;
                let holds = self.test(test, left, right)?;
                self.put(Register::Scc, holds);
                return Ok(());
            }
            Scalar::Select { bits } => {
                let (scc, sources) = (self.get(Register::Scc), [operand(1)?, operand(2).or(operand(0))?]);
                return self.bitwise(operand(0)?, sources, bits, &|builder, a, b| builder.select(scc, a, b)).map(drop);
            }
            Scalar::TestBit { bits, is_set } => {
                let (value, place) = (self.integer(operand(0)?, bits)?, self.integer(operand(1)?, 32)?);
                let builder = &self.builder;
                let bit = builder.trunc(
                    builder.lshr(value, builder.zext(builder.urem(place, Value::i32(bits)), value.ty())),
                    Type::bool(),
                );
                self.put(Register::Scc, builder.eq(bit, Value::bool(is_set)));
                return Ok(());
            }
            Scalar::MoveImmediate => immediate,
            Scalar::MultiplyImmediate => {
                let old = self.integer(operand(0)?, 32)?;
                self.builder.mul(old, immediate)
            }
            Scalar::Arithmetic { kind, signed } => {
                let sources = match kind {
                    Arithmetic::AddImmediate => [self.integer(operand(0)?, 32)?, immediate],
                    _ => [self.integer(operand(1)?, 32)?, self.integer(operand(2)?, 32)?],
                };
                self.arithmetic(kind, signed, sources, operand(0)?)?
            }
            Scalar::Library { signed, sets_scc } => self.by_library(instruction, signed, sets_scc)?,
            Scalar::Float { like, reads_high_half } => self.float(instruction, like, reads_high_half)?,
            Scalar::GetPc => self.address(instruction.next_address()),
            Scalar::Cycles => self.builder.call(self.semantics("cycles")?, &[]),
            Scalar::RealTime => Primitive::Clock.call(&self.builder, &[]),
            Scalar::SendMessage { bits } => {
                ensure!(instruction.has_symbol("sendmsg(MSG_RTN_GET_REALTIME)"), "this message is not supported");
                self.builder.trunc(Primitive::Clock.call(&self.builder, &[]), Type::int(bits))
            }
            Scalar::GetRegister => self.hardware_register(instruction)?,
            Scalar::SetRegister => {
                // Private memory needs no base address here.
                ensure!(FLAT_SCRATCH.contains(&(instruction.words[0] & 63)), "this register cannot be set");
                return Ok(());
            }
            Scalar::DenormMode => {
                let mode = instruction.immediate();
                ensure!(self.flushes && matches!(mode, 12 | 15), "this mode for subnormal numbers is not supported");
                self.put(Register::KeepsSubnormals, Value::bool(mode == 15));
                return Ok(());
            }
        };
        self.write(operand(0)?, result)
    }

    /// A result of 16 bits clears the rest of its register.
    fn float(&mut self, instruction: &Instruction, like: &str, reads_high_half: bool) -> Result<Value> {
        let function = self.semantics(like)?;
        let mut arguments = Vec::new();
        for (index, ty) in function.value_type().parameters().into_iter().enumerate() {
            let operand = instruction.operands.get(1 + index).map_or_else(|| instruction.operand(0), Ok)?;
            let bits = self.bits(operand, if reads_high_half { Type::i32() } else { ty })?;
            arguments.push(self.typed(bits, ty, reads_high_half, operand));
        }
        let result = self.flushed(self.builder.call(function, &arguments));
        Ok(self.builder.zext(self.builder.bitcast(result, Type::int(result.ty().bits())), Type::i32()))
    }

    fn bitwise(
        &mut self,
        to: &Operand,
        [a, b]: [&Operand; 2],
        bits: u32,
        operation: &dyn Fn(&Builder, Value, Value) -> Value,
    ) -> Result<Value> {
        let (left, right) = (self.integer(a, bits)?, self.integer(b, bits)?);
        let result = operation(&self.builder, left, right);
        if bits == 32 {
            let (left, right) = (self.bit(a)?, self.bit(b)?);
            self.write_mask(to, result, operation(&self.builder, left, right))?;
        } else {
            self.write(to, result)?;
        }
        Ok(result)
    }

    pub fn write_mask(&mut self, to: &Operand, mask: Value, bit: Value) -> Result<()> {
        match to.place {
            Place::Scalar(number, 1) => self.set_mask(number, mask, bit),
            Place::Null => {}
            _ => bail!("a mask of 32 bits does not fit its destination"),
        }
        Ok(())
    }

    fn arithmetic(&mut self, kind: Arithmetic, signed: bool, [a, b]: [Value; 2], to: &Operand) -> Result<Value> {
        let subtracts = matches!(kind, Arithmetic::Subtract | Arithmetic::SubtractWithBorrow);
        let (builder, opcode) = (&self.builder, if subtracts { Opcode::LLVMSub } else { Opcode::LLVMAdd });
        let (result, scc) = match kind {
            Arithmetic::Choose(predicate) => {
                let first = builder.icmp(predicate, a, b);
                (builder.select(first, a, b), first)
            }
            Arithmetic::ShiftAndAdd(shift) => {
                let exact = builder.add(
                    builder.shl(builder.zext(a, Type::i64()), Value::i64(shift.into())),
                    builder.zext(b, Type::i64()),
                );
                (builder.trunc(exact, Type::i32()), builder.ugt(exact, Value::i64(u32::MAX.into())))
            }
            _ if signed => {
                let (result, wide) = (builder.binary(opcode, a, b), |value| builder.sext(value, Type::i64()));
                (result, builder.ne(wide(result), builder.binary(opcode, wide(a), wide(b))))
            }
            Arithmetic::AddWithCarry | Arithmetic::SubtractWithBorrow => {
                let carry = self.get(Register::Scc);
                self.with_carry(opcode, [a, b], Some(carry))
            }
            _ => {
                let (result, carry) = self.with_carry(opcode, [a, b], None);
                if carry.is_instruction() {
                    self.carries
                        .insert(carry, LowHalf { opcode, operands: [a, b], register: to.registers()?.pop(), result });
                }
                (result, carry)
            }
        };
        self.put(Register::Scc, scc);
        Ok(result)
    }

    fn hardware_register(&mut self, instruction: &Instruction) -> Result<Value> {
        let field = u32::from(instruction.immediate() as u16);
        let (number, offset, mask) = (field & 63, field >> 6 & 31, u32::MAX >> (31 - (field >> 11)));
        let whole =
            match PLACES.iter().find(|&&(register, known, _)| register == number && mask << offset & !known == 0) {
                Some((.., place)) => self.builder.call(self.semantics(place)?, &[]),
                None if number == SH_MEM_BASES => Value::i32(Aperture::Shared as u32 | Aperture::Scratch as u32 >> 16),
                None if number == SHADER_CYCLES => {
                    let cycles = self.builder.call(self.semantics("cycles")?, &[]);
                    self.builder.and(self.builder.trunc(cycles, Type::i32()), Value::i32(0xf_ffff))
                }
                None => self.unknown(instruction),
            };
        Ok(self.builder.and(self.builder.lshr(whole, Value::i32(offset)), Value::i32(mask)))
    }

    fn by_library(&mut self, instruction: &Instruction, signed: bool, sets_scc: bool) -> Result<Value> {
        let function = self.semantics(&instruction.name)?;
        let sources = instruction.operands.iter().skip(1).chain(instruction.operands.first());
        let read = |(ty, operand): (Type, _)| {
            if signed { self.signed(operand, ty.bits()) } else { self.integer(operand, ty.bits()) }
        };
        let arguments =
            function.value_type().parameters().into_iter().zip(sources).map(read).collect::<Result<Vec<_>>>()?;
        let result = self.builder.call(function, &arguments);
        if sets_scc {
            self.put(Register::Scc, self.builder.is_not_zero(result));
        }
        Ok(result)
    }
}
