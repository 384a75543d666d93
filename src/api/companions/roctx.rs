//! The `roctx` functions, with which a program names moments and ranges for the trace.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use hipze_trace::Record;

use crate::api::logging;
use crate::api::prelude::*;
use crate::trace::{self, now, thread_id};

thread_local! {
    /// How many ranges the thread has pushed and not popped.
    static DEPTH: Cell<i32> = const { Cell::new(0) };
}

/// A pushed range is known by its thread and its level. The IDs of others count from 1, and never get this high.
fn pushed(level: i32) -> u64 {
    static THREADS: AtomicU32 = AtomicU32::new(0);
    thread_local!(static NUMBER: u32 = THREADS.fetch_add(1, Relaxed));
    1 << 63 | u64::from(NUMBER.with(|number| *number)) << 31 | level as u64
}

fn write(record: impl FnOnce() -> Record) {
    if logging::is_enabled() && trace::is_on() {
        trace::write(&record());
    }
}

fn open(range: impl FnOnce() -> u64, name: Text, is_nested: bool) {
    let name = || name.string().unwrap_or_default();
    write(|| Record::Open { thread: thread_id(), range: range(), name: name(), is_nested, time: now() });
}

#[apply(plain_entry)]
fn roctxMarkA(name: Text) {
    write(|| Record::Mark { thread: thread_id(), time: now(), name: name.string().unwrap_or_default() });
}

#[apply(plain_entry)]
fn roctxRangePushA(name: Text) -> i32 {
    let level = DEPTH.replace(DEPTH.get().saturating_add(1));
    open(|| pushed(level), name, true);
    level
}

#[apply(plain_entry)]
fn roctxRangePop() -> i32 {
    let level = DEPTH.get() - 1;
    if level >= 0 {
        DEPTH.set(level);
        write(|| Record::Close { time: now(), range: pushed(level) });
    }
    level
}

#[apply(plain_entry)]
fn roctxRangeStartA(name: Text) -> u64 {
    static STARTED: AtomicU64 = AtomicU64::new(0);
    let range = STARTED.fetch_add(1, Relaxed) + 1;
    open(|| range, name, false);
    range
}

#[apply(plain_entry)]
fn roctxRangeStop(range: u64) {
    write(|| Record::Close { time: now(), range });
}

#[apply(plain_entry)]
fn roctx_version_major() -> u32 {
    4
}

#[apply(plain_entry)]
fn roctx_version_minor() -> u32 {
    1
}
