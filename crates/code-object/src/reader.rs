//! Little-endian fields from bytes that may end too soon.

use crate::{Result, error::damaged};

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let taken = slice(self.bytes, self.position as u64, length)?;
        self.position += taken.len();
        Ok(taken)
    }

    /// An unsigned integer of at most 8 bytes.
    pub fn uint(&mut self, bytes: u64) -> Result<u64> {
        Ok(self.take(bytes)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }
}

pub(crate) fn slice(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8]> {
    let range = offset.checked_add(length).map(|end| offset as usize..end as usize);
    range
        .and_then(|range| bytes.get(range))
        .ok_or_else(|| damaged(format!("{length} bytes at offset {offset} lie past its end")))
}
