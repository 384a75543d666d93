//! A module on one device: its segment of variables, and the kernels that have been built.
//!
//! The segment is filled on the session's utility queue, and a stream waits for that on the device. The host does
//! not, since it may be what another stream on the same engine is waiting for.

use std::mem::offset_of;
use std::sync::{Arc, OnceLock, Weak};

use hipze_code_object::convention::{RETURN_COUNTER_BYTES, Rows, Table, WARP_SIZE, amd_heap_header_bytes};
use hipze_code_object::manifest::{self, Hidden, Segment};
use hipze_code_object::variant::Variant;
use hipze_compiler_client::{compiler, progress};

use super::host_atomics::HostAtomics;
use super::once_map::OnceMap;
use super::reach::Reach;
use super::{Arguments, Function, KernelObject, Module, matrices};
use crate::config::CONFIG;
use crate::device::output::KernelOutput;
use crate::device::{Resource, ResourceKey, Session, staging, store};
use crate::error::{Error, Result, warn_user};
use crate::memory::{self, Allocation};
use crate::queue::{LockedQueue, Point};
use crate::sync::{Mutex, Rank};
use crate::ze;

pub struct Instance {
    module: Weak<Module>,
    session_id: u64,
    /// The kernels that have run the constructors of variables. They may still be in flight.
    initializers: Vec<KernelObject>,
    segment: Option<Arc<Allocation>>,
    /// The segment's start, which is past the allocation's if it needs more alignment than drivers give.
    address: usize,
    /// The point after the last write to the segment.
    filled: Mutex<Option<Point>>,
    programs: OnceMap<(usize, Variant), Arc<Program>>,
    /// The rows of the last kernel that had to be built again, because a query or a launch had built it for others.
    likely_rows: Mutex<Rows>,
    key: ResourceKey,
}

/// A kernel built for a device and a kind of launch.
pub struct Program {
    pub function: Function,
    pub variant: Variant,
    pub built: Arc<ze::Program>,
    pub segment: usize,
    /// A queue must wait for this before its first launch.
    pub ready: Option<Point>,
    pub max_block_threads: u32,
    /// Less than the function's, if the build has added variables.
    pub max_dynamic_shared: u32,
    /// `Some` if each launch must be checked for atomics on host memory.
    pub host_atomics: Option<HostAtomics>,
    pub reach: Reach,
    /// A kernel object that is never launched, for asking the driver about occupancy.
    pub query_kernel: Mutex<ze::Kernel>,
}

impl Instance {
    pub(super) fn new(session: &Arc<Session>, module: &Arc<Module>) -> Result<Self> {
        let code = module.code()?;
        let layout = &code.object.manifest().segment;
        let mut instance = Self {
            module: Arc::downgrade(module),
            session_id: session.id,
            initializers: Vec::new(),
            segment: None,
            address: 0,
            filled: Mutex::leaf(None),
            programs: OnceMap::new(Rank::Programs),
            likely_rows: Mutex::leaf(Rows::One),
            key: ResourceKey::default(),
        };
        if layout.size == 0 {
            return Ok(instance);
        }
        let (segment, address) = memory::allocate_segment(session, layout)?;
        (instance.segment, instance.address) = (Some(segment), address);

        let base = instance.address as u64;
        let relocations = layout.relocations.iter().map(|entry| (entry.offset, base.wrapping_add_signed(entry.target)));
        let mut pointers: Vec<_> = relocations.collect();
        for (name, managed) in &module.state.lock().managed {
            pointers.extend(code.variable(name).map(|pointer| (pointer.offset, managed.address as u64)));
        }
        pointers.push((offset_of!(Table, processors) as u64, session.device.hardware.processors.into()));
        let filled = instance.write(session, |queue| instance.append_contents(session, queue, layout, &pointers));
        let initialize = |name: &String| {
            let function = module.function(name)?.filter(|function| !function.kernel().spilled);
            instance.run_initializer(session, &function.ok_or(Error::InvalidImage)?)
        };
        match filled.and_then(|()| layout.initializers.iter().try_for_each(initialize)) {
            Ok(()) => Ok(instance),
            // The segment may not be freed while it is being written.
            Err(error) => session.utility()?.synchronize().and(Err(error)),
        }
    }

    /// Launches one thread of a kernel without arguments.
    fn run_initializer(&mut self, session: &Arc<Session>, function: &Function) -> Result {
        let program = self.program(session, function, Variant::of(function.kernel(), [1; 3], 0))?;
        let mut kernel = KernelObject::new(&program)?;
        kernel.set_shape(session, [1; 3], 0)?;
        kernel.set_arguments(&Arguments::Packed(&[]), 0, 0)?;
        let launched = self.write(session, |queue| kernel.launch(queue.list(), [1; 3], false));
        self.initializers.push(kernel);
        launched.map(|()| session.note_launch())
    }

