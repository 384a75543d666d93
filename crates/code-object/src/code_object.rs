//! Picks the code that we can run out of a fat binary or a module image.

use crate::{
    Architecture, Error, Result, amd, bundle,
    error::damaged,
    manifest::{Kernel, Manifest, Uses},
    module::{self, SPIRV_MAGIC},
};

/// Checked device code. It owns its bytes.
#[derive(Clone, Debug)]
pub struct CodeObject {
    bytes: Vec<u8>,
    manifest: Manifest,
    digest: blake3::Hash,
}

/// The code for the preferred architecture, or else for its generation, or else for the lowest with its size of warps.
/// Generic code comes last in its generation.
fn machine_code<'a>(
    entries: &[bundle::Entry<'a>],
    preferred: Option<Architecture>,
) -> Option<(Architecture, bundle::Entry<'a>)> {
    let preferred = preferred.unwrap_or(Architecture::DEFAULT);
    let usable = entries.iter().filter_map(|&entry| Some((Architecture::of(entry.target())?, entry)));
    usable.min_by_key(|&(own, entry)| {
        let generation = (!own.fits(preferred), own.warp_size != preferred.warp_size, own.major, own.minor);
        (generation, entry.target().contains("generic"), own != preferred, own)
    })
}

impl CodeObject {
    /// Opens an offload bundle, plain or compressed, or a bare module. Other bytes may follow it.
    ///
    /// `import` turns a bundle's `amdgcnspirv` code into a module, which takes the compiler.
    pub fn open<E: From<Error>>(
        image: &[u8],
        preferred: Option<Architecture>,
        import: impl FnOnce(&[u8]) -> Result<Vec<u8>, E>,
    ) -> Result<Self, E> {
        if image.starts_with(bundle::COMPRESSED_MAGIC) {
            Self::from_bundle(&bundle::decompress(image)?, preferred, import)
        } else if image.starts_with(bundle::MAGIC) {
            Self::from_bundle(image, preferred, import)
        } else if image.starts_with(&SPIRV_MAGIC) {
            Ok(Self::from_module(image)?)
        } else if image.starts_with(amd::ELF_MAGIC) {
            Ok(Self::from_machine_code(image)?)
        } else {
            Err(damaged("it is neither an offload bundle nor a code object").into())
        }
    }

    /// The architecture of the code that [`Self::open`] would choose. It reads no machine code.
    pub fn architecture(image: &[u8]) -> Option<Architecture> {
        let plain = image.starts_with(bundle::COMPRESSED_MAGIC).then(|| bundle::decompress(image)).transpose().ok()?;
        let entries = bundle::entries(plain.as_deref().unwrap_or(image)).ok()?;
        match entries.iter().find(|entry| entry.target().contains("spirv")) {
            Some(portable) => module::open(portable.bytes).ok()?.manifest.architecture,
            None => Some(machine_code(&entries, None)?.0),
        }
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// What a kernel needs, given the SPIR-V that the compiler lowered it to.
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

    fn from_bundle<E: From<Error>>(
        image: &[u8],
        preferred: Option<Architecture>,
        import: impl FnOnce(&[u8]) -> Result<Vec<u8>, E>,
    ) -> Result<Self, E> {
        let mut entries = bundle::entries(image)?;
        entries.retain(|entry| !entry.is_host());
        if entries.is_empty() {
            return Err(Error::NoUsableCode("its bundle holds none".into()).into());
        }
        if let Some(ours) = entries.iter().find(|entry| entry.target() == "spirv64") {
            return Ok(Self::from_module(ours.bytes)?);
        }
        let machine_code = machine_code(&entries, preferred);
        // Portable code runs with warps of 32.
        let has_wide_warps = |it: Architecture| it.warp_size == 64;
        let needs_machine_code =
            preferred.is_some_and(has_wide_warps) && machine_code.is_some_and(|(own, _)| has_wide_warps(own));
        let portable = entries.iter().find(|entry| {
            !needs_machine_code && entry.target() == "amdgcnspirv" && entry.bytes.starts_with(&SPIRV_MAGIC)
        });
        match (portable.map(|entry| Ok(Self::from_module(&import(entry.bytes)?)?)), machine_code) {
            (Some(Ok(code)), _) => Ok(code),
            (_, Some((_, entry))) => Ok(Self::from_machine_code(entry.bytes)?),
            (Some(Err(error)), None) => Err(error),
            (None, None) => Err(amd::unusable(&entries.iter().map(bundle::Entry::target).collect::<Vec<_>>()).into()),
        }
    }

    fn from_machine_code(bytes: &[u8]) -> Result<Self> {
        let image = amd::Image::parse(bytes)?;
        if Architecture::of(&image.processor).is_none() {
            return Err(amd::unusable(&[&image.processor]));
        }
        Ok(Self { manifest: image.manifest()?, digest: blake3::hash(image.bytes), bytes: image.bytes.to_vec() })
    }

    fn from_module(image: &[u8]) -> Result<Self> {
        let sealed = module::open(image)?;
        Ok(Self { bytes: sealed.spirv.to_vec(), manifest: sealed.manifest, digest: sealed.digest })
    }
}
