//! Finds whether all threads of a block are sure to come to a kernel's barriers.
//!
//! A value *varies* if it may differ between threads. The blocks between a branch on such a value and the place where
//! its ways meet again, its immediate post-dominator, are run by only some threads. The phis there and at that place
//! vary too, which may show more such branches. The answer errs towards "not sure".

use std::collections::{HashMap, HashSet};

use rspirv::{
    dr::{Function, Instruction, Module, Operand},
    spirv::{BuiltIn, Op, StorageClass, Word},
};

use super::definitions::Definitions;
use crate::back::spirv::INVARIANT_LOAD;

/// By block. Each return leads to one more block, the exit.
fn successors(function: &Function) -> Vec<Vec<usize>> {
    let places: HashMap<_, _> =
        function.blocks.iter().enumerate().map(|(place, block)| (block.label_id(), place)).collect();
    let of = |end: &Instruction| -> Vec<_> {
        let targets: Vec<_> =
            end.operands.iter().filter_map(|operand| places.get(&operand.id_ref_any()).copied()).collect();
        if targets.is_empty() { vec![function.blocks.len()] } else { targets }
    };
    function
        .blocks
        .iter()
        .map(|block| block.instructions.last().map_or_else(Vec::new, of))
        .chain([Vec::new()])
        .collect()
}

/// The immediate ones, by the method of Cooper, Harvey and Kennedy. A block that cannot reach the exit has none.
fn post_dominators(successors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let exit = successors.len() - 1;
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (block, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&target| predecessors[target].push(block));
    }
    let (mut post_order, mut rank) = (Vec::new(), vec![0; successors.len()]);
    let (mut path, mut seen) = (vec![exit], HashSet::from([exit]));
    while let Some(&block) = path.last() {
        match predecessors[block].pop() {
            Some(next) => path.extend(seen.insert(next).then_some(next)),
            None => {
                rank[block] = post_order.len();
                post_order.extend(path.pop());
            }
        }
    }

    let mut dominators = vec![None; successors.len()];
    dominators[exit] = Some(exit);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in post_order.iter().rev().skip(1) {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    let lower = if rank[a] < rank[b] { &mut a } else { &mut b };
                    *lower = dominators[*lower].unwrap_or(exit);
                }
                a
            };
            let found = successors[block].iter().copied().filter(|&next| dominators[next].is_some()).reduce(common);
            has_changed |= std::mem::replace(&mut dominators[block], found) != found;
        }
    }
    dominators
}

/// Whether its result may vary even if no operand does. For a variable, that stands for its contents.
fn is_source(instruction: &Instruction) -> bool {
    matches!(instruction.class.opcode, Op::Variable | Op::FunctionCall | Op::GroupNonUniformBallot | Op::ReadClockKHR)
        || instruction.class.opname.starts_with("Atomic")
}

/// The loads of memory that may change while the kernel runs. Two warps can get two values from one address, as in
/// `if (*is_found) return;` where another block sets the flag.
fn loads_of_changing_memory(module: &Module, kernel: &Function) -> HashSet<Word> {
    let definitions = Definitions::of(module);
    let is_invariant = |name: &&Instruction| name.operands[1] == Operand::LiteralString(INVARIANT_LOAD.into());
    let invariant: HashSet<_> =
        module.debug_names.iter().filter(is_invariant).filter_map(|name| name.operands[0].id_ref_any()).collect();
    let class = |load: &Instruction| {
        let pointer = definitions.get(load.operands.first()?.id_ref_any()?)?;
        definitions.get(pointer.result_type?)?.operands.first()
    };
    let may_change = |load: &&Instruction| {
        use StorageClass::{Function, Input, UniformConstant};
        !matches!(class(load), Some(Operand::StorageClass(Function | Input | UniformConstant)))
    };
    let loads = kernel.all_inst_iter().filter(|instruction| instruction.class.opcode == Op::Load);
    loads.filter(may_change).filter_map(|load| load.result_id).filter(|id| !invariant.contains(id)).collect()
}

fn varying_built_ins(module: &Module) -> HashSet<Word> {
    let varying = |annotation: &Instruction| match annotation.operands[..] {
        [_, _, Operand::BuiltIn(BuiltIn::WorkgroupId | BuiltIn::WorkgroupSize | BuiltIn::NumWorkgroups)] => None,
        [Operand::IdRef(variable), _, Operand::BuiltIn(_)] => Some(variable),
        _ => None,
    };
    module.annotations.iter().filter_map(varying).collect()
}

pub fn all_threads_reach(module: &Module, kernel: &Function, is_barrier: impl Fn(&Instruction) -> bool) -> bool {
    if !kernel.all_inst_iter().any(&is_barrier) {
        return true;
    }
    let successors = successors(kernel);
    let (joins, mut varying) = (post_dominators(&successors), varying_built_ins(module));
    varying.extend(loads_of_changing_memory(module, kernel));
    let (mut known_branches, mut has_varying_phis) = (HashSet::new(), vec![false; successors.len()]);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (place, block) in kernel.blocks.iter().enumerate() {
            let mut varies = false;
            for instruction in &block.instructions {
                varies = is_source(instruction)
                    || instruction.class.opcode == Op::Phi && has_varying_phis[place]
                    || instruction.operands.iter().filter_map(Operand::id_ref_any).any(|id| varying.contains(&id));
                has_changed |= varies && instruction.result_id.is_some_and(|id| varying.insert(id));
            }
            // The last instruction was the branch.
            if !varies || !known_branches.insert(place) {
                continue;
            }
            let (mut work, mut seen) = (successors[place].clone(), HashSet::new());
            while let Some(next) = work.pop() {
                has_varying_phis[next] = true;
                if Some(next) != joins[place] && seen.insert(next) {
                    if kernel.blocks.get(next).is_some_and(|block| block.instructions.iter().any(&is_barrier)) {
                        return false;
                    }
                    work.extend(&successors[next]);
                }
            }
            has_changed = true;
        }
    }
    true
}
