//! Counts of calls and live objects, which tests read through `zexHipzeDriverGetCounter`.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use level_zero_sys::Api;

pub static VIOLATIONS: AtomicU64 = AtomicU64::new(0);
/// In the order of [`Api::SLOTS`].
pub static CALLS: [AtomicU64; Api::SLOTS.len()] = [const { AtomicU64::new(0) }; Api::SLOTS.len()];
static LIVE: [AtomicU64; NAMES.len()] = [const { AtomicU64::new(0) }; NAMES.len()];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Driver,
    Device,
    Context,
    Queue,
    List,
    Fence,
    EventPool,
    Event,
    Module,
    BuildLog,
    Kernel,
    Allocation,
    Physical,
}

const NAMES: [&str; 13] = [
    "drivers",
    "devices",
    "contexts",
    "queues",
    "lists",
    "fences",
    "event_pools",
    "events",
    "modules",
    "build_logs",
    "kernels",
    "allocations",
    "physical",
];

impl Kind {
    pub fn created(self) {
        LIVE[self as usize].fetch_add(1, Relaxed);
    }

    pub fn destroyed(self) {
        LIVE[self as usize].fetch_sub(1, Relaxed);
    }
}

pub fn read(name: &str) -> Option<u64> {
    let counter = match (name, name.strip_prefix("live_")) {
        ("calls", _) => return Some(CALLS.iter().map(|calls| calls.load(Relaxed)).sum()),
        ("violations", _) => &VIOLATIONS,
        (_, Some(kind)) => &LIVE[NAMES.iter().position(|name| *name == kind)?],
        _ => &CALLS[Api::SLOTS.iter().position(|slot| slot.0 == name)?],
    };
    Some(counter.load(Relaxed))
}
