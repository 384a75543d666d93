//! A kernel's machine code: one shared object for each shape of group.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use hipze_code_object::cpu_abi::{Checks, GroupShape, RUN_SYMBOL, Run, STATE_BYTES_SYMBOL, StateBytes};
use hipze_compiler_client::{compiler, progress};
use level_zero_sys::*;
use libloading::Library;

use super::{RESIDENT_ITEMS, pool};
use crate::backend::{Code, KernelSource, MAX_GROUP_ITEMS};
use crate::config::config;
use crate::error::{Error, Result, lock};
use crate::op::Prepared;

pub struct CpuKernel {
    source: KernelSource,
    variants: Mutex<Vec<(GroupShape, Result<Arc<Variant>>)>>,
}

pub struct Variant {
    pub name: String,
    pub run: Run,
    pub state_bytes: StateBytes,
    /// The offsets of the work-group pointers among the arguments.
    pub local_pointers: Vec<usize>,
    /// The number of groups of its last launch, if that was too brief to share among threads.
    pub brief_groups: AtomicU64,
    _library: Library,
}

impl CpuKernel {
    pub fn new(source: KernelSource) -> Self {
        Self { source, variants: Mutex::default() }
    }

    fn load(&self, shape: GroupShape) -> std::result::Result<Variant, Box<dyn std::error::Error>> {
        let KernelSource { module, index, sub_group_size } = &self.source;
        let kernel = &module.kernels[*index];
        let name = kernel.name.to_string_lossy().into_owned();
        let checks = Checks { accesses: config().cpu_check.is_some(), barriers: !config().like.is_empty() };
        let compile = || compiler::cpu(&module.bytes, &name, *sub_group_size, shape, checks);
        let path = || progress::announce(&name, compile);
        let locals = kernel.parameters.iter().filter(|p| p.kind == crate::spirv::ParameterKind::LocalPointer);
        // SAFETY: the compiler made this library, which exports both functions with these types.
        unsafe {
            let library = match Library::new(path()?) {
                Ok(library) => library,
                // Another process may just have cleared the cache.
                Err(_) => Library::new(path()?)?,
            };
            Ok(Variant {
                name,
                run: *library.get(RUN_SYMBOL.to_bytes_with_nul())?,
                state_bytes: *library.get(STATE_BYTES_SYMBOL.to_bytes_with_nul())?,
                local_pointers: locals.map(|parameter| parameter.offset).collect(),
                brief_groups: AtomicU64::new(0),
                _library: library,
            })
        }
    }
}

/// The groups that one thread is sure to keep live at once.
pub fn resident_groups_per_thread(work_items: u32) -> u32 {
    RESIDENT_ITEMS / work_items.next_multiple_of(32)
}

impl Code for CpuKernel {
    fn prepare(&self, group_size: [u32; 3], _dynamic_local_bytes: u32) -> Result<Prepared> {
        let shape = GroupShape::of(group_size, self.source.sub_group_size);
        let mut variants = lock(&self.variants);
        let index = variants.iter().position(|variant| variant.0 == shape).unwrap_or_else(|| {
            // A launch has no build log, so the cause is printed, once.
            let failure = |cause| Error::new(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, format!("{cause}")).printed();
            variants.push((shape, self.load(shape).map(Arc::new).map_err(failure)));
            variants.len() - 1
        });
        Ok(variants[index].1.clone()?)
    }

    fn max_group_size(&self) -> u32 {
        MAX_GROUP_ITEMS
    }

    fn resident_groups(&self, work_items: u32, _dynamic_local_bytes: u32) -> Result<u32> {
        Ok(pool::size() as u32 * resident_groups_per_thread(work_items))
    }
}
