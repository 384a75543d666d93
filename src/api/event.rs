//! Events.

use super::prelude::*;
use crate::event::{Event, Record};

#[apply(entry)]
fn hipEventCreate(event: Out<usize>) -> Result {
    hipEventCreateWithFlags(event, 0)
}

#[apply(entry)]
fn hipEventCreateWithFlags(event: Out<usize>, flags: u32) -> Result {
    let scopes = hipEventReleaseToDevice | hipEventReleaseToSystem | hipEventDisableSystemFence;
    let flags = EventFlags::parse(flags)?;
    valid(!event.is_null() && (flags & scopes).bits().count_ones() <= 1)?;
    valid(!flags.contains(hipEventInterprocess) || flags.contains(hipEventDisableTiming))?;
    event.set(Event::create(Device::current()?.session()?, flags, Record::Never)?)
}

#[apply(entry)]
fn hipEventDestroy(event: usize) -> Result {
    Event::destroy(event)
}

#[apply(entry_with_spt)]
pub fn hipEventRecord(event: usize, stream: usize) -> Result {
    let event = Event::get(event)?;
    enqueue(&Stream::get(stream)?, Operation::Record(&event))
}

#[apply(entry)]
fn hipEventRecordWithFlags(handle: usize, stream: usize, flags: u32) -> Result {
    let (event, stream) = (Event::get(handle)?, Stream::get(stream)?);
    let is_external = EventRecordFlags::parse(flags)?.contains(hipEventRecordExternal);
    enqueue(&stream, if is_external { Operation::RecordExternal(&event) } else { Operation::Record(&event) })
}

#[apply(entry_with_spt)]
fn hipStreamWaitEvent(stream: usize, handle: usize, flags: u32) -> Result {
    let event = Event::get(handle)?;
    let stream = Stream::get(stream).remap(Error::ContextIsDestroyed, Error::InvalidHandle)?;
    if EventWaitFlags::parse(flags)?.contains(hipEventWaitExternal) {
        return enqueue(&stream, Operation::WaitExternal(&event));
    }
    enqueue(&stream, Operation::Wait(&event.last_record()))
}

#[apply(entry)]
fn hipEventSynchronize(event: usize) -> Result {
    Event::get(event)?.synchronize()
}

#[apply(entry)]
fn hipEventQuery(event: usize) -> Result {
    ensure(Event::get(event)?.query()?, Error::NotReady)
}

#[apply(entry)]
fn hipEventElapsedTime(milliseconds: Out<f32>, start: usize, stop: usize) -> Result {
    milliseconds.require()?;
    milliseconds.set(Event::get(stop)?.milliseconds_since(&*Event::get(start)?)?)
}
