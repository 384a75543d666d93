//! Floating-point intrinsics.

use llvm_sys::LLVMFastMathApproxFunc;

use crate::{
    ir::{Builder, Opcode, RealPredicate::*, Type, Value},
    passes::primitives::{call_opencl, call_truncation},
};

/// Exact for every type, under the same name in OpenCL.std.
const EXACT: &str = "fabs copysign floor ceil trunc rint round fma";
/// Computed in `float` for `half`, as AMD does.
const ROUNDED: &str = "sqrt sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow";
/// Those that have a fast form for `float`.
const NATIVE: &str = "sqrt sin cos tan exp exp2 exp10 log log2 log10";

pub fn expand(builder: &Builder, name: &str, arguments: &[Value], call: Value) -> Option<Value> {
    let (x, y) = (arguments[0], *arguments.get(1).unwrap_or(&arguments[0]));
    let ty = x.ty();
    let is_among = |list: &str| list.split(' ').any(|entry| entry == name);
    let opencl = |name: &str, arguments: &[Value]| call_opencl(builder, name, arguments);
    let widen =
        |value: &Value| if value.ty() == Type::f16() { builder.float_cast(*value, Type::f32()) } else { *value };
    let in_float = |name: &str| builder.float_cast(opencl(name, &arguments.iter().map(widen).collect::<Vec<_>>()), ty);
    let is_fast = call.fast_math() & LLVMFastMathApproxFunc != 0 && ty == Type::f32();
    Some(match name {
        _ if is_among(EXACT) => opencl(name, arguments),
        _ if is_among(NATIVE) && is_fast => opencl(&format!("native_{name}"), arguments),
        _ if is_among(ROUNDED) => in_float(name),
        "powi" => in_float("pown"),
        "fmuladd" => opencl("mad", arguments),
        "nearbyint" | "roundeven" => opencl("rint", arguments),
        "minnum" | "minimumnum" => opencl("fmin", arguments),
        "maxnum" | "maximumnum" => opencl("fmax", arguments),
        "minimum" | "maximum" => extremum(builder, name == "minimum", x, y),
        "lround" | "llround" => builder.cast(Opcode::LLVMFPToSI, opencl("round", arguments), call.ty()),
        "lrint" | "llrint" => builder.cast(Opcode::LLVMFPToSI, opencl("rint", arguments), call.ty()),
        "fptosi.sat" | "fptoui.sat" => saturate(builder, x, call.ty(), name == "fptosi.sat")?,
        "is.fpclass" => classify(builder, x, y.as_u64()?),
        "sincos" => builder.compose(call.ty(), &[in_float("sin"), in_float("cos")]),
        "modf" => {
            let whole = opencl("trunc", &[x]);
            let fraction = builder.select(builder.fcmp(LLVMRealOEQ, x, whole), ty.zero(), builder.fsub(x, whole));
            builder.compose(call.ty(), &[opencl("copysign", &[fraction, x]), whole])
        }
        "ldexp" => builder.float_cast(scale(builder, widen(&x), builder.resize(y, Type::i32(), true)), ty),
        "frexp" => {
            let (fraction, exponent) = take_apart(builder, widen(&x));
            builder.compose(call.ty(), &[builder.float_cast(fraction, ty), exponent])
        }
        _ => return None,
    })
}

fn bits_of(builder: &Builder, x: Value) -> Value {
    builder.bitcast(x, Type::int(x.ty().bits()))
}

/// The number of fraction bits and the exponent's bias.
fn format_of(ty: Type) -> (u32, u32) {
    match ty.bits() {
        16 => (10, 15),
        32 => (23, 127),
        _ => (52, 1023),
    }
}

/// `ldexp`, as a product with three powers of two. Not every OpenCL library keeps subnormals in its own.
///
/// The largest step comes last. If an earlier product is subnormal, and so may round, that step makes it zero anyway.
fn scale(builder: &Builder, x: Value, mut exponent: Value) -> Value {
    let (ty, (fraction, bias)) = (x.ty(), format_of(x.ty()));
    let [least, most] = [1u32.wrapping_sub(bias), bias].map(Value::i32);
    let powers = [(); 3].map(|()| {
        let step = builder.select(builder.slt(exponent, least), least, exponent);
        let step = builder.select(builder.sgt(step, most), most, step);
        exponent = builder.sub(exponent, step);
        let field = builder.zext(builder.add(step, most), Type::int(ty.bits()));
        builder.bitcast(builder.shl(field, field.ty().const_int(fraction.into())), ty)
    });
    powers.into_iter().rev().fold(x, |product, power| builder.fmul(product, power))
}

