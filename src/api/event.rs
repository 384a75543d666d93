//! Events.

use super::prelude::*;
use crate::event::{EVENTS, Event, Record};
use crate::graph::{Work, capture};

#[apply(entry)]
fn hipEventCreate(event: Out<usize>) -> Result {
    hipEventCreateWithFlags(event, 0)
}

#[apply(entry)]
fn hipEventCreateWithFlags(event: Out<usize>, flags: u32) -> Result {
    let scopes = hipEventReleaseToDevice | hipEventReleaseToSystem | hipEventDisableSystemFence;
    let flags = EventFlags::parse(flags)?;
    valid(!event.is_null() && (flags & scopes).iter().count() <= 1)?;
    valid(!flags.contains(hipEventInterprocess) || flags.contains(hipEventDisableTiming))?;
    event.set(Event::create(Device::current()?.session()?, flags, Record::Never)?)
}

#[apply(entry)]
fn hipEventDestroy(event: usize) -> Result {
    let is_stale = EVENTS.is_of_its_kind(event);
    EVENTS.remove(event).map(drop).ok_or(if is_stale { Error::ContextIsDestroyed } else { Error::InvalidHandle })
}

#[apply(entry_with_spt)]
pub fn hipEventRecord(event: usize, stream: usize) -> Result {
    Event::get(event)?.record(&*Stream::get(stream)?)
}

#[apply(entry)]
fn hipEventRecordWithFlags(handle: usize, stream: usize, flags: u32) -> Result {
    let (event, stream) = (Event::get(handle)?, Stream::get(stream)?);
    if EventRecordFlags::parse(flags)?.contains(hipEventRecordExternal) && capture::is_on(&stream) {
        return capture::record_at_launch(&stream, event, handle);
    }
    event.record(&stream)
}

/// With `hipEventWaitExternal`, each launch of the captured graph waits for the record that the event has then.
#[apply(entry_with_spt)]
fn hipStreamWaitEvent(stream: usize, handle: usize, flags: u32) -> Result {
    let event = Event::get(handle)?;
    let stream = Stream::get(stream).remap(Error::ContextIsDestroyed, Error::InvalidHandle)?;
    let flags = EventWaitFlags::parse(flags)?;
    if flags.contains(hipEventWaitExternal) && capture::is_on(&stream) {
        return capture::add(&stream, Ok(Work::Wait(event, handle)));
    }
    valid(flags.is_empty())?;
    event.hold_back(&stream)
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
