//! Atomics of system scope on a device that has none on host memory.
//!
//! The scope says little about the memory: it is the default of `__atomic_fetch_add`, which is fine on device and
//! managed memory. So such a kernel is refused only for a launch whose arguments may lead its atomics to host memory.

use std::sync::Once;

use hipze_code_object::system_atomics;

use crate::error::{Error, Result, warn_user};
use crate::memory;

/// The check for one kernel.
pub struct HostAtomics {
    refusal: String,
    warned: Once,
    /// The words of the argument block that the atomics' addresses come from. `None` if it may be any.
    words: Option<Vec<usize>>,
}

impl HostAtomics {
    pub fn new(kernel: &str, device: &str, spirv: &[u8]) -> Self {
        Self {
            refusal: format!("kernel {kernel} needs atomics on host memory, which {device} lacks"),
            warned: Once::new(),
            words: system_atomics::argument_words(spirv),
        }
    }

    #[cold]
    pub fn check(&self, block: &[u8]) -> Result {
        let is_host = |word| memory::find(usize::from_le_bytes(word)).is_some_and(|found| found.kind.is_host());
        let is_target = |index| self.words.as_ref().is_none_or(|words| words.contains(&index));
        if block.as_chunks().0.iter().enumerate().any(|(index, &word)| is_target(index) && is_host(word)) {
            self.warned.call_once(|| warn_user(&self.refusal));
            return Err(Error::NoBinaryForGpu);
        }
        Ok(())
    }
}
