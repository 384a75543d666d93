//! Advice about managed memory, and prefetches.

use std::sync::Arc;

use hipze_system::pages::is_mapped;

use super::prelude::*;
use crate::memory::hints::Hint;
use crate::memory::{self, Allocation};
use crate::ze::Advice;

fn managed_range(address: usize, size: usize) -> Result<Arc<Allocation>> {
    let allocation = memory::find_range(address, size)?;
    valid(size != 0 && allocation.kind.is_host_visible()).map(|()| allocation)
}

/// Whether the range is plain host memory that the current device's kernels can use as it is.
fn is_reachable_pageable(address: usize, size: usize) -> Result<bool> {
    let is_pageable = size != 0 && memory::find(address).is_none() && is_mapped(address, size);
    Ok(is_pageable && Device::current()?.hardware.has_pageable_access)
}

/// `None` for the host.
fn location(ordinal: i32) -> Result<Option<&'static Device>> {
    (ordinal != hipCpuDeviceId).then(|| store::by_ordinal(ordinal)).transpose()
}

/// Level Zero moves memory only to the device of the list, so a prefetch to anywhere else is left to page faults.
#[apply(entry)]
fn hipMemPrefetchAsync(address: usize, size: usize, ordinal: i32, stream: usize) -> Result {
    let (allocation, stream) = (managed_range(address, size)?, Stream::get(stream)?);
    let session = &stream.session;
    let is_here =
        location(ordinal)? == Some(session.device) && Arc::ptr_eq(&session.context, &allocation.session.context);
    stream.submit(|queue| {
        if is_here && allocation.kind.is_managed() { queue.list().prefetch(address, size) } else { Ok(()) }
    })?;
    allocation.hint(address, size, |hint| hint.last_prefetch = Some(ordinal));
    Ok(())
}

fn names_device(advice: u32) -> bool {
    (hipMemAdviseSetPreferredLocation..=hipMemAdviseUnsetAccessedBy).contains(&advice)
}

#[apply(entry)]
fn hipMemAdvise(address: usize, size: usize, advice: u32, ordinal: i32) -> Result {
    let allocation = (!is_reachable_pageable(address, size)?).then(|| managed_range(address, size)).transpose()?;
    let device = if names_device(advice) { location(ordinal)? } else { None };
    let change = |change: &dyn Fn(&mut Hint)| allocation.iter().for_each(|it| it.hint(address, size, change));
    let for_driver = match advice {
        hipMemAdviseSetReadMostly | hipMemAdviseUnsetReadMostly => {
            change(&|hint| hint.is_read_mostly = advice == hipMemAdviseSetReadMostly);
            Advice::ReadMostly(advice == hipMemAdviseSetReadMostly)
        }
        hipMemAdviseSetPreferredLocation | hipMemAdviseUnsetPreferredLocation => {
            let is_set = advice == hipMemAdviseSetPreferredLocation;
            change(&|hint| hint.preferred = is_set.then_some(ordinal));
            Advice::PreferDevice(is_set && device == allocation.as_ref().map(|it| it.session.device))
        }
        hipMemAdviseSetAccessedBy | hipMemAdviseUnsetAccessedBy => {
            change(&|hint| {
                hint.accessed_by.retain(|&known| known != ordinal);
                hint.accessed_by.extend((advice == hipMemAdviseSetAccessedBy).then_some(ordinal));
            });
            return Ok(());
        }
        hipMemAdviseSetCoarseGrain | hipMemAdviseUnsetCoarseGrain => {
            change(&|hint| hint.is_coarse = advice == hipMemAdviseSetCoarseGrain);
            return Ok(());
        }
        _ => return Err(Error::InvalidValue),
    };
    // A variable's session may have been reset, and its queues with it.
    match allocation.filter(|it| it.kind == memory::Kind::Managed) {
        Some(managed) => managed.session.utility()?.submit(|queue| queue.list().advise(address, size, for_driver)),
        None => Ok(()),
    }
}

#[apply(entry)]
fn hipMemRangeGetAttribute(result: Out<i32>, bytes: usize, attribute: u32, address: usize, size: usize) -> Result {
    valid(bytes == 4 || (attribute == hipMemRangeAttributeAccessedBy && bytes != 0 && bytes.is_multiple_of(4)))?;
    let allocation = memory::find_range(address, size)?;
    valid(size != 0 && (allocation.kind.is_managed() || attribute == hipMemRangeAttributeCoherencyMode))?;
    let hints = allocation.hints(address, size);
    let common =
        |of: fn(&Hint) -> Option<i32>| of(&hints[0]).filter(|&first| hints.iter().all(|hint| of(hint) == Some(first)));
    let is_non_coherent = allocation.kind == memory::Kind::Pinned
        && HostMallocFlags::from_bits_retain(allocation.flags).contains(hipHostMallocNonCoherent);
    match attribute {
        hipMemRangeAttributeReadMostly => result.set(hints.iter().all(|hint| hint.is_read_mostly).into()),
        hipMemRangeAttributePreferredLocation => {
            result.set(common(|hint| hint.preferred).unwrap_or(hipInvalidDeviceId))
        }
        hipMemRangeAttributeLastPrefetchLocation => {
            result.set(common(|hint| hint.last_prefetch).unwrap_or(hipInvalidDeviceId))
        }
        hipMemRangeAttributeAccessedBy => {
            let mut devices = hints[0].accessed_by.clone();
            devices.retain(|device| hints.iter().all(|hint| hint.accessed_by.contains(device)));
            devices.resize(bytes / 4, hipInvalidDeviceId);
            result.set_all(&devices)
        }
        hipMemRangeAttributeCoherencyMode if is_non_coherent || !allocation.kind.is_host_visible() => {
            result.set(hipMemRangeCoherencyModeCoarseGrain as i32)
        }
        hipMemRangeAttributeCoherencyMode => result
            .set(common(|hint| Some(hint.is_coarse.into())).unwrap_or(hipMemRangeCoherencyModeIndeterminate as i32)),
        _ => Err(Error::InvalidValue),
    }
}

