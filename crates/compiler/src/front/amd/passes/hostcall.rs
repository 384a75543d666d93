//! Connects the calls that machine code makes to its host with `device/amd_hostcall.h`, which serves them in the warp.

use std::collections::HashSet;

use anyhow::Result;
use hipze_code_object::convention::Fault;

use super::{
    Translation,
    addresses::{Aperture, generic},
    hostcall_buffer,
};
use crate::{
    front::amd::library,
    ir::{Builder, Cfg, Opcode, Type, Value},
    passes::walk,
    primitive::Primitive,
};

/// Replaces the sleeps. A warp serves its own call where it would sleep until the answer comes.
pub fn serve(translation: &mut Translation) -> Result<()> {
    let Translation { module, kernel, may_allocate, .. } = *translation;
    let is_used = translation.hostcall_argument().is_some();
    translation.hostcall = is_used.then(|| hostcall_buffer::add(kernel));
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
