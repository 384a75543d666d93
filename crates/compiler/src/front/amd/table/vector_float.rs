//! The vector instructions on floating-point numbers, and the conversions, that are one call of the device library.

use super::*;

pub fn add_rows(table: &mut Table) {
    arithmetic(table);
    conversions(table);
    fp8_conversions(table);
}

fn arithmetic(table: &mut Table) {
    table.vector("v_add_f16", ALL, F16, &[F16, F16]);
    table.vector("v_add_f32", ALL, F32, &[F32, F32]);
    table.vector("v_add_f64", ALL, F64, &[F64, F64]);
    table.vector("v_ceil_f16", ALL, F16, &[F16]);
    table.vector("v_ceil_f32", ALL, F32, &[F32]);
    table.vector("v_ceil_f64", ALL, F64, &[F64]);
    table.vector("v_cos_f16", ALL, F16, &[F16]);
    table.vector("v_cos_f32", ALL, F32, &[F32]);
    table.vector("v_div_fixup_f16", ALL, F16, &[F16, F16, F16]);
    table.vector("v_exp_f16", ALL, F16, &[F16]);
    table.vector("v_exp_f32", ALL, F32, &[F32]);
    table.vector("v_floor_f16", ALL, F16, &[F16]);
    table.vector("v_floor_f32", ALL, F32, &[F32]);
    table.vector("v_floor_f64", ALL, F64, &[F64]);
    table.vector("v_fma_f16", ALL, F16, &[F16, F16, F16]);
    table.vector("v_fma_f32", ALL, F32, &[F32, F32, F32]);
    table.vector("v_fma_f64", ALL, F64, &[F64, F64, F64]);
    table.vector("v_fract_f16", ALL, F16, &[F16]);
    table.vector("v_fract_f32", ALL, F32, &[F32]);
    table.vector("v_fract_f64", ALL, F64, &[F64]);
    table.vector("v_frexp_exp_i16_f16", ALL, I16, &[F16]);
    table.vector("v_frexp_exp_i32_f32", ALL, I32, &[F32]);
    table.vector("v_frexp_exp_i32_f64", ALL, I32, &[F64]);
    table.vector("v_frexp_mant_f16", ALL, F16, &[F16]);
    table.vector("v_frexp_mant_f32", ALL, F32, &[F32]);
    table.vector("v_frexp_mant_f64", ALL, F64, &[F64]);
    table.vector("v_ldexp_f16", ALL, F16, &[F16, I16]);
    table.vector("v_ldexp_f32", ALL, F32, &[F32, I32]);
    table.vector("v_ldexp_f64", ALL, F64, &[F64, I32]);
    table.vector("v_log_f16", ALL, F16, &[F16]);
    table.vector("v_log_f32", ALL, F32, &[F32]);
    table.vector("v_max3_f16", ALL, F16, &[F16, F16, F16]);
    table.vector("v_max3_f32", ALL, F32, &[F32, F32, F32]);
    table.vector("v_max_f16", ALL, F16, &[F16, F16]);
    table.vector("v_max_f32", ALL, F32, &[F32, F32]);
    table.vector("v_max_f64", ALL, F64, &[F64, F64]);
    table.vector("v_maximum3_f16", GFX12, F16, &[F16, F16, F16]);
    table.vector("v_maximum3_f32", GFX12, F32, &[F32, F32, F32]);
    table.vector("v_maximum_f16", GFX12, F16, &[F16, F16]);
    table.vector("v_maximum_f32", GFX12, F32, &[F32, F32]);
    table.vector("v_maximum_f64", GFX12, F64, &[F64, F64]);
    table.vector("v_maximumminimum_f16", GFX12, F16, &[F16, F16, F16]);
    table.vector("v_maximumminimum_f32", GFX12, F32, &[F32, F32, F32]);
    table.vector("v_maxmin_f16", SINCE_GFX11, F16, &[F16, F16, F16]);
    table.vector("v_maxmin_f32", SINCE_GFX11, F32, &[F32, F32, F32]);
    table.vector("v_med3_f16", ALL, F16, &[F16, F16, F16]);
    table.vector("v_med3_f32", ALL, F32, &[F32, F32, F32]);
    table.vector("v_min3_f16", ALL, F16, &[F16, F16, F16]);
    table.vector("v_min3_f32", ALL, F32, &[F32, F32, F32]);
    table.vector("v_min_f16", ALL, F16, &[F16, F16]);
    table.vector("v_min_f32", ALL, F32, &[F32, F32]);
    table.vector("v_min_f64", ALL, F64, &[F64, F64]);
    table.vector("v_minimum3_f16", GFX12, F16, &[F16, F16, F16]);
    table.vector("v_minimum3_f32", GFX12, F32, &[F32, F32, F32]);
    table.vector("v_minimum_f16", GFX12, F16, &[F16, F16]);
    table.vector("v_minimum_f32", GFX12, F32, &[F32, F32]);
    table.vector("v_minimum_f64", GFX12, F64, &[F64, F64]);
    table.vector("v_minimummaximum_f16", GFX12, F16, &[F16, F16, F16]);
    table.vector("v_minimummaximum_f32", GFX12, F32, &[F32, F32, F32]);
    table.vector("v_minmax_f16", SINCE_GFX11, F16, &[F16, F16, F16]);
    table.vector("v_minmax_f32", SINCE_GFX11, F32, &[F32, F32, F32]);
    table.vector("v_mul_dx9_zero_f32", SINCE_GFX11, F32, &[F32, F32]);
    table.vector("v_mul_f16", ALL, F16, &[F16, F16]);
    table.vector("v_mul_f32", ALL, F32, &[F32, F32]);
    table.vector("v_mul_f64", ALL, F64, &[F64, F64]);
    table.vector("v_rcp_f16", ALL, F16, &[F16]);
    table.vector("v_rcp_f32", ALL, F32, &[F32]);
    table.vector("v_rcp_f64", ALL, F64, &[F64]);
    table.vector("v_rcp_iflag_f32", ALL, F32, &[F32]);
    table.vector("v_rndne_f16", ALL, F16, &[F16]);
    table.vector("v_rndne_f32", ALL, F32, &[F32]);
    table.vector("v_rndne_f64", ALL, F64, &[F64]);
    table.vector("v_rsq_f16", ALL, F16, &[F16]);
    table.vector("v_rsq_f32", ALL, F32, &[F32]);
    table.vector("v_rsq_f64", ALL, F64, &[F64]);
    table.vector("v_sin_f16", ALL, F16, &[F16]);
    table.vector("v_sin_f32", ALL, F32, &[F32]);
    table.vector("v_sqrt_f16", ALL, F16, &[F16]);
    table.vector("v_sqrt_f32", ALL, F32, &[F32]);
    table.vector("v_sqrt_f64", ALL, F64, &[F64]);
    table.vector("v_sub_f16", ALL, F16, &[F16, F16]);
    table.vector("v_sub_f32", ALL, F32, &[F32, F32]);
    table.vector("v_subrev_f16", ALL, F16, &[F16, F16]);
    table.vector("v_subrev_f32", ALL, F32, &[F32, F32]);
    table.vector("v_trig_preop_f64", ALL, F64, &[F64, U32]);
    table.vector("v_trunc_f16", ALL, F16, &[F16]);
    table.vector("v_trunc_f32", ALL, F32, &[F32]);
    table.vector("v_trunc_f64", ALL, F64, &[F64]);
    table.alias("v_mul_legacy_f32", BEFORE_GFX11, "v_mul_dx9_zero_f32");
    table.alias("v_fmac_f16", RDNA, "v_fma_f16").implicit(Implicit::Destination);
    table.alias("v_fmaak_f16", RDNA, "v_fma_f16");
    table.alias("v_fmamk_f16", RDNA, "v_fma_f16");
    table.alias("v_fmac_f32", ALL - GFX900, "v_fma_f32").implicit(Implicit::Destination);
    table.alias("v_fmaak_f32", RDNA | GFX942, "v_fma_f32");
    table.alias("v_fmamk_f32", RDNA | GFX942, "v_fma_f32");
    table.alias("v_fmac_f64", GFX90A | GFX942, "v_fma_f64").implicit(Implicit::Destination);
    table.alias("v_fma_legacy_f16", GFX9, "v_fma_f16").clears_high_half = true;
    table.alias("v_div_fixup_legacy_f16", GFX9, "v_div_fixup_f16").clears_high_half = true;

    let with_unfused = (GFX9 - GFX942) | GFX10_1;
    table.vector("v_mad_f32", with_unfused, F32, &[F32, F32, F32]);
    table.alias("v_mac_f32", with_unfused, "v_mad_f32").implicit(Implicit::Destination);
    table.alias("v_madak_f32", with_unfused, "v_mad_f32");
    table.alias("v_madmk_f32", with_unfused, "v_mad_f32");
}

