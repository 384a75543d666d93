//! In HIP 5, `hipArray` and `hipMipmappedArray` are structures whose fields a program may read. So a process with that
//! soname gets the address of such a structure in place of each handle.

use std::collections::BTreeMap;

use crate::soname;
use crate::sync::Mutex;

/// Either structure, as 16 fields of 32 bits. The first two are a pointer that only AMD's runtime uses.
pub type Fields = [u32; 16];

#[repr(align(8))]
struct Structure(#[expect(dead_code, reason = "the program reads it")] Fields);

struct Open {
    structures: BTreeMap<usize, Box<Structure>>,
    handles_by_address: BTreeMap<usize, usize>,
}

static OPEN: Mutex<Open> = Mutex::leaf(Open { structures: BTreeMap::new(), handles_by_address: BTreeMap::new() });

/// What the program gets for a handle. That is the same each time.
pub fn publish(handle: usize, fields: Fields) -> usize {
    if !soname::is_loaded(5) {
        return handle;
    }
    let mut open = OPEN.lock();
    let address = &raw mut **open.structures.entry(handle).or_insert_with(|| Box::new(Structure(fields))) as usize;
    open.handles_by_address.insert(address, handle);
    address
}

/// The handle for what the program has passed.
pub(super) fn resolve(given: usize) -> usize {
    if soname::is_loaded(5) { OPEN.lock().handles_by_address.get(&given).copied().unwrap_or(given) } else { given }
}

pub(super) fn withdraw(handle: usize) {
    let mut open = OPEN.lock();
    if let Some(structure) = open.structures.remove(&handle) {
        open.handles_by_address.remove(&(&raw const *structure as usize));
    }
}