    fn append_contents(
        &self,
        session: &Session,
        queue: &mut LockedQueue,
        layout: &Segment,
        pointers: &[(u64, u64)],
    ) -> Result {
        /// Pieces nearer to each other than this go in one copy, with the zeros between them.
        const GAP: usize = 4096;
        let pointers: Vec<_> = pointers.iter().map(|&(offset, value)| (offset as usize, value.to_le_bytes())).collect();
        let data = layout.data.iter().map(|data| (data.offset as usize, &data.bytes[..]));
        let pieces: Vec<_> = data.chain(pointers.iter().map(|(offset, bytes)| (*offset, &bytes[..]))).collect();

        let mut ranges: Vec<_> = pieces.iter().map(|(offset, bytes)| (*offset, offset + bytes.len())).collect();
        ranges.sort_unstable();
        let mut runs: Vec<(usize, Vec<u8>)> = Vec::new();
        for (start, end) in ranges {
            match runs.last_mut() {
                Some((first, bytes)) if start <= *first + bytes.len() + GAP => {
                    bytes.resize(bytes.len().max(end - *first), 0);
                }
                _ => runs.push((start, vec![0; end - start])),
            }
        }
        // In their own order, so that pointers overwrite the data under them.
        for (offset, bytes) in pieces {
            let index = runs.partition_point(|run| run.0 <= offset) - 1;
            let (first, run) = &mut runs[index];
            run[offset - *first..][..bytes.len()].copy_from_slice(bytes);
        }
        queue.list().fill(self.address, &[0], layout.size as usize)?;
        let mut runs = runs.iter().filter(|(_, bytes)| !bytes.is_empty());
        runs.try_for_each(|(offset, bytes)| staging::upload(session, queue, self.address + offset, bytes))
    }

    fn write(&self, session: &Session, append: impl FnOnce(&mut LockedQueue) -> Result) -> Result {
        session.utility()?.submit(|queue| {
            append(queue)?;
            let point = queue.mark(false)?;
            let earlier = self.filled.lock().replace(point);
            drop(earlier);
            Ok(())
        })
    }

    /// The segment's address, once it has its initial contents.
    pub(super) fn filled_segment(&self, session: &Session) -> Result<usize> {
        let filled = self.filled.lock().clone();
        filled.map_or(Ok(()), |point| session.wait_for_point(&point)).map(|()| self.address)
    }

    /// The variant that a kernel's next launch is likely to need. The kernels of a module that a program asks about
    /// mostly have blocks of one shape.
    pub(super) fn likely_variant(&self, function: &Function) -> Variant {
        let usual = Variant::usual(function.kernel());
        let is_settled = usual.rows == Rows::Any || self.programs.contains((function.index, usual));
        if is_settled { usual } else { Variant { rows: *self.likely_rows.lock(), ..usual } }
    }

    pub(super) fn program(
        &self,
        session: &Arc<Session>,
        function: &Function,
        variant: Variant,
    ) -> Result<Arc<Program>> {
        let (kernel, hardware) = (function.kernel(), session.device.hardware);
        let build = || {
            let guess = Variant { rows: *self.likely_rows.lock(), ..Variant::usual(kernel) };
            if variant.rows != Rows::Any && self.programs.contains((function.index, guess)) {
                *self.likely_rows.lock() = variant.rows;
            }
            let object = &function.module.code()?.object;
            let spirv = compiler::lower(object, &kernel.name, variant)?;
            let kernel = &manifest::Kernel { uses: object.uses(kernel, &spirv)?, ..kernel.clone() };
            check_features(kernel, hardware)?;
            let reach = Reach::new(&kernel.name, session);
            if store::has_unshared_memory() && kernel.hidden.iter().any(|hidden| hidden.kind == Hidden::Segment) {
                let managed = function.module.state.lock().managed.clone();
                managed.iter().try_for_each(|(_, variable)| reach.check(variable))?;
            }
            let (built, with_xmx) = matrices::build(session, &spirv, &kernel.name).inspect_err(|_| {
                let is_full = function.max_dynamic_shared(session.device) < RETURN_COUNTER_BYTES;
                if is_full && session.context.driver.needs_adapted_kernels() {
                    explain_return_counters(&kernel.name, hardware);
                }
            })?;
            let query_kernel = ze::Kernel::new(&built).map_err(|error| match error {
                Error::InvalidImage => error.because(format_args!("the driver cannot link kernel {}", kernel.name)),
                _ => error,
            })?;
            let max_block_threads = function.max_block_threads(session.device);
            let query_kernel =
                query_kernel.with_enough_registers(hardware, with_xmx.as_ref().unwrap_or(&spirv), max_block_threads)?;
            let ze::Limits { sub_group, max_group, shared_bytes, .. } = query_kernel.limits()?;
            if kernel.linear && sub_group != WARP_SIZE {
                return Err(refusal(kernel, hardware, &format!("warps of 32 (the driver gave it {sub_group})")));
            }
            let Some(free_bytes) = hardware.shared_bytes.checked_sub(kernel.shared_argument_bytes(shared_bytes)) else {
                explain_return_counters(&kernel.name, hardware);
                return Err(Error::InvalidImage);
            };
            self.fill_table(session, kernel)?;
            let ready = self.filled.lock().clone();
            Ok(Arc::new(Program {
                function: function.clone(),
                variant,
                built: query_kernel.program().clone(),
                segment: self.address,
                ready,
                max_block_threads: max_block_threads
                    .min(max_group.map_or(u32::MAX, |group| kernel.most_threads(group))),
                max_dynamic_shared: function.max_dynamic_shared(session.device).min(free_bytes),
                host_atomics: (kernel.uses.system_atomics && !hardware.has_host_atomics).then(|| {
                    HostAtomics::new(
                        &kernel.name,
                        &hardware.name,
                        &spirv,
                        !object.manifest().segment.variables.is_empty(),
                    )
                }),
                reach,
                query_kernel: Mutex::leaf(query_kernel),
            }))
        };
        self.programs.get_or_make((function.index, variant), || progress::announce(&kernel.name, build))
    }

