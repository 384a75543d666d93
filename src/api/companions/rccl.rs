//! RCCL, for communicators of one rank. There each collective is a copy from the send buffer to the receive buffer.

use std::cell::Cell;
use std::ffi::c_char;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Status;
use crate::api::prelude::*;
use crate::handle::{self, Table};
use crate::lifecycle;
use crate::operation::{Blocking, Copy, CopyForm};

const HIP_ERROR: i32 = 1;
const FAILED: i32 = 3;
const INVALID_ARGUMENT: i32 = 4;
const INVALID_USAGE: i32 = 5;

/// 2.21.5, the release that came with HIP 6.3.
const VERSION: i32 = 22105;
/// The size of each `ncclDataType_t`.
const TYPE_BYTES: [usize; 12] = [1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1];
/// Sum, product, maximum, minimum and mean.
const REDUCTIONS: u32 = 5;
const NO_COLOR: i32 = -1;

refusal!("rccl", INVALID_USAGE, "hipze's RCCL has only the collectives of one rank");

/// Each communicator is the ordinal of its device.
static COMMUNICATORS: Table<i32> = Table::new(handle::Kind::Communicator);

thread_local! {
    static GROUP_DEPTH: Cell<u32> = const { Cell::new(0) };
}

#[repr(C)]
#[derive(Clone, Copy)]
struct UniqueId([u32; 32]);

fn check(condition: bool) -> Status {
    if condition { Ok(()) } else { Err(INVALID_ARGUMENT) }
}

fn set<T: std::marker::Copy>(result: Out<T>, value: T) -> Status {
    result.set(value).or(Err(INVALID_ARGUMENT))
}

fn in_hip<T>(call: impl FnOnce() -> Result<T>) -> Status<T> {
    lifecycle::check().and_then(|()| call()).or(Err(HIP_ERROR))
}

fn ordinal_of(communicator: usize) -> Status<i32> {
    COMMUNICATORS.get(communicator).map(|ordinal| *ordinal).ok_or(INVALID_ARGUMENT)
}

fn create(result: Out<usize>, ranks: i32, ordinal: i32) -> Status {
    check(!result.is_null() && ranks >= 1)?;
    if ranks > 1 {
        super::warn_once(format!("a communicator of {ranks} ranks is not supported: hipze's RCCL has only one rank"));
        return Err(INVALID_USAGE);
    }
    set(result, in_hip(|| store::by_ordinal(ordinal).and_then(|_| COMMUNICATORS.insert(Arc::new(ordinal))))?)
}

#[apply(status_entry)]
fn ncclGetVersion(version: Out<i32>) -> Status {
    set(version, VERSION)
}

#[apply(plain_entry)]
fn ncclGetErrorString(status: i32) -> *const c_char {
    match status {
        0 => c"no error",
        HIP_ERROR => c"a call of HIP failed",
        FAILED => c"internal error",
        INVALID_ARGUMENT => c"invalid argument",
        INVALID_USAGE => c"invalid usage, or more than hipze's RCCL of one rank offers",
        _ => c"unknown result code",
    }
    .as_ptr()
}

/// Each call returns its own error, and prints what more there is to say.
#[apply(plain_entry)]
fn ncclGetLastError() -> *const c_char {
    c"".as_ptr()
}

#[apply(status_entry)]
fn ncclGetUniqueId(id: Out<UniqueId>) -> Status {
    static MADE: AtomicU32 = AtomicU32::new(0);
    let mut words = [0; 32];
    words[..2].copy_from_slice(&[std::process::id(), MADE.fetch_add(1, Relaxed)]);
    set(id, UniqueId(words))
}

#[apply(status_entry)]
fn ncclCommInitRank(result: Out<usize>, ranks: i32, _id: UniqueId, rank: i32) -> Status {
    check((0..ranks).contains(&rank))?;
    create(result, ranks, in_hip(Device::current)?.ordinal())
}

#[apply(status_entry)]
fn ncclCommInitRankConfig(result: Out<usize>, ranks: i32, id: UniqueId, rank: i32, _config: usize) -> Status {
    ncclCommInitRank(result, ranks, id, rank)
}

#[apply(status_entry)]
fn ncclCommInitAll(result: Out<usize>, count: i32, ordinals: In<i32>) -> Status {
    check(count >= 1)?;
    create(result, count, ordinals.get().unwrap_or(0))
}

