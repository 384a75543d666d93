//! Launches.

use super::event::hipEventRecord;
use super::prelude::*;
use crate::device::limits::MAX_SHORT_GRID_SIDE;
use crate::event::Event;
use crate::module::{Arguments, Function};
use crate::operation::Launch;
use crate::thread::{self, Configuration};

type Pointers = In<*const u8>;

#[inline]
fn run(launch: &Launch, stream: usize) -> Result {
    enqueue(&Stream::get(stream).remap(Error::ContextIsDestroyed, Error::InvalidValue)?, Operation::Launch(launch))
}

/// Records `start` and `stop`, where they are not null, around the launch.
fn run_between(launch: &Launch, stream: usize, start: usize, stop: usize) -> Result {
    let events = [start, stop].into_iter().filter(|&event| event != 0);
    events.map(Event::get).try_for_each(|event| event.map(drop)).remap(Error::InvalidHandle, Error::InvalidValue)?;
    let record = |event| if event == 0 { Ok(()) } else { hipEventRecord(event, stream) };
    if start != 0 {
        // Building the kernel is no part of its time.
        let stream = Stream::get(stream).remap(Error::ContextIsDestroyed, Error::InvalidValue)?;
        launch.prepare(&stream.session, &Function::find(launch.key)?)?;
    }
    record(start)?;
    run(launch, stream)?;
    record(stop)
}

/// The arguments of the driver-style calls, which come as pointers or in a packed buffer named by `extra`.
pub fn arguments<'a>(pointers: Pointers, extra: In<usize>) -> Result<Arguments<'a>> {
    if extra.is_null() {
        return Ok(Arguments::Pointers(pointers.pointer()));
    }
    valid(pointers.is_null())?;
    let mut buffer = 0;
    for index in (0..).step_by(2) {
        match extra.at(index)? {
            HIP_LAUNCH_PARAM_BUFFER_POINTER => buffer = extra.at(index + 1)?,
            HIP_LAUNCH_PARAM_BUFFER_SIZE => _ = extra.cast::<In<u32>>().at(index + 1)?.get()?,
            HIP_LAUNCH_PARAM_END => break,
            _ => return Err(Error::InvalidValue),
        }
    }
    Ok(Arguments::Buffer(buffer as _))
}

/// The driver-style calls have their own codes for a bad function and a bad shape.
pub fn driver_style(result: Result) -> Result {
    result
        .remap(Error::InvalidDeviceFunction, Error::InvalidHandle)
        .remap(Error::InvalidConfiguration, Error::InvalidValue)
}

/// These two come before each `<<<>>>` launch, which sets the last error itself.
#[apply(plain_entry)]
fn __hipPushCallConfiguration(grid: dim3, block: dim3, shared_bytes: usize, stream: usize) -> i32 {
    thread::with(|thread| thread.push_configuration(Configuration { grid, block, shared_bytes, stream }));
    0
}

#[apply(plain_entry)]
fn __hipPopCallConfiguration(grid: Out<dim3>, block: Out<dim3>, shared_bytes: Out<usize>, stream: Out<usize>) -> i32 {
    crate::error::code(pop_configuration(grid, block, shared_bytes, stream))
}

#[inline]
fn pop_configuration(grid: Out<dim3>, block: Out<dim3>, shared_bytes: Out<usize>, stream: Out<usize>) -> Result {
    // A kernel that was called like a function gets an empty grid, so that its launch fails.
    let popped = thread::with(|thread| thread.pop_configuration());
    let configuration = popped.unwrap_or_default();
    grid.set(configuration.grid)?;
    block.set(configuration.block)?;
    shared_bytes.set(configuration.shared_bytes)?;
    stream.set(configuration.stream)?;
    ensure(popped.is_some(), Error::MissingConfiguration)
}

#[apply(entry_with_spt)]
fn hipLaunchKernel(kernel: usize, grid: dim3, block: dim3, pointers: Pointers, shared: usize, stream: usize) -> Result {
    run(&Launch::new(kernel, grid.into(), block.into(), shared, Arguments::Pointers(pointers.pointer())), stream)
}

#[apply(entry)]
fn hipExtLaunchKernel(
    kernel: usize,
    grid: dim3,
    block: dim3,
    pointers: Pointers,
    shared: usize,
    stream: usize,
    start: usize,
    stop: usize,
    _may_overtake: i32,
) -> Result {
    let launch = Launch::new(kernel, grid.into(), block.into(), shared, Arguments::Pointers(pointers.pointer()));
    run_between(&launch, stream, start, stop)
}

#[apply(entry_with_spt)]
fn hipLaunchCooperativeKernel(
    kernel: usize,
    grid: dim3,
    block: dim3,
    pointers: Pointers,
    shared: u32,
    stream: usize,
) -> Result {
    let launch =
        Launch::new(kernel, grid.into(), block.into(), shared as usize, Arguments::Pointers(pointers.pointer()));
    run(&Launch { is_cooperative: true, ..launch }, stream)
}

#[apply(entry)]
fn hipModuleLaunchKernel(
    function: usize,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared: u32,
    stream: usize,
    pointers: Pointers,
    extra: In<usize>,
) -> Result {
    let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
    if grid_y.max(grid_z) > MAX_SHORT_GRID_SIDE {
        return Err(Error::InvalidValue.because("hipModuleLaunchKernel takes 65,536 blocks in y and in z, as on AMD"));
    }
    driver_style(run(&Launch::new(function, grid, block, shared as usize, arguments(pointers, extra)?), stream))
}

