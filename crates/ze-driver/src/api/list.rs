//! Command lists: their life, and what all appends share.

use std::sync::MutexGuard;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;
use super::{Context, Device};
use crate::boundary::Handles;
use crate::command::{Command, Extra};
use crate::event::Event;
use crate::like::Profile;
use crate::op::{Op, Sequence};
use crate::submitter::Submitter;

pub struct List {
    pub context: Arc<Context>,
    pub device: &'static Device,
    pub is_in_order: bool,
    /// An immediate list has one.
    submitter: Option<Submitter>,
    is_synchronous: bool,
    /// It has waited for an event, or at a barrier, since its last copy on the CPU.
    pub follows_wait: AtomicBool,
    /// An immediate list leaves it empty.
    recording: Mutex<Recording>,
    /// Submissions of a regular list.
    uses: Arc<Uses>,
    _context: Hold,
}
object!(List, _ze_command_list_handle_t, List);

#[derive(Default)]
struct Recording {
    commands: Vec<Command>,
    closed: Option<Arc<[Command]>>,
}

/// The three parameters that end most appends.
#[derive(Default)]
pub struct Events {
    pub signal: Option<Ref<Event>>,
    pub waits: Handles<Event>,
}

impl Events {
    #[inline]
    pub fn new(signal: Option<Ref<Event>>, count: u32, waits: Array<ze_event_handle_t>) -> Result<Self> {
        Ok(Self { signal, waits: waits.objects(count)? })
    }

    fn is_empty(&self) -> bool {
        self.signal.is_none() && self.waits.iter().next().is_none()
    }

    fn barrier(&self) -> Command {
        let waits = self.waits.iter().map(|event| event.clone()).collect();
        Command { waits, signal: self.signal.as_deref().cloned(), ..Op::Barrier.into() }
    }
}

const RACE: &str = "two threads use one command list at once";

impl List {
    fn new(context: &Arc<Context>, device: &'static Device, is_in_order: bool) -> Self {
        Self {
            context: context.clone(),
            device,
            is_in_order,
            submitter: None,
            is_synchronous: false,
            follows_wait: AtomicBool::new(false),
            recording: Mutex::default(),
            uses: Arc::default(),
            _context: context.children.hold(),
        }
    }

    #[inline(always)]
    pub fn append(&self, op: Op, events: Events) -> Result {
        self.append_with(&op, None, Vec::new(), events)
    }

    /// Inlined, so that each kind of append keeps only its own part of the fast path. The op is copied if it must wait.
    #[inline(always)]
    pub fn append_with(&self, op: &Op, extra: Option<Extra>, needs: Vec<Arc<Uses>>, events: Events) -> Result {
        self.check(op, &events)?;
        let signal = events.signal.as_deref().map(|event| &**event);
        match &self.submitter {
            Some(submitter)
                if extra.is_none() && !self.is_synchronous && submitter.run_now(op, events.waits.iter(), signal)? =>
            {
                Ok(())
            }
            _ => self.append_slowly(op, extra, needs, events),
        }
    }

    #[inline(never)]
    fn append_slowly(&self, op: &Op, extra: Option<Extra>, needs: Vec<Arc<Uses>>, events: Events) -> Result {
        let Some(submitter) = &self.submitter else {
            return self.record(Command { op: op.clone(), extra, needs, ..events.barrier() });
        };
        let _alone = self.watch_for_race()?;
        let (waits, signal) = (events.waits.iter(), events.signal.as_deref());
        submitter.submit(op, waits, signal, extra.as_ref(), &needs, self.is_in_order)?;
        if self.is_synchronous { submitter.wait(Deadline::Never) } else { Ok(()) }
    }

