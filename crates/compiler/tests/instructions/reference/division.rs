//! The steps of a division, alone and in the sequence that compilers write.
//!
//! As the manuals print them, the steps do not add up to a division. The references depart from them in three places,
//! each marked, where the sequence could not otherwise give the quotient.

use super::{maths::*, *};

pub fn add(all: &mut References) {
    all.add("v_div_scale_f32", scale::<f32>);
    all.add("v_div_scale_f64", scale::<f64>);
    all.add("v_div_fmas_f32", |a, b, c, Vcc(is_scaled)| fmas(a, b, c, is_scaled, f32::mul_add));
    all.add("v_div_fmas_f64", |a, b, c, Vcc(is_scaled)| fmas(a, b, c, is_scaled, f64::mul_add));
    all.add("v_div_fixup_f16, v_div_fixup_legacy_f16", fixup::<f16>);
    all.add("v_div_fixup_f32", fixup::<f32>);
    all.add("v_div_fixup_f64", fixup::<f64>);
    all.add_sequence("v_div_fixup_f32", SINGLE_DIVISION, |a: f32, b: f32| a / b);
    all.add_sequence("v_div_fixup_f64", DOUBLE_DIVISION, |a: f64, b: f64| a / b);
}

/// The power of two that operands are scaled by: 64 or 128.
fn shift<T: Float>() -> i32 {
    2 * T::BITS as i32
}

/// The mask tells whether only one of the two operands is scaled, and so the quotient too. The manuals do not say
/// how infinities and NaNs fare in these tests, and the fix-up ignores what comes of them.
fn scale<T: Float>(value: T, denominator: T, numerator: T) -> (Option<T>, Option<Mask>) {
    let (huge_quotient, tiny_numerator) = if T::BITS == 32 { (96, 23) } else { (768, 53) };
    if denominator.wide() == 0.0 || numerator.wide() == 0.0 {
        return (Some(T::nearest(f64::NAN)), Some(Mask(false)));
    } else if !denominator.wide().is_finite() || !numerator.wide().is_finite() {
        return (None, None);
    }
    // Whether a quotient is below the normal numbers before it is rounded.
    let is_tiny = |numerator: f64| ldexp(numerator.abs(), T::BIAS - 1) < denominator.wide().abs();
    let (has_tiny_reciprocal, has_tiny_quotient) = (is_tiny(1.0), is_tiny(numerator.wide()));
    let (direction, scales_quotient) = if numerator.exponent() - denominator.exponent() >= huge_quotient {
        (i32::from(value == denominator), true)
    } else if denominator.is_denormal() {
        (1, false)
    } else if has_tiny_reciprocal && has_tiny_quotient {
        // The manuals scale this denominator up, which would overflow.
        (-i32::from(value == denominator), true)
    } else if has_tiny_reciprocal {
        (-1, false)
    } else if has_tiny_quotient {
        (i32::from(value == numerator), true)
    } else {
        (i32::from(numerator.exponent() <= tiny_numerator), false)
    };
    (Some(ldexp(value, direction * shift::<T>())), Some(Mask(scales_quotient)))
}

/// The manuals have one fixed factor. To undo `scale`, a large quotient `c` must grow and a small one shrink.
fn fmas<T: Float>(a: T, b: T, c: T, is_scaled: bool, fma: fn(T, T, T) -> T) -> Option<T> {
    if !is_scaled {
        return Some(fma(a, b, c));
    }
    let result = ldexp(fma(a, b, c), if c.exponent() > T::BIAS { shift::<T>() } else { -shift::<T>() });
    // This would round twice for a subnormal result, which the whole sequence checks.
    ((c.exponent() - T::BIAS).abs() > 24 && result.exponent() != 0).then_some(result)
}

fn fixup<T: Float>(quotient: T, denominator: T, numerator: T) -> T {
    let exact = numerator.wide() / denominator.wide();
    let is_special = |operand: T| operand.wide() == 0.0 || !operand.wide().is_finite();
    let magnitude = if is_special(denominator) || is_special(numerator) {
        exact
    } else if T::BITS > 16 && numerator.exponent() - denominator.exponent() < -T::BIAS - T::FRACTION_BITS as i32 {
        0.0
    } else if !quotient.wide().is_finite() {
        // The steps overflowed. The manuals test the denominator, which is finite here, and for `f16` nothing.
        f64::INFINITY
    } else {
        quotient.wide()
    };
    T::nearest(magnitude.copysign(exact))
}

const SINGLE_DIVISION: &str = "s_mov_b32 s30, vcc_lo
    v_div_scale_f32 v20, null, v10, v10, v8
    v_div_scale_f32 v21, vcc_lo, v8, v10, v8
    v_rcp_f32 v22, v20
    v_fma_f32 v23, -v20, v22, 1.0
    v_fmac_f32 v22, v23, v22
    v_mul_f32 v24, v21, v22
    v_fma_f32 v23, -v20, v24, v21
    v_fmac_f32 v24, v23, v22
    v_fma_f32 v23, -v20, v24, v21
    v_div_fmas_f32 v24, v23, v22, v24
    v_div_fixup_f32 v14, v24, v10, v8
    s_mov_b32 vcc_lo, s30";

const DOUBLE_DIVISION: &str = "s_mov_b32 s30, vcc_lo
    v_div_scale_f64 v[20:21], null, v[10:11], v[10:11], v[8:9]
    v_div_scale_f64 v[22:23], vcc_lo, v[8:9], v[10:11], v[8:9]
    v_rcp_f64 v[24:25], v[20:21]
    v_fma_f64 v[26:27], -v[20:21], v[24:25], 1.0
    v_fma_f64 v[24:25], v[24:25], v[26:27], v[24:25]
    v_fma_f64 v[26:27], -v[20:21], v[24:25], 1.0
    v_fma_f64 v[24:25], v[24:25], v[26:27], v[24:25]
    v_mul_f64 v[28:29], v[22:23], v[24:25]
    v_fma_f64 v[26:27], -v[20:21], v[28:29], v[22:23]
    v_div_fmas_f64 v[28:29], v[26:27], v[24:25], v[28:29]
    v_div_fixup_f64 v[14:15], v[28:29], v[10:11], v[8:9]
    s_mov_b32 vcc_lo, s30";
