//! Keeps the ordering and the scope of read-modify-write operations. LLVM's NVPTX target drops both, and writes a
//! relaxed `atom` for the device. It does keep those of loads, stores and compare-exchanges.

use crate::{
    front::spirv::scope,
    ir::{AtomicOp::*, Builder, DeviceSpace, Module, Opcode, Ordering::*, Value},
    passes::walk,
};

pub fn keep_ordering_and_scope(module: &Module) {
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    for atomic in instructions.filter(|instruction| instruction.is(Opcode::LLVMAtomicRMW)).collect::<Vec<_>>() {
        add_fences(atomic);
        if atomic.has_scope(scope::SYSTEM) {
            widen_to_system(atomic);
        }
    }
}

fn add_fences(atomic: Value) {
    let (release, acquire) = (Some(LLVMAtomicOrderingRelease), Some(LLVMAtomicOrderingAcquire));
    let (before, after) = match atomic.ordering() {
        LLVMAtomicOrderingRelease => (release, None),
        LLVMAtomicOrderingAcquire => (None, acquire),
        LLVMAtomicOrderingAcquireRelease => (release, acquire),
        LLVMAtomicOrderingSequentiallyConsistent => (Some(LLVMAtomicOrderingSequentiallyConsistent), acquire),
        _ => return,
    };
    let scope = [scope::GROUP, scope::DEVICE].into_iter().find(|name| atomic.has_scope(name)).unwrap_or(scope::SYSTEM);
    for (builder, ordering) in [(Builder::before(atomic), before), (Builder::after(atomic), after)] {
        ordering.inspect(|&ordering| _ = builder.fence(ordering).set_scope(scope));
    }
    atomic.set_ordering(LLVMAtomicOrderingMonotonic);
}

/// Writes the instruction as inline assembly. LLVM keeps those for which it makes a loop of compare-exchanges, and those
/// on private and shared memory, which the system cannot see.
fn widen_to_system(atomic: Value) {
    let (builder, pointer, mut value) = (Builder::before(atomic), atomic.operand(0), atomic.operand(1));
    let is_local = |base: Value| base.is(Opcode::LLVMAlloca) || base.ty().device_space() == DeviceSpace::SHARED;
    if walk::objects(pointer).into_iter().all(is_local) {
        return;
    }
    let state_space = match pointer.ty().device_space() {
        DeviceSpace::GLOBAL => ".global",
        DeviceSpace::GENERIC => "",
        _ => return,
    };
    let register = match (value.ty().is_float(), value.ty().bits()) {
        (false, 32) => 'r',
        (false, 64) => 'l',
        (true, 32) => 'f',
        (true, 64) => 'd',
        _ => return,
    };
    let operation = match atomic.atomic_op() {
        LLVMAtomicRMWBinOpXchg => "exch.b",
        LLVMAtomicRMWBinOpAdd => "add.u",
        LLVMAtomicRMWBinOpSub => {
            value = builder.sub(value.ty().zero(), value);
            "add.u"
        }
        LLVMAtomicRMWBinOpFAdd => "add.f",
        LLVMAtomicRMWBinOpAnd => "and.b",
        LLVMAtomicRMWBinOpOr => "or.b",
        LLVMAtomicRMWBinOpXor => "xor.b",
        LLVMAtomicRMWBinOpMin => "min.s",
        LLVMAtomicRMWBinOpMax => "max.s",
        LLVMAtomicRMWBinOpUMin => "min.u",
        LLVMAtomicRMWBinOpUMax => "max.u",
        _ => return,
    };
    let code = format!("atom.sys{state_space}.{operation}{} $0, [$1], $2;", value.ty().bits());
    let constraints = format!("={register},l,{register},~{{memory}}");
    atomic.replace(builder.assembly(&code, &constraints, value.ty(), &[pointer, value]));
}
