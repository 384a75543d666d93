//! The scalar unit's instructions, but for branches, comparisons and loads.

use super::*;
use crate::ir::IntPredicate::*;

pub fn add_rows(table: &mut Table) {
    masks(table);
    arithmetic(table);
    by_library(table);
    floats(table);
    for (mnemonic, generations, operation) in [
        ("s_movk_i32", ALL, Scalar::MoveImmediate),
        ("s_mulk_i32", ALL, Scalar::MultiplyImmediate),
        ("s_getpc_b64", ALL, Scalar::GetPc),
        ("s_sext_i32_i16", ALL, Scalar::ExtendShort),
        ("s_memtime", BEFORE_GFX11, Scalar::Cycles),
        ("s_memrealtime", BEFORE_GFX11, Scalar::RealTime),
        ("s_sendmsg_rtn_b32", SINCE_GFX11, Scalar::SendMessage { bits: 32 }),
        ("s_sendmsg_rtn_b64", SINCE_GFX11, Scalar::SendMessage { bits: 64 }),
        ("s_getreg_b32", ALL, Scalar::GetRegister),
        ("s_setreg_b32", ALL, Scalar::SetRegister),
        ("s_setreg_imm32_b32", ALL, Scalar::SetRegister),
        ("s_denorm_mode", RDNA, Scalar::DenormMode),
        ("s_set_gpr_idx_on", GFX9, Scalar::IndexModeOn),
        ("s_set_gpr_idx_off", GFX9, Scalar::IndexModeOff),
    ] {
        table.row(mnemonic, generations, Operation::Scalar(operation));
    }
}

/// Those that work on each bit alone, and so on each lane's bit of a mask.
fn masks(table: &mut Table) {
    for (name, generations, logic) in [
        ("mov", ALL, Logic::Move),
        ("not", ALL, Logic::Not),
        ("and", ALL, Logic::And),
        ("or", ALL, Logic::Or),
        ("xor", ALL, Logic::Xor),
        ("nand", ALL, Logic::Nand),
        ("nor", ALL, Logic::Nor),
        ("xnor", ALL, Logic::Xnor),
        ("andn1", BEFORE_GFX11, Logic::AndNot0),
        ("orn1", BEFORE_GFX11, Logic::OrNot0),
        ("andn2", BEFORE_GFX11, Logic::AndNot1),
        ("orn2", BEFORE_GFX11, Logic::OrNot1),
        ("and_not0", SINCE_GFX11, Logic::AndNot0),
        ("or_not0", SINCE_GFX11, Logic::OrNot0),
        ("and_not1", SINCE_GFX11, Logic::AndNot1),
        ("or_not1", SINCE_GFX11, Logic::OrNot1),
    ] {
        if !matches!(logic, Logic::AndNot0 | Logic::OrNot0) {
            for bits in [32, 64] {
                table.row(&format!("s_{name}_b{bits}"), generations, Operation::Scalar(Scalar::Logic { logic, bits }));
            }
        }
        for (bits, generations) in
            [(32, generations & RDNA), (64, generations)].into_iter().filter(|_| !logic.is_unary())
        {
            let operation = Operation::Scalar(Scalar::SaveExec { logic, bits });
            table.row(&format!("s_{name}_saveexec_b{bits}"), generations, operation).implicit(Implicit::ExecBits(bits));
            if matches!(logic, Logic::AndNot0 | Logic::AndNot1) {
                let operation = Operation::Scalar(Scalar::WriteExec { logic, bits });
                table
                    .row(&format!("s_{name}_wrexec_b{bits}"), generations, operation)
                    .implicit(Implicit::ExecBits(bits));
            }
        }
    }
    for bits in [32, 64] {
        let select = Operation::Scalar(Scalar::Select { bits });
        table.row(&format!("s_cselect_b{bits}"), ALL, select);
        table.row(&format!("s_cmov_b{bits}"), ALL, select).implicit(Implicit::Destination);
        table.row(&format!("s_bitcmp0_b{bits}"), ALL, Operation::Scalar(Scalar::TestBit { bits, is_set: false }));
        table.row(&format!("s_bitcmp1_b{bits}"), ALL, Operation::Scalar(Scalar::TestBit { bits, is_set: true }));
    }
}

fn arithmetic(table: &mut Table) {
    for (mnemonic, kind, signed) in [
        ("s_add_u32", Arithmetic::Add, false),
        ("s_add_i32", Arithmetic::Add, true),
        ("s_addk_i32", Arithmetic::AddImmediate, true),
        ("s_addc_u32", Arithmetic::AddWithCarry, false),
        ("s_sub_u32", Arithmetic::Subtract, false),
        ("s_sub_i32", Arithmetic::Subtract, true),
        ("s_subb_u32", Arithmetic::SubtractWithBorrow, false),
        ("s_min_u32", Arithmetic::Choose(LLVMIntULT), false),
        ("s_min_i32", Arithmetic::Choose(LLVMIntSLT), true),
        ("s_max_u32", Arithmetic::Choose(LLVMIntUGT), false),
        ("s_max_i32", Arithmetic::Choose(LLVMIntSGT), true),
        ("s_lshl1_add_u32", Arithmetic::ShiftAndAdd(1), false),
        ("s_lshl2_add_u32", Arithmetic::ShiftAndAdd(2), false),
        ("s_lshl3_add_u32", Arithmetic::ShiftAndAdd(3), false),
        ("s_lshl4_add_u32", Arithmetic::ShiftAndAdd(4), false),
    ] {
        table.row(mnemonic, ALL, Operation::Scalar(Scalar::Arithmetic { kind, signed }));
    }
}