    /// An immediate list needs no lock, as its caller must keep calls apart. Strict mode takes one to see if it does.
    #[inline]
    fn watch_for_race(&self) -> Result<Option<MutexGuard<'_, Recording>>> {
        config().strict.then(|| lock_unshared(&self.recording, RACE)).transpose()
    }

    /// Does a small copy as Intel's driver does: on the calling thread, once the list has drained. Returns `false` if
    /// the copy is still to be appended.
    #[cold]
    pub fn copy_on_cpu(&self, profile: &Profile, to: usize, from: usize, size: usize, events: &Events) -> Result<bool> {
        /// What a stream takes in one piece.
        const PIECE_BYTES: usize = 16 << 10;
        let kinds = [to, from].map(|address| self.context.driver.allocations.find(address).map(|found| found.kind));
        let follows_wait = self.follows_wait.load(Relaxed) || events.waits.iter().next().is_some();
        let Some(submitter) = self.submitter.as_ref().filter(|_| profile.copies_on_cpu(kinds, size, follows_wait))
        else {
            return Ok(false);
        };
        let _alone = self.watch_for_race()?;
        self.follows_wait.store(false, Relaxed);
        submitter.drain_in_append("the append of a small copy has waited for its list");
        self.context.health.check()?;
        if !events.is_empty() {
            return Ok(false);
        }
        let piece = |done| Op::Copy { to: to + done, from: from + done, size: PIECE_BYTES.min(size - done) };
        (0..size).step_by(PIECE_BYTES).try_for_each(|done| submitter.queue.stream.run_now(&piece(done))).map(|()| true)
    }

    fn record(&self, command: Command) -> Result {
        let mut recording = lock_unshared(&self.recording, RACE)?;
        ensure(recording.closed.is_none(), ZE_RESULT_ERROR_INVALID_ARGUMENT, "the list is closed")?;
        recording.commands.push(command);
        Ok(())
    }

    #[inline(always)]
    fn check(&self, op: &Op, events: &Events) -> Result {
        events.waits.iter().try_for_each(|event| self.context.check_same(event.context))?;
        if let Some(event) = &events.signal {
            self.context.check_same(event.context)?;
            let may_signal = self.is_in_order || !event.is_counter_based();
            ensure(may_signal, ZE_RESULT_ERROR_INVALID_ARGUMENT, "only in-order lists signal counter-based events")?;
        }
        if op.is_work() { self.context.health.check() } else { Ok(()) }
    }

    /// Checks that `lists` can run on `submitter`, and returns their commands with each list's in-order flag.
    pub fn closed(lists: Handles<List>, context: &Context, submitter: &Submitter) -> Result<Vec<Closed>> {
        ensure(lists.iter().next().is_some(), ZE_RESULT_ERROR_INVALID_SIZE, "there are no lists")?;
        context.health.check()?;
        let closed = |list: Ref<List>| {
            context.check_same(list.context.id)?;
            ensure(list.submitter.is_none(), ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "the list is immediate")?;
            let is_here = list.device.index == submitter.device;
            ensure(is_here, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the list belongs to another device")?;
            let commands =
                lock(&list.recording).closed.clone().ok_or_else(|| Error::invalid("the list is not closed"))?;
            Ok(Closed { commands, is_in_order: list.is_in_order, uses: list.uses.clone() })
        };
        lists.iter().map(closed).collect()
    }
}

pub struct Closed {
    commands: Arc<[Command]>,
    is_in_order: bool,
    uses: Arc<Uses>,
}

impl Closed {
    pub fn submit(&self, submitter: &Submitter) -> Result {
        for command in &*self.commands {
            if !config().strict {
                submitter.run_or_submit(command, self.is_in_order)?;
                continue;
            }
            let mut command = command.clone();
            command.needs.push(self.uses.clone());
            submitter.run_or_submit(&command, self.is_in_order)?;
            // The host queue of a queue has no order of its own in strict mode.
            if self.is_in_order {
                submitter.run_or_submit(&Op::Barrier.into(), true)?;
            }
        }
        Ok(())
    }
}

/// Joins each run of commands without events into one, which a GPU can take in one call.
fn join_runs(commands: Vec<Command>) -> Arc<[Command]> {
    let is_plain = |command: &Command| {
        let has_events = !command.waits.is_empty() || command.signal.is_some() || command.extra.is_some();
        !has_events && (command.op.is_work() || matches!(command.op, Op::Barrier))
    };
    let join = |run: &[Command]| match run {
        [single] => single.clone(),
        _ => {
            let ops = run.iter().map(|command| command.op.clone()).filter(Op::is_work).collect();
            Op::Sequence(Arc::new(Sequence { ops, compiled: Default::default() })).into()
        }
    };
    commands.chunk_by(|a, b| is_plain(a) && is_plain(b)).map(join).collect()
}

