//! Streams and host functions.

use super::prelude::*;
use crate::operation::HostFunction;
use crate::stream::{self, Options, PRIORITIES, capture};

fn create(result: Out<usize>, options: Options) -> Result {
    result.require()?;
    result.set(stream::create(Device::current()?, options, None)?)
}

#[apply(entry)]
fn hipStreamCreate(stream: Out<usize>) -> Result {
    create(stream, Options::default())
}

#[apply(entry)]
fn hipStreamCreateWithFlags(stream: Out<usize>, flags: u32) -> Result {
    create(stream, Options { flags: StreamFlags::parse(flags)?, ..Default::default() })
}

#[apply(entry)]
fn hipStreamCreateWithPriority(stream: Out<usize>, flags: u32, priority: i32) -> Result {
    create(stream, Options { flags: StreamFlags::parse(flags)?, priority, ..Default::default() })
}

#[apply(entry)]
fn hipExtStreamCreateWithCUMask(stream: Out<usize>, words: u32, mask: In<u32>) -> Result {
    ensure(!stream.is_null(), Error::InvalidHandle)?;
    valid(words != 0)?;
    create(stream, Options { processor_mask: mask.slice(words as usize)?.to_vec(), ..Default::default() })
}

#[apply(entry)]
fn hipExtStreamGetCUMask(stream: usize, words: u32, mask: Out<u32>) -> Result {
    let stream = Stream::get(stream)?;
    let processors = stream.session.device.hardware.processors;
    valid(words >= processors.div_ceil(32))?;
    let all: Vec<u32> =
        (0..processors).step_by(32).map(|first| u32::MAX >> 32u32.saturating_sub(processors - first)).collect();
    let asked = stream.options.processor_mask.iter().chain(std::iter::repeat(&0));
    let chosen: Vec<u32> = all.iter().zip(asked).map(|(all, asked)| all & asked).collect();
    mask.set_all(if chosen.iter().any(|&word| word != 0) { &chosen } else { &all })
}

#[apply(entry)]
fn hipDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> Result {
    least.set_optional(PRIORITIES.0);
    greatest.set_optional(PRIORITIES.1);
    Ok(())
}

#[apply(entry)]
fn hipStreamDestroy(stream: usize) -> Result {
    ensure(![0, hipStreamLegacy, hipStreamPerThread].contains(&stream), Error::InvalidHandle)?;
    if crate::soname::is_loaded(5) {
        // A fault is for the next wait to report, and does not keep the stream alive.
        let _ = Stream::get(stream)?.finish();
    }
    stream::destroy(stream)
}

#[apply(entry_with_spt)]
fn hipStreamSynchronize(stream: usize) -> Result {
    let stream = Stream::get(stream)?;
    capture::refuse_on(&stream)?;
    if !stream.queue.is_legacy() {
        capture::refuse_unsafe_call()?;
    }
    stream.synchronize()
}

#[apply(entry_with_spt)]
fn hipStreamQuery(stream: usize) -> Result {
    ensure(Stream::get(stream)?.query()?, Error::NotReady)
}

#[apply(entry_with_spt)]
fn hipStreamGetFlags(stream: usize, flags: Out<u32>) -> Result {
    flags.set(Stream::get(stream)?.options.flags.bits())
}

#[apply(entry_with_spt)]
fn hipStreamGetPriority(stream: usize, priority: Out<i32>) -> Result {
    priority.set(Stream::get(stream)?.options.priority)
}

#[apply(entry)]
fn hipStreamGetDevice(stream: usize, ordinal: Out<i32>) -> Result {
    ordinal.set(Stream::get(stream)?.session.device.ordinal())
}

#[apply(entry)]
fn hipStreamGetId(stream: usize, id: Out<u64>) -> Result {
    id.set(Stream::get(stream).remap(Error::ContextIsDestroyed, Error::InvalidHandle)?.id)
}

pub fn access_window(value: In<hipAccessPolicyWindow>) -> Result<hipAccessPolicyWindow> {
    let window = value.get()?;
    valid((0.0..=1.0).contains(&window.hitRatio) && window.missProp != hipAccessPropertyPersisting).map(|()| window)
}

#[apply(entry)]
fn hipStreamGetAttribute(stream: usize, attribute: u32, value: Out<u32>) -> Result {
    let stream = Stream::get(stream)?;
    let hints = *stream.hints.lock();
    match attribute {
        hipLaunchAttributeAccessPolicyWindow => value.cast().set(hints.window),
        hipLaunchAttributeSynchronizationPolicy => value.set(hints.wait_policy.unwrap_or(hipSyncPolicyAuto)),
        hipLaunchAttributePriority => value.cast().set(stream.options.priority),
        _ => Err(Error::InvalidValue),
    }
}

#[apply(entry)]
fn hipStreamSetAttribute(stream: usize, attribute: u32, value: In<u32>) -> Result {
    let stream = Stream::get(stream)?;
    let mut hints = stream.hints.lock();
    match (attribute, value.get()?) {
        (hipLaunchAttributeAccessPolicyWindow, _) => hints.window = access_window(value.cast())?,
        (hipLaunchAttributeSynchronizationPolicy, policy @ hipSyncPolicyAuto..=hipSyncPolicyBlockingSync) => {
            hints.wait_policy = Some(policy);
        }
        _ => return Err(Error::InvalidValue),
    }
    Ok(())
}

#[apply(entry)]
fn hipStreamCopyAttributes(to: usize, from: usize) -> Result {
    let (to, from) = (Stream::get(to)?, Stream::get(from)?);
    let hints = *from.hints.lock();
    *to.hints.lock() = hints;
    Ok(())
}

#[apply(plain_entry)]
fn hipGetStreamDeviceId(stream: usize) -> i32 {
    crate::lifecycle::check().and_then(|()| Stream::get(stream)).map_or(-1, |stream| stream.session.device.ordinal())
}

#[apply(entry_with_spt)]
fn hipLaunchHostFunc(stream: usize, function: Option<hipHostFn_t>, data: usize) -> Result {
    let (function, stream) = (function.ok_or(Error::InvalidValue)?, Stream::get(stream)?);
    enqueue(&stream, Operation::HostFunction(HostFunction::Plain { function, data }))
}

#[apply(entry_with_spt)]
fn hipStreamAddCallback(handle: usize, function: Option<hipStreamCallback_t>, data: usize, flags: u32) -> Result {
    let function = function.filter(|_| flags == 0).ok_or(Error::InvalidValue)?;
    let stream = Stream::get(handle)?;
    enqueue(&stream, Operation::HostFunction(HostFunction::Callback { function, data, stream: handle }))
}
