//! A device between its first use and a reset.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, OnceLock, Weak};

use hipze_code_object::convention::MAX_EXTRA_STACK_BYTES;

use super::cache::{Block, Cache};
use super::output::KernelOutput;
use super::pool::Pools;
use super::resources::Resources;
use super::usage::Usage;
use super::{ContextSource, Device};
use crate::config::CONFIG;
use crate::error::{Error, Result, ensure};
use crate::queue::{AllQueues, DeviceQueues, Point, Queue, Role};
use crate::sync::{Mutex, Rank};
use crate::ze::{self, FOREVER, Priority};

static ALL_QUEUES: LazyLock<Arc<AllQueues>> = LazyLock::new(Arc::default);

/// While kernels may print, a wait wakes this often, in nanoseconds, to make room for more.
const OUTPUT_INTERVAL: u64 = 2_000_000;

const STAGING_CACHE_BYTES: usize = 64 << 20;
const BLOCK_CACHE_BYTES: usize = 256 << 20;

pub struct Session {
    /// Unique for the life of the process.
    pub id: u64,
    pub device: &'static Device,
    pub context: Arc<ze::Context>,
    pub events: Arc<ze::EventPools>,
    pub queues: Arc<DeviceQueues>,
    pub legacy_queue: Arc<Queue>,
    pub resources: Resources,
    /// Pinned buffers for pageable copies and large arguments.
    pub staging: Arc<Cache>,
    /// Device memory that the program has freed.
    pub blocks: Arc<Cache>,
    pub pools: Pools,
    pub graph_memory: Usage,
    /// The program has the context's handle, so it may have memory that we do not know.
    pub is_exposed: AtomicBool,
    /// Work here may use memory of another device.
    pub uses_peer_memory: AtomicBool,
    /// Made when the first kernel that can print or fail is built.
    pub output: OnceLock<KernelOutput>,
    pub heap: OnceLock<ze::Memory>,
    /// The heap of translated kernels, which bring AMD's `malloc` with them.
    pub amd_heap: OnceLock<ze::Memory>,
    /// Set when the first kernel with matrix products is built, if the device has hardware for them.
    pub xmx_is_right: OnceLock<bool>,
    utility: Mutex<Option<Arc<Queue>>>,
    /// The stream's queue that was given work last. `None` if the driver's lists are independent.
    last_queue: Option<Mutex<Weak<Queue>>>,
    lists_made: AtomicU32,
    extra_stack_bytes: AtomicU32,
    /// What a kernel reported. It stays until a reset.
    fault: OnceLock<Error>,
}

impl Session {
    pub(super) fn new(device: &'static Device) -> Result<Arc<Self>> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let context = device.context()?;
        let (events, queues) =
            (ze::EventPools::new(context.clone(), device.hardware), DeviceQueues::new(ALL_QUEUES.clone()));
        let legacy_queue = Queue::new(&queues, Role::Legacy, ze::List::new(&events, 0, Priority::Normal)?)?;
        let block_cache_bytes = if context.driver.checks_accesses() { 0 } else { BLOCK_CACHE_BYTES };
        let last_queue = (!context.driver.has_independent_lists).then(|| Mutex::leaf(Weak::new()));
        Ok(Arc::new(Self {
            id: MADE.fetch_add(1, Ordering::Relaxed),
            device,
            events,
            context,
            queues,
            legacy_queue,
            resources: Resources::new(),
            staging: Cache::new(STAGING_CACHE_BYTES),
            blocks: Cache::new(block_cache_bytes.min(device.hardware.memory_bytes / 32)),
            pools: Pools::default(),
            graph_memory: Default::default(),
            is_exposed: AtomicBool::new(matches!(device.context, ContextSource::Adopted(_))),
            uses_peer_memory: AtomicBool::new(false),
            output: OnceLock::new(),
            heap: OnceLock::new(),
            amd_heap: OnceLock::new(),
            xmx_is_right: OnceLock::new(),
            utility: Mutex::new(Rank::UtilityQueue, None),
            last_queue,
            lists_made: AtomicU32::new(1),
            extra_stack_bytes: AtomicU32::new(0),
            fault: OnceLock::new(),
        }))
    }

