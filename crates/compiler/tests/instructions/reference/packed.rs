//! The instructions on both halves of a register, and those of mixed precision.

use super::{maths::*, *};

pub fn add(all: &mut References) {
    all.add("v_pk_add_u16, v_pk_add_i16", each_half(u16::wrapping_add));
    all.add("v_pk_sub_u16, v_pk_sub_i16", each_half(u16::wrapping_sub));
    all.add("v_pk_add_u16 clamp", each_half(u16::saturating_add));
    all.add("v_pk_add_i16 clamp", each_half(i16::saturating_add));
    all.add("v_pk_sub_u16 clamp", each_half(u16::saturating_sub));
    all.add("v_pk_sub_i16 clamp", each_half(i16::saturating_sub));
    all.add("v_pk_mul_lo_u16", each_half(u16::wrapping_mul));
    all.add("v_pk_mad_u16, v_pk_mad_i16", each_half_of_three(|a: u16, b, c| a.wrapping_mul(b).wrapping_add(c)));
    all.add("v_pk_min_u16", each_half(u16::min));
    all.add("v_pk_min_i16", each_half(i16::min));
    all.add("v_pk_max_u16", each_half(u16::max));
    all.add("v_pk_max_i16", each_half(i16::max));
    all.add("v_pk_lshlrev_b16", each_half(|count: u16, a| a << (count % 16)));
    all.add("v_pk_lshrrev_b16", each_half(|count: u16, a| a >> (count % 16)));
    all.add("v_pk_ashrrev_i16", each_half(|count: i16, a| a >> (count & 15)));

    all.add("v_pk_add_f16", each_half(|a: f16, b| a + b));
    all.add("v_pk_add_f16 clamp", each_half(|a: f16, b| clamp(a + b)));
    all.add("v_pk_mul_f16", each_half(|a: f16, b| a * b));
    all.add("v_pk_min_f16, v_pk_min_num_f16", each_half(min::<f16>));
    all.add("v_pk_max_f16, v_pk_max_num_f16", each_half(max::<f16>));
    all.add("v_pk_minimum_f16", each_half(|a, b| unless_nan(min::<f16>)(a, b)));
    all.add("v_pk_maximum_f16", each_half(|a, b| unless_nan(max::<f16>)(a, b)));
    all.add("v_pk_fma_f16", each_half_of_three(fma_f16));
    all.add("v_pk_fmac_f16", |a, b, Old(c)| each_half_of_three(fma_f16)(a, b, c));
    // An inline constant is in the low half before gfx11, and then in both.
    let since_gfx11 = Generations::GFX11_0 | Generations::GFX11_5 | Generations::GFX12;
    for (generations, high) in [(since_gfx11.complement(), f16::ZERO), (since_gfx11, f16::ONE)] {
        // The assembler would make a literal of the constant.
        let text = ".long 0x781c10f2 ; v_pk_fmac_f16 v14, 1.0, v8";
        let function = move |b, Old(c)| each_half_of_three(fma_f16)([f16::ONE, high], b, c);
        all.only_in(generations, |all| all.add_sequence("v_pk_fmac_f16", text, function));
    }
    all.add(
        "v_pk_fma_f16 op_sel:[1,0,1] op_sel_hi:[0,0,1] neg_lo:[1,0,0] neg_hi:[0,0,1]",
        |a: [f16; 2], b: [f16; 2], c: [f16; 2]| [fma_f16(-a[1], b[0], c[1]), fma_f16(a[0], b[0], -c[1])],
    );
    all.add("v_pk_add_f32", each_half(|a: f32, b| a + b));
    all.add("v_pk_mul_f32", each_half(|a: f32, b| a * b));
    all.add("v_pk_fma_f32", each_half_of_three(f32::mul_add));
    all.add(
        "v_pk_fma_f32 op_sel:[1,0,1] op_sel_hi:[0,0,1] neg_lo:[1,0,0] neg_hi:[0,0,1]",
        |a: [f32; 2], b: [f32; 2], c: [f32; 2]| [(-a[1]).mul_add(b[0], c[1]), a[0].mul_add(b[0], -c[1])],
    );
    all.add("v_pk_mov_b32", |a: [u32; 2], b: [u32; 2]| [a[0], b[0]]);
    all.add("v_pk_mov_b32 op_sel:[1,0]", |a: [u32; 2], b: [u32; 2]| [a[1], b[0]]);
    all.add("v_pk_mov_b32 op_sel:[0,1]", |a: [u32; 2], b: [u32; 2]| [a[0], b[1]]);
    mixed(all);
}

fn each_half<T: Copy>(function: fn(T, T) -> T) -> impl Fn([T; 2], [T; 2]) -> [T; 2] + Copy {
    move |a, b| [function(a[0], b[0]), function(a[1], b[1])]
}

fn each_half_of_three<T: Copy>(function: fn(T, T, T) -> T) -> impl Fn([T; 2], [T; 2], [T; 2]) -> [T; 2] + Copy {
    move |a, b, c| [function(a[0], b[0], c[0]), function(a[1], b[1], c[1])]
}

/// `op_sel_hi` makes a source an `f16`, and `op_sel` then picks its half. The sum is rounded to `f32` first.
fn mixed(all: &mut References) {
    let of_halves = |a: [f16; 2], b: [f16; 2], c: f32| a[1].to_f32().mul_add(b[0].into(), c);
    let onto_half = |a: f32, b: f32, c: [f16; 2]| a.mul_add(b, c[1].into());
    all.add("v_fma_mix_f32", f32::mul_add);
    all.add("v_fma_mix_f32 clamp", |a: f32, b, c| clamp(a.mul_add(b, c)));
    all.add("v_fma_mix_f32 op_sel:[1,0,0] op_sel_hi:[1,1,0]", of_halves);
    all.add("v_fma_mix_f32 op_sel:[0,0,1] op_sel_hi:[0,0,1]", onto_half);
    all.add("v_fma_mixlo_f16", |a: f32, b, c| f16::from_f32(a.mul_add(b, c)));
    all.add("v_fma_mixlo_f16 op_sel:[1,0,0] op_sel_hi:[1,1,0]", move |a, b, c| f16::from_f32(of_halves(a, b, c)));
    all.add("v_fma_mixhi_f16", |a: f32, b, c| High(f16::from_f32(a.mul_add(b, c))));
    all.add("v_fma_mixhi_f16 op_sel:[0,0,1] op_sel_hi:[0,0,1]", move |a, b, c| High(f16::from_f32(onto_half(a, b, c))));
    all.add("v_mad_mix_f32", unfused);
    all.add("v_mad_mix_f32 op_sel:[1,0,0] op_sel_hi:[1,1,0]", |a: [f16; 2], b: [f16; 2], c| {
        unfused(a[1].into(), b[0].into(), c)
    });
    all.add("v_mad_mixlo_f16", |a, b, c| f16::from_f32(unfused(a, b, c)));
    all.add("v_mad_mixhi_f16", |a, b, c| High(f16::from_f32(unfused(a, b, c))));
}
