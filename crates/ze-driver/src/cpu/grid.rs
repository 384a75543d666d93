//! Shares one command among the workers: the groups of a launch, or the pieces of a copy or fill.
//!
//! A runner is one thread's share of the command. It claims ranges of pieces from a shared counter, each a part of what
//! is left, so that the threads finish together: 1,000 groups on 4 threads go out as 62, 58, 55 and so on down to 1.
//! The first runner invites up to four more threads, and so does each that arrives while there is still work.
//!
//! Pieces start in index order. A group that waits in a loop yields. It is then parked with the runner that started it,
//! behind groups of lower index only. So the lowest unfinished group is always running, parked or free to start,
//! however few may be parked.
//!
//! Groups may also wait for later ones, which works on a GPU while all are resident. So a runner whose groups make no
//! progress for a while doubles their number, as far as a GPU would have started them.

use std::cell::Cell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hipze_code_object::cpu_abi;
use level_zero_sys::*;

use super::code::{Variant, resident_groups_per_thread};
use super::guard::{Guard, Trap};
use super::pool::{self, Task};
use super::stream;
use crate::command::Entry;
use crate::error::{Fault, Health, lock};
use crate::host_queue::HostQueue;
use crate::op::{Launch, Op, argument_bytes_mut};
use crate::pages::Mapping;

/// How long a runner goes on once others wait for its thread.
const TIME_SLICE: Duration = Duration::from_micros(500);
/// A command that one thread does in this time is not worth sharing.
const BRIEF: Duration = Duration::from_micros(8);
/// How many threads each runner invites. The rest come only if there is still work when those arrive.
const FAN_OUT: usize = 4;
const MAX_CLAIM: u64 = 128;
/// Past its resident groups, a runner that makes progress parks no more than this many, in no more than this memory.
const MAX_PARKED: usize = 64;
const MAX_PARKED_BYTES: usize = 32 << 20;
/// The zeros that can be read after a group's state. AMD's GPUs give 0 past the end of shared memory, and libraries let
/// threads that have no work read there.
const READABLE_TAIL: usize = 4 << 20;
/// The bytes before a group's state. A masked load is slow if a lane that it leaves out points to an absent page, as the
/// first lanes of `if (t >= 4) x = shared[t - 4]` would.
const LEAD: usize = cpu_abi::STATE_ALIGN;
/// How long a runner goes on without a group ending before it starts more.
const STALL_TIME: Duration = Duration::from_millis(1);
/// The warps that are resident on a large GPU. AMD's gfx1030 holds 2,560, and its gfx1100 3,072.
const GPU_WARPS: u64 = 4096;

pub struct Grid {
    work: Work,
    pieces: u64,
    claimed: AtomicU64,
    /// The groups that have ended, as far as runners have reported: each does when it stalls or leaves.
    ended: AtomicU64,
    /// The last one to end hands the entry back, and none joins after that.
    runners: AtomicUsize,
    /// The threads that may still be invited.
    uninvited_threads: AtomicUsize,
    owner: Mutex<Option<(Arc<HostQueue>, Entry)>>,
    health: Arc<Health>,
}

enum Work {
    Groups(Groups),
    Bytes(Op),
}

struct Groups {
    code: Arc<Variant>,
    arguments: crate::op::Arguments,
    count: [u32; 3],
    size: [u32; 3],
    state_bytes: usize,
    local_bytes: usize,
    max_parked: usize,
}

/// One thread's share. It moves between threads, with its parked groups.
pub struct Runner {
    grid: Arc<Grid>,
    claim: Range<u64>,
    parked: VecDeque<Box<Group>>,
    has_yielded: bool,
    /// The groups that have ended since it last reported.
    ended: u64,
    stalled_since: Option<Instant>,
    first: Option<FirstRunner>,
}

/// The runner that starts a command times itself. If all of a launch would be brief at its pace, the kernel's next
/// launch of that size invites nobody until it proves longer.
struct FirstRunner {
    start: Instant,
    pieces: u64,
    is_alone: bool,
}

/// What a group that has yielded needs again, at the same addresses.
struct Group {
    launch: cpu_abi::Launch,
    id: [u32; 3],
    state: Mapping,
}

