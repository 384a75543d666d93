//! Instructions on global, shared and private memory: which operands make their address, and which are their data.

use anyhow::{Result, bail};

use super::{
    Emitter,
    access::{self, Address, Format},
    buffer,
    operands::Operands,
    registers::Register,
    stack,
};
use crate::{
    front::amd::{
        decode::{Function, M0, OperandKind},
        passes::{Accesses, Aperture},
        table::{Action, DataType, I64, Memory, Segment, U32, Update},
        target::MemoryModel,
    },
    ir::{AtomicOp::*, Builder, Type, Value},
    primitive::Primitive,
};

pub fn scalar_load(emitter: &Emitter, operands: Operands, ty: DataType) -> Result<()> {
    let (Operands { instruction, builder, .. }, model) = (operands, emitter.target.memory_model);
    instruction.allow(&[model.cache_modifiers, &["offset"]].concat())?;
    let base = operands.words(1)?;
    let offset = match operands.get(2)?.kind {
        OperandKind::Scalar(..) => builder.zext(operands.word(2)?, Type::i64()),
        _ => operands.integer(2, I64)?,
    };
    let offset = builder.add(offset, Value::i64(instruction.number("offset")? as u64));
    let pointer = wide_address(builder, Primitive::GlobalAddress, &base, offset)?.pointer;
    // Each lane makes this load for itself, and all must do so before any changes the memory.
    if !Primitive::ArgumentsAperture.is(base[1]) {
        Accesses::GLOBAL_READ.mark(builder);
    }
    let is_volatile = instruction.has_any(model.bypasses_cache);
    let word = |index: u64| {
        let address = builder.offset(pointer, Value::i64(4 * index));
        let bits = builder.load(Type::int(ty.bits().min(32)), address).set_volatile(is_volatile);
        builder.resize(bits, Type::i32(), ty.is_signed())
    };
    operands.write_words(0, &(0..ty.bits().div_ceil(32).into()).map(word).collect::<Vec<_>>())
}

pub fn emit(emitter: &Emitter, function: &Function, operands: Operands, memory: Memory) -> Result<()> {
    let (Memory { segment, action, .. }, model) = (memory, emitter.target.memory_model);
    if segment == Segment::Shared {
        mark(emitter, memory, returns_from_shared(action));
        return in_shared_memory(operands, memory, |start, offset| shared_address(emitter, memory, start, offset));
    }
    let returns = returns(operands, model, action)?;
    let is_scratch = function.scratch_accesses.contains(&operands.instruction.address);
    let is_checked = emitter.stack_checks.cover_each_access(function);
    if segment != Segment::Scratch && !is_scratch {
        mark(emitter, memory, returns);
    }
    if is_checked
        && segment == Segment::Flat
        && let [low, high] = operands.words(returns.into())?[..]
    {
        let is_private = emitter.builder.eq(high, Value::i32(Aperture::Scratch as u32));
        stack::check_access(emitter, memory, is_private, low, operands.instruction.number("offset")?);
    }
    match segment {
        Segment::Flat | Segment::Global => wide_access(operands, model, memory, returns),
        Segment::Buffer if !is_scratch => buffer::emit(emitter, operands, memory, returns),
        Segment::Buffer if matches!(action, Action::Atomic { .. }) => bail!("private memory has no atomics"),
        _ => {
            let (address, data) =
                if segment == Segment::Buffer { (1, 0) } else { (returns.into(), usize::from(returns) + 1) };
            let (start, offset) =
                (scratch_start(emitter, operands, segment, address)?, operands.instruction.number("offset")?);
            if is_checked {
                stack::check_access(emitter, memory, Value::bool(true), start, offset);
            }
            let address = narrow_address(emitter.builder, emitter.launch.memories.scratch, None, start, offset);
            act(operands, memory, Format::of(memory), address, data, returns)
        }
    }?;
    if operands.instruction.has("lds") { store_to_shared(emitter, operands, memory) } else { Ok(()) }
}

/// The second step of a load into shared memory. Each lane has a word there, from the address in M0 on. The hardware may
/// write it as late as the next wait.
fn store_to_shared(emitter: &Emitter, operands: Operands, load: Memory) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    let store = Memory { segment: Segment::Shared, action: Action::Store, ty: U32, ..load };
    let address_bits = Value::i32(if load.segment == Segment::Buffer { 0xffff } else { 0x3fffc });
    let base = builder.and(registers.get(Register::Scalar(M0)), address_bits);
    let start = builder.add(base, builder.shl(registers.lane, Value::i32(2)));
    mark(emitter, store, false);
    let address = shared_address(emitter, store, start, instruction.number("offset")?);
    access::store(operands, Format::of(store), address, &operands.words(0)?)
}

fn shared_address(Emitter { builder, launch, .. }: &Emitter, memory: Memory, start: Value, offset: i64) -> Address {
    let last_byte = Value::i32(memory.ty.bits() / 8 - 1);
    let limit = launch.shared_limit.map(|size| builder.apply("llvm.usub.sat", &[size, last_byte]));
    narrow_address(builder, launch.memories.shared, limit, start, offset)
}

/// Whether the first operand is a result.
pub fn returns(operands: Operands, model: MemoryModel, action: Action) -> Result<bool> {
    operands.instruction.allow(&[model.cache_modifiers, &["offset", "offen", "lds"]].concat())?;
    let (key, ending) = model.returns_old_value;
    let gives_old = operands.instruction.modifier(key).is_some_and(|value| value.ends_with(ending));
    Ok(action == Action::Load || (action != Action::Store && gives_old))
}

