//! The ring through which kernels print and report faults. `hipze_code_object::convention` has its protocol.

mod printf;
mod thread;

use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hipze_code_object::convention::{Fault, ItemKind, RecordCounters, RecordKind, RecordStatus};
use rustc_hash::FxHashMap;

use self::printf::Item;
use self::thread::{Awake, OutputThread};
use super::Session;
use crate::error::{Error, Result, warn_user};
use crate::queue::LockedQueue;
use crate::sync::Mutex;
use crate::ze::Memory;

/// The ring starts this far into the host memory, after the status.
const RING_OFFSET: usize = 64;
/// A record must fit whole, while on AMD the limit does not bound one `printf`. So a smaller limit is ignored.
const MIN_RING_BYTES: usize = 4 << 20;

pub struct KernelOutput {
    /// Locked by the one thread that reads it. It is `None` once this value is dropped.
    ring: Arc<Mutex<Option<Ring>>>,
    table_fields: [u64; 4],
    _counters: Memory,
    thread: OutputThread,
}

struct Ring {
    memory: Memory,
    /// In words.
    capacity: u64,
    /// The pieces so far of messages that are not complete, by the message's number.
    unfinished: FxHashMap<u64, Vec<u8>>,
    has_reported_heap: bool,
}

/// A [`Fault`]'s number, as a kernel left it.
pub struct KernelFault(u64);