fn conversions(table: &mut Table) {
    table.vector("v_cvt_f16_f32", ALL, F16, &[F32]);
    table.vector("v_cvt_f16_i16", ALL, F16, &[I16]);
    table.vector("v_cvt_f16_u16", ALL, F16, &[U16]);
    table.vector("v_cvt_f32_f16", ALL, F32, &[F16]);
    table.vector("v_cvt_f32_f64", ALL, F32, &[F64]);
    table.vector("v_cvt_f32_i32", ALL, F32, &[I32]);
    table.vector("v_cvt_f32_u32", ALL, F32, &[U32]);
    table.vector("v_cvt_f32_ubyte0", ALL, F32, &[U32]);
    table.vector("v_cvt_f32_ubyte1", ALL, F32, &[U32]);
    table.vector("v_cvt_f32_ubyte2", ALL, F32, &[U32]);
    table.vector("v_cvt_f32_ubyte3", ALL, F32, &[U32]);
    table.vector("v_cvt_f64_f32", ALL, F64, &[F32]);
    table.vector("v_cvt_f64_i32", ALL, F64, &[I32]);
    table.vector("v_cvt_f64_u32", ALL, F64, &[U32]);
    table.vector("v_cvt_floor_i32_f32", SINCE_GFX11, I32, &[F32]);
    table.vector("v_cvt_i16_f16", ALL, I16, &[F16]);
    table.vector("v_cvt_i32_f32", ALL, I32, &[F32]);
    table.vector("v_cvt_i32_f64", ALL, I32, &[F64]);
    table.vector("v_cvt_i32_i16", SINCE_GFX11, I32, &[I16]);
    table.vector("v_cvt_nearest_i32_f32", SINCE_GFX11, I32, &[F32]);
    table.vector("v_cvt_pk_i16_i32", ALL, I32, &[I32, I32]);
    table.vector("v_cvt_pk_rtz_f16_f32", SINCE_GFX11, U32, &[F32, F32]);
    table.vector("v_cvt_pk_u16_u32", ALL, U32, &[U32, U32]);
    table.vector("v_cvt_pk_u8_f32", ALL, U32, &[F32, U32, U32]);
    table.vector("v_cvt_u16_f16", ALL, U16, &[F16]);
    table.vector("v_cvt_u32_f32", ALL, U32, &[F32]);
    table.vector("v_cvt_u32_f64", ALL, U32, &[F64]);
    table.vector("v_cvt_u32_u16", SINCE_GFX11, U32, &[U16]);
    table.vector("v_pack_b32_f16", ALL, U32, &[F16, F16]);
    table.alias("v_cvt_flr_i32_f32", BEFORE_GFX11, "v_cvt_floor_i32_f32");
    table.alias("v_cvt_rpi_i32_f32", BEFORE_GFX11, "v_cvt_nearest_i32_f32");
    table.alias("v_cvt_pkrtz_f16_f32", BEFORE_GFX11, "v_cvt_pk_rtz_f16_f32");
}

/// gfx942 has other formats than gfx12, under the same mnemonics.
fn fp8_conversions(table: &mut Table) {
    for (mnemonic, in_gfx942, result, sources) in [
        ("v_cvt_f32_fp8", "v_cvt_f32_fp8_fnuz", F32, &[U32][..]),
        ("v_cvt_f32_bf8", "v_cvt_f32_bf8_fnuz", F32, &[U32]),
        ("v_cvt_pk_f32_fp8", "v_cvt_pk_f32_fp8_fnuz", U64, &[U16]),
        ("v_cvt_pk_f32_bf8", "v_cvt_pk_f32_bf8_fnuz", U64, &[U16]),
        ("v_cvt_pk_fp8_f32", "v_cvt_pk_fp8_f32_fnuz", U16, &[F32, F32]),
        ("v_cvt_pk_bf8_f32", "v_cvt_pk_bf8_f32_fnuz", U16, &[F32, F32]),
    ] {
        table.vector(mnemonic, GFX12, result, sources);
        let function = LibraryFunction::new(in_gfx942, result, sources);
        table.row(mnemonic, GFX942, Operation::Vector(Vector::Library(function))).clears_high_half = false;
    }
}
