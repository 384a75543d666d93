//! Brings control flow into the form that the analysis needs.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::ir::{Block, Builder, Cfg, Module, Opcode, Value};

pub fn normalize(module: &Module) -> Result<()> {
    module.definitions().into_iter().try_for_each(normalize_function)
}

pub fn normalize_function(function: Value) -> Result<()> {
    function.run_passes("lower-switch,unreachableblockelim")?;
    if is_irreducible(function) {
        // Without the first pass, LLVM 22's second loses values where a branch goes to two entries of a loop.
        function.run_passes("break-crit-edges,fix-irreducible")?;
    }
    simplify_loops(function)
}

/// Lets a loop keep several entries. The edges back to an entry are joined first, so that threads that have parted can
/// meet before they go back.
pub fn normalize_keeping_entries(function: Value) -> Result<()> {
    function.run_passes("lower-switch,unreachableblockelim")?;
    let cfg = Cfg::new(function);
    for (index, &entry) in cfg.blocks.iter().enumerate() {
        let latches = cfg.predecessors[index].iter().filter(|&&from| from > index && !cfg.dominates(index, from));
        let latches: Vec<_> = latches.map(|&from| cfg.blocks[from]).collect();
        if latches.len() > 1 {
            join_edges(&latches, entry);
        }
    }
    simplify_loops(function)
}

/// Makes the edges from these blocks pass through a new one.
fn join_edges(sources: &[Block], to: Block) {
    let joined = to.function().append_block("latch");
    let builder = Builder::at_end(joined);
    for phi in to.phis() {
        let (moved, mut kept): (Vec<_>, Vec<_>) = phi.incoming().into_iter().partition(|way| sources.contains(&way.1));
        kept.push((builder.phi(phi.ty(), &moved), joined));
        phi.replace(Builder::before(phi).phi(phi.ty(), &kept));
    }
    builder.branch(to);
    for end in sources.iter().filter_map(|source| source.terminator()) {
        let edges = end.successors().into_iter().enumerate().filter(|&(_, target)| target == to);
        edges.for_each(|(index, _)| end.set_successor(index, joined));
    }
}

fn simplify_loops(function: Value) -> Result<()> {
    function.run_passes("loop-simplify")?;
    leave_endless_loops(function, unify_exits(function));
    function.run_passes("loop-simplify,lcssa")
}

/// Whether a loop has several entries. Then T1/T2 reduction leaves more than one block.
fn is_irreducible(function: Value) -> bool {
    let mut successors: HashMap<Block, HashSet<Block>> = HashMap::new();
    let mut predecessors: HashMap<Block, HashSet<Block>> = HashMap::new();
    for from in function.blocks() {
        for to in from.successors().into_iter().filter(|&to| to != from) {
            successors.entry(from).or_default().insert(to);
            predecessors.entry(to).or_default().insert(from);
        }
    }
    let mut work = function.blocks();
    while let Some(block) = work.pop() {
        let Some(&only) = predecessors.get(&block).filter(|all| all.len() == 1).and_then(|all| all.iter().next())
        else {
            continue;
        };
        predecessors.remove(&block);
        successors.entry(only).or_default().remove(&block);
        for next in successors.remove(&block).unwrap_or_default() {
            let before = predecessors.entry(next).or_default();
            before.remove(&block);
            if next != only {
                before.insert(only);
                successors.entry(only).or_default().insert(next);
            }
            work.push(next);
        }
    }
    !predecessors.is_empty()
}

/// Leaves one return, in a new last block, which it gives.
pub fn unify_exits(function: Value) -> Block {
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
