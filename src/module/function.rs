//! The kernels of a module, apart from any device.

use std::ffi::CString;
use std::sync::Arc;

use hipze_code_object::manifest;
use hipze_code_object::variant::Variant;

use super::{Module, Program, registry};
use crate::device::{Device, Session};
use crate::error::{Error, Result, ensure};
use crate::handle::{Kind, Table};

pub(super) static FUNCTIONS: Table<Function> = Table::new(Kind::Function);

#[derive(Default)]
pub(super) struct KernelState {
    pub handle: Option<usize>,
    name: Option<CString>,
    preferences: Preferences,
}

/// What the program has set for a kernel. These are hints, as on AMD.
#[derive(Clone, Copy, Default)]
pub struct Preferences {
    pub max_dynamic_shared: Option<i32>,
    pub carveout: i32,
}

/// A kernel of a module whose code has been read.
#[derive(Clone)]
pub struct Function {
    pub module: Arc<Module>,
    pub(super) index: usize,
}

impl Function {
    /// Takes a kernel's host address or a `hipFunction_t`.
    pub fn find(key: usize) -> Result<Self> {
        match FUNCTIONS.get(key) {
            Some(function) => Ok(Self::clone(&function)),
            None => registry::function(key),
        }
    }

    pub fn kernel(&self) -> &manifest::Kernel {
        let code = self.module.code.get().and_then(|code| code.as_ref().ok());
        &code.expect("a function is made from its module's code").object.manifest().kernels[self.index]
    }

    fn with_state<T>(&self, function: impl FnOnce(&mut KernelState) -> T) -> T {
        function(self.module.state.lock().kernels.entry(self.index).or_default())
    }

    /// Its `hipFunction_t`, which is always the same.
    pub fn handle(&self) -> Result<usize> {
        self.with_state(|state| match state.handle {
            Some(handle) => Ok(handle),
            None => Ok(*state.handle.insert(FUNCTIONS.insert(Arc::new(self.clone()))?)),
        })
    }

    /// The mangled name, valid until the module is unloaded.
    pub fn c_name(&self) -> *const std::ffi::c_char {
        let name = || CString::new(self.kernel().name.as_str()).unwrap_or_default();
        self.with_state(|state| state.name.get_or_insert_with(name).as_ptr())
    }

    pub fn preferences<T>(&self, function: impl FnOnce(&mut Preferences) -> T) -> T {
        self.with_state(|state| function(&mut state.preferences))
    }

    pub fn max_block_threads(&self, device: &Device) -> u32 {
        self.kernel().max_block_threads.unwrap_or(u32::MAX).min(device.hardware.max_block_threads)
    }

    pub fn max_dynamic_shared(&self, device: &Device) -> u32 {
        device.hardware.shared_bytes.saturating_sub(self.kernel().static_shared_bytes)
    }

    /// `limit` is the most threads that a block of this kernel may have.
    #[cold]
    pub fn check_block(&self, device: &Device, block: [u32; 3], limit: u32) -> Result {
        ensure(device.allows_block(block), Error::InvalidConfiguration)?;
        let (kernel, threads) = (self.kernel(), block.iter().product::<u32>());
        if threads > limit {
            let is_bound = kernel.max_block_threads == Some(limit);
            let error = if is_bound { Error::LaunchFailure } else { Error::LaunchOutOfResources };
            let (name, whose) = (&kernel.name, if is_bound { "its launch bounds allow" } else { "the driver allows" });
            return Err(error.because(format_args!("kernel {name} has {threads} threads a block; {whose} {limit}")));
        }
        Ok(())
    }

    /// Builds the kernel for the session's device, unless that is done. It can take long, so no lock may be held.
    pub fn program(&self, session: &Arc<Session>, variant: Variant) -> Result<Arc<Program>> {
        self.module.instance(session)?.program(session, self, variant)
    }
}
