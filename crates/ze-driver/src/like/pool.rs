//! The pool from which Intel's driver cuts small allocations of device memory, as far as a caller can tell.
//!
//! They share one ID, and one handle for other processes. Naming one of them raises that handle's count, and freeing
//! any of them lowers it. A process that opens the handle gets the whole pool, and a pointer into it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::error::lock;

pub const MAX_ALLOCATION: usize = 1 << 20;
pub const ID: u64 = u64::MAX;
/// How far each allocation seems to be from both ends of the pool, in a process that has opened it.
pub const OFFSET: usize = 4096;

/// The handle's count, and the addresses of the allocations that have been named.
static HANDLE: Mutex<(usize, BTreeSet<usize>)> = Mutex::new((0, BTreeSet::new()));

pub fn export(address: usize) {
    let (count, named) = &mut *lock(&HANDLE);
    *count += 1;
    named.insert(address);
}

/// Returns `false` if that has closed the handle while another allocation is still named.
pub fn free(address: usize) -> bool {
    let (count, named) = &mut *lock(&HANDLE);
    *count = count.saturating_sub(1);
    named.remove(&address);
    *count != 0 || named.is_empty()
}