// SAFETY: the launch's pointer leads into the grid, which the group's runner keeps alive.
unsafe impl Send for Group {}

thread_local! {
    /// Saves a mapping per launch. Workers never end, so it needs no destructor.
    static SPARE: Cell<Option<ManuallyDrop<Box<Group>>>> = const { Cell::new(None) };
}

/// Starts a command that does work, and returns its entry if it has ended.
pub fn start(queue: &Arc<HostQueue>, mut entry: Entry, health: &Arc<Health>) -> Option<Entry> {
    let (pieces, work) = match std::mem::replace(&mut entry.op, Op::Barrier) {
        Op::Launch(launch) => {
            let count = launch.group_count.map(u64::from).into_iter().fold(1, u64::saturating_mul);
            (count, Work::Groups(Groups::new(launch)))
        }
        op => (stream::pieces(&op), Work::Bytes(op)),
    };
    let uninvited_threads = pieces.min(pool::size() as u64) as usize - 1;
    let grid = Arc::new(Grid {
        work,
        pieces,
        claimed: 0.into(),
        ended: 0.into(),
        runners: 1.into(),
        uninvited_threads: uninvited_threads.into(),
        owner: Mutex::new(Some((queue.clone(), entry))),
        health: health.clone(),
    });
    let is_brief = matches!(&grid.work, Work::Groups(groups) if groups.code.brief_groups.load(Relaxed) == pieces);
    if !is_brief {
        grid.invite();
    }
    let first = (uninvited_threads != 0).then(|| FirstRunner { start: Instant::now(), pieces: 0, is_alone: is_brief });
    Runner { first, ..Runner::new(grid) }.run().map(|(_, entry)| entry)
}

impl Grid {
    fn max_parked(&self) -> u64 {
        match &self.work {
            Work::Groups(groups) => groups.max_parked as u64,
            Work::Bytes(_) => 1,
        }
    }

    fn invite(self: &Arc<Self>) {
        let taken = self
            .uninvited_threads
            .try_update(Relaxed, Relaxed, |left| (left != 0).then(|| left.saturating_sub(FAN_OUT)));
        if let Ok(left) = taken {
            pool::push((0..left.min(FAN_OUT)).map(|_| Task::Invitation(self.clone())), false);
        }
    }

    /// Returns the command if this call ends it.
    pub fn join(self: Arc<Self>) -> Option<(Arc<HostQueue>, Entry)> {
        let has_work = self.claimed.load(Relaxed) < self.pieces;
        self.runners.try_update(AcqRel, Relaxed, |runners| (has_work && runners != 0).then_some(runners + 1)).ok()?;
        self.invite();
        Runner::new(self).run()
    }
}

impl Groups {
    fn new(launch: Launch) -> Self {
        let Launch { code, mut arguments, group_count, group_size, dynamic_local_bytes, .. } = launch;
        let code: Arc<Variant> = code.downcast().expect("the kernel belongs to this backend");
        let items = group_size.iter().product();
        // SAFETY: the function only computes a size.
        let own_bytes = unsafe { (code.state_bytes)(items) };
        for &offset in &code.local_pointers {
            let pointer = &mut argument_bytes_mut(&mut arguments)[offset..].as_chunks_mut().0[0];
            *pointer = (u64::from_ne_bytes(*pointer) + own_bytes).to_ne_bytes();
        }
        let local_bytes = dynamic_local_bytes as usize;
        let state_bytes = (own_bytes as usize + local_bytes).max(1);
        let max_parked =
            (MAX_PARKED_BYTES / state_bytes).min(MAX_PARKED).max(resident_groups_per_thread(items) as usize);
        Self { code, arguments, count: group_count, size: group_size, state_bytes, local_bytes, max_parked }
    }

    #[inline(always)]
    fn id(&self, index: u64) -> [u32; 3] {
        let [x, y, _] = self.count.map(u64::from);
        if index < x { [index as u32, 0, 0] } else { [index % x, index / x % y, index / x / y].map(|part| part as u32) }
    }

