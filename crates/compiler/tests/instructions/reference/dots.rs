//! Dot products.

use half::bf16;

use super::{maths::*, *};

pub fn add(all: &mut References) {
    // docs/amd-binaries.md tells why `clamp` makes no difference.
    all.add("v_dot2_f32_f16, v_dot2_f32_f16 clamp", of_floats::<f16, f32>);
    all.add("v_dot2c_f32_f16, v_dot2acc_f32_f16, v_dual_dot2acc_f32_f16", |a, b, Old(c)| {
        of_floats::<f16, f32>(a, b, c)
    });
    all.add("v_dot2_f32_f16 neg_lo:[0,0,1]", |a, b, c: f32| of_floats::<f16, f32>(a, b, -c));
    all.add("v_dot2_f32_bf16 neg_hi:[0,0,1]", |a, b, c: f32| of_floats::<bf16, f32>(a, b, c.abs()));
    all.add("v_dot2_f32_bf16", of_floats::<bf16, f32>);
    all.add("v_dual_dot2acc_f32_bf16", |a, b, Old(c)| of_floats::<bf16, f32>(a, b, c));
    all.add("v_dot2_f16_f16", of_floats::<f16, f16>);
    all.add("v_dot2_f16_f16 op_sel:[0,0,1,1]", |a, b, High(c)| High(of_floats::<f16, f16>(a, b, c)));
    all.add("v_dot2_bf16_bf16", without_subnormals);
    inline_constants(all);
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

/// Only the dual-issue forms put an inline constant in both halves of a factor.
fn inline_constants(all: &mut References) {
    let (halves, bfloats) = ([f16::from_f32(2.0); 2], [bf16::from_f32(2.0); 2]);
    let of_halves = move |b, Old(c)| of_floats::<f16, f32>(halves, b, c);
    let of_bfloats = move |b, Old(c)| of_floats::<bf16, f32>(bfloats, b, c);
    let dual = |mnemonic| format!("v_dual_mov_b32 v3, v1 :: {mnemonic} v14, 2.0, v8");
    all.add_sequence("v_dot2acc_f32_f16", "v_dot2acc_f32_f16 v14, 2.0, v8", move |b, Old(c)| {
        of_floats::<f16, f32>([halves[0], f16::ZERO], b, c)
    });
    all.add_sequence("v_dual_dot2acc_f32_f16", &dual("v_dual_dot2acc_f32_f16"), of_halves);
    all.add_sequence("v_dual_dot2acc_f32_bf16", &dual("v_dual_dot2acc_f32_bf16"), of_bfloats);
    all.add_sequence("v_dot2_f32_bf16", "v_dot2_f32_bf16 v14, 2.0, v8, v14 op_sel_hi:[0,1,1]", of_bfloats);
}

/// The products are exact. The manuals do not say how the sums are rounded, so there is room for a rounding of the first
/// to `f32`, and of the second to `f32` and then to its type. They leave open a first sum that overflows.
fn of_floats<Factor: Float, Sum: Float>(a: [Factor; 2], b: [Factor; 2], c: Sum) -> Option<Near<Sum>> {
    let first = c.wide() + a[0].wide() * b[0].wide();
    let sum = first + a[1].wide() * b[1].wide();
    let narrowing = if Sum::BITS < 32 { Sum::ulp(sum) } else { 0.0 };
    let tolerance = if sum.is_finite() { 0.51 * (f32::ulp(first) + f32::ulp(sum) + narrowing) } else { 0.0 };
    (first.is_finite() == (first as f32).is_finite()).then(|| Near::within(sum, tolerance))
}

fn without_subnormals(a: [bf16; 2], b: [bf16; 2], c: bf16) -> Option<Near<bf16>> {
    let flushed = |it: bf16| bf16::from_f32(flush(it.into()));
    let (a, b, c) = (a.map(flushed), b.map(flushed), flushed(c));
    let sum = c.wide() + a[0].wide() * b[0].wide() + a[1].wide() * b[1].wide();
    // A zero of either sign will do, but no other number.
    if sum.abs() < f32::MIN_POSITIVE.into() { Some(Near::within(0.0, f64::ulp(0.0))) } else { of_floats(a, b, c) }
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
