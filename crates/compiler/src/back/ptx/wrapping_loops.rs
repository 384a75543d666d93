//! Steers round a fault of NVIDIA's assembler. It miscounts the rounds of a loop that ends when its counter wraps, and
//! runs past the end once it has unrolled that:
//!
//! ```text
//! for (size_t i = n - 1; i < n; i--) ...
//! ```
//!
//! LLVM's own unrolling makes such loops of plain ones that count down.

use crate::ir::{Cfg, IntPredicate::*, Loop, Module, Opcode::*, Value};

pub fn keep_rolled(module: &Module) {
    for function in module.definitions() {
        let cfg = Cfg::new(function);
        for each in &cfg.loops {
            if (each.header..=each.last).any(|block| leaves_by_wrapping(&cfg, each, block) == Some(true)) {
                Value::set_loop_hint(&cfg.back_branches(each), "llvm.loop.unroll.disable");
            }
        }
    }
}

/// Whether the block goes on while a counter moves away from its bound, so that only wrapping ends the loop.
fn leaves_by_wrapping(cfg: &Cfg, each: &Loop, block: usize) -> Option<bool> {
    let [then, otherwise] = cfg.successors[block][..] else { return None };
    let test = cfg.blocks[block].terminator()?.condition().filter(|test| test.is(LLVMICmp))?;
    let is_less = match test.int_predicate() {
        _ if each.contains(then) == each.contains(otherwise) => return None,
        LLVMIntULT | LLVMIntULE | LLVMIntSLT | LLVMIntSLE => true,
        LLVMIntUGT | LLVMIntUGE | LLVMIntSGT | LLVMIntSGE => false,
        LLVMIntEQ | LLVMIntNE => return None,
    };
    let [left, right] = [0, 1].map(|index| step(cfg, each, test.operand(index)).unwrap_or(0));
    Some(if is_less == each.contains(then) { left < right } else { left > right })
}

/// What each round adds to a counter.
fn step(cfg: &Cfg, each: &Loop, counter: Value) -> Option<i64> {
    let phi = Some(split(counter).0).filter(|phi| phi.is(LLVMPHI) && phi.block() == cfg.blocks[each.header])?;
    phi.incoming().into_iter().map(|(next, _)| split(next)).find_map(|(base, step)| (base == phi).then_some(step))
}

/// A number as another plus a constant.
fn split(mut value: Value) -> (Value, i64) {
    let mut sum = 0i64;
    loop {
        match value.opcode() {
            Some(LLVMAdd) if let Some(addend) = value.operand(1).as_i64() => sum = sum.wrapping_add(addend),
            Some(LLVMZExt | LLVMSExt | LLVMTrunc | LLVMFreeze) => {}
            _ => return (value, sum),
        }
        value = value.operand(0);
    }
}