    fn new_group(&self) -> Result<Box<Group>, Fault> {
        let launch = cpu_abi::Launch {
            arguments: self.arguments.as_ptr().cast(),
            group_count: self.count,
            group_size: self.size,
            clock: super::nanoseconds,
            check: super::check::access,
            state_bytes: self.state_bytes,
            local_bytes: self.local_bytes,
        };
        let bytes = LEAD + self.state_bytes + READABLE_TAIL;
        let spare = SPARE.take().map(ManuallyDrop::into_inner).filter(|spare| spare.state.size >= bytes);
        if let Some(mut group) = spare {
            group.launch = launch;
            return Ok(group);
        }
        let state = Mapping::partly_writable(bytes, LEAD + self.state_bytes).map_err(|error| Fault {
            cause: ZEX_HIPZE_FAULT_OTHER,
            address: 0,
            description: format!("kernel {} has no room for a group: {}", self.code.name, error.message),
        })?;
        Ok(Box::new(Group { launch, id: [0; 3], state }))
    }

    /// Returns whether the group has ended.
    #[inline(always)]
    fn run(&self, guard: &Guard, group: &Group, resume: bool) -> Result<bool, Fault> {
        let arguments =
            [&raw const group.launch as usize, &raw const group.id as usize, group.state.address + LEAD, resume.into()];
        // SAFETY: these are the arguments that `cpu_abi::Run` takes, and its code may be abandoned.
        match unsafe { guard.call(self.code.run as usize, arguments) } {
            Ok(has_ended) => Ok(has_ended & 1 != 0),
            Err(trap) => Err(self.fault(trap, group)),
        }
    }

    #[cold]
    fn fault(&self, trap: Trap, group: &Group) -> Fault {
        trap.fault(&format!("kernel {}, in group {:?},", self.code.name, group.id))
    }
}

fn keep_spare(group: Box<Group>) {
    drop(SPARE.replace(Some(ManuallyDrop::new(group))).map(ManuallyDrop::into_inner));
}

/// Decides when a runner must give up its thread. The clock is read only while something waits.
#[derive(Default)]
struct TimeSlice(Option<Instant>);

impl TimeSlice {
    #[inline(always)]
    fn is_over(&mut self) -> bool {
        pool::should_yield() && self.0.get_or_insert_with(Instant::now).elapsed() > TIME_SLICE
    }
}

impl Runner {
    fn new(grid: Arc<Grid>) -> Self {
        Self {
            grid,
            claim: 0..0,
            parked: VecDeque::new(),
            has_yielded: false,
            ended: 0,
            stalled_since: None,
            first: None,
        }
    }

    /// Returns the command if this call ends it.
    pub fn run(mut self) -> Option<(Arc<HostQueue>, Entry)> {
        let grid = self.grid.clone();
        let running = pool::prevent_pause();
        let outcome = match &grid.work {
            Work::Groups(groups) => self.run_groups(groups),
            Work::Bytes(op) => self.run_bytes(op),
        };
        drop(running);
        self.report_ended();
        if let (Some(first), Work::Groups(groups)) = (self.first.take(), &grid.work) {
            let whole = first.start.elapsed().as_nanos() * u128::from(grid.pieces) / u128::from(first.pieces.max(1));
            groups.code.brief_groups.store(if whole < BRIEF.as_nanos() { grid.pieces } else { 0 }, Relaxed);
            if first.is_alone && matches!(outcome, Ok(false)) {
                grid.invite();
            }
        }
        match outcome {
            Ok(false) => {
                pool::push([Task::Runner(self)], false);
                return None;
            }
            Ok(true) => {}
            Err(fault) => grid.health.report(fault),
        }
        drop(self);
        if grid.runners.fetch_sub(1, AcqRel) == 1 { lock(&grid.owner).take() } else { None }
    }

    /// Claims shrink towards the end, so that the threads finish together.
    #[inline(always)]
    fn next_piece(&mut self) -> Option<u64> {
        if self.claim.is_empty() { self.claim_more() } else { self.claim.next() }
    }

