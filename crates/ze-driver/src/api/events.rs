//! Event pools and events, as the host sees them.

use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;
use super::{Context, Device, drivers};
use crate::event::{Event, State};
use crate::pages::SharedPages;

pub struct EventPool {
    context: Arc<Context>,
    flags: ze_event_pool_flags_t,
    count: u32,
    is_counter_based: bool,
    shared: Option<Arc<SharedPages>>,
    events: Uses,
    _context: Hold,
}
object!(EventPool, _ze_event_pool_handle_t, EventPool);

const TIMESTAMPS: ze_event_pool_flags_t =
    ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP.union(ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP);

impl EventPool {
    fn new(context: &Arc<Context>, flags: ze_event_pool_flags_t, count: u32, shared: Option<SharedPages>) -> Self {
        Self {
            context: context.clone(),
            flags,
            count,
            is_counter_based: false,
            shared: shared.map(Arc::new),
            events: Uses::default(),
            _context: context.children.hold(),
        }
    }
}

pub fn zeEventPoolCreate(
    context: Ref<Context>,
    desc: Chained<ze_event_pool_desc_t>,
    device_count: u32,
    devices: Array<ze_device_handle_t>,
    out: &mut ze_event_pool_handle_t,
) -> Result {
    devices.objects::<Device>(device_count)?.iter().try_for_each(|device| context.member(&device).map(drop))?;
    ensure(desc.count != 0, ZE_RESULT_ERROR_INVALID_SIZE, "the pool has no events")?;
    let is_counter_based = desc.find::<ze_event_pool_counter_based_exp_desc_t>().is_some();
    let is_known = !is_counter_based || context.driver.offers(ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME);
    ensure(is_known, ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "this API version has no counter-based events")?;
    let is_shared = desc.flags.contains(ZE_EVENT_POOL_FLAG_IPC);
    let is_plain = !is_counter_based && !desc.flags.intersects(TIMESTAMPS);
    ensure(!is_shared || is_plain, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "IPC events have no timestamps or counters")?;
    let shared = is_shared.then(|| SharedPages::new(desc.count as usize)).transpose()?;
    let pool = EventPool { is_counter_based, ..EventPool::new(&context, desc.flags, desc.count, shared) };
    *out = publish::<EventPool>(pool);
    Ok(())
}

pub fn zeEventPoolDestroy(pool: Ref<EventPool>) -> Result {
    pool.events.ensure_none("an event pool is destroyed before its events")?;
    pool.destroy();
    Ok(())
}

pub fn zeEventPoolGetIpcHandle(pool: Ref<EventPool>, handle: &mut ze_ipc_event_pool_handle_t) -> Result {
    let not_shared = || Error::new(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "the pool lacks the IPC flag");
    handle.data = pool.shared.as_ref().ok_or_else(not_shared)?.export()?.map(|byte| byte as _);
    Ok(())
}

/// A handle holds nothing that its pool does not.
pub fn zeEventPoolPutIpcHandle(_context: Ref<Context>, _handle: [u8; 64]) -> Result {
    Ok(())
}

pub fn zeEventPoolOpenIpcHandle(context: Ref<Context>, handle: [u8; 64], out: &mut ze_event_pool_handle_t) -> Result {
    let pages = SharedPages::import(&handle)?;
    let flags = ZE_EVENT_POOL_FLAG_IPC | ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    *out = publish::<EventPool>(EventPool::new(&context, flags, pages.words().len() as u32, Some(pages)));
    Ok(())
}

pub fn zeEventPoolCloseIpcHandle(pool: Ref<EventPool>) -> Result {
    zeEventPoolDestroy(pool)
}

