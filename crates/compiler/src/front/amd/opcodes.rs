//! The table of instructions. A mnemonic is looked up whole, and nothing later reads its text.
//!
//! Rows have gfx11's names, which are the most regular; `ALIASES` has gfx10's others. The plain vector instructions have
//! their rows in `device/amd_instructions.h`, which says what each computes. A mnemonic that is in neither is refused.

use std::{collections::HashMap, sync::LazyLock};

use super::operation::{DataType::*, *};
use crate::ir::{AtomicOp::*, IntPredicate, IntPredicate::*, RealPredicate, RealPredicate::*};

/// The disassembler appends these to tell an instruction's encoding.
const ENCODINGS: [&str; 4] = ["_dpp", "_sdwa", "_e32", "_e64"];

/// Other names of an instruction, and instructions that differ only in where their operands come from.
const ALIASES: &[(&str, &str)] = &[
    ("s_ff1_i32_b32", "s_ctz_i32_b32"),
    ("s_ff1_i32_b64", "s_ctz_i32_b64"),
    ("s_flbit_i32_b32", "s_clz_i32_u32"),
    ("s_flbit_i32_b64", "s_clz_i32_u64"),
    ("s_flbit_i32", "s_cls_i32"),
    ("v_ffbh_u32", "v_clz_i32_u32"),
    ("v_ffbl_b32", "v_ctz_i32_b32"),
    ("v_ffbh_i32", "v_cls_i32"),
    ("v_cvt_flr_i32_f32", "v_cvt_floor_i32_f32"),
    ("v_cvt_rpi_i32_f32", "v_cvt_nearest_i32_f32"),
    ("v_cvt_pkrtz_f16_f32", "v_cvt_pk_rtz_f16_f32"),
    ("v_mul_legacy_f32", "v_mul_dx9_zero_f32"),
    ("v_fmac_f16", "v_fma_f16"),
    ("v_fmaak_f16", "v_fma_f16"),
    ("v_fmamk_f16", "v_fma_f16"),
    ("v_fmac_f32", "v_fma_f32"),
    ("v_fmaak_f32", "v_fma_f32"),
    ("v_fmamk_f32", "v_fma_f32"),
    ("v_pk_fmac_f16", "v_pk_fma_f16"),
    ("v_dot2c_f32_f16", "v_dot2_f32_f16"),
    ("v_dot2acc_f32_f16", "v_dot2_f32_f16"),
    ("v_dot4c_i32_i8", "v_dot4_i32_i8"),
];

/// The unsigned and the signed form of each test.
const INTEGER_TESTS: [(&str, [IntPredicate; 2]); 6] = [
    ("eq", [LLVMIntEQ, LLVMIntEQ]),
    ("ne lg", [LLVMIntNE, LLVMIntNE]),
    ("lt", [LLVMIntULT, LLVMIntSLT]),
    ("le", [LLVMIntULE, LLVMIntSLE]),
    ("gt", [LLVMIntUGT, LLVMIntSGT]),
    ("ge", [LLVMIntUGE, LLVMIntSGE]),
];

const REAL_TESTS: [(&str, RealPredicate); 14] = [
    ("lt", LLVMRealOLT),
    ("eq", LLVMRealOEQ),
    ("le", LLVMRealOLE),
    ("gt", LLVMRealOGT),
    ("lg", LLVMRealONE),
    ("ge", LLVMRealOGE),
    ("o", LLVMRealORD),
    ("u", LLVMRealUNO),
    ("nge", LLVMRealULT),
    ("nlg", LLVMRealUEQ),
    ("ngt", LLVMRealULE),
    ("nle", LLVMRealUGT),
    ("neq", LLVMRealUNE),
    ("nlt", LLVMRealUGE),
];

