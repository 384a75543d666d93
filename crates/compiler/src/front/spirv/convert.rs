//! Conversions, with their rounding modes and saturation.

use anyhow::Result;
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, FPRoundingMode, Op},
};

use super::Body;
use crate::ir::{
    Builder, Opcode,
    RealPredicate::{LLVMRealOGE, LLVMRealOGT, LLVMRealOLT},
    Type, Value,
};

impl Body<'_, '_> {
    pub(super) fn convert(&self, instruction: &Instruction) -> Result<Option<Value>> {
        let (builder, opcode) = (&self.builder, instruction.class.opcode);
        let (Ok(value), Ok(to)) = (self.get(instruction, 0), self.scope.result_type(instruction)) else {
            return Ok(None);
        };
        let saturates = self.scope.is_decorated(instruction.result_id, Decoration::SaturatedConversion);
        let rounding = match self.scope.decoration(instruction.result_id, Decoration::FPRoundingMode) {
            Some(Operand::FPRoundingMode(mode)) => Some(*mode),
            _ => None,
        };
        Ok(Some(match opcode {
            Op::UConvert | Op::SConvert if !saturates => builder.resize(value, to, opcode == Op::SConvert),
            Op::UConvert => saturate(builder, value, false, to, false),
            Op::SConvert => saturate(builder, value, true, to, true),
            Op::SatConvertSToU => saturate(builder, value, true, to, false),
            Op::SatConvertUToS => saturate(builder, value, false, to, true),
            Op::ConvertFToU | Op::ConvertFToS => {
                let whole = match rounding {
                    None | Some(FPRoundingMode::RTZ) => value,
                    Some(FPRoundingMode::RTE) => builder.apply("llvm.roundeven", &[value]),
                    Some(FPRoundingMode::RTP) => builder.apply("llvm.ceil", &[value]),
                    Some(FPRoundingMode::RTN) => builder.apply("llvm.floor", &[value]),
                };
                match (saturates, opcode == Op::ConvertFToS) {
                    (true, signed) => to_int_saturated(builder, whole, to, signed),
                    (false, true) => builder.cast(Opcode::LLVMFPToSI, whole, to),
                    (false, false) => builder.cast(Opcode::LLVMFPToUI, whole, to),
                }
            }
            Op::ConvertUToF | Op::ConvertSToF => from_int(builder, value, opcode == Op::ConvertSToF, to, rounding),
            Op::FConvert => narrow(builder, value, to, rounding),
            Op::ConvertPtrToU => builder.ptr_to_int(value, to),
            Op::ConvertUToPtr => builder.int_to_ptr(value, to),
            Op::PtrCastToGeneric | Op::GenericCastToPtr => builder.address_space_cast(value, to),
            Op::Bitcast => match (value.ty().is_pointer(), to.is_pointer()) {
                (true, true) => builder.address_space_cast(value, to),
                (true, false) => builder.bitcast(builder.ptr_to_int(value, Type::i64()), to),
                (false, true) => builder.int_to_ptr(builder.bitcast(value, Type::i64()), to),
                (false, false) => builder.bitcast(value, to),
            },
            _ => return Ok(None),
        }))
    }
}

pub(super) fn bits_of(builder: &Builder, value: Value) -> Value {
    builder.bitcast(value, value.ty().with_scalar(Type::int(value.ty().scalar().bits())))
}

fn to_int_saturated(builder: &Builder, value: Value, to: Type, signed: bool) -> Value {
    builder.intrinsic(if signed { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" }, &[to, value.ty()], &[value])
}

fn saturate(builder: &Builder, mut value: Value, from_signed: bool, to: Type, to_signed: bool) -> Value {
    let from = value.ty();
    let (from_magnitude, to_magnitude) =
        (from.scalar().bits() - u32::from(from_signed), to.scalar().bits() - u32::from(to_signed));
    if from_signed && (!to_signed || to_magnitude < from_magnitude) {
        let least = if to_signed { u64::MAX << to_magnitude } else { 0 };
        value = builder.apply("llvm.smax", &[value, from.const_int(least)]);
    }
    if to_magnitude < from_magnitude {
        value = builder.apply(
            if from_signed { "llvm.smin" } else { "llvm.umin" },
            &[value, from.const_int((1 << to_magnitude) - 1)],
        );
    }
    builder.resize(value, to, from_signed)
}

fn from_int(builder: &Builder, value: Value, signed: bool, to: Type, rounding: Option<FPRoundingMode>) -> Value {
    let nearest = builder.cast(if signed { Opcode::LLVMSIToFP } else { Opcode::LLVMUIToFP }, value, to);
    direct(builder, nearest, rounding, || {
        let back = to_int_saturated(builder, nearest, value.ty(), signed);
        let limit = to.const_float(2f64.powi((value.ty().scalar().bits() - u32::from(signed)) as i32));
        let overflowed = builder.fcmp(LLVMRealOGE, nearest, limit);
        let underflowed = builder.fcmp(LLVMRealOGE, to.const_float(f64::NEG_INFINITY), nearest);
        let (above, below) = if signed {
            (builder.sgt(back, value), builder.slt(back, value))
        } else {
            (builder.ugt(back, value), builder.ult(back, value))
        };
        (builder.or(above, overflowed), builder.or(below, underflowed))
    })
}

pub(super) fn narrow(builder: &Builder, value: Value, to: Type, rounding: Option<FPRoundingMode>) -> Value {
    let nearest = builder.float_cast(value, to);
    direct(builder, nearest, rounding, || {
        let back = builder.float_cast(nearest, value.ty());
        (builder.fcmp(LLVMRealOGT, back, value), builder.fcmp(LLVMRealOLT, back, value))
    })
}

/// Turns a result that was rounded to nearest into a directed one. `error` tells whether it lies above the exact
/// value, and whether below.
fn direct(
    builder: &Builder,
    nearest: Value,
    rounding: Option<FPRoundingMode>,
    error: impl FnOnce() -> (Value, Value),
) -> Value {
    let Some(mode) = rounding.filter(|&mode| mode != FPRoundingMode::RTE) else { return nearest };
    let (above, below) = error();
    let bits = bits_of(builder, nearest);
    let negative = builder.slt(bits, bits.ty().zero());
    let (inward, outward) = (builder.sub(bits, bits.ty().const_int(1)), builder.add(bits, bits.ty().const_int(1)));
    let (wrong, neighbour) = match mode {
        FPRoundingMode::RTP => (below, builder.select(negative, inward, outward)),
        FPRoundingMode::RTN => (above, builder.select(negative, outward, inward)),
        _ => (builder.select(negative, below, above), inward),
    };
    builder.bitcast(builder.select(wrong, neighbour, bits), nearest.ty())
}
