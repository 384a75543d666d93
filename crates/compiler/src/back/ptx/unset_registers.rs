//! Steers round a fault of NVIDIA's assembler. Where a register is set on only one path to a join, it takes the register to
//! hold that value on all paths, and uses it in place of a later computation of the same value.
//!
//! ```text
//! if (c) a = 4 * i;
//! x = a + 1;  y = 4 * i + 1;    =>    y = x, which is wrong unless c
//! ```

use crate::ir::{Module, Opcode, Value};

/// Sets such a register to 0 on the other paths.
pub fn set_to_zero(module: &Module) {
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    for instruction in instructions.filter(|it| it.is(Opcode::LLVMPHI) || it.is(Opcode::LLVMFreeze)) {
        for (index, operand) in instruction.operands().into_iter().enumerate().filter(|(_, it)| it.is_undef()) {
            instruction.set_operand(index, operand.ty().zero());
        }
    }
}
