//! Ends a kernel whose stack has overflowed.

use hipze_code_object::convention::Fault;

use super::{Emitter, registers::Register};
use crate::{
    front::amd::decode::{Instruction, OperandKind},
    ir::Value,
    primitive::fault_if,
};

/// The scalar register.
const STACK_POINTER: u32 = 32;

pub fn pointer(emitter: &Emitter) -> Value {
    emitter.registers.get(Register::Scalar(STACK_POINTER))
}

pub fn check(emitter: &Emitter) {
    let Emitter { builder, launch, target, .. } = emitter;
    let limit = launch.stack_bytes * if target.has_swizzled_stack { target.wave_size } else { 1 };
    fault_if(builder, builder.ugt(pointer(emitter), Value::i32(limit)), Fault::StackOverflow);
}

/// Whether the stack pointer counts a lane's bytes or the wave's, LLVM takes it unchanged as the address of an `alloca`,
/// and adds the size for the whole wave.
pub fn check_allocation(emitter: &Emitter, old_pointer: Value) {
    let (Emitter { builder, launch, target, .. }, new_pointer) = (emitter, pointer(emitter));
    let size = builder.lshr(builder.sub(new_pointer, old_pointer), Value::i32(target.wave_size.ilog2()));
    let is_outside = builder.ugt(builder.add(old_pointer, size), Value::i32(launch.stack_bytes));
    fault_if(builder, builder.and(builder.ugt(new_pointer, old_pointer), is_outside), Fault::StackOverflow);
}

/// Whether an instruction sets the stack pointer from another register, as `alloca` does. A frame only adds a constant.
pub fn may_allocate(instruction: &Instruction) -> bool {
    let is_pointer = |kind: &OperandKind| matches!(kind, OperandKind::Scalar(STACK_POINTER, 1));
    let is_other =
        |kind: &OperandKind| matches!(kind, OperandKind::Scalar(..) | OperandKind::Vector(..)) && !is_pointer(kind);
    let mut kinds = instruction.operands.iter().map(|operand| &operand.kind);
    instruction.operation.destinations() > 0 && kinds.next().is_some_and(is_pointer) && kinds.any(is_other)
}
