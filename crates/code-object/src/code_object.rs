//! Picks the code that we can run out of a fat binary or a module image.

use std::ffi::c_void;

use crate::{
    Error, Result, amd, bundle, compiler,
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

/// The memory from `image` on, of which only what the image claims may be touched.
unsafe fn readable<'a>(image: *const c_void) -> Result<&'a [u8]> {
    match mappings::readable_bytes(image as usize) {
        0 => Err(damaged("its address is not readable")),
        // SAFETY: the range is mapped for reading, and the caller keeps the image so.
        length => Ok(unsafe { std::slice::from_raw_parts(image.cast(), length) }),
    }
}

fn machine_code<'a>(entries: &[bundle::Entry<'a>]) -> Option<bundle::Entry<'a>> {
    let usable = entries.iter().filter_map(|&entry| Some((amd::preference(entry.target())?, entry)));
    usable.min_by_key(|(preference, _)| *preference).map(|(_, entry)| entry)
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
        // SAFETY: the caller's contract.
        Self::open(unsafe { readable(image) }?)
    }

    /// The number in the name of the processor whose machine code a bundle would be run by, such as 1030. It reads
    /// only the bundle's table.
    ///
    /// # Safety
    /// As for [`Self::open_at`].
    pub unsafe fn processor_at(image: *const c_void) -> Option<u32> {
        // SAFETY: the caller's contract.
        let image = unsafe { readable(image) }.ok()?;
        let plain = image.starts_with(bundle::COMPRESSED_MAGIC).then(|| bundle::decompress(image)).transpose().ok()?;
        let entries = bundle::entries(plain.as_deref().unwrap_or(image)).ok()?;
        match machine_code(&entries)?.target().strip_prefix("gfx")? {
            _ if entries.iter().any(|entry| entry.target().contains("spirv")) => None,
            generic if generic.starts_with("10-3") => Some(1030),
            generic if generic.starts_with("11-") => Some(1100),
            name => name.get(..4)?.parse().ok(),
        }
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
        let portable =
            entries.iter().find(|entry| entry.target() == "amdgcnspirv" && entry.bytes.starts_with(&SPIRV_MAGIC));
        match (portable.map(|entry| Self::from_module(&compiler::import(entry.bytes)?)), machine_code(&entries)) {
            (Some(Ok(code)), _) => Ok(code),
            (_, Some(entry)) => Self::from_machine_code(entry.bytes),
            (Some(Err(error)), None) => Err(error),
            (None, None) => Err(amd::unusable(&entries.iter().map(bundle::Entry::target).collect::<Vec<_>>())),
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
