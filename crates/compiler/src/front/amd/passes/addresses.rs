//! Turns the numbers that machine code uses as addresses into pointers.
//!
//! Each memory but the global one has an *aperture*: a value of the high half of an address. Where that half is known,
//! the choice between memories folds away. So a flat address becomes this:
//!
//! ```text
//! high == SHARED ? lds + low : high == SCRATCH ? scratch + low : (global*)(high << 32 | low)
//! ```

use anyhow::Result;

use super::{Translation, hostcall_buffer};
use crate::{
    ir::{Builder, Module, Opcode, SpirSpace, Type, Value},
    passes::{uninitialised, walk},
    primitive::Primitive,
};

/// The function whose calls keep the private memories through simplifications, which may replace or drop them.
const PIN: &str = "amd.pin";

/// The high half of the addresses of a memory that is not global. No allocation lies there.
#[derive(Clone, Copy, PartialEq)]
pub enum Aperture {
    Shared = 1 << 16,
    Scratch = 2 << 16,
    Arguments = 3 << 16,
    Hostcall = 4 << 16,
    /// It has no memory: an access ends the kernel.
    PrintfBuffer = 5 << 16,
}

impl Aperture {
    pub fn base(self) -> u64 {
        (self as u64) << 32
    }
}

pub struct Memories {
    pub shared: Value,
    pub scratch: Value,
    /// Each lane's copy of the dispatch packet and the arguments. After [`resolve_arguments`], only accesses with a
    /// variable offset use it.
    pub arguments: Value,
}

impl Memories {
    /// The name of the variable that stands for all shared memory.
    pub const SHARED: &str = "lds";
}

pub fn pin_memories(Translation { kernel, memories, .. }: &mut Translation) -> Result<()> {
    let builder = Builder::before(kernel.entry().terminator().expect("the block is complete"));
    builder.call_named(PIN, Type::void(), &[memories.scratch, memories.arguments]);
    Ok(())
}

/// Resolves the accesses that are plainly to the arguments.
///
/// An argument in private memory counts as different in each lane, and so does each branch on it. So the accesses with
/// a constant offset get a copy of their own, which SROA can always promote to values.
pub fn resolve_arguments(Translation { module, memories, .. }: &mut Translation) -> Result<()> {
    let pin = module.calls_of(PIN)[0];
    let new_shared = || module.add_global(Memories::SHARED, Type::i8().array(0), SpirSpace::SHARED);
    let shared = module.global(Memories::SHARED).unwrap_or_else(new_shared);
    let promoted = pin.operand(1);
    let in_memory = Builder::before(promoted).insert(promoted.duplicate());
    Builder::before(pin).memcpy(in_memory, promoted, Value::i64(module.layout().size(promoted.allocated_type())), 16);
    pin.set_operand(1, in_memory);
    *memories = Memories { shared, scratch: pin.operand(0), arguments: in_memory };
    for call in unresolved(module) {
        if Primitive::ArgumentsAperture.is(call.operand(1)) {
            let is_fixed = call.operand(0).is_constant() && call.operand(2).is_constant();
            call.replace(inside(&Builder::before(call), if is_fixed { promoted } else { in_memory }, call));
        }
    }
    Ok(())
}

pub fn resolve_all(Translation { module, kernel, memories, hostcall, .. }: &mut Translation) -> Result<()> {
    module.calls_of(PIN).into_iter().for_each(Value::erase);
    // Instructions for global memory can also reach the arguments and the buffer of calls to the host.
    let mut private = Vec::new();
    if Primitive::ArgumentsAperture.calls(module).into_iter().any(Value::is_used) {
        private.push((Aperture::Arguments, memories.arguments));
    }
    let buffer = hostcall.map(|memory| (Aperture::Hostcall, memory));
    let others = [(Aperture::Shared, memories.shared), (Aperture::Scratch, memories.scratch)];
    for call in unresolved(module) {
        let mut candidates = private.clone();
        candidates.extend(buffer.filter(|_| !call.has_string_attribute(hostcall_buffer::IS_ELSEWHERE)));
        candidates.extend(others.iter().filter(|_| Primitive::FlatAddress.is(call)));
        resolve(call, &candidates);
    }
    let aperture = Value::i32(Aperture::Arguments as u32);
    Primitive::ArgumentsAperture.calls(module).into_iter().for_each(|call| call.replace(aperture));
    // As with registers, a word of the stack that was never written has some value.
    if memories.scratch.is_used() && module.layout().size(memories.scratch.allocated_type()) != 0 {
        kernel.run_passes("sroa")?;
        uninitialised::replace_with_zeros(*kernel);
        // A stack with a variable index stays in memory.
        let reads_stack = |it: &Value| it.is(Opcode::LLVMLoad) && walk::base(it.operand(0)).is(Opcode::LLVMAlloca);
        kernel.instructions().into_iter().filter(reads_stack).for_each(uninitialised::freeze_result);
    }
    Ok(())
}

pub fn generic(builder: &Builder, pointer: Value) -> Value {
    builder.address_space_cast(pointer, Type::pointer(SpirSpace::GENERIC))
}

fn unresolved(module: &Module) -> Vec<Value> {
    [Primitive::GlobalAddress, Primitive::FlatAddress].iter().flat_map(|kind| kind.calls(module)).collect()
}

/// The place that an address has in a memory of its own.
fn inside(builder: &Builder, memory: Value, address: Value) -> Value {
    let offset = builder.add(address.operand(0), builder.trunc(address.operand(2), Type::i32()));
    generic(builder, builder.offset(memory, builder.zext(offset, Type::i64())))
}

/// Makes an address a pointer into one of these memories, or else into global memory.
fn resolve(call: Value, memories: &[(Aperture, Value)]) {
    let (builder, high) = (Builder::before(call), call.operand(1));
    let wide = |half| builder.zext(half, Type::i64());
    let base = builder.or(builder.shl(wide(high), Value::i64(32)), wide(call.operand(0)));
    let global =
        generic(&builder, builder.offset(builder.int_to_ptr(base, Type::pointer(SpirSpace::GLOBAL)), call.operand(2)));
    let is_in = |aperture: Aperture| builder.eq(high, Value::i32(aperture as u32));
    let pointer = memories.iter().fold(global, |other, &(aperture, memory)| {
        builder.select(is_in(aperture), inside(&builder, memory, call), other)
    });
    if memories.iter().any(|&(aperture, _)| aperture == Aperture::Hostcall) {
        let is_in_buffer = is_in(Aperture::Hostcall);
        call.users().into_iter().for_each(|user| hostcall_buffer::skip_atomic(user, is_in_buffer));
    }
    call.replace(pointer);
}
