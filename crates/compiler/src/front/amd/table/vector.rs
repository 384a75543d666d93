//! The vector instructions that are more than one call of the device library.

use super::*;

pub fn add_rows(table: &mut Table) {
    with_masks(table);
    packed(table);
    dot_products(table);
    across_lanes(table);
    dual_issue(table);
}

/// Those that read or write a mask of lanes.
fn with_masks(table: &mut Table) {
    table.row("v_cndmask_b32", ALL, Operation::Vector(Vector::Select(U32)));
    table.row("v_cndmask_b16", SINCE_GFX11, Operation::Vector(Vector::Select(U16)));
    for ([plain, with_carry, in_gfx9], subtracts, is_reversed) in [
        (["v_add_co_u32", "v_add_co_ci_u32", "v_addc_co_u32"], false, false),
        (["v_sub_co_u32", "v_sub_co_ci_u32", "v_subb_co_u32"], true, false),
        (["v_subrev_co_u32", "v_subrev_co_ci_u32", "v_subbrev_co_u32"], true, true),
    ] {
        for (mnemonic, generations) in [(plain, ALL), (with_carry, RDNA), (in_gfx9, GFX9)] {
            table.row(mnemonic, generations, Operation::Vector(Vector::Carry { subtracts, is_reversed }));
        }
    }
    for function in [
        LibraryFunction::new("v_mad_u64_u32", U64, &[U32, U32, U64]),
        LibraryFunction::new("v_mad_i64_i32", I64, &[I32, I32, I64]),
    ] {
        table.row(function.name, ALL, Operation::Vector(Vector::MultiplyAdd64(function)));
    }
    for (step, function) in [
        (DivisionStep::Scale, LibraryFunction::new("v_div_scale_f32", F32, &[F32, F32, F32])),
        (DivisionStep::Scale, LibraryFunction::new("v_div_scale_f64", F64, &[F64, F64, F64])),
        (DivisionStep::MultiplyAdd, LibraryFunction::new("v_div_fmas_f32", F32, &[F32, F32, F32, BIT])),
        (DivisionStep::MultiplyAdd, LibraryFunction::new("v_div_fmas_f64", F64, &[F64, F64, F64, BIT])),
        (DivisionStep::Fixup, LibraryFunction::new("v_div_fixup_f32", F32, &[F32, F32, F32])),
        (DivisionStep::Fixup, LibraryFunction::new("v_div_fixup_f64", F64, &[F64, F64, F64])),
    ] {
        let row = table.row(function.name, ALL, Operation::Vector(Vector::Division { step, function }));
        if step == DivisionStep::MultiplyAdd {
            row.implicit(Implicit::Vcc);
        }
    }
}

