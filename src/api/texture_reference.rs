//! Texture references. Binding one makes a texture object, and copies the reference to its device variable.

use std::sync::Arc;

use super::array::{channel_format, driver_format};
use super::prelude::*;
use super::texture::driver_flags;
use crate::memory;
use crate::memory::array::{Array, Mipmaps};
use crate::module::registry;
use crate::operation::Copy;
use crate::texture::{Resource, Texture};

type Reference = Out<textureReference>;

/// Binds the reference to `resource`, or to nothing, on the current device.
fn bind(reference: Reference, resource: Option<Resource>, border: Option<[f32; 4]>) -> Result {
    let (mut state, session) = (reference.get()?, Device::current()?.session()?);
    let symbol = reference.input().pointer() as usize;
    let (variable, size) = registry::variable(&session, symbol)?;
    valid(size >= size_of::<textureReference>())?;
    let old = Texture::of_reference(&session, symbol);
    let sampling = hipTextureDesc {
        addressMode: state.addressMode,
        filterMode: state.filterMode,
        readMode: state.readMode,
        sRGB: state.sRGB,
        borderColor: border.or(old.as_ref().map(|(_, old)| old.sampling.borderColor)).unwrap_or_default(),
        normalizedCoords: state.normalized,
        maxAnisotropy: state.maxAnisotropy,
        mipmapFilterMode: state.mipmapFilterMode,
        mipmapLevelBias: state.mipmapLevelBias,
        minMipmapLevelClamp: state.minMipmapLevelClamp,
        maxMipmapLevelClamp: state.maxMipmapLevelClamp,
    };
    let object = resource.map_or(Ok(0), |resource| Texture::create(&session, resource, sampling, None, symbol))?;
    // Kernels that were launched before keep the old binding: this waits for them.
    old.map_or(Ok(()), |(old, _)| Texture::destroy(old))?;
    state.textureObject = object;
    reference.set(state)?;
    Copy::linear(variable, &raw const state as usize, size_of_val(&state)).run_on_host(&session)
}

fn binding(reference: Reference) -> Result<Arc<Texture>> {
    reference.require()?;
    let found = Texture::of_reference(&Device::current()?.session()?, reference.input().pointer() as usize);
    found.map(|(_, texture)| texture).ok_or(Error::InvalidValue)
}

fn bound(reference: Reference) -> Result<Resource> {
    Ok(binding(reference)?.resource)
}

fn bound_memory(reference: Reference, types: &[u32]) -> Result<usize> {
    bound(reference).and_then(|resource| valid(types.contains(&resource.resource_type)).map(|()| resource.memory))
}

/// Changes a setting, for the present binding too.
fn change(reference: Reference, change: impl FnOnce(&mut textureReference)) -> Result {
    let mut state = reference.get()?;
    change(&mut state);
    reference.set(state)?;
    bound(reference).map_or(Ok(()), |resource| bind(reference, Some(resource), None))
}

/// Any address of an element will do, so the offset is always 0.
fn bind_memory(offset: Out<usize>, reference: Reference, resource: Resource) -> Result {
    offset.set_optional(0);
    bind(reference, Some(resource), None)
}

#[apply(entry)]
fn hipBindTexture(
    offset: Out<usize>,
    reference: Reference,
    memory: usize,
    format: In<hipChannelFormatDesc>,
    size: usize,
) -> Result {
    let allocation = memory::find_range(memory, 1)?;
    let (format, width) = (format.get()?, size.min(allocation.address + allocation.size - memory));
    bind_memory(
        offset,
        reference,
        Resource { resource_type: hipResourceTypeLinear, memory, format, width, ..Default::default() },
    )
}

#[apply(entry)]
fn hipBindTexture2D(
    offset: Out<usize>,
    reference: Reference,
    memory: usize,
    format: In<hipChannelFormatDesc>,
    width: usize,
    height: usize,
    pitch: usize,
) -> Result {
    let (resource_type, format) = (hipResourceTypePitch2D, format.get()?);
    bind_memory(offset, reference, Resource { resource_type, memory, format, width, height, pitch })
}

