//! Leaves at most one edge between two blocks wherever phis depend on it. SPIR-V lists a parent once in a phi, and
//! readers that are built on LLVM want it once per edge.

use anyhow::Result;

use super::Unit;
use crate::ir::Builder;

pub fn run(unit: &mut Unit) -> Result<()> {
    for block in unit.module.definitions().into_iter().flat_map(|function| function.blocks()) {
        let terminator = block.terminator().expect("blocks are complete");
        for index in 0..terminator.successors().len() {
            let targets = terminator.successors();
            let target = targets[index];
            let edges: Vec<_> = (0..targets.len()).filter(|&other| targets[other] == target).collect();
            if edges.len() == 1 || target.phis().is_empty() {
                continue;
            }
            let between = block.append_after("");
            Builder::at_end(between).branch(target);
            edges.into_iter().for_each(|edge| terminator.set_successor(edge, between));
            for phi in target.phis() {
                phi.add_incoming(phi.incoming_from(block), between);
            }
            target.rewrite_phis(|value, from| (from != block).then_some((value, from)));
        }
    }
    Ok(())
}
