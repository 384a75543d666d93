//! The vector unit's integer arithmetic.

use std::array;

use super::{maths::*, *};

pub fn add(all: &mut References) {
    sums(all);
    products(all);
    extremes::<u16>(all, "u16");
    extremes::<i16>(all, "i16");
    extremes::<u32>(all, "u32");
    extremes::<i32>(all, "i32");
    differences(all);
}

fn with_mask<T>((value, carry): (T, bool)) -> (T, Mask) {
    (value, Mask(carry))
}

fn sums(all: &mut References) {
    all.add("v_add_nc_u16, v_add_nc_i16, v_add_u16, v_add_i16", u16::wrapping_add);
    all.add("v_add_nc_u32, v_add_nc_i32, v_dual_add_nc_u32, v_add_u32, v_add_i32", u32::wrapping_add);
    all.add("v_sub_nc_u16, v_sub_nc_i16, v_sub_u16, v_sub_i16", u16::wrapping_sub);
    all.add("v_sub_nc_u32, v_sub_nc_i32, v_sub_u32, v_sub_i32", u32::wrapping_sub);
    all.add("v_subrev_nc_u32, v_subrev_u32", |a: u32, b: u32| b.wrapping_sub(a));
    all.add("v_add_nc_u16 clamp, v_add_u16 clamp", u16::saturating_add);
    all.add("v_add_nc_i16 clamp, v_add_i16 clamp", i16::saturating_add);
    all.add("v_add_nc_u32 clamp, v_add_u32 clamp", u32::saturating_add);
    all.add("v_add_nc_i32 clamp, v_add_i32 clamp", i32::saturating_add);
    all.add("v_sub_nc_u16 clamp, v_sub_u16 clamp", u16::saturating_sub);
    all.add("v_sub_nc_i16 clamp, v_sub_i16 clamp", i16::saturating_sub);
    all.add("v_sub_nc_u32 clamp, v_sub_u32 clamp", u32::saturating_sub);
    all.add("v_sub_nc_i32 clamp, v_sub_i32 clamp", i32::saturating_sub);
    all.add("v_subrev_nc_u32 clamp, v_subrev_u32 clamp", |a: u32, b: u32| b.saturating_sub(a));
    all.add("v_subrev_u16", |a: u16, b: u16| b.wrapping_sub(a));
    all.add("v_subrev_u16 clamp", |a: u16, b: u16| b.saturating_sub(a));
    all.add("v_lshl_add_u64", |a: u64, b: u32, c: u64| (b % 8 <= 4).then(|| (a << (b % 8)).wrapping_add(c)));
    all.add("v_add_co_u32", |a: u32, b: u32| with_mask(a.overflowing_add(b)));
    all.add("v_sub_co_u32", |a: u32, b: u32| with_mask(a.overflowing_sub(b)));
    all.add("v_subrev_co_u32", |a: u32, b: u32| with_mask(b.overflowing_sub(a)));
    all.add("v_add_co_ci_u32, v_addc_co_u32", |a: u32, b: u32, Mask(carry)| with_mask(a.carrying_add(b, carry)));
    all.add("v_sub_co_ci_u32, v_subb_co_u32", |a: u32, b: u32, Mask(borrow)| with_mask(a.borrowing_sub(b, borrow)));
    all.add("v_subrev_co_ci_u32, v_subbrev_co_u32", |a: u32, b: u32, Mask(borrow)| {
        with_mask(b.borrowing_sub(a, borrow))
    });
    all.add("v_add3_u32", |a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c));
    all.add("v_xad_u32", |a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c));
    all.add("v_add_lshl_u32", |a: u32, b: u32, count: u32| a.wrapping_add(b) << (count % 32));
    all.add("v_lshl_add_u32", |a: u32, count: u32, c: u32| (a << (count % 32)).wrapping_add(c));
}

