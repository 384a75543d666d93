//! Gives each access the narrowest address space that can be proved, since generic pointers are slow on GPUs.

use anyhow::Result;

use super::{Unit, walk};
use crate::ir::{AttributeSite::Parameter, Builder, Opcode, SpirSpace, Type, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    for (kernel, _) in unit.kernels() {
        mark_pointers_from_host(kernel);
    }
    unit.run_llvm("function(infer-address-spaces)")?;
    // LLVM's pass leaves volatile accesses generic.
    for instruction in unit.instructions() {
        let Some(index) = walk::address_operand(instruction) else { continue };
        let address = instruction.operand(index);
        if address.ty().spir_space() == SpirSpace::GENERIC && walk::base(address).ty() != address.ty() {
            instruction.set_operand(index, without_casts(&Builder::before(instruction), address));
        }
    }
    for (kernel, _) in unit.kernels() {
        mark_invariant_loads(kernel);
    }
    Ok(())
}

/// The host knows only global addresses, so a pointer in a kernel's arguments is one.
fn mark_pointers_from_host(kernel: Value) {
    let (global, generic) = (Type::pointer(SpirSpace::GLOBAL), Type::pointer(SpirSpace::GENERIC));
    let is_argument = |value: Value| {
        let is_block = |base: Value| base.is_parameter() && base.ty().spir_space() == SpirSpace::PRIVATE;
        value.is_parameter() || (value.is(Opcode::LLVMLoad) && is_block(walk::base(value.operand(0))))
    };
    for instruction in kernel.instructions().into_iter().filter(|instruction| instruction.ty() == generic) {
        let builder = Builder::before(instruction);
        let pointer = match instruction.opcode() {
            Some(Opcode::LLVMLoad) if is_argument(instruction) => {
                builder.load(global, instruction.operand(0)).set_align(instruction.align())
            }
            Some(Opcode::LLVMIntToPtr) if is_argument(instruction.operand(0)) => {
                builder.int_to_ptr(instruction.operand(0), global)
            }
            _ => continue,
        };
        instruction.replace(builder.address_space_cast(pointer, generic));
    }
}

/// The same address, in the space of its base.
fn without_casts(builder: &Builder, pointer: Value) -> Value {
    match walk::operation(pointer) {
        Some(Opcode::LLVMAddrSpaceCast) => without_casts(builder, pointer.operand(0)),
        Some(Opcode::LLVMGetElementPtr) => {
            let base = without_casts(builder, pointer.operand(0));
            builder.gep(pointer.source_type(), base, &pointer.operands()[1..]).set_in_bounds(pointer.is_in_bounds())
        }
        _ => pointer,
    }
}

/// Nothing changes `__constant__` memory, or what a kernel only reads through a `__restrict__` pointer, while it runs.
fn mark_invariant_loads(kernel: Value) {
    let is_fixed = |index| ["noalias", "readonly"].iter().all(|name| kernel.has_attribute(Parameter(index), name));
    let fixed: Vec<_> =
        (0..).zip(kernel.parameters()).filter(|(index, _)| is_fixed(*index)).map(|pair| pair.1).collect();
    for load in kernel.instructions().into_iter().filter(|instruction| instruction.is(Opcode::LLVMLoad)) {
        let address = load.operand(0);
        if address.ty().spir_space() != SpirSpace::GLOBAL || load.is_volatile() || load.is_atomic() {
            continue;
        }
        let is_invariant =
            |object: Value| fixed.contains(&object) || (object.is_global_variable() && object.is_read_only());
        if walk::object(address).is_some_and(is_invariant) {
            load.set_metadata("invariant.load", &[]);
        }
    }
}
