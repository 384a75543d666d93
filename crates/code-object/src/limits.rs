//! How large device code may be. No real library comes near these, and they make damage a quick refusal.

use crate::{Result, error::damaged};

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: u64,
    what: &'static str,
}

pub const BUNDLE_ENTRIES: Limit = Limit { most: 4096, what: "entries in a bundle" };
pub const ENTRY_NAME_BYTES: Limit = Limit { most: 4096, what: "bytes in the name of a bundle's entry" };
pub const DECOMPRESSED_BYTES: Limit = Limit { most: 8 << 30, what: "bytes in a decompressed bundle" };
pub const CODE_BYTES: Limit = Limit { most: 4 << 30, what: "bytes in one code object or module" };
pub const SECTIONS: Limit = Limit { most: 4096, what: "sections in a code object" };
/// Symbols may share one long name, so the file's size does not bound this.
pub const SYMBOL_NAME_BYTES: Limit = Limit { most: 256 << 20, what: "bytes in the names of its symbols" };
pub const VARIABLE_BYTES: Limit = Limit { most: 64 << 30, what: "bytes of variables" };
/// A source's own arguments stay below 1 GiB, and the hidden ones follow.
pub const ARGUMENT_BYTES: Limit = Limit { most: (1 << 30) + 4096, what: "bytes of arguments for a kernel" };
pub const METADATA_NESTING: Limit = Limit { most: 32, what: "levels of metadata" };
pub const TYPE_NESTING: Limit = Limit { most: 255, what: "levels in a type" };
/// Counts a struct's members at each use of it, and an array's element once.
pub const TYPE_PARTS: Limit = Limit { most: 1 << 16, what: "parts in a type" };
pub const TYPE_BYTES: Limit = Limit { most: 1 << 40, what: "bytes in a type" };

impl Limit {
    /// Returns the amount if it is allowed.
    pub fn check(self, amount: u64) -> Result<u64> {
        if amount > self.most {
            return Err(damaged(format!("it claims {amount} {}, and the limit is {}", self.what, self.most)));
        }
        Ok(amount)
    }
}
