//! What a command does, apart from its events. This is all that a backend sees of it.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;

use level_zero_sys::*;
use smallvec::SmallVec;

thread_local! {
    pub static IS_IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// The caller promises that the addresses stay valid until the command ends.
#[derive(Clone)]
pub enum Op {
    /// Nothing but ordering.
    Barrier,
    Launch(Launch),
    Copy {
        to: usize,
        from: usize,
        size: usize,
    },
    CopyRegion(Region),
    /// `size` is a multiple of the pattern's length.
    Fill {
        to: usize,
        size: usize,
        pattern: SmallVec<[u8; 16]>,
    },
    WriteValue {
        to: usize,
        value: u64,
    },
    WriteTimer {
        to: usize,
    },
    /// Hints, for shared memory only.
    Prefetch {
        address: usize,
        size: usize,
    },
    Advise {
        address: usize,
        size: usize,
        device: usize,
        advice: ze_memory_advice_t,
    },
    HostFunction(HostFunction),
    /// A regular list's commands, none with an event, which the stream runs as a whole.
    Sequence(Arc<Sequence>),
}

impl Op {
    /// Its start and end have timestamps of their own.
    pub fn takes_time(&self) -> bool {
        !matches!(self, Self::Barrier)
    }

    /// A list that is not in order may run these in any order, and a context with a fault drops them.
    pub fn is_work(&self) -> bool {
        matches!(self, Self::Launch(_) | Self::Copy { .. } | Self::CopyRegion(_) | Self::Fill { .. })
    }
}

/// A kernel's arguments in order, each at the next multiple of 16 bytes. A work-group pointer is a `u64`: the offset
/// of its buffer in the launch's dynamic work-group memory.
pub type Arguments = SmallVec<[u128; 8]>;

pub fn argument_bytes(arguments: &Arguments) -> &[u8] {
    // SAFETY: integers have no padding.
    unsafe { std::slice::from_raw_parts(arguments.as_ptr().cast(), size_of_val(&arguments[..])) }
}

pub fn argument_bytes_mut(arguments: &mut Arguments) -> &mut [u8] {
    // SAFETY: integers have no padding, and any bytes make one.
    unsafe { std::slice::from_raw_parts_mut(arguments.as_mut_ptr().cast(), size_of_val(&arguments[..])) }
}

/// What a backend needs of a kernel to launch it.
pub type Prepared = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
pub struct Launch {
    pub code: Prepared,
    pub arguments: Arguments,
    pub group_count: [u32; 3],
    pub group_size: [u32; 3],
    pub dynamic_local_bytes: u32,
    pub is_cooperative: bool,
}

/// Pitches are those of rows and of slices.
#[derive(Clone, Copy)]
pub struct Region {
    pub to: usize,
    pub to_pitches: [usize; 2],
    pub from: usize,
    pub from_pitches: [usize; 2],
    /// Bytes, rows and slices, none of them 0.
    pub extent: [usize; 3],
}

pub struct Sequence {
    pub ops: Vec<Op>,
    /// The backend's own form of it.
    pub compiled: std::sync::OnceLock<Box<dyn Any + Send + Sync>>,
}

pub type Callback = unsafe extern "C" fn(*mut c_void);

#[derive(Clone, Copy)]
pub struct HostFunction {
    pub function: Callback,
    pub data: usize,
}

impl HostFunction {
    pub fn call(self) {
        IS_IN_HOST_FUNCTION.set(true);
        // SAFETY: the program appended this function with this data.
        unsafe { (self.function)(self.data as *mut c_void) };
        IS_IN_HOST_FUNCTION.set(false);
    }
}
