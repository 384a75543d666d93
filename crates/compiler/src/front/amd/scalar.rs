//! The scalar unit's arithmetic.

use anyhow::{Context, Result, bail, ensure};

use super::{
    finish::Aperture,
    syntax::{EXEC, Instruction, Operand, Place},
    wave::{LowHalf, Register, Wave},
};
use crate::{
    ir::{Builder, IntPredicate, IntPredicate::*, Opcode, Type, Value},
    passes::primitives::Primitive,
};

/// The library's instructions that also set SCC, to whether their result is not zero.
const TESTS_RESULT: [&str; 6] = ["s_lshl_", "s_lshr_", "s_ashr_", "s_bfe_", "s_abs", "s_bcnt"];

/// The bits of the registers `HW_ID` and `HW_ID1` that the library's `place` and `place1` fill.
const PLACES: [(u32, u32, &str); 2] = [(4, 0x6f00, "place"), (23, 0x1d_3d00, "place1")];

pub fn integer_predicate(name: &str, signed: bool) -> Option<IntPredicate> {
    let (unsigned, with_sign) = match name {
        "eq" => (LLVMIntEQ, LLVMIntEQ),
        "ne" => (LLVMIntNE, LLVMIntNE),
        "lt" => (LLVMIntULT, LLVMIntSLT),
        "le" => (LLVMIntULE, LLVMIntSLE),
        "gt" => (LLVMIntUGT, LLVMIntSGT),
        "ge" => (LLVMIntUGE, LLVMIntSGE),
        _ => return None,
    };
    Some(if signed { with_sign } else { unsigned })
}

/// A bitwise operation, which works alike on a mask and on one lane's bit of it.
fn logic(name: &str) -> Option<fn(&Builder, Value, Value) -> Value> {
    Some(match name {
        "mov" => |_, a, _| a,
        "not" => |builder, a, _| builder.not(a),
        "and" => |builder, a, b| builder.and(a, b),
        "or" => |builder, a, b| builder.or(a, b),
        "xor" => |builder, a, b| builder.xor(a, b),
        "nand" => |builder, a, b| builder.not(builder.and(a, b)),
        "nor" => |builder, a, b| builder.not(builder.or(a, b)),
        "xnor" => |builder, a, b| builder.not(builder.xor(a, b)),
        "and_not0" => |builder, a, b| builder.and(builder.not(a), b),
        "or_not0" => |builder, a, b| builder.or(builder.not(a), b),
        "and_not1" => |builder, a, b| builder.and(a, builder.not(b)),
        "or_not1" => |builder, a, b| builder.or(a, builder.not(b)),
        _ => return None,
    })
}

