//! Names of memory that also tell its size, for drivers that open a whole pool in place of one allocation.
//!
//! A driver's name fills all of HIP's handle. So it goes into a row of the process's table, with the size, and the handle
//! names that row. Once its allocation is gone, a row serves another, which has another ID.

use std::any::Any;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Weak;

use super::name::FileName;
use crate::error::{Error, Result, valid};
use crate::sync::Mutex;

const MAGIC: u64 = u64::from_le_bytes(*b"hipzemm1");
/// The driver's name, the size and the allocation's ID.
const ROW_BYTES: u64 = 80;

/// The file, and the allocation of each row.
static TABLE: Mutex<Option<(File, Vec<Owner>)>> = Mutex::leaf(None);

type Owner = Weak<dyn Any + Send + Sync>;

#[repr(C)]
#[derive(Clone, Copy)]
struct Name {
    magic: u64,
    table: FileName,
    row: u64,
    id: u64,
    reserved: [u64; 3],
}

pub fn export(owner: Owner, id: u64, size: usize, drivers_name: [u8; 64]) -> Result<[u8; 64]> {
    let mut table = TABLE.lock();
    let (file, owners) = match &mut *table {
        Some(table) => table,
        none => none.insert((super::memory_file(c"hipze-sizes")?, Vec::new())),
    };
    let known = owners.iter().position(|other| other.ptr_eq(&owner));
    let row = known.or_else(|| owners.iter().position(|other| other.strong_count() == 0)).unwrap_or(owners.len());
    let bytes = [&drivers_name[..], &size.to_le_bytes(), &id.to_le_bytes()].concat();
    file.write_all_at(&bytes, row as u64 * ROW_BYTES).map_err(super::system_error)?;
    match owners.get_mut(row) {
        Some(slot) => *slot = owner,
        None => owners.push(owner),
    }
    let name = Name { magic: MAGIC, table: FileName::of(file)?, row: row as u64, id, reserved: [0; 3] };
    // SAFETY: it consists of numbers, without padding.
    Ok(unsafe { std::mem::transmute::<Name, [u8; 64]>(name) })
}

/// The driver's name, and the size.
pub fn import(name: [u8; 64]) -> Result<([u8; 64], usize)> {
    // SAFETY: any bytes make one.
    let Name { magic, table, row, id, .. } = unsafe { std::mem::transmute::<[u8; 64], Name>(name) };
    valid(magic == MAGIC)?;
    let read = || {
        let mut bytes = [0; ROW_BYTES as usize];
        table.open(ROW_BYTES)?.read_exact_at(&mut bytes, row.checked_mul(ROW_BYTES)?).ok()?;
        let (drivers_name, rest) = bytes.split_first_chunk()?;
        (rest[8..] == id.to_le_bytes()).then_some((*drivers_name, usize::from_le_bytes(*rest.first_chunk()?)))
    };
    read()
        .ok_or_else(|| Error::InvalidValue.because("the shared memory is gone, or its process is not open to this one"))
}
