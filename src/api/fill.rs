//! Fills.

use super::prelude::*;
use crate::memory::Side;
use crate::operation::Blocking::{self, Asynchronous, Synchronous};
use crate::operation::Fill;

fn run(fill: Fill, stream: usize, blocking: Blocking) -> Result {
    enqueue(&Stream::get(stream)?, Operation::Fill(&fill, blocking))
}

fn volume(to: hipPitchedPtr, value: i32, extent: hipExtent) -> Result<Fill> {
    let fill = Fill {
        to: Side { address: to.ptr, pitch: to.pitch, slice_pitch: to.pitch.saturating_mul(to.ysize) },
        extent: [extent.width, extent.height, extent.depth],
        value: value as u64,
        element_bytes: 1,
    };
    valid(fill.is_empty() || extent.width <= to.pitch).map(|()| fill)
}

fn area(address: usize, pitch: usize, value: i32, width: usize, height: usize) -> Result<Fill> {
    volume(
        hipPitchedPtr { ptr: address, pitch, xsize: width, ysize: height },
        value,
        hipExtent { width, height, depth: 1 },
    )
}

macro_rules! linear_fills {
    ($($entry:ident $name:ident, $async_name:ident: $value:ty, $bytes:literal;)*) => {$(
        $entry! {
            fn $name(address: usize, value: $value, count: usize) -> Result {
                run(Fill::linear(address, value as u64, $bytes, count)?, 0, Synchronous)
            }
        }
        $entry! {
            fn $async_name(address: usize, value: $value, count: usize, stream: usize) -> Result {
                run(Fill::linear(address, value as u64, $bytes, count)?, stream, Asynchronous)
            }
        }
    )*};
}

linear_fills! {
    entry_with_spt hipMemset, hipMemsetAsync: i32, 1;
    entry hipMemsetD8, hipMemsetD8Async: u8, 1;
    entry hipMemsetD16, hipMemsetD16Async: u16, 2;
    entry hipMemsetD32, hipMemsetD32Async: i32, 4;
}

#[apply(entry_with_spt)]
fn hipMemset2D(address: usize, pitch: usize, value: i32, width: usize, height: usize) -> Result {
    run(area(address, pitch, value, width, height)?, 0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemset2DAsync(address: usize, pitch: usize, value: i32, width: usize, height: usize, stream: usize) -> Result {
    run(area(address, pitch, value, width, height)?, stream, Asynchronous)
}

#[apply(entry_with_spt)]
fn hipMemset3D(to: hipPitchedPtr, value: i32, extent: hipExtent) -> Result {
    run(volume(to, value, extent)?, 0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemset3DAsync(to: hipPitchedPtr, value: i32, extent: hipExtent, stream: usize) -> Result {
    run(volume(to, value, extent)?, stream, Asynchronous)
}

/// The width counts elements.
fn element_rows(address: usize, pitch: usize, value: u32, bytes: usize, width: usize, height: usize) -> Result<Fill> {
    let fill = area(address, pitch, 0, width.saturating_mul(bytes), height)?;
    valid((address | pitch).is_multiple_of(bytes)).map(|()| Fill { value: value.into(), element_bytes: bytes, ..fill })
}

macro_rules! pitched_fills {
    ($($name:ident, $async_name:ident: $value:ty;)*) => {$(
        entry! {
            fn $name(address: usize, pitch: usize, value: $value, width: usize, height: usize) -> Result {
                run(element_rows(address, pitch, value.into(), size_of::<$value>(), width, height)?, 0, Synchronous)
            }
        }
        entry! {
            fn $async_name(
                address: usize, pitch: usize, value: $value, width: usize, height: usize, stream: usize,
            ) -> Result {
                let fill = element_rows(address, pitch, value.into(), size_of::<$value>(), width, height)?;
                run(fill, stream, Asynchronous)
            }
        }
    )*};
}

pitched_fills! {
    hipMemsetD2D8, hipMemsetD2D8Async: u8;
    hipMemsetD2D16, hipMemsetD2D16Async: u16;
    hipMemsetD2D32, hipMemsetD2D32Async: u32;
}
