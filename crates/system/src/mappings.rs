//! This process's memory map, as far as `/proc` tells it.

use std::{ffi::OsStr, ops::Range, os::unix::ffi::OsStrExt, path::PathBuf};

struct Mapping<'a> {
    range: Range<usize>,
    readable: bool,
    writable: bool,
    path: &'a [u8],
}

fn parse(line: &[u8]) -> Option<Mapping<'_>> {
    let mut fields = line.splitn(6, |&byte| byte == b' ');
    let (start, end) = str::from_utf8(fields.next()?).ok()?.split_once('-')?;
    let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
    let access = fields.next()?;
    let (readable, writable) = (access.contains(&b'r'), access.contains(&b'w'));
    Some(Mapping { range, readable, writable, path: fields.nth(3).unwrap_or_default().trim_ascii_start() })
}

fn with_mappings<T>(read: impl FnOnce(&mut dyn Iterator<Item = Mapping>) -> T) -> Option<T> {
    let maps = std::fs::read("/proc/self/maps").ok()?;
    Some(read(&mut maps.split(|&byte| byte == b'\n').filter_map(parse)))
}

/// How far memory can be read from `address` on. Without `/proc`, any address but 0 is trusted.
pub fn readable_bytes(address: usize) -> usize {
    let end = with_mappings(|mappings| {
        let readable = mappings.filter(|mapping| mapping.readable);
        readable.fold(address, |end, mapping| if mapping.range.contains(&end) { mapping.range.end } else { end })
    });
    let trusted = if address == 0 { 0 } else { (isize::MAX as usize).saturating_sub(address) };
    end.map_or(trusted, |end| end - address)
}

/// Whether a part of the range can be read but not written.
pub fn has_read_only_pages(address: usize, size: usize) -> bool {
    let overlaps = |range: &Range<usize>| range.start < address.saturating_add(size) && address < range.end;
    let is_read_only = |mapping: &Mapping| overlaps(&mapping.range) && mapping.readable && !mapping.writable;
    with_mappings(|mappings| mappings.filter(is_read_only).count() != 0).unwrap_or(false)
}

/// The absolute path of the file that is mapped at `address`.
pub(crate) fn file_at(address: usize) -> Option<PathBuf> {
    with_mappings(|mappings| {
        let mapping = mappings.filter(|mapping| mapping.range.contains(&address)).last()?;
        Some(OsStr::from_bytes(mapping.path).into())
    })?
}
