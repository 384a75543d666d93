//! Immediate command lists that run their commands in order, on every driver.

use std::ptr::null_mut;
use std::sync::Arc;

use hipze_trace::Command;
use level_zero_sys::*;

use super::backlog::{self, Append, State, Step};
use super::engine::SharedEngine;
use super::event::Kind;
use super::track::{self, Track};
use super::{Context, EventPools, Handle, HostSignal, Kernel, Marker, call, is_ready};
use crate::error::Result;

#[derive(Clone, Copy)]
pub enum Priority {
    High,
    Normal,
    Low,
}

#[derive(Clone, Copy)]
pub enum Advice {
    ReadMostly(bool),
    PreferDevice(bool),
}

/// A test of a value in memory, of 4 or 8 bytes.
#[derive(Clone, Copy)]
pub struct Condition {
    pub address: usize,
    pub size: usize,
    /// One of HIP's `hipStreamWaitValue` flags.
    pub test: u32,
    pub value: u64,
    pub mask: u64,
}

impl Condition {
    pub fn holds_for(&self, found: u64) -> bool {
        match self.test {
            ZEX_HIPZE_CONDITION_GTE => found & self.mask >= self.value,
            ZEX_HIPZE_CONDITION_EQ => found & self.mask == self.value,
            ZEX_HIPZE_CONDITION_AND => found & self.mask & self.value != 0,
            _ => !(found | self.value) & self.mask != 0,
        }
    }
}

/// One side of a copy of rows.
#[derive(Clone, Copy)]
pub struct Rows {
    pub address: usize,
    pub pitch: u32,
}

pub type ListWaiter = Arc<SharedList>;

/// The part of a list that a waiting thread holds while others append.
pub struct SharedList {
    context: Arc<Context>,
    handle: Handle<_ze_command_list_handle_t>,
    is_ours: bool,
    events: Arc<EventPools>,
}

impl SharedList {
    /// Waits for at most `timeout` nanoseconds, and returns whether all that was appended before the call has ended.
    pub fn wait(&self, timeout: u64) -> Result<bool> {
        // SAFETY: the list is valid, and this call may overlap others.
        is_ready(self.context.retry_if_out_of_memory(|| unsafe {
            call!(self.context, zeCommandListHostSynchronize(self.handle.0, timeout))
        }))
    }
}

impl Drop for SharedList {
    fn drop(&mut self) {
        if self.is_ours {
            // SAFETY: the owner drains a list before it lets go.
            let _ = unsafe { call!(self.context, zeCommandListDestroy(self.handle.0)) };
        }
    }
}

pub struct List {
    /// `Some` while a trace is written.
    track: Option<Track>,
    shared: Arc<SharedList>,
    /// The driver keeps the order. Otherwise we do, with barriers.
    is_in_order: bool,
    /// No command has been appended since the last barrier.
    is_fenced: bool,
    /// The program has the handle, and may append commands of its own.
    is_exposed: bool,
    /// `None` if the driver's lists are independent.
    engine: Option<SharedEngine>,
}

impl Drop for List {
    fn drop(&mut self) {
        if self.engine.as_ref().is_some_and(SharedEngine::may_have_backlog) {
            backlog::discard(self.handle());
        }
    }
}

/// Appends one command as it is, now or behind the list's backlog. `$step` makes a [`Step`] of it for that.
macro_rules! submit {
    ($list:expr, $step:expr, $function:ident($($argument:expr),*)) => {{
        let append = move |context: &Context, list| call!(context, $function(list $(, $argument)*));
        if $list.must_use_backlog() {
            $list.push_to_backlog($step(Box::new(append) as Append));
            Ok(())
        } else {
            append(&$list.shared.context, $list.handle())
        }
    }};
}

/// Appends one command, in order.
macro_rules! append {
    ($list:expr, $function:ident $arguments:tt) => {{
        $list.fence()?;
        submit!($list, Step::Command, $function $arguments)
    }};
}

