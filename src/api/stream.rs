//! Streams, host functions and stream memory operations.

use super::prelude::*;
use crate::memory::{Blocking, Fill};
use crate::stream::{self, HostFunction, Options, PRIORITIES};
use crate::ze::Condition;

fn create(result: Out<usize>, options: Options) -> Result {
    valid(!result.is_null() && options.flags <= hipStreamNonBlocking)?;
    result.set(stream::create(Device::current()?, options, None)?)
}

#[apply(entry)]
fn hipStreamCreate(stream: Out<usize>) -> Result {
    create(stream, Options::default())
}

#[apply(entry)]
fn hipStreamCreateWithFlags(stream: Out<usize>, flags: u32) -> Result {
    create(stream, Options { flags, ..Default::default() })
}

#[apply(entry)]
fn hipStreamCreateWithPriority(stream: Out<usize>, flags: u32, priority: i32) -> Result {
    create(stream, Options { flags, priority, ..Default::default() })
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
    least.offer(PRIORITIES.0);
    greatest.offer(PRIORITIES.1);
    Ok(())
}

#[apply(entry)]
fn hipStreamDestroy(stream: usize) -> Result {
    ensure(![0, hipStreamLegacy, hipStreamPerThread].contains(&stream), Error::InvalidHandle)?;
    stream::destroy(stream)
}

#[apply(entry_with_spt)]
fn hipStreamSynchronize(stream: usize) -> Result {
    Stream::get(stream)?.synchronize()
}

#[apply(entry_with_spt)]
fn hipStreamQuery(stream: usize) -> Result {
    ensure(Stream::get(stream)?.query()?, Error::NotReady)
}

#[apply(entry_with_spt)]
fn hipStreamGetFlags(stream: usize, flags: Out<u32>) -> Result {
    flags.set(Stream::get(stream)?.options.flags)
}

#[apply(entry_with_spt)]
fn hipStreamGetPriority(stream: usize, priority: Out<i32>) -> Result {
    priority.set(Stream::get(stream)?.options.priority)
}

#[apply(entry)]
fn hipStreamGetDevice(stream: usize, ordinal: Out<i32>) -> Result {
    ordinal.set(Stream::get(stream)?.session.device.ordinal())
}

#[apply(plain_entry)]
fn hipGetStreamDeviceId(stream: usize) -> i32 {
    crate::lifecycle::check().and_then(|()| Stream::get(stream)).map_or(-1, |stream| stream.session.device.ordinal())
}

#[apply(entry_with_spt)]
fn hipLaunchHostFunc(stream: usize, function: Option<hipHostFn_t>, data: usize) -> Result {
    let (function, stream) = (function.ok_or(Error::InvalidValue)?, Stream::get(stream)?);
    HostFunction::Plain { function, data }.run(&stream)
}

#[apply(entry_with_spt)]
fn hipStreamAddCallback(handle: usize, function: Option<hipStreamCallback_t>, data: usize, flags: u32) -> Result {
    let function = function.filter(|_| flags == 0).ok_or(Error::InvalidValue)?;
    let stream = Stream::get(handle)?;
    HostFunction::Callback { function, data, stream: handle }.run(&stream)
}

fn wait_for_value(stream: usize, condition: Condition) -> Result {
    valid(condition.test <= hipStreamWaitValueNor)?;
    Stream::get(stream)?.wait_for_value(condition)
}

#[apply(entry)]
fn hipStreamWaitValue32(stream: usize, address: usize, value: u32, test: u32, mask: u32) -> Result {
    wait_for_value(stream, Condition { address, size: 4, test, value: value.into(), mask: mask.into() })
}

#[apply(entry)]
fn hipStreamWaitValue64(stream: usize, address: usize, value: u64, test: u32, mask: u64) -> Result {
    wait_for_value(stream, Condition { address, size: 8, test, value, mask })
}

fn write_value(stream: usize, address: usize, value: u64, size: usize) -> Result {
    valid(address.is_multiple_of(size))?;
    Fill::linear(address, value, size, 1)?.run(&*Stream::get(stream)?, Blocking::Asynchronous)
}

#[apply(entry)]
fn hipStreamWriteValue32(stream: usize, address: usize, value: u32, _flags: u32) -> Result {
    write_value(stream, address, value.into(), 4)
}

#[apply(entry)]
fn hipStreamWriteValue64(stream: usize, address: usize, value: u64, _flags: u32) -> Result {
    write_value(stream, address, value, 8)
}
