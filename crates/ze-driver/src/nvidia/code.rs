//! Kernels: the compiler's PTX, which NVIDIA's driver assembles as it loads it.

use std::ffi::{CStr, CString, c_void};
use std::sync::{Arc, Mutex, OnceLock};

use hipze_code_object::ptx_abi;
use hipze_compiler_client::{compiler, progress};
use level_zero_sys::*;
use smallvec::SmallVec;

use super::Gpu;
use super::cuda::{Handle, KernelNode, Shape, attribute};
use super::launcher::Launchers;
use crate::backend::{Code, DeviceInfo, KernelSource, MAX_GROUP_ITEMS, SHORT_GRID_SIDE};
use crate::error::{Error, Result, ensure, lock};
use crate::memory::MemoryKind;
use crate::op::{Launch, Prepared, argument_bytes};

const MAX_THREAD_REGISTERS: u32 = 255;

pub struct Function {
    gpu: &'static Gpu,
    module: Handle,
    function: Handle,
    max_threads: u32,
    argument_offsets: Vec<usize>,
    /// The axis whose group count is swapped with that of x at launch.
    long_axis: Option<usize>,
    /// Its variables in dynamic shared memory, which come before the launch's.
    moved_bytes: u32,
}

impl Function {
    fn load(gpu: &'static Gpu, ptx: &CStr, name: &CStr, max_registers: Option<u32>) -> Result<Self> {
        let _entered = gpu.enter()?;
        let mut log = [0; 1024];
        let options =
            [attribute::JIT_ERROR_LOG_BUFFER, attribute::JIT_ERROR_LOG_BUFFER_SIZE_BYTES, attribute::JIT_MAX_REGISTERS];
        let mut values = [log.as_mut_ptr() as usize, log.len(), max_registers.unwrap_or(0) as usize];
        let count = if max_registers.is_some() { 3 } else { 2 };
        let module = get!(cuModuleLoadDataEx(ptx.as_ptr(), count, options.as_ptr(), values.as_mut_ptr()));
        let module = module.map_err(|error| {
            if error.code != ZE_RESULT_ERROR_UNKNOWN {
                return error;
            }
            let cause =
                format!("cannot load kernel {name:?}: {} {}", error.message, name_text(&log).replace('\n', " "));
            Error::new(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, cause).printed()
        })?;
        let mut this = Self {
            gpu,
            module,
            function: 0,
            max_threads: 0,
            argument_offsets: Vec::new(),
            long_axis: None,
            moved_bytes: 0,
        };
        this.function = get!(cuModuleGetFunction(module, name.as_ptr()))?;
        this.max_threads = get!(cuFuncGetAttribute(attribute::FUNCTION_MAX_THREADS_PER_BLOCK, this.function))?;
        Ok(this)
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        if let Ok(_entered) = self.gpu.enter() {
            if let Some(Ok((timer, _))) = self.gpu.timer.0.get() {
                with_timer_node(timer, 0, 0, |filler| self.gpu.launchers.forget(self.function, filler));
            }
            status!(cuModuleUnload(self.module));
        }
    }
}

/// The stream's context must be current. A graph launch may allocate, and cannot be captured; without `launchers` there
/// is none.
#[inline]
pub fn launch(launch: &Launch, stream: Handle, launchers: Option<&Launchers>) -> Result {
    let code: &Function = launch.code.downcast_ref().expect("the kernel belongs to this backend");
    let bytes = argument_bytes(&launch.arguments);
    let mut values = SmallVec::<[*const c_void; 8]>::new();
    code.argument_offsets.iter().for_each(|&offset| values.push(bytes[offset..].as_ptr().cast()));
    let (mut grid, block) = (launch.group_count, launch.group_size);
    let shared_bytes = code.moved_bytes + launch.dynamic_local_bytes;
    if let Some(axis) = code.long_axis {
        grid.swap(0, axis);
    }
    let node = KernelNode::new(Shape { function: code.function, grid, block, shared_bytes }, &values);
    let launched = launchers.filter(|_| !launch.is_cooperative).and_then(|launchers| launchers.launch(&node, stream));
    launched.unwrap_or_else(|| node.launch_plainly(launch.is_cooperative, stream))
}

pub struct GpuKernel {
    gpu: &'static Gpu,
    info: &'static DeviceInfo,
    source: KernelSource,
    /// The first uses as many registers as it likes. The others use fewer, for groups too large for the first,
    /// or are for long grids.
    variants: Mutex<Vec<Arc<Function>>>,
}

impl GpuKernel {
    pub fn new(gpu: &'static Gpu, info: &'static DeviceInfo, source: KernelSource) -> Result<Self> {
        let this = Self { gpu, info, source, variants: Mutex::default() };
        lock(&this.variants).push(this.load(None, None)?);
        Ok(this)
    }

