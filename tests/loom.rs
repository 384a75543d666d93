//! The runtime's own queue code under every interleaving of a few threads, on a model of Level Zero.
//!
//! In the model, work is a bit in a mask, and the device runs nothing until the host waits for it. So an order that
//! no marker gives is never there by luck.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use loom::thread;
use queue::{AllQueues, DeviceQueues, Queue, Role};

#[allow(dead_code)]
#[path = "../src/error.rs"]
mod error;
#[allow(dead_code, unused_imports)]
#[path = "../src/queue/mod.rs"]
mod queue;
#[allow(dead_code)]
#[path = "../src/type_map.rs"]
mod type_map;

mod sync {
    pub use loom::sync::MutexGuard;
    pub use loom::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

    /// Loom finds deadlocks by itself.
    pub enum Rank {
        LegacyQueue,
        Queue,
        BranchQueue,
        Held,
        HostCalls,
        Leaf,
    }

    pub struct Mutex<T>(loom::sync::Mutex<T>);

    impl<T> Mutex<T> {
        pub fn new(_: Rank, value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub fn lock(&self) -> MutexGuard<'_, T> {
            self.0.lock().unwrap()
        }
    }

    pub fn assert_unlocked() {}
}

mod host_pool {
    use std::cell::RefCell;

    use loom::thread::JoinHandle;

    // All of loom's threads share the one real thread's.
    std::thread_local!(static JOBS: RefCell<Vec<JoinHandle<()>>> = const { RefCell::new(Vec::new()) });

    pub fn spawn(job: impl FnOnce() + Send + 'static) {
        let job = loom::thread::spawn(job);
        JOBS.with_borrow_mut(|jobs| jobs.push(job));
    }

    pub fn drain() {
        while let Some(job) = JOBS.with_borrow_mut(Vec::pop) {
            job.join().unwrap();
        }
    }

    pub fn current_host_call_queue() -> Option<u64> {
        None
    }

    pub fn run_host_call(_: u64, function: impl FnOnce()) {
        function();
    }
}

mod ze {
    use super::{Arc, AtomicU32, SeqCst};
    use crate::error::{Error, Result};

    pub const FOREVER: u64 = u64::MAX;

    /// The work that has ended.
    pub type Device = Arc<AtomicU32>;

    /// A device, and the work that comes before some place in a list.
    #[derive(Clone)]
    pub struct Marker(Device, pub u32);
    pub type ListWaiter = Marker;

    impl Marker {
        pub fn wait(&self, timeout: u64) -> Result<bool> {
            loom::thread::yield_now();
            let ran = if timeout == 0 { 0 } else { self.1 };
            Ok((self.0.fetch_or(ran, SeqCst) | ran) & self.1 == self.1)
        }

        pub fn keep_alive(&self) -> Option<Arc<dyn Send + Sync>> {
            None
        }
    }

    pub struct List {
        end: Marker,
        is_current: bool,
    }

    impl List {
        pub fn new(device: &Device, is_current: bool) -> Self {
            Self { end: Marker(device.clone(), 0), is_current }
        }

        /// Appends work, and gives all that is sure to come before it.
        pub fn run(&mut self, work: u32) -> u32 {
            let before = self.end.1 | self.end.0.load(SeqCst);
            self.end.1 |= work;
            before
        }

        pub fn mark(&mut self, _timed: bool) -> Result<Marker> {
            Ok(self.end.clone())
        }

        pub fn mark_again(&mut self, _: &mut Marker) -> Result<bool> {
            Ok(false)
        }

        pub fn wait(&mut self, marker: &Marker) -> Result {
            self.end.1 |= marker.1;
            Ok(())
        }

        pub fn is_exposed(&self) -> bool {
            false
        }

        pub fn waiter(&self) -> Option<ListWaiter> {
            self.is_current.then(|| self.end.clone())
        }

        pub fn can_wait_for(&self, _: &Marker) -> bool {
            true
        }

        pub fn follow(&mut self, _: &Marker) -> Result {
            Ok(())
        }

        pub fn host_signal(&self, _needs_device: bool) -> Result<HostSignal> {
            Err(Error::NotSupported)
        }
    }

    impl Drop for List {
        fn drop(&mut self) {
            let in_flight = self.end.1 & !self.end.0.load(SeqCst);
            assert!(in_flight == 0 || std::thread::panicking(), "a list was destroyed with work in flight");
        }
    }

    /// The model has no host functions.
    pub enum HostSignal {}

    impl HostSignal {
        pub fn marker(&self) -> &Marker {
            match *self {}
        }

        pub fn signal(self) -> Result {
            match self {}
        }
    }
}

#[derive(Clone)]
struct World {
    device: ze::Device,
    all: Arc<AllQueues>,
    queues: Arc<DeviceQueues>,
    legacy: Arc<Queue>,
    blocking: Arc<Queue>,
    /// The work whose resource has been dropped.
    released: Arc<AtomicU32>,
}

/// Something that work needs until it has ended.
struct Resource(World, u32);

impl Drop for Resource {
    fn drop(&mut self) {
        assert_eq!(self.0.device.load(SeqCst) & self.1, self.1, "a resource was dropped before its work ended");
        self.0.released.fetch_or(self.1, SeqCst);
    }
}

