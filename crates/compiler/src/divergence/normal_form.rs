//! Brings control flow into the form that the analysis needs.

use anyhow::Result;

use crate::ir::{Block, Builder, Cfg, Module, Opcode, Value};

pub fn normalize(module: &Module) -> Result<()> {
    module.run_passes("function(lower-switch,unreachableblockelim,fix-irreducible,loop-simplify)", None)?;
    for function in module.definitions() {
        let exit = unify_exits(function);
        leave_endless_loops(function, exit);
    }
    module.run_passes("function(loop-simplify,lcssa)", None)
}

fn unify_exits(function: Value) -> Block {
    let ends: Vec<_> = function.blocks().into_iter().filter(|block| block.successors().is_empty()).collect();
    let (exit, result) = (function.append_block("exit"), function.value_type().result());
    let builder = Builder::at_end(exit);
    let phi = (!result.is_void()).then(|| builder.phi(result, &[]));
    builder.ret(phi);
    for end in ends.into_iter().filter_map(Block::terminator) {
        if let Some(phi) = phi {
            phi.add_incoming(if end.is(Opcode::LLVMRet) { end.operand(0) } else { result.undef() }, end.block());
        }
        Builder::before(end).branch(exit);
        end.erase();
    }
    exit
}

/// Adds a way out that is never taken, so that the exit comes last in the order of blocks.
fn leave_endless_loops(function: Value, exit: Block) {
    let cfg = Cfg::new(function);
    for endless in cfg
        .loops
        .iter()
        .filter(|each| cfg.successors[each.header..=each.last].iter().flatten().all(|&to| each.contains(to)))
    {
        let latch = cfg.blocks[endless.last];
        let rest = latch.split_before(latch.terminator().expect("a block has a terminator"));
        Builder::at_end(latch).branch_if(Value::bool(true), rest, exit);
        exit.phis().iter().for_each(|phi| phi.add_incoming(phi.ty().undef(), latch));
    }
}