impl Wave<'_> {
    pub fn scalar(&mut self, instruction: &Instruction) -> Result<()> {
        instruction.allow(&[])?;
        let (stem, suffix) = instruction.name[2..].rsplit_once('_').unwrap_or((&instruction.name[2..], ""));
        let (bits, signed) = (if suffix.ends_with("64") { 64 } else { 32 }, suffix.starts_with('i'));
        let operand = |index| instruction.operand(index);
        let short = if signed {
            Value::i32(i32::from(instruction.immediate()) as u32)
        } else {
            Value::i32((instruction.immediate() as u16).into())
        };
        if let Some(operation) = logic(stem) {
            let sources = [operand(1)?, operand(2).or(operand(1))?];
            let result = self.bitwise(operand(0)?, sources, bits, &operation)?;
            if stem != "mov" {
                self.put(Register::Scc, self.builder.is_not_zero(result));
            }
            return Ok(());
        }
        if let Some(operation) = stem.strip_suffix("_saveexec").and_then(logic).filter(|_| bits == 32) {
            let (exec, old) = (
                Operand::plain(Place::Scalar(EXEC, 1)),
                [Register::Scalar(EXEC), Register::Bit(EXEC)].map(|part| self.get(part)),
            );
            let result = self.bitwise(&exec, [operand(1)?, &exec], bits, &operation)?;
            self.put(Register::Scc, self.builder.is_not_zero(result));
            return self.write_mask(operand(0)?, old[0], old[1]);
        }
        if let Some((kind @ ("cmp" | "cmpk"), test)) = stem.split_once('_') {
            let (left, right) = (
                self.integer(operand(0)?, bits)?,
                if kind == "cmpk" { short } else { self.integer(operand(1)?, bits)? },
            );
            let predicate = integer_predicate(test, signed).context("it is not supported")?;
            self.put(Register::Scc, self.builder.icmp(predicate, left, right));
            return Ok(());
        }
        let result = match stem {
            "cselect" | "cmov" => {
                let (scc, sources) = (self.get(Register::Scc), [operand(1)?, operand(2).or(operand(0))?]);
                return self.bitwise(operand(0)?, sources, bits, &|builder, a, b| builder.select(scc, a, b)).map(drop);
            }
            "bitcmp0" | "bitcmp1" => {
                let (value, place) = (self.integer(operand(0)?, bits)?, self.integer(operand(1)?, 32)?);
                let builder = &self.builder;
                let bit = builder.trunc(
                    builder.lshr(value, builder.zext(builder.urem(place, Value::i32(bits)), value.ty())),
                    Type::bool(),
                );
                self.put(Register::Scc, builder.eq(bit, Value::bool(stem == "bitcmp1")));
                return Ok(());
            }
            "movk" => short,
            "mulk" => {
                let old = self.integer(operand(0)?, 32)?;
                self.builder.mul(old, short)
            }
            "add" | "sub" | "addk" | "addc" | "subb" | "min" | "max" | "lshl1_add" | "lshl2_add" | "lshl3_add"
            | "lshl4_add"
                if bits == 32 && !suffix.starts_with('f') =>
            {
                let sources = match stem {
                    "addk" => [self.integer(operand(0)?, 32)?, short],
                    _ => [self.integer(operand(1)?, 32)?, self.integer(operand(2)?, 32)?],
                };
                self.arithmetic(stem, signed, sources, operand(0)?)?
            }
            "getpc" => self.address(instruction.next_address()),
            "memtime" => self.builder.call(self.semantics("cycles")?, &[]),
            "memrealtime" => Primitive::Clock.call(&self.builder, &[]),
            "sendmsg_rtn" if instruction.text.contains("GET_REALTIME") => {
                self.builder.trunc(Primitive::Clock.call(&self.builder, &[]), Type::int(bits))
            }
            "getreg" => self.hardware_register(instruction)?,
            // Private memory needs no base address here.
            "setreg" if instruction.text.contains("HW_REG_FLAT_SCR_") => return Ok(()),
            "denorm" => {
                let mode = instruction.immediate();
                ensure!(self.flushes && matches!(mode, 12 | 15), "this mode for subnormal numbers is not supported");
                self.put(Register::KeepsSubnormals, Value::bool(mode == 15));
                return Ok(());
            }
            _ => self.by_library(instruction, signed)?,
        };
        self.write(operand(0)?, result)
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

    /// The instructions that set SCC to a carry, an overflow or a choice.
    fn arithmetic(&mut self, stem: &str, signed: bool, [a, b]: [Value; 2], to: &Operand) -> Result<Value> {
        let opcode = if stem.starts_with("sub") { Opcode::LLVMSub } else { Opcode::LLVMAdd };
        let builder = &self.builder;
        let (result, scc) = match stem {
            "min" | "max" => {
                let first = builder.icmp(
                    integer_predicate(if stem == "min" { "lt" } else { "gt" }, signed).expect("both exist"),
                    a,
                    b,
                );
                (builder.select(first, a, b), first)
            }
            _ if stem.starts_with("lshl") => {
                let exact = builder.add(
                    builder.shl(builder.zext(a, Type::i64()), Value::i64(stem[4..5].parse()?)),
                    builder.zext(b, Type::i64()),
                );
                (builder.trunc(exact, Type::i32()), builder.ugt(exact, Value::i64(u32::MAX.into())))
            }
            _ if signed => {
                let (result, wide) = (builder.binary(opcode, a, b), |value| builder.sext(value, Type::i64()));
                (result, builder.ne(wide(result), builder.binary(opcode, wide(a), wide(b))))
            }
            "addc" | "subb" => {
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
                None if instruction.text.contains("HW_REG_SH_MEM_BASES") => {
                    Value::i32(Aperture::Shared as u32 | Aperture::Scratch as u32 >> 16)
                }
                None if instruction.text.contains("HW_REG_SHADER_CYCLES") => {
                    let cycles = self.builder.call(self.semantics("cycles")?, &[]);
                    self.builder.and(self.builder.trunc(cycles, Type::i32()), Value::i32(0xf_ffff))
                }
                None => self.unknown(instruction),
            };
        Ok(self.builder.and(self.builder.lshr(whole, Value::i32(offset)), Value::i32(mask)))
    }

    fn by_library(&mut self, instruction: &Instruction, signed: bool) -> Result<Value> {
        let function = self.semantics(&instruction.name)?;
        let sources = instruction.operands.iter().skip(1).chain(instruction.operands.first());
        let read = |(ty, operand): (Type, _)| {
            if signed { self.signed(operand, ty.bits()) } else { self.integer(operand, ty.bits()) }
        };
        let arguments =
            function.value_type().parameters().into_iter().zip(sources).map(read).collect::<Result<Vec<_>>>()?;
        let result = self.builder.call(function, &arguments);
        if TESTS_RESULT.iter().any(|family| instruction.name.starts_with(family)) {
            self.put(Register::Scc, self.builder.is_not_zero(result));
        }
        Ok(result)
    }
}