    fn load(&self, max_registers: Option<u32>, long_axis: Option<usize>) -> Result<Arc<Function>> {
        let failure = |cause: String| Error::new(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, cause).printed();
        let ptx = compiler::ptx(&self.source.module.bytes, self.gpu.sm, long_axis)
            .map_err(|error| failure(error.to_string()))?;
        let ptx = CString::new(ptx).map_err(|error| failure(error.to_string()))?;
        let kernel = &self.source.module.kernels[self.source.index];
        let name = CString::new(ptx_abi::entry_name(kernel.name.as_bytes())).expect("it has only plain characters");
        let mut function = Function::load(self.gpu, &ptx, &name, max_registers)?;
        function.moved_bytes =
            ptx_abi::moved_bytes(ptx.as_bytes()).ok_or_else(|| failure("the PTX is damaged".into()))?;
        function.long_axis = long_axis;
        function.argument_offsets = kernel.parameters.iter().map(|parameter| parameter.offset).collect();
        let _entered = self.gpu.enter()?;
        let static_bytes: u32 = get!(cuFuncGetAttribute(attribute::FUNCTION_SHARED_SIZE_BYTES, function.function))?;
        let most = self.info.local_bytes - static_bytes;
        call!(cuFuncSetAttribute(function.function, attribute::FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, most))?;
        Ok(Arc::new(function))
    }

    fn variant(&self, threads: u32, long_axis: Option<usize>) -> Result<Arc<Function>> {
        let fits = |variant: &&Arc<Function>| variant.max_threads >= threads && variant.long_axis == long_axis;
        if let Some(variant) = lock(&self.variants).iter().find(fits) {
            return Ok(variant.clone());
        }
        // Registers are allocated in multiples of 8, and warps in multiples of 4.
        let all: u32 = get!(cuDeviceGetAttribute(attribute::MAX_REGISTERS_PER_BLOCK, self.gpu.device))?;
        let registers = Some(all / threads.next_multiple_of(128) / 8 * 8).filter(|&most| most <= MAX_THREAD_REGISTERS);
        let name = self.source.module.kernels[self.source.index].name.to_string_lossy();
        let variant = progress::announce(&name, || self.load(registers, long_axis))?;
        let code = ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
        ensure(variant.max_threads >= threads, code, "the group is larger than the kernel allows")?;
        lock(&self.variants).push(variant.clone());
        Ok(variant)
    }
}

impl Code for GpuKernel {
    fn prepare(&self, group_size: [u32; 3], _dynamic_local_bytes: u32) -> Result<Prepared> {
        Ok(self.variant(group_size.iter().product(), None)?)
    }

    fn prepare_long_grid(&self, group_size: [u32; 3], group_count: [u32; 3]) -> Result<Option<Prepared>> {
        let mut long_axes = (0..3).filter(|&axis| group_count[axis] > SHORT_GRID_SIDE);
        let (Some(axis), None) = (long_axes.next(), long_axes.next()) else {
            let cause =
                format!("NVIDIA's GPUs take a grid with only one side past 65,535, and this is {group_count:?}");
            return Err(Error::invalid(cause).printed());
        };
        Ok(Some(self.variant(group_size.iter().product(), Some(axis))?))
    }

    fn max_group_size(&self) -> u32 {
        MAX_GROUP_ITEMS
    }

    fn resident_groups(&self, work_items: u32, dynamic_local_bytes: u32) -> Result<u32> {
        let code = self.variant(work_items, None)?;
        let shared_bytes = (code.moved_bytes + dynamic_local_bytes) as usize;
        let _entered = self.gpu.enter()?;
        let each: u32 = get!(cuOccupancyMaxActiveBlocksPerMultiprocessor(code.function, work_items, shared_bytes))?;
        Ok(each * self.info.multiprocessors)
    }
}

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

/// The kernel that writes timestamps, and how far the host's clock is ahead of the GPU's.
#[derive(Default)]
pub struct Timer(OnceLock<Result<(Function, u64)>>);

impl Timer {
    fn get(gpu: &'static Gpu) -> Result<&'static (Function, u64)> {
        let calibrate = || {
            let code = Function::load(gpu, TIMER_PTX, c"write_timer", None)?;
            let cell = super::memory::allocate(gpu, MemoryKind::Host, 8, 8)?;
            gpu.on_side_stream(|stream| {
                launch_timer(&code, cell.address(), 0, stream)?;
                call!(cuStreamSynchronize(stream))
            })?;
            // SAFETY: the kernel has written this pinned word, and has ended.
            let on_gpu = unsafe { (cell.address() as *const u64).read_volatile() };
            let offset = crate::cpu::nanoseconds().wrapping_sub(on_gpu);
            Ok((code, offset))
        };
        gpu.timer.0.get_or_init(calibrate).as_ref().map_err(Error::clone)
    }
}

/// Loads and builds what streams need. Both wait for the GPU's running kernels, so this comes before there are any.
pub fn prepare(gpu: &'static Gpu) -> Result {
    let (timer, _) = Timer::get(gpu)?;
    with_timer_node(timer, 0, 0, |filler| gpu.launchers.prepare(gpu, filler));
    Ok(())
}

fn with_timer_node<T>(code: &Function, to: usize, offset: u64, user: impl FnOnce(&KernelNode) -> T) -> T {
    let shape = Shape { function: code.function, grid: [1; 3], block: [1; 3], shared_bytes: 0 };
    user(&KernelNode::new(shape, &[(&raw const to).cast(), (&raw const offset).cast()]))
}

fn launch_timer(code: &Function, to: usize, offset: u64, stream: Handle) -> Result {
    with_timer_node(code, to, offset, |node| node.launch_plainly(false, stream))
}

pub fn write_timer(gpu: &'static Gpu, to: usize, stream: Handle) -> Result {
    let (code, offset) = Timer::get(gpu)?;
    launch_timer(code, to, *offset, stream)
}
