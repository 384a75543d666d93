//! Arrays, and the copies that name one.

use super::copy::run;
use super::pitched::rows;
use super::prelude::*;
use crate::memory::array::{self, Array, Mipmaps};
use crate::memory::{Side, open_arrays};
use crate::operation::Blocking::{self, Asynchronous, Synchronous};
use crate::operation::Copy;

/// Each `hipArray_Format`, with its kind and bits.
const FORMATS: [(u32, u32, i32); 8] = [
    (HIP_AD_FORMAT_UNSIGNED_INT8, hipChannelFormatKindUnsigned, 8),
    (HIP_AD_FORMAT_UNSIGNED_INT16, hipChannelFormatKindUnsigned, 16),
    (HIP_AD_FORMAT_UNSIGNED_INT32, hipChannelFormatKindUnsigned, 32),
    (HIP_AD_FORMAT_SIGNED_INT8, hipChannelFormatKindSigned, 8),
    (HIP_AD_FORMAT_SIGNED_INT16, hipChannelFormatKindSigned, 16),
    (HIP_AD_FORMAT_SIGNED_INT32, hipChannelFormatKindSigned, 32),
    (HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 16),
    (HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 32),
];

pub fn channel_format(format: u32, channels: u32) -> Result<hipChannelFormatDesc> {
    let &(_, f, bits) = FORMATS.iter().find(|known| known.0 == format).ok_or(Error::InvalidValue)?;
    valid([1, 2, 4].contains(&channels)).map(|()| array::format(f, bits, channels))
}

/// The `hipArray_Format` and the number of channels of a checked format.
pub fn driver_format(format: hipChannelFormatDesc) -> (u32, u32) {
    let known = FORMATS.iter().find(|known| (known.1, known.2) == (format.f, format.x));
    (known.map_or(0, |known| known.0), array::channels(format))
}

#[apply(plain_entry)]
fn hipCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, f: u32) -> hipChannelFormatDesc {
    hipChannelFormatDesc { x, y, z, w, f }
}

/// The fields with which HIP 5's two structures begin: `data`, `desc`, `type`, `width`, `height` and `depth`.
fn first_fields(Array { format, extent, .. }: &Array) -> open_arrays::Fields {
    let [x, y, z, w] = [format.x, format.y, format.z, format.w].map(|bits| bits as u32);
    let [width, height, depth] = [extent.width, extent.height, extent.depth].map(|size| size as u32);
    [0, 0, x, y, z, w, format.f, 0, width, height, depth, 0, 0, 0, 0, 0]
}

/// The program's `hipArray_t` for a handle. In HIP 5, `Format`, `NumChannels`, `isDrv`, `textureType` and `flags` follow.
pub fn publish(handle: usize) -> Result<usize> {
    let array = Array::get(handle)?;
    let (mut fields, (format, channels)) = (first_fields(&array), driver_format(array.format));
    fields[11..].copy_from_slice(&[format, channels, 0, 0, array.flags.bits()]);
    Ok(open_arrays::publish(handle, fields))
}

/// The same for a `hipMipmappedArray_t`. The first and last level, `flags`, `format` and `num_channels` follow.
pub fn publish_mipmaps(handle: usize) -> Result<usize> {
    let levels = &Mipmaps::get(handle)?.levels;
    let first = Array::get(levels[0])?;
    let (mut fields, (format, channels)) = (first_fields(&first), driver_format(first.format));
    fields[11..].copy_from_slice(&[0, levels.len() as u32, first.flags.bits(), format, channels]);
    Ok(open_arrays::publish(handle, fields))
}

fn create(array: Out<usize>, format: hipChannelFormatDesc, extent: hipExtent, flags: u32) -> Result {
    array.require()?;
    crate::stream::capture::refuse_unsafe_call()?;
    array.set(publish(Array::create(&Device::current()?.session()?, format, extent, ArrayFlags::parse(flags)?)?)?)
}

#[apply(entry)]
fn hipMalloc3DArray(array: Out<usize>, format: In<hipChannelFormatDesc>, extent: hipExtent, flags: u32) -> Result {
    create(array, format.get()?, extent, flags)
}

#[apply(entry)]
fn hipMallocArray(
    array: Out<usize>,
    format: In<hipChannelFormatDesc>,
    width: usize,
    height: usize,
    flags: u32,
) -> Result {
    create(array, format.get()?, hipExtent { width, height, depth: 0 }, flags)
}