impl List {
    /// Lists on different queues of the device run independently.
    pub fn new(events: &Arc<EventPools>, queue: u32, priority: Priority) -> Result<Self> {
        let (context, device) = (&events.context, events.device);
        let (driver, is_in_order) = (context.driver, context.driver.has_in_order_lists());
        let offloads = is_in_order && driver.has_extension(ZEX_INTEL_QUEUE_COPY_OPERATIONS_OFFLOAD_HINT_EXP_NAME);
        let has_offload_flag = offloads && driver.is_at_least(14);
        let hint =
            zex_intel_queue_copy_operations_offload_hint_exp_desc_t { copyOffloadEnabled: 1, ..Default::default() };
        let description = ze_command_queue_desc_t {
            pNext: if offloads && !has_offload_flag { (&raw const hint).cast() } else { std::ptr::null() },
            ordinal: device.queue_group,
            index: queue,
            flags: ZE_COMMAND_QUEUE_FLAG_IN_ORDER.only_if(is_in_order)
                | ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT.only_if(has_offload_flag),
            mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
            priority: match priority {
                Priority::High => ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH,
                Priority::Normal => ZE_COMMAND_QUEUE_PRIORITY_NORMAL,
                Priority::Low => ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW,
            },
            ..Default::default()
        };
        let mut handle = null_mut();
        // SAFETY: the handles are valid.
        unsafe {
            call!(context, zeCommandListCreateImmediate(context.handle.0, device.handle.0, &description, &mut handle))
        }?;
        Ok(Self::wrap(events, handle, true, is_in_order))
    }

    /// A list that only records, until it is closed, for [`Self::replay`]. `None` if the driver cannot replay, or a
    /// trace must see each command.
    pub fn recorder(events: &Arc<EventPools>) -> Result<Option<Self>> {
        let (context, device) = (&events.context, events.device);
        if !context.driver.is_at_least(9)
            || !context.driver.has_extension(ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME)
            || crate::trace::is_on()
        {
            return Ok(None);
        }
        let (commandQueueGroupOrdinal, flags) = (device.queue_group, ZE_COMMAND_LIST_FLAG_IN_ORDER);
        let description = ze_command_list_desc_t { commandQueueGroupOrdinal, flags, ..Default::default() };
        let mut handle = null_mut();
        // SAFETY: the handles are valid.
        unsafe { call!(context, zeCommandListCreate(context.handle.0, device.handle.0, &description, &mut handle)) }?;
        let mut recorder = Self::wrap(events, handle, true, true);
        recorder.engine = None;
        Ok(Some(recorder))
    }

    pub fn can_replay_in_flight(&self) -> bool {
        self.shared.context.driver.has_extension(ZE_HIPZE_LIST_REUSE_NAME)
    }

    pub fn close(&mut self) -> Result {
        // SAFETY: the list is valid, and ours alone.
        unsafe { call!(self.shared.context, zeCommandListClose(self.handle())) }
    }

    /// Appends all of a closed recorder's commands. It must live until they have ended.
    pub fn replay(&mut self, recorded: &Self) -> Result {
        let recorded = recorded.handle();
        // SAFETY: both lists are valid, and the recorded one is closed, and in flight only if the driver allows that.
        unsafe {
            append!(self, zeCommandListImmediateAppendCommandListsExp(1, &mut { recorded }, null_mut(), 0, null_mut()))
        }
    }

    /// Uses an immediate list that the program made and keeps alive.
    pub fn adopt(events: &Arc<EventPools>, handle: usize, is_in_order: bool) -> Self {
        Self::wrap(events, handle as _, false, is_in_order && events.context.driver.has_in_order_lists())
    }

    fn wrap(events: &Arc<EventPools>, handle: ze_command_list_handle_t, is_ours: bool, is_in_order: bool) -> Self {
        let shared =
            SharedList { context: events.context.clone(), handle: Handle(handle), is_ours, events: events.clone() };
        Self {
            track: Track::new(events),
            shared: Arc::new(shared),
            is_in_order,
            is_fenced: is_ours,
            is_exposed: !is_ours,
            engine: (!events.context.driver.has_independent_lists).then(|| SharedEngine::new(is_in_order)),
        }
    }

    /// Its number in the trace, if one is written.
    pub fn track(&self) -> Option<u32> {
        self.track.as_ref().map(|track| track.id)
    }

    /// Gives the handle to the program, and returns whether the list is in order by itself. From then on it uses no
    /// backlog, since the program's commands would overtake that.
    pub fn expose(&mut self) -> Result<(usize, bool)> {
        if self.must_use_backlog() {
            backlog::hand_over(Some(self.handle()), None)?;
        }
        self.is_exposed = true;
        Ok((self.handle() as usize, self.is_in_order))
    }

    /// Whether it may have commands that we have not appended.
    pub fn is_exposed(&self) -> bool {
        self.is_exposed
    }

    /// A way to wait for the list without a marker. `None` unless the driver allows appends during that wait.
    pub fn waiter(&self) -> Option<ListWaiter> {
        (self.is_in_order && self.engine.is_none()).then(|| self.shared.clone())
    }

    /// Whether [`Self::wait`] can take this marker.
    pub fn can_wait_for(&self, marker: &Marker) -> bool {
        self.shared.context.handle.0 == marker.context().handle.0
    }

