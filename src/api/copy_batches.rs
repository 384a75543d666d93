//! Many copies in one call.

use super::pitched;
use super::prelude::*;
use crate::memory::array::Array;
use crate::operation::{Blocking, Copy, CopyForm};
use crate::stream::capture;

/// `hipMemcpy3DOperand`, with its union as words: an address, a row's elements and a slice's rows; or an array and a
/// position.
#[repr(C)]
#[derive(Clone, Copy)]
struct Operand {
    kind: u32,
    memory: usize,
    rest: [usize; 3],
}

/// `hipMemcpy3DBatchOp`.
#[repr(C)]
#[derive(Clone, Copy)]
struct VolumeCopy {
    from: Operand,
    to: Operand,
    extent: hipExtent,
    order: u32,
    flags: u32,
}

/// Expands a batch's attributes to one for each item. Each applies from its index in `firsts`, which must ascend from
/// 0. So [a, b] with firsts [0, 2] and 3 items gives [a, a, b].
pub fn expand_attributes<T: std::marker::Copy>(attributes: &[T], firsts: &[usize], count: usize) -> Result<Vec<T>> {
    valid(firsts.first() == Some(&0) && firsts.is_sorted_by(|a, b| a < b) && firsts.iter().all(|&at| at < count))?;
    Ok((0..count).map(|index| attributes[firsts.partition_point(|&first| first <= index) - 1]).collect())
}

/// `describe` returns a copy, its `hipMemcpySrcAccessOrder` and its flags. If one is at fault, none is started.
fn run(
    count: usize,
    failed: Out<usize>,
    stream: usize,
    describe: impl Fn(usize) -> Result<(Copy, u32, u32)>,
) -> Result {
    let stream = Stream::get(stream)?;
    let (session, mut copies) = (&stream.session, Vec::new());
    capture::refuse_on(&stream)?;
    let check = |index| {
        let (copy, order, flags) = describe(index)?;
        valid((hipMemcpySrcAccessOrderStream..=hipMemcpySrcAccessOrderAny).contains(&order))?;
        MemcpyFlags::parse(flags)?;
        valid(!copy.is_empty())?;
        Ok((copy, order, copy.locate(session, false)?))
    };
    for index in 0..count {
        copies.push(check(index).inspect_err(|_: &Error| failed.set_optional(index))?);
    }
    let mut must_wait = false;
    for (copy, order, locations) in copies {
        if order == hipMemcpySrcAccessOrderStream {
            copy.submit_in_stream_order(&stream, &locations)?;
        } else {
            // This has read pageable memory when it returns.
            enqueue(
                &stream,
                Operation::Copy {
                    copy: &copy,
                    form: CopyForm::Pitched,
                    needs_device: false,
                    blocking: Blocking::Asynchronous,
                },
            )?;
            must_wait |= order == hipMemcpySrcAccessOrderDuringApiCall && !locations[1].is_pageable();
        }
    }
    if must_wait { stream.finish() } else { Ok(()) }
}

#[apply(entry)]
fn hipMemcpyBatchAsync(
    targets: In<usize>,
    sources: In<usize>,
    sizes: In<usize>,
    count: usize,
    attributes: In<hipMemcpyAttributes>,
    firsts: In<usize>,
    attribute_count: usize,
    failed: Out<usize>,
    stream: usize,
) -> Result {
    failed.set_optional(usize::MAX);
    valid(count != 0)?;
    let (targets, sources, sizes) = (targets.slice(count)?, sources.slice(count)?, sizes.slice(count)?);
    let plain = hipMemcpyAttributes { srcAccessOrder: hipMemcpySrcAccessOrderAny, ..Default::default() };
    let attributes = match attribute_count {
        0 => vec![plain; count],
        given => expand_attributes(attributes.slice(given)?, firsts.slice(given)?, count)?,
    };
    run(count, failed, stream, |at| {
        Ok((Copy::linear(targets[at], sources[at], sizes[at]), attributes[at].srcAccessOrder, attributes[at].flags))
    })
}

fn volume(VolumeCopy { from, to, extent, .. }: VolumeCopy) -> Result<Copy> {
    let array = [from, to].into_iter().find(|operand| operand.kind == hipMemcpyOperandTypeArray);
    let element = array.and_then(|operand| Array::get(operand.memory).ok()).map_or(1, |array| array.element_bytes());
    let side = |Operand { kind, memory, rest: [x, y, z] }| match kind {
        hipMemcpyOperandTypeArray => Ok((memory, hipPos { x, y, z }, Default::default())),
        hipMemcpyOperandTypePointer => {
            let (row, ysize) = (if x == 0 { extent.width } else { x }, if y == 0 { extent.height } else { y });
            valid(row >= extent.width && ysize >= extent.height)?;
            Ok((
                0,
                Default::default(),
                hipPitchedPtr { ptr: memory, pitch: row.saturating_mul(element), xsize: 0, ysize },
            ))
        }
        _ => Err(Error::InvalidValue),
    };
    let ((srcArray, srcPos, srcPtr), (dstArray, dstPos, dstPtr)) = (side(from)?, side(to)?);
    let kind = hipMemcpyDefault;
    pitched::volume(&hipMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind })
}

#[apply(entry)]
fn hipMemcpy3DBatchAsync(count: usize, list: In<VolumeCopy>, failed: Out<usize>, flags: u64, stream: usize) -> Result {
    failed.set_optional(usize::MAX);
    valid(count != 0 && flags == 0)?;
    let list = list.slice(count)?;
    run(count, failed, stream, |at| Ok((volume(list[at])?, list[at].order, list[at].flags)))
}
