//! Allocating and freeing in a stream's order.

use std::sync::Arc;

use crate::device::pool::Pool;
use crate::error::{Result, valid};
use crate::memory::graph::GraphMemory;
use crate::memory::{self, Kind};
use crate::stream::Stream;

pub(super) fn allocate(stream: &Stream, pool: &Arc<Pool>, size: usize) -> Result<usize> {
    let block = pool.take(size, &stream.queue, |point| stream.follows(point))?;
    Ok(memory::create_pooled(pool, block, size))
}

/// The address is invalid at once, and the memory is released when the stream's earlier work has ended.
pub(super) fn free(stream: &Stream, address: usize) -> Result {
    let allocation = memory::starting_at(address)?;
    if allocation.kind == Kind::Graph {
        let memory = GraphMemory::at(address)?;
        stream.submit(|queue| queue.defer(memory.clone()))?;
        return valid(memory.mark_freed());
    }
    valid(matches!(allocation.kind, Kind::Pooled | Kind::Device | Kind::ImportedFromPool))?;
    if stream.session.context.driver.checks_accesses() {
        // The checks must find the memory gone as soon as later work starts.
        let kept = allocation.clone();
        stream.submit(|queue| queue.call_on_host(move |_| drop(kept)))?;
        return valid(allocation.remove());
    }
    let point = stream.submit(|queue| match allocation.kind {
        Kind::Pooled => queue.mark_reusing(),
        _ => queue.defer_to_point(allocation.clone()),
    })?;
    valid(allocation.remove_after(Some(point)))
}
