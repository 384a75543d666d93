//! Host functions in a queue.
//!
//! The list gets a marker, `ready`, and then a wait for an event that only the host signals, `done`. A job of the host
//! pool waits for `ready`, calls the function and signals `done`. Each queue has at most one such job, which keeps its
//! functions in order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

use super::{LockedQueue, Queue};
use crate::error::Result;
use crate::host_pool;
use crate::sync::assert_unlocked;
use crate::ze::{FOREVER, HostSignal, Marker};

#[derive(Default)]
pub(super) struct HostCalls {
    pending: VecDeque<HostCall>,
    has_runner: bool,
}

struct HostCall {
    /// `None` if the commands before it had ended already.
    ready: Option<Marker>,
    function: Box<dyn FnOnce(Result) + Send>,
    done: HostSignal,
}

impl LockedQueue<'_> {
    /// Runs `function` on the pool after the commands so far, and holds later ones until it returns. It is told
    /// whether those commands ended well. If this fails, it never runs.
    pub fn call_on_host(&mut self, function: impl FnOnce(Result) + Send + 'static) -> Result {
        self.call_on_host_using_device(false, function)
    }

    /// As [`Self::call_on_host`]. With `needs_device`, the function waits for work of its own on this queue's device.
    pub fn call_on_host_using_device(
        &mut self,
        needs_device: bool,
        function: impl FnOnce(Result) + Send + 'static,
    ) -> Result {
        let done = self.state.list.host_signal(needs_device)?;
        let is_idle = self.has_nothing_after(self.queue.completed.load(Acquire));
        let ready = if is_idle { None } else { Some(self.mark(false)?.marker) };
        self.list().wait(done.marker())?;
        let event = done.marker().keep_alive();

        let mut host_calls = self.queue.host_calls.lock();
        host_calls.pending.push_back(HostCall { ready, function: Box::new(function), done });
        let needs_runner = !std::mem::replace(&mut host_calls.has_runner, true);
        drop(host_calls);
        if needs_runner {
            let queue = self.queue.clone();
            host_pool::spawn(move || queue.run_calls());
        }
        event.into_iter().for_each(|event| self.hold(event));
        Ok(())
    }
}

impl Queue {
    fn run_calls(self: &Arc<Self>) {
        while let Some(HostCall { ready, function, done }) = self.next_call() {
            let status = ready.map_or(Ok(()), |ready| ready.wait(FOREVER).map(drop));
            assert_unlocked();
            host_pool::run_host_call(self.id, || function(status));
            // If this fails the device is lost, which every wait will report.
            let _ = done.signal();
        }
    }

    fn next_call(&self) -> Option<HostCall> {
        let mut host_calls = self.host_calls.lock();
        let call = host_calls.pending.pop_front();
        host_calls.has_runner = call.is_some();
        call
    }
}