impl KernelFault {
    pub fn report(self) -> Error {
        let causes = [
            (Fault::Trap, "a kernel trapped or called abort"),
            (
                Fault::StackOverflow,
                "a kernel overflowed its stack; raise hipLimitStackSize, or rebuild with -DHIPZE_STACK_BYTES=N",
            ),
            (Fault::BadFunctionPointer, "a kernel called through a pointer that is no function of that type"),
            (Fault::UnknownHostcall, "AMD machine code asked its host for a service other than printing or memory"),
            (Fault::UnsupportedBuffer, "a buffer descriptor is swizzled or structured, and only raw ones work"),
            (Fault::LongPrintf, "a printf in AMD machine code has over 400 arguments, or 2,048 letters of conversions"),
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

impl KernelOutput {
    /// The counters are zeroed by a command on `queue`.
    pub fn new(session: &Session, queue: &mut LockedQueue, bytes: usize) -> Result<Self> {
        let bytes = bytes.max(MIN_RING_BYTES).checked_next_power_of_two().ok_or(Error::OutOfMemory)?;
        let memory = session.host_memory(RING_OFFSET + bytes)?;
        // SAFETY: the memory is new, and ours.
        unsafe { std::ptr::write_bytes(memory.address as *mut u8, 0, memory.size) };
        let counters = session.device_memory(size_of::<RecordCounters>())?;
        let (host, capacity) = (memory.address as u64, bytes as u64 / 8);
        let table_fields = [host, host + RING_OFFSET as u64, capacity, counters.address as u64];

        let ring = Ring { memory, capacity, unfinished: FxHashMap::default(), has_reported_heap: false };
        // The thread below reads whenever a kernel runs, so kernels may always wait for room.
        ring.word(offset_of!(RecordStatus, readers)).store(1, Ordering::Relaxed);
        let ring = Arc::new(Mutex::leaf(Some(ring)));
        let shared = ring.clone();
        let thread = OutputThread::start(&session.queues, move || print(&shared))?;
        queue.list().fill(counters.address, &[0], counters.size)?;
        Ok(Self { ring, table_fields, _counters: counters, thread })
    }

    /// The table's fields from `record_status` to `record_counters`.
    pub fn table_fields(&self) -> [u64; 4] {
        self.table_fields
    }

    /// Must follow each submission of kernels.
    #[inline]
    pub fn note_launch(&self) {
        self.thread.wake();
    }

    /// Keeps the output thread awake during a submission, for which the driver may block on that submission's kernels.
    pub fn keep_reading(&self) -> Awake {
        self.thread.keep_awake()
    }

    /// Prints the records that are complete, and returns the fault if there is one.
    pub fn collect(&self) -> Option<KernelFault> {
        // Read first, so that the message of a failed assertion is out before its fault is known.
        let fault = self.ring.lock().as_ref()?.word(offset_of!(RecordStatus, fault)).load(Ordering::Acquire);
        print(&self.ring);
        (fault != 0).then_some(KernelFault(fault))
    }
}

impl Drop for KernelOutput {
    /// The memory is freed here, since the thread may outlive the driver.
    fn drop(&mut self) {
        let ring = self.ring.lock().take();
        drop(ring);
    }
}

/// Prints the records that are complete, and returns whether there were any.
fn print(ring: &Mutex<Option<Ring>>) -> bool {
    let has_record = ring.lock().as_mut().is_some_and(|ring| {
        ring.report_shortages();
        ring.has_record()
    });
    if has_record {
        let _streams = printf::StreamLocks::take();
        ring.lock().iter_mut().for_each(Ring::print);
    }
    has_record
}

impl Ring {
    fn word(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: callers give aligned offsets inside the memory, which lives as long as `self`.
        unsafe { AtomicU64::from_ptr((self.memory.address + offset) as *mut u64) }
    }

    fn at(&self, position: u64) -> &AtomicU64 {
        self.word(RING_OFFSET + (position & (self.capacity - 1)) as usize * 8)
    }

    fn print_record(&mut self, kind: u32, items: &[Item]) {
        if kind != RecordKind::Piece as u32 {
            return printf::write(kind == RecordKind::Stderr as u32, &printf::format(items));
        }
        let [_, Item::Value(tag), words @ ..] = items else { return };
        let mut message = self.unfinished.remove(&(tag / 2)).unwrap_or_default();
        message.extend(words.iter().flat_map(|&word| printf::value(word).to_le_bytes()));
        if tag % 2 == 0 {
            self.unfinished.insert(tag / 2, message);
        } else if let Some((stream, rest)) = message.split_first_chunk::<8>() {
            printf::write(stream[0] & 1 == 1, &printf::format_packed(rest));
        }
    }

    fn has_record(&self) -> bool {
        self.at(self.word(offset_of!(RecordStatus, consumed)).load(Ordering::Relaxed)).load(Ordering::Relaxed) != 0
    }

    fn print(&mut self) {
        let consumed = offset_of!(RecordStatus, consumed);
        let start = self.word(consumed).load(Ordering::Relaxed);
        let mut position = start;
        // At most one lap, so that a kernel that prints without end cannot hold the caller.
        while position - start < self.capacity
            && let header @ 1.. = self.at(position).load(Ordering::Acquire)
        {
            let length = (header >> 32).clamp(1, self.capacity);
            let take = |index| {
                let word = self.at(position + index).load(Ordering::Relaxed);
                self.at(position + index).store(0, Ordering::Relaxed);
                word.to_le_bytes()
            };
            let record: Vec<u8> = (0..length).flat_map(take).collect();
            position += length;
            self.word(consumed).store(position, Ordering::Release);
            self.print_record(header as u32, &items(&record[8..]));
        }
        printf::flush();
    }

    fn report_shortages(&mut self) {
        let lost = self.word(offset_of!(RecordStatus, lost));
        if lost.load(Ordering::Relaxed) != 0 {
            lost.store(0, Ordering::Relaxed);
            let bytes = self.capacity * 8;
            warn_user(format_args!(
                "a device printf failed: its buffer of {bytes} bytes is too small; raise hipLimitPrintfFifoSize"
            ));
        }
        let wanted = self.word(offset_of!(RecordStatus, heap_shortage)).load(Ordering::Relaxed);
        if wanted != 0 && !std::mem::replace(&mut self.has_reported_heap, true) {
            warn_user(format_args!(
                "malloc in AMD machine code gave null: its heap cannot grow, and has no room for {wanted} more bytes; \
                 raise hipLimitMallocHeapSize before the first launch, or set HIPZE_MALLOC_HEAP_MIB"
            ));
        }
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
