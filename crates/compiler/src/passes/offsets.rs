//! Moves the constant part of each shared address last. There a device folds it into the access, and addresses that
//! differ only in it share one register. LLVM moves it first, as the part that a loop does not change.

use anyhow::Result;

use super::{Unit, space, walk};
use crate::ir::{Builder, Cfg, Opcode, Type, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    let layout = unit.module.layout();
    let is_step = |value: Value| walk::operation(value) == Some(Opcode::LLVMGetElementPtr);
    for (kernel, _) in unit.kernels() {
        let steps = Cfg::new(kernel).blocks.into_iter().flat_map(|block| block.instructions());
        for step in steps.filter(|&step| is_step(step) && step.ty() == Type::pointer(space::SHARED)).collect::<Vec<_>>()
        {
            let (mut base, mut constant) = (step.operand(0), 0i64);
            while is_step(base)
                && let (offset, terms) = layout.gep_terms(base)
                && terms.is_empty()
            {
                (base, constant) = (base.operand(0), constant.wrapping_add(offset));
            }
            if constant != 0 {
                let builder = Builder::before(step);
                let varying = builder.gep(step.source_type(), base, &step.operands()[1..]);
                step.replace(builder.offset(varying, Value::i64(constant as u64)));
            }
        }
    }
    Ok(())
}