fn products(all: &mut References) {
    let unsigned_24 = |a: u32, b: u32| field(a, 0, 24) * field(b, 0, 24);
    let signed_24 = |a: u32, b: u32| signed_field(a, 0, 24) * signed_field(b, 0, 24);
    all.add("v_mul_lo_u16", u16::wrapping_mul);
    all.add("v_mul_lo_u32", u32::wrapping_mul);
    all.add("v_mul_hi_u32", |a: u32, b: u32| (mad(a, b, 0) >> 32) as u32);
    all.add("v_mul_hi_i32", |a: i32, b: i32| (mad(a, b, 0) >> 32) as i32);
    all.add("v_mul_u32_u24", move |a, b| unsigned_24(a, b) as u32);
    all.add("v_mul_i32_i24", move |a, b| signed_24(a, b) as i32);
    all.add("v_mul_hi_u32_u24", move |a, b| (unsigned_24(a, b) >> 32) as u32);
    all.add("v_mul_hi_i32_i24", move |a, b| (signed_24(a, b) >> 32) as i32);
    all.add("v_mad_u32_u24", move |a, b, c: u32| c.wrapping_add(unsigned_24(a, b) as u32));
    all.add("v_mad_i32_i24", move |a, b, c: i32| c.wrapping_add(signed_24(a, b) as i32));
    all.add("v_mad_u16, v_mad_i16, v_mad_legacy_u16, v_mad_legacy_i16", |a: u16, b: u16, c: u16| mad(a, b, c) as u16);
    all.add("v_mad_u32_u16", |a: u16, b: u16, c: u32| mad(a, b, c) as u32);
    all.add("v_mad_i32_i16", |a: i16, b: i16, c: i32| mad(a, b, c) as i32);
    all.add("v_mad_u64_u32, v_mad_co_u64_u32", |a: u32, b: u32, c: u64| with_bit_64(mad(a, b, c)));
    all.add("v_mad_i64_i32, v_mad_co_i64_i32", |a: i32, b: i32, c: i64| with_bit_64(mad(a, b, c)));
}

fn mad<T: Into<i128>>(a: T, b: T, c: impl Into<i128>) -> i128 {
    a.into() * b.into() + c.into()
}

fn with_bit_64(sum: i128) -> (u64, Mask) {
    (sum as u64, Mask(sum >> 64 & 1 != 0))
}

fn extremes<T: Source + Output + Ord + Copy + 'static>(all: &mut References, ty: &str) {
    all.add(&format!("v_min_{ty}"), T::min);
    all.add(&format!("v_max_{ty}"), T::max);
    all.add(&format!("v_min3_{ty}"), |a: T, b: T, c: T| a.min(b).min(c));
    all.add(&format!("v_max3_{ty}"), |a: T, b: T, c: T| a.max(b).max(c));
    all.add(&format!("v_med3_{ty}"), |a: T, b: T, c: T| c.clamp(a.min(b), a.max(b)));
    if T::BITS == 32 {
        all.add(&format!("v_minmax_{ty}"), |a: T, b: T, c: T| a.min(b).max(c));
        all.add(&format!("v_maxmin_{ty}"), |a: T, b: T, c: T| a.max(b).min(c));
    }
}

fn differences(all: &mut References) {
    all.add("v_sad_u8", |a, b, c: u32| c.wrapping_add(sum_of_differences(a, b, 8, false)));
    all.add("v_sad_hi_u8", |a, b, c: u32| c.wrapping_add(sum_of_differences(a, b, 8, false) << 16));
    all.add("v_msad_u8", |a, b, c: u32| c.wrapping_add(sum_of_differences(a, b, 8, true)));
    all.add("v_sad_u16", |a, b, c: u32| c.wrapping_add(sum_of_differences(a, b, 16, false)));
    all.add("v_sad_u32", |a: u32, b: u32, c: u32| c.wrapping_add(a.abs_diff(b)));
    all.add("v_lerp_u8", |a: u32, b: u32, rounds_up: u32| {
        let mean = |at| (field(a, at, 8) + field(b, at, 8) + field(rounds_up, at, 1)) / 2;
        u32::from_le_bytes(array::from_fn(|byte| mean(8 * byte as u32) as u8))
    });
}

/// The masked form leaves out the fields in which `b` is zero.
fn sum_of_differences(a: u32, b: u32, width: u32, is_masked: bool) -> u32 {
    let fields = (0..32 / width).map(|index| (field(a, index * width, width), field(b, index * width, width)));
    fields.filter(|&(_, b)| !is_masked || b != 0).map(|(a, b)| a.abs_diff(b) as u32).sum()
}