#[apply(entry)]
fn hipArray3DCreate(array: Out<usize>, description: In<HIP_ARRAY3D_DESCRIPTOR>) -> Result {
    let HIP_ARRAY3D_DESCRIPTOR { Width: width, Height: height, Depth: depth, Format, NumChannels, Flags } =
        description.get()?;
    create(array, channel_format(Format, NumChannels)?, hipExtent { width, height, depth }, Flags)
}

#[apply(entry)]
fn hipArrayCreate(array: Out<usize>, description: In<HIP_ARRAY_DESCRIPTOR>) -> Result {
    let HIP_ARRAY_DESCRIPTOR { Width: width, Height: height, Format, NumChannels } = description.get()?;
    create(array, channel_format(Format, NumChannels)?, hipExtent { width, height, depth: 0 }, 0)
}

#[apply(entry)]
fn hipFreeArray(array: usize) -> Result {
    valid(array != 0)?;
    Array::free(array).remap(Error::InvalidHandle, Error::ContextIsDestroyed)
}

#[apply(entry)]
fn hipArrayDestroy(array: usize) -> Result {
    hipFreeArray(array)
}

#[apply(entry)]
fn hipArrayGetInfo(format: Out<hipChannelFormatDesc>, extent: Out<hipExtent>, flags: Out<u32>, array: usize) -> Result {
    let array = Array::get(array)?;
    valid(!(format.is_null() && extent.is_null() && flags.is_null()))?;
    format.set_optional(array.format);
    extent.set_optional(array.extent);
    flags.set_optional(array.flags.bits());
    Ok(())
}

#[apply(entry)]
fn hipGetChannelDesc(format: Out<hipChannelFormatDesc>, array: usize) -> Result {
    format.set(Array::get(array)?.format)
}

#[apply(entry)]
fn hipArray3DGetDescriptor(description: Out<HIP_ARRAY3D_DESCRIPTOR>, array: usize) -> Result {
    let array = Array::get(array)?;
    let (hipExtent { width, height, depth }, (Format, NumChannels)) = (array.extent, driver_format(array.format));
    description.set(HIP_ARRAY3D_DESCRIPTOR {
        Width: width,
        Height: height,
        Depth: depth,
        Format,
        NumChannels,
        Flags: array.flags.bits(),
    })
}

#[apply(entry)]
fn hipArrayGetDescriptor(description: Out<HIP_ARRAY_DESCRIPTOR>, array: usize) -> Result {
    let array = Array::get(array)?;
    let (Format, NumChannels) = driver_format(array.format);
    description.set(HIP_ARRAY_DESCRIPTOR {
        Width: array.extent.width,
        Height: array.extent.height,
        Format,
        NumChannels,
    })
}

/// An array, and a byte and a row in it.
type ArrayPosition = (usize, usize, usize);

fn side((array, x, y): ArrayPosition, width: usize, height: usize) -> Result<Side> {
    Array::get(array)?.side([x, y, 0], [width, height, 1])
}

fn to_array(to: ArrayPosition, from: usize, pitch: usize, width: usize, height: usize) -> Result<Copy> {
    Ok(Copy { from: rows(from, pitch, width)?, to: side(to, width, height)?, extent: [width, height, 1] })
}

fn reversed(copy: Copy) -> Copy {
    Copy { to: copy.from, from: copy.to, ..copy }
}

