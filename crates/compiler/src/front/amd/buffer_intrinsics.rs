//! `llvm.amdgcn.raw.buffer.*` in source, which libraries declare for its range check.
//!
//! These do not go through machine code as other intrinsics do, since LLVM would wrap each in a loop over EXEC in case
//! the lanes' descriptors differ.

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::convention::Fault;

use super::target::{RawBuffer, Target};
use crate::{
    front::amdgcn,
    ir::{AtomicOp, AtomicOp::*, Builder, FUNCTION_CONVENTION, Module, Ordering, SpirSpace, Type, Value},
    primitive::fault,
};

const PREFIX: &str = "amdgcn.raw.buffer.";
const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;

/// Bits of the last operand. Those that let a load bypass a cache are `glc`, gfx942's `sc1` or gfx12's scope, and `volatile`.
const BYPASSES_CACHE: u64 = 1 | 1 << 4 | 1 << 31;
const BYPASSES_CACHE_IN_GFX12: u64 = 3 << 3 | 1 << 31;

const UPDATES: [(&str, AtomicOp); 15] = [
    ("swap", LLVMAtomicRMWBinOpXchg),
    ("add", LLVMAtomicRMWBinOpAdd),
    ("sub", LLVMAtomicRMWBinOpSub),
    ("smin", LLVMAtomicRMWBinOpMin),
    ("smax", LLVMAtomicRMWBinOpMax),
    ("umin", LLVMAtomicRMWBinOpUMin),
    ("umax", LLVMAtomicRMWBinOpUMax),
    ("and", LLVMAtomicRMWBinOpAnd),
    ("or", LLVMAtomicRMWBinOpOr),
    ("xor", LLVMAtomicRMWBinOpXor),
    ("inc", LLVMAtomicRMWBinOpUIncWrap),
    ("dec", LLVMAtomicRMWBinOpUDecWrap),
    ("fadd", LLVMAtomicRMWBinOpFAdd),
    ("fmin", LLVMAtomicRMWBinOpFMin),
    ("fmax", LLVMAtomicRMWBinOpFMax),
];

pub fn is_call(call: Value) -> bool {
    call.callee().assembly_text().is_none() && call.callee().name().starts_with(PREFIX)
}

/// Adds a function with the signature of the call: its data, the descriptor, two offsets and the cache policy.
pub fn translate(module: &Module, call: Value) -> Result<Value> {
    let architecture = amdgcn::architecture(call).context("its source must be compiled again")?;
    let rules = Target::of(&architecture.processor(), architecture.warp_size)?.raw_buffer;
    let policy = call.arguments().last().and_then(|it| it.as_u64()).context("its cache policy is no constant")?;
    let is_volatile = policy & if architecture.major >= 12 { BYPASSES_CACHE_IN_GFX12 } else { BYPASSES_CACHE } != 0;

    let function = module.add_function("", call.called_type()).make_internal().set_convention(FUNCTION_CONVENTION);
    let builder = &Builder::at_end(function.with_attributes(&["alwaysinline"]).append_block(""));
    let [ref data @ .., descriptor, lane, wave, _] = function.parameters()[..] else { bail!("it lacks operands") };
    ensure!(descriptor.ty() == Type::i32().vector(4), "it is not supported");
    let access = Access::new(builder, rules, descriptor, [lane, wave]);
    let name = call.callee().name();
    let result = match (&name[PREFIX.len()..].split('.').collect::<Vec<_>>()[..], data) {
        (["load", _], []) => Some(access.load(call.ty(), is_volatile)?),
        (["store", _], &[value]) => access.store(value).map(|()| None)?,
        (["atomic", "cmpswap", _], &[new, expected]) => Some(access.if_inside(0, new.ty(), |pointer| {
            builder.extract(builder.compare_exchange(pointer, expected, new, RELAXED).set_scope("device"), 0)
        })?),
        (["atomic", name, _], &[value]) if let Some(&(_, update)) = UPDATES.iter().find(|row| row.0 == *name) => {
            Some(access.if_inside(0, value.ty(), |at| builder.atomic(update, at, value, RELAXED).set_scope("device"))?)
        }
        _ => bail!("it is not supported"),
    };
    builder.ret(result);
    Ok(function)
}

struct Access<'a> {
    builder: &'a Builder,
    rules: RawBuffer,
    pointer: Value,
    size: Value,
    offsets: [Value; 2],
}

impl<'a> Access<'a> {
    /// Ends the kernel if the descriptor is not that of a raw buffer.
    fn new(builder: &'a Builder, rules: RawBuffer, descriptor: Value, offsets: [Value; 2]) -> Self {
        let [low, high, size, kind] = [0, 1, 2, 3].map(|index| builder.extract(descriptor, index));
        let [go_on, stop] = [(); 2].map(|()| builder.block().append_after(""));
        let is_plain = builder.and(rules.is_raw(builder, kind), builder.not(rules.is_swizzled(builder, high)));
        builder.branch_if(is_plain, go_on, stop);
        builder.move_to_end(stop);
        fault(builder, Fault::UnsupportedBuffer);
        builder.move_to_end(go_on);

        let wide = |word| builder.zext(word, Type::i64());
        let base = builder.or(builder.shl(wide(RawBuffer::base_high(builder, high)), Value::i64(32)), wide(low));
        let base = builder.int_to_ptr(base, Type::pointer(SpirSpace::GLOBAL));
        let pointer = builder.offset(builder.offset(base, wide(offsets[1])), wide(offsets[0]));
        Self { builder, rules, pointer, size, offsets }
    }

    /// Makes an access to these bytes if they are inside, and otherwise gives zero.
    fn if_inside(&self, start: u32, ty: Type, emit: impl FnOnce(Value) -> Value) -> Result<Value> {
        let builder = self.builder;
        let is_inside = self.rules.is_inside(builder, self.size, self.offsets, start..start + ty.bits() / 8);
        builder.only_if(is_inside, || Ok(emit(builder.offset(self.pointer, Value::i64(start.into())))))
    }

    fn load(&self, ty: Type, is_volatile: bool) -> Result<Value> {
        let (builder, words) = (self.builder, words_of(ty)?);
        let load = |pointer| builder.load(words.scalar(), pointer).set_align(1).set_volatile(is_volatile);
        let loaded = (0..words.lanes()).map(|index| self.if_inside(4 * index, words.scalar(), load));
        Ok(builder.bitcast(builder.compose(words, &loaded.collect::<Result<Vec<_>>>()?), ty))
    }

    fn store(&self, value: Value) -> Result<()> {
        let (builder, words) = (self.builder, self.builder.bitcast(value, words_of(value.ty())?));
        (0..words.ty().lanes()).try_for_each(|index| {
            let word = builder.extract(words, index);
            self.if_inside(4 * index, word.ty(), |pointer| builder.store(word, pointer).set_align(1)).map(drop)
        })
    }
}

/// A vector of the parts that are tested one by one.
fn words_of(ty: Type) -> Result<Type> {
    match ty.bits() {
        bits @ (8 | 16) => Ok(Type::int(bits).vector(1)),
        bits if bits != 0 && bits % 32 == 0 => Ok(Type::i32().vector(bits / 32)),
        _ => bail!("an operand of the type {ty} is not supported"),
    }
}
