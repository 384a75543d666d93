//! Stream memory operations: waits for values, and writes of them, alone, in batches and as nodes.

use std::sync::Arc;

use super::graph_nodes::{getters, node_calls};
use super::prelude::*;
use crate::graph::Work;
use crate::operation::{Batch, Blocking, Fill, MemOp};

const MAX_OPERATIONS: u32 = 256;

fn wait(stream: usize, kind: u32, address: usize, value: u64, flags: u32, mask: u64) -> Result {
    let (stream, operation) = (Stream::get(stream)?, MemOp { kind, address, value, flags, ..Default::default() });
    enqueue(&stream, Operation::Values(&Batch::new(&stream.session, &[operation], mask)?))
}

#[apply(entry)]
fn hipStreamWaitValue32(stream: usize, address: usize, value: u32, test: u32, mask: u32) -> Result {
    wait(stream, hipStreamMemOpWaitValue32, address, value.into(), test, mask.into())
}

#[apply(entry)]
fn hipStreamWaitValue64(stream: usize, address: usize, value: u64, test: u32, mask: u64) -> Result {
    wait(stream, hipStreamMemOpWaitValue64, address, value, test, mask)
}

fn write(stream: usize, address: usize, value: u64, size: usize) -> Result {
    valid(address.is_multiple_of(size))?;
    let fill = Fill::linear(address, value, size, 1)?;
    enqueue(&Stream::get(stream)?, Operation::Fill(&fill, Blocking::Asynchronous))
}

#[apply(entry)]
fn hipStreamWriteValue32(stream: usize, address: usize, value: u32, _flags: u32) -> Result {
    write(stream, address, value.into(), 4)
}

#[apply(entry)]
fn hipStreamWriteValue64(stream: usize, address: usize, value: u64, _flags: u32) -> Result {
    write(stream, address, value, 8)
}

fn batch(session: &crate::device::Session, operations: In<MemOp>, count: u32, flags: u32) -> Result<Batch> {
    valid((1..=MAX_OPERATIONS).contains(&count) && flags == 0)?;
    Batch::new(session, operations.slice(count as usize)?, u64::MAX)
}

#[apply(entry)]
fn hipStreamBatchMemOp(stream: usize, count: u32, operations: In<MemOp>, flags: u32) -> Result {
    let stream = Stream::get(stream)?;
    enqueue(&stream, Operation::Values(&batch(&stream.session, operations, count, flags)?))
}

pub fn batch_work(parameters: In<hipBatchMemOpNodeParams>) -> Result<Work> {
    let hipBatchMemOpNodeParams { count, paramArray, flags, .. } = parameters.get()?;
    // SAFETY: this field of the program's structure points to its operations.
    let operations = unsafe { In::from_field(paramArray) };
    Ok(Work::Values(Arc::new(batch(&*Device::current()?.session()?, operations, count, flags)?)))
}

node_calls! {
    (parameters: In<hipBatchMemOpNodeParams>) => batch_work(parameters), {
        add hipGraphAddBatchMemOpNode, set hipGraphBatchMemOpNodeSetParams, exec hipGraphExecBatchMemOpNodeSetParams,
    };
}

getters! {
    hipGraphBatchMemOpNodeGetParams: Work::Values(batch) => hipBatchMemOpNodeParams = hipBatchMemOpNodeParams {
        ctx: super::context::handle_of(Device::current()?)?,
        count: batch.operations.len() as u32,
        paramArray: batch.operations.as_ptr() as usize,
        flags: 0,
    };
}
