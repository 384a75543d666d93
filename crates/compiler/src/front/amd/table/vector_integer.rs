//! The vector instructions on bits and integers that are one call of the device library.

use super::*;

pub fn add_rows(table: &mut Table) {
    bits(table);
    integers(table);
}

fn bits(table: &mut Table) {
    table.vector("v_alignbit_b32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_alignbyte_b32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_and_b16", GFX11, U16, &[U16, U16]);
    table.vector("v_and_b32", ALL, U32, &[U32, U32]);
    table.vector("v_and_or_b32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_ashrrev_i16", ALL, I16, &[U16, I16]);
    table.vector("v_ashrrev_i32", ALL, I32, &[U32, I32]);
    table.vector("v_ashrrev_i64", ALL, I64, &[U32, I64]);
    table.vector("v_bcnt_u32_b32", ALL, U32, &[U32, U32]);
    table.vector("v_bfe_i32", ALL, I32, &[I32, I32, I32]);
    table.vector("v_bfe_u32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_bfi_b32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_bfm_b32", ALL, U32, &[U32, U32]);
    table.vector("v_bfrev_b32", ALL, U32, &[U32]);
    table.vector("v_cls_i32", GFX11, I32, &[I32]);
    table.vector("v_clz_i32_u32", GFX11, I32, &[U32]);
    table.vector("v_ctz_i32_b32", GFX11, I32, &[U32]);
    table.vector("v_lshl_or_b32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_lshlrev_b16", ALL, U16, &[U16, U16]);
    table.vector("v_lshlrev_b32", ALL, U32, &[U32, U32]);
    table.vector("v_lshlrev_b64", ALL, U64, &[U32, U64]);
    table.vector("v_lshrrev_b16", ALL, U16, &[U16, U16]);
    table.vector("v_lshrrev_b32", ALL, U32, &[U32, U32]);
    table.vector("v_lshrrev_b64", ALL, U64, &[U32, U64]);
    table.vector("v_mbcnt_hi_u32_b32", ALL, U32, &[U32, U32]);
    table.vector("v_mbcnt_lo_u32_b32", ALL, U32, &[U32, U32]);
    table.vector("v_mov_b16", GFX11, U16, &[U16]);
    table.vector("v_mov_b32", ALL, U32, &[U32]);
    table.vector("v_not_b16", GFX11, U16, &[U16]);
    table.vector("v_not_b32", ALL, U32, &[U32]);
    table.vector("v_or3_b32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_or_b16", GFX11, U16, &[U16, U16]);
    table.vector("v_or_b32", ALL, U32, &[U32, U32]);
    table.vector("v_perm_b32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_xnor_b32", ALL, U32, &[U32, U32]);
    table.vector("v_xor3_b32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_xor_b16", GFX11, U16, &[U16, U16]);
    table.vector("v_xor_b32", ALL, U32, &[U32, U32]);
    table.alias("v_ffbh_u32", GFX10, "v_clz_i32_u32");
    table.alias("v_ffbl_b32", GFX10, "v_ctz_i32_b32");
    table.alias("v_ffbh_i32", GFX10, "v_cls_i32");
}

