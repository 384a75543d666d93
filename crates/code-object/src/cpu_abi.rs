//! How the bundled driver calls a kernel that was compiled for the CPU.
//!
//! This is private to one release: the cache keys on the compiler, so no stored file depends on it.

use std::ffi::CStr;

use serde::{Deserialize, Serialize};

/// The name of the shared object's [`Run`].
pub const RUN_SYMBOL: &CStr = c"hipze_run";
/// The name of the shared object's [`StateBytes`].
pub const STATE_BYTES_SYMBOL: &CStr = c"hipze_state_bytes";

/// The alignment of a group's state, and of each work-group buffer in it.
pub const STATE_ALIGN: usize = 256;
/// The alignment of [`Launch::arguments`], and of each argument in it.
pub const ARGUMENT_ALIGN: usize = 16;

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
