//! Integer intrinsics, for any width.

use crate::{
    ir::{Builder, Type, Value},
    passes::primitives::call_opencl,
};

pub fn expand(builder: &Builder, name: &str, arguments: &[Value], result: Type) -> Option<Value> {
    let (x, y) = (arguments[0], *arguments.get(1).unwrap_or(&arguments[0]));
    let (ty, signed) = (x.ty(), name.starts_with('s'));
    let less = |left, right| if signed { builder.slt(left, right) } else { builder.ult(left, right) };
    Some(match name {
        "smin" | "umin" => builder.select(less(x, y), x, y),
        "smax" | "umax" => builder.select(less(x, y), y, x),
        "scmp" | "ucmp" => builder.sub(builder.zext(less(y, x), result), builder.zext(less(x, y), result)),
        "abs" => builder.select(is_negative(builder, x), builder.sub(ty.zero(), x), x),
        "ctpop" | "ctlz" | "cttz" => count(builder, name, x),
        "bswap" => reverse(builder, x, 8),
        "bitreverse" => reverse(builder, x, 1),
        "fshl" | "fshr" => funnel_shift(builder, name == "fshl", x, y, arguments[2]),
        _ if let Some(operation) = name.strip_suffix(".with.overflow") => {
            let (value, overflow) = checked(builder, operation, x, y)?;
            builder.compose(result, &[value, overflow])
        }
        _ if let Some(operation) = name.strip_suffix(".sat") => {
            let (value, overflow) = checked(builder, operation, x, y)?;
            let limit = match operation {
                "usub" => ty.zero(),
                // The largest number, or its complement if `x` is negative.
                _ if signed => {
                    let sign = builder.sext(is_negative(builder, x), ty);
                    builder.xor(builder.lshr(ty.all_ones(), ty.const_int(1)), sign)
                }
                _ => ty.all_ones(),
            };
            builder.select(overflow, limit, value)
        }
        _ => return None,
    })
}

fn is_negative(builder: &Builder, value: Value) -> Value {
    builder.slt(value, value.ty().zero())
}

/// The wrapped result of an operation such as `sadd`, and whether it overflowed.
fn checked(builder: &Builder, operation: &str, x: Value, y: Value) -> Option<(Value, Value)> {
    let (ty, signed) = (x.ty(), operation.starts_with('s'));
    let less = |left, right| if signed { builder.slt(left, right) } else { builder.ult(left, right) };
    let y_is_negative = if signed { is_negative(builder, y) } else { Value::bool(false) };
    Some(match &operation[1..] {
        "add" => {
            let sum = builder.add(x, y);
            (sum, builder.xor(less(sum, x), y_is_negative))
        }
        "sub" => {
            let difference = builder.sub(x, y);
            (difference, builder.xor(less(x, difference), y_is_negative))
        }
        "mul" => {
            let extend = |value| builder.resize(value, Type::int(ty.bits() * 2), signed);
            let whole = builder.mul(extend(x), extend(y));
            let product = builder.trunc(whole, ty);
            (product, builder.ne(extend(product), whole))
        }
        "shl" => {
            let shifted = builder.shl(x, y);
            (shifted, builder.ne(if signed { builder.ashr(shifted, y) } else { builder.lshr(shifted, y) }, x))
        }
        _ => return None,
    })
}

/// `ctpop`, `ctlz` or `cttz`. The last two give the width for 0.
fn count(builder: &Builder, name: &str, x: Value) -> Value {
    let (ty, bits) = (x.ty(), x.ty().bits());
    let width = bits.next_power_of_two().max(32);
    let total = if bits != width {
        let (wide, padding) = (Type::int(width), u64::from(width - bits));
        let x = builder.zext(x, wide);
        match name {
            "ctlz" => builder.sub(count(builder, name, x), wide.const_int(padding)),
            "cttz" => count(builder, name, builder.or(x, builder.shl(wide.const_int(1), wide.const_int(bits.into())))),
            _ => count(builder, name, x),
        }
    } else if bits > 64 {
        let half = Type::int(bits / 2);
        let (low, high) =
            (builder.trunc(x, half), builder.trunc(builder.lshr(x, ty.const_int((bits / 2).into())), half));
        let (first, second) = if name == "ctlz" { (high, low) } else { (low, high) };
        let of_first = count(builder, name, first);
        let of_both = builder.add(of_first, count(builder, name, second));
        if name == "ctpop" { of_both } else { builder.select(builder.is_zero(first), of_both, of_first) }
    } else {
        let instruction = match name {
            "ctlz" => "clz",
            "cttz" => "ctz",
            _ => "popcount",
        };
        call_opencl(builder, instruction, &[x])
    };
    builder.resize(total, ty, false)
}

/// Reverses the order of groups of `group` bits, by swapping ever smaller halves.
fn reverse(builder: &Builder, x: Value, group: u32) -> Value {
    let width = x.ty().bits().next_power_of_two();
    let wide = Type::int(width);
    let (mut value, mut mask) = (builder.zext(x, wide), wide.all_ones());
    for half in std::iter::successors(Some(width / 2), |half| Some(half / 2)).take_while(|&half| half >= group) {
        let shift = wide.const_int(half.into());
        mask = builder.xor(mask, builder.shl(mask, shift));
        let down = builder.and(builder.lshr(value, shift), mask);
        value = builder.or(down, builder.shl(builder.and(value, mask), shift));
    }
    builder.trunc(builder.lshr(value, wide.const_int((width - x.ty().bits()).into())), x.ty())
}

fn funnel_shift(builder: &Builder, left: bool, high: Value, low: Value, amount: Value) -> Value {
    let (ty, bits) = (high.ty(), u64::from(high.ty().bits()));
    let amount = if bits.is_power_of_two() {
        builder.and(amount, ty.const_int(bits - 1))
    } else {
        builder.urem(amount, ty.const_int(bits))
    };
    // Two shifts make up the rest, because one by the whole width is undefined.
    let (one, rest) = (ty.const_int(1), builder.sub(ty.const_int(bits - 1), amount));
    match (left, amount.as_u64()) {
        (_, Some(0)) if left => high,
        (_, Some(0)) => low,
        (true, Some(_)) => builder.or(builder.shl(high, amount), builder.lshr(low, builder.add(rest, one))),
        (false, Some(_)) => builder.or(builder.shl(high, builder.add(rest, one)), builder.lshr(low, amount)),
        (true, None) => builder.or(builder.shl(high, amount), builder.lshr(builder.lshr(low, one), rest)),
        (false, None) => builder.or(builder.shl(builder.shl(high, one), rest), builder.lshr(low, amount)),
    }
}
