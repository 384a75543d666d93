//! Further CUDA contexts on a GPU, for kernels that cannot be loaded into its own while that is busy. They reach the
//! same memory, and the GPU switches between contexts even while a kernel spins. Each takes about 500 MB.

use std::sync::Mutex;

use super::cuda::{self, Handle};
use super::{Gpu, enter, idle};
use crate::error::{Result, lock};

/// Those that have no work.
#[derive(Default)]
pub struct Spares(Mutex<Vec<Spare>>);

pub struct Spare {
    context: Handle,
    stream: Handle,
}

impl Spares {
    pub fn take(&self, gpu: &Gpu) -> Result<Spare> {
        if let Some(spare) = lock(&self.0).pop() {
            return Ok(spare);
        }
        let context = gpu.create_context()?;
        let stream = enter(context).and_then(|_entered| get!(cuStreamCreateWithPriority(cuda::STREAM_NON_BLOCKING, 0)));
        let stream = stream.inspect_err(|_| _ = status!(cuCtxDestroy_v2(context)))?;
        idle::watch(stream, context);
        Ok(Spare { context, stream })
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    /// Some GPU's context must be current.
    pub fn destroy_if_idle(&self) {
        if !self.is_empty() {
            idle::if_idle(|| self.destroy());
        }
    }

    /// This may wait for the GPUs.
    pub fn destroy(&self) {
        let spares = std::mem::take(&mut *lock(&self.0));
        for Spare { context, stream } in spares {
            idle::unwatch(stream);
            status!(cuCtxDestroy_v2(context));
        }
    }
}

impl Spare {
    /// Calls `user` with the stream, in the context, and waits for that stream.
    pub fn run<T>(self, gpu: &Gpu, user: impl FnOnce(Handle) -> Result<T>) -> Result<T> {
        let _entered = enter(self.context)?;
        // It fails where it is enabled already.
        gpu.peer_contexts().for_each(|peer| _ = status!(cuCtxEnablePeerAccess(peer, 0)));
        let result = user(self.stream).and_then(|value| call!(cuStreamSynchronize(self.stream)).map(|()| value));
        lock(&gpu.spares.0).push(self);
        result
    }
}
