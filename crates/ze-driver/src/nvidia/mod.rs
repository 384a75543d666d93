//! NVIDIA GPUs, through their driver's own library. A stream is a CUDA stream, a mark a CUDA event.

#[macro_use]
mod cuda;
mod code;
mod freeing;
mod function;
mod idle;
mod launcher;
mod mark;
mod memory;
mod sequence;
mod spare;
mod staging;
mod stream;
mod timer;

use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use level_zero_sys::*;

use self::cuda::{Handle, attribute};
use crate::backend::{Backend, Code, DeviceInfo, KernelSource};
use crate::config::config;
use crate::error::{Error, Health, Result, lock};
use crate::host_queue::Stream;
use crate::memory::{Memory, MemoryKind, Physical};
use crate::signal::Deadline;

/// Older GPUs lack the independent scheduling that the compiler's warp operations need.
const OLDEST_CAPABILITY: u32 = 70;

struct Nvidia {
    devices: Vec<DeviceInfo>,
    gpus: Vec<Gpu>,
}

#[derive(Default)]
pub struct Gpu {
    device: i32,
    /// 0, unless `HIPZE_NVIDIA_DEVICES` has it stand for a further GPU.
    copy: u8,
    /// The compute capability, such as 90.
    sm: u32,
    /// Made at first use, as that takes long and much memory.
    context: OnceLock<Handle>,
    /// For the driver's own small jobs.
    side_stream: Mutex<Option<Handle>>,
    events: mark::Events,
    timer: timer::Timer,
    launchers: launcher::Launchers,
    channels: staging::Channels,
    freeing: freeing::Freeing,
    spares: spare::Spares,
}

static NVIDIA: OnceLock<Nvidia> = OnceLock::new();

/// `None` on a machine without a usable NVIDIA GPU.
pub fn backend() -> Option<&'static dyn Backend> {
    let found = find().inspect_err(|error| {
        Error::new(error.code, format!("not using NVIDIA's driver: {}", error.message)).printed();
    });
    let found = found.ok()??;
    Some(NVIDIA.get_or_init(|| found))
}

fn find() -> Result<Option<Nvidia>> {
    const STUB_LIBRARY: u32 = 34;
    const NO_DEVICE: u32 = 100;
    if !cuda::load()? {
        return Ok(None);
    }
    match status!(cuInit(0)) {
        STUB_LIBRARY | NO_DEVICE => return Ok(None),
        status => cuda::check(status, "cuInit")?,
    }
    let mut found = Nvidia { devices: Vec::new(), gpus: Vec::new() };
    for ordinal in 0..get!(cuDeviceGetCount())? {
        let device = get!(cuDeviceGet(ordinal))?;
        let ask = |attribute| get!(cuDeviceGetAttribute(attribute, device));
        let sm: u32 = ask(attribute::COMPUTE_CAPABILITY_MAJOR)? * 10 + ask(attribute::COMPUTE_CAPABILITY_MINOR)?;
        for copy in (0..config().nvidia_devices as u8).filter(|_| sm >= OLDEST_CAPABILITY) {
            found.gpus.push(Gpu { device, copy, sm, ..Default::default() });
            found.devices.push(describe(device, copy)?);
        }
    }
    Ok((!found.gpus.is_empty()).then_some(found))
}

