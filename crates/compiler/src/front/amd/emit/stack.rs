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

pub fn check(Emitter { builder, launch, target, .. }: &Emitter, end: Value) {
    let limit = launch.stack_bytes * if target.has_swizzled_stack { target.wave_size } else { 1 };
    fault_if(builder, builder.ugt(end, Value::i32(limit)), Fault::StackOverflow);
}

/// LLVM multiplies the size of an `alloca` by that of the wave, even where the stack pointer counts one lane's bytes.
pub fn check_allocation(emitter: &Emitter, old_pointer: Value) {
    let Emitter { builder, target, .. } = emitter;
    let excess_bits = if target.has_swizzled_stack { 0 } else { target.wave_size.ilog2() };
    let size = builder.ashr(builder.sub(pointer(emitter), old_pointer), Value::i32(excess_bits));
    check(emitter, builder.add(old_pointer, size));
}

/// Whether an instruction sets the stack pointer from another register, as `alloca` does. A frame only adds a constant.
pub fn may_allocate(instruction: &Instruction) -> bool {
    let is_pointer = |kind: &OperandKind| matches!(kind, OperandKind::Scalar(STACK_POINTER, 1));
    let is_other =
        |kind: &OperandKind| matches!(kind, OperandKind::Scalar(..) | OperandKind::Vector(..)) && !is_pointer(kind);
    let mut kinds = instruction.operands.iter().map(|operand| &operand.kind);
    instruction.operation.destinations() > 0 && kinds.next().is_some_and(is_pointer) && kinds.any(is_other)
}