    #[inline]
    fn handle(&self) -> ze_command_list_handle_t {
        self.shared.handle.0
    }

    /// Makes the next command wait for the earlier ones.
    #[inline]
    fn fence(&mut self) -> Result {
        if self.is_in_order {
            return Ok(());
        }
        if !self.is_fenced || self.is_exposed {
            // SAFETY: the list is valid, and ours alone to append to.
            unsafe { submit!(self, Step::Command, zeCommandListAppendBarrier(null_mut(), 0, null_mut())) }?;
        }
        self.is_fenced = false;
        Ok(())
    }

    /// Called before each append. Returns whether the command must go behind a backlog.
    #[inline(always)]
    fn must_use_backlog(&mut self) -> bool {
        self.engine.as_mut().is_some_and(|engine| engine.begin_append(&self.shared.context, self.shared.handle.0))
    }

    #[cold]
    fn push_to_backlog(&mut self, step: Step) {
        self.engine.iter_mut().for_each(SharedEngine::note_backlog);
        backlog::push(&self.shared.context, self.handle(), step);
    }

    /// Appends a command that a trace shows, after [`Self::fence`]. `append` gets the event that it is to signal.
    #[inline(always)]
    fn append_work_now(&self, describe: impl FnOnce(&Context) -> Command, append: impl AppendWork) -> Result {
        let (context, list) = (&*self.shared.context, self.handle());
        match &self.track {
            None => append(context, list, null_mut()),
            Some(track) => track.time(describe(context), |signal| append(context, list, signal)),
        }
    }

    /// The same, behind the backlog.
    #[cold]
    fn append_work_later(
        &self,
        describe: impl FnOnce(&Context) -> Command,
        append: impl AppendWork + 'static,
    ) -> Result {
        let (context, list) = (&self.shared.context, self.handle());
        let push_to_backlog = |signal| {
            backlog::push(context, list, Step::Command(Box::new(move |context, list| append(context, list, signal))));
            Ok(())
        };
        match &self.track {
            None => push_to_backlog(null_mut()),
            Some(track) => track.time(describe(context), push_to_backlog),
        }
    }

    #[inline(always)]
    fn append_work(&mut self, describe: impl FnOnce(&Context) -> Command, append: impl AppendWork + 'static) -> Result {
        self.fence()?;
        if self.must_use_backlog() {
            self.append_work_later(describe, append)
        } else {
            self.append_work_now(describe, append)
        }
    }

    /// Appends a marker, which is signalled when all earlier commands have ended and the host can see their writes.
    pub fn mark(&mut self, timed: bool) -> Result<Marker> {
        let events = &self.shared.events;
        let kind = if self.is_in_order && events.has_counters { Kind::Counter } else { Kind::Regular };
        let marker = events.new_marker(kind, timed)?;
        let event = marker.handle();
        let step = |append| {
            marker.submission().set(State::InBacklog);
            Step::Signal(marker.clone(), append)
        };
        // SAFETY: the list and the unsignalled event are valid, and the marker owns the stamp's memory.
        unsafe {
            match marker.timestamp() {
                Some(at) => {
                    self.fence()?;
                    submit!(self, step, zeCommandListAppendWriteGlobalTimestamp(at as _, event, 0, null_mut()))?;
                }
                None if self.is_in_order => submit!(self, step, zeCommandListAppendSignalEvent(event))?,
                None => {
                    submit!(self, step, zeCommandListAppendBarrier(event, 0, null_mut()))?;
                    self.is_fenced = true;
                }
            }
        }
        self.track.iter().for_each(|track| track.note_signal(&marker));
        self.engine.iter_mut().for_each(|engine| engine.note_marker(&marker));
        Ok(marker)
    }

    /// As [`Self::mark`], with a marker that has been signalled before. Returns `false` if that cannot be reused.
    pub fn mark_again(&mut self, marker: &mut Marker) -> Result<bool> {
        if !marker.is_reusable_in(&self.shared.events) || !self.is_in_order || self.track.is_some() {
            return Ok(false);
        }
        // SAFETY: the list and the event are valid. Earlier waits took the event's state when they were appended.
        unsafe { call!(self.shared.context, zeCommandListAppendSignalEvent(self.handle(), marker.handle())) }
            .map(|()| true)
    }

    /// `needs_device` says that the host will use the device before it gives the signal.
    pub fn host_signal(&self, needs_device: bool) -> Result<HostSignal> {
        let marker = self.shared.events.new_marker(Kind::Host, false)?;
        if self.engine.is_some() {
            let needs_this_engine = needs_device && self.shared.events.device.queues == 1;
            marker.submission().set(if needs_this_engine { State::AwaitsHostAndDevice } else { State::AwaitsHost });
        }
        Ok(HostSignal(marker))
    }