fn integers(table: &mut Table) {
    table.vector("v_add3_u32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_add_lshl_u32", ALL, U32, &[U32, U32, U32]);
    table.saturating("v_add_nc_i16", ALL, I16, &[I16, I16]);
    table.saturating("v_add_nc_i32", ALL, I32, &[I32, I32]);
    table.saturating("v_add_nc_u16", ALL, U16, &[U16, U16]);
    table.saturating("v_add_nc_u32", ALL, U32, &[U32, U32]);
    table.vector("v_lerp_u8", ALL, U32, &[U32, U32, U32]);
    table.vector("v_lshl_add_u32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_mad_i16", ALL, I16, &[I16, I16, I16]);
    table.vector("v_mad_i32_i16", ALL, I32, &[I16, I16, I32]);
    table.vector("v_mad_i32_i24", ALL, I32, &[I32, I32, I32]);
    table.vector("v_mad_u16", ALL, U16, &[U16, U16, U16]);
    table.vector("v_mad_u32_u16", ALL, U32, &[U16, U16, U32]);
    table.vector("v_mad_u32_u24", ALL, U32, &[U32, U32, U32]);
    table.vector("v_max3_i16", ALL, I16, &[I16, I16, I16]);
    table.vector("v_max3_i32", ALL, I32, &[I32, I32, I32]);
    table.vector("v_max3_u16", ALL, U16, &[U16, U16, U16]);
    table.vector("v_max3_u32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_max_i16", ALL, I16, &[I16, I16]);
    table.vector("v_max_i32", ALL, I32, &[I32, I32]);
    table.vector("v_max_u16", ALL, U16, &[U16, U16]);
    table.vector("v_max_u32", ALL, U32, &[U32, U32]);
    table.vector("v_maxmin_i32", GFX11, I32, &[I32, I32, I32]);
    table.vector("v_maxmin_u32", GFX11, U32, &[U32, U32, U32]);
    table.vector("v_med3_i16", ALL, I16, &[I16, I16, I16]);
    table.vector("v_med3_i32", ALL, I32, &[I32, I32, I32]);
    table.vector("v_med3_u16", ALL, U16, &[U16, U16, U16]);
    table.vector("v_med3_u32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_min3_i16", ALL, I16, &[I16, I16, I16]);
    table.vector("v_min3_i32", ALL, I32, &[I32, I32, I32]);
    table.vector("v_min3_u16", ALL, U16, &[U16, U16, U16]);
    table.vector("v_min3_u32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_min_i16", ALL, I16, &[I16, I16]);
    table.vector("v_min_i32", ALL, I32, &[I32, I32]);
    table.vector("v_min_u16", ALL, U16, &[U16, U16]);
    table.vector("v_min_u32", ALL, U32, &[U32, U32]);
    table.vector("v_minmax_i32", GFX11, I32, &[I32, I32, I32]);
    table.vector("v_minmax_u32", GFX11, U32, &[U32, U32, U32]);
    table.vector("v_msad_u8", ALL, U32, &[U32, U32, U32]);
    table.vector("v_mul_hi_i32", ALL, I32, &[I32, I32]);
    table.vector("v_mul_hi_i32_i24", ALL, I32, &[I32, I32]);
    table.vector("v_mul_hi_u32", ALL, U32, &[U32, U32]);
    table.vector("v_mul_hi_u32_u24", ALL, U32, &[U32, U32]);
    table.vector("v_mul_i32_i24", ALL, I32, &[I32, I32]);
    table.vector("v_mul_lo_u16", ALL, U16, &[U16, U16]);
    table.vector("v_mul_lo_u32", ALL, U32, &[U32, U32]);
    table.vector("v_mul_u32_u24", ALL, U32, &[U32, U32]);
    table.vector("v_sad_hi_u8", ALL, U32, &[U32, U32, U32]);
    table.vector("v_sad_u16", ALL, U32, &[U32, U32, U32]);
    table.vector("v_sad_u32", ALL, U32, &[U32, U32, U32]);
    table.vector("v_sad_u8", ALL, U32, &[U32, U32, U32]);
    table.vector("v_sat_pk_u8_i16", ALL, U16, &[U32]);
    table.saturating("v_sub_nc_i16", ALL, I16, &[I16, I16]);
    table.saturating("v_sub_nc_i32", ALL, I32, &[I32, I32]);
    table.saturating("v_sub_nc_u16", ALL, U16, &[U16, U16]);
    table.saturating("v_sub_nc_u32", ALL, U32, &[U32, U32]);
    table.saturating("v_subrev_nc_u32", ALL, U32, &[U32, U32]);
    table.vector("v_xad_u32", ALL, U32, &[U32, U32, U32]);
}
