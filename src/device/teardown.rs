//! Ending a session, for a reset or at exit.
//!
//! Drivers and layers destroy their state in exit handlers, so the devices are torn down in one that runs before
//! theirs. Destructors of objects that were made before the first HIP call run later still, and get an error.

use std::sync::Arc;

use super::{Device, Resource, Session, Settings, Stage, store};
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
        // Host functions that are still to run may call the runtime.
        store::sessions().iter().for_each(|session| _ = session.synchronize());
        lifecycle::end();
        store::exposed().iter().for_each(|device| device.tear_down(Teardown::Exit));
        lifecycle::run_exit_hooks();
        host_pool::drain();
    });
}
