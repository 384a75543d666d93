//! Moves the constant part of each shared address last. There a device folds it into the access, and addresses that
//! differ only in it share one register. LLVM leaves it inside an index, or moves it first.

use anyhow::Result;

use super::{Unit, walk};
use crate::ir::{Builder, Cfg, Layout, Opcode::*, SpirSpace, Type, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    let layout = unit.module.layout();
    for (kernel, _) in unit.kernels() {
        let mut steps: Vec<_> = Cfg::new(kernel).blocks.into_iter().flat_map(|block| block.instructions()).collect();
        steps.retain(|&step| step.is(LLVMGetElementPtr) && step.ty() == Type::pointer(SpirSpace::SHARED));
        steps.into_iter().for_each(|step| reorder(step, layout));
    }
    Ok(())
}

fn reorder(step: Value, layout: Layout) {
    let (mut base, mut constant) = (step.operand(0), 0i64);
    while walk::operation(base) == Some(LLVMGetElementPtr)
        && let (offset, terms) = layout.gep_terms(base)
        && terms.is_empty()
    {
        (base, constant) = (base.operand(0), constant.wrapping_add(offset));
    }
    let (builder, mut indices) = (Builder::before(step), step.operands().split_off(1));
    if let [(index, stride)] = layout.gep_terms(step).1[..]
        && indices.len() == 1
        && let Some((rest, addend)) = without_addend(&builder, index)
    {
        (indices[0], constant) = (rest, constant.wrapping_add(addend.wrapping_mul(stride)));
    }
    // Devices fold only offsets that are not negative.
    if constant > 0 {
        let varying = builder.gep(step.source_type(), base, &indices);
        step.replace(builder.offset(varying, Value::i64(constant as u64)));
    }
}

/// An extended sum with a constant, as the other operand extended and that constant. The operand is not negative.
fn without_addend(builder: &Builder, index: Value) -> Option<(Value, i64)> {
    let sum = Some(index).filter(|index| index.is(LLVMZExt))?.operand(0);
    let is_exact = (sum.is(LLVMAdd) && sum.is_nuw()) || (sum.is(LLVMOr) && sum.is_disjoint());
    let addend = is_exact.then(|| sum.operand(1).as_u64()).flatten()?;
    Some((builder.zext(sum.operand(0), index.ty()), addend as i64))
}
