//! Fuses the multiplications and additions that the source allows to be. SPIR-V cannot say which those are, so the
//! module tells devices to fuse none.

use anyhow::Result;
use llvm_sys::LLVMFastMathAllowContract;

use super::{Unit, primitives};
use crate::ir::{Builder, Opcode, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    for sum in unit.instructions() {
        let subtracts = sum.is(Opcode::LLVMFSub);
        if !(subtracts || sum.is(Opcode::LLVMFAdd)) || !may_fuse(sum) {
            continue;
        }
        let candidates = (0..2).filter_map(|side| Some((side, product(sum.operand(side), sum)?)));
        let Some((side, (product, negated))) = candidates.min_by_key(|(_, (product, _))| product.users().len()) else {
            continue;
        };
        let builder = Builder::before(sum);
        let signed = |value, negate: bool| if negate { builder.fneg(value) } else { value };
        let factor = signed(product.operand(0), negated != (subtracts && side == 1));
        let addend = signed(sum.operand(1 - side), subtracts && side == 0);
        sum.replace(primitives::call_opencl(&builder, "mad", &[factor, product.operand(1), addend]));
    }
    Ok(())
}

pub fn may_fuse(instruction: Value) -> bool {
    instruction.fast_math() & LLVMFastMathAllowContract != 0
}

/// The multiplication behind an operand, and whether the operand is its negative. One that is used elsewhere too is
/// fused only in its own block, so that its factors do not stay in registers for long.
fn product(operand: Value, sum: Value) -> Option<(Value, bool)> {
    let negated = operand.is(Opcode::LLVMFNeg);
    let product = if negated { operand.operand(0) } else { operand };
    let is_near = || product.block() == sum.block() || product.users().len() == 1;
    (product.is(Opcode::LLVMFMul) && may_fuse(product) && is_near()).then_some((product, negated))
}
