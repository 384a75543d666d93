//! Launches. Each queue has kernel objects of its own, found under the lock that a launch takes anyway, so a warm
//! launch allocates nothing and tells the driver only what has changed.

use std::sync::{Arc, Once};

use hipze_code_object::convention::{AmdGridState, GRID_SYNC_BYTES, GridState};
use hipze_code_object::manifest::{self, Hidden};
use hipze_code_object::variant::Variant;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::instance::Program;
use super::{Function, Module};
use crate::config::CONFIG;
use crate::device::Session;
use crate::error::{Error, Result, ensure, tell, valid};
use crate::graph::{KernelWork, Work, capture};
use crate::memory;
use crate::queue::LockedQueue;
use crate::stream::Stream;
use crate::ze;

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// A kernel's host address, or a `hipFunction_t`.
    pub key: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: usize,
    pub arguments: Arguments<'a>,
    pub is_cooperative: bool,
    /// Its place in a cooperative launch that spans devices.
    pub among_grids: Option<&'a GridState>,
}

#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    /// The program's array with the address of each argument. It may be null if there are none.
    Pointers(*const *const u8),
    /// The arguments at their offsets.
    Packed(&'a [u8]),
}

/// A queue's kernel objects, by [`Launch::key`].
#[derive(Default)]
pub struct Kernels(FxHashMap<usize, SmallVec<[Kernel; 1]>>);

pub struct Kernel {
    object: ze::Kernel,
    /// The argument block as the driver has it, if `is_set`.
    block: Box<[u8]>,
    is_set: bool,
    /// The block shape that has passed the checks.
    checked: [u32; 3],
    max_dynamic_shared: usize,
    layout: manifest::Kernel,
    program: Arc<Program>,
}

impl Kernels {
    #[inline]
    fn find(&mut self, launch: &Launch, extra_stack_bytes: u32) -> Option<&mut Kernel> {
        let fits = |Kernel { layout, program, .. }: &&mut Kernel| {
            !(layout.linear || layout.uses.stack) || program.variant == launch.variant(layout, extra_stack_bytes)
        };
        self.0.get_mut(&launch.key)?.iter_mut().find(fits)
    }

    fn add(&mut self, launch: &Launch, session: &Session, program: &Arc<Program>) -> Result {
        let (function, layout) = (&program.function, program.function.kernel().clone());
        let kernel = Kernel {
            object: ze::Kernel::new(&program.built)?,
            block: vec![0; layout.block_bytes as usize].into(),
            is_set: false,
            checked: [0; 3],
            max_dynamic_shared: function.max_dynamic_shared(session.device) as usize,
            layout: manifest::Kernel { name: String::new(), ..layout },
            program: program.clone(),
        };
        self.0.entry(launch.key).or_default().push(kernel);
        Ok(())
    }

    pub(super) fn take_those_of(&mut self, module: &Module) -> Vec<Kernel> {
        let is_its = |kernel: &Kernel| kernel.program.function.module.id == module.id;
        self.0.extract_if(|_, kernels| kernels.iter().any(is_its)).flat_map(|(_, kernels)| kernels).collect()
    }
}

impl<'a> Launch<'a> {
    #[inline]
    pub fn new(key: usize, grid: [u32; 3], block: [u32; 3], shared_bytes: usize, arguments: Arguments<'a>) -> Self {
        Self { key, grid, block, shared_bytes, arguments, is_cooperative: false, among_grids: None }
    }

    pub fn blocks(&self) -> u128 {
        self.grid.iter().map(|&count| u128::from(count)).product()
    }

    #[inline]
    pub fn run(&self, stream: &Stream) -> Result {
        let session = &stream.session;
        if capture::is_on(stream) {
            return capture::add(stream, KernelWork::new(session, self).map(|work| Work::Kernel(Arc::new(work))));
        }
        self.submit(stream)?;
        if CONFIG.launch_blocking { stream.finish() } else { Ok(()) }
    }

    /// Neither captures nor waits.
    #[inline]
    pub fn submit(&self, stream: &Stream) -> Result {
        self.check_grid(stream.session.device.hardware)?;
        let extra_stack_bytes = stream.session.modules.extra_stack_bytes();
        if !stream.submit(|queue| self.append(&stream.session, queue, extra_stack_bytes))? {
            self.run_first(stream)?;
        }
        stream.session.note_launch();
        Ok(())
    }

