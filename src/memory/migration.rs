//! Managed memory on a GPU without concurrent access. Its driver moves an allocation to the host at a page fault, and
//! back when a command that uses it is appended.

use std::sync::Arc;

use super::ALLOCATIONS;
use crate::device::{Session, staging};
use crate::error::Result;

/// Moves all managed memory to the device, for kernels that were appended before the host last touched it. Reading a
/// byte of each allocation does that during the append, so nothing waits for the reads.
pub fn return_to_device(session: &Session) -> Result {
    let table = ALLOCATIONS.read();
    let managed =
        table.values().filter(|found| found.kind.is_managed() && Arc::ptr_eq(&found.session.context, &session.context));
    let managed: Vec<_> = managed.cloned().collect();
    drop(table);
    if managed.is_empty() {
        return Ok(());
    }
    let managed = Arc::new(managed);
    session.utility()?.submit(|queue| {
        let read = staging::stage(session, queue, 1, |queue, buffer| {
            managed.iter().try_for_each(|allocation| queue.list().copy(buffer, allocation.address, 1))
        });
        read.and(queue.defer(managed.clone()))
    })
}
