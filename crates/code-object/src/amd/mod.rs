//! Code objects that were built for AMD GPUs: versions 4 to 6.

mod descriptor;
mod metadata;
mod processor;

use std::collections::BTreeMap;

use object::{
    LittleEndian as Le, elf,
    read::elf::{FileHeader, Rela, SectionHeader, Sym},
};

pub use self::{
    descriptor::Descriptor,
    metadata::{ArgumentInfo, KernelInfo},
};
use crate::{
    Architecture, Error, Result,
    convention::TABLE_BYTES,
    error::damaged,
    limits,
    manifest::{Data, Kernel, Manifest, Relocation, Segment, Variable},
    reader::slice,
};

pub const ELF_MAGIC: &[u8] = b"\x7fELF";

/// Where address 0 of the code object lies in the module's segment. Code takes up addresses there, but is not copied.
pub const IMAGE_OFFSET: u64 = TABLE_BYTES.next_multiple_of(4096);

/// The least that any release of AMD's `malloc` keeps.
const MALLOC_STATE_BYTES: u64 = 96 << 10;

const NT_AMDGPU_METADATA: u32 = 32;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;

/// The machine code of an object that has not been linked.
pub fn text_section(object: &[u8]) -> Result<&[u8]> {
    let sections = elf::FileHeader64::<Le>::parse(object)?.sections(Le, object)?;
    let (_, text) = sections.section_by_name(Le, b".text").ok_or_else(|| damaged("its code object has no code"))?;
    Ok(text.data(Le, object)?)
}

/// The refusal for code that has only these targets.
pub fn unusable(targets: &[&str]) -> Error {
    Error::NoUsableCode(format!(
        "it was built for {}, and only code for {} can be translated; \
         rebuild it with --offload-arch=gfx1030, or with hipze's hipcc",
        targets.join(", "),
        Architecture::KNOWN
    ))
}

/// A parsed code object. Addresses are its own virtual ones.
pub struct Image<'a> {
    /// The object itself, without what followed it.
    pub bytes: &'a [u8],
    /// Such as `gfx1030`.
    pub processor: String,
    pub kernels: Vec<KernelInfo>,
    /// The size of the function at each address. Hand-written assembly often gives 0.
    pub functions: BTreeMap<u64, u64>,
    /// The value of each relocation, by the address that it patches.
    pub pointers: BTreeMap<u64, u64>,
    version: u32,
    offset_table: std::ops::Range<u64>,
    objects: Vec<(&'a str, u64, u64)>,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    address: u64,
    size: u64,
    contents: &'a [u8],
    is_code: bool,
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        damaged(format!("its code object is unreadable: {error}"))
    }
}

/// Where an object with this section table ends. Sections that shared their bytes would multiply the work on them.
fn extent(table_offset: u64, sections: &[elf::SectionHeader64<Le>]) -> Result<u64> {
    limits::SECTIONS.check(sections.len() as u64)?;
    let (mut end, mut total) = (table_offset.saturating_add(size_of_val(sections) as u64), 0u64);
    for (offset, size) in sections.iter().filter_map(|section| section.file_range(Le)).filter(|range| range.1 != 0) {
        (end, total) = (end.max(offset.saturating_add(size)), total.saturating_add(size));
    }
    if total > end {
        return Err(damaged("the sections of its code object overlap"));
    }
    limits::CODE_BYTES.check(end)
}

