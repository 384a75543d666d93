//! The attributes of HSA's system, agents, ISAs and memory pools. Each arm names its attribute without the prefix.

use std::sync::LazyLock;
use std::time::Instant;

use hipze_system::host_memory::HostMemory;
use macro_rules_attribute::apply;

use super::Status;
use super::hsa::{self, FAILED, HOST, INVALID_ARGUMENT, Pool};
use crate::api::boundary::Out;
use crate::device::{Device, short_id};
use crate::module::architecture;

pub const INVALID_ISA: i32 = 0x100f;

const NAME_BYTES: usize = 64;
const ROUND_TO_NEAREST: u32 = 2;
const NANOSECONDS: u64 = 1_000_000_000;

/// Where an attribute's value goes. Its type depends on the attribute.
#[derive(Clone, Copy)]
struct Answer(Out<u8>);

impl Answer {
    fn set<T: Copy>(self, value: T) -> Status {
        self.0.cast().set(value).or(Err(INVALID_ARGUMENT))
    }

    fn word(self, value: u32) -> Status {
        self.set(value)
    }

    fn text(self, text: &str, capacity: usize) -> Status {
        self.0.set_text(text, capacity).map(drop).or(Err(INVALID_ARGUMENT))
    }
}

fn unknown(object: &str, attribute: u32) -> Status {
    super::warn_once(format!("HSA's attribute {attribute:#x} of {object} is not supported"));
    Err(INVALID_ARGUMENT)
}

#[apply(status_entry)]
fn hsa_system_get_info(attribute: u32, value: Out<u8>) -> Status {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let answer = hsa::devices().map(|_| Answer(value))?;
    match attribute {
        0 | 1 | 0x207 => answer.set(1u16), // VERSION_MAJOR, VERSION_MINOR, EXT_VERSION_MAJOR
        0x208 => answer.set(0u16),         // EXT_VERSION_MINOR
        2 => answer.set(START.elapsed().as_nanos() as u64), // TIMESTAMP
        3 => answer.set(NANOSECONDS),      // TIMESTAMP_FREQUENCY
        4 => answer.set(u64::MAX),         // SIGNAL_MAX_WAIT
        5 => answer.word(0),               // ENDIANNESS: little
        6 => answer.word(1),               // MACHINE_MODEL: large
        7 => answer.set([0u8; 128]),       // EXTENSIONS
        0x201..=0x206 => answer.set(false), // SVM_SUPPORTED to XNACK_ENABLED
        _ => unknown("the system", attribute),
    }
}

#[apply(status_entry)]
fn hsa_agent_get_info(handle: u64, attribute: u32, value: Out<u8>) -> Status {
    let (device, answer) = (hsa::agent(handle)?, Answer(value));
    match attribute {
        2 | 11..=15 => answer.word(0), // FEATURE, FBARRIER_MAX_SIZE, and those of queues
        3 => answer.word(1),           // MACHINE_MODEL: large
        4 => answer.word(device.is_none().into()), // PROFILE: full for the host, and otherwise base
        5 => answer.word(ROUND_TO_NEAREST), // DEFAULT_FLOAT_ROUNDING_MODE
        16 | 0xa004 => answer.word((handle - HOST) as u32), // NODE, DRIVER_NODE_ID
        17 => answer.word(device.is_some().into()), // DEVICE: CPU or GPU
        20 => answer.set([0u8; 128]),  // EXTENSIONS
        21 | 22 => answer.set(1u16),   // VERSION_MAJOR, VERSION_MINOR
        0xa001 => answer.word(64),     // CACHELINE_SIZE
        0xa005 | 0xa012 => answer.word(0), // MAX_ADDRESS_WATCH_POINTS, ASIC_REVISION
        0xa010 | 0xa013 => answer.set(false), // COOPERATIVE_QUEUES, SVM_DIRECT_HOST_ACCESS
        0xa016 => answer.set(NANOSECONDS), // TIMESTAMP_FREQUENCY
        0xa113 => answer.set(HOST),    // NEAREST_CPU
        0xa114 => answer.set([0u8; 8]), // MEMORY_PROPERTIES
        _ => match device {
            Some(device) => of_device(device, handle, attribute, answer),
            None => of_host(attribute, answer),
        },
    }
}

fn of_host(attribute: u32, answer: Answer) -> Status {
    let processors = || std::thread::available_parallelism().map_or(1, |count| count.get() as u32);
    match attribute {
        0 | 1 | 0xa009 => answer.text("CPU", NAME_BYTES), // NAME, VENDOR_NAME, PRODUCT_NAME
        18 => answer.set([0u32; 4]),                      // CACHE_SIZE: unknown
        0xa002 => answer.word(processors()),              // COMPUTE_UNIT_COUNT
        0xa011 => answer.text("CPU-XX", NAME_BYTES),      // UUID: none
        // WAVEFRONT_SIZE, CHIP_ID, MAX_CLOCK_FREQUENCY, BDFID, the four counts of a GPU's parts, DOMAIN
        6 | 0xa000 | 0xa003 | 0xa006 | 0xa00a..=0xa00d | 0xa00f => answer.word(0),
        _ => unknown("the host", attribute),
    }
}