#[apply(entry)]
fn hipTexRefSetAddress(offset: Out<usize>, reference: Reference, memory: usize, width: usize) -> Result {
    let state = reference.get()?;
    let format = channel_format(state.format, state.numChannels as u32).unwrap_or(state.channelDesc);
    bind_memory(
        offset,
        reference,
        Resource { resource_type: hipResourceTypeLinear, memory, format, width, ..Default::default() },
    )
}

#[apply(entry)]
fn hipTexRefSetAddress2D(
    reference: Reference,
    description: In<HIP_ARRAY_DESCRIPTOR>,
    memory: usize,
    pitch: usize,
) -> Result {
    let HIP_ARRAY_DESCRIPTOR { Width: width, Height: height, Format, NumChannels } = description.get()?;
    let (resource_type, format) = (hipResourceTypePitch2D, channel_format(Format, NumChannels)?);
    bind(reference, Some(Resource { resource_type, memory, format, width, height, pitch }), None)
}

/// An array is read in its own format.
#[apply(entry)]
fn hipTexRefSetArray(reference: Reference, memory: usize, flags: u32) -> Result {
    valid(TextureArrayFlags::parse(flags).is_ok() && Array::get(memory).is_ok())?;
    bind(reference, Some(Resource { resource_type: hipResourceTypeArray, memory, ..Default::default() }), None)
}

#[apply(entry)]
fn hipTexRefSetMipmappedArray(reference: Reference, memory: usize, flags: u32) -> Result {
    valid(TextureArrayFlags::parse(flags).is_ok() && Mipmaps::get(memory).is_ok())?;
    bind(reference, Some(Resource { resource_type: hipResourceTypeMipmappedArray, memory, ..Default::default() }), None)
}

#[apply(entry)]
fn hipBindTextureToArray(reference: Reference, array: usize, format: In<hipChannelFormatDesc>) -> Result {
    format.get().and_then(|_| hipTexRefSetArray(reference, array, 0))
}

#[apply(entry)]
fn hipBindTextureToMipmappedArray(reference: Reference, mipmaps: usize, format: In<hipChannelFormatDesc>) -> Result {
    format.get().and_then(|_| hipTexRefSetMipmappedArray(reference, mipmaps, 0))
}

#[apply(entry)]
fn hipUnbindTexture(reference: Reference) -> Result {
    bind(reference, None, None)
}

#[apply(entry)]
fn hipGetTextureAlignmentOffset(offset: Out<usize>, reference: Reference) -> Result {
    bound(reference).and_then(|_| offset.set(0))
}

#[apply(entry)]
fn hipGetTextureReference(reference: Out<usize>, symbol: usize) -> Result {
    let (_, size) = registry::variable(&Device::current()?.session()?, symbol)?;
    ensure(size == size_of::<textureReference>(), Error::InvalidSymbol).and_then(|()| reference.set(symbol))
}

#[apply(entry)]
fn hipModuleGetTexRef(reference: Out<usize>, module: usize, name: Text) -> Result {
    reference.require()?;
    reference.set(registry::texture_reference(&super::module::get(module)?, name.get()?)?)
}

/// A reference has no room for a colour, so it must be bound, and its texture object holds that.
#[apply(entry)]
fn hipTexRefSetBorderColor(reference: Reference, color: In<[f32; 4]>) -> Result {
    bind(reference, Some(bound(reference)?), Some(color.get()?))
}

macro_rules! settings {
    ($($name:ident($($argument:ident: $type:ty),*) if $is_valid:expr => |$state:ident| $change:expr;)*) => {$(entry! {
        fn $name(reference: Reference $(, $argument: $type)*) -> Result {
            valid($is_valid).and_then(|()| change(reference, |$state| $change))
        }
    })*};
}