#[apply(entry)]
fn hipMemRangeGetAttributes(
    results: In<Out<i32>>,
    sizes: In<usize>,
    attributes: In<u32>,
    count: usize,
    address: usize,
    size: usize,
) -> Result {
    valid(count != 0)?;
    (0..count)
        .try_for_each(|at| hipMemRangeGetAttribute(results.at(at)?, sizes.at(at)?, attributes.at(at)?, address, size))
}

/// Managed memory stays reachable from everywhere, which every attachment allows.
#[apply(entry)]
fn hipStreamAttachMemAsync(handle: usize, address: usize, size: usize, flags: u32) -> Result {
    let stream = Stream::get(handle)?;
    valid([hipMemAttachGlobal, hipMemAttachHost, hipMemAttachSingle].contains(&flags))?;
    let is_managed = memory::find(address).is_some_and(|it| it.kind.is_managed() && [0, it.size].contains(&size));
    valid(is_managed || is_reachable_pageable(address, size)?)?;
    valid(flags != hipMemAttachSingle || !stream.queue.is_legacy())?;
    stream.submit(|_| Ok(()))
}

/// The ordinal that the older calls take for a location.
fn ordinal_of(location: hipMemLocation) -> Result<i32> {
    match location.r#type {
        hipMemLocationTypeDevice => store::by_ordinal(location.id).map(Device::ordinal),
        hipMemLocationTypeHost..=hipMemLocationTypeHostNumaCurrent => Ok(hipCpuDeviceId),
        _ => Err(Error::InvalidValue),
    }
}

#[apply(entry)]
fn hipMemAdvise_v2(address: usize, size: usize, advice: u32, location: hipMemLocation) -> Result {
    hipMemAdvise(address, size, advice, if names_device(advice) { ordinal_of(location)? } else { hipCpuDeviceId })
}

#[apply(entry)]
fn hipMemPrefetchAsync_v2(address: usize, size: usize, location: hipMemLocation, flags: u32, stream: usize) -> Result {
    valid(flags == 0)?;
    hipMemPrefetchAsync(address, size, ordinal_of(location)?, stream)
}

fn managed_ranges(starts: In<usize>, sizes: In<usize>, count: usize, flags: u64) -> Result<Vec<(usize, usize)>> {
    valid(count != 0 && flags == 0)?;
    let ranges = starts.slice(count)?.iter().copied().zip(sizes.slice(count)?.iter().copied());
    ranges.map(|(address, size)| managed_range(address, size).map(|_| (address, size))).collect()
}

/// Discarded memory may hold anything, its old contents too. So a discard only checks its arguments.
macro_rules! batches {
    (discard: $($discard:ident)*; prefetch: $($prefetch:ident)*) => {
        $(entry! {
            fn $discard(starts: In<usize>, sizes: In<usize>, count: usize, flags: u64, stream: usize) -> Result {
                managed_ranges(starts, sizes, count, flags)?;
                Stream::get(stream)?.submit(|_| Ok(()))
            }
        })*
        $(entry! {
            fn $prefetch(
                starts: In<usize>, sizes: In<usize>, count: usize, locations: In<hipMemLocation>, firsts: In<usize>,
                location_count: usize, flags: u64, stream: usize,
            ) -> Result {
                let ranges = managed_ranges(starts, sizes, count, flags)?;
                let ordinals: Result<Vec<_>> = locations.slice(location_count)?.iter().map(|&it| ordinal_of(it)).collect();
                let ordinals = super::copy_batches::expand_attributes(&ordinals?, firsts.slice(location_count)?, count)?;
                let prefetch = |((address, size), ordinal)| hipMemPrefetchAsync(address, size, ordinal, stream);
                ranges.into_iter().zip(ordinals).try_for_each(prefetch)
            }
        })*
    };
}

batches! {
    discard: hipMemDiscardBatchAsync hipDrvMemDiscardBatchAsync;
    prefetch: hipMemPrefetchBatchAsync hipMemDiscardAndPrefetchBatchAsync hipDrvMemDiscardAndPrefetchBatchAsync
}
