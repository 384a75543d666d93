//! Emits a few instructions that stand inside code from source.
//!
//! There, a lane that is not active does not run at all. So each lane's bit of EXEC is simply true, and nothing may
//! change EXEC or branch.

use anyhow::{Context, Result, bail, ensure};

use super::{
    access::Address,
    lanes, matrix, memory,
    operands::Operands,
    registers::{Register, Registers},
    scalar, transpose, vector,
};
use crate::{
    front::amd::{
        decode::{EXEC, Instruction},
        library,
        table::{CrossLane, Memory, Operation, Scalar, Segment},
        target::Target,
    },
    ir::{AttributeSite, Builder, Opcode, Ordering, SpirSpace, Type, Value},
    primitive::Primitive,
};

/// The inputs go in the first vector registers, and the outputs come from those.
pub fn fragment(
    builder: &Builder,
    target: &Target,
    flushes: bool,
    instructions: &[Instruction],
    inputs: &[Value],
    outputs: usize,
) -> Result<Vec<Value>> {
    let registers = Registers::new(builder, *target);
    registers.set_in_all_lanes(Register::Bit(EXEC), Value::bool(true));
    (0..).zip(inputs).for_each(|(number, &word)| registers.set_in_all_lanes(Register::Vector(number), word));
    for instruction in instructions {
        single(target, Operands { instruction, builder, registers: &registers, flushes })
            .with_context(|| format!("`{}`", instruction.text))?;
    }
    Ok((0..outputs as u32).map(|number| registers.get_in_all_lanes(Register::Vector(number))).collect())
}

fn single(target: &Target, operands: Operands) -> Result<()> {
    let builder = operands.builder;
    match operands.instruction.operation {
        Operation::Hint | Operation::Wait => {}
        Operation::Barrier | Operation::BarrierSignal => super::barrier(operands)?,
        // By this fence, `passes::waiting` knows a loop that waits.
        Operation::Sleep => _ = builder.compiler_fence(),
        Operation::Fence(_) => _ = builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent),
        Operation::Scalar(Scalar::SetRegister | Scalar::DenormMode | Scalar::IndexModeOn) => {
            bail!("it would change a mode")
        }
        Operation::Scalar(operation) => scalar::emit(operands, operation)?,
        Operation::Vector(_) => vector::emit(operands, true)?,
        Operation::CrossLane(operation) if operation != CrossLane::GridBarrier => lanes::emit(operands, operation)?,
        Operation::Matrix(shape) => matrix::emit(operands, shape)?,
        Operation::Memory(_) if operands.instruction.has("lds") => {
            bail!("a load into shared memory is supported only in a whole kernel of machine code")
        }
        Operation::Memory(access @ Memory { segment: Segment::Flat | Segment::Global, .. }) => {
            let model = target.memory_model;
            memory::wide_access(operands, model, access, memory::returns(operands, model, access.action)?)?;
        }
        Operation::TransposedLoad(load) => {
            let (model, returns) = (target.memory_model, memory::returns(operands, target.memory_model, load.action)?);
            transpose::load(operands, || memory::wide_access(operands, model, load, returns))?;
        }
        Operation::Memory(access @ Memory { segment: Segment::Shared, .. }) => {
            let at = |start, offset| {
                let pointer = builder.int_to_ptr(start, Type::pointer(SpirSpace::SHARED));
                Address { pointer: builder.offset(pointer, Value::i64(offset as u64)), is_inside: None }
            };
            memory::in_shared_memory(operands, access, at)?;
        }
        Operation::Control(_) => bail!("assembly cannot branch"),
        Operation::Refused(cause) => bail!("{cause}"),
        _ => bail!("it is supported only in a whole kernel of machine code"),
    }
    ensure!(!operands.registers.has_read_unset_scalar(), "it reads a register that is no operand of its statement");
    ensure!(operands.registers.active() == Value::bool(true), "assembly cannot change EXEC");
    Ok(())
}

/// Replaces the translator's own primitives in the finished function.
pub fn finish_fragment(function: Value) -> Result<()> {
    // An unused mask must not make the kernel need warps.
    function.run_passes("sroa,instsimplify,adce")?;
    for instruction in function.instructions() {
        let builder = Builder::before(instruction);
        match Primitive::of(instruction) {
            Some(Primitive::WhereActive) => instruction.replace(instruction.operand(1)),
            Some(Primitive::FlatAddress | Primitive::GlobalAddress) => {
                let address = super::words::pack(&builder, instruction.operand(0), instruction.operand(1));
                let pointer = builder.int_to_ptr(address, Type::pointer(SpirSpace::GENERIC));
                instruction.replace(builder.offset(pointer, instruction.operand(2)));
            }
            Some(primitive) if primitive.is_in_all_lanes(instruction) => {
                instruction.remove_attribute(AttributeSite::Function, "memory");
            }
            _ if instruction.is(Opcode::LLVMLoad) || instruction.is(Opcode::LLVMStore) => finish_access(instruction),
            // An address of shared memory has 32 bits, which do not hold one of our pointers. So it must be an operand's.
            _ if instruction.is(Opcode::LLVMIntToPtr) && instruction.operand(0).is(Opcode::LLVMPtrToInt) => {
                let pointer = instruction.operand(0).operand(0);
                (pointer.ty() == instruction.ty()).then(|| instruction.replace(pointer));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Programs write such an access to get past caches and the optimiser, or to move 128 bits in one piece.
fn finish_access(access: Value) {
    let (builder, mut operands) = (Builder::before(access), access.operands());
    let (name, moved) = if access.is(Opcode::LLVMLoad) { ("load_128", access) } else { ("store_128", operands[0]) };
    if moved.ty().bits() != 128 {
        access.set_volatile(true);
        return;
    }
    operands.reverse();
    operands[0] = builder.address_space_cast(operands[0], Type::pointer(SpirSpace::GENERIC));
    access.replace(library::call(&builder, name, access.ty(), &operands));
}
