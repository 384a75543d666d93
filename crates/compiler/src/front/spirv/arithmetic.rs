//! Arithmetic, logic, comparisons and composites.

use anyhow::{Result, ensure};
use llvm_sys::{
    LLVMFastMathAll, LLVMFastMathAllowContract, LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal,
    LLVMFastMathNoInfs, LLVMFastMathNoNaNs, LLVMFastMathNoSignedZeros,
};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, FPFastMathMode, Op},
};

use super::{Body, operands::Operands, typing};
use crate::ir::{Builder, IntPredicate, Opcode, RealPredicate, Type, Value};

pub(super) enum Binary {
    Plain(Opcode),
    Shift(Opcode),
    Int(IntPredicate),
    Real(RealPredicate),
}

pub(super) fn binary(opcode: Op) -> Option<Binary> {
    use {Binary::*, IntPredicate::*, Opcode::*, RealPredicate::*};
    Some(match opcode {
        Op::IAdd => Plain(LLVMAdd),
        Op::ISub => Plain(LLVMSub),
        Op::IMul => Plain(LLVMMul),
        Op::UDiv => Plain(LLVMUDiv),
        Op::SDiv => Plain(LLVMSDiv),
        Op::UMod => Plain(LLVMURem),
        Op::SRem => Plain(LLVMSRem),
        Op::FAdd => Plain(LLVMFAdd),
        Op::FSub => Plain(LLVMFSub),
        Op::FMul => Plain(LLVMFMul),
        Op::FDiv => Plain(LLVMFDiv),
        Op::BitwiseAnd => Plain(LLVMAnd),
        Op::BitwiseOr => Plain(LLVMOr),
        Op::BitwiseXor => Plain(LLVMXor),
        Op::ShiftLeftLogical => Shift(LLVMShl),
        Op::ShiftRightLogical => Shift(LLVMLShr),
        Op::ShiftRightArithmetic => Shift(LLVMAShr),
        Op::IEqual | Op::LogicalEqual => Int(LLVMIntEQ),
        Op::INotEqual | Op::LogicalNotEqual => Int(LLVMIntNE),
        Op::ULessThan => Int(LLVMIntULT),
        Op::ULessThanEqual => Int(LLVMIntULE),
        Op::UGreaterThan => Int(LLVMIntUGT),
        Op::UGreaterThanEqual => Int(LLVMIntUGE),
        Op::SLessThan => Int(LLVMIntSLT),
        Op::SLessThanEqual => Int(LLVMIntSLE),
        Op::SGreaterThan => Int(LLVMIntSGT),
        Op::SGreaterThanEqual => Int(LLVMIntSGE),
        Op::FOrdEqual => Real(LLVMRealOEQ),
        Op::FOrdNotEqual | Op::LessOrGreater => Real(LLVMRealONE),
        Op::FOrdLessThan => Real(LLVMRealOLT),
        Op::FOrdLessThanEqual => Real(LLVMRealOLE),
        Op::FOrdGreaterThan => Real(LLVMRealOGT),
        Op::FOrdGreaterThanEqual => Real(LLVMRealOGE),
        Op::FUnordEqual => Real(LLVMRealUEQ),
        Op::FUnordNotEqual => Real(LLVMRealUNE),
        Op::FUnordLessThan => Real(LLVMRealULT),
        Op::FUnordLessThanEqual => Real(LLVMRealULE),
        Op::FUnordGreaterThan => Real(LLVMRealUGT),
        Op::FUnordGreaterThanEqual => Real(LLVMRealUGE),
        Op::Ordered => Real(LLVMRealORD),
        Op::Unordered => Real(LLVMRealUNO),
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn arithmetic(&self, instruction: &Instruction) -> Result<Option<Value>> {
        let (builder, opcode) = (&self.builder, instruction.class.opcode);
        let get = |index| self.get(instruction, index);
        let ty = || self.scope.result_type(instruction);
        let magnitude_is = |predicate, bound: fn(Type) -> f64| {
            let value = get(0)?;
            anyhow::Ok(builder.fcmp(
                predicate,
                builder.apply("llvm.fabs", &[value]),
                value.ty().const_float(bound(value.ty().scalar())),
            ))
        };
        let value = match (binary(opcode), opcode) {
            (Some(Binary::Plain(operation)), _) => builder.binary(operation, get(0)?, get(1)?),
            (Some(Binary::Shift(operation)), _) => shift(builder, operation, get(0)?, get(1)?),
            (Some(Binary::Int(predicate)), _) => builder.icmp(predicate, get(0)?, get(1)?),
            (Some(Binary::Real(predicate)), _) => builder.fcmp(predicate, get(0)?, get(1)?),
            // As selects, so that an undefined second operand does no harm where the first decides.
            (_, Op::LogicalAnd) => builder.select(get(0)?, get(1)?, ty()?.zero()),
            (_, Op::LogicalOr) => builder.select(get(0)?, ty()?.all_ones(), get(1)?),
            (_, Op::Not | Op::LogicalNot) => builder.not(get(0)?),
            (_, Op::SNegate) => builder.sub(ty()?.zero(), get(0)?),
            (_, Op::FNegate) => builder.fneg(get(0)?),
            (_, Op::FRem) => self.library("fmod", ty()?, &[get(0)?, get(1)?])?,
            (_, Op::SMod) => {
                let (divisor, rest) = (get(1)?, builder.srem(get(0)?, get(1)?));
                let differs =
                    builder.and(builder.is_not_zero(rest), builder.slt(builder.xor(rest, divisor), ty()?.zero()));
                builder.select(differs, builder.add(rest, divisor), rest)
            }
            (_, Op::VectorTimesScalar) => builder.fmul(get(0)?, builder.splat(get(1)?, ty()?.lanes())),
            (_, Op::Dot) => self.fold(builder.fmul(get(0)?, get(1)?), Opcode::LLVMFAdd),
            (_, Op::Any) => self.fold(get(0)?, Opcode::LLVMOr),
            (_, Op::All) => self.fold(get(0)?, Opcode::LLVMAnd),
            (_, Op::Select) => builder.select(get(0)?, get(1)?, get(2)?),
            (_, Op::BitCount) => builder.resize(builder.apply("llvm.ctpop", &[get(0)?]), ty()?, false),
            (_, Op::BitReverse) => builder.apply("llvm.bitreverse", &[get(0)?]),
            (_, Op::IsNan) => builder.fcmp(RealPredicate::LLVMRealUNO, get(0)?, get(0)?),
            (_, Op::IsInf) => magnitude_is(RealPredicate::LLVMRealOEQ, |_| f64::INFINITY)?,
            (_, Op::IsFinite) => magnitude_is(RealPredicate::LLVMRealOLT, |_| f64::INFINITY)?,
            (_, Op::IsNormal) => builder.and(
                magnitude_is(RealPredicate::LLVMRealOLT, |_| f64::INFINITY)?,
                magnitude_is(RealPredicate::LLVMRealOGE, smallest_normal)?,
            ),
            (_, Op::SignBitSet) => {
                let bits = super::convert::bits_of(builder, get(0)?);
                builder.slt(bits, bits.ty().zero())
            }
            (_, Op::IAddCarry | Op::ISubBorrow) => {
                let name = if opcode == Op::IAddCarry { "llvm.uadd.with.overflow" } else { "llvm.usub.with.overflow" };
                let pair = builder.apply(name, &[get(0)?, get(1)?]);
                builder
                    .compose(ty()?, &[builder.extract(pair, 0), builder.zext(builder.extract(pair, 1), get(0)?.ty())])
            }
            (_, Op::UMulExtended | Op::SMulExtended) => {
                let high = multiply_high(builder, get(0)?, get(1)?, opcode == Op::SMulExtended);
                builder.compose(ty()?, &[builder.mul(get(0)?, get(1)?), high])
            }
            (_, Op::CopyObject | Op::ExpectKHR) => get(0)?,
            (_, Op::Undef) => ty()?.undef(),
            _ => return Ok(None),
        };
        if matches!(opcode, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate) {
            value.set_nsw(self.scope.is_decorated(instruction.result_id, Decoration::NoSignedWrap));
            value.set_nuw(self.scope.is_decorated(instruction.result_id, Decoration::NoUnsignedWrap));
        }
        Ok(Some(self.with_fast_math(instruction, value)))
    }

    pub(super) fn with_fast_math(&self, instruction: &Instruction, value: Value) -> Value {
        let Some(Operand::FPFastMathMode(mode)) =
            self.scope.decoration(instruction.result_id, Decoration::FPFastMathMode)
        else {
            return value;
        };
        let flags = [
            (FPFastMathMode::NOT_NAN, LLVMFastMathNoNaNs),
            (FPFastMathMode::NOT_INF, LLVMFastMathNoInfs),
            (FPFastMathMode::NSZ, LLVMFastMathNoSignedZeros),
            (FPFastMathMode::ALLOW_RECIP, LLVMFastMathAllowReciprocal),
            (FPFastMathMode::ALLOW_CONTRACT, LLVMFastMathAllowContract),
            (FPFastMathMode::ALLOW_REASSOC, LLVMFastMathAllowReassoc),
            (FPFastMathMode::FAST, LLVMFastMathAll),
        ];
        value.set_fast_math(flags.iter().filter(|(flag, _)| mode.contains(*flag)).fold(0, |all, (_, flag)| all | flag))
    }

    fn fold(&self, vector: Value, operation: Opcode) -> Value {
        let builder = &self.builder;
        (1..vector.ty().lanes())
            .fold(builder.extract(vector, 0), |sum, lane| builder.binary(operation, sum, builder.extract(vector, lane)))
    }

    pub(super) fn composite(&self, instruction: &Instruction) -> Result<Option<Value>> {
        let builder = &self.builder;
        let get = |index| self.get(instruction, index);
        let literals = |first| {
            (first..instruction.operands.len()).map(|index| instruction.literal(index)).collect::<Result<Vec<_>>>()
        };
        let lanes_of = |vector: Value| (0..vector.ty().lanes()).map(move |lane| builder.extract(vector, lane));
        Ok(Some(match instruction.class.opcode {
            Op::CompositeExtract => {
                literals(1)?.into_iter().try_fold(get(0)?, |composite, index| self.member(composite, index))?
            }
            Op::CompositeInsert => self.with_nested(get(1)?, &literals(2)?, get(0)?)?,
            Op::CompositeConstruct => {
                let (ty, mut members) = (self.scope.result_type(instruction)?, self.rest(instruction, 0)?);
                if ty.is_vector() {
                    members = members
                        .into_iter()
                        .flat_map(|part| if part.ty().is_vector() { lanes_of(part).collect() } else { vec![part] })
                        .collect();
                }
                ensure!(typing::make(&members, ty), "its members do not make a {ty}");
                builder.compose(ty, &members)
            }
            Op::VectorExtractDynamic => builder.extract_element(get(0)?, get(1)?),
            Op::VectorInsertDynamic => builder.insert_element(get(0)?, get(1)?, get(2)?),
            Op::VectorShuffle => {
                let ty = self.scope.result_type(instruction)?;
                let all: Vec<_> = lanes_of(get(0)?).chain(lanes_of(get(1)?)).collect();
                let pick = |&lane: &u32| all.get(lane as usize).copied().unwrap_or(ty.element().undef());
                builder.compose(ty, &literals(2)?.iter().map(pick).collect::<Vec<_>>())
            }
            _ => return Ok(None),
        }))
    }

    fn member(&self, composite: Value, index: u32) -> Result<Value> {
        let ty = composite.ty();
        ensure!(
            (ty.is_aggregate() || ty.is_vector()) && u64::from(index) < ty.member_count(),
            "{ty} has no member {index}"
        );
        Ok(self.builder.extract(composite, index))
    }

    fn with_nested(&self, composite: Value, path: &[u32], value: Value) -> Result<Value> {
        let Some((&index, deeper)) = path.split_first() else {
            ensure!(value.ty() == composite.ty(), "a {} cannot replace a {}", value.ty(), composite.ty());
            return Ok(value);
        };
        Ok(self.builder.with_member(composite, index, self.with_nested(self.member(composite, index)?, deeper, value)?))
    }
}

/// The count may have another width. One past the width gives an undefined value in SPIR-V, and poison in LLVM.
fn shift(builder: &Builder, operation: Opcode, value: Value, count: Value) -> Value {
    builder.binary(operation, value, builder.resize(count, value.ty(), false))
}

pub(super) fn multiply_high(builder: &Builder, left: Value, right: Value, signed: bool) -> Value {
    let (ty, bits) = (left.ty(), left.ty().scalar().bits());
    let wide = ty.with_scalar(Type::int(bits * 2));
    let product = builder.mul(builder.resize(left, wide, signed), builder.resize(right, wide, signed));
    builder.trunc(builder.lshr(product, wide.const_int(bits.into())), ty)
}

fn smallest_normal(ty: Type) -> f64 {
    match ty.bits() {
        16 => 2f64.powi(-14),
        32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    }
}
