//! The vector unit's arithmetic, with the modifiers of its operands and results.

use anyhow::{Result, bail, ensure};

use super::{
    finish::Placeholder,
    lanes::DPP_MODIFIERS,
    operation::{Comparison, Operation, Test, Vector},
    syntax::{EXEC, Instruction, Operand, Place, VCC},
    wave::{LowHalf, Register, Wave},
};
use crate::{
    ir::{Opcode, Type, Value},
    passes::subnormals,
};

const SDWA_MODIFIERS: [&str; 4] = ["src0_sel", "src1_sel", "dst_sel", "dst_unused"];

/// The first bit and the width of an SDWA selection, unless it is the whole word.
fn selection(name: Option<&str>) -> Option<(u32, u32)> {
    let (kind, index) = name?.split_once('_')?;
    let width = if kind == "BYTE" { 8 } else { 16 };
    Some((index.parse::<u32>().ok()? * width, width))
}

impl Wave<'_> {
    pub fn vector(&mut self, instruction: &Instruction) -> Result<()> {
        if let Some(twin) = &instruction.twin {
            self.delayed = Some(Vec::new());
            self.single(instruction).and_then(|()| self.single(twin))?;
            self.delayed
                .take()
                .into_iter()
                .flatten()
                .for_each(|(number, value)| self.set(Register::Vector(number), value));
            return Ok(());
        }
        match self.dpp_writes(instruction)? {
            None => self.single(instruction),
            // The lanes that DPP leaves out behave as inactive ones.
            Some(writes) => {
                ensure!(
                    !matches!(instruction.operation, Operation::Vector(Vector::Compare { .. } | Vector::Carry { .. })),
                    "DPP with a mask result is not supported"
                );
                self.delayed = Some(Vec::new());
                self.single(instruction)?;
                for (number, value) in self.delayed.take().into_iter().flatten() {
                    let old = self.get(Register::Vector(number));
                    self.set(Register::Vector(number), self.builder.select(writes, value, old));
                }
                Ok(())
            }
        }
    }

    fn single(&mut self, instruction: &Instruction) -> Result<()> {
        let Operation::Vector(operation) = instruction.operation else { bail!("it is not supported") };
        let allow = |own: &[&str]| instruction.allow(&[&SDWA_MODIFIERS[..], &DPP_MODIFIERS, &["op_sel"], own].concat());
        let scaling = ["clamp", "mul", "div"];
        match operation {
            Vector::Packed(half) => self.packed(instruction, half),
            Vector::Mix { half } => self.mix(instruction, half),
            Vector::Dot(factors) => self.dot(instruction, factors),
            Vector::Compare { comparison, writes_exec } => {
                allow(&[])?;
                let exec = Operand::plain(Place::Scalar(EXEC, 1));
                let (to, first) = if writes_exec { (&exec, 0) } else { (instruction.operand(0)?, 1) };
                let holds = self.comparison(instruction, first, comparison)?;
                self.vote(to, holds).map(drop)
            }
            Vector::Carry { subtracts, is_reversed } => {
                allow(&[]).and_then(|()| self.carry(instruction, subtracts, is_reversed))
            }
            Vector::Division { step, bits } => {
                allow(&scaling).and_then(|()| self.division_step(instruction, step, bits))
            }
            Vector::Select { bits } => {
                allow(&[])?;
                let ty = Type::int(bits);
                let [otherwise, then] = [self.source(instruction, 1, 0, ty)?, self.source(instruction, 1, 1, ty)?];
                let condition =
                    self.bit(instruction.operands.get(3).unwrap_or(&Operand::plain(Place::Scalar(VCC, 1))))?;
                self.result(instruction, 3, self.builder.select(condition, then, otherwise))
            }
            Vector::Library { .. } | Vector::MultiplyAdd64 { .. } => {
                let function = self.maybe_clamped(instruction, &instruction.name)?;
                allow(&scaling).and_then(|()| self.by_function(instruction, function))
            }
        }
    }

    /// The library's function for an instruction that may saturate.
    pub fn maybe_clamped(&self, instruction: &Instruction, name: &str) -> Result<Value> {
        let function = self.semantics(name)?;
        if instruction.has("clamp") && function.value_type().result().is_int() {
            self.semantics(&format!("{name}_clamp"))
        } else {
            Ok(function)
        }
    }

    fn by_function(&mut self, instruction: &Instruction, function: Value) -> Result<()> {
        let has_carry = instruction.operation.destinations() == 2;
        let (types, first) = (function.value_type().parameters(), 1 + usize::from(has_carry));
        let given = instruction.operands.len().saturating_sub(first);
        ensure!(given == types.len() || given + 1 == types.len(), "it has {given} sources");
        let arguments = types
            .iter()
            .enumerate()
            .map(|(index, &ty)| self.source(instruction, first, index, ty))
            .collect::<Result<Vec<_>>>()?;
        if has_carry {
            let unknown = self.unknown(instruction);
            self.write(instruction.operand(1)?, unknown)?;
        }
        let value = self.scaled(instruction, self.builder.call(function, &arguments))?;
        self.result(instruction, types.len(), value)
    }

    /// Source `index`, where the sources start at operand `first`. The one past the last is the old destination.
    pub fn source(&mut self, instruction: &Instruction, first: usize, index: usize, ty: Type) -> Result<Value> {
        let operand = instruction.operands.get(first + index).map_or_else(|| instruction.operand(0), Ok)?;
        let is_signed = ty == Type::i64() && instruction.operation.is_signed();
        let mut bits = match self.dpp_source(instruction, operand).filter(|_| index == 0) {
            Some(moved) => moved?,
            None if is_signed => self.signed(operand, 64)?,
            None => self.bits(operand, ty)?,
        };
        let builder = &self.builder;
        if let Some((shift, width)) = selection(instruction.modifier(&format!("src{index}_sel"))) {
            let field = builder.trunc(builder.lshr(bits, Value::i32(shift)), Type::int(width));
            bits = builder.resize(field, Type::i32(), operand.sign_extend);
        }
        let is_high = operand.high || instruction.bit("op_sel", index) == Some(true);
        ensure!(!is_high || ty.bits() == 16, "op_sel is not supported for this operand");
        Ok(self.typed(bits, ty, is_high, operand))
    }

    /// Picks the half of a 16-bit operand, and applies the sign modifiers.
    pub fn typed(&mut self, bits: Value, ty: Type, is_high: bool, operand: &Operand) -> Value {
        let builder = &self.builder;
        let bits = builder.trunc(if is_high { builder.lshr(bits, Value::i32(16)) } else { bits }, Type::int(ty.bits()));
        let mut value = builder.bitcast(bits, Type::float(ty.bits()));
        if operand.absolute {
            value = builder.apply("llvm.fabs", &[value]);
        }
        if operand.negate {
            value = builder.fneg(value);
        }
        self.flushed(if operand.absolute || operand.negate {
            builder.bitcast(value, ty)
        } else {
            builder.bitcast(bits, ty)
        })
    }

    pub fn flushed(&mut self, value: Value) -> Value {
        if !self.flushes || value.ty() != Type::f32() {
            return value;
        }
        let keeps = self.get(Register::KeepsSubnormals);
        if keeps == Value::bool(true) {
            return value;
        }
        self.builder.select(keeps, value, subnormals::flushed(&self.builder, value))
    }

    /// Applies the output modifiers of a floating-point result.
    pub fn scaled(&mut self, instruction: &Instruction, mut value: Value) -> Result<Value> {
        let (builder, ty) = (&self.builder, value.ty());
        // The hardware ignores these in the IEEE mode that kernels run in, so no compiler writes them.
        ensure!(!instruction.has("mul") && !instruction.has("div"), "a scaled result is not supported");
        if instruction.has("clamp") && ty.is_float() {
            value =
                builder.apply("llvm.minnum", &[builder.apply("llvm.maxnum", &[value, ty.zero()]), ty.const_float(1.0)]);
        }
        Ok(self.flushed(value))
    }

    /// Writes the destination, whose entry in `op_sel` follows the sources'. A narrow result keeps the other half.
    pub fn result(&mut self, instruction: &Instruction, sources: usize, value: Value) -> Result<()> {
        let (builder, to) = (&self.builder, instruction.operand(0)?);
        let bits = builder.bitcast(value, Type::int(value.ty().bits()));
        if let Some((shift, width)) = selection(instruction.modifier("dst_sel")) {
            let field = builder.trunc(bits, Type::int(width));
            return match instruction.modifier("dst_unused") {
                Some("UNUSED_PRESERVE") => self.write_field(to, field, shift),
                unused => self.write(
                    to,
                    builder.shl(builder.resize(field, Type::i32(), unused == Some("UNUSED_SEXT")), Value::i32(shift)),
                ),
            };
        }
        match bits.ty().bits() {
            16 if instruction.has("dst_sel") => self.write(to, builder.zext(bits, Type::i32())),
            16 => self.write_field(
                to,
                bits,
                if to.high || instruction.bit("op_sel", sources) == Some(true) { 16 } else { 0 },
            ),
            _ => self.write(to, bits),
        }
    }

    /// Writes the mask of the active lanes in which a condition holds, and gives this lane's bit.
    pub fn vote(&mut self, to: &Operand, condition: Value) -> Result<Value> {
        let active = self.active();
        let bit = self.builder.select(active, condition, Value::bool(false));
        self.write_mask(to, Placeholder::Ballot.call(&self.builder, &[bit]), bit).map(|()| bit)
    }

    /// Compares the two sources that start at operand `first`.
    pub fn comparison(
        &mut self,
        instruction: &Instruction,
        first: usize,
        Comparison { test, ty }: Comparison,
    ) -> Result<Value> {
        ensure!(instruction.operands.len() == first + 2, "it does not have two sources");
        // A test of the class looks at the bits, whatever the mode.
        let (flushes, is_class) = (self.flushes, test == Test::Class);
        self.flushes &= !is_class;
        let left = self.source(instruction, first, 0, ty.ty())?;
        let right = self.source(instruction, first, 1, if is_class { Type::i32() } else { ty.ty() })?;
        self.flushes = flushes;
        self.test(test, left, right)
    }

    pub fn test(&self, test: Test, left: Value, right: Value) -> Result<Value> {
        Ok(match test {
            Test::Integer(predicate) => self.builder.icmp(predicate, left, right),
            Test::Real(predicate) => self.builder.fcmp(predicate, left, right),
            Test::Always(holds) => Value::bool(holds),
            Test::Class => {
                self.builder.call(self.semantics(&format!("v_cmp_class_f{}", left.ty().bits()))?, &[left, right])
            }
        })
    }

    fn carry(&mut self, instruction: &Instruction, subtracts: bool, is_reversed: bool) -> Result<()> {
        let mut operands = [self.source(instruction, 2, 0, Type::i32())?, self.source(instruction, 2, 1, Type::i32())?];
        let opcode = if subtracts { Opcode::LLVMSub } else { Opcode::LLVMAdd };
        if is_reversed {
            operands.reverse();
        }
        let carry_in = instruction.operands.get(4).map(|mask| self.bit(mask)).transpose()?;
        let (result, carry) = self.with_carry(opcode, operands, carry_in);
        self.result(instruction, 2, result)?;
        let bit = self.vote(instruction.operand(1)?, carry)?;
        if carry_in.is_none() && bit.is_instruction() {
            self.carries.insert(
                bit,
                LowHalf { opcode, operands, register: instruction.operand(0)?.registers()?.pop(), result },
            );
        }
        Ok(())
    }

    /// The fused multiply-add that mixes precisions.
    fn mix(&mut self, instruction: &Instruction, half: Option<u32>) -> Result<()> {
        // The text shows its sign modifiers on the operands.
        instruction.allow(&["op_sel", "op_sel_hi", "clamp"])?;
        let (to, is_set) = (instruction.operand(0)?, |key, index| instruction.bit(key, index) == Some(true));
        let mut arguments = Vec::new();
        for index in 0..3 {
            let (operand, is_half) = (instruction.operand(index + 1)?, is_set("op_sel_hi", index));
            let ty = if is_half { Type::f16() } else { Type::f32() };
            let bits = self.bits(operand, ty)?;
            let value = self.typed(bits, ty, is_half && is_set("op_sel", index), operand);
            arguments.push(self.builder.float_cast(value, Type::f32()));
        }
        let value = self.scaled(instruction, self.builder.apply("llvm.fma", &arguments))?;
        let Some(shift) = half else { return self.write(to, value) };
        self.write_field(to, self.builder.bitcast(self.builder.float_cast(value, Type::f16()), Type::int(16)), shift)
    }

    /// The instruction `half`, on each half of the operands.
    fn packed(&mut self, instruction: &Instruction, half: &str) -> Result<()> {
        instruction.allow(&["op_sel", "op_sel_hi", "neg_lo", "neg_hi", "clamp"])?;
        let (to, is_set) = (instruction.operand(0)?, |key, index| instruction.bit(key, index) == Some(true));
        let function = self.maybe_clamped(instruction, half)?;
        let mut halves = Vec::new();
        for (select, negate, default) in [("op_sel", "neg_lo", false), ("op_sel_hi", "neg_hi", true)] {
            let mut arguments = Vec::new();
            for (index, ty) in function.value_type().parameters().into_iter().enumerate() {
                let operand = Operand {
                    negate: is_set(negate, index),
                    ..instruction.operands.get(index + 1).unwrap_or(to).clone()
                };
                // For integers, an inline constant such as 1.0 has the bits of a `float`.
                let bits = self.bits(&operand, if ty.is_int() { Type::i32() } else { ty })?;
                arguments.push(self.typed(bits, ty, instruction.bit(select, index).unwrap_or(default), &operand));
            }
            halves.push(self.scaled(instruction, self.builder.call(function, &arguments))?);
        }
        self.write(to, self.builder.compose(halves[0].ty().vector(2), &halves))
    }
}
