//! The kernel that writes timestamps. It also fills the graphs of `launcher.rs` that hold no other.

use std::ffi::CStr;
use std::sync::OnceLock;

use super::Gpu;
use super::cuda::{Handle, KernelNode, Shape};
use crate::error::{Error, Result};
use crate::memory::MemoryKind;

/// Stores the GPU's clock plus an offset.
const TIMER_PTX: &CStr = c"
.version 6.0
.target sm_70
.address_size 64
.visible .entry write_timer(.param .u64 to, .param .u64 offset) {
  .reg .u64 %to, %offset, %now;
  ld.param.u64 %to, [to];
  ld.param.u64 %offset, [offset];
  mov.u64 %now, %globaltimer;
  add.u64 %now, %now, %offset;
  st.u64 [%to], %now;
  ret;
}";

/// The kernel, and how far the host's clock is ahead of the GPU's.
#[derive(Default)]
pub struct Timer(OnceLock<Result<(Handle, u64)>>);

impl Timer {
    /// The GPU's context must be current.
    fn get(gpu: &'static Gpu) -> Result<(Handle, u64)> {
        let calibrate = || {
            let module = get!(cuModuleLoadData(TIMER_PTX.as_ptr()))?;
            let function = get!(cuModuleGetFunction(module, c"write_timer".as_ptr()))?;
            let cell = super::memory::allocate(gpu, MemoryKind::Host, 8, 8)?;
            gpu.on_side_stream(|stream| {
                launch(function, cell.address(), 0, stream)?;
                call!(cuStreamSynchronize(stream))
            })?;
            // SAFETY: the kernel has written this pinned word, and has ended.
            let on_gpu = unsafe { (cell.address() as *const u64).read_volatile() };
            Ok((function, crate::cpu::nanoseconds().wrapping_sub(on_gpu)))
        };
        gpu.timer.0.get_or_init(calibrate).as_ref().copied().map_err(Error::clone)
    }

    /// Calls `user` with a launch of the kernel, if that has been loaded.
    pub fn with_filler(&self, user: impl FnOnce(&KernelNode)) {
        if let Some(&Ok((function, _))) = self.0.get() {
            with_node(function, 0, 0, user);
        }
    }
}

/// Loads and builds what streams need. Both wait for the GPU's running kernels, so this comes before there are any.
pub fn prepare(gpu: &'static Gpu) -> Result {
    Timer::get(gpu)?;
    gpu.timer.with_filler(|filler| gpu.launchers.prepare(gpu, filler));
    Ok(())
}

fn with_node<T>(function: Handle, to: usize, offset: u64, user: impl FnOnce(&KernelNode) -> T) -> T {
    let shape = Shape { function, grid: [1; 3], block: [1; 3], shared_bytes: 0 };
    user(&KernelNode::new(shape, &[(&raw const to).cast(), (&raw const offset).cast()]))
}

fn launch(function: Handle, to: usize, offset: u64, stream: Handle) -> Result {
    with_node(function, to, offset, |node| node.launch_plainly(false, stream))
}

pub fn write(gpu: &'static Gpu, to: usize, stream: Handle) -> Result {
    let (function, offset) = Timer::get(gpu)?;
    launch(function, to, offset, stream)
}
