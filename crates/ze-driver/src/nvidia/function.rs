//! One build of a kernel: NVIDIA's driver assembles its PTX, loads it into a context, and launches it.
//!
//! Loading waits for all kernels of the context, and one of those may be waiting for the host, or for the new kernel.
//! So a function is loaded only while the context is idle. Until then its launches stay in their host queue. Once such
//! a launch is next in its stream, the other streams get a second to finish, and after that it runs in a spare context.

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

use level_zero_sys::*;
use smallvec::SmallVec;

use super::cuda::{self, Handle, KernelNode, Shape, attribute};
use super::launcher::Launchers;
use super::spare::Spare;
use super::{Gpu, idle};
use crate::error::{Error, Result};
use crate::op::{Launch, argument_bytes};
use crate::signal::Deadline;

/// How long a use may wait for the context to become idle.
const IDLE_WAIT_NANOSECONDS: u64 = 1_000_000_000;

pub struct Function {
    gpu: &'static Gpu,
    library: Handle,
    kernel: Handle,
    /// NVIDIA's driver keeps its address.
    log: Box<[std::ffi::c_char; 1024]>,
    /// The function in the GPU's own context.
    loaded: OnceLock<Handle>,
    backoff: idle::Backoff,
    pub max_threads: u32,
    pub argument_offsets: Vec<usize>,
    /// The axis whose group count is swapped with that of x at launch.
    pub long_axis: Option<usize>,
    /// Its variables in dynamic shared memory, which come before the launch's.
    pub moved_bytes: u32,
}

impl Function {
    pub fn assemble(gpu: &'static Gpu, ptx: &CStr, name: &CStr, max_registers: Option<u32>) -> Result<Self> {
        let _entered = gpu.enter()?;
        let mut this = Self {
            gpu,
            library: 0,
            kernel: 0,
            log: Box::new([0; _]),
            loaded: OnceLock::new(),
            backoff: Default::default(),
            max_threads: 0,
            argument_offsets: Vec::new(),
            long_axis: None,
            moved_bytes: 0,
        };
        let options =
            [attribute::JIT_ERROR_LOG_BUFFER, attribute::JIT_ERROR_LOG_BUFFER_SIZE_BYTES, attribute::JIT_MAX_REGISTERS];
        let mut values = [this.log.as_mut_ptr() as usize, this.log.len(), max_registers.unwrap_or(0) as usize];
        let count = if max_registers.is_some() { 3 } else { 2 };
        let mut build = || {
            let (ptx, options, values) = (ptx.as_ptr(), options.as_ptr(), values.as_mut_ptr());
            this.library = get!(cuLibraryLoadData(ptx, options, values, count, 0, 0, 0))?;
            this.kernel = get!(cuLibraryGetKernel(this.library, name.as_ptr()))?;
            this.attribute(attribute::FUNCTION_MAX_THREADS_PER_BLOCK)
        };
        this.max_threads = build().map_err(|error| {
            if error.code != ZE_RESULT_ERROR_UNKNOWN {
                return error;
            }
            let log = name_text(&this.log[..]).replace('\n', " ");
            let cause = format!("cannot load kernel {name:?}: {} {log}", error.message);
            Error::new(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, cause).printed()
        })?;
        Ok(this)
    }

    #[inline]
    pub fn of(launch: &Launch) -> &Self {
        launch.code.downcast_ref().expect("the kernel belongs to this backend")
    }

    #[inline]
    pub fn is_loaded(&self) -> bool {
        self.loaded.get().is_some()
    }

    fn attribute(&self, attribute: u32) -> Result<u32> {
        get!(cuKernelGetAttribute(attribute, self.kernel, self.gpu.device))
    }

