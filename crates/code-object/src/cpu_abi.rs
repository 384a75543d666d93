//! How the bundled driver calls a kernel that was compiled for the CPU.
//!
//! This is private to one release: the cache keys on the compiler, so no stored file depends on it.

use std::{
    ffi::{CStr, c_char},
    sync::LazyLock,
};

use serde::{Deserialize, Serialize};

/// The name of the shared object's [`Run`].
pub const RUN_SYMBOL: &CStr = c"hipze_run";
/// The name of the shared object's [`StateBytes`].
pub const STATE_BYTES_SYMBOL: &CStr = c"hipze_state_bytes";

/// The stack of a thread that runs kernels. A huge kernel keeps each of its values in a place of its own there. The
/// compiler refuses a function that would take over half of it.
pub const STACK_BYTES: usize = 128 << 20;

/// The alignment of a group's state, and of each work-group buffer in it.
pub const STATE_ALIGN: usize = 256;
/// The alignment of [`Launch::arguments`], and of each argument in it.
pub const ARGUMENT_ALIGN: usize = 16;

/// What a kernel's code is to check as it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checks {
    /// It asks [`Launch::check`] before each access.
    pub accesses: bool,
    /// It reads [`MISSED_BARRIER_ADDRESS`] if a sub-group waits at a barrier while another has returned.
    pub barriers: bool,
}

/// In the first page, which is never mapped.
pub const MISSED_BARRIER_ADDRESS: usize = 0xba7;

/// What all groups of a launch share.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// The arguments in order, each at the next multiple of [`ARGUMENT_ALIGN`]. Values and structs stand here
    /// themselves. A work-group pointer is a `u64`: the offset of its buffer from the group's state.
    pub arguments: *const u8,
    pub group_count: [u32; 3],
    pub group_size: [u32; 3],
    /// Nanoseconds of the device's clock, for `OpReadClockKHR`.
    pub clock: extern "C" fn() -> u64,
    /// Only kernels that were compiled with checks call this.
    pub check: Check,
    /// The size of a group's state, and of the work-group buffers at its end.
    pub state_bytes: usize,
    pub local_bytes: usize,
}

/// Returns whether an access may be made. The arguments are those of [`Run`] up to the state; the site; the work-item,
/// with 10 bits for each coordinate; where the access starts; and its bytes.
pub type Check = extern "C" fn(&Launch, &[u32; 3], usize, &Site, u32, usize, usize) -> bool;

/// An access in a kernel's code.
#[repr(C)]
pub struct Site {
    pub kernel: *const c_char,
    /// `file:line`, or empty.
    pub line: *const c_char,
    /// The size of the variable, for a region that is one.
    pub extent: usize,
    pub kind: AccessKind,
    pub region: Region,
}

#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

/// The memory that an access is meant for. It is given as an address for the first two, and as an offset for variables.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Region {
    Unknown,
    DynamicShared,
    Private,
    Shared,
    Constant,
}

/// Runs one group until it ends, and then returns `true`; or until its sub-groups all wait in loops or at barriers,
/// and then returns `false`. Such a group must be run again later, on any thread, with `resume` set and the same
/// arguments, at the same addresses.
///
/// `state` is the group's own memory, with any contents at first: [`StateBytes`] for the kernel, and after that
/// the buffers of work-group arguments. The code holds no lock, so a signal handler may abandon it. It keeps private
/// arrays in `state`, and needs no more than 1 MiB of stack.
pub type Run =
    unsafe extern "C" fn(launch: *const Launch, group: *const [u32; 3], state: *mut u8, resume: bool) -> bool;

/// The bytes that a group of so many work-items needs, a multiple of [`STATE_ALIGN`].
pub type StateBytes = unsafe extern "C" fn(work_items: u32) -> u64;

/// A SPIR-V function with this in its `OpName` promises that its loops wait for no other sub-group, though they poll.
/// It then need not yield, which would cost seconds of compiling at each of its calls. Other drivers ignore the name.
pub const NO_YIELD_MARK: &str = "ze_no_yield";

/// The processor as a process sees it. Machines of a cluster share a cache, and Valgrind shows its own processor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Processor {
    model_and_features: [u32; 6],
    /// The level of x86-64 that it has, with what the system allows.
    pub level: u8,
}

impl Processor {
    pub fn here() -> Self {
        static HERE: LazyLock<Processor> = LazyLock::new(|| {
            use std::arch::x86_64::__cpuid_count as cpuid;
            let (basic, extended) = (cpuid(1, 0), cpuid(7, 0));
            let levels = [
                is_x86_feature_detected!("sse4.2"),
                is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
                is_x86_feature_detected!("avx512bw"),
            ];
            Processor {
                model_and_features: [basic.eax, basic.ecx, basic.edx, extended.ebx, extended.ecx, extended.edx],
                level: 1 + levels.into_iter().take_while(|&has| has).count() as u8,
            }
        });
        *HERE
    }

    /// Whether it has AVX-512's registers for masks.
    pub fn has_mask_registers(self) -> bool {
        self.level >= 4
    }

    /// The width of its vectors of integers.
    pub fn register_bits(self) -> u32 {
        32 << self.level.clamp(2, 4)
    }

    /// Whether it has AVX512-FP16.
    pub fn has_half_arithmetic(self) -> bool {
        self.level >= 4 && self.model_and_features[5] & 1 << 23 != 0
    }

    /// One that is known only by its level.
    pub fn of_level(level: u8) -> Self {
        Self { model_and_features: [0; 6], level }
    }
}

/// How a sub-group's lanes lie in the group. A kernel is compiled for each shape that it is launched with, because
/// knowing this turns gathers into vector loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GroupShape {
    /// Each sub-group is full and lies in one row.
    WholeRows,
    /// The group is one row of any length.
    OneRow,
    /// Rows have this length, a power of two below the sub-group size. Each sub-group is full and lies in one plane.
    ShortRows(u32),
    Any,
}

impl GroupShape {
    pub fn of([x, y, z]: [u32; 3], sub_group_size: u32) -> Self {
        if x.is_multiple_of(sub_group_size) {
            Self::WholeRows
        } else if y == 1 && z == 1 {
            Self::OneRow
        } else if x.is_power_of_two() && (x * y).is_multiple_of(sub_group_size) {
            Self::ShortRows(x)
        } else {
            Self::Any
        }
    }
}
