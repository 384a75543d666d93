//! Launches on several devices at once.

use std::sync::Arc;

use hipze_code_object::convention::GridState;

use super::launch::driver_style;
use super::prelude::*;
use crate::graph::KernelWork;
use crate::module::{Arguments, Occupancy};
use crate::operation::Launch;

/// Checks all that it can before it starts any, since a grid would wait for ever for one that was refused.
fn run(parts: &[hipLaunchParams], flags: u32, is_cooperative: bool) -> Result {
    valid((1..=store::visible()?.len()).contains(&parts.len()))?;
    let flags = MultiDeviceLaunchFlags::parse(flags)?;
    let stream = |part: &hipLaunchParams| Stream::get(part.stream).ok().filter(|_| part.stream != 0);
    let streams = parts.iter().map(stream).collect::<Option<Vec<_>>>().ok_or(Error::InvalidHandle)?;
    let is_repeated =
        |index: usize| streams[..index].iter().any(|other| other.session.device == streams[index].session.device);
    ensure(!(0..streams.len()).any(is_repeated), Error::InvalidDevice)?;

    let mut launches = Vec::new();
    for (part, stream) in parts.iter().zip(&streams) {
        let arguments = Arguments::Pointers(part.args as _);
        let launch = Launch::new(part.func, part.gridDim.into(), part.blockDim.into(), part.sharedMem, arguments);
        let function = KernelWork::new(&stream.session, &launch)?.function;
        launch.prepare(&stream.session, &function)?;
        if is_cooperative {
            let (hardware, occupancy) = (stream.session.device.hardware, Occupancy::of(&stream.session, &function)?);
            let each = occupancy.blocks_per_processor(launch.block.iter().product(), launch.shared_bytes)?;
            ensure(hardware.has_cooperative_launch, Error::NotSupported)?;
            ensure(launch.blocks() <= (each * hardware.processors).into(), Error::CooperativeLaunchTooLarge)?;
        }
        stream.session.status()?;
        launches.push(launch);
    }

    let synchronize_unless = |flag| if flags.contains(flag) { Ok(()) } else { Stream::wait_for_each_other(&streams) };
    synchronize_unless(hipCooperativeLaunchMultiDeviceNoPreSync)?;
    if is_cooperative {
        run_as_one(&launches, &streams)?;
    } else {
        launches.iter().zip(&streams).try_for_each(|(launch, stream)| enqueue(stream, Operation::Launch(launch)))?;
    }
    synchronize_unless(hipCooperativeLaunchMultiDeviceNoPostSync)
}

/// Starts grids that can wait for each other.
fn run_as_one(launches: &[Launch], streams: &[Arc<Stream>]) -> Result {
    let first = &streams[0].session;
    if streams.iter().any(|stream| !Arc::ptr_eq(&stream.session.context, &first.context)) {
        return Err(Error::NotSupported.because("the devices of a cooperative launch must have one driver"));
    }
    streams.iter().try_for_each(|stream| stream.submit(|_| Ok(())))?;
    let counters = Arc::new(first.host_memory(launches.len() * size_of::<u64>())?);
    // SAFETY: the memory is the host's, and ours alone so far.
    unsafe { (counters.address as *mut u8).write_bytes(0, counters.size) };
    let threads = |launch: &Launch| launch.blocks() as u64 * u64::from(launch.block.iter().product::<u32>());
    let mut state = GridState {
        multi_arrivals: counters.address as u64,
        all_threads: launches.iter().map(threads).sum(),
        grid_count: launches.len() as u32,
        ..Default::default()
    };
    for (launch, stream) in launches.iter().zip(streams) {
        Launch { is_cooperative: true, multi_grid: Some(&state), ..*launch }.submit(stream)?;
        stream.submit(|queue| queue.defer(counters.clone()))?;
        state.threads_before += threads(launch);
        state.grid_rank += 1;
    }
    Ok(())
}

fn parts<T: Copy>(list: &In<T>, count: u32) -> Result<&[T]> {
    valid(count as usize <= store::visible()?.len()).and_then(|()| list.slice(count as usize))
}

#[apply(entry)]
fn hipExtLaunchMultiKernelMultiDevice(list: In<hipLaunchParams>, count: u32, flags: u32) -> Result {
    run(parts(&list, count)?, flags, false)
}

#[apply(entry)]
fn hipLaunchCooperativeKernelMultiDevice(list: In<hipLaunchParams>, count: u32, flags: u32) -> Result {
    run(parts(&list, count)?, flags, true)
}

#[apply(entry)]
fn hipModuleLaunchCooperativeKernelMultiDevice(list: In<hipFunctionLaunchParams>, count: u32, flags: u32) -> Result {
    let convert = |part: &hipFunctionLaunchParams| hipLaunchParams {
        func: part.function,
        gridDim: [part.gridDimX, part.gridDimY, part.gridDimZ].into(),
        blockDim: [part.blockDimX, part.blockDimY, part.blockDimZ].into(),
        args: part.kernelParams,
        sharedMem: part.sharedMemBytes as usize,
        stream: part.hStream,
    };
    driver_style(run(&Vec::from_iter(parts(&list, count)?.iter().map(convert)), flags, true))
}
