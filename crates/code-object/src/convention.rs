//! The kernel convention: how the runtime and a kernel talk, on every driver.
//!
//! A kernel's SPIR-V entry point has one or two parameters.
//!
//! 0. The argument block, a struct passed by value and aligned to 8. It holds the source's arguments and then the
//!    hidden ones, so one `zeKernelSetArgumentValue` sets them all. Pointers are plain 64-bit values in it, which
//!    needs indirect access. A spilled kernel gets an 8-byte struct with the block's device address.
//! 1. A work-group pointer to dynamic shared memory, if the kernel uses any. The runtime asks for at least 4 bytes.
//!
//! The grid is the group count. The block is the group size, except that a linear kernel runs in groups of
//! `(x * y * z, 1, 1)`. A paired one has a sub-group for each 64 threads.

use serde::{Deserialize, Serialize};

/// The runtime runs every version up to this one. Version 2 adds warps of 64, and only modules with those name it.
pub const VERSION: u32 = 2;

/// The lanes of a sub-group in a linear kernel.
pub const WARP_SIZE: u32 = 32;
pub const MAX_BLOCK_THREADS: u32 = 1024;

/// The shared memory that a kernel gains when it is adapted to barriers that wait for threads that have returned.
pub const RETURN_COUNTER_BYTES: u32 = 8;

/// The largest block passed by value: Intel's limit of 2,048 bytes, less the shared memory pointer.
pub const MAX_DIRECT_BLOCK_BYTES: u32 = 2040;

/// The size of the memory behind [`crate::manifest::Hidden::GridSync`]: a [`GridState`] or an [`AmdGridState`], and
/// zeros.
pub const GRID_SYNC_BYTES: usize = 64;

/// What the blocks of a cooperative launch share. It starts as zeros, unless the launch spans devices.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GridState {
    /// How many blocks have come to a grid-wide barrier since the launch.
    pub arrivals: u64,
    /// The address of `grid_count` zeroed words in host memory. Each grid counts in its own how many barriers of all
    /// grids it has come to, because not every device has atomics on host memory.
    pub multi_arrivals: u64,
    /// The threads of the grids with a lower rank.
    pub threads_before: u64,
    pub all_threads: u64,
    pub grid_rank: u32,
    pub grid_count: u32,
}

/// The same for a translated kernel, as AMD's device library expects it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct AmdGridState {
    /// The address of a zeroed word that all grids of the launch count in with atomics, or 0.
    pub multi_arrivals: u64,
    pub grid_rank: u32,
    pub grid_count: u32,
    pub threads_before: u64,
    pub all_threads: u64,
    pub arrivals: u64,
    pub blocks: u64,
}

/// The `SpecId` of the 32-bit specialisation constant that holds [`Rows::constant`].
pub const ROWS_SPEC_ID: u32 = 0;

/// The `SpecId` of the 32-bit specialisation constant that holds how many words each stack for recursion gains. It is 0
/// by default, and stands for at most [`MAX_EXTRA_STACK_BYTES`].
pub const EXTRA_STACK_SPEC_ID: u32 = 1;
pub const MAX_EXTRA_STACK_BYTES: u32 = 256 << 10;

/// The `SpecId` of the 32-bit specialisation constant that may be 0 for a block of whole warps. It is 1 by default.
pub const PARTIAL_WARP_SPEC_ID: u32 = 2;

/// What a linear kernel may assume of its block when it derives `threadIdx`, to save the divisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rows {
    /// Nothing. Kernels that are not linear always use this.
    Any,
    /// `blockDim.y` and `blockDim.z` are 1.
    One,
    /// `blockDim.z` is 1, and `blockDim.x` is this power of two.
    Of(u32),
}

impl Rows {
    pub fn of_block([x, y, z]: [u32; 3]) -> Self {
        match (y, z) {
            (1, 1) => Self::One,
            (_, 1) if x.is_power_of_two() => Self::Of(x),
            _ => Self::Any,
        }
    }

    pub const fn constant(self) -> u32 {
        match self {
            Self::Any => 0,
            Self::One => u32::MAX,
            Self::Of(width) => width,
        }
    }
}

/// The bytes at the start of a segment that are kept for the [`Table`]. Those past its fields are zero.
pub const TABLE_BYTES: u64 = 256;