/// The name under which the device library may know an instruction, and what it does.
pub fn find(printed: &str) -> (String, Operation) {
    static TABLE: LazyLock<Table> = LazyLock::new(Table::new);
    let bare = ENCODINGS.iter().fold(printed, |name, encoding| name.strip_suffix(encoding).unwrap_or(name));
    let single = bare.strip_prefix("v_dual_").map_or_else(|| bare.into(), |name| format!("v_{name}"));
    let name = ALIASES.iter().find(|(alias, _)| *alias == single).map_or(single, |(_, name)| (*name).into());
    let operation = TABLE.0.get(&name).copied().unwrap_or(Operation::Vector(Vector::Library { signed: false }));
    (name, operation)
}

struct Table(HashMap<String, Operation>);

impl Table {
    fn new() -> Self {
        let mut table = Self(HashMap::new());
        table.control();
        table.scalar();
        table.comparisons();
        table.vector();
        table.cross_lane();
        table.loads_and_stores();
        table.atomics();
        table
    }

    /// Spaces separate the mnemonics.
    fn row(&mut self, mnemonics: &str, operation: Operation) {
        self.0.extend(mnemonics.split_whitespace().map(|mnemonic| (mnemonic.into(), operation)));
    }

    fn control(&mut self) {
        self.row("s_endpgm", Operation::Control(Control::EndProgram));
        self.row("s_trap", Operation::Control(Control::Trap));
        self.row("s_branch", Operation::Control(Control::Branch));
        self.row("s_setpc_b64", Operation::Control(Control::SetPc));
        self.row("s_swappc_b64", Operation::Control(Control::SwapPc));
        for (flag, zero, not_zero) in
            [(Flag::Scc, "scc0", "scc1"), (Flag::Vcc, "vccz", "vccnz"), (Flag::Exec, "execz", "execnz")]
        {
            for (test, is_zero) in [(zero, true), (not_zero, false)] {
                self.row(&format!("s_cbranch_{test}"), Operation::Control(Control::BranchIf { flag, is_zero }));
            }
        }
        self.row(
            "s_nop v_nop s_waitcnt s_waitcnt_depctr s_waitcnt_vmcnt s_waitcnt_lgkmcnt s_waitcnt_expcnt s_clause \
             s_inst_prefetch s_set_inst_prefetch_distance s_delay_alu s_setprio s_dcache_inv s_gl1_inv",
            Operation::Hint,
        );
        self.row("s_sendmsg", Operation::SendMessage);
        self.row("s_barrier", Operation::Barrier);
        self.row("s_sleep", Operation::Sleep);
        self.row("s_waitcnt_vscnt", Operation::Fence(FencePart::Release));
        self.row("buffer_gl0_inv", Operation::Fence(FencePart::GroupAcquire));
        self.row("buffer_gl1_inv", Operation::Fence(FencePart::DeviceAcquire));
    }

