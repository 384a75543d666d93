//! The one place that decides whether an operation is submitted or captured.

use std::sync::Arc;

use super::capture::add_node;
use super::{CopyWork, KernelWork, Work};
use crate::abi::*;
use crate::device::pool::Pool;
use crate::error::Result;
use crate::event::Record;
use crate::memory::graph::GraphMemory;
use crate::operation::Blocking::Asynchronous;
use crate::operation::{HostFunction, Operation};
use crate::stream::{Stream, capture};

/// Submits the operation to the stream, or adds it to the graph that the stream is capturing.
#[inline(always)]
pub fn enqueue(stream: &Arc<Stream>, operation: Operation) -> Result {
    if capture::is_any() { enqueue_during_capture(stream, operation) } else { operation.submit(stream) }
}

/// Some stream is capturing, though it may be another.
#[cold]
fn enqueue_during_capture(stream: &Arc<Stream>, operation: Operation) -> Result {
    if let Operation::Wait(Record::Captured(id, nodes)) = operation
        && capture::join(stream, *id, nodes)?
    {
        return Ok(());
    }
    if !capture::is_on(stream) {
        return operation.submit(stream);
    }
    let session = &stream.session;
    let work = match operation {
        Operation::Launch(launch) => KernelWork::new(session, launch).map(|work| Work::Kernel(Arc::new(work))),
        Operation::Copy { copy, form, needs_device, blocking: Asynchronous } if !copy.is_empty() => copy
            .locate(session, needs_device)
            .map(|_| Work::Copy(Arc::new(CopyWork::new(*copy, form, hipMemcpyDefault)))),
        Operation::Fill(fill, Asynchronous) if !fill.is_empty() => {
            fill.locate_anywhere(session).map(|_| Work::Fill(*fill))
        }
        Operation::HostFunction(function @ HostFunction::Plain { .. }) => Ok(Work::Host(function)),
        Operation::Values(batch) => Ok(Work::Values(Arc::new(batch.clone()))),
        Operation::RecordExternal(event) => event.check_device(stream).map(|()| Work::Record(event.clone())),
        Operation::WaitExternal(event) => Ok(Work::Wait(event.clone())),
        Operation::Allocate { pool, size, address } => allocate(pool, size).map(|memory| {
            *address = memory.address();
            Work::Allocate(memory)
        }),
        Operation::Free(address) => GraphMemory::at(address).map(Work::Free),

        // This adds no node. The event stands for the stream's latest nodes.
        Operation::Record(event) => {
            event.check_device(stream)?;
            let record = capture::with_member(stream, |capture, member| {
                Ok(Record::Captured(capture.id, capture.members[member].dependencies[..].into()))
            });
            return record.map(|record| event.set_record(record));
        }
        // The record is from outside the capture. As on AMD, the stream itself waits, and the graph gets no node.
        Operation::Wait(record) => {
            return session.status().and_then(|()| stream.queue.submit(|queue| record.append_wait(session, queue)));
        }
        // Empty copies and fills do nothing. The stream refuses the rest, which invalidates the capture.
        Operation::Copy { .. } | Operation::Fill(..) | Operation::HostFunction(_) => return operation.submit(stream),
    };
    add_node(stream, work)
}

fn allocate(pool: &Pool, size: usize) -> Result<Arc<GraphMemory>> {
    let location = hipMemLocation { r#type: hipMemLocationTypeDevice, id: pool.session.device.ordinal() };
    let poolProps = hipMemPoolProps { allocType: hipMemAllocationTypePinned, location, ..Default::default() };
    let parameters = hipMemAllocNodeParams { poolProps, bytesize: size, ..Default::default() };
    GraphMemory::new(&pool.session, parameters, Vec::new())
}
