//! The ring through which kernels print and report faults. `hipze_code_object::convention` has its protocol.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU64, Ordering};

use hipze_code_object::convention::{Fault, ItemKind, RecordCounters, RecordKind, RecordStatus};

use super::printf::{self, Item};
use crate::device::Session;
use crate::error::{Error, Result, tell};
use crate::queue::Lane;
use crate::sync::Mutex;
use crate::ze::Memory;

/// The ring starts this far into the host memory, after the status.
const RING_OFFSET: usize = 64;

pub struct Records {
    host: Memory,
    counters: Memory,
    /// In words.
    capacity: u64,
    /// Taken by the one thread that reads the ring.
    reader: Mutex<()>,
}

/// A [`Fault`]'s number, as a kernel left it.
pub struct KernelFault(u64);

impl KernelFault {
    pub fn report(self) -> Error {
        let causes = [
            (Fault::Trap, "a kernel trapped or called abort"),
            (Fault::StackOverflow, "a kernel's recursion overflowed its stack; rebuild with -DHIPZE_STACK_BYTES=N"),
            (Fault::BadFunctionPointer, "a kernel called through a pointer that is no function of that type"),
            (Fault::UnknownHostcall, "device malloc in AMD machine code is not supported; rebuild with hipze's hipcc"),
            (
                Fault::BufferedPrintf,
                "this printf is not supported in AMD machine code; rebuild without -mprintf-kind=buffered",
            ),
            (Fault::GridSyncWithoutCooperativeLaunch, "a kernel synchronised its grid without a cooperative launch"),
        ];
        if self.0 == Fault::Assert as u64 {
            // The kernel has printed the condition.
            return Error::Assert;
        }
        let cause = causes.iter().find(|(fault, _)| *fault as u64 == self.0);
        Error::LaunchFailure.because(cause.map_or("a kernel reported an unknown fault", |(_, cause)| cause))
    }
}

impl Records {
    /// The counters are zeroed by a command on `lane`.
    pub(super) fn new(session: &Session, lane: &mut Lane, bytes: usize) -> Result<Self> {
        let bytes = bytes.max(4096).checked_next_power_of_two().ok_or(Error::OutOfMemory)?;
        let host = session.host_memory(RING_OFFSET + bytes)?;
        // SAFETY: the memory is new, and ours.
        unsafe { std::ptr::write_bytes(host.address as *mut u8, 0, host.size) };
        let counters = session.device_memory(size_of::<RecordCounters>())?;
        lane.list().fill(counters.address, &[0], counters.size)?;
        Ok(Self { host, counters, capacity: bytes as u64 / 8, reader: Mutex::leaf(()) })
    }

    /// The table's fields from `record_status` to `record_counters`.
    pub(super) fn table_fields(&self) -> [u64; 4] {
        let host = self.host.address as u64;
        [host, host + RING_OFFSET as u64, self.capacity, self.counters.address as u64]
    }

    fn word(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: callers give aligned offsets inside the memory, which lives as long as `self`.
        unsafe { AtomicU64::from_ptr((self.host.address + offset) as *mut u64) }
    }

    fn ring(&self, place: u64) -> &AtomicU64 {
        self.word(RING_OFFSET + (place & (self.capacity - 1)) as usize * 8)
    }

    /// Prints records until `is_over`, which must not take long, says to stop. Meanwhile kernels wait for room.
    pub fn collect_until(&self, mut is_over: impl FnMut() -> Result<bool>) -> Result {
        let readers = self.word(offset_of!(RecordStatus, readers));
        readers.fetch_add(1, Ordering::Relaxed);
        let outcome = loop {
            match is_over() {
                Ok(false) => drop(self.collect()),
                outcome => break outcome,
            }
        };
        readers.fetch_sub(1, Ordering::Relaxed);
        outcome.map(drop)
    }

    /// Prints the records that are complete, and gives the fault if there is one.
    pub fn collect(&self) -> Option<KernelFault> {
        // Read first, so that the message of a failed assertion is out before its fault is known.
        let fault = self.word(offset_of!(RecordStatus, fault)).load(Ordering::Acquire);
        let (consumed, lost) =
            (self.word(offset_of!(RecordStatus, consumed)), self.word(offset_of!(RecordStatus, lost)));
        let _reader = self.reader.lock();
        let start = consumed.load(Ordering::Relaxed);
        let mut place = start;
        // At most one lap, so that a kernel that prints without end cannot hold the caller.
        while place - start < self.capacity
            && let header @ 1.. = self.ring(place).load(Ordering::Acquire)
        {
            let length = (header >> 32).clamp(1, self.capacity);
            let take = |index| {
                let word = self.ring(place + index).load(Ordering::Relaxed);
                self.ring(place + index).store(0, Ordering::Relaxed);
                word.to_le_bytes()
            };
            let record: Vec<u8> = (0..length).flat_map(take).collect();
            place += length;
            consumed.store(place, Ordering::Release);
            printf::write(header as u32 == RecordKind::Stderr as u32, &printf::format(&items(&record[8..])));
        }
        if place != start {
            printf::flush();
        }
        if lost.load(Ordering::Relaxed) != 0 {
            lost.store(0, Ordering::Relaxed);
            tell("some output of device printf was lost; raise hipLimitPrintfFifoSize, or synchronise more often");
        }
        (fault != 0).then_some(KernelFault(fault))
    }
}

/// A kernel may have overwritten the ring, so this stops at whatever makes no sense.
fn items(mut record: &[u8]) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    while let Some((header, rest)) = record.split_first_chunk() {
        let header = u64::from_le_bytes(*header);
        let length = (header >> 32) as usize;
        let Some((data, rest)) = rest.split_at_checked(length.next_multiple_of(8)) else { break };
        match (header as u32, data.first_chunk()) {
            (kind, _) if kind == ItemKind::Text as u32 => items.push(Item::Text(&data[..length])),
            (kind, Some(value)) if kind == ItemKind::Value as u32 => {
                items.push(Item::Value(u64::from_le_bytes(*value)))
            }
            _ => break,
        }
        record = rest;
    }
    items
}