/// A flat or a global instruction. One operand has the lane's own part of the address, and the last of a global one
/// what the wave adds to it.
pub fn wide_access(operands: Operands, model: MemoryModel, memory: Memory, returns: bool) -> Result<()> {
    let Operands { instruction, builder, .. } = operands;
    let (index, offset) = (returns.into(), Value::i64(instruction.number("offset")? as u64));
    let address = match memory.segment {
        Segment::Flat => wide_address(builder, Primitive::FlatAddress, &operands.words(index)?, offset),
        _ => match &operands.words(operands.last())?[..] {
            [] => wide_address(builder, Primitive::GlobalAddress, &operands.words(index)?, offset),
            base => {
                let offset = builder.add(builder.zext(operands.word(index)?, Type::i64()), offset);
                wide_address(builder, Primitive::GlobalAddress, base, offset)
            }
        },
    }?;
    let is_volatile = instruction.has_any(model.bypasses_cache) && !instruction.has_any(model.non_temporal);
    let format =
        Format { is_single_i64: memory.ty.bits() == 64, is_volatile, is_aligned: is_volatile, ..Format::of(memory) };
    act(operands, memory, format, address, index + 1, returns)
}

fn act(operands: Operands, memory: Memory, format: Format, address: Address, data: usize, returns: bool) -> Result<()> {
    match memory.action {
        Action::Load => access::load(operands, format, &[address]),
        Action::Store => access::store(operands, format, address, &operands.words(data)?),
        Action::Atomic { update, .. } => {
            let old = access::atomic(operands, update, memory.ty, address, &operands.words(data)?)?;
            if returns { operands.write(0, old) } else { Ok(()) }
        }
    }
}

/// The operand `index` has the lane's own part of the address, and the last one what the wave adds to it.
fn scratch_start(emitter: &Emitter, operands: Operands, segment: Segment, index: usize) -> Result<Value> {
    let (builder, vaddr, soffset) = (operands.builder, operands.word(index)?, operands.word(operands.last())?);
    // A buffer's scalar offset counts the bytes of all lanes.
    let shift = if segment == Segment::Buffer { emitter.target.wave_size.ilog2() } else { 0 };
    Ok(builder.add(vaddr, builder.lshr(soffset, Value::i32(shift))))
}

fn wide_address(builder: &Builder, kind: Primitive, base: &[Value], offset: Value) -> Result<Address> {
    let &[low, high] = base else { bail!("its address does not have 64 bits") };
    Ok(Address { pointer: kind.call(builder, &[low, high, offset]), is_inside: None })
}

/// A place in a memory with 32-bit addresses, which wrap. One from `limit` on is outside.
fn narrow_address(builder: &Builder, memory: Value, limit: Option<Value>, start: Value, offset: i64) -> Address {
    let offset = builder.add(start, Value::i32(offset as u32));
    let pointer = builder.offset(memory, builder.zext(offset, Type::i64()));
    Address { pointer, is_inside: limit.map(|limit| builder.ult(offset, limit)) }
}

fn returns_from_shared(action: Action) -> bool {
    matches!(action, Action::Load | Action::Atomic { returns: true, .. })
}

/// `at` takes the address in the instruction's operand, and an offset.
pub fn in_shared_memory(operands: Operands, memory: Memory, at: impl Fn(Value, i64) -> Address) -> Result<()> {
    let (instruction, format) = (operands.instruction, Format::of(memory));
    instruction.allow(&["offset", "offset0", "offset1"])?;
    let returns = returns_from_shared(memory.action);
    let start = operands.word(returns.into())?;
    let offsets = match memory.stride.map(|elements| i64::from(elements * format.bits / 8)) {
        Some(stride) => vec![instruction.number("offset0")? * stride, instruction.number("offset1")? * stride],
        None => vec![instruction.number("offset")?],
    };
    let addresses: Vec<_> = offsets.into_iter().map(|offset| at(start, offset)).collect();
    match memory.action {
        Action::Load => access::load(operands, format, &addresses),
        Action::Store => (1..)
            .zip(addresses)
            .try_for_each(|(data, address)| access::store(operands, format, address, &operands.words(data)?)),
        Action::Atomic { update, .. } => {
            let data = (usize::from(returns) + 1..operands.count()).map(|index| operands.words(index));
            let old =
                access::atomic(operands, update, memory.ty, addresses[0], &data.collect::<Result<Vec<_>>>()?.concat())?;
            if returns { operands.write(0, old) } else { Ok(()) }
        }
    }
}

/// Notes the kind of an access, for the pass that keeps their order.
fn mark(emitter: &Emitter, Memory { segment, action, .. }: Memory, returns: bool) {
    let kinds = match action {
        // A volatile or atomic load of global memory bypasses the cache, unless the whole block shares that.
        Action::Load if emitter.launch.is_cu_mode => Accesses::POLL,
        Action::Load => Accesses::SHARED_POLL | Accesses::GLOBAL_READ,
        Action::Atomic { update: Update::With(LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub), .. } if !returns => {
            Accesses::ADD
        }
        // It may be trying to take a lock.
        Action::Atomic { .. } if returns => Accesses::WRITE | Accesses::POLL,
        _ => Accesses::WRITE,
    };
    let memories = match segment {
        Segment::Flat => Accesses::all(),
        Segment::Shared => Accesses::SHARED,
        _ => Accesses::GLOBAL,
    };
    (kinds & memories).mark(emitter.builder);
}
