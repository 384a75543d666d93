//! Kernels, their argument state, and launches.

use std::ffi::{CStr, c_char, c_void};
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;

use hipze_code_object::cpu_abi::STATE_ALIGN;

use super::prelude::*;
use super::{Events, List, Module};
use crate::backend::{Code, KernelSource};
use crate::event::Event;
use crate::memory::MemoryKind;
use crate::op::{Arguments, Launch, Op, argument_bytes, argument_bytes_mut};
use crate::spirv::{self, ParameterKind};

pub struct Kernel {
    module: Arc<Module>,
    index: usize,
    sub_group_size: u32,
    code: Arc<dyn Code>,
    state: Mutex<State>,
    launches: Arc<Uses>,
    _module: Hold,
}
object!(Kernel, _ze_kernel_handle_t, Kernel);

struct State {
    /// The next launch, which is changed in place, so that a stream can take it without a copy.
    op: Op,
    /// Whether that has the code and the offsets for its group size and these sizes.
    is_prepared: bool,
    /// By parameter: the size of a work-group pointer's buffer.
    local_sizes: Vec<u64>,
    unset: Vec<usize>,
    indirect_access: ze_kernel_indirect_access_flags_t,
}

impl State {
    #[inline]
    fn launch(&mut self) -> &mut Launch {
        let Op::Launch(launch) = &mut self.op else { unreachable!("it is made as one") };
        launch
    }
}

impl Kernel {
    #[inline]
    fn spirv(&self) -> &spirv::Kernel {
        &self.module.spirv.kernels[self.index]
    }

