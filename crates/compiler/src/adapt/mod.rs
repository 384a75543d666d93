//! Adapts one kernel's SPIR-V to Intel's compiler and driver, which promise less than the kernel convention needs,
//! and puts a few patterns in the forms for which that compiler makes better code.
//!
//! The runtime asks for this unless a driver announces that it needs none of it. It works on SPIR-V, so that it also
//! serves binaries that were built earlier and translated ones.

mod busy_conditions;
mod caches;
mod definitions;
mod early_returns;
mod editor;
mod indirect_access;
mod misaligned_vectors;
mod rare_calls;
mod shuffles;
mod strides;
mod uniformity;
mod whole_accesses;
mod xmx;

use anyhow::Result;
use editor::Editor;
pub use xmx::use_xmx;

pub fn kernel(module: rspirv::dr::Module) -> Result<Vec<u32>> {
    let mut editor = Editor::new(module)?;
    shuffles::run(&mut editor);
    strides::run(&mut editor);
    rare_calls::run(&mut editor);
    early_returns::run(&mut editor);
    busy_conditions::run(&mut editor);
    caches::run(&mut editor);
    whole_accesses::run(&mut editor);
    misaligned_vectors::run(&mut editor);
    indirect_access::run(&mut editor);
    Ok(editor.finish())
}
