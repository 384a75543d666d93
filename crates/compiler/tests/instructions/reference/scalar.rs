//! The scalar unit's instructions on bits and integers. Those on floats are with their vector forms.

use super::{maths::*, *};

pub fn add(all: &mut References) {
    moves(all);
    logic(all);
    arithmetic(all);
    shifts_and_fields(all);
    counts(all);
}

fn with_scc<T>((value, scc): (T, bool)) -> (T, Scc) {
    (value, Scc(scc))
}

/// SCC tells whether the result is not zero.
fn tested<T: Copy + Into<i128>>(value: T) -> (T, Scc) {
    (value, Scc(value.into() != 0))
}

fn moves(all: &mut References) {
    all.add("s_mov_b32", |a: u32| a);
    all.add("s_mov_b64", |a: u64| a);
    all.add("s_movk_i32", |Literal(k): Literal<i16>| i32::from(k));
    all.add("s_cmov_b32", |a: u32, Old(old): Old<u32>, Scc(scc)| if scc { a } else { old });
    all.add("s_cmov_b64", |a: u64, Old(old): Old<u64>, Scc(scc)| if scc { a } else { old });
    all.add("s_cselect_b32", |a: u32, b: u32, Scc(scc)| if scc { a } else { b });
    all.add("s_cselect_b64", |a: u64, b: u64, Scc(scc)| if scc { a } else { b });
    all.add("s_sext_i32_i8", |a: u32| i32::from(a as i8));
    all.add("s_sext_i32_i16", |a: i16| i32::from(a));
    all.add("s_pack_ll_b32_b16", |a: [u16; 2], b: [u16; 2]| [a[0], b[0]]);
    all.add("s_pack_lh_b32_b16", |a: [u16; 2], b: [u16; 2]| [a[0], b[1]]);
    all.add("s_pack_hl_b32_b16", |a: [u16; 2], b: [u16; 2]| [a[1], b[0]]);
    all.add("s_pack_hh_b32_b16", |a: [u16; 2], b: [u16; 2]| [a[1], b[1]]);
}

fn logic(all: &mut References) {
    all.add("s_not_b32", |a: u32| tested(!a));
    all.add("s_not_b64", |a: u64| tested(!a));
    plain_and_saveexec(all, &["and"], |a, b| a & b);
    plain_and_saveexec(all, &["or"], |a, b| a | b);
    plain_and_saveexec(all, &["xor"], |a, b| a ^ b);
    plain_and_saveexec(all, &["nand"], |a, b| !(a & b));
    plain_and_saveexec(all, &["nor"], |a, b| !(a | b));
    plain_and_saveexec(all, &["xnor"], |a, b| !(a ^ b));
    plain_and_saveexec(all, &["andn2", "and_not1"], |a, b| a & !b);
    plain_and_saveexec(all, &["orn2", "or_not1"], |a, b| a | !b);
    saveexec(all, &["andn1", "and_not0"], |a, exec| !a & exec);
    saveexec(all, &["orn1", "or_not0"], |a, exec| !a | exec);
    wrexec(all, &["andn1", "and_not0"], |a, exec| !a & exec);
    wrexec(all, &["andn2", "and_not1"], |a, exec| a & !exec);
}

fn wrexec(all: &mut References, names: &[&str], logic: fn(u64, u64) -> u64) {
    for name in names {
        all.add(&format!("s_{name}_wrexec_b32"), move |a: u32, Exec(old): Exec<u32>| {
            let new = logic(a.into(), old.into()) as u32;
            (new, Exec(new), Scc(new != 0))
        });
        all.add(&format!("s_{name}_wrexec_b64"), move |a: u64, Exec(old): Exec<u64>| {
            (logic(a, old), Exec(logic(a, old)), Scc(logic(a, old) != 0))
        });
    }
}

fn plain_and_saveexec(all: &mut References, names: &[&str], logic: fn(u64, u64) -> u64) {
    for name in names {
        all.add(&format!("s_{name}_b32"), move |a: u32, b: u32| tested(logic(a.into(), b.into()) as u32));
        all.add(&format!("s_{name}_b64"), move |a: u64, b: u64| tested(logic(a, b)));
    }
    saveexec(all, names, logic);
}

