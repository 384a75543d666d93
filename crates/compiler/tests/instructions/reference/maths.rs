//! The functions that several kinds of instruction share.

use super::*;

/// A function that is computed in `f64`, and then rounded.
pub fn rounded<T: Float>(function: fn(f64) -> f64) -> impl Fn(T) -> T + Copy {
    move |a| T::nearest(function(a.wide()))
}

/// The product is exact in `f64`, and the sum is wherever it is close to a tie.
pub fn fma_f16(a: f16, b: f16, c: f16) -> f16 {
    f16::nearest(a.wide() * b.wide() + c.wide())
}

pub fn flush(a: f32) -> f32 {
    if a.is_subnormal() { 0f32.copysign(a) } else { a }
}

/// The multiply-add that rounds its product, and has no subnormal numbers.
pub fn unfused(a: f32, b: f32, c: f32) -> f32 {
    flush(flush(flush(a) * flush(b)) + flush(c))
}

/// A NaN loses against a number, and -0 is below +0.
pub fn min<T: Float>(a: T, b: T) -> T {
    if b.wide().is_nan() || (!a.wide().is_nan() && a.wide().total_cmp(&b.wide()).is_lt()) { a } else { b }
}

pub fn max<T: Float>(a: T, b: T) -> T {
    if b.wide().is_nan() || (!a.wide().is_nan() && a.wide().total_cmp(&b.wide()).is_gt()) { a } else { b }
}

/// Any NaN wins.
pub fn unless_nan<T: Float>(choose: fn(T, T) -> T) -> impl Fn(T, T) -> T + Copy {
    move |a, b| [a, b].into_iter().find(|it| it.wide().is_nan()).unwrap_or_else(|| choose(a, b))
}

/// The modifier `clamp` on a floating-point result. A NaN becomes 0.
pub fn clamp<T: Float>(a: T) -> T {
    min(max(a, T::nearest(0.0)), T::nearest(1.0))
}

/// As C's function.
pub fn frexp(a: f64) -> (f64, i32) {
    if a == 0.0 || !a.is_finite() {
        return (a, 0);
    }
    let (normal, shift) = if a.is_denormal() { (a * power_of_two(64), 64) } else { (a, 0) };
    let fraction = f64::from_bits(normal.to_bits() & !(0x7ff << 52) | 1022 << 52);
    (fraction, normal.exponent() - 1022 - shift)
}

/// As C's function. Only the last product can be inexact.
pub fn ldexp<T: Float>(a: T, shift: i32) -> T {
    let (fraction, exponent) = frexp(a.wide());
    let exponent = exponent.saturating_add(shift).clamp(-1200, 1200);
    T::nearest(fraction * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2))
}

/// The index of the first set bit, or -1 if the search ran through the whole width.
pub fn found(zeros: u32, width: u32) -> i32 {
    if zeros == width { -1 } else { zeros as i32 }
}

/// The number of leading bits that equal the sign, or -1 if all do.
pub fn leading_signs(a: i32) -> i32 {
    found(if a < 0 { a.leading_ones() } else { a.leading_zeros() }, 32)
}

/// A field of a value that is extended without end, with zeros or with its sign.
pub fn field(value: impl Into<i128>, offset: u32, width: u32) -> i128 {
    value.into() >> offset & ((1 << width.min(126)) - 1)
}

pub fn signed_field(value: impl Into<i128>, offset: u32, width: u32) -> i128 {
    if width == 0 { 0 } else { value.into() >> offset << (128 - width) >> (128 - width) }
}
