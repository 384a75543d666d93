//! `hip/hip_interop.h`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::prelude::*;
use crate::event::{Event, Record};
use crate::host_pool;
use crate::stream::{self, Options};

#[repr(C)]
#[derive(Clone, Copy)]
struct NativeStream {
    driver: usize,
    device: usize,
    context: usize,
    list: usize,
    is_in_order: i32,
}

#[repr(C)]
struct NativeTask {
    driver: usize,
    device: usize,
    context: usize,
    wait_events: *const usize,
    wait_event_count: u32,
    done_events: In<usize>,
    done_event_count: u32,
    release: Option<hipHostFn_t>,
    release_data: usize,
}

/// Calls the program's function when it is dropped.
struct Release(hipHostFn_t, usize);

impl Drop for Release {
    fn drop(&mut self) {
        crate::sync::assert_unlocked();
        // SAFETY: the program gave us the function to call once with this data.
        unsafe { self.0(self.1) }
    }
}

/// The driver, the device and the context.
fn handles(stream: &Stream) -> [usize; 3] {
    let (context, hardware) = (&stream.session.context, stream.session.device.hardware);
    stream.session.is_exposed.store(true, Ordering::Relaxed);
    [context.driver.handle.0 as usize, hardware.handle.0 as usize, context.handle.0 as usize]
}

#[apply(entry)]
fn hipzeDeviceFromFilter(ordinal: Out<i32>, filter: Text) -> Result {
    ordinal.require()?;
    ordinal.set(store::by_filter(&filter.string()?)?.ordinal())
}

#[apply(entry)]
fn hipzeDeviceFromNative(ordinal: Out<i32>, context: usize, device: usize) -> Result {
    valid(!ordinal.is_null() && context != 0 && device != 0)?;
    ordinal.set(store::by_handles(context, device)?.ordinal())
}

#[apply(entry)]
fn hipzeGetNativeFunction(function: Out<usize>, ordinal: i32, name: Text) -> Result {
    function.set(0)?;
    function.set(store::by_ordinal(ordinal)?.hardware.driver.function(name.get()?).ok_or(Error::NotFound)?)
}

#[apply(entry)]
fn hipzeStreamGetNative(native: Out<NativeStream>, stream: usize) -> Result {
    native.require()?;
    let stream = Stream::get(stream)?;
    let ([driver, device, context], (list, is_in_order)) = (handles(&stream), stream.expose()?);
    native.set(NativeStream { driver, device, context, list, is_in_order: is_in_order.into() })
}

#[apply(entry)]
fn hipzeStreamFromNative(result: Out<usize>, native: In<NativeStream>, flags: u32) -> Result {
    let NativeStream { device, context, list, is_in_order, .. } = native.get()?;
    valid(!result.is_null() && ![device, context, list].contains(&0))?;
    let options = Options { flags: StreamFlags::parse(flags)?, ..Default::default() };
    result.set(stream::create(store::by_handles(context, device)?, options, Some((list, is_in_order != 0)))?)
}

#[apply(entry)]
fn hipzeStreamEnqueueNative(
    stream: usize,
    function: Option<unsafe extern "C" fn(*mut NativeTask, usize) -> i32>,
    data: usize,
) -> Result {
    let (function, stream) = (function.ok_or(Error::InvalidValue)?, Stream::get(stream)?);
    let [driver, device, context] = handles(&stream);
    let ready = stream.submit(|queue| queue.mark(false))?.marker;
    let wait_event = ready.expose()? as usize;
    let mut task = NativeTask {
        driver,
        device,
        context,
        wait_events: &wait_event,
        wait_event_count: 1,
        done_events: In::NULL,
        done_event_count: 0,
        release: None,
        release_data: 0,
    };
    crate::sync::assert_unlocked();
    // SAFETY: the program gave us the function to call with a task and this data.
    match unsafe { function(&mut task, data) } {
        0 => {}
        code => return Err(Error::from_code(code).unwrap_or(Error::Unknown)),
    }
    // If the stream does not take this, the release runs here, under no lock.
    let mut held = Some(Arc::new((ready, task.release.map(|release| Release(release, task.release_data)))));
    let done = task.done_events.slice(task.done_event_count as usize)?;
    valid(!done.contains(&0))?;
    stream.submit(|queue| {
        let waited = done.iter().try_for_each(|&event| queue.wait_for_marker(&stream.session.events.adopt(event)));
        waited.and(held.take().map_or(Ok(()), |held| queue.defer(held)))
    })
}

#[apply(entry)]
fn hipzeEventGetNative(native: Out<usize>, event: usize) -> Result {
    let event = Event::get(event)?;
    event.session.is_exposed.store(true, Ordering::Relaxed);
    native.set(match event.last_record() {
        Record::At(point, _) => point.marker.expose()? as usize,
        Record::Native(marker) => marker.expose()? as usize,
        _ => return Err(Error::IllegalState),
    })
}

#[apply(entry)]
fn hipzeEventFromNative(event: Out<usize>, native: usize, ordinal: i32) -> Result {
    valid(!event.is_null() && native != 0)?;
    let session = store::by_ordinal(ordinal)?.session()?;
    let record = Record::Native(session.events.adopt(native));
    event.set(Event::create(session, hipEventDisableTiming, record)?)
}

#[apply(entry)]
fn hipzeDrainHostWork() -> Result {
    ensure(!host_pool::is_pool_thread(), Error::IllegalState).map(|()| host_pool::drain())
}
