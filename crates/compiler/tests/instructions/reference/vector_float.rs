//! Floating-point arithmetic, with the scalar forms of gfx11.5.

use std::f64::consts::TAU;

use super::{maths::*, *};

pub fn add(all: &mut References) {
    arithmetic(all);
    extremes(all);
    parts(all);
    approximations(all);
}

fn arithmetic(all: &mut References) {
    all.add("v_add_f16, s_add_f16", |a: f16, b: f16| a + b);
    all.add("v_add_f32, s_add_f32, v_dual_add_f32", |a: f32, b: f32| a + b);
    all.add("v_add_f64", |a: f64, b: f64| a + b);
    all.add("v_sub_f16, s_sub_f16", |a: f16, b: f16| a - b);
    all.add("v_sub_f32, s_sub_f32, v_dual_sub_f32", |a: f32, b: f32| a - b);
    all.add("v_subrev_f16", |a: f16, b: f16| b - a);
    all.add("v_subrev_f32, v_dual_subrev_f32", |a: f32, b: f32| b - a);
    all.add("v_mul_f16, s_mul_f16", |a: f16, b: f16| a * b);
    all.add("v_mul_f32, s_mul_f32, v_dual_mul_f32", |a: f32, b: f32| a * b);
    all.add("v_mul_f64", |a: f64, b: f64| a * b);
    let zero_wins = |a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
    all.add("v_mul_legacy_f32, v_mul_dx9_zero_f32, v_dual_mul_dx9_zero_f32", zero_wins);
    all.add("v_fma_f16", fma_f16);
    all.add("v_fma_f32", f32::mul_add);
    all.add("v_fma_f64", f64::mul_add);
    all.add("v_fmac_f16, s_fmac_f16", |a, b, Old(c)| fma_f16(a, b, c));
    all.add("v_fma_legacy_f16", fma_f16);
    all.add("v_fmac_f64", |a, b, Old(c)| f64::mul_add(a, b, c));
    // These round twice, and know no subnormal numbers in any mode.
    all.add("v_mad_f32", unfused);
    all.add("v_mac_f32", move |a, b, Old(c)| unfused(a, b, c));
    all.add("v_madak_f32", move |a, b, Literal(c)| unfused(a, b, c));
    all.add("v_madmk_f32", move |a, Literal(b), c| unfused(a, b, c));
    all.add("v_fmac_f32, s_fmac_f32, v_dual_fmac_f32", |a, b, Old(c)| f32::mul_add(a, b, c));
    all.add("v_fmaak_f16", |a, b, Literal(k)| fma_f16(a, b, k));
    all.add("v_fmaak_f32, s_fmaak_f32, v_dual_fmaak_f32", |a, b, Literal(k)| f32::mul_add(a, b, k));
    all.add("v_fmamk_f16", |a, Literal(k), c| fma_f16(a, k, c));
    all.add("v_fmamk_f32, s_fmamk_f32, v_dual_fmamk_f32", |a, Literal(k), c| f32::mul_add(a, k, c));
    all.add("v_fma_f16 op_sel:[1,0,1,1]", |High(a), b, High(c)| High(fma_f16(a, b, c)));
    all.add("v_add_f16 clamp", |a: f16, b: f16| clamp(a + b));
    all.add("v_add_f32 clamp", |a: f32, b: f32| clamp(a + b));
    all.add("v_add_f64 clamp", |a: f64, b: f64| clamp(a + b));
}