/// `frexp`.
fn take_apart(builder: &Builder, x: Value) -> (Value, Value) {
    let (ty, (fraction, bias)) = (x.ty(), format_of(x.ty()));
    let is_subnormal = classify(builder, x, SUBNORMAL);
    let raised = builder.fmul(x, ty.const_float(f64::from(fraction).exp2()));
    let bits = bits_of(builder, builder.select(is_subnormal, raised, x));
    let in_field = |value: u32| bits.ty().const_int(u64::from(value) << fraction);
    let field = builder.lshr(builder.and(bits, in_field(2 * bias + 1)), bits.ty().const_int(fraction.into()));
    let offset = builder.select(is_subnormal, Value::i32(bias - 1 + fraction), Value::i32(bias - 1));
    let exponent = builder.sub(builder.trunc(field, Type::i32()), offset);
    let scaled = builder.or(builder.and(bits, builder.not(in_field(2 * bias + 1))), in_field(bias - 1));
    let has_parts = classify(builder, x, FINITE_NOT_ZERO);
    (builder.select(has_parts, builder.bitcast(scaled, ty), x), builder.select(has_parts, exponent, Value::i32(0)))
}

/// NaN wins, and -0 is less than +0.
fn extremum(builder: &Builder, least: bool, x: Value, y: Value) -> Value {
    let ordinary = builder.select(builder.fcmp(if least { LLVMRealOLT } else { LLVMRealOGT }, x, y), x, y);
    let opcode = if least { Opcode::LLVMOr } else { Opcode::LLVMAnd };
    let of_equals = builder.bitcast(builder.binary(opcode, bits_of(builder, x), bits_of(builder, y)), x.ty());
    let number = builder.select(builder.fcmp(LLVMRealOEQ, x, y), of_equals, ordinary);
    builder.select(builder.fcmp(LLVMRealUNO, x, y), builder.fadd(x, y), number)
}

fn saturate(builder: &Builder, x: Value, to: Type, signed: bool) -> Option<Value> {
    let wide = Some(Type::int(to.bits().next_power_of_two().max(32))).filter(|wide| wide.bits() <= 64)?;
    let mut value = call_truncation(builder, x, wide, signed);
    if wide != to {
        let largest = wide.const_int((1 << (to.bits() - u32::from(signed))) - 1);
        value = builder.apply(if signed { "llvm.smin" } else { "llvm.umin" }, &[value, largest]);
        if signed {
            value = builder.apply("llvm.smax", &[value, builder.not(largest)]);
        }
    }
    Some(builder.trunc(value, to))
}

/// `llvm.is.fpclass` has a bit for each of: signalling NaN, quiet NaN, then -infinity, -normal, -subnormal, -0, and
/// the same four positive classes in reverse.
const FINITE_NOT_ZERO: u64 = 0b01_1001_1000;
const SUBNORMAL: u64 = 0b00_1001_0000;

fn classify(builder: &Builder, x: Value, classes: u64) -> Value {
    let bits = bits_of(builder, x);
    let (ty, width) = (bits.ty(), bits.ty().bits());
    let (fraction, _) = format_of(ty);
    let (sign, normal) = (1u64 << (width - 1), 1u64 << fraction);
    let (infinity, quiet) = (sign - normal, sign - normal + normal / 2);
    // Each class is a range of magnitudes, with its bits for the positive and the negative sign.
    let ranges =
        [(0, 6, 5), (1, 7, 4), (normal, 8, 3), (infinity, 9, 2), (infinity + 1, 0, 0), (quiet, 1, 1), (sign, 0, 0)];
    let magnitude = builder.and(bits, ty.const_int(sign - 1));
    let mut wanted: Vec<(Value, u64, u64)> = Vec::new();
    for (&(start, positive, negative), &(end, ..)) in ranges.iter().zip(&ranges[1..]) {
        let (value, base) = match (classes >> positive & 1, classes >> negative & 1) {
            (0, 0) => continue,
            (1, 1) => (magnitude, 0),
            (_, only_negative) => (bits, only_negative * sign),
        };
        let (start, length) = (base + start, end - start);
        match wanted.last_mut() {
            Some(last) if last.0 == value && last.1 + last.2 == start => last.2 += length,
            _ => wanted.push((value, start, length)),
        }
    }
    let test = |(value, start, length)| builder.ult(builder.sub(value, ty.const_int(start)), ty.const_int(length));
    wanted.into_iter().map(test).fold(Value::bool(false), |any, one| builder.or(any, one))
}
