//! Runs commands on the CPU. Each has ended when its host queue moves on, so marks serve only to keep times.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::grid;
use super::guard::Guard;
use super::pool::{self, Task};
use crate::command::Entry;
use crate::error::{Fault, Health, Result};
use crate::host_queue::{HostQueue, Stream};
use crate::mark::{Edge, Mark};
use crate::op::{Op, Region};
use crate::signal::Deadline;
use crate::threads;

/// A copy or fill is shared among threads in pieces of this size.
const PIECE_BYTES: usize = 512 << 10;
/// Up to here, doing a copy or fill costs less than handing it to a worker.
const QUICK_BYTES: usize = 16 << 10;

pub struct CpuStream {
    pub is_urgent: bool,
    pub health: Arc<Health>,
}

#[derive(Default)]
struct Times {
    start: AtomicU64,
    end: AtomicU64,
}

/// A start that has not been recorded.
const NO_START: u64 = u64::MAX;

impl Mark for Times {
    fn wait(&self, _deadline: Deadline) -> Result<bool> {
        Ok(true)
    }

    fn ticks(&self) -> Result<[u64; 2]> {
        let (start, end) = (self.start.load(Relaxed), self.end.load(Relaxed));
        Ok([if start == NO_START { end } else { start }, end])
    }
}

fn times(mark: &dyn Mark) -> &Times {
    (mark as &dyn Any).downcast_ref().expect("the mark belongs to this backend")
}

impl Stream for CpuStream {
    fn can_run_now(&self, op: &Op) -> bool {
        match op {
            Op::Copy { size, .. } | Op::Fill { size, .. } => *size <= QUICK_BYTES,
            Op::Barrier | Op::Prefetch { .. } | Op::Advise { .. } => true,
            _ => false,
        }
    }

    fn run_now(&self, op: &Op) -> Result {
        if op.is_work() {
            let _running = pool::prevent_pause();
            run_piece(op, 0).unwrap_or_else(|fault| self.health.report(fault));
        }
        Ok(())
    }

    fn schedule(&self, queue: Arc<HostQueue>) {
        pool::push([Task::Drain(queue)], self.is_urgent);
    }

    fn run(&self, queue: &Arc<HostQueue>, entry: Entry) -> Option<Entry> {
        match entry.op {
            Op::HostFunction(function) => {
                let queue = queue.clone();
                threads::run_blocking(move || {
                    function.call();
                    queue.finish(entry);
                });
                None
            }
            Op::Barrier | Op::Prefetch { .. } | Op::Advise { .. } => Some(entry),
            Op::Launch(_) | Op::Copy { .. } | Op::CopyRegion(_) | Op::Fill { .. } if self.health.fault().is_some() => {
                Some(entry)
            }
            _ => grid::start(queue, entry, &self.health),
        }
    }

    fn should_yield(&self) -> bool {
        !self.is_urgent && pool::should_yield()
    }

    fn create_mark(&self, is_timed: bool, used: Option<Arc<dyn Mark>>) -> Result<Option<Arc<dyn Mark>>> {
        let mark = is_timed.then(|| used.unwrap_or_else(|| Arc::new(Times::default())));
        Ok(mark.inspect(|mark| times(&**mark).start.store(NO_START, Relaxed)))
    }

    fn record(&self, mark: &dyn Mark, edge: Edge) -> Result {
        let Times { start, end } = times(mark);
        if edge == Edge::Start { start } else { end }.store(super::timer(), Relaxed);
        Ok(())
    }

    fn follow(&self, _mark: &dyn Mark) -> Result {
        Ok(())
    }

    fn wait(&self, _deadline: Deadline) -> Result<bool> {
        Ok(true)
    }
}

fn rows_per_piece(region: &Region) -> usize {
    PIECE_BYTES.div_ceil(region.extent[0].max(64))
}

/// For a command that writes memory.
pub fn pieces(op: &Op) -> u64 {
    match op {
        Op::Copy { to, from, size } if to.abs_diff(*from) < *size => 1,
        Op::Copy { size, .. } | Op::Fill { size, .. } => size.div_ceil(PIECE_BYTES) as u64,
        Op::CopyRegion(region) => (region.extent[1] * region.extent[2]).div_ceil(rows_per_piece(region)) as u64,
        _ => 1,
    }
}

pub fn run_piece(op: &Op, piece: u64) -> std::result::Result<(), Fault> {
    // SAFETY: each function gets its own arguments and holds nothing. The program vouches for the addresses.
    let guarded =
        |function: *const (), arguments| unsafe { Guard::here().call(function as usize, arguments) }.map(drop);
    let copy = |to: usize, from: usize, size: usize| guarded(libc::memmove as _, [to, from, size, 0]);
    let store = |to: usize, value: u64| guarded(store as _, [to, value as usize, 0, 0]);
    let start = piece as usize * PIECE_BYTES;
    let outcome = match *op {
        Op::Copy { to, from, size } if pieces(op) == 1 => copy(to, from, size),
        Op::Copy { to, from, size } => copy(to + start, from + start, (size - start).min(PIECE_BYTES)),
        Op::Fill { to, size, ref pattern } => {
            let (to, size) = (to + start, (size - start).min(PIECE_BYTES));
            if pattern.iter().all(|&byte| byte == pattern[0]) {
                guarded(libc::memset as _, [to, pattern[0].into(), size, 0])
            } else {
                let block: [u8; 1024] = std::array::from_fn(|index| pattern[index & (pattern.len() - 1)]);
                let copy_block = |done: usize| copy(to + done, block.as_ptr() as usize, (size - done).min(block.len()));
                (0..size).step_by(block.len()).try_for_each(copy_block)
            }
        }
        Op::CopyRegion(ref region) => {
            let ([width, height, depth], rows) = (region.extent, rows_per_piece(region));
            (piece as usize * rows..height * depth).take(rows).try_for_each(|row| {
                let offset = |[pitch, slice_pitch]: [usize; 2]| row % height * pitch + row / height * slice_pitch;
                copy(region.to + offset(region.to_pitches), region.from + offset(region.from_pitches), width)
            })
        }
        Op::WriteValue { to, value } => store(to, value),
        Op::WriteTimer { to } => store(to, super::timer()),
        _ => Ok(()),
    };
    outcome.map_err(|trap| trap.fault("a copy or fill"))
}

unsafe extern "C" fn store(to: *mut u64, value: u64) {
    // SAFETY: the address is aligned, and the program keeps it until the command has ended.
    unsafe { AtomicU64::from_ptr(to) }.store(value, Release);
}
