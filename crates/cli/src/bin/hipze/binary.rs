//! The device code and the HIP imports of a program, a library or a code object.

use std::{fs::File, path::Path};

use anyhow::{Context, Result, ensure};
use hipze_code_object::{amd::ELF_MAGIC, bundle, module::SPIRV_MAGIC};
use memchr::memmem;
use memmap2::Mmap;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, read::elf::ElfFile64};

pub struct Binary(Mmap);

impl Binary {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(!path.is_dir(), "{} is a folder", path.display());
        // SAFETY: the map is only read. A file that is cut meanwhile ends this program, which loses nothing.
        let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        let map = map.with_context(|| format!("cannot read {}", path.display()))?;
        let magics = [ELF_MAGIC, &SPIRV_MAGIC, bundle::MAGIC, bundle::COMPRESSED_MAGIC];
        let is_known = magics.iter().any(|magic| map.starts_with(magic));
        ensure!(is_known, "{} is not a compiled program, a shared library or a code object", path.display());
        Ok(Self(map))
    }

    /// `None` for device code, and for any file that is no whole ELF file for x86-64.
    fn host(&self) -> Option<ElfFile64<'_, LittleEndian>> {
        ElfFile64::parse(&*self.0).ok().filter(|file| file.architecture() == object::Architecture::X86_64)
    }

    /// One image for each source file with kernels. Other bytes follow each.
    pub fn images(&self) -> Vec<&[u8]> {
        let Some(host) = self.host() else { return vec![&self.0] };
        let mut rest = host.section_by_name(".hip_fatbin").and_then(|section| section.data().ok()).unwrap_or_default();
        let mut images = Vec::new();
        // Only zeros lie between two bundles.
        while let Some(start) = rest.iter().position(|&byte| byte != 0) {
            let image = &rest[start..];
            images.push(image);
            let next = || memmem::find(&image[1..], bundle::COMPRESSED_MAGIC).map(|found| found + 1);
            rest = bundle::length(image).or_else(next).and_then(|length| image.get(length..)).unwrap_or_default();
        }
        images
    }

    pub fn is_for_host(&self) -> bool {
        self.host().is_some()
    }

    /// The symbols that the file defines, or those that it needs.
    pub fn symbols(&self, defined: bool) -> Vec<String> {
        let Some(host) = self.host() else { return Vec::new() };
        let names = host
            .dynamic_symbols()
            .filter(|symbol| symbol.is_undefined() != defined)
            .filter_map(|symbol| symbol.name().ok());
        names.map(str::to_owned).collect()
    }

    /// For one of hipze's libraries, the functions that only give an error.
    pub fn refused_functions(&self) -> Vec<String> {
        let names =
            self.host().and_then(|host| host.section_by_name(".hipze_refused")?.data().ok()).unwrap_or_default();
        String::from_utf8_lossy(names).split_terminator('\0').map(str::to_owned).collect()
    }

    /// Such as `libamdhip64.so.6`.
    pub fn runtime(&self) -> Option<String> {
        let names = self.host()?.section_by_name(".dynstr")?.data().ok()?.split(|&byte| byte == 0);
        names
            .filter_map(|name| str::from_utf8(name).ok())
            .find(|name| name.starts_with("libamdhip64.so"))
            .map(str::to_owned)
    }
}
