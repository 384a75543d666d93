//! Translates AMD's machine code to the IR that clang would hand us, one kernel at a time.
//!
//! | Module | Job |
//! |---|---|
//! | `target` | What differs between generations |
//! | `table` | A row for each instruction. What has no row is refused. |
//! | `decode` | From bytes to typed instructions, functions and their calls |
//! | `emit` | From instructions to IR that does exactly the same |
//! | `passes` | Resolve addresses, and outside exact mode simplify what they can prove |
//! | `fragment` | The same table and code, for inline assembly and intrinsics in source |
//! | `raw_buffer`, `buffer_intrinsics` | What a buffer descriptor means, and the intrinsics that take one |
//!
//! What cannot be translated fails the kernel, with the instruction and its address.

pub mod buffer_intrinsics;
mod decode;
mod emit;
mod fragment;
mod library;
mod passes;
mod raw_buffer;
pub mod table;
pub mod target;

use anyhow::{Context, Result, ensure};
use hipze_code_object::{amd::Image, convention::TABLE_BYTES, module, variant::Variant};

pub use self::fragment::Fragment;
use self::{decode::Calls, target::Target};
use crate::{
    back, dump,
    ir::Module,
    passes::{DATA_LAYOUT, reduce_translated},
    split,
};

/// The sealed SPIR-V of one kernel.
pub fn translate(code_object: &[u8], name: &str, variant: Variant) -> Result<Vec<u8>> {
    let image = Image::parse(code_object)?;
    let kernel =
        image.kernels.iter().find(|kernel| kernel.name == name).context("the code object has no such kernel")?;
    let mut target = Target::of(&image.processor, kernel.wavefront_size)?;
    target.d16_loads_clear &= !image.needs_sramecc_off();
    let calls = Calls::find(&image, &target, image.descriptor(kernel)?, variant.is_exact)?;

    let module = Module::new(name);
    module.set_target("spirv64-unknown-unknown", DATA_LAYOUT);
    let translation = emit::kernel(&module, &image, kernel, &target, &calls, variant)?;
    dump::after("emitted", &module)?;
    passes::run(translation, variant.is_exact)?;
    dump::after("translated", &module)?;

    let unit = reduce_translated(module, kernel.layout())?;
    // The segment is the code object's, so the library can have nothing there.
    ensure!(unit.manifest.segment.size <= TABLE_BYTES, "its translation needs a variable of its own");
    let words = back::spirv::write(&unit.module, &unit.manifest)?;
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(module::seal(&split::kernel(&bytes, name, variant)?, &unit.manifest))
}
