//! The program's host functions and callbacks.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{hipHostFn_t, hipStreamCallback_t};
use crate::device::Session;
use crate::error::{Error, Result, code};
use crate::memory::migration;
use crate::queue::LockedQueue;

#[derive(Clone, Copy)]
pub enum HostFunction {
    /// From `hipLaunchHostFunc`. It does not run after a fault.
    Plain { function: hipHostFn_t, data: usize },
    /// From `hipStreamAddCallback`. It is told the stream's handle and status.
    Callback { function: hipStreamCallback_t, data: usize, stream: usize },
}

impl HostFunction {
    pub fn append(self, session: &Arc<Session>, queue: &mut LockedQueue) -> Result {
        let session = session.clone();
        queue.call_on_host(move |waited| {
            // What earlier kernels printed comes out before what the function prints.
            let status = session.collect_output().and(waited);
            session.device.make_current();
            let _span = crate::trace::Span::begin("host function", "");
            // SAFETY: the program gave us the function to call with this data.
            unsafe {
                match self {
                    Self::Plain { function, data } if status.is_ok() => function(data),
                    Self::Plain { .. } => {}
                    Self::Callback { function, data, stream } => function(stream, code(status), data),
                }
            }
            // Where native work may follow, the driver may have later kernels already.
            if status.is_ok()
                && session.is_exposed.load(Relaxed)
                && !session.device.hardware.has_concurrent_managed_access
            {
                // A closed queue means a reset, which frees the memory.
                match migration::return_to_device(&session) {
                    Ok(()) | Err(Error::ContextIsDestroyed) => {}
                    Err(error) => session.fail(error),
                }
            }
        })
    }
}
