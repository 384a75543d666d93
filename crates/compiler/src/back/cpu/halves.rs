//! The operations on halves for which LLVM would go lane by lane, some with a call of a library function.
//!
//! x86 converts only `float`s to halves, and a result that was first rounded to a `float` may be rounded wrongly by the
//! second step. That cannot happen if the first step *rounds to odd*: it truncates, and sets the last bit if any were lost.

use crate::ir::{Builder, Opcode, RealPredicate::*, Type, Value};

/// These intrinsics give the right half when they are computed with `float`s.
const THROUGH_FLOATS: [&str; 13] = [
    "ceil",
    "floor",
    "maximum",
    "maximumnum",
    "maxnum",
    "minimum",
    "minimumnum",
    "minnum",
    "nearbyint",
    "rint",
    "round",
    "roundeven",
    "trunc",
];

/// This comes after the last optimisation, which would undo it.
pub fn widen_intrinsics(function: Value) {
    for call in function.instructions().into_iter().filter(|it| it.ty().scalar() == Type::f16()) {
        let name = call.called_function().and_then(Value::intrinsic_name).unwrap_or_default();
        if name.strip_prefix("llvm.").is_some_and(|short| THROUGH_FLOATS.contains(&short)) {
            let builder = Builder::before(call);
            let widen = |half| builder.float_cast(half, call.ty().with_scalar(Type::f32()));
            let floats: Vec<_> = call.arguments().into_iter().map(widen).collect();
            call.replace(builder.float_cast(builder.apply(&name, &floats).set_fast_math(call.fast_math()), call.ty()));
        }
    }
}

pub fn round_through_odd(function: Value) {
    for instruction in function.instructions().into_iter().filter(|it| it.ty().scalar() == Type::f16()) {
        let builder = Builder::before(instruction);
        let odd = match instruction.called_function().and_then(Value::intrinsic_name).as_deref() {
            Some("llvm.fma") => multiply_add(&builder, instruction),
            _ if instruction.is(Opcode::LLVMFPTrunc) && instruction.operand(0).ty().scalar() == Type::f64() => {
                narrow(&builder, instruction.operand(0))
            }
            _ => continue,
        };
        instruction.replace(builder.float_cast(odd, instruction.ty()));
    }
}

/// The product of two halves is exact as a `float`. Knuth's two-sum gives what the addition has lost.
fn multiply_add(builder: &Builder, call: Value) -> Value {
    let [a, b, c] = [0, 1, 2].map(|index| builder.float_cast(call.operand(index), call.ty().with_scalar(Type::f32())));
    let product = builder.fmul(a, b);
    let sum = builder.fadd(product, c);
    let part_of_c = builder.fsub(sum, product);
    let lost = builder.fadd(builder.fsub(product, builder.fsub(sum, part_of_c)), builder.fsub(c, part_of_c));
    // Neither factor is below 2^-48, so this does not underflow.
    let outwards = builder.fmul(lost, sum);
    let zero = sum.ty().zero();
    to_odd(builder, sum, builder.fcmp(LLVMRealOLT, outwards, zero), builder.fcmp(LLVMRealONE, outwards, zero))
}

fn narrow(builder: &Builder, exact: Value) -> Value {
    let nearest = builder.float_cast(exact, exact.ty().with_scalar(Type::f32()));
    let [wanted, got] = [exact, builder.float_cast(nearest, exact.ty())].map(|it| builder.apply("llvm.fabs", &[it]));
    to_odd(builder, nearest, builder.fcmp(LLVMRealOLT, wanted, got), builder.fcmp(LLVMRealONE, wanted, got))
}

fn to_odd(builder: &Builder, nearest: Value, is_too_large: Value, is_inexact: Value) -> Value {
    let int = nearest.ty().with_scalar(Type::i32());
    let truncated = builder.add(builder.bitcast(nearest, int), builder.sext(is_too_large, int));
    builder.bitcast(builder.or(truncated, builder.zext(is_inexact, int)), nearest.ty())
}
