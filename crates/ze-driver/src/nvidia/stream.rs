//! Hands commands to a CUDA stream. The appending thread does so itself, unless its host queue is waiting for the host.

use std::sync::Arc;

use level_zero_sys::*;

use super::cuda::{self, Copy3d, CopySide, Handle, unless_gone};
use super::function::Function;
use super::idle::{self, Submitting};
use super::mark::{self, GpuMark};
use super::{Gpu, all_gpus, function, memory, sequence, staging, timer};
use crate::command::Entry;
use crate::error::Result;
use crate::host_queue::{HostQueue, Stream};
use crate::mark::{Edge, Mark};
use crate::op::{Op, Region};
use crate::signal::Deadline;
use crate::threads;

pub struct GpuStream {
    gpu: &'static Gpu,
    handle: Handle,
}

impl GpuStream {
    pub fn new(gpu: &'static Gpu, priority: ze_command_queue_priority_t) -> Result<Self> {
        let _entered = gpu.enter()?;
        timer::prepare(gpu)?;
        let (mut lowest, mut highest) = (0, 0);
        call!(cuCtxGetStreamPriorityRange(&mut lowest, &mut highest))?;
        let priority = match priority {
            ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW => lowest,
            ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH => highest,
            _ => (lowest - 1).max(highest),
        };
        let handle = get!(cuStreamCreateWithPriority(cuda::STREAM_NON_BLOCKING, priority))?;
        idle::watch(handle, gpu.context()?);
        Ok(Self { gpu, handle })
    }

    /// Runs any command, and may wait for the stream's earlier ones to do so.
    fn run_blocking(&self, queue: &HostQueue, op: &Op) {
        let drain = || queue.note(self.wait(Deadline::Never).map(drop));
        match op {
            Op::HostFunction(function) => {
                drain();
                function.call();
            }
            Op::Launch(launch) if !self.can_run_now(op) => {
                drain();
                queue.note(function::load_and_launch(launch, self.handle));
            }
            Op::Sequence(sequence) if !self.can_run_now(op) => {
                sequence.ops.iter().for_each(|op| self.run_blocking(queue, op));
            }
            _ => queue.note(self.run_now(op)),
        }
    }
}

impl Drop for GpuStream {
    fn drop(&mut self) {
        if let Ok(_entered) = self.gpu.enter() {
            idle::unwatch(self.handle);
            self.gpu.launchers.release(self.handle);
            status!(cuStreamDestroy_v2(self.handle));
        }
    }
}

impl Stream for GpuStream {
    fn can_run_now(&self, op: &Op) -> bool {
        match op {
            Op::HostFunction(_) => false,
            Op::Launch(launch) => Function::of(launch).is_loaded(),
            Op::Sequence(steps) => sequence::has_run(steps) || steps.ops.iter().all(|op| self.can_run_now(op)),
            _ => true,
        }
    }

    #[inline]
    fn run_now(&self, op: &Op) -> Result {
        if matches!(op, Op::Barrier) {
            return Ok(());
        }
        let _entered = self.gpu.enter()?;
        // These may allocate, which can wait until no thread is submitting.
        match *op {
            Op::Sequence(ref sequence) => return sequence::run(self.gpu, sequence, self.handle),
            Op::Copy { to, from, size } if staging::copy(self.gpu, to, from, size, self.handle)? => return Ok(()),
            _ => {}
        }
        let submitting = Submitting::begin();
        match *op {
            Op::Launch(ref launch) => {
                function::launch(launch, self.handle, submitting.is_alone.then_some(&self.gpu.launchers))
            }
            Op::Copy { to, from, size } => copy(to, from, size, self.handle),
            _ => issue(self.gpu, op, self.handle),
        }
    }

    fn schedule(&self, queue: Arc<HostQueue>) {
        threads::run_blocking(move || queue.drain(None));
    }

    fn run(&self, queue: &Arc<HostQueue>, entry: Entry) -> Option<Entry> {
        self.run_blocking(queue, &entry.op);
        Some(entry)
    }

    fn create_mark(&self, is_timed: bool, used: Option<Arc<dyn Mark>>) -> Result<Option<Arc<dyn Mark>>> {
        GpuMark::create(self.gpu, is_timed, used).map(Some).or_else(|error| unless_gone(Err(error)).map(|()| None))
    }

    fn record(&self, mark: &dyn Mark, edge: Edge) -> Result {
        let _submitting = Submitting::begin();
        unless_gone(self.gpu.enter().and_then(|_entered| GpuMark::of(mark).record(edge, self.handle)))
    }

    fn follow(&self, mark: &dyn Mark) -> Result {
        let (event, _submitting) = (GpuMark::of(mark).end(), Submitting::begin());
        unless_gone(self.gpu.enter().and_then(|_entered| call!(cuStreamWaitEvent(self.handle, event, 0))))
    }

