//! Dot products.

use super::{maths::*, *};

pub fn add(all: &mut References) {
    // docs/amd-binaries.md tells why `clamp` makes no difference.
    all.add("v_dot2_f32_f16, v_dot2_f32_f16 clamp", of_halves);
    all.add("v_dot2c_f32_f16, v_dot2acc_f32_f16, v_dual_dot2acc_f32_f16", |a, b, Old(c)| of_halves(a, b, c));
    unsigned(all, "v_dot2_u32_u16", 16);
    unsigned(all, "v_dot4_u32_u8", 8);
    unsigned(all, "v_dot8_u32_u4", 4);
    signed(all, "v_dot2_i32_i16", 16, [true; 2]);
    signed(all, "v_dot4_i32_i8", 8, [true; 2]);
    signed(all, "v_dot8_i32_i4", 4, [true; 2]);
    for (mnemonic, width) in [("v_dot2c_i32_i16", 16), ("v_dot4c_i32_i8", 8), ("v_dot8c_i32_i4", 4)] {
        all.add(mnemonic, move |a, b, Old(c): Old<i32>| c.wrapping_add(products(a, b, width, [true; 2]) as i32));
    }
    for (a, b) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        signed(all, &format!("v_dot4_i32_iu8 neg_lo:[{a},{b},0]"), 8, [a == 1, b == 1]);
        signed(all, &format!("v_dot8_i32_iu4 neg_lo:[{a},{b},0]"), 4, [a == 1, b == 1]);
    }
}

/// The products are exact. The manuals do not say whether the first sum is rounded, so there is room for two roundings.
fn of_halves(a: [f16; 2], b: [f16; 2], c: f32) -> Near<f32> {
    let first = c.wide() + a[0].wide() * b[0].wide();
    let sum = first + a[1].wide() * b[1].wide();
    Near::within(sum, if sum.is_finite() { 0.51 * (f32::ulp(first) + f32::ulp(sum)) } else { 0.0 })
}

fn products(a: u32, b: u32, width: u32, are_signed: [bool; 2]) -> i128 {
    let factor = |word, at, is_signed| if is_signed { signed_field(word, at, width) } else { field(word, at, width) };
    (0..32).step_by(width as usize).map(|at| factor(a, at, are_signed[0]) * factor(b, at, are_signed[1])).sum()
}

fn unsigned(all: &mut References, instruction: &str, width: u32) {
    let sum = move |a, b, c: u32| products(a, b, width, [false; 2]) + i128::from(c);
    all.add(instruction, move |a, b, c| sum(a, b, c) as u32);
    all.add(&format!("{instruction} clamp"), move |a, b, c| sum(a, b, c).min(u32::MAX.into()) as u32);
}

fn signed(all: &mut References, instruction: &str, width: u32, are_signed: [bool; 2]) {
    let sum = move |a, b, c: i32| products(a, b, width, are_signed) + i128::from(c);
    all.add(instruction, move |a, b, c| sum(a, b, c) as i32);
    all.add(&format!("{instruction} clamp"), move |a, b, c| {
        sum(a, b, c).clamp(i32::MIN.into(), i32::MAX.into()) as i32
    });
}
