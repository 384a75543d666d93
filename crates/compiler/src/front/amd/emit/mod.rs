//! Makes IR that does exactly what a kernel's instructions do.
//!
//! All lanes run the wave's control flow together, each with its own copy of the scalar registers. A comparison's
//! mask is a ballot, and a vector instruction writes only where EXEC has the lane's bit:
//!
//! ```text
//! v_cmp_gt_u32 vcc_lo, 5, v0     vcc_bit = exec_bit && 5 > v0; vcc = ballot(vcc_bit);
//! s_mov_b32 exec_lo, vcc_lo      exec_bit = vcc_bit;
//! v_add_nc_u32 v1, 1, v1         v1 = exec_bit ? v1 + 1 : v1;
//! ```
//!
//! [`Registers`] holds the wave's state, and [`Operands`] reads and writes it for one instruction. Each family of
//! instructions has a file with a function that emits it.

mod access;
mod arguments;
mod buffer;
mod carry;
mod comparison;
mod control;
mod division;
mod dots;
mod dpp;
mod fences;
mod fragment;
mod lanes;
mod launch;
mod matrix;
mod memory;
mod modifiers;
mod operands;
mod other_lanes;
mod packed;
mod quotient;
mod registers;
mod scalar;
mod special_registers;
mod stack;
mod texture;
mod tile;
mod transpose;
mod vector;
mod words;

use std::cell::RefCell;

use anyhow::{Result, bail, ensure};
use hipze_code_object::{
    amd::{IMAGE_OFFSET, Image, KernelInfo},
    variant::Variant,
};

pub use self::fragment::{finish_fragment, fragment};
use self::{launch::Launch, operands::Operands, registers::Registers};
use super::{
    decode::{Calls, Function, Instruction, Operand, OperandKind},
    passes::Translation,
    table::{Operation, Scalar},
    target::Target,
};
use crate::{
    ir::{Builder, Module, Type, Value},
    primitive::Primitive,
};

/// Adds the kernel's function to an empty module.
pub fn kernel<'a>(
    module: &'a Module,
    image: &Image,
    kernel: &KernelInfo,
    target: &Target,
    calls: &Calls,
    variant: Variant,
) -> Result<Translation<'a>> {
    let (descriptor, function) = (image.descriptor(kernel)?, launch::declare(module, kernel));
    let builder = Builder::at_end(function.append_block("start"));
    // Compilers give each function a size.
    let is_hand_written = image.functions.get(&descriptor.entry) == Some(&0);
    let (launch, registers) = launch::start(module, &builder, kernel, descriptor, target, variant, is_hand_written)?;
    let (is_exact, refusals) = (variant.is_exact, RefCell::default());
    let stack_checks = match is_hand_written {
        true => stack::Checks::default(),
        false => stack::Checks::plan(calls, kernel.uses_dynamic_stack),
    };
    let emitter = Emitter { builder: &builder, target, launch, registers, stack_checks, is_exact, refusals };
    control::program(&emitter, calls, descriptor.entry)?;
    let Emitter { launch: Launch { memories, is_cu_mode, .. }, refusals, .. } = emitter;
    Ok(Translation {
        module,
        kernel: function,
        memories,
        is_cu_mode,
        wave_size: target.wave_size,
        max_block_threads: kernel.max_block_threads,
        may_allocate: image.may_allocate(kernel),
        refusals: refusals.into_inner(),
        hostcall: None,
        hostcall_offset: arguments::hostcall_offset(kernel),
    })
}

struct Emitter<'a> {
    builder: &'a Builder,
    target: &'a Target<'a>,
    launch: Launch,
    registers: Registers<'a>,
    stack_checks: stack::Checks,
    /// Nothing is to be simplified.
    is_exact: bool,
    /// The message for each value that cannot be computed.
    refusals: RefCell<Vec<String>>,
}

impl Emitter<'_> {
    /// Emits an instruction that goes on to the next. `control` has the others.
    fn instruction(&self, function: &Function, instruction: &Instruction) -> Result<()> {
        let operands = self.operands(instruction);
        match instruction.operation {
            Operation::Control(_) | Operation::Hint => {}
            // The first frees registers early. The second interrupts the host, which here needs no waking.
            Operation::SendMessage => ensure!(
                instruction.has_symbol("sendmsg(MSG_DEALLOC_VGPRS)")
                    || instruction.has_symbol("sendmsg(MSG_INTERRUPT)"),
                "this message is not supported"
            ),
            Operation::Barrier | Operation::BarrierSignal => barrier(operands)?,
            Operation::Sleep => _ = Primitive::Sleep.call(self.builder, &[]),
            Operation::Wait => fences::wait(self.builder, self.target.memory_model, function, instruction),
            Operation::Fence(part) => fences::emit(self.builder, function, instruction, part),
            Operation::ScalarLoad(ty) => memory::scalar_load(self, operands, ty)?,
            Operation::Scalar(Scalar::GetPc) => operands.write(0, self.address(instruction.next_address()))?,
            Operation::Scalar(Scalar::GetRegister) => operands.write(0, special_registers::get(self, instruction))?,
            Operation::Scalar(operation) => scalar::emit(operands, operation)?,
            Operation::Vector(_) => vector::emit(operands, self.is_exact)?,
            Operation::CrossLane(operation) => lanes::emit(operands, operation)?,
            Operation::Matrix(shape) => matrix::emit(operands, shape)?,
            Operation::Memory(access) => memory::emit(self, function, operands, access)?,
            Operation::TransposedLoad(load) => {
                transpose::load(operands, || memory::emit(self, function, operands, load))?
            }
            Operation::TextureFetch { channels } => texture::fetch(self, operands, channels)?,
            Operation::Refused(cause) => bail!("{cause}"),
        }
        Ok(())
    }

    fn operands<'a>(&'a self, instruction: &'a Instruction) -> Operands<'a> {
        Operands { instruction, builder: self.builder, registers: &self.registers, flushes: self.launch.flushes }
    }

    /// Where an address of the code object is on the device.
    fn address(&self, address: u64) -> Value {
        let segment = self.builder.ptr_to_int(Primitive::Segment.call(self.builder, &[]), Type::i64());
        self.builder.add(segment, Value::i64(IMAGE_OFFSET + address))
    }

    /// A result that we cannot compute. The kernel fails only if something needs it.
    fn unknown(&self, instruction: &Instruction) -> Value {
        self.unknown_because(instruction, "its result is used in a way that is not supported")
    }

    fn unknown_because(&self, instruction: &Instruction, cause: &str) -> Value {
        let mut refusals = self.refusals.borrow_mut();
        refusals.push(format!("{instruction}: {cause}"));
        Primitive::Unknown.call(self.builder, &[Value::i32(refusals.len() as u32 - 1)])
    }
}

/// In gfx12 the block's barrier has the number -1, which a wait shows in 16 bits.
fn barrier(Operands { instruction, builder, .. }: Operands) -> Result<()> {
    let is_own = |operand: &Operand| matches!(operand.kind, OperandKind::Inline(-1) | OperandKind::Literal(0xffff));
    ensure!(instruction.operands.iter().all(is_own), "only the barrier of the whole block is supported");
    let primitive =
        if instruction.operation == Operation::Barrier { Primitive::Barrier } else { Primitive::BarrierSignal };
    primitive.call(builder, &[]);
    Ok(())
}