    /// Holds later commands until the marker is signalled.
    pub fn wait(&mut self, marker: &Marker) -> Result {
        self.track.iter().for_each(|track| track.note_wait(marker));
        if self.engine.is_some() && (self.must_use_backlog() || !marker.submission().is(State::Submitted)) {
            return self.wait_on_host(marker, Step::Wait);
        }
        // SAFETY: the list and the event are valid.
        unsafe { call!(self.shared.context, zeCommandListAppendWaitOnEvents(self.handle(), 1, &mut marker.handle())) }
    }

    /// Keeps later commands in the backlog until the driver has this marker's signal. It may be of any context.
    pub fn follow(&mut self, marker: &Marker) -> Result {
        if self.engine.is_some() && marker.submission().is_pending() {
            self.wait_on_host(marker, Step::Follow)
        } else {
            Ok(())
        }
    }

    fn wait_on_host(&mut self, marker: &Marker, step: fn(Marker) -> Step) -> Result {
        if self.is_exposed {
            marker.expose()?;
        }
        self.push_to_backlog(step(marker.clone()));
        Ok(())
    }

    #[inline]
    pub fn launch(&mut self, kernel: &mut Kernel, grid: [u32; 3], cooperative: bool) -> Result {
        self.fence()?;
        if self.must_use_backlog() {
            return self.launch_later(kernel, grid, cooperative);
        }
        let append =
            |context: &Context, list, signal| launch(context, list, kernel.handle(), grid, cooperative, signal);
        self.append_work_now(|_| kernel.describe(grid), append)
    }

    #[cold]
    fn launch_later(&mut self, kernel: &mut Kernel, grid: [u32; 3], cooperative: bool) -> Result {
        let snapshot = kernel.snapshot()?;
        let append =
            move |context: &Context, list, signal| launch(context, list, snapshot(context)?, grid, cooperative, signal);
        self.append_work_later(|_| kernel.describe(grid), append)
    }

    /// Pageable memory may be read or written at any time until the copy has ended.
    #[inline]
    pub fn copy(&mut self, to: usize, from: usize, size: usize) -> Result {
        if self.engine.is_some() {
            self.copy_without_blocking(to, from, size)
        } else {
            self.append_copy(to, from, size)
        }
    }

    #[inline(never)]
    fn copy_without_blocking(&mut self, to: usize, from: usize, size: usize) -> Result {
        if self.engine.as_ref().is_some_and(|engine| engine.copy_would_block(&self.shared.context, to, from, size)) {
            let row = |address| Rows { address, pitch: size as u32 };
            return self.copy_rows(row(to), row(from), size as u32, 1);
        }
        self.append_copy(to, from, size)
    }

    #[inline(always)]
    fn append_copy(&mut self, to: usize, from: usize, size: usize) -> Result {
        // SAFETY: the list is valid, and the caller keeps both ranges alive.
        let append = move |context: &Context, list, signal| unsafe {
            call!(context, zeCommandListAppendMemoryCopy(list, to as _, from as _, size, signal, 0, null_mut()))
        };
        self.append_work(|context| track::copy(context, to, from, size), append)
    }

    pub fn copy_rows(&mut self, to: Rows, from: Rows, width: u32, height: u32) -> Result {
        let region = ze_copy_region_t { width, height, ..Default::default() };
        let (target, source, none) = (to.address as _, from.address as _, null_mut());
        // SAFETY: the list is valid, and the caller keeps both ranges alive.
        let append = move |context: &Context, list, signal| unsafe {
            call!(
                context,
                zeCommandListAppendMemoryCopyRegion(
                    list, target, &region, to.pitch, 0, source, &region, from.pitch, 0, signal, 0, none
                )
            )
        };
        self.append_work(
            |context| track::copy(context, to.address, from.address, width as usize * height as usize),
            append,
        )
    }

    /// Whether [`Self::fill`] can take this pattern at this address.
    pub fn can_fill(&self, address: usize, pattern: &[u8]) -> bool {
        pattern.len() <= self.shared.events.device.max_fill_pattern && address.is_multiple_of(pattern.len())
    }

