//! Host functions in a queue. One pool job at a time runs a queue's, in order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

use super::{Lane, Queue};
use crate::error::Result;
use crate::host_pool;
use crate::sync::assert_unlocked;
use crate::ze::{FOREVER, HostSignal, Marker};

#[derive(Default)]
pub(super) struct Calls {
    pending: VecDeque<Call>,
    has_runner: bool,
}

struct Call {
    /// `None` if the commands before it had ended already.
    ready: Option<Marker>,
    function: Box<dyn FnOnce(Result) + Send>,
    done: HostSignal,
}

impl Lane<'_> {
    /// Runs `function` on the pool after the commands so far, and holds later ones until it returns. It is told
    /// whether those commands ended well. If this fails, it never runs.
    pub fn call(&mut self, function: impl FnOnce(Result) + Send + 'static) -> Result {
        self.call_using_device(false, function)
    }

    /// As [`Self::call`]. With `needs_device`, the function waits for work of its own on this queue's device.
    pub fn call_using_device(&mut self, needs_device: bool, function: impl FnOnce(Result) + Send + 'static) -> Result {
        let done = self.state.list.host_signal(needs_device)?;
        let is_idle = self.has_nothing_after(self.queue.completed.load(Acquire));
        let ready = if is_idle { None } else { Some(self.mark(false)?.marker) };
        self.list().wait(done.marker())?;
        let keepsake = done.marker().keepsake();

        let mut calls = self.queue.calls.lock();
        calls.pending.push_back(Call { ready, function: Box::new(function), done });
        let needs_runner = !std::mem::replace(&mut calls.has_runner, true);
        drop(calls);
        if needs_runner {
            let queue = self.queue.clone();
            host_pool::spawn(move || queue.run_calls());
        }
        keepsake.into_iter().for_each(|keepsake| self.hold(keepsake));
        Ok(())
    }
}

impl Queue {
    fn run_calls(self: &Arc<Self>) {
        while let Some(Call { ready, function, done }) = self.next_call() {
            let status = ready.map_or(Ok(()), |ready| ready.wait(FOREVER).map(drop));
            assert_unlocked();
            host_pool::serve(self.id, || function(status));
            // If this fails the device is lost, which every wait will report.
            let _ = done.signal();
        }
    }

    fn next_call(&self) -> Option<Call> {
        let mut calls = self.calls.lock();
        let call = calls.pending.pop_front();
        calls.has_runner = call.is_some();
        call
    }
}