fn saveexec(all: &mut References, names: &[&str], logic: fn(u64, u64) -> u64) {
    for name in names {
        all.add(&format!("s_{name}_saveexec_b32"), move |a: u32, Exec(old): Exec<u32>| {
            let new = logic(a.into(), old.into()) as u32;
            (old, Exec(new), Scc(new != 0))
        });
        all.add(&format!("s_{name}_saveexec_b64"), move |a: u64, Exec(old): Exec<u64>| {
            (old, Exec(logic(a, old)), Scc(logic(a, old) != 0))
        });
    }
}

fn arithmetic(all: &mut References) {
    all.add("s_add_u32, s_add_co_u32", |a: u32, b: u32| with_scc(a.overflowing_add(b)));
    all.add("s_add_i32, s_add_co_i32", |a: i32, b: i32| with_scc(a.overflowing_add(b)));
    all.add("s_sub_u32, s_sub_co_u32", |a: u32, b: u32| with_scc(a.overflowing_sub(b)));
    all.add("s_sub_i32, s_sub_co_i32", |a: i32, b: i32| with_scc(a.overflowing_sub(b)));
    all.add("s_addc_u32, s_add_co_ci_u32", |a: u32, b: u32, Scc(carry)| with_scc(a.carrying_add(b, carry)));
    all.add("s_subb_u32, s_sub_co_ci_u32", |a: u32, b: u32, Scc(borrow)| with_scc(a.borrowing_sub(b, borrow)));
    all.add("s_addk_i32, s_addk_co_i32", |Old(a): Old<i32>, Literal(k): Literal<i16>| {
        with_scc(a.overflowing_add(k.into()))
    });
    all.add("s_mulk_i32", |Old(a): Old<i32>, Literal(k): Literal<i16>| a.wrapping_mul(k.into()));
    all.add("s_add_nc_u64", u64::wrapping_add);
    all.add("s_sub_nc_u64", u64::wrapping_sub);
    all.add("s_mul_u64", u64::wrapping_mul);
    all.add("s_mul_i32", i32::wrapping_mul);
    all.add("s_mul_hi_u32", |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32);
    all.add("s_mul_hi_i32", |a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32);
    all.add("s_abs_i32", |a: i32| tested(a.wrapping_abs()));
    all.add("s_absdiff_i32", |a: i32, b: i32| tested(a.wrapping_sub(b).wrapping_abs()));
    all.add("s_min_u32", |a: u32, b: u32| (a.min(b), Scc(a < b)));
    all.add("s_min_i32", |a: i32, b: i32| (a.min(b), Scc(a < b)));
    // For equal sources, RDNA2's manual clears SCC and RDNA3's sets it.
    all.add("s_max_u32", |a: u32, b: u32| (a.max(b), (a != b).then_some(Scc(a > b))));
    all.add("s_max_i32", |a: i32, b: i32| (a.max(b), (a != b).then_some(Scc(a > b))));
    for shift in 1..=4 {
        all.add(&format!("s_lshl{shift}_add_u32"), move |a: u32, b: u32| {
            let sum = (u64::from(a) << shift) + u64::from(b);
            (sum as u32, Scc(sum >> 32 != 0))
        });
    }
}

