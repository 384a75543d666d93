//! Freeing memory waits for the GPUs, so what is freed beside running work stays here until they are idle.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::idle::{self, Backoff};
use crate::error::lock;
use crate::memory::MemoryKind;

/// Once more than this is waiting to be freed, a free may give the GPUs some time to finish.
const MAX_BYTES: usize = 4 << 30;
const MAX_BLOCKS: usize = 4096;
const IDLE_WAIT_NANOSECONDS: u64 = 1_000_000_000;

/// For one GPU, whose context must be current in each call.
#[derive(Default)]
pub struct Freeing {
    blocks: Mutex<Vec<Freed>>,
    /// Held while blocks are given back, so that an allocation can wait for that.
    freeing: Mutex<()>,
    backoff: Backoff,
    /// An allocation has failed after its whole wait for the GPUs, and memory has not been given back since.
    pub has_waited_in_vain: AtomicBool,
}

pub struct Freed {
    pub base: usize,
    pub size: usize,
    pub kind: MemoryKind,
}

impl Freeing {
    pub fn free(&self, block: Freed) {
        let mut blocks = lock(&self.blocks);
        let is_full = blocks.len() >= MAX_BLOCKS || blocks.iter().map(|block| block.size).sum::<usize>() > MAX_BYTES;
        blocks.push(block);
        drop(blocks);
        if is_full {
            idle::when_idle(None, self.backoff.next_deadline(IDLE_WAIT_NANOSECONDS), || self.free_all());
        } else {
            self.free_if_idle();
        }
    }

    pub fn free_if_idle(&self) {
        let has_blocks = !lock(&self.blocks).is_empty();
        if has_blocks {
            idle::if_idle(|| self.free_all());
        }
    }

    /// Whether all that was freed has been given back.
    pub fn is_empty(&self) -> bool {
        let _freeing = lock(&self.freeing);
        lock(&self.blocks).is_empty()
    }

    /// The GPUs must be idle.
    pub fn free_all(&self) {
        let _freeing = lock(&self.freeing);
        self.backoff.reset();
        self.has_waited_in_vain.store(false, Relaxed);
        let blocks = std::mem::take(&mut *lock(&self.blocks));
        for Freed { base, kind, .. } in blocks {
            _ = if kind == MemoryKind::Host { status!(cuMemFreeHost(base)) } else { status!(cuMemFree_v2(base)) };
        }
    }

    /// The base of a block to use again. Shared memory would bring its advice along.
    pub fn take(&self, kind: MemoryKind, size: usize) -> Option<usize> {
        let fits = |block: &mut Freed| (block.kind, block.size) == (kind, size) && kind != MemoryKind::Shared;
        lock(&self.blocks).extract_if(.., fits).next().map(|block| block.base)
    }
}
