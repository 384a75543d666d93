//! Loads, stores and atomics, whose mnemonics are a memory, an action and a type. gfx11 renamed most of them.

use super::*;
use crate::ir::{AtomicOp, AtomicOp::*};

/// The ending of a mnemonic in gfx11, before it, and for shared memory in both; what it moves; and for an access to half
/// a register, where that half starts.
type Width = ([&'static str; 3], DataType, Option<u32>);

const WHOLE: [Width; 4] = [
    (["b32", "dword", "b32"], U32, None),
    (["b64", "dwordx2", "b64"], U64, None),
    (["b96", "dwordx3", "b96"], DataType::Unsigned(96), None),
    (["b128", "dwordx4", "b128"], DataType::Unsigned(128), None),
];

const NARROW_LOADS: [Width; 10] = [
    (["u8", "ubyte", "u8"], U8, None),
    (["i8", "sbyte", "i8"], I8, None),
    (["u16", "ushort", "u16"], U16, None),
    (["i16", "sshort", "i16"], I16, None),
    (["d16_u8", "ubyte_d16", "u8_d16"], U8, Some(0)),
    (["d16_i8", "sbyte_d16", "i8_d16"], I8, Some(0)),
    (["d16_b16", "short_d16", "u16_d16"], U16, Some(0)),
    (["d16_hi_u8", "ubyte_d16_hi", "u8_d16_hi"], U8, Some(16)),
    (["d16_hi_i8", "sbyte_d16_hi", "i8_d16_hi"], I8, Some(16)),
    (["d16_hi_b16", "short_d16_hi", "u16_d16_hi"], U16, Some(16)),
];

const NARROW_STORES: [Width; 4] = [
    (["b8", "byte", "b8"], U8, None),
    (["b16", "short", "b16"], U16, None),
    (["d16_hi_b8", "byte_d16_hi", "b8_d16_hi"], U8, Some(16)),
    (["d16_hi_b16", "short_d16_hi", "b16_d16_hi"], U16, Some(16)),
];

const SEGMENTS: [(&str, Segment); 4] =
    [("flat", Segment::Flat), ("global", Segment::Global), ("scratch", Segment::Scratch), ("buffer", Segment::Buffer)];

pub fn add_rows(table: &mut Table) {
    for (old, bits) in [("dword", 32), ("dwordx2", 64), ("dwordx4", 128), ("dwordx8", 256), ("dwordx16", 512)] {
        table.row(&format!("s_load_{old}"), BEFORE_GFX11, Operation::ScalarLoad(DataType::Unsigned(bits)));
        table.row(&format!("s_load_b{bits}"), SINCE_GFX11, Operation::ScalarLoad(DataType::Unsigned(bits)));
    }
    for (ending, ty) in [("b96", DataType::Unsigned(96)), ("u8", U8), ("i8", I8), ("u16", U16), ("i16", I16)] {
        table.row(&format!("s_load_{ending}"), GFX12, Operation::ScalarLoad(ty));
    }
    loads_or_stores(table, Action::Load, ["load", "read"], &NARROW_LOADS);
    loads_or_stores(table, Action::Store, ["store", "write"], &NARROW_STORES);
    for memory in ["global", "scratch"] {
        for width in ["ubyte", "sbyte", "ushort", "sshort", "dword"] {
            let (name, plain) = (format!("{memory}_load_lds_{width}"), format!("{memory}_load_{width}"));
            table.alias(&name, GFX942, &plain).implicit(Implicit::ToShared);
        }
    }
    for (bits, old_width) in [(32, ""), (64, "_x2")] {
        common_atomics(table, bits, old_width);
        shared_atomics(table, bits);
    }
    packed_atomics(table);
    guarded_subtractions(table);
    for bits in [64, 128] {
        let ty = DataType::Unsigned(bits);
        let load = Memory { segment: Segment::Global, action: Action::Load, ty, half: None, stride: None };
        table.row(&format!("global_load_tr_b{bits}"), GFX12, Operation::TransposedLoad(load));
    }
    for (channels, ending) in (1..).zip(["x", "xy", "xyz", "xyzw"]) {
        table.row(&format!("buffer_load_format_{ending}"), ALL, Operation::TextureFetch { channels });
    }
}

fn loads_or_stores(table: &mut Table, action: Action, [verb, old_shared_verb]: [&str; 2], narrow: &[Width]) {
    for &([new, old, shared], ty, half) in WHOLE.iter().chain(narrow) {
        let memory = |segment| Operation::Memory(Memory { segment, action, ty, half, stride: None });
        for (name, segment) in SEGMENTS {
            table.row(&format!("{name}_{verb}_{new}"), SINCE_GFX11, memory(segment));
            table.row(&format!("{name}_{verb}_{old}"), BEFORE_GFX11, memory(segment));
        }
        table.row(&format!("ds_{verb}_{shared}"), SINCE_GFX11, memory(Segment::Shared));
        table.row(&format!("ds_{old_shared_verb}_{shared}"), BEFORE_GFX11, memory(Segment::Shared));
    }
    for ty in [U32, U64] {
        for (new, old, stride) in [("2addr", "2", Some(1)), ("2addr_stride64", "2st64", Some(64))] {
            let operation = Operation::Memory(Memory { segment: Segment::Shared, action, ty, half: None, stride });
            table.row(&format!("ds_{verb}_{new}_b{}", ty.bits()), SINCE_GFX11, operation);
            table.row(&format!("ds_{old_shared_verb}{old}_b{}", ty.bits()), BEFORE_GFX11, operation);
        }
    }
}

/// The atomics that each memory has: the name in gfx11 and for shared memory, the name before gfx11, and the operation.
const UPDATES: [(&str, &str, AtomicOp); 11] = [
    ("add_u", "add", LLVMAtomicRMWBinOpAdd),
    ("sub_u", "sub", LLVMAtomicRMWBinOpSub),
    ("min_i", "smin", LLVMAtomicRMWBinOpMin),
    ("max_i", "smax", LLVMAtomicRMWBinOpMax),
    ("min_u", "umin", LLVMAtomicRMWBinOpUMin),
    ("max_u", "umax", LLVMAtomicRMWBinOpUMax),
    ("and_b", "and", LLVMAtomicRMWBinOpAnd),
    ("or_b", "or", LLVMAtomicRMWBinOpOr),
    ("xor_b", "xor", LLVMAtomicRMWBinOpXor),
    ("inc_u", "inc", LLVMAtomicRMWBinOpUIncWrap),
    ("dec_u", "dec", LLVMAtomicRMWBinOpUDecWrap),
];

/// Those on global memory, on flat addresses and on buffers.
fn common_atomics(table: &mut Table, bits: u32, old_width: &str) {
    let (integer, float) = (DataType::Unsigned(bits), DataType::Float(bits));
    for (memory, segment) in [("flat", Segment::Flat), ("global", Segment::Global), ("buffer", Segment::Buffer)] {
        let mut row = |name: String, generations, update, ty| {
            table.row(&format!("{memory}_atomic_{name}"), generations, atomic(segment, update, false, ty));
        };
        let exchanges = [
            ("swap_b", "swap", Update::With(LLVMAtomicRMWBinOpXchg)),
            ("cmpswap_b", "cmpswap", Update::CompareSwap { expected_first: false }),
        ];
        for (new, old, update) in
            UPDATES.map(|(new, old, it)| (new, old, Update::With(it))).into_iter().chain(exchanges)
        {
            row(format!("{new}{bits}"), SINCE_GFX11, update, integer);
            row(format!("{old}{old_width}"), BEFORE_GFX11, update, integer);
        }
        let [add, min, max] =
            [LLVMAtomicRMWBinOpFAdd, LLVMAtomicRMWBinOpFMin, LLVMAtomicRMWBinOpFMax].map(Update::With);
        let with_orders = if bits == 32 { SINCE_GFX11 } else { GFX90A | GFX942 };
        let with_sums = match (bits, segment) {
            (32, Segment::Global | Segment::Buffer) => with_orders | CDNA,
            (32, _) => with_orders | GFX942,
            _ => with_orders,
        };
        row(format!("fmin{old_width}"), GFX10, min, float);
        row(format!("fmax{old_width}"), GFX10, max, float);
        row(format!("min_f{bits}"), with_orders, min, float);
        row(format!("max_f{bits}"), with_orders, max, float);
        row(format!("add_f{bits}"), with_sums, add, float);
    }
}

/// Here `rtn` in the mnemonic says that it gives the old value.
fn shared_atomics(table: &mut Table, bits: u32) {
    let (integer, float) = (DataType::Unsigned(bits), DataType::Float(bits));
    let mut rows = |name: &str, generations, update, ty| {
        let (verb, letter) = name.split_once('_').expect("the name has a type");
        table.row(&format!("ds_{verb}_rtn_{letter}{bits}"), generations, atomic(Segment::Shared, update, true, ty));
        // An exchange without a result is a store.
        if update != Update::With(LLVMAtomicRMWBinOpXchg) {
            table.row(&format!("ds_{name}{bits}"), generations, atomic(Segment::Shared, update, false, ty));
        }
    };
    UPDATES.into_iter().for_each(|(name, _, operation)| rows(name, ALL, Update::With(operation), integer));
    rows("wrxchg_b", BEFORE_GFX11, Update::With(LLVMAtomicRMWBinOpXchg), integer);
    rows("storexchg_b", SINCE_GFX11, Update::With(LLVMAtomicRMWBinOpXchg), integer);
    rows("cmpst_b", BEFORE_GFX11, Update::CompareSwap { expected_first: true }, integer);
    rows("cmpstore_b", SINCE_GFX11, Update::CompareSwap { expected_first: false }, integer);
    rows("min_f", ALL, Update::With(LLVMAtomicRMWBinOpFMin), float);
    rows("max_f", ALL, Update::With(LLVMAtomicRMWBinOpFMax), float);
    rows("add_f", if bits == 32 { ALL } else { GFX90A | GFX942 }, Update::With(LLVMAtomicRMWBinOpFAdd), float);
}

fn packed_atomics(table: &mut Table) {
    for (ty, is_bfloat) in [("f16", false), ("bf16", true)] {
        let add = |segment, returns| atomic(segment, Update::AddPair { is_bfloat }, returns, DataType::Unsigned(32));
        let (newer, older) = (GFX942 | GFX12, if is_bfloat { GFX942 } else { CDNA });
        table.row(&format!("global_atomic_pk_add_{ty}"), newer | older, add(Segment::Global, false));
        let in_buffers = if is_bfloat { GFX12 } else { newer | older };
        table.row(&format!("buffer_atomic_pk_add_{ty}"), in_buffers, add(Segment::Buffer, false));
        table.row(&format!("flat_atomic_pk_add_{ty}"), newer, add(Segment::Flat, false));
        table.row(&format!("ds_pk_add_{ty}"), newer, add(Segment::Shared, false));
        table.row(&format!("ds_pk_add_rtn_{ty}"), newer, add(Segment::Shared, true));
    }
}

/// Where a subtraction would wrap, one kind gives 0 and the other keeps the old value.
fn guarded_subtractions(table: &mut Table) {
    let [clamped, conditional] = [LLVMAtomicRMWBinOpUSubSat, LLVMAtomicRMWBinOpUSubCond].map(Update::With);
    for (memory, segment) in [("flat", Segment::Flat), ("global", Segment::Global), ("buffer", Segment::Buffer)] {
        let mut row = |name, generations, update| {
            table.row(&format!("{memory}_atomic_{name}"), generations, atomic(segment, update, false, U32));
        };
        row("sub_clamp_u32", GFX12, clamped);
        row("cond_sub_u32", GFX12, conditional);
        if segment != Segment::Flat {
            row("csub_u32", GFX11, clamped);
            row("csub", GFX10 - GFX10_1, clamped);
        }
    }
    for (name, update) in [("sub_clamp", clamped), ("cond_sub", conditional)] {
        table.row(&format!("ds_{name}_u32"), GFX12, atomic(Segment::Shared, update, false, U32));
        table.row(&format!("ds_{name}_rtn_u32"), GFX12, atomic(Segment::Shared, update, true, U32));
    }
}

fn atomic(segment: Segment, update: Update, returns: bool, ty: DataType) -> Operation {
    Operation::Memory(Memory { segment, action: Action::Atomic { update, returns }, ty, half: None, stride: None })
}