fn describe(device: i32, copy: u8) -> Result<DeviceInfo> {
    // Newer drivers may drop an attribute, which then reads as unknown.
    let ask = |attribute| -> u32 { get!(cuDeviceGetAttribute(attribute, device)).unwrap_or(0) };
    let flag = |attribute, flag: ze_device_property_flags_t| flag.only_if(ask(attribute) != 0);
    let mut name = [0; 256];
    call!(cuDeviceGetName(name.as_mut_ptr(), name.len() as i32, device))?;
    let (domain, bus, slot) =
        (ask(attribute::PCI_DOMAIN_ID), ask(attribute::PCI_BUS_ID), ask(attribute::PCI_DEVICE_ID));
    let id = std::fs::read_to_string(format!("/sys/bus/pci/devices/{domain:04x}:{bus:02x}:{slot:02x}.0/device"));
    let memory_bytes: usize = get!(cuDeviceTotalMem_v2(device))?;
    let mut uuid: [u8; 16] = get!(cuDeviceGetUuid_v2(device))?;
    uuid[0] ^= copy;
    Ok(DeviceInfo {
        name: name_text(&name),
        kind: ZE_DEVICE_TYPE_GPU,
        flags: flag(attribute::INTEGRATED, ZE_DEVICE_PROPERTY_FLAG_INTEGRATED)
            | flag(attribute::ECC_ENABLED, ZE_DEVICE_PROPERTY_FLAG_ECC),
        vendor_id: 0x10de,
        device_id: id.ok().and_then(|id| u32::from_str_radix(id.trim().trim_start_matches("0x"), 16).ok()).unwrap_or(0),
        uuid,
        pci: Some(ze_pci_address_ext_t { domain, bus, device: slot + u32::from(copy), function: 0 }),
        clock_mhz: ask(attribute::CLOCK_RATE) / 1000,
        multiprocessors: ask(attribute::MULTIPROCESSOR_COUNT),
        sub_groups_per_multiprocessor: ask(attribute::MAX_THREADS_PER_MULTIPROCESSOR) / 32,
        sub_group_sizes: &[32],
        max_group_size: attribute::MAX_BLOCK_DIM.map(ask),
        // A long y or z is launched as x.
        max_group_count: [ask(attribute::MAX_GRID_DIM_X); 3],
        local_bytes: ask(attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        memory_bytes: memory_bytes as u64,
        memory_clock_mhz: ask(attribute::MEMORY_CLOCK_RATE) / 1000,
        memory_bus_bits: ask(attribute::GLOBAL_MEMORY_BUS_WIDTH),
        cache_bytes: ask(attribute::L2_CACHE_SIZE) as usize,
        page_size: 2 << 20,
        max_fill_pattern: 4,
        queues: 1024,
        reaches_system_memory: false,
        takes_sequences: true,
        tick_nanoseconds: 1,
        timer_bits: [64, 64],
        sub_group_clock_rate: u64::from(ask(attribute::CLOCK_RATE)) * 1000,
        like: None,
    })
}

/// Keeps a GPU's context current. A program that also uses CUDA gets its own back.
pub struct Entered {
    previous: Handle,
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if self.previous != 0 {
            status!(cuCtxSetCurrent(self.previous));
        }
    }
}

#[inline]
fn enter(context: Handle) -> Result<Entered> {
    let current: Handle = get!(cuCtxGetCurrent())?;
    if current == context {
        return Ok(Entered { previous: 0 });
    }
    call!(cuCtxSetCurrent(context))?;
    Ok(Entered { previous: current })
}

impl Gpu {
    #[inline]
    fn enter(&self) -> Result<Entered> {
        enter(self.context()?)
    }

    #[inline]
    fn context(&self) -> Result<Handle> {
        self.context.get().copied().map_or_else(|| self.start(), Ok)
    }

    fn create_context(&self) -> Result<Handle> {
        get!(cuCtxCreate_v2(0, self.device)).and_then(|_: Handle| get!(cuCtxPopCurrent_v2()))
    }

    /// Those of the GPUs in use that this one can reach.
    fn peer_contexts(&self) -> impl Iterator<Item = Handle> {
        all_gpus().iter().filter(|peer| self.can_reach(peer)).filter_map(|peer| peer.context.get().copied())
    }

    /// Level Zero has no call to enable peer access, so all GPUs in use get it.
    #[cold]
    fn start(&self) -> Result<Handle> {
        static STARTING: Mutex<()> = Mutex::new(());
        let _starting = lock(&STARTING);
        if let Some(&context) = self.context.get() {
            return Ok(context);
        }
        let context = match self.copy {
            0 => get!(cuDevicePrimaryCtxRetain(self.device))?,
            _ => self.create_context()?,
        };
        for peer in self.peer_contexts() {
            for (from, to) in [(context, peer), (peer, context)] {
                let _entered = enter(from)?;
                // It fails if the program has enabled it already, or past the hardware's number of peers.
                status!(cuCtxEnablePeerAccess(to, 0));
            }
        }
        Ok(*self.context.get_or_init(|| context))
    }

    fn can_reach(&self, peer: &Self) -> bool {
        get!(cuDeviceCanAccessPeer(self.device, peer.device)).is_ok_and(|answer: i32| answer != 0)
    }

    /// Gives back the memory that could not be given back while kernels ran. The context must be current.
    fn release_if_idle(&self) {
        self.freeing.free_if_idle();
        self.spares.destroy_if_idle();
    }

    fn has_nothing_to_release(&self) -> bool {
        self.freeing.is_empty() && self.spares.is_empty()
    }