    fn scalar(&mut self) {
        let mut row = |mnemonics: &str, operation| self.row(mnemonics, Operation::Scalar(operation));
        for (names, logic) in [
            ("mov", Logic::Move),
            ("not", Logic::Not),
            ("and", Logic::And),
            ("or", Logic::Or),
            ("xor", Logic::Xor),
            ("nand", Logic::Nand),
            ("nor", Logic::Nor),
            ("xnor", Logic::Xnor),
            ("and_not0 andn1", Logic::AndNot0),
            ("or_not0 orn1", Logic::OrNot0),
            ("and_not1 andn2", Logic::AndNot1),
            ("or_not1 orn2", Logic::OrNot1),
        ] {
            for name in names.split(' ') {
                row(&format!("s_{name}_b32"), Scalar::Logic { logic, bits: 32 });
                row(&format!("s_{name}_b64"), Scalar::Logic { logic, bits: 64 });
                row(&format!("s_{name}_saveexec_b32"), Scalar::SaveExec(logic));
            }
        }
        for bits in [32, 64] {
            row(&format!("s_cselect_b{bits} s_cmov_b{bits}"), Scalar::Select { bits });
            row(&format!("s_bitcmp0_b{bits}"), Scalar::TestBit { bits, is_set: false });
            row(&format!("s_bitcmp1_b{bits}"), Scalar::TestBit { bits, is_set: true });
            row(&format!("s_sendmsg_rtn_b{bits}"), Scalar::SendMessage { bits });
        }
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
            row(mnemonic, Scalar::Arithmetic { kind, signed });
        }
        row(
            "s_lshl_b32 s_lshl_b64 s_lshr_b32 s_lshr_b64 s_bfe_u32 s_bfe_u64 s_bcnt0_i32_b32 s_bcnt0_i32_b64 \
             s_bcnt1_i32_b32 s_bcnt1_i32_b64",
            Scalar::Library { signed: false, sets_scc: true },
        );
        row(
            "s_ashr_i32 s_ashr_i64 s_bfe_i32 s_bfe_i64 s_abs_i32 s_absdiff_i32",
            Scalar::Library { signed: true, sets_scc: true },
        );
        row(
            "s_mul_i32 s_mul_hi_u32 s_mul_hi_i32 s_bfm_b32 s_bfm_b64 s_brev_b32 s_brev_b64 s_ctz_i32_b32 s_ctz_i32_b64 \
             s_clz_i32_u32 s_clz_i32_u64 s_cls_i32 s_sext_i32_i8 s_sext_i32_i16 s_bitset0_b32 s_bitset0_b64 \
             s_bitset1_b32 s_bitset1_b64 s_pack_ll_b32_b16 s_pack_lh_b32_b16 s_pack_hl_b32_b16 s_pack_hh_b32_b16",
            Scalar::Library { signed: false, sets_scc: false },
        );
        for (mnemonics, like) in [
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
            ("s_fmac_f16", "v_fma_f16"),
            ("s_fmac_f32 s_fmaak_f32 s_fmamk_f32", "v_fma_f32"),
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
            row(mnemonics, Scalar::Float { like, reads_high_half: false });
        }
        row("s_cvt_hi_f32_f16", Scalar::Float { like: "v_cvt_f32_f16", reads_high_half: true });
        row("s_movk_i32", Scalar::MoveImmediate);
        row("s_mulk_i32", Scalar::MultiplyImmediate);
        row("s_getpc_b64", Scalar::GetPc);
        row("s_memtime", Scalar::Cycles);
        row("s_memrealtime", Scalar::RealTime);
        row("s_getreg_b32", Scalar::GetRegister);
        row("s_setreg_b32", Scalar::SetRegister);
        row("s_denorm_mode", Scalar::DenormMode);
    }

    fn comparisons(&mut self) {
        for bits in [16, 32, 64] {
            let types = [("u", Unsigned(bits)), ("i", Signed(bits)), ("f", Float(bits))];
            for (letter, ty) in types {
                let mut tests = vec![("f", Test::Always(false)), ("t tru", Test::Always(true))];
                if let Float(_) = ty {
                    tests.extend(REAL_TESTS.map(|(name, predicate)| (name, Test::Real(predicate))));
                    tests.push(("class", Test::Class));
                } else {
                    let side = usize::from(ty.is_signed());
                    tests.extend(INTEGER_TESTS.map(|(name, predicates)| (name, Test::Integer(predicates[side]))));
                }
                for (names, test) in tests {
                    for name in names.split(' ') {
                        self.comparison(&format!("{name}_{letter}{bits}"), Comparison { test, ty });
                    }
                }
            }
        }
    }

    fn comparison(&mut self, name: &str, comparison: Comparison) {
        self.row(&format!("v_cmp_{name}"), Operation::Vector(Vector::Compare { comparison, writes_exec: false }));
        self.row(&format!("v_cmpx_{name}"), Operation::Vector(Vector::Compare { comparison, writes_exec: true }));
        self.row(&format!("s_cmp_{name}"), Operation::Scalar(Scalar::Compare(comparison)));
        self.row(&format!("s_cmpk_{name}"), Operation::Scalar(Scalar::CompareImmediate(comparison)));
    }

    fn vector(&mut self) {
        self.row(
            "v_wmma_f32_16x16x16_f16 v_wmma_f32_16x16x16_bf16 v_wmma_f16_16x16x16_f16 v_wmma_bf16_16x16x16_bf16 \
             v_wmma_i32_16x16x16_iu8 v_wmma_i32_16x16x16_iu4",
            Operation::Refused("matrix instructions are not supported"),
        );
        let mut row = |mnemonics: &str, operation| self.row(mnemonics, Operation::Vector(operation));
        row("v_ashrrev_i64", Vector::Library { signed: true });
        row("v_mad_u64_u32", Vector::MultiplyAdd64 { signed: false });
        row("v_mad_i64_i32", Vector::MultiplyAdd64 { signed: true });
        row("v_add_co_u32 v_add_co_ci_u32", Vector::Carry { subtracts: false, is_reversed: false });
        row("v_sub_co_u32 v_sub_co_ci_u32", Vector::Carry { subtracts: true, is_reversed: false });
        row("v_subrev_co_u32 v_subrev_co_ci_u32", Vector::Carry { subtracts: true, is_reversed: true });
        row("v_cndmask_b16", Vector::Select { bits: 16 });
        row("v_cndmask_b32", Vector::Select { bits: 32 });
        for bits in [32, 64] {
            row(&format!("v_div_scale_f{bits}"), Vector::Division { step: DivisionStep::Scale, bits });
            row(&format!("v_div_fmas_f{bits}"), Vector::Division { step: DivisionStep::MultiplyAdd, bits });
            row(&format!("v_div_fixup_f{bits}"), Vector::Division { step: DivisionStep::Fixup, bits });
        }
        for (mnemonic, half) in [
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
            row(mnemonic, Vector::Packed(half));
        }
        row("v_fma_mix_f32", Vector::Mix { half: None });
        row("v_fma_mixlo_f16", Vector::Mix { half: Some(0) });
        row("v_fma_mixhi_f16", Vector::Mix { half: Some(16) });
        row("v_dot2_f32_f16", Vector::Dot(Factors::Halves));
        row("v_dot2_i32_i16 v_dot2_u32_u16", Vector::Dot(Factors::Shorts));
        row("v_dot4_i32_i8 v_dot4_u32_u8 v_dot8_i32_i4 v_dot8_u32_u4", Vector::Dot(Factors::Narrow));
        row("v_dot4_i32_iu8 v_dot8_i32_iu4", Vector::Dot(Factors::NarrowOfEitherSign));
    }

    fn cross_lane(&mut self) {
        for (mnemonic, operation) in [
            ("v_readlane_b32", CrossLane::ReadLane),
            ("v_readfirstlane_b32", CrossLane::ReadFirstLane),
            ("v_writelane_b32", CrossLane::WriteLane),
            ("v_permlane16_b32", CrossLane::PermuteRow { from_other_row: false }),
            ("v_permlanex16_b32", CrossLane::PermuteRow { from_other_row: true }),
            ("ds_bpermute_b32", CrossLane::BackwardPermute),
            ("ds_permute_b32", CrossLane::ForwardPermute),
            ("ds_swizzle_b32", CrossLane::Swizzle),
            ("v_swap_b32", CrossLane::Swap32),
            ("v_swap_b16", CrossLane::Swap16),
            ("ds_gws_barrier", CrossLane::GridBarrier),
            ("v_movrels_b32", CrossLane::ReadIndexed),
            ("v_movreld_b32", CrossLane::WriteIndexed),
        ] {
            self.row(mnemonic, Operation::CrossLane(operation));
        }
    }

    fn loads_and_stores(&mut self) {
        for (name, words) in [("dword", 1), ("dwordx2", 2), ("dwordx4", 4), ("dwordx8", 8), ("dwordx16", 16)] {
            self.row(&format!("s_load_{name} s_load_b{}", 32 * words), Operation::ScalarLoad { words });
        }
        // The endings of gfx11, of gfx10, and of shared memory in both.
        let whole = [
            (["b32", "dword", "b32"], Unsigned(32), None),
            (["b64", "dwordx2", "b64"], Unsigned(64), None),
            (["b96", "dwordx3", "b96"], Unsigned(96), None),
            (["b128", "dwordx4", "b128"], Unsigned(128), None),
        ];
        let narrow_loads = [
            (["u8", "ubyte", "u8"], Unsigned(8), None),
            (["i8", "sbyte", "i8"], Signed(8), None),
            (["u16", "ushort", "u16"], Unsigned(16), None),
            (["i16", "sshort", "i16"], Signed(16), None),
            (["d16_u8", "ubyte_d16", "u8_d16"], Unsigned(8), Some(0)),
            (["d16_i8", "sbyte_d16", "i8_d16"], Signed(8), Some(0)),
            (["d16_b16", "short_d16", "u16_d16"], Unsigned(16), Some(0)),
            (["d16_hi_u8", "ubyte_d16_hi", "u8_d16_hi"], Unsigned(8), Some(16)),
            (["d16_hi_i8", "sbyte_d16_hi", "i8_d16_hi"], Signed(8), Some(16)),
            (["d16_hi_b16", "short_d16_hi", "u16_d16_hi"], Unsigned(16), Some(16)),
        ];
        let narrow_stores = [
            (["b8", "byte", "b8"], Unsigned(8), None),
            (["b16", "short", "b16"], Unsigned(16), None),
            (["d16_hi_b8", "byte_d16_hi", "b8_d16_hi"], Unsigned(8), Some(16)),
            (["d16_hi_b16", "short_d16_hi", "b16_d16_hi"], Unsigned(16), Some(16)),
        ];
        for (action, verb, old_verb, narrow) in
            [(Action::Load, "load", "read", &narrow_loads[..]), (Action::Store, "store", "write", &narrow_stores[..])]
        {
            for &([new, old, shared], ty, half) in whole.iter().chain(narrow) {
                let memory = |segment| Operation::Memory(Memory { segment, action, ty, half, stride: None });
                for (unit, segment) in [
                    ("flat", Segment::Flat),
                    ("global", Segment::Global),
                    ("scratch", Segment::Scratch),
                    ("buffer", Segment::Buffer),
                ] {
                    self.row(&format!("{unit}_{verb}_{new} {unit}_{verb}_{old}"), memory(segment));
                }
                self.row(&format!("ds_{verb}_{shared} ds_{old_verb}_{shared}"), memory(Segment::Shared));
            }
            for bits in [32, 64] {
                for (new, old, stride) in [("2addr", "2", 1), ("2addr_stride64", "2st64", 64)] {
                    let (segment, ty, stride) = (Segment::Shared, Unsigned(bits), Some(stride));
                    self.row(
                        &format!("ds_{verb}_{new}_b{bits} ds_{old_verb}{old}_b{bits}"),
                        Operation::Memory(Memory { segment, action, ty, half: None, stride }),
                    );
                }
            }
        }
    }

    fn atomics(&mut self) {
        let (with, compare_swap) = (Update::With, |expected_first| Update::CompareSwap { expected_first });
        for (bits, wide) in [(32, ""), (64, "_x2")] {
            // The name in gfx11, in gfx10 if it has one, and for shared memory; and the type's letter.
            for (new, old, shared, letter, update) in [
                ("swap", Some("swap"), "storexchg wrxchg", 'b', with(LLVMAtomicRMWBinOpXchg)),
                ("cmpswap", Some("cmpswap"), "cmpstore", 'b', compare_swap(false)),
                ("add", Some("add"), "add", 'u', with(LLVMAtomicRMWBinOpAdd)),
                ("sub", Some("sub"), "sub", 'u', with(LLVMAtomicRMWBinOpSub)),
                ("min", Some("smin"), "min", 'i', with(LLVMAtomicRMWBinOpMin)),
                ("max", Some("smax"), "max", 'i', with(LLVMAtomicRMWBinOpMax)),
                ("min", Some("umin"), "min", 'u', with(LLVMAtomicRMWBinOpUMin)),
                ("max", Some("umax"), "max", 'u', with(LLVMAtomicRMWBinOpUMax)),
                ("and", Some("and"), "and", 'b', with(LLVMAtomicRMWBinOpAnd)),
                ("or", Some("or"), "or", 'b', with(LLVMAtomicRMWBinOpOr)),
                ("xor", Some("xor"), "xor", 'b', with(LLVMAtomicRMWBinOpXor)),
                ("inc", Some("inc"), "inc", 'u', with(LLVMAtomicRMWBinOpUIncWrap)),
                ("dec", Some("dec"), "dec", 'u', with(LLVMAtomicRMWBinOpUDecWrap)),
                ("add", None, "add", 'f', with(LLVMAtomicRMWBinOpFAdd)),
                ("min", Some("fmin"), "min", 'f', with(LLVMAtomicRMWBinOpFMin)),
                ("max", Some("fmax"), "max", 'f', with(LLVMAtomicRMWBinOpFMax)),
            ] {
                let ty = if letter == 'f' { Float(bits) } else { Unsigned(bits) };
                for (unit, segment) in [("flat", Segment::Flat), ("global", Segment::Global)] {
                    let operation = atomic(segment, update, false, ty);
                    self.row(&format!("{unit}_atomic_{new}_{letter}{bits}"), operation);
                    old.inspect(|old| self.row(&format!("{unit}_atomic_{old}{wide}"), operation));
                }
                shared.split(' ').for_each(|name| self.shared_atomic(name, letter, update, ty));
            }
            self.shared_atomic("cmpst", 'b', compare_swap(true), Unsigned(bits));
        }
    }

    fn shared_atomic(&mut self, name: &str, letter: char, update: Update, ty: DataType) {
        for (form, returns) in [("", false), ("_rtn", true)] {
            self.row(&format!("ds_{name}{form}_{letter}{}", ty.bits()), atomic(Segment::Shared, update, returns, ty));
        }
    }
}

