//! Picks the code that we can run out of a fat binary or a module image.

use std::ffi::c_void;

use crate::{
    Error, Result, bundle,
    error::damaged,
    manifest::Manifest,
    mappings,
    module::{self, SPIRV_MAGIC},
};

const ELF_MAGIC: &[u8] = b"\x7fELF";

/// Checked device code. It owns its bytes.
#[derive(Clone, Debug)]
pub struct CodeObject {
    bytes: Vec<u8>,
    manifest: Manifest,
    digest: blake3::Hash,
}

impl CodeObject {
    /// Opens an offload bundle, plain or compressed, or a bare module. Other bytes may follow it.
    pub fn open(image: &[u8]) -> Result<Self> {
        if image.starts_with(bundle::COMPRESSED_MAGIC) {
            Self::from_bundle(&bundle::decompress(image)?)
        } else if image.starts_with(bundle::MAGIC) {
            Self::from_bundle(image)
        } else if image.starts_with(&SPIRV_MAGIC) {
            Self::from_module(image)
        } else if image.starts_with(ELF_MAGIC) {
            Err(foreign(&["an AMD GPU"]))
        } else {
            Err(damaged("it is neither an offload bundle nor a code object"))
        }
    }

    /// Opens an image of unknown length, as `__hipRegisterFatBinary` and `hipModuleLoadData` get one. A damaged size
    /// or offset gives an error, because reading stops where the process's readable memory does.
    ///
    /// # Safety
    /// The memory that the image claims must not be unmapped or written during the call.
    pub unsafe fn open_at(image: *const c_void) -> Result<Self> {
        let length = mappings::readable_bytes(image as usize);
        if length == 0 {
            return Err(damaged("its address is not readable"));
        }
        // SAFETY: the range is mapped for reading, and only the part that the image claims is touched.
        Self::open(unsafe { std::slice::from_raw_parts(image.cast(), length) })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The chosen module.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Identifies the contents.
    pub fn digest(&self) -> &[u8; 32] {
        self.digest.as_bytes()
    }

    fn from_bundle(image: &[u8]) -> Result<Self> {
        let mut entries = bundle::entries(image)?;
        entries.retain(|entry| !entry.is_host());
        match entries.iter().find(|entry| entry.target() == "spirv64") {
            Some(entry) => Self::from_module(entry.bytes),
            None if entries.is_empty() => Err(Error::NoUsableCode("its bundle holds none".into())),
            None => Err(foreign(&entries.iter().map(bundle::Entry::target).collect::<Vec<_>>())),
        }
    }

    fn from_module(image: &[u8]) -> Result<Self> {
        let sealed = module::open(image)?;
        Ok(Self { bytes: sealed.spirv.to_vec(), manifest: sealed.manifest, digest: sealed.digest })
    }
}

fn foreign(targets: &[&str]) -> Error {
    Error::NoUsableCode(format!("it was built for {}; rebuild with hipze's hipcc", targets.join(", ")))
}
