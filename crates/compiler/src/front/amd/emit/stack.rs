//! Ends a kernel whose stack would overflow.
//!
//! The size that the compiler states leaves out recursion, calls through pointers and `alloca`. A kernel with any of
//! those gets checks. One for each access costs much time to compile, so a whole frame is checked where its size is known.
//!
//! | Code | Check |
//! |---|---|
//! | A function adds its frame's size to the stack pointer | Once, at its start |
//! | It uses what lies above the pointer: arguments for a call, or its frame if it makes none | Each access in the function |
//! | Around an `alloca`, LLVM mixes up a lane's bytes with the wave's, so the pointer tells nothing | Each access in the kernel |

use std::collections::{BTreeMap, BTreeSet};

use hipze_code_object::convention::Fault;

use super::{Emitter, registers::Register};
use crate::{
    front::amd::{
        decode::{Calls, Function, Instruction, OperandKind},
        table::{Arithmetic, Logic, Memory, Operation, Scalar},
    },
    ir::{Builder, Value},
    primitive::fault_if,
};

/// The scalar registers.
const STACK_POINTER: u32 = 32;
const FRAME_POINTER: u32 = 33;
/// Only in a function whose frame is aligned more widely than the stack.
const BASE_POINTER: u32 = 34;

/// Both name functions by their start.
#[derive(Default)]
pub struct Checks {
    /// What each adds to the stack pointer.
    frames: BTreeMap<u64, u32>,
    of_each_access: BTreeSet<u64>,
}

impl Checks {
    /// Code objects before version 5 do not say that the stack is dynamic.
    pub fn plan(calls: &Calls, is_said_dynamic: bool) -> Self {
        let mut this = Self::default();
        if calls.functions.values().flat_map(|function| function.instructions.values()).any(may_allocate) {
            this.of_each_access.extend(calls.functions.keys());
        } else if is_said_dynamic || !calls.is_static() {
            for (&start, function) in &calls.functions {
                this.frames.extend(frame_size(function).map(|size| (start, size)));
                this.of_each_access.extend(function.instructions.values().any(uses_pointer).then_some(start));
            }
        }
        this
    }

    pub fn cover_each_access(&self, function: &Function) -> bool {
        self.of_each_access.contains(&function.start)
    }
}

pub fn check_frame(Emitter { builder, launch, target, registers, stack_checks, .. }: &Emitter, function: &Function) {
    let Some(&size) = stack_checks.frames.get(&function.start) else { return };
    let room = launch.scratch_bytes * if target.has_swizzled_stack { target.wave_size } else { 1 };
    let pointer = registers.get(Register::Scalar(STACK_POINTER));
    fault_if(builder, overflows(builder, pointer, size, room), Fault::StackOverflow);
}

/// Checks an access at `start + offset`, in the lanes for which that is in private memory.
pub fn check_access(emitter: &Emitter, memory: Memory, is_private: Value, start: Value, offset: i64) {
    let Emitter { builder, launch, registers, .. } = emitter;
    let start = builder.add(start, Value::i32(offset as u32));
    let is_outside = overflows(builder, start, memory.ty.bits() / 8, launch.scratch_bytes);
    fault_if(builder, builder.and(builder.and(is_private, registers.active()), is_outside), Fault::StackOverflow);
}

fn overflows(builder: &Builder, start: Value, size: u32, room: u32) -> Value {
    room.checked_sub(size).map_or(Value::bool(true), |last| builder.ugt(start, Value::i32(last)))
}

fn frame_size(function: &Function) -> Option<u32> {
    let first = function.instructions.values().find(|it| sets(it, STACK_POINTER))?;
    let Operation::Scalar(Scalar::Arithmetic { kind, .. }) = first.operation else { return None };
    match (kind, &first.operands.last()?.kind) {
        (Arithmetic::AddImmediate, _) => first.immediate().try_into().ok(),
        (Arithmetic::Add, &OperandKind::Inline(size)) => size.try_into().ok(),
        (Arithmetic::Add, &OperandKind::Literal(size)) => size.cast_signed().try_into().ok(),
        _ => None,
    }
}

/// A frame only adds a constant to the stack pointer, or restores it from its copy.
fn may_allocate(instruction: &Instruction) -> bool {
    let is_move = matches!(instruction.operation, Operation::Scalar(Scalar::Logic { logic: Logic::Move, .. }));
    sets(instruction, STACK_POINTER)
        && instruction.operands.iter().any(|operand| match operand.kind {
            OperandKind::Scalar(STACK_POINTER | FRAME_POINTER, _) => false,
            OperandKind::Scalar(BASE_POINTER, _) => !is_move,
            OperandKind::Scalar(..) | OperandKind::Vector(..) => true,
            _ => false,
        })
}

/// Whether it reads the stack pointer for more than making a frame.
fn uses_pointer(instruction: &Instruction) -> bool {
    let names_it = instruction.operands.iter().any(|it| matches!(it.kind, OperandKind::Scalar(STACK_POINTER, 1)));
    (names_it && !sets(instruction, STACK_POINTER) && !sets(instruction, FRAME_POINTER))
        || instruction.vopd_second.as_deref().is_some_and(uses_pointer)
}

fn sets(instruction: &Instruction, register: u32) -> bool {
    let first = instruction.operands.first().filter(|_| instruction.operation.destinations() > 0);
    first.is_some_and(|first| matches!(first.kind, OperandKind::Scalar(set, 1) if set == register))
}