#[apply(entry_with_spt)]
fn hipMemcpy2DToArray(
    array: usize,
    x: usize,
    y: usize,
    from: usize,
    pitch: usize,
    width: usize,
    height: usize,
    kind: u32,
) -> Result {
    run(to_array((array, x, y), from, pitch, width, height)?, kind, 0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpy2DToArrayAsync(
    array: usize,
    x: usize,
    y: usize,
    from: usize,
    pitch: usize,
    width: usize,
    height: usize,
    kind: u32,
    stream: usize,
) -> Result {
    run(to_array((array, x, y), from, pitch, width, height)?, kind, stream, Asynchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpy2DFromArray(
    to: usize,
    pitch: usize,
    array: usize,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    kind: u32,
) -> Result {
    run(reversed(to_array((array, x, y), to, pitch, width, height)?), kind, 0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpy2DFromArrayAsync(
    to: usize,
    pitch: usize,
    array: usize,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    kind: u32,
    stream: usize,
) -> Result {
    run(reversed(to_array((array, x, y), to, pitch, width, height)?), kind, stream, Asynchronous)
}

#[apply(entry)]
fn hipMemcpy2DArrayToArray(
    to: usize,
    to_x: usize,
    to_y: usize,
    from: usize,
    from_x: usize,
    from_y: usize,
    width: usize,
    height: usize,
    kind: u32,
) -> Result {
    let (to, from) = (side((to, to_x, to_y), width, height)?, side((from, from_x, from_y), width, height)?);
    run(Copy { to, from, extent: [width, height, 1] }, kind, 0, Synchronous)
}

/// Copies `size` bytes between linear memory and an array, going on in the next row at the end of each.
fn run_wrapping(
    position: ArrayPosition,
    linear: usize,
    size: usize,
    is_to_array: bool,
    kind: u32,
    stream: usize,
    blocking: Blocking,
) -> Result {
    let (array, x, y) = position;
    let [width, ..] = Array::get(array).remap(Error::InvalidHandle, Error::InvalidValue)?.bounds();
    valid(x < width && linear != 0)?;
    let head = size.min(width - x);
    let (whole_rows, tail) = ((size - head) / width, (size - head) % width);
    let pieces = [
        (x, y, 0, head, 1),
        (0, y.saturating_add(1), head, width, whole_rows),
        (0, y.saturating_add(1 + whole_rows), size - tail, tail, 1),
    ];
    let pieces = pieces.into_iter().filter(|&(.., bytes, height)| bytes != 0 && height != 0);
    let copy =
        |(x, y, offset, bytes, height)| to_array((array, x, y), linear.saturating_add(offset), width, bytes, height);
    let copies = pieces.map(copy).collect::<Result<Vec<_>>>()?;
    copies.into_iter().try_for_each(|copy| run(if is_to_array { copy } else { reversed(copy) }, kind, stream, blocking))
}

#[apply(entry)]
fn hipMemcpyToArray(array: usize, x: usize, y: usize, from: usize, size: usize, kind: u32) -> Result {
    run_wrapping((array, x, y), from, size, true, kind, 0, Synchronous)
}

#[apply(entry_with_spt)]
fn hipMemcpyFromArray(to: usize, array: usize, x: usize, y: usize, size: usize, kind: u32) -> Result {
    run_wrapping((array, x, y), to, size, false, kind, 0, Synchronous)
}

#[apply(entry)]
fn hipMemcpyHtoA(array: usize, offset: usize, from: usize, size: usize) -> Result {
    hipMemcpyToArray(array, offset, 0, from, size, hipMemcpyHostToDevice)
}

#[apply(entry)]
fn hipMemcpyDtoA(array: usize, offset: usize, from: usize, size: usize) -> Result {
    hipMemcpyToArray(array, offset, 0, from, size, hipMemcpyDeviceToDevice)
}

#[apply(entry)]
fn hipMemcpyAtoH(to: usize, array: usize, offset: usize, size: usize) -> Result {
    hipMemcpyFromArray(to, array, offset, 0, size, hipMemcpyDeviceToHost)
}

#[apply(entry)]
fn hipMemcpyAtoD(to: usize, array: usize, offset: usize, size: usize) -> Result {
    hipMemcpyFromArray(to, array, offset, 0, size, hipMemcpyDeviceToDevice)
}

#[apply(entry)]
fn hipMemcpyHtoAAsync(array: usize, offset: usize, from: usize, size: usize, stream: usize) -> Result {
    run_wrapping((array, offset, 0), from, size, true, hipMemcpyHostToDevice, stream, Asynchronous)
}

#[apply(entry)]
fn hipMemcpyAtoHAsync(to: usize, array: usize, offset: usize, size: usize, stream: usize) -> Result {
    run_wrapping((array, offset, 0), to, size, false, hipMemcpyDeviceToHost, stream, Asynchronous)
}

#[apply(entry)]
fn hipMemcpyAtoA(to: usize, to_offset: usize, from: usize, from_offset: usize, size: usize) -> Result {
    hipMemcpy2DArrayToArray(to, to_offset, 0, from, from_offset, 0, size, 1, hipMemcpyDeviceToDevice)
        .remap(Error::InvalidHandle, Error::InvalidValue)
}
