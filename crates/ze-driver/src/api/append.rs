//! Every append but the launches.

use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;
use super::{Context, Device, Events, List, Origin, ensure_resettable};
use crate::command::{Extra, ValueTest};
use crate::event::Event;
use crate::memory::MemoryKind;
use crate::op::{Callback, HostFunction, Op, Region};

type Signal = Option<Ref<Event>>;
type Waits = Array<ze_event_handle_t>;

/// What a command needs to read or write these ranges. Strict mode checks each against its allocation, if it has one.
#[inline(always)]
fn uses_of(list: &List, ranges: &[(usize, usize)]) -> Result<Vec<Arc<Uses>>> {
    for &(address, size) in ranges {
        ensure(address != 0, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "an address is null")?;
        ensure(address.checked_add(size).is_some(), ZE_RESULT_ERROR_INVALID_SIZE, "a range wraps around")?;
    }
    if config().strict { uses_of_checked(list, ranges) } else { Ok(Vec::new()) }
}

#[cold]
fn uses_of_checked(list: &List, ranges: &[(usize, usize)]) -> Result<Vec<Arc<Uses>>> {
    let mut needs = Vec::new();
    for &(address, size) in ranges {
        let Some(allocation) = list.context.driver.allocations.find(address) else { continue };
        // Registered pages are part of some larger object of the program's.
        let may_pass_end = allocation.kind == MemoryKind::Host || matches!(allocation.origin, Origin::Reserved(_));
        let fits = || may_pass_end || address + size <= allocation.address + allocation.size;
        rule(fits, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a copy or fill passes the end of its allocation")?;
        needs.push(allocation.uses.clone());
    }
    Ok(needs)
}

/// For commands that, unlike copies, cannot use pageable memory.
fn ensure_reachable(list: &List, address: usize, align: usize) -> Result {
    ensure(address.is_multiple_of(align), ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "the address is not aligned")?;
    if address == 0 || list.device.info.reaches_system_memory {
        return Ok(());
    }
    list.context.driver.allocations.require(address).map(drop)
}

pub fn zeCommandListAppendBarrier(list: Ref<List>, signal: Signal, count: u32, waits: Waits) -> Result {
    if !list.is_in_order {
        list.follows_wait.store(true, Relaxed);
    }
    list.append(Op::Barrier, Events::new(signal, count, waits)?)
}

pub fn zeCommandListAppendSignalEvent(list: Ref<List>, event: Ref<Event>) -> Result {
    list.append(Op::Barrier, Events { signal: Some(event), ..Events::default() })
}

pub fn zeCommandListAppendWaitOnEvents(list: Ref<List>, count: u32, waits: Waits) -> Result {
    ensure(!waits.is_null(), ZE_RESULT_ERROR_INVALID_NULL_POINTER, "the events are null")?;
    list.follows_wait.store(true, Relaxed);
    list.append(Op::Barrier, Events::new(None, count, waits)?)
}

pub fn zeCommandListAppendEventReset(list: Ref<List>, event: Ref<Event>) -> Result {
    ensure_resettable(&event)?;
    list.context.check_same(event.context)?;
    list.append_with(&Op::Barrier, Some(Extra::Reset(event.clone())), Vec::new(), Events::default())
}

pub fn zeCommandListAppendMemoryCopy(
    list: Ref<List>,
    to: usize,
    from: usize,
    size: usize,
    signal: Signal,
    count: u32,
    waits: Waits,
) -> Result {
    let op = if size == 0 { Op::Barrier } else { Op::Copy { to, from, size } };
    let (needs, events) = (uses_of(&list, &[(to, size), (from, size)])?, Events::new(signal, count, waits)?);
    if let Some(profile) = list.device.info.like
        && list.copy_on_cpu(profile, to, from, size, &events)?
    {
        return Ok(());
    }
    list.append_with(&op, None, needs, events)
}

pub fn zeCommandListAppendMemoryCopyFromContext(
    list: Ref<List>,
    to: usize,
    source: Ref<Context>,
    from: usize,
    size: usize,
    signal: Signal,
    count: u32,
    waits: Waits,
) -> Result {
    let is_ours = std::ptr::eq(source.driver, list.context.driver);
    ensure(is_ours, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the contexts belong to different drivers")?;
    zeCommandListAppendMemoryCopy(list, to, from, size, signal, count, waits)
}

pub fn zeCommandListAppendMemoryFill(
    list: Ref<List>,
    to: usize,
    pattern: Array<u8>,
    pattern_size: usize,
    size: usize,
    signal: Signal,
    count: u32,
    waits: Waits,
) -> Result {
    let is_allowed = pattern_size.is_power_of_two() && pattern_size <= list.device.info.max_fill_pattern;
    ensure(is_allowed, ZE_RESULT_ERROR_INVALID_SIZE, "the pattern's size is no power of two within the queue's limit")?;
    ensure(
        size.is_multiple_of(pattern_size),
        ZE_RESULT_ERROR_INVALID_SIZE,
        "the size is no multiple of the pattern's",
    )?;
    ensure_reachable(&list, to, pattern_size)?;
    let op = if size == 0 { Op::Barrier } else { Op::Fill { to, size, pattern: pattern.read(pattern_size)?.into() } };
    list.append_with(&op, None, uses_of(&list, &[(to, size)])?, Events::new(signal, count, waits)?)
}

/// A region's first address, its pitches, and the bytes from its first to its last.
fn locate(base: usize, region: &ze_copy_region_t, pitch: u32, slice_pitch: u32) -> Result<(usize, [usize; 2], usize)> {
    // A depth of 0 marks a 2-D region, whose slice pitch means nothing.
    let slice_pitch = if region.depth == 0 { 0 } else { slice_pitch };
    let offset = |x: u32, y: u32, z: u32| {
        u128::from(x) + u128::from(y) * u128::from(pitch) + u128::from(z) * u128::from(slice_pitch)
    };
    let (last_row, last_slice) = (region.height.saturating_sub(1), region.depth.saturating_sub(1));
    let rows_fit = last_row == 0 || region.width <= pitch;
    let slices_fit = last_slice == 0 || offset(region.width, last_row, 0) <= slice_pitch.into();
    ensure(rows_fit && slices_fit, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a pitch is smaller than the region")?;
    ensure(base != 0, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "an address is null")?;
    let start = usize::try_from(base as u128 + offset(region.originX, region.originY, region.originZ));
    match (start, usize::try_from(offset(region.width, last_row, last_slice))) {
        (Ok(start), Ok(span)) => Ok((start, [pitch as usize, slice_pitch as usize], span)),
        _ => Err(Error::new(ZE_RESULT_ERROR_INVALID_SIZE, "a region wraps around")),
    }
}

pub fn zeCommandListAppendMemoryCopyRegion(
    list: Ref<List>,
    to: usize,
    to_region: &ze_copy_region_t,
    to_pitch: u32,
    to_slice_pitch: u32,
    from: usize,
    from_region: &ze_copy_region_t,
    from_pitch: u32,
    from_slice_pitch: u32,
    signal: Signal,
    count: u32,
    waits: Waits,
) -> Result {
    let extent_of = |region: &ze_copy_region_t| [region.width, region.height, region.depth.max(1)].map(|n| n as usize);
    let extent = extent_of(to_region);
    ensure(extent == extent_of(from_region), ZE_RESULT_ERROR_INVALID_ARGUMENT, "the regions differ in size")?;
    let (to, to_pitches, to_span) = locate(to, to_region, to_pitch, to_slice_pitch)?;
    let (from, from_pitches, from_span) = locate(from, from_region, from_pitch, from_slice_pitch)?;
    let events = Events::new(signal, count, waits)?;
    if extent.contains(&0) {
        return list.append(Op::Barrier, events);
    }
    let op = Op::CopyRegion(Region { to, to_pitches, from, from_pitches, extent });
    list.append_with(&op, None, uses_of(&list, &[(to, to_span), (from, from_span)])?, events)
}

/// Hints mean nothing for other memory than shared.
fn append_hint(list: &List, address: usize, size: usize, op: Op) -> Result {
    let allocation = list.context.driver.allocations.require(address)?;
    let fits = size <= allocation.address + allocation.size - address;
    ensure(fits, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the range passes the end of its allocation")?;
    if allocation.kind == MemoryKind::Shared && size != 0 { list.append(op, Events::default()) } else { Ok(()) }
}

pub fn zeCommandListAppendMemoryPrefetch(list: Ref<List>, address: usize, size: usize) -> Result {
    append_hint(&list, address, size, Op::Prefetch { address, size })
}

pub fn zeCommandListAppendMemAdvise(
    list: Ref<List>,
    device: Ref<Device>,
    address: usize,
    size: usize,
    advice: ze_memory_advice_t,
) -> Result {
    let is_known = advice <= ZE_MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION;
    ensure(is_known, ZE_RESULT_ERROR_INVALID_ENUMERATION, "unknown advice")?;
    let device = list.context.member(&device)?.index;
    if let Some(allocation) = list.context.driver.like.and_then(|_| list.context.driver.allocations.find(address)) {
        let both = 1 << ZE_MEMORY_ADVICE_SET_READ_MOSTLY | 1 << ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION;
        let given = allocation.advice.fetch_or(1 << advice, std::sync::atomic::Ordering::Relaxed) | 1 << advice;
        let message = "shared memory that is read mostly and preferred on the device would not move to the host";
        rule(|| given & both != both, ZE_RESULT_ERROR_INVALID_ARGUMENT, message)?;
    }
    append_hint(&list, address, size, Op::Advise { address, size, device, advice })
}

pub fn zeCommandListAppendWriteGlobalTimestamp(
    list: Ref<List>,
    to: usize,
    signal: Signal,
    count: u32,
    waits: Waits,
) -> Result {
    ensure_reachable(&list, to, 8)?;
    list.append_with(&Op::WriteTimer { to }, None, uses_of(&list, &[(to, 8)])?, Events::new(signal, count, waits)?)
}

pub fn zeCommandListAppendHostFunction(
    list: Ref<List>,
    function: Callback,
    data: usize,
    _next: Chain,
    signal: Signal,
    count: u32,
    waits: Waits,
) -> Result {
    list.append(Op::HostFunction(HostFunction { function, data }), Events::new(signal, count, waits)?)
}

pub fn zexCommandListAppendWriteToMemory(
    list: Ref<List>,
    _desc: &mut zex_write_to_mem_desc_t,
    to: usize,
    value: u64,
) -> Result {
    ensure_reachable(&list, to, 8)?;
    list.append_with(&Op::WriteValue { to, value }, None, uses_of(&list, &[(to, 8)])?, Events::default())
}

fn append_wait(list: &List, mut test: ValueTest, signal: Signal) -> Result {
    ensure(matches!(test.size, 4 | 8), ZE_RESULT_ERROR_INVALID_SIZE, "a value has 4 or 8 bytes")?;
    ensure_reachable(list, test.address, test.size as usize)?;
    test.mask &= u64::MAX >> (64 - 8 * test.size);
    let needs = uses_of(list, &[(test.address, test.size as usize)])?;
    list.append_with(&Op::Barrier, Some(Extra::Await(test)), needs, Events { signal, ..Events::default() })
}

fn append_comparison(
    list: &List,
    action: zex_wait_on_mem_action_flags_t,
    address: usize,
    size: u32,
    data: u64,
    signal: Signal,
) -> Result {
    let passes: fn(u64, u64, u64) -> bool = match action {
        ZEX_WAIT_ON_MEMORY_FLAG_EQUAL => |value, data, _| value == data,
        ZEX_WAIT_ON_MEMORY_FLAG_NOT_EQUAL => |value, data, _| value != data,
        ZEX_WAIT_ON_MEMORY_FLAG_GREATER_THAN => |value, data, _| value > data,
        ZEX_WAIT_ON_MEMORY_FLAG_GREATER_THAN_EQUAL => |value, data, _| value >= data,
        ZEX_WAIT_ON_MEMORY_FLAG_LESSER_THAN => |value, data, _| value < data,
        ZEX_WAIT_ON_MEMORY_FLAG_LESSER_THAN_EQUAL => |value, data, _| value <= data,
        _ => return Err(Error::invalid("unknown comparison")),
    };
    append_wait(list, ValueTest { address, size, mask: u64::MAX, data, passes }, signal)
}

pub fn zexCommandListAppendWaitOnMemory(
    list: Ref<List>,
    desc: &mut zex_wait_on_mem_desc_t,
    address: usize,
    data: u32,
    signal: Signal,
) -> Result {
    append_comparison(&list, desc.actionFlag, address, 4, data.into(), signal)
}

pub fn zexCommandListAppendWaitOnMemory64(
    list: Ref<List>,
    desc: &mut zex_wait_on_mem_desc_t,
    address: usize,
    data: u64,
    signal: Signal,
) -> Result {
    append_comparison(&list, desc.actionFlag, address, 8, data, signal)
}

pub fn zexHipzeCommandListAppendWaitOnBits(
    list: Ref<List>,
    address: usize,
    size: u32,
    condition: zex_hipze_condition_t,
    data: u64,
    mask: u64,
    signal: Signal,
) -> Result {
    let passes: fn(u64, u64, u64) -> bool = match condition {
        ZEX_HIPZE_CONDITION_GTE => |value, data, _| value >= data,
        ZEX_HIPZE_CONDITION_EQ => |value, data, _| value == data,
        ZEX_HIPZE_CONDITION_AND => |value, data, _| value & data != 0,
        ZEX_HIPZE_CONDITION_NOR => |value, data, mask| !(value | data) & mask != 0,
        _ => return Err(Error::new(ZE_RESULT_ERROR_INVALID_ENUMERATION, "unknown condition")),
    };
    append_wait(&list, ValueTest { address, size, mask, data, passes }, signal)
}