    #[cold]
    fn run_first(&self, stream: &Stream) -> Result {
        let program = self.prepare(&stream.session, &Function::find(self.key)?)?;
        stream.submit(|queue| self.append_first(&stream.session, queue, &program))
    }

    /// Checks the launch, and builds its kernel. That can take long, so no lock may be held.
    pub fn prepare(&self, session: &Arc<Session>, function: &Function) -> Result<Arc<Program>> {
        self.check(session, function)?;
        session.modules.program(session, function, self.variant(function.kernel(), session.modules.extra_stack_bytes()))
    }

    fn variant(&self, layout: &manifest::Kernel, extra_stack_bytes: u32) -> Variant {
        let values = layout.pointers.iter().filter_map(|&index| self.arguments.get(index, layout.arguments[index]));
        let variant = Variant::of(layout, self.block, values.fold(0, |bits, value| bits | value[0]));
        if layout.uses.stack { Variant { extra_stack_bytes, ..variant } } else { variant }
    }

    /// The checks that need no built kernel.
    pub fn check(&self, session: &Session, function: &Function) -> Result {
        self.check_grid(session.device.hardware)?;
        self.check_block(session.device.hardware, function.kernel(), function.max_block_threads(session.device))?;
        valid(self.shared_bytes <= function.max_dynamic_shared(session.device) as usize)
    }

    #[inline]
    fn check_grid(&self, hardware: &ze::Device) -> Result {
        let fits = |axis: usize| {
            let threads = u64::from(self.grid[axis]) * u64::from(self.block[axis]);
            self.grid[axis] <= hardware.max_grid[axis] && threads.wrapping_sub(1) < u64::from(u32::MAX)
        };
        if fits(0) && fits(1) && fits(2) {
            return Ok(());
        }
        Err(self.refuse_grid(hardware))
    }

    #[cold]
    fn refuse_grid(&self, hardware: &ze::Device) -> Error {
        if self.grid.contains(&0) || self.block.contains(&0) {
            return Error::InvalidValue;
        }
        let Self { grid, block, .. } = self;
        Error::InvalidConfiguration.because(format_args!(
            "a grid of {grid:?} blocks of {block:?} threads is too large: {} takes {:?} blocks, and a side has under 2^32 threads",
            hardware.name, hardware.max_grid
        ))
    }

    pub fn is_possible_block(block: [u32; 3], hardware: &ze::Device) -> bool {
        (0..3).all(|axis| block[axis] <= hardware.max_block[axis])
            && block.iter().product::<u32>() <= hardware.max_block_threads
    }

    #[cold]
    fn check_block(&self, hardware: &ze::Device, kernel: &manifest::Kernel, limit: u32) -> Result {
        ensure(Self::is_possible_block(self.block, hardware), Error::InvalidConfiguration)?;
        let threads: u32 = self.block.iter().product();
        if threads > limit {
            let is_bound = kernel.max_block_threads == Some(limit);
            let error = if is_bound { Error::LaunchFailure } else { Error::LaunchOutOfResources };
            let (name, whose) = (&kernel.name, if is_bound { "its launch bounds allow" } else { "the driver allows" });
            return Err(error.because(format_args!("kernel {name} has {threads} threads a block; {whose} {limit}")));
        }
        Ok(())
    }

    /// Appends the launch, after giving the queue its kernel object if it has none.
    pub fn append_first(&self, session: &Session, queue: &mut LockedQueue, program: &Arc<Program>) -> Result {
        let extra_stack_bytes = program.variant.extra_stack_bytes;
        if self.append(session, queue, extra_stack_bytes)? {
            return Ok(());
        }
        program.ready.iter().try_for_each(|ready| queue.wait(ready))?;
        queue.scratch().kernels.add(self, session, program)?;
        self.append(session, queue, extra_stack_bytes).map(drop)
    }

    /// Appends the launch to a list that is no queue's, with that list's kernel objects. Gives `false` if the launch
    /// needs a queue's memory.
    pub fn record(
        &self,
        session: &Session,
        list: &mut ze::List,
        kernels: &mut Kernels,
        program: &Arc<Program>,
    ) -> Result<bool> {
        let extra_stack_bytes = program.variant.extra_stack_bytes;
        if kernels.find(self, extra_stack_bytes).is_none() {
            kernels.add(self, session, program)?;
        }
        kernels.find(self, extra_stack_bytes).map_or(Ok(false), |kernel| kernel.append_if_plain(self, session, list))
    }

