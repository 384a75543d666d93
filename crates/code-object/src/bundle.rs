//! Clang's offload bundles, plain and compressed.

use std::io::Read;

use crate::{
    Result,
    error::damaged,
    limits,
    reader::{Reader, slice},
};

pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub const COMPRESSED_MAGIC: &[u8] = b"CCOB";

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// Such as `hipv4-amdgcn-amd-amdhsa--gfx1030`.
    pub id: &'a str,
    pub bytes: &'a [u8],
}

impl Entry<'_> {
    pub fn is_host(&self) -> bool {
        self.id.starts_with("host-")
    }

    /// The last part of the ID, such as `gfx90a:xnack-`; `spirv64` for SPIR-V that names no processor.
    pub fn target(&self) -> &str {
        match (self.id.find("gfx"), self.id.contains("amdgcnspirv"), self.id.contains("spirv64")) {
            (Some(start), ..) => &self.id[start..],
            (_, true, _) => "amdgcnspirv",
            (_, _, true) => "spirv64",
            _ => self.id,
        }
    }
}

/// The entries of a plain bundle. Other bytes may follow it.
pub fn entries(bundle: &[u8]) -> Result<Vec<Entry<'_>>> {
    let mut reader = Reader::new(bundle, 0);
    if reader.take(MAGIC.len() as u64)? != MAGIC {
        return Err(damaged("it is not an offload bundle"));
    }
    let count = limits::BUNDLE_ENTRIES.check(reader.uint(8)?)?;
    let mut entry = || {
        let (offset, size, id_length) = (reader.uint(8)?, reader.uint(8)?, reader.uint(8)?);
        let id = str::from_utf8(reader.take(limits::ENTRY_NAME_BYTES.check(id_length)?)?).ok();
        let id = id.filter(|id| id.bytes().all(|byte| byte.is_ascii_graphic()));
        Ok(Entry {
            id: id.ok_or_else(|| damaged("a bundle entry's name is not text"))?,
            bytes: slice(bundle, offset, size)?,
        })
    };
    (0..count).map(|_| entry()).collect()
}

/// Where a bundle ends, unless it is damaged or compressed in version 1, which does not say.
pub fn length(bundle: &[u8]) -> Option<usize> {
    if bundle.starts_with(COMPRESSED_MAGIC) {
        let (version, mut total) = (Reader::new(bundle, 4).uint(2).ok()?, Reader::new(bundle, 8));
        return total.uint(4 * version.checked_sub(1)?.min(2)).ok().filter(|&total| total != 0)?.try_into().ok();
    }
    let end = |entry: &Entry| entry.bytes.as_ptr_range().end as usize - bundle.as_ptr() as usize;
    entries(bundle).ok()?.iter().map(end).max().filter(|&end| end != 0)
}

/// The plain bundle inside a compressed one of version 1 to 3. Other bytes may follow it.
pub fn decompress(compressed: &[u8]) -> Result<Vec<u8>> {
    let mut reader = Reader::new(compressed, COMPRESSED_MAGIC.len());
    let (version, method) = (reader.uint(2)?, reader.uint(2)?);
    let (total, size) = match version {
        1 => (compressed.len() as u64, reader.uint(4)?),
        2 => (reader.uint(4)?, reader.uint(4)?),
        3 => (reader.uint(8)?, reader.uint(8)?),
        _ => return Err(damaged(format!("its compressed bundle has the unknown version {version}"))),
    };
    let _hash = reader.uint(8)?;
    limits::DECOMPRESSED_BYTES.check(size)?;
    let start = reader.position() as u64;
    let stream = slice(compressed, start, total.saturating_sub(start))?;
    let plain = match method {
        0 => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, size as usize)
            .map_err(|error| error.to_string()),
        1 => unzstd(stream, size),
        _ => Err(format!("the method {method} is unknown")),
    };
    match plain {
        Ok(plain) if plain.len() as u64 == size => Ok(plain),
        Ok(plain) => Err(damaged(format!("its bundle unpacks to {} bytes, not {size}", plain.len()))),
        Err(cause) => Err(damaged(format!("its bundle does not unpack: {cause}"))),
    }
}

fn unzstd(stream: &[u8], size: u64) -> Result<Vec<u8>, String> {
    let decoder = ruzstd::decoding::StreamingDecoder::new(stream).map_err(|error| error.to_string())?;
    let mut plain = Vec::new();
    decoder.take(size + 1).read_to_end(&mut plain).map_err(|error| error.to_string())?;
    Ok(plain)
}

/// A plain bundle of these entries.
pub fn write(entries: &[Entry]) -> Vec<u8> {
    const ALIGN: usize = 8;
    let table: usize = entries.iter().map(|entry| 24 + entry.id.len()).sum();
    let mut offset = MAGIC.len() + 8 + table;
    let mut bundle = [MAGIC, &(entries.len() as u64).to_le_bytes()].concat();
    for entry in entries {
        offset = offset.next_multiple_of(ALIGN);
        for field in [offset, entry.bytes.len(), entry.id.len()] {
            bundle.extend((field as u64).to_le_bytes());
        }
        bundle.extend(entry.id.as_bytes());
        offset += entry.bytes.len();
    }
    for entry in entries {
        bundle.resize(bundle.len().next_multiple_of(ALIGN), 0);
        bundle.extend(entry.bytes);
    }
    bundle
}
