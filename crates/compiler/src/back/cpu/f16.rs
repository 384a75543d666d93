//! The operations on halves for which LLVM would go lane by lane, some with a call of a library function.
//!
//! x86 converts only `float`s to halves, and a result that was first rounded to a `float` may be rounded wrongly by the
//! second step. That cannot happen if the first step *rounds to odd*: it truncates, and sets the last bit if any were lost.

use crate::ir::{Builder, Module, Opcode, RealPredicate::*, Type, Value};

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

/// With more fused multiply-adds than this, each becomes a call. Inline, they would take most of the time to compile.
const MOST_INLINE: usize = 256;

/// This comes after the last optimisation, which would undo some of it.
pub fn run(module: &Module) {
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    let name = |it: Value| it.called_function().and_then(Value::intrinsic_name).unwrap_or_default();
    let halves: Vec<_> = instructions.filter(|it| it.ty().scalar() == Type::f16()).map(|it| (it, name(it))).collect();
    let has_many = halves.iter().filter(|(_, name)| name == "llvm.fma").count() > MOST_INLINE;
    for (instruction, name) in halves {
        let (builder, ty) = (Builder::before(instruction), instruction.ty());
        let result = match name.strip_prefix("llvm.") {
            Some("fma") if has_many => builder.call(multiply_add_function(module, ty), &instruction.arguments()),
            Some("fma") => multiply_add(&builder, &instruction.arguments()),
            Some(short) if THROUGH_FLOATS.contains(&short) => {
                let floats: Vec<_> = instruction.arguments().into_iter().map(|half| widen(&builder, half)).collect();
                builder.apply(&name, &floats).set_fast_math(instruction.fast_math())
            }
            _ if instruction.is(Opcode::LLVMFPTrunc) && instruction.operand(0).ty().scalar() == Type::f64() => {
                narrow(&builder, instruction.operand(0))
            }
            _ => continue,
        };
        instruction.replace(builder.float_cast(result, ty));
    }
}

fn widen(builder: &Builder, half: Value) -> Value {
    builder.float_cast(half, half.ty().with_scalar(Type::f32()))
}

fn multiply_add_function(module: &Module, ty: Type) -> Value {
    let name = format!("fma.{}", ty.bits());
    module.function(&name).unwrap_or_else(|| {
        let function = module.add_function(&name, Type::function(ty, &[ty; 3], false)).make_internal();
        let builder = Builder::at_end(function.with_attributes(&["nounwind"]).append_block(""));
        builder.ret(Some(builder.float_cast(multiply_add(&builder, &function.parameters()), ty)));
        function
    })
}

/// The product of two halves is exact as a `float`. Knuth's two-sum gives what the addition has lost.
fn multiply_add(builder: &Builder, halves: &[Value]) -> Value {
    let [a, b, c] = [0, 1, 2].map(|index| widen(builder, halves[index]));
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
