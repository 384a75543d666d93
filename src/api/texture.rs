//! Texture and surface objects, and mipmapped arrays.

use super::array::{channel_format, driver_format};
use super::prelude::*;
use crate::device::limits::PITCH_ALIGNMENT;
use crate::memory::array::{Array, Mipmaps};
use crate::texture::{Resource, Texture};

/// `HIP_RESOURCE_DESC`, with its union as its widest member.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct DriverResource {
    resource_type: u32,
    memory: usize,
    format: u32,
    channels: u32,
    width: usize,
    height: usize,
    pitch: usize,
    reserved: [u32; 22],
    flags: u32,
}

fn create(object: Out<usize>, resource: Resource, sampling: hipTextureDesc, view: In<hipResourceViewDesc>) -> Result {
    object.require()?;
    object.set(Texture::create(&Device::current()?.session()?, resource, sampling, view.get().ok(), 0)?)
}

#[apply(entry)]
fn hipCreateTextureObject(
    object: Out<usize>,
    resource: In<Resource>,
    sampling: In<hipTextureDesc>,
    view: In<hipResourceViewDesc>,
) -> Result {
    create(object, resource.get()?, sampling.get()?, view)
}

#[apply(entry)]
fn hipCreateSurfaceObject(object: Out<usize>, resource: In<Resource>) -> Result {
    valid(resource.get()?.resource_type == hipResourceTypeArray)?;
    create(object, resource.get()?, Default::default(), In::NULL)
}

/// The driver-style view starts with the other's fields.
#[apply(entry)]
fn hipTexObjectCreate(
    object: Out<usize>,
    resource: In<DriverResource>,
    sampling: In<HIP_TEXTURE_DESC>,
    view: In<hipResourceViewDesc>,
) -> Result {
    let DriverResource { resource_type, memory, format, channels, width, height, pitch, .. } = resource.get()?;
    let format =
        if resource_type >= hipResourceTypeLinear { channel_format(format, channels)? } else { Default::default() };
    let given = sampling.get()?;
    let flags = TextureFlags::from_bits_retain(given.flags);
    let sampling = hipTextureDesc {
        addressMode: given.addressMode,
        filterMode: given.filterMode,
        readMode: (!flags.contains(HIP_TRSF_READ_AS_INTEGER)).into(),
        sRGB: flags.contains(HIP_TRSF_SRGB).into(),
        borderColor: given.borderColor,
        normalizedCoords: flags.contains(HIP_TRSF_NORMALIZED_COORDINATES).into(),
        maxAnisotropy: given.maxAnisotropy,
        mipmapFilterMode: given.mipmapFilterMode,
        mipmapLevelBias: given.mipmapLevelBias,
        minMipmapLevelClamp: given.minMipmapLevelClamp,
        maxMipmapLevelClamp: given.maxMipmapLevelClamp,
    };
    create(object, Resource { resource_type, memory, format, width, height, pitch }, sampling, view)
}

#[apply(entry)]
fn hipDestroyTextureObject(object: usize) -> Result {
    if object == 0 { Ok(()) } else { Texture::destroy(object) }
}

#[apply(entry)]
fn hipTexObjectDestroy(object: usize) -> Result {
    hipDestroyTextureObject(object)
}

#[apply(entry)]
fn hipDestroySurfaceObject(object: usize) -> Result {
    hipDestroyTextureObject(object)
}

#[apply(entry)]
fn hipGetTextureObjectResourceDesc(resource: Out<Resource>, object: usize) -> Result {
    resource.set(Texture::get(object)?.resource)
}

#[apply(entry)]
fn hipGetTextureObjectTextureDesc(sampling: Out<hipTextureDesc>, object: usize) -> Result {
    sampling.set(Texture::get(object)?.sampling)
}

#[apply(entry)]
fn hipGetTextureObjectResourceViewDesc(view: Out<hipResourceViewDesc>, object: usize) -> Result {
    view.set(Texture::get(object)?.view)
}

#[apply(entry)]
fn hipTexObjectGetResourceViewDesc(view: Out<hipResourceViewDesc>, object: usize) -> Result {
    hipGetTextureObjectResourceViewDesc(view, object)
}

