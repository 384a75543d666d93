//! Contexts.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;
use super::{Device, Driver, Origin};
use crate::boundary::c_name;
use crate::error::Health;
use crate::event::{ContextId, Event, State};
use crate::host_queue::HostQueue;
use crate::submitter::Submitter;

pub struct Context {
    pub id: ContextId,
    pub driver: &'static Driver,
    pub health: Arc<Health>,
    /// Its lists, queues, event pools and modules.
    pub children: Uses,
    /// The host queues that all lists of a device share, if it has only one queue.
    engines: Mutex<BTreeMap<(usize, Engine), Arc<HostQueue>>>,
}
object!(Context, _ze_context_handle_t, Context);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Engine {
    Compute,
    Copy,
}

impl Context {
    pub fn member(&self, device: &Device) -> Result<&'static Device> {
        let is_ours = std::ptr::eq(device.driver(), self.driver);
        ensure(is_ours, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the device belongs to another driver than the context")?;
        Ok(device.as_static())
    }

    /// Checks the context of an object that is used together with one of this context.
    #[inline]
    pub fn check_same(&self, other: ContextId) -> Result {
        if self.id.number == other.number {
            return Ok(());
        }
        ensure(self.id.driver == other.driver, ZE_RESULT_ERROR_INVALID_ARGUMENT, "two drivers are mixed")?;
        rule(|| false, ZE_RESULT_ERROR_INVALID_ARGUMENT, "an event, kernel or list belongs to another context")
    }

    pub fn submitter(
        &self,
        device: &Device,
        desc: &Chained<ze_command_queue_desc_t>,
        is_in_order: bool,
    ) -> Result<Submitter> {
        let device = self.member(device)?;
        let exists = desc.ordinal == 0 && desc.index < device.queues();
        ensure(exists, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the device has no queue of this ordinal and index")?;
        ensure(desc.mode <= 2 && desc.priority <= 2, ZE_RESULT_ERROR_INVALID_ENUMERATION, "unknown mode or priority")?;
        let backend = self.driver.backend;
        let create = |is_in_order| {
            let stream = backend.create_stream(device.index, desc.priority, self.health.clone())?;
            Ok(HostQueue::new(stream, self.health.clone(), is_in_order, device.info.like.is_some()))
        };
        if self.driver.has_independent_lists() {
            return Ok(Submitter::new(create(is_in_order)?, None, backend, device.index));
        }
        let mut engines = lock(&self.engines);
        let mut engine = |engine| -> Result<_> {
            let queue = engines.get(&(device.index, engine)).cloned().map_or_else(|| create(true), Ok)?;
            engines.insert((device.index, engine), queue.clone());
            Ok(queue)
        };
        let hint = desc.find::<zex_intel_queue_copy_operations_offload_hint_exp_desc_t>();
        let is_hinted = desc.flags.contains(ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT) && config().api_minor >= 14
            || hint.is_some_and(|hint| hint.copyOffloadEnabled != 0);
        let offloads = is_hinted && is_in_order && device.info.like.is_some_and(|profile| profile.offloads_copies);
        Ok(Submitter::new(
            engine(Engine::Compute)?,
            offloads.then(|| engine(Engine::Copy)).transpose()?,
            backend,
            device.index,
        ))
    }

    pub fn new_event(&self, state: State) -> Event {
        Event::new(self.id, self.health.clone(), state)
    }
}

pub fn zeContextCreate(
    driver: Ref<Driver>,
    _desc: Chained<ze_context_desc_t>,
    out: &mut ze_context_handle_t,
) -> Result {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    *out = publish::<Context>(Context {
        id: ContextId { number: NEXT_ID.fetch_add(1, Relaxed), driver: driver.index },
        driver: driver.devices[0].driver(),
        health: crate::inject::note_context(driver.backend.create_health()),
        children: Uses::default(),
        engines: Mutex::default(),
    });
    Ok(())
}

/// The context sees all of the driver's devices all the same.
pub fn zeContextCreateEx(
    driver: Ref<Driver>,
    desc: Chained<ze_context_desc_t>,
    count: u32,
    devices: Array<ze_device_handle_t>,
    out: &mut ze_context_handle_t,
) -> Result {
    let are_ours = devices.objects::<Device>(count)?.iter().all(|device| std::ptr::eq(device.driver(), &**driver));
    ensure(are_ours, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a device belongs to another driver")?;
    zeContextCreate(driver, desc, out)
}

pub fn zeContextDestroy(context: Ref<Context>) -> Result {
    context.children.ensure_none("a context is destroyed before its lists, queues, event pools or modules")?;
    context.driver.allocations.remove_all(context.id.number);
    context.destroy();
    Ok(())
}

pub fn zeContextGetStatus(context: Ref<Context>) -> Result {
    context.health.check()
}

pub fn zexHipzeContextEndValueWaits(context: Ref<Context>, device: Ref<Device>) -> Result {
    context.health.end_value_waits(device.index);
    Ok(())
}

pub fn zexHipzeContextGetFault(context: Ref<Context>, out: &mut zex_hipze_fault_t) -> Result {
    *out = context.health.fault().map_or_else(Default::default, |fault| zex_hipze_fault_t {
        cause: fault.cause,
        address: fault.address,
        description: c_name(fault.description.as_bytes()),
    });
    Ok(())
}

/// All memory is resident. Strict mode remembers the call, for kernels without indirect access.
pub fn zeContextMakeMemoryResident(context: Ref<Context>, device: Ref<Device>, address: usize, _: usize) -> Result {
    let allocation = context.driver.allocations.require(address)?;
    let is_possible = !matches!(allocation.origin, Origin::Mapped) || allocation.is_listed_for(&device, address);
    ensure(is_possible, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the pages are mapped for another device")?;
    allocation.resident_on.fetch_or(1 << device.index, Relaxed);
    Ok(())
}

pub fn zeContextEvictMemory(context: Ref<Context>, device: Ref<Device>, address: usize, _size: usize) -> Result {
    context.driver.allocations.require(address)?.resident_on.fetch_and(!(1 << device.index), Relaxed);
    Ok(())
}