    fn wait(&self, deadline: Deadline) -> Result<bool> {
        let stream = self.handle;
        mark::wait(self.gpu, deadline, || status!(cuStreamQuery(stream)), || status!(cuStreamSynchronize(stream)))
    }
}

/// The GPU's context must be current.
#[inline(never)]
pub fn issue(gpu: &'static Gpu, op: &Op, stream: Handle) -> Result {
    match *op {
        // The stream itself takes these.
        Op::Barrier | Op::HostFunction(_) | Op::Sequence(_) => Ok(()),
        Op::Launch(ref launch) => function::launch(launch, stream, None),
        Op::Copy { to, from, size } => copy(to, from, size, stream),
        Op::CopyRegion(ref region) => copy_region(region, stream),
        Op::Fill { to, size, ref pattern } => in_parts(&[to], size, |done, size| match pattern[..] {
            [a, b, c, d] => call!(cuMemsetD32Async(to + done, u32::from_ne_bytes([a, b, c, d]), size / 4, stream)),
            [a, b] => call!(cuMemsetD16Async(to + done, u16::from_ne_bytes([a, b]), size / 2, stream)),
            _ => call!(cuMemsetD8Async(to + done, pattern[0], size, stream)),
        }),
        Op::WriteValue { to, value } => call!(cuStreamWriteValue64_v2(stream, to, value, 0)),
        Op::WriteTimer { to } => timer::write(gpu, to, stream),
        // A hint that the GPU cannot follow is no error.
        Op::Prefetch { address, size } => {
            status!(cuMemPrefetchAsync(address, size, gpu.device, stream));
            Ok(())
        }
        Op::Advise { address, size, device, advice } => {
            let (advice, device) = match advice {
                ZE_MEMORY_ADVICE_SET_READ_MOSTLY..=ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION => {
                    (advice + 1, all_gpus()[device].device)
                }
                ZE_MEMORY_ADVICE_SET_SYSTEM_MEMORY_PREFERRED_LOCATION => (3, cuda::DEVICE_CPU),
                ZE_MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION => (4, cuda::DEVICE_CPU),
                _ => return Ok(()),
            };
            status!(cuMemAdvise(address, size, advice, device));
            Ok(())
        }
    }
}

/// CUDA refuses a range that starts in registered pages and leaves them, so that is done in parts.
#[inline(always)]
fn in_parts(starts: &[usize], size: usize, part: impl Fn(usize, usize) -> Result) -> Result {
    match part(0, size) {
        Err(error) if error.code == ZE_RESULT_ERROR_INVALID_ARGUMENT => between_borders(starts, size, &part),
        result => result,
    }
}

#[cold]
fn between_borders(starts: &[usize], size: usize, part: &dyn Fn(usize, usize) -> Result) -> Result {
    let mut done = 0;
    while done < size {
        let length =
            starts.iter().map(|start| memory::bytes_to_next_boundary(start + done)).fold(size - done, usize::min);
        part(done, length)?;
        done += length;
    }
    Ok(())
}

#[inline]
fn copy(to: usize, from: usize, size: usize, stream: Handle) -> Result {
    in_parts(&[to, from], size, |done, size| call!(cuMemcpyAsync(to + done, from + done, size, stream)))
}

fn copy_region(region: &Region, stream: Handle) -> Result {
    let [width, height, depth] = region.extent;
    let copy_box = |first_slice: usize, slices: usize| {
        let side = |address: usize, [pitch, slice_pitch]: [usize; 2]| CopySide {
            memory_type: cuda::MEMORY_TYPE_UNIFIED,
            device: address + first_slice * slice_pitch,
            pitch: pitch.max(width),
            height: if slices == 1 { height } else { slice_pitch / pitch },
            ..Default::default()
        };
        let (from, to) = (side(region.from, region.from_pitches), side(region.to, region.to_pitches));
        status!(cuMemcpy3DAsync_v2(&Copy3d { from, to, extent: [width, height, slices] }, stream))
    };
    // CUDA counts a slice in rows, and has limits on pitches that Level Zero does not have.
    let is_in_rows = |[pitch, slice_pitch]: [usize; 2]| pitch >= width && slice_pitch.is_multiple_of(pitch);
    if depth > 1
        && is_in_rows(region.to_pitches)
        && is_in_rows(region.from_pitches)
        && copy_box(0, depth) == cuda::SUCCESS
    {
        return Ok(());
    }
    (0..depth).try_for_each(|slice| match copy_box(slice, 1) {
        cuda::INVALID_VALUE => (0..height).try_for_each(|row| {
            let offset = |[pitch, slice_pitch]: [usize; 2]| row * pitch + slice * slice_pitch;
            copy(region.to + offset(region.to_pitches), region.from + offset(region.from_pitches), width, stream)
        }),
        status => cuda::check(status, "cuMemcpy3DAsync"),
    })
}