/// From gfx11.5 on, these are computed as in the vector unit.
fn floats(table: &mut Table) {
    for (mnemonic, like) in [
        ("s_add_f16", "v_add_f16"),
        ("s_add_f32", "v_add_f32"),
        ("s_sub_f16", "v_sub_f16"),
        ("s_sub_f32", "v_sub_f32"),
        ("s_mul_f16", "v_mul_f16"),
        ("s_mul_f32", "v_mul_f32"),
        ("s_min_f16", "v_min_f16"),
        ("s_min_f32", "v_min_f32"),
        ("s_max_f16", "v_max_f16"),
        ("s_max_f32", "v_max_f32"),
        ("s_fmac_f16", "v_fmac_f16"),
        ("s_fmac_f32", "v_fmac_f32"),
        ("s_fmaak_f32", "v_fmaak_f32"),
        ("s_fmamk_f32", "v_fmamk_f32"),
        ("s_ceil_f16", "v_ceil_f16"),
        ("s_ceil_f32", "v_ceil_f32"),
        ("s_floor_f16", "v_floor_f16"),
        ("s_floor_f32", "v_floor_f32"),
        ("s_trunc_f16", "v_trunc_f16"),
        ("s_trunc_f32", "v_trunc_f32"),
        ("s_rndne_f16", "v_rndne_f16"),
        ("s_rndne_f32", "v_rndne_f32"),
        ("s_cvt_f16_f32", "v_cvt_f16_f32"),
        ("s_cvt_f32_f16", "v_cvt_f32_f16"),
        ("s_cvt_f32_i32", "v_cvt_f32_i32"),
        ("s_cvt_f32_u32", "v_cvt_f32_u32"),
        ("s_cvt_i32_f32", "v_cvt_i32_f32"),
        ("s_cvt_u32_f32", "v_cvt_u32_f32"),
        ("s_cvt_pk_rtz_f16_f32", "v_cvt_pk_rtz_f16_f32"),
    ] {
        let function = table.function_of(like);
        table.alias(mnemonic, SINCE_GFX11_5, like).operation =
            Operation::Scalar(Scalar::Float { function, reads_high_half: false });
    }
    for (start, names) in [("s", &["minimum", "maximum"][..]), ("v_s", &["exp", "log", "rcp", "rsq", "sqrt"])] {
        for (name, ty) in names.iter().flat_map(|name| [(name, F16), (name, F32)]) {
            let function = table.function_of(&format!("v_{name}_{ty}"));
            let operation = Operation::Scalar(Scalar::Float { function, reads_high_half: false });
            table.row(&format!("{start}_{name}_{ty}"), GFX12, operation);
        }
    }
    let function = table.function_of("v_cvt_f32_f16");
    table.row("s_cvt_hi_f32_f16", SINCE_GFX11_5, Operation::Scalar(Scalar::Float { function, reads_high_half: true }));
}