fn shifts_and_fields(all: &mut References) {
    all.add("s_lshl_b32", |a: u32, count: u32| tested(a << (count % 32)));
    all.add("s_lshl_b64", |a: u64, count: u32| tested(a << (count % 64)));
    all.add("s_lshr_b32", |a: u32, count: u32| tested(a >> (count % 32)));
    all.add("s_lshr_b64", |a: u64, count: u32| tested(a >> (count % 64)));
    all.add("s_ashr_i32", |a: i32, count: u32| tested(a >> (count % 32)));
    all.add("s_ashr_i64", |a: i64, count: u32| tested(a >> (count % 64)));
    all.add("s_bfe_u32", |a: u32, b: u32| tested(field(a, b % 32, b >> 16 & 127) as u32));
    all.add("s_bfe_u64", |a: u64, b: u32| tested(field(a, b % 64, b >> 16 & 127) as u64));
    all.add("s_bfe_i32", |a: i32, b: u32| tested(signed_field(a, b % 32, b >> 16 & 127) as i32));
    all.add("s_bfe_i64", |a: i64, b: u32| tested(signed_field(a, b % 64, b >> 16 & 127) as i64));
    all.add("s_bfm_b32", |width: u32, offset: u32| ((1u32 << (width % 32)) - 1) << (offset % 32));
    all.add("s_bfm_b64", |width: u32, offset: u32| ((1u64 << (width % 64)) - 1) << (offset % 64));
    all.add("s_brev_b32", u32::reverse_bits);
    all.add("s_brev_b64", u64::reverse_bits);
    all.add("s_bitset0_b32", |bit: u32, Old(old): Old<u32>| old & !(1 << (bit % 32)));
    all.add("s_bitset0_b64", |bit: u32, Old(old): Old<u64>| old & !(1 << (bit % 64)));
    all.add("s_bitset1_b32", |bit: u32, Old(old): Old<u32>| old | 1 << (bit % 32));
    all.add("s_bitset1_b64", |bit: u32, Old(old): Old<u64>| old | 1 << (bit % 64));
    all.add("s_bitcmp0_b32", |a: u32, bit: u32| Scc(a >> (bit % 32) & 1 == 0));
    all.add("s_bitcmp0_b64", |a: u64, bit: u32| Scc(a >> (bit % 64) & 1 == 0));
    all.add("s_bitcmp1_b32", |a: u32, bit: u32| Scc(a >> (bit % 32) & 1 == 1));
    all.add("s_bitcmp1_b64", |a: u64, bit: u32| Scc(a >> (bit % 64) & 1 == 1));
}

fn counts(all: &mut References) {
    all.add("s_bcnt0_i32_b32", |a: u32| tested(a.count_zeros()));
    all.add("s_bcnt0_i32_b64", |a: u64| tested(a.count_zeros()));
    all.add("s_bcnt1_i32_b32", |a: u32| tested(a.count_ones()));
    all.add("s_bcnt1_i32_b64", |a: u64| tested(a.count_ones()));
    all.add("s_ff1_i32_b32, s_ctz_i32_b32", |a: u32| found(a.trailing_zeros(), 32));
    all.add("s_ff1_i32_b64, s_ctz_i32_b64", |a: u64| found(a.trailing_zeros(), 64));
    all.add("s_flbit_i32_b32, s_clz_i32_u32", |a: u32| found(a.leading_zeros(), 32));
    all.add("s_flbit_i32_b64, s_clz_i32_u64", |a: u64| found(a.leading_zeros(), 64));
    all.add("s_flbit_i32, s_cls_i32", leading_signs);
    all.add("s_flbit_i32_i64, s_cls_i32_i64", |a: i64| found(a.leading_ones().max(a.leading_zeros()), 64));
    all.add("s_ff0_i32_b32", |a: u32| found(a.trailing_ones(), 32));
    all.add("s_ff0_i32_b64", |a: u64| found(a.trailing_ones(), 64));
    let has_quad = |a: u64, quad: u32| field(a, 4 * quad, 4) != 0;
    all.add("s_wqm_b32", move |a: u32| tested(from_bits(|bit| has_quad(a.into(), bit / 4)) as u32));
    all.add("s_wqm_b64", move |a: u64| tested(from_bits(|bit| has_quad(a, bit / 4))));
    all.add("s_quadmask_b32", move |a: u32| tested(from_bits(|bit| bit < 8 && has_quad(a.into(), bit)) as u32));
    all.add("s_quadmask_b64", move |a: u64| tested(from_bits(|bit| bit < 16 && has_quad(a, bit))));
    all.add("s_bitreplicate_b64_b32", |a: u32| from_bits(|bit| field(a, bit / 2, 1) != 0));
}

fn from_bits(is_set: impl Fn(u32) -> bool) -> u64 {
    (0..64).map(|bit| u64::from(is_set(bit)) << bit).sum()
}
