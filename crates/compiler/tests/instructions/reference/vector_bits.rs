//! The vector instructions that move, combine, shift and count bits.

use std::array;

use super::{maths::*, *};

pub fn add(all: &mut References) {
    all.add("v_mov_b16", |a: u16| a);
    all.add("v_mov_b16", |High(a): High<u16>| High(a));
    all.add("v_mov_b32, v_dual_mov_b32", |a: u32| a);
    all.add("v_mov_b64", |a: u64| a);
    for mnemonic in ["v_accvgpr_read_b32", "v_accvgpr_write_b32"] {
        all.add_sequence(
            mnemonic,
            "v_accvgpr_write_b32 a8, v8\nv_accvgpr_write_b32 a14, 0\nv_accvgpr_read_b32 v14, a8",
            |a: u32| a,
        );
    }
    let through = "v_accvgpr_write_b32 a0, v8\nv_accvgpr_mov_b32 a1, a0\nv_accvgpr_read_b32 v14, a1";
    all.add_sequence("v_accvgpr_mov_b32", through, |a: u32| a);
    all.add("v_cndmask_b16", |a: u16, b: u16, Mask(bit)| if bit { b } else { a });
    all.add("v_cndmask_b32", |a: u32, b: u32, Mask(bit)| if bit { b } else { a });
    all.add("v_dual_cndmask_b32", |a: u32, b: u32, Vcc(bit)| if bit { b } else { a });
    all.add("v_perm_b32", permute);

    all.add("v_not_b16", |a: u16| !a);
    all.add("v_not_b32", |a: u32| !a);
    all.add("v_and_b16", |a: u16, b: u16| a & b);
    all.add("v_and_b32, v_dual_and_b32", |a: u32, b: u32| a & b);
    all.add("v_or_b16", |a: u16, b: u16| a | b);
    all.add("v_or_b32", |a: u32, b: u32| a | b);
    all.add("v_xor_b16", |a: u16, b: u16| a ^ b);
    all.add("v_xor_b32", |a: u32, b: u32| a ^ b);
    all.add("v_xnor_b32", |a: u32, b: u32| !(a ^ b));
    all.add("v_or3_b32", |a: u32, b: u32, c: u32| a | b | c);
    all.add("v_xor3_b32", |a: u32, b: u32, c: u32| a ^ b ^ c);
    all.add("v_and_or_b32", |a: u32, b: u32, c: u32| a & b | c);
    all.add("v_bfi_b32", |mask: u32, a: u32, b: u32| mask & a | !mask & b);

    all.add("v_lshlrev_b16", |count: u16, a: u16| a << (count % 16));
    all.add("v_lshlrev_b32, v_dual_lshlrev_b32", |count: u32, a: u32| a << (count % 32));
    all.add("v_lshlrev_b64", |count: u32, a: u64| a << (count % 64));
    all.add("v_lshrrev_b16", |count: u16, a: u16| a >> (count % 16));
    all.add("v_lshrrev_b32", |count: u32, a: u32| a >> (count % 32));
    all.add("v_lshrrev_b64", |count: u32, a: u64| a >> (count % 64));
    all.add("v_ashrrev_i16", |count: u16, a: i16| a >> (count % 16));
    all.add("v_ashrrev_i32", |count: u32, a: i32| a >> (count % 32));
    all.add("v_ashrrev_i64", |count: u32, a: i64| a >> (count % 64));
    all.add("v_lshl_or_b32", |a: u32, count: u32, c: u32| a << (count % 32) | c);
    all.add("v_alignbit_b32", |high: u32, low: u32, count: u32| (join(high, low) >> (count % 32)) as u32);
    all.add("v_alignbyte_b32", |high: u32, low: u32, count: u32| (join(high, low) >> (count % 4 * 8)) as u32);
    all.add("v_bfe_u32", |a: u32, offset: u32, width: u32| field(a, offset % 32, width % 32) as u32);
    all.add("v_bfe_i32", |a: i32, offset: u32, width: u32| signed_field(a, offset % 32, width % 32) as i32);
    all.add("v_bfm_b32", |width: u32, offset: u32| ((1u32 << (width % 32)) - 1) << (offset % 32));
    all.add("v_bfrev_b32", u32::reverse_bits);

    all.add("v_bcnt_u32_b32", |a: u32, b: u32| b.wrapping_add(a.count_ones()));
    all.add("v_ffbh_u32, v_clz_i32_u32", |a: u32| found(a.leading_zeros(), 32));
    all.add("v_ffbl_b32, v_ctz_i32_b32", |a: u32| found(a.trailing_zeros(), 32));
    all.add("v_ffbh_i32, v_cls_i32", leading_signs);
    all.add("v_mbcnt_lo_u32_b32", |a: u32, b: u32, LaneId(lane)| b.wrapping_add(field(a, 0, lane).count_ones()));
    // It counts the lanes from 32 up that are below this one, and wave32 has none.
    all.add("v_mbcnt_hi_u32_b32", |_: u32, b: u32| b);
}

fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn permute(high: u32, low: u32, selectors: u32) -> u32 {
    let bytes = join(high, low).to_le_bytes();
    u32::from_le_bytes(array::from_fn(|index| match usize::from(selectors.to_le_bytes()[index]) {
        selector @ 0..8 => bytes[selector],
        // The sign of one of the four halves.
        selector @ 8..12 => (bytes[2 * (selector - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}
