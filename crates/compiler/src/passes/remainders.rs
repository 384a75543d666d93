//! Makes `x % 0` give `x`, as AMD's hardware does. C++ leaves it undefined, but programs take the index of an empty range
//! so, and other GPUs give all ones.

use anyhow::Result;

use super::Unit;
use crate::ir::{Builder, Opcode::*, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    for remainder in unit.instructions() {
        let (division, is_signed) = match remainder.opcode() {
            Some(LLVMURem) => (LLVMUDiv, false),
            Some(LLVMSRem) => (LLVMSDiv, true),
            _ => continue,
        };
        let (operands, divisor) = (remainder.operands(), remainder.operand(1));
        if divisor.is_constant() {
            continue;
        }
        // A quotient of the same numbers must get the same divisor, so that a device still computes both at once.
        let quotients = divisor.users().into_iter().filter(|user| user.is(division) && user.operands() == operands);
        for instruction in quotients.chain([remainder]) {
            instruction.set_operand(1, unless_zero(&Builder::before(instruction), divisor, is_signed));
        }
    }
    Ok(())
}

/// The divisor, or else that of the greatest magnitude.
fn unless_zero(builder: &Builder, divisor: Value, is_signed: bool) -> Value {
    let ones = divisor.ty().all_ones();
    let greatest = if is_signed { builder.not(builder.lshr(ones, builder.sub(ones.ty().zero(), ones))) } else { ones };
    builder.select(builder.is_zero(divisor), greatest, divisor)
}
