//! This process's memory map, as far as `/proc` tells it.

use std::{ffi::OsStr, ops::Range, os::unix::ffi::OsStrExt, path::PathBuf};

struct Mapping<'a> {
    range: Range<usize>,
    readable: bool,
    path: &'a [u8],
}

fn parse(line: &[u8]) -> Option<Mapping<'_>> {
    let mut fields = line.splitn(6, |&byte| byte == b' ');
    let (start, end) = str::from_utf8(fields.next()?).ok()?.split_once('-')?;
    let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
    let readable = fields.next()?.starts_with(b"r");
    Some(Mapping { range, readable, path: fields.nth(3).unwrap_or_default().trim_ascii_start() })
}

fn with_mappings<T>(read: impl FnOnce(&mut dyn Iterator<Item = Mapping>) -> T) -> Option<T> {
    let maps = std::fs::read("/proc/self/maps").ok()?;
    Some(read(&mut maps.split(|&byte| byte == b'\n').filter_map(parse)))
}

/// How far memory can be read from `address` on. Without `/proc`, the caller's word has to do.
pub(crate) fn readable_bytes(address: usize) -> usize {
    let end = with_mappings(|mappings| {
        let readable = mappings.filter(|mapping| mapping.readable);
        readable.fold(address, |end, mapping| if mapping.range.contains(&end) { mapping.range.end } else { end })
    });
    let trusted = if address == 0 { 0 } else { (isize::MAX as usize).saturating_sub(address) };
    end.map_or(trusted, |end| end - address)
}

/// The absolute path of the file that is mapped at `address`.
pub(crate) fn file_at(address: usize) -> Option<PathBuf> {
    with_mappings(|mappings| {
        let mapping = mappings.filter(|mapping| mapping.range.contains(&address)).last()?;
        Some(OsStr::from_bytes(mapping.path).into())
    })?
}
