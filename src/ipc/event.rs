//! Events between processes.
//!
//! A shared event of Level Zero must be reset between records, at a time when no process waits for it, and nobody can
//! know that time. So each record takes a number from a counter in shared memory, and a host function marks it reached.
//!
//! Say process A makes record 7. A wait in process B reads the counter, and sleeps until slot 7 holds at least 7.
//! Record 8 has its own slot, so it does not end that wait even if its stream gets there first.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::name::FileName;
use crate::error::{Error, Result, ensure, valid};

const MAGIC: u64 = u64::from_le_bytes(*b"hipzeev1");
/// Records on different streams end in any order. Two share a slot only if they are this far apart.
const SLOTS: usize = 4095;
/// How often a wait checks that the recording process is still alive.
const LIVENESS_INTERVAL: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 50_000_000 };

#[repr(C)]
struct Contents {
    recorded: AtomicU64,
    /// Waiters sleep on this.
    changes: AtomicU32,
    slots: [Slot; SLOTS],
}

#[repr(C)]
struct Slot {
    reached: AtomicU64,
    process: AtomicU32,
}

/// What another process needs to open the event: a `hipIpcEventHandle_t`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Name {
    magic: u64,
    file: FileName,
    reserved: [u64; 5],
}

pub struct SharedEvent {
    pub name: Name,
    address: usize,
    /// Others open the maker's descriptor.
    _file: Option<File>,
}

/// One record, of whichever process.
#[derive(Clone)]
pub struct Ticket {
    event: Arc<SharedEvent>,
    number: u64,
}

/// A record of this process. Dropping it marks it reached, so no failure leaves another process waiting.
pub struct Pending(Ticket);

impl SharedEvent {
    pub fn create() -> Result<Arc<Self>> {
        let file = super::memory_file(c"hipze-event")?;
        file.set_len(size_of::<Contents>() as u64).map_err(super::system_error)?;
        let name = Name { magic: MAGIC, file: FileName::of(&file)?, reserved: [0; 5] };
        Ok(Arc::new(Self { name, address: map(&file)?, _file: Some(file) }))
    }

    pub fn open(name: Name) -> Result<Arc<Self>> {
        valid(name.magic == MAGIC)?;
        ensure(name.file.process != std::process::id(), Error::InvalidContext)?;
        let file = name.file.open(size_of::<Contents>() as u64).ok_or_else(|| {
            Error::InvalidValue.because("the shared event is gone, or its process is not open to this one")
        })?;
        Ok(Arc::new(Self { name, address: map(&file)?, _file: None }))
    }

    fn contents(&self) -> &Contents {
        // SAFETY: the mapping has this size and lives as long as `self`, and all processes use atomics on it.
        unsafe { &*(self.address as *const Contents) }
    }

    pub fn last_record(self: &Arc<Self>) -> Ticket {
        Ticket { event: self.clone(), number: self.contents().recorded.load(SeqCst) }
    }

    pub fn record(self: &Arc<Self>) -> Pending {
        let ticket = Ticket { event: self.clone(), number: self.contents().recorded.fetch_add(1, SeqCst) + 1 };
        ticket.slot().process.store(std::process::id(), SeqCst);
        Pending(ticket)
    }
}

fn map(file: &File) -> Result<usize> {
    let (size, access) = (size_of::<Contents>(), libc::PROT_READ | libc::PROT_WRITE);
    // SAFETY: the mapping is not fixed.
    match unsafe { libc::mmap(std::ptr::null_mut(), size, access, libc::MAP_SHARED, file.as_raw_fd(), 0) } {
        libc::MAP_FAILED => Err(super::system_error(std::io::Error::last_os_error())),
        address => Ok(address as usize),
    }
}

impl Drop for SharedEvent {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own.
        unsafe { libc::munmap(self.address as _, size_of::<Contents>()) };
    }
}

impl Ticket {
    fn slot(&self) -> &Slot {
        &self.event.contents().slots[self.number as usize % SLOTS]
    }

    fn is_marked(&self) -> bool {
        self.slot().reached.load(SeqCst) >= self.number
    }

    /// Fails if the record's process has ended without reaching it.
    pub fn is_reached(&self) -> Result<bool> {
        if !self.is_marked() && has_ended(self.slot().process.load(SeqCst)) && !self.is_marked() {
            return Err(Error::IllegalState.because("a process ended before it reached its record of a shared event"));
        }
        Ok(self.is_marked())
    }

    /// Calls `meanwhile` each time before it sleeps.
    pub fn wait(&self, meanwhile: impl Fn()) -> Result {
        let changes = &self.event.contents().changes;
        loop {
            let seen = changes.load(SeqCst);
            if self.is_reached()? {
                return Ok(());
            }
            meanwhile();
            // SAFETY: the word and the timeout outlive the call.
            unsafe { libc::syscall(libc::SYS_futex, changes.as_ptr(), libc::FUTEX_WAIT, seen, &LIVENESS_INTERVAL) };
        }
    }
}

/// Also true of a zombie, which has no executable and only one thread.
fn has_ended(process: u32) -> bool {
    let is_missing = |error: std::io::Error| error.kind() == std::io::ErrorKind::NotFound;
    ![0, std::process::id()].contains(&process)
        && std::fs::read_link(format!("/proc/{process}/exe")).is_err_and(is_missing)
        && std::fs::read_dir(format!("/proc/{process}/task")).map_or(0, Iterator::count) <= 1
}

impl Drop for Pending {
    fn drop(&mut self) {
        let (slot, changes) = (self.0.slot(), &self.0.event.contents().changes);
        slot.reached.fetch_max(self.0.number, SeqCst);
        // The slot's next record must not be taken for this process's.
        let _ = slot.process.compare_exchange(std::process::id(), 0, SeqCst, SeqCst);
        changes.fetch_add(1, SeqCst);
        // SAFETY: the word outlives the call.
        unsafe { libc::syscall(libc::SYS_futex, changes.as_ptr(), libc::FUTEX_WAKE, i32::MAX) };
    }
}