    pub fn fill(&mut self, address: usize, pattern: &[u8], size: usize) -> Result {
        let fill = move |context: &Context, list, pattern: &[u8], signal| {
            let (to, bytes, length) = (address as _, pattern.as_ptr().cast(), pattern.len());
            // SAFETY: the list is valid, the driver copies the pattern, and the caller keeps the range alive.
            unsafe {
                call!(context, zeCommandListAppendMemoryFill(list, to, bytes, length, size, signal, 0, null_mut()))
            }
        };
        let describe = |_: &Context| Command::Fill { bytes: size };
        self.fence()?;
        self.engine.iter_mut().for_each(SharedEngine::note_fill);
        if self.must_use_backlog() {
            let pattern = pattern.to_vec();
            return self.append_work_later(describe, move |context: &Context, list, signal| {
                fill(context, list, &pattern, signal)
            });
        }
        self.append_work_now(describe, |context: &Context, list, signal| fill(context, list, pattern, signal))
    }

    pub fn prefetch(&mut self, address: usize, size: usize) -> Result {
        // SAFETY: the list is valid, and the range is shared memory.
        unsafe { append!(self, zeCommandListAppendMemoryPrefetch(address as _, size)) }
    }

    /// A driver that moves whole allocations at page faults gets no advice. It has no use for any, and Intel's stops
    /// moving an allocation to the host once that is both read mostly and preferred on the device.
    pub fn advise(&mut self, address: usize, size: usize, advice: Advice) -> Result {
        if !self.shared.events.device.has_concurrent_managed_access {
            return Ok(());
        }
        let advice = match advice {
            Advice::ReadMostly(true) => ZE_MEMORY_ADVICE_SET_READ_MOSTLY,
            Advice::ReadMostly(false) => ZE_MEMORY_ADVICE_CLEAR_READ_MOSTLY,
            Advice::PreferDevice(true) => ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION,
            Advice::PreferDevice(false) => ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION,
        };
        let device = self.shared.events.device.handle.0;
        // SAFETY: the handles are valid, and the range is shared memory.
        unsafe { append!(self, zeCommandListAppendMemAdvise(device, address as _, size, advice)) }
    }

    /// Holds later commands until the condition is true. Returns `false` if the driver has no way to, or
    /// would hold up other lists where a backlog need not.
    pub fn wait_for_value(&mut self, condition: &Condition) -> Result<bool> {
        if self.must_use_backlog() || self.engine.is_some() && !self.is_exposed {
            return Ok(false);
        }
        let &Condition { address, size, test, value, mask } = condition;
        let functions = &self.shared.context.driver.functions;
        let is_unmasked = mask.count_ones() as usize == size * 8;
        let comparison = match test {
            ZEX_HIPZE_CONDITION_GTE if is_unmasked => Some(ZEX_WAIT_ON_MEMORY_FLAG_GREATER_THAN_EQUAL),
            ZEX_HIPZE_CONDITION_EQ if is_unmasked => Some(ZEX_WAIT_ON_MEMORY_FLAG_EQUAL),
            _ => None,
        };
        self.fence()?;
        let (list, at, none) = (self.handle(), address as _, null_mut());
        let waitScope = ZEX_MEM_ACTION_SCOPE_FLAG_HOST;
        // SAFETY: the list is valid, and the caller keeps the aligned value alive.
        let result = unsafe {
            match comparison.map(|actionFlag| zex_wait_on_mem_desc_t { actionFlag, waitScope }) {
                Some(mut how) if size == 4 => {
                    functions.zexCommandListAppendWaitOnMemory(list, &mut how, at, value as u32, none)
                }
                Some(mut how) => functions.zexCommandListAppendWaitOnMemory64(list, &mut how, at, value, none),
                None => functions.zexHipzeCommandListAppendWaitOnBits(list, at, size as u32, test, value, mask, none),
            }
        };
        if result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE {
            return Ok(false);
        }
        self.shared.context.check("zexCommandListAppendWaitOnMemory", result).map(|()| true)
    }
}

/// Appends a kernel, a copy or a fill to this list, with this event to signal.
trait AppendWork: Fn(&Context, ze_command_list_handle_t, ze_event_handle_t) -> Result {}
impl<F: Fn(&Context, ze_command_list_handle_t, ze_event_handle_t) -> Result> AppendWork for F {}

#[inline(always)]
fn launch(
    context: &Context,
    list: ze_command_list_handle_t,
    kernel: ze_kernel_handle_t,
    [x, y, z]: [u32; 3],
    cooperative: bool,
    signal: ze_event_handle_t,
) -> Result {
    let grid = ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z };
    // SAFETY: the list and the kernel are valid, and both are the caller's alone during the call.
    unsafe {
        if cooperative {
            call!(context, zeCommandListAppendLaunchCooperativeKernel(list, kernel, &grid, signal, 0, null_mut()))
        } else {
            call!(context, zeCommandListAppendLaunchKernel(list, kernel, &grid, signal, 0, null_mut()))
        }
    }
}
