//! A bounded cache of freed allocations, because drivers take about 100 µs for one and may stall the device.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Result;
use crate::sync::Mutex;
use crate::ze::Memory;

pub struct Cache {
    limit: usize,
    idle: Mutex<Idle>,
    lent_bytes: AtomicUsize,
}

#[derive(Default)]
struct Idle {
    /// By size, then address.
    blocks: BTreeMap<(usize, usize), Memory>,
    bytes: usize,
}

/// Memory that goes back to its cache when it is dropped.
pub struct Block {
    cache: Arc<Cache>,
    memory: Option<Memory>,
}

/// Even the smallest block costs the driver something, so their number is bounded too.
const MAX_BLOCKS: usize = 1024;

impl Cache {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, idle: Mutex::leaf(Idle::default()), lent_bytes: AtomicUsize::new(0) })
    }

    /// A block of exactly this size, so that a checking driver still sees where it ends.
    pub fn take(self: &Arc<Self>, size: usize, allocate: impl FnOnce(usize) -> Result<Memory>) -> Result<Block> {
        let mut idle = self.idle.lock();
        let key = idle.blocks.range((size, 0)..=(size, usize::MAX)).next().map(|(&key, _)| key);
        let found = key.and_then(|key| idle.blocks.remove(&key)).inspect(|_| idle.bytes -= size);
        drop(idle);
        let memory = found.map_or_else(|| allocate(size), Ok)?;
        self.lent_bytes.fetch_add(size, Relaxed);
        Ok(Block { cache: self.clone(), memory: Some(memory) })
    }

    fn put(&self, memory: Memory) {
        self.lent_bytes.fetch_sub(memory.size, Relaxed);
        if memory.size > self.limit {
            return;
        }
        let mut evicted = Vec::new();
        let mut idle = self.idle.lock();
        while (idle.bytes + memory.size > self.limit || idle.blocks.len() == MAX_BLOCKS)
            && let Some((_, largest)) = idle.blocks.pop_last()
        {
            idle.bytes -= largest.size;
            evicted.push(largest);
        }
        idle.bytes += memory.size;
        idle.blocks.insert((memory.size, memory.address), memory);
    }

    pub fn clear(&self) {
        let idle = std::mem::take(&mut *self.idle.lock());
        drop(idle);
    }

    pub fn idle_bytes(&self) -> usize {
        self.idle.lock().bytes
    }

    pub fn lent_bytes(&self) -> usize {
        self.lent_bytes.load(Relaxed)
    }
}

impl Deref for Block {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        self.memory.as_ref().expect("a block has its memory until it is dropped")
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.memory.take().into_iter().for_each(|memory| self.cache.put(memory));
    }
}
