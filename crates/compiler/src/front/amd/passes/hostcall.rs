//! Connects the calls that machine code makes to its host with `device/amd_hostcall.h`, which serves them in the warp.

use std::collections::HashSet;

use anyhow::Result;
use hipze_code_object::convention::Fault;

use super::{
    Translation,
    addresses::{Aperture, generic},
};
use crate::{
    front::amd::library,
    ir::{AtomicOp, Builder, Cfg, Opcode, Type, Value},
    passes::walk,
    primitive::Primitive,
};

/// Room for `Hostcall` in the device library.
const HOSTCALL_BYTES: u64 = 10240;

/// Replaces the sleeps. A warp serves its own call where it would sleep until the answer comes.
pub fn serve(translation: &mut Translation) -> Result<()> {
    let Translation { module, kernel, may_allocate, .. } = *translation;
    // A call to the host needs the hidden argument, and ends in a sleep.
    let is_used = [Primitive::HostcallAperture, Primitive::Sleep].iter().all(|kind| !kind.calls(module).is_empty());
    translation.hostcall = is_used.then(|| add_buffer(kernel));
    let others = if is_used { other_sleeps(kernel) } else { HashSet::new() };
    for call in Primitive::Sleep.calls(module) {
        let builder = Builder::before(call);
        match translation.hostcall.filter(|_| !others.contains(&call)) {
            Some(buffer) => {
                let arguments = [generic(&builder, buffer), Value::bool(may_allocate)];
                library::call(&builder, "hostcall_serve", Type::void(), &arguments)
            }
            None => Primitive::WarpBarrier.call(&builder, &[]),
        };
        call.erase();
    }
    Ok(())
}

fn add_buffer(kernel: Value) -> Value {
    let buffer = Builder::at_start(kernel.entry()).alloca(Type::i64().array(HOSTCALL_BYTES / 8));
    // Inlining the call splits its block, and all variables must stay in the first.
    let last = kernel.entry().instructions().into_iter().rfind(|instruction| instruction.is(Opcode::LLVMAlloca));
    let builder = Builder::after(last.unwrap_or(buffer));
    let arguments = [generic(&builder, buffer), Value::i64(Aperture::Hostcall.base())];
    library::call(&builder, "hostcall_start", Type::void(), &arguments);
    buffer
}

/// Unoptimised code hides the buffer's address, and makes an illegal access instead.
pub fn refuse_buffered_printf(&mut Translation { kernel, .. }: &mut Translation) -> Result<()> {
    for access in kernel.instructions().into_iter().filter(|&access| is_in_printf_buffer(access)) {
        Primitive::Fault.call(&Builder::before(access), &[Value::i32(Fault::BufferedPrintf as u32)]);
    }
    Ok(())
}

fn is_in_printf_buffer(access: Value) -> bool {
    let base = walk::address(access).map(walk::base).filter(|base| base.const_opcode() == Some(Opcode::LLVMIntToPtr));
    base.and_then(|base| base.operand(0).as_u64()).is_some_and(|address| address >> 32 == Aperture::PrintfBuffer as u64)
}

/// The sleeps of loops that try an exchange again or watch the clock, which do not wait for the host.
fn other_sleeps(kernel: Value) -> HashSet<Value> {
    let cfg = Cfg::new(kernel);
    let loop_of = |instruction: Value| cfg.loop_of[cfg.index(instruction.block())?];
    let is_sign = |it: &Value| it.is(Opcode::LLVMAtomicCmpXchg) || Primitive::of(*it) == Some(Primitive::Clock);
    let others: HashSet<_> = kernel.instructions().into_iter().filter(is_sign).filter_map(loop_of).collect();
    let is_other = |&it: &Value| Primitive::Sleep.is(it) && loop_of(it).is_some_and(|own| others.contains(&own));
    kernel.instructions().into_iter().filter(is_other).collect()
}

/// GPUs have no atomics on private memory, which needs none. Calls to the host only add, exchange and compare.
pub fn unless_private(atomic: Value, is_private: Value) {
    let is_exchange = atomic.is(Opcode::LLVMAtomicCmpXchg);
    let is_addition = atomic.is(Opcode::LLVMAtomicRMW) && atomic.atomic_op() == AtomicOp::LLVMAtomicRMWBinOpAdd;
    if !is_exchange && !is_addition {
        return;
    }
    let before = atomic.block();
    let locked = before.split_before(atomic);
    let (after, plain) =
        (locked.split_before(atomic.next().expect("the block goes on")), before.append_after("private"));
    Builder::at_end(before).branch_if(is_private, plain, locked);
    Builder::at_end(locked).branch(after);
    let (builder, pointer, value) = (Builder::at_end(plain), atomic.operand(0), atomic.operand(1));
    let old = builder.load(value.ty(), pointer);
    let matches = builder.eq(old, value);
    builder.store(
        if is_exchange { builder.select(matches, atomic.operand(2), old) } else { builder.add(old, value) },
        pointer,
    );
    let result = if is_exchange { builder.compose(atomic.ty(), &[old, matches]) } else { old };
    builder.branch(after);
    let phi = Builder::at_start(after).phi(atomic.ty(), &[(result, plain)]);
    atomic.replace_uses(phi);
    phi.add_incoming(atomic, locked);
}
