//! What a kind of device must provide. `api` has checked all arguments, and `host_queue` orders the lists.

use std::os::fd::OwnedFd;
use std::sync::Arc;

use level_zero_sys::*;

use crate::error::{Health, Result};
use crate::host_queue::Stream;
use crate::like::Profile;
use crate::memory::{Memory, MemoryKind, Physical};
use crate::op::Prepared;
use crate::spirv;

/// All devices of one kind, which make one Level Zero driver. A `device` is an index into [`Self::devices`].
pub trait Backend: Send + Sync {
    fn devices(&self) -> &[DeviceInfo];
    /// For a new context.
    fn create_health(&self) -> Arc<Health> {
        Arc::default()
    }
    fn can_reach(&self, device: usize, peer: usize) -> bool;
    /// The device's timer, in ticks of [`DeviceInfo::tick_nanoseconds`].
    fn timer(&self, device: usize) -> Result<u64>;
    fn free_bytes(&self, device: usize) -> Result<u64>;

    /// `size` is not 0, and `align` is a power of two. Host memory belongs to all devices.
    fn allocate(&'static self, kind: MemoryKind, device: usize, size: usize, align: usize) -> Result<Box<dyn Memory>>;
    /// Lets all devices reach whole pages of the program's own memory.
    fn register(&'static self, address: usize, size: usize) -> Result<Box<dyn Memory>>;
    /// Maps what [`Memory::export`] gave in another process, and returns its size.
    fn import(&'static self, device: usize, handle: &[u8; 64]) -> Result<(Box<dyn Memory>, usize)>;
    /// The value of 4 or 8 aligned bytes in an allocation, whatever the device's streams are doing.
    fn peek(&self, device: usize, address: usize, size: u32) -> Result<u64>;

    /// Addresses, sizes and offsets of virtual memory are multiples of [`DeviceInfo::page_size`].
    fn reserve(&'static self, hint: usize, size: usize) -> Result<Box<dyn Memory>>;
    fn create_physical(&'static self, device: usize, size: usize, is_shared: bool) -> Result<Box<dyn Physical>>;
    /// Opens what [`Physical::export`] gave in any process, and returns its size if that can be known.
    fn import_physical(&'static self, device: usize, descriptor: OwnedFd)
    -> Result<(Box<dyn Physical>, Option<usize>)>;

    fn create_stream(
        &'static self,
        device: usize,
        priority: ze_command_queue_priority_t,
        health: Arc<Health>,
    ) -> Result<Box<dyn Stream>>;
    fn create_kernel(&'static self, device: usize, source: KernelSource) -> Result<Box<dyn Code>>;
}

pub struct KernelSource {
    pub module: Arc<spirv::Module>,
    /// An index into the module's kernels.
    pub index: usize,
    pub sub_group_size: u32,
}

/// One kernel, for one device.
pub trait Code: Send + Sync {
    /// Gets ready for launches of this shape. It runs on the appending thread, so that failures reach the caller.
    fn prepare(&self, group_size: [u32; 3], dynamic_local_bytes: u32) -> Result<Prepared>;
    /// What to use instead for a grid past [`SHORT_GRID_SIDE`] in y or z, if that needs code of its own.
    fn prepare_long_grid(&self, _group_size: [u32; 3], _group_count: [u32; 3]) -> Result<Option<Prepared>> {
        Ok(None)
    }
    fn max_group_size(&self) -> u32;
    /// How many groups can be live at once.
    fn resident_groups(&self, work_items: u32, dynamic_local_bytes: u32) -> Result<u32>;
}

#[derive(Clone, Debug, Default)]
pub struct DeviceInfo {
    pub name: String,
    pub kind: ze_device_type_t,
    pub flags: ze_device_property_flags_t,
    pub vendor_id: u32,
    pub device_id: u32,
    pub uuid: [u8; 16],
    pub pci: Option<ze_pci_address_ext_t>,
    pub clock_mhz: u32,
    pub multiprocessors: u32,
    pub sub_groups_per_multiprocessor: u32,
    pub sub_group_sizes: &'static [u32],
    pub max_group_size: [u32; 3],
    pub max_group_count: [u32; 3],
    pub local_bytes: u32,
    pub memory_bytes: u64,
    pub memory_clock_mhz: u32,
    pub memory_bus_bits: u32,
    pub cache_bytes: usize,
    pub page_size: usize,
    pub max_fill_pattern: usize,
    /// Lists that can run side by side.
    pub queues: u32,
    /// Kernels can use memory from `malloc`.
    pub reaches_system_memory: bool,
    /// Its streams take [`Op::Sequence`].
    pub takes_sequences: bool,
    pub tick_nanoseconds: u64,
    /// The valid bits of the timer, and of kernel timestamps.
    pub timer_bits: [u32; 2],
    /// Ticks per second of `OpReadClockKHR` with sub-group scope. With device scope it counts nanoseconds.
    pub sub_group_clock_rate: u64,
    /// The GPU that it stands in for.
    pub like: Option<&'static Profile>,
}

pub const MAX_GROUP_ITEMS: u32 = 1024;
/// The most groups that CUDA takes along y or z.
pub const SHORT_GRID_SIDE: u32 = 65535;