pub fn zeEventCreate(pool: Ref<EventPool>, desc: Chained<ze_event_desc_t>, out: &mut ze_event_handle_t) -> Result {
    ensure(desc.index < pool.count, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the index is past the pool's end")?;
    let state = match &pool.shared {
        Some(pages) => State::Shared(pages.clone(), desc.index as usize),
        None if pool.is_counter_based => State::Counter(Mutex::default()),
        None => State::regular(),
    };
    *out = publish::<Event>(Event {
        is_timed: pool.flags.intersects(TIMESTAMPS),
        // As in Intel's driver, the host can always see an event with timestamps.
        is_host_visible: pool.flags.intersects(ZE_EVENT_POOL_FLAG_HOST_VISIBLE | TIMESTAMPS),
        signal_scope: desc.signal,
        pool: Mutex::new(pool.events.hold()),
        ..pool.context.new_event(state)
    });
    Ok(())
}

pub fn zeEventCounterBasedCreate(
    context: Ref<Context>,
    device: Ref<Device>,
    desc: Chained<ze_event_counter_based_desc_t>,
    out: &mut ze_event_handle_t,
) -> Result {
    context.member(&device)?;
    let is_plain = !desc.flags.contains(ZE_EVENT_COUNTER_BASED_FLAG_IPC) && desc.pNext.is_null();
    ensure(is_plain, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "counter-based events have no IPC or external storage")?;
    let timestamps = ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP | ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP;
    *out = publish::<Event>(Event {
        is_timed: desc.flags.intersects(timestamps),
        is_host_visible: desc.flags.intersects(ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE | timestamps),
        signal_scope: desc.signal,
        ..context.new_event(State::Counter(Mutex::default()))
    });
    Ok(())
}

pub fn zeEventDestroy(event: Ref<Event>) -> Result {
    event.uses.ensure_none("an event is destroyed while a command signals it or waits for it")?;
    *lock(&event.pool) = Hold::default();
    event.destroy();
    Ok(())
}

pub fn ensure_resettable(event: &Event) -> Result {
    ensure(!event.is_counter_based(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "only lists change a counter-based event")
}

fn ensure_visible(event: &Event) -> Result {
    let code = ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT;
    rule(|| event.is_host_visible, code, "the host uses an event that is not host-visible")
}

pub fn zeEventHostSignal(event: Ref<Event>) -> Result {
    ensure_resettable(&event)?;
    ensure_visible(&event)?;
    rule(
        || !event.was_signalled_in_order.load(Relaxed),
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
        "the host signals an event that an in-order list has signalled",
    )?;
    // Whoever the signal releases may destroy the event at once.
    let event = event.clone();
    event.is_signal_submitted.store(true, Relaxed);
    event.set_from_host();
    Ok(())
}

pub fn zeEventHostReset(event: Ref<Event>) -> Result {
    ensure_resettable(&event)?;
    event.uses.ensure_none("an event is reset while a command signals it or waits for it")?;
    event.is_signal_submitted.store(false, Relaxed);
    event.clear();
    Ok(())
}

pub fn zeEventHostSynchronize(event: Ref<Event>, timeout: u64) -> Result {
    ensure_visible(&event)?;
    rule(
        || event.signal_scope.contains(ZE_EVENT_SCOPE_FLAG_HOST),
        ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
        "the host waits for an event whose signal scope does not make writes visible to it",
    )?;
    let flushes = drivers()[event.context.driver].like.is_some_and(|profile| profile.event_waits_flush);
    let flush = flushes.then(|| event.engine()).flatten().map(|engine| (engine.submitted(), engine));
    event.wait(Deadline::after(timeout))?;
    if let Some((number, engine)) = flush {
        engine.block(number, "a wait for a counter-based event has also waited for later commands");
    }
    Ok(())
}

pub fn zeEventQueryStatus(event: Ref<Event>) -> Result {
    ensure_visible(&event)?;
    event.wait(Deadline::Now)
}

pub fn zeEventQueryKernelTimestamp(event: Ref<Event>, out: &mut ze_kernel_timestamp_result_t) -> Result {
    ensure(event.is_timed, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "the event has no timestamps")?;
    event.wait(Deadline::Now)?;
    let mask = u64::MAX >> (64 - drivers()[event.context.driver].devices[0].info.timer_bits[1]);
    let [start, end] = event.mark().map_or(Ok([0; 2]), |mark| mark.ticks())?;
    let span = ze_kernel_timestamp_data_t { kernelStart: start & mask, kernelEnd: end & mask };
    *out = ze_kernel_timestamp_result_t { global: span, context: span };
    Ok(())
}
