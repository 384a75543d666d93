//! Unrolls about as NVIDIA's compiler does, so that a thread has several loads in flight.
//!
//! | Loop | Unrolled | By |
//! |---|---|---|
//! | A tile's | Whole | LLVM's pipeline |
//! | A small one of known length | 16 times | That, and [`run`] |
//! | A small innermost one of unknown length | 4 times | [`run`] |
//! | The same with an approximate maths instruction, whose call is convergent | 4 times | NVIDIA's assembler, which then puts the loads first |
//! | One in a function that seldom runs | Never | |

use anyhow::Result;

use crate::{
    back::is_rare,
    ir::{AttributeSite, Cfg, Machine, Module, Value},
};

pub const OPTIONS: &[&str] =
    &["-unroll-threshold=1500", "-unroll-partial-threshold=200", "-unroll-max-count=4", "-unroll-runtime=false"];

/// This must come before LLVM's pipeline.
pub fn keep_rare_functions_small(module: &Module) {
    let may_stay = |function: Value| !function.has_attribute(AttributeSite::Function, "alwaysinline");
    for function in module.definitions().into_iter().filter(|&function| is_rare(function) && may_stay(function)) {
        let cfg = Cfg::new(function.with_attributes(&["noinline", "cold"]));
        cfg.loops.iter().for_each(|each| Value::set_loop_hint(&cfg.back_branches(each), "llvm.loop.unroll.disable"));
    }
}

pub fn run(module: &Module, machine: &Machine) -> Result<()> {
    // By now LLVM takes a kernel that always prints for a cold one too.
    let is_kept_small =
        |function: Value| is_rare(function) && function.has_attribute(AttributeSite::Function, "noinline");
    for function in module.definitions().into_iter().filter(|&function| !is_kept_small(function)) {
        let cfg = Cfg::new(function);
        // LLVM has marked the loops that it unrolled, so that it does not do so again.
        cfg.loops.iter().flat_map(|each| cfg.back_branches(each)).for_each(|branch| branch.clear_metadata("llvm.loop"));
        for outer in cfg.loops.iter().filter_map(|inner| inner.parent) {
            Value::set_loop_hint(&cfg.back_branches(&cfg.loops[outer]), "llvm.loop.unroll.disable");
        }
    }
    let passes = "function(loop-unroll<O3;partial;runtime;no-peeling>,early-cse,instcombine<no-verify-fixpoint>,\
                  loop-mssa(licm),simplifycfg,infer-alignment)";
    module.run_passes(passes, Some(machine))
}
