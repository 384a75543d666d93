//! Atomics of system scope on a device that has none on host memory.
//!
//! The scope says little about the memory: it is the default of `__atomic_fetch_add`, which is fine on device and
//! managed memory. So such a kernel is refused only for a launch that gives it host memory and no other.

use std::sync::Once;

use crate::error::{Error, Result, warn_user};
use crate::memory;

/// The check for one kernel.
pub struct HostAtomics {
    refusal: String,
    warned: Once,
    has_variables: bool,
}

impl HostAtomics {
    pub fn new(kernel: &str, device: &str, has_variables: bool) -> Self {
        Self {
            refusal: format!("kernel {kernel} needs atomics on host memory, which {device} lacks"),
            warned: Once::new(),
            has_variables,
        }
    }

    /// A module's variables count as device memory, since the block has their address if the kernel uses them. It
    /// has that too if the kernel only prints or asserts.
    #[cold]
    pub fn check(&self, block: &[u8]) -> Result {
        let words = block.as_chunks().0.iter().map(|&word| usize::from_le_bytes(word));
        let counts = |kind: &memory::Kind| self.has_variables || *kind != memory::Kind::Variables;
        let mut kinds = words.filter_map(memory::find).map(|allocation| allocation.kind).filter(counts).peekable();
        if kinds.peek().is_some() && kinds.all(memory::Kind::is_host) {
            self.warned.call_once(|| warn_user(&self.refusal));
            return Err(Error::NoBinaryForGpu);
        }
        Ok(())
    }
}