settings! {
    hipTexRefSetAddressMode(axis: u32, mode: u32) if axis < 3 && mode <= hipAddressModeBorder =>
        |state| state.addressMode[axis as usize] = mode;
    hipTexRefSetFilterMode(mode: u32) if mode <= hipFilterModeLinear => |state| state.filterMode = mode;
    hipTexRefSetMipmapFilterMode(mode: u32) if mode <= hipFilterModeLinear => |state| state.mipmapFilterMode = mode;
    hipTexRefSetMipmapLevelBias(bias: f32) if bias.is_finite() => |state| state.mipmapLevelBias = bias;
    hipTexRefSetMipmapLevelClamp(least: f32, most: f32) if least <= most =>
        |state| (state.minMipmapLevelClamp, state.maxMipmapLevelClamp) = (least, most);
    hipTexRefSetMaxAnisotropy(most: u32) if true => |state| state.maxAnisotropy = most;
    hipTexRefSetFormat(format: u32, channels: u32) if channel_format(format, channels).is_ok() =>
        |state| (state.format, state.numChannels) = (format, channels as i32);
    hipTexRefSetFlags(flags: u32) if TextureFlags::parse(flags).is_ok() => |state| {
        let flags = TextureFlags::from_bits_retain(flags);
        state.readMode = (!flags.contains(HIP_TRSF_READ_AS_INTEGER)).into();
        state.normalized = flags.contains(HIP_TRSF_NORMALIZED_COORDINATES).into();
        state.sRGB = flags.contains(HIP_TRSF_SRGB).into();
    };
}

macro_rules! readings {
    ($($name:ident: $type:ty = |$reference:ident| $value:expr;)*) => {$(entry! {
        fn $name(result: Out<$type>, $reference: Reference) -> Result { result.set($value) }
    })*};
}

readings! {
    hipTexRefGetFilterMode: u32 = |reference| reference.get()?.filterMode;
    hipTexRefGetMipmapFilterMode: u32 = |reference| reference.get()?.mipmapFilterMode;
    hipTexRefGetMipmapLevelBias: f32 = |reference| reference.get()?.mipmapLevelBias;
    hipTexRefGetMaxAnisotropy: u32 = |reference| reference.get()?.maxAnisotropy;
    hipTexRefGetFlags: u32 = |reference| reference.get().map(|it| driver_flags(it.readMode, it.normalized, it.sRGB))?;
    hipTexRefGetBorderColor: [f32; 4] = |reference| binding(reference)?.sampling.borderColor;
    hipTexRefGetAddress: usize = |reference| bound_memory(reference, &[hipResourceTypeLinear, hipResourceTypePitch2D])?;
    hipTexRefGetArray: usize = |reference| bound_memory(reference, &[hipResourceTypeArray])?;
    hipTexRefGetMipMappedArray: usize = |reference| bound_memory(reference, &[hipResourceTypeMipmappedArray])?;
}

#[apply(entry)]
fn hipTexRefGetAddressMode(mode: Out<u32>, reference: Reference, axis: u32) -> Result {
    mode.set(*reference.get()?.addressMode.get(axis as usize).ok_or(Error::InvalidValue)?)
}

#[apply(entry)]
fn hipTexRefGetMipmapLevelClamp(least: Out<f32>, most: Out<f32>, reference: Reference) -> Result {
    let state = reference.get()?;
    least.set(state.minMipmapLevelClamp).and(most.set(state.maxMipmapLevelClamp))
}

#[apply(entry)]
fn hipTexRefGetFormat(format: Out<u32>, channels: Out<u32>, reference: Reference) -> Result {
    let state = reference.get()?;
    let found =
        if state.format == 0 { driver_format(state.channelDesc) } else { (state.format, state.numChannels as u32) };
    format.set_optional(found.0);
    channels.set_optional(found.1);
    Ok(())
}
