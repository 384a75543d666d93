//! Atomics of system scope on a device that has none on host memory.
//!
//! The scope says little about the memory: it is the default of `__atomic_fetch_add`, which is fine on device and
//! managed memory. So such a kernel is refused only for a launch whose arguments may lead its atomics to host memory.
//! Where that cannot be traced, it is refused if it is given host memory and no other.

use std::sync::Once;

use hipze_code_object::system_atomics;

use crate::error::{Error, Result, warn_user};
use crate::memory;

/// The check for one kernel.
pub struct HostAtomics {
    refusal: String,
    warned: Once,
    /// The words of the argument block that the atomics' addresses come from. `None` if that is not known.
    words: Option<Vec<usize>>,
    has_variables: bool,
}

impl HostAtomics {
    pub fn new(kernel: &str, device: &str, spirv: &[u8], has_variables: bool) -> Self {
        Self {
            refusal: format!("kernel {kernel} needs atomics on host memory, which {device} lacks"),
            warned: Once::new(),
            words: system_atomics::argument_words(spirv),
            has_variables,
        }
    }

    /// A module's variables count as device memory, since the block has their address if the kernel uses them. It
    /// has that too if the kernel only prints or asserts.
    #[cold]
    pub fn check(&self, block: &[u8]) -> Result {
        let all = block.as_chunks().0;
        let kind = |&word: &[u8; 8]| Some(memory::find(usize::from_le_bytes(word))?.kind);
        let reaches_host = match &self.words {
            Some(words) => words.iter().filter_map(|&index| kind(all.get(index)?)).any(memory::Kind::is_host),
            None => {
                let counts = |kind: &memory::Kind| self.has_variables || *kind != memory::Kind::Variables;
                let mut kinds = all.iter().filter_map(kind).filter(counts).peekable();
                kinds.peek().is_some() && kinds.all(memory::Kind::is_host)
            }
        };
        if reaches_host {
            self.warned.call_once(|| warn_user(&self.refusal));
            return Err(Error::NoBinaryForGpu);
        }
        Ok(())
    }
}
