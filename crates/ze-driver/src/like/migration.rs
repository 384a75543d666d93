//! Shared memory as on a discrete GPU, where it moves to the device when a launch is appended, not when that runs.
//!
//! Kernels here use the host's own pages, so nothing can be stale. Instead, each allocation has a digest of what the
//! device's copy would hold. It is taken when a command is appended, and when an engine ends a command that may have
//! written the memory. If the contents differ when a kernel with a pointer to them starts, the host has written them
//! in between, and a real kernel would read the old values.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Mutex;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Error, Result, lock};
use crate::op::{Op, Region, argument_bytes};

/// Each command pays for a digest of each allocation, so one covers only so many bytes from the start.
const DIGEST_BYTES: usize = 4096;

struct Copies {
    /// The size and the digest, by address.
    allocations: BTreeMap<usize, (usize, u64)>,
    /// The commands that engines are running. While there is one, a change need not be the host's.
    running: usize,
}

static COPIES: Mutex<Copies> = Mutex::new(Copies { allocations: BTreeMap::new(), running: 0 });

fn digest(address: usize, size: usize) -> u64 {
    // SAFETY: an allocation leaves the table before it is freed, and the caller holds the table's lock.
    let bytes = unsafe { std::slice::from_raw_parts(address as *const AtomicU8, size.min(DIGEST_BYTES)) };
    let mut hasher = DefaultHasher::new();
    hasher.write(&bytes.iter().map(|byte| byte.load(Relaxed)).collect::<Vec<_>>());
    hasher.finish()
}

impl Copies {
    fn refresh(&mut self) {
        self.allocations.iter_mut().for_each(|(&address, (size, known))| *known = digest(address, *size));
    }
}

pub fn add(address: usize, size: usize) {
    lock(&COPIES).allocations.insert(address, (size, digest(address, size)));
}

pub fn remove(address: usize) {
    lock(&COPIES).allocations.remove(&address);
}

/// Called when a command is appended. A launch moves all allocations, and a copy or a fill those that it names.
pub fn move_to_device(op: &Op) {
    let mut copies = lock(&COPIES);
    let named = match *op {
        Op::Launch(_) => return copies.refresh(),
        Op::Copy { to, from, .. } | Op::CopyRegion(Region { to, from, .. }) => [to, from],
        Op::Fill { to, .. } => [to, to],
        _ => return,
    };
    for address in named {
        if let Some((&start, (size, known))) = copies.allocations.range_mut(..=address).next_back()
            && address - start < *size
        {
            *known = digest(start, *size);
        }
    }
}

/// Called before an engine runs a kernel, a copy or a fill. [`end`] must follow, whatever the result.
pub fn begin(op: &Op) -> Result {
    let mut copies = lock(&COPIES);
    copies.running += 1;
    let (Op::Launch(launch), 1) = (op, copies.running) else { return Ok(()) };
    for word in argument_bytes(&launch.arguments).as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word)) {
        if let Some((&address, &(size, known))) = copies.allocations.range(..=word).next_back()
            && word - address < size
            && digest(address, size) != known
        {
            let cause = "a kernel would read stale values: the host wrote shared memory after the launch was appended";
            return Err(Error::invalid(cause).printed());
        }
    }
    Ok(())
}

pub fn end() {
    let mut copies = lock(&COPIES);
    copies.running -= 1;
    copies.refresh();
}
