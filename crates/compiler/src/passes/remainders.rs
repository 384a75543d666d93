//! Makes `x % 0` give `x`, as AMD's hardware does. C++ leaves it undefined, but programs take the index of an empty range
//! so, and other GPUs give all ones.

use anyhow::Result;

use super::Unit;
use crate::ir::{Builder, Opcode::*};

pub fn run(unit: &mut Unit) -> Result<()> {
    for remainder in unit.instructions() {
        let division = match remainder.opcode() {
            Some(LLVMURem) => LLVMUDiv,
            Some(LLVMSRem) => LLVMSDiv,
            _ => continue,
        };
        let (operands, dividend, divisor) = (remainder.operands(), remainder.operand(0), remainder.operand(1));
        if divisor.is_constant() {
            continue;
        }
        // A quotient of the same numbers must get the same divisor, so that a device still computes both at once.
        let quotients = divisor.users().into_iter().filter(|user| user.is(division) && user.operands() == operands);
        for instruction in quotients.chain([remainder]) {
            let builder = Builder::before(instruction);
            instruction.set_operand(1, builder.select(builder.is_zero(divisor), divisor.ty().const_int(1), divisor));
        }
        let builder = Builder::after(remainder);
        let result = builder.select(builder.is_zero(divisor), dividend, remainder);
        remainder.replace_uses(result);
        result.set_operand(2, remainder);
    }
    Ok(())
}
