//! Contexts.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;
use super::{Device, Driver};
use crate::boundary::c_name;
use crate::error::Health;
use crate::lane::Lane;
use crate::submitter::Submitter;

pub struct Context {
    pub id: u64,
    pub driver: &'static Driver,
    pub health: Arc<Health>,
    /// Its lists, queues, event pools and modules.
    pub children: Uses,
    /// With the single-FIFO option, each device's one lane.
    fifos: Mutex<BTreeMap<usize, Arc<Lane>>>,
}
object!(Context, _ze_context_handle_t, Context);

impl Context {
    pub fn member(&self, device: &Device) -> Result<&'static Device> {
        let is_ours = std::ptr::eq(device.driver(), self.driver);
        ensure(is_ours, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the device belongs to another driver than the context")?;
        Ok(device.for_good())
    }

    /// Checks an object that is used together with one of this context.
    #[inline]
    pub fn admit(&self, other: &Context) -> Result {
        if self.id == other.id {
            return Ok(());
        }
        ensure(std::ptr::eq(self.driver, other.driver), ZE_RESULT_ERROR_INVALID_ARGUMENT, "two drivers are mixed")?;
        rule(|| false, ZE_RESULT_ERROR_INVALID_ARGUMENT, "an event, kernel or list belongs to another context")
    }

    pub fn submitter(&self, device: &Device, desc: &ze_command_queue_desc_t, is_in_order: bool) -> Result<Submitter> {
        let device = self.member(device)?;
        let exists = desc.ordinal == 0 && desc.index < device.queues();
        ensure(exists, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the device has no queue of this ordinal and index")?;
        ensure(desc.mode <= 2 && desc.priority <= 2, ZE_RESULT_ERROR_INVALID_ENUMERATION, "unknown mode or priority")?;
        let create = |is_in_order| {
            let stream = self.driver.backend.create_stream(device.index, desc.priority, self.health.clone())?;
            Ok(Lane::new(stream, self.health.clone(), is_in_order))
        };
        if !config().single_fifo {
            return Ok(Submitter::new(create(is_in_order)?, device));
        }
        let mut fifos = lock(&self.fifos);
        let lane = fifos.get(&device.index).cloned().map_or_else(|| create(true), Ok)?;
        fifos.insert(device.index, lane.clone());
        Ok(Submitter::new(lane, device))
    }
}

pub fn zeContextCreate(
    driver: Ref<Driver>,
    _desc: Chained<ze_context_desc_t>,
    out: &mut ze_context_handle_t,
) -> Result {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    *out = publish::<Context>(Context {
        id: NEXT_ID.fetch_add(1, Relaxed),
        driver: driver.devices[0].driver(),
        health: crate::inject::note_context(driver.backend.create_health()),
        children: Uses::default(),
        fifos: Mutex::default(),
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
    context.driver.allocations.remove_all(context.id);
    context.destroy();
    Ok(())
}

pub fn zeContextGetStatus(context: Ref<Context>) -> Result {
    context.health.check()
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
fn set_resident(context: &Context, address: usize, is_resident: bool) -> Result {
    context.driver.allocations.require(address)?.is_resident.store(is_resident, Relaxed);
    Ok(())
}

pub fn zeContextMakeMemoryResident(context: Ref<Context>, _: Ref<Device>, address: usize, _size: usize) -> Result {
    set_resident(&context, address, true)
}

pub fn zeContextEvictMemory(context: Ref<Context>, _: Ref<Device>, address: usize, _size: usize) -> Result {
    set_resident(&context, address, false)
}
