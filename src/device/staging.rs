//! Pinned buffers that hold a copy of the caller's bytes until the device has read them.

use std::sync::Arc;

use super::{Block, Session};
use crate::error::Result;
use crate::queue::LockedQueue;

const CHUNK_BYTES: usize = 64 << 10;
const ALIGNMENT: usize = 64;
/// While this much is staged, copies wait instead.
const MAX_BYTES: usize = 256 << 20;

/// A queue's buffer for small pieces. It is released as a whole, so a piece costs no marker.
struct Chunk {
    block: Arc<Block>,
    used: usize,
}

pub fn is_full(session: &Session) -> bool {
    session.staging.lent_bytes() >= MAX_BYTES
}

/// A pinned buffer of at least this size.
pub fn take(session: &Session, size: usize) -> Result<Arc<Block>> {
    let size = if size > MAX_BYTES { size } else { size.next_power_of_two() };
    session.staging.take(size, |size| session.host_memory(size)).map(Arc::new)
}

/// Lends `use_buffer` a pinned buffer of `size` bytes, by address, and keeps it until what that appends has ended.
pub fn stage(
    session: &Session,
    queue: &mut LockedQueue,
    size: usize,
    use_buffer: impl FnOnce(&mut LockedQueue, usize) -> Result,
) -> Result {
    if size > CHUNK_BYTES / 2 {
        let block = take(session, size)?;
        let used = use_buffer(queue, block.address);
        return used.and(queue.defer(block));
    }
    if let Some(full) = queue.attachments().get::<Option<Chunk>>().take_if(|chunk| chunk.used + size > CHUNK_BYTES) {
        queue.defer(full.block)?;
    }
    let chunk = match queue.attachments().get::<Option<Chunk>>() {
        Some(chunk) => chunk,
        vacant => vacant.insert(Chunk { block: take(session, CHUNK_BYTES)?, used: 0 }),
    };
    let address = chunk.block.address + chunk.used;
    chunk.used += size.next_multiple_of(ALIGNMENT);
    use_buffer(queue, address)
}

/// Appends a copy of `bytes`, as they are now, to the device address `to`.
pub fn upload(session: &Session, queue: &mut LockedQueue, to: usize, bytes: &[u8]) -> Result {
    stage(session, queue, bytes.len(), |queue, buffer| {
        // SAFETY: the buffer is ours alone, and as long as `bytes`.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), buffer as *mut u8, bytes.len()) };
        queue.list().copy(to, buffer, bytes.len())
    })
}
