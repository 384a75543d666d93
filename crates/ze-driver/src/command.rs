//! Commands, from their append to their end.

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;

use level_zero_sys::*;
use smallvec::SmallVec;

use crate::backend::{Mark, Prepared};
use crate::event::Event;
use crate::exports::IS_IN_HOST_FUNCTION;
use crate::handle::Hold;
use crate::signal::Signal;

/// What a command does. Addresses are valid until it ends, by the caller's promise.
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

/// A test of a value in memory.
#[derive(Clone, Copy)]
pub struct ValueTest {
    pub address: usize,
    pub size: u32,
    pub mask: u64,
    pub data: u64,
    /// Takes the masked value, the data and the mask.
    pub passes: fn(u64, u64, u64) -> bool,
}

/// A command as it was appended. Its events are looked at each time that it is submitted.
#[derive(Clone)]
pub struct Command {
    pub op: Op,
    pub waits: SmallVec<[Arc<Event>; 2]>,
    pub extra: Option<Extra>,
    pub signal: Option<Arc<Event>>,
    /// Makes the holds of each submission.
    pub needs: Vec<Arc<crate::handle::Uses>>,
}

/// What the front does itself for a [`Op::Barrier`].
#[derive(Clone)]
pub enum Extra {
    Reset(Arc<Event>),
    Await(ValueTest),
}

impl From<Op> for Command {
    #[inline]
    fn from(op: Op) -> Self {
        Self { op, waits: SmallVec::new(), extra: None, signal: None, needs: Vec::new() }
    }
}

/// What must happen on the host before a command may go to its stream.
pub enum Gate {
    Signal(Arc<Signal>, u64),
    /// For what nothing announces: a value in memory, or an event of another process.
    Poll(Box<dyn Fn() -> bool + Send>),
}

/// What a command must follow on the device, once its gates have opened.
pub enum After {
    Mark(Arc<dyn Mark>),
    /// Whatever signalled this regular event.
    Event(Arc<Event>),
}

/// One submission of a command.
pub struct Entry {
    pub op: Op,
    /// Its place in the lane, from 1.
    pub number: u64,
    pub gates: SmallVec<[Gate; 1]>,
    pub after: SmallVec<[After; 1]>,
    pub mark: Option<Arc<dyn Mark>>,
    pub is_timed: bool,
    /// One of its gates is opened by nothing that has been submitted.
    pub awaits_host: bool,
    /// A regular event to set at the end, or with `false` to reset.
    pub sets: Option<(Arc<Event>, bool)>,
    /// Dropped before anyone can learn that the command has ended.
    pub holds: Vec<Hold>,
}
