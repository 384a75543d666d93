//! Launches.

use std::sync::{Arc, Once};

use hipze_code_object::convention::{AmdGridState, GRID_SYNC_BYTES, GridState};
use hipze_code_object::manifest;
use hipze_code_object::variant::Variant;

use crate::device::{Session, staging};
use crate::error::{Error, Result, ensure, valid, warn_user};
use crate::module::{Arguments, Function, KernelCache, KernelObject, Program};
use crate::queue::LockedQueue;
use crate::stream::Stream;
use crate::type_map::TypeMap;
use crate::ze;

/// Attached to a queue: device memory for spilled arguments and for the state of a grid-wide barrier. A queue runs one
/// launch at a time, so all of its launches share it.
#[derive(Default)]
struct LaunchMemory(Option<Arc<ze::Memory>>);

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// A kernel's host address, or a `hipFunction_t`.
    pub key: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: usize,
    pub arguments: Arguments<'a>,
    pub is_cooperative: bool,
    /// For a cooperative launch that spans devices: this grid's rank, and what all grids share.
    pub multi_grid: Option<&'a GridState>,
}

impl<'a> Launch<'a> {
    #[inline]
    pub fn new(key: usize, grid: [u32; 3], block: [u32; 3], shared_bytes: usize, arguments: Arguments<'a>) -> Self {
        Self { key, grid, block, shared_bytes, arguments, is_cooperative: false, multi_grid: None }
    }

    pub fn blocks(&self) -> u128 {
        self.grid.iter().map(|&count| u128::from(count)).product()
    }

    #[inline]
    pub fn submit(&self, stream: &Stream) -> Result {
        self.check_grid(stream.session.device.hardware)?;
        let extra_stack_bytes = stream.session.extra_stack_bytes();
        if !stream.submit(|queue| self.append(&stream.session, queue, extra_stack_bytes))? {
            self.submit_first(stream)?;
        }
        stream.session.note_launch();
        Ok(())
    }

    #[cold]
    fn submit_first(&self, stream: &Stream) -> Result {
        let program = self.prepare(&stream.session, &Function::find(self.key)?)?;
        stream.submit(|queue| self.append_first(&stream.session, queue, &program))
    }

    /// Checks the launch, and builds its kernel. That can take long, so no lock may be held.
    pub fn prepare(&self, session: &Arc<Session>, function: &Function) -> Result<Arc<Program>> {
        self.check(session, function)?;
        function.program(session, self.variant(function.kernel(), session.extra_stack_bytes()))
    }

    fn variant(&self, layout: &manifest::Kernel, extra_stack_bytes: u32) -> Variant {
        let values = layout.pointers.iter().filter_map(|&index| self.arguments.get(index, layout.arguments[index]));
        let variant = Variant::of(layout, self.block, values.fold(0, |bits, value| bits | value[0]));
        if layout.uses.stack { Variant { extra_stack_bytes, ..variant } } else { variant }
    }