    #[inline]
    fn state(&self) -> Result<MutexGuard<'_, State>> {
        lock_unshared(&self.state, "two threads use one kernel's state at once")
    }

    #[inline]
    fn set_group_size(&self, state: &mut State, size: [u32; 3]) -> Result {
        if size == state.launch().group_size {
            return Ok(());
        }
        self.check_group_size(size)?;
        (state.launch().group_size, state.is_prepared) = (size, false);
        Ok(())
    }

    #[inline]
    fn check_group_size(&self, size: [u32; 3]) -> Result {
        let code = ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
        let fits = size.iter().zip(self.module.device.info.max_group_size).all(|(&n, max)| (1..=max).contains(&n));
        ensure(
            fits && size.iter().product::<u32>() <= self.code.max_group_size(),
            code,
            "the group size is impossible",
        )?;
        let is_allowed = self.spirv().required_group_size.is_none_or(|required| required == size);
        ensure(is_allowed, code, "the kernel requires another group size")
    }

    #[inline]
    fn set_argument(&self, state: &mut State, index: usize, size: usize, value: Array<u8>) -> Result {
        let Some(parameter) = self.spirv().parameters.get(index) else {
            return Err(Error::new(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX, "the kernel has no such parameter"));
        };
        let place = &mut argument_bytes_mut(&mut state.launch().arguments)[parameter.offset..][..parameter.size];
        let code = ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
        match parameter.kind {
            ParameterKind::LocalPointer => {
                ensure(value.is_null(), ZE_RESULT_ERROR_INVALID_ARGUMENT, "a work-group argument has only a size")?;
                ensure(size != 0 && size <= u32::MAX as usize, code, "a work-group buffer's size is impossible")?;
                state.is_prepared &= std::mem::replace(&mut state.local_sizes[index], size as u64) == size as u64;
            }
            ParameterKind::Pointer if value.is_null() => place.fill(0),
            kind => {
                ensure(size == parameter.size, code, "the size is not the parameter's")?;
                let value = value.read(size)?;
                let is_known = || {
                    let address = word(value, 0) as usize;
                    address == 0 || self.module.context.driver.allocations.find(address).is_some()
                };
                let message = "a pointer argument lies in no allocation";
                rule(|| kind == ParameterKind::Value || is_known(), ZE_RESULT_ERROR_INVALID_ARGUMENT, message)?;
                place.copy_from_slice(value);
            }
        }
        state.unset.retain(|&unset| unset != index);
        Ok(())
    }

    /// Gives each work-group buffer its offset, and returns their total.
    fn place_local_buffers(&self, state: &mut State) -> Result<u32> {
        let mut end = 0u64;
        let parameters = self.spirv().parameters.iter().enumerate();
        for (index, parameter) in parameters.filter(|(_, parameter)| parameter.kind == ParameterKind::LocalPointer) {
            let offset = end.next_multiple_of(STATE_ALIGN as u64);
            end = offset + state.local_sizes[index];
            let place = &mut argument_bytes_mut(&mut state.launch().arguments)[parameter.offset..][..8];
            place.copy_from_slice(&offset.to_ne_bytes());
        }
        let fits = end + u64::from(self.spirv().local_bytes) <= self.module.device.info.local_bytes.into();
        ensure(fits, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "the launch needs more work-group memory than there is")?;
        Ok(end as u32)
    }

    #[cold]
    fn prepare(&self, state: &mut State) -> Result {
        let (bytes, launch) = (self.place_local_buffers(state)?, state.launch());
        (launch.code, launch.dynamic_local_bytes) = (self.code.prepare(launch.group_size, bytes)?, bytes);
        state.is_prepared = true;
        Ok(())
    }

    fn resident_groups(&self, state: &mut State) -> Result<u32> {
        self.code.resident_groups(state.launch().group_size.iter().product(), self.place_local_buffers(state)?)
    }

    #[inline(always)]
    fn launch(
        &self,
        state: &mut State,
        list: &List,
        count: &ze_group_count_t,
        is_cooperative: bool,
        events: Events,
    ) -> Result {
        list.context.check_same(self.module.context.id)?;
        let is_here = list.device.index == self.module.device.index;
        ensure(is_here, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the kernel was built for another device")?;
        ensure(state.unset.is_empty(), ZE_RESULT_ERROR_INVALID_ARGUMENT, "an argument has not been set")?;
        let group_count = [count.groupCountX, count.groupCountY, count.groupCountZ];
        let fits = group_count.iter().zip(list.device.info.max_group_count).all(|(&count, max)| count <= max);
        ensure(fits, ZE_RESULT_ERROR_INVALID_ARGUMENT, "there are too many groups")?;
        if matches!(group_count, [0, _, _] | [_, 0, _] | [_, _, 0]) {
            return list.append(Op::Barrier, events);
        }

        if !state.is_prepared {
            self.prepare(state)?;
        }
        if group_count[1].max(group_count[2]) > crate::backend::SHORT_GRID_SIDE
            && let Some(code) = self.code.prepare_long_grid(state.launch().group_size, group_count)?
        {
            state.launch().code = code;
            state.is_prepared = false;
        }
        if is_cooperative {
            let resident = self.resident_groups(state)?;
            let fits = group_count.iter().map(|&count| u64::from(count)).product::<u64>() <= resident.into();
            ensure(fits, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the groups of a cooperative launch cannot all be live")?;
        }
        let needs = if config().strict { self.check_reach(state)? } else { Vec::new() };
        let launch = state.launch();
        (launch.group_count, launch.is_cooperative) = (group_count, is_cooperative);
        list.append_with(&state.op, None, needs, events)
    }

    /// Applies Intel's rules to each allocation that an argument points to, and returns what the launch needs.
    #[cold]
    fn check_reach(&self, state: &mut State) -> Result<Vec<Arc<Uses>>> {
        let device = self.module.device;
        // Intel's driver heeds the flags only for a kernel in which its compiler has seen an indirect access.
        let indirect_access = state.indirect_access.only_if(self.module.heeds_indirect_access);
        let mut needs = vec![self.launches.clone()];
        for parameter in self.spirv().parameters.iter().filter(|p| p.kind != ParameterKind::LocalPointer) {
            let value = &argument_bytes(&state.launch().arguments)[parameter.offset..][..parameter.size];
            let allocations = &self.module.context.driver.allocations;
            for address in (0..value.len() / 8).map(|index| word(value, index) as usize) {
                let Some(allocation) = allocations.find(address) else { continue };
                let code = ZE_RESULT_ERROR_INVALID_ARGUMENT;
                let message = "a kernel gets a buffer over 4 GiB, but its module lacks the build flag for that";
                rule(|| allocation.size <= 4 << 30 || self.module.has_large_buffers, code, message)?;
                if parameter.kind == ParameterKind::Pointer {
                    needs.push(allocation.uses.clone());
                    continue;
                }
                let flag = match allocation.kind {
                    MemoryKind::Host => ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST,
                    MemoryKind::Device => ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE,
                    MemoryKind::Shared => ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED,
                };
                let message = "a value holds a pointer, but the kernel has no indirect access to that memory";
                let is_covered = indirect_access.contains(flag) && allocation.is_listed_for(device, address);
                rule(|| is_covered || allocation.resident_on.load(Relaxed) >> device.index & 1 != 0, code, message)?;
            }
        }
        Ok(needs)
    }
}

fn word(bytes: &[u8], index: usize) -> u64 {
    u64::from_ne_bytes(bytes.as_chunks().0[index])
}

pub fn zeKernelCreate(module: Ref<Module>, desc: Chained<ze_kernel_desc_t>, out: &mut ze_kernel_handle_t) -> Result {
    ensure(!desc.pKernelName.is_null(), ZE_RESULT_ERROR_INVALID_NULL_POINTER, "the name is null")?;
    // SAFETY: the name is a C string.
    let name = unsafe { CStr::from_ptr(desc.pKernelName) };
    let Some(index) = module.spirv.kernels.iter().position(|kernel| *kernel.name == *name) else {
        return Err(Error::new(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, format!("the module has no kernel {name:?}")));
    };
    let kernel = &module.spirv.kernels[index];
    // Intel's compiler may choose any size for a kernel that requires none.
    let sizes = module.device.info.sub_group_sizes;
    let unrequired = if config().strict { sizes[0] } else { sizes[sizes.len() - 1] };
    let sub_group_size = kernel.required_sub_group_size.unwrap_or(unrequired);
    let source = KernelSource { module: module.spirv.clone(), index, sub_group_size };
    let launch = Launch {
        code: Arc::new(()),
        arguments: Arguments::from_elem(0, kernel.argument_bytes().div_ceil(16)),
        group_count: [1; 3],
        group_size: [1; 3],
        dynamic_local_bytes: 0,
        is_cooperative: false,
    };
    let state = State {
        op: Op::Launch(launch),
        is_prepared: false,
        local_sizes: vec![0; kernel.parameters.len()],
        unset: (0..kernel.parameters.len()).collect(),
        indirect_access: Default::default(),
    };
    let created = Kernel {
        module: module.clone(),
        index,
        sub_group_size,
        code: module.code(source)?,
        state: Mutex::new(state),
        launches: Arc::default(),
        _module: module.kernels.hold(),
    };
    if let Some(size) = kernel.required_group_size {
        created.set_group_size(&mut lock(&created.state), size)?;
    }
    *out = publish::<Kernel>(created);
    Ok(())
}

pub fn zeKernelDestroy(kernel: Ref<Kernel>) -> Result {
    kernel.launches.ensure_none("a kernel is destroyed in flight")?;
    kernel.destroy();
    Ok(())
}

/// A hint that neither device needs: each sizes its work-group memory by the launch.
pub fn zeKernelSetCacheConfig(_kernel: Ref<Kernel>, flags: ze_cache_config_flags_t) -> Result {
    ensure(
        ze_cache_config_flags_t::all().contains(flags),
        ZE_RESULT_ERROR_INVALID_ENUMERATION,
        "unknown cache configuration",
    )
}

pub fn zeKernelSetGroupSize(kernel: Ref<Kernel>, x: u32, y: u32, z: u32) -> Result {
    kernel.set_group_size(&mut *kernel.state()?, [x, y, z])
}

pub fn zexHipzeKernelPrepare(kernel: Ref<Kernel>, x: u32, y: u32, z: u32) -> Result {
    kernel.check_group_size([x, y, z])?;
    kernel.code.prepare([x, y, z], 0).map(drop)
}

pub fn zeKernelSuggestGroupSize(
    kernel: Ref<Kernel>,
    global_x: u32,
    global_y: u32,
    global_z: u32,
    x: &mut u32,
    y: &mut u32,
    z: &mut u32,
) -> Result {
    let global = [global_x, global_y, global_z];
    ensure(!global.contains(&0), ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, "the global size is 0")?;
    let mut room = kernel.code.max_group_size().min(256);
    let limits = kernel.module.device.info.max_group_size;
    let largest_divisor = |axis: usize| {
        let size = (1..=room.min(limits[axis])).rfind(|&size| global[axis].is_multiple_of(size)).unwrap_or(1);
        room /= size;
        size
    };
    [*x, *y, *z] = kernel.spirv().required_group_size.unwrap_or_else(|| std::array::from_fn(largest_divisor));
    Ok(())
}

pub fn zeKernelSuggestMaxCooperativeGroupCount(kernel: Ref<Kernel>, count: &mut u32) -> Result {
    let takes_grids = kernel.module.device.info.like.is_none_or(|profile| profile.takes_cooperative_grids);
    *count = if takes_grids { kernel.resident_groups(&mut *kernel.state()?)? } else { 1 };
    Ok(())
}

pub fn zeKernelSetArgumentValue(kernel: Ref<Kernel>, index: u32, size: usize, value: Array<u8>) -> Result {
    kernel.set_argument(&mut *kernel.state()?, index as usize, size, value)
}

pub fn zeKernelSetIndirectAccess(kernel: Ref<Kernel>, flags: ze_kernel_indirect_access_flags_t) -> Result {
    ensure(
        ze_kernel_indirect_access_flags_t::all().contains(flags),
        ZE_RESULT_ERROR_INVALID_ENUMERATION,
        "unknown flags",
    )?;
    kernel.state()?.indirect_access = flags;
    Ok(())
}

pub fn zeKernelGetIndirectAccess(kernel: Ref<Kernel>, flags: &mut ze_kernel_indirect_access_flags_t) -> Result {
    *flags = kernel.state()?.indirect_access;
    Ok(())
}

pub fn zeKernelGetProperties(kernel: Ref<Kernel>, mut properties: Chained<ze_kernel_properties_t>) -> Result {
    let spirv = kernel.spirv();
    let [x, y, z] = spirv.required_group_size.unwrap_or_default();
    properties.fill(ze_kernel_properties_t {
        numKernelArgs: spirv.parameters.len() as u32,
        requiredGroupSizeX: x,
        requiredGroupSizeY: y,
        requiredGroupSizeZ: z,
        requiredSubgroupSize: spirv.required_sub_group_size.unwrap_or(0),
        maxSubgroupSize: kernel.sub_group_size,
        maxNumSubgroups: kernel.code.max_group_size() / kernel.sub_group_size,
        localMemSize: spirv.local_bytes,
        privateMemSize: spirv.private_bytes,
        ..Default::default()
    });
    let limit = properties.find::<ze_kernel_max_group_size_properties_ext_t>();
    if let Some(mut limit) =
        limit.filter(|_| kernel.module.context.driver.offers(ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME))
    {
        limit.maxGroupSize = kernel.code.max_group_size();
    }
    Ok(())
}

pub fn zeKernelGetName(kernel: Ref<Kernel>, size: &mut usize, name: Array<c_char>) -> Result {
    name.give_bytes(size, kernel.spirv().name.as_bytes_with_nul());
    Ok(())
}

pub fn zeCommandListAppendLaunchKernel(
    list: Ref<List>,
    kernel: Ref<Kernel>,
    groups: &ze_group_count_t,
    signal: Option<Ref<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Result {
    kernel.launch(&mut *kernel.state()?, &list, groups, false, Events::new(signal, count, waits)?)
}

pub fn zeCommandListAppendLaunchCooperativeKernel(
    list: Ref<List>,
    kernel: Ref<Kernel>,
    groups: &ze_group_count_t,
    signal: Option<Ref<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Result {
    kernel.launch(&mut *kernel.state()?, &list, groups, true, Events::new(signal, count, waits)?)
}

pub fn zeCommandListAppendLaunchKernelWithArguments(
    list: Ref<List>,
    kernel: Ref<Kernel>,
    groups: ze_group_count_t,
    size: ze_group_size_t,
    values: Array<*mut c_void>,
    next: Chain,
    signal: Option<Ref<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Result {
    let mut state = kernel.state()?;
    kernel.set_group_size(&mut state, [size.groupSizeX, size.groupSizeY, size.groupSizeZ])?;
    let parameters = &kernel.spirv().parameters;
    for (index, (parameter, &value)) in parameters.iter().zip(values.read(parameters.len())?).enumerate() {
        // SAFETY: each value has its parameter's size; that of a work-group pointer is its buffer's `size_t`.
        let (value, nothing) = unsafe { (Array::new(value.cast::<u8>()), Array::new(std::ptr::null())) };
        match parameter.kind {
            ParameterKind::LocalPointer => {
                kernel.set_argument(&mut state, index, word(value.read(8)?, 0) as usize, nothing)?;
            }
            _ => kernel.set_argument(&mut state, index, parameter.size, value)?,
        }
    }
    let cooperative = next.find::<ze_command_list_append_launch_kernel_param_cooperative_desc_t>();
    let is_cooperative = cooperative.is_some_and(|desc| desc.isCooperative != 0);
    kernel.launch(&mut state, &list, &groups, is_cooperative, Events::new(signal, count, waits)?)
}