/// Those that the device library's function of the same name computes.
fn by_library(table: &mut Table) {
    scalar(table, "s_abs_i32", ALL, I32, &[I32], Scc::IsNotZero);
    scalar(table, "s_absdiff_i32", ALL, I32, &[I32, I32], Scc::IsNotZero);
    scalar(table, "s_ashr_i32", ALL, I32, &[I32, U32], Scc::IsNotZero);
    scalar(table, "s_ashr_i64", ALL, I64, &[I64, U32], Scc::IsNotZero);
    scalar(table, "s_bcnt0_i32_b32", ALL, I32, &[U32], Scc::IsNotZero);
    scalar(table, "s_bcnt0_i32_b64", ALL, I32, &[U64], Scc::IsNotZero);
    scalar(table, "s_bcnt1_i32_b32", ALL, I32, &[U32], Scc::IsNotZero);
    scalar(table, "s_bcnt1_i32_b64", ALL, I32, &[U64], Scc::IsNotZero);
    scalar(table, "s_bfe_i32", ALL, I32, &[I32, U32], Scc::IsNotZero);
    scalar(table, "s_bfe_i64", ALL, I64, &[I64, U32], Scc::IsNotZero);
    scalar(table, "s_bfe_u32", ALL, U32, &[U32, U32], Scc::IsNotZero);
    scalar(table, "s_bfe_u64", ALL, U64, &[U64, U32], Scc::IsNotZero);
    scalar(table, "s_bfm_b32", ALL, U32, &[U32, U32], Scc::Unchanged);
    scalar(table, "s_bfm_b64", ALL, U64, &[U32, U32], Scc::Unchanged);
    scalar(table, "s_bitreplicate_b64_b32", ALL, U64, &[U32], Scc::Unchanged);
    scalar(table, "s_bitset0_b32", ALL, U32, &[U32, U32], Scc::Unchanged).implicit(Implicit::Destination);
    scalar(table, "s_bitset0_b64", ALL, U64, &[U32, U64], Scc::Unchanged).implicit(Implicit::Destination);
    scalar(table, "s_bitset1_b32", ALL, U32, &[U32, U32], Scc::Unchanged).implicit(Implicit::Destination);
    scalar(table, "s_bitset1_b64", ALL, U64, &[U32, U64], Scc::Unchanged).implicit(Implicit::Destination);
    scalar(table, "s_brev_b32", ALL, U32, &[U32], Scc::Unchanged);
    scalar(table, "s_brev_b64", ALL, U64, &[U64], Scc::Unchanged);
    scalar(table, "s_cls_i32", SINCE_GFX11, I32, &[I32], Scc::Unchanged);
    scalar(table, "s_cls_i32_i64", SINCE_GFX11, I32, &[I64], Scc::Unchanged);
    scalar(table, "s_clz_i32_u32", SINCE_GFX11, I32, &[U32], Scc::Unchanged);
    scalar(table, "s_clz_i32_u64", SINCE_GFX11, I32, &[U64], Scc::Unchanged);
    scalar(table, "s_ctz_i32_b32", SINCE_GFX11, I32, &[U32], Scc::Unchanged);
    scalar(table, "s_ctz_i32_b64", SINCE_GFX11, I32, &[U64], Scc::Unchanged);
    scalar(table, "s_ff0_i32_b32", BEFORE_GFX11, I32, &[U32], Scc::Unchanged);
    scalar(table, "s_ff0_i32_b64", BEFORE_GFX11, I32, &[U64], Scc::Unchanged);
    scalar(table, "s_lshl_b32", ALL, U32, &[U32, U32], Scc::IsNotZero);
    scalar(table, "s_lshl_b64", ALL, U64, &[U64, U32], Scc::IsNotZero);
    scalar(table, "s_lshr_b32", ALL, U32, &[U32, U32], Scc::IsNotZero);
    scalar(table, "s_lshr_b64", ALL, U64, &[U64, U32], Scc::IsNotZero);
    scalar(table, "s_mul_hi_i32", ALL, I32, &[I32, I32], Scc::Unchanged);
    scalar(table, "s_mul_hi_u32", ALL, U32, &[U32, U32], Scc::Unchanged);
    scalar(table, "s_mul_i32", ALL, I32, &[I32, I32], Scc::Unchanged);
    scalar(table, "s_pack_hh_b32_b16", ALL, U32, &[U32, U32], Scc::Unchanged);
    scalar(table, "s_pack_hl_b32_b16", SINCE_GFX11, U32, &[U32, U32], Scc::Unchanged);
    scalar(table, "s_pack_lh_b32_b16", ALL, U32, &[U32, U32], Scc::Unchanged);
    scalar(table, "s_pack_ll_b32_b16", ALL, U32, &[U32, U32], Scc::Unchanged);
    scalar(table, "s_quadmask_b32", ALL, U32, &[U32], Scc::IsNotZero);
    scalar(table, "s_quadmask_b64", ALL, U64, &[U64], Scc::IsNotZero);
    scalar(table, "s_sext_i32_i8", ALL, I32, &[I32], Scc::Unchanged);
    scalar(table, "s_wqm_b32", ALL, U32, &[U32], Scc::IsNotZero);
    scalar(table, "s_wqm_b64", ALL, U64, &[U64], Scc::IsNotZero);
    scalar(table, "s_add_nc_u64", GFX12, U64, &[U64, U64], Scc::Unchanged);
    scalar(table, "s_sub_nc_u64", GFX12, U64, &[U64, U64], Scc::Unchanged);
    scalar(table, "s_mul_u64", GFX12, U64, &[U64, U64], Scc::Unchanged);
    table.alias("s_ff1_i32_b32", BEFORE_GFX11, "s_ctz_i32_b32");
    table.alias("s_ff1_i32_b64", BEFORE_GFX11, "s_ctz_i32_b64");
    table.alias("s_flbit_i32_b32", BEFORE_GFX11, "s_clz_i32_u32");
    table.alias("s_flbit_i32_b64", BEFORE_GFX11, "s_clz_i32_u64");
    table.alias("s_flbit_i32", BEFORE_GFX11, "s_cls_i32");
    table.alias("s_flbit_i32_i64", BEFORE_GFX11, "s_cls_i32_i64");
}

fn scalar<'a>(
    table: &'a mut Table,
    name: &'static str,
    generations: Generations,
    result: DataType,
    sources: &'static [DataType],
    scc: Scc,
) -> &'a mut Row {
    let function = LibraryFunction::new(name, result, sources);
    table.row(name, generations, Operation::Scalar(Scalar::Library { function, scc }))
}
