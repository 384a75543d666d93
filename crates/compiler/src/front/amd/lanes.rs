//! Instructions that move values between lanes, or between registers that a number picks.

use anyhow::{Context, Result, bail};

use super::{
    finish::Placeholder,
    operation::CrossLane,
    syntax::{EXEC, Instruction, M0, Operand, Place},
    wave::{Register, Wave},
};
use crate::ir::{Type, Value};

pub const DPP_MODIFIERS: [&str; 13] = [
    "quad_perm",
    "row_shl",
    "row_shr",
    "row_ror",
    "row_mirror",
    "row_half_mirror",
    "row_share",
    "row_xmask",
    "row_mask",
    "bank_mask",
    "bound_ctrl",
    "fi",
    "dpp8",
];

/// The most registers that an array with a run-time index takes.
const MAX_INDEXED_REGISTERS: u32 = 32;

fn vector_number(operand: &Operand) -> Result<u32> {
    let Place::Vector(number, 1) = operand.place else { bail!("an operand is not one vector register") };
    Ok(number)
}

impl Wave<'_> {
    /// A vector register's value in another lane, active or not.
    fn in_lane(&mut self, operand: &Operand, lane: Value) -> Result<Value> {
        let value = self.stored(Register::Vector(vector_number(operand)?));
        Ok(Placeholder::Shuffle.call(&self.builder, &[value, self.builder.and(lane, Value::i32(31))]))
    }

    /// Whether a lane exists, which -1 does not, and is active or need not be.
    fn offers(&mut self, lane: Value, even_inactive: bool) -> Value {
        let exec = if even_inactive { Value::i32(u32::MAX) } else { self.get(Register::Scalar(EXEC)) };
        let builder = &self.builder;
        let bit = builder.trunc(builder.lshr(exec, builder.and(lane, Value::i32(31))), Type::bool());
        builder.and(bit, builder.sge(lane, Value::i32(0)))
    }

    /// The value in another lane, or 0 if that offers none.
    fn pull(&mut self, operand: &Operand, lane: Value, even_inactive: bool) -> Result<Value> {
        let (offers, value) = (self.offers(lane, even_inactive), self.in_lane(operand, lane)?);
        Ok(self.builder.select(offers, value, Value::i32(0)))
    }

    fn dpp_lane(&self, instruction: &Instruction) -> Result<Value> {
        let (builder, control) = (&self.builder, instruction.words.last().context("it is empty")? >> 8);
        if !instruction.has("dpp8") {
            return Ok(builder.call(self.semantics("dpp_source")?, &[Value::i32(control & 0x1ff)]));
        }
        let choice =
            builder.lshr(Value::i32(control), builder.mul(builder.urem(self.lane, Value::i32(8)), Value::i32(3)));
        Ok(builder.or(builder.and(self.lane, Value::i32(24)), builder.and(choice, Value::i32(7))))
    }

    /// The first source of a DPP instruction.
    pub fn dpp_source(&mut self, instruction: &Instruction, operand: &Operand) -> Option<Result<Value>> {
        (instruction.has("row_mask") || instruction.has("dpp8"))
            .then(|| self.pull(operand, self.dpp_lane(instruction)?, instruction.has("fi")))
    }

    /// Whether this lane writes the result of a DPP instruction that can leave lanes out.
    pub fn dpp_writes(&mut self, instruction: &Instruction) -> Result<Option<Value>> {
        if !instruction.has("row_mask") {
            return Ok(None);
        }
        let (rows, banks) = (instruction.number("row_mask")?, instruction.number("bank_mask")?);
        let enabled = (0..32)
            .filter(|lane| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 1)
            .fold(0, |mask, lane| mask | 1 << lane);
        let has_source = if instruction.has("bound_ctrl") {
            Value::bool(true)
        } else {
            self.offers(self.dpp_lane(instruction)?, instruction.has("fi"))
        };
        Ok(Some(self.builder.and(self.bit_of(Value::i32(enabled)), has_source)))
    }

    pub fn across_lanes(&mut self, instruction: &Instruction, operation: CrossLane) -> Result<()> {
        let (operand, mut modifiers) = (|index| instruction.operand(index), &[][..]);
        let value = match operation {
            CrossLane::ReadLane => {
                let lane = self.integer(operand(2)?, 32)?;
                self.in_lane(operand(1)?, lane)?
            }
            CrossLane::ReadFirstLane => {
                let exec = self.get(Register::Scalar(EXEC));
                self.in_lane(operand(1)?, self.builder.apply("llvm.cttz", &[exec, Value::bool(false)]))?
            }
            CrossLane::WriteLane => {
                let register = Register::Vector(vector_number(operand(0)?)?);
                let (value, lane, old) =
                    (self.integer(operand(1)?, 32)?, self.integer(operand(2)?, 32)?, self.stored(register));
                let builder = &self.builder;
                self.put(
                    register,
                    builder.select(builder.eq(self.lane, builder.and(lane, Value::i32(31))), value, old),
                );
                return Ok(());
            }
            CrossLane::PermuteRow { from_other_row } => {
                modifiers = &["op_sel"];
                let (low, high, old) =
                    (self.integer(operand(2)?, 32)?, self.integer(operand(3)?, 32)?, self.integer(operand(0)?, 32)?);
                let builder = &self.builder;
                let shift =
                    builder.zext(builder.mul(builder.urem(self.lane, Value::i32(16)), Value::i32(4)), Type::i64());
                let column =
                    builder.and(builder.trunc(builder.lshr(self.pack(low, high), shift), Type::i32()), Value::i32(15));
                let row = builder
                    .and(builder.xor(self.lane, Value::i32(if from_other_row { 16 } else { 0 })), Value::i32(16));
                let (lane, is_set) = (builder.or(row, column), |index| instruction.bit("op_sel", index) == Some(true));
                let (offers, value) = (self.offers(lane, is_set(0)), self.in_lane(operand(1)?, lane)?);
                self.builder.select(offers, value, if is_set(1) { Value::i32(0) } else { old })
            }
            CrossLane::BackwardPermute | CrossLane::ForwardPermute => {
                modifiers = &["offset"];
                let (address, exec) = (self.integer(operand(1)?, 32)?, self.get(Register::Scalar(EXEC)));
                let builder = &self.builder;
                let address = builder.add(address, Value::i32(instruction.number("offset")? as u32));
                let lane = match operation {
                    CrossLane::BackwardPermute => builder.and(builder.lshr(address, Value::i32(2)), Value::i32(31)),
                    _ => builder.call(self.semantics("permute_source")?, &[address, exec]),
                };
                self.pull(operand(2)?, lane, false)?
            }
            CrossLane::Swizzle => {
                modifiers = &["offset"];
                let lane =
                    self.builder.call(self.semantics("swizzle_source")?, &[Value::i32(instruction.words[0] & 0xffff)]);
                self.pull(operand(1)?, lane, false)?
            }
            CrossLane::Swap32 => {
                let (first, second) = (self.integer(operand(0)?, 32)?, self.integer(operand(1)?, 32)?);
                self.write(operand(1)?, first)?;
                second
            }
            CrossLane::Swap16 => {
                let half = Type::int(16);
                let values = [self.source(instruction, 0, 1, half)?, self.source(instruction, 0, 0, half)?];
                for (to, value) in instruction.operands.iter().zip(values) {
                    self.write_field(to, value, if to.high { 16 } else { 0 })?;
                }
                return instruction.allow(&[]);
            }
            CrossLane::GridBarrier => {
                let (others, active) = (self.integer(operand(0)?, 32)?, self.active());
                self.builder.call(self.semantics("grid_barrier")?, &[others, active]);
                return instruction.allow(&["gds"]);
            }
            CrossLane::ReadIndexed => {
                self.indexed(operand(1)?)?.into_iter().fold(Value::i32(0), |found, (register, is_picked)| {
                    let value = self.get(register);
                    self.builder.select(is_picked, value, found)
                })
            }
            CrossLane::WriteIndexed => {
                let value = self.integer(operand(1)?, 32)?;
                for (register, is_picked) in self.indexed(operand(0)?)? {
                    let old = self.get(register);
                    self.set(register, self.builder.select(is_picked, value, old));
                }
                return instruction.allow(&[]);
            }
        };
        instruction.allow(modifiers)?;
        self.write(operand(0)?, value)
    }

    /// The registers from this one on, each with whether M0 picks it.
    fn indexed(&mut self, first: &Operand) -> Result<Vec<(Register, Value)>> {
        let (first, index) = (vector_number(first)?, self.get(Register::Scalar(M0)));
        Ok((0..MAX_INDEXED_REGISTERS)
            .map(|step| (Register::Vector(first + step), self.builder.eq(index, Value::i32(step))))
            .collect())
    }
}