/// The start of each module's segment. Addresses are device addresses, and 0 where no launched kernel needs them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Table {
    /// A [`RecordStatus`] in host memory.
    pub record_status: u64,
    /// The ring of records in host memory: `record_capacity` words of 64 bits, zero where free.
    pub record_ring: u64,
    /// A power of two.
    pub record_capacity: u64,
    /// A zeroed [`RecordCounters`] in device memory, because not every device has atomics on host memory.
    pub record_counters: u64,
    /// The device's heap, which all modules share. Zeroed memory is an empty heap. Translated kernels have another, of
    /// which only [`amd_heap_header_bytes`] must start as zeros.
    pub heap: u64,
    pub heap_bytes: u64,
    /// The cycles that `clock64` counts in a million ticks of the device's clock: `clockRate`, where those are
    /// nanoseconds. With 0 it counts the ticks.
    pub clock_khz: u64,
    /// The device's `multiProcessorCount`.
    pub processors: u64,
}

/// The part of a heap for AMD's `malloc` that holds its state and our record of the pages in use.
pub const fn amd_heap_header_bytes(heap_bytes: usize) -> usize {
    (256 << 10) + heap_bytes / 4096 * 8
}

/// The counters of the ring of records. The first two count words since the ring was made, and never wrap.
///
/// To write a record of `n` words, a thread adds `n` to `claimed`. If the sum is more than the capacity ahead of
/// [`RecordStatus::consumed`], it takes `n` off again, and tries again or sets [`RecordStatus::lost`]. Otherwise it
/// adds `n` to `cursor`, which gives its position. It writes each word there, modulo the capacity: the items first,
/// then a fence of system scope, then the header.
///
/// Say the capacity is 16, `consumed` is 8 and both counters are 20. A record of 4 words fits, and goes to words 4 to
/// 7. One of 5 does not. There are two counters because a failed claim can be undone, while a position cannot.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RecordCounters {
    pub claimed: u64,
    pub cursor: u64,
    /// Numbers the messages of [`RecordKind::Piece`].
    pub messages: u64,
}

/// Kernels only load and store these.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RecordStatus {
    /// Words that the host has read and zeroed again.
    pub consumed: u64,
    /// Not zero once a record found no room.
    pub lost: u64,
    /// A [`Fault`], or 0. The thread that sets it leaves the kernel.
    pub fault: u64,
    /// Not zero while the host keeps emptying the ring, so that a kernel may wait for room.
    pub readers: u64,
    /// The bytes of a request that the heap of translated kernels had no room for, or 0.
    pub heap_shortage: u64,
}

#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// `__builtin_trap` or `abort`.
    Trap = 1,
    /// A failed `assert`, whose message is in a [`RecordKind::Stderr`] record.
    Assert = 2,
    /// Recursion went past its explicit stack.
    StackOverflow = 3,
    /// A call through a pointer that is no function of that type.
    BadFunctionPointer = 4,
    /// A grid-wide barrier in a launch that is not cooperative.
    GridSyncWithoutCooperativeLaunch = 5,
    /// Translated machine code asked its host for something other than printing or memory.
    UnknownHostcall = 6,
    /// Translated machine code that was built with `-mprintf-kind=buffered` came to a `printf`.
    BufferedPrintf = 7,
    /// A `printf` of translated machine code has more conversions than its result can be computed for.
    LongPrintf = 8,
    /// An access went through a buffer descriptor that is swizzled, or otherwise not raw.
    UnsupportedBuffer = 9,
}

/// The low half of a record's header word. The high half is the record's length in words, header included.
///
/// The first item is a `printf` format as [`ItemKind::Text`], and the others are its arguments.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Stdout = 1,
    Stderr = 2,
    /// A part of a message from AMD's machine code. The format is empty. The first value is twice the message's number,
    /// plus 1 in its last part. The others are its words: one whose lowest bit asks for stderr, the format, and the
    /// arguments, with each string in place, terminated and padded.
    Piece = 3,
}

/// The low half of an item's first word. The high half is the length in bytes of the data in the words that follow.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// Eight bytes: a zero-extended integer, a pointer, or the bits of a `double`. A null `%s` is the value 0.
    Value = 1,
    /// A string without its terminator, padded to whole words.
    Text = 2,
}