    /// Writes what the kernel needs to the segment's table. The output ring and the heap are created at their first
    /// use.
    fn fill_table(&self, session: &Session, kernel: &manifest::Kernel) -> Result {
        if self.segment.is_none() || !(kernel.uses.records || kernel.uses.heap || kernel.uses.clock) {
            return Ok(());
        }
        let settings = session.device.settings.lock().clone();
        // The utility queue's lock keeps two threads from making either at once.
        self.write(session, |queue| {
            let set = |queue: &mut LockedQueue, offset: usize, words: &[u64]| {
                let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                staging::upload(session, queue, self.address + offset, &bytes)
            };
            if kernel.uses.records {
                let output = get_or_try(&session.output, || KernelOutput::new(session, queue, settings.printf_bytes))?;
                set(queue, offset_of!(Table, record_status), &output.table_fields())?;
            }
            if kernel.uses.clock {
                let hardware = session.device.hardware;
                // The cycles in a million ticks of the clock that kernels read.
                let cycles = hardware
                    .kernel_clock_hz
                    .map_or(1_000_000, |rate| u64::from(hardware.clock_khz) * 1_000_000_000 / rate);
                set(queue, offset_of!(Table, clock_khz), &[cycles])?;
            }
            if kernel.uses.heap {
                let slot = if kernel.translated { &session.amd_heap } else { &session.heap };
                let heap = get_or_try(slot, || make_heap(session, queue, settings.heap_bytes, kernel.translated))?;
                set(queue, offset_of!(Table, heap), &[heap.address as u64, heap.size as u64])?;
            }
            Ok(())
        })
    }
}

impl Resource for Instance {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        if let Some(module) = self.module.upgrade() {
            module.instances.remove(self.session_id);
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some(segment) = &self.segment {
            segment.remove();
        }
    }
}

/// AMD's heap starts at the limit, grows on demand, and gives each of 16 classes of size a slab of 2 MiB. A kernel
/// cannot make ours grow, so it has room to spare.
fn make_heap(session: &Session, queue: &mut LockedQueue, limit: usize, is_for_amd: bool) -> Result<ze::Memory> {
    let spare = (session.device.hardware.memory_bytes / 32).clamp(64 << 20, 1 << 30);
    let size = if is_for_amd { limit.saturating_add(spare).max(CONFIG.amd_heap_bytes) } else { limit.max(1) };
    let heap = session.device_memory(size)?;
    let zeroed = if is_for_amd { amd_heap_header_bytes(heap.size) } else { heap.size };
    queue.list().fill(heap.address, &[0], zeroed).map(|()| heap)
}

fn get_or_try<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

fn check_features(kernel: &manifest::Kernel, hardware: &ze::Device) -> Result {
    let needs = [
        (kernel.uses.fp64 && !hardware.has_fp64, "double precision (fp64)"),
        (kernel.static_shared_bytes > hardware.shared_bytes, "more shared memory"),
    ];
    needs.iter().find(|(is_unmet, _)| *is_unmet).map_or(Ok(()), |(_, feature)| Err(refusal(kernel, hardware, feature)))
}

pub(super) fn explain_return_counters(kernel: &str, hardware: &ze::Device) {
    warn_user(format_args!(
        "kernel {kernel} does not fit the shared memory of {}, where a kernel whose threads may return before a barrier \
         needs {RETURN_COUNTER_BYTES} bytes more",
        hardware.name
    ));
}

fn refusal(kernel: &manifest::Kernel, hardware: &ze::Device, feature: &str) -> Error {
    Error::NoBinaryForGpu.because(format_args!("kernel {} needs {feature}, which {} lacks", kernel.name, hardware.name))
}
