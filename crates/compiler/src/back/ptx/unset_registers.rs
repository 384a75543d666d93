//! Steers round a fault of NVIDIA's assembler. Where a register is set on only one path to a join, it takes the register to
//! hold that value on all paths, and uses it in place of a later computation of the same value.
//!
//! ```text
//! if (c) a = 4 * i;
//! x = a + 1;  y = 4 * i + 1;    =>    y = x, which is wrong unless c
//! ```

use crate::{
    ir::{Module, Opcode, Value},
    passes::uninitialised::zero_operands,
};

/// Sets such a register to 0 on the other paths.
pub fn set_to_zero(module: &Module) {
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    instructions.filter(|it| it.is(Opcode::LLVMPHI) || it.is(Opcode::LLVMFreeze)).for_each(zero_operands);
}