impl World {
    fn defer(&self, queue: &Arc<Queue>, work: u32) -> error::Result<queue::Point> {
        queue.submit(|queue| {
            queue.list().run(work);
            queue.defer_to_point(Arc::new(Resource(self.clone(), work)))
        })
    }
}

/// Gives the work that is sure to come before `work`.
fn submit(queue: &Arc<Queue>, work: u32) -> u32 {
    queue.submit(|queue| Ok(queue.list().run(work))).unwrap()
}

/// Runs the scenario on both generations of driver.
fn explore(preemptions: usize, scenario: fn(World)) {
    for is_current in [true, false] {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = Some(preemptions);
        builder.check(move || {
            let (device, all) = (ze::Device::default(), Arc::new(AllQueues::default()));
            let queues = DeviceQueues::new(all.clone());
            let queue = |role| Queue::new(&queues, role, ze::List::new(&device, is_current)).unwrap();
            let legacy = queue(Role::Legacy);
            let blocking = queue(Role::Blocking(legacy.clone()));
            scenario(World { device, all, queues: queues.clone(), legacy, blocking, released: Arc::default() });
            queues.close();
            host_pool::drain();
            assert!(queues.open_queues().is_empty());
        });
    }
}

#[test]
fn racing_legacy_submitters_both_follow_a_blocking_queue() {
    explore(3, |World { legacy, blocking, .. }| {
        submit(&blocking, 1);
        let other = thread::spawn({
            let legacy = legacy.clone();
            move || submit(&legacy, 2)
        });
        assert_eq!(submit(&legacy, 4) & other.join().unwrap() & 1, 1);
    });
}

#[test]
fn racing_blocking_submitters_both_follow_the_legacy_queue() {
    explore(3, |World { legacy, blocking, .. }| {
        submit(&legacy, 1);
        let other = thread::spawn({
            let blocking = blocking.clone();
            move || submit(&blocking, 2)
        });
        assert_eq!(submit(&blocking, 4) & other.join().unwrap() & 1, 1);
    });
}

#[test]
fn work_that_races_with_a_marker_is_not_lost() {
    explore(3, |World { legacy, blocking, .. }| {
        submit(&legacy, 1);
        submit(&blocking, 2);
        let other = thread::spawn({
            let blocking = blocking.clone();
            move || submit(&blocking, 4)
        });
        assert_eq!(submit(&legacy, 8) & 3, 3);
        other.join().unwrap();
        assert_eq!(submit(&legacy, 16), 15);
        assert_eq!(submit(&blocking, 32), 31);
    });
}

#[test]
fn a_lazy_point_covers_its_work_and_none_that_races_with_it() {
    explore(3, |World { blocking, .. }| {
        let end = blocking.submit(|queue| {
            queue.list().run(1);
            queue.mark_lazily()
        });
        let other = thread::spawn(move || submit(&blocking, 2));
        assert_eq!(end.unwrap().point().unwrap().map(|point| point.marker.1), Some(1));
        other.join().unwrap();
    });
}

#[test]
fn a_device_wait_misses_no_queue_that_another_is_pruning() {
    explore(3, |World { device, queues, blocking, .. }| {
        submit(&blocking, 1);
        blocking.synchronize().unwrap();
        let pruner = thread::spawn({
            let queues = queues.clone();
            move || drop(queues.active_queues())
        });
        submit(&blocking, 2);
        pruner.join().unwrap();
        queues.active_queues().iter().for_each(|queue| queue.synchronize().unwrap());
        assert_eq!(device.load(SeqCst), 3);
    });
}

#[test]
fn a_retired_queue_stays_a_peer_until_it_has_drained() {
    explore(3, |World { legacy, blocking, .. }| {
        submit(&blocking, 1);
        blocking.retire();
        assert_eq!(submit(&legacy, 2), 1);
    });
}

#[test]
fn the_pool_releases_everything_that_is_deferred_while_it_works() {
    explore(3, |world| {
        world.defer(&world.legacy, 1).unwrap();
        world.defer(&world.legacy, 2).unwrap();
        host_pool::drain();
        assert_eq!(world.released.load(SeqCst), 3);
    });
}

#[test]
fn waits_and_sweeps_release_nothing_early() {
    explore(2, |world| {
        let first = world.defer(&world.legacy, 1).unwrap();
        let waiter = thread::spawn({
            let all = world.all.clone();
            move || {
                assert_eq!(first.wait(ze::FOREVER), Ok(true));
                all.deferred.sweep();
            }
        });
        world.defer(&world.legacy, 2).unwrap();
        waiter.join().unwrap();
        host_pool::drain();
        assert_eq!(world.released.load(SeqCst), 3);
    });
}

#[test]
fn teardown_finishes_or_refuses_a_racing_submission() {
    explore(2, |world| {
        submit(&world.legacy, 1);
        let submitter = thread::spawn({
            let world = world.clone();
            move || world.defer(&world.blocking, 2).is_ok()
        });
        world.queues.close();
        let ended = world.device.load(SeqCst);
        let accepted = if submitter.join().unwrap() { 2 } else { 0 };
        host_pool::drain();
        assert_eq!((ended, world.released.load(SeqCst)), (1 | accepted, accepted));
    });
}
