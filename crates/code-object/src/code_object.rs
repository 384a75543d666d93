//! Picks the code that we can run out of a fat binary or a module image.

use std::ffi::c_void;

use crate::{
    Error, Result, amd, bundle,
    error::damaged,
    manifest::{Kernel, Manifest, Uses},
    mappings,
    module::{self, SPIRV_MAGIC},
};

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
        } else if image.starts_with(amd::ELF_MAGIC) {
            Self::from_machine_code(image)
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

    /// What a kernel needs, given what [`crate::compiler::lower`] made of it.
    pub fn uses(&self, kernel: &Kernel, lowered: &[u8]) -> Result<Uses> {
        if !kernel.translated {
            return Ok(kernel.uses);
        }
        Ok(module::open(lowered)?.manifest.kernels.first().ok_or_else(|| damaged("its translation is empty"))?.uses)
    }

    /// The chosen module or AMD code object.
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
        if entries.is_empty() {
            return Err(Error::NoUsableCode("its bundle holds none".into()));
        }
        if let Some(ours) = entries.iter().find(|entry| entry.target() == "spirv64") {
            return Self::from_module(ours.bytes);
        }
        let machine_code = entries.iter().filter_map(|entry| Some((amd::preference(entry.target())?, entry.bytes)));
        match machine_code.min_by_key(|(preference, _)| *preference) {
            Some((_, bytes)) => Self::from_machine_code(bytes),
            None => Err(amd::unusable(&entries.iter().map(bundle::Entry::target).collect::<Vec<_>>())),
        }
    }

    fn from_machine_code(bytes: &[u8]) -> Result<Self> {
        let image = amd::Image::parse(bytes)?;
        if !image.is_usable() {
            let is_wave64 = image.kernels.iter().any(|kernel| kernel.wavefront_size == 64);
            return Err(amd::unusable(&[&format!("{}{}", image.processor, if is_wave64 { " in wave64" } else { "" })]));
        }
        Ok(Self { manifest: image.manifest()?, digest: blake3::hash(image.bytes), bytes: image.bytes.to_vec() })
    }

    fn from_module(image: &[u8]) -> Result<Self> {
        let sealed = module::open(image)?;
        Ok(Self { bytes: sealed.spirv.to_vec(), manifest: sealed.manifest, digest: sealed.digest })
    }
}
