//! Widens the fences that stand for `s_waitcnt` in source with warps of 64, where other blocks may count on them.
//!
//! On gfx9 a wait for all accesses puts a wave's stores in order for the whole device. Programs use that as a cheap release:
//!
//! ```text
//! value[i] = x; __builtin_amdgcn_s_waitcnt(0); atomic_store(flag + i, 1, relaxed);
//! ```
//!
//! A wait starts as a fence for the block, which LLVM may merge with others. So each such fence gets the device's scope if
//! a store to global memory may precede it, and an atomic or volatile write may follow.

use anyhow::Result;
use hipze_code_object::convention::WARP_SIZE;

use super::{Unit, walk};
use crate::ir::{Cfg, Opcode, Ordering, SpirSpace, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    if unit.warp_size == WARP_SIZE || unit.is_translated() {
        return Ok(());
    }
    for (kernel, _) in unit.kernels() {
        let all = in_order(&Cfg::new(kernel));
        let first_write = all.iter().find(|&&(_, it)| may_write_global_memory(it));
        let Some((&(first, _), &(last, _))) = first_write.zip(all.iter().rfind(|&&(_, it)| may_set_flag(it))) else {
            continue;
        };
        for (_, fence) in all.into_iter().filter(|(rank, it)| (first..=last).contains(rank) && is_block_release(*it)) {
            fence.set_scope("device");
        }
    }
    Ok(())
}

/// The instructions, each with a rank that is at least that of all which may run before it.
fn in_order(cfg: &Cfg) -> Vec<((usize, usize), Value)> {
    let of_block = |block: usize| {
        let outermost = cfg.loops_around(block).map(|each| each.header).min();
        let instructions = cfg.blocks[block].instructions().into_iter().enumerate();
        instructions.map(move |(index, it)| (outermost.map_or((block, index), |header| (header, 0)), it))
    };
    (0..cfg.blocks.len()).flat_map(of_block).collect()
}

fn is_block_release(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMFence)
        && instruction.has_scope("workgroup")
        && instruction.ordering() != Ordering::LLVMAtomicOrderingAcquire
}

fn space_of(access: Value) -> Option<SpirSpace> {
    walk::address(access).map(|address| walk::base(address).ty().spir_space())
}

fn may_write_global_memory(access: Value) -> bool {
    !access.is(Opcode::LLVMLoad) && matches!(space_of(access), Some(SpirSpace::GLOBAL | SpirSpace::GENERIC))
}

fn may_set_flag(access: Value) -> bool {
    may_write_global_memory(access)
        && match access.is_atomic() {
            true => access.has_scope("") || access.has_scope("device"),
            false => access.is_volatile() && space_of(access) == Some(SpirSpace::GLOBAL),
        }
}
