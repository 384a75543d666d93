//! Copies of two and three dimensions, between pitched memory and arrays.

use super::copy::run;
use super::pointer::from_old_memory_type;
use super::prelude::*;
use crate::memory::Side;
use crate::memory::array::Array;
use crate::operation::Blocking::{self, Asynchronous, Synchronous};
use crate::operation::Copy;

/// The pitch that `hipDeviceAttributeMaxPitch` reports.
const MAX_PITCH: usize = i32::MAX as usize;

pub fn rows(address: usize, pitch: usize, width: usize) -> Result<Side> {
    ensure(width <= pitch, Error::InvalidPitchValue)?;
    valid(pitch < MAX_PITCH).map(|()| Side { address, pitch, slice_pitch: 0 })
}

fn area(to: usize, to_pitch: usize, from: usize, from_pitch: usize, width: usize, height: usize) -> Result<Copy> {
    Ok(Copy { to: rows(to, to_pitch, width)?, from: rows(from, from_pitch, width)?, extent: [width, height, 1] })
}

#[apply(entry_with_spt)]
fn hipMemcpy2D(
    to: usize,
    to_pitch: usize,
    from: usize,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: u32,
) -> Result {
    run(area(to, to_pitch, from, from_pitch, width, height)?, kind, 0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpy2DAsync(
    to: usize,
    to_pitch: usize,
    from: usize,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: u32,
    stream: usize,
) -> Result {
    run(area(to, to_pitch, from, from_pitch, width, height)?, kind, stream, Asynchronous)
}

/// The region at `origin` of pitched memory. All widths are in bytes.
fn pitched_side(memory: hipPitchedPtr, origin: [usize; 3], extent: [usize; 3]) -> Result<Side> {
    let is_flat = |axis: usize| origin[axis] == 0 && extent[axis] <= 1;
    if !is_flat(1) || !is_flat(2) {
        ensure(extent[0] <= memory.pitch, Error::InvalidPitchValue)?;
        valid(origin[0] <= memory.pitch - extent[0] && memory.pitch < MAX_PITCH)?;
    }
    valid(is_flat(2) || origin[1].saturating_add(extent[1]) <= memory.ysize)?;
    Side { address: memory.ptr, pitch: memory.pitch, slice_pitch: memory.pitch.saturating_mul(memory.ysize) }.at(origin)
}

/// Widths are in elements where an array takes part, and otherwise in bytes.
pub fn volume(parameters: &hipMemcpy3DParms) -> Result<Copy> {
    let array = |handle, memory: hipPitchedPtr| {
        valid((handle == 0) != (memory.ptr == 0))?;
        (handle != 0).then(|| Array::get(handle).remap(Error::InvalidHandle, Error::InvalidValue)).transpose()
    };
    let (to, from) = (array(parameters.dstArray, parameters.dstPtr)?, array(parameters.srcArray, parameters.srcPtr)?);
    let mut sizes = to.iter().chain(&from).map(|array| array.element_bytes());
    let element = sizes.next().unwrap_or(1);
    valid(sizes.all(|other| other == element))?;
    let hipExtent { width, height, depth } = parameters.extent;
    let extent = [width.saturating_mul(element), height, depth];
    let side = |array: Option<&Array>, memory, hipPos { x, y, z }| match array {
        Some(array) => array.side([x.saturating_mul(element), y, z], extent),
        None => pitched_side(memory, [x, y, z], extent),
    };
    let to = side(to.as_deref(), parameters.dstPtr, parameters.dstPos)?;
    Ok(Copy { to, from: side(from.as_deref(), parameters.srcPtr, parameters.srcPos)?, extent })
}

#[apply(entry_with_spt)]
fn hipMemcpy3D(parameters: In<hipMemcpy3DParms>) -> Result {
    let parameters = parameters.get()?;
    run(volume(&parameters)?, parameters.kind, 0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpy3DAsync(parameters: In<hipMemcpy3DParms>, stream: usize) -> Result {
    let parameters = parameters.get()?;
    run(volume(&parameters)?, parameters.kind, stream, Asynchronous)
}

fn run_peer_volume(parameters: In<hipMemcpy3DPeerParms>, stream: Option<usize>) -> Result {
    let hipMemcpy3DPeerParms { srcArray, srcPos, srcPtr, srcDevice, dstArray, dstPos, dstPtr, dstDevice, extent } =
        parameters.get()?;
    let kind = hipMemcpyDeviceToDevice;
    let copy = volume(&hipMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind })?;
    super::copy::run_between(copy, [dstDevice, srcDevice], stream)
}

#[apply(entry)]
fn hipMemcpy3DPeer(parameters: In<hipMemcpy3DPeerParms>) -> Result {
    run_peer_volume(parameters, None)
}

#[apply(entry)]
fn hipMemcpy3DPeerAsync(parameters: In<hipMemcpy3DPeerParms>, stream: usize) -> Result {
    run_peer_volume(parameters, Some(stream))
}

/// The driver-style description, in which all widths are in bytes, and a pitch or a height of 0 means no gaps.
pub fn driver_volume(copy: &HIP_MEMCPY3D) -> Result<Copy> {
    let extent = [copy.WidthInBytes, copy.Height, copy.Depth];
    let side = |memory_type, [host, device, array]: [usize; 3], origin: [usize; 3], pitch: usize, height: usize| {
        let ptr = match memory_type {
            hipMemoryTypeHost => host,
            hipMemoryTypeDevice | hipMemoryTypeUnified | hipMemoryTypeManaged => device,
            hipMemoryTypeArray => return Array::get(array).map_err(|_| Error::InvalidValue)?.side(origin, extent),
            _ => return Err(Error::InvalidValue),
        };
        let or_dense =
            |given: usize, axis: usize| if given == 0 { origin[axis].saturating_add(extent[axis]) } else { given };
        let memory = hipPitchedPtr { ptr, pitch: or_dense(pitch, 0), xsize: 0, ysize: or_dense(height, 1) };
        pitched_side(memory, origin, extent).remap(Error::InvalidPitchValue, Error::InvalidValue)
    };
    let (to, to_origin) = ([copy.dstHost, copy.dstDevice, copy.dstArray], [copy.dstXInBytes, copy.dstY, copy.dstZ]);
    let (from, from_origin) = ([copy.srcHost, copy.srcDevice, copy.srcArray], [copy.srcXInBytes, copy.srcY, copy.srcZ]);
    Ok(Copy {
        to: side(copy.dstMemoryType, to, to_origin, copy.dstPitch, copy.dstHeight)?,
        from: side(copy.srcMemoryType, from, from_origin, copy.srcPitch, copy.srcHeight)?,
        extent,
    })
}

fn run_driver(copy: HIP_MEMCPY3D, stream: usize, blocking: Blocking) -> Result {
    let is_on_host = copy.dstMemoryType == hipMemoryTypeHost && copy.srcMemoryType == hipMemoryTypeHost;
    let names_device = !is_on_host && [copy.dstMemoryType, copy.srcMemoryType].contains(&hipMemoryTypeDevice);
    run(driver_volume(&copy)?, if names_device { hipMemcpyDeviceToDevice } else { hipMemcpyDefault }, stream, blocking)
}

/// Makes a `HIP_MEMCPY3D` from the fields of another structure, widened.
macro_rules! widened {
    ($source:expr, $memory_type:expr, $($field:ident)*; $($rest:tt)*) => {{
        let source = $source;
        HIP_MEMCPY3D {
            srcMemoryType: $memory_type(source.srcMemoryType),
            dstMemoryType: $memory_type(source.dstMemoryType),
            $($field: source.$field as usize,)*
            $($rest)*
        }
    }};
}

fn from_2d(copy: In<hip_Memcpy2D>, memory_type: fn(u32) -> u32) -> Result<HIP_MEMCPY3D> {
    Ok(widened!(copy.get()?, memory_type,
        srcXInBytes srcY srcHost srcDevice srcArray srcPitch dstXInBytes dstY dstHost dstDevice dstArray dstPitch
        WidthInBytes Height; Depth: 1, ..Default::default()))
}

fn from_old_3d(copy: In<OldMemcpy3D>) -> Result<HIP_MEMCPY3D> {
    Ok(widened!(copy.get()?, from_old_memory_type,
        srcXInBytes srcY srcZ srcLOD srcHost srcDevice srcArray srcPitch srcHeight dstXInBytes dstY dstZ dstLOD dstHost
        dstDevice dstArray dstPitch dstHeight WidthInBytes Height Depth;))
}

/// `HIP_MEMCPY3D` in HIP 5.
#[repr(C)]
#[derive(Clone, Copy)]
struct OldMemcpy3D {
    srcXInBytes: u32,
    srcY: u32,
    srcZ: u32,
    srcLOD: u32,
    srcMemoryType: u32,
    srcHost: usize,
    srcDevice: usize,
    srcArray: usize,
    srcPitch: u32,
    srcHeight: u32,
    dstXInBytes: u32,
    dstY: u32,
    dstZ: u32,
    dstLOD: u32,
    dstMemoryType: u32,
    dstHost: usize,
    dstDevice: usize,
    dstArray: usize,
    dstPitch: u32,
    dstHeight: u32,
    WidthInBytes: u32,
    Height: u32,
    Depth: u32,
}

macro_rules! driver_copies {
    ($($($name:ident)+ $(/ $async_name:ident)?: $type:ty => $read:expr;)*) => {$(
        $(entry! { fn $name(copy: In<$type>) -> Result { run_driver($read(copy)?, 0, Synchronous) } })+
        $(entry! {
            fn $async_name(copy: In<$type>, stream: usize) -> Result { run_driver($read(copy)?, stream, Asynchronous) }
        })?
    )*};
}

driver_copies! {
    hipDrvMemcpy3D / hipDrvMemcpy3DAsync: HIP_MEMCPY3D => In::get;
    v5_hipDrvMemcpy3D / v5_hipDrvMemcpy3DAsync: OldMemcpy3D => from_old_3d;
    hipMemcpyParam2D hipDrvMemcpy2DUnaligned / hipMemcpyParam2DAsync: hip_Memcpy2D => |copy| from_2d(copy, |new| new);
    v5_hipMemcpyParam2D v5_hipDrvMemcpy2DUnaligned / v5_hipMemcpyParam2DAsync: hip_Memcpy2D =>
        |copy| from_2d(copy, from_old_memory_type);
}