#[apply(entry)]
fn hipTexObjectGetResourceDesc(result: Out<DriverResource>, object: usize) -> Result {
    let Resource { resource_type, memory, format, width, height, pitch } = Texture::get(object)?.resource;
    let (format, channels) = driver_format(format);
    result.set(DriverResource { resource_type, memory, format, channels, width, height, pitch, ..Default::default() })
}

pub fn driver_flags(read_mode: u32, is_normalized: i32, is_srgb: i32) -> u32 {
    let mut flags = TextureFlags::empty();
    flags.set(HIP_TRSF_READ_AS_INTEGER, read_mode == hipReadModeElementType);
    flags.set(HIP_TRSF_NORMALIZED_COORDINATES, is_normalized != 0);
    flags.set(HIP_TRSF_SRGB, is_srgb != 0);
    flags.bits()
}

#[apply(entry)]
fn hipTexObjectGetTextureDesc(result: Out<HIP_TEXTURE_DESC>, object: usize) -> Result {
    let sampling = Texture::get(object)?.sampling;
    result.set(HIP_TEXTURE_DESC {
        addressMode: sampling.addressMode,
        filterMode: sampling.filterMode,
        flags: driver_flags(sampling.readMode, sampling.normalizedCoords, sampling.sRGB),
        maxAnisotropy: sampling.maxAnisotropy,
        mipmapFilterMode: sampling.mipmapFilterMode,
        mipmapLevelBias: sampling.mipmapLevelBias,
        minMipmapLevelClamp: sampling.minMipmapLevelClamp,
        maxMipmapLevelClamp: sampling.maxMipmapLevelClamp,
        borderColor: sampling.borderColor,
        ..Default::default()
    })
}

fn create_mipmaps(
    result: Out<usize>,
    format: hipChannelFormatDesc,
    extent: hipExtent,
    levels: u32,
    flags: u32,
) -> Result {
    result.require()?;
    let mipmaps = Mipmaps::create(&Device::current()?.session()?, format, extent, levels, ArrayFlags::parse(flags)?)?;
    result.set(super::array::publish_mipmaps(mipmaps)?)
}

#[apply(entry)]
fn hipMallocMipmappedArray(
    result: Out<usize>,
    format: In<hipChannelFormatDesc>,
    extent: hipExtent,
    levels: u32,
    flags: u32,
) -> Result {
    create_mipmaps(result, format.get()?, extent, levels, flags)
}

#[apply(entry)]
fn hipMipmappedArrayCreate(result: Out<usize>, description: In<HIP_ARRAY3D_DESCRIPTOR>, levels: u32) -> Result {
    let HIP_ARRAY3D_DESCRIPTOR { Width: width, Height: height, Depth: depth, Format, NumChannels, Flags } =
        description.get()?;
    create_mipmaps(result, channel_format(Format, NumChannels)?, hipExtent { width, height, depth }, levels, Flags)
}

#[apply(entry)]
fn hipGetMipmappedArrayLevel(array: Out<usize>, mipmaps: usize, level: u32) -> Result {
    array.require()?;
    let mipmaps = Mipmaps::get(mipmaps).remap(Error::InvalidValue, Error::InvalidHandle)?;
    array.set(super::array::publish(*mipmaps.levels.get(level as usize).ok_or(Error::InvalidValue)?)?)
}

#[apply(entry)]
fn hipMipmappedArrayGetLevel(array: Out<usize>, mipmaps: usize, level: u32) -> Result {
    hipGetMipmappedArrayLevel(array, mipmaps, level)
}

/// The result is an alignment and a size.
#[apply(entry)]
fn hipMipmappedArrayGetMemoryRequirements(result: Out<[usize; 2]>, mipmaps: usize, ordinal: i32) -> Result {
    store::by_ordinal(ordinal)?;
    let mipmaps = Mipmaps::get(mipmaps)?;
    let sizes = mipmaps.levels.iter().map(|&level| Ok(Array::get(level)?.allocation.size));
    result.set([PITCH_ALIGNMENT, sizes.sum::<Result<usize>>()?])
}

#[apply(entry)]
fn hipFreeMipmappedArray(mipmaps: usize) -> Result {
    Mipmaps::destroy(mipmaps)
}

#[apply(entry)]
fn hipMipmappedArrayDestroy(mipmaps: usize) -> Result {
    Mipmaps::destroy(mipmaps)
}