    /// Loads it into the current context, and so waits for that.
    fn load(&self) -> Result<Handle> {
        let function = get!(cuKernelGetFunction(self.kernel))?;
        let all: u32 = get!(cuDeviceGetAttribute(attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, self.gpu.device))?;
        let most = all - self.attribute(attribute::FUNCTION_SHARED_SIZE_BYTES)?;
        call!(cuFuncSetAttribute(function, attribute::FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, most))?;
        // A launch that has to enlarge the threads' stacks would wait too. If there is no room, it says so.
        let stack_bytes = self.attribute(attribute::FUNCTION_LOCAL_SIZE_BYTES)? as usize;
        if stack_bytes > get!(cuCtxGetLimit(cuda::LIMIT_STACK_SIZE))? {
            status!(cuCtxSetLimit(cuda::LIMIT_STACK_SIZE, stack_bytes));
        }
        Ok(function)
    }

    fn load_by(&self, deadline: Deadline) -> Result<Option<Handle>> {
        let (context, _entered) = (self.gpu.context()?, self.gpu.enter()?);
        let load = || self.load().map(|function| *self.loaded.get_or_init(|| function));
        let loaded = idle::when_idle(Some(context), deadline, load).transpose();
        self.gpu.spares.destroy_if_idle();
        loaded
    }

    pub fn load_if_idle(&self) -> Result {
        self.load_by(Deadline::Now).map(drop)
    }

    /// Calls `user` with the function's handle, in its context. If that is a spare one, `user` also gets its stream,
    /// and this waits for what it puts there.
    pub fn with_handle<T>(&self, user: impl Fn(Handle, Option<Handle>) -> Result<T>) -> Result<T> {
        let load = || self.load_by(self.backoff.next_deadline(IDLE_WAIT_NANOSECONDS));
        let _entered = self.gpu.enter()?;
        if let Some(function) = self.loaded.get().map_or_else(load, |&function| Ok(Some(function)))? {
            return user(function, None);
        }
        let in_spare = |spare: Spare| spare.run(self.gpu, |stream| user(self.load()?, Some(stream)));
        let error = match self.gpu.spares.take(self.gpu).map(in_spare) {
            Ok(Err(error)) if error.code == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY => error,
            Ok(result) => return result,
            Err(error) => error,
        };
        let cause = format!("a new kernel waits for those that run, for want of a second context: {}", error.message);
        Error::new(error.code, cause).printed();
        self.gpu.spares.destroy();
        let function = self.load()?;
        user(*self.loaded.get_or_init(|| function), None)
    }

    #[inline]
    fn with_node<T>(&self, function: Handle, launch: &Launch, user: impl FnOnce(&KernelNode) -> T) -> T {
        let bytes = argument_bytes(&launch.arguments);
        let mut values = SmallVec::<[*const c_void; 8]>::new();
        self.argument_offsets.iter().for_each(|&offset| values.push(bytes[offset..].as_ptr().cast()));
        let (mut grid, block) = (launch.group_count, launch.group_size);
        let shared_bytes = self.moved_bytes + launch.dynamic_local_bytes;
        if let Some(axis) = self.long_axis {
            grid.swap(0, axis);
        }
        user(&KernelNode::new(Shape { function, grid, block, shared_bytes }, &values))
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        if let Ok(_entered) = self.gpu.enter() {
            if let Some(&function) = self.loaded.get() {
                self.gpu.timer.with_filler(|filler| self.gpu.launchers.forget(function, filler));
            }
            status!(cuLibraryUnload(self.library));
        }
    }
}

/// The function must be loaded, and the stream's context current. A graph launch may allocate, and cannot be captured;
/// without `launchers` there is none.
#[inline]
pub fn launch(launch: &Launch, stream: Handle, launchers: Option<&Launchers>) -> Result {
    let code = Function::of(launch);
    code.with_node(*code.loaded.get().expect("the stream has checked that"), launch, |node| {
        let launched = launchers.filter(|_| !launch.is_cooperative).and_then(|all| all.launch(node, stream));
        launched.unwrap_or_else(|| node.launch_plainly(launch.is_cooperative, stream))
    })
}

/// For a function that may not be loaded. The stream must have no work.
pub fn load_and_launch(launch: &Launch, stream: Handle) -> Result {
    let code = Function::of(launch);
    code.with_handle(|function, spare| {
        let _submitting = idle::Submitting::begin();
        code.with_node(function, launch, |node| node.launch_plainly(launch.is_cooperative, spare.unwrap_or(stream)))
    })
}
