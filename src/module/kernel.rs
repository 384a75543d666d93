//! Level Zero's kernel objects, which hold the arguments of the next launch.
//!
//! Each queue has objects of its own, which it finds under the lock that a launch takes anyway. An object remembers
//! what was last set in the driver. So a repeated launch allocates nothing, and sets only what has changed.

use std::sync::Arc;

use hipze_code_object::manifest::{self, Hidden};
use hipze_code_object::variant::Variant;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arguments::update;
use super::instance::explain_return_counters;
use super::{Arguments, Module, Program};
use crate::device::{Session, store};
use crate::error::{Error, Result};
use crate::ze;

/// The kernel objects of one list, by the kernel's host address or `hipFunction_t`.
#[derive(Default)]
pub struct KernelCache(FxHashMap<usize, SmallVec<[KernelObject; 1]>>);

pub struct KernelObject {
    kernel: ze::Kernel,
    /// The argument block. The driver has the same bytes if `is_set`.
    arguments: Box<[u8]>,
    is_set: bool,
    /// The block size that was last checked and set.
    block: [u32; 3],
    max_dynamic_shared: usize,
    /// A copy, so that a launch need not look it up in the module.
    pub layout: manifest::Kernel,
    program: Arc<Program>,
}

impl KernelCache {
    /// `variant` is called only for kernels that are built in several variants.
    #[inline]
    pub fn find(&mut self, key: usize, variant: impl Fn(&manifest::Kernel) -> Variant) -> Option<&mut KernelObject> {
        let fits = |KernelObject { layout, program, .. }: &&mut KernelObject| {
            !(layout.linear || layout.uses.stack) || program.variant == variant(layout)
        };
        self.0.get_mut(&key)?.iter_mut().find(fits)
    }

    pub fn add(&mut self, key: usize, program: &Arc<Program>) -> Result {
        KernelObject::new(program).map(|kernel| self.0.entry(key).or_default().push(kernel))
    }

    pub(super) fn take_for_module(&mut self, module: &Module) -> Vec<KernelObject> {
        let is_of_module = |kernel: &KernelObject| kernel.program.function.module.id == module.id;
        self.0.extract_if(|_, kernels| kernels.iter().any(is_of_module)).flat_map(|(_, kernels)| kernels).collect()
    }
}

impl KernelObject {
    pub(super) fn new(program: &Arc<Program>) -> Result<Self> {
        let layout = program.function.kernel().clone();
        Ok(Self {
            kernel: ze::Kernel::new(&program.built)?,
            arguments: vec![0; layout.block_bytes as usize].into(),
            is_set: false,
            block: [0; 3],
            max_dynamic_shared: program.max_dynamic_shared as usize,
            layout: manifest::Kernel { name: String::new(), ..layout },
            program: program.clone(),
        })
    }

    /// Checks and sets the block size and the dynamic shared memory. This comes before the arguments.
    #[inline]
    pub fn set_shape(&mut self, session: &Session, block: [u32; 3], shared_bytes: usize) -> Result {
        if self.block != block {
            self.set_block_size(session, block)?;
        }
        if shared_bytes > self.max_dynamic_shared {
            return Err(self.refuse_shared(session, shared_bytes));
        }
        if self.layout.dynamic_shared {
            self.kernel.set_dynamic_shared(self.layout.shared_argument_bytes(shared_bytes as u32))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn refuse_shared(&self, session: &Session, shared_bytes: usize) -> Error {
        let function = &self.program.function;
        if shared_bytes <= function.max_dynamic_shared(session.device) as usize {
            explain_return_counters(&function.kernel().name, session.device.hardware);
        }
        Error::InvalidValue
    }

    #[cold]
    fn set_block_size(&mut self, session: &Session, block: [u32; 3]) -> Result {
        self.program.function.check_block(session.device, block, self.program.max_block_threads)?;
        self.block = [0; 3];
        self.kernel.set_group(self.layout.group_size(block)).map(|()| self.block = block)
    }

    /// For a kernel whose arguments are not spilled. `grid_sync` is the address of a cooperative launch's state, or 0.
    #[inline]
    pub fn set_arguments(&mut self, arguments: &Arguments, shared_bytes: usize, grid_sync: usize) -> Result {
        let was_set = std::mem::replace(&mut self.is_set, false);
        if self.update_arguments(arguments, shared_bytes, grid_sync)? || !was_set {
            self.kernel.set_block(&self.arguments)?;
        }
        self.is_set = true;
        Ok(())
    }

    /// For a kernel that reads its arguments from device memory at `address`. Returns the bytes to copy there.
    pub fn spill_arguments(
        &mut self,
        arguments: &Arguments,
        shared_bytes: usize,
        grid_sync: usize,
        address: usize,
    ) -> Result<Box<[u8]>> {
        self.update_arguments(arguments, shared_bytes, grid_sync)?;
        self.kernel.set_block(&address.to_le_bytes()).map(|()| self.arguments.clone())
    }

    /// Writes the program's arguments and the hidden ones to the block, and returns whether that changed it.
    #[inline]
    fn update_arguments(&mut self, arguments: &Arguments, shared_bytes: usize, grid_sync: usize) -> Result<bool> {
        let mut is_changed = arguments.write(&self.layout, &mut self.arguments)?;
        for hidden in &self.layout.hidden {
            let slot = &mut self.arguments[hidden.offset as usize..][..hidden.kind.size() as usize];
            is_changed |= match hidden.kind {
                Hidden::Segment => update(slot, &self.program.segment.to_le_bytes()),
                Hidden::GridSync => update(slot, &grid_sync.to_le_bytes()),
                Hidden::DynamicSharedBytes => update(slot, &(shared_bytes as u32).to_le_bytes()),
                Hidden::BlockDim => update(slot, self.block.map(u32::to_le_bytes).as_flattened()),
            };
        }
        if let Some(host_atomics) = &self.program.host_atomics {
            host_atomics.check(&self.arguments)?;
        }
        if store::has_unshared_memory() {
            self.program.reach.check_arguments(&self.arguments)?;
        }
        Ok(is_changed)
    }

    /// How many blocks of the present shape can be resident at once.
    pub fn max_cooperative_blocks(&mut self) -> Result<u32> {
        self.kernel.max_cooperative_groups()
    }

    #[inline]
    pub fn launch(&mut self, list: &mut ze::List, grid: [u32; 3], is_cooperative: bool) -> Result {
        if self.layout.has_short_grid && grid[1].max(grid[2]) > u16::MAX.into() {
            return Err(Error::InvalidConfiguration.because("machine code for gfx12 takes 65,535 blocks in y and in z"));
        }
        list.launch(&mut self.kernel, grid, is_cooperative)
    }
}
