//! Takes a shift's count modulo the width, as AMD's hardware does. C++ leaves larger counts undefined, but programs test a
//! bitmap with `words[bit / 32] >> bit`, and other devices give 0. It precedes the optimiser, which would drop such code.

use anyhow::Result;

use super::Unit;
use crate::ir::{Builder, Opcode::*};

pub fn run(unit: &mut Unit) -> Result<()> {
    for shift in unit.instructions().into_iter().filter(|it| matches!(it.opcode(), Some(LLVMShl | LLVMLShr | LLVMAShr)))
    {
        let (count, bits) = (shift.operand(1), u64::from(shift.ty().scalar().bits()));
        let is_masked = count.is(LLVMAnd) && count.operand(1).as_u64().is_some_and(|mask| mask < bits);
        if matches!(bits, 32 | 64) && !count.is_constant() && !is_masked {
            shift.set_operand(1, Builder::before(shift).and(count, count.ty().const_int(bits - 1)));
        }
    }
    Ok(())
}