    /// The checks that need no built kernel.
    pub fn check(&self, session: &Session, function: &Function) -> Result {
        self.check_grid(session.device.hardware)?;
        function.check_block(session.device, self.block, function.max_block_threads(session.device))?;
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

    /// Appends the launch, after giving the queue its kernel object if it has none.
    pub fn append_first(&self, session: &Session, queue: &mut LockedQueue, program: &Arc<Program>) -> Result {
        let extra_stack_bytes = program.variant.extra_stack_bytes;
        if self.append(session, queue, extra_stack_bytes)? {
            return Ok(());
        }
        program.ready.iter().try_for_each(|ready| queue.wait(ready))?;
        queue.attachments().get::<KernelCache>().add(self.key, program)?;
        self.append(session, queue, extra_stack_bytes).map(drop)
    }

    /// Appends the launch to a list that a graph records, with that list's kernel objects. Returns `false` if the
    /// launch needs a queue's [`LaunchMemory`].
    pub fn record(
        &self,
        session: &Session,
        list: &mut ze::List,
        kernels: &mut KernelCache,
        program: &Arc<Program>,
    ) -> Result<bool> {
        let extra_stack_bytes = program.variant.extra_stack_bytes;
        if self.find_kernel(kernels, extra_stack_bytes).is_none() {
            kernels.add(self.key, program)?;
        }
        let kernel = self.find_kernel(kernels, extra_stack_bytes);
        kernel.map_or(Ok(false), |kernel| self.append_without_memory(session, list, kernel))
    }

    #[inline]
    fn find_kernel<'k>(&self, kernels: &'k mut KernelCache, extra_stack_bytes: u32) -> Option<&'k mut KernelObject> {
        kernels.find(self.key, |layout| self.variant(layout, extra_stack_bytes))
    }

    /// Returns `false` if the queue has no kernel object for this launch yet.
    #[inline(always)]
    fn append(&self, session: &Session, queue: &mut LockedQueue, extra_stack_bytes: u32) -> Result<bool> {
        let (list, attachments) = queue.list_and_attachments();
        let Some(kernel) = self.find_kernel(attachments.get(), extra_stack_bytes) else { return Ok(false) };
        if !self.append_without_memory(session, list, kernel)? {
            self.append_with_memory(session, queue, extra_stack_bytes)?;
        }
        Ok(true)
    }

    /// Returns `false`, with the kernel's shape set, if the launch needs [`LaunchMemory`].
    #[inline(always)]
    fn append_without_memory(&self, session: &Session, list: &mut ze::List, kernel: &mut KernelObject) -> Result<bool> {
        kernel.set_shape(session, self.block, self.shared_bytes)?;
        if kernel.layout.spilled || self.is_cooperative {
            return Ok(false);
        }
        kernel.set_arguments(&self.arguments, self.shared_bytes, 0)?;
        kernel.launch(list, self.grid, false).map(|()| true)
    }

    fn known_kernel<'k>(&self, attachments: &'k mut TypeMap, extra_stack_bytes: u32) -> &'k mut KernelObject {
        self.find_kernel(attachments.get(), extra_stack_bytes).expect("`append` has found the kernel, under this lock")
    }

    #[cold]
    fn append_with_memory(&self, session: &Session, queue: &mut LockedQueue, extra_stack_bytes: u32) -> Result {
        let kernel = self.known_kernel(queue.attachments(), extra_stack_bytes);
        if self.is_cooperative {
            self.check_cooperative(session.device.hardware, kernel)?;
        }
        let manifest::Kernel { spilled, translated, block_bytes, .. } = kernel.layout;
        let memory = launch_memory(session, queue, GRID_SYNC_BYTES + block_bytes as usize)?;
        let (grid_sync, spill) = (if self.is_cooperative { memory } else { 0 }, memory + GRID_SYNC_BYTES);

        let kernel = self.known_kernel(queue.attachments(), extra_stack_bytes);
        if spilled {
            let bytes = kernel.spill_arguments(&self.arguments, self.shared_bytes, grid_sync, spill)?;
            staging::upload(session, queue, spill, &bytes)?;
        } else {
            kernel.set_arguments(&self.arguments, self.shared_bytes, grid_sync)?;
        }
        if self.is_cooperative {
            self.init_grid_sync(session, queue, grid_sync, translated)?;
        }
        let (list, attachments) = queue.list_and_attachments();
        self.known_kernel(attachments, extra_stack_bytes).launch(list, self.grid, self.is_cooperative)
    }

    fn check_cooperative(&self, hardware: &ze::Device, kernel: &mut KernelObject) -> Result {
        ensure(hardware.has_cooperative_launch, Error::NotSupported)?;
        let (blocks, most) = (self.blocks(), kernel.max_cooperative_blocks()?);
        if blocks > most.into() {
            return Err(Error::CooperativeLaunchTooLarge.because(format_args!(
                "a cooperative launch has {blocks} blocks, and {} holds {most} of them; size it by the occupancy",
                hardware.name
            )));
        }
        Ok(())
    }

    /// Initialises the state of a cooperative launch's grid-wide barrier.
    fn init_grid_sync(
        &self,
        session: &Session,
        queue: &mut LockedQueue,
        address: usize,
        is_translated: bool,
    ) -> Result {
        fn bytes<T>(state: &T) -> &[u8] {
            // SAFETY: both structures consist of numbers, without padding.
            unsafe { std::slice::from_raw_parts((&raw const *state).cast(), size_of::<T>()) }
        }
        if !is_translated {
            queue.list().fill(address, &[0], GRID_SYNC_BYTES)?;
            return self.multi_grid.map_or(Ok(()), |state| staging::upload(session, queue, address, bytes(state)));
        }
        let GridState { multi_arrivals, threads_before, all_threads, grid_rank, grid_count, arrivals } =
            self.multi_grid.copied().unwrap_or_default();
        // AMD's barrier of all grids counts with atomics in host memory, which GPUs cannot share. It must fault, not
        // hang.
        let spans_gpus = session.device.hardware.is_gpu && grid_count > 1;
        if spans_gpus {
            static WARNED: Once = Once::new();
            WARNED.call_once(|| {
                warn_user(
                    "in AMD machine code, a barrier of several GPUs' grids ends the kernel with hipErrorIllegalAddress",
                )
            });
        }
        let multi_arrivals = if spans_gpus { 0 } else { multi_arrivals };
        let blocks = self.blocks() as u64;
        let state =
            AmdGridState { multi_arrivals, grid_rank, grid_count, threads_before, all_threads, arrivals, blocks };
        staging::upload(session, queue, address, bytes(&state))
    }
}

/// The address of the queue's [`LaunchMemory`], which grows to `size` bytes if it is smaller.
fn launch_memory(session: &Session, queue: &mut LockedQueue, size: usize) -> Result<usize> {
    if let Some(small) = queue.attachments().get::<LaunchMemory>().0.take_if(|memory| memory.size < size) {
        queue.defer(small)?;
    }
    Ok(match &mut queue.attachments().get::<LaunchMemory>().0 {
        Some(memory) => memory.address,
        none => none.insert(Arc::new(session.device_memory(size.next_power_of_two())?)).address,
    })
}
