//! Computes with `__bf16` in `float`. Afterwards its values are only moved and cast to bits.

use anyhow::Result;

use super::{Unit, primitives, walk};
use crate::ir::{Builder, Opcode::*, RealPredicate, Type, TypeKind, Value};

pub fn is_bfloat(ty: Type) -> bool {
    ty.kind() == TypeKind::LLVMBFloatTypeKind
}

pub fn run(unit: &mut Unit) -> Result<()> {
    for instruction in unit.instructions() {
        let (operands, ty) = (instruction.operands(), instruction.ty());
        if !is_bfloat(ty) && !operands.iter().any(|operand| is_bfloat(operand.ty())) {
            continue;
        }
        let builder = Builder::before(instruction);
        let wide = |index: usize| widen(&builder, operands[index]);
        let result = match instruction.opcode().expect("it is an instruction") {
            opcode @ (LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFRem) => builder.binary(opcode, wide(0), wide(1)),
            LLVMFNeg => builder.fneg(wide(0)),
            LLVMFCmp => builder.fcmp(instruction.real_predicate(), wide(0), wide(1)),
            opcode @ (LLVMFPExt | LLVMFPToSI | LLVMFPToUI) => builder.cast(opcode, wide(0), ty),
            LLVMFPTrunc => operands[0],
            opcode @ (LLVMSIToFP | LLVMUIToFP) => from_integer(&builder, operands[0], opcode == LLVMSIToFP),
            LLVMCall
                if let Some(name) = walk::intrinsic(instruction)
                    && (is_bfloat(ty) || ty == Type::bool()) =>
            {
                builder.apply(&name, &(0..instruction.arguments().len()).map(wide).collect::<Vec<_>>())
            }
            _ => continue,
        };
        instruction.replace(if is_bfloat(ty) { builder.bitcast(narrow(&builder, result), ty) } else { result });
    }
    Ok(())
}

fn widen(builder: &Builder, value: Value) -> Value {
    if !is_bfloat(value.ty()) {
        return value;
    }
    let bits = builder.zext(builder.bitcast(value, Type::int(16)), Type::i32());
    builder.bitcast(builder.shl(bits, Value::i32(16)), Type::f32())
}

/// A `float` whose last bit is set if it is inexact, so that a second rounding sees no false tie.
fn from_integer(builder: &Builder, value: Value, is_signed: bool) -> Value {
    let ty = Type::int(value.ty().bits().max(32));
    let value = builder.resize(value, ty, is_signed);
    let is_negative = if is_signed { builder.slt(value, ty.zero()) } else { Value::bool(false) };
    let size = builder.select(is_negative, builder.sub(ty.zero(), value), value);
    let zeros = builder.apply("llvm.ctlz", &[builder.or(size, ty.const_int(1)), Value::bool(false)]);
    let dropped = builder.lshr(builder.lshr(builder.not(ty.zero()), ty.const_int(24)), zeros);
    let sticky = builder.add(builder.and(size, dropped), dropped);
    let float = builder.cast(LLVMUIToFP, builder.and(builder.or(size, sticky), builder.not(dropped)), Type::f32());
    builder.select(is_negative, builder.fneg(float), float)
}

/// The bits of the nearest `bfloat`, ties to even.
fn narrow(builder: &Builder, value: Value) -> Value {
    let bits = if value.ty() == Type::f64() {
        // Setting the last bit of an inexact result keeps the second rounding from seeing a tie.
        let single = primitives::call_truncation(builder, value, Type::f32(), false);
        let inexact = builder.fcmp(RealPredicate::LLVMRealONE, builder.float_cast(single, Type::f64()), value);
        builder.or(builder.bitcast(single, Type::i32()), builder.zext(inexact, Type::i32()))
    } else {
        builder.bitcast(value, Type::i32())
    };
    let odd = builder.and(builder.lshr(bits, Value::i32(16)), Value::i32(1));
    let rounded = builder.add(bits, builder.add(odd, Value::i32(0x7fff)));
    let is_nan = builder.fcmp(RealPredicate::LLVMRealUNO, value, value);
    let chosen = builder.select(is_nan, builder.or(bits, Value::i32(0x40_0000)), rounded);
    builder.trunc(builder.lshr(chosen, Value::i32(16)), Type::int(16))
}