    /// Gives `false` if the queue has no kernel object for this launch yet.
    #[inline]
    fn append(&self, session: &Session, queue: &mut LockedQueue, extra_stack_bytes: u32) -> Result<bool> {
        let (list, scratch) = queue.parts();
        let Some(kernel) = scratch.kernels.find(self, extra_stack_bytes) else { return Ok(false) };
        if !kernel.append_if_plain(self, session, list)? {
            self.append_with_memory(session, queue, extra_stack_bytes)?;
        }
        Ok(true)
    }

    /// A queue runs one launch at a time, so all of its launches can use the same device memory.
    #[cold]
    fn append_with_memory(&self, session: &Session, queue: &mut LockedQueue, extra_stack_bytes: u32) -> Result {
        fn kernel<'a>(launch: &Launch, extra_stack_bytes: u32, kernels: &'a mut Kernels) -> &'a mut Kernel {
            kernels.find(launch, extra_stack_bytes).expect("the caller has found the kernel, under this lock")
        }
        let found = kernel(self, extra_stack_bytes, &mut queue.scratch().kernels);
        if self.is_cooperative {
            ensure(session.device.hardware.has_cooperative_launch, Error::NotSupported)?;
            let (blocks, most) = (self.blocks(), found.object.max_cooperative_groups()?);
            if blocks > most.into() {
                return Err(Error::CooperativeLaunchTooLarge.because(format_args!(
                    "a cooperative launch has {blocks} blocks, and {} holds {most} of them; size it by the occupancy",
                    session.device.hardware.name
                )));
            }
        }
        let (is_spilled, is_translated) = (found.layout.spilled, found.layout.translated);
        let size = GRID_SYNC_BYTES + found.block.len();
        if let Some(small) = queue.scratch().launch_memory.take_if(|memory| memory.size < size) {
            queue.defer(small)?;
        }
        let grid_sync = match &mut queue.scratch().launch_memory {
            Some(memory) => memory.address,
            vacant => vacant.insert(Arc::new(session.device_memory(size.next_power_of_two())?)).address,
        };
        let spill = grid_sync + GRID_SYNC_BYTES;

        let found = kernel(self, extra_stack_bytes, &mut queue.scratch().kernels);
        found.update_block(self, if self.is_cooperative { grid_sync } else { 0 })?;
        if is_spilled {
            found.object.set_block(&spill.to_le_bytes())?;
            let block = found.block.clone();
            memory::upload(session, queue, spill, &block)?;
        } else {
            found.object.set_block(&found.block)?;
            found.is_set = true;
        }
        if self.is_cooperative {
            self.start_grid(session, queue, grid_sync, is_translated)?;
        }
        let (list, scratch) = queue.parts();
        list.launch(&mut kernel(self, extra_stack_bytes, &mut scratch.kernels).object, self.grid, self.is_cooperative)
    }

    /// Sets up what the blocks of a cooperative launch share.
    fn start_grid(&self, session: &Session, queue: &mut LockedQueue, address: usize, is_translated: bool) -> Result {
        fn bytes<T>(state: &T) -> &[u8] {
            // SAFETY: both structures consist of numbers, without padding.
            unsafe { std::slice::from_raw_parts((&raw const *state).cast(), size_of::<T>()) }
        }
        if !is_translated {
            queue.list().fill(address, &[0], GRID_SYNC_BYTES)?;
            return self.among_grids.map_or(Ok(()), |state| memory::upload(session, queue, address, bytes(state)));
        }
        let GridState { multi_arrivals, threads_before, all_threads, grid_rank, grid_count, arrivals } =
            self.among_grids.copied().unwrap_or_default();
        // AMD's barrier of all grids counts with atomics in host memory, which GPUs cannot share. It must fault, not hang.
        let spans_gpus = session.device.hardware.is_gpu && grid_count > 1;
        if spans_gpus {
            static TOLD: Once = Once::new();
            TOLD.call_once(|| {
                tell(
                    "in AMD machine code, a barrier of several GPUs' grids ends the kernel with hipErrorIllegalAddress",
                )
            });
        }
        let multi_arrivals = if spans_gpus { 0 } else { multi_arrivals };
        let blocks = self.blocks() as u64;
        let state =
            AmdGridState { multi_arrivals, grid_rank, grid_count, threads_before, all_threads, arrivals, blocks };
        memory::upload(session, queue, address, bytes(&state))
    }
}

