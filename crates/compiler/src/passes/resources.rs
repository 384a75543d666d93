//! Records in the manifest what each kernel needs of the device.

use anyhow::Result;

use super::{Unit, mfma, recursion, walk};
use crate::{
    ir::{Opcode, SpirSpace, Type, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    let layout = unit.module.layout();
    for (function, kernel) in unit.kernels() {
        let mut shared_bytes = 0u64;
        for variable in walk::variables_of(function) {
            if variable.ty().spir_space() == SpirSpace::SHARED && !variable.is_declaration() {
                let start = shared_bytes.next_multiple_of(variable.align().max(1).into());
                shared_bytes = start + layout.size(variable.value_type());
            }
        }
        kernel.static_shared_bytes = shared_bytes.try_into().unwrap_or(u32::MAX);
        for call in Primitive::StaticSharedBytes.calls_in(function) {
            call.replace(Value::i32(kernel.static_shared_bytes));
        }

        let (uses, mut private_bytes) = (&mut kernel.uses, 0u64);
        for instruction in walk::reachable(function).into_iter().flat_map(Value::instructions) {
            match Primitive::of(instruction) {
                Some(Primitive::RecordTable | Primitive::Fault) => uses.records = true,
                Some(Primitive::HeapTable) => uses.heap = true,
                Some(Primitive::Clock) => uses.clock = true,
                Some(Primitive::ExtraStackWords) => uses.stack = true,
                Some(Primitive::Mfma) => uses.fp64 |= mfma::computes_doubles(instruction),
                _ => {}
            }
            let mut values = instruction.operands().into_iter().chain([instruction]);
            uses.fp64 |= values.any(|value| value.ty().scalar() == Type::f64());
            match instruction.opcode() {
                Some(Opcode::LLVMAlloca) => {
                    let stack = recursion::stack_bytes(instruction, layout);
                    private_bytes += stack.unwrap_or_else(|| layout.size(instruction.allocated_type()));
                }
                Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) => {
                    let may_be_host =
                        matches!(instruction.operand(0).ty().spir_space(), SpirSpace::GLOBAL | SpirSpace::GENERIC);
                    // Machine code does not say which of its atomics need that scope.
                    uses.system_atomics |= !kernel.translated && may_be_host && instruction.has_scope("");
                }
                _ => {}
            }
        }
        kernel.private_bytes = private_bytes.try_into().unwrap_or(u32::MAX);
    }
    Ok(())
}
