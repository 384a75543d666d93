//! Joins relocatable device code into a module.

use std::{fs, io};

use hipze_code_object::{archive, bundle};
use hipze_compiler_client::{
    cache::{Cache, Key},
    compiler,
};

use crate::tools;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// The bitcode in an input: itself, our entry of a bundle, or those of an archive's members.
pub fn bitcode_in(input: &[u8]) -> Option<Vec<Vec<u8>>> {
    archive::members(input)?.into_iter().map(member_bitcode).collect()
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
