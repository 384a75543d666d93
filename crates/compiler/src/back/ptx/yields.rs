//! Lets the lanes of a warp take turns in nested loops that poll memory.
//!
//! NVIDIA's assembler gives such a loop an instruction that yields to the warp's other lanes, but in a nest only the
//! inner loop gets one. Lanes that skip the inner loop are woken there, and may then spin in the outer one for ever, on
//! something that the lanes which yielded have yet to do. A sleep of no length in the outer loop yields back.

use std::collections::BTreeSet;

use crate::ir::{Builder, Cfg, Module, Opcode, Value};

pub fn add(module: &Module) {
    let polls =
        |it: Value| it.is_atomic() && !it.ty().is_void() && it.is_used() || it.is(Opcode::LLVMLoad) && it.is_volatile();
    for function in module.definitions() {
        let cfg = Cfg::new(function);
        let polling = (0..cfg.blocks.len()).filter(|&block| cfg.blocks[block].instructions().into_iter().any(polls));
        let own: BTreeSet<_> = polling.filter_map(|block| cfg.loop_of[block]).collect();
        let around =
            own.iter().flat_map(|&inner| std::iter::successors(cfg.loops[inner].parent, |&it| cfg.loops[it].parent));
        for outer in around.filter(|outer| own.contains(outer)).collect::<BTreeSet<_>>() {
            Builder::at_start(cfg.blocks[cfg.loops[outer].header]).intrinsic(
                "llvm.nvvm.nanosleep",
                &[],
                &[Value::i32(0)],
            );
        }
    }
}
