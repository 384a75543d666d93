//! Reads and writes the operands of one instruction, by their index. `modifiers` applies what else the text says.

use anyhow::{Context, Result, bail, ensure};

use super::{
    registers::{Register, Registers},
    words::{pack, unpack},
};
use crate::{
    front::amd::{
        decode::{Instruction, Operand, OperandKind},
        passes::Aperture,
        table::DataType,
    },
    ir::{Builder, Type, Value},
};

#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub instruction: &'a Instruction,
    pub builder: &'a Builder,
    pub registers: &'a Registers<'a>,
    /// Subnormal `float`s count as zero, unless the kernel has changed that mode.
    pub flushes: bool,
}

impl<'a> Operands<'a> {
    pub fn get(self, index: usize) -> Result<&'a Operand> {
        self.instruction.operands.get(index).context("an operand is missing")
    }

    pub fn count(self) -> usize {
        self.instruction.operands.len()
    }

    pub fn last(self) -> usize {
        self.count().saturating_sub(1)
    }

    pub fn expect_count(self, count: usize) -> Result<()> {
        ensure!(self.count() == count, "it does not have {count} operands");
        Ok(())
    }

    /// For an instruction that takes subnormal operands in any mode.
    pub fn keeping_subnormals(self) -> Self {
        Self { flushes: false, ..self }
    }

    /// An operand's registers in order. Null has none.
    pub fn registers_of(self, index: usize) -> Result<Vec<Register>> {
        Ok(match self.get(index)?.kind {
            OperandKind::Scalar(first, count) => (first..first + count).map(Register::Scalar).collect(),
            OperandKind::Vector(first, count) => (first..first + count).map(Register::Vector).collect(),
            OperandKind::Null => Vec::new(),
            ref other => bail!("{other:?} is no register"),
        })
    }

    /// The number of an operand that is one vector register.
    pub fn vector_number(self, index: usize) -> Result<u32> {
        let OperandKind::Vector(number, 1) = self.get(index)?.kind else {
            bail!("an operand is not one vector register")
        };
        Ok(number)
    }

    pub fn words(self, index: usize) -> Result<Vec<Value>> {
        Ok(self.registers_of(index)?.into_iter().map(|register| self.registers.get(register)).collect())
    }

    /// The 32 bits of an operand, or its 64 if `ty` is that wide. `ty` tells how a constant is meant.
    pub fn bits(self, index: usize, ty: DataType) -> Result<Value> {
        let int = Type::int(ty.bits().max(32));
        Ok(match self.get(index)?.kind {
            OperandKind::Inline(value) => int.const_int(value as u64),
            OperandKind::Real(value) => {
                int.const_int(Type::float(ty.bits()).const_float(value).as_bits().expect("this is a constant"))
            }
            OperandKind::Literal(bits) => int.const_int(match ty {
                DataType::Float(64) => u64::from(bits) << 32,
                DataType::Signed(64) => i64::from(bits as i32) as u64,
                _ => bits.into(),
            }),
            OperandKind::Null => int.zero(),
            OperandKind::Named(ref name) => match (name.as_str(), int.bits()) {
                ("src_shared_base", 64) => Value::i64(Aperture::Shared.base()),
                ("src_private_base", 64) => Value::i64(Aperture::Scratch.base()),
                ("src_scc", _) => self.builder.zext(self.registers.get(Register::Scc), int),
                _ => bail!("the operand {name} is not supported"),
            },
            OperandKind::Scalar(..) | OperandKind::Vector(..) => match (&self.words(index)?[..], int.bits()) {
                (&[word], 32) => word,
                (&[low, high], 64) => pack(self.builder, low, high),
                (_, bits) => bail!("an operand does not have {bits} bits"),
            },
        })
    }

    /// An integer of 32 or 64 bits that may have no modifier.
    pub fn integer(self, index: usize, ty: DataType) -> Result<Value> {
        ensure!(self.get(index)?.is_plain(), "an operand's modifier is not supported here");
        self.bits(index, ty)
    }

    pub fn word(self, index: usize) -> Result<Value> {
        self.integer(index, DataType::Unsigned(32))
    }

    /// This lane's bit of a mask.
    pub fn bit(self, index: usize) -> Result<Value> {
        match self.mask_register(index)? {
            Some(number) => Ok(self.registers.get(Register::Bit(number))),
            None => {
                Ok(self.registers.bit_of(self.integer(index, DataType::Unsigned(self.registers.target.wave_size))?))
            }
        }
    }

    /// The first register of an operand that has the size and the alignment of a mask.
    fn mask_register(self, index: usize) -> Result<Option<u32>> {
        let words = self.registers.mask_words();
        Ok(match self.get(index)?.kind {
            OperandKind::Scalar(number, count) if count == words && number % words == 0 => Some(number),
            _ => None,
        })
    }

    /// Writes a value of 32 or 64 bits.
    pub fn write(self, index: usize, value: Value) -> Result<()> {
        let bits = self.builder.bitcast(value, Type::int(value.ty().bits()));
        if bits.ty() == Type::i64() {
            self.write_words(index, &unpack(self.builder, bits))
        } else {
            self.write_words(index, &[bits])
        }
    }

    pub fn write_words(self, index: usize, words: &[Value]) -> Result<()> {
        let registers = self.registers_of(index)?;
        ensure!(
            registers.is_empty() || registers.len() == words.len(),
            "its destination does not have {} words",
            words.len()
        );
        registers.into_iter().zip(words).for_each(|(register, &word)| self.registers.set(register, word));
        Ok(())
    }

    /// Replaces some bits of a 32-bit register, from `shift` on, by a narrow integer.
    pub fn write_field(self, index: usize, field: Value, shift: u32) -> Result<()> {
        let (builder, old) = (self.builder, self.bits(index, DataType::Unsigned(32))?);
        let kept = builder.and(old, Value::i32(!(u32::MAX >> (32 - field.ty().bits()) << shift)));
        self.write(index, builder.or(kept, builder.shl(builder.zext(field, Type::i32()), Value::i32(shift))))
    }

    /// Writes a mask whose bit for this lane is known.
    pub fn write_mask(self, index: usize, mask: Value, bit: Value) -> Result<()> {
        match self.mask_register(index)? {
            Some(number) => self.registers.set_mask(number, mask, bit),
            None => ensure!(self.get(index)?.kind == OperandKind::Null, "a mask does not fit its destination"),
        }
        Ok(())
    }

    /// Writes the mask of the active lanes in which a condition holds, and gives this lane's bit.
    pub fn write_ballot(self, index: usize, condition: Value) -> Result<Value> {
        let bit = self.builder.select(self.registers.active(), condition, Value::bool(false));
        self.write_mask(index, self.registers.ballot(bit), bit).map(|()| bit)
    }
}