fn extremes(all: &mut References) {
    all.add("v_min_f16, v_min_num_f16, s_min_f16, s_min_num_f16", min::<f16>);
    all.add("v_min_f32, v_min_num_f32, s_min_f32, s_min_num_f32, v_dual_min_f32, v_dual_min_num_f32", min::<f32>);
    all.add("v_min_f64, v_min_num_f64", min::<f64>);
    all.add("v_max_f16, v_max_num_f16, s_max_f16, s_max_num_f16", max::<f16>);
    all.add("v_max_f32, v_max_num_f32, s_max_f32, s_max_num_f32, v_dual_max_f32, v_dual_max_num_f32", max::<f32>);
    all.add("v_max_f64, v_max_num_f64", max::<f64>);
    all.add("v_minimum_f16, s_minimum_f16", unless_nan(min::<f16>));
    all.add("v_minimum_f32, s_minimum_f32", unless_nan(min::<f32>));
    all.add("v_minimum_f64", unless_nan(min::<f64>));
    all.add("v_maximum_f16, s_maximum_f16", unless_nan(max::<f16>));
    all.add("v_maximum_f32, s_maximum_f32", unless_nan(max::<f32>));
    all.add("v_maximum_f64", unless_nan(max::<f64>));
    of_three_unless_nan::<f16>(all, "f16");
    of_three_unless_nan::<f32>(all, "f32");
    all.add("v_min3_f16, v_min3_num_f16", |a: f16, b, c| min(min(a, b), c));
    all.add("v_min3_f32, v_min3_num_f32", |a: f32, b, c| min(min(a, b), c));
    all.add("v_max3_f16, v_max3_num_f16", |a: f16, b, c| max(max(a, b), c));
    all.add("v_max3_f32, v_max3_num_f32", |a: f32, b, c| max(max(a, b), c));
    all.add("v_minmax_f16, v_minmax_num_f16", |a: f16, b, c| max(min(a, b), c));
    all.add("v_minmax_f32, v_minmax_num_f32", |a: f32, b, c| max(min(a, b), c));
    all.add("v_maxmin_f16, v_maxmin_num_f16", |a: f16, b, c| min(max(a, b), c));
    all.add("v_maxmin_f32, v_maxmin_num_f32", |a: f32, b, c| min(max(a, b), c));
    all.add("v_med3_f16, v_med3_num_f16", median::<f16>);
    all.add("v_med3_f32, v_med3_num_f32", median::<f32>);
}

fn of_three_unless_nan<T: Float>(all: &mut References, ty: &str) {
    let (least, most) = (unless_nan(min::<T>), unless_nan(max::<T>));
    all.add(&format!("v_minimum3_{ty}"), move |a, b, c| least(least(a, b), c));
    all.add(&format!("v_maximum3_{ty}"), move |a, b, c| most(most(a, b), c));
    all.add(&format!("v_minimummaximum_{ty}"), move |a, b, c| most(least(a, b), c));
    all.add(&format!("v_maximumminimum_{ty}"), move |a, b, c| least(most(a, b), c));
}

/// Where zeros of both signs meet, either may come out: see docs/amd-binaries.md.
fn median<T: Float>(a: T, b: T, c: T) -> Near<T> {
    let mut sorted = [a, b, c].map(T::wide);
    if sorted.iter().any(|source| source.is_nan()) {
        return Near::within(min(min(a, b), c).wide(), 0.0);
    }
    sorted.sort_by(f64::total_cmp);
    let has_both_zeros = [0, f64::SIGN].iter().all(|zero| sorted.map(f64::to_bits).contains(zero));
    Near::within(sorted[1], if has_both_zeros { f64::ulp(0.0) } else { 0.0 })
}

fn parts(all: &mut References) {
    all.add("v_ceil_f16, s_ceil_f16", rounded::<f16>(f64::ceil));
    all.add("v_ceil_f32, s_ceil_f32", f32::ceil);
    all.add("v_ceil_f64", f64::ceil);
    all.add("v_floor_f16, s_floor_f16", rounded::<f16>(f64::floor));
    all.add("v_floor_f32, s_floor_f32", f32::floor);
    all.add("v_floor_f64", f64::floor);
    all.add("v_trunc_f16, s_trunc_f16", rounded::<f16>(f64::trunc));
    all.add("v_trunc_f32, s_trunc_f32", f32::trunc);
    all.add("v_trunc_f64", f64::trunc);
    all.add("v_rndne_f16, s_rndne_f16", rounded::<f16>(f64::round_ties_even));
    all.add("v_rndne_f32, s_rndne_f32", f32::round_ties_even);
    all.add("v_rndne_f64", f64::round_ties_even);
    all.add("v_fract_f16", fract::<f16>);
    all.add("v_fract_f32", fract::<f32>);
    all.add("v_fract_f64", fract::<f64>);
    all.add("v_frexp_mant_f16", rounded::<f16>(|a| frexp(a).0));
    all.add("v_frexp_mant_f32", rounded::<f32>(|a| frexp(a).0));
    all.add("v_frexp_mant_f64", |a| frexp(a).0);
    all.add("v_frexp_exp_i16_f16", |a: f16| frexp(a.into()).1 as i16);
    all.add("v_frexp_exp_i32_f32", |a: f32| frexp(a.into()).1);
    all.add("v_frexp_exp_i32_f64", |a| frexp(a).1);
    all.add("v_ldexp_f16", |a: f16, shift: i16| ldexp(a, shift.into()));
    all.add("v_ldexp_f32", ldexp::<f32>);
    all.add("v_ldexp_f64", ldexp::<f64>);
    all.add("v_trig_preop_f64", two_over_pi_segment);
}

