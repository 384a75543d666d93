//! What each reader must hold to on any input. `cargo xtask fuzz` and the seeded tests run the same functions.

#[allow(dead_code)]
#[path = "../../ze-driver/src/spirv.rs"]
mod driver_spirv;
mod seeds;

use hipze_code_object::{amd, archive, bundle, convention::Rows, module, variant::Variant};
use hipze_compiler::{
    front::spirv,
    ir::{Machine, Target},
    split,
};
use hipze_compiler_client::image;

pub struct Reader {
    pub name: &'static str,
    /// Returns whether the input was accepted. It panics if the reader is at fault.
    pub read: fn(&[u8]) -> bool,
    /// Sound inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const BUNDLES: Reader = Reader { name: "bundles", read: read_bundle, seeds: seeds::bundles };
pub const CODE_OBJECTS: Reader = Reader { name: "code-objects", read: read_code_object, seeds: seeds::code_objects };
pub const SPIRV: Reader = Reader { name: "spirv", read: read_spirv, seeds: seeds::spirv };

fn read_bundle(input: &[u8]) -> bool {
    let _ = (archive::members(input), bundle::length(input));
    if let Ok(entries) = bundle::entries(input) {
        let written = bundle::write(&entries[..entries.len().min(16)]);
        let again = bundle::entries(&written).expect("a bundle that we wrote opens");
        assert!(entries.iter().zip(again).all(|(old, new)| (old.target(), old.bytes) == (new.target(), new.bytes)));
    }
    !is_large_but_allowed(input) && (open(input) | with_right_checksum(input).is_some_and(|input| open(&input)))
}

/// A few bytes may rightly unpack to gigabytes, which would stall the search.
fn is_large_but_allowed(input: &[u8]) -> bool {
    let (at, length) =
        [(8, 4), (12, 4), (16, 8)][usize::from(input.get(4).map_or(0, |version| version.clamp(&1, &3) - 1))];
    let size = input.iter().skip(at).take(length).rfold(0, |size, &byte| size << 8 | u64::from(byte));
    input.starts_with(bundle::COMPRESSED_MAGIC)
        && (4 << 20..=hipze_code_object::limits::DECOMPRESSED_BYTES.most).contains(&size)
}

/// Mends the seal of a module at the input's end, so that damage reaches its manifest.
fn with_right_checksum(input: &[u8]) -> Option<Vec<u8>> {
    let find = |text: &[u8]| input.windows(text.len()).position(|window| window == text);
    let (start, seal) = (find(&module::SPIRV_MAGIC)?, find(b"hipze 1 ")? + 8);
    let mut mended = input.to_vec();
    let blank = format!("{:016x} {:064}", input.len() - start, 0);
    mended.get_mut(seal..seal + blank.len())?.copy_from_slice(blank.as_bytes());
    let digest = blake3::hash(&mended[start..]).to_hex();
    mended[seal + 17..][..digest.len()].copy_from_slice(digest.as_bytes());
    Some(mended)
}

/// The runtime indexes with a manifest's offsets unchecked.
fn open(input: &[u8]) -> bool {
    let Ok(code) = image::open(input) else { return false };
    for kernel in &code.manifest().kernels {
        let explicit = kernel.arguments.iter().map(|argument| argument.offset + argument.size);
        let hidden = kernel.hidden.iter().map(|hidden| hidden.offset + hidden.kind.size());
        assert!(explicit.chain(hidden).all(|end| end <= kernel.block_bytes));
    }
    let segment = &code.manifest().segment;
    assert!(segment.variables.iter().all(|variable| variable.offset + variable.size <= segment.size));
    assert!(segment.data.iter().all(|data| data.offset + data.bytes.len() as u64 <= segment.size));
    assert!(segment.relocations.iter().all(|relocation| relocation.offset + 8 <= segment.size));
    // The compiler gets these bytes alone.
    assert_eq!(image::open(code.bytes()).expect("the chosen code opens").manifest(), code.manifest());
    true
}

fn read_code_object(input: &[u8]) -> bool {
    let Ok(image) = amd::Image::parse(input) else { return false };
    for descriptor in image.kernels.iter().filter_map(|kernel| image.descriptor(kernel).ok()) {
        let size = image.functions.get(&descriptor.entry).copied().unwrap_or(0);
        assert!(image.code(descriptor.entry).ok().is_none_or(|code| size == 0 || code.len() as u64 == size));
    }
    open(input)
}

/// The bundled driver's reader, and the compiler's two.
fn read_spirv(input: &[u8]) -> bool {
    thread_local!(static MACHINE: Machine = Machine::new(Target::Host).expect("LLVM knows this processor"));
    let _ = module::open(input);
    let described = driver_spirv::Module::parse(input, |id, _| Some(id.into()));
    let Ok(source) = spirv::parse(input) else { return false };
    let is_read = MACHINE.with(|machine| spirv::read(&source, machine).is_ok());
    let name = described.ok().and_then(|module| module.kernels.into_iter().next()).map(|kernel| kernel.name);
    name.is_some_and(|name| {
        split::kernel(input, &name.to_string_lossy(), Variant { rows: Rows::One, ..Variant::GENERAL }).is_ok()
    }) && is_read
}