    pub fn new_queue(&self, role: Role, priority: Priority) -> Result<Arc<Queue>> {
        // If the device has more than two hardware queues, the utility queue has the last to itself.
        let queues = self.device.hardware.queues;
        let index = self.lists_made.fetch_add(1, Ordering::Relaxed) % if queues > 2 { queues - 1 } else { queues };
        self.queue_at(index, role, priority)
    }

    fn queue_at(&self, index: u32, role: Role, priority: Priority) -> Result<Arc<Queue>> {
        Queue::new(&self.queues, role, ze::List::new(&self.events, index, priority)?)
    }

    /// A queue for the runtime's own work, which never waits for the program's.
    pub fn utility(&self) -> Result<Arc<Queue>> {
        let (mut utility, last) = (self.utility.lock(), self.device.hardware.queues - 1);
        match &*utility {
            Some(queue) => Ok(queue.clone()),
            None => Ok(utility.insert(self.queue_at(last, Role::NonBlocking, Priority::Normal)?).clone()),
        }
    }

    /// Those that may have work in flight, but for [`Self::utility`]'s.
    pub fn busy_program_queues(&self) -> Vec<Arc<Queue>> {
        let mut queues = self.queues.active_queues();
        let utility = self.utility.lock().clone();
        queues.retain(|queue| utility.as_ref().is_none_or(|utility| !Arc::ptr_eq(utility, queue)));
        queues
    }

    /// Takes `hipLimitStackSize`, for the launches from now on.
    pub fn set_stack_limit(&self, bytes: u32) {
        /// Every stack covers this, which is AMD's default, several times over.
        const COVERED: u32 = 1024;
        /// Our frames can be larger than AMD's, so the limit is doubled. This caps the addition, because a GPU reserves
        /// a stack for each thread that it can hold.
        const MAX_SPARE: u32 = 16 << 10;
        let extra = if bytes <= COVERED { 0 } else { (bytes + bytes.min(MAX_SPARE)).next_multiple_of(COVERED) };
        self.extra_stack_bytes.store(extra.min(MAX_EXTRA_STACK_BYTES), Ordering::Relaxed);
    }

    #[inline]
    pub fn extra_stack_bytes(&self) -> u32 {
        self.extra_stack_bytes.load(Ordering::Relaxed)
    }

    /// The fault that has ended this session's work, as far as the host knows.
    #[inline]
    pub fn status(&self) -> Result {
        self.fault.get().copied().or_else(|| self.context.fault()).map_or(Ok(()), Err)
    }

    /// As [`Self::status`], but asks the driver and the kernels' output first.
    pub fn poll_status(&self) -> Result {
        self.context.poll_fault();
        self.collect_output()
    }

    /// Must precede each submission to a stream's queue, under no queue's lock.
    ///
    /// On a shared engine, a marker comes after all that any list was given before it. So the queue that had the last
    /// work gets its marker now. A later one would make a wait for that queue wait for this one's kernels too.
    #[inline]
    pub fn switch_to(&self, queue: &Arc<Queue>) -> Result {
        self.last_queue.as_ref().map_or(Ok(()), |last_queue| Self::replace_last_queue(last_queue, queue))
    }

    #[inline(never)]
    fn replace_last_queue(last_queue: &Mutex<Weak<Queue>>, queue: &Arc<Queue>) -> Result {
        let last = std::mem::replace(&mut *last_queue.lock(), Arc::downgrade(queue));
        last.upgrade().filter(|last| !Arc::ptr_eq(last, queue)).map_or(Ok(()), |last| last.checkpoint().map(drop))
    }