/// It stays below 1.
fn fract<T: Float>(a: T) -> T {
    let rest = T::nearest(a.wide() - a.wide().floor());
    if rest.wide() == 1.0 { T::decode(rest.encode() - 1) } else { rest }
}

/// The first 1,200 bits of 2/π after the point.
const TWO_OVER_PI: &str = "\
    a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424dd2e006492eea09d1921cfe1d\
    eb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d639835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b\
    5a0a6d1f6d367ecf27cb09b74f463f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b";

/// 53 bits of 2/π at their own weight. A large `a` skips those that would only add whole turns to its product.
fn two_over_pi_segment(a: f64, segment: u32) -> f64 {
    let start = (segment % 32) as i32 * 53 + (a.exponent() - 1077).max(0);
    let digit = |at: usize| TWO_OVER_PI.as_bytes().get(at).and_then(|&it| char::from(it).to_digit(16)).unwrap_or(0);
    let bits =
        (start..start + 53).fold(0, |bits, at| bits << 1 | u64::from(digit(at as usize / 4) >> (3 - at % 4) & 1));
    ldexp(bits as f64, if a.exponent() >= 1968 { 128 } else { 0 } - 53 - start)
}

fn approximations(all: &mut References) {
    let half = |function: fn(f64) -> f64| move |a: f16| Near::<f16>::ulps(function(a.wide()), 0.51);
    let single = |function: fn(f64) -> f64| {
        move |a: f32| {
            let exact = function(flush(a).wide());
            Near::<f32>::ulps(if (exact as f32).is_subnormal() { 0f64.copysign(exact) } else { exact }, 1.0)
        }
    };
    let double = |function: fn(f64) -> f64| move |a: f64| Near::<f64>::ulps(function(a), power_of_two(29));
    all.add("v_rcp_f16, v_s_rcp_f16", half(f64::recip));
    all.add("v_rcp_f32, v_s_rcp_f32, v_rcp_iflag_f32", single(f64::recip));
    all.add("v_rcp_f64", double(f64::recip));
    all.add("v_sqrt_f16, v_s_sqrt_f16", half(f64::sqrt));
    all.add("v_sqrt_f32, v_s_sqrt_f32", single(f64::sqrt));
    all.add("v_sqrt_f64", double(f64::sqrt));
    all.add("v_rsq_f16, v_s_rsq_f16", half(|a| a.sqrt().recip()));
    // The CPU rounds the root and then its reciprocal, which is worse than the hardware's 1 ULP.
    all.add("v_rsq_f32, v_s_rsq_f32", |a: f32| Near::<f32>::ulps(flush(a).wide().sqrt().recip(), 1.5));
    all.add("v_rsq_f64", double(|a| a.sqrt().recip()));
    all.add("v_exp_f16, v_s_exp_f16", half(f64::exp2));
    all.add("v_exp_f32, v_s_exp_f32", single(f64::exp2));
    all.add("v_log_f16, v_s_log_f16", half(f64::log2));
    all.add("v_log_f32, v_s_log_f32", single(f64::log2));
    all.add("v_sin_f16", |turns: f16| sine::<f16>(turns.wide()));
    all.add("v_sin_f32", |turns: f32| sine::<f32>(turns.wide()));
    all.add("v_cos_f16", |turns: f16| sine::<f16>(turns.wide() % 1.0 + 0.25));
    all.add("v_cos_f32", |turns: f32| sine::<f32>(turns.wide() % 1.0 + 0.25));
}

/// The manuals give no accuracy, nor the sign of each zero.
fn sine<T: Float>(turns: f64) -> Near<T> {
    if turns == 0.0 {
        return Near::within(turns, 0.0);
    }
    let half_turns = (2.0 * turns).round();
    let sine = (TAU * (turns - half_turns / 2.0)).sin() * if half_turns % 2.0 == 0.0 { 1.0 } else { -1.0 };
    Near::within(sine, 2.0 * T::ulp(sine))
}
