//! Ending a session, for a reset or at exit.
//!
//! Drivers and layers destroy their state in exit handlers, so the devices are torn down in one that runs before
//! theirs. Destructors of objects that were made before the first HIP call run later still, and get an error.

use std::sync::Arc;

use super::{Device, Resource, Session, Settings, Stage, store, value_waits};
use crate::error::warn_user;
use crate::{host_pool, lifecycle};

#[derive(Clone, Copy, PartialEq)]
pub enum Teardown {
    Reset,
    Exit,
}

fn release(resources: Vec<Arc<dyn Resource>>) {
    resources.into_iter().for_each(|resource| resource.release());
}

impl Device {
    /// Ends the session. The next call that needs one starts another.
    pub fn tear_down(&self, cause: Teardown) {
        // The device keeps its session meanwhile, so that another thread's `exit` sees the waits.
        let session = self.session_if_started().filter(|_| cause == Teardown::Reset);
        if !value_waits::outlast(session.as_slice()) {
            // AMD's runtime waits too, and another thread or process may yet write the value.
            warn_user("the reset goes on waiting for a stream whose hipStreamWaitValue is not met");
            while !value_waits::outlast(session.as_slice()) {}
        }
        drop(session);
        let Some(started) = self.started.lock().take() else { return };
        started.session.close_queues();
        // Nothing runs any more, so the rest can go.
        release(started.session.resources.take(Stage::Object));
        started.session.release_memory(cause);
        *self.settings.lock() = Settings::default();
    }
}

impl Session {
    fn close_queues(&self) {
        release(self.resources.take(Stage::Stream));
        self.queues.close();
        // Another thread may have created a stream meanwhile.
        release(self.resources.take(Stage::Stream));
        let _ = self.collect_output();
    }

    fn release_memory(&self, cause: Teardown) {
        release(self.resources.take(Stage::Memory));
        if cause == Teardown::Reset {
            release(self.resources.take(Stage::HostMemory));
        }
        self.pools.destroy_all();
        self.blocks.clear();
        self.staging.clear();
    }
}

pub(super) extern "C" fn on_exit() {
    if !lifecycle::is_running() {
        return;
    }
    if host_pool::is_pool_thread() {
        // A host function has called `exit`, and its stream will never drain.
        return lifecycle::end();
    }
    let _ = std::panic::catch_unwind(|| {
        if !value_waits::outlast(&store::sessions()) {
            return abandon();
        }
        // Host functions that are still to run may call the runtime.
        store::sessions().iter().for_each(|session| _ = session.synchronize());
        lifecycle::end();
        store::exposed().for_each(|device| device.tear_down(Teardown::Exit));
        lifecycle::run_exit_hooks();
        host_pool::drain();
    });
}

/// Ends the process with the queues as they are. Letting them go on would run work whose input was never made.
fn abandon() {
    lifecycle::end();
    value_waits::abandon();
    let seconds = value_waits::PATIENCE.as_secs();
    warn_user(format_args!(
        "the program has ended with a hipStreamWaitValue that was not met in {seconds} s; unfinished work is dropped"
    ));
}
