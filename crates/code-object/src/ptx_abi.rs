//! What the bundled driver and the compiler agree on about a module's PTX.

use std::fmt::Write;

/// The most shared memory that PTX lets a kernel declare. A module that needs more keeps its variables at the start of
/// dynamic shared memory, and each launch must ask for that too.
pub const MAX_STATIC_SHARED_BYTES: u64 = 48 << 10;

const MOVED: &str = "// Bytes of variables in dynamic shared memory: ";

/// The name of a kernel's entry point. PTX allows few characters, and reserves some plain names.
pub fn entry_name(kernel: &[u8]) -> String {
    let mut name = String::from(if kernel.starts_with(b"_Z") { "" } else { "kernel$" });
    for &byte in kernel {
        match byte.is_ascii_alphanumeric() || byte == b'_' {
            true => name.push(byte.into()),
            false => _ = write!(name, "${byte:02x}"),
        }
    }
    name
}

/// Notes in the first line how many bytes of variables lie in dynamic shared memory.
pub fn with_moved_bytes(ptx: &str, bytes: u64) -> String {
    format!("{MOVED}{bytes}\n{ptx}")
}

/// What [`with_moved_bytes`] has noted.
pub fn moved_bytes(ptx: &[u8]) -> Option<u32> {
    let line = ptx.split(|&byte| byte == b'\n').next()?;
    str::from_utf8(line).ok()?.strip_prefix(MOVED)?.parse().ok()
}
