//! The streams that a program has without creating them: the legacy default stream, and one for each thread.

use std::sync::Arc;

use super::{Options, STREAMS, Stream};
use crate::abi::{hipStreamLegacy, hipStreamPerThread};
use crate::device::{Device, Session};
use crate::error::{Error, Result};
use crate::{lifecycle, thread};

/// Attached to a device.
#[derive(Default)]
struct LegacyStream(Option<Arc<Stream>>);

/// Attached to a thread: the handle of its stream on each device.
#[derive(Default)]
struct PerThreadStreams(Vec<(&'static Device, usize)>);

impl Drop for PerThreadStreams {
    fn drop(&mut self) {
        if lifecycle::is_running() {
            // Their work goes on. A stream that a reset has destroyed gives an error, which means nothing here.
            self.0.iter().for_each(|&(_, stream)| _ = super::destroy(stream));
        }
    }
}

fn with_per_thread_streams<T>(function: impl FnOnce(&mut Vec<(&'static Device, usize)>) -> T) -> T {
    thread::with_owned(|owned| function(&mut owned.attachments.get::<PerThreadStreams>().0))
}

impl Stream {
    /// The current device's stream for one of the three special handles.
    #[inline(never)]
    pub(super) fn default_of(handle: usize) -> Result<Arc<Self>> {
        let device = Device::current()?;
        if handle == hipStreamPerThread || (handle == 0 && thread::with(|thread| thread.null_is_per_thread.get())) {
            Self::per_thread(device)
        } else {
            Self::legacy(device)
        }
    }

    #[inline]
    pub fn legacy(device: &'static Device) -> Result<Arc<Self>> {
        device.with_session(|session, attachments| {
            attachments.get::<LegacyStream>().0.get_or_insert_with(|| Self::new_legacy(session)).clone()
        })
    }

    #[cold]
    fn new_legacy(session: &Arc<Session>) -> Arc<Self> {
        Self::new(hipStreamLegacy, session.clone(), session.legacy_queue.clone(), Options::default(), false)
    }

    #[inline(never)]
    fn per_thread(device: &'static Device) -> Result<Arc<Self>> {
        let known = with_per_thread_streams(|streams| streams.iter().find(|own| own.0 == device).map(|own| own.1));
        if let Some(stream) = known.and_then(|handle| STREAMS.get(handle)) {
            return Ok(stream);
        }
        // This is the first use, or the first since a reset.
        let handle = super::create(device, Options::default(), None)?;
        with_per_thread_streams(|streams| {
            streams.retain(|own| own.0 != device);
            streams.push((device, handle));
        });
        STREAMS.get(handle).ok_or(Error::ContextIsDestroyed)
    }
}