    /// Ends the session's work for a failure that has no caller to go to.
    pub fn fail(&self, error: Error) {
        self.fault.get_or_init(|| error);
    }

    /// Whether any of its kernels can print or fail.
    pub fn has_output(&self) -> bool {
        self.output.get().is_some()
    }

    /// Must follow each submission of kernels, so that what they print is read.
    #[inline]
    pub fn note_launch(&self) {
        self.output.get().into_iter().for_each(KernelOutput::note_launch);
    }

    /// Prints what kernels have written, and notes their faults.
    #[inline]
    pub fn collect_output(&self) -> Result {
        if let Some(fault) = self.output.get().and_then(KernelOutput::collect) {
            self.fault.get_or_init(|| fault.report());
            // The kernel that was to write a value may be the one that has failed.
            self.context.end_value_waits(self.device.hardware);
            if CONFIG.aborts_on_fault {
                std::process::abort();
            }
        }
        self.status()
    }

    /// Must follow each wait for, or query of, a stream or the device.
    #[inline]
    pub fn after_wait<T>(&self, waited: Result<T>) -> Result<T> {
        ALL_QUEUES.deferred.sweep();
        self.pools.release_surplus();
        self.collect_output().and(waited)
    }

    pub fn wait_for_queue(&self, queue: &Arc<Queue>) -> Result {
        if self.has_output()
            && let Some(point) = queue.checkpoint()?
        {
            return self.wait_for_point(&point);
        }
        queue.synchronize()
    }

    pub fn wait_for_point(&self, point: &Point) -> Result {
        let interval = if self.has_output() { OUTPUT_INTERVAL } else { FOREVER };
        while !point.wait(interval)? {
            // A fault is reported once the work has ended.
            let _ = self.collect_output();
        }
        Ok(())
    }

    /// Waits for the queues that `is_covered` picks.
    pub fn wait_for_queues(&self, is_covered: impl Fn(&Queue) -> bool) -> Result {
        let wait = |queue: &Arc<Queue>| match self.wait_for_queue(queue) {
            // The other queues may still be running. The fault is reported after them.
            Err(fault) if self.status() == Err(fault) => Ok(()),
            waited => waited,
        };
        self.after_wait(self.queues.active_queues().iter().filter(|queue| is_covered(queue)).try_for_each(wait))
    }

    pub fn synchronize(&self) -> Result {
        self.wait_for_queues(|_| true)
    }

    /// Waits until nothing that was submitted can touch memory any more. A kernel's fault is not an error here.
    pub fn wait_ignoring_faults(&self) -> Result {
        self.synchronize().or_else(|error| self.status().map_or(Ok(()), |()| Err(error)))
    }

    /// Runs an allocation, and once more with the caches emptied if memory is short.
    pub fn allocate<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        match allocate() {
            Err(Error::OutOfMemory) => {
                self.blocks.clear();
                self.staging.clear();
                allocate()
            }
            result => result,
        }
    }

    /// As [`Self::allocate`], and empties the pools too. No lock may be held.
    pub fn allocate_for_program<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        self.status()?;
        match allocate() {
            Err(Error::OutOfMemory) => {
                self.pools.trim_all();
                self.allocate(allocate)
            }
            result => result,
        }
    }

    /// Device memory that counts as the program's.
    pub fn block(&self, size: usize) -> Result<Block> {
        let hardware = self.device.hardware;
        ensure(size <= hardware.memory_bytes.saturating_sub(self.blocks.lent_bytes()), Error::OutOfMemory)?;
        self.blocks.take(size, |size| ze::Memory::device(&self.context, hardware, size))
    }

    pub fn device_memory(&self, size: usize) -> Result<ze::Memory> {
        self.allocate(|| ze::Memory::device(&self.context, self.device.hardware, size))
    }

    pub fn host_memory(&self, size: usize) -> Result<ze::Memory> {
        self.allocate(|| ze::Memory::host(&self.context, self.device.hardware, size, false))
    }
}