    #[inline(never)]
    fn claim_more(&mut self) -> Option<u64> {
        let Grid { pieces, claimed, .. } = &*self.grid;
        let left = pieces.checked_sub(claimed.load(Relaxed)).filter(|&left| left != 0)?;
        // Groups that wait for their neighbours progress fastest when those are on other threads.
        let mut size = if self.has_yielded { 1 } else { (left / (4 * pool::size() as u64)).clamp(1, MAX_CLAIM) };
        if let Some(first) = self.first.as_mut().filter(|first| first.is_alone) {
            first.is_alone = first.start.elapsed() < BRIEF;
            if first.is_alone {
                // Larger claims save readings of the clock, but a cooperative launch needs each to fit among the
                // parked.
                size = size.max(first.pieces.min(self.grid.max_parked()));
            } else {
                self.grid.invite();
            }
        }
        let start = claimed.fetch_add(size, Relaxed);
        self.claim = start..(start + size).min(*pieces);
        if let Some(first) = &mut self.first {
            first.pieces += self.claim.end.saturating_sub(start);
        }
        self.claim.next()
    }

    /// Returns whether this runner's share is done.
    fn run_bytes(&mut self, op: &Op) -> Result<bool, Fault> {
        let mut slice = TimeSlice::default();
        while let Some(piece) = self.next_piece() {
            stream::run_piece(op, piece)?;
            if slice.is_over() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn run_groups(&mut self, groups: &Groups) -> Result<bool, Fault> {
        let mut slice = TimeSlice::default();
        while self.grid.health.fault().is_none() {
            let before = self.parked.len();
            for _ in 0..before {
                let Some(group) = self.parked.pop_front() else { break };
                if groups.run(&Guard::here(), &group, true)? { keep_spare(group) } else { self.parked.push_back(group) }
            }
            self.ended += (before - self.parked.len()) as u64;
            let has_started = self.parked.len() < groups.max_parked && self.start_groups(groups, &mut slice)?;
            if !has_started && self.parked.is_empty() {
                break;
            }
            // All of its groups may be waiting for something that needs this thread.
            let is_stalled = !has_started && self.parked.len() == before;
            if !is_stalled {
                self.stalled_since = None;
            } else if self.stalled_since.get_or_insert_with(Instant::now).elapsed() > STALL_TIME {
                self.start_more_groups(groups, &mut slice)?;
                self.stalled_since = None;
            }
            if slice.is_over() || is_stalled && pool::should_yield() {
                return Ok(false);
            } else if is_stalled {
                std::thread::yield_now();
            }
        }
        Ok(true)
    }

    /// Adds this runner's ended groups to the grid's, and returns the total.
    fn report_ended(&mut self) -> u64 {
        let own = std::mem::take(&mut self.ended);
        self.grid.ended.fetch_add(own, Relaxed) + own
    }

    /// Starts as many groups again as are parked. A GPU starts a group once enough of those before it have ended.
    #[cold]
    fn start_more_groups(&mut self, groups: &Groups, slice: &mut TimeSlice) -> Result<(), Fault> {
        let resident = GPU_WARPS / u64::from(groups.size.iter().product::<u32>().div_ceil(32));
        let end = self.report_ended() + resident;
        for _ in 0..self.parked.len() {
            let next = if self.claim.is_empty() { self.grid.claimed.load(Relaxed) } else { self.claim.start };
            if next >= end || !self.start_groups(groups, slice)? {
                break;
            }
        }
        Ok(())
    }

    /// Runs new groups until one yields, or parked ones are due. Returns whether there was any.
    fn start_groups(&mut self, groups: &Groups, slice: &mut TimeSlice) -> Result<bool, Fault> {
        let Some(mut index) = self.next_piece() else { return Ok(false) };
        let (mut group, guard) = (groups.new_group()?, Guard::here());
        loop {
            group.id = groups.id(index);
            if !groups.run(&guard, &group, false)? {
                self.parked.push_back(group);
                self.has_yielded = true;
                if self.first.as_mut().is_some_and(|first| std::mem::take(&mut first.is_alone)) {
                    self.grid.invite();
                }
                return Ok(true);
            }
            self.ended += 1;
            let must_stop = !self.parked.is_empty() || slice.is_over() || self.grid.health.fault().is_some();
            match if must_stop { None } else { self.next_piece() } {
                Some(next) => index = next,
                None => break,
            }
        }
        keep_spare(group);
        Ok(true)
    }
}
