//! Kernels: the compiler's PTX, with a function for each variant of it.

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use hipze_code_object::ptx_abi;
use hipze_compiler_client::{compiler, progress};
use level_zero_sys::*;

use super::Gpu;
use super::cuda::attribute;
use super::function::Function;
use crate::backend::{Code, DeviceInfo, KernelSource, MAX_GROUP_ITEMS, SHORT_GRID_SIDE};
use crate::error::{Error, Result, ensure, lock};
use crate::op::Prepared;

const MAX_THREAD_REGISTERS: u32 = 255;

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
        let mut function = Function::assemble(self.gpu, &ptx, &name, max_registers)?;
        function.moved_bytes =
            ptx_abi::moved_bytes(ptx.as_bytes()).ok_or_else(|| failure("the PTX is damaged".into()))?;
        function.long_axis = long_axis;
        function.argument_offsets = kernel.parameters.iter().map(|parameter| parameter.offset).collect();
        function.load_if_idle()?;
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
        let each: u32 = code.with_handle(|function, _| {
            get!(cuOccupancyMaxActiveBlocksPerMultiprocessor(function, work_items, shared_bytes))
        })?;
        Ok(each * self.info.multiprocessors)
    }
}
