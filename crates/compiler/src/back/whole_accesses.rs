//! Keeps accesses of 16 bytes in one piece where another group may watch them.
//!
//! AMD's hardware does so, and rocPRIM passes a value with its flag that way. In machine code only the load shows it, by
//! being volatile. So a kernel that has such a load gets volatile stores too. The CPU's widening leaves these accesses to each
//! lane, and x86 with AVX makes an aligned one atomic. On NVIDIA an aligned one is one instruction.

use crate::ir::{DeviceSpace, Module, Opcode, Value};

pub fn mark_stores(module: &Module) {
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    let accesses: Vec<_> = instructions.filter(|&instruction| is_wide_and_global(instruction)).collect();
    if accesses.iter().any(|access| access.is(Opcode::LLVMLoad) && access.is_volatile()) {
        accesses.into_iter().filter(|access| access.is(Opcode::LLVMStore)).for_each(|it| _ = it.set_volatile(true));
    }
}

pub fn must_stay_whole(instruction: Value) -> bool {
    is_wide_and_global(instruction) && instruction.is_volatile()
}

fn is_wide_and_global(instruction: Value) -> bool {
    let (moved, address) = match instruction.opcode() {
        Some(Opcode::LLVMLoad) => (instruction.ty(), instruction.operand(0)),
        Some(Opcode::LLVMStore) => (instruction.operand(0).ty(), instruction.operand(1)),
        _ => return false,
    };
    let may_be_global = [DeviceSpace::GLOBAL, DeviceSpace::GENERIC].contains(&address.ty().device_space());
    may_be_global && moved.is_vector() && moved.bits() == 128
}
