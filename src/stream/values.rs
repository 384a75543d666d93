//! Waiting for a value in memory.

use std::sync::Arc;
use std::time::Duration;

use super::Stream;
use crate::device::Session;
use crate::error::{Result, valid};
use crate::memory::{self, Allocation};
use crate::ze::Condition;

const FIRST_PAUSE: Duration = Duration::from_micros(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

impl Stream {
    /// Holds later work until the condition is true.
    pub fn wait_for_value(&self, condition: Condition) -> Result {
        valid(condition.address.is_multiple_of(condition.size))?;
        let allocation = memory::find_range(condition.address, condition.size)?;
        self.submit(|lane| {
            if Arc::ptr_eq(&allocation.session.context, &self.session.context)
                && lane.list().wait_for_value(&condition)?
            {
                return Ok(());
            }
            // The driver cannot, so a host function watches the value.
            let (session, allocation) = (self.session.clone(), allocation.clone());
            lane.call(move |status| {
                let mut pause = FIRST_PAUSE;
                let is_unmet =
                    || read(&session, &allocation, &condition).is_ok_and(|value| !condition.holds_for(value));
                while status.is_ok() && is_unmet() {
                    std::thread::sleep(pause);
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
            })
        })
    }
}

fn read(session: &Arc<Session>, allocation: &Allocation, &Condition { address, size, .. }: &Condition) -> Result<u64> {
    if allocation.kind.is_host_visible() {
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
    memory::read_back(session, address, &mut bytes[..size])?;
    Ok(u64::from_le_bytes(bytes))
}
