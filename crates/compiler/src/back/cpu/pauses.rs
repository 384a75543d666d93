//! Finds where a sub-group lets the others catch up, though there is no barrier.
//!
//! A GPU's warps leave a barrier together, and shared memory answers long before global memory does. So this race never
//! shows there, and libraries have it:
//!
//! ```text
//! __syncthreads();
//! sum = cells[0] + cells[40];
//! cells[id] = input[id];
//! ```
//!
//! Warps that run in turn would overwrite a cell before the next has read it. A pause therefore precedes a store to shared
//! memory if, since a barrier, paths to it read both shared and global memory. Few kernels do all three.

use crate::{
    ir::{Cfg, DeviceSpace, Opcode, Value},
    passes::walk,
    primitive::Primitive,
};

/// What some path has done since its last barrier, as a set of these. It is empty before the first barrier.
type Progress = u8;
const BARRIER: Progress = 1;
const SHARED_LOAD: Progress = 2;
const GLOBAL_LOAD: Progress = 4;
const ALL: Progress = BARRIER | SHARED_LOAD | GLOBAL_LOAD;

fn after(progress: Progress, instruction: Value) -> Progress {
    let space = instruction.is(Opcode::LLVMLoad).then(|| instruction.operand(0).ty().device_space());
    // Arguments and private variables have generic addresses too.
    let is_own =
        || instruction.has_metadata("invariant.load") || walk::base(instruction.operand(0)).is(Opcode::LLVMAlloca);
    match space {
        _ if Primitive::Barrier.is(instruction) => BARRIER,
        _ if progress == 0 => progress,
        Some(DeviceSpace::SHARED) => progress | SHARED_LOAD,
        Some(DeviceSpace::GLOBAL | DeviceSpace::GENERIC) if !is_own() => progress | GLOBAL_LOAD,
        _ => progress,
    }
}

/// The instructions that a pause must precede. None is in a loop without a barrier, where it would repeat.
pub fn places(cfg: &Cfg) -> Vec<Value> {
    let instructions: Vec<_> = cfg.blocks.iter().map(|block| block.instructions()).collect();
    let has_barrier = |block: usize| instructions[block].iter().any(|&it| Primitive::Barrier.is(it));
    let (mut entries, mut has_changed) = (vec![0; cfg.blocks.len()], true);
    while std::mem::take(&mut has_changed) {
        for block in 0..cfg.blocks.len() {
            let end = instructions[block].iter().fold(entries[block], |progress, &it| after(progress, it));
            for &next in &cfg.successors[block] {
                has_changed |= next <= block && end & !entries[next] != 0;
                entries[next] |= end;
            }
        }
    }

    let mut places = Vec::new();
    // Whether each path to a block's end has paused since its last barrier.
    let mut has_paused = vec![false; cfg.blocks.len()];
    for block in 0..cfg.blocks.len() {
        let mut progress = entries[block];
        let earlier = || cfg.predecessors[block].iter().filter(|&&from| from < block);
        has_paused[block] =
            earlier().all(|&from| has_paused[from]) && earlier().count() == cfg.predecessors[block].len();
        for &instruction in &instructions[block] {
            progress = after(progress, instruction);
            has_paused[block] &= progress > BARRIER;
            if progress == ALL && stores_shared(instruction) && !has_paused[block] {
                has_paused[block] = true;
                let short_loops = cfg.loops_around(block).take_while(|it| !(it.header..=it.last).any(has_barrier));
                match short_loops.last().map(|outermost| cfg.immediate_dominator[outermost.header]) {
                    None => places.push(instruction),
                    Some(before) => places.extend(cfg.blocks[before].terminator().filter(|end| !places.contains(end))),
                }
            }
        }
    }
    places
}

fn stores_shared(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMStore) && instruction.operand(1).ty().device_space() == DeviceSpace::SHARED
}
