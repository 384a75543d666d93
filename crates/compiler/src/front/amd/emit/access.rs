//! Loads, stores and atomics at a pointer, for the lanes that make them.

use anyhow::{Result, bail, ensure};

use super::{
    operands::Operands,
    words::{pack, unpack},
};
use crate::{
    front::amd::table::{DataType, Memory, Update},
    ir::{AtomicOp, Ordering, SpirSpace, Type, Value},
};

const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;

/// What a load or a store moves, and how.
#[derive(Clone, Copy)]
pub struct Format {
    pub bits: u32,
    pub signed: bool,
    /// For an access to half a register, where that half starts.
    pub half: Option<u32>,
    /// 64 bits that other waves may see, and so must move in one piece.
    pub is_single_i64: bool,
    pub is_volatile: bool,
    /// The hardware takes any address, in each memory. Only a compiler's volatile or atomic access is known to be aligned.
    pub is_aligned: bool,
}

impl Format {
    pub fn of(Memory { ty, half, .. }: Memory) -> Self {
        Self {
            bits: ty.bits(),
            signed: ty.is_signed(),
            half,
            is_single_i64: false,
            is_volatile: false,
            is_aligned: false,
        }
    }

    pub fn ty(self) -> Type {
        if self.bits <= 32 || self.is_single_i64 { Type::int(self.bits) } else { Type::i32().vector(self.bits / 32) }
    }

    fn align(self) -> u32 {
        if self.is_aligned { (self.bits / 8).min(if self.is_single_i64 { 8 } else { 4 }) } else { 1 }
    }
}

/// An address, and whether the access there lies inside its memory if that has to be tested.
#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: Value,
    /// An access outside reads zeros and writes nothing.
    pub is_inside: Option<Value>,
}

/// Loads the destination from one address, or its parts from several.
pub fn load(operands: Operands, format: Format, addresses: &[Address]) -> Result<()> {
    let (builder, mut words) = (operands.builder, Vec::new());
    for &address in addresses {
        let value = if_active(operands, address, || {
            Ok(builder.load(format.ty(), address.pointer).set_align(format.align()).set_volatile(format.is_volatile))
        })?;
        if let Some(shift) = format.half {
            let half = builder.resize(value, Type::int(16), format.signed);
            if !operands.registers.target.d16_loads_clear {
                return operands.write_field(0, half, shift);
            }
            words.push(builder.shl(builder.zext(half, Type::i32()), Value::i32(shift)));
        } else if format.is_single_i64 {
            words.extend(unpack(builder, value));
        } else if value.ty().is_vector() {
            words.extend((0..value.ty().lanes()).map(|index| builder.extract(value, index)));
        } else {
            words.push(builder.resize(value, Type::i32(), format.signed));
        }
    }
    operands.write_words(0, &words)
}

pub fn store(operands: Operands, format: Format, address: Address, words: &[Value]) -> Result<()> {
    let builder = operands.builder;
    ensure!(words.len() as u32 == format.bits.div_ceil(32), "its data does not have {} bits", format.bits);
    let value = match format.ty() {
        _ if format.is_single_i64 => pack(builder, words[0], words[1]),
        ty if ty.is_vector() => builder.compose(ty, words),
        ty => builder.trunc(builder.lshr(words[0], Value::i32(format.half.unwrap_or(0))), ty),
    };
    let store = || Ok(builder.store(value, address.pointer).set_align(format.align()));
    if_active(operands, address, store).map(drop)
}

/// Gives the old value.
pub fn atomic(operands: Operands, update: Update, ty: DataType, address: Address, data: &[Value]) -> Result<Value> {
    let (builder, pointer) = (operands.builder, address.pointer);
    let values: Vec<_> = match ty.bits() {
        64 => data.as_chunks().0.iter().map(|&[low, high]| pack(builder, low, high)).collect(),
        _ => data.into(),
    };
    // Machine code does not show an atomic's scope, so it gets the widest.
    let scope = if pointer.ty().spir_space() == SpirSpace::SHARED { "workgroup" } else { "" };
    if_active(operands, address, || match (update, &values[..]) {
        (Update::CompareSwap { expected_first: false }, &[new, expected])
        | (Update::CompareSwap { expected_first: true }, &[expected, new]) => {
            Ok(builder.extract(builder.compare_exchange(pointer, expected, new, RELAXED).set_scope(scope), 0))
        }
        (Update::With(operation), &[value]) => {
            Ok(builder.atomic(operation, pointer, builder.bitcast(value, ty.ty()), RELAXED).set_scope(scope))
        }
        (Update::AddPair { is_bfloat }, &[word]) => {
            let pair = builder.bitcast(word, if is_bfloat { Type::bfloat() } else { Type::float(16) }.vector(2));
            let old = builder.atomic(AtomicOp::LLVMAtomicRMWBinOpFAdd, pointer, pair, RELAXED).set_scope(scope);
            Ok(builder.bitcast(old, word.ty()))
        }
        _ => bail!("its data does not have {} bits", ty.bits()),
    })
}

/// Emits an access for the active lanes, and gives its result. The other lanes compute on with zero.
fn if_active(operands: Operands, address: Address, emit: impl FnOnce() -> Result<Value>) -> Result<Value> {
    let (builder, active) = (operands.builder, operands.registers.active());
    builder.only_if(address.is_inside.map_or(active, |is_inside| builder.and(active, is_inside)), emit)
}
