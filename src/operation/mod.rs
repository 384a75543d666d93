//! What a program puts in a stream, as values. Nothing here captures: `graph::enqueue` decides whether an operation
//! is submitted or becomes a node.

mod allocation;
mod copy;
mod fill;
mod host_function;
mod launch;
mod relay;
mod values;

use std::sync::Arc;

pub use copy::{Copy, CopyForm, read_back};
pub use fill::Fill;
pub use host_function::HostFunction;
pub use launch::Launch;
pub use relay::{Buffers, Relay};
pub use values::{Batch, MemOp};

use crate::config::CONFIG;
use crate::device::pool::Pool;
use crate::error::{Error, Result};
use crate::event::{Event, Record};
use crate::stream::Stream;

pub enum Operation<'a> {
    Launch(&'a Launch<'a>),
    /// `needs_device` says that the program claims one side for device memory.
    Copy {
        copy: &'a Copy,
        form: CopyForm,
        needs_device: bool,
        blocking: Blocking,
    },
    Fill(&'a Fill, Blocking),
    HostFunction(HostFunction),
    /// Waits for values in memory, and writes of them.
    Values(&'a Batch),
    Record(&'a Event),
    /// With `hipEventRecordExternal`. If it is captured, each launch of the graph records the event.
    RecordExternal(&'a Arc<Event>),
    /// A wait for the record that an event has now.
    Wait(&'a Record),
    /// With `hipEventWaitExternal`. Each launch of the captured graph waits for the record that the event has then.
    WaitExternal(&'a Arc<Event>),
    /// `size` is not 0. The result goes to `address`.
    Allocate {
        pool: &'a Arc<Pool>,
        size: usize,
        address: &'a mut usize,
    },
    Free(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blocking {
    /// As `hipMemcpy` and `hipMemset`.
    Synchronous,
    /// As their `Async` forms.
    Asynchronous,
}

impl Operation<'_> {
    /// Runs the operation in the stream's order. It is inlined, so that each caller keeps only its own arm.
    #[inline(always)]
    pub fn submit(self, stream: &Stream) -> Result {
        match self {
            Self::Launch(launch) => {
                launch.submit(stream)?;
                if CONFIG.launch_blocking { stream.finish() } else { Ok(()) }
            }
            Self::Copy { copy, needs_device, blocking, .. } => copy.submit(stream, needs_device, blocking),
            Self::Fill(fill, blocking) => fill.submit(stream, blocking),
            Self::HostFunction(function) => stream.submit(|queue| function.append(&stream.session, queue)),
            Self::Values(batch) => stream.submit(|queue| batch.append(&stream.session, queue)),
            Self::Record(event) => submit_record(stream, event),
            Self::RecordExternal(event) => submit_record(stream, event),
            Self::Wait(record) => submit_wait(stream, record),
            // HIP allows the flag only during a capture.
            Self::WaitExternal(_) => Err(Error::InvalidValue),
            Self::Allocate { pool, size, address } => {
                allocation::allocate(stream, pool, size).map(|new| *address = new)
            }
            Self::Free(address) => allocation::free(stream, address),
        }
    }
}

#[inline]
fn submit_record(stream: &Stream, event: &Event) -> Result {
    event.check_device(stream)?;
    stream.submit(|queue| event.append_record(&stream.session, queue))
}

fn submit_wait(stream: &Stream, record: &Record) -> Result {
    stream.submit(|queue| record.append_wait(&stream.session, queue))?;
    if let Record::At(point, _) = record {
        stream.note_wait(point);
    }
    Ok(())
}
