//! Waiting for values in memory, and writing them, in a stream's order.

use std::sync::Arc;
use std::time::Duration;

use super::{Fill, read_back};
use crate::abi::*;
use crate::device::{Session, value_waits};
use crate::error::{Error, Result, valid};
use crate::memory::{self, Allocation, Location, Side};
use crate::queue::LockedQueue;
use crate::ze::Condition;

const FIRST_PAUSE: Duration = Duration::from_micros(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// `hipStreamBatchMemOpParams`, as its members for waits and writes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MemOp {
    pub kind: u32,
    pub address: usize,
    pub value: u64,
    pub flags: u32,
    pub reserved: [usize; 2],
}

/// Waits and writes that run in order.
#[derive(Clone)]
pub struct Batch {
    /// As the program gave them.
    pub operations: Box<[MemOp]>,
    steps: Vec<Step>,
}

#[derive(Clone)]
enum Step {
    Wait(Condition),
    Write(Fill),
}

impl Batch {
    /// Each wait looks at the bits of `mask` only.
    pub fn new(session: &Session, operations: &[MemOp], mask: u64) -> Result<Self> {
        let mut steps = Vec::new();
        for &MemOp { kind, address, value, flags: test, .. } in operations {
            let (size, bits) = match kind {
                hipStreamMemOpWaitValue32 | hipStreamMemOpWriteValue32 => (4, u32::MAX.into()),
                hipStreamMemOpWaitValue64 | hipStreamMemOpWriteValue64 => (8, u64::MAX),
                // Each step already sees the effects of all earlier work.
                hipStreamMemOpBarrier | hipStreamMemOpFlushRemoteWrites => continue,
                _ => return Err(Error::InvalidValue),
            };
            valid(address.is_multiple_of(size))?;
            steps.push(if matches!(kind, hipStreamMemOpWaitValue32 | hipStreamMemOpWaitValue64) {
                valid(test <= hipStreamWaitValueNor)?;
                Step::Wait(Condition { address, size, test, value: value & bits, mask: mask & bits })
            } else {
                Step::Write(Fill::linear(address, value & bits, size, 1)?)
            });
        }
        let batch = Self { operations: operations.into(), steps };
        batch.check(session).map(|()| batch)
    }

    /// Checks that all of its memory is still allocated.
    pub fn check(&self, session: &Session) -> Result {
        self.steps.iter().try_for_each(|step| match step {
            Step::Wait(condition) => memory::find_range(condition.address, condition.size).map(drop),
            Step::Write(fill) => fill.locate(session).map(drop),
        })
    }

    pub fn append(&self, session: &Arc<Session>, queue: &mut LockedQueue) -> Result {
        self.steps.iter().try_for_each(|step| match step {
            Step::Wait(condition) => queue.wait_for_value(|queue| append_wait(session, queue, *condition)),
            Step::Write(fill) => fill.append(session, queue, &fill.locate(session)?),
        })
    }
}

fn append_wait(session: &Arc<Session>, queue: &mut LockedQueue, condition: Condition) -> Result {
    let allocation = memory::find_range(condition.address, condition.size)?;
    let location = Side::dense(condition.address, [condition.size, 1, 1]).locate(session, [condition.size, 1, 1])?;
    if matches!(location, Location::Reachable(_)) && queue.list().wait_for_value(&condition)? {
        return Ok(());
    }
    // The driver cannot wait for it, so a host function polls the value.
    let needs_device = matches!(location, Location::Reachable(_)) && !is_host_readable(&allocation);
    let session = session.clone();
    queue.call_on_host_using_device(needs_device, move |status| {
        let mut pause = FIRST_PAUSE;
        let is_unmet = || read(&session, &allocation, &condition).is_ok_and(|value| !condition.holds_for(value));
        // After a fault, the kernel that was to write the value never will.
        while status.is_ok() && is_unmet() && session.poll_status().is_ok() {
            std::thread::sleep(pause);
            while value_waits::are_abandoned() {
                std::thread::park();
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    })
}

/// Whether the host can read it while kernels run. Without concurrent access, managed memory would leave the device.
fn is_host_readable(allocation: &Allocation) -> bool {
    let is_concurrent = allocation.session.device.hardware.has_concurrent_managed_access;
    allocation.kind.is_host() || allocation.kind.is_managed() && is_concurrent
}

fn read(session: &Arc<Session>, allocation: &Allocation, &Condition { address, size, .. }: &Condition) -> Result<u64> {
    if is_host_readable(allocation) {
        // SAFETY: the allocation is alive and holds the aligned value.
        let value = unsafe {
            if size == 4 {
                (address as *const u32).read_volatile().into()
            } else {
                (address as *const u64).read_volatile()
            }
        };
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        return Ok(value);
    }
    let mut bytes = [0; 8];
    read_back(session, address, &mut bytes[..size])?;
    Ok(u64::from_le_bytes(bytes))
}
