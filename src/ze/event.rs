//! Level Zero events, taken from pools that grow in batches.
//!
//! An event goes back to its pool when its last holder drops it. A regular event is reset then, so every list that
//! signals or awaits one must hold it until it has passed that command. A counter-based event needs neither.

use std::ptr::null_mut;
use std::sync::Arc;

use level_zero_sys::*;

use super::backlog::{self, State, Submission};
use super::{Context, Device, Handle, Memory, call, is_ready};
use crate::error::Result;
use crate::sync::{Mutex, assert_unlocked};

const BATCH: u32 = 32;
/// Each timestamp has a cache line to itself.
const TIMESTAMP_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Only in-order lists signal these.
    Counter,
    Regular,
    /// Regular events that no list ever signals: an in-order list might turn one into a counter-based event.
    Host,
    /// Regular events that tell when their command began and ended.
    KernelTimestamp,
}

/// The events of one device in one context.
pub struct EventPools {
    pub(super) context: Arc<Context>,
    pub(super) device: &'static Device,
    pub(super) has_counters: bool,
    free_lists: Mutex<FreeLists>,
}

#[derive(Default)]
struct FreeLists {
    /// By [`Kind`].
    events: [Vec<Handle<_ze_event_handle_t>>; 4],
    pools: Vec<Handle<_ze_event_pool_handle_t>>,
    timestamps: Vec<usize>,
    timestamp_pages: Vec<Memory>,
}

fn has_counters_without_pools(context: &Context) -> bool {
    context.driver.is_at_least(15) && context.api().zeEventCounterBasedCreate.is_some()
}

impl EventPools {
    pub fn new(context: Arc<Context>, device: &'static Device) -> Arc<Self> {
        let driver = context.driver;
        let in_pools = driver.is_at_least(7) && driver.has_extension(ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME);
        // On some of Intel's GPUs, a host wait for a counter-based event also waits for all later work of the engine,
        // to flush its cache. A regular event flushes that as it is signalled, and can be named before its signal is
        // appended.
        let has_counters = driver.has_independent_lists && (in_pools || has_counters_without_pools(&context));
        Arc::new(Self { context, device, has_counters, free_lists: Mutex::leaf(FreeLists::default()) })
    }

    pub(super) fn new_marker(self: &Arc<Self>, kind: Kind, timed: bool) -> Result<Marker> {
        let mut free_lists = self.free_lists.lock();
        if free_lists.events[kind as usize].is_empty() {
            self.grow(&mut free_lists, kind)?;
        }
        if timed && free_lists.timestamps.is_empty() {
            let page = Memory::host(&self.context, self.device, 4096, false)?;
            free_lists.timestamps.extend((page.address..page.address + page.size).step_by(TIMESTAMP_BYTES));
            free_lists.timestamp_pages.push(page);
        }
        let handle = free_lists.events[kind as usize].pop().expect("the free list has just grown");
        let timestamp = if timed { free_lists.timestamps.pop() } else { None };
        Ok(Marker(Arc::new(PooledEvent {
            events: self.clone(),
            handle,
            kind: Some(kind),
            timestamp,
            submission: Default::default(),
        })))
    }

    fn grow(&self, free_lists: &mut FreeLists, kind: Kind) -> Result {
        let (context, scope) = (&self.context, ZE_EVENT_SCOPE_FLAG_HOST);
        let mut event = null_mut();
        if kind == Kind::Counter && has_counters_without_pools(context) {
            let flags = ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE;
            let description = ze_event_counter_based_desc_t { flags, signal: scope, wait: scope, ..Default::default() };
            // SAFETY: the handles are valid.
            unsafe {
                call!(
                    context,
                    zeEventCounterBasedCreate(context.handle.0, self.device.handle.0, &description, &mut event)
                )
            }?;
            free_lists.events[kind as usize].push(Handle(event));
            return Ok(());
        }
        let flags = ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE;
        let counters = ze_event_pool_counter_based_exp_desc_t { flags, ..Default::default() };
        let pNext = if kind == Kind::Counter { (&raw const counters).cast() } else { std::ptr::null() };
        let flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE
            | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP.only_if(kind == Kind::KernelTimestamp);
        let (description, mut pool) =
            (ze_event_pool_desc_t { pNext, flags, count: BATCH, ..Default::default() }, null_mut());
        // SAFETY: the context is valid. With no device named, all of the context's can use the events.
        unsafe { call!(context, zeEventPoolCreate(context.handle.0, &description, 0, null_mut(), &mut pool)) }?;
        free_lists.pools.push(Handle(pool));
        for index in 0..BATCH {
            let description = ze_event_desc_t { index, signal: scope, wait: scope, ..Default::default() };
            // SAFETY: the index is inside the pool, and unused.
            unsafe { call!(context, zeEventCreate(pool, &description, &mut event)) }?;
            free_lists.events[kind as usize].push(Handle(event));
        }
        Ok(())
    }

