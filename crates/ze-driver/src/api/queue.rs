//! Command queues and their fences.

use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;
use super::{Context, Device, List};
use crate::command::Command;
use crate::event::{Event, State};
use crate::op::Op;
use crate::submitter::Submitter;

pub struct Queue {
    context: Arc<Context>,
    submitter: Submitter,
    is_synchronous: bool,
    submitting: Mutex<()>,
    _context: Hold,
}
object!(Queue, _ze_command_queue_handle_t, Queue);

pub struct Fence(Arc<Event>);
object!(Fence, _ze_fence_handle_t, Fence);

pub fn zeCommandQueueCreate(
    context: Ref<Context>,
    device: Ref<Device>,
    desc: Chained<ze_command_queue_desc_t>,
    out: &mut ze_command_queue_handle_t,
) -> Result {
    context.driver.is_in_order(desc.flags.contains(ZE_COMMAND_QUEUE_FLAG_IN_ORDER))?;
    *out = publish::<Queue>(Queue {
        context: context.clone(),
        submitter: context.submitter(&device, &desc, false)?,
        is_synchronous: desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
        submitting: Mutex::default(),
        _context: context.children.hold(),
    });
    Ok(())
}

pub fn zeCommandQueueDestroy(queue: Ref<Queue>) -> Result {
    queue.submitter.uses.ensure_none("a command queue is destroyed in flight")?;
    queue.destroy();
    Ok(())
}

pub fn zeCommandQueueExecuteCommandLists(
    queue: Ref<Queue>,
    count: u32,
    lists: Array<ze_command_list_handle_t>,
    fence: Option<Ref<Fence>>,
) -> Result {
    let lists = List::closed(lists.objects(count)?, &queue.context, &queue.submitter)?;
    fence.as_ref().map_or(Ok(()), |fence| queue.context.check_same(fence.0.context))?;
    let submitting = lock(&queue.submitting);
    lists.iter().try_for_each(|closed| closed.submit(&queue.submitter))?;
    let end = Command { signal: fence.map(|fence| fence.0.clone()), ..Op::Barrier.into() };
    queue.submitter.run_or_submit(&end, false)?;
    drop(submitting);
    if queue.is_synchronous { queue.submitter.wait(Deadline::Never) } else { Ok(()) }
}

pub fn zeCommandQueueSynchronize(queue: Ref<Queue>, timeout: u64) -> Result {
    queue.submitter.wait(Deadline::after(timeout))
}

pub fn zeFenceCreate(queue: Ref<Queue>, desc: Chained<ze_fence_desc_t>, out: &mut ze_fence_handle_t) -> Result {
    let event = queue.context.new_event(State::regular());
    if desc.flags.contains(ZE_FENCE_FLAG_SIGNALED) {
        event.is_signal_submitted.store(true, Relaxed);
        event.set(None);
    }
    *out = publish::<Fence>(Fence(Arc::new(event)));
    Ok(())
}

pub fn zeFenceDestroy(fence: Ref<Fence>) -> Result {
    fence.0.uses.ensure_none("a fence is destroyed in flight")?;
    fence.destroy();
    Ok(())
}

pub fn zeFenceHostSynchronize(fence: Ref<Fence>, timeout: u64) -> Result {
    fence.0.wait(Deadline::after(timeout))
}

pub fn zeFenceQueryStatus(fence: Ref<Fence>) -> Result {
    fence.0.wait(Deadline::Now)
}

pub fn zeFenceReset(fence: Ref<Fence>) -> Result {
    fence.0.uses.ensure_none("a fence is reset in flight")?;
    fence.0.is_signal_submitted.store(false, Relaxed);
    fence.0.clear();
    Ok(())
}
