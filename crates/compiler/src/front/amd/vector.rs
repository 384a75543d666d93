//! The vector unit's arithmetic, with the modifiers of its operands and results.

use anyhow::{Context, Result, bail, ensure};

use super::{
    finish::Placeholder,
    lanes::DPP_MODIFIERS,
    scalar::integer_predicate,
    syntax::{EXEC, Instruction, Operand, Place, VCC},
    wave::{LowHalf, Register, Wave},
};
use crate::ir::{Opcode, RealPredicate, RealPredicate::*, Type, Value};

const SDWA_MODIFIERS: [&str; 4] = ["src0_sel", "src1_sel", "dst_sel", "dst_unused"];

fn real_predicate(name: &str) -> Option<RealPredicate> {
    let names = ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "t"];
    let predicates = [
        LLVMRealPredicateFalse,
        LLVMRealOLT,
        LLVMRealOEQ,
        LLVMRealOLE,
        LLVMRealOGT,
        LLVMRealONE,
        LLVMRealOGE,
        LLVMRealORD,
        LLVMRealUNO,
        LLVMRealULT,
        LLVMRealUEQ,
        LLVMRealULE,
        LLVMRealUGT,
        LLVMRealUNE,
        LLVMRealUGE,
        LLVMRealPredicateTrue,
    ];
    names.iter().position(|known| *known == name).map(|index| predicates[index])
}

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
                    !instruction.name.starts_with("v_cmp") && !instruction.name.contains("_co_"),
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
        let name = instruction.name.as_str();
        if self.across_lanes(instruction)? {
            return Ok(());
        } else if name.starts_with("v_pk_") || name.starts_with("v_fma_mix") {
            return self.packed(instruction);
        } else if name.starts_with("v_dot") {
            return self.dot(instruction);
        }
        ensure!(!name.starts_with("v_wmma_"), "matrix instructions are not supported");
        let is_plain = ["v_cmp", "v_cndmask"].iter().any(|family| name.starts_with(family)) || name.contains("_co_");
        let scaling: &[&str] = if is_plain { &[] } else { &["clamp", "mul", "div"] };
        instruction.allow(&[&SDWA_MODIFIERS[..], &DPP_MODIFIERS, &["op_sel"], scaling].concat())?;
        match name {
            _ if name.starts_with("v_cmp") => self.compare(instruction),
            _ if name.contains("_co_") => self.carry(instruction),
            _ if name.starts_with("v_div_") && !name.ends_with("f16") => self.division_step(instruction),
            "v_cndmask_b32" | "v_cndmask_b16" => {
                let ty = Type::int(name[11..].parse()?);
                let [otherwise, then] = [self.source(instruction, 1, 0, ty)?, self.source(instruction, 1, 1, ty)?];
                let condition =
                    self.bit(instruction.operands.get(3).unwrap_or(&Operand::plain(Place::Scalar(VCC, 1))))?;
                self.result(instruction, 3, self.builder.select(condition, then, otherwise))
            }
            _ => self.by_table(instruction),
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

    fn by_table(&mut self, instruction: &Instruction) -> Result<()> {
        let function = self.maybe_clamped(instruction, &instruction.name)?;
        let has_carry = matches!(instruction.name.as_str(), "v_mad_u64_u32" | "v_mad_i64_i32");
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
        let is_signed = ty == Type::i64() && instruction.name.contains("_i64");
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
    fn typed(&mut self, bits: Value, ty: Type, is_high: bool, operand: &Operand) -> Value {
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
        let (builder, ty) = (&self.builder, value.ty());
        let is_normal =
            builder.fcmp(LLVMRealUGE, builder.apply("llvm.fabs", &[value]), ty.const_float(f32::MIN_POSITIVE.into()));
        builder.select(builder.or(keeps, is_normal), value, builder.apply("llvm.copysign", &[ty.zero(), value]))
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

    fn compare(&mut self, instruction: &Instruction) -> Result<()> {
        let [_, kind, test, suffix] = instruction.name.split('_').collect::<Vec<_>>()[..] else {
            bail!("it is not supported")
        };
        let (bits, exec) = (suffix[1..].parse::<u32>()?, Operand::plain(Place::Scalar(EXEC, 1)));
        let ty = if suffix.starts_with('f') { Type::float(bits) } else { Type::int(bits) };
        let (to, first) = if kind == "cmpx" { (&exec, 0) } else { (instruction.operand(0)?, 1) };
        ensure!(instruction.operands.len() == first + 2, "it does not have two sources");
        let condition = if test == "class" {
            // This looks at the bits, whatever the mode.
            let flushes = std::mem::take(&mut self.flushes);
            let arguments = [self.source(instruction, first, 0, ty)?, self.source(instruction, first, 1, Type::i32())?];
            self.flushes = flushes;
            self.builder.call(self.semantics(&format!("v_cmp_class_{suffix}"))?, &arguments)
        } else {
            let (left, right) = (self.source(instruction, first, 0, ty)?, self.source(instruction, first, 1, ty)?);
            match (ty.is_float(), test) {
                (true, _) => self.builder.fcmp(real_predicate(test).context("it is not supported")?, left, right),
                (false, "f" | "t") => Value::bool(test == "t"),
                (false, _) => self.builder.icmp(
                    integer_predicate(test, suffix.starts_with('i')).context("it is not supported")?,
                    left,
                    right,
                ),
            }
        };
        self.vote(to, condition).map(drop)
    }

    fn carry(&mut self, instruction: &Instruction) -> Result<()> {
        let mut operands = [self.source(instruction, 2, 0, Type::i32())?, self.source(instruction, 2, 1, Type::i32())?];
        let opcode = if instruction.name.starts_with("v_add") { Opcode::LLVMAdd } else { Opcode::LLVMSub };
        if instruction.name.starts_with("v_subrev") {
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

    /// Two 16-bit operations in one, and the fused multiply-add that mixes precisions.
    fn packed(&mut self, instruction: &Instruction) -> Result<()> {
        instruction.allow(&["op_sel", "op_sel_hi", "neg_lo", "neg_hi", "clamp"])?;
        let (to, is_set) = (instruction.operand(0)?, |key, index| instruction.bit(key, index) == Some(true));
        let Some(name) = instruction.name.strip_prefix("v_pk_") else {
            let mut arguments = Vec::new();
            for index in 0..3 {
                let (operand, ty) = (
                    instruction.operand(index + 1)?,
                    if is_set("op_sel_hi", index) { Type::f16() } else { Type::f32() },
                );
                let bits = self.bits(operand, ty)?;
                let value = self.typed(bits, ty, ty == Type::f16() && is_set("op_sel", index), operand);
                arguments.push(self.builder.float_cast(value, Type::f32()));
            }
            let value = self.scaled(instruction, self.builder.apply("llvm.fma", &arguments))?;
            let half = self.builder.bitcast(self.builder.float_cast(value, Type::f16()), Type::int(16));
            return match instruction.name.as_str() {
                "v_fma_mix_f32" => self.write(to, value),
                "v_fma_mixlo_f16" => self.write_field(to, half, 0),
                "v_fma_mixhi_f16" => self.write_field(to, half, 16),
                _ => bail!("it is not supported"),
            };
        };
        let function = self.maybe_clamped(instruction, &format!("v_{name}"))?;
        let mut halves = Vec::new();
        for (select, negate, default) in [("op_sel", "neg_lo", false), ("op_sel_hi", "neg_hi", true)] {
            let mut arguments = Vec::new();
            for (index, ty) in function.value_type().parameters().into_iter().enumerate() {
                ensure!(ty.bits() == 16, "it is not supported");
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