fn of_device(device: &Device, handle: u64, attribute: u32, answer: Answer) -> Status {
    let (hardware, warp_size) = (device.hardware, architecture().warp_size);
    match attribute {
        0 => answer.text(&architecture().processor(), NAME_BYTES), // NAME
        1 => answer.text(super::vendor_name(device), NAME_BYTES),  // VENDOR_NAME
        6 => answer.word(warp_size),                               // WAVEFRONT_SIZE
        7 => answer.set(hardware.max_block.map(|size| size as u16)), // WORKGROUP_MAX_DIM
        8 => answer.word(hardware.max_block_threads),              // WORKGROUP_MAX_SIZE
        9 => answer.set([u32::MAX; 3]),                            // GRID_MAX_DIM
        10 => answer.word(u32::MAX),                               // GRID_MAX_SIZE
        18 => answer.set([0, hardware.cache_bytes as u32, 0, 0]),  // CACHE_SIZE
        19 => answer.set(handle),                                  // ISA
        24 => answer.set(hardware.is_gpu),                         // FAST_F16_OPERATION
        0xa000 => answer.word(hardware.product),                   // CHIP_ID
        0xa002 | 0xa014 => answer.word(hardware.processors),       // COMPUTE_UNIT_COUNT, and the cooperative one
        0xa003 => answer.word(hardware.clock_khz / 1000),          // MAX_CLOCK_FREQUENCY
        0xa006 => answer.word(super::bus_address(device)),         // BDFID
        0xa007 => answer.word(hardware.memory_bus_bits),           // MEMORY_WIDTH
        0xa008 => answer.word(hardware.memory_clock_khz / 1000),   // MEMORY_MAX_FREQUENCY
        0xa009 => answer.text(&hardware.name, NAME_BYTES),         // PRODUCT_NAME
        0xa00a => answer.word(hardware.threads_per_processor / warp_size), // MAX_WAVES_PER_CU
        // NUM_SIMDS_PER_CU, NUM_SHADER_ENGINES, NUM_SHADER_ARRAYS_PER_SE, NUM_XCC: a device has no such parts.
        0xa00b..=0xa00d | 0xa111 => answer.word(1),
        0xa00f => answer.word(hardware.pci[0]), // DOMAIN
        0xa011 => answer.text(&format!("GPU-{:016x}", short_id(&hardware.uuid)), NAME_BYTES), // UUID
        0xa015 => answer.set(super::free_bytes(device)), // MEMORY_AVAIL
        _ => unknown("a device", attribute),
    }
}

#[apply(status_entry)]
fn hsa_isa_get_info_alt(handle: u64, attribute: u32, value: Out<u8>) -> Status {
    hsa::devices()?;
    let (device, answer) = (hsa::agent(handle).ok().flatten().ok_or(INVALID_ISA)?, Answer(value));
    let name = format!("amdgcn-amd-amdhsa--{}", architecture().processor());
    match attribute {
        0 => answer.word(name.len() as u32 + 1),                     // NAME_LENGTH
        1 => answer.text(&name, name.len() + 1),                     // NAME
        5 => answer.set([false, true]),                              // MACHINE_MODELS: large
        6 => answer.set([true, false]),                              // PROFILES: base
        7 | 8 => answer.set([false, false, true]),                   // The default rounding modes: to nearest
        9 => of_device(device, handle, 24, answer),                  // FAST_F16_OPERATION
        12..=14 => of_device(device, handle, attribute - 5, answer), // WORKGROUP_MAX_DIM to GRID_MAX_DIM
        16 => answer.set(u64::MAX),                                  // GRID_MAX_SIZE
        17 => answer.word(0),                                        // FBARRIER_MAX_SIZE
        _ => unknown("an ISA", attribute),
    }
}

#[apply(status_entry)]
fn hsa_isa_get_info(handle: u64, attribute: u32, _index: u32, value: Out<u8>) -> Status {
    hsa_isa_get_info_alt(handle, attribute, value)
}

#[apply(status_entry)]
fn hsa_amd_memory_pool_get_info(handle: u64, attribute: u32, value: Out<u8>) -> Status {
    let (Pool { device, is_group }, answer) = (hsa::pool(handle)?, Answer(value));
    let (segment, flags, bytes) = match device.map(|device| device.hardware) {
        None => (0, 2, HostMemory::now().map_or(0, |host| host.total as usize)), // Global, fine-grained
        Some(hardware) if is_group => (3, 0, hardware.shared_bytes as usize),
        Some(hardware) => (0, 4, hardware.memory_bytes), // Global, coarse-grained
    };
    match attribute {
        0 => answer.word(segment),                  // SEGMENT
        1 => answer.word(flags),                    // GLOBAL_FLAGS
        2 => answer.set(bytes),                     // SIZE
        5 => answer.set(false),                     // RUNTIME_ALLOC_ALLOWED
        4 | 6 | 7 | 16 | 18 => answer.set(0usize),  // The limit, granules and alignment of allocations
        15 => answer.set(device.is_none()),         // ACCESSIBLE_BY_ALL
        17 => answer.word(device.is_some().into()), // LOCATION: CPU or GPU
        _ => unknown("a memory pool", attribute),
    }
}

#[apply(status_entry)]
fn hsa_region_get_info(handle: u64, attribute: u32, value: Out<u8>) -> Status {
    hsa_amd_memory_pool_get_info(handle, attribute, value)
}