pub fn zeCommandListCreate(
    context: Ref<Context>,
    device: Ref<Device>,
    desc: Chained<ze_command_list_desc_t>,
    out: &mut ze_command_list_handle_t,
) -> Result {
    ensure(desc.commandQueueGroupOrdinal == 0, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the device has no such ordinal")?;
    let is_in_order = context.driver.is_in_order(desc.flags.contains(ZE_COMMAND_LIST_FLAG_IN_ORDER))?;
    *out = publish::<List>(List::new(&context, context.member(&device)?, is_in_order));
    Ok(())
}

pub fn zeCommandListCreateImmediate(
    context: Ref<Context>,
    device: Ref<Device>,
    desc: Chained<ze_command_queue_desc_t>,
    out: &mut ze_command_list_handle_t,
) -> Result {
    let is_in_order = context.driver.is_in_order(desc.flags.contains(ZE_COMMAND_QUEUE_FLAG_IN_ORDER))?;
    *out = publish::<List>(List {
        submitter: Some(context.submitter(&device, &desc, is_in_order)?),
        is_synchronous: desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
        ..List::new(&context, context.member(&device)?, is_in_order)
    });
    Ok(())
}

fn ensure_idle(list: &List) -> Result {
    let uses = list.submitter.as_ref().map_or(&*list.uses, |submitter| &submitter.uses);
    uses.ensure_none("a command list is destroyed or reset in flight")
}

pub fn zeCommandListDestroy(list: Ref<List>) -> Result {
    // A lost device takes no marker, so its caller may have had no way to wait.
    if let Some(submitter) = list.submitter.as_ref().filter(|_| list.context.health.fault().is_some()) {
        let _ = submitter.wait(Deadline::Never);
    }
    ensure_idle(&list)?;
    list.destroy();
    Ok(())
}

pub fn zeCommandListClose(list: Ref<List>) -> Result {
    let mut recording = lock_unshared(&list.recording, RACE)?;
    if recording.closed.is_none() && list.submitter.is_none() {
        let commands = std::mem::take(&mut recording.commands);
        let joins = list.device.info.takes_sequences && !config().strict;
        recording.closed = Some(if joins { join_runs(commands) } else { commands.into() });
    }
    Ok(())
}

pub fn zeCommandListReset(list: Ref<List>) -> Result {
    ensure_idle(&list)?;
    *lock_unshared(&list.recording, RACE)? = Recording::default();
    Ok(())
}

fn immediate(list: &List) -> Result<&Submitter> {
    list.submitter.as_ref().ok_or_else(|| Error::invalid("the list is not immediate"))
}

pub fn zeCommandListHostSynchronize(list: Ref<List>, timeout: u64) -> Result {
    // Intel's driver frees the patterns of the list's fills here, without a lock.
    let _alone = list.device.info.like.map(|_| list.watch_for_race()).transpose()?;
    immediate(&list)?.wait(Deadline::after(timeout))
}

pub fn zeCommandListGetDeviceHandle(list: Ref<List>, out: &mut ze_device_handle_t) -> Result {
    *out = handle_of(list.device);
    Ok(())
}

pub fn zeCommandListGetContextHandle(list: Ref<List>, out: &mut ze_context_handle_t) -> Result {
    *out = handle_of(&*list.context);
    Ok(())
}

pub fn zeCommandListIsImmediate(list: Ref<List>, out: &mut ze_bool_t) -> Result {
    *out = list.submitter.is_some().into();
    Ok(())
}

pub fn zeCommandListImmediateAppendCommandListsExp(
    list: Ref<List>,
    count: u32,
    lists: Array<ze_command_list_handle_t>,
    signal: Option<Ref<Event>>,
    wait_count: u32,
    waits: Array<ze_event_handle_t>,
) -> Result {
    let submitter = immediate(&list)?;
    let lists = List::closed(lists.objects(count)?, &list.context, submitter)?;
    let (before, after) = (Events::new(None, wait_count, waits)?, Events { signal, ..Events::default() });
    list.check(&Op::Barrier, &before)?;
    list.check(&Op::Barrier, &after)?;

    let _alone = list.watch_for_race()?;
    // A list that is in order needs a barrier only for its events.
    let fence = |events: &Events| match list.is_in_order && events.is_empty() {
        true => Ok(()),
        false => submitter.run_or_submit(&events.barrier(), list.is_in_order),
    };
    fence(&before)?;
    lists.iter().try_for_each(|closed| closed.submit(submitter))?;
    fence(&after)?;
    if list.is_synchronous { submitter.wait(Deadline::Never) } else { Ok(()) }
}
