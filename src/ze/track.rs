//! A command list as the trace sees it. Each kernel, copy and fill signals an event that tells when it ran.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hipze_trace::{Command, Record};
use level_zero_sys::*;

use super::event::Kind;
use super::{Context, Device, EventPools, Marker, call};
use crate::error::Result;
use crate::sync::{Mutex, Rank};
use crate::trace;

/// The host's clock and the device's drift apart, so they are compared again after this time.
const RECALIBRATE_NANOSECONDS: u64 = 1_000_000_000;

static STATE: Mutex<State> = Mutex::new(Rank::Trace, State { pending: BTreeMap::new(), clocks: BTreeMap::new() });

struct State {
    /// By track, oldest first. A track without any is not listed.
    pending: BTreeMap<u32, VecDeque<Pending>>,
    /// By the device's handle.
    clocks: BTreeMap<usize, Clocks>,
}

struct Pending {
    marker: Marker,
    device: &'static Device,
    /// From before the command can have begun.
    clocks: Option<Clocks>,
}

/// One moment on the host's clock and on a device's.
#[derive(Clone, Copy)]
struct Clocks {
    nanoseconds: u64,
    ticks: u64,
}

pub(super) struct Track {
    pub id: u32,
    events: Arc<EventPools>,
}

pub(super) fn copy(context: &Context, to: usize, from: usize, bytes: usize) -> Command {
    let is_device = |address| [ZE_MEMORY_TYPE_DEVICE, ZE_MEMORY_TYPE_SHARED].contains(&context.memory_type(address));
    Command::Copy { to_device: is_device(to), from_device: is_device(from), bytes }
}

impl Track {
    /// `None` if no trace is written.
    pub fn new(events: &Arc<EventPools>) -> Option<Self> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        trace::is_on().then(|| Self { id: MADE.fetch_add(1, Relaxed), events: events.clone() })
    }

    /// `append` is given the event that the command is to signal.
    #[cold]
    pub fn time(&self, command: Command, append: impl FnOnce(ze_event_handle_t) -> Result) -> Result {
        let (marker, device) = (self.events.new_marker(Kind::KernelTimestamp, false)?, self.events.device);
        let clocks = STATE.lock().clocks_of(device);
        append(marker.handle())?;
        trace::write(&Record::Append { thread: trace::thread_id(), track: self.id, command });
        STATE.lock().pending.entry(self.id).or_default().push_back(Pending { marker, device, clocks });
        Ok(())
    }

    #[cold]
    pub fn note_signal(&self, marker: &Marker) {
        trace::write(&Record::Signal { track: self.id, marker: marker.handle() as usize });
    }

    #[cold]
    pub fn note_wait(&self, marker: &Marker) {
        trace::write(&Record::Wait { track: self.id, marker: marker.handle() as usize });
    }
}

/// The list has drained.
impl Drop for Track {
    fn drop(&mut self) {
        let pending = STATE.lock().pending.remove(&self.id);
        pending.into_iter().for_each(|mut pending| collect(self.id, &mut pending));
    }
}

/// Writes the times of all commands that have ended.
pub fn collect_times() {
    STATE.lock().pending.retain(|&track, pending| {
        collect(track, pending);
        !pending.is_empty()
    });
}

fn collect(track: u32, pending: &mut VecDeque<Pending>) {
    // After a fault the driver reports no more times.
    while let Some(command) = pending.pop_front_if(|command| command.marker.wait(0) != Ok(false)) {
        trace::write(&Record::Ran { track, times: command.times() });
    }
}

impl State {
    fn clocks_of(&mut self, device: &Device) -> Option<Clocks> {
        let key = device.handle.0 as usize;
        let known = self.clocks.get(&key).filter(|clocks| trace::now() - clocks.nanoseconds < RECALIBRATE_NANOSECONDS);
        known.copied().or_else(|| {
            // The quickest of a few readings was not interrupted.
            let (_, clocks) = (0..4).filter_map(|_| Clocks::read(device)).min_by_key(|&(duration, _)| duration)?;
            self.clocks.insert(key, clocks);
            Some(clocks)
        })
    }
}

impl Clocks {
    /// With the nanoseconds that the reading took.
    fn read(device: &Device) -> Option<(u64, Self)> {
        let (before, mut ticks) = (trace::now(), 0);
        // SAFETY: the device is valid.
        unsafe { call!(device.driver, zeDeviceGetGlobalTimestamps(device.handle.0, &mut 0, &mut ticks)) }.ok()?;
        let duration = trace::now() - before;
        Some((duration, Self { nanoseconds: before + duration / 2, ticks }))
    }
}

impl Pending {
    fn times(&self) -> Option<[u64; 2]> {
        let (clocks, device, mut result) = (self.clocks?, self.device, ze_kernel_timestamp_result_t::default());
        // SAFETY: the event is valid, and its pool has timestamps.
        unsafe { call!(self.marker.context(), zeEventQueryKernelTimestamp(self.marker.handle(), &mut result)) }.ok()?;
        // The counter wraps. Its last sixteenth stands for times just before, which inexact clocks can give.
        let mask = u64::MAX >> (64 - device.command_timestamp_bits);
        let on_host = |ticks: u64| {
            let ahead =
                i128::from(ticks.wrapping_sub(clocks.ticks).wrapping_add(mask / 16) & mask) - i128::from(mask / 16);
            clocks.nanoseconds.saturating_add_signed((ahead * 1_000_000_000 / i128::from(device.timestamp_hz)) as i64)
        };
        Some([result.global.kernelStart, result.global.kernelEnd].map(on_host))
    }
}
