//! The CPU device: kernels are shared objects, and groups run on a pool of threads.

mod budget;
mod check;
mod code;
mod grid;
mod guard;
mod memory;
mod pool;
mod stream;

use std::io::Read;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, LazyLock};

use level_zero_sys::*;

use crate::backend::{Backend, Code, DeviceInfo, KernelSource};
use crate::config::config;
use crate::error::{Health, Result};
use crate::host_queue::Stream;
use crate::like::Profile;
use crate::memory::{Memory, MemoryKind, Physical};
use crate::pages;

/// The work-items that each thread keeps live at once, at least, when groups wait for each other.
const RESIDENT_ITEMS: u32 = 2048;

struct Cpu {
    devices: Vec<DeviceInfo>,
}

impl Cpu {
    fn new(first: DeviceInfo) -> Self {
        let device = |index: usize| {
            let mut info = first.clone();
            info.uuid[14] = index as u8;
            info
        };
        Self { devices: (0..config().cpu_devices).map(device).collect() }
    }
}

/// The CPU as itself, or once for each GPU that it stands in for.
pub fn backends() -> impl Iterator<Item = &'static dyn Backend> {
    static BACKENDS: LazyLock<Vec<Cpu>> = LazyLock::new(|| match &config().like[..] {
        [] => vec![Cpu::new(describe())],
        profiles => profiles.iter().map(|profile| Cpu::new(describe_like(profile))).collect(),
    });
    BACKENDS.iter().map(|cpu| cpu as _)
}

/// The host's clock, as Level Zero defines it.
pub extern "C" fn nanoseconds() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call fills `now`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_RAW, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

const STRICT_TICK_NANOSECONDS: u64 = 80;
const STRICT_TIMER_BITS: u32 = 36;

/// In strict mode the timer is as narrow as Intel's, and wraps 20 ms after it is first read.
fn timer() -> u64 {
    static WRAP: LazyLock<u64> = LazyLock::new(|| (nanoseconds() + 20_000_000) / STRICT_TICK_NANOSECONDS);
    if !config().strict {
        return nanoseconds();
    }
    let wrap = *WRAP;
    (nanoseconds() / STRICT_TICK_NANOSECONDS).wrapping_sub(wrap) % (1 << STRICT_TIMER_BITS)
}

fn describe() -> DeviceInfo {
    // The kernel writes this file as it is read, so read only the first processor's start.
    let mut text = String::new();
    let _ = std::fs::File::open("/proc/cpuinfo").and_then(|file| file.take(512).read_to_string(&mut text));
    let field = |name: &str| text.lines().find_map(|line| line.strip_prefix(name)?.trim_start().strip_prefix(": "));
    // SAFETY: this only reads constants of the system.
    let constant = |name| unsafe { libc::sysconf(name) }.max(0) as u64;
    let strict = config().strict;
    DeviceInfo {
        name: field("model name").unwrap_or("CPU").trim().into(),
        kind: ZE_DEVICE_TYPE_CPU,
        flags: ZE_DEVICE_PROPERTY_FLAG_INTEGRATED | ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING,
        vendor_id: match field("vendor_id") {
            Some("GenuineIntel") => 0x8086,
            Some("AuthenticAMD") => 0x1022,
            _ => 0,
        },
        uuid: *b"hipze-cpu-----\0\0",
        clock_mhz: field("cpu MHz").and_then(|mhz| mhz.parse::<f32>().ok()).map_or(0, |mhz| mhz as u32),
        multiprocessors: pool::size() as u32,
        sub_groups_per_multiprocessor: RESIDENT_ITEMS / 32,
        sub_group_sizes: &[8, 16, 32],
        max_group_size: [1024; 3],
        max_group_count: [i32::MAX as u32; 3],
        local_bytes: 64 << 10,
        memory_bytes: budget::total(),
        cache_bytes: constant(libc::_SC_LEVEL3_CACHE_SIZE).max(constant(libc::_SC_LEVEL2_CACHE_SIZE)) as usize,
        page_size: pages::page_size(),
        max_fill_pattern: 128,
        queues: 1024,
        reaches_system_memory: !strict && config().cpu_check.is_none(),
        tick_nanoseconds: if strict { STRICT_TICK_NANOSECONDS } else { 1 },
        timer_bits: if strict { [STRICT_TIMER_BITS, 32] } else { [64, 64] },
        sub_group_clock_rate: 1_000_000_000,
        ..Default::default()
    }
}

fn describe_like(profile: &'static Profile) -> DeviceInfo {
    let mut info = describe();
    info.uuid[10..][..profile.key.len()].copy_from_slice(profile.key.as_bytes());
    DeviceInfo {
        name: format!("CPU like {}", profile.name),
        flags: ze_device_property_flags_t::empty(),
        // Kernels are taken to count the core's cycles, and here they count nanoseconds.
        clock_mhz: 1000,
        sub_group_sizes: profile.sub_group_sizes,
        local_bytes: profile.local_bytes,
        queues: 1,
        like: Some(profile),
        ..info
    }
}

impl Backend for Cpu {
    fn devices(&self) -> &[DeviceInfo] {
        &self.devices
    }

    fn can_reach(&self, _device: usize, _peer: usize) -> bool {
        true
    }

    fn timer(&self, _device: usize) -> Result<u64> {
        Ok(timer())
    }

    fn free_bytes(&self, _device: usize) -> Result<u64> {
        Ok(budget::free())
    }

    fn allocate(&'static self, kind: MemoryKind, _device: usize, size: usize, align: usize) -> Result<Box<dyn Memory>> {
        let charge = Some(budget::Charge::new(size)?);
        (if config().cpu_check.is_some() { check::allocate } else { memory::allocate })(kind, size, align, charge)
    }

    fn register(&'static self, address: usize, size: usize) -> Result<Box<dyn Memory>> {
        Ok(check::admit(memory::register(address, size)?, size, "range of registered pages"))
    }

    fn import(&'static self, _device: usize, handle: &[u8; 64]) -> Result<(Box<dyn Memory>, usize)> {
        memory::import(handle).map(|(memory, size)| (check::admit(memory, size, "shared allocation"), size))
    }

    fn peek(&self, _device: usize, address: usize, size: u32) -> Result<u64> {
        // SAFETY: the value is aligned, and the program keeps it until the command has ended.
        Ok(unsafe {
            match size {
                4 => AtomicU32::from_ptr(address as _).load(Acquire).into(),
                _ => AtomicU64::from_ptr(address as _).load(Acquire),
            }
        })
    }

    fn reserve(&'static self, hint: usize, size: usize) -> Result<Box<dyn Memory>> {
        Ok(check::admit(memory::reserve(hint, size)?, size, "reserved range"))
    }

    fn create_physical(&'static self, _device: usize, size: usize, _is_shared: bool) -> Result<Box<dyn Physical>> {
        memory::create_physical(size, budget::Charge::new(size)?)
    }

    fn import_physical(&'static self, _: usize, descriptor: OwnedFd) -> Result<(Box<dyn Physical>, Option<usize>)> {
        memory::import_physical(descriptor.into()).map(|(memory, size)| (memory, Some(size)))
    }

    fn create_stream(
        &'static self,
        _device: usize,
        priority: ze_command_queue_priority_t,
        health: Arc<Health>,
    ) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::CpuStream { is_urgent: priority == ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH, health }))
    }

    fn create_kernel(&'static self, _device: usize, source: KernelSource) -> Result<Box<dyn Code>> {
        Ok(Box::new(code::CpuKernel::new(source)))
    }
}
