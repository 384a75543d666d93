//! The worker threads, which all CPU devices share. They start on demand and sleep when idle.
//!
//! A worker is running a task, searching (it spins for a moment on a count of tickets, one for each task), or sleeping.
//! `push` makes sure that as many search as there are tasks. With 5 tasks, 1 worker searching and 2 sleeping, it wakes
//! those 2 and starts 2 more, if the pool's size allows.

use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError, RwLock, RwLockReadGuard};

use hipze_code_object::cpu_abi::STACK_BYTES;

use super::grid::{Grid, Runner};
use super::guard;
use crate::config::config;
use crate::error::lock;
use crate::host_queue::HostQueue;
use crate::{signal, threads};

pub enum Task {
    Drain(Arc<HostQueue>),
    Runner(Runner),
    /// To join a command, if it has not ended by then.
    Invitation(Arc<Grid>),
}

struct State {
    tasks: VecDeque<Task>,
    started: usize,
    /// Workers that will look at the tasks without being woken.
    searching: usize,
    sleeping: usize,
    /// Wake-ups that no sleeper has taken yet. Each counts as searching.
    wakeups: usize,
}

/// Gives a value its own cache line, so that spinning on it does not slow the writers of its neighbours.
#[repr(align(64))]
struct CacheAligned<T>(T);

static STATE: CacheAligned<Mutex<State>> =
    CacheAligned(Mutex::new(State { tasks: VecDeque::new(), started: 0, searching: 0, sleeping: 0, wakeups: 0 }));
static WAKEUP: Condvar = Condvar::new();
/// The queued tasks that no worker has claimed. Taking a ticket first keeps idle workers off the lock.
static TICKETS: CacheAligned<AtomicUsize> = CacheAligned(AtomicUsize::new(0));
/// The callers of [`while_paused`] that still wait.
static PAUSES: AtomicUsize = AtomicUsize::new(0);
/// Held for reading by whatever writes device memory.
static RUNNING: CacheAligned<RwLock<()>> = CacheAligned(RwLock::new(()));

/// The processors that the driver was started with. A thread would otherwise inherit those of its creator, which
/// OpenMP may have pinned to one.
static PROCESSORS: LazyLock<Option<libc::cpu_set_t>> = LazyLock::new(|| {
    // SAFETY: the set is plain data, which the call fills.
    unsafe {
        let mut set = std::mem::zeroed();
        (libc::sched_getaffinity(0, size_of_val(&set), &mut set) == 0).then_some(set)
    }
});

pub fn size() -> usize {
    static SIZE: LazyLock<usize> = LazyLock::new(|| {
        LazyLock::force(&PROCESSORS);
        config().cpu_threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    });
    *SIZE
}

/// Whether a running task should soon give up its thread.
#[inline]
pub fn should_yield() -> bool {
    TICKETS.0.load(Relaxed) | PAUSES.load(Relaxed) != 0
}

pub fn prevent_pause() -> RwLockReadGuard<'static, ()> {
    RUNNING.0.read().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `action` while no kernel, copy or fill does.
pub fn while_paused<T>(action: impl FnOnce() -> T) -> T {
    PAUSES.fetch_add(1, Relaxed);
    let _paused = RUNNING.0.write().unwrap_or_else(PoisonError::into_inner);
    PAUSES.fetch_sub(1, Relaxed);
    action()
}

pub fn push(tasks: impl IntoIterator<Item = Task>, is_urgent: bool) {
    let mut state = lock(&STATE.0);
    let before = state.tasks.len();
    for task in tasks {
        if is_urgent { state.tasks.push_front(task) } else { state.tasks.push_back(task) }
    }
    let missing = state.tasks.len().saturating_sub(state.searching);
    let woken = missing.min(state.sleeping);
    let new = (missing - woken).min(size() - state.started);
    state.sleeping -= woken;
    state.wakeups += woken;
    state.started += new;
    state.searching += woken + new;
    TICKETS.0.fetch_add(state.tasks.len() - before, Relaxed);
    drop(state);
    (0..woken).for_each(|_| WAKEUP.notify_one());
    for _ in 0..new {
        if let Err(error) = threads::spawn(c"hipze-cpu", STACK_BYTES, work) {
            error.printed();
            let mut state = lock(&STATE.0);
            state.started -= 1;
            state.searching -= 1;
        }
    }
}

fn work() {
    if let Some(set) = &*PROCESSORS {
        // SAFETY: the set has the size given.
        unsafe { libc::sched_setaffinity(0, size_of_val(set), set) };
    }
    guard::prepare_thread();
    let mut is_searching = true;
    loop {
        let ended = match next_task(std::mem::take(&mut is_searching)) {
            Task::Drain(queue) => {
                queue.drain(None);
                None
            }
            Task::Runner(runner) => runner.run(),
            Task::Invitation(grid) => grid.join(),
        };
        if let Some((queue, entry)) = ended {
            queue.drain(Some(entry));
        }
    }
}

fn next_task(is_searching: bool) -> Task {
    let take_ticket = || TICKETS.0.try_update(Relaxed, Relaxed, |tickets| tickets.checked_sub(1)).is_ok();
    let mut state = lock(&STATE.0);
    state.searching += usize::from(!is_searching);
    while !take_ticket() {
        drop(state);
        let has_ticket = signal::spin(take_ticket);
        state = lock(&STATE.0);
        if has_ticket || take_ticket() {
            break;
        }
        state.searching -= 1;
        state.sleeping += 1;
        state = WAKEUP.wait_while(state, |state| state.wakeups == 0).unwrap_or_else(PoisonError::into_inner);
        state.wakeups -= 1;
    }
    state.searching -= 1;
    state.tasks.pop_front().expect("each ticket stands for a task")
}