    /// Waits for the GPUs if only that makes room.
    fn allocate<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        self.release_if_idle();
        if self.freeing.has_waited_in_vain.load(Relaxed) && self.has_nothing_to_release() {
            self.freeing.has_waited_in_vain.store(false, Relaxed);
        }
        match allocate() {
            Err(error) if error.code == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY => {
                self.make_room();
                allocate()
            }
            result => result,
        }
    }

    /// Gives back what was put off, once the GPUs are idle. A kernel may be waiting for this very thread, so the wait
    /// ends after about a minute. It may be waiting for another's launch, so the streams take work between the rounds.
    #[cold]
    fn make_room(&self) {
        const ROUND_SECONDS: [u64; 6] = [1, 2, 4, 8, 16, 32];
        let release = || {
            self.freeing.free_all();
            self.spares.destroy();
        };
        let try_for = |seconds: u64| {
            std::thread::sleep(Duration::from_millis(10));
            idle::when_idle(None, Deadline::after(seconds * 1_000_000_000), release).is_some()
        };
        if self.has_nothing_to_release() {
            return;
        }
        if self.freeing.has_waited_in_vain.load(Relaxed) {
            // Callers try again at once, with less in their caches.
            try_for(1);
        } else if !ROUND_SECONDS.into_iter().any(try_for) {
            self.freeing.has_waited_in_vain.store(true, Relaxed);
            let cause = "memory is short, and CUDA takes freed memory back only while no kernel runs; \
                         one has run for a minute, so the allocation fails";
            Error::new(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, cause).printed();
        }
    }

    fn on_side_stream<T>(&self, job: impl FnOnce(Handle) -> Result<T>) -> Result<T> {
        let _entered = self.enter()?;
        let mut stream = lock(&self.side_stream);
        let create = || get!(cuStreamCreateWithPriority(cuda::STREAM_NON_BLOCKING, 0));
        let handle = stream.map_or_else(create, Ok)?;
        job(*stream.insert(handle))
    }
}

fn all_gpus() -> &'static [Gpu] {
    NVIDIA.get().map_or(&[], |nvidia| &nvidia.gpus)
}

impl Nvidia {
    /// Host memory belongs to all GPUs, so it need not start another.
    fn any_gpu(&self) -> &Gpu {
        self.gpus.iter().find(|gpu| gpu.context.get().is_some()).unwrap_or(&self.gpus[0])
    }
}

impl Backend for Nvidia {
    fn devices(&self) -> &[DeviceInfo] {
        &self.devices
    }

    fn create_health(&self) -> Arc<Health> {
        cuda::HEALTH.clone()
    }

    fn can_reach(&self, device: usize, peer: usize) -> bool {
        self.gpus[device].can_reach(&self.gpus[peer])
    }

    /// The GPU's times are translated to the host's clock.
    fn timer(&self, _device: usize) -> Result<u64> {
        Ok(crate::cpu::nanoseconds())
    }

    fn free_bytes(&self, device: usize) -> Result<u64> {
        let _entered = self.gpus[device].enter()?;
        self.gpus[device].release_if_idle();
        get!(cuMemGetInfo_v2(&mut 0)).map(|free: usize| free as u64)
    }

    fn allocate(&'static self, kind: MemoryKind, device: usize, size: usize, align: usize) -> Result<Box<dyn Memory>> {
        memory::allocate(if kind == MemoryKind::Host { self.any_gpu() } else { &self.gpus[device] }, kind, size, align)
    }

    fn register(&'static self, address: usize, size: usize) -> Result<Box<dyn Memory>> {
        memory::register(self.any_gpu(), address, size)
    }

    fn import(&'static self, device: usize, handle: &[u8; 64]) -> Result<(Box<dyn Memory>, usize)> {
        memory::import(&self.gpus[device], handle)
    }

    fn peek(&self, device: usize, address: usize, size: u32) -> Result<u64> {
        self.gpus[device].on_side_stream(|stream| {
            let mut value = 0u64;
            call!(cuMemcpyAsync(&raw mut value as usize, address, size as usize, stream))?;
            call!(cuStreamSynchronize(stream))?;
            Ok(value)
        })
    }

    fn reserve(&'static self, hint: usize, size: usize) -> Result<Box<dyn Memory>> {
        memory::reserve(self.any_gpu(), hint, size)
    }

    fn create_physical(&'static self, device: usize, size: usize, is_shared: bool) -> Result<Box<dyn Physical>> {
        memory::create_physical(&self.gpus[device], size, is_shared)
    }

    fn import_physical(
        &'static self,
        device: usize,
        descriptor: OwnedFd,
    ) -> Result<(Box<dyn Physical>, Option<usize>)> {
        Ok((memory::import_physical(&self.gpus[device], descriptor)?, None))
    }

    fn create_stream(
        &'static self,
        device: usize,
        priority: ze_command_queue_priority_t,
        _health: Arc<Health>,
    ) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::GpuStream::new(&self.gpus[device], priority)?))
    }

    fn create_kernel(&'static self, device: usize, source: KernelSource) -> Result<Box<dyn Code>> {
        Ok(Box::new(code::GpuKernel::new(&self.gpus[device], &self.devices[device], source)?))
    }
}
