//! Reading and writing an instruction's operands.

use anyhow::{Result, bail, ensure};

use super::{
    finish::Aperture,
    syntax::{Operand, Place},
    wave::{Register, Wave},
};
use crate::ir::{Type, Value};

impl Operand {
    /// The operand's registers in order. Null has none.
    pub fn registers(&self) -> Result<Vec<Register>> {
        Ok(match self.place {
            Place::Scalar(first, count) => (first..first + count).map(Register::Scalar).collect(),
            Place::Vector(first, count) => (first..first + count).map(Register::Vector).collect(),
            Place::Null => Vec::new(),
            _ => bail!("{:?} is no register", self.place),
        })
    }
}

impl Wave<'_> {
    /// The 32 bits of an operand, or its 64 if `ty` is that wide. `ty` tells how a constant is meant.
    pub fn bits(&mut self, operand: &Operand, ty: Type) -> Result<Value> {
        let int = Type::int(ty.bits().max(32));
        Ok(match operand.place {
            Place::Inline(value) => int.const_int(value as u64),
            Place::Real(value) => {
                let real = Type::float(ty.bits());
                int.const_int(real.const_float(value).as_bits().expect("this is a constant"))
            }
            Place::Literal(bits) => int.const_int(u64::from(bits) << if ty == Type::f64() { 32 } else { 0 }),
            Place::Null => int.zero(),
            Place::Named(ref name) => match name.as_str() {
                "src_shared_base" | "src_private_base" if int == Type::i64() => Value::i64(
                    u64::from(if name.contains("shared") { Aperture::Shared } else { Aperture::Scratch } as u32) << 32,
                ),
                "src_scc" => {
                    let scc = self.get(Register::Scc);
                    self.builder.zext(scc, int)
                }
                _ => bail!("the operand {name} is not supported"),
            },
            Place::Scalar(..) | Place::Vector(..) => match self.words(operand)?[..] {
                [word] if int == Type::i32() => word,
                [low, high] if int == Type::i64() => self.pack(low, high),
                _ => bail!("an operand does not have {} bits", int.bits()),
            },
        })
    }

    /// An operand without modifiers, as an integer of 32 or 64 bits.
    pub fn integer(&mut self, operand: &Operand, bits: u32) -> Result<Value> {
        ensure!(operand.is_plain(), "an operand's modifier is not supported here");
        self.bits(operand, Type::int(bits))
    }

    /// The same for an operation on signed numbers, which extends the sign of a literal.
    pub fn signed(&mut self, operand: &Operand, bits: u32) -> Result<Value> {
        match operand.place {
            Place::Literal(value) => Ok(Type::int(bits).const_int(i64::from(value as i32) as u64)),
            _ => self.integer(operand, bits),
        }
    }

    pub fn words(&mut self, operand: &Operand) -> Result<Vec<Value>> {
        Ok(operand.registers()?.into_iter().map(|register| self.get(register)).collect())
    }

    /// This lane's bit of a mask.
    pub fn bit(&mut self, operand: &Operand) -> Result<Value> {
        match operand.place {
            Place::Scalar(number, 1) => Ok(self.get(Register::Bit(number))),
            _ => self.integer(operand, 32).map(|mask| self.bit_of(mask)),
        }
    }

    /// Writes a value of 32 or 64 bits.
    pub fn write(&mut self, operand: &Operand, value: Value) -> Result<()> {
        let bits = self.builder.bitcast(value, Type::int(value.ty().bits()));
        if bits.ty() == Type::i64() {
            self.write_words(operand, &self.unpack(bits))
        } else {
            self.write_words(operand, &[bits])
        }
    }

    pub fn write_words(&mut self, operand: &Operand, words: &[Value]) -> Result<()> {
        let registers = operand.registers()?;
        ensure!(
            registers.is_empty() || registers.len() == words.len(),
            "its destination does not have {} words",
            words.len()
        );
        registers.into_iter().zip(words).for_each(|(register, &word)| self.set(register, word));
        Ok(())
    }

    /// Replaces some bits of a 32-bit register, from `shift` on, by a narrow integer.
    pub fn write_field(&mut self, operand: &Operand, field: Value, shift: u32) -> Result<()> {
        let old = self.bits(operand, Type::i32())?;
        let builder = &self.builder;
        let kept = builder.and(old, Value::i32(!(u32::MAX >> (32 - field.ty().bits()) << shift)));
        self.write(operand, builder.or(kept, builder.shl(builder.zext(field, Type::i32()), Value::i32(shift))))
    }
}
