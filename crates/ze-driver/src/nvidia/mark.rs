//! Marks: CUDA events, and their times.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use super::Gpu;
use super::cuda::{self, Handle, Status};
use crate::error::{Result, lock};
use crate::mark::{Edge, Mark};
use crate::signal::{Deadline, poll};

/// CUDA gives the time between two events as a `float`, so a time is measured from an event at most this far away.
const ANCHOR_REACH_MILLISECONDS: f32 = 500.0;

#[derive(Default)]
pub struct Events {
    /// Without and with timing.
    free: [Mutex<Vec<Handle>>; 2],
    /// An event, and its time on the host's clock.
    anchor: Mutex<Option<(Arc<Event>, u64)>>,
}

struct Event {
    gpu: &'static Gpu,
    handle: Handle,
    is_timed: bool,
}

impl Event {
    fn new(gpu: &'static Gpu, is_timed: bool) -> Result<Arc<Self>> {
        let create = || {
            let _entered = gpu.enter()?;
            get!(cuEventCreate(if is_timed { 0 } else { cuda::EVENT_DISABLE_TIMING }))
        };
        let free = lock(&gpu.events.free[usize::from(is_timed)]).pop();
        Ok(Arc::new(Self { gpu, handle: free.map_or_else(create, Ok)?, is_timed }))
    }

    fn time(self: &Arc<Self>) -> Result<u64> {
        let mut slot = lock(&self.gpu.events.anchor);
        let (anchor, anchor_time) = match &mut *slot {
            Some(anchor) => anchor,
            None => slot.insert(self.gpu.on_side_stream(|stream| {
                let event = Self::new(self.gpu, true)?;
                call!(cuEventRecord(event.handle, stream))?;
                call!(cuEventSynchronize(event.handle))?;
                Ok((event, crate::cpu::nanoseconds()))
            })?),
        };
        let milliseconds: f32 = get!(cuEventElapsedTime(anchor.handle, self.handle))?;
        let time = anchor_time.wrapping_add_signed((f64::from(milliseconds) * 1e6).round() as i64);
        if milliseconds.abs() > ANCHOR_REACH_MILLISECONDS {
            *slot = Some((self.clone(), time));
        }
        Ok(time)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        lock(&self.gpu.events.free[usize::from(self.is_timed)]).push(self.handle);
    }
}

pub struct GpuMark {
    start: OnceLock<Arc<Event>>,
    end: Arc<Event>,
    /// Kept, because another anchor would give slightly other times.
    ticks: OnceLock<[u64; 2]>,
}

impl GpuMark {
    pub fn create(gpu: &'static Gpu, is_timed: bool, used: Option<Arc<dyn Mark>>) -> Result<Arc<dyn Mark>> {
        let is_as_new = |mark: &Self| mark.start.get().is_none() && mark.ticks.get().is_none();
        match used {
            Some(used) if std::ptr::eq(Self::of(&*used).end.gpu, gpu) && is_as_new(Self::of(&*used)) => Ok(used),
            _ => Ok(Arc::new(Self { start: OnceLock::new(), end: Event::new(gpu, is_timed)?, ticks: OnceLock::new() })),
        }
    }

    #[inline]
    pub fn of(mark: &dyn Mark) -> &Self {
        (mark as &dyn Any).downcast_ref().expect("the mark belongs to this backend")
    }

    pub fn end(&self) -> Handle {
        self.end.handle
    }

    pub fn record(&self, edge: Edge, stream: Handle) -> Result {
        let event = match edge {
            Edge::Start => Event::new(self.end.gpu, true).map(|event| self.start.get_or_init(|| event))?,
            Edge::End => &self.end,
        };
        call!(cuEventRecord(event.handle, stream))
    }
}

/// Waits for a stream or an event, given its two functions.
#[inline]
pub fn wait(
    gpu: &Gpu,
    deadline: Deadline,
    query: impl Fn() -> Status,
    synchronise: impl Fn() -> Status,
) -> Result<bool> {
    let _entered = gpu.enter();
    let mut status = if deadline == Deadline::Never { synchronise() } else { query() };
    if status == cuda::NOT_READY && deadline != Deadline::Now {
        poll(deadline, || {
            status = query();
            status != cuda::NOT_READY
        });
    }
    if status == cuda::NOT_READY { Ok(false) } else { cuda::unless_gone(cuda::check(status, "a wait")).map(|()| true) }
}

impl Mark for GpuMark {
    fn wait(&self, deadline: Deadline) -> Result<bool> {
        wait(self.end.gpu, deadline, || status!(cuEventQuery(self.end())), || status!(cuEventSynchronize(self.end())))
    }

    fn ticks(&self) -> Result<[u64; 2]> {
        if let Some(ticks) = self.ticks.get() {
            return Ok(*ticks);
        }
        let _entered = self.end.gpu.enter()?;
        let start = self.start.get().map(Event::time).transpose()?;
        let end = self.end.time()?;
        Ok(*self.ticks.get_or_init(|| [start.unwrap_or(end), end]))
    }
}
