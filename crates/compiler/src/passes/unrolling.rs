//! Keeps LLVM from unrolling loops that a device's compiler can judge better. A pragma, or a private array that
//! unrolling would turn into values, prevails.

use anyhow::Result;

use super::{Unit, primitives, walk};
use crate::ir::{Cfg, Opcode, Value};

const COSTLY: &str = "sin cos tan sincos asin acos atan atan2 sinh cosh tanh asinh acosh atanh sinpi cospi exp exp2 \
    exp10 expm1 log log2 log10 log1p pow pown cbrt erf erfc lgamma hypot remainder remquo";

/// LLVM takes a call of such maths for one instruction, while a device's compiler inlines hundreds.
pub fn keep_costly_loops(unit: &mut Unit) -> Result<()> {
    keep_loops_with(unit, is_costly)
}

/// The small loops are gone by now.
pub fn keep_large_loops(unit: &mut Unit) -> Result<()> {
    keep_loops_with(unit, |_| true)
}

fn keep_loops_with(unit: &mut Unit, is_reason: fn(Value) -> bool) -> Result<()> {
    for function in unit.module.definitions() {
        if !function.instructions().into_iter().any(is_reason) {
            continue;
        }
        let cfg = Cfg::new(function);
        for each in &cfg.loops {
            let body: Vec<_> =
                cfg.blocks[each.header..=each.last].iter().flat_map(|block| block.instructions()).collect();
            let branches = cfg.back_branches(each);
            let has_pragma =
                |branch: &Value| branch.loop_hints().iter().any(|hint| hint.starts_with("llvm.loop.unroll"));
            let is_wanted = branches.iter().any(has_pragma) || body.iter().any(|&step| indexes_private_array(step));
            if !is_wanted && body.into_iter().any(is_reason) {
                Value::set_loop_hint(&branches, "llvm.loop.unroll.disable");
            }
        }
    }
    Ok(())
}

fn is_costly(instruction: Value) -> bool {
    let Some(callee) = instruction.called_function() else { return false };
    let (symbol, intrinsic) = (callee.name(), callee.intrinsic_name());
    let name = intrinsic.as_deref().map(|name| name.trim_start_matches("llvm.")).or(primitives::opencl_name(&symbol));
    name.is_some_and(|name| COSTLY.split(' ').any(|costly| costly == name))
}

fn indexes_private_array(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMGetElementPtr)
        && !instruction.operands()[1..].iter().all(|index| index.is_constant())
        && walk::base(instruction).is(Opcode::LLVMAlloca)
}