fn packed(table: &mut Table) {
    for (mnemonic, for_each_half) in [
        ("v_pk_add_f16", "v_add_f16"),
        ("v_pk_mul_f16", "v_mul_f16"),
        ("v_pk_fma_f16", "v_fma_f16"),
        ("v_pk_min_f16", "v_min_f16"),
        ("v_pk_max_f16", "v_max_f16"),
        ("v_pk_add_u16", "v_add_nc_u16"),
        ("v_pk_add_i16", "v_add_nc_i16"),
        ("v_pk_sub_u16", "v_sub_nc_u16"),
        ("v_pk_sub_i16", "v_sub_nc_i16"),
        ("v_pk_mul_lo_u16", "v_mul_lo_u16"),
        ("v_pk_mad_u16", "v_mad_u16"),
        ("v_pk_mad_i16", "v_mad_i16"),
        ("v_pk_min_u16", "v_min_u16"),
        ("v_pk_min_i16", "v_min_i16"),
        ("v_pk_max_u16", "v_max_u16"),
        ("v_pk_max_i16", "v_max_i16"),
        ("v_pk_lshlrev_b16", "v_lshlrev_b16"),
        ("v_pk_lshrrev_b16", "v_lshrrev_b16"),
        ("v_pk_ashrrev_i16", "v_ashrrev_i16"),
    ] {
        table.row(mnemonic, ALL, Operation::Vector(Vector::Packed(table.function_of(for_each_half))));
    }
    table.alias("v_pk_fmac_f16", GFX10 | CDNA, "v_pk_fma_f16").implicit(Implicit::Destination);
    table.alias("v_pk_fmac_f16", SINCE_GFX11, "v_pk_fmac_f16").repeating_constants();
    for (mnemonic, for_each_half) in [("v_pk_minimum_f16", "v_minimum_f16"), ("v_pk_maximum_f16", "v_maximum_f16")] {
        table.row(mnemonic, GFX12, Operation::Vector(Vector::Packed(table.function_of(for_each_half))));
    }
    for (mnemonic, for_each) in
        [("v_pk_add_f32", "v_add_f32"), ("v_pk_mul_f32", "v_mul_f32"), ("v_pk_fma_f32", "v_fma_f32")]
    {
        table.row(mnemonic, GFX90A | GFX942, Operation::Vector(Vector::Packed(table.function_of(for_each))));
    }
    table.row("v_pk_mov_b32", GFX90A | GFX942, Operation::Vector(Vector::PackedMove));
    for (mnemonic, half) in [("v_fma_mix_f32", None), ("v_fma_mixlo_f16", Some(0)), ("v_fma_mixhi_f16", Some(16))] {
        table.row(mnemonic, ALL - GFX900, Operation::Vector(Vector::Mix { half, is_fused: true }));
        table.row(&mnemonic.replace("fma", "mad"), GFX900, Operation::Vector(Vector::Mix { half, is_fused: false }));
    }
}

fn dot_products(table: &mut Table) {
    let unsigned = |name| LibraryFunction::new(name, U32, &[U32, U32, U32]).with_clamp();
    let signed = |name| LibraryFunction::new(name, I32, &[U32, U32, I32]).with_clamp();
    // The last three say which factors are signed, and whether the sum saturates.
    let of_either_sign = |name| LibraryFunction::new(name, I32, &[U32, U32, I32, BIT, BIT, BIT]);
    for (generations, fields, function) in [
        (ALL - GFX900, DotFields::Halves, LibraryFunction::new("v_dot2_f32_f16", F32, &[U32, U32, F32])),
        (BEFORE_GFX11 - GFX900, DotFields::Shorts, signed("v_dot2_i32_i16")),
        (BEFORE_GFX11 - GFX900, DotFields::Shorts, unsigned("v_dot2_u32_u16")),
        (BEFORE_GFX11 - GFX900, DotFields::Narrow, signed("v_dot4_i32_i8")),
        (ALL - GFX900, DotFields::Narrow, unsigned("v_dot4_u32_u8")),
        (BEFORE_GFX11 - GFX900, DotFields::Narrow, signed("v_dot8_i32_i4")),
        (ALL - GFX900, DotFields::Narrow, unsigned("v_dot8_u32_u4")),
        (SINCE_GFX11, DotFields::NarrowOfEitherSign, of_either_sign("v_dot4_i32_iu8")),
        (SINCE_GFX11, DotFields::NarrowOfEitherSign, of_either_sign("v_dot8_i32_iu4")),
    ] {
        table.row(function.name, generations, Operation::Vector(Vector::Dot { fields, function }));
    }
    for (fields, function) in [
        (DotFields::Bfloats, LibraryFunction::new("v_dot2_f32_bf16", F32, &[U32, U32, F32])),
        (DotFields::Halves, LibraryFunction::new("v_dot2_f16_f16", F16, &[U32, U32, F16])),
        (DotFields::Bfloats, LibraryFunction::new("v_dot2_bf16_bf16", U16, &[U32, U32, U16])),
    ] {
        table.row(function.name, SINCE_GFX11, Operation::Vector(Vector::Dot { fields, function }));
    }
    for name in ["v_dot4_f32_fp8_fp8", "v_dot4_f32_fp8_bf8", "v_dot4_f32_bf8_fp8", "v_dot4_f32_bf8_bf8"] {
        let function = LibraryFunction::new(name, F32, &[U32, U32, F32]);
        table.row(name, GFX12, Operation::Vector(Vector::Dot { fields: DotFields::Fp8, function }));
    }
    table.alias("v_dot2c_f32_f16", GFX10 | CDNA, "v_dot2_f32_f16").implicit(Implicit::Destination);
    table.alias("v_dot2acc_f32_f16", GFX11, "v_dot2_f32_f16").implicit(Implicit::Destination);
    table.alias("v_dot4c_i32_i8", GFX10 | CDNA, "v_dot4_i32_i8").implicit(Implicit::Destination);
    table.alias("v_dot2c_i32_i16", CDNA, "v_dot2_i32_i16").implicit(Implicit::Destination);
    table.alias("v_dot8c_i32_i4", CDNA, "v_dot8_i32_i4").implicit(Implicit::Destination);
}