#[apply(status_entry)]
fn ncclCommSplit(communicator: usize, color: i32, _key: i32, result: Out<usize>, _config: usize) -> Status {
    let ordinal = ordinal_of(communicator)?;
    if color == NO_COLOR { set(result, 0) } else { create(result, 1, ordinal) }
}

#[apply(status_entry)]
fn ncclCommFinalize(communicator: usize) -> Status {
    ordinal_of(communicator).map(drop)
}

#[apply(status_entry)]
fn ncclCommDestroy(communicator: usize) -> Status {
    check(communicator == 0 || COMMUNICATORS.remove(communicator).is_some())
}

#[apply(status_entry)]
fn ncclCommAbort(communicator: usize) -> Status {
    ncclCommDestroy(communicator)
}

#[apply(status_entry)]
fn ncclCommCount(communicator: usize, ranks: Out<i32>) -> Status {
    ordinal_of(communicator).and_then(|_| set(ranks, 1))
}

#[apply(status_entry)]
fn ncclCommUserRank(communicator: usize, rank: Out<i32>) -> Status {
    ordinal_of(communicator).and_then(|_| set(rank, 0))
}

#[apply(status_entry)]
fn ncclCommCuDevice(communicator: usize, ordinal: Out<i32>) -> Status {
    set(ordinal, ordinal_of(communicator)?)
}

#[apply(status_entry)]
fn ncclCommGetAsyncError(communicator: usize, status: Out<i32>) -> Status {
    ordinal_of(communicator).and_then(|_| set(status, 0))
}

/// No call waits for another rank, so those in a group can be submitted at once.
#[apply(status_entry)]
fn ncclGroupStart() -> Status {
    GROUP_DEPTH.set(GROUP_DEPTH.get() + 1);
    Ok(())
}

#[apply(status_entry)]
fn ncclGroupEnd() -> Status {
    GROUP_DEPTH.get().checked_sub(1).map(|depth| GROUP_DEPTH.set(depth)).ok_or(INVALID_USAGE)
}

/// Every collective comes down to this one.
#[apply(status_entry)]
fn ncclAllGather(from: usize, to: usize, count: usize, kind: u32, communicator: usize, stream: usize) -> Status {
    let ordinal = ordinal_of(communicator)?;
    let size = TYPE_BYTES.get(kind as usize).and_then(|bytes| bytes.checked_mul(count)).ok_or(INVALID_ARGUMENT)?;
    let copy = Copy::linear(to, from, size);
    in_hip(|| {
        // The default stream is that of the communicator's device, which need not be current.
        let stream = if stream == 0 { Stream::legacy(store::by_ordinal(ordinal)?)? } else { Stream::get(stream)? };
        enqueue(
            &stream,
            Operation::Copy {
                copy: &copy,
                form: CopyForm::Linear,
                needs_device: true,
                blocking: Blocking::Asynchronous,
            },
        )
    })
}

#[apply(status_entry)]
fn ncclAllToAll(from: usize, to: usize, count: usize, kind: u32, communicator: usize, stream: usize) -> Status {
    ncclAllGather(from, to, count, kind, communicator, stream)
}

#[apply(status_entry)]
fn ncclBcast(buffer: usize, count: usize, kind: u32, root: i32, communicator: usize, stream: usize) -> Status {
    ncclBroadcast(buffer, buffer, count, kind, root, communicator, stream)
}

#[apply(status_entry)]
fn ncclReduce(
    from: usize,
    to: usize,
    count: usize,
    kind: u32,
    reduction: u32,
    root: i32,
    communicator: usize,
    stream: usize,
) -> Status {
    check(reduction < REDUCTIONS)?;
    ncclBroadcast(from, to, count, kind, root, communicator, stream)
}

/// These take a root or a reduction after the type. It must be below `$end`.
macro_rules! collectives {
    ($($($name:ident)* => $end:expr;)*) => {$($(status_entry! {
        fn $name(from: usize, to: usize, count: usize, kind: u32, choice: i32, communicator: usize, stream: usize) -> Status {
            check((choice as u32) < $end)?;
            ncclAllGather(from, to, count, kind, communicator, stream)
        }
    })*)*};
}

collectives! {
    ncclBroadcast ncclGather ncclScatter => 1;
    ncclAllReduce ncclReduceScatter => REDUCTIONS;
}