#[apply(entry)]
fn hipModuleLaunchCooperativeKernel(
    function: usize,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared: u32,
    stream: usize,
    pointers: Pointers,
) -> Result {
    let (grid, block) = ([grid_x, grid_y, grid_z].into(), [block_x, block_y, block_z].into());
    driver_style(hipLaunchCooperativeKernel(function, grid, block, pointers, shared, stream))
}

/// The grid is in threads.
#[apply(entry)]
fn hipExtModuleLaunchKernel(
    function: usize,
    threads_x: u32,
    threads_y: u32,
    threads_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared: usize,
    stream: usize,
    pointers: Pointers,
    extra: In<usize>,
    start: usize,
    stop: usize,
) -> Result {
    let (threads, asked) = ([threads_x, threads_y, threads_z], [block_x, block_y, block_z]);
    valid(!threads.contains(&0))?;
    ensure(!asked.contains(&0), Error::InvalidConfiguration)?;
    let block: [u32; 3] = std::array::from_fn(|axis| asked[axis].min(threads[axis]));
    if block != asked {
        // A block that is cut down to the grid must still have been a possible one.
        let stream = Stream::get(stream).remap(Error::ContextIsDestroyed, Error::InvalidValue)?;
        valid(stream.session.device.allows_block(asked))?;
    }
    if (0..3).any(|axis| !threads[axis].is_multiple_of(block[axis])) {
        return Err(
            Error::InvalidValue.because("a grid must be a whole number of blocks: Level Zero has no partial ones")
        );
    }
    let grid = std::array::from_fn(|axis| threads[axis] / block[axis]);
    driver_style(run_between(
        &Launch::new(function, grid, block, shared, arguments(pointers, extra)?),
        stream,
        start,
        stop,
    ))
}

/// Returns whether the attributes ask for a cooperative launch. The others are hints that have no effect.
fn is_cooperative(attributes: In<hipLaunchAttribute>, count: u32) -> Result<bool> {
    let mut is_cooperative = false;
    for &hipLaunchAttribute { id, val, .. } in attributes.slice(count as usize)? {
        match id {
            hipLaunchAttributeCooperative => is_cooperative = val[0] != 0,
            hipLaunchAttributeClusterDimension if val[..3].iter().any(|&blocks| blocks > 1) => {
                return Err(Error::InvalidConfiguration.because("no device has clusters of blocks"));
            }
            hipLaunchAttributeIgnore..=hipLaunchAttributeClusterSchedulingPolicyPreference
            | hipLaunchAttributePriority..=hipLaunchAttributeMemSyncDomain => {}
            _ => return Err(Error::InvalidValue),
        }
    }
    Ok(is_cooperative)
}

#[apply(entry)]
fn hipLaunchKernelExC(configuration: In<hipLaunchConfig_t>, kernel: usize, pointers: Pointers) -> Result {
    let hipLaunchConfig_t { gridDim, blockDim, dynamicSmemBytes, stream, attrs, numAttrs } = configuration.get()?;
    let arguments = Arguments::Pointers(pointers.pointer());
    let launch = Launch::new(kernel, gridDim.into(), blockDim.into(), dynamicSmemBytes, arguments);
    // SAFETY: this field of the program's structure points to its attributes.
    let attributes = unsafe { In::from_field(attrs) };
    run(&Launch { is_cooperative: is_cooperative(attributes, numAttrs)?, ..launch }, stream)
}

#[apply(entry)]
fn hipDrvLaunchKernelEx(
    configuration: In<HIP_LAUNCH_CONFIG>,
    function: usize,
    pointers: Pointers,
    extra: In<usize>,
) -> Result {
    let it = configuration.get()?;
    let (grid, block) = ([it.gridDimX, it.gridDimY, it.gridDimZ], [it.blockDimX, it.blockDimY, it.blockDimZ]);
    let launch = Launch::new(function, grid, block, it.sharedMemBytes as usize, arguments(pointers, extra)?);
    // SAFETY: this field of the program's structure points to its attributes.
    let is_cooperative = is_cooperative(unsafe { In::from_field(it.attrs) }, it.numAttrs)?;
    driver_style(run(&Launch { is_cooperative, ..launch }, it.hStream))
}

#[apply(entry)]
fn hipConfigureCall(grid: dim3, block: dim3, shared_bytes: usize, stream: usize) -> Result {
    thread::with_owned(|owned| owned.arguments.clear());
    __hipPushCallConfiguration(grid, block, shared_bytes, stream);
    Ok(())
}

#[apply(entry)]
fn hipSetupArgument(value: In<u8>, size: usize, offset: usize) -> Result {
    let (value, end) = (value.slice(size)?, offset.checked_add(size).filter(|&end| end <= 1 << 20));
    let end = end.ok_or(Error::InvalidValue)?;
    thread::with_owned(|owned| {
        owned.arguments.resize(owned.arguments.len().max(end), 0);
        owned.arguments[offset..end].copy_from_slice(value);
    });
    Ok(())
}

#[apply(entry)]
fn hipLaunchByPtr(kernel: usize) -> Result {
    let Configuration { grid, block, shared_bytes, stream } =
        thread::with(|thread| thread.pop_configuration()).ok_or(Error::MissingConfiguration)?;
    let arguments = thread::with_owned(|owned| std::mem::take(&mut owned.arguments));
    run(&Launch::new(kernel, grid.into(), block.into(), shared_bytes, Arguments::Packed(&arguments)), stream)
}