impl<'a> Image<'a> {
    /// Other bytes may follow the object.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let header = elf::FileHeader64::<Le>::parse(bytes)?;
        if header.e_machine(Le) != elf::EM_AMDGPU || header.e_type(Le) != elf::ET_DYN {
            return Err(damaged("it is an ELF file, but no linked code object for a GPU"));
        }
        let version = u32::from(header.e_ident().abi_version) + 2;
        if !(4..=6).contains(&version) {
            return Err(Error::NoUsableCode(format!(
                "its code object has version {version}; rebuild it with -mcode-object-version=5"
            )));
        }
        let table = header.sections(Le, bytes)?;
        let bytes = slice(bytes, 0, extent(header.e_shoff(Le), table.iter().as_slice())?)?;
        let (mut sections, mut notes, mut pointers) = (Vec::new(), Vec::new(), BTreeMap::new());
        for section in table.iter() {
            let (contents, flags) = (section.data(Le, bytes)?, section.sh_flags(Le));
            if flags.contains(elf::SHF_ALLOC) && [elf::SHT_PROGBITS, elf::SHT_NOBITS].contains(&section.sh_type(Le)) {
                let is_code = flags.contains(elf::SHF_EXECINSTR);
                sections.push(Section { address: section.sh_addr(Le), size: section.sh_size(Le), contents, is_code });
            }
            for entry in section.notes(Le, bytes)?.into_iter().flatten() {
                let entry = entry?;
                if entry.name() == b"AMDGPU" && entry.n_type(Le).0 == NT_AMDGPU_METADATA {
                    notes.push(metadata::parse(entry.desc())?);
                }
            }
            let Some((relocations, symbols)) = section.rela(Le, bytes)? else { continue };
            let symbols = table.symbol_table_by_index(Le, bytes, symbols)?;
            for relocation in relocations {
                let base = match (relocation.r_type(Le, false).0, relocation.symbol(Le, false)) {
                    (R_AMDGPU_RELATIVE64, _) => 0,
                    (R_AMDGPU_ABS64, Some(index)) if !symbols.symbol(index)?.is_undefined(Le) => {
                        symbols.symbol(index)?.st_value(Le)
                    }
                    (kind, _) => {
                        return Err(Error::NoUsableCode(format!(
                            "it has a relocation of type {kind} that cannot be resolved"
                        )));
                    }
                };
                pointers.insert(relocation.r_offset(Le), base.wrapping_add_signed(relocation.r_addend(Le)));
            }
        }
        let (mut functions, mut objects, mut name_bytes) = (BTreeMap::new(), Vec::new(), 0);
        for kind in [elf::SHT_DYNSYM, elf::SHT_SYMTAB] {
            let symbols = table.symbols(Le, bytes, kind)?;
            for symbol in symbols.iter().filter(|symbol| !symbol.is_undefined(Le)) {
                let (address, size) = (symbol.st_value(Le), symbol.st_size(Le));
                if symbol.st_type() == elf::STT_FUNC {
                    functions.entry(address).and_modify(|known| *known = size.max(*known)).or_insert(size);
                } else if symbol.st_type() == elf::STT_OBJECT && kind == elf::SHT_DYNSYM {
                    let name = symbols.symbol_name(Le, symbol)?;
                    name_bytes = limits::SYMBOL_NAME_BYTES.check(name_bytes + name.len() as u64)?;
                    objects.extend(str::from_utf8(name).map(|name| (name, address, size)));
                }
            }
        }
        // A code object that was linked from several files has a note for each.
        if notes.is_empty() {
            return Err(damaged("its code object has no metadata"));
        }
        let mut processors = notes.iter().filter_map(|(processor, _)| processor.clone());
        let processor = processors.next().unwrap_or_else(|| processor::of_flags(header.e_flags(Le).0));
        if processors.any(|other| other != processor) {
            return Err(damaged("its metadata names several processors"));
        }
        let kernels = notes.into_iter().flat_map(|(_, kernels)| kernels).collect();
        let range = |section: &elf::SectionHeader64<Le>| {
            section.sh_addr(Le)..section.sh_addr(Le).saturating_add(section.sh_size(Le))
        };
        let offset_table = table.section_by_name(Le, b".got").map_or(0..0, |(_, section)| range(section));
        Ok(Self { bytes, processor, kernels, functions, pointers, version, offset_table, objects, sections })
    }

    pub fn read(&self, address: u64, length: u64) -> Result<&'a [u8]> {
        let section = self.section_at(address)?;
        slice(section.contents, address - section.address, length)
    }

    /// The code of the function at an address. Without a size, it reaches to the next function or its section's end.
    pub fn code(&self, start: u64) -> Result<&'a [u8]> {
        let size = *self.functions.get(&start).ok_or_else(|| damaged(format!("no function starts at {start:#x}")))?;
        let section = self.section_at(start)?;
        let left = section.size - (start - section.address);
        let to_next = self.functions.range(start..).nth(1).map_or(left, |(next, _)| left.min(next - start));
        self.read(start, if size == 0 { to_next } else { size })
    }

    fn section_at(&self, address: u64) -> Result<&Section<'a>> {
        let holds = |section: &&Section| address.checked_sub(section.address).is_some_and(|at| at < section.size);
        self.sections.iter().find(holds).ok_or_else(|| damaged(format!("nothing lies at its address {address:#x}")))
    }

    /// Whether a kernel may call AMD's `malloc`, which needs memory for its state: behind a hidden argument, or in
    /// version 4 a variable that is not exported.
    pub fn may_allocate(&self, kernel: &KernelInfo) -> bool {
        let could_hold_state = |section: &Section| {
            let exported =
                self.objects.iter().filter(|(_, address, _)| address.wrapping_sub(section.address) < section.size);
            let rest = exported.fold(section.size, |rest, (.., size)| rest.saturating_sub(*size));
            section.contents.is_empty() && rest >= MALLOC_STATE_BYTES
        };
        kernel.arguments.iter().any(|argument| argument.kind == "hidden_heap_v1")
            || (self.version == 4 && self.sections.iter().any(could_hold_state))
    }

    /// The pointer at this address, if nothing can change it: an entry of the global offset table.
    pub fn fixed_pointer(&self, place: u64) -> Option<u64> {
        self.pointers.get(&place).copied().filter(|_| self.offset_table.contains(&place))
    }

    /// Whether it was built for `sramecc-`, as its `e_flags` say.
    pub fn needs_sramecc_off(&self) -> bool {
        const SRAMECC_BYTE: usize = 49;
        self.bytes.get(SRAMECC_BYTE).is_some_and(|byte| byte >> 2 & 3 == 2)
    }

    pub fn descriptor(&self, kernel: &KernelInfo) -> Result<Descriptor> {
        let symbol = self.objects.iter().find(|(name, ..)| *name == kernel.symbol);
        let &(_, address, _) = symbol.ok_or_else(|| damaged(format!("kernel {} has no descriptor", kernel.name)))?;
        Descriptor::parse(address, self.read(address, Descriptor::BYTES)?)
    }

    /// The same for every release, but [`crate::manifest::Kernel::uses`] is only known after translation.
    pub fn manifest(&self) -> Result<Manifest> {
        let data = || self.sections.iter().filter(|section| !section.is_code);
        let end = data().map(|section| section.address.saturating_add(section.size)).max().unwrap_or(0);
        limits::VARIABLE_BYTES.check(end)?;
        let place = |address: u64| address.saturating_add(IMAGE_OFFSET);
        let variables = self.objects.iter().filter(|(name, ..)| !name.ends_with(".kd"));
        let segment = Segment {
            size: place(end),
            align: IMAGE_OFFSET,
            variables: variables
                .map(|&(name, address, size)| Variable { name: name.into(), offset: place(address), size })
                .collect(),
            data: data()
                .map(|section| Data { offset: place(section.address), bytes: section.contents.to_vec() })
                .collect(),
            relocations: self
                .pointers
                .iter()
                .map(|(&at, &to)| Relocation { offset: place(at), target: to.wrapping_add(IMAGE_OFFSET) as i64 })
                .collect(),
            initializers: self
                .kernels
                .iter()
                .filter(|kernel| kernel.kind == "init")
                .map(|kernel| kernel.name.clone())
                .collect(),
        };
        let architecture = Architecture::of(&self.processor);
        let has_short_grid = architecture.is_some_and(|it| it.major >= 12);
        let kernels = self.kernels.iter().map(|kernel| Kernel { has_short_grid, ..kernel.layout() }).collect();
        let manifest = Manifest { kernels, segment, architecture };
        manifest.validate().map_err(damaged)?;
        Ok(manifest)
    }
}