fn across_lanes(table: &mut Table) {
    for (mnemonic, generations, operation) in [
        ("v_readlane_b32", ALL, CrossLane::ReadLane),
        ("v_readfirstlane_b32", ALL, CrossLane::ReadFirstLane),
        ("v_writelane_b32", ALL, CrossLane::WriteLane),
        ("v_permlane16_b32", RDNA, CrossLane::PermuteRow { from_other_row: false }),
        ("v_permlanex16_b32", RDNA, CrossLane::PermuteRow { from_other_row: true }),
        ("v_permlane16_var_b32", GFX12, CrossLane::PermuteRow { from_other_row: false }),
        ("v_permlanex16_var_b32", GFX12, CrossLane::PermuteRow { from_other_row: true }),
        ("v_permlane64_b32", SINCE_GFX11, CrossLane::SwapHalves),
        ("ds_bpermute_b32", ALL, CrossLane::BackwardPermute { reads_inactive: false }),
        ("ds_bpermute_fi_b32", GFX12, CrossLane::BackwardPermute { reads_inactive: true }),
        ("ds_permute_b32", ALL, CrossLane::ForwardPermute),
        ("ds_swizzle_b32", ALL, CrossLane::Swizzle),
        ("v_swap_b32", ALL, CrossLane::Swap32),
        ("v_swap_b16", SINCE_GFX11, CrossLane::Swap16),
        ("ds_gws_barrier", BEFORE_GFX12, CrossLane::GridBarrier),
        ("v_movrels_b32", RDNA, CrossLane::ReadIndexed),
        ("v_movreld_b32", RDNA, CrossLane::WriteIndexed),
    ] {
        table.row(mnemonic, generations, Operation::CrossLane(operation));
    }
}

/// The two operations that one VOPD instruction holds.
fn dual_issue(table: &mut Table) {
    for (mnemonic, single) in [
        ("v_dual_add_f32", "v_add_f32"),
        ("v_dual_add_nc_u32", "v_add_nc_u32"),
        ("v_dual_and_b32", "v_and_b32"),
        ("v_dual_fmaak_f32", "v_fmaak_f32"),
        ("v_dual_fmac_f32", "v_fmac_f32"),
        ("v_dual_fmamk_f32", "v_fmamk_f32"),
        ("v_dual_lshlrev_b32", "v_lshlrev_b32"),
        ("v_dual_max_f32", "v_max_f32"),
        ("v_dual_min_f32", "v_min_f32"),
        ("v_dual_mov_b32", "v_mov_b32"),
        ("v_dual_mul_dx9_zero_f32", "v_mul_dx9_zero_f32"),
        ("v_dual_mul_f32", "v_mul_f32"),
        ("v_dual_sub_f32", "v_sub_f32"),
        ("v_dual_subrev_f32", "v_subrev_f32"),
    ] {
        table.alias(mnemonic, SINCE_GFX11, single);
    }
    for (mnemonic, single) in
        [("v_dual_dot2acc_f32_f16", "v_dot2_f32_f16"), ("v_dual_dot2acc_f32_bf16", "v_dot2_f32_bf16")]
    {
        table.alias(mnemonic, SINCE_GFX11, single).repeating_constants().implicit(Implicit::Destination);
    }
    table.alias("v_dual_cndmask_b32", SINCE_GFX11, "v_cndmask_b32").implicit(Implicit::Vcc);
}