impl Arguments<'_> {
    #[inline]
    fn get(&self, index: usize, place: manifest::Argument) -> Option<&[u8]> {
        match *self {
            Self::Packed(bytes) => bytes.get(place.offset as usize..)?.get(..place.size as usize),
            // SAFETY: the program passes one pointer for each of the kernel's parameters, to a value of its size.
            Self::Pointers(pointers) => unsafe {
                let pointer = if pointers.is_null() { std::ptr::null() } else { *pointers.add(index) };
                (!pointer.is_null()).then(|| std::slice::from_raw_parts(pointer, place.size as usize))
            },
        }
    }

    /// Writes the source's arguments to their places in `block`, and tells whether that changed it.
    #[inline]
    pub fn write(&self, layout: &manifest::Kernel, block: &mut [u8]) -> Result<bool> {
        let mut is_changed = false;
        for (index, &place) in layout.arguments.iter().enumerate() {
            let value = self.get(index, place).ok_or(Error::InvalidValue)?;
            is_changed |= update(&mut block[place.offset as usize..][..value.len()], value);
        }
        Ok(is_changed)
    }
}

/// Copies `value` over `place`, and tells whether they differed. The usual sizes need no call.
#[inline(always)]
fn update(place: &mut [u8], value: &[u8]) -> bool {
    #[inline(always)]
    fn sized<const N: usize>(place: &mut [u8], value: &[u8]) -> Option<bool> {
        let (place, value): (&mut [u8; N], [u8; N]) = (place.try_into().ok()?, value.try_into().ok()?);
        Some(std::mem::replace(place, value) != value)
    }
    sized::<8>(place, value).or_else(|| sized::<4>(place, value)).unwrap_or_else(|| {
        let is_changed = place != value;
        place.copy_from_slice(value);
        is_changed
    })
}

impl Kernel {
    /// Gives `false`, with the shape set, if the launch needs device memory.
    #[inline]
    fn append_if_plain(&mut self, launch: &Launch, session: &Session, list: &mut ze::List) -> Result<bool> {
        self.set_shape(launch, session)?;
        if self.layout.spilled || launch.is_cooperative {
            return Ok(false);
        }
        if self.update_block(launch, 0)? {
            self.object.set_block(&self.block)?;
            self.is_set = true;
        }
        list.launch(&mut self.object, launch.grid, false).map(|()| true)
    }

    #[inline]
    fn set_shape(&mut self, launch: &Launch, session: &Session) -> Result {
        if self.checked != launch.block {
            let program = &self.program;
            launch.check_block(session.device.hardware, program.function.kernel(), program.max_block_threads)?;
            self.checked = [0; 3];
            self.object.set_group(self.layout.group_size(launch.block))?;
            self.checked = launch.block;
        }
        valid(launch.shared_bytes <= self.max_dynamic_shared)?;
        if self.layout.dynamic_shared {
            self.object.set_dynamic_shared(self.layout.shared_argument_bytes(launch.shared_bytes as u32))
        } else {
            Ok(())
        }
    }

    /// Brings the block up to date, and tells whether the driver needs it.
    #[inline]
    fn update_block(&mut self, launch: &Launch, grid_sync: usize) -> Result<bool> {
        let was_set = std::mem::replace(&mut self.is_set, false);
        let mut is_changed = launch.arguments.write(&self.layout, &mut self.block)?;
        for hidden in &self.layout.hidden {
            let place = &mut self.block[hidden.offset as usize..][..hidden.kind.size() as usize];
            is_changed |= match hidden.kind {
                Hidden::Segment => update(place, &self.program.segment.to_le_bytes()),
                Hidden::GridSync => update(place, &grid_sync.to_le_bytes()),
                Hidden::DynamicSharedBytes => update(place, &(launch.shared_bytes as u32).to_le_bytes()),
                Hidden::BlockDim => update(place, launch.block.map(u32::to_le_bytes).as_flattened()),
            };
        }
        if let Some(host_atomics) = &self.program.host_atomics {
            host_atomics.check(&self.block)?;
        }
        self.is_set = was_set && !is_changed;
        Ok(!self.is_set)
    }
}
