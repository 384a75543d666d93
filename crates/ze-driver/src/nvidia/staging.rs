//! Large copies between pageable memory and a GPU.
//!
//! They go through pinned buffers. CUDA fills those with one thread, which is slower than the bus, so this uses
//! several.

use std::sync::{Mutex, mpsc};

use super::cuda::{self, Handle};
use super::{Gpu, memory};
use crate::error::{Result, lock};
use crate::memory::{Memory, MemoryKind};
use crate::threads;

const PIECE_BYTES: usize = 2 << 20;
/// A thread is worth its start for a share of this size.
const SHARE_BYTES: usize = 2 * PIECE_BYTES;
const MAX_THREADS: usize = 4;

/// The channels that no copy is using. They are never freed, since that waits for the whole GPU.
#[derive(Default)]
pub struct Channels(Mutex<Vec<Channel>>);

/// Two buffers, each with its stream: the host works on one while the GPU works on the other.
struct Channel {
    buffers: Box<dyn Memory>,
    streams: [Handle; 2],
}

#[derive(Clone, Copy)]
struct Share {
    host: usize,
    device: usize,
    size: usize,
    is_upload: bool,
}

/// Does the whole copy after the stream's earlier work, or returns `false` if it is not of this kind.
#[inline]
pub fn copy(gpu: &'static Gpu, to: usize, from: usize, size: usize, stream: Handle) -> Result<bool> {
    if size < 2 * SHARE_BYTES { Ok(false) } else { copy_large(gpu, to, from, size, stream) }
}

fn copy_large(gpu: &'static Gpu, to: usize, from: usize, size: usize, stream: Handle) -> Result<bool> {
    let memory_type = |address| {
        let mut found = 0u32;
        status!(cuPointerGetAttribute((&raw mut found).cast(), cuda::attribute::POINTER_MEMORY_TYPE, address));
        found
    };
    let whole = match (memory_type(to), memory_type(from)) {
        (cuda::MEMORY_TYPE_DEVICE, 0) => Share { host: from, device: to, size, is_upload: true },
        (0, cuda::MEMORY_TYPE_DEVICE) => Share { host: to, device: from, size, is_upload: false },
        _ => return Ok(false),
    };
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(size / SHARE_BYTES);
    call!(cuStreamSynchronize(stream))?;
    let (sender, results) = mpsc::channel();
    let mut shares = whole.pieces(size.div_ceil(count).next_multiple_of(PIECE_BYTES));
    let own = shares.next();
    for share in shares {
        let sender = sender.clone();
        threads::run_blocking(move || _ = sender.send(share.run(gpu)));
    }
    drop(sender);
    let own = own.map_or(Ok(()), |share| share.run(gpu));
    // Each thread must have ended before a failure is reported.
    let others: Vec<_> = results.into_iter().collect();
    others.into_iter().chain([own]).collect::<Result>().map(|()| true)
}

impl Share {
    fn pieces(self, bytes: usize) -> impl Iterator<Item = Self> {
        (0..self.size).step_by(bytes).map(move |done| Self {
            host: self.host + done,
            device: self.device + done,
            size: bytes.min(self.size - done),
            ..self
        })
    }

    fn run(self, gpu: &'static Gpu) -> Result {
        let _entered = gpu.enter()?;
        let idle = lock(&gpu.channels.0).pop();
        let channel = idle.map_or_else(|| Channel::new(gpu), Ok)?;
        let moved = channel.transfer(self);
        lock(&gpu.channels.0).push(channel);
        moved
    }
}

impl Channel {
    fn new(gpu: &'static Gpu) -> Result<Self> {
        let buffers = memory::allocate(gpu, MemoryKind::Host, 2 * PIECE_BYTES, 1)?;
        let stream = || get!(cuStreamCreateWithPriority(cuda::STREAM_NON_BLOCKING, 0));
        Ok(Self { buffers, streams: [stream()?, stream()?] })
    }

    fn transfer(&self, share: Share) -> Result {
        // SAFETY: the program vouches for its memory, and the GPU is not using the buffer.
        let on_host = |to: usize, from: usize, size| unsafe { std::ptr::copy(from as *const u8, to as *mut u8, size) };
        let mut in_flight: [Option<Share>; 2] = [None; 2];
        for (step, next) in share.pieces(PIECE_BYTES).map(Some).chain([None; 2]).enumerate() {
            let (buffer, stream) = (self.buffers.address() + step % 2 * PIECE_BYTES, self.streams[step % 2]);
            call!(cuStreamSynchronize(stream))?;
            if let Some(arrived) = std::mem::replace(&mut in_flight[step % 2], next).filter(|piece| !piece.is_upload) {
                on_host(arrived.host, buffer, arrived.size);
            }
            match next {
                Some(Share { host, device, size, is_upload: true }) => {
                    on_host(buffer, host, size);
                    call!(cuMemcpyAsync(device, buffer, size, stream))?;
                }
                Some(Share { device, size, .. }) => call!(cuMemcpyAsync(buffer, device, size, stream))?,
                None => {}
            }
        }
        Ok(())
    }
}