    /// Wraps an event of this context that the program keeps alive.
    pub fn adopt(self: &Arc<Self>, handle: usize) -> Marker {
        let (handle, submission) = (Handle(handle as _), Submission::default());
        Marker(Arc::new(PooledEvent { events: self.clone(), handle, kind: None, timestamp: None, submission }))
    }
}

impl Drop for EventPools {
    fn drop(&mut self) {
        let free_lists = std::mem::take(&mut *self.free_lists.lock());
        // SAFETY: each pooled event and each list holds `self`, so no event is in use. Events go before their pools.
        unsafe {
            for event in free_lists.events.iter().flatten() {
                let _ = call!(self.context, zeEventDestroy(event.0));
            }
            for pool in &free_lists.pools {
                let _ = call!(self.context, zeEventPoolDestroy(pool.0));
            }
        }
    }
}

pub struct PooledEvent {
    events: Arc<EventPools>,
    handle: Handle<_ze_event_handle_t>,
    /// `None` for the program's own events.
    kind: Option<Kind>,
    /// Where the device writes the time.
    timestamp: Option<usize>,
    submission: Submission,
}

impl Drop for PooledEvent {
    fn drop(&mut self) {
        let Some(kind) = self.kind else { return };
        let context = &self.events.context;
        // SAFETY: the event is valid, and no list is left that signals it or waits for it.
        unsafe {
            if kind != Kind::Counter && call!(context, zeEventHostReset(self.handle.0)).is_err() {
                // If it were reused, it would let a waiter through too early.
                let _ = call!(context, zeEventDestroy(self.handle.0));
                return;
            }
        }
        let mut free_lists = self.events.free_lists.lock();
        free_lists.events[kind as usize].push(Handle(self.handle.0));
        free_lists.timestamps.extend(self.timestamp);
    }
}

/// An event that is signalled once. It is signalled again only if it has a single holder, so no waiter can notice.
#[derive(Clone)]
pub struct Marker(Arc<PooledEvent>);

impl Marker {
    /// Waits for at most `timeout` nanoseconds, and returns whether the event is signalled.
    pub fn wait(&self, timeout: u64) -> Result<bool> {
        let (context, event) = (self.context(), self.handle());
        if !self.0.submission.is(State::Submitted) && !self.0.submission.wait(context, timeout)? {
            return Ok(false);
        }
        if timeout == 0 {
            // SAFETY: the event is valid.
            return is_ready(context.retry_if_out_of_memory(|| unsafe { call!(context, zeEventQueryStatus(event)) }));
        }
        assert_unlocked();
        // SAFETY: the event is valid.
        is_ready(context.retry_if_out_of_memory(|| unsafe { call!(context, zeEventHostSynchronize(event, timeout)) }))
    }

    /// What a list that uses this marker must keep alive until it has passed it.
    pub fn keep_alive(&self) -> Option<Arc<dyn Send + Sync>> {
        (self.0.kind != Some(Kind::Counter) || self.0.timestamp.is_some()).then(|| self.0.clone() as _)
    }

    /// The device's clock when a timed marker was reached. It must have been signalled.
    pub fn ticks(&self) -> Option<u64> {
        // SAFETY: the pooled event owns this aligned host memory, and the device has finished writing it.
        self.0.timestamp.map(|timestamp| unsafe { (timestamp as *const u64).read_volatile() })
    }

    pub(super) fn handle(&self) -> ze_event_handle_t {
        self.0.handle.0
    }

    /// The event, for the program's own commands to wait for. The driver gets its signal first.
    pub fn expose(&self) -> Result<ze_event_handle_t> {
        if self.0.submission.is_pending() {
            backlog::hand_over(None, Some(self))?;
        }
        Ok(self.handle())
    }

    pub(super) fn submission(&self) -> &Submission {
        &self.0.submission
    }

    /// Whether a wait for it that comes out of a backlog still has to be appended to the list.
    pub(super) fn needs_wait(&self) -> bool {
        self.0.submission.is(if self.0.kind == Some(Kind::Host) { State::HandedOver } else { State::Submitted })
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.0.events.context
    }

    pub(super) fn is_reusable_in(&mut self, events: &Arc<EventPools>) -> bool {
        // There are no weak references, so nobody else can come to hold it.
        Arc::ptr_eq(&self.0.events, events)
            && self.0.kind == Some(Kind::Counter)
            && self.0.timestamp.is_none()
            && Arc::strong_count(&self.0) == 1
    }

    pub(super) fn timestamp(&self) -> Option<usize> {
        self.0.timestamp
    }
}

/// A marker that the host signals.
pub struct HostSignal(pub(super) Marker);

impl HostSignal {
    pub fn marker(&self) -> &Marker {
        &self.0
    }

    pub fn signal(self) -> Result {
        let (marker, context) = (&self.0, self.0.context());
        // SAFETY: the event is valid, and regular.
        let signalled =
            context.retry_if_out_of_memory(|| unsafe { call!(context, zeEventHostSignal(marker.handle())) });
        if !context.driver.has_independent_lists {
            backlog::release(marker);
        }
        signalled
    }
}
