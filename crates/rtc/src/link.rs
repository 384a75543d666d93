//! Joins relocatable device code into a module.

use std::{fs, io};

use hipze_code_object::{
    bundle,
    cache::{Cache, Key},
    compiler,
};

use crate::tools;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";

/// The bitcode in an input: itself, our entry of a bundle, or those of an archive's members.
pub fn bitcode_in(input: &[u8]) -> Option<Vec<Vec<u8>>> {
    let Some(mut rest) = input.strip_prefix(ARCHIVE_MAGIC) else { return Some(vec![member_bitcode(input)?]) };
    let mut found = Vec::new();
    // Each member has a header of 60 bytes, with its size in decimal at 48, and is padded to an even length.
    while let Some((header, body)) = rest.split_at_checked(60) {
        let size: usize = str::from_utf8(&header[48..58]).ok()?.trim().parse().ok()?;
        if !header.starts_with(b"/ ") && !header.starts_with(b"// ") {
            found.push(member_bitcode(body.get(..size)?)?);
        }
        rest = body.get(size.next_multiple_of(2)..).unwrap_or_default();
    }
    Some(found)
}

fn member_bitcode(input: &[u8]) -> Option<Vec<u8>> {
    if input.starts_with(BITCODE_MAGIC) {
        return Some(input.to_vec());
    }
    let unpacked = input.starts_with(bundle::COMPRESSED_MAGIC).then(|| bundle::decompress(input)).transpose().ok()?;
    let entries = bundle::entries(unpacked.as_deref().unwrap_or(input)).ok()?;
    let ours = entries.iter().find(|entry| entry.id.contains("spirv64") && entry.bytes.starts_with(BITCODE_MAGIC))?;
    Some(ours.bytes.to_vec())
}

/// The error is the compiler's log.
pub fn link(inputs: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    let mut parts = vec![compiler::version().map_err(io::Error::other)?];
    parts.extend(inputs.iter().map(Vec::as_slice));
    let entry = Cache::user().get_or_make(&Key::new(&parts, "link"), || {
        let (work, mut command) = (tempfile::tempdir()?, tools::device_compiler()?);
        for (index, input) in inputs.iter().enumerate() {
            let file = work.path().join(format!("{index}.bc"));
            fs::write(&file, input)?;
            command.arg(file);
        }
        tools::make(command, &work.path().join("module"), &mut String::new())
    })?;
    Ok(entry.contents)
}