fn atomic(segment: Segment, update: Update, returns: bool, ty: DataType) -> Operation {
    Operation::Memory(Memory { segment, action: Action::Atomic { update, returns }, ty, half: None, stride: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_decides_the_comparison() {
        let compares = |test, ty| Operation::Scalar(Scalar::Compare(Comparison { test, ty }));
        assert_eq!(find("s_cmp_lt_f32").1, compares(Test::Real(LLVMRealOLT), Float(32)));
        assert_eq!(find("s_cmp_lt_i32").1, compares(Test::Integer(LLVMIntSLT), Signed(32)));
        assert_eq!(find("s_cmp_lg_u64").1, compares(Test::Integer(LLVMIntNE), Unsigned(64)));
    }

    #[test]
    fn a_name_that_only_resembles_a_row_has_no_meaning() {
        let library = crate::passes::library::open().unwrap();
        for mnemonic in [
            "s_add_u64",
            "s_cmovk_i32",
            "s_and_saveexec_b64",
            "s_buffer_load_b32",
            "s_cbranch_cdbgsys",
            "global_load_addtid_b32",
            "global_atomic_fcmpswap",
            "ds_cmpst_f32",
            "ds_storexchg_2addr_rtn_b32",
            "buffer_load_format_x",
            "v_fmac_legacy_f32",
            "v_pk_add_f32",
            "v_dot2_f32_bf16",
        ] {
            let (name, operation) = find(mnemonic);
            assert_eq!(operation, Operation::Vector(Vector::Library { signed: false }), "{mnemonic}");
            assert!(library.function(&format!("__hipze_amd_{name}")).is_none(), "{mnemonic}");
        }
    }
}
